import pytest
from msgspec.structs import replace
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from core.files import examples, worksheets
from core.teaching.classes.marking import Marker
from core.teaching.questions.conclusion import CONCLUSION
from core.worksheet.candidates import Measure, Statement
from core.worksheet.error_model import Weights
from core.worksheet.inputs import Exercise
from core.worksheet.saved import Progress, Question
from tests.classes import assignments, authored
from tests.commands import DATA
from tests.data_sheets import fitted
from tests.sheets import line_and_curve, three_models, typed

CHECKING = Progress(checking=True)


def answer(user, *texts):
    for text in texts:
        user.write(text)
        user.press("Return")


def pick(user, words):
    user.click(words)
    user.click("Check")


def conclude(user):
    pick(user, CONCLUSION.solution(user.window.document.view.standing.problem))


def save_as_exercise(user):
    user.menu("Write a problem from this worksheet…")
    user.click("Save the problem")
    user.window.activateWindow()
    user.qtbot.waitUntil(user.window.isActiveWindow)


def badges(user):
    return [user.find(f"State of step {number}").accessibleDescription() for number in (1, 2, 3, 4)]


def marked(user):
    return Marker().hand_in("", user.window.document.work).marks[0]


@pytest.fixture
def at_step_3(user):
    """By hand: 50 ln 0.9 = −5.268 and ln 50 = 3.912, so the difference is −1.356."""
    user.open(typed(("A", 50, 2, 250), ("B", 50, 3, 225)), progress=CHECKING)
    pick(user, "Yes, they can be compared")
    answer(user, "3", "4", "1")


def test_the_precision_is_stated_and_a_short_or_early_answer_costs_no_try(user, at_step_3):
    assert user.read("Precision") == "to 2 decimals"
    answer(user, "-5.3")
    assert "correctly rounded" in user.read("Message") and not QApplication.focusWidget().property("tone")
    answer(user, "-5.27", "-1.36")
    assert "a later question" in user.read("Message")
    answer(user, "3.91", "-1.36")
    pick(user, "B")
    conclude(user)
    assert (marked(user).status, marked(user).standing.score(True)) == ("finished", 1)
    assert badges(user)[:3] == ["done"] * 3


def test_two_slips_are_named_and_other_answers_get_new_things_to_check(user, at_step_3):
    answer(user, "ln(225)/ln(250)")
    assert "divided by the other, and the factor n is left out" in user.read("Message")
    answer(user, "777")
    assert "ratio: it should be 0.9" in user.read("Message")
    answer(user, "778")
    assert "−0.105361" in user.read("Message")
    user.click("Hint")
    assert user.read("Hint text") not in user.read("Message")


def test_accepted_arithmetic_shows_its_value(user, at_step_3):
    answer(user, "50*ln(0.9)", "ln(50)")
    assert "ln(50) = 3.91202" in user.read("Your answers in step 4")


def test_too_close_to_call_is_not_offered_for_exact_figures(user, at_step_3):
    answer(user, "-5.27", "3.91", "-1.36")
    assert user.all("A") and "too close" not in user.screen()


def test_giving_up_earns_no_tick_and_is_not_finished(user, at_step_3):
    user.answers.append("Show the working")
    user.click("Show the working")
    for step in ("Step 4: Penalty and sign", "Step 1: Comparability"):
        user.click(step)
    assert badges(user) == ["open", "done", "shown", "shown"]
    assert marked(user).status == "gave up, with 5 answers shown"


def test_yes_in_step_1_needs_no_ticks(user):
    user.open(line_and_curve(confirmed=()), progress=CHECKING)
    assert "least-squares" in user.read("What Yes confirms")
    pick(user, "Yes, they can be compared")
    assert user.all("Answer: k for Line") and "(stated)" in user.read("Result of step 1")


def test_the_authors_pair_is_asked_about_and_then_the_ranking(user, tmp_path):
    user.open(replace(three_models(), pair=(1, 3)))
    user.paths += [tmp_path / "three.bicsheet"] * 2
    save_as_exercise(user)
    user.press("Ctrl+O")
    answer(user, "Student A")
    pick(user, "Yes, they can be compared")
    assert user.all("Answer: k for C") and not user.all("Answer: k for B")
    answer(user, "3", "5", "2", "-12.89", "6.93", "-5.96")
    pick(user, "C")
    for order in ("CBA", "BCA"):
        assert not user.all("Ranking")
        for place, name in enumerate(order, 1):
            user.choose(f"Place {place}", name)
        user.click("Check")
        assert ("only the fit is compared" in user.read("Message")) is (order == "CBA")
    conclude(user)
    assert user.read("Verdict").startswith("B has the lowest BIC")


def test_an_answer_from_paper_is_told_its_step_and_then_accepted(user):
    user.open(line_and_curve(confirmed=()), progress=CHECKING)
    user.click("I have an answer already")
    answer(user, "-0.107")
    assert "step 4" in user.read("Message") and "AIC" in user.read("Message")
    assert "0.889" not in user.screen()
    user.press("Ctrl+A", "Backspace")
    user.fill("Answer: BIC(Line)", "97.93")  # By hand: 20 ln(2π × 5) + 20 + 3 ln 20.
    user.press("Return")
    answer(user, "98.82")
    assert "Your answer is right" in user.read("Your final answer")
    pick(user, "Line")
    conclude(user)
    assert user.read("Verdict") == "Line has the lower BIC, by 0.889" and marked(user).status == "finished"


def test_a_conclusion_that_goes_too_far_is_explained(user, at_step_3):
    answer(user, "-5.27", "3.91", "-1.36")
    pick(user, "B")
    offered = CONCLUSION.offered(user.window.document.view.standing.problem)
    pick(user, next(words for key, words in offered.items() if key != "preferred"))
    assert "not justified" in user.read("Message") and user.read("Verdict") == "Which has the lower BIC?"


def test_an_exercise_through_a_slip_a_hint_and_a_reveal_by_keyboard(user, tmp_path):
    user.open(line_and_curve())
    user.paths += [handout := tmp_path / "Week 3.bicsheet", handout]
    save_as_exercise(user)
    user.press("Ctrl+O")
    assert user.find("RSS of Curve").isReadOnly()
    answer(user, "Student A")
    user.press("Space", "Return")
    answer(user, "3", "4", "1")
    assert not user.curves()
    answer(user, "-0.915")
    assert "base-10" in user.read("Message")
    assert not any(figure in user.screen() for figure in ("2.107", "2.996", "0.889", "is lower", "34"))
    answer(user, "20*log(0.9)")
    user.click("Yes, use ln")
    assert user.read("Value of the answer") == "= −2.107210"
    user.press("Return")
    assert set(user.curves()) == {"Fit term"}
    assert not user.find("Show the answer").isEnabled()
    user.click("Hint")
    assert "ln of n" in user.read("Hint text")
    user.click("Show the answer")
    assert "Shown: penalty" in user.read("Your answers in step 4")
    answer(user, "0.89")
    pick(user, "Line")
    conclude(user)
    assert user.read("Verdict") == "Line has the lower BIC, by 0.889"
    assert set(user.curves()) == {"Fit term", "Penalty", "Difference"}

    user.paths.append(mine := tmp_path / "mine.bicsheet")
    user.press("Ctrl+Z", "Ctrl+S")  # Tries are outside undo, and the first save is Save As.
    progress = worksheets.load(mine).progress
    assert progress.student == "Student A" and worksheets.load(handout).progress.tries == ()
    assert [t.answer for t in progress.tries[4:]] == [
        "-0.915",
        "20*ln(0.9)",
        None,
        "0.89",
        "first",
        "preferred",
    ]

    user.paths.append(tmp_path)
    user.menu("New comparison")
    user.menu("Mark hand-ins…")
    user.turn_to("Common slips", "Results")
    assert user.table("Common slips") == [["Fit term", "base-10 logarithm", "1"]]


def test_the_last_questions_get_no_help_from_the_plot(user):
    user.open(line_and_curve(exercise=Exercise("E", what_if_n=50)), progress=Progress(True, "A"))
    user.press("Space", "Return")
    answer(user, "3", "4", "1", "-2.1", "3", "0.9")
    user.click("Curve")
    user.click("Check")
    assert "read backwards" in user.read("Message") and "only the fit" in user.read("Message")
    for choice in ("Line", "Curve"):
        assert set(user.curves()) == {"Fit term", "Penalty"} and not user.find("What-if n").isEnabled()
        user.click(choice)
        user.click("Check")
    conclude(user)
    assert user.read("Verdict") == "Line has the lower BIC, by 0.889"


def test_a_trap_is_not_given_away_and_ends_at_step_1(user):
    user.open(typed(("A", 20, 2, 100), ("B", 18, 3, 90)), progress=CHECKING)
    assert "18 observations" not in user.screen() and not user.find("n of B").property("tone")
    user.click("Yes, they can be compared")
    user.click("Check")
    assert "cannot be compared" in user.read("Message")
    user.click("No: the observations differ")
    user.click("Check")
    conclude(user)
    assert "B uses 18 observations" in user.read("Message") and user.read("Verdict").startswith(
        "You are right"
    )
    assert badges(user)[0] == "done" and not user.find("n of B").property("tone")
    assert not any(message.parent().property("tone") for message in user.all("Message"))


def test_the_pair_is_the_first_two_and_nothing_else_tells_the_ranking(user):
    user.open(three_models(), progress=CHECKING)
    user.press("Space", "Return")
    assert user.all("Answer: k for A") and user.all("Answer: k for B") and not user.all("Ranking")
    assert not {"S", "C"} & set(user.screen().splitlines())
    user.press("Ctrl+4")
    commands = user.window.commands
    assert user.window.tabs.title == "Worksheet" and "Other criteria" not in user.tabs()
    assert not any(
        a.isEnabled() for a in (commands.export_report, commands.print_report, commands.copy_conclusion)
    )


def test_from_data_the_counts_stay_hidden_until_step_2_is_done(user):
    user.open(examples.example(examples.TITLES[-2]), progress=CHECKING)
    assert "RSS = 51211962.73" in user.screen() and "2 coefficients" not in user.screen()  # R's lm.
    user.turn_to("Fits")
    assert not user.all("Parameters") and "lowest" not in user.screen().replace(
        "Which has the lowest BIC?", ""
    )
    user.turn_to("Worksheet")
    user.click("Yes, they can be compared")
    user.click("Check")
    answer(user, "3", "4")
    assert "counted as one coefficient" in user.read("Message")


def test_switching_to_the_working_asks_and_records_the_open_steps(user):
    user.click("Check my work")
    user.press("Space", "Return")
    user.answers += ["Keep checking", "Show the working"]
    user.click("Show the working")
    assert user.read("Verdict") == "Which has the lower BIC?" and user.find("Check my work").isChecked()
    user.click("Show the working")
    revealed = [t.question for t in user.window.document.work.progress.tries if t.answer is None]
    assert revealed == [*list(Question)[1:8], Question.CONCLUSION]
    assert user.read("Verdict") == "Line has the lower BIC, by 0.889"


def test_an_example_opens_with_its_working_and_hides_its_title_only_if_then_checked(user):
    user.click("Check my work")
    user.menu("Blocked: different observations")
    assert user.find("Show the working").isChecked() and "Blocked" in user.screen()
    user.click("Check my work")
    assert "Blocked" not in user.screen() + user.window.windowTitle()
    user.press("Down", "Down", "Return")
    conclude(user)
    assert user.read("Result of step 1") == "They cannot be compared"


def test_feedback_and_hints_move_neither_the_buttons_nor_the_other_fields(user):
    def places():
        user.settle()
        return [user.find(name).mapToGlobal(QPoint()) for name in ("Check", "Hint", "Answer: k for B")]

    user.open(typed(("A", 50, 2, 250), ("B", 50, 3, 225)), progress=CHECKING)
    pick(user, "Yes, they can be compared")
    before = places()
    answer(user, "2")
    assert user.read("Message").startswith("k for A: ") and places() == before
    user.click("Hint")
    assert user.read("Hint text") and places() == before


def test_a_slip_that_every_explanation_shares_is_named_once(user):
    user.open(line_and_curve(), progress=CHECKING)
    user.click("I have an answer already")
    answer(user, "2.107")  # The fit term alone, with the wrong sign.
    said = user.read("Message")
    assert said.count("the penalty is left out") == 1 and "upside down" in said


@pytest.mark.parametrize(("measure", "step"), [(Measure.RSS, 3), (Measure.DEVIANCE, 4)])
def test_the_first_step_with_ln_says_that_r_writes_log(user, measure, step):
    sheet = typed(("A", 50, 2, 250), ("B", 50, 3, 225), measure=measure, confirmed=tuple(Statement))
    user.open(sheet)
    for title in ("Step 3: Fit term", "Step 4: Penalty and sign"):
        user.click(title)
        assert ("textbooks and R write as log" in user.screen()) is title.startswith(f"Step {step}")


def test_an_assignment_leads_on_and_does_not_call_giving_up_finished(user):
    (work,) = assignments(1, 2, own=(authored(line_and_curve()), authored(line_and_curve())))
    user.window.files.show(work)
    for button, progress in (("Go to the next problem", "1 given up"), ("Save my answers", "2 given up")):
        user.answers.append("Show the working")
        user.click("Show the working")
        user.click("Step 4: Penalty and sign")
        assert user.read("Progress of the assignment").startswith(f"0 of 2 finished, and {progress}")
        assert user.find("Problem 1").text() == "1 –" and user.all(button) and not user.all("Export report")
        if button == "Go to the next problem":
            user.click(button)
            assert user.find("Problem 2").isChecked()


def test_candidates_with_different_weights_are_checked_by_their_likelihoods(user):
    """R gives the log-likelihoods −119.447685 and −86.881716 on 21 rows, and BICs that differ by −62.087."""
    sheet = fitted(DATA / "standards.csv", A="area ~ conc", B="area ~ conc + I(conc^2)")
    user.open(sheet.with_field(2, "weights", Weights("conc", -2)), progress=CHECKING)
    user.turn_to("Worksheet")
    pick(user, "No: the weights differ")
    assert "can allow for that difference" in user.read("Message")
    pick(user, "Yes, they can be compared")
    answer(user, "3", "4", "1")
    assert "−119.447" in user.read("Instruction") and "−86.881" in user.read("Instruction")
    answer(user, "-2*(-86.8817+119.4477)", "ln(21)", "-62.09")
    pick(user, "B")
    conclude(user)
    assert user.read("Verdict") == "B has the lower BIC, by 62.087"
