"""Fields for text and for whole numbers, and drop-down lists."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QFocusEvent,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QPaintEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QLineEdit,
    QSizePolicy,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QTableView,
)

from core.base.findings import InputError
from core.text.numbers import read_whole
from gui.widgets.buttons import pop_up_menu

_Key = QKeySequence.StandardKey
_AWAY_FOR_A_MOMENT = (
    Qt.FocusReason.PopupFocusReason,
    Qt.FocusReason.MenuBarFocusReason,
    Qt.FocusReason.ActiveWindowFocusReason,
)


class Entry(QLineEdit):
    """A line of text. With `digits` it is that many digits wide, and aligned right."""

    def __init__(self, name: str = "", digits: int = 0, placeholder: str = "") -> None:
        super().__init__()
        self._digits = digits
        self.setAccessibleName(name)
        self.setPlaceholderText(placeholder)
        self.setCursorPosition(0)  # Or Orca is silent when Tab first comes to an empty field.
        if digits:
            self.setAlignment(Qt.AlignmentFlag.AlignRight)
            self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(
            self.fontMetrics().horizontalAdvance("0") * (self._digits or 6) + 18, super().sizeHint().height()
        )

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def set_digits(self, digits: int) -> None:
        if digits != self._digits:
            self._digits = digits
            self.updateGeometry()

    def show_text(self, text: str) -> None:
        if text != self.text():
            self.setText(text)
            if not self.hasFocus():
                self.setCursorPosition(0)

    def cut(self) -> None:
        """Qt's own `cut` and `paste`, which the menus call, would change even a read-only text."""
        if self.isReadOnly():
            self.copy()
        else:
            super().cut()

    def paste(self) -> None:
        if not self.isReadOnly():
            super().paste()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() not in _AWAY_FOR_A_MOMENT:
            self.setCursorPosition(0)  # A long text shows its start.


@contextmanager
def _keeping_caret(field: QLineEdit) -> Iterator[None]:
    """Puts the caret and the selection back, for typing to go on where it was."""
    caret = anchor = field.cursorPosition()
    if field.hasSelectedText():
        anchor = field.selectionEnd() if caret == field.selectionStart() else field.selectionStart()
    yield
    field.end(False)
    if anchor <= field.cursorPosition():  # A field may have emptied itself on handing its text over.
        field.setSelection(anchor, caret - anchor)


def finish_typing() -> None:
    """A table's cell, and a few fields, hand their text over only when they lose the focus."""
    focus = QApplication.focusWidget()
    if focus is None:
        return
    with _keeping_caret(focus) if isinstance(focus, QLineEdit) else nullcontext():
        viewport = focus.parentWidget()
        if viewport and isinstance(table := viewport.parentWidget(), QTableView):
            table.commitData(focus)  # To lose the focus would close the cell.
        else:
            focus.clearFocus()
            if focus.isVisible():
                focus.setFocus()


class Field(Entry):
    """An entry whose text lives in the worksheet, so that undo is the worksheet's and not its own."""

    block_pasted = Signal(str)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and (event.matches(_Key.Undo) or event.matches(_Key.Redo)):
            event.ignore()
            return False
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(_Key.Paste):
            self.paste()
        else:
            super().keyPressEvent(event)

    def paste(self) -> None:
        from core.worksheet.pasted_block import is_block  # Not needed at start-up.

        text = QGuiApplication.clipboard().text()
        if self.isReadOnly():
            return
        if is_block(text) and self.receivers("2block_pasted(QString)"):
            self.block_pasted.emit(text)
        else:
            self.insert(" ".join(text.split()))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        edits = ("Cut", self.cut), ("Copy", self.copy), ("Paste", self.paste), ("Select all", self.selectAll)
        pop_up_menu(self, edits, event.globalPos())


class WholeEntry(Entry):
    """Reads its text as a whole number. `called` is how a message names it, such as "The seed"."""

    entered = Signal(object)  # The number, once typing ends; None if an optional one was left empty.
    refused = Signal(str)  # Why the text is no such number.

    def __init__(
        self,
        name: str,
        digits: int,
        called: str,
        *,
        least: int = 0,
        optional: bool = False,
        keeps_mistake: bool = False,
    ) -> None:
        """With `keeps_mistake`, refused text stays until the user corrects it."""
        super().__init__(name, digits)
        self._called, self._least = called, least
        self._optional, self._keeps_mistake = optional, keeps_mistake
        self.editingFinished.connect(self._finish_typing)

    @property
    def is_empty(self) -> bool:
        return not self.text().strip()

    def number(self) -> int:
        """The number that is typed. Raises InputError if there is none."""
        return read_whole(self._called, self.text().strip(), self._least)

    def show_number(self, number: int | None) -> None:
        """Shows the stored number, unless the user is typing another."""
        if not self.isModified():
            self.show_text("" if number is None else str(number))

    def submit(self) -> bool:
        """Emits `entered` or `refused`, and says whether the text was accepted."""
        try:
            number = None if self._optional and self.is_empty else self.number()
        except InputError as error:
            self.setModified(self._keeps_mistake)
            self.refused.emit(str(error))
            return False
        self.setModified(False)
        self.entered.emit(number)
        return True

    def _finish_typing(self) -> None:
        if self.isModified():
            self.submit()


class WholeField(WholeEntry, Field):
    """A whole number that lives in the worksheet, and so shares its undo."""


class Choice(QComboBox):
    """A list of values with their wording. `chosen` is called for the user's choices only."""

    def __init__(self, name: str, chosen: Callable[[Any], object], letters: int = 8) -> None:
        super().__init__()
        self._options: list[tuple[Any, str]] = []
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(letters)
        self.setIconSize(QSize(0, 0))
        self.setMaxVisibleItems(16)
        self.activated.connect(lambda index: chosen(self._options[index][0]))

    def setAccessibleName(self, name: str) -> None:
        """On Linux, Qt gives a screen reader the chosen value in place of a list's name."""
        super().setAccessibleName(name)
        self.setAccessibleDescription(name)

    @property
    def value(self) -> Any:
        return self._options[self.currentIndex()][0] if self.currentIndex() >= 0 else None

    def offer(self, options: Sequence[tuple[Any, str]], current: object) -> None:
        if list(options) != self._options:
            self._options = list(options)
            self.clear()
            self.addItems([words for _, words in options])
        self.setCurrentIndex(next((i for i, (value, _) in enumerate(options) if value == current), -1))

    def minimumSizeHint(self) -> QSize:
        """In a narrow window, a long choice is shortened rather than push the row out of view."""
        wanted = super().minimumSizeHint()
        return wanted.boundedTo(QSize(5 * self.fontMetrics().height(), wanted.height()))

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, 600))
        super().showPopup()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt would cut long words off with no sign of it."""
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        if self.currentIndex() < 0:
            option.currentText = self.placeholderText()
        room = self.width() - self.fontMetrics().height() - 8
        option.currentText = self.fontMetrics().elidedText(
            option.currentText, Qt.TextElideMode.ElideMiddle, room
        )
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling the page must not change a choice on the way.
