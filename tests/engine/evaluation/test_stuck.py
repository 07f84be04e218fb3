import numpy as np
import pandas as pd
import pytest

import neuropad
from neuropad.engine.api.summaries import describe_training
from neuropad.engine.base.progress import silent
from neuropad.engine.evaluation.stuck import stuck_advice
from neuropad.engine.network.activation import Activation
from neuropad.engine.project.builtin import example
from neuropad.engine.project.train import trained


def test_the_four_rows_of_xor_are_learned_by_the_textbooks_network():
    project = trained(example("xor4"))
    predictor = project.predictor
    assert [len(layer) for layer in project.network.layers] == [2, 2, 1]
    assert predictor.decide(predictor.estimates(project.data.table)).tolist() == [0, 1, 1, 0]
    assert stuck_advice(project) == ""


def test_every_start_either_learns_xor_or_is_called_stuck():
    project, stuck = example("xor4"), 0
    for _ in range(10):
        done = trained(project := project.randomised())
        has_learned = done.run.history.training_loss[-1] < 0.1
        assert has_learned != ("Randomise" in stuck_advice(done))
        stuck += not has_learned
    assert 0 < stuck < 10


@pytest.mark.parametrize(
    ("name", "hidden", "activation", "settings", "advice"),
    [
        ("xor", [2], Activation.TANH, {}, "hidden neuron"),
        ("rings", [1], Activation.TANH, {}, "add hidden neurons"),
        ("xor4", [], None, {}, "add a hidden layer"),
        ("xor4", [3], Activation.LINEAR, {}, "tanh or ReLU"),
        ("xor4", [4], Activation.TANH, {"start": "zeros"}, "Starting weights"),
        ("xor", [6], Activation.TANH, {"decay": 1}, "Weight decay"),
        ("moons", [6], Activation.TANH, {"rate": 1e-7, "epochs": 200}, "learning rate"),
    ],
)
def test_the_advice_names_the_cause(name, hidden, activation, settings, advice):
    project = trained(example(name).with_settings(**settings).built(hidden, activation))
    assert advice in stuck_advice(project)
    assert advice in describe_training(project, silent).stopped


@pytest.mark.parametrize("rows", [12, 40, 300])
@pytest.mark.parametrize("seed", range(3))
def test_noise_is_not_mistaken_for_being_stuck(rows, seed):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(rows, 3)), columns=list("abc"))
    table["y"] = np.where(table["a"] + 2 * random.normal(size=rows) > 0, "yes", "no")
    assert stuck_advice(neuropad.train(table, target="y", hidden=[2]).project) == ""
