"""Typing a first comparison. By hand: 50 ln 0.9 + ln 50 = −1.356."""

import pytest
from msgspec.structs import replace
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication, QCheckBox, QPushButton

from core.files import examples
from core.worksheet.candidates import Measure
from core.worksheet.inputs import Exercise
from core.worksheet.saved import Progress
from gui.widgets.fields import Field
from tests.data_sheets import fitted
from tests.sheets import three_models, typed


def n_of(user):
    return [candidate.n for candidate in user.window.document.sheet.candidates]


def places_of_fields(user):
    user.settle()
    fields = [field for field in user.window.findChildren(Field) if field.isVisible()]
    return [(field.mapToGlobal(QPoint()), field.size()) for field in fields]


@pytest.mark.parametrize("size", [(1366, 768), (1093, 614)])
@pytest.mark.parametrize("key", ["Return", "Tab"])
def test_it_takes_one_click_five_figures_and_two_ticks(user, key, size):
    user.window.resize(*size)
    user.click("Start my own")
    for figure in ("50", "2", "250", "3", "225"):
        user.write(figure)
        user.press(key)
    boxes = [box for box in user.window.findChildren(QCheckBox) if box.isVisible()]
    assert len(boxes) == 2 and not any(box.visibleRegion().isEmpty() for box in boxes)
    for box in boxes:
        user.click(box.accessibleName())
    assert user.read("Verdict") == "Model 2 has the lower BIC, by 1.356"
    assert user.find("n of Model 2").text() == "50" and not user.find("n of Model 2").isReadOnly()


@pytest.mark.parametrize("title", [examples.TITLES[0], "Several candidates: heat of cement"])
def test_the_rows_get_narrower_with_the_window(user, title):
    user.menu(title)
    card, line = user.window.tabs.worksheet.candidates, user.window.fontMetrics().height()
    user.window.resize(80 * line, 768)
    user.settle()
    wide = card.minimumSizeHint().width()
    user.window.resize(50 * line, 512)
    user.qtbot.waitUntil(lambda: card.minimumSizeHint().width() < wide)


def test_the_first_screen_has_one_filled_button_and_few_fields(user):
    buttons = [each for each in user.window.findChildren(QPushButton) if each.isVisible()]
    assert [each.text() for each in buttons if each.objectName() == "primary"] == ["Next"]
    assert len(places_of_fields(user)) == 8 and not user.all("More for Line")
    assert "simple" in user.screen() and "complex" in user.screen()


def test_a_printout_and_a_data_file_are_two_clicks_away_from_an_example_and_one_from_a_blank(user):
    assert {"Paste a printout", "Fit to a data file…"} <= set(user.offered("Add"))
    user.click("Start my own")
    assert user.all("Paste a printout") and user.all("Fit to a data file")


def test_a_rows_menu_brings_out_the_response_and_a_measure_for_each_row(user):
    user.open(typed(("A", 20, 2, 100), ("B", 20, 3, 90)))
    user.find("Name of B").setFocus()
    user.pick("More for B", "Name its response")
    user.write("height")
    user.fill("Response of A", "weight")
    user.press("Tab")
    assert "weight" in user.read("Message") and "height" in user.read("Message")
    user.fill("Response of A", "")
    user.fill("Response of B", "")
    assert user.all("Response of A")  # The column does not go while it is in use.
    user.pick("More for B", "Give its fit in another way")
    user.choose("How the fit of B is given", "Residual standard error")
    assert [c.measure for c in user.window.document.sheet.candidates] == [Measure.RSS, Measure.SIGMA]
    assert not user.all("How the fits are given")


def test_two_pasted_columns_fill_the_two_that_are_in_view(user):
    user.press("Ctrl+N", "Shift+Tab")
    user.paste("A\t30\nB\t30")
    assert n_of(user) == ["30", "30"] and not user.all("Response of A")


def test_a_message_about_a_formula_names_its_candidate_and_moves_no_row(user, tmp_path):
    table = tmp_path / "table.csv"
    table.write_text("x,y\n1,2.1\n2,3.9\n3,6.4\n4,7.7\n5,10.3\n6,11.8\n")
    user.open(fitted(table, A="y ~ x", B="y ~ 1"))
    user.turn_to("Worksheet")
    before = places_of_fields(user)
    user.fill("Formula of A", "y ~ weight")
    user.press("Return")
    assert user.read("Message").startswith("A: ") and "weight" in user.read("Message")
    assert places_of_fields(user) == before


def test_an_exercise_shows_its_whole_response_in_the_narrowest_window(user):
    user.window.resize(1093, 614)
    sheet = typed(("Model A", 50, 2, 250), ("Model B", 50, 3, 225))
    sheet = sheet.with_field(sheet.candidates[0].id, "response", "log(power use)")
    user.open(replace(sheet, exercise=Exercise("Power")), progress=Progress(checking=True))
    for field in map(user.find, ("Name of Model A", "Response of Model A")):
        assert field.fontMetrics().horizontalAdvance(field.text()) + 14 <= field.width()


def test_an_n_that_the_user_typed_is_never_overwritten(user):
    user.press("Ctrl+N")
    user.write("5")
    user.fill("n of Model 2", "5")
    user.find("n of Model 1").setFocus()
    user.press("End")
    user.write("0")
    assert n_of(user) == ["50", "5"]


def test_a_finished_row_keeps_its_n_so_a_mismatch_shows(user):
    user.press("Ctrl+N")
    for value in ("50", "2", "250", "3", "225"):
        user.write(value)
        user.press("Return")
    user.fill("n of Model 1", "48")
    user.press("Tab")
    assert n_of(user) == ["48", "50"]
    assert "Model 1 uses 48 observations, but Model 2 uses 50" in user.read("Message")


def test_every_empty_n_follows_and_one_undo_takes_it_back(user):
    user.open(typed(("A", "", 2, 100), ("B", "", 3, 90), ("C", 7, 4, 80), ("D", "", "", "")))
    user.fill("n of A", "120")
    assert n_of(user) == ["120", "120", "7", "120"]
    user.press("Ctrl+Z")
    assert n_of(user) == ["", "", "7", ""]


def test_a_half_typed_n_is_not_scolded_in_the_rows_that_follow(user):
    user.open(typed(("A", "", 2, 100), ("B", "", 3, 90)))
    user.fill("n of A", "1")
    assert "B" not in user.read("Message")


@pytest.mark.parametrize("size", [(1366, 768), (1093, 614)])
def test_no_field_moves_while_one_types(user, size):
    user.window.resize(*size)
    before = places_of_fields(user)
    for name, text in (("RSS of Line", "1234567.891234"), ("n of Line", "1000000"), ("RSS of Line", "9x")):
        user.fill(name, text)
        assert places_of_fields(user) == before, text
    user.press("Return")
    assert "RSS of Line is “9x”" in user.read("Message")
    assert QApplication.focusWidget() is user.find("Name of Curve") and places_of_fields(user) == before


def test_the_list_of_ways_to_give_a_fit_has_whole_names(user):
    user.choose("How the fits are given", "Residual standard error")
    assert {c.measure for c in user.window.document.sheet.candidates} == {Measure.SIGMA}


def test_an_emptied_figure_takes_the_working_away_and_moves_nothing(user):
    user.open(three_models())
    user.click("Step 4: Penalty and sign")
    user.settle()
    plot = user.find("Both terms against n")
    before = plot.mapToGlobal(QPoint()), plot.size()
    user.fill("RSS of B", "")
    assert (user.read("Verdict"), user.read("Working of step 4"), user.curves()) == ("No ranking yet", "", {})
    assert "1.956" not in user.screen() and not user.all("Ranking")
    assert (plot.mapToGlobal(QPoint()), plot.size()) == before
    user.write("195.0478")
    assert user.read("Working of step 4").endswith("+1.956")  # R: 164.471 − 162.515.
    user.fill("RSS of B", "")
    user.press("Tab")
    assert user.all("Question of step 1") and not user.all("Question of step 4")
