"""A file of format 1 opens with the same tries and search current as in the release that saved it."""

import json
import zipfile

import pytest

from core.base.findings import InputError
from core.files import worksheets
from core.worksheet.error_model import NamedWeights, NoWeights, UnknownWeights, UnnamedWeights
from core.worksheet.fingerprints import problem_fingerprint
from tests.released import FOLDER, rows_of

EDITED = FOLDER.with_name("format-1-edited")
AS_RELEASED = rows_of(EDITED / "as-released.csv")


@pytest.mark.parametrize("row", AS_RELEASED, ids=lambda row: row["file"])
def test_what_was_current_stays_current_and_what_was_stale_stays_stale(row, tmp_path):
    opened = worksheets.load(EDITED / row["file"])
    worksheets.save(again := tmp_path / "again.bicsheet", opened)
    for work in opened, worksheets.load(again):
        problem = problem_fingerprint(work.worksheet)
        states = ["current" if attempt.problem == problem else "stale" for attempt in work.progress.tries]
        assert states == [row["first_try"], row["second_try"]]
        assert (work.search is None) == (row["search"] == "none")
        is_sound = row["search"] == "current" and row["ignored_groups"] == "no"
        assert (work.current_search is not None) == is_sound


def test_the_files_cover_each_state_of_a_search():
    states = {(row["search"], row["ignored_groups"]) for row in AS_RELEASED}
    assert states >= {("current", "no"), ("current", "yes"), ("stale", "no"), ("none", "no")}


@pytest.fixture
def load(tmp_path):
    def load(work):
        with zipfile.ZipFile(path := tmp_path / "old.bicsheet", "w") as archive:
            contents = {"format": "bic-worksheet", "version": 1, "work": work}
            archive.writestr("worksheet.json", json.dumps(contents))
        return worksheets.load(path)

    return load


def pasted(printed):
    return {"worksheet": {"candidates": [{"type": "typed", "id": 1, "printed": printed}]}}


@pytest.mark.parametrize(
    ("stored", "weighting"),
    [
        ({}, NoWeights()),
        ({"weights": ""}, NoWeights()),
        ({"weights": "1/x²"}, NamedWeights("1/x²")),
        ({"weights": "?"}, UnnamedWeights()),
        ({"weights": None}, UnknownWeights()),
    ],
)
def test_weights_keep_their_meaning(load, stored, weighting):
    work = load(pasted({"program": "R", **stored}))
    assert work.worksheet.candidates[0].printed.weighting == weighting


@pytest.mark.parametrize(
    ("work", "place"),
    [
        ([], r"\$\.work"),
        ({}, "worksheet"),
        ({"worksheet": 3}, r"work\.worksheet"),
        ({"worksheet": {"candidates": "ab"}}, r"worksheet\.candidates"),
        ({"worksheet": {"candidates": [None]}}, r"candidates\[0\]"),
        ({"worksheet": {"data": [1]}}, r"worksheet\.data"),
        ({"worksheet": {"folds": 1, "search": {"cross_validate": True}}}, r"worksheet\.folds"),
        ({"worksheet": {}, "progress": {"tries": [{"question": "total"}]}}, r"tries\[0\]"),
        ({"worksheet": {"colour": 1}}, "colour"),
        (pasted("R"), r"candidates\[0\]\.printed"),
        (pasted({"program": "R", "weights": [1]}), r"printed\.weight"),
    ],
)
def test_damage_is_named(load, work, place):
    with pytest.raises(InputError, match=rf"old\.bicsheet: it is damaged.*{place}"):
        load(work)
