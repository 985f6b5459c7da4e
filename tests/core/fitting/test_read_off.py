"""Reading off a fit. The figures are from R 4.2.2's predict and uniroot, and nlme's gls."""

from math import inf, isnan

import numpy as np
import pytest
from msgspec.structs import replace
from pytest import approx

from core.base.findings import InputError
from core.comparison.evaluation import evaluate
from core.files import worksheets
from core.fitting.read_off import OUTSIDE, ValueReader
from core.worksheet.candidates import CurveCandidate
from core.worksheet.edits import with_errors, with_family, with_read_off, with_weights
from core.worksheet.error_model import ErrorKind, ErrorModel, Weights
from core.worksheet.family import Family
from core.worksheet.inputs import Wanted
from core.worksheet.pasted_block import pasted_values
from core.worksheet.saved import SavedWork
from tests.commands import json_of, output_of
from tests.data_sheets import BENCH, as_table, fitted

LINE = fitted(BENCH, Line="y ~ x")


def reader(sheet, at=(), solve=()):
    sheet = with_read_off(
        sheet, at=tuple(Wanted(str(x)) for x in at), solve=tuple(Wanted(str(y)) for y in solve)
    )
    return ValueReader(sheet, evaluate(sheet).data, sheet.candidates[0].id)


def at(sheet, *x):
    return [figure for each in reader(sheet, at=x).y_at_x() for figure in (each.y, each.low, each.high)]


def solved(sheet, *y):
    return [figure for each in reader(sheet, solve=y).x_at_y() for figure in (each.x, each.low, each.high)]


def curve(equation, table=BENCH):
    return fitted(table).with_added([CurveCandidate(0, formula=equation)])


def test_a_line_has_intervals_for_one_new_reading():
    assert at(LINE, 10) == approx([23.9837953, 10.5142011, 37.4533895])
    assert solved(LINE, 30) == approx([12.67496721, 6.65757986, 18.79716293])


def test_an_end_beyond_the_data_is_open_and_so_is_no_solution():
    assert solved(LINE, 70) == approx([30.4600483, 24.1177629, inf])
    (none,) = reader(LINE, solve=[80]).x_at_y()
    assert isnan(none.x) and none.remark == OUTSIDE


def test_a_prediction_beyond_the_data_says_so():
    (far,) = reader(LINE, at=[50]).y_at_x()
    assert (far.y, far.high, far.remark) == (approx(113.946837), approx(133.106294), OUTSIDE)


def test_a_new_reading_has_the_weight_of_its_x():
    sheet = with_weights(LINE, Weights("x", -2))
    assert at(sheet, 10) == approx([24.1786247, 14.1592007, 34.1980488])
    assert solved(sheet, 30) == approx([12.54707938, 8.72856919, 22.50260150])


def test_a_new_reading_has_the_spread_of_its_x():
    sheet = with_errors(LINE, ErrorModel(ErrorKind.SPREAD, along="log(x)"))
    assert at(sheet, 10) == approx([24.1038379, 14.8431239, 33.3645519], rel=1e-4)


def test_with_no_known_weight_the_interval_is_for_the_mean():
    sheet = with_weights(LINE, Weights("w"))
    assert at(sheet, 10) == approx([24.2142085, 18.8212118, 29.6072051])
    assert "no known weight" in reader(sheet).why_of_mean


@pytest.mark.parametrize(
    "errors",
    [
        ErrorModel(ErrorKind.RELATED, ("g",)),
        ErrorModel(ErrorKind.RUNS),
        ErrorModel(ErrorKind.ERROR_BARS, ("w",)),
        ErrorModel(ErrorKind.SPREAD, along="w"),
    ],
)
def test_so_it_is_where_a_new_readings_error_is_unknown(errors):
    assert reader(with_errors(LINE, errors)).why_of_mean


def test_a_transformed_response_is_transformed_back():
    sheet = fitted(BENCH, Log="log(y) ~ log(x)")
    assert at(sheet, 10) == approx([24.73392, 16.8417275, 36.3244684])
    assert solved(sheet, 30) == approx([12.47343413, 8.05204519, 19.64783256])
    assert isnan(solved(sheet, -30)[0]) and isnan(solved(fitted(BENCH, Square="I(y^2) ~ x"), -30)[0])


def test_a_falling_transform_swaps_the_ends_and_can_leave_one_open():
    expected = [6.44647235, 4.77827575, 9.90425677, 39.80874131, 12.45474049, inf]
    assert at(fitted(BENCH, Inverse="I(1/y) ~ I(1/x)"), 2, 30) == approx(expected)


def test_each_group_has_its_own_answer():
    sheet = fitted(BENCH, Apart="y ~ x * g")
    assert [each.group for each in reader(sheet, solve=[30]).x_at_y()] == ["a", "b"]
    assert solved(sheet, 30) == approx(
        [14.9619822, 13.4855606, 16.4619120, 11.0062857, 9.93463358, 12.0793561]
    )


def test_every_solution_is_listed():
    expected = [5.34402248, 4.00987603, 6.87697302, 27.3829473, 25.7348075, 28.8298713]
    assert solved(fitted(BENCH, Arch="arch ~ x + I(x^2)"), 10) == approx(expected)


def test_a_curve_uses_the_delta_method():
    assert solved(curve("left ~ A * exp(-k * x)"), 50) == approx(
        [6.94824876, 6.2689969, 7.68788994], rel=1e-5
    )


def test_a_jump_over_the_value_is_no_solution():
    assert isnan(solved(fitted(BENCH, Step="y ~ I(x > 10)"), 30)[0])


def test_half_of_the_trials_give_the_ld50():
    sheet = fitted(BENCH, Logistic="cbind(dead, n - dead) ~ log(x)")
    assert solved(sheet, 0.5) == approx([5.06442692, 4.08545911, 6.26026690], rel=1e-5)
    assert "from 0 to 1" in reader(sheet, solve=[50]).x_at_y()[0].remark


def test_counts_have_the_interval_of_their_mean():
    sheet = with_family(fitted(BENCH, Counts="dead ~ log(x)"), Family.POISSON)
    assert at(sheet, 10) == approx([11.65558641, 9.76268103, 13.91551091], rel=1e-5)


@pytest.mark.parametrize("seed", range(12))
def test_solving_undoes_predicting(seed):
    random = np.random.default_rng(seed)
    x = np.repeat([0, *np.geomspace(1, 10 ** random.uniform(1, 6), 7)], 2) * 10.0 ** random.integers(-9, 4)
    y = 10 * x / (x[7] + x) + random.normal(0, 0.2, len(x))
    sheet, wanted = curve("y ~ V * x / (K + x), K > 0", as_table(x=x, y=y)), x[random.integers(2, 12)] * 1.1
    found, low, high = solved(sheet, at(sheet, wanted)[0])
    assert found == approx(wanted, rel=1e-7) and low < found < high


def test_rows_with_no_x_are_solved_in_their_own_group():
    sheet = with_read_off(
        fitted(BENCH + "\n\tb\t30\t\t\t\t\t\n\tc\t30\t\t\t\t\t", Apart="y ~ x * g"), unknown_rows=True
    )
    own, unfitted = reader(sheet).x_at_y()
    assert (own.wanted.name, own.group, own.x) == ("Row 13", "b", approx(11.0062857))
    assert unfitted.remark == "Its group has no fit"


@pytest.mark.parametrize(("right", "has"), [("x + w", "x and w"), ("g", "none"), ("factor(x)", "none")])
def test_it_needs_one_numeric_predictor(right, has):
    with pytest.raises(InputError, match=f"Model has {has}"):
        reader(fitted(BENCH, Model=f"y ~ {right}"))


def test_a_value_that_is_no_number_or_is_ambiguous_says_why():
    text, unclear = reader(LINE, solve=["n.d.", "1,234"]).x_at_y()
    assert "not a number" in text.remark and "could mean 1.234 or 1234" in unclear.remark


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("Peak area\r\n150\r\n\r\n4,5\r\n", [Wanted("150"), Wanted("4,5")]),
        ("150\t480", [Wanted("150"), Wanted("480")]),
        (
            "Sample\tArea\nA 1\t150\t152\nB\tn.d.",
            [Wanted("150", "A 1"), Wanted("152", "A 1"), Wanted("n.d.", "B")],
        ),
    ],
)
def test_cells_are_pasted_as_a_spreadsheet_copies_them(text, values):
    assert pasted_values(text) == values


def test_the_values_are_saved(tmp_path):
    sheet = with_read_off(LINE, at=(Wanted("3"),), solve=(Wanted("30", "River"),), unknown_rows=True)
    worksheets.save(tmp_path / "a.bicsheet", SavedWork(sheet))
    assert replace(worksheets.load(tmp_path / "a.bicsheet").worksheet, data=sheet.data) == sheet


def test_the_command_line_reads_off_each_fit_that_it_can(tmp_path):
    (path := tmp_path / "bench.tsv").write_text(BENCH)
    arguments = [
        "compare",
        "--data",
        path,
        "--formula",
        "y ~ x",
        "--formula",
        "y ~ g",
        "--solve",
        "70",
        "--solve",
        "-5",
    ]
    line, groups = json_of(*arguments, "--at", "10")["models"]
    assert line["at"] == [
        approx({"x": 10, "y": 23.9837953, "low": 10.5142011, "high": 37.4533895, "group": None})
    ]
    assert [(each["x"], each["high"]) for each in line["solved"]] == [
        (approx(30.4600483), None),
        (None, None),
    ]
    assert groups["at"] is None and groups["solved"] is None
    text = output_of(*arguments)
    assert "above 24.1" in text and "exactly one numeric predictor" in text
