"""Finds the rows that a fit can match exactly by letting coefficients run away.

That happens where terms separate the events from the rest, or a level has only zeros. It is a matter of
geometry: some direction must move these rows toward their outcomes, and move no other row. The size of an
estimate proves nothing, so the fit serves only to narrow down the rows to look at.
"""

from enum import Enum

import numpy as np

from core.base.progress import check_cancel
from core.base.record import Value
from core.fitting.glm.columns import ColumnSpan, ModelColumns, clean_product
from core.fitting.linear.least_squares import combined, triangle_of
from core.formula.cells import Floats, Indices

_TOUCHING = 1e-9  # Vectors of length 1 that come this close are taken to meet.
_ROWS_A_ROUND = 500


class Runaway(Enum):
    """Where a coefficient or a prediction goes as the likelihood nears its limit."""

    UP = "up"
    DOWN = "down"
    EITHER = "either"  # The limit can be reached with any value of it.


class Separation(Value, eq=False):
    positions: Indices  # The rows that are fitted exactly in the limit.
    others: Indices
    span: ColumnSpan  # Of the other rows.
    directions: Floats  # Changes of the coefficients that move none of the other rows.
    whitening: Floats  # Puts those directions on one scale.
    margins: Floats  # How each direction moves each separated row toward its outcome, at length 1.

    def moves(self, combinations: Floats) -> Floats:
        """How each direction changes each combination of the coefficients. All 0 for one that is finite."""
        changes: Floats = clean_product(combinations, self.directions) @ self.whitening
        return changes

    def runaway(self, combination: Floats) -> Runaway | None:
        """None if this combination of the coefficients has a finite estimate."""
        move = self.moves(combination)
        if not move.any():
            return None
        # By Farkas's lemma, it rises on every way to the limit only if it is a positive mix of the margins.
        for sign, way in ((1, Runaway.UP), (-1, Runaway.DOWN)):
            if _positive_mix(self.margins, sign * move / np.linalg.norm(move)) is not None:
                return way
        return Runaway.EITHER


def find_separation(
    columns: ModelColumns, kept: Indices, positions: Indices, pulls: Floats
) -> Separation | None:
    """`pulls` has the family's pull for each of `positions` that may be separated, and 0 for the others."""
    suspects, signs = positions[pulls != 0], pulls[pulls != 0]
    triangle = columns.triangle(positions[pulls == 0])
    while len(suspects):
        span = columns.span(triangle, kept)
        directions = span.idle_directions(np.setdiff1d(kept, span.kept))
        if not directions.size:
            return None
        moves = np.concatenate([clean_product(rows, directions) for _, rows in columns.blocks(suspects)])
        stuck = np.flatnonzero(~moves.any(axis=1))
        if not len(stuck):
            whitening = _whitening(moves)
            margins = moves @ whitening
            margins *= (signs / np.linalg.norm(margins, axis=1))[:, None]
            # Rows whose margins average to 0 hold each other back: none gains unless another loses.
            average_of_zero = np.append(np.zeros(margins.shape[1]), 1)
            opposed = _positive_mix(np.column_stack([margins, np.ones(len(margins))]), average_of_zero)
            if opposed is None:
                others = np.setdiff1d(positions, suspects, assume_unique=True)
                return Separation(suspects, others, span, directions, whitening, margins)
            stuck = opposed
        triangle = combined(triangle, columns.triangle(suspects[stuck]))
        suspects, signs = np.delete(suspects, stuck), np.delete(signs, stuck)
    return None


def _whitening(moves: Floats) -> Floats:
    """Makes the columns orthonormal, once a row far larger than the rest has been scaled down."""
    typical = np.array([np.median(np.abs(column[column != 0])) if column.any() else 1 for column in moves.T])
    scaled = moves / typical
    scaled /= np.linalg.norm(scaled, axis=1)[:, None]
    return np.asarray(np.linalg.pinv(triangle_of(scaled)) / typical[:, None])


def _positive_mix(vectors: Floats, wanted: Floats) -> Indices | None:
    """The vectors that add up to `wanted` with positive weights, or None if no such sum exists."""
    from scipy.optimize import nnls

    tried = np.arange(0, len(vectors), len(vectors) // _ROWS_A_ROUND + 1)
    while True:
        check_cancel()
        weights, _ = nnls(vectors[tried].T, wanted, maxiter=100 * len(tried))
        gap = wanted - weights @ vectors[tried]
        if (distance := np.linalg.norm(gap)) < _TOUCHING:
            return np.asarray(tried[weights > _TOUCHING * weights.max()])
        promise = vectors @ gap
        promise[tried] = 0
        helpful = np.flatnonzero(promise > 1e-14 * distance)
        if not len(helpful):
            return None
        tried = np.union1d(tried, helpful[np.argsort(-promise[helpful])[:_ROWS_A_ROUND]])
