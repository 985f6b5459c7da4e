"""The intervals of the coefficients that the data determine well, all at once.

`interval_ends` finds an end from the curve's slopes alone, so it cannot see another branch of minima. Its
answer is kept only where none is likely: no rival minimum is inside the interval, and its end and those of
its neighbors lie about where the standard errors put them. The rest are left to `intervals`.
"""

import numpy as np

from core.fitting.curves.engine.groups import are_independent, stacked_levels
from core.fitting.curves.engine.identifiability import Determination
from core.fitting.curves.engine.least_squares import finite_slopes
from core.fitting.curves.engine.rows import CurveRows
from core.fitting.curves.engine.solver import CurveSolution
from core.fitting.interval_ends import Quadratic, interval_ends
from core.formula.cells import Floats, Indices, Mask

_ENTRIES_AT_ONCE = 2_000_000
_LONGEST_STEP = 1.0  # On the search scales.
_LEAST_CURVATURE = 1e-2  # On those scales. It keeps a step finite where a coefficient hardly matters.
_MOST_STRETCH = 2.5  # How many times nearer or farther than its standard error suggests an end may lie.
_RIVAL = 2.0  # A minimum within this many times the allowed rise may reach into the interval.
_APART = 0.5  # In standard errors. Nearer minima are one and the same.


@np.errstate(all="ignore")
def quick_ends(solution: CurveSolution) -> Floats:
    """The low and the high end for each coefficient, by index. An end is NaN where it is left open here."""
    rows, values = solution.rows, solution.values
    ends = np.full((len(values), 2), np.nan)
    errors, is_settled = np.full(len(values), np.nan), np.zeros(len(values), bool)
    for each in solution.estimates:
        is_settled[each.index] = each.determination is Determination.DETERMINED and not each.step
        errors[each.index] = each.standard_error or np.nan
    allowed = np.array([(noise.sigma * noise.t) ** 2 for noise in solution.noises])
    is_aliased = solution.p < len(values)
    if solution.is_search or is_aliased or not (allowed > (1e-8 * rows.y_length) ** 2).all():
        return ends
    wanted = _is_among_settled(rows, is_settled) & ~_has_rival(solution, errors, allowed)

    stacked = stacked_levels(rows, values, rows.form.names) if are_independent(rows) else None
    own_rows, indices = (
        stacked if stacked and not rows.has_joined_errors else (rows, np.arange(len(values))[None])
    )
    problems, places = np.nonzero(wanted[indices])
    size = max(_ENTRIES_AT_ONCE // (len(own_rows) * len(rows.parameters) ** 2 + indices.shape[1] ** 2), 1)
    for start in range(0, len(places), size):
        problem, place = problems[start : start + size].repeat(2), places[start : start + size].repeat(2)
        own, ways = indices[problem, place], np.tile([-1, 1], len(place) // 2)
        found = _ends(own_rows.of_trials(problem), values[indices[problem]], place, ways, allowed[own])
        stretch = found[:, 1] / (errors[own] * [solution.noises[index].t for index in own])
        is_kept = np.abs(np.log(stretch)) < np.log(_MOST_STRETCH)
        ends[own[is_kept], (ways[is_kept] + 1) // 2] = found[is_kept, 0]
    # Where one coefficient's profile is far from quadratic, the region can fold back on another's.
    ends[~_is_among_settled(rows, ~np.isnan(ends).any(axis=1) | _is_shared(rows))] = np.nan
    return ends


def _is_among_settled(rows: CurveRows, is_settled: Mask) -> Mask:
    """Whether each coefficient has some rows in which every coefficient is well determined."""
    in_cells = np.array([rows.indices_at(name, rows.cell_starts) for name in rows.form.names], np.intp)
    return np.isin(np.arange(len(is_settled)), in_cells[..., is_settled[in_cells].all(axis=0)])


def _is_shared(rows: CurveRows) -> Mask:
    """Which coefficients all the groups share. With no groups, none counts as that."""
    return np.array([bool(rows.groups) and owner.name not in rows.groups for owner in rows.owners], bool)


def _has_rival(solution: CurveSolution, errors: Floats, allowed: Floats) -> Mask:
    """Whether each coefficient has another value in some other minimum that fits nearly as well."""
    rises = solution.minima.scores[:, None] - solution.minima.scores[0]
    is_apart = ~(np.abs(solution.minima.values - solution.values) < _APART * errors)
    return np.asarray((is_apart & (rises < _RIVAL * allowed)).any(axis=0))


def _ends(rows: CurveRows, best: Floats, places: Indices, ways: Indices, allowed: Floats) -> Floats:
    """For each trial, its coefficient's end, and how far that is from the fit as if the scale were straight.

    The nonlinear coefficients move on their search scales.
    """
    count, scales, trials = rows.linear_count, rows.scales, np.arange(len(best))
    is_nonlinear = np.arange(best.shape[1]) >= count

    def values_at(points: Floats) -> Floats:
        return np.hstack([points[:, :count], scales.value(points[:, count:])])

    def stretches(values: Floats) -> Floats:
        return np.hstack([np.ones((len(values), count)), scales.stretch(values[:, count:])])

    def products_at(values: Floats, which: Indices) -> Floats:
        """JᵀJ, with Jᵀr in a last column and the RSS in the corner."""
        own = rows.of_trials(which)
        slopes = own.form.slopes.run(own.columns, own.bind(values))
        block = own.stack([*slopes, own.y - own.curves(values)], len(values))
        block[:, :-1] = finite_slopes(block[:, :-1])
        return own.products(block)

    def quadratic_at(points: Floats, which: Indices) -> Quadratic:
        values = values_at(points)
        products = products_at(values, which) / allowed[which, None, None]
        stretch = stretches(values)
        curvature = products[:, :-1, :-1] * stretch[:, :, None] * stretch[:, None, :]
        diagonal = np.einsum("tii->ti", curvature)
        diagonal += np.where(is_nonlinear, _LEAST_CURVATURE, 1e-300) + 1e-13 * diagonal
        sizes = np.sqrt(diagonal)
        scaled = np.nan_to_num(curvature / sizes[:, :, None] / sizes[:, None, :])
        np.einsum("tii->ti", scaled)[:] = 1 + 1e-13

        def solve(vectors: Floats) -> Floats:
            return np.asarray(
                np.linalg.solve(scaled, (vectors / sizes).transpose(1, 2, 0)).transpose(2, 0, 1) / sizes
            )

        return Quadratic(
            products[:, -1, -1] - least[which] / allowed[which], products[:, :-1, -1] * stretch, solve
        )

    least = products_at(best, trials)[:, -1, -1]
    starts, directions = np.hstack([best[:, :count], scales.place(best[:, count:])]), np.zeros(best.shape)
    directions[trials, places] = ways
    points = interval_ends(quadratic_at, starts, directions, np.where(is_nonlinear, _LONGEST_STEP, np.inf))
    values = values_at(points)
    points[rows.on_bound(values).any(axis=1)] = np.nan  # The steps take no account of bounds.
    distances = np.abs(points - starts) * stretches(best)
    return np.column_stack([values[trials, places], distances[trials, places]])
