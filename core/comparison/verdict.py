"""The ranking in plain words, with what it does not mean."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from core.base.findings import Code, Finding, Severity, blockers
from core.base.record import Value
from core.comparison.checks.check import Check, assumed_in_place_of, band, gravest_first, one_of_each
from core.comparison.difference import BicDifference, Ranking
from core.comparison.significance import PairTest, significance
from core.comparison.steps.comparability import MISMATCHES
from core.fitting.fit import Fit
from core.text.digits import plain, show, signed
from core.text.phrases import counted, listed, short_name

if TYPE_CHECKING:
    from core.fitting.from_data import DataFits

_BEST_OF_MANY = (
    "The best of many tries looks better than it is, so the difference is not called weak or strong."
)
_MORE_DATA = "Look for more data before relying on it."
_OBSERVATIONS_PER_PARAMETER = 5
_LEAST_LEFT_OVER = 3
_SAFE_LEAD = 10
_SAFE_P = 0.01


class Verdict(Value):
    headline: str
    detail: str
    cautions: tuple[Finding, ...] = ()
    strength: str | None = None  # The word for the lead, if it has one.
    checks: tuple[Check, ...] = ()
    told: tuple[Finding, ...] = ()  # The cautions that the headline and the detail already give.
    is_warning: bool = False  # The headline names no winner, though one BIC is lowest.
    offered: Check | None = None  # The check of an error model that the verdict speaks of, and offers.

    @property
    def further_cautions(self) -> tuple[Finding, ...]:
        return tuple(caution for caution in self.cautions if caution not in self.told)

    @property
    def featured(self) -> Check | None:
        """The check that a figure shows unasked: one that the verdict speaks of."""
        return self.offered or next((check for check in self.checks if check.cautions), None)


def verdict(ranking: Ranking, data: DataFits | None, checks: Sequence[Check] | None) -> Verdict:
    """`checks` is None while they are still to be made."""
    said = _tie(ranking) if len(ranking.best) > 1 else _win(ranking, data, checks)
    missed = [caution for check in checks or () if check.is_missed_yardstick for caution in check.cautions]
    said = replace(said, checks=tuple(checks or ()))
    if not missed:
        return said
    # What would have been the headline is still true, but is no longer the news.
    sentences = [*(f"{each.problem} {each.remedy}" for each in missed), f"{said.headline}.", said.detail]
    return replace(
        said,
        headline="No candidate follows the data",
        detail=" ".join(sentences),
        cautions=tuple(dict.fromkeys((*missed, *said.cautions))),
        told=(*missed, *said.told),
        is_warning=True,
    )


def _tie(ranking: Ranking) -> Verdict:
    names = listed((short_name(fit.name) for fit in ranking.entered if fit in ranking.best), 4)
    if too_close := _too_close(ranking):
        detail = f"{names} cannot be told apart."
        return Verdict("Too close to call at these digits", detail, too_close)
    return Verdict(f"{names} tie", "Their BICs are equal to within rounding error, so there is no winner.")


def _win(ranking: Ranking, data: DataFits | None, checks: Sequence[Check] | None) -> Verdict:
    best, lead, two = ranking.order[0], abs(ranking.lead.total), len(ranking.order) == 2
    made = gravest_first(checks or ())
    # Each error model that counts has a say in the word. Any other failed check, or doubt, takes it away.
    narrowing = sorted((c for c in made if c.smaller_lead is not None), key=lambda c: c.smaller_lead or 0)
    doubts = _doubts_from_data(data, ranking)
    doubts += tuple(f for c in one_of_each(made) if c.smaller_lead is None for f in c.cautions)
    doubts += _small_sample(ranking, data) + _searched(ranking)
    told = tuple(caution for check in narrowing for caution in check.cautions)
    cautions = (*told, *doubts, *_last_digit(ranking))
    headline = f"{short_name(best.name)} has the {'lower' if two else 'lowest'} BIC"
    if made and (reversal := made[0]).reverses:
        assert reversal.errors
        headline += f" only if {assumed_in_place_of(reversal.errors, best)}"
        detail = f"{reversal.findings[0].problem} Neither ranking shows that a model is true."
        return Verdict(headline, detail, cautions, told=told, is_warning=True, offered=reversal)

    sentences = [check.findings[0].problem for check in narrowing[:1]]
    if not two:
        sentences.insert(0, f"The runner-up is {short_name(ranking.order[1].name)}.")
    elif not narrowing and ranking.lead.is_split:
        sentences.append(_reason(ranking.lead))
    strength = None
    if checks is None:
        sentences.append("Its assumptions have not been checked yet.")
    elif not doubts:
        strength = band(narrowing[0].smaller_lead or 0 if narrowing else lead)
    subject = f"This {strength} difference" if strength else "The ranking"
    sentences.append(f"{subject} does not show that {_overstated(ranking)}.")
    offered = next((check for check in (*narrowing, *made) if check.cautions and check.errors), None)
    headline += f", by {plain(lead)}"
    return Verdict(headline, " ".join(sentences), cautions, strength, told=told, offered=offered)


def _doubts_from_data(data: DataFits | None, ranking: Ranking) -> tuple[Finding, ...]:
    if data is None:
        return ()
    from core.comparison.cautions import added_constant, separated_winner  # Loads numpy.

    return added_constant(data) + separated_winner(ranking)


def _reason(pair: BicDifference) -> str:
    """Which of the two terms decided."""
    larger = short_name(pair.larger.name)
    if not pair.delta_k:
        return "The parameter counts are equal, so the closer fit wins."
    if pair.total < 0:
        return f"{larger} fits better, and its gain is larger than its penalty."
    if pair.fit_term < 0:
        return f"{larger} fits better, but its penalty is larger than its gain."
    return f"{larger} has more parameters, and fits no better."


def _overstated(ranking: Ranking) -> str:
    """What the lowest BIC is often taken to show."""
    best = short_name(ranking.order[0].name)
    if any(fit.counting.by_parameter for fit in ranking.order[:2]):  # They have no coefficients or effects.
        return f"{best}, or a mechanism behind it, is true"
    if ranking.order[0].p is None:  # It may be a mixture or a distribution, which has no effects.
        return f"{best} is true, or that it fits well"
    if ranking.order[0] is ranking.lead.simpler and ranking.lead.delta_k:
        return f"{best} is true"
    return f"{best} is true, or that any effect is causal"


def no_verdict(findings: Sequence[Finding]) -> Verdict:
    """Why there is no ranking, and where to go next."""
    codes = {finding.code for finding in blockers(findings)}
    reasons = dict(zip(MISMATCHES, ("responses", "observations", "measures of fit", "weights"), strict=True))
    if mismatched := [reason for code, reason in reasons.items() if code in codes]:
        detail = f"BIC values from different {listed(mismatched)} cannot be ranked. See step 1."
        if mismatched == ["weights"]:
            detail = "The candidates cannot be ranked with these weights. See step 1."
        elif any(finding.code == Code.DIFFERENT_RESPONSE and finding.column for finding in findings):
            detail = "The responses are on different scales. See step 1, which can put them on one."
    elif Code.CONTRADICTION in codes:
        detail = "The figures of a candidate contradict each other, so one may be misprinted. See step 1."
    elif codes - {Code.UNFINISHED, Code.TOO_FEW, Code.UNCONFIRMED}:
        detail = "A candidate cannot be used yet. Its message says why."
    elif Code.UNFINISHED in codes:
        detail = "Fill in each candidate to see the ranking."
    elif Code.TOO_FEW in codes:
        detail = "A comparison needs at least two candidates."
    else:
        detail = "Confirm in step 1 that the candidates are comparable."
    return Verdict("No ranking yet", detail)


def _too_close(ranking: Ranking) -> tuple[Finding, ...]:
    pair = next((p for p in map(ranking.against_lowest, ranking.best[1:]) if p.is_too_close), None)
    if pair is None:
        return ()
    low, high = map(signed, pair.span())
    problem = (
        f"The figures are rounded, and allow BIC({pair.larger.name}) − BIC({pair.simpler.name}) "
        f"to be anything from {low} to {high}."
    )
    remedy = "Give more digits." if pair.ratio is None else "Give more digits, or the RSS itself."
    return (Finding(Code.TOO_CLOSE, Severity.CAUTION, problem, remedy),)


def _last_digit(ranking: Ranking) -> tuple[Finding, ...]:
    pairs = map(ranking.against_lowest, ranking.order[1:])
    pair = next((p for p in pairs if p.sign_is_open(rounded_only=False)), None)
    if pair is None:
        return ()
    names = f"{pair.simpler.name} and {pair.larger.name}"
    problem = f"A small change in the last digit, as from rounding, could swap {names}."
    remedy = "If the figures were rounded, give more digits."
    return (Finding(Code.LAST_DIGIT, Severity.CAUTION, problem, remedy),)


def _small_sample(ranking: Ranking, data: DataFits | None) -> tuple[Finding, ...]:
    best = ranking.order[0]
    if _may_win_by_size(ranking, data):
        estimated, danger = f"{show(best.k)} parameters", "BIC often favors the larger model by chance"
    elif best.p is not None and best.n - best.p < _LEAST_LEFT_OVER:
        # With one or two residual degrees of freedom, an RSS is often tiny by luck.
        estimated = counted(best.p, best.counting.noun)
        danger = f"{short_name(best.name)} can fit very closely by chance"
    else:
        return ()
    problem = f"With so few observations ({show(best.n)} for {estimated}), {danger}."
    return (Finding(Code.SMALL_SAMPLE, Severity.CAUTION, problem, _MORE_DATA),)


def _may_win_by_size(ranking: Ranking, data: DataFits | None) -> bool:
    """Whether the winner has few observations for its parameters, and may owe its lead to chance."""
    best = ranking.order[0]
    if any(fit.lacks for fit in ranking.order) or best.n >= _OBSERVATIONS_PER_PARAMETER * best.k:
        return False
    # The runner-up, and any other that is not left far behind.
    rivals = [ranking.order[1], *(fit for fit in ranking.order[2:] if ranking.delta[fit.id] < _SAFE_LEAD)]
    return any(fit.k < best.k and _could_be_chance(ranking, fit, data) for fit in rivals)


def _could_be_chance(ranking: Ranking, rival: Fit, data: DataFits | None) -> bool:
    """Whether chance could give the winner's gain over a smaller rival."""
    if not ranking.order[0].is_own_search and not any(fit.searched for fit in ranking.entered):
        test = significance(ranking.against_lowest(rival), data)
        if isinstance(test, PairTest) and test.known_nested:
            return test.p > _SAFE_P
    return ranking.delta[rival.id] < _SAFE_LEAD


def _searched(ranking: Ranking) -> tuple[Finding, ...]:
    best = ranking.order[0]
    if names := [fit.name for fit in ranking.entered if fit.searched]:
        problem = f"{listed(names, 3)} came from a subset search on these same data."
    elif best.is_own_search and abs(ranking.lead.total) < _SAFE_LEAD:
        # A peak that is free to stand anywhere finds something even in pure noise.
        problem = f"{short_name(best.name)} searches these same data for a peak, a corner or a frequency."
    else:
        return ()
    return (Finding(Code.SEARCHED, Severity.CAUTION, problem, _BEST_OF_MANY),)
