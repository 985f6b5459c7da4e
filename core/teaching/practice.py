"""An unending supply of problems to practice on, and the tally of how they went. None of it is saved."""

from collections import Counter
from collections.abc import Sequence
from random import Random

from core.base.record import Value
from core.teaching.exercises import ExerciseKind, make_exercise
from core.teaching.grading import Standing
from core.teaching.questions.kinds import Grade
from core.teaching.slips import MOST_EXPLANATIONS, Explanation, label_of
from core.text.phrases import counted
from core.worksheet.saved import Progress, SavedWork

ANY_KIND = "Any kind"
# What a student can choose. No title may tell how its problems end, so those kinds are mixed with others.
TOPICS: dict[str, tuple[ExerciseKind, ...]] = {
    ANY_KIND: tuple(ExerciseKind),
    "Two models": (ExerciseKind.PLAIN, ExerciseKind.PLAIN, ExerciseKind.SMALLER_RSS_LOSES),
    "Can they be compared?": (ExerciseKind.TRAP, ExerciseKind.TRAP, ExerciseKind.PLAIN),
    "Two added predictors": (ExerciseKind.TWO_ADDED,),
    "Counting with a factor": (ExerciseKind.COUNT_IN_WORDS,),
    "Another sample size": (ExerciseKind.WHAT_IF,),
    "Three models": (ExerciseKind.THREE_MODELS,),
    "Reading an R printout": (ExerciseKind.R_PRINTOUT,),
    "Cp and adjusted R²": (ExerciseKind.CP_AND_ADJUSTED_R2,),
    "A BIC with its sign reversed": (ExerciseKind.REVERSED_SIGN,),
    "Checking a paper's table": (ExerciseKind.REPORTED_TABLE,),
}


class TallyLine(Value):
    """A slip, or several that lead to the same answer, and in how many questions it was made."""

    label: str
    advice: str
    times: int


class Practice:
    """One sitting: it deals the problems, and remembers the slips made in them."""

    def __init__(self, random: Random) -> None:
        self.topic = ANY_KIND
        self._random = random
        self._dealt = 0
        self._to_come: list[ExerciseKind] = []
        self._standings: dict[int, Standing] = {}  # By the problem's number.

    def choose(self, topic: str) -> None:
        self.topic, self._to_come = topic, []

    def next_problem(self) -> SavedWork:
        """Each of the topic's kinds comes once before any comes again. The very first is a plain one."""
        if not self._to_come:
            self._to_come = self._random.sample(TOPICS[self.topic], len(TOPICS[self.topic]))
        is_first = self._dealt == 0 and self.topic == ANY_KIND
        kind = ExerciseKind.PLAIN if is_first else self._to_come[0]
        self._to_come.remove(kind)
        self._dealt += 1
        return SavedWork(make_exercise(self._random, kind, f"Problem {self._dealt}"), Progress(checking=True))

    def note(self, standing: Standing) -> None:
        """Keeps where the student now stands on the latest problem."""
        self._standings[self._dealt] = standing

    @property
    def summary(self) -> str:
        ended = [standing for standing in self._standings.values() if not standing.remaining]
        if not ended:
            return ""
        solved = sum(1 for standing in ended if not standing.revealed)
        helped = f", and {len(ended) - solved} with answers shown" if solved < len(ended) else ""
        return f"{counted(solved, 'problem')} solved{helped}"

    @property
    def tally(self) -> list[TallyLine]:
        """The most common first. A slip counts once in a question, however many tries had it."""
        counts: Counter[tuple[str, str]] = Counter()
        for standing in self._standings.values():
            for grades in standing.grades.values():
                counts.update(list(dict.fromkeys(each for grade in grades for each in _slips_in(grade))))
        return [TallyLine(label, advice, times) for (label, advice), times in counts.most_common()]


def _slips_in(grade: Grade) -> list[tuple[str, str]]:
    """The label and the advice for each slip behind an answer. Where several would fit, none is picked."""
    if grade.right:
        return []
    explanations = grade.explanations[:MOST_EXPLANATIONS]
    if not explanations:
        advice = "Type the whole calculation into the field, and the program will work it out."
        return [("Other wrong answers", advice)]
    if len(explanations) > 1:
        return [_worded(explanations)]
    return [_worded([(slip,)]) for slip in explanations[0]]


def _worded(explanations: Sequence[Explanation]) -> tuple[str, str]:
    labels = dict.fromkeys(map(label_of, explanations))
    every_slip = dict.fromkeys(slip for slips in explanations for slip in slips)
    advice = [_capitalized(", or ".join(slip.clause for slip in every_slip)) + "."]
    advice += dict.fromkeys(slip.remedy for slip in every_slip)
    return _capitalized(", or ".join(labels)), " ".join(advice)


def _capitalized(words: str) -> str:
    """A symbol such as n or s² stays as it is."""
    return words[0].upper() + words[1:] if words[:2].isalpha() else words
