"""Lays out the Worksheet tab, with its verdict and ranking, and takes what is pasted into it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from core.base.findings import InputError
from core.comparison.what_if import why_not_repeatable
from core.text.styled import Style, say, styled
from core.worksheet.candidates import TypedCandidate
from core.worksheet.edits import with_pair
from gui.actions.exports import InView
from gui.shared.checks_line import AllowButton
from gui.shared.projector import PlotPlace
from gui.shared.remedies import remedies
from gui.state.commands import Commands
from gui.state.document import Document
from gui.tabs.worksheet.candidates import CandidatesCard
from gui.tabs.worksheet.exercise_card import ExerciseCard
from gui.tabs.worksheet.plot.card import PlotCard
from gui.tabs.worksheet.steps import Steps
from gui.widgets.buttons import button
from gui.widgets.fields import Choice
from gui.widgets.label import Label
from gui.widgets.layouts import (
    STRETCH,
    Card,
    Passage,
    column,
    hold_height,
    keep_room_for_bar,
    panel,
    reveal,
    row,
    scrolling,
    set_tone,
    side_by_side,
)
from gui.widgets.notices import Notices
from gui.widgets.speech import Turn
from gui.widgets.tables import GridView

if TYPE_CHECKING:
    from gui.tabs.worksheet.printout_card import PrintoutCard

_LAYOUT_MS = 30  # By then the cards have their new heights.
_ABOUT_BIC = say(
    "{} (Bayesian information criterion) helps you choose between models of the same data. "
    "It rewards a {} and adds a {} for each parameter; {}.",
    styled("BIC", Style.BOLD),
    styled("close fit", Style.FIT),
    styled("penalty", Style.PENALTY),
    styled("lower is better", Style.BOLD),
)
_HELP = ("1-comparability", "2-parameter-count", "3-fit-term", "4-penalty-and-sign")


class WorksheetTab(QWidget):
    """With `next_problem` it is for practice: it asks for no name, and ends by offering another problem."""

    paste_refused = Signal(str)

    def __init__(
        self, document: Document, commands: Commands, next_problem: Callable[[], object] | None = None
    ) -> None:
        super().__init__()
        self._document = document
        self._asks_name = next_problem is None
        self._exercise = ExerciseCard(document, self._asks_name)
        self.candidates = CandidatesCard(document, commands)
        self.steps = Steps(document, commands, next_problem)
        self._verdict, self.plot_card = _VerdictCard(document, commands), PlotCard(document, commands)
        self._about = _AboutBic(document, self.plot_card.show_own_sample)
        self._printout: PrintoutCard | None = None
        self._printout_place = column()
        self._left = scrolling(self._about, self._printout_place, self.candidates, self.steps, STRETCH)
        keep_room_for_bar(self._left)
        self._plot_place = PlotPlace(self.plot_card)
        self._plot_place.projected.connect(self.plot_card.set_projected)
        self._right = scrolling(self._exercise, self._verdict, (self._plot_place, 1))
        self.setLayout(side_by_side(self._left, self._right))
        document.opened.connect(self._scroll_to_top)
        self.candidates.finished.connect(lambda: self.steps.go_to(self.steps.current))
        self.candidates.block_pasted.connect(lambda id, field, text: self.paste(text, (id, field)))
        self._exercise.left.connect(lambda: self.resume(past_name=True))
        document.turned.connect(self.resume)
        self.steps.moved_to.connect(self._bring_into_view)

    @property
    def help_page(self) -> str:
        if self._printout and self._printout.isVisible():
            return "printouts.md"
        if self._document.sheet.asks_kind and not self._document.view.checking:
            return "reported.md"
        return f"steps.md#{_HELP[self.steps.current]}"

    def in_view(self) -> InView:
        return InView(self.plot_card.plots_in_view(), place=self._plot_place)

    def refresh(self) -> None:
        parts = self._about, self._exercise, self.candidates, self.steps, self._verdict, self.plot_card
        for part in parts:
            part.refresh()

    def resume(self, past_name: bool = False) -> None:
        """Puts the focus where the work goes on."""
        document = self._document
        step = document.view.steps_done if document.view.checking else 0
        lacks_name = document.is_locked and self._asks_name and not document.work.progress.student
        if lacks_name and not past_name:
            self.steps.current = step
            self.steps.refresh()
            self._exercise.student.setFocus()
        elif document.view.evaluation.fits or document.sheet.data:
            self.steps.go_to(step)
        else:
            self.candidates.focus_first()

    def paste(self, text: str, at: tuple[int, str] | None = None) -> None:
        """A block of cells, or a printout."""
        from core.printouts.reader import holds_criteria, is_printout  # Not needed at start-up.
        from core.worksheet.pasted_block import could_be_cells, with_block

        if is_printout(text) or holds_criteria(text) or not could_be_cells(text, in_field=at is not None):
            self.open_printout(text)
            return
        sheet = self._document.sheet
        try:
            pasted = with_block(sheet if at else sheet.own(), text, at)
        except InputError as error:
            self.paste_refused.emit(str(error))
        else:
            self._document.edit("pasting", lambda _: pasted)

    def open_printout(self, text: str) -> None:
        if self._printout is None:
            from gui.tabs.worksheet.printout_card import PrintoutCard

            self._printout = PrintoutCard(self._document, self._add_printed)
            self._printout_place.addWidget(self._printout)
        self._printout.open_with(text)
        self._bring_into_view(self._printout)

    def _scroll_to_top(self) -> None:
        for area in (self._left, self._right):
            area.verticalScrollBar().setValue(0)

    def _add_printed(self, candidates: list[TypedCandidate]) -> None:
        self._document.edit("pasting a printout", lambda sheet: sheet.own().with_added(candidates))
        self.steps.go_to(0)

    def _bring_into_view(self, widget: QWidget) -> None:
        """Once the layout has settled. A card too tall to fit shows its top."""

        def scroll() -> None:
            content, bar = self._left.widget(), self._left.verticalScrollBar()
            if content and widget.isVisible():
                top = widget.mapTo(content, widget.rect().topLeft()).y()
                shows_bottom = top + widget.height() - self._left.viewport().height()
                bar.setValue(min(max(bar.value(), shows_bottom), top))

        QTimer.singleShot(_LAYOUT_MS, self, scroll)


class _AboutBic(Card):
    """Says what BIC is for. Only an example has it."""

    def __init__(self, document: Document, show_sample: Callable[[], object]) -> None:
        self._words = Label(name="About BIC").reachable()
        self._on_data = button("See it on data", show_sample, "link")
        super().__init__(self._words, row(self._on_data, STRETCH), spacing=0)
        self._document = document
        self._is_changed = False
        document.opened.connect(self.hide)

    def refresh(self) -> None:
        document, view = self._document, self._document.view
        is_example = document.sheet.example
        # If typing ends the example, the card stays: the fields beneath it would jump up otherwise.
        self._is_changed = not is_example and not self.isHidden() and (self._is_changed or document.is_typing)
        reveal(self, is_example or self._is_changed)
        self._words.say(_ABOUT_BIC)
        pair = view.evaluation.pair if view.is_complete and not document.sheet.data else None
        self._on_data.setEnabled(pair is not None and why_not_repeatable(pair) is None)
        if not document.is_typing and not self._is_changed:
            reveal(self._on_data, self._on_data.isEnabled())


class _VerdictCard(Card):
    def __init__(self, document: Document, commands: Commands) -> None:
        self._headline = Label(kind="headline", name="Verdict").selectable()
        self._detail = Label(kind="muted", name="What the verdict means").selectable()
        self._cautions = Notices(remedies(document, commands))
        self._again, self._allow = button("Fit again", document.evaluate), AllowButton(document)
        buttons = row(self._allow, self._again, STRETCH)
        self._verdict = Passage(self._headline, self._detail, spacing=4, turn=Turn.VERDICT)
        super().__init__(self._verdict, buttons, self._cautions, STRETCH, spacing=4)
        self._document = document
        self._ranking: _Ranking | None = None

    def refresh(self) -> None:
        view = self._document.view
        hold_height(self, self._document.is_between_rankings)
        self._headline.say(view.verdict.headline)
        self._detail.say(view.verdict.detail)
        self._verdict.gather()
        self._cautions.show_findings(view.verdict.further_cautions)
        for each in (self, self._detail):
            set_tone(each, "caution" if view.verdict.is_warning else "")
        self._allow.refresh()
        reveal(self._again, self._document.is_stopped)
        several = view.is_complete and view.evaluation.ranking is not None and len(view.evaluation.fits) > 2
        if several and self._ranking is None:
            self._ranking = _Ranking(self._document)
            self.body.insertWidget(self.body.count() - 1, self._ranking)
        if self._ranking:
            reveal(self._ranking, several)
            if several:
                self._ranking.refresh()


class _Ranking(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._table = GridView("Ranking", most_rows=5, wide=1)
        self._sides = [
            Choice(f"{which} of the pair", partial(self._pick, i))
            for i, which in enumerate(("First", "Second"))
        ]
        self._best = button("Best two", lambda: self._set_pair(None))
        words = [Label(text, "muted", wraps=False) for text in ("Work through", "and")]
        self._picker = panel(row(words[0], (self._sides[0], 1), words[1], (self._sides[1], 1), self._best))
        self.setLayout(column(self._table, self._picker))

    def refresh(self) -> None:
        from core.report.tables import ranking_grid  # Not needed at start-up.

        view = self._document.view
        ranking, pair = view.evaluation.ranking, view.evaluation.compared
        assert ranking and pair
        self._table.show_grid(ranking_grid(ranking))
        for side, id in zip(self._sides, pair.ids, strict=True):
            side.offer([(fit.id, fit.name) for fit in ranking.entered], id)
        self._best.setEnabled(self._document.sheet.pair is not None)
        reveal(self._picker, not view.checking)

    def _pick(self, side: int, id: int) -> None:
        pair = self._document.view.evaluation.compared
        assert pair
        kept = pair.ids[1 - side]
        self._set_pair(pair.ids if id == kept else (id, kept))

    def _set_pair(self, ids: tuple[int, int] | None) -> None:
        self._document.edit("the choice of pair", lambda sheet: with_pair(sheet, ids))
