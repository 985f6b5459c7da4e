"""The declarations fit the records that hold their values, and one more entry is all a criterion takes."""

import json
from math import log

import pytest

from core.comparison.evaluation import evaluate
from core.criteria import needs
from core.criteria.catalogue import CRITERIA, SEARCH_CRITERIA
from core.criteria.needs import Criterion, Score
from core.criteria.table import tabulate
from core.criteria.words import agreement
from core.report.as_json import comparison_json
from core.worksheet.search_result import Picks, Subset
from tests.sheets import line_and_curve


def test_keys_are_distinct():
    keys = [c.key for c in CRITERIA] + [c.error_key for c in CRITERIA if c.error_key]
    assert len(set(keys)) == len(keys)


def test_a_stored_search_has_a_field_for_each_of_its_criteria():
    assert {each.criterion.key for each in SEARCH_CRITERIA} <= set(Subset.__struct_fields__)
    assert {each.shown.pick_field for each in SEARCH_CRITERIA} == set(Picks.__struct_fields__)


def test_one_more_entry_reaches_the_table_the_agreement_and_the_json(monkeypatch):
    hannan_quinn = Criterion(
        key="hq",
        title="HQ",
        spoken="Hannan and Quinn's",
        formula="−2*ℓ* + 2*k* ln ln *n*",
        needs=needs.likelihood,
        work_out=lambda fit: Score(float(fit.deviance) + 2 * fit.k * log(log(fit.n))),
    )
    monkeypatch.setattr("core.criteria.table.CRITERIA", (*CRITERIA, hannan_quinn))
    evaluation = evaluate(line_and_curve())
    table = tabulate(evaluation)
    # For Line, 88.9463 + 2 × 3 × ln ln 20 = 95.5294.
    assert (table.grid().header[-1], str(table.grid().rows[0][-1])) == ("HQ", "95.529")
    assert "Hannan and Quinn's" in agreement(table)
    assert json.loads(comparison_json(evaluation, table))["models"][0]["hq"] == pytest.approx(
        95.5294, abs=1e-4
    )
