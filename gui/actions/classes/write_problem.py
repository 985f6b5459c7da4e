"""The window in which an instructor writes a problem, beside its preview."""

from functools import partial
from random import Random

from msgspec.structs import replace
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QPlainTextEdit

from core.comparison.steps.comparability import worded_statements
from core.files import worksheets
from core.report.as_html import as_html
from core.report.blocks import Report
from core.teaching.classes.assignments import on_paper, outcome
from core.teaching.classes.authoring import varied, written
from core.worksheet.candidates import Statement
from core.worksheet.inputs import Exercise, Hidden, Trap, Worksheet
from core.worksheet.saved import Progress, SavedWork
from gui.actions.classes.frame import InstructorDialog, paper
from gui.actions.files import WORKSHEETS
from gui.shared.messages import Banner
from gui.state.runner import Runner
from gui.widgets import dialogs
from gui.widgets.buttons import Worded, button, check_box
from gui.widgets.fields import Choice, Entry
from gui.widgets.label import Label
from gui.widgets.layouts import STRETCH, column, labelled, reveal, row, use_fixed_font
from gui.widgets.notices import Notice

_PAUSE_MS = 200
_GIVENS = {Hidden.RESPONSE: "Response", Hidden.N: "n", Hidden.FIT: "Fit"}
_TRAPS = [
    (None, "None, beyond what the figures show"),
    (Trap.ROWS, "Equal n, but other observations"),
    (Trap.RESPONSE, "One name, but another response or scale"),
    (Trap.WEIGHTS, "Different weights"),
]


class WriteProblem(InstructorDialog):
    """Saves the open worksheet as an exercise. `shows_answer` is off for one who has yet to find it."""

    def __init__(self, main_banner: Banner, sheet: Worksheet, draft: Exercise, shows_answer: bool) -> None:
        super().__init__(main_banner, "Write a problem")
        self._sheet, self._draft, self._shows_answer = sheet, draft, shows_answer
        self._student = 1  # Whose figures the preview shows.
        self._runner = Runner(self)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._preview_now)

        self._title = Entry("Title of the problem", placeholder="The file's name, if you leave it empty")
        self._title.setText(draft.label)
        self._title.textEdited.connect(self._changed)
        self._story = self._text_box("Story", draft.statement, "What was studied, and what is asked")
        self._printout = self._text_box("Printout to show", draft.printout, "Optional: paste any output here")
        use_fixed_font(self._printout)
        self._hidden = {
            given: self._box(words, f"Hide: {words}", given in draft.hidden)
            for given, words in _GIVENS.items()
        }
        self._counts = self._box("Coefficient count", "Hide: Coefficient count", draft.counts_in_words)
        self._trap = Choice("Trap", self._changed)
        self._trap.offer(_TRAPS, draft.trap)
        words = "In a set, give each student other figures, with the same winner"
        self._varies = self._box(words, "Vary the figures", draft.varies)
        for control in (*self._hidden.values(), self._counts, self._trap):
            control.setEnabled(bool(sheet.typed_candidates))
        self._varies.setEnabled(not sheet.data_candidates)

        self._statements = self._open_statements()

        self._page = paper("Preview")
        self._answer = Label(name="Answer of the preview")
        self._problem = Notice(tone="blocker", name="Problem with the exercise")
        self._another = button("Another student's figures", self._next_student)
        self._save = button("Save…", self._save_as, "primary", "Save the problem")
        self._save.setDefault(True)
        self._lay_out()
        self.cover_main_window()
        self.finished.connect(self._stop)
        self._preview_now()

    def _lay_out(self) -> None:
        hideable = *self._hidden.values(), self._counts
        form = column(
            Label("Title", "title"),
            self._title,
            Label("Story", "title"),
            (self._story, 1),
            Label("Printout to show", "title"),
            (self._printout, 1),
            Label("For typed or pasted figures", "title"),
            row(Label("Hide", "muted", wraps=False), *hideable, STRETCH, spacing=10),
            labelled("Trap", self._trap),
            self._varies,
            *([Label("Step 1: only you can confirm these", "title")] if self._statements else []),
            *self._statements,
        )
        heading = row((Label("Preview, as on paper", "title"), 1), self._another)
        preview = column(heading, (self._page, 1), self._answer, self._problem)
        buttons = row(STRETCH, button("Cancel", self.reject), self._save)
        self.fill(self.banner, (row((form, 1), (preview, 1), spacing=16), 1), buttons)

    def _open_statements(self) -> list[Worded]:
        """Students cannot confirm step 1, and this window covers it. So what is still open is ticked here."""
        ticks = []
        for statement, words in worded_statements(self._sheet).items():
            if statement not in self._sheet.confirmed:
                box = QCheckBox()
                box.toggled.connect(partial(self._confirm, statement))
                ticks.append(Worded(box, words))
        return ticks

    def _confirm(self, statement: Statement, holds: bool) -> None:
        self._sheet = self._sheet.with_statement(statement, holds)
        self._changed()

    def _text_box(self, name: str, text: str, placeholder: str) -> QPlainTextEdit:
        box = QPlainTextEdit(text, tabChangesFocus=True, placeholderText=placeholder)
        box.setAccessibleName(name)
        box.textChanged.connect(self._changed)
        return box

    def _box(self, words: str, name: str, is_ticked: bool) -> QCheckBox:
        box = check_box(words, self._changed, name)
        box.setChecked(is_ticked)
        return box

    def _exercise(self, untitled: str) -> Exercise:
        return replace(
            self._draft,
            label=self._title.text().strip() or untitled,
            statement=self._story.toPlainText().strip(),
            printout=self._printout.toPlainText().strip("\n"),
            counts_in_words=self._counts.isChecked(),
            hidden=tuple(given for given, box in self._hidden.items() if box.isChecked()),
            trap=self._trap.value,
            varies=self._varies.isChecked(),
        )

    def _changed(self, *_: object) -> None:
        self._pause.start()

    def _next_student(self) -> None:
        self._student += 1
        self._preview_now()

    def _preview_now(self) -> None:
        sheet, exercise, student = self._sheet, self._exercise("Exercise"), self._student

        def preview() -> tuple[str, str]:
            evaluation = written(sheet, exercise)
            if exercise.varies:
                evaluation = varied(evaluation, Random(student))
            return as_html(Report("", tuple(on_paper(evaluation))), plot_place=""), outcome(evaluation)

        self._another.setEnabled(exercise.varies)
        self._runner.start("Preview", preview, self._show_preview, self._show_problem)

    def _show_preview(self, preview: tuple[str, str]) -> None:
        page, answer = preview
        scrolled = self._page.verticalScrollBar().value()
        self._page.setHtml(page)
        self._page.verticalScrollBar().setValue(scrolled)
        self._answer.say_or_hide(f"The answer: {answer}" if self._shows_answer else "")
        reveal(self._problem, False)

    def _show_problem(self, reason: str) -> None:
        self._page.clear()
        reveal(self._answer, False)
        self._problem.say_or_hide(reason)

    def _stop(self) -> None:
        self._pause.stop()
        self._runner.stop()

    def _save_as(self) -> None:
        sheet, exercise = self._sheet, self._exercise("Exercise")
        if not self.banner.attempt("Making the exercise", lambda: written(sheet, exercise)):
            return
        path = dialogs.file_to_save(self, "Save the problem", exercise.label + worksheets.SUFFIX, WORKSHEETS)
        if path is None:
            return
        titled = self._exercise(path.stem)

        def write() -> SavedWork:
            return worksheets.save(path, SavedWork(written(sheet, titled).sheet, Progress(checking=True)))

        if self.banner.attempt("Saving the problem", write, writes=True):
            self.finish(f"Saved the problem as {path.name}. Hand it out as it is, or add it to a set.")

    def reject(self) -> None:
        """Asks before a story is lost."""
        is_written = self._story.document().isModified() or self._printout.document().isModified()
        question = "Discard this problem?"
        if not is_written or dialogs.ask(self, question, "", "Discard", "Go back") == "Discard":
            super().reject()
