"""The card that states an exercise, with an assignment's other problems and the exercise's printout."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QPushButton, QWidget

from core.teaching.disclosure import givens
from core.text.aloud import aloud
from core.worksheet.saved import Assignment, Progress
from gui.state.document import Document
from gui.widgets.buttons import button, fold_link, set_titles, tab_bar, toggle_button
from gui.widgets.fields import Entry
from gui.widgets.keyboard import ENTER_KEYS
from gui.widgets.label import Label
from gui.widgets.layouts import STRETCH, Card, column, reveal, reveal_first, row, use_fixed_font
from gui.widgets.speech import Turn, announce

_NEEDED_UNTIL_STEP = 3


class ExerciseCard(Card):
    """States an exercise, and asks who the student is. In an assignment it leads to the other problems."""

    left = Signal()  # The student is ready for the steps.

    def __init__(self, document: Document, asks_name: bool) -> None:
        self._label = Label(kind="title")
        self._statement = Label(name="Statement").selectable().reachable()
        self.student = Entry("Your name", placeholder="Type your name here")
        self._id = Entry("Your student ID", placeholder="Your student ID")
        self._bar = _ProblemBar(document)
        self._rule = Label(kind="small", name="How answers are scored").reachable()
        heading = row((self._label, 5), (self.student, 5), (self._id, 3))
        super().__init__(heading, self._bar, self._statement, self._rule)
        reveal((self.student, self._rule), asks_name)  # Practice is not handed in.
        self._document = document
        self._printout: _ExercisePrintout | None = None  # Made when an exercise first has one.
        self.student.textEdited.connect(lambda name: document.record(self._progress.with_student(name)))
        self._id.textEdited.connect(lambda text: document.record(self._progress.with_student_id(text)))
        self.student.returnPressed.connect(self._after_name)
        self._id.returnPressed.connect(self.left)
        document.opened.connect(self._speak)
        document.turned.connect(self._speak)

    @property
    def _progress(self) -> Progress:
        return self._document.work.progress

    def refresh(self) -> None:
        exercise = self._document.sheet.exercise
        reveal(self, exercise is not None)
        if exercise:
            self._label.say(exercise.label)
            self._statement.say(exercise.statement)
            # Tab skips the candidates' locked fields, so their figures are heard here.
            lines = exercise.label, exercise.statement, *givens(self._document.view)
            self._statement.read_as(aloud("\n".join(lines)))
            self._rule.say(self._progress.rule)
            self.student.show_text(self._progress.student)
            reveal(self._id, self._document.work.assignment is not None)
            self._id.show_text(self._progress.student_id)
            self._bar.refresh()
        if exercise and exercise.printout and self._printout is None:
            self._printout = _ExercisePrintout(self._document)
            self.body.addWidget(self._printout)
        if self._printout:
            self._printout.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._speak()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter on the statement or the printout leads back to the question."""
        if event.key() in ENTER_KEYS and isinstance(self.focusWidget(), Label):
            self.left.emit()
        else:
            super().keyPressEvent(event)

    def _speak(self) -> None:
        """Once for each problem, and not again as its hidden figures come out."""
        announce(self, self._statement.accessibleName, Turn.PROBLEM)

    def _after_name(self) -> None:
        if self._id.isVisible() and not self._id.text():
            self._id.setFocus()
        else:
            self.left.emit()


class _ProblemBar(QWidget):
    """A button for each problem, ticked once it is finished. It is hidden outside an assignment."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._buttons: list[QPushButton] = []
        self._places, self._progress = row(spacing=3), Label(kind="muted", name="Progress of the assignment")
        name = "Next problem of the assignment"
        self._next = button("Next problem", document.turn_to_next_problem, "link", name)
        self.setLayout(column(row(self._places, STRETCH), row((self._progress, 1), self._next), spacing=3))

    def refresh(self) -> None:
        document, work = self._document, self._document.work
        reveal(self, work.assignment is not None)
        if work.assignment is None:
            return
        count = len(work.sheets)
        assignment = work.assignment.with_outcome(document.is_finished, document.view.gave_up)
        for place, each in enumerate(reveal_first(count, self._buttons, self._new_button)):
            mark, words = _mark_of(place, assignment)
            each.setText(f"{place + 1} {mark}".strip())
            each.setToolTip(words)
            each.setAccessibleDescription(words)
            each.setChecked(place == assignment.place)
        self._next.setEnabled(document.next_problem is not None)
        self._progress.say(_progress(assignment, count))

    def _new_button(self, place: int) -> QPushButton:
        made = toggle_button(f"Problem {place + 1}", partial(self._turn_to, place))
        made.setStyleSheet("padding-left: 0; padding-right: 0")
        made.setMinimumWidth(made.fontMetrics().horizontalAdvance("12 ✓") + 4)
        made.setMaximumWidth(made.fontMetrics().horizontalAdvance("12 ✓") + 16)
        self._places.addWidget(made)
        return made

    def _turn_to(self, place: int) -> None:
        assignment = self._document.work.assignment
        if assignment and place != assignment.place:
            self._document.turn_to_problem(place)
        self.refresh()


def _mark_of(place: int, assignment: Assignment) -> tuple[str, str]:
    """The sign on a problem's button, and what it means."""
    if place in assignment.given_up:
        return "–", "Given up"
    return ("✓", "Finished") if place in assignment.finished else ("", "Not finished")


def _progress(assignment: Assignment, count: int) -> str:
    over, given_up = len(assignment.finished), len(assignment.given_up)
    advice = "Save this file, and hand it in." if over == count else "Do them in any order."
    if given_up:
        return f"{over - given_up} of {count} finished, and {given_up} given up. {advice}"
    return f"All are finished. {advice}" if over == count else f"{over} of {count} finished. {advice}"


class _ExercisePrintout(QWidget):
    """Turns to the model that is asked about, and folds away after step 3 to make room for the plot."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._text = Label(name="The exercise's printout", wraps=False).selectable().reachable()
        self._text.setObjectName("printout")
        use_fixed_font(self._text)
        self._link = fold_link("The printout", self._show)
        self._bar = tab_bar("Whose printout")
        self._bar.currentChanged.connect(self._show)
        self._pages: list[tuple[str, str]] = []
        self._is_needed = False
        self._asked_about: str | None = None
        self.setLayout(column(row(self._link, STRETCH, self._bar), self._text, spacing=2))

    def refresh(self) -> None:
        from core.teaching.questions.printout import model_asked_about, printout_pages  # Not at start-up.

        view = self._document.view
        pages, is_needed = printout_pages(self._document.sheet), view.steps_done < _NEEDED_UNTIL_STEP
        if (pages, is_needed) != (self._pages, self._is_needed):
            self._link.setChecked(is_needed)
        self._is_needed = is_needed
        names = [name for name, _ in pages]
        if pages != self._pages:
            self._pages, self._asked_about = [], None
            set_titles(self._bar, names)
            self._pages = pages
        standing = view.standing
        asked_about = model_asked_about(standing.problem, standing.asked) if standing else None
        if asked_about != self._asked_about and asked_about in names:
            self._bar.setCurrentIndex(names.index(asked_about))
        self._asked_about = asked_about
        self._show()

    def _show(self) -> None:
        is_open = self._link.isChecked()
        reveal(self, bool(self._pages))
        reveal(self._bar, is_open and len(self._pages) > 1)
        reveal(self._text, is_open)
        if self._pages:
            self._text.say(self._pages[self._bar.currentIndex()][1].expandtabs())
