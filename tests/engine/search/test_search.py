"""“Find a good network”, and the merging of several networks into one."""

from threading import Event

import numpy as np
import pandas as pd
import pytest

import neuropad
from neuropad.engine.base import parallel
from neuropad.engine.base.progress import Cancelled, silent
from neuropad.engine.evaluation.verdict import judge
from neuropad.engine.kernels.evaluate import outputs
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.layered import layered
from neuropad.engine.project.builtin import example_table
from neuropad.engine.project.train import trained
from neuropad.engine.search import model_selection
from neuropad.engine.search.candidates import SearchSpace
from neuropad.engine.search.ensemble import Ensemble, Member
from neuropad.engine.search.search import search, trained_candidates
from neuropad.engine.training.history import History
from support.graphs import numbers
from support.projects import after, estimates, project_on


def bumps(rows=200):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(rows, 3)), columns=["a", "b", "c"])
    return table.assign(y=np.sin(2 * table.a) * table.b + random.normal(0, 0.2, rows))


@pytest.fixture(scope="module")
def searched():
    boards = []
    return search(project_on(bumps(), "y", seed=1), on_leaderboard=boards.append), boards


def member(hidden, activation, seed, skip=False):
    network = layered(numbers(3), hidden, numbers(2, "y"), activation, skip)
    weights = np.random.default_rng(seed).normal(size=len(network.parameters))
    return Member(network, weights, History(checkpoints=weights[None]), 0)


def test_a_merged_network_gives_the_average_of_its_members():
    members = [
        member([4], Activation.TANH, 0),
        member([3, 2], Activation.RELU, 1, skip=True),
        member([], Activation.TANH, 2),
    ]
    rows, merged = np.random.default_rng(3).normal(size=(20, 3)), Ensemble(members, numbers(3))
    each = [outputs(one.network, one.weights, rows) for one in members]
    assert outputs(merged.network, merged.weights_at(0), rows) == pytest.approx(np.mean(each, 0))


def test_a_pattern_hidden_among_wild_values_is_found_through_ramps():
    random = np.random.default_rng(0)
    sizes = random.normal(0, 4, (500, 2))
    table = pd.DataFrame(np.exp(sizes), columns=["a", "b"]).assign(y=np.tanh(sizes / 4).prod(1))
    won = search(project_on(table, "y"))
    assert judge(won).test.score > 0.85
    again = trained(won.randomised())
    assert judge(again).test.score > 0.8


def test_useless_inputs_are_shut_out():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(250, 30))).add_prefix("x")
    won = search(project_on(table.assign(y=table.x0.abs() + random.normal(0, 0.2, 250)), "y"))
    assert won.run.hyperparameters.l1 and judge(won).test.score > 0.8


def test_neurons_with_no_say_are_pruned():
    whole = member([4], Activation.RELU, 0)
    whole.weights[whole.network.ends[:, 0] == whole.network.hidden[1].id] = 0
    whole.weights[whole.network.index[0, whole.network.hidden[2].id]] = -99  # dead
    rows = np.random.default_rng(0).normal(size=(50, 3))
    pruned = whole.pruned(rows)
    assert len(pruned.network.hidden) == 2
    expected = outputs(whole.network, whole.weights, rows)
    assert outputs(pruned.network, pruned.weights, rows) == pytest.approx(expected)


def test_pruning_also_takes_neurons_that_fed_only_the_silent():
    whole = member([3, 2], Activation.TANH, 0)
    (unheard, *_), (silent, other) = whole.network.layers[1:3]
    network = whole.network.remove(connections=[(unheard.id, other.id)])
    weights = whole.weights[network.origins(whole.network)]
    weights[network.ends[:, 0] == silent.id] = 0
    rows = np.ones((1, 3))
    pruned = Member(network, weights, History(checkpoints=weights[None]), 0).pruned(rows)
    assert len(pruned.network.hidden) == 3
    expected = outputs(network, weights, rows)
    assert outputs(pruned.network, pruned.weights, rows) == pytest.approx(expected)


def test_a_member_that_learned_nothing_still_counts_in_the_average():
    useful, idle = member([4], Activation.TANH, 0), member([3], Activation.TANH, 1)
    idle.weights[idle.network.ends[:, 0] > 0] = 0
    rows, whole = np.ones((1, 3)), Ensemble([useful, idle], numbers(3))
    less = whole.pruned(lambda _: rows)
    assert (
        len(less.network.members) == 2
        and Ensemble([idle], numbers(3)).pruned(lambda _: rows).network.connections
    )
    expected = outputs(whole.network, whole.weights_at(0), rows)
    assert outputs(less.network, less.weights_at(0), rows) == pytest.approx(expected)


def test_the_winner_is_good_and_heads_the_leaderboard(searched):
    won, boards = searched
    assert "better than both a linear model and always guessing the average" in judge(won).verdict
    errors = [entry.error for entry in boards[-1]]
    assert errors[1:] == sorted(errors[1:]) and len(boards[0]) < len(errors)
    assert boards[-1][0].network == f"Ensemble of {len(won.network.members)} networks"
    parts = [part for entry in boards[-1] for part in entry.part.split(", ") if part]
    assert sorted(f"Network {part}" for part in parts) == list(won.network.members)


def test_a_simple_table_mostly_gets_a_network_small_enough_to_read():
    boards, sizes = [], []
    for seed in range(3):
        won = search(project_on(example_table("iris"), "species", seed=seed), silent, boards.append)
        assert boards[-1][0].score > 0.94
        sizes.append(len(won.network.hidden))
    assert np.median(sizes) <= 24


def test_a_straight_pattern_gets_no_hidden_layer():
    noise = np.random.default_rng(1).normal(0, 0.5, 400)
    table = bumps(400).assign(y=lambda t: 3 * t.a - t.b + noise)
    won = search(project_on(table, "y"))
    assert not won.network.hidden and "with no hidden layer" in won.run.stop.message


def test_a_clean_table_loses_no_precision_to_a_smaller_network():
    won = search(project_on(bumps(400).assign(y=lambda t: t.a + 0.025 * t.b**2), "y"))
    assert judge(won).test.score > 0.9999


def test_the_winner_is_an_ordinary_project(searched, tmp_path):
    won, _ = searched
    history = won.run.history
    assert history.epochs[-1] == won.run.epoch and history.test_loss[-1] < history.test_loss[0] / 2
    neuropad.Model(won).save(tmp_path / "won.neuropad")
    loaded = neuropad.load(tmp_path / "won.neuropad").project
    assert np.array_equal(estimates(loaded), estimates(won))
    assert after(loaded, 3).run.epoch == won.run.epoch + 3
    # What it learned must not survive a change of test rows.
    assert judge(won.with_settings(seed=5)).test.score < 0.1


def test_the_result_does_not_depend_on_the_number_of_cores(searched, monkeypatch):
    monkeypatch.setattr(parallel, "cores", lambda: 5)
    assert np.array_equal(search(project_on(bumps(), "y", seed=1)).weights, searched[0].weights)


def test_the_average_stays_within_the_limit_on_connections(searched, monkeypatch):
    limit = len(searched[0].network.connections) // 2
    monkeypatch.setattr(model_selection, "MAX_CONNECTIONS", limit)
    assert len(search(project_on(bumps(), "y", seed=1)).network.connections) <= limit


def test_given_settings_are_honoured():
    given = {"optimizer": "adam", "rate": 0.05, "epochs": 40, "decay": 0.001}
    won = search(project_on(example_table("iris"), "species", **given), hidden=[5, 3], skip=True)
    assert [len(layer) for layer in won.network.layers] == [4, 5, 3, 3]
    assert len(won.network.connections) == 4 * 5 + 5 * 3 + 3 * 3 + 4 * 3
    assert {name: getattr(won.run.hyperparameters, name) for name in given} == given
    assert won.run.epoch == 40
    won = search(project_on(bumps(), "y", epochs=30), activation=Activation.SINE)
    assert {neuron.activation for neuron in won.network.hidden} == {Activation.SINE}


def test_rows_that_cannot_tell_candidates_apart_get_the_usual_network():
    xor = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "y": [0, 1, 1, 0]})
    assert list(neuropad.train(xor, "y", auto=True).predict(xor)) == [0, 1, 1, 0]


def test_a_rate_that_diverges_is_reported():
    assert (
        "diverged" in search(project_on(bumps(), "y", optimizer="sgd", rate=1000)).run.stop.message
    )


def steps(rows=500, **more):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(rows, 5))).add_prefix("x").assign(**more)
    return table.assign(y=(table.x0 > 0.5) * table.x1 + random.normal(0, 0.2, rows))


def test_on_a_larger_table_losers_are_dropped_and_any_row_can_become_a_model():
    project, boards = project_on(steps(), "y"), []
    won = search(project, silent, boards.append)
    assert judge(won).test.score > max(judge(trained(project.built())).test.score - 0.01, 0.75)
    line = next(row for row in boards[-1] if row.network == "No hidden layer")
    assert line.part == "dropped"
    model = trained_candidates(project, line.candidates, silent)
    assert not model.network.hidden and 0.1 < judge(model).test.score < 0.5


def test_the_best_so_far_can_be_taken():
    accepted, boards = Event(), []
    accepted.set()
    won = search(project_on(steps(), "y"), silent, boards.append, accepted=accepted)
    assert sum(len(row.candidates) == 1 for row in boards[-1]) == 1
    assert judge(won).test.score > 0.6


def test_no_input_of_a_fold_knows_the_answers_that_it_is_checked_on():
    random = np.random.default_rng(0)
    table = steps(600, shop=random.integers(0, 150, 600).astype(str) + np.array("s", object))
    table["gappy"] = np.where(random.random(600) < 0.1, np.nan, random.normal(size=600))
    project = project_on(table, "y", holdout=0)
    fold = SearchSpace(project).rows.folds[0]
    rows = fold.places.validation
    table.loc[rows, "y"] += 50 * table.gappy[rows].isna() + random.normal(0, 2, len(rows))
    other = SearchSpace(changed := project_on(table, "y", holdout=0)).rows
    assert np.array_equal(other.folds[0].places.validation, rows)
    kinds = [feature.kind for feature in other.inputs]
    inputs = other.folds[0].validation.inputs
    assert not inputs[:, kinds.index("gap")].any()
    effects = inputs[:, kinds.index("effect")]
    before = SearchSpace(project).rows
    assert (
        np.corrcoef(
            effects, fold.validation.inputs[:, [f.kind for f in before.inputs].index("effect")]
        )[0, 1]
        > 0.95
    )
    assert abs(np.corrcoef(effects, changed.data.table.y[rows])[0, 1]) < 0.25


def test_over_time_each_fold_learns_from_its_past_and_the_winner_from_every_row():
    table = steps(day=pd.date_range("2020", periods=500))
    won = neuropad.train(table, "y", auto=True, split="time", time="day").project
    assert won.is_refitted and won.network.members and len(won.data.training_rows) == 500
    assert judge(won).test.score > 0.7
    for fold in SearchSpace(won.tested).rows.folds:
        assert fold.places.training.max() < fold.places.validation.min() < 400


def test_progress_rises_and_cancel_is_heard():
    shares = []

    def report(share, words):
        shares.append(share)
        if share > 0.3:
            raise Cancelled

    with pytest.raises(Cancelled):
        search(project_on(bumps(), "y"), report)
    assert shares == sorted(shares)
