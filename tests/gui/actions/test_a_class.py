"""An instructor writes a problem and makes a set, three students answer it, and the class is marked."""

from math import log
from random import Random
from threading import Event

import pytest
from msgspec.structs import replace
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QProgressBar

from core.files import classroom, worksheets
from core.teaching.exercises import ExerciseKind, make_exercise
from core.teaching.questions.conclusion import CONCLUSION
from core.worksheet.inputs import Hidden, Trap
from core.worksheet.saved import Progress
from gui.widgets.buttons import Worded
from tests.classes import answered, assignments, authored
from tests.data_sheets import CALIBRATION, fitted
from tests.released import rows_of
from tests.sheets import line_and_curve

YES = "Yes, they can be compared"
ROSTER = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Fits (8),Final Score
    Points Possible,,,,,5.00,20.00,(read only)
"Aa, Student",1,0011,a,Lab,4.00,,
"Bb, Student",2,0022,b,Lab,3.00,,
"Cc, Student",3,0033,c,Lab,2.00,,
"Dd, Student",4,0044,d,Lab,1.00,17.00,
"""


def answer(user, *texts):
    for text in texts:
        user.write(text)
        user.press("Return")


def pick(user, words):
    user.click(words)
    user.click("Check")


def conclude(user):
    pick(user, CONCLUSION.solution(user.window.document.view.standing.problem))


def in_front(user, window):
    window.activateWindow()
    user.qtbot.waitUntil(window.isActiveWindow)


def write_problem(user, path, story, trap=None):
    user.menu("Write a problem from this worksheet…")
    in_front(user, user.find("Story").window())
    user.fill("Story", story)
    user.find("Vary the figures").click()
    if trap:
        user.choose("Trap", trap)
    user.qtbot.waitUntil(lambda: story in user.find("Preview").toPlainText())
    said = user.read("Answer of the preview")
    user.paths.append(path)
    user.click("Save the problem")
    in_front(user, user.window)
    return said


def start(user, path, name, student_id):
    user.paths.append(path)
    user.press("Ctrl+O")
    user.settle()
    answer(user, name, student_id)


def terms(user):
    """The fit term, the penalty and their sum, by hand from the figures on the screen."""
    n, line, curve = (float(user.find(name).text()) for name in ("n of Line", "RSS of Line", "RSS of Curve"))
    fit = n * log(curve / line)
    return [f"{value:.3f}" for value in (fit, log(n), fit + log(n))]


def hand_in(user, path):
    user.paths.append(path)
    user.press("Ctrl+S")
    user.settle()


def test_from_a_worksheet_to_the_upload(user, tmp_path):
    user.open(line_and_curve())
    own = [tmp_path / "Plain.bicsheet", tmp_path / "Plots.bicsheet"]
    assert "Line has the lower BIC" in write_problem(user, own[0], "Yield against rain.")
    trap = "Equal n, but other observations"
    assert "observations differ" in write_problem(user, own[1], "One used the north field.", trap)

    user.menu("Make a set of exercises…")
    in_front(user, user.find("Seed").window())
    user.fill("Number of students", "4")
    user.fill("Problems for each", "2")
    user.find("Count the tries").click()
    user.paths += [*own, tmp_path / "set"]
    for name in ("Add a problem", "Add a problem", "Make the set in a folder"):
        user.click(name)
    in_front(user, user.window)
    assert "4 exercises of 2 problems" in user.read("Banner")
    files = sorted((tmp_path / "set" / "students").iterdir())
    (folder := tmp_path / "in").mkdir()

    start(user, files[0], "Student Aa", "11")  # All right at the first try.
    assert "half at a later try" in user.read("How answers are scored")
    first_terms = terms(user)
    pick(user, YES)
    answer(user, "3", "4", "1", *first_terms)
    pick(user, "Line")
    conclude(user)
    user.click("Next problem of the assignment")
    assert user.find("Problem 1").text() == "1 ✓" and "north field" in user.read("Statement")
    pick(user, "No: the observations differ")
    conclude(user)
    assert "All are finished" in user.read("Progress of the assignment")
    hand_in(user, folder / "a.bicsheet")

    start(user, files[1], "Student Bb", "")  # Only the trap, at the second try: (½ + 1) / 2, of two problems.
    assert terms(user) != first_terms
    user.click("Problem 2")
    pick(user, YES)
    pick(user, "No: the observations differ")
    conclude(user)
    hand_in(user, folder / "b.bicsheet")

    start(user, files[2], "Student Cc", "0033")  # 4 of the first problem's 9 questions, and then gives up.
    pick(user, YES)
    answer(user, "3", "4", "1")
    user.answers.append("Show the working")
    user.click("Show the working")
    user.click("Problem 2")
    assert user.find("Check my work").isChecked() and "cannot" not in user.read("Verdict")
    hand_in(user, folder / "c.bicsheet")

    (roster := tmp_path / "class.csv").write_text(ROSTER)
    user.paths += [folder, roster, roster, tmp_path / "scores.csv"]
    user.menu("New comparison")
    user.menu("Mark hand-ins…")
    assert user.read("Summary of the class").startswith("3 of 3 students scored")
    assert not user.all("Save the file for upload")
    user.click("Use a roster")
    assert user.table("Class") == [
        ["Aa, Student", "0011", "100.0", "finished", "a.bicsheet"],
        ["Bb, Student", "0022", "37.5", "1 of 2 problems finished", "b.bicsheet"],
        ["Cc, Student", "0033", "22.2", "0 of 2 problems finished", "c.bicsheet"],
        ["Dd, Student", "0044", "", "missing", ""],
    ]
    user.click("Save the scores")
    assert "it is the roster" in user.read("Banner") and roster.read_text() == ROSTER
    user.click("Save the file for upload")
    assert "Choose the column" in user.read("Banner")
    assert user.find("Column to fill").count() == 2
    user.choose("Column to fill", "Fits (8)")
    assert user.find("The number of points").text() == "20"
    user.click("Save the file for upload")
    scores = rows_of(tmp_path / "scores.csv")
    assert [row["Fits (8)"] for row in scores] == ["20", "20.00", "7.50", "4.44"]
    assert list(scores[0])[-2:] == ["Section", "Fits (8)"]


def test_a_set_has_a_random_seed_and_free_tries_unless_asked(user, tmp_path):
    for name in ("one", "other"):
        user.menu("Make a set of exercises…")
        in_front(user, user.find("Seed").window())
        user.fill("Number of students", "1")
        user.paths.append(tmp_path / name)
        user.click("Make the set in a folder")
    (one, other) = (rows_of(tmp_path / name / "key.csv")[0]["seed"] for name in ("one", "other"))
    assert one != other and other in user.read("Banner")
    start(user, tmp_path / "one" / "students" / "exercise-01.bicsheet", "Student Aa", "11")
    assert "however many tries" in user.read("How answers are scored")
    assert one not in user.screen() + user.window.windowTitle()


def test_the_author_confirms_step_1_beside_the_story(user, tmp_path):
    user.open(line_and_curve(confirmed=()))
    user.menu("Write a problem from this worksheet…")
    editor = user.find("Story").window()
    in_front(user, editor)
    user.fill("Story", "Yield against rain.")
    user.click("Save the problem")
    assert "Confirm step 1" in user.read("Banner")
    for statement in editor.findChildren(Worded):
        statement.box.click()
    user.paths.append(path := tmp_path / "mine.bicsheet")
    user.click("Save the problem")
    sheet = worksheets.load(path).worksheet
    assert (sheet.exercise.statement, sheet.confirmed) == ("Yield against rain.", ("rows", "gaussian"))


def cancelled_in(user, monkeypatch, module, name):
    """Makes a function wait, once it is called, until the user has pressed Cancel."""
    is_called, is_cancelled, real = Event(), Event(), getattr(module, name)

    def held(*arguments):
        is_called.set()
        assert is_cancelled.wait(60)
        return real(*arguments)

    def press_cancel():
        if (
            is_called.is_set()
            and (dialog := QApplication.activeModalWidget())
            and dialog.findChild(QProgressBar)
        ):
            timer.stop()
            dialog.reject()
            is_cancelled.set()

    monkeypatch.setattr(module, name, held)
    timer = QTimer(user.window, interval=10)
    timer.timeout.connect(press_cancel)
    timer.start()


@pytest.mark.parametrize(("stage", "is_written"), [("marks_grid", False), ("save_grid", True)])
def test_cancel_leaves_no_marks_or_else_says_that_they_were_saved(
    user, tmp_path, monkeypatch, stage, is_written
):
    worksheets.save(tmp_path / "a.bicsheet", answered(assignments(1)[0], "A"))
    cancelled_in(user, monkeypatch, classroom, stage)
    user.paths += [tmp_path, marks := tmp_path / "marks.csv"]
    user.menu("Mark hand-ins…")
    user.click("Save every answer")
    assert marks.exists() is is_written
    assert ("into marks.csv" if is_written else "nothing was written") in user.screen()


def test_cancel_leaves_no_part_of_a_set(user, tmp_path, monkeypatch):
    user.menu("Make a set of exercises…")
    in_front(user, user.find("Seed").window())
    user.fill("Number of students", "3")
    cancelled_in(user, monkeypatch, worksheets, "pack")
    user.paths.append(folder := tmp_path / "set")
    user.click("Make the set in a folder")
    assert "nothing was written" in user.read("Banner") and not list(folder.rglob("*.*"))


@pytest.fixture
def opened(user, tmp_path):
    def open_assignment(*own, **others):
        (work,) = assignments(1, len(own), own=own, **others)
        worksheets.save(path := tmp_path / "handout.bicsheet", work)
        start(user, path, "Student Aa", "11")

    return open_assignment


def test_a_stuck_student_skips_and_is_shown_nothing(user, opened):
    opened(authored(line_and_curve()), withholds_working=True)
    assert not user.all("Show the working") and not user.window.commands.show_working.isEnabled()
    pick(user, YES)
    answer(user, "3", "4", "1", "5")
    assert not user.all("Show the answer")
    user.click("Skip the question")
    answer(user, "2.996", "0.889")
    pick(user, "Line")
    conclude(user)
    user.menu("Show all steps")
    assert "2.107" not in user.screen() and not user.curves()
    assert user.read("Verdict") == "This problem is over"


def test_skipping_gives_up_only_the_question_in_hand(user, opened):
    opened(authored(line_and_curve()), authored(line_and_curve(), trap=Trap.ROWS), withholds_working=True)
    pick(user, YES)
    answer(user, "9")
    user.click("Skip the question")
    assert not user.all("Answer: k for Line") and user.all("Answer: k for Curve")
    user.click("Problem 2")
    for _ in range(2):
        user.click("Hint")
        user.click("Skip the question")
    assert [user.read(f"Result of step {number}") for number in (1, 2)] == ["Skipped", "Not needed"]
    assert "different observations" not in user.screen()


def test_what_is_hidden_is_nowhere_on_the_screen(user, opened):
    opened(authored(line_and_curve(), hidden=(Hidden.FIT,)))
    pick(user, YES)
    answer(user, "3", "4", "1")
    assert user.find("RSS of Curve").text() == "?" and "90" not in user.screen()


def test_a_hidden_response_is_not_in_its_tooltip(user, opened):
    sheet = line_and_curve()
    named = tuple(replace(each, response="ln(mass)") for each in sheet.candidates)
    opened(authored(replace(sheet, candidates=named), hidden=(Hidden.RESPONSE,)))
    assert "mass" not in user.screen()
    pick(user, YES)
    assert "mass" in user.find("Response of Line").toolTip()


def test_help_after_a_wrong_answer_quotes_nothing_that_is_withheld(user, opened):
    opened(authored(line_and_curve(), counts_in_words=True), withholds_working=True)
    pick(user, YES)
    answer(user, "55")
    assert "2 coefficients" not in user.screen() and "choose Skip the question" in user.screen()
    user.fill("Answer: k for Line", "3")
    answer(user, "", "4", "1", "5")
    user.click("Skip the question")
    answer(user, "2.996", "55")
    assert "“55” is not right" in user.screen() and "2.107" not in user.screen()


def test_a_skipped_question_does_not_show_its_arithmetic(user):
    sheet = make_exercise(Random(1), ExerciseKind.R_PRINTOUT, "R")
    user.open(replace(sheet, exercise=replace(sheet.exercise, withholds_working=True)))
    for _ in range(2):
        user.click("Hint")
        user.click("Skip the question")
    name = sheet.candidates[0].name
    assert user.read("Your answers in step 1") == f"Skipped: p for {name}\nSkipped: n for {name}"


def test_the_authors_window_does_not_tell_a_student_the_trap(user):
    user.open(authored(line_and_curve(), trap=Trap.ROWS).sheet, progress=Progress(checking=True))
    assert not user.window.commands.write_problem.isEnabled()
    user.answers.append("Show the working")
    user.click("Show the working")
    assert user.window.commands.write_problem.isEnabled()


def test_saving_and_recovery_keep_every_problem_and_the_place(user, opened, tmp_path):
    with_data = fitted(CALIBRATION, Line="signal ~ conc", Curve="signal ~ poly(conc, 2)")
    opened(authored(line_and_curve()), authored(with_data))
    pick(user, YES)
    user.click("Problem 2")
    pick(user, YES)
    answer(user, "3", "4", "1")
    user.window.recovery.keep()
    user.qtbot.waitUntil(lambda: any((tmp_path / "settings" / "recovery").rglob("*.bicsheet")))
    (copy,) = (tmp_path / "settings" / "recovery").rglob("*.bicsheet")
    kept = worksheets.load(copy)
    hand_in(user, mine := tmp_path / "mine.bicsheet")
    for work in (kept, worksheets.load(mine)):
        user.window.files.show(work, mine)
        user.settle()
        assert user.find("Problem 2").isChecked() and user.find("Your student ID").text() == "11"
        assert user.window.document.view.steps_done == 2
        user.click("Problem 1")
        assert user.all("Answer: k for Line") and not user.window.document.is_modified
