"""Steps 3 and 4: the fit term, the penalty and their sum."""

from collections.abc import Callable, Iterator
from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal
from functools import lru_cache, partial
from itertools import product
from math import log, log10

from msgspec.structs import replace

from core.comparison.difference import BicDifference
from core.comparison.footing import differences
from core.comparison.steps.step import ABOUT_LN
from core.comparison.steps.terms import PENALTY_FORMULA, TOTAL_FORMULA, fit_term_formula, introduces_ln
from core.fitting.fit import Basis
from core.teaching.numeric_answers import to_places
from core.teaching.problem import Problem
from core.teaching.questions.counts import miscounts
from core.teaching.questions.kinds import Accepted, NumberQuestion
from core.teaching.routes import Routes
from core.teaching.slips import FitTermSlip, PenaltySlip, Slip
from core.text.digits import fixed, plain, show, significant
from core.text.numbers import ln
from core.text.styled import Text, say
from core.worksheet.candidates import Measure
from core.worksheet.saved import Question

_PLACES = 2
_KEPT_DECIMALS = range(4, 11)  # Of a logarithm, in careful work: from four to all that a calculator shows.

_Two = tuple[float, float]


@lru_cache(maxsize=8)
def _fit_term_routes(pair: BicDifference) -> Routes[float]:
    return _from_likelihoods(pair) if pair.ratio is None else _from_ratio(pair)


def _from_likelihoods(pair: BicDifference) -> Routes[float]:
    n, mistaken = pair.n, []
    if pair.simpler.basis is pair.larger.basis is Basis.RSS:
        mistaken = [(FitTermSlip.RSS_ALONE, n * float(ln(pair.larger.value / pair.simpler.value)) / -2)]
    if all(f.measure is Measure.BIC and (f.bic or 0) * f.figure() < 0 for f in pair.fits):
        as_printed = pair.larger.figure() - pair.simpler.figure()
        mistaken = [(FitTermSlip.REVERSED_BIC, float(as_printed - pair.penalty) / -2)]
    return (
        Routes.start(float(pair.fit_term) / -2, *mistaken)
        .or_else((FitTermSlip.LIKELIHOODS_BACKWARDS, lambda gain: -gain))
        .then(
            lambda gain: -2 * gain,
            (FitTermSlip.NO_MINUS_2, lambda gain: gain),
            (FitTermSlip.NO_2, lambda gain: -gain),
            (FitTermSlip.MINUS_2_TWICE, lambda gain: 4 * gain),
        )
        .or_else((FitTermSlip.EXTRA_N, lambda term: n * term))
    )


def _from_ratio(pair: BicDifference) -> Routes[float]:
    n = pair.n
    figures = _figures(pair).or_else((FitTermSlip.UPSIDE_DOWN, lambda two: (two[1], two[0])))
    logarithms = (
        figures.then(
            lambda two: two[0] / two[1],
            (FitTermSlip.REDUCTION, lambda two: abs(1 - two[0] / two[1])),
            (FitTermSlip.DIFFERENCE, lambda two: abs(two[0] - two[1])),
        )
        .or_else(*_roundings(FitTermSlip.RATIO_ROUNDED))
        .then(log, (FitTermSlip.BASE_10, log10), (FitTermSlip.NO_LOGARITHM, lambda ratio: ratio))
    )
    # Dividing the logarithms takes the place of the last three stages, so its routes join the others here.
    divided = figures.then(
        lambda two: log(two[0] / two[1]),
        (FitTermSlip.LOGARITHMS_DIVIDED, lambda two: log(two[0]) / log(two[1])),
    )
    return (
        Routes((*logarithms.ends, *(end for end in divided.ends if FitTermSlip.LOGARITHMS_DIVIDED in end[0])))
        .or_else(*_roundings(FitTermSlip.ROUNDED_EARLY))
        .then(
            lambda value: n * value,
            (FitTermSlip.NO_N, lambda value: value),
            (FitTermSlip.HALF_N, lambda value: n / 2 * value),
        )
    )


def _figures(pair: BicDifference) -> Routes[_Two]:
    """The top and the bottom of the ratio, and what may be taken for them."""
    top, bottom = float(pair.larger.value), float(pair.simpler.value)
    mistaken: list[tuple[Slip, _Two]] = []
    top_df, bottom_df = (fit.n - (fit.p or 0) for fit in (pair.larger, pair.simpler))
    if top_df != bottom_df and min(top_df, bottom_df) > 0:
        variances = top / top_df, bottom / bottom_df
        mistaken.append((FitTermSlip.VARIANCES, variances))
        if pair.simpler.measure is Measure.SIGMA:
            mistaken.append((FitTermSlip.STANDARD_ERRORS, (variances[0] ** 0.5, variances[1] ** 0.5)))
    if pair.simpler.basis is Basis.R2:
        mistaken.append((FitTermSlip.R2_RATIO, (1 - top, 1 - bottom)))
    return Routes.start((top, bottom), *mistaken)


def _roundings(slip: Slip) -> list[tuple[Slip, Callable[[float], float]]]:
    return [(slip, partial(round, ndigits=places)) for places in (1, 2, 3)]


def _penalty_routes(problem: Problem) -> Routes[float]:
    pair = problem.pair
    n, larger = float(pair.n), pair.larger
    counts = [(PenaltySlip.WHOLE_COUNT, float(whole)) for whole in (larger.k, larger.p) if whole]
    if pair.delta_k > 1:
        counts.append((PenaltySlip.ONE_PARAMETER, 1.0))
    costs = Routes.start(
        log(n),
        (PenaltySlip.AIC, 2.0),
        (PenaltySlip.PENALTY_BASE_10, log10(n)),
        (PenaltySlip.PENALTY_NO_LOGARITHM, n),
    )
    return (
        Routes.start(float(pair.delta_k), *miscounts(problem), *counts)
        .beside(costs)
        .then(lambda two: two[0] * two[1], (PenaltySlip.ADDED, lambda two: two[0] + two[1]))
    )


def _total_routes(fit_terms: Routes[float], penalties: Routes[float]) -> Routes[float]:
    return (
        fit_terms.or_else((PenaltySlip.SIGN_DROPPED, _without_its_minus))
        .beside(penalties)
        .then(
            lambda two: two[0] + two[1],
            (PenaltySlip.SUBTRACTED, lambda two: two[0] - two[1]),
            (PenaltySlip.NO_PENALTY, lambda two: two[0]),
        )
        .or_else((PenaltySlip.BACKWARDS, lambda total: -total))
    )


def _routes_in_base_10(pair: BicDifference) -> Routes[float]:
    """The wrong key on the calculator is one slip, although it spoils both terms."""
    if pair.ratio is None:
        return Routes()
    fit, cost = (float(term) / log(10) for term in (pair.fit_term, pair.penalty))
    return _total_routes(Routes((((FitTermSlip.ALL_BASE_10,), fit),)), Routes.start(cost))


def routes_from_the_start(problem: Problem) -> Routes[float]:
    """The whole calculation, for a student who has been through none of the steps here."""
    pair = problem.pair
    in_natural_logarithms = _total_routes(_fit_term_routes(pair), _penalty_routes(problem))
    return Routes.any_of([in_natural_logarithms, _routes_in_base_10(pair)])


def _without_its_minus(term: float) -> float:
    if term >= 0:
        raise ValueError("There is no minus sign to lose.")
    return -term


def _own_pairs(problem: Problem, accepted: Accepted) -> list[BicDifference]:
    """The pair, exact or with each RSS as the student rounded it."""
    pair = problem.pair
    questions = {problem.first.id: Question.RSS_FIRST, problem.second.id: Question.RSS_SECOND}
    if accepted.keys().isdisjoint(questions.values()):
        return [pair]
    simpler, larger = (replace(fit, value=accepted.get(questions[fit.id], fit.value)) for fit in pair.fits)
    return [pair, BicDifference(simpler, larger)]


def _own_terms(pair: BicDifference, accepted: Accepted) -> list[tuple[Decimal, Decimal]]:
    """The two terms, exact or as the student rounded them."""
    fits = dict.fromkeys((pair.fit_term, accepted.get(Question.FIT_TERM, pair.fit_term)))
    costs = dict.fromkeys((pair.penalty, accepted.get(Question.PENALTY, pair.penalty)))
    return list(product(fits, costs))


def _routes_from_own_terms(problem: Problem, accepted: Accepted) -> Routes[float]:
    terms = _own_terms(problem.pair, accepted)
    own = (_total_routes(Routes.start(float(fit)), Routes.start(float(cost))) for fit, cost in terms)
    return Routes.any_of([*own, _routes_in_base_10(problem.pair)])


@lru_cache(maxsize=8)
def _after_short_logarithms(pair: BicDifference) -> list[tuple[Decimal, Decimal]]:
    """The two terms when logarithms are rounded or cut to four or more decimals."""
    ratio, terms = pair.ratio, []
    logarithms = [ln(x) for x in (pair.n, *((ratio, pair.larger.value, pair.simpler.value) if ratio else ()))]
    for places, rounding in product(_KEPT_DECIMALS, (ROUND_HALF_UP, ROUND_DOWN)):
        ln_n, *others = (to_places(logarithm, places, rounding) for logarithm in logarithms)
        fits = [pair.fit_term]
        if others:
            fits = [pair.n * each for each in (others[0], others[1] - others[2])]
        terms += [(fit, pair.delta_k * ln_n) for fit in fits]
    return list(dict.fromkeys(terms))


def _fair_totals(problem: Problem, accepted: Accepted) -> Iterator[Decimal]:
    """The sums that careful work leads to."""
    pair = problem.pair
    return (fit + cost for fit, cost in (*_after_short_logarithms(pair), *_own_terms(pair, accepted)))


def _gives_deviances(pair: BicDifference) -> bool:
    """Whether the student sees −2ℓ for both, and so has only to subtract."""
    return all(fit.measure is Measure.DEVIANCE and not fit.is_transformed for fit in pair.fits)


def fit_term_givens(pair: BicDifference) -> str:
    """Which model is which, with any figures that the student needs and cannot read from the candidates."""
    roles = f"S is {pair.simpler.name}, and C is {pair.larger.name}."
    if _gives_deviances(pair):
        return f"{roles} Each fit is already given as −2ℓ, where ℓ is its log-likelihood."
    if pair.simpler.measure.is_criterion or pair.larger.measure.is_criterion:
        return f"{roles} In the usual form, −2ℓ = BIC − k ln n = AIC − 2k, where ℓ is the log-likelihood."
    if pair.is_like_for_like:
        return roles
    simpler, larger = (show(fixed(deviance / -2, 4)) for deviance in pair.deviances)
    return (
        f"{roles} They have different {differences(pair.fits)}. "
        f"With that allowed for, the log-likelihood ℓ is {simpler} for S and {larger} for C."
    )


def _fit_term_hint(problem: Problem) -> str:
    pair = problem.pair
    larger, simpler = pair.larger.name, pair.simpler.name
    if pair.ratio is None:
        if _gives_deviances(pair):
            return f"Take −2 × log-likelihood for {larger}, and subtract the same figure for {simpler}."
        return f"Subtract the log-likelihood of {simpler} from that of {larger}. Then multiply by −2."
    figure = "1 − R²" if pair.simpler.basis is Basis.R2 else "RSS"
    hint = f"Divide {figure} for {larger} by {figure} for {simpler}. Take ln, and multiply by n."
    if any(fit.measure is Measure.SIGMA for fit in pair.fits):
        return f"From a residual standard error s, RSS = s² × (n − p). {hint}"
    return hint


def _fit_term_checks(problem: Problem) -> list[str]:
    pair = problem.pair
    if pair.ratio is None:
        first = f"Check ℓ for C minus ℓ for S: it is {plain(pair.fit_term / -2)}."
        if _gives_deviances(pair):
            simpler, larger = map(plain, pair.deviances)
            first = f"Check your two figures: −2ℓ is {larger} for C, and {simpler} for S."
        return [first, "Check the sign: the fit term is negative when C has the higher log-likelihood."]
    converted = [
        f"Check the RSS of {fit.name}: it is {show(significant(fit.value))}."
        for fit in (pair.larger, pair.simpler)
        if fit.measure is Measure.SIGMA
    ]
    return [
        *converted[:1],
        f"Check your ratio: it should be {show(significant(pair.ratio))}.",
        f"Check the logarithm of the ratio: it should be {show(significant(ln(pair.ratio)))}.",
    ]


def _penalty_checks(problem: Problem) -> tuple[str, ...]:
    pair = problem.pair
    return (
        f"Check the cost of one parameter: ln {show(pair.n)} = {show(fixed(ln(pair.n), 4))}.",
        f"Check the number of added parameters: step 2 gave {show(pair.delta_k)}.",
    )


def _total_checks(problem: Problem) -> tuple[str, ...]:
    pair = problem.pair
    return (
        f"Check your two terms: they are {plain(pair.fit_term)} and {plain(pair.penalty)}.",
        "Type the sum itself into the field, with the sign of each term. The field will work it out.",
    )


def _fit_term_instruction(problem: Problem) -> Text:
    about_ln = f" Here {ABOUT_LN}" if introduces_ln(problem.pair) else ""
    return say("{} You can type a number or a calculation.{}", fit_term_givens(problem.pair), about_ln)


FIT_TERM = NumberQuestion(
    step=2,
    instruction=_fit_term_instruction,
    prompt=lambda problem: say(f"fit term = {fit_term_formula(problem.pair)}"),
    answer=lambda problem: problem.pair.fit_term,
    places=_PLACES,
    routes=lambda problem, accepted: Routes.any_of(map(_fit_term_routes, _own_pairs(problem, accepted))),
    also_right=lambda problem, accepted: (
        fit for pair in _own_pairs(problem, accepted) for fit, _ in _after_short_logarithms(pair)
    ),
    hint=_fit_term_hint,
    checks=_fit_term_checks,
)
PENALTY = NumberQuestion(
    step=3,
    instruction=lambda problem: Text() if introduces_ln(problem.pair) else say(ABOUT_LN),
    prompt=lambda problem: say(f"penalty = {PENALTY_FORMULA}"),
    answer=lambda problem: problem.pair.penalty,
    places=_PLACES,
    routes=lambda problem, accepted: _penalty_routes(problem).or_else(
        (PenaltySlip.NEGATIVE_PENALTY, lambda cost: -cost)
    ),
    also_right=lambda problem, accepted: (cost for _, cost in _after_short_logarithms(problem.pair)),
    hint=lambda problem: "Take ln of n, and multiply it by the difference in k from step 2.",
    checks=_penalty_checks,
)
TOTAL = NumberQuestion(
    step=3,
    prompt=lambda problem: say(TOTAL_FORMULA),
    answer=lambda problem: problem.pair.total,
    places=_PLACES,
    routes=_routes_from_own_terms,
    also_right=_fair_totals,
    hint=lambda problem: "Add the penalty to the fit term from step 3. Keep the sign of the fit term.",
    checks=_total_checks,
)
