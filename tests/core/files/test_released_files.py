"""Files that the release saved open whole, both as they are and after this version has saved them again."""

import shutil

import numpy as np
import pytest

from core.comparison.evaluation import evaluate
from core.files import worksheets
from core.files.data import read_data
from core.tables.table import Layout
from core.worksheet.error_model import NoWeights
from tests.commands import EXAMPLES, json_of, output_of
from tests.released import COMPARISONS, FOLDER, HAND_INS, assert_marked_as_released, rows_of


@pytest.fixture(scope="module", params=["as released", "saved again"])
def folder(request, tmp_path_factory):
    copy = shutil.copytree(FOLDER, tmp_path_factory.mktemp("released") / "format-1")
    if request.param == "saved again":
        for path in list(copy.rglob("*.bicsheet")):
            worksheets.save(path, worksheets.load(path))
    return copy


@pytest.fixture
def load(folder):
    return lambda name: worksheets.load(folder / f"{name}.bicsheet")


def test_no_released_worksheet_is_left_untested():
    assert {path.stem for path in FOLDER.glob("*.bicsheet")} == set(COMPARISONS)
    assert sorted(path.name for path in (FOLDER / "hand-ins").iterdir()) == HAND_INS


@pytest.mark.parametrize("name", COMPARISONS)
def test_each_ranks_as_it_did(folder, name):
    n, bics = COMPARISONS[name]
    result = json_of("compare", folder / f"{name}.bicsheet")
    assert [model["name"] for model in result["models"]] == list(bics)
    assert [model["bic"] for model in result["models"]] == pytest.approx(list(bics.values()), abs=1e-3)
    assert (result["n"], result["best"]) == (n, [min(bics, key=bics.get)])


def test_typed_figures_and_confirmations_are_as_entered(load):
    def figures(sheet):
        return [(c.n, c.count, c.measure, c.value, c.exact) for c in sheet.candidates]

    typed, likelihoods = load("typed").worksheet, load("likelihoods").worksheet
    assert figures(typed) == [("20", "2", "sigma", "2.357", False), ("20", "3", "rss", "90", False)]
    assert typed.confirmed == ("rows", "gaussian")
    assert figures(likelihoods) == [
        ("189", "3", "loglik", "-111.29", False),
        ("189", "5", "loglik", "-104.1", False),
    ]
    assert likelihoods.confirmed == ("rows", "one-program")


def test_a_printout_keeps_the_lines_that_it_was_read_from(load):
    sheet = load("printouts").worksheet
    assert sheet.confirmed == ("rows", "gaussian")
    assert [(c.response, c.printed.program, c.printed.weighting) for c in sheet.candidates] == [
        ("crop", "R", NoWeights())
    ] * 2
    n, _, rss = sheet.candidates[1].printed.evidence
    assert n.figure == "n = 40 (37 residual degrees of freedom + 3 coefficients)"
    assert rss.line == "Residual standard error: 4.14 on 37 degrees of freedom"


@pytest.mark.parametrize(
    ("name", "file"),
    [("corrected", "penguins.csv"), ("weighted", "penguins.csv"), ("searched", "Credit.csv")],
)
def test_the_table_is_its_data_file_cell_for_cell(load, name, file):
    data = load(name).worksheet.data
    assert data.name == file
    source = read_data(EXAMPLES / file, Layout()).table
    for kept, read in zip(data.table.columns, source.columns, strict=True):
        assert (kept.name, kept.texts) == (read.name, read.texts)
        np.testing.assert_array_equal(kept.numbers, read.numbers)
        np.testing.assert_array_equal(kept.codes, read.codes)


def test_corrections_stay_apart_from_the_table_and_are_applied(load):
    sheet = load("corrected").worksheet
    corrections = sheet.data.corrections
    assert (corrections.cells, corrections.kinds) == (((0, 5, "3800"),), ((7, "text"),))
    assert (corrections.missing, corrections.left_out) == (((4, "181"),), (10, 20, 30))
    assert sheet.title == "Corrected penguins" and sheet.data.credit.startswith("Palmer penguins")
    evaluation = evaluate(sheet)
    assert (sheet.data.table.columns[5].numbers[0], evaluation.table.columns[5].numbers[0]) == (3750, 3800)
    assert (evaluation.pair.simpler.name, evaluation.pair.larger.name) == ("Flipper only", "Full model")


def test_replicates_stay_stacked(load):
    data = load("stacked").worksheet.data
    assert (data.corrections.stack.columns, data.corrections.stack.name) == (("a", "b", "c"), "signal")
    assert ([column.name for column in data.table.columns], data.table.rows) == (["conc", "a", "b", "c"], 5)


def test_weights_and_folds_are_kept_and_folds_left_unsaid_are_the_defaults_of_the_release(load):
    weighted, searched = load("weighted").worksheet, load("searched").worksheet
    assert (weighted.data.weights.column, weighted.data.weights.power) == ("flipper_length_mm", -2)
    assert (weighted.folds.count, weighted.folds.scheme, weighted.folds.seed) == (5, "random", 4)
    assert (searched.folds.count, searched.folds.scheme, searched.folds.seed) == (10, "random", 1)
    assert searched.data.weights is None


def test_the_stored_search_is_still_current(load):
    work = load("searched")
    settings, result = work.worksheet.search, work.current_search
    assert (settings.formula, settings.method) == ("Balance ~ . - ID", "exhaustive")
    assert settings.split_factors and settings.cross_validate
    assert [candidate.searched for candidate in work.worksheet.candidates] == [False, False, False, True]
    assert result.exact and [subset.size for subset in result.by_size] == list(range(12))
    assert result.best.formula == "Balance ~ Income + Limit + Cards + Student"
    best = result.best
    assert (best.bic, best.cp, best.cv_mse) == pytest.approx((4846.650, 11.14891, 10099.25), rel=1e-6)


def test_a_hand_in_keeps_its_exercise_and_every_try(load):
    work = load("hand-ins/exercise-02")
    exercise, progress = work.worksheet.exercise, work.progress
    assert (exercise.label, exercise.what_if_n, exercise.term_counts) == ("Exercise 2 of set 3", 45, (3, 2))
    assert exercise.statement.startswith("A study of 128 apartments")
    assert (progress.student, progress.checking) == ("Student 2", True)
    answers = ["yes", "4", "3", "1", None, "4.8520", "-2.3869", "first", "second"]
    assert [attempt.answer for attempt in progress.tries] == answers
    assert load("hand-ins/exercise-01").worksheet.exercise.counts_in_words


def test_the_hand_ins_mark_as_they_did(folder, tmp_path):
    said = output_of("mark", folder / "hand-ins", "--output", tmp_path / "marks.csv")
    assert_marked_as_released(tmp_path / "marks.csv")
    assert "AIC's penalty" in said


@pytest.mark.parametrize("number", range(5))
def test_the_answer_key_still_holds(number):
    key = rows_of(FOLDER / "key.csv")[number]
    result = json_of("compare", FOLDER / "hand-ins" / HAND_INS[number])
    assert [model["k"] for model in result["models"]] == [int(key["k_first"]), int(key["k_second"])]
    worked = [result["pair"][name] for name in ("delta_k", "fit_term", "penalty", "difference")]
    expected = [float(key[name]) for name in ("k_difference", "fit_term", "penalty", "total")]
    assert worked == pytest.approx(expected, abs=5e-4)
    assert result["best"] == [key["lower"]]


def test_the_exercise_whose_responses_differ_still_has_no_ranking(load):
    evaluation = evaluate(load("hand-ins/exercise-06").worksheet)
    assert evaluation.ranking is None
    assert "different-response" in [finding.code for finding in evaluation.findings]
