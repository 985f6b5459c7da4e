"""Shared rows, weights, findings and the cache. Figures are from R 4.2.2's lm."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from pytest import approx

from core.base.findings import Severity
from core.base.progress import Cancelled
from core.comparison.steps.mismatches import check_responses
from core.fitting.fit import Term
from core.fitting.from_data import fit_to_data
from core.search.candidates import subset_design
from core.tables.table import ColumnKind
from core.worksheet.candidates import FormulaCandidate
from core.worksheet.error_model import Weights
from tests.cancelling import cancelled_after


def only(data, code):
    (finding,) = [f for f in data.findings if f.code == code]
    return finding


def test_candidates_share_the_rows_complete_for_all(fit, twelve):
    data = fit(twelve(), "y ~ x1", "y ~ x1 + zinc")
    assert [float(f.bic) for f in data.fits.values()] == approx([26.5492454897167, 26.713298849385])
    assert (data.n, data.rows_dropped) == (9, 3)
    assert "“zinc” is missing in rows 4, 9 and 12" in only(data, "rows-left-out").problem
    assert "12 rows for y ~ x1 and 9 rows for y ~ x1 + zinc" in only(data, "rows-alone").problem


def test_rows_left_out_by_choice_are_named_but_not_counted_as_dropped(fit, twelve):
    data = fit(twelve(left_out=(0, 3), w=[1, 0, None, *[1] * 9]), "y ~ zinc", weights="w")
    assert (data.rows.tolist(), data.rows_dropped) == ([4, 5, 6, 7, 9, 10], 4)
    for reason in (
        "missing in rows 9 and 12",
        "missing in row 3",
        "zero in row 2",
        "leaves out rows 1 and 4",
    ):
        assert reason in only(data, "rows-left-out").problem


@pytest.mark.parametrize("cells", [[], [None, None]])
def test_no_rows(fit, table, cells):
    assert [f.code for f in fit(table(y=cells, x=cells), "y ~ x").findings] == ["no-rows"]


@pytest.mark.parametrize(
    ("weights", "bic"),
    [(Weights("w"), 14.21270378023), (Weights("x1", -1), 14.6815782225), (Weights("x1", -2), 17.1917398613)],
)
def test_weights_are_precisions(fit, twelve, weights, bic):
    result = fit(twelve(), "y ~ x1 + x2", weights=weights).fits[0]
    assert (float(result.bic), result.weighting.name) == (approx(bic), weights.label)


def test_the_total_sum_of_squares_is_weighted_and_ignores_offsets_and_the_intercept(fit, twelve):
    data = fit(twelve(), "y ~ x1", "y ~ x1 + offset(x2) - 1", weights="w")
    assert [f.tss for f in data.fits.values()] == approx([292.4295] * 2)


@pytest.mark.parametrize(
    ("value", "power", "says"), [(-1, 1, "negative"), (-1, -1, "negative"), (0, -2, "not a finite number")]
)
def test_impossible_weights_block_every_fit(fit, twelve, value, power, says):
    data = fit(twelve(w=[1, value, *[1] * 10]), "y ~ x1", weights=Weights("w", power))
    assert f"{says} in row 2" in only(data, "bad-weights").problem
    assert not data.fits


@pytest.mark.parametrize("response", ["log(y)", "y/2", "x2"])
def test_different_responses_block(fit, twelve, response):
    (finding,) = check_responses(list(fit(twelve(), "y ~ x1", f"{response} ~ x1").fits.values()), {})
    assert finding.code == "different-response"
    assert finding.severity is Severity.BLOCKER and f"“{response}”" in finding.problem


def test_responses_are_compared_by_value(fit, twelve):
    data = fit(twelve(**{"y 2": twelve().columns[0].numbers * 2}), "y ~ x1", "`y 2`/2 ~ x2")
    assert (data.findings, data.fits[1].response) == ((), "y 2/2")
    assert not check_responses(list(data.fits.values()), {})


def test_aliased_columns_are_itemized_and_named(fit, twelve):
    data = fit(twelve(), "y ~ x1 + I(2 * x1) + g")
    assert data.fits[0].terms == (Term("Intercept", 1), Term("x1", 1), Term("I(2 * x1)", 0, 1), Term("g", 2))
    assert only(data, "aliased").problem.startswith("I(2 * x1) is aliased")


def test_stray_cells_block_outside_factor_even_through_a_dot(fit, twelve):
    cells = [1, 2, "1o", 1, 2, 1, 2, "1o", 1, 2, 1, 2]
    data = fit(twelve(w=cells), "y ~ .", "y ~ factor(w)", "y ~ . - w")
    finding = only(data, "stray-cells")
    assert (finding.column, finding.beside) == ("w", ((0, "formula"),))
    assert "“1o” in row 3" in finding.problem
    assert [c.name for c in data.models[1].coefficients()] == ["(Intercept)", "factor(w)2", "factor(w)1o"]
    assert fit(twelve(w=cells, left_out=(2, 7)), "y ~ w").fits[0].n == 10


def test_a_dot_skips_row_labels_but_not_unread_dates(fit, twelve):
    assert "g" not in [t.label for t in fit(twelve(kinds={"g": ColumnKind.LABEL}), "y ~ .").fits[0].terms]
    data = fit(twelve(kinds={"g": ColumnKind.OTHER_DATE}), "y ~ .", "y ~ factor(g)")
    assert (only(data, "other-date").column, list(data.fits)) == ("g", [1])


@pytest.mark.parametrize(
    ("cells", "cautions"),
    [([-999, *range(11)], 1), ([-999, 9999, *range(10)], 2), ([999, *range(0, 990, 90)], 0)],
)
def test_an_outlying_code_gets_a_caution_and_is_kept(fit, twelve, cells, cautions):
    data = fit(twelve(x1=cells), "y ~ x1")
    assert [(f.code, f.column) for f in data.findings] == [("missing-code", "x1")] * cautions
    assert data.n == 12


def test_levels_are_those_in_the_rows_used(fit, twelve):
    table = twelve(g=list("aaabaaaabaab"))
    assert "“a”" in only(fit(table, "y ~ g + zinc"), "one-level").problem
    assert fit(twelve(g=[0.3, 0.1 + 0.2, 1] * 4), "y ~ factor(g)").fits[0].p == 2


@pytest.mark.parametrize(
    ("formula", "code"),
    [("y ~ factor(x1)", "too-few-rows"), ("y ~ .^3", "too-few-rows"), ("I(x1 / 3 + 1) ~ x1", "exact-fit")],
)
def test_a_fit_with_nothing_left_over_has_no_bic(fit, twelve, formula, code):
    data = fit(twelve(), formula)
    assert (only(data, code).severity, data.fits) == (Severity.BLOCKER, {})


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (
            "y ~ g + x1 * x2 + I(x1^2)",
            [
                ("(Intercept)", 1.3973149374445, 0.43583606861226),
                ("gb", 0.0369032025651, 0.24093309175251),
                ("gc", -0.0127947865669, 0.24341567102230),
                ("x1", 1.2244265920468, 0.12544473137852),
                ("x2", 0.1413265816790, 0.08332666085903),
                ("I(x1^2)", -0.0113144915281, 0.00922246802269),
                ("x1:x2", 0.0195566592310, 0.01292736138808),
            ],
        ),
        (
            "y ~ poly(x1, 2)",
            [
                ("(Intercept)", 10.033333333333, 0.256469010363),
                ("poly(x1, 2)1", 14.316463211321, 0.888434713030),
                ("poly(x1, 2)2", -0.549273731123, 0.888434713030),
            ],
        ),
        (
            "y ~ x1 + I(2 * x1) + x2 + I(2 * x1):x2",
            [
                ("(Intercept)", 1.63684401826137, 0.34668316866704),
                ("x1", 1.09338705934619, 0.05577462878553),
                ("I(2 * x1)", None, None),
                ("x2", 0.16877919147339, 0.07084945690995),
                ("I(2 * x1):x2", 0.00788225972428, 0.00552811772642),
            ],
        ),
    ],
)
def test_coefficients(fit, twelve, formula, expected):
    coefficients = fit(twelve(), formula).models[0].coefficients()
    assert [(c.name, c.estimate, c.standard_error) for c in coefficients] == [approx(e) for e in expected]


def test_renaming_refits_nothing_but_other_rows_or_weights_do(fit, twelve):
    table = twelve()
    model = fit(table, "y ~ x1").models[0]
    renamed = fit_to_data(table, [FormulaCandidate(7, "Line", "y ~ x1", searched=True)], None)
    assert renamed.models[7] is model
    assert (renamed.fits[7].name, renamed.fits[7].origin, renamed.fits[7].searched) == (
        "Line",
        "y ~ x1",
        True,
    )
    assert fit(table, "y ~ x1", "y ~ zinc").fits[0].n == 9
    assert fit(table, "y ~ x1", weights="w").models[0].rss != model.rss


def test_the_cache_lets_go_of_a_table_and_its_columns(fit, twelve):
    table = twelve()
    fit(table, "y ~ .", "y ~ log(g)", weights="w")
    column = weakref.ref(table.columns[0])
    del table
    gc.collect()
    assert column() is None


def test_cancelling_leaves_nothing_behind_and_threads_agree(fit, twelve):
    table = twelve()
    with pytest.raises(Cancelled), cancelled_after(6):
        fit(table, "y ~ x1 * x2")
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda _: float(fit(table, "y ~ x1 * x2").fits[0].bic), range(8)))
    assert found == approx([12.3915600980] * 8)


def test_any_subset_of_a_search_design_has_its_own_rss(twelve):
    design, findings = subset_design(twelve(), "y ~ x1 * x2 + I(x1^2) + g", Weights("w"))
    terms = {term.label: term for term in design.terms}
    assert terms["x1"].variables < terms["x1:x2"].variables and len(terms["g"].columns) == 2
    upper = design.triangle(np.arange(8))
    chosen = [0, *terms["I(x1^2)"].columns, *terms["x1:x2"].columns]
    # R: lm(y ~ I(x1^2) + x1:x2, d[1:8, ], weights = w)
    assert np.linalg.lstsq(upper[:, chosen], upper[:, -1])[1][0] == approx(4.16314001817)
    assert findings == ()
