"""Puts the figure together: the data and the fits above, and one fit's residuals beneath."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from msgspec.structs import replace

from core.base.progress import check_cancel
from core.base.record import Value
from core.comparison.evaluation import Evaluation
from core.fitting.diagnostics import residual_label
from core.fitting.protocols import Band
from core.fitting.read_off import ValueReader
from core.formula.cells import Cells, Floats, Mask
from core.plots.axes import axis_around
from core.plots.figure import layers, words
from core.plots.figure.choice import FigureChoice, ShownValue
from core.plots.figure.layers import Looks, Trace, TracedFit
from core.plots.figure.overlay import Overlay, with_marks
from core.plots.figure.scale import AxisScale, allows_log, scale_for, spans_decades
from core.plots.figure.subject import (
    MOST_GROUPS,
    Levels,
    NamedFit,
    Points,
    Subject,
    points_in_use,
    points_left_out,
    proportions,
    subject_of,
)
from core.plots.plot import Axis, Curve, EndLabel, Ink, Plot, across
from core.tables.cell_values import tidy
from core.tables.table import Column, ColumnKind
from core.text.phrases import short_name
from core.worksheet.error_model import ErrorKind
from core.worksheet.table_edits import replicates_left_out

_DEFAULT_FITS = 3
# With more groups than these, rivals or bands would hide the data, so they are drawn only on request.
_MOST_GROUPS_WITH_RIVALS = 3
_MOST_GROUPS_WITH_BANDS = 4
# How far the axes grow for a line, and for a row that is left out, as a share of the data's range.
_REACH_FOR_LINES = 0.3
_REACH_FOR_LEFT_OUT = 2
# A candidate's name, a group, x, y, and the two ends of the band of the mean.
CurvePoint = tuple[str | float, ...]


class Spot(Value):
    """One row's place in the figure, as positions along the axes."""

    row: int  # From 0.
    x: float
    y: float
    residual: float  # NaN if it has none.
    is_left_out: bool
    values: tuple[float, float]  # The x and y that the positions stand for.


class FitFigure(Value, eq=False):
    """The finished figure, with what the window needs for its controls and for pointing at rows."""

    plot: Plot
    remarks: str  # Sentences on what is thinned, hollow or not drawn; often empty.
    spots: tuple[Spot, ...]  # From left to right.
    left_out: tuple[int, ...]  # Every row that can be put back, in view or not.
    # Whether the figure has each of these; None where it cannot.
    log_x: bool | None
    log_y: bool | None
    band: bool | None
    subject: Subject

    @property
    def caption(self) -> str:
        return f"{self.plot.description} {self.remarks}".strip()

    def reading(self, spot: Spot) -> str:
        """Names the row, with its values."""
        reading = words.row_reading(self.subject, spot.row, *spot.values)
        return f"{reading} (left out)" if spot.is_left_out else reading


def fit_figure(
    evaluation: Evaluation, choice: FigureChoice | None = None, marks: Sequence[ShownValue] = ()
) -> FitFigure | None:
    """The data with the chosen fits, or else with the best few. None if there is nothing to draw."""
    if (subject := _subject(evaluation, choice)) is None:
        return None
    choice = choice or FigureChoice(check=evaluation.verdict.featured)
    overlay = Overlay(evaluation, subject, choice.check)
    related = overlay.groups(subject.rows) if overlay.errors.kind is ErrorKind.RELATED else None
    used = points_in_use(subject, related).placed()
    if not len(used):
        return None
    replicates, stacked = _replicates(evaluation, subject)
    left_out = tuple(sorted({*subject.table.left_out, *replicates}))
    log_x, log_y = _log_axes(subject, used, choice)
    x_scale = replace(scale_for(used.x, bool(log_x)), is_dates=_has_dates(subject))
    y_scale = scale_for(used.y, bool(log_y))
    looks = Looks(subject.groups.column is not None, len(subject.groups) > MOST_GROUPS)
    canvas = _Canvas(subject, x_scale, y_scale, looks)
    drawn = subject.drawn[: looks.most_fits]
    band = _has_band(subject, choice)
    marks = [mark for mark in marks if band is not None and mark.reader.x is subject.across]
    reader = marks[0].reader if marks and not marks[0].reader.why_of_mean else None
    fits = list(canvas.traced(drawn, used, bool(band), reader))

    shown = used.thinned()
    solid = canvas.positioned(shown)
    unused = points_left_out(subject, left_out, replicates, stacked)
    hollow = canvas.positioned(unused)
    in_view = _is_near(hollow.x, solid.x, _REACH_FOR_LEFT_OUT)
    in_view &= _is_near(hollow.y, solid.y, _REACH_FOR_LEFT_OUT)
    unused, hollow = unused.only(in_view), hollow.only(in_view)

    bar_ends = y_scale.positions(overlay.bar_ends(shown))
    plot = canvas.plot(fits, solid, hollow, bar_ends)
    plot, about_overlay = overlay.added_to(plot, solid, bar_ends, y_scale)
    unmarked = plot
    if marks and subject.selected:
        plot = with_marks(plot, marks, subject.selected, x_scale, y_scale)
    has_marks = plot is not unmarked  # A value beyond the axes has none.
    along = replace(used, x=x_scale.positions(used.x))
    shares = proportions(along, isinstance(subject.across, Levels), x_scale.gap)
    large_dots = layers.dots(shares, y_scale.positions(shares.y), looks, layers.PROPORTION_SIZE)
    plot = replace(plot, dots=(*plot.dots, *large_dots))
    remarks = [
        *about_overlay,
        *([words.NEW_READING] if reader and plot.ribbons else []),
        *([words.PROPORTIONS] if len(shares) else []),
        *words.fits_not_drawn(subject, subject.drawn[looks.most_fits :]),
        *words.rows_not_drawn(len(subject.rows), len(used), len(shown), len(left_out), len(hollow)),
    ]
    spots = [*_spots(solid, shown, is_left_out=False), *_spots(hollow, unused, is_left_out=True)]
    spots.sort(key=lambda spot: (spot.x, spot.y))
    said = words.description(subject, drawn, has_band=bool(plot.ribbons) and not reader, has_marks=has_marks)
    plot = replace(plot, description=said)
    return FitFigure(plot, " ".join(remarks), tuple(spots), left_out, log_x, log_y, band, subject)


def curve_points(
    evaluation: Evaluation, choice: FigureChoice | None
) -> tuple[tuple[str, ...], list[CurvePoint]]:
    """The names of the figure's axes, and the points of its lines. Categories have no lines."""
    subject = _subject(evaluation, choice)
    if subject is None or not isinstance(subject.across, Column):
        return (), []
    if not len(used := points_in_use(subject).placed()):
        return (), []
    scale = scale_for(used.x, bool(_log_axes(subject, used, choice or FigureChoice())[0]))
    points: list[CurvePoint] = []
    for fit in subject.drawn:
        for trace in layers.traces(subject, fit, used, scale, fit.predictor.band):
            group = "" if trace.group is None else subject.groups.names[trace.group]
            numbers = np.column_stack([trace.values, trace.y, *(trace.limits or ())])
            points += ((fit.name, group, *each) for each in np.unique(numbers, axis=0).tolist())
    return (subject.across.name, subject.response_name), points


def _subject(evaluation: Evaluation, choice: FigureChoice | None) -> Subject | None:
    """With no choice, it is of the best few fits."""
    if choice:
        return subject_of(evaluation, choice)
    order = evaluation.ranking.order if evaluation.ranking else evaluation.fits
    ids = tuple(fit.id for fit in order if fit.from_data)[:_DEFAULT_FITS]
    subject = subject_of(evaluation, FigureChoice(ids, ids[0])) if ids else None
    if subject is None:
        return None
    drawn = subject.drawn if len(subject.groups) <= _MOST_GROUPS_WITH_RIVALS else subject.drawn[:1]
    return replace(subject, drawn=drawn, other_response=(), other_predictors=())


def _replicates(evaluation: Evaluation, subject: Subject) -> tuple[dict[int, float], Column | None]:
    """The single replicates that are left out, and the stacked column that they came from."""
    data = evaluation.sheet.data
    if data is None or data.corrections.stack is None:
        return {}, None
    stacked = subject.table.column_named(tidy(data.corrections.stack.name))
    return replicates_left_out(evaluation.sheet), stacked


def _has_dates(subject: Subject) -> bool:
    return isinstance(subject.across, Column) and subject.across.kind is ColumnKind.DATE


def _has_band(subject: Subject, choice: FigureChoice) -> bool | None:
    selected = subject.selected
    if selected is None or selected not in subject.drawn or isinstance(subject.across, NamedFit):
        return None
    if choice.band is not None:
        return choice.band
    is_by_group = subject.groups.column in selected.model.specification.predictor_columns
    bands_overlap = is_by_group and isinstance(subject.across, Column)
    return not bands_overlap or len(subject.groups) <= _MOST_GROUPS_WITH_BANDS


def _log_axes(subject: Subject, points: Points, choice: FigureChoice) -> tuple[bool | None, bool | None]:
    """Unasked, y is logarithmic only if both span decades, as they do under a power law."""
    log_x = log_y = None
    wide_x = wide_y = False
    if allows_log(points.x) and not isinstance(subject.across, Levels) and not _has_dates(subject):
        wide_y = float(points.y.min()) > 0 and spans_decades(points.y)
        wide_x = spans_decades(points.x) and (wide_y or not isinstance(subject.across, NamedFit))
        log_x = wide_x if choice.log_x is None else choice.log_x
    if allows_log(points.y):
        log_y = bool(wide_x and wide_y and points.x.min() > 0) if choice.log_y is None else choice.log_y
    return log_x, log_y


def _is_near(positions: Floats, data: Floats, reach: float) -> Mask:
    room = reach * np.ptp(data)
    near: Mask = (positions >= data.min() - room) & (positions <= data.max() + room)
    return near


class _Canvas(Value, eq=False):
    """Turns points and fits into a plot, once the scales and the looks are chosen."""

    subject: Subject
    x_scale: AxisScale
    y_scale: AxisScale
    looks: Looks

    def positioned(self, points: Points) -> Points:
        return replace(points, x=self.x_scale.positions(points.x), y=self.y_scale.positions(points.y))

    def traced(
        self, drawn: Sequence[NamedFit], points: Points, band: bool, reader: ValueReader | None
    ) -> Iterator[TracedFit]:
        """With a `reader`, the band is the one for a new reading."""

        def band_of(fit: NamedFit, cells: Cells) -> Band:
            return fit.predictor.undone_band((reader or fit.model).band(cells))

        if isinstance(self.subject.across, NamedFit):
            return
        for place, fit in enumerate(drawn):
            check_cancel()
            limits = partial(band_of, fit) if band and fit is self.subject.selected else None
            traces = layers.traces(self.subject, fit, points, self.x_scale, limits)
            yield TracedFit(fit.name, place, fit.color, traces)

    def plot(self, fits: Sequence[TracedFit], solid: Points, hollow: Points, bar_ends: Floats) -> Plot:
        subject, looks, y_scale = self.subject, self.looks, self.y_scale
        x = self._x_axis(np.append(solid.x, hollow.x))
        y = self._y_axis(np.concatenate([solid.y, hollow.y, bar_ends[np.isfinite(bar_ends)]]), fits)
        curves = [curve for fit in reversed(fits) for curve in layers.curves(fit, looks, y_scale, y)]
        if isinstance(subject.across, NamedFit):
            curves += self._equality(x, y)
        size = layers.dot_size(len(solid))
        left_out = layers.dots(hollow, hollow.y, looks, layers.LEFT_OUT_SIZE, hollow=True)
        return Plot(
            x,
            y,
            tuple(curves),
            (*layers.dots(solid, solid.y, looks, size), *left_out),
            ribbons=tuple(ribbon for fit in fits for ribbon in layers.ribbons(fit, looks, y_scale, y)),
            end_labels=tuple(layers.end_labels(fits, solid, subject.groups.names, looks, y_scale)),
            beneath=self._residual_plot(subject.selected, solid, x, size) if subject.selected else None,
        )

    def _x_axis(self, positions: Floats) -> Axis:
        label = words.across_name(self.subject)
        if isinstance(levels := self.subject.across, Levels):
            ticks = tuple((float(place), short_name(name, 16)) for place, name in enumerate(levels.names))
            return Axis(label, -0.5, len(ticks) - 0.5, ticks)
        return self.x_scale.axis(label, positions, ticks=9)

    def _y_axis(self, positions: Floats, fits: Sequence[TracedFit]) -> Axis:
        """It holds the points. A line can swing far from them, so it is followed only so far."""
        values = [each for fit in fits for trace in fit.traces for each in (trace.y, *(trace.limits or ()))]
        heights = self.y_scale.positions(np.concatenate([np.empty(0), *values]))
        heights = np.append(positions, heights[_is_near(heights, positions, _REACH_FOR_LINES)])
        return self.y_scale.axis(self.subject.response_name, heights, ticks=8)

    def _equality(self, x: Axis, y: Axis) -> list[Curve]:
        """The line on which observed equals fitted."""
        positions = np.linspace(x.low if x.gap is None else x.gap, x.high, 100)
        values = 10**positions if self.x_scale.is_log else positions
        trace = Trace(None, positions, values, values, None)
        lines = layers.curves(TracedFit("Observed = fitted", 0, 0, [trace]), self.looks, self.y_scale, y)
        return [replace(line, ink=Ink.RULE, width=1.5) for line in lines]

    def _residual_plot(self, fit: NamedFit, points: Points, x: Axis, size: float) -> Plot:
        largest = float(np.abs(points.residuals[np.isfinite(points.residuals)]).max(initial=0))
        y = axis_around(residual_label(fit.model), (-largest, largest), margin=0.15, ticks=5)
        dots = tuple(layers.dots(points, points.residuals, self.looks, size))
        name = EndLabel(fit.name + (" (on its own scale)" if fit.predictor.transform else ""), Ink.MUTED, 0)
        said = f"The residuals of {fit.name}."
        return Plot(x, y, (across(x, 0),), dots, description=said, end_labels=(name,))


def _spots(placed: Points, points: Points, is_left_out: bool) -> list[Spot]:
    columns = (placed.rows, placed.x, placed.y, placed.residuals, points.x, points.y)
    return [
        Spot(row, x, y, residual, is_left_out, (x_value, y_value))
        for row, x, y, residual, x_value, y_value in zip(*(each.tolist() for each in columns), strict=True)
    ]
