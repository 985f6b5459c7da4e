"""Names in words, guessed roles, replicates and the edits behind the Fits tab."""

import pytest

from core.comparison.evaluation import evaluate
from core.model_editing import term_offers
from core.model_editing.adding import offered_shapes, with_missing_ones
from core.model_editing.naming import with_names_in_words
from core.model_editing.replicates import likely_replicates, replicates_in_responses
from core.model_editing.role_edits import with_replicates_stacked, with_roles
from core.model_editing.roles import Roles, current_roles
from core.tables.table import Stack
from core.worksheet.candidates import CurveCandidate, FormulaCandidate
from tests.data_sheets import REPLICATES, fitted

FISH = "y,Length (mm),z,g\n" + "".join(
    f"{i * i % 7 + 1},{i},{10 * i % 13},{'ab'[i % 2]}\n" for i in range(1, 13)
)
X = "`Length (mm)`"


def named(*candidates):
    empty = fitted(FISH)
    return with_names_in_words(empty, empty.with_added(candidates))


def formulas(*texts):
    return named(*(FormulaCandidate(0, formula=text) for text in texts))


def texts(sheet):
    return [candidate.formula for candidate in sheet.candidates]


@pytest.mark.parametrize(
    ("right", "name"),
    [
        ("1", "Constant"),
        (X, "Line"),
        (f"poly({X}, 2)", "Quadratic"),
        ("z + I(z^3) + I(z^2)", "Cubic"),
        ("z + I(z^3)", "z + z³"),
        ("I(z^2)", "z²"),
        (f"log({X})", "Line in log(x)"),
        ("z - 1", "Line, no intercept"),
        ("g", "A mean for each g"),
        ("z + g", "Line, parallel"),
        ("z * g", "Line, separate"),
        (f"z * {X}", "z + Length (mm) + z × Length (mm)"),
    ],
)
def test_a_formula_is_named_from_its_terms(right, name):
    assert formulas(f"y ~ {right}").candidates[0].label == name


def test_names_tell_apart_what_differs():
    sheet = formulas("y ~ z", "log(y) ~ z", "y~z")
    assert [c.label for c in sheet.candidates] == [
        "Line",
        "Line, for log(y)",
        "Line (2)",
    ]


def test_a_curve_drops_the_catalogues_name_only_while_there_is_one_shape():
    grouped, other = (CurveCandidate(0, formula=t) for t in ("y ~ V[g] * z / (K + z), K > 0", "y ~ A * z^b"))
    shared = CurveCandidate(0, formula="y ~ V * z / (K + z), K > 0")
    assert [c.label for c in named(grouped, shared).candidates] == ["Separate V", "All shared"]
    assert [c.label for c in named(grouped, other).candidates] == [
        "Michaelis–Menten, separate V",
        "Power law",
    ]


def test_a_candidate_from_a_file_keeps_its_formula_as_its_name_until_it_is_edited():
    old = fitted(FISH).with_added([FormulaCandidate(0, formula=text) for text in ("y ~ z", "y ~ g")])
    new = with_names_in_words(old, old.with_field(2, "formula", "y ~ 1"))
    assert [c.label for c in new.candidates] == ["y ~ z", "Constant"]


def test_every_offered_shape_is_named_as_it_was_offered():
    sheet = fitted(FISH)
    for shape in offered_shapes():
        candidate = shape.candidate(sheet, sheet.data.table, Roles("y", "Length (mm)"))
        assert named(candidate).candidates[0].label == shape.name.replace("Straight line", "Line")


@pytest.mark.parametrize(
    ("heading", "roles"),
    [
        ("a,b,g", Roles("b", "a", "g")),
        ("rate,conc,state", Roles("rate", "conc", "state")),
        ("y,w,g", Roles("y", "w", "g")),
        ("Signal,Time (s),replicate", Roles("Signal", "Time (s)")),
    ],
)
def test_roles_are_guessed(heading, roles):
    sheet = fitted(f"{heading}\n1,5,u\n2,7,v\n4,8,u\n5,3,v\n")
    assert current_roles(sheet, sheet.data.table) == roles


@pytest.mark.parametrize(
    ("text", "stack"),
    [
        (REPLICATES, Stack(("Rate 1", "Rate 2", "Rate 3"), "Rate")),
        ("t,rep1,rep2\n1,2,2.2\n2,4.1,3.8\n3,6.3,5.9\n", Stack(("rep1", "rep2"), "response")),
        ("t,A,B\n1,2,2.2\n2,4.1,3.8\n3,6.3,5.9\n", Stack(("A", "B"), "response")),
        (
            "t,Old 1,Old 2,New 1,New 2\n1,2,2.2,3,3.1\n2,4.1,3.8,7,7.2\n3,6.3,5.9,9,9.4\n",
            Stack(("Old 1", "Old 2", "New 1", "New 2"), "response", ("Old", "Old", "New", "New")),
        ),
        (
            "t,kg 1,kg 2,cm 1,cm 2\n1,2,2.2,30,31\n2,4.1,3.8,70,72\n3,6.3,5.9,90,94\n",
            Stack(("kg 1", "kg 2"), "kg"),
        ),
        ("y,x1,x2\n1,2,9\n2,4.1,1\n3,6.3,5.9\n4,1,7\n", None),
        ("t,y\n1,2\n2,4.1\n3,6.3\n", None),
    ],
)
def test_replicates_are_found_by_their_agreement(text, stack):
    assert likely_replicates(fitted(text).data.table) == stack


def test_stacking_carries_the_candidates_over():
    sheet = fitted(REPLICATES, Line="`Rate 2` ~ `Substrate (mM)`")
    table = sheet.data.table
    assert texts(with_replicates_stacked(sheet, table, likely_replicates(table))) == [
        "Rate ~ `Substrate (mM)`"
    ]


def test_another_predictor_goes_to_every_candidate_with_fresh_bounds():
    corner = "y ~ a + b * {x} + c * pmax({x} - x0, 0), x0 >= min({x}), x0 <= max({x})"
    sheet = named(
        FormulaCandidate(0, formula="y ~ log(z)"),
        CurveCandidate(0, formula=corner.format(x="z").replace("max(z)", "5")),
    )
    changed = with_roles(sheet, sheet.data.table, Roles("y", "z"), Roles("y", "Length (mm)"))
    assert texts(changed) == [f"y ~ log({X})", corner.format(x=X)]


def test_with_several_predictors_picking_one_changes_no_candidate():
    sheet = formulas("y ~ z", f"y ~ z + {X}")
    assert with_roles(sheet, sheet.data.table, Roles("y", "z"), Roles("y", "Length (mm)")) == sheet


def test_the_menus_write_logarithms_powers_and_interactions():
    table = fitted(FISH).data.table
    menus = (term_offers.logarithms, term_offers.powers, term_offers.interactions)
    offers = {offer.words: offer.formula() for menu in menus for offer in menu("y ~ z", table)}
    assert offers["log(z)"] == "y ~ log(z)"
    assert offers["Explain log(y)"] == "log(y) ~ z"
    assert offers["Length (mm)²"] == f"y ~ z + {X} + I({X}^2)"
    assert offers["z × g"] == "y ~ z + g + z:g"


def test_a_model_that_is_there_under_another_name_is_not_added_again():
    sheet = fitted(FISH, Mine="y~z")
    assert with_missing_ones(sheet, [FormulaCandidate(0, formula="y ~ z")]) == sheet


@pytest.mark.parametrize(
    ("response", "stacked"),
    [("cbind(a, b, c)", ("a", "b", "c")), ("cbind(u, v)", ("u", "v")), ("cbind(a, b)", None), ("u", None)],
)
def test_a_formula_with_measurements_in_cbind_is_told_to_stack_them(response, stacked):
    sheet = fitted("x,a,b,c,u,v\n1,1,9,2,0.5,0.6\n2,3,7,4,1.4,1\n3,6,4,5,2.5,2.1\n", Model=f"{response} ~ x")
    stack = replicates_in_responses(sheet, sheet.data.table)
    assert (stack and stack.columns) == stacked
    assert any("stack them" in each.remedy for each in evaluate(sheet).findings) == bool(stacked)
    if stack:
        assert evaluate(with_replicates_stacked(sheet, sheet.data.table, stack)).fits[0].n == 3 * len(stacked)
