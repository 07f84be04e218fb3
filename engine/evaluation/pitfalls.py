"""Leakage and the like: what in a table can make a score look better than the model is."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Flags
from neuropad.engine.data.cautions import cautions
from neuropad.engine.data.dataset import Dataset

T = TypeVar("T")


def _once_per_table(find: Callable[[Dataset], T]) -> Callable[[Dataset], T]:
    """The window judges a run many times over the same table."""
    found: WeakKeyDictionary[Dataset, T] = WeakKeyDictionary()

    @wraps(find)
    def remembered(data: Dataset) -> T:
        if data not in found:
            found[data] = find(data)
        return found[data]

    return remembered


@_once_per_table
def repeated_test_rows(data: Dataset) -> Flags:
    """Exact copies of training rows. Rows that differ in an identifier are not copies."""
    rows = pd.Series(data.contents)
    return np.asarray(rows.iloc[data.test_rows].isin(rows.iloc[data.training_rows]))


@_once_per_table
def table_cautions(data: Dataset) -> list[str]:
    """Columns that leak the target, and classes with too few rows."""
    return cautions(data.table, data.columns, skipped=False)
