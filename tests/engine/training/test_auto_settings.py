"""What is chosen when the user leaves settings open."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import neuropad
from neuropad.engine.base.progress import Cancelled
from neuropad.engine.evaluation.verdict import judge
from neuropad.engine.project.builtin import example_table
from neuropad.engine.project.train import examples, prepare
from neuropad.engine.training import annealing
from neuropad.engine.training.auto_settings import choose_hyperparameters
from support.projects import project_on
from support.shared import shared_table

XOR = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "y": [0, 1, 1, 0]})


def wave(rows, noise, seed=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(rows, 4))).add_prefix("x")
    return table.assign(y=np.sin(2 * table.x0) + random.normal(0, noise, rows))


def cancel(share, words):
    raise Cancelled


def fits(table, target, **options):
    model = neuropad.train(table, target, holdout=0, **options)
    return np.mean(model.predict(table) == table[target])


def test_the_decay_follows_the_noise():
    clean, noisy = (neuropad.train(wave(300, noise), "y").project for noise in (0.01, 1.5))
    assert noisy.run.hyperparameters.decay > 10 * clean.run.hyperparameters.decay
    assert judge(clean).test.score > 0.98
    assert not judge(noisy).is_overfitting


def test_a_dozen_noisy_points_get_a_smooth_curve():
    x = np.arange(12.0)
    table = pd.DataFrame({"x": x, "y": 2 * x + np.random.default_rng(0).normal(0, 2, 12)})
    between = pd.DataFrame({"x": x[1:] - 0.5})
    assert np.abs(neuropad.train(table, "y").predict(between) - 2 * between.x).max() < 2


def test_pure_noise_is_not_learned():
    assert judge(neuropad.train(wave(300, 1000), "y").project).training.score < 0.05


@pytest.mark.parametrize("auto", [False, True])
def test_test_rows_sway_no_choice(auto):
    table = wave(100, 0.3)
    first = neuropad.train(table, "y", auto=auto).project
    table.iloc[first.data.test_rows] *= -50
    second = neuropad.train(table, "y", auto=auto).project
    assert first.run.hyperparameters == second.run.hyperparameters
    assert np.array_equal(first.weights, second.weights)


def test_what_is_given_is_kept_and_costs_no_trial():
    given = {"optimizer": "momentum", "rate": 0.5, "batch": 7, "epochs": 3, "decay": 0.25}
    project = project_on(wave(7000, 0.1), "y", **given)
    rows = examples(project, project.data.training_rows)
    settings = choose_hyperparameters(project.settings, project.network, rows, cancel)
    assert {name: getattr(settings, name) for name in given} == given
    assert settings.validation == 0


def test_choosing_can_be_cancelled():
    with pytest.raises(Cancelled):
        prepare(project_on(wave(100, 0.1), "y"), cancel)


def test_a_table_too_large_for_trials_stops_by_validation_rows(monkeypatch):
    monkeypatch.setattr(annealing, "MOST_WORK", 1e6)
    project = neuropad.train(wave(8000, 0.3), "y").project
    assert (project.run.hyperparameters.optimizer, project.run.hyperparameters.validation) == (
        "adam",
        0.1,
    )
    assert judge(project).test.score > 0.8


@pytest.mark.parametrize("rows", [2, 4, 40, 7000])
def test_a_line_through_clean_points_is_exact(rows):
    table = pd.DataFrame({"x": np.arange(1.0, rows + 1)}).assign(y=lambda t: 2 * t.x + 0.5)
    model = neuropad.train(table, "y", hidden=[], task="regression")
    assert model.predict(pd.DataFrame({"x": [-5]})) == pytest.approx([-9.5], abs=1e-6)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"hidden": [2]},
        {"hidden": [4], "activation": "relu"},
        {"hidden": [3], "activation": "threshold"},
        {"hidden": [3], "activation": "sigmoid", "optimizer": "momentum"},
    ],
)
def test_xor_is_learned_from_every_start(options):
    assert [fits(XOR, "y", seed=seed, **options) for seed in range(6)] == [1] * 6


def test_xor_is_learned_after_some_epochs_of_plain_descent():
    begin = {"optimizer": "sgd", "rate": 0.5, "batch": 1, "epochs": 25}
    for seed in range(20):
        begun = neuropad.train(XOR, "y", hidden=[2], activation="sigmoid", seed=seed, **begin)
        model = neuropad.train(begun, **dict.fromkeys(begin))
        assert list(model.predict(XOR)) == [0, 1, 1, 0]


def test_puzzles_that_look_like_noise_are_fitted():
    parity = pd.DataFrame(product([0, 1], repeat=6)).add_prefix("bit")
    assert fits(parity.assign(odd=parity.sum(axis=1) % 2), "odd") == 1
    step = np.arange(97)
    arm = 6.5 * (104 - step) / 104 * np.exp(1j * step * np.pi / 16)
    points = np.append(arm, -arm)
    spirals = pd.DataFrame({"x": points.imag, "y": points.real, "arm": np.repeat([0, 1], 97)})
    assert fits(spirals, "arm", hidden=[16, 16]) > 0.97


@pytest.mark.parametrize(
    "options",
    [
        {"optimizer": "sgd"},
        {"optimizer": "sgd", "reduction": "sum", "batch": 0},
        {"optimizer": "momentum"},
        {"optimizer": "adam"},
        {"activation": "threshold"},
    ],
)
def test_the_rate_suits_the_method(options):
    table = example_table("rings")
    assert fits(table, table.columns[-1], epochs=500, **options) > 0.97


def test_plain_descent_on_unscaled_numbers_does_not_diverge():
    table = wave(200, 0.1).mul(1000).assign(y=lambda t: 3 * t.x1)
    model = neuropad.train(table, "y", hidden=[], optimizer="sgd", scaling=False)
    assert judge(model.project).test.score > 0.999


def test_the_rest_of_a_network_learns_around_its_frozen_weights():
    drawing = neuropad.Drawing()
    x, output = drawing.input("x0"), drawing.output("y")
    for bias in np.linspace(-6, 6, 9):
        neuron = drawing.hidden(bias=bias, frozen=True)
        drawing.connect(x, neuron, 2.0, frozen=True)
        drawing.connect(neuron, output)
    assert judge(neuropad.train(wave(200, 0.02), network=drawing).project).test.score > 0.98


@pytest.mark.parametrize("is_class", [True, False])
def test_defaults_come_near_the_best_possible_on_a_small_noisy_table(is_class):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(5000, 6))).add_prefix("x")
    table["group"] = random.choice(["a", "b", "c"], len(table))
    signal = table.x0 * np.where(table.group == "a", -1, 1) + table.x1 + np.abs(table.x2) - 0.8
    truth = signal + random.normal(0, 1.2, len(table))
    truth, best = (truth > 0, signal > 0) if is_class else (truth, signal)
    model = neuropad.train(table.assign(y=truth)[:800], "y", holdout=0)
    ours, least = (
        ((answers.astype(float) - truth)[800:] ** 2).mean()
        for answers in (model.predict(table), best)
    )
    assert ours < 1.2 * least


@pytest.mark.filterwarnings("ignore:.*Ticket")
@pytest.mark.parametrize(
    ("name", "target", "better_peer", "margin"),
    [
        ("titanic_train.csv", "Survived", 0.819, 0.015),
        ("winequality-red.csv", "quality", 0.408, 0.02),
    ],
)
def test_defaults_keep_up_with_the_neural_peers_where_that_is_hardest(
    name, target, better_peer, margin
):
    table, scores = neuropad.read_table(shared_table(name)), []
    for fold in range(5):
        test = table[table.index % 5 == fold]
        model, truth = neuropad.train(table.drop(test.index), target, holdout=0), test[target]
        misses = model.predict(test) - truth
        whole = 1 if model.project.predictor.classes else truth.var(ddof=0)
        scores.append(1 - (misses**2).mean() / whole)
    assert np.mean(scores) >= better_peer - margin  # wine is 0.018 behind; see docs/benchmarks.md
