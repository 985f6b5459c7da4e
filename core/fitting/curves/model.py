"""One curve fitted to the shared rows."""

import math
from functools import cached_property

import numpy as np

from core.base.findings import Finding
from core.base.record import Value
from core.fitting.covariance import Tangent
from core.fitting.curves import words
from core.fitting.curves.engine import solver
from core.fitting.curves.engine.intervals import profile_intervals
from core.fitting.curves.engine.problem import CurveProblem
from core.fitting.curves.special_case import holds_formula, is_special_case
from core.fitting.curves.specification import CurveSpecification, curve_sentence, parameter_meanings
from core.fitting.fit import NAMED_PARAMETERS, Basis, Fit, Nesting
from core.fitting.linear.variables import Factor
from core.fitting.omissions import Omissions, least_squares_omissions
from core.fitting.protocols import Band, Coefficient, FittedEquation, FittedModel, Interval, Noise
from core.fitting.rows import Sample
from core.formula.cells import Cells, Floats, Indices, Mask
from core.text.numbers import exact

# In a longer table, a row of less leverage moves the curve so little that its tangent plane stands for it.
_MOST_ROWS_TO_REFIT = 500
_SLIGHT_LEVERAGE = 0.05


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
