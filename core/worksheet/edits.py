"""Edits to a worksheet's settings, weights, errors, scale and families, and which an exercise allows."""

from collections.abc import Collection

from msgspec.structs import replace

from core.base import limits
from core.base.findings import InputError
from core.formula.lm_call import sides, without_call
from core.formula.syntax import quote
from core.text.numbers import DecimalMark
from core.worksheet.candidates import FormulaCandidate, Measure, spelling
from core.worksheet.error_model import ErrorModel, Weights, WeightsRule
from core.worksheet.family import Family, family_of_call
from core.worksheet.inputs import Worksheet


def with_formula(sheet: Worksheet, id: int, formula: str) -> Worksheet:
    """Changes a candidate's formula or equation."""
    return sheet.with_field(id, "formula", formula)


def without_blanks(sheet: Worksheet) -> Worksheet:
    """Drops the rows that were never filled in."""
    return sheet.edited(candidates=tuple(c for c in sheet.candidates if not c.is_blank))


def with_folds(sheet: Worksheet, **changes: object) -> Worksheet:
    """Changes the named fields of the folds for cross-validation."""
    return sheet.edited(folds=replace(sheet.folds, **changes))


def with_search_settings(sheet: Worksheet, **changes: object) -> Worksheet:
    """Changes the named fields of the search's settings."""
    return sheet.edited(search=replace(sheet.search, **changes))


def with_read_off(sheet: Worksheet, **changes: object) -> Worksheet:
    """Changes the named fields of what is read off the fits."""
    read_off = replace(sheet.read_off, **changes)
    if max(len(read_off.at), len(read_off.solve)) > limits.VALUES_READ:
        raise InputError(f"At most {limits.VALUES_READ:,} values can be read off.")
    return replace(sheet, read_off=read_off)


def with_kept_term(sheet: Worksheet, term: str, kept: bool) -> Worksheet:
    """Keeps a term in every subset of the search, or frees it."""
    others = tuple(other for other in sheet.search.keep if other != term)
    return with_search_settings(sheet, keep=(*others, term) if kept else others)


def with_pair(sheet: Worksheet, ids: tuple[int, int] | None) -> Worksheet:
    """Picks the two candidates that the steps work through; None for the best two."""
    return sheet.edited(pair=ids)


def with_decimal_mark(sheet: Worksheet, mark: DecimalMark) -> Worksheet:
    return sheet.edited(decimal=mark)


def with_measure(sheet: Worksheet, measure: Measure) -> Worksheet:
    """Changes how every typed fit is given. If a pasted table has that column, its empty cells stay empty."""
    is_column = any(measure in dict(candidate.others) for candidate in sheet.typed_candidates)
    for candidate in sheet.typed_candidates:
        if is_column and measure not in candidate.figures:
            sheet = sheet.with_field(candidate.id, "others", (*candidate.others, (measure, "")))
        sheet = sheet.with_field(candidate.id, "measure", measure)
    return sheet


def with_weights(sheet: Worksheet, weights: Weights | None) -> Worksheet:
    return sheet.with_data(weights=weights)


def weights_rule(sheet: Worksheet, weights: Weights | None) -> Weights | WeightsRule:
    """How a candidate holds these weights. They are its own only if they differ from the worksheet's."""
    assert sheet.data
    return WeightsRule.WORKSHEET if weights == sheet.data.weights else weights or WeightsRule.NONE


def with_weights_of_one(sheet: Worksheet, id: int, weights: Weights | None) -> Worksheet:
    return sheet.with_field(id, "weights", weights_rule(sheet, weights))


def with_weights_of_all(sheet: Worksheet, weights: Weights | None) -> Worksheet:
    """Gives these weights to every candidate, and to those that are added later."""
    for candidate in sheet.data_candidates:
        sheet = sheet.with_field(candidate.id, "weights", WeightsRule.WORKSHEET)
    return with_weights(sheet, weights)


def with_errors(sheet: Worksheet, errors: ErrorModel) -> Worksheet:
    """Error bars take the place of any weights."""
    return (with_weights_of_all(sheet, None) if errors.has_bars else sheet).edited(errors=errors)


def with_dismissed(sheet: Worksheet, column: str, is_dismissed: bool = True) -> Worksheet:
    """Keeps a column out of the checks for related rows and runs, or lets it back in."""
    others = tuple(name for name in sheet.dismissed if name != column)
    return sheet.edited(dismissed=(*others, column) if is_dismissed else others)


def breaks_lock(before: Worksheet, after: Worksheet) -> bool:
    """Whether an edit changes what an exercise fixes: anything but the ways of looking at its fits."""
    if before.exercise is None:
        return False
    free = {name: getattr(before, name) for name in ("pair", "folds", "search", "read_off")}
    return replace(after, **free) != before


def with_common_scale(sheet: Worksheet, common: bool) -> Worksheet:
    """Puts each response g(y) on the scale of y, or back on its own."""
    return sheet.edited(common_scale=common)


def can_fit_as_counts(sheet: Worksheet) -> bool:
    """Only formulas have families."""
    return len(sheet.formula_candidates) == len(sheet.candidates)


def with_count_families(sheet: Worksheet, column: str) -> Worksheet:
    """Puts a Poisson and a negative binomial fit of `column` in the place of each different right side."""
    rights = dict.fromkeys(sides(c.formula)[1].strip() for c in sheet.data_candidates)
    weights = WeightsRule.NONE if sheet.data and sheet.data.weights else WeightsRule.WORKSHEET
    counts = [
        FormulaCandidate(0, formula=f"{quote(column)} ~ {right}", weights=weights, family=family)
        for right in rights
        for family in (Family.POISSON, Family.NEGATIVE_BINOMIAL)
    ]
    return sheet.edited(candidates=(), common_scale=False).with_added(counts)


def with_family(sheet: Worksheet, family: Family | None, ids: Collection[int] | None = None) -> Worksheet:
    """Gives these formulas, or else all of them, this family. With None, each one's response chooses."""
    changed = {c.id: _as_family(c, family) for c in sheet.formula_candidates if ids is None or c.id in ids}
    return sheet.edited(candidates=tuple(changed.get(c.id, c) for c in sheet.candidates))


def with_chosen_family(sheet: Worksheet, id: int, family: Family) -> Worksheet:
    """The user's choice for one formula. The others follow, unless they can still be ranked beside it."""
    others = [c.stated_family for c in sheet.formula_candidates if c.id != id]
    can_mix = all(other and other.likelihood.responses is family.likelihood.responses for other in others)
    return with_family(sheet, family, {id} if can_mix else None)


def with_default_family(sheet: Worksheet, family: Family) -> Worksheet:
    """Gives this family to every formula that has none of its own."""
    return with_family(sheet, family, {c.id for c in sheet.formula_candidates if c.stated_family is None})


def with_negative_binomial_versions(sheet: Worksheet) -> Worksheet:
    """Adds one for each Poisson formula that has none yet."""
    family, formulas = Family.NEGATIVE_BINOMIAL, sheet.formula_candidates
    there = {spelling(without_call(c.formula)) for c in formulas if c.stated_family is family}
    return sheet.with_added(
        replace(_as_family(c, family), name=c.name.strip() and f"{c.name.strip()}, {family.label}")
        for c in formulas
        if c.stated_family
        and c.stated_family.wider is family
        and spelling(without_call(c.formula)) not in there
    )


def told_apart_by_family(sheet: Worksheet) -> Worksheet:
    """Adds the family to the name of each unnamed formula that is also there with another family."""
    formulas = sheet.formula_candidates
    renamed = {
        c.id: replace(c, worded=f"{c.label}, {c.family.label}")
        for c in formulas
        if c.family and not c.name and any(o.label == c.label and o.family is not c.family for o in formulas)
    }
    return replace(sheet, candidates=tuple(renamed.get(c.id, c) for c in sheet.candidates))


def _as_family(candidate: FormulaCandidate, family: Family | None) -> FormulaCandidate:
    """A pasted call that names another family gives way to its formula."""
    if family and family_of_call(candidate.formula) not in (None, family):
        candidate = replace(candidate, formula=without_call(candidate.formula))
    return replace(candidate, family=family)
