"""Fits of small made-up tables. The expected figures are from R's nls, lm, confint and uniroot."""

from decimal import Decimal, localcontext

import numpy as np
import pytest
from msgspec.structs import replace
from scipy import stats

from core.base.progress import Cancelled
from core.fitting.curves.engine.identifiability import Determination
from core.fitting.curves.engine.intervals import bound_to_quote, profile_intervals
from core.fitting.curves.engine.problem import NeverFinite
from core.fitting.curves.engine.solver import (
    band_half_widths,
    fit_curve,
    fitted_values,
    leverages,
    predict,
    refit_without,
)
from core.formula.syntax import FormulaError
from tests.cancelling import cancelled_after
from tests.core.fitting.curves.engine.equations import problem_of

X = np.tile([0.5, 1, 2, 4, 8, 16], 2)
Y = np.array([2.1, 3.2, 5.3, 6.4, 8.3, 8.6, 1.2, 2.6, 3.5, 5.1, 5.7, 6.8])
G = np.repeat([0, 1], 6)


def fit(text, y=Y, x=X):
    return fit_curve(problem_of(text, y, x=x))


def determinations(found):
    return {estimate.name: estimate.determination for estimate in found.estimates}


@pytest.fixture(scope="module")
def grouped():
    return fit_curve(problem_of("V[g]*x/(K+x), K>0", Y, X**-0.5, x=X, g=G))


def test_weighted_estimates_by_group(grouped):
    assert [(e.name, e.level) for e in grouped.estimates] == [("V", 0), ("V", 1), ("K", None)]
    assert grouped.counts == {"V": 2, "K": 1}
    assert grouped.rss == pytest.approx(0.3032438357)
    assert [e.value for e in grouped.estimates] == pytest.approx([10.211990085, 7.323910447, 2.060352458])
    errors = [e.standard_error for e in grouped.estimates]
    assert errors == pytest.approx([0.4948541688, 0.3951987995, 0.1840435648], rel=1e-5)


def test_profile_intervals(grouped):
    ends = np.array(profile_intervals(grouped))
    # R interpolates its profile, so only four digits agree.
    assert ends == pytest.approx(
        np.array([[9.16179, 11.38129], [6.47221, 8.27119], [1.68345, 2.51516]]), rel=1e-4
    )


def test_a_line_has_the_usual_t_intervals():
    line = fit("a+b*x")
    ends = np.array(profile_intervals(line))
    assert ends == pytest.approx(
        np.array([[1.7637664131, 4.4317559749], [0.1663975966, 0.5201695676]]), rel=2e-5
    )


def test_predictions_band_and_leverages(grouped):
    new = {"x": np.array([3.0])}, {"V": np.array([1])}
    assert predict(grouped, *new) == pytest.approx([4.3419369546])
    assert band_half_widths(grouped, *new) == pytest.approx([0.3388770522], rel=1e-5)
    assert leverages(grouped)[[0, 5, 11]] == pytest.approx(
        [0.3538174513, 0.2427819080, 0.1688811880], rel=1e-5
    )
    assert ((Y - fitted_values(grouped)) ** 2 / X).sum() == pytest.approx(0.3032438357)


def test_refit_without_some_rows(grouped):
    rss, _, predictions = refit_without(grouped, np.array([7, 2]))
    assert rss == pytest.approx(0.1965393376)
    assert predictions == pytest.approx([2.318687867, 4.940048430], rel=1e-5)
    assert np.isnan(refit_without(grouped, np.arange(6)).predictions).all()


def test_a_runaway_has_a_bound_and_no_number():
    x, y = np.array([1, 2, 4, 8, 16, 32.0]), np.array([2.9, 6.1, 11.8, 24.3, 47.9, 97.0])
    found = fit("V*x/(K+x), K>0", y, x)
    assert (found.rss, found.p) == (pytest.approx(0.4051208791), 2)  # The RSS of a line through 0.
    assert determinations(found) == dict.fromkeys("VK", Determination.RUNS_UP)
    assert {(e.value, e.standard_error) for e in found.estimates} == {(None, None)}
    assert bound_to_quote(found, found.estimates[1]) == pytest.approx(1657.519698, rel=1e-4)
    assert profile_intervals(found)[1][1] is None


def test_a_finite_minimum_with_an_open_interval_keeps_its_estimate():
    found = fit("V*x/(K+x), K>0", np.array([1.3, 1.7, 3.3, 3.6, 4.9]), np.arange(1.0, 6))
    low, high = profile_intervals(found)[1]
    assert 0 < low < found.estimates[1].value
    assert high is None


@pytest.mark.parametrize("sizes", [(6, 6, 5, 6), (400, *[4] * 30)])
def test_each_groups_open_interval_ends_where_its_own_rss_has_risen_enough(sizes):
    g, x = np.repeat(np.arange(len(sizes)), sizes), np.concatenate([np.linspace(1, 6, n) for n in sizes])
    y = (1 + g) * x + np.resize([-0.1, 0.1, 0.05], len(x))
    found = fit_curve(problem_of("V[g]*x/(K[g]+x), K>0", y, x=x, g=g))
    df = len(x) - 2 * len(sizes)
    allowed = found.rss / df * stats.t.ppf(0.975, df) ** 2
    ends = profile_intervals(found)[len(sizes) :]
    assert sum(high is None for _, high in ends) > 1
    for level, (low, _) in enumerate(ends):
        xs, ys = x[g == level], y[g == level]
        shapes = xs / (np.array([low, *np.geomspace(1, 1e9, 5000)])[:, None] + xs)
        at_end, *elsewhere = ys @ ys - (shapes @ ys) ** 2 / (shapes**2).sum(axis=1)
        assert at_end - min(elsewhere) == pytest.approx(allowed, rel=1e-3)


def test_terms_that_can_trade_places_within_the_interval_have_the_same_interval():
    x = np.array([0.25, 0.5, 1, 1.5, 2, 3, 4, 6, 8])
    y = np.array([1.66, 1.36, 0.86, 0.55, 0.44, 0.21, 0.06, 0.09, 0.09])
    first, _, second, _ = profile_intervals(fit("A*exp(-a*x)+B*exp(-b*x), a>0, b>0", y, x))
    assert first == pytest.approx(second, rel=1e-3)


def test_a_curve_whose_parameters_are_all_fixed_has_no_intervals():
    assert profile_intervals(fit("V*x/(K+x), V=8, K=2")) == []


def test_a_height_that_only_overflow_stopped_has_no_number():
    x = np.delete(np.repeat(np.arange(1.0, 13), 2), 5)
    g = np.delete(np.tile([0, 1], 12), 5)
    y = [6.38, 6.34, 10.82, 10.18, 14.52, 15.21, 17.0, 17.88, 16.91, 20.3, 19.31, 17.62]
    y += [18.95, 20.62, 21.0, 20.57, 18.07, 21.59, 21.75, 22.72, 23.17, 21.77, 21.86]
    # A plateau is approached along the far tail of an ever deeper dip.
    found = fit_curve(problem_of("B+A[g]*exp(-0.5*((x-m[g])/w[g])^2), w>0", y, x=x, g=g))
    assert [each.value for each in found.estimates if each.name == "A"] == [None, None]


def test_no_gain_comes_from_rounding_where_terms_cancel():
    x = np.arange(1.0, 11)
    y = 20 - x - 0.02 * x**2 + np.resize([0.1, -0.1], 10)  # Bends the wrong way, so the limit is a line.
    found = fit("P+A*exp(-k*x), k>0", y, x)
    line = np.polynomial.Polynomial.fit(x, y, 1)
    assert found.rss == pytest.approx(((y - line(x)) ** 2).sum(), rel=1e-6)
    assert determinations(found)["k"] is Determination.RUNS_DOWN
    with localcontext(prec=60):
        p, a, k = (Decimal(found.values[estimate.index]) for estimate in found.estimates)
        exact = sum((Decimal(v) - p - a * (-k * Decimal(u)).exp()) ** 2 for u, v in zip(x, y, strict=True))
    assert found.rss == pytest.approx(float(exact), rel=1e-6)


def test_parameters_that_cannot_be_told_apart_cost_one():
    found = fit("a*b*x/(K+x), K>0")
    assert found.counts == {"a": 1, "b": 0, "K": 1}
    assert found.rss == pytest.approx(fit("a*x/(K+x), K>0").rss)
    assert list(determinations(found).values()) == [Determination.ALIASED] * 2 + [Determination.DETERMINED]


@pytest.mark.parametrize("condition, p", [("K=5", 1), ("K>=5", 2)])
def test_a_bound_is_counted_and_a_fixed_value_is_not(condition, p):
    found = fit(f"V*x/(K+x), {condition}")
    assert (found.rss, found.p) == (pytest.approx(16.27963125), p)
    assert determinations(found).get("K", Determination.ON_BOUND) is Determination.ON_BOUND


def test_a_linear_parameter_stays_within_its_bounds():
    found = fit("a+b*x+c*log(x), b>=1")
    rest = np.linalg.lstsq(np.column_stack([np.ones(12), np.log(X)]), Y - X)[1][0]
    assert found.rss == pytest.approx(rest)
    assert (found.estimates[1].value, found.estimates[1].determination) == (1, Determination.ON_BOUND)
    assert fit("a+c*log(x), a>0, c>0").rss == pytest.approx(8.556857143)


def test_a_bad_start_does_not_replace_the_search():
    problem = problem_of("V*x/(K+x)", Y, x=X)
    offered = replace(problem, parameters=(problem.parameters[0], replace(problem.parameters[1], start=-3.0)))
    assert fit_curve(offered).rss == pytest.approx(fit("V*x/(K+x), K>0").rss)


def test_a_wave_stays_below_the_nyquist_limit_and_a_width_is_positive():
    x = np.arange(40.0)
    noise = np.random.default_rng(1).normal(size=40) * 0.02
    assert fit("A*cos(w*x)", np.cos(0.7 * x) + noise, x).estimates[1].value == pytest.approx(0.7, rel=0.01)
    peak = fit("A*exp(-((x-m)/w)^2)", np.exp(-(((x - 20) / 5) ** 2)) + noise, x)
    assert [e.value for e in peak.estimates] == pytest.approx([1, 20, 5], rel=0.05)


@pytest.mark.parametrize(
    "text, is_search",
    [
        ("A*exp(-((x-m)/w)^2)", True),
        ("a+b*pmax(x-k,0)", True),
        ("A*sin(w*x)", True),
        ("A*sin(x+f)", False),
        ("A/(1+exp(-k*(x-m)))", False),
        ("V*x/(K+x+x^2/I)", False),
        ("A*(1-exp(-k*x))^2", False),
    ],
)
def test_which_curves_are_searches(text, is_search):
    assert fit(text).is_search is is_search


def test_refusals_name_their_cause():
    with pytest.raises(FormulaError, match="31 parameters"):
        fit("+".join(f"b{i}*x^{i}" for i in range(31)))
    with pytest.raises(FormulaError, match="501 parameters"):
        fit_curve(problem_of("a[g]*x", np.ones(501), x=np.ones(501), g=np.arange(501)))
    with pytest.raises(NeverFinite) as refusal:
        fit("a*log(x-0.75)^b")
    assert {0, 6} <= set(refusal.value.rows)


def test_a_fit_can_be_cancelled():
    problem = problem_of("V[g]*x/(K[g]+x), K>0", Y, x=X, g=G)
    with pytest.raises(Cancelled), cancelled_after(10):
        fit_curve(problem)
