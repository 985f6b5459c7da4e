"""Small pieces of English that many messages share."""

from collections.abc import Container, Iterable
from decimal import Decimal
from itertools import count as counting


def listed(items: Iterable[object], most: int = 6, last: str = "and") -> str:
    """`a, b and c`; past `most` items, `a, b and 7 more`. Items with commas are parted by semicolons."""
    words = [str(item) for item in items]
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1:,} more"]
    if len(words) > 2 and any(", " in word for word in words):
        return f"{'; '.join(words[:-1])}; {last} {words[-1]}"
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def counted(count: int | Decimal, noun: str) -> str:
    """`1 row`, `1,200 rows`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def capitalized(words: str) -> str:
    """With a capital first letter. Unlike str.capitalize, it leaves the rest alone."""
    return words[:1].upper() + words[1:]


def uncapitalized(words: str) -> str:
    return words[:1].lower() + words[1:]


def clipped(text: str, most: int = 40) -> str:
    """One line of at most `most` characters."""
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1] + "…"


def short_name(name: str, most: int = 300) -> str:
    """On one line. Only a name far longer than any that is made here loses its middle."""
    name = " ".join(name.split())
    return name if len(name) <= most else f"{name[: most // 2]}…{name[most // 2 - most + 1 :]}"


def quoted(text: str) -> str:
    """The user's own text, as a message repeats it."""
    return f"“{clipped(text)}”"


def unique_name(name: str, taken: Container[str], *, numbered: bool = False) -> str:
    """The name, or else the first free one of `name_`, `name__`, …, or of `name (2)`, `name (3)`, …."""
    others = (f"{name} ({i + 1})" if numbered else name + "_" * i for i in counting(1))
    return next(other for other in others if other not in taken) if name in taken else name
