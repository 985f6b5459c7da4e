"""What must hold of the window, whatever the user has done."""

import re

from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QPlainTextEdit,
    QSlider,
    QTabBar,
    QTableView,
    QWidget,
)

from core.base.findings import blockers
from core.comparison.evaluation import evaluate
from core.criteria.table import cross_validated
from core.fitting.read_off import ValueReader
from core.formula.editing import letters_for
from core.model_editing.listing import ranked_list
from core.plots.figure.compose import fit_figure
from core.report.estimates import ParameterTables, ValuesRead
from core.report.search import search_headline
from core.report.tables import ranking_grid
from core.teaching.disclosure import disclose
from core.text.phrases import short_name
from gui.tabs import stack
from gui.tabs.fits.figure_card import FigureCard
from gui.tabs.fits.results_card import ResultsCard
from gui.widgets.label import Label
from gui.widgets.plot_view import PlotView
from tests.names import name_of

_CONTROLS = (QAbstractButton, QAbstractItemView, QComboBox, QLineEdit, QPlainTextEdit, QSlider, QTabBar)
_VERDICTS = ("Verdict", "Verdict so far")
_SHORT_LIST = 8  # Of a longer list of candidates, the rows out of view may not be built.
_RUNAWAY = 1e8  # An estimate beyond it, with a far larger standard error, is only where a search stopped.
_NOT_A_NUMBER = re.compile(r"(?<![\w.])(nan|NaN|inf|Infinity)(?![\w.])")


class Screen:
    """One look at everything that is in view."""

    def __init__(self, window):
        self.widgets = [widget for widget in window.findChildren(QWidget) if widget.isVisible()]

    def named(self, name):
        return [widget for widget in self.widgets if name_of(widget) == name]

    def read(self, *names):
        return "\n".join(label.said for name in names for label in self.named(name))

    def rows(self, name):
        return [row for view in self.named(name) if isinstance(view, QTableView) for row in _rows(view)]

    def grid(self, name):
        return next((view.model().grid for view in self.named(name)), None)

    def words(self):
        """All that the program wrote, which leaves out the fields and the user's own table."""
        for widget in self.widgets:
            yield widget.toolTip()
            yield widget.accessibleDescription()
            if isinstance(widget, Label):
                yield widget.said
            elif isinstance(widget, QLineEdit) and widget.isReadOnly():
                yield widget.text()
            elif isinstance(widget, QTableView) and widget.accessibleName() != "Data table":
                yield from (str(cell) for row in _rows(widget) for cell in row)


def _rows(view):
    model = view.model()
    rows, columns = range(model.rowCount()), range(model.columnCount())
    return [[model.index(row, column).data() for column in columns] for row in rows]


def check_while_fitting(window):
    """Nothing from before the edit stays in view."""
    screen = Screen(window)
    _check_controls(screen)
    if window.tabs.title != stack.PRACTICE and any(
        r.job and r.job.label == "Fitting" for r in window.document.runners
    ):
        _check_no_ranking(window, screen)
        assert not screen.rows("Criteria") and not screen.rows("Parameters")


def check_at_rest(window, document, as_opened):
    """`document` is the one in view, and `as_opened` is the user's worksheet before any edit."""
    screen, sheet = Screen(window), window.document.sheet
    _check_controls(screen)
    if as_opened.exercise:
        for part in ("exercise", "candidates", "data", "confirmed", "common_scale"):
            assert getattr(sheet, part) == getattr(as_opened, part), f"The exercise's {part} changed"
    for words in screen.words():
        assert not _NOT_A_NUMBER.search(words), words
    if document.is_stopped:
        _check_no_ranking(window, screen)
        return
    fresh = disclose(evaluate(document.sheet), document.work.progress)
    assert document.view.evaluation.fits == fresh.evaluation.fits
    if blockers(fresh.evaluation.findings) or not fresh.is_complete:
        _check_no_ranking(window, screen)
    if not fresh.is_complete:
        _check_nothing_given_away(window, screen, fresh)
    if check_tab := _TAB_CHECKS.get(window.tabs.title):
        check_tab(screen, document, fresh)


def check_exported(path):
    assert path.stat().st_size
    if path.suffix in (".html", ".tex", ".csv", ".svg"):
        for line in path.read_text(encoding="utf-8").splitlines():
            assert not _NOT_A_NUMBER.search(line), line


def _check_controls(screen):
    for widget in screen.widgets:
        is_part = isinstance(widget, QHeaderView) or isinstance(widget.parent(), (QTabBar, QTableView))
        if isinstance(widget, _CONTROLS) and not is_part:
            assert widget.accessibleName(), f"{widget} in {widget.parent()} has no accessible name"


def _check_no_ranking(window, screen):
    assert not screen.named("Ranking")
    assert not any(row[-1] for row in screen.rows("Ranked candidates"))
    assert not re.search(r"has the (lower|lowest) BIC(?!\?)", screen.read(*_VERDICTS))
    assert not window.commands.copy_conclusion.isEnabled()


def _check_nothing_given_away(window, screen, fresh):
    assert window.tabs.title not in (stack.CRITERIA, stack.SEARCH)
    assert not window.commands.export_report.isEnabled()
    if fresh.evaluation.ranking:
        verdict = fresh.evaluation.verdict
        for words in screen.words():
            assert verdict.headline not in words and verdict.detail not in words, words
    for plot in screen.widgets:
        if isinstance(plot, PlotView):
            assert "Difference" not in [item.name() for item in plot.curve_items if item.isVisible()]
    if not fresh.shows_counts:
        assert not screen.rows("Parameters")
        assert not any(row[2] for row in screen.rows("Ranked candidates"))


def _check_worksheet(screen, document, fresh):
    if not screen.named("Verdict"):  # Practice has other pages.
        return
    assert screen.read("Verdict") == fresh.verdict.headline
    assert screen.read("What the verdict means") == str(fresh.verdict.detail)
    if grid := screen.grid("Ranking"):
        assert grid == ranking_grid(fresh.evaluation.ranking)
    for plot in screen.named("Both terms against n"):
        drawn = [item.name() for item in plot.curve_items if item.isVisible()]
        assert ("Difference" in drawn) == bool(fresh.is_complete and fresh.evaluation.pair)
    candidates = document.sheet.candidates
    for candidate in candidates if len(candidates) <= _SHORT_LIST else candidates[:1]:
        fields = screen.named(f"Name of {candidate.label or 'the unnamed candidate'}")
        assert candidate.name in [field.text() for field in fields]
    if fresh.is_complete and fresh.evaluation.pair:
        # While a field has the focus, the steps keep to the pair that they had.
        steps = fresh.evaluation.with_pair(document.view.evaluation.pair.ids).steps
        assert str(steps[3].summary) in screen.read("Result of step 4", "Working of step 4")


def _check_fits(screen, document, fresh):
    if not (document.sheet.data and document.sheet.candidates):
        return
    assert screen.read("Verdict so far") == fresh.verdict.headline
    # The lines keep their order while the user types or points at them.
    shown = sorted((row[1].removesuffix("\u00a0⚠"), *row[2:4]) for row in screen.rows("Ranked candidates"))
    assert shown == sorted((line.name, line.k, line.above_lowest) for line in ranked_list(fresh, ()))
    (card,) = (widget for widget in screen.widgets if isinstance(widget, FigureCard))
    (results,) = (widget for widget in screen.widgets if isinstance(widget, ResultsCard))
    if figure := card.view.figure:
        again = fit_figure(fresh.evaluation, card.choice, results.marks)
        assert repr((figure.spots, figure.remarks)) == repr((again.spots, again.remarks))
    data, heading = fresh.evaluation.data, screen.read("Whose results")
    named = [id for id, fit in data.fits.items() if heading == short_name(fit.name)] if data else []
    if grid := screen.grid("Values read off"):
        finds_x = screen.named("Find x from y")[0].isChecked()
        reads = (ValuesRead.of(ValueReader(document.sheet, data, id), finds_x) for id in named)
        assert grid.rows in (read.grid().rows for read in reads)
    if (grid := screen.grid("Parameters")) and not screen.named("Why there are no intervals"):
        for model in data.models.values():
            for each in model.coefficients():
                size = abs(each.estimate or 0)
                assert size < _RUNAWAY or (each.standard_error or 0) < 1000 * size, each
        tables = (
            ParameterTables(data.models[id], True, letters_for([data.fits[id].origin], data.table))
            for id in named
        )
        assert grid in (each.shared("Standard error" in grid.header) for each in tables)


def _check_criteria(screen, document, fresh):
    if (table := cross_validated(fresh.evaluation)) is None:
        assert not screen.named("Criteria")
    elif "cancelled" not in screen.read("About the criteria"):
        columns = [column for column in table.filled if not column.criterion.is_scaled_form]
        assert screen.grid("Criteria") == table.grid(columns)


def _check_search(screen, document, fresh):
    if result := document.work.current_search:
        assert screen.read("Search result") == str(search_headline(result))
    else:
        assert not screen.named("Add to the worksheet")


_TAB_CHECKS = {
    stack.WORKSHEET: _check_worksheet,
    stack.PRACTICE: _check_worksheet,
    stack.FITS: _check_fits,
    stack.CRITERIA: _check_criteria,
    stack.SEARCH: _check_search,
}
