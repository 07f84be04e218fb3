"""Published figures and other programs' results, reproduced through the public API."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression

import neuropad
from neuropad.engine.kernels import evaluate
from neuropad.engine.kernels.encoded_rows import EncodedRows
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import BIAS
from neuropad.engine.network.layered import layered
from neuropad.engine.project.train import examples
from neuropad.engine.settings.declarations import Settings
from neuropad.engine.training.trainer import Trainer
from support.graphs import classes, numbers

NNET = json.loads(Path(__file__).with_name("nnet_fits.json").read_text())
NIST = {  # the certified slopes, then the intercept
    "norris": [1.00211681802045, -0.262323073774029],
    "longley": [
        *(15.0618722713733, -0.0358191792925910, -2.02022980381683, -1.03322686717359),
        *(-0.0511041056535807, 1829.15146461355, -3482258.63459582),
    ],
}


def mazur(epochs):
    """Matt Mazur's "A Step by Step Backpropagation Example"."""
    drawing = neuropad.Drawing()
    inputs = [drawing.input(name) for name in ("i1", "i2")]
    hidden = [drawing.hidden("sigmoid", bias=0.35, frozen=True) for _ in range(2)]
    outputs = [drawing.output(o, activation="sigmoid", bias=0.6, frozen=True) for o in ("o1", "o2")]
    weights = iter([0.15, 0.20, 0.25, 0.30, 0.40, 0.45, 0.50, 0.55])
    for sources, targets in ((inputs, hidden), (hidden, outputs)):
        for target in targets:
            for source in sources:
                drawing.connect(source, target, next(weights))
    row = pd.DataFrame({"i1": [0.05], "i2": [0.10], "o1": [0.01], "o2": [0.99]})
    plain = {"scaling": False, "reduction": "half_sum", "decay": 0, "holdout": 0}
    return neuropad.train(row, network=drawing, optimizer="sgd", rate=0.5, epochs=epochs, **plain)


def test_mazurs_pass_forward_and_back():
    project = mazur(0).project
    row = examples(project, np.array([0]))
    found = evaluate.trace(project.network, project.weights, row, project.run.hyperparameters)
    np.testing.assert_allclose(found.values[0, -2:], [0.75136507, 0.772928465], atol=1e-8, rtol=0)
    assert found.loss == pytest.approx(0.298371109, abs=1e-8)
    assert found.gradient[4] == pytest.approx(0.082167041, abs=1e-8)


def test_mazurs_step():
    model = mazur(1)
    published = [0.149780716, 0.19956143, 0.24975114, 0.29950229]
    published += [0.35891648, 0.408666186, 0.511301270, 0.561370121, 0.35, 0.35, 0.6, 0.6]
    np.testing.assert_allclose(model.weights["weight"], published, atol=1e-8, rtol=0)
    assert model.history["training loss"][1] == pytest.approx(0.291027773694, abs=1e-11)
    assert mazur(10_000).history["training loss"][10_000] == pytest.approx(3.51018778e-5, rel=1e-8)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("name", "digits"), [("norris", 9), ("longley", 6)])
def test_nist_regressions(name, digits, seed):
    path = Path(__file__).parent / "nist" / f"{name}.csv"
    model = neuropad.train(path, "y", hidden=[], optimizer="lbfgs", decay=0, holdout=0, seed=seed)
    np.testing.assert_allclose(model.weights["original units"], NIST[name], rtol=10.0**-digits)


@pytest.mark.parametrize("kind", NNET["fits"])
def test_nnets_weights_give_its_predictions_and_objective_and_are_a_minimum(kind):
    fit = NNET["fits"][kind]
    rows = EncodedRows(*map(np.array, (NNET["inputs"], fit["targets"], NNET["row_weights"])))
    count = rows.targets.shape[1]
    outputs = numbers(count, "y") if kind == "linout" else classes(count)
    network = layered(numbers(3), [2], outputs, Activation.SIGMOID, fit["skip"])
    inputs, hidden = ([n.id for n in part] for part in (network.inputs, network.hidden))
    keys = [(source, each) for each in hidden for source in (BIAS, *inputs)]
    keys += [(s, n.id) for n in network.outputs for s in (BIAS, *hidden, *inputs * fit["skip"])]
    weights = np.array([fit["weights"][keys.index(key)] for key in network.parameters])
    settings = Settings("lbfgs", decay=0.05, decay_biases=True, reduction="sum")

    found = evaluate.outputs(network, weights, rows.inputs)
    np.testing.assert_allclose(found, fit["predictions"], rtol=1e-12)
    objective = evaluate.trace(network, weights, rows, settings).objective
    assert objective == pytest.approx(fit["objective"], rel=1e-12)
    trainer = Trainer(network, weights, settings, rows)
    trainer.advance()
    np.testing.assert_allclose(trainer.weights, weights, atol=1e-5)


def made_up_table():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(200, 4)), columns=["a", "b", "u", "v"])
    return table.assign(u=table.u + 3 * table.a, v=50 * table.v - 20 * table.b)


def test_several_targets_with_row_weights_are_weighted_least_squares():
    table = made_up_table().assign(count=np.arange(200) % 5 + 0.5)
    model = neuropad.train(table, ["u", "v"], row_weights="count", hidden=[], decay=0, holdout=0)
    peer = LinearRegression().fit(table[["a", "b"]], table[["u", "v"]], table["count"])
    np.testing.assert_allclose(model.predict(table), peer.predict(table[["a", "b"]]), atol=1e-8)


def test_balanced_classes_are_scikit_learns():
    table = made_up_table()
    table = table[["a", "b"]].assign(
        y=np.select([table.u > 4, table.u > 2], ["high", "mid"], "low")
    )
    model = neuropad.train(table, "y", hidden=[], balance=True, decay=0, holdout=0)
    peer = LogisticRegression(C=np.inf, class_weight="balanced", tol=1e-12, max_iter=1000)
    expected = peer.fit(table[["a", "b"]], table["y"]).predict_proba(table[["a", "b"]])
    np.testing.assert_allclose(model.probabilities(table), expected, atol=1e-5)


@pytest.mark.parametrize("method", ["momentum", "adam", "lbfgs"])
def test_a_run_saved_halfway_ends_with_the_same_bits(method, tmp_path):
    given = {"hidden": [24, 20], "optimizer": method, "rate": 0.01, "batch": 16, "decay": 1e-4}
    neuropad.train(made_up_table(), "u", epochs=40, **given).save(tmp_path / "half.neuropad")
    resumed = neuropad.train(tmp_path / "half.neuropad")
    whole = neuropad.train(made_up_table(), "u", epochs=80, **given)
    assert resumed.weights.equals(whole.weights)
    assert resumed.history.equals(whole.history)


def test_the_two_spirals_are_solved_in_nine_seeds_of_ten():
    step = np.arange(97)
    angle, radius = step * np.pi / 16, 6.5 * (104 - step) / 104
    arm = pd.DataFrame({"x": radius * np.sin(angle), "y": radius * np.cos(angle)})
    table = pd.concat([arm.assign(arm="a"), (-arm).assign(arm="b")], ignore_index=True)
    method = {"optimizer": "adam", "rate": 0.01, "batch": 0, "decay": 0}
    models = [
        neuropad.train(
            table, "arm", hidden=[16, 16], activation="tanh", holdout=0, seed=s, **method
        )
        for s in range(10)
    ]
    assert sum((model.predict(table) == table["arm"]).all() for model in models) >= 9
