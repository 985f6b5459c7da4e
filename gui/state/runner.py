"""Runs slow work from `core` on a thread, so that the window stays live."""

import time
from collections.abc import Callable
from threading import Thread
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from core.base.about import NAME
from core.base.findings import InputError
from core.base.progress import Cancelled, watched_by
from gui.widgets.buttons import button
from gui.widgets.dialogs import in_turn
from gui.widgets.label import Label
from gui.widgets.layouts import STRETCH, column, row

T = TypeVar("T")
PROGRESS_STEPS = 1000
# Work that ends within this many seconds is shown at once, with no flicker of "working" before it.
_MOMENT = 0.025
# Work made of many small numpy calls can keep Python's lock from the window for half a second. So when the
# window has missed its beats, a worker rests after each short turn, until the window has caught up.
_BEAT_MS = 10
_LATE_SECONDS, _TURN_SECONDS, _REST_SECONDS = 0.03, 0.003, 0.015


class Job(Thread, Generic[T]):
    """One piece of work on a thread of its own, with its progress and its outcome."""

    def __init__(self, label: str, work: Callable[[], T], ended: Callable[[], object] = lambda: None) -> None:
        super().__init__(daemon=True)
        self.label, self.done, self.cancelled = label, 0.0, False
        self.window_seen: float | None = None  # When the window last ran, if somebody watches that.
        self._rested = 0.0
        self._work, self._ended = work, ended
        self._error: BaseException | None = None
        self._value: T

    def run(self) -> None:
        try:
            with watched_by(self._watch):
                self._value = self._work()
        except MemoryError:
            self._error = InputError("That does not fit in this computer's memory.")
        except BaseException as error:
            self._error = error
        self._ended()

    def result(self) -> T:
        """Raises whatever the work raised."""
        if self._error:
            raise self._error
        return self._value

    def _watch(self, done: float) -> None:
        self.done = done
        if self.cancelled:
            raise Cancelled
        now = time.monotonic()
        is_window_late = self.window_seen is not None and now - self.window_seen > _LATE_SECONDS
        if is_window_late and now - self._rested > _TURN_SECONDS:
            time.sleep(_REST_SECONDS)
            self._rested = time.monotonic()


class Runner(QObject):
    """Does one job at a time. A new job cancels the one before, whose answer is dropped."""

    busy_changed = Signal()
    _ended = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.job: Job[Any] | None = None
        self._threads: list[Job[Any]] = []
        self._receivers: tuple[Callable[[Any], object], Callable[[str], object]]
        self._beat = QTimer(self, interval=_BEAT_MS)
        self._beat.timeout.connect(self._note_beat)
        self._ended.connect(self._deliver_in_turn, Qt.ConnectionType.QueuedConnection)

    def start(
        self,
        label: str,
        work: Callable[[], T],
        done: Callable[[T], object],
        failed: Callable[[str], object],
    ) -> bool:
        """Says whether it is still under way. `failed` gets the reason, which is empty after Cancel."""
        self.cancel()
        job: Job[T] = Job(label, work, lambda: self._ended.emit(job))
        self.job, self._receivers = job, (done, failed)
        self._threads = [*filter(Job.is_alive, self._threads), job]
        self._note_beat()
        job.start()
        job.join(_MOMENT)
        if job.is_alive():
            self._beat.start()
            self.busy_changed.emit()
            return True
        self._deliver(job)
        return False

    def cancel(self) -> None:
        """The work may still answer with what it has so far."""
        if self.job:
            self.job.cancelled = True

    def drop(self) -> None:
        self.cancel()
        if self.job:
            self.job = None
            self.busy_changed.emit()

    def stop(self) -> None:
        self.drop()
        for thread in self._threads:
            thread.join()

    def _note_beat(self) -> None:
        if self.job:
            self.job.window_seen = time.monotonic()
        else:
            self._beat.stop()

    def _deliver_in_turn(self, job: Job[Any]) -> None:
        in_turn(self, lambda: self._deliver(job))

    def _deliver(self, job: Job[Any]) -> None:
        if job is not self.job:
            return
        self.job = None
        self.busy_changed.emit()
        done, failed = self._receivers
        try:
            value = job.result()
        except (Cancelled, InputError) as error:
            failed(str(error))
        except Exception:
            failed("The program met an error of its own.")
            raise
        else:
            done(value)


class _Waiting(QDialog):
    """Shows a job's progress. Unlike a QProgressDialog, it shields the window until the job has ended."""

    def __init__(self, parent: QWidget, job: Job[Any], can_cancel: bool) -> None:
        super().__init__(parent)
        self._job, self._can_cancel = job, can_cancel
        self._label, self._bar = Label(job.label, wraps=False), QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Progress")
        self._bar.setMinimumWidth(260)
        layout = column(self._label, self._bar, spacing=10, margins=(14, 14, 14, 14))
        if can_cancel:
            layout.addLayout(row(STRETCH, button("Cancel", self.reject)))
        self.setLayout(layout)
        self.setWindowTitle(NAME)
        self._timer = QTimer(self, interval=20)
        self._timer.timeout.connect(self._look)
        self._timer.start()

    def reject(self) -> None:
        """Cancel, Escape and the close button all come here."""
        if self._can_cancel:
            self._job.cancelled = True
            self._label.say("Stopping…")

    def _look(self) -> None:
        self._bar.setMaximum(PROGRESS_STEPS if self._job.done else 0)
        self._bar.setValue(round(self._job.done * PROGRESS_STEPS))
        if not self._job.is_alive():
            self._timer.stop()
            self.accept()


def wait_for(
    parent: QWidget, label: str, work: Callable[[], T], can_cancel: bool = True, writes: bool = False
) -> T:
    """For work on a file, which nothing may overtake. The window repaints meanwhile, but takes no input.

    Cancel drops the answer, unless the work `writes` and ended before it noticed: what is written stays.
    """
    job = Job(label, work)
    job.start()
    job.join(3 * _MOMENT)
    if job.is_alive():
        dialog = _Waiting(parent, job, can_cancel)
        dialog.exec()
        job.join()
        dialog.deleteLater()
    if job.cancelled and not writes:
        raise Cancelled
    return job.result()
