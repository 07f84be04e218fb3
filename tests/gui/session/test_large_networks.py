"""Edits that run behind progress and Cancel, and drawing what is too much to draw in full."""

import threading
import time
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
import pytest
from PySide6.QtCore import QLineF, QPointF, QTimer
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QProgressDialog, QPushButton, QWidget

from neuropad.engine.editing import operations, undo
from neuropad.engine.network import layout
from neuropad.engine.network.neuron import Kind
from neuropad.engine.pictures.wires import Wires
from neuropad.engine.project.builtin import example
from neuropad.engine.project.project import Project
from neuropad.gui.canvas.connections import STRONGEST, Strengths
from neuropad.gui.canvas.diagram import Diagram
from neuropad.gui.jobs import background
from neuropad.gui.kit import theme
from support.canvas import LEFT, hand_on
from support.projects import assert_same


@pytest.fixture
def hand(window):
    return hand_on(window, example("rings").built((200, 100)))


def add(project):
    return operations.added(project, Kind.HIDDEN)


def labels(document):
    return [step.label for step in document.undo_stack.done]


def add_slowly(document, meanwhile, until=lambda: True):
    """The edit lasts until `meanwhile` has been given its dialog."""
    done, timer = threading.Event(), QTimer(interval=5)

    def look():
        shown = filter(QWidget.isVisible, document.parent().findChildren(QProgressDialog))
        if (dialog := next(shown, None)) and until():
            timer.stop()
            try:
                meanwhile(dialog)
            finally:
                done.set()

    timer.timeout.connect(look)
    timer.start()
    return document.edit("Add", lambda project: add(project) if done.wait(60) else None)


def test_only_a_large_networks_edits_leave_the_ui_thread_and_never_a_drags(hand):
    threads = []

    def noting(project):
        threads.append(threading.current_thread() is threading.main_thread())
        return add(project)

    before = hand.document.project
    hand.document.edit("Add", noting)
    assert_same(hand.document.project, add(before))
    hand.document.edit("Add", noting, gesture=object())
    hand.document.open(example("rings"))
    hand.document.edit("Add", noting)
    assert threads == [False, True, True]


def test_a_refusal_from_the_other_thread_is_shown_as_any_other(hand):
    assert not hand.document.edit("Connect", lambda project: operations.wired(project, [250], [3]))
    assert "loop" in hand.window.notice.text.text()


def test_cancel_leaves_the_project_as_it_was(hand):
    before = hand.document.project
    assert not add_slowly(hand.document, lambda dialog: dialog.findChild(QPushButton).click())
    assert (hand.document.project, labels(hand.document)) == (before, [])
    assert hand.document.edit("Add", add)


def test_an_edit_that_arrives_meanwhile_comes_after(hand):
    document, new = hand.document, hand.network.next_id
    name = partial(operations.changed, ids=[new], name="late")
    assert add_slowly(document, lambda _: document.edit("Rename", name))
    assert labels(document) == ["Add", "Rename"]
    assert hand.network[new].name == "late"


def test_keys_pressed_meanwhile_are_played_in_order_and_clicks_are_not(hand, qtbot):
    def press(_):
        hand.window.activateWindow()  # off screen, any new window takes the focus
        qtbot.waitUntil(hand.canvas.hasFocus)
        window = hand.window.windowHandle()
        QTest.mouseClick(window, LEFT, pos=hand.canvas.mapTo(hand.window, hand.at(1)))
        for keys in ("H", "M", "Alt+Down", "L", "Ctrl+Z"):
            QTest.keySequence(window, keys)
        assert labels(hand.document) == ["Draw"] and not hand.state.selected

    hand.document.edit("Draw", Project.randomised)
    assert add_slowly(hand.document, press)
    qtbot.waitUntil(lambda: bool(hand.document.undo_stack.undone))
    assert labels(hand.document) == ["Draw", "Add", "Add hidden neuron", "Mute", "Move"]


def test_escape_cancels_and_drops_the_keys_before_it(hand):
    hand.state.select([1])

    def press(_):
        for keys in ("Alt+Down", "Esc"):
            QTest.keySequence(hand.window.windowHandle(), keys)

    assert not add_slowly(hand.document, press)
    hand.look()
    assert not hand.document.undo_stack.done


def test_an_edit_never_lands_on_a_project_that_was_opened_meanwhile(hand):
    other = Project()
    assert not add_slowly(hand.document, lambda _: hand.document.open(other))
    assert hand.document.project is other


def test_training_goes_on_from_the_edit_and_each_step_follows_the_last(hand, qtbot):
    document, runner = hand.document, hand.document.runner
    document.edit("Method", lambda p: p.with_settings(optimizer="sgd", rate=0.01, epochs=10**6))
    document.train()
    qtbot.waitUntil(lambda: document.project.run.epoch > 0, timeout=60_000)
    epoch = document.project.run.epoch
    assert add_slowly(document, lambda _: None, lambda: runner.news.project.run.epoch > epoch)
    qtbot.waitUntil(lambda: document.project.run.epoch > epoch, timeout=60_000)
    document.pause()
    steps = list(document.undo_stack.done)
    assert labels(document) == ["Method", "Train", "Add", "Train"]
    assert all(a.after is b.before for a, b in pairwise(steps))
    assert len(hand.network.hidden) == 301


def test_undo_holds_only_so_many_weights_and_moves_cost_none(hand, monkeypatch):
    document = hand.document
    monkeypatch.setattr(undo, "MOST_WEIGHTS", 3 * len(document.project.weights))
    for step in range(5):
        document.edit("Move", lambda project, x=step: project.moved({1: (x, 0)}))
    assert len(document.undo_stack.done) == 5
    for step in range(5):
        document.edit(f"Draw {step}", Project.randomised)
    assert labels(document) == ["Draw 2", "Draw 3", "Draw 4"]


def test_the_whole_network_is_frozen_set_cut_and_pasted_by_keys(hand):
    hand.keys("Ctrl+A", "Z")
    assert hand.network.is_frozen.all()
    hand.window.workspace.reveal("inspector").sliders["all biases"].set_value(0.25)
    before = hand.document.project
    assert (before.weights == 0.25).tolist() == (before.network.ends[:, 0] == 0).tolist()
    hand.canvas.setFocus()
    hand.keys("Ctrl+X")
    assert not hand.network.neurons
    hand.window.paste()
    np.testing.assert_array_equal(hand.document.project.weights, before.weights)


def test_those_drawn_are_exactly_the_strongest_into_each_layer():
    network = example("rings").built((300, 90, 70), skip=True).network
    random = np.random.default_rng(0)
    for order in (slice(None), random.permutation(len(network.connections))):
        network = replace(network, connections=network.connections[order])
        weights = random.normal(size=len(network.connections))
        into = network.depths[network.connections.targets]
        by_size = np.argsort(-abs(weights))
        expected = {p for d in range(5) for p in by_size[into[by_size] == d][: STRONGEST // 4]}
        wires = Wires(network, ())
        assert set(Strengths.of("weight", wires, weights, 0.1).worth_drawing) == expected


def test_a_stroke_cuts_just_the_straight_connections_that_it_meets():
    project = example("rings").built((170, 130))
    diagram = Diagram(project.network, project.positions)
    stroke = QLineF(diagram.bounds.center() + QPointF(-90, -70), diagram.bounds.center())
    lines = diagram.outlines(np.arange(len(diagram.keys))).reshape(-1, 4).tolist()
    met = [stroke.intersects(QLineF(*line))[0] == QLineF.BoundedIntersection for line in lines]
    assert 0 < sum(met) < len(met)
    assert diagram.crossed(stroke.p1(), stroke.p2()).tolist() == met


def test_a_crowd_of_neurons_still_shows_the_selection(window):
    project = example("rings").built((24,) * 30)
    hand = hand_on(window, project.moved(layout.tidy(project.network, fold=False)))
    hand.state.select([300])
    hand.look()
    image, colours = hand.canvas.grab().toImage(), theme.current()
    seen = [image.pixelColor(hand.at(each) - QPointF(1, 1).toPoint()) for each in (300, 301, 324)]
    assert seen == [QColor(each) for each in (colours.selection, colours.line, colours.muted)]


def test_a_dialog_that_was_never_needed_cannot_show_itself_later(window):
    background.wait_for(window, "Waiting", lambda _: time.sleep(0.03))
    dialogs = window.findChildren(QProgressDialog)
    assert not [t for each in dialogs for t in each.findChildren(QTimer) if t.isActive()]
