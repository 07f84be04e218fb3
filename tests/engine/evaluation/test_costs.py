"""Costs set the cut-off and the verdict; gains and calibration describe the probabilities."""

import pickle
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import calibration_curve

import neuropad
from neuropad.engine.base.errors import NetworkError, SettingError
from neuropad.engine.evaluation.calibration import Calibration
from neuropad.engine.evaluation.gains import Gains
from neuropad.engine.evaluation.metrics import ClassScores
from support.houses import house_model

CLASSES = ("no", "yes")


def customers(rows, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=rows)
    leaves = random.random(rows) < 1 / (1 + np.exp(1.5 - 1.5 * x))
    return pd.DataFrame({"x": x, "left": np.where(leaves, "yes", "no")})


@cache
def model(**settings):
    return neuropad.train(customers(2_000), "left", hidden=[], decay=0.0001, **settings)


def cost_of(chosen, rows, prices):
    return (rows.left.map(prices) * (chosen.predict(rows) != rows.left)).mean()


@pytest.mark.parametrize("balance", [False, True])
@pytest.mark.parametrize("positive", CLASSES)
def test_the_cut_off_is_the_cheapest_on_new_rows(positive, balance):
    rows, prices = customers(20_000, 1), dict.fromkeys(CLASSES, 1) | {positive: 5}
    plain = model(balance=balance)
    cheapest = min(cost_of(plain.with_cutoff(c), rows, prices) for c in np.arange(0.05, 1, 0.05))
    assert cost_of(plain.with_costs(5, 1, positive), rows, prices) < 1.02 * cheapest


def test_the_score_is_the_share_saved_on_the_cheaper_guess(tmp_path):
    priced = model().with_costs(miss=5, false_alarm=1)
    scores, test = priced.scores(), priced.project.data.table.iloc[priced.project.data.test_rows]
    cost, always_yes = cost_of(priced, test, {"yes": 5, "no": 1}), (test.left == "no").mean()
    assert (scores["measure"], scores["cutoff"]) == ("cost_saved", pytest.approx(1 / 6))
    assert scores["test"]["cost"] == pytest.approx(cost)
    assert scores["score"] == pytest.approx(1 - cost / always_yes)
    assert scores["test"]["accuracy"] < (test.left == "no").mean()
    assert "better than always guessing “yes”" in scores["verdict"]
    assert priced.cross_validate(2)["measure"] == "cost_saved"
    assert pickle.loads(pickle.dumps(priced)).scores() == scores
    priced.export(tmp_path / "model.json")
    assert neuropad.load(tmp_path / "model.json").project.costs == priced.project.costs


@pytest.mark.parametrize("cost", [0, -1, np.nan, np.inf, "5", None])
def test_a_cost_is_a_positive_number(cost):
    with pytest.raises(SettingError, match="cost of a miss"):
        model().with_costs(cost, 1)


def test_costs_and_gains_need_two_classes():
    with pytest.raises(SettingError, match="two classes"):
        house_model().with_costs(5, 1)
    with pytest.raises(SettingError, match="no class “maybe”"):
        model().with_costs(5, 1, "maybe")
    for view in (house_model().gains, house_model().calibration):
        with pytest.raises(NetworkError):
            view()
    assert model().gains().found.iloc[[0, -1]].tolist() == [0, 1]
    assert model().calibration().rows.sum() == 400


def scores_of(actual, chances, weights=None):
    chances, actual = np.asarray(chances, float), np.asarray(actual, np.int64)
    weights = np.ones(len(actual)) if weights is None else np.asarray(weights, float)
    both = np.column_stack([1 - chances, chances])
    return ClassScores(actual, (chances >= 0.5).astype(np.int64), both, weights)


def test_gains_of_a_worked_example():
    scores = scores_of([1, 0, 1, 0, 0], [0.9, 0.8, 0.6, 0.3, 0.1])
    gains = Gains.of(scores, CLASSES, 1)
    assert gains.found[::20] == pytest.approx([0, 0.5, 0.5, 1, 1, 1])
    assert (gains.share, gains.chosen) == (0.4, (0.6, 1))
    assert Gains.of(scores, CLASSES, 0).found[::20] == pytest.approx([0, 1 / 3, 2 / 3, 2 / 3, 1, 1])
    assert Gains.of(scores_of([0, 0], [0.2, 0.7]), CLASSES, 1) is None


def test_calibration_agrees_with_scikit_learn_and_tells_true_from_overconfident():
    random = np.random.default_rng(0)
    logits = random.normal(0, 1.5, 2_000)
    true, bold = 1 / (1 + np.exp(-logits)), 1 / (1 + np.exp(-3 * logits))
    actual = random.random(2_000) < true
    found = Calibration.of(scores_of(actual, true), CLASSES, 1)
    expected = calibration_curve(actual, true, n_bins=10, strategy="quantile")
    np.testing.assert_allclose([found.happened, found.said], expected)
    assert found.words.startswith("Its probabilities can be believed")
    assert Calibration.of(scores_of(actual, bold), CLASSES, 1).words.startswith("Do not take")
    assert "too few" in Calibration.of(scores_of(actual[:9], bold[:9]), CLASSES, 1).words


def test_a_rare_event_given_twice_its_share_is_not_believed():
    actual = np.arange(10_000) % 50 == 0
    assert Calibration.of(scores_of(actual, np.full(10_000, 0.04)), CLASSES, 1).is_off
    assert not Calibration.of(scores_of(actual, np.full(10_000, 0.02)), CLASSES, 1).is_off
