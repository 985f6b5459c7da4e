"""What a formula means for a table: its response, terms and offsets.

A response is numbers, a column with two levels, or cbind(events, non-events).
"""

from functools import cached_property

import numpy as np
from msgspec.structs import replace

from core.base.cache import Memory
from core.base.findings import Code, Finding, Severity
from core.base.record import Value
from core.formula.cells import Cells, Floats
from core.formula.column_checks import require_numbers
from core.formula.expressions import (
    Expression,
    all_levels,
    chained,
    column_expression,
    is_level,
    read_expression,
)
from core.formula.functions import unnamed
from core.formula.names import Names
from core.formula.parser import parse
from core.formula.syntax import TOKEN, Call, FormulaError, Name, Node, Quotation, quote, spelling, ungrouped
from core.formula.terms import Algebra, FormulaTerm, Role, Variable, make_variable
from core.tables.table import Column, ColumnKind, Table
from core.text.phrases import listed, quoted

_REMEMBERED_TERMS = 20_000  # For each table.
_TERMS_IN_OVERHEAD = 20  # What remembering a formula costs, apart from its terms.
# Mistakes that backquotes would not mend.
_NOT_FOR_BACKQUOTES = (Code.LIMIT, Code.DUPLICATE_COLUMN, Code.UNFINISHED, Code.UNKNOWN_LEVEL)
# Stands for the rows of no trials, which are left out as if this column were missing there.
NO_TRIALS = Column("events / trials", ColumnKind.NUMBER)


class TwoLevels(Variable, kw_only=True):
    """A response with two levels. Its expression is 1 for the event, which is the second, and 0 otherwise."""

    other: str
    event: str


class GroupedTrials(Variable, kw_only=True):
    """cbind(events, non-events). Its expression is the proportion of events."""

    events: Variable
    non_events: Variable


class Formula(Value, eq=False):
    """A formula that has been read against a table, with its terms multiplied out."""

    text: str
    response: Variable
    intercept: bool
    terms: tuple[FormulaTerm, ...]  # Single variables first, then pairs, and so on.
    offsets: tuple[Variable, ...]
    cautions: tuple[Finding, ...]

    @cached_property
    def predictors(self) -> tuple[Variable, ...]:
        """The variables in the terms, and the offsets."""
        return (*dict.fromkeys(v for term in self.terms for v in term.variables), *self.offsets)

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        """Every column that the fit reads, which leaves out one that was removed with `-`."""
        return tuple(dict.fromkeys((*self.response.expression.columns, *self.predictor_columns)))

    @cached_property
    def needs(self) -> tuple[Column, ...]:
        """The fit cannot use a row where one of these is missing."""
        return tuple(dict.fromkeys(c for v in (self.response, *self.predictors) for c in v.expression.needs))

    @cached_property
    def predictor_columns(self) -> tuple[Column, ...]:
        return tuple(dict.fromkeys(c for v in self.predictors for c in v.expression.columns))

    @property
    def factor_columns(self) -> tuple[Column, ...]:
        """A condition, such as x > 5, has a value for any x, so it does not count."""
        factors = (v.expression for v in self.predictors if v.role is Role.FACTOR)
        return tuple(dict.fromkeys(c for factor in factors if not factor.logical for c in factor.columns))


def names_in(table: Table) -> Names:
    """Made once for each table."""
    return table.memory.recall(Names, lambda: Names(table))


def readable_formula(text: str, table: Table) -> Formula | None:
    """None if it has a mistake. Its columns may not be usable as it uses them."""
    try:
        return read_formula(text, names_in(table))
    except FormulaError:
        return None


def usable_formula(text: str, table: Table) -> Formula:
    """A formula whose columns can be used as it uses them. Raises FormulaError at the first mistake."""

    def read() -> Formula:
        formula = read_formula(text, names_in(table))
        _check_columns(formula, table)
        return formula

    formulas = table.memory.recall(
        Formula, lambda: Memory(_REMEMBERED_TERMS, lambda formula: _TERMS_IN_OVERHEAD + len(formula.terms))
    )
    return formulas.recall(text, read)


def read_formula(text: str, names: Names) -> Formula:
    """Parses an R formula into its response and terms. Raises FormulaError at the first mistake."""
    try:
        return _read(text, names)
    except FormulaError as error:
        raise for_missing_backquotes(error, text, names) or error from None


def _read(text: str, names: Names) -> Formula:
    left, right = parse(text, names.has_raised)
    response = _read_response(text, left, names)
    algebra = Algebra(text, names, (*response.expression.columns, *response.expression.numeric))
    terms = algebra.terms(right)
    cautions = algebra.cautions
    kept = tuple(term for term in terms if not _is_the_response(term, response))
    for variable in dict.fromkeys([*(v for term in terms for v in term.variables), *algebra.offsets]):
        if set(response.expression.columns) <= set(variable.expression.columns):
            dropped = any(term.variables == (variable,) and term not in kept for term in terms)
            outcome = "where that term is ignored, as in R" if dropped else "so it helps to predict itself"
            problem = f"The response {quoted(response.label)} also appears after the ~, {outcome}."
            remedy = "Remove it from the right side."
            caution = Finding(Code.RESPONSE_AS_TERM, Severity.CAUTION, problem, remedy, span=variable.span)
            cautions.append(caution)
            break
    return Formula(text, response, algebra.intercept, kept, tuple(algebra.offsets), tuple(cautions))


def _is_the_response(term: FormulaTerm, response: Variable) -> bool:
    """A response with two levels is read as 0 and 1, so it is known by its spelling."""
    return term.variables == (response,) or (isinstance(response, TwoLevels) and term.label == response.label)


def for_missing_backquotes(error: FormulaError, text: str, names: Names) -> FormulaError | None:
    """A better message, if the error lies in a column's name that needed backquotes."""
    span = error.finding.span
    if span is None or error.finding.code in _NOT_FOR_BACKQUOTES:
        return None
    backquoted = [m.span() for m in TOKEN.finditer(text) if m.lastgroup == "backquoted"]
    for name in sorted((c.name for c in names.columns if quote(c.name) != c.name), key=len, reverse=True):
        start = text.find(name, max(span[1] - len(name), 0), span[0] + len(name))
        if name and start >= 0 and not any(first <= start < last for first, last in backquoted):
            problem = f"The column name {quoted(name)} needs backquotes in a formula."
            return FormulaError(Code.SYNTAX, problem, f"Write {quote(name)}.", (start, start + len(name)))
    return None


def _check_columns(formula: Formula, table: Table) -> None:
    """Checks that each column that a formula uses as numbers holds numbers. Raises FormulaError if not."""
    for variable in (formula.response, *formula.predictors):
        if not (variable.role is Role.FACTOR and variable.expression.column):
            for column in variable.expression.numeric:
                is_response = variable is formula.response
                use = "the response" if is_response else quoted(variable.label)
                through_dot = formula.text[slice(*variable.span)] == "."
                aside = f" Or leave the column out, with - {quote(column.name)}." if through_dot else ""
                if is_response and column.kind is ColumnKind.TEXT and column is variable.expression.column:
                    aside = _two_levels_only(column, table)
                require_numbers(column, table, use, variable.span, aside, may_be_groups=not is_response)


def _two_levels_only(column: Column, table: Table) -> str:
    """Lists the levels of a text response, so that a stray spelling such as Yes beside yes shows."""
    levels = [quoted(level) for level in all_levels(column_expression(column), names_in(table))]
    has = f", and this has {len(levels):,}: {listed(levels, 5)}" if levels else ""
    return f" Text can be a formula's response only if it has exactly two levels{has}."


def _read_response(text: str, node: Node, names: Names) -> Variable:
    """The response that `node` spells in `text`. Raises FormulaError."""
    call = ungrouped(node)
    if isinstance(call, Call) and call.function == "cbind":
        return _grouped_trials(text, call, names)
    if isinstance(call, Call) and call.function in ("factor", "as.factor") and len(call.arguments) == 1:
        inner = read_expression(call.arguments[0][1], names)
        if two := _two_levels(spelling(text, node), node, inner, names):
            return two
    expression = read_expression(node, names)
    is_text = expression.column is not None and expression.column.kind is ColumnKind.TEXT
    if is_text and (two := _two_levels(spelling(text, node), node, expression, names)):
        return two
    return make_variable(spelling(text, node), node, expression)


def trials_in(response: Variable, cells: Cells) -> Floats:
    """How many observations each row holds: 1, except for grouped trials."""
    if not isinstance(response, GroupedTrials):
        return np.broadcast_to(1.0, cells.count)
    return np.rint(response.events.expression.values(cells) + response.non_events.expression.values(cells))


def axis_title(response: Variable) -> str:
    """What the values of its expression are."""
    if isinstance(response, GroupedTrials):
        return f"{response.events.name} / total"
    if isinstance(response, TwoLevels):
        return f"{response.name} (1 is {response.event})"
    return response.name


def _two_levels(label: str, node: Node, inner: Expression, names: Names) -> TwoLevels | None:
    column = inner.column
    if column is None or (column.numbers is not None and column.codes is not None):
        return None
    if len(levels := all_levels(inner, names)) != 2:
        return None
    expression = is_level(inner, Quotation(node.span, levels[1]), names)
    return TwoLevels(expression.key, label, node.span, expression, other=levels[0], event=levels[1])


def side_by_side(response: Node, names: Names) -> list[Column]:
    """The columns in cbind(), if they cannot be events and non-events: more than two, or mostly fractions."""
    if not isinstance(response, Call) or response.function != "cbind":
        return []
    found = (names.find(node.name, node.span) for _, node in response.arguments if isinstance(node, Name))
    columns = [column for column in dict.fromkeys(found) if column.kind is ColumnKind.NUMBER]
    if len(columns) < max(len(response.arguments), 2):
        return []
    values = np.concatenate([Cells(names.data_rows).numbers(column) for column in columns])
    values = values[np.isfinite(values)]
    are_counts = 2 * np.isclose(values, np.rint(values), rtol=1e-12).sum() >= len(values)
    return [] if len(columns) == 2 and are_counts else columns


def refuse_replicates(call: Call, names: Names) -> None:
    """Raises FormulaError if cbind() holds measurements side by side."""
    if columns := side_by_side(call, names):
        held = listed(quoted(column.name) for column in columns)
        problem = f"cbind() is for two counts, events and non-events, but here it holds {held}."
        remedy = (
            "If they are replicates of one measurement, stack them: on the Fits tab, choose “Stack them”. "
            "Or put all their values in one column of the data file, and make that the response."
        )
        raise FormulaError(Code.SYNTAX, problem, remedy, call.span)


def _grouped_trials(text: str, call: Call, names: Names) -> GroupedTrials:
    refuse_replicates(call, names)
    if len(unnamed(call)) != 2 or len(call.arguments) != 2:
        problem = "As a response, cbind() takes two counts: the events, and the non-events."
        raise FormulaError(Code.SYNTAX, problem, "Write it as in cbind(dead, total - dead).", call.span)
    events, non_events = (
        make_variable(spelling(text, node), node, read_expression(node, names)) for node in unnamed(call)
    )
    trials = chained(events.expression, [("+", non_events.expression)])
    share = chained(events.expression, [("/", trials)])
    if share.is_computable:
        cells = Cells(np.arange(names.rows))
        empty = (events.expression.values(cells) == 0) & (non_events.expression.values(cells) == 0)
        if empty.any():
            share = replace(share, needs=(*share.needs, names.with_gaps(NO_TRIALS, empty)))
    key, label = f"cbind({events.key}, {non_events.key})", spelling(text, call)
    return GroupedTrials(key, label, call.span, share, events=events, non_events=non_events)
