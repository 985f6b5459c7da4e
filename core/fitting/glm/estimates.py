"""What a fit says in the user's terms: coefficients with standard errors and intervals, and predictions.

A 95% profile-likelihood interval holds the values at which a coefficient can be fixed while −2ℓ, with the
others refitted, rises by less than 1.96². As in R's confint, any θ stays at its estimate.
"""

import math
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from core.fitting.glm.columns import Coordinates, clean_product
from core.fitting.glm.fit import GlmSolution, fit_glm
from core.fitting.glm.newton import FitStack, NotConverged, losses_and_scores, minimize
from core.fitting.glm.separation import Runaway
from core.fitting.interval_ends import Quadratic, interval_ends
from core.fitting.linear.design import Design
from core.fitting.protocols import Z_95
from core.formula.cells import Floats, Indices

_MOST_DOUBLINGS = 80
_NUDGE = 0.05  # Of one event.
# For a value of a coefficient, the root of the rise in −2ℓ, less what the interval allows. Nearly straight.
_Excess = Callable[[float], float]


class GlmEstimate(NamedTuple):
    """Both figures are None for a coefficient that is aliased or runs away."""

    estimate: float | None
    standard_error: float | None
    runaway: Runaway | None = None


class MeanBand(NamedTuple):
    """Chances or expected counts, with a 95% band. The band is NaN where the prediction runs away."""

    mean: Floats
    low: Floats
    high: Floats


def as_written(design: Design, fit: GlmSolution) -> Floats:
    """Row j combines the fit's coefficients into that of column j as the user wrote it; all 0 if aliased."""
    width, aliased = len(design.columns), fit.span.aliased
    idle = fit.span.idle_directions(aliased)
    return design.as_written(np.eye(width + 1, width), aliased, idle, clean_product)


def estimates(fit: GlmSolution, combinations: Floats) -> list[GlmEstimate]:
    """One for each row of `combinations`, such as those of `as_written`."""
    spread, found = fit.spread, []
    for combination in combinations:
        runaway = fit.separation.runaway(combination) if fit.separation else None
        if runaway or not combination[fit.span.kept].any():
            found.append(GlmEstimate(None, None, runaway))
        else:
            error = np.hypot.reduce(combination @ spread, initial=0.0)
            found.append(GlmEstimate(float(combination @ fit.coefficients), float(error)))
    return found


def predictions(fit: GlmSolution, rows: Floats, offset: Floats | float = 0.0) -> MeanBand:
    """For new rows of the fit's columns. The band is made for η, so it stays within the possible means."""
    etas = rows @ fit.coefficients + offset
    reach = Z_95 * np.linalg.norm(rows @ fit.spread, axis=1)
    if fit.separation:
        reach[fit.separation.moves(rows).any(axis=1)] = np.nan
    with np.errstate(invalid="ignore"):
        return MeanBand(*(fit.asked.mean(eta) for eta in (etas, etas - reach, etas + reach)))


def profile_intervals(fit: GlmSolution, combinations: Floats) -> list[tuple[float, float] | None]:
    """One for each row of `combinations`; None if it is aliased. An open end is infinite.

    Raises NotConverged.
    """
    positions, span = fit.finite_part
    # In these coordinates the likelihood is round near its peak, and a standard error has length 1.
    spread = fit.spread
    finite_rows = Coordinates(fit.columns, fit.outcomes, positions, spread)
    peak = np.linalg.solve(span.coordinates_of(spread), span.coordinates_of(fit.coefficients)).astype(float)
    least = float(fit.distribution.terms(fit.etas(positions), finite_rows.outcomes).loss.sum())

    found = estimates(fit, combinations)
    intervals: list[tuple[float, float] | None] = [None] * len(found)
    finite = {
        i: (each.estimate, each.standard_error) for i, each in enumerate(found) if each.estimate is not None
    }
    errors = np.array([error for _, error in finite.values()], float)
    directions = combinations[list(finite)] @ spread / errors[:, None]
    reaches = _quick_ends(fit, finite_rows, np.concatenate([-directions, directions]), peak, least).reshape(
        2, -1
    )
    for index, direction, error, low, high in zip(finite, directions, errors, *reaches, strict=True):
        ends = [-low, high]
        if np.isnan(ends).any():
            excess = _profile(fit, finite_rows, direction, peak, least)
            ends = [_crossing(excess, float(direction @ peak), step) for step in (-0.5, 0.5)]
        intervals[index] = float(ends[0] * error), float(ends[1] * error)
    runaways = {index: each.runaway for index, each in enumerate(found) if each.runaway}
    for index, interval in zip(runaways, _open_intervals(fit, combinations, runaways, least), strict=True):
        intervals[index] = interval
    return intervals


def _open_intervals(
    fit: GlmSolution, combinations: Floats, runaways: dict[int, Runaway], least: float
) -> Iterator[tuple[float, float]]:
    """A coefficient that runs away in one direction still has a bound in the other."""
    if fit.separation is None:
        return
    # With the separated outcomes a little less extreme, a fit is finite, and lies near those bounds.
    y, separated = fit.outcomes.y.copy(), fit.separation.positions
    y[separated] -= _NUDGE * fit.asked.pulls(fit.outcomes.at(separated))
    nudged = fit_glm(
        fit.columns, replace(fit.outcomes, y=y), fit.distribution, fit.span.triangle, fit.positions
    )
    spread = nudged.spread
    rows = Coordinates(fit.columns, fit.outcomes, fit.positions, spread)
    start = np.linalg.solve(
        fit.span.coordinates_of(spread), fit.span.coordinates_of(nudged.coefficients)
    ).astype(float)
    bounded = [index for index, runaway in runaways.items() if runaway is not Runaway.EITHER]
    inward = np.array([-1.0 if runaways[index] is Runaway.UP else 1.0 for index in bounded])
    units = inward * np.hypot.reduce(combinations[bounded] @ spread, axis=1)
    directions = combinations[bounded] @ spread / units[:, None]
    ends = {}
    for index, direction, unit, end in zip(
        bounded, directions, units, _quick_ends(fit, rows, directions, start, least), strict=True
    ):
        if math.isnan(end):
            excess, first = _profile(fit, rows, direction, start, least), float(direction @ start)
            end = _crossing(excess, first, -1.0 if excess(first) > 0 else 1.0)
        ends[index] = float(end * unit)
    for index, runaway in runaways.items():
        yield (
            ends[index] if runaway is Runaway.UP else -math.inf,
            ends[index] if runaway is Runaway.DOWN else math.inf,
        )


def _quick_ends(
    fit: GlmSolution, rows: Coordinates, directions: Floats, start: Floats, least: float
) -> Floats:
    """How far the interval reaches along each direction, which has length 1. NaN where that is not found.

    The curvature takes far longer to compute than the slopes. So it starts as that of the round likelihood,
    and each step corrects it, as in the L-BFGS method (Nocedal and Wright, Numerical Optimization, 7.2).
    """
    points, slopes = np.tile(start, (len(directions), 1)), np.zeros(directions.shape)
    history: list[tuple[Floats, Floats]] = []  # Each step, and how the slopes changed over it.

    def quadratic_at(now: Floats, which: Indices) -> Quadratic:
        losses, scores = losses_and_scores(rows, fit.distribution, now)
        step, change = np.zeros((2, *directions.shape))
        step[which], change[which] = now - points[which], slopes[which] - scores
        history.append((step, change))
        points[which], slopes[which] = now, scores
        solve = partial(_corrected, [(step[which], change[which]) for step, change in history])
        return Quadratic(
            (losses - least) / Z_95**2, scores / Z_95**2, lambda vectors: Z_95**2 * solve(vectors)
        )

    return (
        np.vecdot(interval_ends(quadratic_at, points.copy(), directions), directions)
        if len(directions)
        else np.empty(0)
    )


def _corrected(history: list[tuple[Floats, Floats]], vectors: Floats) -> Floats:
    """The vectors times the inverse of the curvature that these steps have shown."""
    if not history:
        return vectors
    step, change = history[-1]
    bend = np.vecdot(step, change)
    step, change = (np.where((bend > 0)[:, None], each, 0) for each in (step, change))
    scale = np.where(bend > 0, 1 / bend, 0)
    along = (scale * np.vecdot(step, vectors))[..., None]
    inner = _corrected(history[:-1], vectors - along * change)
    return np.asarray(inner + step * (along - (scale * np.vecdot(change, inner))[..., None]))


def _profile(fit: GlmSolution, rows: Coordinates, direction: Floats, first: Floats, least: float) -> _Excess:
    """Holds the point's part along `direction`, which has length 1, and fits the rest."""
    stack = FitStack(fit.distribution, projectors=(np.eye(rows.rank) - np.outer(direction, direction))[None])
    solved = [first]

    @cache
    def excess(value: float) -> float:
        nearest = min(solved, key=lambda point: abs(point @ direction - value))
        warm, spare = (point + (value - point @ direction) * direction for point in (nearest, first))
        found = minimize(rows, stack, warm[None], None if nearest is first else spare[None])
        solved.append(found.points[0])
        return math.sqrt(max(found.losses[0] - least, 0)) - Z_95

    return excess


def _crossing(excess: _Excess, start: float, step: float) -> float:
    """Walks from `start` in growing steps until the excess changes sign, and finds where."""
    from scipy.optimize import brentq

    for _ in range(_MOST_DOUBLINGS):
        try:
            crossed = (excess(start) > 0) != (excess(start + step) > 0)
        except NotConverged:  # So far out that a mean overflows.
            step /= 8
            continue
        if crossed:
            return float(brentq(excess, start, start + step, xtol=1e-7 * abs(step)))
        start, step = start + step, 2 * step
    raise NotConverged
