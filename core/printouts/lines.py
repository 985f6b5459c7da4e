"""The lines of a paste: made uniform, and then searched one printout at a time.

Uniform lines have one space between cells, and no rules or quoting marks. None is empty.
"""

import csv
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import groupby, islice, takewhile

from core.base.findings import InputError
from core.base.record import Value
from core.printouts.model import PrintedModel
from core.printouts.routes import IF_DAMAGED, TO_RSS, PrintedFigure, Route
from core.printouts.sizes import Size
from core.text.numbers import DecimalMark, readings
from core.text.phrases import clipped, quoted

# No layout needs more, and the cap bounds the work of every pattern.
_LONGEST_LINE = 1000

_PLAIN = str.maketrans(
    dict.fromkeys(map(chr, range(0x2500, 0x2580)), " ")  # Table borders.
    | dict.fromkeys("\ufeff\u200b\u00ad", "")
    | dict.fromkeys("−–", "-")
    | dict.fromkeys("‘’", "'")
)
# A bar is a border too, unless it comes before the groups of a mixed model, as in (1 | site).
_BORDER = re.compile(r"\|(?!\|? ?[A-Za-z][\w:/. ]{0,60}(?:\([\w.]+\))?\))")
# What knitr, reprex, R's prompt and quoted mail put before a line.
_PREFIX = re.compile(r"^(?:#+[>']?\s*|>+\s*)+")
# The comment marks of MATLAB, Stata, SAS, SPSS and other languages.
_COMMENT = re.compile(r"^(?:[%*;!]+|//+|/\*|--(?= |$))\s*")
_FEWEST_COMMENT_LINES = 3
_CONTENT = re.compile(r"(?!```|~~~).*?[\w()]")
_NUMBER = re.compile(
    r"[<+-]?(?:[.,]?\d[\d.,]*(?:[eE][+-]?\d+)?%?[a-z]?(?:,[a-z])*|NA|NaN|nan|Inf|inf|#N/A|\.)"
)
_SMCL = re.compile(r"\{(?:smcl|txt|res|com)\}")
_SMCL_STYLE = re.compile(r"\{(?:smcl|txt|text|res|result|com|err|inp|sf|bf|it|ul \w+|\.\.\.)\}")
_SMCL_TAG = re.compile(r"\{[^{}:\n]{1,80}(?::([^{}\n]{0,200}))?\}")
# Below it, Python quotes a line of the library's code, which would pass for the user's command.
_PYTHON_WARNING = re.compile(r"(:\d+: \w*Warning: .{0,500}\n)  \S.*")

# The heading of the ANOVA in the output of Excel's Analysis ToolPak, and the rows above and from there.
_TOOLPAK_HEADING = re.compile(r'([\t,;])[" ]?df[" ]?\1[" ]?SS[" ]?\1[" ]?MS')
_TOOLPAK_TOP = re.compile(
    r"SUMMARY OUTPUT|Regression Statistics|Multiple R"
    r"|(?:Adjusted )?R Square|Standard Error|Observations|ANOVA"
)
_TOOLPAK_BOTTOM = re.compile(r"df SS |(?:Regression|Residual|Total) \d|(?:\S+ ){4}")
_TOOLPAK_COLUMNS = 9
_ROWS_ABOVE_ANOVA = 10
_ROWS_FROM_ANOVA = 80  # Enough for a table of 64 predictors.
_MOST_OUTPUTS = 1000  # More than a paste may hold.
_LONGEST_SHEET_ROW = 100_000

# A number whose mark cannot be a thousands mark.
_PLAINLY_DECIMAL = r"(?<![^ \n-])(?:0?{0}\d+|\d+{0}(?:\d{{1,2}}|\d{{4,}}))(?![\d.,])"
_FOOTNOTE = re.compile(r"(?<=\d)[a-z](?:,[a-z])*$")
_EXTREME_EXPONENT = 140  # Keeps every square, times any n, within floating point.


def plain_lines(text: str) -> list[str]:
    """The lines that hold anything, in the one form that every pattern is written for."""
    text = _with_toolpak_apart(_without_smcl(text)).replace("|>", "%>%")  # R's pipe is no table border.
    text = re.sub(r"X Variable (?=\d)", "X", text)  # The 1 of Excel's “X Variable 1” is no figure.
    text = _PYTHON_WARNING.sub(r"\1", text)
    # NFKC turns no-break spaces into spaces, and SPSS's raised footnote letters into letters.
    lines = _BORDER.sub(" ", unicodedata.normalize("NFKC", text).translate(_PLAIN)).splitlines()
    tidied = (_PREFIX.sub("", " ".join(line.split())[:_LONGEST_LINE]) for line in lines if line)
    return [line for line in _uncommented(filter(None, tidied)) if _CONTENT.match(line)]


def _without_smcl(text: str) -> str:
    """A Stata log without the tags of its .smcl format."""
    if not _SMCL.search(text):
        return text
    return _SMCL_TAG.sub(lambda tag: f" {tag[1] or ''} ", _SMCL_STYLE.sub("", text))


def _with_toolpak_apart(text: str) -> str:
    """Excel's outputs with spaces between their cells, each below whatever stood beside it on the sheet."""
    if not _TOOLPAK_HEADING.search(text):
        return text
    lines = text.splitlines()
    sheet: dict[int, list[str]] = {}

    def cells(row: int, separator: str) -> list[str]:
        if row not in sheet:
            parsed = next(csv.reader([lines[row][:_LONGEST_SHEET_ROW]], delimiter=separator))
            sheet[row] = [cell.strip() for cell in parsed]
        return sheet[row]

    outputs: dict[int, list[str]] = {}  # By the row in which they end.
    taken: set[int] = set()
    headings = (
        (row, column, found[1])
        for row, line in enumerate(lines)
        if (found := _TOOLPAK_HEADING.search(line))
        for column in range(len(cells(row, found[1])))
        if sheet[row][column + 1 : column + 4] == ["df", "SS", "MS"]
    )
    for row, column, separator in list(islice(headings, _MOST_OUTPUTS)):
        above = range(row - 1, max(row - _ROWS_ABOVE_ANOVA, 0) - 1, -1)
        below = range(row, min(row + _ROWS_FROM_ANOVA, len(lines)))
        top = _cut_out((cells(i, separator) for i in above), column, _TOOLPAK_TOP)
        bottom = _cut_out((cells(i, separator) for i in below), column, _TOOLPAK_BOTTOM)
        taken.update(range(row - len(top), row + len(bottom)))
        # The last line keeps rows of data below from passing for coefficients.
        outputs.setdefault(row + len(bottom) - 1, []).extend([*reversed(top), *bottom, "End of the output"])
    return "\n".join(
        "\n".join([" ".join(sheet[row]), *outputs.get(row, ())]) if row in taken else line
        for row, line in enumerate(lines)
    )


def _cut_out(rows: Iterable[list[str]], column: int, belongs: re.Pattern[str]) -> list[str]:
    """Empties the output's cells in each row, for as long as the rows belong to it, and gives their text."""
    texts = []
    for cells in rows:
        start = column if "".join(cells[column : column + 1]) else column + 1  # Headings have no label.
        own = list(takewhile(bool, cells[start : column + _TOOLPAK_COLUMNS]))
        is_other_text = len(cells) == 1 and cells[0] and not own
        if is_other_text or (own and not belongs.match(" ".join(own))):
            break
        cells[start : start + len(own)] = [""] * len(own)
        texts.append(" ".join(own))
    return texts


def _uncommented(lines: Iterable[str]) -> Iterator[str]:
    """Without the comment mark that a whole passage has. One line may just start with a name such as %fat."""
    for mark, group in groupby(lines, key=lambda line: line[0] if _COMMENT.match(line) else ""):
        passage = list(group)
        is_comment = mark and len(passage) >= _FEWEST_COMMENT_LINES
        yield from (_PREFIX.sub("", _COMMENT.sub("", line)) for line in passage) if is_comment else passage


def matches(pattern: str, lines: Iterable[str]) -> Iterator[re.Match[str]]:
    """A match for each line that holds the pattern; its `string` is the whole line."""
    return filter(None, map(re.compile(pattern).search, lines))


def first(pattern: str, lines: Iterable[str]) -> re.Match[str] | None:
    """The match in the first line that holds the pattern."""
    return next(matches(pattern, lines), None)


def split_row(line: str) -> tuple[str, list[str]]:
    """A table row as its label and the figures that end it, without significance stars or a `<`."""
    words = [word for word in line.rstrip("*. ").split() if word != "<"]
    start = len(words)
    while start and _NUMBER.fullmatch(words[start - 1]):
        start -= 1
    if start == 0 and words and words[0].isalpha():  # A variable may be called inf.
        start = 1
    return " ".join(words[:start]), words[start:]


class Incomplete(InputError):
    """A printout lacks something that its layout always has."""


class Unrecognized(InputError):
    """Output has some of a layout's landmarks, but nothing that only its program prints."""


class CoefficientsOnly(InputError):
    """A printout of estimates alone. It does no harm beside another printout of the fit with this name."""

    def __init__(self, message: str, name: str) -> None:
        super().__init__(message)
        self.name = name


class PrintoutLines(Value):
    """The lines of one printout, with ways to find its figures."""

    layout: "PrintoutLayout"
    lines: Sequence[str]  # From the printout's first landmark up to the next printout.
    before: Sequence[str]  # The lines since the previous printout began; they end with the command, if any.
    assigned: Mapping[str, str]  # The call that made each R object so far.
    command: str = ""  # The R or Python command that printed it, if the paste shows which did.

    @property
    def program(self) -> str:
        return self.layout.program

    def find(self, pattern: str) -> re.Match[str] | None:
        """The match in the first line that holds the pattern."""
        return first(pattern, self.lines)

    def text(self, pattern: str) -> str:
        """What the pattern's first group holds, in the first line that has it. Empty if none does."""
        return match[1] if (match := self.find(pattern)) else ""

    def need(self, pattern: str, what: str) -> re.Match[str]:
        """Like `find`, for a line that must be there. `what` names it in the refusal."""
        if match := self.find(pattern):
            return match
        raise self.lacks(what)

    def after(self, pattern: str) -> Sequence[str]:
        """The lines below the first that holds the pattern."""
        match = self.find(pattern)
        return self.lines[self.lines.index(match.string) + 1 :] if match else ()

    def row_labels(self, header: str, figures: int) -> list[str]:
        """The labels of the table under a header, whose rows have at least this many figures."""
        rows = map(split_row, self.after(header))
        return [label for label, _ in takewhile(lambda row: len(row[1]) >= figures, rows)]

    def figure(self, match: re.Match[str], group: int | str = 1) -> PrintedFigure:
        """The number in a group of the match, together with its line."""
        return PrintedFigure(self.number(match[group], match.string), match.string)

    def routes(self, size: Size, *lines: re.Match[str] | None) -> list[Route]:
        """A route to the RSS from each figure in these lines whose group has a name in `TO_RSS`."""
        return [
            TO_RSS[name](self.figure(line, name), size)
            for line in filter(None, lines)
            for name in line.groupdict()
            if name in TO_RSS
        ]

    def count(self, match: re.Match[str], group: int | str = 1) -> int:
        """The whole number in a group of the match. A rounded or negative one is refused."""
        value = self.number(match[group], match.string)
        # R may round a count to 1e+06.
        if value < 0 or value != value.to_integral_value() or "e" in match[group].lower():
            raise self.error(f"has {quoted(match[group])} for a count, in {quoted(match.string)}")
        return int(value)

    def number(self, text: str, line: str) -> Decimal:
        """Reads a number with this printout's decimal mark. `line` is quoted if that fails."""
        found = readings(_FOOTNOTE.sub("", text))
        reading = found.get(self._decimal_mark) or next(iter(found.values()), None)
        if reading is None or abs(reading.value.adjusted()) > _EXTREME_EXPONENT:
            raise self.error(f"has {quoted(text)}, which is not a usable number, in {quoted(line)}")
        return reading.value

    def lacks(self, what: str) -> InputError:
        """The error to raise when a part of the printout is missing."""
        remedy = f"That is printed by {self.layout.printed_by}. Paste that output, or type the fit's figures."
        return Incomplete(str(self.error(f"lacks {what}", remedy)))

    def error(self, fault: str, remedy: str = IF_DAMAGED) -> InputError:
        """An error that names this printout. `fault` continues the sentence, as in “lacks n”."""
        start = clipped(self.lines[0] if len(self.lines[0]) > 12 else " ".join(self.lines[:2]))
        return InputError(f"The {self.program} printout that starts {quoted(start)} {fault}. {remedy}")

    @cached_property
    def _decimal_mark(self) -> DecimalMark:
        text = "\n".join(self.lines)
        points, commas = (len(re.findall(_PLAINLY_DECIMAL.format(mark), text)) for mark in (r"\.", ","))
        return "," if commas > points else "."


class PrintoutLayout(Value):
    """How to recognize one program's output, and the function that reads it.

    Landmarks are patterns for the start of lines that only this layout prints, once in a printout.
    The first opens a printout. Any other opens one too if it is out of turn, so that a printout
    whose top is missing is still noticed.
    """

    program: str
    landmarks: tuple[str, ...]
    read: Callable[[PrintoutLines], list[PrintedModel]]
    printed_by: str  # The command or choice that gives every line needed. Others print shorter forms.
    ordered: bool = True  # False where the landmarks after the first come in several orders.
