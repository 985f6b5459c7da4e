"""Opening and saving worksheets, without ever costing the open work or an old file."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from core.base.findings import InputError
from core.files import examples, worksheets
from core.files.disk import Stamp, stamp
from core.worksheet.inputs import Worksheet, blank_worksheet
from core.worksheet.saved import Progress, SavedWork
from gui.shared.messages import Banner
from gui.state.commands import Commands
from gui.state.document import Document
from gui.state.runner import wait_for
from gui.state.settings import Settings
from gui.widgets import dialogs
from gui.widgets.dialogs import in_turn, is_action_under_way
from gui.widgets.fields import finish_typing

WORKSHEETS = f"Worksheets (*{worksheets.SUFFIX})"
_TABLE_NAMES = "*.csv *.tsv *.txt *.dat *.data *.log *.lst *.smcl *.xlsx *.xlsm *.xls *.ods"
TABLES = f"Data files ({_TABLE_NAMES})"


class SavedFile(NamedTuple):
    """A worksheet file, with a stamp that tells whether it has changed on disk."""

    path: Path
    stamp: Stamp | None  # When the work was last read from it or written to it.


class Files(QObject):
    """Opens and saves worksheets, and asks before unsaved work is lost."""

    data_chosen = Signal(Path)  # The file to open is a table, not a worksheet.
    saved = Signal(str)
    replaced = Signal()  # Other work is now open and shown.

    def __init__(self, document: Document, commands: Commands, banner: Banner, settings: Settings) -> None:
        super().__init__(banner)
        self._document, self._banner, self._settings = document, banner, settings
        self._stamp: Stamp | None = None  # Of the file, when it was last read or written.
        self._is_handout = False  # An exercise that has not been saved under the student's own name.
        commands.new.triggered.connect(lambda: self.start(blank_worksheet()))
        commands.open.triggered.connect(self._choose)
        commands.save.triggered.connect(self.save)
        commands.save_as.triggered.connect(self.save_as)

    @property
    def saved_file(self) -> SavedFile | None:
        """The user's own file for the open work. An exercise that was handed out is not theirs."""
        path = self._document.path
        return None if path is None or self._is_handout else SavedFile(path, self._stamp)

    def start(self, sheet: Worksheet) -> bool:
        """Stays in "Check my work" if that is on, so as to give no answer away. An example leaves it."""
        if may := self.may_discard():
            checking = self._document.work.progress.checking and not sheet.example
            self.show(SavedWork(sheet, Progress(checking)))
        return may

    def show(self, work: SavedWork, path: Path | None = None, is_saved: bool = True) -> None:
        self._is_handout = work.worksheet.exercise is not None and not work.progress.is_started
        self._banner.dismiss()
        self._document.open(work, path, is_saved)
        self.replaced.emit()

    def show_unsaved(self, work: SavedWork, file: SavedFile | None) -> None:
        """Shows recovered work, linked to the file that it was a change to, if any."""
        self._stamp = file.stamp if file else None
        self.show(work, file.path if file else None, is_saved=False)

    def open_example(self, title: str) -> None:
        work = self._banner.attempt("Opening the example", lambda: examples.example_work(title))
        if work and self.may_discard():
            self.show(work)

    def open(self, path: Path) -> None:
        """Waits its turn, since a file can be dropped on the window at any moment."""
        in_turn(self, lambda: self._open(path.absolute()))

    def save(self) -> bool:
        finish_typing()
        if self.saved_file is None:
            return self.save_as()
        path, known_stamp = self.saved_file
        if stamp(path) not in (None, known_stamp):
            question = f"{path.name} has changed on disk since you opened it."
            detail = "Replacing it loses those changes."
            answer = dialogs.ask(self._banner, question, detail, "Save as…", "Replace it", "Cancel")
            if answer != "Replace it":
                return answer == "Save as…" and self.save_as()
        return self._write(path)

    def save_as(self) -> bool:
        finish_typing()
        work, path = self._document.work, self._document.path
        if work.worksheet.exercise and not work.progress.student.strip():
            question = "This exercise has no name on it."
            if dialogs.ask(self._banner, question, "", "Save anyway", "Go back") == "Go back":
                return False
        name = path.stem if path else work.worksheet.title or "Comparison"
        if self._is_handout:
            name += f" - {work.progress.student.strip() or 'my answers'}"
        path = dialogs.file_to_save(self._banner, "Save the worksheet", name + worksheets.SUFFIX, WORKSHEETS)
        return path is not None and self._write(path)

    def may_discard(self) -> bool:
        """Asks about unsaved work, if there is any. Work that another action is busy with always stays."""
        if is_action_under_way():
            return False
        finish_typing()
        if not self._document.is_modified:
            return True
        detail = "Its changes are lost if you do not."
        answer = dialogs.ask(self._banner, "Save this worksheet first?", detail, "Save", "Discard", "Cancel")
        return self.save() if answer == "Save" else answer == "Discard"

    def _open(self, path: Path) -> None:
        dialogs.remember_folder(path)
        if not (worksheets.is_worksheet(path) or worksheets.begins_as_worksheet(path)):
            self.data_chosen.emit(path)
        elif self.may_discard():
            before = stamp(path)
            if work := self._banner.attempt(f"Opening {path.name}", lambda: worksheets.load(path)):
                self._stamp = before
                self._settings.add_recent(path)
                self.show(work, path)

    def _choose(self) -> None:
        everything = f"Worksheets and data files (*{worksheets.SUFFIX} {_TABLE_NAMES})"
        if path := dialogs.file_to_open(self._banner, "Open", everything, WORKSHEETS, TABLES):
            self.open(path)

    def _write(self, path: Path) -> bool:
        work = self._document.work
        save = partial(worksheets.save, path, work)
        try:
            stored = wait_for(self._banner.window(), f"Saving {path.name}", save, can_cancel=False)
        except InputError as error:
            self._banner.tell(
                f"{error} Your work is still open.", buttons=[("Save elsewhere…", self.save_as)]
            )
            return False
        self._banner.dismiss()
        self._stamp, self._is_handout = stamp(path), False
        self._settings.add_recent(path)
        self._document.mark_saved(work, path)
        self.saved.emit("Saved")
        if work.search and not stored.search:
            self._banner.tell(
                "The worksheet is saved, but the result of the subset search could not be stored in it. "
                "Export the result now, or search again after you open the file.",
                "caution",
            )
        return True
