"""Dropout is training with some hidden neurons muted and the rest scaled up."""

import numpy as np
import pytest

import neuropad
from neuropad.engine.base.errors import SettingError
from neuropad.engine.kernels import evaluate
from neuropad.engine.settings.declarations import Settings
from neuropad.engine.training.dropout import sitting_out
from neuropad.engine.training.trainer import Trainer
from neuropad.resources import FOLDER
from support.graphs import plain_gradient, task

IRIS = FOLDER / "data" / "iris.csv"


@pytest.mark.parametrize("batch", [1, 8, 0])
def test_each_step_is_that_of_the_network_without_those_that_sit_out(batch):
    network, weights, rows = task(hidden=(6, 5), count=16)
    chosen = Settings("sgd", 0.1, batch, epochs=3, dropout=0.4, shuffle=False, seed=5)
    trainer = Trainer(network, weights, chosen, rows)
    trainer.advance()
    size, hidden = batch or len(rows), [neuron.id for neuron in network.hidden]
    for epoch in range(3):
        for first in range(0, len(rows), size):
            kept = np.ones(network.next_id)
            kept[hidden] = ~sitting_out(network, chosen, epoch, first) / 0.6
            factors, some = kept[network.ends[:, 0]], rows.take(np.arange(first, first + size))
            gradient = factors * plain_gradient(network, weights * factors, some, "squared")
            weights = weights - 0.1 * gradient / size
    np.testing.assert_allclose(trainer.weights, weights, rtol=1e-9)
    whole = evaluate.loss(network, weights, rows, chosen)
    assert trainer.run.history.training_loss[-1] == pytest.approx(whole)


def test_the_share_is_right_and_the_seed_decides_who():
    network = task(hidden=(500,))[0]
    one, again, other = (sitting_out(network, Settings(dropout=0.2, seed=s), 3) for s in (0, 0, 1))
    assert 0.15 < one.mean() < 0.25
    assert (one == again).all() and (one != other).any()


def test_dropout_chooses_a_method_that_can_use_it():
    model = neuropad.train(IRIS, "species", dropout=0.2)
    assert model.project.run.hyperparameters.optimizer == "adam"
    assert model.scores()["score"] > 0.85
    with pytest.raises(SettingError, match="cannot use dropout"):
        neuropad.train(IRIS, "species", dropout=0.2, optimizer="lbfgs")
