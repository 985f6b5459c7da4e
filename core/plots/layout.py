"""How ticks, lines and dots look, and where labels go. The screen and the exports share these rules.

No label overlaps another. Those inside a plot keep off its curves where they can, and those to its right
stand as near their own heights as the others allow.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from math import ceil, inf
from textwrap import wrap
from typing import NamedTuple

from msgspec.structs import replace

from core.base.record import Value
from core.plots.plot import Axis, Curve, Dash, Dots, EndLabel, Ink, Plot, PlotLabel, Symbol

# The least gap between the labels of two ticks, in pixels.
GAP_ACROSS = 12
GAP_UP = 4
_CROWD = 30  # More dots than this are likely to cover each other.
RIBBON_OPACITY = 0.16
BENEATH_SHARE = 0.23  # Of the two plots' height, for the lower one.

Pixel = tuple[float, float]

# The corners of each symbol but the circle, across and down, for a size of 1. They look about equally heavy.
CORNERS: dict[Symbol, tuple[Pixel, ...]] = {
    Symbol.SQUARE: ((-0.44, -0.44), (0.44, -0.44), (0.44, 0.44), (-0.44, 0.44)),
    Symbol.TRIANGLE: ((0, -0.7), (0.6, 0.35), (-0.6, 0.35)),
    Symbol.DIAMOND: ((0, -0.6), (0.5, 0), (0, 0.6), (-0.5, 0)),
    Symbol.WEDGE: ((0, 0.7), (0.6, -0.35), (-0.6, -0.35)),
    Symbol.CROSS: (
        *((-0.19, -0.58), (0.19, -0.58), (0.19, -0.19), (0.58, -0.19), (0.58, 0.19), (0.19, 0.19)),
        *((0.19, 0.58), (-0.19, 0.58), (-0.19, 0.19), (-0.58, 0.19), (-0.58, -0.19), (-0.19, -0.19)),
    ),
}

_LABEL_GAP = 6
_MOST_DOTS_AVOIDED = 8
_MOST_STEPS_ASIDE = 5
SAMPLE_SIZE = 7  # Of a marker.
SAMPLE_LENGTH = 22  # Of a piece of line.
_END_GAP = 5
_END_LETTERS, _MOST_END_LETTERS = 18, 40  # In one line of a label at the right.
_END_SHARE = 0.24  # Of the picture's width, for such a line.
_LEAST_LETTERS, _MOST_TITLE_LINES = 10, 3


class DotLook(Value):
    """The look of one set of dots. Lengths are in pixels."""

    symbol: Symbol
    size: float  # From side to side.
    opacity: float  # From 0, unseen, to 1, solid.
    outline: float | None  # The width of a hollow dot's line; None for a filled dot.


class Medium(Value):
    """Where a plot is shown. Its fields are all the ways in which marks differ between screen and paper."""

    scale: float
    crowd_opacity: float
    hollow_symbol: Symbol
    hollow_growth: float
    hollow_outline: float

    def line_width(self, curve: Curve) -> float:
        return curve.width * self.scale

    def marker(self, dots: Dots) -> DotLook:
        opacity = self.crowd_opacity if len(dots.x) > _CROWD else 1
        size = dots.size * self.scale
        if dots.hollow:
            symbol = dots.symbol or self.hollow_symbol
            return DotLook(symbol, size + self.hollow_growth, opacity, self.hollow_outline)
        return DotLook(dots.symbol or Symbol.CIRCLE, size, opacity, outline=None)


SCREEN = Medium(
    scale=1, crowd_opacity=150 / 255, hollow_symbol=Symbol.DIAMOND, hollow_growth=3, hollow_outline=1.5
)
# The vector formats spell every dot as solid, so a change to the opacity needs one in them too.
PAPER = Medium(scale=0.8, crowd_opacity=1, hollow_symbol=Symbol.CIRCLE, hollow_growth=0, hollow_outline=1)


def ticks_that_fit(axis: Axis, length: float, room_for_tick: float) -> tuple[tuple[float, str], ...]:
    """Every tick, or every second, third and so on where labels would crowd.

    A tick at zero stays, unless it would stand alone: one tick shows no scale, so then the two ends stay.
    """
    room_needed = (len(axis.ticks) + 1) * room_for_tick
    every = max(ceil(room_needed / max(length, 1)), 1)
    positions = [position for position, _ in axis.ticks]
    first = positions.index(0) % every if 0 in positions and axis.gap is None else 0
    kept = axis.ticks[first::every]
    return (axis.ticks[0], axis.ticks[-1]) if len(kept) == 1 < len(axis.ticks) else kept


def axis_breaks(plot: Plot, point: Callable[[float, float], Pixel]) -> Iterator[list[list[Pixel]]]:
    """For each break in an axis, the two short slashes that mark it. The axis is blanked between them."""
    if plot.x.gap is not None:
        x, y = point(plot.x.gap, plot.y.low)
        yield [[(x + side - 2, y + 4), (x + side + 2, y - 4)] for side in (-3, 3)]
    if plot.y.gap is not None:
        x, y = point(plot.x.low, plot.y.gap)
        yield [[(x - 4, y + side + 2), (x + 4, y + side - 2)] for side in (-3, 3)]


class Box(NamedTuple):
    """In pixels from the plot area's top left corner."""

    left: float
    top: float
    right: float
    bottom: float

    def meets(self, other: "Box") -> bool:
        share_columns = self.left < other.right and other.left < self.right
        return share_columns and self.top < other.bottom and other.top < self.bottom


class Placed(Value):
    text: str
    ink: Ink
    box: Box
    backdrop: Ink | None  # To keep the words legible where a line has to pass through them.


class Frame(Value):
    """A plot at a size in pixels."""

    plot: Plot
    width: float
    height: float

    def point(self, x: float, y: float) -> tuple[float, float]:
        return self.plot.x.share(x) * self.width, (1 - self.plot.y.share(y)) * self.height

    def place_labels(self, text_width: Callable[[str], float], line_height: float) -> list[Placed]:
        """A label for which there is no room at all is left out."""
        taken = [
            Box(x - dots.size / 2, y - dots.size / 2, x + dots.size / 2, y + dots.size / 2)
            for dots in self.plot.dots
            if len(dots.x) <= _MOST_DOTS_AVOIDED
            for x, y in map(self.point, dots.x, dots.y)
        ]
        placed = []
        for label in self.plot.labels:
            best: tuple[float, Box] | None = None
            for steps, box in self._boxes(label, text_width(label.text) + 2, line_height):
                if best and best[0] <= steps:
                    break
                if self._holds(box) and not any(map(box.meets, taken)):
                    cost = steps + sum(c.width for c in self.plot.curves if self._crosses(c, box))
                    if best is None or cost < best[0]:
                        best = cost, box
            if best:
                taken.append(best[1])
                placed.append(Placed(label.text, label.ink, best[1], self._backdrop(best[1])))
        return placed

    def _boxes(self, label: PlotLabel, width: float, height: float) -> Iterator[tuple[int, Box]]:
        """Each spot, then each again a line further from its point, and so on."""
        for steps in range(_MOST_STEPS_ASIDE):
            for *position, (across, up) in label.spots:
                x, y = self.point(*position)
                x += across * (_LABEL_GAP + width / 2)
                y -= up * (_LABEL_GAP / 2 + height / 2) + (up or 1) * steps * height
                yield steps, Box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)

    def _backdrop(self, box: Box) -> Ink | None:
        if not any(self._crosses(curve, box) for curve in self.plot.curves):
            return None
        start, end = (self.point(x, 0)[0] for x in self.plot.shaded or (self.plot.x.low, self.plot.x.low))
        return Ink.SHADE if start < (box.left + box.right) / 2 < end else Ink.PAPER

    def _holds(self, box: Box) -> bool:
        return box.left >= 0 and box.top >= 0 and box.right <= self.width and box.bottom <= self.height

    def _crosses(self, curve: Curve, box: Box) -> bool:
        axis = self.plot.x
        left, right = axis.at_share(box.left / self.width), axis.at_share(box.right / self.width)
        if right < curve.x[0] or left > curve.x[-1]:
            return False
        under = curve.y[max(bisect_left(curve.x, left) - 1, 0) : bisect_right(curve.x, right) + 1]
        return self.point(0, max(under))[1] < box.bottom and self.point(0, min(under))[1] > box.top


class PlacedEnd(Value):
    """In pixels from the plot area's top right corner."""

    label: EndLabel
    sample_left: float
    text_left: float
    right: float
    middle: float


def place_end_labels(
    plot: Plot, width: float, height: float, text_width: Callable[[str], float], line_height: float
) -> list[PlacedEnd]:
    """None overlaps another, and none is left out: those that one column cannot hold go into the next."""
    room = max(int(height // line_height), 1)
    letters = min(max(int(_END_SHARE * width / text_width("n")), _LEAST_LETTERS), _END_LETTERS)
    from_the_top = sorted(plot.end_labels, key=lambda each: -each.y)
    labels = [(label, _lines_of(label.text, letters, room)) for label in from_the_top]
    count = ceil(sum(len(lines) for _, lines in labels) / room)
    columns: list[list[tuple[EndLabel, int, str]]] = [[] for _ in range(count)]
    for label, lines in reversed(labels):
        # The keys at the foot are wide, so they share the last column.
        own = columns[-1] if label.y == -inf else min(columns, key=len)
        own[:0] = [(label, number, line) for number, line in enumerate(lines)]
    placed: list[PlacedEnd] = []
    for own in columns:
        wishes = [(1 - min(max(plot.y.share(label.y), 0), 1)) * height for label, _, _ in own]
        left = width_of(placed) + 2 * _END_GAP
        for (label, number, line), middle in zip(own, _spread(wishes, line_height, height), strict=True):
            each = _laid_out(replace(label, text=line), left, text_width(line), middle)
            placed.append(replace(each, label=replace(each.label, sample=None)) if number else each)
    return placed


@lru_cache(maxsize=256)
def _lines_of(name: str, letters: int, most: int) -> list[str]:
    """A long name takes up to `most` lines, which are as short as that allows."""
    widths = range(max([letters, *map(len, name.split())]), _MOST_END_LETTERS)
    width = next((each for each in widths if len(wrap(name, each)) <= most), _MOST_END_LETTERS)
    return wrap(name, width, max_lines=most, placeholder="…")


def title_lines(title: str, room: float, text_width: Callable[[str], float]) -> list[str]:
    """An axis's title, in as few lines as fit its length."""
    for letters in range(min(len(title), int(room)), _LEAST_LETTERS, -1):
        lines = wrap(title, letters, max_lines=_MOST_TITLE_LINES, placeholder="…")
        if max(map(text_width, lines), default=0) <= room:
            return lines
    return wrap(title, _LEAST_LETTERS, max_lines=_MOST_TITLE_LINES, placeholder="…")


def width_of(placed: Sequence[PlacedEnd]) -> float:
    return max((each.right for each in placed), default=0)


def _laid_out(label: EndLabel, left: float, width: float, middle: float) -> PlacedEnd:
    """A marker follows its words, because next to the plot it would pass for one of the data."""
    if isinstance(label.sample, Dash):
        text_left = left + SAMPLE_LENGTH + _END_GAP
        return PlacedEnd(label, left, text_left, text_left + width, middle)
    sample_left = left + width + _END_GAP
    return PlacedEnd(label, sample_left, left, sample_left + (SAMPLE_SIZE if label.sample else 0), middle)


def _spread(wishes: Sequence[float], step: float, height: float) -> list[float]:
    """Moves rising places at least `step` apart. Those that crowd form a block around their wishes."""

    def first_place(block: list[float]) -> float:
        length = (len(block) - 1) * step
        return max(min(sum(block) / len(block) - length / 2, height - step / 2 - length), step / 2)

    blocks: list[list[float]] = []
    for wish in wishes:
        blocks.append([wish])
        while len(blocks) > 1 and first_place(blocks[-2]) + len(blocks[-2]) * step > first_place(blocks[-1]):
            blocks[-2:] = [blocks[-2] + blocks[-1]]
    return [first_place(block) + place * step for block in blocks for place in range(len(block))]
