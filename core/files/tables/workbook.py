"""Reads a table from a sheet of an xlsx, xls or ods workbook."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, time, timedelta
from math import isfinite
from typing import BinaryIO

from python_calamine import CalamineWorkbook, CellError, PasswordError, SheetTypeEnum, SheetVisibleEnum

from core.files.tables.assembly import Assembly, NoTable
from core.files.tables.cells import Cell, spelled, tidy
from core.files.tables.outline import Row, is_filler
from core.files.tables.workbook_size import check_archive, check_extent
from core.findings import Finding, Severity
from core.phrases import listed, quoted
from core.table import Layout, Table
from core.work import Cancelled, InputError, Tick, part


def read_workbook(file: BinaryIO, zipped: bool, layout: Layout, tick: Tick) -> Table:
    """The sheet asked for, or else the first that holds a table."""
    with _library_errors():
        if zipped:
            check_archive(file, part(tick, 0, 0.1))
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = tuple(sheet.name for sheet in sheets)
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    tick = part(tick, 0.1, 1)
    if layout.sheet:
        table = _read_sheet(book, _sheet_named(layout.sheet, names), layout, tick)
    else:
        table = _first_table(book, visible or list(names), layout, tick)
    findings = table.findings
    if not layout.sheet and (others := [quoted(name) for name in names if name != table.layout.sheet]):
        problem = f"The sheet {quoted(table.layout.sheet)} was read. The workbook also has {listed(others)}."
        remedy = "To read another, choose it (on the command line, with --sheet)."
        findings = (Finding("other-sheets", Severity.NOTE, problem, remedy), *findings)
    return Table(table.columns, table.rows, table.left_out, findings, table.layout, names)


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


def _first_table(book: CalamineWorkbook, names: list[str], layout: Layout, tick: Tick) -> Table:
    """A cover sheet of notes is passed over, if a later one has more the look of data."""
    best: tuple[int, Table] | None = None
    for name in names:
        try:
            table = _read_sheet(book, name, layout, tick)
        except NoTable:
            continue
        numeric = [c for c in table.columns if c.numbers is not None and not c.missing.all()]
        clean = any(c.codes is None or (c.codes >= 0).sum() < table.rows / 4 for c in numeric)
        merit = bool(numeric) + clean + (len(table.columns) > 1) + (table.rows > 2)
        if merit == 4:
            return table
        if best is None or merit > best[0]:
            best = merit, table
    if best is None:
        raise NoTable("None of its sheets has rows of data.")
    return best[1]


def _read_sheet(book: CalamineWorkbook, name: str, layout: Layout, tick: Tick) -> Table:
    rows = _rows(book, name, part(tick, 0, 0.5))
    assembly = Assembly(rows, Layout(sheet=name, decimal=layout.decimal, header_row=layout.header_row))
    assembly.add_last_rows(assembly.body, part(tick, 0.5, 0.9))
    return assembly.finish(part(tick, 0.9, 1))


def _rows(book: CalamineWorkbook, name: str, tick: Tick) -> list[Row]:
    rows, gap = [], False
    with _library_errors():
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.start is None:
            return []
        check_extent(sheet.height, sheet.width)
        lines: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    # The rows come from the top of the sheet, the columns from the first that is used.
    last = sheet.start[0] + sheet.height
    step = max(1, 20_000 // sheet.width)
    for number in range(1, last + 1):
        if number % step == 0:
            tick(number / last)
        try:
            values = next(lines, ())
            cells = [_cell(value) for value in values] if values.count("") < len(values) else []
        except (ValueError, OverflowError):
            raise InputError(f"Row {number} of {quoted(name)} has a date outside the calendar.") from None
        if is_filler(cells):
            gap = True
        else:
            rows.append(Row(number, cells, gap))
            gap = False
    return rows


def _cell(value: object) -> Cell:
    if isinstance(value, str):
        return tidy(value)
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float | int):
        return float(value) if isfinite(value) else spelled(value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return value / timedelta(days=1)  # As the workbook stores a duration.
    return value.value if isinstance(value, CellError) else ""
