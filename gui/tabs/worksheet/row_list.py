"""The column of the candidates' rows, which builds only those that are needed, and the headings over it."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, QPoint, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QScrollArea, QSizePolicy, QStyle, QStyleOptionComboBox, QWidget

from core.fitting.typed import MEASURE_SYMBOLS
from core.plots.plot import Ink
from core.text.styled import Text, say
from core.worksheet.candidates import Measure, TypedCandidate
from gui.tabs.worksheet.rows import FIGURES, MEASURE_HELP, MEASURES, CandidateRow, TypedRow
from gui.widgets.fields import Choice
from gui.widgets.keyboard import scroll_area_of
from gui.widgets.label import Label
from gui.widgets.layouts import column, discard, reveal
from gui.widgets.theme import theme

_SHORT_LIST = 16  # Up to this many rows all exist.
_ROWS_AT_ONCE = 8  # More are built after a repaint.
_SPACING = 4  # Pixels between rows.
# By the field's key. That of the count depends on the worksheet.
_HEADINGS: dict[str, str | Text] = {
    "name": "Name",
    "response": "Response",
    "n": say("Sample\nsize *n*"),
    "count": "",
    "value": "Fit",
    "formula": "Formula",
}
_IN_TWO_LINES = {
    Measure.RSS: "Residual sum of\nsquares (RSS)",
    Measure.SIGMA: "Residual\nstandard error",
    Measure.DEVIANCE: "−2 ×\nlog-likelihood",
}


class RowKey(NamedTuple):
    id: int
    kind: type[CandidateRow]


class RowList(QWidget):
    """The rows. In a long list only those in view exist, since Qt restyles every widget it has.

    An empty gap of the same height stands in for each run of rows that are not built.
    """

    outdated = Signal()  # Other rows may be needed now, so `arrange` should be called.

    def __init__(self) -> None:
        super().__init__()
        self._built: dict[RowKey, CandidateRow] = {}
        self._heights: dict[RowKey, int] = {}  # As last measured, or else a guess.
        self._line_height = 0  # Of the text, when those were taken.
        self._gaps: list[QWidget] = []
        self._placed: list[QWidget] = []
        self._area: QScrollArea | None = None
        self.is_long = False
        self._later = QTimer(self, singleShot=True, interval=0)
        self._later.timeout.connect(self.outdated)
        self._layout = column(spacing=_SPACING)
        self.setLayout(self._layout)

    @property
    def rows(self) -> list[CandidateRow]:
        """Those that exist, in order. The first, the last, and the current one's neighbors always do."""
        return [each for each in self._placed if isinstance(each, CandidateRow)]

    def arrange(
        self, keys: Sequence[RowKey], current_id: int | None, build: Callable[[RowKey], CandidateRow]
    ) -> None:
        def add(key: RowKey) -> None:
            self._built[key] = build(key)
            self._built[key].setParent(self)

        self.is_long = len(keys) > _SHORT_LIST
        near_keyboard = _within_reach(keys, current_id)
        for key in near_keyboard:
            if key not in self._built:
                add(key)
        wanted = self._in_view(keys) if self.is_long else keys
        missing = [key for key in wanted if key not in self._built]
        for key in missing[:_ROWS_AT_ONCE]:
            add(key)
        if missing and (self.is_long or len(missing) > _ROWS_AT_ONCE):
            self._later.start()  # The new rows may be less tall than was guessed, and leave room for more.
        kept = {*near_keyboard, *wanted}
        gone = [self._built.pop(key) for key in list(self._built) if key not in kept]
        self._place(keys)
        for each in gone:
            discard(each)

    def showEvent(self, event: QShowEvent) -> None:
        if self._area is None and (area := scroll_area_of(self)):
            self._area = area
            area.verticalScrollBar().valueChanged.connect(self._follow_view)
            area.verticalScrollBar().rangeChanged.connect(self._follow_view)
        self._follow_view()

    def _follow_view(self) -> None:
        if self.is_long:
            self._later.start()

    def _in_view(self, keys: Sequence[RowKey]) -> list[RowKey]:
        """With a little to spare at each end, so that slow scrolling never shows a gap."""
        self._measure(keys)
        if self._area is None:
            return []
        viewport, spare = self._area.viewport(), 3 * self._line_height
        top, found = self.mapTo(viewport, QPoint()).y(), []
        for key in keys:
            bottom = top + self._heights[key]
            if bottom > -spare and top < viewport.height() + spare:
                found.append(key)
            top = bottom + _SPACING
        return found

    def _measure(self, keys: Sequence[RowKey]) -> None:
        if self._line_height != self.fontMetrics().height():
            self._line_height, self._heights = self.fontMetrics().height(), {}
        measured = {key: _height(self._built[key], self.width()) for key in keys if key in self._built}
        guess = min(measured.values())
        self._heights = {key: measured.get(key) or self._heights.get(key, guess) for key in keys}

    def _place(self, keys: Sequence[RowKey]) -> None:
        widgets: list[QWidget] = []
        gaps_used = 0
        for is_built, run in groupby(keys, key=lambda key: key in self._built):
            if is_built:
                widgets += [self._built[key] for key in run]
            elif self.is_long:
                if gaps_used == len(self._gaps):
                    self._gaps.append(QWidget(self))
                gap = self._gaps[gaps_used]
                gap.setFixedHeight(sum(self._heights[key] + _SPACING for key in run) - _SPACING)
                widgets.append(gap)
                gaps_used += 1
        if widgets == self._placed:
            return
        self._placed = widgets
        for gap in self._gaps[gaps_used:]:
            gap.hide()
        for index, widget in enumerate(widgets):
            if self._layout.indexOf(widget) != index:
                self._layout.removeWidget(widget)
                self._layout.insertWidget(index, widget)
        reveal(widgets, True)


def _within_reach(keys: Sequence[RowKey], current_id: int | None) -> list[RowKey]:
    """The rows that Tab or Enter can lead to next, and the first typed one, which the headings follow."""
    reach = [*keys[:1], *keys[-1:], *[key for key in keys if key.kind is TypedRow][:1]]
    for index, key in enumerate(keys):
        if key.id == current_id:
            reach += keys[max(index - 1, 0) : index + 2]
    return reach


def _height(row: CandidateRow, width: int) -> int:
    row.ensurePolished()
    return row.heightForWidth(width) if row.hasHeightForWidth() else row.sizeHint().height()


class Headings(QWidget):
    """They keep to the fields of one row. The last one also chooses how the fits are given."""

    def __init__(self, measure_chosen: Callable[[Measure], object]) -> None:
        super().__init__()
        self._labels = {key: Label(text, "small", wraps=False) for key, text in _HEADINGS.items()}
        self._measure = _MeasureHeading("How the fits are given", measure_chosen)
        self._measure.setObjectName("heading")
        self._measure.setToolTip(MEASURE_HELP)
        self._measure.setParent(self)
        self._row: CandidateRow | None = None
        self._has_one_measure = False
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        for key, label in self._labels.items():
            label.setParent(self)
            across = Qt.AlignmentFlag.AlignRight if key in FIGURES else Qt.AlignmentFlag.AlignLeft
            label.setAlignment(across | Qt.AlignmentFlag.AlignBottom)

    def follow(
        self, model: CandidateRow | None, typed: Sequence[TypedCandidate], has_one_measure: bool, locked: bool
    ) -> None:
        counts = {
            "Parameters,\nall counted" if c.measure.is_likelihood else "Coefficients,\nwith intercept"
            for c in typed
        }
        count = "Coefficients,\nor k beside ℓ" if len(counts) > 1 else "".join(counts)
        self._measure.offer(MEASURES, typed[0].measure if typed else None)
        self._measure.setEnabled(not locked)
        if (model, count, has_one_measure) == (self._row, self._labels["count"].said, self._has_one_measure):
            return
        self._row, self._has_one_measure = model, has_one_measure
        self._labels["count"].say(count)
        for field in model.fields.values() if model else ():
            field.installEventFilter(self)
        self.updateGeometry()
        self._place()

    def sizeHint(self) -> QSize:
        return QSize(0, self._labels["count"].sizeHint().height() + 2)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Move, QEvent.Type.Resize, QEvent.Type.Show, QEvent.Type.HideToParent):
            self._place()
        return False

    def _place(self) -> None:
        fields = self._row.fields if self._row else {}
        headings: dict[str, QWidget] = {**self._labels}
        if self._has_one_measure:
            headings["value"] = self._measure
        shown = {heading: fields[key] for key, heading in headings.items() if key in fields}
        shown = {heading: field for heading, field in shown.items() if not field.isHidden()}
        reveal((each for each in (*self._labels.values(), self._measure) if each not in shown), False)
        reveal(shown, True)
        for heading, field in shown.items():
            # A heading that is wider than its field runs on to the left, since figures are aligned right.
            width = (
                field.width() if heading is self._measure else max(heading.sizeHint().width(), field.width())
            )
            heading.setGeometry(field.x() + field.width() - width, 0, width, self.sizeHint().height())


class _MeasureHeading(Choice):
    """It looks like the other headings, with an arrow."""

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        arrow = self.fontMetrics().height() if self.isEnabled() else 0
        with QPainter(self) as painter:
            if arrow:
                self.style().drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option, painter, self)
            painter.setPen(theme.qcolor(Ink.MUTED))
            corner = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom
            words = _IN_TWO_LINES.get(self.value, self.currentText())
            if self.fontMetrics().size(0, words).width() > self.width() - arrow:
                words = MEASURE_SYMBOLS.get(self.value, "")
            painter.drawText(self.rect().adjusted(0, 0, -arrow, 0), corner, words)
