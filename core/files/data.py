"""Reads a table from a file or from pasted text, and brings it into a worksheet.

pandas and calamine load only when needed.
"""

import io
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from msgspec.structs import replace

from core.base import limits
from core.base.findings import Code, Finding, InputError, Severity
from core.files.disk import decode, encoding_of
from core.files.tables.decimal_mark import AmbiguousDecimal
from core.files.tables.delimited import read_text
from core.tables.corrections import after_reload
from core.tables.table import Layout, Table, table_digest
from core.text.phrases import clipped, quoted
from core.worksheet.edits import without_blanks
from core.worksheet.inputs import Data, Worksheet

# A file, or the text that was pasted. A worksheet keeps neither: they could hold more than the table shows.
FileOrText = Path | str

_ZIP = b"PK\x03\x04"
_XLS = b"\xd0\xcf\x11\xe0"
_SAMPLE_BYTES = 2**20
_CHOOSE = "Choose its encoding (on the command line, with --encoding), or save it as CSV UTF-8."


def read_data(source: FileOrText, layout: Layout) -> Data:
    """Reads a table, and records its name and digest as a worksheet holds them."""
    if isinstance(source, Path):
        name, table = source.name.encode(errors="replace").decode(), read_table(source, layout)
    else:
        name, table = "Pasted table", read_pasted_table(source, layout)
    return Data(name, table, table_digest(table), layout)


def with_table_read(
    sheet: Worksheet,
    source: FileOrText,
    layout: Layout,
    *,
    old_source: FileOrText | None = None,
    is_reload: bool = False,
) -> tuple[Worksheet, str]:
    """The worksheet with this table in it, and what to say about anything that this changed or cost.

    A later version of the worksheet's own table keeps its weights, and the corrections that still apply.
    `old_source` is where that table came from, if that is known. With `is_reload`, the user has said that
    `source` is the same file.
    """
    sheet, old, new = without_blanks(sheet), sheet.data, read_data(source, layout)
    if old is None:
        return sheet.edited(data=new), ""
    from core.model_editing import other_table  # A first table does without the code for curves.

    corrections, dropped = after_reload(old.table, new.table, old.corrections)
    credit = old.credit if new.name == old.name else ""
    new = replace(new, corrections=corrections, weights=old.weights, credit=credit)
    sheet, about_curves = other_table.with_curves_suited(sheet, new)
    if new.digest == old.digest:
        is_same = True
    elif source == old_source:
        is_same = new.table.layout.sheet == old.table.layout.sheet
    else:
        # A reopened worksheet knows only its data file's name.
        is_namesake = old_source is None and isinstance(source, Path) and new.name == old.name
        is_same = (is_reload or is_namesake) and other_table.is_later_version(old, new)
    if is_same:
        sheet, said = sheet.edited(data=new), " ".join(f"{f.problem} {f.remedy}" for f in dropped)
    else:
        sheet, said = other_table.with_other_table(sheet, new)
    return sheet, f"{said} {about_curves}".strip()


def as_printout(source: FileOrText) -> str:
    """The text, if what was offered as a table is really a program's output. Otherwise nothing."""
    from core.printouts.reader import is_printout  # The command line reads tables without it.

    with suppress(OSError, InputError):
        if isinstance(source, Path):
            is_small = source.is_file() and source.stat().st_size <= limits.PRINTOUT_BYTES
            source = decode(source.read_bytes()) if is_small else ""
        if is_printout(source):
            return source
    return ""


def read_table(path: Path, layout: Layout = Layout()) -> Table:
    """Text or a workbook, told by its content whatever its name. Raises InputError, naming the file."""
    sheet = f", sheet {quoted(layout.sheet)}" if layout.sheet else ""
    with _naming(clipped(path.name or str(path), 255) + sheet):
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InputError("It is a folder or a device, not a file.")
        _check_request(status.st_size, layout)
        with path.open("rb") as file:
            start = file.read(4)
            file.seek(0)
            if start in (_ZIP, _XLS):
                from core.files.tables.workbook import read_workbook

                return read_workbook(file, start == _ZIP, layout)
            if layout.sheet:
                raise InputError(f"It is a text file, so it has no sheet named {quoted(layout.sheet)}.")
            return _read_text_file(file, status.st_size, layout)


def read_pasted_table(text: str, layout: Layout = Layout()) -> Table:
    with _naming("the pasted table"):
        _check_request(len(text), layout)
        # The clipboard can hold half of a surrogate pair, which no file could store.
        text = text.encode(errors="replace").decode()
        return read_text(io.StringIO(text, newline=None), len(text), layout)


def _check_request(size: int, layout: Layout) -> None:
    if size > limits.DATA_BYTES:
        raise InputError(f"It is larger than {limits.DATA_BYTES // 10**9} GB, which is the limit.")
    separator = layout.separator
    if len(separator) > 1 or separator in ('"', "\n", "\r", "\0") or not separator.isascii():
        raise InputError(f"{quoted(separator)} cannot be the separator. Choose one such as , or ;.")
    if not 0 <= (layout.header_row or 0) <= limits.DATA_CELLS:
        raise InputError(f"There is no row {layout.header_row} to be the header.")


@contextmanager
def _naming(source: str) -> Iterator[None]:
    opening = f"Could not read {source}."
    try:
        yield
    except InputError as error:
        kind = AmbiguousDecimal if isinstance(error, AmbiguousDecimal) else InputError
        raise kind(f"{opening} {error}") from None
    except OSError as error:
        raise InputError(f"{opening} {error.strerror or 'It cannot be opened'}.") from None
    except MemoryError:
        raise InputError(f"{opening} It does not fit in this computer's memory.") from None


def _read_text_file(file: BinaryIO, size: int, layout: Layout) -> Table:
    encoding = layout.encoding or encoding_of(_sample(file))
    if encoding is None:
        raise InputError(f"It is not text in an encoding that could be recognized. {_CHOOSE}")
    file.seek(0)
    try:
        stream = io.TextIOWrapper(file, encoding)
    except (LookupError, ValueError):
        raise InputError(
            f"{quoted(encoding)} is not an encoding of text. Name one such as utf-8, cp1251 or shift_jis."
        ) from None
    try:
        with stream:
            table = read_text(stream, size, layout)
    except UnicodeError:
        raise InputError(f"Some of it is not {encoding} text. {_CHOOSE}") from None
    if not layout.encoding and not encoding.startswith("utf"):
        problem = f"The file is not in UTF-8, so it was read in the code page {encoding}."
        remedy = "If some letters look wrong, choose its encoding (on the command line, with --encoding)."
        note = Finding(Code.CODE_PAGE, Severity.NOTE, problem, remedy)
        return table.with_findings(note, *table.findings)
    return table


def _sample(file: BinaryIO) -> bytes:
    """Only bytes beyond ASCII tell encodings apart, and the first of them may come late in a large file."""
    first = block = file.read(_SAMPLE_BYTES)
    while block and block.isascii():
        block = file.read(_SAMPLE_BYTES)
    # A sample must end with a whole character, and in UTF-16 with a whole pair of bytes.
    for _ in range(1000):
        if block[-2:].isascii():
            break
        block += file.read(2)
    return block or first
