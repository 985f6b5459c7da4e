"""Assignments and students' answers for tests, in a line each."""

from msgspec.structs import replace

from core.comparison.evaluation import evaluate
from core.teaching.classes.assignments import SetPlan, handouts
from core.teaching.classes.authoring import first_draft, written
from core.teaching.problem import pose
from core.teaching.questions.catalogue import QUESTIONS, questions_of
from core.worksheet.inputs import Exercise
from core.worksheet.saved import Try


def authored(sheet, statement="A simulated study.", **choices):
    return written(sheet, Exercise("Mine", statement, **choices))


def as_exercise(evaluation, label):
    """Any finished worksheet as a problem, with nothing hidden and nothing varied."""
    return written(evaluation.sheet, first_draft(evaluation, label)).sheet


def assignments(students, problems=2, seed=1, **others):
    return [handout.work for handout in handouts(SetPlan(students, seed, problems, **others))]


def answered(work, name, student_id="", problems=None, first_tries=()):
    """The work with its first `problems` answered rightly, each question after the wrong `first_tries`."""
    tries = []
    for sheet in work.sheets[:problems]:
        problem = pose(evaluate(sheet))
        for question in questions_of(problem):
            answers = (*first_tries, QUESTIONS[question].right_answer(problem))
            tries += [Try(problem.fingerprint, question, answer) for answer in answers]
    progress = replace(work.progress, checking=True, student=name, tries=tuple(tries), student_id=student_id)
    return replace(work, progress=progress)
