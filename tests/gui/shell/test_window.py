import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QMenu,
    QSlider,
    QTreeWidget,
    QWidget,
)

from neuropad.engine.base.formatting import typed_number
from neuropad.engine.project.builtin import example
from neuropad.engine.project.project import Project
from neuropad.gui.kit import theme
from neuropad.gui.shell.help import show_shortcuts
from neuropad.gui.shell.window import Window
from support.houses import house_model
from support.projects import project_on
from support.windows import caught_up, opened, train


def type_into(qtbot, field, text):
    field.selectAll()
    qtbot.keyClick(field, Qt.Key.Key_Delete)
    qtbot.keyClicks(field, text)
    qtbot.keyClick(field, Qt.Key.Key_Return)


@pytest.mark.parametrize(
    ("typed", "rate"), [("0.5", 0.5), ("0,03", 0.03), ("1e-3", 0.001), ("", None)]
)
def test_a_typed_setting_is_taken(qtbot, window, typed, rate):
    type_into(qtbot, window.findChild(QLineEdit, "setting rate"), typed)
    assert window.document.project.settings.rate == rate


@pytest.mark.parametrize(("typed", "cause"), [("lots", "not a number"), ("2.5", "whole number")])
def test_a_bad_setting_is_refused_and_the_old_one_shown(qtbot, window, typed, cause):
    field = window.findChild(QLineEdit, "setting batch")
    type_into(qtbot, field, typed)
    assert cause in window.notice.text.text()
    qtbot.waitUntil(lambda: field.text() == "32")


def test_a_setting_that_is_still_being_typed_counts_when_a_button_is_clicked(qtbot, window):
    field = window.findChild(QLineEdit, "setting rate")
    with qtbot.waitActive(window):
        window.activateWindow()
    field.setFocus()
    field.selectAll()
    qtbot.keyClicks(field, "0.25")
    qtbot.mouseClick(window.header.controls["step"], Qt.MouseButton.LeftButton)
    qtbot.waitUntil(lambda: not window.document.training)
    assert window.document.project.run.hyperparameters.rate == 0.25


def test_a_columns_role_is_changed_from_the_data_list(qtbot, window):
    table = pd.DataFrame({"<b>R&D": [1.5, 2, 4], "x": [3.5, 1, 2], "y": [1, 2, 5]})
    window.document.open(project_on(table, "y"))
    caught_up(qtbot, window)
    columns = window.findChild(QTreeWidget, "columns")
    item = columns.topLevelItem(0)
    assert (item.text(0), "&lt;b&gt;R&amp;D" in item.toolTip(0)) == ("<b>R&D", True)
    spot = columns.visualItemRect(item).center()
    qtbot.mouseClick(columns.viewport(), Qt.MouseButton.LeftButton, pos=spot)
    (menu,) = [each for each in window.findChildren(QMenu) if each.isVisible()]
    next(action for action in menu.actions() if action.text() == "Leave out").trigger()
    menu.hide()
    assert [neuron.label for neuron in window.document.project.network.inputs] == ["x"]


@pytest.mark.parametrize("project", [Project, lambda: example("penguins")])
def test_every_panel_opens_in_both_themes_and_names_its_controls(qtbot, window, project):
    window.document.open(project())
    train(qtbot, window, 2)
    for name, presenting in (("dark", True), ("light", False)):
        theme.preferences().setValue("theme", name)
        theme.apply(presenting)
        for panel in window.workspace.places:
            window.workspace.reveal(panel)
            caught_up(qtbot, window)
        assert (window.grab().toImage().pixelColor(700, 5).lightness() < 128) == (name == "dark")

    kinds = QAbstractButton | QAbstractItemView | QAbstractSpinBox | QComboBox | QLineEdit | QSlider
    unnamed = [
        (type(control).__name__, control.objectName(), control.toolTip())
        for control in window.findChildren(QWidget)
        if isinstance(control, kinds)
        and control.focusPolicy() != Qt.FocusPolicy.NoFocus
        and not (isinstance(control.parent(), kinds) or control.window() is not window)
        and not (control.isHidden() or control.accessibleName())
        and not (isinstance(control, QAbstractButton) and any(map(str.isalnum, control.text())))
    ]
    assert unnamed == []


def test_the_layout_is_remembered_and_can_be_reset(window):
    usual = window.workspace.offered
    window.workspace.offer(usual - {"surface 3d", "landscape"})
    window.workspace.remember(theme.preferences())
    other = Window(Project())
    assert other.workspace.offered == usual - {"surface 3d", "landscape"}
    other.workspace.reset()
    assert other.workspace.offered == usual


def test_no_shortcut_is_used_twice_and_help_lists_them(window):
    keys = [key.toString() for action in window.findChildren(QAction) for key in action.shortcuts()]
    assert len(keys) == len(set(keys))
    show_shortcuts(window)
    (tree,) = [t for t in window.findChildren(QTreeWidget) if t.accessibleName() == "Shortcuts"]
    (found,) = tree.findItems("Train or pause", Qt.MatchFlag.MatchRecursive)
    assert found.text(1) == "Space"


def test_the_header_gives_a_prices_error_in_its_own_units(qtbot, window):
    model = house_model()
    opened(qtbot, window, model.project, "network")
    shown = {each.name.text(): each.value.text() for each in window.header.figures}
    assert typed_number(shown["Test RMSE"]) == pytest.approx(model.scores()["test"]["rmse"], 1e-3)
