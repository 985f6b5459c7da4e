"""The questions hold for every kind of fit. The tables are made up."""

import pytest

from core.comparison.evaluation import evaluate
from core.files.data import read_data
from core.tables.table import Layout
from core.teaching.grading import grade, replay
from core.teaching.problem import pose
from core.teaching.questions.catalogue import QUESTIONS, questions_of
from core.teaching.questions.terms import fit_term_givens
from core.teaching.slips import ComparabilitySlip, CountSlip, FitTermSlip
from core.worksheet.candidates import FormulaCandidate, Measure
from core.worksheet.error_model import ErrorKind, ErrorModel
from core.worksheet.family import Family
from core.worksheet.inputs import Worksheet
from core.worksheet.saved import Question, Try
from tests.core.fitting.curves.sheets import BY_GROUP, ENZYME, SHARED, with_curves
from tests.sheets import typed

TABLE = "x,died,count\n" + "".join(
    f"{x},{died},{count}\n"
    for x, (died, count) in enumerate(
        zip("001001011011", (1, 9, 2, 14, 3, 25, 6, 40, 9, 31, 70, 22), strict=True), 1
    )
)


def fitted(*models, **others):
    candidates = (
        FormulaCandidate(id, f"M{id}", formula, family=family)
        for id, (formula, family) in enumerate(models, 1)
    )
    return Worksheet(candidates=tuple(candidates), data=read_data(TABLE, Layout()), **others)


SHEETS = {
    "logistic": lambda: fitted(("died ~ 1", None), ("died ~ x", None)),
    "counts": lambda: fitted(("count ~ x", Family.POISSON), ("count ~ x", Family.NEGATIVE_BINOMIAL)),
    "scales": lambda: fitted(("count ~ x", Family.GAUSSIAN), ("log(count) ~ x", None), common_scale=True),
    "runs": lambda: fitted(("count ~ 1", None), ("count ~ x", None), errors=ErrorModel(ErrorKind.RUNS)),
    "bars": lambda: fitted(
        ("count ~ 1", None), ("count ~ x", None), errors=ErrorModel(ErrorKind.ERROR_BARS, ("x",))
    ),
    "curves": lambda: with_curves(ENZYME, SHARED, BY_GROUP),
    "likelihoods": lambda: typed(("A", 189, 3, -111.29), ("B", 189, 5, -104.1), measure=Measure.LOGLIK),
    "standard errors": lambda: typed(("A", 40, 2, 5.218), ("B", 40, 3, 4.14), measure=Measure.SIGMA),
    "R²": lambda: typed(("A", 40, 2, 0.512), ("B", 40, 3, 0.688), measure=Measure.R2),
}


def posed(name):
    return pose(evaluate(SHEETS[name]()))


def slips_of(problem, question, answer):
    return {slip for slips in grade(problem, question, answer, {}).explanations for slip in slips}


@pytest.mark.parametrize("name", SHEETS)
def test_each_can_be_finished_and_its_routes_without_a_slip_end_at_the_answer(name):
    problem = posed(name)
    tries = [Try(problem.fingerprint, q, QUESTIONS[q].right_answer(problem)) for q in questions_of(problem)]
    assert replay(problem, tries).score(counts_tries=True) == 1
    for question in (*questions_of(problem), Question.FINAL_ANSWER):
        asking = QUESTIONS[question]
        assert asking.hint(problem) not in asking.checks(problem)
        if hasattr(asking, "routes"):
            ends = [end for _, end in asking.routes(problem, {}).with_slips(0)]
            assert ends == pytest.approx([float(asking.answer(problem))])


def test_a_logistic_fit_has_no_variance_to_count():
    problem = posed("logistic")
    assert grade(problem, Question.K_SECOND, "2", {}).right
    assert CountSlip.EXTRA_VARIANCE in slips_of(problem, Question.K_SECOND, "3")
    assert slips_of(problem, Question.K_SECOND, "1") == {CountSlip.NO_INTERCEPT}
    assert "variance" not in QUESTIONS[Question.K_SECOND].hint(problem)


def test_a_negative_binomial_fit_counts_its_dispersion():
    problem = posed("counts")
    assert (
        grade(problem, Question.K_FIRST, "2", {}).right and grade(problem, Question.K_SECOND, "3", {}).right
    )
    assert QUESTIONS[Question.K_SECOND].hint(problem).startswith("For M2, count")
    assert CountSlip.NO_DISPERSION in slips_of(problem, Question.K_SECOND, "2")


def test_a_curve_has_no_intercept_to_forget():
    problem = posed("curves")
    assert grade(problem, Question.K_SECOND, "4", {}).right
    assert slips_of(problem, Question.K_SECOND, "3") == {CountSlip.NO_VARIANCE, CountSlip.CURVE_PARAMETERS}
    assert "intercept" not in QUESTIONS[Question.K_SECOND].hint(problem)


def test_across_scales_the_log_likelihoods_are_given_and_the_ratio_is_a_slip():
    problem = posed("scales")
    assert "log-likelihood" in fit_term_givens(problem.pair)
    ratio = f"12*ln({problem.second.value}/{problem.first.value})"
    assert slips_of(problem, Question.FIT_TERM, ratio) == {FitTermSlip.RSS_ALONE}
    assert slips_of(problem, Question.COMPARABLE, "different-response") == {ComparabilitySlip.ALLOWED_FOR}


def test_the_slips_of_log_likelihoods_combine():
    problem = posed("likelihoods")  # By hand: −104.1 + 111.29 = 7.19.
    assert grade(problem, Question.FIT_TERM, "-14.38", {}).right
    assert slips_of(problem, Question.FIT_TERM, "-14.38*189") == {FitTermSlip.EXTRA_N}
    assert {FitTermSlip.NO_MINUS_2, FitTermSlip.EXTRA_N} <= slips_of(problem, Question.FIT_TERM, "7.19*189")
