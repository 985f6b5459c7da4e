"""Turns a formula's text into a tree, with R's precedence. Nothing is ever evaluated as Python."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from core import limits
from core.findings import Finding, Place, Severity
from core.phrases import quoted
from core.work import InputError

Span = tuple[int, int]

# Any character past ASCII counts as a letter, except spaces, curly quotes and the signs for minus and times.
_LETTER = r"(?:[A-Za-z_.]|[^\x00-\x7f\s−–×‘’“”])"
NAME = re.compile(rf"(?!\.[0-9]){_LETTER}(?:{_LETTER}|[0-9])*")
TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)"
    rf"|(?P<name>{NAME.pattern})"
    r"|(?P<backquoted>`(?:[^`\\]|\\.)*`)"
    r"""|(?P<text>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
    r"|(?P<sign>\*\*|%in%|[=!<>]=|[-+*/:^(),=<>~−–×])"
    r"|(?P<other>\S)",
    re.DOTALL,
)
_SPELLINGS = {"**": "^", "−": "-", "–": "-", "×": "*"}
_LOOSEST_FIRST = (("+", "-"), ("*", "/"), ("%in%",), (":",))
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_ESCAPE = re.compile(r"\\(u[0-9A-Fa-f]{4}|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", '"': '"', "'": "'", "`": "`"}
_EXAMPLE = "Write the response, then ~, then the terms, as in y ~ x + z."


class FormulaError(InputError):
    """A mistake that stops one formula from being fitted."""

    def __init__(
        self, code: str, problem: str, remedy: str, span: Span | None = None, column: str = ""
    ) -> None:
        super().__init__(f"{problem} {remedy}")
        self.finding = Finding(code, Severity.BLOCKER, problem, remedy, span=span, column=column)


def beside_formula(*ids: int) -> tuple[Place, ...]:
    return tuple((id, "formula") for id in ids)


@dataclass(frozen=True)
class Number:
    span: Span
    value: float


@dataclass(frozen=True)
class Name:
    span: Span
    name: str


@dataclass(frozen=True)
class Text:
    """Something in quotation marks."""

    span: Span
    text: str


@dataclass(frozen=True)
class Dot:
    span: Span


@dataclass(frozen=True)
class Group:
    """Something in parentheses."""

    span: Span
    inner: "Node"


@dataclass(frozen=True)
class Signed:
    span: Span
    sign: str
    inner: "Node"


@dataclass(frozen=True)
class Chain:
    """Operators of one precedence, from left to right. It is flat, so a long sum needs no deep recursion."""

    span: Span
    first: "Node"
    rest: tuple[tuple[str, "Node"], ...]


@dataclass(frozen=True)
class Comparison:
    span: Span
    left: "Node"
    sign: str
    right: "Node"


@dataclass(frozen=True)
class Call:
    span: Span
    function: str
    arguments: tuple[tuple[str, "Node"], ...]  # Each with its keyword, or "".


Node = Number | Name | Text | Dot | Group | Signed | Chain | Comparison | Call


def quote(name: str) -> str:
    """A column's name as a formula must spell it."""
    if NAME.fullmatch(name) and name != ".":
        return name
    return "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`"


def quote_text(text: str) -> str:
    """Text as a formula must spell it: on one line, and with no character hidden."""
    escapes = {character: f"\\{letter}" for letter, character in _ESCAPED.items() if letter not in "'`"}
    shown = (c if c.isprintable() or ord(c) > 0xFFFF else f"\\u{ord(c):04x}" for c in text)
    return '"' + "".join(escapes.get(c, plain) for c, plain in zip(text, shown, strict=True)) + '"'


def misplaced_text(span: Span) -> FormulaError:
    problem = 'Text in quotation marks belongs in a comparison, as in I(g == "a").'
    return FormulaError("syntax", problem, "Put a column's name in `backquotes`.", (span[0], span[0] + 1))


def misplaced_comparison(span: Span) -> FormulaError:
    problem = "A comparison needs an I() of its own."
    remedy = 'Write it as in I(g == "a"). For a range, multiply two: I((x > 1) * (x < 5)).'
    return FormulaError("syntax", problem, remedy, span)


def spelling(text: str, node: Node) -> str:
    return text[node.span[0] : node.span[1]]


def ungrouped(node: Node) -> Node:
    while isinstance(node, Group):
        node = node.inner
    return node


def parse(text: str) -> tuple[Node, Node]:
    """The two sides of a formula."""
    parser = _Parser(text)
    if parser.next.text == "~":
        raise FormulaError("no-response", "There is no response before the ~.", _EXAMPLE, parser.next.span)
    left = parser.expression()
    parser.expect("~")
    right = parser.expression()
    parser.expect("")
    return left, right


def parse_side(text: str) -> Node:
    """One side of a formula, or one term."""
    parser = _Parser(text)
    node = parser.expression()
    parser.expect("")
    return node


class _Token(NamedTuple):
    kind: str
    text: str  # Empty at the end of the formula.
    span: Span


class _Parser:
    def __init__(self, text: str) -> None:
        if len(text) > limits.FORMULA_CHARACTERS:
            problem = f"The formula has {len(text):,} characters; the limit is {limits.FORMULA_CHARACTERS:,}."
            raise FormulaError("limit", problem, "Shorten it: a dot stands for all the other columns.")
        tokens = [
            _Token(m.lastgroup or "", _SPELLINGS.get(m[0], m[0]), m.span()) for m in TOKEN.finditer(text)
        ]
        self._waiting = [_Token("end", "", (len(text), len(text))), *reversed(tokens)]
        self._text = text
        self._depth = 0

    @property
    def next(self) -> _Token:
        return self._waiting[-1]

    def expect(self, text: str) -> _Token:
        if self.next.text != text:
            raise self._unexpected(text)
        return self._waiting.pop()

    def expression(self, level: int = 0) -> Node:
        if level == len(_LOOSEST_FIRST):
            return self._power()
        first = self.expression(level + 1)
        rest = []
        while self.next.text in _LOOSEST_FIRST[level]:
            rest.append((self._waiting.pop().text, self.expression(level + 1)))
        return Chain((first.span[0], rest[-1][1].span[1]), first, tuple(rest)) if rest else first

    def _enclosed(self) -> Node:
        """What stands in parentheses, where one comparison is allowed."""
        left = self.expression()
        if self.next.text not in _COMPARISONS:
            return left
        sign, right = self._waiting.pop().text, self.expression()
        return Comparison((left.span[0], right.span[1]), left, sign, right)

    def _power(self) -> Node:
        if self._depth > limits.FORMULA_NESTING:
            problem = (
                f"The formula is nested more than {limits.FORMULA_NESTING} levels deep, which is the limit."
            )
            raise FormulaError("limit", problem, "Remove some parentheses.", self.next.span)
        self._depth += 1
        node: Node
        if self.next.text in ("+", "-"):
            sign, inner = self._waiting.pop(), self._power()
            node = Signed((sign.span[0], inner.span[1]), sign.text, inner)
        else:
            node = self._operand()
            if self.next.text == "^":
                self._waiting.pop()
                exponent = self._power()
                node = Chain((node.span[0], exponent.span[1]), node, (("^", exponent),))
        self._depth -= 1
        return node

    def _operand(self) -> Node:
        kind, text, span = self.next
        if kind not in ("number", "name", "backquoted", "text") and text != "(":
            raise self._unexpected(None)
        self._waiting.pop()
        if kind == "number":
            return Number(span, float(text))
        if kind == "backquoted":
            return Name(span, re.sub(r"\\([`\\])", r"\1", text[1:-1]))
        if kind == "text":
            return Text(span, _ESCAPE.sub(lambda escape: _unescaped(escape, span[0] + 1), text[1:-1]))
        if text == "(":
            inner = self._enclosed()
            return Group((span[0], self.expect(")").span[1]), inner)
        if text == ".":
            return Dot(span)
        if self.next.text != "(":
            return Name(span, text)
        arguments = [self._argument()]
        while self.next.text == ",":
            arguments.append(self._argument())
        return Call((span[0], self.expect(")").span[1]), text, tuple(arguments))

    def _argument(self) -> tuple[str, Node]:
        """Reads past the parenthesis or comma before it."""
        self._waiting.pop()
        keyword = ""
        if self.next.kind == "name" and self._waiting[-2].text == "=":
            keyword = self._waiting.pop().text
            self._waiting.pop()
        return keyword, self._enclosed()

    def _unexpected(self, wanted: str | None) -> FormulaError:
        """`wanted` is the sign that should have come next, or None for a name or a number."""
        kind, text, span = self.next
        if not self._text.strip():
            return FormulaError("unfinished", "The formula is empty.", _EXAMPLE)
        if kind == "end":
            remedy = {")": "Close the parenthesis.", "~": _EXAMPLE}.get(wanted or "", "Add a column's name.")
            return FormulaError(
                "unfinished", f"The formula {quoted(self._text)} is unfinished.", remedy, span
            )
        if text == "`":
            span = (span[0], len(self._text))
            return FormulaError("unfinished", "A backquote is never closed.", "End the name with `.", span)
        if kind == "text":
            return misplaced_text(span)
        if text in _COMPARISONS and wanted is not None:
            return misplaced_comparison(span)
        if text in "'\"":
            problem = f"The quotation mark {text} is never closed."
            remedy = f"End the text with {text}, or put a column's name in `backquotes`."
        elif text in "‘’“”":
            problem = f"A formula cannot hold the curly quotation mark {text}."
            remedy = 'Put text in straight ones, as in I(g == "a"), and a name in `backquotes`.'
        elif kind == "other":
            problem = f"A formula cannot hold the sign {quoted(text)}."
            remedy = "Join terms with + - : * or ^, and put an unusual column name in `backquotes`."
        elif wanted == "~" and text == "=":
            problem, remedy = "A formula has ~ in place of =.", _EXAMPLE
        elif text == "~":
            problem, remedy = "This ~ is out of place: a formula has one, after the response.", _EXAMPLE
        elif wanted is None:
            problem, remedy = (
                f"A name or a number is missing before {quoted(text)}.",
                "Add it, or remove the sign.",
            )
        elif kind == "sign" and text != "(":
            problem, remedy = f"This {quoted(text)} is out of place.", "Remove it, or join the terms with +."
        else:
            problem = f"A sign is missing before {quoted(text)}."
            remedy = "Join terms with +. Write a product as I(2 * x), and a name with spaces in `backquotes`."
        return FormulaError("syntax", problem, remedy, span)


def _unescaped(escape: re.Match[str], start: int) -> str:
    """`start` is where the text that holds the escape begins in the formula."""
    if len(code := escape[1]) > 1:
        return chr(int(code[1:], 16))
    if code not in _ESCAPED:
        problem = f"{quoted(escape[0])} has no meaning in quoted text."
        span = start + escape.start(), start + escape.end()
        raise FormulaError("syntax", problem, "Write a backslash as \\\\.", span)
    return _ESCAPED[code]
