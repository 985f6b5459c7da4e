"""What may be shown, so that "Check my work" gives no answer away early, and an exercise only its givens."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from core.base.findings import Code, Finding, Severity
from core.base.record import Value
from core.comparison.evaluation import Evaluation
from core.comparison.footing import weights_in_words
from core.comparison.steps.comparability import MISMATCHES
from core.comparison.verdict import Verdict
from core.fitting.typed import MEASURE_SYMBOLS, count_name
from core.plots.terms import Shown
from core.text.digits import show
from core.worksheet.candidates import TypedCandidate
from core.worksheet.inputs import Hidden
from core.worksheet.saved import Progress, Question

if TYPE_CHECKING:
    from core.teaching.grading import Standing

_ALL_STEPS = 4
# The candidates' field for each thing that can be hidden, and the step whose end brings it out.
_HIDDEN_FIELDS = {Hidden.RESPONSE: ("response", 1), Hidden.N: ("n", 1), Hidden.FIT: ("value", 3)}

DIGITS_TO_WORK_FROM = 10  # A student calculates with a fitted figure.


class Disclosure(Value):
    """What the views may show of an evaluation. Outside "Check my work" it holds nothing back."""

    evaluation: Evaluation
    checking: bool = False
    standing: Standing | None = None  # None while there is nothing to ask.
    shown_steps: frozenset[int] = frozenset()  # Those with an answer that the student had shown.
    gave_up: bool = False  # As the marks would say.

    @cached_property
    def steps_done(self) -> int:
        if not self.checking:
            return _ALL_STEPS
        return self.standing.step if self.standing else 0

    @property
    def withholds_working(self) -> bool:
        exercise = self.evaluation.sheet.exercise
        return exercise is not None and exercise.withholds_working

    @cached_property
    def steps_worked(self) -> int:
        """How many steps show their working. Where it is withheld, that stops at the first skipped answer."""
        return min([self.steps_done, *self.shown_steps]) if self.withholds_working else self.steps_done

    @property
    def is_complete(self) -> bool:
        """Whether the ranking, and all that implies it, may be shown."""
        return self.steps_worked == _ALL_STEPS

    @property
    def ends_at_step_1(self) -> bool:
        """The student has settled that the candidates cannot be compared."""
        return bool(self.standing and self.standing.problem.mismatches and not self.standing.remaining)

    @property
    def title(self) -> str:
        """The worksheet's title. An example's is held back, since it tells how it ends."""
        sheet = self.evaluation.sheet
        return "" if sheet.example and not self.is_complete else sheet.title

    @property
    def shows_counts(self) -> bool:
        """Whether anything may tell k, or which model is the simpler."""
        return self.steps_worked >= 2

    @property
    def hidden_fields(self) -> frozenset[str]:
        """The fields of typed candidates that the student has still to find."""
        exercise = self.evaluation.sheet.exercise
        if exercise is None:
            return frozenset()
        until = dict(_HIDDEN_FIELDS[hidden] for hidden in exercise.hidden)
        if exercise.counts_in_words:
            until["count"] = 1 if exercise.reads_printout else 2
        return frozenset(field for field, step in until.items() if self.steps_worked < step)

    @property
    def roles(self) -> dict[int, str]:
        pair = self.evaluation.pair
        return dict(zip(pair.ids, "SC", strict=True)) if pair and self.shows_counts else {}

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        due = (f for f in self.evaluation.findings if self.steps_worked >= self._steps_before(f))
        if not self.ends_at_step_1:
            return tuple(due)
        # The mismatch is now the answer, and no longer a fault in the inputs.
        return tuple(
            replace(f, severity=Severity.NOTE, beside=()) if f.code in MISMATCHES else f for f in due
        )

    @property
    def verdict(self) -> Verdict:
        if self.standing and self.ends_at_step_1 and self.is_complete:
            found = self.standing.is_right(Question.COMPARABLE)
            return Verdict(
                "You are right: they cannot be compared" if found else "They cannot be compared",
                "There is no ranking, so step 1 is the whole answer.",
            )
        if self.is_complete:
            return self.evaluation.verdict
        if self.standing is None and (needs := self.evaluation.needs):
            return Verdict("Nothing to check yet", f"The questions need {needs}.")
        if self.standing is None:
            return Verdict("Nothing to check yet", "Fill in at least two candidates to see the questions.")
        if not self.standing.remaining:
            return Verdict("This problem is over", "You skipped a question, so the working is not shown.")
        lower = "lower" if len(self.standing.problem.fits) == 2 else "lowest"
        return Verdict(
            f"Which has the {lower} BIC?", "The curves and the ranking appear as you finish each step."
        )

    @property
    def curves(self) -> Shown | None:
        if self.evaluation.pair is None or self.steps_worked < 3:
            return None
        if self.is_complete or self.standing is None:
            return Shown.EVERYTHING
        # The difference is held back to the end: its curve answers the last questions.
        return Shown.PENALTY if self._shows_answer(self.standing, Question.PENALTY) else Shown.FIT_TERM

    def _shows_answer(self, standing: Standing, question: Question) -> bool:
        return standing.is_right(question) if self.withholds_working else standing.is_settled(question)

    def _steps_before(self, finding: Finding) -> int:
        """How many steps must be done before the finding gives nothing away."""
        if finding in self.evaluation.verdict.cautions:
            return _ALL_STEPS
        if finding.code == Code.ALIASED:
            return 2
        answers_step_1: tuple[Code, ...]
        if finding.severity is Severity.BLOCKER:
            answers_step_1 = (*MISMATCHES, Code.UNCONFIRMED)
        else:
            answers_step_1 = (Code.WEIGHTED, Code.ROWS_STATED, Code.ROWS_ALONE, Code.ROWS_LEFT_OUT)
        return 1 if finding.code in answers_step_1 else 0


def disclose(evaluation: Evaluation, progress: Progress) -> Disclosure:
    """Works out what may be shown, from how far the student has come."""
    if evaluation.sheet.exercise and evaluation.sheet.exercise.withholds_working:
        progress = progress.with_checking(True)
    if not progress.checking and all(attempt.answer is not None for attempt in progress.tries):
        return Disclosure(evaluation)
    from core.teaching.grading import standing_in  # The questions are not needed at start-up.
    from core.teaching.questions.catalogue import step_of

    standing = standing_in(evaluation, progress)
    if standing is None:
        return Disclosure(evaluation, progress.checking)
    problem = standing.problem
    shown = frozenset(step_of(problem, question) for question in standing.revealed)
    if not progress.checking:
        return Disclosure(evaluation, shown_steps=shown, gave_up=standing.gave_up)
    paired = evaluation.with_pair((problem.first.id, problem.second.id))
    return Disclosure(paired, True, standing, shown, standing.gave_up)


def givens(view: Disclosure) -> Iterator[str]:
    fits, hidden = {fit.id: fit for fit in view.evaluation.fits}, view.hidden_fields
    for candidate in view.evaluation.sheet.candidates:
        fit = fits.get(candidate.id)
        if isinstance(candidate, TypedCandidate):
            figures = [
                ("response", "response", candidate.response),
                ("n", "n =", candidate.n),
                ("count", f"{count_name(candidate.measure)} =", candidate.count),
                ("value", f"{MEASURE_SYMBOLS[candidate.measure]} =", candidate.value),
                *(("", f"{MEASURE_SYMBOLS[each]} =", text) for each, text in candidate.others if not hidden),
            ]
            parts = [f"{called} {text}" for field, called, text in figures if text and field not in hidden]
        else:
            parts = [candidate.formula]
            if fit:
                value = show(fit.figure(DIGITS_TO_WORK_FROM))
                parts += f"n = {show(fit.n)}", f"{MEASURE_SYMBOLS[fit.measure]} = {value}"
        if fit and fit.is_weighted:
            parts.append(f"with {weights_in_words(fit)}")
        if parts:
            yield f"{candidate.label}: {', '.join(parts)}"
