import numpy as np
import pytest
from pytest import approx
from scipy import stats

from core.base.progress import Cancelled
from core.fitting.glm import columns
from core.fitting.glm import fit as fitting
from core.fitting.glm.distributions import Binomial, NegativeBinomial, Outcomes, Poisson
from core.fitting.glm.model import quantile_residuals
from tests.cancelling import cancelled_after
from tests.core.fitting.glm.simulated import fit_matrix, matrix_columns

FAMILIES = [Binomial(), Poisson(), NegativeBinomial()]


def simulate(seed, family, n=25):
    random = np.random.default_rng(seed)
    x = random.normal(size=(n, 3))
    mean = family.mean(x @ random.normal(size=3) / 2)
    if isinstance(family, Binomial):
        trials = random.integers(1, 5, n)
        return x, random.binomial(trials, mean), trials.astype(float)
    return x, random.poisson(mean * (1 if isinstance(family, Poisson) else random.exponential(2, n))), None


def same_likelihood(first, second):
    assert (first.n, first.k) == (second.n, second.k)
    assert first.minus_two_log_likelihood == approx(second.minus_two_log_likelihood, abs=1e-7)


@pytest.mark.parametrize("seed", range(15))
def test_layout_and_choice_of_event_change_nothing(seed):
    x, y, trials = simulate(seed, Binomial(), n=4 + seed)
    grouped = fit_matrix(x, y, Binomial(), trials)
    each = np.concatenate([np.arange(m) < events for events, m in zip(y, trials, strict=True)])
    same_likelihood(grouped, fit_matrix(np.repeat(x, trials.astype(int), axis=0), each, Binomial()))
    same_likelihood(grouped, fit_matrix(x, trials - y, Binomial(), trials))


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("family", FAMILIES)
def test_units_change_nothing(seed, family):
    x, y, trials = simulate(seed, family, n=6 + 2 * seed)
    other = fit_matrix(x * [1e-90, 1e70, 1.8] + [0, 0, 32], y, family, trials, np.full(len(y), np.log(3600)))
    same_likelihood(fit_matrix(x, y, family, trials), other)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_long_table_gives_the_same_fit_from_a_sample_and_without_a_copy(family, monkeypatch):
    x, y, trials = simulate(1, family, n=5000)
    plain = fit_matrix(x, y, family, trials)
    monkeypatch.setattr(fitting, "_SAMPLE_ROWS", 300)
    monkeypatch.setattr(columns, "_HELD_CELLS", 0)
    same_likelihood(plain, fit_matrix(x, y, family, trials))


@pytest.mark.parametrize("family", FAMILIES)
def test_quantile_residuals_of_a_true_model_are_normal_and_repeatable(family):
    x, y, trials = simulate(2, family, n=3000)
    fit = fit_matrix(x, y, family, trials)
    assert stats.kstest(quantile_residuals(fit), "norm").pvalue > 0.05
    assert (quantile_residuals(fit) == quantile_residuals(fit)).all()


def test_huge_counts_keep_their_digits():
    # −2 * sum(dpois(y, mean(y), log = TRUE)) in R.
    y = 1e12 + np.array([-1e6, 0, 2e6, -1e6])
    assert fit_matrix(np.empty((4, 0)), y, Poisson()).minus_two_log_likelihood == approx(
        123.875590729, abs=1e-7
    )


def test_a_model_with_no_coefficients():
    nothing = matrix_columns(np.empty((3, 0)))
    fit = fitting.fit_glm(nothing, Outcomes.of(np.array([0.0, 1, 1])), Binomial())
    assert (fit.k, fit.minus_two_log_likelihood) == (0, approx(6 * np.log(2)))


def test_a_fit_can_be_cancelled():
    x, y, _ = simulate(3, Poisson(), n=10_000)
    with pytest.raises(Cancelled), cancelled_after(5):
        fitting.fit_glm(matrix_columns(x), Outcomes.of(y.astype(float)), Poisson())
