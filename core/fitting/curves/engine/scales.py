"""Where to look for each parameter: its likely size, the frequencies that the data allow, and its scale.

The search moves a parameter's `place` on a scale where a step of 1 is large for any parameter. Its value is
center + unit × sinh(place), which is linear within a unit of the center, and logarithmic far from it. A
parameter that keeps its sign has so small a unit that its whole scale is logarithmic.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from core.base.record import Value
from core.fitting.curves.engine.problem import CurveForm, CurveParameter
from core.formula.cells import Floats, Mask
from core.formula.tree import (
    COMPARISONS,
    ExpressionTree,
    Operation,
    Unknown,
    columns_in,
    evaluate,
    parameters_in,
)

_LOG_UNIT = 1e-60  # As a share of the usual size.
_FARTHEST = 300.0  # For a place. The square of sinh(300) is still a float.

# A column has no one size. The rules are solved for its spread, its finest detail, and some of its rows.
_MEASURED_ROWS = 17
_MEASURES = 2 + _MEASURED_ROWS
# People take the logarithm of a quantity that has a unit, so that rule gives way to all others.
_WEAK = 1e-3

_PEAKS = 8  # Of the spectrum, as starts for a frequency.
_PADDING = 4  # The spectrum is read at this many points for each cycle.
_FINEST_GRID = 200_000  # For the spectrum.


class LikelySize(Value, eq=False):
    """The natural logarithm of a parameter's size, by several measures of the columns."""

    by_spread: float
    by_rows: Floats  # Rising.
    least: float
    greatest: float


class Frequency(Value):
    """A parameter that sets how many cycles of a wave the data span."""

    cycles_at_one: float  # When the parameter is 1.
    power: int  # 1 for a frequency and −1 for a period.
    usual_cycles: float  # Two points a cycle at the median gap.
    most_cycles: float  # Two points a cycle at the least gap: the Nyquist limit.
    strong_cycles: Floats  # Where the spectrum of y has its highest peaks.

    def value_for(self, cycles: Floats) -> Floats:
        return (cycles / self.cycles_at_one) ** self.power

    def is_too_fast(self, values: Floats) -> Mask:
        return np.asarray(self.cycles_at_one * np.abs(values) ** self.power > self.most_cycles * (1 + 1e-9))


class SearchScales(Value, eq=False):
    """Each array has one entry for each nonlinear coefficient."""

    center: Floats
    unit: Floats
    lower: Floats
    upper: Floats
    logarithmic: Mask
    usual: Floats  # A value that the units suggest.
    sizes: Mapping[str, LikelySize]
    frequencies: Mapping[str, Frequency]

    def place(self, values: Floats) -> Floats:
        return np.arcsinh((values - self.center) / self.unit).clip(-_FARTHEST, _FARTHEST)

    def value(self, places: Floats) -> Floats:
        values = self.center + self.unit * np.sinh(places.clip(-_FARTHEST, _FARTHEST))
        return np.asarray(values.clip(self.lower, self.upper))

    def stretch(self, values: Floats) -> Floats:
        """How fast each value changes with its place."""
        return np.hypot(self.unit, values - self.center)

    def all_logarithmic(self) -> "SearchScales":
        """Scales on which a path such as K = C^h is straight, though no value can cross 0."""
        unit = np.where(self.logarithmic, self.unit, self.unit * _LOG_UNIT)
        return replace(self, center=np.zeros_like(self.center), unit=unit)


def choose_scales(
    form: CurveForm, owners: Sequence[CurveParameter], columns: Mapping[str, Floats], y: Floats
) -> SearchScales:
    """`owners` has the parameter of each nonlinear coefficient."""
    sizes = likely_sizes(form.tree, form.names, columns, y)
    by_name = {p.name: _scale(form, columns, p, sizes[p.name]) for p in dict.fromkeys(owners)}
    center, unit, lower, upper, usual = np.array([by_name[p.name] for p in owners]).reshape(-1, 5).T
    logarithmic = np.array([_is_logarithmic(form, owner) for owner in owners], dtype=bool)
    frequencies = {name: f for name in form.nonlinear if (f := _frequency(form.waves, name, columns, y))}
    return SearchScales(center, unit, lower, upper, logarithmic, usual, sizes, frequencies)


def _is_logarithmic(form: CurveForm, parameter: CurveParameter) -> bool:
    return (parameter.lower >= 0 or parameter.upper <= 0) and parameter.name not in form.knots


def _scale(
    form: CurveForm, columns: Mapping[str, Floats], parameter: CurveParameter, size: LikelySize
) -> tuple[float, ...]:
    """The center, the unit, the bounds and the usual value."""
    lower, upper = parameter.lower, parameter.upper
    center, unit = 0.0, math.exp(size.by_spread)
    if _is_logarithmic(form, parameter):
        tiny = unit * _LOG_UNIT
        if lower >= 0:
            return 0.0, tiny, max(lower, tiny), upper, unit
        return 0.0, tiny, lower, min(upper, -tiny), -unit
    root = form.positions.get(parameter.name)
    if root is not None and not parameters_in(root):
        places = np.atleast_1d(evaluate(root, columns, {}))
        places = places[np.isfinite(places)]
        if len(places) and np.ptp(places) > 0:
            center, unit = (places.min() + places.max()) / 2, np.ptp(places)
    return center, unit, lower, upper, center


def likely_sizes(
    tree: ExpressionTree, names: Sequence[str], columns: Mapping[str, Floats], y: Floats
) -> dict[str, LikelySize]:
    """Dimensional analysis: like is added to like, `exp` takes a pure number, and the whole is like y.

    In logarithms each of these rules is a linear equation. Solving them by least squares gives each
    parameter as powers of the data.
    """
    rules = _UnitRules(names, columns)
    rules.equate(rules.size(tree), rules.known(np.log(np.abs(y).max() or 1.0)))
    equations = np.array(rules.equations)
    solved = np.linalg.lstsq(equations[:, : len(names)], -equations[:, len(names) :], rcond=1e-9)[0]
    return {
        name: LikelySize(logs[0], np.sort(logs[2:]), logs.min(), logs.max())
        for name, logs in zip(names, solved.clip(-300, 300), strict=True)
    }


class _UnitRules:
    """Collects the rules. A size is a vector: a power of each parameter, then a log for each measure."""

    def __init__(self, names: Sequence[str], columns: Mapping[str, Floats]) -> None:
        self._names = list(names)
        self._columns = columns
        self._pure = self.known(0.0)
        self.equations = [self._pure]

    def known(self, logs: Floats | float) -> Floats:
        size = np.zeros(len(self._names) + _MEASURES)
        size[len(self._names) :] = logs
        return size

    def equate(self, left: Floats | None, right: Floats | None, weight: float = 1.0) -> None:
        if left is not None and right is not None:
            self.equations.append(weight * (left - right))

    def size(self, tree: ExpressionTree) -> Floats | None:
        """The size of a tree, or None for 0, which suits any unit."""
        if isinstance(tree, Unknown):
            size = self.known(0.0)
            size[self._names.index(tree.name)] = 1
            return size
        if not isinstance(tree, Operation) or not parameters_in(tree):
            return self._measure(evaluate(tree, self._columns, {}))
        sizes = [self.size(argument) for argument in tree.arguments]
        first, last = sizes[0], sizes[-1]
        match tree.name:
            case name if name in ("+", "-", "pmax", "pmin", *COMPARISONS):
                self.equate(first, last)
                if name in COMPARISONS:
                    return self._pure
                return last if first is None else first
            case _ if first is None or last is None:
                return None
            case "*":
                return first + last
            case "/":
                return first - last
            case "^":
                return self._power(tree, first, last)
            case "sqrt":
                return first / 2
            case "negate" | "abs":
                return first
            case "log" | "log2" | "log10" | "sign":
                self.equate(first, self._pure, _WEAK)
            case _:
                self.equate(first, self._pure)
        return self._pure

    def _power(self, tree: Operation, base_size: Floats, exponent_size: Floats) -> Floats:
        base, exponent = tree.arguments
        if not parameters_in(exponent) and not columns_in(exponent):
            return base_size * np.nan_to_num(evaluate(exponent, {}, {}), posinf=1, neginf=-1)
        self.equate(exponent_size, self._pure)
        if columns_in(exponent):
            self.equate(base_size, self._pure, 1.0 if parameters_in(base) else 0.0)
            return self._pure
        # An unknown exponent is taken to be near 1.
        return base_size if parameters_in(base) or columns_in(base) else self._pure

    def _measure(self, values: Floats) -> Floats | None:
        values = np.atleast_1d(values)
        distinct = np.unique(values[np.isfinite(values)])
        if not distinct.any():
            return None
        sizes = np.abs(distinct[distinct != 0])
        if len(distinct) == 1:
            return self.known(np.log(sizes[0]))
        finest = min(sizes.min(), np.median(np.diff(distinct)))
        rows = np.abs(values[np.linspace(0, len(values) - 1, _MEASURED_ROWS).round().astype(int)])
        rows = np.where(np.isfinite(rows) & (rows > 0), rows, sizes.min())
        return self.known(np.log([np.ptp(distinct), finest, *rows]))


def _frequency(
    waves: Sequence[ExpressionTree], name: str, columns: Mapping[str, Floats], y: Floats
) -> Frequency | None:
    """Recognizes a frequency or a period by what doubling it does to an angle."""
    for wave in waves:
        ones = dict.fromkeys(parameters_in(wave), 1.0)
        angles = evaluate(wave, columns, ones)
        span = float(np.ptp(angles))
        if name not in ones or not 0 < span < math.inf:
            continue
        growth = np.ptp(evaluate(wave, columns, ones | {name: 2.0})) / span
        for power in (1, -1):
            if math.isclose(growth, 2.0**power, rel_tol=1e-4):
                gaps = np.diff(np.unique(angles))
                usual, most = float(span / (2 * np.median(gaps))), float(span / (2 * gaps.min()))
                strong = _strong_cycles((angles - angles.min()) / span, y, usual)
                return Frequency(span / math.tau, power, usual, most, strong)
    return None


def _strong_cycles(places: Floats, y: Floats, most: float) -> Floats:
    """The highest peaks of the spectrum, in cycles over the data. `places` run from 0 to 1."""
    steps = 2 ** math.ceil(math.log2(min(8 * most, _FINEST_GRID)))
    on_grid = np.bincount((places * steps).round().astype(np.intp), weights=y - y.mean())
    strength = np.abs(np.fft.rfft(on_grid, _PADDING * steps))[: int(_PADDING * most) + 3]
    peaks = 1 + np.flatnonzero((strength[1:-1] >= strength[:-2]) & (strength[1:-1] >= strength[2:]))
    highest = peaks[np.argsort(-strength[peaks], kind="stable")[:_PEAKS]]
    return highest / _PADDING if len(highest) else np.ones(1)
