"""What a report is made of. Every format renders these same blocks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from itertools import zip_longest
from typing import NamedTuple

from msgspec import field

from core.base.record import Value
from core.plots.plot import Plot
from core.text.grid import Grid
from core.text.styled import Text


class Heading(Value):
    text: str
    new_page: bool = False


class Paragraph(Value):
    text: Text
    small: bool = False
    verbatim: bool = False  # A web page keeps its lines and spaces, as for a printout.


class Equations(Value):
    """Lines of working, set apart from the prose."""

    lines: tuple[Text, ...]


class Figure(Value):
    """A plot at a size in pixels. A format that leaves out the plot leaves out its caption too."""

    plot: Plot
    width: int = 640
    height: int = 235
    caption: Text = field(default_factory=Text)


class ForScripts(Value):
    """A table that only a CSV file has. On a page, other tables have its figures."""

    grid: Grid
    on_pages: tuple[Grid, ...] = ()  # Those that stand in its place.


PageBlock = Heading | Paragraph | Equations | Grid | Figure
Block = PageBlock | ForScripts
SheetCell = str | float | Decimal | None


class Sheet(NamedTuple):
    """A table that has a sheet of a workbook to itself. Its numbers are not rounded."""

    name: str
    header: Sequence[str]
    rows: Sequence[Sequence[SheetCell]]


class Report(Value):
    title: str
    blocks: tuple[Block, ...]
    made_on: date = field(default_factory=date.today)
    sheets: Callable[[], Iterable[Sheet]] = tuple  # They are made only for a workbook.

    def for_pages(self) -> Iterator[tuple[PageBlock, bool]]:
        """Each block that a page shows, and whether it must stay on the same page as the next."""
        shown = [
            each
            for block in self.blocks
            for each in (block.on_pages if isinstance(block, ForScripts) else [block])
        ]
        for block, following in zip_longest(shown, shown[1:]):
            introduces_table = isinstance(block, Paragraph) and isinstance(following, Grid)
            yield block, isinstance(block, Heading) or introduces_table
