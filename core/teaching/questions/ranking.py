"""Step 4: which of the pair is lower, at the study's n and at another, and the order of three or more."""

from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal

from core.comparison.difference import Ranking
from core.comparison.steps.terms import rounding_range
from core.comparison.what_if import WhatIf
from core.fitting.fit import Fit, penalty
from core.teaching.problem import Problem
from core.teaching.questions.kinds import Accepted, Asking, ChoiceQuestion, Grade, Option, is_ranked
from core.teaching.slips import PenaltySlip, Slip
from core.text.digits import plain, show, signed
from core.text.styled import Text, say
from core.worksheet.saved import Edition

# Rounded figures can leave the sign open. Beyond this difference, nobody need wonder whether they do.
_CLOSE_CALL = 1
_MOST_PLACES = 5


def _pair_options(problem: Problem, winner: Fit | None, neither: Option, *slips: Slip) -> dict[str, Option]:
    """`slips` explain the wrong one of the two. Without them, it is put down to the sign or to the fit."""
    pair = problem.pair
    better_fit = pair.larger if pair.fit_term < 0 else pair.simpler

    def option(fit: Fit) -> Option:
        if winner is None:
            return Option(fit.name)
        by_fit = (PenaltySlip.SMALLER_RSS,) if fit is better_fit else ()
        return Option(fit.name, fit is winner, slips or (PenaltySlip.SIGN_BACKWARDS, *by_fit))

    return {"first": option(problem.first), "second": option(problem.second), "neither": neither}


def _lower_options(problem: Problem) -> dict[str, Option]:
    pair = problem.pair
    is_rounded = pair.simpler.rounded or pair.larger.rounded
    offered = pair.winner is None or (is_rounded and abs(pair.total) < _CLOSE_CALL)
    words = "Neither: the two BICs are equal" if pair.is_tie else "Neither, or too close to call"
    return _pair_options(problem, pair.winner, Option(words, pair.winner is None, offered=offered))


def _lower_checks(problem: Problem) -> tuple[str, ...]:
    pair = problem.pair
    if allowed := rounding_range(pair):
        return (str(allowed),)
    return (f"Look at the difference again: it is {'0' if pair.is_tie else signed(pair.total)}.",)


def _other_n(problem: Problem) -> int:
    assert problem.what_if_n
    return problem.what_if_n


def _what_if_prompt(problem: Problem) -> Text:
    held = "gain per observation" if problem.pair.ratio is None else "ratio"
    template = "Suppose that the {} stayed the same at *n* = {}. Which would have the lower BIC?"
    return say(template, held, show(_other_n(problem)))


def _what_if_options(problem: Problem) -> dict[str, Option]:
    pair = problem.pair
    winner = pair.larger if WhatIf(pair).larger_is_lower(_other_n(problem)) else pair.simpler
    neither = Option("Neither, or too close to call", offered=False)
    if pair.winner in (None, winner):
        return _pair_options(problem, winner, neither)
    return _pair_options(problem, winner, neither, PenaltySlip.SAME_RANKING)


def _what_if_checks(problem: Problem) -> tuple[str, ...]:
    fit, cost, _ = WhatIf(problem.pair).terms(_other_n(problem))
    return f"At the new n, the fit term is {plain(fit)}.", f"At the new n, the penalty is {plain(cost)}."


LOWER = ChoiceQuestion(
    step=3,
    prompt=lambda problem: say("Which of the two has the lower BIC?"),
    options=_lower_options,
    hint=lambda problem: (
        f"Your difference is the BIC of {problem.pair.larger.name} minus the BIC of "
        f"{problem.pair.simpler.name}. What does its sign say about which is lower?"
    ),
    checks=_lower_checks,
)
WHAT_IF = ChoiceQuestion(
    step=3,
    applies=lambda problem: is_ranked(problem) and bool(problem.what_if_n),
    prompt=_what_if_prompt,
    options=_what_if_options,
    hint=lambda problem: (
        "Divide the fit term by the old n, and multiply it by the new n. Then add the penalty for the new n."
    ),
    checks=_what_if_checks,
)


class OrderQuestion(Asking, kw_only=True):
    """Answered by naming a candidate for each place. A try holds their positions in the worksheet."""

    def places(self, problem: Problem) -> int:
        """How many places are asked for."""
        return min(len(problem.fits), _MOST_PLACES)

    def as_answer(self, positions: Iterable[int]) -> str:
        """The answer that puts the candidates at these positions, from 0, in this order."""
        return " ".join(map(str, positions))

    def positions(self, problem: Problem, answer: str) -> list[int]:
        """The reverse of `as_answer`."""
        known = {str(position): position for position in range(len(problem.fits))}
        return [known[word] for word in answer.split() if word in known]

    def right_answer(self, problem: Problem) -> str:
        return self.as_answer(map(problem.fits.index, _ranking(problem).order[: self.places(problem)]))

    def words(self, problem: Problem, answer: str) -> str:
        return ", then ".join(problem.fits[position].name for position in self.positions(problem, answer))

    def grade(self, problem: Problem, answer: str, accepted: Accepted) -> Grade:
        ranking = _ranking(problem)
        chosen = [problem.fits[position] for position in self.positions(problem, answer)]
        if len({fit.id for fit in chosen}) != self.places(problem):
            return Grade(answer, False, excuse="Choose a different candidate for each place.")

        def is_ordered_by(score: Callable[[Fit], Decimal | int]) -> bool:
            return list(map(score, chosen)) == sorted(map(score, problem.fits))[: len(chosen)]

        def misfit(fit: Fit) -> Decimal:
            return ranking.delta[fit.id] - penalty(fit.k, fit.n)

        if is_ordered_by(ranking.place):
            return Grade(answer, True)
        scores: dict[Slip, Callable[[Fit], Decimal | int]] = {
            PenaltySlip.HIGHEST_FIRST: lambda fit: -ranking.place(fit),
            PenaltySlip.SMALLER_RSS: misfit,
            PenaltySlip.AIC: lambda fit: misfit(fit) + 2 * fit.k,
        }
        if len({fit.k for fit in problem.fits}) > 1:
            scores[PenaltySlip.FEWEST_FIRST] = lambda fit: fit.k
        return Grade(answer, False, tuple((slip,) for slip, score in scores.items() if is_ordered_by(score)))


def _ranking(problem: Problem) -> Ranking:
    assert problem.ranking
    return problem.ranking


def _order_prompt(problem: Problem) -> Text:
    if len(problem.fits) <= _MOST_PLACES:
        return say("What is the order of all {} candidates, with the lowest BIC first?", len(problem.fits))
    return say("Which are the best {} of all the candidates, with the lowest BIC first?", _MOST_PLACES)


def _order_checks(problem: Problem) -> Sequence[str]:
    delta, base = _ranking(problem).delta, problem.pair.simpler
    return [
        f"Check this: BIC({fit.name}) − BIC({base.name}) = {signed(delta[fit.id] - delta[base.id])}."
        for fit in problem.fits
        if fit.id not in problem.pair.ids
    ]


RANKING = OrderQuestion(
    step=3,
    applies=lambda problem: (
        is_ranked(problem) and len(problem.fits) > 2 and problem.edition is Edition.CURRENT
    ),
    prompt=_order_prompt,
    hint=lambda problem: (
        f"Subtract the BIC of {problem.pair.simpler.name} from that of each other "
        f"candidate, with the same steps. Then sort the differences, with 0 for {problem.pair.simpler.name}."
    ),
    checks=_order_checks,
)
