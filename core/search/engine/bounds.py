"""The nodes of the search tree, and lower bounds on the RSS of the subsets under each.

A node has kept some columns, dropped some and left the rest open. It stands for every subset between its
smallest model, of the kept columns alone, and its largest, of the kept and the open ones. It holds both:

    smallest = | RSS  rᵀ |   the cross-products of y and the open columns, once the kept ones are fitted
               |  r   G  |
    largest  = |−RSS  bᵀ |   the open columns' coefficients b in the largest model, and H = G⁻¹
               |  b   H  |

Keeping a column is a step of Gaussian elimination on it in `smallest` (the sweep operator), and deletes it
from `largest`. Dropping it does the reverse. These are the product and inverse trees of Furnival and
Wilson, "Regressions by leaps and bounds", Technometrics 16 (1974).

They bound all of a node's subsets by the RSS of its largest model, since dropping columns never lowers it.
The bounds here also count what dropping them must cost, and so rise as the subset shrinks. The covariance of
b is σ²H, so dropping a set T of the open columns adds this extra sum of squares to the RSS:

    cost(T) = b_Tᵀ (H_TT)⁻¹ b_T

That is the maximum of f(v) = 2 vᵀb − vᵀHv over the vectors v that are zero outside T. So any such v gives a
lower bound. Both bounds take one vector u for the node, let v be u within T, and weaken f(v) until it is a
sum over the columns of T. The cheapest T of each size is then found by sorting. Every u gives a true bound,
so choosing it is only tuning. Below, P_ij = max(u_i H_ij u_j, 0).
"""

from typing import NamedTuple

import numpy as np

from core.base.record import Value
from core.formula.cells import Floats, Indices, Mask
from core.search.engine.plan import TINY

# The ridge fit shrinks a column less by this factor. Timings were flat from 2 to 3.
_RIDGE_EASING = 2.5
# Short of 0 and 1, at which a column's ridge penalty would be infinite or nothing.
_INCLUSION_RANGE = (1e-4, 0.99)
_RESCALINGS = 3  # Clipping to that range spoils the inclusions' total, so they are rescaled again.
_LEAST_INCLUSION = 1e-30  # So that their total can be divided by.


class Nodes(Value, eq=False):
    """A stack of nodes with equally many open columns, along the first axis, so one numpy call serves all."""

    smallest: Floats
    largest: Floats
    terms: Indices  # The term of each open column.
    size: Indices  # Of the smallest model.
    floors: Floats  # By how many open columns stay: no subset still to be looked at has a lower RSS.
    # Over all terms. They run ahead of the columns: keeping one marks its term and all that it needs.
    kept: Mask
    dropped: Mask
    inclusions: Floats  # In proportion to each open column's chance to stay. Any positive values will do.

    @property
    def least_rss(self) -> Floats:
        """That of the largest model."""
        return -self.largest[:, 0, 0]

    @property
    def most_rss(self) -> Floats:
        return self.smallest[:, 0, 0]

    @property
    def places(self) -> Indices:
        """Where each open column's term lies in the flattened `kept` or `dropped`."""
        places: Indices = np.arange(len(self.kept))[:, None] * self.kept.shape[1] + self.terms
        return places

    def term_totals(self, values: Floats) -> Floats:
        """For each node and term, the sum of the values of its open columns."""
        totals = np.bincount(self.places.ravel(), values.ravel(), self.kept.size)
        return np.asarray(totals, float).reshape(self.kept.shape)

    def move_last(self, column: Indices) -> None:
        """Swaps one open column of each node with its last."""
        rows = np.arange(len(column))
        matrices = (self.smallest, self.largest, self.smallest.mT, self.largest.mT)  # Rows, then columns.
        with_y = [(matrix, column + 1) for matrix in matrices]
        for array, index in [(self.terms, column), (self.inclusions, column), *with_y]:
            moved = array[rows, index]
            array[rows, index] = array[:, -1]
            array[:, -1] = moved

    def children(self, parents: Indices, floors: Floats, needs: Mask) -> "Nodes":
        """Decides the last column. `parents` rise: i keeps it in node i, and count + i drops it there."""
        keeping = int(np.searchsorted(parents, len(self.size)))
        both = parents % len(self.size)
        keep, drop = both[:keeping], both[keeping:]
        smallest, largest = self.smallest[both, :-1, :-1], self.largest[both, :-1, :-1]
        _eliminate(smallest[:keeping], self.smallest[keep, -1])
        _eliminate(largest[keeping:], self.largest[drop, -1])
        size, kept, dropped = self.size[both], self.kept[both], self.dropped[both]
        size[:keeping] += 1
        kept[:keeping] |= needs[self.terms[keep, -1]]
        dropped[keeping:] |= needs.T[self.terms[drop, -1]]
        terms, inclusions = self.terms[both, :-1], self.inclusions[both, :-1]
        return Nodes(smallest, largest, terms, size, floors[parents], kept, dropped, inclusions)


def root_nodes(
    triangles: Floats, inverses: Floats, terms: Indices, size: Indices, kept: Mask, dropped: Mask
) -> Nodes:
    """Nodes from the R of their open columns and y, and the R⁻¹ of the columns alone."""
    count, width = inverses.shape[:2]
    y_first = np.roll(triangles, 1, axis=2)
    duals = np.concatenate([triangles[:, None, :width, -1], inverses], axis=1)
    largest = duals @ duals.mT
    largest[:, 0, 0] = -(triangles[:, width, -1] ** 2)
    # A size that whole terms cannot add up to never gets a ceiling, and so would never be pruned.
    reachable = np.arange(width + 1) == 0
    for step in np.unique(terms, return_counts=True)[1]:
        reachable[step:] |= reachable[:-step]
    floors = np.tile(np.where(reachable, 0.0, np.inf), (count, 1))
    terms = np.tile(terms, (count, 1))
    return Nodes(y_first.mT @ y_first, largest, terms, size, floors, kept, dropped, np.ones(terms.shape))


def diagonal(matrices: Floats) -> Floats:
    """The diagonal of each G or H: that of `smallest` or `largest`, without y's entry."""
    return matrices.diagonal(axis1=1, axis2=2)[:, 1:]


def single_effects(matrices: Floats) -> Floats:
    """How much RSS changes when each open column alone joins the smallest model, or leaves the largest."""
    return matrices[:, 0, 1:] ** 2 / diagonal(matrices)


def _eliminate(matrices: Floats, pivot_rows: Floats) -> None:
    """In place, with the last entry of each row as its pivot."""
    scaled = pivot_rows[:, :-1] / np.sqrt(pivot_rows[:, -1:])
    matrices -= np.einsum("ni,nj->nij", scaled, scaled)


class Bound(NamedTuple):
    """For each node, dropping T costs at least `constant` plus the `shares` of T's columns."""

    constant: Floats  # By node.
    shares: Floats  # By node and open column.

    def for_children(self, column: Indices) -> Floats:
        """The least cost if each node keeps its `column`, and then if it drops it.

        Each of the two is by node, and by how many of the other open columns stay.
        """
        rows, others = np.arange(len(column)), self.shares.copy()
        others[rows, column] = np.inf
        others.sort(axis=1)
        if_kept, if_dropped = least = np.empty((2, *others.shape))
        if_kept[:, :-1], if_kept[:, -1] = others[:, :-1].cumsum(axis=1)[:, ::-1], 0
        if_kept += self.constant[:, None]
        np.add(if_kept, self.shares[rows, column][:, None], out=if_dropped)
        return least


def quick_bound(nodes: Nodes) -> Bound:
    """Good if few columns go, or few correlate. With no correlation it is exact.

    vᵀHv adds up the terms u_i H_ij u_j that have both i and j in T. Counting every positive term whose i
    is in T can only make it larger, so

        cost(T) ≥ Σ over i in T of (2 u_i b_i − Σ_j P_ij)

    u_i starts as b_i / H_ii, which is best if column i goes alone. It is then scaled by u_i b_i / Σ_j P_ij,
    which would make that column's share largest if all were scaled alike.
    """
    matrices = nodes.largest  # y's entry of u stays 0, which is quicker than cutting H out.
    u = np.zeros(matrices.shape[:2])
    u[:, 1:] = matrices[:, 0, 1:] / diagonal(matrices)
    costs, overlaps = u * matrices[:, 0], _positive_terms(matrices, u)
    scales = costs / (np.matvec(overlaps, np.ones(matrices.shape[1])) + TINY)
    shares = scales * (2 * costs - np.matvec(overlaps, scales))
    return Bound(np.zeros(len(u)), shares[:, 1:])


def ridge_bound(nodes: Nodes, staying: Indices, rss_error: float) -> Bound:
    """Far tighter where most of many correlated columns go, but it costs a linear solve.

    It starts from dropping everything, and gives back the most that each column could save by staying. Let
    S be the columns that stay, and x = b − Hu. Then v = u − u_S, and f(v) = f(u) − 2 u_Sᵀx − u_SᵀHu_S. With
    the last term weakened as in `quick_bound`,

        cost(T) ≥ uᵀ(b + x) − Σ over i in S of (2 u_i x_i + Σ_j P_ij)

    Here u = (H + D)⁻¹b for a diagonal D, which makes x the ridge fit with the penalty 1 / D_ii on column i.
    D_ii grows with the odds of that column's inclusion, and the inclusions add up to `staying`. They are
    then set from x, in place, so that each generation of nodes improves on the one before.
    """
    h, b, variances = nodes.largest[:, 1:, 1:], nodes.largest[:, 0, 1:], diagonal(nodes.largest)
    inclusions = nodes.inclusions
    for _ in range(_RESCALINGS):
        inclusions = np.clip(inclusions * (staying / inclusions.sum(axis=1))[:, None], *_INCLUSION_RANGE)
    ridged = h.copy()
    np.einsum("nii->ni", ridged)[:] += _RIDGE_EASING * variances * inclusions / (1 - inclusions)
    u = np.asarray(np.linalg.solve(ridged, b[:, :, None])[:, :, 0], float)
    x = b - np.matvec(h, u)
    savings = 2 * u * x + np.matvec(_positive_terms(h, u), np.ones(b.shape[1]))
    nodes.inclusions[:] = np.abs(x) / np.sqrt(variances) + _LEAST_INCLUSION
    # The savings of S are those of all the columns, less those of T.
    return Bound(np.vecdot(u, b + x) - savings.sum(axis=1) - rss_error, savings)


def _positive_terms(matrices: Floats, u: Floats) -> Floats:
    """P: the terms of uᵀHu, with 0 for each negative one."""
    terms: Floats = np.einsum("ni,nj->nij", u, u)
    terms *= matrices
    return np.maximum(terms, 0, out=terms)
