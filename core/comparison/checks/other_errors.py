"""Ranks the candidates again under each error model that the table suggests."""

from dataclasses import replace
from functools import cached_property
from math import isfinite, log, sqrt
from typing import NamedTuple

import numpy as np

from core.base.findings import Code, Finding, Severity
from core.base.progress import in_stages
from core.comparison.checks.check import (
    CLEAR_GAIN,
    Check,
    Checked,
    Reranking,
    assumed_in_place_of,
    band,
    passed,
)
from core.comparison.checks.suggested import suggested
from core.comparison.difference import Ranking
from core.fitting.covariance import Covariance, Pattern, Profiled, Tangent, best_on_plane, restricted_gain
from core.fitting.diagnostics import response_of
from core.fitting.error_models import best_nearby
from core.fitting.fit import LN_2PI_PLUS_1, Fit
from core.fitting.from_data import DataFits
from core.fitting.protocols import Z_95, FittedModel
from core.text.digits import fixed, show
from core.text.phrases import capitalized, short_name
from core.worksheet.error_model import ErrorKind, ErrorModel
from core.worksheet.inputs import Worksheet

# Work is counted in cells of a design, and a million take about 0.05 s.
_WORK_OF_A_CALL = 8_000
_WORK_OF_CURVES = 8  # Times that of a formula, since a curve is refitted several times.
_WORK_UNSCREENED = 600_000  # For all checks together. With more, the winner's residuals say which to make.
MOST_WORK = 20_000_000  # For all checks together. The rest are left to a button.
_PLANE_ERROR = 4  # A curve's tangent plane can misjudge its BIC by about this much.
_NEAR_ENOUGH = 1e-3  # In a curve's BIC.
_TIE = 1e-3
_WEAK = 2
_NO_SIGN = {ErrorKind.RELATED: "No related rows", ErrorKind.RUNS: "No runs", ErrorKind.SPREAD: "Even scatter"}


class Lowest(NamedTuple):
    """The lowest BIC under some error model."""

    fit: Fit
    bic: float
    errors: ErrorModel
    covariance: Covariance | None  # None if the errors are independent, or have known error bars.


def work_of(n: int, p: int) -> float:
    return _WORK_OF_A_CALL + n * (p + 1) * (1 + p / 40) + p**3 / 10


def bic_of(fit: Fit, model: FittedModel, p: int, rss: float, covariance: Covariance | None) -> float:
    """Of a model with p coefficients, and with this fit's weights and scale."""
    n, sample = fit.n, model.sample
    if sample.has_error_bars:
        deviance, k = rss - n, p
    else:
        deviance, k = n * float(np.log(rss / n)), p + 1
    if covariance:
        deviance, k = deviance + covariance.log_determinant, k + 1
    return deviance + n * float(LN_2PI_PLUS_1) - sample.log_weights + float(fit.scale_part) + k * log(n)


class Reranker:
    """`checks` makes the checks. `lowest` is then the lowest BIC that was met, under any error model."""

    def __init__(self, sheet: Worksheet, data: DataFits, ranking: Ranking) -> None:
        self._sheet, self._data, self._ranking, self._winner = sheet, data, ranking, ranking.order[0]
        self._bic = float(self._winner.bic or 0)
        self.lowest = Lowest(
            self._winner, self._bic, sheet.errors, data.models[self._winner.id].sample.covariance
        )

    def checks(self) -> list[Check]:
        n, model = self._data.n, self._data.independent[self._winner.id]
        residuals = model.residuals() / sqrt(float(model.summary().value) / n)
        suggestions = suggested(self._sheet, self._data, response_of(model), residuals)
        checks: dict[int, Check | None] = {}
        work = sum(work_of(n, fit.p or 0) for fit in self._ranking.order)
        evidence = [np.inf] * len(suggestions)
        if work * len(suggestions) > _WORK_UNSCREENED:
            evidence = [pattern.evidence(residuals) for _, pattern in suggestions]
        work *= _WORK_OF_CURVES if self._has_curves else 1
        affordable = MOST_WORK // work
        for turn, index in enumerate(in_stages(np.argsort(np.negative(evidence), kind="stable").tolist())):
            errors, pattern = suggestions[index]
            # θ costs ln n. The evidence is only a rough guide, so half of that is worth a refit.
            if evidence[index] < log(n) / (2 if turn < affordable else 1):
                checks[index] = self._passed(errors)
            elif turn < affordable:
                checks[index] = self._refitted(errors, pattern)
            elif self._winner.errors is None:  # The evidence is about independence, and no other error model.
                checks[index] = _left_to_the_user(errors)
        return [check for _, check in sorted(checks.items()) if check]

    @property
    def _has_curves(self) -> bool:
        return any(model.design is None for model in self._data.independent.values())

    @cached_property
    def _tangents(self) -> dict[int, Tangent]:
        return {id: model.tangent() for id, model in self._data.independent.items()}

    def _bics(self, found: dict[int, Profiled]) -> dict[int, float]:
        fits, models = self._data.fits, self._data.independent
        return {
            id: bic_of(fits[id], models[id], fits[id].p or 0, rss, covariance)
            for id, (covariance, rss) in found.items()
        }

    def _refitted(self, errors: ErrorModel, pattern: Pattern) -> Check | None:
        """None if some candidate has no BIC under this error model."""
        found = {id: best_on_plane(pattern, tangent) for id, tangent in self._tangents.items()}
        bics = self._bics(found)
        leader, allowance = min(bics, key=bics.__getitem__), _PLANE_ERROR if self._has_curves else 0
        may_count = bics[leader] < self._bic + allowance
        # Without this, a changing spread would be found in up to half of all sound studies of 12 rows.
        least = max(log(self._data.n), Z_95**2)
        if may_count and restricted_gain(pattern, self._tangents[leader]) < least:
            return self._passed(errors)
        if self._has_curves:
            if not may_count:
                return self._passed(errors)
            found = {
                id: best_nearby(tangent, found[id], _NEAR_ENOUGH) for id, tangent in self._tangents.items()
            }
            bics = self._bics(found)
        if not all(isfinite(bics[id]) and not each.covariance.is_singular for id, each in found.items()):
            return None
        best = min(self._ranking.order, key=lambda fit: bics[fit.id] - _TIE * (fit is self._winner))
        lowest = Lowest(best, bics[best.id], errors, found[best.id].covariance)
        self.lowest = min(self.lowest, lowest, key=lambda each: each.bic)
        above = {id: max(bic - lowest.bic, 0) for id, bic in bics.items()}
        reranking = Reranking(best, above, found[best.id].covariance.theta)
        return self._judged(errors, self._bic - lowest.bic, reranking)

    def _passed(self, errors: ErrorModel) -> Check:
        """Beside another error model, a pass shows only that this one is no better."""
        label, said = _NO_SIGN[errors.kind], f"No clear sign was found that {_signs(errors)[1]}."
        if self._winner.errors:
            label = f"No gain from {errors.kind.assumption.allowance}"
            said = f"Errors that are {errors.described} are not clearly better than the present error model."
        return replace(passed(Checked(errors.kind), label, said), errors=errors)

    def _judged(self, errors: ErrorModel, gain: float, reranking: Reranking) -> Check:
        """An error model counts if it lowers the lowest BIC. It then has a say in the verdict."""
        lead, new_lead = float(abs(self._ranking.lead.total)), reranking.lead_of(self._winner)
        is_overtaken = reranking.best is not self._winner
        changes = gain > 0 and (is_overtaken or (new_lead < lead and band(new_lead) != band(lead)))
        if not changes and gain < CLEAR_GAIN:
            return replace(self._passed(errors), gain=gain, reranking=reranking)
        label, sign = _signs(errors, reranking.theta)
        best, by = short_name(reranking.best.name), show(fixed(reranking.lead, 1))
        lower = "lower" if len(reranking.above_lowest) == 2 else "lowest"
        outcome = f"{best} is {lower}, by {by}" if is_overtaken else f"{best} is still {lower}, by {by}"
        if changes and not is_overtaken:
            outcome = f"the lead of {best} is only {by}"
        problem = f"{capitalized(sign)}. Allowing for that, {outcome}."
        remedy = (
            f"The ranking assumes that {assumed_in_place_of(errors, self._winner)}. Allowing for "
            f"{errors.kind.assumption.allowance} lowers the lowest BIC by {show(fixed(gain, 1))}."
        )
        if errors.kind is ErrorKind.RUNS:
            problem += " Runs can come from errors that carry over, or from a shape that no candidate has."
        finding = Finding(Code.ASSUMPTION, Severity.CAUTION if changes else Severity.NOTE, problem, remedy)
        smaller_lead, reverses = new_lead if changes else None, changes and is_overtaken and lead >= _WEAK
        return Check(
            Checked(errors.kind), label, True, (finding,), errors, gain, reranking, smaller_lead, reverses
        )


def _signs(errors: ErrorModel, theta: float = 0) -> tuple[str, str]:
    """What the data look like if they need this error model: as a label, and as a clause."""
    if errors.kind is ErrorKind.RELATED:
        return "Related rows", f"rows of the same {errors.subject} are alike"
    if errors.kind is ErrorKind.RUNS:
        within = f" of the same {errors.subject}" if errors.columns else ""
        return "Runs", f"neighboring rows{within} run on the same side of the fit"
    verb = "grows" if theta > 0 else "shrinks" if theta < 0 else "changes"
    return f"The scatter {verb}", f"the scatter {verb} with {errors.subject}"


def _left_to_the_user(errors: ErrorModel) -> Check:
    label, sign = _signs(errors)
    problem = f"{capitalized(sign)}. That could change the winner, but the fits would take long to repeat."
    remedy = f"To find out, allow for {errors.kind.assumption.allowance}."
    finding = Finding(Code.ASSUMPTION, Severity.CAUTION, problem, remedy)
    return Check(Checked(errors.kind), label, True, (finding,), errors)
