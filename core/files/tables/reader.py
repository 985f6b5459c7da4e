"""Reads a table of data from a file or from pasted text. pandas and calamine load only when needed."""

import io
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from core.base import limits
from core.base.errors import InputError
from core.base.findings import Code, Finding, Severity
from core.files.disk import encoding_of
from core.files.tables.decimal_mark import AmbiguousDecimal
from core.files.tables.delimited import read_text
from core.tables.table import Layout, Table
from core.text.phrases import clipped, quoted

_ZIP = b"PK\x03\x04"
_XLS = b"\xd0\xcf\x11\xe0"
_SAMPLE_BYTES = 2**20
_CHOOSE = "Choose its encoding (on the command line, with --encoding), or save it as CSV UTF-8."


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
