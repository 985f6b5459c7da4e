"""A report as plain text for a terminal, or as CSV for a script or a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Sequence
from textwrap import TextWrapper

from core.report.blocks import Block, Equations, ForScripts, Heading, Paragraph, Report
from core.text.grid import Amount, Cell, Grid
from core.text.numbers import readings

_WRAPPER = TextWrapper(width=100, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False)


def as_text(report: Report) -> str:
    lines = [report.title, *(line for block, _ in report.for_pages() for line in _lines(block))]
    # A name from a file must not reach the terminal as a control sequence.
    return "".join(c if c.isprintable() or c == "\n" else " " for c in "\n".join(lines))


def _lines(block: Block) -> list[str]:
    match block:
        case Heading(text):
            return ["", text]
        case Paragraph(text):
            return [_WRAPPER.fill(str(text))]
        case Equations(lines):
            return [f"    {line}" for line in lines]
        case Grid():
            return _table(block)
    return []


def _table(grid: Grid) -> list[str]:
    rows = [[_marked(cell) for cell in row] for row in (grid.header, *grid.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        padded = [
            text.rjust(width) if numeric else text.ljust(width)
            for text, width, numeric in zip(row, widths, grid.numeric, strict=True)
        ]
        lines.append("  " + "  ".join(padded).rstrip())
    return lines


def _marked(cell: Cell) -> str:
    """A star follows the best number in a column."""
    return f"{cell}*" if isinstance(cell, Amount) and cell.best else str(cell)


def as_csv(report: Report) -> str:
    return _written([[report.title], *(row for block in report.blocks for row in _rows(block))])


def grid_as_csv(grid: Grid) -> str:
    return _written(_rows(grid))


def grid_as_tabbed(grid: Grid, decimal_mark: str) -> str:
    """Plain text for the clipboard, which a spreadsheet reads with the computer's own decimal mark."""
    return _written(_rows(grid), "\t", decimal_mark)


def _rows(block: Block) -> Sequence[Sequence[Cell]]:
    match block:
        case Heading(text):
            return [[], [text]]
        case Paragraph(text):
            return [[str(text)]]
        case Equations(lines):
            return [[str(line)] for line in lines]
        case Grid(header, rows) | ForScripts(Grid(header, rows)):
            return [header, *rows]
    return []


def _written(rows: Iterable[Sequence[Cell]], separator: str = ",", decimal_mark: str = ".") -> str:
    text = io.StringIO()
    # Quotes keep a cell whole in a spreadsheet that splits at semicolons as well.
    writer = csv.writer(
        text, delimiter=separator, quoting=csv.QUOTE_ALL if separator == "," else csv.QUOTE_MINIMAL
    )
    writer.writerows([_inert(cell, decimal_mark) for cell in row] for row in rows)
    return text.getvalue()


def _inert(cell: Cell, decimal_mark: str) -> str:
    """A cell as text that a spreadsheet will not run as a formula: an apostrophe stops that."""
    if isinstance(cell, Amount):
        return cell.for_spreadsheet(decimal_mark)
    looks_like_formula = cell.lstrip().startswith(("=", "+", "-", "@")) and not readings(cell)
    return f"'{cell}" if looks_like_formula else cell
