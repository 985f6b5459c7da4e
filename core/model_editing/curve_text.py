"""Every edit of a curve: how each parameter is set, its rivals, and its form for another x or table.

Each rewrites only some places in the equation, so the rest stays as it was typed.
"""

import math
from collections.abc import Iterator, Mapping, Sequence, Set
from functools import partial

from core.base.findings import InputError
from core.fitting.curves.catalogue import plain_form, usual_rivals
from core.fitting.curves.catalogue_entry import (
    OTHER_PLATEAU,
    CatalogueEntry,
    CurveFamily,
    DoseScale,
    curve_for_table,
    falls,
    filled_in,
    likely_scale_in,
    on_scale,
)
from core.fitting.curves.specification import CurveSpecification, usable_curve
from core.formula.editing import names_absent_column, names_mentioned, with_column_swapped, with_letters
from core.formula.equation import Equation, read_equation
from core.formula.formula import names_in
from core.formula.lm_call import sides, without_call
from core.formula.names import Names
from core.formula.parameters import condition_subject, condition_value, parameter_mentions
from core.formula.parser import Condition, parse_side
from core.formula.syntax import (
    FormulaError,
    Name,
    Numeral,
    Signed,
    quote,
    replaced,
    spelling,
    without_backquotes,
)
from core.model_editing.model_text import ModelText, Variations, ways_to_share
from core.model_editing.roles import Roles
from core.model_editing.words import ModelWords, ParameterSetting, curve_words, readable_curve
from core.tables.table import Table
from core.text.digits import written_number
from core.text.numbers import NumberError, read_number
from core.text.phrases import listed, quoted, unique_name
from core.worksheet.candidates import CurveCandidate, DataCandidate
from core.worksheet.edits import with_formula
from core.worksheet.inputs import Worksheet

_WRITTEN_TO = 1e-8  # Older worksheets hold a bound from the table to nine digits.


class CurveText(ModelText):
    unfinished_name = "New curve"
    suits_log_response = False

    def words(self, letters: Mapping[str, str]) -> ModelWords | None:
        curve, words = readable_curve(self.text, self.table), curve_words(self.text, self.table)
        if curve is None or words is None:
            return None
        # The groups are told apart from the shape, so each Vmax[state] loses its brackets.
        right, bare = curve.equation.right, {m.span: p.name for p in curve.parameters for m in p.mentions}
        typed = with_letters(replaced(self.text[: right.span[1]], bare)[right.span[0] :], self.table, letters)
        settings = words.parameters
        fixed = (f"{s.name} = {written_number(s.fixed, 6)}" for s in settings if s.fixed is not None)
        return ModelWords(
            words.shape or without_backquotes(typed),
            curve.recognized.entry.short_name if curve.recognized else "",
            factor=listed(dict.fromkeys(letters.get(s.group, s.group) for s in settings if s.group)),
            sharing=_sharing(settings),
            details=tuple(fixed),
        )

    def variations(self, roles: Roles) -> Iterator[Variations]:
        if (curve := readable_curve(self.text, self.table)) is None:
            return
        if (known := curve.recognized) and known.entry.family is not CurveFamily.OTHER:
            entries = usual_rivals(known.entry)
            texts = [_in_the_manner_of(curve, entry, self.table, known.predictor.name) for entry in entries]
            names = listed(entry.short_name or entry.name for entry in entries)
            yield Variations(f"Related curves: {names}", texts, are_shapes=True)
        if roles.group:
            free = [parameter.name for parameter in curve.parameters if parameter.fixed is None]
            yield from ways_to_share(free, partial(self._separate_by, roles.group, free))

    def with_response(self, old: str, new: str) -> str:
        return with_column_swapped(self.text, self.table, old, new)

    def dose_scale(self, column: str) -> DoseScale | None:
        words = curve_words(self.text, self.table)
        return words.doses[1] if words and words.doses and words.doses[0] == column else None

    def with_dose_scale(self, scale: DoseScale) -> str:
        return _for_dose_scale(usable_curve(self.text, self.table), scale)

    def for_predictor(self, name: str) -> str:
        curve = readable_curve(self.text, self.table)
        if curve is None or curve.recognized is None:
            return self.text
        if curve.recognized.entry.is_of_dose:
            return _for_dose_scale(curve, likely_scale_in(self.table, name))
        return _with_bounds_in_x(curve, self.table, every=True)[0]

    def for_table(self, new: Table) -> tuple[str, str]:
        """A scale that the user has chosen stays, unless the new column suggests another than the old one."""
        curve = readable_curve(self.text, self.table)
        if curve is None or (known := curve.recognized) is None:
            return self.text, ""
        name, column = known.entry.name, new.column_named(known.predictor.name)
        if column is None or column.numbers is None:
            return self.text, ""
        if known.entry.is_of_dose:
            scale = likely_scale_in(new, column.name)
            if scale in (known.entry.scale, likely_scale_in(self.table, column.name)):
                return self.text, ""
            return _for_dose_scale(curve, scale), f"{quoted(column.name)} is now taken as {scale.words}."
        text, kept = _with_bounds_in_x(curve, self.table, every=False)
        if kept:
            return text, f"{name} still has {listed(kept)}. Check that this suits the new table."
        return text, f"The bounds of {name} now follow {quoted(column.name)}." if text != self.text else ""

    def apart_from(self, columns: Set[str]) -> tuple[str, dict[str, str]]:
        names = names_in(self.table)
        try:
            equation = read_equation(self.text, names)
        except FormulaError:
            # It had no fit to keep, and the new table may be the one that it was written for.
            return self.text, {}
        own = [parameter.name for parameter in equation.parameters]
        new_names: dict[str, str] = {}
        for old in (name for name in own if name in columns):
            new_names[old] = unique_name(old, {*columns, *own, *new_names.values()})
        return _renamed(equation, names, new_names), new_names

    def lacks_columns(self, gone: Set[str]) -> bool:
        """Reading the equation would not tell: a column that is gone would turn into a parameter."""
        response, right = sides(self.text)
        mentions = names_mentioned(right, lambda name: name in gone or names_in(self.table).has_raised(name))
        lacks_predictor = not gone.isdisjoint(mentions.values())
        return lacks_predictor or names_absent_column(f"{response} ~ 1", self.table)

    def with_plateaus_named(self) -> str:
        curve = readable_curve(self.text, self.table)
        if curve is None or (known := curve.recognized) is None:
            return self.text
        words = {name: each.word for name, each in known.meanings.items() if name in OTHER_PLATEAU}
        if not words or set(words.values()) != set(OTHER_PLATEAU):
            return self.text
        is_falling = falls(self.table, curve.response.label, known.predictor.name, known.entry.scale)
        is_right = (words["Top"] == "Bottom") == is_falling
        return self.text if is_right else _renamed(curve.equation, names_in(self.table), OTHER_PLATEAU)

    def _separate_by(self, group: str, free: Sequence[str], separate: Sequence[str]) -> str:
        text = self.text
        for name in free:
            text = with_estimated(text, self.table, name, group if name in separate else "")
        return text


def _sharing(settings: Sequence[ParameterSetting]) -> str:
    separate = [each.name for each in settings if each.group]
    shared = [each.name for each in settings if not each.group and each.fixed is None]
    if len(separate) > 2 and len(shared) < len(separate):
        return f"all separate but {listed(shared, len(shared))}" if shared else "all separate"
    return f"separate {listed(separate, len(separate))}" if separate else ""


def with_formula_as_curve(sheet: Worksheet, id: int) -> Worksheet:
    """Reads a formula's text as a curve's equation. It keeps its place, its own name and its weights."""
    old = sheet.candidate(id)
    assert isinstance(old, DataCandidate)
    curve = CurveCandidate(id, old.name, without_call(old.formula), weights=old.weights)
    return sheet.edited(candidates=tuple(curve if each.id == id else each for each in sheet.candidates))


def with_parameter_estimated(sheet: Worksheet, table: Table, id: int, name: str, group: str) -> Worksheet:
    """One value for each level of the column `group`; with no column, one value for all rows."""
    return with_formula(sheet, id, with_estimated(_text(sheet, id), table, name, group))


def with_parameter_fixed(sheet: Worksheet, table: Table, id: int, name: str, typed: str) -> Worksheet:
    """Holds a parameter at a typed number, so that it is no longer counted."""
    try:
        value = float(read_number(typed, sheet.decimal).value)
    except NumberError as error:
        raise InputError(f"The fixed value of {name} {error}.") from None
    return with_formula(sheet, id, with_fixed(_text(sheet, id), table, name, value))


def with_estimated(text: str, table: Table, name: str, group: str = "") -> str:
    """The equation with this parameter free: one value for each level of `group`, or else one for all.

    Raises FormulaError if the text cannot be read.
    """
    names = names_in(table)
    equation = read_equation(text, names)
    spelled = f"{quote(name)}[{quote(group)}]" if group else quote(name)
    changes = {m.span: spelled for m in parameter_mentions(equation.right, names) if m.name == name}
    for condition in equation.conditions:
        if (subject := condition_subject(condition, names)).name != name or condition.is_start:
            continue
        if condition.sign in ("=", "=="):  # It is no longer fixed.
            changes[text.rindex(",", 0, condition.span[0]), condition.span[1]] = ""
        else:
            changes[subject.span] = quote(name)
    return replaced(text, changes)


def with_fixed(text: str, table: Table, name: str, value: float) -> str:
    """The parameter is held at the value. Its bounds stay, for when it is estimated again."""
    return f"{with_estimated(text, table, name).rstrip()}, {quote(name)} = {written_number(value)}"


def _renamed(equation: Equation, names: Names, new_names: dict[str, str]) -> str:
    """The text with some parameters under other names, in its conditions too."""
    text = equation.text
    starts = {mention.span[0] for each in equation.parameters for mention in each.mentions}
    for condition in equation.conditions:
        subject = condition_subject(condition, names)
        # In start(K = 1), the name is only the keyword before the value.
        at = text.rindex(subject.name, 0, condition.right.span[0]) if condition.is_start else subject.span[0]
        starts.add(at)
    words = names_mentioned(text, names.has_raised).items()  # Each is without any [group] after it.
    changes = {span: quote(new_names[old]) for span, old in words if span[0] in starts and old in new_names}
    return replaced(text, changes)


def _in_the_manner_of(like: CurveSpecification, entry: CatalogueEntry, table: Table, predictor: str) -> str:
    """The entry's text for the response of `like`, with its groups and fixed values where they carry over.

    A parameter that `like` lacks goes by groups only if all of those that it has do.
    """
    assert like.recognized
    text = curve_for_table(entry, table, like.response.label, predictor, like.recognized.entry.scale)
    new = readable_curve(text, table)
    if new is None or new.recognized is None:
        return text
    old = {like.recognized.meanings[p.name].name: p for p in like.parameters}
    groups = {p.group for p in like.parameters if p.fixed is None}
    common = next(iter(groups)) if len(groups) == 1 else None
    for name, meaning in new.recognized.meanings.items():
        twin = old.get(meaning.name)
        group = twin.group if twin else common
        if twin and twin.fixed is not None:
            if like.recognized.meanings[twin.name].meaning == meaning.meaning:
                text = with_fixed(text, table, name, twin.fixed)
        elif group:
            text = with_estimated(text, table, name, group.name)
    return text


def _for_dose_scale(curve: CurveSpecification, scale: DoseScale) -> str:
    """A catalogue curve's text for an x on this scale. Its names, groups and conditions stay."""
    known, equation = curve.recognized, curve.equation
    assert known
    if scale is known.entry.scale:
        return equation.text
    right = filled_in(on_scale(plain_form(known.entry), scale).equation, _spellings(curve))
    return replaced(equation.text, {equation.right.span: right})


def _with_bounds_in_x(curve: CurveSpecification, table: Table, every: bool) -> tuple[str, list[str]]:
    """A catalogue curve's text with its bounds in terms of x, where it has them as this table's numbers.

    Other numbers in their place are replaced only with `every`. Those that stay are listed as conditions.
    """
    known, text = curve.recognized, curve.equation.text
    assert known
    names, spellings = names_in(table), _spellings(curve)
    changes, kept = {}, []
    for condition in filter(_is_numeric_bound, curve.equation.conditions):
        assert isinstance(condition.left, Name)
        start = f"{known.meanings[condition.left.name].name} {condition.sign[0]}= "
        for own in (each for each in known.entry.conditions if each.startswith(start)):
            in_x = filled_in(own.removeprefix(start), spellings)
            typed = condition_value(text, condition.right, names)
            of_table = condition_value(in_x, parse_side(in_x, names.has_raised), names)
            if every or math.isclose(typed, of_table, rel_tol=_WRITTEN_TO):
                changes[condition.right.span] = in_x
            else:
                kept.append(text[slice(*condition.span)])
    return replaced(text, changes), kept


def _is_numeric_bound(condition: Condition) -> bool:
    """Whether it has the shape of w >= 0.5."""
    right = condition.right
    number = right.inner if isinstance(right, Signed) and right.sign != "!" else right
    return isinstance(condition.left, Name) and isinstance(number, Numeral)


def _spellings(curve: CurveSpecification) -> dict[str, str]:
    """How the equation spells each of the catalogue's names."""
    known = curve.recognized
    assert known
    text = curve.equation.text
    own = {known.meanings[p.name].name: spelling(text, p.mentions[0]) for p in curve.parameters}
    return own | {"x": quote(known.predictor.name)}


def _text(sheet: Worksheet, id: int) -> str:
    return next(candidate.formula for candidate in sheet.data_candidates if candidate.id == id)
