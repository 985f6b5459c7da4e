"""What a Fit keeps of a transformed response. Unlike `transforms.py`, which makes it, this loads no numpy."""

from core.base.record import Keyed, Value


class Slope(Value):
    """A transform's slope g′(y) in one row."""

    row: int  # From 0.
    y: float
    value: float


class Scale(Keyed):
    """How a response g(y) is put on the scale of its column y. Two spellings of one response are equal."""

    column: str
    key: str = ""  # Of the response's expression; empty for y itself.
    name: str = ""  # Such as log(y).
    log_slopes: float = 0.0  # Σ ln |g′(y)|.
    example: Slope | None = None

    def identity(self) -> object:
        return self.column, self.key

    @property
    def is_plain(self) -> bool:
        return not self.key
