"""Slips that run through a whole calculation, their order, and the textbook's scaled BIC.

By hand, for Line and Curve: 20 ln 0.9 = −2.107, ln 20 = 2.996, 20 log10 0.9 = −0.915 and log10 20 = 1.301.
"""

import pytest

from core.comparison.evaluation import evaluate
from core.teaching.feedback import feedback
from core.teaching.grading import grade, replay
from core.teaching.problem import pose
from core.teaching.questions.final_answer import two_bics
from core.teaching.slips import CountSlip, FitTermSlip, PenaltySlip
from core.worksheet.candidates import Measure
from core.worksheet.inputs import Exercise
from core.worksheet.saved import Question, Try
from tests.data_sheets import fitted
from tests.sheets import line_and_curve, three_models, typed

FINAL = Question.FINAL_ANSWER
# The intercept, a slope and a factor with four levels. By hand: 60 ln 0.9 = −6.322 and ln 60 = 4.094.
WITH_A_FACTOR = typed(("A", 60, 2, 100), ("B", 60, 5, 90), exercise=Exercise("", term_counts=(2, 3)))
TABLE = "x,g,dose,y\n" + "".join(f"{i},{'ab'[i % 2]},{i % 3},{i * 7 % 11}\n" for i in range(14))


def explained(sheet, question, answer):
    return grade(pose(evaluate(sheet)), question, answer, {}).explanations


@pytest.mark.parametrize(
    ("question", "answer", "slip"),
    [
        (Question.DELTA_K, "2", CountSlip.ONE_VARIANCE),
        (Question.DELTA_K, "0", CountSlip.ONE_VARIANCE),
        (Question.PENALTY, "5.99", CountSlip.ONE_VARIANCE),
        (FINAL, "3.88", CountSlip.ONE_VARIANCE),
        (FINAL, two_bics("20*ln(5)+2*ln(20)", "20*ln(4.5)+4*ln(20)"), CountSlip.ONE_VARIANCE),
        (Question.TOTAL, "0.39", FitTermSlip.ALL_BASE_10),
        (FINAL, "0.386", FitTermSlip.ALL_BASE_10),
        (FINAL, "0.38", FitTermSlip.ALL_BASE_10),  # From −0.92 + 1.30.
        (FINAL, two_bics("17.88", "18.27"), FitTermSlip.ALL_BASE_10),
    ],
)
def test_it_is_named_as_one_slip(question, answer, slip):
    assert explained(line_and_curve(), question, answer) == ((slip,),)


def test_a_fit_with_no_variance_cannot_have_it_counted_once():
    sheet = typed(("A", 189, 3, -111.29), ("B", 189, 5, -104.1), measure=Measure.LOGLIK)
    assert not explained(sheet, Question.DELTA_K, "3")


@pytest.mark.parametrize(
    ("question", "answer"),
    [(Question.K_SECOND, "7"), (Question.DELTA_K, "4"), (Question.PENALTY, "16.38"), (FINAL, "10.06")],
)
def test_counting_every_level_comes_before_the_other_ways_to_count_one_too_many(question, answer):
    first, *others = explained(WITH_A_FACTOR, question, answer)
    assert first == (CountSlip.EVERY_LEVEL,) and others


@pytest.mark.parametrize(
    ("term", "one_too_many", "is_factor"),
    [("g", "5", True), ("factor(dose)", "6", True), ("poly(dose, 2)", "6", False)],
)
def test_only_a_factor_in_the_data_has_levels_to_miscount(term, one_too_many, is_factor):
    sheet = fitted(TABLE, A="y ~ x", B=f"y ~ x + {term}")
    assert ((CountSlip.EVERY_LEVEL,) in explained(sheet, Question.K_SECOND, one_too_many)) is is_factor


def test_a_common_slip_comes_before_one_from_an_earlier_step():
    assert explained(line_and_curve(), FINAL, "-2.107")[:2] == (
        (PenaltySlip.NO_PENALTY,),
        (CountSlip.ONE_VARIANCE,),
    )


def test_two_slips_are_still_named_when_no_single_one_comes_near():
    assert explained(line_and_curve(), FINAL, "20*ln(100/90)+2")[0] == (
        FitTermSlip.UPSIDE_DOWN,
        PenaltySlip.AIC,
    )


def after_final_answers(sheet, *answers, in_row_order=False):
    problem = pose(evaluate(sheet))
    tries = [Try(problem.fingerprint, FINAL, answer, in_row_order) for answer in answers]
    return replay(problem, [Try(problem.fingerprint, Question.COMPARABLE, "yes"), *tries])


# By hand: s² = 90/17, so Line has (100 + 15.860)/20 = 5.793, and Curve (90 + 31.720)/20 = 6.086.
@pytest.mark.parametrize("answer", ["0.293", "0.29", "0.30", two_bics("5.79", "6.09")])
def test_the_scaled_bic_is_another_criterion_and_costs_no_try(answer):
    said = feedback(after_final_answers(line_and_curve(), answer), FINAL)
    assert "scaled BIC" in said.problem and "another criterion" in said.problem
    assert "not counted as a try" in said.remedy
    assert after_final_answers(line_and_curve(), answer, "0.89").is_right_first_time(Question.TOTAL)


# By hand: (195.048 − 278.322 + s² ln 32)/32, with s² = 195.048/29 or 186.059/28.
@pytest.mark.parametrize("answer", ["-1.874", "-1.883"])
def test_its_variance_may_be_from_the_pair_or_from_the_largest_candidate(answer):
    assert "scaled BIC" in feedback(after_final_answers(three_models(), answer), FINAL).problem


def test_a_hand_in_of_format_2_keeps_the_try_that_the_scaled_bic_cost():
    standing = after_final_answers(line_and_curve(), "0.29", "0.89", in_row_order=True)
    assert standing.is_right(Question.TOTAL) and not standing.is_right_first_time(Question.TOTAL)
