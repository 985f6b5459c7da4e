"""R: `summary` of lm, glm, glm.nb and nls, and a glm or nls fit printed by name."""

import re
from decimal import Decimal

from msgspec.structs import replace

from core.base.findings import InputError
from core.printouts import sizes
from core.printouts.commands import (
    KNOWN_FITS,
    LEAST_SQUARES,
    RCall,
    heading_response,
    printed_call,
    printed_object,
    response_of,
)
from core.printouts.lines import (
    CoefficientsOnly,
    PrintoutLayout,
    PrintoutLines,
    Unrecognized,
    matches,
    split_row,
)
from core.printouts.methods import family_named, link_named
from core.printouts.model import PrintedModel, PrintedRows, formula_from
from core.printouts.refusals import FIXED_DISPERSION, NOT_COUNTS, WEIGHTED, UnsupportedFit
from core.printouts.routes import (
    IF_DAMAGED,
    PrintedFigure,
    Route,
    from_rss,
    from_sigma,
    from_variance,
    loglik_from,
    tightest,
)
from core.printouts.sizes import Size
from core.text.phrases import counted, quoted
from core.worksheet.candidates import PrintedFamily, Statement
from core.worksheet.error_model import NamedWeights, NoWeights, UnknownWeights, UnnamedWeights, Weighted
from core.worksheet.family import Family

_TABLE = r"^(?:Coefficients|Parameters):"
TABLE_HEADER = r"Estimate Std\. Error(?: [tz] value|$)"
_SIGMA = r"^Residual standard error: (\S+) on (\S+) degrees of freedom"
_F = r"^F-statistic: (\S+) on (\S+) and (\S+) DF"
_PRINTED_GLM = r"^Degrees of Freedom: "  # A glm that is printed by name has this line; a summary has not.
_TABLE_END = re.compile(
    r"Signif\. codes|Residual standard error|\(Dispersion|Multiple R|F-statistic|Null dev"
)
_DEFAULT_DIGITS = 4
_FEWEST_DIGITS = 3


def _read(block: PrintoutLines) -> list[PrintedModel]:
    label, typed = printed_object(block)
    call = printed_call(block)
    if call.function and not (call.formula or "formula" in call.arguments or block.find(_TABLE)):
        return []  # Much that is no regression also prints its call.
    if not call.function and not block.find(rf"^{TABLE_HEADER}|[rR]esidual"):
        raise Unrecognized  # Julia, for one, also prints “Formula:” and “Coefficients:”.
    known = call if call.function else typed
    family = family_of(known, block) if block.find(r"^Residual [dD]eviance") else None
    if not family:
        _check_least_squares(block, call)
    formula = call.formula or _nls_formula(block)
    weighting = known.weighting
    if block.find(r"^Weighted Residuals:|^weighted residual sum"):
        weighting = weighting if isinstance(weighting, NamedWeights) else UnnamedWeights()
    elif weighting == UnknownWeights() and block.find(r"^Residuals:|^residual sum-of-squares"):
        weighting = NoWeights()

    names, is_printed_glm = _estimated(block), block.find(_PRINTED_GLM)
    if family:
        size, deviance = _printed_glm_size(block, call) if is_printed_glm else _glm_size(block, call, names)
        size, route = _likelihood(block, size, family.family, _aic(block))
    elif block.lines[0].startswith("Nonlinear"):
        size, route = _printed_nls(block)
    elif is_printed_glm:
        size, rss = _printed_glm_size(block, call)
        route = tightest([from_rss(rss)])
    elif call.function == "glm" or block.find(r"^Residual deviance"):
        size, route = _glm(block, call, names)
    elif call.function and not block.find(rf"{_SIGMA}|^Estimate|Residuals:"):
        name = formula or " ".join(block.lines[:2])
        problem = f"The R printout of {quoted(name)} shows no residual standard error with its df."
        raise CoefficientsOnly(f"{problem} Paste the fit's summary().", name)
    else:
        size, route = _lm(block, call, names)

    response = heading_response(block) or response_of(formula) or response_of(typed.formula)
    if re.search(r"~ ?\.$", formula):
        formula = formula_from(response, names) or formula
    formula = formula or formula_from("", names)
    rows = known.rows(block).joined(typed.rows(block))  # The printed call leaves out any with().
    rows = rows.joined(PrintedRows(block.text(r"^data: (.+)")))  # A printed nls fit names its table.
    model = PrintedModel("R", size, route, response, formula, label, weighting, rows)
    return [_with_family(model, family, known, deviance) if family else model]


def _check_least_squares(block: PrintoutLines, call: RCall) -> None:
    named = block.text(r"^\(Dispersion parameter for (.+ family)")
    if named and named != "gaussian family":
        if family_named(named) and call.function in ("", *KNOWN_FITS):
            raise block.lacks("its “Residual deviance” line")
        raise UnsupportedFit(f"{call.function}(), {named}" if call.function else named)
    family = call.arguments.get("family", "gaussian")
    if not named and call.function == "glm" and "gaussian" not in family.replace("inverse.gaussian", ""):
        raise UnsupportedFit(f"family = {family}")
    # lapply() and its kin hide the function's name, but only lm prints this line.
    disguised = call.function in ("FUN", ".f", "f") and block.find(r"^Multiple R-squared:")
    if call.function and call.function not in LEAST_SQUARES and not disguised:
        raise UnsupportedFit(f"{call.function}()")
    if block.find(r"^Value Std\. Error t value"):
        raise UnsupportedFit("rlm()")


def _nls_formula(block: PrintoutLines) -> str:
    start = block.find(r"^(?:Formula|model): (.*~.*)")
    if not start:
        return ""
    rest = " ".join(block.after(r"^(?:Formula|model): ")[:20])
    return f"{start[1]} {re.split(r'Parameters:|data:|Estimate', rest)[0]}".strip()


def _estimated(block: PrintoutLines) -> list[str]:
    """The coefficients that are not NA. A wrapped table repeats its names, so only its first part counts."""
    names = []
    for line in block.after(r"^Estimate\b"):
        name, figures = split_row(line)
        if not figures or _TABLE_END.match(line):
            break
        if figures[-1] != "NA":
            names.append(name)
    return names


def _size(block: PrintoutLines, df: re.Match[str], names: list[str]) -> Size:
    if block.find(r"^No Coefficients"):
        raise block.error("has no coefficients", "Fit at least an intercept, as in y ~ 1.")
    header = block.need(r"^Estimate\b", "its table of coefficients")
    if not names:
        raise block.lacks("the rows of its table of coefficients")
    return sizes.from_df_and_p(block.count(df, 2), df.string, len(names), header.string)


def _check_rows(block: PrintoutLines, call: RCall, names: list[str], slopes: int | None) -> None:
    if call.intercept and "(Intercept)" not in names and call.function != "nls":
        raise block.lacks("the (Intercept) row that its formula calls for")
    rows = len([name for name in names if name != "(Intercept)"])
    if slopes not in (None, rows):
        raise block.error(
            f"has {counted(rows, 'coefficient')} besides any intercept, where its df count {slopes}"
        )


def _lm(block: PrintoutLines, call: RCall, names: list[str]) -> tuple[Size, Route]:
    """Also nls, which prints the same lines without R² and F."""
    line = block.need(_SIGMA, "its “Residual standard error” line")
    df, f = block.count(line, 2), block.find(_F)
    if f and block.count(f, 3) != df:
        raise block.error("gives two different residual degrees of freedom")
    if f and not block.find(r"^Estimate\b"):
        size = sizes.without_n(df, line.string)
    else:
        size = _size(block, line, names)
        _check_rows(block, call, names, block.count(f, 2) if f else None)
    # R², which is never padded with zeros, shows how many digits R was set to print.
    others = block.find(r"^Multiple R-squared: (\S+), Adjusted R-squared: (\S+)$")
    witnesses = [m[1] for m in matches(r"([\d.,]+)", [*others.groups(), f[1]])] if others and f else []
    digits = max(map(_significant, witnesses), default=_DEFAULT_DIGITS)
    return size, tightest([from_sigma(_rounded(block.figure(line), digits), df)])


def _glm_size(block: PrintoutLines, call: RCall, names: list[str]) -> tuple[Size, PrintedFigure]:
    """The size and the residual deviance in a glm's summary."""
    deviance = block.need(r"^Residual deviance: (\S+) on (\S+) degrees", "its “Residual deviance” line")
    size = _size(block, deviance, names)
    null = block.find(r"^Null deviance: \S+ on (\S+) degrees")
    _check_rows(block, call, names, block.count(null) - block.count(deviance, 2) if null else None)
    return size, block.figure(deviance)


def _glm(block: PrintoutLines, call: RCall, names: list[str]) -> tuple[Size, Route]:
    dispersion = block.need(r"^\(Dispersion parameter for gaussian family taken to be (\S+)\)", "its family")
    size, deviance = _glm_size(block, call, names)
    df, routes = size.df or 0, [from_rss(deviance)]
    # The dispersion is RSS / df only with the identity link, and unless the user fixed it (z tests).
    if block.find(r"\bt value") and call.complete and "(" not in call.arguments.get("family", ""):
        routes.append(from_variance(block.figure(dispersion), df))
    return size, tightest(routes)


def _printed_glm_size(block: PrintoutLines, call: RCall) -> tuple[Size, PrintedFigure]:
    """The size and the residual deviance of a glm that was printed by name."""
    if call.function not in ("glm", "glm.nb") or not call.complete:
        raise block.lacks("the call that names its family")
    dfs = block.need(r"^Degrees of Freedom: (\S+) Total .* (\S+) Residual", "its degrees of freedom")
    deviance = block.need(r"^Residual Deviance: (\S+) AIC", "its “Residual Deviance” line")
    intercept = True if block.find(r"^\(Intercept\)") else call.intercept
    size = sizes.from_total(block.count(dfs), dfs.string, block.count(dfs, 2), dfs.string, intercept)
    return size, _rounded(block.figure(deviance), _printed_digits(block))


def _printed_digits(block: PrintoutLines) -> int:
    witnesses = matches(r"(?:^Null Deviance|AIC): -?([\d.,]+)", block.lines)
    digits = max([_FEWEST_DIGITS, *(_significant(witness[1]) for witness in witnesses)])
    return min(digits, _DEFAULT_DIGITS)


def _aic(block: PrintoutLines) -> PrintedFigure:
    line = block.need(r"\bAIC: (\S+)$", "its AIC")
    if line[1] in ("Inf", "NA"):
        raise InputError(NOT_COUNTS)
    if block.find(_PRINTED_GLM):
        return _rounded(block.figure(line), _printed_digits(block))
    if line.string == block.lines[-1] and line[1].isdecimal():  # It might have been cut short.
        raise block.lacks("the lines below its AIC")
    return block.figure(line)


def _printed_nls(block: PrintoutLines) -> tuple[Size, Route]:
    """This shows p and the RSS, and neither n nor degrees of freedom."""
    rss = block.need(r"residual sum-of-squares: (\S+)$", "its residual sum of squares")
    block.need(r"^Number of iterations|^Algorithm ", "its last lines")
    table = block.lines[: block.lines.index(rss.string)]
    estimates = [figures for label, figures in map(split_row, table) if figures and not label]
    if not estimates:
        raise block.lacks("its estimates")
    size = sizes.with_count_only("p", sum(map(len, estimates)), " ".join(estimates[0]))
    return size, tightest([from_rss(block.figure(rss))])


def _significant(number: str) -> int:
    return len(re.sub(r"\D", "", number).strip("0"))


def _rounded(figure: PrintedFigure, digits: int) -> PrintedFigure:
    """R prints 78730 for four digits: such final zeros are not digits."""
    digits = max(digits, _significant(f"{figure.value:f}"))
    return replace(figure, rounding=Decimal(5).scaleb(figure.value.adjusted() - digits))


def family_of(call: RCall, block: PrintoutLines | None = None) -> PrintedFamily | None:
    """The family that a call, or its summary, shows. None for any but a binomial or count family.

    Raises InputError if the fit has such a family, but no likelihood that BIC can use.
    """
    if call.function not in ("", "glm", "glm.nb"):
        return None
    line = block.find(r"^\(Dispersion parameter for (.+) family") if block else None
    is_nb = call.function == "glm.nb"
    family = Family.NEGATIVE_BINOMIAL if is_nb else family_named(line[1] if line else call.family)
    if family is None:
        return None
    if "glm.fit" not in (method := call.arguments.get("method", "glm.fit")):
        raise UnsupportedFit(f"method = {method}")
    if family is Family.NEGATIVE_BINOMIAL and not (is_nb or (block and block.find(r"^2 x log-lik"))):
        raise InputError(FIXED_DISPERSION)
    if family.is_for_counts and isinstance(call.weighting, Weighted):
        raise InputError(WEIGHTED)
    written = call.arguments.get("link", "log") if is_nb else call.family
    is_bare = re.fullmatch(r"\W?(?:stats::)?(?:binomial|poisson)\W{0,2}", written)
    return PrintedFamily(family, family.usual_link if is_bare else link_named(written))


def shows_groups(call: RCall) -> bool:
    """Whether a binomial fit's call shows that its rows are groups of trials."""
    return call.formula.startswith("cbind(") or isinstance(call.weighting, Weighted)


def _likelihood(block: PrintoutLines, size: Size, family: Family, aic: PrintedFigure) -> tuple[Size, Route]:
    """k and the log-likelihood, from a size that counts coefficients. R's AIC is −2ℓ + 2k."""
    size = sizes.counting_k(size, family)
    routes = [loglik_from(aic, "AIC", 2 * (size.count or 0))]
    if doubled := block.find(r"^2 x log-likelihood: -(\S+)$"):
        routes.append(loglik_from(block.figure(doubled), "doubled figure"))
    return size, tightest(routes)


def _with_family(
    model: PrintedModel, found: PrintedFamily, call: RCall, deviance: PrintedFigure
) -> PrintedModel:
    """Adds the family, and sees whether the rows are groups of trials."""
    model = replace(model, discrete=found, deviance=deviance)
    # −2ℓ is the deviance plus a constant. That is never negative, and is 0 with one trial in each row.
    by_deviance = loglik_from(deviance, "deviance")
    has_constant = not by_deviance.agrees(model.route)
    if has_constant and model.route.span[0] > by_deviance.span[1]:
        raise InputError(f"The printout's AIC is too low for its deviance. {IF_DAMAGED}")
    if found.family is not Family.BINOMIAL:
        return model
    if not has_constant and not shows_groups(call):
        return replace(model, route=tightest([model.route, by_deviance]))
    is_counted = call.formula.startswith("cbind(") and model.weighting == NoWeights()
    return replace(
        model,
        size=sizes.awaiting_trials(model.size, has_constant),
        discrete=PrintedFamily(found.family, found.link, grouped_rows=model.n),
        likelihood_doubts=() if is_counted else (Statement.WEIGHTS_ARE_TRIALS,),
    )


LAYOUT = PrintoutLayout(
    "R",
    (
        r"Call:(?:$| \S+\()|Formula: .*~|Nonlinear regression model$",
        r"(?:Weighted |Deviance )?Residuals:$",
        r"Coefficients:(?:$| \()|Parameters:$",
        TABLE_HEADER,
        r"Residual standard error: |Residual [dD]eviance: |(?:weighted )?residual sum-of-squares: ",
        r"F-statistic: \S+ on ",
    ),
    _read,
    "summary() of the fit",
)
