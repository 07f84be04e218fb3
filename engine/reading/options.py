"""What a user can tell the reader, and what the reader tells the user."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from neuropad.engine.base.errors import TableError
from neuropad.engine.cells.columns import Column, ColumnKind
from neuropad.engine.cells.notation import Notations


@dataclass(frozen=True)
class ReadOptions:
    """Corrections. Whatever is left out is worked out from the file."""

    sheet: str | None = None
    header: int | None = None  # the row that holds the names, counted from 1; 0 for none
    encoding: str | None = None
    separator: str | None = None  # one character; " " is any run of spaces
    decimal: str | None = None  # "." or ","
    day_first: bool | None = None
    missing: tuple[str, ...] | None = None  # beside the usual markers, in place of guessed ones
    kinds: Mapping[str, ColumnKind] = field(default_factory=dict)
    like: tuple[Column, ...] = ()  # a model's columns: read these as its training file was read

    def __post_init__(self) -> None:
        if self.header is not None and not (isinstance(self.header, int) and self.header >= 0):
            raise TableError("The header row is counted from 1. Give 0 if there is no header.")
        if self.decimal not in (None, ".", ","):
            raise TableError(f"The decimal mark cannot be “{self.decimal}”. Give “.” or “,”.")
        if self.separator is not None and (
            len(self.separator.encode()) != 1 or self.separator in '"\r\n\0'
        ):
            raise TableError(
                f"The separator cannot be “{self.separator}”. Give one character, such as “;”."
            )
        for name, kind in self.kinds.items():
            if kind not in (ColumnKind.NUMBER, ColumnKind.CATEGORY, ColumnKind.DATE):
                raise TableError(f"“{name}” can be read as number, category or date, not {kind}.")
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise TableError(
                f"There is no encoding called “{self.encoding}”. Try utf-8 or cp1252."
            ) from None


@dataclass(frozen=True)
class Note:
    """One thing that was skipped, assumed or changed. `str(note)` is the sentence."""

    text: str  # names its column itself
    column: str = ""
    doubt: bool = False  # a guess or a loss, which the user should check

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, eq=False)
class Reading:
    table: pd.DataFrame
    notations: Notations
    notes: tuple[Note, ...]
    found: ReadOptions  # the sheet, header, encoding, separator and missing markers that were used
    sheets: tuple[str, ...]
    verbatim: Callable[[], pd.DataFrame]  # the same rows and columns, each cell as it was saved
    formats: Callable[[], Sequence[np.ndarray]]  # of a workbook: each column's number formats
