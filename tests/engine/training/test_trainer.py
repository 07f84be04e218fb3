"""Each method's steps, and that they do not depend on how the work is cut up."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple, replace
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from sklearn.linear_model import Lasso

from neuropad.engine.kernels import evaluate
from neuropad.engine.kernels.encoded_rows import EncodedRows
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import BIAS
from neuropad.engine.network.neuron import Kind
from neuropad.engine.settings.declarations import Settings
from neuropad.engine.training.initial_weights import starting_weights
from neuropad.engine.training.run import Reason
from neuropad.engine.training.trainer import Trainer
from support.graphs import classes, networks, numbers, plain_gradient, rows_for, task

DESCENTS = ["sgd", "momentum", "adam"]
METHODS = [*DESCENTS, "lbfgs"]
SMALL, LARGE = (5,), (24, 20)  # hidden sizes that train in float64 and in float32


def trained(*arguments, **more):
    trainer = Trainer(*arguments, **more)
    trainer.advance()
    trainer.run.check(len(trainer.weights))
    return trainer


def assert_same(one, other):
    assert (one.weights == other.weights).all()
    assert one.run.stop == other.run.stop
    for part in ("history", "moments", "memory"):
        np.testing.assert_equal(*(astuple(getattr(each.run, part)) for each in (one, other)))


def plain_descent(network, weights, rows, settings):
    """The textbook updates, on rows in their own order."""
    live = np.array([{s, t} - {BIAS} <= network.live for s, t in network.parameters])
    decayed = live & (settings.decay_biases | (network.ends[:, 0] != BIAS))
    first = second = steps = 0
    size = settings.batch or len(rows)
    for start in list(range(0, len(rows), size)) * settings.epochs:
        batch = rows.take(np.arange(start, min(start + size, len(rows))))
        gradient = plain_gradient(network, weights, batch, settings.loss)
        pull = decayed * (2 * (settings.decay or 0) * weights + settings.l1 * np.sign(weights))
        if settings.reduction == "mean":
            step = gradient / (len(batch) * rows.weights.mean()) + pull
        else:
            step = gradient / (1 if settings.reduction == "sum" else 2) + pull * len(batch) / len(
                rows
            )
        if settings.optimizer == "momentum":
            step = first = settings.momentum * first + step
        elif settings.optimizer == "adam":
            steps += 1
            first, second = 0.9 * first + 0.1 * step, 0.999 * second + 0.001 * step**2
            step = first / (1 - 0.9**steps) / (np.sqrt(second / (1 - 0.999**steps)) + 1e-8)
        weights = weights - settings.rate * step
    return weights


@pytest.mark.parametrize("batch", [1, 7, 0])
@pytest.mark.parametrize("method", DESCENTS)
@settings(max_examples=8)
@given(data=st.data())
def test_updates_agree_with_a_plain_implementation(method, batch, data):
    outputs, ending, loss = data.draw(
        st.sampled_from(
            [
                (numbers(2, "y"), Activation.LINEAR, "squared"),
                (classes(1), Activation.SIGMOID, "cross_entropy"),
                (classes(4), Activation.SOFTMAX, "cross_entropy"),
            ]
        )
    )
    network = data.draw(networks(outputs, ending).filter(lambda each: each.parameters))
    rows = rows_for(network, 6 if batch == 1 else 19, weighted=True)
    hyperparameters = Settings(
        method, 0.002, batch, epochs=2, loss=loss, shuffle=False, scaling=False
    ).changed(
        decay=data.draw(st.sampled_from([0, 0.1])),
        l1=data.draw(st.sampled_from([0, 0.1])),
        decay_biases=data.draw(st.booleans()),
        reduction=data.draw(st.sampled_from(["mean", "sum", "half_sum"])),
    )
    weights = starting_weights(network, hyperparameters)
    found = trained(network, weights, hyperparameters, rows).weights
    np.testing.assert_allclose(
        found, plain_descent(network, weights, rows, hyperparameters), atol=1e-10
    )


@pytest.mark.parametrize(("hidden", "tolerance"), [((9, 6), 1e-12), ((21, 22), 2e-6)])
@pytest.mark.parametrize("activation", [Activation.TANH, Activation.SINE])
def test_batches_of_many_packs_agree_too_in_both_precisions(hidden, tolerance, activation):
    network, weights, rows = task(hidden, classes(3), count=301, activation=activation)
    settings = Settings("momentum", 0.1, 290, epochs=1, loss="cross_entropy", shuffle=False)
    expected = plain_descent(network, weights, rows, settings)
    found = trained(network, weights, settings, rows).weights
    np.testing.assert_allclose(found, expected, atol=tolerance, rtol=0)


@pytest.mark.parametrize("reduction", ["mean", "half_sum"])
@pytest.mark.parametrize(("method", "decay"), [("sgd", 0), ("sgd", 0.01), ("adam", 0)])
@pytest.mark.parametrize("hidden", [(8, 7), (13, 18, 2)])
def test_single_rows_agree_too_on_broad_layers_with_gaps(hidden, method, decay, reduction):
    network, _, _ = task(hidden, classes(3), inputs=11, skip=True)
    network = network.remove(connections=network.connections[20::97])
    settings = Settings(method, 0.02, 1, epochs=2, loss="cross_entropy", shuffle=False)
    settings = settings.changed(decay=decay, reduction=reduction)
    weights, rows = starting_weights(network, settings), rows_for(network, 3, weighted=True)
    found = trained(network, weights, settings, rows).weights
    np.testing.assert_allclose(found, plain_descent(network, weights, rows, settings), atol=1e-10)


def test_each_epoch_visits_every_row_once_in_an_order_of_its_own():
    network, weights, rows = task(count=3)
    settings = Settings("sgd", 0.1, 1, epochs=1, loss="squared")
    trainer, seen = Trainer(network, weights, settings, rows), []
    for _ in range(40):
        before = trainer.weights
        trainer.advance()
        (order,) = (
            each
            for each in permutations(range(3))
            if np.allclose(
                plain_descent(network, before, rows.take(np.array(each)), settings),
                trainer.weights,
                rtol=0,
                atol=1e-13,
            )
        )
        seen.append(order)
    assert len(set(seen)) == 6


def test_shuffling_a_long_table_loses_no_row():
    network, weights, rows = task(count=3_001)
    still = trained(network, weights, Settings("sgd", 0, 70, epochs=2), rows)
    exact = evaluate.loss(network, weights, rows, Settings())
    np.testing.assert_allclose(still.run.history.training_loss, exact, rtol=1e-12)


def test_lbfgs_steps_along_the_bfgs_direction():
    network, weights, rows = task()
    settings = Settings("lbfgs", decay=0.001)
    trainer, points = Trainer(network, weights, settings, rows), [weights]
    for _ in range(40):
        trainer.advance(epochs=1)
        points.append(trainer.weights)
    slopes = np.array([evaluate.trace(network, each, rows, settings).gradient for each in points])
    moves, turns, unit = np.diff(points, axis=0), np.diff(slopes, axis=0), np.eye(len(weights))
    for k in range(1, len(moves)):
        inverse = unit * (moves[k - 1] @ turns[k - 1]) / (turns[k - 1] @ turns[k - 1])
        for s, y in zip(moves[:k][-30:], turns[:k][-30:], strict=True):
            shear = unit - np.outer(s, y) / (s @ y)
            inverse = shear @ inverse @ shear.T + np.outer(s, s) / (s @ y)
        direction = -inverse @ slopes[k]
        np.testing.assert_allclose(
            moves[k] / np.linalg.norm(moves[k]), direction / np.linalg.norm(direction), atol=1e-9
        )
        assert slopes[k + 1] @ moves[k] >= 0.9 * slopes[k] @ moves[k]  # Wolfe's second condition


@pytest.mark.parametrize("hidden", [(), (2,)])
def test_lbfgs_finds_the_minimum_that_scipy_finds(hidden):
    network, weights, rows = task(hidden, classes(3), count=200)
    settings = Settings("lbfgs", decay=0.01, decay_biases=True)

    def objective(trial):
        found = evaluate.trace(network, trial, rows, settings)
        return found.objective, found.gradient

    best = minimize(objective, weights, jac=True, method="L-BFGS-B", tol=1e-14)
    trainer = trained(network, weights, settings, rows)
    assert trainer.run.stop.reason is Reason.CONVERGED
    assert objective(trainer.weights)[0] == pytest.approx(best.fun, rel=1e-6)


def test_lbfgs_with_l1_decay_is_the_lasso():
    network, weights, rows = task((), inputs=12, count=100)
    found = trained(network, weights, Settings("lbfgs", l1=0.1), rows).weights
    lasso = Lasso(alpha=0.05, tol=1e-14).fit(rows.inputs, rows.targets[:, 0])
    np.testing.assert_allclose(found, [*lasso.coef_, lasso.intercept_], atol=1e-8)
    assert 0 < (found == 0).sum() == (lasso.coef_ == 0).sum() < 12


@pytest.mark.parametrize("hidden", [SMALL, LARGE])
@pytest.mark.parametrize(
    ("method", "batch", "decay"), [*((each, 8, 0.01) for each in METHODS), ("sgd", 1, 0)]
)
def test_frozen_stray_and_muted_weights_keep_every_digit(method, batch, decay, hidden):
    network, _, rows = task(hidden)
    stray, muted = network.next_id, network.hidden[0].id
    network = network.add(Kind.HIDDEN, Activation.TANH).connect([(1, stray)])
    frozen = {(2, network.hidden[1].id), (BIAS, network.outputs[0].id)}
    network = network.change([muted], muted=True).freeze(frozen)
    settings = Settings(
        method, 0.01, batch, decay=decay, l1=decay / 10, decay_biases=True, epochs=5
    )
    weights = starting_weights(network, settings)
    still = trained(network, weights, settings, rows).weights == weights
    expected = [key in frozen or bool({stray, muted} & set(key)) for key in network.parameters]
    assert still.tolist() == expected


def test_a_weight_frozen_in_mid_run_does_not_coast():
    network, weights, rows = task()
    settings = Settings("momentum", 0.05, 8, epochs=3)
    first = trained(network, weights, settings, rows)
    frozen = network.freeze(network.parameters[:1])
    second = trained(frozen, first.weights, settings, rows, run=first.run.disturbed("Freeze"))
    assert second.run.history.training_loss[-1] == pytest.approx(
        evaluate.loss(network, second.weights, rows, settings), rel=1e-12
    )


@pytest.mark.parametrize("epochs", [700, None])
@pytest.mark.parametrize(
    ("method", "hidden", "batch", "count"),
    [
        ("sgd", SMALL, 1, 30),
        ("momentum", SMALL, 0, 300),
        ("adam", SMALL, 64, 1100),
        ("adam", LARGE, 16, 40),
        ("lbfgs", (12,), 0, 300),
    ],
)
def test_any_slicing_and_any_resuming_give_the_same_bits(method, hidden, batch, count, epochs):
    network, weights, rows = task(hidden, classes(3), count)
    sets = rows, rows_for(network, 280, seed=1), rows_for(network, 20, seed=2)
    settings = Settings(method, 0.02, batch, decay=1e-5, epochs=epochs, patience=15, cooling=0.1)
    whole = trained(network, weights, settings, *sets)

    random, sliced = np.random.default_rng(0), Trainer(network, weights, settings, *sets)
    while not sliced.run.stop:
        before = sliced.epoch
        match random.integers(4):
            case 0:
                sliced.advance(seconds=0)  # a few hundred rows at most
            case 1:
                sliced.advance(seconds=1e-4)
            case 2:
                sliced.advance(epochs=7)
                assert sliced.epoch == before + 7 or sliced.run.stop
            case 3:
                sliced = Trainer(network, sliced.weights, settings, *sets, sliced.run)
        assert sliced.epoch == max(sliced.run.history.epochs, default=0)
    assert_same(sliced, whole)


def test_a_slice_can_end_in_the_middle_of_an_epoch():
    network, weights, rows = task(count=5_000)
    trainer = Trainer(network, weights, Settings("adam", 0.01, 32), rows)
    trainer.advance(epochs=0)
    for _ in range(20):
        trainer.advance(seconds=0)
    assert trainer.epoch == 0
    assert (trainer.weights == weights).all()


def test_the_seed_decides_the_shuffles_and_threads_do_not():
    network, weights, rows = task(LARGE, count=500)
    hyperparameters = [Settings("adam", 0.01, 16, epochs=30, seed=seed) for seed in (1, 1, 1, 2)]
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(lambda each: trained(network, weights, each, rows), hyperparameters))
    assert_same(runs[0], runs[1])
    assert_same(runs[0], runs[2])
    assert (runs[0].weights != runs[3].weights).any()


@pytest.mark.parametrize("method", METHODS)
def test_test_rows_change_nothing_even_if_they_overflow(method):
    network, weights, rows = task(LARGE, activation=Activation.RELU)
    settings = Settings(method, 0.01, 12, epochs=20)
    wild = replace(rows, inputs=rows.inputs * 1e300)
    with_test = trained(network, weights, settings, rows, test=wild)
    assert (with_test.weights == trained(network, weights, settings, rows).weights).all()


@pytest.mark.parametrize("outputs", [numbers(2, "y"), classes(1), classes(3)])
@pytest.mark.parametrize(("method", "batch"), [("sgd", 1), ("adam", 8), ("lbfgs", 0)])
def test_the_curves_are_those_of_the_checkpoints(method, batch, outputs):
    network, weights, rows = task(outputs=outputs)
    checks, tests = rows_for(network, 21, 1, weighted=True), rows_for(network, 50, 2)
    settings = Settings(method, 0.02, batch, decay=0.01, epochs=12)
    trainer = trained(network, weights, settings, rows, checks, tests)
    history = trainer.run.history
    assert history.epochs.tolist() == history.checkpoint_epochs.tolist() == list(range(13))
    assert (history.checkpoints[[0, -1]] == [weights, trainer.weights]).all()
    losses = history.training_loss, history.validation_loss, history.test_loss
    for curve, each in zip(losses, (rows, checks, tests), strict=True):
        expected = evaluate.shown_losses(network, history.checkpoints, each, settings)
        np.testing.assert_allclose(curve, expected, rtol=1e-12)

    def accuracy(point, each):
        given = evaluate.outputs(network, point, each.inputs)
        if len(outputs) == 1:
            return ((given > 0.5) == each.targets).mean()
        return (given.argmax(axis=1) == each.targets.argmax(axis=1)).mean()

    for curve, each in ((history.training_accuracy, rows), (history.test_accuracy, tests)):
        expected = [accuracy(point, each) for point in history.checkpoints]
        assert curve.tolist() == (expected if outputs[0].is_flag else [])


def test_float32_scores_as_float64_does():
    network, weights, rows = task(LARGE, count=2_000)
    settings = Settings("adam", 0.003, 32, epochs=30)
    single, double = (
        trained(network, weights, settings.changed(scaling=scaled), rows).weights
        for scaled in (True, False)
    )
    assert (single == single.astype(np.float32)).all()
    assert (double != double.astype(np.float32)).any()
    scores = evaluate.losses(network, np.array([single, double]), rows, settings)
    assert scores[0] == pytest.approx(scores[1], rel=1e-4)


def test_threshold_neurons_learn_by_their_stand_in_slope():
    network, weights, _ = task((), classes(1), inputs=2)
    network = network.change([network.outputs[0].id], activation=Activation.THRESHOLD)
    corners = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]])
    both = EncodedRows(corners, corners.prod(axis=1, keepdims=True), np.ones(4))
    learned = trained(network, weights, Settings("sgd", 0.5, 1), both).weights
    assert (evaluate.outputs(network, learned, corners) == both.targets).all()
