"""What a criterion can need, and the form in which it is declared. The declarations are in catalogue.py.

Each need takes something from one model's figures, or says why it is missing.
"""

from __future__ import annotations

from collections.abc import Callable
from decimal import Decimal
from enum import Enum, auto
from math import isfinite
from typing import TYPE_CHECKING, Generic, TypeVar

from core.base.record import Value
from core.fitting.fit import Basis
from core.text.digits import Number

if TYPE_CHECKING:
    from core.fitting.cross_validation import Validation


class Missing(Value):
    """Stands in for something that a criterion needs."""

    reason: str
    left_out: bool = False  # If this holds for every candidate, the table has no column for the criterion.


NOT_ASKED_FOR = Missing("It was not asked for.", left_out=True)


class Maximized(Value):
    """A likelihood at its maximum, which every kind of fit has."""

    deviance: Decimal  # −2ℓ, perhaps less a constant that all candidates share.
    k: Number  # All estimated parameters.
    n: int


class Place(Value):
    """A model's place in the ranking by BIC, or by AICc."""

    delta: Decimal  # Its value less the lowest.
    total: float  # Σ exp(−Δ/2) over all candidates.


class Squares(Value):
    """A least-squares fit, with a yardstick for its RSS that all candidates share."""

    rss: float
    p: int  # Coefficients, with the intercept.
    n: int
    yardstick: float  # s² or TSS, as the need says.


class Figures(Value):
    """All that is known of one model: a candidate in the worksheet, or a subset in a search."""

    likelihood: Maximized
    basis: Basis
    rss: float | None = None  # As a share of TSS if the basis is R². None unless fitted by least squares.
    p: int | None = None
    s2: float | None = None  # From the largest model.
    tss: float | None = None
    standing: Place | Missing = NOT_ASKED_FOR
    aicc_standing: Place | Missing = NOT_ASKED_FOR
    leave_one_out: Validation | Missing = NOT_ASKED_FOR
    folds: Validation | Missing = NOT_ASKED_FOR
    unlike: Missing | None = None  # Why its RSS cannot be set beside the other models'.


def likelihood(figures: Figures) -> Maximized:
    """The model's own −2ℓ, k and n, and nothing of any other model."""
    return figures.likelihood


def standing(figures: Figures) -> Place | Missing:
    return figures.standing


def aicc_standing(figures: Figures) -> Place | Missing:
    return figures.aicc_standing


def squares_and_s2(figures: Figures) -> Squares | Missing:
    """RSS and s² in any one unit, which is enough for their ratio."""
    return _squares(figures, figures.s2, _no_rss(figures))


def squares_in_units(figures: Figures) -> Squares | Missing:
    """RSS and s² in the response's own units."""
    return squares_and_s2(figures) if figures.basis is Basis.RSS else _no_rss(figures)


def squares_and_tss(figures: Figures) -> Squares | Missing:
    no_tss = Missing("It needs the response's spread about its mean, which an RSS does not give.")
    return _squares(figures, figures.tss, no_tss)


def squares_without_tss(figures: Figures) -> Squares | Missing:
    """For what stands in for adjusted R² where only the RSS is known."""
    if figures.tss or figures.rss is None:
        return Missing("It is not needed, since adjusted R² itself is known.", left_out=True)
    return _squares(figures, 1.0, NOT_ASKED_FOR)


def leave_one_out(figures: Figures) -> Validation | Missing:
    """The error on each row, when that row alone is held out."""
    return figures.leave_one_out


def folds(figures: Figures) -> Validation | Missing:
    """The error on each of the worksheet's folds, when that fold is held out."""
    return figures.folds


def _squares(figures: Figures, yardstick: float | None, no_yardstick: Missing) -> Squares | Missing:
    if figures.rss is None or figures.p is None:
        return _no_rss(figures)
    if not yardstick:
        return no_yardstick
    return Squares(figures.rss, figures.p, figures.likelihood.n, yardstick)


def _no_rss(figures: Figures) -> Missing:
    return figures.unlike or Missing(f"It needs the RSS, which {figures.basis.value} does not give.")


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
    needs: Callable[[Figures], Needed | Missing]  # One of the functions above.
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
