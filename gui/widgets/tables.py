"""What all tables share, and the read-only one that copies into Word or a spreadsheet as a table."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from math import ceil
from sys import maxsize
from textwrap import wrap
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QLocale,
    QMimeData,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import (
    QContextMenuEvent,
    QFont,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QSizePolicy, QTableView

from core.plots.plot import Ink
from core.text.aloud import aloud
from core.text.grid import Amount, Cell, Grid, NumberText
from gui.widgets.buttons import pop_up_menu
from gui.widgets.keyboard import scroll_area_of
from gui.widgets.theme import bold, theme

Index = QModelIndex | QPersistentModelIndex
DataRole = Qt.ItemDataRole
_ROOT = QModelIndex()
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_NARROWEST, _WIDEST = 12, 46  # Digits in a column of words.
_PADDING, _TIGHT_PADDING = 16, 14
_ROWS_MEASURED = 40  # For the columns' widths.


def copy_grid(grid: Grid) -> None:
    """Puts a table on the clipboard, so that a spreadsheet in this computer's language reads its numbers."""
    from core.report.as_html import grid_for_pasting
    from core.report.as_text import grid_as_tabbed  # Not needed at start-up.

    decimal_mark = "," if QLocale().decimalPoint() == "," else "."
    contents = QMimeData()
    contents.setText(grid_as_tabbed(grid, decimal_mark))
    contents.setHtml(grid_for_pasting(grid, decimal_mark))
    QGuiApplication.clipboard().setMimeData(contents)


class FlatModel(QAbstractTableModel):
    """A model of rows and columns, whose contents are replaced as a whole."""

    _rows = _columns = 0

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self._rows

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self._columns

    @contextmanager
    def replacing(self, rows: int, columns: int, resets: bool = False) -> Iterator[None]:
        """Put the new contents in place inside. Views keep their place, unless it `resets` or is resized."""
        resets = resets or (rows, columns) != (self._rows, self._columns)
        if resets:
            self.beginResetModel()
        self._rows, self._columns = rows, columns
        yield
        if resets:
            self.endResetModel()
        elif rows and columns:
            self.dataChanged.emit(self.index(0, 0), self.index(rows - 1, columns - 1))


class CopyingView(QTableView):
    """A table of one-line cells, with its own way to `copy`."""

    def __init__(self, name: str, model: FlatModel) -> None:
        super().__init__()
        model.setParent(self)
        self.setModel(model)
        self.setAccessibleName(name)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setMinimumSectionSize(1)

    def copy(self) -> None:
        raise NotImplementedError

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)


class _GridModel(FlatModel):
    grid = Grid((), ())
    ticked: frozenset[int] | None = None  # With any set of rows here, each row starts with a tick box.
    folds_headings = False  # Each heading takes more lines if it can, to make its column narrower.

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DataRole.DisplayRole) -> Any:
        if orientation is Qt.Orientation.Horizontal and section < len(self.grid.header):
            if role == DataRole.DisplayRole:
                heading = self.grid.header[section]
                return "\n".join(_folded(heading)) if self.folds_headings else heading
            if role == DataRole.AccessibleTextRole:
                return aloud(self.grid.header[section])
            if role == DataRole.TextAlignmentRole:
                return RIGHT if self.grid.numeric[section] else LEFT
        return None

    def data(self, index: Index, role: int = DataRole.DisplayRole) -> Any:
        cell = self.grid.rows[index.row()][index.column()]
        best = _is_best(cell)
        if role == DataRole.DisplayRole:
            return _shown(cell)
        if role == DataRole.AccessibleTextRole:
            return aloud(f"{cell}, the best" if best else str(cell))
        if role == DataRole.TextAlignmentRole:
            return RIGHT if self.grid.numeric[index.column()] else LEFT
        if role == DataRole.CheckStateRole and self.ticked is not None and index.column() == 0:
            return Qt.CheckState.Checked if index.row() in self.ticked else Qt.CheckState.Unchecked
        if best and role == DataRole.ForegroundRole:
            return theme.qcolor(Ink.ACCENT)
        if best and role == DataRole.FontRole:
            return bold(QFont())
        return None


class GridView(CopyingView):
    """Shows a grid, as tall as its rows, or as `most_rows`. The column `wide` takes the spare width."""

    def __init__(self, name: str, most_rows: int = maxsize, wide: int = 0, is_plain: bool = False) -> None:
        self._model, self._most_rows, self._wide = _GridModel(), most_rows, wide
        super().__init__(name, self._model)
        self.setObjectName("plain" if is_plain else "")
        self.setShowGrid(False)
        self.setWordWrap(True)
        self.verticalHeader().hide()
        self.horizontalHeader().setMinimumSectionSize(1)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.horizontalHeader().setHighlightSections(False)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._is_wider = False
        self.full_width = 0  # At which nothing would wrap.

    @property
    def grid(self) -> Grid:
        return self._model.grid

    def show_grid(self, grid: Grid) -> None:
        if grid != self.grid:
            with self._model.replacing(len(grid.rows), len(grid.header), grid.header != self.grid.header):
                self._model.grid = grid
        self._measure()

    def copy(self) -> None:
        """The selected block with its headings; the whole table if at most one cell is selected."""
        grid, chosen = self.grid, self.selectedIndexes()
        if len(chosen) > 1:
            rows, columns = sorted({i.row() for i in chosen}), sorted({i.column() for i in chosen})
            grid = grid.part(rows, columns)
        copy_grid(grid)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        pop_up_menu(self, [("Copy the table", lambda: copy_grid(self.grid))], event.globalPos())

    def sizeHint(self) -> QSize:
        rows = sum(map(self.rowHeight, range(min(len(self.grid.rows), self._most_rows))))
        bar = self.horizontalScrollBar().sizeHint().height() if self._is_wider else 0
        return QSize(200, rows + bar + self.horizontalHeader().sizeHint().height() + 2 * self.frameWidth())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._measure()

    def currentChanged(self, current: Index, previous: Index) -> None:
        """At its full height, the table leaves the scrolling to the area that it is in."""
        super().currentChanged(current, previous)
        if self.hasFocus() and (area := scroll_area_of(self)) and (content := area.widget()):
            middle = self.viewport().mapTo(content, self.visualRect(current).center())
            area.ensureVisible(0, middle.y(), 0, self.fontMetrics().height())

    def _box_width(self) -> int:
        return 3 * self.fontMetrics().height() // 2

    def _measure(self) -> None:
        """From the texts themselves: asking the model for every role of every cell is slow."""
        metrics, grid = self.fontMetrics(), self.grid
        self.verticalHeader().setDefaultSectionSize(metrics.height() + 5)
        digit = metrics.horizontalAdvance("0")

        def width(cell: Cell) -> int:
            widest = max(map(metrics.horizontalAdvance, _shown(cell).split("\n")))
            return widest * 9 // 8 if _is_best(cell) else widest  # Bold is wider.

        def least_width(cell: Cell) -> int:
            """Words wrap before numbers do."""
            return (
                width(cell) if isinstance(cell, Amount | NumberText) else min(width(cell), _NARROWEST * digit)
            )

        def word_width(cell: Cell) -> int:
            words = str(cell).replace(" to ", "\u00a0to ").split(" ")
            return width(cell) if isinstance(cell, Amount) else min(max(map(width, words)), least_width(cell))

        def widths_under(
            headings: Iterable[Sequence[str]], padding: int, measure: Callable[[Cell], int]
        ) -> list[int]:
            found = []
            for place, lines in enumerate(headings):
                box = self._box_width() if place == 0 and self._model.ticked is not None else 0
                cells = max((measure(row[place]) for row in grid.rows[:_ROWS_MEASURED]), default=0) + box
                found.append(min(max(cells, *map(width, lines)), _WIDEST * digit) + padding)
            return found

        is_taller = len(grid.rows) > self._most_rows
        bar = self.verticalScrollBar().sizeHint().width() if is_taller else 0
        room = self.width() - 2 * self.frameWidth() - bar
        widths = widths_under(([heading] for heading in grid.header), _PADDING, width)
        folds, self.full_width = sum(widths) > room, sum(widths) + 2 * self.frameWidth()
        if folds != self._model.folds_headings:
            self._model.folds_headings = folds
            self._model.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, max(len(widths) - 1, 0))
            self.updateGeometries()
        if folds:
            headings = list(map(_folded, grid.header))
            widths, least = (widths_under(headings, _TIGHT_PADDING, each) for each in (width, least_width))
            if sum(least) > room:
                widths, least = least, widths_under(headings, _TIGHT_PADDING, word_width)
            spare = sum(widths) - sum(least)
            share = min(max(sum(widths) - room, 0) / spare, 1) if spare else 0
            widths = [each - ceil(share * (each - low)) for each, low in zip(widths, least, strict=True)]
        if widths:
            widths[self._wide] += max(room - sum(widths), 0)
        self._is_wider = sum(widths) > room
        self.setHorizontalScrollBarPolicy(_bar_policy(self._is_wider))
        self.setVerticalScrollBarPolicy(_bar_policy(is_taller))
        for place, each in enumerate(widths):
            self.setColumnWidth(place, each)
        self._wrap(widths)
        if self.sizeHint().height() != self.height():
            self.updateGeometry()

    def _wrap(self, widths: Sequence[int]) -> None:
        """Makes each row as tall as its words need."""
        metrics, usual = self.fontMetrics(), self.verticalHeader().defaultSectionSize()
        if widths and self._model.ticked is not None:
            widths = [widths[0] - self._box_width(), *widths[1:]]
        for number, cells in enumerate(self.grid.rows):
            heights = (
                metrics.boundingRect(
                    QRect(0, 0, room - _TIGHT_PADDING, 0), Qt.TextFlag.TextWordWrap, cell
                ).height()
                for cell, room in zip(cells, widths, strict=True)
                if isinstance(cell, str)
                and ("\n" in cell or metrics.horizontalAdvance(cell) > room - _TIGHT_PADDING)
            )
            height = max(usual, max(heights, default=0) + usual - metrics.height())
            if height != self.rowHeight(number):
                self.setRowHeight(number, height)


class TickGrid(GridView):
    """A grid with tick boxes. A click on a row ticks it. Only its box, or Space, takes a tick off."""

    ticks_changed = Signal()

    def __init__(self, name: str) -> None:
        super().__init__(name, wide=-1)
        self._model.ticked = frozenset()

    @property
    def ticked(self) -> frozenset[int]:
        return self._model.ticked or frozenset()

    def set_ticked(self, rows: Iterable[int]) -> None:
        with self._model.replacing(len(self.grid.rows), len(self.grid.header)):
            self._model.ticked = frozenset(rows)
        self.ticks_changed.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        point = event.position().toPoint()
        index = self.indexAt(point)
        if index.isValid() and event.button() is Qt.MouseButton.LeftButton:
            is_on_box = point.x() - self.columnViewportPosition(0) < self._box_width()
            self.set_ticked(self.ticked ^ {index.row()} if is_on_box else self.ticked | {index.row()})

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentIndex().isValid():
            self.set_ticked(self.ticked ^ {self.currentIndex().row()})
        else:
            super().keyPressEvent(event)


def _folded(heading: str) -> list[str]:
    """Broken before its last word, or more often if it is long."""
    return wrap(heading, _NARROWEST) if len(heading) > 2 * _NARROWEST else heading.rsplit(" ", 1)


def _bar_policy(is_needed: bool) -> Qt.ScrollBarPolicy:
    return Qt.ScrollBarPolicy.ScrollBarAlwaysOn if is_needed else Qt.ScrollBarPolicy.ScrollBarAlwaysOff


def _is_best(cell: Cell) -> bool:
    return isinstance(cell, Amount) and cell.best


def _shown(cell: Cell) -> str:
    return f"✓ {cell}" if _is_best(cell) else str(cell)
