"""The classic network: whole layers, each fully connected to the next."""

from collections.abc import Collection, Sequence
from itertools import chain, count, pairwise

from neuropad.engine.data.features import Feature
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import Network, check_size
from neuropad.engine.network.keys import Keys
from neuropad.engine.network.neuron import Kind, Neuron


def layered(
    inputs: Sequence[Feature],
    hidden: Sequence[int],
    outputs: Sequence[Feature],
    activation: Activation = Activation.TANH,
    skip: bool = False,
    positive: Collection[Feature] = (),
) -> Network:
    """With `skip`, the inputs also feed the outputs directly. `positive` ones are exponential."""
    sizes = [len(inputs), *hidden, len(outputs)]
    joined = list(pairwise(range(len(sizes))))
    if skip and hidden:
        joined.append((0, len(sizes) - 1))
    check_size(sum(sizes), sum(sizes[a] * sizes[b] for a, b in joined))

    ids, ending = count(1), output_activation(outputs)
    endings = dict.fromkeys(positive, Activation.EXPONENTIAL)
    layers = [
        [Neuron(next(ids), Kind.INPUT, feature=feature) for feature in inputs],
        *([Neuron(next(ids), Kind.HIDDEN, activation) for _ in range(size)] for size in hidden),
        [Neuron(next(ids), Kind.OUTPUT, endings.get(each, ending), each) for each in outputs],
    ]
    members = [[neuron.id for neuron in layer] for layer in layers]
    return Network(
        neurons=tuple(chain.from_iterable(layers)),
        connections=Keys.joined(Keys.between(members[a], members[b]) for a, b in joined),
        next_id=next(ids),
    )


def output_activation(outputs: Sequence[Feature]) -> Activation:
    """Linear for numbers, sigmoid for one class against the other, softmax for several."""
    if not any(feature.is_flag for feature in outputs):
        return Activation.LINEAR
    return Activation.SIGMOID if len(outputs) == 1 else Activation.SOFTMAX
