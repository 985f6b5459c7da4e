"""The tables that the window and the reports share."""

from __future__ import annotations

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import TYPE_CHECKING

from core.comparison.difference import Ranking
from core.comparison.evaluation import Evaluation
from core.comparison.footing import common_column
from core.criteria.table import tabulate
from core.fitting.fit import Fit
from core.fitting.typed import MEASURE_SYMBOLS
from core.formula.syntax import without_backquotes
from core.report.estimates import letters_explained
from core.tables.table import Column, ColumnKind, Table
from core.text.digits import show, without_round_off
from core.text.grid import Amount, Cell, Grid, amount, weight_cell
from core.text.styled import Text, say
from core.worksheet.candidates import DataCandidate, TypedCandidate
from core.worksheet.error_model import Weights, WeightsRule

if TYPE_CHECKING:
    from core.fitting.protocols import FittedModel

_HEADER = ("Model", "Formula", "k", "Log-likelihood", "BIC", "ΔBIC", "Weight")


def candidates_grid(evaluation: Evaluation) -> Grid:
    """The inputs: a row for each candidate, whether or not it could be fitted."""
    fits = {fit.id: fit for fit in evaluation.fits}
    by_likelihood = any(fit.p is None for fit in evaluation.fits)
    header = ("Name", "Response", "n", "p or k" if by_likelihood else "p", "Given as", "Fit", "Source")
    sheet = evaluation.sheet
    rows = {c.id: _typed_row(c, fits.get(c.id)) for c in sheet.typed_candidates}
    rows |= {c.id: _data_row(c, fits.get(c.id)) for c in sheet.data_candidates}
    return Grid(header, tuple((c.label, *rows[c.id]) for c in sheet.candidates))


def _typed_row(candidate: TypedCandidate, fit: Fit | None) -> tuple[Cell, ...]:
    if fit:
        return *_figures(fit), fit.origin
    symbol = MEASURE_SYMBOLS[candidate.measure]
    return candidate.response, candidate.n, candidate.count, symbol, candidate.value, "Typed"


def _data_row(candidate: DataCandidate, fit: Fit | None) -> tuple[Cell, ...]:
    formula = without_backquotes(candidate.formula)
    source = "Fitted to the data" if candidate.label == formula else formula
    if fit and fit.glm_family:
        source += f", {fit.glm_family.label}"
    if candidate.weights is not WeightsRule.WORKSHEET:
        own = candidate.weights_beside(None)
        source += f", weights {own.label}" if own else ", unweighted"
    if candidate.searched:
        source += ", from a subset search"
    return (*_figures(fit), source) if fit else ("", "—", "—", "—", "—", source)


def _figures(fit: Fit) -> tuple[Cell, ...]:
    count, symbol = fit.known_k if fit.p is None else fit.p, MEASURE_SYMBOLS[fit.measure]
    return fit.response, amount(fit.known_n), amount(count), symbol, Amount(fit.figure(8))


def ranking_grid(ranking: Ranking) -> Grid:
    rows = []
    for fit in ranking.order:
        figures = fit.known_k, fit.bic, ranking.delta[fit.id]
        rows.append((amount(ranking.place(fit)), fit.name, *map(amount, figures)))
    return Grid(("Rank", "Candidate", "k", "BIC", "Above the lowest"), tuple(rows))


def coefficients_grid(model: FittedModel) -> Grid:
    rows = []
    for c in model.coefficients():
        estimate: Cell = "aliased"
        if c.estimate is not None:
            # A slope that is 0 by symmetry comes out of the arithmetic as a speck beside its standard error.
            estimate = amount(without_round_off(c.estimate, c.standard_error or 0), 6)
        rows.append((c.name, estimate, amount(c.standard_error, 4)))
    return Grid(("Coefficient", "Estimate", "Standard error"), tuple(rows))


def table_grid(table: Table, rows: Sequence[int], columns: Sequence[int]) -> Grid:
    """These rows and columns of a data table."""
    from core.tables.corrections import cell_text  # Loads numpy.

    def cell(column: Column, row: int) -> Cell:
        text = cell_text(column, row)
        is_number = column.kind is ColumnKind.NUMBER and text and not column.is_stray(row)
        return Amount(Decimal(text)) if is_number else text

    chosen = [table.columns[place] for place in columns]
    return Grid(tuple(c.name for c in chosen), tuple(tuple(cell(c, row) for c in chosen) for row in rows))


def log_likelihood(fit: Fit) -> Decimal | None:
    return None if fit.deviance is None else fit.deviance / -2


def bic_weights(evaluation: Evaluation) -> dict[int, float | None]:
    """By candidate. Empty if only the BICs are known."""
    table = tabulate(evaluation)
    scores = next(each.scores for each in table.criteria if each.key == "bic_weight") if table else {}
    return {id: score.value for id, score in scores.items()}


def journal_grid(evaluation: Evaluation) -> Grid:
    """The ranked candidates, lowest BIC first. A column that no candidate can fill is left out."""
    ranking, weights, letters = evaluation.ranking, bic_weights(evaluation), _letters(evaluation)
    assert ranking
    if not weights:
        return ranking_grid(ranking)
    rows = []
    for fit in ranking.order:
        figures = map(amount, (fit.k, log_likelihood(fit), fit.bic, ranking.delta[fit.id]))
        rows.append((fit.name, _formula(fit, evaluation, letters), *figures, weight_cell(weights[fit.id])))
    # Candidates that go by their formulas need them only once.
    has_formulas = any(row[1] not in (row[0], "—") for row in rows) and not _one_curve(evaluation)
    filled = [place for place in range(2, len(_HEADER)) if any(row[place] != "—" for row in rows)]
    return Grid(_HEADER, tuple(rows)).part(range(len(rows)), [0, *([1] if has_formulas else []), *filled])


def journal_caption(evaluation: Evaluation) -> Text:
    if evaluation.needs:
        return say("The candidates in order of BIC. *k* counts the estimated parameters.")
    column, curve = common_column(evaluation.fits), _one_curve(evaluation)
    letters = letters_explained(_letters(evaluation))
    return say(
        "The candidates in order of BIC, on {} observations. *k* counts the estimated parameters, ΔBIC is "
        "the BIC above the lowest, and the weight is exp(−ΔBIC / 2) as a share of its total.{}{}{}",
        show(evaluation.fits[0].n),
        f" All are on the scale of {column}." if column else "",
        f" Each is {curve}, with the groups that its name gives." if curve else "",
        f" {letters}" if letters else "",
    )


def _letters(evaluation: Evaluation) -> dict[str, str]:
    """The letters that stand for long column names, in the candidates' names and in the ranking."""
    candidates = evaluation.sheet.data_candidates
    if evaluation.table is None or not any(candidate.name or candidate.worded for candidate in candidates):
        return {}
    from core.formula.editing import letters_for  # Loads numpy.

    return letters_for([candidate.formula for candidate in candidates], evaluation.table)


def _one_curve(evaluation: Evaluation) -> str:
    """The equation, if the candidates differ only in which parameters have groups, and their names say so."""
    sheet, letters = evaluation.sheet, _letters(evaluation)
    if sheet.typed_candidates or not all(c.worded and not c.name for c in sheet.data_candidates):
        return ""
    texts = [_formula(fit, evaluation, letters) for fit in evaluation.fits]
    bare = {re.sub(r"\[[^\]]*\]", "", text) for text in texts}
    return bare.pop() if len(bare) == 1 and len(set(texts)) > 1 else ""


def _formula(fit: Fit, evaluation: Evaluation, letters: dict[str, str]) -> str:
    """With the family and the weights, where the candidates differ in them."""
    if not fit.from_data or evaluation.table is None:
        return "—"
    from core.formula.editing import with_letters  # Loads numpy.

    fits, parts = evaluation.fits, [without_backquotes(with_letters(fit.origin, evaluation.table, letters))]
    if fit.searched:
        parts.append("from a subset search")
    if fit.family and any(other.family is not fit.family for other in fits):
        parts.append(fit.family.label)
    own = next(evaluation.sheet.weights_of(c) for c in evaluation.sheet.data_candidates if c.id == fit.id)
    if own and any(other.weighting != fit.weighting for other in fits):
        parts.append(f"weights {Weights(letters.get(own.column, own.column), own.power).label}")
    return "; ".join(parts)
