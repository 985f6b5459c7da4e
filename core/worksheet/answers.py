"""What a student has answered. It only grows, and is saved outside the undo history."""

from enum import StrEnum

from msgspec.structs import replace

from core.base.record import Record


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
