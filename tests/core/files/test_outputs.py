"""Which files a command may replace, and workbooks as a spreadsheet reads them."""

from zipfile import ZipFile

import pytest
from python_calamine import CalamineWorkbook

from core.base.findings import InputError
from core.comparison.evaluation import evaluate
from core.files import worksheets
from core.files.classroom import mark_folder, save_marks, write_exercises
from core.files.outputs import Output, check_replaceable
from core.files.reports import save_grid, save_report
from core.report.comparison import comparison_report
from core.teaching.classes.assignments import SetPlan
from core.text.grid import Amount, Grid
from core.worksheet.saved import Progress, SavedWork
from gui.actions.printing import save_pdf
from tests.sheets import line_and_curve, three_models

REPORTS = ["report.csv", "report.html", "report.pdf", "report.tex", "report.xlsx"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, qapp):
    """One file of every kind that the program writes, and some that it does not."""
    folder = tmp_path_factory.mktemp("outputs")
    report = comparison_report(evaluate(three_models()))
    for name in REPORTS:
        (save_pdf if name.endswith("pdf") else save_report)(folder / name, report)
    write_exercises(folder, SetPlan(1, 1))
    (folder / "students" / "exercise-01.bicsheet").rename(folder / "exercise.bicsheet")
    worksheets.save(folder / "mine.bicsheet", SavedWork(line_and_curve()), from_a_command=True)
    worksheets.save(folder / "window.bicsheet", worksheets.load(folder / "mine.bicsheet"))
    worksheets.save(folder / "hand-in.bicsheet", SavedWork(line_and_curve(), Progress(student="A student")))
    for name in ("marks.csv", "marks.xlsx"):
        save_marks(folder / name, mark_folder(folder))
    for name in ("data.csv", "data.xlsx", "damaged.bicsheet"):
        (folder / name).write_text("x,y\n1,2\n")
    (folder / "thesis.tex").write_text("\\documentclass{book} Made with BIC Worksheet 1.0.0.")
    (folder / "paper.pdf").write_bytes(b"%PDF-1.4\n/Creator (Writer) /Title (BIC Worksheet)")
    (folder / "marks-edited.csv").write_bytes((folder / "marks.csv").read_bytes().replace(b'"', b""))
    with ZipFile(folder / "marks.xlsx") as ours, ZipFile(folder / "marks-edited.xlsx", "w") as edited:
        for name in ours.namelist():
            edited.writestr(name, ours.read(name).replace(b"ModifiedBy>BIC Worksheet", b"ModifiedBy>Me"))
    return folder


@pytest.mark.parametrize(
    ("kind", "own"),
    [
        (Output.REPORT, REPORTS),
        (Output.MARKS, ["marks.csv", "marks.xlsx"]),
        (Output.WORKSHEET, ["mine.bicsheet"]),
    ],
)
def test_only_an_earlier_output_of_the_same_kind_may_be_replaced(folder, kind, own):
    for path in filter(lambda path: path.is_file(), folder.iterdir()):
        if path.name in own:
            check_replaceable(path, kind)
        else:
            with pytest.raises(InputError, match=f"{path.name} is already there.*--force"):
                check_replaceable(path, kind)


def test_a_hand_in_may_be_saved_over_itself_only(folder):
    hand_in = folder / "hand-in.bicsheet"
    check_replaceable(hand_in, Output.WORKSHEET, folder / "students" / ".." / hand_in.name)
    with pytest.raises(InputError, match="not saved by this command"):
        check_replaceable(hand_in, Output.WORKSHEET, folder / "mine.bicsheet")


@pytest.mark.parametrize("kind", Output)
def test_a_new_or_empty_file_may_be_written(tmp_path, kind):
    check_replaceable(tmp_path / "a.csv", kind)
    (tmp_path / "a.csv").touch()
    check_replaceable(tmp_path / "a.csv", kind)


def cells(path):
    with CalamineWorkbook.from_path(path) as workbook:
        return workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()


def test_a_workbook_holds_numbers_as_numbers(folder):
    assert ["B", 4, -74.326, 162.515, 0] in [row[:5] for row in cells(folder / "report.xlsx")]  # R's BIC().
    assert cells(folder / "marks.xlsx")[0][:2] == ["file", "student"]


def test_text_in_a_workbook_stays_text(tmp_path):
    texts = ["=1+1", "{=A1}", "007", "1.5", "http://a.example", "<r><t>x</t></r>", "<r>&</r>", "Ж", "_x0041_"]
    grid = Grid(("Name", "n"), tuple((text, Amount(12345)) for text in texts))
    save_grid(tmp_path / "a.xlsx", grid, Output.MARKS)
    assert cells(tmp_path / "a.xlsx")[1:] == [[text, 12345] for text in texts]
