"""Finds a table's header, by reading up from its body. The line numbers are those of the example in `body`.

1. The first observation. From the body's top, rows that fit its pattern are added, up to a row that opens a
   table: a full row of names, or a marker such as `[Data]`. That gives line 5.
2. The candidates. These are the rows above it with words over the numeric columns, up to an empty line, a
   marker or a setting (a key with its value). They are lines 3 and 4.
3. The header. It is the best candidate by `_HeaderRank`. Line 4 holds units, so line 3 wins.
4. More of the header. Units and the like under the names are skipped. Names that repeat get the groups above
   them in front, as in `Run 1 Time`.

With no candidate, the first row is a header only if its numbers are names, such as years.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from core.base.findings import Code, Finding, InputError, Severity
from core.files.tables.body import Row, RowPattern, line_or_row, starts_plate_grid
from core.tables.cell_values import RawCell, is_missing_number, is_placeholder, is_value, is_word, spelled
from core.text.phrases import counted, listed, quoted

_CHOOSE_HEADER = "If that is wrong, choose the header row."
_MOST_GROUP_ROWS = 6  # Rows further above the names are titles or settings.
# So many rows that look like data may be results or settings: above plain names, and above a gap or a marker.
_MOST_ABOVE_NAMES = 2
_MOST_ABOVE_BREAK = 10
_UNIT = (
    r"[kcdmnpµμuMGh]?(m|g|s|l|L|mol|M|Pa|Hz|V|A|W|Wh|J|N|K|Ω|S|bar|cal|eV|B)"
    r"|sec|min|h|hrs?|d|yrs?|°[CF]?|deg ?[CF]?"
    r"|%|‰|[$€£]|USD|EUR|pp[mbt]|ft|in|lbs?|oz|mi|mph|mpg|hp|ha|t|rpm|psi|atm|mmHg|dB|rad|a\.?u\.?|[CF1]|units?"
    r"|(second|minute|hour|day|week|month|year|gram|meter|metre|degree|dollar|count)s?|percent|inches"
)
_UNITS = re.compile(rf"[(\[].*[)\]]|\{{.*|({_UNIT})(\^?-?[\d²³¹⁻]+)?([/·*. ]({_UNIT})(\^?-?[\d²³¹⁻]+)?)*")
_WELL = re.compile(r"[A-P]\d+")  # A plate's A2 is no square ampere.
_NO_UNIT = {"-", "–"}
_LIMIT = re.compile(r"[<>][^<>]*")
# What instruments call their settings, and what nobody would call a column of numbers.
_SETTING_NAME = re.compile(
    r"(\w+[ _])?(operator|user|analyst|author|instrument|device|detector|lamp|mode|method|software|firmware"
    r"|title|comments?|description|file|name|type|units?)",
    re.IGNORECASE,
)


class TableTop(NamedTuple):
    """Where a table starts, and what to say about the rows above its data."""

    header: Row | None
    start: int  # The index of the first data row.
    findings: tuple[Finding, ...]


def find_header(rows: Sequence[Row], pattern: RowPattern, asked: int | None, separator: str) -> TableTop:
    """Finds the header and the first row of data.

    `asked` is the header row that the user chose. A workbook has no separator.
    """
    unit = line_or_row(separator)
    findings: list[Finding] = []
    if asked is None:
        index, named = _guess_header(rows, pattern, separator, findings)
    elif asked == 0:
        index, named = _first_data(rows, pattern, separator), False
        if all(map(pattern.is_mostly_filled, rows[:index])) and all(map(pattern.values, rows[1:index])):
            index = 0
    else:
        index, named = next((i for i, row in enumerate(rows) if row.number == asked), -1), True
        if index < 0:
            raise InputError(f"The header cannot be in {unit} {asked}, which is empty. Choose another.")
    if index:
        doubtful = not asked and any(map(pattern.is_data, rows[:index]))
        problem = (
            f"The table starts at {unit} {rows[index].number}. "
            f"Skipped above it: {counted(index, unit)}, starting {quoted(rows[0].text)}."
        )
        severity = Severity.CAUTION if doubtful else Severity.NOTE
        findings.insert(0, Finding(Code.TITLE_ROWS, severity, problem, _CHOOSE_HEADER))
    if not named:
        return TableTop(None, index, tuple(findings))
    start = index + 1
    while start + 1 < len(rows) and _continues_header(rows, start, pattern, is_second=start == index + 1):
        start += 1
    header = _without_hash(rows[index], pattern)
    if _repeats(header.cells):
        # The row that was found may itself hold groups, with the names under it.
        lower = [i for i in range(index + 1, start) if not asked and not is_units(rows[i], pattern)]
        for last in sorted([index, *lower], key=lambda i: -pattern.fill(rows[i])):
            if grouped := _with_groups(rows[:last], _without_hash(rows[last], pattern), unit):
                index, header = last, grouped[0]
                findings.append(grouped[1])
                break
    if more := rows[index + 1 : start]:
        findings.append(_more_of_header(rows[index], more, pattern, unit))
    return TableTop(header, start, tuple(findings))


def _more_of_header(names: Row, more: Sequence[Row], pattern: RowPattern, unit: str) -> Finding:
    lines = f"{unit} {listed(row.number for row in more)}, starting {quoted(more[0].text)}"
    if all(is_units(row, pattern) for row in more):
        return Finding(Code.UNITS_ROW, Severity.NOTE, f"Skipped as units: {lines}.")
    problem = f"The names are from {unit} {names.number}. Skipped as more of the header: {lines}."
    severity = Severity.NOTE if len(more) > 1 else Severity.CAUTION
    return Finding(Code.HEADER_ROWS, severity, problem, _CHOOSE_HEADER)


def _guess_header(
    rows: Sequence[Row], pattern: RowPattern, separator: str, findings: list[Finding]
) -> tuple[int, bool]:
    """The index of the table's first row, and whether that is a header."""
    unit = line_or_row(separator)
    if not pattern.numeric:
        full = (i for i, row in enumerate(rows) if pattern.is_mostly_filled(row) and not row.starts_with_hash)
        return next(full, 0), True
    if starts_plate_grid(rows, top := rows.index(pattern.body[0])):
        return top, True
    first = _first_data(rows, pattern, separator)
    for index in range(max(first - _MOST_GROUP_ROWS, 1), first + 1):
        if _numbers_under_groups(rows, index, pattern):
            return index, True
    above = _header_above(rows[:first], pattern, separator)
    if above is not None:
        numbers = [cell for cell in map(rows[above].at, pattern.numeric) if is_value(cell)]
        if len(numbers) >= pattern.words(rows[above]) and numbers and not _are_years(numbers):
            findings.append(_numeric_header(rows[above], unit))
        return above, True
    # Observations with gaps or stray cells may come before the first sound one.
    while first and not rows[first].after_gap and _could_be_data(rows, first - 1, pattern):
        first -= 1
    row = rows[first]
    if _names_are_numbers(row, rows[first + 1 :], pattern):
        findings.append(_numeric_header(row, unit))
        return first, True
    problem = f"{unit.title()} {row.number} looks like data, so the columns are named V1, V2 and so on."
    doubtful = any(map(is_word, row.cells)) or _are_years(row.filled[1:])
    severity = Severity.CAUTION if doubtful else Severity.NOTE
    findings.append(Finding(Code.NO_HEADER, severity, problem, _CHOOSE_HEADER))
    return first, False


def _could_be_data(rows: Sequence[Row], index: int, pattern: RowPattern) -> bool:
    row = rows[index]
    if not pattern.values(row) or row.starts_with_hash or _is_setting(rows, index, pattern):
        return False
    return pattern.is_mostly_filled(row) or not pattern.words(row)


def _numeric_header(row: Row, unit: str) -> Finding:
    problem = f"{unit.title()} {row.number}, {quoted(row.text)}, has numbers but was taken as the header."
    return Finding(Code.NUMERIC_HEADER, Severity.CAUTION, problem, _CHOOSE_HEADER)


def _first_data(rows: Sequence[Row], pattern: RowPattern, separator: str) -> int:
    """The index of the first sound observation. The body reaches up as far as a row that opens a table."""
    first = rows.index(next(filter(pattern.is_data, pattern.body), pattern.body[0]))
    for index in reversed(range(first)):
        is_setting_apart = rows[index + 1].after_gap and _is_setting(rows, index, pattern)
        if pattern.is_data(rows[index]) and not is_setting_apart:
            first = index
        elif _opens_table(rows[index], rows[:index], pattern, separator):
            break
    return first


def _opens_table(row: Row, above: Sequence[Row], pattern: RowPattern, separator: str) -> bool:
    """Whether this row parts the table from details such as `Samples,12`, which look like data."""
    is_names = pattern.words(row) == len(pattern.numeric) and pattern.is_all_filled(row)
    if not (is_names or row.is_section_marker) or any(row.cells == earlier.cells for earlier in above):
        return False
    data = [earlier for earlier in above if pattern.is_data(earlier)]
    if not data:
        return True
    # A row of `ND,ND` is an observation, where names differ from each other.
    names_differ = is_names and len({row.at(column) for column in pattern.numeric}) > 1
    # Data under a sound header of their own are part of the table, unless they are a few and set apart.
    header = _header_above(above[: above.index(data[-1])], pattern, separator)
    if header is not None and pattern.is_all_filled(above[header]) and not above[header].is_title:
        return names_differ and row.after_gap and len(data) <= _MOST_ABOVE_NAMES
    # They are no observations if none has quite the form of one.
    if all(
        not pattern.is_all_filled(r) or r.extent > pattern.width or pattern.words(r) or r.is_title
        for r in data
    ):
        return True
    if row.after_gap or row.is_section_marker:
        return len(data) <= min(_MOST_ABOVE_BREAK, len(pattern.body) + 1)
    return names_differ and len(data) <= _MOST_ABOVE_NAMES


def _header_above(rows: Sequence[Row], pattern: RowPattern, separator: str) -> int | None:
    """The index of the best header among these rows, which are those above the first observation."""
    candidates = _rows_of_names(rows, pattern, separator)
    return max(candidates, key=lambda index: _rank(rows, index, candidates[0], pattern), default=None)


def _rows_of_names(rows: Sequence[Row], pattern: RowPattern, separator: str) -> list[int]:
    """The last rows with words over the numbers, up to a gap, a marker or a setting."""
    found: list[int] = []
    for index in reversed(range(len(rows))):
        starts_with_hash, row = rows[index].starts_with_hash, _without_hash(rows[index], pattern)
        has_width = len(row.cells) == pattern.width
        # Spaces cut any sentence into fields, so only their number tells a header from a comment.
        needs_width = starts_with_hash or (separator == " " and len(row.cells) > pattern.width)
        if (row.is_section_marker and len(pattern.used) > 1) or _is_setting(rows, index, pattern):
            if not pattern.values(row):
                break
        elif pattern.is_mostly_filled(row) and (has_width or not needs_width) and pattern.has_names(row):
            found.insert(0, index)
        elif separator == " " and not (found or has_width or pattern.values(row) or starts_with_hash):
            break
        if found and rows[index].after_gap and not is_units(rows[found[0]], pattern):
            break
    return found


class _HeaderRank(NamedTuple):
    """How well a row would serve as the header, compared field by field from the first."""

    has_no_hash: bool
    has_width: bool
    has_no_units_or_values: bool
    columns_filled: int
    lacks_no_field: bool
    names_differ: bool  # A row of group names repeats them.
    has_no_values: bool
    is_no_title: bool
    place: int  # The first row is best, but the last comment.


def _rank(rows: Sequence[Row], index: int, top: int, pattern: RowPattern) -> _HeaderRank:
    """`top` is the first of the candidates. Only a row under it can be units."""
    row = _without_hash(rows[index], pattern)
    return _HeaderRank(
        has_no_hash=not rows[index].starts_with_hash,
        has_width=pattern.width - 1 <= len(row.cells) and row.extent <= pattern.width,
        has_no_units_or_values=index == top or not (is_units(row, pattern) or pattern.values(row)),
        columns_filled=pattern.fill(row),
        lacks_no_field=len(row.cells) >= pattern.width,
        names_differ=not _repeats(row.cells),
        has_no_values=not pattern.values(row),
        is_no_title=not row.is_title,
        place=index if rows[index].starts_with_hash else -index,
    )


def _with_groups(above: Sequence[Row], header: Row, unit: str) -> tuple[Row, Finding] | None:
    """`Time,Mass,Time,Mass` under `Run 1,,Run 2,` becomes `Run 1 Time` and so on.

    It takes as many of the rows above as make all the names differ. None if they never do.
    """
    groups: list[Row] = []
    for row in reversed(above[-_MOST_GROUP_ROWS:]):
        if (groups[0] if groups else header).after_gap:
            break
        groups.insert(0, row)
        names = _names_under(groups, header)
        if not _repeats(names):
            lines = listed(group.number for group in groups)
            problem = f"Some names repeat, so each starts with its group from {unit} {lines}."
            return Row(header.number, names), Finding(Code.HEADER_GROUPS, Severity.NOTE, problem)
    return None


def _names_under(groups: Sequence[Row], header: Row) -> list[RawCell]:
    """A group reaches to the right until another starts, in its own row or in one above it."""
    counts = Counter(header.cells)
    names: list[RawCell] = []
    path = [""] * len(groups)
    for column, name in enumerate(header.cells):
        own = [spelled(row.at(column)) for row in groups]
        first_new = next((i for i, group in enumerate(own) if group not in ("", path[i])), len(own))
        path[first_new:] = own[first_new:]
        if name == "":  # A column in no group may have its name higher up.
            names.append(next(filter(None, reversed(own)), ""))
        else:
            names.append(" ".join(filter(None, [*path, spelled(name)])) if counts[name] > 1 else name)
    return names


def _repeats(names: Sequence[RawCell]) -> bool:
    given = [name for name in names if name != ""]
    return len(set(given)) < len(given)


def _without_hash(row: Row, pattern: RowPattern) -> Row:
    """The header in `# x y`, as numpy and gnuplot write it."""
    first = row.cells[0]
    if first == "#" and len(row.cells) > pattern.width and len(row.filled) > 1:
        return Row(row.number, row.cells[1:], row.after_gap)
    if isinstance(first, str) and first.startswith("# ") and not first.startswith("# of "):
        return Row(row.number, [first[2:].strip(), *row.cells[1:]], row.after_gap)
    return row


def _is_setting(rows: Sequence[Row], index: int, pattern: RowPattern) -> bool:
    """Whether this row is a name with its value, such as `Gain,2`, and so neither a header nor data."""
    row = rows[index]
    if spelled(row.filled[0]).endswith((":", "=")) and not spelled(row.filled[-1]).endswith((":", "=")):
        return not pattern.is_all_filled(row) or len(row.filled) == 2 or pattern.values(row) > 0
    if not row.is_pair:
        return "=" in row.cells[1:3] and is_word(row.cells[0])
    # Without a colon or an equals sign, a setting is known by the others around it.
    above = [r for r in rows[max(index - 1, 0) : index] if r.is_pair and not row.after_gap]
    below = list(takewhile(lambda r: r.is_pair and not is_units(r, pattern), rows[index + 1 : index + 3]))
    has_neighbor = bool(above or below)
    if len(pattern.used) > 2:
        return (has_neighbor or pattern.values(row) > 0) and not is_units(row, pattern)
    # Over two columns, a pair could as well be the header.
    if pattern.values(row):
        return has_neighbor and pattern.words(row) > 0
    if has_neighbor and 0 in pattern.numeric and _SETTING_NAME.fullmatch(spelled(row.cells[0])):
        return True
    values_around = sum(pattern.values(r) for r in [*above, *below])
    return values_around >= 2 and any(map(pattern.values, below[:1])) and (row.is_title or bool(above))


def _continues_header(rows: Sequence[Row], index: int, pattern: RowPattern, is_second: bool) -> bool:
    """Whether a row under the names says more about the columns, as units or a survey's questions do."""
    row = rows[index]
    words = {spelled(cell) for cell in map(row.at, pattern.numeric) if is_word(cell)}
    # `<1`, `n.d.`, or a word that also stands among the numbers, is a result.
    strays = {below.at(column) for below in pattern.sample for column in pattern.numeric}
    if not words or pattern.values(row) or words & strays or any(_LIMIT.fullmatch(word) for word in words):
        return False
    if all(map(is_placeholder, words)):
        comes_again = any(words.intersection(below.cells) for below in rows[index + 1 :])
        return is_units(row, pattern) and not comes_again
    is_question = any(len(word.split()) > 3 for word in words) and pattern.is_mostly_filled(row)
    if len(words) > 1 or is_question or is_units(row, pattern):
        return True
    # One word could be an observation's, such as `lost`, unless the header already has several rows.
    has_label = row.at(pattern.used[0]) != "" and pattern.used[0] not in pattern.numeric
    return not is_second and not has_label


def is_units(row: Row, pattern: RowPattern) -> bool:
    """Whether at least half of what the row has over the numbers is a known unit."""
    if set(row.filled) <= _NO_UNIT:
        return True
    cells = [spelled(row.at(column)) for column in pattern.numeric]
    given = [cell for cell in cells if cell not in _NO_UNIT and not is_missing_number(cell)]
    known = [cell for cell in given if is_unit(cell)]
    labels = [spelled(row.at(column)) for column in pattern.used if column not in pattern.numeric]
    has_label = any(label.isalnum() and not is_unit(label) for label in labels)
    if has_label and len(known) == 1 and given[0][0] not in "([":
        return False  # `Ann,m` is an observation with a slip in it.
    return 2 * len(known) >= len(given) > 0 and not pattern.values(row)


def is_unit(text: str) -> bool:
    return bool(_UNITS.fullmatch(text[:40])) and not _WELL.fullmatch(text)


def _numbers_under_groups(rows: Sequence[Row], index: int, pattern: RowPattern) -> bool:
    """Whether the row is like `Time,1,2,3,1,2,3`: the same replicates or doses under each of some groups."""
    above, row = rows[index - 1], rows[index]
    first, *others = pattern.used
    is_row_label = first not in pattern.numeric and row.at(first) != "" != above.at(first)
    if row.after_gap or is_value(row.at(first)) or is_row_label or not pattern.values(row):
        return False
    counts = Counter(cell for cell in map(row.at, others) if cell != "" and is_value(cell))
    groups = {cell for cell in map(above.at, others) if cell != ""}
    is_even = len(counts) > 1 and len(set(counts.values())) == 1
    return is_even and 1 < len(groups) <= min(counts.values()) and all(map(is_word, groups))


def _names_are_numbers(row: Row, below: Sequence[Row], pattern: RowPattern) -> bool:
    """Whether a first row such as `Country,2019,2020` is a header. One that is all numbers never is."""
    if not below:
        return False
    corner = row.at(pattern.used[0]) == "" and all(r.at(pattern.used[0]) != "" for r in below)
    if corner and pattern.used[0] not in pattern.numeric:
        return True
    if pattern.words(row):
        return pattern.has_names(row)
    words = [column for column in pattern.used if is_word(row.at(column))]
    if not words or any(row.at(column) == r.at(column) for column in words for r in below):
        return False
    return _is_series(row, pattern) and not any(_is_series(r, pattern) for r in below[:3])


def _is_series(row: Row, pattern: RowPattern) -> bool:
    """Years, dates in order, or whole numbers in equal steps."""
    cells = [spelled(row.at(column)) for column in pattern.numeric]
    if _are_years(cells):
        return True
    if all(re.fullmatch(r"\d+([-/.])\d+\1\d+", cell) for cell in cells):
        return len(cells) > 1
    whole = [int(cell) for cell in cells if re.fullmatch("[0-9]{1,9}", cell)]
    steps = {after - before for before, after in pairwise(whole)} - {0}
    return len(whole) == len(cells) > 2 and len(steps) == 1


def _are_years(cells: Sequence[RawCell]) -> bool:
    """Whether the cells are all years, and all different."""
    years = {cell for cell in map(spelled, cells) if re.fullmatch(r"(1[89]|20)\d\d", cell)}
    return len(years) == len(cells) > 0
