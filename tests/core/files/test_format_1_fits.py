"""A fit of format 1 stays the fit that was saved."""

import pytest

from core.comparison.evaluation import evaluate
from core.files import worksheets
from core.search.run import search_worksheet, with_subsets
from core.teaching.classes.marking import Marker
from core.worksheet.family import Family
from core.worksheet.fingerprints import problem_fingerprint
from tests.released import FOLDER


def test_zeros_and_ones_stay_gaussian_through_a_save(tmp_path):
    opened = worksheets.load(FOLDER / "zeros-and-ones.bicsheet")
    worksheets.save(again := tmp_path / "again.bicsheet", opened)
    for work in opened, worksheets.load(again):
        assert [candidate.family for candidate in work.worksheet.candidates] == [Family.GAUSSIAN] * 2
        assert [fit.family for fit in evaluate(work.worksheet).fits] == [Family.GAUSSIAN] * 2


def test_any_other_response_still_chooses_its_family():
    sheet = worksheets.load(FOLDER / "searched.bicsheet").worksheet
    assert {candidate.family for candidate in sheet.candidates} == {sheet.search.family} == {None}


def test_naming_the_family_leaves_a_try_and_a_search_current(tmp_path):
    opened = worksheets.load(FOLDER.with_name("format-1-yes-no") / "tried-and-searched.bicsheet")
    worksheets.save(again := tmp_path / "again.bicsheet", opened)
    for work in opened, worksheets.load(again):
        assert work.worksheet.search.family is Family.GAUSSIAN
        assert [attempt.problem for attempt in work.progress.tries] == [problem_fingerprint(work.worksheet)]
        assert work.current_search is not None
        bics = [float(fit.bic) for fit in evaluate(work.worksheet).fits]
        assert bics == pytest.approx([39.36569, 42.18118])  # From R's lm.


def test_x_squared_and_pi_stay_the_columns_x2_and_pi(tmp_path):
    opened = worksheets.load(FOLDER.with_name("format-1-names") / "raised-digit.bicsheet")
    worksheets.save(again := tmp_path / "again.bicsheet", opened)
    for work in opened, worksheets.load(again):
        sheet, best = work.worksheet, work.current_search.best
        assert (sheet.candidates[1].formula, sheet.search.keep) == ("y ~ x + x2", ("x2",))
        bics = [float(fit.bic) for fit in evaluate(with_subsets(sheet, [best], Family.GAUSSIAN)).fits]
        assert bics == pytest.approx([117.1429482, 98.2561275, 63.4298992, 65.4487343])  # From R's lm.
        assert search_worksheet(sheet).result.best.bic == pytest.approx(65.4487343)
        assert Marker().hand_in("", work).score == 1
