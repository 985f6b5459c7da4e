"""Which coefficients the data determine, and how precisely.

Structural identifiability comes from the Jacobian J. Its rank is p, its null space holds the aliased
coefficients, and the inverse of JᵀJ gives the standard errors.

Practical identifiability fails above all for a runaway, whose best value lies at a limit such as Km → ∞. It
is judged by the profile likelihood (Raue et al. 2009, Bioinformatics 25, 1923–1929), at only two points:

1. A coefficient is doubtful if its standard error is large. The rest are determined.
2. Each doubtful one is held at 100 times and at 1/100 of its value, and the others are refitted. If the RSS
   does not rise, the profile is flat on that side.
3. With a flat profile, a coefficient far from the size that its unit suggests has run away. One near that
   size just makes no difference.
4. Rounding or overflow can stop a runaway before its profile is flat. It is then known by a vast standard
   error, or by a large rounding penalty.
5. A coefficient whose large error comes from those found so far is not determined either.
"""

import math
from enum import Enum

import numpy as np

from core.base.progress import check_cancel
from core.base.record import Value
from core.fitting.curves.engine.groups import levels_of, one_level
from core.fitting.curves.engine.least_squares import (
    LARGEST,
    StoppingRule,
    Trials,
    finite_slopes,
    minimize,
    precise_rss,
    score,
)
from core.fitting.curves.engine.rows import CurveRows
from core.fitting.curves.engine.starts import fresh_starts
from core.fitting.curves.engine.symmetry import phase_turns
from core.formula.cells import Floats, Mask
from core.formula.tree import Measured

# A direction with a smaller share of the slopes' size than this is rounding noise.
_NOISE = 1e-11
_TAKES_PART = 1e-5  # The least weight in a direction of length 1.

_FACTOR = 100.0  # How far a doubtful coefficient is moved.
_UNNOTICED = 1e-3  # A profile is flat if −2ℓ rises by less than this.
# Standard errors are in steps of the search scale, where a step is about the size of the value.
_DOUBTFUL = 0.3  # With a smaller error, the profile cannot be flat.
_LARGE = 3.0  # Enough to ask whether it comes from a runaway.
_VAST = 1000.0  # It leaves the estimate with no meaning.
_INHERITED = 10.0  # An error comes from others, if holding them makes it this many times smaller.
# Times the size that the unit suggests: enough with a profile that is flat outward, and with none that is.
_OUT, _FAR_OUT = 10.0, 1000.0
_PENALIZED = 1e-6  # A fit that pays this much of −2ℓ as the rounding penalty was stopped by that penalty.
_LARGE_TERM = 0.1  # As a share of the root mean square of y.
# With more coefficients, a level's own are refitted within that level, which is far quicker.
_MOST_COEFFICIENTS_TOGETHER = 24
# As shares of a step's height: how much its place may matter to other rows, and how far up it a row must be.
_SHARP, _ON_STEP = 0.01, 0.15
_LEAST_STEP = 1e-3  # As a share of the whole rise of the curve.
_CLEAR_STEP = 5.0  # In standard errors. The best of many steps through noise reaches about 4.
_HAIR = 1e-4  # As a share of a gap. It carries a jump over a row, and barely moves a corner.
_QUICK = StoppingRule(steps=25, least_gain=1e-7)


class JacobianRank(Value, eq=False):
    counted: Mask  # The coefficients that add something to those before them. Their number is p.
    aliased: Mask  # The coefficients that others can make up for, whatever their values.


def jacobian_rank(rows: CurveRows, best: Floats) -> JacobianRank:
    """Takes the largest rank over the best fit and some starts, since a fit at a limit loses rank."""
    found = _rank_at(rows, best)
    if found.counted.all() or not rows.nonlinear_count:
        return found
    screening = rows.sample(256)
    starts = score(screening, fresh_starts(screening, 64, 0)[0])
    for values in starts.distinct(12).values:
        check_cancel()
        # A linear coefficient at 0, as on a bound, would hide the parameters that it multiplies.
        other = _rank_at(rows, np.where(values == 0, 1.0, values))
        if other.counted.sum() > found.counted.sum():
            found = other
        if found.counted.all():
            break
    return found


def _rank_at(rows: CurveRows, values: Floats) -> JacobianRank:
    triangle, _ = _scaled_jacobian(rows, values)
    # The place of a jump has no slope to show for it, but it is fitted, so it always counts.
    triangle[:, rows.is_jump] = 0
    _, singular_values, directions = np.linalg.svd(triangle)
    null_space = directions[singular_values < _NOISE]
    aliased = (np.linalg.norm(null_space, axis=0) > _TAKES_PART) & ~rows.is_jump
    # Each direction of the null space costs one coefficient: the last that takes part in it.
    counted = np.ones(len(values), dtype=bool)
    for index in np.flatnonzero(aliased)[::-1]:
        share = null_space[:, index]
        if np.linalg.norm(share) > _TAKES_PART:
            counted[index] = False
            null_space = null_space - np.outer(share, share @ null_space) / (share @ share)
    return JacobianRank(counted, aliased)


class InverseRoot(Value, eq=False):
    """The matrix W for which W Wᵀ is the inverse of JᵀJ: `scaled`, with each row divided by its size."""

    scaled: Floats
    sizes: Floats  # Infinite for a coefficient that has no slope.

    def unit_errors(self) -> Floats:
        """The standard errors if s were 1."""
        return np.where(np.isinf(self.sizes), np.inf, np.linalg.norm(self.scaled, axis=1) / self.sizes)

    def unit_variances(self, rows: CurveRows, values: Floats) -> Floats:
        """The variance of the weighted curve in each row if s were 1: for the fitted rows, the leverages."""
        slopes = _slopes_at(rows, values)
        variances = np.empty(len(rows))
        for start in range(0, len(rows), 2000):
            chunk = np.arange(start, min(start + 2000, len(rows)))
            spread = np.zeros((len(chunk), self.scaled.shape[1]))
            for name, slope in zip(rows.form.names, slopes, strict=True):
                indices = rows.indices_at(name, chunk)
                spread += (slope[chunk] / self.sizes[indices])[:, None] * self.scaled[indices]
            variances[chunk] = (spread**2).sum(axis=1)
        return variances


def inverse_root(rows: CurveRows, values: Floats, varied: Mask) -> InverseRoot:
    """Only the `varied` coefficients count as estimated. A lost direction gets a huge, finite error."""
    triangle, sizes = _scaled_jacobian(rows, values)
    _, singular_values, directions = np.linalg.svd(triangle[:, varied], full_matrices=False)
    scaled = np.zeros((len(values), len(singular_values)))
    scaled[varied] = directions.T / np.maximum(singular_values, _NOISE / 10)
    return InverseRoot(scaled, sizes)


def _slopes_at(rows: CurveRows, values: Floats) -> Floats:
    """The weighted slopes, indexed by parameter and row."""
    slopes = rows.form.slopes.run(rows.columns, rows.bind(values[None]))
    return finite_slopes(rows.stack(slopes, 1)[0])


def jacobian(rows: CurveRows, values: Floats) -> Floats:
    """The weighted slopes, indexed by coefficient and row."""
    return np.asarray(rows.by_coefficient(_slopes_at(rows, values)[None], rows.form.names)[0].T)


def _scaled_jacobian(rows: CurveRows, values: Floats) -> tuple[Floats, Floats]:
    """A triangle with the Jacobian's sums of squares and products, and what its columns were divided by.

    Each column is divided by the size of the terms that formed it. So its unit does not matter, and what
    is left of terms that cancel is not blown up into a direction of its own.
    """
    names = rows.form.names
    terms = finite_slopes(rows.stack(rows.form.slope_sizes.run(rows.columns, rows.bind(values[None])), 1))
    sizes = rows.largest_by_coefficient(terms, names)[0] * np.sqrt(len(rows))
    sizes = np.where(sizes > 1e-40 / LARGEST, sizes, np.inf)
    triangle = np.linalg.qr(rows.matrix(_slopes_at(rows, values)[None], names)[0] / sizes, mode="r")
    return np.pad(triangle, ((0, len(sizes) - len(triangle)), (0, 0))), sizes


class Determination(Enum):
    """What the data say about one estimate."""

    DETERMINED = "determined"
    ON_BOUND = "on bound"  # The best value is one of its bounds.
    RUNS_UP = "runs up"  # The RSS is lowest as it rises without end, or rises to 0 from below.
    RUNS_DOWN = "runs down"  # The RSS is lowest as it falls without end, or falls to 0.
    FLAT = "flat"  # At this fit its value hardly matters, or it follows one that runs away.
    ALIASED = "aliased"  # Others can always make up for it, as with a and b in a * b * x.


RUNAWAYS = frozenset([Determination.RUNS_UP, Determination.RUNS_DOWN])
UNDETERMINED = RUNAWAYS | {Determination.FLAT}


def probe(rows: CurveRows, best: Trials, rank: JacobianRank) -> tuple[list[Determination], Trials]:
    """What the data say about each coefficient, and the lowest fit that was met, which may be a new one."""
    values = best.values[0]
    bounded = rows.on_bound(values)
    varied = rank.counted & ~bounded
    # Differences below the rounding of y mean nothing, even when the fit is exact.
    variance = best.scores[0] / max(1, len(rows) - rank.counted.sum()) + (1e-9 * rows.y_length) ** 2
    errors = math.sqrt(variance) * inverse_root(rows, values, varied).unit_errors()
    steps = np.concatenate(
        [np.abs(values[: rows.linear_count]), rows.scales.stretch(values[rows.linear_count :])]
    )
    doubtful = varied & ~rank.aliased & ~(errors < _DOUBTFUL * steps)
    doubtful &= phase_turns(rows, values) == 0  # A phase comes round again, so it cannot run away.
    doubtful[: rows.linear_count] &= _carries_the_curve(rows, values)

    tolerance = _UNNOTICED * variance
    together = doubtful.copy()
    found: dict[int, Determination] = {}
    if len(values) > _MOST_COEFFICIENTS_TOGETHER:
        for names, level in levels_of(rows):
            own = [rows.indices[name][level] for name in names]
            together[own] = False
            if doubtful[own].any():
                small, in_whole = one_level(rows, values, names, level)
                within, _ = _flat_coefficients(small, values[in_whole], doubtful[in_whole], tolerance)
                found |= {in_whole[index]: outcome for index, outcome in within.items()}
    outcomes, refits = _flat_coefficients(rows, values, together, tolerance)
    found |= outcomes

    # Where rounding or overflow stopped the fit, no profile is flat. Far out, it has still run away.
    is_penalized = best.scores[0] - precise_rss(rows, values) > _PENALIZED * variance
    # The place of a jump has no slope, so its error says nothing.
    is_lost = (errors > _VAST * steps) & ~rows.is_jump
    is_linear = np.arange(len(values)) < rows.linear_count
    is_lost &= doubtful | (is_linear & varied)
    for index in np.flatnonzero(is_lost | (doubtful & is_penalized)).tolist():
        distance = _distance_from_usual(rows, values, index)
        if abs(distance) > math.log(_FAR_OUT):
            found.setdefault(index, Determination.RUNS_UP if distance > 0 else Determination.RUNS_DOWN)
        elif is_lost[index] and not is_linear[index]:  # A linear one may just be near 0.
            found.setdefault(index, Determination.FLAT)

    if found:
        # A coefficient follows those that ran away if nearly all of its large error comes from them.
        varied[list(found)] = False
        alone = math.sqrt(variance) * inverse_root(rows, values, varied).unit_errors()
        follows = (errors > _LARGE * steps) & (errors > _INHERITED * alone)
        for index in np.flatnonzero(varied & follows).tolist():
            found[index] = Determination.FLAT
    found |= dict.fromkeys(np.flatnonzero(bounded).tolist(), Determination.ON_BOUND)
    found |= dict.fromkeys(np.flatnonzero(rank.aliased).tolist(), Determination.ALIASED)
    determinations = [found.get(index, Determination.DETERMINED) for index in range(len(values))]
    return determinations, best.joined(refits).distinct(1)


def _carries_the_curve(rows: CurveRows, values: Floats) -> Mask:
    """Which linear coefficients have a large term. One near 0 can change 100-fold and mean nothing."""
    linear = rows.form.linear
    columns = rows.largest_by_coefficient(np.abs(_slopes_at(rows, values))[None, : len(linear)], linear)[0]
    terms = columns * np.abs(values[: rows.linear_count])
    return np.asarray(terms > _LARGE_TERM * rows.y_length / math.sqrt(len(rows)))


def _flat_coefficients(
    rows: CurveRows, values: Floats, doubtful: Mask, tolerance: float
) -> tuple[dict[int, Determination], Trials]:
    """The doubtful coefficients whose profile is flat, by index, and the refits that showed it."""
    indices, count = np.flatnonzero(doubtful), rows.linear_count
    if not len(indices):
        return {}, Trials(np.empty((0, len(values))), np.empty(0))
    places = rows.scales.place(values[count:])
    linear = np.sort([values[:count] / _FACTOR, values[:count] * _FACTOR], axis=0)
    nonlinear = rows.scales.value(places + np.array([[-1], [1]]) * math.log(_FACTOR))
    targets = np.concatenate([linear, nonlinear], axis=1).clip(rows.lower, rows.upper)

    # The first trial holds everything, and so scores the fit itself. Then each goes down, and up.
    held = np.concatenate(
        [[np.ones(len(values), bool)], np.eye(len(values), dtype=bool)[indices].repeat(2, 0)]
    )
    starts = np.tile(values, (len(held), 1))
    starts[1:][held[1:]] = targets[:, indices].T.ravel()
    refits = minimize(rows, starts, _QUICK, held)
    is_flat = (refits.scores[1:] <= refits.scores[0] + tolerance).reshape(-1, 2)

    found = {}
    for index, (flat_below, flat_above) in zip(indices.tolist(), is_flat, strict=True):
        if flat_below or flat_above:
            distance = _distance_from_usual(rows, values, index)
            flat_outward = flat_above if distance > 0 else flat_below
            # Far out, rounding may spoil the refit outward. Then a flat way back is proof enough.
            if abs(distance) < math.log(_OUT if flat_outward else _FACTOR):
                found[index] = Determination.FLAT
            else:
                found[index] = Determination.RUNS_UP if distance > 0 else Determination.RUNS_DOWN
    return found, refits


def _distance_from_usual(rows: CurveRows, values: Floats, index: int) -> float:
    """How far a coefficient lies above the size that its unit suggests, in natural logarithms."""
    count = rows.linear_count
    if index < count:
        return float(
            np.arcsinh(values[index] / math.exp(rows.scales.sizes[rows.owners[index].name].by_spread) / 2)
        )
    return float((rows.scales.place(values[count:]) - rows.scales.place(rows.scales.usual))[index - count])


class SharpStep(Value, eq=False):
    """A coefficient that lies between two rows. The data cannot say where between them."""

    low: float
    high: float
    places: Floats  # The value that would put it on each row, rising.


def step_at(rows: CurveRows, values: Floats, index: int) -> SharpStep | None:
    """The rows on both sides, if the coefficient places a rise so sharp that at most one x lies on it."""
    name, value, is_jump = rows.owners[index].name, values[index], rows.is_jump[index]
    own = rows.of_coefficient(index)
    curve = own.curve(values)
    # A jump that sits on a row belongs to the gap in which the curve stays the same.
    nudged = np.where(np.arange(len(values)) == index, np.nextafter(values, np.inf), values)
    if np.abs(own.curve(nudged) - curve).max() <= _LEAST_STEP * np.ptp(curve):
        value = nudged[index]
    # A dose such as C in x / C is no position, but it too is a place on x.
    roots = [rows.form.positions[name]] if name in rows.form.positions else map(Measured, rows.columns)
    for root in roots:
        x = np.ravel(own.evaluate(root, values))
        places = np.unique(x)
        if len(places) < 2 or not places[0] <= value <= places[-1]:
            continue
        above = int(np.searchsorted(places, value).clip(1))
        low, high = places[above - 1 : above + 1]
        nearest = above - 1 if value - low < high - value else above
        at_nearest = x == places[nearest]

        # As a step passes over the rows on either side, they go from one level to the other.
        shift = (high - low) * (_HAIR if is_jump else 0.5)
        passing = np.tile(values, (4, 1))
        passing[:, index] = low - shift, low + shift, high - shift, high + shift
        curves = own.curves(passing)
        sides = curves[:2, x == low], curves[2:, x == high]
        heights = [np.ptp(side, axis=0).max() for side in sides]
        if not is_jump and not max(heights) < 2 * min(heights):
            continue
        levels = sides[nearest == above]
        height = min(heights[nearest == above], np.ptp(curve))
        slopes = np.abs(_slopes_at(own, values)[rows.form.names.index(name)]) / own.root_weights
        is_sharp = (slopes[~at_nearest] * (high - low) < _SHARP * height).all()
        # A smooth curve can also turn sharply to chase noise, or one wild row.
        share = np.mean(x <= low)  # z is that of the difference between the means of the two sides.
        z = height * math.sqrt(len(x) * share * (1 - share)) / np.std(own.y - curve)
        if height > _LEAST_STEP * np.ptp(curve) and (is_jump or (is_sharp and z > _CLEAR_STEP)):
            is_on_step = np.abs(levels - curve[at_nearest]).min(axis=0).max() > _ON_STEP * height
            if is_on_step and 0 < nearest < len(places) - 1:
                low, high = places[nearest - 1], places[nearest + 1]
            return SharpStep(float(low), float(high), places)
    return None
