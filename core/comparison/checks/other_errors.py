"""The error models that a table suggests, and the ranking of the candidates under each of them."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from math import isfinite, log, sqrt
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from core.base.findings import Code, Finding, Severity
from core.base.progress import check_cancel, in_stages
from core.comparison.checks.check import (
    CLEAR_GAIN,
    Check,
    Checked,
    Reranking,
    assumed_in_place_of,
    band,
    passed,
)
from core.comparison.difference import Ranking
from core.comparison.footing import differences
from core.fitting.covariance import (
    Covariance,
    Pattern,
    Profiled,
    Related,
    Runs,
    Tangent,
    best_for_residuals,
    best_on_plane,
    restricted_gain,
)
from core.fitting.diagnostics import response_of
from core.fitting.error_models import best_nearby, group_codes, pattern_of
from core.fitting.fit import LN_2PI_PLUS_1, Fit
from core.fitting.from_data import DataFits
from core.fitting.protocols import Z_95, FittedModel
from core.formula.cells import Cells, Floats, Indices
from core.formula.formula import names_in
from core.formula.syntax import FormulaError, quote
from core.tables.table import Column
from core.text.digits import fixed, show, written_number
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
_LEAST_GROUPS = 4  # Fewer say next to nothing about the variance between them.
_MOST_DOSES = 12  # A numeric predictor with no more values than this may name the arms of a study.
_SORTED = 0.9  # The share of steps that go one way in a sorted column.
_GLANCE = 1000  # Rows. They are enough to rule out most columns of a long table.
Suggestion = tuple[ErrorModel, Pattern]
_Groupings = dict[tuple[Column, ...], Indices]  # Each row's group, by the columns that make the groups.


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


def suggested(sheet: Worksheet, data: DataFits, y: Floats, residuals: Floats) -> list[Suggestion]:
    """`y` is the winner's response, in the rows in use. Its `residuals` have the variance 1."""
    specifications = [model.specification for model in data.models.values()]
    predictors = list(dict.fromkeys(c for each in specifications for c in each.predictor_columns))
    as_factors = {c for each in specifications for c in each.factor_columns}
    numeric = [c for c in predictors if c.numbers is not None and c not in as_factors]
    used = {c for each in specifications for c in each.columns}
    used |= {names_in(data.table).find(w.column) for w in map(sheet.weights_of, sheet.data_candidates) if w}
    unused = [c for c in data.table.columns if c not in used]

    factors: _Groupings = {(c,): group_codes([c], data.rows) for c in predictors if c not in numeric}
    doses = [c for c in numeric if len(set(Cells(data.rows[:_GLANCE]).numbers(c).tolist())) <= _MOST_DOSES]
    arms = [c for c in predictors if c not in numeric or c in doses]
    groupings = _groupings(unused, arms, factors, data, y, residuals)
    found: list[Suggestion] = [
        (ErrorModel(ErrorKind.RELATED, _names(columns)), Related(groups))
        for columns, groups in groupings.items()
        if _count(groups) >= _LEAST_GROUPS
    ]
    found += _runs({(): np.zeros(data.n, np.intp), **groupings, **factors}, numeric, data, y)
    if len(numeric) == 1 and not differences(list(data.fits.values())):
        found += _spreads(numeric[0], data)
    return [(errors, pattern) for errors, pattern in found if _is_worth_trying(errors, sheet)]


def _is_worth_trying(errors: ErrorModel, sheet: Worksheet) -> bool:
    """Not if it is in use, or was dismissed. Of crossed columns, it is the last that names the groups."""
    return errors != sheet.errors and not (errors.columns and errors.columns[-1] in sheet.dismissed)


def _names(columns: Sequence[Column]) -> tuple[str, ...]:
    return tuple(column.name for column in columns)


def _count(groups: Indices) -> int:
    return int(groups.max()) + 1


def _groupings(
    unused: Sequence[Column],
    arms: Sequence[Column],
    factors: _Groupings,
    data: DataFits,
    y: Floats,
    residuals: Floats,
) -> _Groupings:
    """Each column that may name groups, alone and crossed: mice are often numbered within each arm."""
    found: _Groupings = {}
    crossings = dict.fromkeys([(), *((arm,) for arm in arms), tuple(arms)])
    for column in unused:
        check_cancel()
        if not _may_name_groups(column, data.rows):
            continue
        own = group_codes([column], data.rows)
        if _count(own) > data.n / 2 or _is_made_from(y, own):
            continue
        for others in crossings:
            groups = group_codes(others, data.rows, own)
            known = (*found.values(), *factors.values())
            is_new = 2 <= _count(groups) <= data.n / 2 and not any(_are_alike(groups, each) for each in known)
            if is_new and not (others and _is_a_trait(Related(own), Related(groups), residuals)):
                found[*others, column] = groups
    return found


def _is_a_trait(alone: Related, crossed: Related, residuals: Floats) -> bool:
    """Whether a column, such as sex, means the same in every arm. A mouse's number does not.

    Crossing a trait with the arms would let its own effect pass for chance differences between them.
    """
    n = len(residuals)
    if alone.evidence(residuals) < log(n):
        return False
    own, finer = (best_for_residuals(each, residuals) for each in (alone, crossed))
    return own.misfit(n) < finer.misfit(n)


def _may_name_groups(column: Column, rows: Indices) -> bool:
    """Text may. So may whole numbers whose equal values are adjacent, or equally frequent."""
    if column.numbers is None:
        return True
    for some in (rows[:_GLANCE], rows):
        values = Cells(some).numbers(column)
        values = values[~np.isnan(values)]
        if (values != np.rint(values)).any():
            return False
    counts = np.unique(values, return_counts=True)[1]
    are_adjacent = int(np.count_nonzero(np.diff(values))) < len(counts)
    return len(counts) > 1 and (are_adjacent or bool(np.ptp(counts) == 0))


def _is_made_from(y: Floats, groups: Indices) -> bool:
    """Whether the groups are ranges of the response: they do not overlap, and they fill most of its range.

    Tight replicates of a few mice may not overlap either, but they leave wide gaps.
    """
    lows, highs = np.full(_count(groups), np.inf), np.full(_count(groups), -np.inf)
    np.minimum.at(lows, groups, y)
    np.maximum.at(highs, groups, y)
    order = np.lexsort([highs, lows])
    widths, gaps = highs - lows, lows[order][1:] - highs[order][:-1]
    return bool((gaps >= 0).all() and (widths.sum() == 0 or widths.sum() >= gaps.sum()))


def _are_alike(one: Indices, other: Indices) -> bool:
    """Whether two groupings differ only in what they call their groups."""
    if _count(one) != _count(other):
        return False
    renamed = np.empty(_count(one), np.intp)
    renamed[one] = other
    return np.array_equal(renamed[one], other)


def _runs(groupings: _Groupings, numeric: Collection[Column], data: DataFits, y: Floats) -> list[Suggestion]:
    """There are none if the table was sorted by the response, which makes runs by itself."""
    found: list[Suggestion] = []
    xs = [Cells(data.rows).numbers(column) for column in numeric]
    for columns, groups in groupings.items():
        check_cancel()
        runs = Runs.within(groups)
        if _is_sorted(y, runs) and not any(_is_sorted(x, runs) for x in xs):
            return []
        if 2 * _count(groups) <= data.n:
            found.append((ErrorModel(ErrorKind.RUNS, _names(columns)), runs))
    return found


def _is_sorted(values: Floats, runs: Runs) -> bool:
    some = slice(None, None, 1 + len(values) // (10 * _GLANCE))
    steps = (values[runs.order[1:][some]] - values[runs.order[:-1][some]])[runs.follows[some]]
    up, down = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return bool(max(up, down) >= _SORTED * (up + down) > 0)


def _spreads(column: Column, data: DataFits) -> Iterator[Suggestion]:
    """Along x and, if no x is negative, along log x. With zeros, the least x above 0 is added first."""
    assert data.sample
    x, name = Cells(data.rows).numbers(column), quote(column.name)
    lowest, alongs = x.min(), [name]
    if lowest >= 0 and ((x > lowest) & (x < x.max())).any():  # With two values, log x is no different.
        alongs.append(f"log({name})" if lowest else f"log({name} + {written_number(x[x > 0].min(), 6)})")
    for along in alongs:
        errors = ErrorModel(ErrorKind.SPREAD, along=along)
        with suppress(FormulaError):
            if pattern := pattern_of(errors, data.table, data.sample):
                yield errors, pattern
