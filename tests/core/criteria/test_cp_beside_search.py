"""One model has another Cp in a search, whose s² comes from the model with all terms."""

from msgspec.structs import replace

from core.comparison.evaluation import evaluate
from core.criteria.table import tabulate
from core.criteria.words import cp_beside_search
from core.search.run import search_worksheet
from core.worksheet.inputs import SearchSettings
from tests.data_sheets import TWELVE, fitted


def said(**formulas):
    sheet = replace(fitted(TWELVE, **formulas), search=SearchSettings("y ~ x1 + x2 + x3"))
    return cp_beside_search(tabulate(evaluate(sheet)), search_worksheet(sheet).result)


def test_the_cause_is_named():
    # The largest candidate's Cp is always its p.
    sentence = said(One="y ~ x1", Two="y ~ x1 + x2")
    assert sentence.startswith("The Cp of Two is 3.000 here") and "The cause is s²" in sentence


def test_nothing_is_said_if_both_take_s2_from_one_model():
    assert said(Two="y ~ x1 + x2", All="y ~ x1 + x2 + x3") == ""
