import os
import shutil
import subprocess
import sys
import time
from random import Random

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QInputDialog

from core.base.findings import InputError
from core.files import worksheets
from core.teaching.exercises import ExerciseKind, make_exercise
from core.worksheet.saved import Progress, SavedWork
from tests.classes import assignments
from tests.paths import ROOT
from tests.sheets import line_and_curve, three_models

DAY = 24 * 3600
FOREIGN_LOCK = "4242\nbic-worksheet\nanother-computer\n0123456789abcdef\nanother-boot\n"


@pytest.fixture
def root(tmp_path):
    return tmp_path / "settings" / "recovery"


@pytest.fixture
def file(tmp_path):
    worksheets.save(path := tmp_path / "mine.bicsheet", SavedWork(line_and_curve()))
    return path


@pytest.fixture
def start(launch):
    """Starts as the program does, with the file and the offer queued one after the other."""

    def started(path=None):
        user = launch()
        if path:
            QTimer.singleShot(0, lambda: user.window.files.open(path))
        QTimer.singleShot(0, user.window.recovery.offer)
        user.settle()
        return user

    return started


def copies(root):
    return list(root.glob("*/*.bicsheet"))


def kept(user):
    user.window.recovery.keep()
    user.window.recovery._job.join()


def crash(user, field="Name of Line", text="Secret"):
    """Leaves what a killed program would: its copy, with nobody holding the lock."""
    user.fill(field, text)
    kept(user)
    user.window.recovery._folder.release()
    user.window.document.changed.disconnect()
    user.window.recovery._timer.stop()
    user.window.recovery._renewal.stop()


def age(root, seconds):
    for path in root.rglob("*"):
        os.utime(path, (time.time() - seconds,) * 2)


def test_never_saved_work_is_offered_by_its_time_alone_and_no_key_answers(start, root):
    crash(start())
    user = start()
    assert "Is it yours?" in user.read("Question") and "Secret" not in user.screen()
    assert not user.find("Question").parent().isAncestorOf(QApplication.focusWidget())
    user.press("Return", "Escape")
    user.click("Recover it")
    assert user.all("Name of Secret") and user.window.isWindowModified() and user.window.document.path is None
    assert len(copies(root)) == 1 and not user.all("Question")
    user.answers.append("Discard")
    user.window.close()
    assert len(copies(root)) == 1


def test_recovered_work_stays_as_it_was_until_it_is_saved(start, root, tmp_path):
    crash(start())
    stranger = start()
    stranger.click("Recover it")
    stranger.fill("Name of Secret", "Spoiled")
    kept(stranger)
    stranger.answers.append("Discard")
    stranger.press("Ctrl+N")
    assert not stranger.all("Question")
    owner = start()
    owner.click("Recover it")
    assert owner.all("Name of Secret")
    owner.paths.append(tmp_path / "a.bicsheet")
    owner.press("Ctrl+S")
    assert list(root.iterdir()) == []


def test_work_with_a_student_id_is_opened_or_deleted_only_with_that_id(start, root, tmp_path, monkeypatch):
    worksheets.save(handout := tmp_path / "e.bicsheet", assignments(1)[0])
    crash(start(handout), "Your student ID", "00123")
    typed = [("456", True), ("", True), ("123", False), ("456", True), (" 123", True)]
    monkeypatch.setattr(QInputDialog, "getText", lambda *_: typed.pop(0))
    user = start()
    for name in ("Recover it", "Recover it", "Recover it", "Delete it"):
        user.click(name)
        assert user.window.document.work.assignment is None and "123" not in user.screen()
    assert "not the ID" in user.read("Banner") and copies(root) and user.asked == []
    user.click("Recover it")
    assert user.find("Your student ID").text() == "00123"


def test_not_mine_leaves_it_for_its_owner_and_shows_the_next(start, root):
    crash(start(), text="Older")
    age(root, DAY)
    crash(start(), text="Newer")
    stranger = start()
    stranger.click("Not mine")
    stranger.click("Not mine")
    stranger.press("Ctrl+N")
    assert not stranger.all("Question")
    stranger.window.close()
    owner = start()
    owner.click("Not mine")
    owner.click("Recover it")
    assert owner.all("Name of Older") and len(copies(root)) == 2


def test_the_offer_outlasts_edits_messages_and_other_work(start, tmp_path):
    crash(start())
    user = start()
    user.window.files.open(tmp_path / "absent.bicsheet")
    user.click("Dismiss")
    user.press("Ctrl+N")
    user.fill("Name of Model 1", "New")
    user.answers += ["Cancel", "Discard"]
    user.click("Recover it")
    assert user.all("Name of New")
    user.click("Recover it")
    assert user.all("Name of Secret")


def test_deleting_asks_first(start, root):
    crash(start())
    user = start()
    user.answers += ["Keep it", "Delete it"]
    user.click("Delete it")
    assert copies(root)
    user.click("Delete it")
    assert list(root.iterdir()) == [] and not user.all("Question")


def test_a_files_copy_is_offered_only_with_that_file_and_saves_back_to_it(start, file, root):
    crash(start(file))
    shutil.copyfile(file, other := file.with_name("other.bicsheet"))
    assert not start().all("Question") and not start(other).all("Question")
    assert not any(b"mine" in path.read_bytes() for path in root.glob("*/*.json"))
    user = start(file)
    user.click("Not now")
    assert not user.all("Question")
    user.window.files.open(file)
    assert "changes to mine.bicsheet" in user.read("Question")
    user.click("Recover it")
    user.press("Ctrl+S")
    assert worksheets.load(file).worksheet.candidates[0].name == "Secret"
    assert user.asked == copies(root) == []


def test_a_moved_file_is_still_known_and_its_offer_goes_when_it_is_closed(start, file):
    crash(start(file))
    (stick := file.with_name("stick")).mkdir()
    user = start(file.rename(stick / file.name))
    assert user.all("Recover it")
    user.press("Ctrl+N")
    assert not user.all("Recover it")


def test_a_renamed_file_is_still_known_and_the_work_is_saved_under_its_new_name(start, file):
    crash(start(file))
    user = start(renamed := file.rename(file.with_name("final.bicsheet")))
    assert "another name" in user.read("Question")
    user.click("Recover it")
    user.press("Ctrl+S")
    assert worksheets.load(renamed).worksheet.candidates[0].name == "Secret" and not file.exists()


def test_another_file_of_the_same_time_and_size_is_not_taken_for_it(start, file):
    crash(start(file))
    changed = bytearray(file.read_bytes())
    changed[changed.index(b"PK\x01\x02") + 12] ^= 1  # The time of a member, which nothing reads.
    (other := file.with_name("other.bicsheet")).write_bytes(changed)
    shutil.copystat(file, other)
    user = start(other)
    assert user.window.document.path == other and not user.all("Question")


def test_saving_work_that_crashed_twice_leaves_no_older_copy(start, file, root):
    crash(start(file))
    user = start(file)
    user.click("Recover it")
    crash(user, "Name of Secret", "Again")
    user.window.recovery._recovered.folder.release()
    user = start(file)
    user.click("Recover it")
    user.press("Ctrl+S")
    assert user.all("Name of Again") and not copies(root)


def test_recovered_work_does_not_replace_a_newer_file_unasked_even_after_a_second_crash(start, file):
    crash(start(file))
    worksheets.save(file, SavedWork(three_models()))
    user = start(file)
    user.click("Recover it")
    crash(user, "Name of Secret", "Again")
    user = start(file)
    assert "has changed since" in user.read("Question")
    user.click("Recover it")
    user.answers.append("Cancel")
    user.press("Ctrl+S")
    assert user.all("Name of Again") and len(worksheets.load(file).worksheet.candidates) == 3


def test_the_copy_follows_work_that_is_saved_for_the_first_time(start, tmp_path):
    user = start()
    user.fill("Name of Line", "First")
    kept(user)
    user.paths.append(path := tmp_path / "a.bicsheet")
    user.press("Ctrl+S")
    crash(user, "Name of First")
    assert not start().all("Question") and start(path).all("Question")


def test_answers_to_a_handout_are_not_tied_to_the_file_that_everyone_opens(start, tmp_path):
    exercise = make_exercise(Random(1), ExerciseKind.PLAIN, "Exercise")
    worksheets.save(handout := tmp_path / "e.bicsheet", SavedWork(exercise, Progress(checking=True)))
    crash(start(handout), "Your name", "Student A")
    user = start(handout)
    assert "Is it yours?" in user.read("Question")
    user.click("Recover it")
    assert (user.window.document.work.progress.student, user.window.document.path) == ("Student A", None)


def test_a_slow_load_does_not_overwrite_recovered_work(start, file, root, monkeypatch):
    crash(start(file))
    load = worksheets.load
    monkeypatch.setattr(worksheets, "load", lambda path: time.sleep(0.3) or load(path))
    user = start(file)
    user.click("Recover it")
    user.qtbot.wait(400)
    assert user.all("Name of Secret") and user.window.document.path == file
    assert [load(copy).worksheet.candidates[0].name for copy in copies(root)] == ["Secret"]


@pytest.mark.parametrize("is_saved", [False, True])
def test_a_copy_lasts_14_days(start, file, root, is_saved):
    path = file if is_saved else None
    crash(start(path))
    age(root, 13.9 * DAY)
    assert start(path).all("Recover it")
    age(root, 14.1 * DAY)
    assert not start().all("Recover it") and list(root.iterdir()) == []


def test_a_copy_left_by_the_first_release_is_offered(start, root):
    (folder := root / "00112233445566ff").mkdir(parents=True)
    shutil.copyfile(ROOT / "tests" / "data" / "format-1.bicsheet", folder / "unsaved.bicsheet")
    (root / ".DS_Store").touch()
    age(root, 3 * DAY)
    user = start()
    user.click("Recover it")
    assert user.all("Name of Pasted")


def test_a_damaged_copy_says_so_and_stays(start, root):
    crash(start())
    copies(root)[0].write_bytes(b"PK")
    user = start()
    user.click("Recover it")
    assert "damaged" in user.read("Banner") and copies(root) and user.all("Delete it")


def test_another_computers_lock_is_judged_by_its_age(start, root):
    crash(start())
    copies(root)[0].parent.with_suffix(".lock").write_text(FOREIGN_LOCK)
    age(root, 120)
    assert not start().all("Question")
    age(root, 360)
    assert start().all("Question")


def test_a_running_program_keeps_its_lock_fresh_and_its_copy_to_itself(start, root):
    first = start()
    first.fill("Name of Line", "Mine")
    first.qtbot.waitUntil(lambda: bool(copies(root)))
    age(root, 20 * DAY)
    second = start()
    assert not second.all("Question") and second.window.close() and copies(root)
    first.window.recovery._renewal.start(1)
    first.qtbot.waitUntil(lambda: time.time() - next(root.glob("*.lock")).stat().st_mtime < 60)
    first.window.activateWindow()
    crash(first, "Name of Mine")
    assert start().all("Question")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not delete a file that is open.")
def test_a_copy_that_was_taken_while_this_computer_slept_is_made_again(start, root):
    user = start()
    user.fill("Name of Line", "Mine")
    kept(user)
    shutil.rmtree(root)
    user.window.recovery._renewal.start(1)
    user.qtbot.waitUntil(lambda: bool(copies(root)))
    assert not start().all("Question")


def test_a_copy_that_could_not_be_written_is_tried_again_with_no_further_edit(start, root, monkeypatch):
    def refuse(path, work):
        raise InputError("The disk is full.")

    user = start()
    with monkeypatch.context() as patch:
        patch.setattr(worksheets, "save", refuse)
        user.fill("Name of Line", "Mine")
        kept(user)
        user.window.recovery._timer.stop()
    assert not copies(root)
    user.window.recovery._renewal.start(1)
    user.qtbot.waitUntil(lambda: bool(copies(root)))
    assert worksheets.load(copies(root)[0]).worksheet.candidates[0].name == "Mine"


def test_discarded_work_is_not_copied_again(start, root):
    user = start()
    user.fill("Name of Line", "Mine")
    kept(user)
    recovery = user.window.recovery
    recovery._delay = 0
    recovery._renewal.start(0)
    recovery.close()
    for _ in range(5):
        QApplication.processEvents()
    recovery._job.join()
    assert not copies(root)


def test_only_one_of_two_windows_gets_the_work(start, root):
    crash(start())
    first, second = start(), start()
    first.click("Recover it")
    second.click("Recover it")
    assert "another window" in second.read("Banner") and len(copies(root)) == 1


EDITING_FOREVER = """
import sys
from pathlib import Path
from gui.application import open_window, start_qt
application = start_qt()
window = open_window(Path(sys.argv[1]))
window.files.open(Path(sys.argv[2]))
window.document.type_in((1, "name"), "Killed")
application.exec()
"""


def test_work_survives_a_real_kill(start, file, root, qtbot):
    command = [sys.executable, "-c", EDITING_FOREVER, root.parent, file]
    with subprocess.Popen(command, cwd=ROOT) as program:
        try:
            qtbot.waitUntil(lambda: bool(copies(root)))
            assert not start(file).all("Question")
        finally:
            program.kill()
    user = start(file)
    user.click("Recover it")
    assert user.all("Name of Killed")
