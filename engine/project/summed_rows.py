"""Walks from one row to another, worked out on the first layer's sums and not on the inputs.

Each column adds its own part to those sums, whatever the other columns hold. So a step of a walk
costs one number for each neuron that reads inputs, where a wide table has hundreds of inputs.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.data.features import FeatureKind
from neuropad.engine.network.keys import Keys
from neuropad.engine.project.predictor import Predictor


class SummedRows:
    """Walks that start at rows of `starts`. Make one with `of`."""

    def __init__(self, predictor: Predictor, readers: Ints, starts: pd.DataFrame) -> None:
        self._predictor, network = predictor, predictor.network
        inputs, self.width = np.array([neuron.id for neuron in network.inputs]), len(readers)
        pairs = Keys.paired(inputs.repeat(self.width), np.tile(readers, len(inputs)))
        places = network.parameters.places(pairs)
        weights = np.append(predictor.weights, 0.0)[places].reshape(len(inputs), -1)
        columns = {name: place for place, name in enumerate(predictor.columns)}
        owners = np.array([columns[feature.column] for feature in network.input_features])
        self._order = np.argsort(owners, kind="stable")
        self._weights = weights[self._order]
        self._firsts = np.searchsorted(owners[self._order], np.arange(len(columns)))
        self._starts = self._parts(self.seen(starts))
        self._rest = _fed_with_sums(predictor, inputs, readers)

    @classmethod
    def of(cls, predictor: Predictor, starts: pd.DataFrame) -> "SummedRows | None":
        """None where it would gain little, or where one input is made from several columns."""
        network = predictor.trimmed.network
        is_read = network.marking(neuron.id for neuron in network.inputs)
        readers = np.unique(network.connections.targets[is_read[network.connections.sources]])
        is_derived = any(each.kind is FeatureKind.FORMULA for each in network.input_features)
        if is_derived or network.ties or not 0 < len(readers) < len(network.inputs) / 1.5:
            return None
        return cls(predictor.trimmed, readers, starts)

    def seen(self, table: pd.DataFrame) -> Floats:
        """Its inputs, for `walked`."""
        predictor = self._predictor
        values = predictor.input_values(predictor.read(table), predictor.network.inputs)
        return np.ascontiguousarray(values[:, self._order])

    def walked(self, starts: Ints, turns: Ints, seen: Floats, ends: Ints) -> Floats:
        """Estimates of shape (walks, steps, classes or targets), on the way to rows of `seen`.

        `turns`, shape (walks, columns), says at which step each column changes.
        """
        rows, ends = np.unique(ends, return_inverse=True)
        order = turns.argsort(axis=1).T
        sums = np.empty((len(order) + 1, len(starts), self.width))
        sums[0] = self._starts.sum(axis=1)[starts]
        np.subtract(self._parts(seen[rows])[ends, order], self._starts[starts, order], out=sums[1:])
        for before, after in pairwise(sums):  # several times as fast as `cumsum`
            after += before
        found = self._rest.run_scaled(sums.reshape(-1, self.width))
        return found.reshape(len(sums), len(starts), -1).swapaxes(0, 1)

    def _parts(self, seen: Floats) -> Floats:
        """What each column adds to each sum, shape (rows, columns, sums)."""
        return np.add.reduceat(seen[:, :, None] * self._weights, self._firsts, axis=1)


def _fed_with_sums(predictor: Predictor, inputs: Ints, readers: Ints) -> Predictor:
    """With one input for each of the `readers`, which passes its sum on as it is."""
    network, kept = predictor.network, inputs[: len(readers)]
    from_inputs = network.marking(inputs)[network.connections.sources]
    rest = network.remove(inputs[len(kept) :], network.connections[from_inputs])
    rest = rest.connect(feeds := Keys.paired(kept, readers))
    weights = predictor.weights[rest.origins(network)]
    weights[rest.parameters.places(feeds)] = 1
    return replace(predictor, network=rest, weights=weights)
