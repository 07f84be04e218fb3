"""Building a network neuron by neuron from Python."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from neuropad.engine.base.errors import NetworkError
from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.cells.convert import as_numbers
from neuropad.engine.data import formula
from neuropad.engine.data.features import Feature, FeatureKind
from neuropad.engine.network.activation import Activation, activation_named
from neuropad.engine.network.graph import BIAS, Key, Network
from neuropad.engine.network.layered import output_activation
from neuropad.engine.network.neuron import Kind
from neuropad.engine.project.project import Project


class Drawing:
    """A network under construction, for `train(table, network=drawing)`.

    Each neuron method returns the new neuron's id. Weights and biases are in the table's own
    units, and those left out start at random. `bias=False` makes a neuron with no bias.
    """

    def __init__(self) -> None:
        self._neurons = Network()
        self._connections: list[Key] = []
        self._weights: dict[Key, float] = {}
        self._frozen: set[Key] = set()
        self._ties: list[list[Key]] = []

    def input(self, column: str, category: str | None = None) -> int:
        """An input for a number column, a formula such as "x²", or one category of a column."""
        return self._add(Kind.INPUT, Activation.LINEAR, feature=_feature(column, category))

    def hidden(
        self, activation: str = "tanh", bias: float | None = None, frozen: bool = False
    ) -> int:
        return self._add(Kind.HIDDEN, activation_named(activation), bias, frozen)

    def output(
        self,
        column: str,
        category: str | None = None,
        activation: str | None = None,
        bias: float | None = None,
        frozen: bool = False,
    ) -> int:
        """An output for a number target, or for one class. Its activation follows the target."""
        feature = _feature(column, category)
        chosen = activation_named(activation) if activation else output_activation([feature])
        return self._add(Kind.OUTPUT, chosen, bias, frozen, feature)

    def connect(
        self,
        sources: int | Iterable[int],
        targets: int | Iterable[int],
        weight: float | None = None,
        frozen: bool = False,
    ) -> None:
        """Connect every source to every target."""
        starts, ends = ([e] if isinstance(e, int) else list(e) for e in (sources, targets))
        for unknown in {*starts, *ends} - self._neurons.by_id.keys():
            raise NetworkError(f"{unknown!r} is not a neuron of this drawing.")
        for key in ((source, target) for source in starts for target in ends):
            self._connections.append(key)
            self._set(key, weight, frozen)

    def tie(self, *connections: Key) -> None:
        """Make these (source, target) pairs hold one weight. (0, neuron) is that neuron's bias."""
        if len(connections) < 2 or not all(np.shape(each) == (2,) for each in connections):
            raise NetworkError("Tie two or more connections, such as tie((x, h1), (y, h2)).")
        known, keys = {*self._connections, *self._neurons.parameters}, [*map(tuple, connections)]
        for unknown in set(keys) - known:
            raise NetworkError(f"{unknown!r} is no connection of this drawing. Connect it first.")
        self._ties.append([(source, target) for source, target in keys])

    @property
    def targets(self) -> list[str]:
        return list(dict.fromkeys(feature.column for feature in self._neurons.output_features))

    def columns(self, table: pd.DataFrame, suggested: Iterable[Column]) -> list[Column]:
        """The table's columns in the roles and kinds that the neurons ask for."""
        columns = {column.name: column for column in suggested}
        names = list(columns)
        for neuron in self._neurons.inputs + self._neurons.outputs:
            assert neuron.feature
            name = neuron.feature.column
            role = Role.INPUT if neuron.kind is Kind.INPUT else Role.TARGET
            kind = ColumnKind.CATEGORY if neuron.feature.is_flag else ColumnKind.NUMBER
            if name in names:
                if (
                    kind is ColumnKind.NUMBER
                    and np.isnan(as_numbers(table[name], columns[name])).all()
                ):
                    raise NetworkError(
                        f"“{name}” holds no numbers. Name one of its categories too."
                    )
                columns[name] = replace(columns[name], kind=kind, role=role, reason="")
            else:
                text = formula.parse(name, names).text
                columns[text] = Column(text, ColumnKind.FORMULA)
        return list(columns.values())

    def onto(self, project: Project) -> Project:
        """`project`, whose table has `columns`, with this network."""
        network, encoding = self._neurons, project.data.encoding
        names = list(project.data.table.columns)
        for neuron in network.inputs + network.outputs:
            assert neuron.feature
            if neuron.feature.column not in names:
                text = formula.parse(neuron.feature.column, names).text
                network = network.change([neuron.id], feature=Feature(FeatureKind.FORMULA, text))
            elif neuron.feature not in encoding.summaries:
                offered = ", ".join(f.label for f in encoding[neuron.feature.column].features)
                raise NetworkError(f"The table has no “{neuron.label}”. It offers: {offered}.")
        network = network.connect(self._connections)
        for tie in self._ties:
            network = network.tie(tie)
        for keys in network.ties:
            if len(given := {self._weights[key] for key in keys if key in self._weights}) > 1:
                raise NetworkError(f"Tied connections hold one weight, not {sorted(given)}.")
        project = project.with_network(network)
        if self._weights:
            project = project.with_weights(self._weights, original=True)
        return project.with_network(project.network.freeze(self._frozen))

    def _add(
        self,
        kind: Kind,
        activation: Activation,
        bias: float | None = None,
        frozen: bool = False,
        feature: Feature | None = None,
    ) -> int:
        new = self._neurons.next_id
        self._neurons = self._neurons.add(
            kind, activation, feature=feature, has_bias=bias is not False
        )
        if bias is not False:
            self._set((BIAS, new), bias, frozen)
        return new

    def _set(self, key: Key, value: float | None, frozen: bool) -> None:
        if value is not None:
            self._weights[key] = value
        if frozen:
            self._frozen.add(key)


def _feature(column: str, category: str | None) -> Feature:
    if category is None:
        return Feature(FeatureKind.NUMBER, column)
    return Feature(FeatureKind.CATEGORY, column, str(category))
