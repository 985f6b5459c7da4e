"""The test for a pair: how often chance alone would give the larger model so large a gain."""

from __future__ import annotations

from decimal import Decimal
from typing import TYPE_CHECKING

from core.base.record import Value
from core.comparison.difference import BicDifference, tie_margin
from core.comparison.footing import scales_differ, weights_differ
from core.fitting.fit import Nesting
from core.text.digits import Number
from core.worksheet.reported import ModelKind

if TYPE_CHECKING:
    from core.fitting.from_data import DataFits


class PairTest(Value):
    """The extra-sum-of-squares F test, or the likelihood-ratio χ² test. Either needs S to be nested in C."""

    pair: BicDifference
    statistic: Decimal
    residual_df: int | None  # n − p_C for F; None for χ².
    known_nested: bool

    @property
    def df(self) -> tuple[Number, ...]:
        return (self.pair.delta_k,) if self.residual_df is None else (self.pair.delta_k, self.residual_df)

    @property
    def p(self) -> float:
        """The p-value. This loads scipy, so the window asks for it only on another thread."""
        from scipy.special import chdtrc, fdtrc

        added, statistic = float(self.pair.delta_k), float(self.statistic)
        if self.residual_df is None:
            return float(chdtrc(added, statistic))
        return float(fdtrc(added, float(self.residual_df), statistic))


class NoTest(Value):
    """Why a pair has no test."""

    reason: str  # A clause about the two, such as "they have the same number of parameters".


def significance(
    pair: BicDifference, data: DataFits | None, kind: ModelKind = ModelKind.REGRESSION
) -> PairTest | NoTest:
    """Tests the simpler model against the larger. `data` has the models of those that were fitted here."""
    if not pair.delta_k:
        return NoTest("they have the same number of parameters")
    if kind.rule.why_no_test:
        return NoTest(kind.rule.why_no_test)
    if difference := _what_differs(pair):
        return NoTest(f"they differ in {difference}")
    nesting = _nesting(pair, data)
    if nesting is Nesting.NOT_NESTED:
        return NoTest("the simpler one is not a special case of the larger")
    known = nesting is Nesting.NESTED
    if not known and pair.fit_term > tie_margin(*pair.fits):
        return NoTest("the larger one fits worse, so the simpler cannot be a special case of it")
    if pair.ratio is None or pair.larger.p is None:
        return PairTest(pair, max(Decimal(0), -pair.fit_term), None, known)
    residual_df = pair.n - pair.larger.p
    gain = max(Decimal(0), pair.simpler.value - pair.larger.value)
    return PairTest(pair, (gain / pair.delta_k) / (pair.larger.value / residual_df), residual_df, known)


def _what_differs(pair: BicDifference) -> str | None:
    """The test needs one scale, one set of weights and one family. This names the first that differs."""
    simpler, larger = pair.fits
    if simpler.family and larger.family and simpler.family is not larger.family:
        return "their family"
    if simpler.link and larger.link and simpler.link != larger.link:
        return "their link"
    if scales_differ(pair.fits):
        return "the scale of the response"
    return "their weights" if weights_differ(pair.fits) else None


def _nesting(pair: BicDifference, data: DataFits | None) -> Nesting:
    if data is None or any(id not in data.models for id in pair.ids):
        return Nesting.UNKNOWN
    return data.models[pair.larger.id].contains(data.models[pair.simpler.id])
