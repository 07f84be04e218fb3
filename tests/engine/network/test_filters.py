"""A filter layer computes a convolution, and is found again in the wiring."""

import numpy as np
import pytest
from scipy.signal import correlate

from neuropad.engine.base.errors import NetworkError
from neuropad.engine.kernels import evaluate
from neuropad.engine.network.filters import filter_layers, with_filter_layer
from neuropad.engine.network.layered import layered
from neuropad.engine.settings.declarations import Settings
from neuropad.engine.training.initial_weights import starting_weights
from support.graphs import classes, numbers

PIXELS = 1 + np.arange(12 * 15).reshape(1, 12, 15)


@pytest.fixture(scope="module")
def network():
    dense = layered(numbers(PIXELS.size), [4], classes(3))
    once, layer = with_filter_layer(dense, PIXELS, 3, size=4, stride=2)
    return with_filter_layer(once, layer.ids, 2)[0]


def test_its_feature_maps_are_those_of_a_convolution(network):
    weights = starting_weights(network, Settings())
    picture = np.random.default_rng(0).random(PIXELS.shape)
    found = np.zeros(network.next_id)
    found[list(network.by_id)] = evaluate.values(network, weights, picture.reshape(1, -1))[0]
    layers = filter_layers(network, PIXELS)
    assert [(each.size, each.stride, each.ids.shape) for each in layers] == [
        (4, 2, (3, 5, 6)),
        (3, 1, (2, 3, 4)),
    ]
    for layer in layers:
        filters, biases = layer.filters(network, weights)
        sums = np.array([correlate(picture, each, "valid")[0] for each in filters])
        picture = np.maximum(sums[:, :: layer.stride, :: layer.stride] + biases[:, None, None], 0)
        np.testing.assert_allclose(found[layer.ids], picture, atol=1e-12)
        assert layer.is_intact(network)
    assert len(network.ties) == 3 * 17 + 2 * 28
    assert set(network.sources[network.hidden[0].id]) == set(layers[-1].ids.flat)


def test_an_edited_layer_is_still_found_but_is_no_longer_a_convolution(network):
    first = filter_layers(network, PIXELS)[0]
    for edited in (network.untie(first.keys[:1]), network.remove(connections=first.keys[:1])):
        assert [each.is_intact(edited) for each in filter_layers(edited, PIXELS)] == [False, True]
    fewer = network.remove(first.ids[1].ravel().tolist())
    assert [each.is_intact(fewer) for each in filter_layers(fewer, PIXELS)] == [True, True]
    assert not filter_layers(network.remove([first.ids.item(7)]), PIXELS)


def test_a_filter_larger_than_the_picture_is_refused(network):
    with pytest.raises(NetworkError, match="13 × 13 does not fit a picture of 12 × 15"):
        with_filter_layer(network, PIXELS, 1, size=13)
