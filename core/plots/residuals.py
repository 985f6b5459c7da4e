"""The pictures by which to judge a fit's assumptions."""

from msgspec.structs import replace

from core.base.record import Value
from core.fitting import diagnostics
from core.fitting.diagnostics import Point, Scatter
from core.fitting.protocols import FittedModel
from core.plots.axes import axis_around
from core.plots.plot import Curve, Dots, Ink, Plot, across
from core.text.phrases import clipped

_LABEL_LENGTH = 26
_TITLES = ("Residuals against fitted", "Normal quantile plot", "Residuals in row order")
# What to look for in each of them.
_LEAST_SQUARES = (
    "Look for an even band. A bend suggests a missing term, and a fan, unequal variance.",
    "Look for a straight line. Ends that curl away mean outliers, or errors that are not Gaussian.",
    "Look for no pattern. Runs or drift mean that the errors are not independent.",
)
_OTHER_FAMILIES = (
    "Look for an even band within about ±2. A bend or a wider band means a poor model.",
    "These residuals are normal if the model is right, so look for a straight line of slope 1.",
    "Look for no pattern. Runs or drift mean that the rows are not independent.",
)


class Picture(Value):
    """A plot with its title and a line on how to read it."""

    title: str
    plot: Plot
    advice: str  # What to look for.
    note: str  # Says so if the points are thinned; otherwise empty.


def picture_assumptions(model: FittedModel) -> tuple[Picture, ...]:
    """Three plots of a fit's residuals: against fitted values, against normal quantiles, and by row."""
    seen = diagnostics.diagnostics(model)
    words = _LEAST_SQUARES if diagnostics.is_least_squares(model) else _OTHER_FAMILIES
    views = (
        (seen.residuals_fitted, "Fitted", None),
        (seen.residuals_normal, "Normal quantile", seen.normal_line),
        (seen.residuals_order, "Row", None),
    )
    pictures = []
    for title, advice, (points, x_label, line) in zip(_TITLES, words, views, strict=True):
        plot = replace(_scatter(points, x_label, seen.residual_label, line), description=f"{title}. {advice}")
        pictures.append(Picture(title, plot, advice, points.caption))
    return tuple(pictures)


def _scatter(points: Scatter, x_label: str, y_label: str, line: tuple[Point, Point] | None) -> Plot:
    xs, ys = points.x.tolist(), points.y.tolist()
    line_x, line_y = zip(*line, strict=True) if line else ((), (0.0,))
    x = axis_around(clipped(x_label, _LABEL_LENGTH), [*xs, *line_x], ticks=5)
    y = axis_around(clipped(y_label, _LABEL_LENGTH), [*ys, *line_y], ticks=5)
    guide = Curve(line_x, line_y, Ink.RULE, width=1) if line else across(x, 0)
    return Plot(x, y, (guide,), (Dots(xs, ys, Ink.FIT, _dot_size(len(xs))),))


def _dot_size(count: int) -> float:
    if count < 100:
        return 6
    return 4 if count < 1000 else 2.5
