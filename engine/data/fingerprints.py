"""Knowing a row again without keeping its cells."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Flags, Ints
from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.cells.convert import as_dates, as_numbers, category_texts

MIXER = 0x5851F42D4C957F2D  # odd, and with no pattern in its bits
LAST_BITS = 2**18  # beyond about ten digits, which a spreadsheet does not keep as they were
LONG_CODES = 2**32  # from here on, those digits may be all that tells two identifiers apart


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
        # There are many NaNs and two zeros, each with bits of its own.
        numbers = as_numbers(cells, column)
        bits = np.where(np.isnan(numbers), np.inf, numbers + 0.0).view(np.int64)
        rounded = (bits + LAST_BITS // 2) & -LAST_BITS
        return _salted(np.where(np.abs(numbers) < LONG_CODES, rounded, bits), column.name)
    if column.kind is ColumnKind.DATE:
        return _salted(as_dates(cells, column).to_numpy().view(np.int64), column.name)
    if column.role is Role.IGNORED and cells.dtype == "str":  # identifiers are slow as categories
        texts = pd.util.hash_array(cells.to_numpy(object, na_value=""), categorize=False)
        return _salted(texts.view(np.int64), column.name)
    codes, found = category_texts(cells, column)
    texts = pd.util.hash_array(np.array(found, dtype=object), categorize=False)
    return _salted(texts.view(np.int64), column.name).take(codes)


def among(hashes: Ints, known: Ints) -> Flags:
    if len(hashes) < max(len(known), 50_000):
        return np.asarray(pd.Index(hashes).isin(known))
    # Most of many are ruled out by a glance at their top bits.
    shift = 64 - min(len(known).bit_length() + 5, 24)
    possible = np.zeros(2 ** (64 - shift), dtype=bool)
    possible[known >> shift] = True
    found = possible[hashes >> shift]
    found[found] = pd.Index(hashes[found]).isin(known)
    return np.asarray(found)


def _salted(values: Ints, name: str) -> Ints:
    """So that two columns cannot swap their values unnoticed."""
    return pd.util.hash_array(values + crc32(name.encode())).view(np.int64)
