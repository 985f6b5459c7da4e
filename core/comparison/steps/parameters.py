"""Step 2: itemize k for both models, and take the difference."""

from collections.abc import Container

from core.comparison.difference import BicDifference
from core.comparison.steps.step import Step
from core.fitting.fit import Fit, Term
from core.text.digits import Number, show
from core.text.phrases import counted, listed, short_name
from core.text.styled import Style, Text, say, styled

QUESTION = say("How many parameters does each model estimate?")
_MOST_TERMS = 30


def describe(pair: BicDifference, recovered: Container[int] = ()) -> Step:
    """`recovered` has the ids of those whose k was not given, but worked out."""
    simpler, larger = pair.fits
    delta = styled(show(pair.delta_k), Style.BOLD)
    difference = say("*k*_C − *k*_S = {} − {} = {}", show(larger.k), show(simpler.k), delta)
    sums: tuple[Text, ...] = ()
    why = "BIC has a penalty for every estimated parameter. "
    why += "Only the difference matters, so count both the same way."
    if simpler.p is not None and larger.p is not None:
        sums = (_sum("S", simpler.p, simpler.k), _sum("C", larger.p, larger.k))
        rules = (*map(_besides_coefficients, pair.fits), simpler.counting.rule, larger.counting.rule)
        why = " ".join(["BIC has a penalty for everything that is estimated.", *dict.fromkeys(rules)])
    reading = say("The counts are equal, so the fit alone decides. *S* is the model that was entered first.")
    summary = say("The counts are equal")
    if pair.delta_k:
        summary = say("{} has {} more", short_name(larger.name), delta)
        reading = say("{} has {} to pay for.", larger.name, counted(pair.delta_k, "more parameter"))
    return Step(
        QUESTION,
        summary=summary,
        facts=(_itemized("S", simpler, recovered), _itemized("C", larger, recovered)),
        lines=(*sums, difference),
        reading=reading,
        why=say(why),
    )


def _besides_coefficients(fit: Fit) -> str:
    assert fit.family
    if fit.errors and fit.errors.model.has_bars:
        return "Known error bars set the variance, so there is no error variance to count."
    if fit.errors:
        return "Each fit also estimates the error variance and its own θ, which counts even if it is 0."
    if extras := [f"the {extra.name}" for extra in fit.extra_parameters]:
        return f"A {fit.family.label} fit also estimates {listed(extras)}."
    return f"In a {fit.family.label} fit the mean sets the variance, so there is no error variance to count."


def _sum(role: str, p: int, k: Number) -> Text:
    if k == p:
        return say(f"*k*_{role} = *p*_{role} = {{}}", show(k))
    return say(f"*k*_{role} = *p*_{role} + {k - p} = {{}} + {k - p} = {{}}", show(p), show(k))


def _itemized(role: str, fit: Fit, recovered: Container[int]) -> Text:
    terms = [_term(term, fit) for term in fit.terms]
    extras = [f"the {extra.name}" for extra in fit.extra_parameters]
    one_each = [f"{extra} (1)" for extra in extras]
    if fit.p is None:
        items = counted(fit.k, "parameter") + (", by its figures" if fit.id in recovered else ", as given")
    elif fit.counting.by_parameter:
        items = ", ".join([*terms, *one_each])
    elif terms:
        items = "; ".join([listed(terms, _MOST_TERMS), *one_each])
    else:
        items = listed([counted(fit.p, "coefficient"), *extras])
    return say(f"*{role}* is {{}}: {{}}.", styled(fit.name, Style.BOLD), items)


def _term(term: Term, fit: Fit) -> str:
    free = f"; {counted(term.aliased, fit.counting.free_noun)} at no cost" if term.aliased else ""
    return f"{term.label} ({term.coefficients}{free})"
