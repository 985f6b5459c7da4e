"""Cards, rows and columns, made in one line each, and ways to show, hide and tint what is in them."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Literal, TypeVar

from PySide6.QtCore import QCoreApplication, QEvent, QSize, Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from gui.widgets.label import Label
from gui.widgets.speech import Turn, in_sentences

_LAYOUT_DEPTH = 8  # How many layouts lie one within another, at most.
STRETCH = None
# A widget or a layout, perhaps with its share of the spare room; or STRETCH for the spare room itself.
Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
Margins = tuple[int, int, int, int]  # Left, top, right and bottom, in pixels.
W = TypeVar("W", bound=QWidget)
# The looks that window.qss defines. The empty one is the ordinary look.
Tone = Literal["", "open", "right", "caution", "blocker", "quiet"]


class Card(QFrame):
    """A framed panel that holds its items in a column."""

    def __init__(self, *items: Item, spacing: int = 6, margins: Margins = (12, 8, 12, 8)) -> None:
        super().__init__()
        self.setObjectName("card")
        self.body = column(*items, spacing=spacing, margins=margins)
        self.setLayout(self.body)


class Passage(Label):
    """A column of labels that is one stop for Tab, and is read as one. Call `gather` after they change."""

    def __init__(self, *items: Item, spacing: int = 6, turn: Turn | None = None) -> None:
        super().__init__()
        self._body = column(*items, spacing=spacing, margins=(2, 1, 2, 1))  # Room for the focus mark.
        self.setLayout(self._body)
        self._labels = self.findChildren(Label)
        self.words = ""
        self.reachable(turn)

    def gather(self, *more: str) -> None:
        """`more` is read after the passage's own words, by whoever stops at it."""
        self.words = in_sentences(*(label.accessibleName() for label in self._labels))
        self.read_as(in_sentences(self.words, *more))
        reveal(self, bool(self.words))

    def sizeHint(self) -> QSize:
        return self._body.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return self._body.minimumSize()


def _box(
    direction: Callable[[], QBoxLayout], *items: Item, spacing: int = 6, margins: Margins = (0,) * 4
) -> QBoxLayout:
    layout = direction()
    layout.setContentsMargins(*margins)
    layout.setSpacing(spacing)
    for item in items:
        content, share = item if isinstance(item, tuple) else (item, 0)
        if content is None:
            layout.addStretch(1)
        elif isinstance(content, QLayout):
            layout.addLayout(content, share)
        else:
            layout.addWidget(content, share)
    return layout


row = partial(_box, QHBoxLayout)
column = partial(_box, QVBoxLayout)


def in_grid(
    lines: Iterable[Iterable[QWidget]], stretched: Iterable[int], across: int, down: int
) -> QGridLayout:
    """Lines of widgets, `across` and `down` pixels apart. The `stretched` columns share the spare width."""
    layout = QGridLayout()
    layout.setHorizontalSpacing(across)
    layout.setVerticalSpacing(down)
    for number, line in enumerate(lines):
        for place, widget in enumerate(line):
            layout.addWidget(widget, number, place)
    for place in stretched:
        layout.setColumnStretch(place, 1)
    return layout


def labelled(words: str, control: QWidget) -> QBoxLayout:
    """A control with a few words before it."""
    return row(Label(words, "muted", wraps=False), (control, 1), spacing=5)


def panel(layout: QLayout) -> QWidget:
    """A layout that can be shown and hidden as one."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def well(layout: QLayout) -> QWidget:
    """A tinted panel, for controls that belong together."""
    widget = panel(layout)
    widget.setObjectName("well")
    return widget


def scrolling(*items: Item) -> QScrollArea:
    """A column that scrolls when it is too tall."""
    content = panel(column(*items, spacing=8))
    content.setObjectName("column")
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


def keep_room_for_bar(area: QScrollArea) -> None:
    """Keeps the column's width the same whether or not it has to scroll."""
    bar = area.verticalScrollBar()
    area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
    bar.setEnabled(False)  # The style sheet hides a disabled bar's handle.
    bar.rangeChanged.connect(lambda low, high: bar.setEnabled(high > low))


def divided(first: QWidget, second: QWidget, way: Qt.Orientation = Qt.Orientation.Horizontal) -> QSplitter:
    """Two widgets with a divider that the user can drag."""
    splitter = QSplitter(way, childrenCollapsible=False, handleWidth=10)
    splitter.addWidget(first)
    splitter.addWidget(second)
    return splitter


def side_by_side(left: QWidget, right: QWidget, shares: tuple[int, int] = (1, 1)) -> QBoxLayout:
    splitter = divided(left, right)
    splitter.setSizes([10_000 * share for share in shares])
    return row(splitter)


class CappedArea(QScrollArea):
    """As tall as its content, up to a share of its parent's height. Past that, it scrolls."""

    def __init__(self, content: QWidget, share: float) -> None:
        super().__init__(widgetResizable=True)
        self._content, self._share = content, share
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWidget(content)

    def event(self, event: QEvent) -> bool:
        parent = self.parentWidget()
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize) and parent:
            needed = max(self._content.heightForWidth(self.width()), self._content.minimumSizeHint().height())
            self.setFixedHeight(min(needed, round(self._share * parent.height())))
        return super().event(event)


def reveal(widgets: QWidget | Iterable[QWidget], shown: bool) -> None:
    """Shows or hides widgets, but only where that is a change, since Qt lays everything out each time."""
    for each in [widgets] if isinstance(widgets, QWidget) else widgets:
        if each.isHidden() == shown or not each.testAttribute(Qt.WidgetAttribute.WA_WState_ExplicitShowHide):
            each.setVisible(shown)


def reveal_first(count: int, widgets: list[W], make: Callable[[int], W]) -> list[W]:
    """Shows and returns `count` of the widgets, and hides the rest. `make` makes the one for a new place.

    They are reused, so that the one with the focus keeps it.
    """
    widgets += map(make, range(len(widgets), count))
    reveal(widgets[:count], True)
    reveal(widgets[count:], False)
    return widgets[:count]


def settle_layouts() -> None:
    """Each layout asks its parent's to follow. The event loop would repaint the window in between."""
    for _ in range(_LAYOUT_DEPTH):
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)


def hold_height(widget: QWidget, held: bool) -> None:
    """Keeps a widget from shrinking while it is emptied for a moment."""
    widget.setMinimumHeight(widget.height() if held else 0)


def set_tone(widget: QWidget, tone: Tone) -> None:
    """Picks a variant of the widget's look from the style sheet."""
    if (widget.property("tone") or "") != tone:
        widget.setProperty("tone", tone)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        widget.update()


def use_fixed_font(widget: QWidget) -> None:
    """Gives every character one width, so that a printout's columns line up."""
    family = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
    widget.setStyleSheet(f'font-family: "{family}"')


def discard(widget: QWidget) -> None:
    """Removes a widget for good. Safe even from within one of the widget's own signals."""
    widget.hide()
    if (parent := widget.parentWidget()) and (layout := parent.layout()):
        layout.removeWidget(widget)
    widget.deleteLater()
