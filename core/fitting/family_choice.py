"""Which family a formula is fitted with, and the signs that its response calls for another."""

import re
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from core.base.findings import Code, Finding
from core.base.record import Value
from core.formula.cells import Cells, Floats
from core.formula.formula import Formula, GroupedTrials, TwoLevels, names_in, usable_formula
from core.formula.lm_call import family_span
from core.formula.syntax import FormulaError
from core.formula.terms import Variable
from core.tables.table import Column, Table
from core.text.phrases import quoted
from core.worksheet.family import Family, family_of_call

_LARGEST_SMALL_MEDIAN = 10  # Above this, a Poisson count is close to Gaussian.
# As in offset(log(days)), or in the name of a column that holds a logarithm: log_days, lnPop, daysLog.
_LOGARITHM = re.compile(r"(?<![A-Za-z])(?i:log|ln)|[a-z](?:Log|Ln)")
_TRIALS_WORDS = re.compile(
    r"tot(?:al)?s?|trials?|n(?:total|trials?)|size|tested|exposed|treated|sown|attempts"
)
_NON_EVENTS_WORDS = re.compile(
    r"no[nt]|un\w+ed|alive|live|surviv\w*|fail\w*|neg\w*|healthy|controls?|absent|miss\w*"
)
_FEWEST_TELLING_ROWS = 5
# Non-events fall as events rise, so they vary at least as much. Totals are planned, and hardly vary.
_STEADY_SHARE = 0.5
_FEWEST_TELLING_EVENTS = 10  # Smaller counts are often equal by chance.
SomeResponse = TypeVar("SomeResponse", bound=Variable)


class GlmSpecification(Value):
    formula: Formula
    family: Family

    @property
    def response(self) -> Variable:
        return self.formula.response

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.formula.columns

    @property
    def predictor_columns(self) -> tuple[Column, ...]:
        return self.formula.predictor_columns

    @property
    def needs(self) -> tuple[Column, ...]:
        return self.formula.needs

    @property
    def factor_columns(self) -> tuple[Column, ...]:
        return self.formula.factor_columns

    @property
    def cautions(self) -> tuple[Finding, ...]:
        return self.formula.cautions


def specify_formula(text: str, family: Family | None, table: Table) -> Formula | GlmSpecification:
    """A plain Formula is fitted by least squares. With no `family`, the response chooses.

    Raises FormulaError at the first mistake.
    """
    formula = usable_formula(text, table)
    called = family_of_call(text)
    if called and family and called is not family:
        problem = f"This call asks for a {called.label} fit, but the family chosen is {family.label}."
        remedy = "Write only the formula, or choose the family of the call."
        raise FormulaError(Code.WRONG_FAMILY, problem, remedy, family_span(text))
    family = called or family or default_family(formula.response, table)
    if not family.is_for_yes_no:
        _require_numbers(formula.response, family)
    return formula if family.is_least_squares else GlmSpecification(formula, family)


def default_family(response: Variable, table: Table) -> Family:
    if isinstance(response, TwoLevels | GroupedTrials) or is_zeros_and_ones(response, table):
        return Family.BINOMIAL
    return Family.GAUSSIAN


def _remembered(question: Callable[[SomeResponse, Table], bool]) -> Callable[[SomeResponse, Table], bool]:
    """Each edit asks again, so the answer is kept with the table."""
    return lambda response, table: table.memory.recall(
        (question, response.key), lambda: question(response, table)
    )


@_remembered
def is_zeros_and_ones(response: Variable, table: Table) -> bool:
    """Whether it is 0 or 1 wherever it has a value, in the rows that the table does not leave out."""
    values = _known_values(response, table)
    return len(values) > 0 and bool(((values == 0) | (values == 1)).all())


@_remembered
def is_ones_and_twos(response: Variable, table: Table) -> bool:
    """Whether it is a column with just the values 1 and 2, which is a common way to code no and yes."""
    if response.expression.column is None:
        return False
    values = _known_values(response, table)
    return bool(((values == 1) | (values == 2)).all()) and len(np.unique(values)) == 2


@_remembered
def looks_like_small_counts(response: Variable, table: Table) -> bool:
    """Whether it is a column of whole numbers that start at 0 or 1, are mostly small, and repeat."""
    if response.expression.column is None:
        return False
    values = _known_values(response, table)
    if not len(values) or values.min() not in (0, 1) or (values != np.rint(values)).any():
        return False
    repeat = 3 * len(np.unique(values)) <= 2 * len(values)
    return repeat and bool(np.median(values) <= _LARGEST_SMALL_MEDIAN)


def exposure_offset(formula: Formula, table: Table) -> Variable | None:
    """The offset, if it is a logarithm and the response holds counts, as in a model of rates."""
    offset = next((offset for offset in formula.offsets if _LOGARITHM.search(offset.label)), None)
    if offset is None:
        return None
    values = _known_values(formula.response, table)
    return offset if ((values >= 0) & (values == np.rint(values))).all() else None


@_remembered
def has_trials_second(response: GroupedTrials, table: Table) -> bool:
    """Whether the second count of cbind() looks like all the trials, by its name or by its values."""
    if "-" in response.non_events.label and response.non_events.expression.column is None:
        return False  # In total - dead, the user has already taken the events away.
    cells = Cells(names_in(table).data_rows)
    events, second = (part.expression.values(cells) for part in (response.events, response.non_events))
    known = ~np.isnan(events + second)
    events, second = events[known], second[known]
    if not events.any() or (events > second).any():
        return False

    def is_column(values: Floats) -> bool:
        others = (c for c in table.columns if c.numbers is not None)
        own = (response.events.expression.column, response.non_events.expression.column)
        return any((cells.numbers(c)[known] == values).all() for c in others if c not in own)

    # In total_dead and total_alive, the shared word tells nothing.
    words = _words(response.non_events) - _words(response.events) or _words(response.non_events)
    if any(map(_NON_EVENTS_WORDS.fullmatch, words)) or is_column(events + second):
        return False
    if words == {"n"} or any(map(_TRIALS_WORDS.fullmatch, words)) or is_column(second - events):
        return True
    if not np.ptp(events + second):
        return False
    reaches_it_twice = ((events == second) & (events >= _FEWEST_TELLING_EVENTS)).sum() >= 2
    is_steady = len(events) >= _FEWEST_TELLING_ROWS and second.std() < _STEADY_SHARE * events.std()
    is_constant = len(events) > 2 and not np.ptp(second)
    return bool(is_constant or is_steady or reaches_it_twice)


def _words(variable: Variable) -> set[str]:
    """Those of a column's name, however they are joined. An expression has none."""
    column = variable.expression.column
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", column.name if column else "")}


def _known_values(response: Variable, table: Table) -> Floats:
    rows = names_in(table).data_rows
    values = response.expression.values(Cells(rows))
    return values[~np.isnan(values)]


def _require_numbers(response: Variable, family: Family) -> None:
    if isinstance(response, TwoLevels):
        holds = f"has the two levels {quoted(response.other)} and {quoted(response.event)}"
    elif isinstance(response, GroupedTrials):
        holds = "counts events and non-events"
    else:
        return
    problem = f"{quoted(response.label)} {holds}, but a {family.label} fit needs one number in each row."
    raise FormulaError(Code.WRONG_FAMILY, problem, "Choose the binomial family.", response.span)
