"""Every function that a formula can call, declared once for reading, computing, completing and messages."""

from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from core.base.findings import Code
from core.base.record import Value
from core.formula.cells import Floats
from core.formula.syntax import Call, FormulaError, Name, Node, ungrouped
from core.text.phrases import listed, quoted

ANY_NUMBER = "..."  # As in R, the parameter that takes every argument without a keyword.


class Form(Enum):
    """What a function does with its arguments."""

    AS_IS = auto()  # Nothing: it only marks them as arithmetic.
    EACH_ROW = auto()  # One value a row, from that row's value.
    ACROSS = auto()  # One value a row, from that row's values in several arguments.
    SUMMARY = auto()  # One value for the whole table.
    SCALE = auto()  # One value a row, from that row's value and from summaries.
    TERM = auto()  # It makes a term, and has no value.


class Function(Value):
    """A function that a formula may call: its arguments, and how to compute and differentiate it."""

    form: Form
    compute: Callable[..., Any] = np.positive
    slope: str = ""  # For a function of each row's x: its derivative, in the language of formulas.
    parameters: tuple[str, ...] = ("x",)  # In R's order. The first is required.
    keywords: tuple[str, ...] = ()  # Parameters that must be given by name.
    domain: str = ""  # The values that it has an answer for, if not all.
    other_names: tuple[str, ...] = ()  # What other programs call this very function.


def _spacing(values: Floats) -> float:
    """The median gap between neighboring different values."""
    gaps = np.diff(np.unique(values))
    return float(np.median(gaps)) if len(gaps) else 0.0


_each_row = partial(Function, Form.EACH_ROW)
_summary = partial(Function, Form.SUMMARY, keywords=("na.rm",))
_across = partial(Function, Form.ACROSS, parameters=(ANY_NUMBER,), keywords=("na.rm",))

FUNCTIONS: dict[str, Function] = {
    "I": Function(Form.AS_IS),
    "log": _each_row(np.log, "1 / x", ("x", "base"), domain="above 0", other_names=("ln",)),
    "log2": _each_row(np.log2, "1 / log(2) / x", domain="above 0"),
    "log10": _each_row(np.log10, "1 / log(10) / x", domain="above 0", other_names=("lg",)),
    "log1p": _each_row(np.log1p, "1 / (1 + x)", domain="above −1"),
    "exp": _each_row(np.exp, "exp(x)"),
    "expm1": _each_row(np.expm1, "exp(x)"),
    "sqrt": _each_row(np.sqrt, "0.5 / sqrt(x)", domain="of 0 or above"),
    "abs": _each_row(np.abs, "sign(x)", other_names=("absolute", "fabs")),
    "sin": _each_row(np.sin, "cos(x)"),
    "cos": _each_row(np.cos, "-sin(x)"),
    "tan": _each_row(np.tan, "1 / cos(x)^2", other_names=("tg",)),
    "asin": _each_row(np.arcsin, "1 / sqrt(1 - x^2)", domain="from −1 to 1", other_names=("arcsin",)),
    "acos": _each_row(np.arccos, "-1 / sqrt(1 - x^2)", domain="from −1 to 1", other_names=("arccos",)),
    "atan": _each_row(np.arctan, "1 / (1 + x^2)", other_names=("arctan",)),
    "sinh": _each_row(np.sinh, "cosh(x)"),
    "cosh": _each_row(np.cosh, "sinh(x)"),
    "tanh": _each_row(np.tanh, "1 / cosh(x)^2"),
    "asinh": _each_row(np.arcsinh, "1 / sqrt(x^2 + 1)", other_names=("arcsinh", "arsinh")),
    "acosh": _each_row(
        np.arccosh, "1 / sqrt(x^2 - 1)", domain="of 1 or above", other_names=("arccosh", "arcosh")
    ),
    "atanh": _each_row(
        np.arctanh, "1 / (1 - x^2)", domain="between −1 and 1", other_names=("arctanh", "artanh")
    ),
    "as.numeric": _each_row(),  # It changes no value.
    # These two keep a NaN, so that a value which is not defined cannot pass for a fit.
    "pmax": _across(np.maximum, other_names=("maximum",)),
    "pmin": _across(np.minimum, other_names=("minimum",)),
    "mean": _summary(np.mean, other_names=("average",)),
    "median": _summary(np.median),
    "sd": _summary(partial(np.std, ddof=1), other_names=("stdev",)),
    "spacing": _summary(_spacing),
    "min": _summary(np.min, parameters=(ANY_NUMBER,)),
    "max": _summary(np.max, parameters=(ANY_NUMBER,)),
    "scale": Function(Form.SCALE, parameters=("x", "center", "scale")),
    "poly": Function(Form.TERM, parameters=("x", "degree", "raw")),
    "factor": Function(Form.TERM, other_names=("C",)),
    "as.factor": Function(Form.TERM),
    "relevel": Function(Form.TERM, parameters=("x", "ref")),
    "offset": Function(Form.TERM),
}
_TRUTH = {"TRUE": True, "T": True, "FALSE": False, "F": False}
PYTHON_MODULES = ("np", "numpy", "math")


class Shorthand(NamedTuple):
    """A function that only stands for some arithmetic, which the parser puts in its place."""

    parameters: str  # In order, with spaces between.
    arithmetic: str

    def arguments(self, call: Call) -> dict[str, Node]:
        """By parameter. Raises FormulaError unless each is given once."""
        function = Function(Form.AS_IS, parameters=tuple(self.parameters.split()))
        given = _matched(call, function)
        if len(given) < len(function.parameters):
            raise _wrong_arguments(call, function)
        return given


_POWER = Shorthand("x y", "I(x^y)")
PYTHON_POWERS = {"pow": _POWER} | {
    f"{module}.{name}": shorthand
    for module in PYTHON_MODULES
    for name, shorthand in (
        ("pow", _POWER),
        ("power", _POWER),
        ("square", Shorthand("x", "I(x^2)")),
        ("exp2", Shorthand("x", "I(2^x)")),
    )
}
# Those of R's package stats, with R's names for their arguments.
SELF_STARTING = {
    "SSasymp": Shorthand("input Asym R0 lrc", "Asym + (R0 - Asym) * exp(-exp(lrc) * input)"),
    "SSasympOff": Shorthand("input Asym lrc c0", "Asym * (1 - exp(-exp(lrc) * (input - c0)))"),
    "SSasympOrig": Shorthand("input Asym lrc", "Asym * (1 - exp(-exp(lrc) * input))"),
    "SSbiexp": Shorthand(
        "input A1 lrc1 A2 lrc2", "A1 * exp(-exp(lrc1) * input) + A2 * exp(-exp(lrc2) * input)"
    ),
    # Its two rates can change places. The one written first gets the larger value, which R gives to lKa.
    "SSfol": Shorthand(
        "Dose input lKe lKa lCl",
        "Dose * exp(lKa + lKe - lCl) * (exp(-exp(lKe) * input) - exp(-exp(lKa) * input))"
        " / (exp(lKa) - exp(lKe))",
    ),
    "SSfpl": Shorthand("input A B xmid scal", "A + (B - A) / (1 + exp((xmid - input) / scal))"),
    "SSgompertz": Shorthand("x Asym b2 b3", "Asym * exp(-b2 * b3^x)"),
    "SSlogis": Shorthand("input Asym xmid scal", "Asym / (1 + exp((xmid - input) / scal))"),
    "SSmicmen": Shorthand("input Vm K", "Vm * input / (K + input)"),
    "SSweibull": Shorthand("x Asym Drop lrc pwr", "Asym - Drop * exp(-exp(lrc) * x^pwr)"),
}


def without_module(typed: str) -> str:
    """The name here for a function of numpy or math, such as exp for np.exp. Any other stays as typed."""
    module, _, name = typed.partition(".")
    if module not in PYTHON_MODULES:
        return typed
    known = (own for own, function in FUNCTIONS.items() if name in (own, *function.other_names))
    return next(known, typed)


def function_of(call: Call) -> Function:
    """Looks up the function that a call names. Raises FormulaError if there is none."""
    name = call.function
    if name in FUNCTIONS:
        return FUNCTIONS[name]
    problem = f"A formula has no function named {quoted(name)}."
    remedy = likely_spelling(name) or f"The functions are {listed(FUNCTIONS, most=len(FUNCTIONS))}."
    raise FormulaError(Code.UNKNOWN_FUNCTION, problem, remedy, call.name_span)


def likely_spelling(typed: str) -> str | None:
    """A sentence on the function that was surely meant, if there is one.

    A name that is merely similar is never offered: logit is not log, and sign is not sin.
    """
    if typed.startswith("SS"):
        return f"A curve can use these of R's self-starting functions: {listed(SELF_STARTING, most=10)}."
    typed = typed if typed.lower().startswith("as.") else typed.rpartition(".")[2]  # As in sympy.exp.
    letters = sorted(typed.lower())
    if typed.lower() == "log":  # A spreadsheet's LOG has base 10.
        return "Write log() for the natural logarithm, or log10() for base 10."
    for name, function in FUNCTIONS.items():
        if letters == sorted(name.lower()) or {typed, typed.lower()}.intersection(function.other_names):
            return f"Did you mean {name}()?"
    return None


def arguments(call: Call) -> dict[str, Node]:
    """A call's arguments by parameter, apart from those that `...` takes. Raises FormulaError."""
    return _matched(call, function_of(call))


def _matched(call: Call, function: Function) -> dict[str, Node]:
    parameters = function.parameters
    given = {key: node for key, node in call.arguments if key in (*parameters, *function.keywords)}
    if ANY_NUMBER in parameters:
        fits = bool(unnamed(call)) and len(given) + len(unnamed(call)) == len(call.arguments)
    else:
        given |= dict(zip([p for p in parameters if p not in given], unnamed(call), strict=False))
        fits = parameters[0] in given and len(given) == len(call.arguments)
    if not fits or ANY_NUMBER in given:
        raise _wrong_arguments(call, function)
    return given


def unnamed(call: Call) -> list[Node]:
    """The arguments that are given by position."""
    return [node for keyword, node in call.arguments if not keyword]


def truth(node: Node) -> bool | None:
    """What TRUE, T, FALSE or F stands for; None for anything else."""
    node = ungrouped(node)
    return _TRUTH.get(node.name) if isinstance(node, Name) else None


def is_on(call: Call, parameter: str) -> bool:
    """A switch that is off unless it is given. Raises FormulaError if it is neither TRUE nor FALSE."""
    node = arguments(call).get(parameter)
    if node is None:
        return False
    if (value := truth(node)) is None:
        problem = f"In {call.function}(), {parameter} must be TRUE or FALSE."
        raise FormulaError(Code.SYNTAX, problem, f"Write {parameter} = TRUE, or leave it out.", call.span)
    return value


def _wrong_arguments(call: Call, function: Function) -> FormulaError:
    known = (*function.parameters, *function.keywords)
    unknown = [keyword for keyword, _ in call.arguments if keyword and keyword not in known]
    what = f"the argument {quoted(unknown[0])}" if unknown else "these arguments"
    shown = ["x, y" if parameter == ANY_NUMBER else parameter for parameter in function.parameters]
    shown += [f"{keyword} = TRUE" for keyword in function.keywords]
    remedy = f"Write it as {call.function}({', '.join(shown)}), with a point in any decimal number."
    if len(call.arguments) == 1 and call.function == "I":
        remedy = 'To compare, double the = sign, as in I(g == "a").'
    return FormulaError(Code.SYNTAX, f"{call.function}() cannot take {what}.", remedy, call.span)
