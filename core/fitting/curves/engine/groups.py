"""Finds the lowest RSS when parameters have groups. It starts from the shared fit, so it is never worse.

The levels can have too many coefficients to search at once. So each level's own are searched in turn with
the rest held, and then all are minimized together (block coordinate descent). Most levels of a plate have one
clear minimum, so a short search of them all comes first, and only the others get the whole search.
"""

import numpy as np
from msgspec.structs import replace

from core.fitting.curves.engine.least_squares import REFIT, ROUGH, Trials, minimize, score, spreads
from core.fitting.curves.engine.problem import CurveProblem
from core.fitting.curves.engine.rows import CurveRows, are_even, arrange
from core.fitting.curves.engine.search import finish, look_closer, offered_starts, search
from core.fitting.curves.engine.starts import fresh_starts
from core.fitting.curves.engine.symmetry import equal_solutions, exchanged, has_symmetries, plainest
from core.formula.cells import Floats, Indices, Mask
from core.formula.tree import Measured, substitute

# Within these limits the whole search is also run on all groups together.
_MOST_COEFFICIENTS_TOGETHER = 64
_MOST_NONLINEAR_TOGETHER = 6
_MOST_SWEEPS = 4

# The short search of all levels together.
_FEWEST_LEVELS, _MOST_ROWS_OF_LEVEL = 4, 256  # Otherwise the whole search of each takes little longer.
_STARTS_FOR_EACH = 32  # Nonlinear parameter.
_PLACES_REFINED = [0, 1, 4, 9]  # In the order of the starts' scores. The very best tend to be neighbors.
_SAME_PLACE = 0.1  # On the search scales.
_AS_GOOD = 1.001  # Times the best score.
_SHARP = 0.5  # The largest standard error, on the search scales.
_WORST_VARIANCE = 4.0  # Times that of the median level.


def lowest_minima(rows: CurveRows) -> Trials:
    """The best fits, best first, with groups or without. There are none if the curve is never finite."""
    if not rows.groups or not rows.nonlinear_count:
        return search(rows, offered_starts(rows))
    shared_rows = rows.with_parameters(replace(p, groups=None) for p in rows.parameters)
    shared = lowest_minima(shared_rows).values
    # Like terms can change places in the shared fit. That matters once one of them has groups.
    starts = np.concatenate([shared, *(exchanged(shared_rows, best) for best in shared[:1])])
    return _search_by_groups(
        rows, np.repeat(starts, [len(indices) for indices in rows.indices.values()], axis=1)
    )


def groupings(rows: CurveRows) -> list[list[str]]:
    """The parameters that have groups, sorted by the column that makes them."""
    by_column: dict[bytes, list[str]] = {}
    for name, levels in rows.groups.items():
        by_column.setdefault(levels.tobytes(), []).append(name)
    return list(by_column.values())


def are_independent(rows: CurveRows) -> bool:
    """Whether there are levels and they share nothing, so that each is a problem by itself."""
    return [len(names) for names in groupings(rows)] == [len(rows.parameters)]


def levels_of(rows: CurveRows) -> list[tuple[list[str], int]]:
    """Each level of each grouping, with the parameters that follow that grouping."""
    return [(names, int(level)) for names in groupings(rows) for level in np.unique(rows.groups[names[0]])]


def one_level(rows: CurveRows, values: Floats, names: list[str], level: int) -> tuple[CurveRows, list[int]]:
    """One level's rows as a small problem with all else held, and its indices in the whole one."""
    small = _with_only(rows.take(np.flatnonzero(rows.groups[names[0]] == level)), values, names)
    return small, [rows.indices[name][level] for name in small.form.names]


def stacked_levels(rows: CurveRows, values: Floats, names: list[str]) -> tuple[CurveRows, Indices] | None:
    """The same for every level, as stacked problems. None if their sizes differ too much to stack them.

    Errors that join rows are taken as independent. A short level is filled up with rows that have no weight.
    """
    sizes = np.bincount(rows.groups[names[0]])
    if not (sizes.all() and are_even(sizes)):
        return None
    weights = rows.root_weights if rows.has_joined_errors else rows.whitened(rows.root_weights)
    pooled = _with_only(replace(rows, root_weights=weights, covariance=None), values, names)
    order, within = np.argsort(rows.groups[names[0]][pooled.origin], kind="stable"), np.arange(sizes.max())
    stacked = pooled.take(order[(sizes.cumsum() - sizes)[:, None] + np.minimum(within, sizes[:, None] - 1)])
    stacked = replace(stacked, root_weights=stacked.root_weights * (within < sizes[:, None]))
    return stacked, np.array([rows.indices[name] for name in pooled.form.names]).T


def _with_only(rows: CurveRows, values: Floats, names: list[str]) -> CurveRows:
    """The problem in which these parameters have no groups, and the others are held at their values."""
    # The held parameters become columns, since under a second grouping they differ from row to row.
    # No column of a table has a name that starts with a null character.
    bound = rows.bind(values[None])
    held = {name: np.broadcast_to(bound[name][0], len(rows)) for name in bound if name not in names}
    tree = substitute(rows.form.tree, {name: Measured(f"\0{name}") for name in held})
    columns = {**rows.columns, **{f"\0{name}": column for name, column in held.items()}}
    parameters = tuple(replace(p, groups=None) for p in rows.parameters if p.name in names)
    return arrange(CurveProblem(tree, parameters, columns, rows.y, rows.root_weights, rows.covariance))


def plainest_by_level(rows: CurveRows, values: Floats) -> Floats:
    """Each level's own signs, phases and order can change without those of the others."""
    values = values.copy()
    for names, level in levels_of(rows):
        shapes = [values[rows.indices[name][level]] for name in names if name in rows.form.nonlinear]
        if shapes and (min(shapes) < 0 or has_symmetries(rows.form)):
            small, own = one_level(rows, values, names, level)
            values[own] = plainest(small, values[own])
    return values


def _search_by_groups(rows: CurveRows, shared: Floats) -> Trials:
    """`shared` holds the best fits without groups, with each value repeated for every level."""
    # Levels that share nothing are each minimized below, which is far quicker than all at once.
    found = (score(rows, shared) if are_independent(rows) else minimize(rows, shared, ROUGH)).distinct(3)
    if len(rows.owners) <= _MOST_COEFFICIENTS_TOGETHER and rows.nonlinear_count <= _MOST_NONLINEAR_TOGETHER:
        offered = np.concatenate([found.values, offered_starts(rows)])
        found = found.joined(search(rows, offered))
    elif len(found.scores) and rows.nonlinear_count <= _MOST_NONLINEAR_TOGETHER:
        # The shared fit can miss a narrow feature among the differences between the groups.
        found = look_closer(rows, found)
    if not len(found.scores):
        return found
    if any(name in rows.groups for name in rows.form.nonlinear):
        for _ in range(_MOST_SWEEPS):
            before = found.scores[0]
            swept, ties = _search_each_level(rows, found.values[0])
            found = replace(found, ties=(*ties, *found.ties))
            found = found.joined(minimize(rows, swept[None], ROUGH))
            if found.scores[0] > before * (1 - 1e-6) or are_independent(rows):
                break
    finished = finish(rows, found.values[:1])
    return replace(finished.joined(found).distinct(3), ties=found.ties)


def _search_each_level(rows: CurveRows, values: Floats) -> tuple[Floats, list[Floats]]:
    """The best values for each level in turn, and the same with the equal solutions of the levels, if any."""
    values, others = values.copy(), np.full(len(values), np.nan)
    for names in groupings(rows):
        is_done = _search_levels_together(rows, values, names)
        for level in (int(each) for each in np.unique(rows.groups[names[0]]) if not is_done[each]):
            small, own = one_level(rows, values, names, level)
            found = search(small, values[None, own])
            if len(found.scores):
                values[own], other = equal_solutions(small, found, np.ones(len(own), bool))
                others[own] = np.nan if other is None else other
    return values, [] if np.isnan(others).all() else [np.where(np.isnan(others), values, others)]


def _search_levels_together(rows: CurveRows, values: Floats, names: list[str]) -> Mask:
    """Gives each level the best of a short search, in `values`. Says for which levels that is enough.

    It is where several starts agree on a sharp minimum, which fits about as well as those of the others.
    """
    is_enough = np.zeros(rows.groups[names[0]].max() + 1, bool)
    is_plain = not (rows.form.is_search or has_symmetries(rows.form) or rows.has_joined_errors)
    if not is_plain or len(rows) > _MOST_ROWS_OF_LEVEL * len(is_enough) or len(is_enough) < _FEWEST_LEVELS:
        return is_enough
    if (stacked := stacked_levels(rows, values, names)) is None or not stacked[0].nonlinear_count:
        return is_enough
    levels, indices = stacked
    each, sizes = np.arange(len(indices)), np.count_nonzero(levels.root_weights, axis=1)
    fresh, _ = fresh_starts(
        levels.of_trials(int(sizes.argmax())), _STARTS_FOR_EACH * levels.nonlinear_count, 0
    )
    scores = score(levels.of_trials(each.repeat(len(fresh))), np.tile(fresh, (len(each), 1))).scores
    chosen = np.argsort(scores.reshape(len(each), -1), axis=1)[:, _PLACES_REFINED]
    starts = np.concatenate([values[indices][:, None], fresh[chosen]], axis=1)
    trials = each.repeat(starts.shape[1])
    found = minimize(levels.of_trials(trials), starts.reshape(len(trials), -1), ROUGH, problems=trials)
    scores, ends = found.scores.reshape(len(each), -1), found.values.reshape(starts.shape)
    best = minimize(levels, ends[each, scores.argmin(axis=1)], REFIT, problems=each)
    values[indices] = best.values

    count = levels.linear_count
    distances = np.abs(
        levels.scales.place(ends[..., count:]) - levels.scales.place(best.values[:, None, count:])
    )
    is_same, is_as_good = distances.max(axis=2) < _SAME_PLACE, scores < best.scores[:, None] * _AS_GOOD
    variances = best.scores / np.maximum(sizes - len(names), 1)
    is_sharp = spreads(levels, best.values) < _SHARP * np.sqrt(np.maximum(sizes - len(names), 0))
    is_usual = variances < _WORST_VARIANCE * np.median(variances)
    return np.asarray(is_sharp & is_usual & (is_same.sum(axis=1) > 1) & (is_same | ~is_as_good).all(axis=1))
