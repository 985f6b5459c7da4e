"""What the catalogue says about one curve, and how choosing it writes an equation."""

import re
from collections.abc import Collection, Mapping
from enum import Enum
from functools import cache
from unicodedata import normalize

import numpy as np
from msgspec.structs import replace

from core.base.record import Value
from core.fitting.protocols import Derived
from core.formula.cells import Cells, Floats
from core.formula.formula import names_in, readable_formula
from core.formula.syntax import quote
from core.tables.table import Table
from core.text.phrases import unique_name

# The catalogue names the plateaus of a curve that rises with the dose. If it falls, they change places.
OTHER_PLATEAU = {"Bottom": "Top", "Top": "Bottom"}
_X = re.compile(r"\bx\b")
# Splits logC and log10_conc. A minus sign is kept, but not a hyphen or a dash between words.
_WORD = re.compile(r"[A-Z]+[a-z]*\d*|[a-z]+\d*|^\W*[-−–]|(?<=\W)[-−–](?=\w)")
_BEFORE_BASE = re.compile(r"(?i)(?<=log)[ _]?(?:base[ _]?)?(?=2(?:[ _(\[]|$)|10)")
# Any word that starts with log, but for a few such as "logger". The short ones stand alone: not "LNP".
_SAYS_LOG = re.compile(
    r"(?P<minus>(?:[-−–]|\bneg|\bnegative|\bminus) )?\b(?:"
    r"(?P<log>loge\b|log\d*)(?!ger|ging|book|ist|ic|its?\b|in\b|o\b)|"
    r"(?P<short>lg|ln)(?:x|(?:dose|conc|dil)[a-z]*)?\b)"
)
_SERIES_SPAN = 20  # The least ratio of the highest dose of a dilution series to its lowest.
_HIGHEST_LOG = 50  # No dose has a logarithm above this, so "dose (log scale)" from 1 to 1000 holds doses.
_LOWEST_LOG = -98  # Lower values, such as −99 and −999, stand for a missing one.
_BELOW_BLANK = 0.02  # With a blank subtracted, a dose of 0 can be negative by this share of the highest.


class DoseScale(Enum):
    """What a column holds. Each has its words, and the arithmetic that turns it back into the dose."""

    DOSE = "the dose itself", "x"
    LOG10 = "log10(dose)", "10^x"
    MINUS_LOG10 = "−log10(dose)", "10^-x"
    LN = "ln(dose)", "exp(x)"
    LOG2 = "log2(dose)", "2^x"

    def __init__(self, words: str, dose: str) -> None:
        self.words, self.dose = words, dose

    def put_into(self, equation: str) -> str:
        """An equation in the dose x, rewritten for an x on this scale."""
        base = f"({self.dose})" if "^" in self.dose else self.dose
        return _X.sub(lambda x: base if equation.startswith("^", x.end()) else self.dose, equation)


def likely_scale(name: str, x: Floats) -> DoseScale:
    """A column holds logarithms if its name says so, or if it is negative, as no dose can be."""
    words = " ".join(_WORD.findall(_BEFORE_BASE.sub("", normalize("NFKC", name)))).lower()
    said = _SAYS_LOG.search(words)
    is_negative = (x < -_BELOW_BLANK * x[np.isfinite(x)].max(initial=0)) & (x >= _LOWEST_LOG)
    if (x > _HIGHEST_LOG).any() or not (is_negative.any() or (said and not _is_dilution_series(x))):
        return DoseScale.DOSE
    if not said:
        return DoseScale.LOG10
    if said["short"] == "ln" or said["log"] == "loge" or "natural" in words:
        return DoseScale.LN
    if said["log"] == "log2":
        return DoseScale.LOG2
    return DoseScale.MINUS_LOG10 if said["minus"] else DoseScale.LOG10


def _is_dilution_series(x: Floats) -> bool:
    """Whether the values rise by even factors, as 0.1, 0.3, 1, 3 do. Their logarithms would rise evenly."""
    levels = np.unique(x[np.isfinite(x) & (x > 0)])
    if len(levels) < 4 or levels[-1] < _SERIES_SPAN * levels[0]:
        return False
    steps, factors = np.diff(levels), np.diff(np.log(levels))
    return bool(2 * factors.std() / factors.mean() < steps.std() / steps.mean())


def likely_scale_in(table: Table, name: str) -> DoseScale:
    """The same for a table's column, which may turn out not to hold numbers."""
    column = table.column_named(name)
    if column is None or column.numbers is None:
        return DoseScale.DOSE
    return likely_scale(name, Cells(names_in(table).data_rows).numbers(column))


class CurveFamily(Enum):
    """Curves of one family are each other's usual rivals."""

    SATURATION = "Enzymes and binding"
    DOSE_RESPONSE = "Dose–response"
    DECAY = "Decay"
    GROWTH = "Growth"
    OTHER = "Other shapes"


class ParameterMeaning(Value):
    """`runs_up` and `runs_down` say what the data are like when it runs away. They fit before ", so …"."""

    name: str
    meaning: str
    example: float  # For drawing the curve's shape.
    runs_up: str | None = None
    runs_down: str | None = None
    positive: bool = False
    positive_if_x_has_zero: bool = False  # Only then does the curve need it, so it is never written.
    at_least: str | None = None  # A bound in terms of x.
    at_most: str | None = None
    word: str = ""  # What a new equation calls it, if not by `name`.
    time: str = ""  # For a rate: what ln 2 / rate is called.

    @property
    def derived(self) -> Derived | None:
        return Derived(self.time, lambda rate: np.log(2) / rate, rises=False) if self.time else None

    @property
    def has_floor(self) -> bool:
        return self.positive or self.at_least is not None

    @property
    def conditions(self) -> list[str]:
        bounds = {">": "0" if self.positive else None, ">=": self.at_least, "<=": self.at_most}
        return [f"{self.name} {sign} {bound}" for sign, bound in bounds.items() if bound]


class LimitingCurve(Value):
    """A simpler curve that an entry turns into as its parameters run away."""

    equation: str  # The right side, in x.
    positive: tuple[str, ...] = ()  # The parameters that stay above 0.
    shifts_x: bool = False  # An exponential is the same from any origin, and cannot overflow from min(x).


class CatalogueEntry(Value):
    key: str
    name: str
    family: CurveFamily
    equation: str  # The right side, in x.
    sentence: str
    parameters: tuple[ParameterMeaning, ...]
    example_x: tuple[float, float] = (0, 10)
    example_log_x: bool = False
    limits: tuple[LimitingCurve, ...] = ()  # Those that overflow or rounding keeps the solver from reaching.
    scale: DoseScale = DoseScale.DOSE
    short_name: str = ""  # Enough to tell it from the others of its family, if its name is longer.

    @property
    def is_of_dose(self) -> bool:
        """Whether its x is a dose or a concentration."""
        return self.family in (CurveFamily.SATURATION, CurveFamily.DOSE_RESPONSE)

    @property
    def conditions(self) -> list[str]:
        """As they are written after the equation, such as "Km > 0"."""
        return [condition for parameter in self.parameters for condition in parameter.conditions]


@cache
def on_scale(entry: CatalogueEntry, scale: DoseScale) -> CatalogueEntry:
    """The form of one of the catalogue's entries for an x on this scale. Its parameters stay the same."""
    if scale is DoseScale.DOSE or not entry.is_of_dose:
        return entry

    def of_dose(words: str | None) -> str:
        return _X.sub("dose", words or "")

    parameters = (
        replace(p, meaning=of_dose(p.meaning), runs_up=of_dose(p.runs_up), runs_down=of_dose(p.runs_down))
        for p in entry.parameters
    )
    return replace(
        entry,
        equation=scale.put_into(entry.equation),
        parameters=tuple(parameters),
        limits=tuple(replace(limit, equation=scale.put_into(limit.equation)) for limit in entry.limits),
        scale=scale,
    )


def curve_for_table(
    entry: CatalogueEntry, table: Table, response: str, predictor: str, scale: DoseScale | None = None
) -> str:
    """The entry's text, such as "rate ~ Vmax * conc / (Km + conc), Km > 0".

    `response` is spelled as in a formula, and `predictor` is the name of a column of numbers. With no
    `scale`, it has the one that the column suggests.
    """
    names = names_in(table)
    column = names.find(predictor)
    x = Cells(names.data_rows).numbers(column)
    scale = scale or likely_scale(predictor, x)
    taken = [each.name for each in table.columns]
    return write_curve(
        entry, response, quote(column.name), x, taken, scale, falls(table, response, predictor, scale)
    )


def falls(table: Table, response: str, predictor: str, scale: DoseScale) -> bool:
    """Whether the response is lower at the higher doses than at the lower ones."""
    formula, column = readable_formula(f"{response} ~ 1", table), table.column_named(predictor)
    if formula is None or column is None or any(c.numbers is None for c in (column, *formula.columns)):
        return False
    cells = Cells(names_in(table).data_rows)
    with np.errstate(all="ignore"):
        x, y = cells.numbers(column), formula.response.expression.values(cells)
        known = np.isfinite(x) & np.isfinite(y)
        ranks = np.unique(x[known], return_inverse=True)[1]
        trend = (ranks - ranks.sum() / len(ranks)) @ y[known]
    return bool(trend > 0 if scale is DoseScale.MINUS_LOG10 else trend < 0)


def write_curve(
    entry: CatalogueEntry,
    response: str,
    predictor: str,
    x: Floats,
    column_names: Collection[str],
    scale: DoseScale | None = None,
    is_falling: bool = False,
) -> str:
    """Writes the entry for the user's columns. `response` and `predictor` are spelled as in a formula."""
    entry = on_scale(entry, scale or likely_scale(predictor, x))
    names = {"x": predictor}
    for parameter in entry.parameters:
        word = parameter.word or parameter.name
        names[parameter.name] = unique_name(
            OTHER_PLATEAU.get(word, word) if is_falling else word, column_names
        )
    return f"{response} ~ {filled_in(', '.join([entry.equation, *entry.conditions]), names)}"


def filled_in(template: str, spellings: Mapping[str, str]) -> str:
    """The catalogue's text with the user's names. It takes one pass, so none is replaced in its turn."""
    return re.sub(r"[A-Za-z]\w*", lambda word: spellings.get(word[0], word[0]), template)
