"""The exact search by least squares, by branch and bound.

`Tree` searches well-conditioned columns. Its method is that of Furnival and Wilson, "Regressions by leaps and
bounds", Technometrics 16 (1974). Each node branches on one open column, which one child keeps and the other
drops. For each size, a node has a floor: a lower bound on the RSS of its subsets of that size. The shortlist
has a ceiling: the RSS to beat, from the best subsets met so far. A node is pruned once none of its floors is
below the ceiling. The search is depth first, but expands a whole stack of nodes at a time.

The tree works on cross-products, which cannot tell apart terms that are aliased, or nearly. So `exhaustive`
decides those first. It does the same branching on the columns themselves, by orthogonal steps, until the
columns still open are well conditioned, and hands those to the tree.
"""

import math
from typing import NamedTuple

import numpy as np
from msgspec.structs import astuple

from core.base.progress import check_cancel, report_progress, stage
from core.base.record import Value
from core.fitting.linear.least_squares import r_factor
from core.formula.cells import Floats, Indices, Mask
from core.search.engine.bounds import (
    Bound,
    Nodes,
    diagonal,
    quick_bound,
    ridge_bound,
    root_nodes,
    single_effects,
)
from core.search.engine.plan import STEP_ERROR, Shortlist
from core.search.engine.space import SearchSpace, project_out, squared_lengths
from core.search.engine.stepwise import forward

# The largest sum of variance inflation factors that the tree is trusted with.
_MOST_INFLATION = 1e8
# A column's part outside the others has to be this many times its error to be surely no alias.
_CLEAR_OF_NOISE = 10
# Entries in one stack of matrices: enough to hide numpy's cost per call, few enough to stay in the cache.
_STACK_ENTRIES = 2**17
# Rounding can move an RSS found from cross-products by this share, for each unit in the trace of H.
_ROUNDING = 1e-13
# A subset read off `smallest` is listed if its RSS is known to this share. Otherwise it waits until it is
# some node's largest model, whose RSS has more digits.
_PRECISE = 1e-5
# Only shapes the progress shown. Chosen by trial, to make it about even in time.
_STEEPNESS = 4
_LEAST_WORK = 1e-100  # So that the total work can be divided by.
_NODE_OVERHEAD = 30  # Even the narrowest node has about this many entries in its masks and floors.
_KEEP_FIRST, _DROP_FIRST = 1e300, np.inf  # The priorities of columns whose term is already decided.


class _Branches(Value):
    """Nodes that have the same terms open, along the first axis."""

    columns: Floats  # The open ones and last y, less their fit to the kept ones.
    noise: Floats
    size: Indices
    kept: Mask
    dropped: Mask

    def only(self, nodes: Indices | Mask) -> "_Branches":
        return _Branches(*(array[nodes] for array in astuple(self)))


def exhaustive(space: SearchSpace, shortlist: Shortlist) -> None:
    """Offers the shortlist every subset that may be worth listing."""
    forward(space, shortlist)
    # Of the columns in a dependence, the last is decided first, and a strong one prunes most.
    order = np.argsort(np.abs(space.columns[:-1] @ space.columns[-1]))
    with_y, nothing = np.append(order, -1), np.zeros((1, len(space.needs)), bool)
    columns, noise = space.columns[None, with_y], space.noise[None, with_y]
    root = _Branches(columns, noise, np.zeros(1, np.intp), nothing, nothing)
    waiting, done = [(root, space.term_of[order], 1.0)], 0.0
    while waiting:
        report_progress(done)
        branches, terms, share = waiting.pop()
        each = share / len(branches.size)
        triangles, inverses, worst = _factor(branches, space.base)
        ceilings = shortlist.ceilings[branches.size[:, None] + np.arange(len(terms) + 1)].max(axis=1)
        hopeful = triangles[:, -1, -1] ** 2 * (1 - STEP_ERROR) < ceilings
        done += each * np.count_nonzero(~hopeful)
        if (sound := hopeful & (worst < 0)).any():  # Well conditioned.
            ready, start = branches.only(sound), done
            done += each * len(ready.size)
            factors = triangles[sound], inverses[sound]
            roots = root_nodes(*factors, terms, ready.size, ready.kept, ready.dropped)
            with stage(start, done):
                Tree(space, shortlist, roots).search()
        ill_conditioned = np.flatnonzero(hopeful & (worst >= 0))
        # A term that others have already settled costs no branching, and may be all that was in the way.
        settled = (branches.kept | branches.dropped)[:, terms]
        if settled.any():
            worst = np.where(settled.any(axis=1), settled.argmax(axis=1), worst)
        for term in np.unique(terms[worst[ill_conditioned]]):
            parents = ill_conditioned[terms[worst[ill_conditioned]] == term]
            rest = terms[terms != term]
            children = _decide(branches.only(parents), terms == term, term, space)
            children = _unfinished(children, rest, space, shortlist)
            count = len(children.size)
            stacks = min(math.ceil(children.columns.size / _STACK_ENTRIES), count)
            if not count:
                done += each * len(parents)
            for index in range(stacks):
                stack = children.only(np.arange(index, count, stacks))
                waiting.append((stack, rest, each * len(parents) / stacks))


def _factor(branches: _Branches, base: int) -> tuple[Floats, Floats, Indices]:
    """Each node's R and R⁻¹, and the open column most nearly aliased, or -1 if none is near.

    A column's variance inflation factor is the squared length of its row of R⁻¹.
    """
    count, width, entries = branches.columns.shape
    width -= 1
    if not width:
        return r_factor(branches.columns.mT), np.zeros((count, 0, 0)), np.full(count, -1)
    if width + base + branches.size.min() >= entries:  # More columns than rows.
        return np.zeros((count, 1, 1)), np.zeros((count, 0, 0)), np.full(count, width - 1)
    triangles = r_factor(branches.columns.mT)
    weak = triangles.diagonal(axis1=1, axis2=2)[:, :-1] ** 2 < 1 / _MOST_INFLATION
    singular = weak.any(axis=1)
    inverses = np.zeros((count, width, width))
    inverses[~singular] = np.linalg.inv(triangles[~singular, :-1, :-1])
    # A noisy column counts as more inflated, and of those with a weak pivot the last counts as worst.
    caution = np.maximum(1, _MOST_INFLATION * (_CLEAR_OF_NOISE * branches.noise[:, :-1]) ** 2)
    factors = np.where(weak, _MOST_INFLATION * np.arange(2, width + 2), squared_lengths(inverses) * caution)
    return triangles, inverses, np.where(factors.sum(axis=1) > _MOST_INFLATION, factors.argmax(axis=1), -1)


def _decide(parents: _Branches, own: Mask, term: int, space: SearchSpace) -> _Branches:
    """The children that keep the term whose columns are `own`, and then those that drop it."""
    width, rest = int(own.sum()), np.append(np.flatnonzero(~own), -1)
    order = np.append(np.flatnonzero(own), rest)
    columns, noise = parents.columns[:, order], parents.noise[:, order]
    added = project_out(columns, noise, width).sum(axis=1)
    size, kept = parents.size + added, parents.kept | space.needs[term]
    # A term that adds nothing is only worth keeping for the sake of one that needs it.
    useful = (added > 0) | (space.needs[:, term].sum() > 1)
    keep = useful & ~parents.dropped[:, term]
    drop = ~parents.kept[:, term]
    return _Branches(
        np.concatenate([columns[keep, width:], parents.columns[drop][:, rest]]),
        np.concatenate([noise[keep, width:], parents.noise[drop][:, rest]]),
        np.concatenate([size[keep], parents.size[drop]]),
        np.concatenate([kept[keep], parents.kept[drop]]),
        np.concatenate([parents.dropped[keep], parents.dropped[drop] | space.needs[:, term]]),
    )


def _unfinished(branches: _Branches, terms: Indices, space: SearchSpace, shortlist: Shortlist) -> _Branches:
    """Offers the nodes that the size limit leaves little to decide, and returns the others.

    With more columns than rows nothing can be pruned, so nearly all nodes are of that kind.
    """
    room = shortlist.limit - branches.size
    last_steps = 1 if space.is_plain else 0  # Where each term is one column, one more can be tried here.
    ending = (room >= 0) & (room <= last_steps) & ~branches.kept[:, terms].any(axis=1)
    rss = squared_lengths(branches.columns[ending, -1])
    shortlist.offer(branches.size[ending], rss, STEP_ERROR * rss, branches.kept[ending])
    if len(terms) and (last := ending & (room == 1)).any():
        _offer_additions(branches.only(last), terms, shortlist)
    return branches.only(~ending & (room >= 0))


def _offer_additions(branches: _Branches, terms: Indices, shortlist: Shortlist) -> None:
    """Offers each node with one open column added. Each must be a term that can enter alone."""
    x, y = branches.columns[:, :-1], branches.columns[:, -1]
    lengths = squared_lengths(x)
    usable = lengths > branches.noise[:, :-1] ** 2
    slopes = np.matvec(x, y) / np.where(usable, lengths, np.inf)
    trials = np.where(usable, squared_lengths(y[:, None] - slopes[:, :, None] * x), np.inf)
    worth = np.maximum(trials.min(axis=1), shortlist.top_ceilings[branches.size + 1] * (1 + STEP_ERROR))
    nodes, column = np.nonzero(usable & (trials <= worth[:, None]))
    subsets = branches.kept[nodes]
    subsets[np.arange(len(nodes)), terms[column]] = True
    rss = trials[nodes, column]
    shortlist.offer(branches.size[nodes] + 1, rss, STEP_ERROR * rss, subsets)


class _Children(NamedTuple):
    """The children of a stack before they are built, numbered as `Nodes.children` numbers them."""

    hopeful: Indices  # Those that are not pruned.
    floors: Floats  # By child, and by how many of its open columns stay.
    sizes: Indices  # The size of subset that each floor is for.

    @property
    def stacks(self) -> int:
        entries = self.floors.shape[1] ** 2 + _NODE_OVERHEAD
        return min(math.ceil(len(self.hopeful) * entries / _STACK_ENTRIES), len(self.hopeful))


class Tree:
    """Searches every subset that the `roots` stand for, and offers the best to the shortlist."""

    def __init__(self, space: SearchSpace, shortlist: Shortlist, roots: Nodes) -> None:
        self._space, self._shortlist, self._roots = space, shortlist, roots
        self._margin = _ROUNDING * (1 + float(diagonal(roots.largest).sum(axis=1).max()))
        self._rss_error = self._margin * float(roots.most_rss.max())  # Of an RSS in `smallest`.
        self._needs = space.needs.astype(float)
        self._is_long = False  # Whether a level has outgrown one stack, so that dearer methods will pay.

    def search(self) -> None:
        waiting, done = [(self._roots, 1.0)], 0.0
        while waiting:
            report_progress(done)
            nodes, share = waiting.pop()
            children = self._expand(nodes)
            if (stacks := children.stacks) > 1 and not self._is_long:
                self._is_long = True
                self._dive(nodes, children)
            # Dealing the children out in turn makes the stacks alike, which evens out the progress.
            work = self._work(children) if stacks > 1 else np.ones(len(children.hopeful))
            for first in range(stacks):
                stack = nodes.children(children.hopeful[first::stacks], children.floors, self._space.needs)
                waiting.append((stack, share * float(work[first::stacks].sum() / work.sum())))
            if not stacks:
                done += share

    def _work(self, children: _Children) -> Floats:
        """A guess at each hopeful child's work, from how far its floors are below the ceilings."""
        floors = children.floors[children.hopeful]
        ceilings = self._shortlist.ceilings[children.sizes[children.hopeful]]
        ratios = np.divide(floors, ceilings, out=np.ones_like(floors), where=floors < ceilings)
        work: Floats = (1 - ratios).sum(axis=1) ** _STEEPNESS + _LEAST_WORK
        return work

    def _dive(self, nodes: Nodes, children: _Children) -> None:
        """Follows the children with the lowest floors at each size to the end, to lower the ceilings."""
        while len(children.hopeful):
            check_cancel()
            floors, sizes = children.floors[children.hopeful], children.sizes[children.hopeful]
            by_size = np.full((len(floors), len(self._shortlist.ceilings)), np.inf)
            np.put_along_axis(by_size, sizes, floors, axis=1)
            by_size[by_size >= self._shortlist.ceilings] = np.inf
            places = by_size.argsort(axis=0).argsort(axis=0)
            best_place = np.where(np.isfinite(by_size), places, len(floors)).min(axis=1)
            chosen = np.sort(best_place.argsort()[: math.ceil(len(floors) / children.stacks)])
            nodes = nodes.children(children.hopeful[chosen], children.floors, self._space.needs)
            children = self._expand(nodes)

    def _expand(self, nodes: Nodes) -> _Children:
        """Offers the subsets that can be read off the nodes, and moves the column to branch on last."""
        count, width = nodes.terms.shape
        rows = np.arange(count)
        must_keep, must_drop = nodes.kept.take(nodes.places), nodes.dropped.take(nodes.places)
        settled = np.logical_not((must_keep | must_drop).any(axis=1))
        self._offer_ends(nodes, settled)
        if not width:
            return _Children(rows[:0], nodes.floors, nodes.terms)
        costs, gains = single_effects(nodes.largest), single_effects(nodes.smallest)
        self._offer_additions(nodes, settled, gains)
        sizes = nodes.size[:, None] + np.arange(width + 1)
        bounds = self._bounds(nodes, self._shortlist.ceilings[sizes])

        # The column that matters most splits the subsets most unevenly, which is what prunes. With one size
        # in view the ridge bound knows which that is; otherwise it has to matter at both ends.
        has_one_size = self._is_long and self._shortlist.best_only
        priority = bounds[-1].shares if has_one_size else costs * np.sqrt(gains)
        if not self._space.is_plain:
            priority = (nodes.term_totals(priority) @ self._needs).take(nodes.places)  # With its dependents.
            priority[must_keep], priority[must_drop] = _KEEP_FIRST, _DROP_FIRST
        column = priority.argmax(axis=1)
        nodes.move_last(column)

        added = np.maximum.reduce([bound.for_children(column) for bound in bounds], initial=0)
        _, added_if_dropped = added
        np.maximum(added_if_dropped, costs[rows, column][:, None], out=added_if_dropped)
        floor_if_kept, floor_if_dropped = floors = (nodes.least_rss[:, None] + added) * (1 - self._margin)
        # A child's subsets are among its parent's, whose floors count this column too if it is kept.
        np.maximum(floor_if_kept, nodes.floors[:, 1:], out=floor_if_kept)
        np.maximum(floor_if_dropped, nodes.floors[:, :-1], out=floor_if_dropped)
        floor_if_kept[must_drop[rows, column]] = np.inf
        floor_if_dropped[must_keep[rows, column]] = np.inf
        floors, sizes = floors.reshape(-1, width), np.concatenate([sizes[:, 1:], sizes[:, :-1]])
        hopeful = np.flatnonzero((floors < self._shortlist.ceilings[sizes]).any(axis=1))
        return _Children(hopeful, floors, sizes)

    def _bounds(self, nodes: Nodes, ceilings: Floats) -> list[Bound]:
        """The ridge bound is aimed at the fewest open columns that a subset worth listing may still have."""
        bounds = [quick_bound(nodes)]
        if self._is_long:
            fewest = np.maximum((nodes.floors < ceilings).argmax(axis=1), 1)
            bounds.append(ridge_bound(nodes, fewest, self._rss_error))
        if self._space.is_plain:
            return bounds
        # A term's columns stay or go together, so its dear ones may pay for its cheap ones.
        widths = nodes.term_totals(np.ones(nodes.terms.shape)).take(nodes.places)
        return [Bound(b.constant, nodes.term_totals(b.shares).take(nodes.places) / widths) for b in bounds]

    def _offer_ends(self, nodes: Nodes, settled: Mask) -> None:
        """Offers each node's largest and smallest model, and raises their floors. NaN offers nothing.

        A node is `settled` if none of its open columns belongs to a term that is already decided.
        """
        offer, error = self._shortlist.offer, self._rss_error
        least, most = np.where(settled, nodes.least_rss, np.nan), nodes.most_rss
        offer(nodes.size + nodes.terms.shape[1], least, self._margin * least, ~nodes.dropped)
        nodes.floors[settled, -1] = np.inf
        is_precise = error < _PRECISE * least
        offer(nodes.size, np.where(is_precise, most, np.nan), error, nodes.kept)
        nodes.floors[:, 0] = np.maximum(nodes.floors[:, 0], np.where(is_precise, np.inf, most - error))

    def _offer_additions(self, nodes: Nodes, settled: Mask, gains: Floats) -> None:
        """Offers each smallest model with one open column added. The bounds are weakest at that size."""
        rss, error = nodes.most_rss[:, None] - gains, self._rss_error
        if not self._space.is_plain:
            needed = nodes.term_totals(np.ones_like(rss)) @ self._needs.T
            rss[needed.take(nodes.places) > 1] = np.inf
        is_precise = settled & (error < _PRECISE * nodes.least_rss)
        lowest = rss.min(axis=1)
        # Only a node's lowest can be the best of its size, but others can be among the best overall.
        worth = np.minimum(self._shortlist.ceilings[nodes.size + 1], lowest + error)
        worth = np.maximum(worth, self._shortlist.top_ceilings[nodes.size + 1]) + error
        node, column = np.nonzero(rss < np.where(is_precise, worth, -np.inf)[:, None])
        if len(node):
            subsets = nodes.kept[node]
            subsets[np.arange(len(node)), nodes.terms[node, column]] = True
            self._shortlist.offer(nodes.size[node] + 1, rss[node, column], error, subsets)
        nodes.floors[:, 1] = np.maximum(nodes.floors[:, 1], np.where(is_precise, np.inf, lowest - error))
