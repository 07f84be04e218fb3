"""How learning flows through the layers: their gradients and values over a run's checkpoints."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from hashlib import sha1
from typing import NamedTuple

import numpy as np

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.progress import Report, silent
from neuropad.engine.evaluation.health import training_sample
from neuropad.engine.evaluation.present_loss import is_on_curve
from neuropad.engine.kernels.encoded_rows import EncodedRows
from neuropad.engine.kernels.evaluate import Trace, trace
from neuropad.engine.network.graph import Network
from neuropad.engine.network.neuron import Neuron
from neuropad.engine.project.project import NETWORK_MARK, Project
from neuropad.engine.settings.declarations import Settings

MOST_ROWS, FEWEST_ROWS = 1_000, 100
WORK = 5_000_000  # rows times parameters, for one checkpoint
MOST_REMEMBERED = 2_000  # checkpoints of one network


@dataclass(frozen=True, eq=False)
class LayerFlow:
    """The layers are the hidden ones that can affect an output, in order, and then the outputs."""

    epochs: Ints
    gradients: Floats  # (epochs, layers): the root mean square, over rows, weights and biases
    spreads: Floats  # (epochs, layers): of its neurons' standard deviations over the rows
    rows: int  # how many training rows it was worked out on


class _Block(NamedTuple):
    """Neurons that share their sources, by their places in `Network.neurons`."""

    members: list[int]
    sources: list[int]
    has_bias: bool


def layer_flow(project: Project, report: Report = silent) -> LayerFlow:
    """On the scaled numbers that training works with.

    Gradients are taken row by row. Those of all the rows together cancel wherever the loss is
    level, and would then look small in a sound layer too.
    """
    most = int(np.clip(WORK // max(len(project.weights), 1), FEWEST_ROWS, MOST_ROWS))
    rows = training_sample(project, most)
    meter = _meter(project.network, rows, project.settings.loss)
    moments, found = _moments(project), list[Floats]()
    for weights in moments.values():
        report(len(found) / len(moments), "Measuring the layers")
        found.append(meter.read(weights))
    gradients, spreads = np.stack(found, axis=1)
    return LayerFlow(np.array(list(moments), np.int64), gradients, spreads, len(rows))


def _moments(project: Project) -> dict[int, Floats]:
    """Weights by epoch. Those from before a change to the network were another network's."""
    history = project.run.history
    since = max(
        (at for at, words in history.marks if NETWORK_MARK in words.split("; ")), default=-1
    )
    stored = zip(history.checkpoint_epochs.tolist(), history.checkpoints, strict=True)
    moments = {epoch: weights for epoch, weights in stored if epoch > since}
    return moments if is_on_curve(project) else moments | {project.run.epoch: project.weights}


class _LayerMeter:
    """It remembers its readings, so that following a run costs only the new checkpoints."""

    def __init__(self, network: Network, rows: EncodedRows, loss: str | None) -> None:
        # Added up with no weights, each row's deltas are those of its own loss.
        self._network, self._settings = network, Settings(loss=loss, reduction="sum")
        self._rows = replace(rows, weights=np.ones(len(rows)))
        self._readings: dict[bytes, Floats] = {}
        live = ([n for n in layer if n.id in network.live] for layer in network.layers[1:])
        self._layers = [_blocks(network, layer) for layer in live if layer]

    def read(self, weights: Floats) -> Floats:
        """(2, layers): the size of the gradients, and the spread of the values."""
        key = sha1(weights.tobytes(), usedforsecurity=False).digest()
        if (reading := self._readings.get(key)) is None:
            if len(self._readings) > MOST_REMEMBERED:
                self._readings.clear()
            with np.errstate(over="ignore", invalid="ignore"):
                seen = trace(self._network, weights, self._rows, self._settings)
                squares = np.transpose([_mean_squares(seen, layer) for layer in self._layers])
            reading = self._readings[key] = np.sqrt(np.fmin(squares, np.finfo(float).max))
        return reading


_meter = lru_cache(maxsize=2)(_LayerMeter)


def _blocks(network: Network, layer: Sequence[Neuron]) -> list[_Block]:
    place = {each: k for k, each in enumerate(network.by_id)}
    members = defaultdict(list)
    for neuron in layer:
        members[tuple(network.sources[neuron.id]), neuron.has_bias].append(place[neuron.id])
    return [
        _Block(own, [place[each] for each in sources if each in network.live], has_bias)
        for (sources, has_bias), own in members.items()
    ]


def _mean_squares(seen: Trace, layer: Sequence[_Block]) -> tuple[float, float]:
    """A row's gradient for a weight is its source's value times its neuron's delta."""
    total, parameters = 0.0, 0
    for members, sources, has_bias in layer:
        values = np.square(seen.values[:, sources]).sum(axis=1) + has_bias
        total += (values * np.square(seen.deltas[:, members]).sum(axis=1)).mean()
        parameters += len(members) * (len(sources) + has_bias)
    neurons = [each for block in layer for each in block.members]
    return total / max(parameters, 1), seen.values[:, neurons].var(axis=0).mean()
