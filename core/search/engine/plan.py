"""What a search is asked for, and the shortlist from which its answer is chosen. Every family shares these.

A loss is what a fit makes as small as it can: RSS, or −2ℓ.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from core.base.record import Value
from core.formula.cells import Floats, Indices, Mask
from core.worksheet.inputs import Method

# The relative error allowed for in an RSS that was found by orthogonal steps.
STEP_ERROR = 1e-9
# Subsets of one size that are too close to tell apart are refitted, but no more than this many.
_MOST_TIES = 8
# Two ways to write one model differ in score by rounding only, which is far less than this.
_SAME_SCORE = 1e-3
# Refitted subsets tie if their scores, or their RSS as a share, are this close: a fit is no more precise.
_TIED_SCORE, _TIED_RSS = 1e-7, 1e-12
TINY = 1e-300  # Stands in for 0 in a divisor or a logarithm.


class Rules(Value, eq=False):
    """How a design's columns make up the candidate terms. A subset is a mask over the terms."""

    term_of: Indices  # For each column; -1 for the intercept.
    needs: Mask  # [i, j]: term i enters only with term j. Transitive, and true on the diagonal.
    forced: Mask  # With all that they need.
    rounding: Floats  # The relative error that each column may carry.

    def in_subset(self, subset: Mask) -> Mask:
        """Which columns a subset uses, or each of a stack of subsets."""
        intercept = np.ones((*subset.shape[:-1], 1), bool)
        return np.concatenate([subset, intercept], axis=-1)[..., self.term_of]

    def may_leave(self, subset: Mask) -> Mask:
        """The terms of a subset that are not forced, and that no other term of it needs."""
        free: Mask = subset & ~self.forced & (self.needs[subset].sum(axis=0) == 1)
        return free

    def can_add(self, subset: Mask, room: int) -> bool:
        """Whether some term could join the subset with at most `room` columns."""
        has_all_it_needs = ~subset & ((self.needs & ~subset).sum(axis=1) == 1)
        return bool((np.bincount(self.term_of + 1)[1:][has_all_it_needs] <= room).any())


class Plan(Value):
    """What stays the same when a search is repeated in a fold."""

    rules: Rules
    method: Method
    best_only: bool
    most: int  # Coefficients, with the intercept. The forced terms are fitted even if they have more.
    exact: float  # A loss up to this is an exact fit.
    top: int = 0  # How many of the best subsets overall to list.


class Scored(Value, eq=False):
    """One subset, fitted."""

    subset: Mask
    loss: float  # RSS, or −2ℓ.
    p: int


class Found(Value):
    by_size: Sequence[Scored]  # Rising. With `best_only`, just the one with the lowest BIC.
    top: Sequence[Scored]  # The lowest BIC first.

    def stand_in(self, p: int) -> Scored:
        """Its best with p coefficients, or the next smaller one where it skips that size."""
        return next((fitted for fitted in reversed(self.by_size) if fitted.p <= p), self.by_size[0])


class Search(Protocol):
    """One search of one set of rows. If `run` is cancelled, `results` has the best so far."""

    smallest: int  # Coefficients in the smallest subset.

    def run(self) -> None: ...

    def results(self) -> Found: ...


class Scoring(Value):
    """Turns a loss of −2ℓ into a score, which is BIC less a constant, and back."""

    n: int

    def scores(self, losses: Floats, sizes: Indices) -> Floats:
        return losses + math.log(self.n) * sizes

    def losses(self, score: float, sizes: Indices) -> Floats:
        """The loss that gives this score at each size."""
        return score - math.log(self.n) * sizes

    @property
    def tie(self) -> float:
        """Scores of refitted subsets that are this close are equal."""
        return _TIED_SCORE


class SquaresScoring(Scoring):
    """The same for a loss of RSS."""

    def scores(self, losses: Floats, sizes: Indices) -> Floats:
        return super().scores(self.n * np.log(np.maximum(losses, TINY)), sizes)

    def losses(self, score: float, sizes: Indices) -> Floats:
        return np.exp(super().losses(score, sizes) / self.n)

    @property
    def tie(self) -> float:
        return _TIED_RSS * self.n


class _Entry(NamedTuple):
    """A subset's score, and the range that its error allows."""

    score: float
    low: float
    high: float
    size: int


class Shortlist:
    """The best subsets met so far: the incumbents of a branch and bound.

    A search offers what it meets, and prunes by `ceilings`, which has the loss to beat at each size.
    """

    def __init__(
        self, scoring: Scoring, width: int, limit: int, exact: float, best_only: bool, top: int
    ) -> None:
        """It keeps the best of each size up to `limit`, or just the best, and the `top` best overall.

        A loss up to `exact` is an exact fit.
        """
        self.scoring, self.limit, self.best_only = scoring, limit, best_only
        self._exact, self._top = exact, top
        self._of_size = np.where(np.arange(width + 1) <= limit, np.inf, -np.inf)
        # At each size, the loss to beat for a place among the best overall.
        self.top_ceilings = self._of_size.copy() if top else np.full(width + 1, -np.inf)
        self.ceilings = self._of_size.copy()  # And the loss to beat for a place on either list.
        self._by_size: dict[int, dict[bytes, tuple[float, float]]] = {}
        self._overall: dict[bytes, _Entry] = {}

    def offer(self, sizes: Indices, losses: Floats, error: Floats | float, subsets: Mask) -> None:
        """Keeps those that may be worth listing. Each loss is right to within `error`."""
        low, high = losses - error, losses + error
        hopeful = np.flatnonzero(low <= self.ceilings[sizes])
        if not len(hopeful):
            return
        offered = sizes[hopeful], losses[hopeful], low[hopeful], high[hopeful], subsets[hopeful]
        self._offer_by_size(*offered)
        if self._top:
            self._offer_overall(*offered)
        np.maximum(self._of_size, self.top_ceilings, out=self.ceilings)

    def survivors(self) -> list[Mask]:
        """The subsets that may still be worth listing: the best of each size, rising, and then the rest."""
        by_size = [
            subset
            for size, entries in sorted(self._by_size.items())
            for subset, (_, low) in entries.items()
            if low <= self._of_size[size]
        ]
        overall = [subset for subset, entry in self._overall.items() if entry.size <= self.limit]
        return [np.frombuffer(subset, bool) for subset in dict.fromkeys(by_size + overall)]

    def _offer_by_size(
        self, sizes: Indices, losses: Floats, low: Floats, high: Floats, subsets: Mask
    ) -> None:
        np.minimum.at(self._of_size, sizes, high)
        if (exact := sizes[high <= self._exact]).size:
            self.limit = int(exact.min())  # Nothing finite can be said of this size or a larger one.
            self._of_size[self.limit + 1 :] = self.top_ceilings[self.limit + 1 :] = -np.inf
        if self.best_only:
            within, allowed = self._of_size[: self.limit + 1], np.arange(self.limit + 1)
            lowest = self.scoring.scores(np.maximum(within, self._exact), allowed).min()
            np.minimum(within, self.scoring.losses(lowest, allowed), out=within)
        for index in np.flatnonzero(low <= self._of_size[sizes]).tolist():
            entries = self._by_size.setdefault(int(sizes[index]), {})
            entries[subsets[index].tobytes()] = losses[index], low[index]
            if len(entries) > _MOST_TIES:
                del entries[max(entries, key=entries.__getitem__)]

    def _offer_overall(
        self, sizes: Indices, losses: Floats, low: Floats, high: Floats, subsets: Mask
    ) -> None:
        hopeful = np.flatnonzero(low <= self.top_ceilings[sizes])
        if not len(hopeful):
            return
        scores = self.scoring.scores(np.array([losses, low, high])[:, hopeful], sizes[hopeful])
        for index, (score, lowest, highest) in zip(hopeful, scores.T.tolist(), strict=True):
            self._overall[subsets[index].tobytes()] = _Entry(score, lowest, highest, int(sizes[index]))
        cutoff = self._trim_overall()
        allowed = np.arange(self.limit + 1)
        to_beat = self.scoring.losses(cutoff, allowed)
        self.top_ceilings[allowed] = np.minimum(self.top_ceilings[allowed], to_beat)

    def _trim_overall(self) -> float:
        """Drops those that are surely not among the best overall, and returns the score to beat.

        Subsets of one size that are too close to tell apart may be one model, so they take one place.
        """
        kept: dict[bytes, _Entry] = {}
        places: list[_Entry] = []
        latest: dict[int, tuple[_Entry, int]] = {}  # For each size: its last place, and how many share it.
        cutoff = math.inf
        for subset, entry in sorted(self._overall.items(), key=lambda item: item[1]):
            if entry.low > cutoff:
                continue
            leader, sharing = latest.get(entry.size, (entry, 0))
            if not sharing or entry.low > leader.high + _SAME_SCORE:
                leader, sharing = entry, 0
                places.append(entry)
                if len(places) == self._top:
                    cutoff = max(place.high for place in places)
            latest[entry.size] = leader, sharing + 1
            if sharing < _MOST_TIES + self._top:
                kept[subset] = entry
        self._overall = kept
        return cutoff


def choose(fits: Sequence[Scored], plan: Plan, scoring: Scoring, rank_of: Callable[[Mask], int]) -> Found:
    """The answer among these fits. A tie goes to fewer terms, and then to earlier ones."""
    scores = scoring.scores(np.array([fit.loss for fit in fits]), np.array([fit.p for fit in fits]))
    score: dict[Scored, float] = dict(zip(fits, scores.tolist(), strict=True))
    rivals: dict[int, list[Scored]] = {}
    for fit in fits:
        rivals.setdefault(fit.p, []).append(fit)
    by_size = []
    for _, alike in sorted(rivals.items()):
        lowest = min(score[fit] for fit in alike)
        by_size.append(min((f for f in alike if score[f] <= lowest + scoring.tie), key=_fewer_then_earlier))
    # An exact fit has no finite BIC, which the caller reports.
    exact = [fit for fit in by_size if fit.loss <= plan.exact]
    best = exact[0] if exact else min(by_size, key=score.__getitem__)

    def is_same_model(one: Scored, other: Scored) -> bool:
        is_tied = one.p == other.p and abs(score[one] - score[other]) < _SAME_SCORE
        return is_tied and rank_of(one.subset | other.subset) == one.p

    models: list[list[Scored]] = [[best]]
    for fit in sorted(fits, key=score.__getitem__) if plan.top else ():
        if same := next((model for model in models if fit is model[0] or is_same_model(fit, model[0])), None):
            same.append(fit)
        elif len(models) < plan.top:
            models.append([fit])
    top = [best, *(min(model, key=_fewer_then_earlier) for model in models[1:])]
    return Found([best] if plan.best_only else by_size, top[: plan.top])


def _fewer_then_earlier(fitted: Scored) -> tuple[int, list[int]]:
    terms = np.flatnonzero(fitted.subset).tolist()
    return len(terms), terms
