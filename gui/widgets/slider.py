"""A slider whose handle is a field: drag it, type in it, or press the arrow keys."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QEvent, QObject, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from core.base.findings import InputError
from core.plots.plot import Ink
from gui.widgets.fields import Entry
from gui.widgets.keyboard import ARROW_STEPS
from gui.widgets.layouts import set_tone
from gui.widgets.theme import theme

_GROOVE = 4  # Its thickness, in pixels.
_PADDING = 26  # Around the handle's text.
_ENDS = {Qt.Key.Key_Home: 0.0, Qt.Key.Key_End: 1.0}


class Slider(QWidget):
    """Its owner holds the value, and shows it here with `show_value`."""

    slid = Signal(float)  # How far along the handle is, from 0 to 1.
    nudged = Signal(int)  # An arrow key was pressed: 1 for up, −1 for down.
    refused = Signal(str)  # Typing has ended, and this is wrong with the text.

    def __init__(
        self, name: str, read: Callable[[str], Any], move: Callable[[Any], None], prefix: str = ""
    ) -> None:
        """At each keystroke, `move` gets what `read` makes of the text, or None if that raises InputError."""
        super().__init__()
        self._read, self._move, self._prefix = read, move, prefix
        self._share, self._problem, self._is_typing = 0.0, "", False
        self._typed: Any = None
        self._ends: tuple[float, float] | None = None
        self._grip: tuple[float, float] | None = None  # Where the pointer and the handle were at the press.
        self._is_dragged = False
        self._handle = Entry(name)
        self._handle.setParent(self)
        self._handle.show()
        self._handle.setObjectName("handle")
        self._handle.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._handle.setCursor(Qt.CursorShape.SizeHorCursor)
        self._handle.installEventFilter(self)
        self._handle.textEdited.connect(self._type)
        self._handle.editingFinished.connect(self._finish_typing)
        self.setAccessibleName(f"{name} slider")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(8 * self.fontMetrics().height(), self.fontMetrics().height() + 8)

    def show_value(self, text: str, share: float) -> None:
        """Leaves the text alone while the user types it. With no text, the slider only keeps its room."""
        if self._handle.isHidden() == bool(text):
            self._handle.setVisible(bool(text))
            self.update()
        set_tone(self._handle, "")
        self._share = min(max(share, 0), 1)
        if not self._is_typing:
            self._handle.setText(text and self._prefix + text)
            self._problem = ""
            if self._handle.hasFocus():
                self._handle.selectAll()  # So that typing replaces it.
        self._place()

    def run_between(self, left: float, right: float) -> None:
        """Puts the ends at these pixels, as under the ends of an axis."""
        if (left, right) != self._ends:
            self._ends = left, right
            self._place()
            self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._handle.isHidden():
            return
        left, right = self._ends or (0, self.width())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.qcolor(Ink.RULE))
            painter.drawRoundedRect(QRectF(left, (self.height() - _GROOVE) / 2, right - left, _GROOVE), 2, 2)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._handle.setFocus()
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._slide_to(event.position().x())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Until the user types in the handle, the pointer and the keys move it."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            return self._take_key(Qt.Key(event.key()))
        if isinstance(event, QMouseEvent) and event.type() != QEvent.Type.MouseButtonRelease:
            self._drag(event)
            return True
        return False

    def _take_key(self, key: Qt.Key) -> bool:
        if self._handle.isModified() and key not in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            return False
        if key in ARROW_STEPS:
            self.nudged.emit(ARROW_STEPS[key])
        elif key in _ENDS:
            self.slid.emit(_ENDS[key])
        return key in ARROW_STEPS or key in _ENDS

    def _drag(self, event: QMouseEvent) -> None:
        pointer = event.globalPosition().x()
        if event.type() != QEvent.Type.MouseMove:
            self._grip, self._is_dragged = (pointer, self._middle), False
            self._handle.selectAll()
        elif self._grip and event.buttons() & Qt.MouseButton.LeftButton:
            moved = pointer - self._grip[0]
            self._is_dragged = self._is_dragged or abs(moved) > QApplication.startDragDistance() / 3
            if self._is_dragged:
                self._slide_to(self._grip[1] + moved)

    @property
    def _travel(self) -> tuple[float, float]:
        """Where the middle of the handle is at each end."""
        inset = 1.5 * self.fontMetrics().height()
        return self._ends or (inset, self.width() - inset)

    @property
    def _middle(self) -> float:
        left, right = self._travel
        return left + self._share * (right - left)

    def _slide_to(self, x: float) -> None:
        left, right = self._travel
        self.slid.emit(min(max((x - left) / max(right - left, 1), 0), 1))

    def _place(self) -> None:
        words = max(self._handle.text(), f"{self._prefix}00", key=len)
        width = min(self._handle.fontMetrics().horizontalAdvance(words) + _PADDING, self.width())
        left = min(max(round(self._middle - width / 2), 0), self.width() - width)
        self._handle.setGeometry(left, 0, width, self.height())

    def _type(self, text: str) -> None:
        self._typed, self._problem = None, ""
        try:
            self._typed = self._read(text.rpartition("=")[2])
        except InputError as error:
            self._problem = str(error)
        self._is_typing = True
        self._move(self._typed)
        self._is_typing = False

    def _finish_typing(self) -> None:
        if self._problem:
            self.refused.emit(self._problem)
            set_tone(self._handle, "blocker")
        elif self._handle.isModified():
            self._move(self._typed)  # Its owner then shows it in the usual form.
