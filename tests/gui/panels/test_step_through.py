import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt, QUrl

from neuropad.engine.editing import operations
from neuropad.engine.explain.walkthrough import Phase
from neuropad.engine.lessons.names import neuron_named
from neuropad.engine.network.neuron import Kind
from neuropad.engine.project.project import Project
from neuropad.gui.dialogs.glossary import Glossary
from neuropad.gui.kit import theme
from neuropad.gui.panels.step_through import panel as step_through
from neuropad.gui.panels.step_through.typed_row import TypedRow
from support.lessons import starting_project
from support.projects import after, project_on
from support.windows import caught_up, train


@pytest.fixture
def panel(window):
    return window.workspace.reveal("step through")


def jump(qtbot, window, panel, title):
    caught_up(qtbot, window)
    panel.jump.activated.emit(panel.jump.findText(title))
    caught_up(qtbot, window)
    return panel.page.text.toPlainText()


def test_a_row_goes_forward_and_back_and_its_step_is_the_trainers(qtbot, window, panel):
    document, project = window.document, starting_project(9)
    document.open(project)
    h1, o1 = (neuron_named(project.network, name) for name in ("h1", "o1"))
    assert "gets 0.3775, which sigmoid turns into 0.5933" in jump(
        qtbot, window, panel, "Forward: h1"
    )
    spotlight = document.view.spotlight
    assert (spotlight.neuron, spotlight.backward, o1 in spotlight.values) == (h1, False, False)
    assert sorted(spotlight.flows.values()) == pytest.approx([0.0075, 0.02])
    assert panel.page.curve.point == pytest.approx((0.3775, 0.593269992))

    jump(qtbot, window, panel, "Weights: o1")
    assert document.view.spotlight.backward
    assert document.view.spotlight.flows[h1, o1] == pytest.approx(0.082167041)
    panel.nudge.click()
    caught_up(qtbot, window)
    assert "÷ 0.0002 is 0.08217. That is its gradient." in panel.page.text.toPlainText()

    document.look(neurons=frozenset([h1]))
    caught_up(qtbot, window)
    assert panel.jump.currentText() == "Backward: h1"
    qtbot.keyClick(panel, Qt.Key.Key_Left)
    assert panel.jump.currentText() == "Weights: o2"

    assert "h1 → o1\n0.4\n0.3589" in jump(qtbot, window, panel, "The step")
    panel.apply.click()
    np.testing.assert_array_equal(document.project.weights, after(project, 1).weights)
    document.undo()
    assert document.project is project


def test_rewiring_and_undo_leave_no_stale_highlight(qtbot, window, panel):
    document = window.document
    table = pd.DataFrame({"a": [0.5, 1.5, 2.0], "b": [1.5, 0.5, 3.0], "y": [0.5, 1.25, 9.5]})
    document.open(project := project_on(table, "y", (2,)))
    jump(qtbot, window, panel, "Forward: h2")
    assert document.view.spotlight
    panel.next.click()  # and edit before its numbers arrive
    document.edit("Add", lambda p: operations.added(p, Kind.HIDDEN))
    caught_up(qtbot, window)
    assert document.view.spotlight is None
    document.undo()
    caught_up(qtbot, window)
    assert document.view.spotlight is None
    assert len(project.weights) == 9
    np.testing.assert_array_equal(document.project.weights, project.weights)


def test_the_highlight_follows_weights_and_rows_and_goes_with_the_panel(qtbot, window, panel):
    document = window.document
    jump(qtbot, window, panel, "Prediction")
    output = document.project.network.outputs[0].id
    for change in (lambda: train(qtbot, window, 3), lambda: panel.row.setValue(9)):
        change()
        caught_up(qtbot, window)
        expected = document.project.predictor.estimates(panel.walk.cells)[0, 1]
        assert document.view.spotlight.values[output] == pytest.approx(expected)
    assert panel.walk.row == document.view.row == 8
    window.workspace.reveal("loss")
    assert document.view.spotlight is None


def test_play_runs_to_the_last_stage(qtbot, window, monkeypatch):
    monkeypatch.setattr(step_through, "PLAY_MS", 1)
    panel = window.workspace.reveal("step through")
    panel.play.click()
    assert panel.play.text() == "Stop"
    qtbot.waitUntil(lambda: panel.play.text() == "Play")
    assert panel.stage.phase is Phase.STEP


def test_a_typed_row_and_its_worksheet(qtbot, window, panel, tmp_path, monkeypatch):
    window.document.open(starting_project(10))
    caught_up(qtbot, window)
    panel.type_row.click()
    dialog = panel.findChild(TypedRow)
    dialog.fields["sunlight"].setText("lots")
    dialog.accept()
    assert "“lots” is not a number" in dialog.fault.text()
    dialog.fields["sunlight"].setText("0.5")
    dialog.accept()
    assert "answers “poor”" in jump(qtbot, window, panel, "Prediction")
    assert panel.row.text() == "Typed"

    monkeypatch.setattr(step_through, "ask_to_save", lambda *_: tmp_path / "sheet.html")
    panel.save.menu().aboutToShow.emit()
    panel.save.menu().actions()[0].trigger()
    assert "0.5 × 2" in (tmp_path / "sheet.html").read_text("utf-8")


def test_the_form_begins_as_the_row_is_with_its_dates_categories_and_gaps(qtbot, window, panel):
    table = pd.DataFrame(
        {
            "day": pd.to_datetime(["2024-03-01", "2023-07-09", "2022-01-20", "2024-03-01"]),
            "size": [1234.5, np.nan, 3e-7, 1234.5],
            "shop": ["R&D", "b", None, "b"],
            "sold": [1.5, 2.5, 7.25, 3.0],
        }
    )
    window.document.open(project_on(table, "sold"))
    for place in range(3):
        window.document.look(row=place)
        caught_up(qtbot, window)
        chosen = panel.walk.example
        panel.type_row.click()
        panel.findChildren(TypedRow)[-1].accept()
        caught_up(qtbot, window)
        assert panel.row.text() == "Typed"
        np.testing.assert_array_equal(panel.walk.example.inputs, chosen.inputs)
        np.testing.assert_array_equal(panel.walk.example.targets, chosen.targets)


def test_with_nothing_to_follow_it_says_what_to_do(qtbot, window, panel):
    jump(qtbot, window, panel, "Loss")
    window.document.open(Project())
    caught_up(qtbot, window)
    assert "The canvas is empty" in panel.page.text.toPlainText()
    assert not panel.next.isEnabled()


def test_it_borrows_room_and_gives_it_back(qtbot, window):
    window.resize(1280, 720)
    caught_up(qtbot, window)
    loss, inspector = (window.workspace.panel(name) for name in ("loss", "inspector"))
    usual = loss.size()
    panel = window.workspace.reveal("step through")
    qtbot.waitUntil(lambda: panel.width() > 600 and panel.height() > usual.height())
    window.workspace.reveal("inspector")
    assert inspector.isVisible()
    window.workspace.reveal("loss")
    qtbot.waitUntil(lambda: loss.size() == usual)


def test_the_glossary_puts_the_term_that_was_sought_first(window):
    glossary = Glossary(window)
    glossary.search.setText("Bias")
    assert glossary.page.toPlainText().startswith("Bias\nA number that")


def test_presenting_on_a_low_screen_it_stands_beside_the_canvas(qtbot, window):
    window.resize(1280, 720)
    theme.apply(True)
    caught_up(qtbot, window)
    canvas, surface = window.canvas, window.workspace.panel("surface")
    usual = canvas.size()
    panel = window.workspace.reveal("step through")
    qtbot.waitUntil(lambda: min(canvas.width(), panel.width()) > 550 and canvas.height() > 400)
    assert not surface.isVisible()
    arrangement = window.workspace.arrangement()  # as a lesson takes it, and puts it back
    window.workspace.show_only(["network"])
    window.workspace.restore(arrangement)
    window.workspace.reveal("loss")
    qtbot.waitUntil(lambda: canvas.size() == usual and surface.isVisible())


def test_keys_go_on_from_a_click_on_next(qtbot, window, panel):
    window.activateWindow()
    caught_up(qtbot, window)
    qtbot.mouseClick(panel.next, Qt.MouseButton.LeftButton)
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Right, Qt.Key.Key_PageDown, Qt.Key.Key_Left):
        qtbot.keyClick(window.focusWidget(), key)
    assert panel.jump.currentIndex() == 3
    loss = window.workspace.reveal("loss")
    assert window.focusWidget() is loss


def test_scaling_can_be_switched_off_from_the_inputs(qtbot, window, panel):
    table = pd.DataFrame({"a": [0, 0, 10, 10], "b": [0, 10, 0, 10], "y": [0, 1, 1, 0]})
    window.document.open(project_on(table, "y", (2,)))
    first = window.document.project.network.inputs[0].id
    assert "Switch scaling off" in jump(qtbot, window, panel, "Inputs")
    assert window.document.view.spotlight.values[first] == -1
    panel.page.text.anchorClicked.emit(QUrl("unscale:"))
    caught_up(qtbot, window)
    assert "just as they are" in panel.page.text.toPlainText()
    assert window.document.view.spotlight.values[first] == 0


def test_a_scaled_number_is_traced_to_the_rows_own(qtbot, window, panel):
    table = pd.DataFrame({"area": [1500, 900, 2100], "price": [310.5, 200, 450]})
    window.document.open(project_on(table, "price", ()))
    assert "area (scaled from 1,500)" in jump(qtbot, window, panel, "Forward: price")
    assert "price (scaled from 310.5)" in jump(qtbot, window, panel, "Loss")
