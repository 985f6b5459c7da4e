"""Lays out the Fits tab, and keeps what only the view knows: the selection, the ticks and the roles."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from core.model_editing import adding
from core.model_editing.adding import OfferedShape, why_no_curve
from core.model_editing.listing import Listed, heading_for, ranked_list, rows_sentence
from core.model_editing.replicates import likely_replicates, replicates_in_responses
from core.model_editing.role_edits import with_replicates_stacked, with_roles
from core.model_editing.roles import (
    Roles,
    current_roles,
    is_used,
    possible_errors,
    possible_groups,
    possible_predictors,
    possible_responses,
    possible_totals,
    totals_to_offer,
)
from core.plots.figure.choice import FigureChoice
from core.tables.table import Stack, Table
from core.text.styled import say
from core.worksheet.candidates import DataCandidate
from gui.actions.exports import InView
from gui.shared.checks_line import adopt_errors
from gui.shared.projector import PlotPlace
from gui.state.commands import Commands
from gui.state.document import Change, Document, disable_in_exercises
from gui.state.loading import load_ahead, load_fitting
from gui.tabs.fits.catalogue import Catalogue
from gui.tabs.fits.editor_card import EditorCard
from gui.tabs.fits.figure_card import FigureCard
from gui.tabs.fits.headline_card import HeadlineCard
from gui.tabs.fits.ranked_list import RankedList
from gui.tabs.fits.results_card import ResultsCard
from gui.widgets.buttons import MenuEntry, button, pop_up_menu
from gui.widgets.fields import Choice
from gui.widgets.label import Label, as_tooltip
from gui.widgets.layouts import (
    STRETCH,
    CappedArea,
    Card,
    column,
    divided,
    in_grid,
    panel,
    reveal,
    row,
    scrolling,
    set_tone,
    settle_layouts,
    side_by_side,
)

_NO_CANDIDATE = "No candidates yet. “Add” shows the shapes to choose from."
_GAP = 8
_TICKED_AT_FIRST = 3  # The best few. With groups, each is several lines, so then only the best is.
_TOP_SHARE = 0.36  # The most of the tab's height that the verdict and its cautions take.
_RESULTS_SHARES = 0.35, 0.48  # Of the width that they share with the figure: the least, and the most unasked.
# In heights of a line of text: the least width of the left column, and what the results leave the figure.
_LEFT_LINES, _FIGURE_LINES = 15, 28
_PAGE_LINES = 27  # In a window that is lower, the whole tab scrolls, so that the figure stays legible.
_LIST_SHARE = 0.58  # The most that the list takes, unasked, of the height that it shares with the editor.


class FitsTab(QWidget):
    help_page = "fits.md"

    def __init__(self, document: Document, commands: Commands) -> None:
        super().__init__()
        self._document, self._commands = document, commands
        self._table, self._digest = Table((), 0), ""
        self._roles = Roles()
        self._chosen_roles: Roles | None = None
        self._picked: int | None = None  # None lets the selection follow the lowest BIC.
        self._selected: int | None = None
        self._ticks: dict[int, bool] = {}  # Those that the user has set.
        self._choice = FigureChoice()
        self._keeps_apart = False
        self._named_and_declined: Stack | None = None  # Another cbind() brings the offer back.

        actions = ("Duplicate", self._duplicate), ("Remove", self._remove)
        self._roles_card = _RolesCard(document, self._choose_roles)
        self._list = RankedList()
        self._editor = EditorCard(document, commands, self._hold_selection, self._variations, actions)
        self._headline = HeadlineCard(document, commands, self._stack, self._keep_apart)
        self._figure = FigureCard(document, commands)
        self._figure_place = PlotPlace(self._figure)
        self._results = ResultsCard(document)
        self._no_candidate = Label(_NO_CANDIDATE, "muted")
        self._no_candidate.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._adder = button("Add…", self._open_catalogue, "primary", "Add a candidate")
        top = row(Label("Candidates", "title", wraps=False), STRETCH, self._adder, margins=(6, 0, 4, 0))
        candidates = Card(top, (self._list, 1), (self._no_candidate, 1), spacing=0, margins=(6, 6, 4, 4))
        self._no_candidate.setContentsMargins(6, 6, 6, 0)
        for card in (candidates, self._editor):  # Their contents must not move the border between them.
            card.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self._divider = divided(candidates, self._editor, Qt.Orientation.Vertical)
        self._divided_for: object = None  # What the list last got its height for. Dragging keeps it.
        left = panel(column(self._roles_card, (self._divider, 1), spacing=_GAP))
        left.setMinimumWidth(_LEFT_LINES * self.fontMetrics().height())
        self._beneath = divided(self._figure_place, self._results)
        self._is_dragged = False
        self._beneath.splitterMoved.connect(lambda: setattr(self, "_is_dragged", True))
        right = panel(column(CappedArea(self._headline, _TOP_SHARE), (self._beneath, 1), spacing=_GAP))
        page = panel(side_by_side(left, right, (35, 100)))
        page.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        page.setMinimumHeight(_PAGE_LINES * self.fontMetrics().height())
        self.setLayout(column(scrolling((page, 1))))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)

        self._list.picked.connect(self._pick)
        self._list.ticked.connect(self._tick)
        self._list.menu_wanted.connect(self._show_menu)
        self._list.removal_wanted.connect(self._remove)
        self._list.left.connect(self.refresh)
        self._headline.checks.picked.connect(self._redraw)
        self._results.marked.connect(self._draw)
        self._results.filled.connect(self._widen_results)
        document.opened.connect(self._forget)

    def in_view(self) -> InView:
        return InView(self._figure.plots, place=self._figure_place)

    def figure_choice(self) -> FigureChoice:
        """What the figure shows, also after edits that were made while another tab was in view."""
        self.refresh()
        return self._figure.choice

    def refresh(self) -> None:
        document, view = self._document, self._document.view
        data = document.sheet.data
        if data is None:
            return
        if data.digest != self._digest:
            load_ahead(load_fitting)
            self._table, self._digest = data.table, data.digest
            self._chosen_roles, self._keeps_apart = None, False
        self._table = view.evaluation.table or self._table  # While the fits are under way, the last stays.
        self._roles = roles = current_roles(document.sheet, self._table, self._chosen_roles)
        self._roles_card.show_roles(roles, self._table)
        self._headline.refresh(self._replicates())
        self._adder.setEnabled(bool(roles.response) and not document.is_locked)
        set_tone(self._adder, "quiet" if document.sheet.candidates else "")

        check = self._headline.checks.explained or view.verdict.featured
        lines = self._list.in_order(ranked_list(view, document.findings, check), self._editor.is_typing)
        ids = [line.id for line in lines]
        self._selected = self._picked if self._picked in ids else next(iter(ids), None)
        self._ticks = {id: ticked for id, ticked in self._ticks.items() if id in ids}
        shown = self._shown(lines)
        self._list.show_lines(lines, shown, self._selected, heading_for(check))
        reveal((self._list, self._editor, self._results), bool(lines))
        reveal(self._no_candidate, not lines)
        self._choice = FigureChoice(
            shown, self._selected, roles.predictor, roles.group, roles.response, check=check
        )
        if self._selected is not None:
            candidate = document.sheet.candidate(self._selected)
            self._editor.show_candidate(candidate, self._table, roles.group)
            self._results.show_candidate(candidate)
        self._draw()
        self._divide()

    def resizeEvent(self, event: QResizeEvent) -> None:
        settle_layouts()
        self._divide()
        self._widen_results()

    def _widen_results(self) -> None:
        whole = self._beneath.width() - self._beneath.handleWidth()
        least, most = (round(share * whole) for share in _RESULTS_SHARES)
        spare = whole - _FIGURE_LINES * self.fontMetrics().height()
        width = max(min(self._results.wanted_width, most, spare), least)
        if not self._is_dragged and width != self._results.width():
            self._beneath.setSizes([whole - width, width])

    def _divide(self) -> None:
        """Gives the list the height that its lines need. Typing in the editor never moves the divider."""
        reason = len(self._document.sheet.candidates), self.size()
        if reason != self._divided_for and self.isVisible():
            self._divided_for = None if self._document.view.evaluation.data is None else reason
            settle_layouts()
            whole, sizes = sum(self._divider.sizes()), self._divider.sizes()
            needed = sizes[0] - self._list.height() + self._list.full_height + self.fontMetrics().height()
            upper = min(needed, round(_LIST_SHARE * whole))
            self._divider.setSizes([upper, whole - upper])

    def _draw(self) -> None:
        self._figure.show_fits(self._choice, self._results.marks if self._selected is not None else ())

    def _shown(self, lines: list[Listed]) -> tuple[int, ...]:
        drawable = [line.id for line in lines if line.can_be_drawn]
        by_groups = is_used(self._document.sheet, self._table, self._roles.group)
        usual = {*drawable[: 1 if by_groups else _TICKED_AT_FIRST], self._selected}
        return tuple(id for id in drawable if self._ticks.get(id, id in usual))

    def _replicates(self) -> Stack | None:
        data = self._document.sheet.data
        if data is None or data.corrections.stack or self._document.is_locked:
            return None
        named = replicates_in_responses(self._document.sheet, self._table)
        if self._keeps_apart and named == self._named_and_declined:
            return None
        return named or likely_replicates(self._table)

    def _forget(self) -> None:
        self._digest, self._picked, self._ticks = "", None, {}
        self._list.forget_order()

    def _redraw(self) -> None:
        self.refresh()
        self._commands.view_changed.emit()

    def _pick(self, id: int | None) -> None:
        self._document.end_typing()
        self._picked = id
        self._redraw()

    def _hold_selection(self) -> None:
        self._picked = self._selected

    def _tick(self, id: int, ticked: bool) -> None:
        self._ticks[id] = ticked
        self._redraw()

    def _choose_roles(self, new: Roles) -> None:
        old, self._chosen_roles = self._roles, new
        self._document.edit("changing the columns", lambda sheet: with_roles(sheet, self._table, old, new))

    def _stack(self) -> None:
        if stack := self._replicates():
            self._chosen_roles = None
            self._document.edit("stacking", lambda sheet: with_replicates_stacked(sheet, self._table, stack))

    def _keep_apart(self) -> None:
        self._keeps_apart = True
        self._named_and_declined = replicates_in_responses(self._document.sheet, self._table)
        self.refresh()

    def _add(self, label: str, change: Change) -> None:
        """Makes an edit, and selects the candidate that it adds."""
        before = {candidate.id for candidate in self._document.sheet.candidates}
        self._document.edit(label, change)
        if added := [c.id for c in self._document.sheet.candidates if c.id not in before]:
            self._pick(added[0] if len(added) == 1 else None)

    def _open_catalogue(self) -> None:
        suits = self._document.sheet, self._table, self._roles
        obstacle, others = why_no_curve(*suits), [("Tick terms…", self._add_terms)]
        if not obstacle:
            others.append(("Type an equation…", self._add_equation))
        remark = obstacle or "No curve needs starting values."
        Catalogue(self, adding.shapes_for(*suits), self._add_shape, others, remark).open_below(self._adder)

    def _add_shape(self, shape: OfferedShape) -> None:
        """One that is there already is only selected."""
        candidate = shape.candidate(self._document.sheet, self._table, self._roles)
        if twin := adding.twin_of(self._document.sheet, candidate):
            self._pick(twin.id)
        else:
            self._add("adding a curve", lambda sheet: adding.with_missing_ones(sheet, [candidate]))

    def _add_equation(self) -> None:
        self._add(
            "adding a curve", lambda sheet: adding.with_equation_to_type(sheet, self._table, self._roles)
        )
        self._editor.formula.start_typing()

    def _add_terms(self) -> None:
        self._add("adding a model", lambda sheet: adding.with_terms_to_tick(sheet, self._table, self._roles))

    def _duplicate(self) -> None:
        if (id := self._selected) is not None:
            self._add("duplicating a candidate", lambda sheet: sheet.with_duplicate(id))

    def _remove(self) -> None:
        if (id := self._selected) is not None:
            self._picked = None
            self._document.edit("removing a candidate", lambda sheet: sheet.without(id))

    def _variations(self) -> list[MenuEntry]:
        sheet, table, roles = self._document.sheet, self._table, self._roles
        candidate = sheet.candidate(self._selected) if self._selected is not None else None
        if not isinstance(candidate, DataCandidate):
            return []

        def entry(offered: adding.Rivals) -> MenuEntry:
            change = partial(adding.with_missing_ones, candidates=offered.candidates)
            add = partial(self._add, "adding variations", change) if offered.candidates else None
            return f"{offered.words}\t{offered.outcome}", add

        sets = adding.RivalSets(sheet, table, roles, candidate)
        entries = [entry(each) for each in sets.usual()]
        if higher := [entry(each) for each in sets.higher_polynomials()]:
            entries.append(("Higher polynomials", higher))
        return entries

    def _show_menu(self, place: QPoint) -> None:
        if self._selected is not None and not self._document.is_locked:
            pop_up_menu(self, self._editor.entries, place)


class _RolesCard(Card):
    """The columns that the figure shows and that new candidates use, and the errors of every fit."""

    def __init__(self, document: Document, chosen: Callable[[Roles], object]) -> None:
        self._response = Choice("Response, y", partial(self._choose, "response"))
        self._predictor = Choice("Predictor, x", partial(self._choose, "predictor"))
        self._group = Choice("Groups", partial(self._choose, "group"))
        self._total = Choice("Out of", partial(self._choose, "total"))
        self._total.setToolTip("If y counts events, such as deaths: the column with the number of trials.")
        self._response.setPlaceholderText("No column of numbers")
        self._predictor.setPlaceholderText("No other numbers")
        self._rows = Label(kind="small", name="Rows used", wraps=False)
        self._rows.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._kind = Choice("Errors", partial(adopt_errors, document))
        self._source = Choice("What the errors follow", partial(adopt_errors, document))
        controls = self._response, self._total, self._predictor, self._group, self._kind, self._source
        captions = (say(words) for words in ("*y*", "Out of", "*x*", "Groups", "Errors", ""))
        self._captions = {
            control: Label(words, "muted", wraps=False)
            for control, words in zip(controls, captions, strict=True)
        }
        lines = ((caption, control) for control, caption in self._captions.items())
        super().__init__(in_grid(lines, stretched=[1], across=8, down=4), self._rows, spacing=4)
        self._document, self._chosen, self._roles = document, chosen, Roles()
        self._table = Table((), 0)
        disable_in_exercises(document, *controls)

    def show_roles(self, roles: Roles, table: Table) -> None:
        self._roles, self._table = roles, table
        groups = [name for name in possible_groups(table) if name not in (roles.response, roles.predictor)]
        predictors = [name for name in possible_predictors(table) if name not in (roles.group, roles.total)]
        self._response.offer([(name, name) for name in possible_responses(table)], roles.response)
        self._predictor.offer([(name, name) for name in predictors], roles.predictor)
        self._group.offer([("", "None"), *((name, name) for name in groups)], roles.group)
        for choice in (self._response, self._predictor, self._group):  # A list can be too narrow for a name.
            choice.setToolTip(as_tooltip(choice.currentText()))
        self._rows.say(rows_sentence(self._document.view))
        current = self._document.sheet.errors
        possible = possible_errors(current, table, roles, self._document.view.verdict.checks)
        firsts = [current if kind is current.kind else own[0] for kind, own in possible.items()]
        self._kind.offer([(errors, errors.kind.assumption.choice) for errors in firsts], current)
        self._source.offer(
            [(errors, errors.subject or "all the rows") for errors in possible[current.kind]], current
        )
        self._captions[self._source].say(current.kind.assumption.preposition)
        totals = dict.fromkeys(
            filter(None, [*totals_to_offer(self._document.sheet, table, roles), roles.total])
        )
        self._total.offer([("", "No total"), *((name, name) for name in totals)], roles.total)
        has_errors = not (roles.total and current.is_independent)  # A binomial fit has no error model.
        for control, shown in (
            (self._total, totals),
            (self._kind, has_errors),
            (self._source, not current.is_independent),
        ):
            reveal((control, self._captions[control]), bool(shown))

    def _choose(self, role: str, name: str) -> None:
        old = self._roles
        new = replace(old, **{role: name})
        if role == "response":
            new = replace(new, total=old.total if old.total in possible_totals(self._table, name) else "")
        if new.response == new.predictor:  # Each takes the other's place.
            new = replace(old, response=old.predictor or name, predictor=old.response)
        self._chosen(replace(new, group="") if new.group == new.response else new)
