"""What the table view asks of the engine: typed cells and sorting."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Ints
from neuropad.engine.base.errors import TableError
from neuropad.engine.cells.categories import match_categories
from neuropad.engine.cells.columns import Column
from neuropad.engine.cells.convert import distinct
from neuropad.engine.cells.dates import read_date
from neuropad.engine.cells.numbers import read_numbers
from neuropad.engine.cells.text import MISSING, MISSING_NUMBER, cell_text

_PIECE = 20_000  # texts at a time, so that other threads get their turn


def typed_cell(cells: pd.Series, column: Column, known: Sequence[str], typed: str) -> object:
    """The value for `Dataset.with_cells`. `known` is the column's categories."""
    text = cell_text(typed)
    is_text = cells.dtype.kind == "O"
    if text.lower() in (MISSING if is_text else MISSING_NUMBER) or text in column.notation.missing:
        return None
    if is_text:
        place = match_categories([text], known)[0]
        return known[place] if place >= 0 else text
    if cells.dtype.kind == "M":
        orders = [order for order in (True, False) if column.notation.day_first in (None, order)]
        readings = {read_date(text, order, column.notation.first_year) for order in orders}
        dates = [date for date in readings if date]
        if len(dates) != 1:
            fault = "could be either of two dates" if dates else "is not a date"
            raise TableError(f"“{text}” {fault}. Type it as year-month-day, such as 2024-01-31.")
        return pd.Timestamp(dates[0])
    # Cells are shown with a decimal point whatever the file had, so 1.234 is no thousand.
    decimal = column.notation.decimal if "," in text else "."
    number = float(read_numbers([text], decimal, column.notation.unit)[0])
    if np.isnan(number):
        raise TableError(f"“{text}” is not a number, and “{column.name}” holds numbers.")
    return number


def sorted_rows(cells: pd.Series, descending: bool) -> Ints:
    """The rows in order of their cells, with the gaps last either way."""
    if cells.dtype.kind == "O":
        codes, found = distinct(cells)
        texts = np.empty(len(found), dtype=np.dtypes.StringDType())
        for first in range(0, len(found), _PIECE):
            piece = slice(first, first + _PIECE)
            texts[piece] = [cell_text(cell).casefold() for cell in found[piece]]
        ranks = np.empty(len(found))
        ranks[np.argsort(texts, kind="stable")] = np.arange(len(found))
        keys = np.where(texts == "", np.nan, ranks)[codes]
    else:
        keys = np.where(cells.isna(), np.nan, cells.to_numpy().astype(np.float64))
    return np.argsort(-keys if descending else keys, kind="stable")
