"""The Data tab: the table's source, how it was read, the table itself, and corrections to it."""

from collections.abc import Callable
from math import isfinite
from pathlib import Path
from typing import Any

from PySide6.QtCore import QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from core.base.findings import Code, Finding
from core.plots.plot import Ink
from core.report.tables import table_grid
from core.tables.corrections import cell_text
from core.tables.table import Column, ColumnKind, Layout, Table
from core.text.phrases import clipped, counted, listed
from core.worksheet import table_edits
from core.worksheet.inputs import Data
from gui.actions.data_source import DataSource, Purpose
from gui.actions.exports import InView
from gui.shared.remedies import remedies
from gui.state.commands import Commands
from gui.state.document import Document, disable_in_exercises
from gui.widgets.buttons import button, button_for, reword
from gui.widgets.fields import Choice, Entry, WholeEntry
from gui.widgets.label import Label
from gui.widgets.layouts import STRETCH, Card, column, labelled, panel, reveal, row, scrolling
from gui.widgets.notices import Buttons, Notices
from gui.widgets.tables import LEFT, RIGHT, CopyingView, DataRole, FlatModel, Index, copy_grid
from gui.widgets.theme import theme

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
_ROWS_MEASURED = 30  # For the columns' widths.
_MOST_CELLS = 200_000  # In a selection that is copied or corrected, which lists them one by one.
_KIND_NAMES = {
    ColumnKind.NUMBER: "numbers",
    ColumnKind.DATE: "dates",
    ColumnKind.TEXT: "factor",
    ColumnKind.LABEL: "row labels",
    ColumnKind.OTHER_DATE: "unread dates",
}
_DIGITS_SHOWN = 15
_READ_ONLY = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _READ_ONLY | Qt.ItemFlag.ItemIsEditable
_ROLES = {
    DataRole.DisplayRole,
    DataRole.EditRole,
    DataRole.TextAlignmentRole,
    DataRole.FontRole,
    DataRole.ForegroundRole,
}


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
        self.editor = _TableEditor(document)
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


class _TableModel(FlatModel):
    """Shows a table of any length, a screenful at a time."""

    typed = Signal(int, int, str)

    def __init__(self) -> None:
        super().__init__()
        self.table = Table((), 0)
        self.left_out: frozenset[int] = frozenset()
        self.is_editable = False
        self._fixed: set[tuple[int, int]] = set()
        self._headings: dict[Column, str] = {}

    def show_table(self, table: Table, fixed: set[tuple[int, int]]) -> bool:
        """Says whether it has another shape than the last. If not, the view keeps its place."""
        old, self._fixed = self.table, fixed
        if table is old:  # To announce a change would undo the typing in an open cell.
            return False
        reshaped = (table.rows, [c.name for c in table.columns]) != (old.rows, [c.name for c in old.columns])
        with self.replacing(table.rows, len(table.columns), reshaped):
            self.table, self.left_out = table, frozenset(table.left_out)
            self._headings = {c: self._headings[c] for c in table.columns if c in self._headings}
        if table.columns and not reshaped:
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(table.columns) - 1)
        return reshaped

    def text(self, row: int, column: int) -> str:
        return cell_text(self.table.columns[column], row, self.table.layout.decimal or ".")

    def shown(self, row: int, place: int) -> str:
        """As in a spreadsheet, a number shows 15 digits, so that 14.890999999999998 reads 14.891."""
        text, column = self.text(row, place), self.table.columns[place]
        numbers = column.numbers if column.kind is ColumnKind.NUMBER else None
        if len(text) > _DIGITS_SHOWN + 1 and numbers is not None and isfinite(numbers[row]):
            return f"{numbers[row]:.{_DIGITS_SHOWN}g}".replace(".", self.table.layout.decimal or ".")
        return text or "NA"

    def heading(self, index: int) -> str:
        column = self.table.columns[index]
        if column not in self._headings:
            missing = int(column.missing.sum())
            self._headings[column] = (
                f"{clipped(column.name, 30)}\n{_KIND_NAMES[column.kind]}\n{missing:,} missing"
            )
        return self._headings[column]

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _EDITABLE if self.is_editable else _READ_ONLY

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DataRole.DisplayRole) -> Any:
        if orientation is Qt.Orientation.Vertical:
            return str(section + 1) if role == DataRole.DisplayRole else None
        if role == DataRole.TextAlignmentRole:
            return self._alignment(section)
        return self.heading(section) if role == DataRole.DisplayRole else None

    def data(self, index: Index, role: int = DataRole.DisplayRole) -> Any:
        if role not in _ROLES:
            return None
        row, place = index.row(), index.column()
        if role == DataRole.TextAlignmentRole:
            return self._alignment(place)
        if role == DataRole.FontRole:
            if row not in self.left_out and (row, place) not in self._fixed:
                return None
            font = QFont()
            font.setStrikeOut(row in self.left_out)
            font.setBold((row, place) in self._fixed)
            return font
        text = self.text(row, place)
        if role != DataRole.ForegroundRole:
            return text if role == DataRole.EditRole else self.shown(row, place)
        if self.table.columns[place].is_stray(row):
            return theme.qcolor(Ink.RED)
        return theme.qcolor(Ink.RULE) if not text or row in self.left_out else None

    def setData(self, index: Index, value: Any, role: int = DataRole.EditRole) -> bool:
        if value != self.text(index.row(), index.column()):
            self.typed.emit(index.row(), index.column(), str(value))
        return True

    def _alignment(self, place: int) -> Qt.AlignmentFlag:
        return LEFT if self.table.columns[place].numbers is None else RIGHT


class _TableEditor(QWidget):
    """The table, and the corrections that act on a selection in it."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._model = _TableModel()
        self._view = _View(document, self._model)
        self._kind = Choice("Kind of the column", self._set_kind, 10)
        self._kind.setPlaceholderText("Column kind")
        self._leave = button("Leave rows out", self._toggle_rows)
        self._missing = button("Mark as missing", self._mark_missing)
        self._missing.setToolTip("The selected value means missing wherever it stands in its column.")
        self._stack = button("Stack…", self._start_stack, name="Stack replicate columns")
        self._stack_words = Label()
        self._stack_name = Entry("Name of the stacked response", placeholder="Name")
        stack_now = button("Stack", self._finish_stack, "primary")
        self._stack_name.returnPressed.connect(stack_now.click)
        self._stacking = panel(row((self._stack_words, 2), (self._stack_name, 1), stack_now))
        self._stacking.hide()
        corrections = row(self._kind, self._leave, self._missing, self._stack, STRETCH)
        self.setLayout(column((self._view, 1), corrections, self._stacking))
        disable_in_exercises(document, self._stack)
        self._model.typed.connect(self._fix_cell)
        self._view.selectionModel().selectionChanged.connect(self._show_selection)

    def show_table(self, table: Table) -> None:
        data = self._document.sheet.data
        assert data
        stacked = data.corrections.stack is not None
        self._model.is_editable = not stacked and not self._document.is_locked
        fixed = set() if stacked else {(r, c) for r, c, _ in data.corrections.cells}
        metrics = self.fontMetrics()
        self._view.verticalHeader().setDefaultSectionSize(metrics.height() + 4)
        if self._model.show_table(table, fixed):
            for place in range(len(table.columns)):
                texts = [self._model.shown(r, place)[:30] for r in range(min(table.rows, _ROWS_MEASURED))]
                texts += self._model.heading(place).splitlines()
                self._view.setColumnWidth(place, metrics.horizontalAdvance(max(texts, key=len)) + 24)
        self._stack.setText("Unstack" if stacked else "Stack…")
        self._show_selection()

    def show_column(self, name: str) -> None:
        """Moves to a column: to its first stray cell, if it has one."""
        for place, each in enumerate(self._model.table.columns):
            if each.name == name:
                first = 0 if each.numbers is None or each.codes is None else int((each.codes >= 0).argmax())
                self._view.setCurrentIndex(self._model.index(first, place))
                self._view.setFocus()

    def _show_selection(self) -> None:
        rows, columns = self._view.selected()
        table, editable = self._model.table, self._model.is_editable
        chosen = table.columns[columns[0]] if len(columns) == 1 else None
        kinds = [
            (k, words.capitalize())
            for k, words in _KIND_NAMES.items()
            if k is not ColumnKind.OTHER_DATE or (chosen and chosen.kind is k)
        ]
        self._kind.offer(kinds, chosen and chosen.kind)
        self._kind.setEnabled(editable and chosen is not None)
        few = 0 < sum(map(len, rows)) * len(columns) <= _MOST_CELLS
        self._leave.setEnabled(editable and few)
        are_left_out = rows and rows[0][0] in self._model.left_out
        self._leave.setText("Put rows back" if are_left_out else "Leave rows out")
        self._missing.setEnabled(editable and few and sum(map(len, rows)) < table.rows)
        names = [table.columns[place].name for place in columns]
        self._stack_words.say(
            f"Stack {listed(names, 4)} into one response named"
            if len(names) > 1
            else "Select cells in the replicate columns, then name the response"
        )

    def _fix_cell(self, row: int, place: int, text: str) -> None:
        self._document.edit("fixing a cell", lambda sheet: table_edits.with_cell(sheet, row, place, text))

    def _set_kind(self, kind: ColumnKind) -> None:
        place = self._view.selected()[1][0]
        self._document.edit("the column's kind", lambda sheet: table_edits.with_kind(sheet, place, kind))

    def _toggle_rows(self) -> None:
        rows = [r for span in self._view.selected()[0] for r in span]
        leave = rows[0] not in self._model.left_out
        label = "leaving rows out" if leave else "putting rows back"
        self._document.edit(label, lambda sheet: table_edits.with_rows(sheet, rows, leave))

    def _mark_missing(self) -> None:
        cells = [(i.column(), self._model.text(i.row(), i.column())) for i in self._view.selectedIndexes()]
        values = [cell for cell in cells if cell[1]]
        self._document.edit("marking as missing", lambda sheet: table_edits.with_missing(sheet, values))

    def _start_stack(self) -> None:
        if self._model.is_editable:
            reveal(self._stacking, self._stacking.isHidden())
            self._stack_name.setText(self._stack_name.text() or "response")
        else:
            self._document.edit("unstacking", lambda sheet: table_edits.with_stack(sheet, (), ""))

    def _finish_stack(self) -> None:
        names = tuple(self._model.table.columns[place].name for place in self._view.selected()[1]) or ("",)
        response = self._stack_name.text()
        self._document.edit("stacking", lambda sheet: table_edits.with_stack(sheet, names, response))
        data = self._document.sheet.data
        reveal(self._stacking, not (data and data.corrections.stack))


class _CellEditors(QStyledItemDelegate):
    """Names the field in which a cell is typed, for a screen reader."""

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        editor = super().createEditor(parent, option, index)
        editor.setAccessibleName(f"Cell in row {index.row() + 1}, column {index.column() + 1}")
        return editor


class _View(CopyingView):
    def __init__(self, document: Document, model: _TableModel) -> None:
        super().__init__("Data table", model)
        self._document, self._model = document, model
        self.setItemDelegate(_CellEditors(self))
        self.setCornerButtonEnabled(False)
        self.setMinimumHeight(160)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        # A header that shows the selection asks about every cell of a selected column, a million times over.
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSelectionModel(QItemSelectionModel(model, header))

    def selected(self) -> tuple[list[range], list[int]]:
        """Spans of rows, and columns. A whole column is a million cells, so they are never listed."""
        selection = self.selectionModel().selection()
        blocks = [selection.at(i) for i in range(selection.count())]
        rows = list(dict.fromkeys(range(block.top(), block.bottom() + 1) for block in blocks))
        return rows, sorted({c for block in blocks for c in range(block.left(), block.right() + 1)})

    def copy(self) -> None:
        spans, columns = self.selected()
        if sum(map(len, spans)) * len(columns) > _MOST_CELLS:
            self._document.refused.emit(f"Select at most {_MOST_CELLS:,} cells to copy.")
        elif columns:
            rows = sorted({r for span in spans for r in span})
            copy_grid(table_grid(self._model.table, rows, columns))
