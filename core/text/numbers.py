"""Reads numbers as people type them. Nothing here depends on the desktop's locale."""

import re
from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache
from typing import Literal

from core.base.findings import InputError
from core.base.record import Value
from core.text.phrases import quoted

# Which mark is the decimal one; empty until somebody has said.
DecimalMark = Literal["", ".", ","]

_SIGNS = str.maketrans("−–‒—－＋．，’", "-----+.,'")
_EXPONENT = r"(?:(?:[eE]|\s*[×x*]\s*10\^)(?P<exponent>[+-]?\d{1,4}))?"
_UNFINISHED = re.compile(r"[+-]?[.,]?|[+-]?[\d.,]+[eE][+-]?")
_LONGEST = 60
_EXTREME_EXPONENT = 300


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"(?!0)\d{{1,3}}(?P<mark>[{thousands}'\s])(?:\d{{2,3}}(?P=mark))*\d{{3}}"
    return re.compile(
        rf"(?P<sign>[+-]?)\s*(?=[{decimal}]?\d)(?P<whole>{grouped}|\d*)"
        rf"(?:[{decimal}](?P<fraction>\d*))?{_EXPONENT}"
    )


_PATTERNS: dict[DecimalMark, re.Pattern[str]] = {".": _pattern(".", ","), ",": _pattern(",", ".")}


class NumberError(InputError):
    """The message completes a sentence that starts with the field's name."""


class UnfinishedNumber(NumberError):
    """Empty, or the start of a number."""


class AmbiguousNumber(NumberError):
    """The value depends on which mark is the decimal one."""


class Reading(Value):
    """A number as it was typed, which tells how far it was rounded."""

    value: Decimal  # Keeps the digits as typed, trailing zeros included.

    @property
    def half_unit(self) -> Decimal:
        """Half a unit in the last digit."""
        return Decimal(5).scaleb(int(self.value.as_tuple().exponent) - 1)


@lru_cache(maxsize=2048)
def readings(text: str) -> Mapping[DecimalMark, Reading]:
    """What the text means under each decimal mark that makes it a number."""
    text = text.translate(_SIGNS).strip()
    found = {}
    for mark, pattern in _PATTERNS.items():
        if len(text) <= _LONGEST and (match := pattern.fullmatch(text)):
            first, *groups = re.split(r"\D", match["whole"])
            # Pairs of digits are the Indian grouping, 12,34,567; elsewhere they make a date or a typo.
            if any(len(group) == 2 for group in groups) and (match["mark"] != "," or len(first) > 2):
                continue
            digits = f"{match['sign']}0{first}{''.join(groups)}.{match['fraction'] or ''}"
            found[mark] = Reading(Decimal(f"{digits}e{match['exponent'] or 0}"))
    return found


def read_number(text: str, decimal: DecimalMark = "") -> Reading:
    """Reads a typed number. `1.234` has a point unless `decimal` says otherwise; `1,234` needs `decimal`."""
    return _read(text, decimal or ("" if "," in text.translate(_SIGNS) else "."))


def read_count(text: str, decimal: DecimalMark = "") -> int:
    """A whole number. Here `20.000` is as ambiguous as `20,000`."""
    value = _read(text, decimal).value
    if value != value.to_integral_value():
        raise NumberError(f"is {quoted(text)}, which is not a whole number")
    return int(value)


def is_ambiguous(text: str) -> bool:
    """Whether the text's value depends on which mark is the decimal one."""
    return len({reading.value for reading in readings(text).values()}) > 1


def _read(text: str, decimal: DecimalMark) -> Reading:
    found = readings(text)
    if not found:
        if _UNFINISHED.fullmatch(text.translate(_SIGNS).strip()):
            raise UnfinishedNumber(f"is unfinished: {quoted(text)}" if text.strip() else "is missing")
        raise NumberError(f"is {quoted(text)}, which is not a number")
    if not decimal and is_ambiguous(text):
        small, large = sorted((r.value.normalize() for r in found.values()), key=abs)
        raise AmbiguousNumber(f"is {quoted(text)}, which could mean {small:f} or {large:f}")
    reading = found.get(decimal) or next(iter(found.values()))
    if reading.value and abs(reading.value.adjusted()) > _EXTREME_EXPONENT:
        raise NumberError(f"is {quoted(text)}, which is outside the range 1e-300 to 1e300")
    return reading


def exact(number: float) -> Decimal:
    """The shortest decimal that stands for a float."""
    return Decimal(repr(float(number)))


@lru_cache(maxsize=4096)
def ln(number: Decimal | int) -> Decimal:
    return Decimal(number).ln()


def read_whole(option: str, text: str, least: int = 0) -> int:
    """Reads a whole number of at least `least`. Raises InputError, which calls it `option`."""
    try:
        value = read_count(text)
    except NumberError as error:
        raise InputError(f"{option} {error}.") from None
    if not least <= value < 2**63:
        raise InputError(f"{option} is {quoted(text)}, but it must be at least {least} and under 2⁶³.")
    return value
