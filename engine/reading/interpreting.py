"""Turns a trimmed grid into a table, with each column read in the light of the others."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from neuropad.engine.base.errors import TableError
from neuropad.engine.base.formatting import counted
from neuropad.engine.base.progress import Report
from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.cells.convert import TRUTH, integers, match_names
from neuropad.engine.cells.text import quoted
from neuropad.engine.reading.column_reader import ColumnReader, Values
from neuropad.engine.reading.conventions import Habits, agreed
from neuropad.engine.reading.grid import CellGrid
from neuropad.engine.reading.options import Note, Reading, ReadOptions
from neuropad.engine.reading.sentinels import find_sentinels


def interpret(grid: CellGrid, options: ReadOptions, report: Report) -> Reading:
    if unknown := [name for name in options.kinds if name not in grid.names]:
        raise TableError(
            f"It has no column {quoted(unknown)}. Choose among {quoted(grid.names, 10)}."
        )
    options = replace(options, decimal=options.decimal or grid.found.decimal)
    counterparts, notes = _counterparts(grid, options.like)
    columns = []
    for name, cells, trained in zip(grid.names, grid.columns, counterparts, strict=True):
        kind = options.kinds.get(name) or (
            _kind_as_read(trained) if trained else grid.kinds.get(name)
        )
        title, declared = trained.name if trained else name, grid.notations.get(name)
        columns.append(ColumnReader(title, cells, kind, trained, options, declared))
    habits = _habits(columns, grid.found.separator)
    for done, column in enumerate(columns):
        report(0.85 + 0.15 * done / len(columns), f"Reading “{column.name}”")
        column.read(habits)
    missing = options.missing
    if missing is None and not options.like:
        guessed = _blank_out_sentinels(columns)
        missing, notes = tuple(guessed), [*notes, *guessed.values()]

    values = {each.name: _whole_if_possible(each.values) for each in columns}
    table = pd.DataFrame(values, copy=False)
    for each in columns if options.encoding else ():
        each.notation = replace(each.notation, encoding=options.encoding or "")
    names, cells_as_saved = grid.names, grid.verbatim
    return Reading(
        table=table,
        notations={each.name: each.notation for each in columns},
        notes=(*grid.notes, *notes, *_column_notes(columns)),
        found=replace(grid.found, missing=missing),
        sheets=grid.sheets,
        formats=grid.formats,
        verbatim=lambda: pd.DataFrame(
            dict(zip(names, cells_as_saved(), strict=True)), dtype=object, copy=False
        ),
    )


def _habits(columns: Sequence[ColumnReader], separator: str | None) -> Habits:
    decimals = Counter(filter(None, (column.shown_decimal for column in columns)))
    return Habits(
        separator=separator,
        decimal=agreed(decimals),
        day_first=agreed(column.shown_day_first for column in columns),
        gaps_as_na=any(column.has_na_among_numbers for column in columns),
        decimals=decimals,
        pads_numbers=any(column.pads_numbers for column in columns),
    )


def _counterparts(grid: CellGrid, like: Sequence[Column]) -> tuple[list[Column | None], list[Note]]:
    """For each of the grid's columns, the model's column that it stands for."""
    like = [column for column in like if column.kind is not ColumnKind.FORMULA]
    inputs: list[Column | None] = [column for column in like if column.role is not Role.TARGET]
    numbered = [f"column {number}" for number in range(1, len(like) + 1)]
    is_by_place = grid.found.header == 0 and [column.name for column in like] == numbered
    if like and is_by_place and len(grid.names) < len(like):
        if len(grid.names) != len(inputs):
            raise TableError(
                f"It has no header and {counted(len(grid.names), 'column')}, but the training "
                f"file had {len(like)}. Give it the same columns, with or without the target."
            )
        return inputs, [Note("Its columns were taken as the training file’s without the target.")]
    by_name = {column.name: column for column in like}
    found = {own: by_name[name] for own, name in match_names(grid.names, by_name).items()}
    return [found.get(name) for name in grid.names], []


def _kind_as_read(trained: Column) -> ColumnKind:
    """A column may be used as categories though it was written as 1,5 or $3."""
    was_numbers = trained.notation.decimal or trained.notation.unit not in ("", TRUTH)
    return (
        ColumnKind.NUMBER if was_numbers and trained.kind is ColumnKind.CATEGORY else trained.kind
    )


def _column_notes(columns: Sequence[ColumnReader]) -> Iterator[Note]:
    """Each doubt by itself, but a plain remark once for all the columns that it is true of."""
    alike: defaultdict[str, list[Note]] = defaultdict(list)
    for note in (note for column in columns for note in column.notes):
        alike[note.text if note.doubt else note.text.removeprefix(f"“{note.column}”")].append(note)
    for first, *others in alike.values():
        likewise = f" Likewise {quoted(note.column for note in others)}." if others else ""
        yield replace(first, text=first.text + likewise)


def _blank_out_sentinels(columns: Sequence[ColumnReader]) -> dict[str, Note]:
    numeric = {each.name: each for each in columns if each.values.dtype.kind in "if"}
    notes = {}
    for marker, names in find_sentinels(
        {n: np.asarray(c.values) for n, c in numeric.items()}
    ).items():
        holders = [name for name in names if numeric[name].blank_out((marker,))]
        notes[marker] = Note(
            f"{marker} was taken to mean “missing” in {quoted(holders)}, because it lies far "
            "below every other value. If it is a real value, set the missing markers yourself.",
            doubt=True,
        )
    return notes


def _whole_if_possible(values: Values) -> Values:
    """So that 12 and 12.0 give the same table."""
    if not isinstance(values, np.ndarray) or values.dtype.kind not in "if":
        return values
    if values.dtype.kind == "f" and not all(map(float.is_integer, values[:3].tolist())):
        return values
    for part in (values[:100], values) if values.dtype.kind == "f" else ():
        if not ((part == np.floor(part)).all() and np.abs(part).max() < 2**53):
            return values
    return integers(values.astype(np.int64) if values.dtype.kind == "f" else values)
