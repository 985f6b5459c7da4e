"""Joins the printouts of one fit, such as R's `summary` and `anova`, into one model."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from core.files.printouts.model import PrintedModel
from core.files.printouts.r_calls import words_of
from core.files.printouts.routes import Figure, from_loglik
from core.worksheet import Measure, response_key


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
        for i in places:
            if sized and sized.n and sized.program == "R" and models[i].n is None:
                size = models[i].size.with_n(sized.n, f"as for {sized.name}", sized.size.of_n.line)
                models[i] = replace(models[i], size=size)
    return models


def _same_fit(a: PrintedModel, b: PrintedModel) -> bool:
    if a == b:
        return True
    if a.program != "R" or b.program != "R" or (a.label and b.label and a.label != b.label):
        return False
    if (a.route.measure is Measure.LOGLIK) != (b.route.measure is Measure.LOGLIK):
        return _is_loglik_of(a, b) if a.route.measure is Measure.LOGLIK else _is_loglik_of(b, a)
    if a.size.df != b.size.df or not a.route.agrees(b.route):
        return False
    if None not in (a.weights, b.weights) and a.weights != b.weights:
        return False
    if a.response and b.response and response_key(a.response) != response_key(b.response):
        return False
    if a.label and b.label:
        return True
    # Two fits can agree to the printed digits, so the terms must match too: to the letter in two summaries.
    if a.route.measure is b.route.measure is not Measure.RSS:
        return bool(a.formula) and a.formula == b.formula
    return bool(a.formula and b.formula) and words_of(a.formula) == words_of(b.formula)


def _is_loglik_of(loglik: PrintedModel, fit: PrintedModel) -> bool:
    if fit.n is None or fit.weights:
        return bool(fit.label) and fit.label == loglik.label
    figure = Figure(Decimal(loglik.route.value), "")
    return loglik.size.count == (fit.size.count or 0) + 1 and from_loglik(figure, fit.n).agrees(fit.route)


def _joined(a: PrintedModel, b: PrintedModel) -> PrintedModel:
    """The best of what either shows."""
    fits = [model for model in (a, b) if model.route.measure is not Measure.LOGLIK] or [a]
    return replace(
        a,
        size=min((model.size for model in fits), key=lambda size: (size.n is None, size.assumed)),
        route=min((model.route for model in fits), key=lambda route: route.width),
        response=a.response or b.response,
        formula=a.formula or b.formula,
        label=a.label or b.label,
        weights=b.weights if a.weights is None else a.weights,
    )
