import csv
import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest
from msgspec.structs import replace

from core.comparison.evaluation import evaluate
from core.files import worksheets
from core.teaching.problem import pose
from core.worksheet.saved import Progress, Question, SavedWork, Try
from tests.classes import as_exercise
from tests.paths import ROOT
from tests.sheets import line_and_curve

CREDIT = str(ROOT / "resources" / "examples" / "Credit.csv")
PENGUINS = str(ROOT / "resources" / "examples" / "penguins.csv")
PAIR = ["--model", "name=Line n=20 p=2 rss=100", "--model", 'name="A curve" n=20 p=3 rss=90']


def run(*arguments, python=(), **environment):
    command = [sys.executable, *python, ROOT / "main.py", *arguments]
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", env=os.environ | environment, check=False
    )


def test_compare_as_json():
    done = run("compare", *PAIR, "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["best"], result["n"]) == (0, ["Line"], 20)
    assert (result["pair"]["complex"], result["pair"]["flip_n"]) == ("A curve", 34)
    assert result["pair"]["difference"] == pytest.approx(0.888521960)
    assert result["models"][0]["rss_range"] == [100, 100]
    assert result["models"][0]["adj_r2"] is None


def test_compare_as_text_is_utf8_in_any_locale():
    assert (
        "−2.107 + 2.996 = +0.889"
        in run("compare", *PAIR, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0").stdout
    )


def test_no_ranking_is_status_1_and_has_no_differences():
    done = run("compare", *PAIR, "--model", "name=Line n=19 p=2 rss=1", "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["best"], result["pair"]) == (1, [], None)
    assert {(m["delta_bic"], m["bic_weight"], m["cp"]) for m in result["models"]} == {(None, None, None)}
    assert {"duplicate-name", "unequal-n"} <= {finding["code"] for finding in result["findings"]}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["compare"], "no candidates"),
        (["compare", "--model", "n=20 k=3 rss=1"], "goes with p"),
        (["compare", "--model", "name=A b n=20"], "Quote"),
        (["compare", "--model", "n=20 p=2 rsss=1"], "rsss"),
        (["compare", "absent.bicsheet"], "absent.bicsheet"),
        (["compare", "--formula", "y ~ x"], "--data"),
        (["compare", *PAIR, "--cv", "one"], "--cv"),
        (["compare", "--data", CREDIT, "--formula", "Balance ~ Age", "--cv", "500"], "500"),
        (["search", "--method", "sideways"], "sideways"),
        (["comprae"], "comprae"),
    ],
)
def test_unusable_input_is_status_2_and_one_line(arguments, words):
    done = run(*arguments)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert words in done.stderr


def test_a_saved_worksheet_keeps_its_own_confirmations(tmp_path):
    path = tmp_path / "a.bicsheet"
    assert run("compare", *PAIR, "--save", path).stdout == run("compare", path).stdout
    worksheets.save(path, SavedWork(line_and_curve(confirmed=())))
    assert run("compare", path).returncode == 1
    assert run("compare", path, "--model", "name=X n=20 p=4 rss=80").returncode == 1


def test_save_replaces_only_its_input_or_what_it_saved_itself(tmp_path):
    own, made = tmp_path / "own.bicsheet", tmp_path / "made.bicsheet"
    worksheets.save(own, SavedWork(line_and_curve()))  # As the window saves.
    assert run("compare", own, "--save", own).returncode == 0
    before = own.read_bytes()
    assert run("compare", *PAIR, "--save", own).returncode == 2 and own.read_bytes() == before
    for source in (PAIR, [made], PAIR):
        assert run("compare", *source, "--save", made).returncode == 0
    worksheets.save(made, worksheets.load(made))
    assert [run("compare", *PAIR, "--save", made, *force).returncode for force in ([], ["--force"])] == [2, 0]


def test_search_on_credit():
    # As in R's leaps, and the textbook.
    result = json.loads(
        run("search", "--data", CREDIT, "--formula", "Balance ~ . - ID", "--split-factors", "--json").stdout
    )
    assert result["picks"] == {"bic": 4, "aic": 6, "cp": 6, "adj_r2": 7, "cv": None}
    assert result["best"]["bic"] == pytest.approx(4846.650124)


@pytest.mark.parametrize(
    "arguments", [["compare", *PAIR], ["search", "--data", CREDIT, "--formula", "Balance ~ Age"]]
)
def test_compare_and_search_load_no_qt(arguments):
    loaded = run(*arguments, python=["-X", "importtime"]).stderr
    assert "core.comparison.evaluation" in loaded and "PySide6" not in loaded


@pytest.mark.parametrize(
    ("suffix", "start"),
    [("pdf", b"%PDF"), ("html", b"<!DOCTYPE"), ("tex", b"\\documentclass"), ("csv", b"\xef\xbb\xbf")],
)
def test_report_needs_no_display(tmp_path, suffix, start):
    worksheets.save(path := tmp_path / "a.bicsheet", SavedWork(line_and_curve()))
    done = run("report", path, "--output", output := tmp_path / f"a.{suffix}", DISPLAY="", QT_QPA_PLATFORM="")
    assert (done.returncode, output.read_bytes()[: len(start)]) == (0, start)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can lack a display")
def test_without_a_display_it_says_what_to_do():
    done = run(DISPLAY="", WAYLAND_DISPLAY="", QT_QPA_PLATFORM="")
    assert done.returncode == 2 and "apt-get install" in done.stderr


def test_a_set_of_exercises_keeps_the_key_apart_and_replaces_nothing(tmp_path):
    command = ["exercises", "--count", "12", "--output", tmp_path, "--seed"]
    assert [run(*command, seed).returncode for seed in ("7", "7", "8")] == [0, 0, 2]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["key.csv", "printable.html", "students"]
    assert [path.name for path in sorted((tmp_path / "students").iterdir())] == [
        f"exercise-{i:02}.bicsheet" for i in range(1, 13)
    ]
    assert len((tmp_path / "key.csv").read_text("utf-8-sig").splitlines()) == 1 + 12 * 6


def test_marking(tmp_path):
    sheet = as_exercise(evaluate(line_and_curve()), "Week 3")
    problem = pose(evaluate(sheet)).fingerprint
    answers = [
        (Question.COMPARABLE, "yes"),
        (Question.FIT_TERM, "-0.915"),
        (Question.FIT_TERM, "=20*ln(0.9)"),
        (Question.PENALTY, None),
    ]
    progress = Progress(True, "=cmd", tuple(Try(problem, *answer) for answer in answers))
    worksheets.save(tmp_path / "a.bicsheet", SavedWork(sheet, progress))
    worksheets.save(tmp_path / "b.bicsheet", SavedWork(sheet, replace(progress, student="Student B")))
    (tmp_path / "c.bicsheet").write_bytes(b"PK")
    done = run("mark", tmp_path, "--output", output := tmp_path / "marks.csv")
    first, _, damaged = csv.DictReader(output.read_text("utf-8-sig").splitlines())
    wanted = {
        "file": "a.bicsheet",
        "student": "'=cmd",
        "exercise": "Week 3",
        "fit_term_first_answer": "-0.915",
        "fit_term_slip": "base-10 logarithm",
        "fit_term_tries": "2",
        "fit_term_right": "yes",
        "fit_term_revealed": "no",
        "penalty_revealed": "yes",
    }
    assert {key: first[key] for key in wanted} == wanted
    assert "damaged" in damaged["status"]
    assert done.stdout.split()[-3:] == ["base-10", "logarithm", "2"]


def test_leave_one_out_by_group_leaves_out_whole_groups():
    """R: lm on two islands predicts the third."""
    formulas = ("flipper_length_mm", "flipper_length_mm + bill_length_mm + bill_depth_mm")
    options = [f"--formula=body_mass_g ~ {terms}" for terms in formulas]
    done = run("compare", "--data", PENGUINS, *options, "--cv", "loo", "--group", "island", "--json")
    models = json.loads(done.stdout)["models"]
    assert [model["cv_mse"] for model in models] == pytest.approx([316845.076315, 1006683.70658])
    assert models[0]["loocv_mse"] is None


@pytest.mark.skipif(sys.platform == "win32", reason="It needs a pseudo-terminal.")
def test_a_long_search_shows_progress_and_ctrl_c_gives_the_best_so_far(tmp_path):
    names = ",".join(["y", *(f"x{i}" for i in range(90))])
    noise = np.random.default_rng(1).normal(size=(300, 91))
    np.savetxt(tmp_path / "noise.csv", noise, "%.5f", ",", header=names, comments="")
    screen, terminal = os.openpty()
    search = ["search", "--data", tmp_path / "noise.csv", "--formula", "y ~ .", "--json"]
    with subprocess.Popen(
        [sys.executable, ROOT / "main.py", *search], stdout=subprocess.PIPE, stderr=terminal
    ) as running:
        os.close(terminal)
        shown = os.read(screen, 200)
        running.send_signal(signal.SIGINT)
        result = json.loads(running.stdout.read())
    os.close(screen)
    assert b"Searching" in shown
    assert (running.returncode, result["cancelled"], result["exact"]) == (130, True, False)
    assert result["best"]["formula"].startswith("y ~")


def test_a_command_replaces_only_its_own_kind_of_output(tmp_path):
    sheet, data = tmp_path / "a.bicsheet", tmp_path / "data.csv"
    run("compare", *PAIR, "--save", sheet)
    data.write_text("x,y\n1,2\n")
    for command in (("report", sheet), ("mark", tmp_path)):
        refused = run(*command, "--output", data)
        assert (refused.returncode, data.read_text()) == (2, "x,y\n1,2\n")
        assert "--force" in refused.stderr
    assert run("report", sheet, "--output", data, "--force").returncode == 0
    assert run("report", sheet, "--output", data).returncode == 0
    assert "Line" in data.read_text("utf-8")
