"""The Practice tab: problems, short questions, and a tally of slips.

Its problem is a second document, shown by a second Worksheet tab, and never saved.
"""

from random import Random

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QButtonGroup, QRadioButton, QStackedWidget, QWidget

from core.teaching.ideas import IDEAS_BY_HEADING, Idea
from core.teaching.practice import TOPICS, Practice, TallyLine
from core.text.phrases import counted
from core.text.styled import Style, Text, joined, say, styled
from gui.actions.exports import InView
from gui.state.commands import Commands
from gui.state.document import Document
from gui.tabs.worksheet.tab import WorksheetTab
from gui.widgets.buttons import Worded, button, tab_bar
from gui.widgets.fields import Choice
from gui.widgets.label import Label
from gui.widgets.layouts import (
    STRETCH,
    Card,
    column,
    keep_room_for_bar,
    labelled,
    panel,
    row,
    scrolling,
    set_tone,
)
from gui.widgets.notices import Notice

_PROBLEMS, _SHORT_QUESTIONS, _TALLY = range(3)
_NOT_SAVED = "This list is not saved. It ends when you close the program."
_NOTHING_YET = "No slips so far. Any that you make in the problems are counted here."


class PracticeTab(QWidget):
    help_page = "teaching.md#practice"

    def __init__(self, users_document: Document, commands: Commands) -> None:
        super().__init__()
        self._users_document, self._commands = users_document, commands
        self._practice = Practice(Random())
        self.document = Document(self._practice.next_problem(), self)
        next_problem = button("Next problem", self.next_problem)
        self.worksheet = WorksheetTab(self.document, commands.for_another_document(self), self.next_problem)
        self._slips = Label(name="Tally of slips").selectable().reachable()
        back = row(button("Back to the problem", self.resume), STRETCH)
        card = Card(Label("Your slips", "title"), self._slips, Label(_NOT_SAVED, "small"), back, spacing=10)
        self._tally = panel(row(scrolling(card, STRETCH)))
        self._short_questions: _ShortQuestions | None = None  # Made when first shown.
        self._pages = QStackedWidget()
        self._pages.addWidget(self.worksheet)
        self._pages.addWidget(self._tally)

        self._bar = tab_bar("Ways to practice", "Problems", "Short questions", "Your slips")
        self._summary = Label(kind="muted", name="Problems solved", wraps=False)
        self._kind = Choice("Kind of problem", self._choose, letters=18)
        self._kind.offer([(topic, topic) for topic in TOPICS], self._practice.topic)
        self._controls = panel(row(labelled("Kind", self._kind), next_problem))
        top = row(self._bar, STRETCH, self._summary, self._controls, spacing=14)
        self.setLayout(column(top, (self._pages, 1)))
        self._bar.currentChanged.connect(self._show_page)
        self.document.changed.connect(self._follow_problem)

    def in_view(self) -> InView:
        shown = self.worksheet.in_view() if self._bar.currentIndex() == _PROBLEMS else InView()
        return InView(shown.plots, document=self.document, place=shown.place)

    def refresh(self) -> None:
        tally = self._practice.tally
        total = sum(line.times for line in tally)
        self._bar.setTabText(_TALLY, f"Your slips ({total})" if total else "Your slips")
        self._slips.say(joined(map(_worded, tally), "\n\n") if tally else _NOTHING_YET)
        self._summary.say(self._practice.summary)
        self.worksheet.refresh()

    def next_problem(self) -> None:
        self.document.open(self._practice.next_problem())
        self.resume()

    def resume(self) -> None:
        """Shows the problem, with the focus where the work goes on."""
        self._bar.setCurrentIndex(_PROBLEMS)
        self.worksheet.resume()

    def showEvent(self, event: QShowEvent) -> None:
        """Undo must not change a worksheet that is out of sight."""
        self._users_document.history.setActive(False)
        if not event.spontaneous():
            QTimer.singleShot(0, self, self._take_up_problem)

    def hideEvent(self, event: QHideEvent) -> None:
        self._users_document.history.setActive(True)

    def _take_up_problem(self) -> None:
        """The focus goes to the open question, unless the arrow keys are moving along the tabs."""
        if self._bar.hasFocus() and self._bar.currentIndex() == _PROBLEMS:
            self.worksheet.resume()

    def _choose(self, topic: str) -> None:
        if topic != self._practice.topic:
            self._practice.choose(topic)
            self.document.open(self._practice.next_problem())
            self._bar.setCurrentIndex(_PROBLEMS)  # The focus stays, for the arrow keys.

    def _follow_problem(self) -> None:
        if standing := self.document.view.standing:
            self._practice.note(standing)
        self.refresh()
        self._commands.view_changed.emit()

    def _show_page(self, page: int) -> None:
        if page == _SHORT_QUESTIONS and self._short_questions is None:
            self._short_questions = _ShortQuestions(self._users_document)
            self._pages.addWidget(self._short_questions)
        widget = (self.worksheet, self._short_questions, self._tally)[page]
        assert widget
        self._pages.setCurrentWidget(widget)
        self._commands.view_changed.emit()


class _ShortQuestions(QWidget):
    """The short questions, with an explanation for whichever choice is made.

    New answers are kept only here. Those that an opened worksheet holds are shown too.
    """

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._cards: dict[str, _IdeaCard] = {}
        columns = []
        for heading, ideas in IDEAS_BY_HEADING.items():
            cards = {idea.key: _IdeaCard(idea) for idea in ideas}
            self._cards |= cards
            columns.append((column(Label(heading, "title"), *cards.values(), STRETCH, spacing=8), 1))
        area = scrolling(row(*columns, spacing=10))
        keep_room_for_bar(area)
        self.setLayout(row(area))
        self._saved: dict[str, int] = {}
        self._show_saved()
        document.opened.connect(self._show_saved)

    def _show_saved(self) -> None:
        """One worksheet's answers must not be taken for the next one's."""
        before, self._saved = self._saved, dict(self._document.work.progress.ideas)
        for key, card in self._cards.items():
            if key in self._saved or key in before:
                card.show_choice(self._saved.get(key))


class _IdeaCard(Card):
    def __init__(self, idea: Idea) -> None:
        choices = [Worded(QRadioButton(), words) for words, _ in idea.choices]
        self._explanation = Notice(name=f"Explanation: {idea.question}")
        super().__init__(
            Label(styled(idea.question, Style.BOLD)).reachable(), *choices, self._explanation, spacing=3
        )
        self._explanation.hide()
        self._idea = idea
        self._group = QButtonGroup(self)
        for index, worded in enumerate(choices):
            self._group.addButton(worded.box, index)
        self._group.idClicked.connect(self.show_choice)

    def show_choice(self, chosen: int | None) -> None:
        self._group.setExclusive(False)  # An exclusive group cannot be cleared.
        for index, box in enumerate(self._group.buttons()):
            box.setChecked(index == chosen)
        self._group.setExclusive(True)
        if chosen is None or not 0 <= chosen < len(self._idea.choices):
            self._explanation.say_or_hide("")
            return
        right = chosen == self._idea.right
        set_tone(self._explanation, "right" if right else "blocker")
        self._explanation.say_or_hide(
            joined([styled("Right." if right else "Not right.", Style.BOLD), self._idea.choices[chosen][1]])
        )


def _worded(line: TallyLine) -> Text:
    return say("{} (in {})\n{}", styled(line.label, Style.BOLD), counted(line.times, "question"), line.advice)
