"""A curve's equation, checked against a table, recognized if it is in the catalogue, and ready to fit."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from core.base import limits
from core.base.cache import Memory
from core.base.findings import Code, Finding, Severity
from core.base.record import Value
from core.fitting.curves.catalogue import CATALOGUE
from core.fitting.curves.catalogue_entry import (
    CatalogueEntry,
    DoseScale,
    ParameterMeaning,
    filled_in,
    likely_scale_in,
    on_scale,
)
from core.formula.cells import Cells, Floats
from core.formula.column_checks import require_numbers
from core.formula.equation import Equation, read_equation, response_on_the_right, slips_in
from core.formula.expressions import Expression
from core.formula.formula import names_in
from core.formula.parameters import EquationParameter
from core.formula.parser import parse_side
from core.formula.syntax import Node, quote
from core.formula.terms import Variable
from core.formula.tree import (
    Constant,
    ExpressionTree,
    Measured,
    Operation,
    Unknown,
    evaluate,
    substitute,
    tree_of,
)
from core.tables.table import Column, Table
from core.text.phrases import quoted

_EITHER_ORDER = ("+", "*", "pmax", "pmin")
_X = Measured("x")
_FORMS = tuple(dict.fromkeys(on_scale(entry, scale) for scale in DoseScale for entry in CATALOGUE))

# What each leaf of an entry's tree stands for in an equation.
_Pairing = dict[ExpressionTree, ExpressionTree]


class Origin(NamedTuple):
    """The value that one of a curve's inputs is counted from."""

    key: str
    value: float


class RecognizedCurve(NamedTuple):
    """An equation that turned out to be one of the catalogue's, whatever it calls its parameters."""

    entry: CatalogueEntry  # In its form for the scale of the doses.
    predictor: Column  # Its x.
    meanings: Mapping[str, ParameterMeaning]  # By each parameter's name in the equation.


class CurveSpecification(Value, eq=False):
    """What a curve's equation means for one table, before anything is fitted."""

    equation: Equation
    tree: ExpressionTree
    inputs: Mapping[str, Expression]  # What each of the tree's columns reads.
    recognized: RecognizedCurve | None  # If it is one of the catalogue's curves.
    cautions: tuple[Finding, ...]
    origin: Origin | None = None  # Set by the fit, where an input lies too far from 0.

    @property
    def response(self) -> Variable:
        return self.equation.response

    @property
    def parameters(self) -> tuple[EquationParameter, ...]:
        return self.equation.parameters

    @property
    def predictor_columns(self) -> tuple[Column, ...]:
        return self.equation.predictor_columns

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        return tuple(dict.fromkeys([*self.response.expression.columns, *self.predictor_columns]))

    @cached_property
    def needs(self) -> tuple[Column, ...]:
        parts = (self.response.expression, *self.inputs.values())
        return tuple(
            dict.fromkeys([*(column for part in parts for column in part.needs), *self.equation.groups])
        )

    @property
    def factor_columns(self) -> tuple[Column, ...]:
        return tuple(self.equation.groups)


def usable_curve(text: str, table: Table) -> CurveSpecification:
    """Reads a curve for this table, and remembers it. Raises FormulaError at the first mistake."""
    curves = table.memory.recall(CurveSpecification, lambda: Memory(4 * limits.CANDIDATES))
    return curves.recall(text, lambda: _specified(text, table))


def _specified(text: str, table: Table) -> CurveSpecification:
    names = names_in(table)
    equation = read_equation(text, names)
    for column in equation.response.expression.numeric:
        require_numbers(column, table, "the response", equation.response.span)
    leaves: dict[Node, ExpressionTree] = {}
    inputs = {}
    for node, part in equation.known.items():
        for column in part.numeric:
            as_groups = f" For one value in each group, write a parameter as in A[{part.key}]."
            require_numbers(column, table, "a curve", node.span, as_groups if column.numbers is None else "")
        if part.columns:
            inputs[part.key], leaves[node] = part, Measured(part.key)
        else:
            leaves[node] = Constant(float(part.values(Cells(np.arange(1)))))
    tree = tree_of(equation.right, leaves)
    recognized = _recognize(tree, equation.parameters, inputs)
    # The catalogue's own names, such as A beside a column a, are no slips.
    remarks = _about_log_doses(recognized, table) if recognized else slips_in(equation, names)
    return CurveSpecification(
        equation, tree, inputs, recognized, (*remarks, *response_on_the_right(equation))
    )


@cache
def tree_in_x(equation: str) -> ExpressionTree:
    """The tree of a right side from the catalogue."""
    return substitute(tree_of(parse_side(equation, lambda name: True), {}), {"x": _X})


def example_shape(entry: CatalogueEntry, points: int = 60) -> Floats:
    """The curve's heights for a small picture, at even steps of x, or of log x for a dose."""
    low, high = entry.example_x
    x = np.geomspace(low, high, points) if entry.example_log_x else np.linspace(low, high, points)
    return evaluate(tree_in_x(entry.equation), {"x": x}, {p.name: p.example for p in entry.parameters})


def _recognize(
    tree: ExpressionTree, parameters: Sequence[EquationParameter], inputs: Mapping[str, Expression]
) -> RecognizedCurve | None:
    """`inputs` has what each of the tree's columns reads. Groups and fixed values make no difference."""
    column = next(iter(inputs.values())).column if len(inputs) == 1 else None
    if column is None:
        return None
    by_name = {parameter.name: parameter for parameter in parameters}
    for entry in _FORMS:
        for pairing in _pairings(tree_in_x(entry.equation), tree, {}):
            leaves = [(pairing[Unknown(meaning.name)], meaning) for meaning in entry.parameters]
            meanings = {leaf.name: meaning for leaf, meaning in leaves if isinstance(leaf, Unknown)}
            if all(_keeps_its_meaning(by_name[name], m) for name, m in meanings.items()):
                return RecognizedCurve(entry, column, meanings)
    return None


def _keeps_its_meaning(parameter: EquationParameter, meaning: ParameterMeaning) -> bool:
    """If a rate may be negative, a decay may be a growth, and nothing in the entry would be true of it."""
    return not meaning.positive or (parameter.lower if parameter.fixed is None else parameter.fixed) >= 0


def _pairings(pattern: ExpressionTree, tree: ExpressionTree, so_far: _Pairing) -> Iterator[_Pairing]:
    """The ways in which the tree is the pattern under other names."""
    if isinstance(pattern, Unknown | Measured):
        if so_far.get(pattern) == tree:
            yield so_far
        elif type(tree) is type(pattern) and pattern not in so_far and tree not in so_far.values():
            yield so_far | {pattern: tree}
    elif not isinstance(pattern, Operation):
        if pattern == tree:
            yield so_far
    elif isinstance(tree, Operation) and tree.name == pattern.name:
        yield from _pairings_of_all(pattern.arguments, tree.arguments, so_far)
        if tree.name in _EITHER_ORDER:
            yield from _pairings_of_all(pattern.arguments, tree.arguments[::-1], so_far)


def _pairings_of_all(
    patterns: Sequence[ExpressionTree], trees: Sequence[ExpressionTree], so_far: _Pairing
) -> Iterator[_Pairing]:
    if not patterns:
        yield so_far
        return
    for pairing in _pairings(patterns[0], trees[0], so_far):
        yield from _pairings_of_all(patterns[1:], trees[1:], pairing)


def curve_sentence(known: RecognizedCurve) -> str:
    """Its name, and what its shape is like."""
    return f"{known.entry.name}. {_for_column(known.entry.sentence, known)}"


def parameter_meanings(known: RecognizedCurve) -> dict[str, str]:
    """By each parameter's name in the equation."""
    return {name: _for_column(each.meaning, known) for name, each in known.meanings.items()}


def _about_log_doses(known: RecognizedCurve, table: Table) -> list[Finding]:
    """A note if the curve takes its x as a logarithm, or a caution if it perhaps should."""
    if not known.entry.is_of_dose:
        return []
    name, used = known.predictor.name, known.entry.scale
    scale = likely_scale_in(table, name) if used is DoseScale.DOSE else used
    if scale is DoseScale.DOSE:
        return []
    if scale is used:
        problem = f"{quoted(name)} is taken as {scale.words}. The parameters are on the scale of the dose."
        return [Finding(Code.LOG_DOSE, Severity.NOTE, problem)]
    problem = f"{quoted(name)} looks like {scale.words}, but this curve takes it as the dose itself."
    remedy = (
        f"If it is a logarithm, choose {scale.words} for this curve on the Fits tab, "
        f"or write ({filled_in(scale.dose, {'x': quote(name)})}) in its place."
    )
    return [Finding(Code.LOG_DOSE, Severity.CAUTION, problem, remedy)]


def _for_column(words: str, known: RecognizedCurve) -> str:
    return filled_in(words, {"x": known.predictor.name})
