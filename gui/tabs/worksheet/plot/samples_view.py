"""The plot's second view: simulated samples, and how often each model wins. Importing this loads scipy."""

from decimal import Decimal
from functools import partial
from secrets import randbits

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout

from core.comparison import repeated_studies
from core.comparison.difference import BicDifference
from core.comparison.repeated_studies import Repeats
from core.comparison.samples import MOST_SAMPLES, SAMPLES_AT_ONCE, Simulation
from core.comparison.what_if import gain_in_percent, gain_range, observed_gain, read_percent
from core.plots.axes import SizeAxis
from core.plots.plot import Plot
from core.plots.samples import RepeatsPlot, SamplePlots
from core.text.styled import joined
from gui.state.document import Document
from gui.tabs.worksheet.plot.what_if import SizeView
from gui.widgets.buttons import button, reword
from gui.widgets.label import Label
from gui.widgets.layouts import STRETCH, column, panel, reveal, row, well
from gui.widgets.plot_view import PlotView
from gui.widgets.slider import Slider
from gui.widgets.speech import announce

_TO_SHARES, _TO_SAMPLES = "Plot this share against n", "Back to the samples"
_NAME_LENGTH = 24  # The most letters of a name above a slider.


class SamplesView(SizeView):
    """It shows one sample and the tally, or in their place the exact shares against n."""

    def __init__(self, document: Document, pair: BicDifference) -> None:
        super().__init__(document, "Shares against n", 190)
        self._pair = pair
        self._gain: Decimal | None = None  # None for the gain that was observed.
        self._shares = RepeatsPlot(Repeats(pair, observed_gain(pair)))
        self._count, self._seed = 0, randbits(64)  # The seed stays while a slider moves, so the points glide.
        self.shows_shares = False
        self._points = PlotView("Simulated sample", 120)
        self._tally = PlotView("Gain, penalty and tally", 185)
        self._winner = Label(kind="title", name="Winner of the sample")
        self._arithmetic = Label(kind="muted", name="Difference in the sample", wraps=False)
        self._caption = Label(kind="small", name="Plot caption").selectable().reachable()
        self._gain_slider = Slider("True gain", self._read_gain, self._set_gain)
        self._gain_slider.slid.connect(lambda share: self._set_gain(gain_range(self._pair).at_share(share)))
        self._gain_slider.nudged.connect(self._nudge_gain)
        self._gain_slider.refused.connect(self._refuse)
        self._about_gain = Label(kind="small")
        self._draws = {
            count: button(words, partial(self._add_samples, count))
            for count, words in ((1, "New sample"), (SAMPLES_AT_ONCE, f"Draw {SAMPLES_AT_ONCE:,}"))
        }
        self._reset = button("Reset", self.start_again, "link", "Reset the samples")
        self._turn = button(_TO_SHARES, lambda: self.show_shares(not self.shows_shares), "link")
        gain = column(Label("True gain", wraps=False), self._about_gain, self._gain_slider, spacing=1)
        self._sliders = column((gain, 1), (self._n_slider, 1))
        self._sliders.setAlignment(self._n_slider, Qt.AlignmentFlag.AlignBottom)
        draws = row(*self._draws.values(), spacing=4)
        controls = well(column(self._sliders, STRETCH, draws, spacing=4, margins=(8,) * 4))
        self._below = panel(column(row((self._winner, 1), self._arithmetic), (self._tally, 1), spacing=0))
        self._top = panel(row((self._points, 2), (controls, 1)))
        ending = row((self._sentence, 1), self._reset, self._turn)
        self._layout = column(self._top, (self._below, 1), (self.plot, 1), ending, self._caption, spacing=4)
        self.setLayout(self._layout)
        document.opened.connect(self._forget)
        self.show_shares(False)

    @property
    def plots(self) -> list[Plot]:
        return [self.plot.shown] if self.shows_shares else [self._points.shown, self._tally.shown]

    def show_pair(self, pair: BicDifference) -> None:
        if pair != self._pair:
            self._pair = pair
            self._forget()
        self._draw()

    def show_shares(self, shown: bool) -> None:
        self.shows_shares = shown
        reveal((self._points, self._below, *self._draws.values()), not shown)
        reveal((self.plot, self._caption), shown)
        self._layout.setStretchFactor(self._top, int(not shown))
        across, down = QBoxLayout.Direction.LeftToRight, QBoxLayout.Direction.TopToBottom
        self._sliders.setDirection(across if shown else down)
        reword(self._turn, _TO_SAMPLES if shown else _TO_SHARES)
        self._draw()

    def move_to(self, n: int | None) -> None:
        if (n or self._pair.n) != self._n:
            self._count = 0
        super().move_to(n)

    def start_again(self) -> None:
        self._forget()
        self._draw()

    def _forget(self) -> None:
        self.what_if_n = self._reach = self._gain = None
        self._count = 0

    def _speak(self) -> None:
        announce(self._tally, self._tally.accessibleDescription)
        super()._speak()

    def _sizes(self) -> SizeAxis:
        return self._shares.sizes

    def _reading(self, n: int) -> str:
        return self._shares.reading(n)

    def _draw(self) -> None:
        pair, n = self._pair, self.what_if_n or self._pair.n
        repeats = Repeats(pair, observed_gain(pair) if self._gain is None else self._gain)
        shares = RepeatsPlot(repeats, self._reach)
        if shares != self._shares:  # Otherwise the old one has the curves worked out already.
            self._shares = shares
        if n > self._shares.sizes.high:  # A greater gain has shortened the axis.
            self._reach = n
            self._shares = RepeatsPlot(repeats, n)
        self._n_slider.show_value(str(n), self._shares.sizes.share(n))
        self._gain_slider.show_value(gain_in_percent(repeats.gain), gain_range(pair).share(repeats.gain))
        self._about_gain.say(f"How much better {pair.names_within(_NAME_LENGTH)[1]} really is")
        reveal(self._reset, bool(self._count) or self._gain is not None or n != pair.n)
        if self.shows_shares:
            self.plot.show_plot(self._shares.plot(n))
            self._sentence.say(repeated_studies.outcome(self._shares.repeats, n))
            self._caption.say(
                joined([repeated_studies.starting_gain(pair), repeated_studies.assumption(pair)])
            )
        else:
            self._show_sample(
                SamplePlots(Simulation(repeats, n, self._seed), self._count, self._gain is None)
            )

    def _show_sample(self, sample: SamplePlots) -> None:
        for count, draws in self._draws.items():
            draws.setEnabled(self._count + count <= MOST_SAMPLES)
        self._points.show_plot(sample.points())
        self._tally.show_plot(sample.tally())
        self._winner.say(sample.headline)
        self._arithmetic.say(sample.arithmetic)
        self._sentence.say(sample.theory)

    def _add_samples(self, count: int) -> None:
        if not self._count:
            self._seed = randbits(64)
        self._count += count
        self._draw()
        self._speak()

    def _set_gain(self, gain: Decimal | None) -> None:
        self._gain, self._count = gain, 0
        self._draw()
        self._speak()

    def _nudge_gain(self, step: int) -> None:
        self._set_gain(gain_range(self._pair).beside(self._shares.repeats.gain, step))

    def _read_gain(self, text: str) -> Decimal | None:
        return read_percent(text, self._document.sheet.decimal)
