"""Yes/no outcomes and counts, through `evaluate`. The table is simulated, and its answers are R's."""

from math import log

import numpy as np
import pytest

from core.base.findings import Code, blockers
from core.comparison.evaluation import evaluate
from core.comparison.steps.terms import derive
from core.criteria.conventions import identify
from core.criteria.table import tabulate
from core.report.as_text import as_text
from core.report.comparison import full_report
from core.report.conclusion import conclusion
from core.worksheet.candidates import Measure, TypedCandidate
from core.worksheet.edits import with_chosen_family, with_family, with_negative_binomial_versions
from core.worksheet.error_model import Weights
from core.worksheet.family import Family
from core.worksheet.inputs import Folds, Scheme
from tests.core.fitting.glm.simulated import ANSWERS, COLUMN, HERE
from tests.data_sheets import fitted

GROUPED = "cbind(events, trials - events)"
RATES = "~ x + g + offset(log(hours))"
# For each of R's fits: the formula, the family if it is not the default, k and n.
FITS = {
    "logistic": ("yes ~ x * g", None, 6, 60),
    "grouped": (f"{GROUPED} ~ x + I(x^2) + z", None, 4, int(COLUMN["trials"].sum())),
    "rates": (f"count {RATES}", Family.POISSON, 4, 60),
    "dispersed": (f"wide {RATES}", Family.NEGATIVE_BINOMIAL, 5, 60),
}


def sheet_of(*formulas, family=None, table=HERE / "simulated.csv"):
    return with_family(fitted(table, **dict(zip("ABCD", formulas, strict=False))), family)


def beside_the_mean(name):
    formula, family, *_ = FITS[name]
    return evaluate(sheet_of(formula, f"{formula.split('~')[0]} ~ 1", family=family))


def said(evaluation, code):
    return " ".join(f"{f.problem} {f.remedy}" for f in evaluation.findings if f.code is code)


def bics(evaluation):
    assert evaluation.ranking
    return [float(fit.bic) for fit in evaluation.fits]


def csv(**columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return "\n".join(",".join(map(str, row)) for row in rows)


@pytest.mark.parametrize("name", FITS)
def test_bic_coefficients_and_held_out_scores_are_rs(name):
    evaluation, (*_, k, n), answer = beside_the_mean(name), FITS[name], ANSWERS[name]
    fit, model = evaluation.fits[0], evaluation.data.models[1]
    assert (fit.k, fit.n, fit.rss) == (k, n, None)
    assert float(fit.bic) == pytest.approx(answer["loss"][0] + k * log(n), abs=1e-6)
    assert [c.estimate for c in model.coefficients()] == pytest.approx(
        answer["estimates"] + answer["theta"], rel=1e-5
    )
    assert [i.low for i in model.intervals()[: fit.p]] == pytest.approx(answer["low"], rel=2e-3)
    table = tabulate(evaluation, Folds(5, Scheme.INTERLEAVED), leave_one_out=True)
    scores = {column.key: column.scores[1].value for column in table.criteria}
    assert scores["cv_mse"] == pytest.approx(sum(answer["folds"]) / n)
    assert scores["loocv_mse"] == pytest.approx(answer["singles"][0] / n)
    assert not scores.keys() & {"cp", "cp_scaled", "bic_scaled", "adj_r2"}


@pytest.mark.parametrize("name", FITS)
def test_nothing_speaks_of_least_squares(name):
    evaluation = beside_the_mean(name)
    derivation = [str(part) for sentence, lines in derive(evaluation.pair) for part in (sentence, *lines)]
    text = " ".join([as_text(full_report(evaluation, "", True)), conclusion(evaluation), *derivation])
    for words in ("RSS", "east squares", "east-squares", "Gaussian", "MSE", "the error variance", "R²"):
        assert words not in text
    assert evaluation.fits[0].family.label in conclusion(evaluation)


@pytest.mark.parametrize("seed", range(10))
def test_neither_the_layout_nor_the_event_changes_a_bic(seed):
    random = np.random.default_rng(seed)
    x, trials = random.normal(size=9).round(2), random.integers(0, 9, size=9)
    dead = random.binomial(trials, 1 / (1 + np.exp(-x)))
    y = np.concatenate([[1] * d + [0] * (t - d) for d, t in zip(dead, trials, strict=True)]).astype(int)
    groups = csv(x=x, dead=dead, alive=trials - dead)
    single = csv(x=x.repeat(trials), y=y, fate=np.where(y, "dead", "alive"))
    results = [
        bics(evaluate(sheet_of(f"{response} ~ x", f"{response} ~ x + I(x^2)", table=table)))
        for table, responses in (
            (groups, ("cbind(dead, alive)", "cbind(alive, dead)")),
            (single, ("y", "I(1 - y)", "fate", "factor(y)", 'I(fate == "alive")')),
        )
        for response in responses
    ]
    assert np.ptp(results, axis=0) == pytest.approx(0, abs=1e-7)


@pytest.mark.parametrize("pair", [("yes", "I(1 - yes)"), (GROUPED, "cbind(trials - events, events)")])
def test_one_model_with_either_event_ties(pair):
    assert len(evaluate(sheet_of(*(f"{response} ~ x" for response in pair))).ranking.best) == 2


@pytest.mark.parametrize("pair", [("yes", "split"), (GROUPED, "cbind(2 * events, 2 * (trials - events))")])
def test_other_outcomes_are_blocked(pair):
    evaluation = evaluate(sheet_of(*(f"{response} ~ z" for response in pair)))
    assert [f.code for f in blockers(evaluation.findings)] == [Code.DIFFERENT_RESPONSE]


def test_a_density_is_never_ranked_against_a_probability():
    counts = sheet_of("count ~ x", "count ~ z", family=Family.POISSON)
    mixed = [with_family(counts, Family.GAUSSIAN, {2})]
    for measure in Measure.RSS, Measure.LOGLIK:
        mixed.append(counts.with_added([TypedCandidate(0, "T", "count", "60", "2", measure, "90")]))
    mixed.append(with_family(sheet_of("count ~ x", "log1p(count) ~ x"), Family.POISSON, {1}))
    for sheet in mixed:
        evaluation = evaluate(sheet)
        assert evaluation.ranking is None
        assert "density" in said(evaluation, Code.MIXED_MEASURES)


@pytest.mark.parametrize(
    ("response", "family", "words"),
    [
        ("a", Family.POISSON, "not a whole number in rows 2 and 4. In row 2 it is 2.5."),
        ("b", Family.NEGATIVE_BINOMIAL, "negative in row 3. It is −1."),
        ("c", Family.BINOMIAL, "Say which value is the event, as in I(c == 2)."),
        ("cbind(c, 1 - c)", None, "“1 - c” is a count, but it is negative in rows 2 and 4."),
        ("cbind(c, c, c)", None, "takes two counts"),
        ("zero", None, "“zero” is 0 in every row used"),
        ("word", Family.GAUSSIAN, "Choose the binomial family."),
    ],
)
def test_bad_outcomes_are_named(response, family, words):
    table = csv(a=[1, 2.5, 3, 0.5], b=[1, 2, -1, 4], c=[1, 2, 1, 2], zero=[0] * 4, word=["no", "yes"] * 2)
    stop = blockers(evaluate(sheet_of(f"{response} ~ 1", family=family, table=table)).findings)[0]
    assert words in f"{stop.problem} {stop.remedy}"


def test_weights_are_refused():
    evaluation = evaluate(sheet_of("yes ~ x", "yes ~ 1").with_data(weights=Weights("trials")))
    assert "cbind(events, non-events)" in said(evaluation, Code.BAD_WEIGHTS)


def test_separation_is_ranked_by_its_limit_and_never_printed():
    evaluation = evaluate(sheet_of("split ~ x", "split ~ z"))
    assert bics(evaluation)[0] == pytest.approx(2 * log(60))
    assert "predict every row perfectly" in said(evaluation, Code.SEPARATION)
    assert "strong" not in evaluation.verdict.detail
    model = evaluation.data.models[1]
    assert [(c.estimate, c.standard_error) for c in model.coefficients()] == [(None, None)] * 2
    assert model.intervals()[1] == (pytest.approx(ANSWERS["others"]["split_low"][0], rel=1e-4), None)
    assert model.equations(4) == ()


@pytest.mark.parametrize("level", "ac")
def test_a_level_of_zeros_is_named(level):
    evaluation = evaluate(sheet_of(f"none_in_{level} ~ x + g", family=Family.POISSON))
    assert f"always 0 where g is “{level}”" in said(evaluation, Code.SEPARATION)


def test_the_negative_binomial_versions_answer_overdispersion():
    sheet = sheet_of(f"wide {RATES}", "wide ~ 1", family=Family.POISSON)
    assert "negative binomial" in said(evaluate(sheet), Code.OVERDISPERSED_COUNTS)
    wider = with_negative_binomial_versions(sheet)
    evaluation = evaluate(wider)
    assert [fit.family for fit in evaluation.fits] == [Family.POISSON] * 2 + [Family.NEGATIVE_BINOMIAL] * 2
    assert evaluation.ranking.order[0].family is Family.NEGATIVE_BINOMIAL
    assert not said(evaluation, Code.OVERDISPERSED_COUNTS)
    assert with_negative_binomial_versions(wider) == wider
    assert not said(beside_the_mean("rates"), Code.OVERDISPERSED_COUNTS)
    loose = sheet_of(*(f"cbind(loose, trials - loose) ~ {terms}" for terms in ("x", "1")))
    assert said(evaluate(loose), Code.OVERDISPERSED_TRIALS)


def test_another_family_is_offered_only_where_it_could_suit():
    def offers(response, family=None):
        findings = evaluate(sheet_of(f"{response} ~ z", f"{response} ~ 1", family=family)).findings
        return [f.code for f in findings if f.code in (Code.SMALL_COUNTS, Code.GAUSSIAN_YES_NO)]

    assert offers("yes", Family.GAUSSIAN) == [Code.GAUSSIAN_YES_NO]
    assert offers("count") == [Code.SMALL_COUNTS]
    assert offers("count", Family.GAUSSIAN) == offers("yes") == offers("x") == offers("trials") == []


def test_a_choice_goes_to_every_formula_that_could_not_be_ranked_otherwise():
    counts = with_chosen_family(sheet_of("count ~ x", "count ~ 1"), 1, Family.POISSON)
    assert [c.family for c in counts.candidates] == [Family.POISSON] * 2
    mixed = with_chosen_family(counts, 2, Family.NEGATIVE_BINOMIAL)
    assert [c.family for c in mixed.candidates] == [Family.POISSON, Family.NEGATIVE_BINOMIAL]


@pytest.mark.parametrize(
    ("call", "family"),
    [
        ("m <- glm(yes ~ x, family = binomial, data = d)", Family.BINOMIAL),
        ('glm(yes ~ x, binomial(link = "logit"), d)', Family.BINOMIAL),
        ("glm(yes ~ x, data = d, family = 'poisson')", Family.POISSON),
        ("glm(count ~ x, poisson())", Family.POISSON),
        ("MASS::glm.nb(wide ~ x, d)", Family.NEGATIVE_BINOMIAL),
        ("glm(yes ~ x)", Family.GAUSSIAN),
        ("lm(yes ~ x)", Family.GAUSSIAN),
    ],
)
def test_a_call_stands_for_its_family(call, family):
    assert evaluate(sheet_of(call)).fits[0].family is family


@pytest.mark.parametrize("family", ['binomial("probit")', "quasipoisson", "Gamma", "poisson(link=sqrt)"])
def test_any_other_family_or_link_is_refused_by_name(family):
    assert family in said(evaluate(sheet_of(f"glm(yes ~ x, {family})")), Code.CALL_ARGUMENT)


def test_rs_bic_of_grouped_trials_is_recognized():
    evaluation = beside_the_mean("grouped")
    # BIC(glm(cbind(events, trials - events) ~ x + I(x^2) + z, binomial, d)) in R 4.2.2.
    assert "R: BIC()" in identify("283.0635", evaluation.fits[0], tabulate(evaluation))


def test_a_two_level_response_is_ignored_as_its_own_term():
    evaluation = evaluate(sheet_of("fate ~ fate", table=csv(x=[1, 2, 3, 4], fate=["no", "yes"] * 2)))
    assert evaluation.fits[0].k == 1
    assert "ignored" in said(evaluation, Code.RESPONSE_AS_TERM)
