"""SPSS and PSPP: REGRESSION, with one model or a hierarchy of them in each table."""

from itertools import dropwhile, takewhile

from msgspec.structs import replace

from core.printouts import sizes
from core.printouts.lines import PrintoutLayout, PrintoutLines, first, matches, split_row
from core.printouts.model import PrintedModel, PrintedRows, formula_from
from core.printouts.routes import PrintedFigure, from_sigma, tightest
from core.worksheet.error_model import weighted_by

_SUMMARY = r"^(?:\S+ )?(?:Model )?R R Square"
_ANOVA = r"^.{0,40}Sum of Squares df Mean Square"
_COEFFICIENTS = r"^.{0,40}Unstandardized Coefficients"
_NEXT_RUN = r"^(?:Regression$|REGRESSION|Descriptive Statistics|Correlations[a-z,]{0,5}$|Variables Entered/)"
_NUMBER = r"[\d.,]\S*"


def _read(block: PrintoutLines) -> list[PrintedModel]:
    block.need(_ANOVA, "its ANOVA table")
    # The next run's opening tables have footnotes about its own weights and response.
    if following := first(_NEXT_RUN, block.after(_ANOVA)):
        end = block.lines.index(following.string, len(block.lines) - len(block.after(_ANOVA)))
        block = replace(block, lines=block.lines[:end])
    below = block.after(_ANOVA)
    regressions = list(matches(rf"(?:^|(\d) |\D )Regression {_NUMBER} (\d\S*)", below))
    residuals = list(matches(rf"^Residual (?P<rss>{_NUMBER}) (?P<df>\S+) (?P<variance>\S+)$", below))
    totals = list(matches(rf"^(?:Uncorrected )?Total {_NUMBER} (\S+)$", below))[: len(regressions)]
    sigmas = _standard_errors(block)
    many = len(regressions)
    if not 0 < many == len(residuals) == len(totals) or len(sigmas) not in (0, many):
        raise block.lacks("a Regression, Residual or Total row of its ANOVA table")

    response = block.text(r"^(?:[a-z]\.? )?Dependent Variable:? (.+)") or block.text(r"^ANOVA \((.+)\)$")
    weighting = weighted_by(block.text(r"Weighted by (.+)"))
    rows = PrintedRows(subset=block.text(r"Selecting only cases for which (.+)"))
    coefficients = [name.removeprefix("1 ") for name in block.row_labels(r"\bB Std\. Error", figures=4)]
    footnotes = [note[1].split(", ") for note in matches(r"^(?:[a-z]\.? )?Predictors: (.+)", below)]
    predictors = footnotes if len(footnotes) == many else [coefficients if many == 1 else []] * many

    models = []
    for i, (regression, residual, total) in enumerate(zip(regressions, residuals, totals, strict=True)):
        df, slopes = block.count(residual, "df"), block.count(regression, 2)
        if slopes + df != block.count(total):
            raise block.error("has degrees of freedom that do not add up to their total")
        intercept = _has_intercept(block, len(coefficients) == slopes)
        size = sizes.from_total(slopes + df, total.string, df, residual.string, intercept)
        route = tightest([*block.routes(size, residual), *(from_sigma(s, df) for s in sigmas[i : i + 1])])
        formula = formula_from(response, predictors[i])
        label = f"Model {i + 1}" if many > 1 and not formula else ""
        program = "PSPP" if block.find(r"^ANOVA \(") else "SPSS"
        models.append(PrintedModel(program, size, route, response, formula, label, weighting, rows))
    return models


def _standard_errors(block: PrintoutLines) -> list[PrintedFigure]:
    """One for each row of the Model Summary, after R, R² and adjusted R²."""
    errors = []
    for line in takewhile(lambda line: "Sum of Squares" not in line, block.after(_SUMMARY)):
        figures = list(dropwhile(str.isdecimal, split_row(line)[1]))  # Without the model's number.
        if len(figures) >= 4:
            errors.append(PrintedFigure(block.number(figures[3], line), line))
    return errors


def _has_intercept(block: PrintoutLines, all_slopes_listed: bool) -> bool | None:
    if block.find(r"\(Constant\)"):
        return True
    if all_slopes_listed or block.find(r"through the [oO]rigin|^Uncorrected Total"):
        return False
    return None


LAYOUT = PrintoutLayout(
    "SPSS or PSPP",
    (r"Model Variables Entered|Model Summary \(", _SUMMARY, r"ANOVA \(\S+\)$", _ANOVA, _COEFFICIENTS),
    _read,
    "REGRESSION with /STATISTICS R ANOVA COEFF",
)
