"""What the figure is of: the response, what goes across, the groups, the fits, and the rows as points."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import astuple

from core.base import limits
from core.base.record import Value
from core.comparison.evaluation import Evaluation
from core.fitting.diagnostics import MOST_POINTS, fitted_values, thinned_positions
from core.fitting.from_data import OnCommonScale
from core.fitting.observed import Observed
from core.fitting.protocols import FittedModel
from core.fitting.rows import evenly_scattered
from core.formula.cells import Cells, Floats, ImaginedCells, Indices, Mask
from core.formula.expressions import Expression, column_expression
from core.formula.formula import axis_title
from core.formula.names import level_name
from core.plots.figure.choice import FigureChoice
from core.tables.table import Column, Table

MOST_GROUPS = 24  # That have names. The chosen column of groups may have more.
_MOST_CATEGORIES = 60
# Unasked, a column of numbers makes groups only if it has few values, and each is repeated.
_MOST_NUMBER_GROUPS = 12
_LEAST_ROWS_IN_NUMBER_GROUP = 3
CATEGORY_WIDTH = 0.7  # How much of the room between two categories their points take.
_SPREAD = 0.6  # How much of its group's room a point may move aside, so that equal values can be seen.
_MOST_BINS = 10
_ROWS_IN_BIN = 15  # At least about this many, where the rows have to be put in ranges.
_LEAST_ROWS = 3  # Fewer say nothing about a proportion.


class Levels(Value, eq=False):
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


class NamedFit(Value, eq=False):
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


class Subject(Value, eq=False):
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
    observed = Observed(response, data.rows)
    alike = [fit for fit in shown if not observed.disagreement(Observed(fit.predictor.response, data.rows))]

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
        columns, factors = lead.model.specification.predictor_columns, lead.model.specification.factor_columns
        if len(factors) == 1 < len(columns) and factors[0] is not self._x:
            self._group = self._group or factors[0]
        arrangement = self.widened(columns, wishes)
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
            return _levels_of(column, self._rows, limits.GROUPS if column is self._group else MOST_GROUPS)
        most = min(_MOST_NUMBER_GROUPS, len(self._rows) // _LEAST_ROWS_IN_NUMBER_GROUP)
        return _levels_of(column, self._rows, most)


class Points(Value, eq=False):
    """Each array has one entry for each point."""

    rows: Indices
    x: Floats
    y: Floats
    residuals: Floats  # NaN where there is none.
    groups: Indices  # -1 for a row that is left out, if none of its group is in use.

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def coordinates(self) -> list[Floats]:
        return [self.x, self.y, self.residuals]

    def only(self, which: Mask | Indices) -> "Points":
        return Points(*(each[which] for each in astuple(self)))

    def placed(self) -> "Points":
        """Those that have both an x and a y."""
        return self.only(np.isfinite(self.x) & np.isfinite(self.y))

    def thinned(self) -> "Points":
        """No more than a screen can show, with the most extreme among them."""
        return self.only(thinned_positions(len(self), self.x, self.y, np.nan_to_num(self.residuals)))


def points_in_use(subject: Subject, related: Indices | None = None) -> Points:
    """Within a category, the rows of one of the `related` groups stand above each other."""
    rows, selected = subject.rows, subject.selected
    residuals = selected.model.residuals() if selected else np.full(len(rows), np.nan)
    if isinstance(subject.across, NamedFit):
        x = subject.across.predictor.undone(fitted_values(subject.across.model))
    else:
        x = _places(subject.across, subject.groups, rows, related)
    return Points(rows, x, subject.response.values(Cells(rows)), residuals, subject.groups.of(rows))


def points_left_out(
    subject: Subject, left_out: Sequence[int], replicates: dict[int, float], stacked: Column | None
) -> Points:
    """`replicates` has the values that were taken out of the `stacked` column, by row."""
    rows = np.array(left_out[:MOST_POINTS], np.intp)
    cells = Cells(rows)
    if stacked:
        values = map(replicates.get, rows.tolist(), cells.numbers(stacked))
        cells = ImaginedCells(rows, stacked, np.fromiter(values, float))
    with np.errstate(all="ignore"):
        y = subject.response.values(cells)
        if isinstance(subject.across, NamedFit):
            x = _predictions(subject.across, rows)
        else:
            x = _places(subject.across, subject.groups, rows)
    return Points(rows, x, y, np.full(len(rows), np.nan), subject.groups.of(rows))


def group_offsets(groups: Indices, count: int) -> Floats:
    """How far from the middle of a category each of these groups stands."""
    return ((groups + 0.5) / count - 0.5) * CATEGORY_WIDTH


def _places(across: Column | Levels, groups: Levels, rows: Indices, related: Indices | None = None) -> Floats:
    if isinstance(across, Column):
        return keys_of(across, rows)
    categories, own_groups = across.of(rows), groups.of(rows)
    scatter = evenly_scattered(rows if related is None else related) - 0.5
    aside = scatter * _SPREAD * CATEGORY_WIDTH / len(groups)
    places = categories + group_offsets(own_groups, len(groups)) + aside
    return np.where((categories < 0) | (own_groups < 0), np.nan, places)


def _predictions(fit: NamedFit, rows: Indices) -> Floats:
    """For rows that the fit has not seen. NaN where a cell is missing, or is a level that it lacks."""
    specification, known = fit.model.specification, np.ones(len(rows), bool)
    predictions = np.full(len(rows), np.nan)
    if not len(rows):
        return predictions
    for column in specification.predictor_columns:
        keys = keys_of(column, rows)
        known &= np.isfinite(keys)
        if column.numbers is None or column in specification.factor_columns:
            known &= np.isin(keys, keys_of(column, fit.model.sample.rows))
    if known.any():
        predictions[known] = fit.predictor.predict(Cells(rows[known]))
    return predictions


def proportions(points: Points, are_categories: bool, gap: float | None) -> Points:
    """The share of ones among each group's rows of similar x. There are none unless every y is 0 or 1.

    Yes/no outcomes lie in two rows, which are hard to compare with a curve. Their proportions are not.
    `points.x` has positions along the axis, and no bin runs across its `gap`.
    """
    found: list[tuple[int, float, float, int]] = []
    is_yes_no = bool(np.isin(points.y, (0, 1)).all())
    for group in np.unique(points.groups).tolist() if is_yes_no else ():
        own = points.only(points.groups == group)
        bins = _bins(np.rint(own.x) if are_categories else own.x, are_categories, gap)
        for each in np.flatnonzero(np.bincount(bins) >= _LEAST_ROWS):
            members = own.only(bins == each)
            found.append((members.rows[0], members.x.mean(), members.y.mean(), group))
    rows, x, y, groups = np.array(found, float).reshape(-1, 4).T
    return Points(rows.astype(np.intp), x, y, np.full(len(x), np.nan), groups.astype(np.intp))


def _bins(x: Floats, are_categories: bool, gap: float | None) -> Indices:
    """One for each value if those are few and repeated; otherwise ranges with about equally many rows."""
    values, places = np.unique(x, return_inverse=True)
    if are_categories or len(values) <= min(2 * _MOST_BINS, len(x) // _LEAST_ROWS):
        return places
    count = min(max(len(x) // _ROWS_IN_BIN, 2), _MOST_BINS)
    edges = np.quantile(x, np.arange(1, count) / count)
    return np.searchsorted(edges if gap is None else np.union1d(edges, [gap]), x)
