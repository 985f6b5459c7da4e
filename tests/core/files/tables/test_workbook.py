"""The seedlings workbooks were typed for these tests, and saved by LibreOffice in three formats."""

import subprocess
import sys
import zipfile

import pytest

from core.base.findings import InputError
from core.files.data import read_table
from core.tables.corrections import cell_text
from core.tables.table import ColumnKind, Layout
from tests.paths import ROOT

DATA = ROOT / "tests/data/tables"


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_the_first_sheet_with_a_table_is_read(suffix):
    table = read_table(DATA / f"seedlings.{suffix}")
    assert {c.name: (c.kind, [cell_text(c, row) for row in range(4)]) for c in table.columns} == {
        "plot": (ColumnKind.TEXT, ["a", "7", "b", "Total"]),
        "day": (ColumnKind.DATE, ["2024-03-01", "2024-03-02", "2024-03-04", ""]),
        "height": (ColumnKind.NUMBER, ["1.234", "2.5", "4", "7.734"]),
        "mass": (ColumnKind.NUMBER, ["2", "", "3.5", "5.5"]),
    }
    assert table.left_out == (3,)
    assert (table.layout.sheet, table.layout.header_row) == ("Data", 4)
    assert table.sheets == ("About", "Data", "More")
    assert [finding.code for finding in table.findings] == ["other-sheets", "title-rows", "totals-row"]


def test_a_sheet_is_chosen_by_name():
    assert read_table(DATA / "seedlings.xlsx", Layout(sheet="more")).columns[1].numbers.tolist() == [2, 5]
    with pytest.raises(InputError, match=r"no sheet named “Less”.*“More”"):
        read_table(DATA / "seedlings.xlsx", Layout(sheet="Less"))


def edited(path, suffix, member, old, new):
    with zipfile.ZipFile(DATA / f"seedlings.{suffix}") as source, zipfile.ZipFile(path, "w") as target:
        assert old in source.read(member)
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new, name == member))


def far_xlsx_cell(path, column=b"XFD", row=1048576):
    far = b'<row r="%d"><c r="%s%d"><v>1</v></c></row></sheetData>' % (row, column, row)
    edited(path, "xlsx", "xl/worksheets/sheet2.xml", b"</sheetData>", far)


def sparse_xlsx_sheet(path):
    far_xlsx_cell(path, b"ALL", 90000)


def far_ods_cell(path):
    far = (
        b'<table:table-row table:number-rows-repeated="90000"><table:table-cell/></table:table-row>'
        b'<table:table-row><table:table-cell table:number-columns-repeated="999"/>'
        b'<table:table-cell office:value-type="float" office:value="1"/></table:table-row></table:table>'
    )
    edited(path, "ods", "content.xml", b"</table:table>", far)


def zip_bomb(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("xl/workbook.xml", b"")
        archive.filelist[0].file_size = 3 * 10**9  # The size is all that is looked at.


def huge_file(path):
    with path.open("wb") as file:
        file.truncate(10**9 + 1)


def too_many_cells(path):
    with path.open("wb") as file:
        for _ in range(101):
            file.write((b"1,2" + b"," * 98 + b"\n") * 10_000)


@pytest.mark.parametrize(
    ("make", "says"),
    [
        (far_xlsx_cell, "16,383 columns"),
        (sparse_xlsx_sheet, "stray cell"),
        (far_ods_cell, "stray cell"),
        (zip_bomb, "2 GB"),
        (huge_file, "1 GB"),
        (too_many_cells, "100,000,000 cells"),
    ],
)
def test_input_past_a_limit_is_refused_in_little_memory(tmp_path, make, says):
    pytest.importorskip("resource")
    make(path := tmp_path / "large")
    program = (
        "import os; os.environ['OPENBLAS_NUM_THREADS'] = '1'\n"
        "import pathlib, resource, sys, core.files.data as tables\n"
        "if sys.platform == 'linux': resource.setrlimit(resource.RLIMIT_AS, (500 << 20, 500 << 20))\n"
        "try: tables.read_table(pathlib.Path(sys.argv[1]))\n"
        "except tables.InputError as error: print(error)"
    )
    run = subprocess.run([sys.executable, "-c", program, path], cwd=ROOT, capture_output=True, text=True)
    path.unlink()
    assert says in run.stdout, run.stderr
