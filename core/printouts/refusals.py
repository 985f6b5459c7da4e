"""Recognizes fits that cannot be read, and says why each was left out and what to do with it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from core.base.findings import InputError
from core.printouts.lines import PrintoutLines, first
from core.text.phrases import quoted

_ENTER = "enter its BIC, or its maximized log-likelihood with k, the number of estimated parameters"
_HAS_LIKELIHOOD = f"To compare it, {_ENTER}."
_NEEDS_ML = f"Fit it by maximum likelihood, not REML, and {_ENTER}."
_NO_LIKELIHOOD = "It has no maximized log-likelihood for BIC to use, so it cannot be ranked."
_TRANSFORMED = (
    "Its figures are on the scale of the transformed response, so they cannot be compared with those of "
    "other fits. Fit it again without the transformation."
)
_UNKNOWN = f"If it is least squares, type its n, p and RSS; otherwise {_ENTER}."

# For binomial and count fits, whichever program made them.
FIXED_DISPERSION = (
    "The negative binomial dispersion of this fit was fixed, not estimated, so k cannot be known. "
    "Fit it with R's glm.nb, statsmodels' NegativeBinomial or Stata's nbreg."
)
WEIGHTED = (
    "This fit has weights, so its log-likelihood is not that of the rows that it counts. Fit it without "
    "weights, with one row for each observation; for exposure, use an offset."
)
NOT_COUNTS = (
    "This fit has no log-likelihood, as its response is not whole numbers. Fit the counts themselves."
)

# Words of a title, family or R function; the kind of fit; the remedy. The first match counts.
_KINDS = (
    (r"penali[sz]|firth|glmnet|ridge|lasso|brglm|bayesglm", "a penalized fit", _NO_LIKELIHOOD),
    (r"box.?cox", "a Box-Cox fit", _TRANSFORMED),
    (r"\bREML\b|restricted.(?:log|max)", "a REML fit", _NEEDS_ML),
    (r"mixed.* fit by max", "a mixed model", "To compare it, paste R's BIC() of all the fits, by itself."),
    (r"mixed|lmer?\b|lmerMod|random.effects|variance comp|^Error: |npar|numDF", "a mixed model", _NEEDS_ML),
    (r"\bquasi|\bGEE|svy|survey|\bGMM", "a quasi-likelihood or survey fit", _NO_LIKELIHOOD),
    (r"robust|rlm|lmrob|\blqs|ltsreg", "a robust fit", _NO_LIKELIHOOD),
    (r"quant|median|\brq\b|\bLAD\b", "a quantile fit", _NO_LIKELIHOOD),
    (
        r"instrument|ivreg|\bIV|[T23]SLS|two-stage|LIML|^Wald test",
        "an instrumental-variables fit",
        _NO_LIKELIHOOD,
    ),
    (r"ordered|ordinal|polr|multinom|MNLogit", "a fit of more than two outcomes", _HAS_LIKELIHOOD),
    (r"zero.?infl|hurdle", "a zero-inflated or hurdle fit", _HAS_LIKELIHOOD),
    (r"neg\w*.?binomial|glm\.nb", "a negative binomial fit", _HAS_LIKELIHOOD),
    (r"logi[ts]|probit|binomial|Snell|in the Equation", "a binomial or logistic fit", _HAS_LIKELIHOOD),
    (r"poisson|gamma|inverse.?gauss|tweedie|betareg", "a non-Gaussian fit", _HAS_LIKELIHOOD),
    (r"tobit|cox|surv|censor|trunc", "a censored or survival fit", _HAS_LIKELIHOOD),
    (
        r"GLS|generalized (?:nonlinear )?least|Prais|Cochrane|Hildreth|hetero",
        "a generalized least-squares fit",
        _NEEDS_ML,
    ),
    (r"ARI?MA|ARCH\b|AutoReg", "a time-series fit", _HAS_LIKELIHOOD),
    (r"fixed.effects|panel|absorb|\bplm|felm|feols", "a panel or fixed-effects fit", _UNKNOWN),
    (r"smooth|loess", "a smoothed fit", _NO_LIKELIHOOD),
)

# Lines of printouts that have no layout here, or that would pass for one, by the program that prints them.
_SIGNATURES = {
    "R": (
        r"(?:Generalized |Linear |Nonlinear )[\w -]{0,40} fit by \w",
        r"REML criterion|'log Lik\.'.* REML",
        r"Error: (?:Within|[\w.:]+)$|Random effects:$",
        r"npar (?:AIC|Sum Sq)|numDF denDF|Sum Sq Mean Sq NumDF",
        r"Family: (?!gaussian|Gaussian)\S+(?: \( ?\w+ ?\))?$",
        r"Approximate significance of smooth terms|R-sq\.\(adj\) = |Residual Std\. Error \d",
        r"Robust residual standard error|Wald test: \S+ on |OLS estimation, Dep\. Var",
        r"Model fitted by Penalized ML",
    ),
    "drc": (r"Robust estimation: \S|Non-normality/heterogeneity adjustment through",),
    "Stata": (
        r"Instrumented: |Endogenous: |Instrumental.variables.{0,10} regression",
        r"(?:Prais-Winsten|Cochrane-Orcutt) AR\(1\) regression|Survey: \w+ regression",
    ),
    "SPSS": (
        r"Two-stage Least Squares Analysis|Variables in the Equation$|.{0,40}Cox & Snell R Square",
        r"Mixed Model Analysis$|Estimates of Covariance Parameters",
    ),
    "Minitab": (
        r"(?:(?:Binary|Ordinal|Nominal) Logistic|Poisson) Regression(?: Analysis)?: \S.* versus ",
        r"Mixed Effects Model: \S.* versus ",
    ),
    "SAS": (r"The (?!(?:REG|GLM|ANOVA|NLIN|MEANS|CORR|FREQ|UNIVARIATE|CONTENTS) )[A-Z]+ Procedure$",),
    "MATLAB": (r"Generalized linear regression model:$|(?:Nonl|L)inear regression model \(robust fit\):$",),
    "EViews": (r"Method: (?:Least Squares|Panel Least Squares|ML - .*)$",),
    "linearmodels": (r"\S+ Estimation Summary$",),
}
_OF_ANY_PROGRAM = r"Restricted log.likelihood|Variance Components"
# Those of the lines above that stand within a printout, below the line that names its fit.
_FURTHER_DOWN = r"Random effects:|REML criterion|Approximate significance|R-sq|Variables in|Estimates of Cov"
_SIGNATURE = re.compile(
    "|".join(
        [*(f"(?P<{program}>{'|'.join(lines)})" for program, lines in _SIGNATURES.items()), _OF_ANY_PROGRAM]
    )
)
_MOST_NAMED = 10
_PLAIN_STATA_FIT = r"\. (?:reg\w*|logit|logistic|probit|poisson|nbreg|glm) "


def _kind_and_remedy(title: str) -> tuple[str, str]:
    kinds = ((kind, remedy) for words, kind, remedy in _KINDS if re.search(words, title, re.IGNORECASE))
    return next(kinds, ("a kind of output", _UNKNOWN))


def lack_of_likelihood(function: str) -> str:
    """Why a BIC from this R function cannot be ranked. Empty for most."""
    kind, remedy = _kind_and_remedy(function)
    return f"It is {kind}. {remedy}" if remedy == _NO_LIKELIHOOD else ""


class UnsupportedFit(InputError):
    """The refusal of a fit of a kind that is not read, given the words that name its kind."""

    def __init__(self, title: str) -> None:
        self.kind, remedy = _kind_and_remedy(title)
        super().__init__(f"The printout holds {self.kind} that cannot be read ({quoted(title)}). {remedy}")


class Sighting(NamedTuple):
    """A line that shows a fit of a kind that is not read."""

    line: int
    program: str | None  # None if several programs print such a line.
    refusal: UnsupportedFit
    is_further_down: bool  # It says nothing new after another line of its program.


def other_fits(lines: Sequence[str]) -> list[Sighting]:
    """Every line that shows a fit with no layout here."""
    sightings = []
    for index, line in enumerate(lines):
        if match := _SIGNATURE.match(line):
            refusal = UnsupportedFit(re.sub(r"^Step .*(?=Cox)", "", line))
            sightings.append(Sighting(index, match.lastgroup, refusal, bool(re.match(_FURTHER_DOWN, line))))
    return sightings


def may_belong_to(sightings: Sequence[Sighting], block: PrintoutLines) -> bool:
    """Whether a printout may be part of a fit that cannot be used, such as one stratum of a mixed model."""
    program = "SPSS" if block.program == "PSPP" else block.program
    if not any(seen.program in (program, None) for seen in sightings):
        return False
    command = first(r"^\. \w", block.before[::-1])
    names_its_method = (
        program in ("statsmodels", "gretl")
        or block.lines[0].startswith("Call:")
        or (command and re.match(_PLAIN_STATA_FIT, command.string))
    )
    return not names_its_method


def left_out_messages(
    sightings: Sequence[Sighting], refused: Sequence[tuple[str, InputError]], suspects: Sequence[str]
) -> tuple[str, ...]:
    """One for each fit that cannot be used, though a fit may show itself in many lines.

    `refused` has each printout's name and refusal. `suspects` has the program of each printout that could
    be read, but may belong to a fit that was sighted.
    """
    reasons = [f"{name}. {error}" for name, error in refused]
    kinds = {error.kind for _, error in refused if isinstance(error, UnsupportedFit)}
    programs = set()
    for seen in sightings:
        is_told = seen.is_further_down and seen.program in programs
        programs.add(seen.program)
        if not is_told and seen.refusal.kind not in kinds:
            kinds.add(seen.refusal.kind)
            reasons.append(f"{seen.refusal.kind}. {seen.refusal}")
    for program in suspects:
        reasons.append(f"other {program} tables, which may belong to such a fit. If not, paste them alone.")
    reasons = list(dict.fromkeys(reasons))
    if len(reasons) > _MOST_NAMED:
        reasons[_MOST_NAMED:] = [f"{len(reasons) - _MOST_NAMED} more."]
    return tuple(f"Left out: {reason}" for reason in reasons)
