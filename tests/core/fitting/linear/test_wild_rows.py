"""Expected values are from R 4.2.2's rstudent, BIC and qt, on simulated data."""

import numpy as np
from pytest import approx

from core.comparison.evaluation import evaluate
from core.fitting.linear.fitter import suspects
from core.worksheet.candidates import FormulaCandidate
from core.worksheet.error_model import Weights
from core.worksheet.inputs import Data, Worksheet

X = list(range(1, 13))
Y = [4.29, 4.42, 6.25, -888, 6.61, 7.29, 8.79, 10.07, 11.53, 11.73, 12.69, 13.17]


def with_fourth(value):
    return [*Y[:3], value, *Y[4:]]


def cautions(table, *formulas):
    candidates = tuple(FormulaCandidate(id, formula=text) for id, text in enumerate(formulas))
    verdict = evaluate(Worksheet(candidates=candidates, data=Data("", table, ""))).verdict
    return [caution for caution in verdict.cautions if caution.code == "one-row-decides"]


def test_a_fit_without_one_row_is_rs(table, fit):
    model = fit(table(x=X, y=Y), "y ~ x", weights=Weights("x", -1)).models[0]
    without = model.omissions(np.array([3, 8]))
    assert without.studentized == approx([1632.876701970778, 0.194600410925], rel=1e-7)
    assert without.bic == approx([25.3898751271, 163.121492964])


def test_a_row_is_wild_only_beyond_students_point(table, fit):
    """The point is 4.912. rstudent is 5.337 for 9.6, and rises by 1.689 for each unit."""
    for value, is_wild in ((9.6, True), (9.3, False)):
        model = fit(table(x=X, y=with_fourth(value)), "y ~ x").models[0]
        assert model.omissions(np.array([3])).is_wild(0) == is_wild


def test_the_row_and_the_other_winner_are_named(table):
    for value in (-888, 1e14):
        (caution,) = cautions(table(x=X, y=with_fourth(value)), "y ~ 1", "y ~ x")
        assert caution.rows == (3,)
        assert "Row 4" in caution.problem and "Without it, y ~ x has the lowest BIC" in caution.problem


def test_a_wild_predictor_is_named_by_its_row_in_the_table(table):
    x, y = [None, *X[:-1], 1200], [1.0, *with_fourth(6.4)[:-1], 8.0]
    assert [caution.rows for caution in cautions(table(x=x, y=y), "y ~ 1", "y ~ x")] == [(12,)]


def test_a_wild_row_that_changes_no_winner_gets_no_caution(table):
    assert not cautions(table(x=X, y=with_fourth(11)), "y ~ 1", "y ~ x")


def test_the_quick_screen_misses_no_wild_row(table, fit):
    random, wild_count = np.random.default_rng(5), 0
    for _ in range(60):
        n = int(random.integers(8, 60))
        x, z, y = random.standard_t(1.2, (3, n))
        models = list(fit(table(x=x, z=z, y=y), "y ~ x", "y ~ x * z").models.values())
        everyone = [model.omissions(np.arange(n)) for model in models]
        wild = {row for each in everyone for row in range(n) if each.is_wild(row)}
        wild_count += len(wild)
        assert wild <= set(suspects(models).tolist())
    assert wild_count > 30
