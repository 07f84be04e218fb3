import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QDialog, QMessageBox

from neuropad.engine.editing import operations
from neuropad.engine.lessons.conditions import UNKNOWN
from neuropad.engine.lessons.names import key_named
from neuropad.engine.network.neuron import Kind
from neuropad.engine.project.builtin import example
from neuropad.gui.dialogs.import_table import ImportDialog
from neuropad.gui.panels.lessons import player as lesson_player
from neuropad.gui.shell.window import Window
from support.lessons import settle, started
from support.windows import caught_up, train

FIGURES = {
    1: ["At $200 a square foot, 2,500 sq ft costs $500,000", "it is 3,807", "about $30,000"],
    2: ["£1,393, which is £493 too high", "£799", "6,596 times", "from £94 to £7"],
    3: ["= 340", "squashes 340 to 1", "sum is −370, and the output 0", "accuracy of 50%"],
    4: ["+ 4 = 25.5", "+ 4 = 5.3", "tyre is a bowling ball", "outside the training range"],
    5: ["become 3 input neurons", "input is 1 and the others are 0", "0.50 for green"],
    6: ["one plane, and 100%", "with 3 planes"],
    7: ["answers 0.5 to everything", "Accuracy: 100%"],
    8: ["typical miss is 0.47", "z = x⁴ − y²", "by about 0.0"],
    9: [
        "0.75136507 and 0.772928465",
        "loss is 0.298371109",
        "0.082167041",
        "0.35891648",
        "0.149780716",
        "from 0.298371109 to 0.291027774",
        "0.0000351019",
    ],
    10: ["Sums of 3 and 5 give 0.12 and 0.88", "wins: “good”"],
    11: ["measured 150 irises", "27 weights and biases", "% of the 30 flowers"],
    12: ["The error is 785", "is still 10,037", "the test error fell from"],
    13: ["the 2,201 people", "gets 67.7%", "Sex matters most (0.5"],
    14: ["344 rows, to predict “species”", "better than always guessing"],
    15: ["fitted here gets 50%", "here it gets 100%"],
    16: ["times smaller", "right to 100%"],
    17: ["From 100% to", "R² falls from 0.8"],
    18: ["64 pixels × 10 outputs", "It reads a 7"],
    19: ["weight is now 1 too", "18,720 numbers"],
}


@pytest.fixture(autouse=True)
def _quick_ticks(monkeypatch):
    monkeypatch.setattr(lesson_player, "TICK_MS", 5)


def words(panel):
    page = QTextDocument()
    page.setHtml(
        "".join(
            each.text() for each in (panel.text, panel.question.feedback, panel.task, panel.then)
        )
    )
    return page.toPlainText().strip()


def answer_dialogs(qtbot, window):
    for dialog in filter(QDialog.isVisible, window.findChildren(QDialog)):
        assert not isinstance(dialog, QMessageBox), dialog.text()
        if isinstance(dialog, ImportDialog):
            qtbot.waitUntil(dialog.use_button.isEnabled)
            dialog.target.textActivated.emit("species")
            caught_up(qtbot, window)
            dialog.use_button.click()
            qtbot.waitUntil(lambda: not window.document.project.data.table.empty)
        else:
            dialog.reject()


def show_me(qtbot, window, panel):
    panel.show_me.click()
    settle(qtbot, panel)
    answer_dialogs(qtbot, window)
    settle(qtbot, panel)


def answer(qtbot, panel, text):
    panel.question.field.selectAll()
    qtbot.keyClicks(panel.question.field, text)
    qtbot.keyClick(panel.question.field, Qt.Key.Key_Return)
    settle(qtbot, panel)


def go_on(qtbot, panel):
    panel.next.click()
    settle(qtbot, panel)


@pytest.mark.parametrize("number", FIGURES)
def test_a_lesson_plays_to_its_end_and_no_step_is_done_before_it_is(qtbot, window, number):
    window.resize(1280, 720)
    panel = started(qtbot, window, number)
    player, read = panel.player, ""
    while step := player.step:
        assert not player.status.done, step.title
        assert not panel.next.isEnabled()
        assert window.workspace.offered - {"lesson"} == set(step.panels) or not step.panels
        assert window.width() == 1280
        if question := player.status.question:
            assert not panel.task.isVisible()
            player.answer(question.solution)
        qtbot.waitUntil(lambda: player.controls.pointed in player.step.point_at)
        read += words(panel)
        show_me(qtbot, window, panel)
        qtbot.waitUntil(panel.next.isEnabled)  # the pad takes a moment to answer
        read += words(panel)
        go_on(qtbot, panel)
    for figure in FIGURES[number]:
        assert figure in read
    assert UNKNOWN not in read
    assert window.document.has_unsaved_work == (number == 14)  # which imports a table
    panel.leave.click()
    assert panel.entries[number - 1].mark.text() == "✓"


def test_the_learner_is_pointed_at_the_control_and_noticed(qtbot, window):
    panel = started(qtbot, window, 1)
    ring, by_hand = panel.player.controls.ring, window.workspace.panel("by hand")
    slider = by_hand.sliders[key_named(window.document.project.network, "area > price")]
    answer(qtbot, panel, "500")
    area = QRect(slider.mapTo(window, QPoint()), slider.size())
    qtbot.waitUntil(lambda: ring.isVisible() and ring.geometry().contains(area))

    slider.set_value(0.3)
    settle(qtbot, panel)
    assert "$750,000" in words(panel)
    assert not panel.next.isEnabled()
    slider.set_value(0.2)
    qtbot.waitUntil(lambda: panel.next.isEnabled() and ring.isHidden())
    slider.set_value(0.4)
    settle(qtbot, panel)
    assert not panel.next.isEnabled()
    assert "costs $500,000" not in words(panel)


def test_show_me_and_back_work_after_the_network_was_wrecked(qtbot, window):
    panel, document = started(qtbot, window, 2), window.document
    document.edit("Delete", lambda p: operations.removed(p, list(p.network.by_id)))
    settle(qtbot, panel)
    show_me(qtbot, window, panel)
    assert "£1,193" in words(panel)
    go_on(qtbot, panel)
    panel.back.click()
    settle(qtbot, panel)
    assert (panel.player.place, panel.player.status.done) == (0, False)
    assert not document.project.weights.any()


def test_starting_a_lesson_never_discards_work(qtbot, window):
    window.document.edit("Add", lambda p: operations.added(p, Kind.HIDDEN))
    mine = window.document.project
    started(qtbot, window, 1)
    assert window.document.project is mine
    other = Window.open_windows[-1]
    assert other is not window
    assert other.workspace.panel("lesson").player.step.title == "A price per square foot"


def test_progress_in_a_lesson_is_play_and_what_follows_it_is_work(qtbot, window):
    panel, document = started(qtbot, window, 10), window.document
    document.edit("Add", lambda p: operations.added(p, Kind.HIDDEN))
    started(qtbot, window, 10)
    assert Window.open_windows == [window]
    while panel.player.step:
        show_me(qtbot, window, panel)
        go_on(qtbot, panel)
    document.edit("Add", lambda p: operations.added(p, Kind.HIDDEN))
    assert document.has_unsaved_work


def test_the_learners_own_table_is_work_and_is_kept(qtbot, window):
    panel, document = started(qtbot, window, 14), window.document
    own = example("moons").data
    document.edit("Open", lambda p: p.with_table(own.table, own.columns, "mine.csv"))
    settle(qtbot, panel)
    go_on(qtbot, panel)
    panel.back.click()
    assert document.has_unsaved_work
    assert document.project.data.name == "mine.csv"


@pytest.mark.parametrize("way", ["list", "another project", "menu"])
def test_leaving_a_lesson_restores_the_layout(qtbot, window, way):
    workspace = window.workspace
    workspace.offer(workspace.offered - {"landscape"})
    workspace.reveal("table")
    before = workspace.offered
    panel = started(qtbot, window, 9)
    assert not workspace.panel("table").isVisible()
    if way == "list":
        panel.leave.click()
    elif way == "menu":
        workspace.offer(workspace.offered - {"lesson"})
    else:
        window.document.open(example("xor"))
    assert workspace.offered == before | (set() if way == "menu" else {"lesson"})
    assert workspace.panel("table").isVisible()
    assert panel.player.controls.ring.isHidden()
    assert window.document.is_play is None


def test_a_teachers_file_opens_and_its_words_stay_text(qtbot, window, tmp_path):
    path, panel = tmp_path / "mine.toml", window.workspace.reveal("lesson")
    step = 'title = "Mine"\n[[step]]\ntitle = "Hi"\ntext = "<img src=x> {rows} **R&D**"\n'
    path.write_text(step + 'panels = ["netwrok"]')
    panel.open_file(path)
    box = window.findChild(QMessageBox)
    assert "a panel “netwrok”" in box.text()
    box.close()
    assert window.document.project.data.name == "Rings"

    path.write_text(step + 'setup.table = "iris"')
    panel.open_file(path)
    settle(qtbot, panel)
    assert words(panel) == "<img src=x> 150 R&D"
    assert panel.next.isEnabled()


def test_a_lesson_puts_back_the_pace_and_the_ticks_that_it_changed(qtbot, window):
    pace, labels = window.header.pace, window.canvas.commands.labels
    usual = pace.value()
    panel = started(qtbot, window, 9)
    pace.setValue(pace.maximum())
    assert labels.isChecked()
    panel.leave.click()
    assert (pace.value(), labels.isChecked()) == (usual, False)


def test_a_drag_lands_on_the_round_number_that_the_first_step_asks_for(qtbot, window):
    panel = started(qtbot, window, 1)
    answer(qtbot, panel, "500")
    (weight,) = window.workspace.panel("by hand").sliders.values()
    slider = weight.slider
    exact = slider.width() / 2 + (slider.width() / 2 - 8) * 0.2 / weight.reach
    qtbot.mouseClick(slider, Qt.MouseButton.LeftButton, pos=QPoint(round(exact + 1), 8))
    settle(qtbot, panel)
    assert panel.player.status.done


def test_tab_goes_from_weight_to_weight_and_arrows_move_one(qtbot, window):
    window.activateWindow()
    started(qtbot, window, 2)
    distance, seats, _ = window.workspace.panel("by hand").sliders.values()
    distance.field.setFocus()
    qtbot.keyClick(distance.field, Qt.Key.Key_Up)
    assert window.document.project.weights[0] == pytest.approx(distance.reach / 100)
    qtbot.keyClick(distance.field, Qt.Key.Key_Tab)
    assert window.focusWidget() is seats.field


def test_a_learner_who_strays_is_told_and_put_back_with_their_answer(qtbot, window):
    panel = started(qtbot, window, 9)
    for _ in range(3):
        show_me(qtbot, window, panel)
        go_on(qtbot, panel)
    answer(qtbot, panel, "0.441")
    assert "goes uphill" in words(panel) and not panel.task.isVisible()
    panel.question.tell.click()
    train(qtbot, window, 1)
    stages = window.workspace.panel("step through")
    stages.move_by(1)
    settle(qtbot, panel)
    assert "trained the network" in panel.trouble.text() and not panel.next.isEnabled()
    panel.again.click()
    settle(qtbot, panel)
    assert stages.jump.currentText() == "Backward: o1" and not panel.again.isVisible()
    stages.follow_typed(stages.walk.cells)
    qtbot.waitUntil(lambda: "about row 1" in panel.trouble.text())
    panel.again.click()
    settle(qtbot, panel)
    stages.move_by(1)
    qtbot.waitUntil(panel.next.isEnabled)
    assert "0.35891648" in words(panel)


def test_a_lesson_puts_back_what_the_loss_plot_showed(qtbot, window):
    panel, gradients = started(qtbot, window, 16), window.workspace.panel("loss").gradients
    gradients.trigger()
    panel.leave.click()
    assert not gradients.isChecked()
