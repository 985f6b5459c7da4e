"""Saved files hold these fingerprints. If a pinned one changes, every saved try or search is orphaned."""

from hashlib import sha256

import pytest
from msgspec.structs import fields, replace

from core.tables.table import ColumnKind, Corrections, Layout, Stack, Table
from core.worksheet.candidates import (
    Evidence,
    FormulaCandidate,
    Measure,
    Printed,
    PrintedFamily,
    Statement,
    TypedCandidate,
)
from core.worksheet.error_model import (
    NamedWeights,
    NoWeights,
    UnknownWeights,
    UnnamedWeights,
    Weights,
    WeightsRule,
)
from core.worksheet.family import Family
from core.worksheet.fingerprints import problem_fingerprint, search_inputs
from core.worksheet.inputs import Data, Folds, Method, Scheme, SearchSettings, Worksheet
from core.worksheet.reported import Fitted

PRINTED = Printed("R", bounds=(1e-7, 90.5), weighting=NamedWeights("вес"))
TYPED = TypedCandidate(1, "Line", "größe", "20", "2", Measure.RSS, "90", printed=PRINTED)
FORMULA = FormulaCandidate(2, "Curve", "y ~ x")
CORRECTIONS = Corrections(
    ((3, 1, "2,5"), (0, 0, "1")), ((1, ColumnKind.TEXT),), ((0, "-9"),), (5, 2), (7,), Stack(("a", "b"), "y")
)
DATA = Data("t.csv", Table((), 0), "d1", corrections=CORRECTIONS, weights=Weights("x", -2))
SEARCH = SearchSettings("y ~ .", keep=("x",), max_size=3, cross_validate=True)
SHEET = Worksheet(candidates=(TYPED, FORMULA), decimal=",", data=DATA, search=SEARCH)


def pinned(text):
    return sha256(text.encode()).hexdigest()[:16]


PINNED_DATA = pinned(
    '{"column kinds":[[1,"text"]],"missing values":[[0,"-9"]],"rows left out":[2,5],"rows put back":[7],'
    '"stack":["y",["a","b"]],"table":"d1","typed cells":[[0,0,"1"],[3,1,"2,5"]],"weights":["x",-2]}'
)


@pytest.mark.parametrize(
    ("weighting", "text"),
    [
        (NamedWeights("вес"), '"value":"90","weights":"вес"'),
        (UnnamedWeights(), '"unnamed weights":true,"value":"90"'),
        (NoWeights(), '"unweighted":true,"value":"90"'),
        (UnknownWeights(), '"value":"90"'),
    ],
)
def test_a_problems_fingerprint_is_pinned(weighting, text):
    assert problem_fingerprint(printed(weighting=weighting)) == pinned(
        '{"candidates":[{"bounds":[1e-07,90.5],"count":"2","exact":false,"measure":"rss","n":"20",'
        f'"response":"größe",{text}}},{{"formula":"y ~ x"}}],"data":"{PINNED_DATA}","decimal mark":","}}'
    )


def test_the_fingerprints_of_a_plain_worksheet_are_pinned():
    sheet = Worksheet(candidates=(TypedCandidate(1),), data=Data("t.csv", Table((), 0), "d1"))
    table = pinned('{"table":"d1"}')
    candidates = '"candidates":[{"count":"","exact":false,"measure":"rss","n":"","response":"","value":""}]'
    assert problem_fingerprint(replace(sheet, data=None)) == pinned(f"{{{candidates}}}")
    assert search_inputs(sheet) == pinned(
        f'{{"data":"{table}","factors split":false,"formula":"","kept terms":[],'
        '"lowest BIC only":false,"method":"exhaustive"}'
    )


@pytest.mark.parametrize(
    ("folds", "text"),
    [
        (Folds(), '{"count":10,"scheme":"random","seed":1}'),
        (Folds(5, Scheme.BLOCKS, 9, "g"), '{"count":5,"scheme":"blocks"}'),
        (Folds(5, Scheme.INTERLEAVED), '{"count":5,"scheme":"interleaved"}'),
        (Folds(None, Scheme.BLOCKS, 9), '{"count":"one for each row"}'),
        (Folds(5, Scheme.GROUPS, 9, "g"), '{"count":5,"groups":"g"}'),
        (Folds(None, Scheme.GROUPS, 9, "g"), '{"count":"one for each group","groups":"g"}'),
    ],
)
def test_a_searchs_fingerprint_is_pinned(folds, text):
    assert search_inputs(replace(SHEET, folds=folds)) == pinned(
        f'{{"data":"{PINNED_DATA}","factors split":false,"folds":{text},"formula":"y ~ .","kept terms":["x"],'
        '"largest size":3,"lowest BIC only":false,"method":"exhaustive"}'
    )


def sheet(**change):
    return replace(SHEET, **change)


def typed(**change):
    return sheet(candidates=(replace(TYPED, **change), FORMULA))


def printed(**change):
    return typed(printed=replace(PRINTED, **change))


def formula(**change):
    return sheet(candidates=(TYPED, replace(FORMULA, **change)))


def data(**change):
    return sheet(data=replace(DATA, **change))


def corrections(**change):
    return data(corrections=replace(CORRECTIONS, **change))


def search(**change):
    return sheet(search=replace(SEARCH, **change))


# For each record: how to edit it, changes that start the work over, and changes that do not.
EDITS = {
    TypedCandidate: (
        typed,
        {"response": "z", "n": "21", "count": "3", "measure": Measure.R2, "value": "90.0", "exact": True}
        | {"printed": None, "others": ((Measure.AIC, "7"),)},
        {"id": 9, "name": "Other"},
    ),
    Printed: (
        printed,
        {"bounds": None, "weighting": NoWeights(), "discrete": PrintedFamily(Family.POISSON)}
        | {"fitted": Fitted(differencing="no differencing")},
        {"program": "SAS", "evidence": (Evidence("n = 20", "20"),), "doubts": (Statement.WEIGHTS,)}
        | {"data": "d", "subset": "x > 1", "minds_case": True, "reading": "SBC is read as BIC."},
    ),
    FormulaCandidate: (
        formula,
        {"formula": "y ~ z", "family": Family.POISSON, "weights": WeightsRule.NONE},
        {"id": 9, "name": "Other", "searched": True, "worded": "Line in x"},
    ),
    Data: (
        data,
        {"digest": "d2", "corrections": Corrections(), "weights": Weights("x", -1)},
        {"name": "u.csv", "table": Table((), 0), "layout": Layout("S"), "credit": "Ours"},
    ),
    Corrections: (
        corrections,
        {"cells": (), "kinds": (), "missing": (), "left_out": (5,), "put_back": (), "stack": None},
        {"left_out": (2, 5)},
    ),
    SearchSettings: (
        search,
        {"formula": "y ~ x", "method": Method.FORWARD, "best_only": True, "keep": (), "max_size": 0}
        | {"split_factors": True, "cross_validate": False, "family": Family.POISSON, "top": 3},
        {"formula": "y ~ . "},
    ),
}


@pytest.mark.parametrize("record", EDITS)
def test_only_a_real_change_starts_over(record):
    edit, real, harmless = EDITS[record]
    # A new field needs a decision: is it a fact that tries or searches depend on?
    assert {field.name for field in fields(record)} == {*real, *harmless}
    for field, value in real.items():
        changed = edit(**{field: value})
        new_problem = problem_fingerprint(changed) != problem_fingerprint(SHEET)
        new_search = search_inputs(changed) != search_inputs(SHEET)
        assert new_problem == (record is not SearchSettings), field
        assert new_search == (record in (Data, Corrections, SearchSettings)), field
    for field, value in harmless.items():
        changed = edit(**{field: value})
        assert problem_fingerprint(changed) == problem_fingerprint(SHEET), field
        assert search_inputs(changed) == search_inputs(SHEET), field


def test_the_order_of_candidates_counts_but_not_the_title_or_pair():
    assert problem_fingerprint(sheet(candidates=(FORMULA, TYPED))) != problem_fingerprint(SHEET)
    assert problem_fingerprint(sheet(title="T", pair=(2, 1))) == problem_fingerprint(SHEET)


def test_half_a_character_has_the_fingerprint_that_it_has_once_saved():
    assert problem_fingerprint(typed(response="caf\udce9")) == problem_fingerprint(typed(response="caf?"))
