"""Equal solutions, steps and reasons, on simulated data. The figures are the truth, or from R."""

import numpy as np
import pytest

from core.base.findings import Code
from core.comparison.evaluation import evaluate
from core.fitting.curves.engine.intervals import profile_intervals
from core.fitting.curves.engine.solver import fit_curve
from core.formula import tree
from tests.commands import DATA
from tests.core.fitting.curves.engine.equations import problem_of, tree_of
from tests.core.fitting.curves.sheets import with_curves, xy_table

CURVES = DATA / "curves"
X = np.linspace(0, 10, 60)
DOSES = 2.0 ** np.arange(-1, 7)
WOBBLE = np.resize([1.0, -1.0, -0.5, 0.5], 60)
ABSORBED = "conc ~ 4 * ka / (V * (ka - ke)) * (exp(-ke * t) - exp(-ka * t))"
SATURATING = "y ~ Vmax * x / (Km + x), Km > 0"
RISING = "y ~ A * (1 - exp(-k * x)), k > 0"
LOGISTIC = "y ~ A / (1 + exp(-k * (x - m))), k > 0"


def model_of(source, text):
    return evaluate(with_curves(source, text)).data.models[1]


def estimates(model):
    return {each.name: each.estimate for each in model.coefficients()}


def said(model):
    notes = [f"{note.problem} {note.remedy}" for note in model.notes]
    return " ".join([*notes, *(each.remark for each in model.coefficients())])


def fit_to_truth(text, truth, x=X, g=None):
    y = tree.evaluate(tree_of(text), {"x": x}, truth)
    y += 1e-3 * np.random.default_rng(0).normal(size=len(x))
    return fit_curve(problem_of(text, y, x=x, g=g))


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("A*exp(-d*x)*cos(w*x+p)+c", {"A": 2, "d": 0.3, "w": 6.3, "p": 0.7, "c": 1}),
        ("A*sin(2*pi*(x-f)/T)", {"A": 3, "f": -1, "T": 3}),
        ("A*sin(w*x+p), p>0, p<6.2832", {"A": 2, "w": 3, "p": 4}),
        ("A*(1+m*cos(w*x+p))", {"A": 3, "m": 0.5, "w": 2, "p": 2.4}),
        ("A*cos(w*x+p)+B*cos(2*w*x+q)", {"A": 3, "w": 2, "p": 1, "B": 1, "q": -2}),
        ("A*exp(-((x-m)/w)^2)+B*exp(-((x-n)/v)^2)", {"A": 3, "m": 7, "w": 1, "B": 5, "n": 3, "v": 0.7}),
        ("A*(f*exp(-k*x)+(1-f)*exp(-r*x))", {"A": 5, "f": 0.3, "k": 2, "r": 0.1}),
        ("A*(exp(-k*x)-exp(-r*x))", {"A": 5, "k": 0.1, "r": 1.4}),
        ("B+(A-B)/(1+(x/C)^h)", {"B": 9, "A": 1, "C": 2, "h": 1.3}),
    ],
)
def test_the_plain_solution_is_reported_with_no_caution(text, truth):
    fit = fit_to_truth(text, truth)
    assert {each.name: each.value for each in fit.estimates} == pytest.approx(truth, rel=0.01)
    assert fit.equal_solution is None


def test_each_group_gets_its_own_plain_phase():
    g, phases = np.repeat([0, 1, 2], 60), np.array([-3, 0.5, 2.5])
    fit = fit_to_truth("A[g]*cos(w*x+p[g])", {"A": 2, "w": 3, "p": phases[g]}, np.tile(X, 3), g)
    assert [each.value for each in fit.estimates] == pytest.approx([2, 2, 2, 3, *phases], rel=0.01)


def test_a_start_chooses_among_equal_solutions():
    table = xy_table(X, 6 * np.exp(-2 * X) + 4 * np.exp(-0.1 * X) + 1e-3 * WOBBLE)
    found = estimates(model_of(table, "y ~ A * exp(-k * x) + B * exp(-r * x), start(k = 0.2)"))
    assert found == pytest.approx({"A": 4, "k": 0.1, "B": 6, "r": 2}, rel=0.01)


def test_a_phase_far_from_the_data_keeps_its_number_and_has_no_limit():
    model = model_of(xy_table(2000 + X, 2 * np.sin(3 * X) + 0.3 * WOBBLE), "y ~ A * sin(w * x + p)")
    assert abs(estimates(model)["p"]) <= np.pi
    assert model.intervals()[2] == (None, None)


def test_rates_that_can_change_places_get_a_caution_whose_remedy_works():
    model = model_of(CURVES / "flip_flop.csv", ABSORBED)
    assert estimates(model) == pytest.approx({"ka": 1.430902, "V": 0.4740597, "ke": 0.0880305}, rel=1e-5)
    (note,) = model.notes
    assert note.code is Code.EQUAL_SOLUTIONS
    assert "ka = 0.08803, V = 0.02916 and ke = 1.431" in note.problem
    assert "ka > 0.8 " in note.remedy
    bounded = model_of(CURVES / "flip_flop.csv", f"{ABSORBED}, ka > 0.8")
    assert estimates(bounded) == pytest.approx(estimates(model))
    assert not bounded.notes


@pytest.mark.parametrize(
    ("text", "truth", "other"),
    [
        ("e*a/C*(exp(-e*x)-exp(-a*x))/(a-e)", {"e": 0.2, "a": 2, "C": 0.04}, {"e": 2, "a": 0.2, "C": 0.04}),
        (
            "a/(V*(a-C/V))*(exp(-C/V*x)-exp(-a*x)), a>0, V>0, C>0",
            {"a": 2, "V": 0.5, "C": 0.1},
            {"a": 0.2, "V": 0.05, "C": 0.1},
        ),
        ("V*x/((K+x)*(1+x/I)), K>0, I>0", {"V": 5, "K": 1, "I": 4}, {"V": 20, "K": 4, "I": 1}),
    ],
)
def test_a_solution_with_another_meaning_is_found_however_it_is_written(text, truth, other):
    fit = fit_to_truth(text, truth)
    assert {e.name: e.value for e in fit.estimates} == pytest.approx(truth, rel=0.02)
    assert {e.name: fit.equal_solution[e.index] for e in fit.estimates} == pytest.approx(other, rel=0.02)


def test_a_profile_stays_with_the_reported_solution():
    model = model_of(
        CURVES / "mirror_interval.csv", "y ~ A1 * exp(-k1 * x) + A2 * exp(-k2 * x), k1 > 0, k2 > 0"
    )
    from_r = [[13.28086, 16.46017], [1.087581, 1.663725], [13.73083, 16.71438], [0.0688397, 0.0959906]]
    assert np.array(model.intervals()) == pytest.approx(np.array(from_r), rel=1e-3)


def test_the_interval_of_a_width_does_not_pass_into_negative_widths():
    x = np.arange(1.0, 21)
    fit = fit_curve(
        problem_of("A*exp(-((x-10)/w)^2)", 5 * np.exp(-(((x - 10) / 0.6) ** 2)) + WOBBLE[:20], x=x)
    )
    assert profile_intervals(fit)[1][0] == 0


def test_a_jump_lies_between_two_rows():
    model = model_of(CURVES / "step_place.csv", "y ~ a + b * (t > t0)")
    assert estimates(model) == pytest.approx({"a": 10.178958, "b": 4.713108, "t0": 12.5})
    assert model.intervals()[2] == (12, 13)
    assert "t0 lies between 12 and 13" in said(model)
    assert "determine" not in said(model)


def test_a_jump_beside_a_change_of_slope_leaves_the_other_errors_alone():
    model = model_of(CURVES / "step_place.csv", "y ~ a + d * t + (t > t0) * (b + c * (t - t0))")
    height = next(each for each in model.coefficients() if each.name == "b")
    # lm, which does not count t0, has 26 degrees of freedom.
    assert (height.estimate, height.standard_error) == pytest.approx((4.948948, 0.2975178 * (26 / 25) ** 0.5))


def test_a_jump_before_the_last_row_has_both_ends():
    x = np.arange(1.0, 21)
    assert model_of(xy_table(x, 9 * (x > 19) + WOBBLE[:20]), "y ~ a + b * (x > c)").intervals()[2] == (19, 20)


@pytest.mark.parametrize(("text", "name"), [(LOGISTIC, "m"), ("y ~ V / (1 + (K / x)^h), K > 0, h > 0", "K")])
def test_a_smooth_curve_that_becomes_a_step_says_where(text, name):
    x = np.arange(1.0, 21)
    model = model_of(xy_table(x, 5 * (x > 12) - 0.1 * WOBBLE[:20] * np.sign(12.5 - x)), text)
    assert f"{name} lies between 12 and 13" in said(model)
    assert "different values" not in said(model)
    assert model.intervals()[list(estimates(model)).index(name)] == pytest.approx((12, 13), abs=0.1)


def test_a_corner_written_with_a_comparison_is_no_step():
    model = model_of(xy_table(X, np.maximum(X - 4.1, 0) + 0.01 * WOBBLE), "y ~ a + b * (x > c) * (x - c)")
    assert estimates(model)["c"] == pytest.approx(4.1, abs=0.01)
    assert not model.notes


@pytest.mark.parametrize("text", [SATURATING, RISING, LOGISTIC])
def test_falling_data_get_no_reason_and_no_limit_from_a_rising_curve(text):
    words = said(model_of(CURVES / "false_reason.csv", text))
    assert "wrong shape" in words
    assert not any(claim in words for claim in ("level", "jump", "95%"))


@pytest.mark.parametrize("text", [SATURATING, RISING])
def test_level_data_are_called_level(text):
    words = said(model_of(xy_table(DOSES, 50 + WOBBLE[:8]), text))
    assert "already level" in words
    assert "95% confidence" in words


def test_noise_is_not_said_to_jump_or_to_keep_rising():
    y = 50 + np.random.default_rng(1).normal(size=8)
    for text in (LOGISTIC, "y ~ B + (A - B) / (1 + (x / C)^h), C > 0, h > 0"):
        words = said(model_of(xy_table(DOSES, y), text)).lower()
        assert "do not determine" in words
        assert "the data jump" not in words and "level off" not in words


def test_each_group_is_judged_by_its_own_rows():
    groups = {"level": 50 + WOBBLE[:8], "falling": 100 / (1 + DOSES / 5)}
    lines = (f"{g},{x},{y}\n" for g, ys in groups.items() for x, y in zip(DOSES, ys, strict=True))
    model = model_of("g,x,y\n" + "".join(lines), "y ~ V[g] * x / (K[g] + x), K > 0")
    remarks = {each.name: each.remark for each in model.coefficients()}
    assert "already level" in remarks["K[level]"]
    assert "already level" not in remarks["K[falling]"]
