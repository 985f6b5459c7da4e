"""The Subset search tab's settings: what to search, and how."""

from collections.abc import Callable, Collection, Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QSizePolicy, QWidget

from core.formula import editing
from core.formula.editing import Ticks
from core.formula.lm_call import sides
from core.formula.syntax import quote
from core.search.run import candidate_terms, search_family, with_starting_search
from core.tables.table import Table
from core.worksheet.edits import with_kept_term, with_search_settings, with_weights
from core.worksheet.family import Family
from core.worksheet.inputs import Method, Worksheet
from gui.shared.choices import FAMILIES, FoldsRow, WeightsChoice
from gui.state.document import Document
from gui.widgets.buttons import check_box
from gui.widgets.fields import Choice, WholeField
from gui.widgets.formula_field import FormulaField
from gui.widgets.label import Label
from gui.widgets.layouts import STRETCH, Card, column, labelled, reveal, row

_METHODS = [(Method.EXHAUSTIVE, "Exhaustive"), (Method.FORWARD, "Forward"), (Method.BACKWARD, "Backward")]
_SWITCHES = [
    ("best_only", "Only the lowest BIC (much quicker)"),
    ("split_factors", "Search a factor's columns one by one"),
    ("cross_validate", "Cross-validate, searching in each fold"),
]
_TICKED, _UNTICKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class SettingsCard(Card):
    def __init__(self, document: Document) -> None:
        self.builder = FormulaBuilder(lambda formula: self._set(formula=formula))
        self._keep = _TickList("Terms to keep in", self._set_kept, lines=4)
        self._method = Choice("Method", lambda method: self._set(method=method))
        self._family = Choice("Family", self.set_family)
        self._size = WholeField("Largest size", 5, "The largest size", optional=True, keeps_mistake=True)
        self._size.setPlaceholderText("n/2")
        self._boxes = {field: check_box(words, partial(self._switch, field)) for field, words in _SWITCHES}
        self._folds = FoldsRow(document)
        about = "Precision weights, for every candidate without its own"
        self._weights = WeightsChoice(document, with_weights, about)
        super().__init__(
            Label("Terms to search among", "title"),
            self.builder,
            Label("Keep in every subset", "muted"),
            self._keep,
            row((labelled("Method", self._method), 1), labelled("Largest size", self._size), spacing=10),
            row((labelled("Family", self._family), 3), (labelled("Weights", self._weights), 2), spacing=10),
            *self._boxes.values(),
            self._folds,
            STRETCH,
            spacing=5,
        )
        self._document, self._reading = document, document.new_runner()
        self._terms: tuple[str, ...] = ()
        self._listed: object = None
        self._table: Table | None = None
        # No formula stands for that of the candidates, unless the user has emptied it.
        self._follows_candidates = True
        self.formula = ""
        document.opened.connect(self._start_over)
        self.builder.field.textEdited.connect(lambda formula: self._set("search formula", formula=formula))
        self.builder.field.editingFinished.connect(document.end_typing)
        self._size.entered.connect(lambda size: self._set(max_size=size))
        self._size.refused.connect(document.refused)

    def show_table(self, table: Table) -> None:
        self._table = table
        sheet = self._as_shown(self._document.sheet)
        search = sheet.search
        self.formula = search.formula
        if self._listed != (table, search.formula, search.split_factors):
            self._listed = table, search.formula, search.split_factors
            self.builder.show_formula(search.formula, table)
            listing = partial(_list_terms, table, search.formula, search.split_factors)
            self._reading.start(
                "Listing the terms", listing, self._show_terms, lambda _: self._forget_terms()
            )
        else:
            self._show_long_lists()
        self._method.offer(_METHODS, search.method)
        self._family.offer(FAMILIES, search_family(search.formula, search.family, table))
        self._size.show_number(search.max_size)
        for field, box in self._boxes.items():
            box.setChecked(getattr(search, field))
        reveal(self._folds, search.cross_validate)
        if search.cross_validate:
            self._folds.show_folds(table)

    def submit(self) -> bool:
        """Stores all that is shown, and says whether the largest size is a valid one."""
        if not self._size.submit():
            return False
        self._set()
        return True

    def set_family(self, family: Family) -> None:
        self._set(family=family)

    def _show_terms(self, listed: tuple[Ticks | None, tuple[str, ...]]) -> None:
        ticks, self._terms = listed
        self.builder.show_ticks(ticks)
        self._show_long_lists()

    def _show_long_lists(self) -> None:
        sheet = self._document.sheet
        keep = sheet.search.keep
        # A kept term that has left the formula stays listed, so that it can be unticked.
        self._keep.offer(list(dict.fromkeys((*self._terms, *keep))), keep)
        if self._table:
            self._weights.show_weights(sheet.data.weights if sheet.data else None, self._table)

    def _forget_terms(self) -> None:
        self._listed = None

    def _start_over(self) -> None:
        self._forget_terms()
        self._follows_candidates, self._table = True, None

    def _as_shown(self, sheet: Worksheet) -> Worksheet:
        return with_starting_search(sheet, self._table) if self._table and self._follows_candidates else sheet

    def _switch(self, field: str, on: bool) -> None:
        self._set(**{field: on})

    def _set_kept(self, term: str, kept: bool) -> None:
        self._document.edit(
            "the search settings", lambda sheet: with_kept_term(self._as_shown(sheet), term, kept)
        )

    def _set(self, typed_in: str | None = None, /, **changes: object) -> None:
        def change(sheet: Worksheet) -> Worksheet:
            sheet = self._as_shown(sheet)
            if changes.get("formula") == "":
                self._follows_candidates = False
            return with_search_settings(sheet, **changes)

        self._document.edit("the search settings", change, typed_in)


def _list_terms(table: Table, formula: str, split_factors: bool) -> tuple[Ticks | None, tuple[str, ...]]:
    return editing.ticks_so_far(formula, table), candidate_terms(table, formula, split_factors)


class FormulaBuilder(QWidget):
    """A response, terms to tick and a formula to type, kept in step. The formula's text is the one truth."""

    def __init__(self, changed: Callable[[str], object]) -> None:
        """`changed` hears of clicks; typing comes from `field`."""
        super().__init__()
        self._changed = changed
        self._table, self._formula = Table((), 0), ""
        self._response = Choice("Response", self._set_response)
        self._response.setPlaceholderText("Choose the response")
        self._intercept = check_box("Intercept", self._set_intercept)
        self._terms, self.field = _TickList("Terms", self._set_term, lines=6), FormulaField("Formula")
        top = row((labelled("Response", self._response), 1), self._intercept)
        self.setLayout(column(top, self._terms, labelled("Formula", self.field)))

    def show_formula(self, formula: str, table: Table) -> None:
        self._formula = formula
        self._table = self.field.table = table
        self.field.show_text(formula)

    def show_ticks(self, ticks: editing.Ticks | None) -> None:
        """`ticks` is from `read_ticks`, which is slow for thousands of terms."""
        columns = editing.usable_columns(self._table)
        response, terms = (ticks.response, ticks.terms) if ticks else ("", ())
        responses = [c.name for c in columns if c.numbers is not None or len(c.texts) == 2]
        if response and response not in responses:
            responses.append(response)
        self._response.offer([(name, name) for name in responses], response)
        labels = [quote(c.name) for c in columns if c.name != response]
        self._terms.offer(list(dict.fromkeys([*labels, *terms])), terms)
        self._intercept.setChecked(ticks.intercept if ticks else True)
        for control in (self._terms, self._intercept):
            control.setEnabled(ticks is not None)

    def _set_intercept(self, on: bool) -> None:
        self._changed(editing.with_intercept(self._formula, self._table, on))

    def _set_term(self, label: str, on: bool) -> None:
        self._changed(editing.with_term(self._formula, self._table, label, on))

    def _set_response(self, name: str) -> None:
        if any(c.name == name for c in self._table.columns):
            formula = self._formula if sides(self._formula)[1] else "~ ."
            self._changed(editing.with_response(formula, self._table, name))


class _TickList(QListWidget):
    """A list of things to tick, which flows into columns."""

    def __init__(self, name: str, ticked: Callable[[str, bool], object], lines: int) -> None:
        super().__init__()
        self._labels: list[str] = []
        self._measured_in = self.font()
        self._lines, self._ticked = lines, ticked
        self.setAccessibleName(name)
        self.setWrapping(True)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setHorizontalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setSpacing(1)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.itemChanged.connect(self._tell, Qt.ConnectionType.DirectConnection)

    def offer(self, labels: Sequence[str], ticked: Collection[str]) -> None:
        self.blockSignals(True)
        if list(labels) != self._labels or self.font() != self._measured_in:
            self._labels, self._measured_in = list(labels), self.font()
            self._write_labels()
        chosen = set(ticked)
        for index, label in enumerate(labels):
            self.item(index).setCheckState(_TICKED if label in chosen else _UNTICKED)
        self.blockSignals(False)

    def _write_labels(self) -> None:
        labels, metrics = self._labels, self.fontMetrics()
        line = metrics.height()
        # Items are reused, since this may run inside the signal of one of them.
        self.addItems([""] * (len(labels) - self.count()))
        for index, label in enumerate(labels):
            item = self.item(index)
            item.setText(label)
            item.setHidden(False)
            item.setSizeHint(QSize(metrics.horizontalAdvance(label) + 3 * line, line + 2))
        for index in range(len(labels), self.count()):
            self.item(index).setText("")
            self.item(index).setHidden(True)

    def sizeHint(self) -> QSize:
        return QSize(100, self._lines * (self.fontMetrics().height() + 4) + 18)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """A click on the words ticks too, not only one on the box."""
        if (item := self.itemAt(event.position().toPoint())) and event.button() is Qt.MouseButton.LeftButton:
            self._ticked(item.text(), item.checkState() is not Qt.CheckState.Checked)

    def _tell(self, item: QListWidgetItem) -> None:
        self._ticked(item.text(), item.checkState() is Qt.CheckState.Checked)
