from decimal import Decimal
from fractions import Fraction

import pytest
from msgspec.structs import replace

from core.comparison.evaluation import evaluate
from core.teaching.feedback import feedback
from core.teaching.grading import grade, replay
from core.teaching.problem import pose
from core.teaching.questions.catalogue import QUESTIONS
from core.teaching.questions.final_answer import two_bics
from core.teaching.slips import ComparabilitySlip, CountSlip, FitTermSlip, PenaltySlip
from core.worksheet.candidates import Measure
from core.worksheet.inputs import Exercise
from core.worksheet.saved import Question, Try
from tests.sheets import line_and_curve, three_models, typed


@pytest.fixture
def problem():
    return pose(evaluate(line_and_curve()))


@pytest.mark.parametrize(
    ("question", "answer", "slips"),
    [
        (Question.K_FIRST, "2", {CountSlip.NO_VARIANCE, CountSlip.NO_INTERCEPT}),
        (Question.K_SECOND, "3", {CountSlip.NO_VARIANCE, CountSlip.NO_INTERCEPT}),
        (Question.FIT_TERM, "−0.915", {FitTermSlip.BASE_10}),
        (Question.FIT_TERM, "+2.107", {FitTermSlip.UPSIDE_DOWN}),
        (Question.FIT_TERM, "−0.105", {FitTermSlip.NO_N}),
        (Question.FIT_TERM, "−1.054", {FitTermSlip.HALF_N}),
        (Question.FIT_TERM, "18", {FitTermSlip.NO_LOGARITHM}),
        (Question.FIT_TERM, "−0.964", {FitTermSlip.VARIANCES}),
        (Question.FIT_TERM, "−2.2", {FitTermSlip.ROUNDED_EARLY}),
        (Question.FIT_TERM, "7", set()),
        (Question.PENALTY, "11.98", {PenaltySlip.WHOLE_COUNT}),
        (Question.PENALTY, "2", {PenaltySlip.AIC}),
        (Question.PENALTY, "1.301", {PenaltySlip.PENALTY_BASE_10}),
        (Question.PENALTY, "20", {PenaltySlip.PENALTY_NO_LOGARITHM}),
        (Question.PENALTY, "3.996", {PenaltySlip.ADDED}),
        (Question.TOTAL, "−5.103", {PenaltySlip.SUBTRACTED}),
        (Question.LOWER, "second", {PenaltySlip.SIGN_BACKWARDS, PenaltySlip.SMALLER_RSS}),
        (Question.COMPARABLE, "unequal-n", {ComparabilitySlip.FALSE_ALARM}),
    ],
)
def test_each_slip_is_named(problem, question, answer, slips):
    result = grade(problem, question, answer, {})
    assert (result.right, set(result.explanations)) == (False, {(slip,) for slip in slips})


def test_counting_a_factor_as_one_term():
    # The intercept, a slope and a factor with four levels: 3 terms, 5 coefficients.
    sheet = typed(("A", 60, 2, 100), ("B", 60, 5, 90), exercise=Exercise("", term_counts=(2, 3)))
    problem = pose(evaluate(sheet))
    assert (CountSlip.TERMS,) in grade(problem, Question.K_SECOND, "4", {}).explanations
    assert grade(problem, Question.DELTA_K, "1", {}).explanations == ((CountSlip.TERMS,),)


@pytest.mark.parametrize(
    "answer", ["−2.108", "-2.107210314", "-2.11", "-2.1", "-2,107", "20*ln(0.9)", "20 ln(90/100)"]
)
def test_right_answers_pass(problem, answer):
    assert grade(problem, Question.FIT_TERM, answer, {}).right


@pytest.mark.parametrize(
    ("answer", "right"),
    [
        ("-1054", True),
        ("-1050", True),
        ("-1053.6", True),
        ("-1053", True),
        ("-1052", False),
        ("-1100", False),
    ],
)
def test_three_digits_or_a_four_decimal_logarithm_pass_at_a_large_n(answer, right):
    # 10,000 ln 0.9 = −1053.605; ln 0.9 rounds to −0.1054, and is cut to −0.1053.
    problem = pose(evaluate(typed(("A", 10_000, 2, 100), ("B", 10_000, 3, 90))))
    assert grade(problem, Question.FIT_TERM, answer, {}).right is right


def test_a_total_may_follow_from_accepted_answers_but_needs_the_true_sign(problem):
    earlier = {Question.FIT_TERM: Decimal("-2.1"), Question.PENALTY: Decimal(3)}
    assert grade(problem, Question.TOTAL, "0.9", earlier).right
    assert not grade(problem, Question.TOTAL, "0.9", {}).right
    close = pose(evaluate(typed(("A", 20, 2, 100), ("B", 20, 3, 86.1))))  # The total is +0.0025.
    assert not grade(close, Question.TOTAL, "-0.001", {}).right


def after(problem, *answers):
    return replay(problem, [Try(problem.fingerprint, *answer) for answer in answers])


def said(standing, question):
    finding = feedback(standing, question)
    return f"{finding.problem} {finding.remedy}"


@pytest.fixture
def fifty():
    """By hand: 50 ln 0.9 = −5.268 and ln 50 = 3.912, so the difference is −1.356."""
    return pose(evaluate(typed(("A", 50, 2, 250), ("B", 50, 3, 225))))


@pytest.mark.parametrize(
    ("answer", "slips"),
    [
        ("ln(225)/ln(250)", (FitTermSlip.LOGARITHMS_DIVIDED, FitTermSlip.NO_N)),
        ("50*ln(225)/ln(250)", (FitTermSlip.LOGARITHMS_DIVIDED,)),
        ("ln(0.1)", (FitTermSlip.REDUCTION, FitTermSlip.NO_N)),
        ("50*ln(250-225)", (FitTermSlip.DIFFERENCE,)),
        ("2.29", (FitTermSlip.UPSIDE_DOWN, FitTermSlip.BASE_10)),
    ],
)
def test_slips_combine_and_both_are_put_in_words(fifty, answer, slips):
    standing = after(fifty, (Question.FIT_TERM, answer))
    assert standing.latest[Question.FIT_TERM].explanations[0] == slips
    assert all(slip.clause in said(standing, Question.FIT_TERM) for slip in slips)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (Question.FIT_TERM, "-5.3"),
        (Question.FIT_TERM, "-5"),
        (Question.FIT_TERM, "-1.36"),
        (Question.FIT_TERM, "3.91"),
        (Question.PENALTY, "-1.356"),
        (Question.PENALTY, "-1.4"),
    ],
)
def test_a_short_answer_or_one_to_a_later_question_costs_no_try(fifty, question, answer):
    standing = after(fifty, (question, answer))
    assert not standing.grades and "not counted as a try" in said(standing, question)


def test_a_difference_that_would_round_to_zero_is_asked_for_to_more_decimals():
    close = pose(evaluate(typed(("A", 20, 2, 100), ("B", 20, 3, 86.1))))  # The total is +0.0025.
    assert QUESTIONS[Question.TOTAL].precision(close) == "to 3 decimals"
    assert grade(close, Question.TOTAL, "0.003", {}).right


@pytest.mark.parametrize("question", [Question.K_FIRST, Question.FIT_TERM, Question.PENALTY, Question.TOTAL])
def test_wrong_answers_never_get_the_same_advice_twice_nor_the_hint(fifty, question):
    answers = [(question, str(wrong)) for wrong in range(7001, 7008)]
    advice = [feedback(after(fifty, *answers[:end]), question).remedy for end in range(1, 8)]
    assert len({*advice, QUESTIONS[question].hint(fifty)}) == 8


def test_the_same_slip_again_gets_a_value_to_check(fifty):
    standing = after(fifty, (Question.FIT_TERM, "5.27"), (Question.FIT_TERM, "5.268"))
    assert "upside down" in said(standing, Question.FIT_TERM) and "0.9" in said(standing, Question.FIT_TERM)


def test_too_close_to_call_is_offered_only_where_it_can_be_right(problem):
    lower = QUESTIONS[Question.LOWER]
    assert list(lower.offered(problem)) == ["first", "second"]
    rounded = pose(evaluate(typed(("A", 20, 2, "0.50"), ("B", 20, 3, "0.57"), measure=Measure.R2)))
    assert "neither" in lower.offered(rounded) and grade(rounded, Question.LOWER, "neither", {}).right
    assert QUESTIONS[Question.CONCLUSION].right_answer(rounded) == "undecided"


def test_the_chosen_pair_is_asked_about_and_then_the_ranking():
    first_two = pose(evaluate(three_models()))
    problem = pose(evaluate(replace(three_models(), pair=(3, 1))))
    assert (problem.first.name, problem.second.name) == ("A", "C")
    assert problem.fingerprint != first_two.fingerprint
    assert grade(problem, Question.TOTAL, f"{164.471 - 170.427:.2f}", {}).right
    assert after(problem).questions[-2:] == (Question.RANKING, Question.CONCLUSION)
    assert grade(problem, Question.RANKING, "1 2 0", {}).right
    assert (PenaltySlip.HIGHEST_FIRST,) in grade(problem, Question.RANKING, "0 2 1", {}).explanations
    assert (PenaltySlip.SMALLER_RSS,) in grade(problem, Question.RANKING, "2 1 0", {}).explanations
    assert grade(problem, Question.RANKING, "1 1 0", {}).excuse


@pytest.mark.parametrize(
    "answer",
    [
        "-1.36",
        two_bics("234.10", "232.75"),  # With the Gaussian constant, as in R.
        two_bics("50*ln(250/50)+2*ln(50)", "50*ln(225/50)+3*ln(50)"),
    ],
)
def test_a_right_final_answer_stands_for_the_steps_that_lead_to_it(fifty, answer):
    standing = replay(fifty, after(fifty).offering(answer))
    assert standing.remaining == [Question.LOWER, Question.CONCLUSION]
    assert standing.score(counts_tries=True) == Fraction(7, 9)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("-3.27", ["step 4", "AIC"]),
        ("50*ln(250/225)+ln(50)", ["upside down"]),
        ("50*log10(0.9)+log10(50)", ["base-10 logarithms are used in both terms"]),
        (two_bics("50*ln(5)+4", "50*ln(4.5)+6"), ["step 4", "AIC"]),
        (two_bics("234.10", "900"), ["BIC for A fits", "the one for B"]),
    ],
)
def test_a_wrong_final_answer_is_told_where_it_went_wrong(fifty, answer, words):
    standing = replay(fifty, after(fifty).offering(answer))
    assert standing.step == 1 and all(word in said(standing, Question.FINAL_ANSWER) for word in words)


def test_a_final_answer_to_a_trap_is_a_slip_in_step_1():
    trap = pose(evaluate(typed(("A", 20, 2, 100), ("B", 18, 3, 90))))
    assert "cannot be compared" in said(replay(trap, after(trap).offering("1.5")), Question.COMPARABLE)


@pytest.mark.parametrize(
    ("answer", "in_row_order", "is_right"),
    [
        ("-1.36", False, True),
        ("1.36", False, False),
        (two_bics("232.75", "234.10"), False, True),
        (two_bics("234.10", "232.75"), False, False),
        ("1.36", True, True),  # As format 2 asked for it.
        ("-1.36", True, True),  # As its steps taught it.
        ("2.36", True, False),
    ],
)
def test_a_final_answer_is_c_minus_s_when_c_comes_first(answer, in_row_order, is_right):
    problem = pose(evaluate(typed(("B", 50, 3, 225), ("A", 50, 2, 250))))  # 50 ln 0.9 + ln 50 = −1.356
    yes, final = after(problem).offering(answer)
    standing = replay(problem, [yes, Try(final.problem, final.question, answer, in_row_order)])
    assert standing.is_right(Question.FINAL_ANSWER) is is_right


def test_reading_an_old_final_answer_as_c_minus_s_never_lowers_the_mark():
    problem = pose(evaluate(typed(("B", 50, 3, 225), ("A", 50, 2, 250))))
    steps = [(Question.K_FIRST, "4"), (Question.K_SECOND, "3"), (Question.FIT_TERM, "-5.27")]
    steps += [(Question.PENALTY, "3.91"), (Question.TOTAL, "-1.36")]
    tries = [
        Try(problem.fingerprint, Question.COMPARABLE, "yes"),
        *(Try(problem.fingerprint, Question.FINAL_ANSWER, text, True) for text in ("7", "-1.36")),
        *(Try(problem.fingerprint, question, text) for question, text in steps),
    ]
    standing = replay(problem, tries)
    assert all(standing.is_right_first_time(question) for question, _ in steps)


def test_a_later_try_earns_half_only_if_tries_count_and_a_shown_answer_nothing(problem):
    tries = [(Question.COMPARABLE, "yes"), (Question.K_FIRST, "2"), (Question.K_FIRST, "3")]
    standing = after(problem, *tries, (Question.K_SECOND, None))
    assert standing.score(counts_tries=True) == Fraction(3, 2) / 9
    assert standing.score(counts_tries=False) == Fraction(2, 9)


def test_tries_belong_to_their_inputs_but_not_to_the_names(problem):
    tries = [Try(problem.fingerprint, Question.COMPARABLE, "yes")]
    assert replay(pose(evaluate(line_and_curve().with_field(1, "name", "L"))), tries).step == 1
    assert replay(pose(evaluate(line_and_curve().with_field(1, "value", "99"))), tries).step == 0
