"""Reads a printout that was saved as a file. Unlike `data.py`, this loads no numpy."""

from pathlib import Path

from core.base import limits
from core.base.findings import InputError
from core.files.disk import decode
from core.printouts.reader import TOO_LARGE, Paste, read_printout
from core.text.phrases import quoted


def read_printout_file(path: Path) -> Paste:
    """The models in the file. Raises InputError if it is too large or cannot be read."""
    try:
        with path.open("rb") as file:
            raw = file.read(limits.PRINTOUT_BYTES + 1)
    except OSError as error:
        raise InputError(f"Could not read {quoted(path.name or str(path))}: {error.strerror}.") from error
    if len(raw) > limits.PRINTOUT_BYTES:
        raise InputError(TOO_LARGE)
    return read_printout(decode(raw))
