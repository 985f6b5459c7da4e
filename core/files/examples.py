"""The worksheets of the Examples menu."""

from collections.abc import Callable
from functools import partial
from itertools import product

from msgspec.structs import replace

from core.base.about import RESOURCES
from core.tables.table import Layout
from core.worksheet.candidates import CurveCandidate, FormulaCandidate, Statement, TypedCandidate
from core.worksheet.inputs import SearchSettings, Worksheet
from core.worksheet.reported import ModelKind
from core.worksheet.saved import SavedWork

_CONFIRMED = (Statement.ROWS, Statement.GAUSSIAN)
_SEARCHED = "From data: Credit, with a subset search"
_PENGUINS = "Palmer penguins: Gorman and Palmer Station LTER, packaged by Horst, Hill and Gorman (CC0)."
_ENZYME = (
    "Simulated data, not measurements: Michaelis–Menten rates with Vmax 120, Km 2 in the control and 5 with "
    "the inhibitor, and Gaussian noise with a standard deviation of 4."
)
_MICE = (
    "Simulated data, not measurements: 10 cells from each of 8 mice, around a mean area of 100. The drug has "
    "no effect. Mice differ with a standard deviation of 8, and the cells of one mouse with one of 6."
)
_CREDIT = (
    "Credit: simulated data from James, Witten, Hastie, Tibshirani and Taylor, "
    "An Introduction to Statistical Learning (ISLP package, BSD license)."
)
# Invented, for n = 412. The last BIC should be 3155.18, and only the misprint makes it the lowest.
_MISPRINTED = """Model | Log-likelihood | AIC | BIC
1 class | -1630.48 | 3270.96 | 3291.07
2 classes | -1541.27 | 3104.54 | 3148.77
3 classes | -1516.90 | 3067.80 | 3136.16
4 classes | -1508.35 | 3062.70 | 3115.18
"""


def _typed(response: str, *fits: tuple[str, int, int, float], confirmed: bool = True) -> Worksheet:
    candidates = tuple(
        TypedCandidate(id, name, response, str(n), str(p), value=str(rss))
        for id, (name, n, p, rss) in enumerate(fits, 1)
    )
    return Worksheet(candidates=candidates, confirmed=_CONFIRMED if confirmed else ())


def _fitted(file: str, credit: str, search: SearchSettings, *models: tuple[str, str]) -> Worksheet:
    from core.files.data import read_data  # Loads the table reader.

    data = replace(read_data(RESOURCES / "examples" / file, Layout()), credit=credit)
    candidates = tuple(FormulaCandidate(id, *model) for id, model in enumerate(models, 1))
    return Worksheet(candidates=candidates, data=data, search=search)


def _enzyme() -> Worksheet:
    from core.model_editing.naming import with_names_in_words  # Loads the fitting code.

    curves = (
        CurveCandidate(id, formula=f"rate ~ {vmax} * substrate / ({km} + substrate), Km > 0")
        for id, (vmax, km) in enumerate(product(("Vmax", "Vmax[treatment]"), ("Km", "Km[treatment]")), 1)
    )
    sheet = _fitted("simulated-enzyme.csv", _ENZYME, SearchSettings())
    return with_names_in_words(sheet, replace(sheet, candidates=tuple(curves)))


def _papers_table() -> Worksheet:
    from core.printouts.reader import read_printout  # Not needed at start-up.

    rows = (model.candidate() for model in read_printout(_MISPRINTED).models)
    return Worksheet(kind=ModelKind.MIXTURE).with_added(rows)


_MAKERS: dict[str, Callable[[], Worksheet]] = {
    "A 10% better fit at n = 20": partial(_typed, "", ("Line", 20, 2, 100), ("Curve", 20, 3, 90)),
    "The same gain at n = 50": partial(_typed, "", ("Line", 50, 2, 250), ("Curve", 50, 3, 225)),
    "The same gain for two coefficients": partial(_typed, "", ("Line", 50, 2, 250), ("Cubic", 50, 4, 225)),
    # R's lm on the New York air quality data of 1973.
    "Blocked: different observations": partial(
        _typed, "Ozone", ("Wind", 116, 2, 79859.0), ("Wind + sun", 111, 3, 67052.7), confirmed=False
    ),
    "Blocked: a paper's table with a misprint (invented figures)": _papers_table,
    # R's lm on the cement data of Woods, Steinour and Starke (1932).
    "Several candidates: heat of cement": partial(
        _typed,
        "",
        ("x4", 13, 2, 883.867),
        ("x1 + x2", 13, 3, 57.904),
        ("x1 + x4", 13, 3, 74.762),
        ("x1 + x2 + x4", 13, 4, 47.973),
        ("All four", 13, 5, 47.864),
    ),
    "Curves: what an inhibitor changes (simulated data)": _enzyme,
    "Checks: mice and their cells (simulated data)": partial(
        _fitted,
        "simulated-mice.csv",
        _MICE,
        SearchSettings(),
        ("No effect", "cell_area ~ 1"),
        ("Drug effect", "cell_area ~ treatment"),
    ),
    "From data: penguins, with missing values": partial(
        _fitted,
        "penguins.csv",
        _PENGUINS,
        SearchSettings("body_mass_g ~ ."),
        ("Flipper only", "body_mass_g ~ flipper_length_mm"),
        ("Species model", "body_mass_g ~ flipper_length_mm + species"),
        ("Full model", "body_mass_g ~ flipper_length_mm + species + sex"),
    ),
    _SEARCHED: partial(
        _fitted,
        "Credit.csv",
        _CREDIT,
        SearchSettings("Balance ~ . - ID", split_factors=True, cross_validate=True),
        ("Three terms", "Balance ~ Income + Rating + Student"),
        ("Four terms", "Balance ~ Income + Limit + Cards + Student"),
        ("Six terms", "Balance ~ Income + Limit + Rating + Cards + Age + Student"),
    ),
}
TITLES = tuple(_MAKERS)


def example(title: str) -> Worksheet:
    """The example with this title, which is one of `TITLES`."""
    return replace(_MAKERS[title](), title=title, example=True)


def example_work(title: str) -> SavedWork:
    """The same, with its search done if it is the example of a search."""
    sheet = example(title)
    if title != _SEARCHED:
        return SavedWork(sheet)
    from core.search.run import search_worksheet  # Loads the fitting code.

    return SavedWork(sheet, search=search_worksheet(sheet))
