"""Generalized linear models, as a kind of fit. It refuses the outcomes that a family cannot give."""

from collections.abc import Sequence

import numpy as np

from core.base.findings import Code, Finding, Severity
from core.base.progress import in_stages
from core.fitting.family_choice import GlmSpecification
from core.fitting.folds import fold_positions
from core.fitting.glm.columns import ModelColumns
from core.fitting.glm.distributions import DISTRIBUTIONS, Outcomes
from core.fitting.glm.fit import fit_glm
from core.fitting.glm.held_out import FoldSeparated, FoldUndetermined, held_out_losses
from core.fitting.glm.model import GlmModel, separation_notes
from core.fitting.glm.newton import NotConverged
from core.fitting.linear.design import Design, Designer, triangles
from core.fitting.linear.fitter import named_fold, why_undetermined
from core.fitting.linear.variables import finite_values
from core.fitting.protocols import Unpredictable
from core.fitting.rows import Sample
from core.formula.cells import Floats, Indices, named_rows
from core.formula.formula import GroupedTrials, TwoLevels
from core.formula.syntax import FormulaError
from core.formula.terms import Variable
from core.text.phrases import counted, quoted
from core.worksheet.family import Family, Responses

MOST_FOLDS = 5_000  # Each fold is a fit of its own, so leave-one-out takes a time that grows as n².
_NOUNS = {
    Responses.MEASUREMENTS: "a measurement",
    Responses.YES_NO: "a yes/no outcome",
    Responses.COUNTS: "a count",
}
_FOR_TOTALS = (
    "For events out of a total, choose the column of totals under “Out of” on the Fits tab, "
    "or write cbind(events, non-events)."
)
_IN_PLACE_OF_WEIGHTS = {
    Responses.MEASUREMENTS: "",
    Responses.YES_NO: _FOR_TOTALS,
    Responses.COUNTS: "For a row's exposure, add a term such as offset(log(time)).",
}


class GlmFitter:
    def __init__(self, sample: Sample) -> None:
        self.designer = Designer(sample)

    def fit(self, specifications: Sequence[GlmSpecification]) -> list[GlmModel | Finding]:
        results: dict[GlmSpecification, GlmModel | Finding] = {}
        ready: list[tuple[GlmSpecification, Outcomes]] = []
        designs = []
        with np.errstate(all="ignore"):
            for each in specifications:
                try:
                    outcomes = read_outcomes(each, self.designer.sample)
                    designs.append(self.designer.design(each.formula))
                    ready.append((each, outcomes))
                except FormulaError as error:
                    results[each] = error.finding
            passes = triangles(designs, [None])
            for (each, outcomes), design, [upper] in zip(in_stages(ready), designs, passes, strict=True):
                results[each] = _fitted(each, design, outcomes, upper[:, :-1])
        return [results[each] for each in specifications]

    def held_out_losses(self, models: Sequence[GlmModel], folds: Indices) -> list[Floats | Unpredictable]:
        """Each fold's −2ℓ."""
        if (count := int(folds.max()) + 1) > MOST_FOLDS:
            reason = f"It would take {count:,} fits, and the limit is {MOST_FOLDS:,}. Use fewer folds."
            return [Unpredictable(reason)] * len(models)
        positions = fold_positions(folds)
        with np.errstate(all="ignore"):
            return [scored_folds(model, positions) for model in in_stages(models)]

    def suspects(self, models: Sequence[GlmModel]) -> Indices:
        """None: the rule for a wild row is about least squares."""
        return np.empty(0, np.intp)


def _fitted(
    specification: GlmSpecification, design: Design, outcomes: Outcomes, triangle: Floats
) -> GlmModel | Finding:
    family = specification.family
    try:
        fit = fit_glm(ModelColumns.of_design(design), outcomes, DISTRIBUTIONS[family], triangle)
    except NotConverged:
        problem = f"The {family.label} fit did not reach its highest likelihood, so it has no BIC."
        remedy = "Look for extreme values in its terms. An offset must be a logarithm: offset(log(time))."
        return Finding(Code.LIKELIHOOD_NOT_MAXIMIZED, Severity.BLOCKER, problem, remedy)
    if fit.k > fit.n:
        problem = f"The model has {counted(fit.k, 'parameter')} for {counted(fit.n, 'row')}."
        remedy = f"Use fewer terms, or more rows.{design.widest_note}"
        return Finding(Code.TOO_FEW_ROWS, Severity.BLOCKER, problem, remedy)
    return GlmModel(specification, design, fit, separation_notes(specification, design, fit))


def scored_folds(model: GlmModel, positions: Sequence[Indices]) -> Floats | Unpredictable:
    """The −2ℓ of each fold under a fit to the other rows, or why there is none."""
    rows = model.sample.rows
    try:
        losses = held_out_losses(model.solution, positions)
    except FoldUndetermined as fold:
        return Unpredictable(why_undetermined(model.design, model.solution.p, fold.held, fold.lost))
    except FoldSeparated as fold:
        return Unpredictable(
            f"Without {named_fold(rows[fold.held])}, the terms predict some outcomes perfectly. "
            f"That fit may give the outcome in row {rows[fold.position] + 1} no chance at all, "
            "so there is no finite score."
        )
    except NotConverged:
        return Unpredictable("Without one of the folds, the fit does not reach its highest likelihood.")
    if not np.isfinite(losses).all():
        return Unpredictable("A held-out outcome gets a probability too small to work with.")
    return losses


def read_outcomes(specification: GlmSpecification, sample: Sample) -> Outcomes:
    """One outcome for each row of the sample. Raises FormulaError, naming the rows at fault."""
    response, family = specification.response, specification.family
    explains = family.likelihood.responses
    if sample.root_weights is not None:
        problem = f"Weights are for Gaussian fits only. In a {family.label} fit, the mean sets the variance."
        raise FormulaError(
            Code.BAD_WEIGHTS, problem, f"Choose no weights. {_IN_PLACE_OF_WEIGHTS[explains]}".strip()
        )
    trials = None
    if isinstance(response, GroupedTrials):
        remedy = (
            "Correct those rows. Events and totals are whole numbers, and events cannot exceed their total."
        )
        y, others = (
            _checked(part, sample, Family.POISSON, remedy) for part in (response.events, response.non_events)
        )
        trials = y + others
    else:
        y = _checked(response, sample, family)
    offsets = [finite_values(offset.expression, offset, sample) for offset in specification.formula.offsets]
    outcomes = Outcomes.of(y, trials, np.sum(offsets, axis=0) if offsets else None)
    _require_variety(response, family, outcomes)
    return outcomes


def _checked(variable: Variable, sample: Sample, family: Family, remedy: str = "") -> Floats:
    """Its values, if the family can give them all."""
    values, likelihood = finite_values(variable.expression, variable, sample), family.likelihood
    for fault, bad in DISTRIBUTIONS[family].faults(values).items():
        if bad.any():
            rows, first = sample.rows[bad], f"{values[bad][0]:.10g}".replace("-", "−")
            problem = (
                f"In this fit {quoted(variable.label)} is {_NOUNS[likelihood.responses]}, "
                f"but it is {fault} in {named_rows(rows)}. "
            )
            problem += f"It is {first}." if len(rows) == 1 else f"In row {rows[0] + 1} it is {first}."
            remedy, column = remedy or _remedy(variable, family, values), variable.expression.column
            raise FormulaError(
                Code.BAD_OUTCOME, problem, remedy, variable.span, column.name if column else ""
            )
    # A count may have missed its whole number by a rounding error.
    return np.rint(values) if family.is_for_counts else values


def _remedy(response: Variable, family: Family, values: Floats) -> str:
    if not family.is_for_yes_no:
        for_rates = " For a rate, use the count as the response, and add a term such as offset(log(time))."
        return "Correct those rows, or choose the Gaussian family." + (
            for_rates if family.is_for_counts else ""
        )
    if len(distinct := np.unique(values)) == 2:
        return f"Say which value is the event, as in I({response.label} == {distinct[1]:.15g})."
    return f"Correct those rows. {_FOR_TOTALS}"


def _require_variety(response: Variable, family: Family, outcomes: Outcomes) -> None:
    only_events = family.is_for_yes_no and bool((outcomes.y == outcomes.trials).all())
    if outcomes.y.any() and not only_events:
        return
    if isinstance(response, GroupedTrials):
        label, value = (response.non_events if only_events else response.events).label, "0"
    elif isinstance(response, TwoLevels):
        label, value = response.label, quoted(response.event if only_events else response.other)
    else:
        label, value = response.label, "1" if only_events else "0"
    problem = f"{quoted(label)} is {value} in every row used, so there is nothing for a model to explain."
    remedy = "Check the response, and which rows are left out."
    raise FormulaError(Code.EXACT_FIT, problem, remedy, response.span)
