"""A model stays as it was trained, whatever its caller does next."""

import copy
import io
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.neural_network import MLPRegressor

import neuropad
from support.projects import assert_same

CELLS = np.random.default_rng(0).normal(size=(80, 3))


def wrapping(cells):
    return pd.DataFrame(cells, columns=["a", "b", "y"], copy=False)


def from_mlp(table):
    mlp = MLPRegressor(solver="lbfgs", tol=1, random_state=0).fit(CELLS[:, :2], CELLS[:, 2])
    return neuropad.from_sklearn(mlp, table, "y")


@pytest.mark.parametrize(
    "make",
    [
        lambda table, cells: neuropad.train(table, "y", epochs=3),
        lambda table, cells: neuropad.train(cells[:, :2], cells[:, 2], epochs=3),
        lambda table, cells: from_mlp(table),
    ],
    ids=["frame", "arrays", "scikit-learn"],
)
@pytest.mark.parametrize("is_read", [False, True])
def test_changing_the_table_afterwards_changes_no_model(make, is_read, tmp_path):
    cells = CELLS.copy()
    table = wrapping(cells)
    if is_read:
        table = neuropad.read_table(table)
        cells = table["a"].to_numpy().base.T
    model = make(table, cells if not is_read else CELLS.copy())
    before = copy.deepcopy(model)
    cells *= 100
    table["extra"] = 1
    table["b"] *= 1000
    table.sort_values("y", inplace=True)
    assert model.scores() == before.scores()
    model.save(tmp_path / "m.neuropad")
    assert_same(neuropad.load(tmp_path / "m.neuropad").project, before.project)


def test_changing_what_a_model_hands_out_changes_no_model():
    table = wrapping(CELLS).assign(y=CELLS[:, 2] > 0)
    model = neuropad.train(table, "y", epochs=3)
    before = copy.deepcopy(model)
    for frame in (model.weights, model.history, model.probabilities(table), model.answers(table)):
        for part in (frame.index, frame.columns, *(cells for _, cells in frame.items())):
            array = np.asarray(part)
            while isinstance(array.base, np.ndarray):
                array = array.base
            if array.flags.writeable and array.dtype.kind in "bif":
                array[...] = 0
    model.predict(table)[:] = False
    assert_same(model.project, before.project)
    assert model.answers(table).equals(before.answers(table))


def test_a_project_that_would_not_open_again_replaces_no_file(tmp_path):
    model, path = neuropad.train(wrapping(CELLS), "y", epochs=1), tmp_path / "m.neuropad"
    model.save(path)
    good = path.read_bytes()
    model.project.data.table["extra"] = 1
    for place in (path, file := io.BytesIO()):
        with pytest.raises(neuropad.NeuropadError, match="Nothing was saved"):
            model.save(place)
    assert (path.read_bytes(), file.getvalue()) == (good, b"")
    assert list(tmp_path.iterdir()) == [path]


def test_models_and_errors_come_back_from_a_pickle():
    table = neuropad.read_table(wrapping(CELLS))
    with pytest.raises(neuropad.DivergedError) as caught:
        neuropad.train(table, "y", hidden=[], optimizer="sgd", rate=1000)
    error, same_table = pickle.loads(pickle.dumps((caught.value, table)))
    assert (type(error), str(error)) == (neuropad.DivergedError, str(caught.value))
    assert_same(error.model.project, caught.value.model.project)
    assert same_table.as_read == table.as_read
