"""The four steps in order: which is open, and what the card of each shows."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import zip_longest
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QPushButton, QWidget

from core.base.findings import Code, blockers
from core.comparison.steps.comparability import MISMATCHES, worded_statements
from core.comparison.steps.step import TITLES
from core.comparison.steps.terms import DERIVATION_TITLE, derive
from core.fitting.audit import audit_of
from core.text.aloud import aloud
from core.text.styled import Text, joined, say
from core.worksheet.candidates import Statement
from core.worksheet.reported import BicForm, ModelKind
from gui.shared.checks_line import ChecksLine
from gui.shared.remedies import remedies
from gui.state.commands import Commands
from gui.state.document import Document
from gui.tabs.worksheet.step_card import StepCard, StepState
from gui.widgets.buttons import Worded, button, button_for, fold_link
from gui.widgets.fields import Choice, Field
from gui.widgets.label import Label
from gui.widgets.layouts import STRETCH, Card, column, panel, reveal, row, settle_layouts
from gui.widgets.notices import Notices
from gui.widgets.speech import Turn, announce, in_sentences

if TYPE_CHECKING:  # These load with the first problem, to keep the start quick.
    from gui.tabs.worksheet.questions import FinalAnswer, Questions

_LAST = len(TITLES) - 1
_KINDS = [(kind, kind.rule.label) for kind in ModelKind]
_FORMS = [(form, form.rule.label) for form in BicForm]


class Steps(QWidget):
    moved_to = Signal(QWidget)  # The card to bring into view.

    def __init__(
        self, document: Document, commands: Commands, next_problem: Callable[[], object] | None
    ) -> None:
        super().__init__()
        self._document, self._commands = document, commands
        self.current = self._furthest = 0
        self._cards = [StepCard(number, self.go_to) for number in range(len(TITLES))]
        self._questions: dict[int, Questions] = {}
        self._notices = Notices(remedies(document, commands))
        self._checks = ChecksLine(document, commands)
        self._kind, self._other_n = _KindChoices(document), _OtherN(document)
        self._cards[_LAST].extras.addWidget(self._other_n)
        self._plea = Label("Only you can confirm these:", "muted")
        self._statements = {statement: Worded(QCheckBox(), "") for statement in Statement}
        for statement, worded in self._statements.items():
            worded.box.clicked.connect(partial(self._confirm, statement))
        for extra in (self._checks, self._notices, self._kind, self._plea, *self._statements.values()):
            self._cards[0].extras.addWidget(extra)
        self._another = button("Try another problem", next_problem, "primary") if next_problem else None
        self._exports = [
            button_for(commands.copy_conclusion),
            button_for(commands.export_report, kind="primary"),
        ]
        self._go_on = button("Go to the next problem", document.turn_to_next_problem, "primary")
        self._hand_in = button_for(commands.save, "Save my answers", "primary")
        self._endings = [self._another] if self._another else [*self._exports, self._go_on, self._hand_in]
        for ending in self._endings:
            self._cards[_LAST].buttons.addWidget(ending)
        self._one_by_one = button_for(commands.all_steps, "Show one step at a time", "link")
        self._fold_out = fold_link(DERIVATION_TITLE, self.refresh)
        self._derivation = _Derivation()
        self._final: FinalAnswer | None = None
        links = row(self._fold_out, STRETCH, self._one_by_one)
        self._layout = column(*self._cards, links, self._derivation)
        self.setLayout(self._layout)
        self._fold_out.clicked.connect(lambda: self.moved_to.emit(self._derivation))
        commands.all_steps.toggled.connect(self.refresh)
        document.opened.connect(self.start_over)

    def start_over(self) -> None:
        self.current = self._furthest = 0

    def _open_next_question(self) -> None:
        """Opens the step that the student has come to, and leaves the focus where it is."""
        self.current = self._reachable
        self.refresh()

    def go_to(self, number: int) -> None:
        self.current = min(number, self._reachable)
        self._furthest = max(self._furthest, self.current)
        self.refresh()
        settle_layouts()
        card = self._cards[self.current]
        unticked = [w.box for w in self._statements.values() if w.isVisible() and not w.box.isChecked()]
        asking = self._questions.get(self.current)
        targets = [*(asking.inputs() if asking else ()), *unticked, card.next, *self._endings, card.title]
        usable = (t for t in targets if card.isAncestorOf(t) and t.isVisible() and t.isEnabled())
        next(usable, card).setFocus(Qt.FocusReason.TabFocusReason)
        self.moved_to.emit(card)
        announce(self, self._words_of_step, Turn.STEP)

    def _words_of_step(self) -> str:
        card, asking = self._cards[self.current], self._questions.get(self.current)
        parts = card.title.accessibleName(), card.working.words, asking.words() if asking else ""
        return "" if card.content.isHidden() else in_sentences(*parts)

    def refresh(self) -> None:
        view = self._document.view
        steps, reachable = view.evaluation.steps, self._reachable
        codes = {finding.code for finding in view.evaluation.findings}
        if not view.checking and codes & {Code.UNCONFIRMED, *MISMATCHES}:
            self.start_over()
        self._show_final_answer()
        shown = self.current if self._document.is_between_rankings else min(self.current, reachable)
        everything = self._commands.all_steps.isChecked()
        for number, card in enumerate(self._cards):
            is_open = number == shown or (everything and number <= reachable)
            worked = steps[number] if number < min(len(steps), view.steps_worked) else None
            summary, state = self._heading(number, worked.summary if worked else Text())
            if number > 0 and worked and not worked.lines:  # It still needs k or n.
                state = StepState.WAITING
            repeats_working = False
            if is_open and state is not StepState.BLOCKED and not view.ends_at_step_1:
                repeats_working, state = number <= reachable, StepState.OPEN
            card.show_heading("" if repeats_working else summary, state, is_open)
            if not self._document.is_typing:
                card.release_room()
            if is_open and number > reachable:
                card.blank_figures()
            elif is_open:
                card.show_step(worked, is_brief=number == 0 and self._asks_about_errors)
                self._show_controls(number, everything)
        reveal(self._one_by_one, everything)
        pair = view.evaluation.pair if view.is_complete and (everything or shown == _LAST) else None
        reveal(self._fold_out, pair is not None)
        self._derivation.show_parts(derive(pair) if pair and self._fold_out.isChecked() else ())

    @property
    def _asks_about_errors(self) -> bool:
        needed = self._document.view.evaluation.comparability.needed
        return Statement.GAUSSIAN in needed and not self._document.is_locked

    @property
    def _reachable(self) -> int:
        view = self._document.view
        return min(len(view.evaluation.steps) - 1, view.steps_done)

    def _heading(self, number: int, summary: Text) -> tuple[str | Text, StepState]:
        view = self._document.view
        was_shown = number in view.shown_steps
        answered = StepState.SHOWN if was_shown else StepState.DONE
        if view.ends_at_step_1 and number > 0:
            return "Not needed", StepState.WAITING
        if view.steps_worked <= number < view.steps_done:
            return "Skipped" if was_shown else "Answered", answered
        if view.ends_at_step_1:
            return "They cannot be compared", answered
        if summary and (view.checking or was_shown):
            return say("Shown: {}", summary) if was_shown else summary, answered
        if number == 0 and summary and any(check.failed for check in view.verdict.checks):
            return say("{}. A check has failed", summary), StepState.WAITING
        if summary:
            return summary, StepState.DONE if number <= self._furthest else StepState.WAITING
        if number == 0 and any(f.code in (*MISMATCHES, Code.CONTRADICTION) for f in self._document.findings):
            return "Cannot be compared yet", StepState.BLOCKED
        if number > 0 and view.steps_done > 0 and not view.evaluation.ranking:
            return "Waits for step 1", StepState.WAITING
        return "", StepState.WAITING

    def _show_final_answer(self) -> None:
        if self._final is None and self._document.view.standing:
            from gui.tabs.worksheet.questions import FinalAnswer

            self._final = FinalAnswer(self._document)
            self._final.checked.connect(lambda: self.go_to(self._document.view.steps_done))
            self._final.refused.connect(self._open_next_question)
            self._layout.insertWidget(0, self._final)
        if self._final:
            self._final.refresh()

    def _show_controls(self, number: int, everything: bool) -> None:
        view, card = self._document.view, self._cards[number]
        is_worked = number < view.steps_done
        if view.standing and number not in self._questions:
            from gui.tabs.worksheet.questions import Questions

            self._questions[number] = asking = Questions(self._document, number)
            asking.step_done.connect(partial(self._after_answers, number))
            asking.grown.connect(lambda: self.moved_to.emit(card.content))
            card.extras.insertWidget(0, asking)
            card.beneath.addWidget(asking.messages)
            for each in asking.buttons:
                card.buttons.addWidget(each)
        if number in self._questions:
            self._questions[number].refresh()
        reveal(card.back, number > 0 and not everything)
        reveal(card.next, number < _LAST and is_worked and not everything and not view.ends_at_step_1)
        card.next.setEnabled(number < self._reachable)
        offered = self._offered_endings()
        if number == (0 if view.ends_at_step_1 else _LAST):
            for ending in self._endings:
                if not card.isAncestorOf(ending):
                    card.buttons.addWidget(ending)
                reveal(ending, is_worked and ending in offered)
        else:
            reveal(filter(card.isAncestorOf, self._endings), False)
        if number == 0:
            self._show_comparability(is_worked)
        elif number == _LAST:
            self._other_n.refresh()

    def _offered_endings(self) -> list[QPushButton]:
        """What there is to do once the steps are done."""
        document = self._document
        if self._another:
            return [self._another]
        if document.work.assignment:
            return [self._hand_in if document.next_problem is None else self._go_on]
        return [] if document.view.ends_at_step_1 else self._exports  # With no ranking, there is no report.

    def _show_comparability(self, is_worked: bool) -> None:
        document, evaluation = self._document, self._document.view.evaluation
        self._checks.refresh()
        told_elsewhere = (Code.UNCONFIRMED, Code.ROWS_STATED)
        shared = (f for f in document.findings if not f.beside or f.code in MISMATCHES)
        cautions = evaluation.verdict.cautions
        self._notices.show_findings([f for f in shared if f.code not in told_elsewhere and f not in cautions])
        asks = is_worked and not document.is_locked and not document.view.ends_at_step_1
        self._kind.refresh(asks)
        reveal(self._plea, asks and [f.code for f in blockers(evaluation.findings)] == [Code.UNCONFIRMED])
        needed = worded_statements(evaluation.sheet)
        for statement, worded in self._statements.items():
            if statement in needed:
                worded.say(needed[statement])
            reveal(worded, asks and statement in needed)
            worded.box.setChecked(statement in document.sheet.confirmed)

    def _confirm(self, statement: Statement) -> None:
        holds = self._statements[statement].box.isChecked()
        self._document.edit("the confirmation", lambda sheet: sheet.with_statement(statement, holds))

    def _after_answers(self, number: int, was_shown: bool) -> None:
        """A step that was shown stays open, to be read."""
        stays = was_shown and not self._document.view.withholds_working
        self.go_to(number if stays else number + 1)


class _Derivation(Card):
    def __init__(self) -> None:
        super().__init__(spacing=3)
        self._labels: list[tuple[Label, Label]] = []

    def show_parts(self, parts: tuple[tuple[Text, tuple[Text, ...]], ...]) -> None:
        reveal(self, bool(parts))
        while len(self._labels) < len(parts):
            self._labels.append(
                (Label(kind="muted"), Label(kind="math", name="Derivation").selectable().reachable())
            )
            self._labels[-1][1].setIndent(14)
            for label in self._labels[-1]:
                self.body.addWidget(label)
        for (words, mathematics), part in zip_longest(self._labels, parts):
            sentence, lines = part or (Text(), ())
            words.say_or_hide(sentence)
            mathematics.say_or_hide(joined(lines, "\n"))
            mathematics.read_as(aloud(joined([sentence, *lines], "\n")))


class _KindChoices(QWidget):
    """For step 1: the kind of model and the form of the BIC. Someone who types RSS values never sees it."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._kind = Choice("Kind of model", partial(self._choose, "the kind of model", "kind"), 24)
        self._form = Choice("Form of the BIC", partial(self._choose, "the form of the BIC", "bic_form"), 24)
        self._asks_form = panel(row(Label("How is the BIC printed?", wraps=False), STRETCH, self._form))
        kind = row(Label("What kind of models are they?", wraps=False), STRETCH, self._kind)
        self.setLayout(column(kind, self._asks_form))

    def refresh(self, asks: bool) -> None:
        sheet = self._document.sheet
        audit = audit_of(sheet)
        reveal(self, asks and sheet.asks_kind)
        reveal(
            self._asks_form, audit.is_form_open or (audit.form is sheet.bic_form and not audit.is_form_shown)
        )
        self._kind.offer(_KINDS, sheet.stated_kind)
        self._form.offer(_FORMS, audit.form)

    def _choose(self, label: str, field: str, value: object) -> None:
        self._document.edit(label, lambda sheet: sheet.edited(**{field: value}))


class _OtherN(QWidget):
    """For step 4, where programs disagree on what n counts."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._words, self._field = Label(kind="muted"), Field("The other n", 8)
        self.setLayout(row((self._words, 1), self._field))
        self._field.textEdited.connect(self._type)
        self._field.editingFinished.connect(document.end_typing)

    def refresh(self) -> None:
        document = self._document
        counted = document.sheet.stated_kind.rule.other_n
        is_offered = document.view.is_complete and document.view.evaluation.pair and not document.is_locked
        reveal(self, bool(counted and is_offered and document.sheet.asks_kind))
        self._words.say(f"Programs count either {counted} as n. Try the other n:")
        self._field.show_text(document.sheet.other_n)

    def _type(self, text: str) -> None:
        self._document.edit("typing", lambda sheet: sheet.edited(other_n=text), (0, "other_n"))
