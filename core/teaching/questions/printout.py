"""Finding p, n and the RSS in R's printout of each model: p and n in step 1, and the RSS in step 3."""

import re
from collections.abc import Sequence
from decimal import Decimal

from core.fitting.fit import Fit
from core.teaching.problem import Problem, coefficients, residual_df
from core.teaching.questions.kinds import FitOf, NumberQuestion, is_ranked
from core.teaching.routes import Routes
from core.teaching.slips import ComparabilitySlip, FitTermSlip
from core.text.digits import show, significant
from core.text.styled import say
from core.worksheet.candidates import Measure
from core.worksheet.inputs import Worksheet
from core.worksheet.saved import Question


def printout_pages(sheet: Worksheet) -> list[tuple[str, str]]:
    """An exercise's printout. Where it has a summary of each candidate, these are apart, with their names."""
    if sheet.exercise is None or not sheet.exercise.printout:
        return []
    summaries = re.split(r"\n+(?=> summary\()", sheet.exercise.printout)
    if sheet.exercise.reads_printout and len(summaries) == len(sheet.candidates):
        return [(candidate.label, text) for candidate, text in zip(sheet.candidates, summaries, strict=True)]
    return [("", sheet.exercise.printout)]


def model_asked_about(problem: Problem, asked: Sequence[Question]) -> str | None:
    """The name of the model whose printout is to be read now."""
    if {Question.P_FIRST, Question.N_FIRST, Question.RSS_FIRST}.intersection(asked):
        return problem.first.name
    if {Question.P_SECOND, Question.N_SECOND, Question.RSS_SECOND}.intersection(asked):
        return problem.second.name
    return None


def _applies(problem: Problem) -> bool:
    if problem.exercise is None or not problem.exercise.reads_printout:
        return False
    return all(fit.measure is Measure.SIGMA for fit in (problem.first, problem.second))


def _other(problem: Problem, fit: Fit) -> Fit:
    return problem.second if fit is problem.first else problem.first


def miscounted_p(fit: Fit) -> Routes[float]:
    """p, with the slips of leaving out the intercept and of counting the error variance."""
    p = float(coefficients(fit))
    return Routes.start(p, (ComparabilitySlip.PREDICTORS_FOR_P, p - 1), (ComparabilitySlip.K_FOR_P, p + 1))


def _p_routes(problem: Problem, fit: Fit) -> Routes[float]:
    mistaken = [(ComparabilitySlip.FREEDOM_FOR_P, float(residual_df(fit)))]
    if (other := _other(problem, fit)).p != fit.p:
        mistaken.append((ComparabilitySlip.OTHER_PRINTOUT, float(coefficients(other))))
    return Routes.start(float(coefficients(fit)), *mistaken).or_else(
        (ComparabilitySlip.PREDICTORS_FOR_P, lambda p: p - 1), (ComparabilitySlip.K_FOR_P, lambda p: p + 1)
    )


def _n_routes(fit: Fit) -> Routes[float]:
    df = residual_df(fit)
    return miscounted_p(fit).then(
        lambda p: df + p,
        (ComparabilitySlip.FREEDOM_FOR_N, lambda p: df),
        (ComparabilitySlip.P_SUBTRACTED, lambda p: df - p),
    )


def _rss_routes(problem: Problem, fit: Fit) -> Routes[float]:
    read = Routes.start(fit, (ComparabilitySlip.OTHER_PRINTOUT, _other(problem, fit)))
    variances = read.then(
        lambda read: (float(read.figure()) ** 2, read),
        (FitTermSlip.NOT_SQUARED, lambda read: (float(read.figure()), read)),
    )
    return variances.then(
        lambda two: two[0] * residual_df(two[1]),
        (FitTermSlip.N_FOR_FREEDOM, lambda two: two[0] * two[1].n),
        (FitTermSlip.INTERCEPT_TWICE, lambda two: two[0] * (residual_df(two[1]) - 1)),
        (FitTermSlip.NO_FREEDOM, lambda two: two[0]),
        (FitTermSlip.DIVIDED_BY_FREEDOM, lambda two: two[0] / residual_df(two[1])),
    )


def _rss_checks(fit: Fit) -> tuple[str, ...]:
    s = fit.figure()
    return (
        f"Check your two figures: s is {show(s)}, on {residual_df(fit)} degrees of freedom.",
        f"Check the square: s² is {show(significant(s * s))}.",
    )


def p_question(fit_of: FitOf) -> NumberQuestion:
    return NumberQuestion(
        step=0,
        applies=_applies,
        instruction=lambda problem: say("Find the number of coefficients, *p*, in the printout."),
        prompt=lambda problem: say("*p* for {}", fit_of(problem).name),
        answer=lambda problem: Decimal(coefficients(fit_of(problem))),
        places=0,
        routes=lambda problem, accepted: _p_routes(problem, fit_of(problem)),
        hint=lambda problem: "The table under “Coefficients:” has one row for each coefficient.",
        checks=lambda problem: ("Count the rows from (Intercept) to the end of the table.",),
    )


def n_question(fit_of: FitOf) -> NumberQuestion:
    return NumberQuestion(
        step=0,
        applies=_applies,
        instruction=lambda problem: say("R does not print *n*. Work it out from the printout."),
        prompt=lambda problem: say("*n* for {}", fit_of(problem).name),
        answer=lambda problem: Decimal(fit_of(problem).n),
        places=0,
        routes=lambda problem, accepted: _n_routes(fit_of(problem)),
        hint=lambda problem: "The degrees of freedom beside the residual standard error are n − p.",
        checks=lambda problem: (
            f"Check the degrees of freedom of {fit_of(problem).name}: "
            f"they are {residual_df(fit_of(problem))}. That is n − p.",
        ),
        working=lambda problem: f"{residual_df(fit_of(problem))} + {coefficients(fit_of(problem))}",
    )


def rss_question(fit_of: FitOf) -> NumberQuestion:
    return NumberQuestion(
        step=2,
        applies=lambda problem: _applies(problem) and is_ranked(problem),
        instruction=lambda problem: say(
            "R does not print the RSS. Work it out from the printout. You can type a number or a calculation."
        ),
        prompt=lambda problem: say("RSS for {}", fit_of(problem).name),
        answer=lambda problem: fit_of(problem).value,
        places=2,
        routes=lambda problem, accepted: _rss_routes(problem, fit_of(problem)),
        hint=lambda problem: (
            "The residual standard error s is the square root of RSS / (n − p). "
            "So square s, and multiply by its degrees of freedom."
        ),
        checks=lambda problem: _rss_checks(fit_of(problem)),
        working=lambda problem: f"{show(fit_of(problem).figure())}² × {residual_df(fit_of(problem))}",
    )
