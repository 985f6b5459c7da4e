"""The plot of repeated studies: how often each criterion would pick the larger model, against n."""

from decimal import Decimal
from functools import cached_property

from msgspec.structs import replace

from core.base.record import Value
from core.comparison.repeated_studies import Repeats, outcome, share_in_percent
from core.plots.axes import FAR_APART, SizeAxis, round_up
from core.plots.plot import Axis, Curve, Dash, Dots, Ink, Plot, label_along, label_at, upright
from core.text.digits import show

_TITLE = "Studies that pick {}"
_TOP_PERCENT = 104  # Above 100, so that a curve at 100% clears the edge.
_PERCENT_TICKS = tuple((float(percent), f"{percent}%") for percent in range(0, 101, 20))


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
