"""A user who picks at random among the controls that are in view and enabled."""

from collections import Counter
from itertools import count
from random import Random
from threading import Event, current_thread, main_thread

import msgspec
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QFileDialog,
    QHeaderView,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QTabBar,
    QTableView,
    QWidget,
)

from core.base.progress import check_cancel
from core.comparison.evaluation import evaluate, ranked
from core.teaching.questions.catalogue import QUESTIONS
from core.worksheet.saved import Try
from gui.tabs import stack
from gui.tabs.fits.figure_card import FigureView
from gui.tabs.worksheet.questions import record_tries
from gui.widgets import dialogs
from gui.widgets.slider import Slider
from tests.gui.random_use import material
from tests.gui.random_use.promises import check_exported

# Undo and Redo are actions of their own, which check what they restore.
_LINES_LEFT_ALONE = ("Quit", "Print", "Undo", "Redo", "Manual", "Help on", "Open recent")
_SIZES = ((1366, 768), (1093, 614), (1920, 1080))
_KEYS = ("Tab", "Shift+Tab", "Return", "Space", "Escape", "Down", "Up", "Right", "Delete")
_CONFIRMATIONS = ("The models explain", "All are", "Each figure", "One program")


class NothingToDo(Exception):
    """The action has nothing in view to act on."""


class Monkey:
    """Its public methods are the actions. None of them waits for the fits."""

    def __init__(self, user, folder, seed, monkeypatch):
        self.user, self.window, self.document = user, user.window, user.window.document
        user.waits = False
        self.random, self.log = Random(seed), []
        self.may_fit = Event()  # While it is clear, the worksheet's fits stay under way.
        self.may_fit.set()
        self._folder, self._numbers = folder, count()
        self._sheets = {0: self.document.sheet}  # What each place in the undo history held.
        self._is_travelling = False
        self._uses = Counter()
        self.document.history.indexChanged.connect(self._note_sheet)
        self.document.opened.connect(lambda: self._note_sheet(0))
        monkeypatch.setattr("gui.state.document.ranked", self._evaluate_when_let)
        monkeypatch.setattr("gui.tabs.practice_tab.Random", lambda: Random(seed))
        monkeypatch.setattr(dialogs, "ask", lambda _, __, ___, *answers, default=0: self._any(answers))
        monkeypatch.setattr(QFileDialog, "getSaveFileName", self._name_to_save)
        monkeypatch.setattr(QFileDialog, "getOpenFileName", self._name_to_open)
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", self._some_folder)

    @property
    def front(self):
        """The dialog or the projector if one is open, and otherwise the main window."""
        windows = (w for w in QApplication.topLevelWidgets() if w.isVisible() and w is not self.window)
        own = (
            w
            for w in windows
            if w.parent() and w.windowType() in (Qt.WindowType.Dialog, Qt.WindowType.Window)
        )
        return next(own, self.window)

    @property
    def document_in_view(self):
        return self.window.tabs.current.in_view().document or self.document

    def type(self):
        field = self._control(QLineEdit, QPlainTextEdit)
        if field.accessibleName().startswith(("Formula", "Equation")):
            text = material.formula(self.random, self.document.view.evaluation)
        else:
            text = self.random.choice(material.TEXTS + material.WORDS)
        self.log.append(repr(text))
        field.setFocus()
        field.selectAll()
        QTest.keyClick(field, Qt.Key.Key_Backspace)
        if isinstance(field, QLineEdit) and not field.isReadOnly():
            field.insert(text[:-2])  # At one go, since each key starts the fits again.
        QTest.keyClicks(field, text[-2:])
        if popup := QApplication.activePopupWidget():
            popup.hide()
        if self.random.random() < 0.6:
            QTest.keyClick(field, Qt.Key.Key_Return)

    def click(self):
        self._fill_clipboard()
        self._press(self._control(QAbstractButton))

    def choose(self):
        if (box := self._control(QComboBox)).count():
            box.setCurrentIndex(self.random.randrange(box.count()))
            self.log.append(box.currentText())
            box.activated.emit(box.currentIndex())

    def click_cell(self):
        view = self._control(QAbstractItemView)
        model = view.model()
        if model.rowCount():
            columns = model.columnCount() if isinstance(view, QTableView) else 1
            view.setFocus()
            self.user.click_item(
                view, model.index(self._any(range(model.rowCount())), self._any(range(columns)))
            )

    def slide(self):
        self._control(Slider).slid.emit(self._any([0, 1, self.random.random()]))

    def point_at_row(self):
        if (view := self._control(FigureView)).figure and view.figure.spots:
            place = view.place_of(self.random.choice(view.figure.spots))
            QTest.mouseClick(view, Qt.MouseButton.LeftButton, pos=place)
            self._finish_popup()

    def add_rival(self):
        self.close_other_windows()
        self.window.tabs.turn_to(stack.FITS)
        self._click_named(self._any(["Add a candidate", "Add a candidate", "Add variations"]))

    def read_off(self):
        self.close_other_windows()
        self.window.tabs.turn_to(stack.FITS)
        for bar in self._usable(QTabBar):
            if bar.accessibleName() == "Results":
                bar.setCurrentIndex(1)
        self._click_named(self._any(["Find x from y", "Find y from x"]))
        fields = [field for field in self._usable(QLineEdit) if field.accessibleName() == "Value to read off"]
        if not fields:
            raise NothingToDo
        QApplication.clipboard().setText(
            self._any(["0.5", "3\n7.5\n40", "name\ty\na\t60\nb\tn.d.", *material.TEXTS])
        )
        fields[0].paste()

    def search(self):
        self.close_other_windows()
        self.window.tabs.turn_to(stack.SEARCH)
        self._click_named("Search")

    def press_key(self):
        self.user.press(self._any(_KEYS))
        self._finish_popup()

    def turn_page(self):
        bar = self._control(QTabBar)
        if bar.isTabEnabled(page := self._any(range(bar.count()))):
            bar.setCurrentIndex(page)

    def switch_tab(self):
        self.close_other_windows()
        self.window.tabs.turn_to(self._any([*stack.TITLES, stack.WORKSHEET, stack.FITS, stack.FITS]))

    def use_menu(self):
        self.close_other_windows()
        self._fill_clipboard()
        menus = [action.menu() for action in self.window.menuBar().actions()]
        self._take_line(self.random.choice([menu for menu in menus if menu.title() != "E&xamples"]))

    def export(self):
        self.close_other_windows()
        commands = self.window.commands
        before = set(self._folder.iterdir())
        self.random.choice([commands.export_report, commands.export_report, commands.save_plot]).trigger()
        for path in set(self._folder.iterdir()) - before:
            check_exported(path)

    def paste_printout(self):
        self.close_other_windows()
        QApplication.clipboard().setText(self._any(material.PRINTOUTS).read_text(encoding="utf-8"))
        self.window.commands.paste_printout.trigger()
        self.user.qtbot.waitUntil(lambda: not self.may_fit.is_set() or self._is_idle())
        self._click_named("Add from the printout")

    def confirm(self):
        for box in self._usable(QAbstractButton):
            if box.accessibleName().startswith(_CONFIRMATIONS) and box.isVisible() and not box.isChecked():
                box.click()

    def answer_rightly(self):
        """Chance alone would seldom reach the later steps."""
        document = self.document_in_view
        if document.view.standing is None:
            raise NothingToDo
        for _ in range(self.random.randint(1, 3)):
            if (standing := document.view.standing) and standing.asked:
                question, problem = standing.asked[0], standing.problem
                answer = QUESTIONS[question].right_answer(problem)
                record_tries(document, [Try(problem.fingerprint, question, answer)])

    def undo(self):
        self._travel(self.document.history.undo)

    def redo(self):
        self._travel(self.document.history.redo)

    def resize(self):
        self.window.resize(*self._any(_SIZES))

    def save_and_reopen(self):
        self.close_other_windows()
        if self.window.files.save_as():
            work, path = self.document.work, self.document.path
            self.window.files.open(path)
            assert self.document.work is not work and not self.document.is_modified
            assert _comparable(self.document.work) == _comparable(work)
            # The table is a new one, so nothing that was remembered about the old one is used.
            assert evaluate(self.document.sheet).fits == evaluate(work.worksheet).fits

    def start_other_work(self):
        self.close_other_windows()
        start = self._any(range(len(material.STARTS)))
        self.window.files.show(material.STARTS[start](self.random))

    def close_other_windows(self):
        while (front := self.front) is not self.window:
            front.close()

    def _any(self, choices):
        self.log.append(str(chosen := self.random.choice(choices)))
        return chosen

    def _is_idle(self):
        return not any(runner.job for runner in self.document.runners)

    def _usable(self, *kinds, within=None):
        widgets = (within or self.front).findChildren(QWidget)
        shown = (w for w in widgets if isinstance(w, kinds) and w.isVisible() and w.isEnabled())
        return sorted(
            (w for w in shown if w.accessibleName() and not isinstance(w, QHeaderView)),
            key=QWidget.accessibleName,
        )

    def _seldom_used(self, things, name_of):
        """Favors what has been used least, so that a control deep in one tab gets its turn."""
        if not things:
            raise NothingToDo
        kinds = [(self.window.tabs.title, *name_of(thing).split()[:2]) for thing in things]
        weights = [1 / kinds.count(kind) / (1 + self._uses[kind]) ** 2 for kind in kinds]
        (place,) = self.random.choices(range(len(things)), weights)
        self._uses[kinds[place]] += 1
        self.log.append(name_of(things[place]))
        return things[place]

    def _control(self, *kinds, within=None):
        return self._seldom_used(self._usable(*kinds, within=within), QWidget.accessibleName)

    def _click_named(self, name):
        for button in self._usable(QAbstractButton):
            if button.accessibleName() == name:
                self._press(button)
                return

    def _press(self, button):
        if isinstance(button, QPushButton) and button.menu():
            self._take_line(button.menu())
            return
        if button.focusPolicy() & Qt.FocusPolicy.ClickFocus:
            button.setFocus()
        button.click()
        self._finish_popup()

    def _take_line(self, menu):
        menu.aboutToShow.emit()
        lines = [line for line in menu.actions() if line.isEnabled() and line.text()]
        lines = [line for line in lines if not line.text().replace("&", "").startswith(_LINES_LEFT_ALONE)]
        if lines:
            line = self._seldom_used(lines, lambda each: each.text())
            if line.menu():
                self._take_line(line.menu())
            else:
                line.trigger()

    def _finish_popup(self):
        if (popup := QApplication.activePopupWidget()) is None:
            return
        if isinstance(popup, QMenu):
            popup.hide()
            self._take_line(popup)
        elif self._usable(QAbstractButton, within=popup):
            self._control(QAbstractButton, within=popup).click()
        while popup := QApplication.activePopupWidget():
            popup.close()

    def _fill_clipboard(self):
        printout = self.random.choice(material.PRINTOUTS).read_text(encoding="utf-8")
        QApplication.clipboard().setText(self.random.choice([*material.TABLES, printout, "1\t2\n3\t4"]))

    def _travel(self, step):
        self.close_other_windows()
        if self.document.history.isActive():
            self._is_travelling = True
            step()
            self._is_travelling = False
            assert self.document.sheet == self._sheets[self.document.history.index()]

    def _note_sheet(self, place):
        if not self._is_travelling:
            self._sheets[place] = self.document.sheet

    def _evaluate_when_let(self, sheet):
        while current_thread() is not main_thread() and not self.may_fit.wait(0.01):
            check_cancel()
        return ranked(sheet)

    def _name_to_save(self, parent, title, start, kinds):
        return str(self._folder / f"file {next(self._numbers)}"), self._any(kinds.split(";;"))

    def _name_to_open(self, parent, title, start, kinds):
        table = self._folder / f"table {next(self._numbers)}.csv"
        table.write_text(self.random.choice(material.TABLES), encoding="utf-8")
        return str(self._any([table, *sorted(self._folder.glob("*.bicsheet"))[-1:]])), ""

    def _some_folder(self, parent, title, start):
        """An empty one for a set, and the saved worksheets as hand-ins."""
        if "empty" not in title:
            return str(self._folder)
        (folder := self._folder.parent / f"set {next(self._numbers)}").mkdir()
        return str(folder)


def _comparable(work):
    """The work as plain values. A table is compared by identity, so its cells stand for it."""

    def cells(table):
        return [
            (column.name, column.kind, column.texts, repr(column.numbers), repr(column.codes))
            for column in table.columns
        ]

    return msgspec.to_builtins(work, enc_hook=cells)
