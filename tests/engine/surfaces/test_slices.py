"""Surfaces, boundaries, painting, health and the loss landscape, with no window."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from neuropad.engine.api.model import Model
from neuropad.engine.base.errors import TableError
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.synthetic import SHAPES, sample
from neuropad.engine.evaluation import health
from neuropad.engine.kernels.raster import rendered
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import BIAS
from neuropad.engine.project.builtin import example
from neuropad.engine.project.project import Project
from neuropad.engine.surfaces.axes import MAX_POINTS
from neuropad.engine.surfaces.boundary import boundary, zero_level
from neuropad.engine.surfaces.landscape import landscape, most_moved
from neuropad.engine.surfaces.paint_rows import erased, painted
from neuropad.engine.surfaces.relief import relief
from neuropad.engine.surfaces.slices import Grid, slice_of
from neuropad.engine.surfaces.surface import first_layer, survey
from support.projects import after
from support.surfaces import CASES, case, drawn_on, predicted, rows_at


def surveyed(project, count=2, side=21, neurons=(), target=0, **choices):
    cut = slice_of(project, count, **choices)
    return survey(project.predictor, Grid(cut.limits, side, cut), target, neurons)


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize("name", CASES)
def test_a_surface_holds_what_predict_gives(name, count):
    project, target = case(name), int(name == "several targets")
    surface = surveyed(project, count, side=7, target=target)
    steps = np.random.default_rng(0).integers(7, size=(30, len(surface.slice.axes)))
    ticks = [np.linspace(*limits, 7) for limits in surface.grid.limits]
    places = np.column_stack([along[k] for along, k in zip(ticks, steps.T, strict=True)])
    expected = predicted(project, surface.slice, places)
    expected = expected if surface.classes else expected[:, [target]]
    np.testing.assert_allclose(surface.estimates[tuple(steps.T)], expected, atol=1e-9)


def test_the_most_informative_columns_are_the_axes_and_the_rest_are_held():
    project = case("many inputs")
    table, cut = project.data.table, slice_of(project, 2)
    assert [axis.name for axis in cut.axes] == ["a", "b"]
    held = {each.name: cell for each, cell in cut.held}
    assert held["kind"] == table["kind"].iloc[project.data.training_rows].mode()[0]
    assert held["c"] == pytest.approx(table["c"].median(), abs=0.02)
    chosen = slice_of(project, 2, ["noise"], {"c": 9.0}, row=5)
    assert [axis.name for axis in chosen.axes] == ["noise", "a"]
    held = {each.name: cell for each, cell in chosen.held}
    assert held == {"b": table["b"][5], "c": 9.0, "kind": table["kind"][5]}


def test_two_columns_that_say_the_same_are_not_both_axes():
    table = case("heat map").data.table
    twins = drawn_on(table.assign(twin=2 * table["a"]), ["size"])
    assert [axis.name for axis in slice_of(twins, 2).axes] == ["a", "b"]
    assert all("petal" in axis.name for axis in slice_of(example("iris"), 2).axes)


def test_a_row_off_the_slice_is_not_called_a_mistake():
    project = case("many inputs")
    model, table = Model(project), project.data.table
    surface = surveyed(project, axes=["noise", "c"])
    own = model.predict(table)
    np.testing.assert_array_equal(surface.mistakes, own != table["trio"])
    underneath = model.predict(rows_at(project, surface.slice, surface.points.places))
    np.testing.assert_array_equal(surface.off_slice, underneath != own)
    assert (surface.off_slice & ~surface.mistakes).sum() > 50
    row = int(np.argmax(surface.off_slice))
    assert not surveyed(project, axes=["noise", "c"], row=row).off_slice[row]


@pytest.mark.parametrize("name", ["one input, classes", "two inputs", "three inputs"])
def test_the_boundary_lies_where_the_answer_changes(name):
    project = case(name)
    surface = surveyed(project, 3, side=31)
    found = predicted(project, surface.slice, surface.boundary.vertices)
    if len(surface.classes) == 2:
        np.testing.assert_allclose(found[:, 1], project.cutoff, atol=0.01)
    else:
        best = np.sort(found, axis=1)
        np.testing.assert_allclose(best[:, -1], best[:, -2], atol=0.05)


def test_a_seam_between_three_classes_is_straight():
    x, y, z = np.indices((12, 12, 12)) - 5.3
    mesh = boundary(np.stack([x + 0.3 * z, 0.9 * y - x / 2, 0.2 * z - 0.9 * y - x / 2], axis=-1))
    x, y, z = mesh.vertices.T - 5.3
    scores = np.column_stack([x + 0.3 * z, 0.9 * y - x / 2, 0.2 * z - 0.9 * y - x / 2])
    parted = scores[mesh.faces[:, :, None], mesh.sides[:, None]]
    assert np.abs(parted - scores.max(axis=1)[mesh.faces, None]).max() < 1e-9  # none pokes through
    on_seam = np.ptp(scores, axis=1) < 1e-9
    assert all(on_seam[mesh.faces[(mesh.sides != k).all(axis=1)]].sum() > 10 for k in range(3))


def test_the_valley_between_two_classes_has_no_teeth():
    project = case("skip links")
    steep = replace(
        project, weights=project.weights * np.where(project.network.ends[:, 1] > 7, 4, 1)
    )
    ground = relief(surveyed(steep, side=41))
    triangles = ground.faces[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    classes, sure = ground.answers.values[triangles], ground.answers.certainty[triangles] > 1e-6
    highest, lowest = (
        np.where(sure, classes, -1).max(axis=1),
        np.where(sure, classes, 9).min(axis=1),
    )
    assert (~sure).any(axis=1).sum() > 100 and not (highest > lowest).any()  # none bridges it


def test_boundaries_are_whole():
    x, y, z = np.indices((15, 15, 15)) - 7.0
    sphere = zero_level(np.sqrt(x**2 + y**2 + z**2) - 5.2)
    np.testing.assert_allclose(np.linalg.norm(sphere.vertices - 7, axis=1), 5.2, atol=0.1)
    assert len(sphere.vertices) - len(sphere.faces) == 2  # Euler's rule for a closed surface
    x, y = x[..., 0], y[..., 0]
    three = boundary(np.stack([x + 0.1, 0.9 * y - x / 2, -0.9 * y - x / 2 + 0.3], axis=-1))
    assert sorted(np.bincount(np.bincount(three.faces.ravel()))[[1, 3]]) == [1, 3]  # a Y
    assert not len(zero_level(np.ones((4, 4))).faces)


@pytest.mark.parametrize("name", ["two inputs", "three inputs", "skip links"])
def test_a_neurons_line_is_where_its_sum_is_zero(name):
    project = case(name)
    network, weights = project.network, project.original_weights
    surface = surveyed(project, 3, neurons=network.by_id)
    assert list(surface.folds) == first_layer(network) == [n.id for n in network.layers[1]]
    assert any(len(mesh.faces) for mesh in surface.folds.values())
    for neuron, mesh in surface.folds.items():
        slopes = [weights[network.index[each.id, neuron]] for each in network.inputs]
        sums = mesh.vertices @ slopes + weights[network.index[BIAS, neuron]]
        np.testing.assert_allclose(sums, 0, atol=1e-9)


def test_rows_show_with_no_network_and_a_surface_with_part_of_one():
    whole = case("three inputs")
    bare = surveyed(Project(data=whole.data))
    assert bare.estimates is None and len(bare.truth) == 200 and not bare.mistakes.any()
    outputs = [neuron.id for neuron in whole.network.outputs]
    for gone in (outputs[:1], outputs[:2], [neuron.id for neuron in whole.network.inputs]):
        part = surveyed(whole.with_network(whole.network.remove(gone)))
        np.testing.assert_allclose(part.estimates.sum(axis=-1), 1)
        assert part.estimates.shape == (21, 21, 3)


def test_a_model_with_no_rows_is_drawn_over_its_training_ranges():
    whole = case("many inputs")
    surface = surveyed(replace(whole, data=Dataset(encoding=whole.data.encoding)), axes=["a"])
    assert not len(surface.truth) and surface.estimates is not None
    assert 30 < surface.grid.limits[0][0] < 41 and 59 < surface.grid.limits[0][1] < 70


def test_a_large_table_is_sampled_and_is_not_painted_on():
    project = drawn_on(sample("moons", MAX_POINTS + 500), ["moon"])
    surface = surveyed(project)
    assert len(surface.truth) == MAX_POINTS and surface.points.rows[-1] > MAX_POINTS
    with pytest.raises(TableError, match="fewer than 3,000 rows"):
        painted(project, surface.slice, np.zeros((1, 2)), 0, 0)


@pytest.mark.parametrize("name", CASES)
def test_a_painted_row_lands_where_it_was_put_and_keeps_what_was_learned(name):
    project = case(name)
    cut = slice_of(project, 2)
    place = np.array([[axis.usual for axis in cut.axes]])
    new = painted(project, cut, place, 0, 1.0)
    table = new.data.table
    assert table.dtypes.equals(project.data.table.dtypes) and table.notna().all(axis=None)
    surface = surveyed(new, axes=[axis.name for axis in cut.axes])
    assert surface.truth[-1] == 1 and surface.points.rows[-1] == 200
    assert [axis.places(table)[-1] for axis in cut.axes] == list(place[0])
    np.testing.assert_allclose(predicted(new, cut, place), predicted(project, cut, place))


def test_erasing_leaves_every_class_a_training_row():
    project = case("skip links")
    assert len(erased(project, np.arange(10)).data.table) == 190
    emptied = erased(project, np.arange(200))
    assert sorted(emptied.data.table["trio"]) == ["h", "l", "m"]
    assert emptied.network == project.network


def test_dead_and_saturated_neurons_are_found():
    project = drawn_on(sample("moons"), ["moon"], hidden=(5,))
    ids = [neuron.id for neuron in project.network.hidden]
    network = project.network.change(ids[:2], activation=Activation.RELU)
    project = project.with_network(network.change(ids[4:], activation=Activation.SIGMOID))
    assert health.ailments(project) == {}
    pushed = project.with_weights({(BIAS, each): -30.0 for each in ids[::2]})
    assert health.ailments(pushed) == {ids[0]: "dead", ids[2]: "saturated", ids[4]: "saturated"}


def test_the_gradient_is_the_slope_of_the_landscape():
    project = case("skip links")
    key, step = project.network.parameters[3], 1e-5
    around = ((project.weights[3] - step, project.weights[3] + step),)
    losses = landscape(project, (key,), limits=around).losses
    assert health.gradient(project)[3] == pytest.approx((losses[-1] - losses[0]) / (2 * step), 1e-4)
    assert health.gradient(Project(data=project.data)) is None


def test_the_landscape_of_a_line_is_its_mean_squared_error_in_original_units():
    x, y = np.array([1.0, 2, 4, 7]), np.array([30.0, 50, 80, 150])
    project = after(drawn_on(pd.DataFrame({"x": x, "y": y}), ["y"], hidden=()), 20)
    land = landscape(project, most_moved(project), original=True)
    weight, bias = np.meshgrid(*(np.linspace(*each, 49) for each in land.limits), indexing="ij")
    errors = ((weight[..., None] * x + bias[..., None] - y) ** 2).mean(axis=-1)
    np.testing.assert_allclose(land.losses, errors)
    assert land.loss == pytest.approx(project.run.history.training_loss[-1])
    np.testing.assert_allclose(land.path[-1], project.original_weights)
    np.testing.assert_allclose(land.path[0], project.rewound().original_weights)


def test_nearer_triangles_hide_or_tint_farther_ones():
    def square(size, depth, *colour):
        return [(x * size, y * size, depth, *colour) for x, y in [(0, 0), (1, 0), (1, 1), (0, 1)]]

    squares = square(4, 1, 1, 0, 0, 1) + square(6, 2, 0, 1, 0, 1) + square(2, 0, 0, 0, 1, 0.4)
    triangles = np.array([[0, 1, 2], [0, 2, 3]]) + np.array([0, 4, 8])[:, None, None]
    pixels, depths = rendered(np.array(squares, float), triangles.reshape(-1, 3), 9, 8)
    expected = [[153, 0, 102, 255], [255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 0, 0]]
    np.testing.assert_allclose(pixels[[1, 3, 5, 7], [1, 3, 5, 7]], expected, atol=1)
    np.testing.assert_allclose(depths[[1, 3, 5, 7], [1, 3, 5, 7]], [0, 1, 2, np.inf], atol=1e-6)


@pytest.mark.parametrize("shape", SHAPES)
def test_made_up_data_follows_its_rows_noise_and_seed_and_is_learned(shape):
    table = sample(shape, 77, seed=1)
    assert len(table) == 77 and table.equals(sample(shape, 77, seed=1))
    assert not table.equals(sample(shape, 77, seed=2))
    assert not table.equals(sample(shape, 77, noise=0.3, seed=1))
    losses = after(example(shape), 600).run.history.training_loss
    assert losses[-1] < losses[0] / 3
