"""The loss of number targets is in their own units, whatever the scaling."""

import numpy as np
import pandas as pd
import pytest

from neuropad.engine.cells.columns import Role
from neuropad.engine.editing import operations
from neuropad.engine.editing.column_roles import with_role
from neuropad.engine.evaluation.present_loss import loss_text, measured
from neuropad.engine.evaluation.verdict import judge
from neuropad.engine.lessons.measures import PLAIN, Scene
from neuropad.engine.project.frames import history_frame
from neuropad.engine.project.train import trained
from neuropad.engine.surfaces.landscape import landscape
from support.projects import after, estimates, project_on


def homes(targets, count=120, hidden=(3,), size=1.0, **settings):
    random = np.random.default_rng(0)
    area, age = random.uniform(30, 200, (2, count))
    price = size * (900 + 4 * area - age + random.normal(0, 30, count))
    table = pd.DataFrame({"area": area, "age": age, "price": price, "rooms": area / 41.3})
    project = project_on(table[["area", "age", *targets]], "price", hidden, decay=0.0, **settings)
    for name in targets[1:]:
        project = project.with_columns(with_role(project, name, Role.TARGET, True)).built(hidden)
    return project


def squares(project, rows):
    table = project.data.table.iloc[rows]
    return np.square(estimates(project, table) - table[list(project.predictor.targets)].to_numpy())


def assert_true(project, tolerance=1e-9):
    for rows in ("training", "validation", "test"):
        if len(places := getattr(project.split, rows)):
            true = pytest.approx(squares(project, places).mean(), tolerance)
            assert project.run.history.present(f"{rows}_loss") == true
            assert measured(project).present(f"{rows}_loss") == true


TARGETS = pytest.mark.parametrize("targets", [["price"], ["price", "rooms"]], ids=len)


@TARGETS
@pytest.mark.parametrize(("method", "batch"), [("lbfgs", 0), ("adam", 16), ("sgd", 1)])
def test_the_curves_are_the_mean_squared_error(targets, method, batch):
    project = after(homes(targets, optimizer=method, batch=batch, rate=0.01, validation=0.2), 9)
    assert_true(project)
    true, scene = squares(project, project.split.training).mean(), Scene(project)
    assert history_frame(project)["training loss"].iloc[-1] == pytest.approx(true)
    assert PLAIN["training_loss"](scene) == pytest.approx(PLAIN["error"](scene))
    assert judge(project).training.mse == pytest.approx(true)
    assert landscape(project, (project.network.parameters[0],)).loss == pytest.approx(true)


@pytest.mark.parametrize("size", [1e-30, 1e30])
def test_single_precision_holds_a_target_of_any_size(size):
    assert_true(after(homes(["price"], 120, (30, 20), size, optimizer="adam"), 3), 1e-4)


@TARGETS
@pytest.mark.parametrize(("reduction", "share"), [("sum", 1), ("half_sum", 0.5)])
def test_a_summed_loss_adds_up_rows_and_targets(targets, reduction, share):
    project = after(homes(targets, reduction=reduction), 4)
    true = share * squares(project, project.split.training).sum()
    assert project.run.history.training_loss[-1] == pytest.approx(true)


@TARGETS
def test_an_edit_that_changes_the_scaling_leaves_the_curve_level(targets):
    project = homes(targets, hidden=(), optimizer="sgd", rate=1e-12)
    outputs = [neuron.id for neuron in project.network.outputs]
    project = after(operations.changed(project, outputs, has_bias=False), 2)
    for edit in (
        lambda p: operations.changed(p, outputs, has_bias=True),
        lambda p: p.with_settings(scaling=False),
    ):
        edited = edit(project)
        assert edited.scaling != project.scaling
        assert_true(project := after(edited, 2))
    curve = project.run.history.training_loss
    np.testing.assert_allclose(curve, curve[0], 1e-4)


def test_a_sampled_landscape_is_level_with_the_curve_where_the_weights_are():
    project = trained(homes(["price"], 900, epochs=20))
    land = landscape(project, tuple(project.network.parameters)[:2])
    assert land.rows < len(project.split.training)
    assert land.loss == pytest.approx(project.run.history.training_loss[-1])


def test_large_losses_are_written_briefly():
    losses = (0.012345, 1234.4, 987_654.0, 2_724_450_729.0, 3e20)
    assert list(map(loss_text, losses)) == ["0.01235", "1,234", "987,654", "2.724B", "3e+20"]
