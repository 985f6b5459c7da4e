"""Everything that the plots of a fit's residuals draw, thinned to what a screen can show."""

from statistics import NormalDist

import numpy as np

from core.base.progress import check_cancel
from core.base.record import Value
from core.fitting.protocols import FittedModel
from core.fitting.rows import evenly_scattered
from core.formula.cells import Cells, Floats, Indices

MOST_POINTS = 2_500
_EXTREMES = 100  # Points kept at each end of each axis.
_BLOCK_ROWS = 2_048

Point = tuple[float, float]


class Scatter(Value, eq=False):
    x: Floats
    y: Floats
    rows: Indices  # Each point's row number, from 1.
    total: int  # How many points there were before thinning.

    @property
    def caption(self) -> str:
        """Empty if every point is shown."""
        if len(self.x) == self.total:
            return ""
        return f"Showing {len(self.x):,} of {self.total:,} points, including the most extreme."


class Diagnostics(Value, eq=False):
    """Each is named y, then x. With weights, a residual is e √w."""

    residuals_fitted: Scatter
    residuals_order: Scatter  # Against the row number.
    residuals_normal: Scatter  # Against the normal quantile, as in R's qqnorm.
    normal_line: tuple[Point, Point]  # For least squares, through the quartiles, as in R's qqline.
    residual_label: str


def diagnostics(model: FittedModel) -> Diagnostics:
    """The points of the three plots by which to judge a fit's assumptions."""
    rows = model.sample.rows
    residuals, fitted = model.residuals(), fitted_values(model)
    normal, normal_line = _normal_plot(residuals, rows)
    if not is_least_squares(model):  # Quantile residuals should have a spread of 1, so the line shows that.
        (first, _), (last, _) = normal_line
        normal_line = (first, first), (last, last)
    check_cancel()
    return Diagnostics(
        residuals_fitted=_thinned(fitted, residuals, rows),
        residuals_order=_thinned((rows + 1).astype(np.float64), residuals, rows),
        residuals_normal=normal,
        normal_line=normal_line,
        residual_label=residual_label(model),
    )


def is_least_squares(model: FittedModel) -> bool:
    return model.summary().is_least_squares


def residual_label(model: FittedModel) -> str:
    if not is_least_squares(model):
        return "Quantile residual"
    if model.sample.covariance:
        return "Adjusted residual"
    if model.sample.has_error_bars:
        return "Residual / error bar"
    return "Residual" if model.sample.root_weights is None else "Weighted residual"


def response_of(model: FittedModel) -> Floats:
    """For each row in use."""
    return model.specification.response.expression.values(Cells(model.sample.rows))


def fitted_values(model: FittedModel) -> Floats:
    """For each row in use. Unlike y − e, these are exactly equal where the predictors are."""
    rows, pieces = model.sample.rows, []
    for start in range(0, len(rows), _BLOCK_ROWS):
        check_cancel()
        pieces.append(model.predict(Cells(rows[start : start + _BLOCK_ROWS])))
    return np.concatenate(pieces)


def _normal_plot(residuals: Floats, rows: Indices) -> tuple[Scatter, tuple[Point, Point]]:
    n, quantile = len(rows), NormalDist().inv_cdf
    order = np.argsort(residuals)
    ranks = thinned_positions(n, np.arange(n))
    edge = 3 / 8 if n <= 10 else 1 / 2
    x = np.array([quantile((rank + 1 - edge) / (n + 1 - 2 * edge)) for rank in ranks.tolist()])
    lower, upper = np.quantile(residuals, [0.25, 0.75]).tolist()
    slope, center = (upper - lower) / (2 * quantile(0.75)), (upper + lower) / 2
    first, last = float(x[0]), float(x[-1])
    line = (first, center + slope * first), (last, center + slope * last)
    return Scatter(x, residuals[order[ranks]], rows[order[ranks]] + 1, n), line


def _thinned(x: Floats, y: Floats, rows: Indices) -> Scatter:
    shown = thinned_positions(len(rows), x, y)
    return Scatter(x[shown], y[shown], rows[shown] + 1, len(rows))


def thinned_positions(n: int, *axes: Floats | Indices) -> Indices:
    """The positions of each axis's extremes, and of rows spread over the rest."""
    if n <= MOST_POINTS:
        return np.arange(n)
    count = MOST_POINTS - 2 * _EXTREMES * len(axes)
    chosen = [(evenly_scattered(np.arange(count)) * n).astype(np.intp)]
    for values in axes:
        order = np.argpartition(values, [_EXTREMES, n - _EXTREMES])
        chosen += [order[:_EXTREMES], order[-_EXTREMES:]]
    return np.unique(np.concatenate(chosen))
