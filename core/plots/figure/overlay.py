"""What the figure adds for the error model, for the check in view, and for values read off."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from core.base.record import Value
from core.comparison.checks.check import Check, Checked
from core.comparison.checks.yardsticks import cell_means, replicates
from core.comparison.evaluation import Evaluation
from core.fitting.covariance import Spread, best_for_residuals
from core.fitting.error_models import columns_needed, group_codes, pattern_of
from core.formula.cells import Cells, Floats, ImaginedCells, Indices
from core.plots.figure.choice import ShownValue
from core.plots.figure.scale import AxisScale
from core.plots.figure.subject import NamedFit, Points, Subject
from core.plots.plot import Curve, Dash, Dots, Ink, Plot, Symbol, across, label_at
from core.tables.table import Column
from core.worksheet.error_model import ErrorKind, ErrorModel

_MARK_SIZE, _BAR_WIDTH = 15, 7  # Pixels.


class Overlay(Value, eq=False):
    """`check` is the one that is being explained, if any is."""

    evaluation: Evaluation
    subject: Subject
    check: Check | None

    @property
    def errors(self) -> ErrorModel:
        return self.check.errors if self.check and self.check.errors else self.evaluation.sheet.errors

    def groups(self, rows: Indices) -> Indices | None:
        """Each row's group, if the errors join rows."""
        if self.errors.kind not in (ErrorKind.RELATED, ErrorKind.RUNS) or self.subject.selected is None:
            return None
        columns = columns_needed(self.errors, self.subject.table)
        return group_codes(columns, self.subject.rows)[self._places(rows)]

    def bar_ends(self, points: Points) -> Floats:
        """The low and the high end of each point's error bar. Without error bars, there are no columns."""
        errors = self.evaluation.sheet.errors
        if not errors.has_bars or self.subject.selected is None:
            return np.empty((2, 0))
        (column,) = columns_needed(errors, self.subject.table)
        return np.asarray(points.y + np.outer([-1, 1], Cells(points.rows).numbers(column)))

    def added_to(self, plot: Plot, points: Points, ends: Floats, scale: AxisScale) -> tuple[Plot, list[str]]:
        """The plot with its marks, and sentences on them. `points` and `ends` have positions."""
        if (lower := plot.beneath) is None or self.subject.selected is None:
            return plot, []
        said = []
        if ends.size:
            heights = np.column_stack([*np.nan_to_num(ends, nan=plot.y.low), np.full(len(points), np.nan)])
            bars = Curve(np.repeat(points.x, 3).tolist(), heights.ravel().tolist(), Ink.MUTED, width=1)
            plot = replace(plot, threads=(bars,))
            said.append(f"The error bars show ± {self.evaluation.sheet.errors.subject}.")
        upper, lower, sentence = self._marked(plot, lower, points, scale, self.subject.selected)
        return replace(upper, beneath=lower), [*said, sentence] if sentence else said

    def _marked(
        self, upper: Plot, lower: Plot, points: Points, scale: AxisScale, fit: NamedFit
    ) -> tuple[Plot, Plot, str]:
        name = self.check.name if self.check else None
        if name is Checked.CONSTANT:
            mean = fit.predictor.undone(cell_means(fit.model, np.zeros(fit.model.sample.n, np.intp)))
            level = across(upper.x, scale.positions(mean).item(), Ink.TEXT)
            line = replace(level, dash=Dash.LONG, name="Constant")
            return replace(upper, curves=(*upper.curves, line)), lower, "The level line is the constant."
        if name is Checked.REPLICATES and (cells := self._replicates(points)) is not None:
            means = [np.bincount(cells, each) / np.bincount(cells) for each in points.coordinates]
            upper, lower = _ringed(upper, lower, means, Symbol.DIAMOND)
            return upper, lower, "Each diamond is the mean of some replicates."
        if self.check and (rows := [row for finding in self.check.findings for row in finding.rows]):
            own = points.only(np.isin(points.rows, rows))
            return *_ringed(upper, lower, own.coordinates, Symbol.CIRCLE), "A ring marks a row that decides."
        if name is Checked.SPREAD and (envelope := tuple(self._envelope(points, fit))):
            sentence = "Beneath, the dashed lines lie 2 standard deviations from the fit."
            return upper, replace(lower, curves=(*lower.curves, *envelope)), sentence
        if (groups := self.groups(points.rows)) is None:
            return upper, lower, ""
        is_in_row_order = self.errors.kind is ErrorKind.RUNS
        order = np.lexsort([points.rows if is_in_row_order else points.x, groups])
        breaks = np.flatnonzero(np.diff(groups[order])) + 1
        x, y, residuals = (np.insert(each[order], breaks, np.nan).tolist() for each in points.coordinates)
        whose = f" of one {self.errors.subject}" if self.errors.columns else ""
        return (
            replace(upper, threads=(Curve(x, y, Ink.RULE, width=1),)),
            replace(lower, threads=(Curve(x, residuals, Ink.RULE, width=1),)),
            f"A thin line joins the rows{whose}{', in their order' if is_in_row_order else ''}.",
        )

    def _places(self, rows: Indices) -> Indices:
        return np.searchsorted(self.subject.rows, rows)

    def _replicates(self, points: Points) -> Indices | None:
        data, ranking = self.evaluation.data, self.evaluation.ranking
        cells = replicates(data, ranking.order[0]) if data and ranking else None
        return None if cells is None else np.unique(cells[self._places(points.rows)], return_inverse=True)[1]

    def _envelope(self, points: Points, fit: NamedFit) -> Iterator[Curve]:
        """How the spread of this fit's own residuals changes."""
        pattern = pattern_of(self.errors, self.subject.table, fit.model.sample)
        if not isinstance(pattern, Spread) or not isinstance(self.subject.across, Column):
            return
        residuals, order = fit.model.residuals(), np.argsort(points.x)
        covariance, rss = best_for_residuals(pattern, residuals)
        z = pattern.z[self._places(points.rows)]
        spread = np.sqrt(rss / len(residuals)) * np.exp(covariance.theta * z)
        for side in (-2, 2):
            yield Curve(points.x[order].tolist(), (side * spread[order]).tolist(), Ink.TEXT, Dash.DASHED, 1)


def with_marks(
    plot: Plot, marks: Sequence[ShownValue], fit: NamedFit, x_scale: AxisScale, y_scale: AxisScale
) -> Plot:
    """Guides from both axes to each value on the fit, with its interval as a bar on the axis."""
    left, bottom = plot.x.low, plot.y.low
    for reader, value, finds_x, (x_label, y_label) in marks:
        cells = ImaginedCells(np.array([value.row]), reader.x, np.array([value.x]))
        with np.errstate(all="ignore"):
            x = x_scale.positions(np.array(value.x)).item()
            y = y_scale.positions(fit.predictor.predict(cells)).item()
            band = np.concatenate(fit.predictor.undone_band(reader.band(cells)))
        if not (left <= x <= plot.x.high and bottom <= y <= plot.y.high):
            continue
        lines = [Curve((left, x, x), (y, y, bottom), Ink.ACCENT, Dash.DASHED, 1)]
        if finds_x and not np.isnan(value.low):
            ends = x_scale.within(np.array([value.low, value.high]), plot.x).tolist()
            lines.append(Curve(ends, (bottom, bottom), Ink.ACCENT, width=_BAR_WIDTH))
        elif not np.isnan(value.low):
            ends = y_scale.within(band, plot.y).tolist()
            lines.append(Curve((left, left), ends, Ink.ACCENT, width=_BAR_WIDTH))
        labels = [
            label_at(x_label, Ink.ACCENT, x, bottom, [(1, 1), (-1, 1)]),
            label_at(y_label, Ink.ACCENT, left, y, [(1, 1), (1, -1)]),
        ]
        plot = replace(
            plot,
            threads=(*plot.threads, *lines),
            dots=(*plot.dots, Dots([x], [y], Ink.ACCENT, 6, True, symbol=Symbol.CIRCLE)),
            labels=(*plot.labels, *(label for label in labels if label.text)),
        )
    return plot


def _ringed(upper: Plot, lower: Plot, places: list[Floats], symbol: Symbol) -> tuple[Plot, Plot]:
    """With a large hollow mark behind the points at each place, which is an x, a y and a residual."""
    x, y, residuals = (each.tolist() for each in places)
    return (
        replace(upper, dots=(Dots(x, y, Ink.TEXT, _MARK_SIZE, True, symbol=symbol), *upper.dots)),
        replace(lower, dots=(Dots(x, residuals, Ink.TEXT, _MARK_SIZE, True, symbol=symbol), *lower.dots)),
    )
