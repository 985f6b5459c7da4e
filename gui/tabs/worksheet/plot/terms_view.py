"""The plot's first view: the fit term, the penalty and their sum against n."""

from decimal import Decimal

from PySide6.QtCore import Qt, Signal

from core.comparison.true_gain import SliderRange, ratio_range, why_not_repeatable
from core.comparison.what_if import WhatIf, ratio_in_digits, read_ratio
from core.plots.axes import SizeAxis
from core.plots.plot import Plot
from core.plots.terms import Shown, TermsPlot, waiting_plot
from core.text.styled import joined, say
from gui.state.document import Document
from gui.tabs.worksheet.plot.what_if import SizeView
from gui.widgets.buttons import button, new_action
from gui.widgets.layouts import column, panel, reveal, row
from gui.widgets.slider import Slider

TERMS_TITLE = "Both terms against n"


class TermsView(SizeView):
    shares_wanted = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document, TERMS_TITLE, 170)
        self._actual: WhatIf | None = None
        self._shown: Shown | None = None
        self._terms: TermsPlot | None = None
        self._ratio: Decimal | None = None  # None for the actual RSS ratio.
        self._log_scale: bool | None = None
        self._is_projected = False
        self._log = new_action(self, "Log scale", self._choose_scale, ticked=False)
        self._aic = new_action(self, "AIC penalty", self._draw, ticked=False)
        self.options = self._log, self._aic
        self._onward = button("What n would I need?", self.shares_wanted.emit, "link")
        self._reset = button("Reset", self._start_again, "link", "Reset the what-if n")
        self._ratio_slider = Slider("What-if RSS ratio", self._read_ratio, self._set_ratio, "RSS ratio = ")
        self._ratio_slider.slid.connect(lambda share: self._set_ratio(self._ratios.at_share(share)))
        self._ratio_slider.nudged.connect(self._nudge_ratio)
        self._ratio_slider.refused.connect(self._refuse)
        self._sentence.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._caption = panel(row((self._sentence, 1), self._onward, self._reset))
        self.setLayout(column((self.plot, 1), self._n_slider, self._ratio_slider, self._caption, spacing=3))
        self.plot.painted.connect(self._line_up)
        document.opened.connect(self._forget)

    @property
    def plots(self) -> list[Plot]:
        return [self.plot.shown] if self._terms else []

    def refresh(self) -> None:
        view = self._document.view
        pair, shown = view.evaluation.pair, view.curves
        if pair is None or shown is None:
            self._actual = None
        elif self._actual and (self._actual.pair, self._shown) == (pair, shown):
            return
        else:
            self._actual, self._shown = WhatIf(pair), shown
        self._start_again()

    def set_projected(self, is_projected: bool) -> None:
        """The RSS ratio can be moved only on the projector."""
        self._is_projected, self._ratio = is_projected, None
        self._draw()

    def _forget(self) -> None:
        self._actual = self._log_scale = None

    def _start_again(self) -> None:
        self.what_if_n = self._reach = self._ratio = None
        self._draw()

    @property
    def _movable(self) -> TermsPlot | None:
        """The plot, if it may be moved. Until the last answer is in, a what-if would give it away."""
        return self._terms if self._shown is Shown.EVERYTHING else None

    def _sizes(self) -> SizeAxis | None:
        return self._movable.sizes if self._movable else None

    def _reading(self, n: int) -> str:
        return self._terms.reading(n) if self._terms else ""

    def _draw(self) -> None:
        self._update_terms()
        terms, movable = self._terms, self._movable
        for control in self.options:
            control.setEnabled(terms is not None)
        self._n_slider.setEnabled(movable is not None)
        self._show_sentences(movable.what_if if movable else None)
        ratio = movable.what_if.pair.ratio if movable else None
        reveal(self._ratio_slider, self._is_projected and ratio is not None)
        if self._is_projected and ratio is not None:
            self._ratio_slider.show_value(ratio_in_digits(ratio), self._ratios.share(ratio))
        if terms is None:
            self._show_waiting()
            return
        self.plot.show_plot(terms.plot(self._n))
        self._log.setChecked(terms.sizes.is_log)
        self._n_slider.show_value(str(self._n), terms.sizes.share(self._n))

    def _update_terms(self) -> None:
        """Keeps the old plot where only n has moved, since it has the curves worked out already."""
        terms = None
        if self._actual and self._shown:
            with_aic = self._aic.isChecked()
            terms = TermsPlot(self._actual, self._shown, self._log_scale, with_aic, self._reach, self._ratio)
        if terms != self._terms:
            self._terms = terms

    def _show_sentences(self, what_if: WhatIf | None) -> None:
        is_moved = what_if is not None and (self._n != what_if.pair.n or self._ratio is not None)
        reveal(self._reset, is_moved or self._reach is not None)
        reveal(self._onward, what_if is not None and is_moved and why_not_repeatable(what_if.pair) is None)
        if what_if is None:
            self._sentence.say("")
        else:
            start = what_if.verdict_at(self._n) if is_moved else say("Drag to try another *n*.")
            self._sentence.say(joined([start, what_if.held]))

    def _line_up(self) -> None:
        """The handle stands under its n on the axis. The caption has a fixed room, so it holds still."""
        axis, pixel_at = self.plot.shown.x, self.plot.pixel_finder()
        left, right = (pixel_at(end, 0)[0] for end in (axis.low, axis.high))
        for slider in (self._n_slider, self._ratio_slider):
            slider.run_between(left, right)
        self._caption.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 2)

    def _show_waiting(self) -> None:
        message = "The curves appear once step 1 has passed."
        if not self._document.view.is_complete:
            message = "Each curve is drawn once its step is right."
        elif self._document.view.ends_at_step_1:
            message = "There are no curves, since the candidates cannot be compared."
        elif needs := self._document.view.evaluation.needs:
            message = f"The curves need {needs}."
        if message != self.plot.shown.description:
            self.plot.show_plot(waiting_plot(message))
        self._n_slider.show_value("", 0)

    def _choose_scale(self) -> None:
        self._log_scale = self._log.isChecked()
        self._draw()
        self.move_to(self.what_if_n)  # The other axis may be too short for it.

    @property
    def _ratios(self) -> SliderRange:
        assert self._actual
        return ratio_range(self._actual.pair)

    def _set_ratio(self, ratio: Decimal | None) -> None:
        self._ratio = ratio
        self._draw()
        self._speak()

    def _nudge_ratio(self, step: int) -> None:
        if self._terms and (ratio := self._terms.what_if.pair.ratio):
            self._set_ratio(self._ratios.beside(ratio, step))

    def _read_ratio(self, text: str) -> Decimal | None:
        return read_ratio(text, self._document.sheet.decimal)
