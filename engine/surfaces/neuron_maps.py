"""Each neuron's values over the map: at each place, its mean for the rows that lie near there."""

from collections.abc import Sequence

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.network.neuron import Neuron
from neuropad.engine.surfaces.map_surface import map_limits
from neuropad.engine.surfaces.row_map import RowMap

CELLS = 18  # along each side
BLUR = 0.9  # in cells
MOST_ROWS = 1_000


def neuron_maps(drawn: RowMap, neurons: Sequence[Neuron]) -> tuple[Floats, Floats]:
    """The means, shape (neurons, x, y), and for each place how near any row is, from 0 to 1."""
    places = drawn.places(drawn.own)
    lows, highs = np.array(map_limits(drawn, places)).T
    some = slice(None, None, -(-len(places) // MOST_ROWS))
    cells = ((places[some] - lows) / (highs - lows) * CELLS).clip(0, CELLS - 1).astype(np.intp)
    cell = cells[:, 0] * CELLS + cells[:, 1]
    order = np.argsort(cell, kind="stable")
    taken, starts = np.unique(cell[order], return_index=True)
    probe, ids = drawn.probe, [neuron.id for neuron in neurons]
    seen = probe.see(drawn.predictor, probe.sample.features[some][order], ids)
    values = np.column_stack([np.ones(len(cell)), seen.values])
    totals = np.zeros((CELLS * CELLS, values.shape[1]))
    totals[taken] = np.add.reduceat(values, starts)
    apart = np.subtract.outer(np.arange(CELLS), np.arange(CELLS)) / BLUR
    blur = np.exp(-(apart**2) / 2)
    across = np.einsum("xi,iyn->xyn", blur, totals.reshape(CELLS, CELLS, -1))
    smooth = np.einsum("yj,xjn->xyn", blur, across)
    weights = smooth[..., 0]
    means = np.moveaxis(smooth[..., 1:] / weights[..., None], -1, 0)
    return means, np.tanh(weights / (0.002 * len(cell) + 0.02))
