"""Ranges hold the share of new rows that they promise, however the model was made."""

import gc
import pickle
import weakref
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import neuropad
from neuropad.engine.base.errors import NetworkError, SettingError
from neuropad.engine.base.progress import silent
from neuropad.engine.evaluation.bounds import bounds_of
from neuropad.engine.evaluation.verdict import judge
from neuropad.engine.project import conformal
from support.houses import house_model, houses
from support.shared import shared_table
from support.walks import walk, walk_model

pytestmark = pytest.mark.filterwarnings("ignore::neuropad.TableWarning")
NEW = houses(8_000, seed=1)


def held(model, rows=NEW, target="price", level=None):
    ends = model.ranges(rows, level)
    return rows[target].between(ends[f"low {target}"], ends[f"high {target}"])


def assert_holds(model, rows=NEW, target="price"):
    inside = held(model, rows, target)
    assert 0.86 <= inside.mean() <= 0.94
    assert inside[rows[target] >= rows[target].quantile(0.75)].mean() >= 0.8


@pytest.mark.parametrize(("rows", "settings"), [(1_000, {}), (6_000, {}), (1_000, {"holdout": 0})])
def test_a_90_percent_range_holds_nine_in_ten_and_most_of_the_dearest(rows, settings):
    assert_holds(house_model(rows, **settings))


def test_small_tables_hold_it_on_average():
    """One sample of 100 rows is lucky or unlucky by three points."""
    tables = (houses(100, seed) for seed in range(2, 10))
    models = (neuropad.train(table, "price", hidden=[], decay=0.001) for table in tables)
    assert 0.87 <= np.mean([held(model).mean() for model in models]) <= 0.93


def test_a_network_that_has_memorised_its_rows_does_not_trust_them():
    table = houses(150).assign(noise=np.random.default_rng(0).normal(size=150))
    model = neuropad.train(table, "price", hidden=[20], decay=0, holdout=0, epochs=200)
    assert held(model, table).mean() > 0.97
    assert held(model, NEW.assign(noise=np.resize(table.noise, len(NEW)))).mean() > 0.84


def test_real_house_prices():
    table = neuropad.read_table(shared_table("california_housing.csv"))
    table = table[table.ocean_proximity != "ISLAND"].dropna().sample(6_000, random_state=0)
    model = neuropad.train(table[:2_000], "median_house_value", hidden=[4], decay=0.001)
    assert_holds(model, table[2_000:], "median_house_value")


def test_ranges_are_wider_where_the_model_is_less_sure():
    rows = pd.DataFrame({"area": [60, 200, 200], "town": ["Ayr", "Ayr", "Rye"]}, index=[7, 8, 9])
    ends = house_model().ranges(rows)
    assert list(ends) == ["low price", "high price"] and list(ends.index) == [7, 8, 9]
    small, large, unruly = ends["high price"] - ends["low price"]
    assert large > 1.8 * small and unruly > 2 * large
    assert held(house_model())[NEW.town == "Rye"].mean() > 0.85


@pytest.mark.parametrize("level", [0.5, 0.75, 0.98])
def test_other_levels(level):
    assert held(house_model(), level=level).mean() == pytest.approx(level, abs=0.04)


def test_what_cannot_have_ranges_says_why():
    for level in (0, 1, 90, "high", np.nan):
        with pytest.raises(SettingError, match="share above 0"):
            house_model().ranges(NEW, level)
    with pytest.raises(NetworkError, match="1,999 unseen rows, and there are 1,000"):
        house_model().ranges(NEW, 0.999)
    with pytest.raises(NetworkError, match="at least 19 unseen rows"):
        house_model(12).ranges(NEW)
    assert list(house_model(12).answers(houses(12))) == ["predicted price", "warning"]
    with pytest.raises(NetworkError, match="probabilities"):
        neuropad.train(houses(60), "town", hidden=[], decay=0.1).ranges(NEW)


def test_saved_and_exported_models_keep_their_ranges_and_do_not_learn_them_again(
    tmp_path, monkeypatch
):
    model = house_model().with_level(0.8)
    expected = model.ranges(NEW)
    model.export(tmp_path / "model.json")
    monkeypatch.setattr(conformal, "held_out", pytest.fail)
    for copy in (pickle.loads(pickle.dumps(model)), neuropad.load(tmp_path / "model.json")):
        pd.testing.assert_frame_equal(copy.ranges(NEW), expected, rtol=1e-9)


def test_ranges_follow_weights_that_were_changed_after_saving():
    house_model().ranges(NEW)
    project = pickle.loads(pickle.dumps(house_model())).project
    spoiled = neuropad.Model(replace(project, weights=project.weights * 0.8))
    assert held(spoiled).mean() == pytest.approx(0.9, abs=0.05)


def test_learning_ranges_keeps_no_table_alive():
    model = neuropad.train(houses(100), "price", hidden=[], decay=0.001)
    model.ranges(houses(100))
    run, data = model.project.run, weakref.ref(model.project.data)
    del model
    gc.collect()
    assert run.epoch and data() is None


def streets(seed):
    """Each street's ten houses share a premium, which a model cannot know for a new street."""
    table, random = houses(1_500, seed), np.random.default_rng(seed)
    street = np.arange(len(table)) // 10
    premium = random.normal(0, 60_000, 150).round()[street]
    names = [f"Street {seed}-{n}" for n in street]
    return table.assign(street=names, price=table.price + 300_000 + premium).drop(columns="parcel")


def test_a_refitted_model_holds_new_subjects():
    model = neuropad.train(streets(0), "price", group="street", hidden=[], decay=0.001)
    assert model.project.is_refitted
    assert_holds(model, pd.concat(map(streets, range(1, 5)), ignore_index=True))


def test_a_refitted_model_holds_later_dates():
    table = houses(3_000).assign(sold=pd.date_range("2015-01-01", periods=3_000))
    model = neuropad.train(table[:2_000], "price", time="sold", hidden=[], decay=0.001)
    assert model.project.is_refitted
    assert_holds(model, table[2_000:])


def test_a_refitted_model_allows_for_a_drift_to_turn():
    random, day = np.random.default_rng(0), np.arange(2_500)
    table = pd.DataFrame({"day": day, "x": random.normal(size=len(day))})
    boom = (day >= 1_600) & (day < 2_000)
    table["y"] = table["x"] + 4 * boom + random.normal(size=len(day))
    model = neuropad.train(table[:2_000], "y", time="day", hidden=[], decay=0.001)
    assert model.project.is_refitted
    assert held(model, table[2_000:], "y").mean() >= 0.86


def test_ranges_hold_a_random_walk_both_near_and_far():
    """One walk is one draw, and the mean of sixteen is still unsure by five points."""
    inside = np.array([held(walk_model(n), walk(n)[400:560], "y") for n in range(16)])
    assert 0.8 <= inside[:, :40].mean() <= 0.97 and 0.8 <= inside[:, -40:].mean() <= 0.97


def test_a_range_widens_as_the_root_of_the_time_ahead_and_only_if_the_level_wanders():
    days = pd.to_timedelta([-100, 0, 2_000, 8_000], "D")
    rows = pd.DataFrame({"day": walk(0).day[399] + days, "x": 0.0})
    past, last, far, farther = np.ptp(walk_model(0).ranges(rows), axis=1)
    assert past == pytest.approx(last) and farther / far == pytest.approx(2, rel=0.03)
    steady = np.ptp(walk_model(0, step=0).ranges(rows.assign(day=rows.day[1] + days / 40)), axis=1)
    assert steady.max() < 1.25 * steady.min()


def test_the_test_rows_have_the_ranges_of_a_forecast():
    model = walk_model(0)
    bounds = bounds_of(model.project, judge(model.project), 0, silent)
    expected = np.ptp(model.ranges(walk(0)[400:480].assign(x=walk(0).x[320:400].array)), axis=1)
    np.testing.assert_allclose(bounds.high - bounds.low, expected)


def test_the_likely_score_allows_for_another_drift_only_where_errors_share_one():
    drifting, steady = (judge(walk_model(0, step).project) for step in (0.5, 0))
    assert 1 - drifting.likely[0] > 5 * (1 - drifting.test.likely[0])
    assert 1 - steady.likely[0] < 2 * (1 - steady.test.likely[0])
    assert drifting.figures()["likely"] == list(drifting.likely)


def test_the_spread_reads_no_input_that_was_fitted_to_the_targets():
    table = streets(0)
    model = neuropad.train(table, "price", split="random", hidden=[], decay=0.001, holdout=0)
    predictor = conformal.ranged(model.project)
    effects = {n.id for n in predictor.network.inputs if n.feature.kind == "effect"}
    assert effects and not effects & {ramp.neuron for ramp in predictor.ranges["price"].ramps}
