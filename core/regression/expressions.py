"""Arithmetic on columns: what stands inside I(), log() and the like, or before the ~."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core import limits
from core.phrases import listed, quoted
from core.regression.cells import Cells, Floats
from core.regression.names import Names, nearest
from core.regression.syntax import Call, Chain, FormulaError, Group, Name, Node, Number, Signed, quote
from core.table import Column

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
_WHOLE_TERMS = ("poly", "factor", "offset")
FUNCTION_NAMES = ("I", *_FUNCTIONS, *_WHOLE_TERMS)


@dataclass(frozen=True, eq=False)
class Expression:
    key: str  # The same for spellings that differ in spaces, case or needless parentheses.
    columns: tuple[Column, ...]
    compute: Callable[[Cells], Floats | float]
    product_of: tuple[tuple["Expression", int], ...] = ()  # If it is a product of whole powers.
    column: Column | None = None  # If it is one column, unchanged.

    @cached_property
    def powers(self) -> tuple[tuple["Expression", int], ...]:
        """`x^2 * log(z)` as x squared and log(z) once; anything else as itself once."""
        return self.product_of or ((self, 1),)

    def values(self, cells: Cells) -> Floats:
        """NaN or infinite where the arithmetic has no answer."""
        with np.errstate(all="ignore"):
            return np.asarray(self.compute(cells))


def column_expression(column: Column) -> Expression:
    return Expression(quote(column.name), (column,), lambda cells: cells.numbers(column), column=column)


def read_expression(node: Node, names: Names) -> Expression:
    match node:
        case Number(value=value):
            return Expression(repr(value), (), lambda cells: value)
        case Name():
            return column_expression(names.find(node.name, node.span))
        case Group() | Signed(sign="+"):
            return read_expression(node.inner, names)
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
    return Expression(f"{name}({inner.key})", inner.columns, lambda cells: function(inner.compute(cells)))


def _chain(first: Expression, steps: list[tuple[str, Expression]]) -> Expression:
    def compute(cells: Cells) -> Floats | float:
        result = first.compute(cells)
        for sign, operand in steps:
            result = _OPERATORS[sign](result, operand.compute(cells))
        return result

    key = f"({first.key}{''.join(sign + operand.key for sign, operand in steps)})"
    columns = dict.fromkeys([*first.columns, *(c for _, operand in steps for c in operand.columns)])
    return Expression(key, tuple(columns), compute, _whole_powers(first, steps))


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
