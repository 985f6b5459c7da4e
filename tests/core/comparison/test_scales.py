"""Responses on different scales. The standards are simulated; each BIC is R's, less 2 Σ ln |g′(y)|."""

import re
from decimal import Decimal

import numpy as np
import pytest

from core.base.findings import Code, blockers
from core.comparison.evaluation import evaluate
from core.comparison.steps.terms import derive
from core.criteria.conventions import conventions_grid
from core.criteria.table import tabulate
from core.formula.cells import ImaginedCells
from core.teaching.problem import pose
from core.teaching.questions.comparable import COMPARABLE
from core.text.calculator import calculate
from core.worksheet.candidates import CurveCandidate, Statement, TypedCandidate
from core.worksheet.edits import with_common_scale
from core.worksheet.fingerprints import problem_fingerprint
from core.worksheet.inputs import Folds
from tests.commands import DATA
from tests.data_sheets import fitted, with_rivals

STANDARDS = DATA / "standards.csv"
LINE, LOG = "area ~ conc", "log(area) ~ log(conc)"
LINE_BIC, LOG_BIC = 248.028937257, 182.771376676


def on_one_scale(source=STANDARDS, **formulas):
    return with_common_scale(fitted(source, **formulas), True)


def with_typed(sheet, response, rss):
    added = sheet.with_added([TypedCandidate(0, "Typed", response, "21", "2", value=rss)])
    return added.with_statement(Statement.ROWS, True).with_statement(Statement.GAUSSIAN, True)


def bics(evaluation):
    return [float(fit.bic) for fit in evaluation.fits]


def as_text(**columns):
    rows = (",".join(map(str, row)) for row in zip(*columns.values(), strict=True))
    return "\n".join([",".join(columns), *rows])


@pytest.mark.parametrize(
    ("formula", "bic"),
    [
        (LOG, LOG_BIC),
        ("log(AREA, base = 3) ~ log(conc)", LOG_BIC),
        ("scale(log(area)) ~ log(conc)", LOG_BIC),
        ("sqrt(area) ~ sqrt(conc)", 210.896472896),
        ("I(1/area) ~ I(1/conc)", 214.106990462),
        ("asinh(area / 100) ~ log(conc)", 238.220967169),
        ("I(area + log(area)) ~ conc", 247.850425824),
        ("log(area - min(area) + 1) ~ log(conc)", 297.393107995),
        ("I(-pmax(area, 0)) ~ conc", LINE_BIC),
    ],
)
def test_each_transform_has_rs_bic_and_can_be_undone(formula, bic):
    evaluation = evaluate(on_one_scale(Line=LINE, Other=formula))
    assert bics(evaluation) == pytest.approx([LINE_BIC, bic], abs=1e-7)
    assert float(evaluation.pair.total) == pytest.approx(bic - LINE_BIC, abs=1e-7)
    transform, y = evaluation.data.transforms[2], np.array([53.0, 53.6, 700, 1e5])
    assert transform.undone(transform.values(y)) == pytest.approx(y, rel=1e-10)


def test_unasked_it_is_blocked_with_one_offer():
    evaluation = evaluate(fitted(STANDARDS, Line=LINE, Log=LOG, Root="sqrt(area) ~ conc"))
    (blocker,) = blockers(evaluation.findings)
    assert (blocker.code, blocker.column) == (Code.DIFFERENT_RESPONSE, "area")
    assert "Put them on the scale of" in blocker.remedy


@pytest.mark.parametrize("common", [False, True])
@pytest.mark.parametrize(
    ("response", "why"),
    [
        ("abs(area - 100)", "does not only rise, or only fall"),
        ("I(1 / (area - 700))", "does not only rise, or only fall"),
        ("sqrt(area - 53.6)", "slope is not finite in row 2"),
        ("pmin(area, 5100)", "slope is 0 in row 21"),
        ("I(area + (area > 500))", "holds a condition"),
        ("tanh(area / 100)", "so flat"),
        ("I(area / conc)", "same measurements"),
        ("log(conc)", "same measurements"),
    ],
)
def test_anything_else_stays_blocked_and_says_why(response, why, common):
    sheet = with_common_scale(fitted(STANDARDS, Line=LINE, Other=f"{response} ~ 1"), common)
    (blocker,) = blockers(evaluate(sheet).findings)
    assert why in blocker.problem
    assert not blocker.column


def test_a_shared_response_that_cannot_be_undone_is_ranked_as_it_is():
    formulas = {"A": "abs(area - 100) ~ 1", "B": "abs(area - 100) ~ conc"}
    assert bics(evaluate(on_one_scale(**formulas))) == bics(evaluate(fitted(STANDARDS, **formulas)))


def test_two_transforms_need_no_plain_response():
    evaluation = evaluate(on_one_scale(Log=LOG, Root="sqrt(area) ~ sqrt(conc)"))
    assert float(evaluation.pair.total) == pytest.approx(210.896472896 - LOG_BIC)


def test_a_pair_with_one_transform_keeps_its_ratio():
    evaluation = evaluate(on_one_scale(Mean="log( area ) ~ 1", Log=LOG))
    assert evaluation.pair.ratio is not None
    assert bics(evaluation)[1] == pytest.approx(LOG_BIC)


@pytest.mark.parametrize(
    ("formulas", "response", "rss", "bic"),
    [
        ({"Log": LOG}, "area", "107217.565195", LINE_BIC),
        ({"Line": LINE, "Log": "log(area) ~ 1"}, "log(area)", "0.0178357489883", LOG_BIC),
        ({"Log": "log(area) ~ 1"}, "", "0.0178357489883", LOG_BIC),
    ],
)
def test_a_typed_fit_takes_the_scale_that_it_names(formulas, response, rss, bic):
    evaluation = evaluate(with_typed(on_one_scale(**formulas), response, rss))
    assert evaluation.ranking
    assert bics(evaluation)[-1] == pytest.approx(bic)


@pytest.mark.parametrize("response", ["", "sqrt(area)", "height"])
def test_a_typed_fit_of_unknown_scale_is_blocked(response):
    evaluation = evaluate(with_typed(on_one_scale(Line=LINE, Log=LOG), response, "3"))
    assert [finding.code for finding in blockers(evaluation.findings)] == [Code.DIFFERENT_RESPONSE]


@pytest.mark.parametrize("seed", range(20))
def test_units_and_the_base_of_a_logarithm_change_nothing(seed):
    random = np.random.default_rng(seed)
    x = random.uniform(1, 9, random.integers(6, 200))
    y = x * random.lognormal(random.uniform(-8, 8), 0.3, len(x))
    table, c = as_text(x=x, y=y), random.choice([-1, 1]) * random.lognormal(0, 5)
    for one, other in (("y", f"I(y / {c})"), ("log(y)", "log10(y)")):
        evaluation = evaluate(on_one_scale(table, A=f"{one} ~ x", B=f"{other} ~ x"))
        assert evaluation.verdict.headline == "A and B tie"
        assert evaluation.pair.fit_term == 0


def test_every_line_checks_on_a_calculator():
    evaluation = evaluate(on_one_scale(Root="sqrt(area) ~ sqrt(conc)", Log=LOG))
    lines = [*evaluation.steps[2].lines, *derive(evaluation.pair)[-1][1]]
    assert len(lines) == 16
    for line in lines:
        *_, expression, result = re.split(" [=≈] ", str(line))
        shown = Decimal(result.replace("−", "-"))
        assert calculate(expression).quantize(shown) == shown


def test_predictions_and_their_band_go_back_to_the_scale_of_y():
    model = evaluate(on_one_scale(Line=LINE, Log="I(-log(area)) ~ log(conc)")).data.on_common_scale(2)
    cells = ImaginedCells(
        np.zeros(3, int), model.model.specification.predictor_columns[0], np.array([0.01, 7, 1000])
    )
    assert model.response.name == "area"
    assert model.predict(cells) == pytest.approx([0.591002231454, 365.373449516, 47509.0793103])
    assert model.band(cells).low == pytest.approx([0.554337283501, 360.163817173, 45466.1307915])


def test_criteria_that_compare_squared_errors_are_left_out():
    table = tabulate(evaluate(on_one_scale(Line=LINE, Log=LOG)), Folds(3), leave_one_out=True)
    assert not {"cp", "adj_r2", "bic_scaled", "cv_mse", "loocv_mse"} & {c.key for c in table.criteria}
    assert "under different scales" in table.footnote
    assert "exp(−0 / 2)" in str(table.criteria[1].working(2))
    program, prints, _, agrees, _ = conventions_grid(table.fits[0], table).rows[0]
    assert (program, str(prints.value), agrees[:3]) == ("R: BIC()", "248.029", "No:")


def test_zeros_bring_the_caution_about_the_constant():
    table = as_text(x=range(8), y=[0, 0, 1, 3, 2, 7, 9, 20])
    verdict = evaluate(on_one_scale(table, Line="y ~ x", Log="log(y + 0.01) ~ x")).verdict
    (caution,) = (c for c in verdict.cautions if c.code == Code.ADDED_CONSTANT)
    assert "y is 0 in 2 rows" in caution.problem
    assert "Poisson" in caution.remedy


def test_a_wild_row_is_judged_on_the_common_scale():
    y = [11.2, 11.7, 13.3, 13.8, 15.2, 15.9, 17.3, 17.8, 19.2, 60, 20.8, 22.1]
    evaluation = evaluate(on_one_scale(as_text(x=range(12), y=y), Line="y ~ x", Log="log(y) ~ x"))
    (caution,) = evaluation.verdict.cautions
    assert evaluation.verdict.headline.startswith("Log")
    assert "Without it, Line has the lowest BIC" in caution.problem


def test_the_log_variation_is_added_once():
    sheet = with_rivals(with_rivals(fitted(STANDARDS, Line=LINE), "The same terms"), "The same terms")
    assert [c.formula for c in sheet.candidates] == [LINE, "log(area) ~ conc"]


def test_the_setting_changes_the_problem():
    sheet = fitted(STANDARDS, Line=LINE, Log=LOG)
    assert problem_fingerprint(sheet) != problem_fingerprint(with_common_scale(sheet, True))


def test_a_curve_is_put_on_the_scale_too():
    curve = CurveCandidate(0, "Power", "log(area) ~ log(a * conc^b)")
    evaluation = evaluate(on_one_scale(Line=LINE).with_added([curve]))
    assert bics(evaluation) == pytest.approx([LINE_BIC, LOG_BIC])


def test_the_student_is_told_of_the_common_scale():
    problem = pose(evaluate(on_one_scale(Line=LINE, Log=LOG)))
    assert "have been put on the scale of area" in str(COMPARABLE.prompt(problem))
