"""What a worksheet keeps when another table takes the place of its own."""

from msgspec.structs import replace

from core.fitting.error_models import columns_needed
from core.formula.editing import names_absent_column
from core.formula.names import Names
from core.formula.syntax import FormulaError
from core.model_editing.kinds import model_text
from core.tables.corrections import corrected
from core.tables.table import Corrections, Table
from core.text.phrases import clipped, listed, quoted
from core.worksheet.candidates import DataCandidate
from core.worksheet.error_model import INDEPENDENT, ErrorModel
from core.worksheet.inputs import Data, Folds, SearchSettings, Worksheet


def is_later_version(old: Data, new: Data) -> bool:
    """Whether `new`, which is said to be the same file, has the old sheet's name and most of its columns."""
    names = Names(new.table)
    shared = [column for column in old.table.columns if column.name in names]
    return new.table.layout.sheet == old.table.layout.sheet and 2 * len(shared) > len(old.table.columns)


def with_other_table(sheet: Worksheet, new: Data) -> tuple[Worksheet, str]:
    """The worksheet on a different table, and a few sentences on what went and what stayed, if anything did.

    Corrections were about the old table's cells, so they all go. Whatever names columns stays if they exist.
    """
    old, names = sheet.data, Names(new.table)
    assert old
    formulas = sheet.data_candidates
    gone = _columns_gone(old, new)
    unfit = [c for c in formulas if model_text(c, new.table).lacks_columns(gone) or _lacks_weights(c, names)]
    has_models = len(unfit) < len(formulas)
    weights = old.weights if old.weights and has_models and old.weights.column in names else None
    folds = sheet.folds if not sheet.folds.group or sheet.folds.group in names else Folds()
    errors = sheet.errors if has_models and _suits(sheet.errors, new.table) else INDEPENDENT
    search = SearchSettings() if names_absent_column(sheet.search.formula, new.table) else sheet.search

    said = []
    if unfit:
        models = listed(clipped(c.label) for c in unfit)
        said.append(f"These models were removed, because it lacks columns that they use: {models}.")
    if has_models:
        which = "The other models" if unfit else "Your models"
        weighted = f", weighted by {weights.label}" if weights else ""
        said.append(f"{which} are now fitted to it{weighted}.")
    dropped = []
    if old.corrections != Corrections():
        dropped.append("your corrections")
    if old.weights and not weights:
        dropped.append(f"the weights {old.weights.label}")
    if errors != sheet.errors:
        dropped.append(f"the choice of errors that are {sheet.errors.described}")
    if folds != sheet.folds:
        dropped.append(f"the folds by {quoted(sheet.folds.group)}")
    if search != sheet.search:
        dropped.append("the settings of the subset search")
    if dropped:
        said.append(f"These belonged to the old table, and were removed: {listed(dropped)}.")

    edited = sheet.edited(
        data=replace(new, corrections=Corrections(), weights=weights, credit=""),
        candidates=tuple(c for c in sheet.candidates if c not in unfit),
        folds=folds,
        errors=errors,
        dismissed=(),
        search=search,
        common_scale=sheet.common_scale and has_models,
    )
    return edited, " ".join(["This is a different table.", *said]) if said else ""


def with_curves_suited(sheet: Worksheet, new: Data) -> tuple[Worksheet, str]:
    """Rewrites each name, bound and scale that would be wrong on `new`. The table is not replaced."""
    assert sheet.data
    table = corrected(sheet.data.table, sheet.data.corrections)
    said = []
    if new.digest != sheet.data.digest:
        new_table = corrected(new.table, new.corrections)
        for candidate in sheet.data_candidates:
            text, sentence = model_text(candidate, table).for_table(new_table)
            named = model_text(replace(candidate, formula=text), new_table).with_plateaus_named()
            sheet = sheet.with_field(candidate.id, "formula", named)
            said.append(sentence)
    columns = {column.name for column in new.table.columns}
    renamed: dict[str, str] = {}
    for candidate in sheet.data_candidates:
        text, own = model_text(candidate, table).apart_from(columns)
        sheet = sheet.with_field(candidate.id, "formula", text)
        renamed |= own
    if renamed:
        changes = listed(f"{quoted(old)} is now {quoted(name)}" for old, name in renamed.items())
        said.append(f"A curve's parameter cannot have the name of a column, so {changes}.")
    return sheet, " ".join(dict.fromkeys(filter(None, said)))


def _columns_gone(old: Data, new: Data) -> set[str]:
    had = {column.name for column in old.table.columns}
    if stack := old.corrections.stack:
        had.add(stack.name)
    return had - {column.name for column in new.table.columns}


def _suits(errors: ErrorModel, table: Table) -> bool:
    try:
        columns_needed(errors, table)
    except FormulaError:
        return False
    return True


def _lacks_weights(candidate: DataCandidate, names: Names) -> bool:
    own = candidate.weights_beside(None)
    return own is not None and own.column not in names
