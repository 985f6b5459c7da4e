"""Finds a table's body, its rows of data, among the first rows of a file.

A file may have a preamble of titles and settings, then a header, the body, and a footer. The body is the
easiest to recognize, since its rows are many and alike. So it is found first, and the rest is judged by it.

    1  Leaf survey              preamble
    2  Gain,2                   preamble: a setting
    3  plot,length,mass         header
    4  ,mm,g                    header: units
    5  a,41,2.5                 body
    6  b,38,n.d.                body
    7  c,45,3.1                 body
    8  Source: our lab          footer

1. Each cell is a value (a number or a date), a word, or missing.
2. The rows are cut into runs, which have the same number of cells and values in the same places. Here the
   runs are line 2, and lines 5 to 7.
3. The body is the run with the most values: 5 against 1.
4. Its lower half gives the `RowPattern`: three columns, of which the last two are numeric.

`header` then reads up from the body, and `surroundings` down from it and to its sides. In doubt a row stays
data. Its words then show as stray cells, where a dropped observation would not show.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from msgspec import Struct

from core.base.findings import InputError
from core.base.record import Value
from core.tables.cell_values import RawCell, is_placeholder, is_value, is_word, spelled

HEAD_ROWS = 200  # The header is looked for in this many rows, and notes in as many at the end.

_MOST_FOR_SETTINGS = 5  # However long a list of settings is, three rows of two values outweigh it.
_SAMPLE_ROWS = 30  # Enough to tell what each column holds.
_PLATE_ROW = re.compile("[A-P]")
_RULE = re.compile(r":?[-=_+]{3,}:?|```\w*")
_SECTION_MARKER = re.compile(
    r"\[[^][]*\]|[>*=-]{2,}.*[<*=-]{2,}|(xy|begin.?|start.?(of.?)?)?data:?", re.IGNORECASE
)
_TITLE = re.compile(
    r".*:( .*)?$|#.|(title|table \d|export|generated|created|report|source|author|operator|instrument)",
    re.IGNORECASE,
)


class NoTable(InputError):
    """There are no rows of data."""


class Row(Value):
    """A line of a text file or a row of a sheet, with what its look alone says about it."""

    number: int  # The file's line or the sheet's row, from 1.
    cells: Sequence[RawCell]  # Tidy, and not all empty.
    after_gap: bool = False  # An empty row or a line of dashes comes before it.

    @property
    def filled(self) -> list[RawCell]:
        return [cell for cell in self.cells if cell != ""]

    @property
    def extent(self) -> int:
        """The number of cells up to the last that is filled."""
        return max(place for place, cell in enumerate(self.cells, 1) if cell != "")

    @property
    def text(self) -> str:
        return " ".join(map(spelled, self.filled[:20]))

    @property
    def starts_with_hash(self) -> bool:
        """As a comment does, and not as `#12` or `#N/A` do."""
        first = self.cells[0]
        return isinstance(first, str) and first[:1] == "#" and not first[1:2].isdigit() and is_word(first)

    @property
    def is_pair(self) -> bool:
        """A word and one more cell, as in `Gain,2`."""
        first = self.cells[0]
        return len(self.filled) == self.extent == 2 and is_word(first) and not is_placeholder(first)

    @property
    def is_title(self) -> bool:
        first = spelled(self.filled[0])
        return len(self.filled) <= 3 and (bool(_TITLE.match(first)) or len(first.split()) > 4)

    @property
    def is_section_marker(self) -> bool:
        """A line such as `[Data]` or `>>>Begin<<<`, with which an instrument opens a section of its file."""
        return self.cells[0] != "" and len(self.filled) <= 6 and bool(_SECTION_MARKER.fullmatch(self.text))

    def at(self, column: int) -> RawCell:
        return self.cells[column] if column < len(self.cells) else ""


def line_or_row(separator: str) -> str:
    """What messages call a row of the file. A workbook has no separator."""
    return "line" if separator else "row"


def is_filler(cells: Sequence[RawCell]) -> bool:
    """An empty row, or a line drawn with dashes."""
    return all(cell == "" or (isinstance(cell, str) and _RULE.fullmatch(cell)) for cell in cells)


def filled_rows(lines: Iterable[tuple[int, Sequence[RawCell]]]) -> Iterator[Row]:
    """The rows that hold something, from each line's number and its tidy cells."""
    after_gap = False
    for number, cells in lines:
        if not (is_gap := is_filler(cells)):
            yield Row(number, cells, after_gap)
        after_gap = is_gap


def starts_plate_grid(rows: Sequence[Row], index: int) -> bool:
    """Whether a plate's grid starts here: 1, 2, 3 along this row, and a letter at the start of the next."""
    if not 0 < index < len(rows) - 1:
        return False
    above, row, below = rows[index - 1 : index + 2]
    if not _PLATE_ROW.fullmatch(spelled(below.filled[0])):
        return False
    corner = below.cells.index(below.filled[0])
    numbers = [spelled(cell) for cell in row.cells[corner + 1 :] if cell != ""]
    is_apart = row.after_gap or len(above.filled) <= 2 < len(numbers) or len(above.filled) == 1
    if not is_apart or len(numbers) < 2 or not numbers[0].isdecimal() or len(numbers[0]) > 2:
        return False
    counts_up = all(text == str(number) for number, text in enumerate(numbers, int(numbers[0])))
    has_label = any(is_value(cell) or _PLATE_ROW.fullmatch(spelled(cell)) for cell in row.cells[: corner + 1])
    return counts_up and not has_label and (numbers[0] == "1" or row.at(corner) == "")


class _Run(Struct):
    """Rows that are equally long, and hold values in the same places."""

    above: Sequence[Row]  # The two rows before it.
    rows: list[Row]
    values: int = 0  # Counting at most two in a row, so that a wide block does not beat a long one.

    @property
    def is_table(self) -> bool:
        """Whether it has names above it and several values in each row, as settings seldom do."""
        has_names = bool(self.above) and sum(map(is_word, self.above[-1].cells)) > 1
        return has_names and self.values > max(_MOST_FOR_SETTINGS, 1.5 * len(self.rows))

    @property
    def weight(self) -> int:
        """How much it looks like the body. Names with a value each, under no header, are settings."""
        has_header = bool(self.above) and is_word(self.above[-1].at(1))
        among_pairs = len(self.above) == 2 and self.above[0].is_pair and not self.above[1].after_gap
        is_settings = (among_pairs or not has_header) and all(row.is_pair for row in self.rows)
        return min(self.values, _MOST_FOR_SETTINGS) if is_settings else self.values


def _runs(rows: Sequence[Row]) -> list[_Run]:
    """A run ends at a row of another length, or at one with words in the place of its values."""
    runs: list[_Run] = []
    places: list[int] = []  # Of the first two values in the latest row; none once its run has ended.
    for index, row in enumerate(rows):
        if row.starts_with_hash or spelled(row.cells[0]).endswith(":"):
            continue
        if starts_plate_grid(rows, index):
            if any(run.is_table for run in runs):
                break  # These are the table's results, however many rows they fill.
            places = []
        under = [row.at(place) for place in places]
        has_words = any(is_word(cell) and not is_placeholder(cell) for cell in under)
        is_words = has_words and not any(map(is_value, under))
        if places and (len(row.cells) != len(runs[-1].rows[0].cells) or is_words):
            places = []
        if own := list(islice((place for place, cell in enumerate(row.cells) if is_value(cell)), 2)):
            if not places:
                runs.append(_Run(rows[max(index - 2, 0) : index], []))
            runs[-1].rows.append(row)
            runs[-1].values += len(own)
            places = own
    return runs


class RowPattern:
    """What the data rows look like. It is judged from the body's lower half, well clear of the header."""

    def __init__(self, rows: Sequence[Row]) -> None:
        runs = _runs(rows)
        self.body = max(runs, key=lambda run: (run.weight, run.values)).rows if runs else rows
        self.sample = self.body[(len(self.body) - 1) // 2 :][-_SAMPLE_ROWS:]
        lengths = Counter(len(row.cells) for row in self.sample)
        self.width = max(lengths, key=lambda length: (lengths[length], length))
        self.used: list[int] = []  # The columns that hold anything.
        self.numeric: list[int] = []  # Those that hold mostly numbers or dates.
        for column in range(self.width):
            cells = [cell for row in self.sample if (cell := row.at(column)) != ""]
            if cells:
                self.used.append(column)
                if sum(map(is_value, cells)) >= max(1, sum(map(is_word, cells))):
                    self.numeric.append(column)

    def values(self, row: Row) -> int:
        """How many numbers or dates the row has in the numeric columns."""
        return sum(is_value(row.at(column)) for column in self.numeric)

    def words(self, row: Row) -> int:
        """How many words the row has in the numeric columns."""
        return sum(is_word(row.at(column)) for column in self.numeric)

    def fill(self, row: Row) -> int:
        """How many of the table's columns the row fills. A header may leave the first one blank."""
        filled = sum(row.at(column) != "" for column in self.used)
        lacks_first = filled and (row.at(self.used[0]) == "" or 1 < len(row.cells) == self.width - 1)
        return min(filled + 1, len(self.used)) if lacks_first else filled

    def is_mostly_filled(self, row: Row) -> bool:
        """Whether the row fills most of the table's columns."""
        return 2 * self.fill(row) > len(self.used)

    def is_all_filled(self, row: Row) -> bool:
        """Whether the row fills all of the table's columns."""
        return self.fill(row) == len(self.used)

    def is_data(self, row: Row) -> bool:
        return self.values(row) > self.words(row) and self.is_mostly_filled(row) and not row.starts_with_hash

    def is_comment(self, row: Row) -> bool:
        """A line that starts with #, and does not have the form of an observation such as `#12,3.5`."""
        if not row.starts_with_hash:
            return False
        prose = " " in spelled(row.cells[0]) or row.cells[0] == "#"
        return len(row.cells) != self.width or (prose and not self.values(row))

    def has_names(self, row: Row) -> bool:
        """Whether there are words over the numbers. Beside a number, `1o` or `<5` is rather a stray cell."""
        words = [spelled(cell) for cell in map(row.at, self.numeric) if is_word(cell)]
        return any(word[0].isalpha() for word in words) if self.values(row) else bool(words)
