"""The editor of the selected candidate, with the controls for a formula's terms and a curve's parameters."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import partial
from typing import ClassVar

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QSizePolicy, QWidget

from core.base.findings import Code, blockers
from core.comparison.steps.comparability import MISMATCHES
from core.fitting.curves.catalogue_entry import DoseScale
from core.formula.editing import letters_for, ticks_so_far, with_intercept, with_letters, with_term
from core.formula.syntax import without_backquotes
from core.model_editing import term_offers
from core.model_editing.curve_text import with_parameter_estimated, with_parameter_fixed
from core.model_editing.role_edits import exposure_of, possible_exposures, with_dose_scale, with_exposure
from core.model_editing.words import ParameterSetting, curve_words, term_words
from core.tables.table import Table
from core.text.digits import written_number
from core.text.phrases import clipped, short_name
from core.worksheet.candidates import Candidate, CurveCandidate, DataCandidate, FormulaCandidate
from core.worksheet.edits import with_formula, with_weights_of_all, with_weights_of_one
from core.worksheet.error_model import Weights
from core.worksheet.family import Family
from core.worksheet.inputs import Worksheet
from gui.shared.choices import FamilyChoice, WeightsChoice
from gui.shared.remedies import remedies
from gui.state.commands import Commands
from gui.state.document import Document, disable_in_exercises
from gui.widgets.buttons import MenuEntry, button, check_box, menu_button
from gui.widgets.fields import Choice, Entry, Field
from gui.widgets.formula_field import FormulaField
from gui.widgets.label import Label, as_tooltip
from gui.widgets.layouts import (
    STRETCH,
    Card,
    column,
    in_grid,
    panel,
    reveal,
    reveal_first,
    row,
    scrolling,
    set_tone,
)
from gui.widgets.notices import Buttons, Notices

_FIELD_PADDING = 16  # Pixels.
_LONGEST_PARAMETER = 24  # Letters of its name.
_MOST_LETTERS = 300  # Of a text that is repeated beneath its field.
_ELSEWHERE = "This candidate was fitted elsewhere. Its figures are on the Worksheet tab."
# Edits the selected candidate as one step of undo, given a label and a change that also takes its id.
EditCandidate = Callable[[str, Callable[[Worksheet, int], Worksheet]], None]
_SHORT_TERM = 16  # Letters. Terms that are no longer stand two in a line.
_MENUS = {
    "Logarithm": term_offers.logarithms,
    "Power": term_offers.powers,
    "Interaction": term_offers.interactions,
}
_Setter = Callable[[str, str], object]  # Takes a parameter's name, then its group or its typed value.
_HOW_TO_TYPE = (
    "Write arithmetic after the ~, as in A * exp(-k * x). Any name that is not a column's is a parameter."
)


def _caption(words: str) -> Label:
    """The words before a control. All are equally wide, so that the controls line up."""
    label = Label(words, "muted", wraps=False)
    label.setMinimumWidth(label.fontMetrics().horizontalAdvance("Equation") + 8)
    return label


def _captioned(words: str, control: QWidget) -> QWidget:
    return panel(row(_caption(words), (control, 1), spacing=5))


class KindEditor(QWidget):
    """Controls that rewrite a candidate's text."""

    text_name: ClassVar[str]  # The label of the field that holds the candidate's text.
    comes_first: ClassVar[bool] = False  # Whether it stands above the weights and the family.

    def __init__(self, edit: EditCandidate) -> None:
        super().__init__()
        self._edit, self._table = edit, Table((), 0)

    def about(self, candidate: DataCandidate, table: Table) -> str:
        """A sentence to stand above the controls, if one is needed."""
        return ""

    def show_candidate(self, candidate: DataCandidate, table: Table, group: str) -> None:
        """`group` is the column that makes the groups, if any does."""
        raise NotImplementedError


class _TermBox(QCheckBox):
    def hitButton(self, position: QPoint) -> bool:
        """A click anywhere in its cell ticks it."""
        return self.rect().contains(position)


class _TermsEditor(KindEditor):
    """A formula's terms as ticks, with menus for logarithms, powers and interactions."""

    text_name = "Formula"

    def __init__(self, edit: EditCandidate) -> None:
        super().__init__(edit)
        self._formula = ""
        self._labels: list[str] = []
        self._boxes: list[QCheckBox] = []
        self._intercept = check_box(
            "Intercept", lambda on: self._rewrite(with_intercept(self._formula, self._table, on))
        )
        self._grid = in_grid([[self._intercept]], stretched=range(2), across=0, down=0)
        menus = [menu_button(words, partial(self._entries, offers)) for words, offers in _MENUS.items()]
        for menu in menus:  # In a narrow card, they share what room there is.
            menu.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        shares = ((menu, menu.sizeHint().width()) for menu in menus)
        self.setLayout(column(row(*shares, spacing=4), self._grid, spacing=4))

    def show_candidate(self, candidate: DataCandidate, table: Table, group: str) -> None:
        formula = candidate.formula
        if formula == self._formula and table is self._table:
            return
        self._formula, self._table = formula, table
        ticks = ticks_so_far(formula, table)
        self.setEnabled(ticks is not None)
        self._intercept.setChecked(ticks.intercept if ticks else True)
        self._labels = term_offers.terms_to_tick(formula, table, ticks.terms if ticks else ())
        boxes = reveal_first(len(self._labels), self._boxes, self._new_box)
        across = 2 if all(len(term_words(label)) <= _SHORT_TERM for label in self._labels) else 1
        for place, (box, label) in enumerate(zip(boxes, self._labels, strict=True), 1):
            self._grid.removeWidget(box)
            self._grid.addWidget(box, *divmod(place, across), 1, 2 // across)
            box.setToolTip(as_tooltip(term_words(label)))
            box.setText(term_words(label).replace("&", "&&"))
            box.setAccessibleName(f"Term {term_words(label)}")
            box.setChecked(ticks is not None and label in ticks.terms)

    def _new_box(self, place: int) -> QCheckBox:
        box = _TermBox(self)
        box.clicked.connect(lambda: self._tick(place, box.isChecked()))
        box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        return box

    def _tick(self, place: int, ticked: bool) -> None:
        self._rewrite(with_term(self._formula, self._table, self._labels[place], ticked))

    def _entries(self, offers: Callable[[str, Table], list[term_offers.TermOffer]]) -> list[MenuEntry]:
        return [(offer.words, partial(self._take, offer)) for offer in offers(self._formula, self._table)]

    def _take(self, offer: term_offers.TermOffer) -> None:
        self._rewrite(offer.formula())

    def _rewrite(self, text: str) -> None:
        self._edit("changing the model", lambda sheet, id: with_formula(sheet, id, text))


class _Way(Enum):
    """The choices that are not a column's name."""

    SHARED = auto()
    FIXED = auto()


class _CurveEditor(KindEditor):
    """A curve's parameters, each with how it is set: shared, one for each group, or fixed."""

    text_name, comes_first = "Equation", True

    def __init__(self, edit: EditCandidate) -> None:
        super().__init__(edit)
        self._lines: list[_ParameterLine] = []
        self._dose_column = ""
        self._scale = Choice("Scale of the doses", self._set_scale, 12)
        self._scale.setToolTip("It applies to every curve that takes its doses from this column.")
        self._scale_line = _captioned("x holds", self._scale)
        self._layout = column(self._scale_line, spacing=4)
        self.setLayout(self._layout)

    def about(self, candidate: DataCandidate, table: Table) -> str:
        curve = curve_words(candidate.formula, table)
        return curve.shape if curve else _HOW_TO_TYPE

    def show_candidate(self, candidate: DataCandidate, table: Table, group: str) -> None:
        self._table = table
        curve = curve_words(candidate.formula, table)
        settings = curve.parameters if curve else ()
        reveal(self._scale_line, bool(curve and curve.doses))
        if curve and curve.doses:
            self._dose_column, scale = curve.doses
            self._scale.offer([(each, each.words) for each in DoseScale], scale)
        lines = reveal_first(len(settings), self._lines, self._new_line)
        for line, setting in zip(lines, settings, strict=True):
            line.show_setting(candidate.id, setting, group)

    def _new_line(self, place: int) -> "_ParameterLine":
        self._layout.insertWidget(place, line := _ParameterLine(self._estimate, self._fix))
        return line

    def _set_scale(self, scale: DoseScale) -> None:
        name = self._dose_column
        self._edit("the scale of the doses", lambda s, _: with_dose_scale(s, self._table, name, scale))

    def _estimate(self, name: str, group: str) -> None:
        self._edit(f"setting {name}", lambda s, id: with_parameter_estimated(s, self._table, id, name, group))

    def _fix(self, name: str, typed: str) -> None:
        self._edit(f"fixing {name}", lambda s, id: with_parameter_fixed(s, self._table, id, name, typed))


class _ParameterLine(QWidget):
    """Fixed waits for the user's own value. One from the fit would be an estimate that is not counted."""

    def __init__(self, estimate: _Setter, fix: _Setter) -> None:
        super().__init__()
        self._estimate, self._fix = estimate, fix
        self._shown: tuple[int, ParameterSetting] = (0, ParameterSetting("", "", "", None))
        self._awaits_value = False
        self._name = _caption("")
        self._way = Choice("", self._choose)
        self._value = Entry(digits=6, placeholder="value")
        self._value.editingFinished.connect(self._enter)
        self.setLayout(row(self._name, (self._way, 1), self._value, spacing=5))

    def show_setting(self, id: int, setting: ParameterSetting, group: str) -> None:
        if (id, setting) != self._shown:
            self._shown, self._awaits_value = (id, setting), False
            self._value.setText("" if setting.fixed is None else written_number(setting.fixed))
        self._name.say(short_name(setting.name, _LONGEST_PARAMETER))
        self.setToolTip(as_tooltip(f"{setting.name} is {setting.meaning}." if setting.meaning else ""))
        self._way.setAccessibleName(f"How {setting.name} is set")
        self._value.setAccessibleName(f"Fixed value of {setting.name}")
        is_fixed = setting.fixed is not None or self._awaits_value
        by_group = [(group, "One for each group")] if group else []
        if setting.group not in ("", group):
            by_group.append((setting.group, f"One for each {setting.group}"))
        self._way.offer(
            [(_Way.SHARED, "Shared" if by_group else "Estimated"), *by_group, (_Way.FIXED, "Fixed")],
            _Way.FIXED if is_fixed else setting.group or _Way.SHARED,
        )
        reveal(self._value, is_fixed)

    def _choose(self, way: _Way | str) -> None:
        self._awaits_value = way is _Way.FIXED
        if way is _Way.FIXED:
            reveal(self._value, True)
            self._value.setFocus()
        else:
            self._estimate(self._shown[1].name, way if isinstance(way, str) else "")

    def _enter(self) -> None:
        if self._value.isModified() and self._value.text().strip():
            self._value.setModified(False)
            self._fix(self._shown[1].name, self._value.text())


_EDITORS: dict[type[DataCandidate], type[KindEditor]] = {
    FormulaCandidate: _TermsEditor,
    CurveCandidate: _CurveEditor,
}


class EditorCard(Card):
    """The selected candidate's name, text and settings, with the controls of its own kind.

    `editing` hears that the candidate is about to change, so that it can stay selected.
    """

    def __init__(
        self,
        document: Document,
        commands: Commands,
        editing: Callable[[], object],
        variations: Callable[[], Sequence[MenuEntry]],
        actions: Buttons,
    ) -> None:
        self._name, self.formula = Field("Name"), FormulaField("Formula")
        self._title, self._formula_words = Label(kind="title", name="Candidate to edit"), _caption("")
        self._name_part = _captioned("Name", self._name)
        self._name_part.hide()
        self._about = Label(kind="small", name="About the candidate")
        self._whole = Label(kind="small", name="The whole text")
        self._faults, self._cautions = (Notices(remedies(document, commands)) for _ in range(2))
        self._editors = {kind: editor(self._edit) for kind, editor in _EDITORS.items()}
        fields = self._name_part, row(self._formula_words, (self.formula, 1), spacing=5)
        self._weights = WeightsChoice(document, self._with_weights, "Precision weights for this candidate")
        self._family = FamilyChoice(document, self._about_to_edit)
        self._weights_part = _captioned("Weights", self._weights)
        self._family_part = _captioned("Family", self._family)
        self._for_all = button("Use these weights for all", self._share_weights, "link")
        self._exposure = Choice("Exposure", self._set_exposure)
        self._exposure.setToolTip("How long, or how much, each row was watched. It goes to every formula.")
        self._exposure.setPlaceholderText("As typed")
        self._exposure_part = _captioned("Exposure", self._exposure)
        settings = self._weights_part, self._family_part, self._exposure_part, row(self._for_all, STRETCH)
        self._settings = panel(column(*settings, spacing=4))
        above, below = (
            [e for e in self._editors.values() if e.comes_first is first] for first in (True, False)
        )
        parts = self._faults, self._about, *above, self._settings, *below, self._whole, self._cautions
        controls = panel(column(*fields, *parts, spacing=4))
        area = scrolling(controls, STRETCH)
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._variations = menu_button("Add variations", variations)
        self.entries: Sequence[MenuEntry] = [("Rename", self._rename), *actions]
        more = menu_button("⋯", lambda: self.entries, "more", "Rename, duplicate or remove")
        foot = panel(row(self._variations, STRETCH))
        super().__init__(row((self._title, 1), more), (area, 1), foot, spacing=4, margins=(12, 4, 8, 8))
        self._document, self._editing = document, editing
        self._id, self._table = 0, Table((), 0)
        self.formula.installEventFilter(self)
        disable_in_exercises(document, controls, foot, more)
        for key, field in (("name", self._name), ("formula", self.formula)):
            field.textEdited.connect(partial(self._type, key))
            field.editingFinished.connect(partial(self._finish_typing, field))

    @property
    def is_typing(self) -> bool:
        return any(field.hasFocus() and field.isModified() for field in (self._name, self.formula))

    def show_candidate(self, candidate: Candidate, table: Table, group: str) -> None:
        is_same, self._id = candidate.id == self._id, candidate.id
        was_cleared = is_same and self._name.hasFocus() and not self._name.text()
        self._name.show_text(candidate.name or ("" if was_cleared else candidate.label))
        self._name.setPlaceholderText(candidate.label)
        self._title.say(short_name(candidate.label))
        about_it = (f for f in self._document.findings if any(id == candidate.id for id, _ in f.beside))
        own = [finding for finding in about_it if finding.code not in MISMATCHES]
        faults = blockers(own)
        is_misnamed = any((candidate.id, "name") in finding.beside for finding in faults)
        reveal(self._name_part, is_misnamed or (is_same and not self._name_part.isHidden()))
        self._faults.show_findings(faults)
        self._cautions.show_findings([finding for finding in own if finding not in faults])
        is_fitted_here = isinstance(candidate, DataCandidate)
        reveal((self._formula_words, self.formula, self._settings), is_fitted_here)
        self._variations.setEnabled(is_fitted_here)
        for kind, editor in self._editors.items():
            reveal(editor, type(candidate) is kind)
        if not isinstance(candidate, DataCandidate):
            self._whole.say_or_hide("")
            self._about.say_or_hide(_ELSEWHERE)
            return
        editor = self._editors[type(candidate)]
        self._formula_words.say(editor.text_name)
        self.formula.setAccessibleName(editor.text_name)
        self._show_settings(candidate, table)
        self.formula.table = table
        self.formula.show_text(candidate.formula)
        marked = [finding for finding in own if finding.code != Code.UNFINISHED]
        self.formula.mark_fault(next((finding.span for finding in marked if finding.span), None))
        is_faulty = any((candidate.id, "formula") in finding.beside for finding in blockers(marked))
        set_tone(self.formula, "blocker" if is_faulty else "")
        self._write_out()
        self._about.say_or_hide(editor.about(candidate, table))
        editor.show_candidate(candidate, table, group)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A resize only ever shows the whole text. To show it can resize the field, and so hide it again."""
        if event.type() is QEvent.Type.Resize and self._whole.isHidden():
            QTimer.singleShot(0, self, self._write_out)
        return False

    def _rename(self) -> None:
        reveal(self._name_part, True)
        self._name.setFocus()
        self._name.selectAll()

    def _write_out(self) -> None:
        """Repeats a text that its field cuts off, with x and y for long column names."""
        text, room = self.formula.text(), self.formula.width() - _FIELD_PADDING
        shown = self.formula.fontMetrics().horizontalAdvance(text) > room and not self.formula.isHidden()
        short = with_letters(text, self._table, letters_for([text], self._table)) if shown else ""
        self._whole.say_or_hide(clipped(without_backquotes(short), _MOST_LETTERS))

    def _show_settings(self, candidate: DataCandidate, table: Table) -> None:
        sheet, data = self._document.sheet, self._document.view.evaluation.data
        self._table = table
        self._family.show_for(candidate, data.fits.get(candidate.id) if data else None)
        reveal(self._family_part, candidate.has_family_choice)
        family = self._family.value or Family.GAUSSIAN
        self._weights.show_weights(sheet.weights_of(candidate), table)
        # Weights that a candidate has stay in view, so that they can be taken off.
        takes_weights = family.is_least_squares and not sheet.errors.has_bars
        reveal(self._weights_part, self._weights.value is not None or takes_weights)
        reveal(self._for_all, len({sheet.weights_of(each) for each in sheet.data_candidates}) > 1)
        reveal(self._exposure_part, family.is_for_counts)
        if family.is_for_counts:
            columns = [(name, name) for name in possible_exposures(candidate.formula, table)]
            self._exposure.offer([("", "None"), *columns], exposure_of(candidate.formula, table))

    def _set_exposure(self, column: str) -> None:
        self._edit("the exposure", lambda sheet, _: with_exposure(sheet, self._table, column))

    def _with_weights(self, sheet: Worksheet, weights: Weights | None) -> Worksheet:
        return with_weights_of_one(sheet, self._about_to_edit(), weights)

    def _share_weights(self) -> None:
        self._weights.setFocus()  # The button is about to go.
        self._edit("the weights", lambda sheet, _: with_weights_of_all(sheet, self._weights.value))

    def _edit(self, label: str, change: Callable[[Worksheet, int], Worksheet]) -> None:
        """A field can hand over its text as it loses the focus, after its candidate has gone."""
        id = self._about_to_edit()
        if any(candidate.id == id for candidate in self._document.sheet.data_candidates):
            self._document.edit(label, lambda sheet: change(sheet, id))

    def _finish_typing(self, field: Field) -> None:
        field.setModified(False)
        self._document.end_typing()
        self._document.changed.emit()  # The list may move again.

    def _about_to_edit(self) -> int:
        self._editing()
        return self._id

    def _type(self, field: str, text: str) -> None:
        self._document.type_in((self._about_to_edit(), field), text)
