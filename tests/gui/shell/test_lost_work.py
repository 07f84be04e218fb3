"""Work survives a close, a kill, a bad file and a bug."""

import os
import shutil
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from platformdirs.windows import Windows
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox, QProgressDialog, QPushButton

from neuropad.engine.project.builtin import example, with_example
from neuropad.engine.storage.project_file import load, save
from neuropad.gui.jobs.background import run_with_progress
from neuropad.gui.session import autosave
from neuropad.gui.shell import files
from neuropad.gui.shell.error_reporter import ErrorReporter
from neuropad.gui.shell.files import recent_files
from neuropad.gui.shell.recovery import offer_back
from neuropad.gui.shell.window import Window
from support.boxes import answering
from support.projects import assert_same
from support.windows import train

TWO_WINDOWS_EDITING = """
import sys
from pathlib import Path
from PySide6.QtWidgets import QApplication
from neuropad.engine.project.builtin import example, with_example
from neuropad.gui.shell.window import Window

app = QApplication([])
for x in (111, 222):
    window = Window(example("rings"))
    if x == 111:
        window.files.open(Path(sys.argv[1]))
    window.document.edit("Move", lambda project: project.moved({1: (x, 0)}))
app.exec()
"""

SAVING_FOR_EVER = """
import sys
from neuropad.engine.project.builtin import example, with_example, with_sample
from neuropad.engine.storage.project_file import save

project = with_sample(example("rings"), "rings", 300_000, 0.1, 0)
while True:
    save(project, sys.argv[1])
"""


@contextmanager
def until_killed(code, *arguments):
    process = subprocess.Popen([sys.executable, "-c", code, *arguments])
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


def copies():
    return list(autosave.folder().glob("*.neuropad"))


def move(window):
    window.document.edit("Move", lambda project: project.moved({1: (9, 9)}))


@pytest.fixture
def saved(tmp_path):
    save(example("iris"), tmp_path / "iris.neuropad")
    return tmp_path / "iris.neuropad"


def test_the_work_of_two_killed_windows_comes_back(window, saved):
    with until_killed(TWO_WINDOWS_EDITING, saved):
        wait_until(lambda: len(copies()) == 2)
        assert list(autosave.orphans()) == []  # their windows are alive
    with answering("Recover"):
        offer_back(window)
    documents = [each.document for each in Window.open_windows]
    assert {d.project.positions[1][0]: d.path for d in documents} == {111: saved, 222: None}
    assert all(document.has_unsaved_work for document in documents)
    assert len(copies()) == 2  # until the work is saved, a second crash must not lose it


def crashed(qtbot, window):
    """Leave the window's copy as a kill would, and start again on the example."""
    qtbot.waitUntil(lambda: len(copies()) == 1, timeout=20_000)
    for path in list(autosave.folder().glob("[!.]*")):
        if path.suffix != ".lock":
            shutil.copy(path, path.with_stem("killed"))
    window.document.open(example("rings"))


@pytest.mark.parametrize("is_newer", [False, True])
def test_recovered_work_asks_before_it_replaces_a_newer_file(qtbot, window, saved, is_newer):
    window.files.open(saved)
    move(window)
    crashed(qtbot, window)
    if is_newer:
        save(example("xor"), saved)
    with answering("Recover"):
        offer_back(window)
    assert window.document.path == saved
    with answering("Cancel") as said:
        assert window.files.save() != is_newer
    assert len(said) == is_newer
    assert_same(load(saved), example("xor") if is_newer else window.document.project)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems take only Unicode names")
def test_a_file_whose_name_is_not_utf_8_is_saved_recovered_and_listed(qtbot, window, saved):
    odd = saved.rename(saved.with_name(os.fsdecode(b"caf\xe9.neuropad")))
    window.files.open(odd)
    move(window)
    crashed(qtbot, window)
    with answering("Recover"):
        offer_back(window)
    assert window.files.save()
    assert load(odd).positions[1] == (9, 9)
    assert recent_files() == [odd]


def test_work_that_the_first_release_kept_on_windows_comes_back(
    window, saved, tmp_path, monkeypatch
):
    def as_on_windows(*names, **more):
        return Windows(*names, **more).user_state_path

    monkeypatch.setattr("platformdirs.windows.get_win_folder", lambda _: str(tmp_path / "Local"))
    monkeypatch.setattr("platformdirs.user_state_path", as_on_windows)
    released = Path(__file__).parents[2] / "fixtures/release-1/parcels.neuropad"
    old = tmp_path / "Local/neuropad/neuropad/autosave"
    old.mkdir(parents=True)
    shutil.copy(released, old / "killed.neuropad")
    (old / "killed.origin").write_text(str(saved))
    with answering("Recover"):
        offer_back(window)
    assert autosave.folder() == tmp_path / "Local/neuropad/autosave"
    assert window.document.path == saved
    assert_same(window.document.project, load(released))
    with answering("Replace"):
        assert window.files.save()
    window.autosave.close()
    assert not list(old.iterdir())


def test_a_kill_before_the_first_copy_leaves_nothing_for_long():
    autosave.folder().mkdir(parents=True)
    (autosave.folder() / "killed.origin").touch()
    assert list(autosave.orphans()) == list(autosave.folder().iterdir()) == []


def test_a_read_only_project_is_saved_under_another_name(window, saved, monkeypatch):
    before, other = saved.read_bytes(), saved.with_stem("iris copy")
    saved.chmod(0o444)
    window.files.open(saved)
    move(window)
    monkeypatch.setattr(files, "ask_to_save", lambda *asked: Path(asked[-1]))
    with answering("Save as") as said:
        assert window.files.save()
    assert "read-only" in said[0]
    assert (saved.read_bytes(), load(other).positions[1]) == (before, (9, 9))


def test_a_kill_during_saving_leaves_a_whole_file_and_the_next_save_clears_up(saved):
    with until_killed(SAVING_FOR_EVER, saved) as process:
        wait_until(lambda: any(saved.parent.glob("*.partial")))
        for _ in range(20):  # these must leave the other's partial file alone
            save(example("xor"), saved.with_stem("other"))
        assert process.poll() is None
        wait_until(lambda: any(saved.parent.glob("*.partial")))
    assert len(load(saved).data.table) in (150, 300_000)
    save(example("xor"), saved)
    assert not any(saved.parent.glob(".*"))


def test_the_autosave_goes_once_the_work_is_saved(qtbot, window, saved):
    window.files.open(saved)
    move(window)
    qtbot.waitUntil(lambda: len(copies()) == 1, timeout=20_000)
    assert window.files.save()
    qtbot.waitUntil(lambda: not copies(), timeout=20_000)
    assert_same(load(saved), window.document.project)
    assert recent_files() == [saved]


def test_closing_asks_about_work_but_not_about_a_run_of_the_example(qtbot, window, saved):
    train(qtbot, window, 2)
    assert not window.document.has_unsaved_work
    window.files.open(saved)
    train(qtbot, window, 2)
    with answering("Cancel") as said:
        assert not window.close()
    assert said == ["Save your changes to “iris”?"]
    with answering("Save"):
        assert window.close()
    assert load(saved).run.epoch == 2


def test_another_table_is_never_saved_over_the_old_project_unasked(window, saved):
    window.files.open(saved)
    window.document.edit("Change data", lambda project: with_example(project, "iris"))
    assert window.document.path is None
    window.document.undo()
    assert window.document.path == saved


def test_a_file_that_another_window_saved_is_not_replaced_unasked(window, saved):
    window.files.open(saved)
    move(window)
    save(example("rings"), saved)
    with answering("Cancel") as said:
        assert not window.files.save()
    assert "from elsewhere" in said[0]
    assert load(saved).data.name == "Rings"
    with answering("Replace"):
        assert window.files.save()
    assert window.files.save()
    assert load(saved).positions[1] == (9, 9)


def test_a_cancelled_job_gives_nothing_even_if_it_never_reports(window):
    release = threading.Event()

    def cancel():
        if isinstance(dialog := QApplication.activeModalWidget(), QProgressDialog):
            dialog.findChild(QPushButton).click()
            QTimer.singleShot(30, release.set)

    timer = QTimer(interval=5)
    timer.timeout.connect(cancel)
    timer.start()
    assert run_with_progress(window, "Opening", lambda _: release.wait(60)) is None
    timer.stop()


def test_a_damaged_file_leaves_the_open_project_alone(window, saved):
    before = window.document.project
    saved.write_bytes(saved.read_bytes()[:-40])
    window.files.open(saved)
    assert "is damaged" in window.findChild(QMessageBox).text()
    assert window.document.project is before


def test_a_failed_save_says_why_and_the_work_stays_unsaved(window, tmp_path):
    window.document.open(example("iris"), tmp_path / "gone" / "p.neuropad")
    move(window)
    assert not window.files.save()
    assert "Could not write" in window.findChild(QMessageBox).text()
    assert window.document.has_unsaved_work


def test_a_bug_is_shown_once_and_logged_and_the_work_can_be_saved(window, saved, tmp_path):
    window.files.open(saved)
    move(window)
    report = ErrorReporter()
    for _ in range(2):
        with pytest.raises(ZeroDivisionError) as caught:
            window.document.edit("Break", lambda project: 1 / 0)
        report(caught.type, caught.value, caught.tb)
    (box,) = window.findChildren(QMessageBox)
    assert "Traceback" in box.detailedText()
    assert "ZeroDivisionError" in next(tmp_path.rglob("errors.log")).read_text()
    box.close()
    assert window.files.save()
    assert load(saved).positions[1] == (9, 9)
