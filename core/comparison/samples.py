"""Simulated samples of a repeated study: their two RSS, and points that have just those RSS.

For nested Gaussian models, the fall in RSS and the RSS that remains are independent χ² variables. So a
thousand samples need no observations. Only the one that is shown is given some.
"""

from functools import lru_cache
from math import log, sqrt
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre
from numpy.random import default_rng

from core.base.record import Value
from core.comparison.repeated_studies import Repeats
from core.formula.cells import Floats

MOST_COEFFICIENTS_DRAWN, MOST_POINTS_DRAWN = 6, 1_000
SAMPLES_AT_ONCE, MOST_SAMPLES = 1_000, 100_000
_TREND = 1.6  # What both models explain, in standard deviations of the errors.
_CURVE_STEPS = 60


class Samples(NamedTuple):
    """Each array has an entry for each sample. They are in units of the errors' standard deviation."""

    signal: Floats  # The part of the response that lies along the term which the larger model truly needs.
    chance: Floats  # The fall in RSS from its other added terms.
    remaining: Floats  # Its RSS.

    @property
    def falls(self) -> Floats:
        return self.signal**2 + self.chance


class Scatterplot(NamedTuple):
    """One sample, in the response's units."""

    x: Floats
    y: Floats
    grid: Floats  # The x through which the two fits are drawn.
    fits: tuple[Floats, Floats]  # Of the simpler model, and of the larger.
    rss: tuple[float, float]


class Simulation(Value):
    """Samples of n points, to which the pair's two models are fitted as polynomials in x."""

    repeats: Repeats
    n: int
    seed: int

    @property
    def penalty(self) -> float:
        return self._added * log(self.n)

    def gains(self, samples: Samples) -> Floats:
        """How far the larger model lowers −2ℓ in each: the fit term, without its minus sign."""
        return np.asarray(self.n * np.log1p(samples.falls / samples.remaining))

    def draw(self, count: int) -> Samples:
        """A greater count only adds to the end."""
        for_signal, for_chance, for_rest = default_rng(self.seed).spawn(3)
        return Samples(
            for_signal.standard_normal(count) + self._true_signal,
            for_chance.chisquare(self._added - 1, count) if self._added > 1 else np.zeros(count),
            for_rest.chisquare(float(self.repeats.residual_df(self.n)), count),
        )

    def own(self) -> Samples | None:
        """The sample with the worksheet's own two RSS. None at another n, or if the larger fits worse."""
        pair = self.repeats.pair
        if self.n != pair.n or pair.ratio is None or pair.ratio > 1:
            return None
        remaining = self.repeats.residual_df([self.n])
        return Samples(np.sqrt(remaining * float(1 / pair.ratio - 1)), np.zeros(1), remaining)

    @property
    def high_gain(self) -> float:
        """A gain that about 1 sample in 100 exceeds."""
        freedom = float(self.repeats.residual_df(self.n))
        fall = (self._true_signal + 2.3) ** 2 + (self._added - 1) + 2 * sqrt(2 * (self._added - 1))
        return self.n * log(1 + fall / freedom)

    @property
    def has_points(self) -> bool:
        return self._sizes[1] <= MOST_COEFFICIENTS_DRAWN and self.n <= MOST_POINTS_DRAWN

    @property
    def y_range(self) -> tuple[float, float]:
        """It holds nearly every point of every sample."""
        means = _polynomials(self.n, self._sizes[1]).at_points @ self._true_coefficients
        reach = sqrt(2 * log(self.n)) + 0.3  # A little past the largest of n errors.
        return self._sigma * (means.min() - reach), self._sigma * (means.max() + reach)

    def points(self, samples: Samples) -> Scatterplot:
        """The last of the samples. Given its two RSS, its errors are equally likely in every direction."""
        (simpler, larger), random = self._sizes, default_rng([self.seed, len(samples.signal)])
        x, at_points, grid, on_grid = _polynomials(self.n, larger)
        errors = random.standard_normal(self.n)
        by_chance = at_points.T @ errors
        coefficients = self._true_coefficients + by_chance
        coefficients[simpler:-1] = _of_length(by_chance[simpler:-1], sqrt(samples.chance[-1]))
        coefficients[-1] = samples.signal[-1] * self._bend
        residuals = _of_length(errors - at_points @ by_chance, sqrt(samples.remaining[-1]))
        sigma, remaining = self._sigma, samples.remaining[-1]
        return Scatterplot(
            x,
            sigma * (at_points @ coefficients + residuals),
            grid,
            (sigma * on_grid[:, :simpler] @ coefficients[:simpler], sigma * on_grid @ coefficients),
            (sigma**2 * (remaining + samples.falls[-1]), sigma**2 * remaining),
        )

    @property
    def _added(self) -> int:
        return int(self.repeats.pair.delta_k)

    @property
    def _sizes(self) -> tuple[int, int]:
        """The two models' numbers of coefficients."""
        larger = self.repeats.first_n - 1
        return larger - self._added, larger

    @property
    def _sigma(self) -> float:
        pair = self.repeats.pair
        return sqrt(float(pair.larger.value) / float(self.repeats.residual_df(pair.n)))

    @property
    def _true_signal(self) -> float:
        return sqrt(float(self.repeats.noncentrality(self.n)))

    @property
    def _bend(self) -> int:
        """A line rises, and a parabola levels off, as most curves in a lab do."""
        return 1 if self._sizes[1] % 2 == 0 else -1

    @property
    def _true_coefficients(self) -> Floats:
        simpler, larger = self._sizes
        coefficients = np.zeros(larger)
        coefficients[1:simpler] = _TREND * sqrt(self.n) * (-0.4) ** np.arange(simpler - 1)
        coefficients[-1] = self._true_signal * self._bend
        return coefficients


class _Polynomials(NamedTuple):
    x: Floats
    at_points: Floats  # Indexed by point and degree. The columns are orthonormal.
    grid: Floats
    on_grid: Floats


@lru_cache(maxsize=4)
def _polynomials(n: int, count: int) -> _Polynomials:
    x, grid = np.linspace(-1, 1, n), np.linspace(-1, 1, _CURVE_STEPS)
    upper = np.linalg.qr(legendre.legvander(x, count - 1), mode="r")
    to_orthonormal = np.linalg.inv(upper * np.sign(np.diag(upper))[:, None])
    at_points, on_grid = (np.dot(legendre.legvander(each, count - 1), to_orthonormal) for each in (x, grid))
    return _Polynomials(x, at_points, grid, on_grid)


def _of_length(direction: Floats, length: float) -> Floats:
    return np.asarray(direction * length / (np.linalg.norm(direction) or 1))
