"""`train(X, y)` and `predict(X)`, as in scikit-learn."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.sparse import csr_array

import neuropad

X = np.random.default_rng(0).uniform(-1, 1, (90, 3))
LINE = X @ [1, -2, 3]
NAMED = pd.DataFrame(X, columns=["a", "b", "c"], index=np.arange(90)[::-1])


@pytest.mark.parametrize(
    "rows", [X, X.tolist(), csr_array(X), NAMED, pl.DataFrame(X)], ids=lambda x: type(x).__module__
)
@pytest.mark.parametrize(
    "values",
    [LINE, list(LINE), LINE[:, None], pd.Series(LINE, name="a"), pl.Series("out", LINE)],
    ids=lambda y: type(y).__module__,
)
def test_rows_and_values_are_matched_by_place(rows, values):
    model = neuropad.train(rows, values, hidden=[], decay=0)
    assert model.predict(rows) == pytest.approx(LINE, abs=1e-4)
    assert model.predict(X[:2]) == pytest.approx(LINE[:2], abs=1e-4)


@pytest.mark.parametrize("classes", [[0, 1, 2], [1, 2, 3], [-1, 1], ["a", "b"], [False, True]])
def test_labels_are_classes(classes):
    labels = np.array(classes)[X[:, : len(classes)].argmax(axis=1)]
    for given in (labels, labels.tolist()):
        model = neuropad.train(NAMED, given, hidden=[])
        assert (model.predict(NAMED) == labels).mean() > 0.9
        assert list(model.probabilities(X).columns) == classes


def test_several_columns_of_values_are_several_targets():
    both = np.column_stack([LINE, -LINE])
    assert neuropad.train(X, both, hidden=[], decay=0).predict(X) == pytest.approx(both, abs=1e-4)


def test_labels_that_could_be_the_numbers_of_columns_are_labels():
    rows, labels = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]
    assert neuropad.train(rows, labels, hidden=[], decay=0).predict(rows).tolist() == labels
    assert neuropad.train(np.eye(2), [0, 1], hidden=[]).predict(np.eye(2)).tolist() == [0, 1]


@pytest.mark.parametrize("rows", [2, 90])
@pytest.mark.parametrize("names", [["b", "c"], np.array(["b", "c"]), NAMED.columns[1:]], ids=type)
def test_names_stay_names(rows, names):
    assert neuropad.train(NAMED[:rows], names, epochs=1).project.predictor.targets == ("b", "c")


def test_a_column_of_the_table_given_as_values_is_no_input():
    predictor = neuropad.train(NAMED, NAMED["b"], epochs=1).project.predictor
    assert (predictor.targets, predictor.columns) == (("b",), ("a", "c"))
    assert list(NAMED) == ["a", "b", "c"]


def test_one_array_may_hold_its_target():
    whole = np.column_stack([LINE, X])
    model = neuropad.train(whole, 0, hidden=[], decay=0)
    assert model.predict(whole).tolist() == model.predict(X).tolist()


def test_shapes_that_do_not_fit_are_refused():
    with pytest.raises(neuropad.NeuropadError, match="90 rows, but the target has 89 values"):
        neuropad.train(X, LINE[1:])
    model = neuropad.train(X, LINE, epochs=1)
    for width in (2, 4):
        with pytest.raises(neuropad.NeuropadError, match=f"{width} columns.*trained on 3"):
            model.predict(np.zeros((1, width)))
