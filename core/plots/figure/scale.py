"""Turns values into positions along one of the figure's axes."""

import numpy as np
from msgspec.structs import replace

from core.base.record import Value
from core.formula.cells import Floats
from core.plots.axes import axis_around, date_axis, linear_axis, log_axis
from core.plots.plot import Axis

# Values span decades if the highest is this many times the lowest, as after seven halvings,
_WIDE_RATIO = 125
_WIDE_INNER_RATIO = 40  # and this many times once the highest and the lowest tenth are set aside.
_ZERO_APART = 0.16  # How far zero stands from the lowest positive value, as a share of their span.
_BEFORE_ZERO = 0.7  # The room before zero, as a share of that between it and the break.
_NEAR_ZERO = 0.05  # As a share of the highest value.
_MARGIN = 0.04  # At each end of an axis, as a share of the data's range.
_LOG_LIMIT = 1e250  # Beyond this, or its reciprocal, an axis with its margins could overflow.


class AxisScale(Value):
    """How one axis places its values: evenly, by their logarithms, or as dates."""

    is_log: bool = False
    zero: float | None = None  # Where 0 stands on a logarithmic axis, if the data have it,
    gap: float | None = None  # and where the axis is broken, between 0 and the rest.
    is_dates: bool = False

    def positions(self, values: Floats) -> Floats:
        """NaN for a value that has no place."""
        if self.is_log:
            with np.errstate(all="ignore"):
                logarithms = np.log10(values)
            if self.zero is not None and self.gap is not None:
                beyond_gap = np.where(logarithms > self.gap, logarithms, np.nan)
                logarithms = np.where(values == 0, self.zero, beyond_gap)
            values = logarithms
        return np.where(np.isfinite(values), values, np.nan)

    def within(self, values: Floats, axis: Axis) -> Floats:
        """Positions on the axis. What a logarithmic one has no place for lies below all that it shows."""
        floor = axis.low if axis.gap is None else axis.gap
        positions = np.clip(np.nan_to_num(self.positions(values), nan=floor), floor, axis.high)
        return np.where(values == np.inf, axis.high, positions)

    def axis(self, label: str, positions: Floats, ticks: int) -> Axis:
        """An axis that holds the positions."""
        low, high = float(positions.min()), float(positions.max())
        padded = axis_around(label, (low, high), _MARGIN, ticks)
        if self.is_dates:
            return date_axis(label, padded.low, padded.high)
        if not self.is_log:
            return linear_axis(label, 0, padded.high, ticks) if starts_near_zero(low, high) else padded
        axis = log_axis(label, 10 ** (padded.low if self.gap is None else self.gap), 10**padded.high)
        if self.zero is None or self.gap is None:
            return axis
        low = min(padded.low, self.zero - _BEFORE_ZERO * (self.gap - self.zero))
        return replace(axis, low=low, ticks=((self.zero, "0"), *axis.ticks), gap=self.gap)


def scale_for(values: Floats, is_log: bool) -> AxisScale:
    """With `is_log`, the values must pass `allows_log`."""
    if not is_log or values.min() > 0:
        return AxisScale(is_log)
    logarithms = np.log10(values[values > 0])
    lowest = float(logarithms.min())
    apart = _ZERO_APART * float(np.ptp(logarithms))
    return AxisScale(is_log, zero=lowest - apart, gap=lowest - apart / 2)


def allows_log(values: Floats) -> bool:
    """Zero is set apart, so there must be at least two other values."""
    positive = values[values > 0]
    if values.min() < 0 or not len(positive):
        return False
    return bool(1 / _LOG_LIMIT < positive.min() < positive.max() < _LOG_LIMIT)


def spans_decades(values: Floats) -> bool:
    """Whether a linear axis would crowd them into its first few pixels, as it does a dilution series."""
    positive = np.unique(values[values > 0])
    if len(positive) < 4:
        return False
    lowest, low, high, highest = np.quantile(positive, [0, 0.1, 0.9, 1])
    return bool(highest / _WIDE_RATIO >= lowest and high / _WIDE_INNER_RATIO >= low)


def starts_near_zero(low: float, high: float) -> bool:
    """Whether an axis may as well start at 0. A point at exactly 0 needs a margin instead."""
    return 0 < low <= _NEAR_ZERO * high
