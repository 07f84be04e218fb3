"""The neurons that stand for a picture's pixels."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from neuropad.engine.base.arrays import Ints
from neuropad.engine.data.image import Image
from neuropad.engine.network.graph import Network
from neuropad.engine.network.neuron import Kind, Neuron

HOLE = -1  # a pixel that has no neuron


def pixel_ids(neurons: Iterable[Neuron], image: Image) -> Ints:
    """The ids of a network's inputs, or its outputs, as a picture: (1, rows, columns)."""
    ids = {neuron.feature: neuron.id for neuron in neurons}
    found = np.array([[ids.get(feature, HOLE) for feature in image.features]], np.float64)
    return image.grid(found, HOLE).astype(np.int64)


def with_cells(network: Network, image: Image | None) -> Network:
    """With each input and output knowing its place in the picture, if it has one."""
    if not (image or network.has_pixels):
        return network
    pixels = zip(image.features, image.columns, strict=True) if image else ()
    cells = {feature: (0, *column.pixel) for feature, column in pixels if column.pixel}

    def placed(neuron: Neuron) -> Neuron:
        if neuron.kind is Kind.HIDDEN:
            return neuron
        cell = cells.get(neuron.feature) if neuron.feature else None
        return neuron if cell == neuron.cell else replace(neuron, cell=cell)

    neurons = tuple(map(placed, network.neurons))
    return network if neurons == network.neurons else replace(network, neurons=neurons)
