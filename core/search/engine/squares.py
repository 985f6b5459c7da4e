"""One least-squares search on one set of rows, from a triangle to the best subsets.

The search only makes a shortlist. Every figure that is shown comes from fitting those subsets afresh by QR.
"""

import numpy as np

from core.base.progress import check_cancel
from core.fitting.linear.least_squares import r_factor, solve
from core.formula.cells import Floats, Indices, Mask
from core.search.engine.exhaustive import exhaustive
from core.search.engine.plan import Found, Plan, Scored, Shortlist, SquaresScoring, choose
from core.search.engine.space import SearchSpace, search_space, unit_rows
from core.search.engine.stepwise import backward, forward
from core.worksheet.inputs import Method

_METHODS = {Method.EXHAUSTIVE: exhaustive, Method.FORWARD: forward, Method.BACKWARD: backward}
# With no smaller pivot than this, no column is aliased, and the slower test of rank is skipped.
_SAFE_PIVOT = 1e-5


class SquaresSearch:
    """The `Search` for least squares. Its shortlist has the sizes and RSS of a SearchSpace."""

    def __init__(self, triangle: Floats, n: int, plan: Plan) -> None:
        self._triangle, self._plan = triangle, plan
        self._space = space = search_space(triangle, plan.rules)
        self.smallest = space.base
        limit = max(min(plan.most - space.base, space.width), 0)
        exact = plan.exact / space.unit
        self._shortlist = Shortlist(SquaresScoring(n), space.width, limit, exact, plan.best_only, plan.top)
        response = space.columns[-1:]
        nothing = np.zeros((1, len(space.needs)), bool)
        self._shortlist.offer(np.zeros(1, np.intp), response @ response[0], 0.0, nothing)

    def run(self) -> None:
        if self._shortlist.limit:
            _METHODS[self._plan.method](self._space, self._shortlist)

    def results(self) -> Found:
        rules = self._plan.rules

        def rank_of(subset: Mask) -> int:
            return len(solve(self._triangle, rules.rounding, np.flatnonzero(rules.in_subset(subset))).kept)

        fits = _refit(self._triangle, self._space, self._shortlist.survivors())
        return choose(fits, self._plan, self._shortlist.scoring, rank_of)


class Refitted(Scored):
    """One subset, fitted by least squares."""

    columns: Indices  # The design's columns that it estimates.
    upper: Floats  # Their R, followed by a column for y.

    def rss_of(self, rows: Floats) -> float:
        """For other rows of [X y], or their triangle."""
        contrast = np.append(np.zeros(rows.shape[1] - 1), 1)
        contrast[self.columns] = -np.linalg.solve(self.upper[:, : self.p], self.upper[:, -1])
        return float(np.hypot.reduce(rows @ contrast, initial=0.0) ** 2)


def _refit(triangle: Floats, space: SearchSpace, subsets: list[Mask]) -> list[Refitted]:
    """Fits each of the subsets, which are masks over the terms of `space`."""
    chains: list[list[Mask]] = []
    for subset in map(space.in_design, subsets):
        if not chains or (chains[-1][-1] & ~subset).any():
            chains.append([])
        chains[-1].append(subset)
    units, lengths = unit_rows(triangle.T)
    return [fitted for chain in chains for fitted in _fit_nested(units.T, lengths, space, chain)]


def _fit_nested(units: Floats, lengths: Floats, space: SearchSpace, chain: list[Mask]) -> list[Refitted]:
    """Fits a chain of subsets. Each holds the one before, so one factorization serves them all."""
    check_cancel()
    rules = space.rules
    # For each column, how many of the subsets go without it.
    absences = np.count_nonzero([~(rules.in_subset(subset) & space.useful) for subset in chain], axis=0)
    order = np.argsort(absences, kind="stable")[: np.count_nonzero(absences < len(chain))]
    upper = r_factor(units[:, np.append(order, -1)])
    safe = _SAFE_PIVOT + rules.rounding[order].max(initial=0) / _SAFE_PIVOT
    if len(upper) <= len(order) or (np.abs(upper.diagonal()[:-1]) < safe).any():
        order = solve(units, rules.rounding, order).kept
        upper = r_factor(units[:, np.append(order, -1)])
    upper *= lengths[np.append(order, -1)]
    # The RSS of the first p columns is what is left of Qᵀy past its first p entries.
    tails = np.append(np.cumsum(upper[::-1, -1] ** 2)[::-1], 0)
    ranks = np.searchsorted(absences[order], np.arange(len(chain)), side="right")
    fits = zip(chain, ranks.tolist(), strict=True)
    return [Refitted(subset, float(tails[p]), p, order[:p], upper[:p]) for subset, p in fits]
