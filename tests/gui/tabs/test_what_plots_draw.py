"""Every plot, read back from the screen or from the exported file. Expected values are from R 4.2.2."""

import re
import shutil
import subprocess
from dataclasses import replace
from math import log

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from core.files.data import read_data
from core.plots.plot import Ink
from core.tables.table import Layout
from core.worksheet.error_model import Weights
from core.worksheet.inputs import SearchSettings, Worksheet
from tests import drawings
from tests.commands import EXAMPLES
from tests.data_sheets import TWELVE, fitted
from tests.sheets import line_and_curve, typed

OBSERVED = [3.1, 4.9, 5.2, 7.9, 7.4, 10.6, 9.8, 13.1, 12.0, 14.9, 15.3, 16.2]
X2 = [2, 7, 1, 8, 2, 8, 1, 8, 2, 8, 4, 5]
# lm(y ~ x1 + x3): fitted(), resid() and qnorm(ppoints(12)).
FITTED = [3.379, 5.088, 5.063, 8.011, 7.243, 9.695, 10.165, 12.618, 12.840, 14.302, 16.011, 15.986]
RESIDUALS = [-0.279, -0.188, 0.137, -0.111, 0.157, 0.905, -0.365, 0.482, -0.840, 0.598, -0.711, 0.214]
QUANTILES = [-1.732, -1.150, -0.812, -0.549, -0.319, -0.105, 0.105, 0.319, 0.549, 0.812, 1.150, 1.732]
# The same with weights = w: fitted() and weighted.residuals().
WEIGHTED_FITTED = [3.438, 5.148, 5.034, 8.047, 7.151, 9.642, 10.05, 12.541, 12.688, 14.137, 15.846, 15.733]
WEIGHTED = [-0.338, -0.351, 0.166, -0.254, 0.249, 1.354, -0.250, 0.791, -1.191, 0.763, -0.773, 0.467]
# leaps::regsubsets on Credit, for sizes 0 to 11; for the last, repeated in each of the default folds.
BY_SIZE = {
    "Training RSS": [84339912, 21435122, 10532541, 4227219, 3915058, 3866091,
                     3821620, 3810759, 3804746, 3798367, 3791345, 3786730],
    "Training R²": [0, 0.74585, 0.87512, 0.94988, 0.95358, 0.95416,
                    0.95469, 0.95482, 0.95489, 0.95496, 0.95505, 0.95510],
    "BIC": [6050.694, 5508.756, 5230.523, 4871.344, 4846.650, 4847.607,
            4848.971, 4853.824, 4859.184, 4864.504, 4869.755, 4875.259],
    "Mallows' Cp": [8243.73, 1800.31, 685.197, 41.1339, 11.1489, 8.13157,
           5.57488, 6.46204, 7.84593, 9.19236, 10.4729, 12],
    "Adjusted R²": [0, 0.74521, 0.874489, 0.949499, 0.953110, 0.953579,
                    0.953996, 0.954010, 0.953965, 0.953924, 0.953891, 0.953829],
    "CV error": [211850.5, 54394.84, 26869.73, 11131.95, 10099.25, 10151.92,
                              9911.422, 10151.70, 10204.60, 10272.85, 10217.25, 10161.36],
}  # fmt: skip
SE_AT_SIZE_4 = 575.699  # The sd of those ten folds' errors, over √10.


def on_screen(user, name):
    user.settle()
    return drawings.from_screen(user.find(name))


def saved_plot(user, path):
    user.paths.append(path)
    user.menu("Save the plot…")
    user.settle()
    return path


def in_report(user, path, start=""):
    """The plots of an exported report, in order, from the words `start` on."""
    user.paths.append(path)
    user.press("Ctrl+E")
    user.settle()
    read = drawings.all_from_html if path.suffix == ".html" else drawings.all_from_latex
    text = path.read_text("utf-8")
    return read(text[text.index(start) :])


def assert_points(drawn, x, y):
    """The points are these and no others, to a hundredth of their spread."""
    expected = np.column_stack([x, y])
    close = (np.abs(drawn[:, None] - expected[None]) <= np.ptp(expected, axis=0) / 100).all(axis=2)
    assert len(drawn) == len(expected)
    assert close.any(axis=0).all() and close.any(axis=1).all(), drawn


@pytest.fixture(params=["screen", "plot.svg", "report.html", "report.tex"])
def terms_plot(request, user, tmp_path):
    """Reads the plot of both terms, from each place where it can be seen."""

    def read():
        if request.param == "screen":
            return on_screen(user, "Both terms against n")
        if request.param == "plot.svg":
            return drawings.from_svg(saved_plot(user, tmp_path / request.param).read_text("utf-8"))
        return in_report(user, tmp_path / request.param)[0]

    return read


def test_both_terms_and_their_sum_are_drawn_against_n(user, terms_plot):
    user.open(line_and_curve())
    plot = terms_plot()
    assert (plot.x_title, plot.y_title) == ("Sample size n", "BIC(Curve) − BIC(Line)")
    assert plot.has_line(lambda n: n * log(0.9), within=0.08)
    assert plot.has_line(np.log, within=0.08)
    assert plot.has_line(lambda n: n * log(0.9) + np.log(n), within=0.08)
    # By hand: the terms and their sum at n = 20, and the root of n ln 0.9 + ln n.
    assert_points(plot.dots, [20, 20, 20, 33.26], [-2.107, 2.996, 0.889, 0])


def test_the_penalty_that_is_drawn_counts_every_added_parameter(user, terms_plot):
    user.open(typed(("Large", 40, 5, 80), ("Small", 40, 2, 100)))
    plot = terms_plot()
    assert plot.has_line(lambda n: n * log(0.8), within=0.25)
    assert plot.has_line(lambda n: 3 * np.log(n), within=0.25)
    assert plot.has_line(lambda n: n * log(0.8) + 3 * np.log(n), within=0.25)


def test_a_saved_plot_keeps_the_log_scale_the_aic_penalty_and_the_what_if(user, tmp_path):
    user.open(line_and_curve())
    for name in ("Log scale", "AIC penalty"):
        user.pick("More for the plot", name)
    user.fill("What-if n", "50")
    svg = saved_plot(user, tmp_path / "plot.svg").read_text("utf-8")
    for plot in (on_screen(user, "Both terms against n"), drawings.from_svg(svg)):
        assert plot.has_line(lambda n: n * log(0.9), within=0.15, log_x=True)
        assert plot.has_line(lambda n: 2, within=0.15, log_x=True)
        dots = plot.values(plot.dot_places, log_x=True)
        assert_points(dots, [50, 50, 50, 33.26], [-5.268, 3.912, -1.356, 0])


def test_the_png_and_the_copied_plot_have_their_ink_where_the_svg_has(user, tmp_path):
    user.open(line_and_curve())
    svg = saved_plot(user, tmp_path / "plot.svg").read_text("utf-8")
    png = QImage(str(saved_plot(user, tmp_path / "plot.png")))
    user.menu("Copy the plot")
    width = float(re.search(r'width="([\d.]+)"', svg)[1])
    dots = re.findall(r'<circle cx="([^"]*)" cy="([^"]*)" r="[^"]*" fill="([^"]*)"/>', svg)
    assert len({color for _, _, color in dots}) == 3
    for image in (png, QApplication.clipboard().image()):
        for x, y, color in dots:
            assert drawings.colors_near(image, float(x), float(y), image.width() / width, reach=2) == {color}


@pytest.mark.skipif(not shutil.which("pdftoppm"), reason="Poppler turns the page into pixels.")
def test_a_pdf_has_the_penalty_above_the_fit_term(user, tmp_path):
    user.open(line_and_curve())
    user.paths.append(pdf := tmp_path / "report.pdf")
    user.press("Ctrl+E")
    user.settle()
    subprocess.run(["pdftoppm", "-png", "-r", "150", "-singlefile", pdf, tmp_path / "page"], check=True)
    page = QImage(str(tmp_path / "page.png")).convertToFormat(QImage.Format.Format_RGB32)
    pixels = np.frombuffer(page.constBits(), np.uint32).reshape(page.height(), page.width()) & 0xFFFFFF

    def dot_in(ink):
        """Only a dot is thick enough to fill a square of six pixels."""
        inked = pixels == int(ink.on_paper[1:], 16)
        return np.argwhere(sliding_window_view(inked, (6, 6)).all(axis=(2, 3))).mean(axis=0)

    (penalty_down, penalty_across), (fit_down, fit_across) = dot_in(Ink.PENALTY), dot_in(Ink.FIT)
    assert penalty_down < fit_down
    assert penalty_across == pytest.approx(fit_across, abs=2)


def assert_residuals_against_fitted(plot):
    assert (plot.x_title, plot.y_title) == ("Fitted", "Residual")
    assert_points(plot.dots, FITTED, RESIDUALS)
    assert plot.has_line(lambda x: 0, within=0.02)


def assert_assumptions(spread, normal, order):
    assert_residuals_against_fitted(spread)
    assert (normal.x_title, normal.y_title) == ("Normal quantile", "Residual")
    assert_points(normal.dots, QUANTILES, sorted(RESIDUALS))
    assert normal.has_line(lambda z: -0.00967 + 0.43115 * z, within=0.02)  # qqline()
    assert (order.x_title, order.y_title) == ("Row", "Residual")
    assert_points(order.dots, range(1, 13), RESIDUALS)


def large_figure(user):
    """Its two plots. The lower one has the x axis of both."""
    fits, residuals = on_screen(user, "Data and fits"), on_screen(user, "Residuals")
    return replace(fits, x_ticks=residuals.x_ticks, x_title=residuals.x_title), residuals


def two_predictors():
    """Both has the lower BIC: 27.24 against 35.72."""
    return fitted(TWELVE, One="y ~ x1", Both="y ~ x1 + x3")


def test_the_fits_tab_draws_the_fit_and_its_residuals(user):
    user.open(two_predictors())
    user.turn_to("Fits")
    fits, residuals = large_figure(user)
    assert (fits.x_title, fits.y_title, residuals.y_title) == ("Fitted by Both", "y", "Residual")
    assert_points(fits.dots, FITTED, OBSERVED)
    assert_points(residuals.dots, FITTED, RESIDUALS)
    assert fits.has_line(lambda x: x, within=0.15) and residuals.has_line(lambda x: 0, within=0.1)


def test_the_assumptions_are_drawn_for_the_best_candidate_until_another_is_chosen(user):
    user.open(two_predictors())
    user.turn_to("Other criteria")
    names = ("Residuals against fitted", "Normal quantile plot", "Residuals in row order")
    assert_assumptions(*(on_screen(user, name) for name in names))
    user.choose("Candidate to look at", "One")
    rows = np.arange(1, 13)  # x1 is the row number.
    residuals = OBSERVED - np.polyval(np.polyfit(rows, OBSERVED, 1), rows)
    assert_points(on_screen(user, "Residuals in row order").dots, rows, residuals)


@pytest.mark.parametrize("name", ["report.html", "report.tex"])
def test_a_report_draws_the_assumptions(user, tmp_path, name):
    user.open(two_predictors())
    user.turn_to("Other criteria")
    user.find("Include this tab in every report").click()
    assert_assumptions(*in_report(user, tmp_path / name, "Fit and assumptions of Both"))


def test_a_report_starts_with_the_fit_and_its_residuals(user, tmp_path):
    user.open(two_predictors())
    in_report(user, tmp_path / "report.html", "1. Comparability")
    first = re.search("<svg.*?</svg>", (tmp_path / "report.html").read_text("utf-8"), re.DOTALL)[0]
    fits, residuals = drawings.panels_from_svg(first)
    for panel, heights in ((fits, OBSERVED), (residuals, RESIDUALS)):
        drawn = replace(panel, x_ticks=residuals.x_ticks).values([place for *_, place in panel.marks])
        assert_points(drawn, FITTED, heights)


def test_weighted_residuals_are_drawn_times_the_root_of_the_weight(user):
    user.open(fitted(TWELVE, Both="y ~ x1 + x3").with_data(weights=Weights("w")))
    user.turn_to("Fits")
    assert_points(on_screen(user, "Residuals").dots, WEIGHTED_FITTED, WEIGHTED)
    assert_points(large_figure(user)[0].dots, WEIGHTED_FITTED, OBSERVED)


def test_with_one_predictor_each_candidate_is_drawn_over_the_data(user):
    user.open(fitted(TWELVE, Line="y ~ x2", Curve="y ~ x2 + I(x2^2)"))
    user.turn_to("Fits")
    plot, _ = large_figure(user)
    assert (plot.x_title, plot.y_title) == ("x2", "y")
    assert_points(plot.dots, X2, OBSERVED)
    assert plot.has_line(lambda x: 7.8277 + 0.47264 * x, within=0.15)
    assert plot.has_line(lambda x: 3.0058 + 3.75254 * x - 0.349478 * x**2, within=0.15)


@pytest.fixture
def searched(user):
    settings = SearchSettings("Balance ~ . - ID", split_factors=True, cross_validate=True)
    user.open(Worksheet(data=read_data(EXAMPLES / "Credit.csv", Layout()), search=settings))
    user.turn_to("Subset search")
    user.click("Search")

    def drawn(name):
        user.turn_to(name, "What the plot shows")
        return on_screen(user, "Plot against size")

    return drawn


def test_the_plot_of_a_search_draws_the_chosen_figure_at_every_size_and_marks_its_pick(user, searched):
    for (name, values), picks in zip(BY_SIZE.items(), ([], [], [4], [6], [7], [6]), strict=True):
        plot, view = searched(name), user.find("Plot against size")
        assert (plot.x_title, plot.y_title) == ("Size", name)
        dots = plot.dots[np.argsort(plot.dots[:, 0])]
        sizes = sorted([*range(12), *picks])  # The pick has a second, larger dot.
        assert dots[:, 0] == pytest.approx(sizes, abs=0.05)
        assert dots[:, 1] == pytest.approx([values[size] for size in sizes], abs=np.ptp(values) / 100)
        assert all(0 < down < view.height() for _, down in plot.dot_places) and view.height() >= 300
        assert (f"at size {picks[0]}" if picks else "cannot choose") in view.accessibleDescription()
        assert any(item.isVisible() for item in view.thread_items) is (name == "CV error")


def test_zooming_in_shows_the_minimum_and_the_error_bars_of_cross_validation(user, searched):
    user.find("Zoom in on the picks").click()
    plot, values = searched("CV error"), BY_SIZE["CV error"]
    dots = plot.dots[np.argsort(plot.dots[:, 0])]
    assert dots[:, 1] == pytest.approx([values[size] for size in sorted([*range(3, 12), 6])], abs=20)
    (bars,) = user.find("Plot against size").thread_items
    x, y = bars.getData()
    assert (min(y[x == 4]), max(y[x == 4])) == pytest.approx(
        (values[4] - SE_AT_SIZE_4, values[4] + SE_AT_SIZE_4), abs=0.1
    )
