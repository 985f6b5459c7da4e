"""The form in which a criterion is declared. The declarations themselves are in catalogue.py."""

from collections.abc import Callable
from enum import Enum, auto
from math import isfinite
from typing import Generic, TypeVar

from core.base.record import Value
from core.criteria.needs import Figures, Missing
from core.text.digits import Number

Needed = TypeVar("Needed")


class Score(Value):
    """One criterion's value for one model, with its working."""

    value: float | None
    template: str = ""  # With `operands`, the formula with its numbers.
    operands: tuple[Number | float, ...] = ()
    note: str = ""  # Why there is no value, or how to read it.
    standard_error: float | None = None


class Better(Enum):
    """The direction in which a criterion's values are better."""

    LOWER = auto()
    HIGHER = auto()


class InSearch(Value):
    """How a subset search shows a criterion. Its values are in the field of `Subset` named by its key."""

    pick_field: str  # The field of `Picks` that holds the size that it prefers.
    spoken: str  # Its name in a sentence.
    heading: str | None = None  # None for no column in the table of subsets.
    plot: str | None = None  # The title of its plot against size, if it has one.
    # Given a value and n, puts 0 in place of round-off, which a saved search may hold.
    tidied: Callable[[float, int], float] = lambda value, n: value


class Criterion(Value, Generic[Needed], eq=False, kw_only=True):
    """One way to score models. The table, the search, the report and the JSON all draw from this."""

    key: str  # Its name in JSON.
    title: str  # Heads its column. Here and in `spoken`, `{folds}` stands for words such as "10-fold".
    spoken: str  # Its name in a sentence.
    formula: str  # As shown, in the markup of `say`.
    needs: Callable[[Figures], Needed | Missing]  # One of the functions in needs.py.
    work_out: Callable[[Needed], Score]
    better: Better = Better.LOWER
    digits: int | None = None  # Significant digits to show; None for three decimals.
    follows_verdict: bool = False  # Its pick is that of the four steps, which allow for rounded inputs.
    votes: bool = True  # Whether it counts when the criteria are said to agree or not.
    is_scaled_form: bool = False  # One of the textbook's forms, which the window folds away.
    why_it_differs: str | None = None  # From BIC; None if only its charge for a parameter does.
    error_key: str | None = None  # If its standard error is shown, the name of that in JSON.
    in_search: InSearch | None = None

    def score(self, figures: Figures) -> Score:
        """Its value for one model, or the reason why there is none."""
        needed = self.needs(figures)
        if isinstance(needed, Missing):
            return Score(None, note=needed.reason)
        score = self.work_out(needed)
        if score.value is not None and not isfinite(score.value):
            return Score(None, note="It is too large to work out.")
        return score

    def is_left_out(self, figures: Figures) -> bool:
        needed = self.needs(figures)
        return isinstance(needed, Missing) and needed.left_out

    def badness(self, value: float) -> float:
        """The value, turned so that lower is always better."""
        return value if self.better is Better.LOWER else -value
