"""Styled text that the window and every report format can show. Users' text only ever enters as data."""

import re
from collections.abc import Callable, Iterable
from enum import Flag, auto
from html import escape

from core.base.record import Value


class Style(Flag):
    """How a span of text looks. FIT and PENALTY are the colors of the two terms."""

    PLAIN = 0
    ITALIC = auto()
    BOLD = auto()
    SUBSCRIPT = auto()
    FIT = auto()
    PENALTY = auto()


class Text(Value):
    """A run of spans, each with its style."""

    spans: tuple[tuple[str, Style], ...] = ()

    def __str__(self) -> str:
        return "".join(f"_{text}" if Style.SUBSCRIPT in style else text for text, style in self.spans)

    def __bool__(self) -> bool:
        return bool(self.spans)

    def html(self, color: Callable[[Style], str]) -> str:
        """The text as HTML. `color` gives the color for `Style.FIT` and for `Style.PENALTY`."""
        parts = []
        for text, style in self.spans:
            text = escape(text)
            for flag in style:
                tag = _TAGS.get(flag)
                text = f"<{tag}>{text}</{tag}>" if tag else f'<span style="color:{color(flag)}">{text}</span>'
            parts.append(text)
        return "".join(parts)


_TAGS = {Style.ITALIC: "i", Style.BOLD: "b", Style.SUBSCRIPT: "sub"}
_MARKUP = re.compile(r"(\{\}|\*[^*]+\*|_[SC]\b)")


def say(template: str, *values: object) -> Text:
    """Fills each `{}` with a value. In the template alone, `*n*` is italic and `_S` or `_C` a subscript."""
    spans: list[tuple[str, Style]] = []
    remaining = iter(values)
    for piece in filter(None, _MARKUP.split(template)):
        if piece == "{}":
            spans += styled(next(remaining)).spans
        elif piece.startswith("*"):
            spans.append((piece.strip("*"), Style.ITALIC))
        elif piece in ("_S", "_C"):
            spans.append((piece[1], Style.SUBSCRIPT | Style.ITALIC))
        else:
            spans.append((piece, Style.PLAIN))
    return Text(tuple(spans))


def styled(value: object, style: Style = Style.PLAIN) -> Text:
    """A value as text in this style, on top of any style that it has."""
    if isinstance(value, Text):
        return Text(tuple((text, own | style) for text, own in value.spans))
    return Text(((str(value), style),) if str(value) else ())


def joined(values: Iterable[object], separator: str = " ") -> Text:
    """Joins values into one text, skipping the empty ones."""
    texts = [text for text in map(styled, values) if text]
    return say(separator.join(["{}"] * len(texts)), *texts)
