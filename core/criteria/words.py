"""The sentences under the other criteria: whether they agree, why not, and the test for the pair."""

from math import isclose

from core.comparison.evaluation import Evaluation
from core.comparison.significance import NoTest, PairTest, significance
from core.criteria.catalogue import AIC, CP
from core.criteria.table import CriteriaTable, CriterionColumn
from core.text.digits import plain, show, significant
from core.text.numbers import ln
from core.text.phrases import listed, short_name
from core.text.styled import Style, Text, joined, say, styled
from core.worksheet.search_result import SearchResult

_BIC_CHARGES_MORE_FROM = 8  # From this n on, ln n is over 2.
_SMALLEST_SHOWN = 1e-15
_CHECKED = "Here it is a special case."
_NOT_CHECKED = "Whether it is a special case has not been checked."
_AFTER_SEARCH = "A candidate came from a search of these same data, so this p-value is too small."


def agreement(table: CriteriaTable) -> str:
    """A few sentences: which criteria pick which candidates, and the reasons for any split."""
    voting = [column for column in table.criteria if column.winners and column.criterion.votes]
    if not voting:
        return "There is only one candidate, so there is nothing to compare."
    bic = voting[0]
    camps: dict[tuple[int, ...], list[str]] = {}
    for column in voting:
        camps.setdefault(tuple(sorted(column.winners)), []).append(column.spoken)
    if len(camps) == 1:
        return f"All {len(voting)} criteria agree on {table.names(bic.winners)}."
    picks = []
    for ids, camp in camps.items():
        verb = "picks" if len(camp) == 1 else "pick"
        picks.append(f"{listed(camp, len(camp))} {verb} {table.names(ids)}")
    others = [column for column in voting if set(column.winners) != set(bic.winners)]
    reasons = dict.fromkeys(_reason(table, bic, column) for column in others)
    if cause := _why_cp_is_not_aic(table):
        reasons[cause] = None
    return " ".join([f"The criteria disagree: {'; '.join(picks)}.", *reasons])


def cp_beside_search(table: CriteriaTable, search: SearchResult | None) -> str:
    """Says why, if a candidate is one of a search's subsets and has another Cp there."""
    column = table.column(CP)
    if column is None or search is None or table.largest is None:
        return ""
    for fit in table.rows:
        here = column.scores[fit.id].value
        for subset in (*search.subsets, *search.top):
            if here is None or subset.cp is None or not fit.rss or not subset.rss:
                continue
            is_same_fit = (fit.n, fit.p) == (search.n, subset.size + 1) and isclose(fit.rss, subset.rss)
            if is_same_fit and plain(here) != plain(subset.cp) and not isclose(here, subset.cp, abs_tol=1e-6):
                return (
                    f"The Cp of {short_name(fit.name)} is {plain(here)} here, but {plain(subset.cp)} "
                    "in Subset search. The cause is s², which the search takes from its model with all terms."
                )
    return ""


def _why_cp_is_not_aic(table: CriteriaTable) -> str:
    """Empty unless the two pick different candidates."""
    aic, cp = table.column(AIC), table.column(CP)
    if not aic or not cp or not table.largest or set(aic.winners) == set(cp.winners):
        return ""
    return (
        "AIC and Cp both have a penalty of 2 for a parameter, so they disagree because of s²: "
        "Cp takes it from "
        f"{short_name(table.largest.name)}, while AIC estimates the variance again for each candidate."
    )


def _reason(table: CriteriaTable, bic: CriterionColumn, other: CriterionColumn) -> str:
    """Why `other` does not pick what BIC does."""
    fits = {fit.id: fit for fit in table.fits}
    ours, theirs = fits[bic.winners[0]], fits[other.winners[0]]
    score, rival = other.scores[theirs.id], other.scores[ours.id]
    if set(other.winners) < set(bic.winners):
        return "BIC cannot separate its best candidates."
    if rival.value is None:
        return f"{other.title} is undefined for BIC's pick."
    gap = abs(rival.value - (score.value or 0))
    if other.shows_error and gap <= (score.standard_error or 0):
        return f"The gap in {other.title} is within one standard error."
    if other.criterion is CP and (aic := table.column(AIC)) and set(aic.winners) == set(bic.winners):
        return _why_cp_is_not_aic(table)
    if other.criterion.why_it_differs:
        return other.criterion.why_it_differs
    if theirs.k > ours.k and ours.n >= _BIC_CHARGES_MORE_FROM:
        others = "that of AIC is 2"
        if table.column(CP):
            others = "that of AIC and Cp is 2, and that of adjusted R² is about 1"
        return f"BIC's penalty is ln n ≈ {plain(ln(ours.n))} for a parameter, while {others}."
    return "With few observations, the criteria have very different penalties for a parameter."


def significance_sentences(evaluation: Evaluation) -> Text:
    """About the pair that the four steps work through. Empty while there is no ranking."""
    pair = evaluation.pair
    if pair is None:
        return Text()
    simpler, larger = short_name(pair.simpler.name), short_name(pair.larger.name)
    test = significance(pair, evaluation.data, evaluation.sheet.stated_kind)
    if isinstance(test, NoTest):
        return say("There is no test of {} against {}: {}.", simpler, larger, test.reason)
    result = say("If {} is a special case of {}, {}, with {}.", simpler, larger, _statistic(test), _p(test.p))
    said = [styled("Test for the pair.", Style.BOLD), result, _CHECKED if test.known_nested else _NOT_CHECKED]
    if pair.simpler.searched or pair.larger.searched or pair.larger.is_own_search:
        said.append(_AFTER_SEARCH)
    return joined(said)


def _statistic(test: PairTest) -> Text:
    df, value = ", ".join(map(str, test.df)), show(significant(test.statistic, 4))
    if test.residual_df is None:
        return say("the likelihood-ratio test gives χ²({}) = {}", df, value)
    return say("the extra-sum-of-squares test gives *F*({}) = {}", df, value)


def _p(p: float) -> Text:
    """Spelled out, since *p* alone counts the coefficients."""
    if p < _SMALLEST_SHOWN:
        return say("a p-value below {}", show(significant(_SMALLEST_SHOWN, 1)))
    return say("a p-value of {}", show(significant(p, 3)))
