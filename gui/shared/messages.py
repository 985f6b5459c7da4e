"""What the window says about an action: a banner for a failure or a result, and progress with Cancel."""

from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from core.base.findings import InputError
from core.base.progress import Cancelled
from gui.state.document import Document
from gui.state.runner import PROGRESS_STEPS, Job, wait_for
from gui.widgets.buttons import button
from gui.widgets.label import Label
from gui.widgets.layouts import Tone, column, discard, reveal, row
from gui.widgets.notices import Buttons, Notice
from gui.widgets.speech import announce

T = TypeVar("T")
_CONFIRMATION_MS = 4000


class Banner(QWidget):
    """Holds the latest message, and above it a pinned question, which messages and edits leave alone."""

    def __init__(self) -> None:
        super().__init__()
        self._notice: Notice | None = None
        self._pinned: Notice | None = None
        self._layout = column()
        self.setLayout(self._layout)
        self.hide()

    @property
    def has_message(self) -> bool:
        return self._notice is not None

    def tell(self, text: str, tone: Tone = "blocker", buttons: Buttons = ()) -> None:
        """Shows a message until it is dismissed, or another takes its place."""
        self.dismiss()
        self._notice = Notice(text, tone, [*buttons, ("Dismiss", self.dismiss)], "Banner", in_line=True)
        self._layout.addWidget(self._notice)
        self.show()

    def dismiss(self) -> None:
        if self._notice:
            discard(self._notice)
            self._notice = None
        reveal(self, self._pinned is not None)

    def pin(self, question: str, buttons: Buttons) -> None:
        """Asks until `unpin`. It does not take the focus, so no key answers it by accident."""
        self.unpin()
        self._pinned = Notice(question, "caution", buttons, "Question", in_line=True)
        self._layout.insertWidget(0, self._pinned)
        self.show()

    def unpin(self) -> None:
        if self._pinned:
            discard(self._pinned)
            self._pinned = None
        reveal(self, self._notice is not None)

    def attempt(
        self,
        label: str,
        work: Callable[[], T],
        remedies: Callable[[InputError], Buttons] = lambda error: (),
        writes: bool = False,
    ) -> T | None:
        """Waits for work on a file. If it fails or is cancelled, the answer is None.

        Work that `writes` is cancelled only if it stops in time, and must then leave nothing behind.
        """
        self.dismiss()
        try:
            return wait_for(self.window(), label, work, writes=writes)
        except InputError as error:
            self.tell(str(error), buttons=remedies(error))
        except Cancelled:
            if writes:
                self.tell("You cancelled, so nothing was written.", "")
        return None


class Activity(QWidget):
    """Beside the tabs: the background job's progress, or a word that something small was done."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._label, self._bar = Label(kind="muted", name="Status"), QProgressBar(textVisible=False)
        self._label.setWordWrap(False)
        self._bar.setAccessibleName("Progress")
        self._bar.setFixedSize(90, 8)
        self._cancel = button("Cancel", self._cancel_all, name="Cancel the work under way")
        self.setLayout(row(self._label, self._bar, self._cancel))
        self._poll = QTimer(self, interval=100)
        self._fade = QTimer(self, singleShot=True, interval=_CONFIRMATION_MS)
        self._poll.timeout.connect(self._look)
        self._fade.timeout.connect(self._look)
        document.busy_changed.connect(self._follow)
        self._look()

    def confirm(self, text: str) -> None:
        self._label.say(text)
        self._fade.start()
        announce(self, lambda: text)

    def _follow(self) -> None:
        """A job shows only once it has lasted until the next look, so that quick ones do not flicker."""
        if not self._jobs():
            self._look()
        elif not self._poll.isActive():
            self._poll.start()

    def _jobs(self) -> list[Job[Any]]:
        return [runner.job for runner in self._document.runners if runner.job]

    def _look(self) -> None:
        jobs = self._jobs()
        reveal((self._bar, self._cancel), bool(jobs))
        if jobs:
            self._label.say(f"{jobs[0].label}…")
            self._bar.setMaximum(PROGRESS_STEPS if jobs[0].done else 0)
            self._bar.setValue(round(jobs[0].done * PROGRESS_STEPS))
        else:
            self._poll.stop()
            if not self._fade.isActive():
                self._label.say("")

    def _cancel_all(self) -> None:
        for runner in self._document.runners:
            runner.cancel()
