"""The practice problems on a reversed sign and on a paper's table. Their answers are worked out here."""

from math import exp, log
from random import Random

import pytest

from core.base.findings import Code, InputError
from core.comparison.evaluation import evaluate
from core.teaching.classes.authoring import written
from core.teaching.exercises import ASSIGNED_KINDS, ExerciseKind, make_exercise
from core.teaching.problem import pose, posed
from core.teaching.questions.terms import FIT_TERM
from core.teaching.slips import FitTermSlip
from core.worksheet.candidates import Measure
from core.worksheet.inputs import Exercise
from tests.sheets import typed


def problems(kind):
    sheets = [make_exercise(Random(seed), kind, "Problem") for seed in range(20)]
    return [(sheet, posed(evaluate(sheet))) for sheet in sheets]


def test_with_a_reversed_sign_the_highest_printed_bic_wins():
    winners = set()
    for sheet, problem in problems(ExerciseKind.REVERSED_SIGN):
        highest = max(sheet.candidates, key=lambda candidate: float(candidate.value))
        assert problem.pair.winner.name == highest.name
        winners.add(problem.pair.winner is problem.pair.larger)
    assert winners == {True, False}


def test_the_tutor_names_a_reversed_bic_that_is_used_as_it_stands():
    sheet, problem = problems(ExerciseKind.REVERSED_SIGN)[0]
    simpler, larger = sorted(sheet.candidates, key=lambda candidate: int(candidate.count))
    as_printed = float(larger.value) - float(simpler.value) - 3 * log(int(larger.n))
    assert (FitTermSlip.REVERSED_BIC,) in FIT_TERM.grade(problem, f"{as_printed:.2f}", {}).explanations


def test_a_papers_table_cannot_be_ranked_just_when_a_row_implies_another_n():
    outcomes = set()
    for sheet, problem in problems(ExerciseKind.REPORTED_TABLE):
        rows = [map(float, line.split()[-3:]) for line in sheet.exercise.printout.splitlines()[1:]]
        sizes = {round(exp((bic + 2 * loglik) / k)) for k, loglik, bic in rows}
        assert problem.mismatches == ((Code.UNEQUAL_N,) if len(sizes) > 1 else ())
        outcomes.add(len(sizes))
    assert outcomes == {1, 2}


def test_the_new_kinds_change_no_seeded_assignment():
    assert ASSIGNED_KINDS[-1] is ExerciseKind.CP_AND_ADJUSTED_R2


def test_bics_alone_set_no_problem_and_bics_cannot_vary():
    assert pose(evaluate(typed(("A", "", "", 170), ("B", "", "", 160), measure=Measure.BIC))) is None
    sized = typed(("A", 32, 3, 170), ("B", 32, 4, 160), measure=Measure.BIC)
    with pytest.raises(InputError, match="cannot vary, because a BIC"):
        written(sized, Exercise("Problem", varies=True))
