"""Distilling a model, and keeping a finished one from being spoiled."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import neuropad
from neuropad.engine.base.errors import NeuropadError
from neuropad.engine.project.builtin import example_table
from neuropad.engine.search import simplify
from neuropad.engine.search.size_costs import SizeCost, listed
from support.ensembles import ensemble_on_ramps
from support.projects import project_on

RELEASED = Path(__file__).parents[2] / "fixtures" / "release-1"


@pytest.fixture(autouse=True)
def short_lessons(monkeypatch):
    monkeypatch.setattr(simplify, "LESSON_ROWS", 6_000)


@pytest.fixture(scope="module")
def winner():
    return neuropad.Model(ensemble_on_ramps())


def test_a_small_network_imitates_an_ensemble_without_its_idle_column(winner, tmp_path):
    small = winner.simplified(4)
    network = small.project.network
    assert len(network.hidden) <= 4 and not network.members
    assert {feature.column for feature in network.input_features} == {"main", "valley"}
    assert small.scores()["score"] > winner.scores()["score"] - 0.005
    small.save(tmp_path / "small.neuropad")
    table = winner.project.data.table
    assert np.array_equal(
        neuropad.load(tmp_path / "small.neuropad").predict(table), small.predict(table)
    )
    assert winner.simplified(1_000).project is winner.project


def test_the_cost_of_a_size_is_that_of_the_model_of_that_size():
    model = neuropad.train(example_table("rings"), example_table("rings").columns[-1], hidden=12)
    costs = model.simplifications([6, 0])
    assert costs.index[0] == 12 and costs.score.iloc[1] > 0.98 and costs.change[0] < -0.3
    assert costs.score.iloc[1] == pytest.approx(model.simplified(6).scores()["test"]["auc"])


def test_of_two_networks_of_one_size_the_closer_is_listed():
    iris = project_on(example_table("iris"), "species")
    whole = SizeCost(iris.built([20]), 20, 0.9, None, 1.0)
    closer, other = (SizeCost(iris.built([4]), n, 0.8, -0.1, a) for n, a in ((8, 0.9), (4, 0.8)))
    found = listed([whole, closer], other)
    assert [(each.project, each.size) for each in found] == [
        (whole.project, 20),
        (closer.project, 4),
    ]


def test_a_model_on_unscaled_numbers_is_imitated_in_their_units():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": random.uniform(2, 6, 200)}).assign(y=lambda t: 10 + np.sin(t.x))
    model = neuropad.train(table, "y", hidden=8, scaling=False, decay=0)
    assert model.simplified(4).predict(table) == pytest.approx(model.predict(table), abs=0.15)


def test_a_refitted_model_is_scored_by_a_pupil_that_owes_nothing_to_the_test_rows():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": random.normal(size=300), "day": pd.date_range("2020", periods=300)})
    table["y"] = table.x + 5 * (table.index >= 240)
    model = neuropad.train(table, "y", hidden=6, split="time", time="day")
    small = model.simplified(3)
    assert small.project.is_refitted and small.scores()["score"] < 0
    before = neuropad.Model(small.project.tested).predict(table[250:]).mean()
    assert abs(before) < 0.5 < small.predict(table[250:]).mean() - before


def test_what_cannot_be_simplified_says_why(winner):
    for neurons in (-1, 2.5, True):
        with pytest.raises(NeuropadError, match="whole number"):
            winner.simplified(neurons)
    with pytest.raises(NeuropadError, match="Train it first"):
        neuropad.Model(project_on(example_table("iris"), "species")).simplified(2)


def test_training_a_winner_leaves_it_alone_unless_epochs_are_asked_for(winner):
    with pytest.warns(UserWarning, match="left as it is"):
        assert neuropad.train(winner).weights.equals(winner.weights)
    with pytest.warns(UserWarning, match="worse"):
        further = neuropad.train(winner, epochs=2).project
    assert further.run.epoch == winner.project.run.epoch + 2 and not further.run.is_final
    assert not winner.project.rewound().run.is_final


def test_a_released_winner_with_frozen_ramps_answers_as_it_did():
    model, given = (
        neuropad.load(RELEASED / "winner.neuropad"),
        pd.read_csv(RELEASED / "winner-answers.csv"),
    )
    assert model.project.network.frozen and model.project.run.is_final
    assert model.predict(given) == pytest.approx(given.answer, abs=1e-9)
    assert not model.simplified(8).project.network.frozen
