"""What the Fits tab says of the fits: the ranked list, and the rows in use.

The list and the rows have no more in them than "Check my work" allows.
"""

from collections.abc import Sequence
from decimal import Decimal

from core.base.findings import Code, Finding, Severity
from core.base.record import Value
from core.comparison.checks.check import Check
from core.teaching.disclosure import Disclosure
from core.text.digits import plain
from core.text.phrases import counted, short_name
from core.worksheet.candidates import DataCandidate


class Listed(Value):
    """One line of the list. A figure that is unknown or held back is empty."""

    id: int
    name: str
    can_be_drawn: bool
    k: str = ""
    above_lowest: str = ""
    if_allowed_for: str = ""  # The same, under the error model of the check in view.
    bar: float = 0.0  # As a share of the longest.
    problem: str = ""  # Why it cannot be ranked.
    caution: str = ""  # What to know before trusting it.
    is_unfinished: bool = False  # Its problem is only that it is half typed.


def ranked_list(view: Disclosure, findings: Sequence[Finding], check: Check | None = None) -> list[Listed]:
    """Lowest BIC first, or as entered while there is no ranking to show. `findings` are those in view."""
    evaluation = view.evaluation
    ranking = evaluation.ranking if view.is_complete else None
    delta = ranking.delta if ranking else {}
    longest = max(delta.values(), default=0) or 1
    counts = {fit.id: str(fit.k) for fit in evaluation.fits if view.shows_counts and "k" not in fit.lacks}
    problems, cautions = _first_beside(findings, Severity.BLOCKER), _first_beside(findings, Severity.CAUTION)
    half_typed = _first_beside([f for f in findings if f.code == Code.UNFINISHED], Severity.BLOCKER)
    unfinished = {id for id, problem in half_typed.items() if problem == problems[id]}
    problems |= dict.fromkeys(unfinished, "Not finished yet")
    allowed_for = check.reranking.above_lowest if check and check.reranking else {}
    lines = [
        Listed(
            candidate.id,
            candidate.label or "Unnamed",
            isinstance(candidate, DataCandidate),
            counts.get(candidate.id, ""),
            _above_lowest(delta.get(candidate.id)),
            _above_lowest(allowed_for.get(candidate.id)),
            float(delta.get(candidate.id, 0) / longest),
            problems.get(candidate.id, ""),
            cautions.get(candidate.id, ""),
            candidate.id in unfinished,
        )
        for candidate in evaluation.sheet.candidates
    ]
    return sorted(lines, key=lambda line: delta.get(line.id, 0))


def _above_lowest(delta: Decimal | float | None) -> str:
    return "" if delta is None else plain(delta) if delta else "0"


def heading_for(check: Check | None) -> str:
    """Of the list's second column of figures; empty if the check has none."""
    if check is None or check.errors is None or check.reranking is None:
        return ""
    return f"Allowing for\n{check.errors.kind.assumption.allowance}"


def _first_beside(findings: Sequence[Finding], severity: Severity) -> dict[int, str]:
    """By candidate, the first problem that is this grave."""
    return {
        id: finding.problem
        for finding in reversed(findings)
        if finding.severity is severity and finding.code != Code.UNCONFIRMED
        for id, _ in finding.beside
    }


def rows_sentence(view: Disclosure) -> str:
    """Which rows the fits use. That answers step 1, so a student sees only the table's size till then."""
    data, table, fits = view.evaluation.sheet.data, view.evaluation.table, view.evaluation.data
    if data is None:
        return ""
    name = short_name(data.name, 36)
    if table is None:
        return name
    if fits is None or not fits.models or view.steps_worked < 1:
        return f"{name}: {counted(table.rows, 'row')}."
    if fits.n == table.rows:
        return f"{name}: all {table.rows:,} rows are used."
    return f"{name}: {fits.n:,} of the {table.rows:,} rows are used."
