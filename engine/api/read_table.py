"""The DataFrame that `read_table` returns, which knows how its file wrote each column."""

from dataclasses import replace
from typing import Any, Self

import pandas as pd

from neuropad.engine.cells.columns import Column
from neuropad.engine.data.origin import Origin


class ReadTable(pd.DataFrame):
    """Only the API looks at `as_read`: it passes the notations on to the engine as an argument."""

    _metadata = ["as_read", "file_name", "origin"]  # noqa: RUF012 (pandas copies them to results)
    as_read: tuple[Column, ...] = ()
    file_name = ""
    origin: Origin | None = None

    @property
    def _constructor(self) -> type["ReadTable"]:
        return ReadTable

    def __finalize__(self, other: Any, method: str | None = None, **more: Any) -> Self:
        """pandas drops what it knows of a table that is merged or joined to another."""
        super().__finalize__(other, method, **more)  # type: ignore[misc]
        if isinstance(other, ReadTable) and method == "rename":
            names = dict(zip(other.columns, map(str, self.columns), strict=True))
            self.as_read = tuple(replace(c, name=names.get(c.name, c.name)) for c in other.as_read)
        elif not isinstance(other, pd.DataFrame | pd.Series):
            parts = [p for p in getattr(other, "input_objs", []) if isinstance(p, ReadTable)]
            self.as_read = _joined([column for part in parts for column in part.as_read])
            self.file_name = parts[0].file_name if parts else ""
        return self


def _joined(columns: list[Column]) -> tuple[Column, ...]:
    """Each column as its first table had it, but with the missing markers of them all."""
    joined: dict[str, Column] = {}
    for column in columns:
        first = joined.get(column.name, column)
        missing = tuple(dict.fromkeys(first.notation.missing + column.notation.missing))
        joined[column.name] = replace(first, notation=replace(first.notation, missing=missing))
    return tuple(joined.values())
