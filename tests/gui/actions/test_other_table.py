"""What the worksheet keeps when its table is replaced."""

import pytest
from msgspec.structs import replace

from core.tables.table import Corrections
from core.worksheet.candidates import FormulaCandidate
from core.worksheet.error_model import Weights
from core.worksheet.inputs import Folds, Scheme, SearchSettings

FIRST = "x,y,z,site\n1,2,5,a\n2,4.1,3,a\n3,5.8,4,b\n4,8.3,9,b\n5,9.9,1,c\n6,12.4,2,c\n"
MODELS = (FormulaCandidate(1, "Line", "y ~ x"), FormulaCandidate(2, "Plane", "y ~ x + z"))
FIXES = Corrections(cells=((0, 1, "2.2"),), missing=((0, "6"),), left_out=(1,))


@pytest.fixture
def read(user, tmp_path):
    def chosen(name, text, keys="Ctrl+D"):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_text(text, "utf-8")
        user.paths.append(path)
        user.press(keys)
        user.settle()
        return user.window.document.sheet

    return chosen


@pytest.fixture
def before(user, read):
    sheet = read("first.csv", FIRST).with_data(corrections=FIXES, weights=Weights("x", -1))
    folds = Folds(scheme=Scheme.GROUPS, group="site")
    sheet = replace(sheet, candidates=MODELS, folds=folds, search=SearchSettings("y ~ ."))
    user.window.document.edit("setting up", lambda _: sheet)
    user.settle()
    return sheet


def test_an_unrelated_file_inherits_nothing_and_undo_brings_all_back(user, read, before):
    sheet = read("other.csv", "dose,effect\n1,3\n2,5\n3,4\n")
    assert (sheet.candidates, sheet.folds, sheet.search) == ((), Folds(), SearchSettings())
    assert (sheet.data.corrections, sheet.data.weights) == (Corrections(), None)
    said = user.read("Banner")
    assert "different table" in said and "Line and Plane" in said and "has changed" not in said
    user.click("Undo")
    assert user.window.document.sheet == before


def test_models_stay_if_their_columns_exist_but_corrections_never_do(user, read, before):
    sheet = read("other.csv", "x,y\n1,2\n2,4.1\n3,7\n6,9\n")
    assert (sheet.candidates, sheet.data.corrections) == (MODELS[:1], Corrections())
    assert [fit.n for fit in user.window.document.view.evaluation.fits] == [4]
    assert "use: Plane." in user.read("Banner") and "weighted by 1/x" in user.read("Banner")


def test_a_namesake_in_another_folder_is_a_different_file(read, before):
    sheet = read("tuesday/first.csv", FIRST.replace("12.4", "13"))
    assert (sheet.candidates, sheet.data.corrections) == (MODELS, Corrections())


def test_a_pasted_table_is_a_different_one(user, before):
    user.paste("a\tb\n1\t2\n2\t4.5\n")
    assert user.window.document.sheet.candidates == ()


@pytest.mark.parametrize(("name", "text"), [("first.csv", FIRST + "7,14,3,c\n"), ("copy.csv", FIRST)])
def test_the_same_file_or_the_same_contents_keep_everything(user, read, before, name, text):
    sheet = read(name, text)
    assert (sheet.candidates, sheet.data.corrections, user.read("Banner")) == (MODELS, FIXES, "")


def test_a_reopened_worksheet_tells_its_renamed_file_from_a_wrong_one(user, read, before):
    user.open(before)
    assert read("wrong.csv", "x,effect\n1,3\n2,5\n", "F5").candidates == ()
    user.press("Ctrl+Z")
    assert read("renamed.csv", FIRST + "7,14,3,c\n", "F5").data.corrections == FIXES
