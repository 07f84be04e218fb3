"""Several trained networks as one wider network, whose outputs average their sums."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from string import ascii_uppercase

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.data.features import Feature
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import BIAS, Network
from neuropad.engine.network.keys import Keys
from neuropad.engine.network.layered import layered
from neuropad.engine.network.neuron import Kind
from neuropad.engine.training.history import History

LINEAR = Activation.LINEAR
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

    def with_own_sums(self) -> "Member":
        """With a neuron that passes each output's sum on, if it has no hidden neuron.

        In an ensemble its weights would otherwise be loose wires that belong to no member.
        """
        old = self.network
        if old.hidden:
            return self
        network = layered(old.input_features, [len(old.outputs)], old.output_features, LINEAR)
        sums, outputs = ([n.id for n in each] for each in (network.hidden, network.outputs))
        passing = Keys.paired(sums, outputs)
        network = network.remove(connections=Keys.between(sums, outputs)).connect(passing)
        network = network.change(outputs, activation=old.outputs[0].activation)
        ids = np.zeros(old.next_id, np.int64)
        ids[[n.id for n in old.inputs + old.outputs]] = [n.id for n in network.inputs] + sums
        places = network.parameters.places(Keys.paired(*ids[old.ends.T]))

        def moved(weights: Floats) -> Floats:
            found = np.zeros((*weights.shape[:-1], len(network.parameters)))
            found[..., places], found[..., network.parameters.places(passing)] = weights, 1
            return found

        history = replace(self.history, checkpoints=moved(self.history.checkpoints))
        return Member(network, moved(self.weights), history, self.epoch)


@dataclass(frozen=True, eq=False)
class Ensemble:
    """The members share their inputs and outputs, and keep their hidden neurons to themselves."""

    members: Sequence[Member]
    inputs: Sequence[Feature]  # in order; those that no member reads are left out

    @cached_property
    def network(self) -> Network:
        neurons = {
            ids[n.id]: replace(n, id=ids[n.id], member=name if n.kind is Kind.HIDDEN else "")
            for member, ids, name in zip(self._parts, self._ids, self.names, strict=True)
            for n in member.network.neurons
        }
        keys = Keys.joined(self._keys)
        ordered = tuple(neurons[each] for each in sorted(neurons))
        return Network(ordered, keys[keys.sources != BIAS].distinct(), next_id=len(ordered) + 1)

    @property
    def names(self) -> list[str]:
        return member_names(len(self.members))

    @property
    def epoch(self) -> int:
        return max(member.epoch for member in self.members)

    def pruned(self, inputs: Callable[[Network], Floats]) -> "Ensemble":
        """With each member pruned for these rows, unless it would have no hidden neuron left."""
        less = ((each, each.pruned(inputs(each.network))) for each in self.members)
        return replace(self, members=[new if new.network.hidden else old for old, new in less])

    def weights_at(self, epoch: int) -> Floats:
        weights = np.zeros(len(self.network.parameters))
        for member, keys in zip(self._parts, self._keys, strict=True):
            weights[self.network.parameters.places(keys)] += member.weights_at(epoch)
        shared = np.isin(self.network.ends[:, 1], [neuron.id for neuron in self.network.outputs])
        return np.where(shared, weights / len(self.members), weights)

    @cached_property
    def _parts(self) -> Sequence[Member]:
        return [each.with_own_sums() for each in self.members] if self.members[1:] else self.members

    @cached_property
    def _ids(self) -> list[dict[int, int]]:
        """For each member, the new id of each of its neurons."""
        networks, fresh = [member.network for member in self._parts], count(1)
        read = {feature for network in networks for feature in network.input_features}
        inputs = {feature: next(fresh) for feature in self.inputs if feature in read}
        found = [
            {BIAS: BIAS}
            | {n.id: inputs[n.feature] for n in network.inputs if n.feature}
            | {n.id: next(fresh) for n in network.hidden}
            for network in networks
        ]
        outputs = [next(fresh) for _ in networks[0].outputs]
        return [
            ids | {neuron.id: new for neuron, new in zip(network.outputs, outputs, strict=True)}
            for network, ids in zip(networks, found, strict=True)
        ]

    @cached_property
    def _keys(self) -> list[Keys]:
        """Each member's parameters, under the new ids."""
        found = []
        for member, ids in zip(self._parts, self._ids, strict=True):
            table = np.zeros(member.network.next_id, np.int64)
            table[list(ids)] = list(ids.values())
            found.append(Keys.paired(*table[member.network.ends.T]))
        return found


def member_names(size: int) -> list[str]:
    """A network that stands alone is no member."""
    return [f"Network {letter}" for letter in ascii_uppercase[:size]] if size > 1 else [""]
