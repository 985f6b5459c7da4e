"""Nonlinear least squares, as a kind of fit. It hands each curve to the solver, and checks the result."""

from collections.abc import Sequence
from math import inf, sqrt

import numpy as np
from msgspec.structs import replace

from core.base import limits
from core.base.findings import Code, Finding, Severity
from core.base.progress import check_cancel, in_stages
from core.fitting.curves.catalogue_entry import LimitingCurve
from core.fitting.curves.engine.groups import lowest_minima
from core.fitting.curves.engine.identifiability import RUNAWAYS
from core.fitting.curves.engine.least_squares import precise_rss
from core.fitting.curves.engine.problem import CurveParameter, CurveProblem, NeverFinite
from core.fitting.curves.engine.rows import arrange
from core.fitting.curves.engine.solver import CurveSolution, fit_curve, refit_without
from core.fitting.curves.model import CurveModel
from core.fitting.curves.specification import CurveSpecification, Origin, RecognizedCurve, tree_in_x
from core.fitting.curves.words import Factors, explained
from core.fitting.folds import fold_positions
from core.fitting.linear.design import out_of_range
from core.fitting.linear.fitter import named_fold
from core.fitting.linear.model import exact_fit
from core.fitting.linear.variables import Factor, finite_values, length, measure_factor, spread_about_mean
from core.fitting.omissions import least_wild_share
from core.fitting.protocols import Unpredictable
from core.fitting.rows import Sample
from core.formula.cells import Cells, Floats, Indices, named_rows
from core.formula.expressions import chained, column_expression, constant
from core.formula.parameters import EquationParameter
from core.formula.syntax import FormulaError, spelling
from core.formula.terms import Role, Variable
from core.formula.tree import parameters_in
from core.text.phrases import clipped, counted, listed, quoted

_SMALLEST, _LARGEST = 1e-100, 1e100  # Lengths of the response that leave the search room on both sides.
_SAME_RSS = 1e-8
_EXACT = 1e-11  # Residuals under this share of the response's length are within the solver's round-off.
# A curve only nears its limit. If the limit fits exactly, up to this share of the response's spread is left.
_EXACT_AT_A_LIMIT = 1e-6
_NEAR_OVERFLOW = 1e200  # For a height, or for its inverse.


class CurveFitter:
    def __init__(self, sample: Sample) -> None:
        self._sample = sample

    def fit(self, curves: Sequence[CurveSpecification]) -> list[CurveModel | Finding]:
        outcomes: list[CurveModel | Finding] = []
        for curve in in_stages(curves):
            try:
                outcomes.append(_fit_model(curve, self._sample))
            except FormulaError as error:
                outcomes.append(error.finding)
        return outcomes

    def held_out_losses(self, models: Sequence[CurveModel], folds: Indices) -> list[Floats | Unpredictable]:
        if (count := int(folds.max()) + 1) > limits.CURVE_FOLDS:
            reason = f"A curve is fitted again for each fold, and {count:,} folds are more than the limit of "
            return [Unpredictable(f"{reason}{limits.CURVE_FOLDS:,}. Use fewer folds.") for _ in models]
        positions = fold_positions(folds)
        return [_squared_errors(model, positions) for model in in_stages(models)]

    def suspects(self, models: Sequence[CurveModel]) -> Indices:
        suspected = np.zeros(self._sample.n, bool)
        for model in models:
            check_cancel()
            suspected |= model.drops_in_rss() >= model.solution.rss * least_wild_share(
                self._sample.n, model.solution.p
            )
        return np.flatnonzero(suspected)


def _squared_errors(model: CurveModel, positions: Sequence[Indices]) -> Floats | Unpredictable:
    """Each fold's Σ w e², when the curve is fitted to the other folds."""
    errors = np.empty(model.sample.n)
    for held in in_stages(positions):
        refit = refit_without(model.solution, held)
        if refit.p < model.solution.p or not np.isfinite(refit.predictions).all():
            return Unpredictable(_why_unpredictable(model, held, refit.p))
        errors[held] = model.problem.y[held] - refit.predictions
    with np.errstate(over="ignore"):
        squares = model.sample.weighted(errors) ** 2
    return np.array([squares[held].sum() for held in positions])


def _why_unpredictable(model: CurveModel, held: Indices, p_of_the_rest: int) -> str:
    where = named_fold(model.sample.rows[held])
    for factor in model.factors.values():
        codes = factor.codes(Cells(model.sample.rows))
        if len(alone := np.setdiff1d(codes[held], np.delete(codes, held))):
            level = f"The level {quoted(factor.levels[alone[0]])} of {clipped(factor.key)}"
            return f"{level} occurs only in {where}, so the other rows cannot predict it."
    if p_of_the_rest < model.solution.p:
        return f"Without {where}, the other rows cannot determine all {model.solution.p:,} parameters."
    return f"Fitted to the other rows, the curve has no finite value in {where}."


def _fit_model(curve: CurveSpecification, sample: Sample) -> CurveModel:
    """Raises FormulaError if the curve cannot be fitted, or has no finite BIC."""
    y = finite_values(curve.response.expression, curve.response, sample)
    size = length(sample.weighted(y))
    if size > _LARGEST or 0 < size < _SMALLEST:
        raise out_of_range(curve.response, "large" if size > _LARGEST else "small")
    factors = {p.name: _factor(p, sample) for p in curve.parameters if p.group and p.fixed is None}
    curve = _with_implied_bound(curve, sample)
    problem, solution = _solved(curve, y, factors, sample)
    if origin := _distant_origin(solution):
        if _can_move_origin(solution, origin.key):
            moved = _counted_from(curve, origin)
            moved_problem, moved_solution = _solved(moved, y, factors, sample)
            if _is_near_overflow(solution) or moved_solution.rss < solution.rss * (1 - _SAME_RSS):
                curve, problem, solution = moved, moved_problem, moved_solution
        elif _is_near_overflow(solution):
            raise _too_far(curve, origin.key)
    if curve.recognized:
        solution = _with_rss_of_limit(solution, problem, curve.recognized)
    if sample.n <= solution.p:
        sizes = f"{counted(len(solution.estimates), 'parameter')} for {counted(sample.n, 'row')}"
        cause = f"The curve has {sizes}, so nothing is left to estimate the error from."
        raise FormulaError(Code.TOO_FEW_ROWS, cause, "Use a simpler curve, fix a parameter, or add rows.")
    spread = spread_about_mean(y, sample)
    if _fits_exactly(solution, size, spread) and not sample.has_error_bars:
        raise exact_fit(curve.response)
    notes = explained(solution, curve, factors)
    if curve.origin:
        notes += (_origin_note(curve.origin),)
    return CurveModel(curve, sample, factors, problem, solution, spread * spread, notes)


def _with_implied_bound(curve: CurveSpecification, sample: Sample) -> CurveSpecification:
    """A power law has no value at x = 0 unless its power is positive, so that is a bound like any other."""
    known = curve.recognized
    if not known or Cells(sample.rows).numbers(known.predictor).all():
        return curve
    bounded = {name for name, meaning in known.meanings.items() if meaning.positive_if_x_has_zero}
    parameters = tuple(
        replace(p, lower=0.0) if p.name in bounded and p.lower < 0 < p.upper else p for p in curve.parameters
    )
    return replace(curve, equation=replace(curve.equation, parameters=parameters))


def _solved(
    curve: CurveSpecification, y: Floats, factors: Factors, sample: Sample
) -> tuple[CurveProblem, CurveSolution]:
    cells = Cells(sample.rows)
    codes = {name: factor.codes(cells) for name, factor in factors.items()}
    parameters = tuple(
        CurveParameter(p.name, p.lower, p.upper, p.fixed, p.start, codes.get(p.name))
        for p in curve.parameters
    )
    errors = sample.root_weights, sample.covariance, sample.has_error_bars
    problem = CurveProblem(curve.tree, parameters, _inputs(curve, sample), y, *errors)
    try:
        return problem, fit_curve(problem)
    except NeverFinite as error:
        raise _never_finite(curve, sample.rows[error.rows]) from None


def _inputs(curve: CurveSpecification, sample: Sample) -> dict[str, Floats]:
    equation, inputs = curve.equation, {}
    for node, expression in equation.known.items():
        if expression.columns and expression.key not in inputs:
            variable = Variable(expression.key, spelling(equation.text, node), node.span, expression)
            inputs[expression.key] = finite_values(curve.inputs[expression.key], variable, sample)
    return inputs


def _factor(parameter: EquationParameter, sample: Sample) -> Factor:
    assert parameter.group
    name, expression = parameter.group.name, column_expression(parameter.group)
    try:
        return measure_factor(Variable(expression.key, name, parameter.span, expression, Role.FACTOR), sample)
    except FormulaError as error:
        code, problem = error.finding.code, error.finding.problem
        if code is Code.LIMIT:
            problem = f"{quoted(name)} has too many levels: with its groups, a curve can have "
            problem += f"at most {limits.CURVE_PARAMETERS_WITH_GROUPS} parameters."
        remedy = f"Let all rows share {parameter.name}, or group it by another column."
        raise FormulaError(code, problem, remedy, parameter.span) from None


def _fits_exactly(solution: CurveSolution, size: float, spread: float) -> bool:
    residual = sqrt(solution.rss)
    if any(estimate.determination in RUNAWAYS for estimate in solution.estimates):
        return residual <= max(_EXACT_AT_A_LIMIT * spread, _EXACT * size)
    return residual <= _EXACT * size


def _never_finite(curve: CurveSpecification, rows: Indices) -> FormulaError:
    where = named_rows(rows) if len(rows) else "some rows"
    problem = f"The curve has no finite value in {where}, for any values of its parameters that were tried."
    numeric = [column for column in curve.predictor_columns if column.numbers is not None]
    if len(rows) and numeric:
        first = Cells(np.array(rows[:1]))
        values = (f"{quoted(column.name)} is {first.numbers(column)[0]:g}" for column in numeric)
        problem += f" In row {rows[0] + 1}, {listed(values, 3)}."
    remedy = (
        "Look for a division by 0, for the log of a number that is not above 0, and for a root or power of "
        "a negative number. Change the equation, or leave those rows out."
    )
    return FormulaError(Code.NOT_FINITE, problem, remedy, curve.equation.right.span)


def _distant_origin(solution: CurveSolution) -> Origin | None:
    """The least value of an input that lies far from 0, if there is one.

    With dates or years as x, the A of A * exp(-k * x) is the height at x = 0, which no float can hold.
    Counting from the least x gives the same curve, and only A changes its meaning.
    """
    if solution.rows.form.positions:  # A position, as in x - m, moves the origin itself.
        return None
    far = (
        Origin(key, float(x.min()))
        for key, x in solution.rows.columns.items()
        if abs(x).min() > 2 * np.ptp(x)
    )
    return next(far, None)


def _is_near_overflow(solution: CurveSolution) -> bool:
    """Whether overflow, and not the data, may have stopped the search."""
    heights = np.abs(solution.values[: solution.rows.linear_count])
    return bool(((heights > _NEAR_OVERFLOW) | ((heights > 0) & (heights < 1 / _NEAR_OVERFLOW))).any())


@np.errstate(all="ignore")
def _can_move_origin(solution: CurveSolution, key: str) -> bool:
    """Whether moving the input's origin only multiplies each height by some positive number."""
    rows, random = solution.rows.sample(256), np.random.default_rng(0)
    values = rows.bind(random.uniform(0.5, 1.5, (1, len(rows.owners))))
    columns = {name: random.uniform(0.2, 2, len(rows)) for name in rows.columns}
    before, after = (
        rows.stack(rows.form.parts_and_sizes.run(each, values), 1)[0]
        for each in (columns, columns | {key: columns[key] + 0.37})
    )
    count = len(rows.form.linear)
    for parameter, factors in zip(rows.parameters[:count], (after / before)[:count], strict=True):
        has_own_bound = not {parameter.lower, parameter.upper} <= {-inf, 0, inf}
        indices = rows.indices_at(parameter.name, np.arange(len(rows)))
        _, firsts, levels = np.unique(indices, return_index=True, return_inverse=True)
        if not np.allclose(factors, 1 if has_own_bound else np.abs(factors[firsts][levels]), 1e-9, 0):
            return False
    return np.allclose(before[count], after[count], 1e-9, 0)  # The part that no height multiplies.


def _counted_from(curve: CurveSpecification, origin: Origin) -> CurveSpecification:
    """The curve with the origin taken from its input."""
    moved = chained(curve.inputs[origin.key], [("-", constant(origin.value))])
    return replace(curve, inputs={**curve.inputs, origin.key: moved}, origin=origin)


def _origin_note(origin: Origin) -> Finding:
    problem = f"{quoted(origin.key)} lies far from 0, so the curve counts it from its least value."
    remedy = f"The shape and the BIC are the same. Heights are those at that value, not at {origin.key} = 0."
    return Finding(Code.OUT_OF_RANGE, Severity.NOTE, problem, remedy)


def _too_far(curve: CurveSpecification, key: str) -> FormulaError:
    cause = f"{quoted(key)} lies so far from 0 that the curve needs numbers too large to work with."
    remedy = f"Count from its first value: write ({key} - min({key})) in its place."
    return FormulaError(Code.OUT_OF_RANGE, cause, remedy, curve.equation.right.span)


def _with_rss_of_limit(
    solution: CurveSolution, problem: CurveProblem, known: RecognizedCurve
) -> CurveSolution:
    """The fit, with the lowest RSS that its curve can approach.

    Overflow and rounding stop the solver short of some limits. Gompertz growth would need an A above 10²⁵⁰ to
    become an exponential. So the curve that it turns into is fitted as well.
    """
    is_settled = all(estimate.value is not None for estimate in solution.estimates)
    if is_settled or not all(_is_unhindered(p, known) for p in problem.parameters):
        return solution
    lowest = min((_rss_of_limit(limit, problem) for limit in known.entry.limits), default=inf)
    return replace(solution, rss=lowest, shortfall=0.0) if lowest < solution.rss else solution


def _is_unhindered(parameter: CurveParameter, known: RecognizedCurve) -> bool:
    """Whether it has no condition beyond the catalogue's, which could keep the curve from its limit."""
    meaning = known.meanings[parameter.name]
    # A peak's limits need it to be wide, so no floor for its width is in the way.
    highest_floor = inf if meaning.at_least else 0 if meaning.positive else -inf
    return parameter.fixed is None and parameter.lower <= highest_floor and parameter.upper == inf


@np.errstate(all="ignore")
def _rss_of_limit(limit: LimitingCurve, problem: CurveProblem) -> float:
    """Infinite if the limit has no value in some row, as for the log of a zero dose."""
    tree = tree_in_x(limit.equation)
    parameters = tuple(
        CurveParameter(name, 0 if name in limit.positive else -inf) for name in sorted(parameters_in(tree))
    )
    (x,) = problem.columns.values()
    origin = x.min() if limit.shifts_x else 0
    rows = arrange(replace(problem, tree=tree, parameters=parameters, columns={"x": x - origin}))
    found = lowest_minima(rows)
    return precise_rss(rows, found.values[0]) if len(found.scores) else inf
