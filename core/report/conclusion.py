"""The conclusion of a comparison as one paragraph, to copy into a lab report."""

from collections.abc import Sequence

from core.comparison import footing
from core.comparison.evaluation import Evaluation
from core.fitting.audit import audit_of
from core.fitting.fit import Fit
from core.fitting.typed import MEASURE_SYMBOLS
from core.formula.syntax import response_in_words
from core.text.digits import plain, show, signed
from core.text.phrases import counted, listed, short_name
from core.worksheet.candidates import Statement
from core.worksheet.family import Family
from core.worksheet.reported import BicForm

_WEIGHTS_STATED = "That the weights were not worked out from these responses was stated, not checked."


def conclusion(evaluation: Evaluation) -> str:
    """One paragraph, fit for a lab report."""
    pair, verdict = evaluation.compared, evaluation.verdict
    if pair is None:
        return f"The candidates were not ranked. {verdict.detail}"
    described = [
        f"{fit.name} ({'' if fit.known_k is None else f'k = {fit.k}, '}{_how_well(fit, evaluation.fits)})"
        for fit in evaluation.fits
    ]
    n = "" if "n" in pair.simpler.lacks else f"{show(pair.n)} "
    terms = ", the sum of the fit term and the penalty" if pair.is_split else ""
    form = audit_of(evaluation.sheet).form
    is_converted = form is not BicForm.STANDARD and any(fit.measure.is_criterion for fit in evaluation.fits)
    explained = footing.common_column(evaluation.fits) or response_in_words(pair.simpler.response)
    response = f" of {explained}" if explained else ""
    extras = listed(f"the {extra.name}" for extra in evaluation.fits[0].extra_parameters)
    counts_extras = extras and all(fit.is_least_squares for fit in evaluation.fits)
    variance = f", with k counting {extras}" if counts_extras else ""
    how = "stated, not checked" if evaluation.comparability.is_stated else "checked from the data"
    data = evaluation.data
    left_out = data.table.rows - data.n if data else 0
    sentences = [
        f"We compared {listed(described, 8)} on the same {n}observations{response} by the "
        f"Bayesian information criterion (BIC = −2ℓ + k ln n{variance}; lower is better).",
        f"The figures are quoted as the program prints them, {form.rule.meaning}." if is_converted else "",
        f"Their comparability was {how}.",
        *family_sentences(evaluation.fits),
        *footing.sentences(evaluation.fits),
        _WEIGHTS_STATED if Statement.WEIGHTS_SOURCE in evaluation.comparability.needed else "",
        f"We left out {counted(left_out, 'row')} of the table." if left_out else "",
        f"BIC({pair.larger.name}) − BIC({pair.simpler.name}) is {signed(pair.total)}{terms}: "
        f"{evaluation.steps[3].summary}.",
        f"{verdict.headline}. {verdict.detail}",
        *(caution.problem for caution in verdict.further_cautions),
        "The ranking holds only for these candidates, on these observations.",
    ]
    return " ".join(filter(None, sentences))


def _how_well(fit: Fit, fits: Sequence[Fit]) -> str:
    """Across scales or weights, RSS values would invite a comparison that means nothing."""
    if footing.differences(fits) and fit.deviance is not None:
        return f"−2ℓ = {plain(fit.deviance)}"
    return f"{MEASURE_SYMBOLS[fit.measure]} = {show(fit.figure())}"


def _regression(family: Family, link: str) -> str:
    details = [f"with the {link} link"] if link else []
    if family.likelihood.usual_name and link == family.usual_link:
        return f"{family.likelihood.usual_name} ({family.label}, {details[0]})"
    if extras := _extras(family):
        details.append(f"{'and' if link else 'with'} k counting the {extras}")
    return f"{family.label} ({', '.join(details)})" if details else family.label


def family_sentences(fits: Sequence[Fit]) -> list[str]:
    """For the conclusion: the family of each fit, and what n counts. Nothing for least squares."""
    if not any(fit.glm_family for fit in fits):
        return []
    names: dict[str, list[str]] = {}
    for fit in fits:
        if fit.family:
            names.setdefault(_regression(fit.family, fit.link), []).append(short_name(fit.name))
    if len(names) == 1:
        sentences = [f"The regressions were {next(iter(names))}, fitted by maximum likelihood."]
    else:
        each = (f"{regression} for {listed(own, 4)}" for regression, own in names.items())
        sentences = [f"The regressions were {'; '.join(each)}. All were fitted by maximum likelihood."]
    if (rows := fits[0].rows) != fits[0].n:
        sentences.append(f"Each trial in the {show(rows)} rows was counted as one observation.")
    return sentences


def counting_convention(fits: Sequence[Fit]) -> str:
    """For the small print, in the markup of `say`: what k counts."""
    families = dict.fromkeys(fit.glm_family for fit in fits)
    extras = (f", and a {each.label} fit's {_extras(each)}" for each in families if each and _extras(each))
    return f"*k* counts the coefficients, with the intercept{''.join(extras).replace('θ', '*θ*')}."


def _extras(family: Family) -> str:
    return listed(extra.name for extra in family.likelihood.extra_parameters)
