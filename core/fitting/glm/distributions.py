"""Each family's likelihood, link, variance and residuals.

Everything is a function of η, the linear predictor with its offset. η has one value for each row, or is a
stack of such vectors, one for each of many fits.
"""

import math
from abc import abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np

from core.base.record import AbstractValue, Value
from core.formula.cells import Floats, Indices, Mask
from core.worksheet.family import Family

_NEARLY_WHOLE = 1e-7  # Arithmetic such as 0.07 * 100 misses a whole number by less.
_LARGEST_COUNT = 1e12


class Outcomes(Value, eq=False):
    """What was observed in each row. The caller has checked that the family can give it."""

    y: Floats  # Events, counts or measurements.
    trials: Floats  # At least 1. Only a binomial row can have more.
    offset: Floats

    @staticmethod
    def of(y: Floats, trials: Floats | None = None, offset: Floats | None = None) -> "Outcomes":
        return Outcomes(
            y,
            np.broadcast_to(1.0, len(y)) if trials is None else trials,
            np.broadcast_to(0.0, len(y)) if offset is None else offset,
        )

    def at(self, where: Indices | slice) -> "Outcomes":
        return Outcomes(self.y[where], self.trials[where], self.offset[where])


class RowTerms(NamedTuple):
    """Each row's part in a step of the fit."""

    loss: Floats  # −2ℓ, less the family's `constant`. Never negative.
    score: Floats  # The slope of ℓ in η.
    weight: Floats  # The curvature of −ℓ in η.


class Distribution(AbstractValue):
    """The mathematics of one family that is not fitted by least squares."""

    family: ClassVar[Family]

    @property
    def extra_parameters(self) -> int:
        return len(self.family.likelihood.extra_parameters)

    @abstractmethod
    def faults(self, y: Floats) -> dict[str, Mask]:
        """Which values of a response it cannot give, under words that follow "it is"."""

    @abstractmethod
    def link(self, mean: Floats) -> Floats: ...

    @abstractmethod
    def mean(self, eta: Floats) -> Floats:
        """The chance of the event in one trial, or else the expected y."""

    @abstractmethod
    def variance(self, eta: Floats, seen: Outcomes) -> Floats:
        """Of each row's y."""

    @abstractmethod
    def terms(self, eta: Floats, seen: Outcomes) -> RowTerms: ...

    @abstractmethod
    def constant(self, seen: Outcomes) -> Floats:
        """The part of each row's −2ℓ that does not depend on η."""

    @abstractmethod
    def rough_means(self, seen: Outcomes) -> Floats:
        """Means near the outcomes whose link is finite, to start a fit from."""

    @abstractmethod
    def at_most(self, y: Floats, eta: Floats, seen: Outcomes) -> Floats:
        """The chance of an outcome no greater than y, which is at least 0."""

    def pulls(self, seen: Outcomes) -> Floats:
        """−1 for a row that is fitted best as η falls without end, +1 as it rises, and otherwise 0."""
        return np.zeros(len(seen.y))

    def information(self, eta: Floats, seen: Outcomes) -> Floats:
        """The expected weight, on which standard errors rest."""
        return self.variance(eta, seen)

    def minus_two_log_likelihoods(self, eta: Floats, seen: Outcomes) -> Floats:
        return self.terms(eta, seen).loss + self.constant(seen)

    def residuals(self, eta: Floats, seen: Outcomes) -> Floats:
        """y less its expected value."""
        return seen.y - seen.trials * self.mean(eta)


class WithDispersion(Distribution, eq=False):
    """Has a parameter θ above 0 for its scatter. A fit estimates θ, and takes this one as its start."""

    theta: float | Floats = 1.0  # Finite. For a stack of fits, a column with one for each.
    limit: ClassVar[Distribution | None] = None  # What it turns into as θ grows, if that can fit best.


class Binomial(Distribution):
    """With the logit link. Grouped trials have the likelihood of one row a trial."""

    family = Family.BINOMIAL

    def faults(self, y: Floats) -> dict[str, Mask]:
        return {"neither 0 nor 1": (y != 0) & (y != 1)}

    def link(self, mean: Floats) -> Floats:
        return np.log(mean / (1 - mean))

    def mean(self, eta: Floats) -> Floats:
        return np.exp(-np.logaddexp(0, -eta))

    def variance(self, eta: Floats, seen: Outcomes) -> Floats:
        return seen.trials * self.mean(eta) * self.mean(-eta)

    def terms(self, eta: Floats, seen: Outcomes) -> RowTerms:
        # Working with the less likely outcome keeps every digit in both tails.
        size = np.abs(eta)
        odds = np.exp(-size)
        likely = 1 / (1 + odds)
        expected = seen.trials * odds * likely
        surprises = np.abs(seen.y - seen.trials * ~np.signbit(eta))
        loss = 2 * (seen.trials * np.log1p(odds) + surprises * size)
        return RowTerms(loss, (expected - surprises) * np.copysign(1, eta), expected * likely)

    def constant(self, seen: Outcomes) -> Floats:
        return np.zeros(len(seen.y))

    def rough_means(self, seen: Outcomes) -> Floats:
        return (seen.y + 0.5) / (seen.trials + 1)

    def pulls(self, seen: Outcomes) -> Floats:
        return np.select([seen.y == 0, seen.y == seen.trials], [-1.0, 1.0], 0.0)

    def at_most(self, y: Floats, eta: Floats, seen: Outcomes) -> Floats:
        from scipy.special import betainc

        below_all = betainc(np.maximum(seen.trials - y, 1), y + 1, self.mean(-eta))
        return np.where(y < seen.trials, below_all, 1.0)


class LogLink(Distribution):
    """What the families with a log link share."""

    def link(self, mean: Floats) -> Floats:
        return np.log(mean)

    def mean(self, eta: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.exp(eta)


class CountDistribution(LogLink):
    """What the families for counts share."""

    def faults(self, y: Floats) -> dict[str, Mask]:
        whole = np.rint(y)
        return {
            "negative": whole < 0,
            "not a whole number": np.abs(y - whole) > _NEARLY_WHOLE,
            "above the limit of 10¹²": whole > _LARGEST_COUNT,
        }

    def rough_means(self, seen: Outcomes) -> Floats:
        return seen.y + 0.5

    def pulls(self, seen: Outcomes) -> Floats:
        return np.where(seen.y == 0, -1.0, 0.0)

    def _misses(self, eta: Floats, seen: Outcomes) -> tuple[Floats, Floats, Floats]:
        """μ, μ − y and y ln(μ / y). The last two carry the same rounding, which cancels in the loss."""
        scale = np.maximum(seen.y, 1)
        log_ratio = eta - np.log(scale)
        mean = scale * np.exp(log_ratio)
        return mean, np.where(seen.y > 0, scale * np.expm1(log_ratio), mean), seen.y * log_ratio


class Poisson(CountDistribution):
    family = Family.POISSON

    def variance(self, eta: Floats, seen: Outcomes) -> Floats:
        return self.mean(eta)

    def terms(self, eta: Floats, seen: Outcomes) -> RowTerms:
        mean, excess, log_excess = self._misses(eta, seen)
        return RowTerms(2 * (excess - log_excess), -excess, mean)

    def constant(self, seen: Outcomes) -> Floats:
        y = np.maximum(seen.y, 1)
        return np.where(seen.y > 0, np.log(2 * math.pi * y) + 2 * _stirling_error(y), 0.0)

    def at_most(self, y: Floats, eta: Floats, seen: Outcomes) -> Floats:
        from scipy.special import gammaincc

        return np.asarray(gammaincc(y + 1, self.mean(eta)))


class NegativeBinomial(CountDistribution, WithDispersion, eq=False):
    """Counts with the variance μ + μ² / θ."""

    family = Family.NEGATIVE_BINOMIAL
    limit = Poisson()

    def variance(self, eta: Floats, seen: Outcomes) -> Floats:
        mean = self.mean(eta)
        return mean * (1 + mean / self.theta)

    def information(self, eta: Floats, seen: Outcomes) -> Floats:
        mean = self.mean(eta)
        return mean / (1 + mean / self.theta)

    def terms(self, eta: Floats, seen: Outcomes) -> RowTerms:
        mean, excess, _ = self._misses(eta, seen)
        total, spread = seen.y + self.theta, mean + self.theta
        # Split so that neither part is large when a count is, nor when θ is.
        floor = np.maximum(mean, 1e-300)
        of_y = _log_ratio(np.maximum(seen.y, 1) * spread, total * floor, -excess * self.theta)
        of_theta = _log_ratio(spread, total, excess)
        loss = 2 * (np.where(seen.y > 0, seen.y * of_y, 0.0) + self.theta * of_theta)
        damping = self.theta / spread
        return RowTerms(loss, -excess * damping, total * damping * mean / spread)

    def constant(self, seen: Outcomes) -> Floats:
        y, places = np.unique(seen.y, return_inverse=True)
        errors = _stirling_error(np.asarray(self.theta)) - _stirling_error(y + self.theta)
        distinct = Poisson().constant(Outcomes.of(y)) + np.log1p(y / self.theta) + 2 * errors
        return np.asarray(distinct[..., places])

    def at_most(self, y: Floats, eta: Floats, seen: Outcomes) -> Floats:
        from scipy.special import betaincc

        mean = self.mean(eta)
        return np.asarray(betaincc(y + 1, self.theta, mean / (mean + self.theta)))


DISTRIBUTIONS = {each.family: each for each in (Binomial(), Poisson(), NegativeBinomial())}


def _log_ratio(top: Floats, bottom: Floats, difference: Floats) -> Floats:
    """ln(top / bottom), with every digit near a ratio of 1 and near 0. `difference` is top − bottom."""
    near_one = np.log1p(np.maximum(difference / bottom, -0.5))
    return np.where(2 * top > bottom, near_one, np.log(top / bottom))


def _stirling_error(x: Floats) -> Floats:
    """ln Γ(x) less Stirling's formula. Differences of ln Γ itself lose their digits at a large count or θ."""
    from scipy.special import gammaln

    small, large = np.minimum(x, 100), np.maximum(x, 100)
    direct = gammaln(small) - (small - 0.5) * np.log(small) + small - math.log(2 * math.pi) / 2
    return np.where(x < 100, direct, (1 / 12 - (1 / 360 - large**-2 / 1260) * large**-2) / large)
