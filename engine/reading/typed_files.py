"""Parquet, SPSS and Stata files, which store each column's name and type."""

import io
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.errors import NeuropadError, TableError
from neuropad.engine.base.progress import Cancelled, Report
from neuropad.engine.cells.columns import ColumnKind
from neuropad.engine.cells.convert import distinct, match_names, tidy_names
from neuropad.engine.cells.text import cell_text, cell_texts, quoted
from neuropad.engine.reading import limits
from neuropad.engine.reading.frames import owned, read_frame
from neuropad.engine.reading.grid import NO_ROWS
from neuropad.engine.reading.options import Note, Reading, ReadOptions

if TYPE_CHECKING:
    from arro3.core import ChunkedArray

_PARQUET = re.compile(rb"PAR1[\0-\x08\x0e-\x1f]")
_SPSS = re.compile(rb"\$FL[23]")
_STATA = re.compile(rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01")

Labels = Mapping[str, Mapping[Any, str]]  # by column, what each code stands for


def is_typed_file(data: bytes) -> bool:
    return any(start.match(data) for start in (_PARQUET, _SPSS, _STATA))


def read_typed_file(data: bytes, options: ReadOptions, report: Report) -> Reading:
    report(0.0, "Opening the file")
    try:
        frame, labels = (
            (_parquet(data, report), {})
            if _PARQUET.match(data)
            else _labelled(data, options, report)
        )
    except BaseException as error:
        # Rust's panics arrive as an exception that cannot be imported.
        is_fault = isinstance(error, Exception) or type(error).__name__ == "PanicException"
        if not is_fault or isinstance(error, NeuropadError | Cancelled | ImportError):
            raise
        raise TableError("It is damaged or cut short. Fetch or save it again.") from None
    if frame.empty:
        raise TableError(NO_ROWS)
    limits.check_rows(len(frame))
    limits.check_columns(frame.shape[1])
    frame, notes = _with_labels(frame, labels, options)
    reading = read_frame(frame, options, report)

    def verbatim() -> pd.DataFrame:
        columns = (distinct(series) for _, series in frame.items())
        texts = (np.array(cell_texts(cells), dtype=object)[codes] for codes, cells in columns)
        return pd.DataFrame(dict(zip(tidy_names(frame), texts, strict=True)), dtype=object)

    table = owned(reading.table)  # or its columns may be the library's, which are read-only
    return replace(reading, table=table, notes=(*notes, *reading.notes), verbatim=verbatim)


def _parquet(data: bytes, report: Report) -> pd.DataFrame:
    from arro3.core import Table
    from arro3.io import read_parquet

    stream, batches, rows, size = read_parquet(io.BytesIO(data), batch_size=50_000), [], 0, 0
    schema = stream.schema
    limits.check_columns(len(schema))
    for batch in stream:
        batches.append(batch)
        rows, size = rows + batch.num_rows, size + batch.nbytes
        limits.check_rows(rows)
        limits.check_bytes(size)
        report(0.0, f"Read {rows:,} rows")
    if not rows:
        return pd.DataFrame()
    table, columns = Table.from_batches(batches, schema=schema), []
    for at, name in enumerate(table.column_names):
        report(0.8 * at / table.num_columns, f"Reading “{name}”")
        if not name.startswith("__index_level_"):  # the row numbers that pandas saves
            columns.append(_series(table.column(at)).rename(name))
    return pd.concat(columns, axis=1)


def _series(column: "ChunkedArray") -> pd.Series:
    from arro3.core import DataType

    if DataType.is_dictionary(column.type):
        return pd.Series(column.to_pylist(), dtype="category")
    if not (DataType.is_integer(column.type) or DataType.is_floating(column.type)):
        return pd.Series([cell for chunk in column.chunks for cell in chunk.to_pylist()])
    values = np.array(column.to_pylist(), np.float64) if column.null_count else column.to_numpy()
    return pd.Series(_as_typed(values) if DataType.is_float32(column.type) else values)


def _labelled(data: bytes, options: ReadOptions, report: Report) -> tuple[pd.DataFrame, Labels]:
    """An SPSS or Stata file. The values that it declares missing are gaps."""
    from neuropad.engine.reading.readstat import read_apart

    frame, about = read_apart(data, bool(_SPSS.match(data)), options.encoding, report)
    for name, stored in about.readstat_variable_types.items():
        if stored == "float" and frame[name].dtype.kind == "f":
            frame[name] = _as_typed(frame[name].to_numpy())
    return frame, about.variable_value_labels


def _as_typed(singles: np.ndarray) -> Floats:
    """32-bit numbers as they were typed: 3.58, and not 3.5799999237."""
    values = singles.astype(np.float64)
    with np.errstate(all="ignore"):
        scale = 10 ** np.clip(6 - np.floor(np.log10(np.abs(values))), 0, 22)
        short = np.round(values * scale) / scale
        return np.where(short.astype(np.float32) == values, short, values)


def _with_labels(
    frame: pd.DataFrame, labels: Labels, options: ReadOptions
) -> tuple[pd.DataFrame, list[Note]]:
    """Codes become their labels. Where only a few have one, as 99 for "Refused", they stay."""
    trained = {column.name: column.kind for column in options.like}
    kinds = {own: trained[name] for own, name in match_names(frame.columns, trained).items()}
    kinds |= options.kinds
    notes = []
    for name, meanings in labels.items():
        codes, found = distinct(frame[name])
        filled = [cell for cell in found if cell_text(cell)]
        named = [cell for cell in filled if cell in meanings]
        if not named:
            continue
        is_coded = 2 * len(named) > len(filled) or frame[name].dtype.kind == "O"
        if kinds[name] is ColumnKind.CATEGORY if name in kinds else is_coded:
            texts = [meanings.get(cell) or cell_text(cell) or None for cell in found]
            frame[name] = pd.Categorical(np.array(texts, dtype=object)[codes])
        elif name not in kinds:
            examples = quoted(f"{cell_text(cell)} = {meanings[cell]}" for cell in named)
            text = (
                f"“{name}” labels only some of its values ({examples}), so it was read as numbers. "
                "If any means “missing”, add it to the missing markers."
            )
            notes.append(Note(text, name, doubt=True))
    return frame, notes
