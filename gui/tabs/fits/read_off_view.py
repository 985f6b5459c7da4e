"""Reading values off the selected fit: a field to type or paste them in, and a table of the answers."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QTableView, QWidget

from core.fitting.from_data import DataFits
from core.fitting.read_off import ValueRead, ValueReader
from core.plots.figure.choice import ShownValue
from core.report.estimates import ValuesRead
from core.text.grid import Grid
from core.text.phrases import counted
from core.worksheet.edits import with_read_off
from core.worksheet.inputs import Wanted, Worksheet
from core.worksheet.pasted_block import pasted_values
from gui.state.document import Document
from gui.widgets.buttons import button, reword, toggle_button
from gui.widgets.fields import Field
from gui.widgets.keyboard import ENTER_KEYS
from gui.widgets.label import Label
from gui.widgets.layouts import STRETCH, column, reveal, row, scrolling, well
from gui.widgets.tables import GridView

_WAYS = ("Find x from y", True), ("Find y from x", False)  # With whether each finds x.
_HALF = Wanted("0.5")
_SHORT_HEADING = 14  # Letters. A column with a longer name is headed x or y.
_HOW = "Press Enter after each value. A column from a spreadsheet can be pasted, also with names beside it."


class ReadOffView(QWidget):
    """The values belong to the worksheet, so they are saved, and they follow the selection."""

    marked = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._ways = [toggle_button(words, partial(self._turn, finds_x), "mode") for words, finds_x in _WAYS]
        self.entry = Field("Value to read off")
        self.offer = button("", self._take_offer, "link")  # The card places it, so that both tabs have it.
        self._table = GridView("Values read off", is_plain=True)
        self._table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self._table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self._table.setAccessibleDescription("Enter changes the selected value, and Delete removes it.")
        self._note = Label(kind="small", name="About the values read off").reachable()
        self._remove = button("Remove this value", self._remove_current, "link")
        self._clear = button("Remove all", self._remove_all, "link")
        area = scrolling(self._table, self._note, row(self._remove, self._clear, STRETCH), STRETCH)
        self.setLayout(column(well(row(*self._ways, spacing=0, margins=(2,) * 4)), self.entry, (area, 1)))
        self._document, self._runner = document, document.new_runner()
        self._finds_x = True
        self._place: int | None = None  # Of the value that the field is changing.
        self._fit: tuple[DataFits, int] | None = None
        self._asked: object = None
        self._read: ValuesRead | None = None
        self.marks: tuple[ShownValue, ...] = ()
        self.entry.textEdited.connect(self._type)
        self.entry.editingFinished.connect(self._finish_typing)
        self.entry.block_pasted.connect(self._paste)
        self._table.selectionModel().currentRowChanged.connect(self._mark)
        self._table.doubleClicked.connect(self._change_current)
        self._table.installEventFilter(self)
        document.opened.connect(self.forget)
        self._show_way()

    def show_fit(self, data: DataFits, id: int) -> None:
        sheet, self._fit = self._document.sheet, (data, id)
        if self._place is not None and self._wanted(sheet)[self._place :][:1] != self._typed(sheet):
            self._finish_typing()  # Undo has taken the value away.
        asked = data, id, sheet.read_off, sheet.decimal, self._finds_x
        if asked != self._asked:
            self._asked = asked
            work = partial(_read, sheet, data, id, self._finds_x)
            if self._runner.start("Reading off", work, self._show, self._refuse):
                self._refuse("Reading off…")

    def forget(self) -> None:
        self._fit = self._asked = self._read = None
        self.marks = ()
        self._runner.drop()
        self.offer.hide()

    def to_copy(self) -> Grid | None:
        return self._read.grid(in_full=True) if self._read and self._read.values else None

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() is not QEvent.Type.KeyPress:
            return False
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._remove_current()
        elif event.key() in ENTER_KEYS:
            self._change_current()
        else:
            return False
        return True

    def _turn(self, finds_x: bool) -> None:
        self._finish_typing()
        self._finds_x = finds_x
        self._show_way()
        self.entry.setFocus()
        if self._fit:
            self.show_fit(*self._fit)

    def _show_way(self) -> None:
        for way, (_, finds_x) in zip(self._ways, _WAYS, strict=True):
            way.setChecked(finds_x == self._finds_x)
        self.entry.setPlaceholderText(f"Type or paste values of {'y' if self._finds_x else 'x'}")

    def _show(self, read: ValuesRead) -> None:
        self._read, asked = read, self._document.sheet.read_off
        grid, was_at = read.grid(longest_heading=_SHORT_HEADING), self._table.currentIndex().row()
        self._table.show_grid(grid)
        reveal((self._table, self._remove, self._clear), bool(grid.rows))
        self._note.say(read.note if grid.rows else _HOW)
        rows = self._rows_to_offer
        reword(self.offer, f"Read off the {counted(rows, 'row')} with no x" if rows else "Read off the LD50")
        reveal(self.offer, bool(rows) or (read.reader.is_share and not asked.solve))
        typed = (line for line, value in enumerate(read.values) if value.place == self._place)
        line = next(typed, min(max(was_at, 0), len(grid.rows) - 1))
        self._table.setCurrentIndex(self._table.model().index(line, 0))
        self._mark()

    def _refuse(self, reason: str) -> None:
        self._read = None
        self._note.say(reason or "The reading was cancelled.")
        reveal((self._table, self._remove, self.offer), False)
        reveal(self._clear, bool(self._wanted(self._document.sheet)))
        self._mark()

    @property
    def _rows_to_offer(self) -> int:
        """How many rows have no x, unless they are read off already."""
        is_offered = not self._document.sheet.read_off.unknown_rows
        return len(self._read.reader.unknown_rows) if self._read and is_offered else 0

    @property
    def _current(self) -> ValueRead | None:
        line, values = self._table.currentIndex().row(), self._read.values if self._read else ()
        return values[line] if 0 <= line < len(values) else None

    def _mark(self) -> None:
        current = self._current
        mark = self._read.mark(current) if self._read and current else None
        self.marks = (mark,) if mark else ()
        self._remove.setEnabled(
            current is not None and current.place < len(self._wanted(self._document.sheet))
        )
        self.marked.emit()

    def _wanted(self, sheet: Worksheet) -> tuple[Wanted, ...]:
        return sheet.read_off.solve if self._finds_x else sheet.read_off.at

    def _typed(self, sheet: Worksheet) -> tuple[Wanted, ...]:
        """What the field holds, under the name of the value that it is changing."""
        text = self.entry.text().strip()
        old = () if self._place is None else self._wanted(sheet)[self._place :]
        return (Wanted(text, old[0].name if old else ""),) if text else ()

    def _put(self, place: int | None, new: Callable[[], tuple[Wanted, ...]], is_typing: bool = False) -> None:
        """Puts values in the place of one, or else at the end."""

        def change(sheet: Worksheet) -> Worksheet:
            old = self._wanted(sheet)
            values = (*old, *new()) if place is None else (*old[:place], *new(), *old[place + 1 :])
            return with_read_off(sheet, **{"solve" if self._finds_x else "at": values})

        self._document.edit("the values to read off", change, "read off" if is_typing else None)

    def _type(self) -> None:
        sheet, place = self._document.sheet, self._place
        typed = self._typed(sheet)
        self._place = None if not typed else len(self._wanted(sheet)) if place is None else place
        self._put(place, lambda: typed, is_typing=True)

    def _finish_typing(self) -> None:
        self._place = None
        self.entry.clear()
        self._document.end_typing()

    def _paste(self, text: str) -> None:
        self._finish_typing()
        self._put(None, lambda: tuple(pasted_values(text)))

    def _change_current(self) -> None:
        if self._remove.isEnabled() and (current := self._current):
            self._place = current.place
            self.entry.setText(current.wanted.text)
            self.entry.setFocus()
            self.entry.selectAll()

    def _remove_current(self) -> None:
        if self._remove.isEnabled() and (current := self._current):
            self._finish_typing()
            self._put(current.place, tuple)

    def _remove_all(self) -> None:
        self.entry.setFocus()  # The button is about to go.
        cleared = {"solve": (), "unknown_rows": False} if self._finds_x else {"at": ()}
        self._document.edit("the values to read off", lambda sheet: with_read_off(sheet, **cleared))

    def _take_offer(self) -> None:
        asked = {"unknown_rows": True} if self._rows_to_offer else {"solve": (_HALF,)}
        self._turn(finds_x=True)
        self._document.edit("the values to read off", lambda sheet: with_read_off(sheet, **asked))


def _read(sheet: Worksheet, data: DataFits, id: int, finds_x: bool) -> ValuesRead:
    return ValuesRead.of(ValueReader(sheet, data, id), finds_x)
