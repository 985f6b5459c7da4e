"""Curves through `evaluate`, on a made-up table. The figures are from R's nls, lm and confint."""

import json

import numpy as np
import pytest

from core.base.findings import Code
from core.comparison.evaluation import evaluate
from core.fitting.cross_validation import k_fold
from core.formula.cells import Cells
from core.worksheet.error_model import Weights
from core.worksheet.inputs import Folds, Scheme
from tests.commands import json_of, output_of
from tests.core.fitting.curves.sheets import BY_GROUP, ENZYME, SHARED, with_curves, xy_table

STRAIGHT = xy_table([1, 2, 4, 8, 16, 32], [2.9, 6.1, 11.8, 24.3, 47.9, 97.0])
SATURATING = "y ~ V * x / (K + x), K > 0"
R_BICS = [36.76414341, 8.46935074, 37.45116055]
R_LOO = 0.10814752


def finding(evaluation, code):
    return next(each for each in evaluation.findings if each.code is code)


@pytest.fixture(scope="module")
def compared():
    return evaluate(with_curves(ENZYME, SHARED, BY_GROUP, formulas=["rate ~ log(conc)"]))


def test_curves_rank_beside_a_formula(compared):
    assert [float(fit.bic) for fit in compared.fits] == pytest.approx(R_BICS)
    assert compared.ranking.best[0].name == BY_GROUP


def test_step_2_itemizes_the_parameters(compared):
    step = compared.with_pair((1, 2)).steps[1]
    assert str(step.facts[1]).endswith("Vmax for 2 groups (2), Km (1), the error variance (1).")
    assert "factor" not in str(step.why)


def test_a_fixed_parameter_costs_nothing_and_is_written_into_the_equation():
    evaluation = evaluate(with_curves(ENZYME, "rate ~ V / (1 + (K / conc)^h), K > 0, h = 1", BY_GROUP))
    assert float(evaluation.fits[0].bic) == pytest.approx(R_BICS[0])
    assert "h fixed at 1 (0)" in str(evaluation.steps[1].facts[0])
    assert evaluation.data.models[1].equations(3)[0].text.endswith("/ conc)^1)")


def test_weighted_coefficients_intervals_equations_and_band():
    sheet = with_curves(ENZYME, BY_GROUP).with_data(weights=Weights("conc", -1))
    model = evaluate(sheet).data.models[1]
    assert [(c.name, c.group) for c in model.coefficients()][:2] == [
        ("Vmax[control]", "control"),
        ("Vmax[treated]", "treated"),
    ]
    assert model.intervals()[2] == pytest.approx((1.68345, 2.51516), rel=1e-4)
    assert model.equations(4) == (
        ("control", "rate = 10.21 * conc / (2.06 + conc)"),
        ("treated", "rate = 7.324 * conc / (2.06 + conc)"),
    )
    low, high = model.band(Cells(np.array([0])))
    assert (low + high) / 2 == pytest.approx([10.211990085 * 0.5 / 2.560352458])


def test_a_negative_estimate_is_written_in_parentheses():
    evaluation = evaluate(with_curves(xy_table([1, 2, 3, 4], [-1, -2.1, -2.9, -4]), "y ~ b * x"))
    assert evaluation.data.models[1].equations(4)[0].text == "y = (-0.9967) * x"  # −29.9 / 30.


def test_cross_validation_refits_the_curve(compared):
    assert k_fold(compared.data, Folds(None))[2].mse == pytest.approx(R_LOO, rel=1e-5)
    by_group = k_fold(compared.data, Folds(None, Scheme.GROUPS, group="state"))
    assert by_group[1].mse is not None
    assert "“control” of state occurs only in one fold" in by_group[2].reason


def test_a_runaway_is_explained_and_never_a_number(tmp_path):
    (path := tmp_path / "straight.csv").write_text(STRAIGHT)
    arguments = "compare", "--data", path, "--curve", SATURATING, "--formula", "y ~ x", "--coefficients"
    result = json_of(*arguments)
    assert result["models"][0]["coefficients"]["K"] == {
        "estimate": None,
        "se": None,
        "low": pytest.approx(1657.519698, rel=1e-4),
        "high": None,
    }
    assert result["models"][0]["k"] == 3
    assert "The data do not level off, so K is above 1,650" in json.dumps(result["findings"])
    text = " ".join(output_of(*arguments).split())
    assert f"For {SATURATING}: The data do not determine V and K." in text
    assert "V and K: Not determined, because the data do not level off." in text
    assert (
        evaluate(with_curves(STRAIGHT, SATURATING)).data.models[1].equations(4)[0].text
        == "y = V * x / (K + x)"
    )


def test_a_curve_at_its_limit_has_no_fit_term_against_that_limit():
    evaluation = evaluate(with_curves(STRAIGHT, SATURATING, formulas=["y ~ x - 1"]))
    assert evaluation.pair.fit_term == 0
    assert "does not change RSS" in str(evaluation.steps[2].reading)


def test_a_curve_that_chases_one_wild_row_has_no_estimates():
    table = xy_table(range(1, 10), [2.1, 3.9, 6.2, 7.8, 10.3, 11.9, 14.4, 16.9, -999])
    model = evaluate(with_curves(table, "y ~ V / (1 + (K / x)^h), K > 0, h > 0")).data.models[1]
    assert [each.estimate for each in model.coefficients()] == [None] * 3


def test_two_spellings_of_one_curve_tie():
    evaluation = evaluate(with_curves(STRAIGHT, SATURATING, "y ~ x / (a + b * x), b > 0"))
    assert len(evaluation.ranking.best) == 2
    assert [evaluation.ranking.place(fit) for fit in evaluation.fits] == [1, 1]


@pytest.mark.parametrize(
    "y, code",
    [
        ([6 * x / (2 + x) for x in (1, 2, 4, 6)], Code.EXACT_FIT),
        ([3, 6, 12, 18], Code.EXACT_FIT),  # The limit of the curve.
        ([0, 0, 0, 0], Code.EXACT_FIT),
        ([1, 3], Code.TOO_FEW_ROWS),
        ([1e200, 3e200, 2e200, 5e200], Code.OUT_OF_RANGE),
    ],
)
def test_a_fit_with_no_finite_bic_is_refused(y, code):
    evaluation = evaluate(with_curves(xy_table([1, 2, 4, 6][: len(y)], y), SATURATING))
    assert not evaluation.fits
    assert finding(evaluation, code).beside == ((1, "formula"),)


@pytest.mark.parametrize("rate", [-0.2, 0.2])
def test_a_far_x_whose_origin_matters_is_refused_and_the_advice_works(rate):
    days = np.arange(20.0)
    table = xy_table(20_000 + days, 5 + 4 * np.exp(rate * days) + np.resize([0.01, -0.01], 20))
    refused = evaluate(with_curves(table, "y ~ P + A * exp(k * x) + 1e-9 * x"))
    assert "write (x - min(x))" in finding(refused, Code.OUT_OF_RANGE).remedy
    model = evaluate(with_curves(table, "y ~ P + A * exp(k * (x - min(x)))")).data.models[1]
    assert model.coefficients()[2].estimate == pytest.approx(rate, rel=0.01)


def test_one_row_can_decide_between_curves():
    x = np.repeat([0.5, 1, 2, 4, 8, 16, 64], [3, 3, 3, 3, 3, 3, 1])
    y = 10 * x / (2 + x) + np.resize([0.1, -0.1, 0.02], len(x))
    y[-1] = 2
    evaluation = evaluate(
        with_curves(xy_table(x, y), SATURATING, "y ~ V * x / (K + x + x^2 / I), K > 0, I > 0")
    )
    assert evaluation.ranking.best[0].id == 2
    assert finding(evaluation, Code.ONE_ROW_DECIDES).rows == (18,)


@pytest.mark.parametrize("height, is_cautioned", [(3, True), (20, False)])
def test_a_peak_that_wins_narrowly_is_called_a_search(height, is_cautioned):
    x = np.arange(30.0)
    y = np.resize([1, -1, 0.5, -0.5], 30) + height * np.exp(-0.5 * ((x - 12) / 1.2) ** 2)
    peak = "y ~ B + A * exp(-0.5 * ((x - m) / w)^2), w >= 0.5"
    evaluation = evaluate(with_curves(xy_table(x, y), peak, formulas=["y ~ 1"]))
    assert evaluation.ranking.best[0].name == peak
    assert any(each.code is Code.SEARCHED for each in evaluation.findings) is is_cautioned


def test_groups_may_be_numbers_and_missing_cells_cost_rows():
    table = ENZYME.replace("control", "0").replace("treated", "10") + "1,,3\n,0,4\n"
    evaluation = evaluate(with_curves(table, BY_GROUP))
    assert (evaluation.fits[0].n, float(evaluation.fits[0].bic)) == (12, pytest.approx(R_BICS[1]))
    assert evaluation.data.models[1].coefficients()[1].name == "Vmax[10]"


@pytest.mark.parametrize(
    "curve, formula",
    [
        ("rate ~ a + b * log(conc, base = 2)", "rate ~ log(conc)"),
        ("rate ~ a + b * (conc - mean(conc))²", "rate ~ I((conc - mean(conc))^2)"),
        ('rate ~ T + F * (state == "treated") + pi * c * conc', "rate ~ state + conc"),
        ("rate ~ a[state] + b * pmin(conc, 4, 8)", "rate ~ state + pmin(conc, 4)"),
        ("log(rate) ~ a + b * (conc > 1 & conc < 8)", "log(rate) ~ I(conc > 1 & conc < 8)"),
        ("rate ~ a + b * (conc > c & !(conc > 9)), c = 1", "rate ~ I(conc > 1 & conc <= 9)"),
        ("rate ~ a * b * conc, start = list(a = 1, b = -2)", "rate ~ conc - 1"),
        ("rate ~ a * conc, a = 2", "rate ~ 0 + offset(2 * conc)"),
    ],
)
def test_a_linear_curve_ties_with_its_formula(curve, formula):
    evaluation = evaluate(with_curves(ENZYME, curve, formulas=[formula]))
    assert len(evaluation.ranking.best) == 2
    assert evaluation.fits[0].tss == pytest.approx(evaluation.fits[1].tss)
