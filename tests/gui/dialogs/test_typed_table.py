"""Typing a small table."""

import pytest

from neuropad.gui.dialogs.typed_table import TypedTable


def test_the_example_is_a_truth_table_whose_last_column_is_the_target(window):
    before = window.document.project
    TypedTable(window.document, window).accept()
    data = window.document.project.data
    assert data.table.astype(int).to_numpy().tolist() == [
        [0, 0, 0],
        [0, 1, 1],
        [1, 0, 1],
        [1, 1, 0],
    ]
    assert [each.name for each in data.encoding.targets] == ["xor"]
    assert len(data.training_rows) == 4
    window.document.undo()
    assert window.document.project is before


@pytest.mark.parametrize(
    ("text", "cause", "may_insist"),
    [
        ("a, b, y", "at least one row", False),
        ("a, b, y\n0, 0, 1, 1\n1, 1, 1\n0, 1, 0", "Line 2 has 4 cells", False),
        ("a, b, y\n0, o, 0\n0, 1, 1\n1, 0, 1\n1, 1, 0", "“o”", True),
    ],
)
def test_a_slip_is_pointed_out_and_the_text_kept(window, text, cause, may_insist):
    before, dialog = window.document.project, TypedTable(window.document, window)
    dialog.text.setPlainText(text)
    dialog.accept()
    assert cause in dialog.fault.text() and "pasted" not in dialog.fault.text()
    assert window.document.project is before and dialog.text.toPlainText() == text
    dialog.accept()
    assert (window.document.project is not before) == may_insist
