"""Blocks of a table's cells, as spreadsheets pass them through the clipboard."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from neuropad.engine.arrays import Ints
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.editing import typed_cell
from neuropad.engine.errors import TableError
from neuropad.engine.spreadsheets import as_text

MOST_COPIED, MOST_PASTED = 1_000_000, 50_000  # cells

Block = Sequence[Sequence[str]]  # row by row


def block_text(rows: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows(map(as_text, cells) for cells in rows)
    # A lone empty cell is written as "", which spreadsheets read as empty too.
    return text.getvalue().removesuffix("\n")


def read_block(text: str) -> Block:
    if text.count("\t") + text.count("\n") > MOST_PASTED:
        raise TableError(f"At most {MOST_PASTED:,} cells can be pasted into a table.")
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    rows = list(csv.reader(io.StringIO(text, newline=""), delimiter="\t")) or [[]]
    width = max(1, *map(len, rows))
    return [cells + [""] * (width - len(cells)) for cells in rows]


def with_block(data: Dataset, rows: Ints, names: Sequence[str], block: Block) -> Dataset:
    """With the block typed into those rows and columns. A block of one cell fills them all."""
    table = data.table.copy(deep=False)
    for place, name in enumerate(names):
        if name not in table:
            continue  # derived inputs follow by themselves
        coding, cells = data.encoding[name], table[name]
        texts = [line[place % len(line)] for line in block]
        typed = {text: typed_cell(cells, coding.column, coding.categories, text) for text in texts}
        if len(rows) == len(names) == 1:
            return data.with_cell(int(rows[0]), name, typed[texts[0]])  # which refits less
        cells = cells.astype(np.float64) if cells.dtype.kind == "i" else cells.copy()
        values = pd.Series([typed[text] for text in texts], dtype=cells.dtype).array
        cells.iloc[rows] = values[0] if len(values) == 1 else values
        table[name] = cells
    return replace(data, table=table).without_rows(rows[:0])
