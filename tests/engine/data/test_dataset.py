from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from neuropad.engine.base.errors import TableError
from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.cells.convert import tidy
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.split import SplitRule
from neuropad.engine.project.builtin import example
from neuropad.engine.settings.declarations import Settings

X = Column("x", ColumnKind.NUMBER)
Y = Column("y", ColumnKind.NUMBER, Role.TARGET)


def dataset(cells, columns, rule=None, **settings):
    return Dataset.of(tidy(pd.DataFrame(cells)), columns, Settings(**settings), rule=rule)


def test_the_split_is_stratified_and_follows_the_seed():
    iris = example("iris").data
    assert np.bincount(iris.labels[iris.test_rows]).tolist() == [10, 10, 10]
    again, other = (Dataset.of(iris.table, iris.columns, Settings(seed=s)) for s in (0, 1))
    assert (again.is_test == iris.is_test).all()
    assert (other.is_test != iris.is_test).any()


def test_copies_of_a_row_stay_on_one_side_unless_most_rows_are_copies():
    x = np.concatenate([np.arange(200), np.arange(100)])
    data = dataset({"x": x, "y": x}, [X, Y])
    assert set(x[data.test_rows]).isdisjoint(x[data.training_rows])
    assert len(data.test_rows) in (59, 60)
    counts = dataset({"x": x % 3, "y": x % 3}, [X, Y])
    assert set(x[counts.test_rows] % 3) == set(x[counts.training_rows] % 3)


def test_a_time_split_tests_on_the_latest_dates():
    days = pd.date_range("2024-01-01", periods=30)[::-1]
    data = dataset(
        {"day": days, "y": range(30)},
        [Column("day", ColumnKind.DATE), Y],
        SplitRule("time", time="day"),
    )
    assert data.test_rows.tolist() == list(range(6))


def test_a_tiny_table_keeps_every_row_unless_asked():
    cells = {"x": [1, 2, 3, 4], "y": [2, 4, 6, 8]}
    assert len(dataset(cells, [X, Y]).test_rows) == 0
    assert len(dataset(cells, [X, Y], holdout=0.5).test_rows) == 2


def test_test_rows_have_no_say_in_the_encoding():
    penguins = example("penguins").data
    row = int(penguins.test_rows[0])
    tampered = penguins.with_cells(row, {"body_mass_g": 1e9, "island": "Atlantis"})
    assert tampered.encoding == penguins.encoding
    changed = penguins.with_cells(int(penguins.training_rows[0]), {"body_mass_g": 1e9})
    assert changed.encoding != penguins.encoding


def test_gaps_take_the_training_mean_and_rows_with_no_target_are_skipped():
    data = dataset({"x": [1, None, 3, 100], "y": [1, 2, 3, None]}, [X, Y])
    assert data.training_rows.tolist() == [0, 1, 2]
    assert data.encoding.values(data.table, data.encoding.inputs)[:, 0].tolist() == [1, 2, 3, 100]


def test_rare_categories_share_a_feature_and_unseen_ones_have_none():
    cells = {"c": ["a"] * 600 + ["b"] * 398 + ["p", "q"], "y": range(1000)}
    encoding = dataset(cells, [Column("c", ColumnKind.CATEGORY), Y], holdout=0).encoding
    assert [feature.label for feature in encoding.inputs] == ["c = a", "c = b", "c = (rare)"]
    rows = tidy(pd.DataFrame({"c": ["B", "q", "never"]}))
    assert encoding.values(rows, encoding.inputs).tolist() == [[0, 1, 0], [0, 0, 1], [0, 0, 0]]


def test_a_plain_date_offers_the_parts_that_vary():
    cells = {"day": pd.to_datetime(["2024-03-04", "2024-04-07"]), "y": [1, 2]}
    data = dataset(cells, [Column("day", ColumnKind.DATE, plain=True), Y])
    assert [feature.detail for feature in data.encoding.inputs] == ["month", "day", "weekday"]
    assert data.encoding.values(data.table, data.encoding.inputs).tolist() == [[3, 4, 0], [4, 7, 6]]


def test_rows_keep_their_side_when_others_come_and_go():
    data = example("rings").data
    changed = data.with_rows(data.table[:50]).without_rows(np.array([0, 1]))
    assert (changed.is_test[:358] == data.is_test[2:]).all()


@pytest.mark.parametrize(
    ("cells", "columns", "cause"),
    [
        ({"x": [1e200, 1], "y": [1, 2]}, [X, Y], "too large"),
        ({"x": [-1, 1], "y": [1, 2]}, [replace(X, role=Role.WEIGHT), Y], "negative"),
        ({"x": [1, 2], "y": [1, 2]}, [X, Y, Column("y²", ColumnKind.FORMULA)], "give it away"),
        ({"y": range(300)}, [replace(Y, kind=ColumnKind.CATEGORY)], "limit for classes"),
    ],
)
def test_unusable_choices_name_their_cause(cells, columns, cause):
    with pytest.raises(TableError, match=cause):
        dataset(cells, columns)
