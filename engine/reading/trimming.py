"""Takes out what is no part of the data: blank rows and columns, repeated headers, totals,
and any second table."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.errors import TableError
from neuropad.engine.base.formatting import counted
from neuropad.engine.cells.convert import unique_names
from neuropad.engine.cells.numbers import written_number
from neuropad.engine.cells.text import cell_text, quoted
from neuropad.engine.reading.ending import second_table, summary_rows
from neuropad.engine.reading.grid import NO_ROWS, CellGrid, Cells, Numbers, Objects
from neuropad.engine.reading.header import RULE, is_value
from neuropad.engine.reading.limits import check_columns, check_rows
from neuropad.engine.reading.options import Note

_TOTAL = re.compile(r"(grand )?totals?|sum(me)?|gesamt|totaal|average|mean", re.IGNORECASE)
_GROUP_TOTAL = re.compile(r"(totals?|sum(me)?|gesamt|totaal)\b", re.IGNORECASE)
_REMARK = re.compile(
    r"#.*|\(\d+ rows?\)|(notes?|sources?) ?:.*|page \d+( of \d+)?", re.IGNORECASE | re.DOTALL
)
_FOOTER_ROWS = 20


def trim(grid: CellGrid) -> CellGrid:
    """The grid with only rows of data, and a unique name for each column."""
    notes = list(grid.notes)
    every = np.arange(len(grid.columns[0]))
    keep = np.ones(len(every), dtype=bool)

    def kept() -> Ints:
        return every if keep.all() else every[keep]

    def drop(rows: Ints, what: str) -> None:
        rows = np.unique(rows[keep[rows]])
        keep[rows] = False
        if len(rows):
            notes.append(Note(f"Skipped {counted(len(rows), what)}."))

    blank = _blank_rows(grid, every)
    repeated = [_rows_like(grid, heading, every) for heading in grid.headings]
    end = len(every)
    if second := second_table(grid, blank, repeated):
        end, names_row = second
        keep[end:] = False
        text = (
            f"Another table starts at {quoted([grid.row_text(end)])}, and was not read. "
            f"To read it instead, choose row {grid.first_row + names_row:,} as the header."
        )
        notes.append(Note(text, doubt=True))
    notes += grid.check_lines(end)
    drop(blank, "blank row")
    drop(np.concatenate([every[:0], *repeated]), "repeated header row")
    drop(_subtotals(grid, every), "subtotal row")
    drop(_group_totals(grid, kept()), "subtotal row")
    if len(remarks := _remarks(grid, kept())):
        keep[remarks] = False
        texts = quoted(grid.row_text(row) for row in remarks)
        notes.append(Note(f"Skipped {counted(len(remarks), 'line')} of remarks: {texts}."))
    while keep.any() and _ends_with_total(grid, kept()):
        last = kept()[-1]
        keep[last] = False
        notes.append(Note(f"Skipped a row of totals: {quoted([grid.row_text(last)])}."))
    if len(summary := summary_rows(grid, kept(), blank)):
        keep[summary] = False
        texts = quoted(grid.row_text(row) for row in summary)
        notes.append(Note(f"Skipped a summary under the table: {texts}.", doubt=True))

    rows = kept()
    if not len(rows):
        raise TableError(NO_ROWS)
    check_rows(len(rows))
    columns = grid.columns if keep.all() else [column.take(rows) for column in grid.columns]
    used = [at for at, column in enumerate(columns) if grid.names[at] or not _is_empty(column)]
    if not used:
        raise TableError("It holds no values. Choose a file that holds a table.")
    check_columns(len(used))
    if len(used) < len(columns):
        notes.append(Note(f"Skipped {counted(len(columns) - len(used), 'blank column')}."))
    names = unique_names(grid.names[at] for at in used)
    for at, name in zip(used, names, strict=True):
        if grid.names[at] not in ("", name):
            text = f"Several columns are called “{grid.names[at]}”, so one is now “{name}”."
            notes.append(Note(text, name))

    def cut(whole: Sequence[Objects]) -> list[Objects]:
        return [whole[at][rows] for at in used if whole]

    verbatim, formats = grid.verbatim, grid.formats
    return replace(
        grid,
        names=names,
        columns=[columns[at] for at in used],
        verbatim=lambda: cut(verbatim()),
        formats=lambda: cut(formats()),
        notes=tuple(notes),
    )


def _is_empty(column: Cells | Numbers) -> bool:
    if isinstance(column, Numbers):
        return not column.markers and bool(np.isnan(column.values).all())
    return not any(column.texts)


def _rows_like(grid: CellGrid, cells: list[str], rows: Ints, first: int = 0) -> Ints:
    """Those of `rows` that hold just `cells`, from the column `first` on."""
    pairs = zip(grid.columns[first:], cells + [""] * len(grid.columns), strict=False)
    for column, text in sorted(pairs, key=lambda pair: isinstance(pair[0], Cells)):  # quick first
        if len(rows):
            rows = column.holding(text, rows)
    return rows


def _blank_rows(grid: CellGrid, every: Ints) -> Ints:
    rows = _rows_like(grid, [], every)
    if len(rows) and any(isinstance(each, Numbers) and each.markers for each in grid.columns):
        for cells in grid.verbatim():  # a row of "NA" is a row
            rows = rows[np.array([not cell_text(cell) for cell in cells[rows]], dtype=bool)]
    return rows


def _subtotals(grid: CellGrid, every: Ints) -> Ints:
    """Rows labelled Subtotal or Grand Total, or "East Total" in a column that holds "East"."""
    found = [every[:0]]
    for column in grid.columns[:3]:
        if isinstance(column, Cells) and len(column.texts) < 10_000:
            texts = set(column.texts)
            for text in texts:
                is_group = text.endswith(" Total") and text.removesuffix(" Total") in texts
                if is_group or text.lower() in ("subtotal", "sub-total", "grand total"):
                    rows = column.holding(text, every)
                    found += [rows] if len(rows) == 1 or not is_group else []
    return np.concatenate(found)


def _group_totals(grid: CellGrid, rows: Ints) -> Ints:
    """Rows labelled "Total" or "Total East" that each add up the rows since the one before."""
    for column in grid.columns[:3]:
        if isinstance(column, Numbers) or len(column.texts) >= 10_000:
            continue
        is_label = np.array([bool(_GROUP_TOTAL.match(text)) for text in column.texts], dtype=bool)
        ends = np.flatnonzero(is_label[column.codes[rows]]) if is_label.any() else rows[:0]
        if len(ends) > 1 and ends[-1] == ends[-2] + 1 == len(rows) - 1:
            ends = ends[:-1]  # the grand total, which is looked at later
        starts = np.append(0, ends[:-1] + 1)
        if len(ends) > 1 and (ends > starts).all() and (ends - starts).max() > 1:
            for numbers in (each for other in grid.columns for each in _readings(other, rows)):
                with np.errstate(all="ignore"):
                    sums = np.add.reduceat(np.nan_to_num(numbers[: ends[-1] + 1]), starts)
                    if numbers[ends].all() and np.allclose(sums, 2 * numbers[ends], 5e-4, 0):
                        return rows[ends]
    return rows[:0]


def _remarks(grid: CellGrid, rows: Ints) -> Ints:
    """Rows with words in their first cell alone: comments anywhere, and notes at the foot."""
    at = next((at for at, column in enumerate(grid.columns) if not _is_empty(column)), 0)
    first = grid.columns[at]
    if isinstance(first, Numbers) or at + 1 == len(grid.columns):
        return rows[:0]
    alone = _rows_like(grid, [], rows, first=at + 1)
    if len(alone) > max(_FOOTER_ROWS, len(rows) / 2) or len(alone) == len(rows):
        return rows[:0]
    others = np.setdiff1d(rows[: len(alone) + 50], alone)
    usual = [first.text(row) for row in others]
    holds_values = sum(map(is_value, usual)) > len(usual) / 2
    longest = max(len(text.split()) for text in usual)

    def is_remark(row: int, at_foot: bool) -> bool:
        text = first.text(row)
        if RULE.fullmatch(text) or (_REMARK.fullmatch(text) and not usual[0].startswith("#")):
            return not text.startswith("#N")  # #N/A
        is_sentence = len(text.split()) > longest + (0 if holds_values else 1)
        return at_foot and is_sentence and not is_value(text)

    last_full = np.setdiff1d(rows[-len(alone) - 1 :], alone)[-1]
    return alone.compress([is_remark(row, row > last_full) for row in alone])


def _ends_with_total(grid: CellGrid, rows: Ints) -> bool:
    """A label is not enough, since Total may be a brand: the row must also look or add up so."""
    last, above = rows[-1], rows[:-1]
    cells = [column.text(last) for column in grid.columns]
    is_labelled = any(map(_is_label, cells))
    has_odd_gap = any(
        not cell and not len(column.holding("", above))
        for cell, column in zip(cells, grid.columns, strict=True)
    )
    if len(above) < (2 if is_labelled else 4) or not (is_labelled or has_odd_gap):
        return False
    numeric = [each for cell, each in zip(cells, grid.columns, strict=True) if written_number(cell)]
    if not is_labelled:
        only_numbers = 0 < len(numeric) == len(list(filter(None, cells)))
        return only_numbers and all(_ends_with(np.nansum, column, rows) for column in numeric)
    at = next(at for at, cell in enumerate(cells) if _is_label(cell))
    labels = grid.columns[at]
    if len(labels.holding(cells[at], above)):
        return False
    if _is_label(labels.text(above[-1])):  # Total and Average, in either order
        rows = np.delete(rows, -2)
    is_sum = any(_ends_with(np.nansum, column, rows) for column in numeric)
    is_mean = bool(numeric) and all(_ends_with(np.nanmean, column, rows) for column in numeric)
    return has_odd_gap or is_sum or is_mean or is_value(labels.text(rows[0]))


def _is_label(cell: str) -> bool:
    return bool(_TOTAL.fullmatch(cell.rstrip(": ")))


def _ends_with(summary: Callable[[Floats], float], column: Cells | Numbers, rows: Ints) -> bool:
    """Whether the last of `rows` holds that summary of the others."""
    with np.errstate(all="ignore"):
        return any(
            np.count_nonzero(np.nan_to_num(numbers)) > 2
            and np.isclose(summary(numbers[:-1]), numbers[-1], rtol=1e-3, atol=0)
            for numbers in _readings(column, rows)
        )


def _readings(column: Cells | Numbers, rows: Ints) -> list[Floats]:
    """Its numbers, by either decimal mark where that is not yet settled."""
    if isinstance(column, Numbers):
        return [column.values[rows].astype(np.float64, copy=False)]
    return [column.numbers(decimal)[column.codes[rows]] for decimal in ".,"]
