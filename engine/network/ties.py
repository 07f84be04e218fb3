"""What follows from tied parameters, which hold one weight and learn together.

Each keeps its own place among the weights, with the same number in all of them, so whatever only
reads a network need not know about ties.
"""

import numpy as np

from neuropad.engine.base.arrays import Flags, Floats, Ints
from neuropad.engine.network.graph import Network
from neuropad.engine.network.keys import Keys


def summed(network: Network, numbers: Floats) -> Floats:
    """For each parameter, the total of `numbers` over all that are tied to it."""
    if not network.ties:
        return numbers
    return np.asarray(np.bincount(network.leaders, numbers, len(numbers))[network.leaders], float)


def agreed(network: Network, weights: Floats, given: Flags | None = None) -> Floats:
    """With the weights of each tie at their mean, or at the mean of those that were `given`."""
    if not network.ties:
        return weights
    say = np.ones(len(weights)) if given is None else given.astype(np.float64)
    say[summed(network, say) == 0] = 1
    lowest = np.full(len(weights), np.inf)
    np.minimum.at(lowest, network.leaders[say > 0], weights[say > 0])
    base = lowest[network.leaders]  # so that weights which agree already keep every digit
    return np.asarray(base + summed(network, say * (weights - base)) / summed(network, say))


def tied_as(network: Network, keys: Keys, labels: Ints) -> Network:
    """With these parameters tied among themselves, wherever they have the same label."""
    every = network.leaders.copy()
    every[network.parameters.places(keys)] = -1 - labels
    return network.tied_by(every)


def free_count(network: Network) -> int:
    """How many numbers it learns. A tie counts once."""
    return len(network.parameters) - sum(len(tie) - 1 for tie in network.ties)


def scaled_alike(network: Network) -> Ints:
    """By id, the lowest id that must share its scale for tied weights to agree in any units."""
    tied = np.flatnonzero(network.is_follower)
    ours, theirs = network.ends[tied].ravel(), network.ends[network.leaders[tied]].ravel()
    lowest = np.arange(network.next_id)
    while (lowest[ours] != lowest[theirs]).any():
        ends = lowest[ours], lowest[theirs]
        np.minimum.at(lowest, np.maximum(*ends), np.minimum(*ends))
        while ((further := lowest[lowest]) != lowest).any():
            lowest = further
    return lowest
