"""Keeps a copy of unsaved work in case of a crash, and offers the copies that crashes have left.

Each run keeps its copy in a folder of its own, which it locks. A folder that can be locked by another run
is therefore left from a crash. A copy is deleted only when its work is saved or discarded, when its owner
says so, or when it expires.
"""

import os
import re
import shutil
import time
from contextlib import suppress
from functools import partial
from hashlib import sha256
from pathlib import Path

import msgspec
from PySide6.QtCore import QDateTime, QLocale, QLockFile, QObject, QTimer

from core.base.findings import InputError
from core.base.record import Value
from core.files import worksheets
from core.files.disk import Stamp, replacing
from core.worksheet.saved import SavedWork
from gui.actions.files import Files, SavedFile
from gui.shared.messages import Banner
from gui.state.document import Document
from gui.state.runner import Job, wait_for
from gui.widgets import dialogs

_KEPT_DAYS = 14
_RENEWAL_MS = 30_000  # How often a running program touches its lock.
# Whether a program on another computer is still running shows only in the age of its lock.
_STALE_MS = 10 * _RENEWAL_MS
_FOLDER_NAME = re.compile(r"[0-9a-f]{16}")
_DELAY_MS = 1500  # From an edit to its copy, at least.
# A large table takes a while to write, so copies come no oftener than this many times that.
_REST_FACTOR = 20


class _CopiedFile(msgspec.Struct, frozen=True):
    """The saved file that a copy belongs to. Its path is hashed, as it may name a person."""

    path_hash: str
    stamp: Stamp | None  # Of the file, when the changes began.

    @staticmethod
    def of(file: SavedFile) -> "_CopiedFile":
        path = os.path.normcase(os.path.realpath(file.path))
        return _CopiedFile(sha256(os.fsencode(path)).hexdigest(), file.stamp)

    def is_same_file(self, other: "_CopiedFile") -> bool:
        """An unchanged file is known by its stamp too, which it keeps when it is renamed or moved."""
        return self.path_hash == other.path_hash or (self.stamp is not None and self.stamp == other.stamp)


class _CopyFolder:
    """The place for one copy. A running program locks its own, so an unlocked one is left from a crash."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.worksheet = path / f"unsaved{worksheets.SUFFIX}"
        self._origin = path / "origin.json"
        self._sources = path / "sources.txt"
        self._lock = QLockFile(f"{path}.lock")
        self._lock.setStaleLockTime(_STALE_MS)

    @staticmethod
    def new_in(root: Path) -> "_CopyFolder":
        return _CopyFolder(root / os.urandom(8).hex())

    @property
    def is_held(self) -> bool:
        return self._lock.isLocked()

    def hold(self) -> bool:
        """False if another running program holds it."""
        return self.is_held or self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def create(self, origin: _CopiedFile | None) -> bool:
        """Makes it ready for a copy, and holds it. False if the settings folder cannot be written."""
        try:
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            if self.hold():
                self.path.mkdir(0o700, exist_ok=True)
                with replacing(self._origin) as file:
                    file.write(msgspec.json.encode(origin))
        except (OSError, InputError):
            self.remove()
        return self.is_held

    def note_source(self, source: "_CopyFolder") -> None:
        """Records that the work here goes on from another copy, and so from that one's sources."""
        with suppress(OSError):
            self._sources.write_text(" ".join(each.path.name for each in (source, *source.sources())))

    def sources(self) -> list["_CopyFolder"]:
        with suppress(OSError, ValueError):
            names = _FOLDER_NAME.findall(self._sources.read_text())
            return [_CopyFolder(self.path.with_name(name)) for name in names]
        return []

    def take_copy_from(self, other: "_CopyFolder") -> None:
        """Moves the copy here in one step, so that the work is on disk at every moment."""
        with suppress(OSError):
            other.worksheet.replace(self.worksheet)
            other.remove()

    def renew(self) -> bool:
        """Shows that its program still runs. False if another computer has meanwhile taken it for dead."""
        try:
            os.utime(self._lock.fileName())
            os.utime(self._origin)
        except OSError:
            return False
        return True

    def remove(self) -> None:
        if self.is_held:
            shutil.rmtree(self.path, ignore_errors=True)
            self.release()

    def origin(self) -> _CopiedFile | None:
        """None for work that was never saved. A copy that does not say counts as such, so it is offered."""
        try:
            return msgspec.json.decode(self._origin.read_bytes(), type=_CopiedFile)
        except (OSError, msgspec.MsgspecError):
            return None

    def is_expired(self) -> bool:
        """The days count from when its program last ran, which can be long after the last edit."""
        last_sign = max(_modified(self.worksheet), _modified(self._origin))
        return time.time() - last_sign > _KEPT_DAYS * 24 * 3600


class _LeftCopy(Value):
    """Unsaved work of a program that has stopped."""

    folder: _CopyFolder
    written: float  # Seconds since 1970.
    origin: _CopiedFile | None


def _left_copies(root: Path) -> list[_LeftCopy]:
    """Newest first. Whatever has expired is deleted on the way."""
    names: set[str] = set()
    with suppress(OSError):
        names = {entry.stem for entry in root.iterdir() if _FOLDER_NAME.fullmatch(entry.stem)}
    found = []
    for folder in (_CopyFolder(root / name) for name in names):
        if folder.hold():
            written = _modified(folder.worksheet)
            if written and not folder.is_expired():
                found.append(_LeftCopy(folder, written, folder.origin()))
                folder.release()
            else:
                folder.remove()
    return sorted(found, key=lambda copy: -copy.written)


def _modified(path: Path) -> float:
    """0 if there is no such file. One that cannot be reached just now counts as new, so that it is kept."""
    try:
        return path.stat().st_mtime
    except FileNotFoundError:
        return 0
    except OSError:
        return time.time()


class Recovery(QObject):
    """Offers never-saved work to whoever starts the program, and a file's changes to whoever opens it."""

    def __init__(self, root: Path, document: Document, banner: Banner, files: Files) -> None:
        super().__init__(banner)
        self._root, self._document, self._banner, self._files = root, document, banner, files
        self._folder = _CopyFolder.new_in(root)
        self._origin: _CopiedFile | None = None  # Of the copy in that folder.
        self._kept: SavedWork | None = None
        # The copy that the open work came from. It stays until that work is saved: it may be someone else's.
        self._recovered: _LeftCopy | None = None
        self._declined: list[_LeftCopy] = []
        self._job: Job[None] | None = None
        self._delay = _DELAY_MS
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.keep)
        self._renewal = QTimer(self, interval=_RENEWAL_MS)
        self._renewal.timeout.connect(self._renew)
        self._renewal.start()
        document.changed.connect(self._schedule)
        files.saved.connect(self._follow_save)
        files.replaced.connect(self._follow_other_work)

    def offer(self) -> None:
        """Shows the next copy that may be this user's: the open file's first, then never-saved work."""
        self._banner.unpin()
        declined = {copy.folder.path for copy in self._declined}
        copies = [copy for copy in _left_copies(self._root) if copy.folder.path not in declined]
        file = self._files.saved_file
        origin = _CopiedFile.of(file) if file else None
        of_file = [copy for copy in copies if origin and copy.origin and copy.origin.is_same_file(origin)]
        never_saved = [copy for copy in copies if copy.origin is None]
        if file and of_file:
            self._offer_changes(of_file[0], file)
        elif never_saved:
            # Only the time is named, since the next person at a shared computer may be someone else.
            text = f"The program stopped with unsaved work from {_when(never_saved[0])}. Is it yours?"
            self._pin(text, never_saved[0], None, "Not mine")

    def keep(self) -> None:
        """Brings this run's copy up to date, or removes it if nothing is unsaved."""
        if self._job and self._job.is_alive():
            self._timer.start(_DELAY_MS)
            return
        work = self._document.work
        if not self._document.is_modified:
            self._remove_own()
        elif self._prepare(self._files.saved_file) and work is not self._kept:
            if self._recovered:
                self._folder.note_source(self._recovered.folder)
            self._kept, self._job = work, Job("", partial(self._write, self._folder.worksheet, work))
            self._job.start()

    def close(self) -> None:
        """For the end of the run: no copy is made after this."""
        self._renewal.stop()
        self._let_go()

    def _let_go(self) -> None:
        """Removes this run's own copy, and lets go of the one that it recovered."""
        self._remove_own()
        self._leave_recovered()

    def _remove_own(self) -> None:
        self._timer.stop()
        if self._job:
            self._job.join()
        self._folder.remove()
        self._kept = None

    def _leave_recovered(self) -> None:
        """Work that was recovered but not saved is offered again another time."""
        if self._recovered:
            self._recovered.folder.release()
            self._declined.append(self._recovered)
            self._recovered = None

    def _follow_save(self) -> None:
        if self._recovered:
            for folder in (*self._recovered.folder.sources(), self._recovered.folder):
                if folder.hold():
                    folder.remove()
            self._recovered = None
        self.keep()

    def _follow_other_work(self) -> None:
        if self._document.work is not self._kept:
            self._leave_recovered()
        self.keep()
        # "Not mine" holds for the whole run, but "Not now" only until that file is opened again.
        self._declined = [copy for copy in self._declined if copy.origin is None]
        self.offer()

    def _offer_changes(self, copy: _LeftCopy, file: SavedFile) -> None:
        assert copy.origin
        text = f"The program stopped with unsaved changes to {file.path.name} from {_when(copy)}."
        if copy.origin.path_hash != _CopiedFile.of(file).path_hash:
            text += " The file then had another name, or was in another folder."
        if copy.origin.stamp != file.stamp:
            text += " The file has changed since then, and the copy does not have those newer changes."
        # With the stamp of that time, Save asks before it replaces a file that has changed since.
        self._pin(text, copy, SavedFile(file.path, copy.origin.stamp), "Not now")

    def _pin(self, text: str, copy: _LeftCopy, file: SavedFile | None, refusal: str) -> None:
        answers = [
            ("Recover it", partial(self._recover, copy, file)),
            (refusal, partial(self._decline, copy)),
            ("Delete it…", partial(self._delete, copy)),
        ]
        self._banner.pin(text, answers)

    def _recover(self, copy: _LeftCopy, file: SavedFile | None) -> None:
        if not self._take(copy):
            return
        work = self._banner.attempt("Recovering", lambda: worksheets.load(copy.folder.worksheet))
        if work and self._is_owner(work.progress.student_id) and self._files.may_discard():
            self._let_go()
            self._prepare(file)
            self._recovered, self._kept = copy, work
            self._files.show_unsaved(work, file)
        else:
            copy.folder.release()

    def _decline(self, copy: _LeftCopy) -> None:
        self._declined.append(copy)
        self.offer()

    def _delete(self, copy: _LeftCopy) -> None:
        if not self._is_owner(self._student_id_in(copy)):
            return
        question = f"Delete the unsaved work from {_when(copy)}?"
        detail = (
            f"This cannot be undone. If it may be someone else's, keep it: it goes after {_KEPT_DAYS} days."
        )
        answer = dialogs.ask(self._banner, question, detail, "Delete it", "Keep it", default=1)
        if answer == "Delete it" and self._take(copy):
            copy.folder.remove()
            self.offer()

    def _student_id_in(self, copy: _LeftCopy) -> str:
        """Empty if the copy is damaged, so that it can still be deleted."""
        with suppress(InputError):
            load = partial(worksheets.load, copy.folder.worksheet)
            return wait_for(self._banner.window(), "Reading", load, can_cancel=False).progress.student_id
        return ""

    def _is_owner(self, student_id: str) -> bool:
        """Asks for the ID that the work has, unless it has none or the open work has it too."""
        from core.teaching.classes.roster import id_key

        if id_key(student_id) in ("", id_key(self._document.work.progress.student_id)):
            return True
        typed = dialogs.ask_for_text(self._banner, "This work has a student ID on it. Type your student ID.")
        if typed is not None and id_key(typed) != id_key(student_id):
            self._banner.tell("That is not the ID on this work. It is kept for its owner.", "caution")
        return typed is not None and id_key(typed) == id_key(student_id)

    def _take(self, copy: _LeftCopy) -> bool:
        """Locks an offered copy, unless another window, which offered it too, came first."""
        if copy.folder.hold() and copy.folder.worksheet.exists():
            return True
        copy.folder.release()
        self._banner.tell("That work has been recovered or deleted in another window.", "caution")
        self.offer()
        return False

    def _prepare(self, file: SavedFile | None) -> bool:
        """Makes this run's folder ready for a copy of changes to that file, or of never-saved work."""
        origin = _CopiedFile.of(file) if file else None
        if self._folder.is_held and origin == self._origin:
            return True
        self._remove_own()
        self._origin = origin
        return self._folder.create(origin)

    def _schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start(self._delay)

    def _renew(self) -> None:
        self._schedule()  # The last copy may have failed.
        if self._recovered:
            self._recovered.folder.renew()
        if self._folder.is_held and not self._folder.renew():
            # Another computer broke the lock while this one slept, say. The copy moves to a new folder.
            lost, self._folder = self._folder, _CopyFolder.new_in(self._root)
            lost.release()
            if self._folder.create(self._origin) and lost.hold():
                self._folder.take_copy_from(lost)
                lost.release()
            self._kept = None
            self.keep()

    def _write(self, path: Path, work: SavedWork) -> None:
        started = time.monotonic()
        try:
            worksheets.save(path, work)
        except InputError:  # A full disk must not interrupt the work.
            self._kept = None
        self._delay = max(_DELAY_MS, round(1000 * _REST_FACTOR * (time.monotonic() - started)))


def _when(copy: _LeftCopy) -> str:
    moment = QDateTime.fromSecsSinceEpoch(int(copy.written))
    return QLocale(QLocale.Language.English).toString(moment, "dddd d MMMM 'at' HH:mm")
