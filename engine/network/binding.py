"""Keeping a network's inputs and outputs bound to what its table offers."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from neuropad.engine.data.encoding import Encoding
from neuropad.engine.data.features import Feature, FeatureKind
from neuropad.engine.network.activation import OUTPUT_ONLY, Activation
from neuropad.engine.network.graph import Network, check_size
from neuropad.engine.network.keys import Keys
from neuropad.engine.network.layered import output_activation
from neuropad.engine.network.neuron import Kind, Neuron


def unused(network: Network, encoding: Encoding, kind: Kind) -> list[Feature]:
    """What new input or output neurons would be bound to, in turn."""
    if kind is Kind.INPUT:
        offered = encoding.inputs_for(has_hidden(network))
        taken = {feature.untreated for feature in network.input_features}
    else:
        offered = tuple(dict.fromkeys(encoding.usual_outputs + encoding.outputs))
        taken = set(network.output_features)
    return [feature for feature in offered if feature.untreated not in taken]


def has_hidden(network: Network) -> bool:
    return len(network.neurons) > len(network.inputs) + len(network.outputs)


def exponential_outputs(network: Network) -> list[Feature]:
    outputs = (each for each in network.outputs if each.activation is Activation.EXPONENTIAL)
    return [each.feature for each in outputs if each.feature]


def settled(network: Network, encoding: Encoding) -> Network:
    """With only bindings that the table offers, and outputs that follow the target."""
    inputs, outputs = set(encoding.offered), set(encoding.outputs)
    for neuron in network.inputs + network.outputs:
        offered = inputs if neuron.kind is Kind.INPUT else outputs
        if neuron.feature not in offered:
            network = network.change([neuron.id], feature=None)
        elif neuron.kind is Kind.OUTPUT:
            outputs.discard(neuron.feature)  # one output for each class or target

    usual = output_activation(network.output_features)
    allowed = {
        Activation.LINEAR: set(Activation) - {Activation.SOFTMAX},
        Activation.SIGMOID: {Activation.SIGMOID, Activation.THRESHOLD},
        Activation.SOFTMAX: {Activation.SOFTMAX},
    }[usual]
    wrong = [n.id for n in network.outputs if n.activation not in allowed]
    outside = [n.id for n in network.neurons if n.activation in OUTPUT_ONLY and not n.feature]
    if wrong or outside:
        return network.change(wrong, activation=usual).change(outside, activation=Activation.LINEAR)
    return network


def adapted(network: Network, old: Encoding, new: Encoding) -> Network:
    """The network after its table or its column choices changed.

    Neurons that lost their feature take up the new ones, and any left over go. New features
    that still have no neuron get one, wired as its siblings are.
    """
    before, usual = (each.inputs_for(has_hidden(network)) for each in (old, new))
    network = _following(network, before, usual, new)
    known = {feature.untreated for feature in before}
    arrivals = [f for f in unused(network, new, Kind.INPUT) if f.untreated not in known]
    if any(feature.kind is FeatureKind.RAMP for feature in network.input_features):
        had = set(old.offered)
        arrivals += [f for f in new.offered if f.kind is FeatureKind.RAMP and f not in had]
    network = _rebound(network, Kind.INPUT, new.offered, arrivals)
    if new.targets and new.outputs != old.outputs:
        kept = set(network.output_features).intersection(new.outputs)
        enough = len(new.classes) == 2 and kept
        arrivals = [] if enough else [f for f in new.usual_outputs if f not in kept]
        network = _rebound(network, Kind.OUTPUT, new.outputs, arrivals)
    return settled(network, new)


def suited(network: Network, earlier: Network, encoding: Encoding) -> Network:
    """With its numbers treated, if it was a regression and has just gained hidden neurons."""
    if not earlier.inputs or has_hidden(earlier) or not has_hidden(network):
        return network
    return _following(network, encoding.linear_inputs, encoding.inputs, encoding)


def _following(
    network: Network, before: Sequence[Feature], usual: Sequence[Feature], encoding: Encoding
) -> Network:
    """A neuron that read a number in the usual way, treated or not, goes on doing so."""
    was_usual, now = set(before), {feature.untreated: feature for feature in usual}

    def followed(neuron: Neuron) -> Neuron:
        old = neuron.feature if neuron.kind is Kind.INPUT else None
        if old is None or (old not in was_usual and old in encoding.summaries):
            return neuron
        new = now.get(old.untreated, old)
        return neuron if new == old else replace(neuron, feature=new)

    neurons = tuple(map(followed, network.neurons))
    return network if neurons == network.neurons else replace(network, neurons=neurons)


def add_alike(network: Network, kind: Kind, features: Sequence[Feature]) -> Network:
    """With an input or output for each feature, connected wherever others of its kind are."""
    siblings = [neuron.id for neuron in network.neurons if neuron.kind is kind]
    neighbours = network.targets if kind is Kind.INPUT else network.sources
    others = list(dict.fromkeys(other for sibling in siblings for other in neighbours[sibling]))
    check_size(len(network.neurons) + len(features), len(features) * len(others))
    new = np.arange(network.next_id, network.next_id + len(features))[:, None]
    for feature in features:
        network = network.add(kind, feature=feature)
    return network.connect(Keys.paired(*((new, others) if kind is Kind.INPUT else (others, new))))


def _rebound(
    network: Network, kind: Kind, offered: Sequence[Feature], arrivals: Sequence[Feature]
) -> Network:
    neurons = [neuron for neuron in network.neurons if neuron.kind is kind]
    still_there = set(offered)
    free = [neuron for neuron in neurons if neuron.feature not in still_there]
    if not neurons or not (free or arrivals):
        return network
    moved: dict[int, Neuron] = {
        neuron.id: replace(neuron, feature=feature, activation=Activation.LINEAR)
        for neuron, feature in zip(free, arrivals, strict=False)
    }
    network = replace(network, neurons=tuple(moved.get(n.id, n) for n in network.neurons))
    network = add_alike(network, kind, arrivals[len(free) :])
    return network.remove(neuron.id for neuron in free[len(arrivals) :] if neuron.feature)
