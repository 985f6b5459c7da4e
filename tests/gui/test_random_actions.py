"""Random actions in the real window raise nothing, and the screen always agrees with a fresh evaluation."""

import pytest
from PySide6.QtWidgets import QApplication, QWidgetItem
from shiboken6 import Shiboken

from gui.state.runner import Runner
from gui.widgets.theme import theme
from tests.gui.random_use import promises
from tests.gui.random_use.monkey import Monkey, NothingToDo

WEIGHTS = {
    Monkey.click: 30,
    Monkey.type: 10,
    Monkey.choose: 12,
    Monkey.switch_tab: 5,
    Monkey.use_menu: 6,
    Monkey.undo: 4,
    Monkey.add_rival: 3,
    Monkey.read_off: 3,
    Monkey.search: 2,
    Monkey.click_cell: 5,
    Monkey.press_key: 4,
    Monkey.answer_rightly: 6,
    Monkey.start_other_work: 3,
    Monkey.confirm: 2,
    Monkey.point_at_row: 3,
    Monkey.turn_page: 2,
    Monkey.slide: 2,
    Monkey.redo: 1,
    Monkey.export: 2,
    Monkey.paste_printout: 1,
    Monkey.save_and_reopen: 1,
    Monkey.resize: 1,
}
SHARE_IN_A_HURRY = 0.2  # After these, the next action comes while the fits are still under way.
OFFSCREEN_ONLY = "This plugin does not support"


class Run:
    """Takes one action at a time, and then checks the window."""

    def __init__(self, monkey, qtlog):
        self.monkey, self._qtlog, self._document = monkey, qtlog, monkey.document
        self._as_opened = self._document.sheet
        self._document.opened.connect(self._note_opened)

    def step(self):
        monkey, user = self.monkey, self.monkey.user
        is_hurried = monkey.random.random() < SHARE_IN_A_HURRY
        with user.qtbot.captureExceptions() as raised:
            if is_hurried:
                monkey.may_fit.clear()
            self._act("in a hurry" if is_hurried else "")
            if not is_hurried:
                self._come_to_rest()
        if raised:
            raise raised[0][1]
        assert not [record.message for record in self._qtlog.records if OFFSCREEN_ONLY not in record.message]
        if is_hurried or QApplication.activeModalWidget():
            promises.check_while_fitting(user.window)
        else:
            promises.check_at_rest(user.window, monkey.document_in_view, self._as_opened)

    def _act(self, manner):
        monkey = self.monkey
        while True:
            (action,) = monkey.random.choices(list(WEIGHTS), list(WEIGHTS.values()))
            monkey.log.append(f"\n{action.__name__} ({monkey.window.tabs.title}) {manner}")
            try:
                return action(monkey)
            except NothingToDo:
                monkey.log.pop()

    def _come_to_rest(self):
        self.monkey.may_fit.set()
        user = self.monkey.user
        dialog = QApplication.activeModalWidget()  # The window's own results wait until it closes.
        runners = (dialog or user.window).findChildren(Runner)
        user.qtbot.waitUntil(lambda: not any(runner.job for runner in runners))
        if dialog is None:
            user.settle()

    def _note_opened(self):
        self._as_opened = self._document.sheet


@pytest.fixture
def run(user, tmp_path, request, monkeypatch, qtlog):
    (folder := tmp_path / "files").mkdir()
    monkey = Monkey(user, folder, request.config.getoption("actions_seed"), monkeypatch)
    yield Run(monkey, qtlog)
    monkey.may_fit.set()
    monkey.close_other_windows()
    theme.apply("Light", 1)


def test_random_actions(run, request):
    try:
        for _ in range(2000 if request.config.getoption("long") else 200):
            run.step()
    finally:
        print(*run.monkey.log[-200:])  # pytest shows it after a failure.
    # PySide keeps such a wrapper after Qt frees the item, and crashes once that address is used again.
    assert not any(isinstance(wrapper, QWidgetItem) for wrapper in Shiboken.getAllValidWrappers())
