"""The card that holds the plot's two views, and the first of them. Nothing in it changes the worksheet."""

from __future__ import annotations

from decimal import Decimal
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMenu, QWidget

from core.comparison.what_if import (
    SliderRange,
    WhatIf,
    ratio_in_digits,
    ratio_range,
    read_ratio,
    why_not_repeatable,
)
from core.plots.axes import SizeAxis
from core.plots.plot import Plot
from core.plots.terms import Shown, TermsPlot, waiting_plot
from core.text.styled import joined, say
from gui.state.commands import Commands
from gui.state.document import Document
from gui.tabs.worksheet.plot.what_if import SizeView
from gui.widgets.buttons import button, new_action, set_context_menu, tab_bar
from gui.widgets.label import Label
from gui.widgets.layouts import STRETCH, Card, column, panel, reveal, row
from gui.widgets.slider import Slider

if TYPE_CHECKING:
    from gui.tabs.worksheet.plot.samples_view import SamplesView

_SAMPLES_TITLE = "On simulated data"
_TERMS, _SAMPLES = 0, 1
_TERMS_TITLE = "Both terms against n"


class PlotCard(Card):
    def __init__(self, document: Document, commands: Commands) -> None:
        self._bar = tab_bar("Views of the plot", _TERMS_TITLE, _SAMPLES_TITLE)
        more = button("⋯", kind="more", name="More for the plot")
        self._terms = _TermsView(document)
        self._samples: SamplesView | None = None
        self._message = Label(kind="muted", name="Why there are no samples")
        self._message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._message.setMargin(24)
        heading = row(self._bar, STRETCH, more)
        super().__init__(heading, (self._terms, 1), (self._message, 1), spacing=3, margins=(12, 2, 12, 8))
        self._document, self._commands = document, commands
        self._in_sight: _TermsView | SamplesView | None = self._terms  # None while the message is.
        self._loader = document.new_runner()
        self._is_loaded = False
        self._wants_shares: bool | None = None  # Which page a link has asked for, until it is shown.
        self._menu = QMenu(self)
        self._menu.addActions([commands.copy_plot, commands.save_plot, commands.projector])
        self._menu.addSeparator()
        self._menu.addActions(list(self._terms.options))
        more.setMenu(self._menu)
        set_context_menu(self._terms.plot, self._menu)
        self._bar.tabBarClicked.connect(lambda: self._bar.setFocus())  # Or it would leave with the old view.
        self._bar.currentChanged.connect(self._turn)
        self._terms.shares_wanted.connect(lambda: self._lead_to_samples(shares=True))

    def refresh(self) -> None:
        if self._bar.currentIndex() == _TERMS:
            self._terms.refresh()
            self._bring_out(self._terms)
            return
        if reason := self._why_no_samples():
            self._message.say(reason)
            self._bring_out(None)
        elif self._is_loaded:
            self._bring_out(self._samples_view())
        else:
            self._message.say("Drawing a sample…")
            self._bring_out(None)
            self._load()

    def plots_in_view(self) -> list[Plot]:
        return self._in_sight.plots if self._in_sight else []

    def set_projected(self, is_projected: bool) -> None:
        self._terms.refresh()
        self._terms.set_projected(is_projected)

    def show_own_sample(self) -> None:
        """Opens a sample that has the worksheet's own two RSS."""
        self._terms.move_to(None)
        if self._samples:
            self._samples.start_again()
        self._lead_to_samples(shares=False)

    def _why_no_samples(self) -> str | None:
        view = self._document.view
        if not view.is_complete:  # Even the reason would tell of the parameter counts.
            return "This view opens once you have finished the steps."
        if view.ends_at_step_1:
            return "There are no samples, since the candidates cannot be compared."
        if view.evaluation.needs:
            return f"This view needs {view.evaluation.needs}, and least-squares fits."
        if view.evaluation.pair is None:
            return "This view opens once step 1 has passed."
        return why_not_repeatable(view.evaluation.pair)

    def _load(self) -> None:
        """The plot's module needs scipy, which is slow to load, so another thread loads it."""

        def loaded(_: object) -> None:
            self._is_loaded = True
            self._turn()

        if self._loader.job is None:
            load = partial(import_module, "core.plots.samples")
            self._loader.start("Drawing a sample", load, loaded, self._message.say)

    def _samples_view(self) -> SamplesView:
        from gui.tabs.worksheet.plot.samples_view import SamplesView

        pair = self._document.view.evaluation.pair
        assert pair
        if self._samples is None:
            self._samples = SamplesView(self._document, pair)
            self.body.addWidget(self._samples, 1)
            set_context_menu(self._samples, self._menu)
        self._samples.show_pair(pair)
        if self._wants_shares is not None:
            self._samples.show_shares(self._wants_shares)
            self._wants_shares = None
        return self._samples

    def _bring_out(self, view: _TermsView | SamplesView | None) -> None:
        self._in_sight = view
        page: QWidget = view or self._message
        reveal(filter(None, {self._terms, self._samples, self._message} - {page}), False)
        reveal(page, True)
        for option in self._terms.options:
            option.setVisible(view is self._terms)

    def _turn(self) -> None:
        """Shows the chosen view, at the what-if n of the one before."""
        before = self._in_sight or self._terms  # The message may stand between them, while code loads.
        self.refresh()
        if self._in_sight and self._in_sight is not before:
            self._in_sight.move_to(before.what_if_n)
        self._commands.view_changed.emit()

    def _lead_to_samples(self, shares: bool) -> None:
        self._wants_shares = shares
        self._bar.setFocus()
        self._bar.setCurrentIndex(_SAMPLES)
        self.refresh()


class _TermsView(SizeView):
    """The fit term, the penalty and their sum against n."""

    shares_wanted = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document, _TERMS_TITLE, 170)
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
