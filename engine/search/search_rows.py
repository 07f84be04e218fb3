"""The rows that candidates learn from and are checked on, encoded once for all of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import ceil

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.sampling import sampled
from neuropad.engine.data.features import Feature, FeatureKind
from neuropad.engine.data.fitting import Fitting
from neuropad.engine.data.split import Fold
from neuropad.engine.kernels.encoded_rows import EncodedRows
from neuropad.engine.network.graph import Network
from neuropad.engine.network.layered import layered
from neuropad.engine.network.scaling import scaled, unscaled
from neuropad.engine.project.folds import folds_of
from neuropad.engine.project.project import Project
from neuropad.engine.project.train import examples
from neuropad.engine.training.trials import FOLDS

MOST_ROWS, MOST_CELLS = 20_000, 4_000_000  # that a candidate learns from, or is checked on
CHECKED_ROWS = 2_500  # folds are added until a candidate is judged on so many
FEWEST_FOLDS = {"time": 2, "group": FOLDS}  # one season, or a few subjects, can mislead
CHOSEN_BY_ANSWERS = (FeatureKind.WORD, FeatureKind.GAP, FeatureKind.CYCLE)


@dataclass(frozen=True, eq=False)
class Reading:
    """How a network would read the table on its own."""

    network: Network
    places: list[int]  # of its inputs, among all
    sizes: Floats  # of its inputs, as multiples of those in the rows; ramps change a curve's
    targets: tuple[Floats, Floats]  # their centres and scales


@dataclass(frozen=True, eq=False)
class EncodedFold:
    places: Fold  # as rows of the table
    training: EncodedRows
    validation: EncodedRows


@dataclass(frozen=True, eq=False)
class SearchRows:
    widest: Project  # its network reads every input that any candidate does
    _readings: dict[int, Reading] = field(default_factory=dict, init=False)

    @property
    def inputs(self) -> Sequence[Feature]:
        return self.widest.network.input_features

    @cached_property
    def whole(self) -> EncodedRows:
        return examples(self.widest, self.widest.data.training_rows)

    @cached_property
    def folds(self) -> list[EncodedFold]:
        """They follow the table's split, and there are as many as it takes to judge by."""
        data = self.widest.data
        count = ceil(CHECKED_ROWS * FOLDS / len(data.training_rows))
        count = max(count, FEWEST_FOLDS.get(data.rule.kind, 1))
        return list(map(self._encoded, folds_of(self.widest, FOLDS)[:count]))

    def read_by(self, network: Network, rows: EncodedRows) -> EncodedRows:
        """With only that network's inputs, and the targets on its scale."""
        theirs, ours = self.reading(network), self.reading(self.widest.network)
        targets = scaled(unscaled(rows.targets, *ours.targets), *theirs.targets)
        inputs = rows.inputs.take(theirs.places, axis=1)
        return EncodedRows(inputs, targets, rows.weights, theirs.targets[1])

    def on_one_scale(self, network: Network, answers: Floats) -> Floats:
        """That network's answers, on the scale of the rows' targets."""
        real = unscaled(answers, *self.reading(network).targets)
        return scaled(real, *self.reading(self.widest.network).targets)

    def reading(self, network: Network) -> Reading:
        if id(network) not in self._readings:
            known = {feature: place for place, feature in enumerate(self.inputs)}
            places = [known[feature] for feature in network.input_features]
            ours = self.widest.scaling.arrays(self.widest.network.inputs)[1][places]
            theirs = replace(self.widest, network=network).scaling
            sizes, targets = ours / theirs.arrays(network.inputs)[1], theirs.arrays(network.outputs)
            self._readings[id(network)] = Reading(network, places, sizes, targets)
        return self._readings[id(network)]

    def _encoded(self, fold: Fold) -> EncodedFold:
        """No input owes anything to the answers of the validation rows."""
        data = self.widest.data
        most = min(MOST_ROWS, MOST_CELLS // len(self.inputs))
        places = Fold(sampled(fold.training, most), sampled(fold.validation, most // 2))
        training, validation = (
            self.whole.take(data.training_rows.searchsorted(rows))
            for rows in (places.training, places.validation)
        )
        if own := self._fitted_to_folds:
            inputs = layered([self.inputs[place] for place in own], (), data.encoding.usual_outputs)
            rows = np.concatenate([places.training, places.validation])
            values = examples(replace(self.widest, network=inputs), rows, fold.training).inputs
            training.inputs[:, own], validation.inputs[:, own] = np.split(values, [len(training)])
        unknown = self._unknown_to(places)
        training.inputs[:, unknown] = validation.inputs[:, unknown] = 0
        if data.rule.kind == "time":  # a trend stays level after the last date that was seen
            for place, feature in enumerate(self.inputs):
                if (feature.kind, feature.column) == (FeatureKind.CURVE, data.rule.time):
                    trend = validation.inputs[:, place]
                    np.minimum(trend, training.inputs[:, place].max(), out=trend)
        return EncodedFold(places, training, validation)

    @cached_property
    def _fitted_to_folds(self) -> list[int]:
        """The places of the effects, and of the inputs that say who a row's subject is."""
        rule = self.widest.data.rule
        return [
            place
            for place, feature in enumerate(self.inputs)
            if feature.kind is FeatureKind.EFFECT
            or (rule.kind, rule.group) == ("group", feature.column)
        ]

    def _unknown_to(self, fold: Fold) -> list[int]:
        """The places of the words, gap flags and cycles that its training rows would not choose."""
        data = self.widest.data
        chosen = {place: f for place, f in enumerate(self.inputs) if f.kind in CHOSEN_BY_ANSWERS}
        fitting, names = (
            Fitting(data.table, data.columns, fold.training),
            {f.column for f in chosen.values()},
        )
        own = {f for name in names for f in fitting.coding(data.encoding[name].column).features}
        return [place for place, feature in chosen.items() if feature not in own]
