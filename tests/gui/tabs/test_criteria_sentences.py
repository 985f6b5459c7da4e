"""What the Other criteria tab says about agreement. The figures in comments are from R 4.2.2."""

import pytest

from tests.data_sheets import TWELVE, fitted
from tests.sheets import line_and_curve, typed

# Made up: a straight line, and one far point below it that a curve can bend to but cannot predict.
FAR_POINT = "x,y\n1,1.3\n2,1.7\n3,3.4\n4,3.8\n5,5.3\n6,5.6\n7,7.4\n8,7.7\n9,9.2\n10,9.9\n11,11.3\n30,26\n"
WITHIN = "The gap in 10-fold MSE is within one standard error."
DIRECT = "Cross-validation measures prediction error directly"


@pytest.fixture
def said_of(user):
    def read(sheet):
        user.open(sheet)
        user.turn_to("Other criteria")
        return user.read("Whether the criteria agree")

    return read


def picks(said):
    """Which criteria are said to pick each candidate."""
    camps = said.removeprefix("The criteria disagree: ").partition(". ")[0].split("; ")
    pairs = (camp.replace(" picks ", " pick ").split(" pick ") for camp in camps)
    return {name: set(criteria.replace(" and ", ", ").split(", ")) for criteria, name in pairs}


def test_a_small_gap_in_cross_validation_is_within_one_standard_error(said_of):
    # BIC 12.62 and 13.65; 10-fold MSE 0.1312 and 0.1293 ± 0.0501; leave-one-out 0.1339 and 0.1315.
    said = said_of(fitted(TWELVE, Two="y ~ x1 + x2", Three="y ~ x1 + x2 + x3"))
    assert "BIC" in picks(said)["Two"]
    assert {"leave-one-out MSE", "10-fold MSE"} <= picks(said)["Three"]
    assert WITHIN in said


def test_a_gap_beyond_the_standard_error_of_the_lowest_error_is_not(said_of):
    # BIC 27.11 and 15.59; 10-fold MSE 1.73 ± 1.63 and 6.16 ± 7.20; leave-one-out 1.72 and 6.16.
    said = said_of(fitted(FAR_POINT, Line="y ~ x", Curve="y ~ x + I(x^2)"))
    assert picks(said)["Line"] == {"leave-one-out MSE", "10-fold MSE"}
    assert DIRECT in said and "within one standard error" not in said


def test_criteria_that_agree_are_said_to(said_of):
    # BIC 35.72 and 12.62; 10-fold MSE 0.846 and 0.131.
    assert said_of(fitted(TWELVE, One="y ~ x1", Two="y ~ x1 + x2")) == "All 7 criteria agree on Two."


def test_a_larger_pick_by_aic_is_put_down_to_the_penalty(said_of):
    # By hand: the fit term, −2.107, pays AIC's 2 but not ln 20 = 2.996.
    said = said_of(line_and_curve())
    assert {"BIC", "AICc"} <= picks(said)["Line"] and "AIC" in picks(said)["Curve"]
    assert "BIC's penalty is ln n ≈ 2.996 for a parameter, while that of AIC and Cp is 2" in said
    assert "ross-validation" not in said


def test_below_eight_rows_bic_is_not_said_to_charge_more(said_of):
    # By hand: the fit term, 7 ln 0.754 = −1.977, pays ln 7 = 1.946 but not AIC's 2.
    said = said_of(typed(("Line", 7, 2, "100.00"), ("Curve", 7, 3, "75.400")))
    assert "BIC" in picks(said)["Curve"] and "AIC" in picks(said)["Line"]
    assert "With few observations" in said and "BIC's penalty" not in said


def test_one_candidate_has_nothing_to_agree_on(said_of):
    assert "only one candidate" in said_of(fitted(TWELVE, One="y ~ x1"))


def test_the_window_starts_with_ten_random_folds_from_seed_1(user, said_of):
    said_of(fitted(TWELVE, One="y ~ x1", Two="y ~ x1 + x2"))
    assert user.find("Number of folds").currentText() == "10"
    assert user.find("How rows go into folds").currentText() == "at random"
    assert user.find("Seed").text() == "1"
    # The folds are listed in test_default_folds.py.
    assert [row[-2:] for row in user.table("Criteria")] == [["✓ 0.131202", "0.0526"], ["0.845982", "0.202"]]


def test_a_fit_that_needs_refits_leaves_out_each_row_only_when_asked(user, said_of):
    counts = "x,y\n" + "".join(f"{x},{y}\n" for x, y in enumerate([0, 1, 0, 0, 1, 0, 1, 1, 0, 1, 1, 1]))
    said = said_of(fitted(counts, Level="y ~ 1", Slope="y ~ x"))
    assert "10-fold" in said and "leave-one-out" not in said
    user.choose("Number of folds", "one a row")
    said = user.read("Whether the criteria agree")
    assert "leave-one-out" in said and "-fold" not in said
    # By hand, for Level: −2 [7 ln(6/11) + 5 ln(4/11)] / 12.
    assert "1.55016" in next(row for row in user.table("Criteria") if row[0] == "Level")[-1]
