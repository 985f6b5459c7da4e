"""What the figure says: its caption, and the name of a row."""

from collections.abc import Sequence

from core.plots.figure.subject import Levels, NamedFit, Subject
from core.tables.corrections import cell_text
from core.tables.table import Column, ColumnKind
from core.text.digits import show, significant
from core.text.phrases import clipped, counted, listed, short_name

NEW_READING = "The shading is the 95% band for one new reading."
PROPORTIONS = "Each large point is the proportion in some neighboring rows."
_READ_OFF = "Dashed guides lead to the values read off, and bars on the axis show their intervals."


def across_name(subject: Subject) -> str:
    """The title of the x axis."""
    across = subject.across
    if isinstance(across, NamedFit):
        return f"Fitted by {across.name}"
    column = across.column if isinstance(across, Levels) else across
    return column.name if column else ""


def description(subject: Subject, drawn: Sequence[NamedFit], has_band: bool, has_marks: bool) -> str:
    """What is drawn, in whole sentences."""
    across, selected = subject.across, subject.selected
    if isinstance(across, NamedFit):
        opening = f"Observed {subject.response_name} against the values fitted by {across.name}"
    elif name := across_name(subject):
        opening = f"The points show {subject.response_name} against {name}"
    else:
        opening = f"The points show {subject.response_name}"
    if subject.groups.column:
        opening += f", for each {subject.groups.column.name}"
    sentences = [f"{opening}."]
    if isinstance(across, NamedFit):
        sentences.append("On the line, the two are equal.")
    elif drawn:
        heights = "values" if any(fit.predictor.transform for fit in drawn) else "means"
        marks = f"Bars show the {heights}" if isinstance(across, Levels) else "Lines show the values"
        sentences.append(f"{marks} fitted by {_names(drawn)}.")
    if undone := [fit for fit in drawn if fit.predictor.transform]:
        sentences.append(f"The values of {_names(undone)} are transformed back, which gives medians.")
    is_undone = selected is not None and selected.predictor.transform is not None
    if selected and has_band:
        middle = "median" if is_undone else "mean"
        sentences.append(f"Shading shows the 95% confidence band for the {middle} of {selected.name}.")
    if has_marks:
        sentences.append(_READ_OFF)
    if selected:
        scale = f", on the scale of {selected.model.specification.response.name}" if is_undone else ""
        sentences.append(f"The residuals of {selected.name} are beneath{scale}.")
    return " ".join(sentences)


def fits_not_drawn(subject: Subject, too_many: Sequence[NamedFit]) -> list[str]:
    """A sentence for each reason why a fit that was asked for is missing."""
    predictors = "other predictors"
    if isinstance(subject.across, NamedFit):
        predictors = "this view shows one fit at a time"
    reasons = (
        (subject.other_response, f"the response is not {subject.response_name}"),
        (subject.other_predictors, predictors),
        (too_many, "too many lines"),
    )
    return [f"Not drawn ({reason}): {_names(fits)}." for fits, reason in reasons if fits]


def rows_not_drawn(in_use: int, placed: int, shown: int, left_out: int, hollow: int) -> list[str]:
    """`placed` of the rows in use have a place, and `shown` are drawn; `hollow` of those left out are."""
    sentences = []
    if placed < in_use:
        sentences.append(f"Not drawn (a value is missing): {counted(in_use - placed, 'row')}.")
    if shown < placed:
        sentences.append(f"Showing {shown:,} of {placed:,} points, including the most extreme.")
    if hollow:
        sentences.append("Hollow points are left out of the fits.")
    if hollow < left_out:
        sentences.append(f"Left out, and not in view: {counted(left_out - hollow, 'row')}.")
    return sentences


def row_reading(subject: Subject, row: int, x: float, y: float) -> str:
    """Such as "Row 1: conc 0.02, rate 76, state treated"."""
    across = subject.across
    label = next((column for column in subject.table.columns if column.kind is ColumnKind.LABEL), None)
    title = f"Row {row + 1}" + (f" ({clipped(cell_text(label, row), 24)})" if label else "")
    parts = []
    if isinstance(across, NamedFit):
        parts.append(f"fitted {_number(x)}")
    elif column := across.column if isinstance(across, Levels) else across:
        parts.append(_cell(column, row))
    parts.append(f"{clipped(subject.response_name, 24)} {_number(y)}")
    if subject.groups.column:
        parts.append(_cell(subject.groups.column, row))
    return f"{title}: {', '.join(parts)}"


def _cell(column: Column, row: int) -> str:
    text = cell_text(column, row)
    if text and column.kind is ColumnKind.NUMBER and column.numbers is not None and not column.is_stray(row):
        text = _number(float(column.numbers[row]))
    return f"{clipped(column.name, 24)} {clipped(text, 24) or 'missing'}"


def _number(value: float) -> str:
    is_whole = value.is_integer() and abs(value) < 1e15  # Beyond that, not every digit is real.
    return show(int(value) if is_whole else significant(value).normalize())


def _names(fits: Sequence[NamedFit]) -> str:
    return listed(short_name(fit.name) for fit in fits)
