"""Scores on new subjects and later dates, and the model that is handed on after them."""

import io
import warnings
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

import neuropad
from neuropad.engine.data.split import SplitRule
from neuropad.engine.evaluation.metrics import ClassScores, NumberScores, advantage
from neuropad.engine.project.builtin import with_example
from neuropad.engine.project.folds import folds_of

QUICK = {"hidden": 4, "decay": 1e-3}


@pytest.fixture(scope="module")
def stores():
    random, store = np.random.default_rng(0), np.repeat(np.arange(30), 12)
    x = random.normal(size=len(store))
    y = random.normal(0, 2, 30)[store] + x + random.normal(0, 0.2, len(x))
    return pd.DataFrame({"store": store, "x": x, "y": y})


@pytest.fixture(scope="module")
def by_store(stores):
    return neuropad.train(stores, "y", **QUICK)


@pytest.fixture(scope="module")
def months():
    """Its level jumps in the last fifth."""
    step = np.arange(120)
    y = 10 * np.sin(step * np.pi / 6) + 30 * (step >= 96)
    return pd.DataFrame({"month": pd.date_range("2010-01-01", periods=120, freq="MS"), "y": y})


@pytest.fixture(scope="module")
def by_month(months):
    return neuropad.train(months, "y", **QUICK)


def test_new_subjects_lead_and_known_ones_follow(stores, by_store):
    scores, tested = by_store.scores(), by_store.project.tested
    assert scores["score"] < 0.5 < 0.9 < scores["other_use"]["score"]
    assert "new subjects (“store”)" in scores["verdict"] and not scores["overfitting"]
    assert "On known subjects" in scores["verdict"]
    pairs = [(tested.data.training_rows, tested.data.test_rows)]
    for learned, tried in pairs + [(f.training, f.validation) for f in folds_of(tested, 5)]:
        assert set(stores.store[learned]).isdisjoint(stores.store[tried])
    assert np.mean((by_store.predict(stores) - stores.y) ** 2) < 0.1 * stores.y.var()


def test_cross_validation_is_squared_with_the_test(by_store):
    assert "The test rows give" in by_store.cross_validate(3)["verdict"]


def test_the_model_learns_the_latest_rows_but_keeps_the_score_from_before(months, by_month):
    plain = neuropad.train(months, "y", refit=False, **QUICK)
    scores, late = by_month.scores(), months[96:]
    assert scores["test"] == plain.scores()["test"] and scores["test"]["mae"] > 20
    assert np.abs(by_month.predict(late) - late.y).mean() < 10
    assert scores["refitted"] and "learned from the test rows too" in scores["verdict"]
    assert "learned from the test rows" not in plain.scores()["verdict"]
    assert scores["season"]["rmse"] == pytest.approx(30)


def test_every_file_gives_the_score_from_before_the_refit(by_month, tmp_path):
    verdict = by_month.scores()["verdict"]
    by_month.save(file := io.BytesIO())
    assert neuropad.load(file).scores() == by_month.scores()
    for name in ("report.html", "book.xlsx"):
        by_month.export(tmp_path / name)
    assert verdict in (tmp_path / "report.html").read_text("utf-8")
    with ZipFile(tmp_path / "book.xlsx") as book:
        assert any(verdict.encode() in book.read(name) for name in book.namelist())


def test_training_again_keeps_the_test_rows_unseen(by_month):
    for again in (neuropad.train(by_month, epochs=3), neuropad.train(by_month, hidden=2)):
        assert again.scores()["test_rows"] == 24 and again.scores()["test"]["mae"] > 20


def test_last_season_matches_the_hour_of_each_date():
    day, hour = np.divmod(np.arange(24 * 40), 24)
    dates = pd.Timestamp("2024-03-01") + pd.to_timedelta(day, "D")
    table = pd.DataFrame({"date": dates, "hour": hour, "y": hour * (day % 7)})
    scores = neuropad.train(table, "y", hidden=[]).scores()
    assert scores["season"]["rmse"] == 0
    assert "does not clearly beat the same day last week" in scores["verdict"]


def test_dates_in_the_index_split_the_rows_and_are_no_input(months):
    table = months.assign(x=np.arange(120) % 12).set_index("month").sample(frac=1, random_state=0)
    model = neuropad.train(table, "y", hidden=[])
    data = model.project.tested.data
    assert set(table.index[data.test_rows]) == set(months.month[96:])
    with warnings.catch_warnings(action="error"):
        assert len(model.predict({"x": 3})) == 1


def test_the_split_stays_with_its_table(by_month, by_store):
    assert with_example(by_month.project, "iris").data.rule == SplitRule()
    data = by_store.project.data
    assert by_month.project.with_table(data.table, data.columns, "other").data.rule == SplitRule()


@pytest.mark.parametrize(("groups", "size", "tail"), [(6, 30, None), (200, 1, 3.5)])
def test_the_likely_range_holds_with_few_groups_and_with_heavy_tails(groups, size, tail):
    random, clusters = np.random.default_rng(0), np.repeat(np.arange(groups), size)
    held = 0
    for _ in range(300):
        signal = random.normal(size=len(clusters))
        draws = random.standard_t(tail, groups) / (tail / (tail - 2)) ** 0.5 if tail else None
        errors = (draws if tail else random.normal(size=groups))[clusters]
        columns = (signal + errors)[:, None], signal[:, None]
        low, high = NumberScores(*columns, np.ones(len(signal)), None if tail else clusters).likely
        held += low <= 0.5 <= high
    assert held / 300 > 0.88


def test_many_rows_of_a_few_subjects_prove_little():
    clusters = np.repeat(np.arange(5), 100)
    truth, ones = np.zeros(500, np.int64), np.ones(500)
    ours, theirs = (
        ClassScores(truth, wrong.astype(np.int64), np.ones((500, 2)), ones, clusters=clusters)
        for wrong in (clusters == 0, np.isin(clusters, (1, 2)))
    )
    assert ours.likely[0] < 0.5 and advantage(ours, theirs) == 0
    assert ours.on(ones > 0).likely[0] > 0.75 and advantage(ours.on(ones > 0), theirs) == 1
