"""Edits that put other columns under all the candidates: their roles, a scale of doses, or an exposure.

The exposure of counts is the column that says how long, or how much, each row was watched.
"""

from msgspec.structs import replace

from core.fitting.curves.catalogue_entry import DoseScale
from core.formula.editing import (
    explained,
    offsets,
    usable_columns,
    with_column_swapped,
    with_left_side,
    with_offset,
)
from core.formula.syntax import quote
from core.model_editing.kinds import model_text
from core.model_editing.replicates import replicates_in
from core.model_editing.roles import Roles, is_used, only_predictor
from core.tables.table import ColumnKind, Stack, Table
from core.worksheet.candidates import DataCandidate
from core.worksheet.edits import with_family, with_formula
from core.worksheet.inputs import Worksheet
from core.worksheet.table_edits import with_stack


def with_roles(sheet: Worksheet, table: Table, old: Roles, new: Roles) -> Worksheet:
    """Rewrites the candidates for other columns, all alike, so that they stay comparable.

    Where they use several predictors, picking one of them only says which to draw, and changes none.
    """
    has_one_predictor = only_predictor(sheet, table, old.group) == old.predictor
    for candidate in sheet.data_candidates:
        text = candidate.formula
        if new.left_side != old.left_side and (old.total or new.total):
            text = with_left_side(text, new.left_side)
        elif new.response != old.response:
            text = _with_response(candidate, table, old.response, new.response, swaps=has_one_predictor)
            if has_one_predictor and new.response == old.predictor and text != candidate.formula:
                text = _with_predictor(candidate, table, old.predictor, old.response)
        elif new.predictor != old.predictor and has_one_predictor:
            if exposure_of(text, table) not in (old.predictor, new.predictor):
                text = _with_predictor(candidate, table, old.predictor, new.predictor)
        elif new.group and old.group and not is_used(sheet, table, new.group):
            text = with_column_swapped(text, table, old.group, new.group)
        if text != candidate.formula:
            text = model_text(replace(candidate, formula=text), table).with_plateaus_named()
        sheet = sheet.with_field(candidate.id, "formula", text)
    return sheet if bool(new.total) == bool(old.total) else with_family(sheet, None)  # The response chooses.


def scale_in_use(sheet: Worksheet, table: Table, column: str) -> DoseScale | None:
    """What the worksheet's curves of doses take the column to hold, so that a new one can do the same."""
    return next(filter(None, (model_text(c, table).dose_scale(column) for c in sheet.data_candidates)), None)


def with_dose_scale(sheet: Worksheet, table: Table, column: str, scale: DoseScale) -> Worksheet:
    """Says what a column holds, for every curve that takes its doses from there."""
    for candidate in sheet.data_candidates:
        if (text := model_text(candidate, table)).dose_scale(column):
            scaled = replace(candidate, formula=text.with_dose_scale(scale))
            sheet = sheet.with_field(candidate.id, "formula", model_text(scaled, table).with_plateaus_named())
    return sheet


def with_replicates_stacked(sheet: Worksheet, table: Table, stack: Stack) -> Worksheet:
    """Stacks the columns. A candidate that explained one of them then explains them all."""
    for candidate in sheet.data_candidates:
        text = candidate.formula
        if any(column.name in stack.columns for column in replicates_in(text, table)):
            text = with_left_side(text, quote(stack.name))
        for name in explained(text, table):
            if name in stack.columns:
                text = with_column_swapped(text, table, name, stack.name)
        sheet = sheet.with_field(candidate.id, "formula", text)
    return with_stack(sheet, stack.columns, stack.name, stack.groups)


def _with_predictor(candidate: DataCandidate, table: Table, old: str, new: str) -> str:
    return with_column_swapped(model_text(candidate, table).for_predictor(new), table, old, new)


def _with_response(candidate: DataCandidate, table: Table, old: str, new: str, swaps: bool) -> str:
    text = candidate.formula
    if old not in explained(text, table):
        return text
    if swaps:
        return with_column_swapped(text, table, old, new)
    return model_text(candidate, table).with_response(old, new)


def _offset_for(column: str) -> str:
    """The term that makes a column the exposure."""
    return f"offset(log({quote(column)}))"


def possible_exposures(formula: str, table: Table) -> list[str]:
    """The columns of numbers other than the response."""
    responses = explained(formula, table)
    return [c.name for c in usable_columns(table) if c.kind is ColumnKind.NUMBER and c.name not in responses]


def exposure_of(formula: str, table: Table) -> str | None:
    """The column's name, or "" with no offset. None if the offsets say something else."""
    if not (own := offsets(formula, table)):
        return ""
    return next((name for name in possible_exposures(formula, table) if own == (_offset_for(name),)), None)


def with_exposure(sheet: Worksheet, table: Table, column: str) -> Worksheet:
    """Gives every formula this exposure, since it belongs to the data and not to one model. "" means none."""
    for candidate in sheet.formula_candidates:
        text = with_offset(candidate.formula, table, _offset_for(column) if column else "")
        sheet = with_formula(sheet, candidate.id, text)
    return sheet
