"""What each pixel adds to a picture's answer: integrated gradients.

The average picture is faded into this one, and each pixel gets its share of the change on the way.
Shapley values would need a pass for every pixel, and this needs a few dozen in all.
"""

import numpy as np

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.data.image import Image
from neuropad.engine.kernels.encoded_rows import EncodedRows
from neuropad.engine.project.predictor import Predictor
from neuropad.engine.settings.declarations import Settings

STEPS = 32
_HALF_SQUARES = Settings(loss="squared", reduction="half_sum")


def pixel_inputs(predictor: Predictor, image: Image) -> tuple[Ints, Ints]:
    """The places of the pixels that the network reads: among its inputs, and in `image.columns`."""
    known = {feature: place for place, feature in enumerate(image.features)}
    found = np.array([known.get(each, -1) for each in predictor.network.input_features], np.int64)
    return np.flatnonzero(found >= 0), found[found >= 0]


def pixel_pushes(predictor: Predictor, features: Floats, shown: Ints, steps: int = STEPS) -> Floats:
    """As pictures, (rows, height, width), for each row's class or target in place `shown`.

    `features` is what the inputs read, in the table's units. Other inputs than pixels stay put.
    """
    from neuropad.engine.kernels.evaluate import outputs, trace  # loads Numba

    network, weights, image = predictor.network, predictor.weights, predictor.encoding.image
    assert image
    inputs, pixels = pixel_inputs(predictor, image)
    average = features.copy()
    average[:, inputs] = image.average[pixels]
    start, end = (predictor.scaling.scaled(network.inputs, each) for each in (average, features))
    shares = (np.arange(steps)[:, None] + 0.5) / steps
    way = (start[:, None] + shares * (end - start)[:, None]).reshape(-1, start.shape[1])

    # Half a squared error of 1 has the slope of the output itself.
    units = _units(predictor)[shown].repeat(steps, axis=0)
    rows = EncodedRows(way, outputs(network, weights, way) - units, np.ones(len(way)))
    deltas = trace(network, weights, rows, _HALF_SQUARES).deltas
    deltas = deltas.reshape(len(features), steps, -1).mean(axis=1)

    count, place = len(network.connections), np.zeros(network.next_id, np.int64)
    place[list(network.by_id)] = np.arange(len(network.neurons))
    sources, targets = network.ends[:count].T
    ids = np.array([neuron.id for neuron in network.inputs])
    heard = network.marking(ids[[not neuron.muted for neuron in network.inputs]])[sources]
    sources, targets, first = sources[heard], place[targets[heard]], weights[:count][heard]
    slopes = np.array([np.bincount(sources, first * d[targets], len(place))[ids] for d in deltas])
    pushes = np.zeros((len(features), len(image.columns)))
    np.add.at(pushes.T, pixels, (slopes * (end - start))[:, inputs].T)
    return image.grid(pushes)


def _units(predictor: Predictor) -> Floats:
    """How much each estimate moves with each output, shape (classes or targets, outputs)."""
    network, estimated = predictor.network, predictor.answering.features
    own = np.array([[each == output for output in network.output_features] for each in estimated])
    if predictor.classes and len(network.outputs) == 1:
        return np.where(own, 1.0, -1.0)
    return np.asarray(own * predictor.scaling.arrays(network.outputs)[1])
