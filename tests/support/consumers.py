"""Each export run by the program that it is meant for. All give the answers as a DataFrame."""

import datetime as dt
import json
import re
import runpy
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from xml.sax.saxutils import escape
from zipfile import ZipFile

import duckdb
import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook
from xlsxwriter.utility import xl_rowcol_to_cell

from neuropad.engine.export.excel import TOP
from neuropad.engine.export.json_file import open_model
from neuropad.engine.project.conformal import ranged

FIRST_DAY = pd.Timestamp("1899-12-30")


def by_json(path, rows):
    json.loads(path.read_bytes(), parse_constant=pytest.fail)
    return ranged(open_model(path)).answers(rows)


def by_python(path, rows):
    return pd.DataFrame(runpy.run_path(path)["predict"](rows.to_dict("records")))


def by_onnx(path, rows):
    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path)
    feed = {
        each.name: rows[each.name].to_numpy(float)
        if each.type == "tensor(double)"
        else rows[each.name].astype("str").fillna("").to_numpy(object)
        for each in session.get_inputs()
    }
    names = [each.name for each in session.get_outputs()]
    return pd.DataFrame(dict(zip(names, session.run(None, feed), strict=True)))


def by_sqlite(path, rows):
    with closing(sqlite3.connect(":memory:")) as database:
        rows.to_sql("data", database, index=False)
        return pd.read_sql(path.read_bytes().decode(), database)


def by_duckdb(path, rows):
    """`rows` may be a file, for DuckDB's own reader."""
    with duckdb.connect() as database:
        database.register("data", database.read_csv(rows) if isinstance(rows, Path) else rows)
        return database.sql(path.read_bytes().decode()).df()


def type_into(path, rows):
    """Change a workbook's input cells, and drop the stored results of its formulas."""
    with ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    typed, left = {}, list(predict_sheet(path, 0).columns).index(rows.columns[0])
    for (row, column), cell in np.ndenumerate(rows.to_numpy(object)):
        if isinstance(cell, pd.Timestamp) and row % 2:
            cell = str(cell)
        if isinstance(cell, dt.time):
            cell = dt.datetime.combine(FIRST_DAY, cell)
        if isinstance(cell, dt.date):
            cell = (pd.Timestamp(cell) - FIRST_DAY) / pd.Timedelta(days=1)
        if isinstance(cell, bool):
            content = f't="b"><v>{cell:d}</v>'
        elif isinstance(cell, str):
            content = f't="inlineStr"><is><t xml:space="preserve">{escape(cell)}</t></is>'
        else:
            content = ">" if pd.isna(cell) else f"><v>{cell}</v>"
        typed[xl_rowcol_to_cell(TOP + row, left + column)] = content

    def retyped(found):
        return f'<c r="{found[1]}" {typed[found[1]]}</c>' if found[1] in typed else found[0]

    sheet = re.sub(r"</f><v>[^<]*</v>", "</f>", parts["xl/worksheets/sheet1.xml"].decode())
    parts["xl/worksheets/sheet1.xml"] = re.sub(r'<c r="(\w+)"[^>]*?(/>|>.*?</c>)', retyped, sheet)
    with ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


def recalculate(paths, folder):
    """By LibreOffice, into `folder`."""
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", folder]
    subprocess.run([*command, *paths], check=True, capture_output=True, timeout=600)


def predict_sheet(path, count):
    with CalamineWorkbook.from_path(path) as book:
        cells = book.get_sheet_by_name("Predict", load_merged_cells=False).to_python()
    return pd.DataFrame(cells[TOP : TOP + count], columns=cells[TOP - 1])


def assert_answers(found, project, rows):
    expected = ranged(project).answers(rows).drop(columns="warning")
    for name, cells in expected.items():
        if cells.dtype.kind == "f":
            given = found[name].to_numpy(float)
            np.testing.assert_allclose(given, cells, rtol=1e-9, atol=1e-9, err_msg=name)
        else:
            assert found[name].tolist() == cells.tolist()
