"""Expected figures are from R 4.2.2's lm and BIC on the same rows."""

import pytest
from PySide6.QtCore import QItemSelectionModel
from PySide6.QtWidgets import QApplication

from core.base.about import RESOURCES
from core.files import worksheets
from tests.data_sheets import CALIBRATION

ANOVA = """Analysis of Variance Table

Model 1: y ~ x
Model 2: y ~ x + z
  Res.Df    RSS Df Sum of Sq    F Pr(>F)
1     18 100.00
2     17  90.00  1        10 1.89  0.187
"""


def select(user, *cells):
    user.turn_to("Data")
    view = user.find("Data table")
    user.click_item(view, view.model().index(*cells[0]))
    for cell in cells[1:]:
        view.selectionModel().select(view.model().index(*cell), QItemSelectionModel.SelectionFlag.Select)


def test_corrections_change_the_fit_and_all_undo(user, table):
    table("x,y\n1,2.1\n2,3.9\n3,6.2\n4,7.8\n5,1o.3\n6,11.9\n7,14.2\n8,15.8\n9,-999\n10,3\n")
    user.add("Tick terms")
    user.fill("Formula", "y ~ x")
    user.press("Return")
    user.click("Show the column")
    user.write("1")
    user.write("0.3")
    user.press("Return")
    select(user, (8, 1))
    user.click("Mark as missing")
    select(user, (9, 0))
    user.click("Leave rows out")
    user.click("Fit models to this table")
    user.choose("Weights", "1/x")
    user.settle()
    assert float(user.window.document.view.evaluation.fits[0].bic) == pytest.approx(0.7322680199)
    select(user, (0, 0))
    user.choose("Kind of the column", "Factor")
    user.settle()
    assert "factor" in user.find("Data table").model().heading(0)
    for _ in range(5):
        user.menu(f"Undo {user.window.document.history.undoText()}")
    assert user.table("Data table")[4] == ["5", "1o.3"]
    user.turn_to("Fits")
    assert "1o.3" in user.read("Message")


def test_replicates_stack_into_one_response(user, table):
    table("dose,a,b\n1,2.0,2.2\n2,4.1,3.8\n3,6.3,5.9\n")
    select(user, (0, 1), (0, 2))
    user.click("Stack replicate columns")
    user.click("Stack")
    user.turn_to("Fits")
    user.add("Tick terms")
    assert float(user.table("Parameters")[0][1]) == 4.05  # The mean of all six.


def test_the_layout_can_be_corrected_and_an_ambiguous_mark_is_asked_about(user, table):
    table("x\ty\n1\t1,234\n2\t2,456\n3\t3,999\n")
    user.click("The point is the decimal mark")
    user.turn_to("Data")
    assert user.table("Data table")[0] == ["1", "1234"]
    user.choose("Decimal mark", "Comma")
    assert user.table("Data table")[0] == ["1", "1,234"]
    user.fill("Header row", "0")
    user.press("Return")
    assert user.table("Data table")[0] == ["x", "y"]


def test_the_worksheet_reopens_without_its_data_file_and_reloads_a_changed_one(user, table, tmp_path):
    path = table(CALIBRATION)
    user.add("Tick terms")
    user.click("Term conc")
    user.pick("Add variations", "Line, quadratic")
    user.paths += [tmp_path / "a.bicsheet"] * 2
    user.press("Ctrl+S")
    path.unlink()
    user.press("Ctrl+O")
    assert user.read("Verdict") == "Cubic has the lowest BIC, by 9.728"
    path.write_text(CALIBRATION.replace("3;\n", "3;5,7\n"), "utf-8")
    user.paths.append(path)
    user.press("F5")
    user.settle()
    assert [(fit.name, fit.n) for fit in user.window.document.view.evaluation.fits] == [
        ("Line", 9),
        ("Quadratic", 9),
        ("Cubic", 9),
    ]


def test_a_pasted_table(user):
    QApplication.clipboard().setText("x\ty\n1\t2\n2\t4.5\n")
    user.menu("Paste a table")
    user.turn_to("Data")
    assert user.table("Data table") == [["1", "2"], ["2", "4.5"]]


def test_from_a_pasted_printout_to_a_verdict(user):
    user.press("Ctrl+N")
    user.paste(ANOVA)
    assert "RSS = 90.00" in user.read("What was read") and not user.find("Add from the printout").isEnabled()
    user.fill("Number of observations", "20")
    user.press("Return", "Space", "Tab", "Space", "Tab", "Space")
    assert user.read("Verdict") == "y ~ x has the lower BIC, by 0.889"


def test_a_reml_printout_is_refused(user):
    QApplication.clipboard().setText("Linear mixed-effects model fit by REML\n  Data: d\n")
    user.pick("Add", "Paste a printout")
    assert "REML" in user.read("Printout problem")


def test_a_cell_that_is_still_being_typed_is_saved(user, table, tmp_path):
    table("x,y\n1,2\n2,4\n")
    select(user, (0, 1))
    user.write("7")
    user.paths.append(tmp_path / "a.bicsheet")
    user.press("Ctrl+S")
    assert worksheets.load(tmp_path / "a.bicsheet").worksheet.data.corrections.cells == ((0, 1, "7"),)


def test_opening_another_table_starts_another_worksheet(user, table, tmp_path):
    path = table(CALIBRATION)
    user.add("Tick terms")
    user.paths += [tmp_path / "a.bicsheet", path]
    user.press("Ctrl+S", "Ctrl+O")
    assert (user.window.document.path, user.window.document.sheet.candidates) == (None, ())


def test_reloading_keeps_an_examples_models(user):
    user.menu("From data: Credit, with a subset search")
    user.paths.append(RESOURCES / "examples" / "Credit.csv")
    user.press("F5")
    user.turn_to("Fits")
    assert user.read("Verdict so far").startswith("Four terms has the lowest BIC")


def test_raw_data_pasted_among_the_candidates_is_offered_as_a_table(user):
    user.press("Ctrl+N")
    user.paste("x\ty\tz\n1\t2.5\t3\n2\t4.5\t1\n")
    user.click("Use it as a data table")
    user.turn_to("Data")
    assert user.table("Data table") == [["1", "2.5", "3"], ["2", "4.5", "1"]]


def test_a_printout_opened_as_a_table_is_read_as_a_printout(user, table):
    table(ANOVA)
    assert "RSS = 90.00" in user.read("What was read")


def test_the_field_in_which_a_cell_is_typed_has_a_name(user, table):
    table("x,y\n1,2.1\n2,3.9\n3,6.2\n")
    select(user, (2, 1))
    user.write("7")
    assert user.find("Cell in row 3, column 2").text() == "7"


def test_a_save_takes_the_cell_being_typed_and_typing_goes_on(user, table, tmp_path):
    table("x,y\n1,2.1\n2,3.9\n3,6.2\n")
    user.paths.append(path := tmp_path / "a.bicsheet")
    user.press("Ctrl+S")
    select(user, (2, 1))
    user.write("9")
    user.press("Ctrl+S")
    assert worksheets.load(path).worksheet.data.corrections.cells == ((2, 1, "9"),)
    user.write("5")
    user.press("Return")
    assert user.table("Data table")[2] == ["3", "95"]


def test_a_reload_takes_the_cell_being_typed(user, table):
    path = table("x,y\n1,2.1\n2,3.9\n3,6.2\n")
    select(user, (2, 1))
    user.write("9")
    path.write_text("x,y\n1,2.1\n2,3.9\n3,6.2\n4,8.1\n")
    user.press("F5")
    assert user.table("Data table")[2:] == [["3", "9"], ["4", "8.1"]]
