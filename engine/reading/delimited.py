"""Cuts CSV, TSV and space-aligned text into cells."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice, zip_longest
from typing import Any, Literal

import numpy as np
import pandas as pd

from neuropad.engine.base.errors import TableError
from neuropad.engine.base.formatting import counted
from neuropad.engine.base.progress import Report
from neuropad.engine.cells.columns import ColumnKind
from neuropad.engine.cells.convert import NARROW, are_bytes
from neuropad.engine.cells.numbers import EITHER, written_number
from neuropad.engine.cells.text import MISSING_NUMBER
from neuropad.engine.reading import limits
from neuropad.engine.reading.bulk_numbers import shapes_of
from neuropad.engine.reading.grid import NO_ROWS, CellGrid, Cells, Numbers, Objects
from neuropad.engine.reading.header import TOP_ROWS, Layout, find_layout
from neuropad.engine.reading.options import Note, ReadOptions
from neuropad.engine.reading.separators import (
    ONE_COLUMN,
    SPACES,
    aligned_to_tabs,
    find_separator,
    quotes_are_text,
)

_CHUNK_CELLS = 500_000
_CHUNK_ROWS = 4_000  # at least, since each column of each chunk takes time of its own
_SAMPLE_CELLS = 10_000
_TOP_BYTES, _FEWEST_TOP_ROWS = 400_000, 40  # of long lines, fewer are looked at one by one
_SHEET_COLUMNS = 16_384
_PLAIN = {
    mark: re.compile(rf"[-+]?(?!0[0-9]{{2}})[0-9]{{0,15}}(?:[{mark}][0-9]*)?(?:[eE][-+]?[0-9]+)?")
    for mark in ".,"
}
_WRAPPED = re.compile(
    rb'"[^-+0-9,;\n][^,;\n]*([,;])[^ \n][^\n]*"\r?\n"[^,;\n]*\1[^\n]*"\r?(?:\n|$)'
)
_GAPS = ["", "NA", "N/A", "NaN", "nan", "NULL", "null", "?"]


def text_grid(data: bytes, options: ReadOptions, report: Report) -> CellGrid:
    """`data` is UTF-8, and each line ends in a line feed."""
    csv.field_size_limit(limits.MAX_BYTES)
    lines = _count(data, "\n") + (not data.endswith(b"\n"))
    if lines > limits.MAX_ROWS and b'"' not in data:
        limits.check_rows(lines - TOP_ROWS)
    separator = options.separator
    if stated := re.match(rb'"?sep=([!-~\t])"?\r?\n', data):  # a first line meant for Excel
        separator, data = separator or stated[1].decode(), data[stated.end() - 1 :]
    top_rows = int(np.clip(_TOP_BYTES * lines // (len(data) + 1), _FEWEST_TOP_ROWS, TOP_ROWS))
    top_lines = islice(io.BytesIO(data), top_rows)
    separator = separator or find_separator([line.decode()[:20_000] for line in top_lines])
    if separator == ONE_COLUMN and options.separator is None and _WRAPPED.match(data):
        # A spreadsheet that took each line for one cell has saved it in quotation marks.
        inner = ("".join(record.cells) for record in _Text(data, lines, separator).records())
        return text_grid("\n".join(inner).encode(), options, report)
    notes: tuple[Note, ...] = ()
    if separator == SPACES:
        tabbed, notes = aligned_to_tabs(re.split(r"\r?\n", data.decode()), TOP_ROWS)
        data = "\n".join(tabbed).encode()
    cut = "\t" if separator == SPACES else separator
    text = _Text(data, lines, cut, has_quoting=not quotes_are_text(data, separator))
    if not text.has_quoting:
        notes += (Note("Its quotation marks do not enclose cells, so they were read as text."),)

    top = list(islice(text.records(), top_rows + (options.header or 0)))
    layout = find_layout([record.cells for record in top], options)
    if layout.start == len(top) and top[-1].end == len(data):
        raise TableError(NO_ROWS)
    body = _Body(text, top, layout)
    plain = body.plain_columns(options) if top[-1].end < len(data) else {}
    columns = body.columns(plain, report)
    header = 0 if layout.header is None else layout.header + 1
    return CellGrid(
        names=body.names,
        columns=columns,
        verbatim=body.verbatim,
        found=ReadOptions(header=header, separator=separator),
        notes=layout.notes + notes + body.notes,
        headings=layout.headings,
        first_row=layout.start + 1,
        check_lines=partial(body.check, columns),
    )


def _count(data: bytes, character: str, start: int = 0) -> int:
    """Several times as quick as `bytes.count`."""
    codes, piece = np.frombuffer(data, np.uint8), 1 << 18
    starts = range(start, len(codes), piece)
    return sum(int(np.count_nonzero(codes[at : at + piece] == ord(character))) for at in starts)


def _extended(column: np.ndarray, first: int, cells: np.ndarray, room: int) -> np.ndarray:
    """With `cells` from the row `first` on. It stays narrow for as long as it holds only bytes."""
    dtype = NARROW if column.dtype == NARROW and are_bytes(cells) else np.float64
    if len(column) < room or column.dtype != dtype:
        earlier, column = column[:first], np.empty(room, dtype)
        column[:first] = earlier
    column[first : first + len(cells)] = cells
    return column


@dataclass(frozen=True)
class _Record:
    cells: list[str]
    line: int  # the first, counted from 1
    start: int  # in bytes
    end: int


@dataclass(frozen=True)
class _Text:
    data: bytes
    lines: int
    separator: str
    has_quoting: bool = True

    @property
    def quoting(self) -> Literal[0, 3]:
        return csv.QUOTE_MINIMAL if self.has_quoting else csv.QUOTE_NONE

    @property
    def is_padded(self) -> bool:
        """Whether spaces stand before numbers or quotation marks. Skipping them slows pandas."""
        before_number = re.escape(self.separator).encode() + rb" +[-0-9]"
        before_quote = b'"' in self.data and b' "' in self.data
        return before_quote or bool(re.search(before_number, self.data[:100_000]))

    def records(self, start: int = 0) -> Iterator[_Record]:
        """Row by row, which is slow but knows about lines."""
        stream = io.BytesIO(self.data)
        stream.seek(start)
        lines = map(bytes.decode, stream)
        reader = csv.reader(
            lines, delimiter=self.separator, skipinitialspace=True, quoting=self.quoting
        )
        line = first = self.data.count(b"\n", 0, start) + 1
        for cells in reader:
            record = _Record(cells, line, start, stream.tell())
            if len(cells) > _SHEET_COLUMNS:  # up to there, most may be a spreadsheet's blank ones
                limits.check_columns(len(cells))
            may_be_open = first + reader.line_num > line + 1 or record.end == len(self.data)
            if may_be_open and self.has_quoting:
                self._check_quotes(record)
            yield record
            line, start = first + reader.line_num, record.end

    def _check_quotes(self, record: _Record) -> None:
        """A stray quotation mark swallows the lines after it."""
        text = self.data[record.start : record.end].decode()
        if not any("\n" in cell for cell in record.cells) and text.count('"') % 2 == 0:
            return
        lines = io.StringIO(re.sub(r'" +', '"', text))
        try:
            list(csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True))
        except csv.Error:
            raise TableError(
                f"A quotation mark on line {record.line:,} is never closed. Close or remove it."
            ) from None


class _Body:
    """The rows under the header."""

    def __init__(self, text: _Text, top: list[_Record], layout: Layout) -> None:
        self.text = text
        self.start = top[layout.start - 1].end if layout.start else 0
        self.sample = [record.cells for record in top[layout.start :]]
        lengths = [len(cells) for cells in self.sample if any(cells)] or [1]
        self.names = list(layout.names)
        self.notes: tuple[Note, ...] = ()
        self.expected = max(set(lengths), key=lengths.count)  # cells in a row
        if layout.header is not None:
            self.expected = len(top[layout.header].cells)
            if self._has_row_names(lengths):
                self.names.insert(0, "")
                self.expected += 1
                text_ = "The header is one name short, so the first column was taken as row names."
                self.notes = (Note(text_, doubt=True),)
        self._widen(max(self.expected, *map(len, self.sample), 1))

    def plain_columns(self, options: ReadOptions) -> dict[int, Numbers]:
        """The columns that start with plain numbers, which pandas can read by itself."""
        columns = zip_longest(*self.sample[: _SAMPLE_CELLS // self.width + 20], fillvalue="")
        samples = list(map(shapes_of, columns))
        shapes = {each for each in set().union(*samples) if each.lower() not in MISSING_NUMBER}
        decimals = {each: number.decimal for each in shapes if (number := written_number(each))}
        filled = [cells & shapes for cells in samples]
        shown = [set(map(decimals.get, cells)) for cells in filled]
        is_csv = self.text.separator == ","
        has_commas = not is_csv and any("," in marks for marks in shown)
        mark = options.decimal or ("," if has_commas else ".")
        plain = set(filter(_PLAIN[mark].fullmatch, shapes))
        as_text = {name for name, kind in options.kinds.items() if kind != ColumnKind.NUMBER}
        as_text |= {each.name for each in options.like if each.kind == ColumnKind.CATEGORY}
        as_text |= {each.name for each in options.like if is_csv and each.notation.decimal == ","}
        return {
            at: Numbers(
                np.empty(0),
                decimal=mark if mark in shown[at] else "",
                markers=tuple(sorted(samples[at] - {"", *cells})),
            )
            for at, cells in enumerate(filled)
            if cells
            and cells <= plain
            and (EITHER not in shown[at] or mark in shown[at] or (is_csv and mark == "."))
            and (self.names[at] or f"column {at + 1}") not in as_text
            and not (is_csv and mark == ",")
        }

    def columns(self, plain: Mapping[int, Numbers], report: Report) -> list[Cells | Numbers]:
        try:
            found = self._read(range(self.width), plain, report)
        except pd.errors.ParserError:
            self._widen(max(len(record.cells) for record in self.text.records(self.start)))
            found = self._read(range(self.width), plain, report)
        if others := [at for at in plain if at not in found]:
            found |= self._read(others, {}, report)
        return [found[at] for at in range(self.width)]

    def verbatim(self) -> list[Objects]:
        keeps_spaces = f'{self.text.separator} "'.encode() not in self.text.data
        chunks = list(
            self._chunks(dtype=object, na_filter=False, skipinitialspace=not keeps_spaces)
        )
        return [np.concatenate([chunk[at] for chunk in chunks]) for at in range(self.width)]

    def _read(
        self, wanted: Sequence[int], plain: Mapping[int, Numbers], report: Report
    ) -> dict[int, Cells | Numbers]:
        """The wanted columns, but for any plain one that turns out not to be."""
        room = min(self.text.lines, limits.MAX_ROWS + TOP_ROWS)
        numbers: dict[int, np.ndarray] = {at: np.empty(0, NARROW) for at in plain}
        texts: dict[int, list[Cells]] = {at: [] for at in wanted if at not in plain}
        gaps = {at: (*_GAPS, *each.markers) for at, each in plain.items()}
        is_uniform = not texts and len(set(gaps.values())) == 1  # pandas is slow to set up each
        chunks = self._chunks(
            dtype=dict.fromkeys(texts, object) or None,
            decimal="," if any(each.decimal == "," for each in plain.values()) else ".",
            keep_default_na=False,
            na_values=next(iter(gaps.values())) if is_uniform else gaps,
            skipinitialspace=self.text.is_padded,
        )
        rows = 0
        for chunk in chunks:
            first, rows = rows, rows + len(chunk)
            limits.check_rows(rows - TOP_ROWS)
            report(0.8 * rows / room, f"Read {rows:,} rows")
            for at, (_, column) in enumerate(chunk.items()):
                cells = np.asarray(column.values)
                if at in texts:
                    texts[at].append(Cells.shared(cells))
                elif at in numbers and self._stays_plain(cells, plain[at]):
                    numbers[at] = _extended(numbers[at], first, cells, room)
                else:
                    numbers.pop(at, None)
        return {
            **{at: plain[at].of(values[:rows]) for at, values in numbers.items()},
            **{at: Cells.joined(texts.pop(at)) for at in list(texts)},
        }

    def _chunks(self, **options: Any) -> Iterator[pd.DataFrame]:
        stream = io.BytesIO(self.text.data)
        stream.seek(self.start)
        with pd.read_csv(
            stream,
            sep=self.text.separator,
            quoting=self.text.quoting,
            header=None,
            names=range(self.width),
            skip_blank_lines=False,
            low_memory=False,
            chunksize=max(_CHUNK_ROWS, _CHUNK_CELLS // self.width),
            **options,
        ) as chunks:
            yield from chunks

    def check(self, columns: list[Cells | Numbers], rows: int) -> tuple[Note, ...]:
        """Look among the first `rows` for too many or too few cells, if there is a sign of any."""
        every = np.arange(len(columns[0]))
        gaps = [len(column.holding("", every)) for column in columns[self.expected - 1 :]]
        spilled = any(count < len(every) for count in gaps[1:])
        merged = len(every) < self.text.lines - self.text.data.count(b"\n", 0, self.start)
        if not (spilled or merged or (gaps[0] and self._lacks_separators(len(every)))):
            return ()
        short = self._short_lines(rows)
        text = (
            f"{counted(len(short), 'line')} had fewer cells than the others, the first on line "
            f"{short[0] if short else 0:,}. The last columns were left empty there."
        )
        return (Note(text, doubt=True),) * bool(short)

    def _lacks_separators(self, rows: int) -> bool:
        count = _count(self.text.data, self.text.separator, self.start)
        return count != rows * (self.expected - 1)

    def _short_lines(self, rows: int) -> list[int]:
        """Raises if one is too long."""
        short = []
        for record in islice(self.text.records(self.start), rows):
            cells = record.cells
            if 1 < len(cells) < self.expected and any(
                self.names[len(cells) :] or [not any(self.names)]
            ):
                short += [record.line] * any(map(str.strip, cells))
            elif len(cells) > self.expected and any(map(str.strip, cells[self.expected :])):
                raise TableError(
                    f"Line {record.line:,} has {len(cells):,} cells, but the table has "
                    f"{counted(self.expected, 'column')}. If a value on it holds a "
                    f"“{self.text.separator}”, put quotation marks around that value. "
                    "If a second table starts there, put a blank line above it."
                )
        return short

    def _widen(self, width: int) -> None:
        limits.check_bytes(width * self.text.lines)
        self.width = width
        self.names = (self.names + [""] * width)[:width]

    def _has_row_names(self, lengths: list[int]) -> bool:
        """R writes no name over its row names."""
        rows = [cells for cells in self.sample if any(cells)]
        if set(lengths) != {self.expected + 1} or not any(cells[-1].strip() for cells in rows):
            return False
        firsts = [cells[0] for cells in rows]
        is_quoted = self.text.data[self.start : self.start + 1] == b'"'
        is_counted = firsts == [str(number) for number in range(1, len(rows) + 1)]
        are_names = (
            is_quoted
            or is_counted
            or (self.text.separator == "\t" and not any(map(written_number, firsts)))
        )
        return are_names and len(set(firsts)) == len(firsts)

    def _stays_plain(self, values: np.ndarray, sample: Numbers) -> bool:
        if values.dtype.kind not in "if":
            return False
        if sample.decimal:
            return not np.isinf(values).any()
        if values.dtype.kind == "i":
            return bool(values.min() > -1e15 and values.max() < 1e15)
        # After whole numbers, 1.234 may have a thousands mark; very long ones are codes.
        sizes, fractions = np.abs(values), values > np.floor(values)
        could_be_grouped = fractions.any()
        if could_be_grouped and self.text.separator == ",":  # there, only beside many such as 987
            fits = sizes[fractions].min() > 1 and not (sizes >= 1000).any()
            could_be_grouped = fits and np.mean(~fractions & (sizes >= 10)) > 0.01
        return not (could_be_grouped or (sizes >= 1e15).any())
