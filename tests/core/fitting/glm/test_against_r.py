import numpy as np
import pytest
from pytest import approx

from core.fitting.glm.distributions import Binomial, NegativeBinomial, Poisson
from core.fitting.glm.estimates import as_written, estimates, predictions, profile_intervals
from core.fitting.glm.held_out import held_out_losses
from core.fitting.glm.model import overdispersion
from tests.core.fitting.glm.simulated import ANSWERS, COLUMN, fit_formula

EXPOSURE = np.log(COLUMN["hours"])
CASES = {
    "logistic": ("yes ~ x * g", Binomial()),
    "grouped": ("events ~ x + I(x^2) + z", Binomial(), COLUMN["trials"]),
    "rates": ("count ~ x + g", Poisson(), None, EXPOSURE),
    "aliased": ("count ~ x + I(2 * x + 1) + z", Poisson()),
    "dispersed": ("wide ~ x + g", NegativeBinomial(), None, EXPOSURE),
}


def near(figures, expected, **tolerance):
    """None, for an aliased coefficient, matches only None."""
    return np.array(figures, float) == approx(np.array(expected, float), nan_ok=True, **tolerance)


@pytest.fixture(params=CASES)
def case(request):
    return *fit_formula(*CASES[request.param]), ANSWERS[request.param]


def test_likelihood_and_count(case):
    _, fit, r = case
    assert fit.minus_two_log_likelihood == approx(r["loss"][0], abs=1e-7)
    assert fit.k == sum(value is not None for value in r["estimates"]) + len(r["theta"])
    assert fit.theta == approx((r["theta"] or [np.inf])[0], rel=1e-5)


def test_coefficients_as_written(case):
    design, fit, r = case
    found = estimates(fit, as_written(design, fit))
    assert near([each.estimate for each in found], r["estimates"], rel=1e-5)
    assert near([each.standard_error for each in found], r["errors"], rel=1e-5)


def test_profile_intervals(case):
    design, fit, r = case
    low, high = zip(
        *(ends or (None, None) for ends in profile_intervals(fit, as_written(design, fit))), strict=True
    )
    assert near(low, r["low"], rel=1e-4, abs=1e-6)
    assert near(high, r["high"], rel=1e-4, abs=1e-6)


def test_band(case):
    _, fit, r = case
    band = predictions(fit, fit.columns.read(np.arange(3)), fit.outcomes.offset[:3])
    assert [*band.low, *band.high] == approx(r["band"], rel=1e-5)


def test_held_out_losses(case):
    _, fit, r = case
    assert held_out_losses(fit, [np.arange(f, 60, 5) for f in range(5)]) == approx(r["folds"], rel=1e-5)
    assert held_out_losses(fit, list(np.arange(60)[:, None])).sum() == approx(r["singles"][0], rel=1e-5)


def test_no_overdispersion_is_the_poisson_limit_with_the_full_count():
    _, fit = fit_formula("tight ~ x", NegativeBinomial())
    assert (fit.theta, fit.k) == (np.inf, 3)
    assert fit.minus_two_log_likelihood == approx(ANSWERS["others"]["tight_loss"][0], abs=1e-7)


def test_overdispersion_is_named_only_where_it_was_simulated():
    _, rates = fit_formula(*CASES["rates"])
    assert overdispersion(rates) == (approx(ANSWERS["rates"]["ratio"][0]), False)
    assert overdispersion(fit_formula("wide ~ x + g", Poisson(), None, EXPOSURE)[1]).is_clear
    assert not overdispersion(fit_formula(*CASES["dispersed"])[1]).is_clear
    assert not overdispersion(fit_formula("events ~ x + g", Binomial(), COLUMN["trials"])[1]).is_clear
    assert overdispersion(fit_formula("loose ~ x + g", Binomial(), COLUMN["trials"])[1]).is_clear
    assert overdispersion(fit_formula(*CASES["logistic"])[1]) is None
