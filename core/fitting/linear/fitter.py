"""Linear least squares, as a kind of fit: its models, their errors on held-out rows, and their wild rows."""

from collections.abc import Iterator, Sequence

import numpy as np

from core.base.findings import Finding
from core.base.progress import check_cancel, in_stages
from core.fitting.folds import fold_positions
from core.fitting.linear.design import Design, Designer, blocks, shared_layout, triangles
from core.fitting.linear.least_squares import Solution, column_lengths, combined, solve
from core.fitting.linear.model import LEVERAGE_MARGIN, LinearModel, fit_model
from core.fitting.linear.variables import length
from core.fitting.omissions import least_wild_share
from core.fitting.protocols import Unpredictable
from core.fitting.rows import Sample
from core.formula.cells import Cells, Floats, Indices, named_rows
from core.formula.formula import Formula
from core.formula.syntax import FormulaError
from core.text.phrases import clipped, listed, quoted

_LEAST_SLACK = 1e-12  # Of 1 − h. A row with a leverage of 1 is fitted exactly, and cannot be judged.


class LinearFitter:
    def __init__(self, sample: Sample) -> None:
        self.designer = Designer(sample)

    def fit(self, formulas: Sequence[Formula]) -> list[LinearModel | Finding]:
        outcomes: dict[Formula, LinearModel | Finding] = {}
        designs = []
        # Values near the largest float can overflow on the way, which fit_model reports.
        with np.errstate(all="ignore"):
            for formula in formulas:
                try:
                    designs.append(self.designer.design(formula))
                except FormulaError as error:
                    outcomes[formula] = error.finding
            for design, [upper] in zip(in_stages(designs), triangles(designs, [None]), strict=True):
                try:
                    outcomes[design.formula] = fit_model(design, upper)
                except FormulaError as error:
                    outcomes[design.formula] = error.finding
        return [outcomes[formula] for formula in formulas]

    def held_out_losses(self, models: Sequence[LinearModel], folds: Indices) -> list[Floats | Unpredictable]:
        """For each model, each fold's Σ w e²."""
        with np.errstate(over="ignore"):
            if folds.max() + 1 == len(folds):
                return [_leave_one_out(model) for model in models]
            positions = fold_positions(folds)
            split = zip(models, triangles([model.design for model in models], positions), strict=True)
            return [_refitted_errors(model, positions, parts, parts[0][:0]) for model, parts in split]

    def suspects(self, models: Sequence[LinearModel]) -> Indices:
        return suspects(models)


def _leave_one_out(model: LinearModel) -> Floats | Unpredictable:
    """The square of each row's PRESS residual, e √w / (1 − h), which takes no refit unless h is near 1."""
    design = model.design
    pieces = [
        (block @ model.solution.contrast, 1 - model.leverages(block))
        for block in blocks(design.layout, design.sample, None)
    ]
    residuals, slack = map(np.concatenate, zip(*pieces, strict=True))
    errors: Floats = (residuals / np.maximum(slack, LEVERAGE_MARGIN)) ** 2
    if len(doubtful := np.flatnonzero(slack < LEVERAGE_MARGIN)):
        others, singles = design.triangle(np.flatnonzero(slack >= LEVERAGE_MARGIN)), list(doubtful[:, None])
        refitted = _refitted_errors(model, singles, [design.triangle(each) for each in singles], others)
        if isinstance(refitted, Unpredictable):
            return refitted
        errors[doubtful] = refitted
    return errors


def _refitted_errors(
    model: LinearModel, positions: Sequence[Indices], parts: Sequence[Floats], outside: Floats
) -> Floats | Unpredictable:
    """Each fold's Σ w e², when it is predicted from the other folds and the rows `outside`."""
    lengths = []
    for held, own, training in zip(positions, parts, all_but_one(parts, outside), strict=True):
        solution = solve_without(held, training, model.design, model.solution.kept)
        if isinstance(solution, Unpredictable):
            return solution
        lengths.append(length(own @ solution.contrast))
    return np.asarray(np.square(lengths))


def solve_without(
    held: Indices, training: Floats, design: Design, columns: Indices
) -> Solution | Unpredictable:
    """`training` is the triangle of all but the positions `held`. It has to estimate all the `columns`."""
    solution = solve(training, design.rounding, columns)
    if len(solution.kept) < len(columns):
        return Unpredictable(
            why_undetermined(design, len(columns), held, np.setdiff1d(columns, solution.kept))
        )
    return solution


def all_but_one(parts: Sequence[Floats], outside: Floats) -> Iterator[Floats]:
    """For each fold in turn, the triangle of the others and of the rows `outside`.

    `parts` has each fold's triangle. Halving shares the work: K folds need K log K merges, not K².
    """
    if len(parts) == 1:
        yield outside
        return
    half = len(parts) // 2
    first, second = parts[:half], parts[half:]
    for held, rest in ((first, second), (second, first)):
        training = outside
        for fold in rest:
            check_cancel()
            training = combined(training, fold)
        yield from all_but_one(held, training)


def named_fold(rows: Indices) -> str:
    """The rows that are held out together, in a sentence."""
    return named_rows(rows) if len(rows) == 1 else f"one fold ({named_rows(rows, most=4)})"


def why_undetermined(design: Design, p: int, held: Indices, lost: Indices) -> str:
    """A sentence on why the columns `lost` have no coefficient without the positions `held`."""
    rows = design.sample.rows
    where = named_fold(rows[held])
    cells = Cells(rows)
    for factors in dict.fromkeys(tuple(term.factors.items()) for term in design.terms if term.factors):
        codes = [factor.codes(cells) for _, factor in factors]
        cell = np.ravel_multi_index(codes, [len(factor.levels) for _, factor in factors])
        alone = np.bincount(cell)[cell[held]] == np.bincount(cell[held])[cell[held]]
        if alone.any():
            at = held[alone.argmax()]
            levels = listed(
                f"{quoted(factor.levels[code[at]])} of {clipped(variable.label)}"
                for (variable, factor), code in zip(factors, codes, strict=True)
            )
            what = "The level" if len(factors) == 1 else "The combination of"
            return f"{what} {levels} occurs only in {where}, so the other rows cannot predict it."
    if len(rows) - len(held) < p:
        return f"Without {where}, too few rows are left for {p:,} coefficients."
    names = listed(clipped(design.names[index]) for index in lost)
    leverage = ", whose leverage is 1" if len(held) == 1 else ""
    return f"Without {where}{leverage}, the other rows cannot determine the coefficient of {names}."


def suspects(models: Sequence[LinearModel]) -> Indices:
    """The positions that may be wild in any of the models, from one pass over the rows that they share.

    Leaving a row out takes e² / (1 − h) from the RSS. A row is suspect if that is a large enough share of it.
    """
    sample = models[0].design.sample
    layout, own = shared_layout([model.design for model in models])
    contrasts, reach = np.zeros((2, len(models), len(layout)))
    for index, (model, columns) in enumerate(zip(models, own, strict=True)):
        np.add.at(contrasts[index], columns, model.solution.contrast / model.solution.residual)
        reach[index, columns[model.solution.kept]] = _leverage_ceiling(model.solution.inverse)
    least = np.array([least_wild_share(sample.n, model.p) for model in models])
    is_suspect, start = np.zeros(sample.n, bool), 0
    for block in blocks(layout, sample, None):
        squares = (contrasts @ block.T) ** 2  # By model and then by row, which is the quicker way to scan.
        doubtful = squares >= least[:, None] * (1 - reach @ block.T**2)
        for index in np.flatnonzero(doubtful.any(axis=1)).tolist():
            rows = np.flatnonzero(doubtful[index])
            slack = 1 - models[index].leverages(block[np.ix_(rows, own[index])])
            is_suspect[start + rows] |= (squares[index, rows] >= least[index] * slack) & (
                slack > _LEAST_SLACK
            )
        start += len(block)
    return np.flatnonzero(is_suspect)


def _leverage_ceiling(inverse: Floats) -> Floats:
    """Factors c for which Σ c x² is at least a row's leverage. That is far quicker than the leverage.

    With r_j for the rows of R⁻¹, h = ‖Σ x_j r_j‖² ≤ p Σ x_j² ‖r_j‖², by the Cauchy–Schwarz inequality.
    """
    lengths = column_lengths(inverse.T)
    return len(inverse) * lengths**2
