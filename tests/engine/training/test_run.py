"""The history, the run and the starting weights."""

from dataclasses import replace

import numpy as np
import pytest

from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import BIAS
from neuropad.engine.network.neuron import Kind
from neuropad.engine.settings.declarations import Settings
from neuropad.engine.training.history import CHECKPOINT_BYTES, MAX_MARKS
from neuropad.engine.training.initial_weights import starting_weights
from neuropad.engine.training.run import Run
from neuropad.engine.training.trainer import Trainer
from support.graphs import task

NETWORK, WEIGHTS, ROWS = task(count=8)


def after(epochs, method="adam", run=None, weights=WEIGHTS, **sets):
    trainer = Trainer(
        NETWORK, weights, Settings(method, 0.01, epochs=10**9), ROWS, run=run or Run(), **sets
    )
    trainer.advance(epochs)
    return trainer


def test_a_million_epochs_stay_a_few_thousand_points():
    history = after(1_000_001, "sgd").run.history
    assert len(history.epochs) < 3_500
    assert len(history.checkpoints) < 300
    assert history.epochs[:500].tolist() == list(range(500))
    assert history.checkpoint_epochs[:32].tolist() == list(range(32))
    assert history.epochs[-1] == history.checkpoint_epochs[-1] == 1_000_001
    assert np.diff(history.epochs).max() < 1_000_000 / 256


def test_checkpoints_of_a_large_network_are_bounded_in_bytes_at_any_pace():
    network, weights, rows = task((128, 128), count=4)
    whole, stepped = (Trainer(network, weights, Settings("adam", 1e-3), rows) for _ in range(2))
    whole.advance(301)
    for _ in range(43):
        stepped.advance(7)
        assert stepped.run.history.checkpoints.nbytes <= CHECKPOINT_BYTES
    kept = whole.run.history.checkpoint_epochs.tolist()
    assert kept == stepped.run.history.checkpoint_epochs.tolist()
    assert (kept[0], kept[-1], len(kept) > 10) == (0, 301, True)


def test_changes_are_marked_merged_and_kept_on_the_curve():
    assert Run().disturbed("Rate").history.marks == ()
    trainer = after(1001)
    run = trainer.run.disturbed("Rate").disturbed("Weight").disturbed("Weight")
    assert run.history.marks == ((1001, "Rate; Weight"),)
    assert run.moments is trainer.run.moments
    later = after(500, run=run, weights=trainer.weights).run.history
    assert 1001 in later.epochs
    assert 1003 not in later.epochs


def test_marks_are_bounded():
    trainer = after(1)
    for _ in range(MAX_MARKS + 5):
        trainer = after(1, run=trainer.run.disturbed("Weight"), weights=trainer.weights)
    assert len(trainer.run.history.marks) == MAX_MARKS


def test_a_disturbed_run_forgets_its_stop_and_its_lbfgs_steps():
    trainer = after(None, "lbfgs")
    run = trainer.run.disturbed("Rows")
    assert (trainer.run.stop is not None, run.stop, len(run.memory.moves)) == (True, None, 0)
    assert len(after(5, "lbfgs").run.memory.moves) == 5


def test_curves_stay_aligned_when_their_rows_come_and_go():
    first = after(3, test=ROWS)
    history = after(2, run=first.run, weights=first.weights, validation=ROWS).run.history
    assert (len(history.validation_loss), len(history.test_loss)) == (6, 0)


def test_rewiring_carries_moments_and_checkpoints():
    run, new = after(4).run, NETWORK.next_id
    network = (
        NETWORK.remove(connections=NETWORK.connections[:1]).add(Kind.HIDDEN).connect([(1, new)])
    )
    moved = run.rewired(network.origins(NETWORK))
    moved.check(len(network.parameters))
    for key, place in network.index.items():
        old = NETWORK.index.get(key)
        assert moved.moments.first[place] == (0 if old is None else run.moments.first[old])
        expected = 0 if old is None else run.history.checkpoints[:, old]
        assert (moved.history.checkpoints[:, place] == expected).all()
    Run().rewired(network.origins(NETWORK)).check(len(network.parameters))


def test_rescaling_converts_the_checkpoints():
    run = after(4).run
    assert (
        run.rescaled(lambda rows: 2 * rows).history.checkpoints == 2 * run.history.checkpoints
    ).all()


def test_training_resumes_from_a_checkpoint():
    whole = after(20, "sgd")
    run, weights = whole.run.disturbed("Later").at(5)
    assert (run.epoch, run.history.epochs[-1], run.history.marks) == (5, 5, ())
    again = after(15, "sgd", run, weights)
    assert (again.weights == whole.weights).all()
    assert (again.run.history.training_loss == whole.run.history.training_loss).all()


@pytest.mark.parametrize(
    ("method", "part", "name", "damage"),
    [
        ("adam", "history", "epochs", lambda old: old[::-1]),
        ("adam", "history", "training_loss", lambda old: old[:0]),
        ("adam", "history", "training_loss", lambda old: old * np.nan),
        ("adam", "history", "checkpoints", lambda old: old[:, 1:]),
        ("adam", "history", "checkpoint_epochs", lambda old: old + 1),
        ("adam", "moments", "first", lambda old: old[1:]),
        ("adam", "moments", "second", lambda old: -old),
        ("adam", "memory", "best_loss", lambda _: 1.0),
        ("adam", "memory", "lowest_epoch", lambda _: 2**70),
        ("lbfgs", "memory", "moves", lambda old: old[1:]),
        ("lbfgs", "memory", "curvatures", lambda old: old[:0]),
    ],
)
def test_a_damaged_run_fails_its_check(method, part, name, damage):
    run = after(12, method).run
    run.check(len(WEIGHTS))
    damaged = replace(getattr(run, part), **{name: damage(getattr(getattr(run, part), name))})
    with pytest.raises(ValueError, match=r"run|history"):
        replace(run, **{part: damaged}).check(len(WEIGHTS))


def test_a_starting_weight_depends_only_on_its_key_the_seed_and_the_draw():
    ranged = Settings(start="range", start_range=0.3)
    weights = starting_weights(NETWORK, ranged)
    rewired = replace(NETWORK, connections=NETWORK.connections[:0:-1])
    assert (starting_weights(rewired, ranged) == weights[rewired.origins(NETWORK)]).all()
    assert (weights != starting_weights(NETWORK, ranged, draw=1)).all()
    assert (weights != starting_weights(NETWORK, ranged.changed(seed=1))).all()
    assert 0.25 < abs(weights).max() <= 0.3
    assert not starting_weights(NETWORK, Settings(start="zeros")).any()


@pytest.mark.parametrize(("activation", "gain"), [(Activation.TANH, 1), (Activation.RELU, 2)])
def test_suited_weights_follow_the_activation_and_the_number_of_sources(activation, gain):
    network, weights, _ = task((100,), inputs=50, activation=activation)
    first_layer = weights[(network.ends[:, 0] != BIAS) & (network.ends[:, 0] <= 50)]
    assert first_layer.var() == pytest.approx(gain / 50, rel=0.05)
    assert abs(first_layer.mean()) < 0.01
