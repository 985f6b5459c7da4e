"""Marks hand-ins by working every answer out again, and lays out one student's work to be read.

A student can mark their own file too. So a review holds only what they have seen already: no right answers,
and no question that they have not reached.
"""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from itertools import zip_longest

from msgspec.structs import replace

from core.base.cache import Memory
from core.base.record import Value
from core.comparison.evaluation import Evaluation, evaluate
from core.comparison.steps.step import TITLES
from core.report.blocks import Block, Heading, Paragraph, Report
from core.tables.table import table_digest
from core.teaching.classes.assignments import as_stated, seal
from core.teaching.grading import Standing, standing_in
from core.teaching.questions.catalogue import QUESTIONS, step_of
from core.teaching.questions.kinds import Grade
from core.teaching.slips import MOST_EXPLANATIONS, label_of
from core.text.digits import fixed, show
from core.text.grid import Amount, Cell, Grid
from core.text.phrases import counted
from core.text.styled import Style, styled
from core.worksheet.inputs import Exercise, Worksheet
from core.worksheet.saved import MOST_PROBLEMS, Edition, Progress, Question, SavedWork

_PER_QUESTION = ("first_answer", "slip", "tries", "revealed", "right")

_HEADER = ("Question", "The student's answers, in order", "Earns")


class Stage(Enum):
    """How far a problem came. Each value is its wording in the tables."""

    UNREADABLE = "damaged or unreadable"
    ALTERED = "altered: it is not the problem that was handed out"
    NOT_FILLED_IN = "nothing to mark: the candidates are not filled in"
    INPUTS_CHANGED = "the inputs were changed after the answers"
    NOT_STARTED = "not started"
    UNFINISHED = "unfinished"
    GAVE_UP = "gave up"
    FINISHED = "finished"


class Mark(Value):
    """The result of marking one problem."""

    file: str
    stage: Stage
    student: str = ""
    exercise: str = ""
    standing: Standing | None = None
    damage: str = ""  # Why the file could not be read.
    evaluation: Evaluation | None = None

    @property
    def status(self) -> str:
        """The stage in words, with what the instructor should know of it."""
        if self.damage:
            return f"{self.stage.value}. {self.damage}"
        if self.standing and self.standing.revealed:
            how = "skipped" if self.standing.problem.withholds_working else "shown"
            return f"{self.stage.value}, with {counted(len(self.standing.revealed), 'answer')} {how}"
        return self.stage.value


class HandIn(Value):
    """One file that was handed in, with a mark for each of its problems."""

    file: str
    marks: tuple[Mark, ...]
    student: str = ""
    student_id: str = ""
    edition: Edition = Edition.CURRENT
    copy: tuple[str, int] | None = None  # Of an assignment: its set's key, and its number in the set.
    single_problem: str | None = None  # Of any other file of today's format: the seal of its one problem.
    counts_tries: bool = False

    @classmethod
    def unreadable(cls, file: str, why: str) -> "HandIn":
        return cls(file, (Mark(file, Stage.UNREADABLE, damage=why),))

    def under_name(self, student: str) -> "HandIn":
        return replace(self, student=student, marks=tuple(replace(m, student=student) for m in self.marks))

    @property
    def is_readable(self) -> bool:
        return self.marks[0].stage is not Stage.UNREADABLE

    @property
    def is_untouched(self) -> bool:
        return all(each.stage is Stage.NOT_STARTED for each in self.marks)

    @property
    def set_key(self) -> str | None:
        return self.copy[0] if self.copy else None

    @property
    def altered(self) -> list[int]:
        """The numbers of the problems that are not as they were handed out."""
        return [number for number, each in enumerate(self.marks, 1) if each.stage is Stage.ALTERED]

    @property
    def score(self) -> Fraction:
        """From 0 to 1: the mean of its problems."""
        scores = (each.standing.score(self.counts_tries) for each in self.marks if each.standing)
        return sum(scores, Fraction(0)) / len(self.marks)

    def points(self, out_of: Decimal) -> Decimal:
        return out_of * self.score.numerator / self.score.denominator

    @property
    def progress(self) -> str:
        """How far the student came, in words."""
        problems = len(self.marks)
        if problems == 1 or self.is_untouched:
            return self.marks[0].status
        finished = sum(1 for each in self.marks if each.stage is Stage.FINISHED)
        return Stage.FINISHED.value if finished == problems else f"{finished} of {problems} problems finished"


class Marker:
    """Marks hand-ins by replaying their tries. A problem with data that they share is fitted only once."""

    def __init__(self) -> None:
        self._fitted = Memory(MOST_PROBLEMS)

    def hand_in(self, file: str, work: SavedWork) -> HandIn:
        progress, assignment, sheets = work.progress, work.assignment, work.sheets
        counts_tries = progress.counts_tries
        hand_in = HandIn(file, (), progress.student, progress.student_id, counts_tries=counts_tries)
        if assignment is None:
            label = sheets[0].exercise.label if sheets[0].exercise else sheets[0].title
            only = self._mark(file, label, sheets[0], progress)
            if only.stage is Stage.NOT_STARTED and progress.tries:
                only = replace(only, stage=Stage.INPUTS_CHANGED)
            single = seal(sheets[0], "", 0, 1, counts_tries) if progress.edition is Edition.CURRENT else None
            return replace(hand_in, marks=(only,), edition=progress.edition, single_problem=single)
        marks = []
        copy, problems = (assignment.set_key, assignment.copy), len(assignment.seals)
        for place, (sheet, as_handed_out) in enumerate(zip_longest(sheets, assignment.seals)):
            label = assignment.name_of(place)
            is_whole = sheet is not None and seal(sheet, *copy, problems, counts_tries) == as_handed_out
            if is_whole and progress.edition is Edition.CURRENT:
                marks.append(self._mark(file, label, sheet, progress))
            else:
                marks.append(Mark(file, Stage.ALTERED, progress.student, label))
        return replace(hand_in, marks=tuple(marks), copy=copy)

    def _mark(self, file: str, label: str, sheet: Worksheet, progress: Progress) -> Mark:
        standing = standing_in(evaluation := self._evaluation(sheet), progress)
        return Mark(file, _stage_of(standing), progress.student, label, standing, evaluation=evaluation)

    def _evaluation(self, sheet: Worksheet) -> Evaluation:
        if sheet.data is None:
            return evaluate(sheet)
        key = table_digest(sheet.data.table), sheet.data.identity, replace(sheet, data=None)
        return self._fitted.recall(key, lambda: evaluate(sheet))


def _stage_of(standing: Standing | None) -> Stage:
    if standing is None:
        return Stage.NOT_FILLED_IN
    if not standing.grades and not standing.revealed:
        return Stage.NOT_STARTED
    if standing.gave_up and standing.problem.edition is Edition.CURRENT:  # Format 1 has no such stage.
        return Stage.GAVE_UP
    return Stage.UNFINISHED if standing.remaining else Stage.FINISHED


def marks_grid(marks: Sequence[Mark]) -> Grid:
    """The table of answers, with one row for each problem."""
    header = ["file", "student", "exercise", "status", "right_first_time", "questions"]
    header += (f"{question}_{column}" for question in Question for column in _PER_QUESTION)
    rows = []
    for m in marks:
        row: list[Cell] = [m.file, m.student, m.exercise, m.status]
        if m.standing:
            first_time = sum(map(m.standing.is_right_first_time, m.standing.questions))
            row += [Amount(first_time), Amount(len(m.standing.questions))]
            row += (cell for question in Question for cell in _cells(m.standing, question))
        rows.append((*row, *[""] * (len(header) - len(row))))
    return Grid(tuple(header), tuple(rows))


def common_slips(hand_ins: Sequence[HandIn]) -> Grid:
    """The class's slips, most common first. Each counts once for a hand-in that made it, on any try."""
    counts: Counter[tuple[str, str]] = Counter()
    for hand_in in hand_ins:
        made = (slip for each in hand_in.marks if each.standing for slip in _slips_made(each.standing))
        counts.update(list(dict.fromkeys(made)))
    return Grid(
        ("Step", "Slip", "Hand-ins"), tuple((*made, Amount(times)) for made, times in counts.most_common())
    )


def _slips_made(standing: Standing) -> list[tuple[str, str]]:
    """Each slip, with the title of its step."""
    made = []
    for question, grades in standing.grades.items():
        is_final = question is Question.FINAL_ANSWER
        title = "Final answer" if is_final else TITLES[step_of(standing.problem, question)]
        made += [(title, slip_named(grade)) for grade in grades if not grade.right]
    return made


def _cells(standing: Standing, question: Question) -> list[Cell]:
    if question not in standing.questions and question not in standing.grades:
        return [""] * len(_PER_QUESTION)
    grades = standing.grades.get(question, [])
    answer = QUESTIONS[question].words(standing.problem, grades[0].answer) if grades else ""
    slip = slip_named(grades[0]) if grades else ""
    facts = question in standing.revealed, standing.is_right(question)
    return [answer, slip, Amount(len(grades)), *("yes" if holds else "no" for holds in facts)]


def slip_named(grade: Grade) -> str:
    """What would explain a wrong answer, the likeliest first."""
    if grade.right:
        return ""
    named = map(label_of, grade.explanations[:MOST_EXPLANATIONS])
    between = ", or " if any(len(slips) > 1 for slips in grade.explanations) else " or "
    return between.join(dict.fromkeys(named)) or "none of the known slips"


def review(hand_in: HandIn) -> Report:
    blocks: list[Block] = []
    for mark in hand_in.marks:
        standing, outcome = mark.standing, f"Status: {mark.status.rstrip('.')}."
        if standing is None or mark.evaluation is None:
            blocks += [Heading(mark.exercise or mark.file), Paragraph(styled(outcome))]
            continue
        exercise = standing.problem.exercise or Exercise(mark.exercise)
        if mark.evaluation.sheet.data_candidates:  # Their coefficients are for the student to count.
            exercise = replace(exercise, counts_in_words=True)
        score = fixed(100 * float(standing.score(hand_in.counts_tries)), 1)
        blocks += as_stated(mark.evaluation, exercise)
        blocks.append(Paragraph(styled(f"{outcome} It scores {show(score)} of 100.", Style.BOLD)))
        if (answers := _answers_grid(standing, hand_in.counts_tries)).rows:
            blocks.append(answers)
    return Report("", tuple(blocks))


def _answers_grid(standing: Standing, counts_tries: bool) -> Grid:
    rows = []
    for question in (Question.FINAL_ANSWER, *standing.questions):
        if answers := _answers(standing, question):
            prompt = str(QUESTIONS[question].prompt(standing.problem))
            if question is Question.FINAL_ANSWER:  # It earns only through the questions that it stands for.
                rows.append((f"Final answer: {prompt}", answers, ""))
            else:
                rows.append((prompt, answers, str(standing.earned(question, counts_tries))))
    return Grid(_HEADER, tuple(rows))


def _answers(standing: Standing, question: Question) -> str:
    said = []
    for grade in standing.grades.get(question, ()):
        words = QUESTIONS[question].words(standing.problem, grade.answer)
        said.append(f"✓ {words}" if grade.right else f"✗ {words} ({slip_named(grade)})")
    if question in standing.covered:
        said.append("✓ given by the final answer")
    if question in standing.revealed:
        said.append("skipped" if standing.problem.withholds_working else "shown")
    return "; ".join(said)
