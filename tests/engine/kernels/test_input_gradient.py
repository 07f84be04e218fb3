"""A first layer's gradient is the same from the table's rows as from the lanes."""

import numpy as np
import pytest

from neuropad.engine.kernels import plan
from neuropad.engine.settings.declarations import Settings
from neuropad.engine.training.trainer import Trainer
from support.graphs import task


def steps(inputs, hidden, batch, muted=False):
    network, weights, rows = task((hidden,), count=610, inputs=inputs)
    network = network.change([network.inputs[-1].id], muted=muted)
    trainer = Trainer(network, weights, Settings("sgd", 0.01, batch, epochs=1), rows)
    trainer.advance(1)
    return trainer.weights - weights, plan.plan_of(network).wiring.blocks["reads_rows"].any()


@pytest.mark.parametrize("muted", [False, True])
@pytest.mark.parametrize(("inputs", "hidden", "batch"), [(64, 8, 32), (45, 21, 50), (99, 13, 300)])
def test_both_ways_take_the_same_steps(inputs, hidden, batch, muted, monkeypatch):
    found, reads_rows = steps(inputs, hidden, batch, muted)
    monkeypatch.setattr(plan, "LAYER", 1000)
    expected, _ = steps(inputs, hidden, batch, muted)
    assert reads_rows != muted  # the table does not know that an input is muted
    np.testing.assert_allclose(found, expected, atol=1e-4 * np.abs(expected).max())
