"""Changes to a formula that can be picked from a menu, so that nobody needs R's syntax."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations
from typing import NamedTuple

from core.formula import editing
from core.formula.editing import explained, mentioned, with_left_side
from core.formula.lm_call import sides
from core.formula.syntax import quote
from core.model_editing.words import term_words
from core.tables.table import ColumnKind, Table

_MOST_TICKS = 60  # Any other column can still be typed.
_MOST_COLUMNS = 10
_MOST_PAIRS = 28


class TermOffer(NamedTuple):
    """A line of a menu. The changed formula is worked out only once the line is picked."""

    words: str
    formula: Callable[[], str]


def terms_to_tick(formula: str, table: Table, ticked: Sequence[str]) -> list[str]:
    """The columns other than the response, then any other term that is in. As a formula spells them."""
    responses = explained(formula, table)
    columns = [quote(c.name) for c in editing.usable_columns(table) if c.name not in responses]
    return list(dict.fromkeys([*columns[:_MOST_TICKS], *ticked[: 2 * _MOST_TICKS]]))


def logarithms(formula: str, table: Table) -> list[TermOffer]:
    """The logarithm in place of a predictor or of the response."""
    offers = [
        TermOffer(f"log({term_words(x)})", partial(_with_terms, formula, table, [f"log({x})"], x))
        for x in _numbers(formula, table)
    ]
    for name in explained(formula, table)[:1]:
        if sides(formula)[0] == quote(name):
            words, left = f"Explain log({name})", f"log({quote(name)})"
        else:
            words, left = f"Explain {name} itself", quote(name)
        offers.append(TermOffer(words, partial(with_left_side, formula, left)))
    return offers


def powers(formula: str, table: Table) -> list[TermOffer]:
    """A square or a cube comes with the lower powers. A root or a reciprocal takes the column's place."""
    offers = []
    for x in _numbers(formula, table):
        name, change = term_words(x), partial(_with_terms, formula, table)
        offers += [
            TermOffer(f"{name}²", partial(change, [x, f"I({x}^2)"])),
            TermOffer(f"{name}³", partial(change, [x, f"I({x}^2)", f"I({x}^3)"])),
            TermOffer(f"Square root of {name}", partial(change, [f"sqrt({x})"], x)),
            TermOffer(f"1 / {name}", partial(change, [f"I(1 / {x})"], x)),
        ]
    return offers


def interactions(formula: str, table: Table) -> list[TermOffer]:
    """Each pair comes with its two terms. Pairs of terms that are in already come first."""
    ticks = editing.ticks(formula, table)
    ticked = ticks.terms if ticks else ()
    single = [label for label in terms_to_tick(formula, table, ticked) if " × " not in term_words(label)]
    new = ((a, b) for a, b in combinations(single, 2) if not {f"{a}:{b}", f"{b}:{a}"} & set(ticked))
    pairs = [(a, b) for a, b in new if mentioned(a, table) != mentioned(b, table)]
    pairs.sort(key=lambda pair: len(set(pair) - set(ticked)))
    return [
        TermOffer(term_words(f"{a}:{b}"), partial(_with_terms, formula, table, [a, b, f"{a}:{b}"]))
        for a, b in pairs[:_MOST_PAIRS]
    ]


def _numbers(formula: str, table: Table) -> list[str]:
    """The predictors that are numbers, with those in use first."""
    responses, used = (mentioned(side, table) for side in sides(formula))
    columns = [c for c in dict.fromkeys([*used, *table.columns]) if c not in responses]
    return [quote(c.name) for c in columns if c.kind is ColumnKind.NUMBER][:_MOST_COLUMNS]


def _with_terms(formula: str, table: Table, labels: Sequence[str], in_place_of: str = "") -> str:
    if in_place_of:
        formula = editing.with_term(formula, table, in_place_of, False)
    for label in labels:
        formula = editing.with_term(formula, table, label, True)
    return formula
