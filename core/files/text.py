"""Turns the bytes of a user's file into text."""

from core.work import InputError


def is_wide(sample: bytes) -> bool:
    """UTF-16 and UTF-32 pad Western letters with zero bytes, with or without a byte-order mark."""
    return sample.count(0) > len(sample) / 5


def encoding_of(sample: bytes) -> str | None:
    from charset_normalizer import from_bytes

    # Left unrestricted, the library takes short Western files for Big5 or Windows-1250.
    wide = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
    encodings = wide if is_wide(sample) else ["utf_8", "utf_16", "cp1252"]
    matches = from_bytes(sample, cp_isolation=encodings, threshold=1, preemptive_behaviour=False)
    # Bytes are hardly ever valid UTF-8 by chance, but the library's ranking can prefer âˆ’ to a minus sign.
    match = next((m for m in matches if "utf_8" in m.could_be_from_charset), matches.best())
    return None if match is None else match.encoding


def decode(raw: bytes) -> str:
    """The text, without a byte-order mark."""
    if (encoding := encoding_of(raw)) is None:
        raise InputError("The file is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8 text.")
    return raw.decode(encoding).removeprefix("\ufeff")
