"""The values that a fit to data explains, so that step 1 can compare responses by value."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from core.base.record import Value
from core.fitting.transforms import NoTransform, Transform, read_transform
from core.formula.cells import Cells, Indices
from core.formula.formula import GroupedTrials, TwoLevels, trials_in
from core.formula.terms import Variable
from core.text.phrases import clipped, quoted


class Disagreement(NamedTuple):
    """The first row in which two responses differ."""

    row: int  # From 0.
    ours: float
    theirs: float


class Observed(Value, eq=False):
    """One fit's response, in the rows that it uses."""

    response: Variable
    rows: Indices

    @cached_property
    def transform(self) -> Transform | NoTransform:
        return read_transform(self.response, self.rows)

    @property
    def scale_column(self) -> str:
        """The column on whose scale the response can be put; empty if there is none."""
        return self.transform.column.name if isinstance(self.transform, Transform) else ""

    @property
    def obstacle(self) -> str:
        """A clause on why it has no such column; empty if it has one."""
        return self.transform.reason if isinstance(self.transform, NoTransform) else ""

    def has_same_columns(self, other: "Observed") -> bool:
        """Whether both are made from the same measurements, though perhaps on other scales."""
        return set(self.response.expression.columns) == set(other.response.expression.columns)

    def disagreement(self, other: "Observed") -> Disagreement | None:
        """None if they have the same value in every row."""
        if self.response.expression.key == other.response.expression.key:
            return None
        cells = Cells(self.rows)
        ours, theirs = self.response.expression.values(cells), other.response.expression.values(cells)
        differ = ~np.isclose(ours, theirs, rtol=1e-15, atol=0)
        if not differ.any():
            return None
        at = int(differ.argmax())
        return Disagreement(int(self.rows[at]), float(ours[at]), float(theirs[at]))


def row_of_other_outcome(ours: Observed, theirs: Observed, may_swap: bool) -> int | None:
    """The first row, from 0, in which they differ. With `may_swap`, either outcome may be the event."""
    if ours.response == theirs.response:
        return None
    cells = Cells(ours.rows)
    our_trials, their_trials = trials_in(ours.response, cells), trials_in(theirs.response, cells)
    our_events = np.rint(ours.response.expression.values(cells) * our_trials)
    their_events = np.rint(theirs.response.expression.values(cells) * their_trials)
    if may_swap and (our_trials == their_trials).all() and (our_events + their_events == our_trials).all():
        return None
    differ = (our_trials != their_trials) | (our_events != their_events)
    return int(ours.rows[differ.argmax()]) if differ.any() else None


def log_orderings(observed: Observed) -> float:
    """Σ ln (trials choose events), by which R's ℓ of grouped trials exceeds that of one row a trial."""
    from scipy.special import gammaln

    cells = Cells(observed.rows)
    trials = trials_in(observed.response, cells)
    events = np.rint(observed.response.expression.values(cells) * trials)
    return float((gammaln(trials + 1) - gammaln(events + 1) - gammaln(trials - events + 1)).sum())


def event_words(response: Variable) -> str:
    """What a binomial fit gives the probability of."""
    if isinstance(response, GroupedTrials):
        return f"what {clipped(response.events.name)} counts"
    if isinstance(response, TwoLevels):
        return quoted(response.event)
    return f"{clipped(response.name)} = 1"
