"""The map's places and answers, checked against the network."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from neuropad.engine.api.model import Model
from neuropad.engine.base.colours import class_colour
from neuropad.engine.base.errors import NetworkError
from neuropad.engine.base.markers import OUTLINES, class_marker
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.network.activation import Activation
from neuropad.engine.pictures.charts import surface_chart, surface_grid
from neuropad.engine.pictures.render import pixels
from neuropad.engine.pictures.shapes import Box, Text, channels
from neuropad.engine.project.project import Project
from neuropad.engine.surfaces.axes import space_of
from neuropad.engine.surfaces.map_surface import coloured, map_rows
from neuropad.engine.surfaces.neuron_maps import CELLS, neuron_maps
from neuropad.engine.surfaces.row_map import RowMap, Viewpoint, map_frame
from support.projects import after
from support.surfaces import CASES, case, clouds, drawn_on, wide

SHAPES = {
    "two layers": {},
    "no hidden layer": {"hidden": ()},
    "skip links": {"skip": True},
    "a bottleneck of two": {"hidden": (6, 2)},
    "a bottleneck of one": {"hidden": (1,)},
    "untrained": {"epochs": 0},
}


def map_for(project, count=2, **viewpoint):
    return RowMap(project.predictor, space_of(project.data), Viewpoint(**viewpoint), count)


def values_of(project, neurons):
    network = project.network
    features = project.data.encoding.values(project.data.table, network.input_features)
    return project.predictor.neuron_values(features)[:, list(map(network.neurons.index, neurons))]


def assert_shows_the_answers(project, table):
    shown, expected = map_frame(project, table)["shown"], Model(project).predict(table)
    if project.data.encoding.classes:
        assert list(shown) == list(expected)
    else:
        np.testing.assert_allclose(shown, expected.reshape(len(table), -1)[:, 0])


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("classes", [0, 2, 3, 4, 10, 30])
def test_every_row_lies_on_its_own_answer_even_a_new_one(classes, shape):
    project, new = wide(classes, **SHAPES[shape]), clouds(classes, 50, seed=1)
    assert_shows_the_answers(project, project.data.table)
    assert_shows_the_answers(project, new)
    together, alone = map_frame(project, new), map_frame(project, new[7:8])
    np.testing.assert_allclose(alone[["x", "y"]], together[["x", "y"]][7:8], atol=1e-9)
    assert together[["x", "y"]].std().min() > 1e-3


@pytest.mark.parametrize("name", CASES)
def test_every_layer_of_every_kind_of_table_has_a_true_map(name):
    project = case(name)
    assert_shows_the_answers(project, project.data.table)
    for layer in range(len(project.network.layers)):
        for count in (2, 3):
            rows = map_rows(map_for(project, count, layer=layer))
            assert rows.points.places.shape == (200, count) and rows.in_view.all()
            assert len(rows.axes) == count and all(axis.name for axis in rows.axes)
            if paint := rows.map.paint:
                np.testing.assert_allclose(paint(rows.points.places).values, rows.answers)


def test_the_cut_off_thresholds_strays_and_other_outputs_are_heeded():
    project = wide(2)
    network, table = project.network, project.data.table
    assert_shows_the_answers(replace(project, cutoff=0.9), table)
    stepped = network.change([network.outputs[0].id], activation=Activation.THRESHOLD)
    assert_shows_the_answers(project.with_network(stepped), table)
    first = network.change([network.outputs[0].id], feature=project.data.encoding.outputs[0])
    assert_shows_the_answers(replace(project.with_network(first), cutoff=0.3), table)
    muted = network.change([network.inputs[0].id, network.hidden[0].id], muted=True)
    assert_shows_the_answers(project.with_network(muted), table.drop(columns="a"))
    both = case("several targets")
    second = both.with_network(both.network.remove([both.network.outputs[0].id]))
    assert_shows_the_answers(second, both.data.table)
    with pytest.raises(NetworkError, match="canvas is empty"):
        map_frame(Project(data=project.data), table)


@pytest.mark.parametrize("classes", [0, 2, 3, 10])
def test_a_model_with_no_rows_or_with_extreme_weights_has_a_map(classes):
    project = wide(classes)
    imported = replace(project, data=Dataset(encoding=project.data.encoding))
    assert_shows_the_answers(imported, project.data.table)
    wild = [replace(project, weights=np.sign(project.weights) * size) for size in (0, 1e306)]
    for each in (imported, *wild):
        for layer in range(4):
            rows = map_rows(map_for(each, layer=layer))
            assert np.isfinite(rows.points.places).all() and np.ptp(rows.grid.limits, 1).min() > 0
            coloured(rows, rows.grid.limits, 9)


@pytest.mark.parametrize("layer", [1, 2])
@pytest.mark.parametrize("classes", [0, 2, 3, 10])
def test_the_map_neither_jumps_nor_flips_in_training(classes, layer):
    """Steps a quarter as long must move the rows far less, which a jump would not."""
    start, end = wide(classes, epochs=0), wide(classes)

    def frames(shares):
        moments = (start.weights + share * (end.weights - start.weights) for share in shares)
        maps = [map_rows(map_for(replace(end, weights=w), 3, layer=layer)) for w in moments]
        spans = [(each.points.places, *np.array(each.grid.limits).T) for each in maps]
        return np.array([(places - low) / (high - low) for places, low, high in spans])

    shares = np.linspace(0, 1, 81)
    moves = np.abs(np.diff(frames(shares), axis=0)).max(axis=(1, 2))
    worst = moves.argmax()
    finer = np.abs(np.diff(frames(np.linspace(*shares[worst : worst + 2], 9)), axis=0)).max()
    assert moves.max() < 0.25 and finer < moves.max() / 3


def test_the_inputs_stay_put_while_the_classes_pull_apart():
    start, end = wide(3, epochs=0), wide(3)
    before, now = (map_rows(map_for(each, layer=0)).points.places for each in (start, end))
    np.testing.assert_array_equal(before, now)

    def apart(project):
        rows = map_rows(map_for(project))
        centres = [rows.points.places[rows.truth == k].mean(axis=0) for k in range(3)]
        return min(np.linalg.norm(a - b) for a, b in combinations(centres, 2))

    assert apart(end) > 5 * apart(start)


def test_a_view_of_a_layer_is_a_rigid_shadow_of_its_neurons():
    project = wide(3)
    drawn = map_for(project, 3, layer=1)
    values = values_of(project, project.network.layers[1])
    places = map_rows(drawn).points.places
    directions, misfit = np.linalg.lstsq(np.c_[values, np.ones(400)], places)[:2]
    np.testing.assert_allclose(directions[:-1].T @ directions[:-1], np.eye(3), atol=0.01)
    assert misfit.max() < 1e-12 and drawn.paint is None


def test_chosen_neurons_are_exact_axes_and_are_coloured_only_if_they_settle_the_answer():
    project = wide(3, hidden=(3, 5))
    network, table = project.network, project.data.table
    first = tuple(neuron.id for neuron in network.layers[1])[::-1]
    whole = map_rows(map_for(project, 3, neurons=first))
    np.testing.assert_allclose(whole.points.places, values_of(project, network.layers[1][::-1]))
    found = whole.map.paint(whole.points.places).estimates
    np.testing.assert_allclose(found, Model(project).probabilities(table), atol=1e-12)
    assert map_for(project, neurons=first[:2]).paint is None
    ends = map_rows(map_for(project, neurons=(network.inputs[1].id, network.outputs[2].id)))
    np.testing.assert_allclose(ends.points.places.T, [table["b"], found[:, 2]])
    assert [axis.name for axis in ends.axes] == ["b", network.outputs[2].label]


def test_the_input_grid_is_bent_as_rows_on_it_would_be():
    project = case("skip links")
    straight, bent = (map_rows(map_for(project, layer=layer)).bent for layer in (0, None))
    steps = np.diff(straight.segments, axis=1)[:, 0]
    assert (np.isclose(steps, 0, atol=1e-12).sum(axis=1) == 1).all()
    table = project.data.table.iloc[:1].iloc[[0] * len(steps)]
    rows = map_frame(
        project, table.assign(a=straight.segments[:, 0, 0], b=straight.segments[:, 0, 1])
    )
    np.testing.assert_allclose(bent.segments[:, 0], rows[["x", "y"]], atol=1e-9)
    assert [project.predictor.classes[int(k)] for k in bent.answers] == list(rows["shown"])
    assert map_rows(map_for(wide(2))).bent is None


def test_a_wild_row_does_not_squeeze_the_others_and_a_chosen_row_is_always_there():
    table = clouds(2, 3_500)
    project = after(drawn_on(table, ["answer"], hidden=()), 5)
    test = np.intersect1d(project.data.test_rows, space_of(project.data).rows)[0]
    wild = project.with_data(project.data.with_cells(int(test), dict.fromkeys("abc", 1e6)))
    usual, rows = (map_rows(map_for(each)) for each in (project, wild))
    assert list(rows.points.rows[~rows.in_view]) == [test]
    assert (np.ptp(rows.grid.limits, 1) < 4 * np.ptp(usual.grid.limits, 1)).all()
    unsampled = int(np.setdiff1d(np.arange(3_500), usual.points.rows)[0])
    chosen = map_rows(map_for(project), unsampled).points
    expected = map_frame(project, table.iloc[[unsampled]])[["x", "y"]]
    np.testing.assert_allclose(chosen.places[chosen.rows == unsampled], expected)


@pytest.mark.parametrize("classes", [2, 3, 10])
def test_a_class_is_named_only_in_its_own_region(classes):
    rows = map_rows(map_for(wide(classes)))
    assert list(rows.name_places()[0]) == list(range(classes))
    named, places = coloured(rows, ((1.0, 3.0), (-3.0, -1.0)), 9).name_places()
    assert 0 < len(named) < classes and list(rows.map.paint(places).values) == list(named)


def test_a_neurons_map_holds_its_values_where_the_rows_are():
    project = wide(3)
    drawn, neurons = map_for(project), project.network.outputs + project.network.layers[2]
    means, nearness = neuron_maps(drawn, neurons)
    rows = map_rows(drawn)
    lows, highs = np.array(rows.grid.limits).T
    cells = tuple(((rows.points.places - lows) / (highs - lows) * CELLS).astype(int).T)
    for picture, values in zip(means, values_of(project, neurons).T, strict=True):
        assert np.corrcoef(picture[cells], values)[0, 1] > 0.85
    assert np.median(nearness[cells]) > 0.9 and nearness.min() < 0.05


def test_an_exported_picture_of_a_wide_table_is_the_map():
    project = wide(10)
    grid, classes = surface_grid(project), project.predictor.classes
    chart, bare = (
        surface_chart(project.predictor, grid, 420, 360, with_rows) for with_rows in (True, False)
    )
    assert set(classes) <= {each.words for each in bare.shapes if isinstance(each, Text)}
    assert len(bare.shapes) < 60  # no row
    ground, *marks = chart.shapes[:401]
    assert [len(each.points) - 1 for each in marks[1:10]] == list(map(len, OUTLINES[1:10]))
    image = np.asarray(pixels(replace(chart, shapes=[ground]), 2), float)
    centres = [(m.x, m.y) if isinstance(m, Box) else m.points[:-1].mean(axis=0) for m in marks]
    x, y = (2 * np.array(centres)).astype(int).T
    leanings = np.array([channels(class_colour(k)) for k in range(10)]) - 255
    seen = ((image[y, x] - 255) @ leanings.T / np.linalg.norm(leanings, axis=1)).argmax(axis=1)
    assert np.mean(np.array(classes)[seen] == Model(project).predict(project.data.table)) > 0.97


def test_classes_whose_colours_repeat_still_have_marks_of_their_own():
    assert len({(class_colour(k), class_marker(k, 100)) for k in range(100)}) == 100
