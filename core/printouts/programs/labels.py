"""Excel, SAS, JMP, MATLAB, lmfit and drc, whose figures stand beside fixed labels.

To read another such program, add a row to `_TABLE`. Its patterns say what they find by the names
of their groups:

    n, p, df             observations, coefficients and residual degrees of freedom
    total                the total degrees of freedom, with `intercept` or `origin` if the line shows which
    rss, variance, sigma the RSS, RSS / df, and its square root
    response, formula    names for the candidate
    data, subset         the table, and what picked its rows
    missing              the number of rows that were dropped for missing values, if it is not 0
    rows_read            the rows before those with missing values were dropped
    weight_sum           the sum of the weights, which is n for an unweighted fit
"""

import re
from collections.abc import Callable, Mapping
from itertools import pairwise, takewhile

from msgspec.structs import replace

from core.base.record import Value
from core.printouts import sizes
from core.printouts.commands import RCall, read_call, response_of
from core.printouts.lines import CoefficientsOnly, PrintoutLayout, PrintoutLines, first
from core.printouts.model import PrintedModel, PrintedRows, formula_from
from core.printouts.routes import Route, tightest
from core.worksheet.candidates import Evidence
from core.worksheet.error_model import NamedWeights, NoWeights, UnknownWeights, UnnamedWeights, Weighting

_NOWHERE = r"(?!)"  # A pattern that no line holds.
_WEIGHT_LINE = r"^Weight: (.+)"
_WEIGHT_ARGUMENT = re.compile(r"""\b[wW]eights['"]? ?[,=] ?(?!None|NULL| )((?:[^,()]|\([^()]*\))+)""")
_LINES_TO_COMMAND = 3  # A title or two may stand between a command and the first landmark.
# Programs give the same row of the analysis of variance under two names.
_RESIDUAL_ROW = r"^(?:Residual|Error) (?P<df>\d\S*) (?P<rss>\S+) (?P<variance>\S+)(?: Prob ?> ?F)?$"
_EXCEL_TABLE = r"^Coefficients Standard Error t Stat"

_Found = Mapping[str, re.Match[str]]  # The line in which each named group was found.


class _Labels(Value):
    """Where one program prints each figure. Each text that is not for the user is a pattern for a line."""

    program: str
    landmarks: tuple[str, ...]  # As in `PrintoutLayout`.
    needs: Mapping[str, str]  # Under the words for each, in case it is missing.
    printed_by: str  # As in `PrintoutLayout`.
    may_have: tuple[str, ...] = ()
    title: str = _NOWHERE  # Above the first landmark. Any weights are named below it.
    above: tuple[str, ...] = ()  # Other lines above the first landmark; they overrule the title.
    coefficients: str = _NOWHERE  # The header of their table.
    fit_name: str = _NOWHERE  # The line just above the printout that names the fitted object.
    fitted_by: str = _NOWHERE  # The start of a command that makes such an object.
    rows_in: Callable[[RCall], PrintedRows] | None = None  # Reads that command, if it is not one of R.
    never_weighted: bool = False
    without_sigma: str = ""  # The remedy, if some whole printouts end with their estimates.

    def read(self, block: PrintoutLines) -> list[PrintedModel]:
        label, command = self._command(block)
        if self.without_sigma and not block.find(r"^Residual standard error|degrees of freedom"):
            error = block.error("has no residual standard error", self.without_sigma)
            raise CoefficientsOnly(str(error), label or block.lines[0])
        upward = block.before[::-1]
        found = _by_group(
            *(block.need(pattern, what) for what, pattern in self.needs.items()),
            *map(block.find, self.may_have),
            *(first(pattern, upward) for pattern in (*self.above, self.title)),
        )
        names = block.row_labels(self.coefficients, figures=4)
        size = _size(block, found, names)
        call = read_call(command)
        rows = self.rows_in(call) if self.rows_in else call.rows(block)
        dropped = "rows_read" in found and block.count(found["rows_read"], "rows_read") != size.n
        shown = PrintedRows(_text(found, "data"), _text(found, "subset"), dropped or "missing" in found)
        rows = shown.joined(rows)
        response = _text(found, "response") or response_of(call.formula).strip("'\"")
        formula = _text(found, "formula") or formula_from(response, names)
        weighting = self._weighting(block, found, size, command)
        route = _route(block, found, size)
        return [PrintedModel(self.program, size, route, response, formula, label, weighting, rows)]

    def _command(self, block: PrintoutLines) -> tuple[str, str]:
        """The name of the fitted object and the command that made it, as far as the paste shows them."""
        named = first(self.fit_name, [block.command, *block.before[-_LINES_TO_COMMAND:][::-1]])
        name = next(filter(None, named.groups())) if named else ""
        command = block.assigned.get(name, "")
        return name, command if re.match(self.fitted_by, command) and command.endswith(")") else ""

    def _weighting(self, block: PrintoutLines, found: _Found, size: sizes.Size, command: str) -> Weighting:
        if command:
            argument = _WEIGHT_ARGUMENT.search(command)
            return NamedWeights(argument[1].strip()) if argument else NoWeights()
        nearest = first(f"{_WEIGHT_LINE}|{self.title}", block.before[::-1])
        if nearest and nearest[1] and re.match(_WEIGHT_LINE, nearest.string):
            return NamedWeights(nearest[1])
        if "weight_sum" in found and block.figure(found["weight_sum"], "weight_sum").value != size.n:
            return UnnamedWeights()
        return NoWeights() if nearest or self.never_weighted else UnknownWeights()


def _by_group(*lines: re.Match[str] | None) -> _Found:
    """The first line to fill a group stands for it."""
    found: dict[str, re.Match[str]] = {}
    for line in filter(None, lines):
        for group, text in line.groupdict().items():
            if text:
                found.setdefault(group, line)
    return found


def _text(found: _Found, group: str) -> str:
    return found[group][group] if group in found else ""


def _size(block: PrintoutLines, found: _Found, names: list[str]) -> sizes.Size:
    def counted(group: str) -> tuple[int, str]:
        return block.count(found[group], group), found[group].string

    if "p" in found:
        (n, n_line), (p, p_line) = counted("n"), counted("p")
        return replace(sizes.from_n_and_p(n, n_line, p, p_line), of_count=Evidence(f"p = {p}", p_line))
    if "n" in found:
        return sizes.from_n_and_df(*counted("n"), *counted("df"))
    if "total" in found:
        intercept = False if "origin" in found else True if "intercept" in found else None
        return sizes.from_total(*counted("total"), *counted("df"), intercept)
    if "rss" in found or not names:  # Beside an analysis of variance, n does not rest on counting rows.
        raise block.lacks("the lines that give its number of observations")
    return sizes.from_df_and_p(*counted("df"), len(names), "")


def _route(block: PrintoutLines, found: _Found, size: sizes.Size) -> Route:
    routes = block.routes(size, *dict.fromkeys(found.values()))
    # A figure on the last line might have been cut short, and only another figure would show that.
    # But MATLAB prints no R² for a linear model that has only a constant, or has none.
    no_constant = block.lines[0].startswith("Linear") and not block.find(r"^\(Intercept\)| ~ 1 \+")
    ends_there = no_constant or _text(found, "formula").endswith("~ 1")
    if len(routes) == 1 and block.lines[-1].endswith(f" {_text(found, 'sigma')}") and not ends_there:
        raise block.lacks("its last lines")
    return tightest(routes)


def _matlab_rows(call: RCall) -> PrintedRows:
    """The data are the table in fitlm(table, …), or the y in fitlm(X, y), whose printout always says y."""
    values = list(takewhile(lambda argument: not re.match("['\"]", argument), call.unnamed))
    is_table_with_curve = call.function == "fitnlm" and len(values) == 3  # Then come its starting values.
    data = values[1] if len(values) > 1 and not is_table_with_curve else "".join(values[:1])
    options = (*call.arguments.items(), *pairwise(call.unnamed))
    excluded = [value for name, value in options if name.strip("'\"").lower() == "exclude"]
    return PrintedRows(data, f"without {excluded[0]}" if excluded else "")


def _lmfit_rows(call: RCall) -> PrintedRows:
    """The data are the first argument of `fit`."""
    return PrintedRows(call.data or "".join(call.unnamed[:1]))


_TABLE = (
    _Labels(
        "Excel",
        landmarks=(r"SUMMARY OUTPUT$", r"Multiple R \d", r"Observations \d\S*$", r"df SS MS F", _EXCEL_TABLE),
        needs={"the Residual row of its ANOVA": _RESIDUAL_ROW},
        printed_by="Regression, in the Analysis ToolPak",
        may_have=(
            r"^Observations (?P<n>\S+)$",
            r"^Standard Error (?P<sigma>\S+)$",
            r"^Total (?P<total>\d\S*) \S",
            # With “Constant is Zero” the row stays, with #N/A for its standard error.
            r"^Intercept \S+ (?:(?P<origin>#)|(?P<intercept>\S))",
        ),
        coefficients=_EXCEL_TABLE,
        never_weighted=True,
    ),
    _Labels(
        "SAS",
        landmarks=(
            r"Source DF (?:Sum of$|(?:Sum of )?Squares (?:Mean )?Square F Value)",
            r"Root MSE \S+ R-Square|R-Square Coeff Var Root MSE",
        ),
        needs={
            "the Error row of its Analysis of Variance": _RESIDUAL_ROW,
            "the Total row of its Analysis of Variance": (
                r"^(?:(?P<origin>Uncorrected)|(?P<intercept>Corrected)) Total (?P<total>\d+) \S"
            ),
        },
        printed_by="PROC REG",
        may_have=(r"^Root MSE (?P<sigma>\S+) R-Square",),
        title=r"^Dependent Variable:? (?P<response>\S+)",
        above=(
            r"^Number of Observations Read (?P<rows_read>\d+)$",
            r"^-* ?(?P<subset>\w+=[^ ;]+(?: \w+=[^ ;]+)*) ?-*$",  # The line of a BY group.
            r"(?i)\bproc (?:reg|glm|nlin|anova) [^;]*\bdata ?= ?(?P<data>[\w.]+)",
            r"(?i)(?:^|; ?|^\d+ )where (?P<subset>[^;]+);",
        ),
        coefficients=r"^(?:Variable DF|Parameter) .*Estimate\b|^Error t Value",
    ),
    _Labels(
        "JMP",
        landmarks=(
            r"Summary of Fit$",
            r"Observations \(or Sum Wgts\) ",
            r"Error \d.* Prob ?> ?F$",
            r"C\. Total \d",
        ),
        needs={
            "the Error row of its Analysis of Variance": _RESIDUAL_ROW,
            "the C. Total row of its Analysis of Variance": r"^(?P<intercept>C)\. Total (?P<total>\d+) \S",
        },
        printed_by="Fit Model, with its Analysis of Variance open",
        may_have=(
            r"^Root Mean Square Error (?P<sigma>\S+)$",
            r"^Observations \(or Sum Wgts\) (?P<weight_sum>\S+)$",
            r"^Missing Rows (?P<missing>[1-9]\d*)$",
            r"^Tested against reduced model: (?P<origin>Y ?= ?0)",
        ),
        title=(
            r"^(?:Response|Bivariate Fit of|Oneway Analysis of) (?P<response>.+?)"
            r"(?: By .+?)?(?: (?P<subset>\S+=.+))?$"
        ),
        above=(r"^(?P<formula>(?P<response>\S.{0,60}?) = -?\d.*\*.*)",),  # It shows a transformed response.
        coefficients=r"^Term Estimate Std Error",
    ),
    _Labels(
        "MATLAB",
        landmarks=(
            r"(?:Nonl|L)inear regression model:$",
            r"Estimated Coefficients:$",
            r"Number of observations: \d+, Error degrees",
        ),
        needs={
            "its number of observations": (
                r"^Number of observations: (?P<n>\d+), Error degrees of freedom: (?P<df>\d+)$"
            ),
            "its “Root Mean Squared Error” line": r"^Root Mean Squared Error: (?P<sigma>\S+)$",
        },
        printed_by="disp() of the fit",
        may_have=(r"^(?P<formula>(?P<response>[^\s=]+) ~ .+)",),
        fit_name=r"^(\w+) =$",
        fitted_by=r"fitn?lm\(",
        rows_in=_matlab_rows,
    ),
    _Labels(
        "lmfit",
        landmarks=(r"\[\[Fit Statistics\]\]$", r"data points = ", r"reduced chi-square = "),
        needs={
            "its “data points” line": r"^data points = (?P<n>\S+)$",
            "its “variables” line": r"^variables = (?P<p>\S+)$",
            "its “chi-square” line": r"^chi-square = (?P<rss>\S+)$",
            "its “reduced chi-square” line": r"^reduced chi-square = (?P<variance>\S+)$",
        },
        printed_by="fit_report()",
        above=(r"^(?P<formula>\(*Model\(.+)",),
        fit_name=r"(\w+)\.fit_report\(|fit_report\((\w+)",
        fitted_by=r"[\w.]+\.fit\(",
        rows_in=_lmfit_rows,
    ),
    _Labels(
        "drc",
        landmarks=(r"Model fitted: \S", r"Parameter estimates:$", r"\S+ \(\d+ degrees of freedom\)$"),
        needs={"its residual standard error": r"^(?P<sigma>\S+) \((?P<df>\d+) degrees of freedom\)$"},
        printed_by="summary() of the fit",
        without_sigma=(
            "drc prints none for a binomial or count fit. For such fits, paste logLik() of each, with the "
            "command that made it."
        ),
        may_have=(r"^Model fitted: (?P<formula>.+)",),
        coefficients=r"^Estimate Std\. Error t-value",
        fit_name=r"^summary\(([\w.]+)\)$",
        fitted_by=r"(?:drc::)?drm\(",
    ),
)

LAYOUTS = tuple(PrintoutLayout(row.program, row.landmarks, row.read, row.printed_by) for row in _TABLE)
PROGRAMS = tuple(row.program for row in _TABLE)
