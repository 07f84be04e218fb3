"""The network's answers in the Table panel, worked as an analyst would."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt

import neuropad
from neuropad.engine.base.formatting import percent
from neuropad.gui.panels.table import panel as table_panel
from neuropad.resources import FOLDER
from support.windows import caught_up, opened, train


@pytest.fixture(scope="module")
def customers():
    random = np.random.default_rng(0)
    made = pd.DataFrame(
        {"customer": [f"C{k}" for k in range(400)], "debt": random.normal(size=400)}
    )
    return made.assign(fate=np.where(made.debt + random.normal(size=400) > 1, "left", "stayed"))


@pytest.fixture(scope="module")
def model(customers):
    return neuropad.train(customers, "fate", hidden=[2], epochs=30, split="random")


def headings(panel):
    model = panel.model
    return [model.headerData(k, Qt.Orientation.Vertical) for k in range(model.rowCount())]


def click(qtbot, window, button):
    qtbot.mouseClick(button, Qt.MouseButton.LeftButton)
    caught_up(qtbot, window)


@pytest.mark.parametrize("target", ["sex", "species"])  # only one has such gaps in training
def test_a_row_with_no_measurements_is_doubted(qtbot, window, target, tmp_path, monkeypatch):
    birds = pd.read_csv(FOLDER / "data" / "penguins.csv")
    model = neuropad.train(birds, target, hidden=[2], epochs=3)
    warnings = model.answers(birds).warning
    assert np.flatnonzero(warnings.str.contains("No value for bill|most number")).tolist() == [
        3,
        271,
    ]
    panel = opened(qtbot, window, model.project, "table")
    cells = [panel.model.index(row, panel.model.names.index("predicted")) for row in (2, 3)]
    assert [cell.data().startswith("⚠") for cell in cells] == [False, True]
    assert warnings[3] in cells[1].data(Qt.ItemDataRole.ToolTipRole)
    monkeypatch.setattr(table_panel, "ask_to_save", lambda *_: tmp_path / "rows.csv")
    panel.save.click()
    assert pd.read_csv(tmp_path / "rows.csv").warning.fillna("").tolist() == warnings.tolist()


def test_the_riskiest_and_the_worst_are_one_click_each(
    qtbot, window, customers, model, tmp_path, monkeypatch
):
    panel, risk = opened(qtbot, window, model.project, "table"), model.probabilities(customers).left
    click(qtbot, window, panel.bar.top)
    riskiest = customers.customer[risk.nlargest(100).index].tolist()
    assert headings(panel) == riskiest
    assert panel.model.text(0, panel.model.names.index("probability left")) == percent(risk.max())
    monkeypatch.setattr(table_panel, "ask_to_save", lambda *_: tmp_path / "top.csv")
    click(qtbot, window, panel.save)
    assert pd.read_csv(tmp_path / "top.csv").customer.tolist() == riskiest

    click(qtbot, window, panel.bar.worst)
    errors = (risk - (customers.fate == "left")).abs()
    assert headings(panel) == customers.customer[errors.nlargest(100).index].tolist()
    click(qtbot, window, panel.bar.worst)
    assert headings(panel) == customers.customer.tolist()


def test_a_filter_follows_training_and_a_wrong_one_says_why(qtbot, window, customers, model):
    panel = opened(qtbot, window, model.project, "table")
    qtbot.keyClicks(panel.bar.field, "prob > 30%")
    qtbot.keyClick(panel.bar.field, Qt.Key.Key_Return)
    train(qtbot, window, 40)
    caught_up(qtbot, window)
    risk = neuropad.Model(window.document.project).probabilities(customers).left
    assert headings(panel) == customers.customer[risk > 0.3].tolist() != []
    qtbot.keyClicks(panel.bar.field, " and age < 3")
    qtbot.keyClick(panel.bar.field, Qt.Key.Key_Return)
    caught_up(qtbot, window)
    assert panel.note.text() == "There is no column “age”."


def test_the_test_rows_of_a_refit_have_the_answers_from_before_it(qtbot, window, customers):
    days = pd.date_range("2020-01-01", periods=400)
    sales = pd.DataFrame({"day": days, "debt": customers.debt, "sales": customers.debt + days.year})
    project = neuropad.train(sales, "sales", hidden=[], split="time", time="day").project
    assert project.is_refitted
    panel = opened(qtbot, window, project, "table")
    assert headings(panel)[0] == "2020-01-01"
    for shown in (project.tested, project):
        click(qtbot, window, panel.bar.test)
        rows = shown.data.test_rows if shown is project.tested else np.arange(400)
        at = panel.model.names.index("predicted")
        cells = [panel.model.cell(place, at) for place in range(panel.model.rowCount())]
        assert cells == pytest.approx(shown.predictor.estimates(shown.data.table)[rows, 0])
