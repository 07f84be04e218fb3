"""A table's cells, cut out of their file but not yet read as numbers, dates or categories."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.cells.columns import ColumnKind
from neuropad.engine.cells.convert import distinct
from neuropad.engine.cells.notation import Notations
from neuropad.engine.cells.numbers import read_numbers
from neuropad.engine.cells.text import cell_text, cell_texts
from neuropad.engine.reading.bulk_numbers import read_many
from neuropad.engine.reading.options import Note, ReadOptions

Objects = NDArray[np.object_]
NO_ROWS = "It has a header but no rows of data. Choose a file with rows in it."


@dataclass(frozen=True, eq=False)
class Cells:
    """A column as its different texts, so that each is looked at once."""

    texts: list[str]
    codes: Ints  # each row's place in `texts`
    stored: Floats  # for each text, the number that a workbook holds for it, or NaN

    @classmethod
    def of(cls, cells: Objects, typed: bool = False) -> Self:
        codes, found = distinct(cells)
        stored = np.full(len(found), np.nan)
        if typed:
            stored[:] = [cell if type(cell) in (float, int) else np.nan for cell in found]
        return cls(cell_texts(found), codes, stored)

    @classmethod
    def shared(cls, cells: Objects) -> Self:
        """Like `of`, for pandas' parser, which hands out one object for all the equal cells of a
        chunk. Comparing addresses is much quicker than comparing text."""
        codes, addresses = pd.factorize(np.frombuffer(cells.tobytes(), np.intp))
        rows = np.empty(len(addresses), np.intp)
        rows[codes] = np.arange(len(codes))
        return cls(cell_texts(cells[rows].tolist()), codes, np.full(len(rows), np.nan))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The parts end to end. Where few texts repeat, it is not worth finding those that do."""
        starts = np.cumsum([0, *(len(part.texts) for part in parts)])
        texts = [text for part in parts for text in part.texts]
        places = np.arange(len(texts))
        if len(texts) < 200_000:
            places, found = pd.factorize(np.array(texts, dtype=object))
            texts = found.tolist()
        codes = [
            places[start:].take(part.codes) for start, part in zip(starts, parts, strict=False)
        ]
        return cls(texts, np.concatenate(codes), np.full(len(texts), np.nan))

    def __len__(self) -> int:
        return len(self.codes)

    def text(self, row: int) -> str:
        return self.texts[int(self.codes[row])]

    def take(self, rows: Ints) -> Self:
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.texts)) > 0
        texts = np.array(self.texts, dtype=object)[used].tolist()
        return type(self)(texts, (np.cumsum(used) - 1)[codes], self.stored[used])

    def holding(self, text: str, rows: Ints) -> Ints:
        """Those of `rows` whose cell is `text`."""
        if len(rows) < len(self.texts) / 10:
            return rows.compress([self.text(row) == text for row in rows])
        if text not in self.texts:
            return rows[:0]
        return rows.compress((np.array(self.texts, dtype=object) == text)[self.codes[rows]])

    def numbers(self, decimal: str = "", unit: str = "") -> Floats:
        """The value of each different text."""
        numbers = self.stored.copy()
        written = np.isnan(numbers)
        texts = np.array(self.texts, dtype=object)[written].tolist()
        numbers[written] = read_many(texts, decimal, unit)
        return numbers


@dataclass(frozen=True, eq=False)
class Numbers:
    """A column that holds nothing but plain numbers and gaps, and so needs no looking at."""

    values: np.ndarray  # floats, or integers that a float holds exactly
    decimal: str = ""
    markers: tuple[str, ...] = ()  # how gaps were seen to be written

    def __len__(self) -> int:
        return len(self.values)

    def text(self, row: int) -> str:
        return cell_text(self.values[row])

    def of(self, values: np.ndarray) -> Self:
        """Other numbers that are written likewise."""
        return type(self)(values, self.decimal, self.markers)

    def take(self, rows: Ints) -> Self:
        return self.of(self.values[rows])

    def holding(self, text: str, rows: Ints) -> Ints:
        values = self.values if len(rows) == len(self) else self.values[rows]
        return rows.compress(values == read_numbers([text])[0] if text else np.isnan(values))


@dataclass(frozen=True, eq=False)
class CellGrid:
    names: Sequence[str]  # as long as `columns`; "" where there is none
    columns: Sequence[Cells | Numbers]
    verbatim: Callable[[], Sequence[Objects]]  # the same columns, with each cell as it was saved
    found: ReadOptions
    notes: tuple[Note, ...] = ()
    headings: tuple[list[str], ...] = ()
    sheets: tuple[str, ...] = ()
    kinds: Mapping[str, ColumnKind] = field(default_factory=dict)  # where the file states them
    notations: Notations = field(default_factory=dict)  # likewise
    first_row: int = 1  # where its cells start in the file
    # Doubts about so many of its first rows, once it is known where the table ends.
    check_lines: Callable[[int], tuple[Note, ...]] = lambda rows: ()
    formats: Callable[[], Sequence[Objects]] = list  # of a workbook: each cell's number format

    def row(self, at: int) -> list[str]:
        return [column.text(at) for column in self.columns]

    def row_text(self, at: int) -> str:
        return " ".join(filter(None, self.row(at)))
