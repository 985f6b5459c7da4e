"""Recovers k and n from the figures that are reported for one model.

    k = (AIC + 2ℓ) / 2        ln n = (BIC + 2ℓ) / k        ln n = (BIC − AIC) / k + 2

A printed figure stands for a range, so each result is a range too. k and n are the whole numbers in it.
"""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from math import ceil, exp, floor, log
from typing import NamedTuple

from msgspec import field
from msgspec.structs import replace

from core.base import limits
from core.base.record import Value
from core.text.digits import Arithmetic, Number, fixed, show, significant
from core.text.numbers import Reading, ln
from core.worksheet.candidates import Measure
from core.worksheet.reported import BicForm

ANY_N = range(2, limits.OBSERVATIONS + 1)
_ROUNDED_TWICE = Decimal("1.1")  # R's tables round twice: 0.445 becomes 0.45, and then 0.5.
_FLOAT_ERROR = Decimal("1e-14")  # A program's own arithmetic is no better than this share of a figure.
_LEAST_BIC_LESS_AIC = -3  # k (ln n − 2) is never lower, since k is at most n.
_LARGEST_LOG = log(limits.OBSERVATIONS) + 1


class _Rounded(NamedTuple):
    value: Decimal
    error: Decimal  # How far the true value may be from it.

    def less(self, other: "_Rounded") -> "_Rounded":
        return _Rounded(self.value - other.value, self.error + other.error)

    def over(self, divisor: Number) -> "_Rounded":
        return _Rounded(self.value / divisor, self.error / abs(Decimal(divisor)))

    @property
    def counts(self) -> range:
        """The whole numbers in it, from 0 up."""
        return range(
            max(ceil(self.value - self.error), 0), min(floor(self.value + self.error) + 1, ANY_N.stop)
        )


class ReportedRow(Value):
    """What is given of one model. Its figures keep the digits that they were printed with."""

    figures: Mapping[Measure, Decimal]
    k: Decimal | None = None
    n: int | None = None

    @property
    def has_likelihood(self) -> bool:
        return any(not measure.is_criterion for measure in self.figures)


class Implied(Value):
    """What one row's figures say of its k and its n."""

    counts: Sequence[Number] = ()  # Each k that they allow. Empty if they say nothing of it.
    sizes: range = ANY_N  # Each n that they allow, whatever n is given.
    contradiction: str = ""  # What they imply, if that is impossible.
    working: Mapping[str, tuple[str, Arithmetic]] = field(default_factory=dict)  # A formula for k, and ln n.

    @property
    def k(self) -> Number | None:
        return self.counts[0] if len(self.counts) == 1 else None


class _Penalty(NamedTuple):
    """A difference of two figures that equals k (ln n − offset)."""

    amount: _Rounded
    offset: int
    symbols: str
    template: str
    operands: tuple[Decimal, Decimal]


def implied_by(row: ReportedRow, form: BicForm, n: int | None = None) -> Implied:
    """`n` is used to find a k that the figures alone leave open."""
    if form.rule.is_per_observation and row.n is None:
        return Implied([] if row.k is None else [whole_if_so(row.k)])
    deviance, aic, bic = _in_standard_form(row, form)
    implied = _k_from_aic(row.k, deviance, aic)
    penalties = []
    if bic and deviance:
        operands = bic.value, deviance.value / -2
        penalties.append(_Penalty(bic.less(deviance), 0, "(BIC + 2*ℓ*)", "({} + 2 × {})", operands))
    if bic and aic:
        penalties.append(_Penalty(bic.less(aic), 2, "(BIC − AIC)", "({} − {})", (bic.value, aic.value)))
    if implied.contradiction or not penalties:
        return implied
    first = penalties[0]
    if first.amount.value + first.amount.error < (_LEAST_BIC_LESS_AIC if first.offset else 0):
        below = "its AIC" if first.offset else "−2ℓ"
        return replace(implied, contradiction=f"its BIC is {show(-first.amount.value)} below {below}")
    if n and row.k is None and implied.k is None:
        implied = _k_from_n(implied, first, n)
    return _n_from_k(implied, penalties, _error_of_count(row.k)) if implied.counts else implied


def whole_if_so(k: Decimal) -> Number:
    return int(k) if k == k.to_integral_value() else k


def _error_of_count(k: Decimal | None) -> Decimal:
    """Only a count that is printed with decimals, as mgcv's is, has been rounded."""
    return Reading(k).half_unit if k is not None and int(k.as_tuple().exponent) < 0 else Decimal(0)


def _in_standard_form(row: ReportedRow, form: BicForm) -> list[_Rounded | None]:
    """−2ℓ, the AIC and the BIC."""
    found = {}
    for measure, value in row.figures.items():
        factor = form.rule.multiplier(row.n or 1) if measure.is_criterion else 1
        factor = -2 if measure is Measure.LOGLIK else factor
        error = Reading(value).half_unit * _ROUNDED_TWICE + abs(value) * _FLOAT_ERROR
        found[measure] = _Rounded(value * factor, error * abs(factor))
    return [
        found.get(Measure.LOGLIK, found.get(Measure.DEVIANCE)),
        *map(found.get, (Measure.AIC, Measure.BIC)),
    ]


def _k_from_aic(given: Decimal | None, deviance: _Rounded | None, aic: _Rounded | None) -> Implied:
    counts = [] if given is None else [whole_if_so(given)]
    if not (aic and deviance):
        return Implied(counts)
    k = aic.less(deviance).over(2)
    arithmetic = Arithmetic("({} + 2 × {}) / 2", (aic.value, deviance.value / -2), k.value)
    implied = Implied(counts or k.counts, working={"k": ("(AIC + 2*ℓ*) / 2", arithmetic)})
    said = f"its AIC and ℓ imply k = {show(k.value)}"
    if given is not None and abs(k.value - given) > k.error + _error_of_count(given):
        return replace(implied, contradiction=f"{said}, but its k is {show(given)}")
    return implied if implied.counts else replace(implied, contradiction=f"{said}, which is not a count")


def _k_from_n(implied: Implied, penalty: _Penalty, n: int) -> Implied:
    k = penalty.amount.over(ln(n) - penalty.offset)
    if implied.counts:  # If n suits none of them, the n that they imply will say so.
        both = range(
            max(k.counts.start, int(implied.counts[0])), min(k.counts.stop, int(implied.counts[-1]) + 1)
        )
        return replace(implied, counts=both or implied.counts)
    symbols, template = ("(ln *n* − 2)", "(ln {} − 2)") if penalty.offset else ("ln *n*", "ln {}")
    arithmetic = Arithmetic(f"{penalty.template} / {template}", (*penalty.operands, n), fixed(k.value))
    said = f"at n = {show(n)} they imply k = {show(arithmetic.result)}, which is not a count"
    working = {"k": (f"{penalty.symbols} / {symbols}", arithmetic)}
    return Implied(k.counts, contradiction="" if k.counts else said, working=working)


def _n_from_k(implied: Implied, penalties: Sequence[_Penalty], error: Decimal) -> Implied:
    first, k = penalties[0], implied.k
    ends = implied.counts[0] - error, implied.counts[-1] + error
    if ends[0] <= 0:  # With no parameters there is no penalty, and so no trace of n.
        is_possible = k != 0 or abs(first.amount.value) <= first.amount.error
        return replace(implied, contradiction="" if is_possible else "its k is 0, but its BIC has a penalty")
    low, high = log(max(float(ends[0]), 2)), _LARGEST_LOG
    for (value, slack), offset, *_ in penalties:
        logs = [float(amount / end) + offset for amount in (value - slack, value + slack) for end in ends]
        low, high = max(low, min(logs)), min(high, max(logs))
    sizes = range(ceil(exp(low) - 1e-9), min(floor(exp(high)) + 1, ANY_N.stop)) if low <= high else range(0)
    log_n = first.amount.value / (k or implied.counts[0]) + first.offset
    working = dict(implied.working)
    if k:
        plus = " + 2" if first.offset else ""
        arithmetic = Arithmetic(f"{first.template} / {{}}{plus}", (*first.operands, k), fixed(log_n, 4))
        working["n"] = f"{first.symbols} / *k*{plus}", arithmetic
    about = f"n = {show(significant(log_n.exp(), 6))}" if log_n < _LARGEST_LOG else "an n above 10¹²"
    said = f"with k = {show(k or implied.counts[0])}, its BIC implies {about}"
    said += ", which cannot be the number of observations"
    return Implied(implied.counts, sizes, "" if sizes else said, working)


def most_shared(sizes: Sequence[range]) -> range:
    """The n that the most rows allow. Of two with as many, it is the earlier row's."""
    start = max(
        (own.start for own in sizes), key=lambda n: sum(n in own for own in sizes), default=ANY_N.start
    )
    return range(start, min((own.stop for own in sizes if start in own), default=ANY_N.stop))


def possible_forms(rows: Sequence[ReportedRow]) -> list[BicForm]:
    """The forms that best suit the rows which show both ℓ and a criterion. Empty if none suits most."""
    shown = [row for row in rows if row.has_likelihood and any(m.is_criterion for m in row.figures)]
    scores = {}
    for form in BicForm:
        usable = [row for row in shown if row.n or not form.rule.is_per_observation]
        implied = (implied_by(row, form, row.n) for row in usable)
        sizes = [each.sizes for each in implied if not each.contradiction]
        if sizes and 2 * len(sizes) >= len(shown):
            shared = most_shared(sizes)
            scores[form] = len(sizes), sum(shared.start in own for own in sizes)
    return [form for form, score in scores.items() if score == max(scores.values())]
