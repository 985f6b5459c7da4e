"""Candidates with different weights. The standards are simulated; each BIC is R's for a weighted lm."""

import numpy as np
import pytest

from core.base.findings import Code, blockers
from core.comparison.evaluation import evaluate
from core.criteria.conventions import conventions_grid
from core.criteria.table import tabulate
from core.files import worksheets
from core.worksheet.candidates import CurveCandidate, Statement, TypedCandidate
from core.worksheet.edits import with_common_scale
from core.worksheet.error_model import Weights, WeightsRule
from core.worksheet.fingerprints import problem_fingerprint
from core.worksheet.saved import SavedWork
from tests.commands import DATA, json_of
from tests.data_sheets import fitted, with_rivals

STANDARDS = DATA / "standards.csv"
UNWEIGHTED, BY_X, BY_X_SQUARED = 248.028937257, 211.942537263, 188.776415891


def weighted(*weights, source=STANDARDS, formula="area ~ conc"):
    sheet = fitted(source, **dict.fromkeys("ABCD"[: len(weights)], formula))
    for id, own in enumerate(weights, 1):
        sheet = sheet.with_field(id, "weights", own)
    return sheet


def with_columns(**columns):
    lines = STANDARDS.read_text().split()
    added = [columns, *zip(*columns.values(), strict=True)]
    return "\n".join(",".join([line, *map(str, more)]) for line, more in zip(lines, added, strict=True))


def bics(evaluation):
    return [float(fit.bic) for fit in evaluation.fits]


def blocking(sheet):
    return [finding.code for finding in blockers(evaluate(sheet).findings)]


def test_the_three_variations_are_ranked_by_their_full_likelihoods():
    sheet = with_rivals(fitted(STANDARDS, Line="area ~ conc"), "Weights")
    evaluation = evaluate(with_rivals(sheet, "Weights", 1))
    assert bics(evaluation) == pytest.approx([UNWEIGHTED, BY_X, BY_X_SQUARED])
    assert float(evaluation.pair.total) == pytest.approx(BY_X_SQUARED - BY_X)
    assert evaluation.pair.ratio is None
    # By hand: Σ ln x = 3 ln(1 × 2 × 5 × 10 × 20 × 50 × 100) = 3 ln 10⁷.
    assert "weights' part_S = −Σ ln w ≈ +48.354" in str(evaluation.steps[2].lines[1])


def test_the_worksheets_weights_are_the_default():
    sheet = weighted(WeightsRule.WORKSHEET, WeightsRule.NONE).with_data(weights=Weights("conc", -1))
    assert bics(evaluate(sheet)) == pytest.approx([BY_X, UNWEIGHTED])


def test_weights_and_a_scale_add_up():
    sheet = weighted(WeightsRule.NONE, Weights("conc", -1)).with_field(2, "formula", "log(area) ~ log(conc)")
    evaluation = evaluate(with_common_scale(sheet, True))
    assert float(evaluation.pair.total) == pytest.approx(182.088386676 - UNWEIGHTED)


def test_a_typed_fit_that_shares_the_weights_can_cross_scales():
    sheet = fitted(STANDARDS, Log="log(area) ~ log(conc)").with_data(weights=Weights("conc", -1))
    sheet = sheet.with_added([TypedCandidate(0, "Typed", "area", "21", "2", value="1922.97794397")])
    sheet = sheet.with_statement(Statement.ROWS, True).with_statement(Statement.GAUSSIAN, True)
    evaluation = evaluate(with_common_scale(sheet, True))
    assert float(evaluation.pair.total) == pytest.approx(BY_X - 182.088386676)
    assert float(evaluation.ranking.delta[2]) == pytest.approx(BY_X - 182.088386676)
    assert "left out" in str(evaluation.steps[2].facts[-1])


def test_a_bare_column_is_asked_about_and_its_zeros_leave_every_fit():
    source = with_columns(w=[0, "NA", *([1, 2, 3] * 7)[:19]])
    sheet = weighted(WeightsRule.NONE, Weights("w"), source=source)
    assert blocking(sheet) == [Code.UNCONFIRMED]
    evaluation = evaluate(sheet.with_statement(Statement.WEIGHTS_SOURCE, True))
    assert evaluation.pair.n == 19
    assert bics(evaluation) == pytest.approx([226.836160762, 224.594533933])
    assert any("21 rows for A and 19 rows for B" in finding.problem for finding in evaluation.findings)


def test_one_over_a_column_that_is_no_predictor_is_asked_about_too():
    source = with_columns(s=range(1, 22))
    assert blocking(weighted(WeightsRule.NONE, Weights("s", -2), source=source)) == [Code.UNCONFIRMED]


def test_weights_from_the_response_rank_only_if_all_share_them():
    sheet = fitted(STANDARDS, Mean="area ~ 1", Line="area ~ conc").with_data(weights=Weights("area", -2))
    assert blocking(sheet) == []
    assert blocking(sheet.with_field(1, "weights", WeightsRule.NONE)) == [Code.DIFFERENT_WEIGHTS]
    across_scales = with_common_scale(sheet.with_field(1, "formula", "log(area) ~ conc"), True)
    assert blocking(across_scales) == [Code.DIFFERENT_WEIGHTS]


def test_a_typed_rss_is_not_ranked_against_other_weights():
    sheet = weighted(WeightsRule.NONE, Weights("conc", -1))
    assert Code.DIFFERENT_WEIGHTS in blocking(
        sheet.with_added([TypedCandidate(0, "T", "", "21", "2", value="9")])
    )


@pytest.mark.parametrize("column", ["absent", "minus"])
def test_a_fault_in_a_candidates_weights_stands_beside_it(column):
    sheet = weighted(WeightsRule.NONE, Weights(column), source=with_columns(minus=[-1] * 21))
    evaluation = evaluate(sheet.with_statement(Statement.WEIGHTS_SOURCE, True))
    assert [finding.beside for finding in blockers(evaluation.findings)] == [((2, "formula"),)]
    assert bics(evaluation) == pytest.approx([UNWEIGHTED])


@pytest.mark.parametrize("seed", range(20))
def test_multiplying_the_weights_by_a_constant_changes_nothing(seed):
    random = np.random.default_rng(seed)
    w = random.lognormal(0, 2, 21)
    source = with_columns(w=w, v=w * random.lognormal(0, 8))
    sheet = weighted(Weights("w"), Weights("v"), source=source).with_statement(Statement.WEIGHTS_SOURCE, True)
    assert [fit.name for fit in evaluate(sheet).ranking.best] in (["A", "B"], ["B", "A"])


def test_only_programs_that_count_the_weights_agree():
    table = tabulate(evaluate(weighted(WeightsRule.NONE, Weights("conc", -1))))
    r_bic, r_step, *_ = conventions_grid(table.fits[1], table).rows
    assert (str(r_bic[1].value), r_bic[3], r_step[3]) == ("211.943", "Yes", "No: it leaves out Σ ln w")


def test_the_settings_are_saved_and_change_the_problem(tmp_path):
    sheet = with_common_scale(weighted(WeightsRule.NONE, Weights("conc", -2), WeightsRule.WORKSHEET), True)
    worksheets.save(tmp_path / "a.bicsheet", SavedWork(sheet))
    loaded = worksheets.load(tmp_path / "a.bicsheet").worksheet
    assert (loaded.candidates, loaded.common_scale) == (sheet.candidates, True)
    assert problem_fingerprint(sheet) != problem_fingerprint(
        sheet.with_field(2, "weights", Weights("conc", -1))
    )


def test_the_command_line_takes_weights_and_a_common_scale():
    models = [
        "formula='area ~ conc' weights=none",
        "formula='area ~ conc' weights='1 / `CONC`^2'",
        "formula='log(area) ~ log(conc)'",
    ]
    options = [part for model in models for part in ("--model", model)]
    printed = json_of("compare", "--data", STANDARDS, "--weights", "1/conc", "--common-scale", *options)
    assert [m["bic"] for m in printed["models"]] == pytest.approx([UNWEIGHTED, BY_X_SQUARED, 182.088386676])
    assert printed["pair"]["break_even_ratio"] is printed["pair"]["test"] is None


def test_a_curve_can_have_its_own_weights():
    curve = CurveCandidate(0, "Bend", "area ~ V * conc / (K + conc)", weights=Weights("conc", -2))
    evaluation = evaluate(weighted(WeightsRule.NONE).with_added([curve]))
    assert bics(evaluation) == pytest.approx([UNWEIGHTED, 184.887225387])  # The second is of R's nls.
