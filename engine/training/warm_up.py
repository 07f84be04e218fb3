"""Filling the kernel cache. Running this module compiles every kernel."""

import numpy as np

from neuropad.engine.data.features import Feature, FeatureKind
from neuropad.engine.kernels.encoded_rows import EncodedRows
from neuropad.engine.kernels.evaluate import EVALUATE, outputs
from neuropad.engine.kernels.raster import DRAW, rendered
from neuropad.engine.network.layered import layered
from neuropad.engine.settings.declarations import Settings
from neuropad.engine.training.buffers import SINGLE_PRECISION_FROM, TRAIN
from neuropad.engine.training.trainer import Trainer


def is_warm() -> bool:
    """Whether every kernel can be had without compiling."""
    return all(kernel.is_cached for kernel in (EVALUATE, TRAIN, DRAW))


def warm_up() -> None:
    """Loads every kernel, compiling those that are not in the cache."""
    number = [Feature(FeatureKind.NUMBER, "x")]
    rows = EncodedRows(np.ones((2, 1)), np.ones((2, 1)), np.ones(2))
    for size, batch in [(1, 2), (SINGLE_PRECISION_FROM, 2), (1, 1)]:
        network = layered(number, [size], number)
        weights = np.zeros(len(network.parameters))
        outputs(network, weights, rows.inputs)
        Trainer(network, weights, Settings("sgd", rate=0.1, batch=batch), rows).advance(epochs=1)
    rendered(np.zeros((1, 7)), np.zeros((1, 3), np.int64), 1, 1)


if __name__ == "__main__":
    warm_up()
