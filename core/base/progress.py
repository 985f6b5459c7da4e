"""How slow work is stopped, and how it says how far it has come.

Whoever starts the work runs it inside `watched_by`. Inner loops only call `check_cancel`, at least every
100 ms. The few loops that span a whole job report their progress too.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from msgspec import Struct

T = TypeVar("T")
Watcher = Callable[[float], None]  # Is told the share done, from 0 to 1. It may raise Cancelled.


class Cancelled(Exception):
    """The user stopped the work, or newer work replaced it."""


class _Watch(Struct):
    watcher: Watcher
    done: float = 0
    span: tuple[float, float] = (0, 1)  # The part of the whole that the current stage fills.

    def in_whole(self, share_of_stage: float) -> float:
        start, end = self.span
        return start + (end - start) * min(float(share_of_stage), 1)


_watch: ContextVar[_Watch | None] = ContextVar("watch", default=None)  # Each thread has its own.


@contextmanager
def watched_by(watcher: Watcher | None) -> Iterator[None]:
    """With None, the work inside cannot be cancelled."""
    before = _watch.set(_Watch(watcher) if watcher else None)
    try:
        yield
    finally:
        _watch.reset(before)


def check_cancel() -> None:
    """Raises Cancelled if the work is to stop."""
    if watch := _watch.get():
        watch.watcher(watch.done)


def report_progress(share_of_stage: float) -> None:
    """Also checks for Cancel. The share that is shown never goes back."""
    if watch := _watch.get():
        watch.done = max(watch.done, watch.in_whole(share_of_stage))
        watch.watcher(watch.done)


@contextmanager
def stage(start: float, end: float) -> Iterator[None]:
    """The work inside fills the span from `start` to `end` of the stage around it."""
    watch = _watch.get()
    if watch is None:
        yield
        return
    report_progress(start)
    around, watch.span = watch.span, (watch.in_whole(start), watch.in_whole(end))
    try:
        yield
    finally:
        watch.span = around


def in_stages(items: Collection[T]) -> Iterator[T]:
    """The items in turn, with an equal stage for the work on each."""
    for index, item in enumerate(items):
        with stage(index / len(items), (index + 1) / len(items)):
            yield item
