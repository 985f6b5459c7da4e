"""What one check of the assumptions found."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from enum import StrEnum

from core.base.findings import Code, Finding, Severity
from core.base.record import Value
from core.fitting.fit import Fit
from core.worksheet.error_model import ErrorModel

CLEAR_GAIN = 6  # A fall in BIC of this much is strong evidence.
# Kass and Raftery (1995), reworded so that "positive" and "negative" only ever mean the sign.
_BANDS = ((2, "weak"), (6, "moderate"), (10, "strong"))


def band(lead: Decimal | float) -> str:
    """The word for the strength of a lead. One that has been lost is weak."""
    return next((word for limit, word in _BANDS if lead < limit), "very strong")


class Checked(StrEnum):
    """What a check looks for, by its name in JSON. The error models have the names of their kinds."""

    RELATED = "related"
    RUNS = "runs"
    SPREAD = "spread"
    ERROR_BARS = "error-bars"
    CONSTANT = "constant"
    REPLICATES = "replicates"
    ONE_ROW = "one-row"
    OVERDISPERSION = "overdispersion"


class Reranking(Value):
    """The same candidates, under another error model."""

    best: Fit
    above_lowest: Mapping[int, float]  # By candidate id.
    theta: float  # The best candidate's.

    @property
    def lead(self) -> float:
        return self.lead_of(self.best)

    def lead_of(self, fit: Fit) -> float:
        """How far it lies below all the others. Negative if one of them is lower."""
        return min(d for id, d in self.above_lowest.items() if id != fit.id) - self.above_lowest[fit.id]


class Check(Value):
    """A check that was made. One that could not be made has no Check."""

    name: Checked
    label: str  # A few words, for the line of checks.
    failed: bool
    findings: tuple[Finding, ...]  # They explain it. They are cautions if it changes the verdict.
    errors: ErrorModel | None = None  # The error model that it tried.
    gain: float | None = None  # How far that, or a yardstick, lowers the lowest BIC.
    reranking: Reranking | None = None
    # What it does to the verdict, if anything.
    smaller_lead: float | None = None  # The word for the strength comes from this lead.
    reverses: bool = False  # The winner holds only if the assumption does.

    @property
    def cautions(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.severity is Severity.CAUTION)

    @property
    def is_missed_yardstick(self) -> bool:
        return self.failed and self.name in (Checked.CONSTANT, Checked.REPLICATES)

    @property
    def explanation(self) -> str:
        return " ".join(f"{finding.problem} {finding.remedy}".strip() for finding in self.findings)


def assumed_in_place_of(errors: ErrorModel, fit: Fit) -> str:
    """A clause on what a fit assumes, where a check tries these errors."""
    if fit.errors:
        return f"the errors are {fit.errors.model.described}"
    return errors.kind.assumption.ruled_out_by


def passed(name: Checked, label: str, explanation: str, gain: float | None = None) -> Check:
    """A check that leaves the verdict as it is."""
    return Check(name, label, False, (Finding(Code.ASSUMPTION, Severity.NOTE, explanation),), gain=gain)


def gravest_first(checks: Sequence[Check]) -> list[Check]:
    """Among equals, the one that lowers the BIC most comes first."""
    return sorted(
        checks, key=lambda c: (not c.reverses, not c.cautions, not c.failed, c.gain is None, -(c.gain or 0))
    )


def one_of_each(checks: Sequence[Check]) -> list[Check]:
    """For the line of checks: where several columns were tried, the one with the gravest result."""
    gravest = {check.name: check for check in reversed(gravest_first(checks))}
    return [gravest[name] for name in Checked if name in gravest]
