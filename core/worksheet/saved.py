"""All that a worksheet file holds: the inputs, a student's answers and assignment, and the last search."""

from functools import cached_property
from typing import Annotated

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from core.base.record import Record
from core.worksheet.answers import Progress
from core.worksheet.fingerprints import search_inputs
from core.worksheet.inputs import Worksheet
from core.worksheet.search_result import MANY_SIZES, SearchResult, SubsetChange, as_changes, from_changes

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
