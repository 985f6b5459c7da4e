"""A real window on the real core, and a `user` who finds its controls by name."""

import gc
from functools import partial

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu, QWidget

from core.worksheet.saved import SavedWork
from gui.application import open_window
from gui.state.runner import Runner
from gui.widgets import dialogs
from gui.widgets.label import Label
from gui.widgets.layouts import settle_layouts
from tests.names import name_of

PATIENCE_MS = 120_000  # How long a test waits for anything. A busy computer can be very slow.


class User:
    """Waits for the window's work after each action, so that no test depends on how fast that is."""

    def __init__(self, window, qtbot):
        self.window, self.qtbot = window, qtbot
        self.answers, self.asked, self.paths = [], [], []
        self.waits = True  # A test that acts while work is under way turns this off.

    def all(self, name):
        QApplication.processEvents()
        return [w for w in self.window.findChildren(QWidget) if name_of(w) == name and w.isVisible()]

    def find(self, name):
        (found,) = self.all(name)
        return found

    def read(self, name):
        self.settle()
        return "\n".join(label.said for label in self.all(name))

    def screen(self):
        """Every word in view, and in its tooltips and accessible names."""
        self.settle()
        widgets = [w for w in self.window.findChildren(QWidget) if w.isVisible()]
        words = [w.said for w in widgets if isinstance(w, Label)]
        return "\n".join(
            [
                *words,
                *(
                    f"{w.toolTip()} {name_of(w)} {w.accessibleName()} {w.accessibleDescription()}"
                    for w in widgets
                ),
            ]
        )

    def table(self, name):
        self.settle()
        model = self.find(name).model()
        return [
            [model.index(r, c).data() for c in range(model.columnCount())] for r in range(model.rowCount())
        ]

    def curves(self):
        """The points that pyqtgraph holds, by the curve's name."""
        items = self.find("Both terms against n").curve_items
        return {item.name(): item.getData() for item in items if item.isVisible() and item.name()}

    def settle(self):
        QApplication.processEvents()
        runners = self.window.findChildren(Runner) if self.waits else []
        self.qtbot.waitUntil(lambda: not any(runner.job for runner in runners))
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        settle_layouts()
        self.come_back()

    def click(self, name):
        self.settle()
        QTest.mouseClick(self.find(name), Qt.MouseButton.LeftButton)
        self.settle()

    def click_item(self, view, index):
        view.scrollTo(index)
        QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=view.visualRect(index).center())
        self.settle()

    def choose(self, name, words):
        self.click(name)
        box = self.find(name)
        index = box.model().index(box.findText(words), 0)
        assert index.isValid(), words
        box.view().scrollTo(index)
        place = box.view().visualRect(index).center()
        QTest.mouseMove(box.view().viewport(), place)
        box.view().setCurrentIndex(index)

        def taken():  # Qt ignores a click that comes straight after the list opens.
            QTest.mouseClick(box.view().viewport(), Qt.MouseButton.LeftButton, pos=place)
            return not box.view().isVisible()

        self.qtbot.waitUntil(taken)
        self.settle()

    def offered(self, name):
        """The lines of a button's menu."""
        self.settle()
        menu = self.find(name).menu()
        menu.popup(self.find(name).mapToGlobal(self.find(name).rect().bottomLeft()))
        menu.hide()
        return [action.text() for action in menu.actions()]

    def pick(self, name, start):
        """Clicks the line of a button's menu that starts so."""
        self.settle()
        menu = self.find(name).menu()
        menu.popup(self.find(name).mapToGlobal(self.find(name).rect().bottomLeft()))
        action = next(action for action in menu.actions() if action.text().startswith(start))
        QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(action).center())
        self.window.activateWindow()
        self.settle()

    def add(self, name):
        """Adds a candidate from the Fits tab's catalogue."""
        self.click("Add a candidate")
        self.click(name)
        self.window.activateWindow()
        self.settle()

    def tick(self, name, words):
        self.settle()
        view = self.find(name)
        self.click_item(view, view.indexFromItem(view.findItems(words, Qt.MatchFlag.MatchExactly)[0]))

    def tabs(self):
        """The titles of the tabs in view."""
        self.settle()
        bar = self.find("Tabs")
        return [bar.tabText(i) for i in range(bar.count()) if bar.isTabVisible(i)]

    def turn_to(self, title, bar_name="Tabs"):
        bar = self.find(bar_name)
        index = [bar.tabText(i) for i in range(bar.count())].index(title)
        assert bar.isTabVisible(index), title
        QTest.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(index).center())
        self.settle()

    def come_back(self):
        """When a dialog closes, a desktop gives the keyboard back to the window. Offscreen Qt does not."""
        active = QApplication.activeWindow()
        if self.window.isVisible() and not (active and active.isVisible()):
            self.window.activateWindow()
            self.qtbot.waitUntil(self.window.isActiveWindow)

    def press(self, *keys):
        for key in keys:
            self.come_back()
            QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(key))
            self.settle()

    def write(self, text):
        self.come_back()
        QTest.keyClicks(QApplication.focusWidget(), text)
        self.settle()

    def fill(self, name, text):
        self.find(name).setFocus()
        self.press("Ctrl+A", "Backspace")
        self.write(text)

    def paste(self, text):
        QApplication.clipboard().setText(text)
        self.press("Ctrl+V")

    def menu(self, words):
        actions = (action for menu in self.window.menuBar().findChildren(QMenu) for action in menu.actions())
        action = next(action for action in actions if action.text().replace("&", "") == words)
        assert action.isEnabled(), words
        action.trigger()
        self.settle()

    def open(self, sheet, **others):
        self.window.files.show(SavedWork(sheet, **others))
        self.settle()


@pytest.fixture
def qtbot(qtbot):
    qtbot.waitUntil = partial(qtbot.waitUntil, timeout=PATIENCE_MS)
    return qtbot


@pytest.fixture
def launch(qtbot, tmp_path, monkeypatch):
    """Starts a copy of the program. Only dialogs are stubbed: `answers` and `paths` queue the replies."""
    users = []

    def ask(parent, question, detail, *answers, default=0):
        users[-1].asked.append(f"{question} {detail}")
        assert users[-1].answers[0] in answers
        return users[-1].answers.pop(0)

    monkeypatch.setattr(dialogs, "ask", ask)
    monkeypatch.setattr("gui.state.document._PATIENCE_MS", PATIENCE_MS)  # A slow test is no pause in typing.
    for name in ("getOpenFileName", "getSaveFileName"):
        monkeypatch.setattr(QFileDialog, name, lambda *_: (str(users[-1].paths.pop(0)), ""))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(users[-1].paths.pop(0)))

    def start(folder=tmp_path / "settings"):
        window = open_window(folder)
        window.showNormal()
        window.resize(1366, 768)
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow)
        users.append(User(window, qtbot))
        return users[-1]

    gc.disable()  # As in the program, no collection may run on a worker thread.
    yield start
    monkeypatch.setattr(dialogs, "ask", lambda *_: "Discard")
    for each in users:
        each.window.close()
        each.window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.enable()


@pytest.fixture
def user(launch):
    return launch()
