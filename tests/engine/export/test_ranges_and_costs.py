"""Ranges, costs and the identifier reach the exports."""

import html
import json

import numpy as np
import pytest
from python_calamine import CalamineWorkbook

import neuropad
from neuropad.engine.export import excel
from neuropad.engine.project.conformal import ranged
from support import consumers
from support.houses import house_model, houses
from support.shared import shared_table
from support.walks import walk, walk_model

ROWS = houses(20, seed=2).drop(columns="price")
ROWS.loc[:2, "area"] = [np.nan, -50, 900]
LATER = walk(0)[380::20].drop(columns="y").reset_index(drop=True)
LATER.loc[3, "day"] = None


@pytest.mark.parametrize(
    ("suffix", "run"),
    [
        (".py", consumers.by_python),
        (".onnx", consumers.by_onnx),
        (".sql", consumers.by_sqlite),
        (".sql", consumers.by_duckdb),
    ],
)
def test_programs_give_the_same_ranges(suffix, run, tmp_path):
    model = house_model().with_level(0.8)
    assert any(ramp.neuron is not None for ramp in ranged(model.project).ranges["price"].ramps)
    model.export(path := tmp_path / f"model{suffix}")
    found = run(path, ROWS)
    assert {"low price", "high price"} <= set(found)
    consumers.assert_answers(found, model.project, ROWS)
    walk_model(0).export(path := tmp_path / f"walk{suffix}")
    consumers.assert_answers(run(path, LATER), walk_model(0).project, LATER)


@pytest.mark.filterwarnings("ignore::neuropad.TableWarning")
def test_json_keeps_how_ranges_widen_with_time(tmp_path):
    walk_model(0).export(path := tmp_path / "model.json")
    np.testing.assert_allclose(neuropad.load(path).ranges(LATER), walk_model(0).ranges(LATER))
    formulas = json.dumps(json.loads(path.read_text("utf-8"))["answer_formulas"])
    assert '{"apply": "column", "to": ["day"]}' in formulas


def test_the_workbook_has_ranges_and_an_identifier_beside_its_inputs(tmp_path, monkeypatch):
    monkeypatch.setattr(excel, "MOST_ROWS", excel.FEWEST_ROWS)
    model, path = house_model(), tmp_path / "model.xlsx"
    model.export(path)
    assert consumers.predict_sheet(path, 1)["parcel"].tolist() == [""]
    model.export(path, rows=True)
    sheet = consumers.predict_sheet(path, 20)
    assert list(sheet)[:6] == ["predicted price", "low price", "high price", *ROWS]
    assert sheet["parcel"].tolist() == houses(1_000).parcel[:20].tolist()
    consumers.type_into(path, ROWS)
    consumers.recalculate([path], tmp_path / "out")
    found = consumers.predict_sheet(tmp_path / "out" / path.name, len(ROWS))
    consumers.assert_answers(found, model.project, ROWS)


def report_of(model, folder):
    model.export(folder / "report.html")
    return html.unescape((folder / "report.html").read_text("utf-8"))


def test_the_report_gives_the_range_and_which_way_each_driver_pushes(tmp_path):
    page = report_of(house_model(), tmp_path)
    assert "Its 90% range is usually" in page and "Higher area raises price" in page


def test_churn_at_five_to_one_is_judged_by_its_cost_everywhere(tmp_path, monkeypatch):
    monkeypatch.setattr(excel, "MOST_ROWS", excel.FEWEST_ROWS)
    table = shared_table("Telco-Customer-Churn.csv")
    model = neuropad.train(table, "Churn", hidden=[], decay=0.001).with_costs(miss=5, false_alarm=1)
    scores = model.scores()
    always_no = 5 * sum(scores["test"]["confusion"][1]) / scores["test_rows"]
    assert scores["test"]["cost"] < 0.35 * always_no
    assert "better than always guessing" in scores["verdict"]
    page = report_of(model, tmp_path)
    assert scores["verdict"] in page and "worse than" not in page
    assert "The likeliest 20% of rows hold" in page and "can be believed" in page
    assert "Higher tenure lowers the probability of “Yes”" in page
    model.export(tmp_path / "model.xlsx")
    with CalamineWorkbook.from_path(tmp_path / "model.xlsx") as book:
        assert (
            book.get_sheet_by_name("Predict", load_merged_cells=False).to_python()[1][0]
            == scores["verdict"]
        )
