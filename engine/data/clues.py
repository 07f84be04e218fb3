"""A table as the search for its subjects and its time sees it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.cells.convert import as_numbers
from neuropad.engine.data.split import subject_codes
from neuropad.engine.data.telling import TELLING, standard

MOST_ROWS = 30_000
PIECES = 10  # of a longer table. Each is unbroken, so that runs of rows still show.
MOST_COLUMNS = 60  # the first ones, and after them only what is no measure
MOST_CLASSES = 8


class _Codes(dict[str, Ints]):
    """Worked out only for the columns that are asked about."""

    def __init__(self, table: pd.DataFrame) -> None:
        self._table = table

    def __missing__(self, name: str) -> Ints:
        self[name] = pd.factorize(subject_codes(self._table[name]))[0]
        return self[name]


@dataclass(frozen=True, eq=False)
class Clues:
    table: pd.DataFrame  # rows that have their targets, in the file's order
    columns: tuple[Column, ...]  # that could be a subject or a time
    targets: tuple[Column, ...]

    @classmethod
    def of(cls, table: pd.DataFrame, columns: Sequence[Column]) -> "Clues":
        targets = tuple(column for column in columns if column.role is Role.TARGET)
        others = [c for c in columns if c.name in table and c.role in (Role.INPUT, Role.IGNORED)]
        labels = [c for c in others[MOST_COLUMNS:] if c.kind is not ColumnKind.NUMBER]
        kept = (*others[:MOST_COLUMNS], *labels[:MOST_COLUMNS])
        rows = np.flatnonzero(np.all([pd.notna(table[c.name].array) for c in targets], axis=0))
        if len(rows) > MOST_ROWS:
            starts = np.linspace(0, len(rows) - MOST_ROWS // PIECES, PIECES).astype(np.int64)
            rows = rows[(starts[:, None] + np.arange(MOST_ROWS // PIECES)).ravel()]
        used = [column.name for column in (*kept, *targets)]
        table = table if len(used) == table.shape[1] else table[used]
        return cls(table if len(rows) == len(table) else table.iloc[rows], kept, targets)

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def codes(self) -> dict[str, Ints]:
        """For each column, a number for each different cell, counted as they first appear."""
        return _Codes(self.table)

    @cached_property
    def answers(self) -> Floats:
        """Standard scores of each number target's ranks, or of flags for the commonest classes."""
        found = []
        for column in self.targets:
            if column.kind is ColumnKind.CATEGORY:
                codes = self.codes[column.name]
                found += [codes == c for c in np.argsort(-np.bincount(codes))[:MOST_CLASSES]]
            else:
                found.append(ranks(as_numbers(self.table[column.name], column)))
        return standard(np.column_stack(found).astype(np.float64))

    @cached_property
    def measures(self) -> dict[str, Floats]:
        """The ranks of each input that is a number."""
        return {
            column.name: ranks(as_numbers(self.table[column.name], column))
            for column in self.columns
            if column.kind is ColumnKind.NUMBER and column.role is Role.INPUT
        }

    def alike_within(self, codes: Ints) -> float:
        """The share of the answers' variance that lies between these groups; 0 if chance would do.

        It is the intraclass correlation of a one-way analysis of variance.
        """
        sizes, rows = np.bincount(codes), len(codes)
        count = np.count_nonzero(sizes)
        if not 1 < count < rows:
            return 0.0
        within = np.square(self.answers - group_means(self.answers, codes)[codes]).mean()
        share = np.square(self.answers).mean() * rows / (rows - 1) - within * rows / (rows - count)
        chance = np.sqrt(2 * (count - 1) / (rows * (rows - count)))
        return float(share) if share > TELLING * chance else 0.0


def ranks(numbers: Floats) -> Floats:
    """From 0 to 1, with a gap in the middle."""
    known, found = ~np.isnan(numbers), np.full(len(numbers), 0.5)
    _, places, counts = np.unique(numbers[known], return_inverse=True, return_counts=True)
    found[known] = ((counts.cumsum() - (counts - 1) / 2) / len(places))[places]
    return found


def group_means(values: Floats, codes: Ints) -> Floats:
    """Shape (groups, columns of `values`)."""
    sums = np.column_stack([np.bincount(codes, each) for each in values.T])
    return np.asarray(sums / np.maximum(np.bincount(codes), 1)[:, None])


def pairs(first: Ints, second: Ints) -> int:
    """How many different pairs of codes occur."""
    return len(pd.unique(first * (second.max() + 1) + second))
