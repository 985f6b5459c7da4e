"""Joins the printouts of one fit, such as R's `summary` and `anova`, into one model."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import starmap

from msgspec.structs import replace

from core.base.findings import InputError
from core.printouts.commands import words_of
from core.printouts.model import PrintedModel
from core.printouts.routes import PrintedFigure, from_loglik
from core.text.numbers import readings
from core.text.phrases import quoted
from core.worksheet.candidates import Measure, spelling
from core.worksheet.error_model import UnknownWeights, Weighted


def without_repeats(printouts: Sequence[Sequence[PrintedModel]]) -> list[PrintedModel]:
    """Each fit once, in order of first appearance. Models within one printout are never the same fit."""
    models: list[PrintedModel] = []
    tables: list[list[int]] = []
    for printout in printouts:
        places: list[int] = []
        for model in printout:
            twins = (i for i, known in enumerate(models) if i not in places and _same_fit(known, model))
            place = next(twins, len(models))
            models[place : place + 1] = [_joined(models[place], model) if place < len(models) else model]
            places.append(place)
        tables.append(places)

    # R tabulates only fits of one size, so the n of one serves for the rest.
    for places in tables:
        sized = next((models[i] for i in places if models[i].n and not models[i].size.assumed), None)
        if not (sized and sized.n and sized.program == "R"):
            continue
        for i in places:
            if models[i].n is None and not models[i].grouped_rows:
                size = models[i].size.with_n(sized.n, f"as for {sized.name}", sized.size.of_n.line)
                models[i] = replace(models[i], size=size)
    return models


def _clash(one: object, other: object) -> bool:
    """Whether two printouts both show something, and show it differently."""
    return bool(one and other) and one != other


def _same_fit(a: PrintedModel, b: PrintedModel) -> bool:
    if a == b:
        return True
    if a.program != b.program or a.program not in ("R", "Stata"):
        return False
    if (a.flaw and b.converged) or (b.flaw and a.converged):
        return False
    if _clash(a.label, b.label) or a.rows.differ_from(b.rows):
        return False
    if a.discrete or b.discrete:
        return _same_likelihood(a, b)
    if (a.route.measure is Measure.LOGLIK) != (b.route.measure is Measure.LOGLIK):
        return _is_loglik_of(a, b) if a.route.measure is Measure.LOGLIK else _is_loglik_of(b, a)
    if a.program != "R" or a.size.df != b.size.df or not a.route.agrees(b.route):
        return False
    if UnknownWeights() not in (a.weighting, b.weighting) and a.weighting != b.weighting:
        return False
    if _clash(spelling(a.response), spelling(b.response)):
        return False
    if a.label and b.label:
        return True
    # Two fits can agree to the printed digits, so the terms must match too: to the letter in two summaries.
    if a.route.measure is b.route.measure is not Measure.RSS:
        return bool(a.formula) and a.formula == b.formula
    return bool(a.formula and b.formula) and words_of(a.formula) == words_of(b.formula)


def _same_likelihood(a: PrintedModel, b: PrintedModel) -> bool:
    """For two printouts of which at least one is known to be of a binomial or count fit."""
    if a.route.measure is not b.route.measure or not a.route.agrees(b.route):
        return False
    if _clash(a.size.count, b.size.count) or _clash(spelling(a.response), spelling(b.response)):
        return False
    one, other = a.discrete, b.discrete
    if one and other and (one.family is not other.family or _clash(one.link, other.link)):
        return False
    return bool(a.label and b.label) or not _clash(spelling(a.formula), spelling(b.formula))


def _is_loglik_of(loglik: PrintedModel, fit: PrintedModel) -> bool:
    # Stata's k leaves out the error variance, and its likelihood is that of the RSS even with weights.
    is_stata = fit.program == "Stata"
    if fit.n is None or (isinstance(fit.weighting, Weighted) and not is_stata):
        return bool(fit.label) and fit.label == loglik.label
    figure = PrintedFigure(Decimal(loglik.route.value), "")
    k = (fit.size.count or 0) + (0 if is_stata else 1)
    return loglik.size.count == k and from_loglik(figure, fit.n).agrees(fit.route)


def _joined(a: PrintedModel, b: PrintedModel) -> PrintedModel:
    """The best of what either shows."""
    fits = [model for model in (a, b) if model.route.measure is not Measure.LOGLIK] or [a]
    routes = [model.route for model in fits]
    if with_family := [model for model in (a, b) if model.discrete]:
        routes = [a.route, b.route]
        # One that saw the rows knows whether they are groups of trials.
        fits = [model for model in with_family if model.n or model.grouped_rows] or with_family
    return replace(
        a,
        size=min((model.size for model in fits), key=lambda size: (size.n is None, size.assumed)),
        route=min(routes, key=lambda route: route.width),
        response=a.response or b.response,
        formula=a.formula or b.formula,
        label=a.label or b.label,
        weighting=b.weighting if a.weighting == UnknownWeights() else a.weighting,
        rows=a.rows.joined(b.rows),
        likelihood_doubts=fits[0].likelihood_doubts,
        discrete=fits[0].discrete,
        deviance=a.deviance or b.deviance,
        flaw=a.flaw or b.flaw,
        converged=a.converged or b.converged,
    )


def joined_rows(tables: Sequence[Sequence[PrintedModel]]) -> list[PrintedModel]:
    """Each model of several tables once, with the figures of all its rows, as from AIC() and BIC()."""
    models: list[PrintedModel] = []
    for table in tables:
        earlier = list(range(len(models)))
        for row in table:
            place = next((i for i in earlier if _is_same_row(models[i], row)), None)
            if place is not None:
                models[place] = _with_row(models[place], row)
                earlier.remove(place)
            elif any(_is_namesake(row, other) for other in models):
                raise InputError(
                    f"Two rows are named {quoted(row.label)}, but their figures differ, so they may be "
                    "from different data. Paste only the rows to compare, each with its own name."
                )
            else:
                models.append(row)
    return models


def _is_namesake(a: PrintedModel, b: PrintedModel) -> bool:
    """Whether they share a name, and no formula shows that it was simply used again."""
    return bool(a.label) and a.label == b.label and not _clash(spelling(a.formula), spelling(b.formula))


def _is_same_row(a: PrintedModel, b: PrintedModel) -> bool:
    def shown(row: PrintedModel) -> tuple[object, ...]:
        return row.label, spelling(row.formula), row.fitted.likelihood, row.n, row.size.count

    if any(map(_clash, shown(a), shown(b))):
        return False
    shared = [(text, b.figures[measure]) for measure, text in a.figures.items() if measure in b.figures]
    return bool(shared or (a.label and b.label)) and all(starmap(_is_same_figure, shared))


def _is_same_figure(one: str, other: str) -> bool:
    """Apart from rounding, and from the sign: mclust prints its BIC both ways."""
    first, second = (readings(text).get(".") for text in (one, other))
    if first is None or second is None:
        return one == other
    return abs(abs(first.value) - abs(second.value)) <= 2 * max(first.half_unit, second.half_unit)


def _with_row(a: PrintedModel, b: PrintedModel) -> PrintedModel:
    route = b.route if b.route.measure is Measure.BIC and Measure.BIC not in a.figures else a.route
    size = a.size if a.size.count_text else replace(b.size, n=a.n, of_n=a.size.of_n)
    figures = b.figures | a.figures
    return replace(
        a,
        size=size if a.n else replace(size, n=b.n, of_n=b.size.of_n),
        route=route,
        others=tuple((measure, text) for measure, text in figures.items() if measure is not route.measure),
        label=a.label or b.label,
        fitted=b.fitted if b.fitted.warning or not a.fitted.kind else a.fitted,
        flaw=a.flaw or b.flaw,
    )
