"""Turns the text of a formula or a curve into nodes, with R's precedence.

It is a recursive-descent parser. Nothing is ever evaluated as Python.
"""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from core.base import limits
from core.base.findings import Code
from core.formula.functions import PYTHON_POWERS, SELF_STARTING, Shorthand, without_module
from core.formula.lm_call import check_call, formula_span
from core.formula.syntax import (
    COMPARISON_SIGNS,
    CONNECTIVE_SIGNS,
    ESCAPED,
    TOKEN,
    Call,
    Chain,
    Dot,
    FormulaError,
    Group,
    Name,
    NameByGroup,
    Node,
    Numeral,
    Quotation,
    Signed,
    Span,
    misplaced_comparison,
    misplaced_text,
    mixed_model,
    unquote,
)
from core.text.phrases import quoted

CONDITION_EXAMPLES = "After a comma, write a bound such as Km > 0, or a fixed value such as h = 1."
_SPELLINGS = {"**": "^", "−": "-", "–": "-", "×": "*"}
_LOOSEST_FIRST = (("|", "||"), ("&", "&&"), COMPARISON_SIGNS, ("+", "-"), ("*", "/"), ("%in%",), (":",))
# Levels of that precedence. Those before the sums are read only inside parentheses.
_LOOSEST, _COMPARISONS, _SUMS = 0, 2, 3
_ESCAPE = re.compile(r"\\(u[0-9A-Fa-f]{4}|.)", re.DOTALL)
_RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_TRIGONOMETRIC = re.compile(r"(?:sin|cos|tan)h?")
_LOWERED = str.maketrans(f"⁻{_RAISED_DIGITS}", "-0123456789")

# Whether a name that ends in raised digits, such as m², is a name as it stands, and not a power.
IsName = Callable[[str], bool]


class Condition(NamedTuple):
    """What stands after a comma. `0 < K < 9` and `start(a = 1, b = 2)` each make two, with one span."""

    span: Span
    left: Node
    sign: str  # A comparison, or =.
    right: Node
    is_start: bool = False


def parse(text: str, is_name: IsName) -> tuple[Node, Node]:
    """The two sides of a formula, which may stand in a call of lm(). Spans count from the start of `text`."""
    parser = _FormulaParser(text, formula_span(text), is_name)
    check_call(text)
    left, right = parser.sides()
    parser.expect("")
    return left, right


def parse_side(text: str, is_name: IsName = lambda name: False) -> Node:
    """One side of a formula, one term, or the arithmetic of a curve."""
    parser = _FormulaParser(text, (0, len(text)), is_name)
    node = parser.expression()
    parser.expect("")
    return node


def parse_equation(text: str, is_name: IsName) -> tuple[Node, Node, tuple[Condition, ...]]:
    """The two sides of a curve, and its conditions. Raises FormulaError at the first mistake."""
    start, end = formula_span(text)
    if (start, end) != (0, len(text)):
        problem = "A curve is an equation alone, without the call around it."
        raise FormulaError(Code.OTHER_CALL, problem, f"Keep only {text[start:end]}.", (0, start))
    parser = _EquationParser(text, (start, end), is_name)
    left, right = parser.sides()
    conditions = []
    while parser.next.text == ",":
        parser.expect(",")
        conditions += parser.conditions()
    parser.expect("")
    return left, right, tuple(conditions)


class Token(NamedTuple):
    kind: str
    text: str  # Empty at the end of the formula.
    span: Span


def tokens_in(text: str, span: Span, is_name: IsName) -> list[Token]:
    """The tokens of that part of the text, and then one for its end."""
    tokens = [token for match in TOKEN.finditer(text, *span) for token in _tokens(match, is_name)]
    return [*tokens, Token("end", "", (span[1], span[1]))]


def _tokens(match: re.Match[str], is_name: IsName) -> list[Token]:
    """One token, or two for a name with a raised power, such as x²."""
    kind, text, (start, end) = match.lastgroup or "", match[0], match.span()
    base = text.rstrip(_RAISED_DIGITS)
    if kind != "name" or base == text or is_name(text):
        return [Token(kind, _SPELLINGS.get(text, text), (start, end))]
    base = base.removesuffix("⁻")
    power = Token("raised", text[len(base) :], (start + len(base), end))
    return [Token(kind, base, (start, start + len(base))), power] if base else [power]


def _to_power(base: Node, power: Token, span: Span) -> Node:
    exponent = Numeral(power.span, float(power.text.translate(_LOWERED)))
    return Call(span, "I", (("", Chain(span, base, (("^", exponent),))),))


class _FormulaParser:
    """Reads tokens from the front of a text. The parser of a curve's equation builds on it."""

    # The words for its mistakes.
    noun, with_article = "formula", "a formula"
    example = "Write the response, then ~, then the terms, as in y ~ x + z."
    to_finish = "Add a column's name."
    for_other_sign = "Join terms with + - : * or ^, and put an unusual column name in `backquotes`."
    for_stray_sign = "Remove it, or join the terms with +."
    for_no_sign = "Join terms with +. Write a product as I(2 * x), and a name with spaces in `backquotes`."

    def __init__(self, text: str, span: Span, is_name: IsName) -> None:
        if len(text) > limits.FORMULA_CHARACTERS:
            problem = f"The formula has {len(text):,} characters; the limit is {limits.FORMULA_CHARACTERS:,}."
            raise FormulaError(Code.LIMIT, problem, "Shorten it: a dot stands for all the other columns.")
        self._waiting = tokens_in(text, span, is_name)[::-1]
        self._text = text
        self._depth = 0

    @property
    def next(self) -> Token:
        return self._waiting[-1]

    def expect(self, text: str) -> Token:
        if self.next.text != text:
            raise self._unexpected(text)
        return self._waiting.pop()

    def sides(self) -> tuple[Node, Node]:
        """What stands before and after the ~."""
        if self.next.text == "~":
            problem = "There is no response before the ~."
            raise FormulaError(Code.NO_RESPONSE, problem, self.example, self.next.span)
        left = self.expression()
        self.expect("~")
        return left, self.expression()

    def expression(self, level: int = _SUMS) -> Node:
        """Operators of this level, between operands that bind more tightly."""
        if level == len(_LOOSEST_FIRST):
            return self._power()
        first = self.expression(level + 1)
        rest = []
        while self.next.text in _LOOSEST_FIRST[level]:
            rest.append((self._waiting.pop().text, self.expression(level + 1)))
            if level == _COMPARISONS:  # As in R, 1 < x < 5 is a mistake.
                break
        return Chain((first.span[0], rest[-1][1].span[1]), first, tuple(rest)) if rest else first

    def _power(self) -> Node:
        if self._depth > (most := limits.FORMULA_NESTING):
            problem = f"The formula is nested more than {most} levels deep, which is the limit."
            raise FormulaError(Code.LIMIT, problem, "Remove some parentheses.", self.next.span)
        self._depth += 1
        node: Node
        if self.next.text in ("+", "-", "!"):
            sign = self._waiting.pop()
            # As in R, a ! reaches over arithmetic and a comparison.
            inner = self.expression(_COMPARISONS) if sign.text == "!" else self._power()
            node = Signed((sign.span[0], inner.span[1]), sign.text, inner)
        else:
            node = self._raised(self._operand())
            if self.next.text == "^":
                self._waiting.pop()
                exponent = self._power()
                node = Chain((node.span[0], exponent.span[1]), node, (("^", exponent),))
        self._depth -= 1
        return node

    def _raised(self, base: Node) -> Node:
        """Reads x² as I(x^2), which is the square even outside I()."""
        if self.next.kind != "raised":
            return base
        power = self._waiting.pop()
        return _to_power(base, power, (base.span[0], power.span[1]))

    def _operand(self) -> Node:
        kind, text, span = self.next
        if kind not in ("number", "name", "backquoted", "text") and text != "(":
            raise self._unexpected(None)
        self._waiting.pop()
        if kind == "number":
            return Numeral(span, float(text))
        if kind == "backquoted":
            return Name(span, unquote(text))
        if kind == "text":
            return Quotation(span, _ESCAPE.sub(lambda escape: _unescaped(escape, span[0] + 1), text[1:-1]))
        if text == "(":
            inner = self.expression(_LOOSEST)
            return Group((span[0], self.expect(")").span[1]), inner)
        if text == ".":
            return Dot(span)
        if self.next.kind == "raised" and self._waiting[-2].text == "(" and _TRIGONOMETRIC.fullmatch(text):
            return self._raised_function(text, span)
        return self._call(text, span) if self.next.text == "(" else Name(span, text)

    def _raised_function(self, function: str, span: Span) -> Node:
        """Reads sin²(x) as the square of sin(x)."""
        power = self._waiting.pop()
        if power.text.startswith("⁻"):
            problem = f"{function}{power.text} could be the inverse function or a power."
            remedy = f"Write a{function}(x) for the inverse, or {function}(x){power.text} for the power."
            raise FormulaError(Code.SYNTAX, problem, remedy, (span[0], power.span[1]))
        call = self._call(function, span)
        return _to_power(call, power, call.span)

    def _call(self, function: str, span: Span) -> Node:
        """Reads the arguments after a function's name, which is at `span`."""
        arguments = [self._argument()]
        while self.next.text == ",":
            arguments.append(self._argument())
        call = Call((span[0], self.expect(")").span[1]), without_module(function), tuple(arguments))
        shorthand = PYTHON_POWERS.get(call.function)
        return _written_out(call, shorthand) if shorthand else call

    def _argument(self) -> tuple[str, Node]:
        """Reads past the parenthesis or comma before it."""
        self._waiting.pop()
        keyword = ""
        if self.next.kind == "name" and self._waiting[-2].text == "=":
            keyword = self._waiting.pop().text
            self._waiting.pop()
        return keyword, self.expression(_LOOSEST)

    def _unexpected(self, wanted: str | None) -> FormulaError:
        """`wanted` is the sign that should have come next, or None for a name or a number."""
        kind, text, span = self.next
        if not self._text.strip():
            return FormulaError(Code.UNFINISHED, f"The {self.noun} is empty.", self.example)
        if kind == "end":
            remedies = {")": "Close the parenthesis.", "]": "Close the bracket.", "~": self.example}
            remedy = remedies.get(wanted or "", self.to_finish)
            problem = f"The {self.noun} {quoted(self._text)} is unfinished."
            return FormulaError(Code.UNFINISHED, problem, remedy, span)
        if text == "`":
            span = (span[0], len(self._text))
            return FormulaError(Code.UNFINISHED, "A backquote is never closed.", "End the name with `.", span)
        if kind == "text":
            return misplaced_text(span)
        if text in ("|", "||") and wanted == "":
            return mixed_model(f"Outside I(), the sign {text}", span)
        if text in (*COMPARISON_SIGNS, "&", "&&") and wanted is not None:
            return misplaced_comparison(span)
        if text in "'\"":
            problem = f"The quotation mark {text} is never closed."
            remedy = f"End the text with {text}, or put a column's name in `backquotes`."
        elif text in "‘’“”":
            problem = f"A formula cannot hold the curly quotation mark {text}."
            remedy = 'Put text in straight ones, as in I(g == "a"), and a name in `backquotes`.'
        elif text == "$":
            problem = "A formula cannot hold the sign $."
            remedy = "Write a column's name alone, as x for d$x, and an unusual name in `backquotes`."
        elif kind == "other":
            problem = f"{self.with_article.capitalize()} cannot hold the sign {quoted(text)}."
            remedy = self.for_other_sign
        elif wanted == "~" and text == "=":
            problem, remedy = f"{self.with_article.capitalize()} has ~ in place of =.", self.example
        elif text == "~":
            problem = f"This ~ is out of place: {self.with_article} has one, after the response."
            remedy = self.example
        elif wanted is None:
            problem = f"A name or a number is missing before {quoted(text)}."
            remedy = "Add it, or remove the sign."
        elif kind == "sign" and text != "(":
            problem, remedy = f"This {quoted(text)} is out of place.", self.for_stray_sign
        else:
            problem, remedy = f"A sign is missing before {quoted(text)}.", self.for_no_sign
        return FormulaError(Code.SYNTAX, problem, remedy, span)


def _written_out(call: Call, shorthand: Shorthand) -> Node:
    """The arithmetic that a call stands for. Raises FormulaError if its arguments do not fit."""
    return _ShorthandParser(shorthand.arithmetic, shorthand.arguments(call), call.span).expression()


class _ShorthandParser(_FormulaParser):
    """The arguments keep their places in the user's text, and all else has the place of the whole call."""

    def __init__(self, arithmetic: str, arguments: Mapping[str, Node], span: Span) -> None:
        super().__init__(arithmetic, (0, len(arithmetic)), lambda name: True)
        self._waiting = [token._replace(span=span) for token in self._waiting]
        self._arguments = arguments

    def _operand(self) -> Node:
        node = super()._operand()
        return Group(node.span, self._arguments[node.name]) if isinstance(node, Name) else node


def _unescaped(escape: re.Match[str], start: int) -> str:
    """`start` is where the text that holds the escape begins in the formula."""
    if len(code := escape[1]) > 1:
        return chr(int(code[1:], 16))
    if code not in ESCAPED:
        problem = f"{quoted(escape[0])} has no meaning in quoted text."
        span = start + escape.start(), start + escape.end()
        raise FormulaError(Code.SYNTAX, problem, "Write a backslash as \\\\.", span)
    return ESCAPED[code]


class _EquationParser(_FormulaParser):
    """Adds groups and conditions to the language of formulas, and words its mistakes for arithmetic."""

    noun, with_article = "equation", "an equation"
    example = "Write the response, then ~, then the arithmetic, as in y ~ A * exp(-k * x)."
    to_finish = "Add a name or a number."
    for_other_sign = "Use + - * / and ^, and put an unusual column name in `backquotes`."
    for_stray_sign = "Remove it, or check the parentheses."
    for_no_sign = "Write * to multiply, as in 2 * x, and a comma before each condition."

    def conditions(self) -> list[Condition]:
        """Reads what follows one comma."""
        if self.next.kind == "end":
            problem = "Nothing follows the last comma."
            raise FormulaError(Code.UNFINISHED, problem, CONDITION_EXAMPLES, self.next.span)
        operands, signs = [self.expression()], []
        while self.next.text in (*COMPARISON_SIGNS, "="):
            signs.append(self._waiting.pop().text)
            operands.append(self.expression())
        span = operands[0].span[0], operands[-1].span[1]
        match operands:
            case [Call(function="start") as starts]:
                return _starts(starts, span)
            case [Name(name="start"), Call(function="list" | "c") as starts]:  # As R's nls takes them.
                return _starts(starts, span)
            case [_]:
                # While a condition is being typed, it has a name and no sign yet.
                is_typing = self.next.kind == "end" and isinstance(operands[0], Name)
                problem = f"{quoted(self._text[slice(*span)])} follows a comma, but is not a condition."
                remedy = f"{CONDITION_EXAMPLES} Write decimals with a point."
                code = Code.UNFINISHED if is_typing else Code.BAD_CONDITION
                raise FormulaError(code, problem, remedy, span)
        return [Condition(span, *parts) for parts in zip(operands, signs, operands[1:], strict=False)]

    def _operand(self) -> Node:
        node = super()._operand()
        if isinstance(node, Call) and node.function in SELF_STARTING:
            return self._self_starting(node)
        if not isinstance(node, Name) or self.next.text != "[":
            return node
        opening = self.expect("[")
        group = None if self.next.text == "]" else super()._operand()
        if not isinstance(group, Name) or self.next.text not in ("]", ""):
            name = node.name
            problem = f"The brackets after {name} must hold the name of one column."
            remedy = f"Write {name}[group] for one value in each group, or {name}1 for a plain name."
            raise FormulaError(Code.SYNTAX, problem, remedy, (opening.span[0], self.next.span[1]))
        return NameByGroup((node.span[0], self.expect("]").span[1]), node.name, group)

    def _self_starting(self, call: Call) -> Node:
        """Written out, it repeats its arguments, so nesting would double the equation at each level."""
        inside = TOKEN.finditer(self._text, call.name_span[1], call.span[1])
        if inner := next((token for token in inside if token[0] in SELF_STARTING), None):
            problem = f"{inner[0]}() cannot stand inside {call.function}()."
            raise FormulaError(Code.SYNTAX, problem, "Write out its arithmetic.", inner.span())
        return _written_out(call, SELF_STARTING[call.function])

    def _unexpected(self, wanted: str | None) -> FormulaError:
        _, text, span = self.next
        is_for_tilde = wanted == "~" and text == "="
        if text in (*COMPARISON_SIGNS, *CONNECTIVE_SIGNS, "=") and wanted is not None and not is_for_tilde:
            remedy = "Put each condition after a comma, and a comparison in parentheses, as in b * (x > 5)."
        elif text in ("[", "]", "{", "}"):
            remedy = "Use ( ) for arithmetic. Square brackets follow a parameter, as in Vmax[state]."
        else:
            return super()._unexpected(wanted)
        return FormulaError(Code.SYNTAX, f"The sign {text} is out of place.", remedy, span)


def _starts(call: Call, span: Span) -> list[Condition]:
    if not all(keyword for keyword, _ in call.arguments):
        problem = "Each starting value needs its parameter's name."
        raise FormulaError(Code.BAD_CONDITION, problem, "Write it as in start(Km = 0.1).", span)
    return [Condition(span, Name(span, name), "=", value, is_start=True) for name, value in call.arguments]
