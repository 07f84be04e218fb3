"""Copying neurons, with the connections among them, within a project or to another."""

import json
from collections.abc import Collection
from dataclasses import astuple
from math import isfinite
from typing import NamedTuple

from neuropad.engine import binding
from neuropad.engine.data.features import Feature
from neuropad.engine.errors import NetworkError
from neuropad.engine.network import layout
from neuropad.engine.network.graph import BIAS, Key, Network
from neuropad.engine.network.layout import ROW_GAP, Point
from neuropad.engine.network.neuron import Activation, Kind
from neuropad.engine.project import Project


def copied(project: Project, ids: Collection[int]) -> str:
    """As text for the clipboard. Weights that were merely drawn at random are left behind."""
    network, inside = project.network, {BIAS, *ids}
    neurons = [
        {
            "id": n.id,
            "kind": n.kind,
            "activation": n.activation,
            "feature": n.feature and astuple(n.feature),
            "has_bias": n.has_bias,
            "muted": n.muted,
            "at": project.positions[n.id],
        }
        for n in network.neurons
        if n.id in inside
    ]
    parameters = [
        [*key, None if project.is_fresh else weight]
        for key, weight in zip(network.parameters, project.weights.tolist(), strict=True)
        if inside.issuperset(key)
    ]
    return json.dumps({"neurons": neurons, "parameters": parameters})


def pasted(project: Project, text: str) -> Project:
    """With the copied neurons below where they stood. A column already in use gives way."""
    return _placed(project, *_unpacked(project, text))


def duplicated(project: Project, ids: Collection[int]) -> Project:
    """With twins that are connected to the rest as the originals are."""
    old, (network, spots, known) = project.network, _unpacked(project, copied(project, ids))
    originals = (neuron.id for neuron in old.neurons if neuron.id in ids)
    twins = {each: old.next_id + place for place, each in enumerate(originals)}
    arriving = {(s, twins[t]): (s, t) for s, t in old.connections if t in twins and s not in twins}
    leaving = [(twins[s], t) for s, t in old.connections if s in twins and t not in twins]
    # A hidden twin computes what its original does, but has no say until it has learned some.
    if not project.is_fresh:
        known |= {new: float(project.weights[old.index[key]]) for new, key in arriving.items()}
    return _placed(project, network.connect([*arriving, *leaving]), spots, known)


def _unpacked(project: Project, text: str) -> tuple[Network, dict[int, Point], dict[Key, float]]:
    """The network with the copied neurons in it, where they stood, and their weights."""
    network, ids = project.network, {BIAS: BIAS}
    spots: dict[int, Point] = {}
    try:
        clip = json.loads(text)
        for each in clip["neurons"]:
            kind, new = Kind(each["kind"]), network.next_id
            ids[each["id"]], spots[new] = new, (float(each["at"][0]), float(each["at"][1]))
            network = network.add(
                kind,
                Activation(each["activation"]),
                feature=_free_feature(project, network, kind, each["feature"]),
                has_bias=bool(each["has_bias"]),
                muted=bool(each["muted"]),
            )
        weights = {(ids[source], ids[target]): w for source, target, w in clip["parameters"]}
        if inner := [key for key in weights if key[0] != BIAS]:
            network = network.connect(inner)
        biased = [(BIAS, n.id) for n in network.neurons if n.has_bias and n.kind is not Kind.INPUT]
        known = {key: float(weights[key]) for key in inner + biased if weights.get(key) is not None}
        if not spots or not all(isfinite(x + y) for x, y in spots.values()):
            raise ValueError
    except (ValueError, LookupError, TypeError):
        raise NetworkError("The copied neurons cannot be read. Copy them again.") from None
    return network, spots, known


def _placed(
    project: Project, network: Network, spots: dict[int, Point], known: dict[Key, float]
) -> Project:
    result = project.with_network(network, _clear_of(project, network, spots))
    return result.with_weights(known) if known else result


def _free_feature(
    project: Project, network: Network, kind: Kind, copy: list[str] | None
) -> Feature | None:
    if kind is Kind.HIDDEN:
        return None
    free = binding.unused(network, project.data.encoding, kind)
    return next((each for each in free if list(astuple(each)) == copy), next(iter(free), None))


def _clear_of(project: Project, network: Network, spots: dict[int, Point]) -> dict[int, Point]:
    """The spots, moved down if need be to below the neurons that stand in their columns."""
    new = _spans(layout.piles(map(network.__getitem__, spots), spots), spots)
    old = _spans(layout.piles(project.network.neurons, project.positions), project.positions)
    in_line = [(a, b) for a in new for b in old if abs(a.x - b.x) < ROW_GAP]
    if not any(a.top < b.bottom and b.top < a.bottom for a, b in in_line):
        return spots
    floor = max(b.bottom for _, b in in_line) + ROW_GAP - layout.NEURON_SIZE
    drop = floor - min(a.top for a in new)
    return {each: (x, y + drop) for each, (x, y) in spots.items()}


class _Span(NamedTuple):
    x: float
    top: float
    bottom: float


def _spans(piles: list[layout.Pile], positions: layout.Positions) -> list[_Span]:
    halves = ((positions[pile[0].id], layout.extent(pile)[1] / 2) for pile in piles)
    return [_Span(x, y - half, y + half) for (x, y), half in halves]
