"""The window of scores: reading a student's work, and matching a hand-in by hand."""

import pytest
from msgspec.structs import replace
from PySide6.QtWidgets import QPushButton

from core.comparison.evaluation import evaluate
from core.files import worksheets
from core.teaching.problem import pose
from core.worksheet.inputs import Hidden, Trap
from core.worksheet.saved import Question, Try
from tests.classes import answered, assignments, authored
from tests.data_sheets import CALIBRATION, fitted
from tests.released import rows_of
from tests.sheets import line_and_curve

ROSTER = """Student,ID,SIS User ID,SIS Login ID,Section,Lab (8)
    Points Possible,,,,,20.00
"Aa, Student",1,0011,a,Lab,
"Bb, Student",2,0022,b,Lab,
"Bb, Student",3,0033,c,Lab,
"""
OWNER = "Student whose hand-in it is"


@pytest.fixture
def marking(user, tmp_path):
    """Marks these hand-ins, which are saved as 1.bicsheet, 2.bicsheet and so on."""

    def mark(*works):
        (folder := tmp_path / "in").mkdir()
        for number, work in enumerate(works, 1):
            worksheets.save(folder / f"{number}.bicsheet", work)
        user.paths.append(folder)
        user.menu("Mark hand-ins…")
        window = user.find("Class").window()
        window.activateWindow()
        user.qtbot.waitUntil(window.isActiveWindow)

    return mark


def use_roster(user, tmp_path, text=ROSTER):
    (path := tmp_path / "class.csv").write_text(text)
    user.paths.append(path)
    user.click("Use a roster")


def choose_file(user, name):
    place = [row[-1] for row in user.table("Class")].index(name)
    user.click_item(table := user.find("Class"), table.model().index(place, 0))


def saved(user, button, path):
    user.paths.append(path)
    user.click(button)
    return rows_of(path)


def uploaded(user, tmp_path):
    rows = saved(user, "Save the file for upload", tmp_path / "upload.csv")
    return {row["SIS User ID"]: row["Lab (8)"] for row in rows[1:]}


def with_tries(work, name, *tries):
    problem = pose(evaluate(work.worksheet))
    made = tuple(Try(problem.fingerprint, *each) for each in tries)
    return replace(work, progress=replace(work.progress, student=name, tries=made))


def the_work(user):
    user.click("Open the work")
    return user.find("The student's work").toPlainText()


def test_a_match_by_hand_reaches_the_list_and_every_file(user, marking, tmp_path):
    first, second = assignments(2)
    marking(answered(first, "Student Aa", "11"), answered(second, "Student Bb", problems=1))
    use_roster(user, tmp_path)
    assert "2 students have this name. Choose the student" in user.read("Status of the chosen row")
    assert uploaded(user, tmp_path) == {"0011": "20.00"} and "1 unmatched hand-in" in user.read("Banner")
    user.choose(OWNER, "Bb, Student   0033")
    assert user.table("Class")[2][1:4] == ["0033", "50.0", "1 of 2 problems finished; matched by hand"]
    assert "Unmatched" not in user.read("Summary of the class")
    assert uploaded(user, tmp_path) == {"0011": "20.00", "0033": "10.00"}
    scores = saved(user, "Save the scores", tmp_path / "scores.csv")
    assert [row["score"] for row in scores[1:]] == ["100.0", "", "50.0"]
    answers = saved(user, "Save every answer", tmp_path / "answers.csv")
    assert [row["student"] for row in answers] == ["Student Aa"] * 2 + ["Bb, Student"] * 2


def test_a_hand_in_with_another_students_id_can_be_moved_or_given_to_nobody(user, marking, tmp_path):
    first, second = assignments(2)
    marking(answered(first, "Student Aa", "11"), answered(second, "", "11", problems=1))
    use_roster(user, tmp_path)
    choose_file(user, "2.bicsheet")
    assert "does not count" in user.read("Status of the chosen row")
    user.choose(OWNER, "Bb, Student   0022")
    assert uploaded(user, tmp_path) == {"0011": "20.00", "0022": "10.00"}
    user.choose(OWNER, "Nobody")
    assert uploaded(user, tmp_path) == {"0011": "20.00"}


def test_a_match_outlasts_a_new_roster_and_is_not_lost_unasked(user, marking, tmp_path):
    first, second = assignments(2)
    marking(answered(first, "Student Bb", "33", problems=0), answered(second, ""))
    user.choose(OWNER, "Student Bb   33")
    use_roster(user, tmp_path)
    user.answers.append("Go back")
    user.click("Close")
    assert uploaded(user, tmp_path) == {"0033": "20.00"}
    user.click("Close")
    assert len(user.asked) == 1 and not user.all("Class")


def test_the_one_filled_button_is_the_next_step(user, marking, tmp_path):
    def filled():
        buttons = user.find("Class").window().findChildren(QPushButton, "primary")
        return [each.accessibleName() for each in buttons if each.isVisible()]

    marking(answered(assignments(1)[0], "Student Aa"))
    use_roster(user, tmp_path, "Name\nStudent Aa\n")
    assert filled() == ["Use a roster"] and "no column for the points" in user.read("Roster")
    use_roster(user, tmp_path)
    assert filled() == ["Save the file for upload"]


def test_enter_opens_the_work_with_each_try_and_changes_nothing(user, marking):
    (work,) = assignments(1, 1, own=[authored(line_and_curve())], counts_tries=True)
    tries = [(Question.COMPARABLE, "yes"), (Question.K_FIRST, "2"), (Question.K_FIRST, "3")]
    marking(with_tries(work, "<b>A", *tries, (Question.K_SECOND, None), (Question.DELTA_K, "<i>1")))
    before = user.window.document.work
    user.press("Return")
    page = user.find("The student's work").toPlainText()
    assert "k for Line\n✗ 2 (variance left out or intercept left out); ✓ 3\n1/2" in page
    assert "k for Curve\nshown\n0" in page and "<i>1" in page
    assert "It scores 16.7 of 100" in page  # (1 + ½) of 9 questions.
    user.click("Back to the class")
    assert user.all("Class") and user.window.document.work is before


@pytest.mark.parametrize("trap", [None, Trap.ROWS])
def test_a_student_who_marks_their_own_file_learns_nothing(user, marking, trap):
    problem = authored(line_and_curve(), hidden=(Hidden.FIT,), trap=trap)
    (work,) = assignments(1, 1, own=[problem], withholds_working=True)
    marking(with_tries(work, "A", (Question.COMPARABLE, None)))
    page = the_work(user)
    assert "90" not in page and page.rstrip().endswith("compared by BIC?\nskipped\n0")


def test_the_work_does_not_count_the_coefficients_of_a_fit_to_data(user, marking):
    sheet = fitted(CALIBRATION, Line="signal ~ conc", Curve="signal ~ poly(conc, 2)")
    marking(with_tries(assignments(1, 1, own=[authored(sheet)])[0], "A"))
    cells = the_work(user).splitlines()
    assert "n" in cells and "p" not in cells


def test_a_damaged_file_says_why_and_cannot_be_matched(user, tmp_path):
    (tmp_path / "broken.bicsheet").write_text("not a worksheet")
    user.paths.append(tmp_path)
    user.menu("Mark hand-ins…")
    assert not user.find(OWNER).isEnabled() and "damaged or unreadable" in the_work(user)
