"""The kinds of candidate. Each answers for itself, so that no other code has to ask which kind it is."""

from collections.abc import Hashable
from enum import StrEnum
from typing import Any, ClassVar, Self

from msgspec import to_builtins
from msgspec.structs import replace

from core.base.record import Record
from core.formula.lm_call import sides
from core.formula.syntax import without_backquotes
from core.text.numbers import DecimalMark
from core.worksheet.error_model import (
    NamedWeights,
    NoWeights,
    UnknownWeights,
    UnnamedWeights,
    Weighted,
    Weighting,
    Weights,
    WeightsRule,
)
from core.worksheet.family import Family, family_of_call
from core.worksheet.reported import Fitted

TABLE = "Table"  # Stands for the program of a table that any program, or a paper, could have printed.


class Measure(StrEnum):
    """The ways to give a fit."""

    RSS = "rss"
    SIGMA = "sigma"
    R2 = "r2"
    LOGLIK = "loglik"
    DEVIANCE = "minus2loglik"
    BIC = "bic"
    AIC = "aic"

    @property
    def is_criterion(self) -> bool:
        return self in (Measure.BIC, Measure.AIC)

    @property
    def is_likelihood(self) -> bool:
        """Whether it gives −2ℓ, and so goes with k and not with p."""
        return self.is_criterion or self in (Measure.LOGLIK, Measure.DEVIANCE)


MEASURE_NAMES = {
    Measure.RSS: "RSS",
    Measure.SIGMA: "residual standard error",
    Measure.R2: "R²",
    Measure.LOGLIK: "log-likelihood",
    Measure.DEVIANCE: "−2 × log-likelihood",
    Measure.BIC: "BIC",
    Measure.AIC: "AIC",
}


class Statement(StrEnum):
    """What only the user can know about typed or pasted figures, or about a column of weights."""

    ROWS = "rows"
    GAUSSIAN = "gaussian"
    PLAIN_R2 = "plain-r2"
    ONE_PROGRAM = "one-program"
    WEIGHTS = "weights"
    INTERCEPT = "intercept"
    NOT_REML = "not-reml"
    SAME_COUNT = "same-count"
    SAME_DATA = "same-data"
    SAME_MISSING = "same-missing"
    SAME_FAMILY = "same-family"
    WEIGHTS_ARE_TRIALS = "weights-are-trials"
    WEIGHTS_SOURCE = "weights-source"
    BIC_FORM = "bic-form"
    DF_IS_K = "df-is-k"
    SAME_FIXED_EFFECTS = "same-fixed-effects"

    @property
    def is_doubt(self) -> bool:
        """Whether it is asked only because a printout or a column of weights leaves it open."""
        return self not in ORDINARY_STATEMENTS


ORDINARY_STATEMENTS = (Statement.ROWS, Statement.GAUSSIAN, Statement.PLAIN_R2, Statement.ONE_PROGRAM)


class Evidence(Record):
    """One figure that was read from a printout."""

    figure: str  # Such as "n = 32 (29 residual degrees of freedom + 3 coefficients)".
    line: str  # The line it came from.


class PrintedFamily(Record):
    """What a printout shows of a binomial or count fit."""

    family: Family
    link: str = ""  # Empty if it is not shown.
    # For grouped trials, whose printed log-likelihood holds a constant that depends on the grouping.
    grouped_rows: int | None = None


class Printed(Record):
    """Where a pasted candidate came from."""

    program: str
    evidence: tuple[Evidence, ...] = ()
    # What the printed digits allow for the candidate's value; None for half a unit in its last digit.
    bounds: tuple[float, float] | None = None
    weighting: Weighting = NoWeights()
    doubts: tuple[Statement, ...] = ()  # What the printout leaves open.
    data: str = ""  # The table that the command names, if it is shown.
    subset: str = ""  # The rows that the command picks, if it is shown to pick any.
    minds_case: bool = False  # In this program, y and Y are two variables.
    discrete: PrintedFamily | None = None  # None unless it is known to be a binomial or count fit.
    fitted: Fitted = Fitted()
    reading: str = ""  # How the columns of its table were read, where the headings alone do not say.

    @property
    def origin(self) -> str:
        return "Pasted table" if self.program == TABLE else f"{self.program} printout"

    @property
    def facts(self) -> dict[str, object]:
        """What the printout adds to its candidate's figures. See `fingerprints.py`."""
        return {
            "bounds": [float(bound) for bound in self.bounds] if self.bounds else None,
            "weights": self.weighting.name if isinstance(self.weighting, NamedWeights) else None,
            "unnamed weights": True if isinstance(self.weighting, UnnamedWeights) else None,
            "unweighted": True if isinstance(self.weighting, NoWeights) else None,
            "family": self.discrete.family if self.discrete else None,
            "grouped rows": self.discrete.grouped_rows if self.discrete else None,
            "fitted": to_builtins(self.fitted) or None,
        }

    def retyped(self) -> "Printed":
        """What still holds of the fit once its figure is the user's own."""
        weighting = self.weighting if isinstance(self.weighting, Weighted) else UnknownWeights()
        return replace(self, program="", evidence=(), bounds=None, weighting=weighting)

    def settled(self, doubt: Statement) -> "Printed":
        """Without a doubt that the user's own figure has answered."""
        return replace(self, doubts=tuple(other for other in self.doubts if other is not doubt))


class TypedCandidate(Record, tag="typed"):
    """A fit that was made elsewhere. Its figures stay text, so half-typed input and the 0 of 0.90 survive."""

    id: int
    name: str = ""
    response: str = ""
    n: str = ""
    count: str = ""  # p, with the intercept and without the variance; k beside a likelihood.
    measure: Measure = Measure.RSS
    value: str = ""
    exact: bool = False  # The user says that `value` was not rounded.
    printed: Printed | None = None
    # The other figures in its row of a table, such as ℓ and AIC beside a BIC. They check it.
    others: tuple[tuple[Measure, str], ...] = ()

    @property
    def label(self) -> str:
        """What sentences and tables call it."""
        return self.name.strip()

    label_for_scripts = label

    @property
    def is_blank(self) -> bool:
        """Whether it holds nothing of the user's."""
        return _is_made_up(self.name) and not (self.count + self.value).strip()

    @property
    def figures(self) -> dict[Measure, str]:
        """Every figure that it has for its fit."""
        return {**dict(self.others), self.measure: self.value}

    @property
    def has_reported_k(self) -> bool:
        """Whether its k is a program's own, which may be a fraction."""
        return self.measure.is_criterion or (self.measure.is_likelihood and self.printed is not None)

    def decimal_mark(self, figure: str, worksheets: DecimalMark) -> DecimalMark:
        """A printout's figure was rewritten with a decimal point, unless its comma could mean either."""
        is_printed = self.others or (self.printed and self.printed.program)
        return "." if is_printed and "," not in figure else worksheets

    @property
    def discrete(self) -> PrintedFamily | None:
        """Its family, if it was pasted as a binomial or count fit and its figure is still a likelihood."""
        return self.printed.discrete if self.printed and self.measure.is_likelihood else None

    @property
    def statements(self) -> set[Statement]:
        """What step 1 asks the user to confirm because of it, apart from a printout's doubts."""
        if self.discrete and self.printed and self.printed.program:
            return {Statement.ROWS}  # The printout settles how k and the likelihood were counted.
        if self.measure.is_likelihood:
            return {Statement.ROWS, Statement.ONE_PROGRAM}
        if self.measure is Measure.R2:
            return {Statement.ROWS, Statement.GAUSSIAN, Statement.PLAIN_R2}
        return {Statement.ROWS, Statement.GAUSSIAN}

    @property
    def shows_weights(self) -> bool:
        """Whether step 1 can see for itself which weights the fit has."""
        return self.printed is not None and isinstance(self.printed.weighting, NoWeights | NamedWeights)

    @property
    def subject(self) -> Hashable:
        """What the user's confirmations are about. They are cleared when it changes."""
        printed = self.printed or Printed("")
        left_open = printed.doubts, printed.data, printed.subset
        # A BIC is ranked without n, so typing n only fills in the steps. Step 1 checks it for itself.
        n = None if self.measure is Measure.BIC else self.n.strip()
        return self.id, n, response_key(self.response), left_open, self.measure.is_criterion

    @property
    def facts(self) -> dict[str, object]:
        """What a student's answers about it depend on. See `fingerprints.py`."""
        return {
            "response": self.response.strip(),
            "n": self.n.strip(),
            "count": self.count.strip(),
            "measure": self.measure.value,
            "value": self.value.strip(),
            "exact": self.exact,
            "other figures": sorted(self.others) or None,
            **(self.printed.facts if self.printed else {}),
        }

    def with_field(self, field: str, value: object) -> Self:
        """A figure that the user changes is no longer the printout's."""
        new = replace(self, **{field: value})
        if field == "measure" and new.measure in dict(self.others):  # Its row has that figure too.
            others = tuple((m, text) for m, text in self.figures.items() if m is not value and text.strip())
            return replace(new, value=self.figures[new.measure], others=others)
        if field == "measure":
            new = replace(new, others=())
        if field in ("value", "measure"):
            return replace(new, exact=False, printed=self.printed.retyped() if self.printed else None)
        if field == "count" and self.printed:
            return replace(new, printed=self.printed.settled(Statement.INTERCEPT).settled(Statement.DF_IS_K))
        return new

    def next_row(self) -> "TypedCandidate":
        """A candidate to fill in, on the same observations."""
        return TypedCandidate(0, response=self.response, n=self.n, measure=self.measure)

    def duplicated(self) -> Self:
        return self


class DataCandidate(Record):
    """What every candidate that is fitted to the worksheet's table has in common."""

    id: int
    name: str = ""  # The user's own. When empty, `worded` is the name, or else the formula.
    formula: str = ""
    searched: bool = False  # A subset search picked it.
    worded: str = ""  # A name in words, which the window rewrites as the candidate changes.
    weights: Weights | WeightsRule = WeightsRule.WORKSHEET

    has_family_choice: ClassVar[bool] = False  # Without one, it is fitted by least squares.
    opens_at_figure: ClassVar[bool] = False  # An example that holds one starts on the Fits tab.
    printed: ClassVar[None] = None
    shows_weights: ClassVar[bool] = True

    @property
    def stated_family(self) -> Family | None:
        """The family that it is fitted with. None if the response chooses."""
        return Family.GAUSSIAN

    @property
    def label(self) -> str:
        return self.name.strip() or self.worded or without_backquotes(self._spelled_out)

    @property
    def label_for_scripts(self) -> str:
        """One that goes by its formula has that just as it was given."""
        return self.name.strip() or self.worded or self._spelled_out

    @property
    def _spelled_out(self) -> str:
        """The formula, with any weights of its own, since they can be all that tells two candidates apart."""
        if self.weights is WeightsRule.WORKSHEET or not self.formula:
            return self.formula
        own = self.weights_beside(None)
        return f"{self.formula} (weights {own.label})" if own else f"{self.formula} (unweighted)"

    def weights_beside(self, worksheets: Weights | None) -> Weights | None:
        """The weights that it is fitted with, given the worksheet's."""
        if isinstance(self.weights, Weights):
            return self.weights
        return worksheets if self.weights is WeightsRule.WORKSHEET else None

    @property
    def is_blank(self) -> bool:
        return _is_made_up(self.name) and not self.formula.strip()

    @property
    def statements(self) -> set[Statement]:
        return set()  # The worksheet checks everything itself.

    @property
    def subject(self) -> Hashable:
        return self.id, self.formula, self.weights

    def with_field(self, field: str, value: Any) -> Self:
        return replace(self, **{field: value})

    def next_row(self) -> Self:
        return type(self)(0, formula=f"{sides(self.formula)[0]} ~ ")

    def duplicated(self) -> Self:
        """The copy has no name of its own, so that its name follows the edit to come."""
        return replace(self, name="") if self.formula else self


class FormulaCandidate(DataCandidate, tag="formula"):
    """A linear or generalized linear model, written as an R formula."""

    family: Family | None = None  # None lets the response choose it.

    has_family_choice: ClassVar[bool] = True

    @property
    def facts(self) -> dict[str, object]:
        """What a student's answers about it depend on. See `fingerprints.py`."""
        return {"formula": self.formula.strip(), "family": self.family}

    def next_row(self) -> Self:
        return replace(super().next_row(), family=self.stated_family)

    @property
    def stated_family(self) -> Family | None:
        """The one that was chosen, or that a pasted call names. None if the response chooses."""
        return self.family or family_of_call(self.formula)

    def with_field(self, field: str, value: Any) -> Self:
        """A pasted call brings its own family, in place of the one that was chosen."""
        new = super().with_field(field, value)
        return replace(new, family=None) if field == "formula" and family_of_call(new.formula) else new


class CurveCandidate(DataCandidate, tag="curve"):
    """A nonlinear model, written as an equation with named parameters."""

    opens_at_figure: ClassVar[bool] = True

    @property
    def facts(self) -> dict[str, object]:
        """What a student's answers about it depend on. See `fingerprints.py`."""
        return {"curve": self.formula.strip()}


Candidate = TypedCandidate | FormulaCandidate | CurveCandidate


def spelling(name: str) -> str:
    """A name or an expression without its spaces and R's backquotes."""
    return "".join(name.replace("`", "").split())


def response_key(response: str) -> str:
    """Responses are matched by their spelling, ignoring case."""
    return spelling(response).casefold()


def _is_made_up(name: str) -> bool:
    """Whether a name is empty, or one that the worksheet gave, such as Model 2."""
    return not name or name.removeprefix("Model ").isdigit()
