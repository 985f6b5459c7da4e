"""Fits whose likelihood is greatest at a limit, and those that only look so."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import linprog

from core.fitting.glm.distributions import Binomial, NegativeBinomial, Poisson
from core.fitting.glm.estimates import as_written, estimates, predictions, profile_intervals
from core.fitting.glm.held_out import FoldSeparated, FoldUndetermined, held_out_losses
from core.fitting.glm.separation import Runaway
from tests.core.fitting.glm.simulated import ANSWERS, COLUMN, fit_formula, fit_matrix

R = ANSWERS["others"]


def runaways(text, family):
    design, fit = fit_formula(text, family)
    return [each.runaway for each in estimates(fit, as_written(design, fit))]


def singles(n):
    return list(np.arange(n)[:, None])


def test_complete_separation():
    design, fit = fit_formula("split ~ x", Binomial())
    written = as_written(design, fit)
    assert (fit.minus_two_log_likelihood, fit.k) == (0, 2)
    assert estimates(fit, written) == [(None, None, Runaway.DOWN), (None, None, Runaway.UP)]
    assert profile_intervals(fit, written)[1] == (approx(R["split_low"][0], rel=1e-5), math.inf)


def test_a_term_that_separation_does_not_need_has_no_direction():
    assert runaways("split ~ x + z", Binomial()) == [Runaway.DOWN, Runaway.UP, Runaway.EITHER]


def test_a_level_with_only_zeros():
    design, fit = fit_formula("none_in_c ~ x + g", Poisson())
    *finite, last = estimates(fit, as_written(design, fit))
    assert (fit.minus_two_log_likelihood, fit.k) == (approx(R["zeros_loss"][0], abs=1e-8), 4)
    assert [each.estimate for each in finite] == approx(R["zeros_estimates"])
    assert [each.standard_error for each in finite] == approx(R["zeros_errors"])
    assert last == (None, None, Runaway.DOWN)
    assert profile_intervals(fit, as_written(design, fit))[3] == (-math.inf, approx(R["zeros_high"][0]))
    band = predictions(fit, fit.columns.read(np.arange(3)))
    assert np.isnan(band.high).tolist() == [False, False, True]
    assert band.mean[2] == approx(0, abs=1e-8)
    assert not held_out_losses(fit, singles(60))[2::3].any()


@pytest.mark.parametrize("family", [Poisson(), NegativeBinomial()])
def test_zeros_in_the_first_level_move_the_intercept_and_every_contrast(family):
    assert runaways("none_in_a ~ x + g", family) == [Runaway.DOWN, None, Runaway.UP, Runaway.UP]


def test_runaways_beside_an_aliased_column():
    found = runaways("none_in_c ~ x + I(2 * x + 1) + g + x:g", Poisson())
    assert found == [None, None, None, None, Runaway.EITHER, None, Runaway.EITHER]


def test_rows_on_the_boundary_keep_their_likelihood():
    fit = fit_matrix([1, 2, 3, 3, 3, 4, 5], [0, 0, 0, 1, 1, 1, 1], Binomial())
    assert fit.minus_two_log_likelihood == approx(-2 * math.log(4 / 27), abs=1e-10)
    assert fit.separation.positions.tolist() == [0, 1, 5, 6]


@pytest.mark.parametrize("far", [1e3, 1e6, 1e9, 1e12])
def test_one_far_row_that_fits_is_not_separation(far):
    near = fit_matrix(COLUMN["x"], COLUMN["yes"], Binomial())
    fit = fit_matrix(np.append(COLUMN["x"], far), np.append(COLUMN["yes"], 1), Binomial())
    assert fit.separation is None
    assert fit.minus_two_log_likelihood == approx(near.minus_two_log_likelihood, abs=1e-7)


@pytest.mark.parametrize("seed", range(40))
def test_the_separated_rows_are_those_that_a_linear_program_finds(seed):
    random = np.random.default_rng(seed)
    x, y = random.integers(-1, 2, (12, 4)), random.integers(0, 2, 12)
    signed = np.column_stack([np.ones(12), x]) * (2 * y - 1)[:, None]
    gains = linprog(
        [0] * 5 + [-1] * 12,
        np.hstack([-signed, np.eye(12)]),
        np.zeros(12),
        bounds=[(None, None)] * 5 + [(0, 1)] * 12,
    ).x[5:]
    separation = fit_matrix(x, y, Binomial()).separation
    assert (separation.positions.tolist() if separation else []) == np.flatnonzero(gains > 0.5).tolist()


def test_an_interval_is_found_where_its_walk_leaves_no_row_any_weight():
    x = [4.41765354e-02, 9.20548132e-01, 2.00861728e-01, 2.14090988e-01, 3.70875267e02, 6.35725883e-01]
    fit = fit_matrix(x, [1, 1, 0, 1, 1, 1], Binomial())
    assert np.isfinite(profile_intervals(fit, np.eye(2))).all()


def test_a_fold_that_leaves_the_rest_separated_has_no_score():
    fit = fit_matrix(np.arange(8), [0, 0, 0, 1, 0, 1, 1, 1], Binomial())
    with pytest.raises(FoldSeparated) as raised:
        held_out_losses(fit, singles(8))
    assert raised.value.position == 3


def test_a_fold_that_holds_a_whole_level_has_no_score():
    with pytest.raises(FoldUndetermined) as raised:
        held_out_losses(fit_matrix([0, 0, 0, 1], [2, 3, 4, 5], Poisson()), singles(4))
    assert (raised.value.held.tolist(), raised.value.lost.tolist()) == ([3], [1])
