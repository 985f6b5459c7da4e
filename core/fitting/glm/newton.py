"""Maximum likelihood by Newton's method with step-halving, on a stack of fits at once.

For a generalized linear model that is iteratively reweighted least squares (McCullagh and Nelder, Generalized
Linear Models, section 2.5). A dispersion θ is fitted in turn with the coefficients, as in R's glm.nb.

The fits of a stack share their rows and coordinates. Each may leave out some rows, as a fold does, or move
only in some directions, as a subset or a profile does. A single fit is a stack of one.
"""

import math

import numpy as np
from msgspec.structs import astuple, replace

from core.base.progress import check_cancel
from core.base.record import Value
from core.fitting.glm.columns import Coordinates
from core.fitting.glm.distributions import Distribution, Outcomes, WithDispersion
from core.formula.cells import Floats, Indices, Mask

_MOST_PASSES = 200
_RIDGE = 1e-14  # As a share of the curvature. It keeps a step finite along a direction that has none.
_FARTHEST = 1e6  # No step is longer, so a few shortenings bring any step back within reach.
_VAST_LOSS = 1e15
_STACK_CELLS = 2**15  # Enough to hide numpy's cost per call, and few enough to stay in the cache.
_MOST_ROUNDS = 300
_NUDGE = 1e-3  # In ln θ, for finding the slope and curvature from differences.
_LONGEST_STEP = 1.5  # In ln θ.
_ROWS_AT_ONCE = 2**16


class NotConverged(Exception):
    """The maximum of the likelihood was not reached, so there is no BIC to give."""

    def __init__(self, points: Floats | None = None) -> None:
        self.points = points  # Where the fits of a stack had got to, if they were on their way.


class FitStack(Value, eq=False):
    """What tells the fits of a stack apart, along the first axis."""

    distribution: Distribution
    used: Mask | None = None  # The rows of each fit.
    projectors: Floats | None = None  # Onto the directions in which each may move.

    def only(self, fits: Indices) -> "FitStack":
        distribution = self.distribution
        if isinstance(distribution, WithDispersion) and isinstance(distribution.theta, np.ndarray):
            distribution = replace(distribution, theta=distribution.theta[fits])
        return FitStack(
            distribution,
            None if self.used is None else self.used[fits],
            None if self.projectors is None else self.projectors[fits],
        )

    def counted(self, values: Floats, place: slice = slice(None)) -> Floats:
        """A value for each fit and row, with 0 where the fit leaves the row out."""
        return values if self.used is None else np.where(self.used[:, place], values, 0.0)


class Iterates(Value, eq=False):
    """Where each fit of a stack stands."""

    points: Floats
    losses: Floats
    scores: Floats
    curvatures: Floats

    def put(self, fits: Indices, other: "Iterates", chosen: Mask | slice = slice(None)) -> None:
        for ours, theirs in zip(astuple(self), astuple(other), strict=True):
            ours[fits[chosen]] = theirs[chosen]


def stack_size(rows: Coordinates) -> int:
    """How many fits to take at once."""
    return max(min(_STACK_CELLS // max(rows.n, 1), 32 * _STACK_CELLS // (rows.rank + 1) ** 2), 1)


def tolerance(losses: Floats) -> Floats:
    """A fit ends when a step promises no more than this. It is far inside the 1e-6 at which BICs tie."""
    return 1e-10 + 1e-13 * np.abs(losses)


def cold_start(rows: Coordinates, distribution: Distribution) -> Floats:
    """The point whose η is nearest to the link of the outcomes themselves."""
    wanted = distribution.link(distribution.rough_means(rows.outcomes)) - rows.outcomes.offset
    return sum((block @ wanted[place] for place, block in rows.blocks()), np.zeros(rows.rank))


def minimize(rows: Coordinates, stack: FitStack, starts: Floats, spare: Floats | None = None) -> Iterates:
    """Takes each fit to its least loss, or as near as makes no difference where that is a limit.

    A warm start can be far worse than a cold one, so a fit begins at its `spare` start if that is better.
    """
    count = len(starts)
    with np.errstate(all="ignore"):  # A step too far may overflow, and is then shortened.
        if spare is not None:
            both = np.array([starts, spare])
            losses = [_losses(rows, stack, points) for points in both]
            starts = np.where((losses[0] <= losses[1])[:, None], starts, spare)
        now = _evaluate(rows, stack, starts.copy())
        if not np.isfinite(now.losses).all():
            raise NotConverged
        steps = solve_within(now.curvatures, now.scores, stack.projectors)
        strides = np.ones(count)
        for _ in range(1, _MOST_PASSES):
            going = np.flatnonzero(np.vecdot(steps, now.scores) > tolerance(now.losses))
            if not len(going):
                return now
            some = stack if len(going) == count else stack.only(going)
            trial = _evaluate(rows, some, now.points[going] + steps[going])
            better = trial.losses < now.losses[going]
            near = trial.losses < 2 * now.losses[going] + 10
            # Where a mean is vastly too large, a step lowers its η by only 1. So such steps grow.
            plunging = (trial.losses > _VAST_LOSS) & (trial.losses < now.losses[going] / 2)
            strides[going] = np.where(plunging, 2 * strides[going], 1)
            now.put(going, trial, better)
            steps[going] *= np.where(near, 0.5, 0.1)[:, None]
            moved = going[better]
            projectors = None if stack.projectors is None else stack.projectors[moved]
            steps[moved] = solve_within(now.curvatures[moved], now.scores[moved], projectors)
            steps[moved] *= strides[moved, None]
    raise NotConverged(now.points)


def solve_within(curvatures: Floats, scores: Floats, projectors: Floats | None = None) -> Floats:
    """Newton's step for each fit, within the directions that it may move in."""
    identity = np.eye(scores.shape[1])
    sizes = np.trace(curvatures, axis1=1, axis2=2)[:, None, None] + 1e-30
    if projectors is not None:
        curvatures = projectors @ curvatures @ projectors + sizes * (identity - projectors)
        scores = np.matvec(projectors, scores)
    ridges = _RIDGE * sizes + np.linalg.norm(scores, axis=1)[:, None, None] / _FARTHEST
    steps = np.asarray(np.linalg.solve(curvatures + ridges * identity, scores[..., None])[..., 0], float)
    return steps if projectors is None else np.matvec(projectors, steps)


def is_flat(curvatures: Floats) -> Mask:
    """Whether each fit has next to no curvature in some direction, as every fit at a limit has."""
    values = np.linalg.eigvalsh(curvatures)
    flat: Mask = values.min(axis=1, initial=np.inf) < 1e-5 + 1e-9 * values.max(axis=1, initial=0)
    return flat


def losses_and_scores(rows: Coordinates, distribution: Distribution, points: Floats) -> tuple[Floats, Floats]:
    """For each point. Without the curvature, thousands of points can be taken in one pass over the rows."""
    losses, scores = np.zeros(len(points)), np.zeros(points.shape)
    for place, block in rows.blocks():
        seen, size = rows.outcomes.at(place), max(_STACK_CELLS // block.shape[1], 1)
        values = points @ block + seen.offset
        for some in (slice(start, start + size) for start in range(0, len(points), size)):
            terms = distribution.terms(values[some], seen)
            losses[some] += terms.loss.sum(axis=1)
            values[some] = terms.score
        scores += values @ block.T
    return losses, scores


def _losses(rows: Coordinates, stack: FitStack, points: Floats) -> Floats:
    losses = stack.distribution.terms(rows.etas(points), rows.outcomes).loss
    return np.asarray(np.nan_to_num(stack.counted(losses).sum(axis=1), nan=np.inf))


def _evaluate(rows: Coordinates, stack: FitStack, points: Floats) -> Iterates:
    count, rank = points.shape
    losses, scores, curvatures = np.zeros(count), np.zeros((count, rank)), np.zeros((count, rank, rank))
    for place, block in rows.blocks():
        seen = rows.outcomes.at(place)
        terms = stack.distribution.terms(points @ block + seen.offset, seen)
        loss, score, weight = (stack.counted(values, place) for values in terms)
        losses += loss.sum(axis=1)
        scores += score @ block.T
        curvatures += _cross_products(block, weight)
    return Iterates(points, losses, scores, curvatures)


def _cross_products(block: Floats, weights: Floats) -> Floats:
    """XᵀWX for each row of weights."""
    rank = len(block)
    if len(weights) <= rank:
        scaled = block * np.sqrt(weights)[:, None]
        return np.asarray(scaled @ scaled.mT)
    # For many fits it pays to multiply each pair of columns once, and weight them all in one product.
    first, second = np.triu_indices(rank)
    products = np.empty((len(weights), rank, rank))
    products[:, first, second] = products[:, second, first] = weights @ (block[first] * block[second]).T
    return products


class Maxima(Value, eq=False):
    iterates: Iterates
    minus_two_log_likelihoods: Floats
    thetas: Floats  # Infinite in the limit, and for the families that have no θ.

    def distribution(self, asked: Distribution, fit: int) -> Distribution:
        """The distribution that one fit arrived at."""
        if not isinstance(asked, WithDispersion):
            return asked
        theta = float(self.thetas[fit])
        return asked.limit if asked.limit and math.isinf(theta) else replace(asked, theta=theta)


def maximize(rows: Coordinates, stack: FitStack, starts: Floats, spare: Floats | None = None) -> Maxima:
    """Raises NotConverged."""
    if not isinstance(stack.distribution, WithDispersion):
        found = minimize(rows, stack, starts, spare)
        constants = stack.counted(stack.distribution.constant(rows.outcomes)).sum(axis=-1)
        return Maxima(found, found.losses + constants, np.full(len(starts), np.inf))
    thetas = np.full(len(starts), stack.distribution.theta)
    if stack.distribution.limit is None:
        return _alternate(rows, stack, starts, thetas, spare)
    # The likelihood can peak both at a finite θ and in the limit, so both are always tried.
    best = maximize(rows, replace(stack, distribution=stack.distribution.limit), starts, spare)
    finite = _alternate(rows, stack, best.iterates.points, thetas, starts)
    gains = best.minus_two_log_likelihoods - finite.minus_two_log_likelihoods
    wins = gains > 10 * tolerance(best.minus_two_log_likelihoods)
    best.iterates.put(np.arange(len(starts)), finite.iterates, wins)
    best.minus_two_log_likelihoods[wins] = finite.minus_two_log_likelihoods[wins]
    best.thetas[wins] = finite.thetas[wins]
    return best


def _alternate(
    rows: Coordinates, stack: FitStack, starts: Floats, thetas: Floats, spare: Floats | None
) -> Maxima:
    """Takes turns at a step in ln θ and a fit of the coefficients. The two barely affect each other."""
    now = minimize(rows, _with_thetas(stack, thetas), starts, spare)
    totals, reach = np.empty(len(starts)), np.full(len(starts), _LONGEST_STEP)
    last_steps, going = np.zeros(len(starts)), np.arange(len(starts))
    for _ in range(_MOST_ROUNDS):
        some, etas = stack.only(going), rows.etas(now.points[going])
        below, here, above = (
            _totals(_with_thetas(some, thetas[going] * math.exp(nudge)), etas, rows.outcomes)
            for nudge in (-_NUDGE, 0, _NUDGE)
        )
        totals[going] = here
        slopes, bends = (above - below) / (2 * _NUDGE), (above - 2 * here + below) / _NUDGE**2
        reach[going] *= np.where(slopes * last_steps[going] > 0, 0.5, 1)  # The last step went too far.
        steps = np.clip(-slopes / np.maximum(bends, 1e-12), -reach[going], reach[going])
        last_steps[going] = steps
        going = going[-slopes * steps > tolerance(here)]
        if not len(going):
            return Maxima(now, totals, thetas)
        thetas[going] *= np.exp(last_steps[going])
        now.put(going, minimize(rows, _with_thetas(stack.only(going), thetas[going]), now.points[going]))
    raise NotConverged


def _with_thetas(stack: FitStack, thetas: Floats) -> FitStack:
    assert isinstance(stack.distribution, WithDispersion)
    return replace(stack, distribution=replace(stack.distribution, theta=thetas[:, None]))


def _totals(stack: FitStack, etas: Floats, seen: Outcomes) -> Floats:
    """−2ℓ of each fit."""
    totals = np.zeros(len(etas))
    for start in range(0, len(seen.y), _ROWS_AT_ONCE):
        check_cancel()
        place = slice(start, start + _ROWS_AT_ONCE)
        with np.errstate(all="ignore"):  # A row that is left out may overflow.
            each = stack.distribution.minus_two_log_likelihoods(etas[:, place], seen.at(place))
        totals += stack.counted(each, place).sum(axis=1)
    return totals
