"""The formulas of the other criteria. p counts coefficients with the intercept, and k = p + 1."""

from math import log


def aic(deviance: float, k: int) -> float:
    return deviance + 2 * k


def aicc(deviance: float, k: int, n: int) -> float | None:
    return aic(deviance, k) + 2 * k * (k + 1) / (n - k - 1) if n > k + 1 else None


def mallows_cp(rss: float, p: int, n: int, s2: float) -> float:
    return rss / s2 + 2 * p - n


def scaled_cp(rss: float, p: int, n: int, s2: float) -> float:
    """As in James et al., An Introduction to Statistical Learning, section 6.1.3."""
    return (rss + 2 * (p - 1) * s2) / n


def scaled_bic(rss: float, p: int, n: int, s2: float) -> float:
    """The same textbook's BIC, which can pick another model than the likelihood form does."""
    return (rss + (p - 1) * s2 * log(n)) / n


def adjusted_r2(rss: float, p: int, n: int, tss: float) -> float:
    return 1 - (rss / (n - p)) / (tss / (n - 1))
