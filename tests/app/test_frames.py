"""The tables that people really hand to the API."""

import numpy as np
import pandas as pd
import pytest

import neuropad
from neuropad.engine.api.tables import TableWarning

SIZE = np.linspace(-3, 3, 60)
PLAIN = pd.DataFrame({" Size ": SIZE, "wave": np.sin(5 * SIZE), "y": 2 * SIZE})


@pytest.fixture(scope="module")
def model():
    return neuropad.train(PLAIN, "y", hidden=[])


@pytest.mark.parametrize(
    "labels",
    [
        pd.Categorical(np.digitize(SIZE, [-1, 1]) * 10),
        pd.Categorical(np.where(SIZE > 0, 1.5, 0.5)),
        pd.Categorical(np.where(SIZE > 0, "1", "0")),
        pd.Categorical(SIZE > 0),
        pd.array(SIZE > 0, "boolean"),
        pd.array(SIZE > 0, "Int8"),
        (SIZE > 0).astype(object),
    ],
    ids=lambda labels: f"{labels.dtype} {labels[0]!r}",
)
def test_classes_come_back_as_they_were_given(labels):
    table = PLAIN.assign(y=labels).set_axis([7] * 60)
    model = neuropad.train(table, "y", hidden=[], decay=1e-4)
    assert model.project.predictor.classes
    assert (model.predict(table) == np.array(list(labels))).mean() > 0.9
    assert model.answers(table)["predicted y"].tolist() == model.predict(table).tolist()
    assert model.answers(table[:0]).empty


def test_columns_are_found_as_they_are_in_a_file(model):
    renamed = PLAIN.set_axis(["SIZE", "Wave ", "y"], axis=1)
    assert model.predict(renamed) == pytest.approx(2 * SIZE)
    for name in (" Size ", "size"):
        assert neuropad.train(PLAIN, name, hidden=[]).project.predictor.targets == (" Size ",)


def test_a_column_called_0_can_have_any_role():
    table = PLAIN.assign(**{" Size ": SIZE + 4}).set_axis(range(3), axis=1)
    for role in ("row_weights", "ignore"):
        assert neuropad.train(table, 2, hidden=[], **{role: 0}).project.predictor.columns == ("1",)


@pytest.mark.parametrize(
    "rows",
    [
        {"size": 2, "wave": 0},
        [{"size": 2, "wave": 0}],
        {"size": [2], "wave": [0]},
        pd.Series({"size": 2, "wave": 0}),
    ],
)
def test_one_row_in_any_usual_form(model, rows):
    assert model.predict(rows) == pytest.approx([4])


def test_what_is_no_table_or_no_name_is_refused(model):
    for wrong in (None, 3, np.zeros((2, 2, 2))):
        with pytest.raises(neuropad.NeuropadError, match="is not a table"):
            model.predict(wrong)
    with pytest.raises(neuropad.NeuropadError, match="by its name"):
        neuropad.train(PLAIN, PLAIN["y"])


def test_text_among_numbers_is_not_passed_over(model):
    with pytest.warns(TableWarning, match="“wave” has cells with no readable number.*: “tbc”.$"):
        model.predict({"size": [1, 2, 3], "wave": ["0.5", "tbc", "n/a"]})
