"""Finds the table among a file's rows: titles, the header and units above it, and notes below.

In doubt a row stays data. Its words then show as stray cells, where a dropped observation would not show.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from core.files.tables.cells import Cell, is_missing_number, is_value, is_word, spelled
from core.findings import Finding, Severity
from core.phrases import counted, quoted
from core.work import InputError

HEAD_ROWS = 200  # The header is looked for in this many rows, and notes in as many at the end.

_RULE = re.compile(r":?[-=_+]{3,}:?|```\w*")
_NOTE = re.compile(
    r"(data )?(sources?|notes?|quelle|fuente|fonte|remarks?)\s*:|copyright\b|[©*†]"
    r"|\(?\d+ rows?( affected)?\)?$",
    re.IGNORECASE,
)
_TITLE = re.compile(
    r".*:( .*)?$|#.|(title|table \d|export|generated|created|report|source|author|operator|instrument)",
    re.IGNORECASE,
)
_UNIT = (
    r"[kcdmnpµμuMGh]?(m|g|s|l|L|mol|M|Pa|Hz|V|A|W|Wh|J|N|K|Ω|S|bar|cal|eV|B)"
    r"|sec|min|h|hrs?|d|yrs?|°[CF]?|deg ?[CF]?"
    r"|%|‰|[$€£]|USD|EUR|pp[mbt]|ft|in|lbs?|oz|mi|mph|mpg|hp|ha|t|rpm|psi|atm|mmHg|dB|rad|a\.?u\.?|[CF1]|units?"
    r"|(second|minute|hour|day|week|month|year|gram|meter|metre|degree|dollar|count)s?|percent|inches"
)
_UNITS = re.compile(rf"[(\[].*[)\]]|({_UNIT})(\^?-?[\d²³¹⁻]+)?([/·*. ]({_UNIT})(\^?-?[\d²³¹⁻]+)?)*")
_CHOOSE_HEADER = "If that is wrong, choose the header row."


@dataclass(frozen=True, slots=True)
class Row:
    number: int  # The file's line or the sheet's row, from 1.
    cells: Sequence[Cell]  # Tidy, and not all empty.
    after_gap: bool = False

    @property
    def filled(self) -> list[Cell]:
        return [cell for cell in self.cells if cell != ""]

    @property
    def extent(self) -> int:
        """The number of cells up to the last that is filled."""
        return max(place for place, cell in enumerate(self.cells, 1) if cell != "")

    @property
    def text(self) -> str:
        return " ".join(map(spelled, self.filled[:20]))

    def at(self, column: int) -> Cell:
        return self.cells[column] if column < len(self.cells) else ""


def is_filler(cells: Sequence[Cell]) -> bool:
    """An empty row, or a line drawn with dashes."""
    return all(cell == "" or (isinstance(cell, str) and _RULE.fullmatch(cell)) for cell in cells)


class Shape:
    """What the data rows look like, judged from the lower half of the first rows."""

    def __init__(self, rows: Sequence[Row]) -> None:
        # Rows with a number or a date in them come first, so that a long footer does not set the shape.
        valued = [row for row in rows if any(map(is_value, row.cells)) and not _is_remark(row)] or rows
        self.sample = valued[(len(valued) - 1) // 2 :][-30:]
        lengths = Counter(len(row.cells) for row in self.sample)
        self.width = max(lengths, key=lambda length: (lengths[length], length))
        self.used, self.numeric = [], []
        for column in range(self.width):
            cells = [cell for row in self.sample if (cell := row.at(column)) != ""]
            if cells:
                self.used.append(column)
                if sum(map(is_value, cells)) >= max(1, sum(map(is_word, cells))):
                    self.numeric.append(column)

    def values(self, row: Row) -> int:
        return sum(is_value(row.at(column)) for column in self.numeric)

    def words(self, row: Row) -> int:
        return sum(is_word(row.at(column)) for column in self.numeric)

    def fill(self, row: Row) -> int:
        """How many of the table's columns the row fills. A header may leave the first one blank."""
        filled = sum(row.at(column) != "" for column in self.used)
        lacks_first = self.used and (row.at(self.used[0]) == "" or 1 < len(row.cells) == self.width - 1)
        return min(filled + bool(filled and lacks_first), len(self.used))

    def is_full(self, row: Row) -> bool:
        return 2 * self.fill(row) > len(self.used)

    def is_data(self, row: Row) -> bool:
        return self.values(row) > self.words(row) and self.is_full(row) and not _is_remark(row)

    def is_comment(self, row: Row) -> bool:
        """A line that starts with #, and does not have the form of an observation such as `#12,3.5`."""
        if not _is_remark(row):
            return False
        prose = " " in spelled(row.cells[0]) or row.cells[0] == "#"
        return len(row.cells) != self.width or (prose and not self.values(row))

    def has_names(self, row: Row) -> bool:
        """Whether there are words over the numbers. Beside a number, `1o` or `<5` is rather a stray cell."""
        words = [spelled(cell) for cell in map(row.at, self.numeric) if is_word(cell)]
        return any(word[0].isalpha() for word in words) if self.values(row) else bool(words)


def _is_remark(row: Row) -> bool:
    first = row.cells[0]
    return isinstance(first, str) and first[:1] == "#" and not first[1:2].isdigit() and is_word(first)


@dataclass(frozen=True)
class Heading:
    header: Row | None
    start: int  # The index of the first data row.
    findings: tuple[Finding, ...]


def find_heading(rows: Sequence[Row], shape: Shape, asked: int | None, unit: str) -> Heading:
    """`asked` is the user's header row, and `unit` is "line" or "row"."""
    findings: list[Finding] = []
    if asked == 0:
        return Heading(None, 0, ())
    if asked is None:
        index, named = _find_header(rows, shape, unit, findings)
    else:
        index, named = next((i for i, row in enumerate(rows) if row.number == asked), -1), True
        if index < 0:
            raise InputError(f"The header cannot be in {unit} {asked}, which is empty. Choose another.")
    if index:
        doubtful = asked is None and any(map(shape.is_data, rows[:index]))
        problem = (
            f"The table starts at {unit} {rows[index].number}. "
            f"Skipped above it: {counted(index, unit)}, starting {quoted(rows[0].text)}."
        )
        severity = Severity.CAUTION if doubtful else Severity.NOTE
        findings.insert(0, Finding("title-rows", severity, problem, _CHOOSE_HEADER))
    if not named:
        return Heading(None, index, tuple(findings))
    start = index + 1
    if start + 1 < len(rows) and _is_units(rows[start], shape):
        problem = f"{unit.title()} {rows[start].number}, {quoted(rows[start].text)}, was skipped as units."
        findings.append(Finding("units-row", Severity.NOTE, problem))
        start += 1
    return Heading(_unhashed(rows[index], shape), start, tuple(findings))


def _find_header(rows: Sequence[Row], shape: Shape, unit: str, findings: list[Finding]) -> tuple[int, bool]:
    """The index of the table's first row, and whether that is a header."""
    if not shape.numeric:
        return next((i for i, row in enumerate(rows) if shape.is_full(row) and not _is_remark(row)), 0), True
    first = _first_data(rows, shape)
    above = _header_above(rows[:first], shape)
    if above is not None:
        numbers = [cell for cell in map(rows[above].at, shape.numeric) if is_value(cell)]
        if len(numbers) >= shape.words(rows[above]) and numbers and not _are_years(numbers):
            findings.append(_numeric_header(rows[above], unit))
        return above, True
    # Observations with gaps or stray cells may come before the first sound one.
    while first and not rows[first].after_gap:
        row = rows[first - 1]
        if not shape.values(row) or _is_remark(row) or (shape.words(row) and not shape.is_full(row)):
            break
        first -= 1
    row = rows[first]
    if _names_are_numbers(row, rows[first + 1 :], shape):
        findings.append(_numeric_header(row, unit))
        return first, True
    problem = f"{unit.title()} {row.number} looks like data, so the columns are named V1, V2 and so on."
    doubtful = any(map(is_word, row.cells)) or _are_years(row.filled[1:])
    severity = Severity.CAUTION if doubtful else Severity.NOTE
    findings.append(Finding("no-header", severity, problem, _CHOOSE_HEADER))
    return first, False


def _numeric_header(row: Row, unit: str) -> Finding:
    problem = f"{unit.title()} {row.number}, {quoted(row.text)}, has numbers but was taken as the header."
    return Finding("numeric-header", Severity.CAUTION, problem, _CHOOSE_HEADER)


def _first_data(rows: Sequence[Row], shape: Shape) -> int:
    data = [index for index, row in enumerate(rows) if shape.is_data(row)]
    if not data:
        return next((index for index, row in enumerate(rows) if shape.values(row)), 0)
    above = _header_above(rows[: data[0]], shape)
    if above is not None and shape.fill(rows[above]) == len(shape.used) and not _is_title(rows[above]):
        return data[0]
    # Details such as `Samples,12` look like data, until a row of names sets the real table apart from them.
    for before, (last, following) in enumerate(pairwise(data[: len(data) // 2 + 2]), 1):
        for index in range(last + 1, following):
            row = rows[index]
            names = shape.words(row) == len(shape.numeric) and shape.fill(row) == len(shape.used)
            details = all(shape.fill(r) < len(shape.used) or _is_title(r) for r in rows[:index])
            repeated = any(row.cells == earlier.cells for earlier in rows[:index])
            if names and not repeated and (details or (row.after_gap and before <= 10)):
                return following
    return data[0]


def _header_above(rows: Sequence[Row], shape: Shape) -> int | None:
    """The best header among the rows above the first full observation."""
    run: list[int] = []
    for index in reversed(range(len(rows))):
        row = _unhashed(rows[index], shape)
        fits = len(row.cells) == shape.width or not _is_remark(rows[index])
        if fits and shape.is_full(row) and shape.has_names(row):
            run.insert(0, index)
        if run and rows[index].after_gap and not _is_units(rows[run[0]], shape):
            break

    def merit(index: int) -> tuple[int, ...]:
        row = _unhashed(rows[index], shape)
        return (
            not _is_remark(rows[index]),
            shape.width - 1 <= len(row.cells) and row.extent <= shape.width,
            index == run[0] or not (_is_units(row, shape) or shape.values(row)),
            index == run[0] or shape.words(row) >= shape.words(rows[run[0]]),
            shape.fill(row),
            len(set(row.filled)) == len(row.filled),  # A row of group names repeats them.
            not _is_title(row),
            -(index if not _is_remark(rows[index]) else -index),
        )

    return max(run, key=merit, default=None)


def _unhashed(row: Row, shape: Shape) -> Row:
    """The header in `# x y`, as numpy and gnuplot write it."""
    first = row.cells[0]
    if first == "#" and len(row.cells) > shape.width and len(row.filled) > 1:
        return Row(row.number, row.cells[1:], row.after_gap)
    if isinstance(first, str) and first.startswith("# ") and not first.startswith("# of "):
        return Row(row.number, [first[2:].strip(), *row.cells[1:]], row.after_gap)
    return row


def _is_title(row: Row) -> bool:
    first = spelled(row.filled[0])
    return len(row.filled) <= 3 and (bool(_TITLE.match(first)) or len(first.split()) > 4)


def _is_units(row: Row, shape: Shape) -> bool:
    cells = [spelled(row.at(column)) for column in shape.numeric]
    given = [cell for cell in cells if cell not in ("-", "–") and not is_missing_number(cell)]
    known = sum(bool(_UNITS.fullmatch(cell[:40])) for cell in given)
    beside = [spelled(row.at(column)) for column in shape.used if column not in shape.numeric]
    # `Ann,m` is an observation with a slip in it.
    if (
        known == 1
        and given[0][0] not in "(["
        and any(c.isalnum() and not _UNITS.fullmatch(c[:40]) for c in beside)
    ):
        return False
    return 2 * known >= len(given) > 0 and not shape.values(row) and not any(c[0] in "<>" for c in given)


def _names_are_numbers(row: Row, below: Sequence[Row], shape: Shape) -> bool:
    """Whether a first row such as `Country,2019,2020` is a header. One that is all numbers never is."""
    if not below:
        return False
    corner = row.at(shape.used[0]) == "" and all(r.at(shape.used[0]) != "" for r in below)
    if corner and shape.used[0] not in shape.numeric:
        return True
    if shape.words(row):
        return shape.has_names(row)
    words = [column for column in shape.used if is_word(row.at(column))]
    if not words or any(row.at(column) == r.at(column) for column in words for r in below):
        return False
    return _is_series(row, shape) and not any(_is_series(r, shape) for r in below[:3])


def _is_series(row: Row, shape: Shape) -> bool:
    """Years, dates in order, or whole numbers in equal steps."""
    cells = [spelled(row.at(column)) for column in shape.numeric]
    if _are_years(cells):
        return True
    if all(re.fullmatch(r"\d+([-/.])\d+\1\d+", cell) for cell in cells):
        return len(cells) > 1
    whole = [int(cell) for cell in cells if re.fullmatch("[0-9]{1,9}", cell)]
    return len(whole) == len(cells) > 2 and len({b - a for a, b in pairwise(whole)} - {0}) == 1 < len(
        set(whole)
    )


def _are_years(cells: Sequence[Cell]) -> bool:
    years = {cell for cell in map(spelled, cells) if re.fullmatch(r"(1[89]|20)\d\d", cell)}
    return len(years) == len(cells) > 0


def find_footer(rows: Sequence[Row], shape: Shape, unit: str) -> tuple[int, list[Finding]]:
    """How many of these last rows are data, and what to say about the rest."""
    gaps = [index for index, row in enumerate(rows) if row.after_gap and index]
    end = len(rows)
    while end > 1 and _is_footnote(
        rows[end - 1], shape, bool(gaps) and _is_apart(rows, gaps, end - 1, shape)
    ):
        end -= 1
    if end == len(rows):
        return end, []
    problem = (
        f"The table ends at {unit} {rows[end - 1].number}. "
        f"Skipped below it: {counted(len(rows) - end, unit)}, starting {quoted(rows[end].text)}."
    )
    return end, [Finding("footer", Severity.NOTE, problem)]


def _is_apart(rows: Sequence[Row], gaps: list[int], index: int, shape: Shape) -> bool:
    """Whether an empty row, and no observation, lies between the table and this row."""
    gap = max((gap for gap in gaps if gap <= index), default=None)
    return gap is not None and not any(shape.is_data(row) and not _is_title(row) for row in rows[gap:index])


def _is_footnote(row: Row, shape: Shape, apart: bool) -> bool:
    first = row.filled[0]
    if not is_word(first):
        return False
    text = spelled(first)
    odd = len(row.cells) != shape.width or not shape.is_data(row)
    if (_NOTE.match(text) and (odd or apart) and text[0] != "*") or shape.is_comment(row):
        return True
    if apart and (_is_title(row) and ":" in text) and (odd or text.endswith(":")):
        return True
    if not shape.numeric:
        return apart and not shape.is_full(row)
    if shape.values(row):
        return apart and row.extent > shape.width and len(row.text.split()) > row.extent + 1
    alone = len(row.filled) == 1 and (len(row.cells) < shape.width or len(text.split()) > 3)
    return apart or alone or row.extent > shape.width or bool(_NOTE.match(text))
