"""The ranked list of candidates: a tick to draw each, its name, k, and its BIC above the lowest."""

from collections.abc import Collection, Sequence
from typing import Any

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTableView

from core.model_editing.listing import Listed
from core.plots.plot import Ink
from gui.widgets.label import as_tooltip
from gui.widgets.tables import LEFT, RIGHT, DataRole, FlatModel, Index
from gui.widgets.theme import theme

_SHOW, _NAME, _K, _ABOVE, _ALLOWED = range(5)
_HEADINGS = ("", "Name", "k", "BIC above\nthe lowest")
_BAR_OPACITY = 0.3  # The bar lies over its figure.


def _marked(line: Listed) -> str:
    return f"{line.name}\u00a0⚠" if line.caution else line.name


class _Lines(FlatModel):
    lines: Sequence[Listed] = ()
    ticked: Collection[int] = ()
    selected: int | None = None
    headings: Sequence[str] = _HEADINGS

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DataRole.DisplayRole) -> Any:
        if role == DataRole.TextAlignmentRole:
            return RIGHT if section >= _K else LEFT
        is_heading = orientation is Qt.Orientation.Horizontal and role == DataRole.DisplayRole
        return self.headings[section] if is_heading else None

    def data(self, index: Index, role: int = DataRole.DisplayRole) -> Any:
        line, place = self.lines[index.row()], index.column()
        if role == DataRole.DisplayRole:
            return ("", _marked(line), line.k, line.above_lowest, line.if_allowed_for)[place]
        if role == DataRole.AccessibleDescriptionRole:
            return line.problem or line.caution
        if role == DataRole.CheckStateRole and place == _SHOW and line.can_be_drawn:
            return Qt.CheckState.Checked if line.id in self.ticked else Qt.CheckState.Unchecked
        if role == DataRole.AccessibleTextRole and place == _SHOW:
            return f"Show {line.name}"
        if role == DataRole.ToolTipRole and place == _SHOW:
            return "Draws it in the figure."
        if role == DataRole.ToolTipRole:
            return as_tooltip(line.name, line.problem or line.caution)
        if role == DataRole.TextAlignmentRole:
            if line.problem and place == _NAME:
                return Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop
            return RIGHT if place >= _K else LEFT
        return None


class _Painter(QStyledItemDelegate):
    """Adds the bar to a ranked line, and the reason beneath the name of a blocked one."""

    def __init__(self, lines: _Lines) -> None:
        super().__init__(lines)
        self._lines = lines

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        line = self._lines.lines[index.row()]
        cell, metrics = option.rect, option.fontMetrics
        if line.problem and index.column() == _NAME:
            room = cell.adjusted(6, cell.height() - metrics.height() - 4, -6, 0)
            painter.setPen(theme.qcolor(Ink.MUTED if line.is_unfinished else Ink.RED))
            painter.drawText(
                room, metrics.elidedText(line.problem, Qt.TextElideMode.ElideRight, room.width())
            )
        elif line.above_lowest and not line.if_allowed_for and index.column() == _ABOVE:
            length, color = line.bar * (cell.width() - 4), theme.qcolor(Ink.RULE)
            color.setAlphaF(_BAR_OPACITY)
            top = cell.center().y() + 1 - metrics.height() / 2
            painter.fillRect(QRectF(cell.right() - 2 - length, top, length, metrics.height()), color)


class RankedList(QTableView):
    """Its lines keep their places while the pointer is on them, or while the user types."""

    picked = Signal(int)
    ticked = Signal(int, bool)
    menu_wanted = Signal(QPoint)
    removal_wanted = Signal()
    left = Signal()  # The pointer has gone, so the lines may move.

    def __init__(self) -> None:
        super().__init__()
        self._model = _Lines(self)
        self._awaits_ranking = False
        self.setModel(self._model)
        self.setItemDelegate(_Painter(self._model))
        self.setAccessibleName("Ranked candidates")
        self.setAccessibleDescription("Space shows or hides the selected candidate in the figure.")
        self.setObjectName("plain")
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().hide()
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setSectionsClickable(False)
        self.horizontalHeader().setMinimumSectionSize(1)

    def in_order(self, ranked: Sequence[Listed], is_typing: bool) -> list[Listed]:
        """The order to show. It is the old one if a line would move under the user, or nothing is ranked."""
        places = {line.id: place for place, line in enumerate(self._model.lines)}
        if places.keys() != {line.id for line in ranked}:
            self._awaits_ranking = True  # The user has just changed the list, and expects it to move.
        has_ranking = any(line.above_lowest for line in ranked)
        if has_ranking and (self._awaits_ranking or not (is_typing or self.underMouse())):
            self._awaits_ranking = False
            return list(ranked)
        return sorted(ranked, key=lambda line: places.get(line.id, len(places)))

    @property
    def full_height(self) -> int:
        """What it needs to show every line."""
        heading = self.horizontalHeader().sizeHint().height()
        return heading + self.verticalHeader().length() + 2 * self.frameWidth()

    def forget_order(self) -> None:
        self.show_lines((), (), None)

    def show_lines(
        self, lines: Sequence[Listed], ticked: Collection[int], selected: int | None, allowing: str = ""
    ) -> None:
        """`allowing` heads a second column of figures, if the lines have one."""
        model, headings = self._model, (*_HEADINGS, allowing) if allowing else _HEADINGS
        with model.replacing(len(lines), len(headings)):
            model.lines, model.ticked, model.selected, model.headings = lines, ticked, selected, headings
        place = next((place for place, line in enumerate(lines) if line.id == selected), None)
        if place is not None and (place != self.currentIndex().row() or not self.selectedIndexes()):
            self.setCurrentIndex(model.index(place, _NAME))
        self._measure()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        if not index.isValid():
            return
        line, is_left = self._model.lines[index.row()], event.button() is Qt.MouseButton.LeftButton
        if is_left and index.column() == _SHOW and line.can_be_drawn:
            self._toggle(line.id)
        else:
            self.picked.emit(line.id)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        event.ignore()  # Dragging selects nothing.

    def keyPressEvent(self, event: QKeyEvent) -> None:
        selected = self._model.selected
        if event.key() == Qt.Key.Key_Space and selected is not None:
            self._toggle(selected)
        elif event.key() == Qt.Key.Key_Delete:
            self.removal_wanted.emit()
        else:
            super().keyPressEvent(event)
            place = self.currentIndex().row()
            if place >= 0 and self._model.lines[place].id != selected:
                self.picked.emit(self._model.lines[place].id)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu_wanted.emit(event.globalPos())

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.left.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._measure()

    def _toggle(self, id: int) -> None:
        self.ticked.emit(id, id not in self._model.ticked)

    def _measure(self) -> None:
        metrics = self.fontMetrics()
        headings = self._model.headings
        longest_k = max((line.k for line in self._model.lines), key=len, default="")
        widths = {
            place: metrics.size(0, text).width() + 14 for place, text in enumerate(headings) if place != _NAME
        }
        widths[_SHOW] = 3 * metrics.height() // 2
        # A second column of figures takes the place of k.
        widths[_K] = 0 if len(headings) > _ALLOWED else metrics.horizontalAdvance(longest_k or "k") + 14
        self.setColumnHidden(_K, not widths[_K])
        widths[_NAME] = self.viewport().width() - sum(widths.values())
        for place, width in widths.items():
            self.setColumnWidth(place, width)
        measure, room = metrics.boundingRect, QRect(0, 0, widths[_NAME] - 14, 0)
        self.clearSpans()
        for place, line in enumerate(self._model.lines):
            if line.problem:
                self.setSpan(place, _NAME, 1, _ABOVE - _NAME + 1)
            wrapped = measure(room, Qt.TextFlag.TextWordWrap, _marked(line)).height()
            self.setRowHeight(place, wrapped + (metrics.height() + 6 if line.problem else 8))
