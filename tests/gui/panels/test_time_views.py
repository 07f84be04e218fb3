"""The loss curve, its timeline and pinned runs, and the loss landscape."""

from dataclasses import replace

import numpy as np
import pytest

from neuropad.engine.base.formatting import number
from neuropad.engine.network.graph import BIAS
from neuropad.engine.project.project import Project
from neuropad.gui.panels.loss.curves import outline
from support.plots import choose, drag, hover, pixel_of
from support.projects import after
from support.surfaces import case
from support.windows import caught_up, train


@pytest.fixture
def loss(qtbot, window):
    panel = window.workspace.reveal("loss")
    assert panel.plot.message.isVisible()
    train(qtbot, window, 30)
    caught_up(qtbot, window)
    return panel


def labels(plot):
    return [entry.label for entry in plot.legend.entries]


def assert_drawn(plot, epochs, heights):
    image = plot.graphics.viewport().grab().toImage()
    for place in list(zip(epochs, heights, strict=True))[3:-1:4]:
        assert image.pixelColor(pixel_of(plot, place)).redF() < 0.75, place


def test_the_curves_are_the_history_on_either_scale_or_as_accuracy(qtbot, window, loss):
    history, plot = window.document.project.run.history, loss.plot
    assert labels(plot) == ["training", "test"] and plot.y_axis.title == "loss"
    assert_drawn(plot, history.epochs, history.training_loss)
    hover(qtbot, plot, (12.2, 0.3))
    training, test = (number(each[12], 4) for each in (history.training_loss, history.test_loss))
    assert plot.readout.text() == f"Epoch 12\ntraining: {training}\ntest: {test}"
    choose(window, "loss options", "Log scale")
    caught_up(qtbot, window)
    assert_drawn(plot, history.epochs, np.log10(history.test_loss))
    assert plot.y_axis.tickStrings([-1.0], 1, 1) == ["0.1"]
    choose(window, "loss options", "Accuracy")
    caught_up(qtbot, window)
    assert plot.y_axis.title == "accuracy"
    assert_drawn(plot, history.epochs, history.test_accuracy)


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


def test_a_pinned_run_stays_beside_the_next_until_the_table_changes(qtbot, window, loss):
    first = window.document.project.run.history
    loss.pin.click()
    window.document.edit("Randomise", Project.randomised)
    train(qtbot, window, 5)
    caught_up(qtbot, window)
    assert labels(loss.plot)[2].startswith("2-5-3-1: ")
    assert_drawn(loss.plot, first.epochs, first.test_loss)
    window.document.open(case("two inputs"))
    caught_up(qtbot, window)
    assert labels(loss.plot) == ["training", "test"]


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


def test_pinned_runs_are_told_apart_and_give_their_scores(qtbot, window, loss):
    def pin_another(change):
        window.document.edit("Change", lambda project: change(project).randomised())
        train(qtbot, window, 2)
        caught_up(qtbot, window)
        loss.pin.click()
        caught_up(qtbot, window)
        return [each.split(": ")[0] for each in labels(loss.plot)[2:]]

    assert pin_another(lambda project: project) == ["2-5-3-1"]
    score = window.document.project.run.history.test_accuracy[-1]
    assert labels(loss.plot)[2] == f"2-5-3-1: {score:.1%} right" and not loss.pin.isVisible()
    assert pin_another(lambda project: project) == ["2-5-3-1", "2-5-3-1 (2)"]
    assert pin_another(lambda project: project.with_settings(rate=0.25))[2] == "2-5-3-1, Adam 0.25"
