"""What features.py does in the window: a name and an action for each step, in order."""

from functools import partial

from feature_commands import REPORTS, SEARCHED
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from studies import CLASS_SIZE, STUDIES

from core.worksheet.edits import with_folds, with_read_off
from core.worksheet.inputs import Scheme, SearchSettings, Wanted, blank_worksheet
from core.worksheet.saved import SavedWork
from gui.widgets import dialogs


class Tour:
    """Uses each feature once. File dialogs are answered at once, with names in `folder`."""

    def __init__(self, session, folder, scale):
        self.find, self.window, self.document = session.find, session.window, session.document
        self.commands, self.folder, self.scale = session.window.commands, folder, scale
        dialogs.ask = lambda *_: "Discard"

    def actions(self):
        parts = {"table": self.first_table(), "typed": self.typed()}
        parts |= {name: self.study(name) for name in STUDIES}
        parts |= {"practice": self.practice(), "class": self.teaching()}
        for part, steps in parts.items():
            for name, action in steps:
                yield f"{part}: {name}", action

    def long_table(self):
        yield "open the CSV", self.opening("linear.csv")
        yield from self.study("linear")

    def tab(self, title):
        return partial(self.window.tabs.turn_to, title)

    def opening(self, name):
        return partial(self.window.files.open, self.folder / name)

    def saving(self, name, command):
        dialogs.file_to_save = lambda *_: self.folder / f"window-{name}"
        return command.trigger

    def editing(self, change):
        return partial(self.document.edit, "editing", change)

    def first_table(self):
        """A table of two columns, which opens on the Fits tab."""
        lines = (self.folder / "curves.csv").read_text().splitlines()
        (self.folder / "two.csv").write_text("\n".join(",".join(line.split(",")[1::-1]) for line in lines))
        yield "open", self.opening("two.csv")
        yield "catalogue of curves", self.find("Add a candidate").click
        yield "add a curve", self.find("Michaelis–Menten").click
        menu = self.find("Add variations").menu()
        yield "menu of variations", menu.aboutToShow.emit
        yield "add variations", menu.actions()[0].trigger
        yield (
            "read off",
            self.editing(partial(with_read_off, solve=tuple(Wanted(str(y)) for y in range(100)))),
        )
        yield "catalogue again", self.find("Add a candidate").click
        yield "add terms", self.find("Tick terms").click
        yield "Data tab", self.tab("Data")
        yield "open a wide one", self.opening("linear.csv")

    def typed(self):
        yield "open", self.opening("typed.bicsheet")
        yield "all steps", self.commands.all_steps.trigger
        yield "one step", self.commands.all_steps.trigger
        yield "samples", partial(self.find("Views of the plot").setCurrentIndex, 1)
        yield "1,000 samples", self.find("Draw 1,000").click
        yield "first view", partial(self.find("Views of the plot").setCurrentIndex, 0)
        yield "projector", self.commands.projector.trigger
        yield "leave the projector", self.commands.projector.trigger
        yield "Other criteria", self.tab("Other criteria")
        yield "check my work", self.commands.check_work.trigger
        yield "new comparison", partial(self.window.files.show, SavedWork(blank_worksheet()))
        printouts = (self.folder / "printout.txt").read_text()
        yield "paste printouts", partial(self.window.tabs.worksheet.open_printout, printouts)
        yield "manual", self.commands.manual.trigger
        self.window.help.close()

    def study(self, name):
        yield "open", self.opening(f"{name}.bicsheet")
        yield from self.fits_tab()
        yield from self.exports(REPORTS if name == "linear" else ["pdf"])
        yield "Other criteria, 10 folds", self.tab("Other criteria")
        if STUDIES[name].can_validate:
            yield "leave one out", self.editing(partial(with_folds, count=None))
            yield "leave a group out", self.editing(partial(with_folds, scheme=Scheme.GROUPS, group="batch"))
            yield "blocks", self.editing(partial(with_folds, scheme=Scheme.BLOCKS, count=10))
        if STUDIES[name].can_search:
            yield "search tab", self.tab("Subset search")
            family = self.document.sheet.candidates[0].stated_family
            settings = SearchSettings(SEARCHED, cross_validate=True, family=family)
            yield "set the search", self.editing(lambda sheet: sheet.edited(search=settings))
            yield "search, 10 folds", self.find("Search").click
        yield "save", self.saving("work.bicsheet", self.commands.save_as)

    def fits_tab(self):
        yield "Fits tab", self.tab("Fits")
        yield (
            "select, with intervals",
            partial(QTest.keyClick, self.find("Ranked candidates"), Qt.Key.Key_Down),
        )
        menu = self.find("Options of the figure").menu()
        menu.aboutToShow.emit()
        yield "95% band", next(action for action in menu.actions() if action.text() == "95% band").trigger
        figure = self.find("Rows in the figure")
        yield "point at a row", partial(QTest.mouseMove, figure, figure.place_of(figure.figure.spots[0]))
        first = self.document.sheet.candidates[0]
        edited = first.formula.replace("~", "~ x9 +")
        yield "edit a model", partial(self.document.type_in, (first.id, "formula"), edited)
        yield "undo", self.document.history.undo

    def exports(self, reports):
        for kind in reports:
            yield f"report as {kind}", self.saving(f"report.{kind}", self.commands.export_report)
        for kind in ("png", "svg"):
            yield f"plot as {kind}", self.saving(f"plot.{kind}", self.commands.save_plot)
        yield "copy the plot", self.commands.copy_plot.trigger
        yield "copy the conclusion", self.commands.copy_conclusion.trigger
        yield "copy the ranking", self.commands.copy_ranking.trigger

    def practice(self):
        yield "open the tab", self.tab("Practice")
        tab, kind = self.window.tabs.current, self.find("Kind of problem")
        QTest.keyClick(kind, Qt.Key.Key_Home)
        for place in range(1, kind.count()):
            yield kind.itemText(place).lower(), partial(QTest.keyClick, kind, Qt.Key.Key_Down)
        yield "hint", self.find("Hint").click
        yield "short questions", partial(self.find("Ways to practice").setCurrentIndex, 1)
        yield "next problem", tab.next_problem

    def teaching(self):
        yield "open a worksheet", self.opening("typed.bicsheet")
        yield "write a problem", self.commands.write_problem.trigger
        self.find("Save the problem").window().close()
        yield "dialog for a set", self.commands.make_exercises.trigger
        self.find("Number of students").show_number(CLASS_SIZE * self.scale)
        dialogs.folder = lambda *_: self.folder / "window-set"
        yield "make a set", self.find("Make the set in a folder").click
        students = self.folder / "set" / "students"
        yield "open an assignment", partial(self.window.files.open, min(students.iterdir()))
        yield "another problem", partial(self.document.turn_to_problem, 1)
        self.commands.new.trigger()  # An open assignment hides the instructor's commands.
        dialogs.folder = lambda *_: students
        yield "mark", self.commands.mark.trigger
