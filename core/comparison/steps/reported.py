"""What the steps say of reported figures: the audit's arithmetic, the kind of model, and what is missing."""

from collections.abc import Callable, Sequence
from decimal import Decimal

from msgspec.structs import replace

from core.base.findings import Code, Finding, Severity
from core.comparison.difference import BicDifference, Ranking, rank
from core.comparison.steps import parameters
from core.comparison.steps.mismatches import Printouts, grouped, mismatch
from core.comparison.steps.step import Step
from core.comparison.steps.terms import fit_term_question, fit_term_step, likelihood_step, penalty_step
from core.fitting.audit import Audit, sizes_in_words
from core.fitting.fit import Fit
from core.fitting.recovery import ANY_N
from core.text.digits import Number, fixed, show, shown_arithmetic
from core.text.numbers import NumberError, read_count
from core.text.phrases import listed, short_name
from core.text.styled import Style, Text, joined, say
from core.worksheet.candidates import Measure
from core.worksheet.inputs import Worksheet
from core.worksheet.reported import Fitted, LikelihoodType, ModelKind

_MOST_LINES = 4
_LIKELIHOODS = {
    LikelihoodType.DENSITY: "a full likelihood of continuous values",
    LikelihoodType.PROBABILITY: "a full likelihood of discrete outcomes",
    LikelihoodType.REML: "a REML likelihood",
    LikelihoodType.PARTIAL: "a Cox model's partial likelihood",
    LikelihoodType.ETS: "the likelihood of ets",
    None: "a likelihood whose command is not shown",
}
# These are ranked only against their own type, so not even against one that is unknown.
_APART = {
    LikelihoodType.REML: "REML leaves the fixed effects out of the likelihood. Fit every model by maximum "
    'likelihood: REML = FALSE in lme4, or method = "ML" in nlme.',
    LikelihoodType.PARTIAL: "A partial likelihood explains only the order of the events, and not their "
    "times. Compare Cox models only with each other.",
    LikelihoodType.ETS: "ets drops a constant from its likelihood. Compare ets models only with each other.",
}
_UNLIKE = "A density changes with the units, and a probability does not. Give every model the same type."
_WARNED = "Fit every model to the same rows, by maximum likelihood and not REML, and paste them again."
_DIFFERENCED = "A differenced series is other data. Give every model the same differencing."


def check_methods(fits: Sequence[Fit], printouts: Printouts) -> list[Finding]:
    """Blocks what the pasted commands, titles and warnings show to be wrong."""
    how = {fit.id: printouts[fit.id].fitted if fit.id in printouts else Fitted() for fit in fits}
    apart = next((own.likelihood for own in how.values() if own.likelihood in _APART), None)

    def differing(code: Code, verb: str, words: Callable[[Fitted], str], remedy: str) -> list[Finding]:
        groups = grouped([fit for fit in fits if words(how[fit.id])], lambda fit: words(how[fit.id]))
        return mismatch(code, groups, verb, lambda fit: words(how[fit.id]), remedy, "value")

    def likelihood(own: Fitted) -> str:
        return _LIKELIHOODS[own.likelihood] if own.likelihood or apart else ""

    def fixed_effects(own: Fitted) -> str:
        return own.fixed_effects and f"REML with the fixed effects {own.fixed_effects}"

    warnings = [own.warning for own in how.values() if own.warning][:1]
    return (
        differing(Code.MIXED_MEASURES, "give", likelihood, _APART[apart] if apart else _UNLIKE)
        or differing(Code.MIXED_MEASURES, "use", fixed_effects, _APART[LikelihoodType.REML])
        or differing(Code.DIFFERENT_RESPONSE, "use", lambda own: own.differencing, _DIFFERENCED)
        or [Finding(Code.UNEQUAL_N, Severity.BLOCKER, f"R warned: “{each}”.", _WARNED) for each in warnings]
    )


def columns_notes(printouts: Printouts) -> list[Finding]:
    """Says how the columns of each pasted table were read."""
    readings = dict.fromkeys(printed.reading for printed in printouts.values() if printed.reading)
    return [Finding(Code.COLUMNS_READ, Severity.NOTE, reading) for reading in list(readings)[:_MOST_LINES]]


def with_audit(step: Step, audit: Audit, fits: Sequence[Fit], kind: ModelKind) -> Step:
    """Step 1, with the n that each row implies. Rows at fault come first."""
    at_fault = {id for finding in audit.findings for id, _ in finding.beside}
    telling = [fit for fit in fits if fit.id in audit.implied and "n" in audit.implied[fit.id].working]
    lines: list[Text] = []
    for fit in sorted(telling, key=lambda fit: fit.id not in at_fault)[:_MOST_LINES]:
        implied = audit.implied[fit.id]
        formula, arithmetic = implied.working["n"]
        head = say(f"ln *n* = {formula}")
        gives = f"so {sizes_in_words(implied.sizes)}" if implied.sizes else "but no n fits"
        lines += [*([] if head in lines else [head]), say("{}: {}, {}", fit.name, arithmetic.line(), gives)]
    facts = list(step.facts)
    if len(telling) == len(fits) > 1 and not audit.findings:
        allow = "" if len(audit.shared) == 1 else f", and allow {sizes_in_words(audit.shared)}"
        facts.append(say("The figures of each row agree with each other{}.", allow))
    if audit.is_form_shown and not audit.findings:
        facts.append(say("The log-likelihoods show that the BIC is {}.", audit.form.rule.meaning))
    aside = Text() if kind.rule.relates_rows else step.aside
    why = joined([step.why, say("Here *n* is {}.", kind.rule.n_is)])
    return replace(step, facts=tuple(facts), lines=(*step.lines, *lines), why=why, aside=aside)


def later_steps(pair: BicDifference, audit: Audit, sheet: Worksheet, ranking: Ranking) -> list[Step]:
    """Steps 2 to 4. Those that lack k or n say so."""
    counts = say("Here *k* counts {}.", sheet.stated_kind.rule.k_counts)
    second = _waiting(parameters.QUESTION, pair.fits, ("k",), audit) or _counts(pair, audit, sheet)
    third = _waiting(fit_term_question(pair), pair.fits, ("k", "n"), audit) or _fit_term(pair, audit)
    if not pair.is_split:
        fourth = _difference_of_bics(pair, audit)
    else:
        fourth = replace(penalty_step(pair), aside=_at_other_n(pair, sheet, ranking))
    return [replace(second, why=joined([second.why, counts])), third, fourth]


def what_is_missing(fits: Sequence[Fit], needed: Sequence[str] = ("k", "n")) -> str:
    """Such as “k and n for A and B”. Empty if nothing is."""
    lacking = [fit for fit in fits if set(fit.lacks) & set(needed)]
    symbols = [symbol for symbol in needed if any(symbol in fit.lacks for fit in lacking)]
    return f"{listed(symbols)} for {listed((short_name(f.name) for f in lacking), 3)}" if lacking else ""


def _waiting(question: Text, fits: Sequence[Fit], needed: Sequence[str], audit: Audit) -> Step | None:
    if not (missing := what_is_missing(fits, needed)):
        return None
    reading = f"This step needs {missing}. Type that in the list of candidates, and the step fills in."
    if "n" in needed and 1 < len(audit.shared) < len(ANY_N):
        reading += f" The printed digits allow {sizes_in_words(audit.shared)}."
    why = say("The ranking does not wait for it: each BIC already holds its fit and its penalty.")
    return Step(question, say("Needs {}", missing), why, facts=(say("{}", reading),))


def _counts(pair: BicDifference, audit: Audit, sheet: Worksheet) -> Step:
    step = parameters.describe(pair, [c.id for c in sheet.typed_candidates if not c.count.strip()])
    lines = []
    for role, fit in pair.roles:
        if fit.id in audit.implied and (working := audit.implied[fit.id].working.get("k")):
            formula, arithmetic = working
            rounded = "" if arithmetic.result == fit.k else f", which is {show(fit.k)} apart from rounding"
            lines.append(say("{}{}", arithmetic.line(f"*k*_{role} = {formula}"), rounded))
    return replace(step, lines=(*lines, *step.lines))


def _standard(fit: Fit, audit: Audit) -> tuple[str, str, list[Number]]:
    """Its criterion in the standard form: in symbols, as a template, and the template's operands."""
    rule, symbol = audit.form.rule, fit.measure.upper()
    if rule.is_per_observation:
        return f"*n* × {symbol}", "{} × {}", [fit.n, fit.figure()]
    if rule.factor == 1:
        return symbol, "{}", [fit.figure()]
    return f"{show(rule.factor)} × {symbol}", "{} × {}", [rule.factor, fit.figure()]


def _fit_term(pair: BicDifference, audit: Audit) -> Step:
    step = fit_term_step(pair)
    if not (pair.simpler.measure.is_criterion or pair.larger.measure.is_criterion):
        return step
    difference = shown_arithmetic("{} − {}", pair.deviances[::-1], fixed(pair.fit_term), 3, by_places=True)
    lines = []
    for (role, fit), shown in zip(pair.roles, difference.operands[::-1], strict=True):
        head = f"−2*ℓ*_{role}"
        symbols, template, operands = _standard(fit, audit)
        if fit.measure is Measure.BIC:
            sums = shown_arithmetic(template + " − {} × ln {}", [*operands, fit.k, fit.n], Decimal(shown), 20)
            lines.append(sums.line(f"{head} = {symbols} − *k* ln *n*"))
        elif fit.measure is Measure.AIC:
            sums = shown_arithmetic(template + " − 2 × {}", [*operands, fit.k], Decimal(shown), 20)
            lines.append(sums.line(f"{head} = {symbols} − 2*k*"))
        else:
            lines.append(say(f"{head} = {{}}", show(shown)))
    return replace(likelihood_step(pair, difference, lines), facts=step.facts, why=step.why)


def _difference_of_bics(pair: BicDifference, audit: Audit) -> Step:
    fits = pair.larger, pair.simpler
    bics = [fit.bic or Decimal(0) for fit in fits]
    total = shown_arithmetic("{} − {}", bics, fixed(pair.total), 3, by_places=True)
    lines = []
    for fit, shown in zip(fits, total.operands, strict=True):
        symbols, template, operands = _standard(fit, audit)
        if fit.measure is Measure.BIC and len(operands) > 1:
            converted = shown_arithmetic(template, operands, Decimal(shown), 20)
            lines.append(say("{}: {}", fit.name, converted.line(f"standard BIC = {symbols}")))
    summary = total.line(style=Style.BOLD, sign=True)
    reading = say("The figures do not show which BIC is lower.")
    if pair.winner:
        sign = "negative" if pair.total < 0 else "positive"
        reading = say("The difference is {}, so it favors {}.", sign, pair.winner.name)
    return Step(
        say("Which model has the lower BIC?"),
        summary,
        say("Lower BIC is better. To split the difference into its two terms, type *k* and *n*."),
        lines=(*lines, say("BIC({}) − BIC({}) = {}", pair.larger.name, pair.simpler.name, summary)),
        reading=reading,
    )


def _at_other_n(pair: BicDifference, sheet: Worksheet, ranking: Ranking) -> Text:
    """Programs disagree on what n counts for some kinds. ℓ stays as it is, so only the penalties change."""
    if not (sheet.stated_kind.rule.other_n and sheet.other_n.strip()):
        return Text()
    try:
        n = read_count(sheet.other_n, sheet.decimal)
    except NumberError as error:
        return say("The other *n* {}.", str(error))
    if n not in ANY_N:
        return say("The other *n* must be from 2 to 10¹².")
    if missing := what_is_missing(ranking.entered):
        return say("To try the other *n*, type {}.", missing)
    other = rank([replace(fit, n=n) for fit in ranking.entered])
    there = other.between(pair.ids)
    sums = shown_arithmetic(
        "{} + {} × ln {}", (there.fit_term, there.delta_k, n), fixed(there.total), 3, True
    )
    names = listed((short_name(fit.name) for fit in other.best), 3, "or")
    outcome = "does not change" if {f.id for f in other.best} == {f.id for f in ranking.best} else "changes"
    template = "With *n* = {} and the same *ℓ*, the difference is {}. The winner {}: {} has the lowest BIC."
    return say(template, show(n), sums.line(sign=True), outcome, names)
