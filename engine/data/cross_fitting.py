"""Inputs for training in which no row's own answer is hidden.

A category's effect is learned from the answers, so a network that trained on the stored effects
would trust them too much. Each training row gets its effects from other rows instead.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from weakref import WeakKeyDictionary

import numpy as np

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.effects import EffectRows
from neuropad.engine.data.encoding import TableValues
from neuropad.engine.data.features import Feature, FeatureKind
from neuropad.engine.data.fitting import Fitting

FOLDS, FEW_FOLDS = 10, 4
MANY_ROWS = 100_000  # effects from three quarters of so many are as good as from all

# Pictures ask for the training rows again on every frame.
_rows: WeakKeyDictionary[Dataset, EffectRows] = WeakKeyDictionary()
_usual: WeakKeyDictionary[Dataset, dict[str, Floats]] = WeakKeyDictionary()


class TrainingValues:
    """Features of the table's rows as training sees them: with the effects cross-fitted.

    Only the answers of the `learning` rows are used. They are all the training rows unless given.
    """

    def __init__(self, data: Dataset, learning: Ints | None = None) -> None:
        self.data, self.learning = data, learning

    def each(self, rows: Ints, features: Sequence[Feature]) -> Iterator[Floats]:
        """One feature at a time, so that no more than one column is held in float64."""
        data, encoding = self.data, self.data.encoding
        is_whole = len(rows) == len(data.table) and (np.diff(rows) > 0).all()
        table = data.table if is_whole else data.table[list(encoding.sources(features))].iloc[rows]
        for own in (list(run) for _, run in groupby(features, lambda feature: feature.column)):
            for feature, found in zip(own, TableValues(encoding, table).each(own), strict=True):
                is_effect = feature.kind is FeatureKind.EFFECT
                yield self._with_effects(found, rows, feature) if is_effect else found

    def _with_effects(self, stored: Floats, rows: Ints, feature: Feature) -> Floats:
        data, found = self.data, np.array(np.broadcast_to(stored, len(rows)))
        is_training = (data.usable & ~data.is_test)[rows]
        places = np.searchsorted(data.training_rows, rows[is_training])
        own = [f for f in data.encoding[feature.column].features if f.kind is FeatureKind.EFFECT]
        found[is_training] = self._effects[feature.column][places, own.index(feature)]
        return found

    @cached_property
    def _effects(self) -> dict[str, Floats]:
        if self.learning is not None:
            return _cross_fitted(self.data, self.learning)
        if self.data not in _usual:
            _usual[self.data] = _cross_fitted(self.data, self.data.training_rows)
        return _usual[self.data]


def _cross_fitted(data: Dataset, learning: Ints) -> dict[str, Floats]:
    """For each of the training rows."""
    if data not in _rows:
        fitting = Fitting(data.table, data.columns, data.training_rows)
        _rows[data] = fitting.effect_rows(data.encoding.codings)
    given, places = _rows[data], np.searchsorted(data.training_rows, learning)
    count = FOLDS if len(learning) < MANY_ROWS else FEW_FOLDS
    found = given.cross_fitted(places, data.parts(learning, count, 0))
    if data.rule.kind == "group" and (group := data.rule.group) in found:
        # Folds of whole subjects would leave every subject without an effect.
        found[group] = given.cross_fitted(places, data.contents[learning] % count)[group]
    return found
