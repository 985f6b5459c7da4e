"""Splits the rows into folds, in the same way on every computer."""

import heapq

import numpy as np
from numpy.typing import NDArray

from core.base.findings import InputError
from core.formula.cells import Cells, Indices, named_rows
from core.formula.names import Names
from core.tables.table import Table
from core.text.phrases import counted, quoted
from core.worksheet.inputs import Folds, Scheme


def assign_folds(folds: Folds, table: Table, rows: Indices) -> Indices:
    """The fold of each of `rows`, from 0; no fold is empty. Raises InputError if that is impossible."""
    n, count = len(rows), folds.count
    positions = np.arange(n)
    if n < 2:
        raise InputError(f"Cross-validation needs at least 2 rows, but the fits use {n}.")
    if count is not None and count < 2:
        raise InputError(f"Cross-validation needs at least 2 folds, not {count}.")
    if folds.scheme is Scheme.GROUPS:
        return _by_group(_groups(folds.group, table, rows), count, folds.group)
    if count is None:
        return positions
    if count > n:
        raise InputError(f"{count:,} folds are more than the {n:,} rows used. Choose at most {n:,} folds.")
    if folds.scheme is Scheme.BLOCKS:
        return positions * count // n
    if folds.scheme is Scheme.INTERLEAVED:
        return positions % count
    assigned = np.empty(n, np.intp)
    assigned[np.argsort(_scrambled(n, folds.seed))] = positions % count
    return assigned


def fold_positions(assigned: Indices) -> list[Indices]:
    """For each fold, the rising positions of its rows."""
    sizes = np.bincount(assigned)
    # Small types sort fast.
    order = np.argsort(assigned.astype(np.min_scalar_type(len(sizes))), kind="stable")
    return np.split(order, np.cumsum(sizes)[:-1])


def _scrambled(n: int, seed: int) -> NDArray[np.uint64]:
    """The first n outputs of SplitMix64, all different. numpy's generators may change between versions."""
    state: NDArray[np.uint64] = np.arange(1, n + 1, dtype=np.uint64) * np.uint64(
        0x9E3779B97F4A7C15
    ) + np.uint64(seed % 2**64)
    for shift, multiplier in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        state = (state ^ (state >> np.uint64(shift))) * np.uint64(multiplier)
    state ^= state >> np.uint64(31)
    return state


def _groups(name: str, table: Table, rows: Indices) -> Indices:
    """The group of each row, numbered in the order of the column's values."""
    if not name:
        raise InputError("Folds by group need a grouping column. Choose one.")
    column, cells = Names(table).find(name), Cells(rows)
    if len(missing := rows[column.missing[rows]]):
        raise InputError(
            f"The grouping column {quoted(column.name)} is missing in {named_rows(missing)}. "
            "Fill it in, leave those rows out, or choose other folds."
        )
    groups = np.zeros(len(rows), np.intp)
    if column.numbers is not None:
        groups = np.unique(cells.numbers(column), return_inverse=True)[1]
    if column.codes is not None:
        # Cells of text all have the last number, NaN, so adding their codes tells them apart.
        groups = np.unique(groups + np.maximum(cells.codes(column), 0), return_inverse=True)[1]
    return groups


def _by_group(groups: Indices, count: int | None, name: str) -> Indices:
    """From the largest group down, each goes whole to the fold that has the fewest rows so far.

    With no `count`, each group is a fold.
    """
    sizes = np.bincount(groups)
    count = count or max(len(sizes), 2)
    if len(sizes) < count:
        remedy = f"Choose at most {len(sizes):,} folds." if len(sizes) > 1 else "Choose another column."
        raise InputError(
            f"{quoted(name)} has {counted(len(sizes), 'group')} in the rows used, "
            f"too few for {count:,} folds. {remedy}"
        )
    order = np.argsort(-sizes, kind="stable")
    loads, chosen = [(0, fold) for fold in range(count)], []
    for size in sizes[order].tolist():
        load, fold = loads[0]
        heapq.heapreplace(loads, (load + size, fold))
        chosen.append(fold)
    fold_of = np.empty(len(sizes), np.intp)
    fold_of[order] = chosen
    return fold_of[groups]
