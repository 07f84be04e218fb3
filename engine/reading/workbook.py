"""Cuts a sheet of an xlsx, xls or ods workbook into cells."""

import io
import re
import zipfile
import zlib
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, TYPE_CHECKING

import numpy as np

from neuropad.engine.base.errors import TableError
from neuropad.engine.base.formatting import counted
from neuropad.engine.base.progress import Report
from neuropad.engine.cells.text import cell_text, quoted
from neuropad.engine.reading import limits, ods
from neuropad.engine.reading.grid import CellGrid, Cells, Numbers, Objects
from neuropad.engine.reading.header import TOP_ROWS, find_layout, is_value
from neuropad.engine.reading.number_formats import column_number, ods_formats, xlsx_formats
from neuropad.engine.reading.options import Note, ReadOptions

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, SyntaxError, ValueError)
_PIECE = 1 << 20
_NO_RESULT = re.compile(rb'<c (?![^>]*t="str")[^>]*><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_EXTENT = re.compile(rb'<(?:\w+:)?dimension ref="(?:\w+:)?([A-Z]+)([0-9]+)"')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)([0-9]+)"[^>]*(?<!/)>')


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_OFFICE))


def workbook_grid(data: bytes, options: ReadOptions, report: Report) -> CellGrid:
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError

    report(0.0, "Opening the workbook")
    is_ods = data.startswith(_ZIP) and b"META-INF/manifest.xml" in data[-100_000:]
    try:
        size, cautions = _look_inside(data) if data.startswith(_ZIP) else (len(data), ())
        for extent in ods.far_extents(data) if is_ods else ():
            limits.check_cells(*extent, size)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            sheet, notes = _choose_sheet(book, options, with_merges=not is_ods)
            sheets = tuple(book.sheet_names)
        limits.check_cells(sheet.total_height + 1, sheet.total_width + 1, size)
        merged = ods.merged_down(data, sheet.name) if is_ods else sheet.merged_cell_ranges
    except PasswordError:
        raise TableError("It is locked with a password. Save a copy without one.") from None
    except BaseException as error:
        if is_ods and isinstance(error, CalamineError):  # it does not say which
            raise TableError(
                "It is damaged, or has stray cells very far from the table. Delete any, and "
                "save it again."
            ) from None
        # Rust's panics arrive as an exception that cannot be imported.
        if isinstance(error, (CalamineError, *_DAMAGE)) or type(error).__name__ == "PanicException":
            raise TableError(
                "It is damaged, or is not a workbook. Save it again as .xlsx or .csv; if it is a "
                "zip archive, unpack it first."
            ) from None
        raise

    rows = _rows(sheet, report)
    layout = find_layout(rows[: TOP_ROWS + (options.header or 0)], options)
    body = np.empty((len(rows) - layout.start, sheet.width), dtype=object)
    for at, row in enumerate(rows[layout.start :]):
        body[at, : len(row)] = row
    name, left = sheet.name, (sheet.start or (0, 0))[1]
    notes += _fill_merged(body, merged, layout.start, left)

    def formats() -> list[Objects]:
        found = np.full(body.shape, "", dtype=object)
        if data.startswith(_ZIP):
            with suppress(KeyError, *_DAMAGE):  # the values were readable, and they are what counts
                for row, column, pattern in (ods_formats if is_ods else xlsx_formats)(data, name):
                    if 0 <= row - layout.start < len(body) and 0 <= column - left < body.shape[1]:
                        found[row - layout.start, column - left] = pattern
        return list(found.T)

    return CellGrid(
        names=layout.names or [""] * sheet.width,
        columns=[_column(cells) for cells in body.T],
        verbatim=lambda: list(body.T),
        found=ReadOptions(name, header=0 if layout.header is None else layout.header + 1),
        notes=notes + cautions + layout.notes,
        headings=layout.headings,
        first_row=layout.start + 1,
        sheets=sheets,
        formats=formats,
    )


def _choose_sheet(
    book: "CalamineWorkbook", options: ReadOptions, with_merges: bool
) -> tuple["CalamineSheet", tuple[Note, ...]]:
    """The sheet asked for, or with a model's columns, or else the first that is no mere cover."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    wanted = options.sheet
    if wanted is not None and wanted not in book.sheet_names:
        names = quoted(book.sheet_names, most=10)
        raise TableError(f"It has no sheet called “{wanted}”. Choose among {names}.")
    visible = [
        each.name
        for each in book.sheets_metadata
        if each.visible == SheetVisibleEnum.Visible and each.typ == SheetTypeEnum.WorkSheet
    ]
    loaded = [
        book.get_sheet_by_name(name, load_merged_cells=with_merges)
        for name in (visible if wanted is None else [wanted])
    ]
    sizes = {sheet: sheet.height * sheet.width for sheet in loaded if sheet.height}
    if not sizes:
        which = "Its sheets are" if wanted is None else f"Its sheet “{wanted}” is"
        raise TableError(f"{which} empty. Choose one that holds a table.")
    expected = {column.name for column in options.like}
    tops = {
        sheet: [cell_text(cell) for row in sheet.to_python(nrows=20) for cell in row]
        for sheet in sizes
    }
    hits = {sheet: len(expected.intersection(cells)) for sheet, cells in tops.items()}
    others = [sheet.name for sheet in sizes]
    sizes = {sheet: size for sheet, size in sizes.items() if hits[sheet] == max(hits.values())}
    largest = max(sizes.values())
    tables = [
        sheet
        for sheet, size in sizes.items()
        if size == largest or (size >= largest / 4 and sheet.width > 1)
    ]
    # Notes can be as long as a small table, but they are nearly all words.
    with_values = (each for each in tables if sum(map(is_value, tops[each])) > len(tops[each]) / 20)
    chosen = next(with_values, tables[0])
    others.remove(chosen.name)
    note = Note(f"Read the sheet “{chosen.name}”, and not {quoted(others)}.", doubt=True)
    return chosen, (note,) if others else ()


def _rows(sheet: "CalamineSheet", report: Report) -> list[Sequence[object]]:
    """From the sheet's first row, so that row numbers are those that the user sees."""
    limits.check_rows(sheet.height - TOP_ROWS)
    rows: list[Sequence[object]] = []
    for row in sheet.iter_rows(preserve_errors=True):
        rows.append(row[-sheet.width :])
        if len(rows) % 2000 == 0:
            report(0.3 + 0.5 * len(rows) / (sheet.total_height + 1), f"Read {len(rows):,} rows")
    return rows


def _fill_merged(
    body: Objects, merged: Sequence[ods.Span], first_row: int, left: int
) -> tuple[Note, ...]:
    """A cell merged down several rows is their value, though only the top one holds it."""
    (height, width), filled = body.shape, 0
    for (top, column), (bottom, _) in merged:
        is_inside = first_row <= top < first_row + height and 0 <= column - left < width
        if is_inside and bottom > top:
            cells = body[top - first_row : bottom - first_row + 1, column - left]
            cells[1:] = cells[0]
            filled += len(cells) - 1
    return (Note(f"Filled {counted(filled, 'merged cell')} from above."),) if filled else ()


def _column(cells: Objects) -> Cells | Numbers:
    from python_calamine import CellError

    types = set(map(type, cells))
    if types <= {float, int}:
        return Numbers(cells.astype(np.float64))
    if types & {CellError, bool}:  # True must not be taken for 1
        for at, cell in enumerate(cells):
            if isinstance(cell, CellError | bool):
                cells[at] = cell.value if isinstance(cell, CellError) else str(cell).upper()
    return Cells.of(cells, typed=True)


def _look_inside(data: bytes) -> tuple[int, tuple[Note, ...]]:
    """Its unpacked size, checked first: one stray far cell makes a small sheet fill the memory."""
    lacks_results = False
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.check_bytes(size)
        for name in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                with archive.open(name) as sheet:
                    lacks_results |= bool(_NO_RESULT.search(sheet.read(_PIECE)))
                    sheet.seek(0)
                    limits.check_cells(*_extent(sheet, size), size)
    text = (
        "Some formulas were saved without their results, so those cells are empty. "
        "Open the workbook in a spreadsheet program and save it again."
    )
    return size, (Note(text, doubt=True),) if lacks_results else ()


def _extent(sheet: IO[bytes], size: int) -> tuple[int, int]:
    """The last row and column with a value."""
    piece = sheet.read(_PIECE)
    if len(piece) == _PIECE and (stated := _EXTENT.search(piece)):  # else looking is quick
        rows, columns = int(stated[2]), column_number(stated[1])
        if 1 < rows * columns <= limits.most_cells(size):
            return rows, columns
    rows = columns = 0  # the stated extent takes in cells that only have a colour
    while piece:
        if cells := _FILLED_CELL.findall(piece):
            rows = max(rows, int(cells[-1][1]))
            columns = max(columns, *map(column_number, {letters for letters, _ in cells}))
        more = sheet.read(_PIECE)
        piece = more and piece[-200:] + more
    return rows, columns
