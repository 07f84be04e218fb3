"""Parquet, SPSS and Stata: what a file declares is believed."""

import csv
import datetime as dt
import os
from contextlib import suppress

import duckdb
import numpy as np
import pandas as pd
import pyreadstat
import pytest

import neuropad
from neuropad.engine.base.errors import TableError
from neuropad.engine.cells.columns import ColumnKind
from neuropad.engine.cells.convert import tidy
from neuropad.engine.reading import ReadOptions, read, read_table
from neuropad.engine.scoring.score_file import score_file
from support.cells import doubts

CARS = pd.DataFrame(
    {
        "ratio": np.array([3.58, np.nan, 2.47], dtype=np.float32),
        "origin": [0, 1, 0],
        "shop": ["007", "12", "007"],
        "sold": pd.to_datetime(["2024-02-01", None, "2024-03-01"]),
        "town": ["Łódź", "", "Oslo"],
    }
)
ORIGINS = {0: "Domestic", 1: "Foreign"}


def save(path, frame=CARS, labels=None):
    labels = {"origin": ORIGINS} if labels is None else labels
    if path.suffix == ".dta":
        frame.to_stata(path, write_index=False, value_labels=labels, version=118)
    elif path.suffix == ".sav":
        frame = (
            frame.assign(ratio=frame["ratio"].astype(float).round(2)) if "ratio" in frame else frame
        )
        pyreadstat.write_sav(frame, path, variable_value_labels=labels)
    else:
        named = frame.assign(**{name: frame[name].map(each) for name, each in labels.items()})
        duckdb.from_df(named).write_parquet(str(path))
    return path


@pytest.fixture(params=["parquet", "sav", "dta"])
def path(request, tmp_path):
    return tmp_path / f"cars.{request.param}"


def test_types_and_labels_are_believed(path):
    table = read_table(save(path)).astype(object)
    assert table.where(table.notna(), None).to_dict("list") == {
        "ratio": [3.58, None, 2.47],
        "origin": ["Domestic", "Foreign", "Domestic"],
        "shop": ["007", "12", "007"],
        "sold": [dt.datetime(2024, 2, 1), None, dt.datetime(2024, 3, 1)],
        "town": ["Łódź", None, "Oslo"],
    }


def test_parquets_other_types(tmp_path):
    duckdb.sql(
        "SELECT * FROM (VALUES (1.234::DECIMAL(9, 3), true, DATE '2024-02-01', TIME '06:30', 7),"
        " (NULL, false, NULL, TIME '18:00', NULL)) AS t(price, ok, day, hour, n)"
    ).write_parquet(str(tmp_path / "t.parquet"))
    table = read_table(tmp_path / "t.parquet")
    assert table.iloc[0].tolist() == [1.234, "True", pd.Timestamp("2024-02-01"), 6.5, 7]
    assert table.iloc[1].isna().tolist() == [True, False, True, False, True]


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_a_label_on_one_value_leaves_numbers(tmp_path, suffix):
    ages = pd.DataFrame({"age": [30, 41, 52, 99], "origin": [0, 1, 0, 1]})
    path = save(tmp_path / f"t.{suffix}", ages, {"age": {99: "Refused"}, "origin": ORIGINS})
    reading = read(path, ReadOptions(kinds={"origin": ColumnKind.NUMBER}))
    assert reading.table.to_dict("list") == ages.to_dict("list")
    assert "99 = Refused" in doubts(reading)


def test_what_spss_declares_missing_is_missing(tmp_path):
    ages = pd.DataFrame({"age": [30, 99, 52]})
    pyreadstat.write_sav(ages, tmp_path / "t.sav", missing_ranges={"age": [99]})
    assert read_table(tmp_path / "t.sav")["age"].isna().tolist() == [False, True, False]


def test_a_file_that_is_cut_short_is_refused(path):
    whole = save(path).read_bytes()
    path.write_bytes(whole[: len(whole) // 2])
    with pytest.raises(TableError, match="damaged or cut short"):
        read(path)


def test_a_file_with_a_spoilt_byte_is_read_or_refused(path):
    whole, random = save(path).read_bytes(), np.random.default_rng(0)
    for _ in range(int(os.environ.get("NEUROPAD_DAMAGE", "10")) // 10):
        damaged = bytearray(whole)
        damaged[random.integers(len(whole))] = random.integers(256)
        path.write_bytes(damaged)
        with suppress(TableError):
            table = read(path).table
            assert tidy(table) is table


def test_training_and_scoring(path):
    frame = pd.DataFrame({"x": np.arange(40) / 4, "origin": [0, 1] * 20})
    frame["y"] = frame["x"] + 5 * frame["origin"]
    model = neuropad.train(save(path, frame), "y", hidden=[], decay=0, optimizer="lbfgs")
    for name in ("scored.csv", "scored.xlsx"):
        score_file(model.project, path, path.with_name(name))
        scored = read_table(path.with_name(name))
        np.testing.assert_allclose(scored["predicted y"], frame["y"], atol=1e-4)
    rows = list(csv.reader(path.with_name("scored.csv").read_text().splitlines()))
    assert rows[2][:3] == ["0.25", "Foreign", "5.25"]
