"""Grades from the command line. The rosters are made up, in the layouts of Canvas and Moodle."""

import csv
import re
from zipfile import ZipFile

import pytest
from msgspec.structs import replace
from python_calamine import CalamineWorkbook

from core.cli.run import run
from core.files import worksheets
from core.files.outputs import Output
from core.files.reports import save_grid
from core.text.grid import Grid
from core.worksheet.saved import Progress, SavedWork
from tests.classes import answered, assignments, authored
from tests.released import rows_of
from tests.sheets import line_and_curve, three_models

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz 1 (88),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,10.00,(read only)
"Aa, Student",31,00123,saa,Lab 1,9.50,95
"Bé-Bb, Student",123,00456,sbb,Lab 1,,
"Cc, Student",33,00789,scc,Lab 2,EX,
"Student, Test",99,,6f1e,Lab 1,,
"""
MOODLE = """"First name";"Last name";"ID number";Phone;"Email address";"Quiz: One (Real)"
Student;Aa;00123;+44 20 0000;a@example.org;-
Student;Bé-Bb;;;b@example.org;7,50
Student;Cc;00789;;c@example.org;-
"""


@pytest.fixture(scope="module")
def works():
    return assignments(5, counts_tries=True)


@pytest.fixture
def grade(tmp_path, monkeypatch, capsys):
    """Hands the works in, marks them, and returns the rows of the grades and what was printed."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()

    def grade(*hand_ins, roster=None, separator=","):
        for number, work in enumerate(hand_ins):
            worksheets.save(tmp_path / "in" / f"{number}.bicsheet", work)
        if roster:
            (tmp_path / "class.csv").write_text(roster, "utf-8")
        assert mark("--grades", "grades.csv", *(["--roster", "class.csv"] if roster else [])) == 0
        lines = (tmp_path / "grades.csv").read_text("utf-8-sig").splitlines()
        return list(csv.reader(lines, delimiter=separator)), capsys.readouterr().out

    return grade


def command(*arguments):
    return run([str(each) for each in arguments], None, None)


def mark(*options):
    return command("mark", "in", "--output", "marks.csv", *options)


def test_a_canvas_roster_goes_back_as_it_came(grade, works, tmp_path):
    rows, said = grade(
        answered(works[0], "S. Aa", "123"),  # The SIS ID without its zeros, and not Bé-Bb's Canvas ID.
        answered(works[1], "student be bb", problems=1),
        answered(works[2], "Someone Else", "0033"),  # Not Cc's Canvas ID.
        roster=CANVAS,
    )
    assert [row[:-2] for row in rows] == list(csv.reader(CANVAS.splitlines()))
    assert [row[-2:] for row in rows] == [
        ["score", "status"],
        ["", ""],
        ["", ""],
        ["100.0", "finished"],
        ["50.0", "1 of 2 problems finished"],
        ["", "missing"],
        ["", ""],
    ]
    assert (tmp_path / "grades.csv").read_bytes().startswith(b"\xef\xbb\xbfStudent,ID,")
    assert "2 of 3 students scored, with a mean of 75.0" in said and "Someone Else" in said
    assert len((tmp_path / "marks.csv").read_text("utf-8").splitlines()) == 7


def test_a_moodle_roster_keeps_its_dashes_and_its_separator(grade, works):
    hand_ins = answered(works[0], "Aa, Student", "999"), answered(works[1], "", "B@example.org")
    rows, _ = grade(*hand_ins, roster=MOODLE, separator=";")
    assert [row[:-2] for row in rows] == list(csv.reader(MOODLE.splitlines(), delimiter=";"))
    assert [row[-2] for row in rows[1:]] == ["100.0", "100.0", ""]
    assert "matched by name" in rows[1][-1]


def test_nobody_counts_twice_and_a_copy_is_flagged(grade, works):
    rows, _ = grade(
        answered(works[0], "Student Aa", "007", problems=1),
        answered(works[0], "aa student"),
        answered(works[0], "Student Bb", "8"),
        answered(works[1], "=Cc", "9", first_tries=["777"]),
    )
    assert [row[:3] for row in rows] == [
        ["student", "id", "score"],
        ["'=Cc", "9", "50.0"],
        ["Student Aa", "007", "100.0"],
        ["Student Bb", "8", "100.0"],
    ]
    assert "duplicate: 1.bicsheet counts, and not 0.bicsheet (50.0)" in rows[2][3]
    assert "another student: Student Bb" in rows[2][3] and "another student: Student Aa" in rows[3][3]


def test_a_mistyped_id_does_not_displace_its_owners_work(grade, works):
    own, mistyped = answered(works[0], "Student Aa", "00123", 1), answered(works[1], "Student Cc", "00123")
    rows, _ = grade(own, mistyped, roster=CANVAS)
    assert rows[3][-2] == "50.0"
    assert rows[5][-2:] == ["", "missing; 1.bicsheet has this name, but another student's ID"]


def test_a_name_that_is_not_on_the_roster_does_not_displace_the_ids_owner(grade, works):
    own, mistyped = answered(works[0], "Student Aa", "00123", 1), answered(works[1], "Nickname", "00123")
    rows, _ = grade(own, mistyped, roster=CANVAS)
    assert rows[3][-2] == "50.0" and "0.bicsheet counts" in rows[3][-1]


def test_two_students_who_type_one_id_each_get_their_own_score(grade, works):
    rows, _ = grade(
        answered(works[0], "Aa", "none", problems=1),
        answered(works[1], "Bb", "none"),
        answered(works[1], "Nickname", "none", problems=0),  # Bb's file again.
    )
    assert [row[:3] for row in rows[1:]] == [["Aa", "none", "50.0"], ["Bb", "none", "100.0"]]


def test_another_weeks_exercise_is_flagged_and_does_not_displace_this_weeks(grade):
    rule = Progress(counts_tries=True)
    this, last = (SavedWork(authored(sheet).sheet, rule) for sheet in (line_and_curve(), three_models()))
    rows, _ = grade(
        answered(this, "A"),
        answered(this, "B", first_tries=["777"]),
        answered(last, "B"),
        answered(last, "C"),
        answered(this, "D"),
    )
    assert [row[2] for row in rows[1:]] == ["100.0", "50.0", "100.0", "100.0"]
    assert ["not the exercise" in row[3] for row in rows[1:]] == [False, False, True, False]


@pytest.mark.parametrize(
    ("roster", "name", "student_id"),
    [
        ("Vorname;Name\nFirst;Last\n", "First Last", ""),
        ("Name;Surname\nFirst;Last\n", "First Last", ""),
        ("Name;Surname\nFirst Last;Last\n", "First Last", ""),
        ("First;Last\nLi;Li\n", "Li Li", ""),
        ("Pre\u0301nom;Nom\nZoe\u0308;Last\n", "Zoë Last", ""),
        ("Name;ID\nSøren Łast;1\n", "Soren Last", ""),
        ("\ufeffID number;Group\n 0012 345 ;1\n", "", "\u202a12345\u200b"),
        ("ID number;Group\n'0012345;1\n", "", "12345"),
    ],
)
def test_students_are_found_in_rosters_as_people_save_them(grade, works, roster, name, student_id):
    rows, _ = grade(answered(works[0], name, student_id), roster=roster, separator=";")
    assert rows[1] == [*roster.splitlines()[1].split(";"), "100.0", "finished"]


def test_a_name_that_two_students_have_matches_neither(grade, works):
    hand_ins = answered(works[0], "Same Name"), answered(works[1], "Same Name", "2")
    rows, said = grade(*hand_ins, roster="Name,ID\nSame Name,1\nSame Name,2\n")
    assert [row[2] for row in rows[1:]] == ["", "100.0"] and "Unmatched hand-ins: 1" in said


def test_altered_and_foreign_hand_ins_are_flagged(grade, works):
    altered = replace(works[1], worksheet=works[2].worksheet)
    rows, _ = grade(
        answered(works[0], "A"),
        answered(altered, "B"),
        answered(SavedWork(line_and_curve()), "C"),
        answered(assignments(1, seed=2)[0], "D"),
    )
    assert [row[2] for row in rows[1:]] == ["100.0", "50.0", "", "100.0"]
    assert "altered: problem 1" in rows[2][3] and all("not from the set" in row[3] for row in rows[3:])


def test_workbooks_keep_ids_and_names_as_text(grade, works, tmp_path):
    grade(answered(works[0], "=1+1", "007"))
    save_grid(tmp_path / "class.xlsx", Grid(("Name", "ID"), (("=1+1", "007"),)), Output.REPORT)
    assert mark("--grades", "grades.xlsx", "--roster", "class.xlsx") == 0
    sheet = CalamineWorkbook.from_path(tmp_path / "grades.xlsx").get_sheet_by_index(
        0, load_merged_cells=False
    )
    assert sheet.to_python()[1] == ["=1+1", "007", 100, "finished"]


def test_only_earlier_grades_are_replaced_and_never_the_roster(grade, works, tmp_path):
    grade(answered(works[0], "Student Aa"), roster=CANVAS)
    roster = ["--roster", "class.csv"]
    assert mark("--grades", "grades.csv", *roster) == 0
    assert mark("--grades", "in/../class.csv", "--force", *roster) == 2
    assert command("mark", "in", "--output", "class.csv", "--force", *roster) == 2
    assert mark("--grades", "marks.csv", "--force") == 2
    assert (tmp_path / "class.csv").read_text("utf-8") == CANVAS
    (tmp_path / "grades.csv").write_text("student,id,score,status\r\nA,1,90,raised\r\n", "utf-8-sig")
    assert [mark("--grades", "grades.csv", *force) for force in ([], ["--force"])] == [2, 0]


def test_a_roster_without_names_is_refused_before_anything_is_written(tmp_path, grade, capsys):
    (tmp_path / "class.csv").write_text("x,y\n1,2\n")
    assert mark("--roster", "class.csv") == 2
    assert "no column of names or IDs" in capsys.readouterr().err and not (tmp_path / "marks.csv").exists()


def test_own_problems_come_first(tmp_path, capsys):
    worksheets.save(mine := tmp_path / "Week 3.bicsheet", SavedWork(line_and_curve()))
    options = ["exercises", "--count", 2, "--output", tmp_path / "set", "--from", mine]
    assert command(*options, mine, "--problems", 1) == 2
    assert command(*options, "--problems", 3, "--withhold-working") == 0
    assert "same figures in Week 3" in capsys.readouterr().out
    sheets = worksheets.load(tmp_path / "set" / "students" / "exercise-02.bicsheet").sheets
    assert [sheet.title for sheet in sheets] == ["Problem 1: Week 3", "Problem 2", "Problem 3"]
    assert all(sheet.exercise.withholds_working for sheet in sheets)


def test_no_command_prints_the_working_that_an_assignment_withholds(tmp_path, capsys):
    (work,) = assignments(1, 1, own=[authored(line_and_curve())], withholds_working=True)
    path, report = tmp_path / "mine.bicsheet", tmp_path / "report.html"
    worksheets.save(path, work)
    assert command("compare", path) == command("report", path, "--output", report) == 2
    said = capsys.readouterr()
    assert not said.out and "withholds the working" in said.err and not report.exists()
    worksheets.save(path, answered(work, "A"))
    assert command("compare", path) == 0 and "0.889" in capsys.readouterr().out


def test_a_hand_edited_hand_in_does_not_stop_the_marking(grade, works, tmp_path):
    sheet = authored(line_and_curve()).sheet
    edited = replace(sheet, exercise=replace(sheet.exercise, what_if_n=-3))
    with (tmp_path / "in" / "edited.bicsheet").open("wb") as file:
        worksheets.pack(file, SavedWork(edited))
    rows, said = grade(answered(works[0], "A"))
    assert rows[1][2] == "100.0" and "damaged or unreadable" in said


def upload(*options):
    return command("mark", "in", "--roster", "class.csv", "--upload", "up.csv", *options)


def uploaded(tmp_path, separator=","):
    return list(csv.reader((tmp_path / "up.csv").read_text("utf-8-sig").splitlines(), delimiter=separator))


def test_canvas_gets_points_for_those_who_handed_in_and_no_other_column(grade, works, tmp_path, capsys):
    grade(answered(works[0], "Student Aa", problems=1), answered(works[1], "Student Bé-Bb"), roster=CANVAS)
    assert upload("--column", "quiz 1") == 0
    assert uploaded(tmp_path) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Quiz 1 (88)"],
        ["    Points Possible", "", "", "", "", "10"],
        ["Aa, Student", "31", "00123", "saa", "Lab 1", "5.00"],
        ["Bé-Bb, Student", "123", "00456", "sbb", "Lab 1", "10.00"],
    ]
    said = capsys.readouterr().out
    assert "2 students points out of 10" in said and "replaces 1 score" in said


def test_moodle_gets_points_and_is_told_an_id_that_everyone_has(grade, works, tmp_path, capsys):
    hand_ins = answered(works[0], "Student Aa", problems=1), answered(works[1], "", "b@example.org")
    grade(*hand_ins, roster=MOODLE)
    assert upload("--column", "Quiz: One (Real)", "--out-of", "7,5") == 0
    assert uploaded(tmp_path, ";") == [
        ["First name", "Last name", "ID number", "Email address", "Quiz: One (Real)"],
        ["Student", "Aa", "00123", "a@example.org", "3.75"],
        ["Student", "Bé-Bb", "", "b@example.org", "7.50"],
    ]
    assert "identify users by “Email address”" in " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize("separator", ",;:\t")
@pytest.mark.parametrize(
    "headings",
    [
        ("Имя", "Фамилия", "Индивидуальный номер", "Отдел", "Адрес", "Тест: Один (Значение)", "Загружено"),
        ("Nome", "Cognome", "Codice identificativo", "Dipartimento", "Indirizzo", "Quiz: Uno", "Ultimo"),
        ("Nom", "Cognoms", "Número ID", "Departament", "Adreça electrònica", "Prova: U (Real)", "Darrera"),
        ("First name", "Last name", "ID number", "Department", "Email address", "Quiz: One", "Last download"),
    ],
)
def test_a_moodle_export_is_read_in_any_language_and_with_any_separator(
    grade, works, tmp_path, headings, separator
):
    students = [
        ("First", "Aa", "1", "Biology", "a@example.org", "2", "1798900000"),
        ("First", "Bb", "2", "Biology", "b@example.org", "3", "1798900000"),
        ("First", "Cc", "3", "Biology", "c@example.org", "1", "1798900000"),
        ("First", "Dd", "4", "Biology", "d@example.org", "-", "1798900000"),
    ]
    roster = "".join(separator.join(f'"{cell}"' for cell in row) + "\n" for row in (headings, *students))
    by_id, by_name = answered(works[0], "", "2"), answered(works[1], "Cc, First", problems=1)
    grade(by_id, by_name, answered(works[2], "", "D@example.org", problems=0), roster=roster)
    assert upload("--column", headings[5], "--out-of", "20") == 0
    assert uploaded(tmp_path, separator) == [
        [headings[column] for column in (0, 1, 2, 4, 5)],
        ["First", "Bb", "2", "b@example.org", "20.00"],
        ["First", "Cc", "3", "c@example.org", "10.00"],
        ["First", "Dd", "4", "d@example.org", "0"],
    ]
    assert upload("--column", headings[6], "--out-of", "20") == 2


def test_an_id_column_is_found_by_its_values_with_no_email_beside_it(grade, works):
    rows, _ = grade(answered(works[0], "", "s1002"), roster="Nr,Tunnus,Pisteet\n1,s1001,7\n2,s1002,8\n")
    assert [row[-2] for row in rows[1:]] == ["", "100.0"]


def test_translated_names_are_found_with_no_email_beside_them(grade, works, tmp_path):
    roster = "Nome,Cognome,Codice,Compito: Lab 3 (Reale)\nPrimo,Aa,1001,-\nPrimo,Bb,1002,-\n"
    grade(answered(works[0], "Bb, Primo"), roster=roster)
    assert upload("--column", "Lab 3", "--out-of", "5") == 0
    assert uploaded(tmp_path, ",")[1:] == [["Primo", "Bb", "1002", "5.00"]]


def test_users_are_not_identified_by_an_id_that_two_of_them_have(grade, works, capsys):
    roster = "Name,ID number,Email address,Lab\nAa,0,a@example.org,-\nBb,0,b@example.org,-\n"
    grade(answered(works[0], "Aa"), roster=roster)
    assert upload("--column", "Lab", "--out-of", "5") == 0
    assert "identify users by “Email address”" in " ".join(capsys.readouterr().out.split())


def test_only_a_column_for_grades_takes_points(grade, works):
    grade(answered(works[0], "Aa"), roster="Name,Lab 1,Lab 3,Course total (Real)\nAa,100,,\nBb,,,\n")
    codes = [upload("--column", name, "--out-of", "5") for name in ("Course total", "Lab 1")]
    assert codes == [2, 0]


def test_colons_in_the_headings_are_not_the_separator(grade, works):
    rows, _ = grade(answered(works[0], "Aa"), roster="Name,Quiz: Week 1: Part A: Fits\nAa,-\n")
    assert rows[1] == ["Aa", "-", "100.0", "finished"]


@pytest.mark.parametrize(
    ("roster", "options", "reason"),
    [
        (CANVAS, [], "--column"),
        (CANVAS, ["--column", "Quiz 2"], "no column “Quiz 2”.*Choose “Quiz 1"),
        (CANVAS, ["--column", "Current Score"], "no column “Current Score” that can take points"),
        (CANVAS, ["--column", "SIS User ID"], "no column “SIS User ID” that can take points"),
        (CANVAS, ["--column", "Quiz 1", "--out-of", "100"], "has 10 points"),
        (CANVAS.replace("Aa,", "Zz,"), ["--column", "Quiz 1"], "nothing to upload"),
        (MOODLE, ["--column", "Quiz: One"], "--out-of is needed"),
        (MOODLE, ["--column", "Quiz: One", "--out-of", "0"], "above 0"),
        (MOODLE, ["--column", "Quiz: One", "--out-of", "ten"], "not a number"),
        ("Name,Quiz (1),Quiz (2)\nStudent Aa,,\n", ["--column", "Quiz"], "could be any"),
        ("Name,ID\nStudent Aa,1\n", ["--column", "Quiz"], "no column for the points"),
    ],
)
def test_an_upload_that_could_go_wrong_is_refused(grade, works, tmp_path, capsys, roster, options, reason):
    grade(answered(works[0], "Student Aa"), roster=roster)
    assert upload(*options, "--output", "more.csv") == 2
    assert re.search(reason, capsys.readouterr().err)
    assert not (tmp_path / "up.csv").exists() and not (tmp_path / "more.csv").exists()


def test_an_upload_replaces_only_an_earlier_one(grade, works, tmp_path):
    grade(answered(works[0], "Student Aa"), roster=CANVAS)
    assert [upload("--column", "Quiz 1") for _ in range(2)] == [0, 0]
    (tmp_path / "export.csv").write_text(CANVAS, "utf-8-sig", newline="\r\n")
    for name in ("grades.csv", "marks.csv", "export.csv", "class.csv", "up.xlsx"):
        assert upload("--column", "Quiz 1", "--upload", name) == 2


@pytest.mark.parametrize("name", ["-2+3", "+1-555", "=1", "@a", "-1*2"])
def test_a_name_that_a_spreadsheet_would_work_out_stays_text(grade, works, tmp_path, name):
    rows, _ = grade(answered(works[0], name, "7"), roster=f"Name,ID,Quiz\n{name},7,-\n")
    assert rows[1][:3] == [f"'{name}", "7", "-"]
    assert upload("--column", "Quiz", "--out-of", "1") == 0
    assert uploaded(tmp_path)[1] == [f"'{name}", "7", "1.00"]


def test_a_seed_is_random_and_only_the_key_has_it(tmp_path, capsys):
    def made(name, *options):
        assert command("exercises", "--problems", 1, "--output", tmp_path / name, *options) == 0
        return tmp_path / name / "students" / "exercise-01.bicsheet"

    first = made("first", "--count", 1)
    (seed,) = {row["seed"] for row in rows_of(tmp_path / "first" / "key.csv")}
    assert len(seed) > 9 and seed in capsys.readouterr().out
    with ZipFile(first) as archive:
        assert not re.search(f'seed"|{seed}', archive.read("worksheet.json").decode())
    assert seed not in (tmp_path / "first" / "printable.html").read_text("utf-8")
    assert made("other", "--count", 1).read_bytes() != first.read_bytes()
    assert made("late", "--count", 2, "--seed", seed).read_bytes() == first.read_bytes()


@pytest.mark.parametrize(("options", "score"), [([], "100.0"), (["--count-tries"], "50.0")])
def test_a_second_try_costs_only_if_the_set_says_so(grade, tmp_path, options, score):
    assert command("exercises", "--count", 2, "--problems", 1, "--seed", 3, "--output", "set", *options) == 0
    honest, other = map(worksheets.load, sorted((tmp_path / "set" / "students").iterdir()))
    other = replace(other, progress=Progress(counts_tries=not options))
    rows, _ = grade(answered(honest, "A", first_tries=["777"]), answered(other, "B"))
    assert rows[1][2] == score
    assert rows[2][2] == "0" and "altered" in rows[2][3]
