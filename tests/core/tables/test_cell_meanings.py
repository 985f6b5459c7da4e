"""Decimal marks, times, missing cells and what a workbook hides. The inputs are made up, and read by eye."""

import zipfile
from datetime import time, timedelta

import pytest
import xlsxwriter

from core.files.data import read_pasted_table, read_table
from core.files.tables.decimal_mark import AmbiguousDecimal
from core.tables.corrections import cell_text
from core.tables.table import ColumnKind, Layout
from tests.paths import ROOT

DATA = ROOT / "tests" / "data/tables"


def read(cells, separator="\t", **layout):
    """A table whose second column has these cells, which | parts."""
    lines = [f"{row % 3}{separator}{cell}" for row, cell in enumerate(cells.split("|"))]
    return read_pasted_table("\n".join([f"i{separator}y", *lines]), Layout(**layout))


def shown(table, place=1):
    return "|".join(cell_text(table.columns[place], row) for row in range(table.rows))


def said(table, code):
    (finding,) = (finding for finding in table.findings if finding.code == code)
    return finding.problem


@pytest.mark.parametrize(
    ("cells", "separator", "in_thousands"),
    [
        ("997|1.038|1.120", "\t", "997|1038|1120"),
        ("997|1.038|1.120", ";", "997|1038|1120"),
        ("-850|-1.200|-2.425", " ", "-850|-1200|-2425"),
        ("5|40|2.038|850.200", "\t", "5|40|2038|850200"),
        ("997 €|1.038 €|1.120 €", "\t", "997|1038|1120"),
    ],
)
def test_a_point_beside_whole_numbers_is_asked_about(cells, separator, in_thousands):
    with pytest.raises(AmbiguousDecimal, match=r"Beside “.*could mean.*--decimal"):
        read(cells, separator)
    assert shown(read(cells, separator, decimal=",")) == in_thousands


def test_commas_between_fields_do_not_excuse_997_beside_1_038():
    with pytest.raises(AmbiguousDecimal, match=r"“997”.*“1\.038” could mean 1\.038 or 1038"):
        read("997|1.038|1.120", ",")


@pytest.mark.parametrize("separator", ",\t")
@pytest.mark.parametrize(
    "cells",
    [
        "1.038|2.114|3.207",
        "997|1.038|0.125",
        "997|1.038|12.5",
        "997|1.038|1500",
        "0|1.038|2.114",
        "1|1.038|1.214",
        "100|98.123|95.456",
    ],
)
def test_ordinary_decimals_are_read_without_a_word(cells, separator):
    table = read(cells, separator)
    assert (shown(table), table.findings) == (cells, ())


def test_a_whole_number_that_fits_among_decimals_gets_only_a_caution():
    table = read("1.038|2|2.114|3.207")
    assert shown(table) == "1.038|2|2.114|3.207" and "smaller" in said(table, "thousands")


@pytest.mark.parametrize(
    ("cells", "expected", "unit"),
    [
        ("0:04:16|1:00:00|26:00:01.5", "256|3600|93601.5", "seconds"),
        ("0|0:00:30|-0:01:00|NA", "0|30|-60|", "seconds"),
        ("12:15 AM|11:00 a.m.|12:00 PM|1:30:05 pm", "900|39600|43200|48605", "seconds"),
        ("01:02.5|02:10.25|03:00", "62.5|130.25|180", "seconds"),
        ("58:30|59:45|1:00:30", "3510|3585|3630", "seconds"),
        ("0:30|7:45|75:00", "0.5|7.75|75", "minutes if"),
    ],
)
def test_elapsed_times_are_numbers_with_a_stated_unit(cells, expected, unit):
    table = read(cells)
    assert (table.columns[1].kind, shown(table)) == (ColumnKind.NUMBER, expected)
    assert unit in said(table, "times")


def test_a_bare_number_among_times_is_a_stray_cell():
    assert read("0:01:00|90|0:02:00|0:61:00|0:03:00").columns[1].texts == ("0:61:00", "90")


def test_dates_that_a_workbook_converted_only_in_part_are_not_trusted():
    """It may have swapped the day and the month of those that it took."""
    assert read("2024-01-03|2024-02-03|25/03/2024").columns[1].texts == ("25/03/2024",)


def test_a_clock_that_passes_midnight_gets_a_caution():
    assert "row 3" in said(read("23:40:00|23:50:00|00:00:00|00:10:00"), "midnight")


@pytest.mark.parametrize(
    ("cells", "expected", "order"),
    [
        ("01/02/2024|25/03/2024", "2024-02-01|2024-03-25", "day, month, year"),
        ("1/2/2024|3/25/2024", "2024-01-02|2024-03-25", "month, day, year"),
        ("2024/1/2|2024/3/4", "2024-01-02|2024-03-04", "year, month, day"),
        ("30.03.24 7:30|02.04.24 18:00", "2024-03-30 07:30:00|2024-04-02 18:00:00", "day, month, year"),
        ("05/14/21 12:00:00 AM|05/14/21 01:00:00 PM", "2021-05-14|2021-05-14 13:00:00", "month, day, year"),
        ("2024-01-02 7:00|2024-01-02 10:00", "2024-01-02 07:00:00|2024-01-02 10:00:00", "year, month, day"),
        ("12/31/99|1/1/00", "1999-12-31|2000-01-01", "month, day, year"),
        ("2 Mar 2024|03-Apr-24", "2024-03-02|2024-04-03", "day, month, year"),
        ("March 2, 2024|Apr 3, 2024", "2024-03-02|2024-04-03", "month, day, year"),
    ],
)
def test_dates_that_fit_one_order_are_read(cells, expected, order):
    table = read(cells)
    assert (table.columns[1].kind, shown(table)) == (ColumnKind.DATE, expected)
    assert order in said(table, "times") and "days" in said(table, "times")


@pytest.mark.parametrize(
    "cells",
    [
        "01/02/2024|03/04/2024",
        "25/03/2024|03/25/2024",
        "21/05/14|21/05/15|21/05/16",
        "1:10|1:20|1:40",
        "50:50|70:30",
        "12:30|12:30:15|12:31",
    ],
)
def test_what_can_be_read_in_two_ways_is_not_guessed(cells):
    assert read(cells).columns[1].kind is ColumnKind.OTHER_DATE


@pytest.mark.parametrize(
    "cell",
    ["*", "#WERT!", "#NV", "#¡VALOR!", "#¿NOMBRE?", "#ДЕЛ/0!", "#Н/Д", "#N/B", "#ΔΙΑΙΡ./0!", "Fehler:502"],
)
def test_missing_numbers(cell):
    table = read(f"1.5|{cell}|4")
    assert (shown(table), table.columns[1].texts) == ("1.5||4", ())


def test_an_error_is_no_level_but_a_star_is():
    assert shown(read("a|#NV|*|#WERT!|#b")) == "a||*||#b"


@pytest.fixture
def workbook(tmp_path):
    """Reads the second sheet of a workbook, after a function has filled it."""

    def written(fill, old=b"", new=b""):
        with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
            book.add_worksheet("Cover").set_row(2, options={"hidden": True})
            fill(book, book.add_worksheet("R&D"))
        return edited(
            tmp_path / "a.xlsx", tmp_path / "b.xlsx", "xl/worksheets/sheet2.xml", [(old, new)], "R&D"
        )

    return written


def edited(source, target, member, changes, sheet):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            content = old.read(name)
            for before, after in changes if name == member else []:
                assert before in content
                content = content.replace(before, after)
            new.writestr(name, content)
    return read_table(target, Layout(sheet=sheet))


def test_a_merged_cell_belongs_to_each_of_its_rows(workbook):
    def fill(book, sheet):
        sheet.write_row("C3", ["drug", "dose", "signal"])
        sheet.merge_range("C4:C8", "A", None)
        sheet.merge_range("D4:D6", 0, None)
        sheet.merge_range("D7:D8", 2.5, None)
        sheet.write_column("E4", [1.1, 1.2, 1.4, 3.1, 3.3, 9.5])

    table = workbook(fill)
    assert (shown(table, 0), shown(table, 1)) == ("A|A|A|A|A|", "0|0|0|2.5|2.5|")
    assert "rows 4 to 8" in said(table, "merged-cells")


def test_a_merged_heading_is_not_copied_down(workbook):
    def fill(book, sheet):
        sheet.merge_range("A1:A2", "dose", None)
        sheet.write_column("A3", [1, 2, 4])
        sheet.write_column("B1", ["signal", "mV", 5, 3, 9])

    assert shown(workbook(fill), 0) == "1|2|4"


def test_a_name_merged_down_beside_a_group_of_names(workbook):
    def fill(book, sheet):
        sheet.merge_range("A1:A2", "dose")
        sheet.merge_range("B1:C1", "Readings")
        for row, cells in enumerate([["first", "second"], [2, 9], [5, 7], [6, 1]], 1):
            sheet.write_row(row, 1, cells)
        sheet.write_column("A3", [1, 2, 4])

    assert [column.name for column in workbook(fill).columns] == ["dose", "first", "second"]


def test_hidden_rows_and_formulas_without_a_value_are_named(workbook):
    def fill(book, sheet):
        sheet.write_column("A1", ["x", 1, 2, 4, 8, 9])
        sheet.write_column("B1", ["y", 7, 3])
        sheet.write_formula("B4", "=A4*2", value=77)
        sheet.write_formula("B5", "=A5*2", value=16)
        sheet.write_formula("B6", '=""', value="gone")
        for row in (2, 20):
            sheet.set_row(row, options={"hidden": True})

    table = workbook(fill, b"<v>77</v>", b"<v/>")
    assert "1 hidden row with data (its row 3)" in said(table, "hidden-rows")
    assert [finding.rows for finding in table.findings if finding.code == "hidden-rows"] == [(1,)]
    assert "1 formula with no stored value (its row 4)" in said(table, "bare-formulas")
    assert [finding.code for finding in workbook(fill, b"<v>gone</v>", b"<v></v>").findings] == [
        "hidden-rows"
    ]


def test_a_workbooks_times_are_seconds_on_both_sides_of_a_day(workbook):
    def fill(book, sheet):
        sheet.write_column("A1", ["y", 3, 1, 7, 8])
        sheet.write_column("B1", ["t", 0])
        sheet.write_datetime("B3", time(0, 4, 16), book.add_format({"num_format": "h:mm:ss"}))
        for row, hours in ((3, 12), (4, 25.5)):
            sheet.write_datetime(row, 1, timedelta(hours=hours), book.add_format({"num_format": "[h]:mm:ss"}))

    assert shown(workbook(fill)) == "0|256|43200|91800"


def test_an_ods_sheet_shows_its_merges_hidden_rows_and_bare_formulas(tmp_path):
    def number(value, more=""):
        return f'<table:table-cell office:value-type="float" office:value="{value}" {more}/>'

    def row(*cells, more=""):
        return f"<table:table-row {more}>{''.join(cells)}</table:table-row>"

    rows = [
        row(number(5, 'table:number-rows-spanned="2"'), number(1.5)),
        row("<table:covered-table-cell/>", number(2.5), more='table:visibility="collapse"'),
        row(number(6), '<table:table-cell table:formula="of:=1+1"/>'),
        row(number(8), number(4, 'table:formula="of:=2+2"')),
    ]
    sheet = f'<table:table table:name="New">{"".join(rows)}</table:table></office:spreadsheet>'
    changes = [(b"</office:spreadsheet>", sheet.encode())]
    table = edited(DATA / "seedlings.ods", tmp_path / "a.ods", "content.xml", changes, "New")
    assert (shown(table, 0), shown(table, 1)) == ("5|5|6|8", "1.5|2.5||4")
    assert "its row 2" in said(table, "hidden-rows") and "its row 3" in said(table, "bare-formulas")


@pytest.mark.parametrize(
    "mark", ["n.d.", "ND", "BDL", "b.d.l.", "<LOD", "< LOQ", "-", "—", "n/d", "not detected", "<0.5"]
)
@pytest.mark.parametrize("numbers", ["1.08", "1.08|5.38", "2|2|3"])
def test_a_few_numbers_among_placeholders_are_numbers(mark, numbers):
    column = read("|".join([*[mark] * 8, numbers, *[mark] * 8])).columns[1]
    assert (column.kind, column.texts) == (ColumnKind.NUMBER, (mark,))


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        ("ND|ND|BDL|BDL|lost|ND|1.5|2.5", ColumnKind.NUMBER),
        ("ei|ei|ei|ei|ei|1.5|2.5", ColumnKind.NUMBER),
        ("control|control|control|control|control|5|5|10|10", ColumnKind.TEXT),
        ("-|-|0|0|0|+|+", ColumnKind.TEXT),
        ("ND|NY|ND|SD|NY", ColumnKind.TEXT),
        # Bands.
        ("<25|25-29|30-35|>35|<25|>35", ColumnKind.TEXT),
        ("<25|<25|<25|25–64|65+|NA", ColumnKind.TEXT),
        ("<25|≥25|<25|≥25", ColumnKind.TEXT),
        ("<1.5|<1.5|1.5 to 3|> 3|unknown", ColumnKind.TEXT),
        ("0|0|0|0|1-2|3-5|>5", ColumnKind.TEXT),
        ("0|1|2|3+|0|1|2|0", ColumnKind.TEXT),
        ("1|2|3|4|5-6|7+|1|2", ColumnKind.TEXT),
        # Measurements beyond a limit.
        ("18|25|31|44|90+|52", ColumnKind.NUMBER),
        ("1|2|3|4|>4|1", ColumnKind.NUMBER),
        ("1|2|3|4|5|3-4", ColumnKind.NUMBER),
        ("<0.5|0.7|1.2|<0.5|>100", ColumnKind.NUMBER),
        ("<0.5|<0.5|<0.5|0.7|>100", ColumnKind.NUMBER),
        ("<0.5|<0.1|<0.5", ColumnKind.NUMBER),
        ("<0.5|<0.5|0.7|2-3", ColumnKind.NUMBER),
        ("1|2|3|4|5-6|7", ColumnKind.NUMBER),
    ],
)
def test_groups_are_told_from_numbers_with_stray_cells(cells, kind):
    assert read(cells).columns[1].kind is kind


@pytest.mark.parametrize("row", ["n.d.,n.d.", "ND,BDL", "-,-"])
def test_a_row_of_placeholders_is_no_header(row):
    lines = ["lead,zinc", row, row, "n.d.,1.8", row, "4.39,2.62", row, "6.31,5.83", row]
    table = read_pasted_table("\n".join(lines))
    assert ([column.name for column in table.columns], table.rows) == (["lead", "zinc"], 8)
