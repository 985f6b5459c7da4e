"""Reads the XML of an xlsx or ods file, for the two things that calamine does not do.

It measures each sheet before it is loaded. calamine sets aside memory for the whole rectangle around a
sheet's cells, and ends the process if it cannot. One value in a far corner is enough for that.

It finds a sheet's marks: hidden rows, formulas without a value, and the merged cells of an ods file.
"""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple
from xml.etree import ElementTree
from xml.parsers import expat

from msgspec import Struct, field

from core.base import limits
from core.base.findings import InputError
from core.base.progress import check_cancel
from core.files.tables.assembly import check_size

_CHUNK_BYTES = 2**20
_LONGEST_TAG = 1000
_SPARSE_AREA = 5_000_000  # A larger rectangle is refused if under one cell in twenty is filled.
_XLSX_CELL = re.compile(rb"""<(?:\w+:)?c\s(?:[^<>]*?\s)?r=["']([A-Za-z]{1,7})(\d{1,12})["'][^<>]*(?<!/)>""")
_FAR_CELL = "Look for a stray cell far from the table, or copy the table to a new workbook."
_HIDDEN_ROW = re.compile(rb"""<(?:\w+:)?row\s(?=[^<>]*\bhidden=["'](?:1|true))[^<>]*?\br=["'](\d{1,12})""")
_HAS_FORMULA = re.compile(rb"[<:]f[\s>]")
# A formula that gives "" has the type "str" and an empty value, which is a value all the same.
_BARE_FORMULA = re.compile(
    rb"""<(?:\w+:)?c\s(?P<cell>[^<>]*)>\s*<(?:\w+:)?f\b[^<>]*(?:/>|>[^<]*</(?:\w+:)?f>)\s*"""
    rb"""(?P<empty><(?:\w+:)?v\s*/>|<(?:\w+:)?v></(?:\w+:)?v>)?\s*</(?:\w+:)?c>"""
)
_ROW_OF_CELL = re.compile(rb"""\br=["'][A-Za-z]+(\d{1,12})""")


class Merge(NamedTuple):
    """A merged cell. Rows count from 1, and the sheet's columns from 0."""

    rows: range
    columns: range


class Marks(Struct):
    """Rows are the sheet's, from 1."""

    hidden: list[range] = field(default_factory=list)
    bare_formulas: list[int] = field(default_factory=list)  # The row of each formula without a value.
    merges: list[Merge] = field(default_factory=list)


def check_extent(rows: int, columns: int, filled: int | None = None, *, may_turn: bool = True) -> None:
    span = f"A sheet spans {rows:,} rows and {columns:,} columns."
    try:
        check_size(*((columns, rows) if may_turn and columns > rows else (rows, columns)))
    except InputError as error:
        raise InputError(f"{span} {error} {_FAR_CELL}") from None
    if filled is not None and rows * columns > max(_SPARSE_AREA, 20 * filled):
        raise InputError(f"{span} Only {filled:,} of its cells are filled. {_FAR_CELL}")


class ZippedBook:
    """An xlsx or ods file. Opening it checks that calamine can load it."""

    def __init__(self, file: BinaryIO) -> None:
        self._zip = zipfile.ZipFile(file)
        self._members = {name.lower(): name for name in self._zip.namelist()}
        self._ods = _OdsScan()
        if sum(member.file_size for member in self._zip.infolist()) > limits.UNPACKED_BYTES:
            raise InputError(
                f"It unpacks to more than {limits.UNPACKED_BYTES // 10**9} GB, which is the limit."
            )
        if not {"xl/workbook.xml", "content.xml"} & set(self._members):
            raise InputError(
                "It is a zip archive, but no xlsx or ods workbook. Unpack it, or save it as xlsx."
            )
        for member in self._zip.infolist():
            scan = self._ods.read if member.filename == "content.xml" else _check_xlsx
            scan(self._pieces(member))

    def marks(self, sheet: str) -> Marks:
        if "content.xml" in self._members:
            return self._ods.marks.get(sheet, Marks())
        return _xlsx_marks(self._pieces(self._xlsx_member(sheet)))

    def _pieces(self, member: zipfile.ZipInfo | str) -> Iterator[bytes]:
        """Each ends with a whole row, or at least a whole tag.

        Reading to the end also finds a member that is larger than it claims.
        """
        rest = b""
        with self._zip.open(member) as stream:
            while chunk := stream.read(_CHUNK_BYTES):
                check_cancel()
                text = rest + chunk
                ends = text.rfind(b"row>"), text.rfind(b"<", -_LONGEST_TAG), len(text)
                cut = next(end for end in ends if end > 0)
                yield text[:cut]
                rest = text[cut:]
        yield rest

    def _xlsx_member(self, sheet: str) -> str:
        book = ElementTree.fromstring(self._zip.read(self._members["xl/workbook.xml"]))
        entry = next(entry for entry in book.iterfind(".//{*}sheet") if entry.get("name") == sheet)
        link = next(value for name, value in entry.items() if name.endswith("}id"))
        links = ElementTree.fromstring(self._zip.read(self._members["xl/_rels/workbook.xml.rels"]))
        path = next(entry.attrib["Target"] for entry in links if entry.get("Id") == link).lower().lstrip("/")
        return self._members[path if path.startswith("xl/") else posixpath.normpath(f"xl/{path}")]


def _check_xlsx(pieces: Iterator[bytes]) -> None:
    rows: set[int] = set()
    columns: set[int] = set()
    filled = 0
    for found in filter(None, map(_XLSX_CELL.findall, pieces)):
        filled += len(found)
        letters, digits = map(set, zip(*found, strict=True))
        rows |= set(map(int, digits))
        rows = {min(rows), max(rows)}
        columns |= set(map(_column_number, letters))
    if filled:
        check_extent(max(rows) - min(rows) + 1, max(columns) - min(columns) + 1, filled)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper())))


def _xlsx_marks(pieces: Iterator[bytes]) -> Marks:
    marks = Marks()
    for text in pieces:
        if b"hidden" in text:
            marks.hidden += [range(row, row + 1) for row in map(int, _HIDDEN_ROW.findall(text))]
        if _HAS_FORMULA.search(text):
            for match in _BARE_FORMULA.finditer(text):
                gives_no_text = match["empty"] and re.search(rb"""\bt=["']str""", match["cell"])
                if not gives_no_text and (row := _ROW_OF_CELL.search(match["cell"])):
                    marks.bare_formulas.append(int(row[1]))
    return marks


class _OdsScan:
    """Measures each sheet and gathers its marks. Cells have no addresses, and equal ones come as a run."""

    def __init__(self) -> None:
        self.marks: dict[str, Marks] = {}  # By the sheet's name.
        self._open_formula = False  # The cell has a formula, and has shown no value yet.
        self._start_sheet("")

    def read(self, pieces: Iterator[bytes]) -> None:
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._start
        for piece in pieces:
            parser.Parse(piece)
        check_extent(self._height, self._width, self._filled)

    def _start_sheet(self, name: str) -> None:
        self._sheet = self.marks.setdefault(name, Marks())
        self._rows = range(1, 1)
        self._column = self._height = self._width = self._filled = 0

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if self._open_formula and tag == "text:p":
            self._sheet.bare_formulas.pop()
        self._open_formula = False
        if tag == "table:table":
            check_extent(self._height, self._width, self._filled)
            self._start_sheet(attributes.get("table:name", ""))
        elif tag == "table:table-row":
            repeats = int(attributes.get("table:number-rows-repeated", 1))
            self._rows, self._column = range(self._rows.stop, self._rows.stop + repeats), 0
            if attributes.get("table:visibility", "visible") != "visible":
                self._sheet.hidden.append(self._rows)
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self._cell(attributes)

    def _cell(self, attributes: dict[str, str]) -> None:
        row, column = self._rows.start, self._column
        down = int(attributes.get("table:number-rows-spanned", 1))
        across = int(attributes.get("table:number-columns-spanned", 1))
        if down > 1 or across > 1:
            self._sheet.merges.append(Merge(range(row, row + down), range(column, column + across)))
        self._column += int(attributes.get("table:number-columns-repeated", 1))
        has_formula = "table:formula" in attributes
        if has_formula or any(name.startswith("office:") for name in attributes):
            self._height, self._width = self._rows.stop - 1, max(self._width, self._column)
            self._filled += 1
        if has_formula and not any(re.match("office:.*value$", name) for name in attributes):
            self._sheet.bare_formulas.append(row)
            self._open_formula = True
