"""A read-only table that copies into Word or a spreadsheet as a table."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QMimeData, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFont,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QResizeEvent,
)
from PySide6.QtWidgets import QHeaderView, QMenu, QSizePolicy, QTableView

from core.plots.plot import Ink
from core.report.as_csv import grid_as_csv
from core.report.as_html import grid_as_html
from core.report.blocks import Amount, Grid
from gui.theme import theme

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_WIDEST = 46  # Digits.
_ROWS_MEASURED = 40


def copy_grid(grid: Grid) -> None:
    contents = QMimeData()
    contents.setText(grid_as_csv(grid, "\t"))
    contents.setHtml(f'<meta charset="utf-8">{grid_as_html(grid, for_pasting=True)}')
    QGuiApplication.clipboard().setMimeData(contents)


class _GridModel(QAbstractTableModel):
    grid = Grid((), ())

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.grid.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.grid.header)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation is Qt.Orientation.Horizontal and section < len(self.grid.header):
            if role == Role.DisplayRole:
                return self.grid.header[section]
            if role == Role.TextAlignmentRole:
                return RIGHT if self.grid.numeric[section] else LEFT
        return None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        cell = self.grid.rows[index.row()][index.column()]
        best = isinstance(cell, Amount) and cell.best
        if role == Role.DisplayRole:
            return f"✓ {cell}" if best else str(cell)
        if role == Role.TextAlignmentRole:
            return RIGHT if self.grid.numeric[index.column()] else LEFT
        if best and role == Role.ForegroundRole:
            return QColor(theme.color(Ink.ACCENT))
        if best and role == Role.FontRole:
            font = QFont()
            font.setBold(True)
            return font
        return None


class GridView(QTableView):
    """As tall as its rows, up to `most_rows`. The column `wide` takes the spare width."""

    def __init__(self, name: str, most_rows: int = 8, wide: int = 0) -> None:
        super().__init__()
        self._model, self._most_rows, self._wide = _GridModel(self), most_rows, wide
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._widths: list[int] = []

    @property
    def grid(self) -> Grid:
        return self._model.grid

    def show_grid(self, grid: Grid) -> None:
        old = self.grid
        if (grid.header, len(grid.rows)) != (old.header, len(old.rows)):
            self._model.beginResetModel()
            self._model.grid = grid
            self._model.endResetModel()
        elif grid != old:
            self._model.grid = grid
            self._model.dataChanged.emit(
                self._model.index(0, 0), self._model.index(len(grid.rows) - 1, len(grid.header) - 1)
            )
        self._measure()

    def copy(self) -> None:
        """The selected block with its headings; the whole table if at most one cell is selected."""
        grid, chosen = self.grid, self.selectedIndexes()
        if len(chosen) > 1:
            rows, columns = sorted({i.row() for i in chosen}), sorted({i.column() for i in chosen})
            grid = Grid(
                tuple(grid.header[c] for c in columns),
                tuple(tuple(grid.rows[r][c] for c in columns) for r in rows),
            )
        copy_grid(grid)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Copy the table", lambda: copy_grid(self.grid))
        menu.popup(event.globalPos())

    def sizeHint(self) -> QSize:
        rows = min(len(self.grid.rows), self._most_rows) * self.verticalHeader().defaultSectionSize()
        bar = (
            self.horizontalScrollBar().sizeHint().height()
            if sum(self._widths) > self.viewport().width()
            else 0
        )
        return QSize(200, rows + bar + self.horizontalHeader().sizeHint().height() + 2 * self.frameWidth())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._measure()

    def _measure(self) -> None:
        """From the texts themselves: asking the model for every role of every cell is slow."""
        metrics, grid = self.fontMetrics(), self.grid
        self.verticalHeader().setDefaultSectionSize(metrics.height() + 5)
        digit = metrics.horizontalAdvance("0")
        widths = []
        for i, heading in enumerate(grid.header):
            cells = [row[i] for row in grid.rows[:_ROWS_MEASURED]]
            texts = [
                metrics.horizontalAdvance(f"✓ {c}") * 9 // 8
                if getattr(c, "best", False)
                else metrics.horizontalAdvance(str(c))
                for c in cells
            ]
            widths.append(min(max([metrics.horizontalAdvance(heading), *texts]), _WIDEST * digit) + 14)
        if widths:
            wide = self._wide % len(widths)
            spare = self.viewport().width() - sum(widths)
            widths[wide] = max(widths[wide] + spare, min(widths[wide], 16 * digit))
        for i, width in enumerate(widths):
            self.setColumnWidth(i, width)
        self._widths = widths
        if self.sizeHint().height() != self.height():
            self.updateGeometry()
