"""What a worksheet keeps when its table is replaced."""

import pytest

from core.files import worksheets
from core.files.data import read_data
from core.model_editing.other_table import with_curves_suited, with_other_table
from core.tables.table import Layout
from core.worksheet.error_model import Weights
from core.worksheet.saved import SavedWork
from core.worksheet.table_edits import with_rows
from tests.commands import json_of
from tests.core.fitting.curves.sheets import BY_GROUP, ENZYME, SHARED, with_curves
from tests.data_sheets import fitted

HEADER, *ROWS = ENZYME.splitlines()
WIDER = "\n".join([f"{HEADER},Km,Vmax,Km_", *(f"{row},{i},{i % 5},{i % 3}" for i, row in enumerate(ROWS))])


@pytest.mark.parametrize(
    "header, kept",
    [("conc,state,rate", 3), ("conc,sex,rate", 2), ("dose,state,rate", 0), ("conc,state,v", 0)],
)
def test_a_different_table_keeps_the_curves_whose_columns_it_has(header, kept):
    sheet = with_curves(ENZYME, SHARED, BY_GROUP, "rate ~ a * conc +")
    other = read_data(ENZYME.replace("conc,state,rate", header), Layout())
    assert len(with_other_table(sheet, other)[0].candidates) == kept


def test_a_parameter_is_renamed_wherever_it_is_written():
    sheet = with_curves(ENZYME, BY_GROUP, "rate ~ a * conc", "rate ~ a * Km", formulas=["rate ~ Km"])
    renamed, said = with_curves_suited(sheet, read_data(WIDER, Layout()))
    assert [candidate.formula for candidate in renamed.candidates] == [
        "rate ~ Vmax_[state] * conc / (Km__ + conc), Km__ > 0",
        "rate ~ a * conc",
        "rate ~ a * Km",  # It used no column of the old table, so it was waiting for this one.
        "rate ~ Km",
    ]
    assert said.endswith("so “Vmax” is now “Vmax_” and “Km” is now “Km__”.")
    assert with_curves_suited(sheet, sheet.data) == (sheet, "")


@pytest.mark.parametrize("starts", ["start(V = 2, {} = 1)", "start = list({} = (1), V = 2)"])
def test_a_parameter_keeps_its_power_and_its_start_when_renamed(starts):
    text = "rate ~ V * conc / ({0}² + conc), " + starts.format("{0}")
    renamed, _ = with_curves_suited(with_curves(ENZYME, text.format("Km")), read_data(WIDER, Layout()))
    assert renamed.candidates[0].formula == text.format("Km__")


def test_a_curve_does_not_need_a_column_that_is_named_like_its_function():
    sheet = with_curves(ENZYME.replace("state", "exp"), "rate ~ A * exp(-k * conc)")
    assert with_other_table(sheet, read_data(ENZYME, Layout()))[0].candidates == sheet.candidates


def test_a_saved_curve_keeps_its_fit_on_a_wider_table(tmp_path):
    sheet = with_curves(ENZYME, "rate ~ V * conc / (Km + conc)", formulas=["rate ~ conc"])
    worksheets.save(saved := tmp_path / "enzyme.bicsheet", SavedWork(sheet))
    (wider := tmp_path / "wider.csv").write_text(WIDER)
    curve = json_of("compare", saved, "--data", wider)["models"][0]
    assert (curve["k"], round(curve["bic"], 4)) == (3, 36.7641)  # From R's nls.


FIRST = "x,y,w\n1,1.2,1\n2,1.9,2\n3,3.4,1\n4,3.9,4\n5,5.6,1\n6,5.8,3\n7,9.9,1\n"
SECOND = FIRST.replace("5.6", "4.6")


@pytest.mark.parametrize(
    ("name", "text", "bic", "said"),
    [  # From R's lm.
        ("next.csv", SECOND, 23.19330857, "weighted by w"),
        ("run.csv", SECOND, 1.00583518, ""),  # A later version of the same file keeps its corrections too.
        ("next.csv", SECOND.replace(",w", ",v"), 24.61005163, "removed: your corrections and the weights w"),
    ],
)
def test_the_command_line_keeps_what_the_window_keeps(tmp_path, name, text, bic, said):
    (tmp_path / "run.csv").write_text(FIRST)
    sheet = fitted(tmp_path / "run.csv", Line="y ~ x", Flat="y ~ 1").with_data(weights=Weights("w"))
    worksheets.save(saved := tmp_path / "a.bicsheet", SavedWork(with_rows(sheet, [6], left_out=True)))
    (tmp_path / name).write_text(text)
    result = json_of("compare", saved, "--data", tmp_path / name)
    assert result["models"][0]["bic"] == pytest.approx(bic)
    assert said in " ".join(f["problem"] for f in result["findings"] if f["code"] == "new-table")
