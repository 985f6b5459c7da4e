"""Branch and bound on well-conditioned columns, a stack of nodes to each numpy call.

A node has kept some columns, dropped some and left the rest open. It stands for every subset between
the kept columns alone (its bottom) and the kept and open ones together (its top), and holds both ends:

    bottom = | RSS  rᵀ |   cross-products of y and the open columns, once the kept ones are fitted
             |  r   G  |
    top    = |−RSS  bᵀ |   the open columns' coefficients b in the top model, and H = G⁻¹
             |  b   H  |

Keeping a column eliminates it from `bottom` and deletes it from `top`; dropping it does the reverse.
"""

from dataclasses import dataclass

import numpy as np

from core.regression.cells import Floats, Indices, Mask
from core.search.problem import Problem
from core.search.shortlist import Shortlist
from core.work import Tick

# Entries in one stack of matrices: enough to hide numpy's cost per call, few enough to stay in the cache.
STACK_ENTRIES = 2**16
# Rounding can move an RSS found from cross-products by this share, for each unit in the trace of H.
_ROUNDING = 1e-13
# A subset read off `bottom` is listed if its RSS is known this closely. Otherwise it waits to be some top.
_SHARP = 1e-5
_TINY = 1e-300


@dataclass(slots=True)
class Nodes:
    """Nodes with equally many open columns, along the first axis."""

    bottom: Floats
    top: Floats
    terms: Indices  # The term of each open column.
    size: Indices  # Of the bottom.
    floors: Floats  # [i, a]: no subset still to be looked at, with a open columns, has a lower RSS.
    # Over all terms. They run ahead of the columns: keeping one marks its term and all that it needs.
    kept: Mask
    dropped: Mask


def plant(
    triangles: Floats, inverses: Floats, terms: Indices, size: Indices, kept: Mask, dropped: Mask
) -> Nodes:
    """Nodes from the R of their open columns and y, and the R⁻¹ of the columns alone."""
    count, width = inverses.shape[:2]
    y_first = np.roll(triangles, 1, axis=2)
    duals = np.concatenate([triangles[:, None, :width, -1], inverses], axis=1)
    top = duals @ duals.transpose(0, 2, 1)
    top[:, 0, 0] = -(triangles[:, width, -1] ** 2)
    # A size that whole terms cannot add up to never gets a ceiling, and so would never be pruned.
    reachable = np.arange(width + 1) == 0
    for step in np.unique(terms, return_counts=True)[1]:
        reachable[step:] |= reachable[:-step]
    floors = np.tile(np.where(reachable, 0.0, np.inf), (count, 1))
    bottom = y_first.transpose(0, 2, 1) @ y_first
    return Nodes(bottom, top, np.tile(terms, (count, 1)), size, floors, kept, dropped)


class Tree:
    def __init__(self, problem: Problem, shortlist: Shortlist, roots: Nodes) -> None:
        self._problem, self._shortlist, self._roots = problem, shortlist, roots
        self._margin = _ROUNDING * (1 + float(_diagonal(roots.top).sum(axis=1).max()))
        self._slack = self._margin * float(roots.bottom[:, 0, 0].max())  # The error of an RSS in `bottom`.
        self._needs = problem.needs.T.astype(np.float32)

    def search(self, tick: Tick) -> None:
        waiting, done = [(self._roots, 1.0)], 0.0
        while waiting:
            tick(done)
            nodes, share = waiting.pop()
            families = self._expand(nodes)
            waiting += [(children, share / len(families)) for children in families]
            done += 0 if families else share

    def _expand(self, nodes: Nodes) -> list[Nodes]:
        """The children that may hold a better subset, in stacks."""
        count, width = nodes.terms.shape
        rows, plain = np.arange(count), self._problem.is_plain
        rss, floors = -nodes.top[:, 0, 0], nodes.floors
        if plain:
            settled: Mask = np.ones(count, bool)
        else:
            must_keep = nodes.kept[rows[:, None], nodes.terms]
            must_drop = nodes.dropped[rows[:, None], nodes.terms]
            settled = np.logical_not((must_keep | must_drop).any(axis=1))
        self._offer_ends(nodes, settled)
        if not width:
            return []

        costs = nodes.top[:, 0, 1:] ** 2 / _diagonal(nodes.top)
        gains = nodes.bottom[:, 0, 1:] ** 2 / _diagonal(nodes.bottom)
        self._offer_additions(nodes, settled, gains)
        shares = _cost_shares(nodes.top)
        # The column that matters most at both ends splits the subsets most unevenly, which is what prunes.
        priority = costs * np.sqrt(gains)
        if not plain:
            shares, priority = (_term_means(values, nodes) for values in (shares, priority))
            priority[must_keep] = 1e300
            priority[must_drop] = np.inf
        column = priority.argmax(axis=1)

        # Column t of `least` is the least that dropping t of the other columns adds to RSS.
        own_share = shares[rows, column]
        shares[rows, column] = np.inf
        least = np.zeros((count, width))
        np.cumsum(np.sort(shares, axis=1)[:, :-1], axis=1, out=least[:, 1:])
        least = least[:, ::-1]
        after_drop = np.maximum(least + own_share[:, None], costs[rows, column][:, None])
        keep_floors = np.maximum(floors[:, 1:], (rss[:, None] + np.maximum(least, 0)) * (1 - self._margin))
        drop_floors = np.maximum(floors[:, :-1], (rss[:, None] + after_drop) * (1 - self._margin))
        ceilings = self._shortlist.ceilings[nodes.size[:, None] + np.arange(width + 1)]
        can_keep = (keep_floors < ceilings[:, 1:]).any(axis=1)
        can_drop = (drop_floors < ceilings[:, :-1]).any(axis=1)
        if not plain:
            can_keep &= ~must_drop[rows, column]
            can_drop &= ~must_keep[rows, column]

        keep, drop = np.flatnonzero(can_keep), np.flatnonzero(can_drop)
        total = len(keep) + len(drop)
        if not total:
            return []
        _move_last(nodes, column)
        # Dealing the children out in turn makes the stacks alike, so each is a fair share of the work.
        stacks = min(-(-total * width**2 // STACK_ENTRIES), max(len(keep), len(drop)))
        return [
            self._children(nodes, keep[i::stacks], drop[i::stacks], keep_floors, drop_floors)
            for i in range(stacks)
        ]

    def _offer_ends(self, nodes: Nodes, settled: Mask) -> None:
        """Offers each node's top and bottom, which need not be looked at again."""
        rss = np.where(settled, -nodes.top[:, 0, 0], np.nan)
        self._shortlist.offer(nodes.size + nodes.terms.shape[1], rss, self._margin * rss, ~nodes.dropped)
        nodes.floors[settled, -1] = np.inf
        sharp = self._slack < _SHARP * rss
        self._shortlist.offer(
            nodes.size, np.where(sharp, nodes.bottom[:, 0, 0], np.nan), self._slack, nodes.kept
        )
        nodes.floors[:, 0] = np.maximum(nodes.floors[:, 0], nodes.bottom[:, 0, 0] - self._slack)
        nodes.floors[sharp, 0] = np.inf

    def _offer_additions(self, nodes: Nodes, settled: Mask, gains: Floats) -> None:
        """Offers each bottom with one open column added. The bound from the top is weakest down here."""
        rss = nodes.bottom[:, :1, 0] - gains
        if not self._problem.is_plain:
            count, terms = nodes.kept.shape
            places = np.arange(count)[:, None] * terms + nodes.terms
            open_columns = np.bincount(places.ravel(), minlength=count * terms).reshape(count, terms)
            rss[(open_columns.astype(np.float32) @ self._needs).ravel()[places] > 1] = np.inf
        sharp = settled & (self._slack < -_SHARP * nodes.top[:, 0, 0])
        lowest = rss.min(axis=1)
        worth = np.minimum(self._shortlist.ceilings[nodes.size + 1], lowest + self._slack) + self._slack
        node, column = np.nonzero(rss < np.where(sharp, worth, -np.inf)[:, None])
        if len(node):
            subsets = nodes.kept[node]
            subsets[np.arange(len(node)), nodes.terms[node, column]] = True
            self._shortlist.offer(nodes.size[node] + 1, rss[node, column], self._slack, subsets)
        nodes.floors[:, 1] = np.maximum(nodes.floors[:, 1], np.where(sharp, np.inf, lowest - self._slack))

    def _children(
        self, nodes: Nodes, keep: Indices, drop: Indices, keep_floors: Floats, drop_floors: Floats
    ) -> Nodes:
        """Decides the last column: kept for the nodes in `keep`, then dropped for those in `drop`."""
        both, split = np.concatenate([keep, drop]), len(keep)
        bottom, top = nodes.bottom[both, :-1, :-1], nodes.top[both, :-1, :-1]
        _eliminate(bottom[:split], nodes.bottom[keep, -1])
        _eliminate(top[split:], nodes.top[drop, -1])
        size, kept, dropped = nodes.size[both], nodes.kept[both], nodes.dropped[both]
        size[:split] += 1
        kept[:split] |= self._problem.needs[nodes.terms[keep, -1]]
        dropped[split:] |= self._problem.needs.T[nodes.terms[drop, -1]]
        floors = np.concatenate([keep_floors[keep], drop_floors[drop]])
        return Nodes(bottom, top, nodes.terms[both, :-1], size, floors, kept, dropped)


def _cost_shares(top: Floats) -> Floats:
    """A number for each open column, such that dropping any set T of them costs at least their sum.

    The cost is b_Tᵀ H_TT⁻¹ b_T, which is at least 2 uᵀb − uᵀHu for any u that is zero outside T. Give u the
    signs of b, and count every positive term of uᵀHu whether or not its other column is in T: what is left
    is a sum over T. Any such u gives a true bound, and one step toward the best gets nearly all of it.
    """
    b = top[:, 0, 1:]
    u = top[:, 0] / np.einsum("nii->ni", top[:, :, :]).clip(_TINY)
    u[:, 0] = 0
    overlaps = np.einsum("ni,nj->nij", u, u)
    overlaps *= top
    np.maximum(overlaps, 0, out=overlaps)
    costs = u[:, 1:] * b
    step = np.ones_like(u)
    step[:, 1:] = costs / ((overlaps @ step[:, :, None])[:, 1:, 0] + _TINY)
    shares: Floats = step[:, 1:] * (2 * costs - (overlaps @ step[:, :, None])[:, 1:, 0])
    return shares


def _term_means(values: Floats, nodes: Nodes) -> Floats:
    """Spreads each term's total evenly over its open columns, since they stay or go together."""
    places = (np.arange(len(values))[:, None] * nodes.kept.shape[1] + nodes.terms).ravel()
    means: Floats = np.bincount(places, values.ravel())[places] / np.bincount(places)[places]
    return means.reshape(values.shape)


def _diagonal(matrices: Floats) -> Floats:
    return matrices.diagonal(axis1=1, axis2=2)[:, 1:]


def _move_last(nodes: Nodes, column: Indices) -> None:
    """Swaps one open column of each node with its last."""
    rows = np.arange(len(column))
    for array, index in (
        (nodes.terms, column),
        *((m, column + 1) for m in (nodes.bottom, nodes.top)),
        *((m.transpose(0, 2, 1), column + 1) for m in (nodes.bottom, nodes.top)),
    ):
        moved = array[rows, index]
        array[rows, index] = array[:, -1]
        array[:, -1] = moved


def _eliminate(matrices: Floats, pivot_rows: Floats) -> None:
    scaled = pivot_rows[:, :-1] / np.sqrt(pivot_rows[:, -1:])
    matrices -= np.einsum("ni,nj->nij", scaled, scaled)
