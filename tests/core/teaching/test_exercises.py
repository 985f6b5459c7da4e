"""The answers and the slips here are worked out with `math`, from the figures that the student sees."""

from collections import Counter
from itertools import combinations, product
from math import log, log10

import pytest

from core.base.findings import InputError
from core.comparison.evaluation import evaluate
from core.teaching.grading import grade
from core.teaching.problem import pose
from core.teaching.questions.catalogue import QUESTIONS
from core.teaching.slips import CountSlip, FitTermSlip, PenaltySlip
from core.worksheet.saved import Question
from tests.classes import as_exercise, assignments
from tests.sheets import line_and_curve


def sheets_of_set(seed, count):
    return [sheet for work in assignments(count // 6 + 1, 6, seed) for sheet in work.sheets][:count]


@pytest.fixture(scope="module")
def thousand():
    return [(sheet, pose(evaluate(sheet))) for sheet in sheets_of_set(7, 1000)]


def is_trap(sheet):
    return len({(c.n, c.response, c.measure) for c in sheet.candidates}) > 1


def figures(sheet):
    simpler, larger = sorted(sheet.candidates, key=lambda c: int(c.count))
    return int(simpler.n), int(simpler.count), int(larger.count), float(larger.value) / float(simpler.value)


def lower(sheet, n):
    _, p, q, ratio = figures(sheet)
    larger_wins = n * log(ratio) + (q - p) * log(n) < 0
    return "first" if (int(sheet.candidates[0].count) == q) == larger_wins else "second"


def test_right_answers_always_pass(thousand):
    for sheet, problem in thousand:
        assert grade(problem, Question.COMPARABLE, "yes", {}).right is not is_trap(sheet)
        if is_trap(sheet):
            continue
        n, p, q, ratio = figures(sheet)
        fit, cost = n * log(ratio), (q - p) * log(n)
        answers = [
            (Question.K_FIRST, int(sheet.candidates[0].count) + 1),
            (Question.DELTA_K, q - p),
            (Question.LOWER, lower(sheet, n)),
        ]
        answers.append((Question.FIT_TERM, f"{n * round(log(ratio), 4):.4f}"))
        for question, value in (
            (Question.FIT_TERM, fit),
            (Question.PENALTY, cost),
            (Question.TOTAL, fit + cost),
        ):
            assert QUESTIONS[question].precision(problem) == "to 2 decimals"
            assert (short := grade(problem, question, f"{value:.1f}", {})).right or short.excuse
            answers += [(question, f"{value:.2f}"), (question, f"{value:.3g}")]
        answers.append((Question.FINAL_ANSWER, f"{fit + cost:.2f}"))
        if sheet.exercise.what_if_n:
            answers.append((Question.WHAT_IF, lower(sheet, sheet.exercise.what_if_n)))
        assert [(q, a) for q, a in answers if not grade(problem, q, str(a), {}).right] == []


def fit_term_with(slips, n, p, q, ratio, rss):
    top, bottom = rss * ratio, rss
    if FitTermSlip.VARIANCES in slips:
        top, bottom = top / (n - q), bottom / (n - p)
    if FitTermSlip.UPSIDE_DOWN in slips:
        top, bottom = bottom, top
    value = abs(1 - top / bottom) if FitTermSlip.REDUCTION in slips else top / bottom
    value = abs(top - bottom) if FitTermSlip.DIFFERENCE in slips else value
    value = round(value, 1) if FitTermSlip.RATIO_ROUNDED in slips else value
    if FitTermSlip.LOGARITHMS_DIVIDED in slips:
        value = log(top) / log(bottom)
    elif FitTermSlip.NO_LOGARITHM not in slips:
        value = log10(value) if FitTermSlip.BASE_10 in slips else log(value)
    value = round(value, 2) if FitTermSlip.ROUNDED_EARLY in slips else value
    return value * (1 if FitTermSlip.NO_N in slips else n / 2 if FitTermSlip.HALF_N in slips else n)


def penalty_with(slips, n, p, q, ratio, rss):
    count = q + 1 if PenaltySlip.WHOLE_COUNT in slips else 1 if PenaltySlip.ONE_PARAMETER in slips else q - p
    costs = {PenaltySlip.AIC: 2, PenaltySlip.PENALTY_BASE_10: log10(n), PenaltySlip.PENALTY_NO_LOGARITHM: n}
    cost = next((costs[slip] for slip in slips if slip in costs), log(n))
    value = count + cost if PenaltySlip.ADDED in slips else count * cost
    return -value if PenaltySlip.NEGATIVE_PENALTY in slips else value


def total_with(slips, n, p, q, ratio, rss):
    fit = n * log(ratio) * (-1 if PenaltySlip.SIGN_DROPPED in slips else 1)
    value = fit + (q - p) * log(n) * (
        -1 if PenaltySlip.SUBTRACTED in slips else 0 if PenaltySlip.NO_PENALTY in slips else 1
    )
    return -value if PenaltySlip.BACKWARDS in slips else value


def count_with(slips, p):
    return (
        p
        + 1
        + (CountSlip.COUNTED_TWICE in slips)
        - len({CountSlip.NO_VARIANCE, CountSlip.NO_INTERCEPT} & set(slips))
    )


def alone_and_in_pairs(*stages):
    """Slips at one stage are alternatives, so a pair takes them from two."""
    pairs = (pair for two in combinations(stages, 2) for pair in product(*two))
    return [*((slip,) for stage in stages for slip in stage), *pairs]


INJECTED = [
    *(
        (Question.FIT_TERM, fit_term_with, slips)
        for slips in dict.fromkeys(
            alone_and_in_pairs(
                [FitTermSlip.VARIANCES],
                [FitTermSlip.UPSIDE_DOWN],
                [FitTermSlip.REDUCTION, FitTermSlip.DIFFERENCE],
                [FitTermSlip.RATIO_ROUNDED],
                [FitTermSlip.BASE_10, FitTermSlip.NO_LOGARITHM],
                [FitTermSlip.ROUNDED_EARLY],
                [FitTermSlip.NO_N, FitTermSlip.HALF_N],
            )
            + alone_and_in_pairs(
                [FitTermSlip.VARIANCES],
                [FitTermSlip.UPSIDE_DOWN],
                [FitTermSlip.LOGARITHMS_DIVIDED],
                [FitTermSlip.ROUNDED_EARLY],
                [FitTermSlip.NO_N, FitTermSlip.HALF_N],
            )
        )
    ),
    *(
        (Question.PENALTY, penalty_with, slips)
        for slips in alone_and_in_pairs(
            [PenaltySlip.WHOLE_COUNT, PenaltySlip.ONE_PARAMETER],
            [PenaltySlip.AIC, PenaltySlip.PENALTY_BASE_10, PenaltySlip.PENALTY_NO_LOGARITHM],
            [PenaltySlip.ADDED],
            [PenaltySlip.NEGATIVE_PENALTY],
        )
    ),
    *(
        (Question.TOTAL, total_with, slips)
        for slips in alone_and_in_pairs(
            [PenaltySlip.SIGN_DROPPED],
            [PenaltySlip.SUBTRACTED, PenaltySlip.NO_PENALTY],
            [PenaltySlip.BACKWARDS],
        )
    ),
]


def test_each_slip_and_each_pair_of_slips_is_named(thousand):
    """A pair may go by the name of one slip, where that alone gives the very same answer."""
    named = set()
    for sheet, problem in (each for each in thousand if not is_trap(each[0])):
        given = (*figures(sheet), float(min(sheet.candidates, key=lambda c: int(c.count)).value))
        for question, work, slips in INJECTED:
            try:
                value = work(slips, *given)
            except (ValueError, ZeroDivisionError):  # A calculator would show an error.
                continue
            result = QUESTIONS[question].grade(problem, f"{value:.4f}", {})
            if result.right or result.excuse:  # The slips cancel, or do no harm.
                assert abs(value - work((), *given)) < 0.06
                assert len(slips) > 1 or slips[0] in (
                    FitTermSlip.RATIO_ROUNDED,
                    FitTermSlip.ROUNDED_EARLY,
                    PenaltySlip.ONE_PARAMETER,
                )
            elif slips in result.explanations:
                named.add(slips)
            else:
                assert len(slips) == 2 and {len(each) for each in result.explanations} == {1}, (sheet, slips)
        for slips in ((CountSlip.NO_VARIANCE,), (CountSlip.NO_INTERCEPT,), (CountSlip.COUNTED_TWICE,)):
            answer = str(count_with(slips, int(sheet.candidates[0].count)))
            assert slips in grade(problem, Question.K_FIRST, answer, {}).explanations
        if sheet.exercise.counts_in_words:
            assert (CountSlip.TERMS,) in grade(problem, Question.DELTA_K, "1", {}).explanations
        else:
            both = (CountSlip.NO_VARIANCE, CountSlip.NO_INTERCEPT)
            answer = str(count_with(both, int(sheet.candidates[0].count)))
            assert both in grade(problem, Question.K_FIRST, answer, {}).explanations
    # Losing both minus signs, for one, is the same as one other slip.
    assert len(named) >= len(INJECTED) - 5


@pytest.mark.parametrize("trap", [False, True])
def test_neither_length_nor_place_gives_the_conclusion_away(thousand, trap):
    conclusion, places, lengths = QUESTIONS[Question.CONCLUSION], Counter(), Counter()
    for problem in (problem for sheet, problem in thousand if is_trap(sheet) is trap):
        offered, right = conclusion.offered(problem), conclusion.right_answer(problem)
        assert [key for key in offered if conclusion.grade(problem, key, {}).right] == [right]
        places[list(offered).index(right)] += 1
        lengths[sum(len(words) > len(offered[right]) for words in offered.values())] += 1
    for tally in (places, lengths):
        assert len(tally) == 4 and max(tally.values()) < 0.36 * tally.total()


def test_a_set_is_varied_balanced_and_repeatable(thousand):
    sheets = [sheet for sheet, _ in thousand]
    ranked = [problem for sheet, problem in thousand if not is_trap(sheet)]
    assert len({sheet.candidates for sheet in sheets}) == 1000
    assert 0.45 < sum(p.pair.winner is p.pair.larger for p in ranked) / len(ranked) < 0.55
    assert 0.45 < sum(p.pair.winner is p.first for p in ranked) / len(ranked) < 0.55
    assert {m for _, p in thousand for m in p.mismatches} == {
        "unequal-n",
        "different-response",
        "mixed-measures",
    }
    first_six = sheets[:6]
    assert [
        sum(map(has, first_six))
        for has in (is_trap, lambda s: s.exercise.counts_in_words, lambda s: bool(s.exercise.what_if_n))
    ] == [1, 1, 1]
    assert sheets_of_set(7, 6) == first_six != sheets_of_set(8, 6)


def test_any_finished_worksheet_becomes_an_exercise():
    sheet = as_exercise(evaluate(line_and_curve()), "Week 3")
    assert sheet.exercise.label == "Week 3" and all(c.exact for c in sheet.candidates)
    with pytest.raises(InputError, match="Confirm step 1"):
        as_exercise(evaluate(line_and_curve(confirmed=())), "Week 3")
