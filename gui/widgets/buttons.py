"""Buttons, check boxes, tab bars and menus, made in one line each."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QMouseEvent
from PySide6.QtWidgets import QAbstractButton, QCheckBox, QMenu, QPushButton, QTabBar, QWidget

from gui.widgets.label import Label
from gui.widgets.layouts import row

# The looks that window.qss defines. The empty one is the ordinary look.
ButtonKind = Literal["", "primary", "link", "step", "more", "check", "mode", "menu"]

# A line of a menu: its words, with something to do or a menu within it. With None, it is greyed out.
MenuEntry = tuple[str, Callable[[], object] | Sequence["MenuEntry"] | None]


def button(
    text: str, clicked: Callable[[], object] | None = None, kind: ButtonKind = "", name: str = ""
) -> QPushButton:
    """A push button. `name` is what a screen reader calls it, if not its text."""
    made = QPushButton()
    made.setObjectName(kind)
    reword(made, text, name)
    made.setAutoDefault(True)  # Enter presses it while it has the focus.
    if clicked:
        made.clicked.connect(lambda: clicked())
    return made


def toggle_button(text: str, clicked: Callable[[], object], kind: ButtonKind = "") -> QPushButton:
    """A button that stays down until it is pressed again."""
    made = button(text, clicked, kind)
    made.setCheckable(True)
    return made


def fold_link(words: str, clicked: Callable[[], object]) -> QPushButton:
    """A link that opens and folds what is beneath it. It is checked while that is open."""
    made = toggle_button(words, clicked, "link")
    made.setText(f"▸ {words}")
    made.toggled.connect(lambda is_open: made.setText(f"{'▾' if is_open else '▸'} {words}"))
    return made


def reword(made: QPushButton, text: str, name: str = "") -> None:
    made.setText(text.replace("&", "&&"))
    made.setAccessibleName(name or text.rstrip("…"))


def button_for(action: QAction, text: str = "", kind: ButtonKind = "") -> QPushButton:
    """A button that triggers an action, and is enabled whenever the action is."""
    made = button(text or action.text().replace("&", ""), action.trigger, kind)
    made.setEnabled(action.isEnabled())
    action.enabledChanged.connect(made.setEnabled)
    return made


def check_box(text: str, clicked: Callable[[bool], object] | None = None, name: str = "") -> QCheckBox:
    """`clicked` hears of the user's changes only. `name` is for a screen reader, if not the text."""
    box = QCheckBox(text)
    box.setAccessibleName(name or text)
    if clicked:
        box.clicked.connect(lambda: clicked(box.isChecked()))
    return box


class Worded(QWidget):
    """A check box or radio button whose words wrap."""

    def __init__(self, box: QAbstractButton, words: str) -> None:
        super().__init__()
        self.box, self._label = box, Label()
        self.say(words)
        box.setObjectName("bare")
        self.setLayout(row(box, (self._label, 1), spacing=3))
        self.setFocusProxy(box)

    def say(self, words: str) -> None:
        self.box.setAccessibleName(words)
        self._label.say(words)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.box.setFocus()
        self.box.click()


def tab_bar(name: str, *titles: str) -> QTabBar:
    bar = QTabBar(drawBase=False, expanding=False)
    bar.setAccessibleName(name)
    set_titles(bar, titles)
    return bar


def set_titles(bar: QTabBar, titles: Iterable[str]) -> None:
    while bar.count():
        bar.removeTab(0)
    for title in titles:
        bar.addTab(title.replace("&", "&&"))


def new_action(owner: QWidget, text: str, act: Callable[[], object], ticked: bool | None = None) -> QAction:
    """A line for a menu. It has a tick box if `ticked` is given."""
    action = QAction(text.replace("&", "&&"), owner, checkable=ticked is not None, checked=bool(ticked))
    action.triggered.connect(lambda: act())
    return action


def menu_button(
    text: str, entries: Callable[[], Sequence[MenuEntry]], kind: ButtonKind = "menu", name: str = ""
) -> QPushButton:
    made = button(text, kind=kind, name=name)
    menu = QMenu(made)
    menu.setAccessibleName(f"Menu of {name or text}")
    menu.aboutToShow.connect(lambda: _fill_menu(menu, entries()))
    made.setMenu(menu)
    return made


def pop_up_menu(parent: QWidget, entries: Sequence[MenuEntry], place: QPoint) -> None:
    """A menu for one use, at a place on the screen."""
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    _fill_menu(menu, entries)
    menu.popup(place)


def set_context_menu(widget: QWidget, menu: QMenu) -> None:
    widget.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
    widget.customContextMenuRequested.connect(lambda at: menu.popup(widget.mapToGlobal(at)))


def _fill_menu(menu: QMenu, entries: Sequence[MenuEntry]) -> None:
    menu.clear()
    for old in menu.findChildren(QMenu):
        old.deleteLater()
    for words, content in entries:
        if content is None:
            menu.addAction(words.replace("&", "&&")).setEnabled(False)
        elif callable(content):
            menu.addAction(words.replace("&", "&&"), content)
        else:
            _fill_menu(menu.addMenu(words.replace("&", "&&")), content)
    if not entries:
        menu.addAction("Nothing more to add").setEnabled(False)
