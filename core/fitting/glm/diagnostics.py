"""How well a fit suits its rows: residuals and overdispersion."""

import math

import numpy as np

from core.fitting.glm.distributions import DISTRIBUTIONS, Outcomes, WithDispersion
from core.fitting.glm.fit import GlmSolution, fit_glm
from core.fitting.protocols import Overdispersion
from core.formula.cells import Floats, Indices

_NOTABLE_RATIO = 1.2  # Below this, standard errors are less than 10% too small.
_LEVEL = 0.01
_LEAST_GAIN = 5.41  # In −2ℓ. The 1% point for one parameter that lies on its boundary, as 1/θ = 0 does.
_DECIMALS_OF_ETA = 9  # Rows with the same terms differ only by rounding.
_SPREAD_OF_LITTERS = 0.4  # The SD of the sizes of real groups is seldom more than this share of their mean.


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
