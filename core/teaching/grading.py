"""Replays a student's tries against a problem, to find where the student stands."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from statistics import mean

from msgspec import Struct, field

from core.comparison.evaluation import Evaluation
from core.comparison.steps.step import TITLES
from core.teaching.problem import Problem, pose
from core.teaching.questions.catalogue import QUESTIONS, questions_of, step_of
from core.teaching.questions.comparable import YES
from core.teaching.questions.final_answer import FINAL_ANSWER
from core.teaching.questions.kinds import Accepted, Grade, NumberQuestion
from core.worksheet.saved import Progress, Question, Try

_COUNTING_STEP = 1


class Standing(Struct, dict=True):
    """Where a student stands on one problem."""

    problem: Problem
    grades: dict[Question, list[Grade]] = field(default_factory=dict)  # The answers that cost a try.
    latest: dict[Question, Grade] = field(default_factory=dict)  # The last answer, even if it cost none.
    revealed: set[Question] = field(default_factory=set)
    covered: set[Question] = field(default_factory=set)  # Not asked, since the final answer was right.
    accepted: dict[Question, Decimal] = field(default_factory=dict)

    @cached_property
    def questions(self) -> tuple[Question, ...]:
        return questions_of(self.problem)

    def in_step(self, step: int) -> list[Question]:
        return [question for question in self.questions if step_of(self.problem, question) == step]

    def is_right(self, question: Question) -> bool:
        return question in self.covered or any(grade.right for grade in self.grades.get(question, ()))

    def is_right_first_time(self, question: Question) -> bool:
        grades = self.grades.get(question, [])
        if question in self.covered:
            grades = [*grades, *self.grades[Question.FINAL_ANSWER]]
        return bool(grades) and grades[0].right

    def is_settled(self, question: Question) -> bool:
        return question in self.revealed or self.is_right(question)

    @property
    def remaining(self) -> list[Question]:
        return [question for question in self.questions if not self.is_settled(question)]

    @property
    def step(self) -> int:
        """The step being worked on, from 0; 4 once all are done."""
        return step_of(self.problem, self.remaining[0]) if self.remaining else len(TITLES)

    @property
    def asked(self) -> list[Question]:
        """What can be answered now: the counts together, otherwise one question at a time."""
        if self.step and self.problem.ranking is None:
            return []
        if self.step == _COUNTING_STEP:
            return [question for question in self.in_step(self.step) if not self.is_settled(question)]
        return self.remaining[:1]

    @property
    def takes_final_answer(self) -> bool:
        """Whether a finished answer may be offered. In step 1 it always may, so that no trap shows."""
        if not FINAL_ANSWER.applies(self.problem):
            return False
        return Question.COMPARABLE in self.remaining or Question.TOTAL in self.remaining

    @property
    def gave_up(self) -> bool:
        """The outcome was shown, or most of the answers were."""
        outcome = Question.COMPARABLE if self.problem.mismatches else Question.LOWER
        return outcome in self.revealed or 2 * len(self.revealed) > len(self.questions)

    def earned(self, question: Question, counts_tries: bool) -> Fraction:
        """A right answer earns 1. If tries count, one after the first try earns a half."""
        if not self.is_right(question):
            return Fraction(0)
        return Fraction(1, 2) if counts_tries and not self.is_right_first_time(question) else Fraction(1)

    def score(self, counts_tries: bool) -> Fraction:
        """From 0 to 1: the mean of what its questions earn."""
        return mean(self.earned(each, counts_tries) for each in self.questions)

    def revealing(self, questions: Iterable[Question]) -> list[Try]:
        """The tries that record these questions as shown."""
        return [Try(self.problem.fingerprint, question) for question in questions]

    def offering(self, final_answer: str) -> list[Try]:
        """The tries that record a finished answer. To give one is to say Yes in step 1."""
        fingerprint = self.problem.fingerprint
        yes = [Try(fingerprint, Question.COMPARABLE, YES)] if Question.COMPARABLE in self.remaining else []
        final = [] if self.problem.mismatches else [Try(fingerprint, Question.FINAL_ANSWER, final_answer)]
        return yes + final

    def take(self, attempt: Try, as_taught: bool = False) -> None:
        """Grades one more try. One at another problem, or at a settled question, changes nothing.

        A final answer that was asked for in row order is read so, or with `as_taught` as C − S. It is from
        format 2, and keeps its mark: there, the scaled BIC cost a try.
        """
        question = attempt.question
        is_final = question is Question.FINAL_ANSWER
        is_open = self.takes_final_answer if is_final else question in self.remaining
        if attempt.problem != self.problem.fingerprint or not is_open:
            return
        if attempt.answer is None:
            if not is_final:
                self.revealed.add(question)
        elif self.problem.ranking or (not is_final and step_of(self.problem, question) == 0):
            if is_final and attempt.in_row_order:
                judge = FINAL_ANSWER.grade_as_bic if as_taught else FINAL_ANSWER.grade_in_row_order
                result = judge(self.problem, attempt.answer, self.accepted)
            else:
                result = grade(self.problem, question, attempt.answer, self.accepted)
            self.latest[question] = result
            if not result.excuse:
                self.grades.setdefault(question, []).append(result)
            if result.right and result.value is not None:
                self.accepted[question] = result.value
            if result.right and is_final:
                self.covered = set(filter(_leads_to_bic, self.remaining))


def standing_in(evaluation: Evaluation, progress: Progress) -> Standing | None:
    """Where the student stands on a worksheet. None until its candidates are properly filled in."""
    problem = pose(evaluation, progress.edition)
    return replay(problem, progress.tries) if problem else None


def replay(problem: Problem, tries: Sequence[Try]) -> Standing:
    """Grades the tries at this problem in order.

    Final answers that were asked for in row order are read that way, or else all as C − S, as the steps
    taught it: whichever scores more.
    """
    as_asked = _after(problem, tries)
    if not any(attempt.in_row_order for attempt in tries):
        return as_asked
    as_taught = _after(problem, tries, as_taught=True)
    return max(as_asked, as_taught, key=lambda standing: standing.score(counts_tries=True))


def _after(problem: Problem, tries: Iterable[Try], as_taught: bool = False) -> Standing:
    standing = Standing(problem)
    for attempt in tries:
        standing.take(attempt, as_taught)
    return standing


def grade(problem: Problem, question: Question, answer: str, accepted: Accepted) -> Grade:
    """Judges one answer. The right answer to a later question is no mistake, and costs no try."""
    result = QUESTIONS[question].grade(problem, answer, accepted)
    if result.right or result.excuse:
        return result
    # Counts are left out: small whole numbers agree too often by chance.
    numbers = [each for each in questions_of(problem) if _are_in_one_calculation(each, question)]
    for later in numbers[numbers.index(question) + 1 :] if question in numbers else ():
        ahead = QUESTIONS[later].grade(problem, answer, accepted)
        if ahead.right or (ahead.excuse and not result.explanations):
            excuse = "That number is the answer to a later question. Answer this one first."
            return Grade(answer, False, excuse=excuse)
    return result


def _leads_to_bic(question: Question) -> bool:
    """Whether it asks for a number on the way to the difference in BIC, which a final answer covers."""
    asking = QUESTIONS[question]
    return isinstance(asking, NumberQuestion) and asking.leads_to_bic


def _are_in_one_calculation(one: Question, other: Question) -> bool:
    """Whether both ask for decimals, on the way to BIC or else to the other criteria."""
    first, second = QUESTIONS[one], QUESTIONS[other]
    if not isinstance(first, NumberQuestion) or not isinstance(second, NumberQuestion):
        return False
    return not (first.is_count or second.is_count) and first.leads_to_bic == second.leads_to_bic
