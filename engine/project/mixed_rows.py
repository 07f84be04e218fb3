"""Answers for rows made of other rows' cells. All the inputs of a column change together."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Flags, Floats, Ints
from neuropad.engine.cells.convert import as_numbers
from neuropad.engine.data.features import FeatureKind
from neuropad.engine.project.predictor import Predictor


class MixedRows:
    """Rows that are encoded once, so that new rows can be put together from their cells."""

    def __init__(self, predictor: Predictor, *tables: pd.DataFrame) -> None:
        self._predictor = predictor = predictor.trimmed
        features, encoding = predictor.network.input_features, predictor.encoding
        encoded = np.concatenate([encoding.values(table, features) for table in tables])
        self._values = np.ascontiguousarray(encoded)
        self._places = {name: place for place, name in enumerate(predictor.columns)}
        self._owners = np.array([self._places.get(feature.column, 0) for feature in features])
        self._derived = [k for k, each in enumerate(features) if each.kind is FeatureKind.FORMULA]
        self._numbers = {
            name: np.concatenate([as_numbers(t[name], encoding[name].column) for t in tables])
            for name in encoding.sources(features[k] for k in self._derived)
        }

    def with_columns(self, rows: Ints, columns: Sequence[str], others: Ints) -> Floats:
        """Estimates for `rows`, with the cells of these columns taken from `others`."""
        places = [self._places[name] for name in columns]
        values, own = self._values[rows], np.flatnonzero(np.isin(self._owners, places))
        values[:, own] = self._values[np.ix_(others, own)]
        return self._run(values, lambda name: others if name in columns else rows)

    def with_cells(self, rows: Ints, taken: Flags, others: Ints) -> Floats:
        """Estimates for variants of each of `rows`, shape (rows, variants, classes or targets).

        `taken`, shape (rows, variants, columns), marks the cells that come from `others`.
        """
        theirs = taken.take(self._owners, axis=2)
        values = np.where(theirs, self._values[others, None], self._values[rows, None])
        found = self._run(
            values.reshape(-1, len(self._owners)),
            lambda name: np.where(
                taken[:, :, self._places[name]], others[:, None], rows[:, None]
            ).ravel(),
        )
        return found.reshape(*taken.shape[:2], -1)

    def _run(self, values: Floats, rows_of: Callable[[str], Ints]) -> Floats:
        """Derived inputs follow their columns."""
        if self._derived:
            cells = pd.DataFrame(
                {name: each[rows_of(name)] for name, each in self._numbers.items()}
            )
            formulas = [self._predictor.network.input_features[k] for k in self._derived]
            values[:, self._derived] = self._predictor.encoding.values(cells, formulas)
        return self._predictor.run(values)


def affordable(predictor: Predictor, passes: int, wanted: int) -> int:
    """How many rows to use if each goes through the network so many times."""
    network = predictor.network
    cost = passes * (len(network.inputs) + len(network.parameters) / 50)
    return int(min(max(5e6 // cost, wanted // 50), wanted))
