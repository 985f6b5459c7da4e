"""What R's calls and console commands tell about a fit. They are matched, never run."""

import itertools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from core.files.printouts.block import Block
from core.files.printouts.refusals import not_least_squares

LEAST_SQUARES = {"lm", "glm", "aov", "nls", "nlsLM", "dynlm", "tslm"}

_NAME = r"[A-Za-z.][\w.]*"
_CALL = re.compile(rf"(?:\w+::)?({_NAME})\(")
_ASSIGNMENT = re.compile(rf"({_NAME}) ?(?:<-|=) ?")
_PRINTING = re.compile(r"(?:print\()?(?:\w+::)?(?:summary|[aA]nova|logLik|print)\((.*?)\)+(?: ?#.*)?")
_LONGEST_CALL = 200  # Lines.
_REMEMBERED = 1024  # One call or formula may be asked about for every printout in a paste.


@dataclass(frozen=True)
class Call:
    """An empty one stands for a call that the paste does not show."""

    function: str = ""
    arguments: dict[str, str] = field(default_factory=dict)
    formula: str = ""
    complete: bool = False  # Its closing parenthesis was there.

    @property
    def weights(self) -> str | None:
        if "weights" in self.arguments:
            name = self.arguments["weights"].removeprefix(self.arguments.get("data", "") + "$")
            return "" if name == "NULL" else name
        return "" if self.complete and self.function in LEAST_SQUARES else None

    @cached_property
    def intercept(self) -> bool | None:
        if not self.formula or self.function not in LEAST_SQUARES:
            return None
        terms = "".join(_outside_brackets(self.formula.partition("~")[2]).split())
        return not re.search(r"(?:^|\+)0(?:$|[+-])|-1(?:$|[+-])", terms)

    def check_gaussian(self) -> None:
        family = self.arguments.get("family", "gaussian")
        if self.function == "glm" and "gaussian" not in family.replace("inverse.gaussian", ""):
            raise not_least_squares(f"family = {family}")


@lru_cache(_REMEMBERED)
def read_call(text: str) -> Call:
    """The call with which the text starts."""
    opening = _CALL.match(text)
    if not opening:
        return Call()
    inside = text[opening.end() :]
    level = _outside_brackets(inside)
    end = level.find(")")
    commas = [-1, *(m.start() for m in re.finditer(",", level[:end])), end]
    arguments, formula = {}, ""
    for start, stop in itertools.pairwise(commas):
        argument = inside[start + 1 : stop].strip()
        if named := re.match(rf"({_NAME}) ?=(?!=) ?", argument):
            argument = argument[named.end() :]
            # R accepts any start of an argument's name.
            arguments["weights" if "weights".startswith(named[1]) else named[1]] = argument
        if end >= 0 and not formula and "~" in _outside_brackets(argument):
            formula = argument
    return Call(opening[1], arguments, formula, complete=end >= 0)


def response_of(formula: str) -> str:
    response, tilde, _ = formula.partition("~")
    return response.strip() if tilde else ""


@lru_cache(_REMEMBERED)
def words_of(formula: str) -> frozenset[str]:
    """The names on the right side, which stay the same when R expands `a * b` into its terms."""
    return frozenset(re.findall(r"[\w.]+", formula.rpartition("~")[2])) - {"0", "1"}


def assignments(lines: Sequence[str]) -> dict[str, str]:
    """The text assigned to each name, with the lines that continue it."""
    parts: dict[str, list[str]] = {}
    current: list[str] = []
    unclosed = 0
    for line in lines:
        if unclosed > 0 and len(current) < _LONGEST_CALL:
            current.append(line.removeprefix("+ "))
            unclosed += line.count("(") - line.count(")")
        elif match := _ASSIGNMENT.match(line):
            current = parts[match[1]] = [line[match.end() :]]
            unclosed = line.count("(") - line.count(")")
    return {name: " ".join(pieces) for name, pieces in parts.items()}


def printed_objects(block: Block) -> list[tuple[str, Call]]:
    """The name and call of each fit in the command just above a printout; either may be empty."""
    *earlier, command = [_PRINTING.fullmatch(line) for line in ["", *block.before[-2:]]]
    if block.before and block.before[-1] in block.assigned:
        names: Iterable[str] = block.before[-1:]
    elif not command or earlier[-1]:  # After several commands in a row, the last is not this printout's.
        return []
    elif "(" in command[1]:
        return [("", read_call(command[1] + ")"))]
    else:
        names = (name.strip() for name in command[1].split(",") if "=" not in name)
    return [(name, read_call(block.assigned.get(name, ""))) for name in names]


def printed_object(block: Block) -> tuple[str, Call]:
    objects = printed_objects(block)
    return objects[0] if len(objects) == 1 else ("", Call())


def _outside_brackets(text: str) -> str:
    """The text with all that is bracketed or backquoted blanked out, in place."""
    kept, depth = [], 0
    for char in re.sub(r"`[^`]{0,200}`", lambda name: "_" * len(name[0]), text[:20_000]):
        depth += char in "(["
        kept.append("_" if depth > 0 else char)
        depth -= char in ")]"
    return "".join(kept)
