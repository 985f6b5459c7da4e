"""Two models that every useful candidate should match: a constant, and the means of the replicates."""

from math import sqrt

import numpy as np

from core.base.findings import Code, Finding, Severity
from core.comparison.checks.check import CLEAR_GAIN, Check, Checked, passed
from core.comparison.checks.other_errors import MOST_WORK, Lowest, bic_of, work_of
from core.fitting.covariance import Covariance, Tangent, best_on_plane, rss_under
from core.fitting.diagnostics import response_of
from core.fitting.error_models import group_codes
from core.fitting.fit import Fit
from core.fitting.from_data import DataFits
from core.fitting.protocols import FittedModel
from core.formula.cells import Floats, Indices
from core.text.digits import fixed, show, significant
from core.text.phrases import short_name

RARE = 0.001  # A p-value. With few replicates, BIC alone condemns 6 to 10% of true models.
_LEAST_FREEDOM = 5
_MOST_MEANS = 2_000


def cell_means(model: FittedModel, cells: Indices) -> Floats:
    """The weighted mean of the response in each cell."""
    weights = model.sample.weighted(np.ones(len(cells))) ** 2
    return np.asarray(np.bincount(cells, weights * response_of(model)) / np.bincount(cells, weights))


def replicates(data: DataFits, fit: Fit) -> Indices | None:
    """A cell for each distinct row of all the candidates' predictors or, failing that, of this one's.

    It is None if those leave too little to test the fit with.
    """
    everyones = (column for model in data.models.values() for column in model.specification.predictor_columns)
    own = data.models[fit.id].specification.predictor_columns
    first_rows = data.rows[: 2 * _MOST_MEANS]
    for columns in dict.fromkeys([tuple(dict.fromkeys(everyones)), own]):
        if data.n > len(first_rows) and group_codes(columns, first_rows).max() >= _MOST_MEANS:
            continue  # The first rows are enough to tell.
        cells = group_codes(columns, data.rows)
        if (fit.p or 0) < cells.max() + 1 <= min(data.n - _LEAST_FREEDOM, _MOST_MEANS):
            return cells
    return None


def _fit_means(
    model: FittedModel, cells: Indices, like: Covariance | None
) -> tuple[float, Covariance | None]:
    """The RSS of a mean for each cell. With `like`, it is RSS* at the best θ for that pattern."""
    residuals = model.sample.weighted(response_of(model) - cell_means(model, cells)[cells])
    if like is None or not residuals.any():
        return float(residuals @ residuals), None
    slopes = model.sample.weighted((cells == np.arange(cells.max() + 1)[:, None]).astype(float))
    covariance, rss = best_on_plane(like.pattern, Tangent(slopes, residuals))
    return rss, covariance


def against_constant(data: DataFits, winner: Fit) -> Check | None:
    """None if the winner is itself a constant."""
    model = data.models[winner.id]
    if not model.specification.predictor_columns:
        return None
    one_cell = np.zeros(data.n, np.intp)
    fitted = (winner.tss, None) if winner.tss else _fit_means(model, one_cell, model.sample.covariance)
    gain = float(winner.bic or 0) - bic_of(winner, model, 1, *fitted)
    if not np.isfinite(gain):
        return None
    name, by = short_name(winner.name), show(fixed(abs(gain), 1))
    if gain < CLEAR_GAIN:
        label, side = ("Beats a constant", "above") if gain < 0 else ("Close to a constant", "just below")
        said = f"The BIC of a constant, which ignores every predictor, is {side} that of {name}, by {by}."
        return passed(Checked.CONSTANT, label, said, gain)
    problem = f"A constant, which ignores every predictor, has a lower BIC than {name}, by {by}."
    remedy = "Add a constant as a candidate, or try other terms or shapes."
    finding = Finding(Code.NONE_FOLLOWS, Severity.CAUTION, problem, remedy)
    return Check(Checked.CONSTANT, "A constant is better", True, (finding,), gain=gain)


def against_means(data: DataFits, lowest: Lowest) -> Check | None:
    """None if there are too few replicates, they are exactly equal, or the means would take long to fit."""
    if (cells := replicates(data, lowest.fit)) is None:
        return None
    fit, model, count = lowest.fit, data.independent[lowest.fit.id], int(cells.max()) + 1
    if lowest.covariance and work_of(data.n, count) > MOST_WORK / 10:
        return None
    rss, covariance = _fit_means(model, cells, lowest.covariance)
    is_exact = sqrt(rss) <= 1e-12 * np.linalg.norm(model.sample.weighted(response_of(model)))
    if is_exact or (covariance and covariance.is_singular):
        return None
    gain, name = lowest.bic - bic_of(fit, model, count, rss, covariance), short_name(fit.name)
    if gain >= CLEAR_GAIN:
        from scipy.special import fdtrc  # Slow to load, and seldom needed.

        own_rss = float(model.summary().value)
        if covariance:
            tangent = model.tangent()
            own_rss = rss_under(covariance, tangent.refit(covariance) if tangent.refit else tangent)
        added, left = count - (fit.p or 0), data.n - count
        f = (own_rss - rss) / added / (rss / left)
        if fdtrc(added, left, f) < RARE:
            allowing = f", allowing for {lowest.errors.kind.assumption.allowance}" if covariance else ""
            problem = (
                f"{name} misses the means of the replicates by more than their scatter explains: the "
                f"lack-of-fit F is {show(significant(f, 3))}, on {added:,} and {left:,} degrees of "
                f"freedom{allowing}."
            )
            finding = Finding(Code.NONE_FOLLOWS, Severity.CAUTION, problem, "Try other terms or shapes.")
            return Check(Checked.REPLICATES, "Misses the replicates", True, (finding,), gain=gain)
    said = f"No clear sign was found that {name} misses the means of the replicates."
    return passed(Checked.REPLICATES, "Follows the replicates", said, gain)
