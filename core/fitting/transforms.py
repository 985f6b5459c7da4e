"""A response as a function g of one column y: its exact slope, and the way back to the scale of y.

By the change of variables, the density of y is that of g(y) times |g′(y)|, the Jacobian. So a fit to g(y) has
a likelihood for y, as long as g is strictly monotone. The way back, g's inverse, is found by bisection.
"""

from functools import cached_property

import numpy as np

from core.base.record import Value
from core.fitting.scale import Scale, Slope
from core.formula.cells import Cells, Floats, Indices, named_rows
from core.formula.expressions import column_expression
from core.formula.symbolic import derivative
from core.formula.syntax import quote
from core.formula.terms import Variable
from core.formula.tree import (
    COMPARISONS,
    CONNECTIVES,
    Measured,
    TreeProgram,
    columns_in,
    depth,
    operations_in,
)
from core.tables.table import Column
from core.text.digits import show, significant
from core.text.phrases import listed, quoted

_LOGARITHMS = ("log", "log2", "log10", "log1p")
_DEEPEST = 60  # Operations inside each other. Differentiating takes a level of recursion for each.
_GRID_POINTS = 4_001  # Between the least and greatest y, at which g is checked to be monotone.
_STEPS_OUTWARD = 150  # Each doubles the last, or quarters it near the end of g's domain.
_BISECTIONS = 60  # More than the 53 bits of a float.
_ROUND_OFF = 1e-12  # As a share of g(y).
# If rounding g(y) blurs y by more than this share of its range, the values of y are lost.
_MOST_BLUR = 1e-6


class NoTransform(Value):
    """Why a response cannot be put on the scale of a column."""

    reason: str  # A clause about the response, such as "it uses 2 columns".


class Transform(Value, eq=False):
    """A function g that is strictly monotone from the least y to the greatest."""

    response: Variable  # g(y).
    column: Column  # y.
    rows: Indices

    @property
    def is_plain(self) -> bool:
        """Whether the response is the column itself."""
        return self.response.expression.column is not None

    @property
    def takes_logarithm(self) -> bool:
        return any(
            operation.name in _LOGARITHMS for operation in operations_in(self.response.expression.tree)
        )

    @property
    def plain(self) -> Variable:
        """y, as a response."""
        expression = column_expression(self.column)
        return Variable(expression.key, quote(self.column.name), self.response.span, expression)

    @property
    def y(self) -> Floats:
        return Cells(self.rows).numbers(self.column)

    @cached_property
    def scale(self) -> Scale:
        """The figures that the four steps need."""
        if self.is_plain:
            return Scale(self.column.name)
        y, response = self.y, self.response
        example = Slope(int(self.rows[0]), float(y[0]), float(self.slopes(y[:1])[0]))
        total = float(self.log_slopes(y).sum())
        return Scale(self.column.name, response.expression.key, response.name, total, example)

    def values(self, y: Floats) -> Floats:
        return self._g.run({quote(self.column.name): y}, {})[0]

    def slopes(self, y: Floats) -> Floats:
        return np.broadcast_to(self._slope.run({quote(self.column.name): y}, {})[0], y.shape)

    def log_slopes(self, y: Floats) -> Floats:
        """ln |g′(y)|."""
        return np.asarray(np.log(np.abs(self.slopes(y))))

    def undone(self, values: Floats) -> Floats:
        """The y for which g(y) is each value; NaN where there is none."""
        known = self._monotone_range
        rising, wanted = self.direction * self.values(known), self.direction * values
        place = np.clip(np.searchsorted(rising, wanted), 1, len(known) - 1)
        low, high = known[place - 1], known[place]
        for _ in range(_BISECTIONS):
            middle = low / 2 + high / 2
            is_below = self.direction * self.values(middle) < wanted
            low, high = np.where(is_below, middle, low), np.where(is_below, high, middle)
        return np.where((rising[0] <= wanted) & (wanted <= rising[-1]), high, np.nan)

    @cached_property
    def direction(self) -> float:
        """1 if g rises, and −1 if it falls."""
        return float(np.sign(self.slopes(self.y[:1])[0]))

    @cached_property
    def grid(self) -> Floats:
        """Values from the least y to the greatest, closer together where the data are."""
        y, shares = self.y, np.linspace(0, 1, _GRID_POINTS)
        low, high = y.min(), y.max()
        even = np.clip(low * (1 - shares) + high * shares, low, high)
        return np.union1d(even, y[:: 1 + len(y) // _GRID_POINTS])

    @cached_property
    def _g(self) -> TreeProgram:
        return TreeProgram([self.response.expression.tree])

    @cached_property
    def _slope(self) -> TreeProgram:
        """As in the fit, a summary such as mean(y) is a fixed number."""
        return TreeProgram([derivative(self.response.expression.tree, Measured(quote(self.column.name)))])

    @cached_property
    def _monotone_range(self) -> Floats:
        """The grid, carried on at both ends for as long as g stays monotone. A prediction can lie there."""
        low, high = float(self.grid[0]), float(self.grid[-1])
        step = (high - low or 1.0) / 16
        return np.array([*reversed(self._walk(low, -step)), *self.grid, *self._walk(high, step)])

    def _walk(self, y: float, step: float) -> list[float]:
        """Steps outward from y. They grow while g keeps its direction, and shrink where it does not."""
        reached = []
        for _ in range(_STEPS_OUTWARD):
            ends = np.array([y, y + step])
            before, after = self.values(ends).tolist()
            goes_on = 0 < (after - before) * self.direction * np.sign(step) < np.inf
            if goes_on and self.slopes(ends)[1] * self.direction > 0:
                y, step = y + step, step * 2
                reached.append(y)
            else:
                step /= 4
        return reached


def read_transform(response: Variable, rows: Indices) -> Transform | NoTransform:
    """Finds the g of a response g(y), and checks that no value of y is lost in it."""
    columns, tree = response.expression.columns, response.expression.tree
    if len(columns) != 1:
        return NoTransform(f"it uses {listed([quoted(c.name) for c in columns] or ['no column'])}")
    if columns[0].numbers is None:
        return NoTransform("it is made from text")
    if depth(tree) > _DEEPEST:
        return NoTransform(f"it has more than {_DEEPEST} operations")
    tests_a_level = columns_in(tree) != {quote(columns[0].name)}
    if tests_a_level or any(each.name in COMPARISONS | CONNECTIVES for each in operations_in(tree)):
        return NoTransform("it holds a condition, which jumps")
    transform = Transform(response, columns[0], rows)
    if transform.is_plain:
        return transform
    with np.errstate(all="ignore"):
        return _fault(transform) or transform


def _fault(transform: Transform) -> NoTransform | None:
    y, name = transform.y, quoted(transform.column.name)
    slopes = transform.slopes(y)
    for fault, where in (("not finite", ~np.isfinite(slopes)), ("0", slopes == 0)):
        if where.any():
            rows, value = named_rows(transform.rows[where]), _shown(y[where][0])
            return NoTransform(f"its slope is {fault} in {rows}, where {name} is {value}")
    grid, direction = transform.grid, transform.direction
    rising = direction * transform.values(grid)
    is_monotone = (
        (direction * slopes > 0).all()
        and (direction * transform.slopes(grid) >= 0).all()
        and (np.diff(rising) >= -_ROUND_OFF * np.abs(rising[1:])).all()
    )
    if not is_monotone:
        span = f"as {name} goes from {_shown(grid[0])} to {_shown(grid[-1])}"
        return NoTransform(f"it does not only rise, or only fall, {span}")
    blur = np.spacing(np.abs(transform.values(y))) / np.abs(slopes)
    if (is_flat := blur > _MOST_BLUR * (grid[-1] - grid[0] or np.inf)).any():
        return NoTransform(
            f"it is so flat where {name} is {_shown(y[is_flat][0])} that rounding hides {name}"
        )
    return None


def _shown(value: float) -> str:
    return show(significant(float(value)).normalize())
