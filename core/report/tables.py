"""The tables that the window and the reports share."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal
from typing import TYPE_CHECKING

from core.comparison import Ranking
from core.evaluation import Evaluation
from core.fit import Fit
from core.report.blocks import Amount, Cell, Grid, amount
from core.search.result import SearchResult
from core.table import Column, Kind, Table
from core.typed import MEASURE_SYMBOLS
from core.worksheet import Candidate, FormulaCandidate, name_of

if TYPE_CHECKING:
    from core.regression.model import Model


def candidates_grid(evaluation: Evaluation) -> Grid:
    fits = {fit.id: fit for fit in evaluation.fits}
    by_likelihood = any(fit.p is None for fit in evaluation.fits)
    header = ("Name", "Response", "n", "p or k" if by_likelihood else "p", "Given as", "Fit", "Source")
    return Grid(header, tuple(_candidate_row(c, fits.get(c.id)) for c in evaluation.sheet.candidates))


def _candidate_row(candidate: Candidate, fit: Fit | None) -> tuple[Cell, ...]:
    name = name_of(candidate)
    if isinstance(candidate, FormulaCandidate):
        source = "Fitted to the data" if name == candidate.formula else candidate.formula
        source += ", from a subset search" * candidate.searched
        if fit is None:
            return name, "", "—", "—", "RSS", "—", source
        return name, fit.response, amount(fit.n), amount(fit.p), "RSS", amount(fit.value, 8), source
    symbol = MEASURE_SYMBOLS[candidate.measure]
    if fit is None or fit.given is None:
        return name, candidate.response, candidate.n, candidate.count, symbol, candidate.value, "Typed"
    count = fit.k if fit.p is None else fit.p
    return name, fit.response, amount(fit.n), amount(count), symbol, Amount(fit.given[1]), fit.origin


def ranking_grid(ranking: Ranking) -> Grid:
    rows = tuple(
        (amount(ranking.place(fit)), fit.name, amount(fit.k), amount(fit.bic), amount(ranking.delta[fit.id]))
        for fit in ranking.order
    )
    return Grid(("Rank", "Candidate", "k", "BIC", "Above the lowest"), rows)


def coefficients_grid(model: Model) -> Grid:
    rows = tuple(
        (c.name, "aliased" if c.estimate is None else amount(c.estimate, 6), amount(c.standard_error, 4))
        for c in model.coefficients
    )
    return Grid(("Coefficient", "Estimate", "Standard error"), rows)


def subsets_grid(result: SearchResult, terms_across: bool = False) -> Grid:
    """The best of each size. `terms_across` gives each term a column, with a mark where it is in."""
    picks = result.picks
    header = (
        "Size",
        "BIC",
        *result.terms * terms_across,
        "Cp",
        "Adj. R²",
        "CV MSE",
        *["Terms"] * (not terms_across),
    )
    rows = []
    for s in result.subsets:
        figures = (
            (amount(s.bic), picks.bic),
            (amount(s.cp), picks.cp),
            (amount(s.adj_r2, 5), picks.adj_r2),
            (amount(s.cv_mse, 6), picks.cv),
        )
        bic, *others = (
            Amount(c.value, s.size == pick) if isinstance(c, Amount) else c for c, pick in figures
        )
        if terms_across:
            rows.append((amount(s.size), bic, *("●" * (term in s.terms) for term in result.terms), *others))
        else:
            rows.append((amount(s.size), bic, *others, ", ".join(s.terms)))
    return Grid(header, tuple(rows))


def table_grid(table: Table, rows: Sequence[int], columns: Sequence[int]) -> Grid:
    """Part of a data table."""
    from core.corrections import cell_text  # Loads numpy.

    def cell(column: Column, row: int) -> Cell:
        text = cell_text(column, row)
        is_number = column.kind is Kind.NUMBER and text and not column.is_stray(row)
        return Amount(Decimal(text)) if is_number else text

    chosen = [table.columns[place] for place in columns]
    return Grid(tuple(c.name for c in chosen), tuple(tuple(cell(c, row) for c in chosen) for row in rows))
