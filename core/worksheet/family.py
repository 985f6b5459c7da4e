"""The families: the ways in which a response can scatter around its mean.

Each is declared once, here. Other code asks the declaration, and never which family it has.
"""

from enum import Enum, StrEnum, auto
from typing import NamedTuple

from core.base.record import Value
from core.formula.lm_call import family_name


class Gives(Enum):
    """What a likelihood gives to each outcome. Only likelihoods that give the same can be ranked."""

    DENSITY = auto()  # It changes with the units.
    PROBABILITY = auto()


class Responses(Enum):
    """What a family explains. A worksheet's formulas can mix the families that explain the same."""

    MEASUREMENTS = auto()
    YES_NO = auto()  # One trial a row, or grouped trials.
    COUNTS = auto()


class ExtraParameter(NamedTuple):
    """Something that a fit estimates besides its coefficients, and that k counts."""

    name: str  # After "the", in a sentence.
    meaning: str = ""  # A sentence for the table of parameters.
    at_limit: str = ""  # The same, for when it has no finite estimate.


ERROR_VARIANCE = ExtraParameter("error variance")


class Likelihood(Value, kw_only=True):
    """All that the worksheet knows of a family, but for its mathematics in `glm/distributions.py`."""

    key: str  # In files, JSON and options.
    label: str  # Inside a sentence.
    choice: str  # In the window's list.
    gives: Gives
    responses: Responses
    link: str  # Of its fits here, and of other programs' unless they are told otherwise.
    extra_parameters: tuple[ExtraParameter, ...] = ()
    # A sentence and the formula for ℓ, in the markup of `say`. Least squares has a derivation of its own.
    explanation: tuple[str, str] | None = None
    by_least_squares: bool = False
    usual_name: str = ""  # Of a regression with this family and its link, if it has one.
    ratio: str = ""  # What the exponential of a coefficient is called.
    wider: str = ""  # The key of the family to try when the outcomes vary more than this one allows.


class Family(StrEnum):
    """A likelihood under the key that it is saved by."""

    likelihood: Likelihood

    def __new__(cls, likelihood: Likelihood) -> "Family":
        family = str.__new__(cls, likelihood.key)
        family._value_, family.likelihood = likelihood.key, likelihood
        return family

    GAUSSIAN = Likelihood(
        key="gaussian",
        label="Gaussian",
        choice="Gaussian",
        gives=Gives.DENSITY,
        responses=Responses.MEASUREMENTS,
        link="identity",
        extra_parameters=(ERROR_VARIANCE,),
        by_least_squares=True,
    )
    BINOMIAL = Likelihood(
        key="binomial",
        label="binomial",
        choice="Binomial (yes/no)",
        gives=Gives.PROBABILITY,
        responses=Responses.YES_NO,
        link="logit",
        explanation=(
            "In a binomial fit, each trial has *y* = 1 for the event and 0 otherwise. "
            "The fit gives the event the probability *μ*:",
            "*ℓ* = Σ [*y* ln *μ* + (1 − *y*) ln(1 − *μ*)]",
        ),
        usual_name="logistic",
        ratio="Odds ratio",
    )
    POISSON = Likelihood(
        key="poisson",
        label="Poisson",
        choice="Poisson (counts)",
        gives=Gives.PROBABILITY,
        responses=Responses.COUNTS,
        link="log",
        explanation=(
            "In a Poisson fit, each count *y* has the fitted mean *μ*:",
            "*ℓ* = Σ [*y* ln *μ* − *μ* − ln *y*!]",
        ),
        ratio="Rate ratio",
        wider="negative-binomial",
    )
    NEGATIVE_BINOMIAL = Likelihood(
        key="negative-binomial",
        label="negative binomial",
        choice="Negative binomial",
        gives=Gives.PROBABILITY,
        responses=Responses.COUNTS,
        link="log",
        ratio="Rate ratio",
        extra_parameters=(
            ExtraParameter(
                "dispersion θ",
                meaning="The variance is μ + μ² / θ, so a smaller θ means more scatter.",
                at_limit="θ has no finite estimate: the counts vary no more than Poisson allows.",
            ),
        ),
        explanation=(
            "In a negative binomial fit, each count *y* has the fitted mean *μ*, "
            "and the variance *μ* + *μ*² / *θ*:",
            "*ℓ* = Σ [ln Γ(*y* + *θ*) − ln Γ(*θ*) − ln *y*! "
            "+ *θ* ln *θ* + *y* ln *μ* − (*y* + *θ*) ln(*μ* + *θ*)]",
        ),
    )

    @property
    def label(self) -> str:
        return self.likelihood.label

    @property
    def usual_link(self) -> str:
        return self.likelihood.link

    @property
    def is_least_squares(self) -> bool:
        return self.likelihood.by_least_squares

    @property
    def is_discrete(self) -> bool:
        return self.likelihood.gives is Gives.PROBABILITY

    @property
    def is_for_counts(self) -> bool:
        return self.likelihood.responses is Responses.COUNTS

    @property
    def is_for_yes_no(self) -> bool:
        return self.likelihood.responses is Responses.YES_NO

    @property
    def wider(self) -> "Family | None":
        return family_named(self.likelihood.wider)


def family_named(key: str | None) -> Family | None:
    """None if no family has that key."""
    return next((family for family in Family if family == key), None)


def family_of_call(text: str) -> Family | None:
    """The family of a call such as lm(y ~ x) or glm(y ~ x, poisson). None for a bare formula."""
    return family_named(family_name(text))
