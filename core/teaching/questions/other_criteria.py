"""After BIC, two second opinions on the pair: Mallows' Cp and adjusted R², as in the Other criteria tab."""

from collections.abc import Callable
from decimal import Decimal
from functools import partial
from math import sqrt

from core.criteria.catalogue import ADJUSTED_R2, CP, SCALED_CP
from core.criteria.needs import Criterion, Score, Squares
from core.fitting.fit import Basis, Fit
from core.teaching.problem import Problem, coefficients, residual_df
from core.teaching.questions.kinds import Accepted, ChoiceQuestion, FitOf, NumberQuestion, Option, is_ranked
from core.teaching.questions.printout import miscounted_p
from core.teaching.routes import Routes
from core.teaching.slips import ComparabilitySlip, CriterionSlip, FitTermSlip, Slip
from core.text.digits import fixed, plain, show, shown_arithmetic, significant, written_number
from core.text.styled import say
from core.worksheet.saved import Question

_CP_PLACES, _PLACES = 2, 3


def _applies(problem: Problem) -> bool:
    has_tss = problem.exercise is not None and bool(problem.exercise.tss)
    return has_tss and is_ranked(problem) and all(fit.basis is Basis.RSS for fit in problem.fits)


_number_question = partial(NumberQuestion, step=3, applies=_applies, leads_to_bic=False)


def _tss(problem: Problem) -> float:
    assert problem.exercise and problem.exercise.tss
    return problem.exercise.tss


def _largest(problem: Problem) -> Fit:
    return max(problem.fits, key=lambda fit: fit.k)


def _variance(problem: Problem) -> Decimal:
    largest = _largest(problem)
    return largest.value / residual_df(largest)


def _definition(criterion: Criterion[Squares]) -> str:
    """A template for `say`."""
    return f"{criterion.title} = {criterion.formula}"


def score_of(criterion: Criterion[Squares], fit: Fit, yardstick: Decimal | float) -> Score:
    """`yardstick` is s² or TSS, whichever the criterion needs."""
    return criterion.work_out(Squares(float(fit.value), coefficients(fit), fit.n, float(yardstick)))


def _value(score: Score) -> Decimal:
    assert score.value is not None
    return significant(score.value, 12)  # A float's last digits would decide how a final 5 is rounded.


def _as_typed(value: float) -> Decimal:
    return Decimal(written_number(value))


def _working(score: Score, places: int) -> str:
    operands = [_as_typed(operand) if isinstance(operand, float) else operand for operand in score.operands]
    return shown_arithmetic(score.template, operands, fixed(_value(score), places + 1)).expression


def _cp_of(problem: Problem, fit: Fit) -> Score:
    """Mallows' Cp, with s² from the largest candidate."""
    return score_of(CP, fit, _variance(problem))


def _adjusted_r2_of(problem: Problem, fit: Fit) -> Score:
    return score_of(ADJUSTED_R2, fit, _tss(problem))


def _variance_routes(problem: Problem) -> Routes[float]:
    largest = _largest(problem)
    smaller = ((CriterionSlip.VARIANCE_OF_SMALLER, fit) for fit in problem.fits if fit is not largest)
    return (
        Routes.start(largest, *smaller)
        .then(
            lambda fit: float(fit.value) / residual_df(fit),
            (FitTermSlip.N_FOR_FREEDOM, lambda fit: float(fit.value) / fit.n),
            (FitTermSlip.INTERCEPT_TWICE, lambda fit: float(fit.value) / (residual_df(fit) - 1)),
            (ComparabilitySlip.PREDICTORS_FOR_P, lambda fit: float(fit.value) / (residual_df(fit) + 1)),
        )
        .or_else((CriterionSlip.S_FOR_VARIANCE, sqrt))
    )


def _own_variances(problem: Problem, accepted: Accepted) -> list[Decimal]:
    """s², exact or as the student may have rounded it."""
    variance = _variance(problem)
    return list(dict.fromkeys((variance, accepted.get(Question.VARIANCE, variance))))


def _cp_routes(problem: Problem, fit: Fit, variance: float) -> Routes[float]:
    rss, n = float(fit.value), fit.n
    own = [] if fit is _largest(problem) else [(CriterionSlip.VARIANCE_OF_SMALLER, rss / residual_df(fit))]
    variances = Routes.start(variance, *own).or_else((CriterionSlip.S_FOR_VARIANCE, sqrt))
    costs = miscounted_p(fit).then(lambda p: 2 * p, (CriterionSlip.P_NOT_DOUBLED, lambda p: p))
    routes = variances.beside(costs).then(
        lambda two: rss / two[0] + two[1] - n,
        (CriterionSlip.N_NOT_SUBTRACTED, lambda two: rss / two[0] + two[1]),
    )
    scaled = float(_value(score_of(SCALED_CP, fit, variance)))
    return Routes((*routes.ends, ((CriterionSlip.SCALED_CP,), scaled)))


def cp_question(fit_of: FitOf) -> NumberQuestion:
    def checks(problem: Problem) -> tuple[str, ...]:
        fit = fit_of(problem)
        return (
            f"Check the first part: RSS / s² is {plain(fit.value / _variance(problem))}.",
            f"Check the rest: 2p − n is {show(2 * coefficients(fit) - fit.n)}.",
        )

    return _number_question(
        instruction=lambda problem: say(f"{_definition(CP)}, where *p* includes the intercept."),
        prompt=lambda problem: say("Cp for {}", fit_of(problem).name),
        answer=lambda problem: _value(_cp_of(problem, fit_of(problem))),
        places=_CP_PLACES,
        routes=lambda problem, accepted: Routes.any_of(
            _cp_routes(problem, fit_of(problem), float(s2)) for s2 in _own_variances(problem, accepted)
        ),
        also_right=lambda problem, accepted: (
            _value(score_of(CP, fit_of(problem), variance)) for variance in _own_variances(problem, accepted)
        ),
        hint=lambda problem: (
            f"Use the RSS and p of {fit_of(problem).name}, but the same s² for every model. "
            "Divide first, then add 2p, and then subtract n."
        ),
        checks=checks,
        working=lambda problem: _working(_cp_of(problem, fit_of(problem)), _CP_PLACES),
    )


def _adjusted_routes(problem: Problem, fit: Fit) -> Routes[float]:
    n, freedom, share = fit.n, float(residual_df(fit)), float(fit.value) / _tss(problem)
    freedoms = Routes.start(
        freedom, (FitTermSlip.INTERCEPT_TWICE, freedom - 1), (ComparabilitySlip.PREDICTORS_FOR_P, freedom + 1)
    )
    factors = freedoms.beside(Routes.start(n - 1.0, (CriterionSlip.N_FOR_TOTAL_FREEDOM, float(n)))).then(
        lambda two: two[1] / two[0], (CriterionSlip.FREEDOMS_SWAPPED, lambda two: two[0] / two[1])
    )
    return Routes((*factors.ends, ((CriterionSlip.NOT_ADJUSTED,), 1.0))).then(
        lambda factor: 1 - share * factor, (CriterionSlip.NOT_FROM_1, lambda factor: share * factor)
    )


def adjusted_question(fit_of: FitOf) -> NumberQuestion:
    def checks(problem: Problem) -> tuple[str, ...]:
        fit = fit_of(problem)
        return (
            f"Check the top: RSS / (n − p) is {show(significant(fit.value / residual_df(fit)))}.",
            f"Check the bottom: TSS / (n − 1) is {show(significant(_tss(problem) / (fit.n - 1)))}.",
        )

    return _number_question(
        instruction=lambda problem: say(
            f"{_definition(ADJUSTED_R2)}. Here TSS is {{}}.", show(_as_typed(_tss(problem)))
        ),
        prompt=lambda problem: say("Adj. *R*² for {}", fit_of(problem).name),
        answer=lambda problem: _value(_adjusted_r2_of(problem, fit_of(problem))),
        places=_PLACES,
        routes=lambda problem, accepted: _adjusted_routes(problem, fit_of(problem)),
        hint=lambda problem: (
            "Divide RSS by n − p, and TSS by n − 1. Divide the first result by the second, "
            "and subtract that from 1."
        ),
        checks=checks,
        working=lambda problem: _working(_adjusted_r2_of(problem, fit_of(problem)), _PLACES),
    )


def _favoring(problem: Problem, merit: Callable[[Fit], Decimal], slip: Slip) -> dict[str, Option]:
    """The two models, of which the one with the greater merit is right."""
    pair = {"first": problem.first, "second": problem.second}
    best = max(map(merit, pair.values()))
    return {key: Option(fit.name, merit(fit) == best, (slip,)) for key, fit in pair.items()}


VARIANCE = _number_question(
    instruction=lambda problem: say(
        "Now for Mallows' Cp. It needs the error variance, *s*² = RSS / (*n* − *p*), of the largest model."
    ),
    prompt=lambda problem: say("*s*²"),
    answer=_variance,
    places=_PLACES,
    routes=lambda problem, accepted: _variance_routes(problem),
    hint=lambda problem: f"Take the RSS of {_largest(problem).name}, and divide it by that model's n − p.",
    checks=lambda problem: (
        f"Check n − p for {_largest(problem).name}: it is {residual_df(_largest(problem))}.",
    ),
    working=lambda problem: f"{show(_largest(problem).figure())} / {residual_df(_largest(problem))}",
)
CP_FAVORS = ChoiceQuestion(
    step=3,
    applies=_applies,
    prompt=lambda problem: say("Which model does Cp favor?"),
    options=lambda problem: _favoring(
        problem, lambda fit: -_value(_cp_of(problem, fit)), CriterionSlip.HIGHER_CP
    ),
    hint=lambda problem: "Cp stands for the error that a model would make on new observations.",
    checks=lambda problem: ("Compare your two values of Cp. It need not agree with BIC.",),
)
ADJUSTED_FAVORS = ChoiceQuestion(
    step=3,
    applies=_applies,
    prompt=lambda problem: say("Which model does adjusted *R*² favor?"),
    options=lambda problem: _favoring(
        problem, lambda fit: _value(_adjusted_r2_of(problem, fit)), CriterionSlip.LOWER_ADJUSTED_R2
    ),
    hint=lambda problem: "Adjusted R² is the share of the response's variance that a model explains.",
    checks=lambda problem: ("Compare your two values of adjusted R². It need not agree with BIC.",),
)
