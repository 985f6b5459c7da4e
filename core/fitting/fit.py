"""The summary that every candidate becomes, so that the four steps never ask where it came from."""

from decimal import Decimal
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from msgspec import field
from msgspec.structs import astuple, replace

from core.base.record import Keyed, Value
from core.fitting.scale import Scale
from core.text.digits import Number, significant
from core.text.numbers import exact, ln
from core.worksheet.candidates import Measure
from core.worksheet.error_model import ErrorModel, UnknownWeights, Weighted, Weighting
from core.worksheet.family import ExtraParameter, Family

if TYPE_CHECKING:
    from core.fitting.observed import Observed  # Loads numpy.

LN_2PI_PLUS_1 = Decimal("2.837877066409345483560659473")


class Counting(NamedTuple):
    """The words that go with a fit's `terms`."""

    noun: str  # What a term is counted in.
    free_noun: str  # One that adds nothing to the others, and so costs nothing.
    rule: str  # A sentence on what is easy to miscount.
    instruction: str  # How a student should count. It has no full stop, since more may follow.
    by_parameter: bool  # Each term is a named parameter, so none is an intercept, and none is left unlisted.


COEFFICIENTS = Counting(
    noun="coefficient",
    free_noun="aliased column",
    rule="A factor costs one coefficient for each level after its first.",
    instruction="Count the coefficients",
    by_parameter=False,
)
NAMED_PARAMETERS = Counting(
    noun="estimated parameter",
    free_noun="redundant value",
    rule="In a curve, a parameter with groups costs one for each group, and a fixed one costs nothing.",
    instruction="Count the curve's parameters: once for each group that has its own, and not if fixed",
    by_parameter=True,
)


class Nesting(Enum):
    """Whether the simpler of two models is a special case of the larger."""

    NESTED = auto()
    NOT_NESTED = auto()
    UNKNOWN = auto()


class Basis(Enum):
    """What `Fit.value` holds. Figures from elsewhere can be ranked only on one basis."""

    RSS = "RSS"
    R2 = "R²"  # The value is 1 − R², which is RSS / TSS.
    LIKELIHOOD = "a log-likelihood"  # The value is −2ℓ.


class Term(Value):
    """A line in the parameter count."""

    label: str
    coefficients: int
    aliased: int = 0  # Columns that add nothing to the ones before them, and so cost nothing.


class FittedErrors(Value):
    """An error model's share in one fit: the parts of its −2ℓ, before any change of scale."""

    model: ErrorModel
    rss: Decimal  # Of the weighted and whitened rows: RSS*, or χ² with error bars.
    theta: float | None  # None with error bars.
    log_determinant: Decimal  # ln |V|
    weights_part: Decimal  # −Σ ln w

    def own_part(self, n: int) -> Decimal:
        """The part that comes from `rss`."""
        return self.rss + n * (LN_2PI_PLUS_1 - 1) if self.model.has_bars else gaussian_deviance(n, self.rss)

    def deviance(self, n: int) -> Decimal:
        return self.own_part(n) + self.log_determinant + self.weights_part


class Fit(Keyed, kw_only=True):
    """One candidate's figures. They are decimals, since at n = 10¹² a float's last digit would show."""

    id: int = 0
    name: str = ""
    response: str = ""
    n: int
    p: int | None  # The coefficients; None where only k was given.
    k: Number  # All estimated parameters, with any error variance. Only a reported one can be a fraction.
    # Which of "k" and "n" a reported BIC came without. Such a k is held as 0, and such an n as 1, so there is
    # no penalty and `value` is the BIC itself. The fit is then ranked like any other, but has no −2ℓ.
    lacks: tuple[str, ...] = ()
    family: Family | None = Family.GAUSSIAN  # None if it is unknown, as for a typed log-likelihood.
    printed_link: str = ""  # Of a pasted binomial or count fit, if it is shown.
    grouped_rows: int | None = None  # Of pasted grouped trials, whose −2ℓ holds the grouping's constant.
    basis: Basis
    value: Decimal
    origin: str = "Typed"
    given: tuple[Measure, Decimal] | None = None  # The figure as given; None for a fit to data.
    bounds: tuple[Decimal, Decimal] | None = None  # What the last digit given allows for `value`.
    rounded: bool = False  # Whether `bounds` limit the verdict, or only earn a caution.
    weighting: Weighting = field(default_factory=UnknownWeights)
    log_weights: float | None = 0.0  # Σ ln w; None where it is unknown.
    weighted_by_response: bool = False  # From data: as with 1/y².
    scale: Scale | None = None  # None unless the worksheet has a common scale.
    observed: "Observed | None" = None  # From data: the values it explains.
    terms: tuple[Term, ...] = ()  # From data: the intercept and each term.
    tss: float | None = None  # From data: about the (weighted) mean.
    searched: bool = False
    counting: Counting = COEFFICIENTS
    is_own_search: bool = False  # It places a peak or a knot, or picks a frequency.
    is_iterative: bool = False  # It was found by a search, which stops just short of the very best fit.
    shortfall: float = 0.0  # How far −2ℓ may lie above a limit that rounding kept the search from.
    is_limit: bool = False  # With separation, −2ℓ is approached but never reached.
    errors: FittedErrors | None = None  # From data, unless they are independent. `value` is then −2ℓ.

    def identity(self) -> object:
        return astuple(replace(self, observed=None))

    @property
    def from_data(self) -> bool:
        return self.given is None

    @property
    def known_n(self) -> int | None:
        return None if "n" in self.lacks else self.n

    @property
    def known_k(self) -> Number | None:
        return None if "k" in self.lacks else self.k

    @property
    def is_discrete(self) -> bool:
        """Whether its likelihood is known to be a probability, as that of counts is."""
        return self.family is not None and self.family.is_discrete

    @property
    def is_least_squares(self) -> bool:
        return self.family is not None and self.family.is_least_squares

    @property
    def glm_family(self) -> Family | None:
        """Its family, if that is known and is not fitted by least squares."""
        return None if self.is_least_squares else self.family

    @property
    def extra_parameters(self) -> tuple[ExtraParameter, ...]:
        """What k counts besides the coefficients. Empty where only k was given."""
        if self.errors:
            return self.errors.model.kind.assumption.extra_parameters
        return self.family.likelihood.extra_parameters if self.family else ()

    @property
    def rows(self) -> int:
        """The number of rows, which is less than n for grouped trials."""
        return len(self.observed.rows) if self.observed else self.grouped_rows or self.n

    @property
    def link(self) -> str:
        """The name of its link function; empty if that is unknown."""
        return self.family.usual_link if self.family and self.from_data else self.printed_link

    @property
    def measure(self) -> Measure:
        """How the fit is stated in a table or a sentence."""
        if self.given:
            return self.given[0]
        return Measure.RSS if self.basis is Basis.RSS else Measure.DEVIANCE

    def figure(self, digits: int = 6) -> Decimal:
        """The value of `measure`: as it was given, or else to this many digits."""
        return self.given[1] if self.given else significant(self.value, digits)

    @property
    def is_weighted(self) -> bool:
        """Whether it is known to have weights."""
        return isinstance(self.weighting, Weighted)

    @property
    def is_transformed(self) -> bool:
        """Whether its response is some g(y) that has been put on the scale of y."""
        return self.scale is not None and not self.scale.is_plain

    @property
    def scale_part(self) -> Decimal:
        """−2 Σ ln |g′(y)|, which puts −2ℓ on the common scale."""
        return -2 * exact(self.scale.log_slopes) if self.scale and self.scale.log_slopes else Decimal(0)

    @property
    def weights_part(self) -> Decimal:
        """−Σ ln w, or 0 where that is unknown."""
        return -exact(self.log_weights) if self.log_weights else Decimal(0)

    @property
    def rss(self) -> float | None:
        return float(self.value) if self.basis is Basis.RSS else None

    @property
    def deviance(self) -> Decimal | None:
        """−2ℓ on any common scale, or None where the figures give differences only."""
        if self.lacks:
            return None
        if self.basis is Basis.LIKELIHOOD:
            return self.value + self.scale_part if self.is_transformed else self.value
        if self.basis is Basis.R2 or self.log_weights is None:
            return None
        return gaussian_deviance(self.n, self.value) + self.weights_part + self.scale_part

    @property
    def bic(self) -> Decimal | None:
        deviance = self.value if self.lacks else self.deviance
        return None if deviance is None else deviance + penalty(self.k, self.n)

    def misfit(self, value: Decimal | None = None) -> Decimal:
        """−2ℓ, less the weights' part and, for R², the part of TSS; at another `value` if one is given."""
        value = self.value if value is None else value
        return (
            value if self.basis is Basis.LIKELIHOOD else gaussian_deviance(self.n, value)
        ) + self.scale_part


def gaussian_deviance(n: int, rss: Decimal) -> Decimal:
    """−2ℓ of an unweighted least-squares fit, as in R."""
    return n * (LN_2PI_PLUS_1 + ln(rss) - ln(n))


def penalty(k: Number, n: int) -> Decimal:
    return k * ln(n)
