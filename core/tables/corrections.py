"""Lays the user's corrections over a table as it was read."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from math import isnan, nan

import numpy as np
from msgspec.structs import replace

from core.base import limits
from core.base.findings import Code, Finding, InputError, Severity
from core.tables import cell_values
from core.tables.cautions import COLUMN_CODES, column_cautions
from core.tables.columns import RawColumn, as_levels, codes_of, column_of, raw_of, typed
from core.tables.table import Column, ColumnKind, Corrections, Stack, Table
from core.tables.times import read_dates
from core.text.numbers import DecimalMark
from core.text.phrases import listed, quoted, unique_name

# Notes on how a column's numbers were read, which no longer hold once it has another kind.
_NUMBER_CODES = frozenset({Code.LEADING_ZEROS, Code.BRACKETED_NUMBERS, Code.TIMES, Code.MIDNIGHT})


def cell_text(column: Column, row: int, decimal: DecimalMark = ".") -> str:
    """A cell as it is shown and edited: "" when missing, and a date in ISO form."""
    if column.codes is not None and column.codes[row] >= 0:
        return column.texts[int(column.codes[row])]
    if column.numbers is None or isnan(value := float(column.numbers[row])):
        return ""
    if column.kind is ColumnKind.DATE:
        return cell_values.spelled_date(value)
    return cell_values.spelled(value).replace(".", decimal or ".")


def corrected(table: Table, corrections: Corrections) -> Table:
    """Kinds change first, then cells, then values become missing; stacking comes last.

    Equal arguments give the identical table, so what is cached by table survives an undo.
    """
    return table if corrections == Corrections() else _corrected(table, corrections)


@lru_cache(maxsize=4)
def _corrected(table: Table, corrections: Corrections) -> Table:
    _check_places(table, corrections)
    mark = table.layout.decimal or "."
    kinds = dict(corrections.kinds)
    columns = []
    for place, column in enumerate(table.columns):
        fixes = tuple((row, text) for row, at, text in corrections.cells if at == place)
        missing = tuple(text for at, text in corrections.missing if at == place)
        kind = kinds.get(place, column.kind)
        touched = fixes or missing or kind is not column.kind
        columns.append(_corrected_column(column, kind, fixes, missing, mark) if touched else column)
    left_out = tuple(sorted(corrections.rows_left_out(table)))
    outdated = set()
    if not set(table.left_out) & set(left_out):
        outdated.add(Code.TOTALS_ROW)
    if table.rows - 1 in left_out:
        outdated |= {Code.POSSIBLE_TOTAL, Code.ROWS_APART}
    recast = {new.name for old, new in zip(table.columns, columns, strict=True) if new.kind is not old.kind}
    findings = [
        f
        for f in table.findings
        if f.code not in COLUMN_CODES
        and not (set(f.rows) <= set(left_out) if f.rows else f.code in outdated)
        and not (f.code in _NUMBER_CODES and f.column in recast)
    ]
    rows = table.rows
    if corrections.stack:
        copies = len(corrections.stack.columns)
        columns = _stacked(columns, rows, corrections.stack)
        left_out = _in_each_copy(left_out, rows, copies)
        findings = [replace(f, rows=_in_each_copy(f.rows, rows, copies)) for f in findings]
        rows *= copies
    findings += [finding for column in columns for finding in column_cautions(column, left_out)]
    return Table(tuple(columns), rows, left_out, tuple(findings), table.layout, table.sheets)


def _in_each_copy(chosen: tuple[int, ...], rows: int, copies: int) -> tuple[int, ...]:
    """Where these rows are once the table is stacked."""
    return tuple(copy * rows + row for copy in range(copies) for row in chosen)


def _check_places(table: Table, corrections: Corrections) -> None:
    rows = [*corrections.left_out, *corrections.put_back, *(row for row, _, _ in corrections.cells)]
    places = [place for _, place, _ in corrections.cells]
    places += [place for place, _ in (*corrections.kinds, *corrections.missing)]
    if not all(0 <= row < table.rows for row in rows) or not all(0 <= p < len(table.columns) for p in places):
        raise InputError("A correction is for a row or a column that the table does not have.")


@lru_cache(maxsize=16)
def _corrected_column(
    column: Column,
    kind: ColumnKind,
    fixes: tuple[tuple[int, str], ...],
    missing: tuple[str, ...],
    mark: DecimalMark,
) -> Column:
    column = _as_kind(column, kind, mark)
    numbers = None if column.numbers is None else column.numbers.copy()
    codes = codes_of(column)
    texts = list(column.texts)
    for row, text in fixes:
        text = cell_values.tidy(text)
        blank = cell_values.is_missing_text(text)
        if numbers is not None:
            numbers[row] = _value(text, kind, mark)
            blank = cell_values.is_missing_number(text) or not isnan(numbers[row])
        codes[row] = -1 if blank else len(texts)
        texts.append(text)
    marks = set(map(cell_values.tidy, missing))
    if numbers is not None:
        numbers[np.isin(numbers, [_value(text, kind, mark) for text in marks - set(column.texts)])] = nan
    return column_of(column.name, kind, numbers, codes, [None if text in marks else text for text in texts])


def _value(text: str, kind: ColumnKind, mark: DecimalMark) -> float:
    """Typed text may have either decimal mark; the file's decides where that matters."""
    if kind is ColumnKind.DATE:
        return cell_values.days(text)
    amount = cell_values.amount(text)
    return amount.preferring(mark) if amount else nan


def _as_kind(column: Column, kind: ColumnKind, mark: DecimalMark) -> Column:
    if kind is column.kind:
        return column
    if column.kind is ColumnKind.DATE and kind is not ColumnKind.NUMBER:
        return as_levels(column.name, raw_of(column), kind, cell_values.spelled_date)
    if kind is ColumnKind.DATE and column.numbers is None:
        raw = RawColumn()
        raw.add_coded(codes_of(column), _in_iso(column.texts))
        return typed(column.name, raw, kind, mark)
    return typed(column.name, raw_of(column), kind, mark)


def _in_iso(texts: tuple[str, ...]) -> list[str]:
    """Respells dates such as 25/03/2024, if only one order of year, month and day fits them all."""
    others = [text for text in texts if isnan(cell_values.days(text))]
    if not (dates := read_dates(others)):
        return list(texts)
    read = zip(others, dates.values, strict=True)
    respelled = {text: cell_values.spelled_date(day) for text, day in read if not isnan(day)}
    return [respelled.get(text, text) for text in texts]


def _stacked(columns: list[Column], rows: int, stack: Stack) -> list[Column]:
    """Row r of replicate j becomes row j × rows + r."""
    if problem := _stack_problem(columns, rows, stack):
        raise InputError(problem)
    copies, name = len(stack.columns), cell_values.tidy(stack.name)
    kept = [_repeated(column, copies) for column in columns if column.name not in stack.columns]
    replicates = raw_of(*(c for chosen in stack.columns for c in columns if c.name == chosen))
    kept.append(column_of(name, ColumnKind.NUMBER, replicates.numbers, replicates.codes, replicates.texts))
    which = np.repeat(np.arange(copies, dtype=np.int32), rows)
    for label, levels in (("group", stack.groups), ("replicate", stack.columns)):
        if levels:
            name = unique_name(label, {column.name for column in kept})
            kept.append(column_of(name, ColumnKind.TEXT, None, which, levels))
    return kept


def _repeated(column: Column, copies: int) -> Column:
    numbers = None if column.numbers is None else np.tile(column.numbers, copies)
    codes = None if column.codes is None else np.tile(column.codes, copies)
    return column_of(column.name, column.kind, numbers, codes, column.texts)


def _stack_problem(columns: Iterable[Column], rows: int, stack: Stack) -> str:
    kinds = [(column.name, column.kind) for column in columns]
    names = Counter(name for name, _ in kinds)
    name, copies = cell_values.tidy(stack.name), len(stack.columns)
    if copies < 2 or len(set(stack.columns)) < copies:
        return "Choose two or more different columns to stack."
    if len(stack.groups) not in (0, copies):
        return "Each stacked column needs one group."
    for chosen in stack.columns:
        if names[chosen] != 1 or (chosen, ColumnKind.NUMBER) not in kinds:
            return f"{quoted(chosen)} cannot be stacked: it must name exactly one column, of numbers."
    if not name or (name in names and name not in stack.columns):
        return "The stacked column needs a name that no other column has."
    if rows * copies * (len(kinds) - copies + (3 if stack.groups else 2)) > limits.DATA_CELLS:
        return f"The stacked table would have more than {limits.DATA_CELLS:,} cells, which is the limit."
    return ""


def after_reload(old: Table, new: Table, corrections: Corrections) -> tuple[Corrections, tuple[Finding, ...]]:
    """The corrections that surely still apply to a changed file, and a caution that names the others.

    Both tables are as read. A column is matched by its name, and a row by being unchanged in its place.
    """
    _check_places(old, corrections)
    old_names, new_names = ([column.name for column in table.columns] for table in (old, new))
    moved = {
        place: new_names.index(name)
        for place, name in enumerate(old_names)
        if old_names.count(name) == new_names.count(name) == 1
    }
    dropped: list[str] = []

    def is_unchanged(row: int) -> bool:
        cells = (cell_text(old.columns[a], row) == cell_text(new.columns[b], row) for a, b in moved.items())
        return bool(moved) and row < new.rows and all(cells)

    def holds(what: str, place: int | None = None, row: int | None = None) -> bool:
        same = (place is None or place in moved) and (row is None or is_unchanged(row))
        if not same:
            dropped.append(what)
        return same

    name = [quoted(name) for name in old_names]
    carried = Corrections(
        cells=tuple(
            (row, moved[place], text)
            for row, place, text in corrections.cells
            if holds(f"the fix to {name[place]} in row {row + 1:,}", place, row)
        ),
        kinds=tuple((moved[p], kind) for p, kind in corrections.kinds if holds(f"the kind of {name[p]}", p)),
        missing=tuple(
            (moved[p], text)
            for p, text in corrections.missing
            if holds(f"{quoted(text)} as missing in {name[p]}", p)
        ),
        left_out=tuple(row for row in corrections.left_out if holds(f"leaving out row {row + 1:,}", row=row)),
        put_back=tuple(
            row for row in corrections.put_back if holds(f"putting back row {row + 1:,}", row=row)
        ),
    )
    if stack := corrections.stack:
        if _stack_problem(corrected(new, carried).columns, new.rows, stack):
            dropped.append(f"the stacking into {quoted(stack.name)}")
        else:
            carried = replace(carried, stack=stack)
    if not dropped:
        return carried, ()
    problem = f"The file has changed, so these corrections were dropped: {listed(dropped, 10)}."
    remedy = "Make again those still needed."
    return carried, (Finding(Code.CORRECTIONS_DROPPED, Severity.CAUTION, problem, remedy),)
