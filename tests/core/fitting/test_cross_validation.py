import numpy as np
import pytest
from pytest import approx

from core.base.findings import InputError
from core.fitting.cross_validation import k_fold
from core.fitting.folds import assign_folds
from core.fitting.linear.fitter import LinearFitter
from core.worksheet.family import Family
from core.worksheet.inputs import Folds, Scheme


def leave_one_out(data):
    return k_fold(data, Folds(None))


def test_weighted_errors_match_r(fit, twelve):
    # R 4.2.2: hatvalues() for leave-one-out, and lm() with predict() on each fold.
    data = fit(twelve(), "y ~ x1 + x2", "y ~ x1 + x2 + I(x1 + x2)", weights="w")
    for result in (*leave_one_out(data).values(), k_fold(data, Folds(None))[0], k_fold(data, Folds(12))[0]):
        assert (result.mse, result.standard_error) == approx((0.2438235605448, 0.0728969821468))
    for result in k_fold(data, Folds(5, Scheme.INTERLEAVED)).values():
        assert (result.mse, result.standard_error) == approx((0.2109521480418, 0.0536083462444))


def test_a_level_in_one_row_or_fold_is_named(fit, twelve):
    data = fit(twelve(g=list("ababcbababab")), "y ~ g", "y ~ x1")
    single, folded = leave_one_out(data), k_fold(data, Folds(3, Scheme.BLOCKS))
    assert "“c” of g occurs only in row 5" in single[0].reason
    assert "“c” of g occurs only in one fold (rows 5, 6, 7 and 8)" in folded[0].reason
    assert single[0].mse is folded[0].mse is None
    assert single[1].mse > 0 and folded[1].mse > 0


def test_a_leverage_of_one_names_its_row(fit, twelve):
    result = leave_one_out(fit(twelve(spike=[0, 0, 7, *[0] * 9]), "y ~ x1 + spike"))[0]
    assert result.mse is None and "row 3, whose leverage is 1" in result.reason and "spike" in result.reason


def test_a_leverage_near_one_is_still_defined(fit, table):
    # By hand: the other rows give y = 2x/3, so the last is missed by 2e8, which dwarfs the other errors.
    data = fit(table(y=[1, 0, 1, 0], x=[1, 1, 1, 3e8]), "y ~ x - 1", family=Family.GAUSSIAN)
    assert leave_one_out(data)[0].mse == approx(2e8**2 / 4, rel=1e-12)


def test_too_few_training_rows(fit, twelve):
    assert "too few rows" in k_fold(fit(twelve(), "y ~ poly(x1, 7)"), Folds(2))[0].reason


def test_random_folds_are_the_same_everywhere(twelve):
    # SplitMix64's published outputs for this seed start 6457…, 3203…, 9817…, 4593… and 16408…, all × 10¹⁵.
    assert assign_folds(Folds(5, seed=1234567), twelve(), np.arange(5)).tolist() == [2, 0, 3, 1, 4]
    assert np.bincount(assign_folds(Folds(5, seed=-(10**30)), twelve(), np.arange(12))).tolist() == [
        3,
        3,
        2,
        2,
        2,
    ]


@pytest.mark.parametrize(
    ("folds", "expected"),
    [
        (Folds(3, Scheme.INTERLEAVED), [0, 1, 2, 0, 1, 2, 0]),
        (Folds(3, Scheme.BLOCKS), [0, 0, 0, 1, 1, 2, 2]),
        (Folds(2, Scheme.GROUPS, group="g"), [0, 1, 0, 1, 1, 0, 0]),
        (Folds(4, Scheme.GROUPS, group="mixed"), [0, 1, 2, 3, 0, 1, 2]),
    ],
)
def test_folds_count_among_the_rows_used(table, folds, expected):
    data = table(g=list("zabacbda"), mixed=[9, 1, 2, "p", "q", 1, 2, "p"])
    assert assign_folds(folds, data, np.arange(1, 8)).tolist() == expected


@pytest.mark.parametrize(
    ("folds", "says"),
    [
        (Folds(1), "at least 2 folds"),
        (Folds(13), "12 rows"),
        (Folds(4, Scheme.GROUPS, group="g"), "3 groups"),
        (Folds(2, Scheme.GROUPS, group="zinc"), "rows 4, 9 and 12"),
        (Folds(2, Scheme.GROUPS, group="zink"), "no column named “zink”"),
        (Folds(2, Scheme.GROUPS), "grouping column"),
    ],
)
def test_impossible_folds_are_refused(twelve, folds, says):
    with pytest.raises(InputError, match=says):
        assign_folds(folds, twelve(), np.arange(12))


def test_an_edit_validates_only_the_new_candidate(fit, twelve, monkeypatch):
    table, asked, held_out_losses = twelve(), [], LinearFitter.held_out_losses

    def noting(fitter, models, folds):
        asked.append(len(models))
        return held_out_losses(fitter, models, folds)

    monkeypatch.setattr(LinearFitter, "held_out_losses", noting)
    unweighted = leave_one_out(fit(table, "y ~ x1 + x2"))[0]
    assert k_fold(fit(table, "y ~ x1", "y ~ x1 + x2"), Folds(None, Scheme.BLOCKS))[1] == unweighted
    assert asked == [1, 1]
    assert leave_one_out(fit(table, "y ~ x1 + x2", weights="w"))[0].mse == approx(0.2438235605448)  # R 4.2.2
    assert k_fold(fit(table, "y ~ x1 + x2"), Folds(3))[0] != unweighted
