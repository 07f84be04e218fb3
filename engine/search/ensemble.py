"""Several trained networks as one wider network, whose outputs average their sums."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.network.graph import BIAS, Network
from neuropad.engine.network.keys import Keys
from neuropad.engine.search.soft_bins import bin_ids
from neuropad.engine.training.history import History

IDLE = 1e-3  # a neuron that never adds this much to a sum is dead, or has been decayed away


@dataclass(frozen=True, eq=False)
class Member:
    network: Network
    weights: Floats
    history: History
    epoch: int  # at which it had `weights`

    def weights_at(self, epoch: int) -> Floats:
        if epoch >= self.epoch:
            return self.weights
        kept = np.searchsorted(self.history.checkpoint_epochs, epoch, "right") - 1
        return np.asarray(self.history.checkpoints[kept])

    def pruned(self, inputs: Floats) -> "Member":
        """Without the hidden neurons that have no say in the answer for these rows."""
        from neuropad.engine.kernels.evaluate import values  # loads Numba

        old = self.network
        largest = np.zeros(old.next_id)
        np.maximum.at(largest, old.ends[:, 0], np.abs(self.weights))
        largest[list(old.by_id)] *= np.abs(values(old, self.weights, inputs)).max(axis=0)
        network = old.remove(neuron.id for neuron in old.hidden if largest[neuron.id] < IDLE)
        network = network.remove(n.id for n in network.hidden if n.id not in network.live)
        kept = network.origins(old)
        history = replace(self.history, checkpoints=self.history.checkpoints[:, kept])
        return Member(network, self.weights[kept], history, self.epoch)


@dataclass(frozen=True, eq=False)
class Ensemble:
    """The members share their inputs, bins and outputs, and keep other neurons to themselves."""

    members: Sequence[Member]

    @cached_property
    def network(self) -> Network:
        neurons = {
            ids[neuron.id]: replace(neuron, id=ids[neuron.id])
            for member, ids in zip(self.members, self._ids, strict=True)
            for neuron in member.network.neurons
        }
        ordered = tuple(neurons[each] for each in sorted(neurons))
        keys = Keys.joined(self._keys)
        frozen = np.concatenate([member.network.is_frozen for member in self.members])
        connections = keys[keys.sources != BIAS].distinct()
        return Network(ordered, connections, next_id=len(ordered) + 1).freeze(keys[frozen])

    def pruned(self, inputs: Floats) -> "Ensemble":
        """With each member pruned, unless no path from an input would be left."""
        less = Ensemble([member.pruned(inputs) for member in self.members])
        return less if any(n.id in less.network.live for n in less.network.inputs) else self

    def weights_at(self, epoch: int) -> Floats:
        weights = np.zeros(len(self.network.parameters))
        for member, keys in zip(self.members, self._keys, strict=True):
            places = self.network.parameters.places(keys)
            weights[places] = member.weights_at(epoch) + weights[places] * ~member.network.is_frozen
        shared = np.isin(self.network.ends[:, 1], [neuron.id for neuron in self.network.outputs])
        return np.where(shared, weights / len(self.members), weights)

    @cached_property
    def _ids(self) -> list[dict[int, int]]:
        """For each member, the new id of each of its neurons."""
        networks, fresh = [member.network for member in self.members], count(1)
        inputs = {neuron.id: next(fresh) for neuron in networks[0].inputs}
        bins = {each: next(fresh) for each in sorted(set().union(*map(bin_ids, networks)))}
        found = []
        for network in networks:
            ids = {BIAS: BIAS} | inputs | {each: bins[each] for each in bin_ids(network)}
            found.append(ids | {n.id: next(fresh) for n in network.hidden if n.id not in ids})
        outputs = [next(fresh) for _ in networks[0].outputs]
        return [
            ids | {neuron.id: new for neuron, new in zip(network.outputs, outputs, strict=True)}
            for network, ids in zip(networks, found, strict=True)
        ]

    @cached_property
    def _keys(self) -> list[Keys]:
        """Each member's parameters, under the new ids."""
        return [
            Keys.of((ids[source], ids[target]) for source, target in m.network.parameters)
            for m, ids in zip(self.members, self._ids, strict=True)
        ]
