"""Reads error bars, and the evidence of each check, off the exported figure. The tables are simulated."""

import numpy as np
from pytest import approx

from core.comparison.evaluation import evaluate
from core.plots.drawing import as_svg
from core.plots.figure.choice import FigureChoice
from core.plots.figure.compose import fit_figure
from core.plots.plot import Ink
from core.worksheet.edits import with_errors
from core.worksheet.error_model import ErrorKind, ErrorModel
from tests.commands import DATA, EXAMPLES
from tests.data_sheets import as_table, fitted
from tests.drawings import panels_from_svg

HERE = DATA / "error-models"


def panels(sheet, name=None):
    evaluation = evaluate(sheet)
    check = next((check for check in evaluation.verdict.checks if check.name == name), None)
    choice = FigureChoice((1,), 1, log_x=False, log_y=False, band=False, check=check)
    return panels_from_svg(as_svg(fit_figure(evaluation, choice).plot, 800, 600))


def lines(panel, ink):
    return [places for color, _, places in panel.lines if color == ink.on_paper]


def test_each_point_has_its_error_bar():
    sheet = fitted(as_table(x=[1, 2, 3, 4], y=[2, 5, 5, 9], s=[0.5, 1, 2, 3]), A="y ~ x", B="y ~ 1")
    upper, _ = panels(with_errors(sheet, ErrorModel(ErrorKind.ERROR_BARS, ("s",))))
    bars = [upper.values(places).ravel() for places in lines(upper, Ink.MUTED) if len(places) == 2]
    assert np.array(bars) == approx(
        np.array([[1, 1.5, 1, 2.5], [2, 4, 2, 6], [3, 3, 3, 7], [4, 6, 4, 12]]), abs=0.01
    )


def test_a_thin_line_joins_the_cells_of_each_mouse():
    path = EXAMPLES / "simulated-mice.csv"
    upper, _ = panels(fitted(path, Drug="cell_area ~ treatment", Same="cell_area ~ 1"), "related")
    areas = np.loadtxt(path, delimiter=",", skiprows=1, usecols=2).reshape(8, 10)
    threads = lines(upper, Ink.RULE)
    assert np.array([upper.heights(places) for places in threads]) == approx(areas, abs=0.05)
    assert len({x for places in threads for x, _ in places}) == 8  # Each mouse has a place of its own.


def test_the_means_of_the_replicates_are_marked():
    upper, _ = panels(fitted(HERE / "lack_of_fit.csv", A="y ~ x", B="y ~ 1"), "replicates")
    means = np.loadtxt(HERE / "lack_of_fit.csv", delimiter=",", skiprows=1).reshape(6, 3, 2).mean(axis=1)
    assert upper.values([place for _, _, hollow, place in upper.marks if hollow]) == approx(means, abs=0.02)


def test_the_constant_is_drawn_at_the_mean():
    upper, _ = panels(fitted(HERE / "worse_than_mean.csv", A="y ~ 0 + x", B="y ~ 0 + I(x^2)"), "constant")
    mean = np.loadtxt(HERE / "worse_than_mean.csv", delimiter=",", skiprows=1)[:, 1].mean()
    assert upper.heights(*lines(upper, Ink.TEXT)) == approx([mean, mean], abs=0.05)


def test_a_growing_spread_opens_like_a_funnel_around_the_residuals():
    _, lower = panels(fitted(HERE / "spread_grows.csv", A="y ~ x", B="y ~ x + I(x^2)"), "spread")
    widths = np.abs(lower.heights(lines(lower, Ink.TEXT)[0]))
    assert widths[-1] > 3 * widths[0] > 0


def test_a_row_that_decides_is_ringed():
    table = as_table(x=range(1, 11), y=[4.29, 4.42, 6.25, -88, 6.61, 7.29, 8.79, 10.07, 11.53, 11.73])
    upper, _ = panels(fitted(table, Line="y ~ x", Mean="y ~ 1"), "one-row")
    assert upper.values([place for _, _, hollow, place in upper.marks if hollow]) == approx(
        np.array([[4, -88]]), abs=0.1
    )
