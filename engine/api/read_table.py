"""The DataFrame that `read_table` returns, which knows how its file wrote each column."""

from types import MappingProxyType
from typing import Any, Self

import pandas as pd

from neuropad.engine.cells.notation import Notations


class ReadTable(pd.DataFrame):
    """Only the API looks at `notations`: it passes them on to the engine as an argument."""

    _metadata = ["notations", "file_name"]  # noqa: RUF012 (pandas copies these to each result)
    notations: Notations = MappingProxyType({})
    file_name = ""

    @property
    def _constructor(self) -> type["ReadTable"]:
        return ReadTable

    def __finalize__(self, other: Any, method: str | None = None, **more: Any) -> Self:
        """pandas drops what it knows of a table that is merged or joined to another."""
        super().__finalize__(other, method, **more)  # type: ignore[misc]
        parts = (
            [] if isinstance(other, pd.DataFrame | pd.Series) else getattr(other, "input_objs", [])
        )
        for part in reversed(parts):
            if isinstance(part, ReadTable):
                self.notations = {**self.notations, **part.notations}
                self.file_name = part.file_name
        return self
