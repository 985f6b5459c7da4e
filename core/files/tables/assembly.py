"""From rows to a Table: the steps that text files and workbooks share."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from msgspec.structs import replace

from core.base import limits
from core.base.findings import Code, Finding, InputError, Severity
from core.base.progress import check_cancel
from core.files.tables.body import HEAD_ROWS, NoTable, Row, RowPattern, line_or_row
from core.files.tables.decimal_mark import MarkEvidence
from core.files.tables.header import find_header
from core.files.tables.surroundings import find_footer, repeated_headings, without_side_blocks
from core.files.tables.turning import TURN, sideways_caution
from core.tables.cautions import column_cautions, reading_notes
from core.tables.cell_values import is_plain, is_word, spelled
from core.tables.columns import RawColumn, kind_of, typed
from core.tables.summaries import find_summaries
from core.tables.summary_labels import labels_at_end
from core.tables.table import ColumnKind, Layout, Table
from core.text.numbers import DecimalMark
from core.text.phrases import counted, listed, quoted, unique_name

_CELLS_A_TICK = 20_000
_MOST_ROWS_APART = 5  # More rows under an empty line are rather a group of observations.


def check_size(rows: int, columns: int) -> None:
    """Refuses a table that is past the limits."""
    if columns > limits.DATA_COLUMNS:
        problem = f"It has {columns:,} columns, and the limit is {limits.DATA_COLUMNS:,}."
        raise InputError(f"{problem} If it lies sideways, with a variable in each row, {TURN}.")
    if rows * columns > limits.DATA_CELLS:
        raise InputError(f"It has more than {limits.DATA_CELLS:,} cells, which is the limit.")


class Assembly:
    """Builds a Table, starting from a file's first rows. Add `body` and what follows it, then `finish`."""

    def __init__(self, head: Sequence[Row], layout: Layout) -> None:
        if not head:
            raise NoTable("It is empty: there are no rows to read.")
        self.layout = layout
        self.unit = line_or_row(layout.separator)
        check_size(1, max(len(row.cells) for row in head[:HEAD_ROWS]))
        head, self._beside, about_sides = without_side_blocks(head, layout.header_row, layout.separator)
        first = next((i for i, row in enumerate(head) if row.number >= (layout.header_row or 0)), 0)
        top = head[: first + HEAD_ROWS]
        self.pattern = RowPattern(top[first:])
        heading = find_header(top, self.pattern, layout.header_row, layout.separator)
        self.header, self.findings = heading.header, [*heading.findings, *about_sides]
        if not layout.turned:
            self.findings += sideways_caution(top, self.header, self.pattern)
        self._heading, self.body = head[: heading.start], head[heading.start :]
        self.names = self._names()
        self.columns = [RawColumn() for _ in self.names]
        self.uneven: list[int] = []  # Lines with too few fields, or with empty ones to spare.
        self._comments: list[int] = []
        self._repeats: list[int] = []
        self._after_gap: set[int] = set()  # Indices of the table's rows.
        self._last: list[Row] = []
        named = [place for place, name in enumerate(self.names, 1) if name]
        self._named = max(named, default=len(self.names))

    def _names(self) -> list[str]:
        """One for each field of a row; "" where the header has none."""
        if self.header is None:
            return [""] * self.pattern.width
        names = [" ".join(spelled(cell).split()) for cell in self.header.cells]
        if len(names) == self.pattern.width - 1 and self._has_row_names():
            return ["", *names]
        return names

    def _has_row_names(self) -> bool:
        """R's write.table puts each row's name first, and gives that column no header."""
        rows = [row for row in self.body[:HEAD_ROWS] if len(row.cells) == self.pattern.width]
        if self.pattern.width - 1 not in self.pattern.used or len({row.cells[0] for row in rows}) < len(rows):
            return False
        # Whole numbers between commas could as well be decimals, each cut in two.
        cut = all(spelled(cell).lstrip("-").isdigit() for row in rows for cell in row.cells[-2:])
        return not (self.layout.separator == "," and cut)

    def check_fields(self, line: int, fields: int) -> None:
        """Takes note of a row with too few fields, or with empty ones too many."""
        if self._named <= fields <= max(len(self.names), self.pattern.width):
            return
        if self.layout.separator == " ":
            raise InputError(
                f"Line {line} has {counted(fields, 'field')} where {self._named} are expected, and spaces do "
                "not show which is missing. Write NA for a missing value, and quote a name that has spaces."
            )
        self.uneven.append(line)

    def add_rows(self, rows: Sequence[Row]) -> list[Row]:
        """Adds the observations among these rows, and returns them."""
        width = len(self.names)
        check_size(len(self.columns[0]) + len(rows), width)
        rows = self._without_repeats(rows)
        step = _CELLS_A_TICK // width
        added: list[Row] = []
        for start in range(0, len(rows), step):
            check_cancel()
            kept = [row for row in rows[start : start + step] if self._is_observation(row)]
            self._after_gap |= {len(self.columns[0]) + i for i, row in enumerate(kept) if row.after_gap}
            by_column = zip_longest(*(row.cells for row in kept), fillvalue="")
            for raw in self.columns:
                raw.add_cells(next(by_column, [""] * len(kept)))
            added += kept
        return added

    def add_last_rows(self, rows: Sequence[Row]) -> list[Row]:
        """As `add_rows`, for the rows that end the file, and so may have notes under them."""
        rows = self._without_repeats(rows)
        end, findings = find_footer(rows, self.header, self.pattern, self.unit)
        self.findings += findings
        self._last = [row for row in rows[max(end - HEAD_ROWS, 0) : end] if not self.pattern.is_comment(row)]
        return self.add_rows(rows[:end])

    @property
    def written_header(self) -> Row | None:
        """The header as the file has it, if a copy of it could not be an observation."""
        row = next((row for row in self._heading if self.header and row.number == self.header.number), None)
        return row if row and sum(map(is_word, row.cells)) >= (1 if self.pattern.numeric else 2) else None

    def _without_repeats(self, rows: Sequence[Row]) -> Sequence[Row]:
        if not (header := self.written_header):
            return rows
        repeats = {row.number for row in repeated_headings(rows, self._heading, header, self.pattern)}
        self._repeats += sorted(repeats)
        return [row for row in rows if row.number not in repeats] if repeats else rows

    def _is_observation(self, row: Row) -> bool:
        if self.pattern.is_comment(row):
            self._comments.append(row.number)
            return False
        if len(row.cells) > len(self.names) and row.extent > len(self.names):
            raise InputError(
                f"Line {row.number} has {row.extent} fields, but the table has "
                f"{counted(len(self.names), 'column')}. Look there for a decimal comma or an extra separator."
            )
        self.check_fields(row.number, len(row.cells))
        return True

    def evidence(self) -> MarkEvidence:
        """What the rows so far say about the decimal mark."""
        return MarkEvidence([raw for raw in self.columns if kind_of(raw, len(raw)) is ColumnKind.NUMBER])

    def plain_columns(self, mark: DecimalMark) -> set[int]:
        """The columns that so far hold numbers, and none with a sign of currency or a thousands mark."""
        plain = set()
        for place, raw in enumerate(self.columns):
            numbers = [text for text, amount in zip(raw.texts, raw.amounts(), strict=True) if amount]
            is_all_plain = numbers and all(is_plain(text, mark) for text in numbers)
            if is_all_plain and kind_of(raw, len(raw)) is ColumnKind.NUMBER:
                plain.add(place)
        return plain

    def finish(self, mark: DecimalMark = "") -> Table:
        """Gives the cells their meaning. `mark` is the decimal mark, if the first rows have settled it."""
        rows = len(self.columns[0])
        if not rows:
            raise NoTable("It has a header, but no rows of data under it.")
        places = [place for place, raw in enumerate(self.columns) if self.names[place] or not raw.is_empty()]
        places = [place for place in places if place not in self._beside]  # A large file has more of them.
        raws = [self.columns[place] for place in places]
        if not raws:
            raise NoTable("It has no rows of data.")
        names, has_labels = self._final_names(places)
        labelled = labels_at_end(raws)
        kinds = [ColumnKind.LABEL] if has_labels else []
        kinds += [kind_of(raw, rows - labelled) for raw in raws[len(kinds) :]]
        evidence = MarkEvidence([raws[i] for i, kind in enumerate(kinds) if kind is ColumnKind.NUMBER])
        mark = self.layout.decimal or mark or evidence.settled(self.layout.separator)
        findings = [*self.findings, *self._row_findings(), *_name_findings(names)]
        if not self.layout.decimal:
            findings += evidence.findings(mark, self.layout.separator)
        untyped = list(zip(names, raws, kinds, strict=True))
        findings += reading_notes(untyped)
        columns = tuple(typed(name, raw, kind, mark) for name, raw, kind in untyped)
        left_out, about_summaries = find_summaries(columns, raws, self._after_gap)
        findings += about_summaries or self._rows_apart()
        for column in columns:
            check_cancel()
            findings += column_cautions(column, left_out)
        layout = replace(self.layout, decimal=mark, header_row=self.header.number if self.header else 0)
        return Table(columns, rows, left_out, tuple(findings), layout)

    def _final_names(self, places: list[int]) -> tuple[list[str], bool]:
        """A name for each of these columns, and whether the first column holds row labels."""
        names = [self.names[place] for place in places]
        has_labels = self.header is not None and len(names) > 1 and names[0] in ("", "Unnamed: 0")
        for index, name in enumerate(names):
            if not name:
                name = "Row label" if has_labels and index == 0 else f"V{index + 1}"
                name = names[index] = unique_name(name, names)
                if self.header is not None and index:
                    problem = f"Column {places[index] + 1} has cells but no header, so it is named {name}."
                    self.findings.append(Finding(Code.UNNAMED_COLUMN, Severity.CAUTION, problem, column=name))
        return names, has_labels

    def _row_findings(self) -> Iterator[Finding]:
        if self._comments:
            problem = f"Skipped as a comment, since it starts with #: {self.unit} {listed(self._comments)}."
            yield Finding(Code.COMMENTS, Severity.NOTE, problem)
        if self._repeats:
            problem = (
                f"The header comes again, so the blocks were joined into one table. "
                f"Skipped between them: {self.unit} {listed(self._repeats)}."
            )
            remedy = "If the blocks are different runs or groups, add a column that says which."
            yield Finding(Code.REPEATED_HEADER, Severity.CAUTION, problem, remedy)
        if self.uneven:
            problem = (
                f"The number of fields differs from the header's in line {listed(self.uneven)}. "
                "The cells were read from the left, and any that are lacking count as missing."
            )
            remedy = "Check that each value there is in its own column."
            yield Finding(Code.UNEVEN_ROWS, Severity.CAUTION, problem, remedy)
        pairs = self.header is None and self.layout.separator == "," and len(self.names) == 2
        if pairs and all(spelled(cell).lstrip("-").isdigit() for row in self._last for cell in row.cells):
            problem = "Each line is two whole numbers with a comma between, and was read as two columns."
            remedy = "If each line is one number, choose the comma as the decimal mark."
            yield Finding(Code.TWO_COLUMNS, Severity.CAUTION, problem, remedy)

    def _rows_apart(self) -> list[Finding]:
        """A caution, if one empty line parts a few rows from the rest. They may be results."""
        last = self._last
        apart = [index for index, row in enumerate(last) if index and row.after_gap]
        if len(apart) != 1 or apart[0] < max(len(last) - _MOST_ROWS_APART, len(last) // 2 + 1):
            return []
        row = last[apart[0]]
        problem = (
            f"An empty {self.unit} sets {self.unit} {row.number}, {quoted(row.text)}, apart from the "
            "rest. It was read as data, as was all below it."
        )
        rows = tuple(range(len(self.columns[0]))[apart[0] - len(last) :])
        return [Finding(Code.ROWS_APART, Severity.CAUTION, problem, "Leave out what is not data.", rows=rows)]


def _name_findings(names: list[str]) -> Iterator[Finding]:
    for name, count in Counter(names).items():
        if count > 1:
            problem = f"{count} columns are named {quoted(name)}."
            remedy = "Give each its own name in the file before using it in a model."
            yield Finding(Code.DUPLICATE_NAME, Severity.CAUTION, problem, remedy, column=name)
