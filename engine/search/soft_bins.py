"""Soft binning: a frozen first layer that cuts each number into quantile ranges, as a tree does.

A bin is a sigmoid neuron that reads one input and rises across one range of its values. Later
layers can then bend sharply where rows are dense, and ignore how wild an outlier is.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.formatting import number
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import BIAS, Network
from neuropad.engine.network.keys import Keys
from neuropad.engine.network.layered import layered
from neuropad.engine.network.neuron import Kind, Neuron
from neuropad.engine.project.project import Project

FEWEST, MOST, MOST_IN_ALL = 4, 16, 192  # bins for one input, and for all of them
TAIL = 0.02  # the share of the rows that lies beyond the outermost range, on each side
FINEST = 1e-4  # the narrowest range, in standard deviations
RISE = 4  # how far a bin's sum climbs across its range: from 12% on to 88%
SAMPLE_ROWS = 20_000


@dataclass(frozen=True)
class SoftBin:
    source: int  # the input's id
    name: str
    weight: float
    bias: float


def soft_bins_for(plain: Project, inputs: Floats) -> list[SoftBin]:
    """For ranges that hold equal shares of `inputs`, the training rows as `plain` sees them."""
    sample = inputs[:: len(inputs) // SAMPLE_ROWS + 1]
    numbers = [
        (neuron, values)
        for neuron, values in zip(plain.network.inputs, sample.T, strict=True)
        if len(np.unique(values)) > 2
    ]
    wanted = int(np.clip(len(inputs) ** (1 / 3) / 2, FEWEST, MOST))
    count = min(wanted, MOST_IN_ALL // max(len(numbers), 1))
    return [
        soft_bin for neuron, values in numbers for soft_bin in _cut(plain, neuron, values, count)
    ]


def _cut(plain: Project, neuron: Neuron, values: Floats, count: int) -> list[SoftBin]:
    edges = np.quantile(values, np.linspace(TAIL, 1 - TAIL, count + 1))
    edges = edges[np.diff(edges, prepend=-np.inf) > FINEST * values.std()]
    found = []
    for low, high in pairwise(edges.tolist() if len(edges) > 2 else ()):
        middle, weight = (low + high) / 2, RISE / (high - low)
        shown = number(plain.scaling.unscaled([neuron], np.array([middle])).item(), 4)
        found.append(SoftBin(neuron.id, f"{neuron.label} over {shown}", weight, -weight * middle))
    return found


def binned(
    plain: Network, bins: Sequence[SoftBin], hidden: Sequence[int], activation: Activation
) -> Network:
    """Full layers that read the bins, and the inputs that have none. The bins are frozen.

    Every such network gives a bin the same id, which is how an ensemble knows to share it.
    """
    # The bins are laid out as further inputs, and then made hidden.
    features = [*plain.input_features, *plain.input_features[:1] * len(bins)]
    full = layered(features, hidden, plain.output_features, activation)
    ids = [neuron.id for neuron in full.inputs[len(plain.inputs) :]]
    made = {
        each: Neuron(each, Kind.HIDDEN, Activation.SIGMOID, name=soft_bin.name)
        for each, soft_bin in zip(ids, bins, strict=True)
    }
    fixed = Keys.paired([soft_bin.source for soft_bin in bins], ids)
    kept = full.connections[~np.isin(full.connections.sources, fixed.sources)]
    network = replace(
        full, neurons=tuple(made.get(n.id, n) for n in full.neurons), connections=kept
    )
    return network.connect(fixed).freeze(Keys.joined([fixed, Keys.paired(BIAS, ids)]))


def bin_weights(bins: Sequence[SoftBin]) -> Floats:
    """Of a binned network's frozen parameters, in their order."""
    return np.array(
        [*(soft_bin.weight for soft_bin in bins), *(soft_bin.bias for soft_bin in bins)]
    )


def bin_ids(network: Network) -> list[int]:
    return [target for source, target in network.frozen if source == BIAS]
