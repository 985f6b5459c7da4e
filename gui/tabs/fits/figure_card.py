"""The large figure of the data and the fits, with its controls, and pointing at a row in it."""

from functools import partial
from math import hypot, isnan
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QMenu, QWidget

from core.plots.figure.choice import FigureChoice, ShownValue
from core.plots.figure.compose import FitFigure, Spot, fit_figure
from core.plots.layout import BENEATH_SHARE
from core.plots.plot import Ink, Plot, empty_plot
from core.worksheet.table_edits import with_observation, without_observations
from gui.state.commands import Commands
from gui.state.document import Document
from gui.widgets.buttons import button, new_action, set_context_menu
from gui.widgets.keyboard import ARROW_STEPS, ENTER_KEYS
from gui.widgets.label import Label
from gui.widgets.layouts import Card, column, reveal, row
from gui.widgets.plot_view import PlotView
from gui.widgets.speech import in_sentences
from gui.widgets.theme import theme

_MOST_TO_PUT_BACK = 12  # In the menu. The Data tab has them all.
_OPTIONS = {"log_x": "Log x", "log_y": "Log y", "band": "95% band"}
_NOTHING = "The data appear here once there is a response to explain."
_REACH = 12  # How near, in pixels, the pointer has to be to a point.
_RING = 8  # The radius, in pixels, of the ring round a point.
_CHOOSING = (*ENTER_KEYS, Qt.Key.Key_Space, Qt.Key.Key_Menu)
_KEYS = "The arrow keys go from row to row, and Enter offers to leave one out."


class FigureCard(Card):
    """Draws off the GUI thread. The tab says which fits to show; the axes and the band are chosen here."""

    def __init__(self, document: Document, commands: Commands) -> None:
        self.view = FigureView()
        self._more = button("⋯", kind="more", name="Options of the figure")
        self._remarks = Label(kind="small", name="Remarks on the figure")
        title = Label("Data and fits", "title", wraps=False)
        heading = row(title, (self._remarks, 1), self._more, spacing=12)
        super().__init__(heading, (self.view, 1), spacing=2)
        self._document, self._commands, self._runner = document, commands, document.new_runner()
        self._asked = self._style = FigureChoice()
        self._marks: tuple[ShownValue, ...] = ()
        self._drawn_from: tuple[object, ...] = ()
        self._menu, self._row_menu = QMenu(self), QMenu(self)
        self._menu.aboutToShow.connect(self._fill_menu)
        self._more.setMenu(self._menu)
        set_context_menu(self.view, self._menu)
        self.view.chosen.connect(self._offer)
        document.opened.connect(self._start_over)
        self._show_controls(None)

    @property
    def plots(self) -> list[Plot]:
        """For the tab's `InView`."""
        return [self.view.figure.plot] if self.view.figure else []

    @property
    def choice(self) -> FigureChoice:
        """The fits that were asked for, with the axes and the band that the user ticked."""
        return replace(self._asked, log_x=self._style.log_x, log_y=self._style.log_y, band=self._style.band)

    def show_fits(self, choice: FigureChoice, marks: tuple[ShownValue, ...] = ()) -> None:
        """Draws the open worksheet's data with these fits. It does nothing if neither has changed."""
        self._asked, self._marks, view = choice, marks, self._document.view
        evaluation, is_stopped, choice = view.evaluation, self._document.is_stopped, self.choice
        sources = evaluation.table, evaluation.data, view.shows_counts, is_stopped, choice, marks
        if sources == self._drawn_from:
            return
        self._drawn_from = sources
        if not view.shows_counts:
            self._say("The fits are shown after step 2.")
        elif is_stopped and evaluation.data is None:
            self._say(evaluation.verdict.detail)
        elif evaluation.data is None and evaluation.sheet.data and evaluation.sheet.data_candidates:
            self._runner.drop()
            self._wait("Fitting…")
        elif self._runner.start(
            "Drawing", partial(fit_figure, evaluation, choice, marks), self._show, self._stopped
        ):
            self._wait("Drawing…")

    def _start_over(self) -> None:
        self._style, self._drawn_from = FigureChoice(), ()
        self._say("")

    def _restyle(self, option: str, is_on: Any) -> None:
        self._style = replace(self._style, **{option: is_on})
        self.show_fits(self._asked, self._marks)

    def _wait(self, message: str) -> None:
        """The last figure stays meanwhile, so that a quick redrawing does not flicker."""
        if self.view.figure:
            self._remarks.say(message)
        else:
            self.view.show_message(message)

    def _stopped(self, reason: str) -> None:
        self._say(reason or "The drawing was cancelled.")

    def _say(self, message: str) -> None:
        self._runner.drop()
        self.view.show_message(message)
        self._show_controls(None)

    def _show(self, figure: FitFigure | None) -> None:
        if figure is None:
            self._say(_NOTHING)
        else:
            self.view.show_figure(figure)
            self._show_controls(figure)

    def _show_controls(self, figure: FitFigure | None) -> None:
        self._more.setEnabled(figure is not None)
        self._remarks.say(figure.remarks if figure else "")
        self._commands.view_changed.emit()

    def _fill_menu(self) -> None:
        self._menu.clear()
        for option, words in _OPTIONS.items():
            state = getattr(self.view.figure, option, None)
            action = new_action(self._menu, words, partial(self._restyle, option, not state), bool(state))
            action.setEnabled(state is not None)
            self._menu.addAction(action)
        self._menu.addSeparator()
        self._menu.addActions([self._commands.copy_plot, self._commands.save_plot, self._commands.projector])
        if (figure := self.view.figure) and figure.left_out:
            self._menu.addSeparator()
            for left_out in figure.left_out[:_MOST_TO_PUT_BACK]:
                self._add_row_action(self._menu, left_out, is_left_out=True)

    def _offer(self, spot: Spot, at: QPoint) -> None:
        self._row_menu.clear()
        self._add_row_action(self._row_menu, spot.row, spot.is_left_out)
        self._row_menu.popup(at - QPoint(0, self._row_menu.sizeHint().height() + 10))
        self._row_menu.setActiveAction(self._row_menu.actions()[0])

    def _add_row_action(self, menu: QMenu, table_row: int, is_left_out: bool) -> None:
        if is_left_out:
            words, label = f"Put row {table_row + 1} back", "putting a row back"
            change = partial(with_observation, stacked_row=table_row)
        else:
            words, label = f"Leave out row {table_row + 1}", "leaving out a row"
            change = partial(without_observations, rows=[table_row])
        action = menu.addAction(words, lambda: self._document.edit(label, change))
        action.setEnabled(not self._document.is_locked)


class FigureView(QWidget):
    """The figure's two plots, in which a row can be pointed at with the mouse or the arrow keys."""

    chosen = Signal(object, QPoint)  # A Spot, and where it is on the screen.

    def __init__(self) -> None:
        super().__init__()
        self.figure: FitFigure | None = None
        self.pointed: Spot | None = None
        self.fits, self.residuals = _RingedPlot("Data and fits", 120), _RingedPlot("Residuals", 104)
        self.fits.share_margins(self.residuals)
        lower_share = round(100 * BENEATH_SHARE) + 7  # It also holds the labels of the x axis.
        self.setLayout(column((self.fits, 100 - lower_share), (self.residuals, lower_share), spacing=0))
        self.setAccessibleName("Rows in the figure")
        self.setMouseTracking(True)
        self.show_message("")

    def show_message(self, message: str) -> None:
        self.figure = None
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.fits.show_plot(empty_plot("", "", message))
        reveal(self.residuals, False)
        self._point_at(None)

    def show_figure(self, figure: FitFigure) -> None:
        """The row that was pointed at from the keyboard still is."""
        self.figure = figure
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        reveal(self.residuals, figure.plot.beneath is not None)
        self.residuals.show_plot(figure.plot.beneath or empty_plot("", "", ""))
        self.fits.show_plot(figure.plot)
        row = self.pointed.row if self.pointed and self.hasFocus() else None
        self._point_at(next((spot for spot in figure.spots if spot.row == row), None))

    def place_of(self, spot: Spot) -> QPoint:
        """Where its point is in this widget."""
        return QPointF(*self.fits.pixel_at(spot.x, spot.y)).toPoint()  # The upper plot is at the top left.

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        spot = self._spot_near(event.position())
        self.setCursor(Qt.CursorShape.PointingHandCursor if spot else Qt.CursorShape.ArrowCursor)
        self._point_at(spot)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._point_at(self._spot_near(event.position()))
        if self.pointed and event.button() == Qt.MouseButton.LeftButton:
            self.chosen.emit(self.pointed, event.globalPosition().toPoint())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        event.accept()  # So that the release comes here too.

    def leaveEvent(self, event: QEvent) -> None:
        if not self.hasFocus():
            self._point_at(None)

    def focusInEvent(self, event: QFocusEvent) -> None:
        by_keyboard = event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
        if by_keyboard and self.figure:
            self._point_at(self.figure.spots[0])
            plots = self.fits.accessibleDescription(), self.residuals.accessibleDescription()
            self.setAccessibleDescription(in_sentences(*plots, _KEYS, self.accessibleDescription()))

    def focusOutEvent(self, event: QFocusEvent) -> None:
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self._point_at(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, spots = Qt.Key(event.key()), self.figure.spots if self.figure else ()
        if spots and key in ARROW_STEPS:
            place = spots.index(self.pointed) + ARROW_STEPS[key] if self.pointed else 0
            self._point_at(spots[place % len(spots)])
        elif spots and key in (Qt.Key.Key_Home, Qt.Key.Key_End):
            self._point_at(spots[0 if key == Qt.Key.Key_Home else -1])
        elif self.pointed and key in _CHOOSING:
            self.chosen.emit(self.pointed, self.mapToGlobal(self.place_of(self.pointed)))
        else:
            super().keyPressEvent(event)

    def _spot_near(self, pointer: QPointF) -> Spot | None:
        is_lower = self.residuals.isVisible() and pointer.y() >= self.residuals.y()
        plot = self.residuals if is_lower else self.fits
        point, (x, y) = plot.pixel_finder(), (pointer.x() - plot.x(), pointer.y() - plot.y())
        nearest, least = None, float(_REACH)
        for spot in self.figure.spots if self.figure else ():
            across, down = point(spot.x, spot.residual if is_lower else spot.y)
            if (distance := hypot(across - x, down - y)) < least:
                nearest, least = spot, distance
        return nearest

    def _point_at(self, spot: Spot | None) -> None:
        self.pointed = spot
        reading = self.figure.reading(spot) if self.figure and spot else ""
        self.fits.ring((spot.x, spot.y) if spot else None, reading)
        self.residuals.ring((spot.x, spot.residual) if spot and not isnan(spot.residual) else None, "")
        self.setAccessibleDescription(reading or _KEYS)


class _RingedPlot(PlotView):
    """A plot in which one point can have a ring round it, and a few words beside it."""

    def __init__(self, name: str, height: int) -> None:
        self._ringed: tuple[float, float] | None = None
        self._words = ""
        super().__init__(name, height)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def ring(self, position: tuple[float, float] | None, words: str) -> None:
        if (position, words) != (self._ringed, self._words):
            self._ringed, self._words = position, words
            self.viewport().update()

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        super().drawForeground(painter, rect)
        if self._ringed is None:
            return
        center = QPointF(*self.pixel_at(*self._ringed))
        painter.setPen(QPen(theme.qcolor(Ink.TEXT), 1.2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(center, _RING, _RING)
        if self._words:
            self._paint_words(painter, center)

    def _paint_words(self, painter: QPainter, center: QPointF) -> None:
        """Below the point and to its right, where there is room."""
        metrics = self.fontMetrics()
        words = metrics.elidedText(self._words, Qt.TextElideMode.ElideRight, self.width() - 20)
        width, height, away = metrics.horizontalAdvance(words) + 14, metrics.height() + 8, _RING + 4
        left = max(min(center.x() + away, self.width() - width - 1), 1)
        fits_below = center.y() + away + height < self.height()
        box = QRectF(left, center.y() + away if fits_below else center.y() - away - height, width, height)
        painter.setPen(theme.qcolor(Ink.RULE))
        painter.setBrush(theme.qcolor(Ink.PAPER))
        painter.drawRoundedRect(box, 4, 4)
        painter.setPen(theme.qcolor(Ink.TEXT))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, words)
