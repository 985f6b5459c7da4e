"""The rows that all candidates share, their weights, and why the others are left out."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from core.base.findings import Code, Finding, Severity
from core.base.record import Value
from core.fitting.covariance import Covariance
from core.formula.cells import Cells, Floats, Indices, Mask, named_rows
from core.formula.column_checks import require_numbers
from core.formula.formula import NO_TRIALS
from core.formula.names import Names
from core.formula.syntax import FormulaError
from core.tables.table import Column, Table
from core.text.phrases import clipped, counted, listed, quoted
from core.worksheet.error_model import Weights


class Sample(Value, eq=False):
    """A position counts within `rows`; a row is an index into the table."""

    rows: Indices
    root_weights: Floats | None  # √w at each position.
    dropped: Indices  # Rows with a missing value or a weight of zero.
    weightless: dict[Weights, Mask]  # Which of `dropped` have that weight missing or zero.
    notes: tuple[Finding, ...]
    has_error_bars: bool = False  # Each weight is 1 / s² for a known s, so σ is 1.
    covariance: Covariance | None = None  # Of the weighted errors, unless they are independent and alike.

    @property
    def n(self) -> int:
        return len(self.rows)

    @cached_property
    def log_weights(self) -> float:
        return 0.0 if self.root_weights is None else 2 * float(np.log(self.root_weights).sum())

    def weighted(self, values: Floats) -> Floats:
        return values if self.root_weights is None else values * self.root_weights

    def whitened(self, weighted: Floats) -> Floats:
        """Makes the errors independent. The last axis must hold all the rows."""
        return self.covariance.whitened(weighted) if self.covariance else weighted


class WeightsColumn(NamedTuple):
    """Weights, with the table's column that they are made from."""

    column: Column
    weights: Weights  # With the column's name as the table spells it.

    @property
    def zeros(self) -> Mask:
        return np.asarray((self.column.numbers == 0) & (self.weights.power == 1))

    @property
    def drops_rows(self) -> bool:
        return self.column.has_gaps or bool(self.zeros.any())


def weights_column(table: Table, weights: Weights) -> WeightsColumn:
    """Raises FormulaError if the table has no such column of numbers."""
    column = Names(table).find(weights.column)
    require_numbers(column, table, "a weight")
    return WeightsColumn(column, Weights(column.name, weights.power))


def with_row_weights(sample: Sample, weights: WeightsColumn | None) -> Sample:
    """The same rows, with these weights. Raises FormulaError if one is not positive and finite."""
    return replace(sample, root_weights=_root_weights(*weights, sample.rows)) if weights else sample


def with_error_bars(sample: Sample, bars: Column) -> Sample:
    """The same rows, each weighted by its error bar. Raises FormulaError if one is not above 0."""
    values = Cells(sample.rows).numbers(bars)
    with np.errstate(all="ignore"):
        roots = 1 / values
    if (bad := ~(np.isfinite(roots) & (roots > 0))).any():
        problem = (
            f"The error bar {quoted(bars.name)} must be above 0, but is {values[bad][0]:g} "
            f"in {named_rows(sample.rows[values == values[bad][0]])}."
        )
        remedy = "An error bar is a standard deviation. Correct it, or leave the row out."
        error = FormulaError(Code.BAD_WEIGHTS, problem, remedy, column=bars.name)
        error.finding = replace(error.finding, rows=tuple(sample.rows[bad].tolist()))
        raise error
    return replace(sample, root_weights=roots, has_error_bars=True)


def shared_rows(table: Table, columns: Sequence[Column], weights: Sequence[WeightsColumn]) -> Sample:
    """The rows that are complete in `columns` and where no weight is missing or zero, as yet unweighted.

    Raises FormulaError if none is left.
    """
    offered = np.ones(table.rows, bool)
    offered[list(table.left_out)] = False
    used = offered.copy()
    reasons = []
    for column in columns:
        cause = (
            "there are no trials" if column.name == NO_TRIALS.name else f"{quoted(column.name)} is missing"
        )
        reasons += _reason(f"{cause} in", offered & column.missing)
        used &= ~column.missing
    for column in dict.fromkeys(each.column for each in weights if each.column not in columns):
        reasons += _reason(f"the weight {quoted(column.name)} is missing in", offered & column.missing)
    weightless = {}
    for each in weights:
        reasons += _reason(f"the weight {quoted(each.column.name)} is zero in", offered & each.zeros)
        weightless[each.weights] = each.zeros | each.column.missing
        used &= ~weightless[each.weights]
    reasons += _reason("the table leaves out", ~offered)
    rows, dropped = np.flatnonzero(used), np.flatnonzero(offered & ~used)
    why = "; ".join(reasons[:12]) + ("; and so on" if len(reasons) > 12 else "")
    if not len(rows):
        problem, remedy = f"No row is left to fit: {why}.", "Use columns with fewer missing values."
        if not table.rows:
            problem, remedy = "The table has no rows of data.", "Check the file, and which row is its header."
        raise FormulaError(Code.NO_ROWS, problem, remedy)
    notes = []
    if reasons:
        problem = f"Every candidate uses the same {counted(len(rows), 'row')} of {table.rows:,}, "
        problem += f"with {table.rows - len(rows):,} left out: {why}."
        notes.append(Finding(Code.ROWS_LEFT_OUT, Severity.NOTE, problem))
    rows.flags.writeable = False
    return Sample(rows, None, dropped, {key: mask[dropped] for key, mask in weightless.items()}, tuple(notes))


class RowNeeds(NamedTuple):
    """What can cost one candidate rows."""

    name: str
    gaps: Sequence[Column]
    weights: Weights | None = None


def rows_alone(sample: Sample, needs: Sequence[RowNeeds]) -> tuple[Finding, ...]:
    """A note, if some model has more rows by itself."""
    missing = {c: c.missing[sample.dropped] for c in {c for each in needs for c in each.gaps}}
    counts = []
    for name, columns, weights in needs:
        lost = np.zeros(len(sample.dropped), bool)
        if weights and weights in sample.weightless:
            lost |= sample.weightless[weights]
        for column in columns:
            lost |= missing[column]
        counts.append((name, sample.n + np.count_nonzero(~lost)))
    if all(count == sample.n for _, count in counts):
        return ()
    alone = listed(f"{counted(int(count), 'row')} for {clipped(name, 60)}" for name, count in counts)
    problem = f"Fitted one at a time, the models would have {alone}, in place of the {sample.n:,} they share."
    remedy = (
        "A program that fits each model to its own rows prints other BICs, and those cannot be ranked, "
        "because they describe different observations."
    )
    return (Finding(Code.ROWS_ALONE, Severity.NOTE, problem, remedy),)


def evenly_scattered(numbers: Indices) -> Floats:
    """A share from 0 to 1 for each whole number: the fractional part of its multiple of the golden ratio.

    They fill the range evenly, and do not fall in step with a pattern that repeats down the rows.
    """
    return np.asarray(numbers * ((5**0.5 - 1) / 2) % 1)


def _reason(cause: str, where: Mask) -> list[str]:
    rows = np.flatnonzero(where)
    return [f"{cause} {named_rows(rows)}"] if len(rows) else []


def _root_weights(column: Column, weights: Weights, rows: Indices) -> Floats:
    values = Cells(rows).numbers(column)
    with np.errstate(all="ignore"):
        roots: Floats = 1 / np.abs(values) if weights.power == -2 else np.sqrt(values) ** weights.power
    if not (finite := np.isfinite(roots) & (roots > 0)).all():
        negative = (values < 0) & (weights.power != -2)
        fault, bad = ("negative", negative) if negative.any() else ("not a finite number", ~finite)
        problem = (
            f"The weight {quoted(weights.label)} is {fault} in {named_rows(rows[bad])}, "
            f"where {quoted(column.name)} is {values[bad][0]:g}."
        )
        remedy = "A weight is a precision, such as 1/variance. Choose other weights, or leave those rows out."
        error = FormulaError(Code.BAD_WEIGHTS, problem, remedy, column=column.name)
        if not negative.any():  # As at the blank of a calibration, which the user may well leave out.
            error.finding = replace(error.finding, rows=tuple(rows[bad].tolist()))
        raise error
    return roots
