"""Turns the bytes of a user's file into text, and writes a file whole or not at all."""

import locale
import lzma
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple
from zipfile import BadZipFile

from msgspec import MsgspecError

from core.base.findings import InputError

_ENDING_BYTES = 4096
# What reading a damaged zip archive, or the JSON in it, can raise besides OSError.
DAMAGE = (
    BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    ValueError,
    RuntimeError,
    OverflowError,
    MsgspecError,
)


class Stamp(NamedTuple):
    """What changes when a file does, and stays when it is renamed or moved."""

    changed_ns: int
    size: int
    # Times can be equal, as on a USB stick or out of an archive. A zip file ends with its parts' checksums.
    checksum_of_ending: int = 0


def encoding_of(sample: bytes) -> str | None:
    """Python's name for the first that fits: UTF-8, UTF-16, UTF-32 or the computer's code page.

    Nothing can tell one code page from another on a table of numbers, so no other is tried. Left to choose,
    the library takes a small table with a `µ` for Chinese, and one in UTF-8 with a `−` for Windows-1252.
    """
    from charset_normalizer import from_bytes
    from charset_normalizer.utils import iana_name

    own = iana_name(locale.getencoding(), strict=False)
    code_page = "cp1252" if own in ("utf_8", "ascii") else own
    unmarked = ["utf_16_le", "utf_16_be"]
    names = ["utf_8", "utf_16", "utf_32", code_page, *unmarked]
    matches = from_bytes(sample, cp_isolation=names, threshold=3, preemptive_behaviour=False)
    # Nearly any bytes are UTF-16 of some kind, but only the right reading has lines.
    fits = [m for m in matches if m.encoding not in unmarked or len(str(m).splitlines()) > 1]
    # The library ranks by how much a reading looks like prose, which says little about a table.
    return next((name for name in names if any(name in m.could_be_from_charset for m in fits)), None)


def decode(raw: bytes) -> str:
    """The text, without a byte-order mark."""
    if (encoding := encoding_of(raw)) is None:
        raise InputError(
            "The file is not text in UTF-8, UTF-16 or this computer's code page. Save it as UTF-8."
        )
    return raw.decode(encoding).removeprefix("\ufeff")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write, which takes the place of `path` only once it is all on the disk."""
    target = Path(os.path.realpath(path))  # Write through a link, and keep the link.
    partial = target.parent / f".{target.name[:40]}.{os.urandom(4).hex()}.partial"
    try:
        # Renaming needs only the folder's permission, and would override the file's own.
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(f"Cannot write {path.name}: the file is read-only.")
        with partial.open("x+b") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        with suppress(OSError):  # There may be no old file, and a USB stick may have no permissions.
            shutil.copymode(target, partial)
        partial.replace(target)
    except OSError as error:
        # Windows does not replace a file that another program, such as Excel, has open.
        may_be_open = getattr(error, "winerror", 0) in (5, 32)
        advice = " If it is open in another program, close it." if may_be_open else ""
        raise InputError(f"Cannot write {path}: {reason(error)}.{advice}") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def write_text(path: Path, text: str, encoding: str = "utf-8") -> None:
    """Writes the whole text, or leaves the old file as it was."""
    with replacing(path) as file:
        file.write(text.encode(encoding, "replace"))


def reason(error: OSError) -> str:
    """The system's words for a failure, to stand inside a sentence."""
    return (error.strerror or str(error)).lower()


def stamp(path: Path) -> Stamp | None:
    """None if there is no file."""
    try:
        status = path.stat()
    except OSError:
        return None
    ending = b""
    with suppress(OSError), path.open("rb") as file:
        file.seek(max(0, status.st_size - _ENDING_BYTES))
        ending = file.read()
    return Stamp(status.st_mtime_ns, status.st_size, zlib.crc32(ending))
