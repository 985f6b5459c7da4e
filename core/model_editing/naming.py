"""Names in words for the candidates that the user has not named. The window applies them after each edit."""

from msgspec.structs import replace

from core.formula.editing import counts_events, letters_for, response_column, with_letters
from core.formula.lm_call import sides
from core.formula.syntax import without_backquotes
from core.model_editing.kinds import model_text
from core.model_editing.roles import is_measured
from core.model_editing.words import ModelWords, degree_name
from core.tables.corrections import corrected
from core.tables.table import Table
from core.text.phrases import capitalized, listed, unique_name
from core.worksheet.candidates import DataCandidate, FormulaCandidate, spelling
from core.worksheet.inputs import Worksheet

_LONG_NAME = 40  # Letters.


def with_names_in_words(before: Worksheet, after: Worksheet) -> Worksheet:
    """Words the names of new and edited candidates, and rewords those that the edit has made unclear.

    An untouched candidate that goes by its formula, as one from an older file does, keeps that name.
    """
    if after.data is None or _what_names_tell(after) == _what_names_tell(before):
        return after
    table, fitted = corrected(after.data.table, after.data.corrections), after.data_candidates
    untouched = set(before.candidates)
    ours = {c.id: c for c in fitted if not c.name.strip() and (c.worded or c not in untouched)}
    taken = {c.label for c in after.candidates if c.id not in ours}
    names = _Namer(after, table)
    worded = {}
    for id, candidate in ours.items():
        name = unique_name(names.name(candidate), taken - {""}, numbered=True)
        taken.add(name)
        worded[id] = replace(candidate, worded=name)
    return replace(after, candidates=tuple(worded.get(c.id, c) for c in after.candidates))


def _what_names_tell(sheet: Worksheet) -> object:
    return sheet.candidates, sheet.data and sheet.data.weights


class _Namer:
    """A name says only what tells its candidate from the others. A candidate alone goes by its shape."""

    def __init__(self, sheet: Worksheet, table: Table) -> None:
        self._sheet, self._table, candidates = sheet, table, sheet.data_candidates
        self._letters = letters_for([c.formula for c in candidates], table)
        self._texts = {c.id: model_text(c, table) for c in candidates}
        self._words = {id: words for id, text in self._texts.items() if (words := text.words(self._letters))}
        self._families = {c.id: c.family for c in sheet.formula_candidates}
        self._discrete = {c.id for c in sheet.formula_candidates if _is_discrete(c, table)}
        # Beside log(y), y itself goes without saying, and so does x beside log(x).
        responses = {self._response(c) for c in candidates} - {""}
        variables = {words.variable for words in self._words.values()} - {""}
        plain = {self._letters.get(column.name, column.name) for column in table.columns}
        self._obvious_responses = responses if len(responses) == 1 else _if_single(responses & plain)
        has_terms = any(not words.shape for words in self._words.values())
        self._obvious_variables = set() if has_terms else _if_single(variables & plain)
        formulas = {id: words.terms for id, words in self._words.items() if words.terms}
        self._term_names = _term_names(formulas) if has_terms else {}

    def name(self, candidate: DataCandidate) -> str:
        if not candidate.formula.strip():
            return ""
        if candidate.id not in self._words:  # It is half typed, so its last name stays for now.
            return candidate.worded or self._texts[candidate.id].unfinished_name
        words, every = self._words[candidate.id], self._words.values()
        parts = self._right_side(candidate.id, words)
        parts += (d for d in words.details if len(every) == 1 or any(d not in w.details for w in every))
        if (response := self._response(candidate)) not in self._obvious_responses:
            parts.append(f"for {response}")
        if (family := self._families.get(candidate.id)) and len(set(self._families.values())) > 1:
            parts.append(family.label)
        if len({self._sheet.weights_of(c) for c in self._sheet.data_candidates}) > 1:
            weights = self._weights(candidate)
            if len({spelling(c.formula) for c in self._sheet.data_candidates}) == 1:
                return capitalized(f"weights {weights}" if weights.startswith("1/") else weights)
            parts.append(weights)
        return ", ".join(parts)

    def _right_side(self, id: int, words: ModelWords) -> list[str]:
        if id in self._term_names:
            return [self._term_names[id]]
        every = self._words.values()
        shape = words.short_shape if len(every) > 1 and all(w.short_shape for w in every) else words.shape
        if id in self._discrete and shape == degree_name(1):  # It is straight only on the scale of the link.
            shape = "Linear"
        if words.variable and words.variable not in self._obvious_variables:
            shape += f" in {words.variable}"
        if len(every) > 1 and len({(each.sharing, each.factor) for each in every}) == 1:
            return [shape]
        sharing = words.sharing
        if sharing and len({each.factor for each in every} - {""}) > 1:
            sharing += f" by {words.factor}"
        # One curve, shared in several ways.
        if not words.terms and len(every) > 1 and len({each.shape for each in every}) == 1:
            return [capitalized(sharing or "all shared")]
        return [shape, sharing] if sharing else [shape]

    def _response(self, candidate: DataCandidate) -> str:
        left = sides(candidate.formula)[0]
        return without_backquotes(with_letters(left, self._table, self._letters)).strip()

    def _weights(self, candidate: DataCandidate) -> str:
        if (weights := self._sheet.weights_of(candidate)) is None:
            return "unweighted"
        label = replace(weights, column=self._letters.get(weights.column, weights.column)).label
        return f"weights {label}" if weights.power == 1 else label


def _if_single(names: set[str]) -> set[str]:
    return names if len(names) == 1 else set()


def _term_names(formulas: dict[int, tuple[str, ...]]) -> dict[int, str]:
    """Each by its terms. If that gets long, all say instead what they add, or else what they lack."""
    every = list(dict.fromkeys(term for terms in formulas.values() for term in terms))
    common = {term for term in every if all(term in terms for terms in formulas.values())}
    whole, lacking, adding = {}, {}, {}
    for id, terms in formulas.items():
        absent, added = [t for t in every if t not in terms], [t for t in terms if t not in common]
        whole[id] = " + ".join(terms)
        lacking[id] = f"Without {listed(absent, len(absent))}" if absent else "All terms"
        adding[id] = f"With {' + '.join(added)}" if added else "Only the common terms"

    def longest(names: dict[int, str]) -> int:
        return max(map(len, names.values()), default=0)

    return min(whole, lacking, adding, key=longest) if longest(whole) > _LONG_NAME else whole


def _is_discrete(candidate: FormulaCandidate, table: Table) -> bool:
    """Whether it is known to be a fit to counts or to yes/no outcomes."""
    if candidate.stated_family:
        return candidate.stated_family.is_discrete
    response = response_column(candidate.formula, table)
    return not is_measured(table, response) if response else counts_events(candidate.formula)
