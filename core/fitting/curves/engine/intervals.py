"""95% profile-likelihood intervals, as in chapter 6 of Bates and Watts (1988), Nonlinear Regression Analysis.

The profile of a coefficient is the lowest RSS with it held at each value. The interval holds the values at
which τ = √(profile − RSS) / s stays under Student's t. For a linear model τ is a straight line, and that is
the usual t interval. Most ends come from `quick_intervals`. Any other is found by stepping outward
until τ passes t, and then by narrowing the last step.

The refits follow one branch of local minima. So at each crossing, the search is run afresh for a lower one.
If τ levels off below t, the end is open. If overflow or rounding stops the profile first, it is not found.
"""

import math
from collections import defaultdict
from collections.abc import Generator, Iterator
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from msgspec.structs import replace

from core.fitting.curves.engine.groups import are_independent, groupings, one_level, stacked_levels
from core.fitting.curves.engine.identifiability import Determination
from core.fitting.curves.engine.least_squares import (
    LARGEST,
    REFIT,
    StoppingRule,
    Trials,
    minimize,
    precise_rss,
    score,
)
from core.fitting.curves.engine.quick_intervals import quick_ends
from core.fitting.curves.engine.rows import CurveRows
from core.fitting.curves.engine.search import rough_search, search
from core.fitting.curves.engine.solver import CurveEstimate, CurveSolution
from core.fitting.curves.engine.symmetry import has_symmetries, phase_turns
from core.formula.cells import Floats, Mask

_MOST_REFITS = 70  # For one end. A smooth profile needs about 6, and one that levels off about 15.
_SAFE_STEP = 0.5  # A refit can be trusted to follow its branch this far.
_FIRST_KNOT_STEP = 0.02  # The profile of a knot has a corner at every row.
# After this many changes of branch, the profile is taken to be creeping along the edge of overflow.
_MOST_BRANCHES = 3
_MOST_NARROWINGS = 24  # Of a crossing. A smooth profile needs about 4, and more only place a jump in it.
_AT_THE_END = 1e-5  # In τ / t.
_JUMP = 0.01  # In τ / t, just outside a crossing.
_PROFILE = StoppingRule(steps=40, least_gain=1e-9, least_catching_up=1e-2)
_MOST_ROWS_TO_SEARCH = 500
# A profile is followed this many natural logarithms past the usual values, and farther if it still rises.
_FAR = 25.0
_FARTHEST = 500.0
_LEAST_RUN = 0.2  # Over a shorter stretch of the profile, its slope is lost in the error of the refits.
_LONGEST_PHASE_STEP = 0.1  # In turns. A longer step could land in the minimum of another turn.
# Two fits are equal if their RSS differs by under this share of the rise that the interval allows.
_EQUAL = 1e-6
_APART = 0.002  # In standard errors. Equal fits of one minimum are far closer.
_RUNAWAY_DIRECTIONS = {Determination.RUNS_DOWN: -1, Determination.RUNS_UP: 1}

T = TypeVar("T")
# A calculation that pauses for each refit: it yields the starts, and is sent the minima that they lead to.
_Refitting = Generator[Floats, Trials, T]


def profile_intervals(solution: CurveSolution) -> list[tuple[float | None, float | None]]:
    """For each estimate. An end is None if it is never reached, and NaN if it could not be found."""
    if not solution.estimates:
        return []
    quick = quick_ends(solution) if solution.residual_df > 0 else np.full((len(solution.values), 2), np.nan)
    ends: dict[tuple[CurveEstimate, int], float | None] = {}
    for each in solution.estimates:
        for direction, end in zip((-1, 1), quick[each.index].tolist(), strict=True):
            runs_there = direction == _RUNAWAY_DIRECTIONS.get(each.determination)
            ends[each, direction] = None if runs_there else end
    left = [key for key, end in ends.items() if end is not None and math.isnan(end)]
    ends.update(zip(left, _followed_ends(solution, left), strict=True))
    return [(ends[each, -1], ends[each, 1]) for each in solution.estimates]


def bound_to_quote(solution: CurveSolution, estimate: CurveEstimate) -> float | None:
    """For a runaway, the end of its interval that exists, as in "Km is above 2,400". Otherwise None."""
    direction = _RUNAWAY_DIRECTIONS.get(estimate.determination)
    end = None if direction is None else _followed_ends(solution, [(estimate, -direction)])[0]
    return None if end is None or math.isnan(end) else end


@np.errstate(all="ignore")
def _followed_ends(solution: CurveSolution, wanted: list[tuple[CurveEstimate, int]]) -> list[float | None]:
    """The end of each estimate in its direction. If the levels share nothing, only its own is refitted."""
    rows = solution.rows
    splits = are_independent(rows) and not rows.has_joined_errors
    stacked = stacked_levels(rows, solution.values, rows.form.names) if splits and len(wanted) > 1 else None
    part_for = cache(partial(_part, solution))
    teams: dict[CurveRows, dict[int, _Follower]] = defaultdict(dict)
    for number, (estimate, direction) in enumerate(wanted):
        part, own = part_for(estimate.level if splits else None)
        estimate = replace(estimate, index=own.index(estimate.index))
        held = np.arange(len(own)) == estimate.index
        follower = _Follower(_end(solution, part, estimate, direction), held, estimate.level or 0)
        teams[stacked[0] if stacked else part.rows][number] = follower
    ends = dict(found for team in teams.items() for found in _follow_together(*team))
    return [ends[number] for number in range(len(wanted))]


def _part(solution: CurveSolution, level: int | None) -> tuple[CurveSolution, list[int]]:
    """The solution for one level or for all, and its indices in the whole one. σ stays that of all."""
    if level is None:
        return solution, list(range(len(solution.values)))
    small, own = one_level(solution.rows, solution.values, solution.rows.form.names, level)
    minima = score(small, solution.minima.values[:, own])
    noises, rss = tuple(solution.noises[index] for index in own), precise_rss(small, minima.values[0])
    return replace(solution, rows=small, minima=minima, rss=rss, noises=noises), own


class _Follower(NamedTuple):
    steps: _Refitting[float | None]
    held: Mask
    level: int  # Its problem, where the rows are stacked.


def _follow_together(rows: CurveRows, followers: dict[int, _Follower]) -> Iterator[tuple[int, float | None]]:
    """Each follower's number and end. A batch of their refits costs little more than one."""
    answers: dict[int, Any] = dict.fromkeys(followers)
    while answers:
        asked = {}
        for number, answer in answers.items():
            try:
                asked[number] = followers[number].steps.send(answer)
            except StopIteration as finished:
                yield number, finished.value
        if not asked:
            return
        problems = np.repeat(np.arange(len(asked)), [len(starts) for starts in asked.values()])
        _, held, levels = zip(*(followers[number] for number in asked), strict=True)
        own_rows, starts = rows.of_trials(np.array(levels)[problems]), np.concatenate(list(asked.values()))
        found = minimize(own_rows, starts, _PROFILE, np.array(held)[problems], problems)
        answers = {
            number: Trials(found.values[problems == place], found.scores[problems == place])
            for place, number in enumerate(asked)
        }


def _end(
    whole: CurveSolution, part: CurveSolution, estimate: CurveEstimate, direction: int
) -> _Refitting[float | None]:
    if whole.residual_df <= 0 or estimate.determination is Determination.ALIASED:
        return None
    if part.noises[estimate.index].sigma * math.sqrt(whole.residual_df) <= 1e-10 * whole.rows.y_length:
        return estimate.value
    end = yield from _Profile(part, estimate).end(direction)
    if estimate.step is None or end is None or math.isnan(end):
        return end
    # A step fits equally well anywhere between two rows, so its range ends at a row.
    places = estimate.step.places
    if part.rows.is_jump[estimate.index]:
        end = float(places[np.abs(places - end).argmin()])
    return max(end, estimate.step.high) if direction > 0 else min(end, estimate.step.low)


class _Profile:
    """The lowest RSS with one coefficient held, which moves on a scale like those of SearchScales."""

    def __init__(self, solution: CurveSolution, estimate: CurveEstimate) -> None:
        self._solution, self._rows, self._index = solution, solution.rows, estimate.index
        rows, scales = solution.rows, solution.rows.scales
        self._best = solution.values[self._index]
        self._held = np.arange(len(solution.values)) == self._index
        self._most_starts = max(1, 100_000 // (len(rows) * len(solution.values)))
        noise = solution.noises[self._index]
        self._t = noise.t
        self._least = float(solution.minima.scores[0])
        self._allowed_rise = (noise.sigma * self._t) ** 2
        self._inside: dict[float, Trials] = {}  # The refits within the interval, by place.
        self._refits = 0
        error = self._error = estimate.standard_error or math.inf
        among_nonlinear = self._index - rows.linear_count
        self._turn = phase_turns(rows, solution.values)[self._index]
        if self._turn:
            self._center = self._usual = self._best
            self._unit = self._turn
        elif among_nonlinear < 0:
            self._center = self._usual = 0.0
            self._unit = min(error, math.exp(scales.sizes[estimate.name].by_spread))
        else:
            self._center, self._unit = scales.center[among_nonlinear], scales.unit[among_nonlinear]
            self._usual = scales.usual[among_nonlinear]
        stretch = math.hypot(self._unit, self._best - self._center)
        # Just past the end of the usual t interval, so that one step often brackets the true end.
        self._first_step = min(
            _FIRST_KNOT_STEP if estimate.name in rows.form.knots else _SAFE_STEP,
            1.1 * self._t * error / stretch,
        )

    def _place(self, value: float) -> float:
        return float(np.arcsinh((value - self._center) / self._unit))

    def _value(self, place: float) -> float:
        value = self._center + self._unit * np.sinh(place)
        return float(np.clip(value, self._rows.lower[self._index], self._rows.upper[self._index]))

    def _refit(self, place: float, starts: Floats) -> _Refitting[Trials]:
        starts = np.where(self._held, self._value(place), starts[: self._most_starts])
        found = (yield starts).best_first()
        self._refits += 1
        if self._excess(found) < 0:
            self._inside[place] = found
        return found

    def _excess(self, trials: Trials) -> float:
        """τ / t − 1: negative inside the interval, and nearly linear in the held value."""
        return math.sqrt(min(max(trials.scores[0] - self._least, 0) / self._allowed_rise, 1e6)) - 1

    def end(self, direction: int) -> _Refitting[float | None]:
        """Steps outward from the fit, each refit starting from the last, until the RSS is too high."""
        bound = self._bound(direction)
        inside = before = self._solution.minima
        place, step = self._place(self._best), self._first_step
        far = direction * (max(direction * place, direction * self._place(self._usual)) + _FAR)
        nearer = min if direction > 0 else max
        branches = 0
        while self._refits < _MOST_REFITS and branches <= _MOST_BRANCHES:
            if self._turn:
                if abs(self._value(place) - self._center) > self._turn:
                    return None  # Every phase fits.
                step = min(step, _LONGEST_PHASE_STEP)
            last = nearer(far, self._place(bound))
            if direction * (last - place) <= 0:
                if last != far:
                    return float(bound)
                if self._levels_off(direction):
                    return None
                if abs(far) > _FARTHEST:
                    return math.nan
                far += direction * max(_FAR, min(abs(far), _FARTHEST - abs(far)))
                last = nearer(far, self._place(bound))
            step = min(step, abs(last - place))
            ahead = last if step == abs(last - place) else place + direction * step
            there = yield from self._refit(
                ahead, self._starts_along(before.values[0], inside.values[0], ahead)
            )
            if self._excess(there) > 0 and step > _SAFE_STEP:
                step /= 4  # The refit may have lost the branch in so long a step.
                continue
            if self._excess(there) > 0:
                ahead, there = yield from self._crossing(place, ahead, inside, there)
                onward = yield from self._other_branch(ahead, there, direction)
                if onward is None:
                    return self._reported(ahead, there, direction)
                branches += 1
                ahead, there = onward
                inside = there
            before, inside, place, step = inside, there, ahead, step * 2
        is_far = abs(place - self._place(self._best)) > _SAFE_STEP
        return None if is_far and self._levels_off(direction) else math.nan

    def _levels_off(self, direction: int) -> bool:
        """Whether the profile, as far as it can be trusted, is on course to stay within the interval."""
        start = self._place(self._best)
        refits = self._inside | {start: self._solution.minima}
        inward = sorted(refits, key=lambda place: -direction * place)
        trusted = (place for place in inward if place == start or self._is_true_end(refits[place]))
        last = next(trusted)
        earlier = next((place for place in trusted if abs(last - place) >= _LEAST_RUN), None)
        if earlier is None:
            return True  # The fit itself is as far out as it can go.
        rises = (precise_rss(self._rows, refits[at].values[0]) - self._solution.rss for at in (earlier, last))
        before, now = (math.sqrt(max(rise, 0) / self._allowed_rise) for rise in rises)
        # A profile nears its limit about as 1 / value does. For a height it can be as slow as 1 / log(value).
        reach = max(1.0, direction * last) if self._index < self._rows.linear_count else 1.0
        return now + (now - before) / abs(last - earlier) * reach < 1

    def _starts_along(self, before: Floats, inside: Floats, ahead: float) -> Floats:
        """Where the last two fits point to, and the last fit."""
        previous, place = self._place(before[self._index]), self._place(inside[self._index])
        if previous == place:
            return inside[None]
        return np.array([self._blend(before, inside, (ahead - previous) / (place - previous)), inside])

    def _blend(self, first: Floats, second: Floats, share: float) -> Floats:
        """A start on the line from one fit to another."""
        scales, count = self._rows.scales, self._rows.linear_count
        places = (1 - share) * scales.place(first[count:]) + share * scales.place(second[count:])
        return np.concatenate([second[:count], scales.value(places)])

    def _crossing(
        self, near: float, far: float, inside: Trials, outside: Trials
    ) -> _Refitting[tuple[float, Trials]]:
        """The place between two fits at which the profile leaves the interval, and the fit there.

        It takes secant steps while they close in, and otherwise halves the gap (Dekker's method).
        """
        shortest = 1e-6 * abs(far - near)
        before, last = (near, min(self._excess(inside), -1e-4)), (far, self._excess(outside))
        closes_in = True
        for _ in range(_MOST_NARROWINGS):
            if abs(last[1]) < _AT_THE_END or abs(far - near) < shortest:
                break
            at = last[0] - np.divide(last[1] * (last[0] - before[0]), last[1] - before[1])
            share = float((at - near) / (far - near))
            share = share if closes_in and 0 < share < 1 else 0.5
            at, ends = near + share * (far - near), (inside.values[0], outside.values[0])
            there = yield from self._refit(at, np.array([self._blend(*ends, share), *ends]))
            excess = self._excess(there)
            closes_in = share == 0.5 or abs(excess) < abs(last[1]) / 2
            before, last = last, (at, excess)
            if excess > -_AT_THE_END:
                far, outside = at, there
            else:
                near, inside = at, there
        return far, outside  # Where the profile jumps, this is the side that lies outside.

    def _other_branch(
        self, place: float, there: Trials, direction: int
    ) -> _Refitting[tuple[float, Trials] | None]:
        """A fit on another branch, here or further on, that is still inside the interval."""
        places, followed = [place], [there, *self._inside.values()]
        usual = self._place(self._usual)
        if direction * (usual - place) > 0 and not self._is_true_end(there):
            places += [usual + direction * 0.05, *np.linspace(usual, place, 6)[:-1]]
        for at in places:
            rival = yield from self._search_afresh(at, there)
            # If the profile itself has led to the mirror image, the data do not keep the roles apart.
            if self._excess(rival) < -1e-3 and (not self._is_mirrored(rival) or self._is_mirrored(*followed)):
                return at, rival
        return None

    def _is_mirrored(self, *fits: Trials) -> bool:
        """Whether any fit, once let go, runs to an equal solution with the coefficients' roles changed."""
        if math.isinf(self._error):
            return False
        free = minimize(self._rows, np.array([fit.values[0] for fit in fits]), REFIT)
        is_apart = np.abs(free.values[:, self._index] - self._best) > _APART * self._error
        return bool((self._are_equal(free) & is_apart).any())

    def _are_equal(self, trials: Trials) -> Mask:
        return np.abs(trials.scores - self._least) < _EQUAL * self._allowed_rise

    def _bound(self, direction: int) -> float:
        """Its own bound. If its sign makes no difference, past 0 lies only the mirror image."""
        solution, index = self._solution, self._index
        can_pass_zero = direction < 0 and solution.rows.lower[index] < 0 < solution.values[index]
        if can_pass_zero and index >= solution.rows.linear_count and math.isfinite(self._error):
            negated = np.where(self._held, -solution.values, solution.values)
            if self._are_equal(score(solution.rows, negated[None]))[0]:
                return 0.0
        return float((solution.rows.upper if direction > 0 else solution.rows.lower)[index])

    def _search_afresh(self, place: float, there: Trials) -> _Refitting[Trials]:
        """A search again with the coefficient fixed, where that is quick. With groups, of its level only."""
        rows, held, starts = self._rows, self._rows.owners[self._index], there.values[:1].copy()
        own = list(range(len(rows.owners)))
        if held.name in rows.groups:
            names = next(names for names in groupings(rows) if held.name in names)
            rows, own = one_level(rows, starts[0], names, self._index - rows.indices[held.name].start)
        if rows.groups or len(rows) > _MOST_ROWS_TO_SEARCH:
            if self._most_starts == 1:
                return there
            return (yield from self._refit(place, self._solution.minima.values))
        fixed = (replace(p, fixed=self._value(place)) if p.name == held.name else p for p in rows.parameters)
        rest = rows.with_parameters(fixed)
        indices = [own[rows.indices[name].start] for name in rest.form.names]
        # A profile that jumps has lost its branch, and a coefficient with no clear error may have several.
        is_plain = self._excess(there) < _JUMP and self._first_step < _SAFE_STEP
        if rows.form.is_search or has_symmetries(rows.form) or not rest.nonlinear_count:
            found = search(rest, starts[:, indices])
        else:
            found = rough_search(rest, starts[:, indices], iterates=not is_plain)
        if len(found.scores):
            starts[0, indices] = found.values[0]
        return (yield from self._refit(place, starts))

    def _reported(self, place: float, there: Trials, direction: int) -> float | None:
        """If rounding stopped the profile on its way outward, the end is open only if it had leveled off."""
        if self._is_true_end(there) or direction * (self._place(self._usual) - place) > 0:
            return self._value(place)
        if not self._levels_off(direction):
            return math.nan
        bound, owner = self._bound(direction), self._rows.owners[self._index]
        is_only_neared = bound == 0 and 0 in (owner.lower, owner.upper)  # As for k > 0.
        return None if math.isinf(bound) or is_only_neared else bound

    def _is_true_end(self, there: Trials) -> bool:
        """Whether the data stopped the profile, and not overflow or the rounding penalty."""
        rows, values = self._rows, there.values[0]
        if rows.is_jump[self._index]:
            return True  # Past the last row a jump has no height, though nothing has overflowed.
        is_solved = ~self._held & ~rows.on_bound(values) & (np.arange(len(values)) < rows.linear_count)
        linear = np.abs(values[is_solved])
        if ((linear > 1e-30 * LARGEST) | (linear < 1e30 / LARGEST)).any():
            return False
        return bool(abs(there.scores[0] - precise_rss(rows, values)) < 2e-3 * self._allowed_rise)
