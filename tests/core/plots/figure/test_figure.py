"""Reads the exported figure by its axes. The tables are made up; the fits are from R 4.2.2."""

from itertools import combinations

import numpy as np
import pytest
from pytest import approx

from core.comparison.evaluation import evaluate
from core.plots.drawing import as_svg
from core.plots.figure.choice import FigureChoice
from core.plots.figure.compose import fit_figure
from core.plots.plot import Ink
from core.report.as_latex import as_latex
from core.report.blocks import Figure, Report
from core.worksheet.table_edits import with_observation, with_stack, without_observations
from tests.core.fitting.curves.sheets import BY_GROUP, ENZYME, with_curves
from tests.data_sheets import as_table, fitted
from tests.drawings import panels_from_svg

X, Y = [1, 2, 4, 8] * 2, [2.1, 3.4, 5.2, 9.9, 4.0, 6.3, 11.1, 18.6]
EIGHT = as_table(x=X, y=Y, g="aaaabbbb", z=[3, 1, 4, 1.5, 9, 2.6, 5, 3.5])
DOSES = as_table(x=[0, 0, 0.01, 0.1, 1, 10, 100], y=[1, 1.4, 1.5, 2, 2.4, 4.9, 11])


def figure_of(sheet, **choices):
    ids = tuple(candidate.id for candidate in sheet.candidates)
    return fit_figure(evaluate(sheet), FigureChoice(**{"shown": ids, "selected": 1} | choices))


def panels(figure):
    return panels_from_svg(as_svg(figure.plot, 800, 600))


def points(panel, color=None, hollow=False, **logs):
    places = [at for _, own, is_hollow, at in panel.marks if color in (None, own) and is_hollow == hollow]
    return panel.values(places, **logs)


def line(panel, color, dashed=False, **logs):
    """The x and the y of the longest such line."""
    found = [places for own, is_dashed, places in panel.lines if (own, is_dashed) == (color, dashed)]
    return panel.values(max(found, key=len), **logs).T


@pytest.mark.parametrize("group", ["", "g"])
def test_many_numbered_groups_each_have_a_line_along_x(group):
    g, x = np.repeat(np.arange(1, 41), 4), np.tile([1, 2, 3, 4], 40)
    y = g * x + np.tile([0.5, -0.5, -0.5, 0.5], 40)  # These residuals leave each slope at g.
    above, _ = panels(figure_of(fitted(as_table(x=x, y=y, g=g), Apart="y ~ x * factor(g)"), group=group))
    ends = [above.values(places)[-1] for _, _, places in above.lines if len(places) > 2]
    assert np.array(sorted(map(tuple, ends), key=lambda end: end[1])) == approx(
        np.array([(4, 4 * each) for each in range(1, 41)]), abs=0.2
    )


def test_groups_have_their_own_points_lines_bands_and_residuals():
    above, beneath = panels(figure_of(fitted(EIGHT, Apart="y ~ x * g", Together="y ~ x")))
    from_r = {
        "a": (slice(4), 1.021739, 1.100870, [1.3762, 3.7833, 8.8521], [2.8690, 4.8654, 10.8053]),
        "b": (slice(4, 8), 2.2, 2.08, [3.5336, 7.8990, 17.8634], [5.0264, 8.9810, 19.8166]),
    }
    residuals = [-0.0226, 0.1765, -0.2252, 0.0713, -0.28, -0.06, 0.58, -0.24]
    for name, (rows, intercept, slope, low, high) in from_r.items():
        color = above.color_of(name)
        assert points(above, color) == approx(np.transpose([X[rows], Y[rows]]), abs=0.02)
        assert points(beneath, color) == approx(np.transpose([X[rows], residuals[rows]]), abs=0.01)
        x, y = line(above, color)
        assert (x[0], x[-1]) == approx((1, 8), abs=0.01)
        assert y == approx(intercept + slope * x, abs=0.02)
        (outline,) = (above.values(places) for own, places in above.shades if own == color)
        upper, lower = np.split(outline, 2)
        assert np.interp([1, 3, 8], *upper.T) == approx(high, abs=0.02)
        assert np.interp([1, 3, 8], *lower[::-1].T) == approx(low, abs=0.02)
    x, y = line(above, above.color_of("Together"), dashed=True)
    assert y == approx(1.610870 + 1.590435 * x, abs=0.02)
    assert [name for name, _, _ in beneath.names] == ["Apart"]


def test_a_curve_with_a_factor_is_smooth_between_the_data():
    above, _ = panels(figure_of(fitted(EIGHT, Log="y ~ log(x) + g")))
    x, y = line(above, above.color_of("b"))
    assert np.interp(6, x, y) == approx(4.465 + 5.323545 * np.log(6), abs=0.02)


def test_a_number_used_as_a_factor_is_predicted_only_at_its_values():
    above, _ = panels(figure_of(fitted(EIGHT, Means="y ~ factor(x)")))
    x, y = line(above, above.color_of("Means"))
    assert (x, y) == (approx([1, 2, 4, 8], abs=0.01), approx([3.05, 4.85, 8.15, 14.25], abs=0.02))


def test_doses_get_a_log_axis_with_zero_set_apart():
    figure = figure_of(fitted(DOSES, Root="y ~ sqrt(x)"))
    above, beneath = panels(figure)
    assert (figure.log_x, figure.log_y) == (True, False)
    assert [text for text, _ in above.x_ticks] == ["0", "0.01", "0.1", "1", "10", "100"]
    zero = above.x_ticks[0][1]
    for panel in (above, beneath):
        assert [at[0] for *_, at in panel.marks[:2]] == approx([zero, zero], abs=0.1)
    assert points(above, log_x=True)[2:, 0] == approx([0.01, 0.1, 1, 10, 100], rel=0.01)
    color = above.color_of("Root")
    x, y = line(above, color, log_x=True)
    assert x[0] == approx(0.01, rel=0.01)
    assert y == approx(1.438219 + 0.969405 * np.sqrt(x), abs=0.02)
    (bar,) = (places for own, _, places in above.lines if own == color and len(places) == 2)
    assert bar[0][0] < zero < bar[1][0] and above.heights(bar) == approx(1.438219, abs=0.01)
    assert figure.plot.x.ticks[0][0] < figure.plot.x.gap < -2


def test_both_axes_can_be_logarithmic_unless_a_value_is_negative():
    above, _ = panels(figure_of(fitted(EIGHT, Line="y ~ x"), log_x=True, log_y=True))
    assert points(above, log_x=True, log_y=True) == approx(np.transpose([X, Y]), rel=0.01)
    x, y = line(above, above.color_of("Line"), log_x=True, log_y=True)
    assert y == approx(1.610870 + 1.590435 * x, rel=0.01)
    negative = figure_of(fitted(EIGHT, Line="I(y - 5) ~ x"), log_y=True)
    assert (negative.log_x, negative.log_y, len(negative.spots)) == (False, None, 8)


def test_only_factors_give_points_and_means_by_level():
    above, _ = panels(figure_of(fitted(EIGHT, Means="y ~ g")))
    (a, at_a), (b, at_b) = above.x_ticks
    assert (a, b) == ("a", "b")
    places = [at for *_, at in above.marks]
    assert above.heights(places) == approx(Y, abs=0.02)
    assert [abs(x - at_a) < abs(x - at_b) for x, _ in places] == [True] * 4 + [False] * 4
    assert [above.heights(bar)[0] for _, _, bar in above.lines] == approx([5.15, 10], abs=0.02)
    assert sorted(set(above.heights(above.shades[1][1]))) == approx([3.6862, 16.3138], abs=0.02)


def test_more_predictors_give_observed_against_fitted():
    sheet = fitted(EIGHT, Both="y ~ x + z", Line="y ~ x")
    figure = figure_of(sheet)
    above, _ = panels(figure)
    from_r = [2.49049, 3.23847, 8.15265, 13.83032, 5.42038, 4.01978, 8.64096, 14.80695]
    assert points(above) == approx(np.transpose([from_r, Y]), abs=0.02)
    x, y = line(above, Ink.RULE.on_paper)
    assert y == approx(x, abs=0.02)
    assert figure.remarks == "Not drawn (this view shows one fit at a time): Line."
    above, _ = panels(figure_of(without_observations(sheet, [7])))
    assert points(above, hollow=True)[0] == approx([11.537844, 18.6], abs=0.02)


def test_a_fit_that_does_not_suit_the_axes_is_named_and_not_drawn():
    figure = figure_of(fitted(EIGHT, Line="y ~ x", Other="y ~ z", Log="log(y) ~ x"))
    assert {curve.name for curve in figure.plot.curves} == {"Line"}
    assert figure.remarks == "Not drawn (the response is not y): Log. Not drawn (other predictors): Other."


def test_a_transformed_response_is_drawn_on_its_own_scale():
    figure = figure_of(fitted(EIGHT, Log="log(y) ~ x"))
    assert figure.plot.y.label == "log(y)"
    assert points(panels(figure)[0])[:, 1] == approx(np.log(Y), abs=0.01)


def test_a_row_that_is_left_out_is_hollow_and_does_not_pull_the_line():
    figure = figure_of(without_observations(fitted(EIGHT, Line="y ~ x"), [7]))
    above, beneath = panels(figure)
    assert points(above, hollow=True) == approx(np.array([[8, 18.6]]), abs=0.02)
    assert len(points(above)) == len(beneath.marks) == 7
    x, y = line(above, above.color_of("Line"))
    assert y == approx(2.768217 + 1.028295 * x, abs=0.02)
    assert figure.reading(figure.spots[-1]) == "Row 8: x 8, y 18.6 (left out)"


def test_a_wild_row_that_is_left_out_does_not_flatten_the_rest():
    figure = figure_of(without_observations(fitted(as_table(x=X, y=[*Y[:7], 9999]), Line="y ~ x"), [7]))
    assert figure.plot.y.high < 20
    assert (figure.left_out, figure.remarks) == ((7,), "Left out, and not in view: 1 row.")


def test_one_stacked_replicate_is_hollow_and_can_be_put_back():
    whole = with_stack(fitted(as_table(x=X[:4], r1=Y[:4], r2=Y[4:]), Line="y ~ x"), ("r1", "r2"), "y")
    sheet = without_observations(whole, [7])
    assert points(panels(figure_of(sheet))[0], hollow=True) == approx(np.array([[8, 18.6]]), abs=0.02)
    assert with_observation(sheet, 7) == whole


@pytest.mark.parametrize("height", [180, 400])
def test_twelve_groups_differ_in_look_and_their_names_never_collide(height):
    names = [f"Plant {number}" for number in range(12)]
    source = as_table(
        x=[1, 2, 3] * 12, y=np.tile([1, 2, 3], 12) + np.sin(range(36)) / 50, g=np.repeat(names, 3)
    )
    figure = figure_of(fitted(source, Apart="y ~ x + g"))
    above, _ = panels_from_svg(as_svg(figure.plot, 640, height))
    assert sorted(name for name, _, _ in above.names) == sorted(names)
    for (_, _, first), (_, _, second) in combinations(above.names, 2):
        assert abs(first[1] - second[1]) > 13 or abs(first[0] - second[0]) > 60
    assert len({(dots.ink, dots.symbol) for dots in figure.plot.dots}) == 12
    assert not {dots.ink for dots in figure.plot.dots} & {Ink.FIT, Ink.PENALTY, Ink.ACCENT}
    assert figure.band is False and not above.shades


def test_dates_are_ticked_at_the_starts_of_years():
    days = ["2018-06-01", "2020-02-01", "2021-01-01", "2023-09-15", "2024-03-01"]
    figure = figure_of(fitted(as_table(day=days, y=Y[:5]), Line="y ~ day"))
    above, _ = panels(figure)
    assert [text for text, _ in above.x_ticks] == [str(year) for year in range(2019, 2025)]
    assert above.marks[2][3][0] == approx(dict(above.x_ticks)["2021"], abs=0.1)
    assert (figure.log_x, figure.reading(figure.spots[0])) == (None, "Row 1: day 2018-06-01, y 2.1")


def test_a_large_table_is_thinned_and_keeps_its_wild_row():
    y = np.sin(np.arange(6000)).round(3)
    y[4321] = 50
    figure = figure_of(fitted(as_table(x=range(6000), y=y), Line="y ~ x"))
    assert len(figure.spots) <= 2500 and "of 6,000 points" in figure.remarks
    assert max(figure.spots, key=lambda spot: spot.y).row == 4321


def test_the_data_are_drawn_before_anything_is_fitted():
    (panel,) = panels(figure_of(fitted(EIGHT), x="x", group="g", response="y"))
    assert points(panel, panel.color_of("b")) == approx(np.transpose([X[4:], Y[4:]]), abs=0.02)
    assert figure_of(fitted(EIGHT)) is None


def test_by_default_it_shows_the_best_fit_and_says_what_is_drawn():
    figure = fit_figure(evaluate(fitted(EIGHT, Together="y ~ x", Apart="y ~ x * g")))
    assert figure.caption == (
        "The points show y against x, for each g. Lines show the values fitted by Apart and Together. "
        "Shading shows the 95% confidence band for the mean of Apart. The residuals of Apart are beneath."
    )


def test_latex_has_the_bands_and_the_shapes_and_keeps_names_as_text():
    source = as_table(x=X, y=Y, g=["top 5%"] * 4 + ["<b>&"] * 4)
    plot = figure_of(fitted(source, Apart="y ~ x * g")).plot
    text = as_latex(Report("Figure", (Figure(plot),)))
    assert text.count("fill opacity=0.16") == 2
    assert text.count(" circle") == text.count("fill opacity=1]") == 9  # Points, residuals and the label.
    assert r"{top 5\%}" in text
    assert panels_from_svg(as_svg(plot, 640, 400))[0].color_of("<b>&")


def test_a_curve_by_group_is_drawn_from_zero():
    """From R's nls."""
    above, _ = panels(figure_of(with_curves(ENZYME, BY_GROUP)))
    for name, highest in (("control", 9.95785), ("treated", 7.40032)):
        x, y = line(above, above.color_of(name))
        assert (x[0], x[-1]) == approx((0, 16), abs=0.02)
        assert y == approx(highest * x / (1.99088 + x), abs=0.03)


def test_grouped_trials_are_proportions_with_their_logistic_curve():
    source = as_table(x=range(1, 6), dead=[1, 3, 5, 8, 9], alive=[9, 7, 5, 2, 1])
    above, beneath = panels(figure_of(fitted(source, Logistic="cbind(dead, alive) ~ x")))
    assert points(above)[:, 1] == approx([0.1, 0.3, 0.5, 0.8, 0.9], abs=0.002)
    x, y = line(above, above.color_of("Logistic"))
    assert y == approx(1 / (1 + np.exp(3.181422 - 1.101976 * x)), abs=0.002)
    assert [name for name, _, _ in beneath.names] == ["Logistic"]


@pytest.mark.parametrize(
    ("x", "expected"),
    [
        (np.repeat([1, 2, 3], 10), [[1, 0.2], [2, 0.5], [3, 0.9]]),
        (range(1, 31), [[8, 7 / 15], [23, 9 / 15]]),  # Too many values, so the rows are halved.
    ],
)
def test_yes_no_outcomes_also_show_their_proportions(x, expected):
    y = [int(digit) for digit in "1000000001" + "1111100000" + "1111111110"]
    figure = figure_of(fitted(as_table(x=x, y=y), Logistic="y ~ x"))
    assert points(panels(figure)[0])[30:] == approx(np.array(expected), abs=0.01)
    assert len(figure.spots) == 30 and "proportion" in figure.remarks
