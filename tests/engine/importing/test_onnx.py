"""Dense ONNX networks, laid out as PyTorch, Keras and skl2onnx write them, against onnxruntime."""

import numpy as np
import onnx
import onnxruntime
import pytest
from safetensors.numpy import save_file

import neuropad
from neuropad.engine.project.builtin import example_table
from support.onnx_networks import linear, numbers, written

IRIS = example_table("iris")
ROWS = IRIS.drop(columns="species")


def runtime(path, rows, shape=(-1, 4)):
    session = onnxruntime.InferenceSession(path)
    return session.run(["y"], {"x": np.reshape(rows, shape).astype(np.float32)})[0]


SCALER = {"offset": [5.8, 3.0, 3.7, 1.2], "scale": [1.2, 2.3, 0.6, 1.3]}
SUMS = [linear("x", "z", 4, 6), ("Relu", ["z"], "h"), linear("h", "y", 6, 3)]
KINDS = {
    "plain sums": (SUMS, [4, 6, 3]),
    "normalised, with a softmax": (
        [
            ("Sub", ["x", numbers(1, 4)], "centred"),
            ("Sqrt", [np.float32([1, 2, 3, 4])], "spread"),
            ("Div", ["centred", "spread"], "scaled"),
            ("MatMul", ["scaled", numbers(4, 5)], "product"),
            ("Add", [numbers(5), "product"], "z"),
            ("Tanh", ["z"], "h"),
            ("BatchNormalization", ["h", *numbers(3, 5), numbers(5) ** 2], "normal"),
            linear("normal", "sums", 5, 3),
            ("Softmax", ["sums"], "y"),
        ],
        [4, 5, 3],
    ),
    "residual, with a skip": (
        [
            linear("x", "z", 4, 5),
            ("LeakyRelu", ["z"], "h"),
            linear("h", "z2", 5, 5),
            ("Sigmoid", ["z2"], "h2"),
            ("Add", ["h", "h2"], "both"),
            ("Concat", ["both", "x"], "all", {"axis": 1}),
            linear("all", "y", 9, 1),
        ],
        [4, 5, 5, 1],
    ),
    "two classes as 1 − p and p": (
        [
            ("Scaler", ["x"], "scaled", SCALER),
            linear("scaled", "z", 4, 1),
            ("Sigmoid", ["z"], "p"),
            ("Sub", [np.float32(1), "p"], "q"),
            ("Concat", ["q", "p"], "y", {"axis": 1}),
        ],
        [4, 1],
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_dense_network_answers_as_in_onnxruntime_and_can_be_saved(kind, tmp_path):
    steps, sizes = KINDS[kind]
    path = written(tmp_path, steps)
    neuropad.from_onnx(path).save(tmp_path / "net.neuropad")
    project = neuropad.load(tmp_path / "net.neuropad").project
    assert [*map(len, project.network.layers)] == sizes
    found = project.predictor.run(ROWS.to_numpy())
    np.testing.assert_allclose(found, runtime(path, ROWS), atol=1e-5)


def test_pictures_are_flattened_even_if_the_file_fixes_its_batch(tmp_path):
    steps = [("Reshape", ["x", np.int64([1, -1])], "flat"), linear("flat", "y", 4, 2)]
    path = written(tmp_path, steps, (1, 1, 2, 2))
    found = neuropad.load(path).project.predictor.run(ROWS[:1].to_numpy())
    np.testing.assert_allclose(found, runtime(path, ROWS[:1], (1, 1, 2, 2)), atol=1e-5)


def test_plain_sums_become_the_classes_of_the_table_and_train_further(tmp_path):
    path = written(tmp_path, SUMS)
    model = neuropad.from_onnx(path, IRIS, "species")
    powers = np.exp(runtime(path, ROWS))
    np.testing.assert_allclose(model.probabilities(ROWS), (powers.T / powers.sum(1)).T, atol=1e-5)
    assert list(model.probabilities(ROWS)) == sorted(set(IRIS["species"]))
    assert model.scores()["test_rows"] == 0
    assert (neuropad.train(model).predict(ROWS) == IRIS["species"]).mean() > 0.95


def test_labels_and_the_scale_of_the_inputs_are_taken_from_the_file(tmp_path):
    steps = [
        *KINDS["two classes as 1 − p and p"][0],
        ("ArgMax", ["y"], "place", {"axis": 1}),
        ("ArrayFeatureExtractor", [np.array(["stay", "leave"], object), "place"], "label"),
    ]
    encoding = neuropad.from_onnx(written(tmp_path, steps, outputs=["y"])).project.data.encoding
    assert encoding.classes == ("stay", "leave")
    means = [encoding.summaries[each].mean for each in encoding.inputs]
    assert means == pytest.approx(SCALER["offset"])


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ([("Erf", ["x"], "y")], "operator Erf"),
        ([("Mul", ["x", "x"], "y")], "operator Mul"),
        ([("Div", [np.float32(1), "x"], "y")], "operator Div"),
        ([("LeakyRelu", ["x"], "y", {"alpha": 0.2})], "LeakyRelu has the slope 0.2"),
        ([("Softmax", ["x"], "p"), linear("p", "y", 4, 2)], "Softmax before"),
        ([("Softmax", ["x"], "y", {"axis": 0})], "other answers"),
    ],
)
def test_anything_else_is_refused_by_name(steps, words, tmp_path):
    with pytest.raises(neuropad.NeuropadError, match=words):
        neuropad.from_onnx(written(tmp_path, steps))


def test_a_table_that_does_not_fit_is_refused(tmp_path):
    path = written(tmp_path, SUMS)
    with pytest.raises(neuropad.NeuropadError, match=r"3 linear outputs.*“setosa”"):
        neuropad.from_onnx(path, IRIS[:100], "species")
    with pytest.raises(neuropad.NeuropadError, match="4 inputs"):
        neuropad.from_onnx(path, IRIS.iloc[:, 1:], "species")


def test_a_damaged_file_opens_or_gets_a_message(tmp_path):
    path = written(tmp_path, KINDS["normalised, with a softmax"][0])
    whole, random, refused = path.read_bytes(), np.random.default_rng(1), 0
    for _ in range(60):
        damaged = bytearray(whole)
        damaged[random.integers(len(whole))] = random.integers(256)
        path.write_bytes(damaged)
        try:
            neuropad.from_onnx(path)
        except neuropad.NeuropadError:
            refused += 1
    assert 0 < refused < 60


@pytest.mark.parametrize("suffix", [".npz", ".safetensors"])
def test_our_arrays_open_and_foreign_ones_say_what_is_needed(suffix, tmp_path):
    path, model = tmp_path / f"net{suffix}", neuropad.train(IRIS, "species", epochs=5)
    model.export(path)
    np.testing.assert_allclose(neuropad.load(path).probabilities(ROWS), model.probabilities(ROWS))
    arrays = {"0.weight": numbers(3, 4)}
    np.savez(path, **arrays) if suffix == ".npz" else save_file(arrays, path)
    for opening in (neuropad.load, model.with_weights):
        with pytest.raises(neuropad.NeuropadError, match="Export the network as ONNX"):
            opening(path)


@pytest.mark.parametrize("brightest", [1, 255])
def test_a_grid_of_inputs_is_a_picture(tmp_path, brightest):
    steps = [("Div", ["x", np.float32(brightest)], "ink"), ("Flatten", ["ink"], "flat")]
    path = written(tmp_path, [*steps, linear("flat", "y", 48, 3)], ("rows", 1, 6, 8))
    image = neuropad.from_onnx(path).project.data.encoding.image
    assert (image.shape, image.blank, image.brightest) == ((6, 8), 0, pytest.approx(brightest))


def test_a_table_of_pixels_stays_one(tmp_path):
    digits, path = (
        example_table("digits")[:100],
        written(tmp_path, [linear("x", "y", 64, 1)], (1, 64)),
    )
    model = neuropad.from_onnx(path, digits, digits.columns[-1])
    assert model.project.data.encoding.image.shape == (8, 8)
    rows = digits.iloc[:1, :-1]
    assert model.predict(rows) == pytest.approx(runtime(path, rows, (1, 64))[0], rel=1e-4)


def test_weights_in_a_second_file_are_read_or_asked_for(tmp_path):
    path = written(tmp_path, SUMS)
    whole = neuropad.from_onnx(path).project.weights
    apart = {"save_as_external_data": True, "location": "net.onnx.data", "size_threshold": 0}
    onnx.save(onnx.load(path), path, **apart)
    np.testing.assert_array_equal(neuropad.from_onnx(path).project.weights, whole)
    (tmp_path / "net.onnx.data").unlink()
    with pytest.raises(neuropad.NeuropadError, match=r"keeps its weights in “net\.onnx\.data”"):
        neuropad.from_onnx(path)
