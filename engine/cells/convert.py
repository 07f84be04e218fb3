"""Turns any column of any DataFrame into numbers, dates or categories."""

from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import count
from numbers import Real
from typing import Any, cast

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Flags, Floats, Ints
from neuropad.engine.base.formatting import well_formed
from neuropad.engine.cells.columns import Column
from neuropad.engine.cells.dates import (
    DATE_TYPE,
    dates_from_numbers,
    read_dates,
    shown_day_first,
)
from neuropad.engine.cells.notation import Notation
from neuropad.engine.cells.numbers import read_numbers
from neuropad.engine.cells.text import MISSING, MISSING_NUMBER, category_key, cell_text, cell_texts

TRUTH = "true or false"  # the unit of a column of bools
TRUTH_VALUES = {"true": 1.0, "false": 0.0}
NARROW, NARROW_FROM = np.int16, 10_000  # the dtype of a column of bytes, from so many rows


def tidy(frame: pd.DataFrame) -> pd.DataFrame:
    """With a RangeIndex, unique text names, and only float64, `integers`, `str` and dates."""
    names = tidy_names(frame)
    is_counted = isinstance(frame.index, pd.RangeIndex) and frame.index.equals(
        pd.RangeIndex(len(frame))
    )
    if is_counted and names == list(frame.columns) and all(map(_is_tidy, frame.dtypes)):
        return frame
    plain = numpy_backed(frame).reset_index(drop=True)
    columns = (_tidy_column(series) for _, series in plain.items())
    return pd.DataFrame(
        dict(zip(names, columns, strict=True)), pd.RangeIndex(len(frame)), copy=False
    )


def are_bytes(numbers: np.ndarray) -> bool:
    """Whether they are integers from 0 to 255, as pixels, flags and the answers on a form are."""
    return numbers.dtype.kind in "iu" and 0 <= int(np.bitwise_or.reduce(numbers)) <= 255


def integers(whole: np.ndarray) -> np.ndarray:
    """As int64, or a long column of bytes as `NARROW`, which has room for their differences."""
    is_narrow = len(whole) >= NARROW_FROM and are_bytes(whole)
    return whole.astype(NARROW if is_narrow else np.int64, copy=False)


def tidy_names(frame: pd.DataFrame) -> list[str]:
    return unique_names(
        well_formed(" ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name))
        for name in frame.columns
    )


def numpy_backed(frame: pd.DataFrame) -> pd.DataFrame:
    """With pandas' usual dtypes in place of Arrow's, sparse ones and objects of one type."""
    plain = frame.copy(deep=False)
    for at, dtype in enumerate(frame.dtypes):
        if isinstance(dtype, pd.ArrowDtype):
            cells = cast(Any, frame.iloc[:, at].array).__arrow_array__()
            plain.isetitem(at, cells.to_pandas(date_as_object=False).array)
        elif isinstance(dtype, pd.SparseDtype):
            plain.isetitem(at, np.asarray(frame.iloc[:, at]))
        elif dtype == np.dtype(object) and pd.api.types.infer_dtype(frame.iloc[:, at]) != "string":
            plain.isetitem(at, frame.iloc[:, at].infer_objects().array)
    return plain


def declared_notations(frame: pd.DataFrame, names: Iterable[str]) -> dict[str, Notation]:
    """What the dtypes say that `tidy` drops. `names` are the columns as it gave them."""
    notations = {}
    for at, (name, dtype) in enumerate(zip(names, frame.dtypes, strict=True)):
        if dtype.kind in "iuf":
            continue
        series = frame.iloc[:, at]
        is_category = isinstance(series.dtype, pd.CategoricalDtype)
        if pd.api.types.infer_dtype(series.cat.categories if is_category else series) == "boolean":
            notations[name] = Notation(unit=TRUTH)
        elif is_category:
            notations[name] = Notation(is_category=True)
    return notations


def match_names(found: Iterable[str], wanted: Iterable[str]) -> dict[str, str]:
    """Which wanted name each found one stands for: "Bill Length" for "bill_length"."""

    def key(name: str) -> str:
        return category_key(cell_text(name)).replace("_", "").replace(" ", "")

    found, wanted = dict.fromkeys(found), list(wanted)
    matches = {name: name for name in wanted if name in found}
    if len(matches) == len(wanted):
        return matches
    others = {key(name): name for name in reversed(found) if name not in matches}
    for name in wanted:
        if name not in found and key(name) in others:
            matches.setdefault(others[key(name)], name)
    return matches


def unique_names(names: Iterable[str]) -> list[str]:
    """Blank names become "column 3", and a second "a" becomes "a (2)"."""
    wanted = [name if name.strip() else f"column {at}" for at, name in enumerate(names, start=1)]
    taken, seen, result = set(wanted), Counter[str](), []
    for name in wanted:
        seen[name] += 1
        unique = name
        while seen[name] > 1 and (unique := f"{name} ({seen[name]})") in taken:
            seen[name] += 1
        result.append(unique)
    return result


def as_numbers(series: pd.Series, column: Column) -> Floats:
    """NaN where a cell is missing, infinite or not a number."""
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "iufb":
        numbers = np.asarray(series.values, np.float64).view()
        numbers.flags.writeable = series.dtype != np.float64  # or they are the table's own
    elif series.dtype.kind in "iufb":
        numbers = series.to_numpy(np.float64, na_value=np.nan)
    elif series.dtype.kind == "m":
        numbers = (series.dt.total_seconds() / 60).to_numpy(np.float64, na_value=np.nan)
    else:
        codes, cells = distinct(series)
        numbers = _cell_numbers(cells, column)[codes]
    gaps = np.isinf(numbers)
    if column.notation.missing:
        gaps |= marked(numbers, column.notation.missing, column.notation.decimal)
    return np.where(gaps, np.nan, numbers) if gaps.any() else numbers


def as_float(number: Any) -> float:
    """NaN for None, and for a whole number beyond every float."""
    try:
        return float(number)
    except (TypeError, OverflowError):
        return np.nan


def is_written(series: pd.Series, markers: Sequence[str], decimal: str = "") -> Flags:
    """Which cells of a number or date column hold something other than a missing marker."""
    codes, cells = distinct(series)
    texts, blanks = [cell_text(cell) for cell in cells], MISSING_NUMBER | {*map(str.lower, markers)}
    filled = np.array([text.lower() not in blanks for text in texts], dtype=bool)
    return np.asarray((filled & ~marked(read_numbers(texts, decimal), markers, decimal))[codes])


def marked(numbers: Floats, markers: Sequence[str], decimal: str = "") -> Flags:
    """Which numbers are missing markers, however either is spelled: -200 and "-200,0"."""
    flags = np.zeros(len(numbers), dtype=bool)
    for marker in read_numbers(markers, decimal) if markers else ():
        if not np.isnan(marker):
            flags |= numbers == marker
    return flags


def as_dates(series: pd.Series, column: Column) -> pd.Series:
    """Dates with no time zone; NaT where a cell is missing or not a date."""
    if series.dtype.kind == "M":
        return _tidy_column(series)
    codes, cells = distinct(series)
    texts = ["" if text in column.notation.missing else text for text in map(cell_text, cells)]
    shown = shown_day_first(texts)
    day_first = bool(column.notation.day_first) if shown is None else shown
    dates = read_dates(texts, day_first, column.notation.first_year)
    rest = np.isnat(dates)
    dates[rest] = dates_from_numbers(read_numbers(np.array(texts, dtype=object)[rest].tolist()))
    return pd.Series(dates[codes], series.index, name=series.name)


def as_categories(series: pd.Series, column: Column) -> pd.Categorical:
    """Text in sorted order, with "" for a missing cell."""
    codes, texts = category_texts(series, column)
    categories = sorted(set(texts))
    places = np.array([*map(dict(zip(categories, count(), strict=False)).get, texts)], np.int64)
    return pd.Categorical.from_codes(places[codes], pd.Index(categories, dtype="str"))


def category_texts(series: pd.Series, column: Column) -> tuple[Ints, list[str]]:
    """Each row's place among some texts, which are in no order and may repeat. It is quicker."""
    codes, cells = distinct(series)
    markers = {category_key(marker) for marker in column.notation.missing}
    return codes, [
        "" if text.lower() in MISSING or (markers and category_key(text) in markers) else text
        for text in cell_texts(cells)
    ]


def distinct(series: pd.Series | np.ndarray) -> tuple[Ints, list[object]]:
    """Each different cell once, missing ones too, and every row's place among them."""
    is_text = isinstance(series.dtype, pd.StringDtype) and series.dtype.storage == "python"
    try:
        codes, found = pd.factorize(np.asarray(series) if is_text else series)
    except TypeError:  # cells that hold lists
        codes, found = pd.factorize(np.array([cell_text(cell) for cell in series], dtype=object))
    cells: list[object] = found.tolist()
    if found.dtype == np.float32:
        cells = list(np.asarray(found))  # as Python floats they would gain digits
    if (gaps := codes < 0).any():
        codes[gaps] = len(cells)
        cells.append(None)
    return codes.astype(np.int64, copy=False), cells


def text_array(texts: Sequence[str], codes: Ints) -> pd.api.extensions.ExtensionArray:
    """A `str` column from its distinct texts, with NaN for ""."""
    cells = np.array(texts, dtype=object)
    cells[cells == ""] = np.nan
    return pd.array(cells, dtype="str").take(codes)


def _cell_numbers(cells: list[object], column: Column) -> Floats:
    texts = [cell_text(cell) for cell in cells]
    numbers = read_numbers(texts, column.notation.decimal, column.notation.unit)
    for at, cell in enumerate(cells):
        if not isinstance(cell, str) and isinstance(cell, Real | Decimal):
            numbers[at] = as_float(cell)  # 1.234 is no text to be read with a decimal comma
    for at in np.flatnonzero(np.isnan(numbers)).tolist():
        numbers[at] = TRUTH_VALUES.get(texts[at].lower(), np.nan)
    return numbers


def _is_tidy(dtype: object) -> bool:
    if isinstance(dtype, np.dtype):
        return dtype in (np.float64, np.int64, DATE_TYPE)
    return isinstance(dtype, pd.StringDtype) and dtype.na_value is not pd.NA


def _tidy_column(series: pd.Series) -> pd.Series:
    if _is_tidy(series.dtype):
        return series
    if isinstance(series.dtype, pd.CategoricalDtype) and series.cat.categories.dtype.kind in "if":
        series = pd.Series(np.asarray(series))  # so that the class 1 is predicted as 1, not as "1"
    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    kind = series.dtype.kind
    if kind == "M":
        return pd.Series(series.dt.tz_localize(None), dtype=DATE_TYPE)
    if kind in "iu" and (isinstance(series.dtype, np.dtype) or not series.hasnans):
        whole = np.ascontiguousarray(series.to_numpy())
        if whole.max(initial=0) <= np.iinfo(np.int64).max:
            return pd.Series(integers(whole), series.index, name=series.name, copy=False)
    if kind in "iuf":
        return pd.Series(series.to_numpy(np.float64, na_value=np.nan), series.index)
    if kind == "m":
        return pd.Series(series.dt.total_seconds() / 60)
    codes, cells = distinct(series)
    is_number = (cell is None or isinstance(cell, Real | Decimal) for cell in cells)
    if series.dtype == object and all(is_number) and not any(type(c) is bool for c in cells):
        return pd.Series(np.array(list(map(as_float, cells)))[codes], series.index)
    return pd.Series(text_array([well_formed(cell_text(c)) for c in cells], codes), series.index)
