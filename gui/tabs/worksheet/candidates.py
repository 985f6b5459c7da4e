"""The card of candidates: the list of their rows, and adding, removing, reordering and pasting them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QMenu, QWidget

from core.base.findings import Finding
from core.fitting.audit import audit_of
from core.teaching.disclosure import DIGITS_TO_WORK_FROM
from core.text.digits import show
from core.worksheet.candidates import Candidate, CurveCandidate, FormulaCandidate, Measure, TypedCandidate
from core.worksheet.edits import with_measure
from core.worksheet.inputs import Worksheet
from gui.shared.remedies import remedies
from gui.state.commands import Commands
from gui.state.document import Document
from gui.tabs.worksheet.row_list import Headings, RowKey, RowList
from gui.tabs.worksheet.rows import CandidateRow, CurveRow, FormulaRow, RowState, TypedRow
from gui.widgets.buttons import button_for, menu_button
from gui.widgets.keyboard import focus_in_view, scroll_area_of
from gui.widgets.label import Label, as_tooltip
from gui.widgets.layouts import STRETCH, Card, reveal, row
from gui.widgets.notices import Notices

_ROWS: dict[type[Candidate], type[CandidateRow]] = {
    TypedCandidate: TypedRow,
    FormulaCandidate: FormulaRow,
    CurveCandidate: CurveRow,
}
_MOST_DIGITS = 15  # That a field for a figure widens to.
_HEADING_DIGITS = 14  # The width that the heading of the fits needs, to name their measure in full.
_ROOMY_DIGITS = 62  # The width in digits below which the card is narrow.
_OPTIONAL_DIGITS = 14  # What each optional column adds to that.
_MOST_LETTERS = 30  # That a name or a response gets room for.
_LEAST_DIGITS = 5, 7  # Of n and of the fit.
# In a list this short, problems are told beneath the list, where they push no field away.
_FEW_LINES = 8  # A row that is fitted to the data has two.
_USUAL_SHARES = 3, 2  # Of the width, for the name and for the response.
_DIGITS_TO_READ = 6


class CandidatesCard(Card):
    finished = Signal()  # Enter was pressed in the last field.
    block_pasted = Signal(int, str, str)  # As from a row.

    def __init__(self, document: Document, commands: Commands) -> None:
        self._example = Label("Example", "muted", wraps=False)
        self._start = button_for(commands.new, "Start my own", "link")
        self._openers = [
            button_for(each, kind="link") for each in (commands.paste_printout, commands.open_data)
        ]
        ways = (
            ("Type a candidate", commands.add.trigger),
            ("Paste a printout", commands.paste_printout.trigger),
            ("Paste a table of data", commands.paste_table.trigger),
            ("Fit to a data file…", commands.open_data.trigger),
        )
        self._adder = menu_button("Add", lambda: ways)
        self._remedies = remedies(document, commands)
        self._headings = Headings(self._choose_measure)
        self._list, self._notices = RowList(), Notices(self._remedies)
        title = Label("Candidates", "title", wraps=False)
        heading = row(title, self._example, STRETCH, self._start, *self._openers, self._adder)
        super().__init__(heading, self._headings, self._list, self._notices, spacing=3)
        self._optional: frozenset[str] = frozenset()  # Once such a column is shown, it stays.
        self._document, self._commands = document, commands
        self._current: int | None = None  # The candidate that last had the focus.
        self._digits, self._was_narrow = _LEAST_DIGITS, False
        self._is_typed_in = False  # The focus has stayed in the rows since a key was pressed there.
        self._list.outdated.connect(self.refresh)
        self._menu = QMenu(self)
        self._menu.addActions([commands.move_up, commands.move_down, commands.duplicate, commands.remove])
        self._menu.addSeparator()
        self._menu.addAction("Name its response", partial(self._show_column, "response"))
        self._menu.addAction("Give its fit in another way", partial(self._show_column, "measure"))
        commands.add.triggered.connect(lambda: self._add(Worksheet.with_blank))
        commands.add_typed.triggered.connect(lambda: self._add(Worksheet.with_typed))
        commands.move_up.triggered.connect(lambda: self._move(-1))
        commands.move_down.triggered.connect(lambda: self._move(1))
        commands.duplicate.triggered.connect(lambda: self._change("duplicating", Worksheet.with_duplicate))
        commands.remove.triggered.connect(lambda: self._change("removing", Worksheet.without))
        document.opened.connect(self._start_over)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow_focus)

    def focus_first(self) -> None:
        if rows := self._list.rows:
            rows[0].first_to_fill().setFocus(Qt.FocusReason.TabFocusReason)

    def refresh(self) -> None:
        document, view = self._document, self._document.view
        sheet, locked = document.sheet, document.is_locked
        beside: dict[int, list[Finding]] = defaultdict(list)
        for finding in document.findings:
            for id in dict.fromkeys(id for id, _ in finding.beside):
                beside[id].append(finding)
        fits, roles = {fit.id: fit for fit in view.evaluation.fits if fit.from_data}, view.roles
        typed = sheet.typed_candidates
        self._fit_widths(typed)
        tells_together = 2 * len(sheet.candidates) - len(typed) <= _FEW_LINES
        shares = _shares_of_width(typed) if locked else _USUAL_SHARES
        hidden, audit = view.hidden_fields, audit_of(sheet)
        if any(c.response.strip() for c in typed) or (typed and "response" in hidden):
            self._optional |= {"response"}
        if len({c.measure for c in typed}) > 1:
            self._optional |= {"measure"}
        counts_differ = bool(view.evaluation.pair and view.evaluation.pair.delta_k)
        self._was_narrow, digits = self._is_narrow, self._digits
        if not self._was_narrow and "measure" not in self._optional:
            digits = digits[0], max(digits[1], _HEADING_DIGITS)
        by_id = {candidate.id: candidate for candidate in sheet.candidates}

        def fill(each: CandidateRow) -> CandidateRow:
            state = RowState(
                by_id[each.id],
                roles.get(each.id, ""),
                counts_differ,
                not (self._was_narrow or self._optional),
                self._optional,
                beside[each.id],
                fits.get(each.id),
                view.evaluation.table,
                locked,
                view.shows_counts,
                hidden,
                digits,
                shares,
                not tells_together,
                DIGITS_TO_WORK_FROM if view.checking else _DIGITS_TO_READ,
                (audit.k_of(each.id), audit.n_of(each.id)),
            )
            each.show_state(state)
            return each

        keys = [RowKey(c.id, _ROWS[type(c)]) for c in sheet.candidates]
        self._list.arrange(keys, self._current, lambda key: fill(self._new_row(by_id[key.id])))
        rows = [fill(each) for each in self._list.rows]
        self._notices.show_findings(
            [f for each in rows for f in each.named_problems()] if tells_together else []
        )
        model = next((each for each in rows if isinstance(each, TypedRow)), rows[0] if rows else None)
        self._headings.follow(model, typed, "measure" not in self._optional, locked)
        reveal(self._list, bool(rows))
        reveal(self._adder, not locked)
        reveal((self._example, self._start), sheet.example and not locked)
        reveal(self._openers, not (sheet.example or sheet.data or locked))
        self._example.setToolTip(as_tooltip(view.title))
        self._set_current(self._current if self._current in by_id else None)

    def focusNextPrevChild(self, forward: bool) -> bool:
        """After a figure is typed, Tab goes to the next one if that is empty. Shift+Tab stops everywhere."""
        field = self.focusWidget()
        # Qt also calls this when a row with the focus is removed. That row's field is not among these.
        figures = [figure for each in self._list.rows for figure in each.figures()]
        if forward and isinstance(field, QLineEdit) and field in figures and field.isModified():
            following = self._after(field)
            if following and following in figures and not following.text():
                field.setModified(False)  # The next Tab from here stops at what this one passes over.
                focus_in_view(following)
                return True
        return super().focusNextPrevChild(forward)

    @property
    def _is_narrow(self) -> bool:
        area = scroll_area_of(self)
        needed = self.fontMetrics().horizontalAdvance(
            "0" * (_ROOMY_DIGITS + _OPTIONAL_DIGITS * len(self._optional))
        )
        return bool(area and area.isVisible() and area.width() < needed)

    def resizeEvent(self, event: QResizeEvent) -> None:
        QTimer.singleShot(0, self, self._follow_width)

    def _follow_width(self) -> None:
        if self._is_narrow != self._was_narrow:
            self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._set_current(None)  # The row commands must not act on a row that is out of sight.

    def _start_over(self) -> None:
        self._is_typed_in, self._optional = False, frozenset()
        self._set_current(None)

    def _show_column(self, key: str) -> None:
        self._optional |= {key}
        self.refresh()
        for each in self._list.rows:
            if isinstance(each, TypedRow) and each.id == self._current:
                focus_in_view(each.fields.get(key, each.measure))

    def _choose_measure(self, measure: Measure) -> None:
        self._document.edit("the kind of fit", lambda sheet: with_measure(sheet, measure))
        if not self._document.view.evaluation.fits:
            self.focus_first()

    def _fit_widths(self, typed: Sequence[TypedCandidate]) -> None:
        """Widens the fields for long figures, but not while the user is typing in the rows."""
        self._is_typed_in = self._is_typed_in or self._document.is_typing
        if not self._is_typed_in:
            (least_n, least_value), audit = _LEAST_DIGITS, audit_of(self._document.sheet)
            self._digits = (
                min(max([least_n, *(len(c.n or show(audit.n_of(c.id) or 0)) for c in typed)]), _MOST_DIGITS),
                min(max([least_value, *(len(c.value) for c in typed)]), _MOST_DIGITS),
            )

    def _new_row(self, candidate: Candidate) -> CandidateRow:
        made = _ROWS[type(candidate)](candidate, self._document, self._remedies, self._menu)
        made.entered.connect(self._move_on)
        made.block_pasted.connect(self.block_pasted)
        made.more.pressed.connect(partial(self._set_current, made.id))
        return made

    def _add(self, change: Callable[[Worksheet], Worksheet]) -> None:
        self._commands.show_worksheet.emit()
        self._document.edit("adding a candidate", change)
        if rows := self._list.rows:
            rows[-1].start_editing()

    def _move(self, by: int) -> None:
        self._change("moving", lambda sheet, id: sheet.with_moved(id, by))

    def _change(self, verb: str, change: Callable[[Worksheet, int], Worksheet]) -> None:
        if (id := self._current) is not None:
            self._document.edit(f"{verb} a candidate", lambda sheet: change(sheet, id))

    def _set_current(self, id: int | None) -> None:
        self._current = id
        for each in self._list.rows:
            each.set_current(each.id == id)
        is_typed = any(c.id == id for c in self._document.sheet.typed_candidates)
        for action in self._menu.actions():
            action.setEnabled(id is not None and not self._document.is_locked)
            if action.parent() is self._menu:  # The optional columns.
                action.setVisible(is_typed)

    def _follow_focus(self, old: QWidget | None, new: QWidget | None) -> None:
        if new is None:
            return
        owner = new.parentWidget()
        in_row = isinstance(owner, CandidateRow) and self.isAncestorOf(owner)
        if isinstance(owner, CandidateRow) and in_row and owner.id != self._current:
            self._set_current(owner.id)
            if self._list.is_long:
                self.refresh()  # Its neighbors must exist before the next key is pressed.
        if self._is_typed_in and not in_row:
            self._is_typed_in = False
            self.refresh()
        self._document.hold_pair(in_row and isinstance(new, QLineEdit))

    def _move_on(self, field: QLineEdit) -> None:
        if following := self._after(field):
            focus_in_view(following)
        else:
            self.finished.emit()

    def _after(self, field: QLineEdit) -> QLineEdit | None:
        """The field to fill in next, or None after the last."""
        rows = self._list.rows
        place = next(index for index, each in enumerate(rows) if each.isAncestorOf(field))
        fields: list[QLineEdit] = [each for each in rows[place].fields.values() if not each.isHidden()]
        if field is not fields[-1]:
            return fields[fields.index(field) + 1]
        if place == len(rows) - 1:
            return None
        if rows[place].fields["name"].isModified():  # Who names one row is likely to name the next.
            return rows[place + 1].fields["name"]
        return rows[place + 1].first_to_fill()


def _shares_of_width(typed: Sequence[TypedCandidate]) -> tuple[int, int]:
    """For rows that cannot change: room for the longest name and the longest response, in proportion."""
    margins = 2  # About as wide as this many letters.
    name = max((len(c.name) for c in typed), default=0)
    response = max([len("Response"), *(len(c.response) for c in typed)])
    return min(name, _MOST_LETTERS) + margins, min(response, _MOST_LETTERS) + margins
