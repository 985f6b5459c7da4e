"""What the data say against a comparison: a family or weights that do not suit, or an added constant."""

import re

import numpy as np

from core.base.findings import Code, Finding, Severity
from core.comparison.difference import Ranking
from core.fitting.family_choice import (
    exposure_offset,
    has_trials_second,
    is_ones_and_twos,
    is_zeros_and_ones,
    looks_like_small_counts,
)
from core.fitting.from_data import DataFits
from core.formula.formula import Formula, GroupedTrials, names_in
from core.text.phrases import counted, listed, quoted, short_name
from core.worksheet.inputs import Worksheet

# The names that a column of standard deviations, standard errors or uncertainties goes by.
_SPREAD_NAME = re.compile(
    r"(?<![a-z])(s\.?d|s\.?e\.?m?|std|st\.?d\.?ev|stderr|standard.?(dev|err)\w*|err(ors?)?|sigma|unc(ertaint\w+)?|σ|±)"
    r"(?![a-z])|^(s|[dδu]_?y|y_?err)$",
    re.IGNORECASE,
)


def family_offers(sheet: Worksheet, data: DataFits) -> tuple[Finding, ...]:
    """At most one finding, about a response that may not be fitted as the user meant."""
    return _misread_response(sheet, data) or _other_family(sheet, data)


def _misread_response(sheet: Worksheet, data: DataFits) -> tuple[Finding, ...]:
    """For a formula that can be fitted as it is written, but is most likely a slip."""
    for candidate in sheet.formula_candidates:
        if (model := data.models.get(candidate.id)) is None:
            continue
        formula, response = model.specification, model.specification.response
        if isinstance(formula, Formula) and (offset := exposure_offset(formula, data.table)):
            problem = (
                f"{quoted(response.label)} holds counts, and {quoted(offset.label)} looks like their "
                "exposure. But the fit is Gaussian, so it only subtracts the offset from each count."
            )
            remedy = "To compare rates, choose the Poisson family. It can favor another model."
            return (Finding(Code.GAUSSIAN_EXPOSURE, Severity.CAUTION, problem, remedy),)
        if isinstance(response, GroupedTrials) and has_trials_second(response, data.table):
            events, second = response.events.label, response.non_events.label
            problem = (
                f"{quoted(second)} looks like the number of trials, but cbind() takes its second count as "
                "the non-events. So the events are counted as non-events too."
            )
            subtracted = events if response.events.expression.column else f"({events})"
            remedy = f"If it includes the events, write cbind({events}, {second} - {subtracted})."
            return (Finding(Code.TRIALS_AS_NON_EVENTS, Severity.CAUTION, problem, remedy),)
    return ()


def _other_family(sheet: Worksheet, data: DataFits) -> tuple[Finding, ...]:
    """For formulas that are fitted by least squares."""
    for candidate in sheet.formula_candidates:
        fit = data.fits.get(candidate.id)
        if fit is None or fit.observed is None or not fit.is_least_squares or fit.is_weighted:
            continue
        response, name = fit.observed.response, quoted(fit.observed.response.label)
        if is_zeros_and_ones(response, data.table):
            problem = f"{name} is always 0 or 1, but it is fitted as Gaussian, by least squares."
            remedy = "A binomial (logistic) fit suits yes/no outcomes, and can favor another model."
            return (Finding(Code.GAUSSIAN_YES_NO, Severity.CAUTION, problem, remedy),)
        if candidate.stated_family is None and is_ones_and_twos(response, data.table):
            problem = f"{name} is always 1 or 2, but it is fitted as Gaussian, by least squares."
            remedy = f"If these stand for two outcomes, write factor({response.label}) as the response. "
            remedy += "That gives a binomial (logistic) fit, which can favor another model."
            return (Finding(Code.GAUSSIAN_ONE_TWO, Severity.CAUTION, problem, remedy),)
        if candidate.stated_family is None and looks_like_small_counts(response, data.table):
            problem = f"{name} holds small whole numbers, and is fitted as Gaussian."
            remedy = "If they are counts of events, the Poisson family may suit them better."
            return (Finding(Code.SMALL_COUNTS, Severity.NOTE, problem, remedy),)
    return ()


def separated_winner(ranking: Ranking) -> tuple[Finding, ...]:
    winner = ranking.order[0]
    if not winner.is_limit:
        return ()
    which = "some" if winner.value else "all"
    problem = (
        f"{short_name(winner.name)} predicts {which} outcomes perfectly, so its BIC is only a rough guide."
    )
    return (Finding(Code.SEPARATED_WINNER, Severity.CAUTION, problem, "More data may show exceptions."),)


def added_constant(data: DataFits) -> tuple[Finding, ...]:
    """At y = 0 the slope of log(y + c) is 1 / c, so a small enough c gives any likelihood at all."""
    logarithms = [transform for transform in data.transforms.values() if transform.takes_logarithm]
    if not logarithms or len({fit.scale for fit in data.fits.values()}) < 2:
        return ()
    y, column = logarithms[0].y, logarithms[0].column.name
    if not (zeros := int(np.count_nonzero(y == 0))):
        return ()
    responses = listed(dict.fromkeys(transform.response.name for transform in logarithms), 3)
    problem = (
        f"{column} is 0 in {counted(zeros, 'row')}, so the constant that is added in {responses} "
        "can decide which model wins."
    )
    if ((y >= 0) & (y == np.round(y))).all():
        remedy = f"If {column} is a count, fit it as Poisson or negative binomial, which need no constant."
        return (Finding(Code.ADDED_CONSTANT, Severity.CAUTION, problem, remedy, column=column),)
    remedy = "Try a smaller and a larger constant, and see whether the ranking holds."
    return (Finding(Code.ADDED_CONSTANT, Severity.CAUTION, problem, remedy),)


def is_named_like_a_spread(column: str) -> bool:
    return _SPREAD_NAME.search(column) is not None


def weights_as_errors(sheet: Worksheet, data: DataFits) -> tuple[Finding, ...]:
    """For weights that look as if they were meant to be error bars. Each finding names their column."""
    used = {column.name for model in data.models.values() for column in model.specification.columns}
    findings = []
    for weights in dict.fromkeys(sheet.weights_of(c) for c in sheet.data_candidates if c.id in data.fits):
        if weights is None or (name := names_in(data.table).find(weights.column).name) in used:
            continue
        if weights.power == -2:
            problem = (
                f"The weights 1/{name}² are taken as relative: they say which rows are more precise, and the "
                "size of the errors is estimated from the fit."
            )
            remedy = f"If {quoted(name)} holds each row's known standard deviation, take it as error bars."
            findings.append(Finding(Code.RELATIVE_WEIGHTS, Severity.NOTE, problem, remedy, column=name))
        elif is_named_like_a_spread(name):
            effect = "the least precise rows count most" if weights.power == 1 else "they are not squared"
            problem = f"{quoted(name)} looks like standard deviations, "
            problem += f"but with the weights {weights.label}, {effect}."
            remedy = f"A weight is a precision. Use the weights 1/{name}², or take the column as error bars."
            findings.append(Finding(Code.SPREAD_AS_WEIGHTS, Severity.CAUTION, problem, remedy, column=name))
    return tuple(findings)
