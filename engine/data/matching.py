"""Which rows of a table were in an earlier one, though sorted, corrected or rounded since."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import sqrt

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Flags, Ints
from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.cells.convert import as_numbers
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.fingerprints import MIXER, among, cell_hashes, used_columns

# A rounded number stays in its cell of most grids. The widths are in standard deviations.
GRID_WIDTHS, GRIDS = (0.001, 0.01, 0.1, 0.5), 8
MOST_GRIDDED = 16  # number columns, which is plenty to tell rows apart
FARTHEST = 1e15  # standard deviations; a cell of the finest grid must fit an integer
_PIECE = 16_384  # rows at a time, which stay in the cache


@dataclass(frozen=True, eq=False)
class Matching:
    places: Ints  # of each row in the earlier table, or -1 if it is new
    repeated: Flags  # the rows that came over unchanged, and so say nothing about what has shifted
    lacking: int  # how many earlier rows are not there

    @property
    def is_new(self) -> Flags:
        return self.places < 0


def match_rows(table: pd.DataFrame, earlier: Dataset) -> Matching:
    """Earlier rows that had no answer count as never met."""
    # Training rows come first, so that a row which could be either is taken to have been seen.
    rows = np.concatenate([earlier.training_rows, np.flatnonzero(earlier.usable & earlier.is_test)])
    columns = [c for c in earlier.columns if c.name in table and c.name in earlier.table]
    if not (len(rows) and len(table) and used_columns(columns)):
        return Matching(np.full(len(table), -1), np.zeros(len(table), dtype=bool), len(rows))
    both = _Tables(earlier.table.iloc[rows], table, columns)
    if counters := [c for c in columns if _counts_rows(c, earlier.table[c.name], table[c.name])]:
        old, new = both.sides(both.whole)
        if among(new, old).sum() < 0.9 * min(len(old), len(new)):  # they were numbered afresh
            both = _Tables(both.earlier, table, [c for c in columns if c not in counters])
    places, repeated = _copies(*both.sides(both.whole))
    _add_revisions(places, both)
    lacking = len(rows) - len(np.unique(places[places >= 0]))
    return Matching(np.where(places < 0, -1, rows[places]), repeated, lacking)


class _Tables:
    """Keys for the rows of both tables. Each is an array with the earlier rows first."""

    def __init__(self, earlier: pd.DataFrame, later: pd.DataFrame, columns: Sequence[Column]):
        self.earlier, self.later, self.used = earlier, later, used_columns(columns)
        self._hashes = {
            c: np.concatenate([cell_hashes(table[c.name], c) for table in (earlier, later)])
            for c in columns
        }
        self.whole = self._key(columns)

    def sides(self, key: Ints) -> tuple[Ints, Ints]:
        return key[: len(self.earlier)], key[len(self.earlier) :]

    def looser_keys(self) -> Iterator[Ints]:
        """Blind to one column, to those that are not used, to both, or to rounding."""
        yield from (self.whole - hashes for hashes in self._hashes.values())
        if len(self.used) < len(self._hashes):
            yield (used := self._key(self.used))
            yield from (used - self._hashes[column] for column in self.used)
        yield from self._gridded()

    def _gridded(self) -> Iterator[Ints]:
        exact = self._key([c for c in self.used if c.kind is not ColumnKind.NUMBER])
        numbers = [c for c in self.used if c.kind is ColumnKind.NUMBER]
        numbers.sort(key=lambda column: -len(pd.unique(self._hashes[column][:1000])))
        scaled = []
        for column in numbers[:MOST_GRIDDED]:
            old, new = (as_numbers(t[column.name], column) for t in (self.earlier, self.later))
            low, high = np.nan_to_num(pd.Series(old).quantile([0.16, 0.84]).to_numpy())
            both = np.concatenate([old, new]) / ((high - low) / 2 or 1.0)
            scaled.append(np.nan_to_num(both.clip(-FARTHEST, FARTHEST), nan=2 * FARTHEST))
        random = np.random.default_rng(0)
        for width in np.repeat(GRID_WIDTHS, GRIDS) if scaled else ():
            key, shifts = exact.copy(), random.random(len(scaled))
            for first in range(0, len(key), _PIECE):
                part = key[first : first + _PIECE]
                for x, shift in zip(scaled, shifts, strict=True):
                    cells = np.floor(x[first : first + _PIECE] / width + shift)
                    part += cells.astype(np.int64)
                    part *= MIXER
            yield key

    def _key(self, columns: Sequence[Column]) -> Ints:
        nothing = np.zeros(len(self.earlier) + len(self.later), np.int64)
        return sum((self._hashes[column] for column in columns), nothing)


def _copies(old: Ints, new: Ints) -> tuple[Ints, Flags]:
    """Each new row's place among the old, and whether it is that row and no mere look-alike."""
    paired = _numbered(old).get_indexer(_numbered(new))
    is_whole = (paired >= 0).sum() == len(old)
    first = _first_places(old, new)
    expected = _twin_share(old) * len(new)
    spread = sqrt(expected * (1 - expected / len(new)) * (1 + 2 * len(new) / len(old)))
    is_carried = is_whole or (first >= 0).sum() > expected + 4 * spread
    repeated = (paired >= 0) & is_carried
    if len(pd.unique(old)) <= len(old) / 2:  # cases that truly recur, as in a table of counts
        return np.where(repeated, paired, -1), repeated
    return np.where(paired >= 0, paired, first), repeated


def _add_revisions(places: Ints, both: _Tables) -> None:
    """Pair leftover rows by each key under which far more agree than chance explains."""
    is_distinct = ~pd.Index(both.sides(both.whole)[0]).duplicated()
    keys = both.looser_keys()
    gone = np.setdiff1d(np.arange(len(is_distinct)), places)
    while len(gone) and len(left := np.flatnonzero(places < 0)):
        if (key := next(keys, None)) is None:
            return
        old, new = both.sides(key)
        if not (hits := among(new[left], old[gone])).any():
            continue
        expected = _twin_share(old[is_distinct]) * len(left) * len(gone) / len(old)
        if hits.sum() > 3 * expected + 3 * sqrt(expected):
            found = left[hits]
            places[found] = gone[_first_places(old[gone], new[found])]
            gone = gone[~among(old[gone], new[found])]


def _twin_share(keys: Ints) -> float:
    """How often an unrelated row would have one of these keys (Good and Turing's estimate)."""
    return min((int(pd.Index(keys).duplicated(keep=False).sum()) + 1) / len(keys), 1.0)


def _first_places(old: Ints, new: Ints) -> Ints:
    firsts = np.flatnonzero(~pd.Index(old).duplicated())
    return np.append(firsts, -1).take(pd.Index(old[firsts]).get_indexer(pd.Index(new)))


def _numbered(keys: Ints) -> pd.Index:
    """With the copies of a row told apart by their order."""
    copies = pd.Series(keys).groupby(keys, sort=False).cumcount()
    numbered: pd.Index = pd.Index(keys + copies.to_numpy(np.int64))
    return numbered


def _counts_rows(column: Column, *tables: pd.Series) -> bool:
    """Whether it is a row number that starts alike in each table."""
    return (
        column.role is Role.IGNORED
        and all(cells.dtype.kind == "i" and (np.diff(cells) == 1).all() for cells in tables)
        and len({cells.iloc[0] for cells in tables}) == 1
    )
