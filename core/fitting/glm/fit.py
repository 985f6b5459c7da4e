"""One model fitted by maximum likelihood. The way into this package."""

import math
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from core.base.record import Value
from core.fitting.glm.columns import ColumnSpan, Coordinates, ModelColumns
from core.fitting.glm.distributions import Distribution, Outcomes, WithDispersion
from core.fitting.glm.newton import (
    FitStack,
    Maxima,
    NotConverged,
    cold_start,
    is_flat,
    maximize,
    minimize,
    solve_within,
)
from core.fitting.glm.separation import Separation, find_separation
from core.formula.cells import Floats, Indices

_SAMPLE_ROWS = 30_000  # A table several times this long starts from a fit to so many of its rows.
_NEARLY_EXACT = 0.01  # When a fit ends, a separated row's loss is far below this.
_MOST_RESCALINGS = 12


class GlmSolution(Value, eq=False):
    """It holds no copy of the columns. Coefficients here are those of `columns`, not the user's."""

    columns: ModelColumns
    outcomes: Outcomes
    asked: Distribution
    distribution: Distribution  # As fitted: with its θ, or else the limit as θ grows.
    positions: Indices  # The rows fitted.
    span: ColumnSpan
    minus_two_log_likelihood: float  # Its limit, if there is separation.
    coefficients: Floats  # 0 where aliased. With separation, a point near the limit: never show it.
    separation: Separation | None

    @property
    def n(self) -> int:
        """Trials, or else rows."""
        return round(float(self.outcomes.trials[self.positions].sum()))

    @property
    def p(self) -> int:
        return len(self.span.kept)

    @property
    def k(self) -> int:
        return self.p + self.asked.extra_parameters

    @property
    def theta(self) -> float:
        """Infinite in the limit, and for the families that have no θ."""
        return float(self.distribution.theta) if isinstance(self.distribution, WithDispersion) else math.inf

    @property
    def for_refits(self) -> Distribution:
        """The family, with the fitted θ to start from if that is finite."""
        return self.distribution if isinstance(self.distribution, WithDispersion) else self.asked

    @property
    def finite_part(self) -> tuple[Indices, ColumnSpan]:
        """The rows that are not separated, and the columns that count on them."""
        return (
            (self.separation.others, self.separation.span) if self.separation else (self.positions, self.span)
        )

    def etas(self, positions: Indices) -> Floats:
        return self.columns.times(self.coefficients, positions) + self.outcomes.offset[positions]

    @cached_property
    def spread(self) -> Floats:
        """S, where S Sᵀ is the covariance of the coefficients. True of combinations that do not run away."""
        positions, span = self.finite_part
        weights = self.distribution.information(self.etas(positions), self.outcomes.at(positions))
        return _weighted_transform(self.columns, positions, span, weights)


def fit_glm(
    columns: ModelColumns,
    outcomes: Outcomes,
    distribution: Distribution,
    triangle: Floats | None = None,
    positions: Indices | None = None,
) -> GlmSolution:
    """Fits all rows, or those at `positions`. Raises NotConverged.

    `triangle` is R of the unweighted columns on those rows. Giving it saves a pass over them.
    """
    positions = np.arange(len(outcomes.y)) if positions is None else positions
    if triangle is None:
        triangle = columns.triangle(positions)
    span = columns.span(triangle, columns.order)
    rows = Coordinates(columns, outcomes, positions, span.transform)
    start = _sample_start(columns, outcomes, distribution, positions, span)
    if start is None:
        start = cold_start(rows, distribution)
    unfitted = math.nan, np.empty(0), None
    fit = GlmSolution(columns, outcomes, distribution, distribution, positions, span, *unfitted)
    transform = span.transform
    for rescalings in range(_MOST_RESCALINGS):
        try:
            found = maximize(rows, FitStack(distribution), start[None])
        except NotConverged as stopped:
            del rows
            point = np.zeros(len(start)) if stopped.points is None else stopped.points[0]
            fit = replace(fit, coefficients=transform @ point)
            transform = _rescaled(fit)
            rows = Coordinates(columns, outcomes, positions, transform)
            start = np.linalg.solve(transform[span.kept], fit.coefficients[span.kept]).astype(float)
        else:
            del rows
            fit = _moved(fit, found, transform)
            return _at_limit(fit) if rescalings or is_flat(found.iterates.curvatures)[0] else fit
    raise NotConverged


def _moved(fit: GlmSolution, found: Maxima, transform: Floats) -> GlmSolution:
    now = found.iterates
    point = now.points[0]
    if not is_flat(now.curvatures)[0]:
        point = point + solve_within(now.curvatures, now.scores)[0]  # A last step, for the estimates' digits.
    return replace(
        fit,
        distribution=found.distribution(fit.asked, 0),
        minus_two_log_likelihood=float(found.minus_two_log_likelihoods[0]),
        coefficients=transform @ point,
    )


def _sample_start(
    columns: ModelColumns,
    outcomes: Outcomes,
    distribution: Distribution,
    positions: Indices,
    span: ColumnSpan,
) -> Floats | None:
    """The fit to a sample of a long table, unless the sample leaves something undetermined."""
    if len(positions) < 4 * _SAMPLE_ROWS:
        return None
    share = _SAMPLE_ROWS / len(positions)
    sample = positions[np.random.default_rng(0).random(len(positions)) < share]
    rows = Coordinates(columns, outcomes, sample, span.transform / math.sqrt(share))
    try:
        found = minimize(rows, FitStack(distribution), cold_start(rows, distribution)[None])
    except NotConverged:
        return None
    return None if is_flat(found.curvatures)[0] else found.points[0] / math.sqrt(share)


def _at_limit(fit: GlmSolution) -> GlmSolution:
    """Finishes a fit that ended on a flat: sets any separated rows aside, and fits the others precisely."""
    seen = fit.outcomes.at(fit.positions)
    losses = fit.distribution.terms(fit.etas(fit.positions), seen).loss
    pulls = np.where(losses < _NEARLY_EXACT, fit.asked.pulls(seen), 0.0)
    fit = replace(fit, separation=find_separation(fit.columns, fit.span.kept, fit.positions, pulls))
    positions, _ = fit.finite_part
    if not len(positions):
        return replace(fit, minus_two_log_likelihood=0.0)
    for _round in range(_MOST_RESCALINGS):
        transform = _rescaled(fit)
        # Steps are taken from the present η, so the coefficients that run away stay where they are.
        onward = replace(fit.outcomes, offset=fit.etas(np.arange(len(fit.outcomes.y))))
        rows = Coordinates(fit.columns, onward, positions, transform)
        found = maximize(rows, FitStack(fit.for_refits), np.zeros((1, rows.rank)))
        before, change = fit, _moved(fit, found, transform)
        fit = replace(change, coefficients=before.coefficients + change.coefficients)
        if before.minus_two_log_likelihood - fit.minus_two_log_likelihood < 1e-8:
            return fit
    raise NotConverged


def _rescaled(fit: GlmSolution) -> Floats:
    """New coordinates for a fit that is held up by a far-out row, or by means of very different sizes."""
    positions, span = fit.finite_part
    with np.errstate(all="ignore"):
        weights = fit.distribution.terms(fit.etas(positions), fit.outcomes.at(positions)).weight
    if not np.isfinite(weights).all():
        raise NotConverged
    return _weighted_transform(fit.columns, positions, span, weights)


def _weighted_transform(
    columns: ModelColumns, positions: Indices, span: ColumnSpan, weights: Floats
) -> Floats:
    """Makes the columns that count orthonormal under the weights."""
    # The floor keeps the triangle invertible where weights have underflowed.
    triangle = columns.triangle(positions, np.maximum(weights, 1e-26))
    return np.asarray(span.transform @ np.linalg.inv(np.linalg.qr(triangle @ span.transform, mode="r")))
