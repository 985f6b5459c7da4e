"""The choices that several tabs offer: the family, the weights, and the folds for cross-validation."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from core.fitting.fit import Fit
from core.formula.editing import usable_columns
from core.tables.table import ColumnKind, Table
from core.worksheet.candidates import DataCandidate
from core.worksheet.edits import with_chosen_family, with_folds
from core.worksheet.error_model import Weights
from core.worksheet.family import Family
from core.worksheet.inputs import Scheme, Worksheet
from gui.state.document import Document, disable_in_exercises
from gui.widgets.fields import Choice, WholeField
from gui.widgets.layouts import STRETCH, labelled, panel, reveal, row

FAMILIES = [(family, family.likelihood.choice) for family in Family]
_COUNTS = (2, 3, 4, 5, 10, 20)
_SCHEMES = [
    (Scheme.RANDOM, "at random"),
    (Scheme.INTERLEAVED, "interleaved"),
    (Scheme.BLOCKS, "in blocks"),
    (Scheme.GROUPS, "by group"),
]


class FamilyChoice(Choice):
    """`editing` is called just before a change, and gives the id of the candidate."""

    def __init__(self, document: Document, editing: Callable[[], int]) -> None:
        def choose(family: Family) -> None:
            id = editing()
            document.edit("the family", lambda sheet: with_chosen_family(sheet, id, family))

        super().__init__("Family", choose, letters=14)
        self._document = document

    def show_for(self, candidate: DataCandidate, fit: Fit | None = None) -> None:
        """`fit` is the candidate's, if it has one. It tells which family the response chose."""
        if candidate.has_family_choice:
            self.offer(FAMILIES, candidate.stated_family or (fit.family if fit else None))
            self.setToolTip(
                "How the response scatters around the fit. All formulas change together, "
                "except between Poisson and negative binomial, which can be ranked side by side."
            )
        else:
            self.offer([(Family.GAUSSIAN, Family.GAUSSIAN.likelihood.choice)], Family.GAUSSIAN)
            self.setToolTip("A curve is always fitted by least squares.")
        self.setEnabled(candidate.has_family_choice and not self._document.is_locked)


class WeightsChoice(Choice):
    """`change` gives a worksheet the chosen weights. `about` begins the tooltip."""

    def __init__(
        self, document: Document, change: Callable[[Worksheet, Weights | None], Worksheet], about: str
    ) -> None:
        super().__init__(
            "Weights", lambda weights: document.edit("the weights", lambda s: change(s, weights))
        )
        self.setToolTip(f"{about}: a column itself, 1/x or 1/x².")
        disable_in_exercises(document, self)

    def show_weights(self, current: Weights | None, table: Table) -> None:
        names = [column.name for column in usable_columns(table) if column.kind is ColumnKind.NUMBER]
        options = [each for name in names for each in (Weights(name), Weights(name, -1), Weights(name, -2))]
        if current and current not in options:
            options.append(current)
        self.offer([(None, "None"), *((weights, weights.label) for weights in options)], current)


class FoldsRow(QWidget):
    """The folds for cross-validation, which the criteria and the search share."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._count = Choice("Number of folds", lambda count: self._set(count=count), 9)
        self._scheme = Choice("How rows go into folds", lambda scheme: self._set(scheme=scheme), 9)
        self._scheme.setToolTip("Blocks suit rows in time order; groups keep related rows together.")
        self._group = Choice("Grouping column", lambda name: self._set(group=name), 12)
        self._group.setPlaceholderText("Column")
        self._seed = WholeField("Seed", 5, "The seed")
        self._seed_part = panel(labelled("seed", self._seed))
        self.setLayout(
            row(labelled("Folds", self._count), self._scheme, self._seed_part, self._group, STRETCH)
        )
        self._seed.entered.connect(lambda seed: self._set(seed=seed))
        self._seed.refused.connect(document.refused)

    def show_folds(self, table: Table | None) -> None:
        folds = self._document.sheet.folds
        counts = sorted({*_COUNTS, folds.count or 2})
        each = "one a group" if folds.scheme is Scheme.GROUPS else "one a row"
        self._count.offer([*((count, str(count)) for count in counts), (None, each)], folds.count)
        self._scheme.offer(_SCHEMES, folds.scheme)
        if table:
            self._group.offer([(column.name, column.name) for column in table.columns], folds.group)
        self._seed.show_number(folds.seed)
        reveal(self._seed_part, folds.scheme is Scheme.RANDOM)
        reveal(self._group, folds.scheme is Scheme.GROUPS)

    def _set(self, **changes: object) -> None:
        self._document.edit("the folds", lambda sheet: with_folds(sheet, **changes))
