"""Which column says who or what a row is."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.cells.text import cell_text, name_words

# Words that end a column's name.
ID_WORDS = {"id", "ids", "uid", "uuid", "guid", "key", "identifier"}
SERIAL_WORDS = {"index", "idx", "no", "nr", "num", "number", "#", "row", "rownames", "serial"}

_SAMPLE_ROWS = 2000
_LONGEST_NAME = 50  # characters, on average


def last_word(name: str) -> str:
    return "".join(name_words(name)[-1:])


def identifier_column(table: pd.DataFrame, columns: Sequence[Column]) -> str | None:
    """The column that best names a row, if any does. It may be an input too, as a date is.

    A key comes first, then a name, then a subject or a date, and last a count of the rows.
    """
    if table.empty:
        return None
    # The first rows show repeats that come in runs, and the others those that lie far apart.
    spread = np.arange(_SAMPLE_ROWS, len(table), len(table) // _SAMPLE_ROWS + 1)
    rows = np.append(np.arange(min(len(table), _SAMPLE_ROWS)), spread)
    ranks = {
        column.name: rank
        for column in columns
        if _may_name_rows(column) and (rank := _rank(column, table[column.name].iloc[rows]))
    }
    return min(ranks, key=ranks.__getitem__, default=None)


def _may_name_rows(column: Column) -> bool:
    if column.role in (Role.TARGET, Role.WEIGHT) or column.kind is ColumnKind.FORMULA:
        return False
    return (
        column.role is Role.IGNORED
        or column.kind is not ColumnKind.NUMBER
        or last_word(column.name) in ID_WORDS | {"#"}
    )


def _rank(column: Column, cells: pd.Series) -> int | None:
    known, word = cells.dropna(), last_word(column.name)
    if len(known) <= 0.9 * len(cells):
        return None
    different = known.nunique()
    is_unique = different > 0.9 * len(known)
    if column.kind is ColumnKind.DATE:
        return 5 if is_unique else None
    is_number = known.dtype.kind in "if"
    if is_number and (known % 1).any():
        return None
    if not is_number and np.mean([len(cell_text(c)) for c in known.iloc[:200]]) > _LONGEST_NAME:
        return None
    if not is_unique:
        return 4 if word in ID_WORDS | {"#", "name"} and different >= 10 else None
    if word in ID_WORDS:
        return 1
    if not is_number:
        return 2 if column.role is Role.IGNORED or word == "name" else None
    first = known.iloc[:_SAMPLE_ROWS].to_numpy()
    if first[0] in (0, 1) and (np.diff(first) == 1).all():
        return 6
    # A measure that the user left out is no name, however seldom it repeats.
    return 3 if word in SERIAL_WORDS or "identifier" in column.reason else None
