"""The wires of a drawn network. Most are one connection, and some are a bundle of many.

All that leads from one folded column to one neuron is a bundle, and so is all that leads into or
out of a closed member of an ensemble. A bundle is as bold as its influence. One into or out of a
picture is as bold as its typical weight, since the pictures show the weights themselves.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from neuropad.engine.base.arrays import Flags, Floats, Ints
from neuropad.engine.network.graph import Network
from neuropad.engine.network.keys import Keys
from neuropad.engine.network.layout import ClosedMember, Pile, by_column
from neuropad.engine.network.mosaics import Raster
from neuropad.engine.network.neuron import Kind
from neuropad.engine.project.project import Project

HIDDEN = -1  # the wire of a connection inside a closed member
MOST_MARKED = 60  # so few tied wires wear their ties' letters
LONGEST_RUN = 64


@dataclass(frozen=True, eq=False)
class Bundles:
    """What each of `Wires.bundles` carries."""

    sizes: Floats
    signs: Ints  # 0 where it pushes both ways


@dataclass(frozen=True, eq=False)
class Wires:
    """A wire goes by the place of its first connection."""

    network: Network
    joined: tuple[Pile, ...]  # each has one port, which its neurons share

    @classmethod
    def of(cls, network: Network, piles: Sequence[Pile], earlier: "Wires | None" = None) -> "Wires":
        """`earlier` itself, if the folds are the same."""
        members = [pile for pile in piles if isinstance(pile, ClosedMember)]
        rasters = [pile for pile in piles if isinstance(pile, Raster)]
        folds = (p for p in piles if p[1:] and p[0].kind is Kind.INPUT and type(p) is tuple)
        # The weights of a category's flags can be read one by one, unless they lead into a box.
        columns = [
            column
            for pile in folds
            for column in by_column(pile)
            if column[1:] and (members or not all(n.feature and n.feature.is_flag for n in column))
        ]
        joined = tuple(sorted(columns + members + rasters, key=lambda pile: pile[0].id))
        is_same = earlier and earlier.network is network and earlier.joined == joined
        return earlier if earlier and is_same else cls(network, joined)

    @cached_property
    def ports(self) -> Ints:
        """By id, the first of the neurons with which each shares its port."""
        ports = np.arange(self.network.next_id)
        for pile in self.joined:
            ports[[neuron.id for neuron in pile]] = pile[0].id
        return ports

    @cached_property
    def of_connection(self) -> Ints:
        wires = np.arange(len(self.network.connections))
        if self.joined:
            places = np.flatnonzero(self._is_bundled)
            sources, targets = self.ports[self.network.ends[places]].T
            _, first, each = np.unique(Keys.paired(sources, targets).codes, True, True)
            wires[places] = np.where(sources == targets, HIDDEN, places[first][each])
        return wires

    @cached_property
    def places(self) -> Ints:
        if not self.joined:
            return self.of_connection
        return np.flatnonzero(self.of_connection == np.arange(len(self.of_connection)))

    @cached_property
    def bundles(self) -> Ints:
        return self.places[self._is_bundled[self.places]] if self.joined else self.places[:0]

    @cached_property
    def tied(self) -> Ints:
        """Those that are one tied connection."""
        return np.setdiff1d(self.places[self.network.is_tied[self.places]], self.bundles)

    @cached_property
    def runs(self) -> tuple[Ints, Ints, NDArray[np.int16]]:
        """Of connections in a row into one layer: each run's start, its length and that layer."""
        network = self.network
        into = network.depths.astype(np.int16)[network.ends[: len(network.connections), 1]]
        begins = np.append(True, into[1:] != into[:-1])
        begins[::LONGEST_RUN] = True
        starts = np.flatnonzero(begins)
        return starts, np.diff(starts, append=len(into)), into[starts]

    def carrying(self, connections: Ints) -> Ints:
        """The wires of these connections."""
        if not self.joined:
            return connections
        return np.setdiff1d(self.of_connection[connections], HIDDEN)

    def keys_of(self, connection: int) -> Keys:
        """All the connections that share a wire with this one."""
        shared: Flags = self.of_connection == self.of_connection[connection]
        return self.network.connections[shared]

    def summed(self, numbers: Floats) -> Bundles:
        """The root of the summed squares, for gradients or where there are no rows to measure."""
        count = len(self.of_connection)
        squares = np.bincount(self.of_connection + 1, np.square(numbers[:count]), count + 1)
        sizes = np.sqrt(squares[self.bundles + 1] / self._averaged)
        return Bundles(sizes, np.zeros(len(self.bundles), np.int64))

    @cached_property
    def is_pictured(self) -> Flags:
        """For each bundle, whether it leads into or out of a picture."""
        ids = (neuron.id for pile in self.joined if isinstance(pile, Raster) for neuron in pile)
        return np.asarray(self.network.marking(ids)[self.network.ends[self.bundles]].any(axis=1))

    @property
    def name(self) -> str:
        """What their boldness stands for."""
        is_influence = 0 < len(self.bundles) == len(self.places) and not self.is_pictured.all()
        return "influence" if is_influence else "weight"

    @cached_property
    def _averaged(self) -> Ints:
        return np.where(self.is_pictured, np.bincount(self.of_connection + 1)[self.bundles + 1], 1)

    @cached_property
    def _is_bundled(self) -> Flags:
        is_joined = self.network.marking(neuron.id for pile in self.joined for neuron in pile)
        return np.asarray(is_joined[self.network.ends[: len(self.network.connections)]].any(axis=1))


def influences(project: Project, wires: Wires) -> Bundles:
    """How far each bundle moves the sum that it feeds or, into a member, that member's answer."""
    from neuropad.engine.evaluation.influence import Influence, direction_of, size_of

    network, found = wires.network, wires.summed(project.weights)
    if wires.is_pictured.all() or not len(project.data.training_rows):
        return found
    influence, piles = Influence(project), {pile[0].id: pile for pile in wires.joined}
    starts, ends = wires.ports[network.ends[: len(network.connections)]].T
    leaving = {
        first: np.flatnonzero((starts == first) & (ends != first))
        for first, pile in piles.items()
        if isinstance(pile, ClosedMember)
    }
    order = np.argsort(wires.of_connection, kind="stable")
    spans = wires.of_connection[order].searchsorted([wires.bundles, wires.bundles + 1]).T
    measured = np.where(wires.is_pictured, -1, starts[wires.bundles])
    for start in np.setdiff1d(measured, -1).tolist():
        own, feature = np.flatnonzero(measured == start), network[start].feature
        into_members = feature and not leaving.keys().isdisjoint(ends[wires.bundles[own]])
        change = influence.change(piles.get(start, [network[start]])) if into_members else None
        ranks, shifts = influence.ranks(feature.column) if feature else (None, None)
        for each in own.tolist():
            if change is not None and (end := int(ends[wires.bundles[each]])) in leaving:
                # The outputs take the members' average, so a member's own answer is that much more.
                sums = influence.sent(change, leaving[end]) * len(network.members)
                sign = direction_of(sums, shifts)
            else:
                sums = influence.sent(influence.values, order[slice(*spans[each])])
                sign = 1 if start in leaving else direction_of(sums, ranks)
            found.sizes[each], found.signs[each] = size_of(sums), sign
    return found
