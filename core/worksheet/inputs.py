"""The inputs, as the user gave them. A worksheet is never changed: each edit makes a new one."""

from collections.abc import Iterable
from enum import StrEnum
from itertools import count
from typing import Annotated, Any

from msgspec import Meta
from msgspec.structs import replace

from core.base import limits
from core.base.findings import InputError
from core.base.record import Record
from core.tables.table import Corrections, Layout, Table
from core.text.numbers import DecimalMark
from core.text.phrases import unique_name
from core.worksheet.candidates import Candidate, DataCandidate, FormulaCandidate, Statement, TypedCandidate
from core.worksheet.error_model import INDEPENDENT, ErrorModel, Weights
from core.worksheet.family import Family
from core.worksheet.reported import BicForm, ModelKind


class Data(Record):
    name: str  # The file's name, without its folder.
    table: Table  # As read.
    digest: str  # Of the table's contents: it tells whether saved answers and searches are about this table.
    layout: Layout = Layout()  # What the user asked of the reader.
    corrections: Corrections = Corrections()
    weights: Weights | None = None
    credit: str = ""

    @property
    def identity(self) -> tuple[str, Corrections, Weights | None]:
        """All that a fit to these data depends on."""
        return self.digest, self.corrections, self.weights


class Scheme(StrEnum):
    RANDOM = "random"
    INTERLEAVED = "interleaved"
    BLOCKS = "blocks"
    GROUPS = "groups"


class Folds(Record):
    count: int | None = 10  # None for one fold a row: leave-one-out.
    scheme: Scheme = Scheme.RANDOM
    seed: int = 1
    group: str = ""

    @property
    def leaves_out_each_row(self) -> bool:
        return self.count is None and self.scheme is not Scheme.GROUPS


class Method(StrEnum):
    EXHAUSTIVE = "exhaustive"
    FORWARD = "forward"
    BACKWARD = "backward"


class SearchSettings(Record):
    formula: str = ""  # Its terms are the candidates.
    method: Method = Method.EXHAUSTIVE
    best_only: bool = False
    keep: tuple[str, ...] = ()
    max_size: int | None = None  # Coefficients besides the intercept.
    split_factors: bool = False
    cross_validate: bool = False
    family: Family | None = None  # None lets the response choose it.
    top: int | None = None  # How many of the best subsets overall to list; None for the usual number.


class Wanted(Record):
    """A value to read off a fit. It stays text, like every figure that is typed."""

    text: str
    name: str = ""  # Such as the sample's, if it was pasted beside the value.


class ReadOff(Record):
    at: Annotated[tuple[Wanted, ...], Meta(max_length=limits.VALUES_READ)] = ()  # Values of x, to find y at.
    solve: Annotated[tuple[Wanted, ...], Meta(max_length=limits.VALUES_READ)] = ()  # Values of y.
    unknown_rows: bool = False  # The table's rows that have a y and no x are solved too.

    @property
    def is_asked(self) -> bool:
        return bool(self.at or self.solve or self.unknown_rows)


class Hidden(StrEnum):
    """A field of the typed candidates that an exercise leaves the student to find."""

    RESPONSE = "response"
    N = "n"
    FIT = "fit"


class Trap(StrEnum):
    """A reason why the candidates cannot be compared, which their figures do not show."""

    ROWS = "rows"
    RESPONSE = "response"
    WEIGHTS = "weights"


class Exercise(Record):
    """Makes a worksheet a problem for a student: its inputs are locked and exact."""

    label: str
    statement: str = ""
    counts_in_words: bool = False  # The coefficient counts are hidden; the statement describes the models.
    term_counts: tuple[int, ...] = ()  # For each candidate, its terms with the intercept, if they are known.
    # Adds the question: with this ratio at that n, which is lower?
    what_if_n: Annotated[int, Meta(ge=2)] | None = None
    pair: tuple[int, int] | None = None  # The ids that the steps ask about; None for the first two.
    printout: str = ""  # A program's output, shown under the statement.
    hidden: tuple[Hidden, ...] = ()
    reads_printout: bool = False  # Adds the questions on p, n and the RSS in R's printout.
    tss: float | None = None  # The total sum of squares. Adds the questions on Cp and adjusted R².
    trap: Trap | None = None
    varies: bool = False  # In a set, each student gets other typed figures.
    withholds_working: bool = False  # A student can skip a question, but not have its answer shown.
    number: int | None = None  # Its place in an assignment, from 1.


class Worksheet(Record):
    title: str = ""
    candidates: Annotated[tuple[Candidate, ...], Meta(max_length=limits.CANDIDATES)] = ()
    confirmed: tuple[Statement, ...] = ()
    pair: tuple[int, int] | None = None  # The ids that the steps work through, if the user picked them.
    decimal: DecimalMark = ""
    data: Data | None = None
    folds: Folds = Folds()
    search: SearchSettings = SearchSettings()
    exercise: Exercise | None = None
    example: bool = False  # The confirmations are the example's, not the user's.
    common_scale: bool = False  # Each response g(y) is put on the scale of its column y.
    errors: ErrorModel = INDEPENDENT  # Of every fit to data.
    dismissed: tuple[str, ...] = ()  # Columns that the user says do not relate the rows. No check tries them.
    # Of the likelihoods and criteria that are given. None lets a paste show it.
    kind: ModelKind | None = None
    bic_form: BicForm | None = None  # None for the one that a paste names, or else the standard one.
    other_n: str = ""  # For step 4 to try, where programs disagree on what n counts.
    read_off: ReadOff = ReadOff()

    @property
    def stated_kind(self) -> ModelKind:
        shown = (c.printed.fitted.kind for c in self.candidates if c.printed)
        special = (kind for kind in shown if kind and kind is not ModelKind.REGRESSION)
        return self.kind or next(special, ModelKind.REGRESSION)

    @property
    def stated_form(self) -> BicForm:
        """Arithmetic may show that the figures have another."""
        shown = (c.printed.fitted.form for c in self.candidates if c.printed)
        return self.bic_form or next(filter(None, shown), BicForm.STANDARD)

    @property
    def asks_kind(self) -> bool:
        """Whether some fit is given as a likelihood or a criterion, of a model that could be of any kind."""
        return any(Statement.ONE_PROGRAM in candidate.statements for candidate in self.candidates)

    @property
    def typed_candidates(self) -> tuple[TypedCandidate, ...]:
        """Those whose figures were typed or pasted."""
        return tuple(c for c in self.candidates if isinstance(c, TypedCandidate))

    @property
    def data_candidates(self) -> tuple[DataCandidate, ...]:
        """Those that are fitted to the table."""
        return tuple(c for c in self.candidates if isinstance(c, DataCandidate))

    @property
    def formula_candidates(self) -> tuple[FormulaCandidate, ...]:
        """Those that are R formulas. Only they have a family to choose."""
        return tuple(c for c in self.candidates if isinstance(c, FormulaCandidate))

    def candidate(self, id: int) -> Candidate:
        return next(c for c in self.candidates if c.id == id)

    def weights_of(self, candidate: DataCandidate) -> Weights | None:
        """Those that it is fitted with: its own, or else the worksheet's."""
        return candidate.weights_beside(self.data.weights if self.data else None)

    def edited(self, **changes: Any) -> "Worksheet":
        """A copy with these changes, less any confirmation or chosen pair that they outdate."""
        sheet = replace(self, **changes)
        if len(sheet.candidates) > limits.CANDIDATES:
            raise InputError(f"A worksheet holds at most {limits.CANDIDATES} candidates.")
        if sheet.pair and not set(sheet.pair) <= {c.id for c in sheet.candidates}:
            sheet = replace(sheet, pair=None)
        if sheet._subject() != self._subject():
            sheet = replace(sheet, confirmed=(), example=False)
        if self.example and (sheet.candidates != self.candidates or not sheet.example):
            sheet = replace(sheet, title="")  # It tells how the example ends.
        return sheet

    def with_field(self, id: int, field: str, value: object) -> "Worksheet":
        old = self.candidate(id)
        if getattr(old, field) == value:
            return self
        new = old.with_field(field, value)
        return self.edited(candidates=tuple(new if c.id == id else c for c in self.candidates))

    def with_added(self, added: Iterable[Candidate]) -> "Worksheet":
        """Appends candidates under fresh ids and unused names, in place of rows that were never filled in."""
        kept = [c for c in self.candidates if not c.is_blank]
        return self.edited(candidates=self._joined(kept, added))

    def with_typed(self) -> "Worksheet":
        return self.edited(candidates=self._joined(self.candidates, [TypedCandidate(0)]))

    def with_blank(self) -> "Worksheet":
        """One more row to fill in, of the same sort as the last and on the same observations."""
        blank = self.candidates[-1].next_row() if self.candidates else TypedCandidate(0)
        return self.edited(candidates=self._joined(self.candidates, [blank]))

    def own(self) -> "Worksheet":
        """Where the user's own fits or data go: they replace an untouched example rather than join it."""
        return Worksheet() if self.example and self.title else self

    def with_duplicate(self, id: int) -> "Worksheet":
        copy = self.candidate(id).duplicated()
        return self.edited(candidates=self._joined(self.candidates, [copy]))

    def with_data(self, **changes: Any) -> "Worksheet":
        assert self.data
        return self.edited(data=replace(self.data, **changes))

    def without(self, id: int) -> "Worksheet":
        return self.edited(candidates=tuple(c for c in self.candidates if c.id != id))

    def with_moved(self, id: int, places: int) -> "Worksheet":
        order = list(self.candidates)
        index = order.index(self.candidate(id))
        order.insert(max(index + places, 0), order.pop(index))
        return self.edited(candidates=tuple(order))

    def with_statement(self, statement: Statement, holds: bool) -> "Worksheet":
        confirmed = {*self.confirmed, statement} if holds else set(self.confirmed) - {statement}
        return replace(self, confirmed=tuple(s for s in Statement if s in confirmed))

    def with_exact_figures(self) -> "Worksheet":
        rows = (replace(c, exact=True) if isinstance(c, TypedCandidate) else c for c in self.candidates)
        return replace(self, candidates=tuple(rows))

    def _joined(self, kept: Iterable[Candidate], added: Iterable[Candidate]) -> tuple[Candidate, ...]:
        candidates = list(kept)
        taken = {c.label for c in candidates}
        ids = count(max((c.id for c in self.candidates), default=0) + 1)
        for candidate in added:
            if not candidate.label:
                names = (f"Model {i}" for i in count(len(candidates) + 1))
                candidate = replace(candidate, name=next(n for n in names if n not in taken))
            elif candidate.name and candidate.label in taken:
                candidate = replace(candidate, name=unique_name(candidate.label, taken, numbered=True))
            taken.add(candidate.label)
            candidates.append(replace(candidate, id=next(ids)))
        return tuple(candidates)

    def _subject(self) -> object:
        """What the confirmations are about. An example's hold only for the models that it names."""
        fits = {(candidate.subject, self.example and candidate.label) for candidate in self.candidates}
        return fits, self.data and self.data.identity, self.errors, self.kind, self.bic_form


def blank_worksheet() -> Worksheet:
    return Worksheet().with_blank().with_blank()
