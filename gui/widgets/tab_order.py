"""Tab goes in reading order. Qt's own order is that of creation, and rows here come, go and move."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QScrollArea, QSplitter, QWidget


def move_focus(root: QWidget, forward: bool) -> bool:
    """False if the focus is not on one of the stops under `root`."""
    stops, focus = list(_stops(root)), root.window().focusWidget()
    if focus not in stops:
        return False
    following = stops[(stops.index(focus) + (1 if forward else -1)) % len(stops)]
    following.setFocus(Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason)
    return True


def _stops(part: QWidget | QLayout | None) -> Iterator[QWidget]:
    if isinstance(part, QLayout):
        for item in filter(None, map(part.itemAt, range(part.count()))):
            yield from _stops(item.widget() or item.layout())
    elif part is None or part.isHidden() or not part.isEnabled():
        return
    elif isinstance(part, QScrollArea):
        yield from _stops(part.widget())
    elif isinstance(part, QSplitter):
        for index in range(part.count()):
            yield from _stops(part.widget(index))
    elif part.focusPolicy() & Qt.FocusPolicy.TabFocus:
        yield part
    else:
        yield from _stops(part.layout())
