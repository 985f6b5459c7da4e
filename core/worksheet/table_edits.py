"""Edits to a worksheet's table, each as one more correction."""

from collections.abc import Iterable
from math import isnan
from typing import Any

from msgspec.structs import replace

from core.base.findings import InputError
from core.tables.corrections import corrected
from core.tables.table import ColumnKind, Corrections, Stack
from core.worksheet.inputs import Worksheet


def with_cell(sheet: Worksheet, row: int, column: int, text: str) -> Worksheet:
    others = (cell for cell in _corrections(sheet).cells if cell[:2] != (row, column))
    return _corrected(sheet, cells=(*others, (row, column, text)))


def with_kind(sheet: Worksheet, column: int, kind: ColumnKind) -> Worksheet:
    return _corrected(sheet, kinds=tuple((dict(_corrections(sheet).kinds) | {column: kind}).items()))


def with_missing(sheet: Worksheet, values: Iterable[tuple[int, str]]) -> Worksheet:
    """Each value, wherever it stands in its column, now means missing."""
    return _corrected(sheet, missing=tuple(dict.fromkeys((*_corrections(sheet).missing, *values))))


def with_rows(sheet: Worksheet, rows: Iterable[int], left_out: bool) -> Worksheet:
    assert sheet.data
    out, by_reader = sheet.data.corrections.rows_left_out(sheet.data.table), set(sheet.data.table.left_out)
    out = out.union(rows) if left_out else out.difference(rows)
    return _corrected(sheet, left_out=tuple(sorted(out - by_reader)), put_back=tuple(sorted(by_reader - out)))


def without_observations(sheet: Worksheet, rows: Iterable[int]) -> Worksheet:
    """Leaves out rows of the corrected table. Of a stacked row, only the replicates named are lost."""
    assert sheet.data
    table, stack = sheet.data.table, sheet.data.corrections.stack
    if stack is None:
        return with_rows(sheet, rows, left_out=True)
    names = [column.name for column in table.columns]
    replicates: dict[int, set[int]] = {}
    for stacked_row in rows:
        copy, row = divmod(stacked_row, table.rows)
        replicates.setdefault(row, set()).add(names.index(stack.columns[copy]))
    for row, columns in replicates.items():
        if len(columns) == len(stack.columns):
            sheet = with_rows(sheet, [row], left_out=True)
        else:
            for column in sorted(columns):
                sheet = with_cell(sheet, row, column, "")
    return sheet


def with_observation(sheet: Worksheet, stacked_row: int) -> Worksheet:
    """Puts back a row of the corrected table, which undoes `without_observations`."""
    assert sheet.data
    row = stacked_row % sheet.data.table.rows
    if place := _emptied_replicates(sheet).get(stacked_row):
        others = (cell for cell in _corrections(sheet).cells if cell[:2] != place)
        sheet = _corrected(sheet, cells=tuple(others))
    return with_rows(sheet, [row], left_out=False)


def replicates_left_out(sheet: Worksheet) -> dict[int, float]:
    """The value that was read for each replicate that has been emptied, by its row in the stacked table."""
    assert sheet.data
    values = {}
    for stacked_row, (row, column) in _emptied_replicates(sheet).items():
        numbers = sheet.data.table.columns[column].numbers
        if numbers is not None and not isnan(numbers[row]):
            values[stacked_row] = float(numbers[row])
    return values


def _emptied_replicates(sheet: Worksheet) -> dict[int, tuple[int, int]]:
    """The row and the column of each in the table as read, by its row in the stacked table."""
    assert sheet.data
    table, corrections = sheet.data.table, sheet.data.corrections
    stacked = corrections.stack.columns if corrections.stack else ()
    return {
        stacked.index(name) * table.rows + row: (row, column)
        for row, column, text in corrections.cells
        if not text and (name := table.columns[column].name) in stacked
    }


def with_stack(
    sheet: Worksheet, columns: tuple[str, ...], name: str, groups: tuple[str, ...] = ()
) -> Worksheet:
    """With no columns, the table is unstacked."""
    if len(columns) == 1:
        raise InputError("Select cells in two or more replicate columns to stack them.")
    edited = _corrected(sheet, stack=Stack(columns, name.strip(), groups) if columns else None)
    assert edited.data
    corrected(edited.data.table, edited.data.corrections)  # Refuses a stack that cannot be made.
    return edited


def _corrections(sheet: Worksheet) -> Corrections:
    assert sheet.data
    return sheet.data.corrections


def _corrected(sheet: Worksheet, **changes: Any) -> Worksheet:
    return sheet.with_data(corrections=replace(_corrections(sheet), **changes))
