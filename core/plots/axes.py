"""Axes with round ticks, and the axis of sample sizes that the what-if plots share."""

from collections.abc import Iterable
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property
from math import ceil, floor, log10

from msgspec.structs import replace

from core.base.record import Value
from core.plots.plot import Axis, Dash, Ink, Plot, label_at, upright
from core.tables.cell_values import spelled_date
from core.text.digits import show

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_EPOCH = date(1970, 1, 1)
_DAYS_IN_MONTH = 30.4
_DAYS_FOR_MONTHS = 90  # A shorter span has too few starts of months to tick.
_MOST_TICKS = 9  # On an axis of powers or of dates.
_MONTH_STEPS = (1, 2, 3, 6, *(12 * years for years in (1, 2, 5, 10, 20, 50, 100, 200, 500, 2000)))
SIZE_LABEL = "Sample size n"
FAR_APART = 20  # Sizes that differ by more than this factor are easier to see on a logarithmic axis.
_POINTS = 90  # Through which a curve against n is drawn.
# On a linear axis the curves bend sharply at the left, so this power crowds their points there.
_CROWDING = 1.6


def linear_axis(label: str, low: float, high: float, ticks: int = 7, whole: bool = False) -> Axis:
    """An axis with at most about `ticks` ticks; with `whole`, only at whole numbers."""
    step = _round_step(max((high - low) / ticks, 1 if whole else 0))
    values = [i * step for i in range(ceil(Decimal(low) / step), floor(Decimal(high) / step) + 1)]
    return Axis(label, low, high, tuple((float(value), _tick(value, step)) for value in values))


def round_up(value: float) -> float:
    """The first of 1, 2, 5, 10, 20 and so on, or of their tenths, that is at least a positive `value`."""
    return float(_round_step(value))


def _round_step(value: float) -> Decimal:
    rough = Decimal(value)
    return next(step for m in (1, 2, 5, 10) if (step := Decimal(m).scaleb(rough.adjusted())) >= rough)


def axis_around(
    label: str, values: Iterable[float], margin: float = 0.07, ticks: int = 6, whole: bool = False
) -> Axis:
    """A linear axis that holds the values, with a `margin` of their range at each end."""
    values = list(values)
    low, high = min(values), max(values)
    pad = max((high - low) * margin, abs(high) * 1e-9)  # Never so narrow that ticks round alike.
    if high == low:
        pad = abs(high) / 10 or 1
    return linear_axis(label, low - pad, high + pad, ticks, whole)


def log_axis(label: str, low: float, high: float) -> Axis:
    """A logarithmic axis between two positive values."""
    start, end = log10(low), log10(high)
    in_full = low > 1e-5 and high < 1e5  # Other numbers are written as powers of 10.
    multiples = (1, 2, 5) if in_full and end - start < 3 else (1,)
    ticks = []
    for power in range(floor(start), ceil(end) + 1, ceil((end - start) / _MOST_TICKS)):
        for multiple in multiples:
            value = Decimal(multiple).scaleb(power)
            text = _tick(value, value) if in_full else "10" + str(power).translate(_SUPERSCRIPTS)
            ticks.append((log10(multiple) + power, text))
    ticks = [tick for tick in ticks if start <= tick[0] <= end]
    if len(ticks) < 3 and end - start < 2:
        ticks = [(log10(value), text) for value, text in linear_axis(label, low, high, ticks=5).ticks]
    return Axis(label, start, end, tuple(ticks))


def date_axis(label: str, low: float, high: float) -> Axis:
    """For days since 1970-01-01. Its ticks start years, months or days, as the span allows."""
    span = high - low
    if span < _DAYS_FOR_MONTHS or low < _day(date.min) or high > _day(date.max):
        days = linear_axis(label, low, high, ticks=6 if span >= 2 else 3, whole=span >= 2).ticks
        return Axis(label, low, high, tuple((day, spelled_date(day)) for day, _ in days))
    step = next(months for months in _MONTH_STEPS if span / (_DAYS_IN_MONTH * months) <= _MOST_TICKS)
    first, last = (_EPOCH + timedelta(days=day) for day in (low, high))
    months = range(ceil(12 * first.year / step) * step, 12 * (last.year + 1), step)
    starts = (date(month // 12, month % 12 + 1, 1) for month in months)
    ticks = ((_day(start), start.isoformat()[:7] if step < 12 else str(start.year)) for start in starts)
    return Axis(label, low, high, tuple(tick for tick in ticks if low <= tick[0] <= high))


def _day(moment: date) -> float:
    return (moment - _EPOCH).days


def _tick(value: Decimal, step: Decimal) -> str:
    if not value:
        return "0"
    if not -5 < step.adjusted() < 6:
        return f"{value.normalize():e}".replace("e+", "e").replace("-", "−")
    return show(int(value)) if step >= 1 else show(value.quantize(step.normalize()))


class SizeAxis(Value):
    """Converts between n and places on an axis from `low` to `high`."""

    low: int
    high: int
    is_log: bool

    @cached_property
    def axis(self) -> Axis:
        if self.is_log:
            return log_axis(SIZE_LABEL, self.low, self.high)
        return linear_axis(SIZE_LABEL, self.low, self.high, 8, whole=True)

    def position(self, n: float) -> float:
        """Where n lies on the axis, in its units."""
        return log10(n) if self.is_log else n

    def n_at(self, position: float) -> int:
        """The nearest whole n in the range."""
        position = min(max(position, self.axis.low), self.axis.high)
        return min(max(round(10**position if self.is_log else position), self.low), self.high)

    def share(self, n: int) -> float:
        """How far along the axis n lies, from 0 to 1."""
        return self.axis.share(self.position(n))

    def n_at_share(self, share: float) -> int:
        """Undoes `share`."""
        return self.n_at(self.axis.at_share(share))

    def n_beside(self, n: int, step: int) -> int:
        """One press of an arrow key away: by 1, or by 2% where 1 would not show."""
        return min(max(n + step * max(n // 50, 1), self.low), self.high)

    def with_what_if(self, plot: Plot, n: int, height: float) -> Plot:
        """The plot with a dashed line at an n that is not the actual one, which is named at this height."""
        line = upright(self.position(n), plot.y, Ink.ACCENT, Dash.DASHED)
        label = label_at(f"what if n = {show(n)}", Ink.ACCENT, self.position(n), height)
        return replace(plot, curves=(*plot.curves, line), labels=(label, *plot.labels))

    def points(self) -> tuple[list[float], list[float]]:
        """The positions through which to draw a curve, and the n at each, which need not be whole."""
        shares = [(i / _POINTS) ** (1 if self.is_log else _CROWDING) for i in range(_POINTS + 1)]
        positions = [self.axis.at_share(share) for share in shares]
        return positions, [max(10**x, self.low) for x in positions] if self.is_log else positions
