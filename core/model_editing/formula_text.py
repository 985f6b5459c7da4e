"""A formula, as text to name, vary and rewrite."""

from collections.abc import Iterator, Mapping, Sequence, Set
from functools import reduce

from core.base.findings import Code
from core.formula import editing
from core.formula.editing import mentioned, with_column_swapped, with_left_side
from core.formula.formula import names_in, read_formula, readable_formula
from core.formula.lm_call import sides
from core.formula.syntax import FormulaError, quote
from core.model_editing.model_text import ModelText, ModelWords, Variations, ways_to_share
from core.model_editing.roles import Roles
from core.model_editing.words import formula_words, term_words


class FormulaText(ModelText):
    unfinished_name = "New formula"
    suits_log_response = True

    def words(self, letters: Mapping[str, str]) -> ModelWords | None:
        def spelled(label: str) -> str:
            return term_words(editing.with_letters(label, self.table, letters))

        if (formula := readable_formula(self.text, self.table)) is None:
            return None
        key = "formula in words", self.text, *letters.items()
        return self.table.memory.recall(key, lambda: formula_words(formula, spelled))

    def variations(self, roles: Roles) -> Iterator[Variations]:
        if (ticks := editing.ticks(self.text, self.table)) is None:
            return
        if roles.group:
            yield from self._by_group(ticks.terms, roles.group)
        if ticks.terms:
            yield self._without_each(ticks.terms)

    def with_response(self, old: str, new: str) -> str:
        left = with_column_swapped(sides(self.text)[0], self.table, old, new)
        return with_left_side(editing.with_response(self.text, self.table, new), left)

    def lacks_columns(self, gone: Set[str] = frozenset()) -> bool:
        """A formula that is only half typed is judged by its response."""
        for text in (self.text, f"{sides(self.text)[0]} ~ 1"):
            try:
                read_formula(text, names_in(self.table))
            except FormulaError as error:
                if error.finding.code == Code.UNKNOWN_COLUMN:
                    return True
        return False

    def _by_group(self, terms: Sequence[str], group: str) -> Iterator[Variations]:
        table, column = self.table, self.table.column_named(group)
        factor = quote(group) if column and column.numbers is None else f"factor({quote(group)})"
        own = [term for term in terms if group not in (c.name for c in mentioned(term, table))]
        shared = self.text
        for term in terms:
            if term not in own:
                shared = editing.with_term(shared, table, term, False)

        def with_terms(added: Sequence[str]) -> str:
            return reduce(lambda text, term: editing.with_term(text, table, term, True), added, shared)

        return ways_to_share([factor, *(f"{term}:{factor}" for term in own)], with_terms)

    def _without_each(self, terms: Sequence[str]) -> Variations:
        """A term stays for as long as an interaction needs it."""
        needed = {part for term in terms if ":" in term for part in term.split(":")}
        texts = [
            editing.with_term(self.text, self.table, term, False) for term in terms if term not in needed
        ]
        return Variations("Without each term in turn", texts)
