"""Reads the cells of a DataFrame as those of a file are read. What a dtype declares is believed."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Number

import numpy as np
import pandas as pd

from neuropad.engine.base.formatting import well_formed
from neuropad.engine.base.progress import Report, silent
from neuropad.engine.cells.columns import Column, ColumnKind
from neuropad.engine.cells.convert import (
    as_float,
    declared_notations,
    distinct,
    match_names,
    numpy_backed,
    tidy,
    tidy_names,
)
from neuropad.engine.cells.notation import Notation
from neuropad.engine.cells.numbers import DURATION, PER_DAY
from neuropad.engine.cells.text import cell_texts
from neuropad.engine.cells.time_zones import on_clocks_of, zone_name
from neuropad.engine.reading.grid import CellGrid, Cells, Numbers
from neuropad.engine.reading.interpreting import interpret
from neuropad.engine.reading.options import Reading, ReadOptions

MOST_CODES = 12  # so few whole numbers, held as text, were made text on purpose
KINDS = {"i": ColumnKind.NUMBER, "f": ColumnKind.NUMBER, "M": ColumnKind.DATE}
_EXACT = 2**53  # a float holds every whole number up to here


def read_frame(
    frame: pd.DataFrame,
    options: ReadOptions | None = None,
    report: Report = silent,
    earlier: Sequence[Column] = (),
) -> Reading:
    """A tidy table of the same rows, which may share memory with `frame`.

    `earlier` has the columns as they were read from a file. One that is still of its kind keeps
    its notation, and nothing is guessed about it again.
    """
    options = options or ReadOptions()
    like = {each.name: each for each in options.like if each.kind is not ColumnKind.FORMULA}
    names = tidy_names(frame)
    matches = match_names(names, like)
    given = numpy_backed(frame).set_axis([matches.get(name, name) for name in names], axis=1)
    given, notations = _with_plain_times(given.reset_index(drop=True), like)
    notations |= declared_notations(given, given.columns)
    table = tidy(given)
    known = {
        each.name: each.notation
        for each in earlier
        if each.name in table and each.name not in notations
        if kind_of(table[each.name]) is each.kind
    }
    notations |= known

    cells: dict[str, Cells | Numbers] = {}
    kinds, is_corrected = {}, bool(options.missing or options.kinds)
    columns = {str(name): series for name, series in table.items()}
    for name, series in columns.items() if len(table) else ():
        notation = notations.get(name)
        if kind_of(series) is ColumnKind.CATEGORY and not (notation and notation.unit):
            cells[name] = _cells(given[name] if given[name].dtype == object else series)
            if notation or are_codes(series, MOST_CODES):
                kinds[name] = ColumnKind.CATEGORY
        elif name in like and like[name].kind is kind_of(series) and not is_corrected:
            continue  # the model knows its markers, and there is nothing else to find
        elif notation is None and (numbers := _plain_numbers(series)):
            cells[name] = numbers
        elif name in options.kinds:
            cells[name] = _cells(series)
    options = replace(options, like=tuple(like[name] for name in cells if name in like))
    grid = CellGrid(list(cells), list(cells.values()), list, ReadOptions(), kinds=kinds)
    reading = interpret(grid, options, report)
    if len(cells) < len(columns) or not cells:
        read = columns | {name: reading.table[name] for name in cells}
        reading = replace(reading, table=pd.DataFrame(read, table.index, copy=False))
    found = {name: reading.notations.get(name, Notation()) for name in table.columns}
    for name, notation in notations.items():
        if name not in options.kinds:
            missing = tuple(dict.fromkeys(notation.missing + found[name].missing))
            found[name] = replace(notation, missing=missing)
    return replace(
        reading,
        notations=found,
        notes=tuple(note for note in reading.notes if note.column not in known),
        verbatim=lambda: table,
    )


def owned(table: pd.DataFrame) -> pd.DataFrame:
    """A copy. `DataFrame.copy` would copy each column, and then again to join them."""
    return pd.DataFrame({name: cells.array for name, cells in table.items()}, copy=True)


def read_new_rows(frame: pd.DataFrame, like: Sequence[Column]) -> Reading:
    """As `read_frame`, but columns that the model takes as they are need no looking at.

    `frame` has a RangeIndex, and the model's names for its columns.
    """
    trained = {column.name: column for column in like}
    unread = [
        name
        for name, dtype in zip(frame.columns, frame.dtypes, strict=True)
        if name not in trained or not _is_as_trained(dtype, trained[name])
    ]
    if not unread:
        return Reading(frame, {}, (), ReadOptions(), (), lambda: frame, list)
    reading = read_frame(frame[unread], ReadOptions(like=tuple(like)))

    def whole(part: pd.DataFrame) -> pd.DataFrame:
        return pd.concat([frame.drop(columns=unread), part], axis=1)

    return replace(reading, table=whole(reading.table), verbatim=lambda: whole(reading.verbatim()))


def _is_as_trained(dtype: object, column: Column) -> bool:
    if column.kind is ColumnKind.NUMBER:
        return isinstance(dtype, np.dtype) and (dtype.kind in "iu" or dtype == np.float64)
    was_words = column.kind is ColumnKind.CATEGORY and not (
        column.notation.decimal or column.notation.unit
    )
    return was_words and isinstance(dtype, pd.StringDtype) and dtype.na_value is not pd.NA


def kind_of(series: pd.Series) -> ColumnKind:
    """What a column of a tidy table holds."""
    return KINDS.get(series.dtype.kind, ColumnKind.CATEGORY)


def kinds_of(table: pd.DataFrame) -> list[ColumnKind]:
    return [KINDS.get(dtype.kind, ColumnKind.CATEGORY) for dtype in table.dtypes]


def are_codes(series: pd.Series, most: int) -> bool:
    """Whether a column of text holds nothing but so few different whole numbers."""
    first = series.dropna()[:1].tolist()
    if not first or not str(first[0]).strip().isdecimal():
        return False
    texts = list(filter(None, cell_texts(distinct(series)[1])))
    return len(texts) <= most and all(map(str.isdecimal, texts))


def _with_plain_times(
    frame: pd.DataFrame, like: dict[str, Column]
) -> tuple[pd.DataFrame, dict[str, Notation]]:
    """Instants on the clocks of one zone and durations in one unit: training's, if it had them."""
    frame, notations = frame.copy(deep=False), {}
    for name, dtype in zip(frame.columns, frame.dtypes, strict=True):
        trained = like[name].notation if name in like else Notation()
        if isinstance(dtype, pd.DatetimeTZDtype):
            zone = trained.time_zone or zone_name(dtype.tz)
            frame[name], notations[name] = on_clocks_of(zone, frame[name]), Notation(time_zone=zone)
        elif dtype.kind == "m":
            unit = trained.unit if trained.unit in PER_DAY else DURATION
            frame[name] = frame[name].dt.total_seconds() / (24 * 60 * 60 / PER_DAY[unit])
            notations[name] = Notation(unit=unit)
    return frame, notations


def _plain_numbers(series: pd.Series) -> Numbers | None:
    if series.dtype.kind not in "if":
        return None
    numbers = series.to_numpy()
    if numbers.dtype.kind == "i":
        is_exact = int(numbers.min()) > -_EXACT and int(numbers.max()) < _EXACT
        return Numbers(numbers) if is_exact else None
    gaps = np.isinf(numbers)
    return Numbers(np.where(gaps, np.nan, numbers) if gaps.any() else numbers)


def _cells(series: pd.Series) -> Cells:
    """Numbers among text are taken as they are, as those in a workbook's cells are."""
    codes, found = distinct(series)
    stored = np.full(len(found), np.nan)
    if not isinstance(series.dtype, pd.StringDtype):
        stored[:] = [_stored_number(cell) for cell in found]
        # Times in several zones have no dtype, and are read as a file would write them.
        found = [str(cell) if getattr(cell, "tzinfo", None) else cell for cell in found]
    return Cells(list(map(well_formed, cell_texts(found))), codes, stored)


def _stored_number(cell: object) -> float:
    is_number = isinstance(cell, Number) and not isinstance(cell, bool | complex | np.timedelta64)
    return as_float(cell) if is_number else np.nan
