"""Where the weights begin."""

from typing import Any

import numpy as np

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.network.graph import BIAS, Network
from neuropad.engine.settings.declarations import Settings


def starting_weights(network: Network, settings: Settings, draw: int = 0) -> Floats:
    """Ordered as `network.parameters`. `draw` counts the presses of Randomise."""
    sources, targets = network.ends.T
    if settings.start == "zeros":
        return np.zeros(len(targets))
    numbers = _uniform(settings.seed, draw, sources, targets)
    if settings.start == "range":
        return (numbers * settings.start_range)[network.leaders]

    fan_in = np.bincount(targets[: len(network.connections)], minlength=network.next_id)
    gain = np.ones(network.next_id)
    gain[list(network.by_id)] = [neuron.activation.facts.gain for neuron in network.neurons]
    # Biases are random too, so that the neurons' lines do not all pass through the origin.
    variance = np.where(sources == BIAS, 1.0, gain[targets]) / np.maximum(fan_in, 1)[targets]
    spread: Floats = np.sqrt(3 * variance)
    return (numbers * spread)[network.leaders]


def _uniform(seed: int, draw: int, sources: Ints, targets: Ints) -> Floats:
    """Numbers from -1 to 1, each a hash of its own key, so wiring order makes no difference."""
    bits = np.zeros(1, np.uint64)
    for part in (seed, draw, sources, targets):
        bits = mix(bits + np.asarray(part).astype(np.uint64))
    return (bits >> np.uint64(11)).astype(np.float64) / 2.0**52 - 1


def mix(bits: Any) -> Any:
    """SplitMix64's hash of an unsigned number, or of each in an array."""
    bits = bits + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
