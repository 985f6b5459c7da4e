"""A least-squares fit without one of its rows, and whether that row is wild."""

from statistics import NormalDist

import numpy as np

from core.base.record import Value
from core.fitting.fit import LN_2PI_PLUS_1
from core.fitting.rows import Sample
from core.formula.cells import Floats, Indices

# With Gaussian errors, a table of any size has a wild row this often.
_FALSE_ALARMS = 0.01


class Omissions(Value):
    """One fit, without each of some rows in turn."""

    rss: Floats
    p: Indices
    studentized: Floats  # The row's residual in standard errors of the fit without it: R's rstudent.
    n: int  # The rows that are left.
    log_weights: Floats  # Their Σ ln w.

    @property
    def bic(self) -> Floats:
        with np.errstate(divide="ignore"):
            deviance = self.n * (float(LN_2PI_PLUS_1) + np.log(self.rss / self.n)) - self.log_weights
        bic: Floats = deviance + (self.p + 1) * np.log(self.n)
        return np.where(self.p < self.n, bic, np.inf)

    def is_wild(self, index: int) -> bool:
        """Whether that row is beyond the two-sided 0.01 / n point of Student's t."""
        freedom, distance = self.n - self.p[index], abs(self.studentized[index])
        if freedom < 1 or distance < _gaussian_cutoff(self.n + 1):
            return False
        from scipy.special import stdtr  # Slow to load, and seldom needed.

        return bool(2 * stdtr(freedom, -distance) < _FALSE_ALARMS / (self.n + 1))


def least_squares_omissions(
    sample: Sample, positions: Indices, whole_rss: float, rss: Floats, p: Indices
) -> Omissions:
    """`rss` and `p` are those of the fit without the row at each of the positions."""
    with np.errstate(all="ignore"):
        studentized = np.sqrt(np.maximum(whole_rss - rss, 0) / rss * (sample.n - 1 - p))
    own_weights = 0 if sample.root_weights is None else 2 * np.log(sample.root_weights[positions])
    log_weights = np.full(len(positions), sample.log_weights) - own_weights
    return Omissions(rss, p, studentized, sample.n - 1, log_weights)


def least_wild_share(n: int, p: int) -> float:
    """A wild row takes at least this share of the RSS with it. A row's share is e² / (1 − h) / RSS."""
    cutoff = _gaussian_cutoff(n) ** 2
    return cutoff / (cutoff + max(n - p - 1, 1))


def _gaussian_cutoff(n: int) -> float:
    """The Gaussian point for a wild row. Student's is always further out, so this misses none."""
    return -NormalDist().inv_cdf(_FALSE_ALARMS / n / 2)
