"""Curves at the edge of what floats can hold. The data are made up, and the answers come from numpy's own
least squares or from the same data in another form.
"""

import math

import numpy as np
import pytest

from core.base.findings import Code
from core.comparison.evaluation import evaluate
from core.comparison.significance import significance
from core.formula.cells import Cells
from core.report.estimates import ParameterTables
from tests.core.fitting.curves.sheets import with_curves, xy_table

X = np.linspace(0, 10, 16)
WOBBLE = np.resize([1.0, -1.0, -0.5, 0.5], 16)
DOSE = "y ~ B + (A - B) / (1 + x / C), C > 0"
PLATEAU = "y ~ P + A * exp(-k * x), k > 0"
GOMPERTZ = "y ~ A * exp(-exp(-k * (x - m))), k > 0"
TWO_PHASE = "y ~ A1 * exp(-k1 * x) + A2 * exp(-k2 * x), k1 > 0, k2 > 0"


def compared(x, y, *curves, formulas=()):
    return evaluate(with_curves(xy_table(x, y), *curves, formulas=formulas))


def estimates(evaluation, id=1):
    return {each.name: each.estimate for each in evaluation.data.models[id].coefficients()}


def findings(evaluation, code):
    return [each for each in evaluation.findings if each.code is code]


@pytest.mark.parametrize("y", [1 + X + 0.02 * X**2 + 0.01 * WOBBLE, 100 + X + 2e-4 * X**2 + 1e-3 * WOBBLE])
def test_curves_that_run_to_a_line_tie_and_print_no_runaway(y):
    evaluation = compared(X, y, DOSE, PLATEAU)
    (line_rss,) = np.polyfit(X, y, 1, full=True)[1]
    assert [float(fit.value) for fit in evaluation.fits] == pytest.approx([line_rss] * 2, rel=1e-9)
    assert len(evaluation.ranking.best) == 2
    assert estimates(evaluation)["C"] is estimates(evaluation)["B"] is estimates(evaluation, 2)["k"] is None
    assert compared(X, y, DOSE, formulas=["y ~ x"]).pair.fit_term == 0


def test_gompertz_reaches_the_exponential_unless_a_bound_forbids_it():
    y = np.exp(0.4 * X + 0.002 * X**2) + 0.1 * WOBBLE
    growth, free, bounded = compared(X, y, "y ~ A * exp(k * x), k > 0", GOMPERTZ, f"{GOMPERTZ}, A < 1e9").fits
    assert float(free.value) == pytest.approx(float(growth.value), rel=1e-8)
    assert bounded.value > 2 * growth.value


def test_a_power_that_falls_to_zero_beside_a_zero_x_has_run_away():
    evaluation = compared(X, np.where(X > 0, 5 - 0.02 * X, 0) + 0.05 * WOBBLE, "y ~ A * x^b")
    assert estimates(evaluation)["b"] is None
    assert "as b falls toward 0" in findings(evaluation, Code.UNDETERMINED)[0].problem


@pytest.mark.parametrize("text", [TWO_PHASE, "y ~ A1 * exp(-k1 * x) + A2 * exp(-k2 * x)"])
@pytest.mark.parametrize(("fast", "slow"), [(1.2, 0.1), (3, 0.4), (0.8, 0.02), (2, 0.2)])
def test_the_faster_phase_comes_first(text, fast, slow):
    found = estimates(compared(X, 6 * np.exp(-fast * X) + 4 * np.exp(-slow * X) + 1e-4 * WOBBLE, text))
    assert list(found.values()) == pytest.approx([6, fast, 4, slow], rel=0.01)


@pytest.mark.parametrize("start", [2000, -2010, 1.7e9])
@pytest.mark.parametrize("text", [PLATEAU, "y ~ P + A * exp(k * x)", TWO_PHASE])
def test_an_x_far_from_zero_is_counted_from_its_least_value(start, text):
    x = np.arange(16.0)
    y = 2 * np.exp(-0.05 * x) + 9 * np.exp(-0.6 * x) + 0.02 * WOBBLE
    near, far = compared(x, y, text), compared(start + x, y, text)
    assert estimates(far) == pytest.approx(estimates(near), rel=1e-5)
    assert "counts it from its least value" in findings(far, Code.OUT_OF_RANGE)[0].problem
    model = far.data.models[1]
    assert model.predict(Cells(np.arange(16))) == pytest.approx(y, abs=0.2)
    assert f"(x {'-' if start > 0 else '+'} {abs(start):.0f})" in model.equations(4)[0].text


def test_years_that_floats_can_hold_keep_the_height_at_zero():
    evaluation = compared(2000 + X, 5 * np.exp(-0.02 * X) + 1e-6 * WOBBLE, "y ~ A * exp(-k * x), k > 0")
    assert estimates(evaluation)["A"] == pytest.approx(5 * math.exp(40), rel=1e-3)
    assert not findings(evaluation, Code.OUT_OF_RANGE)


def test_an_end_hidden_by_overflow_is_not_called_open():
    # The exponential, which is k = 0, lies just outside the interval. So k has a low end, past overflow.
    y = np.exp(0.4 * X - 0.001 * X**2) + 0.102 * WOBBLE
    evaluation = compared(X, y, GOMPERTZ, "y ~ A * exp(k * x), k > 0")
    assert 0.04 < significance(evaluation.pair, evaluation.data).p < 0.05
    model = evaluation.data.models[1]
    assert math.isnan(model.intervals()[1].low)
    assert math.isnan(model.intervals()[0].high)
    height, rate, _ = ParameterTables(model).in_full().rows
    assert rate[3] == "not found" and "An end was not found" in ParameterTables(model).remarks()[0]
    assert height[3].value > y.max()  # However small it is beside the standard error, it is not 0.


def test_an_end_that_the_limit_leaves_open_stays_open():
    y = np.exp(0.4 * X - 0.001 * X**2) + 0.3 * WOBBLE
    evaluation = compared(X, y, GOMPERTZ, "y ~ A * exp(k * x), k > 0")
    assert significance(evaluation.pair, evaluation.data).p > 0.2
    height, rate, _ = evaluation.data.models[1].intervals()
    assert height.high is rate.low is None
    rows = ParameterTables(evaluation.data.models[1]).in_full().rows
    assert (rows[0][4], rows[1][3]) == ("no limit", "down to 0")


@pytest.mark.parametrize(
    ("curve", "formula", "known"),
    [
        ("y ~ a + b * x + c * pmax(x - x0, 0), x0 >= 0, x0 <= 10", "y ~ x", True),
        (PLATEAU, "y ~ 1", True),
        ("y ~ a + b * x + c * x^2 + d * x^3", "y ~ poly(x, 2)", True),
        (PLATEAU, "y ~ x", False),
        ("y ~ a + b * x + c * sqrt(x), b > 0", "y ~ x", False),
        ("y ~ a + b * x + sqrt(x)^h", "y ~ x", False),
        ("y ~ a + b * x + c * sqrt(x)", "y ~ x + offset(-x^2)", False),
    ],
)
def test_a_formula_is_seen_within_a_curve(curve, formula, known):
    evaluation = compared(X, 9 * X / (2 + X) + 0.1 * WOBBLE, curve, formulas=[formula])
    assert getattr(significance(evaluation.pair, evaluation.data), "known_nested", False) is known


@pytest.mark.parametrize("y", [1 + X + 0.02 * X**2 + 0.01 * WOBBLE, 100 + X + 2e-4 * X**2 + 1e-3 * WOBBLE])
def test_typed_curves_that_stop_short_of_one_limit_tie(y):
    typed = "y ~ a + b / (x + c), c > 0", "y ~ a - b * exp(-x / tau), tau > 0"
    assert len(compared(X, y, *typed).ranking.best) == 2
    assert compared(X, y, typed[0], formulas=["y ~ x"]).pair.fit_term == 0


@pytest.mark.parametrize("row", [0, 3, 6, 9, 13])
def test_a_wild_value_leaves_no_estimate_with_a_vast_error(row):
    x = np.repeat([0.5, 1, 2, 4, 8, 16, 32], 2)
    y = np.where(np.arange(14) == row, -999, 10 * x / (3 + x) + 0.3 * WOBBLE[:14])
    found = estimates(compared(x, y, "y ~ V / (1 + (K / x)^h), K > 0, h > 0"))
    assert found["K"] is found["h"] is None


def test_grouped_trials_are_led_from_a_curve_to_a_formula():
    (finding,) = findings(compared(X, X, "cbind(y, 10 - y) ~ a * x"), Code.WRONG_FAMILY)
    assert "Use a formula" in finding.remedy
