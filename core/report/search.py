"""A subset search in words and as a report."""

from core.digits import plain
from core.phrases import counted, listed
from core.report.blocks import Block, Heading, Paragraph, Report
from core.report.comparison import finding_paragraph
from core.report.tables import subsets_grid
from core.rich import styled
from core.search.result import SearchResult


def search_headline(result: SearchResult) -> str:
    best = result.best
    if best is None:
        return "No result"
    terms = listed(best.terms, 12) or "no predictor"
    lowest = "Lowest BIC" if result.exact else "Lowest BIC found (not exact)"
    return f"{lowest}: {terms}"


def search_detail(result: SearchResult) -> str:
    if result.best is None:
        return ""
    picks = result.picks
    sizes = {
        "BIC": picks.bic,
        "AIC": picks.aic,
        "Cp": picks.cp,
        "adjusted R²": picks.adj_r2,
        "cross-validation": picks.cv,
    }
    picked = [f"{name} {size}" for name, size in sizes.items() if size is not None]
    detail = (
        f"BIC {plain(result.best.bic)} on {counted(result.n, 'row')}. "
        "Size counts coefficients besides the intercept."
    )
    return detail + (f" The sizes picked: {listed(picked)}." if result.by_size else "")


def search_report(result: SearchResult) -> Report:
    blocks: list[Block] = [Heading(search_headline(result))]
    if result.best:
        blocks += [Paragraph(styled(search_detail(result))), subsets_grid(result)]
    return Report("Subset search", (*blocks, *map(finding_paragraph, result.findings)))
