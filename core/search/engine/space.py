"""A least-squares search on plain arrays: the columns that are left to choose among, and orthogonal steps."""

from functools import cached_property

import numpy as np

from core.base.progress import check_cancel
from core.base.record import Value
from core.formula.cells import Floats, Indices, Mask
from core.search.engine.plan import TINY, Rules

# The least error that a column of length 1 is taken to carry.
_LEAST_NOISE = 1e-12


class SearchSpace(Value, eq=False):
    """What is left of [X y] once the intercept and the forced terms are fitted.

    Terms are renumbered, without the forced ones and those that can never add anything. A size here counts
    coefficients past `base`, and an RSS is in units of `unit`.
    """

    columns: Floats  # One to a row, each of length 1, and last the response.
    noise: Floats  # The error that each may carry.
    term_of: Indices
    needs: Mask
    base: int
    unit: float
    rules: Rules
    origin: Indices  # Each term's number in `rules`.
    useful: Mask  # The design's columns that are not aliased in every subset that uses them.

    @property
    def width(self) -> int:
        return len(self.term_of)

    @cached_property
    def is_plain(self) -> bool:
        """Whether every column may enter alone."""
        return bool(self.needs.sum() == self.width == len(self.needs))

    @cached_property
    def by_width(self) -> list[tuple[Indices, Indices]]:
        """The terms of each width, and a row of column indices for each of them."""
        widths = np.bincount(self.term_of)
        groups = [(np.flatnonzero(widths == width), width) for width in np.unique(widths)]
        return [(terms, np.searchsorted(self.term_of, terms)[:, None] + np.arange(w)) for terms, w in groups]

    def in_design(self, subset: Mask) -> Mask:
        """The same subset as a mask over the terms of `rules`."""
        return self.rules.needs[self.origin[subset]].any(axis=0) | self.rules.forced


def search_space(triangle: Floats, rules: Rules) -> SearchSpace:
    """Fits what every subset holds, and returns what is left to search.

    `triangle` is any matrix with the cross-products of [X y].
    """
    columns, _ = unit_rows(triangle.T)
    noise = np.append(np.maximum(rules.rounding, _LEAST_NOISE), 0)
    fixed = np.append(rules.in_subset(rules.forced), False)
    useful = np.zeros(len(columns), bool)

    def orthogonalize(order: Indices, count: int) -> tuple[Mask, Floats, Floats]:
        stack, errors = columns[None, order], noise[None, order]
        return project_out(stack, errors, count)[0], stack[0], errors[0]

    order = np.argsort(~fixed, kind="stable")
    useful[fixed], columns[order], noise[order] = orthogonalize(order, int(fixed.sum()))
    base = int(useful.sum())

    # A term always comes with those that it needs, so only its part outside them matters. That removes the
    # empty cells of an interaction once and for all, and leaves the rest far better conditioned.
    free = np.flatnonzero(~fixed[:-1])
    terms = rules.term_of[free]
    useful[free] = np.linalg.norm(columns[free], axis=1) > noise[free]
    tied = rules.needs.sum(axis=1) + np.bincount(terms, minlength=len(rules.needs)) > 2
    for term in np.flatnonzero(tied & ~rules.forced):
        own = free[terms == term]
        both = np.append(free[rules.needs[term, terms] & (terms != term) & useful[free]], own)
        useful[own], columns[own], noise[own] = (each[-len(own) :] for each in orthogonalize(both, len(both)))

    left = np.append(free[useful[free]], len(columns) - 1)
    origin, term_of = np.unique(rules.term_of[left[:-1]], return_inverse=True)
    units, lengths = unit_rows(columns[left])
    unit = float(lengths[-1] * np.hypot.reduce(triangle[:, -1], initial=0.0)) ** 2 or 1.0
    needs = rules.needs[np.ix_(origin, origin)]
    return SearchSpace(units, noise[left] / lengths, term_of, needs, base, unit, rules, origin, useful[:-1])


def unit_rows(rows: Floats) -> tuple[Floats, Floats]:
    """The rows at length 1, and what they were divided by. A row of zeros stays one."""
    largest = np.abs(rows).max(axis=1, initial=TINY)
    lengths = largest * np.linalg.norm(rows / largest[:, None], axis=1)
    lengths[lengths == 0] = 1
    return np.ascontiguousarray(rows / lengths[:, None]), lengths


def project_out(stack: Floats, noise: Floats, count: int, measured: int | None = None) -> Mask:
    """Modified Gram–Schmidt, in place: takes each of the first `count` vectors out of all the later ones.

    `stack` is sets × vectors × entries, and `noise` is each vector's error, which grows with what is taken
    from it. Entries past `measured` are carried along. Returns which of the `count` were more than noise.
    """
    independent = np.zeros((len(stack), count), bool)
    for index in range(count):
        check_cancel()
        vector = stack[:, index]
        products = (stack[:, index:, :measured] @ vector[:, :measured, None])[:, :, 0]
        independent[:, index] = products[:, 0] > noise[:, index] ** 2
        slopes = products[:, 1:] / np.where(independent[:, index], products[:, 0], np.inf)[:, None]
        stack[:, index + 1 :] -= slopes[:, :, None] * vector[:, None]
        noise[:, index + 1 :] = np.hypot(noise[:, index + 1 :], slopes * noise[:, index, None])
    return independent


def squared_lengths(vectors: Floats) -> Floats:
    lengths: Floats = np.einsum("...i,...i->...", vectors, vectors)
    return lengths
