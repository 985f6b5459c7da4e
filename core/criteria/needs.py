"""What a criterion can need. Each need takes it from one model's figures, or says why it is missing."""

from __future__ import annotations

from decimal import Decimal
from typing import TYPE_CHECKING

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
