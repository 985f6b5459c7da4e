"""Every question's declaration, under the name that saved files know it by.

To add a question, name it at the end of `Question`, declare it, and put it here in the order of asking.
The window, the grading, the feedback, the answer key and the marks all follow from the declaration.
"""

from core.teaching.problem import Problem
from core.teaching.questions import comparable, conclusion, counts, other_criteria, printout, ranking, terms
from core.teaching.questions.final_answer import FINAL_ANSWER
from core.teaching.questions.kinds import FIRST, SECOND, Asking
from core.worksheet.saved import Question

_IN_ORDER: dict[Question, Asking] = {
    Question.P_FIRST: printout.p_question(FIRST),
    Question.N_FIRST: printout.n_question(FIRST),
    Question.P_SECOND: printout.p_question(SECOND),
    Question.N_SECOND: printout.n_question(SECOND),
    Question.COMPARABLE: comparable.COMPARABLE,
    Question.K_FIRST: counts.k_question(FIRST),
    Question.K_SECOND: counts.k_question(SECOND),
    Question.DELTA_K: counts.DELTA_K,
    Question.RSS_FIRST: printout.rss_question(FIRST),
    Question.RSS_SECOND: printout.rss_question(SECOND),
    Question.FIT_TERM: terms.FIT_TERM,
    Question.PENALTY: terms.PENALTY,
    Question.TOTAL: terms.TOTAL,
    Question.LOWER: ranking.LOWER,
    Question.WHAT_IF: ranking.WHAT_IF,
    Question.RANKING: ranking.RANKING,
    Question.VARIANCE: other_criteria.VARIANCE,
    Question.CP_FIRST: other_criteria.cp_question(FIRST),
    Question.CP_SECOND: other_criteria.cp_question(SECOND),
    Question.CP_FAVORS: other_criteria.CP_FAVORS,
    Question.ADJUSTED_FIRST: other_criteria.adjusted_question(FIRST),
    Question.ADJUSTED_SECOND: other_criteria.adjusted_question(SECOND),
    Question.ADJUSTED_FAVORS: other_criteria.ADJUSTED_FAVORS,
    Question.CONCLUSION: conclusion.CONCLUSION,
}
# The final answer is never asked for. A student may offer it, in place of the questions that lead to it.
QUESTIONS = _IN_ORDER | {Question.FINAL_ANSWER: FINAL_ANSWER}


def questions_of(problem: Problem) -> tuple[Question, ...]:
    """What the problem asks, in order."""
    return tuple(question for question, asking in _IN_ORDER.items() if asking.applies(problem))


def step_of(problem: Problem, question: Question) -> int:
    """From 0. If the candidates cannot be compared, the whole problem is in the first step."""
    return 0 if problem.mismatches else QUESTIONS[question].step
