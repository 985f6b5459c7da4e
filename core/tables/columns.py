"""Gathers a column's cells, and decides what kind of column they make."""

import re
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from enum import IntEnum, auto
from itertools import filterfalse
from math import isnan, nan

import numpy as np
from numpy.typing import NDArray

from core.tables import cell_values
from core.tables.cell_values import CellNumber, RawCell, watched
from core.tables.table import Column, ColumnKind
from core.tables.times import Times, read_dates, read_elapsed
from core.text.numbers import DecimalMark

_LIMIT = re.compile(r"[<>≤≥~]=?\s*[-\d.,]+|[-+−]?(inf(inity)?|∞)", re.IGNORECASE)
_BAND = re.compile(r"[<>≤≥]?=?-?\d[\d.,]* ?(\+|([-–—]|to) ?[<≤]?=?-?\d[\d.,]*)")
_MOST_COUNTED_BANDS = 10  # With more, as with ages up to 90+, the numbers are measurements.


class _Look(IntEnum):
    """What a cell is, judged without the others in its column."""

    MISSING = auto()
    NUMBER = auto()
    ISO_DATE = auto()
    OTHER_DATE = auto()
    LIMIT = auto()  # `<0.5` or `Inf`. But `<25` may as well be the lowest band.
    BAND = auto()  # `25-29` or `65+`.
    PLACEHOLDER = auto()  # `n.d.`
    WORD = auto()


_WORDS = (_Look.BAND, _Look.PLACEHOLDER, _Look.WORD)


class RawColumn:
    """Cells before their kind is known. Each distinct text is stored, and later read, once."""

    def __init__(self) -> None:
        self._numbers = np.empty(0)  # NaN at a text; longer than the column while that grows.
        self._length = 0
        self._text_rows = array("i")
        self._text_codes = array("i")
        self._code_of: dict[str, int] = {}
        self.texts: list[str] = []
        self._amounts: list[CellNumber | None] = []
        # By kind, and by the number of rows so far.
        self._times: dict[tuple[ColumnKind, int], Times | None] = {}

    def __len__(self) -> int:
        return self._length

    def reserve(self, rows: int) -> None:
        """Makes room for this many rows in all, which saves copying a long column as it grows."""
        if rows > len(self._numbers):
            room = np.empty(max(rows, len(self._numbers) * 3 // 2))
            room[: len(self)] = self.numbers
            self._numbers = room

    def add_cells(self, added: Sequence[RawCell]) -> None:
        written = {row: cell for row, cell in enumerate(added, len(self)) if cell and isinstance(cell, str)}
        self._text_rows.extend(written)
        self._text_codes.extend(self._codes(written.values()))
        self.add_numbers(np.array([nan if isinstance(cell, str) else cell for cell in added], np.float64))

    def add_numbers(self, numbers: NDArray[np.float64]) -> None:
        """Each is finite, or NaN for a missing cell."""
        end = len(self) + len(numbers)
        self.reserve(end)
        self._numbers[len(self) : end] = numbers
        self._length = end

    def add_coded(self, codes: NDArray[np.integer], texts: Sequence[str]) -> None:
        """Codes into `texts`, with -1 for a missing cell."""
        rows = np.flatnonzero(codes >= 0)
        own = np.array(self._codes(texts), np.intc)
        self._text_rows.frombytes((rows + len(self)).astype(np.intc).tobytes())
        self._text_codes.frombytes(own[codes[rows]].tobytes())
        self.add_numbers(np.full(len(codes), nan))

    @property
    def numbers(self) -> NDArray[np.float64]:
        return self._numbers[: len(self)]

    @property
    def text_rows(self) -> NDArray[np.intc]:
        return np.frombuffer(self._text_rows, np.intc)

    @property
    def text_codes(self) -> NDArray[np.intc]:
        return np.frombuffer(self._text_codes, np.intc)

    @property
    def codes(self) -> NDArray[np.int32]:
        """For each row, its place in `texts`, or -1."""
        codes = np.full(len(self), -1, np.int32)
        codes[self.text_rows] = self.text_codes
        return codes

    def text_at(self, row: int) -> str:
        """The cell as it was written; "" if it is empty, or came as a number."""
        place = bisect_left(self._text_rows, row)
        found = place < len(self._text_rows) and self._text_rows[place] == row
        return self.texts[self._text_codes[place]] if found else ""

    def is_empty(self) -> bool:
        return not any(self._code_of) and bool(np.isnan(self.numbers).all())

    def amounts(self) -> list[CellNumber | None]:
        """What each of `texts` is as a number."""
        self._amounts += watched(cell_values.amount, self.texts[len(self._amounts) :])
        return self._amounts

    def times(self, kind: ColumnKind) -> Times | None:
        """`texts` as elapsed times (numbers) or as dates; None if they are no elapsed times."""
        key = kind, len(self)
        if key not in self._times:
            self._times[key] = _read_times(self, kind)
        return self._times[key]

    def counts(self, rows: int) -> list[int]:
        """How often each of `texts` occurs in the first `rows` rows."""
        codes = self.text_codes[self.text_rows < rows]
        counts: list[int] = np.bincount(codes, minlength=len(self._code_of)).tolist()
        return counts

    def _codes(self, texts: Collection[str]) -> list[int]:
        new = list(filterfalse(self._code_of.__contains__, dict.fromkeys(texts)))
        self._code_of.update(zip(new, range(len(self.texts), len(self.texts) + len(new)), strict=True))
        self.texts += new
        return [self._code_of[text] for text in texts]


def _read_times(raw: RawColumn, kind: ColumnKind) -> Times | None:
    if kind is ColumnKind.DATE:
        iso = watched(cell_values.days, raw.texts)
        others = (text for text, day in zip(raw.texts, iso, strict=True) if isnan(day))
        in_any_order = read_dates(raw.texts) if any(map(cell_values.looks_like_date, others)) else None
        return in_any_order or Times(iso, None)
    if not any(":" in text for text in raw.texts):
        return None
    counts = raw.counts(len(raw))
    clocks = sum(count for text, count in zip(raw.texts, counts, strict=True) if ":" in text)
    numbers = sum(count for value, count in zip(raw.amounts(), counts, strict=True) if value)
    return read_elapsed(raw.texts) if clocks > numbers + np.isfinite(raw.numbers).sum() else None


def kind_of(raw: RawColumn, rows: int) -> ColumnKind:
    """What most of the column's first `rows` cells are. That leaves a totals row out of the count."""
    total: Counter[_Look] = Counter()
    distinct: Counter[_Look] = Counter()
    texts, amounts = raw.texts, raw.amounts()
    unread = [text for text, amount in zip(texts, amounts, strict=True) if not amount]
    if not unread:
        return ColumnKind.NUMBER
    looks = iter(watched(_look_of, unread))
    for amount, count in zip(amounts, raw.counts(rows), strict=True):
        look = _Look.NUMBER if amount else next(looks)
        total[look] += count
        if count:
            distinct[look] += 1
    if set(distinct) <= {_Look.NUMBER, _Look.MISSING}:
        return ColumnKind.NUMBER
    held = raw.numbers[:rows][~np.isnan(raw.numbers[:rows])]
    total[_Look.NUMBER] += len(held)
    distinct[_Look.NUMBER] += len(set(held.tolist()))
    words = sum(total[look] for look in _WORDS)
    numbers = total[_Look.NUMBER] + total[_Look.LIMIT]
    dates = total[_Look.ISO_DATE] + total[_Look.OTHER_DATE]
    if dates >= words and dates > numbers:
        is_iso = total[_Look.ISO_DATE] >= total[_Look.OTHER_DATE]
        return ColumnKind.DATE if is_iso else _kind_of_times(raw, dates)
    if _are_bands(raw, distinct):
        return ColumnKind.TEXT
    if numbers >= words + dates or (not dates and _are_outnumbered_measurements(total, distinct)):
        return ColumnKind.NUMBER
    return ColumnKind.TEXT


def _are_bands(raw: RawColumn, distinct: Counter[_Look]) -> bool:
    """As <25, 25-29 and 30+ are. A few bands may be one whole number each, as in 0, 1-2 and 3+."""
    numbers, bands = distinct[_Look.NUMBER], distinct[_Look.BAND] + distinct[_Look.LIMIT]
    if not bands:
        return False
    if numbers > bands:
        return numbers <= _MOST_COUNTED_BANDS and _counts_up_to_bands(raw)
    if not numbers and not distinct[_Look.BAND]:
        # Limits on one side only, such as <0.5 and <0.1, are measurements that were all too small.
        sides = {text[0] in "<≤" for text in raw.texts if text.startswith(tuple("<≤>≥"))}
        return len(sides) == 2
    return distinct[_Look.BAND] > 0 and all(number.is_integer() for number in _different_numbers(raw))


def _counts_up_to_bands(raw: RawColumn) -> bool:
    """Whether the bands go on just where the whole numbers end, as in 0, 1, 2 and 3+."""
    numbers = sorted(_different_numbers(raw))
    starts = [re.split(r"\D", text)[0] for text in raw.texts if _BAND.fullmatch(text)]
    first = min((float(start) for start in starts if start), default=nan)
    return numbers == [first - below for below in range(len(numbers), 0, -1)]


def _different_numbers(raw: RawColumn) -> set[float]:
    """Whether they came as numbers or as text, which is read with a decimal point."""
    held = raw.numbers[~np.isnan(raw.numbers)]
    return {*held.tolist(), *(amount.point for amount in raw.amounts() if amount)}


def _are_outnumbered_measurements(total: Counter[_Look], distinct: Counter[_Look]) -> bool:
    """Whether the words stand in for numbers. The labels of groups would each repeat, numbers or not."""
    numbers = distinct[_Look.NUMBER] + distinct[_Look.LIMIT]
    words = sum(distinct[look] for look in _WORDS)
    if total[_Look.PLACEHOLDER] and total[_Look.WORD] == distinct[_Look.WORD] < numbers:
        return True
    numbers_repeat = total[_Look.NUMBER] > distinct[_Look.NUMBER]
    return numbers > 2 * words or (numbers == 2 * words and not numbers_repeat)


def _kind_of_times(raw: RawColumn, dates: int) -> ColumnKind:
    """`dates` is how many cells look like a date or a time. Most of them must be readable."""
    for kind in (ColumnKind.DATE, ColumnKind.NUMBER):
        times = raw.times(kind)
        if times and 2 * np.isfinite(times.values)[raw.text_codes].sum() > dates:
            return kind
    return ColumnKind.OTHER_DATE


def _look_of(text: str) -> _Look:
    """Of a text that is no number."""
    if cell_values.is_missing_number(text):
        return _Look.MISSING
    if cell_values.looks_like_date(text):
        return _Look.OTHER_DATE if isnan(cell_values.days(text)) else _Look.ISO_DATE
    if _LIMIT.fullmatch(text):
        return _Look.LIMIT
    if _BAND.fullmatch(text):
        return _Look.BAND
    return _Look.PLACEHOLDER if cell_values.is_placeholder(text) else _Look.WORD


def typed(name: str, raw: RawColumn, kind: ColumnKind, mark: DecimalMark) -> Column:
    """The column as this kind. It takes over the storage of `raw`, whose numbers it fills in."""
    if kind not in (ColumnKind.NUMBER, ColumnKind.DATE):
        return as_levels(name, raw, kind, cell_values.spelled)
    times = raw.times(kind)
    values = times.values if times else _numbers(raw, mark)
    if times and kind is ColumnKind.NUMBER:
        # Among elapsed times a bare number has no known unit, unless it is zero.
        values = [0.0 if text == "0" else value for text, value in zip(raw.texts, values, strict=True)]
    strays = [
        text if isnan(value) and not cell_values.is_missing_number(text) else None
        for text, value in zip(raw.texts, values, strict=True)
    ]
    codes, texts = None, strays
    numbers = raw.numbers
    if times:
        codes, texts = _with_numbers_spelled(raw, strays, cell_values.spelled)
        zero = (numbers == 0) & (kind is ColumnKind.NUMBER)
        numbers[~zero], codes[zero] = nan, -1
    elif any(strays):
        codes = raw.codes
    numbers[raw.text_rows] = np.array(values, np.float64)[raw.text_codes]
    return column_of(name, kind, numbers, codes, texts)


def as_levels(name: str, raw: RawColumn, kind: ColumnKind, spell: Callable[[float], str]) -> Column:
    """The column as a kind that holds only texts. `spell` writes out the cells that came as numbers."""
    levels = [None if cell_values.is_missing_text(text) else text for text in raw.texts]
    return column_of(name, kind, None, *_with_numbers_spelled(raw, levels, spell))


def usual_symbol(raw: RawColumn) -> str:
    """The percent or currency sign of most of the column's numbers; "" if most have none."""
    symbols: Counter[str] = Counter()
    for amount, count in zip(raw.amounts(), raw.counts(len(raw)), strict=True):
        if amount:
            symbols[amount.symbol] += count
    if not any(symbols):
        return ""
    bare = symbols.pop("", 0) + np.count_nonzero(~np.isnan(raw.numbers))
    symbol, count = symbols.most_common(1)[0]
    return "" if symbol == "%" and count < bare else symbol


def _numbers(raw: RawColumn, mark: DecimalMark) -> list[float]:
    amounts = raw.amounts()
    symbol = usual_symbol(raw)
    # Beside 12%, a bare 0.15 may be on either scale; beside $12, €15 is in another unit. Both stay strays.
    allowed = {symbol} if symbol == "%" else {symbol, ""}
    return [a.under(mark) if a and (a.symbol in allowed or a.point == 0) else nan for a in amounts]


def _with_numbers_spelled(
    raw: RawColumn, texts: list[str | None], spell: Callable[[float], str]
) -> tuple[NDArray[np.int32], list[str | None]]:
    codes, held = raw.codes, ~np.isnan(raw.numbers)
    values, which = np.unique(raw.numbers[held], return_inverse=True)
    codes[held] = which + len(texts)
    return codes, [*texts, *map(spell, values.tolist())]


def column_of(
    name: str,
    kind: ColumnKind,
    numbers: NDArray[np.float64] | None,
    codes: NDArray[np.int32] | None,
    texts: Sequence[str | None],
) -> Column:
    """A read-only column, whose texts are those in use, in order and each once. None is a missing cell."""
    kept: list[str] = []
    if codes is not None:
        used = np.bincount(codes + 1, minlength=len(texts) + 1)[1:].tolist()
        kept = sorted({text for text, count in zip(texts, used, strict=True) if count and text})
        place: dict[str | None, int] = {text: code for code, text in enumerate(kept)}
        codes = np.array([*(place.get(text, -1) for text in texts), -1], np.int32)[codes]
        codes.flags.writeable = False
    if numbers is not None:
        numbers.flags.writeable = False
    return Column(name, kind, numbers, codes if kept or numbers is None else None, tuple(kept))


def codes_of(column: Column) -> NDArray[np.int32]:
    """A copy of its codes, which are all -1 if it has no texts."""
    return np.full(len(column.missing), -1, np.int32) if column.codes is None else column.codes.copy()


def raw_of(*columns: Column) -> RawColumn:
    """Their cells again, one column under another, to be read as another kind or to be stacked."""
    raw = RawColumn()
    for column in columns:
        start = len(raw)
        raw.add_coded(codes_of(column), column.texts)
        if column.numbers is not None:
            raw.numbers[start:] = column.numbers
    return raw
