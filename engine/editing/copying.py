"""Copying neurons, with the connections among them, within a project or to another."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from math import isfinite

import msgspec
import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.errors import NetworkError
from neuropad.engine.network import binding, layout, ties
from neuropad.engine.network.filters import next_filter
from neuropad.engine.network.graph import BIAS, Network, check_size
from neuropad.engine.network.keys import Keys
from neuropad.engine.network.layout import ROW_GAP, Point
from neuropad.engine.network.neuron import Cell, Kind, Neuron
from neuropad.engine.project.project import Project


@dataclass(frozen=True)
class _Clip:
    neurons: list[Neuron]
    spots: list[Point]
    keys: bytes  # the codes of their parameters, with the neurons numbered from 1
    weights: bytes  # one for each key, or none
    ties: bytes  # a number for each key, the same for those that are tied, or none


def copied(project: Project, ids: Collection[int]) -> bytes:
    """For the clipboard. Weights that were merely drawn at random are left behind."""
    network = project.network
    neurons = [neuron for neuron in network.neurons if neuron.id in ids]
    numbers = np.zeros(network.next_id, np.int64)
    numbers[[neuron.id for neuron in neurons]] = range(1, len(neurons) + 1)
    chosen, (sources, targets) = network.marking([BIAS, *ids]), network.ends.T
    inside = chosen[sources] & chosen[targets]
    clip = _Clip(
        neurons,
        [project.positions[neuron.id] for neuron in neurons],
        Keys.paired(numbers[sources], numbers[targets])[inside].codes.tobytes(),
        b"" if project.is_fresh else project.weights[inside].tobytes(),
        network.leaders[inside].tobytes() if network.ties else b"",
    )
    return msgspec.msgpack.encode(clip)


def pasted(project: Project, clip: bytes | memoryview) -> Project:
    """With the copied neurons below where they stood. A column already in use gives way."""
    return _placed(project, *_unpacked(project, clip))


def duplicated(project: Project, ids: Collection[int]) -> Project:
    """With twins that are connected to the rest as the originals are."""
    old, (network, spots, keys, weights) = project.network, _unpacked(project, copied(project, ids))
    twins = np.arange(old.next_id)
    twins[[neuron.id for neuron in old.neurons if neuron.id in ids]] = list(spots)
    chosen, (sources, targets) = old.marking(ids), old.ends[: len(old.connections)].T
    twinned = Keys.paired(twins[sources], twins[targets])
    arriving = np.flatnonzero(chosen[targets] & ~chosen[sources])
    leaving = np.flatnonzero(chosen[sources] & ~chosen[targets])
    # A hidden twin computes what its original does, but has no say until it has learned some.
    if not project.is_fresh:
        keys = Keys.joined([keys, twinned[arriving]])
        weights = np.append(weights, project.weights[arriving])
    network = network.connect(twinned[np.append(arriving, leaving)])
    if old.ties:  # the twins share weights with one another, as their originals do
        theirs = np.flatnonzero(chosen[old.ends].any(axis=1))
        network = ties.tied_as(
            network, Keys.paired(*twins[old.ends[theirs]].T), old.leaders[theirs]
        )
    return _placed(project, network, spots, keys, weights)


def _unpacked(
    project: Project, packed: bytes | memoryview
) -> tuple[Network, dict[int, Point], Keys, Floats]:
    """The network with the copied neurons in it, where they stood, and the weights they bring."""
    first = project.network.next_id
    try:
        clip = msgspec.msgpack.decode(packed, type=_Clip)
        network = _with_neurons(project, clip.neurons)
        ids = np.array([BIAS, *range(first, network.next_id)])
        spots = dict(zip(ids[1:].tolist(), clip.spots, strict=True))
        numbered, weights = Keys(np.frombuffer(clip.keys, np.int64)), np.frombuffer(clip.weights)
        keys = Keys.paired(ids[numbered.sources], ids[numbered.targets])
        network = network.connect(keys[keys.sources != BIAS])
        whole = len(weights) in (0, len(keys)) and (network.parameters.places(keys) >= 0).all()
        if not whole or not spots or not all(isfinite(x + y) for x, y in spots.values()):
            raise ValueError
        if clip.ties:
            network = ties.tied_as(network, keys, np.frombuffer(clip.ties, np.int64).clip(0))
    except (msgspec.MsgspecError, ValueError, LookupError):
        raise NetworkError("The copied neurons cannot be read. Copy them again.") from None
    return network, spots, keys[: len(weights)], weights


def _with_neurons(project: Project, copies: list[Neuron]) -> Network:
    """Each input or output stands for what it did if that is free, or else for the next that is."""
    network, neurons = project.network, []
    check_size(len(network.neurons) + len(copies), len(network.connections))
    free = {
        kind: dict.fromkeys(binding.unused(network, project.data.encoding, kind))
        for kind in (Kind.INPUT, Kind.OUTPUT)
    }
    cells = _cells(copies, next_filter(network))
    for new, copy in enumerate(copies, network.next_id):
        offered = free.get(copy.kind, {})
        feature = copy.feature if copy.feature in offered else next(iter(offered), None)
        if feature:
            del offered[feature]
        cell = cells.get(copy.cell) if copy.kind is Kind.HIDDEN else copy.cell
        neurons.append(replace(copy, id=new, name="", member="", feature=feature, cell=cell))
    return replace(
        network, neurons=(*network.neurons, *neurons), next_id=network.next_id + len(neurons)
    )


def _cells(copies: list[Neuron], first: int) -> dict[Cell | None, Cell]:
    """A copied feature map is a new filter's. Neurons from the middle of one are ordinary ones."""
    cells = [copy.cell for copy in copies if copy.cell and copy.kind is Kind.HIDDEN]
    counts = Counter(which for which, _, _ in cells)
    whole = sorted(w for w, row, column in cells if row == column == 0 and counts[w] > 1)
    numbers = {which: first + place for place, which in enumerate(whole)}
    return {cell: (numbers[cell[0]], *cell[1:]) for cell in cells if cell[0] in numbers}


def _placed(
    project: Project, network: Network, spots: dict[int, Point], keys: Keys, weights: Floats
) -> Project:
    result = project.with_network(network, _clear_of(project, network, spots))
    return result.with_weights_at(keys, weights) if keys else result


def _clear_of(project: Project, network: Network, spots: dict[int, Point]) -> dict[int, Point]:
    """The spots, moved down if need be to below the neurons that stand in their columns."""
    new = _spans(layout.piles(network, spots, map(network.__getitem__, spots)), spots)
    old = _spans(layout.piles(project.network, project.positions), project.positions)
    (xs, tops, bottoms), in_line, covering = old.T, np.zeros(len(old), bool), False
    for x, top, bottom in new.tolist():
        near = np.abs(xs - x) < ROW_GAP
        in_line |= near
        covering |= bool((near & (top < bottoms) & (tops < bottom)).any())
    if not covering:
        return spots
    drop = float(bottoms[in_line].max() + ROW_GAP - layout.NEURON_SIZE - new[:, 1].min())
    return {each: (x, y + drop) for each, (x, y) in spots.items()}


def _spans(piles: list[layout.Pile], positions: layout.Positions) -> Floats:
    """A row for each pile: its x, its top and its bottom."""
    halves = ((positions[pile[0].id], layout.extent(pile)[1] / 2) for pile in piles)
    return np.array([(x, y - half, y + half) for (x, y), half in halves]).reshape(-1, 3)
