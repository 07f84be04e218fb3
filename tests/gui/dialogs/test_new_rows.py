"""Reloading, opening and scoring new rows in the window, and attempts across all that."""

import numpy as np
import pandas as pd
import pytest

import neuropad
from neuropad.gui.dialogs import commands, new_rows, score
from neuropad.gui.dialogs.check import CheckDialog
from neuropad.gui.dialogs.import_table import ImportDialog
from neuropad.gui.shell import files
from support.customers import customers
from support.windows import caught_up, train

OLD, BACKWARDS = customers(400), customers(200, 2, backwards=True)


def open_table(qtbot, window, table, path):
    table.to_csv(path, index=False)
    window.files.open(path)
    dialog = window.findChildren(ImportDialog)[-1]
    qtbot.waitUntil(dialog.use_button.isEnabled, timeout=60_000)
    dialog.accept()


@pytest.fixture
def path(qtbot, window, tmp_path):
    (folder := tmp_path / "tables").mkdir()
    open_table(qtbot, window, OLD, folder / "customers.csv")
    window.document.edit("Build", lambda project: project.built([]))
    train(qtbot, window)
    caught_up(qtbot, window)
    return folder / "customers.csv"


def saved_and_opened(window, monkeypatch, path):
    monkeypatch.setattr(files, "ask_to_save", lambda *_: path)
    assert window.files.save_as()
    window.files.open(path)


def test_a_reload_scores_the_new_rows_before_they_train(qtbot, window, path, monkeypatch):
    document = window.document
    saved_and_opened(window, monkeypatch, path.parent.parent / "elsewhere.neuropad")
    monkeypatch.setattr(new_rows, "ask_to_open", lambda *_: pytest.fail("It should remember."))
    pd.concat([OLD, BACKWARDS]).to_csv(path, index=False)
    commands.reload_table(document, window)
    assert window.findChild(CheckDialog).found.change == "worse"
    window.findChild(CheckDialog).reject()
    results = window.workspace.reveal("results")
    caught_up(qtbot, window)
    assert results.verdict.text().startswith("On 200 new rows") and document.path
    assert len(document.project.data.test_rows) == 280
    train(qtbot, window, 1)
    assert len(document.project.data.test_rows) == 120


def test_opening_new_customers_checks_on_all_of_them_and_can_add_them(qtbot, window, path):
    open_table(qtbot, window, BACKWARDS, path.with_name("new.csv"))
    dialog = window.findChild(CheckDialog)
    assert dialog.found.now.rows == 200 and len(window.document.attempts.kept) == 1
    dialog.offered["Keep my earlier rows too"].click()
    assert len(window.document.project.data.table) == 600


def test_a_scored_file_with_answers_checks_the_model(window, path, monkeypatch):
    BACKWARDS.to_csv(more := path.with_name("more.csv"), index=False)
    monkeypatch.setattr(score, "ask_to_open", lambda *_: more)
    monkeypatch.setattr(score, "ask_to_save", lambda *_: path.with_name("scored.csv"))
    commands.score_file(window.document, window)
    assert window.findChild(CheckDialog).found.change == "worse"


def test_attempts_outlive_undo_and_saving_and_one_click_goes_back(qtbot, window, path, monkeypatch):
    document, first = window.document, window.document.project
    document.edit("Build", lambda project: project.built([3]))
    train(qtbot, window, 5)
    panel = window.workspace.reveal("attempts")
    caught_up(qtbot, window)
    panel.entries[0].title.setText("<b>deeper")
    panel.entries[0].title.editingFinished.emit()
    document.undo()
    caught_up(qtbot, window)
    panel.entries[1].remove.click()
    panel.put_back()
    saved_and_opened(window, monkeypatch, project_path := path.with_suffix(".neuropad"))
    caught_up(qtbot, window)
    assert "<b>deeper" in neuropad.load(project_path).attempts.index
    next(each for each in panel.entries if each.title.text() != "<b>deeper").back.click()
    assert document.project.network == first.network
    np.testing.assert_array_equal(document.project.weights, first.weights)
