"""Filter layers are built, edited, drawn and exported as convolutions."""

import numpy as np
import pytest

import neuropad
from neuropad.engine.base.errors import NetworkError, SettingError
from neuropad.engine.data.roles import suggest_columns
from neuropad.engine.editing import arranging, copying, filtering, operations
from neuropad.engine.evaluation.health import ailments
from neuropad.engine.export import export
from neuropad.engine.network import layout
from neuropad.engine.network.filters import patches_seen
from neuropad.engine.network.graph import BIAS
from neuropad.engine.network.mosaics import Gallery, Raster, Shows
from neuropad.engine.pictures import tile_values
from neuropad.engine.pictures.diagram import diagram
from neuropad.engine.pictures.shapes import Box
from neuropad.engine.project.problems import connect_layers
from support import consumers
from support.pixels import digits, on_digits
from support.shops import shops

TWO = ((2, 3, 1), (3, 4, 2))


def test_filters_go_along_only_to_pictures_of_their_size():
    drawn = filtering.added(on_digits(filters=()))
    assert drawn.provenance.is_drawn
    more = drawn.with_table(digits()[:90], drawn.data.columns, "more.csv")
    assert more.network == drawn.network
    table = shops("sales")
    sales = drawn.with_table(table, suggest_columns(table, ["sales"]), "shops.csv")
    assert sales.network == sales.built().network


def shapes(project):
    layers = filtering.layers_of(project)
    assert all(each.is_intact(project.network) for each in layers)
    return [(len(each.ids), each.size, each.stride) for each in layers]


def answers(project):
    return project.predictor.estimates(digits())


def piles(project):
    found = layout.piles(project.network, project.positions)
    return sorted(found, key=lambda pile: project.positions[pile[0].id][0])


def test_filters_are_asked_for_by_number_or_with_a_size_and_a_stride():
    assert shapes(on_digits((3,))) == [(3, 3, 1)]
    assert shapes(on_digits("2:3:1, 3:4:2")) == [*TWO]
    for wrong in ([0], [2.5], "8x5", [(1, 2, 3, 4)]):
        with pytest.raises(SettingError, match="number of filters in each layer"):
            neuropad.train(digits(), "digit", filters=wrong)
    with pytest.raises(NetworkError, match="this table has no pixels"):
        neuropad.train(digits(), "digit", filters=[2], image=False)


def test_a_pixel_that_is_left_out_is_a_hole_in_its_patches():
    project = on_digits(ignore=("pixel_0_0", "pixel_3_3"), image=(8, 8))
    (layer,) = filtering.layers_of(project)
    assert (layer.size, layer.stride, len(project.network.ties)) == (4, 2, 2 * 17)
    assert len(project.network.sources[layer.ids.item(0)]) == 14
    assert piles(project)[0].maps.shape == (1, 8, 8)


def test_layers_are_added_and_reshaped_between_the_pixels_and_their_readers():
    project = filtering.added(filtering.added(on_digits(())))
    assert shapes(project) == [(8, 3, 1), (8, 3, 1)] and project.run.epoch == 0
    project = filtering.reshaped(project, filtering.layers_of(project)[0], 2, 2)
    assert shapes(project) == [(8, 2, 2), (8, 3, 1)]
    assert len(project.network.sources[project.network.hidden[0].id]) == 8 * 2 * 2
    assert connect_layers(project).network == project.network
    with pytest.raises(NetworkError, match="3 × 3 does not fit a picture of 1 × 1"):
        filtering.reshaped(project, filtering.layers_of(project)[0], 8, 1)


def test_more_filters_leave_the_answers_as_they_were():
    project = on_digits(TWO)
    first = filtering.layers_of(project)[0]
    for more, count in (
        (filtering.resized(project, first.neurons, 2), 4),
        (copying.duplicated(project, first.ids[0].ravel().tolist()), 3),
    ):
        assert shapes(more) == [(count, 3, 1), TWO[1]]
        np.testing.assert_allclose(answers(more), answers(project))
        fewer = filtering.resized(more, filtering.layers_of(more)[0].neurons, 2 - count)
        assert fewer.network.neurons == project.network.neurons
    with pytest.raises(NetworkError, match="last filter"):
        filtering.resized(project, first.neurons, -2)


def test_a_pruned_layer_is_still_found():
    project = on_digits(TWO)
    pruned = operations.removed(project, cut=operations.weakest(project, 0.5))
    assert [each.stride for each in filtering.layers_of(pruned)] == [1, 2]


def test_the_tiles_show_the_row_the_filters_and_their_maps():
    project = on_digits(TWO)
    pixels, maps = piles(project)[:2]
    values = tile_values.row_values(project, 7)
    (ink,) = tile_values.value_tiles(project, pixels, values).values()
    np.testing.assert_allclose(ink, digits().filter(like="pixel").to_numpy()[7].reshape(8, 8) / 16)
    first, second = filtering.layers_of(project)
    shown = tile_values.weight_tiles(
        maps, tile_values.WeightPictures(project.network), project.weights
    )
    for picture, kernel in zip(
        shown.values(), first.filters(project.network, project.weights)[0], strict=True
    ):
        np.testing.assert_allclose(picture, kernel[0] / np.abs(kernel).max())
    for each, (left, top, width, height) in maps.boxes.items():
        assert maps.neurons_at(left + width / 2, top + height / 2) == [each]
    seen = patches_seen(project.network, second.ids.item(0, 1, 0))[-1]
    assert seen == pixels.maps[0, 2:, :6].ravel().tolist()


def test_a_gallery_shows_each_neurons_weights_where_their_pixels_are():
    project = on_digits((), (12,))
    pixels, gallery = piles(project)[:2]
    assert isinstance(gallery, Gallery) and {tile.shows for tile in gallery.tiles} == {
        Shows.WEIGHTS
    }
    project = project.with_weights({(pixels.maps.item(0, 2, 5), gallery[3].id): -99})
    picture = tile_values.WeightPictures(project.network).of(gallery[3].id, project.weights)
    assert picture[2, 5] == -1


def test_a_layer_unfolds_into_filters_and_then_into_neurons():
    project = on_digits()
    ids = filtering.layers_of(project)[0].neurons
    once = arranging.unfolded(project, ids)
    assert [type(pile) for pile in arranging.piles_of(once, ids)] == [Raster, Raster]
    assert len(arranging.piles_of(arranging.unfolded(once, ids), ids)) == len(ids)


@pytest.mark.parametrize("suffix", [".json", ".neuropad"])
def test_it_opens_again_as_filters(tmp_path, suffix):
    model, path = neuropad.Model(on_digits(TWO)), tmp_path / f"model{suffix}"
    model.export(path) if suffix == ".json" else model.save(path)
    loaded = neuropad.load(path).project
    assert shapes(loaded) == [*TWO] and [type(pile) for pile in piles(loaded)[:3]] == [Raster] * 3
    assert sum(bool(isinstance(s, Box) and s.image) for s in diagram(loaded).shapes) == 1 + 2 * 5


@pytest.mark.parametrize(
    ("suffix", "run"),
    [
        (".json", consumers.by_json),
        (".py", consumers.by_python),
        (".onnx", consumers.by_onnx),
        (".sql", consumers.by_sqlite),
    ],
)
def test_every_export_gives_the_same_answers(tmp_path, suffix, run):
    project, rows = on_digits(), digits()[:8]
    export(project, path := tmp_path / f"model{suffix}")
    consumers.assert_answers(run(path, rows), project, rows)


def test_a_filters_neuron_is_dead_only_if_the_whole_filter_is():
    project = on_digits(((2, 1, 1),))  # the corners are blank in every row
    idle, working = filtering.layers_of(project)[0].ids
    first, second = idle.item(0), working.item(0)
    weights = {(1, first): -1, (BIAS, first): -1, (1, second): 1, (BIAS, second): -0.1}
    found = ailments(project.with_weights(weights))
    assert {each for each in found if project.network[each].cell} == set(idle.ravel().tolist())


def test_python_code_leaves_out_the_zeros_of_a_large_filter_layer(tmp_path):
    project, rows = on_digits((8,)), digits()[:8]
    export(project, path := tmp_path / "model.py")
    assert "HIDDEN1_WEIGHTS = sparse(64, [" in path.read_text("utf-8")
    consumers.assert_answers(consumers.by_python(path, rows), project, rows)
