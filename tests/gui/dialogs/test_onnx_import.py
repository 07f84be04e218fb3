"""File > Open on an ONNX network."""

import numpy as np
import pytest

from neuropad.engine.project.builtin import example, with_example
from support.boxes import answering
from support.onnx_networks import linear, written


@pytest.mark.parametrize(
    ("table", "answer", "rows", "questions"),
    [("iris", "this table", 150, 1), ("iris", "alone", 0, 1), ("rings", "this table", 0, 0)],
)
def test_it_takes_an_open_table_only_if_that_fits_and_the_user_says_so(
    window, tmp_path, table, answer, rows, questions
):
    window.document.open(example(table))
    path = written(tmp_path, [linear("x", "z", 4, 7), ("Relu", ["z"], "h"), linear("h", "y", 7, 3)])
    with answering(answer) as asked:
        window.files.open(path)
    project = window.document.project
    assert [*map(len, project.network.layers)] == [4, 7, 3]
    assert (len(project.data.table), len(asked)) == (rows, questions)


def test_pixels_can_be_divided_for_a_network_that_learned_from_0_to_1(window, tmp_path):
    path, weights = (
        written(tmp_path, [layer := linear("x", "y", 64, 10)], ("rows", 64)),
        layer[1][1],
    )
    window.document.open(example("digits"))
    with answering("divided by 16"):
        window.files.open(path)
    found = window.document.project.original_weights[: weights.size]
    np.testing.assert_allclose(found, weights.T.ravel() / 16, rtol=1e-6)


@pytest.mark.parametrize(("table", "answer"), [("iris", "this table"), ("rings", "OK")])
def test_a_table_that_comes_second_does_not_silently_lose_the_weights(
    window, qtbot, tmp_path, table, answer
):
    document = window.document
    window.files.open(written(tmp_path, [linear("x", "y", 4, 3)]))
    weights = document.project.original_weights
    with answering(answer) as asked:
        document.edit("Open table", lambda project: with_example(project, table))
        qtbot.waitUntil(lambda: bool(asked))
    if table == "iris":
        assert len(document.project.data.table) == 150
        np.testing.assert_allclose(document.project.original_weights, weights)
    else:
        assert "does not fit" in asked[0]
        assert len(document.project.data.test_rows)
