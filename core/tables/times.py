"""Reads columns of elapsed times, and of dates that are not written year-month-day.

One cell seldom shows what it means, so a column is read as a whole.
"""

import re
from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from math import inf, isnan, nan
from typing import NamedTuple

from core.base.progress import check_cancel
from core.tables.cell_values import MONTH, looks_like_date, watched

SECONDS_A_DAY = 86_400
_CLOCK = re.compile(
    r"(-?)(\d{1,6}):([0-5]\d)(?::([0-5]\d))?([.,]\d+)?\s?(?:([ap])\.?\s?m\.?)?", re.IGNORECASE
)
_STAMP = re.compile(r"(.*?\d),?[T ]+(\d\d?:\d\d.*)")
_DATE_PART = rf"\d{{1,4}}|{MONTH}"
_DATE = re.compile(
    rf"(?P<first>{_DATE_PART})[-/., ]+(?P<second>{_DATE_PART})[-/., ]+(?P<third>\d{{1,4}})", re.IGNORECASE
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAY_FIRST, _YEAR_FIRST = "day, month, year", "year, month, day"
# Where each order has the year, the month and the day.
_ORDERS = {_DAY_FIRST: (2, 1, 0), "month, day, year": (2, 0, 1), _YEAR_FIRST: (0, 1, 2)}
_LAST_YEAR_IN_2000S = 68  # As in R and Python, 69 is 1969.


class Times(NamedTuple):
    values: list[float]  # One for each text; NaN where it is no time.
    how: str | None  # Completes "… was read as". None where that is plain.
    day: float = nan  # The length of a day in this unit, if the values could be times of day.


class _Clock(NamedTuple):
    """Under the reading h:mm or h:mm:ss."""

    seconds: float
    has_hours: bool  # Otherwise it has two parts, and could as well be m:ss.
    fraction: float  # Of a second, after two parts. These are then surely m:ss.
    has_fraction: bool


def is_clock(text: str) -> bool:
    return bool(_CLOCK.fullmatch(text))


def _clock(text: str) -> _Clock | None:
    if not (match := _CLOCK.fullmatch(text)):
        return None
    minus, first, second, third, decimals, half_day = match.groups()
    hours, sign = int(first), -1 if minus else 1
    if half_day:
        if hours > 12 or (decimals and not third):
            return None
        hours = hours % 12 + (12 if half_day.lower() == "p" else 0)
    fraction = sign * float("0." + decimals[1:]) if decimals else 0.0
    seconds = sign * (3600 * hours + 60 * int(second) + int(third or 0))
    if third or half_day:
        return _Clock(seconds + fraction, True, 0.0, False)
    return _Clock(seconds, False, fraction, bool(decimals))


def read_elapsed(texts: Sequence[str]) -> Times | None:
    """Times such as 1:04:16. None if there are none, or if they could mean different things."""
    clocks = watched(_clock, texts)
    long = [clock.seconds for clock in clocks if clock and clock.has_hours]
    short = [clock for clock in clocks if clock and not clock.has_hours]
    # A stopwatch goes from 59:59 to 1:00:00. Beside other times, 12:30 could as well lack its seconds.
    is_stopwatch = bool(long) and 3600 <= min(long) < 7200 and all(c.seconds < 60 * 3600 for c in short)
    if (long and not short) or is_stopwatch or any(clock.has_fraction for clock in short):
        values = [nan if not c else c.seconds if c.has_hours else c.seconds / 60 + c.fraction for c in clocks]
        return Times(values, "seconds, so that 0:01:30 is 90", nan if short else SECONDS_A_DAY)
    if long or not short or _could_be_ratios(texts):
        return None
    # Counted in the unit of its first part, 7:30 is the same number under both readings.
    how = "minutes if it holds m:ss, or hours if it holds h:mm, so that 7:30 is 7.5"
    return Times([clock.seconds / 3600 if clock else nan for clock in clocks], how, 24)


def _could_be_ratios(texts: Sequence[str]) -> bool:
    """Dilutions such as 1:20 and 1:40, or mixtures such as 50:50 and 70:30."""
    pairs = [match.groups() for text in texts if (match := re.fullmatch(r"(\d{1,6}):(\d{1,6})", text))]
    return all(first == "1" for first, _ in pairs) or all(int(a) + int(b) == 100 for a, b in pairs)


def read_dates(texts: Sequence[str]) -> Times | None:
    """Dates such as 25/03/2024 7:00 PM, as days. None unless just one order fits them all."""
    stamps = watched(_stamp, texts)
    dates = {stamp[0] for stamp in stamps if stamp}
    # 2 Mar 2024 says nothing about the order in 01/03/2024.
    if len({"".join(_parts(text)).isdigit() for text in dates}) > 1:
        return None
    readings = {}
    for order in _ORDERS:
        check_cancel()
        reading = {text: _day_number(text, order) for text in dates}
        if dates and not any(map(isnan, reading.values())):
            readings[order] = reading
    # Nearly every 25/03/24 could be in 2025. That is a doubt only if it brings the dates closer together.
    spans = {order: max(days.values()) - min(days.values()) for order, days in readings.items()}
    if spans.get(_YEAR_FIRST, 0) > spans.get(_DAY_FIRST, inf):
        del readings[_YEAR_FIRST]
    order = next(iter(readings), "")
    if not order or any(reading != readings[order] for reading in readings.values()):
        return None
    values = [readings[order][stamp[0]] + stamp[1] if stamp else nan for stamp in stamps]
    return Times(values, f"dates in the order {order}, and counts in days")


def _stamp(text: str) -> tuple[str, float] | None:
    """The date as it is written, and the time as a fraction of a day."""
    seconds = 0.0
    if match := _STAMP.fullmatch(text):
        text, clock = match[1], _clock(match[2])
        if not clock or clock.has_fraction or clock.seconds > SECONDS_A_DAY:
            return None
        seconds = clock.seconds
    return (text, seconds / SECONDS_A_DAY) if _parts(text) else None


@lru_cache(maxsize=1024)
def _parts(text: str) -> tuple[str, ...]:
    match = looks_like_date(text) and _DATE.fullmatch(text)
    return match.group("first", "second", "third") if match else ()


def _day_number(text: str, order: str) -> float:
    """Days since 1970-01-01; NaN if the calendar has no such day."""
    parts = _parts(text)
    year, month, day = (parts[place] for place in _ORDERS[order])
    if not (year.isdigit() and day.isdigit()) or len(year) not in (2, 4) or len(day) > 2:
        return nan
    century = 0 if len(year) == 4 else 2000 if int(year) <= _LAST_YEAR_IN_2000S else 1900
    try:
        number = int(month) if month.isdigit() else _MONTHS.index(month[:3].lower()) + 1
        return (date(century + int(year), number, int(day)) - date(1970, 1, 1)).days
    except ValueError:
        return nan
