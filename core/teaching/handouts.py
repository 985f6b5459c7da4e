"""The printable version of a set of exercises, and its answer key."""

from collections.abc import Sequence

from core.evaluation import Evaluation
from core.report.blocks import Block, Cell, Grid, Heading, Paragraph, Report, amount
from core.report.tables import candidates_grid
from core.rich import say, styled
from core.teaching.problem import COUNTS, Problem, pose
from core.teaching.progress import Question

_BLANK = "_" * 24


def printable(evaluations: Sequence[Evaluation]) -> Report:
    """One exercise a page. Every page asks every question, so that none gives step 1 away."""
    blocks: list[Block] = []
    for evaluation in evaluations:
        problem = _posed(evaluation)
        assert problem.exercise
        first, second = problem.first.name, problem.second.name
        asks = [
            say("1. Can the models be compared? If not, say why, and stop."),
            say("2. *k* for {}: {}", first, _BLANK),
            say("2. *k* for {}: {}", second, _BLANK),
            say("2. The larger *k* less the smaller: {}", _BLANK),
            say("3. The fit term: {}", _BLANK),
            say("4. The penalty: {}", _BLANK),
            say("4. Their sum: {}", _BLANK),
            say("4. Which model has the lower BIC? {}", _BLANK),
        ]
        if problem.what_if_n:
            asks.append(say("5. {} {}", problem.prompt(Question.WHAT_IF), _BLANK))
        blocks += [
            Heading(problem.exercise.label, new_page=bool(blocks)),
            Paragraph(say("Name: {}", _BLANK * 2)),
            Paragraph(styled(problem.exercise.statement)),
            candidates_grid(evaluation, with_counts=not problem.exercise.counts_in_words),
            *map(Paragraph, asks),
        ]
    return Report("BIC exercises", tuple(blocks))


def answer_key(evaluations: Sequence[Evaluation]) -> Grid:
    def answer(problem: Problem, question: Question) -> Cell:
        if question not in problem.questions:
            return ""
        if problem.choices(question):
            return problem.solution(question)
        return amount(int(problem.value(question)) if question in COUNTS else problem.value(question))

    rows = tuple((e.sheet.title, *(answer(_posed(e), q) for q in Question)) for e in evaluations)
    return Grid(("exercise", *(question.value for question in Question)), rows)


def _posed(evaluation: Evaluation) -> Problem:
    problem = pose(evaluation)
    assert problem
    return problem
