"""Models and weights coming back in: from JSON, CSV, NPZ and scikit-learn."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler

from neuropad.engine.api.model import Model
from neuropad.engine.base.errors import FileError, NetworkError
from neuropad.engine.export import export
from neuropad.engine.export.json_file import open_model
from neuropad.engine.importing.scikit import from_sklearn
from neuropad.engine.importing.weights import with_weights_from
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.keys import Keys
from neuropad.engine.project.builtin import example, example_table
from neuropad.engine.storage.validation import check_project
from support import awkward
from support.projects import after, estimates

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
SUFFIXES = [".json", ".csv", ".npz"]


@pytest.fixture(scope="module")
def iris():
    return after(example("iris"), 20)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_weights_come_back_into_the_drawn_network(suffix, seed, tmp_path):
    project, rows = awkward.case(seed)
    export(project, tmp_path / f"w{suffix}")
    loaded = with_weights_from(project.randomised(), tmp_path / f"w{suffix}")
    np.testing.assert_allclose(estimates(loaded, rows), estimates(project, rows), 1e-9, 1e-9)


@pytest.mark.parametrize("suffix", [".json", ".npz"])
def test_weights_mean_the_same_under_another_scaling(suffix, iris, tmp_path):
    export(iris, tmp_path / f"w{suffix}")
    loaded = with_weights_from(iris.with_settings(seed=5), tmp_path / f"w{suffix}")
    assert loaded.scaling != iris.scaling
    np.testing.assert_allclose(estimates(loaded), estimates(iris), atol=1e-9)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_weights_fit_a_network_that_was_drawn_again(suffix, iris, tmp_path):
    old = iris.network
    neurons = tuple(replace(neuron, id=neuron.id + 2) for neuron in old.neurons)
    pairs = Keys.of((source + 2, target + 2) for source, target in reversed(old.connections))
    again = iris.reset().with_network(replace(old, neurons=neurons, connections=pairs, next_id=99))
    export(iris, tmp_path / f"w{suffix}")
    loaded = with_weights_from(again, tmp_path / f"w{suffix}")
    np.testing.assert_allclose(estimates(loaded), estimates(iris), atol=1e-9)


@pytest.mark.parametrize("edited", ["weight", "original units"])
def test_a_table_edited_in_a_spreadsheet(edited, iris, tmp_path):
    path = tmp_path / "w.csv"
    export(iris, path)
    table = pd.read_csv(path)
    table.loc[0, edited] = 1.25
    table.to_csv(path, sep=";", decimal=",", index=False, float_format="%.12g")
    assert Model(with_weights_from(iris, path)).weights[edited][0] == pytest.approx(1.25)
    with pytest.raises(FileError, match="disagree"):
        with_weights_from(iris.randomised(), path)
    table[["from", "to", edited]].to_csv(path, index=False)
    assert Model(with_weights_from(iris.reset(), path)).weights[edited][0] == pytest.approx(1.25)


def test_matrices_changed_in_numpy(iris, tmp_path):
    export(iris, tmp_path / "w.npz")
    arrays = dict(np.load(tmp_path / "w.npz"))
    arrays["layers.0.weight"][1, 0] = 7
    np.savez(tmp_path / "w.npz", **arrays)
    loaded, network = with_weights_from(iris, tmp_path / "w.npz"), iris.network
    assert loaded.weights[network.index[network.inputs[0].id, network.hidden[1].id]] == 7


def test_weights_of_another_network_are_refused(iris, tmp_path):
    export(iris, tmp_path / "w.json")
    others = {
        "has no neuron": example("xor"),
        "file has no weight for": iris.built([4], Activation.TANH, skip=True),
        "is ReLU, not tanh": iris.built([4], Activation.RELU),
        "it has no “sepal": iris.with_network(
            iris.network.remove([], iris.network.connections[:1])
        ),
    }
    for words, other in others.items():
        with pytest.raises(FileError, match=words):
            with_weights_from(other, tmp_path / "w.json")


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("content", [b"", b"a,b\n1,2\n", b"PK\x03\x04", b"[1]"])
def test_other_files_are_refused(suffix, content, iris, tmp_path):
    (tmp_path / f"w{suffix}").write_bytes(content)
    with pytest.raises(FileError):
        with_weights_from(iris, tmp_path / f"w{suffix}")


def test_the_json_opens_as_the_same_network_with_no_rows(iris, tmp_path):
    export(iris, tmp_path / "m.json")
    opened = open_model(tmp_path / "m.json")
    assert opened.data.table.empty
    assert (opened.network.neurons, opened.positions) == (iris.network.neurons, iris.positions)
    np.testing.assert_allclose(estimates(opened, iris.data.table), estimates(iris), atol=1e-14)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda m: m.update(version=99), "newer Neuropad"),
        (lambda m: m.pop("inputs"), "inputs"),
        (lambda m: m.update(inputs=[], neurons=[]), "damaged"),
        (lambda m: m["inputs"][0].update(scale=0), "scale"),
        (lambda m: m["inputs"][0].update(id=10**12), "out of range"),
        (lambda m: m["inputs"][0].update(column="other"), "fit no column"),
        (lambda m: m["neurons"][0]["weights"].update(nobody=1), "nobody"),
        (lambda m: m["neurons"][0]["weights"].update({m["neurons"][0]["name"]: 1}), "loop"),
        (lambda m: m["neurons"][0].update(bias=float("nan")), "damaged"),
    ],
)
def test_a_damaged_json_is_refused(damage, words, iris, tmp_path):
    export(iris, path := tmp_path / "m.json")
    damage(model := json.loads(path.read_text()))
    path.write_text(json.dumps(model))
    with pytest.raises(FileError, match=words):
        open_model(path)


SCALERS = [None, StandardScaler(), StandardScaler(with_mean=False), MinMaxScaler((-1, 2))]
SCALERS += [RobustScaler(), MaxAbsScaler()]


@pytest.mark.parametrize("with_table", [False, True])
@pytest.mark.parametrize("variant", range(len(SCALERS)))
def test_a_scikit_learn_classifier_gives_the_same_answers(variant, with_table):
    table = example_table("iris")[: 100 if variant % 2 else None]
    rows, target = table.iloc[:, :4], table.columns[-1]
    activation = ["relu", "tanh", "logistic", "identity"][variant % 4]
    fitted = MLPClassifier([(5, 3), (4,), ()][variant % 3], activation, max_iter=9, random_state=0)
    fitted = make_pipeline(SCALERS[variant], fitted) if SCALERS[variant] else fitted
    fitted.fit(rows, table[target])
    project = from_sklearn(fitted, table if with_table else None, target)
    check_project(project)
    np.testing.assert_allclose(estimates(project, rows), fitted.predict_proba(rows), atol=1e-9)
    assert Model(project).predict(rows).tolist() == fitted.predict(rows).tolist()
    assert len(project.data.training_rows) == with_table * len(table)


def test_a_scikit_learn_regressor_of_two_targets_fitted_on_arrays():
    x = example_table("iris").iloc[:, :4].to_numpy()
    fitted = MLPRegressor(hidden_layer_sizes=(3,), max_iter=9, random_state=0)
    fitted.fit(x[:, :2], 100 * x[:, 2:])
    rows = pd.DataFrame(x[:, :2], columns=["column 1", "column 2"])
    found = Model(from_sklearn(fitted)).answers(rows)
    np.testing.assert_allclose(found.iloc[:, :2], fitted.predict(x[:, :2]), atol=1e-9)


def test_what_scikit_learn_has_that_neuropad_lacks_is_refused():
    x, y = np.eye(4), [0, 1, 0, 1]
    refused = {
        "call its fit": MLPClassifier(),
        "PCA cannot": make_pipeline(PCA(2), MLPClassifier(max_iter=1)).fit(x, y),
        "several labels": MLPClassifier(max_iter=1).fit(x, x),
    }
    for words, estimator in refused.items():
        with pytest.raises(NetworkError, match=words):
            from_sklearn(estimator)
