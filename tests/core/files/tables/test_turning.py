"""Tables with a variable in each row. The inputs are made up, and read by eye. ¶ is a line break."""

import pytest
import xlsxwriter

from core.base.findings import InputError
from core.files.data import read_pasted_table, read_table
from core.files.tables import delimited
from core.tables.corrections import cell_text
from core.tables.table import Layout

TURNED = Layout(turned=True)
A, B = "0.4,0.9,1.1,1.9,2.4,2.6,3.3", "7.5,6.1,6.6,4.2,4.4,3.1,2.5"


def read(lines, layout=Layout()):
    return read_pasted_table(lines.replace("¶", "\n"), layout)


def shown(table):
    return " ".join(
        f"{c.name}={'|'.join(cell_text(c, row) for row in range(table.rows))}" for c in table.columns
    )


def is_called_sideways(lines):
    return any(f.code == "sideways" and "--turn" in f.problem for f in read(lines).findings)


@pytest.mark.parametrize(
    "lines",
    [
        f"Mode: Absorbance¶¶Cycle Nr.,1,2,3,4,5,6,7¶Time [s],0,60,120,181,240,300,361¶A1,{A}¶A2,{B}",
        "x,1,2,3,4,5¶y,2.1,3.9,6.2,8.1,9.7",
        f"Dose,100,30,10,3,1,0.3,0.1¶Rep 1,{A}¶Rep 2,{B}",
        f"Zeit (s),0,5,10,20,40,60,90¶Probe 1,{A}¶Probe 2,{B}",
        f"Time,0:00:00,0:05:00,0:10:00,0:15:00,0:20:00,0:25:00,0:30:00¶A1,{A}¶A2,{B}",
        f"Year,2015,2016,2017,2018,2019,2020,2021¶Sales,{A}¶Costs,{B}",
        f"Plant,a,b,c,d,e,f,g¶Mass (g),{A}¶Height (cm),{B}",
        f"Mass,{A}¶Height,{B}",
        "Time;0;0,5;1;1,5;2¶A1;0,4;0,9;1,1;1,9;2,4",
    ],
)
def test_a_table_that_lies_sideways_gets_a_caution(lines):
    assert is_called_sideways(lines)


@pytest.mark.parametrize(
    "lines",
    [
        f"Country,2015,2016,2017,2018,2019,2020,2021¶Chad,{A}¶Peru,{B}",
        f"Subject,0,1,2,4,8,12,24¶X,{A}¶T,{B}",
        f"Gene,a,b,c,d,e,f,g¶p53,{A}¶myc,{B}",
        f"Time,1,2,3,4,5,6,7¶0,{A}¶5,{B}¶10,{A}",
        "Dose,1,2,3,4¶low,0.4,0.9,1.1,1.9¶high,7.5,6.1,6.6,4.2",
        f"Day,a,b,c,d,e,f,g¶Day 1,{A}¶Day 2,{B}",
        f"Food,a,b,c,d,e,f,g¶Rice (raw),{A}¶Rice (boiled),{B}",
        f"S1,{A}¶S2,{B}",
        f",1,2,3,4,5,6,7¶A,{A}¶B,{B}",
    ],
)
def test_an_ordinary_wide_table_gets_none(lines):
    assert not is_called_sideways(lines)


XY = "x=1|2|4|8 y=2.5|3|7|9"
FILES = [
    ("x,1,2,4,8¶y,2.5,3,7,9", XY),
    ("Device:,B2,,,¶Run 3,,,,¶x,1,2,4,8¶y,2.5,3,7,9¶,,,,¶End:,noon,,,", XY),
    (",x,1,2,4,8¶,y,2.5,3,7,9", XY),
    ("x,s,1,2,4,8¶y,mg,2.5,3,7,9", XY),
    ("x,1,2,4,8¶g,a,a,b,b¶y,2.5,,7,9¶z,6,,,", "x=1|2|4|8 g=a|a|b|b y=2.5||7|9 z=6|||"),
    ("1,2,4,8¶2.5,3,7,9", "V1=1|2|4|8 V2=2.5|3|7|9"),
    ("OD,,¶t,0,5¶A1,2,3¶,,¶GFP,,¶t,1,6¶A1,8,9", "OD t=0|5 OD A1=2|3 GFP t=1|6 GFP A1=8|9"),
    ("x,1,2,4,8¶y,2.5,3,7,9¶,,,,¶Results,,,,¶,1,2,3,4¶A,5,5,6,7", XY),
]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        *FILES,
        ("x;1;2;4;8¶y;2,5;3;7;9", XY),
        ('"a" "b"¶"x" 1 2¶"my y" 3 4', "Row label=a|b x=1|2 my y=3|4"),
        ('g,"a, b","say ""c"""¶y,1,2', 'g=a, b|say "c" y=1|2'),
    ],
)
def test_text_is_turned(lines, expected):
    table = read(lines, TURNED)
    assert (shown(table), table.layout.turned) == (expected, True)


@pytest.mark.parametrize(("lines", "expected"), FILES)
def test_a_workbook_is_turned(tmp_path, lines, expected):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx", {"strings_to_numbers": True}) as book:
        sheet = book.add_worksheet()
        for index, line in enumerate(lines.split("¶")):
            sheet.write_row(index + 1, 1, line.split(","))
    table = read_table(path, TURNED)
    assert (shown(table), table.layout.turned) == (expected, True)


def test_a_short_line_is_named_or_refused():
    table = read("x,1,2,4,8¶y,2.5,3,7", TURNED)
    assert shown(table) == "x=1|2|4|8 y=2.5|3|7|" and "line 2" in table.findings[1].problem
    with pytest.raises(InputError, match=r"line 2.*NA"):
        read("x 1 2 4 8¶y 2.5 3 7", Layout(separator=" ", turned=True))


def test_rows_longer_than_the_limit_on_columns_can_be_turned(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "SMALL_CHARACTERS", 100)
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 4000)
    x, y = list(range(2500)), [value % 7 + 0.5 for value in range(2500)]
    (csv := tmp_path / "a.csv").write_text(f"x,{','.join(map(str, x))}\ny,{','.join(map(str, y))}\n")
    with xlsxwriter.Workbook(xlsx := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["x", *x])
        sheet.write_row(1, 0, ["y", *y])
    for path in csv, xlsx:
        with pytest.raises(InputError, match=r"2,501 columns.*--turn"):
            read_table(path)
        assert [column.numbers.tolist() for column in read_table(path, TURNED).columns] == [x, y]


def test_too_many_rows_cannot_be_turned():
    with pytest.raises(InputError, match="more than 2,000 columns"):
        read("x,1,2¶" * 2001, TURNED)


def test_a_cell_merged_across_counts_for_each_reading(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "g")
        sheet.merge_range("B1:C1", "a")
        sheet.merge_range("D1:E1", "b")
        sheet.write_row("A2", ["y", 2.5, 3, 7, 9])
    assert shown(read_table(path, TURNED)) == "g=a|a|b|b y=2.5|3|7|9"
