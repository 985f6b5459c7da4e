"""Reads a table from delimited text, such as CSV, and finds the character that separates its fields.

The text is read in blocks of lines, so that a large file is never in memory whole. The first and the last
lines, where the layout shows, are read row by row. So is all of a small file, which thus never waits for
pandas to load. The other blocks go to `bulk`.
"""

import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice, starmap, zip_longest
from typing import TYPE_CHECKING, Any, NamedTuple, TextIO

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from core.base import limits
from core.base.findings import Code, Finding, InputError, Severity
from core.base.progress import check_cancel, report_progress
from core.files.tables.assembly import Assembly, check_size
from core.files.tables.body import HEAD_ROWS, Row, RowPattern, filled_rows
from core.files.tables.header import find_header
from core.files.tables.turning import check_turned, rows_to_turn
from core.tables.cell_values import amount, is_value, is_word, spelled, tidy
from core.tables.table import Layout, Table
from core.text.numbers import DecimalMark
from core.text.phrases import listed, quoted

if TYPE_CHECKING:
    from core.files.tables.bulk import Parsed

SMALL_CHARACTERS = 200_000
BLOCK_CHARACTERS = 3_000_000
_LONGEST_LINE = 5_000_000
_THREADS = 2
_CELLS_AT_ONCE = 200_000
_SEPARATOR_LINE = re.compile(r'"?sep=([^\w\n"])"?[,;\t]*\n')  # Excel's.
_NOT_A_TABLE = re.compile(r"\s*(<!doctype|<html|<\?xml|<table|%PDF|\{\\rtf|\[?\s*\{\s*\")", re.IGNORECASE)
_SEPARATORS = "\t;|, "  # The less likely to occur inside a cell, the earlier.
_GLUED = re.compile(r"[-+\d.,eE]+([\s;|]+[-+\d.,eE]+)+")
_END = "\uffff"  # Follows the text, and is swallowed by a quotation mark that was left open.
_Fields = NDArray[Any]  # Of texts. It takes a quarter of the memory of a list.


class _Block(NamedTuple):
    text: str  # Whole rows.
    first_line: int

    def rows(self, separator: str) -> list[Row]:
        return list(_split_rows(self.text, separator, self.first_line))


def read_text(stream: TextIO, size: int, layout: Layout) -> Table:
    """The table in a text whose lines end in a line feed alone. `size` is the text's rough length."""
    text = _lines(stream, 0, (layout.header_row or 0) + HEAD_ROWS).removeprefix("\ufeff")
    if _NOT_A_TABLE.match(text[:200]) or len(re.findall(r"[\x01-\x08\x0e-\x19]", text[:2000])) > 5:
        raise InputError("It does not hold a table of plain text. Save it as CSV or xlsx.")
    separator = layout.separator
    if stated := _SEPARATOR_LINE.match(text):
        separator, text = separator or stated[1], text[stated.end() - 1 :]
    separator = separator or _find_separator(text, layout.decimal)
    used = replace(layout, separator=separator, sheet="")
    if not layout.turned:
        return _read_rows(text, stream, size, used)
    columns, findings = _lines_to_turn(text + stream.read(), separator)
    stream, size = _side_by_side(columns, separator)
    text = _lines(stream, 0, (layout.header_row or 0) + HEAD_ROWS)
    table = _read_rows(text, stream, size, used)
    return table.with_findings(*findings, *table.findings)


def _lines_to_turn(text: str, separator: str) -> tuple[list[_Fields], list[Finding]]:
    """The fields of each line that becomes a column, and what to say about them."""
    rows = []
    for row in _split_rows(text, separator, clip=True):
        rows.append(row)
        check_turned(len(rows) - 2 * HEAD_ROWS)  # Titles and notes may yet be left behind.
    kept, note = rows_to_turn(rows, "line")
    names = {row.number: row.cells[0] for row in kept}
    columns: dict[int, _Fields] = {}
    for line, fields in _split_lines(text, separator, 1):
        if line in names:
            check_cancel()
            check_size(len(fields), len(names))
            columns[line] = np.array([names[line], *fields[1:]], np.dtypes.StringDType())
    length = max(map(len, columns.values()))
    short = [line for line, cells in columns.items() if len(cells) < length]
    is_header = short == [kept[0].number] and all(map(is_word, kept[0].cells))
    if is_header and len(columns[short[0]]) == length - 1:
        columns[short[0]] = np.insert(columns[short[0]], 0, "")  # R gives the row names no header.
        short = []
    findings = [note]
    if short:
        problem = f"There are fewer fields in line {listed(short)} of the file than in the longest line."
        if separator == " ":
            raise InputError(f"{problem} Write NA for a missing value, and quote a name that has spaces.")
        remedy = "The last values there count as missing. Check that the others are in their places."
        findings.append(Finding(Code.UNEVEN_ROWS, Severity.CAUTION, problem, remedy))
    return list(columns.values()), findings


def _side_by_side(columns: list[_Fields], separator: str) -> tuple[TextIO, int]:
    """The text of a table with these columns, and its length. As text, a long one is parsed in bulk."""
    turned = io.TextIOWrapper(io.BytesIO(), "utf-8", newline="\n")
    writer = csv.writer(
        turned,
        delimiter=separator,
        lineterminator="\n",
        quoting=csv.QUOTE_ALL if separator == " " else csv.QUOTE_MINIMAL,
    )
    length, step = max(map(len, columns)), _CELLS_AT_ONCE // len(columns)
    for start in range(0, length, step):
        check_cancel()
        pieces = (cells[start : start + step].tolist() for cells in columns)
        writer.writerows(zip_longest(*pieces, fillvalue=""))
    size = turned.tell()
    turned.seek(0)
    return turned, size


def _read_rows(text: str, stream: TextIO, size: int, layout: Layout) -> Table:
    """`text` has the first lines, and `stream` the others."""
    separator, first_lines, rest = layout.separator, text, stream.tell()
    head = list(_split_rows(text, separator))
    if len(head) < HEAD_ROWS // 4:  # Most of those lines were empty.
        text += _lines(stream, BLOCK_CHARACTERS)
        head = list(_split_rows(text, separator))
    following = _lines(stream, SMALL_CHARACTERS, 2 * HEAD_ROWS)
    more = _lines(stream, BLOCK_CHARACTERS)
    if not more:
        assembly = Assembly(list(_split_rows(text + following, separator)), layout)
        assembly.add_last_rows(assembly.body)
        return _finished(assembly, "")

    assembly = Assembly(head, layout)
    if size * _occurrences("\n", more) / len(more) * len(assembly.columns) > limits.DATA_CELLS:
        check_size(_lines_in_all(stream) - 1, len(assembly.columns))
    assembly.add_rows(assembly.body)
    mark = layout.decimal or assembly.evidence().shown
    texts = chain([following, more], iter(lambda: _lines(stream, BLOCK_CHARACTERS), ""))
    _add_blocks(assembly, _blocks(texts, text.count("\n") + 1), mark or ".", size)
    table = _finished(assembly, mark)
    if not mark and table.layout.decimal == ",":
        # The first decimal comma came late, so cells such as 1.234 before it were read the wrong way.
        stream.seek(rest)
        again = _read_rows(first_lines, stream, size, replace(layout, decimal=","))
        return again.with_findings(*table.findings)
    return table


def _lines(stream: TextIO, characters: int, lines: int = 1) -> str:
    """At least so many characters and then lines, up to the end of a row."""
    parts = [stream.read(characters)]
    room = 3 * _LONGEST_LINE
    while len(parts) <= lines and room > 0 and (line := _line(stream)):
        parts.append(line)
        room -= len(line)
    quotes = sum(_occurrences('"', text) for text in parts if '"' in text)
    # A quoted cell may hold line breaks. One that goes on and on is rather an inch sign.
    for _ in range(HEAD_ROWS):
        if quotes % 2 == 0 or not (line := _line(stream)):
            break
        parts.append(line)
        quotes += line.count('"')
    return "".join(parts)


def _lines_in_all(stream: TextIO) -> int:
    """Counting is far quicker than parsing, so a file with too many cells is refused without delay."""
    place, count = stream.tell(), 0
    stream.seek(0)
    while text := stream.read(BLOCK_CHARACTERS):
        check_cancel()
        count += _occurrences("\n", text)
    stream.seek(place)
    return count


def _line(stream: TextIO) -> str:
    line = stream.readline(_LONGEST_LINE)
    if len(line) == _LONGEST_LINE:
        raise InputError(f"It has a line of over {_LONGEST_LINE:,} characters, which is the limit.")
    return line


def _blocks(texts: Iterator[str], line: int) -> Iterator[_Block]:
    """Numbers the texts' lines. The last block is short, and has the last rows that hold anything."""
    held = next(texts)
    for text in texts:
        if len(text) < BLOCK_CHARACTERS or not re.search(r"[^\s,;|]", text[: len(text) // 2]):
            held += text
            continue
        yield _Block(held, line)
        line += _occurrences("\n", held)
        held = text
    end = len(held.rstrip(",;| \t\n"))
    for _ in range(HEAD_ROWS):
        end = max(held.rfind("\n", 0, end), 0)
    if end and held.count('"', end) % 2 == 0:
        yield _Block(held[: end + 1], line)
        held, line = held[end + 1 :], line + held.count("\n", 0, end + 1)
    yield _Block(held, line)


def _add_blocks(assembly: Assembly, blocks: Iterator[_Block], mark: DecimalMark, size: int) -> None:
    from concurrent.futures import Future, ThreadPoolExecutor

    from core.files.tables.bulk import parse_block

    # Once glibc has freed this much at a time, it reuses the blocks' memory, and asks for no new pages.
    np.empty(10 * BLOCK_CHARACTERS, np.uint8)
    separator, width, plain = assembly.layout.separator, len(assembly.columns), assembly.plain_columns(mark)
    waiting: deque[tuple[_Block, Future[Parsed | None]]] = deque()
    done = 0

    def add_oldest() -> None:
        nonlocal done
        block, parsed = waiting.popleft()
        _add_block(assembly, block, parsed.result())
        if not done:
            _reserve(assembly, size / len(block.text))
        done += len(block.text)
        report_progress(0.9 * done / size)

    with ThreadPoolExecutor(_THREADS) as pool:
        last = next(blocks)
        for block in blocks:
            waiting.append((last, pool.submit(parse_block, last.text, separator, mark, width, plain)))
            last = block
            if len(waiting) > _THREADS + 1:
                add_oldest()
        while waiting:
            add_oldest()
    assembly.add_last_rows(last.rows(separator))


def _reserve(assembly: Assembly, blocks: float) -> None:
    """Room for a file of so many blocks like the first. Memory that is never written costs nothing."""
    rows = min(int(1.1 * blocks * len(assembly.columns[0])), limits.DATA_CELLS // len(assembly.columns))
    for raw in assembly.columns:
        raw.reserve(rows)


def _occurrences(character: str, text: str) -> int:
    """Several times quicker than `str.count` on a long text."""
    return int(np.count_nonzero(np.frombuffer(text.encode(), np.uint8) == ord(character)))


def _add_block(assembly: Assembly, block: _Block, parsed: "Parsed | None") -> None:
    check_cancel()
    separator = assembly.layout.separator
    if parsed is None or _may_repeat(assembly.written_header, parsed):
        assembly.add_rows(block.rows(separator))
        return
    width = len(assembly.columns)
    check_size(len(assembly.columns[0]) + parsed.rows, width)
    if parsed.may_be_short and (
        separator == " "
        or '"' in block.text
        or _occurrences(separator, block.text) != parsed.rows * (width - 1)
    ):
        for line, fields in _split_lines(block.text, separator, block.first_line):
            if len(fields) != width and "".join(fields).strip():
                assembly.check_fields(line, len(fields))
    for raw, piece in zip(assembly.columns, parsed.pieces, strict=True):
        if isinstance(piece, tuple):
            check_cancel()
            raw.add_coded(*piece)
        else:
            raw.add_numbers(piece)


def _may_repeat(header: Row | None, parsed: "Parsed") -> bool:
    """Whether each of the header's words is also a cell of its column in this block."""
    return header is not None and all(
        isinstance(piece, tuple) and name in piece[1]
        for name, piece in zip(header.cells, parsed.pieces, strict=False)
        if is_word(name)
    )


def _finished(assembly: Assembly, mark: DecimalMark) -> Table:
    separator, width = assembly.layout.separator, len(assembly.columns)
    texts = (text for raw in assembly.columns for text in raw.texts if "\n" in text)
    if swallowed := next((text for text in texts if text.count(separator) >= width - 1), None):
        problem = f"The cell {quoted(swallowed)} runs over several lines, and may have swallowed other rows."
        remedy = "If so, remove the stray quotation mark before it."
        assembly.findings.append(Finding(Code.OPEN_QUOTE, Severity.CAUTION, problem, remedy))
    return assembly.finish(mark)


def _split_lines(text: str, separator: str, first_line: int) -> Iterator[tuple[int, list[str]]]:
    """Each row's line number and fields, as they stand."""
    lines = text.removesuffix("\n").split("\n")
    if separator == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    # An apostrophe or an inch sign in a comment opens no quotation.
    source = ((line.replace('"', "'") if line[:2] == "# " else line) + "\n" for line in [*lines, _END])
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    done = 0
    try:
        for fields in reader:
            if reader.line_num > len(lines):
                if done < len(lines):
                    raise InputError(f"Line {first_line + done} opens a quotation mark that is never closed.")
                return
            yield first_line + done, fields
            done = reader.line_num
    except csv.Error:
        raise InputError(
            f"Line {first_line + done} has a cell too long to be data. Look there for an open quotation mark."
        ) from None


def _split_rows(text: str, separator: str, first_line: int = 1, *, clip: bool = False) -> Iterator[Row]:
    """The rows that hold something. One with too many fields is refused, or with `clip` cut short."""

    def tidied(line: int, fields: list[str]) -> tuple[int, list[str]]:
        check_cancel()
        if not clip:
            check_size(1, len(fields))
        return line, list(map(tidy, fields[: limits.DATA_COLUMNS]))

    return filled_rows(starmap(tidied, _split_lines(text, separator, first_line)))


class _Reading(NamedTuple):
    """How well a separator cuts the first lines, compared field by field from the first."""

    has_numbers: bool
    is_headed: bool  # Its header fits, or there is nothing above the body.
    is_clean: bool  # No cell is several numbers glued together.
    body_rows: int


def _find_separator(text: str, decimal: DecimalMark) -> str:
    """The character that cuts the file's first lines best. One column gets a tab, which splits nothing."""
    readings: dict[str, _Reading] = {}
    refusal = None
    is_one_column = _has_one_number_a_line(text)
    for separator in _SEPARATORS:
        if separator not in text and not (separator == " " and "\t" in text):
            continue
        rows: list[Row] = []
        try:
            rows.extend(islice(_split_rows(text, separator, clip=True), HEAD_ROWS))
        except InputError as error:
            refusal = refusal or error
        if not rows or (pattern := RowPattern(rows)).width == 1:
            continue
        cut = _Cut(rows, pattern, separator)
        if is_one_column and cut.splits_numbers(is_decimal_mark=separator == decimal):
            continue
        if separator == " " and not cut.is_more_than_prose(readings.values()):
            continue
        readings[separator] = cut.reading
        if all(cut.reading):
            break
    if not readings and refusal:
        raise refusal
    return max(readings, key=readings.__getitem__, default="\t")


def _has_one_number_a_line(text: str) -> bool:
    lines = [line for line in text.split("\n", HEAD_ROWS)[:HEAD_ROWS] if line.strip()]
    lower = lines[len(lines) // 2 :]
    return sum(amount(tidy(line)) is not None for line in lower) >= 0.9 * len(lower)


class _Cut:
    """The file's first rows, as one separator would cut them."""

    def __init__(self, rows: list[Row], pattern: RowPattern, separator: str) -> None:
        top = find_header(rows, pattern, None, separator)
        self._pattern, self._header = pattern, top.header
        self._heading_widths = [len(row.cells) for row in rows[: top.start] if any(map(is_word, row.cells))]
        below = rows[top.start :]
        data = [row for row in below if any(map(is_value, row.cells)) and not row.starts_with_hash] or rows
        self._is_even = len({len(row.cells) for row in data[(len(data) - 1) // 2 :]}) == 1
        self._cells = [spelled(cell) for row in pattern.sample[:5] for cell in row.cells[:50]]
        header_fits = top.header is not None and len(top.header.cells) >= max(2, pattern.width - 1)
        self.reading = _Reading(
            has_numbers=bool(pattern.numeric),
            is_headed=header_fits or not self._heading_widths,
            is_clean=not any(_GLUED.fullmatch(cell[:200]) and not is_value(cell) for cell in self._cells),
            body_rows=len(pattern.body),
        )

    def splits_numbers(self, is_decimal_mark: bool) -> bool:
        """Whether lines such as `1,5` are each one number. They are two if the header is cut as well."""
        if self._pattern.width in self._heading_widths:
            return False
        return bool(self._heading_widths) or not self._is_even or is_decimal_mark

    def is_more_than_prose(self, others: Iterable[_Reading]) -> bool:
        """Whether spaces part real columns. Any sentence has spaces, so the signs must be strong."""
        pattern, header = self._pattern, self._header
        is_named = header is not None and len(header.cells) == pattern.width and not pattern.values(header)
        rival = max((other.body_rows for other in others if other.has_numbers and other.is_clean), default=0)
        if rival and not (is_named and len(pattern.body) >= rival):
            return False
        if len(pattern.numeric) > 1 and len(pattern.body) > 1 and any(map(amount, self._cells)):
            return True
        return self.reading.is_headed and (self._is_even or (is_named and bool(pattern.numeric)))
