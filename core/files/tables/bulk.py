"""Parses the middle of a large text file with pandas, a block of lines at a time."""

import io
from collections.abc import Collection

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from core.base.record import Value
from core.files.tables.body import is_filler
from core.tables.cell_values import MISSING_TEXT, is_missing_number, tidy
from core.text.numbers import DecimalMark

# A block of one column: numbers, or codes into texts.
Piece = NDArray[np.float64] | tuple[NDArray[np.intp], list[str]]

_MISSING_NUMBER = [*MISSING_TEXT, "NaN", "nan", "NULL", "null", "n/a", "?", "."]


class Parsed(Value):
    pieces: list[Piece]
    rows: int
    may_be_short: bool  # pandas pads a short row without a word, which leaves the last column missing.


def parse_block(
    text: str, separator: str, mark: DecimalMark, width: int, plain: Collection[int]
) -> Parsed | None:
    """None if the block has anything but rows of `width` fields. pandas releases the GIL as it parses."""
    if "\0" in text or ("#" in text and _has_comment(text)):
        return None
    try:
        frame = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=r"\s+" if separator == " " else separator,
            decimal=mark,
            header=None,
            skipinitialspace=" " in text,  # It makes the parser a third slower.
            keep_default_na=False,
            na_values={place: _MISSING_NUMBER if place in plain else [""] for place in range(width)},  # type: ignore[misc]
            dtype={place: object for place in range(width) if place not in plain},
            low_memory=False,
        )
    except (ValueError, OverflowError):
        return None
    pieces = [_piece(series) for _, series in frame.items()]
    if len(pieces) < width or not all(_blank(piece).all() for piece in pieces[width:]):
        return None
    empty = np.ones(len(frame), bool)
    for piece in pieces:
        empty &= _blank(piece, fillers=True)
        if not empty.any():
            return Parsed(pieces[:width], len(frame), len(pieces) > width or bool(_blank(pieces[-1]).any()))
    return None


def _has_comment(text: str) -> bool:
    starts = (line[:12].split()[0] for line in text.split("\n") if line.lstrip(" ").startswith("#"))
    return any(not is_missing_number(start[:4]) and not start[1:2].isdigit() for start in starts)


def _piece(series: "pd.Series[float]") -> Piece:
    if series.dtype.kind in "fiu":
        numbers = np.asarray(series, np.float64)
        if not np.isinf(numbers).any():
            return numbers
    codes, texts = pd.factorize(series)
    return codes, [tidy(str(text)) for text in texts.tolist()]


def _blank(piece: Piece, fillers: bool = False) -> NDArray[np.bool_]:
    if not isinstance(piece, tuple):
        return np.isnan(piece)
    codes, texts = piece
    blank = [not text or (fillers and text[0] in ":-=_+`" and is_filler([text])) for text in texts]
    return np.array([*blank, True])[codes]
