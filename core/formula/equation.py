"""What a curve's text means for a table: its response, its parameters, and the columns that it reads.

Any name that is not a column's is a parameter, so much of this file looks for slips that would pass for one.
"""

import re
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from functools import cached_property

from core.base.findings import Code, Finding, Severity
from core.base.record import Value
from core.formula.expressions import CONSTANTS, Expression, constant, read_expression
from core.formula.formula import for_missing_backquotes, refuse_replicates
from core.formula.functions import (
    FUNCTIONS,
    PYTHON_POWERS,
    SELF_STARTING,
    Form,
    arguments,
    function_of,
    likely_spelling,
    without_module,
)
from core.formula.lm_call import without_call
from core.formula.names import Names, comparable, nearest
from core.formula.parameters import EquationParameter, parameter_mentions, read_parameters
from core.formula.parser import Condition, parse_equation
from core.formula.syntax import (
    TOKEN,
    Call,
    Chain,
    FormulaError,
    Group,
    Name,
    Node,
    Numeral,
    Signed,
    is_condition,
    parts_of,
    quote,
    spelling,
)
from core.formula.terms import Variable, make_variable
from core.formula.tree import OPERATIONS
from core.tables.table import Column
from core.text.phrases import listed, quoted

_UNIT = re.compile(r"\s*[(\[].*")  # As in "Time (min)".
_SYMBOL = re.compile(r"[A-Z][a-z]|\w(?:_?(?:max|min|inf|\d+))?")  # Such as Km, b, A0 or Vmax.
_ALIKE = 0.75  # The share of their letters that a name and a slip for it have in common.


class Equation(Value, eq=False):
    text: str
    response: Variable
    right: Node
    conditions: tuple[Condition, ...]
    parameters: tuple[EquationParameter, ...]
    # The parts of `right` that the table alone gives a value: columns, summaries, comparisons of columns.
    known: Mapping[Node, Expression]

    @cached_property
    def groups(self) -> tuple[Column, ...]:
        """The columns that give some free parameter a value for each level."""
        return tuple(dict.fromkeys(p.group for p in self.parameters if p.group and p.fixed is None))

    @cached_property
    def predictor_columns(self) -> tuple[Column, ...]:
        in_arithmetic = (column for part in self.known.values() for column in part.columns)
        return tuple(dict.fromkeys([*in_arithmetic, *self.groups]))


def read_equation(text: str, names: Names) -> Equation:
    """Parses a curve into its response and parameters. Raises FormulaError at the first mistake."""
    try:
        equation = _read(text, names)
    except FormulaError as error:
        raise for_missing_backquotes(error, text, names) or error from None
    for parameter in equation.parameters:
        # Without backquotes, a column named dose-mg would pass for two parameters.
        suspected = FormulaError(Code.SYNTAX, "", "", parameter.span)
        if unquoted := for_missing_backquotes(suspected, text, names):
            raise unquoted
    if not equation.predictor_columns:
        raise _no_column(equation, names)
    return equation


def _read(text: str, names: Names) -> Equation:
    left, right, conditions = parse_equation(text, names.has_raised)
    if isinstance(left, Call) and left.function == "cbind":
        refuse_replicates(left, names)
        problem = "A curve is fitted by least squares, so its response cannot be counts of events in cbind()."
        remedy = "Use a formula, such as cbind(dead, alive) ~ log(dose), which gives a logistic curve."
        remedy += " If they are replicates, stack them on the Data tab, and make that column the response."
        raise FormulaError(Code.WRONG_FAMILY, problem, remedy, left.span)
    response = make_variable(spelling(text, left), left, read_expression(left, names))
    known = dict(_known_parts(right, names))
    return Equation(text, response, right, conditions, read_parameters(text, right, conditions, names), known)


def _known_parts(node: Node, names: Names) -> Iterator[tuple[Node, Expression]]:
    """Arithmetic is left for the solver, which learns the parameters' units from it."""
    if _is_for_the_solver(node, names):
        for part in parts_of(node):
            yield from _known_parts(part, names)
    elif isinstance(node, Name) and names.exactly(node.name) is None:
        yield node, constant(CONSTANTS[node.name])
    else:  # This also words the mistake, for whatever arithmetic cannot hold.
        yield node, read_expression(node, names)


def _is_for_the_solver(node: Node, names: Names) -> bool:
    has_parameters = any(parameter_mentions(node, names))
    match node:
        case Call():
            return _is_arithmetic(node, has_parameters, names)
        case Chain() if any(sign not in OPERATIONS for sign, _ in node.rest):
            return False
        case Group() | Numeral() | Chain() | Signed() if not is_condition(node):
            return True
    return has_parameters


def _is_arithmetic(call: Call, has_parameters: bool, names: Names) -> bool:
    """Whether it works row by row. Raises FormulaError for a function that a curve cannot use so."""
    name = call.function
    if name not in FUNCTIONS:
        raise _unknown_function(call, names)
    form = function_of(call).form
    if form in (Form.AS_IS, Form.EACH_ROW, Form.ACROSS) and "na.rm" not in arguments(call):
        return True
    if form is Form.TERM:
        problem = f"{name}() makes a term of a formula, and cannot be used in a curve."
        remedy = "Write out the arithmetic. For one value in each group, write a parameter as in A[group]."
    elif not has_parameters:
        return False
    elif form is Form.ACROSS:
        problem, remedy = f"With a parameter inside, {name}() cannot take na.rm.", "Remove na.rm."
    else:
        problem = f"{name}() works on a whole column, so it cannot hold a parameter."
        remedy = "Check the column's name."
        remedy = f"Write p{name}() to compare row by row." if name in ("min", "max") else remedy
    raise FormulaError(Code.SYNTAX, problem, remedy, call.name_span)


def _unknown_function(call: Call, names: Names) -> FormulaError:
    name = call.function
    usable = [each for each, function in FUNCTIONS.items() if function.form in (Form.EACH_ROW, Form.ACROSS)]
    remedy = likely_spelling(name) if len(name) > 1 else None
    if name.rpartition(".")[2] in ("ifelse", "where"):
        remedy = "Multiply each piece by its condition, as in a * (x < 5) + b * (x >= 5)."
    elif not remedy and _may_be_a_product(call, names):
        remedy = f"To multiply, write {name} * (…)."
    remedy = remedy or f"Write out its arithmetic. The functions are {listed(usable, most=len(usable))}."
    problem = f"An equation has no function named {quoted(name)}."
    return FormulaError(Code.UNKNOWN_FUNCTION, problem, remedy, call.name_span)


def _may_be_a_product(call: Call, names: Names) -> bool:
    """Whether it reads like A(1 - x) in a textbook: a symbol, then parentheses that a product would need."""
    (keyword, inner), *others = call.arguments
    is_symbol = _SYMBOL.fullmatch(call.function) or names.exactly(call.function)
    is_arithmetic = isinstance(inner, Chain | Signed) and not is_condition(inner)
    return bool(is_symbol and not keyword and not others and is_arithmetic)


def _no_column(equation: Equation, names: Names) -> FormulaError:
    problem = "The equation uses no column of the data after the ~."
    others = [c.name for c in names.columns if c not in equation.response.expression.columns]
    slips = [(p, column.name) for p in equation.parameters if (column := _slip_for(p, equation, names))]
    slips += [(p, near) for p in equation.parameters if p.is_plain for near in nearest(p.name, others)]
    if not slips:
        remedy = f"{names.listing} For a constant, use the formula {equation.response.label} ~ 1."
        return FormulaError(Code.NO_COLUMN, problem, remedy, equation.right.span)
    parameter, meant = slips[0]
    problem += f" {quoted(parameter.name)} is not a column's name, so it was read as a parameter."
    return FormulaError(Code.NO_COLUMN, problem, f"Did you mean {quote(meant)}?", parameter.span)


def _slip_for(parameter: EquationParameter, equation: Equation, names: Names) -> Column | None:
    """The column whose name was perhaps meant."""
    typed = comparable(parameter.name)
    for column in names.columns if parameter.is_plain else ():
        name = comparable(column.name)
        if column in equation.response.expression.columns:
            continue  # It cannot be meant after the ~, and V is a natural name for the plateau of v.
        if typed == name or (len(typed) > 1 and typed == _UNIT.sub("", name)):
            return column
        # Names such as dose50 and time_half are made from a column's on purpose.
        is_derived = typed.startswith(name) and not (len(typed) == len(name) + 1 and typed[-1].isalpha())
        if min(len(typed), len(name)) >= 3 and not is_derived and _is_alike(typed, name):
            return column
    return None


def _is_alike(typed: str, name: str) -> bool:
    return sorted(typed) == sorted(name) or SequenceMatcher(None, typed, name).ratio() >= _ALIKE


def slips_in(equation: Equation, names: Names) -> list[Finding]:
    """Cautions for the parameters that look like a slip for something else."""
    cautions = []
    for parameter in equation.parameters:
        problem = f"{quoted(parameter.name)} is fitted as a parameter, "
        if column := _slip_for(parameter, equation, names):
            problem += f"but it looks like the column {quoted(column.name)}."
            remedy = f"If you mean the column, write {quote(column.name)}."
        elif parameter.name == "e" and equation.text[parameter.span[1] :].lstrip().startswith(("^", "**")):
            problem += "and is not the number 2.718…."
            remedy = "For a power of that number, write exp(…)."
        else:
            continue
        cautions.append(Finding(Code.LIKE_A_COLUMN, Severity.CAUTION, problem, remedy, span=parameter.span))
    return cautions


def response_on_the_right(equation: Equation) -> list[Finding]:
    """A caution, if the curve reads what it is meant to predict."""
    response = equation.response
    name, columns = quoted(response.label), set(response.expression.columns)
    if not columns <= set(equation.predictor_columns):
        return []
    problem = f"The response {name} also appears after the ~, so it helps to predict itself."
    remedy = "If you mean a parameter, give it a name that no column has."
    spans = (node.span for node, part in equation.known.items() if columns.intersection(part.columns))
    return [Finding(Code.RESPONSE_AS_TERM, Severity.CAUTION, problem, remedy, span=next(spans, None))]


def as_curve(error: FormulaError, text: str, names: Names) -> FormulaError:
    """A formula's mistake, reworded to offer a curve if the text reads as one."""
    if error.finding.code is Code.UNFINISHED:
        return error
    try:
        equation = read_equation(without_call(text), names)
    except FormulaError:
        return error
    if not _looks_like_a_curve(equation) or slips_in(equation, names):
        return error
    unknown = [parameter.name for parameter in equation.parameters]
    are = "is not a column" if len(unknown) == 1 else "are not columns"
    problem = f"This looks like a curve, not a formula: {listed(unknown)} {are} of the data."
    remedy = f"To estimate {listed(unknown)}, make it a curve (on the command line, use --curve)."
    if equation.text != text:
        remedy += " Only the equation is kept, and not the other arguments of the call."
    elif error.finding.code is Code.UNKNOWN_COLUMN:
        remedy += f" Or correct the names. {error.finding.remedy}"
    return FormulaError(Code.CURVE_AS_FORMULA, problem, remedy, error.finding.span)


def _looks_like_a_curve(equation: Equation) -> bool:
    """Any formula with a wrong name reads as an equation too, so this asks for more."""
    if not all(parameter.is_plain for parameter in equation.parameters):
        return True
    words = {without_module(token[0]) for token in TOKEN.finditer(spelling(equation.text, equation.right))}
    if words & {*SELF_STARTING, *PYTHON_POWERS, "**"}:
        words.add("^")
    if len(equation.parameters) == 1:
        return "I" not in words and bool(words & {"/", "^", "exp"})
    return bool(equation.parameters and words & {"*", "/", "^", "exp"})
