"""The network as an immutable graph, with its wiring rules."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from graphlib import CycleError
from itertools import chain, filterfalse, takewhile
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
        count = 2 * len(self.parameters)
        return np.fromiter(chain.from_iterable(self.parameters), np.int64, count).reshape(-1, 2)

    @cached_property
    def sources(self) -> Mapping[int, Sequence[int]]:
        """For each neuron, the neurons that feed it."""
        return self.neighbours(self.ends[: len(self.connections), ::-1])

    @cached_property
    def targets(self) -> Mapping[int, Sequence[int]]:
        """For each neuron, the neurons that it feeds."""
        return self.neighbours(self.ends[: len(self.connections)])

    def neighbours(self, pairs: Ints) -> Mapping[int, Sequence[int]]:
        """For each neuron, the second ids of the pairs that begin with it, in their order."""
        order, ids = np.argsort(pairs[:, 0], kind="stable"), list(self.by_id)
        firsts, seconds = pairs[:, 0][order], pairs[:, 1][order]
        starts, stops = (firsts.searchsorted(ids, side).tolist() for side in ("left", "right"))
        # The neurons of a full layer share one list.
        listed = cache(lambda ids: np.frombuffer(ids, np.int64).tolist())
        spans = zip(ids, starts, stops, strict=True)
        return {each: listed(seconds[start:stop].tobytes()) for each, start, stop in spans}

    @cached_property
    def layers(self) -> tuple[tuple[Neuron, ...], ...]:
        """All inputs, then the hidden neurons by their longest path, then all outputs."""
        depths = self._depths()
        last = 1 + max(depths.values(), default=0)
        layers: list[list[Neuron]] = [[] for _ in range(last + 1)]
        for neuron in self.neurons:
            layers[depths.get(neuron.id, last)].append(neuron)
        return tuple(map(tuple, layers))

    def _depths(self) -> dict[int, int]:
        """Walks upstream. Unlike graphlib, it takes no Python step for each connection."""
        depths = {n.id: 0 for n in self.neurons if n.kind is Kind.INPUT}

        def unmeasured(ids: Iterable[int]) -> Iterator[int]:
            return filterfalse(depths.__contains__, ids)

        for start in unmeasured(n.id for n in self.hidden):
            path = {start: unmeasured(self.sources[start])}
            while path:
                each = next(reversed(path))
                source = next(path[each], None)
                if source is None:
                    depths[each] = 1 + max(map(depths.__getitem__, self.sources[each]), default=0)
                    path.popitem()
                elif source in path:
                    loop = [source, *takewhile(source.__ne__, reversed(path)), source]
                    raise CycleError("nodes are in a cycle", loop)
                else:
                    path[source] = unmeasured(self.sources[source])
        return depths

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
        kept = filter(gone.isdisjoint, filterfalse(cut.__contains__, self.connections))
        neurons = tuple(n for n in self.neurons if n.id not in gone)
        return replace(self, neurons=neurons, connections=tuple(kept))._thawed()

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
        # A key's two ids fit in one number, which NumPy can sort and search.
        keys, known = (each.ends[:, 0] << 32 | each.ends[:, 1] for each in (self, earlier))
        order = np.append(np.argsort(known, kind="stable"), -1)
        known = np.append(known, -1)[order]
        found = known[:-1].searchsorted(keys)
        return np.where(known[found] == keys, order[found], -1)


def reach(
    start: Iterable[int], neighbours: Mapping[int, Sequence[int]], barred: Iterable[int] = ()
) -> set[int]:
    """The neurons in `start` and all that can be reached from them without entering `barred`."""
    found = set(start)
    closed = found.union(barred)
    waiting = list(found)
    while waiting:
        fresh = set(filterfalse(closed.__contains__, neighbours[waiting.pop()]))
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
