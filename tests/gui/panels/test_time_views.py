"""The loss curve, its timeline and overlaid attempts, and the loss landscape."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication

from neuropad.engine.base.formatting import number
from neuropad.engine.evaluation.present_loss import loss_text
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import BIAS
from neuropad.engine.project.builtin import example
from neuropad.engine.project.project import Project
from neuropad.engine.project.train import trained
from neuropad.gui.kit import theme
from neuropad.gui.panels.loss.curves import Dashes, outline
from neuropad.gui.plotting.layers import Marks, Strokes
from support.lessons import starting_project
from support.plots import choose, drag, hover, pixel_of
from support.projects import after
from support.surfaces import case
from support.windows import caught_up, opened, overlay_latest, train


@pytest.fixture
def loss(qtbot, window):
    panel = window.workspace.reveal("loss")
    assert panel.plot.message.isVisible()
    train(qtbot, window, 30)
    caught_up(qtbot, window)
    return panel


def labels(plot):
    return [entry.label for entry in plot.legend.entries]


def inked(plot, epochs, heights):
    """The share of a curve's length that has ink on it."""
    image = plot.graphics.viewport().grab().toImage()
    along = np.linspace(epochs[3], epochs[-2], 200)
    pixels = (
        pixel_of(plot, place)
        for place in zip(along, np.interp(along, epochs, heights), strict=True)
    )
    return np.mean([image.pixelColor(pixel).redF() < 0.75 for pixel in pixels])


def assert_solid(plot, epochs, heights):
    assert inked(plot, epochs, heights) > 0.97


def assert_dashed(plot, epochs, heights):
    assert 0.5 < inked(plot, epochs, heights) < 0.97


def header_of(window):
    return {each.name.text(): each.value.text() for each in window.header.figures}


def test_the_curves_are_the_history_on_either_scale_or_as_accuracy(qtbot, window, loss):
    history, plot = window.document.project.run.history, loss.plot
    assert labels(plot) == ["training", "test"] and plot.y_axis.title == "loss"
    assert_solid(plot, history.epochs, history.training_loss)
    hover(qtbot, plot, (12.2, 0.3))
    training, test = (number(each[12], 4) for each in (history.training_loss, history.test_loss))
    assert plot.readout.text() == f"Epoch 12\ntraining: {training}\ntest: {test}"
    choose(window, "loss options", "Log scale")
    caught_up(qtbot, window)
    assert_solid(plot, history.epochs, np.log10(history.training_loss))
    assert inked(plot, history.epochs, np.log10(history.test_loss)) > 0.5
    assert plot.y_axis.tickStrings([-1.0], 1, 1) == ["0.1"]
    choose(window, "loss options", "Accuracy")
    caught_up(qtbot, window)
    assert plot.y_axis.title == "accuracy"
    assert_dashed(plot, history.epochs, history.test_accuracy)


def test_changes_are_marked_and_validation_gets_a_curve(qtbot, window, loss):
    window.document.edit("Change", lambda project: project.with_settings(validation=0.2))
    train(qtbot, window, 10)
    caught_up(qtbot, window)
    assert labels(loss.plot) == ["training", "test", "validation", "your change"]
    hover(qtbot, loss.plot, (30, 0.3))
    assert loss.plot.readout.text().endswith("Changed: Validation share")


def test_the_timeline_takes_every_view_back_and_training_resumes_there(qtbot, window, loss):
    document, surface = window.document, window.workspace.panel("surface")
    present, picture = document.project, surface.surface.estimates
    loss.timeline.setValue(10)
    caught_up(qtbot, window)
    np.testing.assert_array_equal(document.project.weights, after(present.rewound(), 10).weights)
    assert not np.allclose(surface.surface.estimates, picture)
    assert loss.curves[0].epochs[-1] == 30 and loss.epoch.text() == "Epoch 10"
    loss.timeline.setValue(loss.timeline.maximum())
    assert document.project is present
    drag(qtbot, loss.plot, (25, 0.3), (7, 0.3))
    train(qtbot, window, 2)
    caught_up(qtbot, window)
    assert list(loss.curves[0].epochs) == list(range(10))


def test_an_overlaid_attempt_stays_beside_the_next_until_the_table_changes(qtbot, window, loss):
    first = window.document.project.run.history
    overlay_latest(window)
    window.document.edit("Randomise", Project.randomised)
    train(qtbot, window, 5)
    caught_up(qtbot, window)
    assert [each.split(": ")[0] for each in labels(loss.plot)] == [
        "this run",
        "2-5-3-1",
        "training",
        "test",
    ]
    assert_solid(loss.plot, first.epochs, first.training_loss)
    assert_dashed(loss.plot, first.epochs, first.test_loss)
    drawn = {(each.colour, type(each)) for each in loss.area.layers}
    inks = (theme.current().text, window.document.attempts.overlays[0].colour)
    assert drawn == {(ink, style) for ink in inks for style in (Strokes, Dashes)}
    window.document.open(case("two inputs"))
    caught_up(qtbot, window)
    assert labels(loss.plot)[:2] == ["training", "test"] and not window.document.attempts.overlays


def test_a_long_noisy_curve_is_thinned_but_keeps_its_spikes(qtbot, window, loss):
    values = np.random.default_rng(0).random(1000)
    kept = outline(np.arange(1000) // 100, values)
    assert len(kept) <= 22 and set(values.reshape(10, 100).max(axis=1)) <= set(values[kept])
    project, epochs = window.document.project, np.arange(0, 1_000_001, 250)
    noisy = np.random.default_rng(0).random(len(epochs))
    curves = dict.fromkeys(
        ["training_loss", "test_loss", "training_accuracy", "test_accuracy"], noisy
    )
    run = replace(
        project.run, epoch=10**6, history=replace(project.run.history, epochs=epochs, **curves)
    )
    window.document.open(replace(project, run=run))
    caught_up(qtbot, window)
    assert loss.area.limits[0] == (0, 10**6)
    assert all(len(layer.segments) < loss.area.width() for layer in loss.area.layers)


def test_the_landscape_follows_the_selection_and_shows_the_path(qtbot, window):
    project = case("skip links")
    network, document = project.network, window.document
    document.open(project)
    panel = window.workspace.reveal("landscape")
    document.look(connections=frozenset([(1, 3)]), neurons=frozenset([4]))
    caught_up(qtbot, window)
    assert (panel.plot.x_axis.title, panel.plot.y_axis.title) == ("weight a → h1", "bias of h2")
    places = [network.index[1, 3], network.index[BIAS, 4]]
    np.testing.assert_array_equal(panel.land.path[:-1], project.run.history.checkpoints[:, places])
    image = panel.plot.graphics.viewport().grab().toImage()
    assert image.pixelColor(pixel_of(panel.plot, project.weights[places])).name() == "#7c3aed"

    (left, _), (_, top) = panel.land.limits
    moved = project.with_weights({(1, 3): left, (BIAS, 4): top})
    fresh = replace(moved, start=moved.weights).rewound()
    assert panel.land.losses[0, -1] == pytest.approx(after(fresh, 0).run.history.training_loss[0])
    choose(window, "landscape axes", "Up: bias of h2", "h3", "weight b → h3")
    caught_up(qtbot, window)
    assert panel.land.keys == ((1, 3), (2, 5))


def test_attempts_are_told_apart_and_give_their_scores(qtbot, window, loss):
    def try_another(change):
        window.document.edit("Change", lambda project: change(project).randomised())
        train(qtbot, window, 2)
        caught_up(qtbot, window)
        overlay_latest(window)
        caught_up(qtbot, window)
        return [each.split(": ")[0] for each in labels(loss.plot)[:-2]]

    assert try_another(lambda project: project) == ["2-5-3-1 (2)"]
    score = window.document.project.run.history.test_accuracy[-1]
    assert labels(loss.plot)[0] == f"2-5-3-1 (2): accuracy {score:.1%}"
    assert try_another(lambda project: project) == ["2-5-3-1 (2)", "2-5-3-1 (3)"]
    assert try_another(lambda project: project.with_settings(rate=0.25))[2] == "2-5-3-1, Adam 0.25"


def test_early_stopping_keeps_the_true_curve_and_every_panel_speaks_of_the_kept_epoch(
    qtbot, window
):
    asked = {"validation": 0.25, "patience": 5, "rate": 0.2, "decay": 0.0}
    project = trained(example("rings").with_settings(**asked))
    history, split = project.run.history, project.split
    kept, last = history.kept_epoch, project.run.epoch
    loss = opened(qtbot, window, project, "loss")
    assert labels(loss.plot)[-1] == f"early stopping kept epoch {kept}"
    rings = [each.places[0] for each in loss.area.layers if isinstance(each, Marks)]
    assert [x for x, _ in rings] == [kept] * 3 and loss.epoch.text() == f"Epoch {kept}"
    assert header_of(window)["Epoch kept"] == f"{kept} of {last}"
    assert header_of(window)["Validation loss"] == loss_text(history.validation_loss.min())

    loss.timeline.setValue(loss.timeline.maximum())
    caught_up(qtbot, window)
    assert header_of(window)["Validation loss"] == loss_text(history.validation_loss[-1])
    loss.timeline.setValue(int(history.checkpoint_epochs.searchsorted(kept)))
    assert window.document.project is project

    counts = f"{len(split.training)} training, {len(split.validation)} validation"
    assert len(split.validation) == round(len(project.data.training_rows) / 4)
    assert counts in window.status.summary.text()
    table = opened(qtbot, window, project, "table").model
    uses = [table.cell(row, 0) for row in range(table.rowCount())]
    assert np.flatnonzero(np.equal(uses, "validation")).tolist() == split.validation.tolist()
    assert opened(qtbot, window, project, "results").scores.lines[-1][0] == "On validation rows"


def test_the_header_the_plot_by_hand_and_the_landscape_give_one_loss(qtbot, window):
    project, document = after(starting_project(1), 3), window.document
    table = project.data.table
    panels = [opened(qtbot, window, project, name) for name in ("loss", "by hand", "landscape")]

    def assert_all_say(weight):
        caught_up(qtbot, window)
        error = ((weight * table["area"] - table["price"]) ** 2).mean()
        assert header_of(window)["Training loss"] == loss_text(error)
        assert panels[1].error.text().startswith(f"Error {loss_text(error)} ")
        assert panels[2].land.loss == pytest.approx(error)
        return error

    assert panels[0].curves[0].values[-1] == pytest.approx(
        assert_all_say(*project.original_weights)
    )
    assert panels[0].plot.y_axis.title in ("MSE", "loss (MSE)")
    document.edit("Set", lambda p: p.with_weights_at(p.network.parameters, 0.5, original=True))
    assert_all_say(0.5)


def compare(qtbot, window, what):
    next(each for each in window.findChildren(QAction) if each.text() == f"&{what}").trigger()
    caught_up(qtbot, window)


def test_a_comparison_is_drawn_on_loss_and_landscape_and_leaves_the_run_alone(qtbot, window, loss):
    document = window.document
    before, steps = document.project, len(document.undo_stack.done)
    compare(qtbot, window, "Learning rates")
    compare(qtbot, window, "Methods")
    assert document.project is before and len(document.undo_stack.done) == steps
    overlays = document.attempts.overlays
    names = [run.name.rstrip(" .0123456789") for run in overlays]
    assert names == ["Gradient descent", "Momentum", "Adam", "L-BFGS"]
    assert {curve.run for curve in loss.curves} == {"this run", *(r.name for r in overlays)}
    landscape = window.workspace.panel("landscape")
    places = [before.network.index[key] for key in landscape.keys]
    paths = {
        each.colour: each.segments for each in landscape.area.layers if isinstance(each, Strokes)
    }
    for run in overlays:
        np.testing.assert_array_equal(paths[run.colour][0, 0], before.start[places])
        np.testing.assert_array_equal(paths[run.colour][-1, 1], run.project.weights[places])


def test_a_cancelled_comparison_changes_nothing(qtbot, window, loss):
    document = window.document
    document.edit("Change", lambda project: project.with_settings(epochs=10**9))
    before, timer = document.project, QTimer(window, interval=20)
    timer.timeout.connect(lambda: (box := QApplication.activeModalWidget()) and box.canceled.emit())
    timer.start()
    compare(qtbot, window, "Learning rates")
    timer.stop()
    assert document.project is before and not document.attempts.overlays


def test_gradients_by_layer_show_sigmoid_beside_relu(qtbot, window):
    project = example("rings").built([5] * 6, Activation.TANH).with_settings(epochs=5)
    loss = opened(qtbot, window, project, "loss")
    choose(window, "loss options", "Gradients by layer")
    caught_up(qtbot, window)
    assert loss.plot.y_axis.logMode and loss.flow.flows[0].gradients.shape == (1, 7)
    compare(qtbot, window, "Activations")
    assert loss.plot.x_axis.names == ("sigmoid", "tanh", "ReLU", "this run")
    first = loss.flow.flows[0].gradients[0, 0]
    hover(qtbot, loss.plot, (-0.44, np.log10(first)))
    assert loss.plot.readout.text().startswith(f"sigmoid, epoch 0\nlayer 1: {number(first)}\n")
    choose(window, "loss options", "Spread by layer")
    caught_up(qtbot, window)
    assert loss.plot.y_axis.title == "spread of values" and not loss.gradients.isChecked()
    choose(window, "loss options", "Loss")
    caught_up(qtbot, window)
    assert loss.plot.y_axis.title == "loss" and not loss.plot.x_axis.names
