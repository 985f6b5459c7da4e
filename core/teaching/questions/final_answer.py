"""The final answer of a student who has done the work on paper: the difference in BIC, or both BICs."""

from decimal import Decimal
from itertools import product

from msgspec.structs import replace

from core.base.findings import InputError
from core.criteria.catalogue import SCALED_BIC
from core.fitting.fit import Basis, Fit, penalty
from core.teaching.numeric_answers import is_near, read_answer, to_places
from core.teaching.problem import Problem, residual_df
from core.teaching.questions.kinds import Accepted, Grade, NumberQuestion
from core.teaching.questions.other_criteria import score_of
from core.teaching.questions.terms import FIT_TERM, PENALTY, TOTAL, routes_from_the_start
from core.text.digits import plain
from core.text.numbers import Reading, exact, ln
from core.text.styled import say
from core.worksheet.saved import Edition

_PLACES = TOTAL.places
_BETWEEN = " ; "  # The two BICs of a final answer, as a try holds them.
_ANOTHER_CRITERION = (
    f"You have used the textbook's scaled BIC, {say(SCALED_BIC.formula)}. It is not a mistake, but it is "
    "another criterion, and it can favor another model. Here, use BIC = n ln(RSS / n) + k ln n."
)


def two_bics(first: str, second: str) -> str:
    """The answer that holds the BICs of the problem's first and second candidates."""
    return first + _BETWEEN + second


def _figures_in(answer: str) -> list[list[Decimal]]:
    """The readings of the answer's one figure, or of each of its two. Raises InputError."""
    return [read_answer(text) for text in answer.split(_BETWEEN, 1)]


def _direction(problem: Problem) -> int:
    """What turns the second candidate's figure minus the first's into C's minus S's."""
    return 1 if problem.second is problem.pair.larger else -1


class _FinalQuestion(NumberQuestion, kw_only=True):
    """Also takes two BICs. Only their difference counts, since programs add their own constants."""

    def precision(self, problem: Problem) -> str:
        """Always the same, since it is stated before step 1 is done."""
        return f"to {self.places} decimals"

    def words(self, problem: Problem, answer: str) -> str:
        return answer.replace(_BETWEEN, " and ")

    def grade(self, problem: Problem, answer: str, accepted: Accepted) -> Grade:
        result = self.grade_as_bic(problem, answer, accepted)
        is_wrong_number = not result.right and result.value is not None
        if is_wrong_number and _is_scaled_bic(problem, answer):
            return Grade(answer, False, excuse=_ANOTHER_CRITERION)
        return result

    def grade_as_bic(self, problem: Problem, answer: str, accepted: Accepted) -> Grade:
        """Grades two BICs, or C's minus S's, with no allowance for another criterion."""
        if _BETWEEN in answer:
            return self.grade_in_row_order(problem, answer, accepted)
        return super().grade(problem, answer, accepted)

    def grade_in_row_order(self, problem: Problem, answer: str, accepted: Accepted) -> Grade:
        """Grades two BICs, or a difference that stands for the second candidate's minus the first's."""
        try:
            figures = _figures_in(answer)
        except InputError:
            return Grade(answer, False)
        sign = _direction(problem)
        if len(figures) == 1:
            return self.grade_values(problem, answer, [sign * value for value in figures[0]], accepted)
        firsts, seconds = figures
        differences = [sign * (second - first) for first, second in product(firsts, seconds)]
        result = self.grade_values(problem, answer, differences, accepted)
        first, second = firsts[0], seconds[0]
        rounding = Reading(first).half_unit + Reading(second).half_unit
        if not result.right and abs(differences[0] - self.answer(problem)) <= rounding:
            excuse = "That may be right, but it has too few decimals to check."
            return Grade(answer, False, excuse=f"{excuse} Give each BIC {self.precision(problem)}.")
        if not result.right and not result.explanations and not result.excuse:
            # Each BIC was rounded, so the last digit of their difference may be one out.
            shorter = [to_places(difference, _PLACES - 1) for difference in differences]
            explanations = self.grade_values(problem, answer, shorter, accepted).explanations
            result = replace(result, explanations=explanations)
        return replace(result, remark=_remark(problem, first, second, result.right))


def _remark(problem: Problem, first: Decimal, second: Decimal, is_right: bool) -> str:
    one, other = problem.first, problem.second
    if is_right:
        if one.bic is None or other.bic is None:
            return "Only their difference was checked, since these figures give no full BIC."
        if is_near(first, one.bic, _PLACES) and is_near(second, other.bic, _PLACES):
            return ""
        return (
            f"Only their difference was checked. This worksheet's full BICs are {plain(one.bic)} and "
            f"{plain(other.bic)}. Books and programs add different constants, which cancel."
        )
    if _is_a_usual_bic(first, one) == _is_a_usual_bic(second, other):
        return ""
    right, wrong = (one, other) if _is_a_usual_bic(first, one) else (other, one)
    return f"Your BIC for {right.name} fits a usual formula, so look first at the one for {wrong.name}."


def _is_a_usual_bic(value: Decimal, fit: Fit) -> bool:
    """Whether it is the BIC with or without the Gaussian constant, and with k or with p."""
    misfits = [] if fit.deviance is None else [fit.deviance]
    if fit.basis is Basis.RSS:
        misfits.append(fit.n * ln(fit.value / fit.n))
    bics = (misfit + penalty(count, fit.n) for misfit in misfits for count in (fit.k, fit.p or fit.k))
    return any(is_near(value, bic, _PLACES) for bic in bics)


def _is_scaled_bic(problem: Problem, answer: str) -> bool:
    """Whether a readable answer is the two scaled BICs, or their difference.

    The scaled BIC takes s² from the largest model: here, that of the pair or that of all the candidates.
    """
    pair, typed = problem.pair, _figures_in(answer)
    if pair.ratio is None or pair.simpler.basis is not Basis.RSS:
        return False
    for largest in (pair.larger, max(problem.fits, key=lambda fit: fit.k)):
        variance = float(largest.value) / residual_df(largest)
        scores = (score_of(SCALED_BIC, fit, variance) for fit in (problem.first, problem.second))
        first, second = (exact(score.value or 0.0) for score in scores)
        expected = [first, second] if len(typed) == 2 else [_direction(problem) * (second - first)]
        if all(
            any(value * scaled > 0 and is_near(value, scaled, _PLACES) for value in values)
            for values, scaled in zip(typed, expected, strict=True)
        ):
            return True
    return False


# It names neither candidate, since to tell which is the larger would answer step 2.
FINAL_ANSWER = _FinalQuestion(
    step=3,
    applies=lambda problem: problem.edition is Edition.CURRENT,
    instruction=lambda problem: say(
        "Type the difference that you found. C is the model with more parameters, and S is the simpler one. "
        "With equally many, take the later row as C."
    ),
    prompt=TOTAL.prompt,
    answer=TOTAL.answer,
    places=_PLACES,
    routes=lambda problem, accepted: routes_from_the_start(problem),
    also_right=TOTAL.also_right,
    hint=lambda problem: "Type the difference that you found, or else both BICs.",
    checks=lambda problem: (
        f"Answer the steps one at a time to find where it went wrong. {FIT_TERM.checks(problem)[0]}",
        PENALTY.checks(problem)[0],
    ),
)
