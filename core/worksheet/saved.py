"""All that a worksheet file holds: the inputs, a student's answers and assignment, and the last search.

The answers only grow, and are kept outside the undo history.
"""

from enum import StrEnum
from functools import cached_property
from typing import Annotated

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from core.base.record import Record
from core.worksheet.fingerprints import search_inputs
from core.worksheet.inputs import Worksheet
from core.worksheet.search_result import MANY_SIZES, SearchResult, SubsetChange, as_changes, from_changes


class Question(StrEnum):
    """In the order of the columns of marks, so a new one goes last. `core.teaching` declares each."""

    COMPARABLE = "comparable"
    K_FIRST = "k_first"
    K_SECOND = "k_second"
    DELTA_K = "k_difference"
    FIT_TERM = "fit_term"
    PENALTY = "penalty"
    TOTAL = "total"
    LOWER = "lower"
    WHAT_IF = "what_if"
    RANKING = "ranking"
    CONCLUSION = "conclusion"
    FINAL_ANSWER = "final_answer"
    P_FIRST = "p_first"
    N_FIRST = "n_first"
    P_SECOND = "p_second"
    N_SECOND = "n_second"
    RSS_FIRST = "rss_first"
    RSS_SECOND = "rss_second"
    VARIANCE = "variance"
    CP_FIRST = "cp_first"
    CP_SECOND = "cp_second"
    CP_FAVORS = "cp_favors"
    ADJUSTED_FIRST = "adjusted_first"
    ADJUSTED_SECOND = "adjusted_second"
    ADJUSTED_FAVORS = "adjusted_favors"


class Edition(StrEnum):
    """Which questions a student is asked, so that work is always marked on what it was set."""

    FORMAT_1 = "format-1"  # About the first two candidates, with no ranking and no conclusion.
    CURRENT = "current"


class Try(Record):
    """Only the answer is kept: whether it is right is always worked out afresh."""

    problem: str  # A fingerprint of the inputs, so that an edited worksheet starts over.
    question: Question
    answer: str | None = None  # None when the student had the answer shown.
    in_row_order: bool = False  # A final answer that was asked for as the second row's BIC minus the first's.


class Progress(Record):
    checking: bool = False  # "Check my work" is on.
    student: str = ""
    tries: tuple[Try, ...] = ()
    ideas: tuple[tuple[str, int], ...] = ()  # From older files: a short question's key, and the choice.
    edition: Edition = Edition.CURRENT
    student_id: str = ""
    counts_tries: bool = False  # A right answer after the first try earns only a half.

    @property
    def rule(self) -> str:
        """How the answers are scored, in words for the student."""
        if self.counts_tries:
            return "A right answer scores in full at the first try, and half at a later try."
        return "A right answer scores in full, however many tries it takes."

    @property
    def is_started(self) -> bool:
        """Whether it holds any of a student's own work."""
        return bool(self.student or self.student_id or self.tries or self.ideas)

    def with_tries(self, tries: list[Try]) -> "Progress":
        return replace(self, tries=(*self.tries, *tries))

    def with_checking(self, checking: bool) -> "Progress":
        return replace(self, checking=checking)

    def with_student(self, name: str) -> "Progress":
        return replace(self, student=name)

    def with_student_id(self, student_id: str) -> "Progress":
        return replace(self, student_id=student_id)


MOST_PROBLEMS = 12


class Assignment(Record):
    """All of an assignment but its open problem, which is the file's worksheet."""

    set_key: str  # The same for every student of one set.
    copy: int  # Which of the set's files this is, from 1.
    seals: tuple[str, ...]  # For each problem as it was handed out. See `classes/assignments.py`.
    others: Annotated[tuple[Worksheet, ...], Meta(max_length=MOST_PROBLEMS - 1)] = ()
    place: int = 0  # How many of the others come before the open problem.
    finished: tuple[int, ...] = ()  # The places of the problems with no question left. Marking ignores it.
    given_up: tuple[int, ...] = ()  # Those of them that the student gave up.
    set_name: str = ""  # What the set is called, if not by its key.

    def __post_init__(self) -> None:
        if not 0 <= self.place <= len(self.others):
            raise ValueError("the open problem is not one of the assignment's")

    @property
    def name(self) -> str:
        return f"Exercise {self.copy} of set {self.set_name or self.set_key}"

    def with_outcome(self, is_finished: bool, gave_up: bool) -> "Assignment":
        """Notes how the open problem stands."""
        if not is_finished:
            return self
        given_up = {*self.given_up, self.place} if gave_up else self.given_up
        return replace(
            self, finished=tuple(sorted({*self.finished, self.place})), given_up=tuple(sorted(given_up))
        )

    def name_of(self, place: int) -> str:
        """What the key and the marks call a problem."""
        return f"{self.name}, problem {place + 1}"


class SavedSearch(Record, dict=True):
    """A search's result, with what it was a search of. Make one with `of`, and read `result`."""

    inputs: str  # From `search_inputs`.
    stored: SearchResult = msgspec.field(name="result")
    changes: tuple[SubsetChange, ...] = ()  # For a result of many sizes, the terms that `stored` lacks.

    @classmethod
    def of(cls, inputs: str, result: SearchResult) -> "SavedSearch":
        return cls(inputs, *as_changes(result)) if len(result.by_size) > MANY_SIZES else cls(inputs, result)

    def __post_init__(self) -> None:
        _ = self.result  # Worked out now, so that damage shows on opening, and the window does not wait.

    @cached_property
    def result(self) -> SearchResult:
        return from_changes(self.stored, self.changes) if self.changes else self.stored

    def gives_way_to(self, newer: "SavedSearch") -> bool:
        """Whether to keep `newer` instead. A cancelled search never takes the place of a better answer."""
        old, new = self.result, newer.result
        if not new.cancelled or old.best is None:
            return True
        if new.best is None:
            return False
        return newer.inputs != self.inputs or (old.cancelled and new.best.bic <= old.best.bic)


class SavedWork(Record):
    worksheet: Worksheet
    progress: Progress = Progress()
    search: SavedSearch | None = None
    assignment: Assignment | None = None  # Then `worksheet` is its open problem.

    @property
    def sheets(self) -> tuple[Worksheet, ...]:
        """An assignment's problems in order, or else the one worksheet."""
        if self.assignment is None:
            return (self.worksheet,)
        others, place = self.assignment.others, self.assignment.place
        return (*others[:place], self.worksheet, *others[place:])

    def at_problem(self, place: int, leaves_finished: bool, gave_up: bool = False) -> "SavedWork":
        """Opens another problem of the assignment, always in "Check my work"."""
        assert self.assignment
        sheets = self.sheets
        others = sheets[:place] + sheets[place + 1 :]
        assignment = replace(
            self.assignment.with_outcome(leaves_finished, gave_up), others=others, place=place
        )
        progress = self.progress.with_checking(True)
        return replace(self, worksheet=sheets[place], progress=progress, assignment=assignment)

    def differs_from(self, other: "SavedWork") -> bool:
        """Whether there is anything to save. The mode, and which problem is open, are not work."""
        progress = self.progress.with_checking(other.progress.checking)
        return (self.sheets, progress, self.search) != (other.sheets, other.progress, other.search)

    @property
    def current_search(self) -> SearchResult | None:
        """The last search's result, unless its inputs have changed since."""
        if self.search and self.search.inputs == search_inputs(self.worksheet):
            return self.search.result
        return None
