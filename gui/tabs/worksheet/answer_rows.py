"""The controls that take one answer in "Check my work": a field, a set of choices, or an order."""

import re

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QRadioButton, QWidget

from core.base.findings import Code, Finding, InputError, Severity
from core.teaching.feedback import NO_TRY, feedback
from core.teaching.grading import Standing
from core.teaching.numeric_answers import preview
from core.teaching.questions.catalogue import QUESTIONS
from core.teaching.questions.kinds import ChoiceQuestion, NumberQuestion
from core.teaching.questions.ranking import OrderQuestion
from core.text.aloud import aloud
from core.text.calculator import UnclearLogarithm
from core.text.styled import Text, say
from core.worksheet.saved import Question
from gui.widgets.buttons import Worded
from gui.widgets.fields import Choice, Entry
from gui.widgets.label import Label
from gui.widgets.layouts import STRETCH, column, labelled, row, set_tone
from gui.widgets.notices import Notices


class NumberField(QWidget):
    """A field for a number or for arithmetic, with what it is, its precision, and its value."""

    def __init__(self, digits: int = 16) -> None:
        super().__init__()
        self.entry = Entry(digits=digits)
        self.is_readable = True
        self._prompt, self._precision = Label(kind="math"), Label(kind="muted", name="Precision")
        self._prompt.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._value = Label(kind="muted", name="Value of the answer")
        self._trouble = Notices(lambda f: [("Yes, use ln", self._use_ln)] if f.code == Code.LOG else ())
        beside = column(self._precision, self._value, spacing=0)
        self._value.hide()
        self.setLayout(column(row((self._prompt, 3), self.entry, (beside, 2)), self._trouble, spacing=4))
        self.entry.textChanged.connect(lambda: self._preview(insist=False))

    def ask(self, prompt: Text, precision: str) -> None:
        self._prompt.say(say("{} =", prompt))
        self._precision.say(precision)
        self.entry.setProperty("name", f"Answer: {prompt}")
        self.entry.setAccessibleName(aloud(f"Answer: {prompt}"))
        self.entry.setAccessibleDescription(aloud(precision))

    def read(self) -> str:
        """What was typed. If that cannot be read, the field says why, and gives nothing."""
        self._preview(insist=True)
        return self.entry.text().strip() if self.is_readable else ""

    def _preview(self, insist: bool) -> None:
        text, value, trouble = self.entry.text(), "", []
        try:
            value = preview(text)
        except UnclearLogarithm as error:
            if insist or "(" in text.lower().partition("log")[2]:
                trouble = [Finding(Code.LOG, Severity.CAUTION, str(error), "For base 10, write log10.")]
        except InputError as error:
            if insist:
                trouble = [Finding(Code.UNREADABLE, Severity.CAUTION, str(error), NO_TRY)]
        self.is_readable = not trouble
        self._value.say_or_hide(value)
        self._precision.setVisible(not value)  # Arithmetic has every digit. Two lines would move the field.
        self._trouble.show_findings(trouble)
        set_tone(self.entry, "")

    def _use_ln(self) -> None:
        self.entry.setText(re.sub("log(?!10)", "ln", self.entry.text(), flags=re.IGNORECASE))
        self.entry.setFocus()


class AnswerRow(QWidget):
    """One question, with its last answer. `answer_row` makes the right kind."""

    input: QWidget  # What takes the focus.
    prompt: Label | None = None  # The question, where the input is not named after it.

    def __init__(self, standing: Standing, question: Question) -> None:
        super().__init__()
        self._question = question
        self._last = standing.latest[question].answer if question in standing.latest else ""

    @property
    def is_untried(self) -> bool:
        return not self._last

    def show_standing(self, standing: Standing) -> None:
        raise NotImplementedError

    def new_answer(self) -> str:
        """The answer to record: empty if there is none, if it is unreadable, or if it was just tried."""
        answer = self._answer()
        if answer in ("", self._last):
            return ""
        self._last = answer
        return answer

    def _answer(self) -> str:
        raise NotImplementedError


class _NumberRow(AnswerRow):
    def __init__(self, standing: Standing, question: Question, asking: NumberQuestion) -> None:
        super().__init__(standing, question)
        self._asking, self._field = asking, NumberField(8 if asking.is_count else 16)
        self.input = self._field.entry
        self._field.entry.setText(self._last)
        self.setLayout(column(self._field, spacing=4))

    def show_standing(self, standing: Standing) -> None:
        self._field.ask(self._asking.prompt(standing.problem), self._asking.precision(standing.problem))
        entry, finding = self._field.entry, feedback(standing, self._question)
        is_wrong = finding is not None and finding.severity is Severity.BLOCKER
        set_tone(entry, "blocker" if is_wrong and entry.text().strip() == self._last else "")

    def _answer(self) -> str:
        return self._field.read()


class _ChoiceRow(AnswerRow):
    prompt: Label

    def __init__(self, standing: Standing, question: Question, asking: ChoiceQuestion) -> None:
        super().__init__(standing, question)
        self._asking, self.prompt = asking, Label().reachable()
        self._choices = {key: Worded(QRadioButton(), "") for key in asking.offered(standing.problem)}
        group = QButtonGroup(self)
        for key, worded in self._choices.items():
            group.addButton(worded.box)
            worded.box.setChecked(key == self._last)
        self.input = next(iter(self._choices.values())).box
        self.setLayout(column(self.prompt, *self._choices.values(), spacing=2))

    def show_standing(self, standing: Standing) -> None:
        self.prompt.say(self._asking.prompt(standing.problem))
        for key, worded in self._choices.items():
            worded.say(self._asking.words(standing.problem, key))

    def _answer(self) -> str:
        boxes = {key: worded.box for key, worded in self._choices.items()}
        # Enter takes the choice that the keyboard has moved to.
        for box in filter(QWidget.hasFocus, boxes.values()):
            box.setChecked(True)
        answer = next((key for key, box in boxes.items() if box.isChecked()), "")
        self.input = boxes.get(answer, self.input)
        return answer


class _OrderRow(AnswerRow):
    prompt: Label

    def __init__(self, standing: Standing, question: Question, asking: OrderQuestion) -> None:
        super().__init__(standing, question)
        self._asking, self.prompt = asking, Label().reachable()
        names = [f"Place {place + 1}" for place in range(asking.places(standing.problem))]
        self._places = [Choice(name, lambda position: None, letters=24) for name in names]
        self.show_standing(standing)
        positions = asking.positions(standing.problem, self._last)
        for place, position in zip(self._places, positions, strict=False):
            place.setCurrentIndex(position)
        self.input = self._places[0]
        rows = (row(labelled(name, place), STRETCH) for name, place in zip(names, self._places, strict=True))
        self.setLayout(column(self.prompt, *rows, spacing=4))

    def show_standing(self, standing: Standing) -> None:
        self.prompt.say(self._asking.prompt(standing.problem))
        for place in self._places:
            place.offer(list(enumerate(fit.name for fit in standing.problem.fits)), place.value)

    def _answer(self) -> str:
        return self._asking.as_answer(place.value for place in self._places if place.value is not None)


def answer_row(standing: Standing, question: Question) -> AnswerRow:
    asking = QUESTIONS[question]
    if isinstance(asking, NumberQuestion):
        return _NumberRow(standing, question, asking)
    if isinstance(asking, ChoiceQuestion):
        return _ChoiceRow(standing, question, asking)
    assert isinstance(asking, OrderQuestion)
    return _OrderRow(standing, question, asking)
