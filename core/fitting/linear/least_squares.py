"""Least squares on a triangle: the R of a QR factorization of [X y], which stands for all of its rows.

The R of two stacked triangles is that of all their rows, so a table is factored a block at a time. This is
known as tall-skinny QR. No cross-products are formed, which would lose half of the digits.
"""

from collections.abc import Sequence

import numpy as np

from core.base.progress import check_cancel
from core.base.record import Value
from core.formula.cells import Floats, Indices

# The share of its length that a column must keep apart from the ones before it. The last column of NIST's
# Filip problem keeps 5e-8, and a truly aliased one about 1e-15.
_LEAST_SHARE = 1e-11
# A slab this small is factored on one thread and within the fastest cache, which halves the time.
_SLAB_CELLS = 8192
_SLAB_SHAPE = 3  # Slabs pay only if they are this many times as high as wide.
_BLOCK_ROWS = 4096
_BLOCK_WORK = 300_000_000  # Rows × width², which is about what factoring a block costs.
SMALLEST, LARGEST = 1e-150, 1e150  # Lengths whose squares can still be worked with.


class Solution(Value, eq=False):
    kept: Indices  # The columns that are not aliased.
    coefficients: Floats  # For every column of X; 0 if it is aliased.
    inverse: Floats  # R⁻¹ of the kept columns, in that order.
    residual: float  # ‖e‖
    rounding: float  # About how much of ‖e‖ rounding in X could account for.

    @property
    def contrast(self) -> Floats:
        """Turns a row of [X y] into its residual."""
        return np.append(-self.coefficients, 1)


def block_rows(width: int) -> int:
    """Few enough rows to stay in the cache and be quick to cancel, but no fewer than the triangle has."""
    return max(min(_BLOCK_ROWS, _BLOCK_WORK // width**2), width)


def r_factor(matrices: Floats) -> Floats:
    """R of a matrix, or of each in a stack."""
    return np.asarray(np.linalg.qr(matrices, mode="r"))


def triangle_of(rows: Floats) -> Floats:
    """R, with as many rows as `rows` has columns, or fewer."""
    width = rows.shape[1]
    height = _SLAB_CELLS // width
    if len(rows) > height >= _SLAB_SHAPE * width:
        whole = len(rows) // height * height
        slabs = rows[:whole].T.reshape(width, -1, height).transpose(1, 2, 0)
        return combined(r_factor(slabs).reshape(-1, width), rows[whole:])
    return r_factor(rows)


def combined(upper: Floats, lower: Floats) -> Floats:
    """The triangle for two sets of rows together. Either may be a triangle itself."""
    stacked = np.empty((len(upper) + len(lower), upper.shape[1]), order="F")
    stacked[: len(upper)], stacked[len(upper) :] = upper, lower
    return triangle_of(stacked)


def solve(triangle: Floats, rounding: Floats, order: Sequence[int] | Indices) -> Solution:
    """Regresses the last column on those in `order`. `rounding` has each column's relative error."""
    lengths = column_lengths(triangle[:, :-1])
    units = triangle[:, :-1] / np.where(lengths > 0, lengths, 1)
    kept = _independent(units, rounding, list(map(int, order)))
    rank = len(kept)
    reduced = triangle_of(np.column_stack([units[:, kept], triangle[:, -1]]))
    upper = reduced[:rank, :rank]
    slopes = np.linalg.solve(upper, reduced[:rank, -1])
    coefficients = np.zeros(len(lengths))
    coefficients[kept] = slopes / lengths[kept]
    residual = abs(float(reduced[rank, -1])) if len(reduced) > rank else 0.0
    inverse = np.linalg.inv(upper) / lengths[kept, None]
    return Solution(kept, coefficients, inverse, residual, float(np.abs(slopes) @ rounding[kept]))


def column_lengths(matrix: Floats) -> Floats:
    """The length of each column, found without squares, which could overflow."""
    return np.asarray(np.hypot.reduce(matrix, axis=0, initial=0.0))


def _independent(units: Floats, rounding: Floats, order: list[int]) -> Indices:
    """The columns, each of length 1, that add more than rounding error to the ones kept before them."""
    most = min(len(order), len(units))
    basis, inverse, errors = np.zeros((most, len(units))), np.zeros((most, most)), np.zeros(most)
    kept: list[int] = []
    for index in order:
        check_cancel()
        if (rank := len(kept)) == most:
            break
        rest, along = units[:, index].copy(), np.zeros(rank)
        for _ in range(2):  # A second pass makes Gram–Schmidt as accurate as Householder's method.
            step = basis[:rank] @ rest
            rest -= step @ basis[:rank]
            along += step
        share = float(np.linalg.norm(rest))
        slopes = inverse[:rank, :rank] @ along
        # A small difference of large columns carries their errors, as well as its own.
        if share > max(_LEAST_SHARE, rounding[index] + np.abs(slopes) @ errors[:rank]):
            basis[rank], errors[rank] = rest / share, rounding[index]
            inverse[:rank, rank], inverse[rank, rank] = -slopes / share, 1 / share
            kept.append(index)
    return np.array(kept, np.intp)
