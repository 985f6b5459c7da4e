"""Turns the bytes of a user's file into text."""

from charset_normalizer import from_bytes

from core.work import InputError


def decode(raw: bytes) -> str:
    """The text, without a byte-order mark."""
    # Left unrestricted, the library takes short Western files for Big5 or Windows-1250.
    best = from_bytes(raw, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if best is None:
        raise InputError("The file is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8 text.")
    return str(best)
