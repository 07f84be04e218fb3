"""Test rows that are exact copies of training rows, and so are no test at all."""

from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from neuropad.engine.arrays import Flags
from neuropad.engine.data.dataset import Dataset

# The window judges a run many times over the same table.
_found: WeakKeyDictionary[Dataset, Flags] = WeakKeyDictionary()


def repeated_test_rows(data: Dataset) -> Flags:
    """Every column counts: rows that differ in an identifier are about different things."""
    if data not in _found:
        rows = pd.util.hash_pandas_object(data.table, index=False)
        _found[data] = np.asarray(rows.iloc[data.test_rows].isin(rows.iloc[data.training_rows]))
    return _found[data]
