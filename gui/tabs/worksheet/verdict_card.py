"""The verdict and, with three or more candidates, the ranking and the choice of pair."""

from functools import partial

from PySide6.QtWidgets import QWidget

from core.worksheet.edits import with_pair
from gui.shared.checks_line import AllowButton
from gui.shared.remedies import remedies
from gui.state.commands import Commands
from gui.state.document import Document
from gui.widgets.buttons import button
from gui.widgets.fields import Choice
from gui.widgets.label import Label
from gui.widgets.layouts import STRETCH, Card, Passage, column, hold_height, panel, reveal, row, set_tone
from gui.widgets.notices import Notices
from gui.widgets.speech import Turn
from gui.widgets.tables import GridView


class VerdictCard(Card):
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
