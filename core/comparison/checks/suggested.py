"""The error models that a table suggests for its candidates, and so that the checks try."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from math import log

import numpy as np

from core.base.progress import check_cancel
from core.comparison.footing import differences
from core.fitting.covariance import Pattern, Related, Runs, best_for_residuals
from core.fitting.error_models import group_codes, pattern_of
from core.fitting.from_data import DataFits
from core.formula.cells import Cells, Floats, Indices
from core.formula.formula import names_in
from core.formula.syntax import FormulaError, quote
from core.tables.table import Column
from core.text.digits import written_number
from core.worksheet.error_model import ErrorKind, ErrorModel
from core.worksheet.inputs import Worksheet

_LEAST_GROUPS = 4  # Fewer say next to nothing about the variance between them.
_MOST_DOSES = 12  # A numeric predictor with no more values than this may name the arms of a study.
_SORTED = 0.9  # The share of steps that go one way in a sorted column.
_GLANCE = 1000  # Rows. They are enough to rule out most columns of a long table.
Suggestion = tuple[ErrorModel, Pattern]
_Groupings = dict[tuple[Column, ...], Indices]  # Each row's group, by the columns that make the groups.


def suggested(sheet: Worksheet, data: DataFits, y: Floats, residuals: Floats) -> list[Suggestion]:
    """`y` is the winner's response, in the rows in use. Its `residuals` have the variance 1."""
    specifications = [model.specification for model in data.models.values()]
    predictors = list(dict.fromkeys(c for each in specifications for c in each.predictor_columns))
    as_factors = {c for each in specifications for c in each.factor_columns}
    numeric = [c for c in predictors if c.numbers is not None and c not in as_factors]
    used = {c for each in specifications for c in each.columns}
    used |= {names_in(data.table).find(w.column) for w in map(sheet.weights_of, sheet.data_candidates) if w}
    unused = [c for c in data.table.columns if c not in used]

    factors: _Groupings = {(c,): group_codes([c], data.rows) for c in predictors if c not in numeric}
    doses = [c for c in numeric if len(np.unique(Cells(data.rows[:_GLANCE]).numbers(c))) <= _MOST_DOSES]
    arms = [c for c in predictors if c not in numeric or c in doses]
    groupings = _groupings(unused, arms, factors, data, y, residuals)
    found: list[Suggestion] = [
        (ErrorModel(ErrorKind.RELATED, _names(columns)), Related(groups))
        for columns, groups in groupings.items()
        if _count(groups) >= _LEAST_GROUPS
    ]
    found += _runs({(): np.zeros(data.n, np.intp), **groupings, **factors}, numeric, data, y)
    if len(numeric) == 1 and not differences(list(data.fits.values())):
        found += _spreads(numeric[0], data)
    return [(errors, pattern) for errors, pattern in found if _is_worth_trying(errors, sheet)]


def _is_worth_trying(errors: ErrorModel, sheet: Worksheet) -> bool:
    """Not if it is in use, or was dismissed. Of crossed columns, it is the last that names the groups."""
    return errors != sheet.errors and not (errors.columns and errors.columns[-1] in sheet.dismissed)


def _names(columns: Sequence[Column]) -> tuple[str, ...]:
    return tuple(column.name for column in columns)


def _count(groups: Indices) -> int:
    return int(groups.max()) + 1


def _groupings(
    unused: Sequence[Column],
    arms: Sequence[Column],
    factors: _Groupings,
    data: DataFits,
    y: Floats,
    residuals: Floats,
) -> _Groupings:
    """Each column that may name groups, alone and crossed: mice are often numbered within each arm."""
    found: _Groupings = {}
    crossings = dict.fromkeys([(), *((arm,) for arm in arms), tuple(arms)])
    for column in unused:
        check_cancel()
        if not _may_name_groups(column, data.rows):
            continue
        own = group_codes([column], data.rows)
        if _count(own) > data.n / 2 or _is_made_from(y, own):
            continue
        for others in crossings:
            groups = group_codes(others, data.rows, own)
            known = (*found.values(), *factors.values())
            is_new = 2 <= _count(groups) <= data.n / 2 and not any(_are_alike(groups, each) for each in known)
            if is_new and not (others and _is_a_trait(Related(own), Related(groups), residuals)):
                found[*others, column] = groups
    return found


def _is_a_trait(alone: Related, crossed: Related, residuals: Floats) -> bool:
    """Whether a column, such as sex, means the same in every arm. A mouse's number does not.

    Crossing a trait with the arms would let its own effect pass for chance differences between them.
    """
    n = len(residuals)
    if alone.evidence(residuals) < log(n):
        return False
    own, finer = (best_for_residuals(each, residuals) for each in (alone, crossed))
    return own.misfit(n) < finer.misfit(n)


def _may_name_groups(column: Column, rows: Indices) -> bool:
    """Text may. So may whole numbers whose equal values are adjacent, or equally frequent."""
    if column.numbers is None:
        return True
    for some in (rows[:_GLANCE], rows):
        values = Cells(some).numbers(column)
        values = values[~np.isnan(values)]
        if (values != np.rint(values)).any():
            return False
    counts = np.unique(values, return_counts=True)[1]
    are_adjacent = int(np.count_nonzero(np.diff(values))) < len(counts)
    return len(counts) > 1 and (are_adjacent or bool(np.ptp(counts) == 0))


def _is_made_from(y: Floats, groups: Indices) -> bool:
    """Whether the groups are ranges of the response: they do not overlap, and they fill most of its range.

    Tight replicates of a few mice may not overlap either, but they leave wide gaps.
    """
    lows, highs = np.full(_count(groups), np.inf), np.full(_count(groups), -np.inf)
    np.minimum.at(lows, groups, y)
    np.maximum.at(highs, groups, y)
    order = np.lexsort([highs, lows])
    widths, gaps = highs - lows, lows[order][1:] - highs[order][:-1]
    return bool((gaps >= 0).all() and (widths.sum() == 0 or widths.sum() >= gaps.sum()))


def _are_alike(one: Indices, other: Indices) -> bool:
    """Whether two groupings differ only in what they call their groups."""
    if _count(one) != _count(other):
        return False
    renamed = np.empty(_count(one), np.intp)
    renamed[one] = other
    return np.array_equal(renamed[one], other)


def _runs(groupings: _Groupings, numeric: Collection[Column], data: DataFits, y: Floats) -> list[Suggestion]:
    """There are none if the table was sorted by the response, which makes runs by itself."""
    found: list[Suggestion] = []
    xs = [Cells(data.rows).numbers(column) for column in numeric]
    for columns, groups in groupings.items():
        check_cancel()
        runs = Runs.within(groups)
        if _is_sorted(y, runs) and not any(_is_sorted(x, runs) for x in xs):
            return []
        if 2 * _count(groups) <= data.n:
            found.append((ErrorModel(ErrorKind.RUNS, _names(columns)), runs))
    return found


def _is_sorted(values: Floats, runs: Runs) -> bool:
    some = slice(None, None, 1 + len(values) // (10 * _GLANCE))
    steps = (values[runs.order[1:][some]] - values[runs.order[:-1][some]])[runs.follows[some]]
    up, down = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return bool(max(up, down) >= _SORTED * (up + down) > 0)


def _spreads(column: Column, data: DataFits) -> Iterator[Suggestion]:
    """Along x and, if no x is negative, along log x. With zeros, the least x above 0 is added first."""
    assert data.sample
    x, name = Cells(data.rows).numbers(column), quote(column.name)
    lowest, alongs = x.min(), [name]
    if lowest >= 0 and ((x > lowest) & (x < x.max())).any():  # With two values, log x is no different.
        alongs.append(f"log({name})" if lowest else f"log({name} + {written_number(x[x > 0].min(), 6)})")
    for along in alongs:
        errors = ErrorModel(ErrorKind.SPREAD, along=along)
        with suppress(FormulaError):
            if pattern := pattern_of(errors, data.table, data.sample):
                yield errors, pattern
