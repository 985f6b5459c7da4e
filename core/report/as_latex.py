"""A report as one LaTeX file, with its plots in TikZ. It compiles with pdflatex, xelatex or lualatex.

Any text becomes LaTeX that prints it, and never runs it.
"""

import unicodedata
from itertools import cycle

from core.plots.drawing import Area, Disc, Patch, Shape, Stroke, Words, draw
from core.plots.layout import Pixel
from core.plots.plot import Ink
from core.report.blocks import Equations, Figure, Heading, PageBlock, Paragraph, Report
from core.text.grid import Amount, Cell, Grid
from core.text.styled import Style, Text

_PREAMBLE = r"""\documentclass[10pt]{article}
\usepackage[a4paper,margin=15mm]{geometry}
\usepackage{iftex,longtable,array,tikz}
\ifPDFTeX\usepackage[T1]{fontenc}\usepackage{lmodern}\else\usepackage{fontspec}\fi
\setlength{\parindent}{0pt}\setlength{\parskip}{2pt}\setlength{\tabcolsep}{4pt}
\setlength{\LTpre}{2pt}\setlength{\LTpost}{2pt}\setlength{\footskip}{7mm}
\renewcommand{\arraystretch}{1.2}\clubpenalty=10000\widowpenalty=10000\sloppy
% Starts a new page unless this one has room for #1 more lines.
\newcommand{\needlines}[1]{\par\ifdim\dimexpr\pagegoal-\pagetotal<#1\baselineskip\newpage\fi}"""
_POINTS_PER_PIXEL = 0.75
_UNITS = f"x={_POINTS_PER_PIXEL}pt,y=-{_POINTS_PER_PIXEL}pt"
_PICTURE = rf"\begin{{tikzpicture}}[{_UNITS},font=\sffamily\fontsize{{8}}{{9}}\selectfont,inner sep=0]"
_CHARACTERS_PER_LINE = 105
_LONGEST_UNBROKEN = 15  # Rows of a table.
_ANCHORS = {"start": ",anchor=west", "middle": "", "end": ",anchor=east"}
_COMMANDS = {
    Style.ITALIC: r"\textit",
    Style.BOLD: r"\textbf",
    Style.SUBSCRIPT: r"\textsubscript",
    Style.FIT: r"\textcolor{FIT}",
    Style.PENALTY: r"\textcolor{PENALTY}",
}
_LOWER_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho varsigma sigma tau "
    "upsilon varphi chi psi omega"
)
_UPPER_GREEK = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
# Characters, and the commands of math mode that print them.
_MATH = {
    **dict(zip("αβγδεζηθικλμνξπρςστυφχψω", _LOWER_GREEK.split(), strict=True)),
    **dict(zip("ΓΔΘΛΞΠΣΥΦΨΩ", _UPPER_GREEK.split(), strict=True)),
    **{"ϵ": "epsilon", "ϑ": "vartheta", "ϕ": "phi", "ϖ": "varpi", "ϱ": "varrho", "µ": "mu", "∆": "Delta"},
    **{"×": "times", "÷": "div", "±": "pm", "∓": "mp", "·": "cdot", "⋅": "cdot", "∙": "cdot", "∗": "ast"},
    **{"≈": "approx", "≤": "le", "≥": "ge", "≠": "ne", "≡": "equiv", "∼": "sim", "≃": "simeq"},
    **{"≪": "ll", "≫": "gg", "∝": "propto", "∈": "in", "∞": "infty", "√": "surd", "∑": "Sigma"},
    **{"∂": "partial", "∇": "nabla", "∫": "int", "ℓ": "ell", "ℏ": "hbar", "⊥": "perp", "∥": "parallel"},
    **{"→": "rightarrow", "←": "leftarrow", "↔": "leftrightarrow", "⇌": "rightleftharpoons"},
    **{"⟨": "langle", "⟩": "rangle", "⊙": "odot", "●": "bullet"},
}
_SPELLINGS = {
    **{c: "\\" + c for c in "#$%&_{}"},
    **{c: f"{{{c}}}" for c in "[]*-"},  # These could join the command or the dash before them.
    **{c: f"$\\{command}$" for c, command in _MATH.items()},
    # LaTeX has no commands for the Greek letters that look like Latin ones.
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True)),
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "`": r"\textasciigrave{}",
    "−": "$-$",
    "°": r"\textdegree{}",
    "℃": r"\textdegree{}C",
    "℉": r"\textdegree{}F",
    "′": "$'$",
    "″": "$''$",
}
# By Unicode's tag for a raised or a lowered form of another character.
_SHIFTS = {"<super>": r"\textsuperscript", "<sub>": r"\textsubscript"}


def as_latex(report: Report) -> str:
    """The report as a whole document."""
    title = rf"{{\Large\bfseries {_escaped(report.title)}}}"
    blocks = (_block(block) + (r"\par\nopagebreak" if keeps else "") for block, keeps in report.for_pages())
    body = "\n\n".join([title, *blocks])
    colors = (rf"\definecolor{{{ink.name}}}{{HTML}}{{{ink.on_paper[1:].upper()}}}" for ink in Ink)
    foot = rf"\footnotesize\color{{MUTED}}{report.made_on}\hfil Page \thepage"
    footer = rf"\makeatletter\renewcommand{{\@oddfoot}}{{{{{foot}}}}}\makeatother"
    preamble = [_PREAMBLE, *colors, *_fallbacks(body), footer]
    return "\n".join([*preamble, r"\begin{document}\small", body, "\\end{document}\n"])


def _inline(text: Text) -> str:
    parts = []
    for words, style in text.spans:
        words = _escaped(words)
        for flag in style:
            words = f"{_COMMANDS[flag]}{{{words}}}"
        parts.append(words)
    return "".join(parts)


def _block(block: PageBlock) -> str:
    match block:
        case Heading(text, new_page):
            space = r"\newpage" if new_page else r"\needlines{8}\vspace{3pt}"
            return rf"{space}{{\normalsize\bfseries {_escaped(text)}}}"
        case Paragraph(text, small):
            return rf"{{\footnotesize\color{{MUTED}}{_inline(text)}\par}}" if small else _inline(text)
        case Equations(lines):
            return "\\\\\n".join(rf"\hspace*{{1.5em}}{_inline(line)}" for line in lines)
        case Figure(plot, width, height, caption):
            picture = "\n".join([_PICTURE, *map(_shape, draw(plot, width, height)), r"\end{tikzpicture}"])
            if not caption:
                return picture
            return picture + "\\par\\nopagebreak\n" + _block(Paragraph(caption, small=True))
    return _table(block)


def _table(grid: Grid) -> str:
    def cell(value: Cell) -> str:
        text = _escaped(str(value))
        return rf"\textbf{{{text}}}" if isinstance(value, Amount) and value.best else text

    widths = _widths(grid)
    whole = max(sum(widths), _CHARACTERS_PER_LINE)
    columns = "".join(
        rf">{{\ragged{'left' if numeric else 'right'}\arraybackslash}}"
        rf"p{{\dimexpr{width / whole:.3f}\linewidth-8pt}}"
        for width, numeric in zip(widths, grid.numeric, strict=True)
    )
    header, *rows = (" & ".join(map(cell, row)) + r" \\" for row in (grid.header, *grid.rows))
    if len(rows) <= _LONGEST_UNBROKEN:
        opening = rf"{{\footnotesize\begin{{tabular}}{{{columns}}}"
        return "\n".join([opening, rf"\hline {header}\hline", *rows, r"\hline\end{tabular}}\smallskip"])
    opening = rf"{{\footnotesize\begin{{longtable}}[l]{{{columns}}}"
    return "\n".join([opening, rf"\hline {header}\hline\endhead", *rows, r"\hline\end{longtable}}"])


def _widths(grid: Grid) -> list[int]:
    """Each column's width in characters. Headings wrap only if the line is too short for them."""
    wrapped = [_width(heading, cells) for heading, *cells in zip(grid.header, *grid.rows, strict=True)]
    whole = [max(width, len(heading) + 3) for width, heading in zip(wrapped, grid.header, strict=True)]
    return whole if sum(whole) <= _CHARACTERS_PER_LINE else wrapped


def _width(heading: Cell, cells: list[Cell]) -> int:
    """A column's width in characters. A heading can wrap between its words; a number cannot wrap at all."""
    words = [len(word) for word in str(heading).split()]
    contents = [min(len(str(cell)), 40) for cell in cells]
    return 3 + max([1, *words, *contents])


def _shape(shape: Shape) -> str:
    def at(point: Pixel) -> str:
        return "({:.1f},{:.1f})".format(*point)

    def path(points: list[Pixel]) -> str:
        return " -- ".join(map(at, points))

    def paint(hollow: bool) -> str:
        return f"draw={ink},fill=PAPER" if hollow else f"fill={ink}"

    ink = shape.ink.name
    match shape:
        case Patch(box):
            return rf"\fill[{ink}] {at(box[:2])} rectangle {at(box[2:])};"
        case Stroke(points, _, width, dash):
            width *= _POINTS_PER_PIXEL
            steps = zip(cycle(("on", "off")), dash.value)
            gaps = " ".join(f"{pen_state} {size * width:.1f}pt" for pen_state, size in steps)
            pen = f"{ink},line width={width:.2f}pt" + (f",dash pattern={gaps}" if gaps else "")
            return rf"\draw[{pen}] {path(points)};"
        case Disc(center, radius, _, hollow):
            return rf"\path[{paint(hollow)}] {at(center)} circle[radius={radius * _POINTS_PER_PIXEL:.1f}pt];"
        case Area(points, _, hollow, opacity):
            return rf"\path[{paint(hollow)},fill opacity={opacity:g}] {path(points)} -- cycle;"
        case Words(text, point, _, anchor, upward):
            options = ink + _ANCHORS[anchor]
            if upward:
                options += ",rotate=90"
            return rf"\node[{options}] at {at(point)} {{{_escaped(text)}}};"
    raise AssertionError(shape)


def _escaped(text: str) -> str:
    return "".join(map(_spelled, unicodedata.normalize("NFC", text)))


def _fallbacks(body: str) -> list[str]:
    """Preamble lines that print the code of a character for which pdflatex has no font, or it would stop."""
    return [
        rf"\ifPDFTeX\ifcsname u8:\detokenize{{{c}}}\endcsname\else"
        rf"\DeclareUnicodeCharacter{{{ord(c):04X}}}{{{{[}}U+{ord(c):04X}]\allowbreak}}\fi\fi"
        for c in sorted(set(body))
        if not c.isascii()
    ]


def _spelled(character: str) -> str:
    if not character.isprintable():
        return " "
    tag = unicodedata.decomposition(character).partition(" ")[0]
    if tag in _SHIFTS:
        return f"{_SHIFTS[tag]}{{{_escaped(unicodedata.normalize('NFKC', character))}}}"
    return _SPELLINGS.get(character, character)
