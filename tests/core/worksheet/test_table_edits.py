"""Leaving out the observations that a finding names."""

from core.files.data import read_pasted_table
from core.tables.corrections import corrected
from core.worksheet.inputs import Data, Worksheet
from core.worksheet.table_edits import with_stack, without_observations

SHEET = Worksheet(data=Data("a.csv", read_pasted_table("x,a,b\n1,10,20\n2,11,21\n4,13,27\n"), ""))


def test_a_plain_row_is_left_out():
    assert without_observations(SHEET, [1]).data.corrections.left_out == (1,)


def test_a_stacked_row_loses_only_the_replicates_named():
    data = without_observations(with_stack(SHEET, ("b", "a"), "y"), [0, 3, 5]).data
    table = corrected(data.table, data.corrections)
    assert table.left_out == (0, 3)
    assert table.columns[1].missing.tolist() == [False] * 5 + [True]
