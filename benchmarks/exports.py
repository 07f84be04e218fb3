"""How long each export takes, and how fast the exported models score, beside `model.predict`.

Run it as `python benchmarks/exports.py [ROWS]`. Writing is shown beside the time that pandas
takes to save the training table as CSV.
"""

import runpy
import sqlite3
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from os import environ
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

import neuropad
from neuropad.engine.export.formats import FORMATS

NETWORKS = ([3], [32, 16], [200, 100])  # 93, 1,488 and 26,100 connections
SUFFIXES = list(dict.fromkeys(each.suffix for each in FORMATS))


def table_of(rows: int) -> pd.DataFrame:
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, 30))).add_prefix("x")
    return table.assign(y=np.sin(table["x0"]) + table["x1"] * table["x2"])


def seconds(job: Callable[[], object]) -> float:
    """Of processor time, on all cores together."""
    start = time.process_time()
    job()
    return time.process_time() - start


def writing(models: list[neuropad.Model], table: pd.DataFrame, folder: Path) -> None:
    peer = seconds(partial(table.to_csv, folder / "table.csv"))
    sizes = "".join(f"{len(each.project.network.connections):>18,}" for each in models)
    print(f"{'connections':<14}{sizes}")
    for suffix in SUFFIXES:
        path = folder / f"model{suffix}"
        models[0].export(path)  # loads the format's libraries
        taken = [seconds(partial(model.export, path)) for model in models]
        print(f"{suffix:<14}" + "".join(f"{each:9.2f} s {each / peer:5.1f}×" for each in taken))


def scoring(model: neuropad.Model, rows: pd.DataFrame, folder: Path) -> None:
    environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    for suffix in (".py", ".sql", ".onnx"):
        model.export(folder / f"model{suffix}")
    query = (folder / "model.sql").read_text("utf-8").rstrip(";\n")
    total = f'SELECT SUM("predicted y") FROM ({query})'
    session = onnxruntime.InferenceSession(folder / "model.onnx")
    feed = {each.name: rows[each.name].to_numpy() for each in session.get_inputs()}
    predict, records = runpy.run_path(str(folder / "model.py"))["predict"], rows.to_dict("records")
    with closing(sqlite3.connect(":memory:")) as lite, duckdb.connect() as duck:
        rows.to_sql("data", lite)
        duck.register("data", rows)
        jobs: dict[str, Callable[[], object]] = {
            "model.predict": partial(model.predict, rows),
            "onnxruntime": partial(session.run, None, feed),
            "Python module": partial(predict, records),
            "DuckDB": lambda: duck.sql(total).fetchall(),
            "SQLite": lambda: lite.execute(total).fetchall(),
        }
        taken = {name: seconds(job) for name, job in jobs.items()}
    print(f"\nScoring {len(rows):,} rows with {model}")
    for name, each in taken.items():
        print(f"{name:<14}{each:9.2f} s {each / taken['model.predict']:7.1f}×")


def main() -> None:
    table = table_of(2_000)
    models = [
        neuropad.train(table, "y", hidden=sizes, optimizer="adam", epochs=20) for sizes in NETWORKS
    ]
    with tempfile.TemporaryDirectory() as folder:
        writing(models, table, Path(folder))
        scoring(models[1], table_of(int(sys.argv[1]) if sys.argv[1:] else 100_000), Path(folder))


if __name__ == "__main__":
    main()
