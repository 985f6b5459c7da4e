"""The rows of a problem in a standard order, and the coefficient that each parameter has in each row.

A coefficient is one value to estimate. A shared parameter has one, and Vmax[state] has one for each state.
A trial is a value for every coefficient, the linear ones first, and `index` is a position in that order.
An array of `values` holds one trial, or a trial in each of its rows.

Small problems of one form can be stacked, so that one set of numpy calls works on them all. Their data then
have a row for each problem, and `of_trials` gives each trial the data of its own.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from core.base.record import Value
from core.fitting.covariance import Covariance
from core.fitting.curves.engine.problem import CurveForm, CurveParameter, CurveProblem, form_of
from core.fitting.curves.engine.scales import SearchScales, choose_scales
from core.fitting.rows import evenly_scattered
from core.formula.cells import Floats, Indices, Mask
from core.formula.tree import Constant, ExpressionTree, columns_in, evaluate, substitute

_LEAST_ROWS_FOR_EACH_COEFFICIENT = 8  # In a sample.
_MOST_UNEVEN = 20  # Times the mean size of some cells, for the longest.
_LARGE_MATRIX = 5000  # Entries. In a smaller one, merging rows takes longer than it saves.


class CurveRows(Value, eq=False):
    form: CurveForm
    parameters: tuple[CurveParameter, ...]  # The free ones, in the order of form.names.
    indices: Mapping[str, range]  # Of each parameter's coefficients.
    scales: SearchScales  # Chosen from all of the problem's rows, and kept by any part of them.
    columns: Mapping[str, Floats]
    groups: Mapping[str, Indices]  # Each row's level, for the parameters that have groups.
    y: Floats
    root_weights: Floats
    origin: Indices  # Where each row stands in the problem.
    covariance: Covariance | None

    def __len__(self) -> int:
        return int(self.y.shape[-1])

    @cached_property
    def owners(self) -> list[CurveParameter]:
        """The parameter that each coefficient belongs to."""
        return [parameter for parameter in self.parameters for _ in self.indices[parameter.name]]

    @cached_property
    def linear_count(self) -> int:
        return sum(len(self.indices[name]) for name in self.form.linear)

    @property
    def nonlinear_count(self) -> int:
        return len(self.scales.unit)

    @cached_property
    def lower(self) -> Floats:
        return np.array([owner.lower for owner in self.owners], dtype=float)

    @cached_property
    def upper(self) -> Floats:
        return np.array([owner.upper for owner in self.owners], dtype=float)

    @property
    def offers(self) -> Floats:
        """The user's start for each coefficient, or NaN."""
        return np.array([owner.start for owner in self.owners], dtype=float)

    @cached_property
    def is_jump(self) -> Mask:
        """Which coefficients place a jump, as c does in (x > c). They move the curve, but have no slope."""
        return np.array([owner.name in self.form.jumps for owner in self.owners], dtype=bool)

    def on_bound(self, values: Floats) -> Mask:
        return (values <= self.lower) | (values >= self.upper)

    @cached_property
    def y_length(self) -> float:
        return float(np.linalg.norm(self.y * self.root_weights))

    def with_parameters(self, parameters: Iterable[CurveParameter]) -> "CurveRows":
        """The same equation and data under other conditions."""
        data = self.columns, self.y, self.root_weights, self.covariance
        return arrange(CurveProblem(self.form.tree, tuple(parameters), *data))

    def take(self, chosen: Indices) -> "CurveRows":
        return replace(
            self,
            columns={name: column[chosen] for name, column in self.columns.items()},
            groups={name: levels[chosen] for name, levels in self.groups.items()},
            y=self.y[chosen],
            root_weights=self.root_weights[chosen],
            origin=self.origin[chosen],
            covariance=self.covariance and self.covariance.take(chosen),
        )

    def of_trials(self, problems: Indices | slice | int) -> "CurveRows":
        """Of stacked problems, these. Rows that are not stacked serve every trial as they are."""
        if self.y.ndim == 1:
            return self
        columns = {name: column[problems] for name, column in self.columns.items()}
        return replace(self, columns=columns, y=self.y[problems], root_weights=self.root_weights[problems])

    @property
    def has_joined_errors(self) -> bool:
        """Whether whitening mixes rows, and does not only weight them."""
        return bool(self.covariance and self.covariance.pattern.groups is not None)

    def whitened(self, weighted: Floats) -> Floats:
        return self.covariance.whitened(weighted) if self.covariance else weighted

    def rss(self, curve: Floats) -> float:
        residuals = (self.y - curve) * self.root_weights
        return float(((self.whitened(residuals.astype(float)) if self.covariance else residuals) ** 2).sum())

    def of_coefficient(self, index: int) -> "CurveRows":
        """The rows that have this coefficient."""
        return self.take(
            np.flatnonzero(self.indices_at(self.owners[index].name, np.arange(len(self))) == index)
        )

    def sample(self, most: int) -> "CurveRows":
        """One row from each stretch of the standard order, which spreads them over x and the groups."""
        most = max(most, _LEAST_ROWS_FOR_EACH_COEFFICIENT * len(self.owners))
        if len(self) <= most:
            return self
        # Exactly equal steps could fall in time with a wave, or with the order of replicates.
        steps = np.arange(most) + evenly_scattered(np.arange(most))
        even = np.union1d((steps * len(self) / most).astype(np.intp), [len(self) - 1])
        if self.groups and len(self.cell_starts) <= most:
            even = np.union1d(even, np.concatenate([self.cell_starts, self.cell_starts[1:] - 1]))
        return self.take(even)

    def bind(self, values: Floats) -> dict[str, Floats]:
        """Each parameter's value in each trial and each row, in a shape that broadcasts."""
        return {
            name: values[:, indices.start + self.groups[name]]
            if name in self.groups
            else values[:, indices.start : indices.stop]
            for name, indices in self.indices.items()
        }

    def evaluate(self, tree: ExpressionTree, values: Floats) -> Floats:
        """Any expression in the columns and the parameters, for one trial or several."""
        return evaluate(tree, self.columns, self.bind(np.atleast_2d(values)))

    def curves(self, values: Floats) -> Floats:
        """The curve for each trial, in each row."""
        (curves,) = self.form.curve.run(self.columns, self.bind(values))
        return np.broadcast_to(curves, (len(values), len(self)))

    def curve(self, values: Floats) -> Floats:
        """The curve in each row, for one trial."""
        return self.curves(values[None]).flatten()

    def stack(self, arrays: Sequence[Floats], trials: int) -> Floats:
        """Weighted arrays side by side, indexed by trial, array and row."""
        block = np.empty((trials, len(arrays), len(self)))
        for layer, array in enumerate(arrays):
            np.multiply(array, self.root_weights, out=block[:, layer])
        return block

    @cached_property
    def cell_starts(self) -> Indices:
        """Where each cell begins. A cell is a run of rows that have the same coefficients."""
        if not self.groups:
            return np.zeros(1, np.intp)
        changes = np.any([np.diff(levels) != 0 for levels in self.groups.values()], axis=0)
        return np.concatenate([[0], 1 + np.flatnonzero(changes)])

    @cached_property
    def cells(self) -> Indices:
        """The cell of each row, counted from 0."""
        return np.repeat(np.arange(len(self.cell_starts)), np.diff([*self.cell_starts, len(self)]))

    def largest_by_coefficient(self, block: Floats, names: Sequence[str]) -> Floats:
        """For a stack with one array for each name, the largest entry in each coefficient's rows."""
        if not self.groups or not names:
            return np.asarray(block.max(axis=2))
        by_cell = np.maximum.reduceat(block, self.cell_starts, axis=2)
        largest = np.zeros((self.indices[names[-1]].stop, len(block)))
        for layer, name in enumerate(names):
            np.maximum.at(largest, self.indices_at(name, self.cell_starts), by_cell[:, layer].T)
        return largest.T

    def indices_at(self, name: str, rows: Indices) -> Indices:
        """The index of the coefficient that a parameter has in each of these rows."""
        levels = self.groups[name][rows] if name in self.groups else np.zeros_like(rows)
        return self.indices[name].start + levels

    def matrix(self, block: Floats, names: Sequence[str]) -> Floats:
        """Turns a stack into least-squares matrices, indexed by trial, row and coefficient.

        The stack has one array for each of `names`, which begin form.names. Any further arrays become
        further columns. Rows are whitened. They may be merged, but every sum of squares and products is kept.
        """
        if not self.groups or not names:
            return self.whitened(block).transpose(0, 2, 1)
        if self._errors_span_cells:
            return self.whitened(self.by_coefficient(block, names).transpose(0, 2, 1)).transpose(0, 2, 1)
        block, width = self.whitened(block), self.indices[names[-1]].stop
        is_worth_merging = len(self) * width > _LARGE_MATRIX and len(self) > 2 * block.shape[1] * len(
            self.cell_starts
        )
        if is_worth_merging and self._has_even_cells:
            merged, rows = self._merged_within_cells(block)
            return self.by_coefficient(merged, names, rows)
        return self.by_coefficient(block, names)

    def products(self, block: Floats) -> Floats:
        """AᵀA for each of the matrices of `matrix`, when the stack has an array for every parameter."""
        if not self._has_even_cells or self._errors_span_cells:
            matrix = self.matrix(block, self.form.names)
            return np.asarray(matrix.mT @ matrix)
        by_cell = self._by_cell(self.whitened(block))
        further = range(len(self.owners), len(self.owners) + block.shape[1] - len(self.parameters))
        own = [self.indices_at(name, self.cell_starts) for name in self.form.names]
        places = np.array([*own, *(np.full(len(self.cell_starts), each) for each in further)]).T
        products = np.zeros((further.stop, further.stop, len(block)))
        np.add.at(
            products, (places[:, :, None], places[:, None, :]), np.moveaxis(by_cell.mT @ by_cell, 0, -1)
        )
        return np.moveaxis(products, -1, 0)

    @cached_property
    def _has_even_cells(self) -> bool:
        """Whether there are groups, and filling each cell up to the longest adds few rows."""
        return bool(self.groups) and are_even(np.bincount(self.cells))

    def _by_cell(self, block: Floats) -> Floats:
        """A stack indexed by trial, cell, row and array. Zeros fill the shorter cells."""
        within = np.arange(len(self)) - self.cell_starts[self.cells]
        by_cell = np.zeros((len(block), len(self.cell_starts), within.max() + 1, block.shape[1]))
        by_cell[:, self.cells, within] = block.mT
        return by_cell

    @cached_property
    def _errors_span_cells(self) -> bool:
        """Whether whitening mixes rows that have different coefficients."""
        related = self.covariance.pattern.groups if self.covariance else None
        if related is None:
            return False
        return len(np.unique(related * len(self.cell_starts) + self.cells)) > len(np.unique(related))

    def by_coefficient(self, block: Floats, names: Sequence[str], rows: Indices | None = None) -> Floats:
        """The same matrices, with the rows as they are. `rows` says where each is from, if not all are."""
        width = self.indices[names[-1]].stop if names else 0
        rows = np.arange(len(self)) if rows is None else rows
        matrix = np.zeros((len(block), len(rows), width + block.shape[1] - len(names)))
        for layer, name in enumerate(names):
            matrix[:, np.arange(len(rows)), self.indices_at(name, rows)] = block[:, layer]
        matrix[:, :, width:] = block[:, len(names) :].transpose(0, 2, 1)
        return matrix

    def _merged_within_cells(self, block: Floats) -> tuple[Floats, Indices]:
        """Replaces each cell by its QR triangle, and gives a row of the cell for each new row."""
        triangles = np.asarray(np.linalg.qr(self._by_cell(block), mode="r"))
        return triangles.reshape(len(block), -1, block.shape[1]).mT, self.cell_starts.repeat(
            triangles.shape[2]
        )


def are_even(sizes: Indices) -> bool:
    return bool(sizes.max() <= _MOST_UNEVEN * sizes.mean())


def arrange(problem: CurveProblem) -> CurveRows:
    """Sorts the rows by group, columns, y and weight, so that their given order cannot matter."""
    fixed = {p.name: Constant(float(p.fixed)) for p in problem.parameters if p.fixed is not None}
    free = {parameter.name: parameter for parameter in problem.free}
    form = form_of(substitute(problem.tree, fixed), tuple(free))
    parameters = tuple(free[name] for name in form.names)
    edges = np.cumsum([0, *(parameter.levels for parameter in parameters)]).tolist()
    indices = {name: range(*span) for name, span in zip(form.names, pairwise(edges), strict=True)}
    columns = {name: np.asarray(problem.columns[name], float) for name in sorted(columns_in(form.tree))}
    groups = {p.name: p.groups for p in parameters if p.groups is not None}
    y = np.asarray(problem.y, float)
    weights = np.ones(len(y)) if problem.root_weights is None else problem.root_weights
    order = np.lexsort([*groups.values(), *columns.values(), y, weights][::-1])
    columns = {name: column[order] for name, column in columns.items()}
    groups = {name: levels[order] for name, levels in groups.items()}
    owners = [free[name] for name in form.nonlinear for _ in indices[name]]
    scales = choose_scales(form, owners, columns, y[order])
    covariance = problem.covariance and problem.covariance.take(order)
    return CurveRows(
        form, parameters, indices, scales, columns, groups, y[order], weights[order], order, covariance
    )
