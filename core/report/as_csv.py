"""A report or one table for a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Sequence

from core.numbers import readings
from core.report.blocks import Amount, Block, Cell, Equations, Grid, Heading, Paragraph, Report


def as_csv(report: Report) -> str:
    return _written([[report.title], *(row for block in report.blocks for row in _rows(block))], ",")


def grid_as_csv(grid: Grid, separator: str = ",") -> str:
    return _written(_rows(grid), separator)


def _rows(block: Block) -> Sequence[Sequence[Cell]]:
    match block:
        case Heading(text):
            return [[], [text]]
        case Paragraph(text):
            return [[str(text)]]
        case Equations(lines):
            return [[str(line)] for line in lines]
        case Grid(header, rows):
            return [header, *rows]
    return []


def _written(rows: Iterable[Sequence[Cell]], separator: str) -> str:
    text = io.StringIO()
    # Quotes keep a cell whole in a spreadsheet that splits at semicolons as well.
    writer = csv.writer(
        text, delimiter=separator, quoting=csv.QUOTE_ALL if separator == "," else csv.QUOTE_MINIMAL
    )
    writer.writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _inert(cell: Cell) -> str:
    """An apostrophe stops a spreadsheet from running text as a formula."""
    if isinstance(cell, Amount):
        return cell.for_spreadsheet
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) and not readings(cell) else cell
