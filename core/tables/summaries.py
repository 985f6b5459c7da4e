"""Finds the rows that sum up a table or its groups, and so are no observations.

There are two signs of such a row: its numbers are a statistic of other rows, to the last digit that was
written, and a label or an empty line sets it apart. With both, it is left out. With only one, it stays in and
the user is asked.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import takewhile
from math import isclose, isnan, nan, prod, sqrt

import numpy as np
from numpy.typing import NDArray

from core.base.findings import Code, Finding, Severity
from core.base.progress import check_cancel
from core.base.record import Value
from core.tables import summary_labels as labels
from core.tables.cell_values import spelled
from core.tables.columns import RawColumn
from core.tables.summary_labels import END_ROWS, Sign
from core.tables.table import Column, ColumnKind
from core.text.numbers import readings
from core.text.phrases import listed, quoted

_LABEL_COLUMNS = 3  # Further to the right, only a label such as `Total` marks subtotals.
_MOST_UNMARKED = 7  # So many summary rows at the foot are found with nothing to set them apart.
_MOST_GAPS = 3  # More empty lines than this part a table's groups, or are only its spacing.
_FLOAT_ERROR = 1e-12  # Relative. Another program adds in another order.
# Near the mean, normal data fall on any one value of their last digit about once in 2.5 SD / digit tries.
# At 40 digits to the SD, an observation thus equals the mean once in a hundred.
_DIGITS_PER_SD = 40
_DIGITS_TO_TRUST_ODD_LABEL = 4000  # Once in ten thousand, since `Control` is an odd label too.
_ROWS_COMPARED = 12  # For their number of decimals.


class _Sample:
    """The numbers of one column in some rows. Each statistic is computed when first needed."""

    def __init__(self, numbers: NDArray[np.float64]) -> None:
        is_missing = np.isnan(numbers)
        self.values = numbers[~is_missing] if is_missing.any() else numbers
        self.count, self.sum = len(self.values), float(self.values.sum())

    @cached_property
    def sd(self) -> float:
        return float(self.values.std(ddof=1)) if self.count > 1 else nan

    @cached_property
    def median(self) -> float:
        middle = [(self.count - 1) // 2, self.count // 2]  # np.median would load numpy.ma, which takes 10 ms.
        return float(np.partition(self.values, middle)[middle].mean())


# Each statistic's name, and the values that it may have in one column. The median is slow, and so is last.
_STATISTICS: dict[str, Callable[[_Sample], Iterable[float]]] = {
    "sum": lambda s: [s.sum],
    "mean": lambda s: [s.sum / s.count],
    "sum or mean": lambda s: [s.sum, s.sum / s.count],
    "standard deviation": lambda s: [s.sd, s.sd * sqrt(1 - 1 / s.count)],
    "standard error": lambda s: [s.sd / sqrt(s.count)],
    "variance": lambda s: [s.sd * s.sd],
    "count": lambda s: [s.count],
    "minimum": lambda s: [s.values.min()],
    "maximum": lambda s: [s.values.max()],
    "range": lambda s: [np.ptp(s.values)],
    "coefficient of variation": lambda s: [scale * s.sd * s.count / s.sum for scale in (1, 100) if s.sum],
    "median": lambda s: [s.median],
}
_SUM_AND_MEAN = ("sum", "mean", "sum or mean")
# Abbreviations that are often something else, such as a first name.
_MEANINGS = {"max": ["maximum"], "min": ["minimum"], "n": ["count"], "all": _SUM_AND_MEAN}


class _Written:
    """A number in a row, as it was written. `text` is empty if the cell came as a number."""

    def __init__(self, column: int, value: float, text: str) -> None:
        self.column, self.value, self._text = column, value, text

    @cached_property
    def last_digit(self) -> float:
        """Its size: 0.01 for 9.10. Only the text still has the zeros at the end."""
        ways = [*readings(self._text.strip("%$€£ ")).values(), *readings(spelled(self.value)).values()]
        return next(2 * float(way.half_unit) for way in ways if float(way.value) == self.value)

    def agrees(self, exact: float) -> bool:
        return abs(exact - self.value) <= self.last_digit / 2 + _FLOAT_ERROR * abs(self.value)


_NumberColumns = Sequence[tuple[NDArray[np.float64], RawColumn]]  # Each with its cells as they were written.


def _written_in(columns: _NumberColumns, row: int) -> list[_Written]:
    """The numbers that this row has."""
    return [
        _Written(place, float(values[row]), raw.text_at(row))
        for place, (values, raw) in enumerate(columns)
        if not isnan(values[row])
    ]


class _Group:
    """The rows that a summary row would sum up."""

    def __init__(self, columns: _NumberColumns, rows: range) -> None:
        self.rows = rows
        self._columns = columns
        self._samples: dict[int, _Sample] = {}

    def statistic_of(self, row: Sequence[_Written], names: Iterable[str] = _STATISTICS) -> str | None:
        """The first of these statistics that every number of the row agrees with."""
        return next((name for name in names if row and all(self._agrees(cell, name) for cell in row)), None)

    def is_precise(self, row: Sequence[_Written], least: float = _DIGITS_PER_SD) -> bool:
        """Whether the row has so many digits that an observation would hardly agree by accident."""
        digits_per_sd = (self._sample(cell).sd / cell.last_digit for cell in row if cell.last_digit)
        return prod(digits for digits in digits_per_sd if digits > 1) >= least

    def is_coarser(self, row: Sequence[_Written]) -> bool:
        """Whether the group's last rows have fewer decimals than this row, as counts have than their mean."""
        last = [cell for index in self.rows[-_ROWS_COMPARED:] for cell in _written_in(self._columns, index)]
        return any(all(c.last_digit > own.last_digit for c in last if c.column == own.column) for own in row)

    def is_exceeded(self, cell: _Written, times: float) -> bool:
        """Whether the number is over so many times the largest in its column."""
        sample = self._sample(cell)
        return sample.count > 0 and cell.value > times * float(sample.values.max()) > 0

    def is_published_total(self, row: Sequence[_Written]) -> bool:
        """Whether two numbers are all but the sums, and far too large for an observation.

        A published total also holds rates and codes, which do not add up, and sums of unrounded numbers.
        """
        sums = [cell for cell in row if isclose(cell.value, self._sample(cell).sum, rel_tol=1e-4)]
        return sum(self.is_exceeded(cell, times=10) for cell in sums) >= 2

    def _sample(self, cell: _Written) -> _Sample:
        if cell.column not in self._samples:
            values, _ = self._columns[cell.column]
            self._samples[cell.column] = _Sample(values[self.rows.start : self.rows.stop])
        return self._samples[cell.column]

    def _agrees(self, cell: _Written, name: str) -> bool:
        sample = self._sample(cell)
        return sample.count > 0 and any(map(cell.agrees, _STATISTICS[name](sample)))


class _EndRow(Value):
    """One of the first or the last rows."""

    index: int
    label: str
    sign: Sign
    is_odd: bool  # Its label says nothing known, but is unlike the other rows'.
    numbers: list[_Written]

    @property
    def name(self) -> str:
        return f"{self.index + 1:,}" + (f" ({quoted(self.label)})" if self.label else "")

    @property
    def has_label(self) -> bool:
        """Whether its own words could name a summary."""
        return self.sign > Sign.NONE and labels.is_known(self.label)

    def statistic_of(self, body: _Group) -> str | None:
        """What this row is of the body. A label such as `Total` or `Max` must be true to its word."""
        names = _SUM_AND_MEAN if labels.MENTION.search(self.label) else _STATISTICS
        if name := body.statistic_of(self.numbers, _MEANINGS.get(self.label.lower(), names)):
            return name
        is_total = labels.TOTAL.fullmatch(self.label) and body.is_published_total(self.numbers)
        return "sum in some columns" if is_total else None

    def is_total_or_mean_of(self, body: _Group, digits: float = _DIGITS_PER_SD) -> bool:
        """Whether it is one of the two, and more is behind that than an accident of small whole numbers."""
        name = body.statistic_of(self.numbers, _SUM_AND_MEAN)
        if not name or self.sign is Sign.NAMED:
            return bool(name)
        # A sum lies far beyond the other rows, so fitting it does the most harm. But 1, 2, 3 is no sum.
        stands_out = len(body.rows) > 2 and any(body.is_exceeded(cell, times=1) for cell in self.numbers)
        return (
            (name == "sum" and stands_out)
            or body.is_precise(self.numbers, digits)
            or body.is_coarser(self.numbers)
        )


@np.errstate(all="ignore")
def find_summaries(
    columns: Sequence[Column], raws: Sequence[RawColumn], after_gap: Collection[int]
) -> tuple[tuple[int, ...], list[Finding]]:
    """The rows to leave out, and what to say or ask. `after_gap` has the rows that follow an empty line."""
    rows, findings = len(raws[0]), []
    numbers = [
        (column.numbers, raw)
        for column, raw in zip(columns, raws, strict=True)
        if column.kind is ColumnKind.NUMBER and column.numbers is not None
    ]
    if subtotals := _subtotals(numbers, columns):
        named = listed((f"row {row + 1:,}" for row in subtotals), 2 * END_ROWS)
        findings.append(_left_out(f"summaries, each of the group of rows just above it: {named}"))
        is_subtotal = np.isin(np.arange(rows), subtotals)
        numbers = [(np.where(is_subtotal, nan, values), raw) for values, raw in numbers]

    ends = _end_rows(numbers, columns, rows, after_gap)
    body = _observations(numbers, ends, rows)
    outside = [row for row in ends if row.index not in body.rows and row.numbers]
    statistics = {row.index: name for row in outside if (name := row.statistic_of(body))}
    sure = _sure_rows(outside, statistics, body)
    if sure:
        named = listed((f"row {row.name} is their {statistics[row.index]}" for row in sure), 2 * END_ROWS)
        findings.append(_left_out(f"a summary of the other rows: {named}"))
    for row in ends:
        if row in sure or not row.numbers:
            continue
        if row.index in statistics:
            findings.append(_question(row, f"equals the {statistics[row.index]} of the other rows"))
        elif row.has_label and row.sign > Sign.AMBIGUOUS:
            reason = "is labeled like a summary, but its numbers do not agree with the other rows"
            findings.append(_question(row, reason))
        elif sure and row in outside:
            findings.append(_question(row, "stands beside a summary row, and is not counted in it"))
    return tuple(sorted([*subtotals, *(row.index for row in sure)])), findings


def _sure_rows(outside: list[_EndRow], agreeing: Collection[int], body: _Group) -> list[_EndRow]:
    """Those of the rows outside the body that are summaries beyond reasonable doubt."""
    named = [row for row in outside if row.index in agreeing and row.sign is Sign.NAMED]
    if len(agreeing) < len(outside):  # Beside an observation, a row that is only set apart may be one too.
        return named
    if named:
        return [row for row in outside if row.sign or row.is_odd]
    is_precise = any(body.is_precise(row.numbers) for row in outside)
    trusts_odd = any(row.is_total_or_mean_of(body, _DIGITS_TO_TRUST_ODD_LABEL) for row in outside)
    return [row for row in outside if is_precise and (row.sign is Sign.APART or (row.is_odd and trusts_odd))]


def _left_out(what: str) -> Finding:
    remedy = "Put back what is an observation."
    return Finding(Code.TOTALS_ROW, Severity.CAUTION, f"Left out as {what}.", remedy)


def _question(row: _EndRow, reason: str) -> Finding:
    problem = f"Row {row.name} {reason}. It was kept as an observation."
    remedy = "If it is a summary, leave it out, or delete it from the file."
    return Finding(Code.POSSIBLE_TOTAL, Severity.CAUTION, problem, remedy, rows=(row.index,))


def _end_rows(
    numbers: _NumberColumns, columns: Sequence[Column], rows: int, after_gap: Collection[int]
) -> list[_EndRow]:
    """The first and the last rows in order, each with the sign that its label and its place give it."""
    gaps = [row for row in after_gap if 0 < row < rows]
    apart: set[int] = set()
    if len(gaps) <= min(_MOST_GAPS, rows - 2):
        sides = (range(gap) if 2 * gap < rows else range(gap, rows) for gap in gaps)
        apart = {row for side in sides if len(side) <= END_ROWS for row in side}
    ends, is_under_named = [], False
    for row in labels.end_rows(rows):
        label, sign = labels.label_of(columns, row)
        if is_under_named:  # Under `Mean`, `SD` is no state and `Max` no first name.
            sign = Sign.NAMED if sign else Sign.APART
        elif row in apart:
            sign = max(sign, Sign.APART)
        is_under_named |= sign is Sign.NAMED and row >= max(rows - END_ROWS, rows // 2)
        ends.append(_EndRow(row, label, sign, labels.has_odd_label(columns, row), _written_in(numbers, row)))
    return ends


def _observations(numbers: _NumberColumns, ends: list[_EndRow], rows: int) -> _Group:
    """The rows between the summaries at the top and those at the foot: the split at which most agree.

    Summaries hardly come without labels, a total or a mean, so no other split is tried.
    """
    top, foot = (
        len(list(takewhile(lambda row: row.sign or row.is_odd, end[:END_ROWS]))) for end in (ends, ends[::-1])
    )
    best, most = _Group(numbers, range(rows)), (0, 0)
    for above in range(max(top, 1) + 1):
        for below in range(min(max(foot, _MOST_UNMARKED) + 1, rows - above)):
            check_cancel()
            body = _Group(numbers, range(above, rows - below))
            outside = [row for row in ends if row.index not in body.rows and row.numbers]
            leading = [row for row in outside if row.is_total_or_mean_of(body)]
            if not leading and not all(row.has_label for row in outside):
                continue
            if not all(row.sign or row.statistic_of(body) for row in outside):
                if any(most):  # Past the summaries, the observations have begun.
                    break
                continue
            telling = (row for row in outside if row.sign or row in leading or body.is_precise(row.numbers))
            agreeing = [row for row in telling if row.statistic_of(body)]
            # A row of maxima can equal an observation. Then its odd label tells which of the two it is.
            if (merit := (len(agreeing), sum(row.is_odd for row in agreeing))) > most:
                best, most = body, merit
    return best


def _subtotals(numbers: _NumberColumns, columns: Sequence[Column]) -> list[int]:
    """The rows that each sum up the group above them, such as a mean under every set of replicates."""
    for place, column in enumerate(columns):
        for is_marked, is_named in _marked_by_labels(column, named_only=place >= _LABEL_COLUMNS):
            if found := _under_groups(numbers, is_marked, is_named):
                return found
    return []


def _marked_by_labels(column: Column, named_only: bool) -> Iterator[tuple[NDArray[np.bool_], bool]]:
    """Sets of rows that could be the subtotals, each with whether their labels name a summary."""
    if column.codes is None:
        return
    # The last group's summary is near the end, so its label is one of these.
    last = {code: column.texts[code] for code in column.codes[-END_ROWS:].tolist() if code >= 0}
    if any(labels.SUMMARY.fullmatch(label) or labels.MENTION.search(label) for label in last.values()):
        codes = [code for code, label in last.items() if labels.is_known(label)]
        yield np.isin(column.codes, codes + labels.among_totals(column.texts, labels.MENTION.search)), True
    if not named_only:
        yield from ((column.codes == code, False) for code in sorted(last))


def _under_groups(numbers: _NumberColumns, is_marked: NDArray[np.bool_], is_named: bool) -> list[int]:
    """The marked rows, if they end two groups or more and each agrees with its group. Otherwise none."""
    if np.count_nonzero(is_marked[1:] > is_marked[:-1]) < 2:
        return []
    found: list[int] = []
    agreeing, convincing = set(), set()  # Of groups.
    group, previous = _Group(numbers, range(0)), -1
    for row in map(int, np.flatnonzero(is_marked)):
        check_cancel()
        if row > previous + 1:
            group = _Group(numbers, range(previous + 1, row))
        previous, cells = row, _written_in(numbers, row)
        # The third of three replicates is often their mean or their largest, so a mere level needs more.
        if is_named:
            name = group.statistic_of(cells)
        else:
            name = group.statistic_of(cells, ("sum", "mean", "standard deviation"))
            name = name if name and group.is_precise(cells) else None
        if name or (group.rows in agreeing and not cells):  # A group of one has no standard deviation.
            found.append(row)
            agreeing.add(group.rows)
            if name in _SUM_AND_MEAN or group.is_precise(cells):
                convincing.add(group.rows)
        elif group.rows not in agreeing or row < len(is_marked) - END_ROWS:  # A grand total may come last.
            return []
    return found if len(convincing) > 1 else []
