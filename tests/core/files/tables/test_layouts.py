"""Where the table is in a file. The files are simulated: known rows, set in the layouts of real programs."""

import random

import pytest
import xlsxwriter

from core.base.findings import Severity
from core.files.data import read_pasted_table, read_table
from core.files.tables import delimited
from core.tables.corrections import cell_text
from core.tables.table import Layout

ROWS = [[f"{1.5 + 2 * i}", f"{(7 * i * i + 3) % 31 + 0.25}", f"{(5 * i) % 13 - 4}"] for i in range(12)]


def body(pattern, rows=ROWS):
    return "\n".join(pattern.format(*row) for row in rows)


def read(lines, **layout):
    return read_pasted_table(lines.replace("¶", "\n"), Layout(**layout))


def cells(table, name):
    column = next(column for column in table.columns if column.name == name)
    return [cell_text(column, row) for row in range(table.rows)]


def names(table):
    return "|".join(column.name for column in table.columns)


def codes(table):
    return " ".join(finding.code for finding in table.findings)


def check(table, expected, findings):
    """The column whose name is starred must hold the second number of each of ROWS."""
    assert (names(table), codes(table)) == (expected.replace("*", ""), findings)
    starred = next(name[1:] for name in expected.split("|") if name[0] == "*")
    assert cells(table, starred) == [row[1] for row in ROWS]


TABS, COMMAS, SPACES = body("{}\t{}"), body("{},{}"), body(" {}  {}")
EIGHT = body("{0},{2},{2},{2},{2},{2},{1},{2},{2}")
GROUPED = "t|A Run 1 lo|A Run 1 hi|A Run 2 lo|A Run 2 hi|B Run 1 lo|*B Run 1 hi|B Run 2 lo|B Run 2 hi"
BARE = "title-rows no-header"
OUTPUT = [
    "SUMMARY OUTPUT", "", "Regression Statistics", "Multiple R,0.91", "R Square,0.82", "Observations,12", "",
    "ANOVA", ",df,SS,MS,F,Significance F", "Regression,1,18.9,18.9,23.1,0.004", "Residual,10,4.1,0.41",
    "Total,11,23", "", ",Coefficients,Standard Error,t Stat,P-value", "Intercept,2.9,1.01,2.9,0.03",
    "X Variable 1,0.59,0.12,4.8,0.004", "", "RESIDUAL OUTPUT", "", "Observation,Predicted Y,Residuals",
    *(f"{i + 1},{i}.5,-0.{i}1" for i in range(12)),
]  # fmt: skip
TABLE = ["x,y", *COMMAS.split("\n")]


def side_by_side(left, right, down=0):
    right = [""] * down + right
    width = max(line.count(",") for line in left)
    lines = []
    for index in range(max(len(left), len(right))):
        first, second = (side[index] if index < len(side) else "" for side in (left, right))
        lines.append(first + "," * (width - first.count(",") + 2) + second)
    return padded(lines)


def padded(lines):
    width = max(line.count(",") for line in lines)
    return "\n".join(line + "," * (width - line.count(",")) for line in lines)


FILES = {
    "a title, a setting, units and a source": (
        "Leaf survey¶Gain,2¶plot,length,mass¶,mm,g¶" + body("a,{},{}") + "¶Source: our lab",
        "plot|length|*mass", "title-rows units-row footer",
    ),
    "SpectraSuite": (
        "SpectraSuite Data File¶++++++++¶Date: Mon Mar 01 08:00:00 GMT 2021¶User: ann¶Boxcar Smoothing: 0¶"
        f">>>>>Begin Processed Spectral Data<<<<<¶{TABS}¶>>>>>End Processed Spectral Data<<<<<",
        "V1|*V2", f"{BARE} footer",
    ),
    "OceanView": (
        f"Data from a.txt Node¶¶User: ann¶Trigger mode: 0¶>>>>>Begin Spectral Data<<<<<¶{TABS}",
        "V1|*V2", BARE,
    ),
    "settings with no marker": (f"Lamp test¶User: ann¶Scans: 3¶{SPACES}", "V1|*V2", BARE),
    "sentences": (f"Measured on the old bench¶Lamp was warm¶{SPACES}", "V1|*V2", BARE),
    "quoted lines": (f'"FILE:A1"¶"REM: TOP SIDE"¶"INT:  2NM"¶{SPACES}', "V1|*V2", BARE),
    "sections": (
        "[Header]¶Mode\tAbs¶Range\t1-20¶Scans\t1¶[Start Data]¶" + body("{}\t{}\t{}"), "V1|*V2|V3", BARE,
    ),
    "pairs above three columns": ("Mode,Abs¶Scans,1¶Lamp,on¶" + body("{},{},{}"), "V1|*V2|V3", BARE),
    "pairs above two columns": (f"Operator,Ann¶Scans,3¶Gain,2¶{COMMAS}", "V1|*V2", BARE),
    "pairs with colons": (f"Sample:,leaf¶Gain:,2¶{COMMAS}", "V1|*V2", BARE),
    "more settings than rows": (
        "".join(f"Setting{i},{i}¶" for i in range(20)) + f"¶nm,Abs¶{COMMAS}", "nm|*Abs", "title-rows",
    ),
    "settings that fill most of the first lines": (
        "".join(f"Setting{i},{i}¶" for i in range(180)) + f"nm,Abs¶{COMMAS}", "nm|*Abs", "title-rows",
    ),
    "settings that are words": (f"Sample,leaf¶Operator,Ann¶Scan mode,Abs¶{COMMAS}", "V1|*V2", BARE),
    "words above a header": (f"Sample,leaf¶Mode,Abs¶x,y¶{COMMAS}", "x|*y", "title-rows"),
    "a header that could name a setting": (f"Mode,Energy¶-,eV¶{COMMAS}", "Mode|*Energy", "units-row"),
    "a start of data": (f"Size\t5.2\tmg¶Sig1\tTime¶Sig2\tHeat¶StartOfData¶{TABS}", "V1|*V2", BARE),
    "a mean above the header": ("Mean,12.5,9.9¶g,x,y¶" + body("a,{},{}"), "g|x|*y", "title-rows"),
    "output right under the table": (padded([*TABLE, *OUTPUT]), "x|*y", "footer"),
    "a title with commas": (f"Leaves, week 3, group B¶x,y¶{COMMAS}", "x|*y", "title-rows"),
    "a title in two cells": (f"Report 3,Leaves¶x,y¶{COMMAS}", "x|*y", "title-rows"),
    "groups that repeat": ("Leaf,Leaf,Root¶x,y,z¶" + body("{},{},{}"), "x|*y|z", "title-rows"),
    "groups with gaps": ("Leaf,Root,¶x,y,z¶" + body("{},{},{}"), "x|*y|z", "title-rows"),
    "units under names with a gap": (
        "x,y,¶s,g,m¶" + body("{},{},{}"), "x|*y|V3", "units-row unnamed-column",
    ),
    "comments above the names": (f"# time mass¶# x y¶{SPACES}", "x|*y", "title-rows"),
    "a comment with a comma": (f"# Leaves, week 3, group B¶{COMMAS}", "V1|*V2", BARE),
    "a count for a name": (f"# of leaves,y¶{COMMAS}", "# of leaves|*y", ""),
    "two words above a sentence": (f"Lamp test¶The lamp was still warm¶{SPACES}", "V1|*V2", BARE),
    "numbers above a marker": (f"Points¶12,2¶400,800¶0,1¶[Data]¶{COMMAS}", "V1|*V2", BARE),
    "results above the table": (f"Peak,Area¶1,20.5¶¶x,y¶{COMMAS}", "x|*y", "title-rows"),
    "a setting set apart": (f"Operator,Ann¶Scans,3¶¶{COMMAS}", "V1|*V2", BARE),
    "names with colons": (f"x:,y:¶{COMMAS}", "x:|*y:", ""),
    "units in brackets": ("g,y¶name,(mg)¶" + body("a,{1}"), "g|*y", "units-row"),
    "a source right below": (f"x,y¶{COMMAS}¶Source: our lab,2024", "x|*y", "footer"),
    "a sentence right below": (f"x,y¶{COMMAS}¶All were weighed when dry,", "x|*y", "footer"),
    "a word right below": (f"x,y¶{COMMAS}¶END", "x|*y", "footer"),
    "a starred note": (f"x,y¶{COMMAS}¶* estimated,", "x|*y", "footer"),
    "a count of rows": (f"x y¶{SPACES}¶(12 rows)", "x|*y", "footer"),
    "a comment below": (f"x,y¶{COMMAS}¶# stopped at, 12, sharp", "x|*y", "footer"),
    "a sentence with numbers below": (f"x,y¶{COMMAS}¶¶Runs 1 and 2,3,and 4 were late", "x|*y", "footer"),
    "a setting below": (f"x,y¶{COMMAS}¶¶Elapsed:,120", "x|*y", "footer"),
    "JASCO": (
        f"TITLE,leaf¶XUNITS,NANOMETERS¶YUNITS,ABSORBANCE¶NPOINTS,12¶XYDATA¶{COMMAS}¶¶[Comments]¶Name,leaf¶"
        "¶[Measurement Information]¶Response,0.06 sec¶Scan speed,400¶Cycles,1",
        "V1|*V2", f"{BARE} footer",
    ),
    "LabVIEW": (
        "LabVIEW Measurement\t¶Writer_Version\t2¶Separator\tTab¶***End_of_Header***\t¶¶Channels\t1\t¶"
        f"Samples\t12\t¶X0\t0.0\t¶***End_of_Header***\t\t¶X_Value\tVoltage\tComment¶{TABS}",
        "X_Value|*Voltage|Comment", "title-rows uneven-rows",
    ),
    "Vernier": (
        f"Vernier Format 2¶a.cmbl 1/2/2020 9:10:11 .¶Run 1¶Time\tForce¶T\tFx¶s\tN¶¶{TABS}",
        "Time|*Force", "title-rows header-rows",
    ),
    "Vernier with two runs": (
        "¶".join(
            f"Vernier Format 2¶a.cmbl 1/2/2020 9:10:11 .¶Run {run}¶Time\tForce¶T\tFx¶s\tN¶¶"
            + body("{}\t{}", rows) + "¶"
            for run, rows in ((1, ROWS[:4]), (2, ROWS[4:]))
        ),
        "Time|*Force", "title-rows header-rows repeated-header",
    ),
    "TOA5": (
        '"TOA5","Hill","CR1000","1234","CR1000.Std.22","CPU:a.CR1","5678","Hourly"¶'
        '"TIMESTAMP","RECORD","AirT","RH"¶"TS","RN","Deg C","%"¶"","","Avg","Avg"¶'
        + body('"2021-05-01 10:00:00",{2},{1},{0}'),
        "TIMESTAMP|RECORD|*AirT|RH", "title-rows header-rows",
    ),
    "TOA5 as wide as its first line": (
        "TOA5,Hill,CR1000,1234,CR1000.Std.22,CPU:a.CR1,5678,Hourly¶TIMESTAMP,RECORD,a,b,c,d,e,f¶"
        "TS,RN,V,V,V,V,V,V¶,,Smp,Smp,Smp,Smp,Smp,Smp¶" + body("2021-05-01 10:00:00,{2},{1},{0},1,2,3,4"),
        "TIMESTAMP|RECORD|*a|b|c|d|e|f", "title-rows header-rows",
    ),
    "Qualtrics": (
        'ResponseId,Q1¶Response ID,How many hours did you sleep?¶"{""ImportId"":""_recordId""}",'
        '"{""ImportId"":""QID1""}"¶' + body("R_{0}x,{1}"),
        "ResponseId|*Q1", "header-rows",
    ),
    "a survey with HTML and an empty line": (
        'Q1,Q2¶<b>Age</b>,Hours of sleep¶¶"{""ImportId"":""QID1""}","{""ImportId"":""QID2""}"¶' + COMMAS,
        "Q1|*Q2", "header-rows",
    ),
    "settings with equals signs": ("Sample = leaf¶Gain = 2¶" + body("{} {} {}"), "V1|*V2|V3", BARE),
    "dashes for units": (f"x,y¶-,-¶{COMMAS}", "x|*y", "units-row"),
    "a title with spaces over bare columns": (f"Lab 3 results for May¶¶{COMMAS}", "V1|*V2", BARE),
    "a short title over spaces": ("My results¶x y z¶" + body("{} {} {}"), "x|*y|z", "title-rows"),
    "HOBO": (
        '"Plot Title: pond"¶"#","Date Time, GMT+01:00","Temp, °C","Coupler Attached"¶'
        + body("{2},2021-05-01 10:00:00,{1},"),
        "#|Date Time, GMT+01:00|*Temp, °C|Coupler Attached", "title-rows",
    ),
    "plate reader": (
        padded([
            "Software Version,3.11", "", "Plate Number,Plate 1", "Date,2021-03-04", "Read,Absorbance",
            ",Wavelengths: 600", "", "600", "", ",Cycle,A1,A2", *body(",{},{},{}").split("\n"), "", "Results",
            ",Well,A1,A2", ",Max V,3.1,2.2",
        ]),
        "Cycle|*A1|A2", "title-rows footer",
    ),
    "groups over the names": (
        "Run 1,,Run 2,¶t,m,t,m¶" + body("{0},{1},{0},{2}"),
        "Run 1 t|*Run 1 m|Run 2 t|Run 2 m", "title-rows header-groups",
    ),
    "two rows of groups": (
        ",A,,,,B,,,¶,Run 1,,Run 2,,Run 1,,Run 2,¶t,lo,hi,lo,hi,lo,hi,lo,hi¶" + EIGHT,
        GROUPED, "title-rows header-groups",
    ),
    "groups in every cell, with units": (
        f"t,A,A,A,A,B,B,B,B¶{',Run 1,Run 1,Run 2,Run 2' * 2}¶{',lo,hi' * 4}¶s{',mg' * 8}¶{EIGHT}",
        GROUPED, "header-groups units-row",
    ),
    "numbers among the groups": (
        ",A,,,,B,,,¶,25,,37,,25,,37,¶t,lo,hi,lo,hi,lo,hi,lo,hi¶" + EIGHT,
        GROUPED.replace("Run 1", "25").replace("Run 2", "37"), "title-rows header-groups",
    ),
    "a group with no groups under it": (
        ",A,,,,Blank,¶,Run 1,,Run 2,,,¶t,lo,hi,lo,hi,lo,hi¶" + body("{0},{2},{2},{2},{2},{2},{1}"),
        "t|A Run 1 lo|A Run 1 hi|A Run 2 lo|A Run 2 hi|Blank lo|*Blank hi", "title-rows header-groups",
    ),
    "numbered replicates under groups": (
        "Dose,Control,,Drug,¶,1,2,1,2¶" + body("{0},{2},{2},{1},{2}"),
        "Dose|Control 1|Control 2|*Drug 1|Drug 2", "title-rows header-groups",
    ),
    "wells that are spelled like units": (f"Read,Abs 405¶¶405¶¶Time,A1¶{COMMAS}", "Time|*A1", "title-rows"),
    "other names under a title": (
        "g,x,y¶" + body("a,{},{}") + "¶¶Results¶Well,Max V,Lag¶A1,3.5,20¶A2,1.5,40", "g|x|*y", "footer",
    ),
    "joined files": (
        "¶".join([*TABLE[:3], "x,y", *TABLE[3:9], "x,y", *TABLE[9:]]), "x|*y", "repeated-header",
    ),
    "titled blocks": (
        padded(["Monday", *TABLE[:3], "", "Tuesday", "x,y", *TABLE[3:]]),
        "x|*y", "title-rows repeated-header",
    ),
    "blocks with one column of numbers": (
        "g,y¶" + body("a,{1}", ROWS[:3]) + "¶¶g,y¶" + body("b,{1}", ROWS[3:]), "g|*y", "repeated-header",
    ),
    "output on the right": (side_by_side(TABLE, OUTPUT), "x|*y", "side-block"),
    "output lower on the right": (side_by_side(TABLE, OUTPUT, 3), "x|*y", "side-block"),
    "output higher on the right": (side_by_side(["", "", *TABLE], OUTPUT), "x|*y", "side-block"),
    "output below": (padded([*TABLE, "", *OUTPUT]), "x|*y", "footer"),
    "results on the right": (side_by_side(TABLE, ["Slope,2.1", "Intercept,0.3"]), "x|*y", "side-block"),
    "constants on the left": (side_by_side(["Mass,2.1", "Length,0.3"], TABLE), "x|*y", "side-block"),
    "an empty column within": ("x,,y¶" + body("{},,{}"), "x|*y", ""),
    "an empty column and no header": (body("{},,{}"), "V1|*V2", "no-header"),
    "a shorter run beside": (side_by_side(TABLE, ["u,v", "1,2", "3,5"]), "x|*y|u|v", ""),
}  # fmt: skip


@pytest.mark.parametrize("kind", FILES)
def test_the_table_is_found(kind):
    lines, expected, findings = FILES[kind]
    check(read(lines), expected, findings)


@pytest.mark.parametrize(
    "kind",
    [
        "output on the right",
        "output below",
        "plate reader",
        "titled blocks",
        "JASCO",
        "constants on the left",
    ],
)
def test_a_workbook_reads_like_text(tmp_path, kind):
    lines, expected, findings = FILES[kind]
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx", {"strings_to_numbers": True}) as book:
        sheet = book.add_worksheet()
        for index, line in enumerate(lines.replace("¶", "\n").split("\n")):
            sheet.write_row(index + 1, 1, line.split(","))
    check(read_table(path), expected, findings)


def test_the_header_row_settles_what_is_in_doubt():
    lines = f"Model,UV¶Scans,3¶Gain,2¶{COMMAS}"
    assert cells(read(lines), "Model")[:2] == ["Scans", "Gain"]
    check(read(f"Lamp test¶{lines}", header_row=0), "V1|*V2", "title-rows")
    check(read(FILES["Vernier"][0], header_row=5), "T|*Fx", "title-rows units-row")
    check(read(FILES["output on the right"][0], header_row=1), "x|*y", "side-block")


@pytest.mark.parametrize("first", ["ND,ND", "<1,<2", "Blank,0.5", "lost,", "NA,NA", ",3"])
def test_an_odd_first_row_stays(first):
    table = read(f"x,y¶{first}¶{COMMAS}")
    assert (names(table), table.rows) == ("x|y", 13)


@pytest.mark.parametrize("summary", ["Mean,{}", "Mean:,{}", ",{}"])
@pytest.mark.parametrize("place", ["x,y¶{row}¶¶{body}", "x,y¶{body}¶¶{row}"])
def test_a_summary_is_no_title_or_footnote(summary, place):
    mean = sum(float(row[1]) for row in ROWS) / 12
    table = read(place.format(row=summary.format(f"{mean:.4f}"), body=COMMAS))
    assert (table.rows, len(table.left_out)) == (13, 1)


def test_skipping_what_looks_like_data_is_a_caution():
    for lines in (f"1,2,3¶[Data]¶a,b¶{COMMAS}", FILES["output below"][0], FILES["joined files"][0]):
        assert read(lines).findings[0].severity is Severity.CAUTION


def test_a_header_repeats_in_the_middle_of_a_large_file(monkeypatch):
    monkeypatch.setattr(delimited, "SMALL_CHARACTERS", 100)
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 4000)
    block = ["x,y", *(f"{i},{i % 7}.5" for i in range(1000))]
    table = read("¶".join(block * 3))
    assert table.columns[0].numbers.tolist() == list(range(1000)) * 3
    assert "line 1002 and 2003" in table.findings[0].problem


def test_a_plain_table_keeps_every_row_whatever_its_gaps_and_strays():
    chance = random.Random(1)
    for _ in range(600):
        kinds = ["number", *chance.choices(["number", "number", "level"], k=chance.randint(1, 4))]
        chance.shuffle(kinds)
        header = [f"c{place}" for place in range(len(kinds))]
        rows = [
            [
                f"{chance.uniform(0, 90):.2f}" if k == "number" else chance.choice(["low", "high"])
                for k in kinds
            ]
            for _ in range(chance.randint(8, 30))
        ]
        for row in chance.sample(rows, 3):
            place = chance.choice([place for place, kind in enumerate(kinds) if kind == "number"])
            row[place] = chance.choice(["", "NA", "ND", "<0.5", "lost", "1o"])
        separator = chance.choice(",;\t")
        lines = [separator.join(row) for row in [header, *rows]]
        lines.insert(chance.randint(1, len(lines) - 2), "")
        table = read("¶".join(lines))
        assert (names(table), table.rows) == ("|".join(header), len(rows)), lines


@pytest.mark.parametrize(
    "title", ["¶Results¶", "Max V", "¶Results,Plate 1", "¶Results¶Temperature:,25.1¶", ""]
)
@pytest.mark.parametrize("indent", ["", ","])
@pytest.mark.parametrize("letters", ["A", "ABCDEFGH"])
def test_a_grid_of_results_is_no_part_of_the_table(title, indent, letters):
    grid = [f"{indent}{start},22.5,12.1,0.3" for letter in letters for start in (letter, "", "")]
    lines = ["Time,A1,A2,A3", *body("{},{},{},7").split("\n"), *title.split("¶"), f"{indent},1,2,3", *grid]
    check(read(padded(lines)), "Time|*A1|A2|A3", "footer")


def test_a_grid_that_is_the_only_table_is_read():
    settings = "Wavelength,,450,nm¶Bandwidth,,9,nm¶Flashes,,25,¶¶"
    table = read(settings + ",1,2,3¶" + "¶".join(f"{row},0.5,0.7,0.2" for row in "ABCDEFGH"))
    assert (names(table), table.rows) == ("Row label|1|2|3", 8)


@pytest.mark.parametrize(
    "more", ["¶¶Day 2¶B,1,2,3¶C,4,4,1", "¶,1,2,3¶C,4,4,1¶,5,2,2", "¶¶Day 2¶B,ND,BDL,ND¶C,4,4,1"]
)
def test_more_rows_are_no_grid(more):
    table = read("g,x,y,z¶" + body("A,{},{},{}") + more)
    assert table.rows == 15


def test_a_titled_block_with_placeholders_stays():
    assert read(f"x,y¶{COMMAS}¶¶Site B,¶1.5,n.d.¶2.5,BDL").rows == 15


def test_long_output_below_the_table_is_skipped():
    residuals = [f"{row},1.5,0.25" for row in range(13, 250)]
    table = read(padded(["x,y", *COMMAS.split("\n") * 30, "", *OUTPUT, *residuals]))
    assert (names(table), table.rows) == ("x|y", 360)


def test_long_output_beside_a_large_table_is_skipped(monkeypatch):
    monkeypatch.setattr(delimited, "SMALL_CHARACTERS", 100)
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 4000)
    table = read(side_by_side(["x,y", *COMMAS.split("\n") * 100], ["", "", "", "Mean,2.5"] * 250))
    assert (names(table), table.rows, codes(table)) == ("x|y", 1200, "side-block")
