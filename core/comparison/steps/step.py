"""What one step shows, in the window and in a report."""

from msgspec import field

from core.base.record import Value
from core.text.styled import Text

TITLES = ("Comparability", "Parameter count", "Fit term", "Penalty and sign")
ABOUT_LN = "ln is the natural logarithm, which textbooks and R write as log."


class Step(Value):
    question: Text
    summary: Text  # The result in one line, for the folded step.
    why: Text
    facts: tuple[Text, ...] = ()  # Sentences before the arithmetic.
    lines: tuple[Text, ...] = ()  # The arithmetic.
    reading: Text = field(default_factory=Text)  # What the arithmetic says.
    aside: Text = field(default_factory=Text)  # What it takes for granted, or what another choice would give.
