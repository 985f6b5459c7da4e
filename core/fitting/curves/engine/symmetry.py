"""Chooses the plainest of the sets of values that give the same curve, and finds one with another meaning.

A move proposes such a set: it changes signs, turns a phase, or exchanges the parameters of two like parts.
The linear coefficients are solved again, and the move counts only if the score stays the same. So a move
needs no proof, and any equation is treated alike. Sets that no move reaches come from the ties of the search.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, combinations, product

import numpy as np
from msgspec.structs import replace

from core.fitting.curves.engine.least_squares import ROUGH, Trials, minimize, score
from core.fitting.curves.engine.problem import CurveForm
from core.fitting.curves.engine.rows import CurveRows
from core.formula.cells import Floats, Mask
from core.formula.symbolic import derivative
from core.formula.tree import (
    ExpressionTree,
    Operation,
    Unknown,
    columns_in,
    evaluate,
    operations_in,
    parameters_in,
)

_SAME_CURVE = 1e-9  # The squared distance between two curves, as a share of the RSS.
_SAME_DEVIANCE = 1e-4  # In −2ℓ. Rounding alone moves it nearly this far, if a phase has many turns.
_SAME_VALUE = 1e-4  # As a share of the value.
_SAME_MINIMUM = 0.02  # On the search scales.
_CHECKED_ROWS = 128
_MOST_MOVES_IN_A_ROW = 60
_MOST_TIES = 6


def plainest(rows: CurveRows, values: Floats) -> Floats:
    """Makes moves for as long as they give plainer values."""
    if not len(_Symmetries(rows, values).moves()):
        return values
    for _ in range(_MOST_MOVES_IN_A_ROW):
        here = _Symmetries(rows, values)
        moved = here.same_on_sample(here.moves())
        plainer = sorted(
            (each for each in moved if here.oddness(each) < here.oddness(values)), key=here.oddness
        )
        if (confirmed := next(here.same_on_all_rows(plainer), None)) is None:
            break
        values = confirmed
    return values


def equal_solutions(rows: CurveRows, found: Trials, comparable: Mask) -> tuple[Floats, Floats | None]:
    """The plainest equal solution, and another that has a different meaning, if there is one.

    Unlike `plainest`, this refits after each move. Only the `comparable` coefficients are compared.
    """
    values, count = found.values[0], rows.linear_count
    ties = np.reshape(found.ties, (-1, len(values)))
    apart = np.abs(rows.scales.place(ties[:, count:]) - rows.scales.place(values[count:])) > _SAME_MINIMUM
    starts = np.concatenate(
        [exchanged(rows, values), ties[(apart & comparable[count:]).any(axis=1)][:_MOST_TIES]]
    )
    if not len(starts):
        return values, None
    here = _Symmetries(rows, values)
    refitted = here.same_on_sample(starts, refit=True)
    twins = [values]
    for twin in refitted:
        if all(differences(twin, other)[comparable].any() for other in twins):
            twins.append(twin)
    best, *others = sorted([values, *here.same_on_all_rows(twins[1:])], key=here.oddness)
    if best is not values:
        best = plainest(rows, best)
    return best, next((other for other in others if here.differ_in_meaning(best, other, comparable)), None)


def has_symmetries(form: CurveForm) -> bool:
    """Whether it has phases, or like parts that can change places."""
    return bool(form.waves or _exchanges(form))


def phase_turns(rows: CurveRows, values: Floats) -> Floats:
    """For each phase, the change that turns its waves once around. It is 0 for any other coefficient."""
    turns = np.zeros(len(values))
    sample = rows.sample(_CHECKED_ROWS) if rows.form.waves else rows
    for name, angle in product(rows.form.nonlinear, rows.form.waves):
        slopes = sample.evaluate(derivative(angle, name), values)
        slopes = np.abs(np.broadcast_to(slopes, (1, len(sample))))[0]
        indices = sample.indices_at(name, np.arange(len(sample)))
        for index in np.unique(indices):
            own = slopes[indices == index]
            if own[0] > 0 and not differences(own, own[0]).any():
                turns[index] = max(turns[index], math.tau / own[0])
    return turns


def differences(first: Floats, second: Floats) -> Mask:
    return ~np.isclose(first, second, rtol=_SAME_VALUE, atol=0)


def exchanged(rows: CurveRows, values: Floats) -> Floats:
    """The values, once for each way to exchange the parameters of two like parts."""
    moved = []
    for first, second in _exchanges(rows.form):
        if [len(rows.indices[name]) for name in first] == [len(rows.indices[name]) for name in second]:
            one, other = (
                [index for name in names for index in rows.indices[name]] for names in (first, second)
            )
            moved.append(values.copy())
            moved[-1][one + other] = values[other + one]
    return _within_bounds(rows, moved)


def _within_bounds(rows: CurveRows, trials: list[Floats]) -> Floats:
    values = np.reshape(trials, (len(trials), len(rows.owners)))
    return np.asarray(values[((values >= rows.lower) & (values <= rows.upper)).all(axis=1)])


@lru_cache(maxsize=64)
def _exchanges(form: CurveForm) -> list[tuple[list[str], list[str]]]:
    """For two parts that do the same operations on the data, the nonlinear parameters that only each has."""
    alike: dict[tuple[str, ...], dict[tuple[str, ...], None]] = {}
    for node in operations_in(form.tree):
        if columns_in(node):
            operations = sorted(inner.name for inner in operations_in(node))
            names = tuple(dict.fromkeys(name for name in _mentions(node) if name in form.nonlinear))
            alike.setdefault((*operations, *sorted(columns_in(node))), {})[names] = None
    found = {}
    for one, other in (pair for parts in alike.values() for pair in combinations(parts, 2)):
        first, second = [n for n in one if n not in other], [n for n in other if n not in one]
        if first and len(first) == len(second):
            found[frozenset(first + second)] = first, second
    # The centers of two peaks change places only together with their widths.
    return [pair for names, pair in found.items() if not any(names < more for more in found)]


def _mentions(tree: ExpressionTree) -> list[str]:
    """The parameters, in the order written and as often as written."""
    if isinstance(tree, Operation):
        return [name for argument in tree.arguments for name in _mentions(argument)]
    return [tree.name] if isinstance(tree, Unknown) else []


def _quantities(tree: ExpressionTree) -> list[ExpressionTree]:
    """The factors that hold no data, such as A, ka − ke and 1 − f. The curve's meaning lies in these."""
    if isinstance(tree, Operation) and (columns_in(tree) or tree.name in ("*", "/", "negate")):
        return [each for argument in tree.arguments for each in _quantities(argument)]
    return [tree] if parameters_in(tree) else []


class _Symmetries:
    """The moves from one solution, and the ways to judge where they lead."""

    def __init__(self, rows: CurveRows, values: Floats) -> None:
        self._rows, self._values = rows, values
        self._quantities = _quantities(rows.form.tree)
        self._turns = phase_turns(rows, values)
        self._is_phase = self._turns > 0
        # A phase belongs in the turn around its start, or else around 0, as far as its bounds allow.
        self._homes = np.nan_to_num(rows.offers).clip(
            rows.lower + self._turns / 2, rows.upper - self._turns / 2
        )

    def moves(self) -> Floats:
        """Each exchange, and each change of up to two negative signs with each change of the phases."""
        rows, values = self._rows, self._values
        nonlinear = [rows.indices[name] for name in rows.form.nonlinear]
        phases = [list(indices) for indices in nonlinear if self._is_phase[indices].all()]
        negative = [
            list(indices) for indices in nonlinear if values[indices[0]] < 0 and list(indices) not in phases
        ]
        flips = [[], *negative, *(one + other for one, other in combinations(negative, 2))]
        # To change the sign of a frequency, all the phases of its harmonics must change too.
        turned = [*phases, list(chain(*phases))] if len(phases) > 1 else phases
        moved = [*exchanged(rows, values)]
        for flip in flips:
            flipped = values.copy()
            flipped[flip] *= -1
            moved += [flipped] if flip else []
            for indices, sign, shift in product(turned, (1, -1), (0, 0.5)):
                turns, phase = self._turns[indices], sign * values[indices] + shift * self._turns[indices]
                moved.append(flipped.copy())
                moved[-1][indices] = phase - turns * np.round((phase - self._homes[indices]) / turns)
        return _within_bounds(rows, moved)

    def oddness(self, values: Floats) -> tuple[float, ...]:
        """Sorts equal solutions, the plainest first. Each entry counts only where those before it tie."""
        rows, offers, free = self._rows, self._rows.offers, ~self._is_phase
        from_offers = np.nansum((np.abs(values - offers) / (np.abs(values) + np.abs(offers)))[free])
        negative = (self._sizes(np.where(free, values, 0)) < 0).mean(axis=1)
        shapes = [isinstance(each, Unknown) and each.name in rows.form.nonlinear for each in self._quantities]
        leading = [
            index for names, _ in _exchanges(rows.form) for name in names for index in rows.indices[name]
        ]
        larger_first = [-values[index] for index in leading if free[index]]
        entries = [from_offers, negative[shapes].sum(), negative.sum(), *larger_first]
        for index in range(rows.linear_count, len(values)):
            if free[index]:  # Positive, then small. Of two periods, the longer is the slower wave.
                frequency = self._rows.scales.frequencies.get(rows.owners[index].name)
                entries += [values[index] < 0, abs(values[index]) ** (frequency.power if frequency else 1)]
        entries.append((np.abs(values - self._homes)[~free] / self._turns[~free]).sum())
        return tuple(float(f"{entry:.5g}") for entry in entries)

    def _sizes(self, values: Floats) -> Floats:
        """The value of each quantity in each cell."""
        bound = self._rows.take(self._rows.cell_starts).bind(values[None])
        sizes = [evaluate(each, {}, bound)[0] for each in self._quantities]
        return np.array(np.broadcast_arrays(*sizes))

    def differ_in_meaning(self, first: Floats, second: Floats, comparable: Mask) -> bool:
        """They do not if one only has another sign, or has the same quantities under other names."""
        comparable = comparable & ~self._is_phase
        changed = comparable & differences(first, second)
        if not differences(first[changed, None], -second[changed]).all():
            return False
        sizes = (np.sort(self._sizes(np.where(comparable, each, 1.0)), axis=0) for each in (first, second))
        return bool(differences(*map(np.nan_to_num, sizes)).any())

    def same_on_sample(self, trials: Floats, refit: bool = False) -> Floats:
        """The trials that reproduce the fitted curve on a few rows, as they are or after a `refit`."""
        rows, curve = self._rows, self._rows.curve(self._values)
        if not len(trials):
            return trials
        sample = rows.sample(_CHECKED_ROWS)
        # Rows at even steps of the curve's rise and fall take in even the narrowest peak.
        travel = np.cumsum(np.abs(np.diff(curve, prepend=curve[0])))
        steep = np.searchsorted(travel, np.linspace(0, travel[-1], _CHECKED_ROWS, endpoint=False))
        chosen = np.union1d(np.flatnonzero(np.isin(rows.origin, sample.origin)), steep)
        exact = replace(rows, y=curve).take(chosen)
        trials = np.concatenate([self._values[None], trials])
        tried = score(exact, trials)
        rss = rows.rss(curve)
        # The first score is only the rounding penalty. A refit must reach it, or its values are not sharp.
        allowed = 100 * tried.scores[0] + (_SAME_CURVE**2 if refit else _SAME_CURVE) * rss
        if refit and (tried.scores > allowed).any():
            tried = minimize(exact, trials, ROUGH)
        return np.asarray(tried.values[1:][tried.scores[1:] <= allowed])

    def same_on_all_rows(self, trials: list[Floats]) -> Iterator[Floats]:
        for values in trials:
            tried = score(self._rows, np.array([self._values, values]))
            if tried.scores[1] <= tried.scores[0] * (1 + _SAME_DEVIANCE / len(self._rows)):
                yield tried.values[1]
