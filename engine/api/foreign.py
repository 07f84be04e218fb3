"""Whatever holds rows, as a pandas DataFrame. No library is imported: its own objects are used."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from neuropad.engine.base.errors import TableError
from neuropad.engine.data.pixels import SMALLEST_SIDE


def as_frame(rows: Any) -> pd.DataFrame:
    if isinstance(rows, pd.DataFrame):
        return rows
    if isinstance(rows, pd.Series) or (
        isinstance(rows, Mapping) and all(map(pd.api.types.is_scalar, rows.values()))
    ):
        return pd.DataFrame([dict(rows)])
    if _is_polars(rows) and hasattr(rows, "lazy"):
        return pd.DataFrame({each.name: _from_polars(each) for each in rows.lazy().collect()})
    if hasattr(rows, "to_pandas"):  # such as an Arrow table
        return pd.DataFrame(rows.to_pandas())
    with suppress(ValueError, TypeError):
        if hasattr(rows, "toarray"):  # a sparse matrix
            return pd.DataFrame(rows.toarray())
        if hasattr(rows, "__array__"):
            return _from_array(np.asanyarray(rows))
        if isinstance(rows, Iterable) and not isinstance(rows, bytes):
            return pd.DataFrame(rows)
    raise TableError(
        f"This {type(rows).__name__} is not a table. Give a DataFrame, an array, a file, "
        "one row as a dict, or a list of rows."
    )


def _from_array(cells: np.ndarray) -> pd.DataFrame:
    """Pictures, shaped (pictures, rows, columns), get a column for each pixel."""
    if cells.ndim != 3 or min(cells.shape[1:]) < SMALLEST_SIDE:
        return pd.DataFrame(cells)
    names = [f"pixel_{row}_{column}" for row, column in np.ndindex(cells.shape[1:])]
    return pd.DataFrame(cells.reshape(len(cells), -1), columns=names)


def as_columns(values: Any) -> pd.DataFrame:
    """As `as_frame`, but a Series is a column and not a row."""
    is_series = isinstance(values, pd.Series) or _is_polars(values)
    return as_frame(values.to_frame() if is_series and hasattr(values, "to_frame") else values)


def _is_polars(value: object) -> bool:
    return type(value).__module__.partition(".")[0] == "polars"


def _from_polars(column: Any) -> pd.Series:
    """Its own `to_pandas` needs pyarrow, which polars does not install."""
    dtype = column.dtype
    if dtype.is_nested():
        return pd.Series(column.to_list(), dtype=object)
    cells = pd.Series(column.to_numpy())
    if zone := getattr(dtype, "time_zone", None):
        return cells.dt.tz_localize("UTC").dt.tz_convert(zone)
    is_category = dtype.base_type().__name__ in ("Categorical", "Enum")
    return cells.astype("category") if is_category else cells
