"""Arithmetic as a tree of numbers, columns, parameters and operations, and how to work one out.

The parser's nodes keep what was typed and where, for messages. This tree keeps only the mathematics. It is
what a formula's variable computes, what a curve's solver fits, and what `symbolic` differentiates.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from core.base.record import Value
from core.formula.cells import Floats
from core.formula.functions import FUNCTIONS, Form, arguments, unnamed
from core.formula.syntax import Call, Chain, Group, Name, Node, Numeral, Signed, parts_of


def _compare(compare: np.ufunc, left: Floats, right: Floats) -> Floats:
    """1 or 0, and undefined where either side is."""
    return np.where(np.isnan(left) | np.isnan(right), np.nan, compare(left, right))


def _connect(deciding: bool, left: Floats, right: Floats) -> Floats:
    """As in R, one false side decides an &, and one true side an |, even if the other is missing."""
    decides_left, decides_right = (((side != 0) == deciding) & ~np.isnan(side) for side in (left, right))
    undecided = np.where(np.isnan(left) | np.isnan(right), np.nan, not deciding)
    return np.where(decides_left | decides_right, deciding, undecided)


OPERATORS = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power}
COMPARISONS = {
    "==": partial(_compare, np.equal),
    "!=": partial(_compare, np.not_equal),
    "<": partial(_compare, np.less),
    "<=": partial(_compare, np.less_equal),
    ">": partial(_compare, np.greater),
    ">=": partial(_compare, np.greater_equal),
}
CONNECTIVES = {"&": partial(_connect, False), "|": partial(_connect, True)}
# Each needs a rule in the curve solver's `units`, unless it takes a pure number.
FUNCTIONS_OF_ONE = {name: each.compute for name, each in FUNCTIONS.items() if each.slope}
FUNCTIONS_OF_TWO = {name: each.compute for name, each in FUNCTIONS.items() if each.form is Form.ACROSS}
OPERATIONS: dict[str, Callable[..., Any]] = {
    **OPERATORS,
    **COMPARISONS,
    **CONNECTIVES,
    **FUNCTIONS_OF_ONE,
    **FUNCTIONS_OF_TWO,
    # No user can call these by name.
    "negate": np.negative,
    "sign": np.sign,
    "softplus": partial(np.logaddexp, 0.0),  # log(1 + exp(x)), without the overflow.
    "pmax.na.rm": np.fmax,
    "pmin.na.rm": np.fmin,
}


class Constant(Value):
    value: float


class Measured(Value):
    """A column of the data, or some other value that each row has."""

    name: str


class Unknown(Value):
    """A parameter."""

    name: str


class Operation(Value):
    """An operator or function from OPERATIONS, with its arguments. Make one with `apply`."""

    name: str
    arguments: tuple["ExpressionTree", ...]
    # What follows is worked out once, so that no question has to walk the tree again.
    leaves: frozenset[Measured | Unknown]
    depth: int
    digest: int

    def __hash__(self) -> int:
        return self.digest


ExpressionTree = Constant | Measured | Unknown | Operation
ZERO = Constant(0.0)
ONE = Constant(1.0)


def apply(name: str, *arguments: ExpressionTree) -> Operation:
    """Builds an operation, such as apply("+", a, b), apply("exp", a) or apply("negate", a)."""
    leaves = frozenset().union(*map(leaves_of, arguments))
    return Operation(name, arguments, leaves, 1 + max(map(depth, arguments)), hash((name, arguments)))


def apply_folding(name: str, *arguments: ExpressionTree) -> ExpressionTree:
    """Like `apply`, but an operation on constants alone is worked out: constant folding."""
    values = [argument.value for argument in arguments if isinstance(argument, Constant)]
    if len(values) < len(arguments):
        return apply(name, *arguments)
    with np.errstate(all="ignore"):
        return Constant(float(OPERATIONS[name](*values)))


def leaves_of(tree: ExpressionTree) -> frozenset[Measured | Unknown]:
    if isinstance(tree, Operation):
        return tree.leaves
    return frozenset() if isinstance(tree, Constant) else frozenset([tree])


def depth(tree: ExpressionTree) -> int:
    return tree.depth if isinstance(tree, Operation) else 0


def parameters_in(tree: ExpressionTree) -> set[str]:
    return {leaf.name for leaf in leaves_of(tree) if isinstance(leaf, Unknown)}


def columns_in(tree: ExpressionTree) -> set[str]:
    return {leaf.name for leaf in leaves_of(tree) if isinstance(leaf, Measured)}


def operations_in(tree: ExpressionTree) -> Iterator[Operation]:
    """Every operation, the inner ones first."""
    if isinstance(tree, Operation):
        for argument in tree.arguments:
            yield from operations_in(argument)
        yield tree


def substitute(
    tree: ExpressionTree,
    parameters: Mapping[str, ExpressionTree],
    build: Callable[..., ExpressionTree] = apply,
) -> ExpressionTree:
    """Puts other trees in the place of some parameters. `build` makes each operation anew."""
    if isinstance(tree, Operation):
        return build(tree.name, *(substitute(argument, parameters, build) for argument in tree.arguments))
    return parameters.get(tree.name, tree) if isinstance(tree, Unknown) else tree


class TreeProgram:
    """Some trees, flattened into a list of numpy calls, for working them out many times.

    Each call writes to its own register, so a part that several trees share is worked out once.
    """

    def __init__(self, trees: Sequence[ExpressionTree]) -> None:
        self._registers: dict[ExpressionTree, int] = {}
        self._calls: list[tuple[int, Callable[..., Any], list[int]]] = []
        self._outputs = [self._register(tree) for tree in trees]
        places = self._registers.items()
        self._constants = [np.float64(t.value) if isinstance(t, Constant) else None for t in self._registers]
        self._columns = [(place, tree.name) for tree, place in places if isinstance(tree, Measured)]
        self._parameters = [(place, tree.name) for tree, place in places if isinstance(tree, Unknown)]

    def _register(self, tree: ExpressionTree) -> int:
        if tree not in self._registers:
            if isinstance(tree, Operation):
                inputs = [self._register(argument) for argument in tree.arguments]
                self._calls.append((len(self._registers), OPERATIONS[tree.name], inputs))
            self._registers[tree] = len(self._registers)
        return self._registers[tree]

    def run(self, columns: Mapping[str, Floats], parameters: Mapping[str, Any]) -> list[Floats]:
        """The value of each tree. The inputs broadcast, so one run can try many values of the parameters."""
        registers: list[Any] = self._constants.copy()
        for place, name in self._columns:
            registers[place] = columns[name]
        for place, name in self._parameters:
            registers[place] = parameters[name]
        with np.errstate(all="ignore"):
            for place, function, inputs in self._calls:
                registers[place] = function(*[registers[index] for index in inputs])
        return [registers[place] for place in self._outputs]


def evaluate(tree: ExpressionTree, columns: Mapping[str, Floats], parameters: Mapping[str, Any]) -> Floats:
    """The value of one tree. Where it is not defined, the value is NaN or infinite."""
    return TreeProgram([tree]).run(columns, parameters)[0]


def tree_of(node: Node, known: Mapping[Node, ExpressionTree]) -> ExpressionTree:
    """The tree of a curve's parsed right side.

    `known` has the parts that come from the table. Every other name is a parameter.
    """
    if node in known:
        return known[node]
    match node:
        case Numeral():
            return Constant(node.value)
        case Name():
            return Unknown(node.name)
        case Group() | Signed(sign="+"):
            return tree_of(node.inner, known)
        case Signed(sign="!"):
            return apply("==", tree_of(node.inner, known), ZERO)
        case Signed():
            inner = tree_of(node.inner, known)
            return Constant(-inner.value) if isinstance(inner, Constant) else apply("negate", inner)
        case Chain(sign="&" | "|"):  # Written as arithmetic, which the solver can reason about.
            conditions = [apply("!=", tree_of(operand, known), ZERO) for operand in parts_of(node)]
            return reduce(partial(apply, "*" if node.sign == "&" else "pmax"), conditions)
        case Chain():
            tree = tree_of(node.first, known)
            for sign, operand in node.rest:
                tree = apply(sign, tree, tree_of(operand, known))
            return tree
    assert isinstance(node, Call), "read_equation refuses anything else."
    return _called(node, known)


def _called(call: Call, known: Mapping[Node, ExpressionTree]) -> ExpressionTree:
    name = call.function
    if name in FUNCTIONS_OF_TWO:
        return reduce(partial(apply, name), [tree_of(each, known) for each in unnamed(call)])
    if len(call.arguments) == 2:  # Only log() takes a second, its base.
        top, bottom = (apply(name, tree_of(arguments(call)[key], known)) for key in ("x", "base"))
        return apply("/", top, bottom)
    x = tree_of(call.arguments[0][1], known)
    return apply(name, x) if name in OPERATIONS else x  # I() and as.numeric() change nothing.
