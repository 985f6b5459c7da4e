"""Makes a set of assignments, with its paper version and its answer key.

Every student gets the same kinds of problem, with different numbers.
"""

import json
from collections.abc import Iterator, Sequence
from hashlib import sha256
from random import Random, SystemRandom
from string import ascii_lowercase

from msgspec.structs import replace

from core.base.findings import InputError
from core.base.record import Value
from core.comparison.evaluation import Evaluation, evaluate
from core.report.blocks import Block, Heading, Paragraph, Report
from core.report.tables import candidates_grid
from core.tables.table import table_digest
from core.teaching.classes.authoring import varied
from core.teaching.exercises import ASSIGNED_KINDS, ExerciseKind, make_exercise
from core.teaching.problem import Problem, posed
from core.teaching.questions.catalogue import QUESTIONS, questions_of
from core.teaching.questions.kinds import NumberQuestion
from core.text.grid import Amount, Cell, Grid, amount
from core.text.styled import Text, say, styled
from core.worksheet.fingerprints import problem_fingerprint
from core.worksheet.inputs import Exercise, Hidden, Worksheet
from core.worksheet.saved import MOST_PROBLEMS, Assignment, Progress, Question, SavedWork

MOST_STUDENTS = 2000
USUAL_PROBLEMS = 6
# Far too many seeds for a student to try, and few enough digits for a spreadsheet to show them all.
_SEEDS = range(10**10, 10**11)
_REDRAWS = 20  # An author's problem may have fewer versions than there are students.
_BLANK = "_" * 24
_HEADINGS = {Hidden.RESPONSE: ("Response",), Hidden.N: ("n",), Hidden.FIT: ("Given as", "Fit")}

Source = ExerciseKind | Evaluation  # What a problem is drawn from: a generator, or an author's exercise.


class SetPlan(Value):
    """What set to make."""

    students: int
    seed: int
    problems: int = USUAL_PROBLEMS  # For each student, with the author's own.
    own: Sequence[Evaluation] = ()  # The author's exercises, which come first.
    withholds_working: bool = False
    counts_tries: bool = False

    def __post_init__(self) -> None:
        if not 1 <= self.students <= MOST_STUDENTS:
            raise InputError(f"A set is for 1 to {MOST_STUDENTS} students, not {self.students}.")
        if not 1 <= self.problems <= MOST_PROBLEMS:
            raise InputError(f"An assignment has 1 to {MOST_PROBLEMS} problems, not {self.problems}.")
        if len(self.own) > self.problems:
            raise InputError(
                f"You chose {len(self.own)} problems of your own, but only {self.problems} for each student. "
                "Raise the number of problems."
            )


class Handout(Value):
    """One student's assignment, with each of its problems worked out."""

    assignment: Assignment
    evaluations: tuple[Evaluation, ...]
    progress: Progress

    @property
    def work(self) -> SavedWork:
        """What the student's file holds."""
        return SavedWork(self.evaluations[0].sheet, self.progress, assignment=self.assignment)


def random_seed() -> int:
    """A seed that no student can guess. Whoever knows a set's seed can make its key."""
    return SystemRandom().choice(_SEEDS)


def handouts(plan: SetPlan) -> Iterator[Handout]:
    """Each student's assignment in turn. A larger set begins with the same ones as a smaller."""
    sources, set_key = _sources(plan), _set_key(plan)
    used: set[str] = set()
    for copy in range(1, plan.students + 1):
        evaluations = tuple(
            _numbered(_unused(source, Random(f"set {plan.seed} {copy} {number}"), used), number, plan)
            for number, source in enumerate(sources, 1)
        )
        sheets = [evaluation.sheet for evaluation in evaluations]
        seals = tuple(seal(sheet, set_key, copy, len(sheets), plan.counts_tries) for sheet in sheets)
        assignment = Assignment(set_key, copy, seals, tuple(sheets[1:]))
        yield Handout(assignment, evaluations, Progress(checking=True, counts_tries=plan.counts_tries))


def _sources(plan: SetPlan) -> list[Source]:
    """The generated kinds are shuffled, so that no trap is always in one place."""
    kinds = [ASSIGNED_KINDS[i % len(ASSIGNED_KINDS)] for i in range(plan.problems - len(plan.own))]
    Random(f"set {plan.seed}").shuffle(kinds)
    return [*plan.own, *kinds]


def _set_key(plan: SetPlan) -> str:
    own = [problem_fingerprint(evaluation.sheet) for evaluation in plan.own]
    choices = plan.seed, plan.problems, own, plan.withholds_working, plan.counts_tries
    return sha256(repr(choices).encode()).hexdigest()[:8]


def _unused(source: Source, random: Random, used: set[str]) -> Evaluation:
    """Draws a problem whose figures no other student has, unless the author fixed them."""
    if isinstance(source, Evaluation) and not (source.sheet.exercise and source.sheet.exercise.varies):
        return source
    for _ in range(_REDRAWS):
        if isinstance(source, Evaluation):
            drawn = varied(source, random)
        else:
            drawn = evaluate(make_exercise(random, source, ""))
        if (figures := problem_fingerprint(drawn.sheet)) not in used:
            used.add(figures)
            break
    return drawn


def _numbered(evaluation: Evaluation, number: int, plan: SetPlan) -> Evaluation:
    sheet = evaluation.sheet
    assert sheet.exercise
    label = f"Problem {number}: {sheet.title}" if sheet.title else f"Problem {number}"
    exercise = replace(
        sheet.exercise, label=label, number=number, varies=False, withholds_working=plan.withholds_working
    )
    return replace(evaluation, sheet=replace(sheet, title=label, exercise=exercise))


def seal(sheet: Worksheet, set_key: str, copy: int, problems: int, counts_tries: bool) -> str:
    """A hash of all that a student must leave alone. It catches edits, but not forgeries.

    Saved files hold it, so never change what goes in.
    """
    exercise = sheet.exercise or Exercise("")
    facts = [
        [set_key, copy, problems, exercise.number],
        [problem_fingerprint(sheet), table_digest(sheet.data.table) if sheet.data else None],
        [exercise.pair, exercise.what_if_n, exercise.trap, exercise.tss and float(exercise.tss)],
        [exercise.hidden, exercise.counts_in_words, exercise.reads_printout, exercise.withholds_working],
    ]
    if not counts_tries:  # Format 2 always counted them, and its seals say nothing of it.
        facts.append(["tries are free"])
    return sha256(json.dumps(facts).encode()).hexdigest()[:16]


def printable(handouts: Sequence[Handout]) -> Report:
    """Each student's assignment, starting on a new page."""
    blocks: list[Block] = []
    for handout in handouts:
        blocks.append(Heading(handout.assignment.name, new_page=bool(blocks)))
        blocks.append(Paragraph(say("Name: {}  ID: {}", _BLANK * 2, _BLANK)))
        for evaluation in handout.evaluations:
            blocks += on_paper(evaluation)
    return Report("BIC exercises", tuple(blocks))


def on_paper(evaluation: Evaluation) -> list[Block]:
    """One problem as a student gets it. It asks every question, so that none gives step 1 away."""
    problem = posed(evaluation)
    exercise = problem.exercise
    assert exercise
    pair = problem.first.name, problem.second.name
    asks = [
        *_prompts(problem, Question.P_FIRST, Question.N_SECOND),
        say("Can the models be compared? If not, say why, and stop."),
        *(say("*k* for {}:", name) for name in pair),
        say("The larger *k* minus the smaller:"),
        *_prompts(problem, Question.RSS_FIRST, Question.RSS_SECOND),
        say("The fit term, to 2 decimals:"),
        say("The penalty, to 2 decimals:"),
        say("Their sum, to 2 decimals:"),
        say("Which has the lower BIC, {} or {}?", *pair),
        *_prompts(problem, Question.WHAT_IF, Question.WHAT_IF),
        *([say("Rank the candidates, from the lowest BIC:")] if len(problem.fits) > 2 else []),
        *_prompts(problem, Question.VARIANCE, Question.ADJUSTED_FAVORS),
        say("In one sentence, what can you conclude?"),
    ]
    lettered = zip(ascii_lowercase, asks, strict=False)
    questions = (Paragraph(say("({}) {} {}", letter, ask, _BLANK)) for letter, ask in lettered)
    return [*as_stated(evaluation, exercise), *questions]


def as_stated(evaluation: Evaluation, exercise: Exercise) -> list[Block]:
    """A problem's title, story and figures."""
    return [
        Heading(exercise.label),
        *(Paragraph(styled(line)) for line in exercise.statement.splitlines() if line.strip()),
        *([Paragraph(styled(exercise.printout), verbatim=True)] if exercise.printout else []),
        _givens(evaluation, exercise),
    ]


def _prompts(problem: Problem, first: Question, last: Question) -> list[Text]:
    """The wording of what this problem asks from one question through another, in the order of asking."""
    order = list(QUESTIONS)
    askings = (QUESTIONS[question] for question in order[order.index(first) : order.index(last) + 1])
    return [asking.prompt(problem) for asking in askings if asking.applies(problem)]


def outcome(evaluation: Evaluation) -> str:
    """How a problem ends, in a sentence for its author."""
    problem = posed(evaluation)
    if problem.mismatches:
        return f"{QUESTIONS[Question.COMPARABLE].solution(problem)}."
    return f"{evaluation.verdict.headline}."


def _givens(evaluation: Evaluation, exercise: Exercise) -> Grid:
    """The candidates' figures, less those that are hidden. Only a fit to data needs its source."""
    given = candidates_grid(evaluation)
    left_out = {heading for each in exercise.hidden for heading in _HEADINGS[each]}
    if exercise.counts_in_words:
        left_out |= {"p", "p or k"}
    if not evaluation.sheet.data_candidates:
        left_out.add("Source")
    kept = [i for i, name in enumerate(given.header) if name not in left_out]
    return given.part(range(len(given.rows)), kept)


def answer_key(handouts: Sequence[Handout], seed: int) -> Grid:
    """The right answers, with one row for each problem. The seed is there to make a late student's set."""

    def answer(problem: Problem, question: Question) -> Cell:
        asking = QUESTIONS[question]
        if question not in questions_of(problem):
            return ""
        if not isinstance(asking, NumberQuestion):
            return asking.solution(problem)
        return amount(int(asking.answer(problem)) if asking.is_count else asking.answer(problem))

    asked = [question for question in Question if question is not Question.FINAL_ANSWER]
    problems = [
        (handout.assignment.name_of(place), posed(evaluation))
        for handout in handouts
        for place, evaluation in enumerate(handout.evaluations)
    ]
    rows = tuple((title, *(answer(problem, q) for q in asked), Amount(seed)) for title, problem in problems)
    return Grid(("exercise", *(question.value for question in asked), "seed"), rows)
