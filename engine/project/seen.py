"""Rows of the table as a network's neurons see them, encoded with no copy of the whole."""

from collections.abc import Iterable, Sequence

import numpy as np

from neuropad.engine.base.arrays import Floats, aligned
from neuropad.engine.kernels.encoded_rows import Order
from neuropad.engine.network.neuron import Neuron
from neuropad.engine.network.scaling import UNSCALED, Scaling

BLOCK = 16  # columns that are turned into rows together: in float32, a line of the cache


@np.errstate(over="ignore")
def seen_by(
    neurons: Sequence[Neuron],
    scaling: Scaling,
    values: Iterable[Floats],
    rows: int,
    dtype: str = "float64",
    order: Order = "F",
) -> Floats:
    """Shape (rows, neurons), from each neuron's `values` in the table's units."""
    count = len(neurons)
    seen = aligned((rows, count), dtype) if order == "C" else np.empty((rows, count), dtype, order)
    in_blocks = order == "C" and count >= 4 * BLOCK
    block = np.empty((rows, BLOCK), dtype, "F") if in_blocks else seen
    for at, (neuron, cells) in enumerate(zip(neurons, values, strict=True)):
        place, scale = at % block.shape[1], scaling.by_neuron.get(neuron.id, UNSCALED)
        if scale == UNSCALED:
            block[:, place] = cells
        else:  # `scaled`, but with the result put in its place and precision at once
            np.divide(cells - scale[0] if scale[0] else cells, scale[1], out=block[:, place])
        if in_blocks and (place == BLOCK - 1 or at == count - 1):
            seen[:, at - place : at + 1] = block[:, : place + 1]
    return seen
