from PySide6.QtWidgets import QFileDialog, QInputDialog

from neuropad.engine.lessons.names import key_named
from neuropad.engine.project.builtin import example
from neuropad.gui.dialogs import homework
from neuropad.gui.shell import files
from support.lessons import manuals_homework, settle
from support.windows import train


def test_homework_is_done_over_two_sittings_and_marked(qtbot, window, tmp_path, monkeypatch):
    lesson, saved = manuals_homework(tmp_path), tmp_path / "mine.neuropad"
    monkeypatch.setattr(QInputDialog, "getText", lambda *_: ("<b>Student A</b>", True))
    monkeypatch.setattr(files, "ask_to_save", lambda *_: saved)
    panel, document = window.workspace.reveal("lesson"), window.document
    panel.open_file(lesson)
    settle(qtbot, panel)
    assert document.has_unsaved_work and panel.skip.isVisible() and not panel.show_me.isVisible()
    numbers = panel.player.lesson.numbers
    panel.question.field.setText(str(3 + numbers["price"] * numbers["far"]))
    panel.question.check.click()
    settle(qtbot, panel)
    panel.next.click()
    document.undo()
    assert window.files.save()

    window.files.start(example("xor4"))
    window.files.open(saved)
    panel = window.workspace.reveal("lesson")
    panel.open_file(lesson)
    settle(qtbot, panel)
    assert panel.player.place == 1
    panel.skip.click()
    key = key_named(document.project.network, "km > fare")
    document.edit("Drag", lambda project: project.with_weights({key: 2}))
    settle(qtbot, panel)
    panel.next.click()
    panel.hand_in.click()
    assert not document.has_unsaved_work

    monkeypatch.setattr(homework, "ask_to_open", lambda *_: lesson)
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([saved, lesson], ""))
    homework.mark_homework(window)
    dialog = window.findChild(homework.MarksDialog)
    first = [dialog.view.item(0, place).text() for place in range(6)]
    assert first == ["<b>Student A</b>", "mine.neuropad", "done", "not done", "done", "2"]
    assert "not a Neuropad project" in dialog.view.item(1, 6).text()
    dialog.accept()


def test_the_window_says_when_a_small_network_is_stuck(qtbot, window):
    window.document.open(example("rings").built([1]))
    train(qtbot, window)
    qtbot.waitUntil(window.notice.isVisible)
    assert "stuck" in window.notice.text.text() and "add hidden" in window.notice.text.text()
