"""Finds the ends of many profile-likelihood intervals at once, without following each profile.

An end is the point that lies farthest in one direction among those whose loss is a set amount above the
least. Each step takes the loss to be quadratic, and goes to where the end would then be (Venzon and
Moolgavkar 1988, Applied Statistics 37, 87–94). That takes about as many steps as one refit does.

It can fail where the loss is far from quadratic. The caller then follows that profile step by step.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from core.base.progress import check_cancel
from core.formula.cells import Floats, Indices

_MOST_STEPS = 40
# The squared length of the last step, where the whole way has about length 1. It is relaxed step by step,
# since a coefficient that hardly matters can drift for long without moving the end.
_SETTLED = 1e-8, 1e-3


class Quadratic(NamedTuple):
    """For each of some points, the loss nearby: rise − 2 dᵀ downhill + dᵀ H d, after a step d.

    The loss is counted from its least, in units of the rise that an interval allows.
    """

    rise: Floats
    downhill: Floats
    solve: Callable[[Floats], Floats]  # Multiplies each point's vectors by H⁻¹. Indexed by vector and point.


@np.errstate(all="ignore")
def interval_ends(
    quadratic_at: Callable[[Floats, Indices], Quadratic],
    starts: Floats,
    directions: Floats,
    longest: Floats | float = np.inf,
) -> Floats:
    """The end in each direction, as a whole point. It is NaN where the steps do not settle.

    `quadratic_at` is given some points, and says which of the ends they are for. `longest` limits the step
    of each coordinate.
    """
    points, ends = starts.copy(), np.full(starts.shape, np.nan)
    steps, lengths, shares = np.zeros(starts.shape), np.full(len(starts), np.inf), np.ones(len(starts))
    going = np.arange(len(starts))
    for settled in np.geomspace(*_SETTLED, _MOST_STEPS):
        check_cancel()
        rise, downhill, solve = quadratic_at(points[going], going)
        to_least, outward = solve(np.array([downhill, directions[going]]))
        room = 1 - rise + np.vecdot(downhill, to_least)
        reach = np.sqrt(np.maximum(room, 0) / np.vecdot(directions[going], outward))[:, None]
        step = to_least + reach * outward
        length = np.vecdot(step, downhill + reach * directions[going])

        is_settled = (length < settled) & (room > 0)
        ends[going[is_settled]] = (points[going] + step)[is_settled]
        # Steps that do not get shorter are swinging round the end, and one that overflows is half taken back.
        shares[going] = np.where(
            length < lengths[going], np.minimum(1.5 * shares[going], 1), shares[going] / 2
        )
        step *= (shares[going] / np.maximum(np.abs(step / longest).max(axis=1), 1))[:, None]
        is_usable = np.isfinite(length)
        steps[going] = np.where(is_usable[:, None], step, steps[going] / 2)
        points[going] += np.where(is_usable[:, None], step, -steps[going])
        lengths[going] = np.where(is_usable, length, lengths[going])
        going = going[~is_settled]
        if not len(going):
            break
    return ends
