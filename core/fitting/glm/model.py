"""One formula fitted to the shared rows by maximum likelihood: its figures, residuals and overdispersion."""

import math
from collections import Counter
from decimal import Decimal

import numpy as np
from msgspec import field

from core.base.cache import Memory
from core.base.findings import Code, Finding, Severity
from core.base.record import Value
from core.fitting.covariance import Tangent
from core.fitting.family_choice import GlmSpecification
from core.fitting.fit import Basis, Fit, Nesting
from core.fitting.glm.distributions import DISTRIBUTIONS, Outcomes, WithDispersion
from core.fitting.glm.estimates import as_written, estimates, predictions, profile_intervals
from core.fitting.glm.fit import GlmSolution, fit_glm
from core.fitting.glm.newton import NotConverged
from core.fitting.glm.separation import Runaway
from core.fitting.linear.design import Design, filled
from core.fitting.linear.words import (
    ALIASED_REMARK,
    FittedRows,
    aliased_notes,
    coefficient_labels,
    counted_terms,
    linear_equations,
    rows_to_check,
)
from core.fitting.omissions import Omissions
from core.fitting.protocols import (
    Band,
    Coefficient,
    Derived,
    FittedEquation,
    FittedModel,
    Interval,
    Overdispersion,
)
from core.fitting.rows import Sample
from core.formula.cells import Cells, Floats, Indices, named_rows
from core.formula.formula import GroupedTrials, TwoLevels
from core.formula.syntax import quote_text
from core.formula.terms import Role
from core.text.numbers import exact
from core.text.phrases import clipped, listed, quoted

_BYTES_A_ROW = 32  # Its position, outcome, trials and offset.
_OPEN = Interval(None, None)
# Each has a place for the coefficient's label.
RUNAWAY_REMARKS = {
    Runaway.UP: "{} has no finite estimate: the larger it is, the better the fit.",
    Runaway.DOWN: "{} has no finite estimate: the further below zero it is, the better the fit.",
    Runaway.EITHER: "The data do not determine {}, because the terms predict some outcomes perfectly.",
}

_NOTABLE_RATIO = 1.2  # Below this, standard errors are less than 10% too small.
_LEVEL = 0.01
_LEAST_GAIN = 5.41  # In −2ℓ. The 1% point for one parameter that lies on its boundary, as 1/θ = 0 does.
_DECIMALS_OF_ETA = 9  # Rows with the same terms differ only by rounding.
_SPREAD_OF_LITTERS = 0.4  # The SD of the sizes of real groups is seldom more than this share of their mean.


class GlmModel(Value, eq=False):
    specification: GlmSpecification
    design: Design
    solution: GlmSolution
    separation_notes: tuple[Finding, ...]
    _memory: Memory = field(default_factory=Memory)

    @property
    def sample(self) -> Sample:
        return self.design.sample

    @property
    def nbytes(self) -> int:
        return 2 * self.solution.span.triangle.nbytes + _BYTES_A_ROW * self.sample.n

    @property
    def notes(self) -> list[Finding]:
        notes = [*aliased_notes(self.design, self.solution.span.aliased.tolist()), *self.separation_notes]
        family, reached = self.specification.family, self.solution.distribution.family
        if reached is not family:
            problem = (
                f"The counts vary no more than {reached.label} allows, so this is the {reached.label} fit."
            )
            extras = listed(extra.name for extra in family.likelihood.extra_parameters)
            remedy = f"The {family.label} still pays for its {extras}."
            notes.append(Finding(Code.NO_OVERDISPERSION, Severity.NOTE, problem, remedy))
        return notes

    @property
    def noise(self) -> None:
        return None

    def summary(self) -> Fit:
        return Fit(
            n=self.solution.n,
            p=self.solution.p,
            k=self.solution.k,
            family=self.specification.family,
            basis=Basis.LIKELIHOOD,
            value=exact(self.solution.minus_two_log_likelihood) or Decimal(0),
            is_limit=self.solution.separation is not None,
            terms=counted_terms(self.design, self.solution.span.aliased.tolist()),
        )

    def coefficients(self) -> tuple[Coefficient, ...]:
        """On the scale of the link, as R's summary of `glm` lists them. Any θ is last."""
        return (*self._slopes(), *self._dispersion())

    def intervals(self) -> tuple[Interval, ...]:
        """Profile intervals. θ has none, and nor has anything else if a profile cannot be followed."""

        def profiled() -> tuple[Interval, ...]:
            try:
                with np.errstate(all="ignore"):
                    found = profile_intervals(self.solution, as_written(self.design, self.solution))
            except NotConverged:
                found = [None] * len(self.design.names)
            return tuple(Interval(*map(_finite, ends)) if ends else _OPEN for ends in found)

        return (*self._memory.recall("intervals", profiled), *(_OPEN for _ in self._dispersion()))

    def equations(self, digits: int | None) -> tuple[FittedEquation, ...]:
        """For the link of the mean. There is none if a coefficient has no finite estimate."""
        if self.solution.separation:
            return ()
        positions = rows_to_check(self.sample)
        cells, seen = Cells(self.sample.rows[positions]), self.solution.outcomes.at(positions)
        etas, distribution = self._etas(cells), self.solution.distribution
        scatter = np.sqrt(distribution.variance(etas, seen)) / seen.trials
        fit = FittedRows(cells, distribution.mean(etas), scatter, distribution.mean)
        return linear_equations(self.design, self._slopes(), digits, self._left_side, fit)

    def predict(self, cells: Cells) -> Floats:
        """The probability of the event, or else the expected response."""
        etas = self._etas(cells)
        with np.errstate(invalid="ignore"):
            return self.solution.asked.mean(etas)

    def band(self, cells: Cells) -> Band:
        band = predictions(self.solution, filled(self.design.columns, cells), self._offset(cells))
        return Band(band.low, band.high)

    def residuals(self) -> Floats:
        """Quantile residuals, which are standard normal if the model is right."""
        return quantile_residuals(self.solution)

    def omissions(self, positions: Indices) -> Omissions:
        raise TypeError("Only a least-squares fit has wild rows, and GlmFitter suspects none.")

    def tangent(self) -> Tangent:
        raise TypeError("Only a least-squares fit can have an error model.")

    def contains(self, simpler: FittedModel) -> Nesting:
        return self.design.contains(simpler.design)

    def meaning(self) -> list[str]:
        return []

    def overdispersion(self) -> Overdispersion | None:
        def measured() -> tuple[Overdispersion | None]:
            try:
                with np.errstate(all="ignore"):
                    return (overdispersion(self.solution),)
            except NotConverged:
                return (None,)

        return self._memory.recall("overdispersion", measured)[0]

    @property
    def _left_side(self) -> str:
        response, family = self.specification.response, self.specification.family
        if not family.is_for_yes_no:
            mean = f"mean {response.label}"
        elif isinstance(response, GroupedTrials):
            mean = f"P({response.events.label})"
        elif response.expression.logical and response.label.startswith(("I(", "(")):
            mean = f"P{response.label.removeprefix('I')}"
        else:
            event = quote_text(response.event) if isinstance(response, TwoLevels) else "1"
            mean = f"P({response.label} == {event})"
        return f"{family.usual_link}({mean})"

    def _etas(self, cells: Cells) -> Floats:
        return filled(self.design.columns, cells) @ self.solution.coefficients + self._offset(cells)

    def _offset(self, cells: Cells) -> Floats:
        offsets = (offset.expression.values(cells) for offset in self.design.formula.offsets)
        return sum(offsets, np.zeros(cells.count))

    def _slopes(self) -> tuple[Coefficient, ...]:
        """One for each column of the design."""

        def estimated() -> tuple[Coefficient, ...]:
            found = estimates(self.solution, as_written(self.design, self.solution))
            slopes, plain = [], _plain_effects(self.design)
            ratio = Derived(self.specification.family.likelihood.ratio, np.exp, rises=True)
            named = zip(self.design.names, coefficient_labels(self.design), found, strict=True)
            for index, (name, label, each) in enumerate(named):
                remark = ""
                if each.estimate is None:
                    remark = (
                        RUNAWAY_REMARKS[each.runaway].format(quoted(label))
                        if each.runaway
                        else ALIASED_REMARK
                    )
                figures = each.estimate, each.standard_error
                slopes.append(
                    Coefficient(name, label, *figures, remark, derived=ratio if index in plain else None)
                )
            return tuple(slopes)

        return self._memory.recall("slopes", estimated)

    def _dispersion(self) -> tuple[Coefficient, ...]:
        theta = _finite(self.solution.theta)
        return tuple(
            Coefficient("(theta)", name[0].upper() + name[1:], theta, None, meaning if theta else at_limit)
            for name, meaning, at_limit in self.specification.family.likelihood.extra_parameters
        )


def _plain_effects(design: Design) -> set[int]:
    """The columns whose coefficient is the whole effect of a change, so that its exponential is a ratio.

    That is not so for a variable that is in another term too, or for a factor with no baseline level.
    """
    reads = [{c for variable in term.spelled for c in variable.expression.columns} for term in design.terms]
    uses = Counter(column for columns in reads for column in columns)
    return {
        index
        for term, columns in zip(design.terms, reads, strict=True)
        if len(term.spelled) == 1 and term.spelled[0].role is not Role.POLY
        if all(uses[column] == 1 for column in columns)
        if (design.formula.intercept if term.factors else len(term.columns) == 1)
        for index in term.columns
    }


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


def separation_notes(
    specification: GlmSpecification, design: Design, fit: GlmSolution
) -> tuple[Finding, ...]:
    """A caution, if the fit reaches its highest likelihood only in a limit."""
    if fit.separation is None:
        return ()
    response, positions = quoted(specification.response.label), fit.separation.positions
    rows = named_rows(design.sample.rows[positions], most=5)
    where = _pure_levels(design, fit, positions)
    if not specification.family.is_for_yes_no:
        problem = f"{response} is always 0 where {where}" if where else f"{response} is 0 in {rows}"
        problem += ", and the terms can separate those rows from the others and predict them perfectly."
    elif not len(fit.separation.others):
        problem = f"The terms separate the two outcomes of {response}: they predict every row perfectly."
    elif where:
        problem = f"{response} has only one outcome where {where}, so the terms separate those rows "
        problem += "from the others and predict them perfectly."
    else:
        problem = f"The terms partly separate the two outcomes of {response}: they predict {rows} perfectly."
    remedy = (
        "Some coefficients then have no finite estimate. BIC uses the limit that the likelihood approaches, "
        "and counts every coefficient. In a small sample this can happen by chance."
    )
    return (Finding(Code.SEPARATION, Severity.CAUTION, problem, remedy),)


def _pure_levels(design: Design, fit: GlmSolution, separated: Indices) -> str:
    """Such as `site is “A” or “B”`, if whole levels of one factor are the separated rows. Otherwise empty."""
    cells, pulls = Cells(design.sample.rows), fit.asked.pulls(fit.outcomes)
    for variable, factor in {v: f for term in design.terms for v, f in term.factors.items()}.items():
        codes = factor.codes(cells)
        levels = np.unique(codes[separated]).tolist()
        are_whole = np.count_nonzero(np.isin(codes, levels)) == len(separated)
        if are_whole and all(np.ptp(pulls[codes == level]) == 0 for level in levels):
            names = listed((quoted(factor.levels[level]) for level in levels), last="or")
            return f"{clipped(variable.argument or variable.name)} is {names}"
    return ""


def quantile_residuals(fit: GlmSolution, seed: int = 0) -> Floats:
    """Dunn and Smyth's residuals, which are normal if the model is right, however small the counts.

    Each is drawn at random from the quantiles that its outcome covers, the same way for the same seed.
    """
    from scipy.special import ndtri

    random, quantiles = np.random.default_rng(seed), np.empty(len(fit.positions))
    for place, rows in fit.columns.blocks(fit.positions):
        seen = fit.outcomes.at(fit.positions[place])
        eta = rows @ fit.coefficients + seen.offset
        below = top = fit.distribution.at_most(seen.y, eta, seen)
        if fit.distribution.family.is_discrete:
            below = np.where(seen.y > 0, fit.distribution.at_most(np.maximum(seen.y - 1, 0), eta, seen), 0.0)
        quantiles[place] = below + random.random(len(eta)) * (top - below)
    return np.asarray(ndtri(np.clip(quantiles, 1e-15, 1 - 1e-15)))


def overdispersion(fit: GlmSolution) -> Overdispersion | None:
    """None where it cannot be measured: with one trial a row, or no degrees of freedom left.

    Raises NotConverged.
    """
    family = fit.asked.family
    if family.is_for_yes_no and fit.outcomes.trials.max() == 1:
        return None
    positions, span = fit.finite_part
    seen, eta = fit.outcomes.at(positions), fit.etas(positions)
    groups = _groups_of_trials(seen, eta) if family.is_for_yes_no else np.arange(len(eta))
    row_variances = fit.distribution.variance(eta, seen)
    variances = np.bincount(groups, row_variances)
    residuals = np.bincount(groups, fit.distribution.residuals(eta, seen))
    # Pearson's χ² follows its distribution only in groups that expect some of each outcome.
    telling = variances >= 1 if family.is_for_yes_no else variances > 0
    if not telling.any():
        return None
    is_other = ~telling[groups]
    others = fit.columns.times(fit.spread, positions[is_other])
    their_leverage = row_variances[is_other] @ np.vecdot(others, others)
    freedom = float(telling.sum() - (len(span.kept) - their_leverage))
    if freedom < 1:
        return None
    pearson = float((residuals[telling] ** 2 / variances[telling]).sum())
    ratio = pearson / freedom
    if ratio < _NOTABLE_RATIO or isinstance(fit.asked, WithDispersion):
        return Overdispersion(ratio, False)
    if family.wider:
        # Small means make χ² unreliable. So ask directly whether the wider family would rank higher.
        wider = fit_glm(
            fit.columns, fit.outcomes, DISTRIBUTIONS[family.wider], fit.span.triangle, fit.positions
        )
        gain = fit.minus_two_log_likelihood - wider.minus_two_log_likelihood
        return Overdispersion(ratio, gain > max(_LEAST_GAIN, math.log(fit.n)))
    from scipy.special import chdtrc

    return Overdispersion(ratio, bool(chdtrc(freedom, pearson) < _LEVEL))


def _groups_of_trials(seen: Outcomes, eta: Floats) -> Indices:
    """The number of each row's group. A row is a group by itself, unless the table is a tally.

    A tally sorts the trials into rows by their outcome, so no row can show how the outcomes vary. Its rows
    with one fitted value make a group. Litters that die or survive whole also have one outcome in each row.
    But they are of similar sizes, and do not come in pairs of one row for each outcome.
    """
    rows, has_events = np.arange(len(eta)), seen.y > 0
    if (has_events & (seen.y < seen.trials)).any():
        return rows
    groups = np.unique(eta.round(_DECIMALS_OF_ETA), return_inverse=True)[1]
    of_events, of_non_events = np.bincount(groups, has_events), np.bincount(groups, ~has_events)
    are_paired = (of_events == of_non_events)[(of_events > 0) & (of_non_events > 0)]
    sizes_differ = seen.trials.std() > _SPREAD_OF_LITTERS * seen.trials.mean()
    return groups if sizes_differ or 2 * are_paired.sum() > len(are_paired) else rows
