import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QLineEdit, QMenu, QMessageBox

from neuropad.engine.data.roles import suggest_columns
from neuropad.engine.project.project import Project
from neuropad.engine.reading import read_text
from neuropad.gui.dialogs import score
from neuropad.gui.dialogs.derived_input import DerivedInputDialog, add_derived_input
from support.projects import project_on
from support.windows import caught_up, opened, train

TREES = "size,kind,day,age\n"
TREES += "3,oak,2024-01-05,30\n,Fir,2024-03-01,10\n1,elm,2024-02-09,\n2,oak,2024-02-01,20\n"
USE, SIZE, KIND, DAY = range(4)


@pytest.fixture
def panel(qtbot, window):
    table = read_text(TREES).table
    project = Project().with_table(table, suggest_columns(table, ["age"]), "trees").built([2])
    return opened(qtbot, window, project, "table")


def texts(panel, column):
    return [panel.model.index(row, column).data() for row in range(panel.model.rowCount())]


def click_heading(qtbot, window, panel, column):
    header = panel.view.horizontalHeader()
    spot = QPoint(header.sectionViewportPosition(column) + 20, 8)
    qtbot.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=spot)
    caught_up(qtbot, window)


def type_into(qtbot, window, panel, row, column, text):
    index = panel.model.index(row, column)
    panel.view.setCurrentIndex(index)
    panel.view.edit(index)
    editor = panel.view.findChildren(QLineEdit)[-1]
    editor.setText(text)
    qtbot.keyClick(editor, Qt.Key.Key_Return)
    caught_up(qtbot, window)


def test_sorting_keeps_gaps_last_and_the_table_as_it_is(qtbot, window, panel):
    before = window.document.project
    assert texts(panel, USE) == ["training", "training", "skipped", "training"]
    for expected in (["1", "2", "3", ""], ["3", "2", "1", ""], ["3", "", "1", "2"]):
        click_heading(qtbot, window, panel, SIZE)
        assert texts(panel, SIZE) == expected
    click_heading(qtbot, window, panel, KIND)
    assert texts(panel, KIND) == ["elm", "Fir", "oak", "oak"]
    assert panel.model.headerData(0, Qt.Orientation.Vertical) == "3"
    assert window.document.project is before


def test_an_edit_in_a_sorted_view_changes_the_right_row_and_is_undone(qtbot, window, panel):
    document, before = window.document, window.document.project
    click_heading(qtbot, window, panel, SIZE)
    type_into(qtbot, window, panel, 0, SIZE, "7,5")
    type_into(qtbot, window, panel, 0, KIND, " OAK")
    type_into(qtbot, window, panel, 0, DAY, "31 Jan 2024")
    assert document.project.data.table.iloc[2, :3].tolist() == [
        7.5,
        "oak",
        pd.Timestamp("2024-01-31"),
    ]
    assert document.view.row == 2
    for _ in range(3):
        document.undo()
    caught_up(qtbot, window)
    assert document.project is before
    assert texts(panel, SIZE)[0] == "1"


@pytest.mark.parametrize(
    ("column", "text", "words"), [(SIZE, "big", "not a number"), (DAY, "1/2/2024", "either of two")]
)
def test_a_wrong_cell_is_refused(qtbot, window, panel, column, text, words):
    before = window.document.project
    with qtbot.waitSignal(window.document.refused) as refusal:
        type_into(qtbot, window, panel, 0, column, text)
    assert words in refusal.args[0]
    assert window.document.project is before


def press(qtbot, window, panel, first, last, keys):
    """Select from one cell to another with the mouse, and press a shortcut."""
    window.activateWindow()
    qtbot.waitActive(window)
    for cell, held in ((first, Qt.NoModifier), (last, Qt.ShiftModifier)):
        spot = panel.view.visualRect(panel.model.index(*cell)).center()
        qtbot.mouseClick(panel.view.viewport(), Qt.MouseButton.LeftButton, held, spot)
    panel.view.setFocus()
    caught_up(qtbot, window)
    qtbot.keySequence(panel.view, keys)
    caught_up(qtbot, window)


def test_emptying_a_range_and_deleting_rows_are_one_step_each(qtbot, window, panel):
    before = window.document.project
    press(qtbot, window, panel, (0, USE), (1, DAY), "Del")
    assert texts(panel, SIZE) == ["", "", "1", "2"]
    assert texts(panel, KIND) == ["", "", "elm", "oak"]
    assert window.document.project.data.encoding["size"].summaries[0].mean == 2
    press(qtbot, window, panel, (1, KIND), (2, KIND), "Ctrl+Del")
    assert texts(panel, DAY) == ["", "2024-02-01"]
    window.document.undo()
    window.document.undo()
    assert window.document.project is before


def test_a_range_is_copied_and_pasted_in_the_order_shown(qtbot, window, panel):
    click_heading(qtbot, window, panel, SIZE)
    press(qtbot, window, panel, (0, SIZE), (1, DAY), "Ctrl+C")
    assert QApplication.clipboard().text() == "1\telm\t2024-02-09\n2\toak\t2024-02-01"
    press(qtbot, window, panel, (2, SIZE), (2, SIZE), "Ctrl+V")
    assert window.document.project.data.table["size"].tolist() == [1, 2, 1, 2]
    assert window.document.project.data.table["kind"].tolist() == ["elm", "oak", "elm", "oak"]
    QApplication.clipboard().setText("=yew\r\n")
    press(qtbot, window, panel, (0, KIND), (2, KIND), "Ctrl+V")
    assert texts(panel, KIND) == ["=yew", "=yew", "=yew", "oak"]
    press(qtbot, window, panel, (0, USE), (3, 4), "Ctrl+C")
    copied = QApplication.clipboard().text().splitlines()
    assert copied[:2] == ["used for\tsize\tkind\tday\tage", "skipped\t1\t'=yew\t2024-02-09\t"]


@pytest.mark.parametrize(
    ("text", "words"), [("1\n2\n3", "past the edge"), ("1\nbig", "not a number")]
)
def test_cells_that_do_not_fit_change_nothing(qtbot, window, panel, text, words):
    before = window.document.project
    QApplication.clipboard().setText(text)
    with qtbot.waitSignal(window.document.refused) as refusal:
        press(qtbot, window, panel, (2, SIZE), (2, SIZE), "Ctrl+V")
    assert words in refusal.args[0]
    assert window.document.project is before


def test_merely_opening_the_table_picks_no_row(qtbot, window, panel):
    window.activateWindow()
    qtbot.waitActive(window)
    panel.view.setFocus(Qt.FocusReason.TabFocusReason)
    caught_up(qtbot, window)
    assert window.document.view.row is None


def test_test_rows_are_shown_and_a_clicked_row_is_followed(qtbot, window):
    panel = window.workspace.reveal("table")
    window.document.look(row=300)
    caught_up(qtbot, window)
    shown = [row for row, use in enumerate(texts(panel, USE)) if use == "test"]
    assert shown == window.document.project.data.test_rows.tolist() != []
    assert panel.view.currentIndex().row() == 300


def test_a_derived_input(qtbot, window, panel):
    add_derived_input(window.document, window)
    dialog = window.findChild(DerivedInputDialog)
    refusals = {
        "age*2": "the target",
        "kind+1": "not a number",
        "log(-size)": "no value",
        "size": "already",
    }
    for text, words in refusals.items():
        dialog.field.setText(text)
        assert words in dialog.verdict.text()
        assert not dialog.add_button.isEnabled()
    qtbot.keyClicks(dialog.field, "^2")
    assert "size² runs from 1 to 9" in dialog.verdict.text()
    qtbot.keyClick(dialog.field, Qt.Key.Key_Return)
    caught_up(qtbot, window)
    assert texts(panel, 5) == ["9", "", "1", "4"]
    assert "size²" in [each.label for each in window.document.project.network.input_features]


def test_a_column_of_zeros_and_ones_is_no_example_of_a_formula(window):
    table = pd.DataFrame({"senior": [0, 1, 0], "age": [30, 70, 41], "y": [1.5, 2, 3]})
    window.document.open(project_on(table, "y"))
    assert "log(age)" in DerivedInputDialog(window.document, window)._ideas()


def test_scoring_a_file(qtbot, window, panel, tmp_path, monkeypatch):
    (tmp_path / "more.csv").write_text("day,kind,size\n2024-02-02,yew,2\n")
    monkeypatch.setattr(score, "ask_to_open", lambda *_: tmp_path / "more.csv")
    monkeypatch.setattr(score, "ask_to_save", lambda *asked: tmp_path / asked[-1])
    with qtbot.waitSignal(window.document.refused):
        score.score_file(window.document, window)
    train(qtbot, window, 3)
    score.score_file(window.document, window)
    assert "column: “Unseen category in kind”" in window.findChild(QMessageBox).text()
    assert "predicted age" in pd.read_csv(tmp_path / "more scored.csv")
    buttons = window.findChild(QMessageBox).buttons()
    next(each for each in buttons if "reasons" in each.text()).click()
    qtbot.waitUntil(lambda: "reason 1" in pd.read_csv(tmp_path / "more scored.csv"))


def test_a_file_without_the_columns_is_refused_before_a_name_is_asked_for(
    qtbot, window, panel, tmp_path, monkeypatch
):
    (tmp_path / "other.csv").write_text("a,b\n1,2\n3,4\n")
    asked = []
    monkeypatch.setattr(score, "ask_to_open", lambda *_: tmp_path / "other.csv")
    monkeypatch.setattr(score, "ask_to_save", lambda *question: asked.append(question))
    train(qtbot, window, 3)
    score.score_file(window.document, window)
    assert "“other.csv”" in window.findChild(QMessageBox).text() and not asked


def test_a_long_list_of_columns_starts_with_the_target(qtbot, window):
    table = pd.DataFrame([range(12), range(1, 24, 2), [5] * 12], dtype=float).add_prefix("c")
    panel = opened(qtbot, window, project_on(table, "c11"), "data")
    assert [panel.columns.topLevelItem(0).text(place) for place in (0, 1)] == ["c11", "target"]


@pytest.mark.parametrize(("line", "count"), [(0, 4), (1, 3), (2, 2)])
def test_a_column_is_offered_only_the_uses_that_suit_its_kind(window, panel, line, count):
    data = window.workspace.panel("data")
    data.columns.setCurrentItem(data.columns.topLevelItem(line))
    data.columns.itemActivated.emit(data.columns.currentItem(), 0)
    (menu,) = [each for each in data.findChildren(QMenu) if each.isVisible()]
    assert sum(each.text().startswith(("Use", "Leave")) for each in menu.actions()) == count
    menu.hide()


def test_the_list_of_columns_follows_a_narrower_and_a_wider_table(qtbot, window):
    for names in ("abcd", "xy", "pqr"):
        table = pd.DataFrame(np.arange(12.0).reshape(3, 4)[:, : len(names)] ** 2, columns=[*names])
        columns = opened(qtbot, window, project_on(table, names[-1]), "data").columns
        items = [columns.topLevelItem(line) for line in range(columns.topLevelItemCount())]
        assert "".join(item.text(0) for item in items) == names and items[-1].text(1) == "target"
