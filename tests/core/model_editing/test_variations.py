"""The sets of rivals, the names that tell them apart, and events out of a total."""

import pytest

from core.comparison.evaluation import evaluate
from core.model_editing.adding import offered_shapes, with_missing_ones
from core.model_editing.naming import with_names_in_words
from core.model_editing.role_edits import with_roles
from core.model_editing.roles import Roles, current_roles, possible_totals
from core.worksheet.table_edits import with_rows, without_observations
from tests.data_sheets import BENCH, fitted, rival_sets, with_rivals

LONG = BENCH.replace("x\tg\ty", "Amount injected (pg)\tInstrument used\tPeak area (counts)", 1)
X, Y = "Amount injected (pg)", "Peak area (counts)"


def with_shape(table, name, roles):
    sheet = fitted(table)
    shape = next(each for each in offered_shapes() if each.name == name)
    return with_names_in_words(
        sheet, with_missing_ones(sheet, [shape.candidate(sheet, sheet.data.table, roles)])
    )


def names(sheet):
    return [candidate.label for candidate in sheet.candidates]


def test_weights_are_crossed_with_every_shape_whichever_comes_first():
    line = with_shape(LONG, "Straight line", Roles(Y, X))
    one_way = with_rivals(with_rivals(line, "Line, quadratic"), "Weights")
    other_way = with_rivals(with_rivals(line, "Weights"), "Line, quadratic")
    every = {
        f"{shape}, {w}" for shape in ("Line", "Quadratic", "Cubic") for w in ("unweighted", "1/x", "1/x²")
    }
    assert set(names(one_way)) == set(names(other_way)) == every
    assert len(with_rivals(line, "Line and quadratic, with").candidates) == 6


def test_each_set_says_how_many_it_adds_or_why_it_is_not_offered():
    sheet = with_shape(LONG.replace("\n1\ta", "\n0\ta"), "Straight line", Roles(Y, X))
    weights = "Weights for every candidate: none, 1/x and 1/x²"
    assert rival_sets(sheet)[weights].outcome == "x is 0 or less in row 1"
    assert rival_sets(sheet)["Line, quadratic and cubic"].outcome == "adds 2"


def test_a_row_that_is_left_out_is_no_obstacle():
    sheet = without_observations(
        with_shape(BENCH.replace("\n1\ta", "\n0\ta"), "Straight line", Roles("y", "x")), [0]
    )
    assert len(evaluate(with_rivals(sheet, "Weights")).fits) == 3


def test_four_parameters_are_shared_in_all_sixteen_ways():
    sheet = with_rivals(with_shape(LONG, "Dose–response, 4 parameters", Roles(Y, X)), "Every way")
    assert len({c.formula for c in sheet.candidates}) == len(set(names(sheet))) == 16
    assert {
        "All shared",
        "Separate EC50",
        "Separate Top and Hill",
        "All separate but Top",
        "All separate",
    } < set(names(sheet))


def test_five_parameters_are_too_many_to_share_in_every_way():
    sets = rival_sets(with_shape(LONG, "Dose–response, 5 parameters", Roles(Y, X)))
    assert sets["Every way to share the parameters between groups"].outcome.startswith(
        "5 parameters give 32 ways"
    )
    assert sets["Separate for each group: none, one parameter at a time, and all"].outcome == "adds 6"


def test_a_line_shares_its_intercept_its_slope_both_or_neither():
    sheet = with_rivals(with_shape(LONG, "Straight line", Roles(Y, X)), "Every way")
    assert names(sheet) == ["Line", "Line, parallel", "Line, separate slope", "Line, separate"]
    assert [fit.p for fit in evaluate(sheet).fits] == [2, 3, 3, 4]


def test_groups_that_are_numbered_are_levels_and_no_slope():
    table = "x,y,batch\n" + "".join(f"{i // 3},{i * i % 7},{i % 3}\n" for i in range(12))
    sheet = with_rivals(
        with_shape(table, "Straight line", Roles("y", "x")), "Every way", roles=Roles("y", "x", "batch")
    )
    assert [fit.p for fit in evaluate(sheet).fits] == [2, 4, 4, 6]


def test_related_curves_keep_the_groups():
    sheet = with_shape(BENCH, "Michaelis–Menten", Roles("y", "x"))
    sheet = with_rivals(
        sheet.with_field(1, "formula", "y ~ Vmax[g] * x / (Km + x), Km > 0"), "Related curves:"
    )
    assert sheet.candidates[1].formula == "y ~ Vmax[g] / (1 + (Khalf / x)^Hill), Khalf > 0, Hill > 0"
    assert names(sheet) == ["Michaelis–Menten", "Hill", "Substrate inhibition"]


def test_long_lists_of_terms_are_named_by_what_they_lack():
    sheet = fitted(LONG, **{"": f"`{Y}` ~ `{X}` + arch + w + dead + left + `Instrument used`"})
    sheet = with_rivals(sheet.with_field(1, "worded", "Mine"), "Without each")
    assert names(sheet)[:3] == ["All terms", f"Without {X}", "Without arch"]


def test_a_term_stays_while_an_interaction_needs_it():
    sheet = with_rivals(fitted(BENCH, Full="y ~ x + g + x:g"), "Without each")
    assert [c.formula for c in sheet.candidates[1:]] == ["y ~ x + g"]


@pytest.mark.parametrize("response", ["y", "left"])
def test_top_is_the_higher_plateau_whether_the_curve_rises_or_falls(response):
    sheet = with_shape(BENCH, "Dose–response, 3 parameters", Roles(response, "x"))
    other = Roles("left" if response == "y" else "y", "x")
    for each in (sheet, with_roles(sheet, sheet.data.table, Roles(response, "x"), other)):
        model = evaluate(each).data.models[1]
        at_zero = next(sentence for sentence in model.meaning() if "dose of 0" in sentence)
        assert at_zero.startswith("Bottom" if each.candidates[0].formula.startswith("y") else "Top")
        assert {c.name for c in model.coefficients()} == {"Top", "Bottom", "EC50"}


def test_a_column_named_like_totals_is_taken_for_them():
    sheet = fitted("Dose given (mg),Larvae dead,Larvae tested\n1,2,20\n2,7,21\n4,12,19\n8,19,20\n")
    assert current_roles(sheet, sheet.data.table) == Roles(
        "Larvae dead", "Dose given (mg)", "", "Larvae tested"
    )


@pytest.mark.filterwarnings("error")
def test_no_column_is_a_total_when_every_row_is_left_out():
    sheet = fitted(BENCH)
    table = evaluate(with_rows(sheet, range(sheet.data.table.rows), True)).table
    assert possible_totals(table, "dead") == []


def test_choosing_the_totals_makes_every_formula_binomial_and_can_be_undone():
    sheet, plain, counted = (
        fitted(BENCH, Log="dead ~ log(x)"),
        Roles("dead", "x"),
        Roles("dead", "x", "", "n"),
    )
    assert possible_totals(sheet.data.table, "dead") == ["n"]
    binomial = with_roles(sheet, sheet.data.table, plain, counted)
    assert current_roles(binomial, sheet.data.table).total == "n"
    (fit,) = evaluate(binomial).fits
    assert (fit.family, fit.n) == ("binomial", 240)
    assert with_roles(binomial, sheet.data.table, counted, plain) == sheet


@pytest.mark.parametrize("kinds", [["Std"] * 6, ["S1", "S1", "S2", "S2", "S3", "S3"]])
def test_a_column_that_only_names_the_standards_makes_no_groups(kinds):
    rows = zip(
        [*kinds, "U", "U"], [1, 1, 2, 2, 4, 4, "", ""], [1.1, 0.9, 2.2, 1.8, 4.1, 3.8, 3, 2.5], strict=True
    )
    sheet = fitted("kind,conc,signal\n" + "".join(f"{kind},{x},{y}\n" for kind, x, y in rows))
    assert current_roles(sheet, sheet.data.table) == Roles("signal", "conc")


def test_an_interaction_stays_while_a_higher_one_needs_it():
    sheet = with_rivals(fitted(BENCH, Full="y ~ x * g * w"), "Without each")
    assert [c.formula for c in sheet.candidates[1:]] == ["y ~ x * g * w - x:g:w"]


def test_a_model_is_not_added_again_in_another_spelling():
    sheet = with_rivals(fitted(BENCH, Both="y ~ x * g", One="y ~ x"), "Every way to share")
    assert names(sheet) == ["Both", "One", "Line, parallel", "Line, separate slope"]
    squares = fitted(BENCH, Typed="y ~ x + x²")
    assert rival_sets(squares)["Line, quadratic and cubic"].outcome == "adds 2"


def test_polynomials_have_the_response_of_the_candidate_that_is_varied():
    sheet = with_rivals(fitted(BENCH, Logged="log(y) ~ x", Plain="y ~ x"), "Line, quadratic", place=1)
    assert [c.formula for c in sheet.candidates[2:]] == ["y ~ x + I(x^2)", "y ~ x + I(x^2) + I(x^3)"]
