"""The networks and settings that the search tries, and how one of them is trained."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from neuropad.engine.base.arrays import Ints
from neuropad.engine.base.formatting import number
from neuropad.engine.base.progress import Report
from neuropad.engine.data.features import Feature, FeatureKind
from neuropad.engine.data.split import Fold
from neuropad.engine.kernels.encoded_rows import EncodedRows
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import Network
from neuropad.engine.network.layered import layered
from neuropad.engine.network.layout import has_ramps
from neuropad.engine.network.naming import shape_of
from neuropad.engine.project.project import Project
from neuropad.engine.project.train import examples
from neuropad.engine.settings.declarations import DECLARATIONS, Settings
from neuropad.engine.training.auto_settings import (
    MANY_ROWS,
    MOST_WORK,
    choose_hyperparameters,
    is_large,
)
from neuropad.engine.training.initial_weights import starting_weights
from neuropad.engine.training.trials import advance, decay_of

if TYPE_CHECKING:
    from neuropad.engine.training.trainer import Trainer

TANH, RELU = Activation.TANH, Activation.RELU
SHAPES = (((), TANH), ((6,), TANH), ((16,), TANH), ((32,), RELU), ((16, 8), TANH), ((24, 12), RELU))
LARGE_SHAPES = (((), TANH), ((32, 16), RELU), ((32, 16), TANH), ((64, 32), RELU))
RAMPED_SHAPES = (((32,), RELU), ((24, 12), RELU))
LARGE_RAMPED_SHAPES = (((32, 16), RELU), ((64, 32), RELU))
STRENGTHS, LARGE_STRENGTHS = (10, 3, 1, 0.3), (5, 0.5)
WEAK_STRENGTHS = (0.1, 0.01, 0.001)
L1_STRENGTHS, L2_BESIDE_L1 = (10, 3, 1), 0.1
MANY_COLUMNS = 10  # among fewer, ordinary decay copes with the useless ones


@dataclass(frozen=True, eq=False)
class Candidate:
    network: Network
    hyperparameters: Settings  # for all the training rows
    strength: float | None  # None if the user gave the decay
    epochs: int  # at most
    l1_strength: float = 0  # of an L1 decay that the user did not give

    def hyperparameters_for(self, rows: EncodedRows) -> Settings:
        """With decays that pull as hard on these rows."""
        strengths = {"decay": self.strength, "l1": self.l1_strength}
        decays = {
            k: decay_of(each, self.hyperparameters, rows) for k, each in strengths.items() if each
        }
        return self.hyperparameters.changed(**decays)

    @property
    def has_ramps(self) -> bool:
        return has_ramps(self.network.inputs)

    @property
    def shape(self) -> str:
        return shape_of(self.network, self.network.hidden) + " on ramps" * self.has_ramps

    @property
    def training(self) -> str:
        method = DECLARATIONS["optimizer"].choices[str(self.hyperparameters.optimizer)]
        if self.l1_strength:
            return f"{method}, L1 penalty {number(self.hyperparameters.l1, 2)}"
        return f"{method}, weight decay {number(self.hyperparameters.decay or 0, 2)}"


@dataclass(frozen=True, eq=False)
class SearchSpace:
    """A project's training rows, encoded once, and what the user has fixed about the network."""

    project: Project
    hidden: Sequence[int] | None
    activation: Activation | None
    skip: bool

    @cached_property
    def _widest(self) -> Project:
        """It reads every input that any candidate does."""
        encoding = self.project.data.encoding
        read = {feature for network in self._networks for feature in network.input_features}
        inputs = [feature for feature in encoding.offered if feature in read]
        return replace(self.project, network=layered(inputs, (), encoding.usual_outputs))

    @property
    def inputs(self) -> Sequence[Feature]:
        return self._widest.network.input_features

    @cached_property
    def rows(self) -> EncodedRows:
        """All the training rows, with all of `inputs`."""
        return examples(self._widest, self.project.data.training_rows)

    @property
    def is_large(self) -> bool:
        return len(self.project.data.training_rows) >= MANY_ROWS

    @property
    def strengths(self) -> Sequence[float]:
        return LARGE_STRENGTHS if self.is_large else STRENGTHS

    def encoded(self, fold: Fold) -> tuple[EncodedRows, EncodedRows]:
        """Its training and its validation rows. Categories' effects owe nothing to the latter."""
        rows, whole = self.project.data.training_rows, self.rows
        if any(feature.kind is FeatureKind.EFFECT for feature in self.inputs):
            whole = examples(self._widest, rows, fold.training)
        return whole.take(rows.searchsorted(fold.training)), whole.take(
            rows.searchsorted(fold.validation)
        )

    def read_by(self, network: Network, rows: EncodedRows) -> EncodedRows:
        """With only that network's inputs."""
        places = {feature: place for place, feature in enumerate(self.inputs)}
        own = [places[feature] for feature in network.input_features]
        return (
            rows if len(own) == len(places) else replace(rows, inputs=rows.inputs.take(own, axis=1))
        )

    def candidates(self, strengths: Sequence[float], report: Report) -> list[Candidate]:
        settings, found = self.project.settings, []
        for network in self._networks:
            rows = self.read_by(network, self.rows)
            for method in self._methods(network):
                for strength in strengths if settings.decay is None else [None]:
                    decay = decay_of(strength, settings, rows) if strength else settings.decay
                    asked = settings.changed(decay=decay, optimizer=method)
                    if method == "lbfgs" and settings.validation is None:
                        asked = asked.changed(validation=0.0)
                    hyperparameters = choose_hyperparameters(asked, network, rows, report)
                    brief = hyperparameters.optimizer == "lbfgs" and strength not in (
                        None,
                        *WEAK_STRENGTHS,
                    )
                    usual = 1000 if not brief else 500 if self.is_large else 300
                    epochs = usual if settings.epochs is None else settings.epochs
                    found.append(Candidate(network, hyperparameters, strength, epochs))
        return found

    def with_l1(self, usual: Sequence[Candidate]) -> list[Candidate]:
        """The usual ReLU candidates again, with L1 decay, which shuts out useless inputs."""
        columns = len({feature.column for feature in self.inputs})
        if self.is_large or columns < MANY_COLUMNS or self.project.settings.l1:
            return []
        found = [
            replace(each, strength=L2_BESIDE_L1 * strength, l1_strength=strength)
            for each in usual
            if (strength := each.strength or 0) in L1_STRENGTHS
            and each.hyperparameters.optimizer == "lbfgs"
            and any(neuron.activation is RELU for neuron in each.network.hidden)
        ]
        return [
            replace(each, hyperparameters=each.hyperparameters_for(self.rows)) for each in found
        ]

    def train(
        self, candidate: Candidate, rows: Ints, encoded: EncodedRows, draw: int, report: Report
    ) -> "Trainer":
        """On these rows of the table. Each `draw` has its own start and validation rows."""
        from neuropad.engine.training.trainer import Trainer  # loads Numba

        settings, encoded = candidate.hyperparameters, self.read_by(candidate.network, encoded)
        aside = self.project.data.set_aside(rows, settings.validation or 0, settings, draw)
        training, validation = (encoded.take(np.flatnonzero(each)) for each in (~aside, aside))
        start = starting_weights(candidate.network, settings, draw)
        trainer = Trainer(
            candidate.network, start, candidate.hyperparameters_for(training), training, validation
        )
        trainer.advance(epochs=0)
        advance(trainer, report, candidate.epochs)
        return trainer

    @cached_property
    def _networks(self) -> list[Network]:
        encoding = self.project.data.encoding
        shapes = dict.fromkeys(
            (
                sizes if self.hidden is None else tuple(self.hidden),
                self.activation or usual if self.hidden is None or self.hidden else TANH,
            )
            for sizes, usual in (LARGE_SHAPES if self.is_large else SHAPES)
            if sizes or self.activation is None
        )
        plain = [
            layered(
                encoding.inputs_for(bool(sizes)),
                sizes,
                encoding.usual_outputs,
                activation,
                self.skip,
            )
            for sizes, activation in shapes
        ]
        ramped = [each for coding in encoding.codings for each in (*coding.inputs, *coding.ramps)]
        if (
            self.hidden is not None
            or self.activation
            or self.skip
            or len(ramped) == len(encoding.inputs)
        ):
            return plain
        on_ramps = LARGE_RAMPED_SHAPES if self.is_large else RAMPED_SHAPES
        return plain + [
            layered(ramped, sizes, encoding.usual_outputs, each) for sizes, each in on_ramps
        ]

    def _methods(self, network: Network) -> list[str | None]:
        """None is the usual choice. Where that is Adam, L-BFGS is tried too if it is affordable."""
        settings, rows = self.project.settings, len(self.rows)
        is_open = (settings.optimizer, settings.rate, settings.batch) == (None, None, None)
        both = is_large(network, rows) and rows * len(network.parameters) <= MOST_WORK
        smooth = network.hidden and (self.activation or TANH).facts.has_slope
        return [None, "lbfgs"] if is_open and both and smooth else [settings.optimizer]
