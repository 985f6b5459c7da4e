"""Fits whose interval ends are found together. The figures are from BIC and confint in R 4.2.2."""

import numpy as np
import pytest

from core.comparison.evaluation import evaluate
from tests.core.fitting.curves.sheets import with_curves
from tests.data_sheets import as_table, fitted


def wells():
    row = np.arange(12 * 15)
    well, x = row // 15, row % 15
    y = (1 + well / 20) / (1 + np.exp(-(0.6 + well / 40) * (x - 5 - well / 4))) + 0.02 * np.sin(row**2)
    return as_table(x=x, y=y.round(4), g=[f"w{each:02}" for each in well])


def bic_and_ends(sheet, names):
    evaluation = evaluate(sheet)
    model = evaluation.data.models[1]
    ends = {each.name: found for each, found in zip(model.coefficients(), model.intervals(), strict=True)}
    return [float(evaluation.fits[0].bic), *(end for name in names for end in ends[name])]


@pytest.mark.parametrize(
    ("rate", "named", "expected"),
    [
        ("k[g]", "k[w05]", [-875.43565, 0.990481, 1.020554, 0.690203, 0.762297, 7.674115, 7.790673]),
        ("k", "k", [-729.394887, 0.952077, 0.990379, 0.740424, 0.776764, 7.731202, 7.932433]),
    ],
)
def test_growth_curves_of_twelve_wells(rate, named, expected):
    sheet = with_curves(wells(), f"y ~ A[g] / (1 + exp(-{rate} * (x - m[g])))")
    assert bic_and_ends(sheet, ["A[w00]", named, "m[w11]"]) == pytest.approx(expected, abs=2e-5)


def test_a_logistic_fit_with_a_factor_of_sixty_levels():
    row = np.arange(60 * 20)
    level, x = row // 20, (2 * np.sin(row)).round(3)
    y = 1 * (x + np.cos(level) + 2.5 * np.sin(row**2) > 0)
    sheet = fitted(as_table(x=x, y=y, g=[f"g{each:02}" for each in level]), A="y ~ x + g")
    expected = [1680.76989, -1.01387, 0.99741, 0.68732, 0.90271, -1.91583, 0.94383, -1.88152, 0.99221]
    assert bic_and_ends(sheet, ["(Intercept)", "x", "gg03", "gg59"]) == pytest.approx(expected, abs=2e-4)
