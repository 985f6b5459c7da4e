"""Expected values are hand calculations, or R 4.2.2's where a comment says so."""

import math
from decimal import Decimal

import pytest
from msgspec.structs import replace

from core.base.findings import blockers
from core.comparison.difference import rank
from core.comparison.evaluation import evaluate
from core.comparison.what_if import WhatIf
from core.fitting.fit import Basis, Fit
from core.worksheet.candidates import Measure, Printed, Statement
from core.worksheet.error_model import NamedWeights, NoWeights, UnnamedWeights
from tests.sheets import line_and_curve, three_models, typed


def codes(sheet):
    return {finding.code for finding in evaluate(sheet).findings}


@pytest.mark.parametrize(
    ("n", "rss", "p", "fit_term", "penalty", "total", "lower", "flip"),
    [
        (20, (100, 90), (2, 3), -2.107210313, 2.995732274, 0.888521960, "S", 34),
        (50, (250, 225), (2, 3), -5.268025783, 3.912023005, -1.356002777, "C", 34),
        (50, (250, 225), (2, 4), -5.268025783, 7.824046011, 2.556020228, "S", 85),
    ],
)
def test_the_worked_checks(n, rss, p, fit_term, penalty, total, lower, flip):
    pair = evaluate(typed(("C", n, p[1], rss[1]), ("S", n, p[0], rss[0]))).pair
    assert list(map(float, (pair.fit_term, pair.penalty, pair.total))) == pytest.approx(
        [fit_term, penalty, total], abs=1e-9
    )
    assert (pair.simpler.name, pair.winner.name, WhatIf(pair).flip) == ("S", lower, flip)


def test_full_bics_are_rs_and_the_pair_is_the_best_two():
    result = evaluate(three_models())
    assert [float(fit.bic) for fit in result.fits] == pytest.approx([170.4266367, 162.5152824, 164.4712904])
    assert (result.pair.simpler.name, result.pair.larger.name) == ("B", "C")
    assert result.verdict.headline == "B has the lowest BIC, by 1.956"
    assert result.with_pair((3, 1)).pair.ids == (1, 3)


@pytest.mark.parametrize(
    ("measure", "counts", "values"),
    [
        # R's figures for mpg ~ wt and mpg ~ wt + hp.
        (Measure.SIGMA, (2, 3), (3.04588212478938, 2.59341177722657)),
        (Measure.R2, (2, 3), (0.752832793658264, "82.6785451882791%")),
        (Measure.LOGLIK, (3, 4), (-80.0147144959381, -74.3261694128207)),
        (Measure.DEVIANCE, (3, 4), (160.0294289918762, 148.6523388256414)),
    ],
)
def test_every_way_to_give_a_fit_gives_the_same_difference(measure, counts, values):
    sheet = typed(("A", 32, counts[0], values[0]), ("B", 32, counts[1], values[1]), measure=measure)
    assert float(evaluate(sheet).pair.total) == pytest.approx(-7.911354263435)


@pytest.mark.parametrize(
    ("field", "value", "code", "words"),
    [
        ("value", "abc", "bad-number", "RSS of Curve is “abc”"),
        ("value", "0", "exact-fit", "exact fit"),
        ("value", "-4", "bad-value", "negative"),
        ("value", "1,234", "ambiguous-number", "1,234"),
        ("value", "", "unfinished", "missing"),
        ("n", "20.5", "bad-number", "whole"),
        ("n", "1e13", "bad-n", "1e13"),
        ("n", "19", "unequal-n", "Line uses 20 observations, but Curve uses 19"),
        ("count", "20", "no-freedom", "20 coefficients but only 20 observations"),
        ("count", "-1", "bad-count", "−1"),
        ("name", " Line ", "duplicate-name", "“Line”"),
        ("response", "log(y)", "different-response", "log(y)"),
        ("measure", Measure.LOGLIK, "mixed-measures", "log-likelihood"),
        ("printed", Printed("R", weighting=NamedWeights("w")), "weighted", "Weights were used in Curve"),
    ],
)
def test_a_problem_is_named_and_a_blocker_withholds_everything(field, value, code, words):
    sheet = replace(line_and_curve().with_field(2, field, value), confirmed=tuple(Statement))
    result = evaluate(sheet)
    assert any(f.code == code and words in f.problem for f in result.findings)
    if code != "weighted":
        assert (result.ranking, result.pair, len(result.steps)) == (None, None, 1)
        assert result.verdict.headline == "No ranking yet"


def test_responses_match_ignoring_case_and_spaces():
    sheet = line_and_curve().with_field(1, "response", "Log (Y)").with_field(2, "response", "log(y)")
    assert codes(sheet) == {"unconfirmed"}


@pytest.mark.parametrize(
    ("first", "second", "blocks"),
    [
        (NoWeights(), NamedWeights("w"), True),
        (NamedWeights("v"), NamedWeights("w"), True),
        (NamedWeights("w"), NamedWeights("W"), False),
        (UnnamedWeights(), NamedWeights("w"), False),
    ],
)
def test_weights_have_to_match(first, second, blocks):
    sheet = line_and_curve()
    for id, weights in ((1, first), (2, second)):
        sheet = sheet.with_field(id, "printed", Printed("R", weighting=weights))
    result = evaluate(sheet)
    assert [f.code for f in blockers(result.findings)] == ["different-weights"] * blocks
    assert result.fits[1].bic is None


def test_each_kind_of_fit_needs_its_own_confirmation():
    basic = (Statement.ROWS, Statement.GAUSSIAN)
    assert evaluate(line_and_curve(confirmed=basic)).ranking
    assert "unconfirmed" in codes(line_and_curve(confirmed=basic[:1]))
    assert "unconfirmed" in codes(
        typed(("A", 20, 2, 0.5), ("B", 20, 3, 0.9), measure=Measure.R2, confirmed=basic)
    )
    assert "unconfirmed" in codes(line_and_curve(measure=Measure.LOGLIK, confirmed=basic))


def test_what_clears_the_confirmations():
    sheet = line_and_curve()
    for kept in (
        sheet.with_field(1, "value", "99"),
        sheet.with_field(1, "name", "L"),
        sheet.with_moved(1, 1),
    ):
        assert kept.confirmed
    edits = (
        sheet.with_field(1, "n", "21"),
        sheet.with_field(1, "response", "z"),
        sheet.with_blank(),
        sheet.without(1),
    )
    for cleared in (*edits, line_and_curve(example=True).with_field(1, "name", "L")):
        assert not cleared.confirmed


def test_rounded_figures_can_be_too_close_to_call_until_they_are_exact():
    # 20 ln(2.25² × 17 / (2.36² × 18)) + ln 20 = −0.057, and half a unit either way moves it by 0.17.
    sheet = typed(("S", 20, 2, 2.36), ("C", 20, 3, 2.25), measure=Measure.SIGMA)
    result = evaluate(sheet)
    assert result.verdict.headline == "Too close to call at these digits"
    assert len(result.ranking.best) == 2
    assert evaluate(sheet.with_exact_figures()).verdict.headline == "C has the lower BIC, by 0.057"
    assert "too-close" in codes(
        sheet.with_exact_figures().with_field(1, "value", "2.36 ").with_field(2, "value", "2.25 ")
    )


def test_a_typed_rss_is_exact_with_a_caution():
    result = evaluate(typed(("S", 20, 2, 100), ("C", 20, 3, 86)))  # 20 ln 0.86 + ln 20 = −0.021
    assert result.verdict.headline == "C has the lower BIC, by 0.021"
    assert [caution.code for caution in result.verdict.cautions] == ["last-digit"]


def test_a_tie_has_no_winner_and_a_tiny_difference_is_not_zero():
    assert evaluate(typed(("A", 30, 3, 80), ("B", 30, 3, "80.0"))).verdict.headline == "A and B tie"
    tiny = evaluate(typed(("A", 30, 3, "80.00001"), ("B", 30, 3, "80.00000")))  # 30 × 1.25e-7
    assert tiny.verdict.headline == "B has the lower BIC, by 3.7e−6"


@pytest.mark.parametrize(
    ("rss", "word"), [(90, "weak"), (85, "moderate"), (78, "strong"), (70, "very strong")]
)
def test_bands(rss, word):
    # 50 ln(rss / 100) + ln 50 = −1.36, −4.21, −8.51 and −13.92.
    assert f"This {word} difference" in evaluate(typed(("S", 50, 2, 100), ("C", 50, 3, rss))).verdict.detail


@pytest.mark.parametrize(
    ("count", "rss", "reason"),
    [
        (3, 90, "C fits better, and its gain is larger than its penalty."),  # −5.27 + 3.91
        (4, 90, "C fits better, but its penalty is larger than its gain."),  # −5.27 + 7.82
        (3, 101, "C has more parameters, and fits no better."),
        (2, 90, "The parameter counts are equal, so the closer fit wins."),
    ],
)
def test_the_verdict_says_which_term_decided(count, rss, reason):
    assert evaluate(typed(("S", 50, 2, 100), ("C", 50, count, rss))).verdict.detail.startswith(reason)


def test_a_larger_winner_on_few_observations_gets_a_caution_and_no_band():
    verdict = evaluate(typed(("S", 19, 2, 100), ("C", 19, 3, 60))).verdict
    assert [caution.code for caution in verdict.cautions] == ["small-sample"]
    assert "difference" not in verdict.detail
    assert not evaluate(typed(("S", 20, 2, 100), ("C", 20, 3, 60))).verdict.cautions


@pytest.mark.parametrize(
    ("p", "rss", "reason"),
    [(2, 90, "counts are equal"), (3, 104, "fits no better"), (3, 5, "already favors C at n = 4")],
)
def test_no_flip_says_why(p, rss, reason):
    what_if = WhatIf(evaluate(typed(("S", 25, 2, 100), ("C", 25, p, rss))).pair)
    assert what_if.flip is None
    assert reason in str(what_if.caption)


def test_an_exact_break_even_is_not_yet_a_flip():
    # 4 ln 0.5 + 2 ln 4 = 0.
    assert WhatIf(evaluate(typed(("S", 9, 1, 2), ("C", 9, 3, 1))).pair).flip == 5


def test_a_ranking_counts_the_weights_part_of_the_likelihood():
    """By hand: doubling 10 weights doubles the RSS, and 10 ln 2 − Σ ln 2 = 0, so the two tie."""
    plain = Fit(id=1, n=10, p=2, k=3, basis=Basis.RSS, value=Decimal(5))
    doubled = Fit(id=2, n=10, p=2, k=3, basis=Basis.RSS, value=Decimal(10), log_weights=10 * math.log(2))
    ranking = rank([plain, doubled])
    assert len(ranking.best) == 2
    assert abs(ranking.delta[1] - ranking.delta[2]) < 1e-12
