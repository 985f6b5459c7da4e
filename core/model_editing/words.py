"""A model in words: a formula's terms, as in "Quadratic", and a curve's name and parameters."""

import re
from collections.abc import Callable
from typing import NamedTuple

from core.fitting.curves.catalogue_entry import DoseScale
from core.fitting.curves.specification import CurveSpecification, parameter_meanings, usable_curve
from core.formula.formula import Formula
from core.formula.syntax import FormulaError, quote, without_backquotes
from core.formula.terms import FormulaTerm, Role, Variable
from core.tables.table import Table
from core.text.phrases import listed

_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


class ModelWords(NamedTuple):
    """A model's right side in words."""

    shape: str  # Such as "Quadratic" or "Michaelis–Menten". Empty if only its terms describe it.
    short_shape: str = ""  # Enough beside others that have one too.
    variable: str = ""  # What a polynomial is in, such as "log(x)".
    factor: str = ""  # What makes its groups.
    sharing: str = ""  # Such as "separate Vmax" or "parallel". Empty if it has no groups.
    terms: tuple[str, ...] = ()  # Of a formula.
    details: tuple[str, ...] = ()  # Such as "Hill = 1", "no intercept" or "offset(log(months))".


def formula_words(formula: Formula, spelled: Callable[[str], str]) -> ModelWords:
    """The right side of a formula. `spelled` puts a term's label into words."""
    details = [*([] if formula.intercept else ["no intercept"]), *(spelled(o.label) for o in formula.offsets)]
    terms = tuple(spelled(term.label) for term in formula.terms)
    return _shape(formula, spelled)._replace(terms=terms, details=tuple(details))


def term_words(label: str) -> str:
    """A term as a formula spells it, made plainer: `I(x^2):g` becomes "x² × g"."""
    parts = re.findall(r"(?:`(?:[^`\\]|\\.)*`|\"[^\"]*\"|[^:])+", label)
    return " × ".join(map(_variable_words, parts))


def degree_name(degree: int) -> str:
    return {1: "Line", 2: "Quadratic", 3: "Cubic"}.get(degree, f"Degree {degree}")


def _variable_words(label: str) -> str:
    if inside := re.fullmatch(r"I\((.*)\)", label.strip()):
        power = re.fullmatch(r"(`[^`]*`|[\w.]+)\s*\^\s*(\d+)", inside[1])
        label = power[1] + power[2].translate(_RAISED) if power else f"({inside[1]})"
    return without_backquotes(label.strip())


def _shape(formula: Formula, spelled: Callable[[str], str]) -> ModelWords:
    """The usual name of a polynomial in one number, perhaps by groups. Any other formula has no shape."""
    factors = [v for v in formula.predictors if v.role is Role.FACTOR]
    if len(factors) > 1:
        return ModelWords("")
    group = spelled(factors[0].argument or factors[0].label) if factors else ""
    plain = [term for term in formula.terms if not set(factors) & set(term.variables)]
    by_group = {frozenset(term.variables) - set(factors) for term in formula.terms if term not in plain}
    # The intercept, and then each power.
    parts = {frozenset[Variable](): "intercept"} | {
        frozenset(term.variables): "slope" if len(plain) == 1 else spelled(term.label) for term in plain
    }
    if not by_group <= parts.keys():
        return ModelWords("")
    if not plain:
        return ModelWords(f"A mean for each {group}" if group else "Constant")
    if (polynomial := _polynomial(plain)) is None:
        return ModelWords("")
    separate = [name for part, name in parts.items() if part in by_group]
    sharing = f"separate {listed(separate)}" if separate else ""
    if separate == ["intercept"] or len(separate) == len(parts):
        sharing = "parallel" if separate == ["intercept"] else "separate"
    degree, x = polynomial
    return ModelWords(degree_name(degree), variable=spelled(x), factor=group, sharing=sharing)


def _polynomial(terms: list[FormulaTerm]) -> tuple[int, str] | None:
    """The degree and the variable's label, if the terms are all its powers from the first upward."""
    if any(len(term.variables) > 1 for term in terms):
        return None
    variables = [term.variables[0] for term in terms]
    first = variables[0]
    if len(variables) == 1 and first.role in (Role.POLY, Role.RAW_POLY):
        column = first.expression.column
        return (first.degree, quote(column.name)) if column else None
    if any(v.role is not Role.NUMBER or len(v.expression.powers) > 1 for v in variables):
        return None
    by_power: dict[int, Variable] = {v.expression.powers[0][1]: v for v in variables}
    bases = {v.expression.powers[0][0].key for v in variables}
    if len(bases) > 1 or sorted(by_power) != list(range(1, len(variables) + 1)):
        return None
    return len(variables), by_power[1].label


class ParameterSetting(NamedTuple):
    """How an equation sets one parameter. With neither a group nor a fixed value, it is shared."""

    name: str
    meaning: str  # Empty outside the catalogue.
    group: str
    fixed: float | None


class CurveWords(NamedTuple):
    """All that the window says about an equation before it is fitted."""

    shape: str  # The catalogue's name for it. Empty for any other curve.
    parameters: tuple[ParameterSetting, ...]
    doses: tuple[str, DoseScale] | None = None  # For a curve of doses: their column, and what it holds.


def readable_curve(text: str, table: Table) -> CurveSpecification | None:
    """What the equation means for this table. None if it has a mistake."""
    try:
        return usable_curve(text, table)
    except FormulaError:
        return None


def curve_words(text: str, table: Table) -> CurveWords | None:
    """Puts an equation into words. None if it cannot be read."""
    if (curve := readable_curve(text, table)) is None:
        return None
    known, settings = curve.recognized, []
    for each in curve.parameters:
        meaning = parameter_meanings(known)[each.name] if known else ""
        group = each.group.name if each.group and each.fixed is None else ""
        settings.append(ParameterSetting(each.name, meaning, group, each.fixed))
    if known is None:
        return CurveWords("", tuple(settings))
    settings.sort(key=lambda each: known.entry.parameters.index(known.meanings[each.name]))
    doses = (known.predictor.name, known.entry.scale) if known.entry.is_of_dose else None
    return CurveWords(known.entry.name, tuple(settings), doses)
