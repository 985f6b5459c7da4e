"""Writing a problem, and making a set from it."""

from math import log

import pytest
from msgspec.structs import replace

from core.base.findings import InputError
from core.comparison.evaluation import evaluate
from core.files import examples, worksheets
from core.report.as_html import as_html
from core.teaching.classes.assignments import SetPlan, answer_key, handouts, printable
from core.teaching.classes.marking import Marker
from core.teaching.disclosure import disclose
from core.teaching.grading import standing_in
from core.worksheet.candidates import Measure
from core.worksheet.inputs import Hidden, Trap
from core.worksheet.saved import Progress
from tests.classes import answered, assignments, authored
from tests.data_sheets import CALIBRATION, fitted
from tests.sheets import line_and_curve, three_models, typed


def kind_of(sheet):
    exercise = sheet.exercise
    is_trap = evaluate(sheet).ranking is None
    return (
        is_trap,
        exercise.counts_in_words,
        bool(exercise.what_if_n),
        len(sheet.candidates),
        bool(exercise.tss),
    )


def test_everyone_has_the_same_kinds_and_other_numbers():
    works = assignments(8, problems=9)
    assert len({tuple(map(kind_of, work.sheets)) for work in works}) == 1
    assert len({sheet.candidates for work in works for sheet in work.sheets}) == 72
    assert assignments(3, problems=9) == works[:3] != assignments(3, problems=9, seed=2)


def test_a_short_assignment_is_never_only_the_trap():
    assert all(evaluate(assignments(1, 1, seed)[0].worksheet).ranking for seed in range(12))


@pytest.mark.parametrize(
    ("measure", "figures", "deviance"),
    [
        (Measure.RSS, (100, 90), lambda n, p, rss: n * log(rss)),
        (Measure.RSS, (100, 86.08), lambda n, p, rss: n * log(rss)),  # C wins by only 0.002.
        (Measure.RSS, (1e-12, 0.7e-12), lambda n, p, rss: n * log(rss)),
        (Measure.SIGMA, (2.4, 2.1), lambda n, p, s: n * log(s * s * (n - p))),
        (Measure.R2, (0.05, 0.12), lambda n, p, r2: n * log(1 - r2)),
        (Measure.R2, (0.9991, 0.9995), lambda n, p, r2: n * log(1 - r2)),
        (Measure.LOGLIK, (-44.4, -41.2), lambda n, k, loglik: -2 * loglik),
        (Measure.DEVIANCE, (-8.8, -10.1), lambda n, k, value: value),
    ],
)
def test_varied_figures_keep_the_winner_and_the_better_fit(measure, figures, deviance):
    def lesson(sheet):
        rows = [(int(c.n), int(c.count), float(c.value)) for c in sheet.candidates]
        gain = deviance(*rows[0]) - deviance(*rows[1])
        return gain > 0, gain > log(rows[0][0])

    sheet = typed(("S", 20, 2, figures[0]), ("C", 20, 3, figures[1]), measure=measure)
    sheets = [work.worksheet for work in assignments(15, 1, own=[authored(sheet, varies=True)])]
    assert {lesson(each) for each in sheets} == {lesson(sheet)}
    assert len({each.candidates for each in sheets}) == 15


def test_an_n_that_the_story_gives_stays_and_so_does_the_trap():
    story = "Each used 20 plots, but not the same ones."
    for work in assignments(5, 1, own=[authored(line_and_curve(), story, varies=True, trap=Trap.ROWS)]):
        evaluation = evaluate(work.worksheet)
        assert [c.n for c in work.worksheet.candidates] == ["20", "20"]
        assert evaluation.ranking is None and [f.code for f in evaluation.findings] == ["unequal-n"]


@pytest.mark.parametrize(
    ("story", "choices", "reason"),
    [
        ("", {"trap": Trap.ROWS}, "clue"),
        ("", {"hidden": (Hidden.N,)}, "find what is hidden"),
        ("Its RSS is 90.", {"varies": True}, "the fit of Curve"),
        ("Read it.", {"varies": True, "printout": "RSS 100"}, "printout"),
        ("Read it.", {"varies": True, "hidden": (Hidden.FIT,)}, "hidden"),
    ],
)
def test_a_problem_that_could_not_be_done_is_refused(story, choices, reason):
    with pytest.raises(InputError, match=reason):
        authored(line_and_curve(), story, **choices)


def test_tries_do_not_leak_between_two_problems_with_the_same_figures():
    (work,) = assignments(1, own=[authored(line_and_curve())] * 2)
    hand_in = Marker().hand_in("", answered(work, "A", problems=1))
    assert [mark.status for mark in hand_in.marks] == ["finished", "not started"]


def test_problems_with_their_own_tables_survive_saving_and_turning(tmp_path):
    sheets = [
        fitted(CALIBRATION, Line="signal ~ conc", Curve="signal ~ poly(conc, 2)"),
        three_models(),
        fitted("x,y\n1,no\n2,no\n3,yes\n4,no\n5,yes\n6,no\n7,yes\n8,yes\n", Flat="y ~ 1", Logistic="y ~ x"),
        *(sheet for sheet in map(examples.example, examples.TITLES) if sheet.data),
    ]
    (work,) = assignments(1, len(sheets), own=[authored(sheet) for sheet in sheets])
    worksheets.save(path := tmp_path / "a.bicsheet", answered(work, "A").at_problem(2, True))
    back = worksheets.load(path)
    assert back.worksheet.exercise.number == 3 and back.assignment.finished == (0,)
    assert [sheet.candidates for sheet in back.sheets] == [sheet.candidates for sheet in work.sheets]
    assert Marker().hand_in("", back).score == 1


@pytest.mark.parametrize(
    "alter",
    [
        lambda sheet: sheet.with_field(2, "value", "1"),
        lambda sheet: replace(sheet, exercise=None),
        lambda sheet: replace(sheet, exercise=replace(sheet.exercise, withholds_working=False)),
    ],
)
def test_an_altered_problem_earns_nothing(alter):
    (work,) = assignments(1, withholds_working=True)
    hand_in = Marker().hand_in("", answered(replace(work, worksheet=alter(work.worksheet)), "A"))
    assert (hand_in.altered, hand_in.score) == ([1], 0.5)


def test_taking_a_problem_out_does_not_raise_the_score():
    (work,) = assignments(1)
    shortened = replace(answered(work, "A"), assignment=replace(work.assignment, others=()))
    assert Marker().hand_in("", shortened).score == 0.5


def test_withheld_working_stays_closed_whatever_the_mode_and_after_skipping():
    (work,) = assignments(1, 1, own=[authored(line_and_curve())], withholds_working=True)
    evaluation = evaluate(work.worksheet)
    standing = standing_in(evaluation, Progress())
    for tries in ((), standing.revealing(standing.remaining)):
        view = disclose(evaluation, Progress(False, tries=tuple(tries)))
        assert not view.is_complete and view.curves is None and "0.889" not in view.verdict.headline


def test_the_key_and_the_paper_have_every_problem_and_nothing_hidden():
    mine = authored(line_and_curve(), printout="a  <b>\n1  2", hidden=(Hidden.FIT,))
    made = list(handouts(SetPlan(2, 7, 10, [mine])))
    key = answer_key(made, 7)
    first = dict(zip(key.header, map(str, key.rows[0]), strict=True))
    assert len(key.rows) == 20
    assert first["exercise"] == f"Exercise 1 of set {made[0].assignment.set_key}, problem 1"
    assert (first["total"], first["seed"]) == ("0.889", "7")
    page = as_html(printable(made))
    assert page.count("Problem 10") == 2 and "a  &lt;b&gt;\n1  2</pre>" in page and "Cp for Model" in page
    assert ">90<" not in page.partition("Problem 2")[0]
