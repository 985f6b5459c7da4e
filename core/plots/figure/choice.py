"""What the user asks the figure to show."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from core.base.record import Value
from core.comparison.checks.check import Check

if TYPE_CHECKING:
    from core.fitting.read_off import ValueRead, ValueReader


class FigureChoice(Value):
    """Columns are given by name. One that is empty, or does not suit the fits, is worked out from them."""

    shown: tuple[int, ...] = ()  # The candidates whose fits are drawn.
    selected: int | None = None  # The one with the band and the residuals.
    x: str = ""
    group: str = ""
    response: str = ""  # Only used while nothing is fitted.
    log_x: bool | None = None  # None for logarithmic when the values span decades.
    log_y: bool | None = None
    band: bool | None = None  # None for a band, unless so many would hide each other.
    check: Check | None = None  # The one whose evidence is drawn.


class ShownValue(NamedTuple):
    """A value that was read off the selected fit. With one, the figure has the band that it was read from."""

    reader: ValueReader
    value: ValueRead
    finds_x: bool
    labels: tuple[str, str] = ("", "")  # For its x and its y.
