"""Minitab: Fit Regression Model, and the other analyses that print the same tables."""

import re

from core.printouts import sizes
from core.printouts.lines import PrintoutLayout, PrintoutLines, first
from core.printouts.model import PrintedModel, PrintedRows, formula_from
from core.printouts.routes import tightest
from core.worksheet.error_model import weighted_by

_TITLE = (
    r"^(?:[\w ]{0,20}Regression(?: Analysis)?|General Linear Model|One-way ANOVA): (.{1,100}?) versus (.+)"
)
_EQUATION = r"^(?:Regression Equation|The regression equation is)"
_SIDES = r"(\S.{0,60}?) = (-?[\d.,E+]+ [+-] )?"
_COEFFICIENTS = r"^(?:Term|Predictor) (?:Effect )?Coef "
# The expanded table has a Seq SS and a percentage before the Adj SS.
_ERROR = r"^(?:Residual )?Error (?P<df>\d+) (?:\S+ (?:\S+% )?)?(?P<rss>\S+) (?P<variance>\S+)$"


def _read(block: PrintoutLines) -> list[PrintedModel]:
    error = block.need(_ERROR, "the Error row of its Analysis of Variance")
    total = block.need(r"^Total (\d+) \S", "the Total row of its Analysis of Variance")
    df, names = block.count(error, "df"), block.row_labels(_COEFFICIENTS, figures=4)
    # A regression equation starts with the constant, if there is one.
    below = "\n".join(block.after(_EQUATION)[:3]).replace("\n=", " =").splitlines()  # It may wrap at the =.
    equation = block.find(rf"{_EQUATION}:? {_SIDES}") or first(f"^{_SIDES}", below)
    intercept = None
    if "Constant" in names or (equation and equation[2]) or block.lines[0].startswith("One-way"):
        intercept = True
    elif len(names) == block.count(total) - df or block.find(r"^Noconstant$"):
        intercept = False
    size = sizes.from_total(block.count(total), total.string, df, error.string, intercept)

    summary = block.after(r"^S R-sq")[:1]
    sigma = block.find(r"^S = (?P<sigma>\S+) R-") or first(r"^(?P<sigma>\S+) \S+%", summary)
    route = tightest(block.routes(size, error, sigma))

    title = block.find(_TITLE)
    response = _response(title[1] if title else "", equation[1] if equation else "")
    if block.find(r"for Transformed Response"):
        power = block.text(r"^(?:Rounded |Box-Cox transformation )?λ (?:= )?(\S+)$")
        response = f"Box-Cox({response}, {power or '?'})"
    if title and len(names) != size.count:  # A factor's heading breaks up the table.
        names = title[2].replace(";", ",").split(", ")
    formula = formula_from(response, names)
    weighting = weighted_by(block.text(r"^(?:Weights|Weighted analysis using weights in) (\S.*)"))
    rows = PrintedRows(dropped=bool(block.find(r"^Rows unused [1-9]|cases? contains? missing values")))
    return [PrintedModel("Minitab", size, route, response, formula, weighting=weighting, rows=rows)]


def _response(titled: str, left_side: str) -> str:
    """The title names the column, and only the equation shows a transform of it, as in log10(y) = …"""
    if not titled:
        return left_side
    # A factor's level may stand before it.
    transformed = re.search(
        rf"(?:\w+\( ?|\b(?:log\d*|ln|sqrt) |1/|[-(√]){{0,4}}{re.escape(titled)}(?: ?[)^*].*)?$", left_side
    )
    return transformed[0] if transformed else titled


LAYOUT = PrintoutLayout(
    "Minitab",
    (_TITLE, _EQUATION, _COEFFICIENTS, r"S R-sq|S = \S+ R-[sS]q", r"Source DF .*MS"),
    _read,
    "Fit Regression Model, with Analysis of variance ticked under Results",
    ordered=False,
)
