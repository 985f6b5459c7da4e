"""The further sheets of a report's workbook. Their numbers have all their digits."""

from collections.abc import Iterator
from contextlib import suppress

from core.base import limits
from core.base.errors import InputError
from core.comparison.evaluation import Evaluation
from core.criteria.table import tabulate
from core.fitting.fit import Fit
from core.formula.syntax import without_backquotes
from core.plots.figure.choice import FigureChoice
from core.report.blocks import Sheet, SheetCell
from core.report.estimates import ParameterTables, scatter_of
from core.report.fitted import featured_fit, values_read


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
    ranking, table = evaluation.ranking, tabulate(evaluation)
    weights = next(column.scores for column in table.criteria if column.key == "bic_weight") if table else {}
    rows = [
        (
            fit.name,
            without_backquotes(fit.origin) if fit.from_data else None,
            fit.known_n,
            fit.known_k,
            None if fit.deviance is None else fit.deviance / -2,
            fit.bic,
            ranking.delta[fit.id],
            weights[fit.id].value if weights else None,
            fit.rss,
            *scatter_of(fit),
        )
        for fit in (ranking.order if ranking else ())
        if ranking
    ]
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
        (fit.name, v.wanted.name, v.group, *(v.x, v.y), read.names[1], v.low, v.high, v.remark)
        for read in reads
        for v in read.values
    ]
    return Sheet(
        "Read off", ("Candidate", "Name", "Group", *axes, "Found", "95% low", "95% high", "Remark"), rows
    )


def _data(evaluation: Evaluation, fit: Fit) -> Sheet:
    """The rows and the columns that the fit uses."""
    from core.fitting.diagnostics import fitted_values, residual_label  # These load numpy.
    from core.formula.cells import Cells
    from core.formula.formula import axis_title
    from core.tables.corrections import cell_text
    from core.tables.table import ColumnKind

    assert evaluation.data
    model = evaluation.data.models[fit.id]
    rows, response = model.sample.rows, model.specification.response
    if len(rows) > limits.WORKBOOK_ROWS:
        return Sheet(
            "Data", (), [(f"The data are left out, as they have more than {limits.WORKBOOK_ROWS:,} rows.",)]
        )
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
    return Sheet(
        "Curves", ("Candidate", "Group", *axes, "95% low of the mean", "95% high of the mean"), points
    )
