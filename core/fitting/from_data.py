"""Fits all the candidates that use the table, on the rows that they share. The way into this package.

Fits are kept between edits, in a Workbench for each choice of rows and weights, so only a changed model is
fitted again.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from functools import partial
from typing import TypeVar, cast

import numpy as np
from msgspec import field
from msgspec.structs import replace

from core.base.cache import Memory
from core.base.findings import Code, Finding
from core.base.progress import check_cancel, in_stages
from core.base.record import Value
from core.fitting.covariance import Pattern
from core.fitting.error_models import columns_needed, fit_under, pattern_of
from core.fitting.family_choice import GlmSpecification
from core.fitting.fit import Basis, Fit, FittedErrors
from core.fitting.kinds import fitter_class, specify
from core.fitting.observed import Observed
from core.fitting.protocols import Band, FittedModel, Fitter, Specification
from core.fitting.rows import (
    RowNeeds,
    Sample,
    WeightsColumn,
    rows_alone,
    shared_rows,
    weights_column,
    with_error_bars,
    with_row_weights,
)
from core.fitting.transforms import Transform
from core.formula.cells import Cells, Floats, Indices
from core.formula.column_checks import missing_codes, require_numbers
from core.formula.syntax import FormulaError, beside_formula
from core.formula.terms import Variable
from core.tables.table import Column, Table
from core.text.numbers import exact
from core.worksheet.candidates import DataCandidate
from core.worksheet.error_model import INDEPENDENT, ErrorModel, Weights, weighted_by

_REMEMBERED_ROW_SETS = 3
_REMEMBERED_WEIGHTS = 4  # On each set of rows.
_REMEMBERED_BYTES = 32 * 2**20  # Of models, on each bench.
_SMALLEST_BYTES = 32_000
_REMEMBERED_VALIDATIONS = 2_000
T = TypeVar("T")
SomeFitter = TypeVar("SomeFitter", bound=Fitter)
Outcome = FittedModel | Finding
_BLOCK_ROWS = 20_000


class Workbench:
    """A sample, its fitters and their models. It never holds the table, which would keep both alive."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self._outcomes = Memory(_REMEMBERED_BYTES, _bytes_of)
        self._memory = Memory()
        self.validations = Memory(_REMEMBERED_VALIDATIONS)  # By specification and folds.

    def fitter(self, kind: type[SomeFitter]) -> SomeFitter:
        return self._memory.recall(kind, lambda: kind(self.sample))

    def fit(self, specifications: Iterable[Specification]) -> dict[Specification, Outcome]:
        """Each one's model, or the finding that blocks it."""
        outcomes = {each: self._outcomes.get(each) for each in specifications}
        new = [each for each, outcome in outcomes.items() if outcome is None]
        for fitter, batch in self._batches(new):
            for each, outcome in zip(batch, fitter.fit(batch), strict=True):
                outcomes[each] = self._outcomes.keep(each, outcome)
        return cast(dict[Specification, Outcome], outcomes)

    def fit_under(self, errors: ErrorModel, pattern: Pattern, independent: FittedModel) -> Outcome:
        """One of its models, fitted again under an error model, whose pattern this is."""
        key = independent.specification, errors
        return self._outcomes.recall(key, partial(fit_under, pattern, independent))

    def by_fitter(self, models: Iterable[FittedModel]) -> Iterator[tuple[Fitter, list[FittedModel]]]:
        """The different models, in one batch for each kind, with its fitter."""
        by_specification = {model.specification: model for model in models}
        for fitter, batch in self._batches(list(by_specification)):
            yield fitter, [by_specification[each] for each in batch]

    def missing_code_cautions(self, specifications: Iterable[Specification]) -> list[Finding]:
        """Cautions for values such as −999 in the columns that are used."""
        findings: list[Finding] = []
        for column in dict.fromkeys(column for each in specifications for column in each.columns):
            check_cancel()
            findings += self._memory.recall(column, partial(missing_codes, column, self.sample.rows))
        return findings

    def _batches(
        self, specifications: Sequence[Specification]
    ) -> Iterator[tuple[Fitter, list[Specification]]]:
        batches: dict[type[Fitter], list[Specification]] = {}
        for each in specifications:
            batches.setdefault(fitter_class(each), []).append(each)
        for kind, batch in in_stages(batches.items()):
            yield self.fitter(kind), batch


def columns_with_gaps(specification: Specification) -> list[Column]:
    """Those whose missing values cost this candidate rows."""
    return [column for column in specification.needs if column.has_gaps]


class SharedRows:
    """The rows that all candidates use, with a workbench for each set of weights on them."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample  # Unweighted.
        self._benches = Memory(_REMEMBERED_WEIGHTS)

    def bench(self, weights: WeightsColumn | None) -> Workbench:
        """Raises FormulaError for bad weights."""
        return self._benches.recall(weights, lambda: Workbench(with_row_weights(self.sample, weights)))

    def bench_with_bars(self, bars: Column) -> Workbench:
        """Raises FormulaError for bad error bars."""
        return self._benches.recall(bars, lambda: Workbench(with_error_bars(self.sample, bars)))


def _rows_for(table: Table, gaps: Iterable[Column], weights: Iterable[WeightsColumn]) -> SharedRows:
    """Those that are complete in `gaps` and have all the weights. Raises FormulaError if no row is left."""
    gaps = set(gaps)
    whole = [column for column in table.columns if column in gaps]
    # A stand-in for some of a column's gaps adds nothing where all of them count.
    covered = {column.name for column in whole}
    stand_ins = sorted((c for c in gaps if c.name not in covered), key=lambda column: column.name)
    columns = (*whole, *stand_ins)
    dropping = tuple(each for each in dict.fromkeys(weights) if each.drops_rows)
    remembered = table.memory.recall(SharedRows, lambda: Memory(_REMEMBERED_ROW_SETS))
    return remembered.recall((columns, dropping), lambda: SharedRows(shared_rows(table, columns, dropping)))


def workbench_for(table: Table, gaps: Iterable[Column], weights: Weights | None) -> Workbench:
    """For models that share one set of weights. Raises FormulaError for bad weights, or if no row is left."""
    found = weights_column(table, weights) if weights else None
    return _rows_for(table, gaps, [found] if found else []).bench(found)


def _bytes_of(outcome: Outcome) -> int:
    return _SMALLEST_BYTES + (0 if isinstance(outcome, Finding) else outcome.nbytes)


class OnCommonScale(Value, eq=False):
    """A model's predictions, transformed back. For a transformed response they are medians of y."""

    model: FittedModel
    transform: Transform | None  # None if there is nothing to undo.

    @property
    def response(self) -> Variable:
        return self.transform.plain if self.transform else self.model.specification.response

    def predict(self, cells: Cells) -> Floats:
        return self.undone(self.model.predict(cells))

    def undone(self, values: Floats) -> Floats:
        """Values on the model's own scale, transformed back."""
        if self.transform is None:
            return values
        pieces = []
        for block in np.array_split(values, 1 + len(values) // _BLOCK_ROWS):
            check_cancel()
            pieces.append(self.transform.undone(block))
        return np.concatenate(pieces)

    def band(self, cells: Cells) -> Band:
        return self.undone_band(self.model.band(cells))

    def undone_band(self, band: Band) -> Band:
        """A band on the model's own scale, transformed back. An end that no y gives is open."""
        if self.transform is None:
            return band
        low, high = band if self.transform.direction > 0 else reversed(band)

        def undone(end: Floats, open_end: float) -> Floats:
            y = self.undone(end)
            return np.where(np.isnan(y) & ~np.isnan(end), open_end, y)

        return Band(undone(low, -np.inf), undone(high, np.inf))


class DataFits(Value, eq=False):
    """The outcome of fitting a worksheet's candidates to its table."""

    table: Table
    fits: dict[int, Fit]  # By candidate id. A candidate with a blocker of its own has none.
    models: dict[int, FittedModel]
    findings: tuple[Finding, ...]
    sample: Sample | None = None  # The shared rows, unweighted. None if no row can be used.
    benches: tuple[Workbench, ...] = ()  # One for each set of weights.
    transforms: dict[int, Transform] = field(default_factory=dict)  # Of each g(y) on a common scale.
    # The same as `models`, unless the error model has a θ. Then these are the fits with θ = 0.
    independent: dict[int, FittedModel] = field(default_factory=dict)

    @property
    def rows(self) -> Indices:
        """The rows used, as indices into the table."""
        return self.sample.rows if self.sample else np.empty(0, np.intp)

    @property
    def n(self) -> int:
        return len(self.rows)

    @property
    def rows_dropped(self) -> int:
        """For a missing value or a weight of zero."""
        return len(self.sample.dropped) if self.sample else 0

    def on_common_scale(self, id: int) -> OnCommonScale:
        """A candidate's predictions on the common scale, or on its own if there is none."""
        return OnCommonScale(self.models[id], self.transforms.get(id))

    def by_fitter(self, models: Iterable[FittedModel]) -> Iterator[tuple[Fitter, list[FittedModel]]]:
        """The different models, in one batch for each kind and set of weights."""
        models = list(models)
        for bench in in_stages(self.benches):
            yield from bench.by_fitter(model for model in models if model.sample is bench.sample)


def fit_to_data(
    table: Table,
    candidates: Sequence[DataCandidate],
    weights: Weights | None,
    common_scale: bool = False,
    errors: ErrorModel = INDEPENDENT,
) -> DataFits:
    """A user's mistakes come back as findings. Results are remembered for as long as the table lives.

    `weights` are the worksheet's, for the candidates that have none of their own.
    """
    findings: list[Finding] = []
    specified: dict[DataCandidate, Specification] = {}
    for candidate in candidates:
        check_cancel()
        try:
            specified[candidate] = _suited(specify(candidate, table), errors)
        except FormulaError as error:
            findings.append(replace(error.finding, beside=beside_formula(candidate.id)))

    groups: dict[WeightsColumn | None, list[DataCandidate]] = {}
    weighted: dict[DataCandidate, Weights | None] = {}
    for candidate in specified:
        chosen = candidate.weights_beside(weights)
        try:
            found = weights_column(table, chosen) if chosen else None
        except FormulaError as error:
            findings.append(_about_weights(error, candidate))
        else:
            groups.setdefault(found, []).append(candidate)
            weighted[candidate] = found.weights if found else None
    needs = [RowNeeds(c.label, columns_with_gaps(specified[c]), own) for c, own in weighted.items()]
    try:
        followed = _columns_of(errors, table, is_weighted=any(groups))
        needs = [each._replace(gaps=[*each.gaps, *(c for c in followed if c.has_gaps)]) for each in needs]
        shared = _rows_for(table, (column for each in needs for column in each.gaps), filter(None, groups))
        pattern = _about_errors(errors, lambda: pattern_of(errors, table, shared.sample))
    except FormulaError as error:
        return DataFits(table, {}, {}, (*findings, error.finding))

    benches: list[Workbench] = []
    outcomes: dict[DataCandidate, FittedModel | Finding] = {}
    independent: dict[int, FittedModel] = {}
    for found, group in in_stages(groups.items()):
        try:
            benches.append(shared.bench_with_bars(followed[0]) if errors.has_bars else shared.bench(found))
        except FormulaError as error:
            findings += (_about_weights(error, candidate) for candidate in group)
        else:
            fitted = benches[-1].fit(specified[candidate] for candidate in group)
            for candidate in group:
                outcome = outcomes[candidate] = fitted[specified[candidate]]
                if not isinstance(outcome, Finding):
                    independent[candidate.id] = outcome
                    if pattern:
                        outcomes[candidate] = benches[-1].fit_under(errors, pattern, outcome)

    fits: dict[int, Fit] = {}
    models: dict[int, FittedModel] = {}
    for candidate in (c for c in specified if c in outcomes):
        own, outcome = list(specified[candidate].cautions), outcomes[candidate]
        if isinstance(outcome, Finding):
            own.append(outcome)
        else:
            models[candidate.id] = outcome
            fits[candidate.id] = _with_errors(
                _summary(candidate, outcome, weighted[candidate]), errors, outcome
            )
            own += outcome.notes
        findings += (replace(finding, beside=beside_formula(candidate.id)) for finding in own)
    if benches:
        findings += shared.sample.notes
        findings += rows_alone(shared.sample, needs)
        findings += benches[0].missing_code_cautions(specified.values())
    transforms = _transforms(fits) if common_scale else {}
    fits |= {id: replace(fits[id], scale=each.scale) for id, each in transforms.items()}
    to_undo = {id: each for id, each in transforms.items() if not each.is_plain}
    once_each = tuple(dict.fromkeys(findings))
    return DataFits(table, fits, models, once_each, shared.sample, tuple(benches), to_undo, independent)


def _suited(specification: Specification, errors: ErrorModel) -> Specification:
    """Raises FormulaError if its family cannot have this error model."""
    if isinstance(specification, GlmSpecification) and not errors.is_independent:
        problem = (
            f"Errors that are {errors.described} are for Gaussian fits only, "
            f"and this is a {specification.family.label} fit."
        )
        raise FormulaError(
            Code.BAD_ERROR_MODEL, problem, "Choose independent errors, or the Gaussian family."
        )
    return specification


def _columns_of(errors: ErrorModel, table: Table, is_weighted: bool) -> tuple[Column, ...]:
    """Those that the errors follow. Raises FormulaError."""
    columns = _about_errors(errors, lambda: columns_needed(errors, table))
    if errors.has_bars:
        require_numbers(columns[0], table, "an error bar", may_be_groups=False)
        if is_weighted:
            problem = "Error bars take the place of weights, so a fit cannot have both."
            raise FormulaError(Code.BAD_ERROR_MODEL, problem, "Choose no weights, or independent errors.")
    return columns


def _about_errors(errors: ErrorModel, read: Callable[[], T]) -> T:
    """Says of any fault that it lies in the error model, and not in a candidate."""
    try:
        return read()
    except FormulaError as error:
        problem = f"The errors cannot be {errors.described}. {error.finding.problem}"
        raise FormulaError(Code.BAD_ERROR_MODEL, problem, error.finding.remedy) from None


def _with_errors(fit: Fit, errors: ErrorModel, model: FittedModel) -> Fit:
    """Each fit has its own V, so only their whole likelihoods can be compared."""
    if errors.is_independent:
        return fit
    if covariance := model.sample.covariance:
        own = FittedErrors(
            errors, fit.value, covariance.theta, exact(covariance.log_determinant), fit.weights_part
        )
    else:  # The error bars were fitted as weights.
        own = FittedErrors(errors, fit.value, None, fit.weights_part, Decimal(0))
    return replace(
        fit,
        k=fit.k - 1 + len(errors.kind.assumption.extra_parameters),
        basis=Basis.LIKELIHOOD,
        value=own.deviance(fit.n),
        log_weights=0.0,
        tss=None,
        errors=own,
        is_iterative=fit.is_iterative or covariance is not None,
    )


def _about_weights(error: FormulaError, candidate: DataCandidate) -> Finding:
    """A fault in a candidate's own weights stands beside it. One in the worksheet's stands alone."""
    has_own = candidate.weights_beside(None) is not None
    return replace(error.finding, beside=beside_formula(candidate.id)) if has_own else error.finding


def _transforms(fits: dict[int, Fit]) -> dict[int, Transform]:
    """Each response as a function of the column that they all share; empty unless every one is that."""
    transforms = {}
    for id, fit in fits.items():
        check_cancel()
        transform = fit.observed.transform if fit.observed and not fit.is_discrete else None
        if not isinstance(transform, Transform):
            return {}
        transforms[id] = transform
    return transforms if len({each.column for each in transforms.values()}) == 1 else {}


def _summary(candidate: DataCandidate, model: FittedModel, weights: Weights | None) -> Fit:
    """The model's own summary, with all that does not depend on its kind."""
    response = model.specification.response
    return replace(
        model.summary(),
        id=candidate.id,
        name=candidate.label,
        origin=candidate.formula,
        searched=candidate.searched,
        response=response.name,
        observed=Observed(response, model.sample.rows),
        weighting=weighted_by(weights.label if weights else None),
        weighted_by_response=any(weights and weights.column == c.name for c in response.expression.columns),
    )
