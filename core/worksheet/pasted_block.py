"""Reads a block of cells, copied from a spreadsheet, as candidates or as values to read off."""

import csv
import io

from msgspec.structs import replace

from core.base import limits
from core.base.findings import InputError
from core.text.numbers import readings
from core.text.phrases import listed, quoted
from core.worksheet.candidates import Measure, TypedCandidate
from core.worksheet.headed_tables import HeadedTable, tables_in
from core.worksheet.headings import Holds
from core.worksheet.inputs import Wanted, Worksheet

FIELDS = ("name", "response", "n", "count", "value")
# Of several fits in one block, the first here is used.
_PREFERRED = (Measure.RSS, Measure.SIGMA, Measure.LOGLIK, Measure.DEVIANCE, Measure.R2)
_MOST_LISTED = 12
_BY_WIDTH = {5: FIELDS, 4: ("name", "n", "count", "value"), 3: ("n", "count", "value")}


def is_block(text: str) -> bool:
    return "\t" in text.strip() or len(text.strip().splitlines()) > 1


def could_be_cells(text: str, in_field: bool) -> bool:
    """Whether pasted text has the shape of cells. Short lines with no tabs are cells only in a field."""
    if "\tdf\tSS\tMS" in text:  # Excel's regression output, which may have its data beside it.
        return False
    return "\t" in text or (in_field and all(len(line) <= 60 for line in text.splitlines()))


def with_block(sheet: Worksheet, text: str, at: tuple[int, str] | None = None) -> Worksheet:
    """Whole rows become new candidates. A narrower block fills the fields from `at` onward."""
    rows = _cells(text)
    in_lines = "\n".join("\t".join(" ".join(cell.split()) for cell in row) for row in rows)
    if (table := next(tables_in(in_lines), None)) and not table.unmatched:
        return sheet.with_added(_under_headings(table))
    width = len(rows[0])
    if at and _fills_fields(sheet, rows, at):
        return _filled(sheet, rows, at)
    fields = _BY_WIDTH.get(width)
    if not fields or not _are_candidates(rows):
        headings = listed((quoted(cell) for cell in rows[0] if cell), _MOST_LISTED)
        raise InputError(
            f"The pasted block of {width} columns is not a list of candidates. Its first row is {headings}. "
            "Copy name, response, n, coefficients and RSS in that order, or put those headings above the "
            "columns. A table of criteria needs a column headed BIC, or else AIC and k."
        )
    measure = next((c.measure for c in reversed(sheet.typed_candidates)), Measure.RSS)
    return sheet.with_added(_candidate(dict(zip(fields, row, strict=True)), measure) for row in rows)


def pasted_values(text: str) -> list[Wanted]:
    """The values to read off in some cells. Words name the numbers beside them, and headings are skipped."""
    rows = [[cell for cell in map(str.strip, line.split("\t")) if cell] for line in text.splitlines()]
    values: list[Wanted] = []
    for row in filter(None, rows):
        numbers = [cell for cell in row if readings(cell)]
        words = [cell for cell in row if not readings(cell)]
        if values and not numbers:  # Such as "n.d.". It keeps its line, so that no sample goes missing.
            numbers = [words.pop()]
        values += (Wanted(number, " ".join(words)) for number in numbers)
    if not values:
        raise InputError(
            "The pasted cells hold no number. Copy the values, perhaps with their names beside them."
        )
    return values


def _fills_fields(sheet: Worksheet, rows: list[list[str]], at: tuple[int, str]) -> bool:
    """Whether the block belongs in the fields from `at` onward."""
    (id, field), width = at, len(rows[0])
    if width > len(FIELDS) - FIELDS.index(field):
        return False
    if field == "name":
        return width < 3
    if field == "n" and width > 1 and sheet.candidate(id).is_blank:
        # A new worksheet starts with the cursor here, so the block may be raw data.
        return _are_candidates(rows) if width == 3 else all(map(readings, rows[0]))
    return True


def _are_candidates(rows: list[list[str]]) -> bool:
    """As opposed to raw data: the first row and most others have a whole n, above a whole count."""

    def has_counts(row: list[str]) -> bool:
        n, count = (
            [r.value for r in readings(cell).values() if r.value == r.value.to_integral_value()]
            for cell in row[-3:-1]
        )
        return bool(n and count) and max(n) > min(count)

    return has_counts(rows[0]) and 2 * sum(map(has_counts, rows)) >= len(rows)


def _cells(text: str) -> list[list[str]]:
    """A rectangle with no empty rows or columns."""
    too_many = InputError(
        f"The pasted block is too large: a worksheet holds at most {limits.CANDIDATES} candidates."
    )
    if len(text) > limits.PRINTOUT_BYTES:
        raise too_many
    try:
        rows = [[cell.strip() for cell in row] for row in csv.reader(io.StringIO(text, None), delimiter="\t")]
    except csv.Error as error:
        raise InputError(f"The pasted text is not a block of cells: {error}.") from error
    rows = [row for row in rows if any(row)]
    if not rows:
        raise InputError("There is nothing to paste.")
    width = max(map(len, rows))
    if max(len(rows), width) > limits.CANDIDATES + 1:
        raise too_many
    used = [i for i in range(width) if any(row[i : i + 1] not in ([], [""]) for row in rows)]
    # An empty column between others, such as an unnamed response, keeps its place.
    return [(row + [""] * width)[used[0] : used[-1] + 1] for row in rows]


def _under_headings(table: HeadedTable) -> list[TypedCandidate]:
    columns = table.columns
    measure = next((m for m in _PREFERRED if m in columns), Measure.RSS)
    wanted, other = (Holds.K, Holds.P) if measure.is_likelihood else (Holds.P, Holds.K)
    if wanted not in columns and other in columns:
        raise InputError(
            f"The column {table.headings[columns[other]]} may or may not count the error variance. "
            "Head it p for the coefficients with the intercept, or, beside a log-likelihood, "
            "k for all parameters."
        )
    names = [row[0] for row in table.rows]
    cells = names, *map(table.cells, (Holds.RESPONSE, Holds.N, wanted)), table.cells(measure)
    return [_candidate(dict(zip(FIELDS, row, strict=True)), measure) for row in zip(*cells, strict=True)]


def _candidate(fields: dict[str, str], measure: Measure) -> TypedCandidate:
    return replace(TypedCandidate(0, measure=measure), **fields)


def _filled(sheet: Worksheet, rows: list[list[str]], at: tuple[int, str]) -> Worksheet:
    start = sheet.candidates.index(sheet.candidate(at[0]))
    fields = FIELDS[FIELDS.index(at[1]) :]
    if at[1] == "name" and all(readings(row[-1]) for row in rows):  # A number is no response.
        fields = _BY_WIDTH[4]
    for index, row in enumerate(rows, start):
        if index == len(sheet.candidates):
            sheet = sheet.with_blank()
        candidate = sheet.candidates[index]
        if candidate not in sheet.typed_candidates:
            raise InputError("The pasted cells would run into a candidate that is fitted to data.")
        for field, cell in zip(fields, row, strict=False):
            sheet = sheet.with_field(candidate.id, field, cell)
    return sheet
