"""A network on pictures: its default, the pad, its reasons and its mistakes."""

import numpy as np
import pytest

import neuropad
from neuropad.engine.evaluation.verdict import judge
from neuropad.engine.explain.gallery import gallery
from neuropad.engine.explain.pad import pad_answer
from neuropad.engine.project.builtin import example_table
from neuropad.engine.project.pixel_pushes import pixel_pushes
from support.handwriting import PLAIN, drawings

DIGITS = example_table("digits")


@pytest.fixture(scope="module")
def model():
    return neuropad.train(DIGITS, "digit")


def share_read(project):
    drawn = drawings(3)
    return np.mean([pad_answer(project, each).likeliest[0][0] == digit for digit, each in drawn])


def test_the_default_reads_digits_on_one_scale(model):
    project = model.project
    assert model.scores()["score"] > 0.97
    assert set(project.scaling.by_neuron.values()) == {(0, 16)}
    assert len(project.network.inputs) == 64


def test_one_mistyped_cell_does_not_set_the_scale():
    table = DIGITS.copy()
    table.iloc[5:8, 20] = 9999
    model = neuropad.train(table, "digit")
    assert model.project.data.encoding.image.brightest == 16
    assert model.scores()["score"] > 0.95


@pytest.mark.parametrize("name", ["digits.neuropad", "digits.json"])
def test_drawn_digits_are_mostly_read_right_with_or_without_the_rows(model, tmp_path, name):
    (model.export if name.endswith("json") else model.save)(tmp_path / name)
    assert share_read(neuropad.load(tmp_path / name).project) >= 0.8


def test_where_and_how_large_a_digit_is_drawn_makes_no_difference(model):
    large = [np.array(each)[:, ::-1] for each in PLAIN[4]]
    small = [0.6 + 0.2 * each for each in large]
    seen = [pad_answer(model.project, each).seen for each in (large, small)]
    np.testing.assert_allclose(*seen, atol=0.02)
    assert seen[0].sum() == pytest.approx(DIGITS.iloc[:, :64].sum(axis=1).median() / 16, rel=0.1)


@pytest.mark.parametrize("points", [[(0.5, 0.5)], [(0, 0), (0, 0)], [(0.5, 0), (0.5, 1)]])
def test_a_dot_or_a_dash_leaves_some_ink(model, points):
    seen = pad_answer(model.project, [np.array(points, float)]).seen
    assert 0.5 < seen.sum() < 32


@pytest.mark.parametrize(
    "asked", [{}, {"task": "regression"}, {"two": True}, {"filters": [2], "hidden": []}]
)
def test_the_pixels_pushes_add_up_to_the_change_from_the_average_picture(asked):
    asked = dict(asked)
    table = DIGITS.assign(digit=DIGITS.digit > 4) if asked.pop("two", False) else DIGITS
    predictor = neuropad.train(table[:300], "digit", epochs=5, **asked).project.predictor
    features = DIGITS.to_numpy(float)[:4, :64]
    shown = np.arange(4) % (len(predictor.classes) or 1)
    changes = predictor.run(features) - predictor.run(predictor.encoding.image.average[None])
    pushes = pixel_pushes(predictor, features, shown, 400).sum(axis=(1, 2))
    np.testing.assert_allclose(pushes, changes[np.arange(4), shown], atol=0.01)


def test_reasons_name_parts_and_warnings_judge_the_whole_picture(model):
    zeros = DIGITS[DIGITS.digit == 0][:20]
    reasons = model.answers(zeros, reasons=1)["reason 1"]
    assert reasons.str.startswith("little ink in the middle (+").mean() > 0.8
    rows = DIGITS[:4].astype(float)
    rows.iloc[0, 0] = 16  # where no training picture has ink
    rows.iloc[1, :64] *= 16
    rows.iloc[2, :64] /= 16
    rows.iloc[3, :9] = np.nan
    assert model.answers(rows).warning.tolist() == [
        "",
        "Pixels far outside the training range (0 to 16)",
        "A blank or faint picture (pixels run 0 to 16)",
        "No value for some pixels",
    ]


def test_a_large_picture_is_shuffled_in_patches():
    cells = np.random.default_rng(0).random((300, 16, 16))
    kinds = np.where(cells[:, 4:6, 10:12].mean(axis=(1, 2)) > 0.5, "light", "dark")
    found = neuropad.train(cells, kinds, hidden=[]).importance()
    assert {*found.index[:4]} == {"pixel_4_10", "pixel_4_11", "pixel_5_10", "pixel_5_11"}
    assert found.fall.iloc[0] == found.fall.iloc[3] > 10 * found.fall.iloc[4]


def test_image_tells_or_denies_the_picture():
    def image(told):
        return neuropad.train(
            DIGITS[:60], "digit", image=told, epochs=1
        ).project.data.encoding.image

    assert (image((4, 16)).shape, image(False)) == ((4, 16), None)


def test_the_gallery_holds_exactly_the_mistakes_on_test_rows(model):
    project, said = model.project, np.asarray(model.predict(DIGITS)).astype(int)
    found = gallery(project, judge(project)).mistakes
    wrong = [row for row in project.data.test_rows if said[row] != DIGITS.digit[row]]
    assert sorted(each.row for each in found) == wrong != []
    for each in found:
        assert each.caption == f"{DIGITS.digit[each.row]} → {said[each.row]}"
        np.testing.assert_allclose(16 * each.picture.ravel(), DIGITS.iloc[each.row, :64])
