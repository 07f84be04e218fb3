"""Inputs for training in which no row's own answer is hidden.

A category's effect is learned from the answers, so a network that trained on the stored effects
would trust them too much. Each training row gets its effects from other rows instead.
"""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.effects import EffectRows
from neuropad.engine.data.features import Feature, FeatureKind
from neuropad.engine.data.fitting import Fitting

FOLDS, FEW_FOLDS = 10, 4
MANY_ROWS = 100_000  # effects from three quarters of so many are as good as from all

# Pictures ask for the training rows again on every frame.
_rows: WeakKeyDictionary[Dataset, EffectRows] = WeakKeyDictionary()
_usual: WeakKeyDictionary[Dataset, dict[str, Floats]] = WeakKeyDictionary()


def training_values(
    data: Dataset, rows: Ints, features: Sequence[Feature], learning: Ints | None = None
) -> Floats:
    """As `Encoding.values` for these rows of the table, with the effects cross-fitted.

    Only the answers of the `learning` rows are used. They are all the training rows unless given.
    """
    is_whole = len(rows) == len(data.table) and (np.diff(rows) > 0).all()
    values = data.encoding.values(data.table if is_whole else data.table.iloc[rows], features)
    wanted = [(at, each) for at, each in enumerate(features) if each.kind is FeatureKind.EFFECT]
    if not wanted:
        return values
    if learning is None and data not in _usual:
        _usual[data] = _cross_fitted(data, data.training_rows)
    effects = _usual[data] if learning is None else _cross_fitted(data, learning)
    is_training = np.isin(rows, data.training_rows)
    places = np.searchsorted(data.training_rows, rows[is_training])
    for at, feature in wanted:
        own = [f for f in data.encoding[feature.column].features if f.kind is FeatureKind.EFFECT]
        values[is_training, at] = effects[feature.column][places, own.index(feature)]
    return values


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
