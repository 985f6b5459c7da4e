"""Edits a formula's text, so that ticking terms and typing stay in step. The rest stays as it was typed.

Finding and swapping columns goes by the words alone, so it also serves a curve, or text with a mistake.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise

from core.base.findings import Code
from core.base.record import Value
from core.formula.formula import TwoLevels, names_in, read_formula, readable_formula
from core.formula.functions import FUNCTIONS
from core.formula.lm_call import formula_span, sides
from core.formula.names import Names
from core.formula.parser import IsName, parse_side, tokens_in
from core.formula.syntax import TOKEN, Chain, FormulaError, Signed, Span, quote, replaced, spelling, unquote
from core.formula.terms import Algebra, Variable
from core.tables.table import Column, ColumnKind, Table

# The right side, as the signs and texts that are added up.
_Pieces = list[tuple[str, str]]
_SHORT_NAME = 10  # Letters. A column's name that is one word, and no longer than this, needs no stand-in.
_INSIDE = r"(?:`[^`]*`|[^`()\[\]])*"
_AS_LEVELS = re.compile(rf"`[^`]*`|(\[{_INSIDE}\]|factor\({_INSIDE}\))")  # Vmax[state], or factor(dose).
_OFFSET = re.compile(rf"offset\((?:{_INSIDE}\({_INSIDE}\))?{_INSIDE}\)")


class Ticks(Value):
    """A formula as the window's tick boxes show it."""

    response: str  # A column's name, or else the left side as typed.
    intercept: bool
    terms: tuple[str, ...]  # A plain column is spelled as `quote` spells its name.


def usable_columns(table: Table) -> tuple[Column, ...]:
    """The columns to offer as terms. Those with `numbers` can also be a response or weights."""
    return tuple(c for c in table.columns if c.kind not in (ColumnKind.LABEL, ColumnKind.OTHER_DATE))


def ticks(formula: str, table: Table) -> Ticks | None:
    """What the formula holds, with a dot expanded; None if it cannot be read."""
    if (read := readable_formula(formula, table)) is None:
        return None
    labels = []
    for term in read.terms:
        first = term.variables[0]
        is_column = len(term.variables) == 1 and first.expression.column and first.key == first.expression.key
        labels.append(first.key if is_column else term.label)
    column = read.response.expression.column
    if isinstance(read.response, TwoLevels) and read.response.expression.columns[0].numbers is None:
        column = read.response.expression.columns[0]
    return Ticks(column.name if column else read.response.label, read.intercept, tuple(labels))


def ticks_so_far(formula: str, table: Table) -> Ticks | None:
    """The same, even if the formula's next term is still to be typed."""
    return ticks(formula, table) or ticks(f"{formula} 1", table)


def response_column(formula: str, table: Table) -> str:
    """The response's name if it is a plain column, whatever state the right side is in."""
    read = ticks(f"{sides(formula)[0]} ~ 1", table)
    return read.response if read and table.column_named(read.response) else ""


def names_absent_column(formula: str, table: Table) -> bool:
    """Whether it needs a column that the table lacks. One that is half typed is judged by its response."""
    for text in (formula, f"{sides(formula)[0]} ~ 1"):
        try:
            read_formula(text, names_in(table))
        except FormulaError as error:
            if error.finding.code == Code.UNKNOWN_COLUMN:
                return True
    return False


def names_mentioned(text: str, is_name: IsName) -> dict[Span, str]:
    """Every name that is not a function's, by its place. The text may be faulty: only its words count."""
    found = {}
    for token, following in pairwise(tokens_in(text, (0, len(text)), is_name)):
        if token.kind == "backquoted":
            found[token.span] = unquote(token.text)
        elif token.kind == "name" and following.text != "(":
            found[token.span] = token.text
    return found


def mentioned(text: str, table: Table) -> list[Column]:
    """The columns that a formula or an equation names, in the order of their first mention."""
    columns = {column.name: column for column in table.columns}
    mentions = names_mentioned(text, names_in(table).has_raised).values()
    return list(dict.fromkeys(columns[name] for name in mentions if name in columns))


def explained(text: str, table: Table) -> list[str]:
    """The names of the columns before the ~."""
    return [column.name for column in mentioned(sides(text)[0], table)]


def counts_events(text: str) -> bool:
    """Whether the response is events and non-events, in cbind()."""
    return sides(text)[0].lstrip().startswith("cbind(")


def letters_for(texts: Sequence[str], table: Table) -> dict[str, str]:
    """A short word for each long column name that has one role in all these formulas or equations.

    The response is y, the only predictor with numbers is x, and the only factor is group.
    """
    lefts, rights = (" + ".join(sides(text)[side] for text in texts) for side in (0, 1))
    predictors = mentioned(_OFFSET.sub("", rights), table)
    as_levels = mentioned(" ".join(_AS_LEVELS.findall(rights)), table)
    factors = [column for column in predictors if column.numbers is None or column in as_levels]
    roles = {"y": mentioned(lefts, table), "x": [c for c in predictors if c not in factors], "group": factors}
    if len(roles["y"]) == 2 and all(map(counts_events, texts)) and "-" in lefts:
        roles["y"], roles["total"] = roles["y"][:1], roles["y"][1:]
    return {
        own[0].name: letter
        for letter, own in roles.items()
        if len(own) == 1 and not _is_short(own[0].name) and table.column_named(letter) is None
    }


def _is_short(name: str) -> bool:
    return len(name) <= _SHORT_NAME and quote(name) == name


def with_letters(text: str, table: Table, letters: Mapping[str, str]) -> str:
    """A formula or a part of one, with the letters of `letters_for` in place of their columns."""
    mentions = names_mentioned(text, names_in(table).has_raised).items()
    return replaced(text, {span: letters[name] for span, name in mentions if name in letters})


def with_column_swapped(text: str, table: Table, old: str, new: str) -> str:
    """The text with each of the two columns in the other's place."""
    return with_letters(text, table, {old: quote(new), new: quote(old)})


def with_left_side(text: str, left: str) -> str:
    """The text with another response."""
    return _with_sides(text, left, sides(text)[1])


def with_response(formula: str, table: Table, column: str) -> str:
    """A term that was just that column goes, since a response cannot predict itself."""
    names = names_in(table)
    formula = with_left_side(formula, quote(column))
    return _edited(formula, names, lambda pieces: _without(pieces, "+", quote(column), names))


def with_term(formula: str, table: Table, label: str, ticked: bool) -> str:
    """`label` is spelled as in a formula. A formula that cannot be read comes back unchanged."""
    names = names_in(table)

    def edit(pieces: _Pieces) -> _Pieces:
        pieces = _without(pieces, "-" if ticked else "+", label, names)
        if (_terms(label, names) <= _terms(_joined(pieces), names)) == ticked:
            return pieces
        return _added(pieces, "+" if ticked else "-", label)

    return _edited(formula, names, edit)


def with_intercept(formula: str, table: Table, ticked: bool) -> str:
    """The formula with its intercept put in or taken out."""
    names = names_in(table)

    def edit(pieces: _Pieces) -> _Pieces:
        pieces = [(sign, text) for sign, text in pieces if text not in ("0", "1")]
        algebra = Algebra(text := _joined(pieces), names)
        algebra.terms(parse_side(text, names.has_raised))
        return pieces if algebra.intercept == ticked else [*pieces, ("+" if ticked else "-", "1")]

    return _edited(formula, names, edit)


def offsets(formula: str, table: Table) -> tuple[str, ...]:
    """The formula's offsets as they are written. One that cannot be read has none."""
    read = readable_formula(formula, table)
    return tuple(offset.label for offset in read.offsets) if read else ()


def with_offset(formula: str, table: Table, offset: str) -> str:
    """The formula with this offset in place of those that it has. With "", it has none."""

    def edit(pieces: _Pieces) -> _Pieces:
        kept = [(sign, text) for sign, text in pieces if not text.startswith("offset(")]
        return _added(kept, "+", offset) if offset else kept

    return _edited(formula, names_in(table), edit)


def completions(text: str, cursor: int, table: Table) -> tuple[int, tuple[str, ...]]:
    """What could replace `text[start:cursor]`: columns that start so or contain it, then functions."""
    start, typed = cursor, ""
    for token in TOKEN.finditer(text[:cursor]):
        if token[0] in ("'", '"'):  # The cursor is within quoted text.
            return cursor, ()
        if token[0] == "`":
            start, typed = token.start(), text[token.end() : cursor]
            break
        if token.end() == cursor and token.lastgroup == "name":
            start, typed = token.start(), token[0]
        elif token.end() == cursor and (token.lastgroup != "sign" or token[0] == ")"):
            return cursor, ()
    typed = typed.casefold()
    found = [c.name for c in usable_columns(table) if typed != "." and typed in c.name.casefold()]
    found.sort(key=lambda name: not name.casefold().startswith(typed))
    bare = typed and text[start] != "`"
    functions = [f"{name}(" for name in FUNCTIONS if bare and name.casefold().startswith(typed)]
    return start, (*map(quote, found), *functions)


def _with_sides(text: str, left: str, right: str) -> str:
    """A call of lm() around the formula stays, with all its arguments."""
    return replaced(text, {formula_span(text): f"{left} ~ {right}".lstrip()})


def _edited(formula: str, names: Names, edit: Callable[[_Pieces], _Pieces]) -> str:
    left, right = sides(formula)
    try:
        return _with_sides(formula, left, _joined(edit(_pieces(right.removesuffix("+"), names))))
    except FormulaError:
        return formula


def _pieces(right: str, names: Names) -> _Pieces:
    if not right.strip():
        return []
    node = parse_side(right, names.has_raised)
    parts = [("+", node)]
    if isinstance(node, Chain) and node.sign in ("+", "-"):
        parts = [("+", node.first), *node.rest]
    if isinstance(first := parts[0][1], Signed) and first.sign != "!":
        parts[0] = first.sign, first.inner
    return [(sign, spelling(right, part)) for sign, part in parts]


def _added(pieces: _Pieces, sign: str, text: str) -> _Pieces:
    """A 1 that stood alone gives way."""
    return [*([] if pieces == [("+", "1")] else pieces), (sign, text)]


def _joined(pieces: _Pieces) -> str:
    return " ".join(f"{sign} {text}" for sign, text in pieces).removeprefix("+ ") or "1"


def _terms(text: str, names: Names) -> set[frozenset[Variable]]:
    terms = Algebra(text, names).terms(parse_side(text, names.has_raised))
    return {frozenset(term.variables) for term in terms}


def _without(pieces: _Pieces, sign: str, label: str, names: Names) -> _Pieces:
    """Drops the pieces with this sign that are that term and nothing more."""
    unwanted = _terms(label, names)
    return [(s, text) for s, text in pieces if s != sign or _terms(text, names) != unwanted]
