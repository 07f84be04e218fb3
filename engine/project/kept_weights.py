"""Bringing weights across an edit, so that the network goes on computing what it did."""

from typing import TYPE_CHECKING

import numpy as np

from neuropad.engine.base.arrays import Flags, Floats
from neuropad.engine.network import ties
from neuropad.engine.network.graph import Network, reach
from neuropad.engine.network.scaling import UNSCALED, Scaling
from neuropad.engine.training.run import Run

if TYPE_CHECKING:
    from neuropad.engine.project.project import Project


def brought_along(old: "Project", new: "Project", drawn: Floats) -> tuple[Floats, Floats, Run]:
    """The weights, the starting weights and the run. New parameters may take `drawn` values."""
    network, (weights, start, run) = new.network, (old.weights, old.start, new.run)
    if network.parameters != old.network.parameters:
        origins = network.origins(old.network)
        weights = _completed(network, np.append(weights, 0.0)[origins], origins < 0, drawn)
        start = _completed(network, np.append(start, 0.0)[origins], origins < 0, drawn)
        run = run.rewired(origins)

    was = _earlier_scaling(old, new)
    if was != new.scaling:

        def rescale(values: Floats) -> Floats:
            return new.scaling.from_original(network, was.to_original(network, values))

        weights, start, run = rescale(weights), rescale(start), run.rescaled(rescale)
    if network.ties != old.network.ties:
        run = run.rescaled(lambda earlier: earlier[:, network.leaders])
    return ties.agreed(network, weights), ties.agreed(network, start), run


def _earlier_scaling(old: "Project", new: "Project") -> Scaling:
    """The new project's scaling, but with the old one's for the neurons that stand for the same."""
    scales = dict(new.scaling.by_neuron)
    for neuron in new.network.inputs + new.network.outputs:
        was = old.network.by_id.get(neuron.id)
        if was and (was.feature, was.activation) == (neuron.feature, neuron.activation):
            scale = old.scaling.by_neuron.get(neuron.id, UNSCALED)
            if scale != scales.get(neuron.id, UNSCALED):
                scales[neuron.id] = scale
    return Scaling(scales)


def _completed(network: Network, weights: Floats, is_new: Flags, drawn: Floats) -> Floats:
    """New parameters start at 0 where they would disturb an output, and at random elsewhere."""
    if not is_new.any():
        return weights
    count = len(network.connections)
    heard = network.connections[weights[:count] != 0].by_target
    disturbing = network.marking(reach((n.id for n in network.outputs), heard))[network.ends[:, 1]]
    return np.where(is_new & ~disturbing, drawn, weights)
