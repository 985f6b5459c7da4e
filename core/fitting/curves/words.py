"""A fitted curve in words: its names, its equation, and why a parameter has no ordinary estimate."""

import math
from collections.abc import Mapping, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from itertools import product

import numpy as np

from core.base.findings import Code, Finding, Severity
from core.fitting.curves.catalogue_entry import filled_in
from core.fitting.curves.engine.identifiability import RUNAWAYS, UNDETERMINED, Determination, SharpStep
from core.fitting.curves.engine.intervals import bound_to_quote
from core.fitting.curves.engine.rows import CurveRows
from core.fitting.curves.engine.solver import CurveEstimate, CurveSolution
from core.fitting.curves.engine.symmetry import differences
from core.fitting.curves.specification import CurveSpecification
from core.fitting.fit import Term
from core.fitting.linear.variables import Factor
from core.fitting.linear.words import enough_digits
from core.fitting.protocols import MOST_GROUP_EQUATIONS, FittedEquation
from core.formula.cells import Floats
from core.formula.parameters import EquationParameter
from core.formula.syntax import Span, replaced, spelling
from core.formula.tree import evaluate
from core.text.digits import written_number
from core.text.numbers import exact
from core.text.phrases import capitalized, clipped, counted, listed

# A curve that misses the data by chance loses only its reason, so the test for a pattern is not strict.
_PATTERN_P = 0.02
_CHANGE_P = 0.05
_MOST_BENDS = 3
_LEVEL_SCATTER = 1 / 3  # Data that scatter by more than this share of their height are not called level.
_CONSTANT = 1e-3  # As a share of the curve's height.
_WRONG_SHAPE = "The residuals show a pattern, so this curve may have the wrong shape for the data."

Factors = Mapping[str, Factor]  # By the name of each parameter that has groups.


def estimate_name(estimate: CurveEstimate, factors: Factors) -> str:
    """Such as Km, or Vmax[treated]."""
    if estimate.level is None:
        return estimate.name
    return f"{estimate.name}[{factors[estimate.name].levels[estimate.level]}]"


def group_of(estimate: CurveEstimate, factors: Factors) -> tuple[str, str]:
    """The column that makes its groups, and its own level. Both are empty if it is shared."""
    if estimate.level is None:
        return "", ""
    factor = factors[estimate.name]
    return factor.expression.columns[0].name, factor.levels[estimate.level]


def itemized(
    parameters: Sequence[EquationParameter], factors: Factors, solution: CurveSolution
) -> tuple[Term, ...]:
    """The lines of step 2's count."""
    terms = []
    for parameter in parameters:
        name = parameter.name
        if parameter.fixed is not None:
            terms.append(Term(f"{name} fixed at {written_number(parameter.fixed, 6)}", 0))
            continue
        values = len(factors[name].levels) if name in factors else 1
        label = f"{name} for {counted(values, 'group')}" if name in factors else name
        terms.append(Term(label, solution.counts[name], values - solution.counts[name]))
    return tuple(terms)


def fitted_equations(
    curve: CurveSpecification, factors: Factors, solution: CurveSolution, digits: int | None
) -> tuple[FittedEquation, ...]:
    """One for each group. If they are too many, there is one in which their parameters keep their names.

    `digits` is the least that a number gets.
    """
    if digits is not None:
        digits = _digits_needed(curve, solution, digits)
    values = {(each.name, each.level): each.value for each in solution.estimates}
    equation = curve.equation
    start, end = equation.right.span
    equations = []
    for group, levels in _groups(factors, solution):
        changes = _moved_origin(curve)
        for parameter in equation.parameters:
            value = values.get((parameter.name, levels.get(parameter.name)), parameter.fixed)
            if value is not None:
                number = written_number(value, digits)
                changes |= {each.span: f"({number})" if value < 0 else number for each in parameter.mentions}
        right = replaced(equation.text[:end], changes)[start:]
        equations.append(FittedEquation(group, f"{equation.response.label} = {right}"))
    return tuple(equations)


def _digits_needed(curve: CurveSpecification, solution: CurveSolution, least: int) -> int | None:
    """A parameter that keeps its name in the equation is not rounded."""
    rows = solution.rows

    def rounded_to(digits: int | None) -> Floats:
        rounded = solution.values.copy()
        for each in solution.estimates:
            if each.value is not None:
                rounded[each.index] = float(written_number(each.value, digits))
        values: dict[str, Floats | float] = {
            p.name: rounded[rows.indices_at(p.name, np.arange(len(rows)))]
            if p.fixed is None
            else float(written_number(p.fixed, digits))
            for p in curve.parameters
        }
        return evaluate(curve.tree, rows.columns, values)

    scatter = math.sqrt(solution.rss / solution.residual_df) / rows.root_weights
    return enough_digits(least, rounded_to(None), scatter, rounded_to)


def _moved_origin(curve: CurveSpecification) -> dict[Span, str]:
    """Writes (year - 2000) for year, if the fit counts from there."""
    if curve.origin is None:
        return {}
    key, value = curve.origin
    less = f"{'-' if value > 0 else '+'} {written_number(abs(value))}"
    nodes = (node for node, part in curve.equation.known.items() if part.key == key)
    return {node.span: f"({spelling(curve.equation.text, node)} {less})" for node in nodes}


def _groups(factors: Factors, solution: CurveSolution) -> list[tuple[str, dict[str, int]]]:
    """Each mix of levels that the rows have: its name, and the level of each parameter."""
    if not factors:
        return [("", {})]
    mixes = np.unique(np.column_stack([solution.rows.groups[name] for name in factors]), axis=0).tolist()
    if len(mixes) > MOST_GROUP_EQUATIONS:
        return [("", {})]
    groups = []
    for mix in mixes:
        levels = dict(zip(factors, mix, strict=True))
        by_column = {factor.key: factor.levels[levels[name]] for name, factor in factors.items()}
        groups.append((", ".join(by_column.values()), levels))
    return groups


def explained(solution: CurveSolution, curve: CurveSpecification, factors: Factors) -> tuple[Finding, ...]:
    """What the user should know about the parameters of this fit."""

    def having(*determinations: Determination) -> list[CurveEstimate]:
        return [estimate for estimate in solution.estimates if estimate.determination in determinations]

    findings = []
    if undetermined := having(*UNDETERMINED):
        findings.append(_undetermined(undetermined, solution, curve, factors))
    if steps := [f"{_name(e, factors)} lies {_between(e.step)}" for e in solution.estimates if e.step]:
        problem = f"The best fit has a sharp step: {listed(steps, 4)}."
        remedy = "To place it more exactly, measure between those values."
        findings.append(Finding(Code.SHARP_STEP, Severity.NOTE, problem, remedy))
    if bounded := having(Determination.ON_BOUND):
        places = (f"{_name(e, factors)} = {_shown(e.value or 0.0)}" for e in bounded)
        problem = f"The best fit lies on a bound, at {listed(places, 4)}."
        remedy = "The data would go beyond it. A parameter on its bound still counts in k."
        findings.append(Finding(Code.ON_BOUND, Severity.NOTE, problem, remedy))
    if aliased := having(Determination.ALIASED):
        names = listed(_name(estimate, factors) for estimate in aliased)
        problem = f"{names} cannot be told apart: a change in one can be undone by the rest."
        if len(aliased) == 1:
            problem = f"{names} makes no difference to the curve on these rows."
        problem += f" So p counts {solution.p:,} of the {len(solution.estimates):,} parameters."
        remedy = (
            "A parameter that adds nothing costs nothing. Remove or fix it to get estimates for the others."
        )
        findings.append(Finding(Code.ALIASED, Severity.NOTE, problem, remedy))
    if solution.equal_solution is not None and _ambiguous(solution):
        findings.append(_equal_solution(solution, solution.equal_solution, factors))
    return tuple(findings)


def remark(estimate: CurveEstimate, solution: CurveSolution, curve: CurveSpecification) -> str:
    """The sentence that stands in place of a missing estimate or standard error."""
    match estimate.determination:
        case Determination.DETERMINED if estimate.step:
            return f"It marks a step {_between(estimate.step)}, so it has no standard error."
        case Determination.DETERMINED if estimate in _ambiguous(solution):
            return "Another set of values fits exactly as well."
        case Determination.DETERMINED:
            return "It marks a jump, so it has no standard error." if estimate.standard_error is None else ""
        case Determination.ON_BOUND:
            return "It sits on its bound, so it has no standard error."
        case Determination.ALIASED:
            return "Not determined, because other parameters can make up for any change."
        case Determination.FLAT:
            return f"Not determined, because {_why_flat(estimate, solution)}."
    if cause := _cause(estimate, solution, curve):
        return f"Not determined, because {cause}."
    if estimate.name in solution.rows.form.linear:
        beside = [
            e for e in solution.estimates if e.determination in RUNAWAYS and e.level in (None, estimate.level)
        ]
        estimate = _leader([estimate, *beside], solution, curve)
    return f"Not determined, because {_trend(estimate, curve, estimate.name)}."


def _leader(
    estimates: Sequence[CurveEstimate], solution: CurveSolution, curve: CurveSpecification
) -> CurveEstimate:
    """The one to speak of. A height only follows the parameter that shapes the curve, as Vmax follows Km."""
    return min(estimates, key=lambda e: (e.name in solution.rows.form.linear, not _known_cause(e, curve)))


def _ambiguous(solution: CurveSolution) -> list[CurveEstimate]:
    """The estimates that have another value in an equal solution."""
    if solution.equal_solution is None:
        return []
    differs = differences(solution.values, solution.equal_solution)
    return [each for each in solution.estimates if each.value is not None and differs[each.index]]


def _equal_solution(solution: CurveSolution, other: Floats, factors: Factors) -> Finding:
    changed = _ambiguous(solution)
    values = listed((f"{_name(each, factors)} = {_shown(other[each.index], 4)}" for each in changed), 6)
    problem = f"Another set of values fits exactly as well: {values}."
    remedy = "The curve and its BIC are the same, so the data cannot say which set is right. "
    remedy += "If you know, add a bound that rules out the other."
    shapes = (each for each in changed if each.level is None and each.name in solution.rows.form.nonlinear)
    if first := next(shapes, None):
        shown, rival = solution.values[first.index], other[first.index]
        low, high = sorted([shown, rival])
        roundings = (float(f"{(low + high) / 2:.{digits}g}") for digits in range(1, 17))
        between = next(number for number in roundings if low < number < high)
        remedy += f" For example, {first.name} {'<' if shown < rival else '>'} {written_number(between)} "
        remedy += "keeps the set that is shown."
    return Finding(Code.EQUAL_SOLUTIONS, Severity.CAUTION, problem, remedy)


def _undetermined(
    estimates: Sequence[CurveEstimate], solution: CurveSolution, curve: CurveSpecification, factors: Factors
) -> Finding:
    groups: dict[str, list[str]] = {}
    for estimate in estimates:
        groups.setdefault(estimate.name, []).append(group_of(estimate, factors)[1])
    subjects = [f"{name} for {listed(own)}" if any(own) else name for name, own in groups.items()]
    problem = f"The data do not determine {', or '.join(subjects) if factors else listed(subjects)}."
    remedy = "BIC uses the best fit that the curve can approach, and still counts every parameter. "
    runaways = [estimate for estimate in estimates if estimate.determination in RUNAWAYS]
    leader = _leader(runaways or estimates, solution, curve)
    name, rises = _name(leader, factors), leader.determination is Determination.RUNS_UP
    if runaways and _misses_a_pattern(solution, leader):
        # A confidence limit holds only if the curve is right.
        problem += f" {capitalized(_trend(leader, curve, name))}. {_WRONG_SHAPE}"
        return Finding(Code.UNDETERMINED, Severity.CAUTION, problem, f"{remedy}Try a curve of another shape.")
    has_step = any(estimate.step for estimate in solution.estimates)
    remedy += f"Try a simpler curve, or measure {'closer to the step' if has_step else 'over a wider range'}."
    if not runaways:
        problem += f" {capitalized(_why_flat(leader, solution))}."
        return Finding(Code.UNDETERMINED, Severity.CAUTION, problem, remedy)
    cause = _cause(leader, solution, curve)
    problem += f" {capitalized(cause or _trend(leader, curve, name))}"
    if (bound := bound_to_quote(solution, leader)) is not None:
        # Rounded outward, so that the claim stays true.
        rounded = Context(3, ROUND_FLOOR if rises else ROUND_CEILING).plus(exact(bound))
        problem += f", so {name} is {'above' if rises else 'below'} {_shown(rounded)} (with 95% confidence)"
    elif cause:
        problem += f", so {_trend(leader, curve, name)}"
    return Finding(Code.UNDETERMINED, Severity.CAUTION, f"{problem}.", remedy)


def _why_flat(estimate: CurveEstimate, solution: CurveSolution) -> str:
    levels = {e.level for e in solution.estimates if e.step and not solution.rows.is_jump[e.index]}
    if estimate.name in solution.rows.form.nonlinear and levels & {None, estimate.level}:
        return "the step is too sharp for these rows to show its shape"
    return "very different values fit as well"


def _between(step: SharpStep) -> str:
    return f"between {_shown(step.low, 12)} and {_shown(step.high, 12)}"


def _shown(number: float | Decimal, digits: int = 6) -> str:
    """Such as 2,400, 0.05 or 1.2e−09."""
    return f"{float(number):,.{digits}g}".replace("e+", "e").replace("-", "−")


def _name(estimate: CurveEstimate, factors: Factors) -> str:
    group = group_of(estimate, factors)[1]
    return f"{estimate.name} for {group}" if group else estimate.name


def _cause(runaway: CurveEstimate, solution: CurveSolution, curve: CurveSpecification) -> str | None:
    """The catalogue's reason describes the curve at its limit. It is given only if the data agree."""
    cause = _known_cause(runaway, curve)
    if cause is None or _misses_a_pattern(solution, runaway):
        return None
    rows, fitted, freedom = _own_rows(solution, runaway)
    rss = float((((rows.y - fitted) * rows.root_weights) ** 2).sum())
    weights, cells = rows.root_weights**2, rows.cells
    means = (np.bincount(cells, weights * rows.y) / np.bincount(cells, weights))[cells]
    gain = float((weights * (rows.y - means) ** 2).sum()) - rss
    if _p_value(gain, max(1, len(rows) - freedom - cells[-1] - 1), rss, freedom) < _CHANGE_P:
        return cause
    # The curve is no better than a constant. Unless it is that constant, its shape follows only noise.
    is_flat = np.allclose(fitted, means, rtol=_CONSTANT, atol=0)
    is_alone = sum(e.value is None and e.level == runaway.level for e in solution.estimates) == 1
    return cause if is_flat and is_alone and rss < (_LEVEL_SCATTER * rows.y_length) ** 2 else None


def _misses_a_pattern(solution: CurveSolution, estimate: CurveEstimate) -> bool:
    """An F test for lack of fit: whether a low polynomial in the rank of a column explains the residuals."""
    rows, fitted, freedom = _own_rows(solution, estimate)
    residuals = (rows.y - fitted) * rows.root_weights
    rss = float(residuals @ residuals)
    for x, degree in product(rows.columns.values(), range(1, _MOST_BENDS + 1)):
        ranks = np.unique(x, return_inverse=True)[1]
        powers = np.vander(ranks / max(1, ranks.max()), degree + 1)
        # The curve's own height is fitted already, so it may adjust at no cost.
        design = np.column_stack([powers, fitted / (np.abs(fitted).max() or 1)]) * rows.root_weights[:, None]
        betas, _, rank, _ = np.linalg.lstsq(design, residuals, rcond=1e-7)
        gain, added = float(((design @ betas) ** 2).sum()), max(1, int(rank) - 1)
        if _p_value(gain, added, rss - gain, freedom - added) < _PATTERN_P:
            return True
    return False


def _own_rows(solution: CurveSolution, estimate: CurveEstimate) -> tuple[CurveRows, Floats, float]:
    """The rows that the estimate acts on, the curve in them, and their share of the degrees of freedom."""
    rows = solution.rows.of_coefficient(estimate.index)
    # At its limit the curve has one parameter fewer.
    return rows, rows.curve(solution.values), solution.residual_df * len(rows) / len(solution.rows) + 1


def _p_value(gain: float, added: float, rss: float, freedom: float) -> float:
    """Of the F test for `added` parameters that lower the RSS by `gain`, to `rss`."""
    from scipy.special import fdtrc  # Slow to load, and needed only at a limit.

    if freedom < 1 or gain <= 0:
        return 1.0
    return float(fdtrc(added, freedom, gain / added / (rss / freedom))) if rss > 0 else 0.0


def _known_cause(runaway: CurveEstimate, curve: CurveSpecification) -> str | None:
    """What the catalogue says that the data are like, when this parameter runs away."""
    if curve.recognized is None:
        return None
    meaning = curve.recognized.meanings[runaway.name]
    if math.isfinite(_limit(runaway, curve)) and not meaning.has_floor:
        return None  # The catalogue speaks of running away without end, not toward a bound.
    cause = meaning.runs_up if runaway.determination is Determination.RUNS_UP else meaning.runs_down
    return filled_in(cause, {"x": clipped(curve.recognized.predictor.name)}) if cause else None


def _limit(runaway: CurveEstimate, curve: CurveSpecification) -> float:
    """Where it is running to."""
    parameter = next(parameter for parameter in curve.parameters if parameter.name == runaway.name)
    return parameter.upper if runaway.determination is Determination.RUNS_UP else parameter.lower


def _trend(runaway: CurveEstimate, curve: CurveSpecification, name: str) -> str:
    rises, limit = runaway.determination is Determination.RUNS_UP, _limit(runaway, curve)
    where = "without end" if math.isinf(limit) else f"toward {_shown(limit)}"
    return f"the fit keeps improving as {name} {'rises' if rises else 'falls'} {where}"
