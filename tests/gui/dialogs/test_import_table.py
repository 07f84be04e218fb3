import threading

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication, QMessageBox

from neuropad.engine.reading import read_text
from neuropad.gui.dialogs.import_columns import KIND, USE
from neuropad.gui.dialogs.import_table import ImportDialog
from neuropad.gui.dialogs.search import SearchDialog
from support.windows import caught_up

SHOP = "Shop report\n\nid;size;floor;R&D;sold\n" + "".join(
    f"{n};{n % 7},5;{n % 3};{'<b>' if n % 2 else 'no'};{n * n % 5}\n" for n in range(40)
)


@pytest.fixture
def opened(qtbot, window, tmp_path):
    def open_table(content):
        (tmp_path / "shop.csv").write_bytes(content.encode() if type(content) is str else content)
        window.files.open(tmp_path / "shop.csv")
        caught_up(qtbot, window)
        return window.findChild(ImportDialog)

    return open_table


def choose(qtbot, window, dialog, row, place, words):
    view = dialog.columns
    spot = view.visualRect(view.model().index(row, place)).center()
    qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=spot)
    next(action for action in view.menu.actions() if action.text() == words).trigger()
    view.menu.close()
    caught_up(qtbot, window)


def test_preview_corrections_and_undo(qtbot, window, opened):
    before, dialog = window.document.project, opened(SHOP)
    assert dialog.size_line.text() == "40 rows · 5 columns"
    assert (dialog.target.currentText(), dialog.options.header.value()) == ("sold", 3)
    assert dialog.preview.model().index(1, 1).data() == "1.5"
    assert "identifier" in dialog.columns.model().index(0, 3).data()
    assert "Shop report" in dialog.notes.item(0).text()

    choose(qtbot, window, dialog, 2, KIND, "Category")
    choose(qtbot, window, dialog, 3, USE, "Target")
    choose(qtbot, window, dialog, 4, USE, "Left out")
    dialog.options.missing.setFocus()
    qtbot.keyClicks(dialog.options.missing, "0,5")
    qtbot.keyClick(dialog.options.missing, Qt.Key.Key_Return)
    caught_up(qtbot, window)
    assert window.document.project is before
    qtbot.mouseClick(dialog.use_button, Qt.MouseButton.LeftButton)

    data = window.document.project.data
    assert [(each.kind, each.role) for each in data.columns[2:]] == [
        ("category", "input"),
        ("category", "target"),
        ("number", "ignored"),
    ]
    assert (data.name, data.table["size"].isna().sum()) == ("shop.csv", 6)
    assert data.encoding.classes == ("<b>", "no")
    window.document.undo()
    assert window.document.project is before


def test_a_failure_can_be_put_right_in_the_dialog(qtbot, window, opened):
    dialog = opened("город,n\nМосква,1\nТула,2\n".encode("cp1251"))
    box = dialog.options.boxes["encoding"]
    box.activated.emit(box.findText("UTF-8"))
    caught_up(qtbot, window)
    assert "Choose its encoding" in dialog.message.text()
    assert not dialog.use_button.isEnabled()
    box.activated.emit(box.findText("Cyrillic"))
    caught_up(qtbot, window)
    assert dialog.preview.model().index(0, 0).data() == "Москва"
    assert dialog.use_button.isEnabled()


def test_a_target_that_is_refused_leaves_the_dialog_open(qtbot, window, opened):
    before = window.document.project
    dialog = opened("x,name\n" + "".join(f"{n % 9},p{n}\n" for n in range(300)))
    dialog.target.textActivated.emit("name")
    caught_up(qtbot, window)
    dialog.accept()
    assert "300 different values" in dialog.findChild(QMessageBox).text()
    assert dialog.isVisible()
    assert window.document.project is before


def test_pasted_cells(qtbot, window):
    QApplication.clipboard().setText("x\ty\n1\t2\n2\t4\n3\t6\n")
    window.paste()
    caught_up(qtbot, window)
    window.findChild(ImportDialog).accept()
    assert window.document.project.data.table["y"].tolist() == [2, 4, 6]


def test_progress_shows_and_cancel_waits_for_nothing(qtbot, window):
    before, release = window.document.project, threading.Event()

    def slow(options, report):
        report(0.5, "Half way")
        release.wait(30)
        return read_text(SHOP, options, report)

    dialog = ImportDialog(window.document, window, "slow.csv", slow)
    dialog.open()
    qtbot.waitUntil(lambda: dialog.progress.value() == 500)
    qtbot.mouseClick(dialog.cancel_button, Qt.MouseButton.LeftButton)
    assert not dialog.isVisible()
    release.set()

    def is_gone():
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        return window.findChild(ImportDialog) is None

    qtbot.waitUntil(is_gone)
    assert window.document.project is before


def test_two_clicks_lead_from_a_table_to_its_verdict(qtbot, window, opened):
    opened(SHOP).find_button.click()
    search = window.findChild(SearchDialog)
    qtbot.waitUntil(search.results.isVisible, timeout=60_000)
    verdict = search.note.text()
    search.results.click()
    caught_up(qtbot, window)
    results = window.workspace.panel("results")
    assert results.score.isVisible() and results.verdict.text() == verdict
