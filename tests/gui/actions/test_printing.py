import shutil
import subprocess
from datetime import date

import pytest
from PySide6.QtGui import QPageRanges
from PySide6.QtPrintSupport import QPrinter

from core.base.findings import InputError
from core.comparison.evaluation import evaluate
from core.report.blocks import Heading, Paragraph, Report
from core.report.comparison import full_report
from core.text.grid import Grid
from core.text.styled import styled
from gui.actions import printing
from tests.sheets import line_and_curve, typed


@pytest.mark.parametrize("candidates", range(4, 60, 3))
def test_no_page_ends_within_a_line(qapp, tmp_path, monkeypatch, candidates):
    def checked(document, height):
        edges = page_edges(document, height)
        for block in (block for block in printing._blocks(document) if block.text()):
            top = document.documentLayout().blockBoundingRect(block).top()
            lines = [block.layout().lineAt(i).rect().translated(0, top) for i in range(block.lineCount())]
            cut.extend(
                block.text() for line in lines for y in edges if line.top() + 1 < y < line.bottom() - 1
            )
        return edges

    page_edges, cut = printing._page_edges, []
    monkeypatch.setattr(printing, "_page_edges", checked)
    sheet = typed(*((f"M{p}", 500, p, 1000 - 5 * p) for p in range(1, candidates + 1)))
    printing.save_pdf(tmp_path / "a.pdf", full_report(evaluate(sheet), "", with_criteria=True))
    assert (tmp_path / "a.pdf").exists() and cut == []


needs_pdftotext = pytest.mark.skipif(not shutil.which("pdftotext"), reason="Poppler is not installed")


def pages_of(path):
    text = subprocess.run(["pdftotext", "-layout", path, "-"], capture_output=True, check=True).stdout
    return [page.strip().splitlines() for page in text.decode().split("\f")[:-1]]


def long_report(lines):
    filler = [Paragraph(styled(f"Line {number}")) for number in range(lines)]
    table = Grid(("Name",), (("first",), ("second",)))
    blocks = (*filler, Heading("Ranking"), Paragraph(styled("A caption. " * 20)), table, *filler)
    return Report("Title", blocks, date(2026, 3, 4))


def printed(path, report, pages):
    printer = QPrinter()
    printer.setOutputFileName(str(path))
    printer.setPageRanges(QPageRanges.fromString(pages))
    printing.paint_pages(printer, report)


@needs_pdftotext
def test_two_typed_models_fit_on_one_page_with_the_verdict_first(qapp, tmp_path):
    printing.save_pdf(tmp_path / "a.pdf", full_report(evaluate(line_and_curve()), "A student", False))
    (page,) = pages_of(tmp_path / "a.pdf")
    assert [line for line in page if line.strip()][2].strip().startswith("Verdict: Line has the lower BIC")


@needs_pdftotext
def test_pages_are_dated_and_numbered_and_a_heading_stays_with_its_table(qapp, tmp_path):
    printing.save_pdf(tmp_path / "a.pdf", long_report(200))
    on_a_page = sum(line.strip().startswith("Line") for line in pages_of(tmp_path / "a.pdf")[0])
    places = set()
    for lines in range(on_a_page - 12, on_a_page + 2):
        printing.save_pdf(tmp_path / "a.pdf", long_report(lines))
        pages = pages_of(tmp_path / "a.pdf")
        for number, page in enumerate(pages, 1):
            assert " ".join(page[-1].split()) == f"2026-03-04 Page {number} of {len(pages)}"
            if "Ranking" in "".join(page):
                places.add(number)
                assert "second" in "".join(page)
        assert sum(line.strip().startswith("Line") for page in pages for line in page) == 2 * lines
    assert places == {1, 2}


@needs_pdftotext
def test_only_the_pages_in_the_range_are_printed(qapp, tmp_path):
    printed(tmp_path / "a.pdf", long_report(160), "2,4-5")
    assert [page[-1].split()[2] for page in pages_of(tmp_path / "a.pdf")] == ["2", "4", "5"]


def test_a_range_past_the_end_prints_nothing_and_says_so(qapp, tmp_path):
    with pytest.raises(InputError, match="has 1 page, and the range starts at page 3"):
        printed(tmp_path / "a.pdf", long_report(1), "3-4")
    assert not (tmp_path / "a.pdf").exists()


@needs_pdftotext
def test_a_long_table_repeats_its_header_and_loses_no_row(qapp, tmp_path):
    rows = [f"row{number}" for number in range(150)]
    table = Grid(("Candidate",), tuple((row,) for row in rows))
    printing.save_pdf(tmp_path / "a.pdf", Report("Title", (table,), date(2026, 3, 4)))
    pages = [" ".join(page).split() for page in pages_of(tmp_path / "a.pdf")]
    assert len(pages) > 2 and all(page[0] == "Candidate" for page in pages[1:])
    assert [word for page in pages for word in page if word.startswith("row")] == rows
