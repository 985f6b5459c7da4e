"""The fold-out: from the likelihood to the difference formula, and each model's full BIC."""

from collections.abc import Iterator
from decimal import Decimal

from core.comparison.difference import BicDifference
from core.comparison.steps.terms import PENALTY_FORMULA, TOTAL_FORMULA, deviance_lines, fit_term_formula
from core.fitting.fit import Basis, Fit
from core.text.digits import fixed, shown_arithmetic
from core.text.styled import Style, Text, say, styled
from core.worksheet.family import Family

TITLE = "Where the formula comes from"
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
