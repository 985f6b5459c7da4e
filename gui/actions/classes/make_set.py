"""The window in which an instructor says what set of assignments to make."""

from functools import partial

from PySide6.QtWidgets import QFormLayout, QListWidget

from core.base.findings import InputError
from core.comparison.evaluation import Evaluation
from core.files.classroom import read_problem, write_exercises
from core.teaching.classes.assignments import USUAL_PROBLEMS, SetPlan, random_seed
from gui.actions.classes.frame import InstructorDialog
from gui.actions.files import WORKSHEETS
from gui.shared.messages import Banner
from gui.widgets import dialogs
from gui.widgets.buttons import button, check_box
from gui.widgets.fields import WholeEntry
from gui.widgets.label import Label
from gui.widgets.layouts import STRETCH, column, row

_ABOUT = (
    "Each student gets one file, with the same kinds of problem and different numbers. The files go in a "
    "folder named students, with a printable version and the answer key beside it."
)
_SEED = "Leave it empty, so that no student can guess it. For a late student, type the seed from the key."
_NEXT = (
    "Give each student a different file. Put the files that come back in one folder, "
    "and choose Teach > Mark hand-ins. That command is hidden while a student's file is open."
)
_WITHHOLD = "Withhold the working: a question can be skipped, but not shown"
_COUNT_TRIES = "Count the tries: a right answer after the first try earns a half"
_AVOIDABLE = "A student can avoid this by starting again from a fresh copy of the file."


class MakeSet(InstructorDialog):
    """Asks for a set's size and problems, and writes it."""

    def __init__(self, main_banner: Banner) -> None:
        super().__init__(main_banner, "Make a set of exercises")
        self._own: list[Evaluation] = []
        self._students = WholeEntry("Number of students", 6, "The number of students", least=1)
        self._problems = WholeEntry("Problems for each", 6, "The number of problems", least=1)
        self._seed = WholeEntry("Seed", 11, "The seed")
        self._seed.setPlaceholderText("Random")
        self._students.show_number(30)
        self._problems.show_number(USUAL_PROBLEMS)
        self._students.selectAll()  # It has the focus first, and typing should replace the suggestion.
        self._list = QListWidget()
        self._list.setAccessibleName("Your own problems")
        self._list.setFixedHeight(5 * self.fontMetrics().height() + 12)
        add, remove = button("Add…", self._add, name="Add a problem"), button("Remove", self._remove)
        remove.setEnabled(False)
        self._list.currentRowChanged.connect(lambda place: remove.setEnabled(place >= 0))
        self._withhold = check_box(_WITHHOLD, name="Withhold the working")
        self._count_tries = check_box(_COUNT_TRIES, name="Count the tries")
        self._count_tries.setToolTip(_AVOIDABLE)

        form = QFormLayout()
        form.addRow("Number of students", self._students)
        form.addRow("Problems for each", self._problems)
        form.addRow("Seed", row(self._seed, (Label(_SEED, "small"), 1)))
        choose = button("Make the set in a folder…", self._make, "primary")
        choose.setDefault(True)
        self.fill(
            Label(_ABOUT, "muted"),
            form,
            Label("The program invents the problems. If you add any of your own, they come first."),
            row((self._list, 1), column(add, remove, STRETCH)),
            self._withhold,
            self._count_tries,
            STRETCH,
            self.banner,
            row(STRETCH, button("Cancel", self.reject), choose),
        )

    def _add(self) -> None:
        path = dialogs.file_to_open(self, "Choose an exercise or a worksheet", WORKSHEETS)
        if path and (problem := self.banner.attempt("Opening the problem", partial(read_problem, path))):
            exercise = problem.sheet.exercise
            assert exercise
            self._own.append(problem)
            figures = "figures vary" if exercise.varies else "the same figures for everyone"
            self._list.addItem(f"{exercise.label} ({figures})")

    def _remove(self) -> None:
        del self._own[self._list.currentRow()]
        self._list.takeItem(self._list.currentRow())

    def _make(self) -> None:
        try:
            seed = random_seed() if self._seed.is_empty else self._seed.number()
            numbers = self._students.number(), seed, self._problems.number()
            rules = self._withhold.isChecked(), self._count_tries.isChecked()
            plan = SetPlan(*numbers, tuple(self._own), *rules)
        except InputError as error:
            self.banner.tell(str(error))
            return
        folder = dialogs.folder(self, "Choose an empty folder for the set")
        if folder is None:
            return
        if said := self.banner.attempt("Making the set", partial(write_exercises, folder, plan), writes=True):
            self.finish(f"{said} {_NEXT}")
