"""Using the inputs as targets."""

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.decomposition import PCA
from sklearn.metrics import r2_score
from sklearn.neighbors import KNeighborsClassifier

import neuropad
from neuropad import cli
from neuropad.engine.cells.columns import Role
from neuropad.engine.editing.column_roles import with_role
from neuropad.engine.evaluation.verdict import judge
from neuropad.engine.explain.pad import pad_answer
from neuropad.engine.explain.what_if import answer
from neuropad.engine.network.activation import Activation
from neuropad.engine.project.autoencoder import as_autoencoder
from neuropad.engine.project.builtin import example, example_table
from neuropad.engine.project.project import Project
from neuropad.engine.project.train import trained
from neuropad.resources import FOLDER
from support import consumers

DIGITS = example_table("digits")


@pytest.fixture(scope="module")
def model():
    return neuropad.train(DIGITS, "digit", autoencoder=True)


def codes(project):
    rows = [answer(project, {}, row).neuron_values for row in range(8)]
    values = np.array([[row[each.id] for each in project.network.hidden] for row in rows])
    assert np.abs(values - values.round()).max() < 0.15
    return set(map(tuple, values.round()))


@pytest.mark.parametrize("seed", range(3))
def test_8_3_8_finds_a_code_of_three_bits_for_each_row(seed, tmp_path):
    source, saved = str(FOLDER / "data" / "encoder.csv"), str(tmp_path / "m.neuropad")
    words = ["train", source, "--autoencoder", "--seed", str(seed), "-o", saved]
    assert "8-3-8" in CliRunner().invoke(cli.neuropad, words).output
    for project in (
        neuropad.load(saved).project,
        trained(example("encoder").with_settings(seed=seed)),
    ):
        assert len(codes(project)) == 8
        assert np.abs(project.predictor.estimates(project.data.table) - np.eye(8)).max() < 0.2


def test_pictures_are_rebuilt_within_their_range_and_judged_against_pca(model):
    project, pixels = model.project, DIGITS.to_numpy(float)[:, :64]
    rebuilt, judgement = np.asarray(model.predict(DIGITS)), judge(project)
    assert 0 <= rebuilt.min() < 15 < rebuilt.max() <= 16
    test, pca = project.data.test_rows, PCA(2).fit(pixels[project.data.training_rows])
    linear = pca.inverse_transform(pca.transform(pixels[test]))
    np.testing.assert_allclose(judgement.linear.predicted, linear, atol=1e-6)
    whole = r2_score(pixels[test], rebuilt[test], multioutput="variance_weighted")
    assert judgement.test.score == pytest.approx(whole, abs=1e-3)
    assert whole > judgement.linear.score + 0.15


def test_turning_scaling_off_leaves_the_copy_as_it_was(model):
    unscaled = model.project.with_settings(scaling=False).predictor
    np.testing.assert_allclose(unscaled.estimates(DIGITS[:5]), model.predict(DIGITS[:5]))


def test_the_map_is_the_code_and_the_pad_has_the_copy(model):
    places, found = model.map(DIGITS), pad_answer(model.project, [], 7)
    code = [found.neuron_values[each.id] for each in model.project.network.layers[2]]
    np.testing.assert_allclose(places.iloc[7], code)
    np.testing.assert_allclose(16 * found.rebuilt.ravel(), np.asarray(model.predict(DIGITS))[7])
    near = KNeighborsClassifier().fit(places[::2], DIGITS.digit[::2])
    assert near.score(places[1::2], DIGITS.digit[1::2]) > 0.75


@pytest.mark.parametrize(
    ("ending", "consumer"),
    [("json", "json"), ("py", "python"), ("onnx", "onnx"), ("sql", "sqlite")],
)
def test_exports_give_the_same_copy(model, tmp_path, ending, consumer):
    path, rows = tmp_path / f"m.{ending}", DIGITS[:3]
    model.export(path)
    consumers.assert_answers(getattr(consumers, f"by_{consumer}")(path, rows), model.project, rows)


def test_an_ordinary_table_rebuilds_its_numbers_and_can_go_back_to_a_target():
    project = as_autoencoder(example("penguins"))
    network = project.network
    assert network.output_features == network.input_features
    assert {each.activation for each in network.outputs} == {Activation.LINEAR}
    assert project.data.encoding["island"].column.role is Role.IGNORED
    back = project.with_columns(with_role(project, "species", Role.TARGET))
    assert len(back.network.outputs) == len(back.data.encoding.classes) == 3


def test_what_an_autoencoder_cannot_do_is_refused(model):
    for refused, words in (
        (lambda: as_autoencoder(Project()), "no inputs yet"),
        (lambda: as_autoencoder(example("curve")), "at least two columns"),
        (lambda: model.ranges(DIGITS), "no ranges"),
        (lambda: model.answers(DIGITS, reasons=2), "no reasons"),
        (lambda: neuropad.train(model, auto=True), "widest"),
    ):
        with pytest.raises(neuropad.NeuropadError, match=words):
            refused()
