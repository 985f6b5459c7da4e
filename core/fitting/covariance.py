"""Errors with the covariance σ² V(θ): three patterns for V, and the search for θ.

This is generalized least squares by maximum likelihood (Pinheiro and Bates 2000, Mixed-Effects Models in S
and S-PLUS, chapter 5). Multiplying the rows by V^(−1/2), called whitening, makes them independent. With RSS*
for the RSS of those rows,

    −2ℓ = n [ln 2π + 1 + ln(RSS* / n)] + ln |V|

No pattern needs V itself. In every array here, the last axis runs over the rows.
"""

from collections.abc import Callable
from functools import cached_property
from math import sqrt
from typing import NamedTuple, Protocol

import numpy as np

from core.base.progress import check_cancel
from core.base.record import Value
from core.fitting.linear.least_squares import column_lengths, triangle_of
from core.formula.cells import Floats, Indices, Mask

# Given some values of θ, it gives the matrix of the whitened columns' sums of products for each.
Products = Callable[[Floats], Floats]
_WIDEST_SPREAD = 10  # No standard deviation is over e¹⁰ times another.
_ZOOMS, _ZOOM_POINTS = 4, 9  # Each zoom makes the grid four times finer.
_LOST_DIRECTION = 1e-10  # As a share of the longest. So short a direction among the slopes is rounding noise.
_ENTRIES_AT_ONCE = 500_000


class Pattern(Protocol):
    """V as a function of θ, for some rows. θ = 0 makes the errors independent."""

    @property
    def groups(self) -> Indices | None:
        """Each row's group, counted from 0. Rows of different groups are independent; with None, all are."""

    @property
    def grid(self) -> Floats:
        """Rising places that cover θ's range, on a scale on which −2ℓ is smooth."""

    def theta_at(self, places: Floats) -> Floats: ...

    def whitened(self, values: Floats, theta: float) -> Floats: ...

    def log_determinants(self, thetas: Floats) -> Floats: ...

    def products(self, columns: Floats) -> Products: ...

    def evidence(self, residuals: Floats) -> float:
        """About how far θ could lower −2ℓ: the score statistic at θ = 0. The residuals have variance 1."""

    def take(self, chosen: Indices) -> "Pattern":
        """The same pattern among some of the rows, in this order."""


class Related(Value, eq=False):
    """V is I, plus θ for any two rows of one group. Whitening takes a part of the group's mean from each."""

    groups: Indices
    # The place is ln(1 + θ × the largest group's size).
    grid = np.array([0, 0.1, 0.25, 0.5, 1, 1.5, 2, 3, 4, 5, 7, 9, 12, 15, 18, 21, 24])

    @cached_property
    def sizes(self) -> Indices:
        return np.bincount(self.groups)

    def means(self, values: Floats) -> Floats:
        """Of each group."""
        sums = [np.bincount(self.groups, each) for each in values.reshape(-1, len(self.groups))]
        return np.asarray(np.reshape(sums, (*values.shape[:-1], len(self.sizes))) / self.sizes)

    def theta_at(self, places: Floats) -> Floats:
        return np.asarray(np.expm1(places) / self.sizes.max())

    def whitened(self, values: Floats, theta: float) -> Floats:
        taken = self.means(values) * (1 - 1 / np.sqrt(1 + theta * self.sizes))
        return np.asarray(values - taken[..., self.groups])

    def log_determinants(self, thetas: Floats) -> Floats:
        return np.asarray(np.log1p(np.outer(thetas, self.sizes)).sum(axis=1))

    def products(self, columns: Floats) -> Products:
        means = self.means(columns)
        within = columns - means[:, self.groups]
        fixed = within @ within.T
        return lambda thetas: fixed + _weighted(means, lambda t: self.sizes / (1 + t * self.sizes), thetas)

    def evidence(self, residuals: Floats) -> float:
        excess = float((np.bincount(self.groups, residuals) ** 2).sum()) - len(residuals)
        return max(excess, 0) ** 2 / max(2 * float(self.sizes @ (self.sizes - 1)), 1)

    def take(self, chosen: Indices) -> "Related":
        return Related(np.unique(self.groups[chosen], return_inverse=True)[1])

    def is_constant(self, columns: Floats) -> Mask:
        """Which columns have one value within each group."""
        within = np.abs(columns - self.means(columns)[:, self.groups]).max(axis=1)
        return np.asarray(within <= 1e-9 * np.abs(columns).max(axis=1))


class Runs(Value, eq=False):
    """Within a group, V is θ to the power of the rows' distance: AR(1) errors.

    Whitening takes from each row what the one before it predicts (the Prais–Winsten transformation).
    """

    groups: Indices
    order: Indices  # The rows, group by group, as they follow each other.
    places: Indices | None = None  # Of those along the runs, if rows have been taken from between them.
    grid = np.array([0, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7])  # atanh θ.

    @classmethod
    def within(cls, groups: Indices) -> "Runs":
        """In the order of the rows."""
        return cls(groups, np.argsort(groups, kind="stable"))

    @cached_property
    def follows(self) -> Mask:
        """For each row in `order` but the first, whether it has the same group as the one before."""
        ordered = self.groups[self.order]
        return np.asarray(ordered[1:] == ordered[:-1])

    @cached_property
    def neighbors(self) -> tuple[Indices, Indices]:
        """Each row that is not the first of its group, and the row before it."""
        return self.order[1:][self.follows], self.order[:-1][self.follows]

    def theta_at(self, places: Floats) -> Floats:
        return np.asarray(np.tanh(places))

    def whitened(self, values: Floats, theta: float) -> Floats:
        later, earlier = self.neighbors
        carried = theta if self.places is None else theta ** np.diff(self.places)[self.follows]
        result = values.copy()
        result[..., later] = (values[..., later] - carried * values[..., earlier]) / np.sqrt(1 - carried**2)
        return result

    def log_determinants(self, thetas: Floats) -> Floats:
        return np.asarray(len(self.neighbors[0]) * np.log1p(-(thetas**2)))

    def products(self, columns: Floats) -> Products:
        later, earlier = self.neighbors
        firsts, before = np.delete(columns, later, axis=1), columns[:, earlier]
        steps = columns[:, later] - before  # Working from the steps keeps the digits when θ is near 1.
        fixed, mixed = firsts @ firsts.T, steps @ before.T
        parts = steps @ steps.T, mixed + mixed.T, before @ before.T

        def at(thetas: Floats) -> Floats:
            rest = 1 - thetas[:, None, None]
            return np.asarray(fixed + (parts[0] + rest * parts[1] + rest**2 * parts[2]) / (rest * (2 - rest)))

        return at

    def evidence(self, residuals: Floats) -> float:
        ordered = residuals[self.order]
        return max(float((ordered[1:] * self.follows) @ ordered[:-1]), 0) ** 2 / max(
            int(self.follows.sum()), 1
        )

    def take(self, chosen: Indices) -> "Runs":
        places = np.empty(len(self.order), np.intp)
        places[self.order] = np.arange(len(places)) if self.places is None else self.places
        return Runs(self.groups[chosen], np.argsort(places[chosen]), np.sort(places[chosen]))


class Spread(Value, eq=False):
    """V has exp(2θz) on its diagonal, so whitening only weights the rows."""

    z: Floats  # Counted from its lowest value.
    groups = None
    grid = np.linspace(-_WIDEST_SPREAD, _WIDEST_SPREAD, 21)  # The place is θ × the range of z.

    def theta_at(self, places: Floats) -> Floats:
        return np.asarray(places / self.z.max())

    def whitened(self, values: Floats, theta: float) -> Floats:
        return np.asarray(values * np.exp(-theta * self.z))

    def log_determinants(self, thetas: Floats) -> Floats:
        return np.asarray(2 * thetas * self.z.sum())

    def products(self, columns: Floats) -> Products:
        return lambda thetas: _weighted(columns, lambda t: np.exp(-2 * t * self.z), thetas)

    def evidence(self, residuals: Floats) -> float:
        centered = self.z - self.z.mean()
        return float(centered @ residuals**2) ** 2 / (2 * float(centered @ centered))

    def take(self, chosen: Indices) -> "Spread":
        return Spread(self.z[chosen])


def _weighted(columns: Floats, weights_at: Callable[[Floats], Floats], thetas: Floats) -> Floats:
    """For each θ, the columns' weighted sums of products."""
    found = []
    for some in np.array_split(thetas, min(1 + len(thetas) * columns.size // _ENTRIES_AT_ONCE, len(thetas))):
        check_cancel()
        found.append((columns * weights_at(some[:, None, None])) @ columns.T)
    return np.concatenate(found)


class Covariance(NamedTuple):
    """V at one value of θ."""

    pattern: Pattern
    theta: float

    def whitened(self, values: Floats) -> Floats:
        return self.pattern.whitened(values, self.theta)

    def take(self, chosen: Indices) -> "Covariance":
        return Covariance(self.pattern.take(chosen), self.theta)

    @property
    def log_determinant(self) -> float:
        return float(self.pattern.log_determinants(np.array([self.theta]))[0])

    @property
    def is_singular(self) -> bool:
        """Whether θ has run to where the rows of a group have equal errors, and −2ℓ has no lowest value."""
        pattern = self.pattern
        return pattern.groups is not None and bool(self.theta >= pattern.theta_at(pattern.grid)[-1])


class Tangent(Value, eq=False):
    """A fit's tangent plane: a linear model that agrees with it nearby. For a formula, it is the fit itself.

    Its rows are weighted, but not whitened.
    """

    slopes: Floats  # Of the fitted values, by each coefficient.
    residuals: Floats
    # For a curve: the tangent at the nearest best fit under a covariance.
    refit: Callable[[Covariance], "Tangent"] | None = None

    @cached_property
    def basis(self) -> tuple[Floats, float]:
        """Orthonormal columns for the slopes and then for what they leave of the residuals, with its length.

        Sums of products lose digits on other columns, but not on these.
        """
        lengths = column_lengths(self.slopes.T)
        units = self.slopes[lengths > 0] / lengths[lengths > 0, None]
        if len(units):
            _, sizes, directions = np.linalg.svd(triangle_of(units.T), full_matrices=False)
            kept = sizes > _LOST_DIRECTION * sizes[0]
            units = directions[kept] / sizes[kept, None] @ units
        left = self.residuals - (units @ self.residuals) @ units
        length = sqrt(left @ left)
        return np.vstack([units, left / (length or 1)]), length


class Profiled(NamedTuple):
    """A fit at its best θ."""

    covariance: Covariance
    rss: float  # RSS*

    def misfit(self, n: int) -> float:
        """The part of −2ℓ that differs between fits of the same rows, response and weights."""
        return float(n * np.log(self.rss)) + self.covariance.log_determinant


def rss_under(covariance: Covariance, tangent: Tangent) -> float:
    """The lowest RSS* on the tangent plane."""
    columns, length = tangent.basis
    return length**2 * float(triangle_of(covariance.whitened(columns).T)[-1, -1]) ** 2


def best_on_plane(pattern: Pattern, tangent: Tangent) -> Profiled:
    """θ by maximum likelihood."""
    columns, length = tangent.basis
    n, products = columns.shape[1], pattern.products(columns)

    def shares_left(thetas: Floats) -> Floats:
        """Of the RSS. The last entry of a Cholesky factor is what the other columns leave of the last."""
        return np.asarray(np.linalg.cholesky(products(thetas))[:, -1, -1] ** 2)

    theta = _lowest(
        pattern, lambda thetas: n * np.log(shares_left(thetas)) + pattern.log_determinants(thetas)
    )
    return Profiled(Covariance(pattern, theta.item()), length**2 * shares_left(theta).item())


def best_for_residuals(pattern: Pattern, residuals: Floats) -> Profiled:
    """The same, with the fit held still."""
    return best_on_plane(pattern, Tangent(np.empty((0, len(residuals))), residuals))


def restricted_gain(pattern: Pattern, tangent: Tangent) -> float:
    """How far θ can lower −2ℓ of the residuals alone, which is known as REML. It is never used to rank.

    The full likelihood can gain by giving a few rows a tiny variance and passing exactly through them. Those
    rows leave no residual, so this one cannot.
    """
    columns, _ = tangent.basis
    products = pattern.products(columns)
    powers = np.append(np.ones(len(columns) - 1), columns.shape[1] - len(columns) + 1)

    def misfits(thetas: Floats) -> Floats:
        """(n − p) ln RSS* + ln |XᵀV⁻¹X| + ln |V|. For these columns it is 0 at θ = 0."""
        diagonals = np.diagonal(np.linalg.cholesky(products(thetas)), axis1=1, axis2=2)
        return np.asarray(2 * np.log(diagonals) @ powers + pattern.log_determinants(thetas))

    return -misfits(_lowest(pattern, misfits)).item()


def _lowest(pattern: Pattern, misfits_at: Callable[[Floats], Floats]) -> Floats:
    """Searches θ on a grid, then on finer grids around the best place, and ends with a parabola."""
    places = pattern.grid
    for zoom in range(_ZOOMS + 1):
        check_cancel()
        misfits = misfits_at(pattern.theta_at(places))
        best = int(misfits.argmin())
        if zoom < _ZOOMS:
            places = np.linspace(
                places[max(best - 1, 0)], places[min(best + 1, len(places) - 1)], _ZOOM_POINTS
            )
    place = places[best : best + 1]
    if 0 < best < len(places) - 1:
        below, at, above = misfits[best - 1 : best + 2]
        place = place + (places[1] - places[0]) * (below - above) / (2 * (below + above - 2 * at) or 1)
    return pattern.theta_at(place)
