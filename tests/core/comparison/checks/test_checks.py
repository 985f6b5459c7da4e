"""What the checks do to a verdict. The tables are simulated, and the figures are from R 4.2.2 with nlme."""

import numpy as np
import pytest
from pytest import approx

from core.base.findings import Code, Severity
from core.comparison.checks import other_errors
from core.comparison.evaluation import checked, evaluate, ranked
from core.files import examples
from core.worksheet.candidates import TypedCandidate
from core.worksheet.edits import with_dismissed, with_errors, with_weights
from core.worksheet.error_model import ErrorKind, ErrorModel, Weights
from tests.commands import DATA, EXAMPLES
from tests.data_sheets import as_table, fitted, from_options
from tests.sheets import CONFIRMED, typed

HERE = DATA / "error-models"
BENDS = {"Line": "y ~ x", "Bend": "y ~ x + I(x^2)"}


def mice():
    return fitted(EXAMPLES / "simulated-mice.csv", Same="cell_area ~ 1", Drug="cell_area ~ treatment")


def verdict_on(source, **formulas):
    return evaluate(fitted(source, **formulas)).verdict


def tried(verdict, name):
    return {check.errors.source: check for check in verdict.checks if check.name == name}


def only(verdict, name):
    (check,) = (check for check in verdict.checks if check.name == name)
    return check


def test_a_reversed_winner_has_no_word_and_names_the_other():
    evaluation = evaluate(mice())
    verdict = evaluation.verdict
    assert verdict.headline == "Drug has the lower BIC only if the rows are independent"
    assert verdict.detail.startswith(
        "Rows of the same mouse are alike. Allowing for that, Same is lower, by 2.1."
    )
    assert verdict.strength is None and verdict.is_warning
    assert verdict.offered.errors == ErrorModel(ErrorKind.RELATED, ("mouse",))
    assert verdict.offered.gain == approx(602.963488 - 531.960107, abs=1e-4)
    assert evaluation.ranking.order[0].name == "Drug"  # The ranking keeps the worksheet's own error model.
    assert verdict.offered.findings[0] in evaluation.findings


def test_adopting_the_error_model_gives_the_ranking_that_was_promised():
    verdict = evaluate(with_errors(mice(), evaluate(mice()).verdict.offered.errors)).verdict
    assert (verdict.headline, verdict.strength) == ("Same has the lower BIC, by 2.145", "moderate")
    assert "mouse" not in tried(verdict, "related")
    assert not any(check.failed or check.label == "No runs" for check in verdict.checks)


def test_there_is_no_word_until_the_checks_are_made():
    waiting = ranked(fitted(HERE / "clean.csv", **BENDS))
    assert waiting.verdict.strength is None and "strong" not in waiting.verdict.detail
    done = checked(waiting)
    assert done.verdict.strength == "very strong" and checked(done) is done
    assert {check.name for check in done.verdict.checks} >= {
        "related",
        "runs",
        "spread",
        "constant",
        "one-row",
    }
    assert not any(check.failed for check in done.verdict.checks)


@pytest.mark.parametrize(
    ("file", "x", "name", "source", "lead"),
    [
        ("runs_in_time", "time", "runs", "", 174.40640 - 171.53812),
        ("spread_grows", "x", "spread", "log(x)", 196.12530 - 194.73549),
    ],
)
def test_runs_and_a_changing_spread_can_reverse_a_winner_too(file, x, name, source, lead):
    verdict = verdict_on(HERE / f"{file}.csv", Line=f"y ~ {x}", Bend=f"y ~ {x} + I({x}^2)")
    assert verdict.offered is tried(verdict, name)[source] and verdict.strength is None
    assert (verdict.offered.reranking.best.name, verdict.offered.reranking.lead) == (
        "Line",
        approx(lead, abs=1e-4),
    )
    assert ("a shape that no candidate has" in verdict.detail) == (name == "runs")


def test_curves_are_checked_like_the_formulas_that_they_equal():
    curves = "--curve", "y ~ a + exp(b) * x", "--curve", "y ~ a + exp(b) * x + c * x^2"
    verdict = evaluate(from_options("--data", HERE / "spread_grows.csv", *curves)).verdict
    assert verdict.offered.reranking.lead == approx(196.12530 - 194.73549, abs=2e-3)


NARROWED = [
    0.7, 2.6, -2.5, -1.9, 1.7, -0.3, -0.3, -0.9, -2.4, -0.9, -1.9, 0, 1.7, 0.6, 1.7, 1.8, 0.3, -0.2, -1.1,
    0.2, -1, 0.1, -0.6, 1.2, 1.2, -2.8, -1.1, 0.1, -1.2, -0.6, 1.2, 2, 1.7, 1.9, 0.5, 1.2, 1.2, 3.2, 1.2, 1,
    0.6, 2.2, -0.8, -0.5, 0.9, 0.3, 1.2, 0.9, 1.1, 0.1, 0.3, 2.1, -0.1, 1.2, 2.1, 1.5, 2, 3.3, 2.5, 1.8,
]  # fmt: skip


def test_an_error_model_that_does_not_lower_the_bic_has_no_say():
    """lm gives the arms a lead of 15.2. lme gives them 3.6, but with a higher BIC."""
    verdict = verdict_on(
        as_table(mouse=np.repeat([*"ABCDEFGHIJ"], 6), arm="a" * 30 + "b" * 30, y=NARROWED),
        Same="y ~ 1",
        Arms="y ~ arm",
    )
    related = only(verdict, "related")
    assert related.reranking.lead == approx(3.56671, abs=1e-4) and related.gain < 0
    assert verdict.strength == "very strong" and not related.failed


def test_the_word_comes_from_the_smallest_lead_and_says_why():
    header, *rows = (EXAMPLES / "simulated-mice.csv").read_text().splitlines()
    cells = (row.split(",") for row in rows)
    lowered = (f"{mouse},{arm},{float(area) - 12 * (arm == 'drug'):.1f}" for mouse, arm, area in cells)
    verdict = verdict_on("\n".join([header, *lowered]), Same="cell_area ~ 1", Drug="cell_area ~ treatment")
    assert verdict.headline.startswith("Drug has the lower BIC, by ") and not verdict.is_warning
    assert verdict.strength == "moderate"
    assert "Allowing for that, the lead of Drug is only" in verdict.detail


def test_a_failed_check_that_the_winner_survives_leaves_its_word():
    evaluation = evaluate(fitted(HERE / "survives.csv", Flat="y ~ 1", Rising="y ~ week"))
    related = only(evaluation.verdict, "related")
    assert related.failed and "Rising is still lower" in related.explanation
    assert evaluation.verdict.strength == "very strong" and not evaluation.verdict.cautions


def test_a_dismissed_column_is_not_tried():
    verdict = evaluate(with_dismissed(mice(), "mouse")).verdict
    assert not tried(verdict, "related") and "mouse" not in tried(verdict, "runs")


def test_which_columns_may_relate_rows():
    random, row = np.random.default_rng(0), np.arange(48)
    y = random.normal(size=48).round(3)
    table = as_table(
        y=y,
        x=random.normal(size=48).round(3),
        arm=np.where(row < 24, "a", "b"),
        within_arm=row // 8 % 3,  # Three mice in each arm, numbered alike.
        adjacent=np.searchsorted([5, 12, 30, 41], row),
        equally_often=row % 4,
        score=random.integers(0, 6, 48),
        halves=row // 6 / 2,
        name=[f"cell {each}" for each in row],
        grade=np.array([*"ABCD"])[np.searchsorted(np.quantile(y, [0.25, 0.5, 0.75]), y)],
    )
    sources = set(tried(verdict_on(table, A="y ~ x", B="y ~ x + arm"), "related"))
    assert sources == {"arm:within_arm", "adjacent", "arm:adjacent", "equally_often", "arm:equally_often"}


def test_tight_replicates_are_not_taken_for_ranges_of_the_response():
    y = np.tile([3.0, 5.1, 1.2, 7.4, 4.3, 9.0], 3) + np.repeat([-0.04, 0.01, 0.03], 6) * np.resize(
        [1, -1, 1, 1], 18
    )
    verdict = verdict_on(
        as_table(mouse=[*"ABCDEF"] * 3, arm="aaabbb" * 3, y=y.round(3)), Same="y ~ 1", Arms="y ~ arm"
    )
    assert only(verdict, "related").failed and verdict.strength in (None, "weak")


def test_a_trait_is_not_crossed_with_the_arms():
    random, row = np.random.default_rng(1), np.arange(120)
    y = row % 3 + 4 * (row % 2) + random.normal(size=120)
    table = as_table(y=y.round(2), species=np.array([*"abc"])[row % 3], sex=np.array([*"fm"])[row % 2])
    assert not tried(verdict_on(table, Same="y ~ 1", Species="y ~ species"), "related")


def test_a_table_sorted_by_the_response_is_not_checked_for_runs():
    verdict = verdict_on(HERE / "sorted_by_response.csv", A="y ~ x", B="y ~ x + z")
    assert not tried(verdict, "runs") and not tried(verdict, "spread")
    assert verdict.strength == "very strong"


def test_zeros_get_the_least_x_added_before_the_logarithm():
    x = np.repeat([0, 0.5, 2, 8, 20], 3)
    table = as_table(x=x, y=(x + np.random.default_rng(0).normal(size=15)).round(2))
    assert set(tried(verdict_on(table, **BENDS), "spread")) == {"x", "log(x + 0.5)"}


def test_small_sound_tables_seldom_show_a_changing_spread():
    """The full likelihood alone changes the verdict of more than half of these."""
    random, x = np.random.default_rng(5), 2.0 ** np.arange(12)
    tables = (as_table(x=x, y=(x / 500 + random.normal(size=12)).round(3)) for _ in range(60))
    doubted = [
        any(c.cautions for c in tried(verdict_on(table, **BENDS), "spread").values()) for table in tables
    ]
    assert sum(doubted) <= 9


def test_too_few_rows_get_no_error_models_and_no_ticks_for_them():
    verdict = verdict_on(as_table(x=range(10), y=[1, 3, 2, 5, 4, 7, 9, 8, 8, 12]), **BENDS)
    assert {check.name for check in verdict.checks} == {"constant", "one-row"}


def test_a_constant_that_beats_every_candidate_comes_first():
    verdict = verdict_on(HERE / "worse_than_mean.csv", Line="y ~ 0 + x", Bend="y ~ 0 + x + I(x^2)")
    assert verdict.headline.startswith("No candidate follows the data") and verdict.strength is None
    assert only(verdict, "constant").gain == approx(18.130299)


def test_missing_the_means_of_the_replicates_comes_first(monkeypatch):
    assert verdict_on(HERE / "lack_of_fit.csv", **BENDS).headline == "No candidate follows the data"
    monkeypatch.setattr(other_errors, "suggested", lambda *_: [])  # R's figures are for independent errors.
    means = only(verdict_on(HERE / "lack_of_fit.csv", **BENDS), "replicates")
    assert means.gain == approx(58.20392) and "F is 160, on 3 and 12 degrees of freedom." in means.explanation


@pytest.mark.parametrize(("file", "fails"), [("bars", False), ("bars_too_small", True)])
def test_error_bars_are_checked_by_chi2_and_by_no_other_error_model(file, fails):
    verdict = evaluate(
        with_errors(fitted(HERE / f"{file}.csv", **BENDS), ErrorModel(ErrorKind.ERROR_BARS, ("sd",)))
    ).verdict
    assert [(check.name, check.failed) for check in verdict.checks] == [
        ("error-bars", fails),
        ("constant", False),
    ]
    assert (Code.MISSES_ERROR_BARS in [caution.code for caution in verdict.cautions]) == fails
    assert verdict.strength is None or not fails


def test_one_residual_degree_of_freedom_earns_no_word():
    assert verdict_on(HERE / "three_points.csv", A="y ~ x", B="y ~ log(x)").strength is None
    assert evaluate(typed(("A", 4, 2, 0.001), ("B", 4, 2, 5))).verdict.strength is None
    assert evaluate(typed(("A", 5, 2, 0.001), ("B", 5, 2, 5))).verdict.strength == "very strong"


def test_typed_figures_are_not_checked():
    sheet = mice().with_added([TypedCandidate(0, "Typed", "cell_area", "80", "2", value="9000")])
    evaluation = evaluate(sheet.edited(confirmed=CONFIRMED))
    assert evaluation.ranking and evaluation.verdict.checks == ()


def test_a_long_table_is_screened_and_a_slow_refit_is_left_to_the_user(monkeypatch):
    monkeypatch.setattr(other_errors, "_WORK_UNSCREENED", 0)
    monkeypatch.setattr(other_errors, "MOST_WORK", 0)
    sound = verdict_on(HERE / "clean.csv", **BENDS)
    assert sound.strength == "very strong" and only(sound, "related").gain is None
    broken = evaluate(mice()).verdict
    assert broken.strength is None and broken.offered.failed and broken.offered.reranking is None


@pytest.mark.parametrize(
    ("weights", "code", "severity"),
    [
        (Weights("sd", -2), Code.RELATIVE_WEIGHTS, Severity.NOTE),
        (Weights("sd"), Code.SPREAD_AS_WEIGHTS, Severity.CAUTION),
        (Weights("sd", -1), Code.SPREAD_AS_WEIGHTS, Severity.CAUTION),
        (Weights("x", -2), None, None),
    ],
)
def test_weights_that_look_like_error_bars_are_questioned(weights, code, severity):
    findings = evaluate(with_weights(fitted(HERE / "bars.csv", **BENDS), weights)).findings
    assert [(f.code, f.severity) for f in findings if f.column == "sd"] == (
        [(code, severity)] if code else []
    )


def test_only_the_example_of_the_mice_is_doubted_by_a_check():
    verdicts = {title: evaluate(examples.example(title)).verdict for title in examples.TITLES}
    doubted = [
        title for title, verdict in verdicts.items() if any(check.cautions for check in verdict.checks)
    ]
    assert doubted == ["Checks: mice and their cells (simulated data)"]
    assert verdicts[doubted[0]].offered.reranking.best.name == "No effect"
