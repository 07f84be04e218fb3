"""Skewed amounts and counts: an exponential output, fitted by Poisson deviance."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import PoissonRegressor
from sklearn.metrics import mean_poisson_deviance

import neuropad
from neuropad.engine.base.errors import SettingError
from neuropad.engine.kernels import evaluate
from neuropad.engine.network.activation import Activation
from neuropad.engine.project.train import examples
from support import consumers

EXPONENTIAL, LINEAR = Activation.EXPONENTIAL, Activation.LINEAR


def sales(rows, seed=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(rows, 3)), columns=["a", "b", "c"])
    usual = np.exp(table.a + 0.5 * table.b)
    return table.assign(
        price=1600 + 5000 * usual * random.lognormal(0, 0.5, rows),
        visits=random.poisson(usual),
        level=50 + table.a + random.normal(0, 0.5, rows),
    )


def fitted(target, rows=300, table=None, **options):
    table = sales(rows) if table is None else table
    return neuropad.train(table[["a", "b", "c", *target.split()]], target.split(), **options)


def endings(project):
    return [neuron.activation for neuron in project.network.outputs]


@pytest.fixture(scope="module")
def model():
    return fitted("price", 1500)


@pytest.mark.filterwarnings("ignore:.*unlike the training rows")
@pytest.mark.parametrize(("target", "rows"), [("price", 300), ("price", 1500), ("visits", 1500)])
def test_answers_are_positive_and_add_up_to_the_total(target, rows):
    table, model = sales(rows), fitted(target, rows, holdout=0)
    assert model.predict(table).sum() == pytest.approx(table[target].sum(), rel=0.03)
    far = model.predict(sales(2000, seed=1) * 5)
    assert far.min() > 0 and far.max() < 20 * table[target].max()


def test_only_skewed_targets_that_are_never_negative_are_exponential():
    table = sales(300).assign(debt=lambda t: t.price - 5000, typo=lambda t: t.level)
    table.loc[5, "typo"] = 999_999
    project = fitted("price level debt typo", table=table, holdout=0, epochs=0, decay=0).project
    assert endings(project) == [EXPONENTIAL, LINEAR, LINEAR, LINEAR]


@pytest.mark.parametrize("asked", [{"hidden": []}, {"loss": "squared"}, {"scaling": False}])
def test_least_squares_stays_plain(asked):
    assert endings(fitted("price", epochs=0, decay=0, **asked).project) == [LINEAR]


def test_the_treatment_is_switched_with_its_column(model):
    columns = model.project.data.columns
    plain = model.project.with_columns([replace(c, plain=c.name == "price") for c in columns])
    assert endings(plain) == endings(plain.built()) == [LINEAR]
    assert endings(plain.with_columns(columns)) == [EXPONENTIAL]


def test_poisson_regression_has_the_textbook_weights_and_deviance():
    table = sales(300)
    inputs, counts = table[["a", "b", "c"]], table.visits
    theirs = PoissonRegressor(alpha=0, tol=1e-10).fit(inputs, counts)
    project = fitted("visits", hidden=[], loss="poisson", decay=0, holdout=0).project
    np.testing.assert_allclose(
        project.original_weights, [*theirs.coef_, theirs.intercept_], atol=1e-6
    )
    rows = examples(project, project.data.training_rows)
    loss = evaluate.loss(project.network, project.weights, rows, project.settings)
    deviance = mean_poisson_deviance(counts, theirs.predict(inputs))
    assert loss * counts.mean() == pytest.approx(deviance)


def test_poisson_deviance_is_refused_for_a_target_below_zero():
    with pytest.raises(SettingError, match="never negative"):
        fitted("debt", table=sales(300).assign(debt=lambda t: t.a), loss="poisson")


@pytest.mark.filterwarnings("ignore:.*unlike the training rows")
def test_the_loss_curve_is_in_the_targets_own_units(model):
    test = model.project.data.table.iloc[model.project.data.test_rows]
    squared = np.mean((model.predict(test) - test.price) ** 2)
    assert model.project.run.history.test_loss[-1] == pytest.approx(squared, rel=1e-4)


@pytest.mark.parametrize(
    ("ending", "consumer"),
    [
        ("json", consumers.by_json),
        ("py", consumers.by_python),
        ("onnx", consumers.by_onnx),
        ("sql", consumers.by_sqlite),
    ],
)
def test_exports_agree(model, tmp_path, ending, consumer):
    model.export(path := tmp_path / f"model.{ending}")
    rows = sales(20, seed=2)[["a", "b", "c"]]
    consumers.assert_answers(consumer(path, rows), model.project, rows)
