"""Opens, pastes and reloads the worksheet's table."""

from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication

from core.table import Layout
from core.work import InputError
from core.worksheet import Data, Worksheet, is_blank
from gui import dialogs
from gui.commands import Commands
from gui.document import Document
from gui.files import TABLES
from gui.messages import Banner
from gui.remedies import decimal_buttons
from gui.widgets.notices import Buttons


class DataSource(QObject):
    """A worksheet holds its table but not the file, so the source is known only in the run that read it."""

    tried = Signal()  # A table was read, or could not be.

    def __init__(self, document: Document, commands: Commands, banner: Banner) -> None:
        super().__init__(banner)
        self._document, self._banner = document, banner
        self._sources: dict[str, Path | str] = {}  # By the table's digest, so that they follow undo.
        self.unread: tuple[Path | str, Layout] | None = None  # The last source, if it failed.
        commands.open_data.triggered.connect(self._choose)
        commands.paste_table.triggered.connect(lambda: self.read(QGuiApplication.clipboard().text()))
        commands.reload_data.triggered.connect(self._reload)
        document.opened.connect(self._forget)

    @property
    def source(self) -> Path | str | None:
        data = self._document.sheet.data
        return self.unread[0] if self.unread else self._sources.get(data.digest) if data else None

    def change_layout(self, **changes: object) -> None:
        data = self._document.sheet.data
        if (source := self.source) is not None:
            layout = self.unread[1] if self.unread else data.layout if data else Layout()
            self.read(source, replace(Layout() if "sheet" in changes else layout, **changes))

    def read(self, source: Path | str, layout: Layout = Layout(), again: bool = False) -> None:
        """New data replace an untouched example. Reading `again` keeps its models, as it does anyone's."""
        from core.files.data import reread_data

        if self._document.is_locked:
            self._banner.tell("An exercise's inputs are locked. Start a new comparison to use other data.")
            return
        sheet = self._document.sheet if again else self._document.sheet.own()
        work = partial(reread_data, sheet.data, source, layout)
        result = self._banner.attempt("Reading the table", work, partial(self._fail, source, layout))
        if result:
            data, dropped = result
            self.unread, self._sources[data.digest] = None, source
            self._document.edit("reading the table", lambda _: _with_table(sheet, data))
            if dropped:
                self._banner.tell(" ".join(f"{f.problem} {f.remedy}" for f in dropped), "caution")
        self.tried.emit()

    def _fail(self, source: Path | str, layout: Layout, error: InputError) -> Buttons:
        from core.files.tables import AmbiguousDecimal

        self.unread = source, layout
        marks = decimal_buttons(lambda mark: self.change_layout(decimal=mark))
        return marks if isinstance(error, AmbiguousDecimal) else ()

    def _choose(self) -> None:
        if path := dialogs.file_to_open(self._banner, "Choose a data file", TABLES):
            self.read(path)

    def _reload(self) -> None:
        if data := self._document.sheet.data:
            source = self._sources.get(data.digest)
            if not (isinstance(source, Path) and source.exists()):
                source = dialogs.file_to_open(self._banner, f"Where is {data.name} now?", TABLES)
            if source:
                self.read(source, data.layout, again=True)

    def _forget(self) -> None:
        self._sources, self.unread = {}, None


def _with_table(sheet: Worksheet, data: Data) -> Worksheet:
    return sheet.edited(data=data, candidates=tuple(c for c in sheet.candidates if not is_blank(c)))
