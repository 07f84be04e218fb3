"""Filling the kernel cache. Running this module compiles the kernels that it is given, or all."""

import gc
import os
import sys
from collections.abc import Callable
from functools import partial

import numpy as np

from neuropad.engine.data.features import Feature, FeatureKind
from neuropad.engine.kernels.encoded_rows import EncodedRows
from neuropad.engine.kernels.evaluate import activate
from neuropad.engine.kernels.raster import rendered
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.layered import layered
from neuropad.engine.settings.declarations import Settings
from neuropad.engine.training.buffers import SINGLE_PRECISION_FROM
from neuropad.engine.training.trainer import Trainer


def _train(optimizer: str, hidden: int, batch: int) -> None:
    number = [Feature(FeatureKind.NUMBER, "x")]
    network, settings = layered(number, [hidden], number), Settings(optimizer, 0.1, batch)
    rows = EncodedRows(np.ones((2, 1)), np.ones((2, 1)), np.ones(2))
    Trainer(network, np.zeros(len(network.parameters)), settings, rows).advance(epochs=1)


# A small job for each kernel, in the order in which a new user needs them.
JOBS: dict[str, Callable[[], object]] = {
    "train-float64": partial(_train, "sgd", 1, 2),
    "evaluate-float64": partial(activate, Activation.LINEAR, np.zeros(1)),
    "train-lbfgs": partial(_train, "lbfgs", 1, 0),
    "train-float32": partial(_train, "sgd", SINGLE_PRECISION_FROM, 2),
    "draw-float32": partial(rendered, np.zeros((1, 7)), np.zeros((1, 3), np.int64), 1, 1),
    "train-one-row": partial(_train, "sgd", 1, 1),
}


def warm_up(*kernels: str) -> None:
    """Loads these kernels, or all of them, compiling those that are not in the cache."""
    for kernel in kernels or JOBS:
        JOBS[kernel]()


if __name__ == "__main__":
    gc.disable()
    warm_up(*sys.argv[1:])
    os._exit(0)  # the window is waiting, and freeing the compiler's objects takes a while
