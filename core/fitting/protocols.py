"""The seam between a kind of fit and everything else. Plots, reports and the four steps see only these."""

from collections.abc import Callable, Hashable, Sequence
from math import inf, nan, sqrt
from typing import Any, NamedTuple, Protocol

from core.base.findings import Finding
from core.fitting.covariance import Covariance, Related, Tangent
from core.fitting.fit import Fit, Nesting
from core.fitting.linear.design import Design
from core.fitting.omissions import Omissions
from core.fitting.rows import Sample
from core.formula.cells import Cells, Floats, Indices
from core.formula.terms import Variable
from core.tables.table import Column

Z_95 = 1.959963984540054  # The normal 97.5% point. Its square is the 95% point of χ²₁.
MOST_GROUP_EQUATIONS = 24  # With more groups than this, one general equation reads better.


class Noise(NamedTuple):
    """The σ that a least-squares fit's standard errors are scaled by."""

    sigma: float
    freedom: float  # Infinite if σ is known.

    @classmethod
    def around(cls, rss: float, freedom: int, is_known: bool) -> "Noise":
        return cls(1.0, inf) if is_known else cls(sqrt(rss / freedom) if freedom > 0 else nan, freedom)

    @property
    def t(self) -> float:
        """The two-sided 95% point of Student's t."""
        if self.freedom == inf:
            return Z_95
        from scipy.special import stdtrit  # Slow to load, and needed only when an interval is shown.

        return float(stdtrit(self.freedom, 0.975))


def noise_of_each(
    usual: Noise, rss: float, count: int, covariance: Covariance | None, slopes: Callable[[], Floats]
) -> list[Noise]:
    """For each of `count` coefficients. `slopes` gives their unweighted columns.

    If q columns are constant within G related groups, the groups are all that those coefficients have to go
    by. They get G − q degrees of freedom, and G / (G − q) times the variance. With groups of one size, that
    is exactly the t interval of the groups' means.
    """
    if covariance and isinstance(related := covariance.pattern, Related):
        is_between, groups = related.is_constant(slopes()), len(related.sizes)
        if (freedom := groups - int(is_between.sum())) > 0:
            between = Noise(sqrt(rss / len(related.groups) * groups / freedom), freedom)
            return [between if each else usual for each in is_between]
    return [usual] * count


def widest(noises: Sequence[Noise]) -> Noise:
    """The one for a band, which rests on all the coefficients."""
    return min(noises, key=lambda each: each.freedom)


class Derived(NamedTuple):
    """A function of one parameter that only rises or only falls, so that it takes that one's interval."""

    name: str  # Such as "Half-life".
    of: Callable[[Floats], Floats]
    rises: bool


class Coefficient(NamedTuple):
    """One estimated parameter."""

    name: str  # As R or the equation spells it, such as Vmax[treated]. It is the key in JSON.
    label: str  # For people, such as Vmax. It leaves out the group.
    estimate: float | None  # None if it is aliased, or the data do not determine it.
    standard_error: float | None
    remark: str = ""  # A sentence that stands in place of a missing estimate or standard error.
    lower: float = -inf  # Its bounds, which an open interval runs toward.
    upper: float = inf
    derived: Derived | None = None
    # For a curve's parameter that has a value in each group: the column that makes them, and its own.
    grouping: str = ""
    group: str = ""


class Interval(NamedTuple):
    """A parameter's 95% interval. An end is None where it is open, or where there is nothing to estimate.

    It is NaN where overflow stopped the search for it, so that it may or may not be open.
    """

    low: float | None
    high: float | None


class Band(NamedTuple):
    """The 95% limits of the fitted mean, for some rows. They are NaN where the model has no value."""

    low: Floats
    high: Floats


class FittedEquation(NamedTuple):
    """A model with its estimates written in."""

    group: str  # The level that it is for, such as "treated"; empty if it is for all rows.
    text: str  # Such as "rate = 212.7 * conc / (0.06412 + conc)".


class Unpredictable(NamedTuple):
    """The training rows cannot determine a prediction for some held-out row."""

    reason: str  # A sentence.


class Overdispersion(NamedTuple):
    """How much more the outcomes vary than their family allows."""

    ratio: float  # Pearson's χ² over its degrees of freedom: about 1 if the family's variance is right.
    is_clear: bool  # Whether to say so.


class Specification(Hashable, Protocol):
    """What a candidate's text means for one table, before anything is fitted."""

    @property
    def response(self) -> Variable: ...

    @property
    def columns(self) -> tuple[Column, ...]:
        """Every column that the fit reads."""

    @property
    def predictor_columns(self) -> tuple[Column, ...]:
        """Those that a prediction needs."""

    @property
    def needs(self) -> tuple[Column, ...]:
        """The fit cannot use a row where one of these is missing."""

    @property
    def factor_columns(self) -> tuple[Column, ...]:
        """The predictors that it takes as levels, so that it has no prediction between their values."""

    @property
    def cautions(self) -> tuple[Finding, ...]: ...


class FittedModel(Protocol):
    """One candidate, fitted to the shared rows."""

    @property
    def specification(self) -> Specification: ...

    @property
    def sample(self) -> Sample: ...

    @property
    def notes(self) -> Sequence[Finding]:
        """What the user should know about this fit."""

    @property
    def nbytes(self) -> int:
        """About how much memory it holds."""

    @property
    def design(self) -> Design | None:
        """Its columns, if it is a formula."""

    @property
    def noise(self) -> Noise | None:
        """The σ that its band is scaled by. Only a least-squares fit has one."""

    def summary(self) -> Fit:
        """All that the four steps need. The candidate's id and name are filled in afterwards."""

    def coefficients(self) -> tuple[Coefficient, ...]: ...

    def intervals(self) -> tuple[Interval, ...]:
        """One for each coefficient, in order. They can be slow, so ask only when they are shown."""

    def equations(self, digits: int | None) -> tuple[FittedEquation, ...]:
        """With at least this many digits, and as many more as give the fit. With None, all of them.

        There is one for each group where that reads better. An undetermined parameter keeps its name.
        """

    def predict(self, cells: Cells) -> Floats:
        """On the scale of the response."""

    def band(self, cells: Cells) -> Band:
        """Around `predict`."""

    def residuals(self) -> Floats:
        """For each row in use, scaled so that all should be independent and have about the same spread."""

    def omissions(self, positions: Indices) -> Omissions:
        """The fit without each of these rows in turn. Only a least-squares fit is asked."""

    def tangent(self) -> Tangent:
        """Only a least-squares fit is asked."""

    def overdispersion(self) -> Overdispersion | None:
        """None where it cannot be measured, as for least squares, which estimates its variance."""

    def contains(self, simpler: "FittedModel") -> Nesting:
        """Whether that model of the same response, rows, weights and family is a special case of this."""

    def meaning(self) -> list[str]:
        """Sentences on what it is and what its letters stand for, where more is known than its text shows."""


class Fitter(Protocol):
    """Fits one kind of candidate to one sample. Each method takes a batch, so one pass can serve them all.

    It is only ever given its own kind's specifications and models, and it answers in their order.
    """

    def __init__(self, sample: Sample) -> None: ...

    def fit(self, specifications: Sequence[Any]) -> Sequence[FittedModel | Finding]:
        """A finding says why that candidate cannot be fitted."""

    def held_out_losses(self, models: Sequence[Any], folds: Indices) -> Sequence[Floats | Unpredictable]:
        """Each fold's total loss, when it is predicted from the others. `folds` has each row's fold."""

    def suspects(self, models: Sequence[Any]) -> Indices:
        """The positions of the rows that may be wild in any of the models."""
