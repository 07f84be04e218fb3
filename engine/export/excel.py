"""The .xlsx export: on one sheet the answers, the raw rows that they are for, then every step."""

from collections.abc import Mapping, Sequence
from io import BytesIO
from itertools import chain, repeat
from typing import Any

import numpy as np
import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name, xl_range_abs
from xlsxwriter.worksheet import Worksheet

from neuropad.engine.base.colours import GRID, INK, MUTED, NEGATIVE, PAPER, POSITIVE, RULE
from neuropad.engine.base.formatting import briefly
from neuropad.engine.cells.columns import ColumnKind
from neuropad.engine.cells.convert import as_categories, as_dates, as_numbers
from neuropad.engine.cells.numbers import PER_DAY
from neuropad.engine.cells.text import cell_text
from neuropad.engine.data.identifiers import identifier_column
from neuropad.engine.evaluation.verdict import judge
from neuropad.engine.export.definition import define
from neuropad.engine.export.description import (
    Description,
    Source,
    exported_predictor,
    require_within,
)
from neuropad.engine.export.excel_formulas import ROW, Formulas
from neuropad.engine.export.excel_printer import SheetCells
from neuropad.engine.export.formats import Options
from neuropad.engine.pictures.shapes import tint
from neuropad.engine.project.problems import problem
from neuropad.engine.project.project import Project
from neuropad.engine.scoring.spreadsheets import CELL_LENGTH, answer_formats, write_text

MAX_COLUMNS, MAX_FORMULA = 16_384, 8_192  # Excel's own
MAX_CELLS = 2_000_000
FORMULA_CELLS = 30_000  # rows are made ready up to this, so that the file stays quick
FEWEST_ROWS, MOST_ROWS = 20, 500
TOP = 5  # the rows above the first of the user's

_HEADING = {"bold": True, "text_wrap": True, "valign": "vcenter", "align": "center", "bottom": 1}
_LINES = {"border": 1, "border_color": RULE}
STYLES: dict[str, dict[str, object]] = {
    "title": {"bold": True, "font_size": 15, "font_color": INK},
    "note": {"font_color": MUTED},
    "plain": {"align": "center"},
    "bold": {"bold": True, "align": "center"},
    "heading": {**_HEADING, "bg_color": GRID},
    "cell heading": {**_HEADING, "bg_color": "#fdf3d7"},
    "answer heading": {**_HEADING, "bg_color": POSITIVE, "font_color": PAPER},
    "number": {**_LINES, "bg_color": "#fffdf5"},
    "percentage": {**_LINES, "bg_color": "#fffdf5", "num_format": "0.0#%"},
    "category": {**_LINES, "bg_color": "#fffdf5", "num_format": "@", "align": "center"},
    "date": {**_LINES, "bg_color": "#fffdf5", "num_format": "yyyy-mm-dd"},
    "date and time": {**_LINES, "bg_color": "#fffdf5", "num_format": "yyyy-mm-dd hh:mm"},
    "time": {**_LINES, "bg_color": "#fffdf5", "num_format": "[h]:mm:ss"},
    "answer": {**_LINES, "bg_color": "#eaf1f8", "bold": True, "align": "center"},
    "probability": {**_LINES, "bg_color": "#eaf1f8"},
    "hidden": {"font_color": MUTED},
    "step": {"font_color": MUTED},
    "value": {"font_color": MUTED, "num_format": "0.000"},
    "weight": {"num_format": "0.0000"},
    "unusual": {"bg_color": "#ffd9a8"},
}


class _Sheet(Worksheet):  # type: ignore[misc]
    def _prepare_formula(self, formula: str, *_: object) -> str:
        """XlsxWriter would search each for new functions, which takes a third of the time."""
        return formula.removeprefix("=")


class _Book:
    def __init__(self, file: BytesIO) -> None:
        self.workbook = Workbook(file, {"in_memory": True})
        self.styles = {name: self.workbook.add_format(style) for name, style in STYLES.items()}

    def sheet(self, name: str) -> Any:
        sheet = self.workbook.add_worksheet(name, _Sheet)
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        return sheet

    def put(self, sheet: Any, row: int, column: int, value: object, style: str = "") -> None:
        """Text is never taken for a formula or a link."""
        look = self.styles.get(style)
        if not isinstance(value, str):
            sheet.write(row, column, None if pd.isna(value) else value, look)
            return
        require_within(len(value), CELL_LENGTH, "characters in one cell", "Excel")
        if value:
            write_text(sheet, row, column, value, look)
        else:
            sheet.write_blank(row, column, None, look)


def write(project: Project, options: Options) -> bytes:
    definition = define(project)
    model = definition.model
    has_rows = options.rows and len(project.data.table)
    rows = project.data.table.head(MOST_ROWS) if has_rows else _usual_row(project, model)
    examples = {source.name: _cells(project, source, rows) for source in model.sources}
    key = _key_column(project, model)
    formulas = Formulas(definition, examples, len(key))
    columns = len(key) + len(model.sources) + len(formulas.columns)
    require_within(columns, MAX_COLUMNS, "columns", "Excel")
    longest = max(len(each.formula) for each in formulas.columns)
    require_within(longest, MAX_FORMULA, "characters in one formula", "Excel")
    require_within(len(formulas.weights), MAX_CELLS, "cells", "a workbook")

    file = BytesIO()
    book = _Book(file)
    book.workbook.set_properties({"title": "Neuropad model", "comments": model.about})
    names = {name: _names(rows[name]) if has_rows else [] for name in key}
    categories = _predict_sheet(book, project, model, formulas, examples | names, options)
    weights = _grid_sheet(book, "Weights", formulas.weights)
    scale = {"type": "3_color_scale", "mid_type": "num", "mid_value": 0, "mid_color": PAPER}
    ends = {"min_color": tint(NEGATIVE, 0.5), "max_color": tint(POSITIVE, 0.5)}
    last_row, last_column = map(max, zip(*formulas.weights, strict=True))
    weights.conditional_format(0, 2, last_row, last_column, scale | ends)
    _grid_sheet(book, "Inputs", formulas.printer.parameters)
    if categories:
        _grid_sheet(book, "Categories", categories)
    _grid_sheet(book, "Lookups", formulas.printer.lookups)
    book.workbook.close()
    return file.getvalue()


def _predict_sheet(
    book: _Book,
    project: Project,
    model: Description,
    formulas: Formulas,
    examples: Mapping[str, Sequence[object]],
    options: Options,
) -> SheetCells:
    """Returns the lists from which its cells offer categories."""
    categories: SheetCells = {}
    sheet, sources = book.sheet("Predict"), model.sources
    ready = int(np.clip(FORMULA_CELLS // len(formulas.columns), FEWEST_ROWS, MOST_ROWS))
    last = TOP + ready - 1
    notes = (
        judge(project, options.report).verdict if problem(project) is None else "",
        "Type or paste values into the yellow cells. One turns orange if it is empty, unreadable, "
        "new or far outside the training range.",
        f"{model.about} Each neuron is worked out at the right.",
    )
    more = f"For more than {ready} rows, copy a whole row downwards."
    book.put(sheet, last + 1, 0, more, "note")
    book.put(sheet, 0, 0, f"Predict {briefly(project.predictor.targets)}"[:200], "title")
    for row, note in enumerate(notes, 1):
        book.put(sheet, row, 0, note, "note")
    sheet.set_row(0, 26)
    sheet.set_row(TOP - 1, 48)
    sheet.freeze_panes(TOP, formulas.typed_from)
    sheet.set_selection(TOP, formulas.typed_from, TOP, formulas.typed_from)
    first_step = len(examples) + len(model.answers)
    sheet.set_column(0, len(examples) + len(formulas.columns), 13)
    sheet.print_area(0, 0, last, first_step - 1)
    sheet.fit_to_pages(1, 0)
    sheet.ignore_errors({"number_stored_as_text": f"A1:XFD{last + 1}"})

    # The identifier is next to the inputs, so that rows are pasted in one piece.
    for place, name in enumerate(list(examples)[len(sources) :], formulas.leading):
        book.put(sheet, TOP - 1, place, name, "cell heading")
        for row, cell in zip(range(ready), chain(examples[name], repeat("")), strict=False):
            book.put(sheet, TOP + row, place, cell, "category")
        sheet.set_column(
            place, place, min(max([11, *(len(str(c)) for c in examples[name])]) + 2, 30)
        )

    for place, source in enumerate(sources, formulas.typed_from):
        longest = max(map(len, [source.name, *(each.detail for each in source.features)]))
        wide = 17 if source.kind is ColumnKind.DATE else int(np.clip(longest + 3, 11, 24))
        sheet.set_column(place, place, wide)
        book.put(sheet, TOP - 1, place, source.name, "cell heading")
        cells = examples[source.name]
        is_timed = source.kind is ColumnKind.DATE and "hour" in (f.detail for f in source.features)
        style = "date and time" if is_timed else "percentage" if source.unit == "%" else source.kind
        if source.kind is ColumnKind.NUMBER and source.unit in PER_DAY:
            style, per_day = "time", PER_DAY[source.unit]
            cells = [each / per_day if isinstance(each, float) else each for each in cells]
        for row in range(ready):
            book.put(sheet, TOP + row, place, cells[row] if row < len(cells) else "", style)
        odd = formulas.unusual[source.name].replace(ROW, str(TOP + 1))
        rule = {"type": "formula", "criteria": f"={odd}", "format": book.styles["unusual"]}
        sheet.conditional_format(TOP, place, last, place, rule)
        names = [name for group in source.groups for name in group if name]
        if source.kind is ColumnKind.CATEGORY and names:
            at = max((column for _, column in categories), default=-1) + 1
            categories |= {(row, at): (name, "") for row, name in enumerate(names, 1)}
            categories[0, at] = (source.name, "heading")
            listed = f"=Categories!{xl_range_abs(1, at, len(names), at)}"
            choices = {"validate": "list", "source": listed}
            sheet.data_validation(TOP, place, last, place, choices | {"show_error": False})

    patterns = answer_formats(exported_predictor(project))
    for at, column in enumerate(formulas.columns):
        options.report(at / len(formulas.columns), "Writing formulas")
        place = at + len(examples) * (at >= formulas.leading)
        is_answer = at < len(patterns)
        book.put(sheet, TOP - 1, place, column.title, "answer heading" if is_answer else "heading")
        look = book.styles[column.style]
        if column.style == "hidden":
            sheet.set_column(place, place, 13, None, {"hidden": True, "level": 1})
        if is_answer:
            look = book.workbook.add_format(STYLES[column.style] | {"num_format": patterns[at]})
        for row in range(ready):
            formula = column.formula.replace(ROW, str(TOP + row + 1))
            shown = column.values[row] if row < len(column.values) else ""
            sheet.write_formula(TOP + row, place, formula, look, "" if pd.isna(shown) else shown)
    steps = xl_col_to_name(first_step)
    sheet.set_column(f"{steps}:{steps}", 8)
    return categories


def _grid_sheet(book: _Book, name: str, grid: SheetCells) -> Any:
    sheet = book.sheet(name)
    sheet.set_column(0, 0, 28)
    sheet.set_column(1, max(column for _, column in grid), 17)
    for (row, column), (value, style) in grid.items():
        book.put(sheet, row, column, value, style or "plain")
    return sheet


def _key_column(project: Project, model: Description) -> list[str]:
    """The column that names a row, if there is one that the sheet would not show anyway."""
    name = identifier_column(project.data.table, project.data.columns)
    return [name] if name and name not in (source.name for source in model.sources) else []


def _names(cells: pd.Series) -> list[str]:
    """As text, since Excel would round a long number."""
    return [cell_text(cell) for cell in cells.tolist()]


def _usual_row(project: Project, model: Description) -> pd.DataFrame:
    """Averages and commonest categories, so that the sheet opens on an example of no real row."""

    def usual(source: Source) -> object:
        means = {each.detail: each.mean for each in source.features if each.kind != "rare"}
        if source.kind is ColumnKind.CATEGORY:
            return max(means, key=means.__getitem__, default="") or "?"
        cells = project.data.table.get(source.name, pd.Series())
        if source.kind is ColumnKind.DATE:
            if cells.dtype.kind == "M" and cells.notna().any():
                return pd.Timestamp(cells.mean()).normalize()
            return pd.Timestamp(round(means.get("year", 2000)), round(means.get("month", 1)), 1)
        mean = means.get("", 1)
        is_whole = cells.dtype.kind in "if" and not (cells % 1).any()
        return round(mean) if is_whole else float(f"{mean:.4g}")

    return pd.DataFrame([{source.name: usual(source) for source in model.sources}])


def _cells(project: Project, source: Source, rows: pd.DataFrame) -> Sequence[object]:
    """As plain values, with ? in the gaps, since a wholly blank row gets no answer."""
    column = project.data.encoding[source.name].column
    if source.kind is ColumnKind.CATEGORY:
        return [text or "?" for text in as_categories(rows[source.name], column)]
    read = as_dates if source.kind is ColumnKind.DATE else as_numbers
    return ["?" if pd.isna(cell) else cell for cell in read(rows[source.name], column).tolist()]
