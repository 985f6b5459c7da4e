"""The plot of the fit term, the penalty and their sum against n."""

from decimal import Decimal
from enum import IntEnum
from functools import cached_property
from math import log

from msgspec.structs import replace

from core.base.record import Value
from core.comparison.difference import BicDifference
from core.comparison.what_if import WhatIf
from core.plots.axes import FAR_APART, SIZE_LABEL, SizeAxis, axis_around
from core.plots.plot import (
    Axis,
    Curve,
    Dash,
    Dots,
    Ink,
    Plot,
    PlotLabel,
    across,
    empty_plot,
    label_along,
    label_at,
    upright,
)
from core.text.digits import show, signed

_NARROW = 0.3  # A side of the flip with a smaller share of the axis has no room for its words.
# The axis runs to this many times the largest n of interest, which leaves room to the right of it.
_LINEAR_REACH, _LOG_REACH = 2.2, 3
_NAME_LENGTH = 28
_AXIS_NAMES_LENGTH = 14
_TERMS = (
    ("Fit term", Ink.FIT, Dash.DASH_DOT),
    ("Penalty", Ink.PENALTY, Dash.DASHED),
    ("Difference", Ink.TEXT, Dash.SOLID),
)


class Shown(IntEnum):
    """How much is drawn. "Check my work" adds each curve once its step is right."""

    FIT_TERM = 1
    PENALTY = 2
    EVERYTHING = 3


def waiting_plot(message: str) -> Plot:
    """The plot's axes with a message, for while there is no pair to draw."""
    return empty_plot(SIZE_LABEL, "Contribution to the BIC difference", message)


def _difference_label(pair: BicDifference) -> str:
    """What an axis of BIC differences is called. Long names give way to C and S."""
    names = [pair.larger.name, pair.simpler.name]
    if len("".join(names)) > _AXIS_NAMES_LENGTH:
        names = ["C", "S"]
    return "BIC({}) − BIC({})".format(*names)


class TermsPlot(Value):
    """Draws how a BIC difference would change with n."""

    actual: WhatIf
    shown: Shown = Shown.EVERYTHING
    log_scale: bool | None = None  # None for logarithmic when the n of interest are far apart.
    with_aic: bool = False
    reach: int | None = None  # One more n that the range has to hold.
    ratio: Decimal | None = None  # An RSS ratio to draw in place of the actual one, on the same axis of n.

    @cached_property
    def what_if(self) -> WhatIf:
        """What the curves show."""
        return self.actual if self.ratio is None else self.actual.with_ratio(self.ratio)

    @cached_property
    def sizes(self) -> SizeAxis:
        flip = self.actual.flip if self.shown is Shown.EVERYTHING else None
        held = [n for n in (self.actual.pair.n, flip, self.reach) if n]
        is_log = max(held) > FAR_APART * min(held) if self.log_scale is None else self.log_scale
        low = min(self.actual.first_n, self.actual.pair.n)
        return SizeAxis(low, round(max(*held, 2 * low) * (_LOG_REACH if is_log else _LINEAR_REACH)), is_log)

    def reading(self, n: int) -> str:
        """The values of the curves at n, in words."""
        terms = zip(_TERMS[: self.shown], self.what_if.terms(n), strict=False)
        return f"At n = {show(n)}: " + ", ".join(f"{name.lower()} {signed(v)}" for (name, _, _), v in terms)

    def plot(self, n: int | None = None) -> Plot:
        """The plot, with the values marked at `n`, or at the actual n."""
        base, actual = self._base, self.what_if.pair.n
        n = n or actual
        x = self.sizes.position(n)
        terms = list(zip(_TERMS[: self.shown], self.what_if.terms(n), strict=False))[::-1]
        dots = [Dots([x], [float(value)], ink, 9, name=name) for (name, ink, _), value in terms]
        labels = [label_at(signed(value), ink, x, float(value)) for (_, ink, _), value in terms]
        if n != actual:
            base = self.sizes.with_what_if(base, n, base.y.low)
        said = self.reading(n)
        if self.shown is Shown.EVERYTHING:
            said += f". {self.what_if.caption}"
        return replace(base, dots=(*base.dots, *dots), labels=(*labels, *base.labels), description=said)

    @property
    def _flip(self) -> int | None:
        """The flip, if it may be shown and lies on the axis."""
        flip = self.what_if.flip if self.shown is Shown.EVERYTHING else None
        return flip if flip and flip <= self.sizes.high else None

    @cached_property
    def _base(self) -> Plot:
        """All that stays put while the marker moves."""
        pair, x = self.what_if.pair, self.sizes.axis
        curves = self._curves()
        values = [0, *(value for curve in curves for value in curve.y)]
        values.append(float(self.actual.slope) * self.sizes.high)  # Another ratio never shrinks the axis.
        values.append(max(values) + (max(values) - min(values)) / 15)  # Headroom for the names of the sides.
        y = axis_around(_difference_label(pair), values, margin=0.12, ticks=9)
        y = replace(y, short_label="BIC(C) − BIC(S)")
        actual = self.sizes.position(pair.n)
        labels = [label_at(f"your n = {show(pair.n)}", Ink.ACCENT, actual, y.low)]
        dots: tuple[Dots, ...] = ()
        shaded, (simpler, larger) = None, pair.names_within(_NAME_LENGTH)
        if self._flip and self.what_if.crossing:
            crossing = self.sizes.position(self.what_if.crossing)
            dots = (Dots([crossing], [0], Ink.TEXT, 10, hollow=True, name="Flip"),)
            labels.insert(0, label_at(f"flips at n = {show(self._flip)}", Ink.TEXT, crossing, 0))
            shaded = crossing, x.high
            # On a narrow side the words run on past the flip, so they have to say which side they mean.
            share = x.share(crossing)
            before = " before the flip" if share < _NARROW else ""
            after = " after the flip" if share > 1 - _NARROW else ""
            labels.append(self._side(simpler, x.low, 1, y, before))
            labels.append(self._side(larger, x.high, -1, y, after))
        elif self.shown is Shown.EVERYTHING and not pair.is_tie:
            shaded = (x.low, x.high) if self.what_if.larger_is_lower(self.sizes.high) else None
            labels.append(self._side(larger if shaded else simpler, x.high, -1, y))
        labels += map(label_along, reversed(curves))
        rules = across(x, 0), upright(actual, y, Ink.ACCENT)
        return Plot(x, y, (*rules, *curves), dots, tuple(labels), shaded)

    def _curves(self) -> list[Curve]:
        xs, ns = self.sizes.points()
        slope, delta_k = float(self.what_if.slope), float(self.what_if.pair.delta_k)
        fit, penalty = [slope * n for n in ns], [delta_k * log(n) for n in ns]
        total = [a + b for a, b in zip(fit, penalty, strict=True)]
        curves = [
            Curve(xs, ys, ink, dash, 2.6 if dash is Dash.SOLID else 2, name)
            for (name, ink, dash), ys in zip(_TERMS[: self.shown], (fit, penalty, total), strict=False)
        ]
        if self.with_aic and self.shown >= Shown.PENALTY:
            curves.insert(0, Curve(xs, [2 * delta_k] * len(xs), Ink.PURPLE, Dash.DOTTED, 2, "AIC's penalty"))
        return curves

    @staticmethod
    def _side(name: str, x: float, inward: int, y: Axis, where: str = "") -> PlotLabel:
        """Names the model with the lower BIC, in the top corner at `x` or else the bottom one."""
        spots = ((x, y.high, (inward, -1)), (x, y.low, (inward, 1)))
        return PlotLabel(f"BIC favors {name}{where}", Ink.MUTED, spots)
