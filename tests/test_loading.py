"""What each way of starting leaves unloaded, which is what keeps it quick."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
PENGUINS = ROOT / "resources" / "examples" / "penguins.csv"


def loaded_by(code):
    script = f"{code}\nimport sys; print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, check=True)
    return set(done.stderr.decode().split())


def loaded_by_compare(*options):
    arguments = ["compare", *map(str, options)]
    return loaded_by(f"from core.cli.run import run; assert run({arguments!r}, None, None) == 0")


def test_a_typed_comparison_loads_no_numpy():
    loaded = loaded_by_compare("--model=name=A n=20 p=2 rss=100", "--model=name=B n=20 p=3 rss=90")
    assert "core.report.as_text" in loaded
    assert "numpy" not in loaded


def test_a_linear_fit_loads_no_other_kind_of_fit():
    formulas = "--formula=body_mass_g ~ species", "--formula=body_mass_g ~ species + sex"
    loaded = loaded_by_compare("--data", PENGUINS, *formulas, "--json")
    assert "core.fitting.linear.fitter" in loaded
    assert not loaded & {"core.fitting.curves.specification", "core.fitting.glm.fit", "pandas"}


def test_the_window_loads_no_questions_and_no_fitting_until_they_are_needed():
    loaded = loaded_by("import gui.window")
    assert "gui.tabs.worksheet.steps" in loaded
    assert not loaded & {"core.teaching.grading", "core.fitting.from_data", "core.report.as_html"}


def test_the_window_loads_only_what_it_uses_of_qt_and_pyqtgraph():
    loaded = loaded_by(
        "import gui.window; from PySide6 import QtWidgets; "
        "assert 'QWizard' in dir(QtWidgets) and 'QWizard' not in vars(QtWidgets)"
    )
    assert "pyqtgraph" in loaded
    assert not loaded & {"pyqtgraph.parametertree", "multiprocessing", "core.report.tables"}


def test_what_the_window_loads_ahead_includes_no_large_library():
    loaded = loaded_by("from gui.state.loading import load_tabs; load_tabs()")
    assert "core.search.run" in loaded
    assert not loaded & {"scipy", "pandas", "xlsxwriter"}
