"""Reads a table from a sheet of an xlsx, xls or ods workbook, with its merged cells filled in."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date, time, timedelta
from math import isfinite
from typing import BinaryIO, NamedTuple

from msgspec.structs import replace
from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from core.base.findings import Code, Finding, InputError, Severity
from core.base.progress import Cancelled, report_progress
from core.files.tables.assembly import Assembly
from core.files.tables.body import NoTable, Row, filled_rows
from core.files.tables.turning import rows_to_turn
from core.files.tables.workbook_xml import Marks, Merge, ZippedBook, check_extent
from core.tables.cell_values import RawCell, is_value, spelled, tidy
from core.tables.table import Layout, Table
from core.text.phrases import counted, listed, quoted


class _Book(NamedTuple):
    cells: CalamineWorkbook
    xml: ZippedBook | None  # An xls file has none.


def read_workbook(file: BinaryIO, zipped: bool, layout: Layout) -> Table:
    """The sheet asked for, or else the first that holds a table."""
    book = _opened(file, zipped)
    sheets = [sheet for sheet in book.cells.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = tuple(sheet.name for sheet in sheets)
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    if layout.sheet:
        table = _read_sheet(book, _sheet_named(layout.sheet, names), layout)
    else:
        table = _first_table(book, visible or list(names), layout)
    findings = table.findings
    if not layout.sheet and (others := [quoted(name) for name in names if name != table.layout.sheet]):
        problem = f"The sheet {quoted(table.layout.sheet)} was read. The workbook also has {listed(others)}."
        remedy = "To read another, choose it (on the command line, with --sheet)."
        findings = (Finding(Code.OTHER_SHEETS, Severity.NOTE, problem, remedy), *findings)
    return Table(table.columns, table.rows, table.left_out, findings, table.layout, names)


def first_sheet_as_text(file: BinaryIO, zipped: bool) -> list[list[str]]:
    """Every row's cells, with nothing read into them."""
    book = _opened(file, zipped)
    with _library_errors():
        sheet = book.cells.get_sheet_by_index(0, load_merged_cells=False)
    return [[spelled(cell) for cell in cells] for _, cells in _lines(sheet)]


def _opened(file: BinaryIO, zipped: bool) -> _Book:
    with _library_errors():
        xml = ZippedBook(file) if zipped else None
        file.seek(0)
        return _Book(CalamineWorkbook.from_filelike(file), xml)


@contextmanager
def _library_errors() -> Iterator[None]:
    try:
        yield
    except PasswordError:
        raise InputError("It is protected by a password. Save a copy without one.") from None
    except (InputError, Cancelled, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    # A damaged file can make calamine panic, and a panic is no Exception.
    except BaseException:
        raise InputError("It is damaged, or is not an xlsx, xls or ods workbook.") from None


def _sheet_named(asked: str, names: tuple[str, ...]) -> str:
    alike = [name for name in names if tidy(name).casefold() == tidy(asked).casefold()]
    if asked not in names and len(alike) != 1:
        raise InputError(f"It has no sheet named {quoted(asked)}, only {listed(map(quoted, names), 12)}.")
    return asked if asked in names else alike[0]


def _first_table(book: _Book, names: list[str], layout: Layout) -> Table:
    """A cover sheet of notes is passed over, if a later one has more the look of data."""
    best: Table | None = None
    for name in names:
        with suppress(NoTable):
            table = _read_sheet(book, name, layout)
            if all(_signs_of_data(table)):
                return table
            best = max(best or table, table, key=lambda each: sum(_signs_of_data(each)))
    if best is None:
        raise NoTable("None of its sheets has rows of data.")
    return best


def _signs_of_data(table: Table) -> list[bool]:
    numeric = [column for column in table.columns if column.numbers is not None and not column.missing.all()]
    has_few_strays = any(c.codes is None or (c.codes >= 0).sum() < table.rows / 4 for c in numeric)
    return [bool(numeric), has_few_strays, len(table.columns) > 1, table.rows > 2]


def _read_sheet(book: _Book, name: str, layout: Layout) -> Table:
    with _library_errors():
        sheet, merges = _sheet_with_merges(book.cells, name)
        marks = book.xml.marks(name) if book.xml else Marks()
    rows = list(filled_rows(_lines(sheet, layout.turned)))
    merges, first_column = marks.merges + merges, sheet.start[1] if sheet.start else 0
    notes = _fill_merged(rows, merges, first_column)
    if layout.turned:
        _fill_across(rows, merges, first_column)
        kept, note = rows_to_turn(rows, "row")
        rows = list(filled_rows(enumerate(zip(*(row.cells for row in kept), strict=True), 1)))
        notes, marks.hidden = [note], []  # A hidden row is now a column, and no observation.
    assembly = Assembly(rows, replace(layout, sheet=name, separator="", encoding=""))
    observations = assembly.add_last_rows(assembly.body)
    assembly.findings += [*notes, *_mark_cautions(marks, observations)]
    return assembly.finish()


def _sheet_with_merges(book: CalamineWorkbook, name: str) -> tuple[CalamineSheet, list[Merge]]:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # An ods file, whose merges are among its marks.
        return book.get_sheet_by_name(name, load_merged_cells=False), []
    ranges = sheet.merged_cell_ranges
    return sheet, [
        Merge(range(top + 1, bottom + 2), range(left, right + 1)) for (top, left), (bottom, right) in ranges
    ]


def _lines(sheet: CalamineSheet, turned: bool = False) -> Iterator[tuple[int, list[RawCell]]]:
    """Each row's number and cells."""
    with _library_errors():
        if sheet.start is None:
            return
        check_extent(sheet.height, sheet.width, may_turn=turned)
        lines: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    # The rows come from the top of the sheet, the columns from the first that is used.
    last = sheet.start[0] + sheet.height
    step = max(1, 20_000 // sheet.width)
    for number in range(1, last + 1):
        if number % step == 0:
            report_progress(0.5 * number / last)  # To make a table of the cells takes as long.
        try:
            values = next(lines, ())
            cells = [_cell(value) for value in values] if values.count("") < len(values) else []
        except (ValueError, OverflowError):
            raise InputError(
                f"Row {number} of {quoted(sheet.name)} has a date outside the calendar."
            ) from None
        yield number, cells


def _spelled_duration(value: timedelta) -> str:
    """As h:mm:ss, like the time cells in the same column that are under 24 hours."""
    minutes, seconds = divmod(abs(value).total_seconds(), 60)
    hours, minutes = divmod(minutes, 60)
    sign = "-" if value < timedelta() else ""
    return f"{sign}{hours:.0f}:{minutes:02.0f}:{seconds:09.6f}".removesuffix(".000000")


def _cell(value: object) -> RawCell:
    if isinstance(value, str):
        return tidy(value)
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float | int):
        return float(value) if isfinite(value) else spelled(value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return _spelled_duration(value)
    return value.value if isinstance(value, CellError) else ""


def _fill_merged(rows: list[Row], merges: list[Merge], first_column: int) -> list[Finding]:
    """Gives each row under a merged cell its value, and returns a note if there was any."""
    numbers = [row.number for row in rows] if merges else []
    filled = []
    for merge in merges:
        top, end = bisect_left(numbers, merge.rows.start), bisect_left(numbers, merge.rows.stop)
        place = merge.columns.start - first_column
        if end - top < 2 or numbers[top] != merge.rows.start or not 0 <= place < len(rows[top].cells):
            continue
        value = rows[top].cells[place]
        if value == "" or _is_over_units(rows[top:end]):
            continue
        for index in range(top + 1, end):
            row = rows[index]
            rows[index] = Row(row.number, [*row.cells[:place], value, *row.cells[place + 1 :]], row.after_gap)
        filled.append(merge.rows)
    if not filled:
        return []
    first = min(filled, key=lambda covered: covered.start)
    problem = (
        "A cell that is merged over several rows counts in each of them. "
        f"The first such cell covers rows {first[0]:,} to {first[-1]:,} of the sheet."
    )
    return [Finding(Code.MERGED_CELLS, Severity.NOTE, problem)]


def _fill_across(rows: list[Row], merges: list[Merge], first_column: int) -> None:
    """In a table that is to be turned, a cell that is merged over several columns counts in each of them."""
    cells_in = {row.number: row.cells for row in rows}
    for merge in merges:
        cells, start = cells_in.get(merge.rows.start), merge.columns.start - first_column
        # In the first column it would be a title.
        if isinstance(cells, list) and 0 < start < len(cells):
            end = min(merge.columns.stop - first_column, len(cells))
            cells[start:end] = [cells[start]] * (end - start)


def _is_over_units(rows: Sequence[Row]) -> bool:
    """Whether these are a header's rows, and the first names every column. Under groups, names come last."""
    cells = [(place, cell) for row in rows for place, cell in enumerate(row.cells) if cell != ""]
    return all(rows[0].at(place) != "" and not is_value(cell) for place, cell in cells)


def _mark_cautions(marks: Marks, observations: Sequence[Row]) -> Iterator[Finding]:
    """What to say about hidden rows and formulas without a value. `observations` are the table's rows."""
    numbers = [row.number for row in observations] if marks.hidden else []
    indices = tuple(
        index
        for rows in marks.hidden
        for index in range(bisect_left(numbers, rows.start), bisect_left(numbers, rows.stop))
    )
    if hidden := [numbers[index] for index in indices]:
        problem = (
            f"The sheet has {counted(len(hidden), 'hidden row')} with data ({_sheet_rows(hidden)}). "
            "Hidden and filtered rows are read like the others."
        )
        remedy = "If they should not count, leave them out, or delete them from the sheet."
        yield Finding(Code.HIDDEN_ROWS, Severity.CAUTION, problem, remedy, rows=indices)
    if marks.bare_formulas:
        problem = (
            f"The sheet has {counted(len(marks.bare_formulas), 'formula')} with no stored value "
            f"({_sheet_rows(marks.bare_formulas)}). Such a cell counts as missing."
        )
        remedy = "Open the workbook in a spreadsheet program, save it, and reload it here."
        yield Finding(Code.BARE_FORMULAS, Severity.CAUTION, problem, remedy)


def _sheet_rows(numbers: list[int]) -> str:
    distinct = sorted(set(numbers))
    return f"its {'row' if len(distinct) == 1 else 'rows'} {listed(distinct)}"
