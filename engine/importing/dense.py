"""Dense layers that were trained elsewhere, as a project that gives the same answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.errors import TableError
from neuropad.engine.base.formatting import counted
from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.cells.notation import Notation
from neuropad.engine.cells.text import quoted
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.encoding import Coding, Encoding, Summary
from neuropad.engine.data.features import Feature, FeatureKind
from neuropad.engine.data.pixels import Places, Shape, find_pixels
from neuropad.engine.network import layout
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import Network, check_size
from neuropad.engine.network.keys import Keys
from neuropad.engine.network.layered import output_activation
from neuropad.engine.network.naming import numbered
from neuropad.engine.network.neuron import Kind, Neuron
from neuropad.engine.project.project import Project
from neuropad.engine.settings.declarations import Settings

USUAL_REACH = 3  # standard deviations, which stand in for a range that was not kept

Targets = str | Sequence[str] | None


@dataclass(frozen=True, eq=False)
class Layer:
    weights: Mapping[int, Floats]  # from each layer that feeds it; layer 0 is the inputs
    biases: Floats
    activation: Activation


@dataclass(frozen=True, eq=False)
class DenseNetwork:
    """With no table, `centre` to `answers` stand in for the rows that it was trained on."""

    name: str
    layers: Sequence[Layer]  # the last holds the outputs
    input_names: Sequence[str]  # if it has any
    classes: Sequence[str]  # none for numbers
    notation: Notation  # of its targets
    centre: Floats
    spread: Floats
    bounds: tuple[Floats, Floats] | None
    answers: Floats  # to some made-up rows, shape (rows, outputs)
    picture: Shape | None = None  # if it says that its inputs are the pixels of one

    def dividing_inputs(self, by: float) -> "DenseNetwork":
        """For inputs that are so many times as large as those that it was trained on."""
        layers = [
            replace(each, weights={k: m if k else m / by for k, m in each.weights.items()})
            for each in self.layers
        ]
        return replace(self, layers=layers)

    def as_project(self, table: pd.DataFrame | None, target: Targets) -> Project:
        """No row of a tidy `table` is a test row, since the network may have seen them all."""
        names, targets = self._names(table, target)
        inputs = [Feature(FeatureKind.NUMBER, name) for name in names]
        outputs = [Feature(FeatureKind.CATEGORY, targets[0], name) for name in self.classes]
        outputs = outputs or [Feature(FeatureKind.NUMBER, name) for name in targets]
        kind = ColumnKind.CATEGORY if self.classes else ColumnKind.NUMBER
        pixels = self._pixels(names, table)
        columns = [Column(name, ColumnKind.NUMBER, pixel=pixels.get(name)) for name in names]
        columns += [Column(name, kind, Role.TARGET, notation=self.notation) for name in targets]
        settings = Settings() if table is None else Settings(holdout=0.0)
        if table is None:
            data = Dataset(encoding=self._encoding(columns, inputs, outputs), name=self.name)
        else:
            data = self._dataset(table, columns, settings)

        network = self._network(inputs, outputs[-len(self.layers[-1].biases) :])
        matrices = [matrix for layer in self.layers for matrix in layer.weights.values()]
        weights = [*map(np.ravel, matrices), *(layer.biases for layer in self.layers)]
        project = Project(network, layout.tidy(network), data, settings).reset()
        project = replace(project, provenance=project.provenance.drawn().pretrained())
        return project.with_weights_at(network.parameters, np.concatenate(weights), original=True)

    def _names(self, table: pd.DataFrame | None, target: Targets) -> tuple[list[str], list[str]]:
        """Of the inputs' columns, and of the targets'."""
        width, count = len(self.centre), 1 if self.classes else len(self.layers[-1].biases)
        usual = ["target"] if count == 1 else [f"target {n + 1}" for n in range(count)]
        targets = [target] if isinstance(target, str) else list(target or usual)
        if table is None:
            spare = [f"column {n + 1}" for n in range(width)]
        else:
            spare = [name for name in table.columns if name not in targets]
        names = list(self.input_names or spare)
        if (len(names), len(targets)) != (width, count) or {*names} & {*targets}:
            raise TableError(
                f"The network has {counted(width, 'input')} and {counted(count, 'target')}, but "
                f"was given {counted(len(names), 'other column')} and the target "
                f"{quoted(targets)}. Name the target, and pass only the columns that it was "
                "trained on, in their order."
            )
        return names, targets

    def _pixels(self, names: list[str], table: pd.DataFrame | None) -> Places:
        if self.picture:
            return dict(zip(names, np.ndindex(self.picture), strict=True))
        return {} if table is None else find_pixels(table.filter(names))

    def _dataset(self, table: pd.DataFrame, columns: list[Column], settings: Settings) -> Dataset:
        names = [column.name for column in columns]
        if absent := [name for name in names if name not in table]:
            raise TableError(f"The table has no column {quoted(absent)}. Name the target.")
        numbers = [column.name for column in columns if column.kind is ColumnKind.NUMBER]
        if words := [name for name in numbers if table[name].dtype.kind not in "if"]:
            raise TableError(
                f"The network takes numbers, and {quoted(words)} holds none. Give the table as it "
                "was after its categories and dates were turned into numbers."
            )
        data = Dataset.of(table[names], columns, settings, self.name)
        if set(data.encoding.classes) != set(self.classes):
            raise TableError(
                f"“{names[-1]}” must hold just the classes {quoted(self.classes, 10)}."
            )
        return data

    def _encoding(
        self, columns: list[Column], inputs: list[Feature], outputs: list[Feature]
    ) -> Encoding:
        reach = USUAL_REACH * self.spread
        low, high = self.bounds or (self.centre - reach, self.centre + reach)
        figures = np.column_stack([self.centre, self.spread, low, high]).tolist()
        spans = [(0.0, 1.0)] * len(outputs)
        if not self.classes:
            spans = [(float(each.min()), float(each.max())) for each in self.answers.T]
        figures += [(0.0, 1.0, *span) for span in spans]
        summaries: dict[str, list[Summary]] = {column.name: [] for column in columns}
        for feature, row in zip(inputs + outputs, figures, strict=True):
            summaries[feature.column].append(Summary(feature, *row))
        return Encoding(tuple(Coding(c, tuple(summaries[c.name])) for c in columns))

    def _network(self, inputs: list[Feature], outputs: list[Feature]) -> Network:
        *hidden, last = self.layers
        sizes = [len(inputs), *(len(layer.biases) for layer in self.layers)]
        check_size(sum(sizes), sum(m.size for each in self.layers for m in each.weights.values()))
        ids = [range(*ends) for ends in pairwise(accumulate(sizes, initial=1))]
        ending = output_activation(outputs) if self.classes else last.activation
        neurons = [Neuron(n, Kind.INPUT, feature=f) for n, f in zip(ids[0], inputs, strict=True)]
        for members, layer in zip(ids[1:], hidden, strict=False):
            neurons += [Neuron(n, Kind.HIDDEN, layer.activation) for n in members]
        neurons += [
            Neuron(n, Kind.OUTPUT, ending, f) for n, f in zip(ids[-1], outputs, strict=True)
        ]
        connections = Keys.joined(
            Keys.between(ids[source], members)
            for members, layer in zip(ids[1:], self.layers, strict=True)
            for source in layer.weights
        )
        return numbered(Network(tuple(neurons), connections, next_id=ids[-1].stop))
