"""Makes pasted text uniform: one space between cells, and no rules, quoting marks or empty lines."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

# No layout needs more, and the cap bounds the work of every pattern.
_LONGEST_LINE = 1000

_PLAIN = str.maketrans(
    dict.fromkeys([*map(chr, range(0x2500, 0x2580)), "|"], " ")  # Table borders.
    | dict.fromkeys("\ufeff\u200b\u00ad", "")
    | dict.fromkeys("−–", "-")
    | dict.fromkeys("‘’", "'")
)
# What knitr, reprex, R's prompt and quoted mail put before a line.
_PREFIX = re.compile(r"^(?:#+[>']?\s*|>+\s*)+")
_CONTENT = re.compile(r"(?!```|~~~).*?[\w()]")
_NUMBER = re.compile(
    r"[<+-]?(?:[.,]?\d[\d.,]*(?:[eE][+-]?\d+)?%?[a-z]?(?:,[a-z])*|NA|NaN|nan|Inf|inf|#N/A|\.)"
)


def plain_lines(text: str) -> list[str]:
    # NFKC turns no-break spaces into spaces, and SPSS's raised footnote letters into letters.
    lines = unicodedata.normalize("NFKC", text).translate(_PLAIN).splitlines()
    tidied = (_PREFIX.sub("", " ".join(line.split())[:_LONGEST_LINE]) for line in lines if line)
    return [line for line in tidied if _CONTENT.match(line)]


def matches(pattern: str, lines: Iterable[str]) -> Iterator[re.Match[str]]:
    """A match for each line that holds the pattern; its `string` is the whole line."""
    return filter(None, map(re.compile(pattern).search, lines))


def first(pattern: str, lines: Iterable[str]) -> re.Match[str] | None:
    return next(matches(pattern, lines), None)


def split_row(line: str) -> tuple[str, list[str]]:
    """A table row as its label and the figures that end it, without significance stars or a `<`."""
    words = [word for word in line.rstrip("*. ").split() if word != "<"]
    start = len(words)
    while start and _NUMBER.fullmatch(words[start - 1]):
        start -= 1
    if start == 0 and words and words[0].isalpha():  # A variable may be called inf.
        start = 1
    return " ".join(words[:start]), words[start:]
