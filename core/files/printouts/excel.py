"""Excel: the Regression tool of the Analysis ToolPak."""

from core.files.printouts import sizes
from core.files.printouts.block import Block, Layout
from core.files.printouts.model import PrintedModel, formula_from
from core.files.printouts.residual_row import residual_route

_COEFFICIENTS = r"^Coefficients Standard Error t Stat"


def _read(block: Block) -> list[PrintedModel]:
    residual = block.need(
        r"^Residual (?P<df>\d\S*) (?P<ss>\S+) (?P<ms>\S+)$", "the Residual row of its ANOVA"
    )
    df = block.count(residual, "df")
    if observations := block.find(r"^Observations (\S+)$"):
        size = sizes.from_n_and_df(block.count(observations), observations.string, df, residual.string)
    else:
        total = block.need(r"^Total (\d\S*) \S", "its number of observations")
        # With “Constant is Zero” the row stays, with #N/A for its standard error.
        row = block.find(r"^Intercept \S+ (\S)")
        intercept = row[1] != "#" if row else None
        size = sizes.from_total(block.count(total), total.string, df, residual.string, intercept)
    sigma = block.find(r"^Standard Error (\S+)$")
    route = residual_route(block, residual, [block.figure(sigma)] if sigma else [])
    # Unlabeled columns are “X Variable 1” and so on, whose numbers are no figures.
    names = block.row_labels(_COEFFICIENTS, figures=4)
    numbered = [f"X{i}" if name == "X Variable" else name for i, name in enumerate(names)]
    return [PrintedModel("Excel", size, route, formula=formula_from("", numbered))]


LAYOUT = Layout(
    "Excel",
    (r"SUMMARY OUTPUT$", r"Multiple R \d", r"Observations \d\S*$", r"df SS MS F", _COEFFICIENTS),
    _read,
)
