"""Editing on the canvas, through mouse, drag and key events."""

import random

import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QNativeGestureEvent, QPointingDevice, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QMenu, QPushButton

from neuropad.engine.cells.columns import Role
from neuropad.engine.editing import operations
from neuropad.engine.editing.column_roles import with_role
from neuropad.engine.network.graph import Network
from neuropad.engine.project.builtin import example
from neuropad.engine.project.problems import problem
from neuropad.engine.project.project import Project
from neuropad.gui.canvas.drops import COLUMN, PIECES
from neuropad.gui.dialogs.build import BuildDialog
from neuropad.gui.dialogs.prune import PruneDialog
from support.canvas import LEFT, NO_BUTTON, PLAIN, hand_on
from support.projects import after
from support.windows import train

SHIFT, CTRL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier
HIDDEN, OUTPUTS = {5, 6, 7, 8}, {9, 10, 11}


@pytest.fixture
def hand(window):
    return hand_on(window, example("iris"))


@pytest.fixture
def blank(window):
    return hand_on(window, example("iris").with_network(Network()))


@pytest.fixture
def unwired(window):
    project = example("iris")
    return hand_on(window, operations.removed(project, cut=project.network.connections))


def sizes(hand):
    return [len(layer) for layer in hand.network.layers], len(hand.network.connections)


def test_a_wired_4_8_3_network_takes_eight_gestures(blank):
    blank.drop("all inputs", blank.spot(0, 0))
    blank.drop("hidden layer", blank.spot(200, 0))
    blank.drop("all outputs", blank.spot(400, 0))
    plus = blank.caption(5, "+")
    for _ in range(4):
        blank.click(plus)  # the button stays under the pointer while the view makes room
    blank.press(blank.canvas.tools.findChild(QPushButton, "connect layers"))
    assert sizes(blank) == ([4, 8, 3], 56)
    assert blank.gestures == 8
    assert all(blank.canvas.rect().contains(blank.at(each)) for each in blank.network.by_id)


def test_a_network_is_built_wired_and_trained_by_keyboard_alone(blank, qtbot):
    blank.keys("Shift+I", "L", "+", "Shift+O")
    blank.keys("Esc", "Down", "A", "Return", "Shift+Return")  # inputs to the hidden layer
    blank.keys("Right", "A", "Return", "Shift+Return")
    assert sizes(blank) == ([4, 5, 3], 35)
    blank.keys("Esc", "Down", "Return", "Right", "Return")  # one skip link
    assert len(blank.network.connections) == 36
    blank.keys("[", "Del")
    assert sizes(blank) == ([4, 5, 3], 35)
    blank.keys("Space")
    qtbot.waitUntil(lambda: blank.document.project.run.epoch > 0, timeout=20_000)


def test_a_drop_shows_and_takes_the_next_column_where_it_was_let_go(blank):
    for place, name in enumerate(["sepal length", "sepal width"], 1):
        point = QPoint(200, 130 * place)
        assert blank.drop("input", point).note == name == blank.network[place].label
        assert (blank.at(place) - point).manhattanLength() <= 1


def test_tiles_add_by_click_and_by_enter(blank):
    tiles = blank.window.workspace.panel("palette").tiles
    blank.press(tiles["hidden layer"])
    QTest.keyClick(tiles["output"], Qt.Key.Key_Return)
    assert (len(blank.network.hidden), len(blank.network.outputs)) == (4, 1)


def test_a_column_is_dropped_and_a_file_is_left_to_the_window(blank):
    column, file = QMimeData(), QMimeData()
    column.setData(COLUMN, b"petal width")
    blank.drop(column, QPoint(200, 200))
    assert [neuron.label for neuron in blank.network.neurons] == ["petal width"]
    assert blank.drop(column, QPoint(200, 300)).refused
    file.setUrls([QUrl.fromLocalFile("table.csv")])
    event = QDragEnterEvent(QPointF(9, 99), Qt.DropAction.CopyAction, file, LEFT, PLAIN)
    blank.canvas.dragEnterEvent(event)
    assert not event.isAccepted()


def test_wiring_lights_valid_targets_and_says_why_not_before_release(window):
    hand = hand_on(window, example("rings"))
    hand.hold(hand.port(8), hand.at(3))
    assert set(hand.state.feedback.lit) == {9, 10}
    assert hand.state.feedback.refused
    assert "close a loop" in hand.state.feedback.note
    hand.release(hand.at(3))
    assert "close a loop" in window.notice.text.text()
    assert not hand.document.undo_stack.done
    hand.drag(hand.port(1), hand.at(11))
    assert (1, 11) in hand.network.index


def test_a_selection_is_wired_to_a_selection_and_a_layer_to_a_layer(unwired):
    for neuron in (1, 2, 5, 7):
        unwired.click(unwired.at(neuron), SHIFT)
    unwired.drag(unwired.port(1), unwired.at(7))
    assert set(unwired.network.connections) == {(1, 5), (1, 7), (2, 5), (2, 7)}
    unwired.drag(unwired.caption(5, "port"), unwired.caption(9))
    assert all(set(unwired.network.targets[each]) == OUTPUTS for each in HIDDEN)
    unwired.drag(unwired.port(4), (unwired.at(5) + unwired.at(6)) / 2)
    assert set(unwired.network.targets[4]) == HIDDEN


def test_letting_go_on_empty_canvas_makes_a_connected_neuron(unwired):
    unwired.drag(unwired.port(1), unwired.spot(100, 100))
    assert unwired.network.connections == {(1, 12)}
    assert len(unwired.document.undo_stack.done) == 1


def test_a_neuron_is_spliced_in_from_the_palette_or_from_the_canvas(unwired):
    unwired.drag(unwired.port(1), unwired.at(5))
    unwired.drag(unwired.at(8), unwired.on((1, 5)))
    assert set(unwired.network.connections) == {(1, 8), (8, 5)}
    unwired.drag(unwired.port(7), unwired.at(11))
    assert "Insert between" in unwired.drop("hidden neuron", unwired.on((7, 11))).note
    assert set(unwired.network.connections) == {(1, 8), (8, 5), (7, 12), (12, 11)}


def test_one_stroke_cuts_what_it_crosses(hand):
    hand.drag(hand.spot(160, -170), hand.spot(160, -100), CTRL)
    assert list(hand.network.sources[5]) == []
    assert len(hand.network.connections) == 24


def test_a_box_selects_and_one_drag_moves_the_selection_as_one_step(hand):
    before = hand.document.project
    hand.drag(hand.spot(150, -190), hand.spot(250, -10))
    assert hand.state.selected == {5, 6}
    hand.drag(hand.at(5), hand.spot(260, -160))
    assert hand.document.project.positions[6] == pytest.approx((260, -70), abs=1.5)
    assert len(hand.document.undo_stack.done) == 1
    hand.keys("Ctrl+Z")
    assert hand.document.project is before


def test_a_drag_snaps_with_a_guide_and_escape_drops_it(hand):
    x, y = hand.document.project.positions[9]
    hand.hold(hand.at(5), near := hand.spot(x - 3, y - 93))
    assert hand.state.feedback.guides
    hand.keys("Esc")
    hand.release(near)
    assert not hand.document.undo_stack.done
    hand.drag(hand.at(5), near)
    assert hand.document.project.positions[5] == (x, y - 90)


def test_an_undo_in_the_middle_of_a_drag_ends_the_drag(hand):
    hand.keys("H")
    hand.hold(hand.port(12), hand.at(9))
    hand.keys("Ctrl+Z")
    hand.release(hand.at(9))
    assert sizes(hand) == ([4, 4, 3], 28)


def test_copy_paste_duplicate_rename_and_delete(hand):
    hand.click(hand.at(5))
    hand.keys("Ctrl+C", "Ctrl+V")
    assert (hand.state.selected, list(hand.network.sources[12])) == ({12}, [])
    QApplication.clipboard().clear()
    hand.click(hand.at(6))
    hand.keys("Ctrl+D", "F2")
    QTest.keyClicks(QApplication.focusWidget(), "thin <b> petals")
    hand.keys("Return")
    assert hand.network[13].label == "thin <b> petals"
    assert sizes(hand) == ([4, 6, 3], 35)  # the letters typed were not taken as shortcuts
    hand.keys("Del")
    assert 13 not in hand.network.by_id


def test_keys_are_not_taken_from_other_controls(hand):
    before = hand.document.project
    hand.click(hand.at(5))
    for other in (
        hand.window.workspace.panel("training").findChild(QLineEdit),
        hand.window.workspace.panel("data").columns,
    ):
        other.setFocus()
        hand.keys("Ctrl+A", "M", "Del", "Ctrl+D")
        assert hand.document.project.network is before.network
        assert hand.state.selected == {5}


def test_the_context_menu_rebinds_an_input(hand):
    hand.click(hand.at(1), button=Qt.MouseButton.RightButton)
    menu = QApplication.activePopupWidget()
    next(m for m in menu.findChildren(QMenu) if m.title() == "Reads").actions()[3].trigger()
    menu.close()
    assert (hand.network[1].label, hand.network[4].label) == ("petal width", "sepal length")


def test_what_blocks_training_is_shown_with_its_fix(unwired):
    footer = unwired.canvas.footer
    assert set(unwired.canvas.scene.problem.neurons) == OUTPUTS
    assert "No path" in footer.message.text()
    unwired.press(footer.fix)
    unwired.keys("H")  # a stray
    assert problem(unwired.document.project) is None
    assert not footer.banner.isVisible()


def test_a_missing_table_or_target_is_chosen_from_the_canvas(window):
    hand = hand_on(window, Project())

    def choose(text):
        hand.press(hand.canvas.footer.fix)
        menu = QApplication.activePopupWidget()
        next(action for action in menu.actions() if action.text() == text).trigger()
        menu.close()
        hand.look()

    choose("Iris")
    hand.document.edit("", lambda p: p.with_columns(with_role(p, "species", Role.IGNORED)))
    hand.look()
    choose("petal width")
    hand.press(hand.canvas.footer.fix)  # builds a network
    assert [neuron.label for neuron in hand.network.outputs] == ["petal width"]
    assert problem(hand.document.project) is None


def test_an_edit_during_training_keeps_it_going(hand, qtbot):
    hand.document.runner.pace = 50
    hand.document.train()
    qtbot.waitUntil(lambda: hand.document.project.run.epoch > 2, timeout=20_000)
    hand.click(hand.caption(5, "+"))
    place = hand.network.index[12, 9]
    qtbot.waitUntil(lambda: bool(hand.document.project.weights[place] != 0), timeout=20_000)
    assert hand.document.training


def test_wheel_and_pinch_zoom_about_the_pointer_and_two_fingers_pan(hand):
    point, zoom = QPointF(hand.at(6)), hand.state.camera.zoom

    def scroll(pixels, phase):
        event = QWheelEvent(point, point, pixels, QPoint(0, 120), NO_BUTTON, PLAIN, phase, False)
        QApplication.sendEvent(hand.canvas, event)

    scroll(QPoint(), Qt.ScrollPhase.NoScrollPhase)
    pinch, pad = Qt.NativeGestureType.ZoomNativeGesture, QPointingDevice.primaryPointingDevice()
    QApplication.sendEvent(
        hand.canvas, QNativeGestureEvent(pinch, pad, 2, point, point, point, 0.2, QPointF())
    )
    assert hand.state.camera.zoom == pytest.approx(zoom * 1.15 * 1.2)
    scroll(QPoint(10, 30), Qt.ScrollPhase.ScrollUpdate)
    hand.drag(QPoint(50, 99), QPoint(70, 99), button=Qt.MouseButton.MiddleButton)
    assert (hand.at(6) - point.toPoint() - QPoint(30, 30)).manhattanLength() <= 2
    hand.keys("F")
    assert hand.at(6) == point.toPoint()


def test_the_build_dialog_checks_what_is_typed(blank):
    blank.keys("Ctrl+B")
    dialog = blank.canvas.findChild(BuildDialog)
    for text, words in (("8, four", "“four”"), ("-3", "“-3”"), ("2000 2000", "limits")):
        dialog.sizes.setText(text)
        assert words in dialog.summary.text()
        assert not dialog.build.isEnabled()
    dialog.sizes.setText("6-5")
    dialog.skip.setChecked(True)
    assert dialog.summary.text() == "4 → 6 → 5 → 3, with 81 connections"
    dialog.build.click()
    assert sizes(blank) == ([4, 6, 5, 3], 81)
    assert BuildDialog(blank.document, blank.canvas).sizes.text() == "6, 5"


def test_pruning_shows_what_would_go(hand, qtbot):
    train(qtbot, hand.window, 20)
    hand.canvas.commands.actions["Prune weak connections…"].trigger()
    dialog = hand.canvas.findChild(PruneDialog)
    dialog.share.setValue(25)
    shown, before = hand.document.view.connections, set(hand.network.connections)
    dialog.accept()
    assert len(shown) == 7
    assert before - set(hand.network.connections) == shown


def test_random_gestures_raise_nothing_and_all_undo(window):
    chance, start = random.Random(0), after(example("penguins"), 3)
    hand = hand_on(window, start)
    keys = "I H L O + - Del Ctrl+D G V Shift+V T M Z A W D Return Shift+Return Up Right Shift+Down"
    keys = [*keys.split(), "Alt+Left", "]", "Esc", "Ctrl+Z", "Ctrl+Y", "Ctrl+L", "Ctrl+A"]

    def anywhere():
        if hand.network.neurons and chance.random() < 0.7:
            return chance.choice([hand.at, hand.port])(chance.choice(hand.network.neurons).id)
        return QPoint(chance.randrange(hand.canvas.width()), chance.randrange(hand.canvas.height()))

    moves = [
        lambda: hand.keys(chance.choice(keys)),
        lambda: hand.keys(chance.choice(keys), chance.choice(keys)),
        lambda: hand.drag(anywhere(), anywhere(), chance.choice([PLAIN, PLAIN, SHIFT, CTRL])),
        lambda: hand.hold(anywhere(), anywhere()),
        lambda: hand.click(anywhere()),
        lambda: hand.drop(chance.choice(list(PIECES)), anywhere()),
    ]
    for _ in range(80):
        chance.choice(moves)()
        hand.move(anywhere(), chance.choice([NO_BUTTON, LEFT]))
        hand.release(anywhere())
    assert len(hand.document.undo_stack.done) > 5
    while hand.document.undo_stack.done:
        hand.document.undo()
    hand.look()
    assert hand.document.project is start
