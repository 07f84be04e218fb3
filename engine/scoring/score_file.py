"""Scoring a file: its own rows and cells, with a model's answers beside them."""

import csv
import datetime as dt
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd

from neuropad.engine.base.atomic import atomic, require_folder, require_other_file
from neuropad.engine.base.colours import PAPER, POSITIVE
from neuropad.engine.base.errors import FileError
from neuropad.engine.base.formatting import counted
from neuropad.engine.base.parallel import part_of
from neuropad.engine.base.progress import Report, silent
from neuropad.engine.cells.convert import unique_names
from neuropad.engine.cells.notation import Notation
from neuropad.engine.cells.numbers import marked_number
from neuropad.engine.cells.text import cell_text, quoted
from neuropad.engine.project.conformal import ranged
from neuropad.engine.project.problems import network_problem, require_none
from neuropad.engine.project.project import Project
from neuropad.engine.reading import Note, Reading, ReadOptions, read
from neuropad.engine.reading.number_formats import pattern_of
from neuropad.engine.scoring.doubts import notes_for
from neuropad.engine.scoring.reasons import require_reasons, top_reasons
from neuropad.engine.scoring.spreadsheets import (
    CELL_LENGTH,
    FORMULA_STARTS,
    answer_formats,
    as_text,
    write_text,
)

SUFFIXES = (".csv", ".tsv", ".xlsx")
SHEET_ROWS = 1_048_576  # Excel's limit
_CHUNK_CELLS = 100_000
_TIME_PATTERNS = {
    dt.date: "yyyy-mm-dd",
    dt.datetime: "yyyy-mm-dd hh:mm:ss",
    dt.time: "hh:mm:ss",
    dt.timedelta: "[h]:mm:ss",
}


@dataclass(frozen=True)
class Scored:
    path: Path
    rows: int
    warned: int  # rows with something in their `warning` column
    commonest_warning: str
    notes: tuple[Note, ...]
    table: pd.DataFrame = field(repr=False, compare=False)  # as it was read
    reasons: int = 0

    def headlines(self) -> list[str]:
        """What was done, and whatever deserves a look."""
        warned = (
            f"{counted(self.warned, 'row has', 'rows have')} a note in the “warning” column"
            f"{':' if self.warned == 1 else ', such as'} “{self.commonest_warning}”."
        )
        return [
            f"Scored {counted(self.rows, 'row')} and wrote “{self.path.name}”"
            f"{', with the top reasons for each row' * bool(self.reasons)}.",
            *[warned] * bool(self.warned),
            *(str(note) for note in self.notes if note.doubt),
        ]

    def details(self) -> list[str]:
        return [str(note) for note in self.notes if not note.doubt]


def read_to_score(
    project: Project, source: Path, options: ReadOptions | None = None, report: Report = silent
) -> Reading:
    """As the training table was read. A file that lacks one of the model's columns is refused."""
    require_none(network_problem(project))
    reading = read(source, replace(options or ReadOptions(), like=project.data.columns), report)
    project.predictor.require_columns(reading.table, f"“{source.name}”")
    return reading


def score_file(
    project: Project,
    source: str | Path,
    output: str | Path,
    options: ReadOptions | None = None,
    report: Report = silent,
    reasons: int = 0,
    reading: Reading | None = None,
) -> Scored:
    """Write the table in `source` to `output`, with the answers and so many reasons for each.

    `reading` is that table, if `read_to_score` has given it already.
    """
    source, output = Path(source), Path(output)
    require_none(network_problem(project))
    require_reasons(project, reasons)
    require_other_file(output, source)
    require_folder(output)
    if output.suffix.lower() not in SUFFIXES:
        raise FileError(
            f"Scores are saved as .csv, .tsv or .xlsx, and “{output.name}” is none of them."
        )
    reading = reading or read_to_score(project, source, options, part_of(report, 0, 0.3))
    table = reading.table
    report(0.3, "Predicting")
    predictor = ranged(project, lambda _, words: report(0.3, words))
    cells = reading.verbatim()
    written = cells.set_axis(table.columns, axis=1)
    answers = predictor.answers(table, written, reading.notations)
    answers = answers.join(top_reasons(project, table, written, reasons, part_of(report, 0.3, 0.7)))
    writing = part_of(report, 0.7 if reasons else 0.4, 1)
    writing(0, "Writing")
    names = unique_names([*cells.columns, *answers.columns])
    columns = [np.asarray(part[name]) for part in (cells, answers) for name in part.columns]
    with atomic(output) as file:
        if output.suffix.lower() == ".xlsx":
            _write_workbook(file, names, columns, answer_formats(predictor), reading, writing)
        else:
            write_delimited(file, names, columns, _separator(output, reading), writing)

    notes = notes_for(predictor, reading)
    if renamed := [name for name in names[cells.shape[1] :] if name not in answers.columns]:
        text = f"The file had such columns already, so the new are {quoted(renamed)}."
        notes.append(Note(text, doubt=True))
    warned = answers["warning"][answers["warning"] != ""]
    return Scored(
        output, len(table), len(warned), "".join(warned.mode()[:1]), tuple(notes), table, reasons
    )


def _separator(output: Path, reading: Reading) -> str:
    """A file with decimal commas comes from a spreadsheet that wants them back, and semicolons."""
    if output.suffix.lower() == ".tsv":
        return "\t"
    has_commas = any(each.decimal == "," for each in reading.notations.values())
    return ";" if has_commas and reading.found.separator == ";" else ","


def _chunks(columns: Sequence[np.ndarray], report: Report) -> Iterator[list[np.ndarray]]:
    rows, size = len(columns[0]), _CHUNK_CELLS // len(columns) + 1
    for first in range(0, rows, size):
        report(first / rows, f"Wrote {first:,} rows")
        yield [cells[first : first + size] for cells in columns]


def write_delimited(
    file: BinaryIO, names: list[str], columns: list[np.ndarray], separator: str, report: Report
) -> None:
    def lines(rows: Iterator[Sequence[str]] | list[list[str]]) -> bytes:
        text = io.StringIO()
        csv.writer(text, delimiter=separator).writerows(rows)
        return text.getvalue().encode()

    def texts(cells: np.ndarray) -> list[str]:
        if cells.dtype == np.float64:
            numbers = list(map(repr, cells.tolist()))
            return [text.replace(".", ",") for text in numbers] if separator == ";" else numbers
        found = (cell if type(cell) is str else cell_text(cell) for cell in cells.tolist())
        return [as_text(text) if text[:1] in FORMULA_STARTS else text for text in found]

    pieces = [lines([list(map(as_text, names))])]
    pieces += (lines(zip(*map(texts, part), strict=True)) for part in _chunks(columns, report))
    if not all(piece.isascii() for piece in pieces):
        file.write(b"\xef\xbb\xbf")  # without it Excel garbles accents
    file.writelines(pieces)


def _write_workbook(
    file: BinaryIO,
    names: list[str],
    columns: list[np.ndarray],
    patterns: list[str],
    reading: Reading,
    report: Report,
) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    if len(columns[0]) >= SHEET_ROWS:
        raise FileError(f"A sheet holds at most {SHEET_ROWS - 1:,} rows. Save the scores as .csv.")
    book = Workbook(file, {"constant_memory": True, "use_zip64": True})
    sheet, own = book.add_worksheet("Scored"), len(reading.table.columns)
    look = cache(lambda pattern: book.add_format({"num_format": pattern}) if pattern else None)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(columns[0]), len(names) - 1)
    added = {"bg_color": POSITIVE, "font_color": PAPER}
    headings = [book.add_format({"bold": True} | more) for more in ({}, added)]
    for place, name in enumerate(names):
        longest = max((len(cell) for cell in columns[place][:200] if type(cell) is str), default=0)
        sheet.set_column(place, place, min(max(len(name) + 5, longest + 2, 12), 40))
        write_text(sheet, 0, place, name, headings[place >= own])
    # A workbook's cells know their own types. In a text file, number columns become numbers.
    notations = {
        place: reading.notations[str(name)]
        for place, (name, dtype) in enumerate(reading.table.dtypes.items())
        if dtype.kind in "if" and not reading.sheets
    }
    same = partial(np.broadcast_to, shape=len(columns[0]))
    formats = [*(reading.formats() or [same("")] * own), *map(same, patterns)]
    formats += [same("")] * (len(columns) - len(formats))
    row = 0
    try:
        for part in _chunks([*columns, *formats], report):
            for cells in zip(*(each.tolist() for each in part), strict=True):
                row += 1
                for place in range(len(columns)):
                    cell, pattern = cells[place], cells[len(columns) + place]
                    if place in notations:
                        cell, pattern = _number_or_text(cell, notations[place])
                    if type(cell) in _TIME_PATTERNS:
                        pattern = pattern or _TIME_PATTERNS[type(cell)]
                        sheet.write_datetime(row, place, cell, look(pattern))
                    elif not isinstance(cell, str):
                        sheet.write_number(row, place, cell, look(pattern))
                    elif len(cell) > CELL_LENGTH:
                        raise FileError(
                            f"Row {row:,} has more text than a cell holds. Save as .csv."
                        )
                    elif cell:
                        write_text(sheet, row, place, cell)
    finally:
        try:
            book.close()  # also when cancelled: it removes its temporary files
        except FileCreateError as error:
            raise error.args[0] from None


def _number_or_text(cell: str, notation: Notation) -> tuple[float | str, str]:
    """The value, and the pattern that shows it with its unit. A mark such as < or M stays."""
    number, decimal = marked_number(text := cell.strip(), notation.unit), notation.decimal
    if number is None or number.is_marked or re.match(r"0[0-9]|[0-9]{16}", number.digits):
        return cell, ""
    value = number.value(decimal)
    if not np.isfinite(value):
        return cell, ""
    return value, number.unit and pattern_of(text, decimal)
