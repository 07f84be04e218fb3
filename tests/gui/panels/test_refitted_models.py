"""A model that went on to learn from its test rows, and a checked one, in the window."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import neuropad
from neuropad.engine.evaluation.checking import present_check
from neuropad.engine.project.refit import refitted
from neuropad.gui.panels.results.time_plot import _without_thin_ends
from support.customers import customers
from support.projects import after
from support.shops import shops
from support.windows import caught_up, opened, overlay_latest


@pytest.fixture(scope="module")
def models():
    """As with a search's winner, the refit has other neurons and a longer run."""
    settings = {"hidden": [2], "time": "day", "epochs": 5}
    tested = neuropad.train(shops("sales"), "sales", **settings).project.tested
    return tested, refitted(tested, learn=lambda whole, _: after(whole.built([3, 2]), 9))


def test_each_of_the_two_networks_keeps_its_own_layout(models):
    tested, both = models
    assert both.positions == both.built([3, 2]).positions
    assert both.tested.positions == tested.positions


def test_the_curves_and_the_timeline_are_those_of_the_test(qtbot, window, models):
    tested, both = models
    loss = opened(qtbot, window, both, "loss")
    assert [curve.rows for curve in loss.curves][:2] == ["training", "test"]
    assert loss.epoch.text() == "Epoch 5"
    window.workspace.reveal("landscape")
    for place in range(loss.timeline.maximum()):
        loss.timeline.setValue(place)
        caught_up(qtbot, window)
        kept = tested.run.history.checkpoints[place]
        np.testing.assert_array_equal(window.document.project.weights, kept)
    loss.timeline.setValue(loss.timeline.maximum())
    assert window.document.project is both
    overlay_latest(window)
    caught_up(qtbot, window)
    assert [curve.rows for curve in loss.curves] == ["training", "test"]
    assert neuropad.Model(both).history.equals(neuropad.Model(tested).history)


def test_overlaying_an_attempt_takes_no_room_that_results_needs(qtbot, window, models):
    window.resize(1280, 720)
    results = opened(qtbot, window, models[1], "results")
    height = results.height()
    overlay_latest(window)
    caught_up(qtbot, window)
    assert results.height() == height
    canvas = window.workspace.reveal("network")
    caught_up(qtbot, window)
    assert canvas.height() < height


def test_the_check_in_results_follows_the_cut_off(qtbot, window, tmp_path):
    old, new = customers(600), customers(400, 1)
    pd.concat([old, new]).to_csv(path := tmp_path / "all.csv", index=False)
    model = neuropad.train(old, "left", hidden=[], epochs=20).reloaded(path)
    assert present_check(model.project) is model.project.provenance.check
    results = opened(qtbot, window, model.project, "results")
    window.document.edit("Cut-off", lambda project: replace(project, cutoff=0.05))
    caught_up(qtbot, window)
    accuracy = (model.with_cutoff(0.05).predict(new) == new["left"]).mean()
    assert results.verdict.text().startswith(f"On 400 new rows, accuracy is {accuracy:.1%}")


def test_a_period_that_has_only_begun_is_not_a_point_of_its_own():
    years = np.repeat([0, 1, 2, 3, 4], [2, 12, 12, 11, 1])
    assert np.bincount(_without_thin_ends(years)).tolist() == [14, 12, 12]
    assert _without_thin_ends(np.arange(5)).tolist() == [0, 1, 2, 3, 4]
