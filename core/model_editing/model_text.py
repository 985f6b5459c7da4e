"""What each kind of fit does with its own text, so that nothing else has to know its language."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import combinations
from typing import ClassVar, NamedTuple

from core.fitting.curves.catalogue_entry import DoseScale
from core.model_editing.roles import Roles
from core.tables.table import Table

_MOST_TO_SHARE = 4  # Parameters, which give 16 candidates.


class ModelWords(NamedTuple):
    """A model's right side in words."""

    shape: str  # Such as "Quadratic" or "Michaelis–Menten". Empty if only its terms describe it.
    short_shape: str = ""  # Enough beside others that have one too.
    variable: str = ""  # What a polynomial is in, such as "log(x)".
    factor: str = ""  # What makes its groups.
    sharing: str = ""  # Such as "separate Vmax" or "parallel". Empty if it has no groups.
    terms: tuple[str, ...] = ()  # Of a formula.
    details: tuple[str, ...] = ()  # Such as "Hill = 1", "no intercept" or "offset(log(months))".


class Variations(NamedTuple):
    """A set of rival models, as text."""

    words: str  # What the menu calls them.
    texts: list[str]
    are_shapes: bool = (
        False  # Whether they are other shapes, which are worth trying with each set of weights.
    )
    obstacle: str = ""  # A few words on why it cannot be offered.


def ways_to_share(
    parameters: Sequence[str], text_with: Callable[[Sequence[str]], str]
) -> Iterator[Variations]:
    """Each choice of the parameters that get a value for each group. `text_with` writes one choice."""
    count, words = len(parameters), "Every way to share the parameters between groups"
    sizes: Sequence[int] = range(count + 1)
    if count > _MOST_TO_SHARE:
        yield Variations(
            words,
            [],
            obstacle=f"{count} parameters give {2**count:,} ways; the limit is {_MOST_TO_SHARE} parameters",
        )
        words, sizes = "Separate for each group: none, one parameter at a time, and all", (0, 1, count)
    yield Variations(words, [text_with(each) for size in sizes for each in combinations(parameters, size)])


@dataclass(frozen=True)
class ModelText(ABC):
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
