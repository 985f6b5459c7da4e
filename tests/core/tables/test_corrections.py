"""Expected cells are worked out by hand from the small tables here."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.base.findings import InputError
from core.files.data import read_pasted_table
from core.tables.corrections import after_reload, cell_text, corrected
from core.tables.table import ColumnKind, Corrections, Stack

TEXT = "g,a,b,day\nu,1,10,2024-03-01\nv,1o,-999,\nU,3,9.5,2024-03-04\nTotal,4,-979.5,\n"
TABLE = read_pasted_table(TEXT)


def cells(table, place):
    return [cell_text(table.columns[place], row) for row in range(table.rows)]


def codes(table):
    return [finding.code for finding in table.findings]


def test_what_is_untouched_is_shared():
    assert corrected(TABLE, Corrections()) is TABLE
    fixed = corrected(TABLE, Corrections(cells=((1, 1, "2"),)))
    assert fixed is corrected(TABLE, Corrections(cells=((1, 1, "2"),)))
    assert [a is b for a, b in zip(fixed.columns, TABLE.columns, strict=True)] == [True, False, True, True]
    assert cells(TABLE, 1) == ["1", "1o", "3", "4"]


def test_a_fixed_cell_is_read_like_its_column():
    fixes = ((1, 1, " 2.5 "), (0, 2, "oops"), (2, 2, "na"), (1, 3, "2024-03-02"), (2, 0, "u"))
    fixed = corrected(TABLE, Corrections(cells=fixes))
    assert fixed.columns[1].numbers.tolist() == [1, 2.5, 3, 4] and fixed.columns[1].codes is None
    assert cells(fixed, 2) == ["oops", "-999", "", "-979.5"]
    assert fixed.columns[3].numbers[1] - fixed.columns[3].numbers[0] == 1
    assert fixed.columns[0].texts == ("Total", "u", "v")
    assert "similar-levels" in codes(TABLE) and "similar-levels" not in codes(fixed)


def test_a_fix_follows_the_files_decimal_mark():
    table = read_pasted_table("x;y\n1,5;1\n2;2\n")
    fixed = corrected(table, Corrections(cells=((0, 1, "1,234"), (1, 1, "2.5"))))
    assert fixed.columns[1].numbers.tolist() == [1.234, 2.5]
    assert cell_text(fixed.columns[1], 0, ",") == "1,234"


def test_values_and_strays_are_marked_missing():
    marked = corrected(TABLE, Corrections(missing=((1, "1o"), (2, "-999.0"), (0, "v"))))
    assert [marked.columns[place].missing.tolist() for place in range(3)] == [[False, True, False, False]] * 3


def test_kinds_convert():
    changed = corrected(
        TABLE, Corrections(kinds=((0, ColumnKind.NUMBER), (2, ColumnKind.TEXT), (3, ColumnKind.TEXT)))
    )
    assert changed.columns[0].texts == ("Total", "U", "u", "v") and changed.columns[0].numbers is not None
    assert changed.columns[2].texts == ("-979.5", "-999", "10", "9.5") and changed.columns[2].numbers is None
    assert cells(changed, 3) == ["2024-03-01", "", "2024-03-04", ""]


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        ("25/03/2024", ["2024-02-01", "2024-03-25"]),
        ("3/25/2024", ["2024-01-02", "2024-03-25"]),
        ("03/04/2024", ["01/02/2024", "03/04/2024"]),
    ],
)
def test_other_dates_convert_only_if_one_order_fits(second, expected):
    table = read_pasted_table(f"day,y\n01/02/2024,1\n{second},2\n")
    assert cells(corrected(table, Corrections(kinds=((0, ColumnKind.DATE),))), 0) == expected


def test_rows_are_left_out_and_put_back():
    assert corrected(TABLE, Corrections(left_out=(1,))).left_out == (1, 3)
    back = corrected(TABLE, Corrections(put_back=(3,)))
    assert back.left_out == () and "totals-row" not in codes(back)


def test_replicates_stack():
    stacked = corrected(TABLE, Corrections(stack=Stack(("b", "a"), "y")))
    assert [column.name for column in stacked.columns] == ["g", "day", "y", "replicate"]
    assert cells(stacked, 0) == ["u", "v", "U", "Total"] * 2
    assert cells(stacked, 2) == ["10", "-999", "9.5", "-979.5", "1", "1o", "3", "4"]
    assert cells(stacked, 3) == ["b"] * 4 + ["a"] * 4
    assert stacked.left_out == (3, 7)


def test_a_reload_keeps_what_still_applies_and_names_the_rest():
    new = read_pasted_table("a,g,day\n1,u,2024-03-01\n2,v,\n3,U,2024-03-04\n")
    old = Corrections(
        cells=((1, 1, "2"), (2, 0, "u")),
        kinds=((1, ColumnKind.TEXT),),
        missing=((2, "-999"),),
        left_out=(0,),
        put_back=(3,),
        stack=Stack(("a", "b"), "y"),
    )
    carried, (finding,) = after_reload(TABLE, new, old)
    assert carried == Corrections(cells=((2, 1, "u"),), kinds=((0, ColumnKind.TEXT),), left_out=(0,))
    assert all(words in finding.problem for words in ("“a” in row 2", "-999", "row 4", "stacking"))
    same = Corrections(cells=old.cells, stack=old.stack)
    assert after_reload(TABLE, read_pasted_table(TEXT), same) == (same, ())


PLACES = st.integers(-1, 4) | st.integers(0, 3)
TEXTS = st.sampled_from(["", "1", "1o", "a", "b", "2024-03-01", "1e400"]) | st.text(max_size=4)


def some(*parts):
    return st.lists(st.tuples(*parts), max_size=2).map(tuple)


@given(
    st.builds(
        Corrections,
        cells=some(PLACES, PLACES, TEXTS),
        kinds=some(PLACES, st.sampled_from(ColumnKind)),
        missing=some(PLACES, TEXTS),
        left_out=st.lists(PLACES, max_size=2).map(tuple),
        stack=st.none() | st.builds(Stack, st.sampled_from([("a", "b"), ("a", "g"), ()]), TEXTS),
    )
)
def test_any_corrections_give_a_table_or_a_message(corrections):
    try:
        table = corrected(TABLE, corrections)
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert all(len(cells(table, place)) == table.rows for place in range(len(table.columns)))
        assert all(list(column.texts) == sorted(set(column.texts)) for column in table.columns)
