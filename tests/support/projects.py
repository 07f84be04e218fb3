"""Small projects for tests."""

from dataclasses import asdict

import numpy as np

from neuropad.engine.cells.convert import tidy
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.roles import suggest_columns
from neuropad.engine.project.project import Project
from neuropad.engine.project.train import prepare, snapshot
from neuropad.engine.settings.declarations import Settings


def project_on(table, target, hidden=(3,), **settings):
    table, chosen = tidy(table), Settings(**settings)
    data = Dataset.of(table, suggest_columns(table, [target]), chosen, "table.csv")
    return Project(data=data, settings=chosen).built(hidden)


def after(project, epochs):
    trainer = prepare(project)
    trainer.advance(epochs)
    return snapshot(project, trainer)


def estimates(project, table=None):
    return project.predictor.estimates(project.data.table if table is None else table)


def assert_same(one, other):
    """Everything that a file must bring back."""
    for name in ("network", "positions", "settings", "cutoff", "draw", "costs", "level"):
        assert getattr(one, name) == getattr(other, name), name
    np.testing.assert_equal(asdict(one.provenance), asdict(other.provenance))
    assert one.data.encoding == other.data.encoding
    assert one.data.table.equals(other.data.table)
    assert (one.run.epoch, one.run.hyperparameters) == (other.run.epoch, other.run.hyperparameters)
    np.testing.assert_array_equal(one.data.is_test, other.data.is_test)
    np.testing.assert_array_equal(one.weights, other.weights)
    np.testing.assert_array_equal(one.start, other.start)
    np.testing.assert_equal(vars(one.run.history), vars(other.run.history))
