"""Local least squares for a batch of trials: variable projection, inside Levenberg–Marquardt.

The curve is offset(θ) + X(θ) β. For given nonlinear coefficients θ, the best β is a linear least-squares fit,
so only θ has to be searched (Golub and Pereyra 1973, SIAM J. Numer. Anal. 10, 413–432).

A strong search will fit rounding noise wherever large terms cancel. So a score is the RSS plus a rounding
penalty, n Σ (10⁻¹² × the size of a term)², which is a slight ridge penalty on β. An ordinary fit does not
feel it. It outweighs what noise can gain, and it fades out a column that keeps under about 10⁻⁸ of the terms
that formed it.

A step d in θ solves (JᵀJ + λI) d = Jᵀr (Marquardt 1963, J. SIAM 11, 431–441). The damping λ falls when a step
gains about what the linearized curve predicted, and rises when it does not.

A lab-size step takes less time to compute than to call. So the starts move together, in one set of numpy
calls. That is about twice as quick as giving them to scipy's MINPACK one by one, and MINPACK has no bounds.
"""

from typing import Any

import numpy as np

from core.base.progress import check_cancel
from core.base.record import Value
from core.fitting.curves.engine.rows import CurveRows
from core.formula.cells import Floats, Indices, Mask

_PENALTY = 1e-12  # Some thousands of times the rounding error of a float.
# A column beyond this, or below its inverse, is too near overflow to be trusted.
LARGEST = 1e250
_ENTRIES_AT_ONCE = 200_000
_SAME_SCORE = 1e-5  # Rough fits of one minimum differ by less than this share.

_LONGEST_STEP = 4.0  # On the search scales: about 55-fold, for a coefficient that keeps its sign.
_FIRST_DAMPING, _SLIGHT_DAMPING = 0.1, 1e-4
_GOOD_GAIN, _POOR_GAIN = 0.75, 0.25  # Shares of the predicted gain, as is usual for trust regions.
_MOST_FAILURES = 10  # In a row. Each raises the damping more than the last.


class Trials(Value, eq=False):
    """Sets of values for all coefficients, each with its score. One that is not finite scores infinity."""

    values: Floats
    scores: Floats
    ties: tuple[Floats, ...] = ()  # Values that were left out for scoring the same as the best.

    def best_first(self) -> "Trials":
        order = np.argsort(self.scores, kind="stable")
        return Trials(self.values[order], self.scores[order], self.ties)

    def joined(self, other: "Trials") -> "Trials":
        """Both sets, best first."""
        values = np.concatenate([self.values, other.values])
        return Trials(
            values, np.concatenate([self.scores, other.scores]), self.ties + other.ties
        ).best_first()

    def distinct(self, most: int) -> "Trials":
        """The best finite trials, leaving out those that score the same as a better one."""
        ordered = self.best_first()
        scores, same = ordered.scores, ordered.scores * (1 + _SAME_SCORE)
        new = np.concatenate([[True], scores[1:] > same[:-1]])
        kept = np.flatnonzero(new & np.isfinite(scores))[:most]
        ties = ordered.values[1:][scores[1:] < same[:1]]
        return Trials(ordered.values[kept], scores[kept], (*ties, *self.ties))


class StoppingRule(Value):
    """When to stop: after so many steps, or when the next would gain too little."""

    steps: int
    least_gain: float  # As a share of the score.
    least_catching_up: float = 0.0  # As a share of the distance behind the best trial.


ROUGH = StoppingRule(steps=30, least_gain=1e-7, least_catching_up=2e-3)
PRECISE = StoppingRule(steps=200, least_gain=1e-13, least_catching_up=1e-5)
REFIT = StoppingRule(steps=60, least_gain=1e-10, least_catching_up=1e-4)


def score(rows: CurveRows, values: Floats) -> Trials:
    """Scores many trials, and fills in their linear coefficients."""
    parts = []
    for batch in _batches(rows, len(values)):
        check_cancel()
        parts.append(
            _Projection(rows.of_trials(batch), values[batch], np.zeros(values[batch].shape, dtype=bool))
        )
    return Trials(np.concatenate([p.values for p in parts]), np.concatenate([p.scores for p in parts]))


def minimize(
    rows: CurveRows,
    starts: Floats,
    rule: StoppingRule,
    held: Mask | None = None,
    problems: Indices | None = None,
) -> Trials:
    """Each start's local minimum, in the order of the starts. `held` coefficients keep their values.

    `problems` numbers the problem of each start. A start need only catch up with the others of its problem.
    """
    held = np.broadcast_to(False if held is None else held, starts.shape)
    problems = np.zeros(len(starts), np.intp) if problems is None else problems
    values, scores, best = starts.copy(), np.full(len(starts), np.inf), np.full(len(starts), np.inf)
    for batch in _batches(rows, len(starts)):
        descent = _Descent(rows.of_trials(batch), starts[batch], held[batch])
        for _ in range(rule.steps):
            check_cancel()
            np.minimum.at(best, problems[batch], descent.scores)
            if not descent.step(rule, best[problems[batch]]):
                break
        values[batch], scores[batch] = descent.values, descent.scores
    return Trials(values, scores)


def spreads(rows: CurveRows, values: Floats) -> Floats:
    """For each trial, how far a nonlinear coefficient can move on its scale before the RSS doubles."""
    curvature, _ = _Projection(rows, values, np.zeros(values.shape, bool)).normal_equations()
    return np.asarray(1 / np.sqrt(np.maximum(np.linalg.eigvalsh(curvature)[:, 0], 0)))


def precise_rss(rows: CurveRows, values: Floats) -> float:
    """The RSS without the penalty, in the widest numbers that this computer has."""
    wide: dict[str, Any] = {name: column.astype(np.longdouble) for name, column in rows.columns.items()}
    (curve,) = rows.form.curve.run(wide, rows.bind(values[None].astype(np.longdouble)))
    if not np.isfinite(curve).all():  # Rounding kept the curve just inside where it is defined.
        (curve,) = rows.form.curve.run(rows.columns, rows.bind(values[None]))
    return rows.rss(curve)


def finite_slopes(slopes: Floats) -> Floats:
    """Reads an undefined slope as 0. It comes from 0 × log(0) at a zero dose, where the curve is flat."""
    return np.where(np.isfinite(slopes), slopes, 0.0)


def _batches(rows: CurveRows, count: int) -> list[slice]:
    """Splits trials so that the work on each batch is brief and takes little memory."""
    size = max(1, _ENTRIES_AT_ONCE // (len(rows) * (1 + len(rows.owners) // 4)))
    return [slice(start, start + size) for start in range(0, count, size)]


class _Projection:
    """The best linear coefficients for a batch of trials. One that is `held` keeps its value."""

    def __init__(self, rows: CurveRows, values: Floats, held: Mask) -> None:
        self._rows = rows
        form, count = rows.form, rows.linear_count
        outputs = form.parts_and_sizes.run(rows.columns, rows.bind(values))
        *columns, offset = outputs[: len(outputs) // 2]
        self._block = rows.stack([*columns, rows.y - offset], len(values))
        term_sizes = rows.stack(outputs[len(outputs) // 2 :], len(values))
        sizes = rows.largest_by_coefficient(term_sizes[:, :-1], form.linear)
        offset_size = term_sizes[:, -1].max(axis=1)
        usable = (sizes < LARGEST).all(axis=1) & (offset_size < LARGEST) & ~self._too_fast(values)
        self._block[~usable] = 0
        self._sizes = np.where(usable[:, None] & (sizes > 1 / LARGEST), sizes, np.inf)
        self._penalty = _PENALTY * np.sqrt(len(rows))

        self.values = values.copy()
        self._held = held[:, :count].copy()
        matrix = rows.matrix(self._block, form.linear)
        scores = self._solve(matrix)
        if np.isfinite(rows.lower[:count]).any() or np.isfinite(rows.upper[:count]).any():
            scores = self._solve_within_bounds(matrix, scores, held[:, :count])
        scores += (self._penalty * offset_size) ** 2
        usable &= np.isfinite(scores) & np.isfinite(self.values).all(axis=1)
        self.scores = np.where(usable, scores, np.inf)

    def _too_fast(self, values: Floats) -> Mask:
        """Finds waves above the Nyquist limit, which fit as well as the true one. Bounds overrule it."""
        too_fast = np.zeros(len(values), dtype=bool)
        for name, frequency in self._rows.scales.frequencies.items():
            indices = self._rows.indices[name]
            bounds = np.array([self._rows.lower[indices.start], self._rows.upper[indices.start]])
            if not (np.isfinite(bounds) & (bounds != 0) & frequency.is_too_fast(bounds)).any():
                too_fast |= frequency.is_too_fast(values[:, indices]).any(axis=1)
        return too_fast

    def _triangle(self, matrix: Floats) -> Floats:
        """The QR triangle of [linear columns, any others, what is to be fitted], with the penalty as rows.

        Back substitution in it gives β, and the square of its last entry is the penalized RSS.
        """
        count, height = self._rows.linear_count, matrix.shape[1]
        augmented = np.zeros((len(matrix), matrix.shape[2], height + count)).transpose(0, 2, 1)
        augmented[:, :height] = matrix
        columns = augmented[:, :height, :count]
        if self._held.any():
            known = np.where(self._held, self.values[:, :count], 0)
            augmented[:, :height, -1] -= (columns @ known[:, :, None])[:, :, 0]
            columns *= ~self._held[:, None, :]
        columns /= self._sizes[:, None, :]
        augmented[:, height:, :count] = self._penalty * np.eye(count)
        return np.asarray(np.linalg.qr(augmented, mode="r"))

    def _solve(self, matrix: Floats) -> Floats:
        count = self._rows.linear_count
        triangle = self._triangle(matrix)
        solved = np.linalg.solve(triangle[:, :count, :count], triangle[:, :count, count:])[:, :, 0]
        linear = self.values[:, :count]
        linear[:] = np.where(self._held, linear, solved / self._sizes)
        held_terms = np.where(self._held & np.isfinite(self._sizes), linear * self._sizes, 0)
        return np.asarray(triangle[:, count, count] ** 2 + ((self._penalty * held_terms) ** 2).sum(axis=1))

    def _solve_within_bounds(self, matrix: Floats, scores: Floats, always_held: Mask) -> Floats:
        """An active-set method, as in Lawson and Hanson (1974), Solving Least Squares Problems, chapter 23.

        It holds coefficients at the bounds that they cross, and frees the one that pulls hardest inward.
        """
        count = self._rows.linear_count
        lower, upper, linear = self._rows.lower[:count], self._rows.upper[:count], self.values[:, :count]
        chances_to_free = 4
        for _ in range(count + 3 * chances_to_free):
            outside = (linear < lower) | (linear > upper)
            if outside.any():
                linear[:] = linear.clip(lower, upper)
                self._held |= outside
            else:
                residuals = matrix[:, :, count:] - matrix[:, :, :count] @ linear[:, :, None]
                pull = (matrix[:, :, :count] * residuals).sum(axis=1) / self._sizes
                inward = np.where(linear <= lower, pull, -pull) * (self._held & ~always_held)
                freed = (inward > 0) & (inward == inward.max(axis=1, keepdims=True))
                if not freed.any() or chances_to_free == 0:
                    break
                chances_to_free -= 1
                self._held &= ~freed
            scores = self._solve(matrix)
        return np.where(((linear < lower) | (linear > upper)).any(axis=1), np.inf, scores)

    def normal_equations(self) -> tuple[Floats, Floats]:
        """JᵀJ and Jᵀr for steps on the search scales, as shares of the score.

        J holds the slopes by θ, less their projection on the columns of X. That is Kaufman's approximation to
        the Jacobian of variable projection (1975, BIT 15, 49–57).
        """
        rows, count = self._rows, self._rows.linear_count
        slopes = rows.form.nonlinear_slopes.run(rows.columns, rows.bind(self.values))
        block = finite_slopes(rows.stack(slopes, len(self.values)))
        block = np.concatenate([self._block[:, :-1], block, self._block[:, -1:]], axis=1)
        rest = self._triangle(rows.matrix(block, rows.form.names))[:, count:, count:]
        rest[:, :, :-1] *= self._rows.scales.stretch(self.values[:, count:])[:, None, :]
        products = finite_slopes(rest.transpose(0, 2, 1) @ rest / self.scores[:, None, None])
        return products[:, :-1, :-1], products[:, :-1, -1]


class _Descent:
    """The state of Levenberg–Marquardt for a batch of starts. `curvature` is JᵀJ, and `downhill` Jᵀr."""

    def __init__(self, rows: CurveRows, starts: Floats, held: Mask) -> None:
        self._rows, self._held = rows, held
        here = _Projection(rows, starts, held)
        self.values, self.scores = here.values, here.scores
        self._moving = np.flatnonzero(
            np.isfinite(self.scores) & (self.scores > 0) & (rows.nonlinear_count > 0)
        )
        if len(self._moving):
            self._curvature, self._downhill = here.normal_equations()
        self._damping = np.full(len(starts), _FIRST_DAMPING)
        self._failures = np.zeros(len(starts))

    def step(self, rule: StoppingRule, best: Floats) -> bool:
        """Tries one step from each start that is still moving. Returns whether any is."""
        moving, count = self._moving, self._rows.linear_count
        if not len(moving):
            return False
        values, scores = self.values[moving], self.scores[moving]
        values[:, count:], predicted = self._proposal(values[:, count:])
        there = _Projection(self._rows.of_trials(moving), values, self._held[moving])
        gained = 1 - there.scores / scores
        better = gained > 0
        if better.any():
            curvature, downhill = there.normal_equations()
            moved = moving[better]
            self.values[moved], self.scores[moved] = there.values[better], there.scores[better]
            self._curvature[moved], self._downhill[moved] = curvature[better], downhill[better]

        # A small predicted gain means a minimum only if it is not the damping that keeps the step short.
        enough = np.maximum(rule.least_gain, rule.least_catching_up * (1 - best[moving] / scores))
        damping, as_predicted = self._damping[moving], gained > _GOOD_GAIN * predicted
        settled = (np.maximum(np.abs(predicted), gained) < enough) & (
            (damping < _SLIGHT_DAMPING) | ~(better & as_predicted)
        )
        failures = self._failures[moving] = np.where(better, 0, self._failures[moving] + 1)
        change = np.where(as_predicted, 0.1, np.where(gained > _POOR_GAIN * predicted, 0.7, 2.0))
        self._damping[moving] = np.where(better, damping * change, damping * 3**failures).clip(1e-14)
        self._moving = moving[~settled & (failures < _MOST_FAILURES)]
        return True

    def _proposal(self, nonlinear: Floats) -> tuple[Floats, Floats]:
        """The next nonlinear coefficients, and the share of the score that they are predicted to gain."""
        scales, moving = self._rows.scales, self._moving
        curvature, downhill = self._curvature[moving], self._downhill[moving]
        blocked = np.where(downhill > 0, nonlinear >= scales.upper, nonlinear <= scales.lower)
        free = ~(blocked | self._held[moving, self._rows.linear_count :])
        system = curvature * (free[:, :, None] & free[:, None, :])
        diagonal = np.einsum("tii->ti", system)
        # A runaway has almost no curvature. Unchecked, its step would dwarf the others.
        diagonal[:] = np.maximum(diagonal * (1 + 1e-14), np.abs(downhill) / _LONGEST_STEP)
        diagonal += self._damping[moving, None]
        step = np.linalg.solve(system, (downhill * free)[:, :, None])[:, :, 0]
        step /= np.maximum(1, np.abs(step).max(axis=1, keepdims=True) / _LONGEST_STEP)
        places = scales.place(nonlinear)
        proposed = np.where(free, scales.value(places + step), nonlinear)
        step = scales.place(proposed) - places
        return proposed, (step * (2 * downhill - (curvature @ step[:, :, None])[:, :, 0])).sum(axis=1)
