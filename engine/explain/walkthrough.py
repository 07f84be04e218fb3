"""One row's way through the network and back, with every number as the kernels gave it."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from math import ceil, log10
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.errors import TrainingError
from neuropad.engine.cells.columns import ColumnKind
from neuropad.engine.editing.operations import parameters_of
from neuropad.engine.kernels.encoded_rows import EncodedRows
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import BIAS, Key
from neuropad.engine.project.manual_steps import descended, plain_descent
from neuropad.engine.project.project import Project
from neuropad.engine.project.train import examples
from neuropad.engine.settings.declarations import Settings

if TYPE_CHECKING:
    from neuropad.engine.kernels.evaluate import Trace

NUDGE = 1e-4
FAINTEST = 1e-30  # the far end of a sigmoid reads better as 0 than as 2e−161


class Phase(StrEnum):
    INPUTS = "Inputs"
    SUM = "Forward"
    SOFTMAX = "Softmax"
    PREDICTION = "Prediction"
    LOSS = "Loss"
    DELTA = "Backward"
    WEIGHTS = "Weights"
    STEP = "The step"


@dataclass(frozen=True)
class Stage:
    phase: Phase
    neuron: int | None = None

    @property
    def backward(self) -> bool:
        return self.phase in (Phase.DELTA, Phase.WEIGHTS)


@dataclass(frozen=True)
class Nudge:
    """What is made small, with one parameter a little lower and a little higher."""

    size: float
    below: float
    above: float

    @property
    def gradient(self) -> float:
        return (self.above - self.below) / (2 * self.size)


@dataclass(frozen=True, eq=False)
class Walkthrough:
    """Making one costs nothing: the kernels run when a number is first asked for."""

    project: Project
    row: int | pd.DataFrame  # a place in the table, or one typed row

    @cached_property
    def cells(self) -> pd.DataFrame:
        row = self.row
        return row if isinstance(row, pd.DataFrame) else self.project.data.table.iloc[[row]]

    @cached_property
    def has_target(self) -> bool:
        data = self.project.data
        if not isinstance(self.row, pd.DataFrame):
            return bool(data.usable[self.row])
        targets = data.encoding.targets
        if targets[0].kind is ColumnKind.CATEGORY:
            return bool(data.encoding[targets[0].name].codes(self.row)[0] >= 0)
        return not np.isnan(data.encoding.values(self.row, data.encoding.outputs, False)).any()

    @cached_property
    def order(self) -> tuple[int, ...]:
        """The neurons that have a sum to work out, each after those that feed it."""
        network = self.project.network
        return tuple(n.id for layer in network.layers[1:] for n in layer if n.id in network.live)

    @cached_property
    def stages(self) -> tuple[Stage, ...]:
        stages = [Stage(Phase.INPUTS), *(Stage(Phase.SUM, each) for each in self.order)]
        if self.project.network.outputs[0].activation is Activation.SOFTMAX:
            stages.append(Stage(Phase.SOFTMAX))
        stages.append(Stage(Phase.PREDICTION))
        if not self.has_target:
            return tuple(stages)
        back = [
            Stage(phase, neuron.id)
            for layer in self.project.network.layers[:0:-1]
            for neuron in layer
            if neuron.id in self.project.network.live
            for phase in (Phase.DELTA, Phase.WEIGHTS)
        ]
        return (*stages, Stage(Phase.LOSS), *back, Stage(Phase.STEP))

    def title(self, stage: Stage) -> str:
        if stage.neuron is None:
            return stage.phase.value
        return f"{stage.phase.value}: {self.project.network[stage.neuron].label}"

    @cached_property
    def settings(self) -> Settings:
        """Settings under which the row alone moves the weights as it does in a batch of one."""
        # With no scaling every digit is kept, and with no dropout every neuron takes part.
        settings = plain_descent(self.project).changed(scaling=False, dropout=0.0)
        if settings.reduction == "mean":
            return settings.changed(reduction="sum")
        rows = max(len(self.project.data.training_rows), 1)  # each bears its share of the decay
        decays = ("decay", "l1", "column_decay")
        return settings.changed(**{name: (getattr(settings, name) or 0) / rows for name in decays})

    @cached_property
    def example(self) -> EncodedRows:
        project, data = self.project, self.project.data
        network, scaled, values = project.network, project.scaling.scaled, data.encoding.values
        # As in a prediction: training takes a category's effect from the other rows.
        inputs = scaled(network.inputs, values(self.cells, network.input_features))
        if isinstance(self.row, pd.DataFrame):
            targets = scaled(network.outputs, values(self.row, network.output_features))
            return EncodedRows(inputs, targets, np.ones(1))
        found = replace(examples(project, np.array([self.row])), inputs=inputs)
        if not self.has_target:
            return replace(found, weights=np.ones(1))
        if project.settings.reduction != "mean":
            return found
        return replace(found, weights=found.weights / data.row_weights[data.training_rows].mean())

    @property
    def factor(self) -> float:
        """What the row's error is multiplied by to give its loss."""
        return float(self.example.weights[0]) * (
            0.5 if self.settings.reduction == "half_sum" else 1
        )

    @cached_property
    def trace(self) -> "Trace":
        from neuropad.engine.kernels.evaluate import trace  # loads Numba

        found = trace(self.project.network, self.project.weights, self.example, self.settings)
        if not np.isfinite([*found.sums[0], *found.gradient, found.objective]).all():
            raise TrainingError("This row makes the sums overflow. Use smaller weights or values.")
        return found

    @cached_property
    def _places(self) -> dict[int, int]:
        return {neuron.id: place for place, neuron in enumerate(self.project.network.neurons)}

    def _of(self, signals: Floats, neuron: int) -> float:
        return _unless_faded(signals[0, self._places[neuron]])

    def value(self, neuron: int) -> float:
        """A bias is a weight on a value that is always 1."""
        return 1.0 if neuron == BIAS else self._of(self.trace.values, neuron)

    def sum(self, neuron: int) -> float:
        return self._of(self.trace.sums, neuron)

    def slope(self, neuron: int) -> float:
        return self._of(self.trace.slopes, neuron)

    def delta(self, neuron: int) -> float:
        return self._of(self.trace.deltas, neuron)

    def target(self, neuron: int) -> float:
        network = self.project.network
        return float(self.example.targets[0, network.outputs.index(network[neuron])])

    def keys(self, neuron: int) -> list[Key]:
        """The weights into a neuron, then its bias."""
        network = self.project.network
        return list(network.parameters[parameters_of(network, [neuron])])

    def weight(self, key: Key) -> float:
        return float(self.project.weights[self.project.network.index[key]])

    def gradient(self, key: Key) -> float:
        return _unless_faded(self.trace.gradient[self.project.network.index[key]])

    @cached_property
    def new_weights(self) -> Floats:
        """After the trainer's step on this row."""
        from neuropad.engine.training.trainer import Trainer  # loads Numba

        trainer = Trainer(self.project.network, self.project.weights, self.settings, self.example)
        trainer.advance(epochs=1)
        if not trainer.epoch:
            raise TrainingError("This step would make the weights overflow. Use a smaller rate.")
        return trainer.weights

    @cached_property
    def new_loss(self) -> float:
        from neuropad.engine.kernels.evaluate import loss

        return loss(self.project.network, self.new_weights, self.example, self.settings)

    def nudge(self, key: Key) -> Nudge:
        from neuropad.engine.kernels.evaluate import losses, penalty

        # A large input multiplies the nudge, which must stay small where it lands.
        size = NUDGE / 10 ** ceil(log10(max(abs(self.value(key[0])), 1)))
        network = self.project.network
        trials = np.tile(self.project.weights, (2, 1))
        is_nudged = network.leaders == network.leaders[network.index[key]]  # a tie moves as one
        trials[:, is_nudged] += [[-size], [size]]
        totals = losses(network, trials, self.example, self.settings)
        return Nudge(size, *(totals + penalty(network, trials, self.settings)).tolist())

    @property
    def refusal(self) -> str:
        """Why the step may not be applied, or "" if it may."""
        if not self.has_target:
            return "This row has no target, so there is no error to learn from."
        if not isinstance(self.row, pd.DataFrame) and self.project.data.is_test[self.row]:
            return "This is a test row. Learning from it would make the test score unfair."
        return ""

    def applied(self) -> Project:
        """The project after the step. On a table of one row, that is an epoch."""
        project = self.project
        if self.refusal:
            raise TrainingError(self.refusal)
        is_epoch = not isinstance(self.row, pd.DataFrame) and len(project.data.training_rows) == 1
        if is_epoch and not plain_descent(project).dropout:
            return descended(project, 1)
        keys = project.network.parameters
        return project.with_weights(dict(zip(keys, self.new_weights.tolist(), strict=True)))


def _unless_faded(value: float) -> float:
    return float(value) if abs(value) >= FAINTEST else 0.0
