"""Training for new subjects: half the rows do not say whose they are.

A network that always knew the subject would learn little from the columns that describe one.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.cells.columns import ColumnKind
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.features import Feature

STRANGER = "a subject that no table has"


def with_unknown_subjects(
    values: Iterable[Floats],
    data: Dataset,
    rows: Ints,
    features: Sequence[Feature],
    learning: Ints | None,
) -> Iterable[Floats]:
    """Each feature's `values`. Rows that are not among the `learning` ones are all of strangers."""
    name = data.rule.group
    own = [each for each in features if each.column == name]
    if data.rule.kind != "group" or not own:
        return values
    if data.encoding[name].column.kind is not ColumnKind.CATEGORY:
        return values
    is_hidden = data.contents[rows] >> 8 & 1 == 1
    if learning is not None:
        is_hidden |= ~np.isin(rows, learning)
    is_hidden &= ~data.is_test[rows]
    stranger = iter(data.encoding.values(pd.DataFrame({name: [STRANGER]}), own)[0])
    return (
        np.where(is_hidden, next(stranger), cells) if feature.column == name else cells
        for feature, cells in zip(features, values, strict=True)
    )
