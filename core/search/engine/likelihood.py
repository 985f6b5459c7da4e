"""One search by likelihood on one set of rows.

The exact search is branch and bound, a stack of nodes at a time. A node has kept some terms, dropped some and
left the rest open. Its largest model has all but the dropped ones, and no subset of that has a lower −2ℓ.
This is Furnival and Wilson's bound, which holds for any likelihood. Keeping a term leaves the largest model
as it is, so only dropping one costs a fit.
"""

import numpy as np

from core.base.progress import report_progress
from core.base.record import Value
from core.fitting.glm.fit import GlmSolution
from core.fitting.glm.subsets import SubsetFits, SubsetFitter
from core.formula.cells import Floats, Indices, Mask
from core.search.engine.plan import Found, Plan, Scored, Scoring, Shortlist, choose
from core.search.engine.stepwise import Stepper
from core.worksheet.inputs import Method

_FIT_ERROR = 1e-6  # The error allowed for in a fit's −2ℓ.
_NODES_AT_ONCE = 128


class LikelihoodSearch:
    """The `Search` among the subsets of a fit with every term. Each method may raise NotConverged.

    Its shortlist has p as the size, and −2ℓ as the loss.
    """

    def __init__(self, full: GlmSolution, plan: Plan) -> None:
        self._fitter, self._plan, self.rules = SubsetFitter(full), plan, plan.rules
        self._losses: dict[bytes, float] = {}  # Of all that were offered with a chance.
        forced = plan.rules.forced[None]
        self.smallest = int(self.ranks(forced)[0])
        limit = max(min(plan.most, full.p), self.smallest)
        width = len(plan.rules.term_of)
        self.shortlist = Shortlist(Scoring(full.n), width, limit, plan.exact, plan.best_only, plan.top)
        self._least_loss = full.minus_two_log_likelihood - _FIT_ERROR
        self._start = self.fit(forced, None)
        self.offer(forced, self._start)

    def run(self) -> None:
        rules, method = self.rules, self._plan.method
        if method is Method.BACKWARD:
            everything = np.ones(len(rules.forced), bool)
            stepper = _LikelihoodStepper(self, everything, self.fit(everything[None], None))
            stepper.backward(~rules.forced, strengths=np.linspace(1, 0, len(everything)))
            return
        # For the exact search, this gives a first subset to beat at each size.
        _LikelihoodStepper(self, rules.forced.copy(), self._start).forward(self._least_loss)
        if method is Method.EXHAUSTIVE:
            _exhaustive(self)

    def results(self) -> Found:
        subsets = np.array(self.shortlist.survivors())
        ranks = self.ranks(subsets).tolist()
        fits = [Scored(each, self._losses[each.tobytes()], p) for each, p in zip(subsets, ranks, strict=True)]
        return choose(fits, self._plan, self.shortlist.scoring, lambda each: int(self.ranks(each[None])[0]))

    def ranks(self, subsets: Mask) -> Indices:
        ranks: Indices = self._fitter.estimable(self.rules.in_subset(subsets)).sum(axis=1)
        return ranks

    def fit(self, subsets: Mask, parents: Floats | None) -> SubsetFits:
        return self._fitter.fit(self.rules.in_subset(subsets), parents)

    def offer(self, subsets: Mask, fits: SubsetFits) -> None:
        """Offers the shortlist those within reach, each without the terms that it does not need."""
        losses, ranks, _ = fits
        hopeful = np.flatnonzero(losses - _FIT_ERROR <= self.shortlist.ceilings[ranks])
        trimmed = subsets[hopeful]
        for subset, index in zip(trimmed, hopeful.tolist(), strict=True):
            self._trim(subset, ranks[index])
            self._losses[subset.tobytes()] = float(losses[index])
        self.shortlist.offer(ranks[hopeful], losses[hopeful], _FIT_ERROR, trimmed)

    def _trim(self, subset: Mask, rank: int) -> None:
        """Drops, in place and the last first, the terms that only repeat the others."""
        while np.count_nonzero(self.rules.in_subset(subset)) > rank:
            smaller = _neighbors(subset, self.rules.may_leave(subset))
            if not len(idle := smaller[self.ranks(smaller) == rank]):
                return
            subset[:] = idle[-1]


class _LikelihoodStepper(Stepper):
    """Each trial move is a fit, which starts from the present one."""

    def __init__(self, search: LikelihoodSearch, subset: Mask, fit: SubsetFits) -> None:
        super().__init__(search.shortlist, search.rules.needs, subset, fit.ranks[0])
        self._search, self._fit = search, fit
        self._tried: dict[int, SubsetFits] = {}

    def sizes_after(self, terms: Indices) -> Indices:
        return self._search.ranks(_neighbors(self.subset, terms))

    def losses_after(self, terms: Indices) -> Floats:
        fits = self._search.fit(_neighbors(self.subset, terms), self._fit.points.repeat(len(terms), axis=0))
        self._tried = {term: fits.only(slice(i, i + 1)) for i, term in enumerate(terms.tolist())}
        return fits.minus_two_log_likelihoods

    def move(self, term: int) -> None:
        self.subset[term] = not self.subset[term]
        self._fit, self._tried = self._tried.get(term, self._fit), {}
        self.size = self._fit.ranks[0]

    def offer(self) -> None:
        self._search.offer(self.subset[None], self._fit)


def _neighbors(subset: Mask, terms: Indices | Mask) -> Mask:
    """The subset with each of these terms in turn added or dropped."""
    return subset ^ np.eye(len(subset), dtype=bool)[terms]


class _OpenNodes(Value, eq=False):
    kept: Mask
    largest: Mask
    fits: SubsetFits  # Of the largest models.

    def only(self, nodes: Indices | Mask) -> "_OpenNodes":
        return _OpenNodes(self.kept[nodes], self.largest[nodes], self.fits.only(nodes))


def _exhaustive(search: LikelihoodSearch) -> None:
    """Offers every subset that may be worth listing."""
    needs, forced = search.rules.needs, search.rules.forced[None]
    root = _fitted(search, forced, np.ones_like(forced), None)
    # Deciding the terms that matter most first splits the subsets most unevenly, which is what prunes.
    costs = search.fit(~needs.T, None).minus_two_log_likelihoods
    order = np.argsort(-costs, kind="stable")
    stacks, done = [(root, 1.0)], 0.0
    while stacks:
        report_progress(done)
        nodes, share = stacks.pop()
        hopeful = _hopeful(search, nodes)
        done += share * float(np.mean(~hopeful))
        if hopeful.any():
            children = _children(search, nodes.only(hopeful), order)
            worst_first = np.argsort(-children.fits.minus_two_log_likelihoods)
            each = share * float(np.mean(hopeful)) / len(worst_first)
            for some in np.array_split(worst_first, len(worst_first) // _NODES_AT_ONCE + 1):
                stacks.append((children.only(some), each * len(some)))


def _fitted(search: LikelihoodSearch, kept: Mask, largest: Mask, parents: Floats | None) -> _OpenNodes:
    fits = search.fit(largest, parents)
    search.offer(largest, fits)
    return _OpenNodes(kept, largest, fits)


def _children(search: LikelihoodSearch, nodes: _OpenNodes, order: Indices) -> _OpenNodes:
    """Keeps, and drops, the first open term of each node."""
    needs = search.rules.needs
    terms = order[(nodes.largest & ~nodes.kept)[:, order].argmax(axis=1)]
    dropping = _fitted(search, nodes.kept, nodes.largest & ~needs.T[terms], nodes.fits.points)
    return _OpenNodes(
        np.concatenate([nodes.kept | needs[terms], nodes.kept]),
        np.concatenate([nodes.largest, dropping.largest]),
        SubsetFits(*(np.concatenate(both) for both in zip(nodes.fits, dropping.fits, strict=True))),
    )


def _hopeful(search: LikelihoodSearch, nodes: _OpenNodes) -> Mask:
    """Which nodes may have a subset worth listing. One with the rank of its largest is that model."""
    ceilings = search.shortlist.ceilings
    sizes = np.arange(len(ceilings))
    within = (search.ranks(nodes.kept)[:, None] <= sizes) & (sizes < nodes.fits.ranks[:, None])
    could_beat = nodes.fits.minus_two_log_likelihoods[:, None] - _FIT_ERROR < ceilings
    return np.asarray((within & could_beat).any(axis=1))
