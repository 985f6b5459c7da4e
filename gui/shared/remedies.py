"""The buttons beside a finding, where the program can do the remedy itself."""

from collections.abc import Callable, Sequence
from functools import partial

from core.base.findings import Code, Finding, Severity
from core.text.numbers import DecimalMark
from core.text.phrases import clipped
from core.worksheet.edits import (
    can_fit_as_counts,
    with_common_scale,
    with_count_families,
    with_decimal_mark,
    with_errors,
    with_family,
    with_negative_binomial_versions,
    with_weights_of_all,
)
from core.worksheet.error_model import INDEPENDENT, ErrorKind, ErrorModel, Weights
from core.worksheet.family import Family
from core.worksheet.inputs import Worksheet
from gui.state.commands import Commands
from gui.state.document import Change, Document
from gui.widgets.notices import Buttons, Remedies

_MARKS: dict[DecimalMark, str] = {",": "The comma is the decimal mark", ".": "The point is the decimal mark"}


def decimal_buttons(choose: Callable[[DecimalMark], object]) -> Buttons:
    """One button for each decimal mark."""
    return [(words, partial(choose, mark)) for mark, words in _MARKS.items()]


def remedies(document: Document, commands: Commands) -> Remedies:
    """Makes the function that gives each finding its buttons."""

    def edit(words: str, label: str, change: Change) -> Buttons:
        return [(words, lambda: document.edit(label, change))]

    def errors_button(words: str, errors: ErrorModel) -> Buttons:
        return edit(words, "the error model", partial(with_errors, errors=errors))

    def set_decimal(mark: DecimalMark) -> None:
        document.edit("the decimal mark", lambda sheet: with_decimal_mark(sheet, mark))

    def set_family(family: Family) -> None:
        document.edit("the family", lambda sheet: with_family(sheet, family))

    def buttons(finding: Finding) -> Buttons:
        if document.is_locked:
            return ()
        column = finding.column
        match finding.code:
            case Code.DIFFERENT_RESPONSE if column:
                words = f"Put them on the scale of {clipped(column, 24)}"
                return edit(words, "the common scale", lambda sheet: with_common_scale(sheet, True))
            case Code.COMMON_SCALE:
                words = "Go back to each model's own scale"
                return edit(words, "the common scale", lambda sheet: with_common_scale(sheet, False))
            case Code.ADDED_CONSTANT if column and can_fit_as_counts(document.sheet):
                words = "Replace them with fits for counts"
                return edit(words, "the fits for counts", lambda sheet: with_count_families(sheet, column))
            case Code.AMBIGUOUS_NUMBER:
                return decimal_buttons(set_decimal)
            case Code.DECIMAL_MARK:
                return [("Choose again", lambda: set_decimal(""))]
            case Code.CURVE_AS_FORMULA if finding.beside:
                return edit("Make it a curve", "making a curve", partial(_as_curve, finding.beside[0][0]))
            case Code.TOO_CLOSE | Code.LAST_DIGIT:
                return edit("These figures are exact", "exact figures", Worksheet.with_exact_figures)
            case Code.GAUSSIAN_YES_NO:
                return [("Fit as binomial", partial(set_family, Family.BINOMIAL))]
            case Code.SMALL_COUNTS | Code.GAUSSIAN_EXPOSURE:
                return [("Fit as Poisson", partial(set_family, Family.POISSON))]
            case Code.OVERDISPERSED_COUNTS:
                words = "Add the negative binomial versions"
                return edit(words, "adding the negative binomial versions", with_negative_binomial_versions)
            case Code.BAD_ERROR_MODEL | Code.ERROR_MODEL:
                return errors_button("Go back to independent errors", INDEPENDENT)
            case Code.RELATIVE_WEIGHTS | Code.SPREAD_AS_WEIGHTS:
                name = clipped(column, 24)
                as_bars = errors_button(
                    f"Take {name} as error bars", ErrorModel(ErrorKind.ERROR_BARS, (column,))
                )
                weights = partial(with_weights_of_all, weights=Weights(column, -2))
                as_weights = edit(f"Use the weights 1/{name}²", "the weights", weights)
                return as_bars if finding.code is Code.RELATIVE_WEIGHTS else [*as_weights, *as_bars]
            case Code.SIDEWAYS if finding.severity is Severity.CAUTION:
                return [("Show the table", lambda: commands.show_column.emit(""))]
            case Code.UNEQUAL_N | Code.NO_DATA if document.sheet.data is None:
                return [("Fit to a data file…", commands.open_data.trigger)]
        if finding.rows:
            words = f"Leave out row {finding.rows[0] + 1}" if len(finding.rows) == 1 else "Leave them out"
            return edit(words, "leaving out rows", partial(_without_rows, finding.rows))
        return [("Show the column", lambda: commands.show_column.emit(column))] if column else ()

    return buttons


def _without_rows(rows: Sequence[int], sheet: Worksheet) -> Worksheet:
    from core.worksheet.table_edits import without_observations  # Not needed at start-up.

    return without_observations(sheet, rows)


def _as_curve(id: int, sheet: Worksheet) -> Worksheet:
    from core.model_editing.curve_text import with_formula_as_curve  # Not needed at start-up.

    return with_formula_as_curve(sheet, id)
