"""Settles the decimal mark, once for a whole file."""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import IntEnum
from math import isnan
from typing import NamedTuple

import numpy as np

from core.base.findings import Code, Finding, InputError, Severity
from core.tables.cell_values import amount, spelled
from core.tables.columns import RawColumn
from core.text.numbers import DecimalMark
from core.text.phrases import counted, quoted

_BASELINES = {1.0, 100.0}  # Relative measurements start from these, which are often typed without decimals.


class AmbiguousDecimal(InputError):
    """Nothing in the file tells whether 1,234 is about one or about a thousand. Ask, then read it again."""


class _Doubt(IntEnum):
    """How strongly whole numbers suggest that the points beside them mark thousands."""

    SOME = 1  # There are a few, where a measurement to three decimals is whole once in a thousand.
    MANY = 2  # They are over a quarter of the column's values.
    CLOSER = 3  # The column's values lie closer together if the points mark thousands.


class _WholeBeside(NamedTuple):
    """Two cells of one column, such as 997 and 1.038."""

    doubt: _Doubt
    whole: str
    pointed: str


def _whole_beside_point(raw: RawColumn) -> _WholeBeside | None:
    """None if the column reads naturally with a decimal point, or cannot be read otherwise."""
    read = [(text, value) for text, value in zip(raw.texts, raw.amounts(), strict=True) if value]
    pointed = {abs(value.point): text for text, value in read if value.is_ambiguous and "." in text}
    if not pointed:
        return None
    written = {abs(value.point): text for text, value in read if value.point == value.comma != 0}
    # These are a workbook's own numbers, or the middle of a large file.
    held = np.abs(raw.numbers[np.abs(raw.numbers) > 0])
    wholes = np.concatenate([list(written), held[held == held.round()]])
    # Thousands marks would not be left out of 1500, nor allow 0.125.
    if not len(wholes) or wholes.max() >= 1000 or (held < 1).any():
        return None
    low, high, most = min(pointed), max(pointed), float(wholes.max())
    # The step from the largest whole number up to the smallest thousand, or down to the largest decimal.
    if 1000 * low / most < most / high:
        doubt = _Doubt.CLOSER
    elif len(written) > 1 and 3 * len(written) > len(pointed):
        doubt = _Doubt.MANY
    elif set(written) - _BASELINES:
        doubt = _Doubt.SOME
    else:
        return None
    return _WholeBeside(doubt, written.get(most, spelled(most)), pointed[low])


class MarkEvidence:
    """What the cells of the number columns say about the decimal mark."""

    def __init__(self, columns: Sequence[RawColumn]) -> None:
        self._sure: Counter[DecimalMark] = Counter()  # Cells that are numbers under this mark alone.
        self._unsure: Counter[DecimalMark] = Counter()  # Cells such as 1,234, by the mark that they hold.
        self._example: dict[tuple[DecimalMark, bool], str] = {}
        for raw in columns:
            for text, value, count in zip(raw.texts, raw.amounts(), raw.counts(len(raw)), strict=True):
                if value is None or value.point == value.comma:
                    continue
                unsure = value.is_ambiguous
                mark: DecimalMark = "," if ("," in text if unsure else isnan(value.point)) else "."
                (self._unsure if unsure else self._sure)[mark] += count
                self._example.setdefault((mark, unsure), text)
        wholes = filter(None, map(_whole_beside_point, columns))
        self._beside = None if self.shown else max(wholes, default=None)

    @property
    def shown(self) -> DecimalMark:
        """The mark that most of the telling cells have; "" if they do not tell."""
        lead = self._sure["."] - self._sure[","]
        return "." if lead > 0 else "," if lead < 0 else ""

    def settled(self, separator: str) -> DecimalMark:
        """The file's mark. With nothing to go by, 1,234 is asked about, and so is 1.234 beside 997."""
        remedy = "no other cell tells which. Choose the decimal mark (on the command line, with --decimal)."
        if not self.shown and self._unsure[","]:
            raise AmbiguousDecimal(f"{self._either(',')}, and {remedy}")
        # Where commas part the fields, the decimal mark is seldom a comma.
        if self._beside and self._beside.doubt >= (_Doubt.CLOSER if separator == "," else _Doubt.MANY):
            raise AmbiguousDecimal(f"{self._either_beside(self._beside)}, and {remedy}")
        return self.shown or "."

    def findings(self, mark: DecimalMark, separator: str) -> Iterator[Finding]:
        """What to say about a mark that was found, and not chosen by the user."""
        other: DecimalMark = "." if mark == "," else ","
        name = "comma" if mark == "," else "point"
        remedy = "If that is wrong, choose the other decimal mark."
        if self._sure[other]:
            problem = (
                f"The file has both decimal points and decimal commas. It was read with a decimal {name}, so "
                f"{counted(self._sure[other], 'cell')}, such as {quoted(self._example[other, False])}, "
                "could not be read."
            )
            yield Finding(Code.MIXED_DECIMAL, Severity.CAUTION, problem, "Use one mark throughout.")
        if self._unsure[other]:
            weak = self._sure[other] or self._unsure[other] > 3 * self._sure[mark]
            problem = (
                f"{self._either(other)}. It was read as the larger, as other cells have a decimal {name}."
            )
            yield Finding(Code.THOUSANDS, Severity.CAUTION if weak else Severity.NOTE, problem, remedy)
        elif self._beside:
            problem = f"{self._either_beside(self._beside)}. It was read as the smaller."
            yield Finding(Code.THOUSANDS, Severity.CAUTION, problem, remedy)
        elif self._unsure["."] and not self._sure["."] and separator == ";":
            # Where files have semicolons, a point often marks thousands.
            problem = f"{self._either('.')}. It was read as the smaller."
            yield Finding(Code.THOUSANDS, Severity.CAUTION, problem, remedy)

    def _either(self, mark: DecimalMark) -> str:
        text = self._example[mark, True]
        return f"The cell {quoted(text)} could mean {_both_values(text)}"

    def _either_beside(self, cells: _WholeBeside) -> str:
        values = _both_values(cells.pointed)
        return f"Beside {quoted(cells.whole)}, the cell {quoted(cells.pointed)} could mean {values}"


def _both_values(text: str) -> str:
    value = amount(text)
    assert value
    small, large = sorted((value.point, value.comma), key=abs)
    return f"{spelled(small)} or {spelled(large)}"
