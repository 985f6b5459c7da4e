"""Reads some rows of a table's columns."""

import numpy as np
from numpy.typing import NDArray

from core.base.cache import Memory
from core.tables.table import Column
from core.text.phrases import listed

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


class Cells:
    """The cells in `rows`, which rise. It remembers what was computed from them, so keep it briefly."""

    def __init__(self, rows: Indices) -> None:
        self.count = len(rows)
        unbroken = self.count and rows[-1] - rows[0] == self.count - 1
        # A slice reads a column without copying it.
        self._rows = slice(rows[0], rows[-1] + 1) if unbroken else rows
        self.memory = Memory()

    def numbers(self, column: Column) -> Floats:
        """The column's numbers in these rows."""
        assert column.numbers is not None
        return column.numbers[self._rows]

    def codes(self, column: Column) -> NDArray[np.int32]:
        """For each of these rows, an index into the column's texts, or -1 for no text."""
        assert column.codes is not None
        return column.codes[self._rows]

    def missing(self, column: Column) -> Mask:
        """Which of the cells are missing. A stray cell is not."""
        numbers = None if column.numbers is None else self.numbers(column)
        codes = None if column.codes is None else self.codes(column)
        return Column(column.name, column.kind, numbers, codes).missing


class ImaginedCells(Cells):
    """Rows of the table, in which one column has other values. Rows may repeat, in any order."""

    def __init__(self, rows: Indices, column: Column, values: Floats) -> None:
        super().__init__(rows)
        self._rows, self._column, self._values = rows, column, values

    def numbers(self, column: Column) -> Floats:
        return self._values if column is self._column else super().numbers(column)

    def codes(self, column: Column) -> NDArray[np.int32]:
        return np.full(self.count, -1, np.int32) if column is self._column else super().codes(column)


def named_rows(rows: Indices, most: int = 8) -> str:
    """`row 3`, or `rows 3, 5 and 12 more`, from indices."""
    words = [str(row + 1) for row in rows[:most]]
    if len(rows) > most:
        words[-1] = f"{len(rows) - most + 1:,} more"
    return f"{'row' if len(rows) == 1 else 'rows'} {listed(words, most)}"
