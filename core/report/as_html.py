"""A report as one self-contained page, in the HTML that both browsers and Qt's printing understand."""

from collections.abc import Callable
from html import escape

from core.plots.drawing import as_svg
from core.plots.plot import Ink
from core.report.blocks import Equations, Figure, Heading, PageBlock, Paragraph, Report
from core.text.grid import Amount, Cell, Grid
from core.text.styled import Text

_STYLE = f"""
body {{ font-family: sans-serif; font-size: 8.5pt; color: {Ink.TEXT.on_paper}; background: white; }}
p {{ margin: 2px 0; }}
.title {{ font-size: 14pt; font-weight: bold; margin: 0 0 2px 0; }}
.heading {{ font-size: 10.5pt; font-weight: bold; margin: 9px 0 2px 0; }}
.small {{ font-size: 7.5pt; color: {Ink.MUTED.on_paper}; }}
.equations {{ font-family: serif; font-size: 9.5pt; margin-left: 16px; }}
table {{ border-collapse: collapse; margin: 3px 0; }}
th, td {{ padding: 1px 6px; border-bottom: 1px solid {Ink.RULE.on_paper}; }}
"""
_BROWSER_STYLE = """
body { max-width: 680px; margin: 0 auto; overflow-wrap: break-word; }
svg { max-width: 100%; height: auto; }
tr, svg { break-inside: avoid; }
td[align=right] { white-space: nowrap; }
@page { margin: 14mm; }
@media screen { body { zoom: 1.35; padding: 20px; line-height: 1.4; } .heading { margin-top: 14px; } }
"""
# Qt does not know the first property, so its printing looks for paragraphs that have this user state.
KEEPS_NEXT = 1
_KEEP_WITH_NEXT = f"break-after: avoid; -qt-user-state: {KEEPS_NEXT};"
# Tells Excel and LibreOffice that a pasted cell is text, whatever it starts with.
_TEXT_CELL = ' style="mso-number-format:\'\\@\'" sdnum="1033;0;@"'


def as_html(report: Report, plot_place: str | None = None) -> str:
    """The whole page. Qt draws the plots and the date itself, and gives text to hold each plot's place."""
    style, date_line = _STYLE, []
    if plot_place is None:
        style += _BROWSER_STYLE + _page_foot(report)
        date_line = [f"<p class=small>{report.made_on}</p>"]
    return "\n".join(
        [
            '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">',
            f"<title>{escape(report.title)}</title>",
            f"<style>{style}</style></head><body>",
            _heading("title", 1, report.title, ""),
            *date_line,
            *(_block(block, keeps_next, plot_place) for block, keeps_next in report.for_pages()),
            "</body></html>\n",
        ]
    )


def grid_for_pasting(grid: Grid, decimal_mark: str) -> str:
    """HTML for the clipboard. Each number also carries its value in a form that no language changes."""

    def spelled(cell: Cell) -> tuple[str, str]:
        if not isinstance(cell, Amount):
            return _TEXT_CELL, cell
        value = cell.for_spreadsheet()
        # LibreOffice reads the first two, where 1033 stands for US English, and Excel the last.
        return f' sdval="{value}" sdnum="1033;" x:num="{value}"', cell.for_spreadsheet(decimal_mark)

    return (
        '<html xmlns:x="urn:schemas-microsoft-com:office:excel"><head><meta charset="utf-8"></head>'
        f"<body>{_table(grid, spelled)}</body></html>"
    )


def _table(grid: Grid, spelled: Callable[[Cell], tuple[str, str]]) -> str:
    """`spelled` gives a cell's further attributes, and its text."""

    def cell(tag: str, column: int, value: Cell) -> str:
        attributes, text = spelled(value)
        shown = f"<b>{escape(text)}</b>" if isinstance(value, Amount) and value.best else escape(text)
        return f'<{tag} align="{"right" if grid.numeric[column] else "left"}"{attributes}>{shown}</{tag}>'

    def row(tag: str, cells: tuple[Cell, ...]) -> str:
        return f"<tr>{''.join(cell(tag, i, value) for i, value in enumerate(cells))}</tr>"

    body = "\n".join(row("td", cells) for cells in grid.rows)
    return f"<table><thead>{row('th', grid.header)}</thead>\n{body}</table>"


def _page_foot(report: Report) -> str:
    """The date and the page's number, for a browser that prints them."""
    return (
        f'@page {{ font: 7.5pt sans-serif; @bottom-left {{ content: "{report.made_on}"; }} '
        '@bottom-right { content: "Page " counter(page) " of " counter(pages); } }\n'
    )


def _block(block: PageBlock, keeps_next: bool, plot_place: str | None) -> str:
    style = _KEEP_WITH_NEXT if keeps_next else ""
    match block:
        case Heading(text, new_page):
            return _heading("heading", 2, text, style + (" page-break-before: always;" if new_page else ""))
        case Paragraph(text, verbatim=True):
            return f'<pre style="font-size: 7.5pt; white-space: pre-wrap;">{escape(str(text))}</pre>'
        case Paragraph(text, small):
            return f"<p{' class=small' if small else ''}{_styled(style)}>{_inline(text)}</p>"
        case Equations(lines):
            return f"<p class=equations>{'<br>'.join(map(_inline, lines))}</p>"
        case Figure(plot, width, height, caption):
            picture = plot_place or as_svg(plot, width, height)
            if not caption:
                return f"<p>{picture}</p>"
            return f"<p{_styled(_KEEP_WITH_NEXT)}>{picture}</p>\n<p class=small>{_inline(caption)}</p>"
    return _table(block, lambda cell: ("", str(cell)))


def _heading(kind: str, level: int, text: str, style: str) -> str:
    """A paragraph in the role of a heading, since Qt ignores the size that is asked of h1 and h2."""
    return f"<p class={kind} role=heading aria-level={level}{_styled(style)}>{escape(text)}</p>"


def _styled(style: str) -> str:
    return f' style="{style}"' if style else ""


def _inline(text: Text) -> str:
    return text.html(lambda style: Ink.of(style).on_paper)
