"""Networks and rows for the engine's tests, and a plain second implementation to check it by."""

from itertools import product

import numpy as np
from hypothesis import strategies as st

from neuropad.engine.data.features import Feature, FeatureKind
from neuropad.engine.kernels.encoded_rows import EncodedRows
from neuropad.engine.network.activation import HIDDEN_ACTIVATIONS, Activation
from neuropad.engine.network.graph import BIAS, Network
from neuropad.engine.network.layered import layered
from neuropad.engine.network.neuron import Kind
from neuropad.engine.settings.declarations import Settings
from neuropad.engine.training.initial_weights import starting_weights


def numbers(count, name="x"):
    return [Feature(FeatureKind.NUMBER, f"{name}{k}") for k in range(count)]


def classes(count):
    return [Feature(FeatureKind.CATEGORY, "y", str(k)) for k in range(count)]


def rows_for(network, count, seed=0, weighted=False):
    """Rows with a pattern to learn, and noise."""
    random, outputs = np.random.default_rng(seed), len(network.outputs)
    inputs = random.normal(size=(count, len(network.inputs)))
    mix = np.random.default_rng(0).normal(size=(len(network.inputs), outputs))
    targets = np.sin(inputs @ mix) + 0.3 * random.normal(size=(count, outputs))
    if network.output_features[0].is_flag:
        targets = 1.0 * (targets > 0) if outputs == 1 else np.eye(outputs)[targets.argmax(axis=1)]
    return EncodedRows(
        inputs, targets, random.uniform(0.2, 2, count) if weighted else np.ones(count)
    )


def task(hidden=(5,), outputs=None, count=40, inputs=3, **shape):
    """A layered network, its starting weights and rows for it."""
    network = layered(numbers(inputs), hidden, outputs or numbers(1, "y"), **shape)
    return network, starting_weights(network, Settings()), rows_for(network, count)


@st.composite
def networks(draw, outputs, output_activation, activations=HIDDEN_ACTIVATIONS):
    """Any acyclic wiring: full layers, skip links, sparse parts, strays and muted neurons."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    network = Network()
    for feature in [*numbers(draw(st.integers(1, 6))), *[None] * draw(st.integers(0, 1))]:
        network = network.add(Kind.INPUT, feature=feature, muted=random.random() < 0.1)
    groups, pairs = [list(network.by_id)], []
    for size in [*draw(st.lists(st.integers(1, 9), max_size=3)), None]:
        first, activation = network.next_id, draw(st.sampled_from(activations))
        for feature in outputs if size is None else [None] * size:
            network = network.add(
                Kind.HIDDEN if size else Kind.OUTPUT,
                activation if size else output_activation,
                feature=feature,
                has_bias=random.random() < 0.9,
                muted=bool(size) and random.random() < 0.1,
            )
        new = range(first, network.next_id)
        for group in groups:
            density = draw(st.sampled_from([1, 1, 0.5] if group is groups[-1] else [0, 0.3, 1]))
            pairs += [pair for pair in product(group, new) if random.random() < density]
        groups.append(list(new))
    shuffled = tuple(network.neurons[k] for k in random.permutation(len(network.neurons)))
    wires = [pairs[k] for k in random.permutation(len(pairs))]
    return Network(shuffled, next_id=network.next_id).connect(wires)


# These also take complex sums, which gives derivatives exact to rounding (the complex step).
PLAIN = {
    Activation.LINEAR: lambda z: z,
    Activation.SIGMOID: lambda z: 1 / (1 + np.exp(-z)),
    Activation.TANH: np.tanh,
    Activation.RELU: lambda z: z * (z.real > 0),
    Activation.LEAKY_RELU: lambda z: np.where(z.real > 0, z, 0.01 * z),
    Activation.SINE: np.sin,
    Activation.THRESHOLD: lambda z: (z.real > 0) + ((s := 1 / (1 + np.exp(-z))) - s.real),
    Activation.SOFTMAX: np.exp,
}


def plain_values(network, weights, inputs):
    """Each neuron's value by id, one neuron at a time. `weights` may be (parameters, trials, 1)."""
    weight = dict(zip(network.parameters, weights, strict=True))
    given = {neuron.id: inputs[:, k] for k, neuron in enumerate(network.inputs)}
    values, zero = {}, np.zeros(len(inputs)) * weights.sum(axis=0)
    for neuron in (each for layer in network.layers for each in layer):
        total = zero + weight.get((BIAS, neuron.id), 0) + given.get(neuron.id, 0)
        for source in network.sources[neuron.id]:
            total = total + weight[source, neuron.id] * values[source]
        values[neuron.id] = zero if neuron.muted else PLAIN[neuron.activation](total)
    shared = [n.id for n in network.outputs if n.activation is Activation.SOFTMAX]
    whole = sum(values[each] for each in shared)
    return values | {each: values[each] / whole for each in shared}


def plain_losses(network, weights, rows, loss):
    """Each row's loss times its weight."""
    values = plain_values(network, weights, rows.inputs)
    total = 0
    for neuron, target in zip(network.outputs, rows.targets.T, strict=True):
        value = values[neuron.id]
        if loss != "cross_entropy":
            total = total + (value - target) ** 2
        elif neuron.activation is Activation.SOFTMAX:
            total = total - target * np.log(value)
        else:
            total = total - target * np.log(value) - (1 - target) * np.log(1 - value)
    return total * rows.weights


def plain_gradient(network, weights, rows, loss):
    """Of the summed loss."""
    nudged = weights[:, None] + 1e-30j * np.eye(len(weights))
    return plain_losses(network, nudged[..., None], rows, loss).sum(axis=-1).imag / 1e-30
