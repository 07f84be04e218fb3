"""The network and the settings for pictures and for autoencoders, where the user leaves them open.

Pixels share one scale and none is idle, so one way of training suits them all and needs no trials.
"""

from collections.abc import Sequence, Sized
from dataclasses import replace
from math import ceil, inf, log2

from neuropad.engine.data.encoding import Encoding
from neuropad.engine.kernels.encoded_rows import EncodedRows
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import Network
from neuropad.engine.network.neuron import Kind, Neuron
from neuropad.engine.network.scaling import is_bit
from neuropad.engine.settings.declarations import Settings
from neuropad.engine.training.annealing import is_open
from neuropad.engine.training.trials import decay_of

SMALL_PICTURE = 200  # pixels
MANY_PICTURES = 10_000
ROWS_FOR_DEPTH = 200  # from which an autoencoder has a layer on each side of its code
CODE = 2  # neurons, so that the map can show all of it
BATCHES = ((2_000, 32), (MANY_PICTURES, 64), (inf, 256))  # under so many rows, of so many
FEWEST_STEPS, FEWEST_EPOCHS = 2_000, 25
RATE, FASTEST = 0.12, 0.01  # the rate is divided by the root of the number of inputs
STRENGTH = 1.0  # of the decay
FILTER_STRENGTH, MOST_FILTER_DECAY = 10.0, 1e-3  # times the usual; and for a small table
FEW_ROWS, SMALL_RATE, SMALL_DECAY = 40, 0.03, 3e-4
REBUILDING_TIME, REBUILDING_STRENGTH = 4, 0.02  # for an autoencoder, times the usual


def code_layer(layers: Sequence[Sized]) -> int:
    """The place of the narrowest layer between the first and the last, or with none 0."""
    return min(range(1, len(layers) - 1), key=lambda place: len(layers[place]), default=0)


def picture_layers(encoding: Encoding, rows: int) -> tuple[tuple[int, ...], Activation]:
    """One wide layer, whose neurons each have a picture to show, or an autoencoder's layers."""
    width = len(encoding.inputs)
    wide = 32 if width < SMALL_PICTURE else 64 if rows < MANY_PICTURES else 128
    if not encoding.is_autoencoder:
        return (wide,), Activation.RELU
    code = CODE if encoding.image else max(ceil(log2(width)), 1)
    if rows >= ROWS_FOR_DEPTH:
        return (wide, code, wide), Activation.RELU
    are_bits = all(is_bit(encoding.summaries[each]) for each in encoding.outputs)
    return (code,), Activation.SIGMOID if are_bits else Activation.TANH


def suited_to_rebuild(network: Network, encoding: Encoding, settings: Settings) -> Network:
    """Bits and pixels get outputs that stay in their range, and a code loses its ReLU.

    A ReLU is 0 for half of its sums, which would throw most of so narrow a layer away.
    """
    image, code = encoding.image, network.layers[code_layer(network.layers)]
    is_bounded = image and image.darkest >= 0 and settings.scaling
    pixels = set(image.features if image and is_bounded else ())

    def suited(neuron: Neuron) -> Neuron:
        feature = neuron.feature if neuron.kind is Kind.OUTPUT else None
        if feature and (feature in pixels or is_bit(encoding.summaries[feature])):
            return replace(neuron, activation=Activation.SIGMOID)
        if neuron.activation is Activation.RELU and len(network.layers) > 3 and neuron in code:
            return replace(neuron, activation=Activation.LINEAR)
        return neuron

    return replace(network, neurons=tuple(map(suited, network.neurons)))


def rebuilding_loss(encoding: Encoding, network: Network) -> str | None:
    """Rebuilt bits are so many answers of yes or no, which cross-entropy suits."""
    are_bits = encoding.is_autoencoder and all(
        each.activation is Activation.SIGMOID and is_bit(encoding.summaries[each.feature])
        for each in network.outputs
        if each.feature
    )
    return "cross_entropy" if are_bits else None


def picture_settings(
    settings: Settings, encoding: Encoding, network: Network, rows: EncodedRows
) -> Settings:
    """Annealed Adam with a light decay, unless the user has asked for another way."""
    settings = settings.changed(loss=settings.loss or rebuilding_loss(encoding, network))
    if encoding.is_autoencoder and len(rows) < FEW_ROWS and is_open(settings):
        # Without decay, the code of a few rows is as likely to be halves as 0s and 1s.
        decay = SMALL_DECAY if settings.decay is None else settings.decay
        return settings.changed(optimizer="adam", rate=SMALL_RATE, decay=decay)
    suits = encoding.image or (encoding.is_autoencoder and len(rows) >= ROWS_FOR_DEPTH)
    is_free = is_open(settings.changed(epochs=None)) and settings.batch != 0
    if not (suits and network.hidden and is_free):
        return settings
    batch = settings.batch or next(size for most, size in BATCHES if len(rows) < most)
    steps, strength = FEWEST_STEPS, STRENGTH
    if encoding.is_autoencoder:
        steps, strength = steps * REBUILDING_TIME, strength * REBUILDING_STRENGTH
    chosen = {
        "optimizer": "adam",
        "rate": float(f"{min(RATE / len(network.inputs) ** 0.5, FASTEST):.1g}"),
        "batch": batch,
        "anneal": settings.epochs or max(ceil(steps / ceil(len(rows) / batch)), FEWEST_EPOCHS),
        "decay": decay_of(strength, settings, rows),
        "column_decay": 0.0,
        "validation": 0.0,
    }
    if network.ties:  # a filter's weights are few, and learn from every patch
        decay = min(decay_of(FILTER_STRENGTH * strength, settings, rows), MOST_FILTER_DECAY)
        chosen |= {"rate": FASTEST, "decay": decay}
    return settings.changed(**{k: v for k, v in chosen.items() if getattr(settings, k) is None})
