"""The columns that a fit reads, which of them count, and the coordinates that it steps in."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce

import numpy as np
from msgspec.structs import replace

from core.base.progress import check_cancel
from core.base.record import Value
from core.fitting.glm.distributions import Outcomes
from core.fitting.linear.design import Design, filled
from core.fitting.linear.least_squares import block_rows, column_lengths, combined, solve
from core.formula.cells import Cells, Floats, Indices, Mask

_HELD_CELLS = 25_000_000  # 200 MB. Larger designs are built anew on each pass.
_CANCELLED_SHARE = 1e-9  # A sum under this share of the sizes of its parts is taken to be 0.


class ColumnSpan(Value, eq=False):
    """Which columns count on some rows, by the rank rule of the linear fit."""

    triangle: Floats  # R of all the columns.
    kept: Indices
    transform: Floats  # columns × rank: R⁻¹ of the kept ones. The columns times this are orthonormal.

    @property
    def aliased(self) -> Indices:
        return np.setdiff1d(np.arange(len(self.transform)), self.kept)

    def coordinates_of(self, coefficients: Floats) -> Floats:
        """The point that gives these rows the same η."""
        point: Floats = (self.triangle @ self.transform).T @ (self.triangle @ coefficients)
        return point

    def idle_directions(self, aliased: Indices) -> Floats:
        """For each of these columns, a change of coefficients that adds 1 to its own and changes no η."""
        own: Floats = np.eye(len(self.transform))[:, aliased]
        repeats: Floats = self.transform @ self.coordinates_of(own)
        lengths = column_lengths(self.triangle)
        repeats[np.abs(repeats) * lengths[:, None] <= _CANCELLED_SHARE * lengths[aliased]] = 0
        return own - repeats


class ModelColumns(Value, eq=False):
    """A model's columns, read a block of rows at a time."""

    read: Callable[[Indices], Floats]  # The rows at these rising positions.
    rounding: Floats  # The relative error that each column may carry.
    order: Sequence[int]  # Of columns that repeat each other, the first in this order counts.

    @staticmethod
    def of_design(design: Design) -> "ModelColumns":
        def read(positions: Indices) -> Floats:
            return filled(design.columns, Cells(design.sample.rows[positions]))

        return ModelColumns(read, design.rounding, design.lower_terms_first)

    def only(self, used: Mask) -> "ModelColumns":
        """The same columns, of which only these may count."""
        return replace(self, order=[index for index in self.order if used[index]])

    def blocks(self, positions: Indices) -> Iterator[tuple[slice, Floats]]:
        """Each block's place within `positions`, and its rows."""
        step = block_rows(len(self.rounding) + 1)
        for start in range(0, len(positions), step):
            check_cancel()
            place = slice(start, start + step)
            yield place, self.read(positions[place])

    def times(self, coefficients: Floats, positions: Indices) -> Floats:
        products = np.empty((len(positions), *coefficients.shape[1:]))
        for place, rows in self.blocks(positions):
            products[place] = rows @ coefficients
        return products

    def triangle(self, positions: Indices, weights: Floats | None = None) -> Floats:
        """R of the rows at `positions`, which may have a weight each."""
        width = len(self.rounding)
        if not width:
            return np.empty((0, 0))
        blocks = (
            rows if weights is None else rows * np.sqrt(weights[place, None])
            for place, rows in self.blocks(positions)
        )
        return reduce(combined, blocks, np.empty((0, width)))

    def span(self, triangle: Floats, among: Sequence[int] | Indices) -> ColumnSpan:
        """Only the columns `among` may count, and the earlier ones come first."""
        solution = solve(np.pad(triangle, ((0, 1), (0, 1))), self.rounding, among)
        transform = np.zeros((len(self.rounding), len(solution.kept)))
        transform[solution.kept] = solution.inverse
        return ColumnSpan(triangle, solution.kept, transform)


class Coordinates:
    """Some rows, with their columns made orthonormal, so that cross-products lose no digits to the design.

    It may hold a copy of the rows, so keep it only while fitting.
    """

    def __init__(
        self, columns: ModelColumns, outcomes: Outcomes, positions: Indices, transform: Floats
    ) -> None:
        self._columns, self._positions, self._transform = columns, positions, transform
        self.n, self.rank = len(positions), transform.shape[1]
        self.outcomes = outcomes if self.n == len(outcomes.y) else outcomes.at(positions)
        self._held = list(self._built()) if self.n * self.rank <= _HELD_CELLS else None

    def blocks(self) -> Iterator[tuple[slice, Floats]]:
        """Each block's place among the rows, and its values as rank × rows."""
        for place, block in self._built() if self._held is None else self._held:
            check_cancel()
            yield place, block

    def etas(self, points: Floats) -> Floats:
        """η of every row, for each of a stack of points."""
        etas = np.empty((len(points), self.n))
        for place, block in self.blocks():
            etas[:, place] = points @ block + self.outcomes.offset[place]
        return etas

    def _built(self) -> Iterator[tuple[slice, Floats]]:
        for place, rows in self._columns.blocks(self._positions):
            yield place, self._transform.T @ rows.T


def clean_product(left: Floats, right: Floats) -> Floats:
    """The matrix product, with an exact 0 wherever all that is left is rounding."""
    product: Floats = left @ right
    return np.where(np.abs(product) > _CANCELLED_SHARE * (np.abs(left) @ np.abs(right)), product, 0.0)
