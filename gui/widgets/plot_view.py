"""Draws a `Plot`: its marks and axes with pyqtgraph, and its labels and axis breaks over them."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from html import escape
from itertools import zip_longest
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import (
    QFont,
    QFontInfo,
    QPainter,
    QPainterPath,
    QPen,
    QPolygonF,
    QResizeEvent,
    QShowEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QGraphicsPolygonItem, QGraphicsRectItem, QSizePolicy

from core.plots.layout import (
    CORNERS,
    GAP_ACROSS,
    GAP_UP,
    RIBBON_OPACITY,
    SAMPLE_LENGTH,
    SAMPLE_SIZE,
    SCREEN,
    Frame,
    Pixel,
    Placed,
    PlacedEnd,
    axis_breaks,
    place_end_labels,
    ticks_that_fit,
    title_lines,
    width_of,
)
from core.plots.plot import Axis, Curve, Dash, Dots, Ink, Plot, Ribbon, Symbol, empty_plot
from core.text.aloud import aloud
from gui.widgets.libraries import pg
from gui.widgets.theme import theme

_LEFT, _TOP, _LEAST_RIGHT, _BOTTOM = 3, 6, 14, 5  # The margins, in pixels.
_OVERHANG = 200  # How far a label may reach past the end of its axis before pyqtgraph drops it.
_TITLE_SHARE = 0.8  # Of the width, for the title of the x axis.
_BARE_AXIS = 4  # The height of an x axis with no words.
_RIBBONS, _THREADS, _LINES, _DOTS = -2, -1, 0, 1  # From back to front.


class PlotView(pg.GraphicsLayoutWidget):  # type: ignore[misc]
    """Shows a plot on the screen. Only what changed is handed to pyqtgraph again.

    A plot's `beneath` goes in a second view, which `share_margins` keeps in line with the first.
    """

    def __init__(self, name: str, height: int = 180) -> None:
        super().__init__()
        self.shown = empty_plot("", "", "")
        self.curve_items: list[Any] = []
        self.thread_items: list[Any] = []
        self._dot_items: list[Any] = []
        self._ribbon_items: list[Any] = []
        self._in_line: list[PlotView] = [self]
        self._margins = (0, 0)  # To the left and the right of the plot area.
        self._drawn: Plot | None = None
        self._height = height
        self._line_scale = 1.0
        # A box and two axes, without the buttons and the hidden options panel of a whole PlotItem.
        self._box = pg.ViewBox(enableMouse=False, enableMenu=False)
        self._axes = {side: pg.AxisItem(side, linkView=self._box) for side in ("left", "bottom")}
        self.ci.addItem(self._axes["left"], 0, 0)
        self.ci.addItem(self._box, 0, 1)
        self.ci.addItem(self._axes["bottom"], 1, 1)
        self.ci.setSpacing(0)
        self._shade = QGraphicsRectItem()
        self._shade.setPen(Qt.PenStyle.NoPen)
        self._shade.setZValue(-10)
        self._box.addItem(self._shade)
        self._box.disableAutoRange()
        self.setAntialiasing(True)  # For the ribbons; the other items choose for themselves.
        # pyqtgraph moves its items in mid-paint, which would ask for a second paint.
        self.setViewportUpdateMode(self.ViewportUpdateMode.NoViewportUpdate)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # For a screen reader to say its sentence.
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(height)
        self._restyle()
        theme.changed.connect(self._restyle)

    def sizeHint(self) -> QSize:
        return QSize(200, self._height)

    def show_plot(self, plot: Plot) -> None:
        old, self.shown, self._drawn = self._drawn, plot, plot
        if plot is old:
            return
        if old is None or (plot.x, plot.y) != (old.x, old.y):
            self._box.setRange(xRange=(plot.x.low, plot.x.high), yRange=(plot.y.low, plot.y.high), padding=0)
        self._line_up(old)
        start, end = plot.shaded or (plot.x.low, plot.x.low)
        self._shade.setRect(start, plot.y.low, end - start, plot.y.high - plot.y.low)
        set_curve = partial(_set_curve, self.devicePixelRatioF() * self._line_scale)
        was = old or Plot(plot.x, plot.y)
        self._follow(
            self._ribbon_items, QGraphicsPolygonItem, _RIBBONS, was.ribbons, plot.ribbons, _set_ribbon
        )
        thread = partial(pg.PlotCurveItem, connect="finite")
        self._follow(self.thread_items, thread, _THREADS, was.threads, plot.threads, set_curve)
        self._follow(self.curve_items, pg.PlotCurveItem, _LINES, was.curves, plot.curves, set_curve)
        self._follow(self._dot_items, pg.ScatterPlotItem, _DOTS, was.dots, plot.dots, _set_dots)
        for item in self._axes.values():
            item.setOpacity(0 if plot.is_empty else 1)  # A message needs no axes. They keep their room.
        self.setAccessibleDescription(aloud(plot.description))
        self.ci.layout.activate()
        self.viewport().update()

    def share_margins(self, other: "PlotView") -> None:
        """From now on, the two plot areas start and end level with each other."""
        self._in_line = other._in_line = [self, other]

    def placed_end_labels(self) -> list[PlacedEnd]:
        metrics = self.fontMetrics()
        height = self.height() - _TOP - _BOTTOM - self._x_axis_height()
        return place_end_labels(
            self.shown, self.width(), height, metrics.horizontalAdvance, metrics.height() - 2
        )

    def pixel_at(self, x: float, y: float) -> Pixel:
        """Where a position along the axes lies in this widget."""
        return self.pixel_finder()(x, y)

    def pixel_finder(self) -> Callable[[float, float], Pixel]:
        """`pixel_at`, made quick for many positions."""
        left, top, width, height = self._box.sceneBoundingRect().getRect()
        frame = Frame(self.shown, width, height)

        def pixel(x: float, y: float) -> Pixel:
            across, down = frame.point(x, y)
            return left + across, top + down

        return pixel

    def placed_labels(self) -> list[Placed]:
        area, metrics = self._box.sceneBoundingRect(), self.fontMetrics()
        return Frame(self.shown, area.width(), area.height()).place_labels(
            metrics.horizontalAdvance, metrics.height()
        )

    def position_at(self, pixel_x: float) -> float:
        """The position along the x axis that lies under a pixel."""
        area, axis = self._box.sceneBoundingRect(), self.shown.x
        return float(axis.low + (pixel_x - area.left()) / max(area.width(), 1) * (axis.high - axis.low))

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        origin = self._box.sceneBoundingRect().topLeft()
        painter.setFont(self.font())
        for label in self.placed_labels():
            left, top, right, bottom = label.box
            box = QRectF(left, top, right - left, bottom - top).translated(origin)
            if label.backdrop:
                painter.fillRect(box.adjusted(0, 3, 0, -2), theme.qcolor(label.backdrop))
            painter.setPen(theme.qcolor(label.ink))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, label.text)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        _paint_breaks(painter, self.shown, self.pixel_at)
        _paint_end_labels(painter, self.placed_end_labels(), self._box.sceneBoundingRect().topRight())

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # The page scrolls; the plot does not zoom.

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        # A hidden view waits: it is told of a new font for each parent that it gets while a tab is built.
        if event.type() == QEvent.Type.FontChange and self.isVisible():
            self._follow_font()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow_font()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.__dict__.get("_drawn"):  # pyqtgraph resizes before it is fully made.
            self._line_up(None)
            self.ci.layout.activate()

    def _follow(
        self,
        items: list[Any],
        make: Any,
        depth: int,
        old: Sequence[Any],
        new: Sequence[Any],
        fill: Callable[[Any, Any], None],
    ) -> None:
        while len(items) < len(new):
            items.append(make())
            items[-1].setZValue(depth)
            self._box.addItem(items[-1], ignoreBounds=True)
        for item, before, after in zip_longest(items, old, new):
            item.setVisible(after is not None)
            if after is not None and after != before:
                fill(item, after)

    def _line_up(self, old: Plot | None) -> None:
        """Makes room for the ticks and the end labels, here and in any view that shares these margins."""
        lines = max(1, *(len(view._y_title()) for view in self._in_line))
        left = max(view._widest_tick(view.shown.y) for view in self._in_line) + 14
        left += lines * self.fontMetrics().height()
        right = max(view._room_at_right(left) for view in self._in_line)
        for view in self._in_line:
            if view._margins != (left, right):
                view._margins = left, right
                view._axes["left"].setWidth(left)
                view.ci.layout.setContentsMargins(_LEFT, _TOP, right, _BOTTOM)
                view._show_axes(None)
                view.ci.layout.activate()
                view.viewport().update()
            elif view is self:
                self._show_axes(old)

    def _room_at_right(self, left: int) -> int:
        """For the end labels, and for the part of the last tick's label that passes the end of the axis."""
        x, overhang = self.shown.x, 0.0
        if x.ticks and x.high > x.low:
            place, text = x.ticks[-1]
            to_the_end = (x.high - place) / (x.high - x.low) * (self.width() - left - _LEAST_RIGHT)
            overhang = self.fontMetrics().horizontalAdvance(text) / 2 - to_the_end
        return max(_LEAST_RIGHT, round(max(width_of(self.placed_end_labels()), overhang)) + 3)

    def _widest_tick(self, axis: Axis) -> int:
        metrics = self.fontMetrics()
        return max((metrics.horizontalAdvance(text) for _, text in axis.ticks), default=0)

    def _x_axis_height(self) -> int:
        lines = 1 + max(len(self._x_title()), 1)
        return _BARE_AXIS if self.shown.beneath else lines * int(self.fontMetrics().height()) + 4

    def _x_title(self) -> list[str]:
        return [] if self.shown.beneath else self._title(self.shown.x, _TITLE_SHARE * self.width())

    def _y_title(self) -> list[str]:
        return self._title(self.shown.y, self.height() - self._x_axis_height())

    def _title(self, axis: Axis, room: float) -> list[str]:
        measure = self.fontMetrics().horizontalAdvance
        return title_lines(
            axis.short_label or axis.label if measure(axis.label) > room else axis.label, room, measure
        )

    def _show_axes(self, old: Plot | None) -> None:
        plot, bottom = self.shown, self._x_axis_height()
        if old and bool(old.beneath) != bool(plot.beneath):
            old = None
        if old is None or plot.x != old.x:
            self._axes["bottom"].setHeight(bottom)
            self._axes["bottom"].setStyle(showValues=plot.beneath is None)
            length = self.width() - sum(self._margins) + _LEAST_RIGHT
            self._show_axis("bottom", plot.x, self._x_title(), length, self._widest_tick(plot.x) + GAP_ACROSS)
        if old is None or plot.y != old.y:
            self._show_axis(
                "left", plot.y, self._y_title(), self.height() - bottom, self.fontMetrics().height() + GAP_UP
            )

    def _show_axis(self, side: str, axis: Axis, title: list[str], length: int, room_for_tick: int) -> None:
        item = self._axes[side]
        item.setTicks([list(ticks_that_fit(axis, length, room_for_tick))])
        label = "<br>".join(map(escape, title))
        if label != item.labelText:
            item.setLabel(label, color=theme.color(Ink.MUTED))
            item.resizeEvent()  # Only this centers the label.

    def _follow_font(self) -> None:
        if self.__dict__.get("_drawn") and self.font() != self._styled_font:
            self._restyle()

    def _restyle(self) -> None:
        self.setBackground(theme.color(Ink.PAPER))
        self._shade.setBrush(theme.qcolor(Ink.SHADE))
        self.ensurePolished()
        self._styled_font: QFont = self.font()
        # Where a plot has larger text than the rest of the program, as on a projector, its lines grow too.
        self._line_scale = max(self.fontInfo().pixelSize() / QFontInfo(QApplication.font()).pixelSize(), 1)
        for item in self._axes.values():
            item.enableAutoSIPrefix(False)
            item.setPen(theme.color(Ink.RULE))
            item.setTextPen(theme.color(Ink.MUTED))
            item.setStyle(tickLength=3, tickFont=self.font(), hideOverlappingLabels=_OVERHANG)
            item.label.setFont(self.font())
            item.labelText = None
        self._drawn = None
        self.show_plot(self.shown)


def _set_curve(pixel_ratio: float, item: Any, curve: Curve) -> None:
    pen = QPen(theme.qcolor(curve.ink), SCREEN.line_width(curve) * pixel_ratio, c=Qt.PenCapStyle.FlatCap)
    pen.setCosmetic(True)
    if curve.dash.value:
        pen.setDashPattern(curve.dash.value)
    straight = curve.x[0] == curve.x[-1] or (len(curve.y) == 2 and curve.y[0] == curve.y[1])
    item.setData(
        np.array(curve.x, float), np.array(curve.y, float), pen=pen, antialias=not straight, name=curve.name
    )


def _set_ribbon(item: QGraphicsPolygonItem, ribbon: Ribbon) -> None:
    color = theme.qcolor(ribbon.ink)
    color.setAlphaF(RIBBON_OPACITY)
    item.setPen(Qt.PenStyle.NoPen)
    item.setBrush(color)
    item.setPolygon(_polygon(ribbon.outline))


def _set_dots(item: Any, dots: Dots) -> None:
    marker = SCREEN.marker(dots)
    color = theme.qcolor(dots.ink)
    color.setAlphaF(marker.opacity)
    if marker.outline is None:
        pen, brush = None, color
    else:
        pen, brush = pg.mkPen(color, width=marker.outline), theme.qcolor(Ink.PAPER)
    item.setData(
        x=np.array(dots.x, float),
        y=np.array(dots.y, float),
        size=marker.size,
        pen=pen,
        brush=brush,
        symbol=_symbol_path(marker.symbol),
    )


def _polygon(points: Sequence[Pixel]) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in points])


@cache
def _symbol_path(symbol: Symbol) -> QPainterPath:
    """At a size of 1, around the origin."""
    path = QPainterPath()
    if symbol is Symbol.CIRCLE:
        path.addEllipse(QPointF(0, 0), 0.5, 0.5)
    else:
        path.addPolygon(_polygon(CORNERS[symbol]))
        path.closeSubpath()
    return path


def _paint_breaks(painter: QPainter, plot: Plot, point: Callable[[float, float], Pixel]) -> None:
    """A pair of slashes wherever an axis skips."""
    for first, second in axis_breaks(plot, point):
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.qcolor(Ink.PAPER))
        painter.drawPolygon(_polygon([*first, *reversed(second)]))
        painter.setPen(theme.qcolor(Ink.MUTED))
        for slash in (first, second):
            painter.drawPolyline(_polygon(slash))


def _paint_end_labels(painter: QPainter, labels: Sequence[PlacedEnd], corner: QPointF) -> None:
    """`corner` is the plot area's top right."""
    line = painter.fontMetrics().height()
    for placed in labels:
        label, x, y = placed.label, corner.x() + placed.sample_left, corner.y() + placed.middle
        color = theme.qcolor(label.ink)
        if isinstance(label.sample, Dash):
            pen = QPen(color, 1.5, c=Qt.PenCapStyle.FlatCap)
            pen.setDashPattern(label.sample.value)
            painter.setPen(pen)
            painter.drawLine(QPointF(x, y), QPointF(x + SAMPLE_LENGTH, y))
        elif label.sample:
            place = QTransform().translate(x + SAMPLE_SIZE / 2, y).scale(SAMPLE_SIZE, SAMPLE_SIZE)
            painter.fillPath(place.map(_symbol_path(label.sample)), color)
        painter.setPen(color)
        box = QRectF(corner.x() + placed.text_left, y - line / 2, placed.right - placed.text_left + 2, line)
        painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, label.text)
