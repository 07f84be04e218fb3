"""The default on a table of several columns: annealing, ramps and column decay."""

import numpy as np
import pandas as pd
import pytest

import neuropad
from neuropad.engine.cells.columns import Role
from neuropad.engine.evaluation.health import ailments
from neuropad.engine.evaluation.verdict import judge
from neuropad.engine.kernels import evaluate
from neuropad.engine.project.train import examples, prepare, snapshot
from neuropad.engine.settings.declarations import Settings
from neuropad.engine.training.run import Reason
from neuropad.engine.training.trainer import Trainer
from support.graphs import task
from support.projects import after


def steps(noise, rows=1000):
    """Two sharp steps, among six columns that say nothing."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(rows, 8))).add_prefix("x")
    pattern = 2.0 * (table.x0 > 0.3) - 2.0 * (table.x1.abs() < 0.6)
    return table.assign(y=pattern + random.normal(0, noise, rows))


@pytest.fixture(scope="module")
def model():
    return neuropad.train(steps(0.5), "y")


def test_it_finds_the_steps_and_shuts_out_the_useless_columns(model):
    project = model.project
    assert len(project.network.hidden) <= 80 and not len(project.split.validation)
    assert judge(project).test.score > 0.78  # of a possible 0.88
    sources = project.network.ends[:, 0]
    sizes = pd.Series(
        [np.square(project.weights[sources == n.id]).sum() for n in project.network.inputs]
    ).groupby([feature.column for feature in project.network.input_features])
    assert sizes.sum()[["x0", "x1"]].sum() > 0.9 * sizes.sum().sum()


@pytest.mark.parametrize(
    ("given", "has_ramps"),
    [
        ({}, True),
        ({"decay": 0}, False),
        ({"rate": 0.01}, False),
        ({"optimizer": "sgd", "rate": 0.01}, False),
        ({"rate": 0.01, "column_decay": 0.001}, True),
    ],
)
def test_ramps_come_only_with_column_decay(given, has_ramps):
    shape = {"hidden": [4], "activation": "relu", "epochs": 1}
    project = neuropad.train(steps(0.5, 500), "y", **shape, **given).project
    assert (len(project.network.inputs) > 8) == has_ramps


def test_the_run_ends_where_the_rate_reaches_zero(model):
    run = model.project.run
    assert (run.epoch, run.stop.reason) == (run.hyperparameters.anneal, Reason.CONVERGED)
    assert "rate has fallen to 0" in run.stop.message


def test_the_decay_follows_the_noise(model):
    noisy = neuropad.train(steps(4), "y").project.run.hyperparameters
    assert noisy.column_decay > 2 * model.project.run.hyperparameters.column_decay


@pytest.mark.parametrize("more", [{}, {"epochs": 5}])
def test_training_further_does_no_harm(model, more):
    further = neuropad.train(model, **more).project
    assert further.run.epoch > model.project.run.epoch
    assert judge(further).test.score > judge(model.project).test.score - 0.03


def test_pausing_changes_nothing(model):
    used = model.project.run.hyperparameters
    given = {name: getattr(used, name) for name in ("decay", "column_decay", "anneal")}
    begun = model.project.rewound().with_settings(**given)
    trainer = prepare(paused := after(begun, 7))
    trainer.advance()
    assert np.array_equal(snapshot(paused, trainer).weights, model.project.weights)


def test_neurons_that_decay_has_silenced_are_not_called_dead(model):
    assert not ailments(model.project)


def test_what_holds_only_for_known_subjects_is_not_learned():
    random = np.random.default_rng(0)
    subjects = pd.DataFrame(random.normal(size=(60, 4)), columns=["a", "b", "c", "y"])
    table = subjects.loc[subjects.index.repeat(15)].rename_axis("subject").reset_index()
    table[["a", "b", "c", "y"]] += random.normal(0, 0.05, (900, 4))
    model = neuropad.train(table, "y", split="group", group="subject", ignore="subject", holdout=0)
    assert model.predict(table).std() < 0.5 * table.y.std()


def test_no_decay_means_none():
    used = neuropad.train(steps(0.5), "y", decay=0, epochs=2).project.run.hyperparameters
    assert (used.decay, used.column_decay) == (0, 0)


def test_a_column_that_is_let_in_later_gets_its_ramps(model):
    decays = {"rate": 0.01, "decay": 0, "column_decay": 0.001}
    project = neuropad.train(steps(0.5), "y", ignore="x0", epochs=0, **decays).project
    joined = project.with_columns(model.project.data.columns)
    assert joined.data.encoding["x0"].column.role is Role.INPUT
    assert set(joined.network.input_features) == set(model.project.network.input_features)


def test_the_rate_falls_in_a_straight_line():
    network, weights, rows = task(hidden=(3,))
    settings = Settings(optimizer="sgd", rate=0.1, batch=0, anneal=4, column_decay=0.05)
    trainer = Trainer(network, weights, settings, rows)
    trainer.advance()
    for rate in (0.1, 0.075, 0.05, 0.025):
        weights = weights - rate * evaluate.trace(network, weights, rows, settings).gradient
    np.testing.assert_allclose(trainer.weights, weights, atol=1e-12)


def test_lbfgs_finds_the_bottom_of_the_objective_with_column_decay(model):
    project = model.project.built([])
    rows = examples(project, project.data.training_rows)
    settings = Settings(optimizer="lbfgs", column_decay=0.05)
    trainer = Trainer(project.network, project.weights, settings, rows)
    trainer.advance()
    nudges = 1e-6 * np.eye(len(project.weights))
    above, below = (
        evaluate.losses(project.network, each, rows, settings)
        + evaluate.penalty(project.network, each, settings)
        for each in (trainer.weights + nudges, trainer.weights - nudges)
    )
    assert np.abs(above - below).max() / 2e-6 < 1e-5
