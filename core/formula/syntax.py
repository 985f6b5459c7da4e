"""What a formula is made of: its tokens, the parser's nodes, and how names and text are spelled."""

import re

from core.base.findings import CandidateField, Code, Finding, InputError, Severity
from core.base.record import Value

Span = tuple[int, int]

# Any character past ASCII counts as a letter, except spaces, curly quotes and the signs for minus and times.
_LETTER = r"(?:[A-Za-z_.]|[^\x00-\x7f\s−–×‘’“”])"
NAME = re.compile(rf"(?!\.[0-9]){_LETTER}(?:{_LETTER}|[0-9])*")
TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)"
    rf"|(?P<name>{NAME.pattern})"
    r"|(?P<backquoted>`(?:[^`\\]|\\.)*`)"
    r"""|(?P<text>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
    r"|(?P<sign>\*\*|%in%|[=!<>]=|&&|\|\||[-+*/:^(),=<>~−–×&|!])"
    r"|(?P<other>\S)",
    re.DOTALL,
)
COMPARISON_SIGNS = ("==", "!=", "<", "<=", ">", ">=")
CONNECTIVE_SIGNS = ("&", "&&", "|", "||")  # The doubled ones are read only to be refused.
ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", '"': '"', "'": "'", "`": "`"}


class FormulaError(InputError):
    """A mistake that stops one formula from being fitted."""

    def __init__(
        self, code: Code, problem: str, remedy: str, span: Span | None = None, column: str = ""
    ) -> None:
        super().__init__(f"{problem} {remedy}")
        self.finding = Finding(code, Severity.BLOCKER, problem, remedy, span=span, column=column)


def beside_formula(*ids: int) -> tuple[CandidateField, ...]:
    """The places that put a finding beside these candidates' formulas."""
    return tuple((id, "formula") for id in ids)


class Node(Value):
    """Something that the parser has read, and where it stands in the text."""

    span: Span


class Numeral(Node):
    value: float


class Name(Node):
    name: str


class NameByGroup(Name):
    """A curve's parameter with a value for each level of a column, as in Vmax[state]."""

    group: Name


class Quotation(Node):
    """Something in quotation marks."""

    text: str


class Dot(Node):
    """R's `.`, which stands for all the other columns."""


class Group(Node):
    """Something in parentheses."""

    inner: Node


class Signed(Node):
    """A +, - or ! in front of something."""

    sign: str
    inner: Node


class Chain(Node):
    """Operators of one precedence, from left to right. It is flat, so a long sum needs no deep recursion."""

    first: Node
    rest: tuple[tuple[str, Node], ...]

    @property
    def sign(self) -> str:
        """The first, which tells the precedence of all."""
        return self.rest[0][0]


class Call(Node):
    function: str
    arguments: tuple[tuple[str, Node], ...]  # Each with its keyword, or "".

    @property
    def name_span(self) -> Span:
        return self.span[0], self.span[0] + len(self.function)


def quote(name: str) -> str:
    """A column's name as a formula must spell it."""
    if NAME.fullmatch(name) and name != ".":
        return name
    return "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`"


def unquote(backquoted: str) -> str:
    """The name that stands in backquotes."""
    return re.sub(r"\\([`\\])", r"\1", backquoted[1:-1])


def without_backquotes(text: str) -> str:
    """As a sentence spells it."""
    return TOKEN.sub(lambda token: unquote(token[0]) if token.lastgroup == "backquoted" else token[0], text)


def response_in_words(response: str) -> str:
    """cbind(dead, total - dead) becomes "dead out of total". Any other response stays as it is."""
    return re.sub(r"^cbind\((.+), (.+) - \1\)$", r"\1 out of \2", response)


def quote_text(text: str) -> str:
    """Text as a formula must spell it: on one line, and with no character hidden."""
    escapes = {character: f"\\{letter}" for letter, character in ESCAPED.items() if letter not in "'`"}
    shown = (c if c.isprintable() or ord(c) > 0xFFFF else f"\\u{ord(c):04x}" for c in text)
    return '"' + "".join(escapes.get(c, plain) for c, plain in zip(text, shown, strict=True)) + '"'


def misplaced_text(span: Span) -> FormulaError:
    """The error for quoted text outside a comparison."""
    problem = 'Text in quotation marks belongs in a comparison, as in I(g == "a").'
    return FormulaError(Code.SYNTAX, problem, "Put a column's name in `backquotes`.", (span[0], span[0] + 1))


def misplaced_comparison(span: Span) -> FormulaError:
    """The error for a comparison that has no I() of its own."""
    problem = "A comparison needs an I() of its own."
    remedy = 'Write it as in I(g == "a"). For a range, join two with &: I(x > 1 & x < 5).'
    return FormulaError(Code.SYNTAX, problem, remedy, span)


def mixed_model(what: str, span: Span) -> FormulaError:
    """The error for a formula or call that asks for random effects."""
    problem = f"{what} asks for a mixed model, with random effects, which cannot be fitted here."
    remedy = "Fit it in R with REML = FALSE and paste its logLik(), or make the group an ordinary term."
    return FormulaError(Code.MIXED_MODEL, problem, remedy, span)


def spelling(text: str, node: Node) -> str:
    """The part of the formula's text that a node was parsed from."""
    return text[node.span[0] : node.span[1]]


def replaced(text: str, changes: dict[Span, str]) -> str:
    """The text with other words in some places, which do not overlap."""
    for (start, end), words in sorted(changes.items(), reverse=True):
        text = text[:start] + words + text[end:]
    return text


def ungrouped(node: Node) -> Node:
    """The node without any parentheses around it."""
    while isinstance(node, Group):
        node = node.inner
    return node


def parts_of(node: Node) -> list[Node]:
    """The nodes directly inside this one, from left to right."""
    match node:
        case Group() | Signed():
            return [node.inner]
        case Chain():
            return [node.first, *(operand for _, operand in node.rest)]
        case Call():
            return [argument for _, argument in node.arguments]
    return []


def is_condition(node: Node) -> bool:
    """Whether it is a comparison, or is made with &, | or !."""
    return isinstance(node, Chain | Signed) and node.sign in (*COMPARISON_SIGNS, *CONNECTIVE_SIGNS, "!")
