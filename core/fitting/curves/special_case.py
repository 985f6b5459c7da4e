"""Whether a curve or a formula is another curve with some of its parameters fixed or shared.

Each parameter of the larger curve is given a number, or one of the simpler curve's parameters. If the two
then agree wherever they are tried, they are the same curve, however the equations are written.
"""

from collections.abc import Mapping
from math import inf, prod

import numpy as np

from core.fitting.curves.engine.problem import CurveParameter, CurveProblem
from core.fitting.curves.engine.solver import CurveSolution
from core.fitting.linear.design import Design, filled
from core.formula.cells import Cells, Floats
from core.formula.tree import Constant, TreeProgram, evaluate, operations_in

_TRIALS = 32
_FEWEST_TRIALS = 8  # At which the simpler curve has a value.
_MOST_COMBINATIONS = 200_000
_TOLERANCE = 1e-9
_MOST_ROWS = 2000


def is_special_case(simpler: CurveProblem, larger: CurveProblem) -> bool:
    """For two curves on the same rows. False means only that no way was found."""
    random = np.random.default_rng(0)
    columns = _trial_columns({**simpler.columns, **larger.columns}, len(simpler.y), random)
    values = {each.name: _trial_values(each, random) for each in simpler.parameters}
    wanted = np.broadcast_to(evaluate(simpler.tree, columns, values), _TRIALS)
    if np.isfinite(wanted).sum() < _FEWEST_TRIALS:
        return False
    numbers = _numbers_of(simpler)
    any_name, same_name = {}, {}
    for parameter in larger.parameters:
        if parameter.fixed is not None:
            any_name[parameter.name] = same_name[parameter.name] = [np.full(_TRIALS, parameter.fixed)]
            continue
        shared = {each.name: values[each.name] for each in simpler.free if _can_equal(parameter, each)}
        fixed = [np.full(_TRIALS, n) for n in numbers if parameter.lower <= n <= parameter.upper]
        choices = any_name[parameter.name] = [*shared.values(), *fixed]
        same_name[parameter.name] = [shared[parameter.name]] if parameter.name in shared else choices
    # Names usually carry over, which leaves far fewer combinations to try.
    program = TreeProgram([larger.tree])
    return any(_some_agrees(program, columns, choices, wanted) for choices in (same_name, any_name))


@np.errstate(all="ignore")
def holds_formula(curve: CurveSolution, design: Design) -> bool:
    """Whether the curve's linear parameters alone can make every fit of the formula, as a + b * x can."""
    rows = curve.rows.sample(_MOST_ROWS)
    count = rows.linear_count
    lower, upper = rows.lower[:count], rows.upper[:count]
    free = np.flatnonzero(np.isinf(lower) & np.isinf(upper))
    if design.target.offsets or not len(free) or (lower > 0).any() or (upper < 0).any():
        return False
    # The first trial has every linear coefficient at 0, and each of the others has one at 1.
    trials = np.tile(curve.values, (1 + len(free), 1))
    trials[:, :count] = 0
    trials[1 + np.arange(len(free)), free] = 1
    heights = rows.curves(trials)
    if heights[0].any() or not np.isfinite(heights).all():
        return False
    parts = heights[1:].T / np.abs(heights[1:]).max(axis=1).clip(1e-300)
    wanted = filled(design.columns, Cells(design.sample.rows[rows.origin]))
    left = wanted - parts @ np.linalg.lstsq(parts, wanted, rcond=1e-5)[0]
    sizes = np.linalg.norm(wanted, axis=0)
    # A column that is 0 in all of these rows could be anything in the others.
    return bool((np.linalg.norm(left, axis=0) < _TOLERANCE * sizes).all())


def _trial_columns(columns: Mapping[str, Floats], n: int, random: np.random.Generator) -> dict[str, Floats]:
    """Half are rows of the data. The others are near 1, where no exponential overflows or vanishes."""
    half = _TRIALS // 2
    rows = np.linspace(0, n - 1, half).astype(np.intp)
    return {name: np.append(random.uniform(0.2, 2, half), column[rows]) for name, column in columns.items()}


def _trial_values(parameter: CurveParameter, random: np.random.Generator) -> Floats:
    if parameter.fixed is not None:
        return np.full(_TRIALS, parameter.fixed)
    signs = [sign for sign, allowed in ((1, parameter.upper > 0), (-1, parameter.lower < 0)) if allowed]
    return np.asarray(random.uniform(0.5, 1.5, _TRIALS) * random.choice(signs or [1], _TRIALS))


def _numbers_of(curve: CurveProblem) -> list[float]:
    """The values at which this curve may have fixed a parameter. A 0, a 1 or an infinity leaves no trace."""
    arguments = (argument for operation in operations_in(curve.tree) for argument in operation.arguments)
    written = {argument.value for argument in arguments if isinstance(argument, Constant)}
    fixed = {each.fixed for each in curve.parameters if each.fixed is not None}
    return sorted({0.0, 1.0, inf} | fixed | written | {-number for number in written})


def _can_equal(parameter: CurveParameter, other: CurveParameter) -> bool:
    """Whether `parameter` can take every value that `other` can, in every row."""
    if other.lower < parameter.lower or other.upper > parameter.upper:
        return False
    if other.groups is None:
        return True
    if parameter.groups is None:
        return False
    pairs = parameter.groups * other.levels + other.groups
    return len(np.unique(pairs)) == len(np.unique(parameter.groups))


def _some_agrees(
    curve: TreeProgram, columns: dict[str, Floats], choices: dict[str, list[Floats]], wanted: Floats
) -> bool:
    """Whether some combination of the choices gives `wanted` at every trial where that is finite."""
    counts = [len(own) for own in choices.values()]
    if not 0 < prod(counts) <= _MOST_COMBINATIONS:
        return False
    picks = np.indices(counts).reshape(len(counts), -1)
    for trial in np.flatnonzero(np.isfinite(wanted)):
        values = {
            name: np.array(own)[picked, trial]
            for (name, own), picked in zip(choices.items(), picks, strict=True)
        }
        (given,) = curve.run({name: column[trial] for name, column in columns.items()}, values)
        agrees = np.isclose(given, wanted[trial], rtol=_TOLERANCE, atol=_TOLERANCE)
        picks = picks[:, np.broadcast_to(agrees, picks.shape[1])]
        if not picks.size:
            return False
    return True
