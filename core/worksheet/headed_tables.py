"""Finds the tables in pasted text by their headings, with the models in rows or in columns.

Cells may stand between separators, or under their headings as a console prints them. Text from a PDF has
neither, so there the cells are counted, and a row that cannot be counted with certainty is refused.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import groupby, pairwise

from msgspec.structs import replace

from core.base import limits
from core.base.record import Value
from core.text.numbers import readings
from core.worksheet.candidates import Measure
from core.worksheet.headings import Holds, Meaning, columns_of, heading_spans, meaning_of, without_marks

_SPACES = " "  # Stands for the separator of a table that has none.
_SEPARATORS = "\t|;&,"
_LONGEST_LINE = 4000
_LONGEST_HEADER = 1000
_PREFIX = re.compile(r"^\ufeff|^\s*#+[>']?(?= (?!of |(?:free )?par)|$)")  # From knitr and reprex.
_RULE = re.compile(r"[\s|:+=_─-╿-]*|\s*(?:\\\w+\s*|```.*|(?:<\w+>\s*)+)")
_MAY_BE_HEADINGS = re.compile(r"[ab]ic|sbc|schwar|akaike|bayes|lik|log ?l|\bll|ℓ|rss|sse", re.IGNORECASE)
_DIGIT = re.compile(r"\d")
_HOLDS_A_FIGURE = re.compile(r"(?<![^\s|;&,])[-−]?\d[\d.]+(?![^\s|;&,])(?![^()]{0,40}\))")
_MISSING = re.compile(r"[-−–—/.]*|N[./]?A\.?|NaN|-?Inf", re.IGNORECASE)
_FOOTNOTE = re.compile(r"(?<=\d)(?: ?(?:[*†‡§¶#]|\[\w\]|\([^()]{1,20}\)|[a-z](?:,[a-z])*)){0,3}\.?$")
_ENDS_A_TABLE = re.compile(r"\s*(?:>|\. \w|Notes?\b|Signif|Warning|Abbrev|\[1\])|.*<-", re.IGNORECASE)
_AWAITS_A_NUMBER = re.compile(r"model|class|profile|cluster|group|step|lag|.*[=#]", re.IGNORECASE)
_SUBHEADINGS = 3  # The most lines without figures that may stand between two rows.
_LINES_BETWEEN = 6  # The most that may stand between two figures of one model, where models are in columns.
_LINES_UP_TO_NAMES = 60


class HeadedTable(Value):
    """A row for each model, whichever way the text had it. The first column holds the names."""

    headings: tuple[str, ...]
    rows: tuple[Sequence[str], ...]
    has_separators: bool = False
    is_turned: bool = False  # The text has the models in columns.
    unmatched: str = ""  # A line whose cells cannot be matched with the headings.
    start: int = 0  # The place of its first line in the text.

    @cached_property
    def columns(self) -> dict[Meaning, int]:
        return columns_of(self.headings)

    @property
    def has_criterion(self) -> bool:
        return Measure.BIC in self.columns or Measure.AIC in self.columns

    def cells(self, meaning: Meaning) -> list[str]:
        """The column with this meaning. Its cells are empty if the table has none."""
        return [row[self.columns[meaning]] if meaning in self.columns else "" for row in self.rows]


@lru_cache(4096)
def bare_figure(cell: str) -> str | None:
    """A number without its footnote marks, or "" for a sign that there is none. None for any other text."""
    text = _FOOTNOTE.sub("", without_marks(cell).strip(" *_${}"))
    return text if readings(text) else "" if _MISSING.fullmatch(text) else None


def tables_in(text: str) -> Iterator[HeadedTable]:
    """Every table that has a heading for a fit, or for n and a count."""
    tidied = enumerate(map(_tidied, text.splitlines()))
    starts_and_lines = [(start, line) for start, line in tidied if not _RULE.fullmatch(line)]
    lines, at = [line for _, line in starts_and_lines], 0
    while at < len(lines):
        table, last = _in_columns(lines, at) or _in_rows(lines, at) or (None, at)
        if table:
            yield replace(_with_names(table), start=starts_and_lines[at][0])
        at = last + 1


def first_headings(text: str) -> Sequence[str]:
    """Those of the first thing that looks like a table, whatever they mean."""
    if table := next(tables_in(text), None):
        return table.headings
    for above, line in pairwise(filter(re.compile(r"\w").search, map(_tidied, text.splitlines()))):
        separator = next((mark for mark in _SEPARATORS if mark in above and mark in line), _SPACES)
        headings, cells = split_cells(above, separator), split_cells(line, separator)
        figures = sum(1 for cell in cells if bare_figure(cell))
        # Sentences have the other separators too.
        is_row = figures > 0 if separator in "\t|" else 2 * figures >= len(cells)
        is_header = len(headings) > 1 and not any(map(bare_figure, headings))
        if is_header and is_row and abs(len(cells) - len(headings)) <= 1:
            return headings
    return []


def _tidied(line: str) -> str:
    """Without a comment mark before it, and with plain spaces and bars."""
    line = _PREFIX.sub("", line[:_LONGEST_LINE]).rstrip(" \\")
    if line.isascii():
        return line
    line = re.sub(r"(?<=\d)[\xa0\u2009\u202f](?=\d{3}\b)", "'", line)  # These spaces are thousands marks.
    return re.sub(r"− (?=\d)", " −", re.sub(r"[^\S\t]", " ", line).replace("│", "|"))


def split_cells(line: str, separator: str = _SPACES) -> list[str]:
    """A separator within quotes or brackets, as in ARIMA(1,1,0), belongs to its cell."""
    if separator == _SPACES:
        return line.replace("|", " ").split()
    line = line.strip().removeprefix("|") if separator == "|" else line
    masked = re.sub(r'"[^"]*"|\([^()\t]*\)', lambda part: "_" * len(part[0]), line)
    edges = [-1, *(found.start() for found in re.finditer(re.escape(separator), masked)), len(line)]
    return [line[start + 1 : end].strip().strip('"') for start, end in pairwise(edges)]


def _is_enough(headings: Sequence[str]) -> bool:
    columns = columns_of(headings)
    has_fit = any(isinstance(meaning, Measure) or meaning is Holds.MINUS_LOGLIK for meaning in columns)
    has_counts = Holds.N in columns and (Holds.P in columns or Holds.K in columns)
    return Measure.BIC in columns or has_counts or (has_fit and len(columns) > 1)


def _figure_places(headings: Sequence[str]) -> list[int]:
    """The columns that are read as numbers. Without a sum of squares, a column headed p is not."""
    columns = columns_of(headings)
    has_squares = any(isinstance(meaning, Measure) and not meaning.is_likelihood for meaning in columns)
    unread = {Holds.NAME, Holds.RESPONSE, *([] if has_squares else [Holds.P])}
    return [place for meaning, place in columns.items() if meaning not in unread]


def _with_names(table: HeadedTable) -> HeadedTable:
    """Fills in the first column. If that leaves two rows with one name, the columns after it join in."""
    headings, rows = list(table.headings), table.rows
    counts_up = {row[1] for row in rows} in ({str(low + i) for i in range(len(rows))} for low in (0, 1, 2))
    is_unnamed = Holds.NAME not in table.columns and not any(row[0] for row in rows)
    if is_unnamed and counts_up and headings[1].upper() in ("K", "N") and Measure.BIC in table.columns:
        headings[1] = "Model"  # Papers use both letters for the number of classes, or of lags.
    before_figures = enumerate(headings[: min(_figure_places(headings))])
    leading = [place for place, heading in before_figures if meaning_of(heading) in (None, Holds.NAME)]
    places = list(dict.fromkeys([0, columns_of(headings).get(Holds.NAME, 0), *leading]))
    for count in range(1, len(places) + 1):
        names = [" ".join(without_marks(row[i]).strip("* ") for i in places[:count]).strip() for row in rows]
        if all(names) and len(set(names)) == len(names):
            break
    named = tuple([name, *row[1:]] for name, row in zip(names, rows, strict=True))
    return replace(table, headings=tuple(headings), rows=named)


def _in_columns(lines: Sequence[str], first: int) -> tuple[HeadedTable, int] | None:
    """The table whose first known heading starts this line, with the place of its last line."""
    found: dict[str, list[str]] = {}
    separator, last = _SPACES, first
    for at in range(first, len(lines)):
        labelled = _labelled(lines[at])
        if at > last + _LINES_BETWEEN or (labelled[1][0] in found if labelled else not found):
            break
        if labelled:
            separator, (label, *cells) = labelled
            found[label], last = cells, at
    if not _is_enough(list(found)):
        return None
    fits = {label: cells for label, cells in found.items() if isinstance(meaning_of(label), Measure)}
    width = max(map(len, (fits or found).values()))
    uneven = [label for label, cells in found.items() if len(cells) != width and separator == _SPACES]
    columns = {label: (cells + [""] * width)[:width] for label, cells in found.items() if label not in uneven}
    above = lines[max(first - _LINES_UP_TO_NAMES, 0) : first] if width > 1 else []
    tries = (_names_in(line, separator, width) for line in reversed(above))
    has_names = Holds.NAME in columns_of(list(columns))
    names = next((names for names in tries if names and not has_names), [""] * width)
    rows = tuple(row for row in zip(names, *columns.values(), strict=True) if any(row[1:]))
    unmatched = next((" ".join([label, *fits[label]]) for label in uneven if label in fits), "")
    return HeadedTable(("", *columns), rows, separator != _SPACES, True, unmatched), last


def _labelled(line: str) -> tuple[str, list[str]] | None:
    """The separator and the cells of a line that has a known heading, and then figures."""
    for separator in filter(line.__contains__, _SEPARATORS):
        if meaning_of(line.lstrip("| ").partition(separator)[0]):
            label, *cells = _trimmed(split_cells(line, separator)) or [""]
            if any(map(bare_figure, cells)) or (meaning_of(label) is Holds.RESPONSE and len({*cells}) == 1):
                return separator, [label, *cells]
    parts = re.match(r"\s*(\S.{0,60}?)\s+([-−]?\.?\d.*)", line)
    if parts and meaning_of(parts[1]) and None not in map(bare_figure, parts[2].split()):
        return _SPACES, [parts[1], *parts[2].split()]
    return None


def _names_in(line: str, separator: str, width: int) -> list[str]:
    """The names of the models, if this line has one for each column."""
    ways = [split_cells(line, separator)[1 : width + 1]]
    if separator == _SPACES:
        splits = re.split(r" {2,}", line.strip()), re.findall(r"[^\W\d]+ \d+\b|\d+ [^\W\d]+|\S+", line)
        ways = [cells[-width:] for cells in (*splits, line.split()) if len(cells) <= width + 1]
    for names in ways:
        has_figures = any(re.fullmatch(r"\W*\d*[.,]\d+\W*|yes|no", name.lower()) for name in names)
        if len(set(filter(None, names))) == width and not has_figures:
            return names
    return []


def _in_rows(lines: Sequence[str], first: int) -> tuple[HeadedTable, int] | None:
    """The table whose headings are this line, with the place of its last line."""
    header = lines[first]
    if re.fullmatch(r"(?: *\w+ ?[=:] *[-\d.]+,?(?!\S)){2,}", header):  # As in AIC=205.57  BIC=210.04.
        labels, figures = zip(*re.findall(r"(\w+) ?[=:] *([-\d.]+)", header), strict=True)
        return (HeadedTable(("", *labels), (["", *figures],)), first) if {"AIC", "BIC"} <= {*labels} else None
    has_rows = len(header) <= _LONGEST_HEADER and _DIGIT.search("".join(lines[first + 1 : first + 3]))
    if not has_rows or _HOLDS_A_FIGURE.search(header):
        return None
    spans = heading_spans(header.replace("|", " ")) if _MAY_BE_HEADINGS.search(header) else []
    ways = {separator: split_cells(header, separator) for separator in _SEPARATORS if separator in header}
    if "\t" not in ways:
        ways[_SPACES] = [header[left:right] for left, right in spans]
    separator, headings = next((way for way in ways.items() if _is_enough(way[1])), (_SPACES, []))
    if not headings or _ENDS_A_TABLE.match(header):
        return None
    below, last = _lines_of_rows(lines, first, separator, headings)
    # A sentence may mention BIC too, and the next line may happen to end in a number.
    if len(below) < (2 if separator == _SPACES and len(columns_of(headings)) == 1 else 1):
        return None
    if separator == _SPACES:
        is_padded = any("  " in line for line in (header, *below))
        rows = (is_padded and _aligned(below, spans, headings)) or _counted(below, headings)
    else:
        rows = _separated([split_cells(line, separator) for line in below], headings)
    if len(columns_of(headings)) == 1 and not any(rows):
        return None  # That line was only a title.
    unmatched = next((line for line, row in zip(below, rows, strict=True) if not row), "")
    table = HeadedTable(("", *headings), tuple(filter(None, rows)), separator != _SPACES, False, unmatched)
    return table, last


def _lines_of_rows(
    lines: Sequence[str], header: int, separator: str, headings: Sequence[str]
) -> tuple[list[str], int]:
    """With the place of the last. Below a subheading, a line with only small whole numbers is no row."""
    rows: list[str] = []
    last, fewest, long_before = header, min(len(_figure_places(headings)), 2), 0
    for at in range(header + 1, len(lines)):
        line, cells = lines[at], split_cells(lines[at], separator)
        figures = [bare_figure(cell) for cell in cells]
        has_ended = _ENDS_A_TABLE.match(line) or (not any(figures) and _is_enough(cells))
        if has_ended or at > last + (_SUBHEADINGS if rows else 1) + 1 or len(rows) > limits.CANDIDATES:
            break
        labelled = _labelled(line)
        if labelled and meaning_of(labelled[1][0]) is Measure.BIC and not all(map(meaning_of, headings)):
            return [], header  # That line was only a title, and the models are in columns.
        if separator == _SPACES:
            run = _run_of_figures(cells, fewest)[1]
            is_row = any(figures) and run >= fewest and (fewest > 1 or figures[-1] is not None)
        else:
            is_row = len(cells) > 1 and (any(figures) or len(cells) == len(headings))
        long = sum(1 for figure in figures if figure and len(figure) > 2)
        if is_row and (at == last + 1 or long >= long_before):
            rows.append(line)
            last, long_before = at, min(long, fewest)
        elif len(rows) == 1 and re.match(r"\s*-?\d+\.\d", rows[0]):
            break  # A summary has one row, with no name.
    return rows, last


def _separated(rows: list[list[str]], headings: Sequence[str]) -> list[list[str]]:
    """Each row as its name, if it has one outside the headings, and its cells. Empty if it does not fit."""
    places, width, blanks = _figure_places(headings), len(_trimmed(headings)), [""] * len(headings)
    lengths = {len(_trimmed(row)) for row in rows}
    # There may be no heading over the names.
    if places[0] == 0 and (width + 1 in lengths or all(bare_figure(row[0]) is None for row in rows)):
        return [(row + blanks)[: len(headings) + 1] for row in rows]
    # One heading may span several columns. That does no harm only to the right of all that is read.
    may_run_on = len(lengths) > 1 and places[-1] < width - 1 and all(map(meaning_of, headings[: places[-1]]))

    def fits(row: list[str]) -> bool:
        # Below a cell of a web page that spans several rows, the cells move to the left.
        pairs = zip(row[: places[0]], rows[0], strict=False)
        has_moved = len(row) < len(rows[0]) and any(bare_figure(a) and not bare_figure(b) for a, b in pairs)
        return (len(_trimmed(row)) <= width or may_run_on) and not has_moved

    return [["", *row, *blanks][: len(headings) + 1] if fits(row) else [] for row in rows]


def _trimmed(cells: Sequence[str]) -> Sequence[str]:
    """Without the empty cells at the end."""
    return cells[: max((place + 1 for place, cell in enumerate(cells) if cell), default=0)]


def _aligned(lines: Sequence[str], spans: list[tuple[int, int]], headings: Sequence[str]) -> list[list[str]]:
    """The rows, if every figure ends where its heading ends, or starts where it starts."""
    for edge in (1, 0):
        rows = []
        for line in lines:
            words = {word.span()[edge]: word for word in re.finditer(r"[^\s|]+", line)}
            under = [words.get(span[edge]) for span in spans]
            if not all(under[place] for place in _figure_places(headings)):
                break
            start = next((word.start() for word in under if word and bare_figure(word[0])), 0)
            rows.append([line[:start].strip("| "), *(word[0] if word else "" for word in under)])
        else:
            return rows
    return []


def _run_of_figures(words: Sequence[str], fewest: int) -> tuple[int, int]:
    """Where the figures of a row start, and how many follow each other. A name may hold a lone number."""
    runs, start = [(len(words), 0)], 0
    for is_figure, run in groupby(bare_figure(word) is not None for word in words):
        length = len(list(run))
        runs += [(start, length)] if is_figure else []
        start += length
    return next((run for run in runs if run[1] >= max(fewest, 2)), runs[-1])


def _counted(lines: Sequence[str], headings: Sequence[str]) -> list[list[str]]:
    """The rows of a table whose cells can only be counted. A row that does not fit is empty."""
    places = _figure_places(headings)
    named = 1 if places[0] > 0 else 0  # Whether the first heading stands over the names.
    width = len(headings) - named
    split = [split_cells(line) for line in lines]
    starts = [_run_of_figures(words, min(places[-1] + 1 - named, 3))[0] for words in split]
    stems = [" ".join(words[:start]) for words, start in zip(split, starts, strict=True)]
    has_more = any(len(words) - start > width for words, start in zip(split, starts, strict=True))
    counts_up = all(split[i][start : start + 1] == [str(i + 1)] for i, start in enumerate(starts))
    rows = []
    for words, start, stem in zip(split, starts, stems, strict=True):
        # Whether the first number belongs to the name, as in “Model 2”.
        if stem:
            awaits_one = stems.count(stem) > 1 or bool(_AWAITS_A_NUMBER.fullmatch(stem))
            is_short = len("".join(words[start : start + 1])) <= 3
            start += (awaits_one and is_short) or bool(counts_up and named and len(words) - start != width)
        else:
            start += bool(named or has_more)
        cells = _under(words[start:], headings[named:])
        rows.append([" ".join(words[:start]), *[""] * named, *cells] if cells else [])
    return rows


def _under(cells: list[str], headings: Sequence[str]) -> list[str]:
    """A cell for each heading, or none.

    An unknown heading may be several words, and its cell may be empty or be several words. So where the
    counts differ, cells are counted from an end of the row that has only known headings.
    """
    width, places = len(headings), _figure_places(headings)
    fits = [place for place in places if isinstance(meaning_of(headings[place]), Measure)]
    joined = list(cells)
    for place in fits:  # A space may be a thousands mark.
        pair = "'".join(joined[place : place + 2])
        if re.fullmatch(r"[-−]?\d{1,3}'\d{3}(?:[.,]\d+)?", pair):
            joined[place : place + 2] = [pair]
    if len(cells) > width and len(cells) - len(joined) == len(fits) > 1:
        cells = joined
    if len(cells) == width:
        return cells
    if any(re.fullmatch(r"\d\d?", cells[i]) for i in fits if i < len(cells)):
        return []  # That number is more likely the end of the name, so the cells have moved.
    ends_in_figure = places[-1] == width - 1
    if not ends_in_figure and len(cells) > places[-1] and all(map(meaning_of, headings[: places[-1]])):
        return (cells + [""] * width)[:width]
    known = next((count for count in range(width) if not meaning_of(headings[-1 - count])), 0)
    if ends_in_figure and 0 < known < len(cells):
        return [""] * (width - known) + cells[-known:]
    return []
