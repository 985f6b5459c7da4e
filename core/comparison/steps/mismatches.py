"""The ways in which step 1 finds that fits differ: in their response, its scale, weights or family."""

import re
from collections.abc import Callable, Hashable, Mapping, Sequence

from msgspec.structs import replace

from core.base.findings import Code, Finding, Severity
from core.comparison.footing import (
    common_column,
    differences,
    scales_differ,
    weights_differ,
    weights_in_words,
)
from core.fitting.fit import Basis, Fit
from core.formula.lm_call import sides
from core.formula.syntax import beside_formula
from core.text.digits import show
from core.text.phrases import clipped, counted, listed, quoted, short_name
from core.text.styled import Text, say
from core.worksheet.candidates import Printed, response_key, spelling
from core.worksheet.error_model import NamedWeights, NoWeights, UnknownWeights, Weights
from core.worksheet.inputs import Worksheet

Printouts = Mapping[int, Printed]  # By the id of each pasted candidate.


def _differing_in_case(
    fits: Sequence[Fit], printouts: Printouts, name: Callable[[Fit], str]
) -> list[list[Fit]]:
    """The fits of one program that minds case, grouped by a name that they spell in several ways."""
    minding = [fit for fit in fits if fit.id in printouts and printouts[fit.id].minds_case]
    for program in dict.fromkeys(printouts[fit.id].program for fit in minding):
        # A retyped figure no longer names its program, so it may be from any.
        own = [fit for fit in minding if printouts[fit.id].program in (program, "")]
        if len(groups := grouped(own, lambda fit: spelling(name(fit)))) > 1:
            return groups
    return []


def grouped(fits: Sequence[Fit], key: Callable[[Fit], Hashable]) -> list[list[Fit]]:
    groups: dict[Hashable, list[Fit]] = {}
    for fit in fits:
        groups.setdefault(key(fit), []).append(fit)
    return list(groups.values())


def mismatch(
    code: Code, groups: list[list[Fit]], verb: str, what: Callable[[Fit], str], remedy: str, field: str
) -> list[Finding]:
    if len(groups) < 2:
        return []
    first, *others = (
        f"{listed((fit.name for fit in group), 3)} {verb + 's' if len(group) == 1 else verb} {what(group[0])}"
        for group in groups
    )
    beside = tuple((fit.id, field) for group in groups for fit in group)
    return [Finding(code, Severity.BLOCKER, f"{first}, but {listed(others, 4)}.", remedy, beside)]


def check_responses(fits: Sequence[Fit], printouts: Printouts) -> list[Finding]:
    """Fits to data are compared by their values, and the others by name."""
    differing = [*_by_value(fits), *_by_name(fits, printouts)]
    if differing and not any(fit.scale for fit in fits) and (column := _joinable_column(fits)):
        beside = tuple(dict.fromkeys(place for finding in differing for place in finding.beside))
        span = differing[0].span if len(beside) == 1 else None
        remedy = f"Put them on the scale of {quoted(column)}, or give every candidate the same response."
        # The finding's `column` tells the window to offer that scale.
        return [replace(differing[0], remedy=remedy, beside=beside, span=span, column=column)]
    return [*differing, *_check_common_scale(fits)]


def _by_value(fits: Sequence[Fit]) -> list[Finding]:
    observed = [
        (fit, fit.observed) for fit in fits if fit.observed and fit.scale is None and not fit.is_discrete
    ]
    findings = []
    for fit, theirs in observed[1:]:
        first, ours = observed[0]
        if (differ := ours.disagreement(theirs)) is None:
            continue
        digits = 6 if f"{differ.ours:.6g}" != f"{differ.theirs:.6g}" else 17
        where = f": in row {differ.row + 1}, {differ.ours:.{digits}g} against {differ.theirs:.{digits}g}."
        why = "BIC only compares models of the same measurements."
        if ours.has_same_columns(theirs):
            why = "Transforming or rescaling a response changes RSS and BIC even if the fit is no better."
            why = f"{why} {_obstacle(fits)}".strip()
        remedy = "Give every candidate the same response, on the same scale."
        findings.append(_other_response(first, fit, f"{where} {why}", remedy))
    return findings


def _other_response(first: Fit, fit: Fit, how: str, remedy: str) -> Finding:
    """For a fit to data whose response is not the first one's. `how` goes on from naming the two."""
    assert first.observed and fit.observed
    ours, theirs = first.observed.response, fit.observed.response
    problem = f"{clipped(first.name, 60)} has the response {quoted(ours.label)}, but "
    problem += f"{clipped(fit.name, 60)} has {quoted(theirs.label)}{how}"
    beside = beside_formula(fit.id)
    return Finding(Code.DIFFERENT_RESPONSE, Severity.BLOCKER, problem, remedy, beside, theirs.span)


def _by_name(fits: Sequence[Fit], printouts: Printouts) -> list[Finding]:
    # Fits to data have been compared by value, so only their first name matters here.
    by_value = {response_key(fit.response) for fit in fits if fit.from_data or fit.scale}
    named = [fit for fit in fits if fit.response]
    groups = grouped(
        named, lambda f: "" if response_key(f.response) in by_value else response_key(f.response)
    )
    remedy = "A response on another scale, such as log(y) beside y, has residuals in other units."
    if len(groups) < 2:
        groups = _differing_in_case(named, printouts, lambda fit: fit.response)
        remedy = "In the program that fitted them, a capital letter makes another response."
    remedy += " Refit on one response; if it is the same one, give it the same name."
    if any(fit.scale for fit in fits):
        remedy += " To put a transformed response on the common scale, fit it to the data here."
    return mismatch(
        Code.DIFFERENT_RESPONSE, groups, "explain", lambda f: quoted(f.response), remedy, "response"
    )


def _joinable_column(fits: Sequence[Fit]) -> str:
    """The column on whose scale every fit could be put; empty if there is none."""
    observed = [fit.observed for fit in fits if fit.observed]
    if any(fit.family is None or fit.is_discrete for fit in fits):
        return ""
    columns = {each.scale_column for each in observed}
    if len(columns) != 1:
        return ""
    column = columns.pop()
    known = {response_key(name) for name in ("", column, *(each.response.name for each in observed))}
    return column if all(response_key(fit.response) in known for fit in fits) else ""


def _obstacle(fits: Sequence[Fit]) -> str:
    """A sentence on why some response cannot be put on a common scale; empty if each one can."""
    for observed in (fit.observed for fit in fits if fit.observed and not fit.is_discrete):
        if observed.obstacle:
            return f"{quoted(observed.response.name)} cannot be put on a common scale: {observed.obstacle}."
    return ""


def _check_common_scale(fits: Sequence[Fit]) -> list[Finding]:
    """Says why the correction is needed, and asks for the response of a typed fit that names none."""
    column = common_column(fits)
    if not column:
        return []
    responses = dict.fromkeys(fit.scale.name for fit in fits if fit.scale and fit.is_transformed)
    problem = (
        f"The likelihoods are on the scale of {column}. A transform stretches or shrinks the residuals, "
        f"which changes −2ℓ even if the fit is no better. So each fit to {listed(responses, 3, 'or')} gets a "
        "correction, worked out from the transform's slope."
    )
    findings = [Finding(Code.COMMON_SCALE, Severity.NOTE, problem)]
    if unnamed := [fit for fit in fits if fit.scale is None and not fit.response]:
        problem = f"The scale of {listed((fit.name for fit in unnamed), 3)} is not known."
        remedy = f"Name its response: {listed([column, *responses], 4, 'or')}."
        beside = tuple((fit.id, "response") for fit in unnamed)
        findings.append(Finding(Code.DIFFERENT_RESPONSE, Severity.BLOCKER, problem, remedy, beside))
    return findings


def check_weights(fits: Sequence[Fit], printouts: Printouts) -> list[Finding]:
    """Fits to data may differ in their weights. A figure from elsewhere must share the weights of all."""
    findings = _from_the_response(fits)
    if typed := [fit for fit in fits if not fit.from_data]:
        findings += _beside_several(typed) if weights_differ(fits) else _one_set(fits, printouts)
    return findings


def unexplained_weights(sheet: Worksheet) -> list[Weights]:
    """The weights that could decide the ranking, and that only the user knows the source of.

    Those are all but 1/x and 1/x² of a predictor.
    """
    candidates = sheet.data_candidates
    in_use = dict.fromkeys(sheet.weights_of(candidate) for candidate in candidates)
    responses = {response_key(sides(c.formula)[0]) for c in candidates}
    different_weights = {weights and (weights.column.casefold(), weights.power) for weights in in_use}
    if len(different_weights) < 2 and not (sheet.common_scale and len(responses) > 1):
        return []
    left, right = (" ".join(sides(c.formula)[side] for c in candidates) for side in (0, 1))
    return [
        weights
        for weights in in_use
        if weights
        and not _mentions(left, weights.column)  # These are blocked without asking.
        and (weights.power == 1 or not _mentions(right, weights.column))
    ]


def _mentions(text: str, column: str) -> bool:
    return re.search(rf"(?<![\w.]){re.escape(column)}(?![\w.])", text, re.IGNORECASE) is not None


def _from_the_response(fits: Sequence[Fit]) -> list[Finding]:
    at_fault = [fit for fit in fits if fit.weighted_by_response]
    if not at_fault or not (different := differences(fits)):
        return []
    each = listed((f"{short_name(fit.name)} has {weights_in_words(fit)}" for fit in at_fault), 3)
    problem = (
        f"{each}, made from the response. Such weights already know the values that the model "
        f"should explain, so its likelihood cannot be ranked across different {different}."
    )
    remedy = "Make the weights from a predictor, such as 1/x or 1/x²."
    beside = tuple((fit.id, "formula") for fit in at_fault)
    return [Finding(Code.DIFFERENT_WEIGHTS, Severity.BLOCKER, problem, remedy, beside)]


def _beside_several(typed: Sequence[Fit]) -> list[Finding]:
    problem = (
        f"The fits to data have different weights, and the figures of {listed((f.name for f in typed), 3)} "
        "cannot be ranked against other weights."
    )
    remedy = "Fit every candidate to the data here, or give them all the same weights."
    beside = tuple((fit.id, "value") for fit in typed)
    return [Finding(Code.DIFFERENT_WEIGHTS, Severity.BLOCKER, problem, remedy, beside)]


def _one_set(fits: Sequence[Fit], printouts: Printouts) -> list[Finding]:
    known = [fit for fit in fits if not isinstance(fit.weighting, UnknownWeights)]
    if any(isinstance(fit.weighting, NoWeights) for fit in known):
        groups = grouped(known, lambda fit: fit.is_weighted)
    else:
        named = [fit for fit in known if isinstance(fit.weighting, NamedWeights)]
        groups = grouped(named, lambda fit: response_key(weights_in_words(fit)).replace("²", "^2"))
        if len(groups) < 2:
            groups = _differing_in_case(named, printouts, weights_in_words)
    remedy = (
        "Weights change the scale of RSS. Refit every model with the same weights, or with none. "
        "To rank different weights, fit all the candidates to the data here."
    )
    findings = mismatch(Code.DIFFERENT_WEIGHTS, groups, "use", weights_in_words, remedy, "value")
    if weighted := [fit for fit in known if fit.is_weighted and not fit.from_data]:
        problem = f"Weights were used in {listed(fit.name for fit in weighted)}."
        remedy = "Such figures can only be ranked against fits with the very same weights."
        if weighted[0].basis is not Basis.LIKELIHOOD:
            remedy += " A weighted RSS gives BIC differences, but no full BIC."
        findings.append(Finding(Code.WEIGHTED, Severity.CAUTION, problem, remedy))
    return findings


def check_error_model(fits: Sequence[Fit]) -> list[Finding]:
    """Blocks an RSS from elsewhere beside another error model, and error bars for two scales at once."""
    errors = next((fit.errors.model for fit in fits if fit.errors), None)
    if errors is None:
        return []
    if typed := [fit for fit in fits if not fit.from_data and fit.basis is not Basis.LIKELIHOOD]:
        problem = (
            f"The fits to data have errors that are {errors.described}, but the figures of "
            f"{listed((fit.name for fit in typed), 3)} come from plain least squares."
        )
        remedy = "Fit every candidate to the data here, or choose independent errors."
    elif errors.has_bars and scales_differ(fits):
        problem = f"The error bars {errors.subject} cannot be in the units of several different responses."
        remedy = "Give every candidate the response that the error bars belong to."
    else:
        return []
    return [Finding(Code.BAD_ERROR_MODEL, Severity.BLOCKER, problem, remedy)]


def error_model_notes(fits: Sequence[Fit]) -> list[Finding]:
    """What the error model means, unless it is independence."""
    for fit in fits:
        if fit.errors:
            errors = fit.errors.model
            units = f" They must be in the units of {fit.response}." if errors.has_bars else ""
            return [Finding(Code.ERROR_MODEL, Severity.NOTE, errors.meaning + units)]
    return []


def check_families(fits: Sequence[Fit]) -> list[Finding]:
    """For fits of which some are binomial or count fits.

    Blocks a probability beside a density, or beside a likelihood that could be either.
    """
    if all(fit.is_discrete for fit in fits):
        return _different_outcomes(fits) or _different_groupings(fits)

    def described(fit: Fit) -> str:
        return f"{fit.family.label} errors" if fit.family else "a likelihood of an unknown family"

    if density := next((fit.family for fit in fits if fit.family and not fit.is_discrete), None):
        remedy = (
            f"A {density.label} likelihood is a density, which changes with the units. A binomial or count "
            "likelihood is a probability. The two cannot be ranked, so give every candidate the same family."
        )
    else:
        remedy = (
            "Such a likelihood may be a density, or leave out constants, so it cannot be ranked against a "
            "probability. Fit it to the data, paste its whole summary, or type them all from one program."
        )
    groups = grouped(fits, lambda fit: fit.family)
    return mismatch(Code.MIXED_MEASURES, groups, "use", described, remedy, "family")


def family_facts(everyone: str, fits: Sequence[Fit]) -> list[Text]:
    """What step 1 has checked, for fits to the data that are not all by least squares."""
    from core.fitting.observed import event_words  # Loads numpy.

    facts = [say("{} are fitted to the same {} rows.", everyone, show(fits[0].rows))]
    families = list(dict.fromkeys(fit.family for fit in fits if fit.family))
    first = families[0].likelihood
    if len(families) == 1:
        name = f"{first.usual_name}: {first.label}" if first.usual_name else first.label
        facts.append(say("{} are {} fits by maximum likelihood.", everyone, name))
    else:
        template = "The {} fits give a {} to the same outcomes, so they can be ranked together."
        facts.append(say(template, listed(family.label for family in families), first.gives.name.lower()))
    events = dict.fromkeys(event_words(f.observed.response) for f in fits if f.observed and _is_yes_no(f))
    if events:
        facts.append(
            say("The event is {}. Choosing the other outcome changes no BIC.", listed(events, last="or"))
        )
    return facts


def trials_notes(fits: Sequence[Fit]) -> list[Finding]:
    """A note if n counts grouped trials, and so is not the number of rows."""
    fit = next((fit for fit in fits if fit.n != fit.rows), None)
    if fit is None:
        return []
    n, rows = show(fit.n), counted(fit.rows, "row")
    problem = f"There are {n} trials in {rows}, so n = {n}, as if each trial had a row of its own."
    remedy = "R's BIC counts the rows instead, and can favor another model."
    if fit.grouped_rows:
        remedy += (
            " Each printed log-likelihood holds a constant for the grouping, which cancels in differences."
        )
    return [Finding(Code.TRIALS_COUNTED, Severity.NOTE, problem, remedy)]


def _is_yes_no(fit: Fit) -> bool:
    return fit.family is not None and fit.family.is_for_yes_no


def _different_groupings(fits: Sequence[Fit]) -> list[Finding]:
    """A printout of grouped trials is ranked only against printouts of the same groups."""

    def described(fit: Fit) -> str:
        if fit.grouped_rows:
            return f"a printed likelihood of trials in {counted(fit.grouped_rows, 'group')}"
        return "the likelihood of single observations"

    remedy = (
        "For grouped trials, programs add a constant that depends on the grouping, and do not print it. "
        "Fit every candidate to the data here, or paste them all from the same groups."
    )
    groups = grouped(fits, lambda fit: fit.grouped_rows)
    return mismatch(Code.MIXED_MEASURES, groups, "give", described, remedy, "value")


def _different_outcomes(fits: Sequence[Fit]) -> list[Finding]:
    observed = [(fit, fit.observed) for fit in fits if fit.observed]
    if len(observed) < 2:
        return []
    from core.fitting.observed import row_of_other_outcome  # Loads numpy.

    findings = []
    for fit, theirs in observed[1:]:
        first, ours = observed[0]
        may_swap = _is_yes_no(first) or _is_yes_no(fit)
        if (row := row_of_other_outcome(ours, theirs, may_swap)) is None:
            continue
        how = f", and they differ in row {row + 1}. BIC only compares models of the same outcomes."
        findings.append(_other_response(first, fit, how, "Give every candidate the same response."))
    return findings
