"""An exercise is locked by the document, whatever a view lets the user press."""

import pytest
from msgspec.structs import replace

from core.files import examples
from core.worksheet import edits, table_edits
from core.worksheet.error_model import Weights
from core.worksheet.inputs import Exercise, Statement, Worksheet
from tests.sheets import line_and_curve

EXERCISE = Exercise("E")
EDITS = {
    "a figure": lambda sheet: sheet.with_field(1, "value", "5"),
    "a name": lambda sheet: sheet.with_field(1, "name", "Mine"),
    "adding": lambda sheet: sheet.with_blank(),
    "removing": lambda sheet: sheet.without(1),
    "moving": lambda sheet: sheet.with_moved(1, 1),
    "a confirmation": lambda sheet: sheet.with_statement(Statement.ROWS, False),
    "exact figures": lambda sheet: sheet.with_exact_figures(),
    "the decimal mark": lambda sheet: edits.with_decimal_mark(sheet, ","),
    "unlocking": lambda sheet: replace(sheet, exercise=None),
    "another worksheet": lambda sheet: Worksheet(),
    "beside a free setting": lambda sheet: edits.with_folds(sheet.without(1), seed=2),
}


def assert_refused(user, sheet, changes):
    user.open(sheet)
    document = user.window.document
    for label, change in changes.items():
        user.window.banner.dismiss()
        document.edit(label, change)
        assert document.sheet == sheet, label
        assert "exercise" in user.read("Banner"), label
    assert not document.history.canUndo()


def test_no_edit_to_typed_figures_gets_through(user):
    assert_refused(user, line_and_curve(exercise=EXERCISE), EDITS)


def test_no_edit_to_the_data_gets_through(user):
    sheet = next(sheet for sheet in map(examples.example, examples.TITLES) if sheet.data)
    changes = {
        "a cell": lambda sheet: table_edits.with_cell(sheet, 0, 1, "12345"),
        "rows": lambda sheet: table_edits.with_rows(sheet, [0], True),
        "weights": lambda sheet: edits.with_weights(sheet, Weights(sheet.data.table.columns[1].name)),
    }
    assert_refused(user, replace(sheet, exercise=EXERCISE, example=False), changes)


def test_typing_is_refused_even_in_a_field_that_forgot_the_lock(user):
    user.open(line_and_curve(exercise=EXERCISE))
    user.find("RSS of Line").setReadOnly(False)
    user.fill("RSS of Line", "5")
    assert user.window.document.sheet.candidate(1).value == "100"


@pytest.mark.parametrize(
    "change",
    [
        lambda sheet: edits.with_pair(sheet, (2, 1)),
        lambda sheet: edits.with_folds(sheet, seed=2),
        lambda sheet: edits.with_search_settings(sheet, max_size=2),
    ],
)
def test_a_student_may_still_explore(user, change):
    user.open(sheet := line_and_curve(exercise=EXERCISE))
    user.window.document.edit("exploring", change)
    assert user.window.document.sheet == change(sheet) != sheet
