"""The scikit-learn estimators."""

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import neuropad
from neuropad.engine.project.builtin import example_table
from neuropad.sklearn import NeuropadClassifier, NeuropadRegressor

pytestmark = pytest.mark.filterwarnings("ignore::neuropad.TableWarning")


@pytest.mark.parametrize("kind", [NeuropadClassifier, NeuropadRegressor])
def test_it_passes_the_estimator_checks(kind):
    outcomes = check_estimator(kind(decay=1e-3), on_skip=None, on_fail=None)
    assert [each["check_name"] for each in outcomes if each["status"] == "failed"] == []
    assert len(outcomes) > 40


def test_a_grid_search_over_a_pipeline_finds_that_rings_need_a_hidden_layer():
    rings = example_table("rings")
    pipeline = make_pipeline(StandardScaler(), NeuropadClassifier(decay=1e-3))
    grid = GridSearchCV(pipeline, {"neuropadclassifier__hidden": [[], [6]]}, cv=2)
    grid.fit(rings.iloc[:, :2], rings.iloc[:, 2])
    assert grid.best_params_ == {"neuropadclassifier__hidden": [6]}
    assert grid.best_score_ > 0.9


def test_a_frame_with_words_and_gaps_gives_the_model_that_train_gives():
    penguins = example_table("penguins").dropna(subset="body_mass_g")
    rows, mass = penguins.drop(columns="body_mass_g"), penguins["body_mass_g"]
    fitted = NeuropadRegressor(hidden=[3], decay=1e-3).fit(rows, mass)
    model = neuropad.train(penguins, "body_mass_g", hidden=[3], decay=1e-3, holdout=0)
    np.testing.assert_allclose(fitted.predict(rows), model.predict(rows))


def test_an_arrays_columns_are_all_plain_numbers():
    random, steps = np.random.default_rng(0), np.arange(300)
    rows = np.column_stack([steps // 10, steps, 1950 + steps // 5, random.normal(size=300)])
    target = 3 * random.normal(size=30)[steps // 10] + steps / 50 + rows[:, 3]
    project = NeuropadRegressor(hidden=[]).fit(rows, target).model_.project
    assert project.data.rule.kind == "random"
    assert [each.label for each in project.network.inputs] == ["x0", "x1", "x2", "x3"]
    told = NeuropadRegressor(hidden=[], group="x0").fit(rows, target)
    assert told.model_.project.data.rule.group == "x0"
