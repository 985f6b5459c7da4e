"""The card at the right, with the selected candidate's parameters and the values read off it."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from core.fitting.fit import Fit
from core.fitting.protocols import FittedModel
from core.formula.editing import letters_for
from core.plots.figure.choice import ShownValue
from core.report.estimates import ParameterTables, about_intervals, closeness, fitted_equations
from core.tables.table import Table
from core.text.grid import Grid
from core.text.phrases import clipped, short_name
from core.worksheet.candidates import Candidate, DataCandidate
from gui.state.document import Document
from gui.tabs.fits.read_off_view import ReadOffView
from gui.widgets.buttons import button, tab_bar
from gui.widgets.fields import Choice
from gui.widgets.label import Label
from gui.widgets.layouts import STRETCH, Card, column, reveal, row, scrolling
from gui.widgets.notices import Notice
from gui.widgets.tables import GridView, copy_grid

_AROUND_TABLE = 36  # Pixels, for the card's margins and a scroll bar.
_MOST_LETTERS = 2_000  # Of the remarks, and of an equation.
# With no more parameters and groups than these, the table of them all has room for the intervals.
_FEW_PARAMETERS, _FEW_GROUPS = 2, 8


class ResultsCard(Card):
    marked = Signal()  # The figure has other values to show.
    filled = Signal()  # It shows other tables, which may need another width.

    def __init__(self, document: Document) -> None:
        self._bar = tab_bar("Results", "Parameters", "Read off")
        self._title = Label(kind="title", name="Whose results")
        self._absent = Label(kind="muted", name="Why there are no results")
        self._parameters, self._read_off = _ParametersView(document), ReadOffView(document)
        self._doubt = Notice(name="What the intervals assume", turn=None)
        self._more = button("⋯", kind="more", name="More about the parameters")
        self._copy = button("Copy the table", self._copy_table)
        super().__init__(
            row(self._bar, STRETCH, self._more),
            self._title,
            self._absent,
            (self._parameters, 100),
            (self._read_off, 100),
            STRETCH,
            self._doubt,
            row(self._read_off.offer, STRETCH),
            row(self._copy, STRETCH),
            margins=(12, 2, 8, 8),
        )
        self._more.setMenu(menu := QMenu(self))
        errors = menu.addAction("Standard errors")
        errors.setCheckable(True)
        errors.toggled.connect(self._parameters.show_errors)
        menu.addAction("Copy the equation, with all its digits", self._parameters.copy_equations)
        self._document, self._has_fit = document, False
        self._bar.currentChanged.connect(self._turn)
        self._read_off.marked.connect(self.marked)
        self._parameters.filled.connect(self.filled)
        self._read_off.offer.clicked.connect(lambda: self._bar.setCurrentIndex(1))
        document.opened.connect(lambda: self._bar.setCurrentIndex(0))

    @property
    def marks(self) -> tuple[ShownValue, ...]:
        return self._read_off.marks if self._is_reading_off else ()

    @property
    def wanted_width(self) -> int:
        """At which no table of parameters would wrap. Reading off never moves the field that is typed in."""
        widths = (
            table.full_width for table in self._parameters.findChildren(GridView) if not table.isHidden()
        )
        return max(widths, default=0) + _AROUND_TABLE

    @property
    def _is_reading_off(self) -> bool:
        return self._bar.currentIndex() == 1

    def show_candidate(self, candidate: Candidate) -> None:
        view = self._document.view
        data, reason = view.evaluation.data, ""
        self._title.say(short_name(candidate.label))
        if not view.shows_counts:
            reason = "The parameters are shown after step 2, which asks you to count them."
        elif not isinstance(candidate, DataCandidate):
            reason = "This candidate was fitted elsewhere, so its parameters are not known here."
        elif data is None or candidate.id not in data.models:
            reason = "The results follow once this candidate is fitted."
        else:
            self._parameters.show_fit(data.fits[candidate.id], data.models[candidate.id], data.table)
            self._read_off.show_fit(data, candidate.id)
        if reason:
            self._parameters.forget()
            self._read_off.forget()
        self._has_fit = not reason
        self._absent.say_or_hide(reason)
        self._doubt.say_or_hide(
            "" if reason else about_intervals(view.verdict.checks, self._document.sheet.errors)
        )
        self._arrange()

    def _turn(self) -> None:
        self._arrange()
        if self._is_reading_off:
            self._read_off.entry.setFocus()
        self.marked.emit()

    def _arrange(self) -> None:
        reveal((self._parameters, self._more), self._has_fit and not self._is_reading_off)
        reveal(self._read_off, self._has_fit and self._is_reading_off)
        reveal(self._copy, self._has_fit)

    def _copy_table(self) -> None:
        if grid := (self._read_off if self._is_reading_off else self._parameters).to_copy():
            copy_grid(grid)


class _Worked(NamedTuple):
    tables: ParameterTables
    equations: dict[str, str]  # By group.


def _worked(fit: Fit, model: FittedModel, table: Table, with_intervals: bool) -> _Worked:
    letters = letters_for([fit.origin], table)
    return _Worked(ParameterTables(model, with_intervals, letters), fitted_equations(model, table, letters))


class _ParametersView(QWidget):
    """The estimates come at once, and their intervals when they have been worked out."""

    filled = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._which = Choice("Parameter in the table of groups", lambda _: self._show_tables())
        self._groups = GridView("Parameters by group", is_plain=True)
        self._shared = GridView("Parameters", is_plain=True)
        self._waiting = Label(kind="small", name="Why there are no intervals")
        self._closeness = Label(kind="small", name="Closeness of the fit").selectable().reachable()
        self._remarks = Label(name="Remarks on the parameters").selectable().reachable()
        self._group = Choice("Group of the fitted equation", lambda _: self._show_equation())
        self._equation = Label(name="Fitted equation").selectable().reachable()
        self._meaning = Label(kind="small", name="What the parameters mean").selectable().reachable()
        tables = self._groups, self._shared, self._waiting, self._closeness, self._remarks
        area = scrolling(*tables, self._group, self._equation, self._meaning, STRETCH)
        self.setLayout(column(self._which, (area, 1)))
        self._runner = document.new_runner()
        self._model: FittedModel | None = None
        self._worked: _Worked | None = None
        self._with_errors = False
        document.opened.connect(self.forget)

    def show_fit(self, fit: Fit, model: FittedModel, table: Table) -> None:
        self._closeness.say(closeness(fit))
        if model is not self._model:
            self._model = model
            self._meaning.say_or_hide(" ".join(model.meaning()))
            if self._start(partial(_worked, fit, model, table), with_intervals=False):
                self._show(None)

    def forget(self) -> None:
        self._model = self._worked = None
        self._runner.drop()

    def show_errors(self, shown: bool) -> None:
        self._with_errors = shown
        self._show_tables()

    def to_copy(self) -> Grid | None:
        """With the columns' whole names."""
        is_ready = self._waiting.isHidden()
        return ParameterTables(self._model, is_ready).to_copy() if self._model and self._worked else None

    def copy_equations(self) -> None:
        if self._model:
            lines = (f"{e.group}: {e.text}" if e.group else e.text for e in self._model.equations(None))
            QGuiApplication.clipboard().setText("\n".join(lines))

    def _start(self, work: Callable[[bool], _Worked], with_intervals: bool) -> bool:
        def done(worked: _Worked) -> None:
            if with_intervals or self._start(work, with_intervals=True):
                self._show(worked, is_waiting=not with_intervals)

        def stopped(reason: str) -> None:
            self._waiting.say_or_hide(reason or "The work on the intervals was cancelled.")

        return self._runner.start("Working out the intervals", partial(work, with_intervals), done, stopped)

    def _show(self, worked: _Worked | None, is_waiting: bool = True) -> None:
        self._worked = worked
        self._waiting.say_or_hide("Working out the intervals…" if is_waiting else "")
        self._remarks.say_or_hide(clipped(" ".join(worked.tables.remarks()), _MOST_LETTERS) if worked else "")
        groups = list(worked.equations) if worked else []
        kept = self._group.value if self._group.value in groups else next(iter(groups), "")
        self._group.offer([(group, f"Equation for {group}") for group in groups], kept)
        reveal(self._group, len(groups) > 1)
        self._show_equation()
        self._show_tables()

    def _show_tables(self) -> None:
        names = self._worked.tables.separate if self._worked else []
        options = [("", "Every parameter"), *((name, f"{name}, with its interval") for name in names)]
        self._which.offer(options, self._which.value if self._which.value in names else "")
        reveal(self._which, len(names) > 1)
        reveal(self._groups, bool(names))
        if self._worked is None:
            reveal(self._shared, False)
            return
        tables, name = self._worked.tables, self._which.value
        if name or len(names) == 1:
            self._groups.show_grid(tables.by_group([name or names[0]], self._with_errors))
        elif names:
            has_room = len(names) <= _FEW_PARAMETERS and len(tables.groups) <= _FEW_GROUPS
            self._groups.show_grid(tables.overview(with_intervals=has_room))
        self._shared.show_grid(shared := tables.shared(self._with_errors))
        reveal(self._shared, bool(shared.rows))
        self.filled.emit()

    def _show_equation(self) -> None:
        text = self._worked.equations.get(self._group.value, "") if self._worked else ""
        self._equation.say_or_hide(clipped(text, _MOST_LETTERS))
