"""Reports of fits to data. The data are made up, and the figures are from R 4.2.2."""

import csv
import io

import pytest
from pytest import approx

from core.comparison.evaluation import evaluate
from core.files.data import read_data
from core.files.reports import save_report
from core.fitting.linear.model import LinearModel
from core.plots.figure.choice import FigureChoice
from core.report.as_html import as_html
from core.report.as_latex import as_latex
from core.report.as_text import as_csv, as_text
from core.report.blocks import Figure, Heading
from core.report.comparison import comparison_report, full_report
from core.report.estimates import ParameterTables
from core.report.tables import journal_grid
from core.tables.table import Layout
from core.worksheet.candidates import CurveCandidate, FormulaCandidate
from core.worksheet.edits import with_family, with_read_off
from core.worksheet.family import Family
from core.worksheet.inputs import Wanted
from tests.data_sheets import BENCH, fitted

YS = (2.9, 4.2, 4.6, 6.9, 7.4, 9.9, 11.1, 14.2, 15.6, 19.3)
DATA = "x,y\n" + "\n".join(f"{x},{y}" for x, y in enumerate(YS, 1))
THREE = evaluate(fitted(DATA, Flat="y ~ 1", Line="y ~ x", Bend="y ~ x + I(x^2)"))


def texts(grid):
    return [[str(cell) for cell in row] for row in (grid.header, *grid.rows)]


def test_the_journal_table_is_sorted_and_matches_r():
    assert texts(journal_grid(THREE))[:3] == [
        ["Model", "Formula", "k", "Log-likelihood", "BIC", "ΔBIC", "Weight"],
        ["Bend", "y ~ x + I(x^2)", "4", "−5.764", "20.738", "0", "0.999"],
        ["Line", "y ~ x", "3", "−13.685", "34.278", "13.540", "0.001"],
    ]
    assert texts(journal_grid(THREE))[3][-1] == "< 0.001"


def test_the_parameters_have_standard_errors_and_intervals():
    assert texts(ParameterTables(THREE.data.models[2]).in_full())[2] == [
        "x",
        "1.761",
        "0.117",
        "1.491",
        "2.031",
    ]


@pytest.mark.parametrize("render", [as_text, as_html, as_csv, as_latex])
def test_the_verdict_comes_first_and_the_test_stands_under_other_criteria(render):
    text = render(full_report(THREE, "", with_criteria=True))
    order = (
        "Verdict: Bend",
        "Ranking",
        "Parameters of Bend",
        "1. Comparability",
        "Other criteria",
        "special case",
    )
    places = [text.index(words) for words in order]
    assert places == sorted(places)
    assert "Look for" not in text


def test_the_figure_follows_the_verdict_by_default():
    figure = full_report(THREE, "", with_criteria=False).blocks[4]
    assert "Bend" in str(figure.caption)
    assert sorted(y for dots in figure.plot.dots for y in dots.y) == list(YS)


def test_the_csv_keeps_the_tables_that_scripts_read():
    report = full_report(THREE, "", with_criteria=True)
    rows = list(csv.reader(io.StringIO(as_csv(report))))
    assert ["Name", "Response", "n", "p", "Given as", "Fit", "Source"] in rows
    assert ["Coefficient", "Estimate", "Standard error"] in rows
    start = rows.index(["Rank", "Candidate", "k", "BIC", "Above the lowest"])
    assert rows[start + 1] == ["1", "Bend", "4", "20.738", "0"]
    assert "Above the lowest" not in as_html(report)


def test_the_terminal_report_draws_and_profiles_nothing(monkeypatch):
    monkeypatch.delattr(LinearModel, "intervals")
    report = comparison_report(THREE)
    assert not any(isinstance(block, Figure) for block in report.blocks)
    assert as_text(report).splitlines()[2].startswith("Verdict: Bend")


def estimates(sheet):
    return {e.name: (e.value, *e.ends) for e in ParameterTables(evaluate(sheet).data.models[1]).estimates}


def test_a_half_life_takes_the_interval_of_its_rate():
    sheet = fitted(BENCH).with_added([CurveCandidate(0, formula="left ~ A * exp(-k * x), k > 0")])
    assert estimates(sheet)["Half-life"] == approx((6.85781434, 6.49148531, 7.24749141), rel=1e-4)


def test_odds_ratios_and_rate_ratios_follow_their_coefficients():
    odds = estimates(fitted(BENCH, Logistic="cbind(dead, n - dead) ~ log(x) + g"))
    assert list(odds) == ["Intercept", "log(x)", "Odds ratio, log(x)", "g: b vs a", "Odds ratio, g: b vs a"]
    assert odds["Odds ratio, g: b vs a"] == approx((1.2761627365, 0.6435287999, 2.55311181), rel=1e-3)
    rates = estimates(with_family(fitted(BENCH, Counts="dead ~ log(x)"), Family.POISSON))
    assert rates["Rate ratio, log(x)"] == approx((1.7971861, 1.52246282, 2.13976368), rel=1e-3)


@pytest.mark.parametrize("right", ["x + I(x^2)", "x * g", "poly(x, 2)", "g - 1"])
def test_a_coefficient_that_is_not_a_whole_effect_has_no_ratio(right):
    assert not any(
        "ratio" in name for name in estimates(fitted(BENCH, Logistic=f"cbind(dead, n - dead) ~ {right}"))
    )


def test_undetermined_parameters_are_named_once_with_their_groups():
    saturating = [f"{x},C01,{10 * x / (2 + x) + (-1) ** x / 20}" for x in range(1, 9)]
    straight = [
        f"{x},{name},{x + x * x / 50 + (-1) ** x / 9}" for name in ("C05", "C10") for x in range(1, 9)
    ]
    sheet = fitted("\n".join(["x,drug,y", *saturating, *straight]))
    model = evaluate(
        sheet.with_added([CurveCandidate(0, formula="y ~ V[drug] * x / (K[drug] + x), K > 0")])
    ).data.models[1]
    tables = ParameterTables(model)
    assert texts(tables.overview(False))[0] == ["drug", "V", "K"] and tables.groups == ["C01", "C05", "C10"]
    assert any(
        remark.startswith("K is not determined for C05 and C10, because") for remark in tables.remarks()
    )


LONG_NAMES = with_read_off(
    fitted(BENCH.replace("x\tg\ty", "Amount (pg)\tg\tPeak area", 1)).with_added(
        FormulaCandidate(0, formula=f"`Peak area` ~ {right}")
        for right in (
            "`Amount (pg)`",
            "`Amount (pg)` + I(`Amount (pg)`^2)",
            "`Amount (pg)` + I(2 * `Amount (pg)`) + g",
        )
    ),
    solve=(Wanted("30", "=River"),),
)
LINE_IN_VIEW = FigureChoice(shown=(1,), selected=1)


@pytest.mark.parametrize("render", [as_text, as_html, as_latex])
def test_a_report_is_about_the_candidate_in_the_figure_and_has_no_backquotes(render):
    report = full_report(evaluate(LONG_NAMES), "", True, figure=LINE_IN_VIEW)
    text = render(report)
    assert "`" not in text and "textasciigrave" not in text
    assert all(
        figure in text for figure in ("0.9548", "5.808", "12.7", "6.7 to 18.8")
    )  # R², s and the value.
    headings = [block.text for block, _ in report.for_pages() if isinstance(block, Heading)]
    assert "Parameters of Peak area ~ Amount (pg)" in headings
    assert headings.count("Ranking") == 1 and "Candidates" not in headings


def test_the_workbook_has_every_digit_on_separate_sheets(tmp_path):
    save_report(tmp_path / "a.xlsx", full_report(evaluate(LONG_NAMES), "", False, figure=LINE_IN_VIEW))

    def sheet(name):
        table = read_data(tmp_path / "a.xlsx", Layout(sheet=name, header_row=1)).table
        return {
            c.name: [c.texts[i] for i in c.codes] if c.numbers is None else c.numbers for c in table.columns
        }

    ranking, line = sheet("Ranking"), "Peak area ~ Amount (pg)"
    figures = [ranking[name][ranking["Candidate"].index(line)] for name in ("BIC", "s", "R²")]
    assert figures == approx([81.54134286272046, 5.80758526006718, 0.95475398950756], rel=1e-12)
    assert sheet("Parameters")["95% low"][1] == approx(1.90409852729470, rel=1e-12)
    assert (sheet("Read off")["Name"], sheet("Read off")["Amount (pg)"][0]) == (
        ["=River"],
        approx(12.67496721),
    )
    assert sheet("Data")["Residual"][0] == approx(3.1 - 3.74211087420042, rel=1e-12)
    curve = sheet("Curves")
    assert curve["Peak area"] == approx(1.49303482587064 + 2.24907604832978 * curve["Amount (pg)"], rel=1e-12)


def test_a_very_large_value_to_read_off_keeps_its_digits():
    sheet = with_read_off(fitted(DATA, Flat="y ~ 1", Line="y ~ x"), solve=(Wanted("6.02e23"),))
    assert " 6.02e23 " in as_text(full_report(evaluate(sheet), "", False))


@pytest.mark.parametrize(("x", "is_in_view"), [("5", True), ("500", False)])
def test_the_caption_names_guides_only_if_some_are_drawn(x, is_in_view):
    sheet = with_read_off(fitted(DATA, Flat="y ~ 1", Line="y ~ x"), at=(Wanted(x),))
    assert ("Dashed guides" in as_html(full_report(evaluate(sheet), "", False))) == is_in_view
