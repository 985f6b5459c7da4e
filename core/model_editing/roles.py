"""Which column is explained, by which, and in which groups: read from the candidates, or else guessed."""

import re
from collections.abc import Sequence

import numpy as np

from core.base import limits
from core.base.record import Value
from core.comparison.cautions import is_named_like_a_spread
from core.comparison.checks.check import Check, gravest_first
from core.formula.cells import Cells
from core.formula.editing import explained, mentioned, usable_columns, with_offset
from core.formula.formula import names_in
from core.formula.lm_call import sides
from core.formula.syntax import quote
from core.model_editing.replicates import likely_replicates
from core.tables.table import Column, ColumnKind, Table
from core.worksheet.candidates import spelling
from core.worksheet.error_model import INDEPENDENT, ErrorKind, ErrorModel
from core.worksheet.inputs import Worksheet

_NARROW_TABLE = 3  # Columns.
_ROWS_LOOKED_AT = 2_000
_LAST_COLUMNS = 10  # Those of a wide table among which a count of events is looked for.
_MISTYPED = 0.15  # The share of a column's cells that may be wrong, and leave it a likely choice.
# A name that starts so, or that has one of the last words anywhere.
_PREDICTOR_WORDS = re.compile(
    r"(?i)(?:^\W*(?:x|t|time|conc\w*|substrate|temp\w*|age|days?|hours?|amount)|(?<![a-z])(?:dose|log\w*conc\w*))(?![a-z])"
)
_GROUP_WORDS = re.compile(
    r"(?i)\W*(?:groups?|treatments?|compounds?|drugs?|strains?|genotypes?|conditions?)\b"
)
_TOTAL_WORDS = re.compile(
    r"(?i)^n$|(?<![a-z])(?:totals?|trials|tested|examined|scored|exposed|treated|sown|out of)(?![a-z])"
)
_OUTCOMES = (["no", "yes"], ["n", "y"], ["false", "true"], ["alive", "dead"], ["fail", "pass"])
_BOOKKEEPING = re.compile(r"(?i)\W*(?:id|no|row|obs|index|rep|replicate_*|rownames|)\W*")


class Roles(Value):
    """Columns by name. An empty name means that no column has the role."""

    response: str = ""
    predictor: str = ""
    group: str = ""
    total: str = ""  # The number of trials, if the response counts the events among them.

    @property
    def left_side(self) -> str:
        """Of a formula."""
        events = quote(self.response)
        return f"cbind({events}, {quote(self.total)} - {events})" if self.total else events


def possible_totals(table: Table, response: str) -> list[str]:
    """The columns that the response could be counted out of. The fit names any rows that are mistyped."""
    counts = table.memory.recall("counts", lambda: [c for c in usable_columns(table) if _holds_counts(c)])
    some = Cells(names_in(table).data_rows[:_ROWS_LOOKED_AT])
    events = next((some.numbers(column) for column in counts if column.name == response), None)
    if events is None or not len(events):
        return []
    return [c.name for c in counts if c.name != response and np.mean(some.numbers(c) < events) <= _MISTYPED]


def totals_to_offer(sheet: Worksheet, table: Table, roles: Roles) -> list[str]:
    """Only formulas can be binomial, and a column that a candidate explains by is no total."""
    if len(sheet.formula_candidates) < len(sheet.data_candidates):
        return []
    taken = {column.name for column in _right_sides(sheet, table)}
    return [name for name in possible_totals(table, roles.response) if name not in taken]


def _holds_counts(column: Column) -> bool:
    if column.kind is not ColumnKind.NUMBER or column.numbers is None:
        return False
    some = column.numbers[:_ROWS_LOOKED_AT]
    some = some[~np.isnan(some)]
    return bool(len(some) and np.mean((some < 0) | (some != np.rint(some))) <= _MISTYPED)


def total_in(text: str, table: Table) -> str:
    """The column of totals, if the response is written as `Roles.left_side` writes it."""
    names = explained(text, table)
    usual = Roles(names[0], total=names[1]).left_side if len(names) == 2 else ""
    return names[1] if usual and spelling(sides(text)[0]) == spelling(usual) else ""


def possible_responses(table: Table) -> list[str]:
    """Numbers, and text with two levels."""
    return [c.name for c in usable_columns(table) if c.numbers is not None or len(c.texts) == 2]


def possible_predictors(table: Table) -> list[str]:
    return [c.name for c in usable_columns(table) if c.numbers is not None]


def possible_groups(table: Table) -> list[str]:
    """Columns with a few values that repeat."""
    return table.memory.recall(
        "possible groups", lambda: [c.name for c in usable_columns(table) if _makes_groups(c, table.rows)]
    )


def possible_errors(
    current: ErrorModel, table: Table, roles: Roles, checks: Sequence[Check]
) -> dict[ErrorKind, list[ErrorModel]]:
    """For each kind that the table allows, the likeliest first: those that a check has tried lead."""
    numbers = [name for name in possible_predictors(table) if name != roles.response]
    repeating = table.memory.recall("repeating", lambda: [c.name for c in table.columns if _repeats(c)])
    groups = [name for name in repeating if name != roles.response]
    groups.sort(key=lambda name: name in (roles.predictor, roles.group))
    along = [quote(name) for name in sorted(numbers, key=lambda name: name != roles.predictor)]
    bars = sorted(numbers, key=lambda name: (not is_named_like_a_spread(name), name == roles.predictor))
    every = [
        INDEPENDENT,
        *(check.errors for check in gravest_first(checks) if check.errors),
        *(ErrorModel(ErrorKind.RELATED, (name,)) for name in groups),
        *(ErrorModel(ErrorKind.RUNS, columns) for columns in [(), *((name,) for name in groups)]),
        *(ErrorModel(ErrorKind.SPREAD, along=each) for name in along for each in (name, f"log({name})")),
        *(ErrorModel(ErrorKind.ERROR_BARS, (name,)) for name in bars),
        current,
    ]
    by_kind = {kind: [each for each in dict.fromkeys(every) if each.kind is kind] for kind in ErrorKind}
    return {kind: own for kind, own in by_kind.items() if own}


def _repeats(column: Column) -> bool:
    """Whether it could name related rows: it has text, or numbers that come again."""
    if column.numbers is None:
        return True
    some = column.numbers[:_ROWS_LOOKED_AT]
    may_repeat_later = len(some) == _ROWS_LOOKED_AT and bool((some == np.rint(some)).all())
    return 3 * len(np.unique(some)) <= 2 * len(some) or may_repeat_later


def is_measured(table: Table, name: str) -> bool:
    """Whether the column has numbers other than 0 and 1, so that least squares can suit it."""

    def look() -> bool:
        column = table.column_named(name)
        numbers = column.numbers if column else None
        return numbers is not None and not np.isin(numbers[~np.isnan(numbers)], (0, 1)).all()

    return table.memory.recall(("is measured", name), look)


def is_simple(table: Table) -> bool:
    """Whether the roles can be guessed well enough to go straight to the fits."""
    columns = {*possible_predictors(table), *possible_responses(table), *possible_groups(table)}
    is_narrow = 2 <= len(columns) <= _NARROW_TABLE and bool(possible_predictors(table))
    return is_narrow or likely_replicates(table) is not None


def only_predictor(sheet: Worksheet, table: Table, group: str = "") -> str:
    """The column of numbers, apart from the groups, if the candidates use just one after their ~."""
    used = [c.name for c in _right_sides(sheet, table) if c.numbers is not None and c.name != group]
    return used[0] if len(used) == 1 else ""


def is_used(sheet: Worksheet, table: Table, name: str) -> bool:
    """Whether any candidate mentions the column."""
    return any(c.name == name for each in sheet.data_candidates for c in mentioned(each.formula, table))


def current_roles(sheet: Worksheet, table: Table, chosen: Roles | None = None) -> Roles:
    """What the candidates say comes first, then what the user has `chosen`, and a guess fills the rest."""
    wish = chosen or Roles()
    responses, numbers = possible_responses(table), possible_predictors(table)
    in_use = [name for each in sheet.data_candidates for name in explained(each.formula, table)]
    stack = sheet.data.corrections.stack if sheet.data else None
    wished = [wish.response] if wish.response in in_use or not in_use else []
    stacked = [stack.name] if stack else []
    response = _first([*wished, *in_use, *stacked, *_likeliest_responses(table)], responses)

    used = _right_sides(sheet, table)
    groups = [name for name in possible_groups(table) if name != response]
    grouping = [c.name for c in (*_in_brackets(sheet, table), *(c for c in used if c.numbers is None))]
    if chosen:
        group = _first([wish.group, *grouping], groups) if wish.group else ""
    else:
        group = _first([*grouping, *_likeliest_groups(table)], groups)

    if in_use:
        total = next(filter(None, (total_in(each.formula, table) for each in sheet.data_candidates)), "")
    elif chosen and wish.response == response:
        total = _first([wish.total], possible_totals(table, response))
    else:
        total = likeliest_total(table, response)

    others = [name for name in numbers if name not in (response, group, total)]
    guesses = sorted(others, key=lambda n: (bool(_BOOKKEEPING.fullmatch(n)), not _PREDICTOR_WORDS.search(n)))
    wanted = [only_predictor(sheet, table, group), wish.predictor, *(c.name for c in used), *guesses]
    return Roles(response, _first(wanted, others), group, total)


def likeliest_total(table: Table, response: str) -> str:
    """Only a column that is named like one is taken for the totals unasked."""
    return next(filter(_TOTAL_WORDS.search, possible_totals(table, response)), "")


def _first(wanted: list[str], possible: list[str]) -> str:
    allowed = set(possible)
    return next((name for name in wanted if name in allowed), "")


def _right_sides(sheet: Worksheet, table: Table) -> list[Column]:
    """An exposure is no predictor, so offsets do not count."""
    texts = (each.formula for each in sheet.data_candidates)
    bare = (with_offset(text, table, "") if "offset(" in text else text for text in texts)
    return mentioned(" + ".join(sides(text)[1] for text in bare), table)


def _in_brackets(sheet: Worksheet, table: Table) -> list[Column]:
    """The columns that a curve's parameters go by, as in Vmax[state]."""
    texts = (inside for each in sheet.data_candidates for inside in re.findall(r"\[.*?\]", each.formula))
    return mentioned(" ".join(texts), table)


def _likeliest_responses(table: Table) -> list[str]:
    """A response tends to come last, and not to be named like a dose or a time."""
    columns = [c for c in reversed(usable_columns(table)) if c.kind is not ColumnKind.DATE]
    last = next(iter(columns), None)
    totals = {likeliest_total(table, c.name) for c in columns[:_LAST_COLUMNS]}
    columns.sort(
        key=lambda c: (
            bool(_BOOKKEEPING.fullmatch(c.name)),
            bool(_PREDICTOR_WORDS.search(c.name)),
            c.name in totals,
            c.numbers is None and not (c is last and _is_yes_or_no(c)),
            c.name.casefold() != "y",
        )
    )
    return [column.name for column in columns]


def _is_yes_or_no(column: Column) -> bool:
    return sorted(text.casefold() for text in column.texts) in _OUTCOMES


def _likeliest_groups(table: Table) -> list[str]:
    """Only a table's one factor, or its one that is named like groups, is taken for them unasked."""
    texts = {c.name for c in table.columns if c.kind is ColumnKind.TEXT}
    groups = (name for name in possible_groups(table) if not _BOOKKEEPING.fullmatch(name))
    factors = [name for name in groups if name in texts and _is_crossed(table, name)]
    named = [name for name in factors if _GROUP_WORDS.match(name)]
    return next((each for each in (factors, named) if len(each) == 1), [])


def _is_crossed(table: Table, name: str) -> bool:
    """False for a column that only tells standards from unknowns, or one standard from the next."""
    numbers, column = [c for c in usable_columns(table) if c.numbers is not None], table.column_named(name)
    if column is None or len(numbers) != 2 or table.rows > _ROWS_LOOKED_AT:
        return True
    cells = Cells(names_in(table).data_rows)
    rows = np.column_stack([cells.codes(column), *map(cells.numbers, numbers)])
    rows = rows[~np.isnan(rows).any(axis=1)]
    return 1 < len(np.unique(rows[:, 0])) < min(len(np.unique(rows[:, [0, each]], axis=0)) for each in (1, 2))


def _makes_groups(column: Column, rows: int) -> bool:
    if column.numbers is None:
        levels = len(column.texts)
    else:
        some = column.numbers[:: max(rows // _ROWS_LOOKED_AT, 1)]
        levels = len(np.unique(some[np.isfinite(some)]))
    return 2 <= levels <= min(limits.GROUPS, rows // 2)
