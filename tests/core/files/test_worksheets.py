import errno
import json
import math
import os
import random
import subprocess
import sys
import time
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.base import limits
from core.base.findings import InputError
from core.comparison.evaluation import evaluate
from core.files import examples, worksheets
from core.tables.table import Column, ColumnKind, Table
from core.teaching.disclosure import disclose
from core.worksheet.candidates import Printed, TypedCandidate
from core.worksheet.inputs import Data, Worksheet
from core.worksheet.saved import Progress, Question, SavedSearch, SavedWork, Try
from core.worksheet.search_result import SearchResult
from tests.paths import ROOT
from tests.sheets import line_and_curve, three_models

WORK = SavedWork(
    line_and_curve().with_field(2, "value", "0.90e"), Progress(True, "Zoë", (Try("1", Question.TOTAL, "1"),))
)


def contents(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("worksheet.json"))


def write(path, data):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("worksheet.json", json.dumps(data))


@pytest.fixture
def path(tmp_path):
    worksheets.save(path := tmp_path / "a.bicsheet", WORK)
    return path


def test_half_typed_inputs_and_answers_come_back_whole(path):
    assert worksheets.load(path) == WORK
    assert contents(path)["version"] == 3


def test_a_worksheet_holds_its_table_and_no_path(tmp_path):
    sheet = examples.example(examples.TITLES[-2])
    worksheets.save(path := tmp_path / "a.bicsheet", SavedWork(sheet))
    assert evaluate(worksheets.load(path).worksheet).fits == evaluate(sheet).fits
    assert contents(path)["work"]["worksheet"]["data"]["name"] == "penguins.csv"


def test_a_file_of_format_1_opens_whole():
    work = worksheets.load(ROOT / "tests" / "data" / "format-1.bicsheet")
    # R 4.2.2: BIC(lm(y ~ x, weights = 1 / x)) on the file's corrected table.
    assert float(evaluate(work.worksheet).fits[0].bic) == pytest.approx(0.7322680199)
    assert [c.name for c in work.worksheet.candidates] == ["Line", "", "Pasted"]
    assert work.current_search.best.terms == ("x",)
    assert disclose(evaluate(work.worksheet), work.progress).steps_done == 1


def test_a_newer_file_says_so(path):
    write(path, {**contents(path), "version": 4, "more": 1})
    with pytest.raises(InputError, match="newer version"):
        worksheets.load(path)


def test_damage_is_named(path):
    data = contents(path)
    data["work"]["worksheet"]["candidates"][1]["n"] = 20
    write(path, data)
    with pytest.raises(InputError, match=r"a\.bicsheet.*damaged.*candidates\[1\]\.n"):
        worksheets.load(path)


def test_a_file_that_unpacks_too_large_is_refused(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("worksheet.json", b" ")
        archive.getinfo("worksheet.json").file_size = 10**9 + 1
    with pytest.raises(InputError, match="limit of 1 GB"):
        worksheets.load(path)


def test_a_worksheet_of_over_50_megabytes_reopens(path):
    work = SavedWork(Worksheet(title="long " * 10_100_000))
    worksheets.save(path, work)
    assert worksheets.load(path) == work


@pytest.mark.parametrize(
    "sheet",
    [
        Worksheet(candidates=(TypedCandidate(1), TypedCandidate(1))),
        Worksheet(candidates=tuple(map(TypedCandidate, range(201)))),
        Worksheet(candidates=(TypedCandidate(1, printed=Printed("R", bounds=(0, math.inf))),)),
        Worksheet(data=Data("t", Table((Column("x", ColumnKind.NUMBER, np.array([np.inf])),), 1), "")),
        Worksheet(title="long " * 1000),
    ],
)
def test_what_would_not_reopen_never_replaces_a_file(path, monkeypatch, sheet):
    monkeypatch.setattr(limits, "WORKSHEET_JSON_BYTES", 4000 if sheet.title else 10**9)
    with pytest.raises(InputError, match="would not open again"):
        worksheets.save(path, SavedWork(sheet))
    assert worksheets.load(path) == WORK and list(path.parent.iterdir()) == [path]


def test_a_search_result_past_the_limit_does_not_cost_the_worksheet(path, monkeypatch):
    monkeypatch.setattr(limits, "WORKSHEET_JSON_BYTES", 4000)
    search = SavedSearch("", SearchResult(terms=tuple(f"column {i}" for i in range(1000))))
    assert worksheets.save(path, SavedWork(three_models(), search=search)).search is None
    assert worksheets.load(path) == SavedWork(three_models())


def test_half_a_character_does_not_stop_a_save(path):
    worksheets.save(path, SavedWork(Worksheet(title="caf\udce9 ℓ")))
    assert worksheets.load(path).worksheet.title == "caf? ℓ"


def opens_or_says_why(path):
    try:
        work = worksheets.load(path)
        return disclose(evaluate(work.worksheet), work.progress).verdict.headline
    except InputError as error:
        return str(error)


@given(
    st.lists(st.tuples(st.floats(0, 0.999), st.integers(0, 255)), min_size=1, max_size=4), st.floats(0.5, 2)
)
def test_mutated_bytes_open_or_say_why(tmp_path, changes, kept):
    raw = bytearray((ROOT / "tests" / "data" / "format-1.bicsheet").read_bytes())
    for place, byte in changes:
        raw[int(place * len(raw))] = byte
    (path := tmp_path / "m.bicsheet").write_bytes(raw[: int(kept * len(raw))])
    assert opens_or_says_why(path)


@given(
    st.randoms(use_true_random=False),
    st.none() | st.integers() | st.text(max_size=5) | st.floats(allow_nan=False, allow_infinity=False),
)
def test_mutated_json_opens_or_says_why(tmp_path, chance, value):
    source = ROOT / "tests" / "data" / "format-1.bicsheet"
    data = contents(source)

    def leaves(node):
        for key, child in node.items() if isinstance(node, dict) else enumerate(node):
            yield from leaves(child) if isinstance(child, dict | list) else [(node, key)]

    node, key = chance.choice(list(leaves(data)))
    node[key] = value
    write(path := tmp_path / "m.bicsheet", data)
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(path, "a") as new:
        for name in old.namelist()[1:]:
            new.writestr(name, old.read(name))
    assert opens_or_says_why(path)


def test_a_full_disk_costs_neither_the_old_file_nor_leaves_a_scrap(path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="no space left"):
        worksheets.save(path, SavedWork(three_models()))
    assert worksheets.load(path) == WORK
    assert list(path.parent.iterdir()) == [path]


def test_a_read_only_file_is_not_replaced(path):
    path.chmod(0o444)
    if os.access(path, os.W_OK):
        pytest.skip("The administrator may write to any file.")
    with pytest.raises(InputError, match="read-only"):
        worksheets.save(path, SavedWork(three_models()))
    assert worksheets.load(path) == WORK


SAVING_FOREVER = """
import sys
from pathlib import Path
from core.files import worksheets
both = [worksheets.load(Path(name)) for name in sys.argv[2:]]
print(flush=True)
while True:
    for work in both:
        worksheets.save(Path(sys.argv[1]), work)
"""


def test_a_kill_during_a_save_leaves_the_old_worksheet_or_the_new(path, request):
    versions = [WORK, SavedWork(three_models())]
    sources = [path.with_name(f"{i}.bicsheet") for i in range(2)]
    for source, work in zip(sources, versions, strict=True):
        worksheets.save(source, work)
    chance = random.Random(1)
    for _ in range(200 if request.config.getoption("long") else 10):
        with subprocess.Popen(
            [sys.executable, "-c", SAVING_FOREVER, path, *sources], cwd=ROOT, stdout=subprocess.PIPE
        ) as saver:
            saver.stdout.readline()
            time.sleep(chance.uniform(0, 0.02))
            assert saver.poll() is None
            saver.kill()
        assert worksheets.load(path) in versions


def test_damage_is_named_whatever_the_compression(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_LZMA) as archive:
        archive.writestr("worksheet.json", json.dumps(list(range(500))))
    raw = bytearray(path.read_bytes())
    raw[60:90] = bytes(range(200, 230))
    path.write_bytes(raw)
    with pytest.raises(InputError, match="damaged"):
        worksheets.load(path)
