"""Scores against scikit-learn's, the verdict's wording, and that test rows sway nothing."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import linear_model, metrics

import neuropad
from neuropad.engine.base.errors import SettingError, TableError
from neuropad.engine.base.formatting import decimal, percent
from neuropad.engine.base.progress import Cancelled
from neuropad.engine.data.split import SplitRule
from neuropad.engine.evaluation.cross_validation import cross_validate, folds_of
from neuropad.engine.evaluation.metrics import ClassScores, NumberScores, advantage
from neuropad.engine.evaluation.verdict import Judgement, judge
from neuropad.engine.project.builtin import example_table
from support.projects import project_on

QUICK = {"decay": 0.001, "epochs": 100}


def noisy(rows=300, seed=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(rows, 2)), columns=["a", "b"])
    return table.assign(y=table.a * table.b + table.a + random.normal(0, 0.3, rows))


def answered(right, rows):
    """Two-class scores whose first `right` rows are right."""
    actual = np.arange(rows) % 2
    predicted = np.where(np.arange(rows) < right, actual, 1 - actual)
    return ClassScores(actual, predicted, np.full((rows, 2), 0.5), np.ones(rows))


@pytest.mark.parametrize("classes", [2, 4])
def test_class_scores_match_scikit_learn_with_ties_and_row_weights(classes):
    random = np.random.default_rng(1)
    actual, weights = random.integers(classes, size=200), random.integers(1, 4, 200).astype(float)
    counts = random.integers(1, 4, (200, classes)) + 2 * np.eye(classes)[actual]
    chances = counts / counts.sum(axis=1, keepdims=True)
    predicted = chances.argmax(axis=1)
    scores, weighed = ClassScores(actual, predicted, chances, weights), {"sample_weight": weights}
    assert scores.score == pytest.approx(metrics.accuracy_score(actual, predicted, **weighed))
    assert (scores.confusion == metrics.confusion_matrix(actual, predicted, **weighed)).all()
    precision, recall, *_ = metrics.precision_recall_fscore_support(actual, predicted, **weighed)
    assert (scores.precision, scores.recall) == (pytest.approx(precision), pytest.approx(recall))
    ranked = chances[:, 1] if classes == 2 else chances
    area = metrics.roc_auc_score(actual, ranked, multi_class="ovr", **weighed)
    assert scores.auc == pytest.approx(area)
    roc = scores.rocs[1]
    for cutoff in (0, chances[0, 1], 0.31, 1):
        caught = weights[(chances[:, 1] >= cutoff) & (actual == 1)].sum()
        assert roc.true_positives[roc.place(cutoff)] == caught


def test_number_scores_match_scikit_learn():
    random = np.random.default_rng(2)
    actual, weights = random.normal(size=(50, 2)) * [1, 900], random.random(50)
    predicted = actual + random.normal(size=(50, 2)) * [0.5, 100]
    scores = NumberScores(actual, predicted, weights)
    each = {"sample_weight": weights, "multioutput": "raw_values"}
    assert scores.r2 == pytest.approx(metrics.r2_score(actual, predicted, **each))
    assert scores.mae == pytest.approx(metrics.mean_absolute_error(actual, predicted, **each))
    assert scores.rmse == pytest.approx(metrics.root_mean_squared_error(actual, predicted, **each))


def test_the_likely_range_holds_the_true_score_about_19_times_in_20():
    assert answered(81, 263).likely == pytest.approx((0.2553, 0.3662), abs=1e-4)  # Wilson's formula
    random, held = np.random.default_rng(3), 0
    for _ in range(400):
        signal = random.normal(size=(200, 1))
        low, high = NumberScores(signal + random.normal(size=(200, 1)), signal, np.ones(200)).likely
        held += low <= 0.5 <= high
    assert 365 <= held <= 392


def test_a_lead_must_be_more_than_chance():
    assert advantage(answered(83, 100), answered(80, 100)) == 0
    assert advantage(answered(90, 100), answered(80, 100)) == 1
    assert advantage(answered(80, 100), answered(90, 100)) == -1


@pytest.mark.parametrize(
    ("training", "test", "linear", "rows", "words"),
    [
        (90, 90, 70, 100, "better than both a linear model and always guessing “no”."),
        (90, 90, 88, 100, "better than always guessing “no”, but not clearly better than a linear"),
        (80, 80, 95, 100, ", but worse than a linear model."),
        (52, 52, 52, 100, "not clearly better than a linear model or always guessing “no”."),
        (100, 75, 75, 100, "; it is overfitting, with 100% on the rows that it learned from."),
        (100, 9, 5, 10, "Too few rows to judge: accuracy is 90.0% on only 10 test rows"),
    ],
)
def test_verdict(training, test, linear, rows, words):
    guess = replace(answered(0, rows), predicted=np.zeros(rows, int))
    scores = (answered(test, rows), guess, answered(linear, rows))
    found = Judgement(("y",), ("no", "yes"), 0.5, answered(training, 100), np.arange(rows), *scores)
    assert words in found.verdict
    assert ("overfitting" in found.verdict) == ("overfitting" in words)


def test_baselines_learn_from_training_rows_and_answer_the_test_rows():
    table = noisy()
    project = neuropad.train(table, "y", **QUICK).project
    seen, unseen = (table.iloc[r] for r in (project.data.training_rows, project.data.test_rows))
    found = judge(project)
    line = linear_model.LinearRegression().fit(seen[["a", "b"]], seen.y)
    assert found.linear.score == pytest.approx(line.score(unseen[["a", "b"]], unseen.y), abs=1e-4)
    assert found.guess.predicted[:, 0] == pytest.approx(np.full(60, seen.y.mean()))
    answers = neuropad.Model(project).predict(unseen)
    assert found.test.score == pytest.approx(metrics.r2_score(unseen.y, answers))
    assert "better than both a linear model and always guessing the average" in found.verdict


def test_a_rare_class_that_is_ranked_well_is_not_called_useless():
    table = noisy(1500)
    rare = np.random.default_rng(4).random(1500) < 0.2 / (1 + np.exp(-3 * table.a))
    project = neuropad.train(table.assign(y=rare), "y", **QUICK).project
    assert "do tell the classes apart" in judge(project).verdict


@pytest.mark.parametrize("cutoff", [0.0, 0.2, 1.0])
def test_the_cut_off_moves_the_network_but_not_the_guess(cutoff):
    table = noisy()
    project = neuropad.train(table.assign(y=table.y > 0.5), "y", **QUICK).project
    moved = replace(project, cutoff=cutoff)
    found, before = judge(moved), judge(project)
    assert found.figures() == before.decided_by(moved.predictor).figures()
    assert found.guess.score == before.guess.score
    assert found.test.confusion[:, 1].sum() == (found.test.probabilities[:, 1] >= cutoff).sum()


@pytest.mark.parametrize(
    ("table", "holdout", "words"),
    [
        (noisy(), 0, "No rows were kept for a test"),
        (noisy(10), 0.1, "does not vary over the 1 test row"),
        (noisy(30).assign(y=lambda t: t.a > 1.2), 0.1, "Too few rows"),
        (noisy().assign(a=lambda t: t.a.where(t.index % 50 > 0, 1e140)), 0.9, "On 270 test rows"),
    ],
)
def test_awkward_tables_give_words_and_no_nan(table, holdout, words):
    found = judge(neuropad.train(table, "y", holdout=holdout, activation="relu", **QUICK).project)
    assert words in found.verdict
    assert "nan" not in json.dumps(found.figures(), allow_nan=False)


def test_written_scores():
    assert [percent(each) for each in (1, 0.99999, 0.5, None)] == ["100%", "99.9%", "50.0%", "–"]
    assert [decimal(each) for each in (-1e-9, -0.25, -1234.5)] == ["0.000", "−0.250", "−1,234"]


def test_folds_are_stratified_parts_of_the_training_rows():
    project = project_on(example_table("iris"), "species")
    folds = folds_of(project, 5)
    assert sorted(np.concatenate([f.validation for f in folds])) == list(project.data.training_rows)
    for fold in folds:
        assert list(np.bincount(project.data.labels[fold.validation])) == [8, 8, 8]
        assert sorted([*fold.training, *fold.validation]) == list(project.data.training_rows)


def test_folds_in_time_order_learn_only_from_the_past():
    folds = folds_of(project_on(noisy(), "y").with_split(SplitRule("time")), 4)
    assert len(folds) == 4
    assert all(fold.training.max() < fold.validation.min() for fold in folds)


def test_cross_validation_equals_training_on_each_fold_by_hand():
    table = noisy(100)
    project = neuropad.train(table, "y", hidden=[4]).project
    by_hand = []
    for fold in folds_of(project, 3):
        model = neuropad.train(table.iloc[fold.training], "y", hidden=[4], holdout=0)
        checked = table.iloc[fold.validation]
        by_hand.append(metrics.r2_score(checked.y, model.predict(checked)))
    assert cross_validate(project, 3).scores == pytest.approx(by_hand)


def test_cross_validation_refuses_and_can_be_cancelled():
    project = project_on(noisy(4), "y")
    with pytest.raises(TableError, match="too few training rows"):
        cross_validate(project, 5)
    with pytest.raises(SettingError, match="from 2 to"):
        cross_validate(project, 1)

    def cancel(share, words):
        if share > 0:
            raise Cancelled

    with pytest.raises(Cancelled):
        cross_validate(project_on(noisy(), "y", optimizer="sgd", epochs=10**8), 5, cancel)


def test_the_verdict_tells_when_copies_of_training_rows_flatter_the_score():
    once = noisy(100).assign(y=np.random.default_rng(1).normal(size=100))
    table = pd.concat([once, once], ignore_index=True)
    learned_by_heart = {"hidden": [40], "decay": 0, "epochs": 400, "holdout": 0.4}
    model = neuropad.train(table, "y", **learned_by_heart)
    data = model.project.data
    is_copy = np.isin(data.test_rows % 100, data.training_rows % 100)
    others = table.iloc[data.test_rows[~is_copy]]
    fair = decimal(metrics.r2_score(others.y, model.predict(others)))
    assert model.scores()["verdict"].endswith(
        f" {is_copy.sum()} test rows repeat a training row exactly; on the others it is {fair}."
    )
    told_apart = neuropad.train(table.assign(id=range(200)), "y", **learned_by_heart)
    assert "repeat" not in told_apart.scores()["verdict"]


def test_a_network_is_not_called_worse_than_a_linear_model_with_the_same_score():
    table = pd.DataFrame({"x": np.linspace(0, 1, 300)}).eval("y = 3 * x")
    verdict = judge(neuropad.train(table, "y", hidden=[3], decay=1e-5).project).verdict
    assert "R² is 1.000" in verdict and "not clearly better than a linear model" in verdict
