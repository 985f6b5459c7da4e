"""If the study were repeated: the exact shares, as numbers and in words. This loads scipy.

For nested Gaussian models the gain in fit follows a noncentral F distribution, so no observations need to be
simulated.
"""

from bisect import bisect_left
from decimal import Decimal
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import fdtrc, ncfdtr

from core.base import limits
from core.base.record import Value
from core.comparison.difference import BicDifference
from core.comparison.what_if import gain_in_percent
from core.formula.cells import Floats
from core.text.digits import show
from core.text.phrases import short_name
from core.text.styled import Text, joined, say

ENOUGH = 0.8  # The share that counts as "enough studies" for the n needed.
_AIC_COST = 2
_SIZES_AT_ONCE = 64


class Repeats(Value):
    """Studies like the pair's, in which the larger model truly lowers the error variance by the share `gain`.

    The simpler model is taken to be a special case of the larger, with independent Gaussian errors.
    """

    pair: BicDifference
    gain: Decimal

    @property
    def first_n(self) -> int:
        """The smallest sample that leaves the larger model a residual."""
        return int(self.pair.larger.k)

    def residual_df(self, n: ArrayLike) -> Floats:
        return np.asarray(n, np.float64) - (self.first_n - 1)

    def noncentrality(self, n: ArrayLike) -> Floats:
        return np.asarray(n, np.float64) * float(self.gain / (1 - self.gain))

    def bic(self, n: ArrayLike) -> Floats:
        """The share of studies in which BIC picks the larger model, at one n or at each of several."""
        return self._share(n, np.log(np.asarray(n, float)))

    def aic(self, n: ArrayLike) -> Floats:
        """The same for AIC."""
        return self._share(n, _AIC_COST)

    @cached_property
    def n_needed(self) -> int | None:
        """The first n from which BIC's share stays at 80% or more; None if no n up to 10¹² is enough.

        The share can start high, because a tiny sample is easy to overfit. It then dips once and rises for
        good, so this finds the bottom of the dip and goes on from there.
        """
        if not self.gain or self.bic(limits.OBSERVATIONS) < ENOUGH:
            return None
        too_few = self._an_n_too_small()
        if too_few is None:
            return self.first_n
        sizes = range(too_few, limits.OBSERVATIONS + 1)
        return sizes[bisect_left(sizes, True, key=lambda n: bool(self.bic(n) >= ENOUGH))]

    def _an_n_too_small(self) -> int | None:
        """Any n whose share is under 80%, found by closing in on the lowest share."""
        low, high = self.first_n, limits.OBSERVATIONS
        while True:
            # Whole numbers that include both ends, and lie closest together near `low`.
            sizes = np.unique(low - 1 + np.geomspace(1, high - low + 1, _SIZES_AT_ONCE).round())
            shares = self.bic(sizes)
            lowest = int(shares.argmin())
            if shares[lowest] < ENOUGH:
                return int(sizes[lowest])
            if len(sizes) == high - low + 1:
                return None
            low, high = int(sizes[max(lowest - 1, 0)]), int(sizes[min(lowest + 1, len(sizes) - 1)])

    def _share(self, sizes: ArrayLike, cost: Floats | float) -> Floats:
        """The chance that F passes the value at which the fit term pays `cost` for each added parameter."""
        n, added = np.asarray(sizes, float), int(self.pair.delta_k)
        df, signal = self.residual_df(n), self.noncentrality(n)
        growth = np.expm1(added * cost / n)  # What RSS_S / RSS_C − 1 has to exceed.
        least_f = df / added * growth
        if not self.gain:
            return np.asarray(fdtrc(added, df, least_f))
        # scipy's series grows long for a strong signal, where the answer is plain without it.
        # Less than once in 10¹⁷ draws does a χ² pass `most_noise`, or a normal variate fall below −9.
        most_noise = df + 2 * np.sqrt(40 * df) + 80
        certain = np.sqrt(signal) - 9 > np.sqrt(growth * most_noise)
        missed = ncfdtr(added, df, np.where(certain, 0, signal), least_f)
        return np.where(certain, 1.0, 1 - missed)


def share_in_percent(share: float | Floats, places: int = 0) -> str:
    """A share near either end is never shown as 0% or 100%."""
    percent = 100 * float(share)
    if percent < 0.1:
        return "under 0.1%"
    if percent > 99.9:
        return "over 99.9%"
    return f"{percent:.{places}f}%" if 1 <= percent <= 99 else f"{percent:.1f}%"


def outcome(repeats: Repeats, n: int) -> Text:
    """How often each criterion picks the larger model at n, and the n needed."""
    larger = short_name(repeats.pair.larger.name)
    if repeats.gain:
        premise = say("If {} truly lowers the error variance by {}", larger, gain_in_percent(repeats.gain))
    else:
        premise = say("If {} truly adds nothing", larger)
    shares = say(
        "{}, BIC picks it in {} of studies with *n* = {}, and AIC in {}.",
        premise,
        share_in_percent(repeats.bic(n)),
        show(n),
        share_in_percent(repeats.aic(n)),
    )
    return joined([shares, _needed(repeats)])


def assumption(pair: BicDifference) -> Text:
    simpler, larger = (short_name(fit.name) for fit in pair.fits)
    return say(
        "This assumes that {} is a special case of {}, with independent Gaussian errors.", simpler, larger
    )


def starting_gain(pair: BicDifference) -> Text:
    """Warns that the sample's own gain is too hopeful."""
    larger = short_name(pair.larger.name)
    if pair.fit_term >= 0:
        return say("The true gain starts at 0, because {} fits your sample no better.", larger)
    return say(
        "The true gain starts at your sample's gain. That is probably too high for {}: part of it is chance.",
        larger,
    )


def _needed(repeats: Repeats) -> Text:
    if not repeats.gain:
        return say("Each of those picks is a mistake.")
    if repeats.n_needed is None:
        return say("Even *n* = 10¹² is too small for BIC to reach 80%.")
    if repeats.n_needed == repeats.first_n:
        return say("BIC stays at 80% or more at every *n*.")
    return say("For BIC to stay at 80% or more, you need *n* = {}.", show(repeats.n_needed))
