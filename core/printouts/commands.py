"""The commands in a pasted session, and what their calls tell about a fit. They are matched, never run.

The syntax is R's. A call in Python or MATLAB is near enough to be read in the same way.
"""

import itertools
import re
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache

from msgspec import field
from msgspec.structs import replace

from core.base.record import Value
from core.printouts.lines import PrintoutLines, first
from core.printouts.model import PrintedModel, PrintedRows
from core.text.phrases import clipped
from core.worksheet.candidates import TABLE
from core.worksheet.error_model import NamedWeights, NoWeights, UnknownWeights, UnnamedWeights, Weighting

NAME = r"[A-Za-z.][\w.]*"
LEAST_SQUARES = {"lm", "glm", "aov", "nls", "nlsLM", "drm", "dynlm", "tslm"}
KNOWN_FITS = {*LEAST_SQUARES, "glm.nb"}
PYTHON_PRINTER = r"(\w*)\.(?:summary2?|fit_report)\("  # With the name of the fit, if it has one.

_PIPE = "%>%"
_CODE = re.compile(rf"\(?(?:\w+::)?{NAME}(?: ?<-| ?=| ?{_PIPE}|\()")
_ASSIGNMENT = re.compile(rf"({NAME}) ?(?:<-|=) ?(\S.*)")
_RIGHTWARD = re.compile(rf"(.+?) ?-> ?({NAME})")
_FIRST_ARGUMENT = re.compile(
    rf"(?:update|g?lm|glm\.nb|aov|nls|drm|lmer?|gls|cfa|sem)\((?:formula ?= ?)?({NAME}) ?[,)]"
)
_LONGEST_COMMAND = 200  # Lines.
_LONGEST_SPELLED_OUT = 2000  # Characters; each update of an update grows.
_MOST_STAGES = 20  # Of one pipe.
_A_FIT = re.compile(r"\b(?:g?lm|aov|nls|drm)\(|^Formula: |^Source SS df MS|Number of obs =")
_NEW_STATA_DATA = r"^\. (?:(?:sys|web)?use|import|(?:keep|drop) (?:if|in)) "

_CALL = re.compile(rf"(?:\w+::)?({NAME})\(")
_PRINTERS = {"summary", "summary.aov", "summary.lm", "anova", "Anova", "logLik", "print"}
_ABBREVIATED = ("weights", "subset", "data")  # R accepts any start of an argument's name.
# The order of each function's parameters, for arguments that are given without a name.
_POSITIONS = dict.fromkeys(KNOWN_FITS, ("formula", "data")) | {
    "lm": ("formula", "data", "subset", "weights"),
    "glm": ("formula", "family", "data", "weights", "subset"),
    "glm.nb": ("formula", "data", "weights", "subset"),
    "drm": ("formula", "curveid", "pmodels", "weights", "data", "subset"),
}
_PLACEHOLDERS = {".", ".x", "_"}  # What stands for the data in a pipe or a loop.
_DEEPEST = 8  # Calls within calls, or names that stand for other names.
_LINES_ABOVE = 40  # In which the command that made a printout is looked for.
_LONGEST_NAME = 80  # Of a fit that is left out.
_REMEMBERED = 1024  # One call or formula may be asked about for every printout in a paste.


def split_commands(lines: Sequence[str]) -> list[str]:
    """One entry for each command, however it was spread over lines. Any other line is an entry as it is."""
    entries: list[list[str]] = []
    unclosed, goes_on = 0, False
    for line in lines:
        if goes_on:
            entries[-1].append(_without_comment(line.removeprefix("+ ")))
        else:
            unclosed = 0
            entries.append([_without_comment(line) if _CODE.match(line) else line])
        parts = entries[-1]
        unclosed += parts[-1].count("(") - parts[-1].count(")")
        is_open = unclosed > 0 or parts[-1].endswith((_PIPE, "<-"))
        goes_on = is_open and bool(_CODE.match(parts[0])) and len(parts) < _LONGEST_COMMAND
    commands = []
    for parts in entries:
        text = " ".join(parts)
        commands += split_outside_brackets(text, ";") if _CODE.match(text) else [text]
    return [_in_plain_form(command) for command in commands]


def assignments(lines: Sequence[str], earlier: Mapping[str, str]) -> dict[str, str]:
    """The text that was last assigned to each name, in these lines or earlier."""
    assigned = dict(earlier)
    for match in filter(None, map(_ASSIGNMENT.fullmatch, split_commands(lines))):
        assigned[match[1]] = _spelled_out(match[2], assigned)
    return assigned


def _spelled_out(call: str, assigned: Mapping[str, str]) -> str:
    """With the f of lm(f, d), or the m of update(m, …), as it was then. The name may be used again later."""
    named = _FIRST_ARGUMENT.match(call)
    value = assigned.get(named[1], "") if named else ""
    if not named or not value or len(value) > _LONGEST_SPELLED_OUT:
        return call
    if call.startswith("update(") or "~" in _outside_brackets(value):
        return call[: named.start(1)] + value + call[named.end(1) :]
    return call


def with_changes_marked(models: Sequence[PrintedModel], lines: Sequence[str]) -> list[PrintedModel]:
    """Marks the models whose table, response or weights the session replaces between two fits."""
    commands = split_commands(lines)
    fits = [i for i, command in enumerate(commands) if _A_FIT.search(command)]
    between = commands[fits[0] + 1 : fits[-1]] if fits else []
    edits = [c for c in between if "=" in c or "<-" in c or c.startswith(". ")]
    return [_marked(model, edits) if model.program in ("R", "Stata", TABLE) else model for model in models]


def _marked(model: PrintedModel, edits: Sequence[str]) -> PrintedModel:
    table = re.escape(model.rows.data)

    def is_replaced(name: str) -> bool:
        """In whole or in part, as in d$y[3] <- 0 or d[, "y"] <- z."""
        column = re.escape(name)
        by_name = rf"(?:{table}\$|\. replace )?{column}(?:\[[^\"']*\])?"
        by_index = rf"{table}\[.*[\"']{column}[\"'].*\]"
        return bool(name and first(rf"^(?:{by_name}|{by_index}) ?(?:<-|=) ?\S", edits))

    has_new_data = model.program == "Stata" and first(_NEW_STATA_DATA, edits)
    names = (model.rows.data, model.response, *re.findall(NAME, model.response))
    if has_new_data or any(map(is_replaced, names)):
        model = replace(model, rows=replace(model.rows, unstable=True))
    if isinstance(model.weighting, NamedWeights) and is_replaced(model.weighting.name):
        model = replace(model, weighting=UnnamedWeights())  # The name no longer tells which they were.
    return model


def _outside_brackets(text: str) -> str:
    """The text with all that is bracketed or backquoted blanked out, in place."""
    kept, depth = [], 0
    for char in re.sub(r"`[^`]{0,200}`", lambda name: "_" * len(name[0]), text[:20_000]):
        if char in "([":
            depth += 1
        kept.append("_" if depth > 0 else char)
        if char in ")]":
            depth -= 1
    return "".join(kept)


def _without_comment(line: str) -> str:
    return re.sub(r""" ?#[^"']*$""", "", line)


def split_outside_brackets(text: str, mark: str) -> list[str]:
    """The parts between the marks that stand outside all brackets."""
    if mark not in text:
        return [text]
    parts, start = [], 0
    for match in re.finditer(re.escape(mark), _outside_brackets(text)):
        parts.append(text[start : match.start()])
        start = match.end()
    return [part.strip() for part in (*parts, text[start:]) if part.strip()]


def _in_plain_form(command: str) -> str:
    """With any assignment to the left, and nested calls in place of a pipe."""
    if "->" in command and (rightward := _RIGHTWARD.fullmatch(command)):
        command = f"{rightward[2]} <- {rightward[1]}"
    if _PIPE not in command:
        return command
    assignment = _ASSIGNMENT.fullmatch(command)
    stages = split_outside_brackets(assignment[2] if assignment else command, _PIPE)
    if not 0 < len(stages) <= _MOST_STAGES:
        return command
    nested = stages[0]
    for stage in stages[1:]:
        nested = _piped(nested, stage)
    return f"{assignment[1]} <- {nested}" if assignment else nested


def _piped(value: str, stage: str) -> str:
    """The stage's call, with the value in place of its placeholder, or else as its first argument."""
    function, _, rest = stage.partition("(")
    if placeholder := re.search(r"(?:^|[=,] ?)([._]) ?[,)]", rest):
        return f"{function}({rest[: placeholder.start(1)]}{value}{rest[placeholder.end(1) :]}"
    return f"{function}({value})" if rest in ("", ")") else f"{function}({value}, {rest}"


class RCall(Value):
    """The R call that made a fit. An empty one stands for a call that the paste does not show."""

    function: str = ""
    arguments: dict[str, str] = field(default_factory=dict)
    formula: str = ""
    complete: bool = False  # Its closing parenthesis was there.
    unnamed: tuple[str, ...] = ()  # The arguments given by position.
    updated_formula: str = ""  # Where `update` has changed it: the old one, and then the change's terms.

    @property
    def data(self) -> str:
        """The table that the call names, by keyword or by position; empty if it names none."""
        return self.arguments.get("data", "")

    @property
    def family(self) -> str:
        """The family that a call of glm names, by keyword or by position; empty if it names none."""
        return self.arguments.get("family", "") if self.function == "glm" else ""

    @property
    def weighting(self) -> Weighting:
        """What the call shows of the fit's weights. Only a whole call can show that there are none."""
        if "weights" in self.arguments:
            name = self.arguments["weights"].removeprefix(f"{self.data}$")
            return NoWeights() if name == "NULL" else NamedWeights(name)
        return NoWeights() if self.complete and self.function in KNOWN_FITS else UnknownWeights()

    def rows(self, block: PrintoutLines) -> PrintedRows:
        """What this call, and the printout of its fit, show of the rows."""
        subset = self.arguments.get("subset", "")
        return PrintedRows(
            self.data,
            "" if subset == "NULL" else subset.replace(f"{self.data}$", ""),
            dropped=bool(block.find(r"observations? deleted due to missingness")),
            unstable=self.data in _PLACEHOLDERS,
        )

    @cached_property
    def intercept(self) -> bool | None:
        """Whether the formula has an intercept, or None if the call cannot tell."""
        if not self.formula or self.function not in KNOWN_FITS:
            return None
        terms = "".join(_outside_brackets(self.formula.partition("~")[2]).split())
        return not re.search(r"(?:^|\+)0(?:$|[+-])|-1(?:$|[+-])", terms)


@lru_cache(_REMEMBERED)
def read_call(text: str) -> RCall:
    """The call with which the text starts."""
    opening = _CALL.match(text)
    if not opening:
        return RCall()
    inside = text[opening.end() :]
    level = _outside_brackets(inside)
    end = level.find(")")
    commas = [-1, *(m.start() for m in re.finditer(",", level[:end])), end]
    arguments, formula = {}, ""
    by_position: list[str] = []
    for start, stop in itertools.pairwise(commas):
        argument = inside[start + 1 : stop].strip()
        if named := re.match(rf"({NAME}) ?=(?!=) ?", argument):
            argument = argument[named.end() :]
            arguments[next((full for full in _ABBREVIATED if full.startswith(named[1])), named[1])] = argument
        else:
            by_position.append(argument)
        is_of_model = not named or named[1] not in ("random", "correlation", "weights")
        if end >= 0 and not formula and is_of_model and "~" in _outside_brackets(argument):
            formula = argument
    free = [parameter for parameter in _POSITIONS.get(opening[1], ()) if parameter not in arguments]
    arguments |= {parameter: value for parameter, value in zip(free, by_position, strict=False) if value}
    return RCall(opening[1], arguments, formula, complete=end >= 0, unnamed=tuple(filter(None, by_position)))


def printed_call(block: PrintoutLines) -> RCall:
    """The call that R prints at the top of a summary; an empty one if there is none."""
    if not block.lines[0].startswith("Call:"):
        return RCall()
    return read_call(" ".join(block.lines).removeprefix("Call:").lstrip())


def known_as(block: PrintoutLines) -> str:
    """What the user would know a printout by: its name or formula in R, or else its first line."""
    label, typed = printed_object(block)
    name = label or printed_call(block).formula or typed.formula or block.lines[0].rstrip(":")
    return clipped(name, _LONGEST_NAME)


def response_of(formula: str) -> str:
    """The left side of a formula; empty if it has no ~."""
    response, tilde, _ = formula.partition("~")
    return response.strip() if tilde else ""


@lru_cache(_REMEMBERED)
def words_of(formula: str) -> frozenset[str]:
    """The names on the right side, which stay the same when R expands `a * b` into its terms."""
    return frozenset(re.findall(r"[\w.]+", formula.rpartition("~")[2])) - {"0", "1"}


def printing_commands(above: Sequence[Sequence[str]]) -> list[str]:
    """Given the lines above each printout, the command that printed it, or nothing.

    Several commands in a row go to as many printouts in a row, in order, and otherwise to none.
    """
    runs = []
    for lines in above:
        typed = split_commands(lines[-_LINES_ABOVE:])
        in_python = [command for command in typed if re.search(PYTHON_PRINTER, command)]
        runs.append(in_python or list(itertools.takewhile(_prints, reversed(typed)))[::-1])
    commands = [""] * len(above)
    for i, run in enumerate(runs):
        if len(run) == 1:
            commands[i] = run[0]
        elif run and len(run) == 1 + len(list(itertools.takewhile(lambda later: not later, runs[i + 1 :]))):
            commands[i : i + len(run)] = run
    return commands


def printed_objects(block: PrintoutLines) -> list[tuple[str, RCall]]:
    """The name and call of each fit in the command that made a printout; either may be empty."""
    if block.before and block.before[-1] in block.assigned:
        return [(block.before[-1], fit_of(block.before[-1], block.assigned))]
    if not block.command:
        return []
    fits: tuple[str, ...] = (block.command,)
    for _level in range(_DEEPEST):
        if len(fits) == 1 and _prints(fits[0]):
            call = read_call(fits[0])
            fits = call.unnamed or tuple(call.arguments.values())[:1]
    return [(fit if re.fullmatch(NAME, fit) else "", fit_of(fit, block.assigned)) for fit in fits]


def printed_object(block: PrintoutLines) -> tuple[str, RCall]:
    """The name and call of the one fit that a printout shows. Both are empty if that is not known."""
    objects = printed_objects(block)
    return objects[0] if len(objects) == 1 else ("", RCall())


def heading_response(block: PrintoutLines) -> str:
    """The response that heads a printout, where R prints one for each column of `cbind(y, z)`."""
    heading = re.fullmatch(r"Response (.+) :", block.before[-1]) if block.before else None
    if not heading:
        return ""
    return f"Response {heading[1]}" if heading[1].isdecimal() else heading[1]


def _prints(command: str) -> bool:
    return read_call(command).function in _PRINTERS


def fit_of(text: str, assigned: Mapping[str, str], depth: int = _DEEPEST) -> RCall:
    """The call that made a fit, following names and `update` back to it."""
    if depth == 0:
        return RCall()
    if text in assigned:
        return fit_of(assigned[text], assigned, depth - 1)
    call = read_call(text)
    if call.function == "with" and len(call.unnamed) == 2:
        inner = fit_of(call.unnamed[1], assigned, depth - 1)
        return replace(inner, arguments={"data": call.unnamed[0]} | inner.arguments)
    if call.function != "update" or not call.unnamed:
        return call
    old = fit_of(call.unnamed[0], assigned, depth - 1)
    arguments = old.arguments | call.arguments
    is_whole = old.complete and call.complete
    if len(call.unnamed) == 1 and not call.formula:
        return replace(old, arguments=arguments, complete=is_whole)
    # A new formula is written in terms of the old one, so the printout has to show it.
    known, change = old.formula or old.updated_formula, call.formula.partition("~")[2]
    if response_of(call.formula) not in ("", ".") or not change:
        return RCall(old.function, arguments, "", is_whole)
    kept = known if "." in words_of(change) else f"{response_of(known)} ~ 1"
    return RCall(old.function, arguments, "", is_whole, updated_formula=known and f"{kept} + {change}")
