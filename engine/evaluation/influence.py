"""How far each column moves a network's answer, in the units of a weight.

A column that a network reads through one standardised input and one weight has an influence of
just that weight. So influences and weights can be drawn side by side.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.sampling import sampled
from neuropad.engine.cells.columns import ColumnKind
from neuropad.engine.network.neuron import Neuron
from neuropad.engine.project.project import Project
from neuropad.engine.project.train import examples

MOST_ROWS, FEWEST_ROWS = 400, 50
WORK = 1.5e9  # rows times parameters times columns
ONE_WAY = 0.5  # the correlation from which an influence has a direction


class Influence:
    """Measured on a sample of the training rows, of which there must be some."""

    def __init__(self, project: Project) -> None:
        self._project, self._network = project, project.network
        columns = len({feature.column for feature in self._network.input_features})
        count = int(np.clip(WORK / (len(project.weights) * columns + 1), FEWEST_ROWS, MOST_ROWS))
        self._rows = sampled(project.data.training_rows, count)
        self._inputs = examples(project, self._rows).inputs
        self._others = np.random.default_rng(0).permutation(len(self._rows))
        self._places = {neuron.id: place for place, neuron in enumerate(self._network.inputs)}

    @cached_property
    def values(self) -> Floats:
        """Of each neuron, shape (rows, ids)."""
        return self._values(self._inputs)

    def change(self, inputs: Sequence[Neuron]) -> Floats:
        """In `values`, when each row takes another's values for these inputs."""
        places = [self._places[neuron.id] for neuron in inputs]
        swapped = self._inputs.copy()
        swapped[:, places] = swapped[:, places][self._others]
        # The difference of two draws varies twice as much as one.
        return np.asarray((self._values(swapped) - self.values) / np.sqrt(2))

    def sent(self, values: Floats, connections: Ints) -> Floats:
        """What these connections add to the sums that they feed, shape (rows, sums)."""
        ends = self._network.ends[connections].T
        sources, targets = (np.unique(end, return_inverse=True) for end in ends)
        matrix = np.zeros((len(sources[0]), len(targets[0])))
        matrix[sources[1], targets[1]] = self._project.weights[connections]
        return values[:, sources[0]] @ matrix

    def ranks(self, column: str) -> tuple[Floats, Floats] | tuple[None, None]:
        """Of the rows by a column, and how `change` shifts them. Categories have no order."""
        coding = self._project.data.encoding[column]
        if coding.column.kind not in (ColumnKind.NUMBER, ColumnKind.DATE):
            return None, None
        cells = coding.read(self._project.data.table.iloc[self._rows], coding.column.kind)
        known = np.sort(cells[~np.isnan(cells)])
        middles = (known.searchsorted(cells) + known.searchsorted(cells, "right")) / 2
        ranks = np.where(np.isnan(cells), len(known) / 2, middles)
        return ranks, ranks[self._others] - ranks

    def _values(self, inputs: Floats) -> Floats:
        from neuropad.engine.kernels.evaluate import values  # loads Numba

        found = np.zeros((len(inputs), self._network.next_id))
        found[:, list(self._network.by_id)] = values(self._network, self._project.weights, inputs)
        return found


def size_of(sums: Floats) -> float:
    """Their standard deviation, over all that there are."""
    return float(np.sqrt(sums.var(axis=0).sum()))


def direction_of(sums: Floats, ranks: Floats | None) -> int:
    """1 if a lone sum mostly rises with the ranks, -1 if it mostly falls, and otherwise 0."""
    if ranks is None or sums.shape[1] != 1:
        return 0
    together = float(np.mean((ranks - ranks.mean()) * sums[:, 0]))
    return int(np.sign(together)) if abs(together) > ONE_WAY * ranks.std() * sums.std() else 0


def column_influences(project: Project, columns: Sequence[Sequence[Neuron]]) -> list[float]:
    """On the outputs' sums, for each of these groups of inputs."""
    network, influence = project.network, Influence(project)
    is_output = network.marking(neuron.id for neuron in network.outputs)
    last = np.flatnonzero(is_output[network.connections.targets])
    return [size_of(influence.sent(influence.change(inputs), last)) for inputs in columns]
