"""The checks and the error models, as a user meets them. The tables are simulated, and the BICs are lme's."""

from threading import Event

import numpy as np

from core.comparison import evaluation
from core.worksheet.edits import with_weights
from core.worksheet.error_model import Weights
from core.worksheet.saved import Progress
from tests.commands import DATA
from tests.data_sheets import fitted

MICE = "Checks: mice and their cells (simulated data)"
HERE = DATA / "error-models"
BENDS = {"Line": "y ~ x", "Bend": "y ~ x + I(x^2)"}


def is_amber(label):
    card = label.parentWidget().parentWidget()
    return card.property("tone") == "caution"


def test_one_button_adopts_the_error_model_and_undo_takes_it_back(user):
    user.menu(MICE)
    user.turn_to("Worksheet")
    assert user.read("Verdict") == "Drug effect has the lower BIC only if the rows are independent"
    assert is_amber(user.find("Verdict")) and user.all("Failed check: Related rows")
    user.click("Allow for related rows")
    assert user.read("Verdict") == "No effect has the lower BIC, by 2.145"
    assert not is_amber(user.find("Verdict")) and "related within each mouse" in user.screen()
    user.press("Ctrl+Z")
    assert "only if" in user.read("Verdict")
    user.press("Ctrl+Shift+Z")
    user.click("Go back to independent errors")
    assert "only if" in user.read("Verdict")


def test_a_click_on_a_check_that_has_just_gone_does_nothing(user):
    user.menu(MICE)
    user.turn_to("Worksheet")
    check = user.find("Failed check: Related rows")
    user.press("Ctrl+N")
    sheet = user.window.document.sheet
    check.click()
    assert user.window.document.sheet == sheet


def test_the_fits_tab_shows_both_rankings_and_joins_the_rows(user):
    user.menu(MICE)
    user.turn_to("Fits")
    assert [row[3:] for row in user.table("Ranked candidates")] == [["0", "2.145"], ["12.731", "0"]]
    assert "do not allow for related rows" in user.read("What the intervals assume")
    (thread,) = (item for item in user.find("Data and fits").thread_items if item.isVisible())
    assert np.isnan(thread.getData()[1]).sum() == 7  # The pen lifts between the 8 mice.
    user.click("Passed check: Beats a constant")
    assert "ignores every predictor" in user.read("Message")
    assert "Constant" in [item.name() for item in user.find("Data and fits").curve_items if item.isVisible()]
    assert [len(row) for row in user.table("Ranked candidates")] == [4, 4]


def test_a_column_can_be_dismissed_and_brought_back(user):
    user.menu(MICE)
    user.turn_to("Fits")
    user.click("Failed check: Related rows")
    user.click("Do not check mouse")
    assert not user.all("Failed check: Related rows") and not user.all("Passed check: No related rows")
    user.click("Check mouse again")
    assert user.all("Failed check: Related rows")


def test_every_error_model_can_be_chosen_beside_the_columns(user):
    user.open(fitted(HERE / "bars.csv", **BENDS))
    user.turn_to("Fits")
    assert not user.all("What the errors follow")
    user.choose("Errors", "Changing spread")
    user.choose("What the errors follow", "log(x)")
    assert user.window.document.sheet.errors.along == "log(x)"
    user.choose("Errors", "Known error bars")
    assert user.find("What the errors follow").currentText() == "sd" and not user.all("Weights")
    assert user.read("Verdict so far") == "Bend has the lower BIC, by 3.954"  # 28.3355 − 24.3819, from χ².


def test_a_column_of_standard_deviations_becomes_weights_and_then_error_bars(user):
    user.open(with_weights(fitted(HERE / "bars.csv", **BENDS), Weights("sd")))
    user.turn_to("Fits")
    user.click("Use the weights 1/sd²")
    assert "taken as relative" in user.screen()
    user.click("Take sd as error bars")
    assert user.all("Passed check: Within the error bars") and user.window.document.sheet.data.weights is None


def test_there_is_no_word_while_the_checks_are_pending_or_after_cancel(user, monkeypatch):
    go_on = Event()

    def slowly(waiting):
        go_on.wait()
        return evaluation.checked(waiting)

    monkeypatch.setattr("gui.state.document.checked", slowly)
    user.waits = False
    try:
        user.open(fitted(HERE / "clean.csv", **BENDS))
        user.turn_to("Worksheet")
        user.qtbot.waitUntil(lambda: user.read("Verdict").startswith("Bend has the lower BIC"))
        assert "strong" not in user.screen() and "not been checked yet" in user.screen()
        user.qtbot.waitUntil(lambda: bool(user.all("Cancel the work under way")))
        user.click("Cancel the work under way")
    finally:
        go_on.set()
    user.waits = True
    assert "strong" not in user.screen()
    user.click("Fit again")
    assert "This very strong difference" in user.screen() and user.all("Passed check: No runs")


def test_a_student_sees_no_check_before_the_last_step(user):
    user.menu(MICE)
    user.open(user.window.document.sheet, progress=Progress(checking=True))
    for tab in ("Fits", "Worksheet"):
        user.turn_to(tab)
        assert not any(words in user.screen() for words in ("Related rows", "related rows", "are alike"))
