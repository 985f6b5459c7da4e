"""Arithmetic and conditions on a table's columns: what stands inside I(), log() and the like, or before ~.

`read_expression` turns the parser's nodes into an Expression: a tree, with the columns that it reads.

As in R, summaries such as mean(x) and those of scale() are taken before incomplete rows are dropped, and take
no account of weights. Each is worked out once, so a prediction at a new x, or for a held-out row, uses the
number that the fit used.
"""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cached_property, partial, reduce

import numpy as np
from msgspec import field
from msgspec.structs import replace

from core.base import limits
from core.base.findings import Code
from core.base.record import Value
from core.formula.cells import Cells, Floats, named_rows
from core.formula.functions import PYTHON_MODULES, Form, arguments, function_of, is_on, truth, unnamed
from core.formula.names import (
    LOGICAL_LEVELS,
    Names,
    at_level,
    level_name,
    level_number,
    nearest_level,
    unknown_level,
)
from core.formula.syntax import (
    COMPARISON_SIGNS,
    Call,
    Chain,
    FormulaError,
    Group,
    Name,
    Node,
    Numeral,
    Quotation,
    Signed,
    misplaced_text,
    parts_of,
    quote,
    quote_text,
    ungrouped,
)
from core.formula.tree import (
    CONNECTIVES,
    OPERATIONS,
    OPERATORS,
    ZERO,
    Constant,
    ExpressionTree,
    Measured,
    Operation,
    apply_folding,
)
from core.tables.table import Column, ColumnKind
from core.text.phrases import quoted

CONSTANTS = {"pi": math.pi, "π": math.pi} | {
    f"{module}.{name}": value for module in PYTHON_MODULES for name, value in (("pi", math.pi), ("e", math.e))
}
# The words of a column that R reads as true and false.
_TRUTH_WORDS = (("TRUE", "FALSE"), ("True", "False"), ("true", "false"), ("T", "F"))
# The powers that a polynomial can have, by their keys.
_EXPONENTS = {repr(float(degree)): degree for degree in range(1, limits.POLYNOMIAL_DEGREE + 1)}


class Expression(Value, eq=False):
    """Arithmetic on a table's columns, ready to be computed for any rows."""

    key: str  # The same for spellings that differ in spaces, case or needless parentheses.
    tree: ExpressionTree
    # How to read each of the tree's columns, by its name there.
    readers: Mapping[str, Callable[[Cells], Floats]] = field(default_factory=dict)
    columns: tuple[Column, ...] = ()  # Those that it reads row by row, so not the x of mean(x).
    numeric: tuple[Column, ...] = ()  # Those that must hold numbers.
    # A row is missing where one of these is. Where only some of a column's gaps matter, a stand-in has those.
    needs: tuple[Column, ...] = ()
    product_of: tuple[tuple["Expression", int], ...] = ()  # If it is a product of whole powers.
    column: Column | None = None  # If it is one column, unchanged.
    logical: bool = False  # If it is a condition: 1 for true, and 0 for false.

    @cached_property
    def powers(self) -> tuple[tuple["Expression", int], ...]:
        """`x^2 * log(z)` as x squared and log(z) once; anything else as itself once."""
        return self.product_of or ((self, 1),)

    @property
    def is_computable(self) -> bool:
        """False if it uses text as numbers, which is reported once the whole formula has been read."""
        return all(column.numbers is not None for column in self.numeric)

    def values(self, cells: Cells) -> Floats:
        """NaN or infinite where the arithmetic has no answer."""
        with np.errstate(all="ignore"):
            return np.asarray(self._computed(self.tree, cells))

    def _computed(self, tree: ExpressionTree, cells: Cells) -> Floats | float:
        """A sum of thousands of columns nests to the left. A loop keeps neither frames nor arrays for it."""
        waiting = []
        while isinstance(tree, Operation):
            waiting.append(tree)
            tree = tree.arguments[0]
        value = tree.value if isinstance(tree, Constant) else self.readers[tree.name](cells)
        for step in reversed(waiting):
            operate, (_, *right) = OPERATIONS[step.name], step.arguments
            value = operate(value, self._computed(right[0], cells)) if right else operate(value)
        return value


def column_expression(column: Column) -> Expression:
    """The expression that is one column, unchanged."""
    key, own = quote(column.name), (column,)
    readers = {key: lambda cells: cells.numbers(column)}
    return Expression(key, Measured(key), readers, own, own, own, column=column)


def constant(value: float) -> Expression:
    """The expression that is one number in every row."""
    return Expression(repr(value), Constant(value))


def _joining(key: str, parts: list[Expression], tree: ExpressionTree) -> Expression:
    """An expression that is computed from `parts`, and so reads every column that they read."""
    readers = {name: read for part in parts for name, read in part.readers.items()}
    columns = dict.fromkeys(column for part in parts for column in part.columns)
    numeric = dict.fromkeys(column for part in parts for column in part.numeric)
    needs = dict.fromkeys(column for part in parts for column in part.needs)
    return Expression(key, tree, readers, tuple(columns), tuple(numeric), tuple(needs))


def _applied(name: str, inner: Expression, operation: str = "") -> Expression:
    """The expression `name(inner)`. With no operation, it has the values of `inner`."""
    tree = apply_folding(operation, inner.tree) if operation else inner.tree
    return _joining(f"{name}({inner.key})", [inner], tree)


def chained(first: Expression, steps: list[tuple[str, Expression]]) -> Expression:
    """Applies each step's sign and operand, from left to right."""
    tree = first.tree
    for sign, operand in steps:
        tree = apply_folding(sign, tree, operand.tree)
    key = f"({first.key}{''.join(sign + operand.key for sign, operand in steps)})"
    joined = _joining(key, [first, *(operand for _, operand in steps)], tree)
    return replace(joined, product_of=_whole_powers(first, steps), logical=steps[0][0] not in OPERATORS)


def _whole_powers(
    first: Expression, steps: list[tuple[str, Expression]]
) -> tuple[tuple[Expression, int], ...]:
    """The bases and powers of a product such as x^2 * z. Empty for anything else."""
    if steps[0][0] == "^" and steps[0][1].key in _EXPONENTS:
        parts = [(base, power * _EXPONENTS[steps[0][1].key]) for base, power in first.powers]
    elif all(sign == "*" for sign, _ in steps):
        parts = [*first.powers, *(part for _, operand in steps for part in operand.powers)]
    else:
        return ()
    bases = {base.key: base for base, _ in parts}
    total = Counter(key for base, power in parts for key in [base.key] * power)
    if total.total() > limits.POLYNOMIAL_DEGREE or not all(base.columns for base in bases.values()):
        return ()
    return tuple((bases[key], power) for key, power in total.items())


def read_expression(node: Node, names: Names) -> Expression:
    """Turns parsed arithmetic into an Expression. Raises FormulaError at the first mistake."""
    match node:
        case Numeral(value=value):
            return constant(value)
        case Name():
            return _name(node, names)
        case Quotation():
            raise misplaced_text(node.span)
        case Group():
            return read_expression(node.inner, names)
        case Signed(sign="+"):
            inner = read_expression(node.inner, names)
            return _applied("+", inner) if inner.logical else inner
        case Signed(sign="!"):
            return _negated(_operand(node.inner, names))
        case Signed():
            return _applied("-", read_expression(node.inner, names), "negate")
        case Call():
            return _call(node, names)
        case Chain():
            return _comparison(node, names) if node.sign in COMPARISON_SIGNS else _chain(node, names)
    problem = "The dot stands for all the other columns, and cannot be used in arithmetic."
    raise FormulaError(Code.SYNTAX, problem, "Name one column.", node.span)


def _chain(node: Chain, names: Names) -> Expression:
    for sign, _ in node.rest:
        if sign in ("&&", "||"):
            problem, remedy = f"The sign {sign} does not work row by row.", f"Write a single {sign[0]}."
            raise FormulaError(Code.SYNTAX, problem, remedy, node.span)
    if node.sign in (":", "%in%"):
        problem = f"The sign {node.sign} joins terms, and cannot be used in arithmetic."
        remedy = "Multiply with *."
        if node.sign == "%in%":
            remedy = 'To pick several levels, write it as in I(g == "a" | g == "b").'
        raise FormulaError(Code.SYNTAX, problem, remedy, node.span)
    first = _operand(node.first, names)
    result = chained(first, [(sign, _operand(operand, names)) for sign, operand in node.rest])
    return _forgiving(result, names) if node.sign in CONNECTIVES else result


def _name(node: Name, names: Names) -> Expression:
    """As in R, a column that is spelled exactly like a constant hides it."""
    if node.name in CONSTANTS and node.name not in names:
        return constant(CONSTANTS[node.name])
    column = names.find(node.name, node.span)
    if node.name in CONSTANTS and column.name != node.name:
        problem = f"{node.name} could be the number 3.14159… or the column {quoted(column.name)}."
        other = next(name for name in CONSTANTS if name != node.name)
        remedy = f"Write {quote(column.name)} for the column, or {other} for the number."
        raise FormulaError(Code.SYNTAX, problem, remedy, node.span)
    return column_expression(column)


def _call(call: Call, names: Names) -> Expression:
    name, function = call.function, function_of(call)
    if function.form is Form.TERM:
        problem = f"{name}() makes a term, and cannot be used in arithmetic or as the response."
        raise FormulaError(Code.SYNTAX, problem, "Put it by itself after the ~.", call.span)
    given = arguments(call)
    read = read_expression if function.form is Form.AS_IS else _operand
    parts = [read(node, names) for node in ([given["x"]] if "x" in given else unnamed(call))]
    match function.form:
        case Form.AS_IS:
            return parts[0]
        case Form.ACROSS:
            return _across(name, parts, is_on(call, "na.rm"), names)
        case Form.SUMMARY:
            return _summary(call, parts, names)
        case Form.SCALE:
            center, scale = (_scale_setting(given.get(key), key, names) for key in ("center", "scale"))
            return _scaled(call, parts[0], center, scale, names)
    result = _applied(name, parts[0], name if function.slope else "")
    if "base" in given:
        return chained(result, [("/", _applied(name, read_expression(given["base"], names), name))])
    return result


def _scale_setting(node: Node | None, parameter: str, names: Names) -> Expression | bool:
    if node is None:
        return True
    if (switch := truth(node)) is not None:
        return switch
    number = read_expression(node, names)
    if number.columns or number.logical:
        problem = f"In scale(), {parameter} must be TRUE, FALSE or one number."
        raise FormulaError(Code.SYNTAX, problem, f"Write it as in scale(x, {parameter} = 10).", node.span)
    return number


def _operand(node: Node, names: Names) -> Expression:
    """An operand of a sign or a function. As in R, a column of the words TRUE and FALSE is 1 and 0."""
    operand = read_expression(node, names)
    column = operand.column
    if column and column.numbers is None and column.texts:
        for true, false in _TRUTH_WORDS:
            if set(column.texts) <= {true, false}:
                first = is_level(operand, Quotation(node.span, column.texts[0]), names)
                return replace(first, logical=True) if column.texts[0] == true else _negated(first)
    return operand


def _comparison(node: Chain, names: Names) -> Expression:
    sign, (left, right) = node.sign, map(ungrouped, parts_of(node))
    if isinstance(left, Quotation | Numeral):
        left, sign, right = right, sign.translate(str.maketrans("<>", "><")), left
    if isinstance(right, Name) and (value := truth(right)) is not None and not names.exactly(right.name):
        condition = _operand(left, names)
        if condition.logical or right.name in LOGICAL_LEVELS:  # Beside a number, T is more likely a column.
            return chained(condition, [(sign, constant(float(value)))])
    subject = read_expression(left, names)
    column = subject.column
    if column and column.numbers is None:
        if isinstance(right, Name) and right.name not in names:
            problem = f"{quoted(right.name)} is not a column, and text needs quotation marks."
            raise FormulaError(Code.SYNTAX, problem, f"Write {quote_text(right.name)}.", right.span)
        if isinstance(right, Numeral):  # As in R, a number is compared with text as text.
            right = Quotation(right.span, level_name(right.value, None))
    if isinstance(right, Quotation) and sign in ("==", "!="):
        return chained(is_level(subject, right, names), [(sign, constant(1.0))])
    if isinstance(right, Quotation):
        day = level_number(right.text, column)
        if not column or column.kind is not ColumnKind.DATE or np.isnan(day):
            problem = f"The sign {sign} compares numbers or dates, and cannot put text in order."
            remedy = 'Compare text with == or !=. Write a number without quotes, and a date as "2024-03-31".'
            raise FormulaError(Code.SYNTAX, problem, remedy, node.span)
        right = Numeral(right.span, day)
    return chained(subject, [(sign, read_expression(right, names))])


def all_levels(subject: Expression, names: Names) -> list[str]:
    """The levels that factor() would give it over all the data, before incomplete rows are dropped."""
    column, cells = subject.column, Cells(names.data_rows)
    if subject.logical:
        return list(LOGICAL_LEVELS)
    levels: list[str] = []
    if subject.is_computable:
        values = np.unique(subject.values(cells))[: limits.DESIGN_COLUMNS]
        levels += dict.fromkeys(level_name(value, column) for value in values[~np.isnan(values)].tolist())
    if column and column.codes is not None:
        levels += (column.texts[code] for code in np.unique(cells.codes(column)) if code >= 0)
    return levels


def is_level(subject: Expression, level: Quotation, names: Names) -> Expression:
    """1 in the rows where factor() would give the subject this level. Raises FormulaError if none has it."""
    column, name = subject.column, level.text
    key, label = f"is({subject.key}, {quote_text(name)})", column.name if column else subject.key
    if column and name in column.texts:
        code = column.texts.index(name)

        def has_code(cells: Cells) -> Floats:
            codes = cells.codes(column)
            return np.where(cells.missing(column), np.nan, codes == code)

        return Expression(key, Measured(key), {key: has_code}, subject.columns, (), subject.needs)
    if column and column.numbers is None:
        raise unknown_level(label, level, column.texts)
    if subject.logical:
        if name not in LOGICAL_LEVELS:
            raise unknown_level(label, level, LOGICAL_LEVELS)
        name = str(LOGICAL_LEVELS.index(name))
    elif subject.is_computable:
        values = np.atleast_1d(subject.values(Cells(np.arange(names.rows))))
        if not at_level(values, name, column).any():
            known = nearest_level(values, name, column)
            strays = column.texts if column and np.isnan(level_number(name, column)) else ()
            raise unknown_level(label, level, strays or known)

    def has_value(cells: Cells) -> Floats:
        values = subject.values(cells)
        # In a column, NaN may be a stray cell, which is another level. From arithmetic it is no answer.
        unknown = cells.missing(column) if column else np.isnan(values)
        return np.where(unknown, np.nan, at_level(values, name, column))

    numeric = () if column else subject.numeric
    return Expression(key, Measured(key), {key: has_value}, subject.columns, numeric, subject.needs)


def _negated(inner: Expression) -> Expression:
    """R's `!`: true where the condition is false."""
    return replace(_joining(f"!({inner.key})", [inner], apply_folding("==", inner.tree, ZERO)), logical=True)


def _across(name: str, parts: list[Expression], skip_missing: bool, names: Names) -> Expression:
    """Each row's largest or smallest part."""
    pick = partial(apply_folding, f"{name}.na.rm" if skip_missing else name)
    key = f"{name}({', '.join(part.key for part in parts)}, {skip_missing})"
    joined = _joining(key, parts, reduce(pick, (part.tree for part in parts)))
    return _forgiving(joined, names) if skip_missing else joined


def _forgiving(expression: Expression, names: Names) -> Expression:
    """Makes a missing cell cost its row only where the expression has no answer.

    &, |, and pmax or pmin with na.rm, can have an answer although an operand is missing.
    """
    gappy = [column for column in expression.needs if column.has_gaps]
    if not gappy or not expression.is_computable:
        return expression
    unanswered = np.isnan(expression.values(Cells(np.arange(names.rows))))
    return replace(expression, needs=tuple(names.with_gaps(c, c.missing & unanswered) for c in gappy))


def _summary(call: Call, parts: list[Expression], names: Names) -> Expression:
    """One number from all the values of `parts`. Raises FormulaError if it has none."""
    skips_missing = is_on(call, "na.rm") or names.summaries_skip_missing
    if not skips_missing:
        _require_complete(call, parts, names)
    value = math.nan
    if all(part.is_computable for part in parts):
        values = np.concatenate([_values(part, names, skips_missing) for part in parts])
        # A standard deviation of one value is no answer, and numpy would print a warning.
        if len(values) >= (2 if call.function == "sd" else 1):
            with np.errstate(all="ignore"):
                value = float(function_of(call).compute(values))
    key = f"{call.function}({', '.join(part.key for part in parts)}, {skips_missing})"
    return replace(_joining(key, parts, Constant(value)), columns=(), needs=())


def _scaled(
    call: Call, x: Expression, center: Expression | bool, scale: Expression | bool, names: Names
) -> Expression:
    """R's scale(), which always skips missing values. Uncentered, it divides by the root mean square."""
    result = _applied("scale", x)
    if not x.is_computable:
        return result
    with np.errstate(all="ignore"):
        if center is True:
            values = _values(x, names, skip_missing=True)
            center = constant(float(values.sum() / len(values)))
        if center is not False:
            result = chained(result, [("-", center)])
        if scale is True and result.is_computable:
            values = _values(result, names, skip_missing=True)
            if center is not False and len(values) and values.min() == values.max():
                problem = "The values in scale() are all the same, so there is no spread to divide by."
                raise FormulaError(Code.NOT_FINITE, problem, "Remove it from the formula.", call.span)
            scale = constant(float(np.hypot.reduce(values, initial=0)) / math.sqrt(max(len(values) - 1, 1)))
    return result if isinstance(scale, bool) else chained(result, [("/", scale)])


def _values(expression: Expression, names: Names, skip_missing: bool) -> Floats:
    values = np.atleast_1d(expression.values(Cells(names.data_rows)))
    return values[~np.isnan(values)] if skip_missing else values


def _require_complete(call: Call, parts: list[Expression], names: Names) -> None:
    for column in (column for part in parts for column in part.needs):
        if len(rows := names.data_rows[column.missing[names.data_rows]]):
            problem = (
                f"{quoted(column.name)} is missing in {named_rows(rows)}, "
                f"so {call.function}() has no value, as in R."
            )
            remedy = f"To skip those rows, add na.rm = TRUE, as in {call.function}(x, na.rm = TRUE)."
            raise FormulaError(Code.MISSING_IN_SUMMARY, problem, remedy, call.span)
