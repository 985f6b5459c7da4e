"""Follows a calculation down every route that a student may take, with no slip, one or two."""

from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeVar

from core.base.record import Value
from core.teaching.slips import Explanation, Slip

Before = TypeVar("Before")
After = TypeVar("After")
_MOST_SLIPS = 2


class Routes(Value, Generic[Before]):
    """Where a calculation stands on each route, with the slips made on the way.

    Write the calculation once, a stage at a time. Slips at different stages then combine by themselves:

        Routes.start(n).then(log, (PenaltySlip.PENALTY_BASE_10, log10)).then(...)
    """

    ends: tuple[tuple[Explanation, Before], ...] = ()

    @staticmethod
    def start(right: After, *slipped: tuple[Slip, After]) -> "Routes[After]":
        """The right figure to start from, and those that a slip would put in its place."""
        return Routes((((), right), *(((slip,), value) for slip, value in slipped)))

    @staticmethod
    def any_of(ways: Iterable["Routes[After]"]) -> "Routes[After]":
        """All the routes of several ways to the same answer."""
        return Routes(tuple(end for way in ways for end in way.ends))

    def then(
        self, right: Callable[[Before], After], *slipped: tuple[Slip, Callable[[Before], After]]
    ) -> "Routes[After]":
        """One more stage. A route ends where a calculator would show an error."""
        ends: list[tuple[Explanation, After]] = []
        for made, value in self.ends:
            ways = [(made, right)]
            if len(made) < _MOST_SLIPS:
                ways += [((*made, slip), work) for slip, work in slipped]
            for slips, work in ways:
                try:
                    ends.append((slips, work(value)))
                except (ArithmeticError, ValueError):
                    continue
        return Routes(tuple(ends))

    def or_else(self, *slipped: tuple[Slip, Callable[[Before], Before]]) -> "Routes[Before]":
        """A stage at which the right thing to do is nothing."""
        return self.then(lambda value: value, *slipped)

    def beside(self, other: "Routes[After]") -> "Routes[tuple[Before, After]]":
        """Two calculations whose results meet at the next stage."""
        return Routes(
            tuple(
                ((*made, *others), (value, theirs))
                for made, value in self.ends
                for others, theirs in other.ends
                if len(made) + len(others) <= _MOST_SLIPS
            )
        )

    def with_slips(self, count: int) -> Iterator[tuple[Explanation, Before]]:
        """The routes on which exactly this many slips were made."""
        return (end for end in self.ends if len(end[0]) == count)
