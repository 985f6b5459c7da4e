"""A curve's parameters: which names they are, and what its conditions say about each."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from core.base.findings import Code
from core.base.record import Value
from core.formula.cells import Cells
from core.formula.expressions import CONSTANTS, read_expression
from core.formula.functions import PYTHON_MODULES, truth
from core.formula.names import Names, nearest
from core.formula.parser import CONDITION_EXAMPLES, Condition
from core.formula.syntax import (
    COMPARISON_SIGNS,
    Call,
    Chain,
    FormulaError,
    Name,
    NameByGroup,
    Node,
    Signed,
    Span,
    parts_of,
    spelling,
    ungrouped,
)
from core.tables.table import Column
from core.text.phrases import listed, quoted

_INFINITY = ("Inf", *(f"{module}.inf" for module in PYTHON_MODULES))


class EquationParameter(Value):
    """One parameter, and how the text sets it: shared, one for each group, or fixed."""

    name: str
    mentions: tuple[Name, ...]  # Where the right side has it.
    group: Column | None = None  # It has one value for each level of this column.
    lower: float = -math.inf
    upper: float = math.inf
    fixed: float | None = None
    start: float | None = None

    @property
    def span(self) -> Span:
        return self.mentions[0].span

    @property
    def is_plain(self) -> bool:
        """Whether nothing but its name shows that it is meant as a parameter."""
        return self == EquationParameter(self.name, self.mentions)


def parameter_mentions(node: Node, names: Names) -> Iterator[Name]:
    """The names in a tree that are neither a column, spelled exactly, nor π. From left to right."""
    parts = parts_of(node)
    match node:
        case NameByGroup():
            yield node
        case Name() if names.exactly(node.name) is None and node.name not in CONSTANTS:
            yield node
        case Chain() if node.sign in COMPARISON_SIGNS and any(_is_text(side, names) for side in parts):
            return  # In g == a, the a is a level without its quotation marks.
        case Call():  # In na.rm = TRUE, TRUE is no parameter.
            switches = ("na.rm", "center", "scale")
            parts = [each for key, each in node.arguments if key not in switches or truth(each) is None]
    for each in parts:
        yield from parameter_mentions(each, names)


def read_parameters(
    text: str, right: Node, conditions: Sequence[Condition], names: Names
) -> tuple[EquationParameter, ...]:
    """In the order of their first mention. Raises FormulaError."""
    mentions: dict[str, list[Name]] = {}
    for mention in parameter_mentions(right, names):
        mentions.setdefault(mention.name, []).append(mention)
    parameters = {
        name: EquationParameter(name, tuple(own), _group(text, own, names)) for name, own in mentions.items()
    }
    for condition in conditions:
        subject, sign, value = _oriented(condition, names)
        if subject.name not in parameters:
            raise _not_a_parameter(subject, list(parameters), names)
        parameter = parameters[subject.name]
        if isinstance(subject, NameByGroup):
            _group(text, [parameter.mentions[0], subject], names)
        number = condition_value(text, value, names, allows_infinite=sign in ("<", ">"))
        parameters[subject.name] = _checked(_applied(parameter, sign, number, condition), condition.span)
    return tuple(parameters.values())


def _is_text(node: Node, names: Names) -> bool:
    node = ungrouped(node)
    column = names.exactly(node.name) if isinstance(node, Name) else None
    return column is not None and column.numbers is None


def _group(text: str, mentions: Sequence[Name], names: Names) -> Column | None:
    """The column in a parameter's brackets, which must be the same wherever it is written."""
    first = mentions[0]
    if names.exactly(first.name) or first.name in CONSTANTS:
        problem = f"{quoted(first.name)} is not a parameter, so it cannot have a value for each group."
        raise FormulaError(Code.SYNTAX, problem, "Put the brackets after a parameter's name.", first.span)
    groups = [
        names.find(m.group.name, m.group.span) if isinstance(m, NameByGroup) else None for m in mentions
    ]
    for mention, group in zip(mentions, groups, strict=True):
        if group is not groups[0]:
            one, other = spelling(text, first), spelling(text, mention)
            problem = f"One parameter is written both as {one} and as {other}."
            remedy = "Write it the same way each time, or give the two their own names."
            raise FormulaError(Code.SYNTAX, problem, remedy, mention.span)
    return groups[0]


def condition_subject(condition: Condition, names: Names) -> Name:
    """The parameter that it is about, as it is written there."""
    return _oriented(condition, names)[0]


def _oriented(condition: Condition, names: Names) -> tuple[Name, str, Node]:
    """The parameter, one of < > and =, and what it is compared with."""
    left, right = ungrouped(condition.left), ungrouped(condition.right)
    sign = condition.sign[0]  # A bound that is reached is the limit of the values beyond it, so >= is >.
    if sign != "!" and isinstance(left, Name) and _is_number(right, names):
        return left, sign, right
    if sign != "!" and isinstance(right, Name) and _is_number(left, names):
        return right, sign.translate(str.maketrans("<>", "><")), left
    problem = "A condition compares one parameter with a number, by <, > or =."
    raise FormulaError(Code.BAD_CONDITION, problem, CONDITION_EXAMPLES, condition.span)


def _is_number(node: Node, names: Names) -> bool:
    return _infinity(node) is not None or not any(parameter_mentions(node, names))


def _infinity(node: Node) -> float | None:
    """The value of Inf or -Inf, as R or Python spells them."""
    match node:
        case Name(name=name) if name in _INFINITY:
            return math.inf
        case Signed(sign="-", inner=Name(name=name)) if name in _INFINITY:
            return -math.inf
    return None


def _not_a_parameter(subject: Name, parameters: Sequence[str], names: Names) -> FormulaError:
    if names.exactly(subject.name):
        problem = f"{quoted(subject.name)} is a column, and a condition is about a parameter."
        remedy = (
            "If you mean a parameter, give it another name. To use fewer rows, leave them out of the table."
        )
    else:
        problem = f"The equation has no parameter named {quoted(subject.name)}."
        near = nearest(subject.name, parameters)
        remedy = f"Its parameters are {listed(parameters)}." if parameters else "Remove the condition."
        remedy = f"Did you mean {near[0]}?" if near else remedy
    return FormulaError(Code.BAD_CONDITION, problem, remedy, subject.span)


def condition_value(text: str, node: Node, names: Names, allows_infinite: bool = True) -> float:
    """The number on one side of a condition. Raises FormulaError if it is none."""
    value = _infinity(node)
    if value is None:
        expression = read_expression(node, names.in_conditions)
        if column := next((each for each in expression.numeric if each.numbers is None), None):
            problem = f"{quoted(column.name)} does not hold numbers, but a condition needs a number."
            remedy = "Use a column of numbers, or change this column's kind."
            raise FormulaError(Code.TEXT_COLUMN, problem, remedy, node.span, column.name)
        value = math.nan if expression.columns else float(expression.values(Cells(np.arange(1))))
    if math.isnan(value) or (math.isinf(value) and not allows_infinite):
        problem = f"{quoted(spelling(text, node))} is not one finite number."
        remedy = "In a condition, write a number, or a summary such as max(x)."
        raise FormulaError(Code.BAD_CONDITION, problem, remedy, node.span)
    return value


def _applied(
    parameter: EquationParameter, sign: str, number: float, condition: Condition
) -> EquationParameter:
    if condition.is_start:
        return replace(parameter, start=number)
    if sign == ">":
        return replace(parameter, lower=max(parameter.lower, number))
    if sign == "<":
        return replace(parameter, upper=min(parameter.upper, number))
    if parameter.fixed not in (None, number):
        problem = f"{parameter.name} is fixed at both {parameter.fixed:.15g} and {number:.15g}."
        raise FormulaError(Code.BAD_CONDITION, problem, "Remove one of its conditions.", condition.span)
    return replace(parameter, fixed=number)


def _checked(parameter: EquationParameter, span: Span) -> EquationParameter:
    """Raises FormulaError if its conditions so far contradict each other."""
    name, lower, upper, fixed = parameter.name, parameter.lower, parameter.upper, parameter.fixed
    if lower >= upper:
        problem = f"{name} cannot be both above {lower:.15g} and below {upper:.15g}."
        remedy = "Change one of its bounds, or fix it with =."
    elif fixed is not None and not lower <= fixed <= upper:
        side = f"above {lower:.15g}" if fixed < lower else f"below {upper:.15g}"
        problem = f"{name} is fixed at {fixed:.15g}, but it must also be {side}."
        remedy = "Change the value, or remove the bound."
    else:
        return parameter
    raise FormulaError(Code.BAD_CONDITION, problem, remedy, span)
