"""What a worksheet assumes about the errors of its fits: their weights, and their error model.

The errors have the covariance σ² V(θ). Each kind's words are declared here, and its V in
`core/fitting/covariance.py`.
"""

from enum import StrEnum
from typing import Literal

from core.base.record import Record, Value
from core.formula.syntax import without_backquotes
from core.text.phrases import clipped, listed
from core.worksheet.family import ERROR_VARIANCE, ExtraParameter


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


class Assumption(Value, kw_only=True):
    """In each phrase, {} stands for the columns or the expression that the errors follow."""

    key: str  # In files and JSON, and the name of the option.
    choice: str  # In the window's list.
    preposition: str = ""  # Before the window's list of columns.
    described: str  # After "The errors are".
    meaning: str = ""  # A sentence on what V is, and so on what θ means.
    extra_parameters: tuple[ExtraParameter, ...] = (ERROR_VARIANCE,)
    allowance: str = ""  # After "Allow for".
    ruled_out_by: str = ""  # After "only if": the assumption under which it is not needed.


class ErrorKind(StrEnum):
    """An assumption under the key that it is saved by."""

    assumption: Assumption

    def __new__(cls, assumption: Assumption) -> "ErrorKind":
        kind = str.__new__(cls, assumption.key)
        kind._value_, kind.assumption = assumption.key, assumption
        return kind

    INDEPENDENT = Assumption(key="independent", choice="Independent", described="independent")
    RELATED = Assumption(
        key="related",
        choice="Related rows",
        preposition="within",
        described="related within each {}",
        meaning="The rows of one {} share an error, whose variance is θ times that of a row's own error.",
        extra_parameters=(ERROR_VARIANCE, ExtraParameter("variance between groups θ")),
        allowance="related rows",
        ruled_out_by="the rows are independent",
    )
    RUNS = Assumption(
        key="runs",
        choice="Runs",
        preposition="within",
        described="in runs within each {}",
        meaning="Each error has the correlation θ with the one before it, θ² with the one before that, "
        "and so on.",
        extra_parameters=(ERROR_VARIANCE, ExtraParameter("correlation θ")),
        allowance="runs",
        ruled_out_by="neighboring rows are independent",
    )
    SPREAD = Assumption(
        key="spread",
        choice="Changing spread",
        preposition="along",
        described="independent, with a spread that changes along {}",
        meaning="A row's standard deviation is σ exp(θz), where z is {} less its lowest value.",
        extra_parameters=(ERROR_VARIANCE, ExtraParameter("change in spread θ")),
        allowance="changing spread",
        ruled_out_by="the spread is the same everywhere",
    )
    ERROR_BARS = Assumption(
        key="error-bars",
        choice="Known error bars",
        preposition="from",
        described="independent, with the known error bars {}",
        meaning="Each error bar is taken as that row's true standard deviation, so no variance is estimated.",
        extra_parameters=(),
    )


class ErrorModel(Record):
    """One kind of errors, with what they follow in the table."""

    kind: ErrorKind = ErrorKind.INDEPENDENT
    columns: tuple[str, ...] = ()  # The error bars, or the groups. Several are crossed, as in arm:mouse.
    along: str = ""  # For a spread: an expression, as a formula spells it.

    def __post_init__(self) -> None:
        if (self.kind is ErrorKind.RELATED and not self.columns) or (
            self.has_bars and len(self.columns) != 1
        ):
            raise ValueError(f"the error model {self.kind} has the wrong number of columns")

    @property
    def is_independent(self) -> bool:
        return self.kind is ErrorKind.INDEPENDENT

    @property
    def has_bars(self) -> bool:
        return self.kind is ErrorKind.ERROR_BARS

    @property
    def source(self) -> str:
        """What the errors follow, as the command line's option takes it."""
        return self.along or ":".join(self.columns)

    @property
    def subject(self) -> str:
        """The same, for a sentence."""
        return clipped(without_backquotes(self.along), 60) or listed(map(clipped, self.columns))

    @property
    def described(self) -> str:
        """What follows "The errors are"."""
        if self.kind is ErrorKind.RUNS and not self.columns:
            return "in runs, in the order of the rows"
        return self.kind.assumption.described.format(self.subject)

    @property
    def meaning(self) -> str:
        return self.kind.assumption.meaning.format(self.subject)


INDEPENDENT = ErrorModel()
