"""A report or one table as an Excel workbook, whose numbers mean the same in every language."""

import io
from collections.abc import Iterable, Sequence
from functools import cache
from math import isfinite

from xlsxwriter import Workbook  # type: ignore[import-untyped]

from core.base.about import NAME
from core.base.progress import check_cancel
from core.report.blocks import Block, Equations, Heading, Paragraph, Sheet, SheetCell
from core.text.grid import Amount, Cell, Grid

_NARROWEST, _WIDEST = 9, 50  # Characters in a column.
_MOST_DECIMALS = 12
_ROWS_MEASURED = 200


def as_xlsx(blocks: Sequence[Block], kind: str, sheets: Iterable[Sheet] = ()) -> bytes:
    """The blocks down the first sheet, without plots. `kind` names that, and is the file's category."""
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as workbook:
        workbook.set_properties({"author": NAME, "category": kind})
        page = _Page(workbook, kind.capitalize())
        for block in blocks:
            page.add(block)
        page.widen_columns([block for block in blocks if isinstance(block, Grid)])
        for sheet in sheets:
            if sheet.rows:
                _Page(workbook, sheet.name).fill(sheet)
    return file.getvalue()


class _Page:
    """Fills a sheet from the top down."""

    def __init__(self, workbook: Workbook, name: str) -> None:
        self._workbook, self._sheet = workbook, workbook.add_worksheet(name)
        self._row = 0
        # A new format for each cell is slow.
        self._number_look = cache(
            lambda bold, digits: workbook.add_format({"bold": bold, "num_format": digits})
        )

    def add(self, block: Block) -> None:
        match block:
            case Heading(text):
                if self._row:
                    self._add_row([])
                self._add_row([text], bold=True)
            case Paragraph(text):
                self._add_row([str(text)])
            case Equations(lines):
                for line in lines:
                    self._add_row([str(line)])
            case Grid(header, rows):
                self._add_row(header, bold=True)
                for row in rows:
                    self._add_row(row)

    def fill(self, sheet: Sheet) -> None:
        if sheet.header:
            self._add_row(sheet.header, bold=True)
            self._sheet.freeze_panes(1, 0)
        for row in sheet.rows:
            check_cancel()
            self._add_row(row)
        for column, cells in enumerate(zip(sheet.header, *sheet.rows[:_ROWS_MEASURED], strict=False)):
            longest = max(len(cell) if isinstance(cell, str) else _NARROWEST for cell in cells)
            self._sheet.set_column(column, column, min(longest + 3, _WIDEST))

    def widen_columns(self, grids: Sequence[Grid]) -> None:
        """A spreadsheet shows ### for a number that is wider than its column."""
        widths: dict[int, int] = {}
        for grid in grids:
            for column, cells in enumerate(zip(grid.header, *grid.rows, strict=True)):
                longest = max(len(str(cell)) for cell in cells)
                widths[column] = max(widths.get(column, _NARROWEST), min(longest + 3, _WIDEST))
        for column, width in widths.items():
            self._sheet.set_column(column, column, width)

    def _add_row(self, cells: Sequence[Cell | SheetCell], bold: bool = False) -> None:
        """A number that is open or was not found leaves its cell empty."""
        for column, cell in enumerate(cells):
            if isinstance(cell, str):
                self._write_text(column, cell, bold)
            elif isinstance(cell, Amount):
                look = self._number_look(cell.best, _number_format(cell))
                self._sheet.write_number(self._row, column, float(cell.value), look)
            elif cell is not None and isfinite(cell):
                self._sheet.write_number(self._row, column, float(cell))
        self._row += 1

    def _write_text(self, column: int, text: str, bold: bool) -> None:
        look = self._workbook.add_format({"bold": True}) if bold else None
        if text.startswith("<r>"):
            # XlsxWriter would take this for its own markup, unless it is given in two pieces.
            self._sheet.write_rich_string(self._row, column, "<", self._workbook.add_format(), text[1:])
        elif text:
            self._sheet.write_string(self._row, column, text, look)


def _number_format(amount: Amount) -> str:
    """Shows the decimals that the window shows, trailing zeros included."""
    decimals = 0 if isinstance(amount.value, int) else -int(amount.value.as_tuple().exponent)
    return f"0.{'0' * decimals}" if 0 < decimals <= _MOST_DECIMALS else "General"
