"""The plots of simulated studies: one sample's fits, its gain beside the tally, and the shares against n."""

from decimal import Decimal
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from core.base.record import Value
from core.comparison.repeated_studies import Repeats, outcome, share_in_percent
from core.comparison.samples import MOST_COEFFICIENTS_DRAWN, MOST_POINTS_DRAWN, Samples, Simulation
from core.formula.cells import Floats
from core.plots.axes import FAR_APART, SizeAxis, linear_axis, round_up
from core.plots.figure.layers import dot_size
from core.plots.plot import (
    Axis,
    Curve,
    Dash,
    Dots,
    Ink,
    Plot,
    PlotLabel,
    Ribbon,
    empty_plot,
    label_along,
    label_at,
    upright,
)
from core.text.digits import fixed, plain, show, shown_arithmetic, significant
from core.text.numbers import exact
from core.text.phrases import counted
from core.text.styled import Style, Text, say

_NAME_LENGTH = 24
_INKS = Ink.PURPLE, Ink.GREEN  # Of the simpler model, and of the larger.
_BINS = 22
# Heights in the lower plot, as shares of it.
_GAIN_BAR, _PENALTY_BAR, _SHARES, _TALLEST_BIN = 0.92, 0.76, 0.58, 0.47
_BAR_WIDTH = 11
_NO_POINTS = f"Points are drawn up to n = {MOST_POINTS_DRAWN:,}, and {MOST_COEFFICIENTS_DRAWN} coefficients."

_TITLE = "Studies that pick {}"
_TOP_PERCENT = 104  # Above 100, so that a curve at 100% clears the edge.
_PERCENT_TICKS = tuple((float(percent), f"{percent}%") for percent in range(0, 101, 20))


class SamplePlots(Value):
    """The latest of `count` samples. Before the first is drawn, a sample stands outside the tally."""

    simulation: Simulation
    count: int
    shows_own: bool  # Whether that one should have the worksheet's own two RSS.

    @cached_property
    def _own(self) -> Samples | None:
        return self.simulation.own() if self.shows_own and not self.count else None

    @cached_property
    def _samples(self) -> Samples:
        return self._own or self.simulation.draw(max(self.count, 1))

    @cached_property
    def _gains(self) -> Floats:
        return self.simulation.gains(self._samples)

    @property
    def _names(self) -> tuple[str, str]:
        return self.simulation.repeats.pair.names_within(_NAME_LENGTH)

    @property
    def headline(self) -> str:
        winner = self._names[bool(self._gains[-1] > self.simulation.penalty)]
        return f"{'With your two RSS' if self._own else 'In this sample'}, {winner} wins"

    @property
    def arithmetic(self) -> Text:
        terms = -exact(self._gains.item(-1)), exact(self.simulation.penalty)
        total = shown_arithmetic("{} + {}", terms, fixed(sum(terms)), 3, by_places=True)
        line = total.line(style=Style.BOLD, operands=(Style.FIT, Style.PENALTY), sign=True)
        return say("Difference: {}", line)

    @property
    def theory(self) -> str:
        """It comes after the first draw, so that a class can guess first."""
        if not self.count:
            return "Draw some samples to see how often each model wins."
        share = share_in_percent(self.simulation.repeats.bic(self.simulation.n), places=1)
        return f"In theory, {self._names[1]} wins in {share} of samples."

    def points(self) -> Plot:
        if not self.simulation.has_points:
            return empty_plot("", "", _NO_POINTS)
        sample, (low, high) = self.simulation.points(self._samples), self.simulation.y_range
        x, y = Axis("x", -1.06, 1.06), Axis("y", low, high)
        grid, dashes = sample.grid.tolist(), (Dash.DASHED, Dash.SOLID)
        curves = tuple(
            Curve(grid, fit.tolist(), ink, dash, 2.2, name)
            for fit, ink, dash, name in zip(sample.fits, _INKS, dashes, self._names, strict=True)
        )
        keys = [
            f"{name} ({dash.name.lower()}): RSS {show(significant(rss, 5))}"
            for name, dash, rss in zip(self._names, dashes, sample.rss, strict=True)
        ]
        dots = Dots(sample.x.tolist(), sample.y.tolist(), Ink.MUTED, dot_size(len(sample.x)))
        labels = [label_at(key, ink, x.high, low, [(-1, 1)]) for key, ink in zip(keys, _INKS, strict=True)]
        said = f"{counted(len(sample.x), 'simulated point')}, with two fits. {'. '.join(keys)}."
        return Plot(x, y, curves, (dots,), tuple(reversed(labels)), description=said)

    def tally(self) -> Plot:
        """The bars and the histogram share one axis. The penalty is the edge of a bin, so none mixes wins."""
        penalty, gain = self.simulation.penalty, self._gains.item(-1)
        step = round_up(max(self.simulation.high_gain, 2 * penalty) / 10)
        end = step * np.ceil(max(self.simulation.high_gain, 2 * penalty) / step)
        x, latest = linear_axis("Gain in fit", 0, end), min(gain, end)
        rows = [(_GAIN_BAR, "Gain in fit"), (_PENALTY_BAR, "Penalty")]
        curves = [
            Curve((penalty, penalty), (0, _PENALTY_BAR), Ink.PENALTY, Dash.DASHED, 1.5),
            Curve((0, latest), (_GAIN_BAR, _GAIN_BAR), Ink.FIT, width=_BAR_WIDTH, name="Gain in fit"),
            Curve((0, penalty), (_PENALTY_BAR, _PENALTY_BAR), Ink.PENALTY, width=_BAR_WIDTH, name="Penalty"),
        ]
        labels = [
            label_at(plain(gain), Ink.FIT, latest, _GAIN_BAR, [(1, 0), (-1, 0)]),
            label_at(plain(penalty), Ink.PENALTY, penalty, _PENALTY_BAR, [(1, 0)]),
        ]
        said = f"{self.headline}: the gain in fit is {plain(gain)}, and the penalty is {plain(penalty)}."
        if not self.count:
            return Plot(x, Axis("", 0, 1, tuple(rows)), tuple(curves), (), tuple(labels), description=said)
        rows.append((_TALLEST_BIN / 2, counted(self.count, "sample")))
        title = f"Gain in fit (the last bar also holds all above {end:,g})"
        wins = self._wins()
        labels += (
            PlotLabel(wins[1], _INKS[1], ((penalty, _SHARES, (1, 0)), (end, _SHARES, (-1, 0)))),
            PlotLabel(wins[0], _INKS[0], ((penalty, _SHARES, (-1, 0)), (0, _SHARES - 0.15, (1, 0)))),
        )
        return Plot(
            replace(x, label=title, short_label=x.label),
            Axis("", 0, 1, tuple(rows[::-1])),
            tuple(curves),
            (Dots([latest], [0.035], Ink.FIT, 9, name="This sample"),),
            (*labels, label_at("this sample", Ink.FIT, latest, 0.035, [(1, 1), (-1, 1)])),
            description=f"{said} Of {counted(self.count, 'sample')}, {' and '.join(wins)}.",
            ribbons=self._histogram(end),
        )

    def _wins(self) -> list[str]:
        larger = int((self._gains > self.simulation.penalty).sum())
        percent = round(100 * larger / self.count)
        counts = f"{100 - percent}%", f"{percent}%"
        # A percentage would hide a few wins, or make too much of them.
        if self.count < 100 or percent in (0, 100):
            counts = f"{self.count - larger:,}", f"{larger:,}"
        return [f"{name} wins {count}" for name, count in zip(self._names, counts, strict=True)]

    def _histogram(self, end: float) -> tuple[Ribbon, ...]:
        """The last bin also holds every gain beyond the axis."""
        penalty = self.simulation.penalty
        below = max(round(_BINS * penalty / end), 1)
        sides = np.linspace(0, penalty, below + 1), np.linspace(penalty, end, _BINS - below + 1)
        counts = np.histogram(self._gains.clip(0, end), np.append(sides[0], sides[1][1:]))[0]
        heights = _TALLEST_BIN * counts / max(counts.max(), 4)
        return tuple(
            Ribbon(np.repeat(edges, 2)[1:-1].tolist(), [0] * (2 * len(own)), np.repeat(own, 2).tolist(), ink)
            for edges, own, ink in zip(sides, (heights[:below], heights[below:]), _INKS, strict=True)
        )


class RepeatsPlot(Value):
    """Draws how often BIC and AIC would pick the larger model at each n."""

    repeats: Repeats
    reach: int | None = None  # One more n that the range has to hold.

    @cached_property
    def sizes(self) -> SizeAxis:
        """Its end is a round number, so that the axis holds still while the gain changes a little."""
        repeats = self.repeats
        most = max(n for n in (repeats.pair.n, repeats.n_needed, self.reach) if n)
        high = int(round_up(max(1.5 * most, 5 * repeats.first_n, 100)))
        return SizeAxis(repeats.first_n, high, is_log=most > FAR_APART * repeats.pair.n)

    def reading(self, n: int) -> str:
        """The values of the curves at n, in words."""
        bic, aic = share_in_percent(self.repeats.bic(n)), share_in_percent(self.repeats.aic(n))
        return f"At n = {show(n)}: BIC {bic}, AIC {aic}"

    def plot(self, n: int) -> Plot:
        """The plot, with BIC's shares marked at n."""
        base, x = self._base, self.sizes.position(n)
        marked = [(self.repeats, Ink.TEXT)]
        if self.repeats.gain:
            marked.insert(0, (self._without_gain, Ink.MUTED))  # The lower label chooses its place first.
        dots, labels = [], []
        for repeats, ink in marked:
            share = float(repeats.bic(n))
            dots.append(Dots([x], [100 * share], ink, 9))
            labels.append(label_at(share_in_percent(share), ink, x, 100 * share))
        if n != self.repeats.pair.n:
            base = self.sizes.with_what_if(base, n, base.y.high)
        said = str(outcome(self.repeats, n))
        return replace(base, dots=(*base.dots, *dots), labels=(*labels, *base.labels), description=said)

    @property
    def _without_gain(self) -> Repeats:
        return replace(self.repeats, gain=Decimal(0))

    @cached_property
    def _base(self) -> Plot:
        """All that stays put while the marker moves."""
        repeats, pair = self.repeats, self.repeats.pair
        name = pair.larger.name if len(pair.larger.name) <= 8 else "C"
        y = Axis(_TITLE.format(name), 0, _TOP_PERCENT, _PERCENT_TICKS, short_label=_TITLE.format("C"))
        xs, ns = self.sizes.points()
        curves = [
            Curve(xs, (100 * repeats.bic(ns)).tolist(), Ink.TEXT, Dash.SOLID, 2.6, "BIC"),
            Curve(xs, (100 * repeats.aic(ns)).tolist(), Ink.PURPLE, Dash.DOTTED, 2, "AIC"),
        ]
        if repeats.gain:
            by_chance = (100 * self._without_gain.bic(ns)).tolist()
            curves.append(Curve(xs, by_chance, Ink.MUTED, Dash.DASH_DOT, 2, "BIC, if the true gain is 0"))
        actual = self.sizes.position(pair.n)
        labels = [label_at(f"your n = {show(pair.n)}", Ink.ACCENT, actual, y.high), *map(label_along, curves)]
        dots: tuple[Dots, ...] = ()
        if (needed := repeats.n_needed) and needed > repeats.first_n:
            at = self.sizes.position(needed), 100 * float(repeats.bic(needed))
            dots = (Dots([at[0]], [at[1]], Ink.TEXT, 10, hollow=True, name="n needed"),)
            labels.insert(0, label_at(f"80% from n = {show(needed)}", Ink.TEXT, *at, [(1, -1), (-1, -1)]))
        return Plot(self.sizes.axis, y, (upright(actual, y, Ink.ACCENT), *curves), dots, tuple(labels))
