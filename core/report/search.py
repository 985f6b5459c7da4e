"""A subset search in words, in tables and as a report. The window shares the words and the tables."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from core.criteria.catalogue import SEARCH_CRITERIA, SearchCriterion, criteria_in
from core.plots.subsets import subset_plots
from core.report.blocks import Block, Figure, Heading, Paragraph, Report
from core.report.comparison import finding_paragraph
from core.text.digits import fixed, plain, show
from core.text.grid import Amount, Cell, Grid, amount, weight_cell
from core.text.phrases import capitalized, listed
from core.text.styled import Style, styled
from core.worksheet.inputs import Worksheet
from core.worksheet.search_result import (
    MANY_SIZES,
    SearchResult,
    Subset,
    added_and_dropped,
    counted_observations,
    search_findings,
)

_TITLE = "Subset search"
_HEADING_TERMS = 12
_HEADING_LENGTH = 160  # Characters.
_CLOSE = 2  # In BIC. A smaller lead is only weak evidence.
_NO_TERMS = "no predictor"


def search_headline(result: SearchResult, in_full: bool = False) -> str:
    """Names the best subset's terms: all of them if `in_full`, or else as many as suit a heading."""
    best = result.best
    if best is None:
        return "Stopped before any subset was fitted" if result.cancelled else "No result"
    if in_full:
        terms = listed(best.terms, len(best.terms))
    else:
        shortened = (listed(best.terms, most) for most in range(_HEADING_TERMS, 2, -1))
        terms = next((text for text in shortened if len(text) <= _HEADING_LENGTH), listed(best.terms, 2))
    terms = terms or _NO_TERMS
    if result.cancelled:
        return f"Stopped early. Lowest BIC so far (not exact): {terms}"
    lowest = "Lowest BIC" if result.exact else "Lowest BIC found (not exact)"
    return f"{lowest}: {terms}{_close_rival(best, result.runner_up)}"


def _close_rival(best: Subset, rival: Subset | None) -> str:
    """The end of a headline, if another subset is nearly as good."""
    if rival is None or (lead := rival.bic - best.bic) >= _CLOSE:
        return ""
    added, dropped = added_and_dropped(best.terms, rival.terms)
    if added and dropped:
        change = f"with {listed(added, 4)} in place of {listed(dropped, 4)}"
    else:
        change = f"with {listed(added, 4)} added" if added else f"without {listed(dropped, 4)}"
    return f". Close behind, by {show(fixed(max(lead, 0.0)))}: the same {change}"


def top_caption(result: SearchResult) -> str:
    """What the table of the best subsets overall holds, and what its weights mean."""
    count = len(result.top)
    found = "of any size" if result.exact else "found so far"
    return (
        f"The {count:,} subsets with the lowest BIC {found}. "
        f"A weight is a share of the support among these {count:,} only, not among all subsets."
    )


def search_detail(result: SearchResult) -> str:
    """The sentences under the headline."""
    if result.best is None:
        return ""
    family = "" if result.family.is_least_squares else f", with the {result.family.label} family"
    return (
        f"BIC {plain(result.best.bic)} on {counted_observations(result.n, result.family)}{family}. "
        "Size counts coefficients besides the intercept."
    )


def picks_grid(result: SearchResult) -> Grid:
    """The size that each criterion picks."""
    sizes = ((each.shown.spoken, each.pick(result)) for each in SEARCH_CRITERIA)
    rows = ((capitalized(name), Amount(size)) for name, size in sizes if size is not None)
    return Grid(("Criterion", "Size picked"), tuple(rows))


def search_report(result: SearchResult) -> Report:
    """What a search found, without plots, for a terminal."""
    return Report(_TITLE, (Heading(search_headline(result, in_full=True)), *_found(result)))


def search_section(result: SearchResult, sheet: Worksheet) -> list[Block]:
    """For a report on paper: what was searched, what was found, and the plots."""
    settings = sheet.search
    searched = [
        f"{settings.method.capitalize()} search of {settings.formula}",
        f"data {sheet.data.name}" if sheet.data else "",
        f"weights {sheet.data.weights.label}" if sheet.data and sheet.data.weights else "",
        f"kept in every subset: {', '.join(settings.keep)}" if settings.keep else "",
        f"largest size {settings.max_size}" if settings.max_size is not None else "",
    ]
    plots = subset_plots(result).values()
    return [
        Heading(_TITLE),
        Paragraph(styled(f"{'; '.join(filter(None, searched))}."), small=True),
        Paragraph(styled(search_headline(result, in_full=True), Style.BOLD)),
        *_found(result),
        *(Figure(plot, height=190, caption=styled(plot.description)) for plot in plots),
    ]


def _found(result: SearchResult) -> Iterator[Block]:
    if result.best:
        yield Paragraph(styled(search_detail(result)))
        yield subsets_grid(result)
        if result.by_size:
            yield picks_grid(result)
    if len(result.top) > 1:
        yield Paragraph(styled(top_caption(result)))
        yield top_grid(result)
    yield from map(finding_paragraph, search_findings(result))


def subsets_grid(result: SearchResult, longest: int | None = None) -> Grid:
    """The best of each size. A list of terms over `longest` characters gives way to what changed."""
    subsets = result.subsets
    columns = [each for each in criteria_in(result) if each.shown.heading]
    if len(subsets) > MANY_SIZES:
        heading = "Change from the size before"
        texts = [_change(*pair) for pair in pairwise([(), *(subset.terms for subset in subsets)])]
    else:
        heading, texts = "Terms", [_terms(subsets[0])]
        texts += (_shortened(new, old, f"size {old.size}", longest) for old, new in pairwise(subsets))
    rows = (
        (amount(subset.size), *(_cell(each, subset, result) for each in columns), text)
        for subset, text in zip(subsets, texts, strict=True)
    )
    return Grid(("Size", *(each.shown.heading or "" for each in columns), heading), tuple(rows))


def top_grid(result: SearchResult, longest: int | None = None) -> Grid:
    """The best subsets overall. A list of terms over `longest` characters gives way to what changed."""
    best, rows = result.top[0], []
    for rank, (subset, weight) in enumerate(zip(result.top, result.top_weights, strict=True), 1):
        terms = _terms(best) if subset is best else _shortened(subset, best, "rank 1", longest)
        figures = rank, subset.size, subset.bic, max(subset.bic - best.bic, 0.0)
        rows.append((*map(amount, figures), weight_cell(weight), terms))
    return Grid(("Rank", "Size", "BIC", "Above the lowest", "Weight", "Terms"), tuple(rows))


def _cell(column: SearchCriterion, subset: Subset, result: SearchResult) -> Cell:
    value = column.value(subset)
    if value is not None:
        value = column.shown.tidied(value, result.n)
    cell = amount(value, column.criterion.digits or 0)
    return Amount(cell.value, best=subset.size == column.pick(result)) if isinstance(cell, Amount) else cell


def _terms(subset: Subset) -> str:
    return ", ".join(subset.terms) or _NO_TERMS


def _shortened(subset: Subset, other: Subset, other_name: str, longest: int | None) -> str:
    whole = _terms(subset)
    if longest is None or len(whole) <= longest:
        return whole
    return min(whole, f"As {other_name}, but {_change(other.terms, subset.terms)}", key=len)


def _change(before: Sequence[str], after: Sequence[str]) -> str:
    added, dropped = added_and_dropped(before, after)
    changes = (("adds", added), ("drops", dropped))
    return "; ".join(f"{verb} {', '.join(terms)}" for verb, terms in changes if terms)
