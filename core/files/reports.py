"""Saves a report, or one table, in the format that a file's name asks for."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from core.base.findings import InputError
from core.files.disk import replacing, write_text
from core.files.outputs import Output
from core.report.as_html import as_html
from core.report.as_latex import as_latex
from core.report.as_text import as_csv, grid_as_csv
from core.report.blocks import Block, Heading, Report, Sheet
from core.text.grid import Grid

# Excel takes a CSV file for UTF-8 only if it starts with a byte-order mark.
CSV_ENCODING = "utf-8-sig"
TABLE_SUFFIXES = (".xlsx", ".csv")
_TEXT_FORMATS: dict[str, Callable[[Report], str]] = {
    ".html": as_html,
    ".htm": as_html,
    ".tex": as_latex,
    ".csv": as_csv,
}


def is_pdf(path: Path) -> bool:
    """Whether the name asks for a PDF. That needs Qt, so the window's package writes it."""
    return path.suffix.lower() == ".pdf"


def save_report(path: Path, report: Report) -> None:
    """Writes a report in any format but PDF, chosen by the ending of the file's name."""
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        blocks = (Heading(report.title), *(block for block, _ in report.for_pages()))
        _save_workbook(path, blocks, Output.REPORT, report.sheets())
    elif suffix in _TEXT_FORMATS:
        write_text(path, _TEXT_FORMATS[suffix](report), CSV_ENCODING if suffix == ".csv" else "utf-8")
    else:
        raise InputError(
            f"Cannot write {path.name}: a report's name ends in .pdf, .html, .tex, .xlsx or .csv."
        )


def save_grid(path: Path, grid: Grid, kind: Output) -> None:
    """Writes one table as a workbook or as CSV. The file's name ends in one of `TABLE_SUFFIXES`."""
    if path.suffix.lower() == ".xlsx":
        _save_workbook(path, [grid], kind)
    else:
        write_text(path, grid_as_csv(grid), CSV_ENCODING)


def _save_workbook(path: Path, blocks: Sequence[Block], kind: Output, sheets: Iterable[Sheet] = ()) -> None:
    from core.report.as_xlsx import as_xlsx  # Loads XlsxWriter.

    with replacing(path) as file:
        file.write(as_xlsx(blocks, kind.value, sheets))
