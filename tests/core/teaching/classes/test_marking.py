import json
from zipfile import ZipFile

from msgspec.structs import replace

from core.comparison.evaluation import evaluate
from core.files import worksheets
from core.teaching.classes.marking import Marker, marks_grid
from core.teaching.grading import standing_in
from core.worksheet.inputs import Exercise
from core.worksheet.saved import Progress, Question, SavedWork, Try
from tests.classes import as_exercise
from tests.released import FOLDER, rows_of
from tests.sheets import three_models


def mark(work):
    return Marker().hand_in("", work).marks[0]


def test_an_exercise_of_format_1_keeps_the_first_two_candidates_and_its_questions(tmp_path):
    path = tmp_path / "old.bicsheet"
    worksheets.save(path, SavedWork(replace(three_models(), pair=(2, 3), exercise=Exercise("Old"))))
    with ZipFile(path) as archive:
        contents = json.loads(archive.read("worksheet.json"))
    with ZipFile(path, "w") as archive:
        archive.writestr("worksheet.json", json.dumps(contents | {"version": 1}))
    standing = mark(worksheets.load(path)).standing
    assert (standing.problem.first.name, standing.problem.second.name) == ("A", "B")
    assert standing.questions == tuple(Question)[:8] and not standing.takes_final_answer


def test_looking_at_another_pair_afterwards_loses_no_answer():
    sheet = as_exercise(evaluate(replace(three_models(), pair=(1, 3))), "E")
    problem = standing_in(evaluate(sheet), Progress()).problem
    progress = Progress(tries=(Try(problem.fingerprint, Question.K_SECOND, "5"),))
    assert mark(SavedWork(replace(sheet, pair=(1, 2)), progress)).standing.is_right(Question.K_SECOND)


def test_new_columns_follow_those_of_the_release():
    released = tuple(rows_of(FOLDER / "marks.csv")[0])
    header = marks_grid([]).header
    assert header[: len(released)] == released and "conclusion_right" in header
