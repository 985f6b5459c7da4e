"""Stata: `regress`, with any kind of standard errors, and `nl`."""

import re
from collections.abc import Sequence

from core.files.printouts import sizes
from core.files.printouts.block import Block, Layout
from core.files.printouts.lines import first, matches, split_row
from core.files.printouts.model import PrintedModel, formula_from
from core.files.printouts.refusals import not_least_squares
from core.files.printouts.residual_row import residual_route
from core.files.printouts.routes import from_sigma, tightest
from core.phrases import counted

_OBSERVATIONS = r"(?:Number|No\.) of obs = ?(\S+)"
_TABLE = r"^(\S+ )?(?:Coef\.|Coefficient) [Ss]td\. [Ee]rr"
_NOT_A_MODEL = r"margin|Adjusted predictions|(?:Mean|Proportion|Total|Ratio) estimation|Principal comp"


def _read(block: Block) -> list[PrintedModel]:
    if first(r"^(?:\(1\)|_nl_1) ", block.lines[1:2]):
        return []  # The table of `lincom` or `nlcom`.
    observations = block.need(_OBSERVATIONS, "its “Number of obs”")
    title = block.lines[0].partition("Number of obs")[0].strip() or " ".join(block.before[-1:])
    if re.search(_NOT_A_MODEL, title):
        return []
    if not title.startswith("Source SS") and title != "Linear regression":
        raise not_least_squares(title or block.lines[0])

    n, names, command = block.count(observations), _estimated(block), _command(block.before)
    root = block.find(r"Root MSE = ?(\S+)")
    if title.startswith("Source"):
        residual = block.need(r"^Residual (?P<ss>\S+) (?P<df>\S+) (?P<ms>\S+)", "its Residual row")
        size = sizes.from_n_and_df(n, observations.string, block.count(residual, "df"), residual.string)
        route = residual_route(block, residual, [block.figure(root)] if root else [])
    else:
        # Were it the last line, it might have been cut short.
        if not root or root.string == block.lines[-1]:
            raise block.lacks("its “Root MSE” or the table below it")
        size = _robust_size(block, observations, names, command)
        route = tightest([from_sigma(block.figure(root), n - (size.count or 0))])

    header = block.find(_TABLE)
    response = (header[1] or "").strip() if header else ""
    typed = command.split()[2:3]
    if "~" in response and typed and typed[0].startswith(response.partition("~")[0]):
        response = typed[0].rstrip(",")  # The table abbreviates a long name.
    formula = formula_from(response, names)
    return [PrintedModel("Stata", size, route, response, formula, weights=_weights(block.before, command))]


def _command(before: Sequence[str]) -> str:
    commands = [match.string for match in matches(r"^\. \w", before)]
    return " ".join(before[len(before) - before[::-1].index(commands[-1]) - 1 :][:5]) if commands else ""


def _estimated(block: Block) -> list[str]:
    """Rows with a standard error, so not those marked (omitted), (base) or (empty)."""
    names, factor = [], ""
    for line in block.after(_TABLE):
        if line.startswith(". "):
            break
        name, figures = split_row(line)
        if len(figures) >= 5:
            # A numbered level or a lag stands under its variable's name.
            names.append(name if re.search(r"[^\W\d]", name) and not name.endswith(".") else factor)
        elif not figures and "(" not in line:
            factor = name
        if name == "_cons":
            break
    return names


def _robust_size(block: Block, observations: re.Match[str], names: list[str], command: str) -> sizes.Size:
    """Robust standard errors hide the sums of squares. With clusters, F does not show n − p either."""
    n = block.count(observations)
    f = block.find(r"\bF\( ?(\d+), ?(\d+)\) = ?(\S+)")
    header = block.need(_TABLE, "its table of coefficients")
    slopes = sum(name != "_cons" for name in names)
    if f and f[3] != "." and block.count(f) != slopes:
        raise block.error(f"has {counted(slopes, 'slope')}, but its F statistic counts {f[1]}")
    by_f = f and block.count(f, 2) == n - len(names)
    resampled = block.find(r"clusters in |Replications") or "cluster" in command
    if not by_f and ((f and not resampled) or not ("_cons" in names or re.search(r"\bnoc|\bhasc", command))):
        raise block.lacks("a row of its table, or the command that shows it has no constant")
    return sizes.from_n_and_p(n, observations.string, len(names), header.string)


def _weights(before: Sequence[str], command: str) -> str:
    """Frequency weights only stand for repeated rows. The others, as rescaled, match no other program's."""
    named = re.search(r"\[ ?(\w)\w* ?= ?([^\]]{1,100})\]", command)
    if named:
        return "" if named[1] == "f" else f"{named[2].strip()} (as Stata scales it)"
    return "?" if first(r"^\(sum of wgt is", before[-10:]) else ""


LAYOUT = Layout(
    "Stata",
    (rf"Source SS df MS|[A-Za-z].{{0,80}} {_OBSERVATIONS}", rf"[-+ ]*{_OBSERVATIONS}", _TABLE),
    _read,
)
