"""What one cell means: missing, a number, a date or a word."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from math import inf, isfinite, isnan, nan
from typing import TypeVar

from msgspec import Struct

from core.base.progress import check_cancel
from core.text.numbers import DecimalMark, readings

# Text, or a number that a workbook already holds as one.
RawCell = str | float
_Result = TypeVar("_Result")
_CELLS_A_TICK = 2_000

MISSING_TEXT = frozenset({"", "NA", "N/A", "#N/A"})
_MISSING_NUMBER = frozenset({"", "na", "n/a", "nan", "null", "?", ".", "*", "#n/a", "#na", "<na>", "-nan"})
# A spreadsheet's error, in any language: #DIV/0!, #¿NOMBRE?, #Н/Д, #NV, and LibreOffice's Err:502.
_SHEET_ERROR = re.compile(
    r"#[¡¿]?[^\W\d][\w/.]*[!?]|#[^\W\d]/[^\W\d]|#(nv|nd|yok|hiányzik|není_k_dispozici|getting_data)"
    r"|(err|fehler|erreur|errore?|erro|fout|ошибка): ?\d{3}",
    re.IGNORECASE,
)
# What a laboratory writes where it has no number: n.d., BDL, <LOD, a dash.
_PLACEHOLDER = re.compile(
    r"[-–—_]+|n[./]? ?[adnqr]\.?|n[./] ?[mst]\.?|b\.?d\.?|blq|tntc|missing|no data"
    r"|([<>] ?|below |[bu]\.?)?(l\.?o\.?[dq]|[lu]loq|m?[dqr]\.?l)\.?|below (the )?(detection|limit).*"
    r"|(not |non-?|un)(detect|determin|measur|quantifi)\w*",
    re.IGNORECASE,
)

_PLAIN = {
    mark: re.compile(rf"[+-]?([0-9]+[{mark}]?[0-9]*|[{mark}][0-9]+)([eE][+-]?[0-9]+)?") for mark in ".,"
}
_CURRENCY = r"(?:US|R|A|C|NZ|HK)?\$|[€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF"
_STARTS_AS_MONEY = re.compile(_CURRENCY)
_DECORATED = re.compile(
    rf"(?P<sign>[-−+]?)\s*(?P<before>{_CURRENCY})?\s*(?P<open>\()?\s*(?P<inside>{_CURRENCY})?"
    rf"(?P<digits>[^()%]*?[\d.])\s*(?P<after>%|{_CURRENCY})?(?(open)\))"
)
_LONGEST = 80

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?")
MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
_CLOCK = r"\d{1,6}:\d\d(:\d\d)?([.,]\d+)?\s?([ap]\.?\s?m\.?)?"
_OTHER_DATE = re.compile(
    rf"([a-z]{{3,9}},? )?(\d{{1,4}}([-/.]) ?\d\d?\3 ?\d{{1,4}}"
    rf"|\d{{1,4}}(st|nd|rd|th|\.)?[-/ ]?{MONTH}([-/, ]*\d{{1,4}})?"
    rf"|{MONTH}[-/ ]\d{{1,4}}(st|nd|rd|th)?([-/, ]+\d{{2,4}})?)(,?[T ]{_CLOCK}.*)?"
    rf"|(19|20)\d\d[-/](0?[1-9]|1[0-2])|(0?[1-9]|1[0-2])/(19|20)\d\d|\d{{4}}年\d\d?月(\d\d?日)?|-?{_CLOCK}",
    re.IGNORECASE,
)
_EPOCH = datetime(1970, 1, 1)
_DAY = timedelta(days=1)
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\u00ad\x00\x1a"))


class CellNumber(Struct, frozen=True, gc=False):
    """A cell's value under each decimal mark; NaN under a mark that makes it no number."""

    point: float
    comma: float
    symbol: str = ""  # A percent or currency sign.
    bracketed: bool = False  # An accountant's negative.

    def under(self, mark: DecimalMark) -> float:
        return self.comma if mark == "," else self.point

    def preferring(self, mark: DecimalMark) -> float:
        """Under the other mark, if this one makes it no number."""
        return next(value for value in (self.under(mark), self.point, self.comma) if not isnan(value))

    @property
    def is_ambiguous(self) -> bool:
        return abs(self.point - self.comma) > 0


def tidy(text: str) -> str:
    """Trimmed, in NFC, and without characters that cannot be seen."""
    if text.isascii() and text.isprintable():
        return text.strip()
    return unicodedata.normalize("NFC", text.translate(_INVISIBLE).replace("\xa0", " ")).strip()


def watched(read: Callable[[str], _Result], texts: Sequence[str]) -> list[_Result]:
    """Reads each text, and reports the progress."""
    results: list[_Result] = []
    for start in range(0, len(texts), _CELLS_A_TICK):
        check_cancel()
        results += map(read, texts[start : start + _CELLS_A_TICK])
    return results


def is_missing_text(text: str) -> bool:
    return text in MISSING_TEXT or (text[0] == "#" and bool(_SHEET_ERROR.fullmatch(text)))


def is_missing_number(text: str) -> bool:
    return text.lower() in _MISSING_NUMBER or bool(_SHEET_ERROR.fullmatch(text))


def is_placeholder(cell: RawCell) -> bool:
    """It may mean zero, too small or not measured, so it is not missing until the user says so."""
    return isinstance(cell, str) and bool(_PLACEHOLDER.fullmatch(cell))


def is_plain(text: str, mark: DecimalMark) -> bool:
    """Digits with at most a sign, this decimal mark and an exponent."""
    return len(text) <= _LONGEST and bool(_PLAIN[mark].fullmatch(text))


def amount(text: str) -> CellNumber | None:
    """The finite number in a tidy cell, correctly rounded. `12%` is 12."""
    if len(text) > _LONGEST:
        return None
    # A mark before exactly three digits may be a thousands mark, which takes the slower route.
    if text[-4:-3] != "." and _PLAIN["."].fullmatch(text):
        value = float(text)
        return CellNumber(value, nan if "." in text else value) if isfinite(value) else None
    if text[:1].isalpha() and not _STARTS_AS_MONEY.match(text):
        return None
    match = _DECORATED.fullmatch(text.removeprefix("'"))
    if not match or (match["sign"] and match["digits"].lstrip()[0] in "+-−"):
        return None
    sign = -1 if match["open"] or match["sign"] in ("-", "−") else 1
    values = {mark: sign * float(reading.value) for mark, reading in readings(match["digits"]).items()}
    if not values or inf in map(abs, values.values()):
        return None
    symbol = match["before"] or match["inside"] or match["after"] or ""
    return CellNumber(values.get(".", nan), values.get(",", nan), symbol, bool(match["open"]))


def days(text: str) -> float:
    """An ISO date as days since 1970-01-01, with its time as a fraction; NaN for other text."""
    if not _ISO_DATE.fullmatch(text):
        return nan
    try:
        moment = datetime.fromisoformat(text.removesuffix(" UTC"))
        if moment.tzinfo:
            moment = moment.astimezone(UTC).replace(tzinfo=None)
    except (ValueError, OverflowError):
        return nan
    return (moment - _EPOCH) / _DAY


def looks_like_date(text: str) -> bool:
    """A date or a time of day, in any spelling."""
    return len(text) <= _LONGEST and bool(_OTHER_DATE.fullmatch(text))


@lru_cache(maxsize=4096)
def is_value(cell: RawCell) -> bool:
    """A number or a date, which a heading seldom is."""
    return not isinstance(cell, str) or amount(cell) is not None or looks_like_date(cell)


def is_word(cell: RawCell) -> bool:
    return isinstance(cell, str) and not is_missing_number(cell) and not is_value(cell)


def spelled(cell: RawCell) -> str:
    """A number in the fewest digits that give it back; text as it is."""
    return cell if isinstance(cell, str) else repr(float(cell) + 0.0).removesuffix(".0")


def spelled_date(value: float) -> str:
    try:
        moment = _EPOCH + timedelta(milliseconds=round(value * 86_400_000))
    except OverflowError:
        return spelled(value)
    return moment.isoformat(" ", "milliseconds").removesuffix(".000").removesuffix(" 00:00:00")
