"""Which hidden neurons sit out a step. That depends on the seed, the epoch and the step alone."""

from typing import Any

import numpy as np

from neuropad.engine.base.arrays import Flags
from neuropad.engine.network.graph import Network
from neuropad.engine.settings.declarations import Settings
from neuropad.engine.training.initial_weights import mix


def sitting_out(network: Network, settings: Settings, epoch: int, first_row: int = 0) -> Flags:
    """For each of `network.hidden`, in the step that follows so many epochs and rows."""
    places = np.arange(len(network.hidden), dtype=np.uint64)
    with np.errstate(over="ignore"):
        return np.asarray(chance(settings.seed, epoch, first_row, places) < settings.dropout)


def chance(seed: int, epoch: int, first_row: int, neuron: Any) -> Any:
    """From 0 to 1."""
    step = mix(mix(mix(~np.uint64(seed)) + np.uint64(epoch)) + np.uint64(first_row))
    return (mix(step + neuron) >> np.uint64(11)) / 2.0**53
