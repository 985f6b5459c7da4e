"""The Subset search tab: runs a search, and shows a plot and the tables of what it found."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, Signal
from PySide6.QtWidgets import QWidget

from core.base.findings import Code, Finding, Severity
from core.plots.plot import Plot
from core.plots.subsets import subset_plots
from core.report.search import (
    picks_grid,
    search_detail,
    search_headline,
    search_section,
    subsets_grid,
    top_caption,
    top_grid,
)
from core.search.run import search_worksheet, with_subsets
from core.worksheet.family import Family
from core.worksheet.fingerprints import search_inputs
from core.worksheet.saved import SavedSearch
from core.worksheet.search_result import SearchResult, Subset, search_findings
from gui.actions.exports import InView
from gui.shared.projector import PlotPlace
from gui.shared.remedies import remedies
from gui.state.commands import Commands
from gui.state.document import Document
from gui.tabs.search_settings import SettingsCard
from gui.widgets.buttons import button, check_box, set_titles, tab_bar
from gui.widgets.keyboard import scroll_area_of
from gui.widgets.label import Label
from gui.widgets.layouts import STRETCH, Card, column, panel, reveal, row, scrolling, set_tone, side_by_side
from gui.widgets.notices import Buttons, Notices
from gui.widgets.plot_view import PlotView
from gui.widgets.speech import Turn
from gui.widgets.tables import GridView, TickGrid

_CHOOSE = "Tick the subsets to compare in the four steps."
_ADVICE = "A search tries the subsets of your terms, and shows the best overall and the best of each size."
_PLOT_HEIGHT = 320  # Pixels. The whole plot is then in view on the smallest screen.
_FIRST_PLOT = "BIC"
_LONGEST_TERMS = 42  # Characters. A longer list of terms is shown as a change from another row.
_OVERALL = 0  # Its place in the bar.


class _Listing:
    """What is shown of a result. Making it can be slow, so that is done off the window's thread."""

    def __init__(self, result: SearchResult) -> None:
        self.result = result
        self.plots, self.closer_plots = subset_plots(result), subset_plots(result, near_picks=True)
        self.by_size = subsets_grid(result, _LONGEST_TERMS)
        self.overall = top_grid(result, _LONGEST_TERMS) if len(result.top) > 1 else None


class SearchTab(QWidget):
    help_page = "search.md"

    def __init__(self, document: Document, commands: Commands) -> None:
        super().__init__()
        self._document, self._commands, self._runner = document, commands, document.new_runner()
        self._listing = document.new_runner()
        self._searching_for = ""
        self._result: SearchResult | None = None
        self._settings = SettingsCard(document)
        self._headline = Label(kind="title", name="Search result").reachable(Turn.VERDICT)
        self._detail = Label(kind="muted", name="About the search").reachable()
        self._run = button("Search", self._start, "primary")
        self._stop = button("Cancel", self._runner.cancel, name="Cancel the search")
        self._remedies = remedies(document, commands)
        self._warnings, self._notes = Notices(self._buttons_for), Notices(self._buttons_for)
        self._send = button("Add to the worksheet", self._send_chosen, "primary")
        self._found = _FoundView(self._show_sendable)
        self._sending = panel(row((Label(_CHOOSE, "small"), 1), self._send))
        reveal((self._found, self._sending), False)
        heading = row((self._headline, 1), self._run, self._stop)
        card = Card(heading, self._detail, self._warnings, self._found, self._notes, STRETCH, spacing=4)
        found = panel(column(scrolling(card), self._sending))
        self.setLayout(side_by_side(scrolling(self._settings), found, (7, 13)))
        self._found.figure.changed.connect(commands.view_changed)
        self._settings.builder.field.returnPressed.connect(self._run.click)
        self._runner.busy_changed.connect(self.refresh)
        document.changed.connect(self._drop_if_outdated)

    def in_view(self) -> InView:
        result, sheet = self._result, self._document.sheet
        if result is None or self._found.isHidden():
            return InView()
        plots = self._found.figure.in_view
        return InView(
            plots, lambda: search_section(result, sheet), place=self._found.place if plots else None
        )

    def refresh(self) -> None:
        document = self._document
        busy = self._runner.job is not None
        if table := document.view.evaluation.table:
            self._settings.show_table(table)
        reveal(self._run, not busy)
        reveal(self._stop, busy)
        self._run.setEnabled(bool(self._settings.formula.strip()))
        result = None if busy else document.work.current_search
        waiting = "Searching…" if busy else "No search yet"
        self._headline.say(search_headline(result) if result else waiting)
        self._detail.say_or_hide(search_detail(result) if result else _ADVICE)
        findings = search_findings(result) if result else ()
        # Notes go under the tables, so that they do not push the answer out of view.
        self._warnings.show_findings([f for f in findings if f.severity is not Severity.NOTE])
        self._notes.show_findings([f for f in findings if f.severity is Severity.NOTE])
        self._settings.builder.field.mark_fault(next((f.span for f in findings if f.span), None))
        if result is not self._result:
            self._result = result
            # Once there are subsets, the next thing to do is to add them to the worksheet.
            set_tone(self._run, "quiet" if result and result.best else "")
            self._listing.drop()
            reveal((self._found, self._sending), False)
            if result and result.best:
                self._listing.start("Listing the subsets", lambda: _Listing(result), self._show, self._fail)
            self._commands.view_changed.emit()

    def _show(self, listing: _Listing) -> None:
        self._found.show_listing(listing)
        reveal((self._found, self._sending), True)
        self._commands.view_changed.emit()

    def _show_sendable(self) -> None:
        self._send.setEnabled(bool(self._found.chosen) and not self._document.is_locked)

    def _buttons_for(self, finding: Finding) -> Buttons:
        if finding.code is Code.OVERDISPERSED_COUNTS:
            return [("Search with the negative binomial", self._start_negative_binomial)]
        return self._remedies(finding)

    def _start_negative_binomial(self) -> None:
        self._settings.set_family(Family.NEGATIVE_BINOMIAL)
        self._start()

    def _start(self) -> None:
        if self._settings.submit():
            sheet = self._document.sheet
            self._searching_for = search_inputs(sheet)
            self._runner.start("Searching", lambda: search_worksheet(sheet), self._keep, self._fail)

    def _keep(self, search: SavedSearch) -> None:
        earlier = self._document.work.search
        if earlier is None or earlier.gives_way_to(search):
            self._document.keep_search(search)

    def _fail(self, reason: str) -> None:
        if reason:
            self._document.refused.emit(reason)

    def _drop_if_outdated(self) -> None:
        if self._runner.job and self._searching_for != search_inputs(self._document.sheet):
            self._runner.drop()

    def _send_chosen(self) -> None:
        if result := self._result:
            chosen = self._found.chosen
            self._document.edit("adding subsets", lambda sheet: with_subsets(sheet, chosen, result.family))
            self._commands.show_worksheet.emit()


class _FoundView(QWidget):
    """Its tables are as tall as their rows, so that only the area around it scrolls."""

    def __init__(self, ticks_changed: Callable[[], object]) -> None:
        super().__init__()
        self._listing: _Listing | None = None
        self._ticks_changed = ticks_changed
        self.figure = _SizeFigure()
        self.place = PlotPlace(self.figure)
        self._bar = tab_bar("Lists of subsets", "Best overall", "Best of each size")
        self._bar.currentChanged.connect(self._show_table)
        self._overall, self._by_size = TickGrid("Best subsets overall"), TickGrid("Best subsets")
        for table in (self._overall, self._by_size):
            table.ticks_changed.connect(ticks_changed)
            table.selectionModel().currentRowChanged.connect(partial(self._follow_keyboard, table))
        self._caption = Label(kind="small", name="About the weights")
        self.setLayout(column(self.place, self._bar, self._overall, self._caption, self._by_size, spacing=2))

    @property
    def chosen(self) -> list[Subset]:
        """The subsets that are ticked in the table in view."""
        if self._listing is None:
            return []
        result = self._listing.result
        table, subsets = (self._overall, result.top) if self._is_overall else (self._by_size, result.subsets)
        return [subsets[row] for row in sorted(table.ticked)]

    def show_listing(self, listing: _Listing) -> None:
        result, self._listing = listing.result, None
        self.figure.show_plots(listing)
        picked = [row for row, subset in enumerate(result.subsets) if subset.size in result.picks.sizes]
        self._by_size.show_grid(listing.by_size)
        self._by_size.set_ticked(picked)
        if listing.overall:
            self._overall.show_grid(listing.overall)
            self._overall.set_ticked([0, 1])
            self._caption.say(top_caption(result))
        reveal(self._bar, bool(listing.overall and result.by_size))
        self._listing = listing
        self._show_table()

    @property
    def _is_overall(self) -> bool:
        listing = self._listing
        if listing is None or listing.overall is None:
            return False
        return self._bar.currentIndex() == _OVERALL or not listing.result.by_size

    def _follow_keyboard(self, table: TickGrid, *_: object) -> None:
        """Keeps a few more rows in view than the table itself would."""
        if table.hasFocus() and (area := scroll_area_of(self)) and (content := area.widget()):
            top = QPoint(0, table.rowViewportPosition(table.currentIndex().row()))
            area.ensureVisible(0, table.mapTo(content, top).y(), 0, 60)

    def _show_table(self) -> None:
        reveal((self._overall, self._caption), self._is_overall)
        reveal(self._by_size, not self._is_overall)
        self._ticks_changed()


class _SizeFigure(QWidget):
    """One plot against size, a choice of what it shows, and the size that each criterion picks."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._listing: _Listing | None = None
        self._closer = check_box("Zoom in on the picks", lambda _: self._show_chosen())
        self._bar = tab_bar("What the plot shows")
        self._bar.currentChanged.connect(self._show_chosen)
        self._view = PlotView("Plot against size", _PLOT_HEIGHT)
        self._caption = Label(kind="small", name="About the plot")
        self._picks = GridView("Size that each criterion picks", most_rows=8)
        beside = column(self._picks, self._closer, self._caption, STRETCH, margins=(0, 6, 0, 0))
        self.setLayout(column(self._bar, row((self._view, 5), (beside, 2)), spacing=2))

    @property
    def in_view(self) -> list[Plot]:
        name, listing = self._bar.tabText(self._bar.currentIndex()), self._listing
        if listing is None or name not in listing.plots:
            return []
        closer = listing.closer_plots if self._closer.isChecked() else {}
        return [closer.get(name, listing.plots[name])]

    def show_plots(self, listing: _Listing) -> None:
        """The choice stays from one search to the next, where it can."""
        chosen, names = self._bar.tabText(self._bar.currentIndex()), list(listing.plots)
        self._listing = None
        set_titles(self._bar, names)
        if names:
            self._bar.setCurrentIndex(names.index(chosen if chosen in names else _FIRST_PLOT))
        self._listing = listing
        self._picks.show_grid(picks_grid(listing.result))
        self._closer.setChecked(False)
        reveal(self._closer, listing.closer_plots not in ({}, listing.plots))
        reveal(self, bool(names))
        self._show_chosen()

    def _show_chosen(self) -> None:
        for plot in self.in_view:
            self._view.show_plot(plot)
            self._caption.say(plot.description)
            self.changed.emit()
