"""Expected figures are those of R's fitted objects, in truth.csv; sources/ holds the scripts."""

import csv
import io
import re
import subprocess
import sys
from itertools import chain, zip_longest

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.base import limits
from core.base.findings import InputError
from core.files.data import as_printout
from core.files.printout import read_printout_file
from core.printouts.reader import is_printout, read_printout
from core.text.numbers import read_number
from core.worksheet.candidates import Measure
from core.worksheet.error_model import NamedWeights, NoWeights, UnknownWeights, UnnamedWeights
from core.worksheet.pasted_block import could_be_cells
from tests.core.printouts.pastes import read_all
from tests.paths import ROOT

DATA = ROOT / "tests" / "data" / "printouts"
TRUTH = {
    row["fit"]: (int(row["n"]), int(row["p"]), float(row["rss"]))
    for row in csv.DictReader((DATA / "truth.csv").read_text(encoding="utf-8").splitlines())
}
TRUTH["rescaled"] = (40, 3, TRUTH["weighted"][2] / 3)  # Stata scales the weights, 1 to 5, to a mean of 1.
TRUTH["repeated"] = (2000, 3, TRUTH["plane"][2] * 50)

# The files that print each fit, or each pair of fits.
FILES = {
    "line": "r_line",
    "plane": "r_plane r_aliased r_correlation r_comma r_glm r_glm_dispersion r_glm_print statsmodels_plane "
    "statsmodels_summary2 statsmodels_notebook statsmodels_aliased statsmodels_clustered statsmodels_glm "
    "statsmodels_glm_summary2 gretl_plane gretl_clustered gretl_quarterly gretl_pooled excel_plane "
    "stata_plane stata_robust stata_clustered minitab_plane minitab_old sas_plane jmp_plane "
    "matlab_plane gretl_simple",
    "mean": "r_mean gretl_mean",
    "soil": "r_soil r_wrapped r_anova r_aov",
    "origin": "r_origin r_glm_origin r_console_origin statsmodels_origin gretl_origin pspp_origin "
    "spss_origin excel_origin stata_origin minitab_origin sas_origin",
    "gappy": "r_gappy gretl_gappy",
    "big": "r_big r_anova_big gretl_big pspp_big",
    "weighted": "r_weighted r_glm_weighted r_nls_weighted r_nls_print_weighted gretl_weighted spss_weighted "
    "minitab_weighted sas_weighted jmp_weighted matlab_weighted",
    "rescaled": "stata_weighted",
    "repeated": "stata_repeated",
    "power": "r_power r_nls_print gretl_power lmfit_power drc_power",
    "line plane": "r_anova_several r_console pspp_two spss_hierarchy",
    "power plane": "r_anova_nls",
}
FITS = {name: fits.split() for fits, names in FILES.items() for name in names.split()}
WITHOUT_N = {"r_anova_several", "r_anova_nls", "r_nls_print", "r_nls_print_weighted"}
# Nothing else in these tables shows that a row was lost.
UNCHECKED = {"r_anova", "r_aov", "r_anova_big", "r_power", "r_nls_weighted", "drc_power", "gretl_simple"}
NO_RESPONSE = {"r_aov", "excel_plane", "excel_origin", "lmfit_power", "drc_power"}


def text_of(*names):
    return "\n".join((DATA / f"{name}.txt").read_text(encoding="utf-8") for name in names)


def only(text):
    (model,) = read_all(text)
    return model


def holds(model, fit):
    """Whether the candidate, read as the worksheet reads it, has the fit's n and p and allows its RSS."""
    n, p, rss = TRUTH[fit]
    candidate = model.candidate(n)
    reading = read_number(candidate.value, ".")
    usual = float(reading.value - reading.half_unit), float(reading.value + reading.half_unit)
    low, high = candidate.printed.bounds or usual
    assert low <= float(reading.value) <= high
    truth = (rss / (n - p)) ** 0.5 if candidate.measure is Measure.SIGMA else rss
    return (candidate.n, candidate.count) == (str(n), str(p)) and low <= truth <= high


def assert_reads(text, fits):
    models = read_all(text)
    assert [holds(model, fit) for model, fit in zip(models, fits, strict=True)] == [True] * len(fits)
    return models


@pytest.mark.parametrize("name", FITS)
def test_each_layout_gives_the_fitted_figures(name):
    for model in assert_reads(text_of(name), FITS[name]):
        assert (model.n is None) == (name in WITHOUT_N)
        assert model.response in ("crop", "big") or name in NO_RESPONSE
        assert model.program.lower() == name.partition("_")[0]


@pytest.mark.parametrize(
    "paste",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: text.replace(" -", " −"),
        lambda text: "\n".join(f"## {line}" for line in text.splitlines()),
        lambda text: "\n".join(f"% {line}" for line in text.splitlines()),
        lambda text: "\n".join(f"  //{line}" for line in text.splitlines()),
        lambda text: "\n".join(f"* {line}" if line else "" for line in text.splitlines()),
        lambda text: "``` r\n" + "\n".join(f"#> {line}" for line in text.splitlines()) + "\n```",
        lambda text: "\n\n".join(" ".join(line.split()) for line in text.splitlines()),
        lambda text: f"Hello, here are models 1,2 of 40 plots:\n{text}\nIs a robust or mixed fit better?",
        lambda text: f"Coefficients:\nUnits: kg\nThanks.\n{text}\nDependent variable: crop",
    ],
)
def test_the_way_of_pasting_changes_nothing(paste):
    for name in FITS:
        assert read_all(paste(text_of(name))) == read_all(text_of(name)), name


@pytest.mark.parametrize("name", ["gretl_plane", "gretl_quarterly", "spss_hierarchy", "minitab_plane"])
def test_decimal_commas(name):
    text = text_of(name)
    swapped = "".join("," if c == "." and text[i + 1].isdigit() else c for i, c in enumerate(text))
    assert_reads(swapped, FITS[name])


def test_several_programs_in_one_paste():
    names = ["stata_robust", "r_line", "excel_origin", "spss_hierarchy", "gretl_big", "minitab_old"]
    names += ["statsmodels_summary2", "pspp_big", "stata_origin", "r_anova", "minitab_origin"]
    names += ["sas_weighted", "lmfit_power", "jmp_plane", "sas_origin", "drc_power", "matlab_weighted"]
    assert_reads(text_of(*names), [fit for name in names for fit in FITS[name]])


@pytest.mark.parametrize(
    ("name", "weights"),
    [
        ("r_plane", NoWeights()),
        ("r_weighted", NamedWeights("w")),
        ("r_glm_weighted", NamedWeights("w")),
        ("r_nls_print_weighted", UnnamedWeights()),
        ("r_nls_weighted", UnknownWeights()),
        ("r_anova", UnknownWeights()),
        ("r_console_origin", NoWeights()),
        ("statsmodels_glm", NoWeights()),
        ("statsmodels_wls", UnnamedWeights()),
        ("gretl_weighted", NamedWeights("w")),
        ("spss_weighted", NamedWeights("w")),
        ("minitab_weighted", NamedWeights("w")),
        ("sas_plane", NoWeights()),
        ("sas_weighted", NamedWeights("w")),
        ("jmp_plane", NoWeights()),
        ("jmp_weighted", NamedWeights("w")),
        ("matlab_plane", NoWeights()),
        ("matlab_weighted", NamedWeights("d.w")),
        ("lmfit_power", UnknownWeights()),
        ("drc_power", UnknownWeights()),
        ("stata_weighted", NamedWeights("w (as Stata scales it)")),
    ],
)
def test_weights(name, weights):
    assert only(text_of(name)).candidate(40).printed.weighting == weights


@pytest.mark.parametrize("separator", [",", ";"])
@pytest.mark.parametrize("name", ["excel_plane", "excel_origin"])
def test_toolpak_output_saved_as_csv(name, separator):
    rows = [line.split("\t") for line in text_of(name).replace(",", ".").splitlines()]
    mark = "," if separator == ";" else "."
    text = "\r\n".join(separator.join([*row, *[""] * (9 - len(row))]).replace(".", mark) for row in rows)
    assert_reads(text, FITS[name])
    assert is_printout(text)


def test_jmps_analysis_of_variance_is_enough():
    assert_reads(text_of("jmp_plane").partition("Analysis of Variance")[2], ["plane"])


def test_a_stata_log_in_smcl():
    text = text_of("stata_weighted").replace("|", "{c |}{res}").replace("=  ", "={res}{space 2}")
    text = text.replace("-" * 13 + "+", "{hline 13}{c +}").replace("crop {", "{ralign 12:crop}{col 14}{")
    text = "{smcl}\n{com}" + text.replace("\n", "\n{txt}")
    assert read_all(text) == read_all(text_of("stata_weighted"))


def test_statas_table_of_criteria():
    candidates = [model.candidate() for model in read_all(text_of("stata_criteria"))]
    assert [(c.name, c.n, c.count, c.measure, c.value) for c in candidates] == [
        ("line", "40", "2", Measure.LOGLIK, "-121.8197"),
        ("plane", "40", "3", Measure.LOGLIK, "-112.0241"),
    ]
    with pytest.raises(InputError, match=r"plane.* cannot be matched"):
        read_all(text_of("stata_criteria").partition("-112.02")[0] + "-112.02")
    with pytest.raises(InputError, match="REML"):
        read_all(". mixed crop water, reml\n. estimates store line\n" + text_of("stata_criteria"))


def test_estat_ic_after_regress_is_the_same_model():
    table = [line for line in text_of("stata_criteria").splitlines() if " line " not in line]
    assert_reads(text_of("stata_plane") + ". estat ic\n" + "\n".join(table).replace("plane", "."), ["plane"])


@pytest.mark.parametrize("name", ["r_plane", "r_wrapped", "r_origin", "r_glm", "r_power", "r_aliased"])
def test_an_r_summary_copied_from_its_table_down(name):
    text = text_of(name)
    lower = text[text.index("Estimate") :]
    assert assert_reads(lower, FITS[name])[0].n == 40
    assert_reads(text_of("r_line") + lower, ["line", *FITS[name]])


def test_a_table_of_coefficients_on_its_own_is_passed_over():
    table = "> coef(summary(m))\nEstimate Std. Error t value Pr(>|t|)\nwater 3.0 0.38 7.8 2e-09\n"
    assert_reads(text_of("r_line") + table + text_of("r_plane"), ["line", "plane"])


def test_an_unknown_layout_is_not_blamed_on_r():
    other = "LinearModel\nCoefficients:\nCoef. Std. Error t Pr(>|t|)\n(Intercept) 5.58 0.92 6.07 0.0002\n"
    for text in (other, text_of("gretl_plane") + other, other.replace("LinearModel", "Formula: y ~ 1")):
        with pytest.raises(InputError, match="layout is not recognized") as refusal:
            read_all(text)
        assert "R printout" not in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "title", "other"),
    [
        ("sas_plane", "REG", "ROBUSTREG"),
        ("sas_plane", "REG", "MIXED"),
        ("matlab_plane", "regression model", "regression model (robust fit)"),
        ("matlab_plane", "Linear", "Generalized linear"),
    ],
)
def test_other_fits_of_sas_and_matlab_are_refused(name, title, other):
    with pytest.raises(InputError, match="The printout holds"):
        read_all(text_of(name).replace(title, other))


def test_every_readable_printout_is_known_for_one_when_opened_as_a_file():
    readable = [path for path in DATA.rglob("*.txt") if read_or_refuse(path.read_text(encoding="utf-8"))]
    assert len(readable) > len(FITS)
    assert [path.name for path in readable if not as_printout(path)] == []


def test_a_long_session_is_known_for_a_printout(tmp_path):
    path = tmp_path / "session.txt"
    path.write_text(text_of("r_line", "r_plane") * 60, encoding="utf-8")
    assert as_printout(path)


@pytest.mark.parametrize(
    "top",
    [
        "",
        "ANOVA",
        "Analysis of Variance, week 3",
        "# Coefficients: see the notes",
        "Response: yield\nError: none\nMethod: Least Squares",
        "Parameters:\ngain 2 3",
        "Observations\t40",
        "Model fitted: none",
        "Summary of Fit",
        "source\tdegrees of freedom",
    ],
)
def test_a_table_is_not_taken_for_a_printout(top):
    table = (DATA / "sources" / "crops.csv").read_text(encoding="utf-8")
    for separator in ",\t ":
        assert not is_printout(f"{top}\n{table.replace(',', separator)}")


@pytest.mark.parametrize("separator", [",", "\t"])
def test_data_with_toolpak_output_on_their_sheet_are_a_table(separator):
    data = ["x\ty", *(f"{x}\t{x * x}.5" for x in range(7))]
    output = text_of("excel_plane").splitlines()
    beside = [f"{left}\t\t{right}" for left, right in zip_longest(data, output, fillvalue="\t")]
    for lines in (beside, [*data, "", *output]):
        assert not is_printout("\n".join(lines).replace("\t", separator))


def side_by_side(*blocks, separator):
    """Blocks of tab-separated lines as one sheet, with an empty column between them."""
    grids = [[line.split("\t") for line in block] for block in blocks]
    widths = [max(map(len, grid)) + 1 for grid in grids]
    sheet = io.StringIO()
    for parts in zip_longest(*grids, fillvalue=[]):
        padded = ([*part, *[""] * (width - len(part))] for part, width in zip(parts, widths, strict=True))
        csv.writer(sheet, delimiter=separator).writerow(chain(*padded))
    return sheet.getvalue()


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("rows", [5, 14, 150])
def test_toolpak_output_beside_its_data_is_read_as_a_printout(separator, rows):
    data = ["plot\ta\tb\tc\td", *(f"north\t{x}\t{x}.5\t{x * x}\t7" for x in range(rows))]
    plane, origin = (text_of(name).splitlines() for name in ("excel_plane", "excel_origin"))
    for blocks, fits in [
        ((data, plane), ["plane"]),
        ((origin, data), ["origin"]),
        ((data, plane, origin), ["plane", "origin"]),
        ((data, [*plane, "", *origin]), ["plane", "origin"]),
    ]:
        sheet = side_by_side(*blocks, separator=separator)
        assert {model.name for model in assert_reads(sheet, fits)} == {"water + sun"}
        assert_reads(text_of("r_line") + sheet + text_of("spss_origin"), ["line", *fits, "origin"])
        assert not is_printout(sheet)  # Opened as a file, it is still a table.
        assert not could_be_cells(sheet, in_field=False)
    assert is_printout(side_by_side(plane, origin, separator=separator))


def test_a_name_that_starts_like_a_comment_keeps_its_sign():
    text = text_of("jmp_plane").replace("crop", "%fat") + "\n"
    assert (
        only(text.replace("Summary of Fit", "%fat^2 = 8.6 + 3.2*water\nSummary of Fit")).response == "%fat^2"
    )


def test_matlab_prints_no_r_squared_without_a_constant():
    text = text_of("matlab_plane").partition("\nR-squared")[0]
    with pytest.raises(InputError, match="lacks its last lines"):
        read_all(text)
    origin = re.sub(r".*Intercept.*\n", "", text).replace("1 + ", "").replace(": 37", ": 38")
    assert_reads(origin.replace("4.14", "4.57"), ["origin"])


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (text_of("statsmodels_slim"), "summary.. without slim=True"),
        (text_of("drc_binomial").partition("> logLik")[0], "binomial or count fit.*paste logLik"),
        (text_of("minitab_plane").partition("Analysis of Variance")[0], "ticked under Results"),
        (text_of("r_loglik").replace("df=4", "df=4.37"), "penalized"),
        (
            text_of("drc_power") + "Non-normality/heterogeneity adjustment through Box-Cox",
            "Box-Cox fit.*scale",
        ),
    ],
    ids=["slim", "drc", "minitab", "gam", "box-cox"],
)
def test_a_whole_printout_is_not_asked_for_again(text, says):
    with pytest.raises(InputError, match=says) as refusal:
        read_printout(text)
    assert not re.search("[cC]opy|whole|survival", str(refusal.value))


def test_the_loglik_of_a_binomial_drc_fit_makes_up_for_its_summary():
    candidate = only(text_of("drc_binomial")).candidate(500)
    assert (candidate.name, candidate.count, candidate.value) == ("two", "2", "-113.9596")


def test_names():
    assert [model.name for model in read_all(text_of("r_console"))] == ["m1", "m2"]
    assert [model.name for model in read_all(text_of("spss_hierarchy", "excel_plane"))] == [
        "crop ~ water",
        "crop ~ water + sun",
        "water + sun",
    ]


def test_a_run_of_commands_names_only_as_many_printouts():
    def names(commands):
        return [model.name for model in read_all(commands + text_of("r_line", "r_plane"))]

    assert names("summary(a)\nsummary(b)\n") == ["a", "b"]
    assert names("summary(d)\nsummary(a)\nsummary(b)\n") == ["crop ~ water", "crop ~ water + sun"]


def test_evidence_names_each_line():
    sigma = "Residual standard error: 4.14 on 37 degrees of freedom"
    n, p, rss = only(text_of("r_plane")).evidence
    assert (n.figure, n.line) == ("n = 40 (37 residual degrees of freedom + 3 coefficients)", sigma)
    assert p.figure.startswith("p = 3 ")
    assert rss.figure.startswith("RSS ≈ 634 ") and rss.line == sigma


def test_final_zeros_from_r_are_not_digits():
    candidate = only(text_of("r_big")).candidate()
    assert (candidate.value, candidate.printed.bounds) == ("86940", (86935, 86945))


@pytest.mark.parametrize(("name", "value"), [("gretl_big", "86935.57"), ("statsmodels_summary2", "634.100")])
def test_the_tightest_figure_is_used(name, value):
    assert only(text_of(name)).candidate().value == value


@pytest.mark.parametrize(("name", "value"), [("r_loglik", "-112.0241"), ("statsmodels_wls", "-116.26")])
def test_a_likelihood_stays_one(name, value):
    candidate = only(text_of(name)).candidate(40)
    assert (candidate.measure, candidate.value, candidate.count) == (Measure.LOGLIK, value, "4")


def test_n_fills_only_a_gap():
    assert only(text_of("r_gappy")).candidate(99).n == "37"
    line, _ = read_all(text_of("r_anova_several"))
    with pytest.raises(InputError, match="does not show n for “crop ~ water”"):
        line.candidate()
    with pytest.raises(InputError, match="more than the printout's 38 residual"):
        line.candidate(38)
    with pytest.raises(InputError, match="limit"):
        line.candidate(10**13)


def test_one_fit_printed_in_several_ways_is_one_model():
    assert_reads(text_of("r_anova", "r_soil", "r_soil", "r_aov"), ["soil"])
    assert_reads(text_of("r_loglik", "r_plane"), ["plane"])
    by_name = "Call:\nlm(formula = crop ~ water, data = d)\nCoefficients:\n(Intercept) water\n20.561 3.003\n"
    assert_reads(by_name + text_of("r_line"), ["line"])
    with pytest.raises(InputError, match="summary"):
        read_all(by_name + text_of("r_plane"))


def test_one_summary_gives_n_to_a_whole_anova_table():
    assert [model.n for model in read_all(text_of("r_anova_several", "r_plane"))] == [40, 40]


def test_fits_that_agree_to_the_printed_digits_stay_apart():
    assert len(read_all(text_of("r_line") + text_of("r_line").replace("water", "rain"))) == 2


@pytest.mark.parametrize(
    ("name", "says"),
    [
        ("r_deviance", "no log-likelihood"),
        ("r_quasi", "quasi.*no maximized"),
        ("r_rlm", "robust"),
        ("r_strata", "mixed"),
        ("r_gam", "smoothed"),
        ("r_loess", "smoothed"),
        ("statsmodels_rlm", "robust"),
        ("statsmodels_quantile", "quantile"),
        ("statsmodels_gls", "generalized"),
        ("statsmodels_mixed", "REML"),
        ("gretl_lad", "quantile"),
        ("gretl_tsls", "instrumental"),
        ("gretl_ar1", "generalized"),
        ("gretl_panel", "fixed-effects"),
        ("pspp_logistic", "logistic"),
    ],
)
def test_other_fits_are_left_out_wherever_they_stand(name, says):
    with pytest.raises(InputError, match=says):
        read_printout(text_of(name))
    assert_left_out_beside_others(name, says)


@pytest.mark.parametrize(("name", "says"), [("r_gls", "REML"), ("r_lme", "mixed")])
def test_a_summary_that_gives_only_a_bic_is_left_out_beside_an_rss(name, says):
    assert [model.route.measure for model in read_all(text_of(name))] == [Measure.BIC]
    assert_left_out_beside_others(name, says)


def assert_left_out_beside_others(name, says):
    for good in ("r_line", "statsmodels_plane", "gretl_plane", "excel_plane", "stata_plane"):
        for text in (text_of(good, name), text_of(name, good)):
            paste = read_printout(text)
            assert paste.models == read_all(text_of(good)) and re.search(says, paste.left_out[0])


@pytest.mark.parametrize(
    ("title", "says"),
    [
        ("Conditional (fixed-effects) logistic regression", "logistic"),
        ("Fixed-effects (within) regression", "fixed-effects"),
        ("Random-effects GLS regression", "mixed"),
        ("Instrumental variables 2SLS regression", "instrumental"),
        ("Robust regression", "robust"),
        ("Median regression", "quantile"),
        ("Mixed-effects REML regression", "REML"),
        ("Tobit regression", "censored"),
        ("Linear regression, absorbing indicators", "fixed-effects"),
    ],
)
def test_other_stata_commands_are_refused(title, says):
    with pytest.raises(InputError, match=says):
        read_all(text_of("stata_plane") + text_of("stata_robust").replace("Linear regression", title))


@pytest.mark.parametrize("commands", ["logLik(m, REML = TRUE)", "m <- gls(f, d)\nlogLik(m)"])
def test_a_reml_likelihood_is_refused_if_its_fixed_effects_are_not_shown(commands):
    with pytest.raises(InputError, match="REML"):
        read_all(f"{commands}\n{text_of('r_loglik_reml')}")


def test_rlm_is_refused_without_its_call():
    with pytest.raises(InputError, match="robust"):
        read_all(text_of("r_rlm").partition("data = d)")[2])


def test_minitab_lack_of_fit_is_not_the_error():
    split = "  Lack-of-Fit 30 500.0 16.67 0.87 0.637\n  Pure Error 7 134.1 19.16\nTotal"
    assert_reads(text_of("minitab_plane").replace("Total", split), ["plane"])


def test_the_next_spss_run_does_not_lend_its_weights():
    opening = "Descriptive Statisticsa\na. Weighted Least Squares Regression - Weighted by w\n"
    models = read_all(text_of("spss_origin") + opening + text_of("spss_weighted"))
    assert [model.weighting for model in models] == [NoWeights(), NamedWeights("w")]


def test_zeros_that_pad_an_anova_column_are_not_digits():
    low, high = only(text_of("r_anova_padded")).candidate().printed.bounds
    assert low < TRUTH["plane"][2] / 1e12 < high


def test_an_rss_that_prints_as_zero_is_refused():
    with pytest.raises(InputError, match="no RSS above zero"):
        read_all(text_of("r_mean").replace("error: 8.31", "error: 0"))


def test_a_printout_file_is_read_without_numpy():
    code = "import sys, core.files.printout; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_limits_and_files(tmp_path):
    path = tmp_path / "fit.txt"
    with pytest.raises(InputError, match=r"Could not read “fit\.txt”"):
        read_printout_file(path)
    for encoding in ("utf-8-sig", "utf-16", "cp1252"):
        path.write_text(text_of("r_line").replace("crop", "größe"), encoding=encoding)
        assert [model.response for model in read_printout_file(path).models] == ["größe"]
    path.write_bytes(b"x" * (limits.PRINTOUT_BYTES + 1))
    with pytest.raises(InputError, match="1 MB"):
        read_printout_file(path)
    with pytest.raises(InputError, match="more than 200 models"):
        read_all("\n".join(f"'log Lik.' -{i}.5 (df=3)" for i in range(201)))
    with pytest.raises(InputError, match="No regression printout"):
        read_all("")


def read_or_refuse(text):
    try:
        return read_all(text)
    except InputError as error:
        assert str(error).endswith(".") and "\n" not in str(error)
        return ()


@pytest.mark.parametrize("name", sorted(FITS.keys() - UNCHECKED))
def test_a_lost_line_never_gives_wrong_figures_or_hides_a_model(name):
    lines = text_of(name).splitlines()
    for i, line in enumerate(lines):
        # A command, or PSPP's row for it, can be the only sign of an intercept.
        if not line.startswith((">", "|(Constant)")):
            models = read_or_refuse("\n".join(lines[:i] + lines[i + 1 :]))
            assert not models or all(holds(*pair) for pair in zip(models, FITS[name], strict=True)), line


@pytest.mark.parametrize("name", FITS)
def test_a_paste_cut_short_never_gives_wrong_figures(name):
    text = text_of(name)
    for end in range(0, len(text), 7):
        assert all(map(holds, read_or_refuse(text[:end]), FITS[name])), text[:end]


WORDS = [
    "",
    "0",
    "-1",
    "NA",
    "nan",
    "1e999",
    "1e-200",
    "9" * 70,
    "10" * 9,
    ",",
    ".",
    "(",
    ")",
    "1,234",
    "²",
    "٣",
]


@settings(max_examples=400)
@given(st.data())
def test_mutated_text_gives_usable_models_or_a_message(data):
    names = data.draw(st.lists(st.sampled_from(sorted(FITS)), min_size=1, max_size=2))
    words = text_of(*names).replace("\n", " \n ").split(" ")
    places = [i for i, word in enumerate(words) if word]
    for _ in range(data.draw(st.integers(1, 6))):
        words[data.draw(st.sampled_from(places))] = data.draw(st.sampled_from(WORDS) | st.text(max_size=4))
    for model in read_or_refuse(" ".join(words)):
        candidate = model.candidate(model.n or limits.OBSERVATIONS)
        assert 0 < int(candidate.count) < int(candidate.n)
        assert read_number(candidate.value, ".").value > 0


@given(st.text())
def test_arbitrary_text_holds_no_model(text):
    assert read_or_refuse(text) == ()


@pytest.mark.parametrize(
    "piece", ["(", "1,", "a ", "Model: a A", "Source DF ", "# ", "x <- (\n", "1 2 3 4\n"]
)
def test_a_megabyte_of_repetition_is_survived(piece):
    filler = (piece * (900 // len(piece)) + "\n") * 1000
    assert read_or_refuse("Call:\nlm(formula = y ~ x\nCoefficients:\nEstimate\n" + filler) == ()
