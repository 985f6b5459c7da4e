"""Steps 3 and 4: the fit term, the penalty, their sum and its sign, and where their formula comes from.

The fit term comes from the ratio of two RSS values, or else from two full likelihoods.
"""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from msgspec.structs import replace

from core.comparison.difference import BicDifference
from core.comparison.footing import scales_differ, weights_differ, weights_in_words
from core.comparison.steps.step import ABOUT_LN, Step
from core.fitting.fit import Basis, Fit, FittedErrors, gaussian_deviance
from core.text.digits import Arithmetic, fixed, percent, plain, show, shown_arithmetic, signed, significant
from core.text.numbers import exact
from core.text.phrases import counted
from core.text.styled import Style, Text, joined, say, styled
from core.worksheet.candidates import Measure
from core.worksheet.family import Family

_RESULT = Style.FIT | Style.BOLD
_WHY_LIKELIHOOD = say(
    "A higher likelihood is a better fit. The factor −2 puts it on the scale of the penalty."
)
_WHY_BARS = say(
    "χ² is the sum of (residual / error bar)². The error bars' own part is the same in both fits."
)
_WHY_THETA = say(
    "The errors have the covariance *σ*² *V*, where *θ* sets *V*. RSS′ is the RSS after the rows are "
    "adjusted to be independent and alike, and ln |*V*| corrects for that adjustment. Each fit has its own "
    "*θ*, so the ratio of the two RSS values means nothing."
)
_WHY_WEIGHTS = say("Smaller weights shrink RSS with no better fit, and the weights' part corrects for that.")
_PENALTY_QUESTION = say("Is the gain in fit larger than the penalty for the added parameters?")
PENALTY_FORMULA = "(*k*_C − *k*_S) ln *n*"
TOTAL_FORMULA = "BIC_C − BIC_S"

DERIVATION_TITLE = "Where the formula comes from"
# What the derivation can hold. Each is a sentence and its formula, as templates for `say`.
_DEFINITION = (
    "BIC is built from the maximized log-likelihood *ℓ*, and the number of parameters *k*:",
    "BIC = −2*ℓ* + *k* ln *n*",
)
_GAUSSIAN = ("For independent Gaussian errors of variance *σ*²:", "−2*ℓ* = *n* ln(2π*σ*²) + RSS / *σ*²")
_MAXIMIZED = (
    "The likelihood is highest at *σ*² = RSS / *n*, which gives:",
    "−2*ℓ* = *n* [ln 2π + 1 + ln(RSS / *n*)]",
)
_WITH_BARS = (
    "For independent Gaussian errors *e* with the known standard deviations *s*, χ² is Σ (*e* / *s*)², and:",
    "−2*ℓ* = χ² + *n* ln 2π + Σ ln *s*²",
)
_WITH_THETA = (
    "For Gaussian errors with the covariance *σ*² *V*, multiplying the rows by the inverse square root "
    "of *V* makes them independent. With RSS′ for the RSS of those rows, the highest likelihood gives:",
    "−2*ℓ* = *n* [ln 2π + 1 + ln(RSS′ / *n*)] + ln |*V*|",
)


def fit_term_formula(pair: BicDifference) -> str:
    """The fit term in symbols, as a template for `say`."""
    return {
        Basis.RSS: "*n* ln(RSS_C / RSS_S)",
        Basis.R2: "*n* ln[(1 − *R*²_C) / (1 − *R*²_S)]",
        Basis.LIKELIHOOD: "−2 (*ℓ*_C − *ℓ*_S)",
    }[pair.simpler.basis if pair.is_like_for_like else Basis.LIKELIHOOD]


def introduces_ln(pair: BicDifference) -> bool:
    """Whether the fit term's step is the first with ln in it. If not, the penalty's is."""
    return pair.ratio is not None


def fit_term_question(pair: BicDifference) -> Text:
    return say("How well does {} fit, compared with {}?", pair.larger.name, pair.simpler.name)


def fit_term_step(pair: BicDifference) -> Step:
    if not pair.is_like_for_like or pair.simpler.errors or pair.larger.errors:
        return _from_parts(pair)
    return _from_likelihoods(pair) if pair.ratio is None else _from_ratio(pair, pair.ratio)


def _change_in_rss(pair: BicDifference, ratio: Decimal, places: int = 1) -> Text:
    if ratio == 1:
        return say("{} does not change RSS", pair.larger.name)
    verb = "lowers" if ratio < 1 else "raises"
    return say("{} {} RSS by {}", pair.larger.name, verb, percent(abs(1 - ratio), places))


def _from_ratio(pair: BicDifference, ratio: Decimal) -> Step:
    # Backwards from the result: each line settles how many digits the line above it has to show.
    shown, digits = fixed(pair.fit_term), _digits_given(pair)
    values = pair.larger.value, pair.simpler.value
    product = shown_arithmetic("{} × {}", (pair.n, pair.per_observation), shown)
    logarithm = shown_arithmetic("ln {}", (ratio,), Decimal(product.operands[1]))
    quotient = shown_arithmetic("{} / {}", values, Decimal(logarithm.operands[0]), digits)
    larger, simpler = map(Decimal, quotient.operands)
    top, bottom = ("RSS_C", "RSS_S") if pair.simpler.basis is Basis.RSS else ("(1 − *R*²_C)", "(1 − *R*²_S)")
    effect = "" if ratio == 1 else ", so the fit term is " + ("negative" if ratio < 1 else "positive")
    whole = shown_arithmetic("{} ln({} / {})", (pair.n, *values), shown, digits)
    return Step(
        fit_term_question(pair),
        summary=whole.line(style=_RESULT, sign=True),
        lines=(
            *_conversion("S", pair.simpler, simpler),
            *_conversion("C", pair.larger, larger),
            quotient.line(f"ratio = {top} / {bottom}"),
            logarithm.line("ln(ratio)"),
            product.line("fit term = *n* ln(ratio)", _RESULT, sign=True),
        ),
        reading=say("{}{}.", _change_in_rss(pair, ratio), effect),
        why=say(
            f"{ABOUT_LN} "
            "Only the ratio matters, so the response's units cancel. The factor "
            "*n* makes the same ratio count more in a larger sample."
        ),
    )


def likelihood_step(pair: BicDifference, difference: Arithmetic, working: Sequence[Text] = ()) -> Step:
    """The step for a fit term that is this `difference` of two likelihoods, which `working` leads up to."""
    return Step(
        fit_term_question(pair),
        summary=difference.line(style=_RESULT, sign=True),
        lines=(*working, difference.line(f"fit term = {fit_term_formula(pair)}", _RESULT, sign=True)),
        reading=_change_in_likelihood(pair),
        why=_WHY_LIKELIHOOD,
    )


def _from_likelihoods(pair: BicDifference) -> Step:
    if pair.simpler.from_data and pair.larger.from_data:
        return _from_probabilities(pair)
    template, values = "{} − {}", [pair.larger.value, pair.simpler.value]
    if any(fit.measure is not Measure.DEVIANCE for fit in pair.fits):
        template, values = "−2 × ({} − {})", [value / -2 for value in values]
    difference = shown_arithmetic(template, values, fixed(pair.fit_term), _digits_given(pair))
    return likelihood_step(pair, difference)


def _from_probabilities(pair: BicDifference) -> Step:
    """For fits to the data, whose log-likelihoods the user has not seen yet."""
    values = pair.larger.value / -2, pair.simpler.value / -2
    difference = shown_arithmetic("−2 × ({} − {})", values, fixed(pair.fit_term), 3, by_places=True)
    larger, simpler = map(show, difference.operands)
    given = "probability" if pair.simpler.is_discrete else "density"
    meaning = say("*ℓ* is the logarithm of the {} that a fit gives to the observed outcomes.", given)
    limits = (_limit(role, fit) for role, fit in pair.roles if fit.is_limit)
    step = likelihood_step(pair, difference, [say("*ℓ*_S = {}", simpler), say("*ℓ*_C = {}", larger)])
    return replace(step, facts=(meaning, *limits))


def _from_parts(pair: BicDifference) -> Step:
    """For fits across scales, weights, families or θ, where only the full likelihoods can be compared."""
    simpler, larger = pair.fits
    difference = shown_arithmetic("{} − {}", pair.deviances[::-1], fixed(pair.fit_term), 3, by_places=True)
    larger_shown, simpler_shown = map(Decimal, difference.operands)
    knows_weights = simpler.deviance is not None and larger.deviance is not None
    facts = [] if pair.is_like_for_like else [_introduction(*role) for role in pair.roles]
    facts += (_estimated_errors(role, fit.errors) for role, fit in pair.roles if fit.errors)
    if not knows_weights:
        facts.append(say("The weights' part is the same in both, so it is left out."))
    why = [_WHY_LIKELIHOOD]
    if simpler.is_least_squares and larger.is_least_squares:
        why = [say("The two RSS values are not measured in the same way, so their ratio means nothing.")]
    if errors := simpler.errors or larger.errors:
        why = [_WHY_BARS if errors.model.has_bars else _WHY_THETA]
    if scales_differ(pair.fits):
        why.append(say("The correction turns a likelihood of *g*(*y*) into a likelihood of *y*."))
    if weights_differ(pair.fits):
        why.append(_WHY_WEIGHTS)
    working = deviance_lines("S", simpler, simpler_shown, knows_weights)
    working += deviance_lines("C", larger, larger_shown, knows_weights)
    return replace(likelihood_step(pair, difference, working), facts=tuple(facts), why=joined(why))


def _change_in_likelihood(pair: BicDifference) -> Text:
    if not pair.fit_term:
        return say("The two log-likelihoods are equal.")
    verb, sign = ("raises", "negative") if pair.fit_term < 0 else ("lowers", "positive")
    template = "{} {} the log-likelihood by {}, so the fit term is {}."
    return say(template, pair.larger.name, verb, plain(abs(pair.fit_term) / 2), sign)


def _conversion(role: str, fit: Fit, shown: Decimal) -> tuple[Text, ...]:
    """The line that turns s or R² into the figure in the ratio."""
    match fit.given:
        case (Measure.SIGMA, s):
            arithmetic = Arithmetic("{}² × ({} − {})", (s, fit.n, fit.p or 0), shown)
            return (arithmetic.line(f"RSS_{role} = *s*² (*n* − *p*)"),)
        case (Measure.R2, r2):
            return (Arithmetic("1 − {}", (r2,), shown).line(f"1 − *R*²_{role}"),)
    return ()


def _digits_given(pair: BicDifference) -> int:
    """Enough to show typed figures as they were typed."""
    given = [fit.given[1] for fit in pair.fits if fit.given]
    return min(max([6, *(len(figure.as_tuple().digits) for figure in given)]), 20)


def deviance_lines(role: str, fit: Fit, shown: Decimal, with_weights: bool = True) -> list[Text]:
    """The working of one fit's −2ℓ, which ends in `shown`. `role` is S or C."""
    errors = fit.errors

    def own_part(name: str, value: Decimal) -> Text:
        if errors and errors.model.has_bars:
            return shown_arithmetic("{} + {} × ln(2π)", [errors.rss, fit.n], value).line(name)
        if fit.basis is Basis.LIKELIHOOD and not errors:
            return say(f"{name} = {{}}", show(value))
        rss = errors.rss if errors else fit.value
        return shown_arithmetic("{} × [ln(2π) + 1 + ln({} / {})]", [fit.n, rss, fit.n], value).line(name)

    first = fit.value if fit.basis is Basis.LIKELIHOOD else gaussian_deviance(fit.n, fit.value)
    source, weights_part = "RSS" if fit.is_least_squares else "the fit", fit.weights_part
    added: dict[str, Decimal] = {}  # The parts that cannot be worked out by hand, by their formulas.
    if errors:
        first, weights_part = errors.own_part(fit.n), errors.weights_part
        source, formula = ("χ²", " = Σ ln *s*²") if errors.model.has_bars else ("RSS′", "")
        added[f"ln |*V*_{role}|{formula}"] = errors.log_determinant
    if with_weights and weights_part:
        added[f"weights' part_{role} = −Σ ln *w*"] = weights_part
    parts = [first, *added.values(), *([fit.scale_part] if fit.is_transformed else [])]
    if len(parts) == 1:
        return [own_part(f"−2*ℓ*_{role}", shown)]
    # Backwards from the sum, which settles how many digits its parts have to show.
    total = shown_arithmetic(" + ".join(["{}"] * len(parts)), parts, shown, 3, by_places=True)
    own, *others = map(Decimal, total.operands)
    lines = [own_part(f"from {source}_{role}", own)]
    lines += (
        say(f"{name} ≈ {{}}", show(part, signed=True)) for name, part in zip(added, others, strict=False)
    )
    if fit.scale and fit.is_transformed:
        correction = shown_arithmetic("−2 × {}", [exact(fit.scale.log_slopes)], others[-1], 3, by_places=True)
        lines.append(correction.line(f"correction_{role} = −2 Σ ln |*g*′(*y*)|", sign=True))
    return [*lines, total.line(f"−2*ℓ*_{role}")]


def _introduction(role: str, fit: Fit) -> Text:
    """Says what one fit's weights and transform are, with one row's slope to check."""
    weights = f", with {weights_in_words(fit)}" if fit.is_weighted else ""
    if fit.scale is None:
        return say(f"*{role}* has {{}}.", weights_in_words(fit))
    if (slope := fit.scale.example) is None:
        return say(f"*{role}* explains {{}} itself{{}}.", fit.scale.column, weights)
    return say(
        f"*{role}* explains *g*(*y*) = {{}}{{}}. In row {{}}, *y* = {{}} is {{}} "
        "and the slope *g*′(*y*) is {}. Σ adds up all {} rows.",
        fit.scale.name,
        weights,
        show(slope.row + 1),
        fit.scale.column,
        f"{slope.y:.10g}".replace("-", "−"),
        show(significant(slope.value, 4)),
        show(fit.n),
    )


def _estimated_errors(role: str, errors: FittedErrors) -> Text:
    rss = show(significant(errors.rss))
    if errors.theta is None:
        return say(f"*{role}* has χ² = {{}}.", rss)
    return say(f"*{role}* has *θ* = {{}} and RSS′ = {{}}.", show(significant(errors.theta, 4)), rss)


def _limit(role: str, fit: Fit) -> Text:
    which = "some" if fit.value else "all"
    return say(
        f"*{role}* predicts {which} outcomes perfectly, so *ℓ*_{role} is the limit that it approaches."
    )


def penalty_step(pair: BicDifference) -> Step:
    product = shown_arithmetic("{} × ln {}", (pair.delta_k, pair.n), fixed(pair.penalty))
    total = shown_arithmetic("{} + {}", (pair.fit_term, pair.penalty), fixed(pair.total), 3, by_places=True)
    colors = (Style.FIT, Style.PENALTY)
    return Step(
        _PENALTY_QUESTION,
        summary=total.line(style=Style.BOLD, operands=colors, sign=True),
        lines=(
            product.line(f"penalty = {PENALTY_FORMULA}", Style.PENALTY | Style.BOLD, sign=True),
            total.line(TOTAL_FORMULA, Style.BOLD, colors, sign=True),
        ),
        reading=joined([_sign(pair), _break_even(pair), rounding_range(pair)]),
        why=say(
            "An added parameter nearly always improves the fit, if only by chance, so each costs ln *n*. "
            "Lower BIC is better: a negative difference favors *C*, a positive one *S*.{}",
            "" if introduces_ln(pair) else f" {ABOUT_LN}",
        ),
    )


def _sign(pair: BicDifference) -> Text:
    if pair.is_too_close:
        return say("The figures have too few digits to make the sign certain.")
    if pair.winner is None:
        return say("The difference is zero, to within rounding error: a tie.")
    sign, role = ("negative", "C") if pair.winner is pair.larger else ("positive", "S")
    return say(f"The difference is {sign}, so it favors *{role}*, {{}}.", pair.winner.name)


def _break_even(pair: BicDifference) -> Text:
    if not pair.delta_k:
        return Text()
    added = counted(pair.delta_k, "more parameter")
    if pair.ratio is None or pair.break_even_ratio is None:
        return say(
            "To lower BIC at this *n*, {} must raise the log-likelihood by more than {}.",
            added,
            plain(pair.penalty / 2),
        )
    # In a close call, the two percentages get enough decimals to differ.
    gained, asked = 1 - pair.ratio, 1 - pair.break_even_ratio
    places = next((d for d in range(1, 10) if percent(gained, d) != percent(asked, d)), 1)
    change, needed = _change_in_rss(pair, pair.ratio, places), percent(asked, places)
    return say("{}. To lower BIC at this *n*, {} must lower RSS by more than {}.", change, added, needed)


def rounding_range(pair: BicDifference) -> Text:
    """Empty unless the figures are rounded, and that shows in the difference."""
    low, high = map(signed, pair.span())
    if low == high:
        return Text()
    return say("The figures are rounded, so the difference can be anything from {} to {}.", low, high)


def derive(pair: BicDifference) -> tuple[tuple[Text, tuple[Text, ...]], ...]:
    """Sentences, each with the lines of mathematics that follow it."""
    # Another program's negative binomial may have another variance, so only fits to data are spelled out.
    families = [fit.family for fit in pair.fits if fit.from_data]
    explanations = (family.likelihood.explanation for family in Family if family in families)
    formulas = [_DEFINITION, *filter(None, explanations)]
    cancels = "Subtract one BIC from the other:"
    if errors := pair.simpler.errors or pair.larger.errors:
        formulas += [_WITH_BARS if errors.model.has_bars else _WITH_THETA, *_added_parts(pair)]
    elif pair.simpler.is_least_squares or pair.larger.is_least_squares:
        formulas += [_GAUSSIAN, _MAXIMIZED, *_added_parts(pair)]
        if pair.is_like_for_like:
            cancels = "With the same observations, everything except RSS and *k* cancels in a difference:"
    if pair.simpler.basis is Basis.R2:
        cancels = "RSS is (1 − *R*²) × TSS. With the same observations, TSS and the constants cancel:"
    terms = styled(say(fit_term_formula(pair)), Style.FIT), styled(say(PENALTY_FORMULA), Style.PENALTY)
    parts = [(sentence, [say(formula)]) for sentence, formula in formulas]
    parts.append((cancels, [say(f"{TOTAL_FORMULA} = {{}} + {{}}", *terms)]))
    parts.append(_full_bics(pair))
    return tuple((say(sentence), tuple(lines)) for sentence, lines in parts)


def _added_parts(pair: BicDifference) -> Iterator[tuple[str, str]]:
    """Where the weights' part and the correction come from, if either fit has one."""
    if any(fit.log_weights or (fit.errors and fit.errors.weights_part) for fit in pair.fits):
        words = "A row of weight *w* has the variance *σ*² / *w*. RSS is then Σ *w* *e*², and −2*ℓ* gains:"
        yield words, "weights' part = −Σ ln *w*"
    if any(fit.is_transformed for fit in pair.fits):
        words = "The density of *y* is the density of *g*(*y*) times the slope |*g*′(*y*)|."
        yield f"{words} So on the scale of *y*, −2*ℓ* gains:", "correction = −2 Σ ln |*g*′(*y*)|"


def _full_bics(pair: BicDifference) -> tuple[str, list[Text]]:
    simpler, larger = pair.simpler.bic, pair.larger.bic
    if simpler is None or larger is None:
        lacking = "TSS" if pair.simpler.basis is Basis.R2 else "the weights themselves"
        return f"A full BIC would need {lacking}, so these figures give the difference only.", []
    difference = shown_arithmetic("{} − {}", (larger, simpler), fixed(pair.total), 3, by_places=True)
    lines = _full_bic("S", pair.simpler) + _full_bic("C", pair.larger)
    lines.append(difference.line(TOTAL_FORMULA, Style.BOLD, sign=True))
    return "The full BICs give the same difference.", lines


def _full_bic(role: str, fit: Fit) -> list[Text]:
    assert fit.deviance is not None and fit.bic is not None
    bic = shown_arithmetic("{} + {} × ln {}", (fit.deviance, fit.k, fit.n), fixed(fit.bic), 3, by_places=True)
    from_rss = deviance_lines(role, fit, Decimal(bic.operands[0])) if fit.basis is Basis.RSS else []
    return [*from_rss, bic.line(f"BIC_{role}", Style.BOLD)]
