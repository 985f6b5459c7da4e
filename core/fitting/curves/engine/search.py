"""The global search for the lowest RSS: multistart, followed by iterated local search.

1. Screening. Hundreds or thousands of starts are scored on a few rows. A score costs one linear solve.
2. Multistart. The best start in each stratum of each parameter's range is roughly minimized.
3. Iterated local search (Lourenço, Martin and Stützle 2003, in the Handbook of Metaheuristics). One or two
   coefficients of the best fit are drawn anew and step 2 is repeated, until that stops helping. With four
   peaks, few starts have all of them right, but a fit with three right needs only the last drawn again.
4. In a long table, steps 1 to 3 use a sample. Their minima are refitted on all rows, and close-ups are
   searched for features that the sample was too thin to show.
5. The best minima are refined to full precision.
"""

import math
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from core.fitting.curves.engine.least_squares import PRECISE, ROUGH, Trials, minimize, score
from core.fitting.curves.engine.rows import CurveRows
from core.fitting.curves.engine.starts import fresh_starts, knot_starts, redrawn_starts
from core.formula.cells import Floats, Indices

_SCREENING_ROWS = 256
_SAMPLE_ROWS = 2000
# By the number of nonlinear parameters. Waves have a minimum for each number of cycles, so they get more.
_STARTS, _MOST_STARTS, _STARTS_FOR_WAVES = {1: 128, 2: 512, 3: 1024}, 3072, 4096
_STARTS_IF_NONE_FINITE = 8192  # For a curve that is defined for few values of its parameters.
_STRATA = 8
_MOST_ROUNDS = 12
_LEAST_GAIN_OF_ROUND = 1e-4  # As a share of the score.
_KEPT_MINIMA = 6
# Work allowed for each knot, in places × rows: to score places for it, and to minimize from the best.
_KNOT_SCORING, _KNOT_MINIMIZING = 800_000, 4000
_MOST_CLOSE_UPS = 8
_WORTHWHILE = 0.01  # The least fall in −2ℓ on a close-up that is worth a refit on all rows.

_MOST_SPOTS = 4  # In one close-up.
_BINS_FOR_EACH_E = 8  # A bin is this many times narrower than its distance from a spot.
_ROWS_AROUND_SPOT = 48
_EVEN_BINS = 64  # These keep the curve's overall shape.
_WIDEST_WINDOW = 1 / 32  # As a share of the rows. A sample shows any wider feature.
# Among n rows of noise, the highest squared z is about 2 ln n. A spot must reach this many times ln n.
_CLEAR = 3.0


def search(rows: CurveRows, offered: Floats) -> Trials:
    """The lowest local minima, best first, or none if the curve is never finite. `offered` adds starts."""
    if not rows.nonlinear_count:
        return score(rows, np.zeros((1, len(rows.owners)))).distinct(1)
    sample = rows.sample(_SAMPLE_ROWS)
    found = on_sample = _multistart(sample, offered)
    if len(found.scores) and sample is not rows:
        found = _on_all_rows(rows, np.concatenate([found.values, offered]))
    if not len(found.scores):
        return found
    found = look_closer(rows, found)
    finished = finish(rows, found.values if sample is rows else found.values[:1])
    if sample is not rows:
        finished = found.joined(finished).distinct(_KEPT_MINIMA)
    return replace(finished, ties=on_sample.ties)


def rough_search(rows: CurveRows, offered: Floats, iterates: bool) -> Trials:
    """For a short table. It stops after step 2, or after step 3 if it `iterates`."""
    return _multistart(rows, offered) if iterates else _first_round(rows, offered)


def offered_starts(rows: CurveRows) -> Floats:
    """The user's start, if there is one. Parameters that it leaves out get the best of many draws."""
    offers = rows.offers
    if np.isnan(offers[rows.linear_count :]).all():
        return np.empty((0, len(offers)))
    screening = _screening_rows(rows)
    starts, _ = fresh_starts(screening, 256, 0)
    starts = np.where(np.isnan(offers), starts, offers.clip(rows.lower, rows.upper))
    return score(screening, starts).distinct(4).values


def _multistart(rows: CurveRows, offered: Floats) -> Trials:
    found = _first_round(rows, offered)
    return _iterate(rows, found) if len(found.scores) else found


def _first_round(rows: CurveRows, offered: Floats) -> Trials:
    screening = _screening_rows(rows)
    for batch, size in enumerate([_start_count(rows), _STARTS_IF_NONE_FINITE]):
        starts, points = fresh_starts(screening, size, batch)
        chosen = _best_in_each_stratum(score(screening, starts), points)
        if len(chosen):
            break
    found = minimize(rows, np.concatenate([offered, chosen]), ROUGH)
    return found.distinct(_KEPT_MINIMA)


def _screening_rows(rows: CurveRows) -> CurveRows:
    """A narrow peak could fall between the rows of a small sample."""
    return rows.sample(_SAMPLE_ROWS if rows.form.has_peak else _SCREENING_ROWS)


def _start_count(rows: CurveRows) -> int:
    if rows.scales.frequencies:
        return _STARTS_FOR_WAVES
    return _STARTS.get(len(rows.form.nonlinear), _MOST_STARTS)


def _best_in_each_stratum(trials: Trials, points: Floats) -> Floats:
    """The best starts overall tend to lead to one minimum, so only three of those are taken."""
    order = np.argsort(trials.scores, kind="stable")[: np.isfinite(trials.scores).sum()]
    chosen = [order[:3]]
    for shares in points[order].T:
        drawn = ~np.isnan(shares)
        _, firsts = np.unique((shares[drawn] * _STRATA).astype(int), return_index=True)
        chosen.append(order[drawn][firsts])
    return trials.values[np.unique(np.concatenate(chosen))]


def _iterate(rows: CurveRows, found: Trials) -> Trials:
    """Moves knots and redraws one or two coefficients, until that stops helping."""
    # One round cannot cover all the ways to redraw many coefficients, or a frequency.
    patience = 1 if rows.nonlinear_count <= 3 and not rows.scales.frequencies else 3
    screening = _screening_rows(rows)
    idle = 0
    for round_number in range(_MOST_ROUNDS):
        before = found.scores[0]
        found = _move_knots(rows, found)
        if rows.nonlinear_count > 1:
            count = _start_count(rows) // 2
            starts, points = redrawn_starts(screening, found.values[0], count, round_number)
            chosen = _best_in_each_stratum(score(screening, starts), points)
            starts = np.concatenate([found.values[:1], chosen])
            found = found.joined(minimize(rows, starts, ROUGH))
        found = found.distinct(_KEPT_MINIMA)
        idle = 0 if found.scores[0] < before * (1 - _LEAST_GAIN_OF_ROUND) else idle + 1
        if idle == patience:
            break
    return found


def _move_knots(rows: CurveRows, found: Trials) -> Trials:
    """Tries each knot in every gap and on every row: first held there, and then free.

    The RSS has a corner wherever a knot passes a row, so each gap can have a minimum of its own, and the
    best place can be on a row (Hudson 1966, JASA 61, 1097–1129).
    """
    knots = (name for name in rows.form.knots if name in rows.form.positions)
    for index in (index for name in knots for index in rows.indices[name]):
        starts = knot_starts(rows, found.values[0], index, max(200, _KNOT_SCORING // len(rows)))
        trials = score(rows, starts).best_first()
        starts = trials.values[: max(8, _KNOT_MINIMIZING // len(rows))]
        pinned = minimize(rows, starts, ROUGH, np.arange(len(rows.owners)) == index)
        found = found.joined(pinned).joined(minimize(rows, pinned.values, ROUGH))
    return found


def finish(rows: CurveRows, starts: Floats) -> Trials:
    """Minimizes to full precision, and then in logarithms, where a curved path to a limit may be straight."""
    found = minimize(rows, starts, PRECISE).distinct(_KEPT_MINIMA)
    if len(found.scores) and not rows.scales.logarithmic.all():
        again = minimize(replace(rows, scales=rows.scales.all_logarithmic()), found.values[:1], PRECISE)
        found = found.joined(again).distinct(_KEPT_MINIMA)
    return found


def _on_all_rows(rows: CurveRows, starts: Floats) -> Trials:
    """A sample may put close minima in the wrong order, so they are refitted on more rows, then on all."""
    found = minimize(rows.sample(8 * _SAMPLE_ROWS), starts, ROUGH).distinct(3)
    starts = np.concatenate([found.values, starts[-1:]])
    return minimize(rows, starts, ROUGH).distinct(_KEPT_MINIMA)


def look_closer(rows: CurveRows, found: Trials) -> Trials:
    """Searches close-ups for a feature too narrow for the starts or the sample, while that helps."""
    form = rows.form
    if len(rows) <= _SCREENING_ROWS or (rows.scales.frequencies and not (form.has_peak or form.knots)):
        return found
    is_thinned = len(rows) > _SAMPLE_ROWS and not rows.groups
    count = _start_count(rows) // 8
    for _ in range(_MOST_CLOSE_UPS):
        best, worthwhile = found.values[:1], _WORTHWHILE * found.scores[0] / len(rows)
        # A sample cannot say in which gap a corner or a steep rise lies, even if no row is far off.
        always = form.knots or (is_thinned and (form.has_peak or _rows_at_positions(rows, best[0])))
        if (close := _close_up(rows, best[0], bool(always))) is None:
            break
        before_on_close_up = minimize(close.rows, best, ROUGH).scores[0]
        fresh, _ = fresh_starts(close.around_spot, count, 0)
        redrawn, _ = redrawn_starts(close.around_spot, best[0], count, 0)
        nearby = np.concatenate([fresh, redrawn])
        offered = np.concatenate([best, score(close.rows, nearby).distinct(3).values])
        if close.is_clear and len(close.rows) <= _SAMPLE_ROWS:
            rivals = _multistart(close.rows, offered)
        else:
            rivals = minimize(close.rows, offered, ROUGH).best_first()
            rivals = _move_knots(close.rows, rivals).distinct(_KEPT_MINIMA)
        starts = rivals.values[rivals.scores < before_on_close_up - worthwhile][:2]
        before = found.scores[0]
        found = found.joined(minimize(rows, starts, ROUGH)).distinct(_KEPT_MINIMA)
        if found.scores[0] > before - worthwhile:
            break
    return found


class _CloseUp(NamedTuple):
    rows: CurveRows
    around_spot: CurveRows  # Only those near the spot that the fit misses most.
    is_clear: bool  # Whether noise cannot explain that spot.


def _close_up(rows: CurveRows, values: Floats, always: bool) -> _CloseUp | None:
    """The rows, pooled around the fit's own positions and the spots that it misses most.

    A scan statistic over the residuals of all rows says where to look. The rows are then pooled into a few
    hundred weighted means: single rows at those spots, and ever wider bins away from them. A curve that is
    nearly straight within each bin has the same RSS on the close-up as on all rows, less a constant.

    It is None if the fit misses nothing clearly, unless it is wanted `always`.
    """
    residuals = rows.y - rows.curve(values)
    weights = rows.root_weights**2
    clear = _CLEAR * math.log(len(rows)) * np.mean(weights * residuals**2)
    scans = []
    for name, x in rows.columns.items():
        # A feature may be in one group alone, or spread thinly over all of them.
        for keys in [(x,), (x, rows.cells)] if rows.groups else [(x,)]:
            if np.ptp(x) > 0:
                order = np.lexsort(keys)
                strengths, spots = _scan(residuals[order], weights[order])
                scans.append((strengths, order[spots], name))
    if not scans:
        return None
    strengths, spots, name = max(scans, key=lambda scan: scan[0][0])
    if not (always or strengths[0] > clear):
        return None
    spots = spots[: max(1, (strengths > clear).sum())]
    pooled = _pooled(rows, rows.columns[name], [*spots, *_rows_at_positions(rows, values)])
    distances = np.abs(pooled.columns[name] - rows.columns[name][spots[0]])
    around_spot = pooled.take(np.sort(np.argsort(distances, kind="stable")[:_ROWS_AROUND_SPOT]))
    return _CloseUp(pooled, around_spot, bool(strengths[0] > clear))


def _rows_at_positions(rows: CurveRows, values: Floats) -> list[int]:
    """The row nearest to each position that lies within the data."""
    nearest = []
    for name, root in rows.form.positions.items():
        places = np.ravel(rows.evaluate(root, values))
        for value in values[rows.indices[name]]:
            if places.min() <= value <= places.max():
                nearest.append(int(np.abs(places - value).argmin()))
    return nearest


def _scan(residuals: Floats, weights: Floats) -> tuple[Floats, Indices]:
    """The windows of 1, 2, 4… rows whose mean differs most from that of the rows on both sides.

    For each it gives the fall in RSS from a bump there, and its middle row. They are apart, the best first.
    """
    count = len(residuals)
    sums, masses = (np.concatenate([[0], np.cumsum(each)]) for each in (residuals * weights, weights))
    windows = []
    for width in (2**power for power in range(int(math.log2(count * _WIDEST_WINDOW)) + 1)):
        stride = max(1, width // 2)
        inner_sum, outer_sum = _window_totals(sums, width, stride)
        inner_mass, outer_mass = _window_totals(masses, width, stride)
        contrasts = inner_sum / inner_mass - outer_sum / outer_mass
        gains = np.nan_to_num(contrasts**2 / (1 / inner_mass + 1 / outer_mass))
        for _ in range(_MOST_SPOTS):
            best = int(gains.argmax())
            windows.append((float(gains[best]), best * stride + width // 2, width))
            reach = 3 * width // stride
            gains[max(0, best - reach) : best + reach + 1] = 0
    kept: list[tuple[float, int, int]] = []
    for gain, middle, width in sorted(windows, reverse=True):
        if all(abs(middle - other) > 2 * max(width, other_width) for _, other, other_width in kept):
            kept.append((gain, middle, width))
    strengths, middles, _ = zip(*kept[:_MOST_SPOTS], strict=True)
    return np.array(strengths), np.array(middles)


def _window_totals(running: Floats, width: int, stride: int) -> tuple[Floats, Floats]:
    """From a running total, the total of each window, and that of two widths on each side of it."""
    padded = np.pad(running, 2 * width, mode="edge")
    inner = running[width::stride] - running[:-width:stride]
    return inner, padded[5 * width :: stride] - padded[: -5 * width : stride] - inner


def _pooled(rows: CurveRows, x: Floats, spots: list[int]) -> CurveRows:
    """The weighted means of bins along x. Rows of different cells are never pooled."""
    distinct, ranks = np.unique(x, return_inverse=True)
    count = math.ceil(_BINS_FOR_EACH_E * math.asinh(len(distinct) / _BINS_FOR_EACH_E))
    offsets = np.round(_BINS_FOR_EACH_E * np.sinh(np.arange(-count, count + 1) / _BINS_FOR_EACH_E))
    even = np.linspace(0, len(distinct), _EVEN_BINS).round()
    edges = np.union1d(even, ranks[spots][:, None] + offsets)
    labels = rows.cells * (len(edges) + 1) + np.searchsorted(edges, ranks, side="right")
    _, firsts, bins = np.unique(labels, return_index=True, return_inverse=True)
    weights = rows.root_weights**2
    masses = np.bincount(bins, weights)

    def means(column: Floats) -> Floats:
        # Taken from each bin's first value, so that equal values keep exactly that value.
        return np.asarray(
            column[firsts] + np.bincount(bins, weights * (column - column[firsts][bins])) / masses
        )

    columns = {name: means(column) for name, column in rows.columns.items()}
    # A close-up only proposes starts, so it can do without the errors' covariance.
    pooled = replace(rows, covariance=None).take(firsts)
    return replace(pooled, columns=columns, y=means(rows.y), root_weights=np.sqrt(masses))
