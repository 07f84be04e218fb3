"""The network as an immutable graph, with its wiring rules."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import chain
from typing import Any

import numpy as np

from neuropad.engine.arrays import Ints
from neuropad.engine.data.features import Feature
from neuropad.engine.errors import NetworkError
from neuropad.engine.network.neuron import Activation, Kind, Neuron

Key = tuple[int, int]
"""A parameter: the connection (source id, target id), or the bias (BIAS, neuron id)."""

BIAS = 0  # neuron ids start at 1
MAX_NEURONS = 10_000
MAX_CONNECTIONS = 1_000_000


@dataclass(frozen=True)
class Network:
    """Neurons and connections. Weights live beside it, in an array ordered as `parameters`."""

    neurons: tuple[Neuron, ...] = ()
    connections: tuple[Key, ...] = ()
    frozen: frozenset[Key] = frozenset()  # parameters that training leaves alone
    next_id: int = 1

    def __getitem__(self, neuron_id: int) -> Neuron:
        return self.by_id[neuron_id]

    @cached_property
    def by_id(self) -> Mapping[int, Neuron]:
        return {neuron.id: neuron for neuron in self.neurons}

    @cached_property
    def inputs(self) -> tuple[Neuron, ...]:
        """Bound inputs, in the order of a row of inputs. An unbound input always gives 0."""
        return tuple(n for n in self.neurons if n.kind is Kind.INPUT and n.feature)

    @cached_property
    def hidden(self) -> tuple[Neuron, ...]:
        return tuple(n for n in self.neurons if n.kind is Kind.HIDDEN)

    @cached_property
    def outputs(self) -> tuple[Neuron, ...]:
        """Bound outputs, in the order of a row of targets. An unbound output is a stray."""
        return tuple(n for n in self.neurons if n.kind is Kind.OUTPUT and n.feature)

    @cached_property
    def input_features(self) -> tuple[Feature, ...]:
        return tuple(n.feature for n in self.inputs if n.feature)

    @cached_property
    def output_features(self) -> tuple[Feature, ...]:
        return tuple(n.feature for n in self.outputs if n.feature)

    @cached_property
    def parameters(self) -> tuple[Key, ...]:
        """Every connection, then every bias."""
        biased = (n for n in self.neurons if n.kind is not Kind.INPUT and n.has_bias)
        return self.connections + tuple((BIAS, n.id) for n in biased)

    @cached_property
    def index(self) -> Mapping[Key, int]:
        return {key: place for place, key in enumerate(self.parameters)}

    @cached_property
    def ends(self) -> Ints:
        """`parameters` as an array, shape (parameters, 2)."""
        return np.fromiter(chain.from_iterable(self.parameters), np.int64).reshape(-1, 2)

    @cached_property
    def sources(self) -> Mapping[int, Sequence[int]]:
        """For each neuron, the neurons that feed it."""
        return self._neighbours((target, source) for source, target in self.connections)

    @cached_property
    def targets(self) -> Mapping[int, Sequence[int]]:
        """For each neuron, the neurons that it feeds."""
        return self._neighbours(self.connections)

    def _neighbours(self, pairs: Iterable[Key]) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {neuron.id: [] for neuron in self.neurons}
        for neuron_id, neighbour in pairs:
            found[neuron_id].append(neighbour)
        return found

    @cached_property
    def layers(self) -> tuple[tuple[Neuron, ...], ...]:
        """All inputs, then the hidden neurons by their longest path, then all outputs."""
        depths = {n.id: 0 for n in self.neurons if n.kind is Kind.INPUT}
        for each in TopologicalSorter(self.sources).static_order():
            if self[each].kind is Kind.HIDDEN:
                depths[each] = 1 + max(map(depths.__getitem__, self.sources[each]), default=0)
        last = 1 + max(depths.values(), default=0)
        layers: list[list[Neuron]] = [[] for _ in range(last + 1)]
        for neuron in self.neurons:
            layers[depths.get(neuron.id, last)].append(neuron)
        return tuple(map(tuple, layers))

    @cached_property
    def live(self) -> frozenset[int]:
        """The bound outputs and every neuron whose value can reach one. The rest are strays."""
        silent = {n.id for n in self.neurons if n.muted or (n.kind is Kind.INPUT and not n.feature)}
        return frozenset(reach((n.id for n in self.outputs), self.sources, silent))

    def refusal(self, source: int, target: int) -> str | None:
        """Why `source` cannot be connected to `target`, or None if it can."""
        start, end = self[source], self[target]
        if source == target:
            return "A neuron cannot feed itself: that would close a loop."
        if end.kind is Kind.INPUT:
            return f"{end.label} is an input: its value comes from the table, not from a neuron."
        if start.kind is Kind.OUTPUT:
            return f"{start.label} is an output: it ends a path and feeds no other neuron."
        if (source, target) in self.index:
            return f"{start.label} is already connected to {end.label}."
        if source in reach([target], self.targets):
            return f"That would close a loop: {end.label} already feeds {start.label}."
        return None

    def add(self, kind: Kind, activation: Activation = Activation.LINEAR, **more: Any) -> "Network":
        """With one more neuron, whose id is this network's `next_id`."""
        check_size(len(self.neurons) + 1, len(self.connections))
        neuron = Neuron(self.next_id, kind, activation, **more)
        return replace(self, neurons=(*self.neurons, neuron), next_id=self.next_id + 1)

    def change(self, ids: Iterable[int], **changes: Any) -> "Network":
        """With the given fields of these neurons replaced."""
        chosen = set(ids)
        neurons = tuple(replace(n, **changes) if n.id in chosen else n for n in self.neurons)
        return replace(self, neurons=neurons)._thawed()

    def remove(self, ids: Iterable[int] = (), connections: Iterable[Key] = ()) -> "Network":
        gone, cut = set(ids), set(connections)
        return replace(
            self,
            neurons=tuple(n for n in self.neurons if n.id not in gone),
            connections=tuple(c for c in self.connections if c not in cut and gone.isdisjoint(c)),
        )._thawed()

    def connect(self, pairs: Iterable[Key]) -> "Network":
        """With these connections too. Those that it already has are passed over."""
        new = tuple(pair for pair in dict.fromkeys(pairs) if pair not in self.index)
        check_size(len(self.neurons), len(self.connections) + len(new))
        no_way_in = {n.id for n in self.neurons if n.kind is Kind.INPUT}
        no_way_out = {n.id for n in self.neurons if n.kind is Kind.OUTPUT}
        for source, target in new:
            if source in no_way_out or target in no_way_in or source == target:
                raise NetworkError(self.refusal(source, target))
        wired = replace(self, connections=self.connections + new)
        try:
            _ = wired.layers
        except CycleError as error:
            loop = " → ".join(self[each].label for each in error.args[1])
            raise NetworkError(f"That would close a loop: {loop}.") from None
        return wired

    def freeze(self, keys: Iterable[Key], frozen: bool = True) -> "Network":
        changed = self.frozen.union(keys) if frozen else self.frozen.difference(keys)
        return replace(self, frozen=changed)._thawed()

    def _thawed(self) -> "Network":
        """Without frozen marks on parameters that no longer exist."""
        stale = {key for key in self.frozen if key not in self.index}
        return replace(self, frozen=self.frozen - stale) if stale else self

    def origins(self, earlier: "Network") -> Ints:
        """For each parameter, its place among `earlier`'s parameters, or -1 if it is new."""
        find = earlier.index.get
        return np.array([find(key, -1) for key in self.parameters], dtype=np.int64)


def reach(
    start: Iterable[int], neighbours: Mapping[int, Sequence[int]], barred: Iterable[int] = ()
) -> set[int]:
    """The neurons in `start` and all that can be reached from them without entering `barred`."""
    found = set(start)
    closed = found.union(barred)
    waiting = list(found)
    while waiting:
        fresh = set(neighbours[waiting.pop()]) - closed
        closed |= fresh
        found |= fresh
        waiting.extend(fresh)
    return found


def check_size(neurons: int, connections: int) -> None:
    if neurons > MAX_NEURONS or connections > MAX_CONNECTIONS:
        raise NetworkError(
            f"That network would have {neurons:,} neurons and {connections:,} connections. "
            f"The limits are {MAX_NEURONS:,} and {MAX_CONNECTIONS:,}: use smaller layers."
        )
