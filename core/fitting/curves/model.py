"""One curve fitted to the shared rows, and which other models are special cases of it.

For that, each of its parameters is given a number, or one of the simpler curve's parameters. If the two
then agree wherever they are tried, they are the same curve, however the equations are written.
"""

import math
from collections.abc import Mapping
from functools import cached_property
from math import inf, prod

import numpy as np

from core.base.findings import Finding
from core.base.record import Value
from core.fitting.covariance import Tangent
from core.fitting.curves import words
from core.fitting.curves.engine import solver
from core.fitting.curves.engine.intervals import profile_intervals
from core.fitting.curves.engine.problem import CurveParameter, CurveProblem
from core.fitting.curves.engine.solver import CurveSolution
from core.fitting.curves.specification import CurveSpecification, curve_sentence, parameter_meanings
from core.fitting.fit import NAMED_PARAMETERS, Basis, Fit, Nesting
from core.fitting.linear.design import Design, filled
from core.fitting.linear.variables import Factor
from core.fitting.omissions import Omissions, least_squares_omissions
from core.fitting.protocols import Band, Coefficient, FittedEquation, FittedModel, Interval, Noise
from core.fitting.rows import Sample
from core.formula.cells import Cells, Floats, Indices, Mask
from core.formula.tree import Constant, TreeProgram, evaluate, operations_in
from core.text.numbers import exact

# In a longer table, a row of less leverage moves the curve so little that its tangent plane stands for it.
_MOST_ROWS_TO_REFIT = 500
_SLIGHT_LEVERAGE = 0.05

_TRIALS = 32
_FEWEST_TRIALS = 8  # At which the simpler curve has a value.
_MOST_COMBINATIONS = 200_000
_TOLERANCE = 1e-9
_MOST_ROWS = 2000


class CurveModel(Value, eq=False):
    """A curve, fitted by least squares."""

    specification: CurveSpecification
    sample: Sample
    factors: words.Factors
    problem: CurveProblem
    solution: solver.CurveSolution
    tss: float
    notes: tuple[Finding, ...]

    @property
    def nbytes(self) -> int:
        return self.problem.y.nbytes * 2 * (3 + len(self.problem.columns) + len(self.factors))

    @property
    def design(self) -> None:
        return None

    @property
    def noise(self) -> Noise:
        return self.solution.noise

    def summary(self) -> Fit:
        return Fit(
            n=self.sample.n,
            p=self.solution.p,
            k=self.solution.p + 1,
            basis=Basis.RSS,
            value=exact(self.solution.rss),
            log_weights=self.sample.log_weights,
            terms=words.itemized(self.specification.parameters, self.factors, self.solution),
            tss=self.tss,
            counting=NAMED_PARAMETERS,
            is_iterative=True,
            shortfall=self.solution.shortfall,
            is_own_search=self.solution.is_search,
        )

    def coefficients(self) -> tuple[Coefficient, ...]:
        """The free parameters in the order written, each level by level."""
        known = self.specification.recognized
        return tuple(
            Coefficient(
                words.estimate_name(each, self.factors),
                each.name,
                each.value,
                each.standard_error,
                words.remark(each, self.solution, self.specification),
                float(self.solution.rows.lower[each.index]),
                float(self.solution.rows.upper[each.index]),
                known.meanings[each.name].derived if known else None,
                *words.group_of(each, self.factors),
            )
            for each in self.solution.estimates
        )

    def intervals(self) -> tuple[Interval, ...]:
        """Profile intervals."""
        return self._intervals

    @cached_property
    def _intervals(self) -> tuple[Interval, ...]:
        return tuple(Interval(*ends) for ends in profile_intervals(self.solution))

    def equations(self, digits: int | None) -> tuple[FittedEquation, ...]:
        return words.fitted_equations(self.specification, self.factors, self.solution, digits)

    def predict(self, cells: Cells) -> Floats:
        return solver.predict(self.solution, *self._read(cells))

    def band(self, cells: Cells) -> Band:
        read = self._read(cells)
        middle = solver.predict(self.solution, *read)
        half = solver.band_half_widths(self.solution, *read)
        return Band(middle - half, middle + half)

    def _read(self, cells: Cells) -> tuple[dict[str, Floats], dict[str, Indices]]:
        columns = {key: part.values(cells) for key, part in self.specification.inputs.items()}
        groups = {name: factor.codes(cells) for name, factor in self.factors.items()}
        for name, factor in self.factors.items():
            if (unknown := _between_levels(factor, groups[name], cells)).any():
                columns = {key: np.where(unknown, np.nan, values) for key, values in columns.items()}
        return columns, groups

    def contains(self, simpler: FittedModel) -> Nesting:
        """Curves can be nested in other ways too, so none is called not nested."""
        if isinstance(simpler, CurveModel):
            is_nested = is_special_case(simpler.problem, self.problem)
        else:
            is_nested = simpler.design is not None and holds_formula(self.solution, simpler.design)
        return Nesting.NESTED if is_nested else Nesting.UNKNOWN

    def meaning(self) -> list[str]:
        if (known := self.specification.recognized) is None:
            return []
        letters = (f"{name} is {meaning}." for name, meaning in parameter_meanings(known).items())
        return [curve_sentence(known), *letters]

    def overdispersion(self) -> None:
        return None

    def residuals(self) -> Floats:
        """e √w, whitened, for each row in use."""
        return self.sample.whitened(
            self.sample.weighted(self.problem.y - solver.fitted_values(self.solution))
        )

    def tangent(self) -> Tangent:
        return solver.tangent_at(self.solution.rows, self.solution.minima.values)

    @cached_property
    def leverages(self) -> Floats:
        return solver.leverages(self.solution)

    def drops_in_rss(self) -> Floats:
        """About how far the RSS falls without each row: e² w / (1 − h)."""
        return self.residuals() ** 2 / np.maximum(1 - self.leverages, 1e-8)

    def omissions(self, positions: Indices) -> Omissions:
        rss = self.solution.rss - self.drops_in_rss()[positions]
        p = np.full(len(positions), self.solution.p)
        needs_refit = (self.leverages[positions] > _SLIGHT_LEVERAGE) | (rss < 0.9 * self.solution.rss)
        for index in np.flatnonzero(needs_refit | (self.sample.n <= _MOST_ROWS_TO_REFIT)):
            refit = solver.refit_without(self.solution, positions[index : index + 1])
            known = refit if math.isfinite(refit.rss) else self.solution
            rss[index], p[index] = known.rss, known.p
        return least_squares_omissions(self.sample, positions, self.solution.rss, rss, p)


def _between_levels(factor: Factor, codes: Indices, cells: Cells) -> Mask:
    """Which cells hold a number that is none of the factor's levels."""
    if not len(factor.numbers):
        return np.zeros(cells.count, bool)
    values = factor.expression.values(cells)
    nearest = factor.numbers[codes.clip(0, len(factor.numbers) - 1)]
    return np.asarray(~np.isnan(values) & ~np.isclose(values, nearest, rtol=1e-14, atol=0))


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
