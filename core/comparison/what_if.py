"""The what-ifs: both terms against n, and the true gain with which a pair's study could be repeated.

The fit per observation and the parameter counts are held fixed. Nothing here loads scipy.
"""

from decimal import Decimal
from functools import cached_property
from math import ceil, log

from msgspec.structs import replace

from core.base import limits
from core.base.findings import InputError
from core.base.record import Value
from core.comparison.difference import ROUNDING_ERROR, BicDifference
from core.fitting.fit import penalty
from core.text.digits import percent, plain, show, significant
from core.text.numbers import DecimalMark, NumberError, read_count, read_number
from core.text.phrases import quoted, short_name
from core.text.styled import Text, say

# At an exact break-even, such as 4 ln 0.5 + 2 ln 4, what is left is the logarithms' last digit.
_ZERO = Decimal("1e-20")

# With more, the series behind the noncentral F is too slow for a slider.
MOST_ADDED_PARAMETERS = 100_000
GREATEST_GAIN = 1 - Decimal("1e-15")
_ROOM = 3  # A slider reaches this multiple of the gain that matters.


def read_size(text: str, decimal: DecimalMark, least: int, most: int) -> int:
    """Reads a what-if n. It may pass the usual limit up to `most`, where a plot's axis does."""
    try:
        n = read_count(text, decimal or ".")
    except NumberError as error:
        raise InputError(f"This n {error}.") from None
    if not least <= n <= max(limits.OBSERVATIONS, most):
        raise InputError(f"Choose an n from {show(least)} to 10¹².")
    return n


def read_ratio(text: str, decimal: DecimalMark) -> Decimal:
    """Reads a what-if RSS ratio."""
    try:
        ratio = read_number(text, decimal).value
    except NumberError as error:
        raise InputError(f"This ratio {error}.") from None
    if ratio <= 0:
        raise InputError(f"This ratio is {quoted(text)}. Type one above 0, such as 0.9 for a 10% lower RSS.")
    return ratio


def ratio_in_digits(ratio: Decimal) -> str:
    """An RSS ratio, with enough digits to show how far it is from 1."""
    digits = 4 - min((1 - ratio).adjusted() + 1, 0) if ratio != 1 else 1
    return show(significant(ratio, min(digits, 15)))


class WhatIf(Value):
    pair: BicDifference

    @property
    def first_n(self) -> int:
        """From here on the sign changes at most once."""
        return max(ceil(self.pair.larger.k), 3)

    @cached_property
    def slope(self) -> Decimal:
        return self.pair.per_observation

    @property
    def larger_fits_better(self) -> bool:
        return self.slope < -ROUNDING_ERROR

    def terms(self, n: int) -> tuple[Decimal, Decimal, Decimal]:
        """The fit term, the penalty and their sum."""
        if n == self.pair.n:
            return self.pair.fit_term, self.pair.penalty, self.pair.total
        fit, cost = n * self.slope, penalty(self.pair.delta_k, n)
        return fit, cost, fit + cost

    def larger_is_lower(self, n: int) -> bool:
        return self.terms(n)[2] < -_ZERO

    @cached_property
    def crossing(self) -> float | None:
        """The n, not always whole, at which the difference passes through zero."""
        if not self.larger_fits_better or not self.pair.delta_k or self.larger_is_lower(self.first_n):
            return None
        scale = float(self.pair.delta_k) / -float(self.slope)
        # Newton's method on n − scale × ln n, which is convex, comes down steadily from above the root.
        n = scale * scale + self.first_n
        for _ in range(200):
            n, before = scale * (log(n) - 1) / (1 - scale / n), n
            if before - n < 1e-9:
                break
        return n

    @cached_property
    def flip(self) -> int | None:
        """The first whole n at which the larger model is lower."""
        if self.crossing is None:
            return None
        n = max(int(self.crossing * (1 - 1e-14)) - 1, self.first_n)
        while not self.larger_is_lower(n):
            n += 1
        return n

    def with_ratio(self, ratio: Decimal) -> "WhatIf":
        """The same pair, had RSS_C / RSS_S been exactly `ratio`."""
        simpler = replace(self.pair.simpler, bounds=None)
        larger = replace(self.pair.larger, value=simpler.value * ratio, bounds=None)
        return WhatIf(BicDifference(simpler, larger))

    def verdict_at(self, n: int) -> Text:
        """Which model BIC would favor at n, and by how much."""
        pair, total = self.pair, self.terms(n)[2]
        if n == pair.n and pair.is_too_close:
            return say("At *n* = {}, the figures have too few digits to tell which BIC is lower.", show(n))
        if abs(total) <= (n * ROUNDING_ERROR if n == pair.n else _ZERO):
            return say("At *n* = {}, the two BICs would be equal.", show(n))
        favored = short_name((pair.larger if total < 0 else pair.simpler).name)
        return say("At *n* = {}, BIC would favor {} by {}.", show(n), favored, plain(abs(total)))

    @property
    def held(self) -> str:
        """What stays the same while n changes."""
        ratio = self.pair.ratio
        if ratio is None:
            return "The gain per observation stays the same."
        if ratio == 1:
            return "The two RSS stay equal."
        change = f"{percent(abs(1 - ratio)).replace('.0%', '%')} {'lower' if ratio < 1 else 'higher'}"
        if ratio >= 2:
            change = f"{ratio_in_digits(ratio)} times as high"
        return f"{short_name(self.pair.larger.name)}’s RSS stays {change}."

    @property
    def caption(self) -> Text:
        pair = self.pair
        simpler, larger = short_name(pair.simpler.name), short_name(pair.larger.name)
        gain = "gain per observation" if pair.ratio is None else f"{percent(1 - pair.ratio)} reduction in RSS"
        if self.flip:
            return say(
                "If the {} stayed the same, BIC would favor {} from *n* = {}. "
                "A new sample would have its own gain, so that is not the sample size you need.",
                gain.replace("more than", "over"),
                larger,
                show(self.flip),
            )
        if not pair.delta_k:
            reason = say("the parameter counts are equal, so *n* only scales the fit term.")
        elif not self.larger_fits_better:
            reason = say("{} fits no better, so BIC favors {} at every *n*.", larger, simpler)
        else:
            reason = say(
                "with this gain, BIC already favors {} at *n* = {}, the smallest sample that could fit it. "
                "A new sample would have its own gain.",
                larger,
                show(self.first_n),
            )
        return say("The winner never changes: {}", reason)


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
