"""Audits reported figures: each row must agree with itself, and all rows must allow one n."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from typing import TypeVar

from core.base import limits
from core.base.findings import Code, Finding, Severity
from core.base.record import Value
from core.fitting.fit import penalty
from core.fitting.recovery import (
    ANY_N,
    Implied,
    ReportedRow,
    implied_by,
    most_shared,
    possible_forms,
    whole_if_so,
)
from core.text.digits import Number, show, significant
from core.text.numbers import DecimalMark, NumberError, read_count, read_number
from core.text.phrases import listed
from core.worksheet.candidates import Measure, TypedCandidate
from core.worksheet.inputs import Worksheet
from core.worksheet.reported import BicForm, ModelKind

HOW_TO_CORRECT = (
    "Check the row against its source. To correct or clear one of its figures, choose that figure in the "
    "heading over the fits. Or remove the row."
)
LARGEST_LIKELIHOOD = Decimal("1e18")
_MOST_TOLD = 3

T = TypeVar("T")


class Audit(Value):
    """What the figures of the typed and pasted candidates show when they are taken together."""

    decimal: DecimalMark
    form: BicForm
    is_form_open: bool  # Some candidate is ranked by a criterion whose form no arithmetic shows.
    is_form_shown: bool
    implied: Mapping[int, Implied]  # By id.
    shared: range  # The n that all rows allow. It is empty if they disagree.
    findings: tuple[Finding, ...]

    def k_of(self, id: int) -> Number | None:
        return self.implied[id].k if id in self.implied else None

    def n_of(self, id: int) -> int | None:
        """A row whose figures say nothing of n does not borrow the others'."""
        own = self.implied[id].sizes if id in self.implied else ANY_N
        sizes = self.shared or own
        return sizes.start if len(sizes) == 1 and own != ANY_N else None


def read_k(text: str, decimal: DecimalMark) -> Number:
    """A program's own count, which is a fraction for a smooth term."""
    return whole_if_so(read_number(text, decimal).value)


def sizes_in_words(sizes: range) -> str:
    return f"n = {show(sizes.start)}" if len(sizes) == 1 else f"n = {show(sizes.start)} to {show(sizes[-1])}"


def audit_of(sheet: Worksheet) -> Audit:
    reported = tuple(c for c in sheet.typed_candidates if c.measure.is_likelihood)
    return _audit(reported, sheet.decimal, sheet.stated_form, sheet.stated_kind)


@lru_cache(4)
def _audit(
    candidates: tuple[TypedCandidate, ...], decimal: DecimalMark, stated: BicForm, kind: ModelKind
) -> Audit:
    rows = {c.id: _row(c, decimal) for c in candidates}
    forms = possible_forms(list(rows.values()))
    form = stated if stated in forms or not forms else forms[0]
    implied = {id: implied_by(row, form, row.n) for id, row in rows.items()}
    sizes = {id: range(row.n, row.n + 1) if row.n else implied[id].sizes for id, row in rows.items()}
    sound = [c for c in candidates if not implied[c.id].contradiction]
    shared = most_shared([sizes[c.id] for c in sound])
    findings = _other_n_given(sound, rows, implied, kind) or _other_n_implied(
        sound, rows, sizes, shared, kind
    )
    if findings:
        shared = range(0)
    elif len(shared) == 1:  # It may settle a k that too few digits left open.
        for c in sound:
            if len(implied[c.id].counts) > 1:
                implied[c.id] = implied_by(rows[c.id], form, shared.start)
    faulty = [c for c in candidates if implied[c.id].contradiction]
    findings += [
        _contradiction(c, rows[c.id], implied[c.id], form, shared, bool(sound)) for c in faulty[:_MOST_TOLD]
    ]
    is_shown = len(forms) == 1
    is_open = any(c.measure.is_criterion and not (is_shown and rows[c.id].has_likelihood) for c in candidates)
    return Audit(decimal, form, is_open, is_shown, implied, shared, tuple(findings))


def _row(candidate: TypedCandidate, decimal: DecimalMark) -> ReportedRow:
    """What can be read of its fields. Whatever cannot has a finding of its own."""

    def read(reader: Callable[[str, DecimalMark], T], text: str, mark: DecimalMark) -> T | None:
        with suppress(NumberError):
            return reader(text, mark)
        return None

    def figure(text: str) -> Decimal | None:
        reading = read(read_number, text, candidate.decimal_mark(text, decimal))
        return reading.value if reading and abs(reading.value) <= LARGEST_LIKELIHOOD else None

    figures = {m: value for m, text in candidate.figures.items() if (value := figure(text)) is not None}
    k, n = figure(candidate.count), read(read_count, candidate.n, decimal)
    is_count = k is not None and 0 <= k <= limits.OBSERVATIONS
    return ReportedRow(figures, k if is_count else None, n if n and n in ANY_N else None)


def _different_n(problem: str, at_fault: Sequence[TypedCandidate], kind: ModelKind) -> list[Finding]:
    remedy = (
        f"Here n is {kind.rule.n_is}. If rows were dropped for missing values, fit the models again to the "
        "rows that they share. Otherwise a figure is misprinted, or the k is not the one in the BIC."
    )
    beside = tuple((candidate.id, "n") for candidate in at_fault)
    return [Finding(Code.UNEQUAL_N, Severity.BLOCKER, problem, remedy, beside)] if at_fault else []


def _other_n_given(
    candidates: Sequence[TypedCandidate],
    rows: Mapping[int, ReportedRow],
    implied: Mapping[int, Implied],
    kind: ModelKind,
) -> list[Finding]:
    odd = [(c, n) for c in candidates if (n := rows[c.id].n) and n not in implied[c.id].sizes]
    said = (
        f"The figures of {c.label} imply {sizes_in_words(implied[c.id].sizes)}, but its n is {show(n)}."
        for c, n in odd[:_MOST_TOLD]
    )
    return _different_n(" ".join(said), [candidate for candidate, _ in odd], kind)


def _other_n_implied(
    candidates: Sequence[TypedCandidate],
    rows: Mapping[int, ReportedRow],
    sizes: Mapping[int, range],
    shared: range,
    kind: ModelKind,
) -> list[Finding]:
    """Where every n is given, step 1 compares them as it does for any fit."""
    telling = [c for c in candidates if sizes[c.id] != ANY_N]
    if all(rows[c.id].n for c in telling):
        return []
    odd = [c for c in telling if shared.start not in sizes[c.id]]
    agreeing = listed((c.label for c in telling if shared.start in sizes[c.id]), _MOST_TOLD)
    others = listed((f"those of {c.label} imply {sizes_in_words(sizes[c.id])}" for c in odd), _MOST_TOLD + 1)
    return _different_n(f"The figures of {agreeing} imply {sizes_in_words(shared)}, but {others}.", odd, kind)


def _contradiction(
    candidate: TypedCandidate,
    row: ReportedRow,
    implied: Implied,
    form: BicForm,
    shared: range,
    has_others: bool,
) -> Finding:
    problem = f"The figures of {candidate.label} contradict each other: {implied.contradiction}."
    loglik = row.figures.get(Measure.LOGLIK, row.figures.get(Measure.DEVIANCE, Decimal(0)) / -2)
    printed = row.figures.get(Measure.BIC)
    if len(shared) == 1 and has_others and implied.k and loglik and printed is not None:
        bic = (penalty(implied.k, shared.start) - 2 * loglik) / form.rule.multiplier(shared.start)
        digits = len(printed.as_tuple().digits)
        problem += f" The other rows have {sizes_in_words(shared)}. With that n, its ℓ and k give a BIC of "
        problem += f"{show(significant(bic, digits))}."
    remedy = HOW_TO_CORRECT
    if not has_others:
        remedy += " If the program divides its BIC by n, as EViews does, type n for each row."
    return Finding(Code.CONTRADICTION, Severity.BLOCKER, problem, remedy, ((candidate.id, "value"),))
