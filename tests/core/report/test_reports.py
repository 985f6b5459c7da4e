import csv
import io
import shutil
import subprocess
import unicodedata
import xml.etree.ElementTree as ET
from datetime import date
from html.parser import HTMLParser

import pytest

from core.base.about import VERSION
from core.comparison.evaluation import evaluate
from core.comparison.what_if import WhatIf
from core.files import examples
from core.plots.drawing import as_svg
from core.plots.terms import TermsPlot
from core.report.as_html import as_html
from core.report.as_latex import as_latex
from core.report.as_text import as_csv, as_text, grid_as_tabbed
from core.report.comparison import comparison_report, full_report
from core.report.conclusion import conclusion
from core.report.tables import ranking_grid
from tests.sheets import line_and_curve, typed

NAMES = ("=1+1", "<b>x", r"a_b\c", "{*k*} 5% Ж")
AWKWARD = evaluate(typed(*((name, 20, 2 + i, 100 - 10 * i) for i, name in enumerate(NAMES))))


@pytest.mark.parametrize("render", [as_text, as_html, as_csv, as_latex])
def test_every_format_has_the_whole_report(render):
    text = render(comparison_report(evaluate(line_and_curve())))
    for words in (
        "Typed",
        "Checked",
        "Stated, not checked",
        "2.107",
        "2.996",
        "Line has the lower BIC, by 0.889",
        "does not show",
        VERSION,
    ):
        assert words in " ".join(text.split())


@pytest.mark.parametrize("render", [as_text, as_html, as_csv, as_latex])
def test_a_blocked_report_has_no_difference_or_curve(render):
    text = render(full_report(evaluate(line_and_curve(confirmed=())), "", with_criteria=True))
    assert "No ranking yet" in text
    assert not any(words in text for words in ("0.889", "2.107", "<svg", r"\draw", "AIC"))


def test_names_stay_text_in_html_which_needs_no_other_file():
    class Reader(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.add(tag)
            assert not {"src", "href"} & set(dict(attributes))

        def handle_data(self, data):
            texts.add(data)

    tags, texts = set(), set()
    Reader().feed(as_html(full_report(AWKWARD, "", with_criteria=False)))
    assert set(NAMES) <= texts
    assert "polyline" in tags and "script" not in tags


def test_names_stay_text_in_a_spreadsheet_and_numbers_stay_numbers():
    cells = [cell for row in csv.reader(io.StringIO(as_csv(comparison_report(AWKWARD)))) for cell in row]
    assert "'=1+1" in cells and "<b>x" in cells
    assert not any(cell.startswith(("=", "+", "@")) for cell in cells)
    negative = evaluate(
        typed(("A", 12, 2, "7.4055e-6"), ("B", 12, 3, "8.787e-7"))
    )  # R: BIC of A is -130.069.
    assert "\t-130.069\t" in grid_as_tabbed(ranking_grid(negative.ranking), ".")


def test_names_stay_text_in_svg():
    picture = ET.fromstring(as_svg(TermsPlot(WhatIf(AWKWARD.pair)).plot(), 640, 400))
    assert "BIC favors <b>x" in [element.text for element in picture.iter()]


def test_names_stay_text_in_latex():
    text = as_latex(comparison_report(AWKWARD))
    assert r"a\_b\textbackslash{}c" in text and r"\textless{}b\textgreater{}x" in text and r"5\%" in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_the_latex_compiles(tmp_path):
    (tmp_path / "a.tex").write_text(as_latex(full_report(AWKWARD, "Zoë", with_criteria=True)), "utf-8")
    run = subprocess.run(
        ["pdflatex", "-interaction=nonstopmode", "a.tex"], cwd=tmp_path, capture_output=True, check=False
    )
    assert run.returncode == 0, run.stdout.decode(errors="replace")


@pytest.mark.skipif(
    not shutil.which("pdflatex") or not shutil.which("pdftotext"), reason="They are not installed"
)
def test_latex_prints_greek_letters_and_symbols_on_one_dated_page(tmp_path):
    greek = "".join(
        c for c in map(chr, range(ord("Α"), ord("ω") + 1)) if len(unicodedata.name(c, "").split()) == 4
    )
    sheet = typed(("ω₀ µm² ±Å °C", 20, 2, 100), ("s⁻¹ Kₘ ∞", 20, 3, 90), title=greek)
    (tmp_path / "a.tex").write_text(as_latex(full_report(evaluate(sheet), "", with_criteria=False)), "utf-8")
    subprocess.run(
        ["pdflatex", "-interaction=nonstopmode", "a.tex"], cwd=tmp_path, capture_output=True, check=True
    )
    text = subprocess.run(
        ["pdftotext", "a.pdf", "-"], cwd=tmp_path, capture_output=True, check=True
    ).stdout.decode()
    text = unicodedata.normalize("NFKC", text)
    assert "U+" not in text and text.count("\f") == 1
    assert all(words in text for words in ("ω", "μ", "±", "Å", "°", "∞", "Ψ", "Page 1", str(date.today())))


def test_a_report_from_data_says_what_was_checked_and_left_out():
    text = " ".join(as_text(full_report(evaluate(examples.example(examples.TITLES[-2])), "", True)).split())
    for words in ("same 333 rows", "11 left out", "Palmer", "10-fold MSE", "95% interval"):
        assert words in text
    assert "Stated" not in text


def test_the_conclusion_is_one_paragraph_with_the_working_and_its_limits():
    text = conclusion(evaluate(line_and_curve()))
    assert "\n" not in text
    for words in (
        "Line (k = 3, RSS = 100)",
        "20 observations",
        "−2.107 + 2.996 = +0.889",
        "stated, not checked",
        "does not show",
    ):
        assert words in text
