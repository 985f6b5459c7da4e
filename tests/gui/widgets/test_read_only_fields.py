"""The Edit menu changes no text that the keyboard cannot change."""

from PySide6.QtWidgets import QApplication

from core.worksheet.inputs import Exercise
from tests.sheets import line_and_curve


def select_all(field):
    field.setFocus()
    field.selectAll()
    return field


def test_cut_only_copies_a_figure_of_an_exercise(user):
    user.open(line_and_curve(exercise=Exercise("E")))
    field = select_all(user.find("RSS of Line"))
    user.menu("Cut")
    assert field.text() == QApplication.clipboard().text() == "100"


def test_paste_leaves_a_figure_of_an_exercise_alone(user):
    user.open(line_and_curve(exercise=Exercise("E")))
    field = select_all(user.find("RSS of Line"))
    QApplication.clipboard().setText("other")
    user.menu("Paste")
    assert field.text() == "100"
