"""A fixed first layer that cuts each number into ranges, much as a tree does.

A ramp is a sigmoid neuron that hears one input and rises across one range of its values. Later
layers can then bend sharply where rows are dense, and are deaf to how wild an outlier is.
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

FEWEST, MOST, MOST_IN_ALL = 4, 16, 192  # ramps for one input, and for all of them
TAIL = 0.02  # the share of the rows that lies beyond the outermost range, on each side
FINEST = 1e-4  # the narrowest range, in standard deviations
RISE = 4  # how far a ramp's sum climbs across its range: from 12% on to 88%
SAMPLE_ROWS = 20_000


@dataclass(frozen=True)
class Ramp:
    source: int  # the input's id
    name: str
    weight: float
    bias: float


def ramps_for(plain: Project, inputs: Floats) -> list[Ramp]:
    """For ranges that hold equal shares of `inputs`, the training rows as `plain` sees them."""
    sample = inputs[:: len(inputs) // SAMPLE_ROWS + 1]
    numbers = [
        (neuron, values)
        for neuron, values in zip(plain.network.inputs, sample.T, strict=True)
        if len(np.unique(values)) > 2
    ]
    wanted = int(np.clip(len(inputs) ** (1 / 3) / 2, FEWEST, MOST))
    count = min(wanted, MOST_IN_ALL // max(len(numbers), 1))
    return [ramp for neuron, values in numbers for ramp in _cut(plain, neuron, values, count)]


def _cut(plain: Project, neuron: Neuron, values: Floats, count: int) -> list[Ramp]:
    edges = np.quantile(values, np.linspace(TAIL, 1 - TAIL, count + 1))
    edges = edges[np.diff(edges, prepend=-np.inf) > FINEST * values.std()]
    found = []
    for low, high in pairwise(edges.tolist() if len(edges) > 2 else ()):
        middle, weight = (low + high) / 2, RISE / (high - low)
        shown = number(plain.scaling.unscaled([neuron], np.array([middle])).item(), 4)
        found.append(Ramp(neuron.id, f"{neuron.label} over {shown}", weight, -weight * middle))
    return found


def ramped(
    plain: Network, ramps: Sequence[Ramp], hidden: Sequence[int], activation: Activation
) -> Network:
    """Full layers that hear the ramps, and the inputs that have none. The ramps are frozen.

    Every such network gives a ramp the same id, which is how an average knows to share it.
    """
    # The ramps are laid out as further inputs, and then made hidden.
    features = [*plain.input_features, *plain.input_features[:1] * len(ramps)]
    full = layered(features, hidden, plain.output_features, activation)
    ids = [neuron.id for neuron in full.inputs[len(plain.inputs) :]]
    made = {
        each: Neuron(each, Kind.HIDDEN, Activation.SIGMOID, name=ramp.name)
        for each, ramp in zip(ids, ramps, strict=True)
    }
    fixed = Keys.paired([ramp.source for ramp in ramps], ids)
    kept = full.connections[~np.isin(full.connections.sources, fixed.sources)]
    network = replace(
        full, neurons=tuple(made.get(n.id, n) for n in full.neurons), connections=kept
    )
    return network.connect(fixed).freeze(Keys.joined([fixed, Keys.paired(BIAS, ids)]))


def ramp_weights(ramps: Sequence[Ramp]) -> Floats:
    """Of a ramped network's frozen parameters, in their order."""
    return np.array([*(ramp.weight for ramp in ramps), *(ramp.bias for ramp in ramps)])


def ramp_ids(network: Network) -> list[int]:
    return [target for source, target in network.frozen if source == BIAS]
