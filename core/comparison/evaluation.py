"""`evaluate` is the one way from a worksheet to everything that is shown about it."""

from __future__ import annotations

from collections import Counter
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from core.base.findings import Code, Finding, Severity, blockers
from core.base.progress import stage
from core.base.record import Value
from core.comparison.difference import BicDifference, Ranking, rank
from core.comparison.footing import with_typed_on_scale
from core.comparison.steps import comparability, parameters, reported, terms
from core.comparison.steps.step import Step
from core.comparison.verdict import Verdict, no_verdict, verdict
from core.fitting.audit import audit_of
from core.fitting.fit import Fit
from core.fitting.typed import fit_typed
from core.tables.table import Corrections, Table
from core.text.phrases import quoted
from core.worksheet.inputs import Worksheet

if TYPE_CHECKING:
    from core.fitting.from_data import DataFits

_SHARE_OF_FITS = 0.8  # Of the progress bar. The checks have the rest.


class Evaluation(Value, eq=False):
    """While any finding blocks, `ranking` and `pair` are None and `steps` stops at the first."""

    sheet: Worksheet
    fits: tuple[Fit, ...]  # In the order entered; a candidate that cannot be used has none.
    findings: tuple[Finding, ...]
    comparability: comparability.Comparability
    ranking: Ranking | None
    verdict: Verdict
    table: Table | None  # With its corrections.
    data: DataFits | None
    pair_ids: tuple[int, int] | None  # None for the best and the runner-up.
    awaits_checks: bool = False  # Its verdict has no word until `checked` has made them.

    @cached_property
    def pair(self) -> BicDifference | None:
        """The two candidates that the steps work through, once their k and n are known."""
        return self.compared if self.compared and self.compared.is_split else None

    @cached_property
    def compared(self) -> BicDifference | None:
        """The same two, even if only their BICs are known."""
        if self.ranking is None:
            return None
        ids = [id for id in self.ranking.delta if id in (self.pair_ids or ())]
        return self.ranking.between(ids) if len(ids) == 2 else self.ranking.lead

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        first = comparability.describe(self.comparability, self.fits if self.ranking else ())
        sheet, pair, is_reported = self.sheet, self.compared, self.sheet.asks_kind
        if is_reported:
            first = reported.with_audit(first, audit_of(sheet), self.fits, sheet.stated_kind)
        if not (pair and self.ranking):
            return (first,)
        if is_reported:
            return (first, *reported.later_steps(pair, audit_of(sheet), sheet, self.ranking))
        return first, parameters.describe(pair), terms.fit_term_step(pair), terms.penalty_step(pair)

    @property
    def needs(self) -> str:
        """What the ranked BICs lack, such as “k and n for A and B”. Empty if they lack nothing."""
        return reported.what_is_missing(self.fits) if self.ranking else ""

    @property
    def is_comparable(self) -> bool:
        """Nothing blocks, except perhaps that there is only one candidate."""
        return bool(self.fits) and all(finding.code == Code.TOO_FEW for finding in blockers(self.findings))

    def with_pair(self, ids: tuple[int, int] | None) -> Evaluation:
        return self if ids == self.pair_ids else replace(self, pair_ids=ids)


def evaluate(sheet: Worksheet) -> Evaluation:
    with stage(0, _SHARE_OF_FITS):
        evaluation = ranked(sheet)
    with stage(_SHARE_OF_FITS, 1):
        return checked(evaluation)


def checked(evaluation: Evaluation) -> Evaluation:
    """The same, with its assumptions checked, if they are not yet."""
    data, ranking = evaluation.data, evaluation.ranking
    if not (evaluation.awaits_checks and data and ranking):
        return evaluation
    from core.comparison.checks.run import run_checks  # Loads numpy.

    said = verdict(ranking, data, run_checks(evaluation.sheet, data, ranking))
    others = (finding for finding in evaluation.findings if finding not in evaluation.verdict.cautions)
    return replace(evaluation, findings=(*others, *said.cautions), verdict=said, awaits_checks=False)


def ranked(sheet: Worksheet) -> Evaluation:
    """Everything but the checks of the assumptions, so that the window can show it first."""
    findings = _check_names(sheet)
    by_id: dict[int, Fit] = {}
    audit = audit_of(sheet)
    for candidate in sheet.typed_candidates:
        fit, found = fit_typed(candidate, audit)
        findings += found
        if fit:
            by_id[fit.id] = fit
    table = corrected_table(sheet)
    data, found = _data_fits(sheet, table)
    findings += found
    by_id |= data.fits if data else {}
    fits = with_typed_on_scale([by_id[c.id] for c in sheet.candidates if c.id in by_id])
    if any(fit.is_weighted for fit in fits):
        # A typed RSS that is stated to share those weights lacks their share of the full BIC.
        fits = tuple(fit if fit.from_data else replace(fit, log_weights=None) for fit in fits)

    checks = comparability.check(sheet, fits)
    findings += checks.findings
    if len(sheet.candidates) < 2:
        problem = "There is only one candidate." if sheet.candidates else "There are no candidates."
        findings.append(Finding(Code.TOO_FEW, Severity.BLOCKER, problem, "A comparison needs at least two."))
    ranking = None if blockers(findings) else rank(fits)
    said, awaits_checks = no_verdict(findings), bool(ranking and data)
    if ranking:
        said = verdict(ranking, data, None if awaits_checks else ())
    findings += said.cautions
    return Evaluation(
        sheet, fits, tuple(findings), checks, ranking, said, table, data, sheet.pair, awaits_checks
    )


def unevaluated(sheet: Worksheet, headline: str, detail: str) -> Evaluation:
    """Stands in while the fits are under way or were stopped, so that no earlier result stays in view."""
    checks = comparability.Comparability(comparability.needed_statements(sheet), (), ())
    # Correcting a large table is itself slow, so only an uncorrected one is at hand.
    table = sheet.data.table if sheet.data and sheet.data.corrections == Corrections() else None
    return Evaluation(sheet, (), (), checks, None, Verdict(headline, detail), table, None, None)


def corrected_table(sheet: Worksheet) -> Table | None:
    if sheet.data is None:
        return None
    from core.tables.corrections import corrected  # Loads numpy, which typed figures do without.

    return corrected(sheet.data.table, sheet.data.corrections)


def _data_fits(sheet: Worksheet, table: Table | None) -> tuple[DataFits | None, tuple[Finding, ...]]:
    formulas = sheet.data_candidates
    if not formulas:
        return None, ()
    if sheet.data is None or table is None:
        beside = tuple((c.id, "formula") for c in formulas)
        problem = "A formula needs a table to be fitted to."
        return None, (Finding(Code.NO_DATA, Severity.BLOCKER, problem, "Open a data file.", beside),)
    from core.comparison.cautions import family_offers, weights_as_errors
    from core.fitting.from_data import fit_to_data

    data = fit_to_data(table, formulas, sheet.data.weights, sheet.common_scale, sheet.errors)
    # What the reader noticed about a column that no model uses is left to the Data tab.
    used = {"", *(column.name for model in data.models.values() for column in model.specification.columns)}
    of_table = (finding for finding in table.findings if finding.column in used)
    return data, (*data.findings, *family_offers(sheet, data), *weights_as_errors(sheet, data), *of_table)


def _check_names(sheet: Worksheet) -> list[Finding]:
    findings = []
    for name, times in Counter(c.label for c in sheet.candidates).items():
        if name and times == 1:
            continue
        bearers = [c for c in sheet.candidates if c.label == name]
        if not name:
            code, problem, remedy = Code.UNFINISHED, "A candidate has no name.", "Name it."
        elif not any(c.name.strip() for c in bearers):
            code, problem = Code.UNFINISHED, f"{times} candidates have the same formula, {quoted(name)}."
            remedy = "Change or remove one of them."
        else:
            code, problem = Code.DUPLICATE_NAME, f"{times} candidates have the same name, {quoted(name)}."
            remedy = "Give each a different name, so that the verdict is clear."
        beside = tuple((c.id, "name") for c in bearers)
        findings.append(Finding(code, Severity.BLOCKER, problem, remedy, beside))
    return findings
