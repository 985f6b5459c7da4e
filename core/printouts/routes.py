"""The ways from one printed figure to the RSS, each with the range that its digits allow."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from math import exp, floor, log, log10, pi

from core.base.findings import InputError
from core.base.record import Value
from core.printouts.sizes import Size
from core.text.numbers import Reading
from core.text.phrases import quoted
from core.worksheet.candidates import Evidence, Measure

Range = tuple[float, float]

IF_DAMAGED = "If the paste lost or changed a line, copy it again. Otherwise type the fit's figures."

_LARGEST_LOG = 650.0  # exp() of more, times n, would overflow.
_SECOND_ROUNDING = 0.1  # Rounding a figure twice can widen its range by this share.
_ARITHMETIC = 1e-6  # Programs' own figures can differ from each other by this share.


class PrintedFigure(Value):
    """A number as a program printed it, with its line."""

    value: Decimal
    line: str
    rounding: Decimal = Decimal(0)  # How far off it may be, where that is more than its digits suggest.

    @property
    def text(self) -> str:
        return str(self.value).lower()

    @property
    def half_unit(self) -> Decimal:
        """How far the true value may be from the printed one."""
        return max(Reading(self.value).half_unit, self.rounding)

    @property
    def range(self) -> Range:
        """The lowest and highest values that would be printed like this."""
        return float(self.value - self.half_unit), float(self.value + self.half_unit)

    @property
    def bounds(self) -> Range | None:
        """The range, unless it is the usual half unit in the last digit."""
        return None if self.half_unit == Reading(self.value).half_unit else self.range


class Route(Value):
    """One way to give a printed fit as a candidate's value, and how closely it fixes the fit."""

    measure: Measure
    value: str
    bounds: Range | None  # As in `Printed`.
    span: Range  # Of the RSS; for a log-likelihood that stays one, of that.
    evidence: Evidence

    @property
    def width(self) -> float:
        return self.span[1] - self.span[0]

    def agrees(self, other: "Route") -> bool:
        """Whether both can describe one fit."""
        gap = max(self.span[0], other.span[0]) - min(self.span[1], other.span[1])
        return gap <= _SECOND_ROUNDING * max(self.width, other.width) + _ARITHMETIC * abs(self.span[1])


def from_rss(rss: PrintedFigure) -> Route:
    """From a residual sum of squares that is printed as such."""
    return Route(Measure.RSS, rss.text, rss.bounds, rss.range, Evidence(f"RSS = {rss.text}", rss.line))


def from_sigma(sigma: PrintedFigure, df: int) -> Route:
    """From a residual standard error: RSS = s² × df."""
    low, high = (df * end * abs(end) for end in sigma.range)
    working = f"RSS ≈ {_middle((low, high))} (residual standard error {sigma.text}, squared, × {df})"
    return Route(Measure.SIGMA, sigma.text, sigma.bounds, (low, high), Evidence(working, sigma.line))


def from_variance(variance: PrintedFigure, df: int) -> Route:
    """From a mean square, scale or dispersion: RSS / df."""
    low, high = variance.range
    return _derived((low * df, high * df), f"error variance {variance.text} × {df}", variance.line)


def from_loglik(loglik: PrintedFigure, n: int) -> Route:
    """From a Gaussian log-likelihood, which fixes the RSS once n is known."""
    low, high = (_gaussian_rss(-2 * end, n) for end in reversed(loglik.range))
    return _derived((low, high), f"from the log-likelihood {loglik.text} at n = {n}", loglik.line)


def _from_bic(bic: PrintedFigure, n: int, p: int) -> Route:
    """From a BIC that does not count the variance."""
    low, high = (_gaussian_rss(end - p * log(n), n) for end in bic.range)
    return _derived((low, high), f"from the program's BIC {bic.text} at n = {n}", bic.line)


# The figures of a least-squares fit that fix its RSS, by the names that their groups have in patterns.
TO_RSS: dict[str, Callable[[PrintedFigure, Size], Route]] = {
    "rss": lambda figure, size: from_rss(figure),
    "variance": lambda figure, size: from_variance(figure, size.df or 0),
    "sigma": lambda figure, size: from_sigma(figure, size.df or 0),
    "loglik": lambda figure, size: from_loglik(figure, size.n or 0),
    "bic": lambda figure, size: _from_bic(figure, size.n or 0, size.count or 0),
}


def as_loglik(loglik: PrintedFigure) -> Route:
    """Keeps a log-likelihood as it is, without turning it into an RSS."""
    evidence = Evidence(f"log-likelihood = {loglik.text}", loglik.line)
    return Route(Measure.LOGLIK, loglik.text, None, loglik.range, evidence)


def loglik_from(
    figure: PrintedFigure, name: str, offset: Decimal | int = 0, error: Decimal | int = 0
) -> Route:
    """From a figure that is −2ℓ + `offset`, such as an AIC. `error` is how far off the offset may be."""
    value, slack = (offset - figure.value) / 2, (figure.half_unit + error) / 2
    span = float(value - slack), float(value + slack)
    evidence = Evidence(f"log-likelihood ≈ {value:f} (from the {name} {figure.text})", figure.line)
    return Route(Measure.LOGLIK, f"{value:f}", span, span, evidence)


def tightest(routes: Sequence[Route]) -> Route:
    """The narrowest route. The others check it, and so the counts that went into them."""
    best = min(routes, key=lambda route: (_lacks_rss(route), route.width))
    for route in routes:
        if not route.agrees(best):
            raise InputError(
                f"The printout's figures disagree: {best.evidence.figure}, but {route.evidence.figure}, in "
                f"{quoted(route.evidence.line)}. {IF_DAMAGED}"
            )
    if _lacks_rss(best):
        raise InputError(
            f"The line {quoted(best.evidence.line)} shows no RSS above zero: the fit is exact, or too few "
            "digits were printed. Print more decimals, or fit the response in smaller units."
        )
    return best


def _lacks_rss(route: Route) -> bool:
    """Whether it is a route to an RSS that may be zero."""
    return not route.measure.is_likelihood and route.span[0] <= 0


def _gaussian_rss(deviance: float, n: int) -> float:
    """Solves −2ℓ = n (ln 2π + ln(RSS / n) + 1) for the RSS."""
    log_variance = deviance / n - log(2 * pi) - 1
    if abs(log_variance) > _LARGEST_LOG:
        raise InputError(f"The printout's likelihood is impossible at n = {n:,}. {IF_DAMAGED}")
    return n * exp(log_variance)


def _derived(span: Range, working: str, line: str) -> Route:
    value = _middle(span)
    # Digits beyond floating point would leave an empty range.
    bounds = min(span[0], float(value)), max(span[1], float(value))
    return Route(Measure.RSS, value, bounds, bounds, Evidence(f"RSS ≈ {value} ({working})", line))


def _middle(span: Range) -> str:
    """The middle of a range, with the fewest digits that are sure to keep it inside."""
    low, high = span
    place = floor(log10(max(high - low, abs(high) * 1e-14)))
    middle = Decimal((low + high) / 2).quantize(Decimal(1).scaleb(place))
    return format(middle, "f" if -6 < middle.adjusted() < 15 else "e")
