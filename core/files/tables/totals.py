"""Finds the rows at the end of a table that sum it up, and so are no observations."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.files.tables.cells import is_word, spelled
from core.files.tables.outline import Row, Shape
from core.findings import Finding, Severity
from core.phrases import listed, quoted
from core.table import Column, Kind

_WORD = (
    r"(sub)?total(s|es?)?|sums?|means?|averages?|avg|overall|summe|gesamt|insgesamt|mittelwert|durchschnitt"
    r"|moyenne|somme|totaal|gemiddelde|suma|soma|promedio|média|итого|всего|合计|合計|总计|平均|σ|∑"
)
# `Total`, `State totals`, `Mean (n = 8)`; but `Total Raisin Bran` only mentions the word.
TOTAL = re.compile(
    rf"((\w+ ){{1,2}}totals?|(grand|overall|sample|column) (mean|average)|{_WORD})\W*(\(.*\))?", re.IGNORECASE
)
_MENTION = re.compile(rf"(?<!\w)({_WORD})(?!\w)", re.IGNORECASE)
# Alone, these could be South Dakota, nitrogen or a first name.
_STATISTIC = re.compile(
    r"(s\.?[de]\.?m?|st(an)?d(ard)?\.? ?(dev\w*|err\w*)?|stdev|var(iance)?|median|min(imum)?|max(imum)?"
    r"|range|count|n|cv|all)\W*",
    re.IGNORECASE,
)


class Labelled(NamedTuple):
    label: str
    sure: bool  # Otherwise the arithmetic has to bear it out.


def labelled_rows(rows: Sequence[Row], shape: Shape) -> list[Labelled]:
    """Those of the last rows whose label speaks of a total or another statistic, from the top down."""
    found: list[Labelled] = []
    for row in reversed(rows[1:]):
        words = [(place, spelled(cell)) for place, cell in enumerate(row.cells) if is_word(cell)]
        named = [
            (place, text) for place, text in words[:2] if _MENTION.search(text) or _STATISTIC.fullmatch(text)
        ]
        if not named:
            break
        place, label = named[0]
        # In the last column of a full row, "average" is a rating.
        leads = label == row.filled[0] or len(row.filled) < len(shape.used)
        if not leads and place > 1:
            break
        found.insert(0, Labelled(label, place in shape.numeric or (leads and bool(TOTAL.fullmatch(label)))))
    return found


def find_totals(
    columns: Sequence[Column], rows: int, labelled: Sequence[Labelled]
) -> tuple[tuple[int, ...], list[Finding]]:
    """The rows to leave out: from the first that is surely a summary to the end."""
    top = rows - len(labelled)
    for row, (label, sure) in enumerate(labelled, top):
        if _is_level(columns, label, top) or not (sure or _MENTION.search(label)):
            continue
        if sure or _summed_columns(columns, row, means=True):
            labels = listed(quoted(entry.label) for entry in labelled[row - top :])
            which = f"row {row + 1:,}" if row == rows - 1 else f"rows {row + 1:,} to {rows:,}"
            problem = f"Left out as a summary of the other rows: {which}, labeled {labels}."
            remedy = "Put it back if it is an observation."
            return tuple(range(row, rows)), [Finding("totals-row", Severity.CAUTION, problem, remedy)]
    numeric = sum(
        column.numbers is not None and column.numbers[-1] == column.numbers[-1] for column in columns
    )
    if labelled and _MENTION.search(labelled[-1].label) and not _is_level(columns, labelled[-1].label, top):
        problem = f"The last row is labeled {quoted(labelled[-1].label)}, and was kept as an observation."
    elif rows > 3 and 2 * _summed_columns(columns, rows - 1, means=False) > numeric:
        problem = "The last row equals the sum of the rows above it, and was kept as an observation."
    else:
        return (), []
    return (), [Finding("possible-total", Severity.CAUTION, problem, "Leave it out if it is a total.")]


def _is_level(columns: Sequence[Column], label: str, rows: int) -> bool:
    """Whether the label is also a level in the first `rows` rows."""
    return any(
        column.texts.index(label) in column.codes[:rows]
        for column in columns
        if column.numbers is None and column.codes is not None and label in column.texts
    )


def _summed_columns(columns: Sequence[Column], row: int, means: bool) -> int:
    """In how many columns this row holds the sum, or else the mean, of the rows above it."""
    count = 0
    for column in columns:
        if column.kind is Kind.NUMBER and column.numbers is not None and column.numbers[row] != 0:
            above, value = column.numbers[:row], column.numbers[row]
            with np.errstate(all="ignore"):
                held = above == above
                total = above.sum(where=held)
                targets = [total, total / held.sum()] if means and (above != value).any() else [total]
                count += bool(np.isclose(targets, value, rtol=1e-3, atol=0).any())
    return count
