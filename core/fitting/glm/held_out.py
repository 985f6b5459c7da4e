"""The −2ℓ of rows under a fit that did not see them."""

from collections.abc import Sequence

import numpy as np

from core.fitting.glm.columns import Coordinates
from core.fitting.glm.distributions import Distribution
from core.fitting.glm.fit import GlmSolution, fit_glm
from core.fitting.glm.newton import FitStack, NotConverged, cold_start, is_flat, maximize, stack_size
from core.fitting.glm.separation import Runaway
from core.formula.cells import Floats, Indices


class FoldUndetermined(Exception):
    """Without the positions `held`, the columns `lost` have no coefficient."""

    def __init__(self, held: Indices, lost: Indices) -> None:
        self.held, self.lost = held, lost


class FoldSeparated(Exception):
    """Without `held`, the rows are separated, and the outcome at `position` may get no chance at all."""

    def __init__(self, held: Indices, position: int) -> None:
        self.held, self.position = held, position


def held_out_losses(fit: GlmSolution, folds: Sequence[Indices]) -> Floats:
    """The total −2ℓ of each fold of rising positions. Any θ is estimated anew for each.

    Raises FoldUndetermined or FoldSeparated if some fold has no finite score, or NotConverged.
    """
    # Separated rows add nothing to a fit of the others, so the quick refits leave them out.
    positions, span = fit.finite_part
    rows = Coordinates(fit.columns, fit.outcomes, positions, span.transform)
    start = span.coordinates_of(fit.coefficients)
    distribution = fit.for_refits
    cold = cold_start(rows, distribution)
    fold_of = np.full(len(fit.outcomes.y), -1)
    for index, held in enumerate(folds):
        fold_of[held] = index
    has_separated = np.isin(np.arange(len(folds)), np.delete(fold_of, positions))
    totals, size = np.empty(len(folds)), stack_size(rows)
    for first in range(0, len(folds), size):
        some = np.arange(first, min(first + size, len(folds)))
        used = fold_of[positions] != some[:, None]
        starts = np.tile(start, (len(some), 1))
        spare = np.tile(cold, (len(some), 1))
        try:
            found = maximize(rows, FitStack(distribution, used), starts, spare)
        except NotConverged:
            totals[some] = [_careful_loss(fit, folds[fold]) for fold in some.tolist()]
            continue
        etas = rows.etas(found.iterates.points)
        doubtful = is_flat(found.iterates.curvatures) | has_separated[some]
        for index, fold in enumerate(some.tolist()):
            if doubtful[index]:
                totals[fold] = _careful_loss(fit, folds[fold])
            else:
                held = np.flatnonzero(~used[index])
                reached = found.distribution(distribution, index)
                totals[fold] = _total(reached, etas[index, held], fit, positions[held])
    return totals


def _total(distribution: Distribution, etas: Floats, fit: GlmSolution, positions: Indices) -> float:
    with np.errstate(all="ignore"):
        losses = distribution.minus_two_log_likelihoods(etas, fit.outcomes.at(positions))
    return float(np.where(np.isnan(losses), np.inf, losses).sum())


def _careful_loss(fit: GlmSolution, held: Indices) -> float:
    """Fits the other rows afresh, with the checks for aliasing and separation."""
    training = np.setdiff1d(fit.positions, held, assume_unique=True)
    refit = fit_glm(fit.columns, fit.outcomes, fit.asked, positions=training)
    if refit.p < fit.p:
        raise FoldUndetermined(held, np.setdiff1d(fit.span.kept, refit.span.kept))
    finite = held
    if separation := refit.separation:
        rows, pulls = fit.columns.read(held), fit.asked.pulls(fit.outcomes.at(held))
        moves = separation.moves(rows)
        moving = np.flatnonzero(moves.any(axis=1))
        # A row scores 0 if every way to the limit predicts it exactly. The least sure are checked first.
        _, distinct = np.unique(np.column_stack([moves, pulls])[moving], axis=0, return_index=True)
        sureness = pulls * refit.etas(held)
        for index in sorted(moving[distinct].tolist(), key=lambda index: sureness[index]):
            if separation.runaway(pulls[index] * rows[index]) is not Runaway.UP:
                raise FoldSeparated(held, int(held[index]))
        finite = np.delete(held, moving)
    return _total(refit.distribution, refit.etas(finite), fit, finite)
