"""Results for scripts: full precision, and null where a number is unknown or undefined."""

import json
import math
from contextlib import suppress
from decimal import Decimal
from typing import TYPE_CHECKING

import msgspec

from core.base.findings import Finding, InputError
from core.comparison.checks.check import Check
from core.comparison.difference import BicDifference
from core.comparison.evaluation import Evaluation
from core.comparison.significance import PairTest, significance
from core.comparison.what_if import WhatIf, why_not_repeatable
from core.criteria import needs
from core.criteria.catalogue import CRITERIA
from core.criteria.needs import Figures, Maximized
from core.criteria.table import CriteriaTable
from core.fitting.fit import Fit
from core.worksheet.search_result import SearchResult, search_findings

if TYPE_CHECKING:
    from core.fitting.protocols import FittedModel  # Loads numpy.

_MODEL_KEYS = (
    *("response", "family", "n", "p", "k", "rss", "rss_range", "chi2", "loglik", "delta_bic"),
    *(criterion.key for criterion in CRITERIA),
    *(criterion.error_key for criterion in CRITERIA if criterion.error_key),
)
Fields = dict[str, object]


def comparison_json(
    evaluation: Evaluation,
    table: CriteriaTable | None,
    with_coefficients: bool = False,
    true_gain: Decimal | None = None,
) -> str:
    """What `compare --json` prints. Every model has every key."""
    fits, ranking = {fit.id: fit for fit in evaluation.fits}, evaluation.ranking
    names = {candidate.id: candidate.label_for_scripts for candidate in evaluation.sheet.candidates}
    models = []
    for candidate in evaluation.sheet.candidates:
        model: Fields = {"name": names[candidate.id], **dict.fromkeys(_MODEL_KEYS)}
        if fit := fits.get(candidate.id):
            model |= _own_figures(fit)
            model["delta_bic"] = ranking.delta[fit.id] if ranking else None
            if table:
                model |= _table_figures(table, fit, is_ranked=ranking is not None)
        if with_coefficients:
            fitted = evaluation.data.models.get(candidate.id) if evaluation.data else None
            model["coefficients"] = _coefficients(fitted) if fitted else None
        if evaluation.sheet.read_off.is_asked:
            model |= _values_read(evaluation, fit)
        models.append(model)
    repeats = {} if true_gain is None else {"repeats": _repeats(evaluation.pair, true_gain)}
    sizes = {fit.known_n for fit in evaluation.fits}
    return _encoded(
        {
            "n": sizes.pop() if len(sizes) == 1 else None,
            "rows_dropped": evaluation.data.rows_dropped if evaluation.data else 0,
            "models": models,
            "best": [names[fit.id] for fit in evaluation.fits if ranking and fit in ranking.best],
            "pair": evaluation.pair and _pair(evaluation.pair, evaluation, names),
            **repeats,
            "verdict": f"{evaluation.verdict.headline}. {evaluation.verdict.detail}",
            "strength": evaluation.verdict.strength,
            "checks": [_check(check, names) for check in evaluation.verdict.checks],
            "findings": list(map(_finding, evaluation.findings)),
        }
    )


def search_json(result: SearchResult, with_top: bool = False) -> str:
    """What `search --json` prints."""
    every_field = msgspec.structs.asdict
    fields = {
        **every_field(result),
        "by_size": list(map(every_field, result.by_size)),
        "best": result.best and every_field(result.best),
        "picks": every_field(result.picks),
        "findings": list(map(_finding, search_findings(result))),
        "top": list(map(every_field, result.top)),
        "top_weights": result.top_weights,
    }
    if not with_top:
        del fields["top"], fields["top_weights"]
    return _encoded(fields)


def _own_figures(fit: Fit) -> Fields:
    """Those that depend on no other candidate."""
    figures: Fields = {"response": fit.response or None, "n": fit.known_n, "p": fit.p, "k": fit.known_k}
    figures |= {"rss": fit.rss, "family": fit.family, "bic": fit.bic}
    if fit.errors and fit.errors.model.has_bars:
        figures["chi2"] = fit.errors.rss
    if fit.rss is not None:
        figures["rss_range"] = fit.bounds if fit.rounded else (fit.value, fit.value)
    if (deviance := fit.deviance) is not None:
        figures["loglik"] = deviance / -2
        alone = Figures(Maximized(deviance, fit.k, fit.n), fit.basis)
        figures |= {c.key: c.score(alone).value for c in CRITERIA if c.needs is needs.likelihood}
    return figures


def _coefficients(model: "FittedModel") -> Fields:
    figures: Fields = {}
    for each, (low, high) in zip(model.coefficients(), model.intervals(), strict=True):
        name = each.name
        while name in figures:  # A column ab has the same name as the level b of a factor a.
            name += "'"
        numbers = {"estimate": each.estimate, "se": each.standard_error, "low": low, "high": high}
        figures[name] = _finite(numbers)
    return figures


def _values_read(evaluation: Evaluation, fit: Fit | None) -> Fields:
    """Both keys are null for a candidate that nothing can be read off."""
    figures: Fields = {"at": None, "solved": None}
    if fit and fit.from_data:
        from core.report.fitted import values_read

        with suppress(InputError):
            reads = {read.finds_x: read.values for read in values_read(evaluation, fit)}
            for key, finds_x in (("at", False), ("solved", True)):
                figures[key] = [
                    {**_finite({"x": v.x, "y": v.y, "low": v.low, "high": v.high}), "group": v.group or None}
                    for v in reads.get(finds_x, ())
                ]
    return figures


def _finite(numbers: dict[str, float | None]) -> Fields:
    return {key: x if x is not None and math.isfinite(x) else None for key, x in numbers.items()}


def _table_figures(table: CriteriaTable, fit: Fit, is_ranked: bool) -> Fields:
    """Those of its scores that a script can take at face value."""
    figures: Fields = {}
    for column in table.criteria:
        criterion, score = column.criterion, column.scores[fit.id]
        if column.relative or (criterion.needs is needs.standing and not is_ranked):
            continue
        figures[criterion.key] = score.value
        if criterion.error_key:
            figures[criterion.error_key] = score.standard_error
    return figures


def _test(test: PairTest) -> Fields:
    statistic = test.statistic if math.isfinite(test.statistic) else None
    return {"statistic": statistic, "p": test.p, "df": test.df}


def _pair(pair: BicDifference, evaluation: Evaluation, names: dict[int, str]) -> Fields:
    test = significance(pair, evaluation.data, evaluation.sheet.stated_kind)
    return {
        "simpler": names[pair.simpler.id],
        "complex": names[pair.larger.id],
        "delta_k": pair.delta_k,
        "fit_term": pair.fit_term,
        "penalty": pair.penalty,
        "difference": pair.total,
        "difference_range": pair.span(),
        "flip_n": WhatIf(pair).flip,
        "break_even_ratio": pair.break_even_ratio,
        "test": _test(test) if isinstance(test, PairTest) else None,
    }


def _check(check: Check, names: dict[int, str]) -> Fields:
    return {
        "name": check.name,
        "column": (check.errors.source or None) if check.errors else None,
        "failed": check.failed,
        "gain": check.gain,
        "best": check.reranking and names[check.reranking.best.id],
        "lead": check.reranking and check.reranking.lead,
    }


def _finding(finding: Finding) -> Fields:
    return {key: getattr(finding, key) for key in ("code", "severity", "problem", "remedy")}


def _encoded(fields: Fields) -> str:
    return json.dumps(fields, default=float, indent=1, allow_nan=False)


def _repeats(pair: BicDifference | None, gain: Decimal) -> Fields | None:
    if pair is None or why_not_repeatable(pair):
        return None
    from core.comparison.repeated_studies import Repeats

    repeats, n = Repeats(pair, gain), pair.n
    return {"bic": float(repeats.bic(n)), "aic": float(repeats.aic(n)), "n_needed": repeats.n_needed}
