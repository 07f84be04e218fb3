"""The neurons that stand for a picture's pixels."""

from collections.abc import Iterable

import numpy as np

from neuropad.engine.base.arrays import Ints
from neuropad.engine.data.image import Image
from neuropad.engine.network.neuron import Neuron

HOLE = -1  # a pixel that has no neuron


def pixel_ids(neurons: Iterable[Neuron], image: Image) -> Ints:
    """The ids of a network's inputs, or its outputs, as a picture: (1, rows, columns)."""
    ids = {neuron.feature: neuron.id for neuron in neurons}
    found = np.array([[ids.get(feature, HOLE) for feature in image.features]], np.float64)
    return image.grid(found, HOLE).astype(np.int64)
