"""Makes every check that the fits allow. Those that need nothing but the fits themselves are here too."""

from math import sqrt

import numpy as np

from core.base.findings import Code, Finding, Severity
from core.comparison.checks.check import Check, Checked, passed
from core.comparison.checks.other_errors import Reranker
from core.comparison.checks.yardsticks import RARE, against_constant, against_means
from core.comparison.difference import Ranking
from core.comparison.steps.comparability import is_unchecked
from core.fitting.fit import Fit, FittedErrors
from core.fitting.from_data import DataFits
from core.formula.cells import Cells
from core.text.digits import fixed, show
from core.text.phrases import listed, quoted, short_name
from core.worksheet.inputs import Worksheet

_MOST_NAMED = 3
# With fewer rows for each coefficient, or left over, another error model only follows the noise.
_ROWS_FOR_EACH_COEFFICIENT, _LEAST_FREEDOM = 3, 8


@np.errstate(all="ignore")
def run_checks(sheet: Worksheet, data: DataFits, ranking: Ranking) -> tuple[Check, ...]:
    fits, winner = ranking.order, ranking.order[0]
    checks = [_overdispersion(data, winner)]
    if not is_unchecked(fits):
        reranker, p = Reranker(sheet, data, ranking), max(fit.p or 0 for fit in fits)
        if winner.errors and sheet.errors.has_bars:
            checks.append(_error_bars(winner, winner.errors))
        elif data.n >= max(_ROWS_FOR_EACH_COEFFICIENT * p, p + _LEAST_FREEDOM):
            checks += reranker.checks()
        # The constant has the worksheet's error model, and the means have the one with the lowest BIC.
        checks += against_constant(data, winner), against_means(data, reranker.lowest)
        if sheet.errors.is_independent and len(ranking.best) == 1 and data.n > p + 1:
            checks.append(_one_row(data, ranking))
    return tuple(filter(None, checks))


def _error_bars(winner: Fit, errors: FittedErrors) -> Check:
    """If the model and the error bars are right, χ² is about its degrees of freedom."""
    chi2, freedom, name = float(errors.rss), winner.n - (winner.p or 0), short_name(winner.name)
    figures = f"χ² is {show(fixed(chi2, 1))}, where about {freedom:,} is expected"
    if chi2 > freedom + 3 * sqrt(2 * freedom):  # Nearer than this, the p-value is always above 0.001.
        from scipy.special import chdtrc  # Slow to load.

        if chdtrc(freedom, chi2) < RARE:
            problem = f"{name} misses the points by more than their error bars allow: {figures}."
            remedy = "Either no candidate is right, or the error bars are too small."
            finding = Finding(Code.MISSES_ERROR_BARS, Severity.CAUTION, problem, remedy)
            return Check(Checked.ERROR_BARS, "Misses the error bars", True, (finding,))
    explanation = f"No clear sign was found that {name} misses the error bars: {figures}."
    return passed(Checked.ERROR_BARS, "Within the error bars", explanation)


def _overdispersion(data: DataFits, winner: Fit) -> Check | None:
    """Whether the outcomes vary more than the winner's family allows.

    Only the winner is asked, since a missing term looks like overdispersion too.
    """
    model = data.models.get(winner.id)
    if model is None or winner.family is None or winner.extra_parameters:
        return None
    if (found := model.overdispersion()) is None:
        return None
    variance = (
        f"round {short_name(winner.name)}, their variance is {found.ratio:,.1f} times what the "
        f"{winner.family.label} family allows."
    )
    if not found.is_clear:
        explanation = f"No clear sign was found that the counts are overdispersed. A{variance}"
        return passed(Checked.OVERDISPERSION, "No overdispersion", explanation)
    problem = f"The counts are overdispersed: a{variance} BIC then favors models that are too large."
    code = Code.OVERDISPERSED_TRIALS
    remedy = "A term may be missing, or the trials in one row may not be independent."
    if wider := winner.family.wider:
        code = Code.OVERDISPERSED_COUNTS
        remedy = f"Add the {wider.label} versions, which estimate the extra variance."
    finding = Finding(code, Severity.CAUTION, problem, remedy)
    return Check(Checked.OVERDISPERSION, "Overdispersed", True, (finding,))


def _one_row(data: DataFits, ranking: Ranking) -> Check:
    if cautions := _deciding_rows(data, ranking):
        return Check(Checked.ONE_ROW, "One row decides", True, cautions)
    explanation = "No row was found that lies far from the others, and changes the winner if left out."
    return passed(Checked.ONE_ROW, "No row decides", explanation)


def _deciding_rows(data: DataFits, ranking: Ranking) -> tuple[Finding, ...]:
    """A caution for each row that is wild in some candidate, and without which another candidate wins."""
    fits = ranking.order
    models = [data.models[fit.id] for fit in fits]
    batches = data.by_fitter(models)
    positions = np.unique(np.concatenate([fitter.suspects(batch) for fitter, batch in batches]))
    if not len(positions):
        return ()
    without = [model.omissions(positions) for model in models]
    scores = np.array([each.bic for each in without])
    for own, fit in zip(scores, fits, strict=True):
        if transform := data.transforms.get(fit.id):
            own += float(fit.scale_part) + 2 * transform.log_slopes(transform.y[positions])
    wildness = np.max([each.studentized for each in without], axis=0)
    findings: list[Finding] = []
    for index in np.argsort(-wildness).tolist():
        winner = int(scores[:, index].argmin())
        # In a tie without the row, as when several fit the rest exactly, the winner keeps its place.
        if scores[winner, index] >= scores[0, index] - 1e-9 * data.n or len(findings) == _MOST_NAMED:
            continue
        if any(each.is_wild(index) for each in without):
            row = int(data.rows[positions[index]])
            findings.append(_caution(data, row, fits[0].id, fits[winner].id))
    return tuple(findings)


def _caution(data: DataFits, row: int, winner: int, other: int) -> Finding:
    used = (*data.models[winner].specification.columns, *data.models[other].specification.columns)
    cells = Cells(np.array([row]))
    values = [
        f"{quoted(column.name)} is {cells.numbers(column)[0]:.10g}".replace("is -", "is −")
        for column in dict.fromkeys(used)
        if column.numbers is not None
    ]
    problem = (
        f"One row decides the winner. Row {row + 1}, where {listed(values, 4)}, does not follow the others. "
        f"Without it, {short_name(data.fits[other].name)} has the lowest BIC."
    )
    remedy = "Check that row for a typing or measuring error. Leave it out only if you have a reason to."
    return Finding(Code.ONE_ROW_DECIDES, Severity.CAUTION, problem, remedy, rows=(row,))
