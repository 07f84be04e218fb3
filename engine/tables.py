"""Tables as the Python API takes them: a DataFrame or a path."""

import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from neuropad.engine.data.columns import Column, ColumnKind
from neuropad.engine.data.reading import ReadOptions, read
from neuropad.engine.data.values import tidy
from neuropad.engine.errors import TableError

Table = pd.DataFrame | str | Path


class TableWarning(UserWarning):
    """The reader had to guess, or to leave something out."""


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
    reading.table.attrs["name"] = Path(path).name
    return reading.table


def as_table(table: Table, like: tuple[Column, ...] = ()) -> pd.DataFrame:
    """A tidy table. A file is read as the columns of `like` were."""
    if isinstance(table, str | Path):
        return read_table(table, like=like)
    if not isinstance(table, pd.DataFrame):
        raise TableError(f"A table is a pandas DataFrame or a path, not a {type(table).__name__}.")
    return tidy(table)
