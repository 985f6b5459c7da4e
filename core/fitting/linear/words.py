"""Writes a linear model for people: its terms, the labels of its coefficients, and its equation."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np

from core.base.findings import Code, Finding, Severity
from core.base.record import Keyed
from core.fitting.fit import Term
from core.fitting.linear.design import CodedColumn, Design, coded_columns
from core.fitting.linear.products import Product
from core.fitting.linear.variables import Factor, Polynomials
from core.fitting.protocols import MOST_GROUP_EQUATIONS, Coefficient, FittedEquation
from core.fitting.rows import Sample
from core.formula.cells import Cells, Floats, Indices
from core.formula.expressions import Expression
from core.formula.syntax import NAME, quote_text, without_backquotes
from core.formula.terms import Role, Variable
from core.text.digits import without_round_off, written_number
from core.text.phrases import clipped, listed

ALIASED_REMARK = "It is aliased: here it adds nothing to the other terms."
_SIMPLE = re.compile(rf"(?:{NAME.pattern}|`[^`]*`)(?:\s*\^\s*[0-9]+)?")

# A printed equation may miss a fitted value by the smaller of two amounts.
_SHARE_OF_SCATTER = 0.05  # This adds at most 0.25% to the RSS.
_SHARE_OF_SIZE = 0.002  # Of the largest fitted value, so that about three digits are right.
_SPECK = 1e-9  # Of the scatter. Where the fit is 0 in every row, round-off is all that is left.
_ALL_DIGITS = 17  # Of a float.
_ROWS_CHECKED = 2_000


class _Multiplier(Keyed):
    """Something that a coefficient is multiplied by, such as x^2."""

    text: str
    values: Callable[[Cells], Floats]

    def identity(self) -> object:
        return self.text


# A sum of products. Each key lists the things that are multiplied, and its value is their coefficient.
_Sum = dict[tuple[_Multiplier, ...], float]


def counted_terms(design: Design, aliased_columns: Collection[int]) -> tuple[Term, ...]:
    """The intercept and each term, as step 2 itemizes them."""
    aliased = set(aliased_columns)
    terms = [Term("Intercept", 1)] if design.formula.intercept else []
    for term in design.terms:
        lost = len(aliased.intersection(term.columns))
        terms.append(Term(without_backquotes(term.label), len(term.columns) - lost, lost))
    return tuple(terms)


def aliased_notes(design: Design, aliased_columns: Collection[int]) -> list[Finding]:
    """A note that names the aliased terms, if there are any."""
    if not aliased_columns:
        return []
    aliased, named = set(aliased_columns), []
    for term in design.terms:
        lost = [clipped(design.names[i], 60) for i in term.columns if i in aliased]
        if len(lost) == len(term.columns):
            named.append(clipped(without_backquotes(term.label), 80))
        elif lost:
            named.append(f"part of {clipped(term.label, 80)} ({listed(lost, most=4)})")
    one = len(named) == 1
    problem = (
        f"{listed(named)} {'is' if one else 'are'} aliased: here {'it adds' if one else 'they add'} "
        f"nothing to the other terms. "
        f"So p counts {len(design.columns) - len(aliased):,} of the {len(design.columns):,} columns."
    )
    remedy = "A column that repeats others, or a mix of levels that never occurs, costs no parameter."
    return [Finding(Code.ALIASED, Severity.NOTE, problem, remedy)]


def coefficient_labels(design: Design) -> list[str]:
    """Such as "Intercept", "conc" and "conc × state: treated vs control", in the order of `design.names`."""
    labels = ["Intercept"] if design.formula.intercept else []
    factors = _factors(design)
    columns = list(_columns(design))
    # Where a term has no column for a factor's first level, that level is the baseline of the others.
    with_every_level = {
        (variables, variable)
        for variables, column in columns
        for variable, pick in zip(variables, column.picks, strict=True)
        if pick == 0
    }
    for variables, column in columns:
        parts = []
        for variable, pick in zip(variables, column.picks, strict=True):
            if variable in factors:
                levels = factors[variable].levels
                against = "" if (variables, variable) in with_every_level else f" vs {levels[0]}"
                parts.append(f"{_subject(variable).replace('`', '')}: {levels[pick]}{against}")
            elif variable.degree > 1:
                parts.append(f"{variable.name}, degree {pick + 1}")
            else:
                parts.append(_as_multiplier(variable.name))
        labels.append(" × ".join(parts))
    return labels


def enough_digits(
    least: int, fitted: Floats, scatter: Floats | float, rounded_to: Callable[[int], Floats]
) -> int | None:
    """The fewest digits with which an equation gives its fit's values. None if no number of digits does.

    `rounded_to` computes the equation for the rows of `fitted`, and `scatter` is the SD of their responses.
    """
    finite = np.isfinite(fitted)  # A parameter that runs away can overflow, however it is rounded.
    size = np.abs(fitted[finite]).max(initial=0)
    allowed = np.clip(_SHARE_OF_SIZE * size, _SPECK * scatter, _SHARE_OF_SCATTER * scatter)
    with np.errstate(all="ignore"):
        for digits in range(least, _ALL_DIGITS + 1):
            if (np.abs(rounded_to(digits) - fitted) <= allowed)[finite].all():
                return digits
    return None


def rows_to_check(sample: Sample) -> Indices:
    """The positions at which to check an equation. Rounding is much the same in similar rows."""
    if sample.n <= _ROWS_CHECKED:
        return np.arange(sample.n)
    return np.unique(np.random.default_rng(0).integers(sample.n, size=_ROWS_CHECKED))


class FittedRows(NamedTuple):
    """What an equation has to give at some of the fit's rows."""

    cells: Cells
    means: Floats
    scatter: Floats | float  # The SD of each row's response.
    mean_of: Callable[[Floats], Floats] = np.positive  # From the right side: the inverse of the link.


def linear_equations(
    design: Design, coefficients: Sequence[Coefficient], digits: int | None, left_side: str, rows: FittedRows
) -> tuple[FittedEquation, ...]:
    """One for each level if the model has one factor with few levels, and otherwise one for all rows.

    `digits` is the least that a number gets. There are none if even all the digits do not give the fit.
    """
    estimates = [c.estimate or 0.0 for c in coefficients]  # An aliased column adds nothing.
    if digits is not None:
        errors = (c.standard_error or 0 for c in coefficients)
        estimates = [float(without_round_off(*pair)) for pair in zip(estimates, errors, strict=True)]
    factors, offsets = list(_factors(design).values()), design.formula.offsets
    groups: dict[str, int | None] = {"": None}
    codes = np.zeros(rows.cells.count, np.intp)  # Which equation each row has.
    if len(factors) == 1 and len(factors[0].levels) <= MOST_GROUP_EQUATIONS:
        groups = {name: level for level, name in enumerate(factors[0].levels)}
        codes = factors[0].codes(rows.cells)
    sums = [_collected(design, estimates, level) for level in groups.values()]

    def rounded_to(digits: int) -> Floats:
        sides = np.array([_computed(total, digits, rows.cells) for total in sums])
        own = sides[codes, np.arange(len(codes))]
        return rows.mean_of(sum((offset.expression.values(rows.cells) for offset in offsets), own))

    if digits is not None and (digits := enough_digits(digits, rows.means, rows.scatter, rounded_to)) is None:
        return ()
    added = "".join(f" + {offset.label.removeprefix('offset')}" for offset in offsets)
    return tuple(
        FittedEquation(name, f"{left_side} = {_written(total, digits)}{added}")
        for name, total in zip(groups, sums, strict=True)
    )


def _factors(design: Design) -> dict[Variable, Factor]:
    return {variable: factor for term in design.terms for variable, factor in term.factors.items()}


def _columns(design: Design) -> Iterator[tuple[tuple[Variable, ...], CodedColumn]]:
    """Each column after the intercept, with the variables of its term."""
    for term, columns in zip(design.terms, coded_columns(design.formula, _factors(design)), strict=True):
        for column in columns:
            yield term.spelled, column


def _collected(design: Design, estimates: Sequence[float], level: int | None) -> _Sum:
    """The right side with like terms added up, at one level of the only factor, or else for all rows."""
    total: _Sum = defaultdict(float)
    if design.formula.intercept:
        total[()] = estimates[0]
    factors = _factors(design)
    for index, (variables, column) in enumerate(_columns(design), design.formula.intercept):
        parts = [
            _multiplier(variable, pick, factors.get(variable), design.columns[index], level)
            for variable, pick in zip(variables, column.picks, strict=True)
        ]
        for picked in product(*(part.items() for part in parts)):
            multiplied = tuple(each for multipliers, _ in picked for each in multipliers)
            total[multiplied] += estimates[index] * prod(times for _, times in picked)
    return total


def _multiplier(
    variable: Variable, pick: int, factor: Factor | None, column: Product, level: int | None
) -> _Sum:
    """What one variable contributes to a column."""
    if factor and level is not None:
        return {(): 1.0} if pick == level else {}
    if factor:
        name = factor.levels[pick] if variable.expression.logical else quote_text(factor.levels[pick])
        text = f"({_subject(variable)} == {name})"
        return {(_Multiplier(text, lambda cells: factor.codes(cells) == pick),): 1.0}
    if variable.role is Role.RAW_POLY:
        return {_power(variable.expression, pick + 1): 1.0}
    if variable.role is Role.POLY:
        key = f"{variable.expression.key}, {variable.degree}"
        basis = next(basis for basis, _ in column.degrees if basis.key == key)
        by_power = enumerate(_in_powers(basis, pick + 1))
        return {_power(variable.expression, power): times for power, times in by_power}
    return {(_Multiplier(_as_multiplier(variable.label), variable.expression.values),): 1.0}


def _in_powers(basis: Polynomials, degree: int) -> list[float]:
    """An orthogonal polynomial's coefficients for 1, x, x² and so on."""
    x = np.polynomial.Polynomial([-basis.x.center, 2.0**-basis.x.exponent])
    return [float(times) for times in basis.at(x, 0 * x, degree)[-1].coef]


def _power(base: Expression, power: int) -> tuple[_Multiplier, ...]:
    text = f"({base.key})" if base.key.startswith("-") else base.key
    text = text if power == 1 else f"{text}^{power}"
    return (_Multiplier(text, lambda cells: base.values(cells) ** power),) if power else ()


def _subject(variable: Variable) -> str:
    """What a factor's levels are the values of."""
    return variable.argument or _as_multiplier(variable.label)


def _as_multiplier(label: str) -> str:
    """Without its I(), and in parentheses if it needs them."""
    if not label.startswith("I("):
        return label
    inner = label[2:-1].strip()
    return inner if _SIMPLE.fullmatch(inner) else f"({inner})"


def _computed(total: _Sum, digits: int, cells: Cells) -> Floats:
    """What `_written` gives on a calculator."""
    result = np.zeros(cells.count)
    for by, value in total.items():
        result += prod((each.values(cells) for each in by), start=float(written_number(value, digits)))
    return result


def _written(total: _Sum, digits: int | None) -> str:
    pieces = [
        ("- " if value < 0 else "+ ")
        + " * ".join([written_number(abs(value), digits), *(m.text for m in by)])
        for by, value in total.items()
        if value
    ]
    text = " ".join(pieces) or "0"
    return f"-{text[2:]}" if text.startswith("-") else text.removeprefix("+ ")
