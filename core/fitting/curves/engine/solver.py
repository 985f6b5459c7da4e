"""Nonlinear least squares with no starting values, and what the fitted curve predicts.

1. `problem` differentiates the equation, and finds the parameters that enter it linearly.
2. `scales` says where to look for the others, and `starts` proposes values there.
3. `search` has `least_squares` minimize from the best starts. `groups` goes on from that fit, if need be.
4. `symmetry` chooses among the values that give the same curve.
5. `identifiability` counts the parameters, and finds those that the data do not determine.

`rows` defines the terms that they share. `intervals` goes on from a finished fit.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from core.base.progress import check_cancel
from core.base.record import Value
from core.fitting.covariance import Covariance, Tangent
from core.fitting.curves.engine.groups import lowest_minima, plainest_by_level
from core.fitting.curves.engine.identifiability import (
    RUNAWAYS,
    UNDETERMINED,
    Determination,
    InverseRoot,
    JacobianRank,
    SharpStep,
    inverse_root,
    jacobian,
    jacobian_rank,
    probe,
    step_at,
)
from core.fitting.curves.engine.least_squares import REFIT, ROUGH, Trials, minimize, precise_rss, score
from core.fitting.curves.engine.problem import CurveProblem, NeverFinite, check_problem
from core.fitting.curves.engine.rows import CurveRows, arrange
from core.fitting.curves.engine.search import finish, search
from core.fitting.curves.engine.starts import fresh_starts
from core.fitting.curves.engine.symmetry import equal_solutions, plainest
from core.fitting.protocols import Noise, noise_of_each, widest
from core.formula.cells import Floats, Indices, Mask

_MOST_PROBES = 3
_MOST_SHORTFALL = 0.05  # In −2ℓ. A shortfall makes two fits tie, so it must stay small.


class CurveEstimate(Value):
    """One estimated value. Those that the data do not determine have no number, so none can be printed."""

    name: str
    level: int | None  # None for a parameter without groups.
    determination: Determination
    value: float | None
    standard_error: float | None
    index: int  # Of its coefficient.
    step: SharpStep | None = None


class CurveSolution(Value, eq=False):
    estimates: tuple[CurveEstimate, ...]  # In the order of the problem's free parameters, then by level.
    rss: float  # Weighted, if there are weights.
    shortfall: float  # How far −2ℓ may lie above a limit that rounding kept the fit from.
    counts: Mapping[str, int]  # What each free parameter adds to p.
    is_search: bool  # Whether it places a peak or a knot, or picks a frequency.
    equal_solution: Floats | None  # Other coefficients, with the same curve but another meaning.
    # The rest is for intervals, predictions and refits.
    rows: CurveRows
    minima: Trials  # The fit itself, then its nearest rivals.
    inverse_root: InverseRoot
    noises: tuple[Noise, ...]  # For each coefficient.

    @property
    def p(self) -> int:
        return sum(self.counts.values())

    @property
    def values(self) -> Floats:
        """The value of each coefficient, runaways included."""
        return np.asarray(self.minima.values[0])

    @property
    def noise(self) -> Noise:
        """For the band. Every parameter may be fixed, and then has none of its own."""
        return widest(self.noises or [Noise.around(self.rss, self.residual_df, is_known=False)])

    @property
    def residual_df(self) -> int:
        return len(self.rows) - self.p


@np.errstate(all="ignore")
def fit_curve(problem: CurveProblem) -> CurveSolution:
    """The fit with the lowest RSS. Raises NeverFinite if there is none, and FormulaError past a limit."""
    check_problem(problem)
    rows = arrange(problem)
    minima = lowest_minima(rows)
    if not len(minima.scores):
        raise NeverFinite(_rows_never_finite(rows))
    ties = minima.ties
    minima = _made_plain(rows, minima)
    rank = jacobian_rank(rows, minima.values[0])
    minima, determinations = _probed(rows, minima, rank)
    other = None
    if (comparable := _comparable(rows, determinations)).any():
        plain, other = equal_solutions(rows, replace(minima, ties=ties), comparable)
        if not np.array_equal(plain, minima.values[0]):
            minima = _led_by(rows, plain, minima)
            minima, determinations = _probed(rows, minima, rank)
    steps = _sharp_steps(rows, minima.values[0], determinations)
    minima = _with_jumps_midway(rows, minima, steps)

    values = minima.values[0]
    rss = precise_rss(rows, values)
    varied = rank.counted & ~rows.on_bound(values)
    varied[list(steps)] = False
    root = inverse_root(rows, values, varied)
    usual = Noise.around(rss, len(rows) - int(rank.counted.sum()), problem.has_error_bars)
    noises = noise_of_each(
        usual, rss, len(values), rows.covariance, lambda: jacobian(rows, values) / rows.root_weights
    )
    errors = root.unit_errors() * [noise.sigma for noise in noises]
    estimates = tuple(
        _estimate(
            rows, index, determinations[index], values.item(index), errors.item(index), steps.get(index)
        )
        for parameter in problem.free
        for index in rows.indices[parameter.name]
    )
    counts = {p.name: int(rank.counted[rows.indices[p.name]].sum()) for p in problem.free}
    is_search = bool(rows.form.has_peak or rows.form.knots or rows.scales.frequencies)
    shortfall = 0.0
    if rss > 0 and RUNAWAYS & set(determinations):
        # As a runaway t grows, the RSS nears its limit as a / t, and the rounding penalty grows as b t².
        # Their sum is least where a / t = 2 b t², so twice the penalty is left to fall. This allows double.
        shortfall = min(4 * len(rows) * max(0.0, float(minima.scores[0]) / rss - 1), _MOST_SHORTFALL)
    check_cancel()
    return CurveSolution(
        estimates, rss, shortfall, counts, is_search, other, rows, minima, root, tuple(noises)
    )


def _made_plain(rows: CurveRows, minima: Trials) -> Trials:
    values = plainest_by_level(rows, plainest(rows, minima.values[0]))
    return _led_by(rows, values, minima)


def _led_by(rows: CurveRows, values: Floats, minima: Trials) -> Trials:
    """The minima, with an equal solution in the place of the first."""
    if np.array_equal(values, minima.values[0]):
        return minima
    first = score(rows, values[None])
    return Trials(np.vstack([first.values, minima.values[1:]]), np.append(first.scores, minima.scores[1:]))


def _comparable(rows: CurveRows, determinations: list[Determination]) -> Mask:
    """The coefficients that can tell solutions apart. At a limit none can, since the RSS is flat there."""
    is_aliased = np.array([each is Determination.ALIASED for each in determinations], bool)
    return np.asarray(~is_aliased & ~rows.is_jump & UNDETERMINED.isdisjoint(determinations))


def _probed(rows: CurveRows, minima: Trials, rank: JacobianRank) -> tuple[Trials, list[Determination]]:
    """Probes for runaways. If one of the refits is lower, the fit moves there and is probed again."""
    determinations, lowest = probe(rows, minima, rank)
    for _ in range(_MOST_PROBES):
        if lowest.scores[0] >= minima.scores[0] * (1 - 1e-8):
            break
        minima = _made_plain(rows, finish(rows, lowest.values).joined(minima))
        determinations, lowest = probe(rows, minima, rank)
    return minima, determinations


def _sharp_steps(
    rows: CurveRows, values: Floats, determinations: list[Determination]
) -> dict[int, SharpStep]:
    """By index. A smooth curve makes such a step only where its steepness is not determined."""
    is_at_limit = bool(UNDETERMINED & set(determinations))
    return {
        index: step
        for index in range(rows.linear_count, len(values))
        if determinations[index] in (Determination.DETERMINED, Determination.FLAT)
        and (is_at_limit or rows.is_jump[index])
        and (step := step_at(rows, values, index))
    }


def _with_jumps_midway(rows: CurveRows, minima: Trials, steps: Mapping[int, SharpStep]) -> Trials:
    """The middle of the gap is the plainest place, and a rounded equation still puts the jump there."""
    for index, step in steps.items():
        values = minima.values[0].copy()
        values[index] = np.clip((step.low + step.high) / 2, rows.lower[index], rows.upper[index])
        moved = _led_by(rows, values, minima)
        if rows.is_jump[index] and moved.scores[0] <= minima.scores[0] * (1 + 1e-10):
            minima = moved
    return minima


def _estimate(
    rows: CurveRows, index: int, found: Determination, value: float, error: float, step: SharpStep | None
) -> CurveEstimate:
    name = rows.owners[index].name
    level = index - rows.indices[name].start if name in rows.groups else None
    if step:
        return CurveEstimate(name, level, Determination.DETERMINED, value, None, index, step)
    if found is Determination.DETERMINED:
        return CurveEstimate(name, level, found, value, error if math.isfinite(error) else None, index)
    return CurveEstimate(name, level, found, value if found is Determination.ON_BOUND else None, None, index)


def _rows_never_finite(rows: CurveRows) -> Indices:
    """Those in which the curve has no value at any of a few starts."""
    starts = fresh_starts(rows.sample(256), 8, 0)[0]
    starts[:, : rows.linear_count] = 1
    return np.sort(rows.origin[~np.isfinite(rows.curves(starts)).any(axis=0)])


def predict(solution: CurveSolution, columns: Mapping[str, Floats], groups: Mapping[str, Indices]) -> Floats:
    """The curve at new rows. `groups` has their levels, under the name of each parameter with groups."""
    return _new_rows(solution, columns, groups).curve(solution.values)


@np.errstate(all="ignore")
def band_half_widths(
    solution: CurveSolution, columns: Mapping[str, Floats], groups: Mapping[str, Indices]
) -> Floats:
    """How far the 95% band lies on each side of `predict`, by the delta method. NaN where there is none."""
    rows = _new_rows(solution, columns, groups)
    if solution.residual_df <= 0:
        return np.full(len(rows), np.nan)
    errors = np.sqrt(solution.inverse_root.unit_variances(rows, solution.values))
    noise = solution.noise
    return np.where(np.isfinite(rows.curve(solution.values)), noise.t * noise.sigma * errors, np.nan)


@np.errstate(all="ignore")
def tangent_at(rows: CurveRows, starts: Floats) -> Tangent:
    """At the first of the starts, in the given order of the rows. A refit tries them all."""
    values, given_order = starts[0], np.argsort(rows.origin)

    @np.errstate(all="ignore")
    def refit(covariance: Covariance) -> Tangent:
        other = replace(rows, covariance=covariance.take(rows.origin))
        return tangent_at(other, minimize(other, starts, ROUGH).best_first().values[:1])

    slopes = jacobian(rows, values)[~rows.on_bound(values)]
    residuals = (rows.y - rows.curve(values)) * rows.root_weights
    return Tangent(slopes[:, given_order], residuals[given_order], refit)


def fitted_values(solution: CurveSolution) -> Floats:
    """The curve at the problem's own rows, in their given order."""
    return solution.rows.curve(solution.values)[np.argsort(solution.rows.origin)]


@np.errstate(all="ignore")
def leverages(solution: CurveSolution) -> Floats:
    """The hat values of the curve's tangent plane, in the given order of the rows."""
    return solution.inverse_root.unit_variances(solution.rows, solution.values).clip(0, 1)[
        np.argsort(solution.rows.origin)
    ]


class CurveRefit(NamedTuple):
    """A curve, fitted again without some rows."""

    rss: float  # Of the rest.
    p: int  # The parameters that the rest can tell apart.
    predictions: Floats  # For the rows left out; NaN where a group has no rows left.


@np.errstate(all="ignore")
def refit_without(solution: CurveSolution, left_out: Indices) -> CurveRefit:
    """Starts from the fit to all rows. `left_out` has positions in the given order of the rows."""
    places = np.argsort(solution.rows.origin)[left_out]
    kept, out = (
        solution.rows.take(np.delete(np.arange(len(solution.rows)), places)),
        solution.rows.take(places),
    )
    if not len(kept):
        return CurveRefit(math.nan, 0, np.full(len(out), np.nan))
    found = minimize(kept, solution.minima.values, REFIT).best_first()
    # A runaway cannot come back where the RSS is flat, and a peak or a knot may rest on a row left out.
    is_settled = all(estimate.determination is Determination.DETERMINED for estimate in solution.estimates)
    if (solution.is_search or not is_settled) and not kept.groups:
        found = found.joined(search(kept, found.values[:1]))
    predictions = out.curve(found.values[0])
    for name, levels in out.groups.items():
        predictions[~np.isin(levels, kept.groups[name])] = np.nan
    counted = jacobian_rank(kept, found.values[0]).counted
    return CurveRefit(float(found.scores[0]), int(counted.sum()), predictions)


def _new_rows(
    solution: CurveSolution, columns: Mapping[str, Floats], groups: Mapping[str, Indices]
) -> CurveRows:
    count = len(next(iter({**columns, **groups}.values())))
    return replace(
        solution.rows,
        columns={name: np.asarray(columns[name], float) for name in solution.rows.columns},
        groups={name: groups[name] for name in solution.rows.groups},
        y=np.zeros(count),
        root_weights=np.ones(count),
        origin=np.arange(count),
        covariance=None,
    )
