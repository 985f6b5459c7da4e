"""Rounding for display, and lines of arithmetic that check on a calculator."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal

from core.base.findings import InputError
from core.base.record import Value
from core.text.calculator import calculate
from core.text.numbers import Reading, exact
from core.text.styled import Style, Text, say, styled

Number = Decimal | int
_ALL_DIGITS = 28
_WIDE = Context(prec=2 * _ALL_DIGITS, rounding=ROUND_HALF_UP)
# A difference that is this small a share of the numbers subtracted comes from the arithmetic alone.
_ROUND_OFF = 1e-12


def significant(value: Decimal | float, digits: int = 6) -> Decimal:
    """At most this many significant digits, but never fewer than the whole part needs."""
    value = value if isinstance(value, Decimal) else exact(value)
    whole_digits = value.adjusted() + 1 if value.adjusted() < 15 else 0
    return Context(prec=max(digits, whole_digits), rounding=ROUND_HALF_UP).plus(value)


def fixed(value: Decimal | float, places: int = 3) -> Decimal:
    """This many decimals; a value that would vanish keeps two digits instead."""
    value = value if isinstance(value, Decimal) else exact(value)
    if not value:
        return Decimal(0)
    if value.adjusted() > 20:
        return significant(value)
    return _WIDE.quantize(value, Decimal(1).scaleb(-places)) or significant(value, 2)


def show(value: Number, signed: bool = False) -> str:
    """The digits as they stand, with a real minus sign. Counts from 10,000 on get thousands marks."""
    if isinstance(value, int):
        text = f"{value:,}" if abs(value) >= 10_000 else str(value)
    else:
        # Written out, a large rounded number would end in zeros that are not its digits.
        longest = 15 if int(value.as_tuple().exponent) > 0 else 21
        text = (
            f"{value:f}" if not value or -6 < value.adjusted() < longest else f"{value:e}".replace("e+", "e")
        )
    return ("+" if signed and value > 0 else "") + text.replace("-", "−")


def written_number(value: float, digits: int | None = None) -> str:
    """In a form that R and spreadsheets read. With no `digits`, it gives back the very same float."""
    rounded = value if digits is None else significant(value, digits)
    return repr(float(rounded)).removesuffix(".0")


def plain(value: Decimal | float) -> str:
    """A value as text, to three decimals."""
    return show(fixed(value))


def signed(value: Decimal | float) -> str:
    """A value as text, to three decimals, with + before a positive one."""
    return show(fixed(value), signed=True)


def percent(fraction: Decimal, places: int = 1) -> str:
    """A fraction as a percentage. One below 1 is never shown as 100%."""
    rounded = fixed(100 * fraction, places)
    return "more than 99.9%" if rounded == 100 and fraction < 1 else f"{show(rounded)}%"


class Arithmetic(Value):
    """`template`, filled with `operands`, gives `result` to the digits that `result` has."""

    template: str
    operands: tuple[Number, ...]
    result: Decimal

    @property
    def expression(self) -> str:
        return str(self._filled(()))

    def line(
        self, head: str = "", style: Style = Style.PLAIN, operands: Sequence[Style] = (), sign: bool = False
    ) -> Text:
        """`head = expression ≈ result`. `head` is a template for `say`."""
        relation = "=" if calculate(self.expression) == self.result else "≈"
        result = styled(show(self.result, sign), style)
        return say(f"{head}{' = ' if head else ''}{{}} {relation} {{}}", self._filled(operands), result)

    def _filled(self, styles: Sequence[Style]) -> Text:
        texts = []
        for index, (before, operand) in enumerate(
            zip(self.template.split("{}"), self.operands, strict=False)
        ):
            leads = before.endswith(("(", "[")) or (not index and not before)
            text = styled(show(operand), styles[index] if styles else Style.PLAIN)
            texts.append(text if operand >= 0 or leads else say("({})", text))
        return say(self.template, *texts)


def shown_arithmetic(
    template: str, operands: Sequence[Number], result: Decimal, digits: int = 6, by_places: bool = False
) -> Arithmetic:
    """Rounds the operands to `digits`, or to as many more as it takes to reproduce the rounded `result`.

    Digits are significant ones or, for a sum, decimal places. Whole numbers are never rounded.
    """
    rounding = fixed if by_places else significant
    half_unit = Reading(Decimal(show(result).replace("−", "-"))).half_unit
    for kept in range(digits, _ALL_DIGITS):
        rounded = tuple(o if isinstance(o, int) else rounding(o, kept) for o in operands)
        attempt = Arithmetic(template, rounded, result)
        try:
            if abs(calculate(attempt.expression) - result) < half_unit:
                return attempt
        except InputError:  # Rounding made a divisor 0.
            continue
    return Arithmetic(template, tuple(operands), result)


def without_round_off(difference: float, size: float = 1) -> float:
    """0 for what round-off leaves when two equal numbers of about this size are subtracted."""
    return 0.0 if abs(difference) < _ROUND_OFF * size else difference
