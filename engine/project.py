"""Everything the user has made, as one immutable value. An edit returns the next project."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from neuropad.engine import binding
from neuropad.engine.arrays import Floats
from neuropad.engine.data.columns import Column
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.errors import NetworkError
from neuropad.engine.network import layout
from neuropad.engine.network.graph import BIAS, Key, Network, reach
from neuropad.engine.network.layered import layered
from neuropad.engine.network.neuron import Activation
from neuropad.engine.predictor import Predictor
from neuropad.engine.scaling import UNSCALED, Scaling
from neuropad.engine.training.recipe import choose_layers
from neuropad.engine.training.run import Run
from neuropad.engine.training.settings import DECLARATIONS, Settings
from neuropad.engine.training.start import starting_weights

SPLIT_SETTINGS = {"holdout", "split", "seed"}
START_SETTINGS = {"start", "start_range"}


@dataclass(frozen=True, eq=False)
class Project:
    network: Network = field(default_factory=Network)
    positions: layout.Positions = field(default_factory=dict)
    data: Dataset = field(default_factory=Dataset)
    settings: Settings = field(default_factory=Settings)
    weights: Floats = field(default_factory=lambda: np.zeros(0))  # as `network.parameters`
    start: Floats = field(default_factory=lambda: np.zeros(0))  # what Rewind goes back to
    run: Run = field(default_factory=Run)
    cutoff: float = 0.5
    draw: int = 0  # how often the starting weights were randomised
    by_hand: bool = False  # the starting weights were set by the user, not drawn
    drawn: bool = False  # the network is the user's own, not one that Neuropad built

    @cached_property
    def scaling(self) -> Scaling:
        if not self.settings.scaling:
            return Scaling({})
        return Scaling.of(self.network, self.data.encoding)

    @cached_property
    def predictor(self) -> Predictor:
        return Predictor(self.network, self.weights, self.data.encoding, self.scaling, self.cutoff)

    @cached_property
    def original_weights(self) -> Floats:
        """The weights in the table's own units."""
        return self.scaling.to_original(self.network, self.weights)

    @property
    def is_fresh(self) -> bool:
        """Whether the weights hold nothing worth keeping."""
        return self.run.epoch == 0 and not self.by_hand

    def moved(self, positions: layout.Positions) -> "Project":
        return replace(self, positions={**self.positions, **positions})

    def with_network(self, network: Network, placed: layout.Positions | None = None) -> "Project":
        """Rewired, keeping what was learned. `placed` gives the positions of new neurons."""
        network = binding.settled(network, self.data.encoding)
        positions = {**self.positions, **(placed or {})}
        return self._become("Network", network=network, positions=positions, drawn=True)

    def built(
        self,
        hidden: Sequence[int] | None = None,
        activation: Activation | None = None,
        skip: bool = False,
    ) -> "Project":
        """With a new, fully connected network for the table. What is left out is chosen."""
        encoding = self.data.encoding
        if not encoding.targets:
            raise NetworkError("There is nothing to predict yet. Open a table and pick a target.")
        sizes, usual = choose_layers(self.data, hidden)
        network = layered(encoding.inputs, sizes, encoding.usual_outputs, activation or usual, skip)
        return replace(self, network=network, positions=layout.tidy(network), drawn=False).reset()

    def with_table(self, table: pd.DataFrame, columns: Sequence[Column], name: str) -> "Project":
        """On another table. A network that the user drew is kept, as far as it fits."""
        # What the weights have seen must not turn up among the test rows.
        earlier = None if self.is_fresh else self.data
        data = Dataset.of(table, columns, self.settings, name, earlier)
        if set(data.encoding.inputs) & set(self.network.input_features) and not self.is_fresh:
            return self.with_data(data)
        blank = self.reset()
        if self.network.neurons and not self.drawn and data.encoding.targets:
            return replace(blank, data=data, cutoff=0.5).built()
        return blank.with_data(data)

    def with_columns(self, columns: Sequence[Column]) -> "Project":
        """With other kinds, roles or derived inputs."""
        data = self.data.with_columns(columns)
        if data.encoding.targets != self.data.encoding.targets and self.run.epoch == 0:
            data = Dataset.of(data.table, columns, self.settings, data.name)
        return self.with_data(data)

    def with_data(self, data: Dataset) -> "Project":
        network = binding.adapted(self.network, self.data.encoding, data.encoding)
        changed = self._become("Data", data=data, network=network)
        old, new = ([(c.name, c.kind) for c in d.encoding.targets] for d in (self.data, data))
        if new == old:
            return changed
        # The old curve measured another question, so a new run starts from what was learned.
        return replace(
            changed, run=Run(), start=changed.weights, by_hand=not self.is_fresh, cutoff=0.5
        )

    def with_settings(self, **changes: object) -> "Project":
        settings = self.settings.changed(**changes)
        names = [n for n in changes if getattr(settings, n) != getattr(self.settings, n)]
        if not names:
            return self
        label = DECLARATIONS[names[0]].label
        changed = self._become(label, settings=settings, run=replace(self.run, recipe=None))
        if SPLIT_SETTINGS.intersection(names) and not self.data.table.empty:
            # Training starts again, or rows that it has seen could become test rows.
            old = self.data
            data = Dataset.of(old.table, old.columns, settings, old.name)
            changed = changed.rewound().with_data(data)
        return changed.reset() if START_SETTINGS.intersection(names) else changed

    def with_weights(self, values: Mapping[Key, float], original: bool = False) -> "Project":
        """With these parameters set by hand, in the table's own units if `original`."""
        weights = (self.original_weights if original else self.weights).copy()
        weights[[self.network.index[key] for key in values]] = list(values.values())
        if original:
            weights = self.scaling.from_original(self.network, weights)
        if not np.isfinite(weights).all():
            raise NetworkError("A weight must be a finite number.")
        if self.run.epoch == 0:
            return replace(self, weights=weights, start=weights, by_hand=True, run=Run())
        return replace(self, weights=weights, run=self.run.disturbed("Weights"))

    def rewound(self) -> "Project":
        return replace(self, weights=self.start, run=Run())

    def reset(self) -> "Project":
        """Untrained, with the starting weights that the seed gives."""
        start = starting_weights(self.network, self.settings, self.draw)
        return replace(self, start=start, by_hand=False).rewound()

    def randomised(self) -> "Project":
        """Untrained, with other starting weights. Frozen ones stay as they are."""
        frozen = {key: self.weights[self.network.index[key]] for key in self.network.frozen}
        fresh = replace(self, draw=self.draw + 1).reset()
        return fresh.with_weights(frozen) if frozen else fresh

    def _become(self, mark: str, **changes: object) -> "Project":
        """With these fields changed, and the positions, weights and run brought along."""
        new = replace(self, **changes)  # type: ignore[arg-type]
        new = replace(new, positions=layout.completed(new.network, new.positions))
        if self.is_fresh and not new.network.frozen:
            return new.reset()

        drawn = starting_weights(new.network, new.settings, new.draw)
        weights, start, run = self.weights, self.start, new.run
        if new.network.parameters != self.network.parameters:
            origins = new.network.origins(self.network)
            weights = _carried(new.network, np.append(weights, 0.0)[origins], origins < 0, drawn)
            start = _carried(new.network, np.append(start, 0.0)[origins], origins < 0, drawn)
            run = run.rewired(origins)

        was = self._scaling_on(new)
        if was != new.scaling:

            def rescale(values: Floats) -> Floats:
                return new.scaling.from_original(new.network, was.to_original(new.network, values))

            weights, start, run = rescale(weights), rescale(start), run.rescaled(rescale)
        if run.epoch == 0:
            return replace(new, weights=weights, start=weights, by_hand=True, run=Run())
        start = start if self.by_hand else drawn
        return replace(new, weights=weights, start=start, run=run.disturbed(mark))

    def _scaling_on(self, new: "Project") -> Scaling:
        """The new project's scaling, but with ours for the neurons that stand for the same."""
        scales = dict(new.scaling.by_neuron)
        for neuron in new.network.inputs + new.network.outputs:
            old = self.network.by_id.get(neuron.id)
            if old and (old.feature, old.activation) == (neuron.feature, neuron.activation):
                scale = self.scaling.by_neuron.get(neuron.id, UNSCALED)
                if scale != scales.get(neuron.id, UNSCALED):
                    scales[neuron.id] = scale
        return Scaling(scales)


def _carried(network: Network, weights: Floats, is_new: np.ndarray, drawn: Floats) -> Floats:
    """New parameters start at 0 where they would disturb an output, and at random elsewhere."""
    sources, targets = network.ends.T
    heard = network.neighbours(network.ends[(weights != 0) & (sources != BIAS), ::-1])
    disturbing = np.isin(targets, list(reach((n.id for n in network.outputs), heard)))
    return np.where(is_new & ~disturbing, drawn, weights)
