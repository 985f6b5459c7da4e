"""A model as a printout gives it, and the candidate that it becomes."""

from collections.abc import Iterable

from msgspec import field
from msgspec.structs import replace

from core.base.findings import InputError
from core.base.record import Value
from core.printouts.routes import PrintedFigure, Route
from core.printouts.sizes import Size
from core.text.phrases import clipped, quoted
from core.worksheet.candidates import (
    MEASURE_NAMES,
    TABLE,
    Evidence,
    Measure,
    Printed,
    PrintedFamily,
    Statement,
    TypedCandidate,
)
from core.worksheet.error_model import NoWeights, UnknownWeights, Weighting
from core.worksheet.family import Family
from core.worksheet.reported import Fitted

_LONGEST_NAME = 60
_UNNAMED_ROW = "Model"
_INTERCEPTS = {"(Intercept)", "Intercept", "const", "(Constant)", "Constant", "_cons"}
_MINDING_CASE = {"R", "drc", "statsmodels", "lmfit", "gretl", "Stata", "MATLAB"}


class PrintedRows(Value):
    """What a printout shows of the rows that were fitted."""

    data: str = ""  # The table's name, if it is shown.
    subset: str = ""  # The condition or range that picked rows, if any is shown.
    dropped: bool = False  # Some were left out for missing values.
    unstable: bool = False  # Another fit may have had other data, even under the same name.

    def joined(self, other: "PrintedRows") -> "PrintedRows":
        """All that either of two printouts of one fit shows."""
        return PrintedRows(
            self.data or other.data,
            self.subset or other.subset,
            self.dropped or other.dropped,
            self.unstable or other.unstable,
        )

    def differ_from(self, other: "PrintedRows") -> bool:
        """Whether both printouts name their rows, and name other ones."""
        return bool(self.data and other.data) and (self.data, self.subset) != (other.data, other.subset)


class PrintedModel(Value):
    """One fit, with all that its printout shows."""

    program: str
    size: Size
    route: Route
    response: str = ""
    formula: str = ""  # As printed, or put together from the predictors.
    label: str = ""  # What the user called it in the program.
    weighting: Weighting = field(default_factory=NoWeights)
    rows: PrintedRows = PrintedRows()
    likelihood_doubts: tuple[Statement, ...] = ()  # What is left open about a log-likelihood and its k.
    discrete: PrintedFamily | None = None
    deviance: PrintedFigure | None = None  # R's residual deviance, by which its tables refer to a glm.
    flaw: str = ""  # Why its figures are not those of the maximum, if the paste shows that they are not.
    converged: bool = False  # Its printout shows that they are.
    fitted: Fitted = field(default_factory=Fitted)
    others: tuple[tuple[Measure, str], ...] = ()  # As in `TypedCandidate`.
    reading: str = ""  # As in `Printed`.

    @property
    def name(self) -> str:
        """What the candidate will be called."""
        unnamed = _UNNAMED_ROW if self.program == TABLE else f"{self.program} fit"
        name = clipped(self.label or self.formula or unnamed, _LONGEST_NAME)
        if self.label or not self.discrete:
            return name
        # One formula is often fitted with both count families, or with several links.
        family, link = self.discrete.family, self.discrete.link
        if family is Family.NEGATIVE_BINOMIAL:
            name += f", {family.label}"
        return name if link in ("", family.usual_link) else f"{name}, {link} link"

    @property
    def n(self) -> int | None:
        """The number of observations, or None if the user must be asked for it."""
        return self.size.n

    @property
    def needs_n(self) -> bool:
        """Whether it cannot be ranked until the user gives n. A BIC can."""
        return self.n is None and self.route.measure is not Measure.BIC

    @property
    def figures(self) -> dict[Measure, str]:
        return {self.route.measure: self.route.value, **dict(self.others)}

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        """For n, then p (or k), then the RSS (or log-likelihood). An n that is not printed has no line."""
        others = (Evidence(f"{MEASURE_NAMES[measure]} = {text}", "") for measure, text in self.others)
        return self.size.of_n, self.size.of_count, self.route.evidence, *others

    @property
    def grouped_rows(self) -> int | None:
        """The number of rows, if each is a group of trials."""
        return self.discrete.grouped_rows if self.discrete else None

    def allows(self, n: int) -> bool:
        """Whether the printout leaves room for this number of observations."""
        return self.n in (None, n) or (self.size.assumed and self.n == n + 1)

    def candidate(self, n: int | None = None) -> TypedCandidate:
        """The model as a worksheet holds it. `n` is used only if the printout does not show one."""
        size = self.size if n is None else self.size.given(n)
        if size.n is None and self.grouped_rows:
            raise InputError(
                f"{quoted(self.name)} is printed with its rows, not its trials. Give the number of trials."
            )
        if size.n is None and self.needs_n:
            raise InputError(
                f"The printout does not show n for {quoted(self.name)}. Give the number of observations."
            )
        return TypedCandidate(
            0,
            self.name if self.name != _UNNAMED_ROW else "",  # The worksheet numbers those.
            self.response,
            n=str(size.n or ""),
            count=size.count_text or ("" if size.count is None else str(size.count)),
            measure=self.route.measure,
            value=self.route.value,
            printed=replace(self, size=size)._printed(),
            others=self.others,
        )

    def _printed(self) -> Printed:
        # R's log-likelihood allows for its weights, so that unseen ones do no harm.
        harmless = self.route.measure.is_likelihood and self.program == "R" and not self.discrete
        unweighted = self.weighting == NoWeights() or (harmless and self.weighting == UnknownWeights())
        left_open = {
            Statement.WEIGHTS: not unweighted,
            Statement.INTERCEPT: self.size.assumed,
            Statement.SAME_DATA: self.rows.unstable,
            Statement.SAME_MISSING: self.rows.dropped,
        }
        return Printed(
            self.program,
            self.evidence,
            self.route.bounds,
            self.weighting,
            doubts=(*(doubt for doubt, is_open in left_open.items() if is_open), *self.likelihood_doubts),
            data=self.rows.data,
            subset=self.rows.subset,
            minds_case=self.program in _MINDING_CASE,
            discrete=self.discrete,
            fitted=self.fitted,
            reading=self.reading,
        )


def formula_from(response: str, coefficients: Iterable[str]) -> str:
    """`y ~ a + b` from the names in a table of coefficients; empty if there are none."""
    names = dict.fromkeys(name for name in coefficients if name)
    terms = " + ".join(name for name in names if name not in _INTERCEPTS)
    if not response:
        return terms
    return f"{response} ~ {terms or 1}" if names else ""
