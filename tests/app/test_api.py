import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import neuropad
from neuropad.resources import FOLDER

PENGUINS = FOLDER / "data" / "penguins.csv"
LINE = pd.DataFrame({"x": [1, 2, 3], "y": [2, 4, 6]})


@pytest.fixture(scope="module")
def penguins():
    return neuropad.read_table(PENGUINS)


def test_train_predict_save_and_load(penguins, tmp_path):
    model = neuropad.train(PENGUINS, target="species")
    assert (model.predict(penguins) == penguins["species"]).mean() > 0.97
    probabilities = model.probabilities(penguins[5:8])
    assert list(probabilities.columns) == ["Adelie", "Chinstrap", "Gentoo"]
    assert list(probabilities.index) == [5, 6, 7]
    model.save(tmp_path / "p.neuropad")
    reordered = penguins[penguins.columns[:0:-1]]
    assert (
        neuropad.load(tmp_path / "p.neuropad").probabilities(reordered[5:8]).equals(probabilities)
    )


def test_given_settings_are_used_as_given(penguins):
    model = neuropad.train(
        penguins, "species", hidden=[5, 2], optimizer="adam", epochs=7, holdout=0
    )
    assert [len(layer) for layer in model.project.network.layers[1:]] == [5, 2, 3]
    assert list(model.history.index) == list(range(8))
    assert list(model.history.columns) == ["training loss", "training accuracy"]


@pytest.mark.parametrize(
    "labels", [(0, 1), (False, True), ("<=50K", ">50K"), (0.5, 2.5), ("1", "2")]
)
def test_predictions_compare_equal_to_the_target(labels):
    table = pd.DataFrame({"x": [-2.5, -1, 1.5, 2], "y": [labels[0]] * 2 + [labels[1]] * 2})
    model = neuropad.train(table, "y", hidden=[], task="classification")
    assert model.predict(table).tolist() == table["y"].tolist()


@pytest.mark.parametrize("more", [0, 3, 50])
def test_a_model_trains_further_by_exactly_the_epochs_given(penguins, more):
    model = neuropad.train(penguins, "species", optimizer="adam", epochs=7)
    assert neuropad.train(model, epochs=more).project.run.epoch == 7 + more


def test_a_constant_column_is_left_out_and_the_line_is_exact():
    table = pd.DataFrame({"k": 5, "x": [1, 2, 3, 4], "y": [2, 4, 6, 8]})
    model = neuropad.train(table, "y", hidden=[])
    assert model.predict(pd.DataFrame({"x": [5]})) == pytest.approx([10])


def test_several_targets_derived_inputs_and_row_weights():
    x = np.linspace(-2, 2, 9)
    table = pd.DataFrame({"x": x, "square": 3 * x**2, "line": 1 - x, "counts": 1.0})
    table.loc[0, ["square", "counts"]] = 1000, 0
    model = neuropad.train(
        table, ["square", "line"], derive="x^2", row_weights="counts", hidden=[], decay=0
    )
    assert model.predict(pd.DataFrame({"x": [3]}))[0] == pytest.approx([27, -2])


def test_several_targets_come_back_in_the_order_asked():
    table = pd.DataFrame({"x": [1, 2, 4], "small": [2, 4, 8], "big": [1000, 2000, 4000]})
    model = neuropad.train(table, ["big", "small"], hidden=[])
    assert model.predict(pd.DataFrame({"x": [10]}))[0] == pytest.approx([10_000, 20])


def test_a_frozen_bias_stays_as_given_in_the_tables_units():
    x = np.arange(10.0, 20)
    drawing = neuropad.Drawing()
    drawing.connect(drawing.input("x"), drawing.output("y", bias=0.0, frozen=True))
    model = neuropad.train(pd.DataFrame({"x": x, "y": 2 * x + 50}), network=drawing)
    through_zero = x @ (2 * x + 50) / (x @ x)
    assert list(model.weights["original units"]) == pytest.approx([through_zero, 0], abs=1e-6)


def test_a_drawn_input_for_text_must_name_a_category(penguins):
    drawing = neuropad.Drawing()
    drawing.connect(drawing.input("island"), drawing.output("body_mass_g"))
    with pytest.raises(neuropad.NeuropadError, match="categories"):
        neuropad.train(penguins, network=drawing)


def test_balanced_classes_count_equally():
    table = pd.DataFrame({"x": [0, 1] * 10, "y": ["a"] * 16 + ["b"] * 4})
    shares = [
        neuropad.train(table, "y", hidden=[], decay=0, balance=balance).probabilities(table)["b"][0]
        for balance in (False, True)
    ]
    assert shares == pytest.approx([0.2, 0.5], abs=1e-3)


def test_a_drawn_network_computes_what_its_weights_say():
    drawing = neuropad.Drawing()
    inputs = drawing.input("a"), drawing.input("b")
    for name, (bias, *weights) in {"p": (1, 2, 0), "q": (-1, 0, 1), "r": (0, 0, 0)}.items():
        output = drawing.output("class", name, bias=bias)
        for source, weight in zip(inputs, weights, strict=True):
            drawing.connect(source, output, weight)
    table = pd.DataFrame({"a": [2, 0, 7], "b": [3, 1, 9], "class": list("pqr")})
    model = neuropad.train(table, network=drawing, epochs=0)
    expected = [0.946499, 0.047123, 0.006377]
    assert model.probabilities(table).iloc[0].tolist() == pytest.approx(expected, abs=1e-6)


def test_a_diverging_run_says_so_and_keeps_finite_weights():
    with pytest.raises(neuropad.DivergedError, match=r"(?is)diverged.*rate") as caught:
        neuropad.train(LINE, "y", hidden=[], optimizer="sgd", rate=10)
    assert np.isfinite(caught.value.model.weights["weight"]).all()


def test_odd_rows_get_a_warning(penguins):
    model = neuropad.train(penguins, "species", epochs=1)
    rows = penguins[:3].assign(
        island=["Torgersen", "Atlantis", "Dream"], body_mass_g=[3750, 3800, 9e4]
    )
    usual, unseen, huge = model.answers(rows)["warning"]
    assert usual == ""
    assert "Unseen category in island" in unseen
    assert "range of body_mass_g" in huge
    with pytest.raises(neuropad.NeuropadError, match="“island”"):
        model.predict(rows.drop(columns="island"))


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({}, "Name the target"),
        ({"target": "yy"}, "no column “yy”. Did you mean “y”"),
        ({"target": "y", "ignore": "x"}, "No column is used as an input"),
        ({"target": "y", "hidden": [0]}, "layer sizes"),
        ({"target": "y", "activation": "magic"}, "no activation"),
        ({"target": "y", "rate": float("nan")}, "“rate” must be"),
        ({"target": "y", "epoch": 5}, "no setting “epoch”"),
        ({"target": "y", "task": "guess"}, "classification or regression"),
        ({"target": "y", "loss": "cross_entropy"}, "(?i)cross-entropy"),
    ],
)
def test_bad_keywords_name_their_cause(keywords, cause):
    with pytest.raises(neuropad.NeuropadError, match=cause):
        neuropad.train(LINE, **keywords)


def test_importing_and_help_load_nothing_heavy():
    code = "import sys, neuropad.cli; print({'PySide6', 'numba', 'pandas'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
