"""The search against trying every subset. Expected values come from an SVD of columns built here."""

from dataclasses import dataclass
from functools import reduce
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.fitting.from_data import fit_to_data
from core.search.engine import exhaustive
from core.search.run import run_search
from core.tables.table import Column, ColumnKind, Table
from core.worksheet.candidates import FormulaCandidate
from core.worksheet.error_model import Weights
from core.worksheet.inputs import Folds, Method, SearchSettings


@dataclass
class Case:
    values: dict[str, np.ndarray]  # Factors start with f.
    terms: list[tuple[str, ...]]
    keep: list[tuple[str, ...]]
    intercept: bool
    max_size: int | None

    @property
    def n(self):
        return len(self.values["y"])

    @property
    def table(self):
        columns = []
        for name, values in self.values.items():
            if name.startswith("f"):
                columns.append(
                    Column(name, ColumnKind.TEXT, codes=values.astype(np.int32), texts=tuple("abcd"))
                )
            else:
                columns.append(Column(name, ColumnKind.NUMBER, values))
        return Table(tuple(columns), self.n)

    def search(self, **options):
        right = " + ".join([str(int(self.intercept)), "offset(o)", *map(":".join, self.terms)])
        keep = tuple(map(":".join, self.keep))
        chosen = SearchSettings(f"y ~ {right}", keep=keep, max_size=self.max_size, **options)
        return run_search(self.table, chosen, Weights("w"), Folds())

    def fit(self, terms):
        """Size and RSS, with an indicator for every level of every factor."""
        blocks = [np.ones((self.n, int(self.intercept)))]
        for term in terms:
            parts = [np.eye(4)[self.values[v]] if v[0] == "f" else self.values[v][:, None] for v in term]
            blocks.append(reduce(lambda a, b: (a[:, :, None] * b[:, None]).reshape(self.n, -1), parts))
        roots = np.sqrt(self.values["w"])
        y = (self.values["y"] - self.values["o"]) * roots
        u, s, _ = np.linalg.svd(np.hstack(blocks) * roots[:, None], full_matrices=False)
        basis = u[:, s > 1e-11]
        return basis.shape[1] - self.intercept, float(np.sum((y - basis @ (basis.T @ y)) ** 2))

    def allows(self, terms):
        lower = {low for term in terms for low in self.terms if set(low) <= set(term)}
        return lower | set(self.keep) <= set(terms)

    def subsets(self):
        every = (s for count in range(len(self.terms) + 1) for s in combinations(self.terms, count))
        return filter(self.allows, every)

    def bic(self, size, rss):
        return self.n * np.log(rss) + size * np.log(self.n)


def parsed(subset):
    return [tuple(term.split(":")) for term in subset.terms]


def random_case(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.choice([12, 30, 80]))
    shared = rng.normal(size=n) * rng.choice([0, 2])
    values = {f"x{i}": rng.normal(size=n) + shared for i in range(rng.integers(3, 6))}
    for name in ["f", "f2"][: rng.integers(3)]:
        values[name] = rng.permutation(np.arange(n) % rng.integers(2, 5))
    oddities = {
        "total": values["x0"] + values["x1"] - values["x2"],
        "twin": -3 * values["x1"],
        "near": values["x0"] + 10.0 ** -rng.integers(2, 7) * rng.normal(size=n),
        "level": np.full(n, 2.0),
    }
    if "f" in values:
        oddities["fnested"] = np.minimum(values["f"], 1)
    values |= {name: column for name, column in oddities.items() if rng.random() < 0.25}
    pairs = list(combinations(values, 2))
    terms = [(name,) for name in values]
    terms += [pairs[i] for i in rng.choice(len(pairs), rng.integers(3), replace=False)]
    terms = terms[-9:]  # This can leave an interaction without one of its main effects.
    signal = sum(column * rng.normal() * rng.integers(2) for column in values.values())
    values["y"] = signal + rng.normal(size=n) * rng.choice([1e-5, 0.3, 3])
    values["w"] = rng.uniform(0.2, 3, n) ** rng.integers(2)
    values["o"] = rng.normal(size=n) * rng.integers(2)
    keep = [term for term in terms if rng.random() < 0.08]
    return Case(values, terms, keep, bool(rng.random() < 0.8), None if rng.random() < 0.7 else 9)


def lowest_by_size(case):
    lowest = {}
    for size, rss in map(case.fit, case.subsets()):
        lowest[size] = min(rss, lowest.get(size, np.inf))
    most = case.max_size or max(case.n // 2 - case.intercept, min(lowest))
    return {size: rss for size, rss in sorted(lowest.items()) if size <= most}


def top_gaps(case, most):
    """How far each of the ten best models is above the lowest BIC. Subsets that are one model count once."""
    fits = {terms: fit for terms in case.subsets() if (fit := case.fit(terms))[0] <= most}
    models = []
    for terms in sorted(fits, key=lambda terms: case.bic(*fits[terms])):
        size = fits[terms][0]
        if not any(fits[other][0] == size == case.fit(terms + other)[0] for other in models):
            models.append(terms)
        if len(models) == 10:
            break
    return [case.bic(*fits[terms]) - case.bic(*fits[models[0]]) for terms in models]


seeds = st.integers(0, 2**32)


@settings(max_examples=120)
@given(seeds)
def test_an_exhaustive_search_equals_brute_force(seed):
    case = random_case(seed)
    expected = lowest_by_size(case)
    with pytest.MonkeyPatch.context() as patch:
        # Tiny stacks get split, as a large problem's do.
        patch.setattr(exhaustive, "_STACK_ENTRIES", 200 if seed % 2 else 2**16)
        result, quick = case.search(), case.search(best_only=True)
    if not expected or min(expected) + case.intercept >= case.n:
        assert result.best is None
        return
    assert {s.size: s.rss for s in result.by_size} == pytest.approx(expected, rel=1e-7, abs=0)
    assert quick.best.bic == pytest.approx(result.best.bic, abs=1e-5)
    assert result.picks.bic == min(expected, key=lambda size: case.bic(size, expected[size]))
    assert [s.bic - result.best.bic for s in result.top] == pytest.approx(
        top_gaps(case, max(expected)), abs=1e-4
    )
    for subset in (*result.by_size, *result.top):
        assert case.allows(parsed(subset))
        assert case.fit(parsed(subset)) == pytest.approx((subset.size, subset.rss), rel=1e-7, abs=0)


@settings(max_examples=40)
@given(seeds, st.sampled_from(Method), st.booleans())
def test_a_subsets_formula_gives_its_figures(seed, method, split):
    case = random_case(seed)
    subsets = case.search(method=method, split_factors=split).by_size
    candidates = [FormulaCandidate(s.size, formula=s.formula) for s in subsets]
    fits = fit_to_data(case.table, candidates, Weights("w")).fits
    for subset in subsets:
        assert fits[subset.size].p == subset.size + case.intercept
        assert float(fits[subset.size].bic) == pytest.approx(subset.bic, abs=1e-5)


@settings(max_examples=60)
@given(seeds, st.sampled_from([Method.FORWARD, Method.BACKWARD]))
def test_each_step_is_the_move_with_the_lowest_bic(seed, method):
    case = random_case(seed)
    path = case.search(method=method).by_size
    most = case.max_size or case.n // 2 - case.intercept
    for before, after in pairwise(path if method is Method.FORWARD else path[::-1]):
        start = set(parsed(before))
        assert case.allows(parsed(after))
        assert case.fit(parsed(after)) == pytest.approx((after.size, after.rss), rel=1e-7, abs=0)
        if len(start ^ set(parsed(after))) == 1:
            moves = [start ^ {t} for t in case.terms if (t in start) == (method is Method.BACKWARD)]
            fits = [case.fit(terms) for terms in moves if case.allows(terms)]
            lowest = min(case.bic(size, rss) for size, rss in fits if before.size != size <= most)
            assert case.bic(after.size, after.rss) <= lowest + 1e-5
