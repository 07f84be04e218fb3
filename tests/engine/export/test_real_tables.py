"""The raw file of each real table, loaded as its consumer usually would, gets the app's answers."""

import warnings

import pandas as pd
import pytest

import neuropad
from neuropad.engine.data.roles import likely_target
from neuropad.engine.reading import read
from support import consumers
from support.shared import FOLDER

ROWS = 3000
PATHS = [path for path in sorted(FOLDER.glob("*")) if path.name not in ("README.md", "sms.tsv")]


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.name)
def test_a_real_table(path, tmp_path):
    reading = read(path)
    with warnings.catch_warnings(action="ignore"):
        target = likely_target(reading.table, reading.notations)
        project = neuropad.train(path, target, hidden=[2], epochs=0).project
    for suffix in (".sql", ".py"):
        neuropad.Model(project).export(tmp_path / f"model{suffix}")
    step = len(reading.table) // ROWS + 1
    cells, rows = reading.verbatim().set_axis(reading.table.columns, axis=1), reading.table[::step]
    cells[::step].to_csv(tmp_path / "cells.csv", index=False)
    texts = pd.read_csv(tmp_path / "cells.csv", dtype=str, keep_default_na=False)
    for found in (
        consumers.by_sqlite(tmp_path / "model.sql", texts),
        consumers.by_duckdb(tmp_path / "model.sql", tmp_path / "cells.csv"),
        consumers.by_python(tmp_path / "model.py", cells[::step]),
    ):
        consumers.assert_answers(found, project, rows)
