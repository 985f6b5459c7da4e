"""The Data tab: the table's source, how it was read, and the table itself."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from core.base.findings import Code, Finding
from core.tables.table import Layout
from core.text.phrases import counted
from core.worksheet.inputs import Data
from gui.actions.data_source import DataSource, Purpose
from gui.actions.exports import InView
from gui.shared.remedies import remedies
from gui.state.commands import Commands
from gui.state.document import Document
from gui.tabs.data_table import TableEditor
from gui.widgets.buttons import button, button_for, reword
from gui.widgets.fields import Choice, WholeEntry
from gui.widgets.label import Label
from gui.widgets.layouts import STRETCH, Card, column, labelled, panel, reveal, row, scrolling
from gui.widgets.notices import Buttons, Notices

_SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", " ": "Spaces", "|": "Bar"}
_DECIMALS = [(".", "Point"), (",", "Comma")]
_ENCODINGS = {
    "": "Auto",
    "utf-8": "UTF-8",
    "utf-16-le": "UTF-16",
    "cp1252": "Western",
    "mac-roman": "Western (Mac)",
    "cp850": "Western (DOS)",
    "cp1250": "Central European",
    "cp1257": "Baltic",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp874": "Thai",
    "cp1258": "Vietnamese",
    "cp932": "Japanese",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp949": "Korean",
}
_INVITATION = (
    "Open, drop or paste a table: CSV, tab- or space-separated text, xlsx, xls or ods, with one row for each "
    "observation. The worksheet then fits your models to the rows that they share, "
    "and checks step 1 for itself."
)


class DataTab(QWidget):
    help_page = "data-files.md"

    def __init__(
        self, document: Document, commands: Commands, source: DataSource, onward: Callable[[], object]
    ) -> None:
        super().__init__()
        self._title = Label(kind="title", name="Data source")
        self._about = Label(kind="small", name="About the table").reachable()
        self._sheet = Choice("Sheet", lambda name: source.change_layout(sheet=name))
        self._separator = Choice("Separator", lambda mark: source.change_layout(separator=mark))
        self._decimal = Choice("Decimal mark", lambda mark: source.change_layout(decimal=mark), 6)
        self._header = WholeEntry("Header row", 4, "The header row", optional=True)
        self._header.setToolTip("The line of the file that names the columns; 0 if there is none.")
        self._encoding = Choice("Encoding", lambda name: source.change_layout(encoding=name), 6)
        self._encoding.setToolTip("Choose another if letters look wrong.")
        controls = self._sheet, self._separator, self._decimal, self._header, self._encoding
        self._parts = {control: panel(labelled(control.accessibleName(), control)) for control in controls}
        self._turn = button("Turn", source.turn)
        self._turn.setToolTip("Makes each row a column, for a table that has its variables in rows.")
        self._layout_bar = panel(row(*self._parts.values(), self._turn, STRETCH, spacing=10))
        self._remedies = remedies(document, commands)
        self._notices = Notices(self._buttons)
        self.editor = TableEditor(document)
        openers = button_for(commands.open_data, "Open…"), button_for(commands.paste_table, "Paste")
        self._onward = button("Fit models to this table", onward, "primary")
        heading = row((self._title, 1), *openers, button_for(commands.reload_data), self._onward)
        card = Card(heading, self._about, self._layout_bar, self._notices, (self.editor, 1000), STRETCH)
        self.setLayout(column(scrolling(card)))
        self._document, self._source = document, source
        self._shown_digest = ""
        self._header.entered.connect(lambda line: source.change_layout(header_row=line))
        self._header.refused.connect(document.refused)

    def in_view(self) -> InView:
        return InView()

    def refresh(self) -> None:
        data, table = self._document.sheet.data, self._document.view.evaluation.table
        unread = self._source.unread
        self._title.say(data.name if data else "No data yet")
        reveal(self._onward, data is not None)
        if data and table:
            self.editor.show_table(table)
            self._shown_digest = data.digest
        # While the fits are under way the last table stays, unless these are other data.
        reveal(self.editor, data is not None and data.digest == self._shown_digest)
        reveal(self._layout_bar, bool(data or unread))
        about_rows = [f for f in self._document.findings if f.code in (Code.ROWS_LEFT_OUT, Code.MISSING_CODE)]
        self._notices.show_findings([*_unanswered(data), *about_rows] if data else ())
        self._about.say(self._described(data))
        sheets = data.table.sheets if data and (not unread or unread.purpose is Purpose.RELOAD) else ()
        layout = data.table.layout if data else Layout()
        self._show_layout(unread.layout if unread else layout, sheets)

    def _described(self, data: Data | None) -> str:
        if self._source.unread:
            return "The last file could not be read. These settings try it again another way."
        if data is None:
            return _INVITATION
        advice = "" if self._source.request else "To read it another way, reload its file first."
        size = f"{counted(data.table.rows, 'row')}, {counted(len(data.table.columns), 'column')}."
        return f"{size} {data.credit or advice}"

    def _buttons(self, finding: Finding) -> Buttons:
        buttons = self._remedies(finding)
        if finding.code == Code.SIDEWAYS and buttons:
            return [("Turn the table", self._source.turn)]
        return buttons if finding.rows else ()

    def _show_layout(self, layout: Layout, sheets: tuple[str, ...]) -> None:
        request = self._source.request
        self._layout_bar.setEnabled(
            bool(request and (request.purpose is Purpose.OPEN or not self._document.is_locked))
        )
        reveal(self._parts[self._sheet], bool(sheets))
        reveal(self._parts[self._separator], not sheets)
        is_text_file = not sheets and request is not None and isinstance(request.source, Path)
        reveal(self._parts[self._encoding], is_text_file)
        self._sheet.offer([(name, name) for name in sheets], layout.sheet)
        _offer(self._separator, _SEPARATORS, layout.separator)
        _offer(self._encoding, _ENCODINGS, layout.encoding)
        self._decimal.offer(_DECIMALS, layout.decimal)
        self._header.show_number(layout.header_row)
        reword(self._turn, "Turn back" if layout.turned else "Turn")


def _unanswered(data: Data) -> list[Finding]:
    """What the reader said, without its questions about rows that have been left out since."""
    left_out = data.corrections.rows_left_out(data.table)
    return [f for f in data.table.findings if not (f.rows and left_out.issuperset(f.rows))]


def _offer(choice: Choice, usual: dict[str, str], current: str) -> None:
    """A value from the command line may be none of the usual ones."""
    unusual = [(current, current)] if current and current not in usual else []
    choice.offer([*usual.items(), *unusual], current)
