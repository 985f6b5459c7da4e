"""The parts of a report that only fits to data have: the figure, the parameters, and what was read off.

A workbook has them again on further sheets, where the numbers have all their digits.
"""

from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from core.base import limits
from core.base.findings import InputError
from core.comparison.evaluation import Evaluation
from core.fitting.fit import Fit
from core.formula.syntax import without_backquotes
from core.plots.figure.choice import FigureChoice
from core.report.blocks import Block, Equations, Figure, ForScripts, Heading, Paragraph, Sheet, SheetCell
from core.report.estimates import (
    ParameterTables,
    ValuesRead,
    about_intervals,
    closeness,
    fitted_equations,
    letters_explained,
    scatter_of,
)
from core.report.tables import bic_weights, coefficients_grid, log_likelihood
from core.tables.table import ColumnKind
from core.text.styled import joined, styled

_MOST_EQUATIONS = 4
_LONGEST_EQUATION = 200  # Characters.
_PARAMETERS_ACROSS = 2  # With their standard errors and intervals, that many fit the width of a page.
_MOST_MARKED = 12  # Values read off that the figure shows.
_PARAMETERS = "The estimates, with their standard errors and 95% profile-likelihood intervals."


def featured_fit(evaluation: Evaluation, choice: FigureChoice | None) -> Fit | None:
    """The one that is selected in the figure, or else the best fit to data. None while step 1 blocks."""
    if not evaluation.is_comparable:
        return None
    order = evaluation.ranking.order if evaluation.ranking else evaluation.fits
    fitted = [fit for fit in order if fit.from_data]
    return min(fitted, key=lambda fit: not (choice and fit.id == choice.selected), default=None)


def values_read(evaluation: Evaluation, fit: Fit) -> list[ValuesRead]:
    """In each direction that the worksheet asks for. Raises InputError if the fit cannot be read."""
    if not evaluation.sheet.read_off.is_asked or evaluation.data is None:
        return []
    from core.fitting.read_off import ValueReader  # Loads numpy.

    reader = ValueReader(evaluation.sheet, evaluation.data, fit.id)
    return [read for finds_x in (True, False) if (read := ValuesRead.of(reader, finds_x)).values]


def figure_section(evaluation: Evaluation, fit: Fit, choice: FigureChoice | None) -> list[Block]:
    """The data with the chosen fits or, with no choice, with the best fit and its nearest rivals."""
    from core.plots.figure.compose import fit_figure  # Loads numpy.

    try:
        answers = [(read, value) for read in values_read(evaluation, fit) for value in read.values]
    except InputError:
        answers = []
    marks = tuple(filter(None, (read.mark(value, is_labelled=False) for read, value in answers)))
    figure = fit_figure(evaluation, choice, marks if len(marks) <= _MOST_MARKED else ())
    return [Figure(figure.plot, height=380, caption=styled(figure.caption))] if figure else []


def read_off_section(evaluation: Evaluation, fit: Fit) -> Iterator[Block]:
    """Nothing, unless the worksheet asks for some values."""
    heading = Heading(f"Values read off {fit.name}")
    try:
        reads = values_read(evaluation, fit)
    except InputError as error:
        yield from (heading, Paragraph(styled(str(error))))
        return
    yield from [heading] if reads else []
    doubt = about_intervals(evaluation.verdict.checks, evaluation.sheet.errors)
    for read in reads:
        given, found = read.names
        yield Paragraph(joined([f"{found} at each given {given}.", read.note, doubt]), small=True)
        yield ForScripts(read.grid(in_full=True), on_pages=(read.grid(),))


def parameters_section(evaluation: Evaluation, fit: Fit) -> Iterator[Block]:
    """With how closely it fits, and its equation if that is short."""
    from core.formula.editing import letters_for  # Loads numpy.

    assert evaluation.data
    model = evaluation.data.models[fit.id]
    tables = ParameterTables(model)
    yield Heading(f"Parameters of {fit.name}")
    doubt = about_intervals(evaluation.verdict.checks, evaluation.sheet.errors)
    yield Paragraph(joined([_PARAMETERS, doubt]), small=True)
    starts = range(0, len(tables.separate), _PARAMETERS_ACROSS)
    by_group = (tables.by_group(tables.separate[at : at + _PARAMETERS_ACROSS], True) for at in starts)
    yield ForScripts(tables.in_full(), tuple(grid for grid in (tables.shared(True), *by_group) if grid.rows))
    yield Paragraph(closeness(fit))
    if meanings := model.meaning():
        yield Paragraph(joined(meanings), small=True)
    if remarks := tables.remarks():
        yield Paragraph(joined(remarks))
    letters = letters_for([fit.origin], evaluation.data.table)
    equations = fitted_equations(model, evaluation.data.table, letters)
    if 0 < len(equations) <= _MOST_EQUATIONS and max(map(len, equations.values())) <= _LONGEST_EQUATION:
        yield Equations(tuple(joined(each, ": ") for each in equations.items()))
        if letters:
            yield Paragraph(styled(letters_explained(letters)), small=True)


def assumptions_section(evaluation: Evaluation, fit: Fit) -> Iterator[Block]:
    """The plots of the residuals."""
    from core.plots.residuals import picture_assumptions  # Loads numpy.

    assert evaluation.data
    model = evaluation.data.models[fit.id]
    yield Heading(f"Fit and assumptions of {fit.name}")
    yield ForScripts(coefficients_grid(model))
    for picture in picture_assumptions(model):
        caption = joined([f"{picture.title}.", picture.note])
        yield Figure(replace(picture.plot, description=str(caption)), height=170, caption=caption)


def workbook_sheets(evaluation: Evaluation, choice: FigureChoice | None) -> Iterator[Sheet]:
    """All but the ranking are about the candidate that the figure features. A sheet can have no rows."""
    yield _ranking(evaluation)
    if fit := featured_fit(evaluation, choice):
        yield _parameters(evaluation, fit)
        with suppress(InputError):  # The first sheet says why.
            yield _read_off(evaluation, fit)
        yield _data(evaluation, fit)
        yield _curves(evaluation, choice)


def _ranking(evaluation: Evaluation) -> Sheet:
    header = ("Candidate", "Formula", "n", "k", "Log-likelihood", "BIC", "ΔBIC", "Weight", "RSS", "s", "R²")
    rows, weights = [], bic_weights(evaluation)
    if ranking := evaluation.ranking:
        for fit in ranking.order:
            formula = without_backquotes(fit.origin) if fit.from_data else None
            scores = log_likelihood(fit), fit.bic, ranking.delta[fit.id], weights.get(fit.id)
            rows.append((fit.name, formula, fit.known_n, fit.known_k, *scores, fit.rss, *scatter_of(fit)))
    return Sheet("Ranking", header, rows)


def _parameters(evaluation: Evaluation, fit: Fit) -> Sheet:
    assert evaluation.data
    header = ("Candidate", "Parameter", "Group", "Estimate", "Standard error", "95% low", "95% high")
    estimates = ParameterTables(evaluation.data.models[fit.id]).estimates
    rows = [(fit.name, e.name, e.group, e.value, e.error, *(e.ends or (None, None))) for e in estimates]
    return Sheet("Parameters", header, rows)


def _read_off(evaluation: Evaluation, fit: Fit) -> Sheet:
    reads = values_read(evaluation, fit)
    axes = (reads[0].reader.x.name, reads[0].reader.y_name) if reads else ()
    rows = [
        (fit.name, v.wanted.name, v.group, v.x, v.y, read.names[1], v.low, v.high, v.remark)
        for read in reads
        for v in read.values
    ]
    header = ("Candidate", "Name", "Group", *axes, "Found", "95% low", "95% high", "Remark")
    return Sheet("Read off", header, rows)


def _data(evaluation: Evaluation, fit: Fit) -> Sheet:
    """The rows and the columns that the fit uses."""
    from core.fitting.diagnostics import fitted_values, residual_label  # These load numpy.
    from core.formula.cells import Cells
    from core.formula.formula import axis_title
    from core.tables.corrections import cell_text

    assert evaluation.data
    model = evaluation.data.models[fit.id]
    rows, response = model.sample.rows, model.specification.response
    if len(rows) > limits.WORKBOOK_ROWS:
        excuse = f"The data are left out, as they have more than {limits.WORKBOOK_ROWS:,} rows."
        return Sheet("Data", (), [[excuse]])
    cells, fitted = Cells(rows), fitted_values(model)
    columns: list[tuple[str, list[SheetCell]]] = [("Row", (rows + 1).tolist())]
    for column in model.specification.columns:
        if column.kind is ColumnKind.NUMBER:
            columns.append((column.name, cells.numbers(column).tolist()))
        else:
            columns.append((column.name, [cell_text(column, row) for row in rows.tolist()]))
    columns.append((f"{axis_title(response)}, fitted by {fit.name}", fitted.tolist()))
    columns.append(("Residual", (response.expression.values(cells) - fitted).tolist()))
    if (kind := residual_label(model)) != "Residual":
        columns.append((kind, model.residuals().tolist()))
    header, values = zip(*columns, strict=True)
    return Sheet("Data", header, list(zip(*values, strict=True)))


def _curves(evaluation: Evaluation, choice: FigureChoice | None) -> Sheet:
    """The points of each line in the figure, to draw it again elsewhere."""
    from core.plots.figure.compose import curve_points  # Loads numpy.

    axes, points = curve_points(evaluation, choice)
    header = ("Candidate", "Group", *axes, "95% low of the mean", "95% high of the mean")
    return Sheet("Curves", header, points)
