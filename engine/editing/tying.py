"""Tying and untying what is selected."""

from collections.abc import Collection

import numpy as np

from neuropad.engine.base.errors import NetworkError
from neuropad.engine.editing.operations import parameters_of
from neuropad.engine.network.graph import BIAS, Key, Network
from neuropad.engine.network.keys import Keys
from neuropad.engine.network.neuron import Kind
from neuropad.engine.project.project import Project

HOW = (
    "Select two or more connections to tie (Shift+click adds one), "
    "or neurons that have equally many connections coming in."
)


def would_untie(network: Network, ids: Collection[int], keys: Collection[Key]) -> bool:
    """Whether the selection is tied already, so that the one command loosens it."""
    chosen = parameters_of(network, ids, keys)
    if not (chosen.any() and network.is_tied[chosen].all()):
        return False
    return bool(ids) or len(np.unique(network.leaders[chosen])) == 1


def can_tie(network: Network, ids: Collection[int], keys: Collection[Key]) -> bool:
    if keys:
        return len(keys) > 1
    counts = [len(network.sources[n]) for n in ids if network[n].kind is not Kind.INPUT]
    return len(counts) > 1 and len(set(counts)) == 1


def tied(project: Project, ids: Collection[int], keys: Collection[Key]) -> Project:
    """Connections get one weight. Neurons are tied weight by weight, as a filter's are."""
    network = project.network
    if not can_tie(network, ids, keys):
        raise NetworkError(HOW)
    if keys:
        return project.with_network(network.tie(keys))
    neurons = [each for each in sorted(ids) if network[each].kind is not Kind.INPUT]

    def from_top(source: int) -> tuple[float, tuple[int, ...], int]:
        return project.positions[source][1], network[source].cell or (), source

    sources = np.array([[*sorted(network.sources[n], key=from_top), BIAS] for n in neurons])
    places = network.parameters.places(Keys.paired(sources, np.array(neurons)[:, None]))
    labels = network.leaders.copy()
    for alike in places.reshape(sources.shape).T:
        if len(joining := labels[alike[alike >= 0]]):
            labels[np.isin(labels, joining)] = joining[0]
    network = network.tied_by(labels)
    return project.with_network(network.freeze(network.frozen))


def untied(project: Project, ids: Collection[int], keys: Collection[Key]) -> Project:
    network = project.network
    return project.with_network(
        network.untie(network.parameters[parameters_of(network, ids, keys)])
    )
