"""Finds the formula in a text that may be a whole call copied from R, such as `m <- lm(y ~ x, data = d)`."""

import re

from msgspec import Struct, field

from core.base.findings import Code
from core.base.record import Value
from core.formula.syntax import NAME, TOKEN, FormulaError, Span, mixed_model
from core.text.phrases import quoted

_MIXED = ("lmer", "glmer", "lme", "nlme")
# The calls that can be fitted, each with its first parameters in order.
_POSITIONS = {
    "lm": ("formula", "data", "subset", "weights", "na.action"),
    "glm": ("formula", "family", "data", "weights", "subset", "na.action"),
    "glm.nb": ("formula", "data", "weights", "subset", "na.action"),
}
_LINKS = {"gaussian": "identity", "binomial": "logit", "poisson": "log"}
_FAMILY = re.compile(r"""(?:stats::)?["']?(?P<name>\w+)["']?(?:\((?:link=)?["']?(?P<link>\w*)["']?\))?""")
_OTHERS = ("nls", "gls", "rlm", "gam", "aov", "summary", "anova", "AIC", "BIC")
_FITTERS = "|".join(map(re.escape, (*_POSITIONS, *_MIXED, *_OTHERS)))
_OPENING = re.compile(rf"[>\s]*(?:{NAME.pattern}\s*(?:<-|=)\s*)?(?:\w+::)?(?P<function>{_FITTERS})\s*\(")
_ENDING = re.compile(r"[\s;]*(?:#.*\s*)?")


class _Argument(Struct):
    parameter: str = ""
    tokens: list[re.Match[str]] = field(default_factory=list)  # Of its value.

    @property
    def span(self) -> Span:
        return self.tokens[0].start(), self.tokens[-1].end()


class _ModelCall(Value):
    function: str
    function_span: Span
    arguments: list[_Argument]
    end: int | None  # None if the parenthesis is never closed.

    @property
    def formula(self) -> _Argument | None:
        return self.argument("formula")

    def argument(self, parameter: str) -> _Argument | None:
        return next((argument for argument in self.arguments if argument.parameter == parameter), None)


def formula_span(text: str) -> Span:
    """Where the formula is, whatever else is wrong with the text."""
    call = _model_call(text)
    return call.formula.span if call and call.formula else (0, len(text))


def without_call(text: str) -> str:
    """The formula or equation alone, without any call around it, such as lm(…) or nls(…)."""
    return text[slice(*formula_span(text))]


def sides(text: str) -> tuple[str, str]:
    """What stands before and after the formula's ~, even if neither can be read."""
    formula = without_call(text)
    tilde = next((token for token in TOKEN.finditer(formula) if token[0] == "~"), None)
    if tilde is None:
        return formula.strip(), ""
    return formula[: tilde.start()].strip(), formula[tilde.end() :].strip()


def family_name(text: str) -> str | None:
    """The family that a call asks for, as `--family` spells it. None if it is no call that can be fitted."""
    if (call := _model_call(text)) is None or call.function not in _POSITIONS:
        return None
    if call.function == "glm.nb":
        return "negative-binomial"
    if (argument := call.argument("family")) is None:
        return "gaussian"
    family = _FAMILY.fullmatch("".join(token[0] for token in argument.tokens))
    if family and family["name"] in _LINKS and family["link"] in (None, "", _LINKS[family["name"]]):
        return family["name"]
    return None


def family_span(text: str) -> Span | None:
    """The part of a call that says which family it has."""
    if (call := _model_call(text)) is None:
        return None
    argument = call.argument("family")
    return argument.span if argument else call.function_span


def check_call(text: str) -> None:
    """Refuses, with a FormulaError, a pasted call that means more than its formula."""
    if (call := _model_call(text)) is None:
        return
    if call.function in _MIXED:
        raise mixed_model(f"{call.function}()", call.function_span)
    if call.function not in _POSITIONS:
        problem = "Only a formula, or a call of lm(), glm() or glm.nb(), can be fitted here, "
        problem += f"and this is {call.function}()."
        remedy = (
            "For a linear model, write just its formula. Fit any other kind in R, and paste its printout."
        )
        raise FormulaError(Code.OTHER_CALL, problem, remedy, call.function_span)
    seen = set()
    for argument in call.arguments:
        if argument.parameter in seen:
            problem = f"This {call.function}() call gives {quoted(argument.parameter)} twice."
            raise FormulaError(Code.SYNTAX, problem, "Remove one.", argument.span)
        seen.add(argument.parameter)
        _check_argument(call.function, argument)
    if call.end is None:
        problem = f"The {call.function}() call is unfinished."
        raise FormulaError(Code.UNFINISHED, problem, "Close the parenthesis.", (len(text), len(text)))
    if call.formula is None or not any(token[0] == "~" for token in call.formula.tokens):
        problem = f"This {call.function}() call does not show its formula."
        remedy = f"Write it out, as in {call.function}(y ~ x)."
        raise FormulaError(Code.SYNTAX, problem, remedy, call.function_span)
    if not _ENDING.fullmatch(text, call.end):
        problem = f"{quoted(text[call.end :].strip())} comes after the end of the {call.function}() call."
        remedy = "Remove it: a candidate is one model."
        raise FormulaError(Code.SYNTAX, problem, remedy, (call.end, len(text)))
    if family_name(text) is None and (span := family_span(text)):
        problem = f"The family {quoted(text[slice(*span)])} cannot be fitted here."
        remedy = (
            "The families are gaussian, binomial with the logit link, and poisson with the log link. "
            "For counts that vary more than Poisson allows, use glm.nb()."
        )
        raise FormulaError(Code.CALL_ARGUMENT, problem, remedy, span)


def _check_argument(function: str, argument: _Argument) -> None:
    rows = "Leave rows out in the table, or load a file that has only the rows you want."
    if argument.parameter == "data":
        if [token.lastgroup for token in argument.tokens] not in (["name"], ["backquoted"]):
            problem = f"In this {function}() call, data is more than a name, "
            problem += "so it may choose rows or change values."
            raise FormulaError(Code.CALL_ARGUMENT, problem, f"Remove it. {rows}", argument.span)
    elif argument.parameter != "formula" and (function, argument.parameter) != ("glm", "family"):
        weights = "Choose the weights for all candidates: under Weights, or with --weights."
        if function != "lm":
            weights = "If they are numbers of trials, write cbind(events, non-events) as the response."
        instead = {
            "weights": weights,
            "subset": rows,
            "offset": "Add + offset(...) to the formula.",
            "na.action": "Rows with missing values are always left out.",
        }.get(argument.parameter, "Only the formula and data can be given.")
        problem = f"The argument {quoted(argument.parameter)} of {function}() cannot be used here."
        raise FormulaError(Code.CALL_ARGUMENT, problem, f"Remove it. {instead}", argument.span)


def _model_call(text: str) -> _ModelCall | None:
    if not (opening := _OPENING.match(text)):
        return None
    arguments, depth, end = [_Argument()], 0, None
    for token in TOKEN.finditer(text, opening.end()):
        last = arguments[-1]
        if depth == 0 and token[0] == ")":
            end = token.end()
            break
        if depth == 0 and token[0] == ",":
            arguments.append(_Argument())
        elif token[0] == "=" and not last.parameter and [t.lastgroup for t in last.tokens] == ["name"]:
            last.parameter = last.tokens.pop()[0]
        else:
            last.tokens.append(token)
            depth += {"(": 1, "[": 1, ")": -1, "]": -1}.get(token[0], 0)
    if end is not None and text[end:].lstrip().startswith("~"):  # It is a response, as in BIC (raw) ~ x.
        return None
    positions = _POSITIONS.get(opening["function"], _POSITIONS["lm"])
    named = {argument.parameter for argument in arguments}
    free = (parameter for parameter in positions if parameter not in named)
    for argument in arguments:
        argument.parameter = argument.parameter or next(free, "...")
    given = [argument for argument in arguments if argument.tokens]
    return _ModelCall(opening["function"], opening.span("function"), given, end)
