"""Expected figures are from R 4.2.2's lm and BIC on the same rows."""

from PySide6.QtWidgets import QApplication

from tests.data_sheets import CALIBRATION


def add_line(user):
    user.add("Tick terms")
    user.click("Term conc")


def test_from_a_file_to_a_verdict_with_the_mouse_alone(user, table):
    table(CALIBRATION)
    add_line(user)
    assert user.find("Formula").text() == "signal ~ conc"
    user.pick("More about the parameters", "Standard errors")
    assert user.table("Parameters")[1][:3] == ["conc", "1.4153", "0.0592"]
    user.pick("Add variations", "Line, quadratic")
    user.click("Go to the four steps")
    assert user.read("Verdict") == "Cubic has the lowest BIC, by 9.728"
    assert "“signal” is missing in row 4" in user.read("Message")
    assert "are fitted to the same" in user.read("Facts of step 1")
    user.click("Next from step 1")
    assert "Intercept (1), conc (1) and I(conc^2) (1)" in user.read("Facts of step 2")


def test_typing_completes_names_keeps_the_ticks_in_step_and_points_at_an_error(user, table):
    table(CALIBRATION)
    user.add("Tick terms")
    user.fill("Formula", "signal ~ co")
    user.qtbot.keySequence(QApplication.activePopupWidget(), "Tab")
    field = user.find("Formula")
    user.settle()
    assert field.text() == "signal ~ conc" and user.find("Term conc").isChecked()
    user.fill("Formula", "signal ~ cinc")
    user.qtbot.keySequence(field, "Return")
    assert "conc" in user.read("Message") and field.fault == (9, 13)


def test_another_response_goes_to_every_model_and_the_conclusion_tells_the_weights(user, table):
    table(CALIBRATION)
    add_line(user)
    user.pick("Add variations", "Line, quadratic")
    user.choose("Weights", "1/conc")
    user.settle()
    assert [fit.is_weighted for fit in user.window.document.view.evaluation.fits].count(True) == 1
    user.click("Use these weights for all")
    assert not user.all("Use these weights for all")
    user.settle()
    user.menu("Copy the conclusion")
    assert "weighted by 1/conc. We left out 1 row" in QApplication.clipboard().text()
    user.choose("Response, y", "conc")
    assert {c.formula.split()[0] for c in user.window.document.sheet.candidates} == {"conc"}
