"""Searches that are stopped, stored and shown. The data are simulated."""

import itertools
import json

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.comparison.evaluation import evaluate
from core.criteria.table import tabulate
from core.files import worksheets
from core.files.data import read_data
from core.plots.drawing import Disc, Stroke, draw
from core.plots.plot import Axis, Curve, Dots, Ink, Plot
from core.report.as_json import comparison_json, search_json
from core.report.as_text import as_text
from core.report.search import search_report, subsets_grid
from core.report.tables import coefficients_grid
from core.search.run import search_worksheet
from core.tables.table import Layout
from core.worksheet.candidates import FormulaCandidate
from core.worksheet.inputs import Method, SearchSettings, Worksheet
from core.worksheet.saved import SavedSearch, SavedWork
from core.worksheet.search_result import SearchResult, Subset, added_and_dropped, as_changes, from_changes
from tests.cancelling import cancelled_after


def simulated(rows, columns, **settings):
    numbers = np.random.default_rng(2).normal(size=(rows, columns + 1))
    numbers[:, 0] += 3 * numbers[:, 1]
    names = ["y", *(f"absorbance_at_wavelength_{i}" for i in range(columns))]
    text = "\n".join(",".join(map(str, row)) for row in [names, *numbers.round(4)])
    return Worksheet(data=read_data(text, Layout()), search=SearchSettings("y ~ .", **settings))


@pytest.mark.parametrize("method", Method)
@pytest.mark.parametrize("best_only", [False, True])
def test_a_search_stopped_anywhere_gives_its_best_so_far_and_says_so(method, best_only):
    sheet = simulated(30, 5, method=method, best_only=best_only)
    finished, found = search_worksheet(sheet), []
    for count in itertools.count():
        with cancelled_after(count):
            stopped = search_worksheet(sheet)
        if not stopped.result.cancelled:
            break
        assert "The search was stopped early" in as_text(search_report(stopped.result))
        assert not stopped.result.exact and not finished.gives_way_to(stopped)
        assert stopped.gives_way_to(finished)
        found.append(stopped.result.best.bic if stopped.result.best else np.inf)
    assert all(later <= earlier + 1e-9 for earlier, later in itertools.pairwise(found))
    assert found[-1] == pytest.approx(finished.result.best.bic)
    assert len({round(bic, 6) for bic in found}) >= 3  # Nothing, the mean alone, and something better.


def test_a_stopped_search_of_other_inputs_is_kept_only_if_it_found_something():
    best = Subset(0, (), "y ~ 1", 1, 1, 1)
    finished = SavedSearch.of("a", SearchResult(best=best))
    assert finished.gives_way_to(SavedSearch.of("b", SearchResult(cancelled=True, best=best)))
    assert not finished.gives_way_to(SavedSearch.of("b", SearchResult(cancelled=True)))


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from(["a", "aa", "b", "a + b", "é"]), unique=True)))
def test_changes_give_back_any_subsets(choices):
    subsets = tuple(Subset(len(c), tuple(c), f"y ~ {' + '.join(c)}", 1, 1, 1) for c in choices)
    result = SearchResult(by_size=subsets)
    assert from_changes(*as_changes(result)) == result
    for before, after in itertools.pairwise(choices):
        added, dropped = added_and_dropped(before, after)
        assert (set(added), set(dropped)) == (set(after) - set(before), set(before) - set(after))


def test_a_wide_search_is_stored_compactly_and_reopens_whole(tmp_path):
    sheet = simulated(420, 200, method=Method.FORWARD)
    search = search_worksheet(sheet)
    assert len(msgspec.json.encode(search)) < len(msgspec.json.encode(search.result)) / 10
    worksheets.save(tmp_path / "a.bicsheet", SavedWork(sheet, search=search))
    reopened = worksheets.load(tmp_path / "a.bicsheet").current_search
    assert reopened == search.result
    assert [len(subset.terms) for subset in reopened.by_size] == list(range(201))
    assert reopened.by_size[1].formula == "y ~ absorbance_at_wavelength_0"
    # As format 1 holds a result of any size.
    in_full = msgspec.json.encode({"inputs": search.inputs, "result": search.result})
    assert SavedWork(sheet, search=msgspec.json.decode(in_full, type=SavedSearch)).current_search == reopened


def test_changes_that_do_not_match_their_result_are_damage():
    change = {"terms_at": [0, 0], "terms": [], "formula_at": [0, 0], "formula": ""}
    with pytest.raises(msgspec.ValidationError):
        msgspec.convert({"inputs": "", "result": {}, "changes": [change]}, SavedSearch)


@pytest.mark.parametrize("mean", [0, 7, 10**6, 10**9])
def test_round_off_is_not_shown_as_a_figure(mean):
    """By symmetry the slope is 0. So the mean alone has adjusted R² 0, and Cp = 4 + 2 − 6 = 0."""
    rows = zip([-1, 0, 1] * 2, [1, 7, 1, 3, 9, 3], strict=True)
    data = read_data("x,y\n" + "".join(f"{x},{mean}.{y}\n" for x, y in rows), Layout())
    candidates = (FormulaCandidate(1, formula="y ~ 1"), FormulaCandidate(2, formula="y ~ x"))
    sheet = Worksheet(candidates=candidates, data=data, search=SearchSettings("y ~ x"))
    evaluation, result = evaluate(sheet), search_worksheet(sheet).result
    table = tabulate(evaluation)
    for figures in (
        json.loads(comparison_json(evaluation, table))["models"][0],
        json.loads(search_json(result))["by_size"][0],
    ):
        assert (figures["adj_r2"], figures["cp"]) == (0, 0)
    for grid in (table.grid(), subsets_grid(result), coefficients_grid(evaluation.data.models[2])):
        assert not any("e−" in str(cell) for row in grid.rows for cell in row)


def test_round_off_in_a_saved_search_is_not_shown():
    saved = Subset(0, (), "y ~ 1", 1, 1, 1, adj_r2=-2.220446049250313e-16)
    assert subsets_grid(SearchResult(best=saved)).rows[0][-2].value == 0


def test_sizes_that_are_off_the_scale_are_cut_at_the_edge_of_a_plot_on_paper():
    x, y = [0, 1, 2, 3, 4], [9, 3, 1, -1, 1]
    plot = Plot(Axis("", 0, 4), Axis("", 0, 2), (Curve(x, y, Ink.FIT),), (Dots(x, y, Ink.FIT),))
    shapes = list(draw(plot, 400, 200))
    axes, *pieces = (shape.points for shape in shapes if isinstance(shape, Stroke))
    (left, top), _, (right, bottom) = axes

    def as_data(across, down):
        return round(4 * (across - left) / (right - left), 2), round(2 * (bottom - down) / (bottom - top), 2)

    assert [[as_data(*point) for point in piece] for piece in pieces] == [
        [(1.5, 2), (2, 1), (2.5, 0)],
        [(3.5, 0), (4, 1)],
    ]
    assert [as_data(*shape.center) for shape in shapes if isinstance(shape, Disc)] == [(2, 1), (4, 1)]
