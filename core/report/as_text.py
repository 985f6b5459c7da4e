"""A report as plain text, for a terminal."""

from textwrap import TextWrapper

from core.report.blocks import Block, Equations, Heading, Paragraph, Report
from core.text.grid import Amount, Cell, Grid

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
