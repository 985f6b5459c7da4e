"""The two plots of simulated samples: one sample's points and fits, and its gain beside the tally of all."""

from functools import cached_property

import numpy as np
from msgspec.structs import replace

from core.base.record import Value
from core.comparison.repeated_studies import share_in_percent
from core.comparison.samples import MOST_COEFFICIENTS_DRAWN, MOST_POINTS_DRAWN, Samples, Simulation
from core.formula.cells import Floats
from core.plots.axes import linear_axis, round_up
from core.plots.figure.layers import dot_size
from core.plots.plot import Axis, Curve, Dash, Dots, Ink, Plot, PlotLabel, Ribbon, empty_plot, label_at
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
