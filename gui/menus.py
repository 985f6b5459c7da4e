"""The menu bar."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtGui import QAction, QActionGroup, QKeySequence, QUndoGroup
from PySide6.QtWidgets import QMenu, QMenuBar

from core.files import examples
from gui.actions.files import Files
from gui.state.commands import Commands
from gui.state.document import Document
from gui.state.settings import Settings
from gui.widgets.buttons import new_action
from gui.widgets.theme import SCHEMES, WIDTH_NEEDED, system_zoom, theme

_ZOOM_STEP = 0.1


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
