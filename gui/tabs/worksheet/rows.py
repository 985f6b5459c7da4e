"""A candidate's row: its fields, with its problems beneath them. Each kind of candidate has its own."""

from collections.abc import Sequence
from functools import partial
from html import escape
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QEnterEvent
from PySide6.QtWidgets import QMenu, QStyleOptionComboBox, QWidget

from core.base.findings import Code, Finding, Severity
from core.base.record import Value
from core.comparison.footing import weights_in_words
from core.comparison.steps.comparability import MISMATCHES
from core.fitting.fit import Fit
from core.fitting.typed import MEASURE_SYMBOLS, count_name
from core.tables.table import Table
from core.text.digits import Number, show
from core.text.phrases import capitalized, counted, short_name
from core.text.styled import Text, say
from core.worksheet.candidates import MEASURE_NAMES, TABLE, Candidate, DataCandidate, Measure, TypedCandidate
from core.worksheet.error_model import NamedWeights, UnnamedWeights
from gui.state.document import Document
from gui.widgets.buttons import button
from gui.widgets.fields import Choice, Field
from gui.widgets.formula_field import FormulaField
from gui.widgets.keyboard import focus_in_view
from gui.widgets.label import Label, as_tooltip
from gui.widgets.layouts import Item, column, reveal, row, set_tone
from gui.widgets.notices import Notices, Remedies

FIGURES = ("n", "count", "value")  # The keys of the fields for numbers.
MEASURES = [(measure, capitalized(name)) for measure, name in MEASURE_NAMES.items()]
_ROLE_WORDS = {"S": "simple", "C": "complex"}
_LETTERS_IN_VIEW = 12  # A printout's formula is its name, and a longer one is cut off in the field.
MEASURE_HELP = """RSS is the residual sum of squares.
s is the residual standard error.
R² must be the plain one, not the adjusted one.
ℓ is the maximized log-likelihood.
A BIC needs no n and no k. An AIC needs both.
If your error bars are known, give χ² as −2ℓ, and count only the coefficients."""


class RowState(Value):
    """All that a row shows, so that an unchanged row costs nothing."""

    candidate: Candidate
    role: str
    counts_differ: bool  # Only then is one of the pair simple, and the other complex.
    is_roomy: bool  # Whether there is width for the role in a word.
    optional: frozenset[str]  # Which of "response" and "measure" have a column.
    findings: Sequence[Finding]
    fit: Fit | None
    table: Table | None
    locked: bool
    shows_counts: bool  # False while a student has yet to count the parameters.
    hidden_fields: frozenset[str]  # Those that an exercise leaves the student to find.
    digits: tuple[int, int]  # The widths of n and of the fit.
    shares: tuple[int, int]  # How a typed row's name and response divide the width that is left.
    tells_problems: bool  # False where they are told beneath the whole list.
    figure_digits: int  # Of a fitted RSS or −2ℓ.
    recovered: tuple[Number | None, int | None]  # The k and the n that its reported figures imply.

    @property
    def name(self) -> str:
        return self.candidate.label or "the unnamed candidate"

    @property
    def faulty_fields(self) -> set[str]:
        loud = [f for f in self.findings if f.severity is Severity.BLOCKER and f.code != Code.UNFINISHED]
        return {field for finding in loud for id, field in finding.beside if id == self.candidate.id}


class CandidateRow(QWidget):
    """What all rows share. Each kind of candidate has a subclass, which adds its own fields."""

    entered = Signal(QWidget)  # Enter was pressed in this field.
    block_pasted = Signal(int, str, str)  # The candidate's id, the field's key, and the text.

    def __init__(self, candidate: Candidate, document: Document, remedies: Remedies, menu: QMenu) -> None:
        super().__init__()
        self.id = candidate.id
        self._document = document
        self._state: RowState | None = None
        self._problems: list[Finding] = []
        self._role, self._role_word = Label(kind="math", wraps=False), Label(kind="muted", wraps=False)
        self._is_current = False
        self.more = button("⋯", kind="more")
        self.more.setMenu(menu)
        self._caption, self._notices = Label(kind="small").selectable(), Notices(remedies)
        self.fields: dict[str, Field] = {"name": Field()}
        items = self._build()
        for key, field in self.fields.items():
            field.textEdited.connect(partial(document.type_in, (self.id, key)))
            field.editingFinished.connect(document.end_typing)
            field.returnPressed.connect(partial(self.entered.emit, field))
        self.line = row(self._role, self._role_word, *items, self.more, spacing=5)
        self.setLayout(column(self.line, self._caption, self._notices, spacing=2))

    def start_editing(self) -> None:
        """Puts the cursor where a new candidate is filled in."""
        focus_in_view(self.fields["name"])

    def figures(self) -> list[Field]:
        """The fields for numbers, which all have to be filled in."""
        return []

    def first_to_fill(self) -> Field:
        """The first figure that is still empty, or else the name."""
        return next((field for field in self.figures() if not field.text().strip()), self.fields["name"])

    def named_problems(self) -> list[Finding]:
        """This row's problems, worded so that they can be told away from the row."""
        return self._problems

    def show_state(self, state: RowState) -> None:
        letter = self._role.fontMetrics().horizontalAdvance("C") + 3
        word = self.fontMetrics().horizontalAdvance(_ROLE_WORDS["C"]) + 2 if state.is_roomy else 0
        if (letter, word) != (self._role.minimumWidth(), self._role_word.maximumWidth()):
            self._role.setFixedWidth(letter)
            self._role_word.setFixedWidth(word)
            self._caption.setIndent(letter + word + (15 if word else 10))
        if state == self._state:
            return
        self._state, candidate = state, state.candidate
        name = state.name
        self._role.say(say(f"*{state.role}*") if state.role else "")
        reveal(self._role_word, state.is_roomy)
        self._role_word.say(_ROLE_WORDS.get(state.role, "") if state.counts_differ else "")
        self.fields["name"].setToolTip(as_tooltip(name))
        self.more.setAccessibleName(f"More for {name}")
        policy = self.more.sizePolicy()
        policy.setRetainSizeWhenHidden(not state.locked)
        self.more.setSizePolicy(policy)
        self._offer_menu()
        self._show_own(candidate, state)
        words, faulty = {"name": "Name", **self._field_names(candidate)}, state.faulty_fields
        for key, field in self.fields.items():
            field.show_text(self._text_of(key, state))
            field.setAccessibleName(f"{words[key]} of {name}")
            field.setReadOnly(state.locked)
            set_tone(field, "blocker" if key in faulty else "")
        # A problem that several candidates share is told once: a mismatch in step 1, others under the last.
        own = [f for f in state.findings if f.code not in MISMATCHES and f.beside[-1][0] == self.id]
        self._problems = [f for f in own if f.code != Code.UNFINISHED or self._needs_a_word(f)]
        self._notices.show_findings(self._problems if state.tells_problems else [])

    def set_current(self, is_current: bool) -> None:
        self._is_current = is_current
        self._offer_menu()

    def enterEvent(self, event: QEnterEvent) -> None:
        self._offer_menu()

    def leaveEvent(self, event: QEvent) -> None:
        self._offer_menu()

    def _offer_menu(self) -> None:
        """Only in the row that is pointed at, or that last had the focus."""
        is_free = self._state is not None and not self._state.locked
        reveal(self.more, is_free and (self._is_current or self.underMouse()))

    def _build(self) -> list[Item]:
        """Adds this kind's `fields`, and returns all that goes on the line."""
        raise NotImplementedError

    def _field_names(self, candidate: Any) -> dict[str, str]:
        """What a screen reader calls each of this kind's fields."""
        raise NotImplementedError

    def _show_own(self, candidate: Any, state: RowState) -> None:
        """Shows what only this kind has."""
        raise NotImplementedError

    def _text_of(self, key: str, state: RowState) -> str:
        return str(getattr(state.candidate, key))

    def _needs_a_word(self, unfinished: Finding) -> bool:
        """Whether to point out a field that was left unfinished."""
        return True


class _MeasureChoice(Choice):
    """Its list has whole names. The closed box has room only for a symbol."""

    def initStyleOption(self, option: QStyleOptionComboBox) -> None:
        super().initStyleOption(option)
        if self.value:
            option.currentText = MEASURE_SYMBOLS[self.value]


class TypedRow(CandidateRow):
    """The row of a candidate whose figures are typed or pasted."""

    def figures(self) -> list[Field]:
        has_counts = any(candidate.count.strip() for candidate in self._document.sheet.typed_candidates)
        needs_only_value = self.measure.value is Measure.BIC and not has_counts
        return [self.fields[key] for key in FIGURES if key == "value" or not needs_only_value]

    def _build(self) -> list[Item]:
        self.fields |= {
            "response": Field(),
            "n": Field(digits=4),
            "count": Field(digits=10),
            "value": Field(digits=7),
        }
        self.measure = _MeasureChoice("", self._choose_measure, 4)
        self.measure.setObjectName("measure")  # It stays easy to read when an exercise locks it.
        self.measure.setToolTip(MEASURE_HELP)
        for key, field in self.fields.items():
            field.block_pasted.connect(partial(self.block_pasted.emit, self.id, key))
        name, response, n, count, value = self.fields.values()
        return [name, response, n, count, self.measure, value]

    def _field_names(self, candidate: TypedCandidate) -> dict[str, str]:
        count, value = count_name(candidate.measure).capitalize(), MEASURE_SYMBOLS[candidate.measure]
        return {"response": "Response", "n": "n", "count": count, "value": value}

    def _show_own(self, candidate: TypedCandidate, state: RowState) -> None:
        self.measure.setAccessibleName(f"How the fit of {state.name} is given")
        set_tone(self.measure, "blocker" if "measure" in state.faulty_fields else "")
        self.measure.offer(MEASURES, candidate.measure)
        self.measure.setEnabled(not state.locked)
        reveal(self.measure, "measure" in state.optional)
        reveal(self.fields["response"], "response" in state.optional)
        self.fields["n"].set_digits(state.digits[0])
        self.fields["value"].set_digits(state.digits[1])
        for key, share in zip(("name", "response"), state.shares, strict=True):
            self.line.setStretchFactor(self.fields[key], share)
        response = "" if "response" in state.hidden_fields else candidate.response
        self.fields["response"].setToolTip(as_tooltip(response))
        k, n = state.recovered
        symbol = "k" if candidate.measure.is_likelihood else "p"
        self.fields["count"].setPlaceholderText(symbol if k is None else show(k))
        self.fields["n"].setPlaceholderText("" if n is None else show(n))
        printed = candidate.printed
        program = printed.program if printed and printed.program != TABLE else ""
        others = (
            f"{MEASURE_SYMBOLS[measure]} = {text.replace('-', '−')}" for measure, text in candidate.others
        )
        notes = [program and f"From a printout of {program}", *([] if state.hidden_fields else others)]
        match printed.weighting if printed else None:
            case NamedWeights(name):
                notes.append(f"weighted ({name})")
            case UnnamedWeights():
                notes.append("weighted")
        caption = ", ".join(filter(None, notes))
        if caption and len(candidate.label) > _LETTERS_IN_VIEW:
            caption += f": {short_name(candidate.label)}"
        self._caption.say_or_hide(caption)
        lines = (
            (f"<b>{escape(e.figure)}</b><br>{escape(e.line)}" for e in printed.evidence) if printed else ()
        )
        self._caption.setToolTip("" if state.hidden_fields else "<br>".join(lines))

    def _text_of(self, key: str, state: RowState) -> str:
        return "?" if key in state.hidden_fields else super()._text_of(key, state)

    def _needs_a_word(self, unfinished: Finding) -> bool:
        """An empty field speaks for itself."""
        return bool(self.fields[unfinished.beside[-1][1]].text().strip())

    def _choose_measure(self, measure: Measure) -> None:
        self._document.edit("the kind of fit", lambda sheet: sheet.with_field(self.id, "measure", measure))


class FormulaRow(CandidateRow):
    """The row of a candidate that is fitted to the table."""

    _noun = "coefficient"  # What the caption counts.

    def start_editing(self) -> None:
        self._formula.start_typing()

    def named_problems(self) -> list[Finding]:
        """A message about a formula need not name its candidate, as one about a typed figure does."""
        name = short_name(self._state.name) if self._state else ""
        return [
            each
            if name in each.problem or len(each.beside) > 1
            else replace(each, problem=f"{name}: {each.problem}")
            for each in super().named_problems()
        ]

    def _build(self) -> list[Item]:
        self.fields["formula"] = self._formula = FormulaField()
        return [(self.fields["name"], 1), (self._formula, 3)]

    def _field_names(self, candidate: DataCandidate) -> dict[str, str]:
        return {"formula": "Formula"}

    def _show_own(self, candidate: DataCandidate, state: RowState) -> None:
        its_text = f"(its {self._field_names(candidate)['formula'].lower()})"
        self.fields["name"].setPlaceholderText(candidate.worded or its_text)
        self._formula.table = state.table
        spans = (f.span for f in state.findings if f.span and f.code != Code.UNFINISHED)
        self._formula.mark_fault(next(spans, None))
        caption = Text()
        if fit := state.fit:
            count = f"{counted(fit.p, self._noun)}, " if state.shows_counts and fit.p is not None else ""
            measure = MEASURE_SYMBOLS[fit.measure]
            caption = say(
                "*n* = {}, {}{} = {}", show(fit.n), count, measure, show(fit.figure(state.figure_digits))
            )
            if fit.glm_family:
                caption = say("{}, {}", caption, fit.glm_family.label)
            if fit.is_weighted:
                caption = say("{}, with {}", caption, weights_in_words(fit))
        self._caption.say(caption)


class CurveRow(FormulaRow):
    _noun = "parameter"

    def _build(self) -> list[Item]:
        items = super()._build()
        self._formula.setPlaceholderText("y ~ A * exp(-k * x), k > 0")
        return items

    def _field_names(self, candidate: DataCandidate) -> dict[str, str]:
        return {"formula": "Equation"}
