""" "Check my work": each step's questions, and the final answer of a student who has one already."""

from itertools import pairwise

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from core.base.findings import Code, Finding, Severity
from core.comparison.steps.comparability import doubts_in, worded_statements
from core.teaching.feedback import NO_TRY, feedback, feedback_on, final_answer_praise, settled
from core.teaching.questions.catalogue import QUESTIONS
from core.teaching.questions.final_answer import FINAL_ANSWER, two_bics
from core.text.aloud import aloud
from core.text.styled import joined, say
from core.worksheet.candidates import Statement
from core.worksheet.inputs import Worksheet
from core.worksheet.saved import Question, Try
from gui.state.document import Document
from gui.tabs.worksheet.answer_rows import AnswerRow, NumberField, answer_row
from gui.widgets.buttons import button, fold_link, reword
from gui.widgets.keyboard import ENTER_KEYS
from gui.widgets.label import Label
from gui.widgets.layouts import STRETCH, Card, Passage, column, discard, panel, reveal, row
from gui.widgets.notices import Notice, Notices
from gui.widgets.speech import Turn, announce, in_sentences

_ONE_OR_THE_OTHER = Finding(
    Code.NOT_COUNTED, Severity.NOTE, "Fill in either the difference, or both BICs.", NO_TRY
)


def _what_yes_confirms(document: Document) -> dict[Statement, str]:
    """The ordinary statements that are still open. A doubt about one printout keeps its own tick."""
    sheet = document.sheet
    if document.is_locked:
        return {}
    known = {*sheet.confirmed, *doubts_in(sheet)}
    return {
        statement: words for statement, words in worded_statements(sheet).items() if statement not in known
    }


def record_tries(document: Document, tries: list[Try]) -> None:
    """Keeps the tries. A right Yes in step 1 also confirms what it stands for."""
    statements = _what_yes_confirms(document)

    def confirmed(sheet: Worksheet) -> Worksheet:
        for statement in statements:
            sheet = sheet.with_statement(statement, True)
        return sheet

    document.record(document.work.progress.with_tries(tries))
    standing = document.view.standing
    if standing is None or standing.problem.mismatches or not standing.is_right(Question.COMPARABLE):
        return
    if any(attempt.question is Question.COMPARABLE for attempt in tries):
        document.edit("the confirmation", confirmed)


class Questions(QWidget):
    """One step's questions: the fields, the feedback, the hint and the reveal."""

    step_done = Signal(bool)  # Whether any of its answers was shown.
    grown = Signal()  # Feedback, a hint or the next question has come, and may be out of view.

    def __init__(self, document: Document, step: int) -> None:
        super().__init__()
        self._document, self._step = document, step
        self._problem = ""
        self._hinted: set[Question] = set()
        self._rows: dict[Question, AnswerRow] = {}
        self._instruction = Label(kind="muted", name="Instruction")
        self._answered = Label(name=f"Your answers in step {step + 1}")
        self._confirms = Label(kind="small", name="What Yes confirms").reachable()
        self._list, self._hint = column(spacing=4), Notice(name="Hint text")
        self._so_far = Passage(self._answered, self._instruction)
        self.setLayout(column(self._so_far, self._list, self._confirms))
        self._feedback = Notices()
        self.messages = panel(column(self._feedback, self._hint, spacing=4))  # They go beneath the buttons.
        self.messages.hide()
        self._reveal = button("Show the answer", self._show_answer)
        self._reveal.setToolTip("You can use this after a try or a hint.")
        check = button("Check", self._check, "primary")
        self.buttons = button("Hint", self._give_hint), self._reveal, check
        document.opened.connect(self._forget)

    def inputs(self) -> list[QWidget]:
        return [each.input for each in self._rows.values()]

    def words(self) -> str:
        """What is asked now, for a screen reader."""
        prompts = [each.prompt.accessibleName() for each in self._rows.values() if each.prompt]
        parts = self._instruction.accessibleName(), *prompts, self._confirms.accessibleName()
        return in_sentences(*parts) if self.isVisible() else ""

    def refresh(self) -> None:
        standing = self._document.view.standing
        reveal(self, standing is not None)
        asked = standing.asked if standing and standing.step == self._step else []
        reveal(self.buttons, bool(asked))
        if standing is None:
            self.messages.hide()
            return
        if standing.problem.fingerprint != self._problem:
            self._forget()
            self._problem = standing.problem.fingerprint
        for question in [q for q in self._rows if q not in asked]:
            discard(self._rows.pop(question))
        for question in asked:
            if question not in self._rows:
                self._rows[question] = answer_row(standing, question)
                self._list.addWidget(self._rows[question])
                self._rows[question].show()
            self._rows[question].show_standing(standing)
        problem = standing.problem
        self._instruction.say_or_hide(QUESTIONS[asked[0]].instruction(problem) if asked else "")
        done = [settled(standing, q) for q in standing.in_step(self._step) if standing.is_settled(q)]
        self._answered.say_or_hide(joined(done if problem.ranking or not self._step else (), "\n"))
        self._so_far.gather()
        statements = _what_yes_confirms(self._document).values() if Question.COMPARABLE in asked else ()
        confirms = "".join(f"\n•  {words}." for words in statements)
        self._confirms.say_or_hide(confirms and f"By answering Yes, you also confirm:{confirms}")
        hints = dict.fromkeys(QUESTIONS[q].hint(problem) for q in asked if q in self._hinted)
        self._hint.say_or_hide(" ".join(hints))
        self._feedback.show_findings(findings := feedback_on(standing, asked))
        reveal(self.messages, bool(hints or findings))
        reword(self._reveal, "Skip the question" if problem.withholds_working else "Show the answer")
        self._reveal.setEnabled(any(q in self._hinted or q in standing.latest for q in asked))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS:
            self._check()
        else:
            super().keyPressEvent(event)

    def _forget(self) -> None:
        self._hinted.clear()
        while self._rows:
            discard(self._rows.popitem()[1])

    def _give_hint(self) -> None:
        self._hinted.update(self._rows)
        self.refresh()
        self._hint.label.speak()
        self.grown.emit()

    def _check(self) -> None:
        answers = {question: each.new_answer() for question, each in self._rows.items()}
        self._record([Try(self._problem, q, answer) for q, answer in answers.items() if answer])

    def _show_answer(self) -> None:
        if standing := self._document.view.standing:
            questions = standing.asked
            if standing.problem.withholds_working:  # Of several, one that is still untried may yet be right.
                questions = [each for each in questions if each in standing.latest] or questions[:1]
            self._record(standing.revealing(questions))

    def _record(self, tries: list[Try]) -> None:
        asked = list(self._rows)
        record_tries(self._document, tries)
        self._speak_outcome(asked)
        if not self._rows:
            self.step_done.emit(self._step in self._document.view.shown_steps)
        else:
            # On to a field that is still empty, or else back to the wrong answer, selected for typing over.
            rows = list(self._rows.values())
            target = next((each for each in rows if each.is_untried), rows[0]).input
            target.clearFocus()
            target.setFocus(Qt.FocusReason.TabFocusReason)
            self.grown.emit()

    def _speak_outcome(self, asked: list[Question]) -> None:
        """Says which of these are settled, what is wrong with the others, and any question that is new."""
        self._feedback.speak_again()
        if standing := self._document.view.standing:
            lines = [str(settled(standing, q)) for q in asked if standing.is_settled(q)]
            if any(finding.code == Code.SLIP for finding in feedback_on(standing, asked)):
                lines.append("Not right.")  # On the screen, only its color says so.
            words = aloud("\n".join(lines).replace("✓", "Right:"))
            announce(self.window(), lambda: words, Turn.ANSWER)  # The step may be folded by then.
        if set(self._rows) - set(asked):
            announce(self, self.words, Turn.STEP)


class FinalAnswer(QWidget):
    """A link above the steps, which opens into three fields for an answer that is worked out already."""

    checked = Signal()  # The work goes on in the steps.
    refused = Signal()  # The student stays here, to read why.

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._problem = ""
        self._link = fold_link("I have an answer already", self._toggled)
        self._praise = Notice(tone="right", name="Your final answer", turn=Turn.ANSWER)
        self._card: _Fields | None = None  # Made when it is first opened.
        self._layout = column(row(self._link, STRETCH), self._praise, spacing=4)
        self.setLayout(self._layout)
        document.opened.connect(self._forget)

    def refresh(self) -> None:
        standing = self._document.view.standing
        praise = final_answer_praise(standing) if standing else ""
        is_offered = standing is not None and standing.takes_final_answer
        reveal(self, is_offered or bool(praise))
        if standing is None:
            return
        if standing.problem.fingerprint != self._problem:
            self._forget()
            self._problem = standing.problem.fingerprint
        self._praise.say_or_hide(praise)
        reveal(self._link, is_offered)
        if self._card:
            reveal(self._card, is_offered and self._link.isChecked())
            self._card.refresh()

    def _forget(self) -> None:
        self._link.setChecked(False)
        if self._card:
            self._card.clear()

    def _toggled(self) -> None:
        if self._card is None:
            self._card = _Fields(self._document)
            self._card.answered.connect(self._after_answer)
            self._layout.addWidget(self._card)
            # For Qt's own use, when it moves the focus off a field that is being hidden.
            for before, after in pairwise([self._link, *self._card.controls]):
                self.setTabOrder(before, after)
        self.refresh()
        if self._link.isChecked():
            self._card.controls[0].setFocus(Qt.FocusReason.TabFocusReason)

    def _after_answer(self) -> None:
        standing = self._document.view.standing
        if standing is None or feedback(standing, Question.FINAL_ANSWER) is None:
            self._link.setChecked(False)
            self.checked.emit()
        else:
            self.refused.emit()


class _Fields(Card):
    answered = Signal()

    def __init__(self, document: Document) -> None:
        self._document = document
        self._fields = NumberField(), NumberField(), NumberField()
        difference, first, second = self._fields
        self._instruction = Label(kind="muted").reachable(Turn.STEP)
        self._confirms, self._feedback = Label(kind="small").reachable(), Notices()
        check = button("Check my answer", self._check, "primary")
        both = Label("Or type both BICs.", "muted"), first, second
        foot = row((self._confirms, 1), check)
        super().__init__(self._instruction, difference, *both, foot, self._feedback, spacing=4)
        self.controls: list[QWidget] = [*(field.entry for field in self._fields), check]

    def clear(self) -> None:
        for field in self._fields:
            field.entry.clear()

    def refresh(self) -> None:
        standing = self._document.view.standing
        assert standing
        problem = standing.problem
        self._instruction.say(FINAL_ANSWER.instruction(problem))
        bics = (say("BIC({})", fit.name) for fit in (problem.first, problem.second))
        prompts = FINAL_ANSWER.prompt(problem), *bics
        for field, prompt in zip(self._fields, prompts, strict=True):
            field.ask(prompt, FINAL_ANSWER.precision(problem))
        self._confirms.say(
            "This also answers Yes in step 1, and confirms what is listed there."
            if Question.COMPARABLE in standing.remaining and _what_yes_confirms(self._document)
            else ""
        )
        finding = feedback(standing, Question.FINAL_ANSWER)
        self._feedback.show_findings([finding] if finding else [])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in ENTER_KEYS:
            super().keyPressEvent(event)
        elif self._fields[1].entry.hasFocus() and not self._fields[2].entry.text():
            self._fields[2].entry.setFocus()
        else:
            self._check()

    def _check(self) -> None:
        standing = self._document.view.standing
        difference, first, second = (field.read() for field in self._fields)
        if standing is None or not all(field.is_readable for field in self._fields):
            return
        if difference and not (first or second):
            answer = difference
        elif first and second and not difference:
            answer = two_bics(first, second)
        else:
            self._feedback.show_findings([_ONE_OR_THE_OTHER])
            return
        last = standing.latest.get(Question.FINAL_ANSWER)
        if last and last.answer == answer:
            self.refresh()
        else:
            record_tries(self._document, standing.offering(answer))
            self.answered.emit()
