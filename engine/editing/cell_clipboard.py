"""Blocks of a table's cells, as spreadsheets pass them through the clipboard."""

import csv
import io
from collections.abc import Iterable, Sequence

from neuropad.engine.base.arrays import Ints
from neuropad.engine.base.errors import TableError
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.typed_cells import typed_cell
from neuropad.engine.scoring.spreadsheets import as_text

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
    values = {}
    for place, name in enumerate(names):
        if name in data.table:  # derived inputs follow by themselves
            coding, cells = data.encoding[name], data.table[name]
            texts = [line[place % len(line)] for line in block]
            typed = {
                t: typed_cell(cells, coding.column, coding.categories, t)
                for t in dict.fromkeys(texts)
            }
            values[name] = typed[texts[0]] if len(typed) == 1 else [typed[t] for t in texts]
    return data.with_cells(rows, values) if values else data
