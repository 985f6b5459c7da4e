"""Expected shares are from R 4.2.2:

pf(nu / dk * expm1(dk * cost / n), dk, nu, ncp = n * g / (1 - g), lower.tail = FALSE)
"""

import subprocess
import sys
from decimal import Decimal

import numpy as np
import pytest
from msgspec.structs import replace

from core.base.findings import InputError
from core.comparison.evaluation import evaluate
from core.comparison.repeated_studies import Repeats
from core.comparison.samples import Simulation
from core.comparison.what_if import (
    gain_in_percent,
    gain_range,
    observed_gain,
    ratio_range,
    read_percent,
    read_share,
    why_not_repeatable,
)
from core.plots.drawing import plots_as_svg
from core.plots.samples import RepeatsPlot, SamplePlots
from core.worksheet.candidates import Measure
from tests.commands import json_of, output_of
from tests.paths import ROOT
from tests.sheets import line_and_curve, typed

MODELS = ("--model", "name=S n=20 p=2 rss=100", "--model", "name=C n=20 p=3 rss=90")


def pair_of(n, larger_p, added, rss=90):
    return evaluate(typed(("S", n, larger_p - added, 100), ("C", n, larger_p, rss))).pair


@pytest.mark.parametrize(
    ("n", "p", "added", "gain", "bic", "aic"),
    [
        (20, 3, 1, "0", 0.115776595, 0.198799512),
        (20, 3, 1, "0.1", 0.446985704, 0.570206701),
        (50, 4, 2, "0.1", 0.417563091, 0.738791135),
        (4, 3, 1, "0.5", 0.924867275, 0.895432406),
        (30, 25, 20, "0.6", 0.787905083, 0.997829209),
        (10**6, 5, 3, "4e-05", 0.517583689, 0.999981319),
        (10**12, 3, 1, "3e-11", 0.587338466, 0.999975778),
    ],
)
def test_the_shares_are_those_of_r(n, p, added, gain, bic, aic):
    repeats = Repeats(pair_of(n, p, added), Decimal(gain))
    assert (repeats.bic(n), repeats.aic(n)) == pytest.approx((bic, aic), abs=1e-8)


@pytest.mark.parametrize(
    ("p", "added", "gain", "needed"),
    [
        (3, 1, "0.1", 77),
        (4, 2, "0.1", 133),
        (3, 1, "0.001", 15579),
        (25, 20, "0.6", 77),  # The share starts at 97%, and dips.
        (12, 10, "0.7", 13),  # The dip stays above 80%.
        (3, 1, "0", None),
        (3, 1, "1e-12", None),
    ],
)
def test_the_n_needed_follows_the_last_share_under_80_percent_in_r(p, added, gain, needed):
    assert Repeats(pair_of(40, p, added), Decimal(gain)).n_needed == needed


@pytest.mark.parametrize(("n", "p", "added", "gain"), [(20, 3, 1, 0), (20, 3, 1, 0.1), (12, 6, 3, 0.4)])
def test_shares_and_draws_agree_with_least_squares_fits_to_simulated_data(n, p, added, gain):
    random, studies = np.random.default_rng(5), 40_000
    larger = np.column_stack([np.ones(n), random.normal(size=(n, p - 1))])
    simpler = larger[:, : p - added]

    def residuals(design, y):
        return y - design @ np.linalg.lstsq(design, y)[0]

    # The errors have variance 1, and what the simpler model misses makes its variance 1 / (1 − gain).
    signal = larger[:, p - added :].sum(axis=1)
    signal *= np.sqrt(gain / (1 - gain) / np.mean(residuals(simpler, signal) ** 2))
    y = (3 + signal)[:, None] + random.normal(size=(n, studies))
    fit_terms = n * np.log((residuals(larger, y) ** 2).sum(axis=0) / (residuals(simpler, y) ** 2).sum(axis=0))
    differences = fit_terms + added * np.log(n)

    repeats = Repeats(pair_of(n, p, added), Decimal(str(gain)))
    assert repeats.bic(n) == pytest.approx(np.mean(differences < 0), abs=0.008)
    assert repeats.aic(n) == pytest.approx(np.mean(fit_terms + 2 * added < 0), abs=0.008)
    simulation = Simulation(repeats, n, seed=1)
    drawn, shares = (
        simulation.penalty - simulation.gains(simulation.draw(studies)),
        np.linspace(0.05, 0.95, 10),
    )
    below = [np.mean(drawn < edge) for edge in np.quantile(differences, shares)]
    assert below == pytest.approx(shares, abs=0.012)


def test_more_studies_keep_the_earlier_ones():
    simulation = Simulation(Repeats(pair_of(30, 5, 3), Decimal("0.2")), 30, 7)
    assert list(simulation.gains(simulation.draw(1001))[:1000]) == list(
        simulation.gains(simulation.draw(1000))
    )


def refitted(sample, coefficients):
    """By numpy's own polynomial fit: the RSS, and the fitted line."""
    line = np.polynomial.Polynomial.fit(sample.x, sample.y, coefficients - 1)
    return ((sample.y - line(sample.x)) ** 2).sum(), line(sample.grid)


@pytest.mark.parametrize(("n", "p", "added"), [(20, 3, 1), (7, 6, 4), (300, 2, 1), (12, 2, 2)])
def test_the_points_that_are_drawn_have_the_gain_that_is_tallied(n, p, added):
    simulation = Simulation(Repeats(pair_of(n, p, added), Decimal("0.15")), n, 3)
    for count in range(1, 6):
        samples = simulation.draw(count)
        sample = simulation.points(samples)
        larger, line = refitted(sample, p)
        simpler = refitted(sample, p - added)[0] if p > added else (sample.y**2).sum()
        assert sample.rss == pytest.approx((simpler, larger)) and sample.fits[1] == pytest.approx(line)
        assert simulation.gains(samples)[-1] == pytest.approx(n * np.log(simpler / larger))


def test_the_points_have_independent_errors_of_one_size():
    simulation = Simulation(Repeats(pair_of(8, 4, 2), Decimal("0.3")), 8, 5)
    ys = np.array(
        [
            replace(simulation, seed=seed).points(replace(simulation, seed=seed).draw(1)).y
            for seed in range(3000)
        ]
    )
    variance = float(simulation.repeats.pair.larger.value) / (8 - 4)
    assert np.cov(ys.T) / variance == pytest.approx(np.eye(8), abs=0.1)


def test_the_first_sample_has_the_worksheets_own_two_rss():
    simulation = Simulation(Repeats(evaluate(line_and_curve()).pair, Decimal("0.1")), 20, 1)
    sample = simulation.points(simulation.own())
    assert [refitted(sample, p)[0] for p in (2, 3)] == pytest.approx([100, 90])
    assert replace(simulation, n=21).own() is None


@pytest.mark.parametrize("gain", ["0", "1e-300", "1e-10", "0.5", "0.999999999999999"])
@pytest.mark.parametrize(
    ("n", "p", "added", "rss"),
    [(3, 2, 1, "1e-200"), (10**12, 3, 1, "99.99999999"), (2100, 2001, 2000, 900), (10**9, 10**6, 10**5, 100)],
)
def test_extreme_sizes_and_gains_can_be_drawn(n, p, added, rss, gain):
    pair = evaluate(typed(("S", n, p - added, 100), ("C", n, p, rss)).with_exact_figures()).pair
    repeats = Repeats(pair, Decimal(gain))
    samples = [SamplePlots(Simulation(repeats, n, 1), count, shows_own=True) for count in (0, 1001)]
    plots = [
        RepeatsPlot(repeats).plot(n),
        *(plot for each in samples for plot in (each.points(), each.tally())),
    ]
    assert all(each.headline.endswith("wins") and "+" in str(each.arithmetic) for each in samples)
    assert all(0 <= y <= 100 for curve in plots[0].curves if curve.name for y in curve.y)
    assert "nan" not in plots_as_svg(plots, 640, 400).replace("dominant", "")
    gains, ratios = gain_range(pair), ratio_range(pair)
    assert gains.at_share(0) == 0 and observed_gain(pair) <= gains.high < 1
    assert 0 < ratios.at_share(0) < 1 <= ratios.at_share(1)


def test_a_pair_that_cannot_be_repeated_says_why():
    likelihoods = evaluate(typed(("A", 20, 3, -50), ("B", 20, 4, -48), measure=Measure.LOGLIK)).pair
    assert "A and B are compared by their likelihoods" in why_not_repeatable(likelihoods)
    assert "same number of parameters" in why_not_repeatable(pair_of(20, 3, 0))
    assert "at most 100,000" in why_not_repeatable(pair_of(10**9, 10**8, 10**7))
    shares = evaluate(typed(("A", 20, 2, 0.5), ("B", 20, 3, 0.55), measure=Measure.R2)).pair
    assert why_not_repeatable(shares) is None and observed_gain(shares) == Decimal("0.1")


def test_reading_and_showing_a_gain():
    assert {read_share("0.1"), read_share("10%"), read_percent("10", ""), read_percent("10 %", "")} == {
        Decimal("0.1")
    }
    for text in ("1", "10", "-0.1", "much", "", "nan"):
        with pytest.raises(InputError, match="Give a share"):
            read_share(text)
    shown = [gain_in_percent(Decimal(gain)) for gain in ("0", "0.1", "0.12345", "0.99996")]
    assert shown == ["0%", "10%", "12.3%", "99.996%"]


def test_the_command_line():
    repeats = json_of("compare", *MODELS, "--true-gain", "0.1")["repeats"]
    assert repeats == pytest.approx({"bic": 0.446985704, "aic": 0.570206701, "n_needed": 77})
    assert "BIC picks it in 12% of studies" in " ".join(
        output_of("compare", *MODELS, "--true-gain", "0").split()
    )
    equal = (*MODELS[:3], "name=C n=20 p=2 rss=90")
    assert json_of("compare", *equal, "--true-gain", "0.1")["repeats"] is None


def test_the_window_starts_without_scipy():
    code = "import sys, gui.window; sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=False).returncode == 0
