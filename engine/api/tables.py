"""Tables as the Python API takes them: a path, or whatever makes a DataFrame."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from neuropad.engine.api.read_table import ReadTable
from neuropad.engine.base.errors import TableError
from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.cells.convert import (
    as_dates,
    as_numbers,
    declared_notations,
    is_written,
    match_names,
    tidy,
)
from neuropad.engine.cells.dates import with_day_and_month_swapped
from neuropad.engine.cells.notation import Notation, Notations
from neuropad.engine.cells.text import quoted
from neuropad.engine.reading import ReadOptions, read

Rows = pd.DataFrame | pd.Series | np.ndarray | Mapping[Any, Any] | Sequence[Any]
Table = Rows | str | Path


class TableWarning(UserWarning):
    """The reader had to guess, or to leave something out."""


@dataclass(frozen=True, eq=False)
class GivenTable:
    frame: pd.DataFrame  # tidy
    notations: Notations
    name: str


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
    markers = [missing] if isinstance(missing, str | int | float) else missing
    return ReadOptions(
        missing=None if markers is None else tuple(map(str, markers)),
        kinds={name: ColumnKind(kind) for name, kind in (kinds or {}).items()},
        **others,  # type: ignore[arg-type]
    )


def read_table(path: str | Path, **options: Any) -> pd.DataFrame:
    """Read a text file, a workbook or an ARFF file. docs/api.md lists the options."""
    reading = read(path, read_options(**options))
    for note in reading.notes:
        if note.doubt:
            warnings.warn(str(note), TableWarning, stacklevel=2)
    table = ReadTable(reading.table, copy=False)
    table.notations, table.file_name = reading.notations, Path(path).name
    return table


def as_table(table: Table, like: tuple[Column, ...] = ()) -> GivenTable:
    """A tidy table, whose columns are named and read as those of `like` were."""
    given = read_table(table, like=like) if isinstance(table, str | Path) else _as_frame(table)
    frame = tidy(pd.DataFrame(given, copy=False))
    own = given if isinstance(given, ReadTable) else ReadTable
    notations = {**own.notations, **declared_notations(given, frame.columns)}
    stored = [column for column in like if column.kind is not ColumnKind.FORMULA]
    names = match_names(frame.columns, (column.name for column in stored))
    frame = frame.rename(columns=names)
    notations = {names.get(name, name): each for name, each in notations.items()}
    for column in stored:
        if column.role is Role.INPUT and column.name in frame:
            _warn_of_unreadable(frame[column.name], column)
            if _is_misordered(frame[column.name], notations.get(column.name), column.notation):
                frame[column.name] = with_day_and_month_swapped(frame[column.name])
    return GivenTable(frame, notations, own.file_name or "table")


def _is_misordered(cells: pd.Series, found: Notation | None, trained: Notation) -> bool:
    """Whether the reader guessed one order of day and month, and training showed the other."""
    if cells.dtype.kind != "M" or found is None or not found.order_guessed:
        return False
    return trained.day_first not in (None, found.day_first)


def _as_frame(rows: Rows) -> pd.DataFrame:
    if isinstance(rows, pd.DataFrame):
        return rows
    is_one_row = isinstance(rows, pd.Series) or (
        isinstance(rows, Mapping) and all(map(pd.api.types.is_scalar, rows.values()))
    )
    if isinstance(rows, Iterable):
        with suppress(ValueError, TypeError):
            return pd.DataFrame([dict(rows)] if is_one_row else rows)
    raise TableError(
        f"This {type(rows).__name__} is not a table. Give a DataFrame, a path, one row as a dict, "
        "or a list of rows."
    )


def _warn_of_unreadable(cells: pd.Series, column: Column) -> None:
    if cells.dtype.kind != "O" or column.kind is ColumnKind.CATEGORY:
        return
    read = as_dates if column.kind is ColumnKind.DATE else as_numbers
    gaps = cells[np.asarray(pd.isna(read(cells, column)))]
    strays = gaps[is_written(gaps, column.notation.missing, column.notation.decimal)]
    if len(strays):
        text = f"“{column.name}” has cells with no readable {column.kind}, taken as missing"
        warnings.warn(f"{text}: {quoted(strays.unique())}.", TableWarning, stacklevel=5)
