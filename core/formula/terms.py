"""Multiplies out the right side of a formula into terms, by the rules of R's `terms`.

The notation is Wilkinson and Rogers's. A term is a set of variables, and a formula is a set of terms: + is
their union, - their difference, and : joins each term on its left with each on its right. Then a * b is
a + b + a:b, a / b is a + a:b, and (a + b)^2 is (a + b) * (a + b).
"""

from collections.abc import Iterable
from enum import Enum, auto

from msgspec.structs import replace

from core.base import limits
from core.base.findings import Code, Finding, Severity
from core.base.record import Keyed, Value
from core.formula.expressions import Expression, all_levels, column_expression, is_level, read_expression
from core.formula.functions import Form, arguments, function_of, is_on
from core.formula.names import Names
from core.formula.syntax import (
    Call,
    Chain,
    Dot,
    FormulaError,
    Group,
    Name,
    Node,
    Numeral,
    Quotation,
    Signed,
    Span,
    is_condition,
    misplaced_comparison,
    misplaced_text,
    mixed_model,
    quote,
    quote_text,
    spelling,
    ungrouped,
)
from core.tables.table import Column, ColumnKind
from core.text.phrases import clipped, counted, quoted

# Pairs of terms that one formula may multiply out: a fraction of a second's work.
_MOST_PAIRS = 300_000


class Role(Enum):
    """How a variable enters the model, and so which columns it makes."""

    NUMBER = auto()
    FACTOR = auto()
    POLY = auto()
    RAW_POLY = auto()
    OFFSET = auto()


class Variable(Keyed):
    """A column or a function call. Two spellings of one variable are equal."""

    key: str
    label: str  # As spelled.
    span: Span
    expression: Expression
    role: Role = Role.NUMBER
    degree: int = 1
    argument: str = ""  # A factor's column or expression, as spelled.
    baseline: str | None = None  # The level that relevel() puts first.

    def identity(self) -> object:
        return self.key

    @property
    def name(self) -> str:
        """As a sentence or an axis spells it."""
        return self.label.replace("`", "")


class FormulaTerm(Value):
    """One variable, or an interaction of several."""

    label: str  # As spelled, so it can stand in another formula.
    variables: tuple[Variable, ...]  # In order of their first mention in the formula.


def make_variable(
    label: str, node: Node, inner: Expression, role: Role = Role.NUMBER, degree: int = 1
) -> Variable:
    """The variable that an expression stands for. Raises FormulaError if it has no value for each row."""
    if not inner.columns and inner.numeric:
        problem = f"{quoted(label)} is one number for the whole table, not one for each row."
        remedy = "Use it in arithmetic, as in I(x - mean(x)). pmax() and pmin() work row by row."
        raise FormulaError(Code.SYNTAX, problem, remedy, node.span)
    if not inner.columns:
        problem = f"{quoted(label)} uses no column of the data."
        raise FormulaError(Code.SYNTAX, problem, "Name a column there.", node.span)
    # As in R, I(x) is another variable than x.
    call = ungrouped(node)
    key = f"{call.function}({inner.key}, {role.name}, {degree})" if isinstance(call, Call) else inner.key
    return Variable(key, label, node.span, inner, role, degree)


def too_wide(
    what: str, remedy: str = "Use fewer terms or interactions.", span: Span | None = None
) -> FormulaError:
    """The error for a model past the limit of columns. `what` starts its sentence."""
    return FormulaError(Code.LIMIT, f"{what}; the limit is {limits.DESIGN_COLUMNS:,} columns.", remedy, span)


# Each term's variables as bits, with their numbers in the order written.
_Terms = dict[int, tuple[int, ...]]


class Algebra:
    """Expands one right side. `hidden` are the columns that a dot does not stand for."""

    def __init__(self, text: str, names: Names, hidden: Iterable[Column] = ()) -> None:
        self.intercept = True
        self.offsets: list[Variable] = []
        self.cautions: list[Finding] = []
        self._text, self._names, self._hidden = text, names, set(hidden)
        self._numbers: dict[Variable, int] = {}
        self._pairs = 0

    def terms(self, node: Node) -> list[FormulaTerm]:
        """Multiplies out a formula's right side: single variables first, then pairs, and so on."""
        expanded = sorted(self._expand(node, adding=True).values(), key=len)
        variables = list(self._numbers)
        return [
            FormulaTerm(":".join(variables[i].label for i in term), tuple(variables[i] for i in sorted(term)))
            for term in expanded
        ]

    def _expand(self, node: Node, adding: bool) -> _Terms:
        match node:
            case Numeral() if node.value in (0, 1):
                self.intercept = (node.value == 1) == adding
                return {}
            case Numeral():
                problem = f"The number {clipped(spelling(self._text, node))} cannot be a term."
                remedy = (
                    "Put arithmetic inside I(), as in I(2 * x). Only 1 and 0, for the intercept, stand alone."
                )
                raise FormulaError(Code.SYNTAX, problem, remedy, node.span)
            case Chain(sign="|" | "||") if not is_condition(ungrouped(node.first)):  # As in (1 | site).
                raise mixed_model(quoted(spelling(self._text, node)), node.span)
            case Chain() | Signed() if is_condition(node):
                raise misplaced_comparison(node.span)
            case Group() | Signed(sign="+"):
                return self._expand(node.inner, adding)
            case Signed():
                self._expand(node.inner, not adding)
                return {}
            case Dot():
                columns = self._names.columns
                self._count_pairs(len(columns), node)
                others = (c for c in columns if c.kind is not ColumnKind.LABEL and c not in self._hidden)
                found = (self._names.find(column.name, node.span) for column in others)
                return self._singles(self._column(c, quote(c.name), node) for c in found)
            case Name():
                column = self._names.find(node.name, node.span)
                return self._singles([self._column(column, spelling(self._text, node), node)])
            case Quotation():
                raise misplaced_text(node.span)
            case Call():
                return self._call(node, adding)
        assert isinstance(node, Chain)
        return self._chain(node, adding)

    def _chain(self, chain: Chain, adding: bool) -> _Terms:
        offsets = len(self.offsets)
        terms = self._expand(chain.first, adding)
        for sign, operand in chain.rest:
            if sign == "+":
                for bits, term in self._expand(operand, adding).items():
                    terms.setdefault(bits, term)
            elif sign == "-":
                for bits in self._expand(operand, not adding):
                    terms.pop(bits, None)
            else:
                right = terms if sign == "^" else self._expand(operand, adding)
                if not terms or not right or len(self.offsets) > offsets:
                    problem = f"In {quoted(spelling(self._text, chain))}, the {sign} needs terms to work on."
                    remedy = "Put arithmetic inside I(), as in I(1/x). Add an offset or an intercept with +."
                    raise FormulaError(Code.SYNTAX, problem, remedy, chain.span)
                terms = self._power(terms, chain) if sign == "^" else self._joined(terms, sign, right, chain)
            self._check_width(terms, chain)
        return terms

    def _joined(self, left: _Terms, sign: str, right: _Terms, chain: Chain) -> _Terms:
        if sign == ":":
            return self._crossed(left, right, chain)
        if sign == "%in%":
            return self._crossed(left, _as_one(right), chain)
        if sign == "*":
            return _union(left, right, self._crossed(left, right, chain))
        variables = list(self._numbers)
        if not any(variables[i].role is Role.FACTOR for term in left.values() for i in term):
            text = clipped(spelling(self._text, chain))
            problem = f"Outside I(), the / in {text} nests terms, as in R. It does not divide."
            self._caution(Code.BARE_RATIO, problem, f"For a ratio, write I({text}).", chain)
        return _union(left, self._crossed(_as_one(left), right, chain))

    def _power(self, base: _Terms, chain: Chain) -> _Terms:
        exponent, text = _counting_number(chain.rest[0][1]), clipped(spelling(self._text, chain))
        if exponent is None:
            problem = f"Outside I(), the ^ in {text} crosses terms, and needs a whole number from 1 up."
            raise FormulaError(Code.SYNTAX, problem, f"For a power, write I({text}).", chain.span)
        if len(base) == 1:
            problem = f"Outside I(), {text} means just {clipped(spelling(self._text, chain.first))}, as in R."
            self._caution(Code.BARE_POWER, problem, f"For a power, write I({text}).", chain)
        terms = base
        for _ in range(min(exponent, len(base)) - 1):
            terms = self._crossed(base, terms, chain)
        return terms

    def _crossed(self, left: _Terms, right: _Terms, chain: Chain) -> _Terms:
        self._count_pairs(len(left) * len(right), chain)
        crossed: _Terms = {}
        for left_bits, left_term in left.items():
            for right_bits, right_term in right.items():
                if left_bits | right_bits not in crossed:
                    crossed[left_bits | right_bits] = tuple(dict.fromkeys(left_term + right_term))
            self._check_width(crossed, chain)
        return crossed

    def _caution(self, code: Code, problem: str, remedy: str, node: Node) -> None:
        self.cautions.append(Finding(code, Severity.CAUTION, problem, remedy, span=node.span))

    def _count_pairs(self, pairs: int, node: Node) -> None:
        self._pairs += pairs
        if self._pairs > _MOST_PAIRS:
            raise too_wide("The formula multiplies out to too many terms", span=node.span)

    def _check_width(self, terms: _Terms, node: Node) -> None:
        if len(terms) > limits.DESIGN_COLUMNS:
            raise too_wide(f"{quoted(spelling(self._text, node))} makes too many terms", span=node.span)

    def _call(self, call: Call, adding: bool) -> _Terms:
        label = spelling(self._text, call)
        if call.function == "poly":
            return self._singles([self._poly(label, call)])
        if call.function == "relevel":
            return self._singles([self._releveled(label, call)])
        if function_of(call).form not in (Form.AS_IS, Form.TERM):
            return self._singles([make_variable(label, call, read_expression(call, self._names))])
        inner = read_expression(argument := arguments(call)["x"], self._names)
        if call.function == "I" and not inner.logical:
            return self._singles([make_variable(label, call, inner)])
        if call.function != "offset":  # As in R, a comparison is a factor.
            return self._singles([self._factor(label, call, argument, inner)])
        if not adding:
            problem = f"{quoted(label)} cannot be removed or subtracted with a minus sign."
            remedy = "Delete it, or put the sign inside: + offset(-x)."
            raise FormulaError(Code.SYNTAX, problem, remedy, call.span)
        if (offset := make_variable(label, call, inner, Role.OFFSET)) not in self.offsets:
            self.offsets.append(offset)
        return {}

    def _factor(self, label: str, call: Call, argument: Node, inner: Expression) -> Variable:
        factor = make_variable(label, Call(call.span, "factor", call.arguments), inner, Role.FACTOR)
        return replace(factor, argument=spelling(self._text, argument))

    def _releveled(self, label: str, call: Call) -> Variable:
        argument = ungrouped(arguments(call)["x"])
        if isinstance(argument, Call) and argument.function in ("factor", "as.factor"):
            inner = read_expression(argument := arguments(argument)["x"], self._names)
        else:
            inner = read_expression(argument, self._names)
            if not inner.column or inner.column.kind is not ColumnKind.TEXT:
                text = clipped(spelling(self._text, argument))
                problem = f"relevel() needs a factor, and {text} is not one."
                raise FormulaError(Code.SYNTAX, problem, f"Write factor({text}) there.", argument.span)
        factor = self._factor(label, call, argument, inner)
        level = _baseline(call, inner, self._names)
        return replace(factor, key=f"relevel({factor.key}, {quote_text(level)})", baseline=level)

    def _poly(self, label: str, call: Call) -> Variable:
        given = arguments(call)
        typed = ungrouped(given.get("degree", Numeral(call.span, 1.0)))
        if (degree := _counting_number(typed)) is None:
            problem = f"The degree in {quoted(label)} must be a whole number from 1 up."
            raise FormulaError(Code.SYNTAX, problem, "Write it as in poly(x, 2).", typed.span)
        if degree > limits.POLYNOMIAL_DEGREE:
            problem = f"The degree in {quoted(label)} is past the limit of {limits.POLYNOMIAL_DEGREE}."
            raise FormulaError(Code.LIMIT, problem, "Choose a lower degree.", typed.span)
        role = Role.RAW_POLY if is_on(call, "raw") else Role.POLY
        return make_variable(label, call, read_expression(given["x"], self._names), role, degree)

    def _column(self, column: Column, label: str, node: Node) -> Variable:
        role = Role.FACTOR if column.kind is ColumnKind.TEXT else Role.NUMBER
        return replace(make_variable(label, node, column_expression(column), role), argument=label)

    def _singles(self, variables: Iterable[Variable]) -> _Terms:
        numbers = [self._numbers.setdefault(variable, len(self._numbers)) for variable in variables]
        return {1 << number: (number,) for number in numbers}


def _counting_number(node: Node) -> int | None:
    """Its value, if it is a whole number from 1 up."""
    if isinstance(node := ungrouped(node), Numeral) and node.value >= 1 and node.value.is_integer():
        return int(node.value)
    return None


def _union(*parts: _Terms) -> _Terms:
    """Each term keeps the place and the spelling that it first had."""
    union: _Terms = {}
    for terms in parts:
        union |= {bits: term for bits, term in terms.items() if bits not in union}
    return union


def _as_one(terms: _Terms) -> _Terms:
    """The interaction of every variable in these terms."""
    numbers = tuple(dict.fromkeys(number for term in terms.values() for number in term))
    return {sum(1 << number for number in numbers): numbers}


def _baseline(call: Call, subject: Expression, names: Names) -> str:
    """The level that relevel() puts first. As in R, a number is a position. Raises FormulaError."""
    given = arguments(call).get("ref")
    ref = ungrouped(given) if given else None
    if isinstance(ref, Quotation):
        is_level(subject, ref, names)  # Raises if no row has it.
        return ref.text
    remedy = 'Give its name in quotation marks, as in relevel(g, ref = "b").'
    if not isinstance(ref, Numeral):
        problem = "relevel() needs the level that is to be the baseline."
        raise FormulaError(Code.SYNTAX, problem, remedy, call.span)
    levels = all_levels(subject, names)
    if not ref.value.is_integer() or not 1 <= ref.value <= len(levels):
        problem = (
            f"Without quotation marks, ref = {ref.value:g} is a position among the levels, "
            f"and the factor has {counted(len(levels), 'level')}."
        )
        raise FormulaError(Code.UNKNOWN_LEVEL, problem, remedy, ref.span)
    return levels[int(ref.value) - 1]
