"""The network as an immutable graph, with its wiring rules."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from graphlib import CycleError
from itertools import filterfalse, takewhile
from typing import Any

import numpy as np

from neuropad.engine.base.arrays import Flags, Ints
from neuropad.engine.base.errors import NetworkError
from neuropad.engine.data.features import Feature
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.keys import Key as Key
from neuropad.engine.network.keys import Keys, Places
from neuropad.engine.network.neuron import Kind, Neuron

BIAS = 0  # neuron ids start at 1
MAX_NEURONS = 10_000
MAX_CONNECTIONS = 1_000_000
NO_KEYS = Keys.of()


@dataclass(frozen=True)
class Network:
    """Neurons and connections. Weights live beside it, in an array ordered as `parameters`."""

    neurons: tuple[Neuron, ...] = ()
    connections: Keys = NO_KEYS
    frozen: Keys = NO_KEYS  # parameters that training leaves alone
    next_id: int = 1
    ties: tuple[Keys, ...] = ()  # each is two or more parameters that hold one weight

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
    def members(self) -> Mapping[str, tuple[Neuron, ...]]:
        """If it is an ensemble, the hidden neurons of each network in it."""
        names = dict.fromkeys(n.member for n in self.hidden if n.member)
        return {name: tuple(n for n in self.hidden if n.member == name) for name in names}

    @cached_property
    def has_pixels(self) -> bool:
        return any(n.cell for n in self.neurons if n.kind is not Kind.HIDDEN)

    @cached_property
    def input_features(self) -> tuple[Feature, ...]:
        return tuple(n.feature for n in self.inputs if n.feature)

    @cached_property
    def output_features(self) -> tuple[Feature, ...]:
        return tuple(n.feature for n in self.outputs if n.feature)

    @cached_property
    def parameters(self) -> Keys:
        """Every connection, then every bias."""
        biased = [n.id for n in self.neurons if n.kind is not Kind.INPUT and n.has_bias]
        return Keys.joined([self.connections, Keys.paired(BIAS, biased)])

    @cached_property
    def index(self) -> Mapping[Key, int]:
        """For many keys at once, `parameters.places` is far quicker."""
        return Places(self.parameters)

    @cached_property
    def ends(self) -> Ints:
        """`parameters` as an array, shape (parameters, 2)."""
        return np.array([self.parameters.sources, self.parameters.targets]).T

    @cached_property
    def is_frozen(self) -> Flags:
        """For each parameter."""
        return self.parameters.among(self.frozen)

    @cached_property
    def leaders(self) -> Ints:
        """For each parameter, the place of the first in its tie, or its own."""
        leaders, sizes = np.arange(len(self.parameters)), np.array([*map(len, self.ties)], int)
        places = self.parameters.places(Keys.joined(self.ties))
        leaders[places] = np.repeat(places[sizes.cumsum() - sizes], sizes)
        return leaders

    @cached_property
    def is_follower(self) -> Flags:
        """For each parameter: whether it only repeats the first in its tie."""
        return np.asarray(self.leaders != np.arange(len(self.leaders)))

    @cached_property
    def is_tied(self) -> Flags:
        return self.with_tied(self.is_follower)

    def with_tied(self, chosen: Flags) -> Flags:
        """These parameters, and all that are tied to one of them."""
        if not self.ties:
            return chosen
        return np.bincount(self.leaders[chosen], minlength=len(chosen))[self.leaders] > 0

    @cached_property
    def sources(self) -> Mapping[int, Sequence[int]]:
        """For each neuron, the neurons that feed it."""
        return {**dict.fromkeys(self.by_id, ()), **self.connections.by_target}

    @cached_property
    def targets(self) -> Mapping[int, Sequence[int]]:
        """For each neuron, the neurons that it feeds."""
        return {**dict.fromkeys(self.by_id, ()), **self.connections.by_source}

    def marking(self, ids: Iterable[int]) -> Flags:
        """True at these ids. Indexed by `ends`, it tells which parameters touch those neurons."""
        flags = np.zeros(self.next_id, bool)
        flags[list(ids)] = True
        return flags

    @cached_property
    def layers(self) -> tuple[tuple[Neuron, ...], ...]:
        """All inputs, then the hidden neurons by their longest path, then all outputs."""
        depths = self._longest_paths()
        last = 1 + max(depths.values(), default=0)
        layers: list[list[Neuron]] = [[] for _ in range(last + 1)]
        for neuron in self.neurons:
            layers[depths.get(neuron.id, last)].append(neuron)
        return tuple(map(tuple, layers))

    @cached_property
    def depths(self) -> Ints:
        """By id, each neuron's place in `layers`."""
        depths = np.zeros(self.next_id, np.int64)
        for depth, layer in enumerate(self.layers):
            depths[[neuron.id for neuron in layer]] = depth
        return depths

    def _longest_paths(self) -> dict[int, int]:
        """Walks upstream. Unlike graphlib, it takes no Python step for each connection."""
        depths = {n.id: 0 for n in self.neurons if n.kind is Kind.INPUT}
        after: dict[int, int] = {}  # by the identity of a list of sources, which a layer shares

        def unmeasured(ids: Sequence[int]) -> Iterator[int]:
            return filterfalse(depths.__contains__, () if id(ids) in after else ids)

        for start in filterfalse(depths.__contains__, (n.id for n in self.hidden)):
            path = {start: unmeasured(self.sources[start])}
            while path:
                each = next(reversed(path))
                source = next(path[each], None)
                if source is None:
                    if id(fed := self.sources[each]) not in after:
                        after[id(fed)] = 1 + max(map(depths.__getitem__, fed), default=0)
                    depths[each] = after[id(fed)]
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
        return replace(self, neurons=neurons)._without_stale_marks()

    def remove(self, ids: Iterable[int] = (), connections: Iterable[Key] = ()) -> "Network":
        gone, old = self.marking(ids), self.connections
        kept = old[~(gone[old.sources] | gone[old.targets] | old.among(connections))]
        neurons = tuple(n for n in self.neurons if not gone[n.id])
        return replace(self, neurons=neurons, connections=kept)._without_stale_marks()

    def connect(self, pairs: Iterable[Key]) -> "Network":
        """With these connections too. Those that it already has are passed over."""
        asked = Keys.of(pairs).distinct()
        new = asked[self.parameters.places(asked) < 0]
        check_size(len(self.neurons), len(self.connections) + len(new))
        if not new:
            return self
        wired = replace(self, connections=Keys.joined([self.connections, new]))
        wired.check_wiring()
        return wired

    def check_wiring(self) -> None:
        way_in = self.marking(n.id for n in self.neurons if n.kind is not Kind.INPUT)
        way_out = self.marking(n.id for n in self.neurons if n.kind is not Kind.OUTPUT)
        sources, targets = self.ends[: len(self.connections)].T
        if wrong := self.connections[~(way_out[sources] & way_in[targets]) | (sources == targets)]:
            raise NetworkError(self.refusal(*wrong[0]))
        try:
            _ = self.layers
        except CycleError as error:
            loop = " → ".join(self[each].label for each in error.args[1])
            raise NetworkError(f"That would close a loop: {loop}.") from None

    def freeze(self, keys: Iterable[Key], frozen: bool = True) -> "Network":
        flags = np.where(self.with_tied(self.parameters.among(keys)), frozen, self.is_frozen)
        return replace(self, frozen=self.parameters[flags])

    def tie(self, keys: Iterable[Key]) -> "Network":
        """With these, and whatever they are tied to, in one tie. It is frozen if any of them is."""
        chosen = self.with_tied(self.parameters.among(keys))
        tied = self.tied_by(np.where(chosen, -1, self.leaders))
        return tied.freeze(tied.frozen)

    def untie(self, keys: Iterable[Key]) -> "Network":
        """With each of these on its own. The rest of their ties stay together."""
        apart = -1 - np.arange(len(self.leaders))
        return self.tied_by(np.where(self.parameters.among(keys), apart, self.leaders))

    def tied_by(self, labels: Ints) -> "Network":
        """With a tie for each label that two or more parameters have, and no other ties."""
        _, firsts, which, counts = np.unique(labels, True, True, True)
        places = np.flatnonzero(counts[which] > 1)
        places = places[np.argsort(firsts[which[places]], kind="stable")]
        parts = np.split(places, np.flatnonzero(np.diff(which[places])) + 1)
        return replace(self, ties=tuple(self.parameters[part] for part in parts if len(part)))

    def _without_stale_marks(self) -> "Network":
        """Without frozen marks and ties on parameters that no longer exist."""
        network = self
        if self.ties and (self.parameters.places(Keys.joined(self.ties)) < 0).any():
            left = (tie[self.parameters.places(tie) >= 0] for tie in self.ties)
            network = replace(self, ties=tuple(tie for tie in left if len(tie) > 1))
        if network.frozen and network.is_frozen.sum() < len(network.frozen):
            return network.freeze(())
        return network

    def origins(self, earlier: "Network") -> Ints:
        """For each parameter, its place among `earlier`'s parameters, or -1 if it is new."""
        return earlier.parameters.places(self.parameters)


def reach(
    start: Iterable[int], neighbours: Mapping[int, Sequence[int]], barred: Iterable[int] = ()
) -> set[int]:
    """The neurons in `start` and all that can be reached from them without entering `barred`."""
    found = set(start)
    closed = found.union(barred)
    waiting, read = list(found), set()
    while waiting:
        ids = neighbours.get(waiting.pop(), ())
        if id(ids) in read:  # the neurons of a full layer share one list
            continue
        read.add(id(ids))
        fresh = set(filterfalse(closed.__contains__, ids))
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
