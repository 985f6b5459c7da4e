"""R: `anova` of one fit or several, `summary` of aov, and `logLik`."""

import re
from dataclasses import replace

from core.files.printouts import sizes
from core.files.printouts.block import Block, Layout
from core.files.printouts.lines import matches, split_row
from core.files.printouts.model import PrintedModel, formula_from
from core.files.printouts.r_calls import Call, printed_object, printed_objects, response_of, words_of
from core.files.printouts.refusals import not_least_squares
from core.files.printouts.routes import as_loglik, from_rss, from_variance, tightest

_ONE = r"^Df Sum Sq Mean Sq"
_TYPE_II = r"^Sum Sq Df F value"  # car::Anova, whose degrees of freedom need not add up to n − 1.
_SEVERAL = r"^Res\.Df (?:RSS|Res\.Sum Sq) "
# Fits whose tables cannot be told from those of lm.
_LOOKALIKES = {"rlm", "lmrob", "ivreg", "gam", "plm"}


def _read_anova(block: Block) -> list[PrintedModel]:
    if block.lines[0].startswith("Analysis of Deviance"):
        raise block.error(
            "gives deviances, which are an RSS only for a Gaussian fit", "Paste summary() instead."
        )
    for _, call in printed_objects(block):
        if call.function in _LOOKALIKES:
            raise not_least_squares(f"{call.function}()")
    return _several(block) if block.find(_SEVERAL) else [_one(block)]


def _one(block: Block) -> PrintedModel:
    label, call = printed_object(block)
    header = block.need(f"{_ONE}|{_TYPE_II}", "the heading of its columns")
    sequential = header.string.startswith("Df")
    pattern = r"^Residuals (\S+) (\S+) (\S+)$" if sequential else r"^Residuals (?=\S+ (\S+)$)(\S+)"
    residuals = block.need(pattern, "a whole Residuals row")
    df = block.count(residuals)
    size = sizes.without_n(df, residuals.string)
    routes = [from_rss(block.figure(residuals, 2))]
    rows = block.lines[block.lines.index(header.string) + 1 : block.lines.index(residuals.string)]
    # Indented contrasts from `split =` repeat the degrees of freedom of their term.
    terms = [(label, figures) for label, figures in map(split_row, rows) if ": " not in label]
    named = block.find(r"^Response: (.+)")
    response = named[1] if named else response_of(call.formula)
    formula = formula_from(response, [label for label, _ in terms] or ["Intercept"])

    if sequential:
        routes.append(from_variance(block.figure(residuals, 3), df))
        dfs = [figures[0] for _, figures in terms if len(figures) >= 3 and figures[0].isdecimal()]
        explicit = call.formula and "." not in words_of(call.formula)
        if len(dfs) == len(terms) and not (explicit and words_of(call.formula) != words_of(formula)):
            listed = any(label == "(Intercept)" for label, _ in terms)
            total = df + sum(int(block.number(text, header.string)) for text in dfs) - listed
            size = sizes.from_total(
                total, residuals.string, df, residuals.string, call.intercept is not False
            )
            if call.intercept is None and not listed:
                how = f"{total} degrees of freedom in the table + 1, assuming an intercept"
                size = replace(size.with_n(total + 1, how, residuals.string), assumed=True)
    return PrintedModel("R", size, tightest(routes), response, call.formula or formula, label, call.weights)


def _several(block: Block) -> list[PrintedModel]:
    rows: list[re.Match[str]] = []
    for line in block.after(_SEVERAL):
        # Every row but the first goes on to its change in df, which shows that the RSS is whole.
        row = re.match(r"(\d+) ([\d.,e+]+) (\S+)" + (r" \S" if rows else "$"), line)
        if not row or row[1] != str(len(rows) + 1):
            break
        rows.append(row)
    heading = " ".join(block.lines[: -len(block.after(_SEVERAL)) - 1])
    formulas = [formula.strip() for formula in re.split(r"\bModel +\d+:", heading)[1:]]
    if len(rows) < 2 or len(formulas) not in (0, len(rows)) or (split_row(line)[0] == "" and not row):
        raise block.lacks("a row or a formula for some of its models")
    objects = printed_objects(block)
    if len(objects) != len(rows):
        objects = [("", Call())] * len(rows)

    models = []
    for row, (label, call), formula in zip(rows, objects, formulas or [""] * len(rows), strict=True):
        size = sizes.without_n(block.count(row, 2), row.string)
        route = tightest([from_rss(block.figure(row, 3))])
        label = label or ("" if formula else f"Model {row[1]}")
        models.append(PrintedModel("R", size, route, response_of(formula), formula, label, call.weights))
    return models


def _read_loglik(block: Block) -> list[PrintedModel]:
    line = block.need(r"^'log Lik\.' (\S+) \(df=(\S+)\)", "a single value with its df")
    label, call = printed_object(block)
    options = " ".join([*block.before[-1:], *(f"{name}={value}" for name, value in call.arguments.items())])
    by_default = call.function in ("lmer", "lme", "gls") and not re.search(r"REML ?= ?F|\bML\b", options)
    if by_default or any(matches(r"logLik\(.{0,100}REML ?= ?T", block.before[-1:])):
        raise not_least_squares("logLik of a REML fit")
    size = sizes.with_count_only("k", block.count(line, 2), line.string)
    route = as_loglik(block.figure(line))
    return [PrintedModel("R", size, route, response_of(call.formula), call.formula, label, weights=None)]


ANOVA = Layout(
    "R",
    (
        r"Analysis of (?:Variance|Deviance) Table|Anova Table \(Type|Linear hypothesis test",
        r"Response: \S",
        f"{_ONE}|{_TYPE_II}|{_SEVERAL}",
        r"Residuals \d[\d.,e+]* \d",
    ),
    _read_anova,
)
LOGLIK = Layout("R", (r"'log Lik\.'",), _read_loglik)
