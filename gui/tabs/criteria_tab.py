"""The Other criteria tab: every criterion for every candidate, and a closer look at one candidate."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from core.comparison.evaluation import Evaluation
from core.criteria import conventions
from core.criteria.table import (
    CriteriaTable,
    CriterionColumn,
    criterion_at,
    cross_validated,
    tabulate,
    why_no_squares,
)
from core.criteria.words import agreement, cp_beside_search, significance_sentences
from core.fitting.from_data import DataFits
from core.plots.plot import Plot, empty_plot
from core.plots.residuals import Picture, picture_assumptions
from core.text.styled import Style, joined, say, styled
from gui.actions.exports import InView
from gui.shared.choices import FoldsRow
from gui.shared.projector import PlotPlace
from gui.state.commands import Commands
from gui.state.document import Document
from gui.widgets.buttons import check_box
from gui.widgets.fields import Choice, Entry
from gui.widgets.label import Label
from gui.widgets.layouts import STRETCH, Card, column, in_grid, labelled, panel, reveal, row, scrolling
from gui.widgets.notices import Notice
from gui.widgets.plot_view import PlotView
from gui.widgets.speech import Turn, announce
from gui.widgets.tables import GridView

_PROMPT = "Select a cell to see its formula with the numbers."


class CriteriaTab(QWidget):
    help_page = "criteria.md"

    def __init__(self, document: Document, commands: Commands) -> None:
        super().__init__()
        self._document, self._commands, self._runner = document, commands, document.new_runner()
        self._evaluation: Evaluation | None = None
        self._table: CriteriaTable | None = None
        self._agreement = Label(name="Whether the criteria agree").selectable().reachable(Turn.VERDICT)
        self._test = Label(name="Test for the pair").selectable().reachable()
        self._test_runner = document.new_runner()
        self._scores = _ScoresView("Criteria", "Working of the criterion")
        self._scaled = _ScoresView("Scaled forms", "Working of the scaled form")
        self._unfold = check_box("Show the textbook's scaled Cp and BIC", lambda _: self._show_details())
        self._footnote, self._folds = Label(kind="small", name="About the criteria"), FoldsRow(document)
        action = commands.criteria_in_report
        in_report = check_box("Include this tab in every report", action.setChecked)
        in_report.setChecked(action.isChecked())
        action.toggled.connect(in_report.setChecked)
        self._results = panel(column(self._scores, self._footnote, self._test, self._unfold, self._scaled))
        heading = row(
            Label("Second opinions", "title", wraps=False), STRETCH, self._folds, in_report, spacing=14
        )
        self._assumptions, self._programs = _AssumptionsCard(document, commands), _ProgramsCard()
        self._place = PlotPlace(self._assumptions)
        opinions = Card(heading, self._agreement, self._results)
        self.setLayout(row(scrolling(opinions, self._programs, (self._place, 1000), STRETCH)))

    def in_view(self) -> InView:
        if self._place.isHidden():
            return InView(criteria=True)
        return InView(self._assumptions.plots, criteria=True, place=self._place)

    def refresh(self) -> None:
        evaluation = self._document.view.evaluation
        reveal(self._folds, evaluation.data is not None and not why_no_squares(evaluation.fits))
        self._folds.show_folds(evaluation.table)
        if evaluation is self._evaluation:
            self._show_details()  # There may be a new search.
            return
        self._evaluation = evaluation
        self._runner.drop()
        self._start_test(evaluation)
        slow = evaluation.data is not None and evaluation.is_comparable
        if not slow or self._runner.start(
            "Cross-validating",
            partial(cross_validated, evaluation),
            self._show,
            lambda reason: self._footnote.say(reason or "Cross-validation was cancelled."),
        ):
            self._show(tabulate(evaluation))

    def _start_test(self, evaluation: Evaluation) -> None:
        """Seeing whether two formulas are nested can take a pass over the rows."""
        self._test.say("")
        self._test_runner.start(
            "Testing the pair",
            lambda: significance_sentences(evaluation),
            self._test.say,
            lambda reason: self._test.say(reason or "The test for the pair was cancelled."),
        )

    def _show(self, table: CriteriaTable | None) -> None:
        assert self._evaluation
        self._table = table
        reveal((self._results, self._programs), table is not None)
        data = self._evaluation.data
        reveal(self._place, bool(table and data and data.models))
        self._commands.view_changed.emit()
        if table is None:
            detail = self._evaluation.verdict.detail
            waiting = f"The criteria appear once the candidates have passed step 1. {detail}"
            needs = self._evaluation.needs
            self._agreement.say(f"The other criteria need {needs}." if needs else waiting)
            return
        self._agreement.say(agreement(table))
        self._scores.show_scores(table, [c for c in table.filled if not c.criterion.is_scaled_form])
        self._show_details()
        self._programs.show_table(table)
        if data and data.models:
            self._assumptions.show_table(data, table)

    def _show_details(self) -> None:
        """The small print, and the scaled forms if they are asked for."""
        if (table := self._table) is None:
            return
        beside_search = cp_beside_search(table, self._document.work.current_search)
        self._footnote.say(f"✓ marks each criterion's pick. {table.footnote} {beside_search}".strip())
        scaled = [column for column in table.filled if column.criterion.is_scaled_form]
        reveal(self._unfold, bool(scaled))
        reveal(self._scaled, bool(scaled) and self._unfold.isChecked())
        if scaled and self._unfold.isChecked():
            self._scaled.show_scores(table, scaled)


class _ScoresView(QWidget):
    """A table of criteria, with the selected cell's working. It is as tall as its rows: the tab scrolls."""

    def __init__(self, name: str, working_name: str) -> None:
        super().__init__()
        self._grid, self._working = GridView(name), Notice(name=working_name)
        self._table: CriteriaTable | None = None
        self._columns: Sequence[CriterionColumn] = ()
        self.setLayout(column(self._grid, self._working))
        self._grid.selectionModel().currentChanged.connect(self._show_working)

    def show_scores(self, table: CriteriaTable, columns: Sequence[CriterionColumn]) -> None:
        self._table, self._columns = table, columns
        self._grid.show_grid(table.grid(columns))
        self._show_working()

    def _show_working(self) -> None:
        index, table = self._grid.currentIndex(), self._table
        if table is None or index.column() < 1:
            self._working.label.say(_PROMPT)
            return
        criterion, fit = criterion_at(self._columns, index.column()), table.rows[index.row()]
        working = say("{}: {}.", styled(fit.name, Style.BOLD), criterion.working(fit.id))
        self._working.label.say(joined([working, criterion.scores[fit.id].note]))


class _ProgramsCard(Card):
    """Looks up a BIC that another program printed. The table of conventions opens from the lookup box."""

    def __init__(self) -> None:
        self._number = Entry("The number that your program prints", 12)
        self._match = Label(name="Matching conventions").reachable()
        self._opener = check_box("Show each program's formula", lambda _: self._refresh())
        self._which = Choice("Candidate to work out", self._choose, 24)
        self._grid = GridView("BIC in other programs", wide=-1)
        self._legend = Label(conventions.LEGEND, "small")
        which = row(labelled("Candidate", self._which), STRETCH)
        self._details = panel(column(which, self._grid, self._legend))
        title = Label("My program prints another BIC", "title", wraps=False)
        lookup = row(title, labelled("It prints", self._number), (self._match, 1), self._opener, spacing=14)
        super().__init__(lookup, self._details)
        self._table: CriteriaTable | None = None
        self._chosen: int | None = None
        self._had_number = False
        self._number.textChanged.connect(self._look_up)

    def show_table(self, table: CriteriaTable) -> None:
        self._table = table
        self._refresh()

    def _choose(self, id: int) -> None:
        self._chosen = id
        self._refresh()

    def _look_up(self, text: str) -> None:
        """The first character opens the table. After that, the user may close it again."""
        if text and not self._had_number:
            self._opener.setChecked(True)
        self._had_number = bool(text)
        self._refresh()
        announce(self, self._match.accessibleName)

    def _refresh(self) -> None:
        if (table := self._table) is None:
            return
        fit = next((fit for fit in table.rows if fit.id == self._chosen), table.rows[0])
        found = conventions.identify(self._number.text(), fit, table)
        self._match.say(found or "Type it, to see which formula gives it.")
        reveal(self._details, self._opener.isChecked())
        if self._opener.isChecked():
            self._which.offer([(each.id, each.name) for each in table.rows], fit.id)
            self._grid.show_grid(conventions.conventions_grid(fit, table))
            reveal(self._legend, not fit.glm_family)


class _AssumptionsCard(Card):
    """The three plots of one fit's residuals, each with its title and advice. They are made on a thread."""

    def __init__(self, document: Document, commands: Commands) -> None:
        self._which = Choice("Candidate to look at", self._choose, 24)
        self._frames = [(Label(), PlotView("Plot", 160), Label(kind="small")) for _ in range(3)]
        grid = in_grid(zip(*self._frames, strict=True), stretched=range(3), across=6, down=2)
        grid.setRowStretch(1, 1)
        for _, _, advice in self._frames:
            advice.setAlignment(Qt.AlignmentFlag.AlignTop)
        heading = row(Label("Assumptions", "title", wraps=False), STRETCH, labelled("Candidate", self._which))
        super().__init__(heading, (grid, 1))
        self._commands, self._runner = commands, document.new_runner()
        self._chosen: int | None = None
        self._drawn: tuple[DataFits, int] | None = None

    @property
    def plots(self) -> list[Plot]:
        return [view.shown for _, view, _ in self._frames]

    def show_table(self, data: DataFits, table: CriteriaTable) -> None:
        """At least one of the table's candidates must be fitted to the data."""
        names = {fit.id: fit.name for fit in table.rows if fit.id in data.models}
        self._which.offer(list(names.items()), self._chosen if self._chosen in names else next(iter(names)))
        self._draw(data, self._which.value)

    def _choose(self, id: int) -> None:
        self._chosen = id
        if self._drawn:
            self._draw(self._drawn[0], id)

    def _draw(self, data: DataFits, id: int) -> None:
        if (data, id) != self._drawn:
            self._drawn = data, id
            if self._runner.start(
                "Drawing", partial(picture_assumptions, data.models[id]), self._show, self._say
            ):
                self._say("Drawing…")

    def _say(self, message: str) -> None:
        for _, view, _ in self._frames:
            view.show_plot(empty_plot("", "", message))
        self._commands.view_changed.emit()

    def _show(self, pictures: Sequence[Picture]) -> None:
        for (title, view, advice), picture in zip(self._frames, pictures, strict=True):
            title.say(styled(picture.title, Style.BOLD))
            view.setAccessibleName(picture.title)
            view.show_plot(picture.plot)
            advice.say(f"{picture.advice} {picture.note}".strip())
        self._commands.view_changed.emit()
