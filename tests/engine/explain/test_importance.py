"""Explanations of networks whose workings are known."""

import numpy as np
import pandas as pd
import pytest

import neuropad
from neuropad.engine.explain.drivers import direction
from neuropad.engine.explain.importance import effect, path_products, permutation_importance
from neuropad.engine.explain.what_if import answer
from neuropad.engine.project.contributions import contributions


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    made = pd.DataFrame(random.normal(size=(350, 3)), columns=["x1", "x2", "x3"])
    made["shop"] = random.choice(["north", "south", "west"], 350)
    made["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(300, size=350), "D")
    return made.assign(y=3 * made.x1 + made.x2**2 + 2 * (made.shop == "west"))


@pytest.fixture(scope="module")
def exact(table):
    return neuropad.train(table, "y", hidden=[], derive="x2²", holdout=0).project


def drawn(table, hidden, skip=None):
    """`hidden` holds each neuron's incoming weights, then its outgoing weight."""
    drawing = neuropad.Drawing()
    inputs = [drawing.input(f"x{k}") for k in range(1, len(skip or hidden[0][1:]) + 1)]
    output = drawing.output("y")
    for *incoming, outgoing in hidden:
        neuron = drawing.hidden()
        drawing.connect(neuron, output, outgoing)
        for source, weight in zip(inputs, incoming, strict=True):
            drawing.connect(source, neuron, weight)
    for source, weight in zip(inputs, skip or (), strict=False):
        if weight:
            drawing.connect(source, output, weight)
    return neuropad.train(table, network=drawing, scaling=False, epochs=0, decay=0).project


def test_path_products_of_gevrey_dimopoulos_and_lek(table):
    hidden = [
        (-1.67624, 3.29022, 1.32466, 4.57857),
        (-0.51874, -0.22921, -0.25526, -0.48815),
        (-4.01764, 2.12486, -0.08168, -5.73901),
        (-1.75691, -1.44702, 0.58286, -2.65221),
    ]
    found = path_products(drawn(table, hidden))[:, 0]
    assert found == pytest.approx([20.295411, 6.819600, 5.112549], abs=1e-6)


def test_path_products_with_a_skip_link_no_hidden_layer_or_a_muted_neuron(table):
    project = drawn(table, [(3, -1, 2)], skip=(0.5, 0))
    assert path_products(project)[:, 0] == pytest.approx([6.5, -2])
    assert path_products(drawn(table, [], skip=(0.5, -4)))[:, 0] == pytest.approx([0.5, -4])
    muted = project.network.change([project.network.hidden[0].id], muted=True)
    assert path_products(project.with_network(muted))[:, 0] == pytest.approx([0.5, 0])


def test_importance_is_per_column_of_the_table_and_follows_derived_inputs(table, exact):
    falls = {each.column: each.fall for each in permutation_importance(exact)}
    assert list(falls)[:3] == ["x1", "x2", "shop"]
    # Shuffling a term of a sum adds twice its variance to the squared error.
    terms = {"x1": 3 * table.x1, "x2": table.x2**2, "shop": 2 * (table.shop == "west")}
    expected = {name: 2 * term.var() / table.y.var() for name, term in terms.items()}
    assert falls == pytest.approx({**expected, "x3": 0, "day": 0}, rel=0.1, abs=1e-9)


def test_effect_curves_recover_each_term(exact):
    curve = effect(exact, "x2")
    assert np.ptp(curve.mean[:, 0] - curve.values**2) < 1e-6
    assert (curve.low < curve.mean).all() and (curve.mean < curve.high).all()
    shops = effect(exact, "shop")
    assert list(shops.values) == ["north", "south", "west"]
    assert shops.mean[:, 0] - shops.mean[0, 0] == pytest.approx([0, 0, 2], abs=1e-6)
    assert np.ptp(effect(exact, "day").mean) < 1e-6


@pytest.mark.parametrize(
    ("column", "words"),
    [
        ("x1", "Higher x1 raises y: from −"),
        ("x2", "With x2, y falls and then rises"),
        ("x3", "x3 hardly moves y"),
        ("shop", "y is highest for “west”"),
    ],
)
def test_which_way_each_term_pushes(exact, column, words):
    assert words in direction(exact, column)


def test_a_direction_is_about_the_rarer_of_two_classes(table):
    fates = table[["x1", "x2"]].assign(y=np.where(table.x1 + table.x3 / 2 < -1, "bad", "good"))
    project = neuropad.train(fates, "y", hidden=[]).project
    assert direction(project, "x1").startswith("Higher x1 lowers the probability of “bad”")
    assert direction(project, "x1", 1).startswith("Higher x1 raises the probability of “good”")


def test_a_text_is_explained_by_its_words_and_counts_as_one_column():
    random = np.random.default_rng(0)
    words = ["pool", "damp", "house", "with", "near", "road", "old", "garden", "and", "the"]
    notes = pd.Series([" ".join(random.choice(words, 5, replace=False)) for _ in range(400)])
    made = pd.DataFrame({"note": notes, "area": random.normal(size=400)})
    made["y"] = 5 * notes.str.contains("pool") - 3 * notes.str.contains("damp") + made.area
    project = neuropad.train(made, "y", hidden=[], split="random").project
    assert "raised most by “pool”, and lowered most by “damp”" in direction(project, "note")
    found = answer(project, {"note": "Big pool!"}, with_range=False).fields
    assert [each.dimension.name for each in found] == ["note", "area"]
    assert found[0].push == pytest.approx(5 - made.y.mean(), abs=0.3)
    rows = pd.DataFrame({"note": ["Big pool!"], "area": [0.0]})
    reason = neuropad.Model(project).answers(rows, reasons=1)["reason 1"][0]
    assert reason.startswith("note has “pool” (+")


def test_contributions_to_a_sum_are_its_terms_less_their_averages(table, exact):
    found = contributions(exact, table.iloc[[0]].assign(x1=1.0, x2=2.0, shop="west"))
    assert dict(zip(found.columns, found.pushes[0, :, 0], strict=True)) == pytest.approx(
        {
            "x1": 3 - 3 * table.x1.mean(),
            "x2": 4 - (table.x2**2).mean(),
            "shop": 2 - 2 * (table.shop == "west").mean(),
            "x3": 0,
            "day": 0,
        },
        abs=1e-6,
    )


def test_contributions_add_up_to_the_prediction_of_any_network(table):
    classes = table.assign(y=pd.cut(table.y, 3, labels=["a", "b", "c"]))
    model = neuropad.train(classes, "y", decay=0.001, epochs=50)
    row = table.iloc[[5]].assign(x1=np.nan, shop="unseen")
    found = contributions(model.project, row)
    expected = model.probabilities(row).to_numpy()[0]
    assert found.usual + found.pushes[0].sum(axis=0) == pytest.approx(expected)


def test_a_what_if_answer_in_words(exact):
    found = answer(exact, {"x1": -40.0, "x2": 0.0, "shop": "west", "day": None})
    assert found.headline == "y: −118.00"
    assert "lowered most by x1." in found.reason
    assert "Far outside the training range of x1" in found.warning
    assert {f.dimension.name: f.text for f in found.fields}.items() >= {("x1", "-40"), ("day", "")}
    assert "by x2, but lowered by x1." in answer(exact, {"x1": -2.0, "x2": 3.0}).reason
    assert "This training row is really" in answer(exact, {}, 3).reason


def test_the_columns_that_matter_are_found_and_measured_in_a_wide_table():
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(900, 250))).add_prefix("x")
    wide["y"] = 2 * wide.x7 + wide.x200
    found = permutation_importance(neuropad.train(wide, "y", hidden=[], holdout=0).project)
    assert len(found) == 250
    assert [each.column for each in found[:2]] == ["x7", "x200"]
    assert [each.fall for each in found[:3]] == pytest.approx([1.6, 0.4, 0], abs=0.1)


def test_a_row_is_shown_in_the_units_that_it_was_written_in(tmp_path):
    text = "rate,leaves,takes,y\n7%,13:55,2h 50m,1\n12.5%,06:05,45m,2\n3%,22:20,1h 5m,4\n"
    (tmp_path / "t.csv").write_text(text)
    project = neuropad.train(neuropad.read_table(tmp_path / "t.csv"), "y", epochs=0).project
    texts = {each.dimension.name: each.text for each in answer(project, {}, 0).fields}
    assert texts == {"rate": "7%", "leaves": "13:55", "takes": "2h 50m"}
