"""Which pairs can be repeated, the true gain to repeat them with, and the ranges of the sliders.

Nothing here loads scipy.
"""

from decimal import Decimal

from core.base.errors import InputError
from core.base.record import Value
from core.comparison.difference import BicDifference
from core.text.digits import show, significant
from core.text.numbers import DecimalMark, NumberError, read_number
from core.text.phrases import quoted, short_name

# With more, the series behind the noncentral F is too slow for a slider.
MOST_ADDED_PARAMETERS = 100_000
GREATEST_GAIN = 1 - Decimal("1e-15")
_ROOM = 3  # A slider reaches this multiple of the gain that matters.


def why_not_repeatable(pair: BicDifference) -> str | None:
    """A sentence that says why the shares cannot be worked out for this pair; None if they can."""
    names = f"{short_name(pair.simpler.name)} and {short_name(pair.larger.name)}"
    if errors := pair.simpler.errors or pair.larger.errors:
        described = errors.model.described
        return f"Repeats assume independent errors of one unknown variance, but these are {described}."
    if searching := next((fit for fit in (pair.larger, pair.simpler) if fit.is_own_search), None):
        return (
            f"{short_name(searching.name)} searches the data for a peak, a corner or a frequency. "
            "It finds one in pure noise far more often than the formula for repeats allows, "
            "so no shares are given."
        )
    if pair.ratio is None:
        return (
            "Repeats can be worked out only for least-squares fits on one scale, with the same weights. "
            f"{names} are compared by their likelihoods, and not by their RSS."
        )
    if not pair.delta_k:
        return (
            f"{names} have the same number of parameters. "
            "Repeats can be worked out only when one model adds parameters to the other."
        )
    if pair.delta_k > MOST_ADDED_PARAMETERS:
        return (
            f"{names} differ by {show(pair.delta_k)} parameters. "
            f"Repeats can be worked out for a difference of at most {show(MOST_ADDED_PARAMETERS)}."
        )
    return None


def observed_gain(pair: BicDifference) -> Decimal:
    """The share by which the larger model lowers RSS in this sample, or 0 if it fits no better."""
    assert pair.ratio is not None
    return min(max(1 - pair.ratio, Decimal(0)), GREATEST_GAIN)


def read_share(text: str) -> Decimal:
    """Reads a true gain on the command line: a share such as 0.1, or 10% with its sign."""
    in_percent = text.strip().endswith("%")
    advice = "Give a share that is at least 0 and below 1, such as 0.1 for 10%."
    return _read_gain(text, 100 if in_percent else 1, "", advice)


def read_percent(text: str, decimal: DecimalMark) -> Decimal:
    """Reads a true gain in the window, where 10 and 10% mean the same."""
    return _read_gain(text, 100, decimal, "Type a percentage that is at least 0 and below 100.")


def gain_in_percent(gain: Decimal) -> str:
    """To three digits, or as many more as it takes to stay below 100%."""
    digits = max(3, 1 - (1 - gain).adjusted())
    return show(Decimal(f"{significant(100 * gain, digits).normalize():f}")) + "%"


def _read_gain(text: str, whole: int, decimal: DecimalMark, advice: str) -> Decimal:
    try:
        gain = read_number(text.strip().removesuffix("%"), decimal).value / whole
    except NumberError as error:
        raise InputError(f"The true gain {error}. {advice}") from None
    if not 0 <= gain < 1:
        raise InputError(f"The true gain is {quoted(text)}. {advice}")
    return min(abs(gain), GREATEST_GAIN)


class SliderRange(Value):
    """Round values from `low` to `high`. An arrow key moves by `step`, and a drag by tenths of it."""

    low: Decimal
    high: Decimal
    step: Decimal

    def share(self, value: Decimal) -> float:
        """How far along a value lies, from 0 to 1."""
        return float((self._within(value) - self.low) / (self.high - self.low))

    def at_share(self, share: float) -> Decimal:
        value = self.low + Decimal(share) * (self.high - self.low)
        return self._within(value.quantize(self.step.scaleb(-1)))

    def beside(self, value: Decimal, steps: int) -> Decimal:
        return self._within(value.quantize(self.step) + steps * self.step)

    def _within(self, value: Decimal) -> Decimal:
        return min(max(value, self.low), self.high)


def gain_range(pair: BicDifference) -> SliderRange:
    """From 0 to well past both the observed gain and the gain at which BIC breaks even."""
    assert pair.break_even_ratio is not None
    matters = max(observed_gain(pair), 1 - pair.break_even_ratio) or 1 / Decimal(pair.n)
    step = Decimal(1).scaleb(min(matters.adjusted() - 1, -2))
    most = min((_ROOM * matters).quantize(step), 1 - step)
    return SliderRange(Decimal(0), min(max(most, observed_gain(pair)), GREATEST_GAIN), step)


def ratio_range(pair: BicDifference) -> SliderRange:
    """The ratios that those gains give, and the actual one if the larger model fits worse."""
    assert pair.ratio is not None
    gains = gain_range(pair)
    high = min(max(pair.ratio, Decimal(1)), Decimal(2))
    return SliderRange(1 - gains.high, high, gains.step if high == 1 else max(gains.step, Decimal("0.001")))
