"""The weights that the user chooses, and what is known about the weights of a fit."""

from enum import StrEnum
from typing import Literal

from core.base.record import Record


class Weights(Record):
    """Precision weights: a column raised to a power, so w, 1/x or 1/x²."""

    column: str
    power: Literal[1, -1, -2] = 1

    @property
    def label(self) -> str:
        return {1: "{}", -1: "1/{}", -2: "1/{}²"}[self.power].format(self.column)


class WeightsRule(StrEnum):
    """What a candidate uses if it has no weights of its own."""

    WORKSHEET = "worksheet"  # The worksheet's weights, if it has any.
    NONE = "none"


class NoWeights(Record, tag="none"):
    """The fit is known to be unweighted."""


class NamedWeights(Record, tag="named"):
    """The fit is weighted by a column or an expression, such as 1/x."""

    name: str


class UnnamedWeights(Record, tag="unnamed"):
    """The fit is weighted, but its printout does not say by what."""


class UnknownWeights(Record, tag="unknown"):
    """Only the user knows whether the fit is weighted."""


Weighted = NamedWeights | UnnamedWeights
Weighting = NoWeights | Weighted | UnknownWeights


def weighted_by(name: str | None) -> NamedWeights | NoWeights:
    """For a source that always names its weights, so that no name means no weights."""
    return NamedWeights(name) if name else NoWeights()
