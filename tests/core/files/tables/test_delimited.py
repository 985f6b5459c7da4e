"""Expected tables are the inputs, read by eye. In a case, ¶ is a line break and | parts a column's cells."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.base.findings import InputError
from core.base.progress import Cancelled
from core.files.data import read_pasted_table, read_table
from core.files.tables import delimited
from core.files.tables.decimal_mark import AmbiguousDecimal
from core.tables.corrections import cell_text
from core.tables.table import ColumnKind, Layout
from tests.cancelling import cancelled_past
from tests.paths import ROOT

XY = "x=1|3 y=2|4"


def read(lines, **layout):
    return read_pasted_table(lines.replace("¶", "\n"), Layout(**layout))


def shown(table):
    return " ".join(
        f"{c.name}={'|'.join(cell_text(c, row) for row in range(table.rows))}" for c in table.columns
    )


def codes(table):
    return " ".join(finding.code for finding in table.findings)


@pytest.mark.parametrize(
    ("lines", "expected", "findings"),
    [
        ("x,y¶1,2¶3,4", XY, ""),
        ("x;y;\r\n1;2;\r\n;;\r\n3;4;\r\n", XY, ""),
        ('" x ", y\r1, 2\r3, 4', XY, ""),
        ("x   y¶1\t2¶  3 4 ", XY, ""),
        ("sep=;¶x;y¶1;2¶3;4", XY, ""),
        ("| x | y |¶|---|---|¶| 1 | 2 |¶| 3 | 4 |", XY, ""),
        ("Trial 3,¶,¶x,y¶1,2¶3,4", XY, "title-rows"),
        ("Operator,Jane¶x,y¶1,2¶3,4", XY, "title-rows"),
        ("My growth data¶x y¶1 2¶3 4", XY, "title-rows"),
        ("x,y¶s,kg¶1,2¶3,4", XY, "units-row"),
        ("x,y¶1,2¶3,4¶¶n = 2¶Source: a, b, c", XY, "footer"),
        ('# a 5" pipe, bent¶x,y¶1,2¶# mid¶3,4', XY, "title-rows comments"),
        ("# x y¶1 2¶3 4", XY, ""),
        ("Samples,12¶¶g,y¶a,1¶b,2¶c,3", "g=a|b|c y=1|2|3", "title-rows"),
        ("plot\ty¶Plot 1\t1¶Plot 2\t2", "plot=Plot 1|Plot 2 y=1|2", ""),
        ('"x" "y"¶"a" 1 2¶"b" 3 4', f"Row label=a|b {XY}", ""),
        ("name¶Ann Lee¶Bo Li¶Cy", "name=Ann Lee|Bo Li|Cy", ""),
        # Headers that are numbers, and no header.
        ("1,2.5¶3,4", "V1=1|3 V2=2.5|4", "no-header"),
        ("Ann,1,2¶Bob,3,4", "V1=Ann|Bob V2=1|3 V3=2|4", "no-header"),
        ("1o,2.5¶1,2¶3,4", "V1=1o|1|3 V2=2.5|2|4", "no-header"),
        ("g,2019,2020¶a,1,2¶b,3,4", "g=a|b 2019=1|3 2020=2|4", "numeric-header"),
        ("x,x¶1,2¶3,4", "x=1|3 x=2|4", "duplicate-name"),
        # Observations that resemble something else.
        ("x,y¶<1,<1¶1,2¶3,4¶5,6", "x=<1|1|3|5 y=<1|2|4|6", ""),
        ("g,y¶a,m¶b,2¶c,4¶d,5", "g=a|b|c|d y=m|2|4|5", ""),
        ("x,y,z¶1,,¶2,3,4¶5,6,7", "x=1|2|5 y=|3|6 z=|4|7", ""),
        ("g,y¶a,1¶b,2¶Zambia,", "g=a|b|Zambia y=1|2|", ""),
        ("g,y¶#1,2¶#ff0,4¶#abc,NA", "g=#1|#ff0|#abc y=2|4|", ""),
        ("x,y,z¶1,2¶3,4,5¶6,7,9", "x=1|3|6 y=2|4|7 z=|5|9", "uneven-rows"),
        # Numbers.
        ("y¶1,5¶2,7¶3,25", "y=1.5|2.7|3.25", ""),
        ("1,5¶2,7", "V1=1|2 V2=5|7", "no-header two-columns"),
        ("x y¶1,5 2¶3 4,5", "x=1.5|3 y=2|4.5", ""),
        ("x;y¶1.234;2,5¶7;1 000,5", "x=1234|7 y=2.5|1000.5", "thousands"),
        ("x;y¶1.5;2,5¶7;3,5", "x=1.5|7 y=2.5|3.5", "mixed-decimal"),
        ('y¶"$1,200.50"¶($2.00)¶-$4¶−5', "y=1200.5|-2|-4|-5", "bracketed-numbers"),
        ("y¶12%¶7.5 %", "y=12|7.5", "percent"),
        ("y¶007¶12", "y=7|12", "leading-zeros"),
        ("y¶1¶na¶NULL¶?¶.¶#DIV/0!¶NaN", "y=1||||||", ""),
        # Levels.
        ("g,y¶Na,1¶None,2¶NA,7¶#N/A,5", "g=Na|None|| y=1|2|7|5", ""),
        ("g,y¶e\u0301,1¶\u00e9 ,2¶\u00c9,4", "g=é|é|É y=1|2|4", "similar-levels"),
        ("g,y¶1 kg,1¶2 kg,2¶3 kg,4", "g=1 kg|2 kg|3 kg y=1|2|4", "numbers-with-units"),
        ('x,g¶1,"a¶2,b¶3,"c¶4,d', "x=1|4 g=a\n2,b\n3,c|d", "open-quote"),
    ],
)
def test_layouts_and_cells(lines, expected, findings):
    table = read(lines)
    assert (shown(table), codes(table)) == (expected, findings)


@pytest.mark.parametrize(
    ("cells", "kind", "texts"),
    [
        ("1¶1o¶3¶inf¶1e999¶4", ColumnKind.NUMBER, ("1e999", "1o", "inf")),
        ("ND¶ND¶ND¶ND¶1.5¶2.5¶3.5", ColumnKind.NUMBER, ("ND",)),
        ("12%¶0.15¶14%", ColumnKind.NUMBER, ("0.15",)),
        ("b¶B2¶1¶a", ColumnKind.TEXT, ("1", "B2", "a", "b")),
        ("2024-03-01¶2024-03-02¶2024-02-30", ColumnKind.DATE, ("2024-02-30",)),
        ("01/03/2024¶2 Mar 2024", ColumnKind.OTHER_DATE, ("01/03/2024", "2 Mar 2024")),
    ],
)
def test_kinds_and_strays(cells, kind, texts):
    lines = "¶".join(f"{row * row}\t{cell}" for row, cell in enumerate(cells.split("¶")))
    column = read(f"i\ty¶{lines}").columns[1]
    assert (column.kind, column.texts) == (kind, texts)


def test_dates_count_days_from_1970():
    assert read("day¶1970-01-03¶1970-01-01T12:00¶1971-01-01").columns[0].numbers.tolist() == [2, 0.5, 365]


@pytest.mark.parametrize(
    ("lines", "says"),
    [
        ("", "empty"),
        ("x,y", "no rows"),
        ("x,y¶1,2¶3,4,5¶6,7¶8,9", "Line 3 has 3 fields"),
        ("x,y¶1,2,5¶2,3,9", "Line 2 has 3 fields"),
        ("x y z¶1 2 3¶4 5¶7 8 9", "Line 3 has 2 fields"),
        ('x,y¶1,"a¶2,b', "Line 2 opens a quotation"),
        ("<html><table>", "plain text"),
        ("1," * 2001, "2,000"),
    ],
)
def test_refusals(lines, says):
    with pytest.raises(InputError, match=says):
        read(lines)


def test_an_ambiguous_mark_is_asked_about():
    lines = "x;y¶1,234;2¶2,345;3"
    with pytest.raises(AmbiguousDecimal, match=r"“1,234” could mean 1\.234 or 1234.*--decimal"):
        read(lines)
    assert shown(read(lines, decimal=",")) == "x=1.234|2.345 y=2|3"
    assert shown(read(lines, decimal=".")) == "x=1234|2345 y=2|3"


def test_the_layout_asked_for_is_used_and_reported():
    assert shown(read("1,2¶3,4¶5,6", header_row=2)) == "3=5 4=6"
    assert shown(read("a,b¶c,d", header_row=0)) == "V1=a|c V2=b|d"
    assert shown(read("x:y¶1:2¶3:4", separator=":")) == XY
    assert read("Title¶¶x;y¶1,5;2").layout == Layout(separator=";", decimal=",", header_row=3)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(tmp_path, encoding):
    (path := tmp_path / "a.csv").write_bytes("é,µg\n1,–2\n".encode(encoding))
    assert shown(read_table(path)) == "é=1 µg=-2"


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.csv"):
        read_table(tmp_path / "absent.csv")


def test_a_small_file_does_not_load_pandas():
    program = (
        "import sys, pathlib, core.tables.corrections, core.files.tables.storage;"
        "import core.files.data as t;"
        "t.read_table(pathlib.Path('resources/examples/penguins.csv')); sys.exit('pandas' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], cwd=ROOT).returncode == 0


@pytest.fixture
def small_blocks(monkeypatch):
    """Sends all but the ends of a short text through pandas."""
    monkeypatch.setattr(delimited, "SMALL_CHARACTERS", 100)
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 4000)


def long_lines(separator=","):
    rows = (separator.join([str(i), f"{i}.25", "ab"[i % 2], "7"]) for i in range(1500))
    return [separator.join("xygz"), *rows]


@pytest.mark.parametrize("mark", ".,")
def test_numbers_are_rounded_correctly(small_blocks, mark):
    random = np.random.default_rng(1)
    values = random.normal(size=1500) * 10.0 ** random.integers(-30, 30, 1500)
    table = read("x;y¶" + "¶".join(f"1;{value!r}".replace(".", mark) for value in values.tolist()))
    numbers = table.columns[1].numbers
    assert numbers.tolist() == values.tolist()
    assert numbers.flags.c_contiguous and not numbers.flags.writeable


@pytest.mark.parametrize("separator", ", ")
@pytest.mark.parametrize(
    "line",
    [
        "1,1o,a,7", "1,inf,NA,7", "1,NA,Na,?", "1,2,007,7", "1,2,a", "1,2,a,7,8", "1,2,a,7,", ",,,", "",
        "# a, b, c, d", '1,2,"a,b",7', '1,"1,200.5",a,7', "---,---,---,---", '1,2,5",7', "1,2,a\0,7",
    ],
)  # fmt: skip
def test_a_large_file_reads_like_a_small_one(request, separator, line):
    lines = [*long_lines(separator), separator.join(["Total", "5", "NA", "1"]), "", "Source: a, b, c, d, e"]
    lines.insert(900, line.replace(",", separator))

    def outcome():
        try:
            table = read("¶".join(lines))
        except InputError as error:
            return str(error)
        return shown(table), table.findings, table.left_out, [c.texts for c in table.columns]

    expected = outcome()
    request.getfixturevalue("small_blocks")
    assert outcome() == expected


def test_a_late_decimal_comma_counts_for_the_whole_file(small_blocks):
    lines = ["x;y", *["1;2"] * 900, "1.234;2", *["1;2"] * 2000, "1,5;2", *["1;2"] * 900]
    numbers = read("¶".join(lines)).columns[0].numbers
    assert (numbers[900], numbers[2901]) == (1234, 1.5)


def test_reading_can_be_cancelled(small_blocks):
    with pytest.raises(Cancelled), cancelled_past(0.3):
        read_pasted_table("\n".join(long_lines()))


PIECES = [
    *',,;\t \n\n\n"#-.%$(|\r\0',
    "1",
    "2.5",
    "1,234",
    "x",
    "NA",
    "Total",
    "2024-01-01",
    "kg",
    "é",
    "1e400",
]
LAYOUTS = st.builds(
    Layout,
    separator=st.sampled_from(["", "", "", ",", " ", '"', "é"]),
    decimal=st.sampled_from(["", ".", ","]),
    header_row=st.none() | st.integers(-1, 3),
    turned=st.booleans(),
)


def check_sound(read_it):
    try:
        table = read_it()
    except InputError as error:
        assert str(error).startswith("Could not read") and "\n" not in str(error)
    else:
        assert table.rows and all(c.name and len(c.missing) == table.rows for c in table.columns)


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | st.text(), LAYOUTS)
def test_any_text_gives_a_table_or_a_message(pasted, layout):
    check_sound(lambda: read_pasted_table(pasted, layout))


@given(
    st.sampled_from(["csv", "xlsx", "ods", "xls"]),
    st.lists(st.tuples(st.integers(0, 10**4), st.binary(max_size=3)), max_size=3),
)
def test_a_mutated_file_gives_a_table_or_a_message(tmp_path, suffix, changes):
    sample = ROOT / f"tests/data/tables/seedlings.{suffix}"
    data = bytearray(b"x,y,g\n1,2.5,a\n3,4,b\n" if suffix == "csv" else sample.read_bytes())
    for place, replacement in changes:
        place %= len(data)
        data[place : place + len(replacement)] = replacement
    (path := tmp_path / "mutated").write_bytes(data)
    check_sound(lambda: read_table(path))
