"""Error models on the command line, in saved worksheets and in reports. The tables are simulated."""

import pytest
from pytest import approx

from core.base.findings import InputError
from core.comparison.evaluation import evaluate
from core.comparison.steps.terms import derive
from core.criteria.table import tabulate
from core.files import worksheets
from core.files.data import read_data
from core.model_editing.other_table import with_other_table
from core.report.as_text import as_text
from core.report.comparison import full_report
from core.tables.table import Layout
from core.worksheet.edits import with_dismissed
from core.worksheet.error_model import INDEPENDENT, ErrorKind, ErrorModel
from core.worksheet.fingerprints import problem_fingerprint
from core.worksheet.saved import SavedWork
from tests.commands import DATA, EXAMPLES, json_of, output_of
from tests.data_sheets import from_options

MICE = (
    "--data",
    EXAMPLES / "simulated-mice.csv",
    "--formula",
    "cell_area ~ 1",
    "--formula",
    "cell_area ~ treatment",
)
BARS = "--data", DATA / "error-models" / "bars.csv", "--formula", "y ~ x", "--formula", "y ~ x + I(x^2)"


def test_json_has_the_strength_and_each_check():
    result = json_of("compare", *MICE)
    assert result["strength"] is None and result["best"] == ["cell_area ~ treatment"]
    assert result["checks"][0] == {
        "name": "related",
        "column": "mouse",
        "failed": True,
        "gain": approx(602.963488 - 531.960107, abs=1e-4),
        "best": "cell_area ~ 1",
        "lead": approx(534.105580 - 531.960107, abs=1e-4),
    }
    assert [model["chi2"] for model in result["models"]] == [None, None]
    assert json_of("compare", *BARS, "--error-bars", "sd")["models"][0]["chi2"] == approx(14.4523401)


def test_the_text_lists_the_checks_and_gives_an_option_that_works():
    text = " ".join(output_of("compare", *MICE).split())
    assert "Failed: related rows." in text and "Passed: beats a constant." in text
    assert text.endswith("run this again with --related mouse.")
    assert json_of("compare", *MICE, "--related", "mouse")["strength"] == "moderate"


@pytest.mark.parametrize(
    ("options", "errors"),
    [
        (["--runs"], ErrorModel(ErrorKind.RUNS)),
        (["--runs", "mouse"], ErrorModel(ErrorKind.RUNS, ("mouse",))),
        (["--related", "treatment : `a:b`"], ErrorModel(ErrorKind.RELATED, ("treatment", "a:b"))),
        (["--spread", "log(x)"], ErrorModel(ErrorKind.SPREAD, along="log(x)")),
    ],
)
def test_each_option_is_read(options, errors):
    assert from_options(*MICE, *options).errors == errors


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ([*MICE, "--related", "mouse", "--runs"], "--related and --runs are each an error model"),
        ([*MICE, "--related", " "], "--related is empty"),
        ([*BARS, "--error-bars", "sd", "--weights", "x"], "take the place of weights"),
        (["--model", "n=20 p=2 rss=1", "--runs"], "fitted to --data"),
    ],
)
def test_options_that_clash_are_refused(options, said):
    with pytest.raises(InputError, match=said):
        from_options(*options)


def test_the_error_model_and_dismissed_columns_are_saved_and_count_for_a_students_tries(tmp_path):
    sheet = with_dismissed(from_options(*MICE, "--related", "mouse"), "cage")
    worksheets.save(path := tmp_path / "mice.bicsheet", SavedWork(sheet))
    again = worksheets.load(path).worksheet
    assert (again.errors, again.dismissed) == (sheet.errors, ("cage",))
    assert problem_fingerprint(again) != problem_fingerprint(from_options(*MICE))


def test_another_table_keeps_the_error_model_only_if_it_has_the_column():
    sheet = from_options(*MICE, "--related", "mouse")
    kept, _ = with_other_table(sheet, read_data("mouse,treatment,cell_area\na,b,1\n", Layout()))
    lost, said = with_other_table(sheet, read_data("treatment,cell_area\na,1\n", Layout()))
    assert (kept.errors, lost.errors) == (sheet.errors, INDEPENDENT) and "related within each mouse" in said


@pytest.mark.parametrize(
    ("options", "phrases"),
    [
        (
            [*MICE, "--related", "mouse"],
            # With 8 groups of 10 and lme's θ of 3.2778, ln |V| is 8 ln(1 + 10θ) = 28.158.
            [
                "related within each mouse",
                "k_S = p_S + 2 = 1 + 2 = 3",
                "θ = 3.278",
                "ln |V_S| ≈ +28.158",
                "hold θ",
            ],
        ),
        (
            [*BARS, "--error-bars", "sd"],
            [
                "known error bars sd",
                "k_S = p_S = 2",
                "χ² = 14.4523",
                "= Σ ln s² ≈",
                "not scaled by the residuals",
            ],
        ),
    ],
)
def test_an_error_model_goes_through_the_steps_and_only_likelihood_criteria_apply(options, phrases):
    evaluation = evaluate(from_options(*options))
    text = " ".join(as_text(full_report(evaluation, "", with_criteria=True)).split())
    assert [phrase for phrase in phrases if phrase not in text] == []
    assert "For independent Gaussian errors of variance" not in str(derive(evaluation.pair))
    table = tabulate(evaluation, evaluation.sheet.folds, True)
    assert {column.key for column in table.filled if column.criterion.votes} == {"bic", "aic", "aicc"}
    assert "they assume independent errors" in table.footnote


def test_repeats_are_not_worked_out_for_an_error_model_or_a_curve_that_searches():
    assert json_of("compare", *MICE, "--related", "mouse", "--true-gain", "0")["repeats"] is None
    wave = "--formula", "y ~ 1", "--curve", "y ~ m + A * sin(w * x + p), 0 < w < 3.1416", "--true-gain", "0"
    text = output_of("compare", "--data", DATA / "error-models" / "repeats_of_a_search.csv", *wave)
    assert "no shares are given" in " ".join(text.split())


def test_a_search_says_that_the_best_of_many_looks_better_than_it_is():
    result = json_of(
        "search", "--data", EXAMPLES / "simulated-mice.csv", "--formula", "cell_area ~ treatment"
    )
    assert "looks better than it is" in result["findings"][-1]["problem"]
