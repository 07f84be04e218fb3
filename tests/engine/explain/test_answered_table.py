"""Each row's answers beside the table, filtered, ranked and saved."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import neuropad
from neuropad.engine.base.errors import FileError, TableError
from neuropad.engine.explain.answered_table import AnsweredTable, Query
from neuropad.engine.explain.row_answers import Quantity, row_answers
from neuropad.engine.explain.row_list import save_rows
from neuropad.engine.explain.what_if import answer
from support.houses import house_model


@pytest.fixture(scope="module")
def houses():
    random = np.random.default_rng(0)
    made = pd.DataFrame({"area": random.integers(40, 200, 300), "id": np.arange(300) * 3 + 7})
    made["town and state"] = random.choice(["Ames", "=Bath and Wells", None], 300)
    price = 1000 * made.area + random.normal(0, 9000, 300)
    return made.assign(price=price.round(), error=random.normal(size=300))


@pytest.fixture(scope="module")
def model(houses):
    return neuropad.train(houses, "price", hidden=[], split="random")


def answered(project, shown=0):
    values = project.predictor.read(project.data.table)
    return AnsweredTable.of(project, shown, "id").with_answers(
        row_answers(project, values, shown, True)
    )


def test_the_answers_are_the_models_and_keep_clear_of_the_tables_own_names(houses, model):
    table, expected = answered(model.project), model.answers(houses)
    _, _, predicted, low, high, error, *own = table.names
    assert own == ["area", "town and state", "error", "id"] and error != "error"
    for name, theirs in ((predicted, "predicted"), (low, "low"), (high, "high")):
        assert table.cells(name).tolist() == pytest.approx(expected[f"{theirs} price"])
    misses = expected["predicted price"] - houses.price
    worst = table.arranged(Query(sort=error, descending=True, by_size=True, most=10))
    assert worst.tolist() == misses.abs().nlargest(10).index.tolist()


def test_the_error_of_a_class_is_the_probability_of_the_others(houses):
    sizes = houses.drop(columns="error").assign(price=pd.qcut(houses.price, 3, labels=[*"abc"]))
    model = neuropad.train(sizes, "price", hidden=[])
    table, chances = answered(model.project, 2), model.probabilities(sizes)
    assert table.cells("probability c").tolist() == pytest.approx(chances.c)
    right = chances.to_numpy()[np.arange(300), sizes.price.cat.codes]
    assert table.cells("error").tolist() == pytest.approx(1 - right)
    assert (table.answers.is_miss == (model.predict(sizes) != sizes.price)).all()


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("area < 60", lambda t: t.area < 60),
        ("AREA>=150 and town = ames", lambda t: (t.area >= 150) & (t["town and state"] == "Ames")),
        ("town and state = (empty)", lambda t: t["town and state"].isna()),
        ("town != Ames", lambda t: t["town and state"] != "Ames"),
        ("bath and wells", lambda t: t["town and state"] == "=Bath and Wells"),
        ("904", lambda t: t.id == 904),
        ("price > 150,000", lambda t: t.price > 150_000),
    ],
)
def test_filters(houses, model, text, kept):
    rows = answered(model.project).arranged(Query(text))
    assert rows.tolist() == np.flatnonzero(kept(houses)).tolist() != []


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("rooms > 2", "no column “rooms”"),
        ("area >", "Type a value"),
        ("area > big", "not a number"),
        ("town < 3", "holds text"),
        ("pr > 3", "More than one"),
    ],
)
def test_a_wrong_filter_says_why(model, text, words):
    with pytest.raises(TableError, match=words):
        answered(model.project).arranged(Query(text))


def test_an_empty_ranking_says_whether_it_is_still_to_come(model):
    table, query = answered(model.project), Query("area < 0", sort="predicted", most=5)
    assert table.described(query, table.arranged(query)) == "No row is left."
    waiting, query = table.with_answers(None), replace(query, filter="")
    assert waiting.described(query, waiting.arranged(query)) == "Working out the answers…"


def test_a_saved_list_leads_with_the_identifier_and_gives_reasons(houses, model, tmp_path):
    table, query = answered(model.project), Query(sort="predicted", descending=True, most=20)
    rows = table.arranged(replace(query, only_test=True))
    save_rows(model.project, table, rows, tmp_path / "top.csv")
    saved = pd.read_csv(tmp_path / "top.csv")
    assert saved.iloc[:, 0].tolist() == houses.id[rows].tolist()
    assert set(saved["used for"]) == {"test"} and saved.predicted.is_monotonic_decreasing
    assert saved["reason 1"][0].startswith(f"area = {houses.area[rows[0]]} (+")
    assert "'=Bath and Wells" in set(saved["town and state"])
    with pytest.raises(FileError, match="rows are saved as"):
        save_rows(model.project, table, rows, tmp_path / "top.xlsx")


def test_what_if_names_the_row_and_gives_its_range(houses, model):
    found, (low, high) = answer(model.project, {}, 5), model.ranges(houses).iloc[5]
    assert (found.title, found.range) == ("id 22", f"90% range: {low:,.0f} to {high:,.0f}")
    assert found.reason.split(".")[0].endswith("most by area")
    assert answer(model.project, {"area": 50.0}, 5).title == "id 22, with area changed"


def test_answers_say_whether_their_ranges_are_still_to_come():
    project = house_model().project
    values = project.predictor.read(project.data.table)
    assert not row_answers(project, values, 0, with_ranges=True).awaits_ranges
    early = row_answers(project, values, 0, with_ranges=False)
    assert early.awaits_ranges and Quantity.LOW not in early.quantities


def test_a_model_without_its_table_shows_short_usual_values(tmp_path):
    house_model().export(tmp_path / "model.json")
    found = answer(neuropad.load(tmp_path / "model.json").project, {})
    numbers = [each.text for each in found.fields if not each.dimension.names]
    assert numbers and max(map(len, numbers)) <= 8
