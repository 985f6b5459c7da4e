"""Turns an instructor's worksheet into a problem, and gives each student other figures with its lesson."""

import re
from math import exp, log
from random import Random

from msgspec.structs import replace

from core.base.findings import InputError
from core.comparison.evaluation import Evaluation, evaluate
from core.fitting.fit import Basis, Fit
from core.teaching.exercises import is_fair
from core.teaching.problem import Problem, pose, posed
from core.teaching.questions.catalogue import QUESTIONS, questions_of
from core.text.digits import significant
from core.text.phrases import quoted
from core.worksheet.candidates import Measure, TypedCandidate
from core.worksheet.inputs import Exercise, Hidden, Worksheet
from core.worksheet.saved import Question

_QUESTION = "Can the candidates be compared? If so, how does BIC rank them?"
_DRAWS = 200
_FUSSY_DRAWS = 8  # The first few must also let no slip pass. The author's own figures may rule that out.
_MOST_CHANGE = 0.25  # The share by which n, the level of the fits and their gaps may each change.
_NARROWING = 0.97  # A close call survives only a small change, so each draw stays nearer to the original.


def first_draft(evaluation: Evaluation, label: str) -> Exercise:
    """What an author starts from: the worksheet's own exercise, if it is one, about the pair in view."""
    problem, sheet = posed(evaluation), evaluation.sheet
    exercise = replace(sheet.exercise, label=label) if sheet.exercise else Exercise(label, _QUESTION)
    if len(problem.fits) > 2 and evaluation.pair:
        exercise = replace(exercise, pair=evaluation.pair.ids)
    return exercise


def written(sheet: Worksheet, exercise: Exercise) -> Evaluation:
    """Locks the worksheet as this exercise, with its figures taken as exact.

    Raises InputError if students could not do it.
    """
    _check_story(sheet, exercise)
    if exercise.varies:
        _check_can_vary(sheet, exercise)
    if exercise.trap:
        exercise = replace(exercise, what_if_n=None, tss=None)
    locked = replace(
        sheet.with_exact_figures(), title=exercise.label, exercise=exercise, pair=None, example=False
    )
    evaluation = evaluate(locked)
    problem = posed(evaluation)
    if problem.ranking is None and not problem.mismatches:
        raise InputError(
            "Confirm step 1 first, by ticking its statements. Students cannot do that in an exercise."
        )
    if exercise.varies:
        varied(evaluation, Random(0))  # Its refusal is for the author to hear now.
    return evaluation


def _check_story(sheet: Worksheet, exercise: Exercise) -> None:
    has_story = exercise.statement.strip() not in ("", _QUESTION)
    hides = exercise.hidden or exercise.counts_in_words
    if (exercise.trap or hides) and not sheet.typed_candidates:
        raise InputError(
            "Only typed or pasted figures can be hidden or hold a trap. "
            "These candidates are all fitted to the data, so the worksheet checks them itself."
        )
    if has_story or exercise.printout.strip():
        return
    if exercise.trap:
        raise InputError("The figures do not show this trap. Put the clue in the story or in a printout.")
    if hides:
        raise InputError("Students need a way to find what is hidden. Give it in the story or in a printout.")


def _check_can_vary(sheet: Worksheet, exercise: Exercise) -> None:
    if sheet.data_candidates:
        raise InputError("The figures cannot vary, because a candidate is fitted to the data.")
    if exercise.printout.strip():
        raise InputError("The figures cannot vary, because the printout would no longer match them.")
    if exercise.tss:
        raise InputError(
            "The figures cannot vary, because the story's total sum of squares would not follow."
        )
    if Hidden.FIT in exercise.hidden:
        raise InputError("The figures cannot vary while the fit is hidden, since the story stays the same.")
    for candidate in sheet.typed_candidates:
        if candidate.measure.is_criterion or candidate.others:
            raise InputError("The figures cannot vary, because a BIC or an AIC is among them.")
        if _is_mentioned(candidate.value, exercise):
            raise InputError(
                f"The story gives {quoted(candidate.value)}, the fit of {candidate.label}, which would vary. "
                "Take it out of the story, or keep the figures the same for everyone."
            )


def varied(original: Evaluation, random: Random) -> Evaluation:
    """The same problem with other typed figures: the same trap, or the same ranking for the same reasons."""
    problem = posed(original)
    lesson = _lesson(problem)
    for draw in range(_DRAWS):
        evaluation = evaluate(_drawn(original.sheet, problem, random, _MOST_CHANGE * _NARROWING**draw))
        new = pose(evaluation)
        if new and _lesson(new) == lesson and (draw >= _FUSSY_DRAWS or is_fair(new)):
            return evaluation
    raise InputError(
        f"The figures of {original.sheet.title or 'this problem'} cannot vary without changing the answer. "
        "Keep them the same for everyone."
    )


def _is_mentioned(figure: str, exercise: Exercise) -> bool:
    """Whether the title or the story has this number in it."""
    digits = re.escape(figure.strip().lstrip("-−"))
    return bool(re.search(rf"(?<![\d.,]){digits}(?![.,]?\d)", f"{exercise.label} {exercise.statement}"))


def _lesson(problem: Problem) -> object:
    """All that must be the same for every student."""
    if problem.ranking is None:
        return problem.mismatches
    ranking = problem.ranking
    by_fit = sorted(problem.fits, key=lambda fit: fit.value)
    choices = [q for q in (Question.LOWER, Question.WHAT_IF) if q in questions_of(problem)]
    return (
        [(fit.id, ranking.place(fit)) for fit in ranking.order],
        [fit.id for fit in by_fit],
        [QUESTIONS[question].solution(problem) for question in choices],
    )


def _drawn(sheet: Worksheet, problem: Problem, random: Random, change: float) -> Worksheet:
    """Changes n, the level of the fits, and the gaps between them, each by one factor for all."""
    exercise = sheet.exercise
    assert exercise
    first = problem.fits[0]
    added_rows = round(first.n * random.uniform(-change, change))
    sizes = [size for fit in problem.fits for size in (str(fit.n), f"{fit.n:,}")]
    if Hidden.N in exercise.hidden or any(_is_mentioned(size, exercise) for size in sizes):
        added_rows = 0
    level = 1 + random.uniform(-_MOST_CHANGE, _MOST_CHANGE)
    stretch = 1 + random.uniform(-change, change)

    def candidate_for(fit: Fit) -> TypedCandidate:
        n = fit.n + added_rows
        own, base = float(fit.value), float(first.value)
        if problem.mismatches:  # Such figures have no common scale.
            value = own * level
        elif fit.basis is Basis.LIKELIHOOD:
            value = base * level + (own - base) * stretch
        else:
            value = base * level * exp(log(own / base) * stretch * fit.n / n)
        old = sheet.candidate(fit.id)
        assert isinstance(old, TypedCandidate)
        printed = replace(old.printed, program="", evidence=(), bounds=None) if old.printed else None
        figure = _figure(value, fit, n).replace(".", sheet.decimal or ".")
        return replace(old, n=str(n), value=figure, printed=printed)

    candidates = tuple(map(candidate_for, problem.fits))
    return replace(sheet, candidates=candidates, decimal=sheet.decimal or ".")


def _figure(value: float, fit: Fit, n: int) -> str:
    """A fit's `value` in the measure that the author used, with enough digits for this n."""
    match fit.measure:
        case Measure.SIGMA:
            value = (value / max(n - (fit.p or 0), 1)) ** 0.5
        case Measure.R2:
            value = 1 - value
        case Measure.LOGLIK:
            value = -value / 2
    if fit.measure.is_likelihood:
        return f"{value:.2f}"
    rounded = significant(value, max(4, len(str(n)) + 2))
    return f"{rounded:f}" if abs(rounded.adjusted()) < 9 else f"{rounded:e}"
