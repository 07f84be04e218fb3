from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt

import neuropad
from neuropad.engine.network.neuron import Kind
from neuropad.engine.project.builtin import example
from neuropad.gui.session.view_state import Spotlight
from support.projects import after, project_on
from support.windows import train


def start_slowly(qtbot, window):
    window.document.runner.pace = 60
    window.document.train()
    begun = window.document.project.run.epoch
    qtbot.waitUntil(lambda: window.document.project.run.epoch > begun + 1, timeout=60_000)


def labels(document):
    return [step.label for step in document.undo_stack.done]


@pytest.mark.parametrize("settings", [{}, {"optimizer": "adam", "epochs": 60}])
def test_the_window_and_the_api_give_the_same_weights_at_any_pace(qtbot, window, settings):
    table = example("penguins").data.table
    window.document.open(project_on(table, "species", hidden=None, **settings))
    start_slowly(qtbot, window)
    window.document.edit("Move", lambda project: project.moved({1: (5, 5)}))
    window.document.pause()
    train(qtbot, window, 1)
    window.document.runner.pace = None
    train(qtbot, window)
    expected = neuropad.train(table, "species", **settings).project
    np.testing.assert_array_equal(window.document.project.weights, expected.weights)


def test_a_run_is_one_undo_step_and_late_news_is_dropped(qtbot, window):
    document, first = window.document, window.document.project
    start_slowly(qtbot, window)
    document.undo()
    qtbot.wait(80)
    assert document.project is first
    assert not document.training
    document.redo()
    assert document.project.run.epoch > 1


def test_a_drag_during_training_is_one_step_and_training_goes_on(qtbot, window):
    document, drag = window.document, object()
    start_slowly(qtbot, window)
    for value in (0.1, 0.2, 0.3):
        document.edit("Set", lambda p, v=value: p.with_weights({(1, 3): v}), drag)
        qtbot.wait(40)
    assert document.training
    document.pause()
    assert [label for label in labels(document) if label != "Train"] == ["Set"]
    assert labels(document)[:2] == ["Train", "Set"]


def test_step_goes_on_after_training_has_stopped_by_itself(qtbot, window):
    window.document.open(project_on(example("iris").data.table, "species"))
    train(qtbot, window)
    stopped = window.document.project.run
    assert stopped.stop
    qtbot.mouseClick(window.header.controls["step"], Qt.MouseButton.LeftButton)
    qtbot.waitUntil(lambda: not window.document.training)
    history = window.document.project.run.history
    assert history.epochs.tolist() == [*stopped.history.epochs, stopped.epoch + 1]


def test_quick_presses_of_step_all_count(qtbot, window):
    for _ in range(4):
        window.document.train(1)
    train(qtbot, window, 1)
    assert window.document.project.run.epoch == 5


def test_a_diverging_run_says_so_and_keeps_finite_weights(qtbot, window):
    line = pd.DataFrame({"x": [1, 2, 3], "y": [2, 4, 6]})
    window.document.open(project_on(line, "y", hidden=[], optimizer="sgd", rate=10))
    train(qtbot, window)
    assert window.notice.isVisible()
    assert "diverged" in window.notice.text.text()
    assert np.isfinite(window.document.project.weights).all()


def test_an_edit_that_blocks_training_pauses_it_with_the_reason(qtbot, window):
    start_slowly(qtbot, window)
    window.document.edit("Delete", lambda p: p.with_network(p.network.remove([11])))
    assert not window.document.training
    assert "No output" in window.notice.text.text()


def test_a_refused_edit_changes_nothing(window):
    before = window.document.project
    assert not window.document.edit(
        "Connect", lambda p: p.with_network(p.network.connect([(8, 3)]))
    )
    assert window.document.project is before
    assert "loop" in window.notice.text.text()


def test_undo_leaves_no_stale_selection_or_highlight(window):
    document = window.document
    document.edit("Add", lambda p: p.with_network(p.network.add(Kind.HIDDEN)))
    document.look(neurons=frozenset({3, 12}), spotlight=Spotlight({12: 1.0}))
    document.undo()
    assert (document.view.neurons, document.view.spotlight) == ({3}, None)


def test_a_past_epoch_is_adopted_by_training_but_not_by_saving(qtbot, window):
    document, whole = window.document, after(example("rings"), 10)
    document.open(whole)
    run, weights = whole.run.at(3)
    document.preview(replace(whole, run=run, weights=weights))
    assert document.work is whole
    train(qtbot, window, 1)
    assert document.project.run.epoch == run.epoch + 1
    document.undo()
    document.undo()
    assert document.project is whole


def test_a_selection_does_not_pass_to_the_neurons_of_a_network_built_anew(window):
    document = window.document
    document.look(neurons=frozenset(neuron.id for neuron in document.project.network.hidden))
    document.edit("Build", lambda project: project.built([2]))
    assert not document.view.neurons
