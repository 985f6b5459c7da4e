"""Keeps a table in a worksheet's zip archive, by column and bit for bit."""

import zipfile
from itertools import pairwise
from typing import Annotated

import msgspec
import numpy as np

from core.base import limits
from core.base.findings import Finding, InputError
from core.base.record import Record
from core.files.disk import DAMAGE
from core.tables.table import Column, ColumnKind, Layout, Table
from core.text.phrases import clipped

_INDEX = "table.json"
_NUMBERS = np.dtype("<f8")
_CODES = np.dtype("<i4")
_COMPRESSED_BYTES = 100_000  # Longer arrays are stored as they are: measurements shrink little, and slowly.


class _StoredColumn(Record):
    name: Annotated[str, msgspec.Meta(min_length=1)]
    kind: ColumnKind
    texts: tuple[str, ...] = ()


class _Index(Record):
    rows: Annotated[int, msgspec.Meta(ge=0)]
    columns: Annotated[tuple[_StoredColumn, ...], msgspec.Meta(min_length=1, max_length=limits.DATA_COLUMNS)]
    left_out: tuple[int, ...] = ()
    findings: tuple[Finding, ...] = ()
    layout: Layout = Layout()
    sheets: tuple[str, ...] = ()


def write_table(archive: zipfile.ZipFile, table: Table, folder: str = "table/") -> None:
    columns = tuple(_StoredColumn(column.name, column.kind, column.texts) for column in table.columns)
    index = _Index(table.rows, columns, table.left_out, table.findings, table.layout, table.sheets)
    # A ZipInfo made here has a fixed date, so that equal tables give equal bytes.
    archive.writestr(zipfile.ZipInfo(folder + _INDEX), msgspec.json.encode(index), zipfile.ZIP_DEFLATED, 1)
    for place, column in enumerate(table.columns):
        for suffix, values, dtype in (("numbers", column.numbers, _NUMBERS), ("codes", column.codes, _CODES)):
            if values is not None:
                data = values.astype(dtype, copy=False).tobytes()
                method = zipfile.ZIP_STORED if len(data) > _COMPRESSED_BYTES else zipfile.ZIP_DEFLATED
                archive.writestr(zipfile.ZipInfo(f"{folder}{place}.{suffix}"), data, method)


def load_table(archive: zipfile.ZipFile, folder: str = "table/") -> Table:
    """Trusts nothing in the archive, and raises InputError if the table is damaged."""
    try:
        index = msgspec.json.decode(_member(archive, folder + _INDEX, limits.DATA_BYTES), type=_Index)
        if index.rows * len(index.columns) > limits.DATA_CELLS:
            raise ValueError(f"it has more than {limits.DATA_CELLS:,} cells, which is the limit")
        if not all(0 <= row < index.rows for row in index.left_out):
            raise ValueError("it leaves out a row that it does not have")
        columns = tuple(
            _column(archive, folder, place, c, index.rows) for place, c in enumerate(index.columns)
        )
    except (OSError, *DAMAGE) as error:
        raise InputError(f"The worksheet's table is damaged: {clipped(str(error), 120)}.") from None
    left_out = tuple(sorted(set(index.left_out)))
    return Table(columns, index.rows, left_out, index.findings, index.layout, index.sheets)


def _column(archive: zipfile.ZipFile, folder: str, place: int, stored: _StoredColumn, rows: int) -> Column:
    numbers = codes = None
    if stored.kind in (ColumnKind.NUMBER, ColumnKind.DATE):
        numbers = np.frombuffer(_member(archive, f"{folder}{place}.numbers", 8 * rows), _NUMBERS, rows)
        if np.isinf(numbers).any():
            raise ValueError(f"column {place + 1} holds an infinite number")
    if stored.texts or numbers is None:
        codes = np.frombuffer(_member(archive, f"{folder}{place}.codes", 4 * rows), _CODES, rows)
        in_range = ((codes >= -1) & (codes < len(stored.texts))).all()
        in_order = all(a < b for a, b in pairwise(stored.texts))
        if not in_range or not in_order or (numbers is not None and not np.isnan(numbers[codes >= 0]).all()):
            raise ValueError(f"the texts of column {place + 1} do not match its cells")
    return Column(stored.name, stored.kind, numbers, codes, stored.texts)


def _member(archive: zipfile.ZipFile, name: str, most: int) -> bytes:
    try:
        member = archive.getinfo(name)
    except KeyError:
        raise ValueError(f"{name} is missing") from None
    if member.file_size > most:
        raise ValueError(f"{name} is larger than its limit of {most:,} bytes")
    with archive.open(member) as stream:
        return stream.read(member.file_size + 1)
