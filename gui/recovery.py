"""Keeps a copy of unsaved work in case of a crash, and offers it at the next launch."""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QDateTime, QLocale, QLockFile, QObject, QTimer

from core.files import worksheets
from core.files.disk import stamp
from core.saved import SavedWork
from core.work import InputError
from gui import dialogs
from gui.document import Document
from gui.files import Files
from gui.messages import Banner
from gui.runner import Job

_KEPT_SECONDS = 24 * 3600
_DELAY_MS = 1500
# A large table takes a while to write, so copies come no oftener than this many times that.
_REST_FACTOR = 20


class Recovery(QObject):
    """Each running copy holds a lock on its own folder. A folder that nobody holds is left from a crash."""

    def __init__(self, root: Path, document: Document, banner: Banner, files: Files) -> None:
        super().__init__(banner)
        self._root, self._document, self._banner, self._files = root, document, banner, files
        self._folder = root / os.urandom(8).hex()
        self._lock: QLockFile | None = None
        self._kept: SavedWork | None = None
        self._job: Job[None] | None = None
        self._delay = _DELAY_MS
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.keep)
        document.changed.connect(self._schedule)

    def offer(self) -> None:
        """Names only the time, since the next person at a shared computer may be someone else."""
        for folder, lock, written in self._abandoned():
            when = QLocale().toString(QDateTime.fromSecsSinceEpoch(written), "dddd HH:mm")
            question = f"The program stopped with unsaved work from {when}."
            answer = dialogs.ask(
                self._banner, question, "Is it yours?", "Recover it", "Delete it", "Ask next time"
            )
            if answer == "Recover it" and self._files.may_discard():
                path = _copy_in(folder)
                if work := self._banner.attempt("Recovering", lambda tick: worksheets.load(path)):  # noqa: B023
                    self._files.show(work, is_saved=False)
                    # The old folder becomes this run's own, so the work is on disk at every moment.
                    self.close()
                    self._folder, self._lock = folder, lock
                    return
            if answer == "Delete it":
                _remove(folder, lock)
            lock.unlock()

    def keep(self) -> None:
        if self._job and self._job.is_alive():
            self._timer.start(self._delay)
            return
        work = self._document.work if self._document.is_modified else None
        if work is None:
            self.close()
        elif work is not self._kept and self._claim():
            self._kept, path = work, _copy_in(self._folder)
            self._job = Job("", lambda tick: self._write(path, work))
            self._job.start()

    def close(self) -> None:
        """Leaves nothing behind."""
        self._timer.stop()
        if self._job:
            self._job.join()
        if self._lock:
            _remove(self._folder, self._lock)
        self._lock = self._kept = None

    def _schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start(self._delay)

    def _write(self, path: Path, work: SavedWork) -> None:
        started = time.monotonic()
        with suppress(InputError):  # A full disk must not interrupt the work.
            worksheets.save(path, work)
        self._delay = max(_DELAY_MS, round(1000 * _REST_FACTOR * (time.monotonic() - started)))

    def _claim(self) -> bool:
        if self._lock is None:
            with suppress(OSError):
                self._root.mkdir(0o700, parents=True, exist_ok=True)
                self._lock = _locked(self._folder)
                self._folder.mkdir(0o700, exist_ok=True)
        return self._lock is not None

    def _abandoned(self) -> list[tuple[Path, QLockFile, int]]:
        """Newest first. Whatever has expired is deleted on the way."""
        found = []
        with suppress(OSError):
            for folder in {entry.with_suffix("") for entry in self._root.iterdir()} - {self._folder}:
                if lock := _locked(folder):
                    written = (stamp(_copy_in(folder)) or (0, 0))[0] // 10**9
                    if time.time() - written < _KEPT_SECONDS:
                        found.append((folder, lock, written))
                    else:
                        _remove(folder, lock)
        return sorted(found, key=lambda each: -each[2])


def _copy_in(folder: Path) -> Path:
    return folder / f"unsaved{worksheets.SUFFIX}"


def _locked(folder: Path) -> QLockFile | None:
    lock = QLockFile(f"{folder}.lock")
    lock.setStaleLockTime(0)  # Stale only once its process is gone, however old it is.
    return lock if lock.tryLock(0) else None


def _remove(folder: Path, lock: QLockFile) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    lock.unlock()
