"""Keeps each fit of format 1 as it was, where today's program would read its formula in another way."""

import re
from contextlib import suppress
from typing import TypeVar

from msgspec.structs import replace

from core.fitting.family_choice import is_zeros_and_ones
from core.formula.expressions import CONSTANTS
from core.formula.formula import GroupedTrials, TwoLevels, names_in, usable_formula
from core.formula.lm_call import sides
from core.formula.names import Names
from core.formula.syntax import TOKEN, FormulaError, quote
from core.tables.corrections import corrected
from core.tables.table import Table
from core.worksheet.candidates import FormulaCandidate
from core.worksheet.family import Family, family_of_call
from core.worksheet.inputs import Data, SearchSettings
from core.worksheet.saved import SavedSearch, SavedWork
from core.worksheet.search_result import Subset

_WithFormula = TypeVar("_WithFormula", FormulaCandidate, SearchSettings)


def with_saved_fits(work: SavedWork, data: Data) -> SavedWork:
    """Spells out each column's name, and the Gaussian family, wherever a fit would change without it."""
    sheet, table = work.worksheet, corrected(data.table, data.corrections)
    names = names_in(table)

    def as_saved(fit: _WithFormula) -> _WithFormula:
        formula = _respelled(fit.formula, names)
        family = Family.GAUSSIAN if _would_change(formula, table) else None
        return replace(fit, formula=formula, family=family)

    changed = {candidate.id: as_saved(candidate) for candidate in sheet.formula_candidates}
    candidates = tuple(changed.get(candidate.id, candidate) for candidate in sheet.candidates)
    keep = tuple(_respelled(term, names) for term in sheet.search.keep)
    settings = replace(as_saved(sheet.search), keep=keep)
    search = _respelled_search(work.search, names) if work.search else None
    return replace(work, worksheet=replace(sheet, candidates=candidates, search=settings), search=search)


def _respelled(text: str, names: Names) -> str:
    """In format 1, x² could stand for a column x2, and pi for Pi. Today they are a square and a number."""

    def exactly(token: re.Match[str]) -> str:
        name = token["name"]
        if name and name in names and (name in CONSTANTS or (name[-1].isdigit() and not name[-1].isascii())):
            with suppress(FormulaError):  # It fits several columns, and did so then too.
                return quote(names.find(name).name)
        return token[0]

    return TOKEN.sub(exactly, text)


def _respelled_search(search: SavedSearch, names: Names) -> SavedSearch:
    """A subset's formula becomes a candidate's when it is added to the worksheet."""

    def respelled(subset: Subset) -> Subset:
        return replace(subset, formula=_respelled(subset.formula, names))

    result = search.result
    best = respelled(result.best) if result.best else None
    by_size = tuple(map(respelled, result.by_size))
    return SavedSearch.of(search.inputs, replace(result, by_size=by_size, best=best))


def _would_change(formula: str, table: Table) -> bool:
    """Whether the response is 0s and 1s, which format 1 fitted by least squares and today makes binomial.

    It goes by the response alone, so that an unfinished formula is treated like the others beside it.
    """
    try:
        response = usable_formula(f"{sides(formula)[0]} ~ 1", table).response
    except FormulaError:
        return False
    if isinstance(response, TwoLevels | GroupedTrials):
        return False  # Format 1 could not fit these at all.
    return family_of_call(formula) is None and is_zeros_and_ones(response, table)
