"""Tables of criteria, from the paste to the ranking.

The files are R's output for simulated data (`make_sessions.R` makes those named r_), or are laid out as
papers are. The tables in this file are invented.
"""

import re
from decimal import Decimal

import pytest

from core.base.findings import InputError, blockers
from core.comparison.evaluation import evaluate
from core.printouts.reader import holds_criteria, is_printout, read_printout
from core.worksheet.candidates import Measure, Statement
from core.worksheet.inputs import Worksheet
from core.worksheet.reported import ModelKind
from tests.commands import DATA
from tests.sheets import CONFIRMED


def file(name):
    return (DATA / "reported" / f"{name}.txt").read_text("utf-8")


def evaluated(text, n=None, **settings):
    sheet = Worksheet(**settings).with_added(model.candidate(n) for model in read_printout(text).models)
    return evaluate(sheet.edited(confirmed=CONFIRMED))


def stopped_by(text, n=None):
    evaluation = evaluated(text, n)
    assert evaluation.ranking is None
    return " ".join(finding.problem for finding in blockers(evaluation.findings))


def figures(text):
    return [(model.name, model.figures[Measure.BIC]) for model in read_printout(text).models]


@pytest.mark.parametrize(
    ("name", "kind", "best", "lead", "counts", "n"),
    [
        ("bic_table", "regression", "m2", "0.2492", [3, 4, 5], None),
        ("aic_and_bic_tables", "regression", "m2", "0.2492", [3, 4, 5], 44),
        ("glance", "regression", "2", "9.4934", [3, 4], 44),
        ("lmer_anova", "mixed", "f1", "3.71", [4, 6], 66),
        ("lmer_summaries", "mixed", "f1", "3.7", [4, 6], 66),
        ("sites", "mixed", "y ~ x + (1 | site)", "27.3", [3, 4], 48),
        ("lme_anova", "mixed", "o1", "4.3981", [4, 6], 66),
        ("reml_same_fixed_effects", "mixed", "r1", "3.1725", [4, 6], None),
        ("same_differencing", "time-series", "a1", "6.4228", [2, 4], None),
        ("sem_anova", "structural-equations", "l2", "57.7", [None, None], None),
        ("mixtures", "mixture", "g2", "67.721", [2, 4], 140),
        ("distributions", "distribution", "2-mle-gamma", "0.2547", [None] * 3, None),
        ("paper_rows", "mixture", "3 classes", "21.74", [6, 13, 20, 27], 689),
        ("paper_columns", "regression", "M3", "21.74", [6, 13, 20, 27], 689),
        ("r_gam", "regression", "a2", "68.6762", [3, Decimal("13.5327")], 60),
        ("r_wrapped_glance", "regression", "1", "3.6282", [3, 4], 60),
        ("r_tibble", "regression", "1", "4", [None, None], None),
        ("r_logliks_and_bics", "regression", "m1", "3.6282", [3, 4], 60),
        ("r_mclust_both_signs", "mixture", "g2", "19.2335", [2, 4], 100),
        ("r_mclust_best", "mixture", "E,2", "4.597", [None] * 3, None),
        ("r_arimas", "time-series", "ARIMA(1,1,0)", "3.63", [None, None], None),
        ("r_summaries_and_anova", "mixed", "f1", "4", [4, 5], 60),
        ("r_lavaan_summaries", "regression", "Model 2", "4.341", [8, 7], 200),
        ("r_cox", "survival", "c1", "3.8279", [1, 2], 54),  # R's n is the number of events.
    ],
)
def test_a_session_is_ranked_as_r_ranks_it(name, kind, best, lead, counts, n):
    assert read_printout(file(name)).left_out == ()
    evaluation = evaluated(file(name))
    assert (evaluation.sheet.stated_kind, evaluation.ranking.order[0].name) == (kind, best)
    assert abs(float(evaluation.ranking.lead.total)) == pytest.approx(float(lead), abs=3e-4)
    assert [fit.known_k for fit in evaluation.fits] == counts
    assert {fit.known_n for fit in evaluation.fits} == {n}


@pytest.mark.parametrize(
    ("name", "n", "says"),
    [
        ("tables_of_other_rows", None, "1 imply n = 44, but those of 2 imply n = 41"),
        ("aic_and_bic_tables", 40, "m1 imply n = 44, but its n is 40"),
        ("paper_with_a_misprint", None, "M3 contradict each other.*n = 689.*a BIC of 5152.84"),
        ("reml_other_fixed_effects", None, "r1 uses REML with the fixed effects t, but r2 .* grp"),
        ("r_updated_reml", None, "r2 uses REML with the fixed effects grp"),
        ("r_not_refitted", None, "r2 uses REML with the fixed effects grp"),
        ("r_lme_summaries", None, "REML with the fixed effects grp"),
        ("r_reml_and_ml", None, "r1 gives a REML likelihood, but m1 gives a full"),
        ("other_differencing", 70, "a1 uses differencing of order 1, but a2 uses no differencing"),
        ("ets_beside_arima", 70, "e1 gives the likelihood of ets"),
        ("r_arima_and_ets", None, "gives the likelihood of ets"),
        ("cox_beside_weibull", 80, "c1 gives a Cox model's partial likelihood"),
        ("r_counts", None, "continuous values, but m2 .* discrete outcomes"),
        ("r_other_response", None, r"m2 explains “log\(y\)”"),
        ("r_box_cox", None, "transformed with λ = 0"),
        ("r_other_variables", None, "l1 explains “V1, V2, V3, V4”, but l2 explains “V1, V2, V3, V4, V5”"),
        ("r_warned", None, "R warned: .*same number of observations"),
    ],
)
def test_what_a_paste_shows_to_be_wrong_stops_the_ranking(name, n, says):
    assert re.search(says, stopped_by(file(name), n))


@pytest.mark.parametrize(
    ("rows", "says"),
    [
        ("Cox\t812.4\nWeibull\t1630.9", "Cox gives a Cox model's partial"),
        ("ARIMA(1,1,0)\t195.3\nARIMA(2,0,1)\t201.7", "order 1, but ARIMA(2,0,1) uses no differencing"),
        ("ARIMA(1,1,0)(0,1,1)[12]\t195.3\nARIMA(2,1,1)\t201.7", "seasonal order 1"),
        ("arima(1,1,0)\t195.3\narima(2,0,1)\t201.7", "order 1, but arima(2,0,1) uses no differencing"),
        ("A (REML)\t261.6\nB (ML)\t259.5", "A (REML) gives a REML likelihood"),
        ("1-mle-pois\t412.0\n2-mle-norm\t398.5", "discrete outcomes"),
    ],
)
def test_the_names_in_a_table_can_show_it_too(rows, says):
    assert says in stopped_by(f"Model\tBIC\n{rows}")


def test_a_box_cox_model_is_no_cox_model():
    assert evaluated("Model\tBIC\nBox-Cox\t812.4\nPlain\t830.9").sheet.stated_kind is ModelKind.REGRESSION


@pytest.mark.parametrize(
    "text",
    [
        "Model,k,BIC\nModel 1,3,1234.5\nModel 2,4,1220.1\n",
        'Model,k,BIC\r\n"Model 1",3,"1,234.5"\r\n"Model 2",4,"1,220.1"\r\n',
        "Model;k;BIC\nModel 1;3;1.234,5\nModel 2;4;1.220,1",
        "| Model | k | BIC |\n|---|--:|--:|\n| Model 1 | 3 | 1234.5ᵃ |\n| **Model 2** | 4 | **1220.1** |",
        "Model & $k$ & BIC \\\\\n\\hline\nModel 1 & 3 & 1234.5 \\\\\nModel 2 & 4 & \\textbf{1220.1} \\\\",
        "Model\tk\tBIC¹\nModel 1\t3\t1\u202f234.5²\nModel 2\t4\t1\xa0220.1*\nNote. n = 120",
        "Table 3. AIC and BIC\nModel No. of parameters BIC Adjusted BIC\nModel 1 3 1234.5 1225.0\n"
        "Model 2 4 1220.1† 1207.5\nNote. N = 120",
        "Model AIC BIC Entropy LMR p\nModel 1 1226.1 1234.5\nModel 2 1209.0 1220.1 0.81 <.001",
        "Model AIC BIC\nModel 1 1 226,1 1 234,5\nModel 2 1 209,0 1 220,1",
        "Model Chi square CFI RMSEA AIC BIC\nModel 1 80.2 .91 .08 [.06, .10] 1226.1 1234.5\n"
        "Model 2 41.7 .97 .04 [.02, .06] 1209.0 1220.1",
        "Name | AIC (weights) | BIC (weights)\nModel 1 | 1226.1 (<.001) | 1234.5 (<.001)\n"
        "Model 2 | 1209.0 (>.999) | 1220.1 (>.999)",
        "k\tBIC\nModel 1\t3\t1234.5\nModel 2\t4\t1220.1",
        "Fit by BIC\n            Model 1  Model 2\nx              0.52     0.48\n"
        "             (0.11)   (0.10)\n"
        "AIC          1226.1   1209.0\nBIC          1234.5   1220.1\nNum. obs.       120      120",
        "Model\tSSE\tBIC\tSBC\nModel 1\t9\t1100.2\t1234.5\nModel 2\t8\t1180.9\t1220.1",
        "Model\tΔBIC\taBIC\tBayesian information criterion (BIC)\n"
        "Model 1\t14.4\t1\t1234.5\nModel 2\t0\t2\t1220.1",
    ],
)
def test_one_table_as_programs_and_papers_lay_it_out(text):
    assert figures(text) == [("Model 1", "1234.5"), ("Model 2", "1220.1")]
    assert holds_criteria(text)


def test_subheadings_and_names_that_end_in_class_lose_no_row():
    text = "Model k AIC BIC\nLatent classes\n1 class 5 3270.96 3291.07\nTwo-class 11 3104.54 3148.77\n"
    text += "Factor mixtures\nOne factor\nFMM 17 3067.80 3136.16\nSizes\n1 2 3"
    assert figures(text) == [("1 class", "3291.07"), ("Two-class", "3148.77"), ("FMM", "3136.16")]


def test_a_list_of_one_models_figures_is_a_row():
    listing = "Fit Statistics\n-2 Log Likelihood {}\nAIC (Smaller is Better) {}\nBIC (Smaller is Better) {}\n"
    evaluation = evaluated(listing.format(242.7, 250.7, 252.3) + listing.format(238.0, 250.0, 252.4))
    assert [(fit.name, fit.k, fit.n) for fit in evaluation.fits] == [("Model 1", 4, 11), ("Model 2", 6, 11)]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("Model\taBIC\tEntropy\nA\t120.5\t0.8\nB\t118.1\t0.7", "“Model”, “aBIC” and “Entropy”.*headed BIC"),
        ("Model & Score \\\\\nA & 120.5 \\\\\nB & 118.1", "is headed “Model” and “Score”"),
        ("Model,R&D,Score\nA,2,120.5", "is headed “Model”, “R&D” and “Score”"),
        ("Model Score\nA 120.5\nB 118.1", "“Model” and “Score”.*headed BIC"),
        (
            "#> Name | Model | AICc | Score\n#> ------\n#> m1 | lm | 160.1 (0.7) | good",
            "headed “Name”, “Model”, “AICc” and “Score”",
        ),
        ("Study\tFamily\tLink\tWAIC\nA\tPoisson\tlog\t120.5", "“Link” and “WAIC”.*headed BIC"),
        ("Well, that is all, I think\nWe had 3, or so, in all", "No regression printout was recognized\\."),
        ("Model\tAIC\nA\t120.5\nB\t118.1", "“Model” and “AIC”.*together with k"),
        (file("r_drop1"), "“RSS” and “AIC”.*together with k"),
        ("Model\tBIC\tBIC\nA\t120.5\t98.2\nB\t118.1\t99.9", "two columns headed BIC"),
        ("Model\tBIC\nMen\t\nA\t120.5\nB\t118.1\nWomen\t\nA\t98.2\nB\t99.9", "Two rows are named “A”"),
        (
            "Model|RMSEA|AIC|BIC\nA|.08|[.06, .10]|116.1|120.5\nB|.04|[.02, .06]|112.0|118.1",
            "cannot be matched",
        ),
        (
            "Sex\tModel\tk\tBIC\tp\nMen\tA\t3\t120.5\t0.3\nB\t4\t118.1\t0.2",
            "“B 4 118.1 0.2” cannot be matched",
        ),
        ("Fit|BIC|Entropy\n1|-61.2|120.5\n2|-57.9|118.1|0.8", "cannot be matched"),
        ("Model BIC Entropy\nPoly 2 432.7 0.8\nSpline 3 420.1 0.7", "cannot be matched"),
        ("Model\tk\tBIC\nA\tfew\t120.5\nB\t4\t118.1", "“few” for k"),
    ],
)
def test_a_table_that_is_not_understood_says_why(text, says):
    with pytest.raises(InputError, match=says):
        read_printout(text)


def test_a_row_without_a_fit_is_named_and_a_spoiled_figure_stops_the_ranking():
    paste = read_printout("Model\tBIC\nA\t120.5\nB\t118.1\nC\t—")
    assert len(paste.models) == 2 and paste.left_out == ("Left out: C. Its row has no fit.",)
    assert "The BIC of B is “11x8.1”" in stopped_by("Model\tBIC\nA\t120.5\nB\t11x8.1")
    assert "The AIC of B is “1o9”" in stopped_by("Model\tAIC\tBIC\nA\t112.1\t120.5\nB\t1o9\t118.1")


def test_a_comma_that_could_mean_either_is_asked_about():
    text = "Model\tBIC\nA\t5,459\nB\t5,174"
    assert "could mean 5.459 or 5459" in stopped_by(text)
    assert abs(evaluated(text, decimal=".").ranking.lead.total) == 285


def test_no_column_is_taken_for_another_in_silence():
    evaluation = evaluated("Model\tdf\tBIC\tSBC\nA\t3\t100.2\t120.5\nB\t4\t101.9\t118.1")
    notes = [finding.problem for finding in evaluation.findings if finding.code == "columns-read"]
    assert notes == [
        "In the pasted table, the worksheet reads “df” as k and “SBC” as BIC, and does not use “BIC”."
    ]
    assert {Statement.DF_IS_K, Statement.BIC_FORM} <= set(evaluation.comparability.needed)
    assert not any(statement.is_doubt for statement in evaluated(file("bic_table")).comparability.needed)


def test_k_over_the_names_counts_classes():
    text = "K\tLL\tAIC\tBIC\n1\t-1630.48\t3270.96\t3291.07\n2\t-1541.27\t3104.54\t3148.77"
    assert [(fit.name, fit.k, fit.n) for fit in evaluated(text).fits] == [("1", 5, 412), ("2", 11, 412)]
    named = text.replace("K\t", "Model\tK\t").replace("\n", "\nLCA ").replace("\t-", "\t1\t-")
    assert [(fit.name, fit.k) for fit in evaluated(named).fits] == [("LCA 1", 5), ("LCA 2", 11)]


def test_summaries_are_still_read_beside_their_table_of_bics():
    paste = read_printout(file("r_summaries_and_bics"))
    assert [(m.name, m.route.measure) for m in paste.models] == [("m1", "sigma"), ("m2", "sigma")]
    assert paste.left_out == ()


def test_a_fit_that_did_not_converge_or_has_no_likelihood_is_left_out_of_its_table():
    commands = "> a <- lm(y ~ x)\n> b <- rlm(y ~ x)\n> c <- glm(y ~ x)\nWarning message:\n"
    commands += "glm.fit: algorithm did not converge\n> BIC(a, b, c)\n"
    paste = read_printout(commands + "  df   BIC\na  3 120.5\nb  3 118.1\nc  3 121.0")
    assert [model.name for model in paste.models] == ["a"]
    assert "robust" in paste.left_out[0] and "did not converge" in paste.left_out[1]


def test_a_list_of_rss_values_is_read_by_the_same_headings():
    evaluation = evaluated("Model,n,p,RSS,BIC\nLine,20,2,100.0,98\nCurve,20,3,90.00,99")
    assert float(evaluation.pair.total) == pytest.approx(0.889, abs=5e-4)  # 20 ln 0.9 + ln 20


def test_a_file_with_separators_can_still_be_opened_as_data():
    assert is_printout(file("bic_table")) and not is_printout("id,BIC\n1,120.5\n2,118.1")
    assert not is_printout("firm SIC sales\nA 2834 120.5\nB 7372 118.1")
