"""Makes exercises from a seed. The studies and their figures are invented."""

from collections.abc import Sequence
from decimal import Decimal
from enum import Enum, auto
from itertools import count, pairwise
from math import exp, log, sqrt
from random import Random
from typing import Any

from msgspec.structs import replace

from core.base.record import Value
from core.comparison.evaluation import evaluate
from core.comparison.what_if import WhatIf
from core.teaching.numeric_answers import to_places, unit
from core.teaching.problem import Problem, pose
from core.teaching.questions.catalogue import QUESTIONS, questions_of
from core.teaching.questions.kinds import FIRST, SECOND, NumberQuestion
from core.teaching.questions.other_criteria import adjusted_question, cp_question
from core.teaching.questions.terms import FIT_TERM
from core.teaching.slips import ROUNDINGS
from core.text.digits import significant
from core.text.phrases import listed
from core.worksheet.candidates import ORDINARY_STATEMENTS, Measure, TypedCandidate
from core.worksheet.inputs import Exercise, Hidden, Worksheet
from core.worksheet.reported import BicForm
from core.worksheet.saved import Question

_NAMES = ("Model A", "Model B")
_THREE_NAMES = ("Model X", "Model Y", "Model Z")  # In the steps, C is the larger model of the pair.
# One of the five kinds that can be ranked is always won by the simpler model; this evens that out.
_LARGER_WINS = 5 / 8
_MARGIN = 4  # A slip must miss the answer by this many units in the last decimal that is asked for.
# Two candidates must differ by more than this in each criterion, or a student's rounding could swap them.
_LEAST_BIC_GAP, _LEAST_CP_GAP, _LEAST_ADJUSTED_GAP = 0.3, 0.2, 0.003


class ExerciseKind(Enum):
    """The point that a generated exercise practices."""

    PLAIN = auto()
    SMALLER_RSS_LOSES = auto()
    TWO_ADDED = auto()
    COUNT_IN_WORDS = auto()
    TRAP = auto()
    WHAT_IF = auto()
    THREE_MODELS = auto()
    R_PRINTOUT = auto()
    CP_AND_ADJUSTED_R2 = auto()
    REVERSED_SIGN = auto()
    REPORTED_TABLE = auto()


# A seed must go on giving the same assignment, so later kinds are for practice only.
# A short assignment takes the first few.
ASSIGNED_KINDS = tuple(ExerciseKind)[:9]


class _Study(Value):
    response: str
    units: str
    predictors: tuple[str, ...]
    factor: str


_Model = tuple[TypedCandidate, tuple[str, ...]]  # Its figures, and its predictors in words.

_STUDIES = (
    _Study("yield", "wheat plots", ("rainfall", "nitrogen", "sowing date", "soil pH"), "variety"),
    _Study("absorbance", "standards", ("concentration", "temperature", "pH", "storage time"), "reagent lot"),
    _Study("rent", "apartments", ("floor area", "age", "distance to the center", "floor number"), "district"),
    _Study("fuel use", "delivery vans", ("load", "mean speed", "mileage", "tire pressure"), "make"),
    _Study("growth", "seedlings", ("light", "water", "temperature", "seed mass"), "soil type"),
    _Study("strength", "concrete samples", ("cement", "water", "curing time", "sand"), "supplier"),
    _Study("wing length", "finches", ("body mass", "age", "beak depth", "altitude"), "island"),
    _Study(
        "power use", "office buildings", ("floor area", "occupancy", "age", "window area"), "heating system"
    ),
)


def make_exercise(random: Random, kind: ExerciseKind, label: str) -> Worksheet:
    """Draws exercises of one kind until one is fair to ask."""
    larger_wins = kind is not ExerciseKind.SMALLER_RSS_LOSES and random.random() < _LARGER_WINS
    drafts = (_draft(random, kind, larger_wins) for _ in count())
    likely = (sheet for sheet in drafts if not _is_plainly_unfair(sheet))
    sheet = next(sheet for sheet in likely if is_fair(pose(evaluate(sheet))))
    if kind is ExerciseKind.WHAT_IF:
        sheet = _with_exercise(sheet, what_if_n=_other_n(random, sheet))
    if kind is ExerciseKind.R_PRINTOUT:
        from core.teaching.simulated_studies import printout_of  # Loads numpy.

        sheet = _with_exercise(sheet, printout=printout_of(random, evaluate(sheet).fits))
    return _with_exercise(replace(sheet, title=label), label=label)


def _draft(random: Random, kind: ExerciseKind, larger_wins: bool) -> Worksheet:
    if kind is ExerciseKind.THREE_MODELS:
        return _three_models(random)
    if kind is ExerciseKind.R_PRINTOUT:
        return _printed_models(random, larger_wins)
    if kind is ExerciseKind.CP_AND_ADJUSTED_R2:
        return _with_other_criteria(random)
    if kind is ExerciseKind.REVERSED_SIGN:
        return _reversed_sign(random, larger_wins)
    if kind is ExerciseKind.REPORTED_TABLE:
        return _reported_table(random, larger_wins)
    return _two_models(random, kind, larger_wins)


def _two_models(random: Random, kind: ExerciseKind, larger_wins: bool) -> Worksheet:
    study = random.choice(_STUDIES)
    shared = random.randint(1, 2)
    extra = study.predictors[shared:]
    added, delta_k = [extra[0]], 1
    if kind is ExerciseKind.TWO_ADDED:
        added, delta_k = list(extra[:2]), 2
    elif kind is ExerciseKind.COUNT_IN_WORDS:
        delta_k = random.randint(2, 4)
        added = [f"{study.factor}, a factor with {delta_k + 1} levels"]
    p = shared + 1
    n = random.randint(5 * (p + delta_k + 1), 150)
    gain, rss = _gain(random, n, delta_k, larger_wins), _first_rss(random)
    simpler, base = _model(study, n, shared, rss)
    larger = replace(simpler, count=str(p + delta_k), value=f"{rss * exp(-gain / n):.4g}")
    remark = ""
    if kind is ExerciseKind.TRAP:
        larger, remark = _trap(random, study, larger)

    task = f"{remark}Can they be compared, and if so, which has the lower BIC?"
    sheet = _described(random, study, [(simpler, base), (larger, (*base, *added))], task)
    return _with_exercise(sheet, counts_in_words=kind is ExerciseKind.COUNT_IN_WORDS)


def _three_models(random: Random) -> Worksheet:
    """Each adds to the one before, and each is as likely as the others to win."""
    study, n = random.choice(_STUDIES), random.randint(30, 150)
    sizes = sorted(random.sample(range(1, len(study.predictors) + 1), 3))
    winner, rss = random.choice(sizes), {sizes[0]: _first_rss(random)}
    for before, size in pairwise(sizes):
        rss[size] = rss[before] * exp(-_gain(random, n, size - before, size <= winner) / n)
    models = [_model(study, n, size, rss[size]) for size in sizes]
    task = "Can they be compared? If so, work through Model X and Model Y, and then rank all three by BIC."
    return _described(random, study, models, task)


def _with_other_criteria(random: Random) -> Worksheet:
    """The sample is small, so that one degree of freedom shows in adjusted R²."""
    study, n = random.choice(_STUDIES), random.randint(20, 45)
    shared, added = random.randint(1, 2), random.randint(1, 2)
    rss = _first_rss(random)
    # Adjusted R² pays for a coefficient from a gain of about 1, Cp from about 2, and BIC from ln n.
    low, high = random.choice(((0.2, 1), (1.1, 2), (2.2, log(n)), (2.2, log(n)), (log(n), 2 * log(n))))
    gain = added * random.uniform(low, high)
    models = [_model(study, n, shared, rss), _model(study, n, shared + added, rss * exp(-gain / n))]
    tss = float(significant(rss / random.uniform(0.35, 0.7), 3))
    task = (
        f"The total sum of squares, TSS, is {tss:g}. Can they be compared? "
        "If so, which is favored by BIC, by Mallows' Cp, and by adjusted R²?"
    )
    return _with_exercise(_described(random, study, models, task), tss=tss)


def _printed_models(random: Random, larger_wins: bool) -> Worksheet:
    """The figures alone. Most drafts are thrown away, so the printout is made for the one that is kept."""
    from core.teaching.simulated_studies import SUBJECTS  # Loads numpy.

    subject = random.choice(SUBJECTS)
    n, shared, added = random.randint(24, 60), random.randint(1, 2), random.randint(1, 2)
    rss = {shared + added + 1: n * (subject.response.spread * random.uniform(0.7, 1.3)) ** 2}
    rss[shared + 1] = rss[shared + added + 1] * exp(_gain(random, n, added, larger_wins) / n)
    candidates = [
        _typed(subject.response.name, n, p, Measure.SIGMA, f"{sqrt(rss[p] / (n - p)):.4g}")
        for p in random.sample(list(rss), 2)
    ]
    statement = (
        f"Two models were fitted in R to simulated data on {subject.units}. Find p, n and the RSS from each "
        "printout, and take its figures as exact. "
        "Can the models be compared, and if so, which has the lower BIC?"
    )
    hidden = Hidden.N, Hidden.FIT
    return _untitled(candidates, statement, counts_in_words=True, hidden=hidden, reads_printout=True)


def _mixtures(random: Random, n: int, larger_wins: bool) -> list[tuple[int, float]]:
    """The k and −2ℓ of two mixtures of one variable, in a random order. Each class adds 3 to k."""
    classes, deviance = random.randint(2, 3), round(n * random.uniform(3, 6), 1)
    larger = round(deviance - _gain(random, n, 3, larger_wins), 1)
    return random.sample([(3 * classes - 1, deviance), (3 * classes + 2, larger)], 2)


def _reversed_sign(random: Random, larger_wins: bool) -> Worksheet:
    study, n = random.choice(_STUDIES), random.randint(80, 400)
    candidates = [
        _typed(study.response, n, k, Measure.BIC, f"{-fit - k * log(n):.2f}")
        for k, fit in _mixtures(random, n, larger_wins)
    ]
    statement = (
        f"Two mixtures were fitted to the {study.response} of the same {n} {study.units}. The program prints "
        "2ℓ − k ln n and calls it BIC, as R's mclust does. Can the models be compared? If so, which has the "
        "lower BIC in the usual form, −2ℓ + k ln n?"
    )
    return replace(_untitled(candidates, statement), bic_form=BicForm.NEGATED)


def _reported_table(random: Random, larger_wins: bool) -> Worksheet:
    """In two tables out of three, one model lost some rows, and only its BIC shows that."""
    study, n = random.choice(_STUDIES), random.randint(80, 200)
    sizes = random.sample([n, n - random.choice((0, 1, 1)) * random.randint(12, 30)], 2)
    candidates, lines = [], [f"{'':8}{'k':>3}{'logLik':>10}{'BIC':>10}"]
    for name, (k, fit), size in zip(_NAMES, _mixtures(random, n, larger_wins), sizes, strict=True):
        loglik = f"{-fit * size / n / 2:.2f}"
        bic = f"{-2 * float(loglik) + k * log(size):.2f}"
        figures = _typed(study.response, n, k, Measure.LOGLIK, loglik)
        candidates.append(replace(figures, others=((Measure.BIC, bic),)))
        lines.append(f"{name:8}{k:>3}{loglik:>10}{bic:>10}")
    statement = (
        f"An invented paper says that it fitted two mixtures to the {study.response} of {n} {study.units}, "
        "and prints this table. Check each row: ln n = (BIC + 2ℓ) / k. Can the models be compared, and if "
        "so, which has the lower BIC?"
    )
    return _untitled(candidates, statement, printout="\n".join(lines))


def _gain(random: Random, n: int, added: int, larger_wins: bool) -> float:
    """How far the larger model lowers n ln(RSS): clearly more than its penalty, or clearly less."""
    return added * log(n) * (random.uniform(1.2, 2.6) if larger_wins else random.uniform(0.25, 0.85))


def _first_rss(random: Random) -> float:
    return float(significant(10 ** random.uniform(1.3, 3.6), 3))


def _typed(response: str, n: int, count: int, measure: Measure, value: str) -> TypedCandidate:
    """Exact figures, with no name or id yet."""
    return TypedCandidate(0, "", response, str(n), str(count), measure, value, exact=True)


def _model(study: _Study, n: int, size: int, rss: float) -> _Model:
    """The model with the study's first `size` predictors."""
    return _typed(study.response, n, size + 1, Measure.RSS, f"{rss:.4g}"), study.predictors[:size]


def _described(random: Random, study: _Study, models: list[_Model], task: str) -> Worksheet:
    """The exercise that names the models in a random order, and says what each uses."""
    n = models[0][0].n
    names, how_many = (_NAMES, "two") if len(models) == 2 else (_THREE_NAMES, "three")
    random.shuffle(models)
    candidates = [figures for figures, _ in models]
    described = " ".join(f"{names[i]} uses {listed(terms)}." for i, (_, terms) in enumerate(models))
    statement = (
        f"A study of {n} {study.units} fits {how_many} models by least squares, "
        f"each with an intercept and Gaussian errors. {described} {task}"
    )
    return _untitled(candidates, statement, term_counts=tuple(len(terms) + 1 for _, terms in models))


def _untitled(candidates: Sequence[TypedCandidate], statement: str, **fields: Any) -> Worksheet:
    """The exercise about these candidates, which it numbers and names in order."""
    names = _NAMES if len(candidates) == 2 else _THREE_NAMES
    named = tuple(replace(each, id=i + 1, name=names[i]) for i, each in enumerate(candidates))
    return Worksheet("", named, ORDINARY_STATEMENTS, exercise=Exercise("", statement, **fields))


def _with_exercise(sheet: Worksheet, **changes: object) -> Worksheet:
    assert sheet.exercise
    return replace(sheet, exercise=replace(sheet.exercise, **changes))


def _trap(random: Random, study: _Study, larger: TypedCandidate) -> tuple[TypedCandidate, str]:
    """The larger model made incomparable, and what the statement says of it."""
    match random.choice(("rows", "rows", "scale", "scale", "measure")):
        case "rows":
            fewer = str(int(larger.n) - random.randint(2, 7))
            remark = "Each model was fitted to the rows with no missing values in its variables. "
            return replace(larger, n=fewer), remark
        case "scale":
            rss = f"{random.uniform(0.8, 9):.3g}"
            return replace(larger, response=f"ln({study.response})", value=rss), ""
    return replace(larger, measure=Measure.R2, value=f"{random.uniform(0.5, 0.9):.3f}"), ""


def _other_n(random: Random, sheet: Worksheet) -> int:
    """Well to one side of the flip or the other."""
    pair = evaluate(sheet).pair
    assert pair
    what_if = WhatIf(pair)
    n = (what_if.flip or pair.n) * random.choice((random.uniform(0.35, 0.7), random.uniform(1.5, 3)))
    n = max(round(n / 5) * 5, 2 * what_if.first_n)
    return n if n != pair.n else n + 5


def _is_plainly_unfair(sheet: Worksheet) -> bool:
    """A quick test that spares most drafts the whole of `is_fair`: early rounding would only just miss."""
    one, other = sheet.typed_candidates[:2]
    are_alike = (one.n, one.response) == (other.n, other.response)
    if not are_alike or {one.measure, other.measure} != {Measure.RSS}:
        return False
    simpler, larger = sorted((one, other), key=lambda candidate: int(candidate.count))
    ratio = float(larger.value) / float(simpler.value)
    rounded = (each for places in (2, 3) for each in (log(round(ratio, places)), round(log(ratio), places)))
    last_decimal = 0.01
    return any(
        last_decimal < int(one.n) * abs(each - log(ratio)) < _MARGIN * last_decimal for each in rounded
    )


def is_fair(problem: Problem | None) -> bool:
    """No slip passes for the right answer, and the sign is not in doubt."""
    if problem is None or problem.ranking is None:
        return problem is not None
    pair = problem.pair
    # Rounding the logarithm to one or two decimals has to show, however harmless it would be.
    early = (pair.n * to_places(pair.per_observation, places) for places in (1, 2))
    if any(_would_pass(problem, FIT_TERM, value) for value in early):
        return False
    if _has_close_call(problem):
        return False
    askings = (QUESTIONS[question] for question in questions_of(problem))
    numbers = [asking for asking in askings if isinstance(asking, NumberQuestion)]
    numbers.sort(key=lambda asking: asking is not FIT_TERM)  # It is the one that most often fails.
    return not any(_has_passing_slip(problem, each) for each in numbers)


def _has_close_call(problem: Problem) -> bool:
    """Whether rounding could change the order of the candidates, by any criterion that is asked for."""
    assert problem.ranking
    gaps = [(_LEAST_BIC_GAP, [float(delta) for delta in problem.ranking.delta.values()])]
    if Question.VARIANCE in questions_of(problem):
        for least, question in ((_LEAST_CP_GAP, cp_question), (_LEAST_ADJUSTED_GAP, adjusted_question)):
            gaps.append((least, [float(question(fit_of).answer(problem)) for fit_of in (FIRST, SECOND)]))
    return any(high - low <= least for least, values in gaps for low, high in pairwise(sorted(values)))


def _has_passing_slip(problem: Problem, asking: NumberQuestion) -> bool:
    answer = float(asking.answer(problem))
    near = ((slip, end) for (slip,), end in asking.routes(problem, {}).with_slips(1) if abs(end - answer) < 1)
    for slip, end in near:
        value = significant(end, 12)
        is_harmless = slip in ROUNDINGS and asking.is_right(problem, value, {})
        if not is_harmless and _would_pass(problem, asking, value):
            return True
    return False


def _would_pass(problem: Problem, asking: NumberQuestion, value: Decimal) -> bool:
    """Also as a student would write it down, and with a margin for their own rounding."""
    error = abs(value - asking.answer(problem))
    written = (value, significant(value, 3))
    return error < _MARGIN * unit(max(asking.places, 2)) or (
        error < 1 and any(asking.is_right(problem, each, {}) for each in written)
    )
