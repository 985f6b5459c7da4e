"""Tables that lie sideways, with a variable in each row: how to tell one, and which rows to turn."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from math import isnan

from core.base import limits
from core.base.findings import Code, Finding, InputError, Severity
from core.files.tables.body import NoTable, Row, RowPattern, starts_plate_grid
from core.files.tables.header import is_unit
from core.tables.cell_values import RawCell, amount, is_value, is_word, spelled
from core.tables.times import read_elapsed
from core.text.phrases import counted, listed, quoted

TURN = "turn the table (on the command line, with --turn)"

_FEWEST_READINGS = 4
_MOST_REPLICATES = 6  # Up to so many columns named 1, 2, 3 may be replicates, and not values.
_READINGS_LOOKED_AT = 50
_LINES_LOOKED_AT = 20
# The name of what is set or waited for, and not measured. Its unit shows that in any language.
_AXIS = re.compile(
    r"((?-i:[xt]|pH)|time|cycle( n[or]\.?)?|(second|minute|hour|day|week|month|year)s?|age|dose"
    r"|conc(entration)?\.?|temp(erature)?\.?|wavelength|distance|depth)( ?[(\[/_].*)?"
    r"|\D+[(\[](?-i:s|sec|min|h|d|nm|[mµμun]M)[)\]]",
    re.IGNORECASE,
)
_Lines = dict[str, list[float]]  # The values of each row, by its label.
_BRACKETS = re.compile(r".+[(\[](.+)[)\]]")


def sideways_caution(rows: Sequence[Row], header: Row | None, pattern: RowPattern) -> list[Finding]:
    """Only the labels of the first `rows` tell it from a wide table with a row for each subject."""
    if len(pattern.numeric) < _FEWEST_READINGS or pattern.used[0] in pattern.numeric:
        return []
    columns = pattern.numeric[:_READINGS_LOOKED_AT]
    labeled = (row for row in rows if is_word(row.at(pattern.used[0])) and pattern.is_data(row))
    lines = {
        spelled(row.at(pattern.used[0])): _values(row, columns) for row in islice(labeled, _LINES_LOOKED_AT)
    }
    lines = {label: values for label, values in lines.items() if values}
    if len(lines) < 2 or not (_has_axis(lines) or _have_units(lines) or (not header and _are_unlike(lines))):
        return []
    problem = (
        f"The table seems to lie sideways: it has rows such as {listed(map(quoted, list(lines)[:2]))}, "
        f"but each variable must be a column. If these are your variables, {TURN}."
    )
    return [Finding(Code.SIDEWAYS, Severity.CAUTION, problem)]


def _values(row: Row, columns: list[int]) -> list[float]:
    """Near enough to tell their order and size, before the file's decimal mark is known."""
    cells = [spelled(row.at(column)) for column in columns]
    if times := read_elapsed(cells):
        return [value for value in times.values if not isnan(value)]
    return [number.preferring(".") for number in map(amount, cells) if number]


def _has_axis(lines: _Lines) -> bool:
    """Whether one of the first rows is named like a time or a dose, and its values come in order."""
    for index, (label, values) in enumerate(list(lines.items())[:3]):
        is_named = _AXIS.fullmatch(label) or (label, index) == ("X", 0)
        may_be_replicates = len(lines) > 2 and values == [*range(1, _MOST_REPLICATES + 1)][: len(values)]
        is_in_order = sorted(values) in (values, values[::-1]) and len(set(values)) >= _FEWEST_READINGS
        if is_named and is_in_order and not may_be_replicates:
            return True
    return False


def _have_units(lines: _Lines) -> bool:
    """Whether most rows name a unit, and not all the same one."""
    units = [match[1] for label in lines if (match := _BRACKETS.fullmatch(label)) and is_unit(match[1])]
    return len(set(units)) > 1 and 2 * len(units) > len(lines)


def _are_unlike(lines: _Lines) -> bool:
    """Whether a few long rows each have a name and a range of their own, where subjects would be alike."""
    first, *others = lines.values()
    if len(first) <= 2 * len(lines) or re.search(r"\d", "".join(lines)):
        return False
    return len(others) == 1 or max(map(min, others)) > min(map(max, others))


def rows_to_turn(rows: Sequence[Row], unit: str) -> tuple[list[Row], Finding]:
    """The rows that become columns, and a note that says which. Titles and notes are left behind."""
    longest = max((len(row.filled) for row in rows), default=0)
    long = [i for i, row in enumerate(rows) if 2 * len(row.filled) > longest and not _is_note(row, longest)]
    if not long:
        raise NoTable("It has no rows to turn.")
    grid = next((i for i in long[2:] if starts_plate_grid(rows, i)), len(rows))
    start, end = long[0], max(i for i in long if i < grid) + 1
    # A variable with many missing values makes a short row.
    while end < grid and not rows[end].after_gap and _has_values(rows[end], 1, longest):
        end += 1
    while start and not rows[start].after_gap and _has_values(rows[start - 1], 2, longest):
        start -= 1
    kept = _with_titles(rows[:end], start)
    if not kept:
        raise NoTable("It has only titles, and no rows to turn.")
    check_turned(len(kept))
    problem = f"The table was turned, so {unit}s {kept[0].number} to {kept[-1].number} are now its columns."
    if skipped := [*rows[:start], *rows[end:]]:
        problem += f" Skipped: {counted(len(skipped), unit)}, starting {quoted(skipped[0].text)}."
    remedy = f"The header row, and any {unit} that another message names, are counted after turning."
    return kept, Finding(Code.SIDEWAYS, Severity.NOTE, problem, remedy)


def check_turned(rows: int) -> None:
    if rows > limits.DATA_COLUMNS:
        raise InputError(
            f"Turned, it would have more than {limits.DATA_COLUMNS:,} columns, which is the limit."
        )


def _is_note(row: Row, longest: int) -> bool:
    is_short_setting = len(row.filled) < longest and spelled(row.filled[0]).endswith((":", "="))
    return is_short_setting or (row.starts_with_hash and not any(map(is_value, row.cells[1:3])))


def _has_values(row: Row, count: int, longest: int) -> bool:
    return len(row.filled) > count and not _is_note(row, longest)


def _with_titles(rows: Sequence[Row], start: int) -> list[Row]:
    """The rows from `start` on. Where blocks repeat the same names, each gets its block's title in front."""
    counts: Counter[RawCell] = Counter(row.cells[0] for row in rows[start:])
    kept, title = [], ""
    for index, row in enumerate(rows):
        name = row.cells[0]
        if len(row.filled) == 1 and (row.after_gap or index < start):
            title = row.text
        elif index >= start and not (row.starts_with_hash and len(row.filled) == 1):
            if counts[name] > 1 and is_word(name):
                name = f"{title} {name}".strip()
            kept.append(Row(row.number, [name, *row.cells[1:]]))
    return kept
