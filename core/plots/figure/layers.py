"""The figure's marks: what each fit predicts across it, and the dots, lines, bands and names that show it."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from core.base.record import Value
from core.fitting.protocols import Band, FittedModel
from core.formula.cells import Cells, Floats, ImaginedCells, Indices, Mask
from core.plots.figure.scale import AxisScale, starts_near_zero
from core.plots.figure.subject import (
    CATEGORY_WIDTH,
    Levels,
    NamedFit,
    Points,
    Subject,
    group_offsets,
)
from core.plots.plot import Axis, Curve, Dash, Dots, EndLabel, Ink, Ribbon, Symbol
from core.tables.table import Column

# Blue and orange are left out, as they belong to the two terms of BIC. The counts of the inks and of the
# symbols share no factor, so no two named groups have both the same color and the same shape.
_INKS = (Ink.GREEN, Ink.PURPLE, Ink.RED, Ink.TEAL, Ink.OLIVE, Ink.PINK, Ink.TEXT)
_SYMBOLS = (Symbol.CIRCLE, Symbol.SQUARE, Symbol.TRIANGLE, Symbol.DIAMOND, Symbol.WEDGE, Symbol.CROSS)
_DASHES = (Dash.DASHED, Dash.DOTTED, Dash.DASH_DOT, Dash.LONG, Dash.DASH_DOT_DOT)
PROPORTION_SIZE, LEFT_OUT_SIZE = 12, 8  # Of dots, in pixels.
_STEPS = 200
_GROUP_BAR = 0.9  # How much of its room a group's bar takes, so that neighbors do not touch.
_ZERO_BAR = 0.45  # How far the bar at a dose of zero reaches toward the break in the axis.
_Stretch = tuple[Cells, Floats]  # Imagined rows, and where they stand across the figure.
_RIGHT_END = 0.8  # With no line to end, a group is named level with its points beyond this quantile of x.
_FAR = 5  # How many heights of the plot a line is followed beyond it.


class Looks(Value):
    """With groups, color tells the group and the dash tells the fit. Without, both tell the fit.

    A fit's `place` is 0 for the one that stands out, and counts from 1 for its rivals.
    """

    has_groups: bool
    is_crowded: bool = False  # There are too many groups to name, and thick lines would hide the data.

    @property
    def most_fits(self) -> int:
        return 1 + (len(_DASHES) if self.has_groups else 2 * len(_DASHES))

    def point_ink(self, group: int) -> Ink:
        return _INKS[group % len(_INKS)] if self.has_groups and group >= 0 else Ink.MUTED

    def symbol(self, group: int) -> Symbol:
        return _SYMBOLS[max(group, 0) % len(_SYMBOLS)]

    def line_ink(self, color: int, group: int | None) -> Ink:
        if not self.has_groups:
            return _INKS[color % len(_INKS)]
        return Ink.MUTED if group is None else self.point_ink(group)

    def dash(self, place: int) -> Dash:
        return Dash.SOLID if place == 0 else _DASHES[(place - 1) % len(_DASHES)]

    def width(self, place: int) -> float:
        if self.is_crowded:
            return 1
        return 2.4 if place == 0 else 1.5


def dot_size(count: int) -> float:
    """The more points there are, the smaller each is."""
    if count < 100:
        return 7
    return 5 if count < 1000 else 3.2


class Trace(Value, eq=False):
    """`x` has positions along the axis. `y` and `limits` are values of the response, or NaN."""

    group: int | None  # None if it holds for all groups.
    x: Floats
    values: Floats  # Those that `x` stands for.
    y: Floats
    limits: tuple[Floats, Floats] | None  # Of the 95% band.


def traces(
    subject: Subject, fit: NamedFit, points: Points, scale: AxisScale, band: Callable[[Cells], Band] | None
) -> list[Trace]:
    """A line for each group, or a short bar at each category. Each runs only as far as its `points` do."""
    model, across = fit.model, subject.across
    assert not isinstance(across, NamedFit)
    members: dict[int | None, Points] = {None: points}
    if subject.groups.column in model.specification.predictor_columns:
        members = {group: points.only(points.groups == group) for group in range(len(subject.groups))}
    found = []
    for group, own in members.items():
        if not len(own):
            continue
        if isinstance(across, Levels):
            stretches = _at_categories(across, own.rows, group, len(subject.groups))
        else:
            stretches = _along(across, own, scale, model)
        for cells, x in stretches:
            with np.errstate(all="ignore"):
                y, limits = fit.predictor.predict(cells), band(cells) if band else None
            values = cells.numbers(across) if isinstance(across, Column) else x
            found.append(Trace(group, x, values, y, limits))
    return found


def _at_categories(categories: Levels, rows: Indices, group: int | None, groups: int) -> Iterator[_Stretch]:
    offset, half_width = 0.0, CATEGORY_WIDTH / 2
    if group is not None:
        offset, half_width = float(group_offsets(np.array(group), groups)), _GROUP_BAR * half_width / groups
    for category, first in zip(*np.unique(categories.of(rows), return_index=True), strict=True):
        ends = category + offset + np.array([-half_width, half_width])
        yield Cells(rows[[first, first]]), ends


def _along(column: Column, points: Points, scale: AxisScale, model: FittedModel) -> Iterator[_Stretch]:
    def imagined(values: Floats) -> Cells:
        return ImaginedCells(np.full(len(values), points.rows[0]), column, values)

    def has_value_at_zero() -> bool:
        with np.errstate(all="ignore"):
            return bool(np.isfinite(model.predict(imagined(np.zeros(1)))[0]))

    values = np.unique(points.x)
    if scale.zero is not None and scale.gap is not None and values[0] == 0:
        half_width = _ZERO_BAR * (scale.gap - scale.zero)
        yield imagined(np.zeros(2)), scale.zero + np.array([-half_width, half_width])
        values = values[1:]
    if not len(values):
        return
    # Some of the data's own values keep a curve smooth where they crowd together.
    grid = np.unique(np.quantile(values, np.linspace(0, 1, _STEPS), method="nearest"))
    if column not in model.specification.factor_columns:
        low, high = float(values[0]), float(values[-1])
        if scale.is_log:
            grid = np.union1d(grid, np.geomspace(low, high, _STEPS))
        else:
            from_zero = starts_near_zero(low, high) and not scale.is_dates and has_value_at_zero()
            grid = np.union1d(grid, np.linspace(0 if from_zero else low, high, _STEPS))
    yield imagined(grid), scale.positions(grid)


class TracedFit(Value, eq=False):
    """A fit with the lines that draw it."""

    name: str
    place: int  # As `Looks` counts it.
    color: int
    traces: Sequence[Trace]


def dots(points: Points, heights: Floats, looks: Looks, size: float, hollow: bool = False) -> Iterator[Dots]:
    """One set for each group. `points` has positions along the axes."""
    for group in np.unique(points.groups).tolist():
        own = (points.groups == group) & np.isfinite(heights)
        x, y = points.x[own].tolist(), heights[own].tolist()
        yield Dots(x, y, looks.point_ink(group), size, hollow, symbol=looks.symbol(group))


def curves(fit: TracedFit, looks: Looks, scale: AxisScale, axis: Axis) -> Iterator[Curve]:
    """A line stops wherever the fit has no value."""
    reach = _FAR * (axis.high - axis.low)
    for trace in fit.traces:
        y = np.clip(scale.positions(trace.y), axis.low - reach, axis.high + reach)
        ink, dash = looks.line_ink(fit.color, trace.group), looks.dash(fit.place)
        for run in _runs(np.isfinite(y)):
            yield Curve(trace.x[run].tolist(), y[run].tolist(), ink, dash, looks.width(fit.place), fit.name)


def ribbons(fit: TracedFit, looks: Looks, scale: AxisScale, axis: Axis) -> Iterator[Ribbon]:
    """The 95% band around each of the fit's lines that has one."""
    for trace in fit.traces:
        if trace.limits is None:
            continue
        low, high = (scale.within(limit, axis) for limit in trace.limits)
        ink = looks.line_ink(fit.color, trace.group)
        for run in _runs(np.isfinite(trace.y) & ~np.isnan(trace.limits).any(axis=0)):
            yield Ribbon(trace.x[run].tolist(), low[run].tolist(), high[run].tolist(), ink)


def end_labels(
    fits: Sequence[TracedFit], points: Points, group_names: Sequence[str], looks: Looks, scale: AxisScale
) -> Iterator[EndLabel]:
    """Each group and each fit is named level with its right end. `points` has positions along the axes."""
    if looks.has_groups and not looks.is_crowded:
        for group, name in enumerate(group_names):
            own = points.only(points.groups == group)
            lines = ([trace for trace in fit.traces if trace.group == group] for fit in fits)
            height = _end_height(next(filter(None, lines), []), scale)
            if height is None and len(own):
                height = float(own.y[own.x >= np.quantile(own.x, _RIGHT_END)].mean())
            if height is not None:
                ink, symbol = looks.point_ink(group), looks.symbol(group)
                yield EndLabel(name, ink, height, symbol)
    for fit in fits:
        height = _end_height(fit.traces, scale)
        if height is None:
            continue
        if any(trace.group is not None for trace in fit.traces):
            if len(fits) == 1:
                continue
            height = -np.inf  # It has many ends, so its name goes at the foot, as a key to its dash.
        ink, dash = looks.line_ink(fit.color, None), looks.dash(fit.place)
        yield EndLabel(fit.name, ink, height, dash)


def _end_height(traces: Sequence[Trace], scale: AxisScale) -> float | None:
    heights = np.concatenate([np.empty(0), *(scale.positions(trace.y) for trace in traces)])
    heights = heights[np.isfinite(heights)]
    return float(heights[-1]) if len(heights) else None


def _runs(holds: Mask) -> list[slice]:
    """The unbroken stretches of two or more entries."""
    edges = np.flatnonzero(np.diff(holds, prepend=False, append=False)).reshape(-1, 2)
    return [slice(start, stop) for start, stop in edges.tolist() if stop - start > 1]
