"""What a subset search found. It is saved in the worksheet file, so nothing here loads numpy.

A stepwise search of many terms changes little at each size, so it is stored and shown as those changes.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from typing import TypeVar

from msgspec.structs import astuple, replace

from core.base import limits
from core.base.findings import Code, Finding, Severity
from core.base.record import Record
from core.text.phrases import counted
from core.worksheet.family import Family

_Spliced = TypeVar("_Spliced", str, tuple[str, ...])
_BEST_OF_MANY = Finding(
    Code.SEARCHED,
    Severity.NOTE,
    "The best of many subsets looks better than it is: even in pure noise, a search often keeps some terms.",
    "The search also assumes independent errors. Add subsets to the worksheet to have that checked.",
)
# A result with more sizes than this is stored and shown as changes: in full it grows with their square.
MANY_SIZES = limits.EXHAUSTIVE_COLUMNS + 1


def counted_observations(n: int, family: Family) -> str:
    """Such as "40 rows". A binomial n counts trials, and a row may hold several."""
    return counted(n, "yes/no outcome" if family.is_for_yes_no else "row")


class Subset(Record):
    """One choice of terms. Every figure is finite, or None where it is undefined."""

    size: int  # Estimated coefficients besides the intercept.
    terms: tuple[str, ...]
    formula: str  # Fits to the same figures on the same rows.
    rss: float | None  # None unless it is fitted by least squares.
    bic: float
    aic: float
    cp: float | None = None
    adj_r2: float | None = None
    # These two describe the search at this size, repeated in each fold, not these very terms.
    cv_mse: float | None = None
    cv_se: float | None = None
    loglik: float | None = None
    r2: float | None = None  # A search that was saved in format 1 or 2 has none.


class Picks(Record):
    """The size that each criterion prefers, or None where it is undefined."""

    bic: int | None = None
    aic: int | None = None
    cp: int | None = None
    adj_r2: int | None = None
    cv: int | None = None

    @property
    def sizes(self) -> set[int]:
        return {size for size in astuple(self) if size is not None}


class SearchResult(Record):
    n: int = 0
    rows_dropped: int = 0
    exact: bool = False  # False for a stepwise or a cancelled search.
    cancelled: bool = False
    terms: tuple[str, ...] = ()  # All the candidates.
    by_size: tuple[Subset, ...] = ()  # Rising, and a size can be skipped; empty for "lowest BIC only".
    best: Subset | None = None  # The lowest BIC; None when a finding blocks the search.
    picks: Picks = Picks()
    findings: tuple[Finding, ...] = ()
    family: Family = Family.GAUSSIAN
    top: tuple[Subset, ...] = ()  # The lowest BICs of any size, lowest first. Only from an exhaustive search.

    @property
    def subsets(self) -> tuple[Subset, ...]:
        """The best of each size, or the one that a search for the lowest BIC found."""
        return self.by_size or ((self.best,) if self.best else ())

    @property
    def runner_up(self) -> Subset | None:
        """The listed subset with the next lowest BIC."""
        others = (subset for subset in self.top[1:] or self.by_size if subset != self.best)
        return min(others, key=lambda subset: subset.bic, default=None)

    @property
    def top_weights(self) -> list[float]:
        """The BIC weight of each of `top`, among those subsets only."""
        supports = [math.exp(min(self.top[0].bic - subset.bic, 0) / 2) for subset in self.top]
        total = sum(supports)
        return [support / total for support in supports]


class SubsetChange(Record):
    """Makes a subset's terms and formula from those of the one before. Each `_at` is a span to replace."""

    terms_at: tuple[int, int]
    terms: tuple[str, ...]
    formula_at: tuple[int, int]
    formula: str


def as_changes(result: SearchResult) -> tuple[SearchResult, tuple[SubsetChange, ...]]:
    """The result without the terms and formula of each size, and the changes that give them back."""
    changes = []
    terms: tuple[str, ...] = ()
    formula = ""
    for subset in result.by_size:
        changes.append(SubsetChange(*_splice(terms, subset.terms), *_splice(formula, subset.formula)))
        terms, formula = subset.terms, subset.formula
    bare = tuple(replace(subset, terms=(), formula="") for subset in result.by_size)
    return replace(result, by_size=bare), tuple(changes)


def from_changes(bare: SearchResult, changes: Sequence[SubsetChange]) -> SearchResult:
    """Undoes `as_changes`. Raises ValueError if the two are not from one search."""
    subsets: list[Subset] = []
    terms: tuple[str, ...] = ()
    formula, characters = "", 0
    if len(changes) > limits.DESIGN_COLUMNS + 1:
        raise ValueError("the search has too many sizes")
    for subset, change in zip(bare.by_size, changes, strict=True):
        terms = terms[: change.terms_at[0]] + change.terms + terms[change.terms_at[1] :]
        formula = formula[: change.formula_at[0]] + change.formula + formula[change.formula_at[1] :]
        characters += len(formula)
        if len(terms) > limits.DESIGN_COLUMNS or characters > limits.UNPACKED_BYTES:
            raise ValueError("the search's subsets are too long")
        subsets.append(replace(subset, terms=terms, formula=formula))
    return replace(bare, by_size=tuple(subsets))


def added_and_dropped(before: Sequence[str], after: Sequence[str]) -> tuple[list[str], list[str]]:
    """The terms that only `after` has, and those that only `before` has."""
    (start, end), new = _splice(tuple(before), tuple(after))
    old = before[start:end]
    were, are = set(old), set(new)
    return [t for t in new if t not in were], [t for t in old if t not in are]


def _splice(old: _Spliced, new: _Spliced) -> tuple[tuple[int, int], _Spliced]:
    """The span of `old` to replace, and what with. The start and the end that they share stay."""
    shorter = min(len(old), len(new))
    start = bisect_left(range(shorter), True, key=lambda i: old[: i + 1] != new[: i + 1])
    end = bisect_left(range(shorter - start), True, key=lambda i: old[-i - 1 :] != new[-i - 1 :])
    return (start, len(old) - end), new[start : len(new) - end]


def search_findings(result: SearchResult) -> tuple[Finding, ...]:
    """Its own, and what holds for every search that found something."""
    if result.best is None:
        return result.findings
    return (*result.findings, _BEST_OF_MANY)
