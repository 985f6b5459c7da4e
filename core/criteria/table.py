"""Second opinions: every criterion for every candidate."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from decimal import Decimal
from math import exp
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from core.base.findings import InputError
from core.base.progress import stage
from core.base.record import Value
from core.comparison.difference import ROUNDING_ERROR
from core.comparison.evaluation import Evaluation
from core.comparison.footing import common_column, differences
from core.criteria import needs
from core.criteria.catalogue import ADJUSTED_R2, AICC, CRITERIA, FOR_PROBABILITIES, RESIDUAL_VARIANCE
from core.criteria.needs import (
    NOT_ASKED_FOR,
    Better,
    Criterion,
    Figures,
    Maximized,
    Missing,
    Place,
    Score,
)
from core.fitting.fit import Basis, Fit
from core.text.digits import fixed, show, shown_arithmetic, significant
from core.text.grid import Amount, Cell, Grid, amount
from core.text.numbers import exact
from core.text.phrases import listed, short_name
from core.text.styled import Text, say
from core.worksheet.inputs import Folds, Scheme

if TYPE_CHECKING:
    from core.fitting.cross_validation import Validation

_NO_ROWS = Missing("It needs the rows themselves: fit this candidate to a data file.")
_NO_SQUARES = Missing("It needs a least-squares fit.", left_out=True)


class CriterionColumn(Value):
    """One criterion's scores for all the candidates, and its pick among them."""

    criterion: Criterion[Any]
    title: str
    spoken: str  # Its name in a sentence.
    scores: dict[int, Score]  # By candidate id.
    winners: tuple[int, ...]
    relative: bool  # The values lack a constant that all candidates share.

    @property
    def key(self) -> str:
        return self.criterion.key

    @property
    def is_empty(self) -> bool:
        return all(score.value is None for score in self.scores.values())

    @property
    def shows_error(self) -> bool:
        """Whether a column of standard errors follows it."""
        has_any = any(score.standard_error is not None for score in self.scores.values())
        return has_any and self.criterion.error_key is not None

    def cell(self, id: int) -> Cell:
        value = self.scores[id].value
        return "—" if value is None else Amount(self._rounded(value), id in self.winners)

    def working(self, id: int) -> Text:
        """The formula with this candidate's numbers."""
        score = self.scores[id]
        head = say("{} = {}", self.title, say(self.criterion.formula))
        if score.value is None:
            return head
        result = self._rounded(score.value)
        if not score.template:
            return say("{} ≈ {}", head, show(result))
        operands = [exact(o) if isinstance(o, float) else o for o in score.operands]
        return say("{} = {}", head, shown_arithmetic(score.template, operands, result).line())

    def _rounded(self, value: float) -> Decimal:
        if self.criterion.digits is not None:
            return significant(value, self.criterion.digits)
        # Past a billion, three decimals would be more digits than a float can be trusted for.
        return significant(value, 10) if abs(value) > 1e9 else fixed(value)


class CriteriaTable(Value):
    """A row for each candidate, and a column for each criterion."""

    fits: tuple[Fit, ...]  # In the order entered.
    rows: tuple[Fit, ...]  # In the order shown, with the lowest BIC first.
    criteria: tuple[CriterionColumn, ...]
    largest: Fit | None  # Its RSS / (n − p) is s².
    tss: float | None
    folds_problem: str = ""  # Why the folds asked for cannot be made.

    @property
    def s2(self) -> float | None:
        return _variance(self.largest) if self.largest else None

    @property
    def filled(self) -> tuple[CriterionColumn, ...]:
        """The criteria that have a value for some candidate."""
        return tuple(column for column in self.criteria if not column.is_empty)

    def column(self, criterion: Criterion[Any]) -> CriterionColumn | None:
        """None if the criterion has no value here."""
        return next((column for column in self.filled if column.criterion is criterion), None)

    @property
    def footnote(self) -> str:
        higher = sorted(c.spoken for c in self.filled if c.criterion.better is Better.HIGHER)
        notes = [f"Lower is better, except for {listed(higher)}."]
        if self.column(RESIDUAL_VARIANCE):
            notes.append("Adjusted R² needs the TSS, but it always picks the lowest residual variance.")
        if largest := self.largest:
            value = f" = {show(significant(_variance(largest)))}" if largest.basis is Basis.RSS else ""
            notes.append(f"s²{value} comes from the largest candidate, {short_name(largest.name)}.")
        if relative := [column.title for column in self.filled if column.relative]:
            notes.append(f"{listed(relative)} lack a shared constant here, so read only their differences.")
        if column := common_column(self.fits):
            notes.append(f"BIC, AIC and AICc are on the scale of {column}.")
        if unlike := why_no_squares(self.fits):
            notes.append(unlike.reason)
        return " ".join([*notes, *self._omissions()])

    def _omissions(self) -> list[str]:
        """Why the criteria that have no value are not shown. Those with one reason share a sentence."""
        by_reason: dict[str, list[str]] = {}
        for column in self.criteria:
            has_stand_in = column.criterion is ADJUSTED_R2 and self.column(RESIDUAL_VARIANCE)
            if column.is_empty and column.criterion.votes and not has_stand_in:
                by_reason.setdefault(column.scores[self.rows[0].id].note, []).append(column.spoken)
        return [f"There is no {listed(names, last='or')}. {reason}" for reason, names in by_reason.items()]

    def grid(self, columns: Sequence[CriterionColumn] | None = None) -> Grid:
        """The table as shown: of these criteria, or else of all that have a value."""
        header: list[str] = ["Candidate"]
        cells: list[list[Cell]] = [[fit.name for fit in self.rows]]
        for column in self.filled if columns is None else columns:
            header.append(column.title)
            cells.append([column.cell(fit.id) for fit in self.rows])
            if column.shows_error:
                header.append("± s.e.")
                cells.append([amount(column.scores[fit.id].standard_error, 3) for fit in self.rows])
        return Grid(tuple(header), tuple(zip(*cells, strict=True)))

    def names(self, ids: tuple[int, ...]) -> str:
        """These candidates in a sentence, as `A or B`."""
        return listed((short_name(fit.name) for fit in self.fits if fit.id in ids), 3, "or")


def criterion_at(columns: Sequence[CriterionColumn], place: int) -> CriterionColumn:
    """The criterion that a column belongs to, in the grid of these criteria. Column 0 has the names."""
    owners = []
    for column in columns:
        owners += [column, column] if column.shows_error else [column]
    return owners[place - 1]


def tabulate(
    evaluation: Evaluation, folds: Folds | None = None, leave_one_out: bool = False
) -> CriteriaTable | None:
    """Scores each candidate by each criterion. None while step 1 blocks, or a BIC lacks its k or n.

    Cross-validation is slow, so it is only done when asked for.
    """
    if not evaluation.is_comparable or any(fit.lacks for fit in evaluation.fits):
        return None
    fits = evaluation.fits
    unlike = why_no_squares(fits)
    by_squares = fits[0].basis is not Basis.LIKELIHOOD and not unlike
    largest = min(fits, key=lambda fit: (-fit.k, fit.value)) if by_squares else None
    tss = 1.0 if fits[0].basis is Basis.R2 else next((fit.tss for fit in fits if fit.tss), None)
    if unlike:
        tss, folds, leave_one_out = None, None, False

    by_row = by_fold = _for_all(fits, NOT_ASKED_FOR)
    # Where rows are related, leaving out only one of them flatters a model, so that gets no vote.
    by_group = folds is not None and folds.scheme is Scheme.GROUPS
    if leave_one_out and not by_group:
        with stage(0, 0.5):
            by_row = _validated(evaluation, Folds(None))
    folds_problem = ""
    if folds:
        try:
            with stage(0.5, 1):
                by_fold = _validated(evaluation, folds)
        except InputError as error:
            folds_problem = str(error)
            by_fold = _for_all(fits, Missing(folds_problem))

    deviances, ranking = _deviances(fits), evaluation.ranking
    likelihoods = {fit.id: Maximized(deviances[fit.id], fit.k, fit.n) for fit in fits}
    standings = _places(ranking.delta if ranking else {fits[0].id: Decimal(0)})
    aicc_standings = _aicc_places(likelihoods)
    figures = {
        fit.id: Figures(
            likelihoods[fit.id],
            fit.basis,
            rss=float(fit.value) if by_squares else None,
            p=fit.p,
            s2=_variance(largest) if largest else None,
            tss=tss,
            standing=standings[fit.id],
            aicc_standing=aicc_standings[fit.id],
            leave_one_out=by_row[fit.id],
            folds=by_fold[fit.id],
            unlike=_NO_SQUARES if fit.glm_family else unlike,
        )
        for fit in fits
    }
    shown = [c for c in CRITERIA if not all(map(c.is_left_out, figures.values()))]
    if fits[0].glm_family:
        shown = [FOR_PROBABILITIES.get(criterion, criterion) for criterion in shown]
    columns = tuple(_column(criterion, figures, evaluation, folds) for criterion in shown)
    return CriteriaTable(fits, ranking.order if ranking else fits, columns, largest, tss, folds_problem)


def cross_validated(evaluation: Evaluation) -> CriteriaTable | None:
    """The table with the worksheet's folds, and with leave-one-out too where that needs no refits."""
    folds = evaluation.sheet.folds
    if folds.leaves_out_each_row:
        return tabulate(evaluation, leave_one_out=True)
    needs_refits = any(fit.is_iterative or fit.glm_family for fit in evaluation.fits)
    return tabulate(evaluation, folds, leave_one_out=not needs_refits)


def why_no_squares(fits: tuple[Fit, ...]) -> Missing | None:
    """Why the criteria that compare squared errors are left out, if they are."""
    if errors := next((fit.errors.model for fit in fits if fit.errors), None):
        why = f"assume independent errors of one unknown variance, but these are {errors.described}"
    elif different := differences(fits):
        why = f"compare squared errors, which are in different units under different {different}"
    else:
        return None
    reason = f"Cp, adjusted R², the scaled forms and cross-validation are left out: they {why}."
    return Missing(reason, left_out=True)


def _column(
    criterion: Criterion[Any], figures: dict[int, Figures], evaluation: Evaluation, folds: Folds | None
) -> CriterionColumn:
    scores = {id: criterion.score(own) for id, own in figures.items()}
    if criterion.follows_verdict:
        winners = tuple(fit.id for fit in evaluation.ranking.best) if evaluation.ranking else ()
    else:
        winners = _winners(criterion, scores)
    folds_name = _folds_name(folds) if folds else ""
    return CriterionColumn(
        criterion,
        criterion.title.format(folds=folds_name),
        criterion.spoken.format(folds=folds_name.lower()),
        scores,
        winners,
        relative=criterion.needs is needs.likelihood and _lack_a_constant(evaluation.fits),
    )


def _winners(criterion: Criterion[Any], scores: dict[int, Score]) -> tuple[int, ...]:
    """The candidates that tie for the best score. A lone score wins nothing."""
    values = {id: criterion.badness(score.value) for id, score in scores.items() if score.value is not None}
    if len(values) < 2:
        return ()
    lowest = min(values.values())
    return tuple(id for id, value in values.items() if value - lowest <= abs(lowest) * float(ROUNDING_ERROR))


def _folds_name(folds: Folds) -> str:
    if folds.scheme is Scheme.GROUPS and folds.count is None:
        return "Leave-one-group-out"
    return f"{folds.count or 'n'}-fold"


def _variance(fit: Fit) -> float:
    return float(fit.value) / (fit.n - (fit.p or 0))


def _lack_a_constant(fits: tuple[Fit, ...]) -> bool:
    return any(fit.deviance is None for fit in fits)


def _deviances(fits: tuple[Fit, ...]) -> dict[int, Decimal]:
    """Each −2ℓ or, if the figures give only differences, how far it lies above the first."""
    if _lack_a_constant(fits):
        return {fit.id: fit.misfit() - fits[0].misfit() for fit in fits}
    return {fit.id: deviance for fit in fits if (deviance := fit.deviance) is not None}


def _aicc_places(likelihoods: dict[int, Maximized]) -> dict[int, Place | Missing]:
    """Among the candidates that have an AICc, if there are at least two."""
    least = min(fit.deviance for fit in likelihoods.values())
    # Taking off what all share keeps the differences' digits at a very large n.
    scores = {
        id: AICC.work_out(replace(fit, deviance=fit.deviance - least)) for id, fit in likelihoods.items()
    }
    values = {id: exact(score.value) for id, score in scores.items() if score.value is not None}
    if len(values) < 2:
        return {id: Missing("It needs two candidates with an AICc.", left_out=True) for id in scores}
    lowest = min(values.values())
    places = _places({id: value - lowest for id, value in values.items()})
    return {id: places.get(id) or Missing(score.note) for id, score in scores.items()}


def _places(deltas: Mapping[int, Decimal]) -> dict[int, Place]:
    total = sum(exp(-float(delta) / 2) for delta in deltas.values())
    return {id: Place(delta, total) for id, delta in deltas.items()}


def _validated(evaluation: Evaluation, folds: Folds) -> dict[int, Validation | Missing]:
    results = _for_all(evaluation.fits, _NO_ROWS)
    if evaluation.data:
        from core.fitting.cross_validation import k_fold  # Loads numpy.

        results.update(k_fold(evaluation.data, folds))
    return results


def _for_all(fits: tuple[Fit, ...], missing: Missing) -> dict[int, Validation | Missing]:
    return {fit.id: missing for fit in fits}
