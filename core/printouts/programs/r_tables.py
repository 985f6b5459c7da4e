"""R: `anova` of one fit or several, whether least squares, binomial or count; `summary` of aov; `logLik`."""

import re
from collections.abc import Sequence
from decimal import Decimal

from msgspec.structs import replace

from core.base import limits
from core.base.findings import InputError
from core.printouts import sizes
from core.printouts.commands import (
    KNOWN_FITS,
    RCall,
    heading_response,
    printed_object,
    printed_objects,
    response_of,
    words_of,
)
from core.printouts.lines import PrintoutLayout, PrintoutLines, first, matches, split_row
from core.printouts.methods import ASKS_FOR_ML, explained_by, fitted_by
from core.printouts.model import PrintedModel, formula_from
from core.printouts.programs.r_summary import family_of, shows_groups
from core.printouts.refusals import UnsupportedFit
from core.printouts.routes import PrintedFigure, as_loglik, from_rss, from_variance, loglik_from, tightest
from core.text.numbers import Reading
from core.worksheet.candidates import Evidence, PrintedFamily, Statement
from core.worksheet.error_model import UnknownWeights
from core.worksheet.family import Family
from core.worksheet.reported import LikelihoodType

_ONE = r"^Df Sum Sq Mean Sq"
_TYPE_II = r"^Sum Sq Df F value"  # car::Anova, whose degrees of freedom need not add up to n − 1.
_SEVERAL = r"^Res\.Df (?:RSS|Res\.Sum Sq) "
_DEVIANCES = r"^Resid\. Df Resid\. Dev"
_THETAS = r"^Model theta Resid\. df 2 x log-lik"  # The columns of a table of negative binomial fits.
_RSS_ROW = r"(\d+) ([\d.,e+]+) (\S+)"
_NEGATIVE_BINOMIAL = "Likelihood ratio tests of Negative Binomial"
# Fits whose tables cannot be told from those of lm.
_LOOKALIKES = {"rlm", "lmrob", "ivreg", "gam", "plm"}
_ROUNDED_TWICE = Decimal("1.1")  # 0.445 becomes 0.45, and then 0.5.


class DeviancesOnly(InputError):
    """A table of deviances. They differ from −2ℓ by a constant, which only a summary shows."""

    def __init__(self, block: PrintoutLines) -> None:
        remedy = "Paste summary() of one of its fits too, or of each fit if they are not binomial or Poisson."
        super().__init__(str(block.error("gives deviances, but no log-likelihood", remedy)))


def _read_anova(block: PrintoutLines) -> list[PrintedModel]:
    if block.lines[0].startswith("Analysis of Deviance"):
        raise DeviancesOnly(block)
    if block.lines[0].startswith(_NEGATIVE_BINOMIAL):
        return _read_negative_binomial(block)
    for _, call in printed_objects(block):
        if call.function in _LOOKALIKES:
            raise UnsupportedFit(f"{call.function}()")
    return _several(block) if block.find(_SEVERAL) else [_one(block)]


def _one(block: PrintoutLines) -> PrintedModel:
    label, call = printed_object(block)
    header = block.need(f"{_ONE}|{_TYPE_II}", "the heading of its columns")
    sequential = header.string.startswith("Df")
    pattern = r"^Residuals (\S+) (\S+) (\S+)$" if sequential else r"^Residuals (?=\S+ (\S+)$)(\S+)"
    residuals = block.need(pattern, "a whole Residuals row")
    df, line = block.count(residuals), residuals.string
    size = sizes.without_n(df, line)
    rows = block.lines[block.lines.index(header.string) + 1 : block.lines.index(line)]
    # Indented contrasts from `split =` repeat the degrees of freedom of their term.
    terms = [(label, figures) for label, figures in map(split_row, rows) if ": " not in label]
    response = block.text(r"^Response: (.+)") or heading_response(block) or response_of(call.formula)
    formula = formula_from(response, [label for label, _ in terms] or ["Intercept"])

    routes = [from_rss(_in_column(block, residuals, 2, _column(terms, 1 if sequential else 0)))]
    if sequential:
        routes.append(from_variance(_in_column(block, residuals, 3, _column(terms, 2)), df))
        dfs = [figures[0] for _, figures in terms if len(figures) >= 3 and figures[0].isdecimal()]
        explicit = call.formula and "." not in words_of(call.formula)
        if len(dfs) == len(terms) and not (explicit and words_of(call.formula) != words_of(formula)):
            listed = sum(1 for label, _ in terms if label == "(Intercept)")
            total = df + sum(int(block.number(text, header.string)) for text in dfs) - listed
            size = sizes.from_total(total, line, df, line, call.intercept is not False)
            if call.intercept is None and not listed:
                how = f"{total} degrees of freedom in the table + 1, assuming an intercept"
                size = replace(size.with_n(total + 1, how, line), assumed=True)
    if response_of(call.formula) == response:
        formula = call.formula or formula
    route = tightest(routes)
    return PrintedModel("R", size, route, response, formula, label, call.weighting, call.rows(block))


def _several(block: PrintoutLines) -> list[PrintedModel]:
    below = block.after(_SEVERAL)
    # Every row but the first goes on to its change in df, which shows that the RSS is whole.
    rows = _numbered_rows(below, f"{_RSS_ROW}$", later=rf"{_RSS_ROW} \S")
    if len(rows) > limits.CANDIDATES:
        raise block.error(f"holds more than {limits.CANDIDATES} models", "That is the limit for a worksheet.")
    formulas = _formulas_in(block.lines[: -len(below) - 1] or block.before[-len(rows) :])
    lost = first(rf"^(?:{len(rows) + 1}|{len(rows) + 2}) \d", below[len(rows) : len(rows) + 1])
    if len(rows) < 2 or len(formulas) not in (0, len(rows)) or lost:
        raise block.lacks("a row or a formula for some of its models")
    objects = _fits_in_rows(block, len(rows))

    models = []
    for row, (label, call), formula in zip(rows, objects, formulas or [""] * len(rows), strict=True):
        size = sizes.without_n(block.count(row, 2), row.string)
        route = tightest([from_rss(_in_column(block, row, 3, [other[3] for other in rows]))])
        label = label or ("" if formula else f"Model {row[1]}")
        response, shown = response_of(formula), call.rows(block)
        models.append(PrintedModel("R", size, route, response, formula, label, call.weighting, shown))
    return models


def _column(rows: list[tuple[str, list[str]]], index: int) -> list[str]:
    return [figures[index] for _, figures in rows if len(figures) > index and figures[index][-1].isdecimal()]


def _in_column(block: PrintoutLines, row: re.Match[str], group: int, column: list[str]) -> PrintedFigure:
    """R rounds a column to one decimal place, then formats it, which may round again or pad with zeros.

    So 2.26e-10 can show as 2.0000e-10. The place is at most that of the column's last digit other than 0.
    """
    figure = block.figure(row, group)
    values = [figure.value, *(block.number(text, row.string) for text in column)]
    place = min([Decimal("0.5"), *(Reading(value.normalize()).half_unit for value in values if value)])
    return replace(figure, rounding=max(place, figure.half_unit * _ROUNDED_TWICE))


def read_beside(block: PrintoutLines, models: Sequence[PrintedModel]) -> list[PrintedModel]:
    """The fits in a table of deviances, given the others in the paste. One of those must be in the table."""
    if not block.find(_DEVIANCES):
        # The table of one fit's terms adds nothing to its summary.
        ends = [*matches(r"^\S+ \d+ \S+ \d+ ([\d.,e+]+)(?: |$)", block.lines)][-1:]
        if any(_has_deviance(model, block.figure(end)) for model in models for end in ends):
            return []
        raise DeviancesOnly(block)
    formulas = _formulas_in(block.lines[: -len(block.after(_DEVIANCES)) - 1])
    rows = _numbered_rows(block.after(_DEVIANCES), r"(\d+) (\d+) ([\d.,e+]+)(?:$| -?\d)")
    if len(rows) != len(formulas) or any(len(row.string.split()) == 3 for row in rows[1:]):
        raise block.lacks("a row or a formula for some of its models")
    anchors = (
        (row, model)
        for row, formula in zip(rows, formulas, strict=True)
        for model in models
        if _has_deviance(model, block.figure(row, 3)) and words_of(model.formula) == words_of(formula)
        if model.discrete and model.discrete.family is not Family.NEGATIVE_BINOMIAL
        if (model.grouped_rows or model.n) == block.count(row, 2) + (model.size.count or 0)
    )
    if (anchor := next(anchors, None)) is None:
        raise DeviancesOnly(block)
    own_row, known = anchor
    return [
        known if row is own_row else _sibling(block, known, own_row, row, formula, named)
        for row, formula, named in zip(rows, formulas, _fits_in_rows(block, len(rows)), strict=True)
    ]


def _has_deviance(model: PrintedModel, deviance: PrintedFigure) -> bool:
    return model.deviance is not None and from_rss(model.deviance).agrees(from_rss(deviance))


def _sibling(
    block: PrintoutLines,
    known: PrintedModel,
    known_row: re.Match[str],
    row: re.Match[str],
    formula: str,
    named: tuple[str, RCall],
) -> PrintedModel:
    """A fit that stands in one table with a known one, and so shares its rows and its constant."""
    assert known.discrete
    label, call = named
    family = family_of(call) if call.function else PrintedFamily(known.discrete.family)
    if family is None or family.family is not known.discrete.family:
        raise block.error("sets fits of different families side by side", "Paste summary() of each fit.")
    k = (known.size.count or 0) + block.count(known_row, 2) - block.count(row, 2)
    of_k = Evidence(f"k = {k} (by its residual degrees of freedom, beside {known.name})", row.string)
    theirs = block.figure(known_row, 3)
    constant = theirs.value + 2 * Decimal(known.route.value)
    error = theirs.half_unit + Decimal(known.route.width)
    return replace(
        known,
        size=replace(known.size, of_count=of_k, printed_count=k),
        route=loglik_from(block.figure(row, 3), "deviance", constant, error),
        response=response_of(formula),
        formula=formula,
        label=label,
        weighting=call.weighting if call.function else known.weighting,
        rows=call.rows(block) if call.function else known.rows,
        likelihood_doubts=(*known.likelihood_doubts, *([] if call.function else [Statement.SAME_FAMILY])),
        discrete=PrintedFamily(family.family, family.link, known.grouped_rows),
        deviance=block.figure(row, 3),
    )


def _read_negative_binomial(block: PrintoutLines) -> list[PrintedModel]:
    """This table gives each log-likelihood, but not n. R sorts its rows, so the commands cannot name them."""
    response = block.need(r"^Response: (.+)", "its response")[1]
    block.need(_THETAS, "its columns side by side (give R a wider console)")
    pattern = r"(\d+) (.+?) [\d.,e+]+ (\d+) -([\d.,e+]+)(?:$| \d+ vs )"
    rows = _numbered_rows(block.after(_THETAS), pattern)
    if len(rows) < 2:
        raise block.lacks("a row for some of its models")
    calls = [call for _, call in _fits_in_rows(block, len(rows))]
    links = {family.link if (family := family_of(call)) else "" for call in calls}
    shared = PrintedFamily(Family.NEGATIVE_BINOMIAL, links.pop() if len(links) == 1 else "")
    is_whole = all(call.complete for call in calls)
    same_rows = len({call.rows(block) for call in calls}) == 1
    return [
        PrintedModel(
            "R",
            sizes.with_dispersion(block.count(row, 3), row.string),
            loglik_from(block.figure(row, 4), "doubled figure"),
            response,
            f"{response} ~ {row[2]}",
            weighting=calls[0].weighting if is_whole else UnknownWeights(),
            rows=calls[0].rows(block) if same_rows else replace(calls[0].rows(block), unstable=True),
            discrete=shared,
        )
        for row in rows
    ]


def _formulas_in(heading: Sequence[str]) -> list[str]:
    """From the lines “Model 1: y ~ x” above a table of several fits. A long formula wraps."""
    return [formula.strip() for formula in re.split(r"\bModel \d+:", " ".join(heading))[1:]]


def _numbered_rows(lines: Sequence[str], pattern: str, later: str = "") -> list[re.Match[str]]:
    """The rows 1, 2, 3 and so on with which the lines start. All but the first match `later`, if given."""
    rows: list[re.Match[str]] = []
    for line in lines:
        row = re.match(later if rows and later else pattern, line)
        if not row or row[1] != str(len(rows) + 1):
            break
        rows.append(row)
    return rows


def _fits_in_rows(block: PrintoutLines, count: int) -> list[tuple[str, RCall]]:
    """The name and call for each row of a table. They are empty unless the command has one for every row."""
    objects = printed_objects(block)
    return objects if len(objects) == count else [("", RCall())] * count


def _read_loglik(block: PrintoutLines) -> list[PrintedModel]:
    line = block.need(r"^'log Lik\.' (\S+) \(df=(\S+)\)", "a single value with its df")
    label, call = printed_object(block)
    command = block.command or " ".join(block.before[-1:])
    fitted = fitted_by(call, command)
    if fitted.likelihood is LikelihoodType.REML and not fitted.fixed_effects:
        raise UnsupportedFit("logLik of a REML fit")
    # Only effective degrees of freedom are not whole.
    is_fraction = bool(re.search(r"[.,]", line[2]))
    if is_fraction and call.function not in ("gam", "bam"):
        raise UnsupportedFit(f"penalized, with df={line[2]}")
    k = block.number(line[2], line.string) if is_fraction else block.count(line, 2)
    size, route = sizes.with_count_only("k", k, line.string), as_loglik(block.figure(line))
    is_known = fitted.kind or re.search(ASKS_FOR_ML, " ".join([command, *call.arguments.values()]))
    doubts = () if is_known or call.function in KNOWN_FITS else (Statement.NOT_REML,)
    response, rows = explained_by(call, fitted.kind), call.rows(block)
    # Without the number of rows, the constant of grouped trials cannot be matched with another fit's.
    family = None if shows_groups(call) else family_of(call)
    model = PrintedModel("R", size, route, response, call.formula, label, call.weighting, rows)
    return [replace(model, likelihood_doubts=doubts, discrete=family, fitted=fitted)]


ANOVA = PrintoutLayout(
    "R",
    (
        r"Analysis of (?:Variance|Deviance) Table|Anova Table \(Type|Linear hypothesis test"
        f"|{_NEGATIVE_BINOMIAL}",
        r"Response: \S",
        f"{_ONE}|{_TYPE_II}|{_SEVERAL}",
        r"Residuals \d[\d.,e+]* \d",
    ),
    _read_anova,
    "anova() of lm or nls fits",
)
LOGLIK = PrintoutLayout("R", (r"'log Lik\.'",), _read_loglik, "logLik() of one fit")
