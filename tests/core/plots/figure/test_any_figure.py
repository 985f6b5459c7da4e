"""Whatever the table, the fits and the choices, the figure is drawn with its points within its axes."""

import re

import numpy as np
import pytest

from core.comparison.evaluation import evaluate
from core.plots.drawing import as_svg
from core.plots.figure.choice import FigureChoice
from core.plots.figure.compose import fit_figure
from core.worksheet.table_edits import without_observations
from tests.data_sheets import fitted

FORMULAS = (
    *(
        "y ~ 1",
        "y ~ x",
        "y ~ g",
        "y ~ x * g",
        "y ~ x + z",
        "y ~ factor(x)",
        "y ~ g + factor(z)",
        "y ~ x + z + g",
    ),
    *(
        "y ~ I(1/(x - 1.5))",
        "y ~ poly(x, 3)",
        "log(abs(y) + 1) ~ x",
        "y ~ I(x > 1)",
        "y ~ is.na(z)",
        *("y ~ 0 + x", "I(y > 1) ~ x", "I(y > 1) ~ g", "I(y > 1) ~ x + z + g"),
    ),
)
COLUMNS = ("", "", "x", "z", "g", "y", "gone")


def any_table(random):
    n = random.choice([4, 9, 30])
    kinds = ([0, 1, 2, 3], [0, 5], [0, 1e-9, 1e-6, 1e-3, 1], [-2, 0, 1, 2], [7], [1e6, 1e6 + 1, 1e6 + 2])
    x, z = (random.choice(kinds[random.integers(len(kinds))], n) for _ in range(2))
    y = random.choice([1e-12, 1, 1e15]) * np.maximum(random.normal(1, 1, n), random.choice([-9, 0, 0.01]))
    cells = np.array([x, y, z, random.choice(list("abc"), n)], object).T
    cells[random.random(cells.shape) < random.choice([0, 0.05])] = "NA"
    return "\n".join(["x\ty\tz\tg", *("\t".join(map(str, row)) for row in cells)])


@pytest.mark.parametrize("seed", range(60))
def test_any_figure_can_be_drawn(seed):
    random = np.random.default_rng(seed)
    sheet = fitted(any_table(random), **dict(zip("AB", map(str, random.choice(FORMULAS, 2)), strict=True)))
    evaluation = evaluate(without_observations(sheet, range(random.integers(3))))
    for _ in range(4):
        x, group, response = map(str, random.choice(COLUMNS, 3))
        log_x, log_y = random.choice([None, True, False], 2)
        shown, selected = (1, 2)[: random.integers(3)], random.choice([1, 2, None])
        figure = fit_figure(evaluation, FigureChoice(shown, selected, x, group, response, log_x, log_y))
        if figure is None:
            continue
        assert not re.search(r"\b(nan|inf)\b", as_svg(figure.plot, 640, 400))
        for spot in figure.spots:
            assert 0 <= figure.plot.x.share(spot.x) <= 1 and 0 <= figure.plot.y.share(spot.y) <= 1
            assert figure.reading(spot).startswith(f"Row {spot.row + 1}")
