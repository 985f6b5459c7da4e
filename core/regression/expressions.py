"""Arithmetic and comparisons on columns: what stands inside I(), log() and the like, or before the ~."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core import limits
from core.phrases import listed, quoted
from core.regression.cells import Cells, Floats
from core.regression.levels import (
    LOGICAL_LEVELS,
    at_level,
    level_name,
    level_number,
    nearest_level,
    unknown_level,
)
from core.regression.names import Names, nearest
from core.regression.syntax import (
    Call,
    Chain,
    Comparison,
    FormulaError,
    Group,
    Name,
    Node,
    Number,
    Signed,
    Text,
    misplaced_text,
    quote,
    quote_text,
    ungrouped,
)
from core.table import Column, Kind

_FUNCTIONS: dict[str, np.ufunc] = {
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.abs,
}
_OPERATORS: dict[str, np.ufunc] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
}
_COMPARISONS: dict[str, np.ufunc] = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}
_WHOLE_TERMS = ("poly", "factor", "offset")
FUNCTION_NAMES = ("I", *_FUNCTIONS, *_WHOLE_TERMS)


@dataclass(frozen=True, eq=False)
class Expression:
    key: str  # The same for spellings that differ in spaces, case or needless parentheses.
    columns: tuple[Column, ...]
    numeric: tuple[Column, ...]  # Those of `columns` that must hold numbers.
    compute: Callable[[Cells], Floats | float]
    product_of: tuple[tuple["Expression", int], ...] = ()  # If it is a product of whole powers.
    column: Column | None = None  # If it is one column, unchanged.
    logical: bool = False  # If it is a comparison: 1 for true, and 0 for false.

    @cached_property
    def powers(self) -> tuple[tuple["Expression", int], ...]:
        """`x^2 * log(z)` as x squared and log(z) once; anything else as itself once."""
        return self.product_of or ((self, 1),)

    def values(self, cells: Cells) -> Floats:
        """NaN or infinite where the arithmetic has no answer."""
        with np.errstate(all="ignore"):
            return np.asarray(self.compute(cells))


def column_expression(column: Column) -> Expression:
    return Expression(
        quote(column.name), (column,), (column,), lambda cells: cells.numbers(column), column=column
    )


def read_expression(node: Node, names: Names) -> Expression:
    match node:
        case Number(value=value):
            return Expression(repr(value), (), (), lambda cells: value)
        case Name():
            return column_expression(names.find(node.name, node.span))
        case Text():
            raise misplaced_text(node.span)
        case Group():
            return read_expression(node.inner, names)
        case Signed(sign="+"):
            inner = read_expression(node.inner, names)
            return _applied("+", np.positive, inner) if inner.logical else inner
        case Comparison():
            return _comparison(node, names)
        case Signed():
            return _applied("-", np.negative, read_expression(node.inner, names))
        case Call():
            return _call(node, names)
        case Chain() if node.rest[0][0] in _OPERATORS:
            steps = [(sign, read_expression(operand, names)) for sign, operand in node.rest]
            return _chain(read_expression(node.first, names), steps)
        case Chain():
            problem = f"The sign {node.rest[0][0]} joins terms, and cannot be used in arithmetic."
            raise FormulaError("syntax", problem, "Multiply with *.", node.span)
    problem = "The dot stands for all the other columns, and cannot be used in arithmetic."
    raise FormulaError("syntax", problem, "Name one column.", node.span)


def arguments(call: Call, *keywords: str) -> dict[str, Node]:
    """A call's arguments by keyword. The first keyword is required."""
    given = {keyword: node for keyword, node in call.arguments if keyword in keywords}
    unnamed = (node for keyword, node in call.arguments if not keyword)
    given |= dict(zip([k for k in keywords if k not in given], unnamed, strict=False))
    if len(given) < len(call.arguments) or keywords[0] not in given:
        problem = f"{call.function}() cannot take these arguments."
        remedy = f"Write it as {call.function}({', '.join(keywords)}), with a point in any decimal number."
        if len(call.arguments) == 1 and call.function == "I":
            remedy = 'To compare, double the = sign, as in I(g == "a").'
        raise FormulaError("syntax", problem, remedy, call.span)
    return given


def _call(call: Call, names: Names) -> Expression:
    name = call.function
    if name == "I":
        return read_expression(arguments(call, "x")["x"], names)
    if name in _FUNCTIONS:
        given = arguments(call, "x", "base") if name == "log" else arguments(call, "x")
        applied = {k: _applied(name, _FUNCTIONS[name], read_expression(v, names)) for k, v in given.items()}
        return _chain(applied["x"], [("/", applied["base"])]) if "base" in given else applied["x"]
    if name in _WHOLE_TERMS:
        problem = f"{name}() makes a term, and cannot be used in arithmetic or as the response."
        raise FormulaError("syntax", problem, "Put it by itself after the ~.", call.span)
    near = {"ln": ["log"], "C": ["factor"]}.get(name) or nearest(name, FUNCTION_NAMES)
    remedy = f"Did you mean {near[0]}()?" if near else f"The functions are {listed(FUNCTION_NAMES, most=20)}."
    span = (call.span[0], call.span[0] + len(name))
    raise FormulaError("unknown-function", f"A formula has no function named {quoted(name)}.", remedy, span)


def _applied(name: str, function: np.ufunc, inner: Expression) -> Expression:
    return Expression(
        f"{name}({inner.key})", inner.columns, inner.numeric, lambda cells: function(inner.compute(cells))
    )


def _joining(key: str, parts: list[Expression], compute: Callable[[Cells], Floats | float]) -> Expression:
    columns = dict.fromkeys(column for part in parts for column in part.columns)
    numeric = dict.fromkeys(column for part in parts for column in part.numeric)
    return Expression(key, tuple(columns), tuple(numeric), compute)


def _chain(first: Expression, steps: list[tuple[str, Expression]]) -> Expression:
    def compute(cells: Cells) -> Floats | float:
        result = first.compute(cells)
        for sign, operand in steps:
            result = _OPERATORS[sign](result, operand.compute(cells))
        return result

    key = f"({first.key}{''.join(sign + operand.key for sign, operand in steps)})"
    joined = _joining(key, [first, *(operand for _, operand in steps)], compute)
    return replace(joined, product_of=_whole_powers(first, steps))


def _whole_powers(
    first: Expression, steps: list[tuple[str, Expression]]
) -> tuple[tuple[Expression, int], ...]:
    exponents = {repr(float(d)): d for d in range(1, limits.POLYNOMIAL_DEGREE + 1)}
    if steps[0][0] == "^" and steps[0][1].key in exponents:
        parts = [(base, power * exponents[steps[0][1].key]) for base, power in first.powers]
    elif all(sign == "*" for sign, _ in steps):
        parts = [*first.powers, *(part for _, operand in steps for part in operand.powers)]
    else:
        return ()
    bases = {base.key: base for base, _ in parts}
    total = Counter(key for base, power in parts for key in [base.key] * power)
    if total.total() > limits.POLYNOMIAL_DEGREE or not all(base.columns for base in bases.values()):
        return ()
    return tuple((bases[key], power) for key, power in total.items())


def _comparison(node: Comparison, names: Names) -> Expression:
    left, sign, right = ungrouped(node.left), node.sign, ungrouped(node.right)
    if isinstance(left, Text | Number):
        left, sign, right = right, sign.translate(str.maketrans("<>", "><")), left
    subject = read_expression(left, names)
    column = subject.column
    if column and column.numbers is None:
        if isinstance(right, Name) and right.name not in names:
            problem = f"{quoted(right.name)} is not a column, and text needs quotation marks."
            raise FormulaError("syntax", problem, f"Write {quote_text(right.name)}.", right.span)
        if isinstance(right, Number):  # As in R, a number is compared with text as text.
            right = Text(right.span, level_name(right.value, None))
    if isinstance(right, Text) and sign in ("==", "!="):
        return _compared(_is_level(subject, right, names), sign, Number(right.span, 1.0), names)
    if isinstance(right, Text):
        if not column or column.kind is not Kind.DATE or np.isnan(day := level_number(right.text, column)):
            problem = f"The sign {sign} compares numbers or dates, and cannot put text in order."
            remedy = 'Compare text with == or !=. Write a number without quotes, and a date as "2024-03-31".'
            raise FormulaError("syntax", problem, remedy, node.span)
        right = Number(right.span, day)
    return _compared(subject, sign, right, names)


def _compared(left: Expression, sign: str, node: Node, names: Names) -> Expression:
    right = read_expression(node, names)

    def compute(cells: Cells) -> Floats:
        a, b = left.compute(cells), right.compute(cells)
        return np.where(np.isnan(a) | np.isnan(b), np.nan, _COMPARISONS[sign](a, b))

    return replace(_joining(f"({left.key}{sign}{right.key})", [left, right], compute), logical=True)


def _is_level(subject: Expression, level: Text, names: Names) -> Expression:
    """1 in the rows where factor() would give the subject this level. Raises FormulaError if none has it."""
    column, name = subject.column, level.text
    key, label = f"is({subject.key}, {quote_text(name)})", column.name if column else subject.key
    if column and name in column.texts:
        code = column.texts.index(name)
        return Expression(key, (column,), (), lambda cells: 1.0 * (cells.codes(column) == code))
    if column and column.numbers is None:
        raise unknown_level(label, level, column.texts)
    if subject.logical:
        if name not in LOGICAL_LEVELS:
            raise unknown_level(label, level, LOGICAL_LEVELS)
        name = str(LOGICAL_LEVELS.index(name))
    elif all(c.numbers is not None for c in subject.numeric):  # Otherwise the text column is reported.
        values = np.atleast_1d(subject.values(Cells(np.arange(names.rows))))
        if not at_level(values, name, column).any():
            known = nearest_level(values, name, column)
            strays = column.texts if column and np.isnan(level_number(name, column)) else ()
            raise unknown_level(label, level, strays or known)

    def compute(cells: Cells) -> Floats:
        values = np.asarray(subject.compute(cells))
        # In a column, NaN is a stray cell, which is another level. From arithmetic it is no answer.
        return np.where(np.isnan(values) & (column is None), np.nan, at_level(values, name, column))

    return Expression(key, subject.columns, () if column else subject.numeric, compute)
