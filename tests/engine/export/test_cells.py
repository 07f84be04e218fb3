"""Every consumer reads a raw cell as the app does, or gives its row no answer."""

import datetime as dt
import random
import warnings
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import neuropad
from neuropad.engine.export import excel
from neuropad.engine.export.cells import TEXT, cell_reading
from neuropad.engine.export.cells.dates import date_parts
from neuropad.engine.expressions.evaluate import evaluate
from neuropad.engine.expressions.tree import MISSING, F, Variable, call
from support import awkward_cells as cells
from support import consumers

ANSWER = "predicted y"
CONSUMERS = {
    "python": (".py", consumers.by_python),
    "onnx": (".onnx", consumers.by_onnx),
    "sqlite": (".sql", consumers.by_sqlite),
    "duckdb": (".sql", consumers.by_duckdb),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("cells")


@pytest.fixture(scope="module")
def model(folder):
    with warnings.catch_warnings(action="ignore"):
        model = cells.model_of(folder)
    for suffix in (".py", ".onnx", ".sql"):
        model.export(folder / f"model{suffix}")
    return model


def expected(model, rows):
    return model.project.predictor.estimates(cells.values_of(rows))[:, 0]


def assert_right(found, model, rows):
    wrong = ~np.isclose(found[ANSWER].to_numpy(float), expected(model, rows), 1e-9, 1e-9)
    assert not wrong.any(), rows[wrong].to_numpy()[(rows[wrong] != rows.mode().iloc[0])][:20]


def test_the_app_gives_each_cell_its_right_value(model, folder):
    assert model.project.predictor.columns == tuple(cells.KINDS)
    assert_right(model.answers(folder / "cells.csv"), model, cells.own_cells())


@pytest.mark.parametrize("consumer", CONSUMERS)
def test_cells_as_text(consumer, model, folder):
    suffix, run = CONSUMERS[consumer]
    rows, strays = pd.concat([cells.own_cells(), cells.later_cells()]), cells.unreadable_cells()
    given = pd.concat([rows, strays], ignore_index=True)
    if consumer == "onnx":  # which takes plain numbers as float64, and raises for a text
        plain = ["plain", "bit"]
        strays = strays[strays["plain"] == strays["plain"].mode()[0]]
        given = pd.concat([rows.assign(**cells.values_of(rows)[plain].to_dict("list")), strays])
    found = run(folder / f"model{suffix}", given)
    assert_right(found[: len(rows)], model, rows)
    assert not strays[found[ANSWER][len(rows) :].notna().to_numpy()].to_numpy().tolist()


@pytest.mark.parametrize("consumer", ["python", "sqlite", "duckdb", "duckdb's own reader"])
def test_the_file_as_it_is_usually_loaded(consumer, model, folder):
    if consumer in CONSUMERS:
        suffix, run = CONSUMERS[consumer]
        found = run(folder / f"model{suffix}", pd.read_csv(folder / "cells.csv"))
    else:
        found = consumers.by_duckdb(folder / "model.sql", folder / "cells.csv")
    assert_right(found, model, cells.own_cells())


TYPED = {
    "comma": (1.234, 1.234),
    "money": (Decimal("12.50"), 12.5),
    "percent": (0.25, 0.25),
    "clock": (dt.time(22, 15), 22.25),
    "day first": (dt.date(1920, 2, 3), pd.Timestamp("1920-02-03")),
    "month first": (dt.datetime(2022, 3, 4, 13), pd.Timestamp("2022-03-04 13:00")),
    "yes or no": (False, "No"),
    "truth": (True, "TRUE"),
    "bit": (True, 1),
    "zone code": (Decimal("20.00"), "20"),
}


def typed_row(model):
    row = cells.own_cells()[:1]
    values = cells.values_of(row).assign(**{name: [pair[1]] for name, pair in TYPED.items()})
    typed = row.assign(**{name: [pair[0]] for name, pair in TYPED.items()})
    return typed, model.project.predictor.estimates(values)[0, 0]


@pytest.mark.parametrize("consumer", ["python", "sqlite", "duckdb"])
def test_cells_with_a_type_of_their_own(consumer, model, folder):
    (suffix, run), (row, right) = CONSUMERS[consumer], typed_row(model)
    if consumer == "sqlite":  # which has no decimals
        row = row.astype({"money": float, "zone code": float})
    assert run(folder / f"model{suffix}", row)[ANSWER][0] == pytest.approx(right, abs=1e-9)


def test_cells_in_a_workbook(model, tmp_path, monkeypatch):
    rows, strays = pd.concat([cells.own_cells()[:8], cells.later_cells()]), cells.unreadable_cells()
    typed, right = typed_row(model)
    given = pd.concat([rows, typed, strays])
    monkeypatch.setattr(excel, "FEWEST_ROWS", len(given))
    model.export(path := tmp_path / "model.xlsx", rows=True)
    assert_right(consumers.predict_sheet(path, cells.ROWS), model, cells.own_cells())  # as stored
    consumers.type_into(path, given)
    consumers.recalculate([path], tmp_path / "out")
    found = consumers.predict_sheet(tmp_path / "out" / path.name, len(given))
    assert_right(found[: len(rows)].replace("unreadable", np.nan), model, rows)
    assert found[ANSWER][len(rows)] == pytest.approx(right, abs=1e-9)
    assert not strays[(found[ANSWER][len(rows) + 1 :] != "unreadable").to_numpy()].values.tolist()


PIECES = [*"0123456789112200.,-:/ e$%()", "h", "m", "m2", " pm", "Nov", "2022", "000"]


@pytest.mark.parametrize("name", ["plain", "money", "comma", "percent", "clock", "takes"])
def test_a_jumbled_cell_never_gets_another_number_than_the_apps(model, name):
    chance = random.Random(0)
    texts = ["".join(chance.choices(PIECES, k=chance.randint(1, 6))) for _ in range(3000)]
    coding = model.project.data.encoding[name]
    found = evaluate(cell_reading(coding, "number", MISSING).value, {TEXT: np.array(texts, object)})
    own = coding.read(pd.DataFrame({name: texts}), "number")
    both = ~np.isnan(found) & ~np.isnan(own)
    assert both.sum() > 300
    assert not np.array(texts)[both & ~np.isclose(found, own)].tolist()


def test_the_arithmetic_for_dates_agrees_with_the_calendar(model):
    moments = pd.date_range("1500-01-01", "2999-12-31", freq="1013h", unit="s")
    coding, hours = model.project.data.encoding["iso"], Variable("hours")
    texts = np.array(moments.strftime("%Y-%m-%d %H:%M"), object)
    found = evaluate(cell_reading(coding, "date").value, {TEXT: texts})
    np.testing.assert_array_equal(found, moments.asi8 // 3600)
    for name, part in date_parts(hours).items():
        right = evaluate(call(F.DATE_PART, hours, name), {hours: found})
        np.testing.assert_array_equal(evaluate(part, {hours: found}), right)


def hourly(tmp_path, times):
    table = pd.DataFrame({"at": times, "y": np.linspace(0, 1, len(times)) ** 2})
    if times.dtype == "str":
        table = cells.write_csv(table, tmp_path / "hours.csv")
    model = neuropad.train(table, "y", hidden=[], epochs=0)
    for suffix in (".py", ".sql", ".onnx"):
        model.export(tmp_path / f"model{suffix}")
    return model.predict(table)


MOMENTS = pd.date_range("2023-03-11", "2024-04-09", freq="2530min", tz="UTC").union(
    pd.date_range("2023-11-05 04:00", periods=8, freq="30min", tz="UTC")
)


@pytest.mark.parametrize("zone", ["America/New_York", "Australia/Adelaide", "Asia/Tokyo"])
def test_the_same_moments_on_other_clocks(zone, tmp_path):
    right = hourly(tmp_path, MOMENTS.tz_convert(zone))
    for consumer, shown_in in zip(
        CONSUMERS, ["UTC", "Asia/Kolkata", "Pacific/Marquesas", zone], strict=True
    ):
        suffix, run = CONSUMERS[consumer]
        rows = pd.DataFrame({"at": MOMENTS.tz_convert(shown_in)}).astype(str)
        np.testing.assert_allclose(run(tmp_path / f"model{suffix}", rows)[ANSWER], right, atol=1e-9)


def test_a_database_shows_a_files_offsets_in_its_own_zone(tmp_path):
    right = hourly(tmp_path, MOMENTS.strftime("%Y-%m-%dT%H:%M:%S+05:30"))
    found = consumers.by_duckdb(tmp_path / "model.sql", tmp_path / "hours.csv")
    np.testing.assert_allclose(found[ANSWER], right, atol=1e-9)


def test_a_files_summer_and_winter_offsets_name_its_zone(tmp_path):
    right = hourly(tmp_path, MOMENTS.tz_convert("Europe/Paris").astype(str))
    found = consumers.by_sqlite(tmp_path / "model.sql", pd.DataFrame({"at": MOMENTS.astype(str)}))
    np.testing.assert_allclose(found[ANSWER], right, atol=1e-9)


def test_offsets_that_name_no_zone_give_another_clock_no_answer(tmp_path):
    zones = ("Europe/Paris", "Asia/Tokyo")
    written = pd.Index([str(at.tz_convert(zones[n % 2])) for n, at in enumerate(MOMENTS)])
    right = hourly(tmp_path, written)
    rows = pd.DataFrame({"at": [*written, "2023-06-01 10:00:00+00"]})
    found = consumers.by_sqlite(tmp_path / "model.sql", rows)[ANSWER]
    np.testing.assert_allclose(found, [*right, np.nan], atol=1e-9)
