"""How columns reach the network, on tables with ordinary flaws and with default settings."""

import numpy as np
import pandas as pd
import pytest

import neuropad
from neuropad.engine.cells.columns import Role
from neuropad.engine.data.accounts import readings
from neuropad.engine.data.cautions import cautions
from neuropad.engine.data.cross_fitting import TrainingValues
from neuropad.engine.data.curves import wild_cells
from neuropad.engine.data.features import FeatureKind
from neuropad.engine.editing import operations
from neuropad.engine.editing.column_roles import with_role
from neuropad.engine.network.neuron import Kind
from neuropad.engine.project.problems import problem
from neuropad.engine.surfaces.axes import space_of
from neuropad.engine.surfaces.slices import is_wide
from support.projects import after, estimates, project_on
from support.shared import shared_table
from support.shops import shops

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def wild(random):
    table = pd.DataFrame({"a": random.normal(50, 10, 1000), "b": random.normal(size=1000)})
    table["y"] = 0.3 * table["a"] + table["b"] + random.normal(0, 0.25, 1000)
    table.loc[[5, 200, 700], "a"] = 999_999
    return table


@pytest.fixture
def stores(random):
    store, x = np.repeat(np.arange(300), 67), random.normal(size=300 * 67)
    y = 100 + random.normal(0, 10, 300)[store] + 2 * x + random.normal(0, 0.8, len(x))
    return pd.DataFrame({"store": [f"S{k}" for k in store], "x": x, "y": y})


def labels(project):
    return [feature.label for feature in project.network.input_features]


def test_wild_cells_do_no_harm_and_are_named(wild):
    model = neuropad.train(wild, "y")
    assert model.scores()["score"] > 0.98
    (caution,) = cautions(model.project.data.table, model.project.data.columns)
    assert "“a” has 3 wild cells" in caution
    assert "999999 in row 6, 999999 in row 201 and 999999 in row 701" in caution
    assert list(model.treatments) == ["a"]
    assert "range of a" in model.answers(wild.iloc[[5]])["warning"].item()
    assert space_of(model.project.data).dimensions["a"].high < 100


def test_a_column_can_be_kept_plain(wild):
    model = neuropad.train(wild, "y", plain="a", epochs=1)
    features = model.project.network.input_features
    assert model.project.data.encoding.values(wild, features)[5, 0] == 999_999
    assert not model.treatments
    with pytest.raises(neuropad.NeuropadError, match="no column “c”"):
        neuropad.train(wild, "y", plain="c")


@pytest.mark.parametrize(("levels", "count"), [(2, 3), (4, 3), (50, 1), (50, 60)])
def test_a_code_is_wild_among_any_number_of_levels(random, levels, count):
    numbers = random.integers(0, levels, 400).astype(float)
    numbers[:count] = 9999
    assert (wild_cells(numbers, random.normal(size=(400, 1))) == (numbers == 9999)).all()


def test_long_tails_and_rare_amounts_are_not_wild(random):
    unrelated = random.normal(size=(2000, 1))
    for _ in range(20):
        assert not wild_cells(random.lognormal(0, 1.5, 2000), unrelated).any()
        assert not wild_cells(
            random.integers(1, 256, 2000) * (random.random(2000) < 0.02) * 1.0, unrelated
        ).any()


def test_a_far_number_with_a_far_answer_is_real(random):
    people = np.append(random.uniform(1, 10, 300), [400, 500, 900])
    table = pd.DataFrame({"people": people, "y": 3 * people + random.normal(size=303)})
    treatment = project_on(table, "y", holdout=0).data.encoding["people"].treatment
    assert treatment.bend and not treatment.fences


def test_a_plain_column_keeps_its_numbers_and_a_regression_reads_any_as_it_is(random):
    table = pd.DataFrame({"even": random.random(500), "skewed": random.lognormal(0, 1.5, 500)})
    table["y"] = 2 * table["even"] + 3 * table["skewed"]
    project = project_on(table, "y", holdout=0)
    values = project.data.encoding.values(table, project.network.input_features)
    assert (values[:, 0] == table["even"]).all()
    assert values[:, 1].max() < table["skewed"].max() / 4
    line = neuropad.train(table, "y", hidden=[], decay=0)
    assert line.predict({"even": 10, "skewed": 1000}) == pytest.approx([3020], rel=1e-4)


def test_a_regression_that_gains_a_hidden_neuron_gets_treated_inputs_until_it_has_learned(wild):
    line = project_on(wild[wild["a"].abs() < 1000], "y", hidden=[])
    for project, kind in ((line, FeatureKind.CURVE), (after(line, 2), FeatureKind.NUMBER)):
        grown = operations.added(project, Kind.HIDDEN)
        assert {feature.kind for feature in grown.network.input_features} == {kind}


def test_answers_stay_sane_far_beyond_the_training_range(wild):
    table = wild[wild["a"] < 1000].assign(member=lambda t: t.index % 2)
    model = neuropad.train(table, "y", activation="relu")
    rows = pd.DataFrame({"a": [1e7, -1e7, 50, 50], "b": [0, 0, 1e9, 0], "member": [0, 0, 0, 1e6]})
    assert np.abs(model.predict(rows) - table["y"].mean()).max() < np.ptp(table["y"])
    assert all("Far outside" in each for each in model.answers(rows)["warning"])


def test_a_gap_that_tells_gets_a_flag(random):
    gaps, x = random.random(3000) < 0.3, random.normal(size=3000)
    table = pd.DataFrame(
        {"income": np.where(gaps, np.nan, x), "y": gaps ^ (random.random(3000) < 0.1)}
    )
    table["age"] = np.where(random.random(3000) < 0.3, np.nan, random.normal(size=3000))
    model = neuropad.train(table, "y")
    assert labels(model.project) == ["income", "income = (empty)", "age"]
    assert (model.predict(table) == gaps).mean() > 0.995


def test_hundreds_of_stores_keep_their_levels_in_one_neuron(stores):
    model = neuropad.train(stores, "y", split="random")
    assert model.scores()["score"] > 0.985
    assert {f.kind for f in model.project.network.input_features if f.column == "store"} == {
        FeatureKind.EFFECT
    }
    assert model.predict({"store": "new", "x": 0}) == pytest.approx([stores["y"].mean()], abs=1)
    axis = space_of(model.project.data).dimensions["store"]
    along = model.predict(pd.DataFrame({"store": axis.cells(np.arange(0.0, 300, 30)), "x": 0}))
    assert len(axis.names) == 300 and (np.diff(along) > 0).all()


@pytest.mark.parametrize("count", [2, 5, 20])
def test_an_unseen_one_of_a_few_categories_gets_a_middle_answer(random, count):
    shop = random.integers(0, count, 600)
    y = 1000 + 100 * shop / (count - 1) + random.normal(size=600)
    table = pd.DataFrame({"shop": [f"S{k}" for k in shop], "y": y})
    model = neuropad.train(table, "y", split="random")
    assert model.predict({"shop": "new"}) == pytest.approx([1050], abs=25)


def test_effects_hold_no_rows_own_answer(random):
    table = pd.DataFrame({"code": [f"c{k}" for k in random.integers(0, 400, 2000)]})
    table["y"] = random.normal(size=2000)
    data = project_on(table, "y").data
    rows, features = data.training_rows, data.encoding.inputs
    stored = data.encoding.values(data.table.iloc[rows], features)[:, 0]
    given = next(TrainingValues(data).each(rows, features))
    assert np.corrcoef(stored, table["y"][rows])[0, 1] > 0.3
    assert abs(np.corrcoef(given, table["y"][rows])[0, 1]) < 0.08
    assert data.with_cells(data.test_rows, {"y": 1e6}).encoding == data.encoding


@pytest.mark.parametrize(
    ("step", "count", "periods"),
    [
        ("h", 24 * 30, {"day", "week", "weekend"}),
        ("D", 900, {"week", "weekend", "year"}),
        ("B", 600, {"week", "year"}),
        ("W", 200, {"year"}),
        ("MS", 120, {"year"}),
        ("YS", 60, set()),
    ],
)
def test_dates_offer_only_the_cycles_that_their_spacing_supports(random, step, count, periods):
    when = pd.date_range("1960-01-04", periods=count, freq=step)
    project = project_on(pd.DataFrame({"when": when, "y": random.normal(size=count)}), "y")
    found = {feature.detail.split()[0] for feature in project.data.encoding.inputs}
    assert found == {"trend", *periods}


@pytest.mark.parametrize("days", [300, 1400])
def test_a_trend_stays_sane_in_unseen_months(random, days):
    when = pd.date_range("2020-01-01", periods=days)
    y = 100 + 100 * np.arange(days) / days + 5 * (when.day_of_week > 4) + random.normal(size=days)
    model = neuropad.train(pd.DataFrame({"when": when, "y": y}), "y", split="time", holdout=0)
    later = model.predict({"when": when[-1] + pd.to_timedelta([10, 60, 200, 4000], "D")})
    assert ((later > 175) & (later < 220)).all()


@pytest.mark.parametrize("seed", range(3))
def test_bike_rentals_in_their_last_months(seed):
    table = shared_table("SeoulBikeData.csv")
    scores = neuropad.train(table, "Rented Bike Count", split="time", seed=seed).scores()
    assert scores["score"] > max(scores["linear"]["r2"], 0.45)


def test_a_forecast_has_no_short_trend_that_the_weather_repeats(random):
    when = pd.date_range("2020-01-01", periods=200)
    warmth = np.arange(200) / 10 + random.normal(size=200)
    table = pd.DataFrame({"when": when, "warmth": warmth, "y": warmth + random.normal(size=200)})
    for split, has_trend in (("time", False), ("random", True)):
        project = neuropad.train(table, "y", split=split, epochs=1).project
        assert ("when: trend" in labels(project)) == has_trend


def test_the_telling_words_of_a_text_become_named_inputs(random):
    words = ["refund", "broken", "order", "late", "the", "a", "my", "is", "was", "it", "box"]
    notes = pd.Series([" ".join(random.choice(words, 5)) for _ in range(400)])
    table = pd.DataFrame({"note": notes, "y": notes.str.contains("refund")})
    model = neuropad.train(table, "y")
    assert labels(model.project) == ["note has “refund”"]
    answers = model.answers(pd.DataFrame({"note": ["A REFUND, please!", "All is well", None]}))
    assert answers["predicted y"].tolist() == [True, False, False]
    assert not answers["warning"].any()
    assert is_wide(model.project)


def test_text_messages_are_told_apart_as_well_as_by_logistic_regression():
    table = neuropad.read_table(shared_table("sms.tsv"))
    target, is_test = table.columns[0], table.index % 5 == 0
    model = neuropad.train(table[~is_test], target, holdout=0)
    assert (model.predict(table[is_test]) == table[target][is_test]).mean() >= 0.972


def test_ramps_share_their_columns_range_between_them(wild):
    data = project_on(wild, "y").data
    ramps = data.encoding["a"].ramps
    values = data.encoding.values(pd.DataFrame({"a": [0.0, 50.0, 150.0]}), ramps)
    assert {ramp.column for ramp in ramps} == {"a"}
    assert values.mean(axis=1) == pytest.approx([0, 0.5, 1], abs=0.05)


def test_editing_a_cell_keeps_what_a_trained_network_counts_on(wild):
    project = after(project_on(wild.assign(b=np.exp(2 * wild["b"])), "y"), 3)
    edited = project.with_data(project.data.with_cells(project.data.training_rows[0], {"b": 1.0}))
    sound = project.data.table.head(5)
    np.testing.assert_allclose(estimates(edited, sound), estimates(project, sound))


def test_one_rows_account_says_how_each_number_was_treated(wild):
    encoding = project_on(wild.assign(b=np.exp(wild["b"]), c=wild.index % 9), "y").data.encoding
    rows = pd.DataFrame({"a": [999_999, 50], "b": [20, None], "c": [100, 3]})
    odd, usual = (
        readings(encoding, rows[k:][:1], encoding.inputs, "{:.0f}".format) for k in (0, 1)
    )
    assert odd == ["999999 is wild, so the average, 49", "20, bent to 6", "100, held at 10"]
    assert usual == ["50", "empty, so the average, 1", "3"]


def test_skewed_prices_stay_positive_and_the_model_says_why(random):
    table = pd.DataFrame(random.normal(size=(600, 3)), columns=["a", "b", "c"])
    table["price"] = 1600 + 3000 * np.exp(table["a"] + table["b"] / 2 + random.normal(0, 0.2, 600))
    model = neuropad.train(table, "price")
    assert model.predict(table.assign(a=table["a"] - 2)).min() > 0
    assert "never negative" in model.treatments["price"]
    assert "price" not in neuropad.train(table, "price", plain="price", epochs=1).treatments


def test_wild_cells_do_not_set_a_regression_unless_the_column_is_kept_plain(random):
    table = pd.DataFrame({"a": random.normal(50, 10, 300), "b": random.normal(size=300)})
    table["y"] = 2 * table["a"] + table["b"]
    sound, asked = table[3:].copy(), {"hidden": [], "holdout": 0, "decay": 0}
    table.loc[:2, "a"] = [1e6, 2e6, -3e6]
    assert np.abs(neuropad.train(table, "y", **asked).predict(sound) - sound["y"]).max() < 1
    design = np.column_stack([table[["a", "b"]], np.ones(300)])
    exact = design @ np.linalg.lstsq(design, table["y"])[0]
    plain = neuropad.train(table, "y", plain=["a"], **asked)
    assert plain.predict(table) == pytest.approx(exact, rel=1e-4)


@pytest.mark.parametrize("target", ["sales", "sold out"])
def test_row_weights_that_leave_no_row_are_a_problem_in_words(target):
    table = shops(target).assign(nothing=0.0, kind=[f"k{row % 12}" for row in range(160)])
    project = project_on(table, target)
    weighted = project.with_columns(with_role(project, "nothing", Role.WEIGHT))
    assert "No row has a weight" in problem(weighted).message
