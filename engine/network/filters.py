"""A convolution, which is only sparse wiring and ties.

Each neuron of a filter layer reads one small patch of a picture. The neurons of one filter are
tied, so they look for the same thing in every patch, and their values form its feature map.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import prod

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.errors import NetworkError
from neuropad.engine.data.image import Image
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.filter_shapes import FilterShape
from neuropad.engine.network.graph import BIAS, NO_KEYS, Network, check_size
from neuropad.engine.network.keys import Keys
from neuropad.engine.network.neuron import Kind, Neuron
from neuropad.engine.network.pixels import HOLE, pixel_ids

NO_PICTURE = (
    "Filters read a picture, and this table has no pixels. If its number columns are pixels, "
    "give the picture’s size: in the import dialog, as image=(28, 28) or as --image 28x28."
)


@dataclass(frozen=True, eq=False)
class FilterLayer:
    reads: Ints  # neuron ids, (channels, rows, columns): the pixels, or earlier feature maps
    ids: Ints  # (filters, rows, columns)
    size: int  # of a patch's side
    stride: int

    @cached_property
    def neurons(self) -> list[int]:
        return list(self.ids.ravel().tolist())

    @cached_property
    def patches(self) -> Ints:
        """The ids that each place reads: (rows, columns, channels, size, size)."""
        return _patches(self.reads, self.size, self.stride)

    @cached_property
    def keys(self) -> Keys:
        """By filter, then by place, then the patch's connections and last the bias."""
        patches = self.patches.reshape(self.ids[0].size, -1)
        sources = np.pad(patches, ((0, 0), (0, 1)), constant_values=BIAS)
        return Keys.paired(sources, self.ids.reshape(len(self.ids), -1, 1))

    def places(self, network: Network) -> Ints:
        """Of `keys` among the parameters, or -1: (filters, places, weights of a filter)."""
        return network.parameters.places(self.keys).reshape(len(self.ids), self.ids[0].size, -1)

    def filters(self, network: Network, weights: Floats) -> tuple[Floats, Floats]:
        """The weights, (filters, channels, size, size), and the biases. A missing one is 0."""
        held = np.append(weights, 0.0)[self.places(network).max(axis=1)]
        return held[:, :-1].reshape(len(held), -1, self.size, self.size), held[:, -1]

    def is_intact(self, network: Network) -> bool:
        """Whether it is still wired, tied and activated just as a convolution is."""
        places, neurons = self.places(network), [network[each] for each in self.neurons]
        incoming = network.marking(self.neurons)[network.ends[:, 1]].sum()
        if (places < 0).any() or incoming != places.size:
            return False
        leaders = network.leaders[places]
        is_tied = (leaders == leaders[:, :1]).all() and len(np.unique(leaders)) == leaders[
            :, 0
        ].size
        alike = {(neuron.activation, neuron.muted) for neuron in neurons}
        return bool(is_tied) and alike == {(neurons[0].activation, False)}


def with_filter_layer(
    network: Network,
    reads: Ints,
    count: int,
    activation: Activation = Activation.RELU,
    size: int | None = None,
    stride: int | None = None,
    feeds: Sequence[int] | None = None,
) -> tuple[Network, FilterLayer]:
    """With so many filters on `reads`. Unless told what it `feeds`, it takes their place."""
    asked = FilterShape(count, size, stride)
    size, stride = asked.on(reads.shape[1:])
    shape, first = (count, *asked.maps(reads.shape[1:])), network.next_id
    neurons, old = prod(shape), network.connections
    leaving = old[network.marking(reads[reads != HOLE])[old.sources]]
    leaving, fed = (leaving, np.unique(leaving.targets)) if feeds is None else (NO_KEYS, feeds)
    wires = neurons * (len(reads) * size * size + len(fed))
    check_size(len(network.neurons) + neurons, len(old) - len(leaving) + wires)

    layer = FilterLayer(reads, first + np.arange(neurons).reshape(shape), size, stride)
    earlier = next_filter(network)
    new = (
        Neuron(each, Kind.HIDDEN, activation, cell=(earlier + which, row, column))
        for each, (which, row, column) in enumerate(np.ndindex(*shape), first)
    )
    network = network.remove(connections=leaving)
    network = replace(network, neurons=(*network.neurons, *new), next_id=first + neurons)
    inward, outward = layer.keys[layer.keys.sources > BIAS], Keys.between(layer.ids.ravel(), fed)
    network = network.connect(Keys.joined([inward, outward]))
    labels, places = np.append(network.leaders, 0), layer.places(network)  # the last is for holes
    labels[places] = places.max(axis=1, keepdims=True)
    return network.tied_by(labels[:-1]), layer


def next_filter(network: Network) -> int:
    """Filters are counted through all the layers, so that each has a name of its own."""
    return 1 + max((neuron.cell[0] for neuron in network.hidden if neuron.cell), default=-1)


def with_filters(
    network: Network, image: Image | None, shapes: Sequence[FilterShape], activation: Activation
) -> Network:
    """With these filter layers between the pixels and whatever read them."""
    if not shapes:
        return network
    if image is None:
        raise NetworkError(NO_PICTURE)
    reads = pixel_ids(network.inputs, image)
    for count, size, stride in shapes:
        network, layer = with_filter_layer(network, reads, count, activation, size, stride)
        reads = layer.ids
    return network


def filter_layers(network: Network, pixels: Ints) -> list[FilterLayer]:
    """The filter layers that follow one another from `pixels`, as far as they have every neuron."""
    cells = defaultdict[int, list[Neuron]](list)
    for neuron in network.hidden:
        if neuron.cell:
            cells[network.depths.item(neuron.id)].append(neuron)
    layers, reads = list[FilterLayer](), pixels
    while layer := _layer_of(network, cells[len(layers) + 1], reads):
        layers.append(layer)
        reads = layer.ids
    return layers


def patches_seen(network: Network, neuron_id: int) -> list[list[int]]:
    """The ids that can reach a filter's neuron, map by map, and last those among the pixels."""
    patches, reached = list[list[int]](), {neuron_id}
    while reached := {s for each in reached for s in network.sources[each] if network[s].cell}:
        maps = defaultdict[object, list[int]](list)
        for neuron in map(network.__getitem__, sorted(reached)):
            maps[neuron.kind, (neuron.cell or ())[:1]].append(neuron.id)
        patches += maps.values()
    return patches


def _layer_of(network: Network, neurons: list[Neuron], reads: Ints) -> FilterLayer | None:
    if not neurons:
        return None
    cells = np.array([neuron.cell for neuron in neurons])
    cells[:, 0] = np.unique(cells[:, 0], return_inverse=True)[1]  # a whole filter may be gone
    shape = tuple((cells.max(axis=0) + 1).tolist())
    if cells.min() < 0 or np.prod(shape, dtype=float) != len(neurons):
        return None
    ids = np.zeros(shape, np.int64)
    ids[tuple(cells.T)] = [neuron.id for neuron in neurons]
    if not ids.all():
        return None

    # Where each source lies in the picture, beside where its target lies in the map, tells the
    # size and the stride. So they are found though some connections have been cut.
    spots = np.full((network.next_id + 1, 2), -1)  # the last is for holes
    for grid in (reads, ids):
        spots[grid.ravel()] = np.indices(grid.shape).reshape(3, -1).T[:, 1:]
    wires = network.connections
    wires = wires[
        network.marking(ids.ravel().tolist())[wires.targets] & (spots[wires.sources, 0] >= 0)
    ]
    seen, seeing, side = spots[wires.sources], spots[wires.targets], min(reads.shape[1:])
    fitting = []
    for stride in range(1, max(reads.shape[1:]) + 1):
        offsets = seen - stride * seeing
        if not offsets.size or offsets.min() < 0:
            break
        sizes = range(offsets.max() + 1, side + 1)
        fitting += [
            (size, stride)
            for size in sizes
            if FilterShape(1, size, stride).maps(reads.shape[1:]) == shape[1:]
        ]
    return FilterLayer(reads, ids, *min(fitting)) if fitting else None


def _patches(reads: Ints, size: int, stride: int) -> Ints:
    windows = sliding_window_view(reads, (size, size), axis=(1, 2))
    return np.moveaxis(windows[:, ::stride, ::stride], 0, 2)
