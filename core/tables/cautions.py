"""What a reader of the table should know about single columns."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from core.base.findings import Code, Finding, Severity
from core.tables.columns import RawColumn, usual_symbol
from core.tables.summary_labels import NAME_OF_STATISTIC, RATING, TOTAL_OR_MEAN, among_totals, end_rows
from core.tables.table import Column, ColumnKind
from core.tables.times import Times
from core.text.phrases import listed, quoted

# The findings that `column_cautions` gives, which a correction may outdate.
COLUMN_CODES = frozenset({Code.SIMILAR_LEVELS, Code.TOTAL_LEVEL, Code.NUMBERS_WITH_UNITS})

_LEADING_ZERO = re.compile(r"0\d+")
_WITH_UNIT = re.compile(r"[-+]?\d[\d.,]*(?<=\d)\s?[^\d\s.,]{1,8}")
_MOST_LEVELS = 10_000  # No model can have so many, and comparing their spellings would only cost time.


def reading_notes(columns: Sequence[tuple[str, RawColumn, ColumnKind]]) -> Iterator[Finding]:
    """How times, and numbers with signs, brackets or leading zeros, were read."""
    percents = []
    for name, raw, kind in columns:
        if kind in (ColumnKind.NUMBER, ColumnKind.DATE) and (times := raw.times(kind)) and times.how:
            yield from _time_notes(name, raw, times)
        if kind is not ColumnKind.NUMBER:
            continue
        if usual_symbol(raw) == "%":
            percents.append(quoted(name))
        if code := next(filter(_LEADING_ZERO.fullmatch, raw.texts), None):
            problem = f"{quoted(name)} has leading zeros, as in {quoted(code)}, and was read as numbers."
            remedy = "If these are codes, make the column text or use factor()."
            yield Finding(Code.LEADING_ZEROS, Severity.CAUTION, problem, remedy, column=name)
        pairs = zip(raw.texts, raw.amounts(), strict=True)
        if text := next((text for text, amount in pairs if amount and amount.bracketed), None):
            problem = (
                f"In {quoted(name)}, a number in parentheses, such as {quoted(text)}, was read as negative."
            )
            yield Finding(Code.BRACKETED_NUMBERS, Severity.CAUTION, problem, column=name)
    if percents:
        yield Finding(Code.PERCENT, Severity.NOTE, f"In {listed(percents)}, 12% is read as 12.")


def _time_notes(name: str, raw: RawColumn, times: Times) -> Iterator[Finding]:
    yield Finding(Code.TIMES, Severity.NOTE, f"{quoted(name)} was read as {times.how}.", column=name)
    values = np.array(times.values)[raw.text_codes]
    falls = np.flatnonzero(np.diff(values) < -times.day / 2)
    if len(falls) and np.nanmax(values) < times.day:
        problem = (
            f"{quoted(name)} falls by more than half a day at row {raw.text_rows[falls[0] + 1] + 1:,}. "
            "It was read as an earlier time, and not as the next day."
        )
        remedy = "If the clock passed midnight there, write the date before each time."
        yield Finding(Code.MIDNIGHT, Severity.CAUTION, problem, remedy, column=name)


def column_cautions(column: Column, left_out: Sequence[int]) -> list[Finding]:
    """Signs that a column's texts are not what they seem, in the rows that are used."""
    if column.codes is None or column.kind is ColumnKind.OTHER_DATE:
        return []
    codes = column.codes.copy()
    codes[list(left_out)] = -1
    counts = np.bincount(codes + 1, minlength=len(column.texts) + 1)[1:]
    findings = _totals_among_levels(column, codes, counts)
    if column.kind is ColumnKind.TEXT and np.count_nonzero(counts) <= _MOST_LEVELS:
        findings += _level_cautions(column.name, [column.texts[code] for code in np.flatnonzero(counts)])
    return findings


def _totals_among_levels(column: Column, codes: NDArray[np.int32], counts: NDArray[np.intp]) -> list[Finding]:
    """Such rows harm every model, whether or not it uses this column."""
    # A label that stands once, near the top or the bottom, has been asked about with its row.
    asked = {code for code in codes[end_rows(len(codes))].tolist() if code >= 0 and counts[code] == 1}
    named = among_totals(column.texts, NAME_OF_STATISTIC.fullmatch)
    totals = [code for code in named if counts[code] and code not in asked]
    # `SD` or `Median` could be a level, unless `Mean` or `Total` is one too.
    has_total = any(TOTAL_OR_MEAN.fullmatch(column.texts[code]) for code in totals)
    if not has_total or any(map(RATING.fullmatch, column.texts)):
        return []
    labels = listed((quoted(column.texts[code]) for code in totals), last="or")
    problem = f"Rows in which {quoted(column.name)} is {labels} count as observations."
    remedy = "If they sum up other rows, leave them out, or delete them from the file."
    rows = tuple(np.flatnonzero(np.isin(codes, totals)).tolist())
    return [Finding(Code.TOTAL_LEVEL, Severity.CAUTION, problem, remedy, rows=rows)]


def _level_cautions(name: str, levels: list[str]) -> Iterator[Finding]:
    spellings: dict[str, list[str]] = {}
    for level in levels:
        key = "".join(unicodedata.normalize("NFKC", level).casefold().split()).rstrip(".")
        spellings.setdefault(key, []).append(level)
    if alike := [listed(map(quoted, group)) for group in spellings.values() if len(group) > 1]:
        problem = f"In {quoted(name)}, these count as different levels: {'; '.join(alike[:3])}."
        remedy = "If they mean the same, spell them the same."
        yield Finding(Code.SIMILAR_LEVELS, Severity.CAUTION, problem, remedy, column=name)
    units = [level for level in levels if _WITH_UNIT.fullmatch(level)]
    if len(units) > max(2, len(levels) / 2):
        problem = f"{quoted(name)} has cells such as {quoted(units[0])}, so it is a factor, and not numbers."
        remedy = "If they are measurements, move the unit to the header."
        yield Finding(Code.NUMBERS_WITH_UNITS, Severity.CAUTION, problem, remedy, column=name)
