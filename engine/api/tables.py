"""Tables as the Python API takes them: a file, or whatever makes a DataFrame."""

import os
import sys
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any, Protocol, TypeGuard

import pandas as pd

from neuropad.engine.api.foreign import as_frame
from neuropad.engine.api.read_table import ReadTable
from neuropad.engine.base.errors import TableError, TableWarning
from neuropad.engine.base.formatting import counted
from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.cells.convert import NARROW, match_names, tidy_names
from neuropad.engine.cells.dates import with_day_and_month_swapped
from neuropad.engine.cells.notation import Notation, Notations
from neuropad.engine.cells.text import quoted
from neuropad.engine.cells.time_zones import on_clocks_of
from neuropad.engine.data.origin import Origin
from neuropad.engine.reading import Reading, ReadOptions, Source, read
from neuropad.engine.reading.frames import kinds_of, owned, read_frame, read_new_rows

_PACKAGE = "neuropad."


class ArrayLike(Protocol):
    """Such as the tables of NumPy, pandas, polars and Arrow."""

    def __array__(self) -> Any: ...


Table = ArrayLike | Mapping[Any, Any] | Sequence[Any] | str | Path | IO[str] | IO[bytes]


@dataclass(frozen=True, eq=False)
class GivenTable:
    """A table to train on. It shares no memory with the caller's, who may go on to change that."""

    frame: pd.DataFrame  # tidy
    notations: Notations
    name: str
    texts: pd.DataFrame  # the columns that the caller held as text, before they were read
    origin: Origin | None


def read_options(
    missing: str | float | Iterable[str | float] | None = None,
    kinds: Mapping[str, str] | None = None,
    **others: object,
) -> ReadOptions:
    """`ReadOptions` from plain keywords."""
    for name in others.keys() - ReadOptions.__dataclass_fields__.keys():
        raise TableError(f"Reading a table has no option “{name}”.")
    for kind in set((kinds or {}).values()) - set(ColumnKind):
        raise TableError(f"A column is read as number, category or date, not {kind!r}.")
    markers = (
        missing if isinstance(missing, Iterable) and not isinstance(missing, str) else [missing]
    )
    return ReadOptions(
        missing=None if missing is None else tuple(map(str, markers)),
        kinds={str(name): ColumnKind(kind) for name, kind in (kinds or {}).items()},
        **others,  # type: ignore[arg-type]
    )


def read_table(path: Table, **options: Any) -> pd.DataFrame:
    """Read a table file, or the cells of a DataFrame. docs/api.md lists the options."""
    chosen = read_options(**options)
    reading = read(path, chosen) if is_file(path) else read_frame(as_frame(path), chosen)
    _warn_of_doubts(reading)
    # The caller may go on to work with the columns, and narrow ones would overflow unnoticed.
    narrow = [name for name, dtype in reading.table.dtypes.items() if dtype == NARROW]
    wide = reading.table.astype(dict.fromkeys(narrow, "int64")) if narrow else reading.table
    table = ReadTable(wide, copy=not is_file(path))
    if isinstance(path, pd.DataFrame):
        table.index = path.index
    table.as_read = tuple(
        Column(name, kind, notation=reading.notations[name])
        for name, kind in zip(table.columns, kinds_of(table), strict=True)
    )
    table.file_name, table.origin = name_of(path), _origin_of(path, chosen)
    return table


def is_file(table: object) -> TypeGuard[Source]:
    return isinstance(table, str | os.PathLike) or callable(getattr(table, "read", None))


def name_of(table: Table) -> str:
    if isinstance(table, ReadTable):
        return table.file_name
    path = table if isinstance(table, str | os.PathLike) else getattr(table, "name", None)
    return Path(path).name if is_file(table) and isinstance(path, str | os.PathLike) else ""


def training_table(table: Table) -> GivenTable:
    if is_file(table):
        reading, texts = read(table), pd.DataFrame()
    else:
        reading = read_frame(as_frame(table), earlier=_as_read(table))
        texts = reading.verbatim().select_dtypes("str")
    _warn_of_doubts(reading)
    frame = reading.table if is_file(table) else owned(reading.table)
    return GivenTable(frame, reading.notations, name_of(table) or "table", texts, _origin_of(table))


def new_rows(table: Table, like: Sequence[Column], used: Sequence[str]) -> Reading:
    """A table whose `used` columns are named and read as those of `like` were."""
    if is_file(table):
        return read(table, ReadOptions(like=tuple(like)))
    frame = as_frame(table)
    if not isinstance(table, pd.DataFrame) and frame.columns.equals(pd.RangeIndex(frame.shape[1])):
        frame = _named_by_place(frame, like)
    own = tidy_names(frame)
    names = match_names(own, (column.name for column in like))
    if (titles := [names.get(name, name) for name in own]) != frame.columns.tolist():
        frame = frame.set_axis(titles, axis=1)
    frame = frame.reset_index(drop=True)
    if set(used) < set(titles):  # if any is missing, the error lists all that it has
        frame = frame[list(used)]
    reading = read_new_rows(frame, like)
    trained = {column.name: column.notation for column in like}
    dates = {
        name: _as_trained(reading.table[name], column.notation, trained[name])
        for column in _as_read(table)
        if column.kind is ColumnKind.DATE
        and (name := names.get(column.name, "")) in reading.table
        and reading.table[name].dtype.kind == "M"
        and not reading.notations[name].time_zone
    }
    return replace(reading, table=reading.table.assign(**dates)) if dates else reading


def warn(text: str) -> None:
    """Blames the line that called the API, however deep this call is."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(text, TableWarning, stacklevel=level)


def _origin_of(table: Table, options: ReadOptions | None = None) -> Origin | None:
    if isinstance(table, ReadTable):
        return table.origin
    return Origin.of(table, options) if isinstance(table, str | os.PathLike) else None


def _warn_of_doubts(reading: Reading) -> None:
    for note in reading.notes:
        if note.doubt:
            warn(str(note))


def _as_read(table: Table) -> tuple[Column, ...]:
    return table.as_read if isinstance(table, ReadTable) else ()


def _named_by_place(frame: pd.DataFrame, like: Sequence[Column]) -> pd.DataFrame:
    """An array has the training table's columns in their order, without the targets."""
    stored = [column for column in like if column.kind is not ColumnKind.FORMULA]
    inputs = [column.name for column in stored if column.role is not Role.TARGET]
    if frame.shape[1] == len(inputs):
        return frame.set_axis(inputs, axis=1)
    if all(column.name.isdecimal() for column in stored):  # it was trained on one whole array
        return frame
    raise TableError(
        f"These rows have {counted(frame.shape[1], 'column')} and no names, but the model was "
        f"trained on {len(inputs)}: {quoted(inputs, 8)}. Give a list of rows with those, in order."
    )


def _as_trained(dates: pd.Series, found: Notation, trained: Notation) -> pd.Series:
    """Dates that `read_table` read with no model to go by."""
    if found.order_guessed and trained.day_first not in (None, found.day_first):
        dates = with_day_and_month_swapped(dates)
    return on_clocks_of(trained.time_zone, dates, found.time_zone) if trained.time_zone else dates
