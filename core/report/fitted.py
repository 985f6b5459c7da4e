"""The parts of a report that only fits to data have: the figure, the parameters, and what was read off."""

from collections.abc import Iterator
from dataclasses import replace

from core.base.errors import InputError
from core.comparison.evaluation import Evaluation
from core.fitting.fit import Fit
from core.plots.figure.choice import FigureChoice
from core.report.blocks import Block, Equations, Figure, ForScripts, Heading, Paragraph
from core.report.estimates import (
    ParameterTables,
    ValuesRead,
    about_intervals,
    closeness,
    fitted_equations,
    letters_explained,
)
from core.report.tables import coefficients_grid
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


def assumptions_section(evaluation: Evaluation, fit: Fit) -> list[Block]:
    """The plots of the residuals."""
    from core.plots.residuals import picture_assumptions  # Loads numpy.

    assert evaluation.data
    model = evaluation.data.models[fit.id]
    blocks: list[Block] = [
        Heading(f"Fit and assumptions of {fit.name}"),
        ForScripts(coefficients_grid(model)),
    ]
    for picture in picture_assumptions(model):
        caption = joined([f"{picture.title}.", picture.note])
        blocks.append(Figure(replace(picture.plot, description=str(caption)), height=170, caption=caption))
    return blocks
