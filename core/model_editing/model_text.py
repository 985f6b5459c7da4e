"""What each kind of fit does with its own text, so that nothing else has to know its language.

Here are what all kinds must do, and how a formula does it. A curve's way is in `curve_text`.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from functools import reduce
from itertools import combinations
from typing import ClassVar, NamedTuple

from core.base.record import AbstractValue
from core.fitting.curves.catalogue_entry import DoseScale
from core.formula import editing
from core.formula.editing import mentioned, with_column_swapped, with_left_side
from core.formula.formula import names_in, read_formula, readable_formula
from core.formula.lm_call import sides
from core.formula.syntax import quote
from core.formula.terms import FormulaTerm
from core.model_editing.roles import Roles
from core.model_editing.words import ModelWords, formula_words, term_words
from core.tables.table import Table
from core.worksheet.candidates import spelling

_MOST_TO_SHARE = 4  # Parameters, which give 16 candidates.


class Variations(NamedTuple):
    """A set of rival models, as text."""

    words: str  # What the menu calls them.
    texts: list[str]
    are_shapes: bool = False  # Other shapes are worth trying with each set of weights.
    obstacle: str = ""  # A few words on why it cannot be offered.


def ways_to_share(
    parameters: Sequence[str], text_with: Callable[[Sequence[str]], str]
) -> Iterator[Variations]:
    """Each choice of the parameters that get a value for each group. `text_with` writes one choice."""
    count, words = len(parameters), "Every way to share the parameters between groups"
    sizes: Sequence[int] = range(count + 1)
    if count > _MOST_TO_SHARE:
        obstacle = f"{count} parameters give {2**count:,} ways; the limit is {_MOST_TO_SHARE} parameters"
        yield Variations(words, [], obstacle=obstacle)
        words, sizes = "Separate for each group: none, one parameter at a time, and all", (0, 1, count)
    yield Variations(words, [text_with(each) for size in sizes for each in combinations(parameters, size)])


class ModelText(AbstractValue):
    """One candidate's formula or equation, read beside a table."""

    text: str
    table: Table

    unfinished_name: ClassVar[str]  # What the candidate is called until its text can be read.
    suits_log_response: ClassVar[bool]  # Whether the same right side is a usual rival for log(y).

    @abstractmethod
    def words(self, letters: Mapping[str, str]) -> ModelWords | None:
        """Its name in words, with these letters for long column names. None if the text cannot be read."""

    @abstractmethod
    def variations(self, roles: Roles) -> Iterator[Variations]:
        """The rivals that only this kind has."""

    @abstractmethod
    def with_response(self, old: str, new: str) -> str:
        """The text for another response column, when the candidates use several predictors."""

    def right_side_key(self) -> str:
        """Equal for two spellings of one right side."""
        return spelling(sides(self.text)[1])

    def dose_scale(self, column: str) -> DoseScale | None:
        """What it takes the column to hold, if it is a curve of the doses there."""
        return None

    def with_dose_scale(self, scale: DoseScale) -> str:
        """The text for doses on another scale."""
        return self.text

    def for_predictor(self, name: str) -> str:
        """The text, made ready for another column of this table to take the place of its predictor."""
        return self.text

    def for_table(self, new: Table) -> tuple[str, str]:
        """The text, made ready for another table, and a sentence if there is something to say about it."""
        return self.text, ""

    def with_plateaus_named(self) -> str:
        """The text with Top and Bottom in each other's place, if the data now run the other way."""
        return self.text

    def apart_from(self, columns: Set[str]) -> tuple[str, dict[str, str]]:
        """The text with no name of its own that one of these columns has, and the names changed."""
        return self.text, {}

    @abstractmethod
    def lacks_columns(self, gone: Set[str]) -> bool:
        """Whether it needs a column that the table lacks. The table before this one had those in `gone`."""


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
            yield self._without_each(read_formula(self.text, names_in(self.table)).terms)

    def with_response(self, old: str, new: str) -> str:
        left = with_column_swapped(sides(self.text)[0], self.table, old, new)
        return with_left_side(editing.with_response(self.text, self.table, new), left)

    def lacks_columns(self, gone: Set[str]) -> bool:
        return editing.names_absent_column(self.text, self.table)

    def right_side_key(self) -> str:
        """Its terms in one order, so that x * g is the same as g + x + x:g."""

        def sorted_terms() -> str:
            if (formula := readable_formula(self.text, self.table)) is None:
                return spelling(sides(self.text)[1])
            terms = (":".join(sorted(each.key for each in term.variables)) for term in formula.terms)
            offsets = (each.key for each in formula.offsets)
            return " + ".join(["1" if formula.intercept else "0", *sorted([*terms, *offsets])])

        return self.table.memory.recall(("sorted terms", self.text), sorted_terms)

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

    def _without_each(self, terms: Sequence[FormulaTerm]) -> Variations:
        """A term stays for as long as an interaction needs it."""
        every = [set(term.variables) for term in terms]
        spare = (term for term in terms if not any(each > set(term.variables) for each in every))
        texts = [editing.with_term(self.text, self.table, term.label, False) for term in spare]
        return Variations("Without each term in turn", texts)
