"""Opens, pastes and reloads the worksheet's table."""

from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication

from core.base.findings import InputError
from core.tables.table import Layout
from core.worksheet.inputs import Data, Worksheet
from gui.actions.files import TABLES, Files
from gui.shared.messages import Banner
from gui.shared.remedies import decimal_buttons
from gui.state.commands import Commands
from gui.state.document import Document
from gui.state.loading import load_tables
from gui.widgets import dialogs
from gui.widgets.fields import finish_typing
from gui.widgets.notices import Buttons


class Purpose(Enum):
    """Where a table goes once it is read."""

    OPEN = auto()  # As a worksheet of its own.
    ADD = auto()  # To the open worksheet, or in place of an untouched example.
    RELOAD = auto()  # The same file again, under the same models.


class Request(NamedTuple):
    """A table to read, and how."""

    source: Path | str  # A file, or pasted text.
    purpose: Purpose
    layout: Layout = Layout()


class DataSource(QObject):
    """Reads tables into the worksheet, and remembers where each came from.

    A worksheet holds its table but not the file, so the source is known only in the run that read it.
    """

    tried = Signal(bool)  # A table was read, or could not be. True unless it was a second reading.

    def __init__(self, document: Document, commands: Commands, banner: Banner, files: Files) -> None:
        super().__init__(banner)
        self._document, self._commands, self._banner, self._files = document, commands, banner, files
        self._sources: dict[str, Path | str] = {}  # By the table's digest, so that they follow undo.
        self.unread: Request | None = None  # The last request, if it failed.
        commands.open_data.triggered.connect(self._choose)
        commands.paste_table.triggered.connect(self._paste)
        commands.reload_data.triggered.connect(lambda: self._reload())
        files.data_chosen.connect(lambda path: self._read(Request(path, Purpose.OPEN)))
        document.opened.connect(self._forget)

    @property
    def request(self) -> Request | None:
        """What a change of layout would read again."""
        data = self._document.sheet.data
        source = self._source_of(data)
        return self.unread or (Request(source, Purpose.RELOAD, data.layout) if data and source else None)

    def change_layout(self, **changes: object) -> None:
        """Reads the table again with these fields of its layout changed."""
        if request := self.request:
            kept = Layout() if "sheet" in changes else request.layout  # Another sheet starts afresh.
            self._read(request._replace(layout=replace(kept, **changes)))

    def turn(self) -> None:
        """Reads the same sheet again with its rows as columns, or back as it was."""
        data = self._document.sheet.data
        if request := self.request:
            sheet = data.table.layout.sheet if data and not self.unread else request.layout.sheet
            layout = replace(request.layout, sheet=sheet, header_row=None, turned=not request.layout.turned)
            self._read(request._replace(layout=layout))
        elif data:
            self._reload(header_row=None, turned=not data.layout.turned)

    def _source_of(self, data: Data | None) -> Path | str | None:
        return self._sources.get(data.digest) if data else None

    def _read(self, request: Request) -> None:
        finish_typing()
        text = self._banner.attempt("Reading the table", partial(_as_printout, request.source))
        if text is None:
            return
        if text and not self._document.is_locked:
            self._commands.show_printout.emit(text)
            return
        opened = self._document.sheet
        starts = {Purpose.OPEN: Worksheet(), Purpose.ADD: opened.own(), Purpose.RELOAD: opened}
        sheet = starts[request.purpose]
        work = partial(_with_table, sheet, self._source_of(sheet.data), request)
        if result := self._banner.attempt("Reading the table", work, partial(self._fail, request)):
            sheet, remark = result
            assert sheet.data
            if request.purpose is not Purpose.OPEN:
                self._document.edit("reading the table", lambda _: sheet)
            elif not self._files.start(sheet):
                return
            self.unread, self._sources[sheet.data.digest] = None, request.source
            if remark:
                self._banner.tell(remark, "caution", [("Undo", self._document.history.undo)])
        self.tried.emit(request.purpose is not Purpose.RELOAD and request.layout == Layout())

    def _fail(self, request: Request, error: InputError) -> Buttons:
        from core.files.tables.decimal_mark import AmbiguousDecimal

        self.unread = request
        marks = decimal_buttons(lambda mark: self.change_layout(decimal=mark))
        return marks if isinstance(error, AmbiguousDecimal) else ()

    def _choose(self) -> None:
        if path := dialogs.file_to_open(self._banner, "Choose a data file", TABLES):
            self._read(Request(path, Purpose.ADD))

    def _paste(self) -> None:
        self._read(Request(QGuiApplication.clipboard().text(), Purpose.ADD))

    def _reload(self, **changes: object) -> None:
        if data := self._document.sheet.data:
            source = self._source_of(data)
            if not (isinstance(source, Path) and source.exists()):
                source = dialogs.file_to_open(self._banner, f"Where is {data.name} now?", TABLES)
            if source:
                self._read(Request(source, Purpose.RELOAD, replace(data.layout, **changes)))

    def _forget(self) -> None:
        self._sources, self.unread = {}, None


def _as_printout(source: Path | str) -> str:
    """The text, if it is really a program's output. The first table also waits here for the code to load."""
    load_tables()
    from core.files.data import as_printout

    return as_printout(source)


def _with_table(sheet: Worksheet, old_source: Path | str | None, request: Request) -> tuple[Worksheet, str]:
    from core.files.data import with_table_read

    is_reload = request.purpose is Purpose.RELOAD
    return with_table_read(sheet, request.source, request.layout, old_source=old_source, is_reload=is_reload)
