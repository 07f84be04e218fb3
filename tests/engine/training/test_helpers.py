"""More threads change nothing but the time."""

import numpy as np
import pytest

from neuropad.engine.settings.declarations import Settings
from neuropad.engine.training import helpers
from neuropad.engine.training.initial_weights import starting_weights
from neuropad.engine.training.trainer import Trainer
from support.graphs import classes, task


@pytest.mark.parametrize(
    "chosen",
    [
        Settings("adam", 0.01, 100, decay=0.01, epochs=4, dropout=0.1),
        Settings("momentum", 0.01, 0, epochs=9),
    ],
)
@pytest.mark.parametrize(("hidden", "skip"), [((70, 33), False), ((21,), True), ((), False)])
@pytest.mark.parametrize("cuts", [0, 90])
def test_any_number_of_threads_gives_the_same_bits(chosen, hidden, skip, cuts, monkeypatch):
    network, _, rows = task(hidden, classes(11), count=700, inputs=45, skip=skip)
    network = network.remove(connections=network.connections[:cuts:7])
    network = network.tie(network.connections[::50])
    monkeypatch.setattr(helpers, "WORK_FOR_A_THREAD", 1)
    monkeypatch.setattr(helpers, "TRY_AGAIN", 2)
    found = []
    for cores in (1, 2, 3):
        monkeypatch.setattr(helpers, "cores", lambda count=cores: count)
        trainer = Trainer(network, starting_weights(network, chosen), chosen, rows, rows)
        while not trainer.run.stop:
            trainer.advance(1)
        found.append(np.append(trainer.weights, trainer.run.history.validation_loss))
    assert (found[0] == found[1]).all() and (found[0] == found[2]).all()
