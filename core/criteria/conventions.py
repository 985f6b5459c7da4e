"""What other programs print as BIC, so that a user can match their own output."""

import re
from decimal import Decimal

from core.base.record import Value
from core.comparison.footing import scales_differ, weights_differ
from core.criteria.table import CriteriaTable
from core.fitting.fit import Fit, gaussian_deviance, penalty
from core.text.calculator import calculate
from core.text.grid import Grid, amount
from core.text.numbers import NumberError, exact, ln, read_number, readings
from core.text.phrases import short_name

LEGEND = "F = n ln(RSS / n), D = F + n (ln 2π + 1), q = n s² / RSS; p counts coefficients with the intercept."
_SAME, _SCALED, _OTHER = "Yes", "Divided by n", "No: another criterion"
_RAN, _PRINTED, _READ = "Checked by running it", "Matches a printout", "From its documentation"
_HEADER = ("Program", "Prints", "Formula", "Differences agree", "Evidence")
_SYMBOLS = re.compile(r"\b(?:RSS|TSS|[DFnpq]|s²)(?![a-z])")
_VARIANCE_COUNTED, _NOT_COUNTED, _SHORT = "D + (p + 1) ln n", "D + p ln n", "F + p ln n"


class Convention(Value):
    """One program's formula for the number that it calls BIC."""

    program: str
    formula: str  # As shown. For least squares, it is also what is worked out.
    differences: str  # Whether differences between models equal the worksheet's.
    evidence: str
    weighted: str | None = None  # The formula under weights; None where that has not been verified.


CONVENTIONS = (
    Convention("R: BIC()", _VARIANCE_COUNTED, _SAME, _RAN, f"{_VARIANCE_COUNTED} − Σ ln w"),
    Convention("R: step() or extractAIC() of lm, k = log(n)", _SHORT, _SAME, _RAN, _SHORT),
    Convention("R: extractAIC() of glm, k = log(n)", "D + 2 + p ln n", _SAME, _RAN),
    Convention("R leaps: bic", "n ln(RSS / TSS) + p ln n", _SAME, _RAN),
    Convention("statsmodels: bic, bic_llf", _NOT_COUNTED, _SAME, _RAN, f"{_NOT_COUNTED} − Σ ln w"),
    Convention("statsmodels GLM: bic_deviance", "RSS − (n − p) ln n", _OTHER, _RAN),
    Convention("lmfit: bic", _SHORT, _SAME, _RAN),
    Convention("Stata: estat ic", _NOT_COUNTED, _SAME, _PRINTED),
    Convention("gretl: Schwarz criterion", _NOT_COUNTED, _SAME, _RAN, _NOT_COUNTED),
    Convention("SPSS: Schwarz Bayesian Criterion", _SHORT, _SAME, _PRINTED),
    Convention("SAS PROC REG: SBC", _SHORT, _SAME, _READ),
    Convention("SAS PROC REG: BIC (Sawa's)", "F + 2 (p + 2) q − 2 q²", _OTHER, _READ),
    Convention("EViews: Schwarz criterion", "(D + p ln n) / n", _SCALED, _PRINTED),
    Convention("EViews, a 1998 printout", "(F + p ln n) / n", _SCALED, _PRINTED),
    Convention("The textbook's scaled BIC", "(RSS + (p − 1) s² ln n) / n", _OTHER, _READ),
)
# Not BICs, but often printed beside one and taken for it.
_LOOKALIKES = (
    Convention("R: AIC()", "D + 2 (p + 1)", _OTHER, _RAN),
    Convention("AIC in statsmodels, Stata or gretl", "D + 2 p", _OTHER, _RAN),
    Convention("AIC in R's step(), SPSS or SAS", "F + 2 p", _OTHER, _RAN),
)


def printed_value(
    convention: Convention, fit: Fit, table: CriteriaTable, rss: Decimal | None = None
) -> Decimal | None:
    """What a program prints for a fit, or None where the figures at hand do not give it.

    `rss` stands in for the fit's own.
    """
    formula = convention.weighted if fit.is_weighted or fit.log_weights is None else convention.formula
    if fit.rss is None or not formula:
        return None
    n, rss = fit.n, rss or fit.value
    values = {"n": n, "p": fit.p or 0, "RSS": rss, "F": n * ln(rss / n), "D": gaussian_deviance(n, rss)}
    if table.s2:
        values |= {"s²": exact(table.s2), "q": n * exact(table.s2) / rss}
    if tss := fit.tss or table.tss:
        values["TSS"] = exact(tss)
    if not set(_SYMBOLS.findall(formula)) <= set(values) or ("Σ" in formula and fit.log_weights is None):
        return None
    formula = _SYMBOLS.sub(lambda symbol: f"({values[symbol[0]]})", formula)
    return calculate(formula.replace("Σ ln w", f"({fit.log_weights})"))


def conventions_grid(fit: Fit, table: CriteriaTable) -> Grid:
    """What each program prints for this fit, and by which formula."""
    if fit.glm_family:
        printed = _printed_by_r(fit).items()
        cells = ((c.program, amount(value), c.formula, c.differences, c.evidence) for c, value in printed)
        return Grid(_HEADER, tuple(cells))
    rows = []
    for c in CONVENTIONS:
        value = printed_value(c, fit, table)
        formula = (c.weighted or "Not verified with weights") if fit.is_weighted else c.formula
        if value is None and fit.rss is None:
            formula += " (needs the RSS)"
        elif value is None and not fit.is_weighted:
            formula += " (needs the data)" if table.s2 else " (needs one scale and one set of weights)"
        rows.append((c.program, amount(value), formula, _agreement(c, table), c.evidence))
    grid = Grid(_HEADER, tuple(rows))
    filled = [place for place, title in enumerate(_HEADER) if title != "Prints" or grid.numeric[place]]
    return grid.part(range(len(rows)), filled)


def _agreement(convention: Convention, table: CriteriaTable) -> str:
    """Whether the program's differences between these candidates equal the worksheet's."""
    if convention.differences == _OTHER:
        return _OTHER
    if scales_differ(table.fits):
        return "No: it has no correction for the scale"
    if weights_differ(table.fits) and convention.weighted is None:
        return "Not verified across weights"
    if weights_differ(table.fits) and "Σ" not in (convention.weighted or ""):
        return "No: it leaves out Σ ln w"
    return convention.differences


def identify(text: str, fit: Fit, table: CriteriaTable) -> str:
    """Names the conventions that give a typed number, to its digits: for `fit` or, failing that, another."""
    try:
        read_number(text, ".")
    except NumberError as error:
        return f"That {error}." if text.strip() else ""
    for other in (fit, *(f for f in table.fits if f is not fit)):
        if found := _matching(other, table, text):
            return f"For {short_name(other.name)}, that matches {'; '.join(found)}."
    if fit.rss is None and not fit.glm_family:
        return f"These conventions are worked out from the RSS, which {fit.basis.value} does not give."
    return (
        "No convention listed gives that number. Check that the program used the same rows, "
        "response and weights: it may have kept rows that another candidate lacks."
    )


def _matching(fit: Fit, table: CriteriaTable, text: str) -> list[str]:
    if fit.glm_family:
        return [c.program for c, value in _printed_by_r(fit).items() if _lies_among(text, [value])]
    return [c.program for c in (*CONVENTIONS, *_LOOKALIKES) if _gives(c, fit, table, text)]


def _gives(convention: Convention, fit: Fit, table: CriteriaTable, text: str) -> bool:
    ends = fit.bounds if fit.bounds and fit.rounded else (fit.value,)
    values = [value for rss in ends if (value := printed_value(convention, fit, table, rss)) is not None]
    return bool(values) and _lies_among(text, values)


def _lies_among(text: str, values: list[Decimal]) -> bool:
    """Whether a typed number is, to its digits, between the least and the greatest of these."""
    for reading in readings(text).values():
        slack = reading.half_unit + abs(reading.value) / 10**10
        if min(values) - slack <= reading.value <= max(values) + slack:
            return True
    return False


def _printed_by_r(fit: Fit) -> dict[Convention, Decimal]:
    """R's BIC and AIC. For grouped trials R counts rows, and adds the ways to order each row's outcomes."""
    rows = fit.rows
    deviance, start, count, agrees = fit.value, "−2ℓ", "n", _SAME
    if rows != fit.n:
        start, count, agrees = "−2ℓ − 2 Σ ln (trials choose events)", "rows", "No: it counts rows, not trials"
    if fit.observed and rows != fit.n:  # A printout's figure holds the orderings already.
        from core.fitting.observed import log_orderings  # Loads numpy.

        deviance -= 2 * exact(log_orderings(fit.observed))
    return {
        Convention("R: BIC()", f"{start} + k ln {count}", agrees, _RAN): deviance + penalty(fit.k, rows),
        Convention("R: AIC(), or summary()", f"{start} + 2 k", _OTHER, _RAN): deviance + 2 * fit.k,
    }
