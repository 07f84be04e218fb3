"""Knowing a row again without keeping its cells."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Flags, Floats, Ints
from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.cells.convert import as_categories, as_dates, as_numbers


@dataclass(frozen=True, eq=False)
class Fingerprints:
    """A number for each of some rows, made from their cells in these columns."""

    columns: tuple[Column, ...]
    hashes: Ints

    @classmethod
    def of(cls, table: pd.DataFrame, columns: Sequence[Column]) -> "Fingerprints":
        parts = (cell_hashes(table[column.name], column) for column in columns)
        return cls(tuple(columns), sum(parts, np.zeros(len(table), np.int64)))

    def of_rows_in(self, table: pd.DataFrame) -> Ints | None:
        """Those of another table, if it has the columns."""
        if all(column.name in table for column in self.columns):
            return Fingerprints.of(table, self.columns).hashes
        return None


def recognised(table: pd.DataFrame, known: Iterable[Fingerprints]) -> Flags:
    """Which rows have one of these fingerprints."""
    found = np.zeros(len(table), dtype=bool)
    for each in known:
        if (hashes := each.of_rows_in(table)) is not None:
            found |= among(hashes, each.hashes)
    return found


def used_columns(columns: Iterable[Column]) -> tuple[Column, ...]:
    """The table's own columns that a network learns from."""
    return tuple(
        column
        for column in columns
        if column.role in (Role.INPUT, Role.TARGET) and column.kind is not ColumnKind.FORMULA
    )


def cell_hashes(cells: pd.Series, column: Column) -> Ints:
    """The same for the same value, however its file wrote it. Add them up to get a row's."""
    if column.kind is ColumnKind.NUMBER:
        return number_hashes(as_numbers(cells, column), column.name)
    if column.kind is ColumnKind.DATE:
        return _salted(as_dates(cells, column).to_numpy().view(np.int64), column.name)
    if column.role is Role.IGNORED and cells.dtype == "str":  # identifiers are slow as categories
        texts = pd.util.hash_array(cells.to_numpy(object, na_value=""), categorize=False)
        return _salted(texts.view(np.int64), column.name)
    found = as_categories(cells, column)
    texts = pd.util.hash_array(found.categories.to_numpy(object), categorize=False)
    return _salted(texts.view(np.int64), column.name).take(found.codes)


def number_hashes(numbers: Floats, name: str) -> Ints:
    # There are many NaNs and two zeros, each with bits of its own.
    return _salted(np.where(np.isnan(numbers), np.inf, numbers + 0.0).view(np.int64), name)


def among(hashes: Ints, known: Ints) -> Flags:
    return np.asarray(pd.Index(hashes).isin(known))


def _salted(values: Ints, name: str) -> Ints:
    """So that two columns cannot swap their values unnoticed."""
    return pd.util.hash_array(values + crc32(name.encode())).view(np.int64)
