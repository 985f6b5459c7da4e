"""What a search needs of each kind of fit, by least squares or by likelihood, and its cross-validation."""

import math
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np

from core.base.findings import Code, Finding
from core.base.progress import check_cancel, in_stages
from core.criteria.needs import Figures, Maximized
from core.fitting.cross_validation import Validation, pooled
from core.fitting.family_choice import GlmSpecification
from core.fitting.fit import Basis, gaussian_deviance
from core.fitting.glm.columns import ModelColumns
from core.fitting.glm.distributions import DISTRIBUTIONS
from core.fitting.glm.fit import fit_glm
from core.fitting.glm.fitter import MOST_FOLDS, read_outcomes, scored_folds
from core.fitting.glm.model import GlmModel, separation_notes
from core.fitting.glm.newton import NotConverged
from core.fitting.linear.design import Design
from core.fitting.linear.fitter import all_but_one, solve_without
from core.fitting.linear.least_squares import solve
from core.fitting.linear.model import EXACT, LinearModel, fit_model
from core.fitting.protocols import Unpredictable
from core.formula.cells import Floats, Indices
from core.formula.syntax import FormulaError
from core.search import words
from core.search.engine.likelihood import LikelihoodSearch
from core.search.engine.plan import Plan, Rules, Scored, Search
from core.search.engine.squares import Refitted, SquaresSearch
from core.text.numbers import exact
from core.worksheet.inputs import Method

# An exact subset keeps about as much round-off as the exact full model does, and no more than this times it.
_ROUND_OFF_GROWTH = 10


class Fold(NamedTuple):
    """Some rows that are held out."""

    search: Search  # Of the other rows.
    observations: float
    # Their total loss under a subset that `search` found. The second argument has any subset that the search
    # of all rows found in its place, which is checked for a coefficient that only these rows determine.
    loss: Callable[[Any, list[Scored]], float | Unpredictable]


class Subsets(Protocol):
    """The subsets of one design's columns, fitted with one family. Making it fits the full model."""

    n: int  # Rows, or trials.
    full_p: int  # The full model's.
    aliased: Sequence[int]  # The columns that the full model cannot estimate.
    exact: float  # A loss up to this is an exact fit, which has no finite BIC.

    def search(self, plan: Plan) -> Search:
        """Of all the rows, ready to run."""

    def folds(self, plan: Plan, held_out: list[Indices]) -> Iterator[Fold]:
        """One for each set of positions."""

    def figures(self, fitted: Scored) -> Figures:
        """What the criteria need."""

    def notes(self, listed: Sequence[Scored], best: Scored) -> list[Finding]:
        """What has to be said of these fits."""


def validate(
    subsets: Subsets, plan: Plan, found: Sequence[Scored], held_out: list[Indices]
) -> list[Validation]:
    """For each size in `found`, the error of each fold's own best subset of that size.

    The search is repeated in each fold, so held-out rows never help to choose terms.
    """
    losses: dict[Scored, list[float]] = {overall: [] for overall in found}
    reasons: dict[Scored, str] = {}
    observations = []
    try:
        for _, fold in zip(in_stages(held_out), subsets.folds(plan, held_out), strict=True):
            fold.search.run()
            own = fold.search.results()
            observations.append(fold.observations)
            for overall in (each for each in found if each not in reasons):
                check_cancel()
                fitted = own.stand_in(overall.p)
                # The fold may have skipped this size because it lost a coefficient with the held-out rows.
                loss = fold.loss(fitted, [overall] if fitted.p < overall.p and not plan.best_only else [])
                if isinstance(loss, Unpredictable):
                    reasons[overall] = loss.reason
                else:
                    losses[overall].append(loss)
    except NotConverged:
        reasons = dict.fromkeys(found, words.FOLD_NOT_CONVERGED)
    sizes = np.array(observations, float)
    return [
        Validation(None, None, reasons[each]) if each in reasons else pooled(np.array(losses[each]), sizes)
        for each in found
    ]


class SquaresSubsets:
    """The `Subsets` of the Gaussian family."""

    def __init__(self, design: Design) -> None:
        self._design, self.n = design, design.sample.n
        self._estimable: dict[bytes, Indices] = {}  # The columns of some subsets that all the rows estimate.
        triangle = design.triangle()
        self._s2: float | None = None  # The full model's, unless it fits exactly.
        try:
            full = fit_model(design, triangle)
            self._s2 = full.rss / (self.n - full.p)
        except FormulaError as error:
            if error.finding.code not in (Code.TOO_FEW_ROWS, Code.EXACT_FIT):
                raise
            full = LinearModel(design, triangle, solve(triangle, design.rounding, range(len(design.columns))))
        self._full, self.full_p = full, full.p
        self.aliased: Sequence[int] = full.aliased
        round_off = 0 if self._s2 else _ROUND_OFF_GROWTH * full.solution.residual
        self.exact = max(EXACT * design.target.size, round_off) ** 2

    def search(self, plan: Plan) -> SquaresSearch:
        if plan.method is Method.BACKWARD and self._s2 is None:
            raise words.no_backward(self._full)
        return SquaresSearch(self._full.triangle, self.n, plan)

    def figures(self, fitted: Scored) -> Figures:
        design, rss, p = self._design, fitted.loss, fitted.p
        deviance = gaussian_deviance(self.n, exact(rss)) - exact(design.sample.log_weights)
        likelihood = Maximized(deviance, p + 1, self.n)
        return Figures(likelihood, Basis.RSS, rss=rss, p=p, s2=self._s2, tss=design.target.tss)

    def notes(self, listed: Sequence[Scored], best: Scored) -> list[Finding]:
        return [words.no_cp(self._full)] if self._s2 is None else []

    def folds(self, plan: Plan, held_out: list[Indices]) -> Iterator[Fold]:
        parts = [self._design.triangle(held) for held in held_out]
        for held, own, training in zip(held_out, parts, all_but_one(parts, parts[0][:0]), strict=True):
            yield self._fold(plan, held, own, training)

    def _fold(self, plan: Plan, held: Indices, own: Floats, training: Floats) -> Fold:
        """`own` is the triangle of the rows that are `held` out, and `training` that of the others."""
        design, rules = self._design, plan.rules

        def loss(fitted: Refitted, skipped: list[Scored]) -> float | Unpredictable:
            has_aliased = fitted.p < np.count_nonzero(rules.in_subset(fitted.subset))
            for each in [fitted, *skipped] if has_aliased else skipped:
                if (key := each.subset.tobytes()) not in self._estimable:
                    columns = np.flatnonzero(rules.in_subset(each.subset))
                    self._estimable[key] = solve(self._full.triangle, design.rounding, columns).kept
                refit = solve_without(held, training, design, self._estimable[key])
                if isinstance(refit, Unpredictable):
                    return refit
            return fitted.rss_of(own)

        return Fold(SquaresSearch(training, self.n - len(held), plan), len(held), loss)


class LikelihoodSubsets:
    """The `Subsets` of a family that is fitted by maximum likelihood. Its methods may raise NotConverged."""

    def __init__(self, specification: GlmSpecification, design: Design, rules: Rules) -> None:
        self._specification, self._design, self._rules = specification, design, rules
        outcomes = read_outcomes(specification, design.sample)
        distribution = DISTRIBUTIONS[specification.family]
        self._full = full = fit_glm(ModelColumns.of_design(design), outcomes, distribution)
        self.n, self.full_p = full.n, full.p
        self.aliased: Sequence[int] = full.span.aliased.tolist()
        self.exact = -math.inf  # A perfect fit has a finite BIC, or else does not converge.
        self._models: dict[bytes, GlmModel] = {}

    def search(self, plan: Plan) -> LikelihoodSearch:
        return LikelihoodSearch(self._full, plan)

    def figures(self, fitted: Scored) -> Figures:
        k = fitted.p + self._full.asked.extra_parameters
        return Figures(Maximized(exact(fitted.loss) or Decimal(0), k, self.n), Basis.LIKELIHOOD)

    def notes(self, listed: Sequence[Scored], best: Scored) -> list[Finding]:
        notes: list[Finding] = []
        if self._full.separation:  # Otherwise no subset is separated either.
            if own := separation_notes(self._specification, self._design, self._model(best).solution):
                notes += map(words.best_is_separated, own)
            elif separated := [each for each in listed if self._model(each).solution.separation]:
                notes.append(words.some_are_separated(self._design, [each.p for each in separated]))
        if (spread := self._model(best).overdispersion()) and spread.is_clear:
            notes.append(words.overdispersed(self._specification.family, spread.ratio))
        return notes

    def folds(self, plan: Plan, held_out: list[Indices]) -> Iterator[Fold]:
        full = self._full
        if (count := len(held_out)) > MOST_FOLDS:
            problem = f"Cross-validation would take {count:,} searches, and the limit is {MOST_FOLDS:,}."
            raise FormulaError(Code.BAD_FOLDS, problem, "Use fewer folds.")
        for held in held_out:
            training = np.setdiff1d(full.positions, held)
            refit = fit_glm(full.columns, full.outcomes, full.asked, None, training)
            yield Fold(LikelihoodSearch(refit, plan), full.n - refit.n, partial(self._held_out_loss, held))

    def _held_out_loss(self, held: Indices, fitted: Scored, skipped: list[Scored]) -> float | Unpredictable:
        for each in skipped:
            if isinstance(losses := scored_folds(self._model(each), [held]), Unpredictable):
                return losses
        losses = scored_folds(self._model(fitted), [held])
        return losses if isinstance(losses, Unpredictable) else float(losses[0])

    def _model(self, fitted: Scored) -> GlmModel:
        """A subset fitted alone to all the rows, which also finds out whether it is separated."""
        if (key := fitted.subset.tobytes()) not in self._models:
            full = self._full
            columns = full.columns.only(self._rules.in_subset(fitted.subset))
            fit = fit_glm(columns, full.outcomes, full.asked, full.span.triangle)
            self._models[key] = GlmModel(self._specification, self._design, fit, ())
        return self._models[key]
