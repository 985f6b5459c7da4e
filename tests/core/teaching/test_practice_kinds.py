"""Three models, R's printout, and Cp with adjusted R².

Answers and slips are worked out here with `math`, from what the student sees.
"""

import re
from collections import Counter
from math import log, sqrt
from random import Random

import pytest

from core.comparison.evaluation import evaluate
from core.printouts.reader import read_printout
from core.teaching.exercises import ExerciseKind, make_exercise
from core.teaching.grading import grade, replay
from core.teaching.problem import pose
from core.teaching.questions.catalogue import QUESTIONS
from core.teaching.slips import ComparabilitySlip, CriterionSlip, FitTermSlip, PenaltySlip
from core.worksheet.inputs import Worksheet
from core.worksheet.saved import Question, Try
from tests.by_hand import right_answers, seen_in
from tests.core.teaching.test_exercises import alone_and_in_pairs

KINDS = ExerciseKind.THREE_MODELS, ExerciseKind.R_PRINTOUT, ExerciseKind.CP_AND_ADJUSTED_R2


@pytest.fixture(scope="module")
def problems():
    """1,002 of them, by kind."""
    random = Random(13)
    sheets = {kind: [make_exercise(random, kind, "Problem") for _ in range(334)] for kind in KINDS}
    return {kind: [(sheet, pose(evaluate(sheet))) for sheet in sheets[kind]] for kind in KINDS}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("digits", [None, 3, 6])
@pytest.mark.parametrize("carries_on", [False, True])
def test_right_answers_pass_at_the_first_try(problems, kind, digits, carries_on):
    for sheet, problem in problems[kind]:
        answers = right_answers(sheet, digits, carries_on)
        standing = replay(problem, (Try(problem.fingerprint, *each) for each in answers.items()))
        assert standing.remaining == [Question.CONCLUSION], (sheet, answers)
        assert list(answers) == list(standing.questions[:-1])


def p_with(slips, model, other):
    p = (
        model.n - model.p
        if ComparabilitySlip.FREEDOM_FOR_P in slips
        else other.p
        if ComparabilitySlip.OTHER_PRINTOUT in slips
        else model.p
    )
    return p - (ComparabilitySlip.PREDICTORS_FOR_P in slips) + (ComparabilitySlip.K_FOR_P in slips)


def n_with(slips, model, other):
    sign = (
        0
        if ComparabilitySlip.FREEDOM_FOR_N in slips
        else -1
        if ComparabilitySlip.P_SUBTRACTED in slips
        else 1
    )
    return model.n - model.p + sign * p_with(slips, model, other)


def freedom_with(slips, model):
    if FitTermSlip.N_FOR_FREEDOM in slips:
        return model.n
    return (
        model.n
        - model.p
        - (FitTermSlip.INTERCEPT_TWICE in slips)
        + (ComparabilitySlip.PREDICTORS_FOR_P in slips)
    )


def rss_with(slips, model, other):
    read = other if ComparabilitySlip.OTHER_PRINTOUT in slips else model
    power = 0 if FitTermSlip.NO_FREEDOM in slips else -1 if FitTermSlip.DIVIDED_BY_FREEDOM in slips else 1
    s = sqrt(read.rss / (read.n - read.p))
    return (s if FitTermSlip.NOT_SQUARED in slips else s * s) * freedom_with(slips, read) ** power


def variance_with(slips, model, other):
    smaller, larger = sorted((model, other), key=lambda each: each.p)
    read = smaller if CriterionSlip.VARIANCE_OF_SMALLER in slips else larger
    variance = read.rss / freedom_with(slips, read)
    return sqrt(variance) if CriterionSlip.S_FOR_VARIANCE in slips else variance


def cp_with(slips, model, other):
    of_variance = {
        CriterionSlip.S_FOR_VARIANCE,
        *([CriterionSlip.VARIANCE_OF_SMALLER] if model.p < other.p else []),
    }
    variance = variance_with(of_variance.intersection(slips), model, other)
    if CriterionSlip.SCALED_CP in slips:
        return (model.rss + 2 * (model.p - 1) * variance) / model.n
    cost = p_with(slips, model, other) * (1 if CriterionSlip.P_NOT_DOUBLED in slips else 2)
    return model.rss / variance + cost - (0 if CriterionSlip.N_NOT_SUBTRACTED in slips else model.n)


def adjusted_with(slips, model, other):
    factor = (model.n - (CriterionSlip.N_FOR_TOTAL_FREEDOM not in slips)) / freedom_with(slips, model)
    power = 0 if CriterionSlip.NOT_ADJUSTED in slips else -1 if CriterionSlip.FREEDOMS_SWAPPED in slips else 1
    left = model.rss / model.tss * factor**power
    return left if CriterionSlip.NOT_FROM_1 in slips else 1 - left


MISCOUNTS = [ComparabilitySlip.PREDICTORS_FOR_P, ComparabilitySlip.K_FOR_P]
INJECTED = {
    "p": (
        p_with,
        alone_and_in_pairs([ComparabilitySlip.FREEDOM_FOR_P, ComparabilitySlip.OTHER_PRINTOUT], MISCOUNTS),
    ),
    "n": (
        n_with,
        alone_and_in_pairs(MISCOUNTS, [ComparabilitySlip.FREEDOM_FOR_N, ComparabilitySlip.P_SUBTRACTED]),
    ),
    "rss": (
        rss_with,
        alone_and_in_pairs(
            [ComparabilitySlip.OTHER_PRINTOUT],
            [FitTermSlip.NOT_SQUARED],
            [
                FitTermSlip.N_FOR_FREEDOM,
                FitTermSlip.INTERCEPT_TWICE,
                FitTermSlip.NO_FREEDOM,
                FitTermSlip.DIVIDED_BY_FREEDOM,
            ],
        ),
    ),
    "variance": (
        variance_with,
        alone_and_in_pairs(
            [CriterionSlip.VARIANCE_OF_SMALLER],
            [FitTermSlip.N_FOR_FREEDOM, FitTermSlip.INTERCEPT_TWICE, ComparabilitySlip.PREDICTORS_FOR_P],
            [CriterionSlip.S_FOR_VARIANCE],
        ),
    ),
    "cp": (
        cp_with,
        [
            (CriterionSlip.SCALED_CP,),
            *alone_and_in_pairs(
                [CriterionSlip.VARIANCE_OF_SMALLER],
                [CriterionSlip.S_FOR_VARIANCE],
                MISCOUNTS,
                [CriterionSlip.P_NOT_DOUBLED],
                [CriterionSlip.N_NOT_SUBTRACTED],
            ),
        ],
    ),
    "adjusted": (
        adjusted_with,
        [
            (CriterionSlip.NOT_ADJUSTED,),
            (CriterionSlip.NOT_ADJUSTED, CriterionSlip.NOT_FROM_1),
            *alone_and_in_pairs(
                [FitTermSlip.INTERCEPT_TWICE, ComparabilitySlip.PREDICTORS_FOR_P],
                [CriterionSlip.N_FOR_TOTAL_FREEDOM],
                [CriterionSlip.FREEDOMS_SWAPPED],
                [CriterionSlip.NOT_FROM_1],
            ),
        ],
    ),
}


@pytest.mark.parametrize("figure", INJECTED)
def test_each_slip_and_each_pair_of_slips_is_named(problems, figure):
    """A pair may cancel, or go by the name of one slip where that alone gives the very same answer."""
    work, injected = INJECTED[figure]
    kind = ExerciseKind.R_PRINTOUT if figure in ("p", "n", "rss") else ExerciseKind.CP_AND_ADJUSTED_R2
    named = set()
    for sheet, problem in problems[kind]:
        first, second = seen_in(sheet)
        for place, model, other in (("first", first, second), ("second", second, first)):
            asking = QUESTIONS[Question(figure if figure == "variance" else f"{figure}_{place}")]
            for slips in injected:
                if figure == "cp" and CriterionSlip.VARIANCE_OF_SMALLER in slips and model.p > other.p:
                    continue  # For the larger model, its own s² is the right one.
                value, truth = work(slips, model, other), work((), model, other)
                result = asking.grade(problem, f"{value:.5f}", {})
                if result.right or result.excuse:
                    assert len(slips) == 2 and value == pytest.approx(
                        truth, rel=0.005, abs=10**-asking.places
                    )
                elif slips in result.explanations:
                    named.add(slips)
                else:
                    assert len(slips) == 2 and {len(each) for each in result.explanations} == {1}, slips
    # With the degrees of freedom taken for n, a miscount of p plays no part.
    assert all(ComparabilitySlip.FREEDOM_FOR_N in slips for slips in set(injected) - named if figure != "p")


def test_wrong_choices_and_orders_are_explained(problems):
    for sheet, problem in problems[ExerciseKind.CP_AND_ADJUSTED_R2]:
        answers = right_answers(sheet)
        for question, slip in (
            (Question.CP_FAVORS, CriterionSlip.HIGHER_CP),
            (Question.ADJUSTED_FAVORS, CriterionSlip.LOWER_ADJUSTED_R2),
        ):
            wrong = "first" if answers[question] == "second" else "second"
            assert grade(problem, question, wrong, {}).explanations == ((slip,),)
    for sheet, problem in problems[ExerciseKind.THREE_MODELS]:
        models, right = seen_in(sheet), right_answers(sheet)[Question.RANKING]
        for slip, score in (
            (PenaltySlip.HIGHEST_FIRST, lambda m: -m.n * log(m.rss) - m.p * log(m.n)),
            (PenaltySlip.SMALLER_RSS, lambda m: m.rss),
            (PenaltySlip.FEWEST_FIRST, lambda m: m.p),
            (PenaltySlip.AIC, lambda m: m.n * log(m.rss) + 2 * m.p),
        ):
            order = " ".join(str(models.index(model)) for model in sorted(models, key=score))
            assert order == right or (slip,) in grade(problem, Question.RANKING, order, {}).explanations


def test_aic_s_penalty_is_not_taken_for_a_later_cp(problems):
    """The larger model's Cp is its p, which is often the same small number."""
    for sheet, problem in problems[ExerciseKind.CP_AND_ADJUSTED_R2]:
        first, second = seen_in(sheet)
        penalty = 2 * abs(first.p - second.p)
        if abs(float(right_answers(sheet)[Question.TOTAL]) - penalty) > 0.02:
            assert (PenaltySlip.AIC,) in grade(problem, Question.PENALTY, str(penalty), {}).explanations


def test_any_model_can_win_and_the_criteria_often_disagree(problems):
    winners = Counter(
        sorted(fit.k for fit in problem.fits).index(problem.ranking.order[0].k)
        for _, problem in problems[ExerciseKind.THREE_MODELS]
    )
    assert len(winners) == 3 and min(winners.values()) > 80
    answers = [right_answers(sheet) for sheet, _ in problems[ExerciseKind.CP_AND_ADJUSTED_R2]]
    assert 80 < sum(each[Question.LOWER] != each[Question.CP_FAVORS] for each in answers) < 250


def test_our_own_reader_reads_the_printout_and_its_figures_agree(problems):
    for sheet, _ in problems[ExerciseKind.R_PRINTOUT]:
        text = sheet.exercise.printout
        read = [model.candidate(None) for model in read_printout(text).models]
        fits = evaluate(Worksheet().with_added(read)).fits
        assert [(c.response, c.n, c.count) for c in read] == [
            (c.response, c.n, c.count) for c in sheet.candidates
        ]
        models = seen_in(sheet)
        assert [fit.rss for fit in fits] == pytest.approx([model.rss for model in models], rel=2e-3)
        r2 = map(float, re.findall(r"Multiple R-squared: +([\d.e-]+)", text))
        one, other = (model.rss / (1 - each) for model, each in zip(models, r2, strict=True))
        assert one == pytest.approx(other, rel=5e-3)  # Both give the same total sum of squares.
