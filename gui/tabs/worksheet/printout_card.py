"""Where a printout is pasted, and what was read from it is shown before it is added."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QPlainTextEdit

from core.base.findings import InputError
from core.printouts.model import PrintedModel
from core.printouts.reader import ANY_PROGRAM, Paste, read_printout
from core.text.phrases import clipped, counted
from core.text.styled import Style, Text, joined, say, styled
from core.worksheet.candidates import TABLE, Evidence, TypedCandidate
from gui.state.document import Document
from gui.widgets.buttons import button
from gui.widgets.fields import WholeEntry
from gui.widgets.label import Label
from gui.widgets.layouts import STRETCH, Card, panel, reveal, row, use_fixed_font
from gui.widgets.notices import Notice
from gui.widgets.speech import Turn

_MOST_DESCRIBED = 12
_LACKS_N = "The printout does not show n. How many observations were there?"
_LACKS_TRIALS = "Each row is a group of trials. How many trials were there in all rows together?"
_ASSUMES_N = "The printout does not show whether there is an intercept. If you give n, that settles it."


class PrintoutCard(Card):
    def __init__(self, document: Document, add: Callable[[list[TypedCandidate]], object]) -> None:
        self.text = QPlainTextEdit(tabChangesFocus=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.text.setAccessibleName("Printout")
        self.text.setPlaceholderText(f"Paste a table of BICs, or regression output from {ANY_PROGRAM}.")
        use_fixed_font(self.text)
        self.text.setFixedHeight(7 * self.text.fontMetrics().height())
        self._read = Label(name="What was read").selectable().reachable(Turn.MESSAGE)
        self._problem = Notice(tone="blocker", name="Printout problem")
        self._left_out = Notice(tone="caution", name="Fits that are left out")
        self._n = WholeEntry("Number of observations", 8, "n", least=2)
        self._n_question = Label(name="Why n is asked").reachable(Turn.MESSAGE)
        self._asks_n = panel(row((self._n_question, 1), self._n))
        self._add_button = button("Add", self._add, "primary", "Add from the printout")
        buttons = row(STRETCH, button("Cancel", self._close, name="Close the printout"), self._add_button)
        results = self._read, self._left_out, self._asks_n, self._problem
        super().__init__(Label("Paste a printout", "title"), self.text, *results, buttons)
        self._runner, self._give = document.new_runner(), add
        self._paste = Paste()
        self._candidates: list[TypedCandidate] = []
        self.text.textChanged.connect(self._reread)
        self._n.textChanged.connect(lambda: self._show(self._paste))
        self._n.returnPressed.connect(self._add_button.click)
        document.opened.connect(self._close)

    def open_with(self, text: str) -> None:
        self.show()
        self._n.clear()
        self.text.setPlainText(text)
        self._reread()
        if self._candidates:
            self._add_button.setFocus()
        elif self._paste.models:
            self._n.setFocus()
        else:
            self.text.setFocus()

    def _reread(self) -> None:
        text = self.text.toPlainText()
        self._runner.drop()
        self._show(Paste())
        if text.strip():
            read = partial(read_printout, text)
            self._runner.start("Reading the printout", read, self._show, self._problem.say_or_hide)

    def _show(self, paste: Paste) -> None:
        self._paste, self._candidates, problem = paste, [], ""
        models = paste.models
        self._left_out.say_or_hide("\n".join(paste.left_out))
        lacks_n = any(model.needs_n for model in models)
        assumes_n = any(model.size.assumed for model in models)
        gives_n = (lacks_n or assumes_n) and not self._n.is_empty
        if gives_n or not lacks_n:
            try:
                n = self._n.number() if gives_n else None
                self._candidates = [model.candidate(n) for model in models]
            except InputError as error:
                problem = str(error)
        evidence = [c.printed.evidence for c in self._candidates if c.printed] or [m.evidence for m in models]
        described = map(_described, models[:_MOST_DESCRIBED], evidence)
        self._read.say_or_hide(
            joined([*described, *dict.fromkeys(m.reading for m in models[:_MOST_DESCRIBED])], "\n")
        )
        self._problem.say_or_hide(problem)
        question = _LACKS_N if lacks_n else _ASSUMES_N
        self._n_question.say(_LACKS_TRIALS if any(model.grouped_rows for model in models) else question)
        reveal(self._asks_n, lacks_n or assumes_n)
        self._add_button.setEnabled(bool(self._candidates))
        self._add_button.setText(f"Add {counted(len(models), 'candidate')}" if models else "Add")

    def _add(self) -> None:
        candidates = self._candidates
        self._close()
        self._give(candidates)

    def _close(self) -> None:
        self.text.clear()
        self.hide()


def _described(model: PrintedModel, evidence: Sequence[Evidence]) -> Text:
    if model.program == TABLE:
        shown = (item.figure for item in evidence if "=" in item.figure)
        return say("{}: {}", styled(model.name, Style.BOLD), ", ".join(shown))
    lines = [say("{} ({})", styled(model.name, Style.BOLD), model.program)]
    for item in evidence:
        source = say(", from “{}”", styled(clipped(item.line, 90), Style.ITALIC)) if item.line else ""
        lines.append(say("• {}{}", item.figure, source))
    return joined(lines, "\n")
