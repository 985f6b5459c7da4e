"""gretl: `ols`, `wls`, `nls`, `logit`, `probit`, `poisson` and `negbin`."""

import re

from core.printouts import sizes
from core.printouts.lines import PrintoutLayout, PrintoutLines, first
from core.printouts.methods import family_in_title
from core.printouts.model import PrintedModel, PrintedRows, formula_from
from core.printouts.refusals import UnsupportedFit
from core.printouts.routes import as_loglik, tightest
from core.worksheet.candidates import PrintedFamily
from core.worksheet.error_model import weighted_by
from core.worksheet.family import Family

_TITLE = r"^(?:([^:]{1,60}): ?)?([^:]{1,60}), using (?:\d+ )?observations"
_TABLE = r"^(?:coefficient|estimate|Coefficient) (?:std\. error|Std\. Error) (?:t-ratio|z) "
_RSS = r"^Sum squared resid (?P<rss>\S+) S\.E\. of regression (?P<sigma>\S+)"
_LIKELIHOOD = r"^Log-likelihood (?P<loglik>\S+) Akaike", r"^Schwarz criterion (?P<bic>\S+) Hannan"
_DISCRETE = ("Logit", "Probit", "Poisson", "Negative Binomial", "Negative Binomial 1")


def _read(block: PrintoutLines) -> list[PrintedModel]:
    title = block.need(_TITLE, "its first line, which names the estimator")
    label, kind = title[1] or "", title[2]
    rss = block.find(_RSS)  # After wls, the weighted one.
    if not label and not rss and first(r"[tT]est\b|Auxiliary", block.before[-3:]):
        return []  # The auxiliary regression of a diagnostic test.
    label = "" if re.fullmatch(r"Model \d+", label) else label
    if kind in _DISCRETE and (family := family_in_title(kind)):
        return [_discrete(block, title.string, label, family)]
    weight = block.text(r"^Variable used as weight: (\S+)")
    if kind not in ("OLS", "Pooled OLS", "NLS", "WLS"):
        raise UnsupportedFit(kind)
    if kind == "WLS" and not weight:
        raise UnsupportedFit("WLS with estimated weights, or GLS")
    unweighted = block.after(r"^Statistics based on the original")
    simple = block.find(r"^SSR = (?P<rss>\S+), ")  # All that --simple-print shows below the table.
    # Were it the last line, it might have been cut short.
    if not simple and (not rss or rss.string == block.lines[-1] or (weight and rss.string in unweighted)):
        raise block.lacks("its “Sum squared resid” line, or the lines below it")

    names = block.row_labels(_TABLE, figures=3)
    if not names:
        raise block.lacks("its table of coefficients")
    size = _size(block, title.string, names)
    # The standard error and the Schwarz criterion depend on p, so they expose a lost row.
    route = tightest(block.routes(size, rss, simple, *map(block.find, () if weight else _LIKELIHOOD)))

    named = block.find(r"^(\w+) = " if kind == "NLS" else r"^Dependent variable: (.+)")
    response = named[1] if named else ""
    formula = named.string if named and kind == "NLS" else formula_from(response, names)
    rows = _rows(block, title.string)
    return [PrintedModel("gretl", size, route, response, formula, label, weighted_by(weight), rows)]


def _discrete(block: PrintoutLines, title: str, label: str, printed: PrintedFamily) -> PrintedModel:
    line = block.need(r"^Log-likelihood (\S+) Akaike criterion (\S+)", "its log-likelihood")
    loglik, akaike = block.figure(line), block.figure(line, 2)
    names = block.row_labels(_TABLE, figures=3)
    if len(names) != round(akaike.value / 2 + loglik.value):
        raise block.error("has a table of estimates that does not match its Akaike criterion")
    if printed.family is Family.NEGATIVE_BINOMIAL:
        names = names[:-1]  # The last is the dispersion.
    size, route = sizes.counting_k(_size(block, title, names), printed.family), as_loglik(loglik)
    response = block.need(r"^Dependent variable: (.+)", "its dependent variable")[1]
    formula, rows = formula_from(response, names), _rows(block, title)
    return PrintedModel("gretl", size, route, response, formula, label, rows=rows, discrete=printed)


def _rows(block: PrintoutLines, title: str) -> PrintedRows:
    """A range that starts at 1 says no more than n does."""
    span = re.search(r"observations (?!1-)\S+-\S+", title)
    restriction = first(r"^\? smpl (.+) --restrict", block.before[::-1])
    subset = restriction[1] if restriction else span[0] if span else ""
    return PrintedRows(subset=subset, dropped=bool(block.find(r"^Missing or incomplete observations")))


def _size(block: PrintoutLines, title: str, coefficients: list[str]) -> sizes.Size:
    if stated := re.search(r"(?:\([nT] = |using )(\d+)(?:\)| obs)", title):
        n = block.count(stated)
    elif span := re.search(r"observations (\d+)-(\d+)$", title):
        n = block.count(span, 2) - block.count(span) + 1
    else:
        raise block.lacks("the number of observations")
    return sizes.from_n_and_p(n, title, len(coefficients), block.need(_TABLE, "its coefficients").string)


LAYOUT = PrintoutLayout(
    "gretl",
    (
        _TITLE + r"(?:$| \d[\d:./-]*-\d[\d:./-]*(?: \(.*)?$)",
        r"Dependent variable: \S",
        _TABLE,
        r"Schwarz criterion \S+ Hannan",
    ),
    _read,
    "gretl's command for the fit, without --quiet",
)
