"""Finds the fits whose figures are not those of the maximum: they stopped early, or were penalized.

A printout may show that itself. Otherwise only the command that made the fit does, or a warning below it.
"""

import re
from collections.abc import Mapping, Sequence

from msgspec import field
from msgspec.structs import replace

from core.base.record import Value
from core.printouts.commands import NAME, PYTHON_PRINTER, printed_objects, split_commands
from core.printouts.lines import PrintoutLines, first, matches
from core.printouts.model import PrintedModel
from core.text.phrases import clipped, quoted

# Lines that belong to a printout.
_STOPPED = (
    r"^Reason stopped: .*|^Reason for termination: Number of .*"  # nls and minpack.lm.
    r'|^Algorithm "port", convergence message: .*\((?![3-6]\))\d+\)'  # Its codes 3 to 6 mean success.
    r"|^[cC]onverged: (?:False|0)"  # statsmodels.
    r"|^Warning: convergence is questionable"  # gretl.
)
_TILL_STOP = r"^Number of iterations till stop.*"
_CONVERGED = (
    r"^Number of iterations to convergence|^Algorithm .port|^2 x log-likelihood: |^[cC]onverged: (?:True|1)"
    r"|^Multiple R-squared: |^Model: [OW]LS |^Linear regression"  # These fits need no iterations.
)
_PENALIZED = (
    r"^Type of estimator: (?!ML).*|^Penalized (?:deviance|log likelihood)"  # Firth's, in R and Stata.
    r"|^Method: (?:elastic_net|l1)|^\S.* 0(?:\.0+)? nan nan nan nan nan$"  # The lasso sets a term to 0.
)

_PENALIZING = (
    r"\b(?:fit_regularized|logistf|brglm|bayesglm|glmnet|penalized|\w*[rR]idge)(?=\()"
    r"|\bmethod ?= ?\W?brglm\w*\W?|\bpenalty ?= ?\d[\d.]*"
    r"|\(Exit mode \d+\)"  # Of statsmodels' optimizers, only the lasso's says this.
)
_PYTHON_FIT = r"\.fit(?:_regularized)?\(|^Optimization terminated|\(Exit mode "

# Warnings, which stand above the fit's printout unless they are among `_MAY_FOLLOW`.
_WARNINGS = {
    "R": r"algorithm did not converge|iterations exceeded maximum|Convergence failure: |reduced below .minF"
    r"|lm(?:dif|der): info = (?:-1|5)|alternation limit reached",
    "statsmodels": r"ConvergenceWarning: |^Warning: Maximum number of \w+",
    "Stata": r"^(?:Warning: )?[cC]onvergence not achieved",
    "SAS": r"PROC NLIN failed to converge|\(Not Converged\)|^WARNING: Maximum number of iterations",
    "MATLAB": r"^Warning: (?:Iteration limit (?:exceeded|reached)|Unable to find a step)",
    "SPSS": r"Run stopped after .* limit",
}
_ANY_WARNING = re.compile("|".join(_WARNINGS.values()))
_MAY_FOLLOW = re.compile(rf"^(?!Warning(?::| in) ).*(?:{_WARNINGS['R']})|{_WARNINGS['Stata']}")
_NAMED_FIT = re.compile(rf"({NAME}) ?(?:<-|=) ?[\w.:]+\(")
_REFITS = re.compile(r"(?:\w+::)?(?:confint|profile|step|stepAIC|drop1|add1|anova|boot|cv\.glm)\(")
_STORED_FIT = re.compile(r"\. est\w* sto\w* (\w+)")
# A command or a log of iterations, but not the call within R's printout.
_NEXT_FIT = re.compile(
    r"\. (?!est)\w|Iteration \d+:|NOTE: Convergence criterion met"
    r"|(?:summary\(|print\()*(?:glm|glm\.nb|nls|nlsLM|fitnlm)\((?!formula = )"
)

# The count of iterations, and the most that the program takes unless the command sets another limit.
_ITERATIONS = {
    "R": (r"^Number of Fisher Scoring iterations: (\d+)$", 25),
    "statsmodels": (r"^No\. Iterations: (\d+)", 100),
    "lmfit": (r"^function evals = (\d+)$", 2000),  # For each variable, and once more.
}
_LIMIT = r"\b(?:maxit|maxiter|max_nfev) ?= ?(\d+)\b(?![.e])"
_POISSON_THETA = 1000  # Beyond this, glm.nb gives up because θ has no end, and its likelihood is Poisson's.
_LINES_OF_CALL = 6
_LONGEST_SIGN = 100


class FitWarnings(Value):
    """The warnings between the starts of two printouts that a fit did not converge, by whom they concern."""

    above: str = ""  # The fit that is printed above the warning.
    below: str = ""  # The next fit that is printed.
    named: Mapping[str, str] = field(default_factory=dict)  # Each fit of the session that has a name.
    last_name: str = ""  # Of the last fit that was made.


def warnings_in(lines: Sequence[str], earlier: FitWarnings | None) -> FitWarnings:
    """`earlier` is None for the lines above the first printout."""
    named = dict(earlier.named) if earlier else {}
    if not named and not any(map(_ANY_WARNING.search, lines)):
        return FitWarnings()
    above = below = name = ""
    is_in_printout = earlier is not None
    for line in split_commands(lines):
        # A line of a call that R has wrapped, such as control = list(…)), is no command.
        is_whole = line.count("(") == line.count(")") and not line.endswith(",")
        made = _NAMED_FIT.match(line) if is_whole else None
        if made or _NEXT_FIT.match(line):
            is_in_printout, below, name = False, "", made[1] if made else ""
            named.pop(name, None)
        elif _REFITS.match(line):  # Its warnings are about its own trial fits.
            is_in_printout, name = False, line
        elif stored := _STORED_FIT.match(line):
            named[stored[1]], below = below or (above if is_in_printout else ""), ""
        elif re.search(PYTHON_PRINTER, line):  # A script's output follows all of its commands.
            name = ""
        elif _ANY_WARNING.search(line):
            if is_in_printout and _MAY_FOLLOW.search(line):
                above = line
            elif name:
                named[name] = line
            else:
                below = line
    return FitWarnings(above, below, named, name)


def with_flaw(
    model: PrintedModel, block: PrintoutLines, before: FitWarnings, after: FitWarnings
) -> PrintedModel:
    """The model, with the reason not to rank it if the paste shows one."""
    python_name = re.search(PYTHON_PRINTER, block.command)
    name = model.label or (python_name[1] if python_name else "")
    command = _fitting_command(block, name)
    if flaw := own_flaw(block, command):
        return replace(model, flaw=flaw, converged=False)
    # R's `control` may hold a limit that the paste does not show.
    is_counted = block.find(_ITERATIONS["R"][0]) and ("control" not in command or re.search(_LIMIT, command))
    if is_counted or block.find(_CONVERGED):
        return replace(model, flaw="", converged=True)
    names = [name] if name else [each for each, _ in printed_objects(block) if each] or [before.last_name]
    near = [*(before.named.get(each, "") for each in names), before.below, after.above]
    program = model.program if model.program in _WARNINGS else block.program
    warning = first(_WARNINGS[program], near) if program in _WARNINGS else None
    flaw = _stopped(warning.string[warning.start() :]) if warning else ""
    return replace(model, flaw=flaw, converged=False)


def _fitting_command(block: PrintoutLines, name: str) -> str:
    """All that the paste shows of how the fit was made."""
    command = block.assigned.get(name, "") if name else block.command
    if block.lines[0].startswith("Call:"):
        call = " ".join(block.lines[:_LINES_OF_CALL]).removeprefix("Call:")
        command = re.split(r"(?:Deviance )?Residuals:|Coefficients:", call)[0]
    elif block.program in ("statsmodels", "lmfit") and not re.search(_PYTHON_FIT, command):
        fits = list(matches(_PYTHON_FIT, split_commands(block.before)))
        # An optimizer's report follows the command that it belongs to.
        last = 2 if fits and ".fit" not in fits[-1].string and ".fit" in fits[-2:][0].string else 1
        command = " ".join(fit.string for fit in fits[-last:])
    control = re.search(rf"\bcontrol ?= ?({NAME})", command)
    return f"{command} {block.assigned.get(control[1], '')}" if control else command


def own_flaw(block: PrintoutLines, command: str = "") -> str:
    """The reason not to rank a fit that its printout or its command shows; empty if they show none."""
    if penalty := re.search(_PENALIZING, command):
        return _penalized(penalty[0])
    if line := block.find(_STOPPED) or block.find(_TILL_STOP) or _unsettled_theta(block):
        return _stopped(line[0])
    if line := block.find(_PENALIZED):
        return _penalized(line[0])
    if line := _iterations_at_limit(block, command):
        return _stopped(line[0], "did not converge within its limit of iterations")
    # lmfit's report has no other sign of a stop. A bound, or a method without errors, also explains this.
    line = block.find(r"^Warning: uncertainties could not be estimated")
    if line and not block.find(r" at boundary$|does not natively calculate"):
        return _stopped(line[0], "did not converge, or has a parameter with no effect")
    return ""


def _iterations_at_limit(block: PrintoutLines, command: str) -> re.Match[str] | None:
    if block.program not in _ITERATIONS or block.find(_CONVERGED):
        return None
    pattern, most = _ITERATIONS[block.program]
    if not (line := block.find(pattern)):
        return None
    count = int(line[1])
    if limit := re.search(_LIMIT, command):
        return line if count >= int(limit[1]) else None
    if variables := block.find(r"^variables = (\d+)$"):
        most *= int(variables[1]) + 1
    # One step is enough only from the user's own start. A count far above the usual limit had another.
    is_one_step = count == 1 and "start" not in command
    return line if is_one_step or count in (most, most + 1) else None


def _unsettled_theta(block: PrintoutLines) -> re.Match[str] | None:
    theta = block.find(r"^Theta: (\d+)")
    is_poisson = theta and int(theta[1]) >= _POISSON_THETA
    return None if is_poisson else block.find(r"^Warning while fitting theta.*")


def _stopped(sign: str, how: str = "did not converge") -> str:
    return (
        f"This fit {how} (“{clipped(sign, _LONGEST_SIGN)}”). BIC needs the best fit, so it cannot be "
        "ranked. Fit it again with more iterations or better starting values, or fit it to the data here."
    )


def _penalized(sign: str) -> str:
    return (
        f"This fit is penalized ({quoted(sign)}). BIC needs the maximized likelihood, so it cannot be "
        "ranked. Fit it again without the penalty."
    )
