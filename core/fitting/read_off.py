"""Reads values off a fit: y at a given x, and x at a given y.

y at x has the 95% interval for one new reading. x at y is inverse prediction: its interval holds each x
around the solution whose band holds y (Draper and Smith, Applied Regression Analysis, section 3.2).
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from math import nan
from typing import NamedTuple

import numpy as np

from core.base import limits
from core.base.findings import InputError
from core.base.progress import check_cancel
from core.base.record import Value
from core.fitting.error_models import group_codes, spread_variable
from core.fitting.from_data import DataFits, OnCommonScale
from core.fitting.protocols import Band
from core.fitting.transforms import Transform
from core.formula.cells import Cells, Floats, ImaginedCells, Indices, Mask
from core.formula.expressions import Expression
from core.formula.formula import axis_title
from core.tables.corrections import cell_text
from core.tables.table import ColumnKind
from core.text.numbers import NumberError, read_number
from core.text.phrases import counted, listed
from core.worksheet.error_model import ErrorKind
from core.worksheet.inputs import Wanted, Worksheet

_GRID_POINTS = 400  # Evenly spaced, and as many again on a logarithmic scale.
_HALVINGS = 36  # Of one step of the grid, which leaves about 13 digits of x.
_DECADES_TOWARD_ZERO = 6  # How far the grid goes below the lowest dose above 0.
_LARGEST_MISS = 1e-3  # Of the rise over one step. Where a solution misses by more, the fit jumps.
OUTSIDE = "Outside the range of the data"
_NO_VALUE = "The fit has no value here"
_NO_SHARE = "Give a share from 0 to 1, such as 0.5"


class ValueRead(NamedTuple):
    """One answer. A figure is NaN where there is none, and an end is infinite where it is open."""

    place: int  # Of its question, among those that were asked.
    wanted: Wanted
    group: str = ""
    x: float = nan
    y: float = nan
    low: float = nan
    high: float = nan
    remark: str = ""
    row: int = 0  # A row of the table that belongs to its group.


class _Group(Value, eq=False):
    name: str
    row: int  # Any of its rows.
    x: Floats  # Its values, rising.


class _Question(NamedTuple):
    asked: ValueRead  # With the given value, and no answer yet.
    group: _Group | None  # None if it cannot be answered.


class _Trace(NamedTuple):
    """A grid over one group's range of x, with the fit and its band there."""

    x: Floats
    fitted: Floats
    band: Band

    def brackets(self, y: float) -> Iterator[tuple[float, ...]]:
        """For each solution, three steps of the grid: those that hold its low end, itself and its high end.

        An end that is open has an infinite step. Of a level stretch at y, only the start is a solution.
        """
        x, signs = self.x, np.sign(self.fitted - y)
        reaches = (signs[:-1] * signs[1:] < 0) | ((np.abs(signs[:-1]) == 1) & (signs[1:] == 0))
        reaches[:1] |= signs[:1] == 0
        outside = np.flatnonzero(~((self.band.low <= y) & (y <= self.band.high)))
        for step in np.flatnonzero(reaches):
            before, after = outside[outside <= step], outside[outside > step]
            low = x[before[-1] : before[-1] + 2] if len(before) else (-np.inf, -np.inf)
            high = x[after[0] - 1 : after[0] + 1] if len(after) else (np.inf, np.inf)
            yield *low, x[step], x[step + 1], *high


class ValueReader:
    """Reads values off one candidate's fit. Raises InputError unless that has one numeric predictor."""

    def __init__(self, sheet: Worksheet, data: DataFits, id: int) -> None:
        self._sheet, self._table, self.fit, self._model = sheet, data.table, data.fits[id], data.models[id]
        specification, observed = self._model.specification, self.fit.observed
        columns = specification.predictor_columns
        numeric = [c for c in columns if c.numbers is not None and c not in specification.factor_columns]
        if len(numeric) != 1:
            has = listed(column.name for column in numeric) or "none"
            raise InputError(f"Reading off needs exactly one numeric predictor. {self.fit.name} has {has}.")
        (self.x,) = numeric
        if self.x.kind is ColumnKind.DATE:
            raise InputError(f"{self.x.name} holds dates. To read values off, use the number of days.")
        self.factors = [column for column in columns if column is not self.x]
        g = observed.transform if observed and not self.fit.is_discrete else None
        self._predictor = OnCommonScale(
            self._model, g if isinstance(g, Transform) and not g.is_plain else None
        )
        self.y_name = axis_title(self._predictor.response)
        self.is_share = bool(self.fit.family and self.fit.family.is_for_yes_no)
        self._weights = sheet.weights_of(next(each for each in sheet.data_candidates if each.id == id))

    @cached_property
    def why_of_mean(self) -> str:
        """A clause on why the intervals are for the mean. Empty if they are for one new reading."""
        errors = self._sheet.errors
        if self.fit.glm_family:
            return f"this is a {self.fit.glm_family.label} fit"
        if errors.has_bars:
            return "a new reading has no known error bar"
        if self._weights and self._table.column_named(self._weights.column) is not self.x:
            return "a new reading has no known weight"
        if errors.kind is not ErrorKind.SPREAD:
            return "" if errors.is_independent else f"the errors are {errors.described}"
        is_known = set(self._spread_along[0].columns) <= {self.x, *self.factors}
        return "" if is_known else "a new reading has no known spread"

    def band(self, cells: Cells) -> Band:
        """The band that the intervals come from, on the model's own scale."""
        band, noise = self._model.band(cells), self._model.noise
        if self.why_of_mean or noise is None:
            return band
        middle, own = self._model.predict(cells), noise.t * noise.sigma * self._relative_spread(cells)
        half = np.hypot(band.high - middle, own)
        return Band(middle - half, middle + half)

    @cached_property
    def unknown_rows(self) -> Indices:
        """The table's rows that have a y and no x, such as the samples beside a calibration's standards."""
        assert self.x.numbers is not None
        rows = np.setdiff1d(np.flatnonzero(np.isnan(self.x.numbers)), self._table.left_out)
        return np.asarray(rows[np.isfinite(self._responses(rows))]) if len(rows) else rows

    @np.errstate(all="ignore")
    def y_at_x(self) -> list[ValueRead]:
        """For each x that the worksheet asks for, in each group."""
        questions = self._questions(self._sheet.read_off.at, "x")
        open_ones = [asked for asked, group in questions if group]
        cells = self._cells([each.row for each in open_ones], np.array([each.x for each in open_ones]))
        figures: Iterator[tuple[float, ...]] = iter(())
        if open_ones:
            ends = self._predictor.undone_band(self.band(cells))
            figures = zip(
                self._predictor.predict(cells).tolist(), *(end.tolist() for end in ends), strict=True
            )
        answers = []
        for asked, group in questions:
            if group:
                y, low, high = next(figures)
                remark = "" if group.x[0] <= asked.x <= group.x[-1] else OUTSIDE
                found = asked._replace(y=y, low=low, high=high, remark=remark)
                asked = found if np.isfinite(y) else asked._replace(remark=_NO_VALUE)
            answers.append(asked)
        return answers

    @np.errstate(all="ignore")
    def x_at_y(self) -> list[ValueRead]:
        """Every solution for each y that is asked for, in each group. The table's rows come last."""
        read_off = self._sheet.read_off
        questions = self._questions(read_off.solve, "y")
        if read_off.unknown_rows:
            questions += self._table_questions(first_place=len(read_off.solve))
        answers = [[] if group else [asked] for asked, group in questions]
        open_ones = [(index, asked.y, group) for index, (asked, group) in enumerate(questions) if group]
        if open_ones:
            indices, y, groups = zip(*open_ones, strict=True)
            for which, x, low, high in self._solutions(self._on_own_scale(np.array(y)), groups):
                index = indices[which]
                answers[index].append(questions[index].asked._replace(x=x, low=low, high=high))
        return [
            answer
            for (asked, _), own in zip(questions, answers, strict=True)
            for answer in own or [asked._replace(remark=OUTSIDE)]
        ]

    def _solutions(self, y: Floats, groups: Sequence[_Group]) -> Iterator[tuple[int, float, float, float]]:
        """Each one's place in `y`, its x, and the ends of its interval. A grid brackets all three."""
        traces = {group: self._trace(group) for group in dict.fromkeys(groups)}
        found = [(which, each) for which, g in enumerate(groups) for each in traces[g].brackets(y[which])]
        if not found:
            return
        places = [which for which, _ in found]
        rows, wanted = [groups[which].row for which in places], y[places]
        below_low, above_low, before, after, below_high, above_high = np.array([b for _, b in found]).T

        def miss(x: Floats) -> Floats:
            return self._model.predict(self._cells(rows, x)) - wanted

        def holds(x: Floats) -> Mask:
            band = self.band(self._cells(rows, x))
            return (band.low <= wanted) & (wanted <= band.high)

        first, last = miss(before), miss(after)
        x = _edge(lambda x: miss(x) * np.sign(first) > 0, before, after)
        low = _edge(holds, np.minimum(above_low, x), below_low)
        high = _edge(holds, np.maximum(below_high, x), above_high)
        ends = np.where(np.isfinite(self.band(self._cells(rows, x)).low), [low, high], nan)
        for place in np.flatnonzero(np.abs(miss(x)) <= _LARGEST_MISS * np.abs(last - first)):
            yield places[place], x.item(place), ends.item(0, place), ends.item(1, place)

    def _trace(self, group: _Group) -> _Trace:
        check_cancel()
        low, high, positive = group.x[0], group.x[-1], group.x[group.x > 0]
        pieces = [np.linspace(low, high, _GRID_POINTS), group.x[:: 1 + len(group.x) // _GRID_POINTS]]
        if low >= 0 and len(positive):
            pieces.append(np.geomspace(low or positive[0] / 10**_DECADES_TOWARD_ZERO, high, _GRID_POINTS))
        grid = np.unique(np.clip(np.concatenate(pieces), low, high))
        cells = self._cells([group.row] * len(grid), grid)
        return _Trace(grid, self._model.predict(cells), self.band(cells))

    def _questions(self, wanted: Sequence[Wanted], given: str) -> list[_Question]:
        """One for each value in each group. `given` is x or y."""
        if wanted and len(wanted) * len(self._groups) > limits.VALUES_READ:
            asked = f"{counted(len(wanted), 'value')} in {counted(len(self._groups), 'group')}"
            raise InputError(f"{asked} are too many. At most {limits.VALUES_READ:,} can be read off.")
        questions = []
        for place, each in enumerate(wanted):
            try:
                value = float(read_number(each.text, self._sheet.decimal).value)
            except NumberError as error:
                questions.append(_Question(ValueRead(place, each, remark=f"This {error}"), None))
                continue
            read = ValueRead(place, each, x=value) if given == "x" else ValueRead(place, each, y=value)
            if given == "y" and self.is_share and not 0 <= value <= 1:
                questions.append(_Question(read._replace(remark=_NO_SHARE), None))
            else:
                questions += (_Question(read._replace(group=g.name, row=g.row), g) for g in self._groups)
        return questions

    def _table_questions(self, first_place: int) -> Iterator[_Question]:
        """Each row is solved in its own group only."""
        rows, groups = self.unknown_rows, {group.name: group for group in self._groups}
        if len(rows) > limits.VALUES_READ:
            raise InputError(f"{len(rows):,} rows have no x. At most {limits.VALUES_READ:,} can be read off.")
        texts = [c for c in self._table.columns if c.numbers is None and c not in self.factors]
        # The column that best tells the rows apart names them.
        names = max(
            ([cell_text(c, row) for row in rows] for c in texts), key=lambda own: len(set(own)), default=[]
        )
        are_named = len(set(names)) > 1 or len(rows) == len(names) == 1
        for place, (row, y) in enumerate(zip(rows.tolist(), self._responses(rows).tolist(), strict=True)):
            name = (names[place] if are_named else "") or f"Row {row + 1}"
            group = groups.get(self._group_of(row))
            asked = ValueRead(
                first_place + place, Wanted(f"{y:.15g}", name), self._group_of(row), y=y, row=row
            )
            yield _Question(asked if group else asked._replace(remark="Its group has no fit"), group)

    @cached_property
    def _groups(self) -> list[_Group]:
        """One for each mix of the factors' levels that the rows in use have."""
        rows = self._model.sample.rows
        codes, x = group_codes(self.factors, rows), Cells(rows).numbers(self.x)
        members = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
        firsts = [int(rows[own[0]]) for own in members]
        return [
            _Group(self._group_of(row), row, np.unique(x[own][np.isfinite(x[own])]))
            for row, own in zip(firsts, members, strict=True)
            if np.isfinite(x[own]).any()
        ]

    def _group_of(self, row: int) -> str:
        return ", ".join(cell_text(column, row) for column in self.factors)

    def _cells(self, rows: Sequence[int], x: Floats) -> Cells:
        return ImaginedCells(np.array(rows, np.intp), self.x, x)

    def _responses(self, rows: Indices) -> Floats:
        with np.errstate(all="ignore"):
            return self._predictor.response.expression.values(Cells(rows))

    def _on_own_scale(self, y: Floats) -> Floats:
        """g(y), for a transformed response. NaN for a y that is not on the data's branch of g."""
        if (g := self._predictor.transform) is None:
            return y
        return np.where(np.isclose(g.undone(g.values(y)), y, atol=1e-9 * np.ptp(g.grid)), g.values(y), nan)

    @cached_property
    def _spread_along(self) -> tuple[Expression, float]:
        """What the spread changes along, and its lowest value in the data, at which the spread is σ."""
        along = spread_variable(self._sheet.errors, self._table).expression
        return along, float(along.values(Cells(self._model.sample.rows)).min())

    def _relative_spread(self, cells: Cells) -> Floats:
        """A new reading's standard deviation, as a multiple of σ."""
        spread = np.ones(cells.count)
        if self._weights:
            spread = spread / np.sqrt(cells.numbers(self.x) ** float(self._weights.power))
        if covariance := self._model.sample.covariance:
            along, lowest = self._spread_along
            spread = spread * np.exp(covariance.theta * (along.values(cells) - lowest))
        return spread


def _edge(holds: Callable[[Floats], Mask], inside: Floats, outside: Floats) -> Floats:
    """Where `holds` stops being true between each pair of values, by bisection. An infinite pair stays."""
    for _ in range(_HALVINGS):
        check_cancel()
        middle = inside / 2 + outside / 2
        is_inside = holds(middle)
        inside, outside = np.where(is_inside, middle, inside), np.where(is_inside, outside, middle)
    return np.asarray(inside / 2 + outside / 2)
