"""Starts Qt and the window."""

import gc
import os
import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QSettings, QSize, QStandardPaths, QTemporaryDir, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from core.base.about import RESOURCES, VERSION
from core.files import examples
from core.worksheet.saved import SavedWork
from gui.state.loading import load_ahead, load_tabs
from gui.state.settings import Settings
from gui.widgets.libraries import GarbageCollector
from gui.widgets.theme import theme
from gui.window import Window

_PREFERRED_SIZE = QSize(1366, 768)
_SETTLED_MS = 500  # By then the window is painted, and its user is still looking at it.


def run(paths: list[Path]) -> int:
    """Runs the window until it closes, and returns the exit code."""
    application = start_qt()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window = open_window(
        Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppConfigLocation))
    )
    sys.excepthook = partial(report_error, window)
    if paths:
        window.open_first(paths)
    QTimer.singleShot(0, window, window.recovery.offer)
    with forgetting_folders():
        return application.exec()


@contextmanager
def forgetting_folders() -> Iterator[None]:
    """Qt's file dialogs note the folders visited in Qt's own settings. This leaves no such note behind."""
    scratch = QTemporaryDir()
    for kind in (QSettings.Format.NativeFormat, QSettings.Format.IniFormat):
        QSettings.setPath(kind, QSettings.Scope.UserScope, scratch.path() or os.devnull)
    try:
        yield
    finally:
        # Windows and macOS keep those settings in a store of their own, which no path moves.
        settings = QSettings(QSettings.Scope.UserScope, "QtProject")
        for key in ("FileDialog/lastVisited", "FileDialog/history"):
            settings.remove(key)
        settings.sync()
        scratch.remove()


def start_qt() -> QApplication:
    """Makes the Qt application, with the program's name, icon and style."""
    application = QApplication(["bic-worksheet"])
    application.setStyle("Fusion")
    application.setDesktopFileName("bic-worksheet")
    application.setApplicationName("bic-worksheet")
    application.setApplicationVersion(VERSION)
    application.setWindowIcon(QIcon(str(RESOURCES / "icons" / "bic-worksheet.svg")))
    # Left to itself, Python could collect a Qt object on a worker thread, which Qt does not survive.
    application.setProperty("collector", GarbageCollector())
    gc.freeze()  # The modules loaded by now stay, so collections need not look at them.
    sys.setswitchinterval(0.0002)  # The window waits for a worker each time Qt calls into Python.
    return application


def open_window(settings_folder: Path) -> Window:
    """Shows the main window with the first example in it."""
    settings = Settings(settings_folder)
    window = Window(SavedWork(examples.example(examples.TITLES[0])), settings)
    # Only now, since a style sheet is worked out again each time a widget gets a new parent.
    theme.apply(settings.scheme, settings.zoom)
    room = window.screen().availableSize()
    window.resize(_PREFERRED_SIZE.boundedTo(room))
    if room.height() <= _PREFERRED_SIZE.height():
        window.showMaximized()
    else:
        window.show()
    window.resume()
    QTimer.singleShot(_SETTLED_MS, window, lambda: load_ahead(load_tabs))
    return window


def report_error(
    window: Window, kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    """Tells the user of an error in the program itself, and keeps a copy of their work."""
    details = "".join(traceback.format_exception(kind, error, trace))
    if sys.stderr:  # A windowed program on Windows has none.
        sys.stderr.write(details)
    window.recovery.keep()
    window.banner.tell(
        f"The program met an error of its own ({kind.__name__}), so what it shows may be out of date. "
        "Your work is still here: save it, then start the program again.",
        buttons=[
            ("Save as…", window.files.save_as),
            ("Copy the details", lambda: QApplication.clipboard().setText(details)),
        ],
    )
