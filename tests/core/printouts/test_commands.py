"""The many ways in which a pasted command shows that two fits may not be comparable."""

import json

import pytest

from core.cli.run import run
from core.worksheet.candidates import Statement
from core.worksheet.error_model import NamedWeights, NoWeights
from tests.core.printouts.pastes import read_all
from tests.core.printouts.test_what_pastes_show import blocked_by, confirmed, doubts, pasted, text_of

TWO_LOGLIKS = "> logLik(a)\n'log Lik.' -70.5 (df=3)\n> logLik(b)\n'log Lik.' -60.25 (df=4)\n"


def session(*commands):
    return pasted("".join(f"> {command}\n" for command in commands) + TWO_LOGLIKS)


@pytest.mark.parametrize(
    ("commands", "is_doubted"),
    [
        (["b <- lm(log(y) ~ x + z, d, NULL)"], False),
        (["b <- lm(log(y) ~ x + z, d, 1:40)"], True),
        (["b <- with(d, lm(log(y) ~ x + z))"], False),
        (["b <- with(e, lm(log(y) ~ x + z))"], True),
        (["d$y[3] <- 50", "b <- lm(log(y) ~ x + z, d)"], True),
        (["d[3, ] <- d[4, ]", "b <- lm(log(y) ~ x + z, d)"], True),
        (['d[, "y"] <- d$y + 1', "b <- lm(log(y) ~ x + z, d)"], True),
        (['d[, "z"] <- d$x^2', "b <- lm(log(y) ~ x + z, d)"], False),
    ],
)
def test_other_observations_in_r(commands, is_doubted):
    assert doubts(session("a <- lm(log(y) ~ x, d)", *commands)) == (
        {Statement.SAME_DATA} if is_doubted else set()
    )


@pytest.mark.parametrize("call", ["lm(y ~ x, d, NULL, w)", "lm(y ~ x, d, , w)", "glm(y ~ x, gaussian, d, w)"])
def test_weights_are_seen_without_their_keyword(call):
    (model,) = read_all(f"> a <- {call}\n> logLik(a)\n'log Lik.' -70.5 (df=3)")
    assert (model.weighting.name, model.rows.data, model.rows.subset) == ("w", "d", "")


def test_an_update_keeps_the_weights_that_its_fit_had_at_the_time():
    commands = ("a <- lm(y ~ x, d, weights = w)", "b <- update(a, . ~ . + z)", "a <- lm(y ~ x, d)")
    plain, updated = read_all("\n".join([*commands, TWO_LOGLIKS]))
    assert (plain.weighting, updated.weighting) == (NoWeights(), NamedWeights("w"))


def test_a_formula_kept_under_a_name_is_read_as_it_was_at_each_fit():
    sheet = session("f <- y ~ x", "a <- lm(f, d)", "f <- z ~ x + w", "b <- lm(formula = f, d)")
    assert [candidate.response for candidate in sheet.candidates] == ["y", "z"]


@pytest.mark.parametrize(
    ("command", "data", "subset"),
    [
        ("fitlm(d, 'crop ~ water', 'Exclude', [3 9])", "d", "without [3 9]"),
        ("fitlm(d, Exclude=odd)", "d", "without odd"),
        ("fitlm(X, log(y))", "log(y)", ""),
        ("fitnlm(d, curve, start)", "d", ""),
        ("fitnlm(X, y, @(b, x) b(1) * exp(b(2) * x), [1, 0])", "y", ""),
    ],
)
def test_matlabs_command_shows_the_observations(command, data, subset):
    (model,) = read_all(text_of("matlab_plane").replace("fitlm(d, 'crop ~ water + sun')", command))
    assert (model.rows.data, model.rows.subset) == (data, subset)


@pytest.mark.parametrize(
    ("name", "commands", "first", "second"),
    [
        ("lmfit_power", ">>> out = model.fit({}, x=x)\n>>> print(out.fit_report())\n", "y", "np.log(y)"),
        ("sas_plane", "proc reg data={};\nmodel crop = water sun;\nrun;\n", "d", "e"),
        ("sas_plane", "proc reg data=d;\n{}model crop = water sun;\nrun;\n", "", "where site = 2;\n"),
    ],
)
def test_other_observations_in_lmfit_and_sas(name, commands, first, second):
    assert doubts(pasted("".join(commands.format(x) + text_of(name) for x in (first, second)))) == {
        Statement.SAME_DATA
    }


def test_statas_criteria_take_each_response_from_its_command():
    commands = ". logit sick x\n. est store line\n. probit dead x z\n. est store plane\n"
    assert list(blocked_by(confirmed(pasted(commands + text_of("stata_criteria"))))) == ["different-response"]


@pytest.mark.parametrize(
    ("old", "new", "response"),
    [
        ("crop = ", "log10(crop)\n = ", "log10(crop)"),
        ("crop = ", "√crop = ", "√crop"),
        (
            "Model Summary",
            "Box-Cox transformation λ = 2\nModel Summary for Transformed Response",
            "Box-Cox(crop, 2)",
        ),
    ],
)
def test_more_ways_that_minitab_shows_a_transform(old, new, response):
    assert read_all(text_of("minitab_plane").replace(old, new))[0].response == response


def test_jmp_says_that_rows_are_missing():
    (model,) = read_all(text_of("jmp_plane").replace("Prob > F", "Prob>F") + "\nMissing Rows\t2\n")
    assert model.rows.dropped


def test_a_sas_fit_is_named_by_its_estimates():
    assert read_all(text_of("sas_plane"))[0].name == "crop ~ water + sun"


def test_matlabs_constant_model_ends_at_its_error():
    lines = "Linear regression model:\ny ~ 1\nNumber of observations: 9, Error degrees of freedom: 8\n"
    (model,) = read_all(lines + "Root Mean Squared Error: 4.12")
    assert (model.n, model.size.count) == (9, 1)


def test_a_fit_that_is_left_out_is_a_caution_in_the_json(tmp_path, capsys):
    path = tmp_path / "paste.txt"
    path.write_text(text_of("r_line", "r_quasi", "r_plane"), encoding="utf-8")
    assert run(["compare", "--printout", str(path), "--json"], None, None) == 0
    (caution,) = (f for f in json.loads(capsys.readouterr().out)["findings"] if f["code"] == "fit-left-out")
    assert caution["severity"] == "caution" and "quasi" in str(caution)
