"""Stata: `regress`, `nl`, `logit`, `logistic`, `probit`, `poisson`, `nbreg`, `glm`, and `estat ic`."""

import re
from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace

from core.base.findings import InputError
from core.printouts import sizes
from core.printouts.lines import PrintoutLayout, PrintoutLines, first, matches, split_row
from core.printouts.methods import family_in_title, family_named, link_named
from core.printouts.model import PrintedModel, PrintedRows, formula_from
from core.printouts.refusals import FIXED_DISPERSION, NOT_COUNTS, WEIGHTED, UnsupportedFit
from core.printouts.routes import Route, as_loglik, tightest
from core.text.phrases import counted
from core.worksheet.candidates import PrintedFamily, Statement
from core.worksheet.error_model import (
    NamedWeights,
    NoWeights,
    UnknownWeights,
    UnnamedWeights,
    Weighted,
    Weighting,
)
from core.worksheet.family import Family
from core.worksheet.headed_tables import HeadedTable

_OBSERVATIONS = r"(?:Number|No\.) of obs = ?(\S+)"
_TABLE = r"^(\S+ )?(?:Coef\.|Coefficient|Odds [Rr]atio|IRR|exp\(b\)) [Ss]td\. [Ee]rr"
_REGRESS = r"^\. (?:qui\w*:? )?reg(?:r|re|res|ress)? (\S+)"
_OTHER_FIT = r"^\. (?:qui\w*:? )?(?:logit|logistic|probit|cloglog|poisson|nbreg|glm|tobit|mixed) (\S+)"
_COMMAND = r"^\. \w"
_LINES_OF_COMMAND = 5  # A long one wraps.
_NOT_A_MODEL = r"margin|Adjusted predictions|(?:Mean|Proportion|Total|Ratio) estimation|Principal comp"
_TITLES = r"(?:Logistic|Probit|Complementary log-log|Poisson|Negative binomial) regression"
_CHI2 = r"\b(?P<kind>LR|Wald) (?P<name>chi2)\((?P<slopes>\d+)\) = ?(?P<value>\S+)"
_GLM = "Generalized linear models"


def _read(block: PrintoutLines) -> list[PrintedModel]:
    if first(r"^(?:\(1\)|_nl_1) ", block.lines[1:2]):
        return []  # The table of `lincom` or `nlcom`.
    observations = block.need(_OBSERVATIONS, "its “Number of obs”")
    title = block.lines[0].partition("Number of obs")[0].strip() or " ".join(block.before[-1:])
    if re.search(_NOT_A_MODEL, title):
        return []
    family = _family_of(block, title)
    if not family and not title.startswith("Source SS") and title != "Linear regression":
        raise UnsupportedFit(title or block.lines[0])

    n, names, command = block.count(observations), _estimated(block), _command(block.before)
    root = block.find(r"Root MSE = ?(?P<sigma>\S+)")
    weighting = _weighting(block.before, command)
    if family:
        if isinstance(weighting, Weighted):  # Frequency weights do not count as such.
            raise InputError(WEIGHTED)
        if block.find(r"^Log pseudo") and not command:  # It comes from weights, or from robust errors alone.
            weighting = UnknownWeights()
        size, route = _likelihood(block, family, observations, names, command)
    elif title.startswith("Source"):
        residual = block.need(r"^Residual (?P<rss>\S+) (?P<df>\S+) (?P<variance>\S+)", "its Residual row")
        size = sizes.from_n_and_df(n, observations.string, block.count(residual, "df"), residual.string)
        route = tightest(block.routes(size, residual, root))
    else:
        # Were it the last line, it might have been cut short.
        if not root or root.string == block.lines[-1]:
            raise block.lacks("its “Root MSE” or the table below it")
        size = _robust_size(block, observations, names, command)
        route = tightest(block.routes(size, root))

    header = block.find(_TABLE)
    response = (header[1] or "").strip() if header else ""
    typed = command.split()[2:3]
    if "~" in response and typed and typed[0].startswith(response.partition("~")[0]):
        response = typed[0].rstrip(",")  # The table abbreviates a long name.
    formula = formula_from(response, names)
    rows = _rows(block.before)
    return [PrintedModel("Stata", size, route, response, formula, "", weighting, rows, discrete=family)]


def _rows(before: Sequence[str]) -> PrintedRows:
    """The `if` or `in` of the last command, and the group that `by` printed above the table."""
    command = first(_COMMAND, before[::-1])
    picked = re.search(r" ((?:if|in) (?:\([^()]*\)|[^,\[])+)", command.string) if command else None
    group = first(r"^-> (.+ = .+)", before[-3:])
    return PrintedRows(subset=", ".join(match[1].strip() for match in (picked, group) if match))


def _command(before: Sequence[str]) -> str:
    """The last command, with the lines that may continue it."""
    starts = [i for i, line in enumerate(before) if re.match(_COMMAND, line)]
    return " ".join(before[starts[-1] :][:_LINES_OF_COMMAND]) if starts else ""


def _estimated(block: PrintoutLines) -> list[str]:
    """Rows with a standard error, so not those marked (omitted), (base) or (empty)."""
    names, factor = [], ""
    for line in block.after(_TABLE):
        if line.startswith((". ", "/lnalpha", "/lndelta")):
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


def _robust_size(
    block: PrintoutLines, observations: re.Match[str], names: list[str], command: str
) -> sizes.Size:
    """Robust standard errors hide the sums of squares. With clusters, F does not show n − p either."""
    n = block.count(observations)
    f = block.find(r"\b(?P<name>F)\( ?(?P<slopes>\d+), ?(?P<df>\d+)\) = ?(?P<value>\S+)")
    header = block.need(_TABLE, "its table of coefficients")
    if f:
        _checked_slopes(block, f, names)
    by_f = f and block.count(f, "df") == n - len(names)
    resampled = block.find(r"clusters in |Replications") or "cluster" in command
    if not by_f and ((f and not resampled) or not ("_cons" in names or re.search(r"\bnoc|\bhasc", command))):
        raise block.lacks("a row of its table, or the command that shows it has no constant")
    return sizes.from_n_and_p(n, observations.string, len(names), header.string)


def _weighting(before: Sequence[str], command: str) -> Weighting:
    """Frequency weights only stand for repeated rows. The others, as rescaled, match no other program's."""
    named = re.search(r"\[ ?(\w)\w* ?= ?([^\]]{1,100})\]", command)
    if named:
        return NoWeights() if named[1] == "f" else NamedWeights(f"{named[2].strip()} (as Stata scales it)")
    return UnnamedWeights() if first(r"^\(sum of wgt is", before[-10:]) else NoWeights()


def _family_of(block: PrintoutLines, title: str) -> PrintedFamily | None:
    """None unless the printout is of a binomial or count fit."""
    if re.fullmatch(_TITLES, title):
        return family_in_title(title)
    variance = block.find(r"^Variance function ?:.*\[(.+)\]") if title == _GLM else None
    if not variance or (family := family_named(variance[1])) is None:
        return None
    if family is Family.NEGATIVE_BINOMIAL:
        raise InputError(FIXED_DISPERSION)
    link = link_named(block.need(r"^Link function ?:.*\[(.+)\]", "its link")[1])
    # One trial a row is called Bernoulli.
    rows = block.count(block.need(r" of obs = ?(\S+)", "its size")) if variance[1] == "Binomial" else None
    return PrintedFamily(family, link, rows)


def _likelihood(
    block: PrintoutLines, family: PrintedFamily, n_line: re.Match[str], names: Sequence[str], command: str
) -> tuple[sizes.Size, Route]:
    """n, k and the log-likelihood. `names` are the rows of the table of coefficients."""
    if first(r"^note: .*noncount", block.before[-20:]):
        raise InputError(NOT_COUNTS)
    loglik = block.figure(block.need(r"^Log (?:pseudo)?likelihood = ?(\S+) \S", "its log likelihood"))
    n = block.count(n_line)
    if df := block.find(r"\bResidual df = ?(\S+)"):
        size = sizes.from_n_and_df(n, n_line.string, block.count(df), df.string)
    else:
        test = block.need(_CHI2, "its chi2 line")
        p = _coefficients(block, test, names, command)
        size = sizes.from_n_and_p(n, n_line.string, p, test.string)
    size = sizes.counting_k(size, family.family)
    if family.grouped_rows:
        size = sizes.awaiting_trials(size, has_constant=True)
    return size, as_loglik(loglik)


def _coefficients(block: PrintoutLines, test: re.Match[str], names: Sequence[str], command: str) -> int:
    """Odds ratios may be printed without the constant, which an LR test implies."""
    slopes = _checked_slopes(block, test, names)
    if "_cons" in names or test["kind"] == "LR":
        return slopes + 1
    if not re.search(r",.*\bnoc", command):
        raise block.lacks("its _cons row, or the command that shows it has no constant")
    return slopes


def _checked_slopes(block: PrintoutLines, test: re.Match[str], names: Sequence[str]) -> int:
    """The rows besides the constant. The test of the whole model counts them too, and so shows a lost one."""
    slopes = len([name for name in names if name != "_cons"])
    if test["value"] != "." and block.count(test, "slopes") != slopes:
        counts = f"its {test['name']} statistic counts {test['slopes']}"
        raise block.error(f"has {counted(slopes, 'slope')}, but {counts}")
    return slopes


def with_commands(
    models: Sequence[PrintedModel], table: HeadedTable, before: Sequence[str]
) -> list[PrintedModel]:
    """The rows of `estat ic` or `estimates stats`, with what only Stata's output shows of them."""
    places = [place for place, heading in enumerate(table.headings) if heading == "ll(null)"]
    # The same response on the same rows has one ll(null) in each family.
    rows = PrintedRows(unstable=len({row[place] for row in table.rows for place in places} - {"."}) > 1)
    return [_with_command(replace(model, program="Stata", rows=rows), before) for model in models]


def _with_command(model: PrintedModel, before: Sequence[str]) -> PrintedModel:
    """Adds what the command shows, if it stands just above `estat ic` or the storing of this model."""
    model = replace(model, label=model.label.removeprefix("."))
    commands = [match.string for match in matches(_COMMAND, before)]
    follower = rf"\. est\w* sto\w* {re.escape(model.label)}$" if model.label else r"\. estat ic"
    fitted = [command for command, after in pairwise(commands) if re.match(follower, after)]
    if fitted and re.search(r",.*\breml\b", fitted[-1]):
        raise UnsupportedFit(f"REML, in {fitted[-1]}")
    regress = first(_REGRESS, fitted[-1:])
    if fit := regress or first(_OTHER_FIT, fitted[-1:]):
        model = replace(model, response=fit[1].rstrip(","), rows=model.rows.joined(_rows([fit.string])))
    weighting = _weighting((), regress.string) if regress else UnknownWeights()
    doubts = (Statement.SAME_COUNT,) if regress else (Statement.NOT_REML, Statement.SAME_COUNT)
    return replace(model, weighting=weighting, likelihood_doubts=doubts)


LAYOUT = PrintoutLayout(
    "Stata",
    (rf"Source SS df MS|[A-Za-z].{{0,80}} {_OBSERVATIONS}", rf"[-+ ]*{_OBSERVATIONS}", _TABLE),
    _read,
    "Stata's command for the fit, without noheader, notable or nocoef",
)
