"""Reading off in the Fits tab, and names in full. The figures are from R 4.2.2's predict and uniroot."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication
from pytest import approx

from core.worksheet.inputs import Wanted
from gui.widgets.fields import finish_typing
from tests.data_sheets import BENCH, fitted

X, Y = (
    "Toluene injected on the column (pg)",
    "Integrated peak area of the m/z 91 fragment (counts per second)",
)
STANDARDS = [line.split("\t") for line in BENCH.splitlines()[1:]]
CALIBRATION = f"Sample,{X},{Y}\n" + "".join(f"Std {i},{row[0]},{row[2]}\n" for i, row in enumerate(STANDARDS))


@pytest.fixture
def line(user):
    user.open(fitted(BENCH, Line="y ~ x", Both="y ~ x + w"))
    user.turn_to("Fits")
    view = user.find("Ranked candidates")
    user.click_item(
        view, view.model().index([row[1] for row in user.table("Ranked candidates")].index("Line"), 1)
    )
    user.turn_to("Read off", "Results")
    return user


def test_the_answer_follows_typing_and_is_drawn_on_the_fit(line):
    line.write("30")
    assert line.table("Values read off") == [["30", "12.7", "6.7 to 18.8"]]
    assert line.read("About the values read off") == "Each interval is for one new reading."
    plot = line.find("Data and fits")
    guide, bar = ([list(each) for each in item.getData()] for item in plot.thread_items if item.isVisible())
    assert (guide[0][1:], guide[1][:2], bar[0]) == (
        approx([12.674967] * 2),
        approx([30, 30]),
        approx([6.65758, 18.797163]),
    )
    assert "12.7 (6.7 to 18.8)" in [label.text for label in plot.placed_labels()]
    (band,) = plot.shown.ribbons
    assert np.interp(10, band.x, band.high) == approx(37.4533895, abs=0.01)
    line.turn_to("Parameters", "Results")
    assert not any(item.isVisible() for item in plot.thread_items)


def test_values_are_added_changed_removed_and_undone(line):
    line.write("30")
    line.press("Return")
    line.paste("Area\n70\n80\n")
    assert [row[1:] for row in line.table("Values read off")[1:]] == [
        ["30.5", "above 24.1"],
        ["—", "Outside the range of the data"],
    ]
    line.find("Values read off").setFocus()
    line.press("Down", "Delete", "Return")
    line.write("5")
    assert line.window.document.sheet.read_off.solve == (Wanted("30"), Wanted("5"))
    line.press("Ctrl+Z")
    assert [row[0] for row in line.table("Values read off")] == ["30", "80"]
    assert not line.find("Value to read off").text()


def test_a_value_being_typed_is_handed_over_before_a_command(line, qtlog):
    line.write("30")
    finish_typing()
    assert line.window.document.sheet.read_off.solve == (Wanted("30"),)
    assert not [record for record in qtlog.records if "setSelection" in record.message]


def test_y_is_found_from_x_and_copied_with_each_end_in_a_cell(line):
    line.click("Find y from x")
    line.write("10")
    line.click("Copy the table")
    assert QApplication.clipboard().text().split() == [
        "x",
        "y",
        "95%",
        "low",
        "95%",
        "high",
        "10",
        "24",
        "11",
        "37",
    ]


def test_a_fit_with_two_predictors_says_why_nothing_is_read(line):
    line.write("30")
    view = line.find("Ranked candidates")
    line.click_item(view, view.model().index(1 - view.currentIndex().row(), 1))
    assert "Both has x and w" in line.read("About the values read off") and not line.all("Values read off")


def test_a_calibration_with_unknowns_goes_to_a_report_and_no_name_is_cut(user, table, tmp_path):
    table(CALIBRATION + "River A,,30\nRiver B,,900\n")
    user.add("Straight line")
    user.pick("Add variations", "Line and quadratic")
    user.click("Read off the 2 rows with no x")
    assert user.read("Whose results") == "Line, 1/x²"
    assert user.table("Values read off")[0] == ["River A", "30", "12.5", "8.7 to 22.5"]
    user.paths.append(tmp_path / "report.html")
    user.click("Export report")
    text = (tmp_path / "report.html").read_text("utf-8")
    assert "8.7 to 22.5" in text and "…" not in text and "`" not in text
    view = user.find("Ranked candidates")
    for place, row in enumerate(user.table("Ranked candidates")):
        needed = view.fontMetrics().boundingRect(
            0, 0, view.columnWidth(1) - 12, 0, Qt.TextFlag.TextWordWrap, row[1]
        )
        assert needed.height() <= view.rowHeight(place)


def test_an_ld50_needs_no_formula(user, table):
    table(
        "Dose per larva (ng),Larvae dead,Larvae tested\n"
        + "".join(f"{r[0]},{r[5]},{r[6]}\n" for r in STANDARDS)
    )
    assert user.find("Out of").currentText() == "Larvae tested"
    user.add("Straight line")
    user.pick("Add variations", "A line in log")
    assert user.table("Parameters")[2][0] == "Odds ratio, log(x)"
    user.click("Read off the LD50")
    assert user.table("Values read off") == [["0.5", "5.06", "4.09 to 6.26"]]
    assert "for the fitted mean" in user.read("About the values read off")
