"""Finds what an error model means for a table, and fits a candidate under it."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from core.base import limits
from core.base.findings import Code, Finding
from core.base.progress import check_cancel
from core.fitting.covariance import (
    Pattern,
    Profiled,
    Related,
    Runs,
    Spread,
    Tangent,
    best_for_residuals,
    best_on_plane,
)
from core.fitting.kinds import fitter_class
from core.fitting.linear.variables import finite_values
from core.fitting.protocols import FittedModel
from core.fitting.rows import Sample
from core.formula.cells import Cells, Indices
from core.formula.column_checks import require_numbers
from core.formula.expressions import read_expression
from core.formula.formula import for_missing_backquotes, names_in
from core.formula.parser import parse_side
from core.formula.syntax import FormulaError
from core.formula.terms import Variable
from core.tables.table import Column, Table
from core.text.phrases import quoted
from core.worksheet.error_model import ErrorKind, ErrorModel

_MOST_REFITS = 25
_SETTLED = 1e-5  # In −2ℓ.
_MOST_SEARCHES = 3


def columns_needed(errors: ErrorModel, table: Table) -> tuple[Column, ...]:
    """A row cannot be used where one of these is missing. Raises FormulaError."""
    if errors.kind is ErrorKind.SPREAD:
        return spread_variable(errors, table).expression.needs
    return tuple(map(names_in(table).find, errors.columns))


def spread_variable(errors: ErrorModel, table: Table) -> Variable:
    """What the spread changes along. Raises FormulaError."""
    names, text = names_in(table), errors.along
    try:
        node = parse_side(text, names.has_raised)
        expression = read_expression(node, names)
    except FormulaError as error:
        raise for_missing_backquotes(error, text, names) or error from None
    for column in expression.numeric:
        require_numbers(column, table, "a changing spread", may_be_groups=False)
    return Variable(expression.key, errors.along, node.span, expression)


def group_codes(columns: Sequence[Column], rows: Indices, within: Indices | None = None) -> Indices:
    """Each row's combination of the columns' values, counted from 0. A missing cell is like no other.

    `within` has groups that are to be divided further.
    """
    cells, codes = Cells(rows), np.zeros(len(rows), np.intp) if within is None else within
    for column in columns:
        check_cancel()
        if codes.max() + 1 == len(rows):
            break
        if column.numbers is not None:
            numbers = np.nan_to_num(cells.numbers(column))
            codes = _paired(codes, np.searchsorted(np.unique(numbers), numbers))
        if column.codes is not None:
            texts = cells.codes(column)
            codes = _paired(codes, np.subtract(texts, texts.min(), dtype=np.intp))
        if column.has_gaps:
            codes = _paired(codes, cells.missing(column) * np.arange(1, len(rows) + 1))
    return codes


def _paired(first: Indices, second: Indices) -> Indices:
    """A code for each pair of codes that occurs. Where the pairs are few, counting beats sorting."""
    pairs = first * (second.max() + 1) + second if first.any() else second
    if pairs.max() > 4 * len(pairs):
        return np.asarray(np.unique(pairs, return_inverse=True)[1])
    occurs = np.bincount(pairs) > 0
    return pairs if occurs.all() else np.asarray((np.cumsum(occurs) - 1)[pairs])


def pattern_of(errors: ErrorModel, table: Table, sample: Sample) -> Pattern | None:
    """None if there is no θ. Raises FormulaError if these rows cannot tell anything about θ."""
    if errors.is_independent or errors.has_bars:
        return None
    name = quoted(errors.subject)
    if errors.kind is ErrorKind.SPREAD:
        variable = spread_variable(errors, table)
        z = np.broadcast_to(finite_values(variable.expression, variable, sample), sample.n)
        if z.min() == z.max():
            raise _unsuited(f"{name} is the same in every row, so the spread cannot change along it.")
        return Spread(z - z.min())
    groups = group_codes(columns_needed(errors, table), sample.rows)
    if errors.columns and groups.max() + 1 == sample.n:
        raise _unsuited(f"No two rows have the same {name}, so it makes no groups.")
    if errors.kind is ErrorKind.RUNS:
        return Runs.within(groups)
    if not groups.any():
        raise _unsuited(f"{name} is the same in every row, so it makes only one group.")
    return Related(groups)


def _unsuited(problem: str) -> FormulaError:
    return FormulaError(Code.BAD_ERROR_MODEL, problem, "Choose another column, or independent errors.")


def best_nearby(tangent: Tangent, proposed: Profiled, tolerance: float = _SETTLED) -> Profiled:
    """Goes on from the best θ on a tangent plane. A curve is refitted with it, and θ is found again."""
    n, pattern, best = len(tangent.residuals), proposed.covariance.pattern, None
    for _ in range(_MOST_REFITS):
        if tangent.refit is None:
            break
        moved = tangent.refit(proposed.covariance)
        here = Profiled(
            proposed.covariance, float((proposed.covariance.whitened(moved.residuals) ** 2).sum())
        )
        if best and not here.misfit(n) < best.misfit(n):
            # The plane promised too much. With the curve held still, a better θ is sure to help.
            proposed = best_for_residuals(pattern, tangent.residuals)
        else:
            best, tangent, proposed = here, moved, best_on_plane(pattern, moved)
        if not proposed.misfit(n) < best.misfit(n) - tolerance:
            break
    return best or proposed


def fit_under(pattern: Pattern, independent: FittedModel) -> FittedModel | Finding:
    """Goes on from the fit with independent errors. A finding says why there is no fit."""
    specification, sample, model = independent.specification, independent.sample, independent
    if sample.n * (len(independent.coefficients()) + 1) > limits.ERROR_MODEL_CELLS:
        problem = f"With this error model, rows × parameters can be at most {limits.ERROR_MODEL_CELLS:,}."
        return FormulaError(Code.LIMIT, problem, "Use fewer terms, or independent errors.").finding
    for _ in range(_MOST_SEARCHES):
        tangent = model.tangent()
        covariance, rss = best_nearby(tangent, best_on_plane(pattern, tangent))
        if covariance.is_singular:
            problem = "Within each group, the rows lie exactly as far from the fit, so it has no finite BIC."
            remedy = "If the rows of a group repeat one measurement, keep only one row for each group."
            return FormulaError(Code.EXACT_FIT, problem, remedy).finding
        fitter = fitter_class(specification)(replace(sample, covariance=covariance))
        (outcome,) = fitter.fit([specification])
        # A curve's whole search can find a lower minimum, which has its own best θ.
        if isinstance(outcome, Finding) or float(outcome.summary().value) > rss * (1 - _SETTLED / sample.n):
            return outcome
        model = outcome
    return model
