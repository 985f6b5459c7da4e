"""The kinds of question. A declaration says what is asked; its kind knows how to grade an answer."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from operator import attrgetter

from core.base.findings import InputError
from core.base.record import AbstractValue, Value
from core.comparison.difference import ROUNDING_ERROR
from core.fitting.fit import Fit
from core.teaching.numeric_answers import explain, is_near, is_rounded, read_answer, rounds_to, simplest, unit
from core.teaching.problem import Problem
from core.teaching.routes import Routes
from core.teaching.slips import Explanation, Slip
from core.text.digits import fixed, show
from core.text.phrases import counted
from core.text.styled import Text
from core.worksheet.saved import Question

# The student's accepted answers to earlier questions.
Accepted = Mapping[Question, Decimal]
# Some questions are asked once for each model of the pair.
FitOf = Callable[[Problem], Fit]
FIRST: FitOf = attrgetter("first")
SECOND: FitOf = attrgetter("second")


class Grade(Value):
    """The judgment of one answer."""

    answer: str
    right: bool
    explanations: tuple[Explanation, ...] = ()  # Each would lead to this wrong answer.
    value: Decimal | None = None  # The number that the answer was read as.
    excuse: str = ""  # If it is neither right nor a mistake: why it costs no try, and what to do.
    remark: str = ""  # What else can be said of this very answer.


def is_ranked(problem: Problem) -> bool:
    return not problem.mismatches


class Asking(AbstractValue, kw_only=True):
    """What every question declares."""

    step: int  # From 0.
    prompt: Callable[[Problem], Text]
    instruction: Callable[[Problem], Text] = lambda problem: Text()  # Stands above the question.
    hint: Callable[[Problem], str]  # The method, given on request.
    # Things to check, such as intermediate values. A wrong answer that no slip explains gets the next one.
    checks: Callable[[Problem], Sequence[str]] = lambda problem: ()
    applies: Callable[[Problem], bool] = is_ranked
    opening: str = "You get that answer if"  # A slip's clause completes it.

    @abstractmethod
    def grade(self, problem: Problem, answer: str, accepted: Accepted) -> Grade: ...

    @abstractmethod
    def right_answer(self, problem: Problem) -> str:
        """A right answer, as a try would hold it."""

    def words(self, problem: Problem, answer: str) -> str:
        """An answer that a try holds, as the student saw it."""
        return answer

    def solution(self, problem: Problem) -> str:
        """The right answer, for a person to read."""
        return self.words(problem, self.right_answer(problem))


class NumberQuestion(Asking, kw_only=True):
    """Answered with a number, or with arithmetic."""

    answer: Callable[[Problem], Decimal]
    places: int  # The decimals asked for. With 0 it is a count, which has to be exact.
    routes: Callable[[Problem, Accepted], Routes[float]]  # The calculation, with its slips.
    # Other values that careful work leads to, as with a logarithm kept to four decimals.
    also_right: Callable[[Problem, Accepted], Iterable[Decimal]] = lambda problem, accepted: ()
    # The arithmetic, shown once it is answered. It is left empty where the step's own working has it.
    working: Callable[[Problem], str] = lambda problem: ""
    leads_to_bic: bool = True  # False for the figures of another criterion.

    @property
    def is_count(self) -> bool:
        return self.places == 0

    def precision(self, problem: Problem) -> str:
        """The words beside the field. They ask for more decimals where the sign would be lost."""
        return "a whole number" if self.is_count else self._decimals(problem)

    def _decimals(self, problem: Problem) -> str:
        places = self.places if self._is_zero(problem) else max(self.places, -self.answer(problem).adjusted())
        return f"to {counted(places, 'decimal')}"

    def right_answer(self, problem: Problem) -> str:
        value = self.answer(problem)
        return show(int(value)) if self.is_count else show(fixed(value, self.places + 1))

    def is_right(self, problem: Problem, value: Decimal, accepted: Accepted) -> bool:
        truth = self.answer(problem)
        if self.is_count:
            return value == truth
        if self._is_zero(problem):
            return abs(value) <= unit(self.places)
        return value * truth > 0 and (
            is_near(value, truth, self.places)
            or any(rounds_to(fair, value, self.places) for fair in self.also_right(problem, accepted))
        )

    def grade(self, problem: Problem, answer: str, accepted: Accepted) -> Grade:
        try:
            values = read_answer(answer)
        except InputError:
            return Grade(answer, False)
        return self.grade_values(problem, answer, values, accepted)

    def grade_values(
        self, problem: Problem, answer: str, values: Sequence[Decimal], accepted: Accepted
    ) -> Grade:
        """Grades an answer that may mean any of these values, by the kindest of them."""
        for value in values:
            if self.is_right(problem, value, accepted):
                return Grade(answer, True, value=value)
        if not self.is_count and any(is_rounded(value, self.answer(problem)) for value in values):
            asked = self._decimals(problem)
            excuse = f"That is correctly rounded, but it has too few decimals. Give it {asked}."
            return Grade(answer, False, excuse=excuse)
        routes = self.routes(problem, accepted)
        if self.is_count:
            found = [slips for slips, end in routes.ends if slips and end in values]
        else:
            found = [slips for value in values for slips in explain(value, routes, self.places)]
        return Grade(answer, False, simplest(found), values[0])

    def _is_zero(self, problem: Problem) -> bool:
        return abs(self.answer(problem)) <= problem.first.n * ROUNDING_ERROR


class Option(Value):
    """One answer to a question with choices."""

    words: str
    right: bool = False
    slips: tuple[Slip, ...] = ()  # Each would explain choosing it.
    offered: bool = True  # If not, it is kept only to grade a saved answer.


class ChoiceQuestion(Asking, kw_only=True):
    """Answered by picking one option. A try holds the option's key."""

    options: Callable[[Problem], Mapping[str, Option]]

    def offered(self, problem: Problem) -> dict[str, str]:
        """The words of each option on offer, by its key."""
        return {key: option.words for key, option in self.options(problem).items() if option.offered}

    def grade(self, problem: Problem, answer: str, accepted: Accepted) -> Grade:
        option = self.options(problem).get(answer, Option(answer))
        return Grade(answer, option.right, () if option.right else tuple((slip,) for slip in option.slips))

    def right_answer(self, problem: Problem) -> str:
        return next(key for key, option in self.options(problem).items() if option.right)

    def words(self, problem: Problem, answer: str) -> str:
        return self.options(problem).get(answer, Option(answer)).words

    def solution(self, problem: Problem) -> str:
        return "; ".join(option.words for option in self.options(problem).values() if option.right)
