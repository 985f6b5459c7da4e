"""What the solver is asked, and what it can tell from the equation alone."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache

from core.base import limits
from core.base.findings import Code
from core.base.record import Value
from core.fitting.covariance import Covariance
from core.formula.cells import Floats, Indices
from core.formula.symbolic import (
    derivative,
    jump_parameters,
    linear_parameters,
    size_of_terms,
    stabilized,
    tidy,
    without,
)
from core.formula.syntax import FormulaError
from core.formula.tree import (
    COMPARISONS,
    FUNCTIONS_OF_TWO,
    ZERO,
    Constant,
    ExpressionTree,
    Operation,
    TreeProgram,
    apply,
    columns_in,
    depth,
    operations_in,
    parameters_in,
)


class NeverFinite(Exception):
    """No values of the parameters were found that give a number in every row."""

    def __init__(self, rows: Indices) -> None:
        self.rows = rows  # The positions that were not finite at any of a few starts. There may be none.


class CurveParameter(Value, eq=False):
    """One parameter as written, with conditions that do not contradict each other."""

    name: str
    lower: float = -math.inf
    upper: float = math.inf
    fixed: float | None = None
    start: float | None = None  # Adds a start, and never replaces the search.
    groups: Indices | None = None  # Each row's level, counted from 0. Each level has its own value.

    @property
    def levels(self) -> int:
        return 1 if self.groups is None else int(self.groups.max()) + 1


class CurveProblem(Value, eq=False):
    """A curve to fit. Every array has one finite entry for each row, and there is at least one row."""

    tree: ExpressionTree
    parameters: tuple[CurveParameter, ...]
    columns: Mapping[str, Floats]
    y: Floats
    root_weights: Floats | None = None
    covariance: Covariance | None = None  # Of the weighted errors.
    has_error_bars: bool = False  # σ is known to be 1.

    @property
    def free(self) -> tuple[CurveParameter, ...]:
        return tuple(parameter for parameter in self.parameters if parameter.fixed is None)


def check_problem(problem: CurveProblem) -> None:
    """Raises FormulaError if the curve is past a limit."""
    if depth(problem.tree) > limits.CURVE_DEPTH:
        raise FormulaError(
            Code.LIMIT, f"The equation has over {limits.CURVE_DEPTH} steps inside each other.", "Shorten it."
        )
    if (written := len(problem.parameters)) > limits.CURVE_PARAMETERS:
        raise FormulaError(
            Code.LIMIT,
            f"The curve has {written} parameters; the limit is {limits.CURVE_PARAMETERS}.",
            "Use fewer.",
        )
    if (total := sum(parameter.levels for parameter in problem.free)) > limits.CURVE_PARAMETERS_WITH_GROUPS:
        raise FormulaError(
            Code.LIMIT,
            f"With its groups the curve has {total:,} parameters; "
            f"the limit is {limits.CURVE_PARAMETERS_WITH_GROUPS}.",
            "Let the groups share more of them.",
        )


class CurveForm:
    """The curve as offset + Σ linear parameter × column, where the nonlinear parameters shape both.

    It also knows which parameters have a special part: positions, knots, jumps, waves and peaks. Nothing
    here depends on the data, so it is worked out once for each equation.
    """

    def __init__(self, tree: ExpressionTree, names: tuple[str, ...]) -> None:
        self.tree = tree
        stable = stabilized(tree)
        self.linear = linear_parameters(stable, names)
        self.nonlinear = [name for name in names if name not in self.linear]
        self.names = [*self.linear, *self.nonlinear]
        self._slopes = [derivative(stable, name) for name in self.names]
        parts = [*self._slopes[: len(self.linear)], without(stable, self.linear)]

        self.curve = TreeProgram([stable])
        self.parts_and_sizes = TreeProgram([*parts, *map(size_of_terms, parts)])
        self.nonlinear_slopes = TreeProgram(self._slopes[len(self.linear) :])
        self.slopes = TreeProgram(self._slopes)

        self.jumps = jump_parameters(stable)
        self.positions = _positions(tree, self.nonlinear)
        self.knots = _knots(tree, self.nonlinear)
        self.waves = _waves(tree)
        self.has_peak = _has_peak(tree, self.nonlinear)

    @property
    def is_search(self) -> bool:
        """Whether it places a peak, a knot or a wave, each of which gives the RSS many minima."""
        return bool(self.has_peak or self.knots or self.waves)

    @cached_property
    def slope_sizes(self) -> TreeProgram:
        return TreeProgram([size_of_terms(slope) for slope in self._slopes])


@lru_cache(maxsize=64)
def form_of(tree: ExpressionTree, names: tuple[str, ...]) -> CurveForm:
    return CurveForm(tree, names)


def _positions(tree: ExpressionTree, names: Sequence[str]) -> dict[str, ExpressionTree]:
    """For each parameter that is added to data, the value that makes the sum 0 in a row.

    For m in x − m this is x, and for G in G − m * x it is m * x. A curve turns near such values.
    """
    sums = [node for node in operations_in(tree) if node.name in ("+", "-")]
    positions = {}
    for total in [*_corners(tree), *sums]:
        for name in names:
            if name not in positions and (root := _root(total, name)) is not None:
                positions[name] = root
    return positions


def _root(total: ExpressionTree, name: str) -> ExpressionTree | None:
    if name not in parameters_in(total) or not columns_in(total):
        return None
    slope = derivative(total, name)
    if slope == ZERO or columns_in(slope) or name in parameters_in(slope):
        return None
    return tidy("/", without(total, [name]), tidy("negate", slope))


def _corners(tree: ExpressionTree) -> list[ExpressionTree]:
    """The expressions at whose zeros the curve has a corner or a jump."""
    corners: list[ExpressionTree] = []
    for node in operations_in(tree):
        if node.name in COMPARISONS or node.name in FUNCTIONS_OF_TWO:
            corners.append(apply("-", *node.arguments))
        elif node.name in ("abs", "sign"):
            corners.append(node.arguments[0])
    return [corner for corner in corners if columns_in(corner)]


def _knots(tree: ExpressionTree, names: Sequence[str]) -> list[str]:
    """The parameters that move a corner or a jump along the data."""
    moving = {name for corner in _corners(tree) for name in parameters_in(corner)}
    return [name for name in names if name in moving]


def _has_peak(tree: ExpressionTree, names: Sequence[str]) -> bool:
    """Whether the curve depends on the distance from a position, whichever side it is on."""
    for node in operations_in(tree):
        match node:
            case Operation("^", (inner, Constant(power))) if power % 2 == 0:
                pass
            case Operation("cosh", (inner,)):
                pass
            case Operation("*", (inner, other)) if inner == other:
                pass
            case _:
                continue
        if any(_is_distance(part, names) for part in operations_in(inner)):
            return True
    return False


def _is_distance(node: Operation, names: Sequence[str]) -> bool:
    """Whether this is data less a parameter, or the logarithm of their ratio."""
    match node:
        case Operation("-", sides) | Operation("log" | "log2" | "log10", (Operation("/", sides),)):
            has_position = any(parameters_in(side) & set(names) and not columns_in(side) for side in sides)
            return has_position and bool(columns_in(node))
    return False


def _waves(tree: ExpressionTree) -> list[ExpressionTree]:
    """The angles of the sines, cosines and tangents that depend on both data and parameters."""
    angles = [node.arguments[0] for node in operations_in(tree) if node.name in ("sin", "cos", "tan")]
    return [angle for angle in dict.fromkeys(angles) if columns_in(angle) and parameters_in(angle)]
