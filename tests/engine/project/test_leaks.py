"""A network that has learned noise by heart must never score well on its test rows."""

import numpy as np
import pandas as pd
import pytest

import neuropad
from neuropad.engine.cells.columns import Role
from neuropad.engine.cells.convert import tidy
from neuropad.engine.data.roles import suggest_columns
from neuropad.engine.editing.column_roles import with_role


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    noise = pd.DataFrame(random.normal(size=(300, 10))).add_prefix("x")
    return tidy(noise.assign(note=1.0, y=random.choice(["a", "b"], 300)))


@pytest.fixture(scope="module")
def model(table):
    return neuropad.train(table, "y", hidden=[24], decay=0, seed=3)


def roles(project, *changes):
    for name, role in changes:
        project = project.with_columns(with_role(project, name, role))
    return project


def reopened(project, table):
    table = tidy(table.reset_index(drop=True))
    return project.with_table(table, suggest_columns(table, ["y"]), "again.csv")


def assert_honest(project):
    data = project.data
    if len(data.test_rows):
        rows = data.table.iloc[data.test_rows]
        assert (neuropad.Model(project).predict(rows) == rows["y"]).mean() < 0.75
    again = project.randomised()
    assert len(again.data.test_rows) or again.network.frozen


AWAY_AND_BACK = (("y", Role.IGNORED), ("y", Role.TARGET))
WAYS = {
    "another seed": lambda p, t: p.with_settings(seed=1),
    "the target left out, then another split": lambda p, t: roles(p, *AWAY_AND_BACK).with_settings(
        holdout=0.5
    ),
    "a row deleted, and the target left out": lambda p, t: roles(
        p.with_data(p.data.without_rows(np.array([0]))), *AWAY_AND_BACK
    ),
    "frozen, randomised and another seed": lambda p, t: (
        p.with_network(p.network.freeze(p.network.parameters)).randomised().with_settings(seed=1)
    ),
    "an unused column revised": lambda p, t: reopened(p, t.assign(note=2.0)[::-1]),
    "filtered, then whole again": lambda p, t: reopened(reopened(p, t[:30]), t[::-1]),
    "an input rounded": lambda p, t: reopened(p, t.round({"x0": 3})[::-1]),
}


@pytest.mark.parametrize("way", WAYS)
def test_rows_learned_by_heart_never_become_test_rows(model, table, way):
    assert model.scores()["training"]["accuracy"] > 0.99
    assert_honest(WAYS[way](model.project, table))


def test_imported_weights_are_not_tested_on_rows_that_they_may_have_seen(model, table, tmp_path):
    model.export(tmp_path / "m.json")
    assert_honest(reopened(neuropad.load(tmp_path / "m.json").project, table))
    other = neuropad.train(table, "y", hidden=[24], epochs=0)
    assert_honest(other.with_weights(tmp_path / "m.json").project)


def test_a_table_that_has_grown_keeps_its_run_and_its_test_rows(model, table):
    more = reopened(model.project, pd.concat([table, table[:100].assign(x0=7.0)]))
    assert more.run.epoch == model.project.run.epoch
    assert (more.data.is_test[:300] == model.project.data.is_test).all()
    assert more.data.is_test[300:].all()
