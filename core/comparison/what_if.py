"""The what-if: both terms against n, with the fit per observation and the parameter counts held fixed."""

from decimal import Decimal
from functools import cached_property
from math import ceil, log

from msgspec.structs import replace

from core.base import limits
from core.base.errors import InputError
from core.base.record import Value
from core.comparison.difference import ROUNDING_ERROR, BicDifference
from core.fitting.fit import penalty
from core.text.digits import percent, plain, show, significant
from core.text.numbers import DecimalMark, NumberError, read_count, read_number
from core.text.phrases import quoted, short_name
from core.text.styled import Text, say

# At an exact break-even, such as 4 ln 0.5 + 2 ln 4, what is left is the logarithms' last digit.
_ZERO = Decimal("1e-20")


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
