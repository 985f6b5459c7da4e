"""statsmodels: `summary` and `summary2` of OLS, WLS, GLM, and the binomial and count models."""

import re

from msgspec.structs import replace

from core.base.findings import InputError
from core.printouts import sizes
from core.printouts.commands import PYTHON_PRINTER, read_call
from core.printouts.lines import PrintoutLayout, PrintoutLines
from core.printouts.methods import family_in_title, family_named, link_named
from core.printouts.model import PrintedModel, formula_from
from core.printouts.refusals import FIXED_DISPERSION, WEIGHTED, UnsupportedFit
from core.printouts.routes import IF_DAMAGED, Route, as_loglik, from_loglik, from_rss, loglik_from, tightest
from core.worksheet.candidates import Evidence, PrintedFamily, Statement
from core.worksheet.error_model import NoWeights, UnknownWeights, UnnamedWeights, Weighting
from core.worksheet.family import Family

# The response's name runs up to whichever label shares its line.
_RESPONSE = r"^Dep(?:\.|endent) Variable: (.+?)(?: (?:R-squared|No\. Obs|[AB]IC:|Log-Likelihood:).*)?$"
_DISCRETE = ("Logit", "Probit", "Poisson", "NegativeBinomial", "NegativeBinomialP")
_TABLE = r"^[cC]oef\.? [sS]td"
_FREQUENCY_WEIGHTS = "If it has freq_weights, fit it again with one row for each observation."


def _field(block: PrintoutLines, label: str) -> re.Match[str]:
    return block.need(rf"(?<!Df )\b{re.escape(label)}: (\S+)", f"its “{label}” line")


def _read(block: PrintoutLines) -> list[PrintedModel]:
    kind = _field(block, "Model")[1]
    family = _family(block, kind)
    loglik_line = _field(block, "Log-Likelihood")
    n_line, df_line = _field(block, "No. Observations"), _field(block, "Df Residuals")
    n, df = block.count(n_line), block.count(df_line)
    size = sizes.from_n_and_df(n, n_line.string, df, df_line.string)
    if n - df - block.count(_field(block, "Df Model")) not in (0, 1):
        if family and kind == "GLM":
            raise InputError(WEIGHTED)
        fault = "has degrees of freedom that do not add up to its number of observations"
        raise block.error(fault, _FREQUENCY_WEIGHTS if kind == "GLM" else IF_DAMAGED)

    loglik = block.figure(loglik_line)
    variance = block.routes(size, block.find(r"\bScale: (?P<variance>\S+)"))
    weighting: Weighting = NoWeights()
    if family:
        size, route = sizes.counting_k(size, family.family), as_loglik(loglik)
        if kind == "GLM":
            weighting = UnknownWeights()  # Its summary shows no sign of var_weights.
            deviance = loglik_from(block.figure(_field(block, "Deviance")), "deviance")
            # With one trial in each row, the deviance is −2ℓ itself.
            if family.family is Family.BINOMIAL and not deviance.agrees(route):
                size = sizes.awaiting_trials(size, has_constant=True)
                family = PrintedFamily(family.family, family.link, grouped_rows=n)
    elif kind == "WLS":
        # Its likelihood holds the sum of the weights' logarithms, so the RSS cannot be had from it.
        k = n - df + 1
        of_k = Evidence(f"k = {k} ({n - df} coefficients and the error variance)", df_line.string)
        size = replace(size, of_count=of_k, printed_count=k)
        route, weighting = as_loglik(loglik), UnnamedWeights()
    elif kind == "GLM":
        route, weighting = _glm(block, variance, from_loglik(loglik, n))
    else:
        by_bic = block.routes(size, block.find(r"\bBIC: (?P<bic>\S+)"))
        route = tightest([from_loglik(loglik, n), *variance, *by_bic])

    response = block.text(_RESPONSE)
    names = block.row_labels(_TABLE, figures=4)
    has_dispersion = family and family.family is Family.NEGATIVE_BINOMIAL
    formula = formula_from(response, names[:-1] if has_dispersion else names)
    fit = re.search(PYTHON_PRINTER, block.command)
    rows = read_call(block.assigned.get(fit[1], "") if fit else "").rows(block)
    # Two columns of counts are printed as a list. One column may hold mere proportions.
    is_unsure = family and family.grouped_rows and not response.startswith("[")
    doubts = (Statement.WEIGHTS_ARE_TRIALS,) if is_unsure else ()
    return [PrintedModel("statsmodels", size, route, response, formula, "", weighting, rows, doubts, family)]


def _family(block: PrintoutLines, kind: str) -> PrintedFamily | None:
    """None for least squares. Refuses a fit that has no maximized likelihood of a family that is read."""
    if kind in ("OLS", "WLS"):
        return None
    if kind not in ("GLM", *_DISCRETE):
        raise UnsupportedFit(f"{kind}, REML" if block.find(r"Method: REML") else kind)
    name = _field(block, "Model Family")[1] if kind == "GLM" else kind  # An older summary2 names none.
    if name == "Gaussian":
        return None
    if (family := family_named(name)) is None:
        raise UnsupportedFit(f"{name} family")
    if family is Family.NEGATIVE_BINOMIAL:
        block.need(_TABLE, "its table of coefficients")
        if kind == "GLM" or block.row_labels(_TABLE, figures=4)[-1:] not in (["alpha"], ["lnalpha"]):
            raise InputError(FIXED_DISPERSION)
    if kind != "GLM":
        return family_in_title(kind)
    if block.figure(_field(block, "Scale")).value != 1:  # statsmodels divides the likelihood by it.
        raise UnsupportedFit(f"quasi-{family.label}, with a scale other than 1")
    return PrintedFamily(family, link_named(_field(block, "Link Function")[1]))


def _glm(block: PrintoutLines, variance: list[Route], by_loglik: Route) -> tuple[Route, Weighting]:
    """The route, and the weights, which show only as a likelihood that does not match the deviance."""
    deviance = from_rss(block.figure(_field(block, "Deviance")))
    estimated = [route for route in variance if route.agrees(deviance)]  # The user may have fixed the scale.
    route = tightest([deviance, *estimated])
    if by_loglik.agrees(route):
        return route, NoWeights()
    is_weighted = estimated and block.find(r"Link Function: [iI]dentity")
    return route, UnnamedWeights() if is_weighted else UnknownWeights()


LAYOUT = PrintoutLayout(
    "statsmodels",
    (
        r"(?:OLS|WLS|GLS|GLSAR|Logit|Probit|Poisson|NegativeBinomialP?|QuantReg"
        r"|[A-Z][\w ]{0,30} Model) Regression Results$"
        r"|Results: (?:\w+ least squares|Generalized linear model)$"
        rf"|Results: (?:{'|'.join(_DISCRETE)})$",
        r"Dep\. Variable: |Dependent Variable: .* [A-Z][\w-]{2,20}: ",
        r"Model: \S+ [A-Z][^~]*:",
        r"No\. Observations: ",
        r"Df Residuals: ",
    ),
    _read,
    "summary() without slim=True",
    ordered=False,
)
