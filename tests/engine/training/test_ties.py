"""Tied parameters hold one weight and learn together, by every method."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import neuropad
from neuropad.engine.kernels import evaluate
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import BIAS
from neuropad.engine.project.train import trained
from neuropad.engine.settings.declarations import Settings
from neuropad.engine.training.initial_weights import starting_weights
from neuropad.engine.training.trainer import Trainer
from support.graphs import networks, numbers, rows_for, task

SMOOTH = [Activation.TANH, Activation.SINE, Activation.LINEAR]


def tied_at_random(network, ties=4):
    count = len(network.parameters)
    return network.tied_by(np.random.default_rng(count).integers(0, max(count // 2, ties), count))


@settings(max_examples=20)
@given(networks(numbers(2, "y"), Activation.LINEAR, SMOOTH), st.sampled_from([1, 0]), st.booleans())
def test_a_tie_moves_by_the_finite_difference_of_moving_it_whole(network, batch, by_column):
    network, rate = tied_at_random(network), 0.01
    chosen = Settings("sgd", rate, batch, decay=0.1, epochs=1, loss="squared")
    chosen = chosen.changed(column_decay=0.2 * by_column)
    rows, weights = rows_for(network, 1 if batch else 37), starting_weights(network, chosen)
    nudges = 1e-7 * np.equal.outer(network.leaders, network.leaders)
    above, below = (
        evaluate.losses(network, trials, rows, chosen) + evaluate.penalty(network, trials, chosen)
        for trials in (weights + nudges, weights - nudges)
    )
    slopes, close = (above - below) / 2e-7, {"rtol": 1e-4, "atol": 1e-5}
    found = evaluate.trace(network, weights, rows, chosen).gradient
    np.testing.assert_allclose(found, slopes, **close)
    trainer = Trainer(network, weights, chosen, rows)
    trainer.advance()
    np.testing.assert_allclose((weights - trainer.weights) / rate, slopes, **close)


@pytest.mark.parametrize("hidden", [(5,), (24, 20)])
@pytest.mark.parametrize(
    ("method", "batch"), [("sgd", 1), ("momentum", 7), ("adam", 0), ("lbfgs", 0)]
)
def test_every_method_keeps_ties_and_learns(method, batch, hidden):
    network, _, rows = task(hidden=hidden)
    network = tied_at_random(network)
    chosen = Settings(method, 0.01, batch, epochs=30)
    weights = starting_weights(network, chosen)
    trainer = Trainer(network, weights, chosen, rows)
    trainer.advance()
    assert (trainer.weights == trainer.weights[network.leaders]).all()
    before, after = (evaluate.loss(network, w, rows, chosen) for w in (weights, trainer.weights))
    assert after < 0.9 * before


def test_lbfgs_finds_the_least_squares_of_a_shared_weight():
    network, _, rows = task(hidden=(), inputs=2)
    network = network.tie(network.connections)
    trainer = Trainer(network, np.zeros(3), Settings("lbfgs"), rows)
    trainer.advance()
    slope, bias = np.polyfit(rows.inputs.sum(axis=1), rows.targets[:, 0], 1)
    np.testing.assert_allclose(trainer.weights, [slope, slope, bias], rtol=1e-7)


def test_ties_merge_shrink_and_freeze_whole():
    network = task(hidden=(2,))[0]
    a, b, c, d = network.connections[:4]
    network = network.tie([a, b]).tie([c, d]).freeze([a])
    assert set(network.frozen) == {a, b}
    merged = network.tie([b, c])
    assert [set(tie) for tie in merged.ties] == [{a, b, c, d}] == [set(merged.frozen)]
    assert [set(tie) for tie in merged.untie([a]).ties] == [{b, c, d}]
    assert [set(tie) for tie in network.remove(connections=[a]).ties] == [{c, d}]


@pytest.fixture
def project():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal([5, -300, 0], [1, 80, 0.01], (60, 3)), columns=[*"abc"])
    table["y"] = table["a"] + table["b"] / 80
    plain = neuropad.train(table, "y", hidden=[2], epochs=3).project
    h1, h2 = (neuron.id for neuron in plain.network.hidden)
    network = plain.network.tie([(1, h1), (2, h2)]).tie([(BIAS, h1), (BIAS, h2)])
    return trained(plain.with_network(network).with_settings(epochs=6))


def agrees(project):
    leaders = project.network.leaders
    np.testing.assert_allclose(project.original_weights, project.original_weights[leaders])
    return len(project.network.ties) == 2 and (project.weights == project.weights[leaders]).all()


def test_a_tie_is_one_weight_in_the_tables_units_too_and_survives_rescaling(project):
    table = project.data.table
    assert agrees(project)
    for rescaled in (
        project.with_settings(scaling=False),
        project.with_data(project.data.with_cells(project.data.training_rows[:9], {"b": -90.0})),
    ):
        assert rescaled.scaling != project.scaling and agrees(rescaled)
        before, after = (neuropad.Model(each).predict(table) for each in (project, rescaled))
        np.testing.assert_allclose(after, before)


def test_setting_one_of_a_tie_sets_them_all(project):
    first, second = project.network.ties[0]
    changed = project.with_weights({second: 0.25}, original=True)
    assert agrees(changed)
    assert changed.original_weights[project.network.index[first]] == pytest.approx(0.25)


@pytest.mark.parametrize("suffix", [".neuropad", ".json"])
def test_ties_survive_saving_and_exporting(project, tmp_path, suffix):
    model, path = neuropad.Model(project), tmp_path / f"tied{suffix}"
    model.save(path) if suffix == ".neuropad" else model.export(path)
    back = neuropad.load(path).project
    assert agrees(back)
    assert set(map(frozenset, back.network.ties)) == set(map(frozenset, project.network.ties))
