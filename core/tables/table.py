"""A table of data, held by column, and the user's corrections to it.

numpy is only named in annotations here, so that a comparison of typed figures never loads it.
"""

from __future__ import annotations

from enum import StrEnum
from functools import cached_property
from hashlib import sha1
from typing import TYPE_CHECKING

from core.base.cache import Memory
from core.base.findings import Finding
from core.base.record import Record, Value
from core.text.numbers import DecimalMark

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class ColumnKind(StrEnum):
    NUMBER = "number"
    DATE = "date"  # Days since 1970-01-01.
    TEXT = "text"  # A factor.
    OTHER_DATE = "other-date"  # Dates in a spelling that is not read; held as text, never a factor unasked.
    LABEL = "label"  # Row labels; held as text, and not a predictor.


class Column(Value, eq=False):
    """Numbers and dates have `numbers`; the other kinds have `codes` into `texts`.

    A column of numbers or dates with stray cells, such as `1o`, has both: NaN and a code at each stray.
    """

    name: str
    kind: ColumnKind
    numbers: NDArray[np.float64] | None = None  # NaN where missing.
    codes: NDArray[np.int32] | None = None  # -1 where there is no text.
    texts: tuple[str, ...] = ()  # In code-point order.

    @property
    def missing(self) -> NDArray[np.bool_]:
        """Which cells are missing. A stray cell is not."""
        if self.numbers is None:
            assert self.codes is not None
            return self.codes < 0
        blank: NDArray[np.bool_] = self.numbers != self.numbers
        return blank if self.codes is None else blank & (self.codes < 0)

    @cached_property
    def has_gaps(self) -> bool:
        return bool(self.missing.any())

    def is_stray(self, row: int) -> bool:
        return self.numbers is not None and self.codes is not None and bool(self.codes[row] >= 0)


class Layout(Record):
    """How a file is laid out. As a request, an empty field means "find out"."""

    sheet: str = ""
    separator: str = ""  # One character; a space stands for any run of white space.
    decimal: DecimalMark = ""
    header_row: int | None = None  # The file's line or the sheet's row, from 1; 0 for no header.
    encoding: str = ""  # Python's name for it. Kept only if the user named one.
    turned: bool = False  # The file's rows become columns. `header_row` then counts the turned rows.


class Table:
    """Never changed once made, and compared by identity. Messages number its rows from 1."""

    def __init__(
        self,
        columns: tuple[Column, ...],
        rows: int,
        left_out: tuple[int, ...] = (),
        findings: tuple[Finding, ...] = (),
        layout: Layout = Layout(),
        sheets: tuple[str, ...] = (),
    ) -> None:
        self.columns = columns
        self.rows = rows
        self.left_out = left_out  # Indices of rows that no fit uses, such as a totals row.
        self.findings = findings  # What the reader noticed or decided.
        self.layout = layout  # As found.
        self.sheets = sheets
        self.memory = Memory()  # Nothing kept here may hold the table itself, or it would be freed late.

    def with_findings(self, *findings: Finding) -> Table:
        return Table(self.columns, self.rows, self.left_out, findings, self.layout, self.sheets)

    def column_named(self, name: str) -> Column | None:
        """The first with exactly this name."""
        return next((column for column in self.columns if column.name == name), None)


class Stack(Record):
    """Replicate columns that become one response, one under another."""

    columns: tuple[str, ...]
    name: str
    groups: tuple[str, ...] = ()  # The group of each column, if they are several sets of replicates.


class Corrections(Record):
    """Overlays the table as read. Rows and columns are indices into that table."""

    cells: tuple[tuple[int, int, str], ...] = ()  # Row, column and the text typed there.
    kinds: tuple[tuple[int, ColumnKind], ...] = ()
    missing: tuple[tuple[int, str], ...] = ()  # A column, and a value that means missing in it.
    left_out: tuple[int, ...] = ()
    put_back: tuple[int, ...] = ()  # Rows that the reader had left out.
    stack: Stack | None = None

    def rows_left_out(self, table: Table) -> set[int]:
        return (set(table.left_out) - set(self.put_back)) | set(self.left_out)


def table_digest(table: Table) -> str:
    """A hash of the table's cells. Saved files hold it."""
    digest = sha1(repr(table.left_out).encode(), usedforsecurity=False)
    for column in table.columns:
        digest.update(repr((column.name, column.kind.value, column.texts)).encode())
        for values in (column.numbers, column.codes):
            digest.update(b"" if values is None else values.data)
    return digest.hexdigest()[:16]
