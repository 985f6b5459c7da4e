"""Adding candidates for the columns in their roles: an empty one, a shape, or a set of usual rivals."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple, cast

import numpy as np
from msgspec.structs import replace

from core.base import limits
from core.base.record import Value
from core.fitting.curves.catalogue import CATALOGUE
from core.fitting.curves.catalogue_entry import CatalogueEntry, curve_for_table
from core.fitting.curves.specification import example_shape
from core.formula import editing
from core.formula.cells import Floats, named_rows
from core.formula.editing import counts_events, explained, letters_for, offsets
from core.formula.lm_call import sides
from core.formula.syntax import quote
from core.model_editing.kinds import model_text
from core.model_editing.role_edits import scale_in_use
from core.model_editing.roles import Roles, is_measured
from core.model_editing.words import degree_name
from core.tables.corrections import corrected
from core.tables.table import Table
from core.worksheet.candidates import Candidate, CurveCandidate, DataCandidate, FormulaCandidate, spelling
from core.worksheet.edits import weights_rule
from core.worksheet.error_model import Weights
from core.worksheet.inputs import Worksheet

_USUAL_DEGREE = 3  # Higher polynomials have a menu of their own.


def twin_of(sheet: Worksheet, candidate: DataCandidate) -> DataCandidate | None:
    """The worksheet's candidate that is the same model as this one, whatever its name."""
    wanted = _model_of(sheet, candidate)
    return next((other for other in sheet.data_candidates if _model_of(sheet, other) == wanted), None)


def with_missing_ones(sheet: Worksheet, candidates: Iterable[DataCandidate]) -> Worksheet:
    """Adds those that the worksheet does not have yet."""
    return sheet.with_added(cast(list[Candidate], _missing(sheet, candidates)))  # Each is in that union.


def _missing(sheet: Worksheet, candidates: Iterable[DataCandidate]) -> list[DataCandidate]:
    present = {_model_of(sheet, each) for each in sheet.data_candidates}
    by_model = {_model_of(sheet, each): each for each in candidates}
    return [each for model, each in by_model.items() if model not in present]


def _model_of(sheet: Worksheet, candidate: DataCandidate) -> Hashable:
    """Equal for two candidates that differ only in their names, or in how their models are spelled."""
    assert sheet.data
    right = model_text(candidate, corrected(sheet.data.table, sheet.data.corrections)).right_side_key()
    return spelling(sides(candidate.formula)[0]), right, candidate.stated_family, sheet.weights_of(candidate)


def _variant(like: DataCandidate, text: str) -> DataCandidate:
    """An unnamed candidate with other text, and the settings of `like`."""
    return replace(like, id=0, name="", worded="", searched=False, formula=text)


def _response_text(others: Iterable[DataCandidate], table: Table, roles: Roles) -> str:
    """The left side for a new candidate. It is that of the others, such as log(y), so that they compare."""
    alike = _explaining(others, table, roles.response)
    return sides(alike[0].formula)[0] if alike else roles.left_side


def _formula_like(
    others: Sequence[DataCandidate], table: Table, roles: Roles, right: str
) -> FormulaCandidate:
    """A formula that can be ranked with the others: it has their response, family and offsets."""
    formulas = [each for each in _explaining(others, table, roles.response) if each.has_family_choice]
    terms = [right, *(offsets(formulas[0].formula, table) if formulas else ())]
    text = f"{_response_text(others, table, roles)} ~ {' + '.join(terms)}"
    return FormulaCandidate(0, formula=text, family=formulas[0].stated_family if formulas else None)


def with_equation_to_type(sheet: Worksheet, table: Table, roles: Roles) -> Worksheet:
    """Adds a curve with only its response."""
    response = _response_text(sheet.data_candidates, table, roles)
    return sheet.with_added([CurveCandidate(0, formula=f"{response} ~ ")])


def with_terms_to_tick(sheet: Worksheet, table: Table, roles: Roles) -> Worksheet:
    """Adds a formula with no terms yet."""
    return sheet.with_added([_formula_like(sheet.data_candidates, table, roles, "1")])


def _explaining(candidates: Iterable[DataCandidate], table: Table, response: str) -> list[DataCandidate]:
    return [each for each in candidates if response in explained(each.formula, table)]


def polynomial_terms(predictor: str, degree: int) -> str:
    """The right side of a formula in plain powers of a column, whose coefficients are easy to read."""
    x = quote(predictor)
    return " + ".join([x, *(f"I({x}^{power})" for power in range(2, degree + 1))])


class OfferedShape(Value):
    """One choice in the catalogue."""

    name: str
    sentence: str
    heights: tuple[float, ...]  # From 0 to 1, at even steps across the picture.
    source: CatalogueEntry | int  # A number is a polynomial's degree.

    def candidate(self, sheet: Worksheet, table: Table, roles: Roles) -> DataCandidate:
        """This shape, for the columns in their roles."""
        others = sheet.data_candidates
        if isinstance(self.source, int):
            return _formula_like(others, table, roles, polynomial_terms(roles.predictor, self.source))
        response = _response_text(others, table, roles)
        scale = scale_in_use(sheet, table, roles.predictor)
        text = curve_for_table(self.source, table, response, roles.predictor, scale)
        return CurveCandidate(0, formula=text)


@cache
def offered_shapes() -> tuple[OfferedShape, ...]:
    x = np.linspace(0, 1, 30)
    line, arch = _heights(x + 0.2), _heights(x * (1.3 - x))
    return (
        *(OfferedShape(e.name, e.sentence, _heights(example_shape(e)), e) for e in CATALOGUE),
        OfferedShape("Straight line", "Changes by the same amount in each step of x.", line, 1),
        OfferedShape(degree_name(2), "Bends once, like part of an arch or a bowl.", arch, 2),
    )


def shapes_for(sheet: Worksheet, table: Table, roles: Roles) -> list[OfferedShape]:
    """Those that suit the columns in their roles."""
    if not why_no_curve(sheet, table, roles):
        return list(offered_shapes())
    return [shape for shape in offered_shapes() if isinstance(shape.source, int) and roles.predictor]


def why_no_curve(sheet: Worksheet, table: Table, roles: Roles) -> str:
    """A sentence on why no curve can be added. Empty if one can."""
    if not (roles.response and roles.predictor):
        return "A curve needs two columns of numbers."
    is_discrete = any(
        (c.stated_family and c.stated_family.is_discrete) or counts_events(c.formula)
        for c in sheet.formula_candidates
    )
    if is_discrete or roles.total or not is_measured(table, roles.response):
        return "The other curves are fitted by least squares, which does not suit yes/no outcomes or counts."
    return ""


def _heights(y: Floats) -> tuple[float, ...]:
    return tuple((y / y.max()).tolist())


class Rivals(NamedTuple):
    """One line of the menu of variations."""

    words: str
    candidates: Sequence[DataCandidate]  # Only those that the worksheet lacks.
    obstacle: str = ""  # A few words on why it is not offered.

    @property
    def outcome(self) -> str:
        return self.obstacle or f"adds {len(self.candidates)}"


class RivalSets:
    """The sets of rivals for one candidate. Each is crossed with the weights that are being compared."""

    def __init__(self, sheet: Worksheet, table: Table, roles: Roles, candidate: DataCandidate) -> None:
        self._sheet, self._table, self._roles, self._candidate = sheet, table, roles, candidate
        self._letters = letters_for([candidate.formula], table)
        self._x = self._letters.get(roles.predictor, roles.predictor)
        left = spelling(sides(candidate.formula)[0])
        self._alike = [c for c in sheet.data_candidates if spelling(sides(c.formula)[0]) == left]
        self._weights_in_use = list(dict.fromkeys(map(sheet.weights_of, self._alike)))

    def usual(self) -> list[Rivals]:
        candidate, x = self._candidate, self._roles.predictor
        text, shapes, sets = model_text(candidate, self._table), [], []
        for each in text.variations(self._roles):
            variants = [_variant(candidate, own) for own in each.texts]
            sets.append(self._set(each.words, variants, each.obstacle))
            shapes += variants if each.are_shapes else []
        if x:
            polynomials = self._set("Line, quadratic and cubic", self._polynomials(_USUAL_DEGREE))
            sets.insert(1 if shapes else 0, polynomials)
            in_log = _formula_like(self._alike, self._table, self._roles, f"log({quote(x)})")
            sets.append(self._set(f"A line in log({self._x})", [in_log], self._why_not_positive(x, self._x)))
        response, family = editing.response_column(candidate.formula, self._table), candidate.stated_family
        if counts_events(candidate.formula) or (family and not family.is_least_squares):
            return sets
        if response and not is_measured(self._table, response):
            return sets
        bars = "the error bars already give the scatter" if self._sheet.errors.has_bars else ""
        if x:
            sets += self._weighted(shapes, bars or self._why_not_positive(x, self._x))
        if response and text.suits_log_response:
            y = self._letters.get(response, response)
            logged = _variant(candidate, editing.with_left_side(candidate.formula, f"log({quote(response)})"))
            # The logarithm is itself a remedy for a spread that grows, so it takes the place of weights.
            why_not = bars or self._why_not_positive(response, y)
            sets.append(self._set(f"The same terms for log({y})", [logged], why_not, [None]))
        return sets

    def higher_polynomials(self) -> list[Rivals]:
        """For each degree above the usual, the set of all polynomials up to it."""
        every = self._polynomials(limits.POLYNOMIAL_DEGREE) if self._roles.predictor else []
        return [self._set(f"Degrees 1 to {n}", every[:n]) for n in range(_USUAL_DEGREE + 1, len(every) + 1)]

    def _weighted(self, related: Sequence[DataCandidate], obstacle: str) -> Iterator[Rivals]:
        """The shapes that are there, and then with their usual rivals too."""
        column = self._roles.predictor
        weights = [None, Weights(column, -1), Weights(column, -2)]
        words = f"Weights for every candidate: none, 1/{self._x} and 1/{self._x}²"
        present = self._set(words, self._alike, obstacle, weights)
        yield present
        shapes = "Related curves" if related else "Line and quadratic"
        models = [*self._alike, *(related or self._polynomials(2))]
        wider = self._set(f"{shapes}, with those weights", models, obstacle, weights)
        if wider.candidates != present.candidates:
            yield wider

    def _set(
        self,
        words: str,
        models: Sequence[DataCandidate],
        obstacle: str = "",
        weights: Sequence[Weights | None] = (),
    ) -> Rivals:
        sheet = self._sheet
        crossed = (
            replace(_variant(model, model.formula), weights=weights_rule(sheet, each))
            for model in ([] if obstacle else models)
            for each in weights or self._weights_in_use
        )
        new = _missing(sheet, crossed)
        if len(sheet.candidates) + len(new) > limits.CANDIDATES:
            return Rivals(words, [], f"{len(new):,} more would pass the limit of {limits.CANDIDATES}")
        return Rivals(words, new, "" if new else obstacle or "already added")

    def _why_not_positive(self, name: str, called: str) -> str:
        column = self._table.column_named(name)
        if column is None or column.numbers is None:
            return f"{called} does not hold numbers"
        rows = np.setdiff1d(np.flatnonzero(column.numbers <= 0), self._table.left_out)
        return f"{called} is 0 or less in {named_rows(rows, 3)}" if len(rows) else ""

    def _polynomials(self, degree: int) -> list[DataCandidate]:
        terms = (polynomial_terms(self._roles.predictor, each) for each in range(1, degree + 1))
        return [_formula_like(self._alike, self._table, self._roles, each) for each in terms]
