"""BIC differences and rankings, for fits that step 1 has found comparable."""

from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property

from core.base.record import Value
from core.comparison.footing import differences
from core.fitting.fit import Basis, Fit, penalty
from core.text.digits import Number
from core.text.numbers import exact, ln

# A difference below this, per observation, is rounding error.
ROUNDING_ERROR = Decimal("1e-12")
# A search stops near its minimum and not on it, so its BIC is good to about this much.
_ITERATION_ERROR = Decimal("1e-6")


def tie_margin(*fits: Fit) -> Decimal:
    """The largest difference in BIC between these fits that is still a tie."""
    rounding = fits[0].n * ROUNDING_ERROR
    if not any(fit.is_iterative for fit in fits):
        return rounding
    return max(rounding, _ITERATION_ERROR, *(exact(fit.shortfall) for fit in fits))


class BicDifference(Value):
    """BIC(larger) − BIC(simpler). Negative favors the larger model."""

    simpler: Fit
    larger: Fit

    @property
    def fits(self) -> tuple[Fit, Fit]:
        return self.simpler, self.larger

    @property
    def roles(self) -> tuple[tuple[str, Fit], ...]:
        """Each fit, with the letter that the steps give it."""
        return ("S", self.simpler), ("C", self.larger)

    @property
    def n(self) -> int:
        return self.simpler.n

    @property
    def is_split(self) -> bool:
        """Whether k and n are known, so that the total can be split into the fit term and the penalty."""
        return not (self.simpler.lacks or self.larger.lacks)

    @property
    def ids(self) -> tuple[int, int]:
        return self.simpler.id, self.larger.id

    def names_within(self, letters: int) -> tuple[str, str]:
        """For a tight place. If either name is too long, both go by the letters that the steps give them."""
        names = self.simpler.name, self.larger.name
        return names if max(map(len, names)) <= letters else ("model S", "model C")

    @property
    def delta_k(self) -> Number:
        return self.larger.k - self.simpler.k

    @property
    def is_like_for_like(self) -> bool:
        """Whether the two have one scale, one set of weights, and both or neither an RSS."""
        return not differences(self.fits)

    @cached_property
    def ratio(self) -> Decimal | None:
        """RSS_C / RSS_S; None for likelihoods, and across scales or weights."""
        if self.simpler.basis is Basis.LIKELIHOOD or not self.is_like_for_like:
            return None
        ratio = self.larger.value / self.simpler.value
        # Where two searches reach one fit, what is left between them is only where each stopped.
        is_iterative = self.simpler.is_iterative or self.larger.is_iterative
        is_one_fit = is_iterative and self.n * abs(ratio - 1) <= tie_margin(*self.fits)
        return Decimal(1) if is_one_fit else ratio

    @property
    def deviances(self) -> tuple[Decimal, Decimal]:
        """−2ℓ of S and of C, where there is no ratio. If shared weights are unknown, both lack their part."""
        if self.simpler.deviance is not None and self.larger.deviance is not None:
            return self.simpler.deviance, self.larger.deviance
        return self.simpler.misfit(), self.larger.misfit()

    @property
    def per_observation(self) -> Decimal:
        """The fit term over n: for least squares, the logarithm of the ratio."""
        return self.fit_term / self.n

    @cached_property
    def fit_term(self) -> Decimal:
        if self.ratio is not None:
            return self.n * ln(self.ratio) + self.weights_part
        simpler, larger = self.deviances
        # Parts that cancel, as for y beside y / 2, leave a speck of rounding error.
        cancels = not self.is_like_for_like and abs(larger - simpler) <= self.n * ROUNDING_ERROR
        return Decimal(0) if cancels else larger - simpler

    @property
    def weights_part(self) -> Decimal:
        """What a difference in Σ ln w adds to the fit term."""
        simpler, larger = _weights_parts(self.fits)
        return larger - simpler

    @cached_property
    def penalty(self) -> Decimal:
        if not self.is_split:  # See `Fit.lacks`.
            return penalty(self.larger.k, self.larger.n) - penalty(self.simpler.k, self.simpler.n)
        return penalty(self.delta_k, self.n)

    @property
    def total(self) -> Decimal:
        return self.fit_term + self.penalty

    @property
    def break_even_ratio(self) -> Decimal | None:
        return None if self.ratio is None else (-self.penalty / self.n).exp()

    @property
    def is_tie(self) -> bool:
        return abs(self.total) <= tie_margin(*self.fits)

    @property
    def is_too_close(self) -> bool:
        """Whether the digits of rounded figures leave the sign open."""
        return self.sign_is_open(rounded_only=True)

    @property
    def winner(self) -> Fit | None:
        if self.is_tie or self.is_too_close:
            return None
        return self.larger if self.total < 0 else self.simpler

    def span(self, rounded_only: bool = True) -> tuple[Decimal, Decimal]:
        """The least and the greatest total that the figures' last digits allow."""

        def misfits(fit: Fit) -> tuple[Decimal, Decimal]:
            low, high = fit.bounds if fit.bounds and (fit.rounded or not rounded_only) else (None, None)
            return fit.misfit(low), fit.misfit(high)

        (simpler_low, simpler_high), (larger_low, larger_high) = misfits(self.simpler), misfits(self.larger)
        certain = self.weights_part + self.penalty
        return larger_low - simpler_high + certain, larger_high - simpler_low + certain

    def sign_is_open(self, rounded_only: bool) -> bool:
        low, high = self.span(rounded_only)
        return low < 0 < high


def _bic_difference(first: Fit, second: Fit) -> BicDifference:
    """With equal k, `first` is the simpler one."""
    return BicDifference(first, second) if first.k <= second.k else BicDifference(second, first)


class Ranking(Value):
    entered: tuple[Fit, ...]
    order: tuple[Fit, ...]  # Lowest BIC first.
    delta: dict[int, Decimal]  # By id: BIC less the lowest BIC.
    best: tuple[Fit, ...]  # Several for a tie, or a result too close to call.

    def between(self, ids: Sequence[int]) -> BicDifference:
        return _bic_difference(*(fit for fit in self.entered if fit.id in ids))

    def against_lowest(self, fit: Fit) -> BicDifference:
        return self.between((self.order[0].id, fit.id))

    @property
    def lead(self) -> BicDifference:
        """The best and the runner-up."""
        return self.against_lowest(self.order[1])

    def place(self, fit: Fit) -> int:
        """From 1. Ties share a place, as do the candidates that are too close to the lowest to call."""
        return self._places[fit.id]

    @cached_property
    def _places(self) -> dict[int, int]:
        places = {fit.id: 1 for fit in self.best}
        rest = [fit for fit in self.order if fit.id not in places]
        widest = tie_margin(*self.order)
        for position, fit in enumerate(rest):
            place = len(self.best) + position + 1
            for other in reversed(rest[:position]):
                behind = self.delta[fit.id] - self.delta[other.id]
                if behind > widest:
                    break  # Those further ahead cannot tie with it either.
                if behind <= tie_margin(fit, other):
                    place -= 1
            places[fit.id] = place
        return places


def rank(fits: Sequence[Fit]) -> Ranking:
    scores = {
        fit.id: fit.misfit() + weights_part + penalty(fit.k, fit.n)
        for fit, weights_part in zip(fits, _weights_parts(fits), strict=True)
    }
    order = sorted(fits, key=lambda fit: scores[fit.id])
    lowest = order[0]
    best = (lowest, *(fit for fit in order[1:] if _bic_difference(lowest, fit).winner is None))
    delta = {id: score - scores[lowest.id] for id, score in scores.items()}
    # Subtracting equal scores leaves a zero with many decimal places, or a speck of rounding error.
    delta |= {fit.id: Decimal(0) for fit in best if _bic_difference(lowest, fit).is_tie}
    return Ranking(tuple(fits), tuple(order), delta, best)


def _weights_parts(fits: Sequence[Fit]) -> list[Decimal]:
    """Each fit's −Σ ln w, less the first one's.

    Where one is unknown, step 1 has required the same weights of all, so the part cancels.
    """
    known = [fit.log_weights for fit in fits if fit.log_weights is not None]
    if len(known) < len(fits):
        return [Decimal(0)] * len(fits)
    return [exact(known[0] - own) if own != known[0] else Decimal(0) for own in known]
