"""Why training stops, what it keeps, and that it can always go on."""

import numpy as np
import pytest

from neuropad.engine.base.errors import TrainingError
from neuropad.engine.kernels import evaluate
from neuropad.engine.kernels.encoded_rows import EncodedRows
from neuropad.engine.network.activation import Activation
from neuropad.engine.settings.declarations import Settings
from neuropad.engine.training.history import CURVE_DIGITS, is_kept
from neuropad.engine.training.initial_weights import starting_weights
from neuropad.engine.training.run import Reason, Run
from neuropad.engine.training.trainer import Trainer
from support.graphs import classes, rows_for, task

LINE = EncodedRows(np.array([[1.0], [2], [3]]), np.array([[2.0], [4], [6]]), np.ones(3))


def stopped(*arguments, **more):
    trainer = Trainer(*arguments, **more)
    trainer.advance()
    trainer.run.check(len(trainer.weights))
    return trainer


@pytest.mark.parametrize("method", ["adam", "lbfgs"])
def test_a_limit_is_exact_and_going_on_gives_as_many_again(method):
    network, weights, rows = task()
    settings = Settings(method, 0.01, 8, epochs=15)
    trainer = stopped(network, weights, settings, rows)
    assert (trainer.epoch, trainer.run.stop.reason) == (15, Reason.EPOCH_LIMIT)
    assert "15 epochs" in trainer.run.stop.message
    trainer.advance()
    assert trainer.epoch == 30
    assert (
        trainer.weights == stopped(network, weights, settings.changed(epochs=30), rows).weights
    ).all()


def test_no_epochs_only_measures():
    network, weights, rows = task((24, 20))
    trainer = stopped(network, weights, Settings("adam", 0.01, epochs=0), rows)
    assert trainer.run.history.epochs.tolist() == [0]
    assert (trainer.weights == weights).all()
    trainer.advance(epochs=1)
    assert trainer.epoch == 1


@pytest.mark.parametrize("method", ["sgd", "momentum", "adam", "lbfgs"])
def test_after_converging_a_step_is_one_more_epoch_on_the_same_curve(method):
    network, weights, _ = task((), inputs=1)
    settings = Settings(method, 0.05)
    done = stopped(network, weights, settings, LINE)
    assert done.run.stop.reason is Reason.CONVERGED
    np.testing.assert_allclose(done.weights, [2, 0], atol=1e-3)
    stepped = Trainer(network, done.weights, settings, LINE, run=done.run)
    stepped.advance(epochs=1)
    assert stepped.epoch == done.epoch + 1
    kept = len(done.run.history.epochs) - 1
    assert (stepped.run.history.training_loss[:kept] == done.run.history.training_loss[:kept]).all()


def test_lbfgs_that_cannot_improve_says_so_before_its_limit():
    network, _, _ = task((), inputs=1)
    stop = stopped(network, np.array([2.0, 0]), Settings("lbfgs", epochs=50), LINE).run.stop
    assert stop.reason is Reason.CONVERGED


def test_the_plateau_of_xor_is_not_taken_for_convergence():
    network, _, _ = task((4,), classes(1), inputs=2, activation=Activation.SIGMOID)
    corners = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]])
    xor = EncodedRows(corners, np.array([[0.0], [1], [1], [0]]), np.ones(4))
    for seed in range(5):
        settings = Settings("sgd", 0.5, seed=seed)
        trainer = stopped(network, starting_weights(network, settings), settings, xor)
        assert trainer.run.history.training_accuracy[-1] == 1


def test_a_large_unscaled_target_is_fitted_to_its_spread_not_its_size():
    network, weights, _ = task((), inputs=1)
    raised = EncodedRows(LINE.inputs, LINE.targets + 1e5, LINE.weights)
    found = stopped(network, weights, Settings("sgd", 0.05, scaling=False), raised).weights
    np.testing.assert_allclose(found, [2, 1e5], atol=0.01)


@pytest.mark.parametrize("method", ["adam", "lbfgs"])
def test_the_best_weights_on_validation_rows_are_kept(method):
    network, weights, rows = task((20,), count=30)
    checks, settings = rows_for(network, 100, seed=1), Settings(method, 0.02, 8, patience=9)
    trainer = stopped(network, weights, settings, rows, checks)
    stop, curve = trainer.run.stop, trainer.run.history.validation_loss
    assert (stop.reason, stop.best_epoch) == (Reason.EARLY_STOPPING, trainer.epoch - 9)
    assert f"epoch {stop.best_epoch}" in stop.message
    assert evaluate.loss(network, trainer.weights, checks, settings) == pytest.approx(curve.min())
    history = trainer.run.history
    assert "Early stopping" in stop.message and history.kept_epoch == curve.argmin()
    kept = evaluate.loss(network, trainer.weights, rows, settings)
    assert history.present("training_loss") == pytest.approx(kept)
    unstopped = stopped(network, weights, settings.changed(epochs=trainer.epoch), rows, checks)
    for name in ("training_loss", "validation_loss"):
        np.testing.assert_allclose(getattr(history, name), getattr(unstopped.run.history, name))
    assert (history.checkpoints[-1] == unstopped.weights).all()

    best, epoch = trainer.weights, trainer.epoch
    trainer.advance(epochs=1)
    assert (trainer.epoch, trainer.run.stop) == (epoch + 1, None)
    assert (trainer.weights != best).any()
    assert trainer.run.history.kept_epoch is None
    assert trainer.run.history.marks == ((epoch, f"Back to epoch {stop.best_epoch}"),)

    assert stopped(network, weights, settings.changed(epochs=200), rows, checks).epoch == 200


def test_a_best_epoch_that_the_history_skipped_or_averaged_gets_a_true_point():
    network, weights, rows = task((20,), count=1_100)
    checks, settings = rows_for(network, 100, seed=1), Settings("adam", 0.02, 64, patience=7)
    fresh = Trainer(network, weights, settings, rows, run=Run(4_000))
    fresh.advance(epochs=0)
    trainer = stopped(network, weights, settings, rows, checks, run=fresh.run)
    history, best = trainer.run.history, trainer.run.stop.best_epoch
    assert history.kept_epoch == best and not is_kept(best, CURVE_DIGITS)
    for name, each in (("training_loss", rows), ("validation_loss", checks)):
        true = evaluate.loss(network, trainer.weights, each, settings)
        assert history.present(name) == pytest.approx(true)
    assert (history.checkpoints[history.checkpoint_epochs == best] == trainer.weights).all()


@pytest.mark.parametrize(("method", "batch"), [("adam", 8), ("sgd", 1)])
def test_cooling_goes_on_from_the_first_stop_at_a_share_of_the_rate(method, batch):
    network, weights, rows = task((8,), count=200)
    checks, settings = rows_for(network, 100, seed=1), Settings(method, 0.05, batch, patience=9)
    hot = stopped(network, weights, settings, rows, checks)
    cooled = Trainer(network, weights, settings.changed(cooling=0.1), rows, checks)
    cooled.advance(epochs=hot.epoch)
    assert cooled.run.stop is None

    slower = Trainer(network, cooled.weights, settings.changed(rate=0.005), rows, run=cooled.run)
    for each in (cooled, slower):
        each.advance(epochs=3)
    assert cooled.weights == pytest.approx(slower.weights)
    cooled.advance()
    assert cooled.run.stop.reason is Reason.EARLY_STOPPING


def test_a_run_never_ends_on_a_jump_in_its_loss():
    network, _, _ = task((2,), classes(1), inputs=2)
    bits = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]])
    xor, gone_back = EncodedRows(bits, np.array([[0.0], [1], [1], [0]]), np.ones(4)), 0
    for seed in range(20):
        settings = Settings("adam", 0.5, 2, decay=2.5e-4, loss="cross_entropy", seed=seed)
        trainer = stopped(network, starting_weights(network, settings), settings, xor)
        ending = trainer.run.history.present("training_loss")
        assert ending == pytest.approx(evaluate.loss(network, trainer.weights, xor, settings))
        assert ending < trainer.run.history.training_loss.min() + 0.15
        gone_back += "before the loss jumped" in trainer.run.stop.message
    assert gone_back


@pytest.mark.parametrize("epochs", [None, 1, 1000])
@pytest.mark.parametrize(("method", "rate"), [("sgd", 10), ("momentum", 10), ("sgd", 1e6)])
def test_a_diverging_run_stops_with_finite_weights_and_can_be_rescued(method, rate, epochs):
    network, weights, _ = task((), inputs=1)
    trainer = stopped(network, weights, Settings(method, rate, epochs=epochs), LINE, test=LINE)
    stop = trainer.run.stop
    assert stop.reason is Reason.DIVERGED
    assert "diverged" in stop.message
    assert "smaller rate" in stop.message
    assert np.isfinite(trainer.weights).all()
    calmer = stopped(network, trainer.weights, Settings(method, 0.05), LINE, run=trainer.run)
    np.testing.assert_allclose(calmer.weights, [2, 0], atol=1e-2)


def test_slow_divergence_is_not_called_convergence():
    network, weights, _ = task((), inputs=1)
    hessian = 2 * np.array([[14 / 3, 2], [2, 1]])
    edge = 2 / np.linalg.eigvalsh(hessian).max()
    stop = stopped(network, weights, Settings("sgd", edge * 1.001), LINE).run.stop
    assert stop.reason is Reason.DIVERGED


@pytest.mark.parametrize("hidden", [(4, 4), (24, 20)])
def test_overflow_inside_an_epoch_keeps_the_weights_before_it(hidden):
    network, weights, rows = task(hidden, count=2_000, activation=Activation.RELU)
    trainer = stopped(network, weights, Settings("momentum", 1e6, 4), rows)
    assert (trainer.epoch, trainer.run.stop.reason) == (0, Reason.DIVERGED)
    assert (trainer.weights == weights).all()


@pytest.mark.parametrize("method", ["sgd", "lbfgs"])
def test_weights_too_large_to_start_from_are_explained(method):
    network, weights, rows = task(activation=Activation.LINEAR)
    trainer = stopped(network, weights * 1e200, Settings(method, 0.1), rows)
    assert "smaller weights" in trainer.run.stop.message
    assert (trainer.weights == weights * 1e200).all()


def test_rows_that_count_for_nothing_are_refused():
    network, weights, rows = task()
    with pytest.raises(TrainingError, match="no rows that count"):
        Trainer(network, weights, Settings("lbfgs"), rows.take(np.zeros(0, int)))
