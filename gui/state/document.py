"""The open work. Every edit goes through here, and every view redraws from here."""

from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QAction, QUndoCommand, QUndoStack
from PySide6.QtWidgets import QWidget

from core.base.findings import CandidateField, Finding, InputError
from core.comparison.evaluation import Evaluation, checked, evaluate, ranked, unevaluated
from core.teaching.disclosure import Disclosure, disclose
from core.worksheet.edits import breaks_lock
from core.worksheet.inputs import Worksheet
from core.worksheet.saved import Progress, SavedSearch, SavedWork
from core.worksheet.shared_n import SharedN
from gui.state.runner import Runner

Change = Callable[[Worksheet], Worksheet]
# How long typing has to pause before a problem with the half-typed field is pointed out.
_PATIENCE_MS = 1200
_LOCKED = (
    "This is an exercise, so its candidates and data cannot be changed. Start a new worksheet for your own."
)


class Document(QObject):
    """Holds the open work, its undo history and its latest evaluation."""

    changed = Signal()
    opened = Signal()  # Other work took its place; `changed` follows.
    turned = Signal()  # Another problem of the assignment is now open and shown.
    refused = Signal(str)  # An action failed, for this reason.
    busy_changed = Signal()

    def __init__(self, work: SavedWork, parent: QObject) -> None:
        super().__init__(parent)
        self.history = QUndoStack(self)
        self.runners: list[Runner] = []
        self.path: Path | None = None
        self.work = work
        self.view: Disclosure
        self.is_stopped = False  # The user cancelled the fits, or their checks.
        self._saved: SavedWork | None = work
        self._evaluation: Evaluation
        self._fitting = self.new_runner()
        self._typing: CandidateField | None = None
        self._burst = 0  # Keystrokes within one burst are one step of undo.
        self._shared_n = SharedN()
        self._holding = False
        self._held: tuple[int, int] | None = None
        self._pause = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._pause.timeout.connect(self._stop_sparing)
        self.evaluate()

    @property
    def sheet(self) -> Worksheet:
        return self.work.worksheet

    @property
    def is_locked(self) -> bool:
        return self.sheet.exercise is not None

    @property
    def is_modified(self) -> bool:
        return self._saved is None or self.work.differs_from(self._saved)

    @property
    def is_finished(self) -> bool:
        """Whether the open exercise has no question left."""
        standing = self.view.standing
        if standing is None:
            return self.is_locked and not self.view.checking
        return not standing.remaining

    @property
    def next_problem(self) -> int | None:
        """The place of the assignment's next problem with questions left, if any but the open one has."""
        if (assignment := self.work.assignment) is None:
            return None
        count = len(self.work.sheets)
        later = ((assignment.place + step) % count for step in range(1, count))
        return next((place for place in later if place not in assignment.finished), None)

    @property
    def is_fitting(self) -> bool:
        """Whether the fits or their checks are under way."""
        return self._fitting.job is not None

    @property
    def is_typing(self) -> bool:
        """Whether a key has just been pressed in a candidate's field."""
        return self._typing is not None

    @property
    def is_between_rankings(self) -> bool:
        """Whether typing has just left no ranking. The views keep their shape, ready for the next one."""
        return self.is_typing and self.view.evaluation.ranking is None and not self.view.checking

    @property
    def findings(self) -> list[Finding]:
        """The findings to show now: not the ones about a field that is still being typed in."""
        typed = {self._typing, *self._shared_n.copies_of(self._typing)}
        return [f for f in self.view.findings if typed.isdisjoint(f.beside)]

    def new_runner(self) -> Runner:
        """Makes a runner for background work, which is dropped when other work is opened."""
        self.runners.append(runner := Runner(self))
        runner.busy_changed.connect(self.busy_changed)
        return runner

    def open(self, work: SavedWork, path: Path | None = None, is_saved: bool = True) -> None:
        self.path, self._saved = path, work if is_saved else None
        self._put_in_place(work)

    def turn_to_problem(self, place: int) -> None:
        """Opens another problem of the assignment, in the same file."""
        self._put_in_place(self.work.at_problem(place, self.is_finished, self.view.gave_up))
        self.turned.emit()

    def turn_to_next_problem(self) -> None:
        if (place := self.next_problem) is not None:
            self.turn_to_problem(place)

    def _put_in_place(self, work: SavedWork) -> None:
        for runner in self.runners:
            runner.drop()
        # A view may redraw as it hears of the opening, and must not find the old work's results.
        self.work, self._evaluation = work, unevaluated(work.worksheet, "", "")
        self.view = disclose(self._evaluation, work.progress)
        self._typing = self._held = None
        self._shared_n.release_all()
        self.history.clear()
        self.opened.emit()
        self.evaluate()

    def mark_saved(self, work: SavedWork, path: Path) -> None:
        self.path, self._saved = path, work
        self._burst += 1
        self.changed.emit()

    def edit(self, label: str, change: Change, typed_in: Hashable = None) -> None:
        """Changes the worksheet as one step of undo, or refuses, as it does when an exercise is locked.

        Edits with the same `typed_in` merge into one step, until `end_typing`.
        """
        if typed_in is None:
            self._shared_n.release_all()
        try:
            edited = _named(self.sheet, change(self.sheet))
            if breaks_lock(self.sheet, edited):
                raise InputError(_LOCKED)
        except InputError as error:
            self.refused.emit(str(error))
            edited = self.sheet
        if edited == self.sheet:
            self.changed.emit()  # Puts back whatever the control showed of the edit.
        else:
            self.history.push(_Edit(self, label, edited, typed_in and (self._burst, typed_in)))

    def type_in(self, place: CandidateField, text: str) -> None:
        """Stores a field's text, and holds back findings about it until the typing pauses."""
        self._typing = place
        self._pause.start()
        self.edit("typing", lambda sheet: self._shared_n.with_typed(sheet, place, text), place)

    def end_typing(self) -> None:
        self._burst += 1
        self._shared_n.release_finished(self.sheet)
        self._stop_sparing()

    def hold_pair(self, holding: bool) -> None:
        """While a field has the focus, the steps stay with their pair even if the ranking changes."""
        if holding != self._holding:
            pair = self.view.evaluation.pair
            self._holding, self._held = holding, pair.ids if holding and pair else None
            if not holding and len(self.sheet.candidates) > 2:
                self._publish()

    def record(self, progress: Progress) -> None:
        """Keeps a student's progress. It is outside undo, so that a try cannot be taken back."""
        self.work = replace(self.work, progress=progress)
        self._publish()

    def keep_search(self, search: SavedSearch) -> None:
        self.work = replace(self.work, search=search)
        self.changed.emit()

    def evaluate(self) -> None:
        sheet = self.sheet
        self.is_stopped = False
        if sheet.data is None:
            self._fitting.drop()
            self._show(evaluate(sheet))
        elif self._fitting.start("Fitting", lambda: ranked(sheet), self._check, self._stopped):
            self._show(unevaluated(sheet, "Fitting…", "The ranking follows as soon as the fits are done."))

    def restore(self, sheet: Worksheet) -> None:
        """Puts a worksheet in place with no check. For the undo history only."""
        self.work, evaluated = replace(self.work, worksheet=sheet), self._evaluation.sheet
        has_same_fits = (
            sheet.read_off != evaluated.read_off and replace(evaluated, read_off=sheet.read_off) == sheet
        )
        if has_same_fits and not self.is_fitting:
            self._show(replace(self._evaluation, sheet=sheet))
        else:
            self.evaluate()

    def _check(self, evaluation: Evaluation) -> None:
        """The ranking does not wait for the checks of its assumptions, unless they are quick."""

        def stopped(reason: str) -> None:
            self.is_stopped = True
            self._show(evaluation)

        start = partial(self._fitting.start, "Checking", partial(checked, evaluation), self._show, stopped)
        if not evaluation.awaits_checks or start():
            self._show(evaluation)

    def _stopped(self, reason: str) -> None:
        self.is_stopped = True
        self._show(unevaluated(self.sheet, "No ranking yet", reason or "The fitting was cancelled."))

    def _show(self, evaluation: Evaluation) -> None:
        self._evaluation = evaluation
        self._publish()

    def _stop_sparing(self) -> None:
        if self._typing:
            self._typing = None
            self.changed.emit()

    def _publish(self) -> None:
        evaluation = self._evaluation.with_pair(self.sheet.pair or self._held)
        if self._holding and evaluation.pair:
            self._held = evaluation.pair.ids
        self.view = disclose(evaluation, self.work.progress)
        self.changed.emit()


def disable_in_exercises(document: Document, *controls: QWidget | QAction) -> None:
    """Greys the controls out while an exercise is open. It is `Document.edit` that enforces the lock."""

    def follow() -> None:
        for control in controls:
            control.setEnabled(not document.is_locked)

    follow()
    document.opened.connect(follow)  # No edit can lock or unlock a worksheet.


def _named(before: Worksheet, after: Worksheet) -> Worksheet:
    if after.data is None:
        return after
    from core.model_editing.naming import with_names_in_words  # Typed figures need none of the fitting code.

    return with_names_in_words(before, after)


class _Edit(QUndoCommand):
    """Undo just puts the old worksheet back."""

    def __init__(self, document: Document, label: str, after: Worksheet, burst: object) -> None:
        super().__init__(label)
        self._document, self._before, self._after, self._burst = document, document.sheet, after, burst

    def id(self) -> int:
        return 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Edit) or not self._burst or other._burst != self._burst:
            return False
        self._after = other._after
        self.setObsolete(self._after == self._before)
        return True

    def redo(self) -> None:
        self._document.restore(self._after)

    def undo(self) -> None:
        self._document.restore(self._before)
