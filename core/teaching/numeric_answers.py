"""Reads the number or the arithmetic that a student types, and says which value or slip it stands for."""

from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import cache
from math import isfinite

from core.teaching.routes import Routes
from core.teaching.slips import COMMON, RARE, ROUNDINGS, Explanation
from core.text.calculator import calculate
from core.text.digits import show, significant
from core.text.numbers import Reading, exact, readings

_FLOAT_ERROR = Decimal("1e-9")
# So many pairs of slips lead to a small number that one is always within a unit of it. So a pair must also
# come within this share of the answer.
_NEAR_FOR_TWO_SLIPS = Decimal("0.02")


def read_answer(text: str) -> list[Decimal]:
    """An answer's value with a decimal point, and with a decimal comma if that is another."""
    plain = [reading.value for reading in readings(text).values()]
    return list(dict.fromkeys(plain or (calculate(text, "."), calculate(text, ","))))


def preview(text: str) -> str:
    """The value of arithmetic as it is typed; nothing for a plain number. Raises InputError."""
    if not text.strip() or readings(text):
        return ""
    return f"= {show(significant(read_answer(text)[0], 7))}"


def is_near(answer: Decimal, value: Decimal, places: int, digits: int = 3) -> bool:
    """Whether an answer is within one unit of the last decimal asked for, or is the value fairly rounded."""
    return abs(answer - value) <= unit(places) or rounds_to(value, answer, places, digits)


def rounds_to(value: Decimal, answer: Decimal, places: int, digits: int = 3) -> bool:
    """Whether `answer` is `value` to `digits` or more significant digits, or to `places` or more decimals."""
    # The usual case, and quick to tell.
    if abs(answer - value) > abs(value).scaleb(1 - digits) + unit(places):
        return False
    kept = max(len(answer.normalize().as_tuple().digits), digits)
    if answer == Context(prec=kept, rounding=ROUND_HALF_UP).plus(value):
        return True
    return abs(answer - value) <= min(Reading(answer).half_unit, unit(places) / 2)


def is_rounded(answer: Decimal, value: Decimal) -> bool:
    """Whether an answer is the value rightly rounded, to however few digits it has."""
    return answer * value >= 0 and abs(answer - value) <= Reading(answer).half_unit


def explain(answer: Decimal, routes: Routes[float], places: int) -> tuple[Explanation, ...]:
    """The slips that lead to an answer, the likeliest first.

    Matching every digit counts most, and then having fewer slips. But a student who rounds on the way may be
    one out in the last digit, and that is likelier than two slips that happen to match it.
    """
    figure, margin = float(answer), float(unit(places))
    half_unit, asked_unit = Reading(answer).half_unit, unit(places)
    # A value rounded to two digits moves by less than a tenth, so only these need exact arithmetic.
    close = [
        (slips, exact(value))
        for slips, value in routes.ends
        if slips and isfinite(value) and abs(value - figure) <= abs(value) / 10 + margin
    ]
    matching = [slips for slips, value in close if rounds_to(value, answer, places, digits=2)]
    to_the_last_digit, one_out, near = [], [], []
    for slips, value in close:
        error, is_single = abs(answer - value), len(slips) == 1
        if slips in matching and error <= max(half_unit, abs(value) * _FLOAT_ERROR):
            to_the_last_digit.append(slips)
        if is_single and slips[0] not in ROUNDINGS and error <= min(2 * half_unit, asked_unit):
            one_out.append(slips)
        if error <= asked_unit and (is_single or error <= abs(value) * _NEAR_FOR_TWO_SLIPS):
            near.append(slips)
    return simplest(to_the_last_digit + one_out or matching or near)


def simplest(explanations: Iterable[Explanation]) -> tuple[Explanation, ...]:
    """Those with the fewest slips, each once, and the likeliest first."""
    different = dict.fromkeys(explanations)
    fewest = min(map(len, different), default=0)
    shortest = (slips for slips in different if len(slips) == fewest)
    return tuple(sorted(shortest, key=_unlikeliness))


def _unlikeliness(slips: Explanation) -> tuple[int, int, tuple[int, int]]:
    """Early rounding comes last, since it fits many numbers."""
    rarity = len(RARE.intersection(slips)) - len(COMMON.intersection(slips))
    return len(ROUNDINGS.intersection(slips)), rarity, slips[0].place


@cache
def unit(places: int) -> Decimal:
    """One in the last of this many decimals."""
    return Decimal(1).scaleb(-places)


def to_places(value: Decimal, places: int, rounding: str = ROUND_HALF_UP) -> Decimal:
    """Rounds to this many decimals."""
    return value.scaleb(places).to_integral_value(rounding).scaleb(-places)
