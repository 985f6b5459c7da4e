"""One formula fitted to the shared rows."""

from functools import cached_property

import numpy as np

from core.base.findings import Code, Finding
from core.base.record import Value
from core.fitting.covariance import Tangent
from core.fitting.fit import Basis, Fit, Nesting, Term
from core.fitting.linear.design import Design, blocks, filled, out_of_range, weighted_columns
from core.fitting.linear.least_squares import SMALLEST, Solution, column_lengths, solve, triangle_of
from core.fitting.linear.words import (
    ALIASED_REMARK,
    FittedRows,
    aliased_notes,
    coefficient_labels,
    counted_terms,
    linear_equations,
    rows_to_check,
)
from core.fitting.omissions import Omissions, least_squares_omissions
from core.fitting.protocols import (
    Band,
    Coefficient,
    FittedEquation,
    FittedModel,
    Interval,
    Noise,
    noise_of_each,
    widest,
)
from core.fitting.rows import Sample
from core.formula.cells import Cells, Floats, Indices
from core.formula.formula import Formula
from core.formula.syntax import FormulaError
from core.formula.terms import Variable
from core.text.numbers import exact
from core.text.phrases import counted, quoted

EXACT = 1e-13  # Residuals under this share of the response's length are round-off.
# Solution.rounding is a generous bound; the errors that really occur are under this share of it.
_LIKELY_ROUNDING = 0.1

# Closer to 1 than this, a leverage has too few digits to divide by 1 − h, so the model is refitted.
LEVERAGE_MARGIN = 1e-4
# If a smaller share of the RSS is left without a row, subtracting has too few digits, so it is refitted.
_LEAST_LEFT = 1e-8


class LinearModel(Value, eq=False):
    """A formula, fitted by least squares."""

    design: Design
    triangle: Floats
    solution: Solution

    @property
    def specification(self) -> Formula:
        return self.design.formula

    @property
    def sample(self) -> Sample:
        return self.design.sample

    @property
    def nbytes(self) -> int:
        return 2 * self.triangle.nbytes

    @property
    def notes(self) -> list[Finding]:
        return aliased_notes(self.design, self.aliased)

    @property
    def p(self) -> int:
        return len(self.solution.kept)

    @property
    def rss(self) -> float:
        return self.solution.residual**2

    @property
    def noise(self) -> Noise:
        return widest([self._usual_noise, *self._noises.values()])

    @property
    def _usual_noise(self) -> Noise:
        return Noise.around(self.rss, self.sample.n - self.p, self.sample.has_error_bars)

    @cached_property
    def _noises(self) -> dict[int, Noise]:
        """For each column that is not aliased."""
        kept, sample = self.solution.kept.tolist(), self.sample

        def slopes() -> Floats:
            return filled([self.design.columns[index] for index in kept], Cells(sample.rows)).T

        noises = noise_of_each(self._usual_noise, self.rss, self.p, sample.covariance, slopes)
        return dict(zip(kept, noises, strict=True))

    @cached_property
    def aliased(self) -> list[int]:
        return sorted(set(range(len(self.design.columns))) - set(self.solution.kept.tolist()))

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        return counted_terms(self.design, self.aliased)

    def summary(self) -> Fit:
        return Fit(
            n=self.sample.n,
            p=self.p,
            k=self.p + 1,
            basis=Basis.RSS,
            value=exact(self.rss),
            log_weights=self.sample.log_weights,
            terms=self.terms,
            tss=self.design.target.tss,
        )

    def coefficients(self) -> tuple[Coefficient, ...]:
        """In the data's own units, as R's summary of `lm` lists them."""
        return self._coefficients

    @cached_property
    def _coefficients(self) -> tuple[Coefficient, ...]:
        design, solution = self.design, self.solution
        kept, aliased = solution.kept, self.aliased
        # The estimates, and then R⁻¹, whose rows are as long as the standard errors would be if σ were 1.
        centered = np.zeros((len(design.layout), 1 + self.p))
        idle = np.eye(len(design.columns))[:, aliased]
        with np.errstate(all="ignore"):
            centered[:, 0], centered[kept, 1:] = -solution.contrast, solution.inverse
            if aliased:
                upper = triangle_of(self.triangle[:, [*kept, *aliased]])[: self.p]
                idle[kept] = -np.linalg.solve(upper[:, : self.p], upper[:, self.p :])
            written = design.as_written(centered, np.array(aliased), idle)
            figures = np.column_stack([written[:, 0], column_lengths(written[:, 1:].T)]).tolist()
        for index, noise in self._noises.items():
            figures[index][1] *= noise.sigma
        for index in aliased:
            figures[index] = [None, None, ALIASED_REMARK]
        named = zip(design.names, coefficient_labels(design), figures, strict=True)
        return tuple(Coefficient(name, label, *figure) for name, label, figure in named)

    def intervals(self) -> tuple[Interval, ...]:
        """The usual t intervals, which for a linear model are also the profile intervals."""
        intervals = []
        for index, each in enumerate(self._coefficients):
            if each.estimate is None or each.standard_error is None:
                intervals.append(Interval(None, None))
            else:
                half = self._noises[index].t * each.standard_error
                intervals.append(Interval(each.estimate - half, each.estimate + half))
        return tuple(intervals)

    def equations(self, digits: int | None) -> tuple[FittedEquation, ...]:
        positions, weights = rows_to_check(self.sample), self.sample.root_weights
        cells = Cells(self.sample.rows[positions])
        scatter = self._usual_noise.sigma / (1 if weights is None else weights[positions])
        rows, left_side = FittedRows(cells, self.predict(cells), scatter), self.specification.response.label
        return linear_equations(self.design, self._coefficients, digits, left_side, rows)

    def contains(self, simpler: FittedModel) -> Nesting:
        return self.design.contains(simpler.design)

    def meaning(self) -> list[str]:
        return []

    def overdispersion(self) -> None:
        return None

    def residuals(self) -> Floats:
        """e √w, whitened, for each row in use."""
        rows = blocks(self.design.layout, self.design.sample, None)
        return np.concatenate([block @ self.solution.contrast for block in rows])

    def tangent(self) -> Tangent:
        columns = weighted_columns(self.design.layout, self.sample)
        return Tangent(columns[self.solution.kept], self.solution.contrast @ columns)

    def leverages(self, rows: Floats) -> Floats:
        """h, for weighted rows of the design."""
        orthogonal = rows[:, self.solution.kept] @ self.solution.inverse
        return np.asarray(np.einsum("ij,ij->i", orthogonal, orthogonal))

    def omissions(self, positions: Indices) -> Omissions:
        design, sample = self.design, self.design.sample
        rows = np.concatenate(list(blocks(design.layout, sample, positions)))
        slack = np.maximum(1 - self.leverages(rows), LEVERAGE_MARGIN)
        rss = self.rss - (rows @ self.solution.contrast) ** 2 / slack
        p = np.full(len(positions), self.p)
        for index in np.flatnonzero((slack <= LEVERAGE_MARGIN) | (rss < _LEAST_LEFT * self.rss)):
            others = design.triangle(np.delete(np.arange(sample.n), positions[index]))
            refit = solve(others, design.rounding, self.solution.kept)
            rss[index], p[index] = refit.residual**2, len(refit.kept)
        return least_squares_omissions(sample, positions, self.rss, rss, p)

    def predict(self, cells: Cells) -> Floats:
        columns = filled(self.design.columns, cells)
        predicted: Floats = columns @ self.solution.coefficients + self.design.target.baseline(cells)
        return predicted

    def band(self, cells: Cells) -> Band:
        noise = self.noise
        errors = noise.sigma * np.sqrt(self.leverages(filled(self.design.columns, cells)))
        middle, half = self.predict(cells), noise.t * errors
        return Band(middle - half, middle + half)


def fit_model(design: Design, triangle: Floats) -> LinearModel:
    """Solves for the coefficients. Raises FormulaError if the fit has no finite BIC."""
    n, response = design.sample.n, design.formula.response
    if not np.isfinite(triangle).all():
        raise out_of_range(response, "large")
    model = LinearModel(design, triangle, solve(triangle, design.rounding, design.lower_terms_first))
    if n <= model.p:
        problem = f"The model has {counted(len(design.columns), 'coefficient')} for {counted(n, 'row')}, "
        problem += "so it fits them exactly and nothing is left to estimate the error from."
        raise FormulaError(Code.TOO_FEW_ROWS, problem, f"Use fewer terms, or more rows.{design.widest_note}")
    if design.sample.has_error_bars:  # They set the variance, so even an exact fit has a BIC.
        return model
    if model.solution.residual <= max(EXACT * design.target.size, _LIKELY_ROUNDING * model.solution.rounding):
        raise exact_fit(response)
    if model.solution.residual < SMALLEST:
        raise out_of_range(response, "small")
    return model


def exact_fit(response: Variable) -> FormulaError:
    """The refusal of a least-squares fit whose RSS is 0."""
    problem = (
        f"The model fits {quoted(response.label)} exactly, apart from round-off, so it has no finite BIC."
    )
    remedy = "BIC needs scatter. Check whether the response is constant, or was computed from the predictors."
    return FormulaError(Code.EXACT_FIT, problem, remedy)
