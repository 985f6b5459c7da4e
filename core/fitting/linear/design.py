"""The columns that a formula makes of the data. They are built in blocks of rows.

Which columns each term makes, and their names, follow the rules of R's `model.matrix`.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial, reduce
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np

from core.base import limits
from core.base.cache import Memory
from core.base.findings import Code
from core.base.progress import check_cancel
from core.base.record import Keyed, Value
from core.fitting.fit import Nesting
from core.fitting.linear.least_squares import LARGEST, block_rows, combined, solve, triangle_of
from core.fitting.linear.products import Centering, Combination, Product, multiplied
from core.fitting.linear.variables import (
    Factor,
    Quantity,
    finite_values,
    length,
    measure_factor,
    measure_polynomials,
    measure_quantity,
    middle,
    spread_about_mean,
)
from core.fitting.rows import Sample
from core.formula.cells import Cells, Floats, Indices
from core.formula.expressions import Expression
from core.formula.formula import Formula
from core.formula.syntax import FormulaError
from core.formula.terms import FormulaTerm, Role, Variable, too_wide
from core.text.phrases import quoted

_INTERCEPT = "(Intercept)"
# Up to here each model is factored alone, so that not even its last digit depends on the other candidates.
_SHARE_FROM_ROWS = 50_000
_ROUND_OFF = 1e-11  # As a share of the length of the response, or of a longer offset.

Level = tuple[Factor, int]


class CodedColumn(NamedTuple):
    name: str
    picks: tuple[int, ...]  # For each variable of the term, which of its levels or degrees, from 0.
    levels: tuple[Level, ...]


class DesignTerm(Keyed):
    label: str  # As spelled in the formula.
    spelled: tuple[Variable, ...]
    columns: range  # Indices into the design.
    factors: dict[Variable, Factor]

    def identity(self) -> object:
        return self.label, self.spelled, self.columns

    @cached_property
    def variables(self) -> frozenset[str]:
        """Their keys. A lower-order term's are a proper subset of a higher one's."""
        return frozenset(variable.key for variable in self.spelled)


class Target(Keyed):
    """What is fitted: the response, less its offsets and a constant."""

    response: Variable
    offsets: tuple[Variable, ...]
    center: float
    size: float  # The weighted length of the response, or of a longer offset.
    tss: float

    def identity(self) -> object:
        return self.response, self.offsets, self.center

    def baseline(self, cells: Cells) -> Floats:
        """What was taken from the response."""
        return sum((o.expression.values(cells) for o in self.offsets), np.full(cells.count, self.center))

    def fill(self, out: Floats, cells: Cells) -> None:
        out[:] = self.response.expression.values(cells)
        for offset in self.offsets:
            out -= offset.expression.values(cells)
        out -= self.center


class Design(Value, eq=False):
    """The columns are rescaled and centered, in ways that change no fitted value."""

    formula: Formula
    sample: Sample
    terms: tuple[DesignTerm, ...]  # Without the intercept, which is column 0 if the formula has one.
    names: tuple[str, ...]  # Of the columns, as R names coefficients.
    columns: tuple[Product, ...]
    target: Target
    added: tuple[Combination, ...]  # What centering added to each column, and last to the target.

    @property
    def layout(self) -> tuple[Product | Target, ...]:
        return (*self.columns, self.target)

    @cached_property
    def rounding(self) -> Floats:
        """The relative error that each column may carry."""
        return np.array([column.rounding for column in self.columns])

    @cached_property
    def lower_terms_first(self) -> list[int]:
        """The columns in order, except that each comes after those that its centering leans on."""
        order: dict[int, None] = {}

        def place(index: int) -> None:
            for lower in self.added[index]:
                if lower not in order:
                    place(lower)
            order[index] = None

        for index in range(len(self.columns)):
            place(index)
        return list(order)

    def _uncentering(self) -> Floats:
        """Column j says how the original columns add up to centered column j, or to the target's shift."""
        matrix = np.eye(len(self.columns), len(self.columns) + 1)
        for index, added in enumerate(self.added):
            matrix[list(added), index] += list(added.values())
        return matrix

    def contains(self, simpler: "Design | None") -> Nesting:
        """Nothing is known of a model that has no design."""
        if simpler is None:
            return Nesting.UNKNOWN
        return Nesting.NESTED if _spans(self, simpler) else Nesting.NOT_NESTED

    def as_written(
        self,
        centered: Floats,
        aliased: Indices,
        idle: Floats,
        product: Callable[[Floats, Floats], Floats] = np.matmul,
    ) -> Floats:
        """Turns coefficients of `layout` into those of the columns as the user wrote them; 0 if aliased.

        `centered` has one set in each column. `idle` has a set for each aliased column that changes no
        fitted value.
        """
        uncenter = self._uncentering()
        written = uncenter @ centered
        if len(aliased):
            # Uncentering can put weight on an aliased column. Move it to the columns that it repeats.
            idle = product(uncenter[:, :-1], idle)
            moved = np.linalg.solve(idle[aliased], written[aliased])
            written = product(np.hstack([np.eye(len(idle)), -idle]), np.vstack([written, moved]))
            written[aliased] = 0
        exponents = np.array([-column.exponent for column in self.columns], np.intp)
        return np.asarray(np.ldexp(written, exponents[:, None]))

    @property
    def widest_note(self) -> str:
        """A sentence to append to advice on too many columns; empty if no term has several."""
        widest = max(self.terms, key=lambda term: len(term.columns), default=None)
        if widest is None or len(widest.columns) < 2:
            return ""
        return f" {quoted(widest.label)} alone takes {len(widest.columns):,}."

    def triangle(self, positions: Indices | None = None) -> Floats:
        """R of the weighted [X y], over all rows in use or those at these rising positions among them.

        It has a column for each of `names` and one for y, and at most as many rows. Since RᵀR is the
        matrix of cross-products, regressing its last column on any others gives the RSS of those rows.
        """
        return triangle(self.layout, self.sample, positions)


def blocks(layout: Sequence[Product | Target], sample: Sample, positions: Indices | None) -> Iterator[Floats]:
    """The weighted and whitened columns, in blocks of rows that fit the processor's cache."""
    if sample.covariance:  # Whitening mixes the rows, so it needs them all at once.
        whole = sample.whitened(weighted_columns(layout, sample))
        step = block_rows(len(layout))
        yield from np.split(
            (whole if positions is None else whole[:, positions]).T, range(step, sample.n, step)
        )
        return
    count, step = sample.n if positions is None else len(positions), block_rows(len(layout))
    for start in range(0, count, step):
        check_cancel()
        where = slice(start, start + step) if positions is None else positions[start : start + step]
        block = filled(layout, Cells(sample.rows[where]))
        if sample.root_weights is not None:
            block *= sample.root_weights[where, None]
        yield block


def weighted_columns(layout: Sequence[Product | Target], sample: Sample) -> Floats:
    """Indexed by column and row."""
    return sample.weighted(filled(layout, Cells(sample.rows)).T)


def filled(layout: Sequence[Product | Target], cells: Cells) -> Floats:
    block = np.empty((cells.count, len(layout)), order="F")
    for index, column in enumerate(layout):
        column.fill(block[:, index], cells)
    return block


def triangle(layout: Sequence[Product | Target], sample: Sample, positions: Indices | None) -> Floats:
    return reduce(combined, blocks(layout, sample, positions), np.empty((0, len(layout))))


def shared_layout(designs: Sequence[Design]) -> tuple[list[Product | Target], list[Indices]]:
    """All their different columns and targets, and where each design's own lie among those."""
    place: dict[Product | Target, int] = {}
    places = [np.array([place.setdefault(column, len(place)) for column in each.layout]) for each in designs]
    return list(place), places


def triangles(designs: Sequence[Design], subsets: Sequence[Indices | None]) -> Iterator[list[Floats]]:
    """For each design, its triangle over each subset of positions.

    The designs have one sample. Where it saves work, one pass over the rows serves them all.
    """
    union, places = shared_layout(designs)
    saves = len(union) ** 2 < sum(len(design.layout) ** 2 for design in designs)
    if saves and designs[0].sample.n > _SHARE_FROM_ROWS:
        whole = [triangle(union, designs[0].sample, subset) for subset in subsets]
        for own in places:
            yield [triangle_of(upper[:, own]) for upper in whole]
    else:
        for design in designs:
            yield [design.triangle(subset) for subset in subsets]


def _spans(larger: Design, simpler: Design) -> bool:
    """Whether the larger design can make every fit that the simpler can, however the two are spelled.

    It can if the simpler one's columns, and the gap between the offsets, add nothing to its own.
    """
    own = set(larger.columns)
    others = [column for column in simpler.columns if column not in own]
    if not others and simpler.target.offsets == larger.target.offsets:
        return True
    columns = [*larger.columns, *others]
    upper = triangle([*columns, simpler.target, larger.target], larger.sample, None)
    # Each target is the response less its offsets, so the response cancels.
    with_gap = np.column_stack([upper[:, :-2], upper[:, -2] - upper[:, -1]])
    rounding = np.array([column.rounding for column in columns])
    solution = solve(with_gap, rounding, range(len(columns)))
    if (solution.kept >= len(larger.columns)).any():
        return False
    return solution.residual <= _ROUND_OFF * max(simpler.target.size, larger.target.size) + solution.rounding


class Designer:
    """Makes designs on one sample, and measures each variable only once."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self._measured = Memory(2 * limits.DATA_COLUMNS)

    def design(self, formula: Formula, for_subsets: bool = False) -> Design:
        """Raises FormulaError.

        With `for_subsets`, centering leans on the intercept alone. Any subset of the columns that keeps the
        intercept, if there is one, then means what it would have meant uncentered.
        """
        factors = self.factors(formula)
        parts: dict[Variable, list[Product]] = {}
        terms, names, columns = [], [_INTERCEPT] * formula.intercept, [Product()] * formula.intercept
        for term, coded in zip(formula.terms, coded_columns(formula, factors), strict=True):
            for variable in term.variables:
                if variable not in parts:
                    check_cancel()
                    parts[variable] = self._parts(variable, factors.get(variable))
            start = len(columns)
            check_cancel()
            for name, picks, _ in coded:
                names.append(name)
                columns.append(multiplied([parts[v][i] for v, i in zip(term.variables, picks, strict=True)]))
            held = {v: factors[v] for v in term.variables if v in factors}
            terms.append(DesignTerm(term.label, term.variables, range(start, len(columns)), held))

        centering = Centering(columns, columns[: formula.intercept] if for_subsets else columns)
        stand_ins = []
        for index in range(len(columns)):
            check_cancel()
            stand_ins.append(centering.stand_in(index))
        constant = centering.combination(Product()) or {}
        key = ("target", formula.response, formula.offsets, bool(constant))
        target = self._measured.recall(key, partial(self._target, formula, bool(constant)))
        added = (*(more for _, more in stand_ins), {i: -target.center * a for i, a in constant.items()})
        centered = tuple(column for column, _ in stand_ins)
        return Design(formula, self.sample, tuple(terms), tuple(names), centered, target, added)

    def factors(self, formula: Formula) -> dict[Variable, Factor]:
        """Raises FormulaError."""
        factors = {}
        for variable in formula.predictors:
            if variable.role is Role.FACTOR:
                check_cancel()
                measure = partial(measure_factor, variable, self.sample)
                factors[variable] = self._measured.recall(("factor", variable), measure)
        return factors

    def _quantity(self, expression: Expression, variable: Variable) -> Quantity:
        measure = partial(measure_quantity, expression, variable, self.sample)
        return self._measured.recall(("quantity", expression.key), measure)

    def _parts(self, variable: Variable, factor: Factor | None) -> list[Product]:
        """One variable's column for each level or degree."""
        if factor:
            return [Product(levels=((factor, level),)) for level in range(len(factor.levels))]
        degrees = range(1, variable.degree + 1)
        if variable.role is Role.POLY:
            x = self._quantity(variable.expression, variable)
            measure = partial(measure_polynomials, x, variable, self.sample)
            basis = self._measured.recall(("poly", variable), measure)
            return [Product(degrees=((basis, d),)) for d in degrees]
        powers = sorted((self._quantity(base, variable), power) for base, power in variable.expression.powers)
        return [Product(tuple((q, power * d) for q, power in powers)) for d in degrees]

    def _target(self, formula: Formula, centered: bool) -> Target:
        sample = self.sample
        y = rest = finite_values(formula.response.expression, formula.response, sample)
        size = length(sample.weighted(y))
        for offset in formula.offsets:
            values = finite_values(offset.expression, offset, sample)
            rest, size = rest - values, max(size, length(sample.weighted(values)))
        if size > LARGEST:
            raise out_of_range(formula.response, "large")
        spread = spread_about_mean(y, sample)
        center = middle(rest, sample) if centered else 0.0
        return Target(formula.response, formula.offsets, center, size, spread * spread)


def coded_columns(formula: Formula, factors: dict[Variable, Factor]) -> list[list[CodedColumn]]:
    """The columns of each term. Raises FormulaError if there are too many."""
    codings = _codings(formula, factors)
    _check_width(formula, codings)
    return [
        # The first variable changes fastest.
        [_column(term, picks[::-1], factors) for picks in product(*reversed(coding))]
        for term, coding in zip(formula.terms, codings, strict=True)
    ]


def _column(term: FormulaTerm, picks: tuple[int, ...], factors: dict[Variable, Factor]) -> CodedColumn:
    names, levels = [], []
    for variable, pick in zip(term.variables, picks, strict=True):
        if factor := factors.get(variable):
            names.append(variable.label + factor.levels[pick])
            levels.append((factor, pick))
        else:
            names.append(f"{variable.label}{pick + 1}" if variable.degree > 1 else variable.label)
    return CodedColumn(":".join(names), picks, tuple(levels))


def _codings(formula: Formula, factors: dict[Variable, Factor]) -> list[list[range]]:
    """For each variable of each term, which of its columns the term uses.

    A factor goes without its first level if an earlier term holds the rest of this term. With no intercept,
    the first factor keeps every level.
    """
    codings = []
    earlier: list[set[str]] = []
    has_constant = formula.intercept
    for term in formula.terms:
        keys, coding = {v.key for v in term.variables}, []
        for variable in term.variables:
            if variable in factors:
                rest = keys - {variable.key}
                contrasts = has_constant and (not rest or any(rest <= other for other in earlier))
                coding.append(range(int(contrasts), len(factors[variable].levels)))
                has_constant = True
            else:
                coding.append(range(variable.degree))
        codings.append(coding)
        earlier.append(keys)
    return codings


def _check_width(formula: Formula, codings: list[list[range]]) -> None:
    widths = [prod(map(len, coding)) for coding in codings]
    if (width := sum(widths) + formula.intercept) > limits.DESIGN_COLUMNS:
        widest = formula.terms[widths.index(max(widths))]
        what = f"The model needs {width:,} columns" if width < 10**12 else "The model needs too many columns"
        raise too_wide(what, f"Use fewer terms. The widest is {quoted(widest.label)}.")


def out_of_range(response: Variable, how: str) -> FormulaError:
    problem = f"The values of {quoted(response.label)}, or their weights, are too {how} to square."
    return FormulaError(Code.OUT_OF_RANGE, problem, "Give them in other units.", response.span)
