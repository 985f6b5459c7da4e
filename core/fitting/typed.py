"""Turns a candidate's typed or pasted figures into a fit, or says what is wrong with them."""

from collections.abc import Callable
from decimal import Decimal
from typing import TypeVar

from msgspec.structs import replace

from core.base import limits
from core.base.findings import Code, Finding, Severity, blockers
from core.fitting.audit import HOW_TO_CORRECT, LARGEST_LIKELIHOOD, Audit, read_k
from core.fitting.fit import Basis, Fit, penalty
from core.text.digits import Number, show
from core.text.numbers import (
    AmbiguousNumber,
    DecimalMark,
    NumberError,
    Reading,
    UnfinishedNumber,
    exact,
    is_ambiguous,
    read_count,
    read_number,
)
from core.text.phrases import quoted
from core.worksheet.candidates import MEASURE_NAMES, Measure, PrintedFamily, TypedCandidate
from core.worksheet.error_model import UnknownWeights, Weighted
from core.worksheet.family import Family

MEASURE_SYMBOLS = {**MEASURE_NAMES, Measure.SIGMA: "s", Measure.LOGLIK: "ℓ", Measure.DEVIANCE: "−2ℓ"}
_RSS_RANGE = Decimal("1e-300"), Decimal("1e300")

T = TypeVar("T")


def count_name(measure: Measure) -> str:
    return "parameter count" if measure.is_likelihood else "coefficient count"


def fit_typed(candidate: TypedCandidate, audit: Audit) -> tuple[Fit | None, tuple[Finding, ...]]:
    form = _Form(candidate, audit)
    n, count, figure = form.sample_size(), form.count(), form.figure()
    form.check_others()
    if n is not None and count is not None:
        form.check_freedom(n, count)
    fit = None if figure is None or blockers(form.findings) else form.fit(n, count, figure)
    return fit, tuple(form.findings)


def _parameters(count: Number, measure: Measure) -> Number:
    """k. Beside a likelihood the count is k already; otherwise it lacks the error variance."""
    return count if measure.is_likelihood else count + 1


def _with_family(fit: Fit, discrete: PrintedFamily) -> Fit:
    """A pasted binomial or count fit, whose family tells how many of its parameters are coefficients."""
    p = max(int(fit.k) - len(discrete.family.likelihood.extra_parameters), 0)
    is_usual = discrete.link in ("", discrete.family.usual_link)
    origin = f"{fit.origin}, {discrete.family.label}" + ("" if is_usual else f", {discrete.link} link")
    return replace(
        fit,
        p=p,
        origin=origin,
        family=discrete.family,
        printed_link=discrete.link,
        grouped_rows=discrete.grouped_rows,
    )


class _Form:
    """Reads one candidate's fields, and gathers what is wrong with them."""

    def __init__(self, candidate: TypedCandidate, audit: Audit) -> None:
        self.findings: list[Finding] = []
        self._candidate, self._audit, self._decimal = candidate, audit, audit.decimal
        # A BIC is ranked as it stands, so it can do without k and n.
        self._is_bic = candidate.measure is Measure.BIC
        self._name = candidate.label or "the unnamed candidate"
        self._measure = candidate.measure
        self._labels = {
            "n": "sample size n",
            "count": count_name(self._measure),
            "value": MEASURE_NAMES[self._measure],
        }

    def sample_size(self) -> int | None:
        if not self._candidate.n.strip():
            recovered = self._audit.n_of(self._candidate.id)
            if recovered or (self._is_bic and not self._audit.form.rule.is_per_observation):
                return recovered
        n = self._read("n", read_count, "Type the number of observations, such as 20.")
        if n is not None and not 2 <= n <= limits.OBSERVATIONS:
            self._add(
                Code.BAD_N, "n", f"is {quoted(self._candidate.n)}", "n must be from 2 to the limit, 10¹²."
            )
            return None
        return n

    def count(self) -> Number | None:
        recovered = self._audit.k_of(self._candidate.id)
        if not self._candidate.count.strip() and (recovered is not None or self._is_bic):
            return recovered
        advice = "Count every estimated parameter." if self._measure.is_likelihood else "A line has 2."
        count = self._read("count", read_k if self._candidate.has_reported_k else read_count, advice)
        if count is not None and count < (1 if self._measure is Measure.R2 else 0):
            self._add(Code.BAD_COUNT, "count", f"is {show(count)}", f"Include the intercept. {advice}")
            return None
        if count == 0 and not self._measure.is_likelihood:
            remedy = "If the model has an intercept, count it."
            self._add(Code.NO_COEFFICIENTS, "count", "is 0", remedy, Severity.CAUTION)
        return count

    def figure(self) -> Reading | None:
        reading = self._read("value", self._read_figure, "Type it like 12.5, 12,5 or 1.25e1.")
        if reading is None:
            return None
        value, measure = reading.value, self._measure
        stated = f"is {quoted(self._candidate.value)}"
        if measure.is_likelihood:
            if abs(value) <= LARGEST_LIKELIHOOD:
                return reading
            self._add(Code.BAD_VALUE, "value", f"{stated}, beyond ±1e18", "Check its exponent.")
        elif value == (1 if measure is Measure.R2 else 0):
            remedy = "BIC has no finite value for an exact fit. If the figure was rounded, give more digits."
            self._add(Code.EXACT_FIT, "value", f"{stated}, which means an exact fit", remedy)
        elif measure is Measure.R2 and not 0 <= value < 1:
            remedy = "Give plain R², not adjusted R². Write a percentage with its sign, like 82.7%."
            self._add(Code.BAD_VALUE, "value", f"{stated}, but R² lies between 0 and 1", remedy)
        elif value < 0:
            remedy = "If this is a log-likelihood, choose that in the list beside the figure."
            self._add(
                Code.BAD_VALUE, "value", f"{stated}, but it comes from squares and cannot be negative", remedy
            )
        else:
            return reading
        return None

    def check_others(self) -> None:
        """The other figures of its row must be numbers too, or they could not check it."""
        for measure, text in self._candidate.others:
            try:
                read_number(text, self._candidate.decimal_mark(text, self._decimal))
            except NumberError as error:
                code = Code.AMBIGUOUS_NUMBER if isinstance(error, AmbiguousNumber) else Code.BAD_NUMBER
                problem, beside = (
                    f"The {MEASURE_NAMES[measure]} of {self._name} {error}.",
                    (self._candidate.id, "value"),
                )
                self.findings.append(Finding(code, Severity.BLOCKER, problem, HOW_TO_CORRECT, (beside,)))

    def check_freedom(self, n: int, count: Number) -> None:
        if n < _parameters(count, self._measure):
            noun = "parameters" if self._measure.is_likelihood else "coefficients"
            problem = f"{self._name} has {show(count)} {noun} but only {show(n)} observations."
            remedy = "That leaves no degrees of freedom, so BIC is undefined. Check both counts."
            beside = ((self._candidate.id, "n"), (self._candidate.id, "count"))
            self.findings.append(Finding(Code.NO_FREEDOM, Severity.BLOCKER, problem, remedy, beside))

    def fit(self, known_n: int | None, known_count: Number | None, figure: Reading) -> Fit | None:
        candidate, measure, printed = self._candidate, self._measure, self._candidate.printed
        n, count = known_n or 1, known_count or 0  # See `Fit.lacks`.
        multiplier = self._audit.form.rule.multiplier(n)
        converted: Callable[[Decimal], Decimal] = {
            Measure.SIGMA: lambda s: s * s * (n - count),
            Measure.R2: lambda r2: min(1 - r2, Decimal(1)),
            Measure.LOGLIK: lambda loglik: -2 * loglik,
            Measure.BIC: lambda bic: multiplier * bic - penalty(count, n),
            Measure.AIC: lambda aic: multiplier * aic - 2 * count,
        }.get(measure, lambda value: value)
        value = converted(figure.value)
        if measure is Measure.SIGMA and not _RSS_RANGE[0] <= value <= _RSS_RANGE[1]:
            self._add(Code.BAD_VALUE, "value", "gives an RSS outside 1e-300 to 1e300", "Use other units.")
            return None
        pasted = printed is not None and bool(printed.program)
        weighting = printed.weighting if printed else UnknownWeights()
        # R² is 0 by definition, not by rounding, for the intercept alone.
        is_exact = candidate.exact or (measure is Measure.R2 and count == 1 and not figure.value)
        low, high = sorted(map(converted, self._figure_bounds(figure)))
        basis = (
            Basis.LIKELIHOOD if measure.is_likelihood else Basis.R2 if measure is Measure.R2 else Basis.RSS
        )
        fit = Fit(
            id=candidate.id,
            name=self._name,
            response=candidate.response.strip(),
            n=n,
            p=None if measure.is_likelihood else int(count),
            lacks=tuple(name for name, known in (("k", known_count), ("n", known_n)) if known is None),
            k=_parameters(count, measure),
            family=None if measure.is_likelihood else Family.GAUSSIAN,
            basis=basis,
            value=value,
            origin=printed.origin if printed and pasted else "Typed",
            given=(measure, figure.value),
            bounds=None if is_exact else (low, high),
            rounded=not is_exact and (pasted or measure in (Measure.SIGMA, Measure.R2)),
            weighting=weighting,
            log_weights=None if isinstance(weighting, Weighted) else 0.0,
        )
        return _with_family(fit, candidate.discrete) if candidate.discrete else fit

    def _figure_bounds(self, figure: Reading) -> tuple[Decimal, Decimal]:
        printed = self._candidate.printed
        if printed and printed.bounds:
            low, high = map(exact, printed.bounds)
            if low <= figure.value <= high and (self._measure.is_likelihood or low > 0):
                return low, high
        return figure.value - figure.half_unit, figure.value + figure.half_unit

    def _read_figure(self, text: str, decimal: DecimalMark) -> Reading:
        if self._measure is not Measure.R2:
            return read_number(text, decimal)
        bare = text.strip().removesuffix("%")
        return Reading(read_number(bare, decimal).value.scaleb(-2 if bare != text.strip() else 0))

    def _read(self, field: str, reader: Callable[[str, DecimalMark], T], advice: str) -> T | None:
        text = getattr(self._candidate, field)
        is_figure = field == "value" or (field == "count" and self._candidate.has_reported_k)
        decimal = self._candidate.decimal_mark(text, self._decimal) if is_figure else self._decimal
        try:
            value = reader(text, decimal)
        except UnfinishedNumber as error:
            self._add(Code.UNFINISHED, field, str(error), advice)
        except AmbiguousNumber as error:
            remedy = (
                "Say which mark is the decimal one, or write it without a thousands mark, "
                "like 1234 or 1.2340."
            )
            self._add(Code.AMBIGUOUS_NUMBER, field, str(error), remedy)
        except NumberError as error:
            self._add(Code.BAD_NUMBER, field, str(error), advice)
        else:
            if (
                decimal
                and decimal == self._decimal
                and is_ambiguous(text)
                and (decimal, "." in text) != (".", True)
            ):
                said = f"is read as {show(read_number(text, decimal).value)}"
                remedy = f"This worksheet's decimal mark is the {'point' if decimal == '.' else 'comma'}."
                self._add(Code.DECIMAL_MARK, field, f"({text.strip()}) {said}", remedy, Severity.NOTE)
            return value
        return None

    def _add(
        self, code: Code, field: str, predicate: str, remedy: str, severity: Severity = Severity.BLOCKER
    ) -> None:
        problem = f"The {self._labels[field]} of {self._name} {predicate}."
        self.findings.append(Finding(code, severity, problem, remedy, ((self._candidate.id, field),)))
