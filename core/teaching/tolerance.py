"""When a student's number counts as right."""

from collections.abc import Iterator, Mapping
from decimal import ROUND_DOWN, ROUND_HALF_UP, Context, Decimal
from itertools import product

from core.comparison import ROUNDING_ERROR, BicDifference
from core.fit import ln
from core.numbers import Reading
from core.teaching.problem import COUNTS, Problem
from core.teaching.progress import Question

_CLOSE = Decimal("0.01")
_KEPT_DECIMALS = range(4, 11)


def is_right(
    problem: Problem, question: Question, answer: Decimal, earlier: Mapping[Question, Decimal]
) -> bool:
    """`earlier` holds the student's accepted answers."""
    truth, pair = problem.value(question), problem.pair
    assert pair
    if question in COUNTS:
        return answer == truth
    if abs(truth) <= pair.n * ROUNDING_ERROR:
        return abs(answer) <= _CLOSE
    if answer * truth <= 0:
        return False
    return is_near(answer, truth) or any(rounds_to(v, answer) for v in _fair_results(pair, question, earlier))


def is_near(answer: Decimal, value: Decimal, digits: int = 3) -> bool:
    return abs(answer - value) <= _CLOSE or rounds_to(value, answer, digits)


def rounds_to(value: Decimal, answer: Decimal, digits: int = 3) -> bool:
    """Whether `answer` is `value` to `digits` or more significant digits, or to two or more decimals."""
    kept = max(len(answer.normalize().as_tuple().digits), digits)
    if answer == Context(prec=kept, rounding=ROUND_HALF_UP).plus(value):
        return True
    return abs(answer - value) <= min(Reading(answer).half_unit, _CLOSE / 2)


def to_places(value: Decimal, places: int, rounding: str = ROUND_HALF_UP) -> Decimal:
    return value.scaleb(places).to_integral_value(rounding).scaleb(-places)


def _fair_results(
    pair: BicDifference, question: Question, earlier: Mapping[Question, Decimal]
) -> Iterator[Decimal]:
    """What comes out when logarithms are rounded or cut to four or more decimals."""
    for places, rounding in product(_KEPT_DECIMALS, (ROUND_HALF_UP, ROUND_DOWN)):
        fits, cost = _with_short_logarithms(pair, places, rounding)
        if question is Question.TOTAL:
            yield from (fit + cost for fit in fits)
        else:
            yield from fits if question is Question.FIT_TERM else [cost]
    if question is Question.TOTAL:
        fits = [pair.fit_term, earlier.get(Question.FIT_TERM, pair.fit_term)]
        costs = [pair.penalty, earlier.get(Question.PENALTY, pair.penalty)]
        yield from (fit + cost for fit, cost in product(fits, costs))


def _with_short_logarithms(pair: BicDifference, places: int, rounding: str) -> tuple[list[Decimal], Decimal]:
    def log(number: Decimal | int) -> Decimal:
        return to_places(ln(number), places, rounding)

    fits = [pair.fit_term]
    if pair.ratio is not None:
        fits = [pair.n * log(pair.ratio), pair.n * (log(pair.larger.value) - log(pair.simpler.value))]
    return fits, pair.delta_k * log(pair.n)
