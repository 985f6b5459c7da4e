"""The Practice tab's problems, solved by hand from what is shown."""

from random import Random

import pytest
from PySide6.QtWidgets import QApplication, QWidget

from core.teaching.practice import ANY_KIND, TOPICS
from core.teaching.questions.catalogue import QUESTIONS
from core.teaching.questions.kinds import ChoiceQuestion, NumberQuestion
from core.worksheet.saved import Question
from gui.tabs import practice_tab
from tests.by_hand import right_answers, seen_in


@pytest.fixture(autouse=True)
def seeded(monkeypatch):
    monkeypatch.setattr(practice_tab, "Random", lambda: Random(4))


def problem_of(user):
    return user.window.tabs.current.document


def start(user, topic):
    user.turn_to("Practice")
    user.choose("Kind of problem", topic)
    user.window.activateWindow()
    user.qtbot.waitUntil(user.window.isActiveWindow)
    user.click("Next problem")
    return problem_of(user).sheet


def answer(user, text):
    user.write(str(text))
    user.press("Return")


def solve(user, until=None):
    """Gives the right answers, from wherever the problem stands."""
    document = problem_of(user)
    answers = right_answers(document.sheet) if not document.view.standing.problem.mismatches else {}
    for question in document.view.standing.remaining:
        if question is until:
            return
        asking, problem = QUESTIONS[question], document.view.standing.problem
        right = answers.get(question) or asking.right_answer(problem)
        if isinstance(asking, NumberQuestion):
            answer(user, right)
            continue
        if isinstance(asking, ChoiceQuestion):
            user.click(asking.words(problem, right))
        else:
            for place, position in enumerate(right.split(), 1):
                user.find(f"Place {place}").setCurrentIndex(int(position))
        user.click("Check")


def is_in_sight(widget):
    return widget.visibleRegion().boundingRect().height() == widget.height()


@pytest.mark.parametrize("topic", [topic for topic in TOPICS if topic != ANY_KIND])
def test_a_problem_of_each_kind_is_solved(user, topic):
    start(user, topic)
    assert not user.all("Your name") and user.read("Verdict").startswith("Which has the low")
    solve(user)
    assert problem_of(user).view.standing.score(counts_tries=True) == 1
    assert user.read("Problems solved") == "1 problem solved"
    assert QApplication.focusWidget() is user.find("Try another problem")
    user.press("Return")
    assert "Problem 4" in user.screen() and not user.all("Try another problem")


def test_a_trap_ends_in_step_1_with_the_way_on(user):
    start(user, "Can they be compared?")
    while not problem_of(user).view.standing.problem.mismatches:
        user.click("Next problem")
    solve(user)
    assert user.read("Verdict") == "You are right: they cannot be compared"
    user.click("Try another problem")
    while problem_of(user).view.standing.problem.mismatches:
        user.click("Next problem")
    solve(user, until=Question.K_FIRST)
    user.click("Step 1: Comparability")
    assert not user.all("Try another problem")


def test_practice_leaves_the_worksheet_and_the_computer_alone(user, tmp_path):
    document = user.window.document
    user.menu("Add a candidate")
    user.press("Ctrl+Z", "Ctrl+Y")
    work = document.work
    user.turn_to("Practice")
    assert user.window.tabs.title == "Practice" and "Problem 1" in user.screen()
    assert not user.all("Show the working")  # That button is the worksheet's.
    user.press("Ctrl+Z")
    solve(user)
    user.menu("Copy the conclusion")
    assert "Model A" in QApplication.clipboard().text()
    user.click("Next problem")
    assert "Problem 2" in user.screen() and document.work is work
    user.turn_to("Worksheet")
    user.press("Ctrl+Z")
    assert not document.is_modified
    user.turn_to("Practice")
    solve(user, until=Question.CONCLUSION)
    assert user.window.close() and not user.asked
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert not any(b"Model A" in path.read_bytes() for path in files)


def test_the_printout_hides_the_figures_and_follows_the_question(user):
    first, second = seen_in(start(user, "Reading an R printout"))
    figures = [w for w in user.window.tabs.current.findChildren(QWidget) if " of Model" in w.accessibleName()]

    def unknown():
        return sum(1 for field in figures if hasattr(field, "text") and field.text() == "?")

    assert unknown() == 6 and f"on {first.n - first.p} degrees" in user.read("The exercise's printout")
    solve(user, until=Question.N_SECOND)
    assert f"on {second.n - second.p} degrees" in user.read("The exercise's printout")
    answer(user, second.n - second.p)
    assert "degrees of freedom are used as n" in user.read("Message")
    solve(user, until=Question.RSS_FIRST)
    assert unknown() == 2 and "model_a" in user.read("The exercise's printout")
    user.turn_to("Model B", "Whose printout")
    user.click("Hint")
    assert "model_b" in user.read("The exercise's printout")
    user.click("Show the answer")
    assert f"² × {first.n - first.p}" in user.read("Your answers in step 3")
    solve(user, until=Question.PENALTY)
    user.click("Next from step 3")
    solve(user)
    assert unknown() == 0 and not user.all("The exercise's printout") and "Difference" in user.curves()
    assert user.read("Problems solved") == "0 problems solved, and 1 with answers shown"


def test_slips_are_tallied_across_problems_and_feedback_stays_in_sight(user):
    user.window.resize(1093, 614)
    start(user, "Cp and adjusted R²")
    for _ in range(2):
        model = seen_in(problem_of(user).sheet)[1]
        solve(user, until=Question.ADJUSTED_SECOND)
        for digits in (5, 6):
            answer(user, f"{1 - model.rss / model.tss:.{digits}f}")
        user.qtbot.waitUntil(lambda: is_in_sight(user.find("Check")))
        answer(user, 777)
        user.click("Next problem")
    user.turn_to("Your slips (4)", "Ways to practice")
    said = user.read("Tally of slips")
    assert "lain R² in place of adjusted R²" in said and "Other wrong answers (in 2 questions)" in said
    user.click("Back to the problem")
    assert user.all("Statement")


def test_the_full_screen_shows_the_practice_plot(user):
    start(user, "Two models")
    solve(user)
    card = user.window.tabs.current.worksheet.plot_card
    user.press("F11")
    assert card.window().accessibleName() == "Projector" and user.window.tabs.title == "Practice"
    card.window().close()
    assert card.window() is user.window
