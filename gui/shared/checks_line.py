"""The checks of the assumptions, as a line of ticks and warnings. Clicking one explains it."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QPushButton, QWidget

from core.base.findings import Finding
from core.comparison.checks.check import Check, Checked, one_of_each
from core.text.phrases import clipped
from core.worksheet.edits import with_dismissed, with_errors
from core.worksheet.error_model import ErrorModel
from gui.shared.remedies import remedies
from gui.state.commands import Commands
from gui.state.document import Document
from gui.widgets.buttons import ButtonKind, reword, toggle_button
from gui.widgets.layouts import column, reveal, reveal_first, set_tone
from gui.widgets.notices import Buttons, Notices

_GAP = 8  # Pixels between two checks.
_NAME_LENGTH = 24


class AllowButton(QPushButton):
    """Adopts the error model that the verdict offers. It is hidden while there is none."""

    def __init__(self, document: Document, kind: ButtonKind = "") -> None:
        super().__init__(autoDefault=True)
        self.setObjectName(kind)
        self._document = document
        self.clicked.connect(self._allow)

    @property
    def _errors(self) -> ErrorModel | None:
        offered = self._document.view.verdict.offered
        return offered.errors if offered and not self._document.is_locked else None

    def _allow(self) -> None:
        if self._errors:
            adopt_errors(self._document, self._errors)

    def refresh(self) -> None:
        reveal(self, self._errors is not None)
        if self._errors:
            reword(self, _allow_for(self._errors))


def _allow_for(errors: ErrorModel) -> str:
    return f"Allow for {errors.kind.assumption.allowance}"


def adopt_errors(document: Document, errors: ErrorModel) -> None:
    document.edit("the error model", lambda sheet: with_errors(sheet, errors))


class ChecksLine(QWidget):
    """It keeps its height while the checks are made again, so that nothing beneath it moves."""

    picked = Signal()  # Another check is now explained, or none.

    def __init__(self, document: Document, commands: Commands) -> None:
        super().__init__()
        self._document, self._remedies = document, remedies(document, commands)
        self._line, self._explanation = QWidget(), Notices(self._buttons_for)
        self._buttons: list[QPushButton] = []
        self._checks: list[Check] = []
        self._open: Checked | None = None
        self.setLayout(column(self._line, self._explanation, spacing=2))
        self.hide()
        document.opened.connect(lambda: setattr(self, "_open", None))

    @property
    def explained(self) -> Check | None:
        return next((check for check in self._checks if check.name is self._open), None)

    def refresh(self) -> None:
        view = self._document.view
        self._checks = one_of_each(view.verdict.checks)
        dismissed = self._document.sheet.dismissed if self._checks and not self._document.is_locked else ()
        self._explanation.show_findings(self.explained.findings if self.explained else ())
        buttons = reveal_first(len(self._checks) + len(dismissed), self._buttons, self._new_button)
        for each, check in zip(buttons, self._checks, strict=False):
            mark, outcome = ("⚠", "Failed") if check.failed else ("✓", "Passed")
            reword(each, f"{mark} {check.label}", f"{outcome} check: {check.label}")
            set_tone(each, "caution" if check.failed else "")
            each.setChecked(check.name is self._open)
        for each, name in zip(buttons[len(self._checks) :], dismissed, strict=True):
            reword(each, f"Check {clipped(name, _NAME_LENGTH)} again")
            set_tone(each, "open")
            each.setChecked(False)
        is_waiting = view.evaluation.awaits_checks or self._document.is_fitting
        reveal(self, bool(buttons) or (is_waiting and view.is_complete and not self.isHidden()))
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _new_button(self, place: int) -> QPushButton:
        made = toggle_button("", partial(self._click, place), "check")
        made.setParent(self._line)
        return made

    def _arrange(self) -> None:
        """From left to right, in as many rows as they need."""
        left = top = 0
        for each in (each for each in self._buttons if not each.isHidden()):
            size = each.sizeHint()
            if left and left + size.width() > self.width():
                left, top = 0, top + size.height()
            each.setGeometry(left, top, size.width(), size.height())
            left += size.width() + _GAP
            self._line.setFixedHeight(top + size.height())

    def _click(self, place: int) -> None:
        if self._buttons[place].isHidden():  # The press ended some typing, which has started new fits.
            return
        if place >= len(self._checks):
            self._dismiss(self._document.sheet.dismissed[place - len(self._checks)], False)
            return
        name = self._checks[place].name
        self._open = None if name is self._open else name
        self.refresh()
        self.picked.emit()

    def _buttons_for(self, finding: Finding) -> Buttons:
        check = self.explained
        if check is None or check.errors is None or not check.failed or self._document.is_locked:
            return self._remedies(finding)
        buttons = [(_allow_for(check.errors), partial(adopt_errors, self._document, check.errors))]
        for name in check.errors.columns[-1:]:
            buttons.append(
                (f"Do not check {clipped(name, _NAME_LENGTH)}", partial(self._dismiss, name, True))
            )
        return buttons

    def _dismiss(self, name: str, is_dismissed: bool) -> None:
        self._document.edit("the checks", lambda sheet: with_dismissed(sheet, name, is_dismissed))
