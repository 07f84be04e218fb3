"""Adding filter layers, and changing their filters' number, size and stride."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from neuropad.engine.base.errors import NetworkError
from neuropad.engine.editing import arranging
from neuropad.engine.network import binding, layout, ties
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.filter_shapes import FilterShape
from neuropad.engine.network.filters import (
    NO_PICTURE,
    FilterLayer,
    filter_layers,
    next_filter,
    with_filter_layer,
)
from neuropad.engine.network.graph import BIAS, Network, check_size
from neuropad.engine.network.keys import Keys
from neuropad.engine.network.neuron import Kind, Neuron
from neuropad.engine.network.pixels import HOLE, pixel_ids
from neuropad.engine.project.project import Project

USUAL_COUNT = 8


def layers_of(project: Project) -> list[FilterLayer]:
    network, image = project.network, project.data.encoding.image
    return filter_layers(network, pixel_ids(network.inputs, image)) if image else []


def layer_holding(project: Project, ids: Collection[int]) -> FilterLayer | None:
    """The filter layer that all these neurons are in."""
    if not (ids and all(project.network[each].cell for each in ids)):
        return None
    return next((each for each in layers_of(project) if set(each.neurons) >= set(ids)), None)


def added(project: Project) -> Project:
    """With a filter layer after the pixels and any others, before whatever read those."""
    network, image = project.network, project.data.encoding.image
    if not image:
        raise NetworkError(NO_PICTURE)
    if (pixel_ids(network.inputs, image) == HOLE).all():
        network = binding.add_alike(network, Kind.INPUT, image.features)
    earlier = layers_of(project)
    reads = earlier[-1].ids if earlier else pixel_ids(network.inputs, image)
    if reads[0].size == 1:
        raise NetworkError("The last feature maps are 1 × 1, so there is nothing left to filter.")
    return _made_room(project, with_filter_layer(network, reads, USUAL_COUNT)[0])


def reshaped(project: Project, layer: FilterLayer, size: int, stride: int) -> Project:
    """With new filters in this layer and those after it, since their feature maps change."""
    network, layers = project.network, layers_of(project)
    later = layers[[each.ids.item(0) for each in layers].index(layer.ids.item(0)) :]
    shapes = [FilterShape(len(each.ids), each.size, each.stride) for each in later]
    shapes[0] = FilterShape(len(layer.ids), size, stride)
    activations: list[Activation] = [network[each.ids.item(0)].activation for each in later]
    fed = sorted({t for each in later[-1].neurons for t in network.targets[each]})
    network, reads = network.remove(n for each in later for n in each.neurons), layer.reads
    for (count, side, step), activation in zip(shapes, activations, strict=True):
        network, made = with_filter_layer(network, reads, count, activation, side, step, feeds=())
        reads = made.ids
    check_size(len(network.neurons), len(network.connections) + reads.size * len(fed))
    return _made_room(project, network.connect(Keys.between(reads.ravel(), fed)))


def resized(project: Project, ids: Collection[int], by: int) -> Project:
    """The layer of these neurons, with so many filters more or fewer. The rest stay as is."""
    network, filters = project.network, dict[int, list[int]]()
    for each in sorted(ids):
        if cell := network[each].cell:
            filters.setdefault(cell[0], []).append(each)
    if len(filters) + by < 1:
        raise NetworkError("That is the layer’s last filter. To remove it, press Delete.")
    if by > 0:
        model = max(reversed(filters.values()), key=len)
        network = _with_more(network, model, by)
        new = range(project.network.next_id, network.next_id)
        placed = dict.fromkeys(new, project.positions[model[0]])
        return project.with_network(network, placed)
    say = np.bincount(network.ends[:, 0], project.weights**2, network.next_id)
    say *= not project.is_fresh
    weakest = sorted(filters.values(), key=lambda each: (say[each].sum(), -each[0]))[:-by]
    return project.with_network(network.remove(n for each in weakest for n in each))


def _with_more(network: Network, model: Sequence[int], count: int) -> Network:
    """With so many filters that are wired and tied as the neurons `model` are."""
    theirs = np.flatnonzero(network.marking(model)[network.ends].any(axis=1))
    ends, labels = network.ends[theirs], network.leaders[theirs]
    check_size(
        len(network.neurons) + count * len(model), len(network.connections) + count * len(theirs)
    )
    new, keys, first = list[Neuron](), list[Keys](), next_filter(network)
    for which in range(count):
        twins = np.arange(network.next_id)
        twins[list(model)] = network.next_id + len(new) + np.arange(len(model))
        keys.append(Keys.paired(*twins[ends].T))
        for neuron in map(network.__getitem__, model):
            assert neuron.cell
            cell = (first + which, *neuron.cell[1:])
            new.append(replace(neuron, id=twins.item(neuron.id), cell=cell, name="", muted=False))
    every, apart = Keys.joined(keys), len(network.parameters) * np.arange(count)[:, None]
    grown = replace(network, neurons=(*network.neurons, *new), next_id=new[-1].id + 1)
    return ties.tied_as(
        grown.connect(every[every.sources != BIAS]), every, (labels + apart).ravel()
    )


def _made_room(project: Project, network: Network) -> Project:
    """A filter layer has its place in the order of things, so everything is laid out afresh.

    Training starts again: the later neurons now read other things, so what they knew is no use.
    """
    changed = project.with_network(network)
    changed = changed if project.is_fresh else changed.randomised()
    network = changed.network
    if all(network.sources[neuron.id] for neuron in network.hidden):
        return changed.moved(layout.tidy(network))
    # Neurons that are not yet wired keep their order, to the right of the filters.
    left = min(x for x, _ in changed.positions.values()) - layout.COLUMN_GAP * len(network.layers)
    first = (
        neuron.id for neuron in network.neurons if neuron.cell and neuron.kind is not Kind.OUTPUT
    )
    placed = {each: (left + layout.COLUMN_GAP * network.depths.item(each), 0.0) for each in first}
    return arranging.tidied(changed.moved(placed))
