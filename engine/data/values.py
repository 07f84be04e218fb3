"""Turns any column of any DataFrame into numbers, dates or categories."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from neuropad.engine.arrays import Floats, Ints
from neuropad.engine.data.columns import Column


def tidy(frame: pd.DataFrame) -> pd.DataFrame:
    """The table with a RangeIndex, unique text names, and only numbers, `str` and dates."""
    frame = frame.reset_index(drop=True).rename(columns=str)
    other = [name for name in frame if frame[name].dtype.kind not in "ifM"]
    return frame.astype(dict.fromkeys(other, "str"))


def as_numbers(series: pd.Series, column: Column) -> Floats:
    numbers = pd.to_numeric(series, errors="coerce").to_numpy(np.float64, na_value=np.nan)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def as_dates(series: pd.Series, column: Column) -> pd.Series:
    return pd.to_datetime(series, errors="coerce")


def as_categories(series: pd.Series, column: Column) -> pd.Categorical:
    return pd.Categorical(series.astype("str").fillna("").str.removesuffix(".0"))


def match_categories(found: Sequence[str], known: Sequence[str]) -> Ints:
    places = {text: place for place, text in enumerate(known)}
    return np.array([places.get(text, -1) for text in found], dtype=np.int64)
