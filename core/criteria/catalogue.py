"""Every criterion, each declared once. To add one, declare it here and list it in CRITERIA."""

from __future__ import annotations

from collections.abc import Iterable
from math import exp, log
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from core.base.record import Value
from core.criteria import needs
from core.criteria.needs import Better, Criterion, InSearch, Maximized, Place, Score, Squares
from core.fitting.fit import penalty
from core.text.digits import without_round_off
from core.worksheet.search_result import SearchResult, Subset

if TYPE_CHECKING:
    from core.fitting.cross_validation import Validation


def _bic(fit: Maximized) -> Score:
    value = float(fit.deviance + penalty(fit.k, fit.n))
    return Score(value, "{} + {} × ln {}", (fit.deviance, fit.k, fit.n))


BIC = Criterion(
    key="bic",
    title="BIC",
    spoken="BIC",
    formula="−2*ℓ* + *k* ln *n*",
    needs=needs.likelihood,
    work_out=_bic,
    follows_verdict=True,
    in_search=InSearch("bic", "BIC", heading="BIC", plot="BIC"),
)


def _weight(standing: Place) -> Score:
    value = exp(-float(standing.delta) / 2) / standing.total
    note = "This is relative support among these candidates only."
    return Score(value, "exp(−{} / 2) / {}", (standing.delta, standing.total), note)


BIC_WEIGHT = Criterion(
    key="bic_weight",
    title="BIC weight",
    spoken="the BIC weight",
    formula="exp(−Δ/2) / Σ exp(−Δ/2)",
    needs=needs.standing,
    work_out=_weight,
    better=Better.HIGHER,
    digits=3,
    follows_verdict=True,
    votes=False,
)


def _aic_value(fit: Maximized) -> float:
    return float(fit.deviance) + float(2 * fit.k)


def _aic(fit: Maximized) -> Score:
    return Score(_aic_value(fit), "{} + 2 × {}", (fit.deviance, fit.k))


AIC = Criterion(
    key="aic",
    title="AIC",
    spoken="AIC",
    formula="−2*ℓ* + 2*k*",
    needs=needs.likelihood,
    work_out=_aic,
    in_search=InSearch("aic", "AIC", heading="AIC", plot="AIC"),
)


def _aicc(fit: Maximized) -> Score:
    aic, k, n = _aic_value(fit), fit.k, fit.n
    if n <= k + 1:
        return Score(None, note=f"It needs n > k + 1, but n is {n} and k is {k}.")
    correction = float(2 * k * (k + 1)) / float(n - k - 1)
    return Score(aic + correction, "{} + 2 × {} × {} / {}", (aic, k, k + 1, n - k - 1))


AICC = Criterion(
    key="aicc",
    title="AICc",
    spoken="AICc",
    formula="AIC + 2*k*(*k* + 1) / (*n* − *k* − 1)",
    needs=needs.likelihood,
    work_out=_aicc,
)


def _difference(place: Place) -> Score:
    return Score(float(place.delta))


AICC_DIFFERENCE = Criterion(
    key="delta_aicc",
    title="ΔAICc",
    spoken="the difference in AICc",
    formula="AICc − the lowest AICc",
    needs=needs.aicc_standing,
    work_out=_difference,
    votes=False,
)

AICC_WEIGHT = replace(
    BIC_WEIGHT,
    key="aicc_weight",
    title="AICc weight",
    spoken="the AICc weight",
    needs=needs.aicc_standing,
    follows_verdict=False,
)


def _cp(fit: Squares) -> Score:
    rss, p, n, s2 = fit.rss, fit.p, fit.n, fit.yardstick
    return Score(without_round_off(rss / s2 + 2 * p - n, n), "{} / {} + 2 × {} − {}", (rss, s2, p, n))


CP = Criterion(
    key="cp",
    title="Mallows' Cp",
    spoken="Mallows' Cp",
    formula="RSS / *s*² + 2*p* − *n*",
    needs=needs.squares_and_s2,
    work_out=_cp,
    in_search=InSearch("cp", "Cp", heading="Cp", plot="Mallows' Cp", tidied=without_round_off),
)


def _scaled_cp(fit: Squares) -> Score:
    """As in James et al., An Introduction to Statistical Learning, section 6.1.3."""
    rss, p, n, s2 = fit.rss, fit.p, fit.n, fit.yardstick
    note = "The textbook's Cp, which is also its AIC."
    return Score((rss + 2 * (p - 1) * s2) / n, "({} + 2 × {} × {}) / {}", (rss, p - 1, s2, n), note)


SCALED_CP = Criterion(
    key="cp_scaled",
    title="Cp, scaled",
    spoken="scaled Cp",
    formula="[RSS + 2(*p* − 1) *s*²] / *n*",
    needs=needs.squares_in_units,
    work_out=_scaled_cp,
    digits=6,
    votes=False,
    is_scaled_form=True,
)


def _scaled_bic(fit: Squares) -> Score:
    """From the same section of the same textbook."""
    rss, p, n, s2 = fit.rss, fit.p, fit.n, fit.yardstick
    value = (rss + (p - 1) * s2 * log(n)) / n
    note = "The textbook's BIC is a different criterion from plain BIC, and can favor another model."
    return Score(value, "({} + {} × {} × ln {}) / {}", (rss, p - 1, s2, n, n), note)


SCALED_BIC = Criterion(
    key="bic_scaled",
    title="BIC, scaled",
    spoken="scaled BIC",
    formula="[RSS + (*p* − 1) *s*² ln *n*] / *n*",
    needs=needs.squares_in_units,
    work_out=_scaled_bic,
    digits=6,
    votes=False,
    is_scaled_form=True,
)


def _adjusted_r2(fit: Squares) -> Score:
    rss, p, n, tss = fit.rss, fit.p, fit.n, fit.yardstick
    value = without_round_off(1 - (rss / (n - p)) / (tss / (n - 1)))
    return Score(value, "1 − ({} / {}) / ({} / {})", (rss, n - p, tss, n - 1))


ADJUSTED_R2 = Criterion(
    key="adj_r2",
    title="Adjusted R²",
    spoken="adjusted R²",
    formula="1 − [RSS / (*n* − *p*)] / [TSS / (*n* − 1)]",
    needs=needs.squares_and_tss,
    work_out=_adjusted_r2,
    better=Better.HIGHER,
    digits=5,
    in_search=InSearch(
        "adj_r2",
        "adjusted R²",
        heading="Adj. R²",
        plot="Adjusted R²",
        tidied=lambda value, n: without_round_off(value),
    ),
)


def _residual_variance(fit: Squares) -> Score:
    note = "All candidates share one TSS, so the lowest of these has the highest adjusted R²."
    return Score(fit.rss / (fit.n - fit.p), "{} / ({} − {})", (fit.rss, fit.n, fit.p), note)


RESIDUAL_VARIANCE = Criterion(
    key="residual_variance",
    title="Residual variance",
    spoken="adjusted R²",
    formula="RSS / (*n* − *p*)",
    needs=needs.squares_without_tss,
    work_out=_residual_variance,
    digits=6,
)


def _held_out_error(validation: Validation) -> Score:
    return Score(validation.mse, note=validation.reason, standard_error=validation.standard_error)


_MEASURES_DIRECTLY = "Cross-validation measures prediction error directly, and assumes less about the errors."

LEAVE_ONE_OUT = Criterion(
    key="loocv_mse",
    title="Leave-one-out MSE",
    spoken="leave-one-out MSE",
    formula="Σ *w* [*e* / (1 − *h*)]² / *n*",
    needs=needs.leave_one_out,
    work_out=_held_out_error,
    digits=6,
    why_it_differs=_MEASURES_DIRECTLY,
)

CROSS_VALIDATION = Criterion(
    key="cv_mse",
    title="{folds} MSE",
    spoken="{folds} MSE",
    formula="Σ *w* (error on the held-out row)² / *n*",
    needs=needs.folds,
    work_out=_held_out_error,
    digits=6,
    why_it_differs=_MEASURES_DIRECTLY,
    error_key="cv_se",
    in_search=InSearch("cv", "cross-validation", heading="CV MSE", plot="CV error"),
)

# Binomial and count fits are scored by the −2ℓ of the held-out outcomes, in place of their squared errors.
_HELD_OUT_LIKELIHOOD = "Σ (−2*ℓ* of the held-out row) / *n*"
_SCORES_DIRECTLY = "Cross-validation scores the predictions for held-out rows directly, and has no penalty."
FOR_PROBABILITIES: dict[Criterion[Any], Criterion[Any]] = {
    criterion: replace(
        criterion,
        title=criterion.title.replace("MSE", "mean −2ℓ"),
        spoken=criterion.spoken.replace("MSE", "cross-validation"),
        formula=_HELD_OUT_LIKELIHOOD,
        why_it_differs=_SCORES_DIRECTLY,
        in_search=criterion.in_search and replace(criterion.in_search, heading="CV mean −2ℓ"),
    )
    for criterion in (LEAVE_ONE_OUT, CROSS_VALIDATION)
}

# In the order of their columns. BIC comes first, since the others are compared with it.
CRITERIA: tuple[Criterion[Any], ...] = (
    BIC,
    BIC_WEIGHT,
    AIC,
    AICC,
    AICC_DIFFERENCE,
    AICC_WEIGHT,
    CP,
    ADJUSTED_R2,
    RESIDUAL_VARIANCE,
    LEAVE_ONE_OUT,
    CROSS_VALIDATION,
    SCALED_CP,
    SCALED_BIC,
)


class SearchCriterion(Value):
    """A criterion that takes part in searches."""

    criterion: Criterion[Any]
    shown: InSearch

    def value(self, subset: Subset) -> float | None:
        value: float | None = getattr(subset, self.criterion.key)
        return value

    def by_size(self, subsets: Iterable[Subset]) -> dict[int, float]:
        """Its value at each size where it has one."""
        return {subset.size: value for subset in subsets if (value := self.value(subset)) is not None}

    def choose(self, subsets: Iterable[Subset]) -> int | None:
        """The size that it prefers. A tie goes to the smaller."""
        values = self.by_size(subsets)
        return min(sorted(values), key=lambda size: self.criterion.badness(values[size]), default=None)

    def pick(self, result: SearchResult) -> int | None:
        """The size that it preferred in a finished search."""
        size: int | None = getattr(result.picks, self.shown.pick_field)
        return size


SEARCH_CRITERIA = tuple(SearchCriterion(c, c.in_search) for c in CRITERIA if c.in_search)


def criteria_in(result: SearchResult) -> list[SearchCriterion]:
    """Those that have a value in this result, in the words that suit its family."""
    present = [each.criterion for each in SEARCH_CRITERIA if each.by_size(result.subsets)]
    if not result.family.is_least_squares:
        present = [FOR_PROBABILITIES.get(criterion, criterion) for criterion in present]
    return [SearchCriterion(c, c.in_search) for c in present if c.in_search]
