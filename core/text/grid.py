"""A table of results, as the window and every report format show it."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cached_property

from core.base.record import Value
from core.text.digits import Number, fixed, show, significant

_LEAST_WEIGHT = 0.001


class Amount(Value):
    """A number in a table. Any other cell is text, even if it looks like a number or a formula."""

    value: Number  # As rounded for reading.
    best: bool = False

    def __str__(self) -> str:
        return show(self.value)

    def for_spreadsheet(self, decimal_mark: str = ".") -> str:
        """With a plain minus sign, and no thousands marks."""
        if isinstance(self.value, int):
            return str(self.value)
        return show(self.value).replace("−", "-").replace(".", decimal_mark)


class NumberText(str):
    """Text that stands for numbers, such as "241 to 382", and is aligned as they are."""


Cell = str | Amount


def amount(value: Decimal | float | None, digits: int = 0) -> Cell:
    """To `digits` significant digits, or else three decimals. An undefined value is a dash."""
    if value is None:
        return "—"
    if isinstance(value, int):
        return Amount(value)
    return Amount(significant(value, digits) if digits else fixed(value))


def weight_cell(weight: float | None) -> Cell:
    """A share of the support, which is never shown as 0."""
    return f"< {_LEAST_WEIGHT}" if weight is not None and weight < _LEAST_WEIGHT else amount(weight)


class Grid(Value):
    header: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]

    def part(self, rows: Iterable[int], columns: Sequence[int]) -> "Grid":
        cells = (tuple(self.rows[row][column] for column in columns) for row in rows)
        return Grid(tuple(self.header[column] for column in columns), tuple(cells))

    @cached_property
    def numeric(self) -> tuple[bool, ...]:
        """For each column, whether it holds numbers."""
        return tuple(
            any(isinstance(row[i], Amount | NumberText) for row in self.rows) for i in range(len(self.header))
        )
