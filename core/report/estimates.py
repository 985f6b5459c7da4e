"""A fit's parameters and the values read off it, as the tables that the window and the reports share."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from math import inf, isfinite, isinf, isnan, nan, sqrt
from typing import TYPE_CHECKING, NamedTuple

from core.comparison.checks.check import Check, one_of_each
from core.fitting.fit import Fit
from core.formula.syntax import without_backquotes
from core.plots.figure.choice import ShownValue
from core.tables.table import Table
from core.text.digits import fixed, show, significant, without_round_off
from core.text.grid import Amount, Cell, Grid, NumberText, amount
from core.text.phrases import listed, uncapitalized
from core.text.styled import Text, joined, say
from core.worksheet.error_model import ErrorModel

if TYPE_CHECKING:
    from core.fitting.protocols import Coefficient, FittedModel, Interval
    from core.fitting.read_off import ValueRead, ValueReader

_ERROR_DIGITS = 3  # Of a standard error. The other figures of its row end at the same decimal place.
_MARGIN_DIGITS = 2  # The same for the distance to an interval's nearer end, where there is no standard error.
_DIGITS_ALONE = 4  # Of a figure that has neither.
_APART = "\u00a0" * 3 + " "
_UNDETERMINED = "Not determined"
_END_NOT_FOUND = "An end was not found, because the numbers grew too large. There may be no limit."
_RATIOS = "A ratio is for a rise of 1 in its term, or for one level against the baseline level."


class Estimate(NamedTuple):
    """A figure with its 95% interval. An end is infinite where it is open, and NaN where it was not found."""

    name: str
    value: float | None
    error: float | None = None
    ends: tuple[float, float] | None = None
    group: str = ""
    bounds: tuple[float, float] = (-inf, inf)  # Those of a condition such as k > 0.

    @property
    def shown(self) -> Cell:
        if self.value is None:
            return uncapitalized(_UNDETERMINED)
        # A slope that is 0 by symmetry comes out of the arithmetic as a speck beside its standard error.
        return self._rounded(without_round_off(self.value, self.error or 0))

    @property
    def shown_error(self) -> Cell:
        return "—" if self.error is None else self._rounded(self.error)

    @property
    def shown_ends(self) -> list[Cell]:
        if self.ends is None:
            return ["—", "—"]
        ends = zip(self.ends, self.bounds, ("down", "up"), strict=True)
        return [
            "not found" if isnan(end) else _open_end(way, bound) if isinf(end) else self._rounded(end)
            for end, bound, way in ends
        ]

    @property
    def interval(self) -> Cell:
        """Such as "241 to 382", or "above 241"."""
        if self.ends is None:
            return NumberText("—")
        low, high = self.shown_ends
        if not any(map(isfinite, self.ends)) and any(map(isnan, self.ends)):
            return NumberText("not found")
        if isinf(self.ends[0]):
            return NumberText("no limits" if isinf(self.ends[1]) else f"below {high}")
        return NumberText(f"above {low}" if isinf(self.ends[1]) else f"{low} to {high}")

    def _rounded(self, number: float) -> Cell:
        unit, digits = self.error or 0.0, _ERROR_DIGITS
        if not unit and self.ends and self.value is not None:
            margins = (abs(end - self.value) for end in self.ends if isfinite(end))
            unit, digits = min(margins, default=0), _MARGIN_DIGITS
        if not unit:
            return amount(number, _DIGITS_ALONE)
        return Amount(fixed(number, max(0, digits - 1 - significant(unit, digits).adjusted())))


class ParameterTables:
    """A fit's parameters. A half-life or a ratio follows the one that it comes from.

    The intervals can be slow, so they can be left out at first. `letters` stand for long column names.
    """

    def __init__(
        self, model: FittedModel, with_intervals: bool = True, letters: Mapping[str, str] = {}
    ) -> None:
        coefficients = [c._replace(label=_lettered(c.label, letters)) for c in model.coefficients()]
        self._coefficients = coefficients
        intervals = model.intervals() if with_intervals else [None for _ in coefficients]
        sources = {each.label for each in coefficients if each.derived}
        self._has_ratios = bool(sources and model.summary().glm_family)
        self.estimates = [
            estimate
            for each, interval in zip(coefficients, intervals, strict=True)
            for estimate in _estimates(each, interval, names_source=self._has_ratios or len(sources) > 1)
        ]
        columns = {each.grouping for each in coefficients} - {""}
        # The column that makes the groups. Parameters that go by several columns fit in no one table.
        self.grouping = next((letters.get(name, name) for name in columns if len(columns) == 1), "")
        in_table = [each for each in self.estimates if each.group and self.grouping]
        self.separate = list(dict.fromkeys(each.name for each in in_table))
        self.groups = list(dict.fromkeys(each.group for each in in_table))
        self._by_place = {(each.name, each.group): each for each in self.estimates}

    def in_full(self) -> Grid:
        """A row for each value, and a cell for each number."""
        header = ("Parameter", "Estimate", "Standard error", "95% low", "95% high")
        return Grid(header, tuple((_label(e), e.shown, e.shown_error, *e.shown_ends) for e in self.estimates))

    def shared(self, with_errors: bool) -> Grid:
        """A row for each parameter that is not in the table of groups."""
        rows = ((_label(e), *_cells(e, with_errors)) for e in self.estimates if e.name not in self.separate)
        return Grid(("Parameter", *_headings("Estimate", with_errors)), tuple(rows))

    def by_group(self, names: Sequence[str], with_errors: bool) -> Grid:
        """A row for each group, with these parameters and their intervals."""
        header = (self.grouping, *(heading for name in names for heading in _headings(name, with_errors)))
        rows = (
            (group, *(cell for name in names for cell in _cells(self._by_place[name, group], with_errors)))
            for group in self.groups
        )
        return Grid(header, tuple(rows))

    def overview(self, with_intervals: bool) -> Grid:
        """A row for each group, with one cell for each parameter. An interval takes a second line."""

        def cell(each: Estimate) -> Cell:
            shown = NumberText("—") if each.value is None else each.shown  # A remark says why.
            return NumberText(f"{shown}\n{each.interval}") if with_intervals else shown

        rows = (
            (group, *(cell(self._by_place[name, group]) for name in self.separate)) for group in self.groups
        )
        return Grid((self.grouping, *self.separate), tuple(rows))

    def to_copy(self) -> Grid:
        """For a spreadsheet. With groups, each has a row, in which the shared parameters are repeated."""
        if not self.groups:
            return self.in_full()
        names = list(dict.fromkeys(each.name for each in self.estimates))
        header = (f"{name}{part}" for name in names for part in ("", ", 95% low", ", 95% high"))

        def row(group: str) -> Iterator[Cell]:
            for each in (self._by_place[name, group if name in self.separate else ""] for name in names):
                yield from (each.shown, *each.shown_ends)

        return Grid((self.grouping, *header), tuple((group, *row(group)) for group in self.groups))

    def remarks(self) -> list[str]:
        """Sentences that say why a figure is missing, and what a ratio is."""
        subjects: dict[str, dict[str, list[str]]] = {}
        lost = {(e.name, e.group) for e in self.estimates if e.ends and any(map(isnan, e.ends))}
        for each in self._coefficients:
            about_ends = _END_NOT_FOUND if (each.label, each.group) in lost else ""
            for remark in filter(None, [each.remark, about_ends]):
                subjects.setdefault(remark, {}).setdefault(each.label, []).append(each.group)
        said = []
        for remark, groups_of in subjects.items():
            if shared := [name for name, groups in groups_of.items() if not any(groups)]:
                said.append(f"{listed(shared)}: {without_backquotes(remark)}")
            for name, groups in ((n, listed(g, len(g))) for n, g in groups_of.items() if any(g)):
                if remark.startswith(_UNDETERMINED):
                    said.append(f"{name} is not determined for {groups}{remark.removeprefix(_UNDETERMINED)}")
                else:
                    said.append(f"{name} for {groups}: {remark}")
        return [*said, *([_RATIOS] if self._has_ratios else [])]


def _lettered(label: str, letters: Mapping[str, str]) -> str:
    label = without_backquotes(label)
    for name in sorted(letters, key=len, reverse=True):  # One name can be part of a longer one.
        label = re.sub(rf"(?<![\w.]){re.escape(name)}(?![\w.])", letters[name], label)
    return label


def _estimates(coefficient: Coefficient, interval: Interval | None, names_source: bool) -> Iterator[Estimate]:
    """The parameter, and then what is derived from it."""
    import numpy as np  # A report of typed figures never comes here.

    name, value, error = coefficient.label, coefficient.estimate, coefficient.standard_error
    bounds = coefficient.lower, coefficient.upper
    ends = None
    if interval and (error is not None or interval != (None, None)):
        ends = -inf if interval.low is None else interval.low, inf if interval.high is None else interval.high
    yield Estimate(name, value, error, ends, coefficient.group, bounds)
    if derived := coefficient.derived:
        # An open end runs toward the parameter's bound.
        given = np.clip([nan if value is None else value, *(ends or (nan, nan))], *bounds)
        with np.errstate(all="ignore"):
            middle, *own = derived.of(given).tolist()
        low, high = own if derived.rises else reversed(own)
        label = f"{derived.name}, {name}" if names_source else derived.name
        own_ends = (low or -inf, high) if ends else None
        yield Estimate(label, middle if isfinite(middle) else None, None, own_ends, coefficient.group)


def _open_end(way: str, bound: float) -> str:
    """The data set no end here, but a condition may."""
    return "no limit" if isinf(bound) else f"{way} to {bound:g}".replace("-", "−")


def _label(estimate: Estimate) -> str:
    return f"{estimate.name}, {estimate.group}" if estimate.group else estimate.name


def _headings(first: str, with_errors: bool) -> tuple[str, ...]:
    return first, *(["Standard error"] if with_errors else []), "95% interval"


def _cells(estimate: Estimate, with_errors: bool) -> tuple[Cell, ...]:
    return estimate.shown, *([estimate.shown_error] if with_errors else []), estimate.interval


def fitted_equations(model: FittedModel, table: Table, letters: Mapping[str, str]) -> dict[str, str]:
    """By group, for reading: with few digits, and with the letters in place of long column names."""
    from core.formula.editing import with_letters  # Loads numpy.

    equations = model.equations(_DIGITS_ALONE)
    return {each.group: without_backquotes(with_letters(each.text, table, letters)) for each in equations}


def letters_explained(letters: Mapping[str, str]) -> str:
    return f"Here {listed(f'{letter} is {name}' for name, letter in letters.items())}." if letters else ""


def about_intervals(checks: Sequence[Check], errors: ErrorModel) -> str:
    """What they assume, where that is not plain independence or where a check doubts it."""
    failed = [c.errors for c in one_of_each(checks) if c.failed and c.errors]
    if failed:
        lacking = listed((each.kind.assumption.allowance for each in failed), last="or")
        return f"The intervals do not allow for {lacking}, so they may be too narrow."
    if errors.has_bars:
        return "The intervals come from the error bars, and are not scaled by the residuals."
    return "" if errors.is_independent else "The intervals hold θ at its estimate."


def scatter_of(fit: Fit) -> tuple[float | None, float | None]:
    """The residual standard error s, and R². Each is None where the fit has none."""
    if fit.rss is None or fit.p is None:
        return None, None
    s = sqrt(fit.rss / (fit.n - fit.p)) if fit.n > fit.p else None
    return s, without_round_off(float(1 - fit.rss / fit.tss)) if fit.tss else None


def closeness(fit: Fit) -> Text:
    """RSS, s and R² for least squares, and otherwise −2ℓ."""
    if fit.errors and fit.errors.theta is None:
        return say("χ²\u00a0{} on {} df", show(significant(fit.errors.rss, 4)), show(fit.n - (fit.p or 0)))
    if fit.rss is None:
        theta = [say("*θ*\u00a0{}", show(significant(fit.errors.theta or 0, 4)))] if fit.errors else []
        return joined([say("−2ℓ\u00a0{}", show(fit.figure())), *theta], _APART)
    s, r2 = scatter_of(fit)
    figures = [
        say("RSS\u00a0{}", show(significant(fit.rss, 5))),
        "" if s is None else say("*s*\u00a0{}", show(significant(s, 4))),
        "" if r2 is None else say("*R*²\u00a0{}", show(fixed(r2, 4))),
    ]
    return joined(figures, _APART)


class ValuesRead(NamedTuple):
    """The answers in one direction: x at each y, or else y at each x."""

    reader: ValueReader
    finds_x: bool
    values: Sequence[ValueRead]

    @classmethod
    def of(cls, reader: ValueReader, finds_x: bool) -> ValuesRead:
        return cls(reader, finds_x, reader.x_at_y() if finds_x else reader.y_at_x())

    @property
    def names(self) -> tuple[str, str]:
        """Of what is given, and of what is found."""
        x, y = self.reader.x.name, self.reader.y_name
        return (y, x) if self.finds_x else (x, y)

    def estimate(self, value: ValueRead) -> Estimate | None:
        """None if it has no answer."""
        found = value.x if self.finds_x else value.y
        ends = None if isnan(value.low) else (value.low, value.high)
        return None if isnan(found) else Estimate(value.wanted.name, found, None, ends)

    def mark(self, value: ValueRead, is_labelled: bool = True) -> ShownValue | None:
        """For the figure. None if the value has no answer."""
        if (estimate := self.estimate(value)) is None:
            return None
        given, found = value.wanted.text, f"{estimate.shown} ({estimate.interval})"
        labels = (found, given) if self.finds_x else (given, found)
        return ShownValue(self.reader, value, self.finds_x, labels if is_labelled else ("", ""))

    def grid(self, in_full: bool = False, longest_heading: float = inf) -> Grid:
        """An empty column is left out. `in_full` gives each number and remark a cell of its own."""
        names = ", ".join(column.name for column in self.reader.factors), *self.names
        letters = "Group", *("yx" if self.finds_x else "xy")
        named = (n if len(n) <= longest_heading else letter for n, letter in zip(names, letters, strict=True))
        header = ("Name", *named, *(["95% low", "95% high", "Remark"] if in_full else ["95% interval"]))
        rows = tuple((*self._question(value), *self._answer(value, in_full)) for value in self.values)
        filled = [place for place in range(len(header)) if any(row[place] != "" for row in rows)]
        return Grid(header, rows).part(range(len(rows)), filled)

    def _question(self, value: ValueRead) -> list[Cell]:
        given = value.y if self.finds_x else value.x
        asked = value.wanted.text if isnan(given) else Amount(significant(given, 15).normalize())
        return [value.wanted.name, value.group, asked]

    def _answer(self, value: ValueRead, in_full: bool) -> list[Cell]:
        found, remark = self.estimate(value), value.remark
        if found is None:
            return ["—", "", "", remark] if in_full else ["—", remark]
        if in_full:
            return [found.shown, *found.shown_ends, remark]
        return [found.shown, f"{found.interval}. {remark}" if remark else found.interval]

    @property
    def note(self) -> str:
        """What the intervals are."""
        said = ["Each interval is for one new reading."]
        if why := self.reader.why_of_mean:
            said = [f"Each interval is for the fitted mean, and not for one new reading, because {why}."]
        if self.finds_x and any(isinf(value.low) or isinf(value.high) for value in self.values):
            said.append("An end that lies beyond the data is left open.")
        if self.finds_x and self.reader.is_share and any(value.y == 0.5 for value in self.values):
            said.append("The value at 0.5 is the LD50, or ED50.")
        return " ".join(said)
