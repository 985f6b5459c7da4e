import subprocess
import sys

from core.cli.run import run
from tests.paths import ROOT

VISIT = """
import sys
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog
from shiboken6 import delete
from gui.application import forgetting_folders, start_qt

def noted():
    return QSettings(QSettings.Scope.UserScope, "QtProject").value("FileDialog/lastVisited")

application = start_qt()
with forgetting_folders():
    delete(QFileDialog(directory=sys.argv[1]))
    print(noted())
print(noted())
"""


def test_the_last_folder_is_forgotten_at_exit(tmp_path):
    script = [sys.executable, "-c", VISIT, tmp_path]
    during, after = subprocess.check_output(script, cwd=ROOT, text=True).splitlines()
    assert tmp_path.name in during
    assert after == "None"


def test_files_dropped_on_the_program_all_reach_the_window(tmp_path):
    paths = [tmp_path / "a.bicsheet", tmp_path / "b c.csv"]
    for path in paths:
        path.touch()
    opened = []
    run([str(path) for path in paths], opened.append, save_pdf=None)
    assert opened == [paths]


def test_work_that_is_opened_never_has_the_results_of_the_work_before(user):
    document, seen = user.window.document, []
    assert document.view.evaluation.fits
    document.opened.connect(lambda: seen.append(document.view.evaluation.fits))
    user.press("Ctrl+N")
    assert seen == [()]
