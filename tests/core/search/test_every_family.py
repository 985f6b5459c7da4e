"""A search of each family against fitting every subset's own formula, on simulated tables."""

import json
import math
from itertools import combinations, pairwise

import numpy as np
import pytest
from pytest import approx

from core.base.about import RESOURCES
from core.base.findings import Code
from core.cli.run import run
from core.files.data import read_data
from core.fitting.cross_validation import k_fold
from core.fitting.from_data import fit_to_data
from core.search.run import run_search, with_starting_search, with_subsets
from core.tables.table import Layout
from core.worksheet.candidates import FormulaCandidate
from core.worksheet.family import Family
from core.worksheet.inputs import Folds, Method, SearchSettings, Worksheet
from tests.cancelling import cancelled_past
from tests.core.search.test_brute_force import Case, parsed

TERMS = [("x0",), ("x1",), ("x2",), ("total",), ("f",), ("x2", "f")]


def simulated(seed, family, n=None):
    """With a factor, an interaction, an aliased total, an offset, and at times a kept term or separation."""
    rng = np.random.default_rng(seed)
    n = n or int(rng.choice([18, 40, 90]))
    values = {f"x{i}": rng.normal(size=n) for i in range(3)}
    values |= {"total": values["x0"] + values["x1"], "f": np.arange(n) % 3, "o": rng.normal(size=n) / 4}
    eta = values["x0"] * rng.uniform(0, 1.5) + (values["f"] == 1) * rng.normal() + values["o"]
    values["y"] = (
        1.0
        * {
            Family.GAUSSIAN: eta + rng.normal(size=n),
            Family.BINOMIAL: rng.logistic(size=n) < eta,
            Family.POISSON: rng.poisson(np.exp(eta)),
            Family.NEGATIVE_BINOMIAL: rng.poisson(np.exp(eta + 1) * rng.exponential(size=n)),
        }[family]
    )
    return Case(values, TERMS, [TERMS[seed % 5]] if seed % 2 else [], True, 4 if seed % 3 == 2 else None)


def formula(terms):
    return "y ~ " + " + ".join(["offset(o)", *map(":".join, terms)])


def search(case, family, **options):
    keep = tuple(map(":".join, case.keep))
    settings = SearchSettings(formula(TERMS), keep=keep, max_size=case.max_size, family=family, **options)
    return run_search(case.table, settings, None, Folds())


def enumerated(case, family):
    """The size and BIC of every allowed subset."""
    subsets = list(case.subsets())
    candidates = [FormulaCandidate(id, formula=formula(s), family=family) for id, s in enumerate(subsets)]
    fits = fit_to_data(case.table, candidates, None).fits
    return {frozenset(s): (fits[id].p - 1, float(fits[id].bic)) for id, s in enumerate(subsets)}


def model_of(terms):
    """Any two of x0, x1 and their total are one model."""
    tied = terms & {("x0",), ("x1",), ("total",)}
    return terms if len(tied) < 2 else terms - tied | {"all three"}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("family", Family)
def test_a_search_equals_enumeration(family, seed):
    case = simulated(seed, family)
    every, most = enumerated(case, family), case.max_size or case.n // 2 - 1
    allowed = {terms: fit for terms, fit in every.items() if fit[0] <= most}
    lowest = {size: min(bic for s, bic in allowed.values() if s == size) for size, _ in allowed.values()}
    top = sorted({model_of(terms): bic for terms, (_, bic) in allowed.items()}.values())[:7]

    result, quick = search(case, family, top=7), search(case, family, top=7, best_only=True)
    assert {subset.size: subset.bic for subset in result.by_size} == approx(lowest, abs=1e-5)
    assert result.best.bic == approx(top[0], abs=1e-5)
    assert search(case, family, best_only=True).best.bic == approx(top[0], abs=1e-5)
    for found in (result, quick):
        assert [subset.bic for subset in found.top] == approx(top, abs=1e-5)
    for subset in (*result.by_size, *result.top):
        assert every[frozenset(parsed(subset))] == approx((subset.size, subset.bic), abs=1e-5)
        assert (subset.rss is None) == (subset.cp is None) == (family is not Family.GAUSSIAN)

    for method in (Method.FORWARD, Method.BACKWARD):
        path = [frozenset(parsed(subset)) for subset in search(case, family, method=method).by_size]
        assert len(path) > 1
        for before, after in pairwise(path if method is Method.FORWARD else path[::-1]):
            if len(before ^ after) == 1:
                is_forward = method is Method.FORWARD
                moves = [before ^ {term} for term in TERMS if (term in before) != is_forward]
                bics = [allowed[m][1] for m in moves if m in allowed and allowed[m][0] != allowed[before][0]]
                assert allowed[after][1] <= min(bics) + 1e-5


@pytest.mark.parametrize("family", [Family.BINOMIAL, Family.POISSON, Family.NEGATIVE_BINOMIAL])
def test_where_a_size_has_one_subset_its_error_is_that_of_the_candidate(family):
    case = simulated(0, family, 120)
    result = search(case, family, cross_validate=True)
    ends = [result.by_size[0], result.by_size[-1]]
    candidates = [FormulaCandidate(s.size, formula=s.formula, family=family) for s in ends]
    alone = k_fold(fit_to_data(case.table, candidates, None), Folds())
    assert [s.cv_mse for s in ends] == approx([alone[s.size].mse for s in ends], rel=1e-5)


def test_a_cancelled_search_gives_its_best_so_far():
    with cancelled_past(0.01):
        result = search(simulated(0, Family.BINOMIAL, 90), None)
    assert result.cancelled and not result.exact and len(result.by_size) > 3


def data_of(header, rows):
    return read_data("\n".join([header, *(",".join(map(str, row)) for row in rows)]), Layout())


def searched(data, text, **options):
    return run_search(data.table, SearchSettings(text, **options), None, Folds())


def test_a_separated_subset_ranks_by_its_limit_and_says_so():
    result = searched(data_of("y,x,z", [(int(x > 5), x, x * 7 % 5) for x in range(12)]), "y ~ x + z")
    assert (result.best.terms, result.best.bic) == (("x",), approx(2 * math.log(12), abs=1e-6))
    assert Code.SEPARATION in [finding.code for finding in result.findings]


def test_grouped_trials_give_the_search_of_one_row_a_trial():
    groups = [(1, 6, 1, 0), (3, 5, 2, 1), (4, 4, 3, 1), (7, 2, 4, 0), (0, 0, 5, 1), (8, 1, 6, 0)]
    trials = [(y, x, z) for yes, no, x, z in groups for y in ["yes"] * yes + ["no"] * no]
    grouped = searched(data_of("a,b,x,z", groups), "cbind(a, b) ~ x + z")
    single = searched(data_of("y,x,z", trials), "y ~ x + z")
    assert grouped.n == single.n == 41
    assert [s.bic for s in grouped.top] == approx([s.bic for s in single.top])
    assert grouped.best.formula == "cbind(a, b) ~ x"


def test_too_many_terms_are_refused():
    rows = np.random.default_rng(0).integers(2, size=(60, 22))
    result = searched(data_of(",".join(["y", *(f"x{i}" for i in range(21))]), rows), "y ~ .")
    assert "limited to 20 terms, and there are 21" in result.findings[-1].problem


def test_a_search_starts_from_the_candidates_and_gives_back_its_family():
    data = data_of("y,x,z,w,t", [(x % 4, x, x * 7 % 5, x * x % 7, x + 1) for x in range(20)])
    texts = ("y ~ x + offset(log(t))", "y ~ x * z + offset(log(t))")
    candidates = tuple(
        FormulaCandidate(id, formula=f, family=Family.POISSON) for id, f in enumerate(texts, 1)
    )
    settings = with_starting_search(Worksheet(candidates=candidates, data=data), data.table).search
    assert settings == SearchSettings("y ~ x + z + x:z + offset(log(t))", family=Family.POISSON)
    result = run_search(data.table, settings, None, Folds())
    (added,) = with_subsets(Worksheet(data=data), [result.best], result.family).data_candidates
    assert float(fit_to_data(data.table, [added], None).fits[added.id].bic) == approx(result.best.bic)


def test_the_command_line_lists_the_top_with_the_keys_of_the_best(capsys):
    options = [
        "search",
        "--data",
        str(RESOURCES / "examples" / "penguins.csv"),
        "--formula",
        "sex ~ .",
        "--json",
    ]
    assert run([*options, "--top", "3", "--family", "binomial"], None, None) == 0
    printed = json.loads(capsys.readouterr().out)
    # All 128 subsets by R's glm.
    assert [each["bic"] for each in printed["top"]] == approx([162.14645, 167.76566, 167.87388], abs=1e-4)
    assert printed["top"][0] == printed["best"] and printed["best"]["rss"] is None
    assert printed["top_weights"] == approx([0.89498, 0.05390, 0.05107], abs=1e-4)
    assert run([*options, "--top", "3", "--method", "forward"], None, None) == 2


@pytest.mark.parametrize("rows, most", [(60, 12), (10, 3)])
@pytest.mark.parametrize("best_only", [False, True])
def test_a_long_top_of_correlated_columns_equals_enumeration(rows, most, best_only):
    """The second table has more columns than rows."""
    rng = np.random.default_rng(rows)
    table = (rng.normal(size=(rows, 13)) + rng.normal(size=(rows, 1))).round(4)
    bics = []
    for columns in (c for size in range(most + 1) for c in combinations(range(1, 13), size)):
        x = np.column_stack([np.ones(rows), table[:, list(columns)]])
        rss = np.linalg.lstsq(x, table[:, 0])[1][0]
        bics.append(rows * math.log(2 * math.pi * math.e * rss / rows) + (len(columns) + 2) * math.log(rows))
    data = data_of(",".join(["y", *(f"x{i}" for i in range(12))]), table)
    result = searched(data, "y ~ .", top=60, max_size=most, best_only=best_only)
    assert [subset.bic for subset in result.top] == approx(sorted(bics)[:60], abs=1e-6)
