"""Turns tables of criteria into models, with all that the commands and titles around them show."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise, takewhile

from msgspec.structs import replace

from core.base import limits
from core.base.findings import InputError
from core.printouts import sizes
from core.printouts.commands import RCall, assignments, fit_of, printed_objects, split_commands
from core.printouts.flaws import FitWarnings, warnings_in, with_flaw
from core.printouts.lines import PrintoutLayout, PrintoutLines, first, plain_lines
from core.printouts.methods import WARNINGS, explained_by, fitted_by
from core.printouts.model import PrintedModel
from core.printouts.programs import stata
from core.printouts.refusals import lack_of_likelihood
from core.printouts.routes import PrintedFigure, Route
from core.printouts.sizes import Size
from core.text.numbers import DecimalMark, is_ambiguous, readings
from core.text.phrases import listed, quoted
from core.worksheet.candidates import MEASURE_NAMES, TABLE, Evidence, Measure, Statement
from core.worksheet.error_model import NoWeights, UnknownWeights, Weighting
from core.worksheet.headed_tables import HeadedTable, bare_figure
from core.worksheet.headings import Holds, Meaning, has_two_bics
from core.worksheet.reported import Fitted, LikelihoodType

_LAYOUT = PrintoutLayout("R", (), lambda _: [], "")  # Only R's commands and warnings are looked for.
_NEEDED = (
    "It needs a column headed BIC. Or it needs AIC or the log-likelihood together with k, or RSS together "
    "with n and p. An adjusted BIC is another criterion."
)
# Beside these headings, df counts something other than the parameters.
_OTHER_DF = r"chi|χ|\b[xgl].?[2²]|cfi|rmsea|resid|nobs|squ|sum|lrt|rss"
_TITLE = (
    r"fit by |mixture model|^Mclust |^(?:Regression with )?ARIMA\(|^ETS\(|^Best BIC|^Chi-Sq"
    r"|^Fitting of the distribution"
)
_NAME_IN_TITLE = r"(ARIMA\(\S+|ETS\(\S+)|^Mclust (.+) model with (\d+ comp\w+)|distribution ' (\w+) '"
_NEXT_OUTPUT = r"[\w.]+ ?<-|(?:summary|print|anova|logLik|[AB]IC)\(|Call:|\. [a-z]"
_WEIGHTS_ARE_ESTIMATED = ("lme", "nlme", "gls", "gnls")  # There, weights= is a model of the variance.
_LINES_OF_TITLE = 14
_LINES_OF_SUMMARY = 40
_SQUARES = (Measure.RSS, Measure.SIGMA, Measure.R2)
_LIKELIHOODS = (Measure.LOGLIK, Measure.DEVIANCE)
_TAKEN_AS: dict[Meaning, Meaning] = {
    Holds.DF: Holds.K,
    Holds.MAYBE_DEVIANCE: Measure.DEVIANCE,
    Holds.MINUS_LOGLIK: Measure.LOGLIK,
}
_PLAIN_HEADINGS = r"[nkp]|[ab]ic|rss|log.?lik\w*|response"
_MOST_LISTED = 12

_Row = dict[Meaning, str]


def is_of_criteria(table: HeadedTable) -> bool:
    """As opposed to a list of fits that the user could have typed."""
    has_df = Holds.DF in table.columns and Measure.RSS not in table.columns
    return (table.has_criterion or has_df or Holds.MINUS_LOGLIK in table.columns) and not _squares(table)


def is_from_a_console(table: HeadedTable) -> bool:
    """As opposed to a file of data, which may have a column such as SIC or AIC."""
    return not table.has_separators and ("BIC" in table.headings or _is_from_r(table))


def not_understood(headings: Sequence[str]) -> InputError:
    found = listed(map(quoted, filter(None, headings)), _MOST_LISTED)
    return InputError(f"No regression printout was recognized, and the table is headed {found}. {_NEEDED}")


def blocks_of(text: str, tables: Sequence[HeadedTable]) -> Iterator[tuple[PrintoutLines, FitWarnings]]:
    """For each table, its lines and those around it, and the warnings above it."""
    lines, starts = text.splitlines(), [table.start for table in tables]
    parts = [plain_lines("\n".join(lines[a:b])) for a, b in zip([0, *starts], [*starts, None], strict=True)]
    assigned: dict[str, str] = {}
    warnings: FitWarnings | None = None
    for before, below in pairwise(parts):
        assigned, warnings = assignments(before, assigned), warnings_in(before, warnings)
        # A summary prints its title between the command and the table.
        call = first(r"^[\w.:]+\(", reversed(split_commands(before[-_LINES_OF_TITLE:])))
        command = call.string if call and re.match(r"(?:summary|print|anova)\(", call.string) else ""
        own = [*below[:1], *takewhile(lambda line: not re.match(_NEXT_OUTPUT, line), below[1:])] or [""]
        yield PrintoutLines(_LAYOUT, own, before, assigned, command), warnings


def read_table(table: HeadedTable, block: PrintoutLines, warnings: FitWarnings) -> list[PrintedModel]:
    """A model for each row. One that cannot be used has a flaw."""
    if table.unmatched:
        raise InputError(
            f"The cells of {quoted(table.unmatched)} cannot be matched with the headings "
            f"{listed(filter(None, table.headings), _MOST_LISTED)}. Put a tab or a semicolon between the "
            "cells, or paste the table into a spreadsheet first."
        )
    if has_two_bics(table.headings):
        raise InputError("The table has two columns headed BIC. Paste it with only the one to rank by.")
    rows = _figures(table)
    doubts = _take_doubtful_columns(table, rows)
    if not any(map(_main_measure, rows)):
        raise not_understood(table.headings)
    models = [_model(table, block, row[0], own, doubts) for row, own in zip(table.rows, rows, strict=True)]
    reading = _reading(table, rows)
    models = [replace(model, reading=reading) for model in models]
    if "ll(model)" in table.headings:
        models = stata.with_commands(models, table, block.before)
    after = warnings_in(block.lines, FitWarnings())
    return [model if model.flaw else with_flaw(model, block, warnings, after) for model in models]


def _squares(table: HeadedTable) -> Measure | None:
    """The measure of a list of least-squares fits. Beside a criterion, p could be a p-value."""
    has_counts = Holds.N in table.columns and all(cell.isdecimal() for cell in table.cells(Holds.P))
    return next((measure for measure in _SQUARES if measure in table.columns and has_counts), None)


def _figures(table: HeadedTable) -> list[_Row]:
    """Each row's figures with a decimal point. One that could be read in two ways stays as it is."""
    marks = [readings(bare_figure(cell) or "").keys() for row in table.rows for cell in row[1:]]
    points, commas = (sum(1 for own in marks if own == {mark}) for mark in ".,")
    mark: DecimalMark = "," if commas > points else "."
    squares = _squares(table)
    unread = {Holds.NAME, *_SQUARES, Holds.P, Holds.RESPONSE}
    meanings: list[Meaning] = [m for m in table.columns if m not in unread]
    if squares:
        meanings = [squares, Holds.N, Holds.P]
    rows: list[_Row] = [{Holds.RESPONSE: cell} for cell in table.cells(Holds.RESPONSE)]
    for meaning in meanings:
        for row, cell in zip(rows, table.cells(meaning), strict=True):
            text = bare_figure(cell)
            reading = readings(text or "").get(mark)
            is_open = text and "," in text and is_ambiguous(text) and not (points or commas)
            if reading and not (is_open and meaning is not Holds.N):
                row[meaning] = str(reading.value).lower()
            elif text != "":
                row[meaning] = text or cell  # The candidate will say what is wrong with it.
    for row in rows:
        if text := row.pop(Holds.MINUS_LOGLIK, ""):
            row.setdefault(Measure.LOGLIK, text[1:] if text[0] in "-−" else f"-{text}")
    return rows


def _number(row: _Row, meaning: Meaning) -> Decimal | None:
    reading = readings(row.get(meaning, "")).get(".")
    return reading.value if reading else None


def _take_doubtful_columns(table: HeadedTable, rows: list[_Row]) -> list[Statement]:
    """Uses a deviance as −2ℓ, and df or K as k, where the table bears that out. Gives what stays in doubt."""

    def is_borne_out(count: Meaning, deviance: Meaning) -> bool:
        """Whether AIC = −2ℓ + 2k in half of the rows, to well within one parameter."""
        agreeing = 0
        for row in rows:
            aic, fit, k = (_number(row, meaning) for meaning in (Measure.AIC, deviance, count))
            if aic is not None and fit is not None and k is not None:
                agreeing += abs(aic - fit * (-2 if deviance is Measure.LOGLIK else 1) - 2 * k) < 1
        return 2 * agreeing >= len(rows)

    def rename(old: Meaning, new: Meaning) -> None:
        for row in rows:
            row.update({new: row[old]} if old in row else {})

    columns = table.columns
    likelihood: Meaning | None = next((m for m in _LIKELIHOODS if any(m in row for row in rows)), None)
    if not likelihood and is_borne_out(Holds.K if Holds.K in columns else Holds.DF, Holds.MAYBE_DEVIANCE):
        rename(Holds.MAYBE_DEVIANCE, likelihood := Measure.DEVIANCE)
    is_letter = Holds.K in columns and table.headings[columns[Holds.K]].lower() == "k"
    if is_letter and likelihood and Measure.AIC in columns and not is_borne_out(Holds.K, likelihood):
        for row in rows:  # It counts something else, such as classes.
            row.pop(Holds.K, None)
    if Holds.DF not in columns:
        return []
    if likelihood and Measure.AIC in columns:
        is_k, doubts = is_borne_out(Holds.DF, likelihood), []
    else:
        is_k = not re.search(_OTHER_DF, " ".join(table.headings), re.IGNORECASE)
        is_checked = Measure.BIC in columns and (likelihood or Measure.AIC in columns)
        doubts = [] if is_checked or _is_from_r(table) else [Statement.DF_IS_K]
    if is_k:
        rename(Holds.DF, Holds.K)
    return doubts if is_k else []


def _is_from_r(table: HeadedTable) -> bool:
    """Whether it has just the headings of R's AIC() or BIC()."""
    return list(filter(None, table.headings)) in (["df", "AIC"], ["df", "BIC"])


def _main_measure(row: _Row) -> Measure | None:
    """The figure to rank by. With k and n, ℓ gives the BIC to more digits than some programs print."""
    likelihood = next((measure for measure in _LIKELIHOODS if measure in row), None)
    if likelihood and Holds.K in row and Holds.N in row:
        places = [len(row.get(measure, "").partition(".")[2]) for measure in (likelihood, Measure.BIC)]
        if places[0] >= places[1]:
            return likelihood
    usable = [*_SQUARES, Measure.BIC]
    if Holds.K in row or (likelihood and Measure.AIC in row):
        usable += [*_LIKELIHOODS, Measure.AIC]
    return next((measure for measure in usable if measure in row), None)


def _model(
    table: HeadedTable, block: PrintoutLines, name: str, row: _Row, doubts: list[Statement]
) -> PrintedModel:
    titles = [line for line in block.before[-_LINES_OF_TITLE:] if re.search(_TITLE, line)][-2:]
    name, call = _name_and_call(table, block, name)
    fitted = _fitted(table, block, call, " ".join([name, *titles, *table.headings]))
    is_reml = fitted.likelihood is LikelihoodType.REML
    counted = first(r"^Number of (?:obs|Observations): (\d+)", block.lines[:_LINES_OF_SUMMARY])
    if counted and titles and len(table.rows) == 1 and not is_reml:  # Under REML, nlme's n is another.
        row = {Holds.N: counted[1], **row}
    measure = _main_measure(row)
    is_r = _is_from_r(table) or "L.Ratio" in table.headings
    left_open = {
        Statement.BIC_FORM: not (is_r or titles or measure in _SQUARES),
        Statement.NOT_REML: is_r and not fitted.kind,
        Statement.SAME_FIXED_EFFECTS: is_reml and not fitted.fixed_effects,
    }
    weighting: Weighting = UnknownWeights() if measure in _SQUARES else NoWeights()
    if "weights" in call.arguments and call.function not in _WEIGHTS_ARE_ESTIMATED:
        weighting = call.weighting
    named = first(_NAME_IN_TITLE, titles[::-1])
    return PrintedModel(
        TABLE,
        _size(row),
        _route(row, measure or Measure.BIC),
        row[Holds.RESPONSE] or explained_by(call, fitted.kind),
        call.formula or (", ".join(filter(None, named.groups())) if named else ""),
        name,
        weighting,
        call.rows(block),
        (*doubts, *(doubt for doubt, is_open in left_open.items() if is_open)),
        flaw=lack_of_likelihood(call.function) or ("" if measure else "Its row has no fit."),
        fitted=fitted,
        others=tuple((m, text) for m, text in row.items() if isinstance(m, Measure) and m is not measure),
    )


def _fitted(table: HeadedTable, block: PrintoutLines, call: RCall, title: str) -> Fitted:
    """lme4's anova fits its models again by maximum likelihood, unless it is told not to."""
    is_lme4 = re.match(r"(?:npar|Df) AIC BIC logLik .*Chisq", block.lines[0])
    is_refitted = bool(is_lme4) and not re.search(r"refit ?= ?F", block.command)
    fitted = fitted_by(call, f"{title} mixed model" if is_lme4 else title, is_refitted)
    nearby = [*block.before[-_LINES_OF_TITLE:], *block.lines[: len(table.rows) + _LINES_OF_SUMMARY]]
    warning = WARNINGS.search(" ".join(nearby))
    return replace(fitted, warning=warning[0] if warning else "")


def _name_and_call(table: HeadedTable, block: PrintoutLines, name: str) -> tuple[str, RCall]:
    """What a summary prints of its own formula, series and data stands in for a command that is not shown."""
    call, above = RCall(), block.before[: -_LINES_OF_TITLE - 1 : -1]
    if name in block.assigned or _is_from_r(table):  # R names a row by its call if the fit has no name.
        call = fit_of(name, block.assigned)
    elif len(table.rows) == 1 and not name and len(objects := printed_objects(block)) == 1:
        name, call = objects[0]
    formula = first(rf"^{re.escape(name)}: (.+ ~ .+?)(?:, zi=.*)?$", above)
    if len(table.rows) == 1 and not call.function:
        fixed = first(r"^Fixed effects: (.+ ~ .+)", block.lines[:_LINES_OF_SUMMARY])
        formula = first(r"^(?:Formula|Model): (.+ ~ .+)", above) or fixed
        if data := first(r"^Data: (.+)", above):
            call = replace(call, arguments={"data": data[1]})
        elif series := first(r"^Series: (.+)|^ets\((?:y = )?([^,]+)[,)]", above):
            power = first(r"^Box.Cox transformation: lambda= ?(\S+)", above)
            arguments = {"x": series[1] or series[2], "lambda": power[1] if power else "NULL"}
            call = replace(call, arguments=arguments)
    return name, replace(call, formula=formula[1]) if formula else call


def _reading(table: HeadedTable, rows: Sequence[_Row]) -> str:
    """Names each heading that is taken for something else, and each that is not used."""
    held = {meaning for row in rows for meaning in row}
    taken, used = [], {0, 1} if min(table.columns.values(), default=0) > 1 else {0}
    for meaning, place in table.columns.items():
        final = _TAKEN_AS.get(meaning, meaning)
        is_used = final in held and (final is meaning or final not in table.columns)
        used |= {place} if is_used or meaning is Holds.NAME else set()
        name = MEASURE_NAMES[final] if isinstance(final, Measure) else final.name.lower()
        if is_used and not re.fullmatch(_PLAIN_HEADINGS, table.headings[place], re.IGNORECASE):
            taken.append(f"{quoted(table.headings[place])} as {name}")
    unused = [
        quoted(heading) for place, heading in enumerate(table.headings) if heading and place not in used
    ]
    clauses = [f"reads {listed(taken)}"] if taken else []
    clauses += [f"does not use {listed(unused, last='or')}"] if unused else []
    return f"In the pasted table, the worksheet {', and '.join(clauses)}." if clauses else ""


def _size(row: _Row) -> Size:
    size = sizes.UNSIZED
    for role in filter(row.__contains__, (Holds.K, Holds.P, Holds.N)):
        symbol, value = role.name.lower(), _number(row, role)
        if value is None or not 0 <= value <= limits.OBSERVATIONS or (role is not Holds.K and value % 1):
            raise InputError(f"The table has {quoted(row[role])} for {symbol}, which is not a count.")
        if role is Holds.N:
            size = replace(size, n=int(value), of_n=Evidence(f"n = {int(value)}", ""))
        else:
            size = sizes.with_count_only(symbol, value, "")
    return size


def _route(row: _Row, measure: Measure) -> Route:
    text, span = row.get(measure, ""), PrintedFigure(_number(row, measure) or Decimal(0), "").range
    return Route(measure, text, None, span, Evidence(f"{MEASURE_NAMES[measure]} = {text}", ""))
