"""Check my work, on binomial and count fits to the simulated table."""

import pytest

from core.comparison.evaluation import evaluate
from core.teaching.grading import grade
from core.teaching.problem import pose
from core.teaching.slips import CountSlip
from core.worksheet.edits import with_family
from core.worksheet.family import Family
from core.worksheet.saved import Question
from tests.core.fitting.glm.simulated import HERE
from tests.data_sheets import fitted


@pytest.mark.parametrize(
    ("family", "right", "wrong", "slip"),
    [
        (Family.BINOMIAL, "2", "3", CountSlip.EXTRA_VARIANCE),
        (Family.POISSON, "2", "3", CountSlip.EXTRA_VARIANCE),
        (Family.NEGATIVE_BINOMIAL, "3", "2", CountSlip.NO_DISPERSION),
    ],
)
def test_k_counts_what_the_family_estimates(family, right, wrong, slip):
    sheet = fitted(HERE / "simulated.csv", Line="yes ~ x", More="yes ~ x + z")
    problem = pose(evaluate(with_family(sheet, family)))
    assert grade(problem, Question.K_FIRST, right, {}).right
    explanations = grade(problem, Question.K_FIRST, wrong, {}).explanations
    assert (slip,) in explanations
    assert (CountSlip.NO_VARIANCE,) not in explanations


def test_a_density_beside_a_probability_is_a_question_of_step_1():
    sheet = fitted(HERE / "simulated.csv", Line="count ~ x", More="count ~ x + z")
    problem = pose(evaluate(with_family(sheet, Family.POISSON, {1})))
    assert grade(problem, Question.COMPARABLE, "mixed-measures", {}).right
