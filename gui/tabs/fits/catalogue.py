"""The panel that Add opens: each curve's shape, name and sentence, and the ways to make any other model."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QPoint, QPointF, QSize, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QFrame, QGridLayout, QPushButton, QWidget

from core.model_editing.adding import OfferedShape
from core.plots.plot import Ink
from core.text.styled import Style, styled
from gui.widgets.buttons import button
from gui.widgets.keyboard import focus_in_view
from gui.widgets.label import Label
from gui.widgets.layouts import STRETCH, column, row, scrolling
from gui.widgets.notices import Buttons
from gui.widgets.theme import theme

_ACROSS = 3
_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Up: -_ACROSS, Qt.Key.Key_Down: _ACROSS}
_TILE_LINES = 22.5, 4.7  # A tile's width and height, in heights of a line of text.


class Catalogue(QFrame):
    """It closes once something is chosen, on Escape, and on a click outside."""

    def __init__(
        self,
        parent: QWidget,
        shapes: Sequence[OfferedShape],
        chosen: Callable[[OfferedShape], object],
        others: Buttons,
        remark: str,
    ) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setObjectName("popup")
        self.setAccessibleName("Catalogue of curves")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)  # Or a click on its button would reopen it.
        self._grid = QGridLayout()
        self._grid.setSpacing(0)
        self._stops: list[QPushButton] = []
        for place, shape in enumerate(shapes):
            tile = _Tile(shape, self._arrow)
            tile.clicked.connect(partial(self._finish, partial(chosen, shape)))
            self._grid.addWidget(tile, *divmod(place, _ACROSS))
            self._stops.append(tile)
        buttons = [button(words, partial(self._finish, act)) for words, act in others]
        self._stops += buttons
        self._foot = row(*buttons, Label(remark, "muted", wraps=False), STRETCH)
        self.setLayout(column((scrolling(self._grid), 1), self._foot, margins=(8, 8, 8, 8)))

    def open_below(self, opener: QWidget) -> None:
        """It stays within the window."""
        self.ensurePolished()
        window = opener.window()
        foot = self._foot.sizeHint()
        wanted = self._grid.sizeHint().expandedTo(QSize(foot.width(), 0)) + QSize(22, foot.height() + 28)
        self.resize(wanted.boundedTo(window.size()))
        below = opener.mapTo(window, QPoint(0, opener.height() + 2))
        left = min(below.x(), window.width() - self.width())
        top = min(below.y(), window.height() - self.height())
        self.move(window.mapToGlobal(QPoint(left, top)))
        self.show()
        self._stops[0].setFocus()

    def _arrow(self, tile: QPushButton, step: int) -> None:
        focus_in_view(self._stops[min(max(self._stops.index(tile) + step, 0), len(self._stops) - 1)])

    def _finish(self, act: Callable[[], object]) -> None:
        self.close()
        act()


class _Tile(QPushButton):
    def __init__(self, shape: OfferedShape, arrow: Callable[[QPushButton, int], object]) -> None:
        super().__init__()
        self._arrow = arrow
        self.setObjectName("tile")
        self.setAutoDefault(True)  # Enter presses it.
        self.setAccessibleName(shape.name)
        self.setAccessibleDescription(shape.sentence)
        words = column(
            Label(styled(shape.name, Style.BOLD)), Label(shape.sentence, "small"), STRETCH, spacing=0
        )
        self.setLayout(row(_Sketch(shape.heights), (words, 1), spacing=8, margins=(6, 4, 4, 2)))

    def sizeHint(self) -> QSize:
        return QSize(*(round(lines * self.fontMetrics().height()) for lines in _TILE_LINES))

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (key := Qt.Key(event.key())) in _STEPS:
            self._arrow(self, _STEPS[key])
        else:
            super().keyPressEvent(event)


class _Sketch(QWidget):
    def __init__(self, heights: Sequence[float]) -> None:
        super().__init__()
        self._heights = heights
        line = self.fontMetrics().height()
        self.setFixedSize(4 * line, 3 * line)

    def paintEvent(self, event: QPaintEvent) -> None:
        left, right, top, bottom = 2, self.width() - 2, 3, self.height() - 3
        step = (right - left) / (len(self._heights) - 1)
        curve = [QPointF(left + i * step, bottom - y * (bottom - top)) for i, y in enumerate(self._heights)]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.qcolor(Ink.RULE))
            painter.drawPolyline([QPointF(left, top), QPointF(left, bottom), QPointF(right, bottom)])
            painter.setPen(QPen(theme.qcolor(Ink.ACCENT), 2))
            painter.drawPolyline(curve)
