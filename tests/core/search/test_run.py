"""A search from a table to its result, with what it says when something is in the way."""

import subprocess
import sys

import msgspec
import numpy as np
import pytest

from core.base.findings import blockers
from core.base.progress import watched_by
from core.files.data import read_table
from core.search.run import candidate_terms, run_search
from core.tables.table import Column, ColumnKind, Table
from core.worksheet.error_model import Weights
from core.worksheet.inputs import Folds, Method, Scheme, SearchSettings
from core.worksheet.search_result import Picks, SearchResult
from tests.cancelling import cancelled_after
from tests.paths import ROOT

CREDIT = "Balance ~ . - ID"
INTERLEAVED = Folds(10, Scheme.INTERLEAVED)


@pytest.fixture(scope="module")
def credit():
    return read_table(ROOT / "resources/examples/Credit.csv")


def noise(rows, width, **more):
    """Columns x0, x1 and so on and y, all unrelated. `more` makes others; whole numbers are levels."""
    rng = np.random.default_rng(rows)
    values = {name: rng.normal(size=rows) for name in [*(f"x{i}" for i in range(width)), "y"]}
    values |= {name: np.asarray(make(values)) for name, make in more.items()}
    columns = [
        Column(name, ColumnKind.TEXT, codes=cells.astype(np.int32), texts=tuple("abc"))
        if cells.dtype.kind == "i"
        else Column(name, ColumnKind.NUMBER, cells)
        for name, cells in values.items()
    ]
    return Table(tuple(columns), rows)


def search(table, formula="y ~ .", weights=None, folds=INTERLEAVED, **options):
    result = run_search(table, SearchSettings(formula, **options), weights, folds)
    # JSON has no NaN or infinity, and the encoder refuses numpy's numbers.
    assert msgspec.json.decode(msgspec.json.encode(result), type=SearchResult) == result
    return result


def said(result):
    return {finding.code: f"{finding.problem} {finding.remedy}" for finding in result.findings}


def test_credit_gives_the_textbooks_picks(credit):
    # From R's leaps and lm, with the search repeated in each fold.
    result = search(credit, CREDIT, split_factors=True, cross_validate=True)
    assert result.exact
    assert result.picks == Picks(bic=4, aic=6, cp=6, adj_r2=7, cv=6)
    best = result.best
    assert best.terms == ("Income", "Limit", "Cards", "StudentYes")
    assert best.formula == "Balance ~ Income + Limit + Cards + Student"
    assert (best.rss, best.bic, best.aic) == pytest.approx((3915058.475097, 4846.650124389, 4822.701337106))
    assert result.by_size[6].cp == pytest.approx(5.574883125209)
    assert result.by_size[7].adj_r2 == pytest.approx(0.954009816363)
    assert result.by_size[6].cv_mse == pytest.approx(9966.439082446)


def test_cross_validation_is_weighted(credit):
    # From R's leaps and lm.wfit with weights 1/Age, in each fold.
    sizes = search(credit, CREDIT, Weights("Age", -1), split_factors=True, cross_validate=True).by_size
    found = (sizes[2].cv_mse, sizes[6].cv_mse, sizes[6].cv_se)
    assert found == pytest.approx((530.038785709535, 191.354574969752, 17.9380457656502))


@pytest.mark.parametrize(
    ("method", "size", "rss"),  # From R's leaps.
    [(Method.FORWARD, 4, 4032501.663695), (Method.BACKWARD, 1, 21715656.659114)],
)
def test_a_stepwise_search_can_miss_the_best(credit, method, size, rss):
    result = search(credit, CREDIT, method=method, split_factors=True)
    assert result.by_size[size].rss == pytest.approx(rss)
    assert not result.exact
    assert "stepwise" in said(result)


def test_the_lowest_bic_alone(credit):
    result = search(credit, CREDIT, best_only=True)
    assert (result.by_size, result.picks) == ((), Picks(bic=4))
    assert result.best.terms == ("Income", "Limit", "Cards", "Student")


def test_a_factor_moves_whole_unless_it_is_split(credit):
    whole = search(credit, "Balance ~ Ethnicity")
    assert [subset.size for subset in whole.by_size] == [0, 2]
    split = search(credit, "Balance ~ Ethnicity", split_factors=True)
    assert [subset.formula for subset in split.by_size] == [
        "Balance ~ 1",
        'Balance ~ I(Ethnicity == "Asian")',
        "Balance ~ Ethnicity",
    ]


def test_a_split_interaction_needs_its_own_level(credit):
    result = search(credit, "Balance ~ Age * Ethnicity", split_factors=True, keep=("Age:EthnicityAsian",))
    assert result.by_size[0].terms == ("Age", "EthnicityAsian", "Age:EthnicityAsian")
    assert (
        result.by_size[0].formula == 'Balance ~ Age + I(Ethnicity == "Asian") + Age:I(Ethnicity == "Asian")'
    )


@pytest.mark.parametrize(
    ("keep", "split", "terms"),
    [
        (("Age", "Cards"), False, ("Age", "Cards")),
        ((" cards : age ",), False, ("Age", "Cards", "Age:Cards")),
        (("Ethnicity",), True, ("EthnicityAsian", "EthnicityCaucasian")),
    ],
)
def test_kept_terms_are_in_every_subset(credit, keep, split, terms):
    result = search(credit, "Balance ~ Age * Cards + Limit + Ethnicity", keep=keep, split_factors=split)
    assert result.by_size[0].terms == terms
    assert all(set(terms) <= set(subset.terms) for subset in result.by_size)


def test_candidate_terms(credit):
    assert candidate_terms(credit, "Balance ~ Age * Student", False) == ("Age", "Student", "Age:Student")
    assert candidate_terms(credit, "Balance ~ Age + Student", True) == ("Age", "StudentYes")
    assert candidate_terms(credit, "Balance ~ Age +", False) == ()
    assert candidate_terms(credit, "Balance ~ Height", True) == ()


@pytest.mark.parametrize("method", Method)
def test_an_aliased_term_can_win(method):
    table = noise(40, 2, total=lambda v: v["x0"] + v["x1"], y=lambda v: v["x0"] + v["x1"] + v["y"] / 10)
    result = search(table, "y ~ x0 + x1 + total", method=method)
    assert [subset.size for subset in result.by_size] == [0, 1, 2]
    assert result.best.terms == ("total",)
    assert "total" in said(result)["aliased"]


def test_of_two_equal_columns_the_first_wins():
    table = noise(40, 1, twin=lambda v: v["x0"] * 3, y=lambda v: v["x0"] + v["y"])
    assert search(table, "y ~ x0 + twin").best.terms == ("x0",)
    assert search(table, "y ~ twin + x0").best.terms == ("twin",)


@pytest.mark.parametrize("rows", range(30, 40))
def test_of_two_equal_steps_forward_the_first_wins(rows):
    table = noise(rows, 1, twin=lambda v: v["x0"] * 3, y=lambda v: 3 * v["x0"] + v["y"])
    assert search(table, "y ~ x0 + twin", method=Method.FORWARD).best.terms == ("x0",)
    assert search(table, "y ~ twin + x0", method=Method.FORWARD).best.terms == ("twin",)


def test_all_subsets_share_the_complete_rows():
    result = search(noise(30, 2, x1=lambda v: np.where(np.arange(30) < 4, np.nan, v["x1"])))
    assert (result.n, result.rows_dropped) == (26, 4)
    assert {"rows-left-out", "subset-rows"} <= set(said(result))


@pytest.mark.parametrize("best_only", [False, True])
def test_more_columns_than_rows_stops_at_half_and_finds_no_minimum(best_only):
    result = search(noise(12, 20), best_only=best_only)
    assert (result.best.size, result.best.cp, result.picks.cp) == (5, None, None)
    assert "half of the 12 rows" in said(result)["size-limit"]
    assert "No minimum found for BIC" in said(result)["no-minimum"]
    assert "21 coefficients for 12 rows" in said(result)["cp-undefined"]


def test_a_size_limit_never_reaches_an_exact_fit():
    assert search(noise(8, 9), max_size=50).by_size[-1].size == 6


def test_a_pick_inside_the_limit_draws_no_caution(credit):
    result = search(credit, CREDIT, max_size=8)
    assert result.by_size[-1].size == 8
    assert not result.findings


def test_an_exact_fit_past_the_limit_only_costs_cp():
    result = search(noise(30, 4, y=lambda v: v["x0"] + v["x1"] + v["x2"]), max_size=2)
    assert result.best.size == 2
    assert "fits exactly" in said(result)["cp-undefined"]


def test_a_level_in_one_fold_leaves_the_error_undefined():
    table = noise(30, 1, g=lambda v: np.minimum(np.arange(30), 1), y=lambda v: v["x0"] * 9 + v["y"])
    result = search(table, cross_validate=True)
    assert [subset.cv_mse is None for subset in result.by_size] == [False, False, True]
    assert "“a” of g" in said(result)["cv-undefined"]


def test_leaving_one_out_of_the_mean():
    # By hand: each row's error is n / (n − 1) times its residual.
    smallest = search(noise(9, 2), cross_validate=True, folds=Folds(None)).by_size[0]
    assert smallest.cv_mse == pytest.approx(smallest.rss * (9 / 8) ** 2 / 9)


@pytest.mark.parametrize("scale", [1e-120, 1e120])
def test_units_do_not_matter(scale):
    plain = search(noise(30, 5))
    scaled = search(noise(30, 5, y=lambda v: v["y"] * scale, x1=lambda v: v["x1"] / scale))
    assert [s.terms for s in scaled.by_size] == [s.terms for s in plain.by_size]


@pytest.mark.parametrize(
    ("table", "options", "code", "words"),
    [
        (noise(20, 2), {"formula": "y ~ x9"}, "unknown-column", "x9"),
        (noise(20, 2), {"formula": "y ~ 1"}, "no-terms", "no terms"),
        (noise(20, 2), {"formula": "y ~ x0", "keep": ("x1",)}, "unknown-term", "“x1” cannot be kept"),
        (noise(20, 2), {"keep": ("x0", "x1"), "max_size": 1}, "max-size", "at least 2"),
        (noise(20, 2), {"max_size": -1}, "max-size", "at least 0"),
        (noise(3, 2), {"keep": ("x0", "x1")}, "too-few-rows", "3 coefficients for 3 rows"),
        (noise(5, 2), {"cross_validate": True}, "bad-folds", "10 folds"),
        (noise(8, 9), {"method": Method.BACKWARD}, "no-backward", "10 coefficients for 8 rows"),
        (noise(300, 101), {}, "limit", "100 columns"),
        (noise(20, 4, y=lambda v: v["x1"] - v["x3"]), {}, "exact-fit", "x1 and x3 fits “y” exactly"),
        (noise(20, 4, y=lambda v: v["x1"] - v["x3"]), {"best_only": True}, "exact-fit", "x1 and x3 fits"),
        (noise(20, 4, y=lambda v: v["x1"] * 2), {"method": Method.FORWARD}, "exact-fit", "x1 fits"),
        (noise(20, 2, y=lambda v: np.full(20, 0.1)), {}, "exact-fit", "constant"),
        (noise(20, 2, y=lambda v: np.zeros(20)), {}, "exact-fit", "is 0 in every row"),
        (noise(20, 2, y=lambda v: v["y"] * 1e200), {}, "out-of-range", "too large"),
    ],
)
def test_a_mistake_blocks_the_search(table, options, code, words):
    result = search(table, **options)
    assert (result.best, result.by_size, result.exact) == (None, (), False)
    assert [finding.code for finding in blockers(result.findings)] == [code]
    assert words in said(result)[code]


@pytest.mark.parametrize("method", Method)
def test_cancelling_at_any_moment_returns_the_best_so_far(method):
    table = noise(40, 6, total=lambda v: v["x0"] + v["x1"])
    options = {"method": method, "cross_validate": True, "folds": Folds(2)}
    search(table, **options)  # A first search checks for Cancel more, as it measures the columns.
    shares = []
    with watched_by(shares.append):
        finished = search(table, **options)
    assert shares == sorted(shares)
    assert shares[0] == 0 and 2 / 3 <= shares[-1] <= 1  # The last fold is the last of three searches.
    lowest = {subset.size: subset.rss for subset in finished.by_size}
    for stop in range(0, len(shares), 7):
        with cancelled_after(stop):
            result = search(table, **options)
        assert (result.cancelled, result.exact) == (True, False)
        assert "search-cancelled" in said(result)
        assert all(subset.rss >= lowest[subset.size] * (1 - 1e-12) for subset in result.by_size)
    assert result.best.terms == finished.best.terms


def test_a_search_too_long_to_finish_still_has_a_subset_of_each_size():
    with cancelled_after(1500):
        result = search(noise(300, 90))
    assert result.cancelled
    assert [subset.size for subset in result.by_size] == list(range(91))


def test_a_saved_result_loads_without_numpy():
    code = "import sys, core.worksheet.search_result; print('numpy' in sys.modules)"
    run = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True)
    assert run.stdout.strip() == "False"
