"""Fits that stopped early or were penalized. The sound fits' figures are R's, in the files truth.csv.

The sessions in flawed/ are real output. The warnings of Stata, SAS and MATLAB are set into sound printouts.
"""

import csv
import re

import pytest

from core.base.findings import InputError
from core.printouts.reader import read_printout
from tests.core.printouts.pastes import read_all
from tests.core.printouts.test_printouts import DATA, holds, text_of

LOGLIK = {
    row["fit"]: float(row["loglik"])
    for row in csv.DictReader((DATA / "families" / "truth.csv").read_text(encoding="utf-8").splitlines())
}
STOPPED, PENALIZED = "did not converge", "penalized"
# The sound fit of each session, and what is wrong with the other.
SESSIONS = {
    "gretl": ("line", STOPPED),
    "python_glm": ("logistic", STOPPED),
    "python_glm_bfgs": ("logistic", STOPPED),
    "python_glm_net": ("logistic", PENALIZED),
    "python_lasso": ("logistic", PENALIZED),
    "python_lasso_zero": ("logistic", PENALIZED),
    "python_lmfit": ("power", STOPPED),
    "python_lmfit_nelder": ("power", STOPPED),
    "python_logit": ("logistic", STOPPED),
    "r_brglm": ("line", PENALIZED),
    "r_glm": ("logistic", STOPPED),
    "r_glm_printed": ("logistic", STOPPED),
    "r_glm_tables": ("logistic", STOPPED),
    "r_logistf": ("logistic", PENALIZED),
    "r_negbin": ("negbin", STOPPED),
    "r_nls": ("line", STOPPED),
    "r_nlslm": ("power", STOPPED),
    "r_port": ("power", STOPPED),
    "r_refit": ("power", STOPPED),
    "r_separated": ("logistic", STOPPED),
}
SHOWN_ONLY_BY_COMMANDS = {"python_lasso", "python_lmfit_nelder", "r_glm_tables"}
COMMAND = re.compile(r"(?m)^>+ (.*\n)")


def assert_keeps_only(text, fit, reason):
    paste = read_printout(text)
    (model,), (message,) = paste.models, paste.left_out
    assert reason in message
    if fit in LOGLIK:
        assert model.route.span[0] <= LOGLIK[fit] <= model.route.span[1]
    else:
        assert holds(model, fit)


@pytest.mark.parametrize("name", SESSIONS)
def test_only_the_sound_fit_of_a_session_is_kept(name):
    text = text_of(f"flawed/{name}")
    assert_keeps_only(text, *SESSIONS[name])
    if name not in SHOWN_ONLY_BY_COMMANDS:
        assert_keeps_only(COMMAND.sub("", text), *SESSIONS[name])
    if name.startswith("python"):  # As in a notebook, where the output follows all of the commands.
        assert_keeps_only("".join(COMMAND.findall(text)) + COMMAND.sub("", text), *SESSIONS[name])


def test_the_lassos_optimizer_gives_it_away():
    output = COMMAND.sub("", text_of("flawed/python_lasso"))
    report, _, rest = output.partition("Optimization terminated successfully.")
    assert_keeps_only(report + rest, "logistic", PENALIZED)


def test_a_name_that_is_fitted_again_loses_its_warning():
    stopped = (
        "> m <- glm(hit ~ x, binomial, t, maxit = 1)\nWarning message:\nglm.fit: algorithm did not converge\n"
    )
    loglik = "> logLik(m)\n'log Lik.' -39.58463 (df=2)\n"
    with pytest.raises(InputError, match=STOPPED):
        read_printout(stopped + loglik)
    assert len(read_all(stopped + "> m <- glm(hit ~ x, binomial, t)\n" + loglik)) == 1


def test_a_warning_from_a_profile_is_not_about_the_fit():
    session = "> m <- glm(hit ~ x, binomial, t)\n> confint(m)\nWarning message:\n"
    session += "glm.fit: algorithm did not converge\n> logLik(m)\n'log Lik.' -39.58463 (df=2)\n"
    assert [model.name for model in read_all(session)] == ["m"]


def test_a_wrapped_call_is_no_command():
    text = re.sub(r"(?m)^(Call:.*,) (control)", r"\1\n    \2", text_of("flawed/r_glm_printed"))
    assert "\n    control" in text
    assert_keeps_only(text, "logistic", STOPPED)


def test_a_refit_that_agrees_to_the_printed_digits_is_kept():
    assert_keeps_only(text_of("flawed/r_refit").replace("error: 7.71", "error: 5.686"), "power", STOPPED)


def test_a_negative_binomial_fit_at_its_poisson_limit_is_kept():
    limit, poisson = read_all(text_of("flawed/r_poisson_limit"))
    assert float(limit.route.value) == pytest.approx(float(poisson.route.value), abs=1e-3)


def test_an_lmfit_parameter_at_its_bound_is_no_sign_of_a_stop():
    warning = "##  Warning: uncertainties could not be estimated:\n    exponent:  at boundary\n[[Variables]]"
    assert holds(*read_all(text_of("lmfit_power").replace("[[Variables]]", warning)), "power")


@pytest.mark.parametrize(
    ("name", "above", "below"),
    [
        ("families/stata_logit", "Iteration 300: log likelihood = -40.1\nconvergence not achieved\n", ""),
        ("families/stata_logit", "", "Warning: convergence not achieved\n"),
        ("stata_plane", "", "convergence not achieved\nr(430);\n"),
        ("sas_plane", "WARNING: PROC NLIN failed to converge.\n", ""),
        ("matlab_plane", "Warning: Iteration limit exceeded.  Returning results from final iteration.\n", ""),
    ],
)
def test_a_warning_takes_out_its_own_fit_and_no_neighbor(name, above, below):
    sound = re.sub(r"(?m)^(?:\.|>>) .*\n", "", text_of(name)).replace("Linear regr", "Nonlinear regr")
    first, stopped, last = (re.sub(r"\b(?:x|water)\b", term, sound) for term in ("one", "two", "three"))
    paste = read_printout(first + above + stopped + below + last)
    assert paste.models == read_all(first + last) and len(paste.models) == 2
    (message,) = paste.left_out
    assert STOPPED in message


def test_a_quiet_stata_fit_is_taken_out_of_the_table_of_criteria():
    commands = ". quietly nl (crop = {a} * water)\nconvergence not achieved\n. estimates store line\n"
    commands += ". quietly regress crop water sun\n. estimates store plane\n"
    paste = read_printout(commands + text_of("stata_criteria"))
    assert [model.name for model in paste.models] == ["plane"] and STOPPED in paste.left_out[0]
