"""The window that shows how the class did, where hand-ins are read and matched, and scores are saved."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from core.base.findings import InputError
from core.files.classroom import check_table_name, read_roster, save_grades, save_marks, save_upload
from core.files.outputs import Output
from core.report.as_html import as_html
from core.teaching.classes.gradebook import LINE_HEADINGS, ClassLine, Gradebook, Upload, points_shown
from core.teaching.classes.marking import HandIn, common_slips, review
from core.text.grid import Grid
from gui.actions.classes.frame import InstructorDialog, paper
from gui.actions.exports import SPREADSHEETS
from gui.shared.messages import Banner
from gui.widgets import dialogs
from gui.widgets.buttons import button, check_box, tab_bar
from gui.widgets.fields import Choice, Entry
from gui.widgets.keyboard import ENTER_KEYS
from gui.widgets.label import Label
from gui.widgets.layouts import STRETCH, column, labelled, panel, reveal, row, scrolling
from gui.widgets.tables import GridView

_ROSTERS = "Rosters (*.csv *.tsv *.txt *.xlsx *.xls *.ods)"
_NO_ROSTER = (
    "To see who is missing, or to upload the scores, export the gradebook from Moodle or Canvas, "
    "and use it as the roster."
)
_NO_COLUMN = "To upload, make the assignment in Moodle or Canvas, and use its gradebook as the roster."
_POINTS = "The number of points"
_NAME, _STATUS, _FILE = map(LINE_HEADINGS.index, ("Student", "Status", "File"))
_LEAST_ROWS = 3  # The list of the class takes all the room that is left.


class ClassResults(InstructorDialog):
    """The hand-ins that fit nobody, a row for each student, and the class's slips."""

    def __init__(self, main_banner: Banner, book: Gradebook) -> None:
        super().__init__(main_banner, "Scores")
        self._book = self._saved = book
        self._lines: list[ClassLine] = []
        self._roster_file: Path | None = None
        self._summary = Label(kind="subhead", name="Summary of the class")
        self._roster = Label(_NO_ROSTER, "muted", "Roster")
        self._only_flagged = check_box("Only those missing or flagged", lambda _: self._refresh())
        self._slips = GridView("Common slips", wide=1)
        pages, self._bar = QStackedWidget(), tab_bar("Results", "Scores", "Common slips")
        pages.addWidget(self._class_page())
        pages.addWidget(scrolling(self._slips, STRETCH))
        self._bar.currentChanged.connect(pages.setCurrentIndex)
        self._rule = Label(book.rule, "small", "How the scores are worked out")
        self._column = Choice("Column to fill", self._show_points)
        self._column.setPlaceholderText("Choose a column")
        self._points = Entry(_POINTS, 6)
        put = Label("For Moodle or Canvas, put the points in", wraps=False)
        self._uploading = panel(row(put, (self._column, 1), Label("out of", wraps=False), self._points))
        # The filled button asks for a roster until there is one that can be uploaded to.
        self._use_roster = button("Use a roster…", self._choose_roster, "primary")
        self._other_roster = button("Use another roster…", self._choose_roster, "link")
        self._to_upload = button("Save the file for upload…", self._save_upload, "primary")
        to_read = (
            button("Save every answer…", self._save_answers),
            button("Save the scores…", self._save_scores),
        )
        self.fill(
            self._summary,
            row(self._bar, STRETCH, self._only_flagged),
            (pages, 1),
            self._rule,
            self.banner,
            row((self._roster, 1), self._other_roster),
            self._uploading,
            row(button("Close", self.close), STRETCH, *to_read, self._use_roster, self._to_upload),
        )
        self.cover_main_window()
        self._refresh()
        self._class.setFocus()

    def _class_page(self) -> QWidget:
        self._class = GridView("Class", _LEAST_ROWS, wide=_STATUS)
        self._class.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self._class.setSelectionBehavior(GridView.SelectionBehavior.SelectRows)
        self._class.selectionModel().currentChanged.connect(self._show_chosen)
        self._class.doubleClicked.connect(self._open_work)
        for key in ENTER_KEYS:
            QShortcut(key, self._class, self._open_work, context=Qt.ShortcutContext.WidgetShortcut)
        self._status = Label(name="Status of the chosen row").selectable()
        self._owner = Choice("Student whose hand-in it is", self._match, letters=26)
        self._open = button("Open the work", self._open_work)
        chosen = row((self._status, 1), labelled("It belongs to", self._owner), self._open, spacing=10)
        return panel(column((self._class, 1), chosen))

    @property
    def _chosen(self) -> ClassLine | None:
        place = self._class.currentIndex().row()
        return self._lines[place] if 0 <= place < len(self._lines) else None

    def _refresh(self, follows: HandIn | None = None) -> None:
        """The row of `follows` is chosen, or else the first."""
        book, can_upload = self._book, bool(self._column.count())
        self._summary.say(book.summary)
        reveal((self._uploading, self._other_roster, self._to_upload), can_upload)
        reveal(self._use_roster, not can_upload)
        (self._to_upload if can_upload else self._use_roster).setDefault(True)
        self._lines = book.lines(self._only_flagged.isChecked())
        self._class.show_grid(Grid(LINE_HEADINGS, tuple(line.cells for line in self._lines)))
        place = next((i for i, line in enumerate(self._lines) if follows and line.hand_in is follows), 0)
        self._class.setCurrentIndex(self._class.model().index(place, _NAME))
        self._slips.show_grid(slips := common_slips(book.without_duplicates))
        self._bar.setTabEnabled(1, bool(slips.rows))
        self._show_chosen()

    def _show_chosen(self) -> None:
        """A long status does not fit its cell, so it is repeated here."""
        line, roster = self._chosen, self._book.roster
        is_readable = bool(line and line.hand_in and line.hand_in.is_readable)
        self._status.say(_in_sentences(line, is_readable) if line else "")
        students = [
            (each, f"{roster.name_in(each)}   {roster.id_in(each)}".strip()) for each in roster.students
        ]
        self._owner.offer([(None, "Nobody"), *students], line.row if line else None)
        self._owner.setEnabled(is_readable)
        self._open.setEnabled(bool(line and line.hand_in))

    def _match(self, student: int | None) -> None:
        if (line := self._chosen) and line.hand_in and student != line.row:
            self._book = self._book.with_match(line.hand_in, student)
            self.banner.dismiss()  # What it says of a saved file no longer holds.
            self._refresh(line.hand_in)

    def _open_work(self) -> None:
        """In a window of its own, so that neither the hand-in nor the open worksheet can change."""
        if (line := self._chosen) and line.hand_in:
            who = f"{line.cells[_NAME]} ({line.hand_in.file})".strip()
            window, page = InstructorDialog(self.banner, who), paper("The student's work")
            page.setHtml(as_html(review(line.hand_in), plot_place=""))
            window.fill(
                Label(who, "title"), (page, 1), row(STRETCH, button("Back to the class", window.close))
            )
            window.cover_main_window()
            window.open()

    def _choose_roster(self) -> None:
        path = dialogs.file_to_open(self, "Choose the roster: the gradebook from Moodle or Canvas", _ROSTERS)
        if path is None:
            return
        if book := self.banner.attempt(
            "Reading the roster", lambda: self._book.with_roster(read_roster(path))
        ):
            self._book, self._roster_file, columns = book, path, book.roster.grade_columns
            advice = "" if columns else f" It has no column for the points. {_NO_COLUMN}"
            self._roster.say(f"The roster is {path.name}.{advice}")
            self._column.offer(list(columns.items()), min(columns) if len(columns) == 1 else None)
            self._show_points(self._column.value)
            self._refresh()
            self._class.setFocus()

    def _show_points(self, column: int | None) -> None:
        shown = None if column is None else points_shown(self._book.roster, column)
        self._points.setText("" if shown is None else str(shown))
        self._points.setReadOnly(shown is not None)

    def _save_answers(self) -> None:
        path = dialogs.file_to_save(self, "Save every answer", "answers", *SPREADSHEETS)
        self._save(path, Output.MARKS, lambda path: save_marks(path, self._book.hand_ins))

    def _save_scores(self) -> None:
        path = dialogs.file_to_save(self, "Save the scores", "scores", *SPREADSHEETS)
        self._save(path, Output.GRADES, lambda path: save_grades(path, self._book))

    def _save_upload(self) -> None:
        try:
            upload = self._upload()
        except InputError as error:
            self.banner.tell(str(error))
            return
        path = dialogs.file_to_save(self, "Save the file for upload", "upload", "CSV (*.csv)")
        self._save(path, Output.UPLOAD, lambda path: save_upload(path, upload))

    def _upload(self) -> Upload:
        if self._column.value is None:
            raise InputError("Choose the column that gets the points.")
        return Upload(self._book, self._column.value, self._points.text(), _POINTS)

    def _save(self, path: Path | None, kind: Output, save: Callable[[Path], str]) -> None:
        if path is None:
            return

        def write() -> str:
            check_table_name(path, kind, self._roster_file)
            return save(path)

        if said := self.banner.attempt(f"Saving {path.name}", write, writes=True):
            self._saved = self._book
            self.banner.tell(said, "")

    def reject(self) -> None:
        """Asks before matches by hand are lost."""
        question = "Close without saving?"
        detail = "The matches that you made by hand are in no saved file yet."
        is_saved = self._book.by_hand == self._saved.by_hand
        if is_saved or dialogs.ask(self, question, detail, "Close", "Go back", default=1) == "Close":
            super().reject()


def _in_sentences(line: ClassLine, can_be_matched: bool) -> str:
    advice = " Choose the student that it belongs to." if can_be_matched and line.row is None else ""
    return f"{line.cells[_NAME] or line.cells[_FILE]} – {line.cells[_STATUS]}.{advice}"
