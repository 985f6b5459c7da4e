"""The main window and its menus: it puts the parts together, and passes on what is pasted or dropped."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtGui import (
    QAction,
    QActionGroup,
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QGuiApplication,
    QKeySequence,
    QUndoGroup,
)
from PySide6.QtWidgets import QMainWindow, QMenu, QMenuBar, QPushButton

from core.base.about import NAME, VERSION
from core.files import examples
from core.worksheet.saved import SavedWork
from gui.actions.data_source import DataSource
from gui.actions.exports import Exports
from gui.actions.files import Files
from gui.actions.recovery import Recovery
from gui.actions.teaching import Teaching
from gui.shared.messages import Activity, Banner
from gui.state.commands import Commands
from gui.state.document import Document, disable_in_exercises
from gui.state.runner import Runner
from gui.state.settings import Settings
from gui.tabs.stack import DATA, FITS, PRACTICE, SEARCH, WORKSHEET, Tabs
from gui.widgets import dialogs
from gui.widgets.buttons import button_for, new_action
from gui.widgets.dialogs import in_turn
from gui.widgets.keyboard import move_focus
from gui.widgets.layouts import STRETCH, column, panel, reveal, row, settle_layouts, well
from gui.widgets.theme import SCHEMES, WIDTH_NEEDED, system_zoom, theme

if TYPE_CHECKING:
    from gui.help import Help

_ABOUT = (
    "Compares regression models by BIC, and shows its working. It never uses the network.\n\n"
    "Built with Qt for Python (LGPL), numpy, SciPy, pyqtgraph, pandas and XlsxWriter. "
    "The manual credits the example data."
)

_ZOOM_STEP = 0.1


class Window(QMainWindow):
    def __init__(self, work: SavedWork, settings: Settings) -> None:
        super().__init__()
        self.document = document = Document(work, self)
        self.commands = commands = Commands(self)
        self.banner, activity = Banner(), Activity(document)
        self.files = Files(document, commands, self.banner, settings)
        self.recovery = Recovery(settings.folder / "recovery", document, self.banner, self.files)
        self._source = DataSource(document, commands, self.banner, self.files)
        self.tabs = Tabs(document, commands, self._source)
        self._teaching = Teaching(document, commands, self.banner)
        self._exports = Exports(
            document, commands, self.banner, lambda: self.tabs.current.in_view(), self.tabs.figure_choice
        )
        self.help: Help | None = None
        fill_menus(self.menuBar(), document, commands, self.files, settings)

        modes = map(_mode_button, (commands.show_working, commands.check_work))
        self._modes = well(row(*modes, spacing=0, margins=(2,) * 4))
        top = row(self.tabs.bar, STRETCH, activity, self._modes)
        self._page = panel(column(top, self.banner, (self.tabs, 1), margins=(12, 5, 12, 10)))
        self.setCentralWidget(self._page)
        self.setAcceptDrops(True)

        self.tabs.bar.currentChanged.connect(self._offer_modes)
        document.changed.connect(self._refresh)
        document.refused.connect(self.banner.tell)
        theme.changed.connect(self._refresh)
        document.history.indexChanged.connect(self.banner.dismiss)
        self.tabs.worksheet.paste_refused.connect(self._offer_table)
        self.files.saved.connect(activity.confirm)
        self._exports.done.connect(activity.confirm)
        self.files.replaced.connect(self._show_opened)
        self._teaching.mode_changed.connect(self.resume)
        self._connect_commands()

    def resume(self) -> None:
        self.tabs.turn_to(WORKSHEET)
        self.tabs.worksheet.resume()

    def focusNextPrevChild(self, forward: bool) -> bool:
        return move_focus(self._page, forward) or super().focusNextPrevChild(forward)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.files.may_discard():
            event.ignore()
            return
        for runner in self.findChildren(Runner):  # A practice problem has its own.
            runner.stop()
        self.recovery.close()
        event.accept()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_first([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def open_first(self, paths: list[Path]) -> None:
        """Opens the first of these files, and says so if there are more."""

        def open_and_tell() -> None:
            self.banner.dismiss()
            self.files.open(paths[0])
            if len(paths) > 1 and not self.banner.has_message:  # Why a file did not open matters more.
                self.banner.tell(
                    f"The window holds one file at a time, so it took only {paths[0].name}, "
                    f"the first of {len(paths)}.",
                    "caution",
                )

        # Later, so that the file manager is not kept waiting while a dialog is open.
        QTimer.singleShot(0, self, lambda: in_turn(self, open_and_tell))

    def _show_opened(self) -> None:
        """Work starts at the steps, but curves at their figure, and the example of a search at its plot."""
        self.resume()
        sheet = self.document.sheet
        if sheet.exercise or self.document.view.checking:
            return
        if sheet.example and self.document.work.current_search:
            self.tabs.turn_to(SEARCH)
        elif any(candidate.opens_at_figure for candidate in sheet.data_candidates):
            self.tabs.turn_to(FITS)

    def _connect_commands(self) -> None:
        commands = self.commands
        adding = commands.add, commands.add_typed, commands.paste_printout
        disable_in_exercises(self.document, *adding, commands.open_data, commands.paste_table)
        commands.quit.triggered.connect(self.close)
        commands.cut.triggered.connect(lambda: self._to_focus("cut"))
        commands.copy.triggered.connect(lambda: self._to_focus("copy"))
        commands.paste.triggered.connect(self._paste)
        commands.paste_printout.triggered.connect(self._paste_printout)
        commands.help_here.triggered.connect(lambda: self._show_help(self.tabs.current.help_page))
        commands.manual.triggered.connect(lambda: self._show_help("README.md"))
        commands.about.triggered.connect(lambda: dialogs.ask(self, f"{NAME} {VERSION}", _ABOUT, "Close"))

    def _refresh(self) -> None:
        document, commands = self.document, self.commands
        name = document.path.name if document.path else document.view.title or "Untitled"
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – {NAME}")
        if self.isWindowModified() != document.is_modified:  # Qt would send the title to the desktop again.
            self.setWindowModified(document.is_modified)
        commands.reload_data.setEnabled(document.sheet.data is not None and not document.is_locked)
        for part in (self._teaching, self.tabs, self._exports):
            part.refresh()
        self._offer_modes()
        settle_layouts()

    def _offer_modes(self) -> None:
        """A practice problem is always checked, and so is an assignment that withholds its working."""
        reveal(self._modes, self.tabs.title != PRACTICE and not self.document.view.withholds_working)

    def _to_focus(self, method: str) -> None:
        if act := getattr(self.focusWidget(), method, None):
            act()

    def _paste(self) -> None:
        text = QGuiApplication.clipboard().text()
        if hasattr(self.focusWidget(), "paste"):
            self._to_focus("paste")
        elif self.tabs.title == DATA:
            self.commands.paste_table.trigger()
        elif self.tabs.title == WORKSHEET and text.strip() and not self.document.is_locked:
            self.tabs.worksheet.paste(text)

    def _paste_printout(self) -> None:
        text = QGuiApplication.clipboard().text()
        self.commands.show_printout.emit(text if "\n" in text or "log Lik" in text else "")

    def _offer_table(self, reason: str) -> None:
        self.banner.tell(reason, buttons=[("Use it as a data table", self.commands.paste_table.trigger)])

    def _show_help(self, page: str) -> None:
        from gui.help import Help

        self.help = self.help or Help(self)
        self.help.show_page(page)


def _mode_button(action: QAction) -> QPushButton:
    made = button_for(action, kind="mode")
    made.setCheckable(True)
    action.toggled.connect(made.setChecked)
    made.clicked.connect(lambda: made.setChecked(action.isChecked()))
    return made


def fill_menus(
    bar: QMenuBar, document: Document, commands: Commands, files: Files, settings: Settings
) -> None:
    c = commands
    histories = QUndoGroup(bar)  # A tab can then switch Undo off, by making the history inactive.
    histories.addStack(document.history)
    histories.setActiveStack(document.history)
    undo = histories.createUndoAction(bar, "&Undo")
    redo = histories.createRedoAction(bar, "&Redo")
    undo.setShortcuts(QKeySequence.StandardKey.Undo)
    redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
    recent = QMenu("Open &recent", bar)
    recent.aboutToShow.connect(partial(_list_recent, recent, files, settings))
    to_examples = [new_action(bar, title, partial(files.open_example, title)) for title in examples.TITLES]
    menus: dict[str, list[Iterable[QAction]]] = {
        "&File": [
            [c.new, c.open, recent.menuAction()],
            [c.save, c.save_as],
            [c.open_data, c.paste_table, c.reload_data],
            [c.export_report, c.print_report, c.criteria_in_report, c.save_plot],
            [c.quit],
        ],
        "&Edit": [
            [undo, redo],
            [c.cut, c.copy, c.paste, c.paste_printout],
            [c.copy_conclusion, c.copy_ranking, c.copy_candidates, c.copy_plot],
            [c.add, c.add_typed, c.duplicate, c.move_up, c.move_down, c.remove],
        ],
        "E&xamples": [to_examples],
        "&Teach": [
            [c.show_working, c.check_work],
            [c.write_problem, c.make_exercises, c.mark],
        ],
        "&View": [[c.all_steps, c.projector], [c.zoom_in, c.zoom_out, c.zoom_reset], _schemes(bar, settings)],
        "&Help": [[c.help_here, c.manual], [c.about]],
    }
    for title, groups in menus.items():
        menu = bar.addMenu(title)
        for group in groups:
            menu.addSeparator()
            menu.addActions(list(group))
    c.zoom_in.triggered.connect(lambda: _zoom_in(settings, bar.width()))
    c.zoom_out.triggered.connect(lambda: _set_look(settings, zoom=settings.zoom - _ZOOM_STEP))
    c.zoom_reset.triggered.connect(lambda: _set_look(settings, zoom=1))


def _schemes(bar: QMenuBar, settings: Settings) -> list[QAction]:
    group = QActionGroup(bar)
    for scheme in SCHEMES:
        choose = partial(_set_look, settings, scheme)
        group.addAction(new_action(bar, f"{scheme} theme", choose, scheme == settings.scheme))
    return group.actions()


def _zoom_in(settings: Settings, width: int) -> None:
    if (settings.zoom + _ZOOM_STEP) * system_zoom() * WIDTH_NEEDED <= width:
        _set_look(settings, zoom=settings.zoom + _ZOOM_STEP)


def _set_look(settings: Settings, scheme: str = "", zoom: float = 0) -> None:
    """What is not given stays as it is."""
    settings.scheme = scheme or settings.scheme
    settings.set_zoom(zoom or settings.zoom)
    settings.save()
    theme.apply(settings.scheme, settings.zoom)


def _list_recent(menu: QMenu, files: Files, settings: Settings) -> None:
    def toggle() -> None:
        settings.remembers_files = not settings.remembers_files
        settings.save()

    menu.clear()
    menu.addActions([new_action(menu, str(path), partial(files.open, path)) for path in settings.recent])
    menu.addSeparator()
    menu.addAction(new_action(menu, "Remember these after closing", toggle, settings.remembers_files))
