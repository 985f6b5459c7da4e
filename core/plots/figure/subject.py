"""Decides what the figure is of: the response, what goes across, the groups, and the fits that suit them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.comparison.evaluation import Evaluation
from core.fitting.from_data import DataFits, OnCommonScale
from core.fitting.observed import Observed
from core.fitting.protocols import FittedModel
from core.formula.cells import Cells, Floats, Indices
from core.formula.expressions import Expression, column_expression
from core.formula.formula import axis_title
from core.formula.names import level_name
from core.plots.figure.choice import FigureChoice
from core.tables.table import Column, Table

MOST_GROUPS = 24
_MOST_CATEGORIES = 60
# Unasked, a column of numbers makes groups only if it has few values, and each is repeated.
_MOST_NUMBER_GROUPS = 12
_LEAST_ROWS_IN_NUMBER_GROUP = 3


@dataclass(frozen=True, eq=False)
class Levels:
    """The values that a column has in the rows in use. With no column, all rows have one level."""

    column: Column | None = None
    keys: tuple[float, ...] = (0.0,)  # Rising. NaN, for missing cells, comes last.

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def names(self) -> list[str]:
        return [self._name(key) for key in self.keys]

    def of(self, rows: Indices) -> Indices:
        """Each row's level, or -1 if it has none of these."""
        if self.column is None:
            return np.zeros(len(rows), np.intp)
        keys, known = keys_of(self.column, rows), np.array(self.keys)
        places = np.minimum(np.searchsorted(known, keys), len(known) - 1)
        return np.where(np.isclose(known[places], keys, rtol=0, atol=0, equal_nan=True), places, -1)

    def _name(self, key: float) -> str:
        if self.column is None:
            return "All rows"
        if np.isnan(key):
            return "(missing)"
        return self.column.texts[int(key)] if self.column.numbers is None else level_name(key, self.column)


def _levels_of(column: Column, rows: Indices, most: int) -> Levels | None:
    """None if there are more than `most`."""
    keys = np.unique(keys_of(column, rows))
    return Levels(column, tuple(keys.tolist())) if len(keys) <= most else None


def keys_of(column: Column, rows: Indices) -> Floats:
    """Each cell as a number, whatever the column's kind. NaN for a missing cell or a stray one."""
    cells = Cells(rows)
    if column.numbers is not None:
        return cells.numbers(column)
    codes = cells.codes(column)
    return np.where(codes < 0, np.nan, codes)


@dataclass(frozen=True, eq=False)
class NamedFit:
    """A fit, as the figure names and draws it."""

    name: str
    predictor: OnCommonScale  # Its predictions, on the scale that the figure draws.
    color: int  # Its place among the fits as entered, so that it keeps its color whatever else is drawn.

    @property
    def model(self) -> FittedModel:
        return self.predictor.model


class _Arrangement(NamedTuple):
    """What goes across the figure, and what makes its groups."""

    # A column of numbers, some categories, or the fit whose fitted values go across.
    across: Column | Levels | NamedFit
    groups: Levels


@dataclass(frozen=True, eq=False)
class Subject:
    """What the figure is of: the rows, the axes' meanings, and the fits that can and cannot be drawn."""

    table: Table
    rows: Indices  # Those in use.
    response_name: str
    response: Expression
    across: Column | Levels | NamedFit
    groups: Levels
    selected: NamedFit | None = None
    drawn: tuple[NamedFit, ...] = ()  # It has `selected` first, if that is shown.
    other_response: tuple[NamedFit, ...] = ()  # Asked for, but they explain something else.
    other_predictors: tuple[NamedFit, ...] = ()  # Asked for, but they need columns that are not in view.


def subject_of(evaluation: Evaluation, choice: FigureChoice) -> Subject | None:
    """Decides what the figure shows for this choice. None if there is nothing to draw."""
    table, data = evaluation.table, evaluation.data
    if table is None:
        return None
    if data is None or not data.models:
        return _bare_data(table, choice)
    fits = {
        id: NamedFit(data.fits[id].name, data.on_common_scale(id), color)
        for color, id in enumerate(data.models)
    }
    selected = None if choice.selected is None else fits.get(choice.selected)
    shown = [fits[id] for id in sorted(choice.shown, key=lambda id: id != choice.selected) if id in fits]
    lead = selected or next(iter(shown or fits.values()))
    response = lead.predictor.response
    alike = [fit for fit in shown if not _observed(lead, data).disagreement(_observed(fit, data))]

    arranger = _Arranger(table, data.rows, choice)
    arrangement = arranger.around(lead, alike)
    if isinstance(arrangement.across, NamedFit):
        drawn = [fit for fit in alike if fit is lead]
    else:
        drawn = [fit for fit in alike if arranger.can_draw(fit, arrangement)]
    return Subject(
        table,
        data.rows,
        axis_title(response),
        response.expression,
        *arrangement,
        selected=selected,
        drawn=tuple(drawn),
        other_response=tuple(fit for fit in shown if fit not in alike),
        other_predictors=tuple(fit for fit in alike if fit not in drawn),
    )


def _observed(fit: NamedFit, data: DataFits) -> Observed:
    return Observed(fit.predictor.response, data.rows)


def _bare_data(table: Table, choice: FigureChoice) -> Subject | None:
    response = table.column_named(choice.response)
    if response is None or response.numbers is None:
        return None
    rows = np.setdiff1d(np.flatnonzero(np.isfinite(response.numbers)), table.left_out).astype(np.intp)
    if not len(rows):
        return None
    arrangement = _Arranger(table, rows, choice).widened((), ())
    assert arrangement
    return Subject(table, rows, response.name, column_expression(response), *arrangement)


class _Arranger:
    """Finds a way to show up to two columns: one across, and one as groups."""

    def __init__(self, table: Table, rows: Indices, choice: FigureChoice) -> None:
        self._rows = rows
        self._x, self._group = table.column_named(choice.x), table.column_named(choice.group)

    def around(self, lead: NamedFit, others: Iterable[NamedFit]) -> _Arrangement:
        """One that suits `lead`, and as many others as can be. Failing that, observed against fitted."""
        wishes = [fit.model.specification.predictor_columns for fit in others]
        arrangement = self.widened(lead.model.specification.predictor_columns, wishes)
        if arrangement and self.can_draw(lead, arrangement):
            return arrangement
        groups = _levels_of(self._group, self._rows, MOST_GROUPS) if self._group else None
        return _Arrangement(lead, groups or Levels())

    def widened(
        self, columns: tuple[Column, ...], wishes: Iterable[tuple[Column, ...]]
    ) -> _Arrangement | None:
        """Has `columns`; then, where there is room, the user's choices; then each of the wishes."""
        arrangement = self._arranged(columns)
        if arrangement is None:
            return None
        for wish in (*((column,) for column in (self._x, self._group) if column), *wishes):
            more = tuple(dict.fromkeys((*columns, *wish)))
            if more != columns and (wider := self._arranged(more)):
                columns, arrangement = more, wider
        return arrangement

    def can_draw(self, fit: NamedFit, arrangement: _Arrangement) -> bool:
        """Whether the place across and the group are all that the fit needs for a prediction."""
        across, groups = arrangement
        in_view = (across.column if isinstance(across, Levels) else across, groups.column)
        return all(
            column in in_view and not np.isnan(keys_of(column, self._rows)).any()
            for column in fit.model.specification.predictor_columns
        )

    def _arranged(self, columns: tuple[Column, ...]) -> _Arrangement | None:
        if not columns:
            return _Arrangement(Levels(), Levels())
        if len(columns) == 1:
            across = self._across(columns[0])
            return _Arrangement(across, Levels()) if across else None
        if len(columns) > 2:
            return None
        ways = []
        for x, group in (columns, columns[::-1]):
            if (across := self._across(x)) and (groups := self._groups(group)):
                ways.append(_Arrangement(across, groups))
        return min(ways, key=self._drawbacks, default=None)

    def _drawbacks(self, way: _Arrangement) -> tuple[bool, bool, bool, int]:
        """The worst first."""
        group = way.groups.column
        return group is not self._group, group is self._x, isinstance(way.across, Levels), len(way.groups)

    def _across(self, column: Column) -> Column | Levels | None:
        if column.numbers is not None and column is not self._group:
            return column if np.isfinite(keys_of(column, self._rows)).any() else None
        return _levels_of(column, self._rows, _MOST_CATEGORIES)

    def _groups(self, column: Column) -> Levels | None:
        if column.numbers is None or column is self._group:
            return _levels_of(column, self._rows, MOST_GROUPS)
        most = min(_MOST_NUMBER_GROUPS, len(self._rows) // _LEAST_ROWS_IN_NUMBER_GROUP)
        return _levels_of(column, self._rows, most)
