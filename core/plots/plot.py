"""What a plot holds. Positions are along the axes, so on a logarithmic axis they are base-10 logarithms."""

from collections.abc import Sequence
from enum import Enum, auto

from core.base.record import Value
from core.text.styled import Style

# Where a label sits beside its point: -1, 0 or 1 across (right is 1) and up.
Side = tuple[int, int]
_AROUND: tuple[Side, ...] = ((1, 1), (1, -1), (-1, 1), (-1, -1))


class Ink(Enum):
    """Each value is the color on paper or a light screen, then on a dark screen."""

    TEXT = "#1b2230", "#e8ebf2"
    MUTED = "#535d70", "#a6afc0"
    RULE = "#aab2c2", "#5a6375"
    SHADE = "#f0f5fa", "#28303d"
    PAPER = "#ffffff", "#20252f"
    ACCENT = "#3a4bc8", "#9aa8ff"
    FIT = "#0069ad", "#5cb8f5"
    PENALTY = "#b84e08", "#f5a05a"
    GREEN = "#17784a", "#5ccb8f"
    PURPLE = "#9a3d9c", "#dd93df"
    RED = "#b3241a", "#ff8f85"
    TEAL = "#00838f", "#4fd3d9"
    OLIVE = "#737000", "#d0cd5c"
    PINK = "#d6337f", "#ffb3d1"

    @staticmethod
    def of(term: Style) -> "Ink":
        return Ink.FIT if term is Style.FIT else Ink.PENALTY

    @property
    def on_paper(self) -> str:
        return self.value[0]


class Dash(Enum):
    """Lengths of ink and gap, in line widths."""

    # A list, since the Enum of Debian 12's Python 3.11.2 loses an empty tuple.
    SOLID = list[float]()  # noqa: RUF012
    DASHED = (4, 2)
    DASH_DOT = (5, 2, 1, 2)
    DOTTED = (1, 2)
    LONG = (9, 3)
    DASH_DOT_DOT = (5, 1.5, 1, 1.5, 1, 1.5)


class Symbol(Enum):
    CIRCLE = auto()
    SQUARE = auto()
    TRIANGLE = auto()
    DIAMOND = auto()
    WEDGE = auto()  # A triangle that points down.
    CROSS = auto()


class Axis(Value):
    label: str
    low: float
    high: float
    ticks: tuple[tuple[float, str], ...] = ()
    gap: float | None = None  # Where the axis is broken. The first tick lies before the break.
    short_label: str = ""  # For a window that has no room for `label`.

    def share(self, position: float) -> float:
        """How far along the axis a position lies, from 0 to 1."""
        return (position - self.low) / (self.high - self.low)

    def at_share(self, share: float) -> float:
        return self.low + share * (self.high - self.low)


class Curve(Value):
    """`x` never decreases, so two equal values make a vertical line."""

    x: Sequence[float]
    y: Sequence[float]
    ink: Ink
    dash: Dash = Dash.SOLID
    width: float = 2
    name: str = ""


class Dots(Value):
    x: Sequence[float]
    y: Sequence[float]
    ink: Ink
    size: float = 5
    hollow: bool = False
    name: str = ""
    symbol: Symbol | None = None  # None leaves it to the medium.


class Ribbon(Value):
    """A pale area between two lines, such as a confidence band. It must lie within the axes."""

    x: Sequence[float]
    low: Sequence[float]
    high: Sequence[float]
    ink: Ink

    @property
    def outline(self) -> list[tuple[float, float]]:
        upper, lower = zip(self.x, self.high, strict=True), zip(self.x, self.low, strict=True)
        return [*upper, *reversed(list(lower))]


class EndLabel(Value):
    """It stands to the right of the plot, as near the height `y` as there is room."""

    text: str
    ink: Ink
    y: float
    sample: Symbol | Dash | None = None  # Drawn with the words, to show which marks they name.


class PlotLabel(Value):
    """It takes the first of its spots that is free."""

    text: str
    ink: Ink
    spots: tuple[tuple[float, float, Side], ...]


class Plot(Value):
    x: Axis
    y: Axis
    curves: tuple[Curve, ...] = ()
    dots: tuple[Dots, ...] = ()
    labels: tuple[PlotLabel, ...] = ()  # Earlier ones choose first.
    shaded: tuple[float, float] | None = None  # A span of x.
    description: str = ""  # For a screen reader.
    ribbons: tuple[Ribbon, ...] = ()
    # Thin lines behind the curves, such as error bars. Their x can go either way, and NaN lifts the pen.
    threads: tuple[Curve, ...] = ()
    end_labels: tuple[EndLabel, ...] = ()
    beneath: "Plot | None" = None  # A low plot on the same x axis, which is then labelled only there.

    @property
    def is_empty(self) -> bool:
        """Whether it has only its axes and a message."""
        return not self.curves and not self.dots


def label_at(text: str, ink: Ink, x: float, y: float, sides: Sequence[Side] = _AROUND) -> PlotLabel:
    return PlotLabel(text, ink, tuple((x, y, side) for side in sides))


def label_along(curve: Curve) -> PlotLabel:
    """The curve's name, as near its right end as there is room."""
    last = len(curve.x) - 1
    indices = [round(last * share) for share in (0.99, 0.88, 0.76, 0.64, 0.5, 0.36, 0.22)]
    sides: tuple[Side, ...] = ((-1, 1), (-1, -1), (1, 1), (1, -1))
    spots = tuple((curve.x[i], curve.y[i], side) for i in indices for side in sides)
    return PlotLabel(curve.name, curve.ink, spots)


def across(x: Axis, y: float, ink: Ink = Ink.RULE) -> Curve:
    return Curve((x.low, x.high), (y, y), ink, width=1)


def upright(x: float, y: Axis, ink: Ink, dash: Dash = Dash.SOLID) -> Curve:
    return Curve((x, x), (y.low, y.high), ink, dash, width=1)


def empty_plot(x_label: str, y_label: str, message: str) -> Plot:
    label = label_at(message, Ink.MUTED, 0.5, 0.5, [(0, 0)])
    return Plot(Axis(x_label, 0, 1), Axis(y_label, 0, 1), labels=(label,), description=message)
