"""File > Open on an ONNX network."""

import pytest

from neuropad.engine.project.builtin import example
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
