"""Printouts of binomial and count fits. Expected figures are those of R's fitted objects, in truth.csv."""

import csv
import subprocess
import sys
from math import log

import pytest
from msgspec.structs import replace

from core.base.findings import InputError, blockers
from core.comparison.evaluation import evaluate
from core.comparison.significance import NoTest, significance
from core.comparison.steps.comparability import needed_statements
from core.printouts.reader import is_printout, read_printout
from core.report.conclusion import family_sentences
from core.worksheet.candidates import Measure, Statement
from core.worksheet.inputs import Worksheet
from tests.commands import DATA, json_of
from tests.core.printouts.pastes import read_all
from tests.data_sheets import fitted
from tests.paths import ROOT

FOLDER = DATA / "printouts" / "families"
TRAPS = (FOLDER / "traps.csv").read_text("utf-8")
TRIALS = sum(int(row["total"]) for row in csv.DictReader(TRAPS.splitlines()))
TRUTH = {
    row["fit"]: (float(row["loglik"]), int(row["k"]))
    for row in csv.DictReader((FOLDER / "truth.csv").read_text("utf-8").splitlines())
}
FAMILIES = {"poisson": "poisson", "negbin": "negative-binomial"}  # The other fits are binomial.
# The files that print each fit, or each pair of fits.
FILES = {
    "logistic": "r_logistic r_printed statsmodels_logit statsmodels_logit_summary2 statsmodels_glm_logistic "
    "gretl_logit stata_logit stata_logistic",
    "probit": "r_probit statsmodels_probit gretl_probit",
    "poisson": "r_poisson r_twice statsmodels_poisson statsmodels_glm_poisson gretl_poisson stata_poisson",
    "negbin": "r_negbin r_printed_negbin statsmodels_negbin statsmodels_negbin_summary2 gretl_negbin "
    "stata_negbin",
    "grouped": "r_proportions statsmodels_glm_grouped stata_grouped",
    "grouped grouped_z": "r_grouped",
    "poisson poisson_z": "r_anova",
    "negbin negbin_z": "r_anova_negbin",
    "poisson negbin": "r_loglik",
}
FITS = {name: fits.split() for fits, names in FILES.items() for name in names.split()}


def text_of(*names):
    return "\n".join((FOLDER / f"{name}.txt").read_text("utf-8") for name in names)


def sheet_of(text, beside=None):
    pasted = [model.candidate(TRIALS if model.grouped_rows else 60) for model in read_all(text)]
    sheet = (beside or Worksheet()).with_added(pasted)
    return replace(sheet, confirmed=needed_statements(sheet))


def blocked_by(sheet):
    return " ".join(f"{found.problem} {found.remedy}" for found in blockers(evaluate(sheet).findings))


@pytest.mark.parametrize("name", FITS)
def test_k_the_family_and_the_likelihood_are_read(name):
    assert is_printout(text_of(name))
    for fit, key in zip(evaluate(sheet_of(text_of(name))).fits, FITS[name], strict=True):
        loglik, k = TRUTH[key]
        assert (fit.n, fit.k) == (TRIALS if "grouped" in key else 60, k)
        assert fit.family == FAMILIES.get(key.removesuffix("_z"), "binomial")
        assert fit.link == {"probit": "probit"}.get(key, fit.family.usual_link)
        assert fit.bounds[0] <= -2 * loglik <= fit.bounds[1] < fit.bounds[0] + 1 and fit.rounded


@pytest.mark.parametrize("name", FITS)
def test_a_printout_that_is_cut_short_is_refused_or_still_right(name):
    text = text_of(name)
    for end in range(0, len(text), 7):
        try:
            models = read_printout(text[:end]).models
        except InputError:
            continue
        for model, key in zip(models, FITS[name], strict=False):
            loglik, k = TRUTH[key]
            assert model.route.span[0] - 1e-9 <= loglik <= model.route.span[1] + 1e-9, text[:end]
            assert model.size.count in (k, None), text[:end]


@pytest.mark.parametrize(
    ("name", "says"),
    [
        ("r_fixed_theta", "dispersion of this fit was fixed"),
        ("statsmodels_glm_fixed_theta", "dispersion of this fit was fixed"),
        ("r_weighted_poisson", "has weights"),
        ("r_not_counts", "not whole numbers"),
        ("r_anova_alone", "no log-likelihood"),
        ("statsmodels_glm_quasi", "quasi"),
        ("statsmodels_unconverged", "did not converge"),
        ("gretl_ordered", "more than two outcomes"),
    ],
)
def test_a_fit_without_a_usable_likelihood_is_refused(name, says):
    with pytest.raises(InputError, match=says):
        read_printout(text_of(name))


def test_an_offset_costs_nothing():
    assert read_all(text_of("gretl_offset"))[0].size.count == 2


def test_statas_sampling_weights_are_refused_and_its_frequencies_are_not():
    with pytest.raises(InputError, match="has weights"):
        read_printout(text_of("stata_logit").replace("hit x", "hit x [pw=w]"))
    assert read_all(text_of("stata_logit").replace("hit x", "hit x [fw=w]"))[0].n == 60


def test_poisson_and_negative_binomial_from_two_programs_are_ranked():
    sheet = sheet_of(text_of("gretl_poisson", "r_negbin"))
    evaluation = evaluate(sheet)
    by_r = -2 * (TRUTH["negbin"][0] - TRUTH["poisson"][0]) + log(60)
    assert float(evaluation.pair.total) == pytest.approx(by_r, abs=0.006)
    assert [fit.name for fit in evaluation.fits] == ["count ~ x", "count ~ x, negative binomial"]
    assert sheet.confirmed == (Statement.ROWS,)
    assert "2 coefficients and the dispersion θ" in str(evaluation.steps[1].facts[1])


def test_a_printout_is_ranked_beside_a_fit_to_data_of_its_family():
    evaluation = evaluate(sheet_of(text_of("r_probit"), fitted(TRAPS, Here="hit ~ x")))
    by_r = -2 * (TRUTH["probit"][0] - TRUTH["logistic"][0]) + log(60)
    assert float(evaluation.pair.total) == pytest.approx(by_r, abs=0.001)
    assert significance(evaluation.pair, evaluation.data) == NoTest("they differ in their link")
    assert "binomial (with the probit link)" in family_sentences(evaluation.fits)[0]
    assert evaluation.fits[1].origin == "R printout, binomial, probit link"


def test_a_probability_is_not_ranked_against_a_density():
    assert "density" in blocked_by(sheet_of(text_of("r_poisson"), fitted(TRAPS, Here="count ~ x")))
    squares = "a <- lm(count ~ z, d)\nlogLik(a)\n'log Lik.' -160.1 (df=3)\n"
    assert "density" in blocked_by(sheet_of(text_of("r_poisson") + squares))


def test_grouped_trials_need_their_number_and_not_that_of_the_rows():
    model = read_all(text_of("r_grouped"))[0]
    for n in (None, 60):
        with pytest.raises(InputError, match="number of trials"):
            model.candidate(n)
    evaluation = evaluate(sheet_of(text_of("r_grouped")))
    by_r = -2 * (TRUTH["grouped_z"][0] - TRUTH["grouped"][0]) + log(TRIALS)
    assert float(evaluation.pair.total) == pytest.approx(by_r, abs=0.011)
    assert any(f"{TRIALS} trials in 60 rows" in finding.problem for finding in evaluation.findings)


def test_grouped_trials_are_seen_without_cbind_and_without_the_call():
    text = text_of("r_grouped")
    for paste in (text.replace("cbind(dead, alive)", "both"), text[text.rindex("Coefficients:") :]):
        assert {model.grouped_rows for model in read_all(paste)} == {60}


def test_printed_groups_are_not_ranked_against_single_trials():
    here = fitted(TRAPS, Here="cbind(dead, alive) ~ z")
    assert "constant that depends on the grouping" in blocked_by(sheet_of(text_of("r_grouped"), here))


def test_what_a_printout_leaves_open_is_asked():
    assert Statement.WEIGHTS_ARE_TRIALS in sheet_of(text_of("r_proportions", "r_grouped")).confirmed
    assert Statement.WEIGHTS in sheet_of(text_of("statsmodels_glm_poisson", "r_negbin")).confirmed
    without_commands = "\n".join(line for line in text_of("r_anova").splitlines() if line[:1] != ">")
    assert Statement.SAME_FAMILY in sheet_of(without_commands).confirmed


def test_proportions_that_may_lack_their_trials_are_in_doubt():
    text = text_of("r_grouped")
    assert Statement.WEIGHTS_ARE_TRIALS not in sheet_of(text).confirmed
    assert Statement.WEIGHTS_ARE_TRIALS in sheet_of(text.replace("cbind(dead, alive)", "share")).confirmed


@pytest.mark.parametrize("family", ['gaussian(link = "logit")', "Gamma(probit)"])
def test_a_link_does_not_make_another_family_binomial(family):
    (model,) = read_all(f"> m <- glm(share ~ x, family = {family})\n> logLik(m)\n'log Lik.' -12.5 (df=3)")
    assert model.candidate(20).discrete is None


def test_a_mixed_model_is_named_once():
    paste = read_printout(text_of("r_poisson", "../r_lme"))
    assert (len(paste.models), len(paste.left_out)) == (1, 1)


def test_a_figure_that_becomes_an_rss_loses_its_family():
    candidate = read_all(text_of("r_poisson"))[0].candidate()
    assert candidate.with_field("value", "-157.1673").discrete == candidate.discrete is not None
    assert candidate.with_field("measure", Measure.RSS).discrete is None


def test_the_command_line_ranks_the_usable_fits_and_names_the_other():
    arguments = ("compare", "--printout", FOLDER / "r_one_quasi.txt")
    assert [model["family"] for model in json_of(*arguments)["models"]] == ["poisson", "negative-binomial"]
    done = subprocess.run([sys.executable, ROOT / "main.py", *arguments], capture_output=True, check=True)
    assert b"Left out: count ~ x." in done.stderr and b"quasipoisson" in done.stderr
