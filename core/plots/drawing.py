"""Lays a plot out on paper as lines, dots and words, for the vector formats, and writes it as SVG."""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import pairwise
from math import ceil, isnan
from typing import Literal

from core.base.record import Value
from core.plots.layout import (
    BENEATH_SHARE,
    CORNERS,
    GAP_ACROSS,
    GAP_UP,
    PAPER,
    RIBBON_OPACITY,
    SAMPLE_LENGTH,
    SAMPLE_SIZE,
    Box,
    Frame,
    Pixel,
    PlacedEnd,
    axis_breaks,
    place_end_labels,
    ticks_that_fit,
    title_lines,
    width_of,
)
from core.plots.plot import Dash, Ink, Plot, Symbol

FONT_SIZE = 11
_LINE_HEIGHT = 14
_LETTER_WIDTH = 0.6  # As a share of the font's size.
_FIRST_WIDE_LETTER = "\u2e80"  # The East Asian scripts start here.
_TICK = 4
_TITLE_SHARE = 0.8  # Of the picture's width, for the title of the x axis.
_BETWEEN_PLOTS = 12
_LEEWAY = 0.01  # Pixels, so that round-off does not cut what lies on the edge of the plot.

_ACROSS = 2  # Plots in one row of a picture.
_BASELINE = 0.35 * FONT_SIZE  # How far below the middle of a line its letters stand.


class Patch(Value):
    box: Box
    ink: Ink


class Area(Value):
    """A polygon."""

    points: list[Pixel]
    ink: Ink
    hollow: bool = False
    opacity: float = 1


class Stroke(Value):
    points: list[Pixel]
    ink: Ink
    width: float = 1
    dash: Dash = Dash.SOLID


class Disc(Value):
    center: Pixel
    radius: float
    ink: Ink
    hollow: bool


class Words(Value):
    text: str
    at: Pixel  # The middle of the line's height.
    ink: Ink = Ink.MUTED
    anchor: Literal["start", "middle", "end"] = "middle"
    upward: bool = False


Shape = Patch | Area | Stroke | Disc | Words


def draw(plot: Plot, width: float, height: float) -> Iterator[Shape]:
    """In pixels from the top left corner, back to front."""
    x_title = title_lines(plot.x.label, width * _TITLE_SHARE, _text_width)
    top, bottom = 6, height - (1 + max(len(x_title), 1)) * _LINE_HEIGHT - 8
    spans: list[tuple[Plot, float, float]] = [(plot, top, bottom)]
    if plot.beneath:
        divide = bottom - BENEATH_SHARE * (bottom - top)
        spans = [(plot, top, divide - _BETWEEN_PLOTS), (plot.beneath, divide, bottom)]
    ticks = [text for each, _, _ in spans for _, text in each.y.ticks]
    y_titles = [
        title_lines(each.y.label, end - start + _BETWEEN_PLOTS, _text_width) for each, start, end in spans
    ]
    left = max(1, *map(len, y_titles)) * _LINE_HEIGHT + 10 + max(map(_text_width, ticks), default=0)
    margin = max(width_of(_end_labels(each, width, end - start)) for each, start, end in spans)
    right = width - max(margin, 16)
    for each, start, end in spans:
        yield from _Panel(each, Box(left, start, right, end), width).shapes()
    for number, line in enumerate(x_title, -len(x_title)):
        yield Words(line, ((left + right) / 2, height + (number + 0.5) * _LINE_HEIGHT - 1))
    for title, (_, start, end) in zip(y_titles, spans, strict=True):
        for number, line in enumerate(title):
            yield Words(line, ((number + 0.5) * _LINE_HEIGHT, (start + end) / 2), upward=True)


class _Panel:
    """One plot, with its axes on the edges of a box."""

    def __init__(self, plot: Plot, box: Box, whole_width: float) -> None:
        self._plot, self._box, self._whole_width = plot, box, whole_width
        self._frame = Frame(plot, box.right - box.left, box.bottom - box.top)

    def shapes(self) -> Iterator[Shape]:
        plot = self._plot
        if plot.shaded:
            start, end = plot.shaded
            yield Patch(Box(*self._point(start, plot.y.high), *self._point(end, plot.y.low)), Ink.SHADE)
        for ribbon in plot.ribbons:
            yield Area([self._point(x, y) for x, y in ribbon.outline], ribbon.ink, opacity=RIBBON_OPACITY)
        yield from self._axes()
        for first, second in axis_breaks(plot, self._point):
            yield Area([*first, *reversed(second)], Ink.PAPER)
            yield from (Stroke(slash, Ink.MUTED) for slash in (first, second))
        yield from self._marks()
        yield from self._labels()
        yield from self._end_labels()

    def _point(self, x: float, y: float) -> Pixel:
        across, down = self._frame.point(x, y)
        return self._box.left + across, self._box.top + down

    def _axes(self) -> Iterator[Shape]:
        plot, (left, top, right, bottom) = self._plot, self._box
        yield Stroke([(left, top), (left, bottom), (right, bottom)], Ink.MUTED)
        widest = max((_text_width(text) for _, text in plot.x.ticks), default=0)
        for position, text in ticks_that_fit(plot.x, right - left, widest + GAP_ACROSS):
            x, _ = self._point(position, 0)
            yield Stroke([(x, bottom), (x, bottom + _TICK)], Ink.MUTED)
            if plot.beneath is None:
                yield Words(text, (x, bottom + _TICK + _LINE_HEIGHT / 2))
        for position, text in ticks_that_fit(plot.y, bottom - top, FONT_SIZE + GAP_UP):
            _, y = self._point(0, position)
            yield Stroke([(left - _TICK, y), (left, y)], Ink.MUTED)
            yield Words(text, (left - _TICK - 2, y), anchor="end")

    def _marks(self) -> Iterator[Shape]:
        top, bottom = self._box.top - _LEEWAY, self._box.bottom + _LEEWAY
        for curve in (*self._plot.threads, *self._plot.curves):
            for points in _between(list(map(self._point, curve.x, curve.y)), top, bottom):
                yield Stroke(points, curve.ink, PAPER.line_width(curve), curve.dash)
        for dots in self._plot.dots:
            marker = PAPER.marker(dots)
            for center in map(self._point, dots.x, dots.y):
                if top <= center[1] <= bottom:
                    yield _dot(center, marker.symbol, marker.size, dots.ink, dots.hollow)

    def _labels(self) -> Iterator[Shape]:
        x, y = self._box.left, self._box.top
        for label in self._frame.place_labels(_text_width, _LINE_HEIGHT):
            left, top, right, bottom = label.box
            if label.backdrop:
                yield Patch(Box(x + left, y + top + 2, x + right, y + bottom - 1), label.backdrop)
            yield Words(label.text, (x + (left + right) / 2, y + (top + bottom) / 2), label.ink)

    def _end_labels(self) -> Iterator[Shape]:
        for placed in _end_labels(self._plot, self._whole_width, self._frame.height):
            label, x, y = placed.label, self._box.right + placed.sample_left, self._box.top + placed.middle
            if isinstance(label.sample, Dash):
                yield Stroke([(x, y), (x + SAMPLE_LENGTH, y)], label.ink, 1.2, label.sample)
            elif label.sample:
                yield _dot((x + SAMPLE_SIZE / 2, y), label.sample, SAMPLE_SIZE * PAPER.scale, label.ink)
            yield Words(label.text, (self._box.right + placed.text_left, y), label.ink, anchor="start")


def _end_labels(plot: Plot, width: float, height: float) -> list[PlacedEnd]:
    return place_end_labels(plot, width, height, _text_width, _LINE_HEIGHT)


def _dot(center: Pixel, symbol: Symbol, size: float, ink: Ink, hollow: bool = False) -> Shape:
    if symbol is Symbol.CIRCLE:
        return Disc(center, size / 2, ink, hollow)
    x, y = center
    return Area([(x + across * size, y + down * size) for across, down in CORNERS[symbol]], ink, hollow)


def _between(points: list[Pixel], top: float, bottom: float) -> list[list[Pixel]]:
    """The pieces of a line that lie between two heights. The rest would run over the page around the plot."""
    pieces: list[list[Pixel]] = []
    for start, end in pairwise(points):
        if isnan(start[1] + end[1]) or max(start[1], end[1]) < top or min(start[1], end[1]) > bottom:
            continue
        first, last = _drawn_in(start, end, top, bottom), _drawn_in(end, start, top, bottom)
        if not pieces or pieces[-1][-1] != first:
            pieces.append([first])
        pieces[-1].append(last)
    return pieces


def _drawn_in(point: Pixel, toward: Pixel, top: float, bottom: float) -> Pixel:
    """Moves a point along its line until it is between the two heights."""
    x, y = point
    within = min(max(y, top), bottom)
    return point if within == y else (x + (toward[0] - x) * (within - y) / (toward[1] - y), within)


def _text_width(text: str) -> float:
    """A generous guess, since the reader's font is unknown. East Asian characters are a full square."""
    return FONT_SIZE * sum(1 if letter >= _FIRST_WIDE_LETTER else _LETTER_WIDTH for letter in text)


def as_svg(plot: Plot, width: int, height: int) -> str:
    return plots_as_svg([plot], width, height)


def plots_as_svg(plots: Sequence[Plot], width: int, height: int) -> str:
    """One picture of several plots, each of this size, in rows of two."""
    whole_width, whole_height = width * min(len(plots), _ACROSS), height * ceil(len(plots) / _ACROSS)
    size = f'width="{whole_width}" height="{whole_height}"'
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {whole_width} {whole_height}" '
        f'font-family="sans-serif" font-size="{FONT_SIZE}" role="img">',
        f"<title>{_escaped(' '.join(plot.description for plot in plots))}</title>",
        f'<rect {size} fill="{Ink.PAPER.on_paper}"/>',
    ]
    for place, plot in enumerate(plots):
        row, column = divmod(place, _ACROSS)
        shift = f' transform="translate({column * width} {row * height})"' if place else ""
        lines += [f"<g{shift}>", *map(_element, draw(plot, width, height)), "</g>"]
    return "\n".join([*lines, "</svg>"])


def _element(shape: Shape) -> str:
    color = shape.ink.on_paper
    match shape:
        case Patch(box=(left, top, right, bottom)):
            size = f'width="{right - left:.1f}" height="{bottom - top:.1f}"'
            return f'<rect x="{left:.1f}" y="{top:.1f}" {size} fill="{color}"/>'
        case Stroke(points, _, width, dash):
            pattern = " ".join(f"{length * width:.1f}" for length in dash.value) or "none"
            pen = f'stroke="{color}" stroke-width="{width:.1f}" stroke-dasharray="{pattern}"'
            return f'<polyline points="{_path(points)}" fill="none" {pen}/>'
        case Disc((x, y), radius, _, hollow):
            return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}" {_paint(color, hollow)}/>'
        case Area(points, _, hollow, opacity):
            return f'<polygon points="{_path(points)}" {_paint(color, hollow)} fill-opacity="{opacity:g}"/>'
        case Words(text, (x, y), _, anchor, upward):
            turn = " rotate(-90)" if upward else ""
            place = f'transform="translate({x:.1f} {y:.1f}){turn}" y="{_BASELINE:.1f}"'
            return f'<text {place} text-anchor="{anchor}" fill="{color}">{_escaped(text)}</text>'
    raise AssertionError(shape)


def _path(points: Sequence[Pixel]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


def _paint(color: str, hollow: bool) -> str:
    return f'fill="{Ink.PAPER.on_paper}" stroke="{color}"' if hollow else f'fill="{color}"'


def _escaped(text: str) -> str:
    """XML has no way to spell a control character."""
    return escape("".join(filter(str.isprintable, text)))
