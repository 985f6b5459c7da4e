"""Saves a report in the format that a file's name asks for."""

from collections.abc import Callable
from pathlib import Path

from core.files.disk import write_text
from core.report.as_csv import as_csv
from core.report.as_html import as_html
from core.report.as_latex import as_latex
from core.report.blocks import Report
from core.work import InputError

# Excel takes a CSV file for UTF-8 only if it starts with a byte-order mark.
CSV_ENCODING = "utf-8-sig"
_FORMATS: dict[str, Callable[[Report], str]] = {
    ".html": as_html,
    ".htm": as_html,
    ".tex": as_latex,
    ".csv": as_csv,
}


def is_pdf(path: Path) -> bool:
    """A PDF needs Qt, so the window's package writes it."""
    return path.suffix.lower() == ".pdf"


def save_report(path: Path, report: Report) -> None:
    suffix = path.suffix.lower()
    if suffix not in _FORMATS:
        raise InputError(f"Cannot write {path.name}: a report's name ends in .pdf, .html, .tex or .csv.")
    write_text(path, _FORMATS[suffix](report), CSV_ENCODING if suffix == ".csv" else "utf-8")
