"""The one place in this folder where a candidate's kind is chosen."""

from core.model_editing.curve_text import CurveText
from core.model_editing.model_text import FormulaText, ModelText
from core.tables.table import Table
from core.worksheet.candidates import CurveCandidate, DataCandidate, FormulaCandidate

_TEXTS: dict[type[DataCandidate], type[ModelText]] = {
    FormulaCandidate: FormulaText,
    CurveCandidate: CurveText,
}


def model_text(candidate: DataCandidate, table: Table) -> ModelText:
    """A candidate's text, as its own kind reads and rewrites it."""
    return _TEXTS[type(candidate)](candidate.formula, table)
