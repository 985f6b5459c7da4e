"""The verdict so far, with its cautions, the offer to stack replicates, and the ways onward."""

from collections.abc import Callable

from core.base.findings import Code, Finding, Severity
from core.comparison.steps.comparability import MISMATCHES
from core.tables.table import Stack
from core.text.aloud import aloud
from core.text.phrases import listed, quoted
from gui.shared.checks_line import AllowButton, ChecksLine
from gui.shared.remedies import remedies
from gui.state.commands import Commands
from gui.state.document import Document
from gui.widgets.buttons import button, button_for
from gui.widgets.label import Label
from gui.widgets.layouts import Card, column, reveal, row, set_tone
from gui.widgets.notices import Notice, Notices
from gui.widgets.speech import Turn

_NOTES_WITH_BUTTONS = (Code.COMMON_SCALE, Code.SMALL_COUNTS, Code.RELATIVE_WEIGHTS)
_NO_CANDIDATE = "Check y and x. Then add a curve, or a formula with terms to tick. Two or more are ranked."
_RIVALS = "“Add variations” adds the usual rivals of this one."


class HeadlineCard(Card):
    def __init__(
        self,
        document: Document,
        commands: Commands,
        stack: Callable[[], object],
        keep_apart: Callable[[], object],
    ) -> None:
        self._headline = Label(kind="subhead", name="Verdict so far").selectable().reachable(Turn.VERDICT)
        self._detail = Label(kind="small", name="What the verdict means").selectable()
        self._again = button("Fit again", document.evaluate)
        self._onward = button("Go to the four steps", commands.show_worksheet.emit, "primary")
        self._ways = [button_for(commands.export_report), self._onward]
        self._allow, self.checks = AllowButton(document, "primary"), ChecksLine(document, commands)
        answers = [("Stack them", stack), ("Keep them apart", keep_apart)]
        self._offer = Notice(buttons=answers, name="Offer to stack", in_line=True)
        self._cautions = Notices(remedies(document, commands))
        top = row((self._headline, 1), self._again, *self._ways)
        verdict = column(top, row((self._detail, 1), self._allow), self.checks, spacing=2)
        super().__init__(verdict, self._offer, self._cautions, spacing=4)
        self._document = document

    def refresh(self, replicates: Stack | None) -> None:
        document, view = self._document, self._document.view
        has_candidates = bool(document.sheet.candidates) or document.is_stopped
        self._headline.say(view.verdict.headline if has_candidates else "Which model fits these data?")
        detail = view.verdict.detail if has_candidates else _NO_CANDIDATE
        is_alone = len(document.sheet.candidates) == 1 and view.evaluation.is_comparable
        self._detail.say(f"{detail} {_RIVALS}" if is_alone else detail)
        self._headline.read_as(aloud(f"{self._headline.said}\n{self._detail.said}"))
        reveal(self._again, document.is_stopped)
        reveal(self._ways, has_candidates)
        self._offer.say_or_hide(_offer(replicates) if replicates else "")
        for each in (self, self._detail):
            set_tone(each, "caution" if view.verdict.is_warning else "")
        self._allow.refresh()
        set_tone(self._onward, "" if self._allow.isHidden() else "quiet")
        self.checks.refresh()
        explained = self.checks.explained
        given = (*view.verdict.told, *(explained.findings if explained else ()))
        findings = [f for f in document.findings if _is_about_all(f) and f not in given]
        if not has_candidates and view.evaluation.table:
            findings += view.evaluation.table.findings  # The user may have come straight from the file.
        self._cautions.show_findings(findings)


def _offer(stack: Stack) -> str:
    if stack.groups:
        groups = listed(map(quoted, dict.fromkeys(stack.groups)), 4)
        return f"The columns of {groups} look like replicates. Stack them into one, with these as the groups?"
    names = listed(map(quoted, stack.columns), 4)
    return f"{names} look like replicates. Stack them into one column, so that every value is fitted?"


def _is_about_all(finding: Finding) -> bool:
    """Whether it is a warning about the comparison, and not about one candidate."""
    if finding.code in _NOTES_WITH_BUTTONS:
        return True
    if finding.severity is Severity.NOTE or finding.code in (Code.TOO_FEW, Code.UNCONFIRMED):
        return False
    return not finding.beside or finding.code in MISMATCHES
