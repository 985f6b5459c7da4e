"""R's printouts for exercises. The data are simulated, so that all the figures agree with each other."""

from collections.abc import Mapping, Sequence
from math import floor, log10, sqrt
from random import Random
from sys import float_info

import numpy as np
from scipy.special import fdtrc

from core.base.record import Value
from core.fitting.fit import Fit
from core.teaching.problem import coefficients

_DIGITS = 4  # R's default for a summary. Its t values and their p-values get one fewer.
_STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))
_LEGEND = ["---", "Signif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1"]


class _Variable(Value):
    name: str  # As R would take it.
    mean: float
    spread: float  # Its standard deviation; for the response, that of the errors.
    sign: int = 1  # Whether the response rises or falls with it.


class _Subject(Value):
    """What a simulated study is about."""

    units: str  # What was observed, in the plural.
    response: _Variable
    predictors: tuple[_Variable, ...]


SUBJECTS = (
    _Subject(
        "wheat plots",
        _Variable("yield", 70, 4),
        (
            _Variable("rain", 55, 8),
            _Variable("nitrogen", 14, 3),
            _Variable("weeds", 20, 5, -1),
            _Variable("sun", 7, 1.2),
        ),
    ),
    _Subject(
        "delivery vans",
        _Variable("fuel", 48, 3),
        (
            _Variable("load", 9, 2.5),
            _Variable("stops", 30, 7),
            _Variable("age", 6, 1.8),
            _Variable("pressure", 38, 3, -1),
        ),
    ),
    _Subject(
        "seedlings",
        _Variable("height", 85, 6),
        (
            _Variable("light", 12, 2),
            _Variable("water", 40, 8),
            _Variable("warmth", 19, 3),
            _Variable("salt", 5, 1.3, -1),
        ),
    ),
    _Subject(
        "concrete samples",
        _Variable("strength", 42, 2.6),
        (
            _Variable("cement", 32, 4),
            _Variable("water", 18, 2, -1),
            _Variable("days", 24, 6),
            _Variable("air", 4, 0.9, -1),
        ),
    ),
)


def printout_of(random: Random, fits: Sequence[Fit]) -> str:
    """R's summaries of two nested fits, for data that are simulated to give exactly their RSS values."""
    subject = next(each for each in SUBJECTS if each.response.name == fits[0].response)
    columns = _simulate(random, subject, *sorted(fits, key=coefficients))
    response, *predictors = columns
    return "\n\n".join(
        f"> summary({fit.name.lower().replace(' ', '_')})\n\n"
        + r_summary(columns, response, predictors[: coefficients(fit) - 1])
        for fit in fits
    )


def _simulate(random: Random, subject: _Subject, simpler: Fit, larger: Fit) -> dict[str, list[float]]:
    """The response, and then the predictors."""
    n, shared = larger.n, coefficients(simpler) - 1
    response, variables = subject.response, subject.predictors[: coefficients(larger) - 1]
    scores = np.array([[random.gauss(0, 1) for _ in variables] for _ in range(n)])
    effects = np.array([each.sign * response.spread * random.uniform(0.5, 1.4) for each in variables])
    design = np.column_stack([np.ones(n), scores])
    errors = _unexplained(np.array([random.gauss(0, 1) for _ in range(n)]), design)
    errors *= sqrt(float(larger.value) / (errors @ errors))
    # What the added predictors explain, and the shared ones cannot, is the difference in RSS.
    new_part = _unexplained(scores[:, shared:] @ effects[shared:], design[:, : shared + 1])
    effects[shared:] *= sqrt(float(simpler.value - larger.value) / (new_part @ new_part))
    columns = {response.name: (response.mean + scores @ effects + errors).tolist()}
    for variable, column in zip(variables, scores.T, strict=True):
        columns[variable.name] = (variable.mean + variable.spread * column).tolist()
    return columns


def _unexplained(values: np.ndarray, design: np.ndarray) -> np.ndarray:
    residuals: np.ndarray = values - design @ np.linalg.lstsq(design, values, rcond=None)[0]
    return residuals


def r_summary(columns: Mapping[str, Sequence[float]], response: str, predictors: Sequence[str]) -> str:
    """Fits `response` to an intercept and the predictors, and writes R's `summary()`, digit for digit.

    R has other layouts for a formula too long for one line, and for 5 degrees of freedom or fewer.
    """
    y = np.array(columns[response])
    design = np.column_stack([np.ones(len(y)), *(columns[name] for name in predictors)])
    n, p = design.shape
    inverse = np.linalg.pinv(design)
    estimates = inverse @ y
    residuals = y - design @ estimates
    rss, tss, df = float(residuals @ residuals), float(n * y.var()), n - p
    variance = rss / df
    errors = np.sqrt(variance * (inverse**2).sum(axis=1))
    adjusted = 1 - variance * (n - 1) / tss
    statistic = (tss - rss) / (p - 1) / variance
    (chance,) = _p_values([float(fdtrc(p - 1, df, statistic))], _DIGITS)
    (standard_error,) = _formatted([float(f"{sqrt(variance):.{_DIGITS}g}")], _DIGITS)
    lines = [
        "Call:",
        f"lm(formula = {response} ~ {' + '.join(predictors)})",
        "",
        "Residuals:",
        *_quartiles(np.quantile(residuals, [0, 0.25, 0.5, 0.75, 1]).tolist()),
        "",
        "Coefficients:",
        *_coefficients(["(Intercept)", *predictors], estimates.tolist(), errors.tolist(), df),
        "",
        f"Residual standard error: {standard_error} on {df} degrees of freedom",
        f"Multiple R-squared:  {1 - rss / tss:5.4g},\tAdjusted R-squared:  {adjusted:5.4g} ",
        f"F-statistic: {statistic:5.4g} on {p - 1} and {df} DF,  p-value: {chance}",
    ]
    return "\n".join(lines)


def _quartiles(values: list[float]) -> list[str]:
    places = max(0, round(_DIGITS + 1 - log10(max(map(abs, values)))))
    figures = _formatted([round(value, places) for value in values], _DIGITS)
    names = ["Min", "1Q", "Median", "3Q", "Max"]
    width = max(map(len, names + figures))
    return ["".join(f"{cell:>{width}} " for cell in line) for line in (names, figures)]


def _coefficients(names: list[str], estimates: list[float], errors: list[float], df: int) -> list[str]:
    """The estimates and their errors share their decimals, which the smallest of them sets."""
    places = max(1, _DIGITS - 1 - floor(log10(min(map(abs, estimates + errors)))))
    figures = _formatted([round(value, places) for value in estimates + errors], _DIGITS)
    ratios = [estimate / error for estimate, error in zip(estimates, errors, strict=True)]
    chances = [float(fdtrc(1, df, t * t)) for t in ratios]
    table = [
        _aligned(["", *names], "<"),
        _aligned(["Estimate", *figures[: len(names)]]),
        _aligned(["Std. Error", *figures[len(names) :]]),
        _aligned(["t value", *_formatted([round(t, _DIGITS - 1) for t in ratios], _DIGITS)]),
        _aligned(["Pr(>|t|)", *_p_values(chances, _DIGITS - 1)]),
    ]
    stars = [next((mark for level, mark in _STARS if chance <= level), "") for chance in chances]
    if any(stars):
        table.append(_aligned(["", *stars], "<"))
    return [*map(" ".join, zip(*table, strict=True)), *(_LEGEND if any(stars) else ())]


def _aligned(cells: list[str], side: str = ">") -> list[str]:
    width = max(map(len, cells))
    return [f"{cell:{side}{width}}" for cell in cells]


def _formatted(values: list[float], digits: int) -> list[str]:
    """R's `format`: one layout for all, in which each keeps `digits` digits, less any zeros at its end."""
    parts = [f"{abs(value):.{digits - 1}e}".split("e") for value in values]
    needs = [(max(len(figure.replace(".", "").rstrip("0")), 1), int(power)) for figure, power in parts]
    places = max(0, *(kept - 1 - power for kept, power in needs))
    written_out = _aligned([f"{value + 0.0:.{places}f}" for value in values])
    with_powers = _aligned([f"{value:.{max(kept for kept, _ in needs) - 1}e}" for value in values])
    return written_out if len(written_out[0]) <= len(with_powers[0]) else with_powers


def _p_values(chances: list[float], digits: int) -> list[str]:
    """R's `format.pval`: large and small ones are laid out apart, and the very smallest get a bound."""
    written: dict[float, str] = {}
    large = [chance for chance in chances if chance >= 1e-4]
    small = [chance for chance in chances if float_info.epsilon <= chance < 1e-4]
    for group in filter(None, (large, small)):
        written.update(zip(group, _formatted(group, digits), strict=True))
    is_narrow = max(map(len, written.values()), default=0) <= 6
    bound = "< 2.2e-16" if digits == _DIGITS else "<2e-16" if is_narrow else "< 2e-16"
    return [written.get(chance, bound) for chance in chances]
