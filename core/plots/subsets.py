"""The training fit, and each criterion with its pick, against the size of the subset."""

from math import nan

from msgspec.structs import replace

from core.criteria.catalogue import CROSS_VALIDATION, SearchCriterion, criteria_in
from core.criteria.needs import Better
from core.plots.axes import axis_around
from core.plots.plot import Curve, Dots, Ink, Plot, label_at
from core.worksheet.search_result import SearchResult

_MOST_TICKS = 14  # On the axis of sizes.
_CAP = 0.006  # Half the width of an error bar's ends, as a share of the axis.


def subset_plots(result: SearchResult, near_picks: bool = False) -> dict[str, Plot]:
    """By the name of what each shows: the training fit, and then the criteria that have values.

    The smallest subsets can fit so badly that the rest look level. `near_picks` leaves those out.
    """
    if near_picks:
        first = min(result.picks.sizes, default=0) - 1
        result = replace(result, by_size=tuple(s for s in result.by_size if s.size >= first))
    subsets = result.by_size
    if len(subsets) < 2:
        return {}
    loss = "Training RSS" if result.family.is_least_squares else "Training −2ℓ"
    losses = {s.size: -2 * (s.loglik or 0.0) if s.rss is None else s.rss for s in subsets}
    plots = {loss: _training_plot(result, loss, losses, "falls")}
    if shares := {s.size: s.r2 for s in subsets if s.r2 is not None}:
        plots["Training R²"] = _training_plot(result, "Training R²", shares, "rises")
    for each in criteria_in(result):
        if title := each.shown.plot:
            plots[title] = _criterion_plot(result, each, title)
    return plots


def _training_plot(result: SearchResult, title: str, values: dict[int, float], way: str) -> Plot:
    description = (
        f"{title} is measured on the rows that were fitted, so it {way} with every added term, "
        "even a useless one, and cannot choose a size."
    )
    return replace(_against_size(result, title, values, {}), description=description)


def _criterion_plot(result: SearchResult, each: SearchCriterion, title: str) -> Plot:
    values, pick = each.by_size(result.by_size), each.pick(result)
    is_validation = each.criterion.key == CROSS_VALIDATION.key
    errors = {s.size: s.cv_se for s in result.by_size if is_validation and s.cv_se and s.size in values}
    plot = _against_size(result, title, values, errors)
    if pick is None or pick not in values:
        return replace(plot, description=f"{title} is drawn against the size of the subset.")
    extreme, side = ("lowest", 1) if each.criterion.better is Better.LOWER else ("highest", -1)
    bars = ", and each bar reaches one standard error above and below" if errors else ""
    label_height = values[pick] + side * errors.get(pick, 0)
    dot = Dots([pick], [values[pick]], Ink.ACCENT, 12, name="Pick")
    label = label_at(f"picks {pick}", Ink.ACCENT, pick, label_height, [(0, side), (1, side), (-1, side)])
    said = f"Among sizes {min(values)} to {max(values)}, {title} is {extreme} at size {pick}{bars}."
    return replace(plot, dots=(*plot.dots, dot), labels=(label,), description=said)


def _against_size(
    result: SearchResult, title: str, values: dict[int, float], errors: dict[int, float]
) -> Plot:
    """Every size is in view, with the whole of its error bar."""
    sizes, heights = list(values), list(values.values())
    x = axis_around("Size", (s.size for s in result.by_size), margin=0.04, ticks=_MOST_TICKS, whole=True)
    ends = {size: (values[size] - error, values[size] + error) for size, error in errors.items()}
    return Plot(
        x,
        axis_around(title, [*heights, *(end for both in ends.values() for end in both)]),
        (Curve(sizes, heights, Ink.TEXT, width=1.6, name=title),),
        (Dots(sizes, heights, Ink.TEXT, 6),),
        threads=(_error_bars(ends, _CAP * (x.high - x.low)),) if ends else (),
    )


def _error_bars(ends: dict[int, tuple[float, float]], cap: float) -> Curve:
    """One stroke for each size: across the lower end, up, and across the upper end."""
    x: list[float] = []
    y: list[float] = []
    for size, (low, high) in ends.items():
        x += (size - cap, size + cap, size, size, size - cap, size + cap, nan)
        y += (low, low, low, high, high, high, nan)
    return Curve(x, y, Ink.MUTED, width=1)
