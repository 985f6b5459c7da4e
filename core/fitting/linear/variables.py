"""What the rows in use say about each variable: its size, its levels or its orthogonal polynomials."""

import math
from typing import Any

import numpy as np
from msgspec import field
from msgspec.structs import replace

from core.base import limits
from core.base.findings import Code
from core.base.record import Keyed
from core.fitting.rows import Sample
from core.formula.cells import Cells, Floats, Indices, named_rows
from core.formula.expressions import Expression
from core.formula.functions import FUNCTIONS
from core.formula.names import LOGICAL_LEVELS, level_name
from core.formula.syntax import FormulaError
from core.formula.terms import Variable, too_wide
from core.text.phrases import counted, quoted

_CENTER_FROM = 1_000  # About this many rows are enough to find a value near the middle.
# Values differ by rounding alone if they are within these shares of both their size and the range.
_ROUNDING_OF_SIZE, _ROUNDING_OF_RANGE = 1e-14, 1e-11
_EXACT_BITS = 53  # A float holds every whole number that has no more bits than this.


class Quantity(Keyed):
    """Numbers in units of 2^exponent, which brings them within ±1 without rounding any."""

    key: str
    expression: Expression
    exponent: int
    center: float  # In those units.
    # How much subtracting `center` magnifies rounding in the data.
    cancellation: float
    spread: float  # The range.
    sample: Sample
    _nodes: dict[int, tuple[float, ...]] = field(default_factory=dict)

    def identity(self) -> object:
        return self.key

    def values(self, cells: Cells) -> Floats:
        values: Floats = np.ldexp(self.expression.values(cells), -self.exponent)
        return values

    def less(self, node: float, values: Floats) -> Floats:
        """`values` − `node`, and exactly 0 where they differ by rounding alone, as 0.1 + 0.2 and 0.3 do."""
        difference = values - node
        rounding = min(_ROUNDING_OF_SIZE * abs(node), _ROUNDING_OF_RANGE * self.spread)
        difference[np.abs(difference) < rounding] = 0
        return difference

    def nodes(self, count: int) -> tuple[float, ...]:
        """Values c₁, c₂, … for which (x − c₁)(x − c₂)… is far from every polynomial of lower degree.

        These are Leja points: after the center, each is where the product so far is largest.
        """
        if count == 1:
            return (self.center,)
        if count not in self._nodes:
            values, nodes = self.values(Cells(self.sample.rows)), [self.center]
            product = self.sample.weighted(np.ones(self.sample.n))
            while len(nodes) < count:
                product = np.abs(product / (product.max() or 1) * self.less(nodes[-1], values))
                nodes.append(float(values[product.argmax()]))
            self._nodes[count] = tuple(nodes)
        return self._nodes[count]


class Factor(Keyed):
    key: str
    expression: Expression
    levels: tuple[str, ...]
    # The lowest value of each level that is a number. These come first.
    numbers: Floats
    text_levels: Indices  # The level of each of the column's texts.
    # Where the first of `levels` would be without relevel(). The two fields above ignore that move.
    # It counts in comparisons, as the same levels in another order are another factor.
    moved: int = 0

    def identity(self) -> object:
        return self.key, self.moved

    def releveled(self, baseline: str) -> "Factor":
        """With that level first. As in R, nothing moves if the rows in use do not have it."""
        if baseline not in self.levels:
            return self
        others = (level for level in self.levels if level != baseline)
        return replace(self, levels=(baseline, *others), moved=self.levels.index(baseline))

    def codes(self, cells: Cells) -> Indices:
        """The level of each row."""
        codes = self._sorted_codes(cells)
        if not self.moved:
            return codes
        return np.where(codes == self.moved, 0, np.where(codes < self.moved, codes + 1, codes))

    def _sorted_codes(self, cells: Cells) -> Indices:
        column = self.expression.column
        if column and column.numbers is None:
            return self.text_levels[cells.codes(column)]
        codes = np.searchsorted(self.numbers, self.expression.values(cells), "right") - 1
        if column and len(self.levels) > len(self.numbers):
            texts = cells.codes(column)
            return np.where(texts < 0, codes, self.text_levels[texts])
        return codes


class Polynomials(Keyed):
    """R's poly(): of length 1 over the rows in use, and orthogonal to each other and to a constant.

    They follow the three-term recurrence pₖ₊₁ = ((x − shiftₖ) pₖ − lengthₖ₋₁ pₖ₋₁) / lengthₖ.
    """

    key: str
    x: Quantity
    constant: float
    recurrence: tuple[tuple[float, float], ...]  # A shift and a length a degree.

    def identity(self) -> object:
        return self.key

    def values(self, cells: Cells) -> list[Floats]:
        """By degree, from 0."""
        return self.at(self.x.values(cells) - self.x.center, np.zeros(cells.count), len(self.recurrence))

    def at(self, x: Any, zero: Any, degree: int) -> list[Any]:
        """Up to this degree, for a centered `x` and a `zero` that are both arrays or both polynomials."""
        columns, before = [zero, zero + self.constant], 0.0
        for shift, length in self.recurrence[:degree]:
            columns.append(((x - shift) * columns[-1] - before * columns[-2]) / length)
            before = length
        return columns[1:]


def finite_values(expression: Expression, variable: Variable, sample: Sample) -> Floats:
    """The values of a variable, or of a part of it, in the rows in use."""
    values = expression.values(Cells(sample.rows))
    if not (finite := np.isfinite(values)).all():
        rows = sample.rows[~finite]
        problem = f"{quoted(variable.label)} has no finite value in {named_rows(rows)}."
        for column in expression.numeric[:1]:
            problem += f" In row {rows[0] + 1}, {quoted(column.name)} is {Cells(rows).numbers(column)[0]:g}."
        called = {name: f for name, f in FUNCTIONS.items() if f.domain and f"{name}(" in expression.key}
        remedy = "".join(f"{name}() needs values {f.domain}. " for name, f in called.items())
        remedy += "A divisor cannot be 0. Change the formula, correct the cells, or leave those rows out."
        raise FormulaError(Code.NOT_FINITE, problem, remedy, variable.span)
    return values


def middle(values: Floats, sample: Sample) -> float:
    """About the weighted median. It is one of the values, so a constant less its middle is exactly 0."""
    some = slice(None, None, max(sample.n // _CENTER_FROM, 1))
    order = np.argsort(values[some])
    roots = np.ones(len(order)) if sample.root_weights is None else sample.root_weights[some][order]
    running = np.cumsum((roots / roots.max()) ** 2)
    return float(values[some][order[np.searchsorted(running, running[-1] / 2)]])


def spread_about_mean(values: Floats, sample: Sample) -> float:
    """The root of the TSS: the weighted length of the values less their weighted mean."""
    shifted = values - middle(values, sample)
    roots = sample.root_weights
    mean = np.average(shifted, weights=None if roots is None else (roots / roots.max()) ** 2)
    return length(sample.weighted(shifted - mean))


def measure_quantity(expression: Expression, variable: Variable, sample: Sample) -> Quantity:
    values = finite_values(expression, variable, sample)
    low, high = float(values.min()), float(values.max())
    size, exponent = math.frexp(max(-low, high))
    center = math.ldexp(middle(values, sample), -exponent)
    cancellation = 0.0
    far_from_zero = 0 < high - low < max(low, -high)
    # Whole numbers, such as days or timestamps, were stored without rounding.
    if far_from_zero and (exponent > _EXACT_BITS or (values != np.rint(values)).any()):
        cancellation = size / math.sqrt(np.mean((np.ldexp(values, -exponent) - center) ** 2))
    spread = math.ldexp(high, -exponent) - math.ldexp(low, -exponent)
    return Quantity(expression.key, expression, exponent, center, cancellation, spread, sample)


def measure_factor(variable: Variable, sample: Sample) -> Factor:
    factor = _sorted_factor(variable, sample)
    return factor if variable.baseline is None else factor.releveled(variable.baseline)


def _sorted_factor(variable: Variable, sample: Sample) -> Factor:
    expression, cells = variable.expression, Cells(sample.rows)
    column = expression.column
    numbers, present = np.empty(0), np.empty(0, bool)
    if expression.logical:  # As in R, it has both levels even if one never occurs.
        finite_values(expression, variable, sample)
        return Factor(expression.key, expression, LOGICAL_LEVELS, np.arange(2.0), np.empty(0, np.intp))
    if column is None:
        numbers = np.unique(finite_values(expression, variable, sample))
    elif column.numbers is not None:
        numbers = np.unique(cells.numbers(column))
        numbers = numbers[~np.isnan(numbers)]
    if column and column.codes is not None:
        present = np.bincount(cells.codes(column) + 1, minlength=len(column.texts) + 1)[1:] > 0
    count = len(numbers) + int(present.sum())
    if count > limits.DESIGN_COLUMNS:
        what = f"{quoted(variable.label)} has {count:,} levels, and each needs a column"
        raise too_wide(what, f"Remove it, or take it out of a dot with - {variable.label}.", variable.span)
    lowest = {level_name(number, column): number for number in numbers[::-1].tolist()}
    levels, numbers = list(lowest)[::-1], np.array(list(lowest.values())[::-1])
    levels += [column.texts[code] for code in np.flatnonzero(present)] if column else []
    if len(levels) == 1:
        problem = f"The factor {quoted(variable.label)} has only one level, {quoted(levels[0])}, "
        problem += "in the rows used."
        remedy = "It has no groups to compare, so remove it from the formula."
        raise FormulaError(Code.ONE_LEVEL, problem, remedy, variable.span, expression.columns[0].name)
    return Factor(expression.key, expression, tuple(levels), numbers, len(numbers) + np.cumsum(present) - 1)


def measure_polynomials(x: Quantity, variable: Variable, sample: Sample) -> Polynomials:
    """Finds the recurrence by the Stieltjes procedure: each shift is Σ x pₖ², and each length a norm."""
    values = x.values(Cells(sample.rows)) - x.center
    if (distinct := len(np.unique(values))) <= variable.degree:
        problem = (
            f"{quoted(variable.label)} needs at least {variable.degree + 1} different values, "
            f"but the rows used have {counted(distinct, 'distinct value')}."
        )
        raise FormulaError(Code.DEGREE_TOO_HIGH, problem, "Choose a lower degree.", variable.span)
    constant = 1 / math.sqrt(sample.n)
    previous, current, size = np.zeros(sample.n), np.full(sample.n, constant), 0.0
    recurrence = []
    for _ in range(variable.degree):
        shift = float((values * current) @ current)
        following = (values - shift) * current - size * previous
        size = length(following) or 1.0  # A column of zeros stays one, and is reported as aliased.
        previous, current = current, following / size
        recurrence.append((shift, size))
    return Polynomials(f"{x.key}, {variable.degree}", x, constant, tuple(recurrence))


def length(values: Floats) -> float:
    """The Euclidean length, even where the squares would overflow or underflow."""
    largest = float(np.abs(values).max())
    return largest * float(np.linalg.norm(values / largest)) if 0 < largest < math.inf else largest
